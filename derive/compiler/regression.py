"""A model's own regression as terms. The kernel fits it, so its estimates are plain variables."""

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import mul

from derive.calculus import matrices as m
from derive.calculus import term as t
from derive.calculus.claims import Relation
from derive.calculus.decision import OutOfReach
from derive.calculus.prover import simplified
from derive.calculus.term import Index, Term, Variable
from derive.calculus.walking import rewritten
from derive.compiler.columns import ROW, ROWS, N, column
from derive.model import quantity as q
from derive.model.model import Model

ONES = m.ones((ROWS,))


@dataclass(frozen=True)
class OwnRegression:
    """Each term of the model, such as log(x), is one column of that name."""

    model: Model

    @property
    def least_squares(self) -> bool:
        """Ordinary or weighted."""
        return not (self.model.ridge or self.model.instruments or self.model.constraints)

    @property
    def ordinary(self) -> bool:
        return self.least_squares and not self.model.weights

    @cached_property
    def response(self) -> Term:
        return column(self.model.response.name)

    @cached_property
    def regressors(self) -> list[Term]:
        return [column(term.name) for term in self.model.regressors]

    @cached_property
    def design(self) -> Term:
        return m.joined([[ONES] * self.model.intercept + self.regressors])

    @cached_property
    def weighted(self) -> Term:
        """X′W"""
        weights = self.model.weights
        return self.design.T * m.diagonal(column(weights.name)) if weights else self.design.T

    @cached_property
    def precision(self) -> Term:
        return (self.weighted * self.design) ** -1

    @cached_property
    def coefficients(self) -> list[Term]:
        return [Variable(f"·estimate {j}")() for j in range(len(self.model.names))]

    @cached_property
    def estimates(self) -> Term:
        return m.stacked(self.coefficients)

    @cached_property
    def fitted(self) -> Term:
        return self.design * self.estimates

    @cached_property
    def residual(self) -> Term:
        return self.response - self.fitted

    def precision_at(self, first: int, second: int) -> Term:
        return Variable(f"·precision {min(first, second)} {max(first, second)}")()

    def in_terms(self, term: Term) -> Term:
        """With log(x) as the column of that name: the array X holds only the terms' values."""
        made = {_as_term(own.column): own.name for own in self.model.terms()}

        def rule(part: Term) -> Term | None:
            if not isinstance(part, t.Function | t.Power | t.Times) or len(part.indices) != 1:
                return None
            (index,) = part.indices
            name = made.get(rewritten(part, {index: ROW}.get))  # type: ignore[arg-type]
            return Variable(name, (ROWS,))(index) if name else None

        return rewritten(term, rule)

    def in_deviations(self, term: Term) -> Term:
        """With the fit's columns in forms that large offsets do not disturb."""
        slopes = range(int(self.model.intercept), len(self.coefficients))
        every = range(len(self.coefficients))
        table = m.joined([[self.precision_at(j, k) for k in every] for j in every])
        forms = {self.precision: table} if self.least_squares else {}
        if self.least_squares:
            forms[self.precision * self.weighted * self.response] = self.estimates
        if self.ordinary and self.model.intercept and slopes:
            centred = m.joined([[x - ONES * _mean(x) for x in self.regressors]])
            explained = centred * m.stacked(self.coefficients[1:])
            distance = centred * m.blocks_of(table, slopes, slopes) * centred.T
            forms |= {
                self.residual: self.response - ONES * _mean(self.response) - explained,
                self.fitted: ONES * _mean(self.response) + explained,
                self.design * self.precision * self.design.T: ONES * ONES.T / N + distance,
            }
        return rewritten(term, forms.get)

    @cached_property
    def through_slopes(self) -> dict[Term, Term]:
        """The intercept, and its row of (X′X)⁻¹, by the means and what belongs to the slopes."""
        if not (self.ordinary and self.model.intercept):
            return {}
        means = dict(enumerate(map(_mean, self.regressors), 1))
        line = m.added(mean * self.coefficients[j] for j, mean in means.items())
        edge = {j: m.added(-x * self.precision_at(j, k) for k, x in means.items()) for j in means}
        corner = 1 / N - m.added(mean * edge[j] for j, mean in means.items())
        found = {self.precision_at(0, j): value for j, value in {0: corner, **edge}.items()}
        return found | {self.coefficients[0]: _mean(self.response) - line}

    def solved(self, term: Term) -> Term:
        """With the least-squares formula in the place of the estimates."""
        solution = self.precision * (self.weighted * self.response)
        values = {b: m.entry(solution, (j, None)) for j, b in enumerate(self.coefficients)}
        return rewritten(term, values.get)

    def expected(self, term: Term, coefficients: Term, variance: Term) -> Term:
        """Its mean, with the regressors held fixed and uncorrelated errors of one variance."""
        errors, other = Variable("u", (ROWS,), random=True), Index("·other", ROWS)
        classical = (
            Relation(t.Expectation(errors(ROW)), "=", t.ZERO),
            Relation(
                t.Expectation(errors(ROW) * errors(other)),
                "=",
                variance * t.Indicator(ROW, "=", other),
            ),
        )
        drawn = self.design * coefficients + t.Table(errors(ROW), ROW)

        def rule(part: Term) -> Term | None:
            if isinstance(part, t.Value) and part.variable.name == self.model.response.name:
                return m.entry(drawn, (0, part.positions[0]))
            return None

        mean = simplified(t.Expectation(rewritten(self.solved(term), rule)), classical)
        if errors in mean.variables:
            raise OutOfReach("it depends on more than the errors' mean and variance")
        return mean


def _mean(values: Term) -> Term:
    return ONES.T * values / N


def _as_term(made: q.Quantity) -> Term:
    """A term of the model, in a typical row."""
    match made:
        case q.Observed(name):
            return Variable(name, (ROWS,))(ROW)
        case q.Constant(value):
            return t.lift(value)
        case q.Plus(terms):
            return m.added(map(_as_term, terms))
        case q.Times(factors):
            return reduce(mul, map(_as_term, factors))
        case q.Raised(base, exponent):
            return _as_term(base) ** exponent
        case q.Applied("sqrt", square):
            return _as_term(square) ** t.HALF
    assert isinstance(made, q.Applied)
    return t.Function(made.function, (_as_term(made.argument),))
