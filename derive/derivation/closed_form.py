"""A criterion's conditions, solved as a teacher would, if they can be.

The sums are distributed. Each condition that says "this residual averages zero" gives an
intercept, and putting that in turns sums of products into S-notation. What is left is solved a
block of linear equations at a time, or else as a quadratic in one unknown.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import NamedTuple

from sympy import (
    Add,
    Dummy,
    Expr,
    Mul,
    Poly,
    S,
    Symbol,
    Tuple,
    expand,
    factor,
    factor_terms,
    log,
    sqrt,
)

from derive.derivation.criterion import Criterion, degree
from derive.derivation.functions import Indicator
from derive.derivation.structure import Structure, symbol_for
from derive.derivation.symbols import ROW, Mean, i
from derive.derivation.system import WRITTEN_OUT, determinant

HIGHEST_POWER = 4
MOST_TERMS = 2000


class NoClosedFormError(Exception):
    pass


class Moment(NamedTuple):
    """The weighted mean of one column, or S of two: their weighted products about those means."""

    weight: Expr
    columns: tuple[Expr, ...]


class Level(NamedTuple):
    """An intercept, in terms of means and of the other unknowns."""

    unknown: Expr
    place: int
    value: Expr
    weight: Expr


class Linear(NamedTuple):
    unknowns: tuple[Expr, ...]
    matrix: tuple[tuple[Expr, ...], ...]
    right: tuple[Expr, ...]

    def replaced(self, column: int) -> list[tuple[Expr, ...]]:
        """The matrix of Cramer's numerator."""
        rows = zip(self.matrix, self.right, strict=True)
        return [(*row[:column], known, *row[column + 1 :]) for row, known in rows]

    @property
    def values(self) -> dict[Expr, Expr]:
        if len(self.unknowns) > WRITTEN_OUT:
            raise NoClosedFormError
        below = determinant(self.matrix)
        return {u: determinant(self.replaced(j)) / below for j, u in enumerate(self.unknowns)}


class Quadratic(NamedTuple):
    """The objective's derivative is `rate` × (A u² + B u + C), and the rate is positive.

    It rises through zero at the root with +√, where the bracket's own slope is that square root.
    """

    unknown: Expr
    place: int
    rate: Expr
    A: Expr
    B: Expr
    C: Expr

    @property
    def root(self) -> Expr:
        return sqrt(self.B**2 - 4 * self.A * self.C)

    @property
    def values(self) -> dict[Expr, Expr]:
        return {self.unknown: (self.root - self.B) / (2 * self.A)}


class Square(NamedTuple):
    """An unknown such as σ, whose sign is immaterial or must be positive."""

    unknown: Expr
    square: Expr

    @property
    def values(self) -> dict[Expr, Expr]:
        return {self.unknown: sqrt(self.square)}


Step = Linear | Quadratic | Square


@dataclass
class ClosedForm:
    """Each step is worked out when it is asked for, and may raise `NoClosedFormError`."""

    criterion: Criterion
    structure: Structure
    moments: dict[Symbol, Moment] = field(default_factory=dict)

    @cached_property
    def objective(self) -> Expr:
        return self.structure.outer(self.criterion.objective)

    @cached_property
    def conditions(self) -> list[Expr]:
        """The derivatives, or the moment conditions, as functions of totals."""
        criterion, structure = self.criterion, self.structure
        if not criterion.moments:
            return [structure.derivative(self.objective, u) for u in criterion.unknowns]
        outers = [structure.outer(moment) for moment in criterion.moments]
        tidied = {total: structure.summed(body) for total, body in [*structure.totals.items()]}
        return [outer.xreplace(tidied) for outer in outers]

    @cached_property
    def cleared(self) -> list[Expr]:
        """The same, without denominators and without factors that cannot be zero."""
        return [self._essential(condition) for condition in self.conditions]

    @cached_property
    def normal_equations(self) -> list[Expr]:
        """With each term in a sum of its own, and the unknowns outside."""
        return [self._essential(self._distributed(condition)) for condition in self.cleared]

    @cached_property
    def levels(self) -> list[Level]:
        """From the plainest equations first: Σzû = 0 would give one too, with weights z."""
        found: list[Level] = []
        ordered = sorted(enumerate(self.normal_equations), key=lambda pair: self._bulk(pair[1]))
        for place, equation in ordered:
            if level := self._level(place, equation, [level.unknown for level in found]):
                found.append(level)
        return found

    @cached_property
    def reduced(self) -> dict[int, Expr]:
        """The other equations, by their places, with the intercepts put in."""
        used = [level.place for level in self.levels]
        others = (pair for pair in enumerate(self.normal_equations) if pair[0] not in used)
        return {p: self._essential(self._centred(self._of_own_group(p, e))) for p, e in others}

    @cached_property
    def steps(self) -> list[Step]:
        equations, steps = dict(self.reduced), []
        left = [u for u in self.criterion.unknowns if u not in [v.unknown for v in self.levels]]
        while left:
            held = {p: tuple(u for u in left if e.has(u)) for p, e in equations.items()}
            for unknowns in sorted(
                {*held.values(), tuple(left)} - {()}, key=lambda u: (len(u), str(u))
            ):
                places = [p for p, own in held.items() if own and set(own) <= set(unknowns)]
                if len(places) == len(unknowns) and (step := self._step(unknowns, places)):
                    break
            else:
                raise NoClosedFormError
            steps.append(step)
            left = [u for u in left if u not in unknowns]
            equations = {p: e for p, e in equations.items() if p not in places}
        return steps

    @cached_property
    def solution(self) -> dict[Expr, Expr]:
        """Each unknown in terms of the data and of those before it."""
        pending = {u: v for step in self.steps for u, v in step.values.items()}
        pending |= {level.unknown: level.value for level in self.levels}
        found: dict[Expr, Expr] = {}
        while pending:
            unknown = next(u for u, v in pending.items() if not self.holds(v, *pending))
            found[unknown] = pending.pop(unknown)
        return found

    def holds(self, expression: Expr, *unknowns: Expr) -> bool:
        """Whether any of them is in it, or in its totals."""
        parts = expression, *self._bodies(expression)
        return any(self.structure.in_unknowns(part).has(*unknowns) for part in parts)

    def _bodies(self, expression: Expr) -> list[Expr]:
        return [body for total, body in self.structure.totals.items() if expression.has(total)]

    def _bulk(self, equation: Expr) -> int:
        """The fewest columns that any of its sums multiplies."""
        powers = (body.as_powers_dict() for body in self._bodies(equation))
        return min((sum(p for c, p in own.items() if c != 1) for own in powers), default=0)

    def in_sums(self, expression: Expr, total: Callable[[Expr], Expr]) -> Expr:
        """With each symbol written out. `total` sums over the rows."""
        structure = self.structure

        def summed(body: Expr) -> Expr:
            return total(structure.in_unknowns(body).xreplace(structure.columns))

        def value(weight: Expr, columns: tuple[Expr, ...]) -> Expr:
            first, size = summed(weight * columns[0]), summed(weight)
            if not columns[1:]:
                return first / size
            return summed(weight * Mul(*columns)) - first * summed(weight * columns[1]) / size

        values = {symbol: summed(body) for symbol, body in structure.totals.items()}
        values |= {symbol: value(*moment) for symbol, moment in self.moments.items()}
        return expression.xreplace(values | structure.columns)

    # Distributing the sums

    def _distributed(self, expression: Expr) -> Expr:
        structure = self.structure
        held = [total for total in structure.totals if expression.has(total)]
        bodies = {total: structure.in_unknowns(structure.totals[total]) for total in held}
        return expression.xreplace({total: self._sums(body) for total, body in bodies.items()})

    def _sums(self, body: Expr) -> Expr:
        """Σ(1 − y) is n − Σy, where y is a column in its own right."""
        opened = self.structure.opened(body) if body in self.structure.columns else body
        return Add(*(outer * self._total(inner) for inner, outer in self._terms(opened).items()))

    def _terms(self, body: Expr) -> dict[Expr, Expr]:
        """From each product of columns to what multiplies it."""
        if not self.structure.varies(body):
            return {S.One: body}
        if not (body.is_Add or body.is_Mul or body.has(*self.criterion.unknowns)):
            return {body: S.One}
        found: dict[Expr, Expr] = defaultdict(int)
        base, power = body.as_base_exp()
        if body.is_Add:
            for inside, outside in (pair for t in body.args for pair in self._terms(t).items()):
                found[inside] += outside
        elif body.is_Mul or power in range(2, HIGHEST_POWER + 1):
            factors = body.args if body.is_Mul else [base] * power
            for count, choice in enumerate(product(*(self._terms(f).items() for f in factors))):
                if count > MOST_TERMS:
                    raise NoClosedFormError
                insides, outsides = zip(*choice, strict=True)
                found[Mul(*insides)] += Mul(*outsides)
        else:
            raise NoClosedFormError
        return found

    def _total(self, columns: Expr) -> Expr:
        """An indicator is its own square, and two that exclude each other have no product."""
        meanings = self.structure.columns
        for column, power in columns.as_powers_dict().items():
            own = meanings.get(column, S.One)
            if own.has(Indicator) and expand(own**2 - own) == 0:
                columns /= column ** (power - 1)
        value = columns.xreplace(meanings)
        if (value.has(Indicator) and not expand(value)) or self.is_deviation(columns):
            return S.Zero
        return self.structure.total(columns)

    def is_deviation(self, column: Expr) -> bool:
        """From the mean of the rows that are summed, so that its sum is zero."""
        value = column.xreplace(self.structure.columns)
        own, mean = value.as_independent(Mean, as_Add=True)
        return not self.structure.skipped and mean == -Mean(own.xreplace({i: ROW}))

    # Intercepts, means and S-notation

    def _level(self, place: int, equation: Expr, others: list[Expr]) -> Level | None:
        unknowns, totals = self.criterion.unknowns, self.structure.totals
        if degree(equation, unknowns) != 1 or equation.has(*others):
            return None
        for unknown in unknowns:
            number, size = equation.diff(unknown).as_coeff_Mul()
            if size not in totals:
                continue
            means, before = {size: S.One}, dict(self.moments)
            for total in [total for total in totals if total != size and equation.has(total)]:
                match self._beside(totals[total], totals[size]):
                    case (column,):
                        means[total] = self._moment(totals[size], column)
            in_means = expand(equation.xreplace({t: size * m for t, m in means.items()}) / size)
            # A lone unknown is Σ(y/x)/n, and needs no letter for what it is the mean of.
            columns = (
                self.structure.columns[c]
                for m in means.values()
                if m != 1
                for c in self.moments[m].columns
            )
            if not in_means.has(*totals) and (unknowns[1:] or all(c.is_Indexed for c in columns)):
                return Level(unknown, place, unknown - in_means / number, totals[size])
            self.moments = before
        return None

    def _of_own_group(self, place: int, equation: Expr) -> Expr:
        """In its own means, if it has none of the intercepts' weights, as Wald's second has not."""
        bodies = Tuple(*self._bodies(equation))
        shared = (level.weight == 1 or bodies.has(level.weight) for level in self.levels)
        own = self.levels and not any(shared) and self._level(place, equation, [])
        return own.value - own.unknown if own else equation

    def _beside(self, columns: Expr, weight: Expr) -> tuple[Expr, ...] | None:
        """The columns that multiply the weight in this product. One may hold it, as wz does."""
        meanings = self.structure.columns
        for own in (weight, *(c for c in columns.as_powers_dict() if c in meanings)):
            rest = (own / weight).xreplace(meanings)
            if rest.count_ops() >= own.xreplace(meanings).count_ops() and own != weight:
                continue
            powers = (columns / own * self.structure.column(rest)).as_powers_dict()
            powers.pop(S.One, None)
            if all(base in meanings and power in (1, 2) for base, power in powers.items()):
                return tuple(c for c in meanings if c in powers for _ in range(powers[c]))
        return None

    def _moment(self, weight: Expr, *columns: Expr) -> Symbol:
        return symbol_for(self.moments, Moment(weight, columns), "m")

    def _centred(self, equation: Expr) -> Expr:
        """Σxy is S_xy + n x̄ ȳ wherever that makes the equation shorter."""
        totals = self.structure.totals
        equation = equation.xreplace({level.unknown: level.value for level in self.levels})
        for weight in dict.fromkeys(moment.weight for moment in [*self.moments.values()]):
            size, means, spreads = self.structure.total(weight), {}, {}
            for total in [total for total in totals if equation.has(total)]:
                match self._beside(totals[total], weight):
                    case (column,):
                        means[total] = size * self._moment(weight, column)
                    case (first, second):
                        both = self._moment(weight, first) * self._moment(weight, second)
                        spreads[total] = self._moment(weight, first, second) + size * both
            known = {t: m for t, m in means.items() if equation.has(m / size)}
            forms = (equation, *(equation.xreplace(some) for some in (known, means | spreads)))
            equation = min(forms, key=lambda form: expand(form.as_numer_denom()[0]).count_ops())
        return equation

    # Solving

    @cached_property
    def _positive(self) -> dict[Expr, Expr]:
        """The unknowns whose logarithms are taken."""
        whole = Add(self.objective, *self.structure.totals.values())
        return {u: Dummy(positive=True) for u in self.criterion.unknowns if whole.has(log(u))}

    def _factors(self, expression: Expr) -> Iterator[Expr]:
        """Those of its numerator that could be zero."""
        unknowns = self.criterion.unknowns
        linear = degree(expression, unknowns) < 2 and not self.holds(expression, *self._positive)
        whole = (
            factor_terms(expand(expression.as_numer_denom()[0])) if linear else factor(expression)
        )
        for part in Mul.make_args(whole):
            base, power = part.args if part.is_Pow else (part, S.One)
            positive = base.xreplace(self._positive).is_positive
            if self.holds(base, *unknowns) and not (positive or power.is_negative):
                yield base if power.is_Integer else part

    def _essential(self, expression: Expr) -> Expr:
        return Mul(*self._factors(expression))

    def _step(self, unknowns: tuple[Expr, ...], places: list[int]) -> Step | None:
        equations = [self.reduced[place] for place in places]
        if len(unknowns) == 1 and self._stands_apart(*unknowns, self.cleared[places[0]]):
            equations = [self.cleared[places[0]]]
        highest = max(degree(equation, unknowns) for equation in equations)
        if highest == 1:
            zeros = dict.fromkeys(unknowns, S.Zero)
            rows = [_upright(equation, u) for equation, u in zip(equations, unknowns, strict=True)]
            matrix = tuple(tuple(row.diff(u) for u in unknowns) for row in rows)
            return Linear(unknowns, matrix, tuple(-row.xreplace(zeros) for row in rows))
        if highest > 2 or unknowns[1:] or not equations[0].is_Add:
            return None
        (unknown,), (equation,), criterion = unknowns, equations, self.criterion
        whole = Add(criterion.objective, *criterion.moments)
        A, B, C = Poly(equation, unknown).all_coeffs()
        if not B and (unknown in self._positive or whole == whole.xreplace({unknown: -unknown})):
            return Square(unknown, -C / A)
        if criterion.moments:
            return None
        rate = factor(self._centred(self._distributed(self.conditions[places[0]])) / equation)
        above, below = rate.xreplace(self._positive).as_numer_denom()
        for sign in (sign for sign in (1, -1) if (sign * above * below).is_nonnegative):
            return Quadratic(unknown, places[0], sign * rate, sign * A, sign * B, sign * C)
        return None

    def _stands_apart(self, unknown: Expr, condition: Expr) -> bool:
        """Whether it is outside its condition's sums and the other equations, as σ is."""
        sums = (total for total in self.structure.totals if condition.has(total))
        others = sum(equation.has(unknown) for equation in self.normal_equations)
        return others == 1 and not any(self.holds(total, unknown) for total in sums)


def _upright(equation: Expr, unknown: Expr) -> Expr:
    return -equation if equation.diff(unknown).could_extract_minus_sign() else equation
