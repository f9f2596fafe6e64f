"""The derived formulas, worked on one sample: from the table of sums to the standard errors."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

from sympy import Expr, Sum

from derive.derivation import criterion, moments
from derive.derivation import symbols as sy
from derive.derivation.system import WRITTEN_OUT
from derive.formula import tree
from derive.formula.tree import Chain, Dots, Minus, Node, Number, Power, Ratio, equation
from derive.handout.draft import Blocks, Draft
from derive.handout.scribe import column
from derive.handout.sections.goodness import precision
from derive.handout.sections.normal import moments_in
from derive.handout.sections.solving import DELTA, over_determinant
from derive.handout.sections.variations import f_statistic, unrestricted_sum
from derive.handout.worked.arithmetic import Calculation, aligned
from derive.handout.worked.sample import CONSTANT, WEIGHT, Sample
from derive.model.lettering import RESPONSE, TWO, Column, N
from derive.render.document import Display, Line, Table
from numeric import exact

MOST_ROWS = 16
ENDS = 5
"""A longer table shows this many rows at each end."""
ON_A_SLIDE = 6
MOST_PRODUCTS = 9
"""More columns of products than this are left out of the table of sums."""

Formulas = list[tuple[Node, Node]]


class Working:
    """Everything is computed first, since a later step may need more digits of an earlier one.

    It may stop after the "estimates" or the "fit", short of what assumes a constant variance.
    """

    def __init__(
        self, draft: Draft, sample: Sample, least_digits: int, last: str = "errors"
    ) -> None:
        self.draft, self.write = draft, replace(draft.write, dotted=False)
        self.calculation = Calculation(least_digits, {N: Fraction(sample.n)})
        self.values = self.calculation.values
        if isinstance(draft.model.ridge, Fraction):
            self.values[self.write(sy.penalty)] = draft.model.ridge
        self.first_stages: list[tuple[Node, dict[Column, Fraction]]] = []
        self.sample = sample
        if draft.two_stage:
            self._first_stages()
        self.sums: dict[Node, list[Column]] = {}
        self.stages: dict[str, Formulas] = {}
        self.equations: list[Chain] = []
        self._moments(without=sy.S(sy.Y, sy.Y) if last == "estimates" else None)
        self._estimates()
        if last != "estimates":
            self._fit()
        if last == "errors":
            self._precision()
        self.calculation.settle()

    @property
    def coefficients(self) -> list[Node]:
        return [
            self.draft.lettering.estimate(j) for j in self.draft.derivation.regression.positions
        ]

    # Computing

    def _stage(self, name: str, formulas: Iterable[tuple[Node, Node]]) -> None:
        for result, formula in formulas:
            if result not in self.values:
                self.calculation.compute(result, formula)
                self.stages.setdefault(name, []).append((result, formula))

    def _first_stages(self) -> None:
        """The second stage's instruments are the regressors' fitted values."""
        draft, sample = self.draft, self.sample
        fitted = dict(sample.columns)
        for place, symbol in enumerate(draft.lettering.instruments, 1):
            slopes = sample.regression(("x", place), self._design("z"))
            fitted["z", place] = sample.combination(slopes)
            if symbol not in draft.stated.instruments:
                self.first_stages.append((draft.lettering.in_row(symbol), slopes))
        self.sample = Sample(fitted)

    def _moments(self, without: Expr | None) -> None:
        derivation, write = self.draft.derivation, self.write
        regression = derivation.regression
        products = [moment for moment in moments_in(write, derivation.rss) if moment != without]
        columns = sorted({c for moment in products for c in moment.args}, key=sy.column_order)
        # A first stage's fitted value has the mean of the regressor that it fits.
        own = [c for c in columns if not write.lettering.variable(column(c)).accents]
        means = {sy.Mean(c): moments.mean_definition(regression, c) for c in own}
        spreads = {s: moments.s_definition(regression, *s.args)[1] for s in products}
        if regression.weights:
            self._sum(sy.W, [WEIGHT])
        for formula in (*means.values(), *spreads.values()):
            for total in formula.atoms(Sum):
                powers = total.function.as_powers_dict().items()
                self._sum(total, [column(base) for base, power in powers for _ in range(power)])
        if regression.intercept:
            self._stage("means", ((write(name), write(formula)) for name, formula in means.items()))
        self._stage("spreads", ((write(name), write(formula)) for name, formula in spreads.items()))

    def _sum(self, total: Expr, factors: list[Column]) -> None:
        name = self.write(total)
        if name not in self.sums:
            self.sums[name], self.values[name] = factors, self.sample.total(factors)

    def _estimates(self) -> None:
        derivation, write = self.draft.derivation, self.write
        system = derivation.system
        if self._by_formula:
            self._stage("slopes", [(DELTA, write(system.determinant))] * (len(system.unknowns) > 1))
            for place, slope in enumerate(system.unknowns, 1):
                formula = over_determinant(write, system.numerator(place))
                self._stage("slopes", [(write(slope), formula)])
        else:
            sides = zip(system.right, system.combinations, strict=True)
            self.equations = [equation(*map(write, pair)) for pair in sides]
            self.calculation.solve(self.equations, [write(c) for c in system.unknowns])
        if derivation.intercept is not None:
            self._stage("intercept", [(write(sy.a), write(derivation.intercept))])

    @property
    def _by_formula(self) -> bool:
        return self.draft.width <= WRITTEN_OUT and self.draft.criterion != "restricted"

    def _fit(self) -> None:
        draft, write, lettering = self.draft, self.write, self.draft.lettering
        rss, total = lettering.notation.residual_sum, lettering.total_sum
        self._stage("fit", [(rss, write(draft.derivation.rss)), (total, write(sy.S(sy.Y, sy.Y)))])
        if draft.projection and draft.width and self.values[total]:
            self._stage("fit", [(lettering.explained_sum, tree.Add((total, Minus(rss))))])
            share = Ratio(lettering.explained_sum, total)
            self._stage("fit", [(Power(lettering.correlation, TWO), share)])

    def _precision(self) -> None:
        draft = self.draft
        if draft.projection and self.sample.n > len(self.coefficients):
            self._stage("errors", precision(draft))
        if draft.options == ("restricted",) and (least := self._least_squares()):
            self.values[unrestricted_sum(draft)] = least
            self._stage("test", [f_statistic(draft)])

    def _least_squares(self) -> Fraction | None:
        """The residual sum of squares without restrictions, unless only they identify the model."""
        columns = self._design("x")
        try:
            slopes = self.sample.regression(RESPONSE, columns)
        except exact.SingularError:
            return None
        explained = sum(b * self.sample.total((c, RESPONSE)) for c, b in slopes.items())
        return self.sample.total((RESPONSE, RESPONSE)) - explained

    def _design(self, family: str) -> list[Column]:
        columns = [column for column in self.sample.columns if column[0] == family]
        return [CONSTANT] * self.draft.model.intercept + columns

    def claims(self) -> Iterator[Line]:
        """What `blocks` asserts, to be proved: each formula, and each piece of arithmetic."""
        lettering = self.draft.lettering
        defined = {
            DELTA,
            lettering.notation.variance_estimate,
            lettering.total_sum,
            lettering.explained_sum,
        }
        for stage, formulas in self.stages.items():
            for name, formula in formulas:
                stated = stage in ("means", "test") or name in defined
                if name != formula:
                    yield (self.draft.given if stated else self.draft.claim)(name, formula)
                sums = self.calculation.worked(name, formula).members[2:]
                if sums[1:]:
                    yield Line(equation(*sums))

    # Showing

    def blocks(self) -> Blocks:
        for part in self.parts().values():
            yield from part

    def parts(self) -> dict[str, Blocks]:
        """The working for each thing that an exercise can ask."""
        return {
            "moments": self._moments_shown(),
            "estimates": self._estimates_shown(),
            "fit": self._shown("fit"),
            "errors": self._shown("errors"),
            "test": self._test_shown(),
        }

    def _moments_shown(self) -> Blocks:
        draft, calculation = self.draft, self.calculation
        if self.first_stages:
            yield draft.say("working.first_stage")
            yield Display(tuple(Line(self._first_stage(*stage)) for stage in self.first_stages))
        extent = "working.ends" if self.sample.n > MOST_ROWS else "working.sums"
        yield draft.say(extent, count=self.sample.n, shown=ENDS)
        yield (table := self._table_of_sums())
        tabled = {name for (name,) in table.header}
        rest = [s for s in self.sums if isinstance(s, tree.Sum) and s.body not in tabled]
        if rest and self._by_formula:
            yield draft.say("working.products")
            lines = (Line(equation(total, calculation.number(total))) for total in rest)
            yield Display(tuple(lines), compact=True)
        yield from self._shown("means")
        yield from self._shown("spreads")

    def _estimates_shown(self) -> Blocks:
        draft, calculation = self.draft, self.calculation
        yield from self._shown("slopes")
        if self.equations:
            unknowns = [self.write(unknown) for unknown in draft.derivation.system.unknowns]
            yield draft.say("working.system")
            sides = (
                (calculation.substituted(m, unknowns) for m in e.members) for e in self.equations
            )
            yield Display(tuple(Line(equation(*members)) for members in sides))
            yield draft.say("working.solved")
            yield self._results(equation(u, calculation.number(u)) for u in unknowns)
        yield from self._shown("intercept")
        yield draft.say("working.fitted")
        yield self._results([self.fitted_equation()])

    def _test_shown(self) -> Blocks:
        if "test" in self.stages:
            free = unrestricted_sum(self.draft)
            yield from self._shown("test", unrestricted=free, value=self.calculation.number(free))

    def _results(self, chains: Iterable[Chain]) -> Display:
        return Display(tuple(Line(chain, blank=self.draft.blanks) for chain in chains))

    def fitted_equation(self) -> Chain:
        """With no more digits than a report of the result needs."""
        line = self.write(criterion.line(self.draft.derivation.regression))
        short = Calculation(
            self.calculation.least_digits, {c: self.values[c] for c in self.coefficients}
        )
        variables = [self.draft.lettering.value(c) for c in self.sample.columns if c[0] == "x"]
        return equation(self.draft.lettering.fitted, short.substituted(line, variables))

    def _shown(self, stage: str, **fillings: Node) -> Blocks:
        if formulas := self.stages.get(stage):
            yield self.draft.say(f"working.{stage}", **fillings)
            yield self._results(self.calculation.worked(*formula) for formula in formulas)

    def _first_stage(self, fitted: Node, slopes: dict[Column, Fraction]) -> Chain:
        names = {c: tree.Symbol("π", (str(place),)) for place, c in enumerate(slopes)}
        variables = {c: self.draft.stated.value(c) for c in slopes if c != CONSTANT}
        terms = (
            tree.Product((name, variables[c])) if c in variables else name
            for c, name in names.items()
        )
        short = Calculation(self.calculation.least_digits, {names[c]: slopes[c] for c in slopes})
        return equation(fitted, short.substituted(tree.Add(tuple(terms)), [*variables.values()]))

    def _table_of_sums(self) -> Table:
        n, lettering, digits = self.sample.n, self.draft.lettering, self.calculation.digits_of
        used = dict.fromkeys(factor for factors in self.sums.values() for factor in factors)
        columns: dict[Node, list[Column]] = {lettering.value(c): [c] for c in used}
        totals = {total.body: total for total in self.sums if isinstance(total, tree.Sum)}
        if len(totals.keys() - columns.keys()) <= MOST_PRODUCTS:
            columns |= {body: self.sums[total] for body, total in totals.items()}
        rows = [*range(n)] if n <= MOST_ROWS else [*range(ENDS), *range(n - ENDS, n)]
        cells, sums = [], []
        for name, factors in columns.items():
            numbers = [self.sample.cell(factors, row) for row in rows]
            total = [self.values[totals[name]]] if name in totals else []
            shown = aligned(numbers + total, digits(totals.get(name, name)), bool(total))
            cells.append(shown[: len(rows)])
            sums.append(tuple(shown[len(rows) :]))
        body = [[Number(str(row + 1)), *line] for row, *line in zip(rows, *cells, strict=True)]
        if n > MOST_ROWS:
            body.insert(ENDS, [Dots()] * len(body[0]))
        table = Table(
            tuple((name,) for name in (tree.Symbol(lettering.row), *columns)),
            tuple(tuple((cell,) for cell in row) for row in body),
            "r" * len(body[0]),
            ((self.draft.text("working.total"), *sums),) * bool(totals.keys() & columns.keys()),
        )
        few = (*table.rows[: ON_A_SLIDE - 2], ((Dots(),),) * len(body[0]), table.rows[-1])
        return replace(table, slide=(replace(table, rows=few),)) if n > ON_A_SLIDE else table
