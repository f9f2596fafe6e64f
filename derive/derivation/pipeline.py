"""From a criterion to its estimates, as a textbook does it, for a typical regressor j out of k."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from sympy import Add, Eq, Expr, Integer, Rational, Sum, Symbol

from derive.derivation import criterion, symbols
from derive.derivation.criterion import Conditions
from derive.derivation.moments import in_means, in_s_notation
from derive.derivation.regression import Regression, regression_of
from derive.derivation.sums import distribute_sums, write_out
from derive.derivation.symbols import J, L, R, a, b, e, gamma, i, j, k, mu, q, y
from derive.derivation.system import System
from derive.model.model import Model

Equations = dict[Expr, Eq]
"""The typical equation that belongs to each typical unknown."""

COUNTS = {b: k, gamma: L, mu: J}


def derive_estimates(model: Model) -> "Derivation":
    return _shared(regression_of(model))


@dataclass(frozen=True)
class Derivation:
    """Each step follows from those above it, and is worked out when it is first asked for."""

    regression: Regression

    @cached_property
    def objective(self) -> Expr:
        return criterion.criterion_of(self.regression).objective

    @cached_property
    def derivatives(self) -> Conditions:
        return criterion.derivatives(self.regression)

    @cached_property
    def conditions(self) -> Conditions:
        return criterion.conditions(self.regression)

    @cached_property
    def normal_equations(self) -> Equations:
        return {
            unknown: _known_on_the_left(distribute_sums(self._in_data(condition)))
            for unknown, condition in self.conditions.items()
        }

    @cached_property
    def intercept(self) -> Expr | None:
        """From its own normal equation, in which it is linear."""
        if not self.regression.intercept:
            return None
        first = self.normal_equations[a]
        rest, own = in_means(first.rhs - first.lhs, self.regression).as_independent(a, as_Add=True)
        return distribute_sums(-rest / (own / a))

    @cached_property
    def without_intercept(self) -> Equations:
        return {
            unknown: Eq(*map(self._eliminate_intercept, equation.args), evaluate=False)
            for unknown, equation in self.normal_equations.items()
            if unknown != a
        }

    @cached_property
    def s_equations(self) -> Equations:
        return {
            unknown: _known_on_the_left(self._in_s_notation(equation.lhs - equation.rhs))
            for unknown, equation in self.without_intercept.items()
        }

    @cached_property
    def system(self) -> System:
        counts = {unknown.base: COUNTS[unknown.base] for unknown in self.s_equations}
        families = tuple((base, self.sizes.get(count, count)) for base, count in counts.items())
        return System(families, tuple(self.s_equations.values()), self.listed)

    @cached_property
    def solution(self) -> dict[Expr, Expr]:
        """The intercept in terms of the slopes, and each slope by Cramer's rule."""
        system = self.system
        solution = {a: self.listed(self.intercept)} if self.regression.intercept else {}
        if self.regression.symbolic:
            position = Symbol("l", integer=True)
            return solution | {b[position]: system.numerator(position) / system.determinant}
        for column, unknown in enumerate(system.unknowns, 1):
            if unknown.base == b:
                solution[unknown] = system.numerator(column) / system.determinant
        return solution

    @cached_property
    def rss_anywhere(self) -> Expr:
        """The residual sum of squares of any slopes, with the intercept that goes with them."""
        squares = criterion.total(self.regression, e[i] ** 2)
        squares = self._in_data(squares).xreplace({a: self.intercept} if self.intercept else {})
        return self._in_s_notation(squares)

    @cached_property
    def rss(self) -> Expr:
        """The same at the solution: each unknown times its equation cancels the squared terms."""
        if self.regression.instruments:
            return self.rss_anywhere
        rss = self.rss_anywhere
        for unknown, equation in self.s_equations.items():
            nothing = Sum(unknown * (equation.lhs - equation.rhs), (j, 1, COUNTS[unknown.base]))
            rss += nothing if unknown == b[j] else -nothing
        return distribute_sums(rss)

    @property
    def second_stage(self) -> "Derivation":
        """With too many instruments: the same with one for each regressor, its fitted value."""
        regression = self.regression
        if regression.instruments <= regression.regressors:
            return self
        return Derivation(replace(regression, instruments=regression.regressors))

    # From the typical regressor to this model's

    @cached_property
    def sizes(self) -> dict[Symbol, int]:
        regression = self.regression
        sizes = {L: regression.instruments, J: len(regression.restrictions)}
        return sizes if regression.symbolic else sizes | {k: regression.regressors}

    @cached_property
    def numbers(self) -> dict[Expr, Expr]:
        """The restrictions' multipliers and values."""
        numbers = {}
        for row, restriction in enumerate(self.regression.restrictions, 1):
            numbers[q[row]] = Rational(restriction.value)
            numbers |= {R[row, c]: Rational(v) for c, v in enumerate(restriction.multipliers)}
        return numbers

    def listed(self, typical: Expr, j: int | Expr = j) -> Expr:
        """A typical expression for one j, with its sums over the regressors written out."""
        own = typical.xreplace({symbols.j: Integer(j) if isinstance(j, int) else j})
        return write_out(own, self.sizes).xreplace(self.numbers)

    def _in_data(self, expression: Expr) -> Expr:
        return expression.xreplace({e[i]: y[i] - criterion.line(self.regression)})

    def _eliminate_intercept(self, side: Expr) -> Expr:
        if self.intercept is None:
            return side
        return in_means(side, self.regression).xreplace({a: self.intercept})

    def _in_s_notation(self, expression: Expr) -> Expr:
        return in_s_notation(distribute_sums(expression), self.regression)


_shared = lru_cache(maxsize=32)(Derivation)
"""Models that differ only in their names have one derivation."""


def _known_on_the_left(zero: Expr) -> Eq:
    terms = Add.make_args(zero)
    known = Add(*(term for term in terms if not term.has(a, *COUNTS)))
    return Eq(known, known - zero, evaluate=False)
