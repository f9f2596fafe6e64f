"""A quantity's value on one small data set: in rationals, with intervals for roots and logs.

This route shares no algebra with the prover, so that each checks the other. Estimates come from
the exact solver, and derivatives and expectations from differences.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import inf
from typing import Any

from flint import arb, fmpq

from derive.calculus.decision import OutOfReach
from derive.model.quantity import (
    LAST,
    ROW,
    TRIAL,
    Across,
    Applied,
    AtSolution,
    Constant,
    Estimate,
    Expectation,
    FreshError,
    Observed,
    Parameter,
    Plus,
    Population,
    Position,
    Precision,
    Quantity,
    Raised,
    Regression,
    SameRow,
    Size,
    Slope,
    Times,
    Total,
    Width,
    descend,
    placed,
)
from derive.proof.field import BEYOND, LONGEST_NUMBER, TOO_MUCH
from numeric import exact

Number = Any  # an fmpq, or an arb: an interval that holds the true value
Rows = Mapping[str, int]

BUDGET = 400_000
"""Values of parts that one evaluation may take."""


class Undefined(Exception):
    """On this data set something is divided by zero, or has no real root or logarithm."""


@dataclass
class Sample:
    """`draw` supplies each column or parameter that is not in `values`, by name and position.

    `k` is the number of regressors, and `positions` places their typical letters, where that
    number is symbolic. One `redrawn` from another sample shares all that is not random.
    """

    n: int
    draw: Callable[[Observed | Parameter | FreshError, int], Any]
    k: int = 0
    positions: Mapping[str, int] = field(default_factory=dict)
    values: Mapping[Quantity, Any] = field(default_factory=dict)
    spent: list[int] = field(default_factory=lambda: [0])
    redrawn: tuple[Sample, Population] | None = None

    def __post_init__(self) -> None:
        self._known: dict[object, Any] = {}

    def with_values(self, values: Mapping[Quantity, Any]) -> Sample:
        return replace(self, values={**self.values, **values}, redrawn=None)

    def leaf(self, leaf: Observed | Parameter) -> Observed | Parameter:
        """The key under which a column or a parameter is kept."""
        position = leaf.position if leaf.position is None else self._place(leaf.position)
        if isinstance(leaf, Observed):
            return Observed(leaf.name, ROW, position, leaf.domain)
        return Parameter(leaf.name, position, leaf.positive)

    def given(self, key: Observed | Parameter | FreshError) -> Any:
        if isinstance(key, Observed) and key.domain == "index":
            return [fmpq(row + 1) for row in range(self.n)]
        return self.values[key] if key in self.values else self.draw(key, self.n)

    def value(self, quantity: Quantity, rows: Rows) -> Number:
        if self.redrawn and not self.redrawn[1].reaches(quantity):
            return self.redrawn[0].value(quantity, rows)
        key = (quantity, *(rows[row] for row in quantity.rows)) if quantity.rows else quantity
        if (value := self._known.get(key)) is None:
            self.spent[0] += 1
            if self.spent[0] > BUDGET:
                raise OutOfReach(TOO_MUCH)
            value = self._known[key] = self._value(quantity, rows)
        return value

    def _value(self, quantity: Quantity, rows: Rows) -> Number:
        match quantity:
            case Times(factors):
                product = self.value(factors[0], rows)
                for factor in factors[1:]:
                    product = product * self.value(factor, rows)
                return product
            case Plus(terms):
                return sum(self.value(term, rows) for term in terms)
            case Observed(_, row):
                return self._column(quantity)[rows[row]]
            case Total(row, body):
                return sum(self.value(body, {**rows, row: i}) for i in range(self.n))
            case Constant(value):
                return fmpq(value.numerator, value.denominator)
            case Raised(base, exponent):
                return _power(self.value(base, rows), exponent)
            case Size() | Width():
                return fmpq(self.n if isinstance(quantity, Size) else self.k)
            case Parameter():
                return self.given(self.leaf(quantity))
            case FreshError():
                return self.given(quantity)
            case SameRow(first, second):
                return fmpq(int(rows[first] == rows[second]))
            case Applied(function, argument):
                return _applied(function, self.value(argument, rows))
            case Across(letter, body):
                return sum(self.value(placed(body, {letter: j + 1}), rows) for j in range(self.k))
            case Estimate(regression, position):
                return self._estimates(regression)[self._index(regression, position)]
            case Precision(regression, first, second):
                row = self._inverse(regression)[self._index(regression, first)]
                return row[self._index(regression, second)]
            case Expectation(body, population):
                return self._expectation(body, population, rows)
            case Slope(body, parameter):
                return self._slope(body, parameter, rows)
            case AtSolution(body, regression):
                estimates = zip(
                    self._positions(regression), self._estimates(regression), strict=True
                )
                solved = self.with_values({Parameter(TRIAL, j): b for j, b in estimates})
                return solved.value(body, rows)
        raise TypeError(quantity)

    def _once(self, key: object, make: Callable[[], Any]) -> Any:
        if key not in self._known:
            self._known[key] = make()
        return self._known[key]

    def _column(self, observed: Observed) -> Any:
        key = ("column", observed.name, observed.position, observed.domain)
        return self._once(key, lambda: self.given(self.leaf(observed)))

    def _place(self, position: Position) -> int:
        if isinstance(position, int):
            return position
        return self.k if position == LAST else self.positions[position]

    def _positions(self, regression: Regression) -> range:
        listed = regression.positions
        return range(listed.start, self.k + 1) if regression.symbolic else listed

    def _index(self, regression: Regression, position: Position) -> int:
        return self._positions(regression).index(self._place(position))

    def _exact(self, column: Quantity) -> list[fmpq]:
        if self.redrawn and not self.redrawn[1].reaches(column):
            return self.redrawn[0]._exact(column)
        values: list[fmpq] = self._once(
            ("exact", column), lambda: [self.value(column, {ROW: i}) for i in range(self.n)]
        )
        if any(isinstance(value, arb) for value in values):
            raise OutOfReach("its regression has a column that is not rational")
        return values

    def _design(self, regression: Regression) -> tuple[list[list[fmpq]], list[fmpq] | None]:
        columns = [self._exact(regression.regressor(j)) for j in self._positions(regression)]
        return columns, self._exact(regression.weights) if regression.weights else None

    def _estimates(self, regression: Regression) -> Any:
        def solve() -> Any:
            (columns, weights), positions = self._design(regression), self._positions(regression)
            penalty = self._exact(regression.penalty)[0] if regression.penalty else fmpq(0)
            instruments = regression.instruments and [
                *columns[: regression.intercept],
                *map(self._exact, regression.instruments),
            ]
            restrictions = [
                ([self.value(r.multipliers[j], {}) for j in positions], self.value(r.value, {}))
                for r in regression.restrictions
            ]
            return _nonsingular(
                exact.solve,
                columns,
                self._exact(regression.response),
                weights=weights,
                penalties=[penalty if j else fmpq(0) for j in positions],
                instruments=instruments,
                restrictions=restrictions,
            )

        return self._once(("estimates", regression), solve)

    def _inverse(self, regression: Regression) -> Any:
        key = ("inverse", regression)
        return self._once(key, lambda: _nonsingular(exact.inverse_gram, *self._design(regression)))

    def _expectation(self, body: Quantity, population: Population, rows: Rows) -> Number:
        """A quadratic f has the mean f(0) + Σ σ_i² [f(e_i) + f(−e_i) − 2 f(0)] / 2."""
        response = population.response
        order = degree(body, population.reaches)
        if order > 2:
            raise OutOfReach(BEYOND)
        line = self._exact(population.systematic)
        fresh = [part for part in descend(body) if isinstance(part, FreshError)]

        def disturbed(place: int | FreshError | None, size: int) -> Number:
            def make() -> Sample:
                column = [y + size * (i == place) for i, y in enumerate(line)]
                values: dict[Quantity, Any] = {**self.values, response: column}
                values.update((error, fmpq(size * (error is place))) for error in fresh)
                return replace(self, values=values, redrawn=(self, population))

            return self._once((population, place, size, *fresh), make).value(body, rows)

        mean = centre = disturbed(None, 0)
        if order == 2:
            spreads: list[tuple[int | FreshError, Number]] = [
                *enumerate(self._exact(population.variance)),
                *((error, self.value(error.variance, {})) for error in fresh),
            ]
            for place, spread in spreads:
                mean += spread * (disturbed(place, 1) + disturbed(place, -1) - 2 * centre) / 2
        return mean

    def _slope(self, body: Quantity, parameter: Parameter, rows: Rows) -> Number:
        """The five-point difference, which is exact up to degree four."""

        def varies(part: Quantity) -> bool:
            leaves = descend(part, through_regressions=True)
            return any(isinstance(p, Parameter) and p.name == parameter.name for p in leaves)

        if degree(body, varies) > 4:
            raise OutOfReach("only derivatives of polynomials are evaluated exactly")
        key = self.leaf(parameter)
        far_left, left, right, far_right = (
            self.with_values({key: self.given(key) + step}).value(body, rows)
            for step in (-2, -1, 1, 2)
        )
        return (8 * (right - left) - far_right + far_left) / 12


def degree(quantity: Quantity, varies: Callable[[Quantity], bool]) -> float:
    """As a polynomial in the leaves that vary; infinite if it is not one."""
    known: dict[Quantity, float] = {}

    def of(part: Quantity) -> float:
        if part not in known:
            known[part] = find(part) if varies(part) else 0
        return known[part]

    def find(part: Quantity) -> float:
        match part:
            case Observed() | Parameter() | FreshError():
                return 1
            case Plus(terms):
                return max(map(of, terms))
            case Times(factors):
                return sum(map(of, factors))
            case Raised(base, exponent) if exponent > 0:
                return of(base) * exponent
            case Total(_, body) | Across(_, body) | Slope(body, _):
                return of(body)
            case Estimate(regression, _):
                design = (p for p in regression.parts if p is not regression.response)
                if not any(isinstance(p, Quantity) and varies(p) for p in design):
                    return max(of(regression.response), 1)
        return inf

    return of(quantity)


def sample_of(
    data: Mapping[str, Sequence[Fraction | int | float]],
    parameters: Mapping[Parameter, Fraction | int] | None = None,
) -> Sample:
    """Of columns that are given by name."""

    def draw(leaf: Observed | Parameter | FreshError, n: int) -> Any:
        if isinstance(leaf, Observed) and leaf.name in data:
            return [exact.rational(value) for value in data[leaf.name]]
        if isinstance(leaf, Parameter) and parameters and leaf in parameters:
            return exact.rational(parameters[leaf])
        raise OutOfReach(f"the data do not give the value of {leaf.name}")

    return Sample(max(map(len, data.values()), default=1), draw)


def evaluate(quantity: Quantity, sample: Sample, row: int = 0) -> Fraction | float:
    """With each free index at `row`. It is a float only where a root or a log is irrational."""
    named = {"n": sample.n - 1} | {r: int(r) - 1 for r in quantity.rows if r.isdigit()}
    sample.spent[0] = -1000 * sample.n
    value = sample.value(quantity, {r: named.get(r, row) for r in quantity.rows})
    return float(value) if isinstance(value, arb) else Fraction(int(value.p), int(value.q))


def _nonsingular(solver: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    try:
        return solver(*arguments, **options)
    except exact.SingularError:
        raise Undefined from None


def _power(base: Number, exponent: int) -> Number:
    rational = isinstance(base, fmpq)
    if abs(exponent) * (base.height_bits() if rational else 50) > 2 * LONGEST_NUMBER:
        raise OutOfReach(TOO_MUCH)
    if exponent < 0 and (base == 0 if rational else base.contains(0)):
        raise Undefined
    return base**exponent


def _applied(function: str, argument: Number) -> Number:
    if function == "abs":
        return abs(argument)
    if function == "sqrt" and isinstance(argument, fmpq) and argument >= 0:
        top, bottom = argument.p.isqrt(), argument.q.isqrt()
        if fmpq(top, bottom) ** 2 == argument:
            return fmpq(top, bottom)
    if function == "sqrt" and isinstance(argument, arb) and argument.contains(0):
        return arb(0).union(argument.upper().sqrt())
    value = getattr(arb(argument), function)()
    if not value.is_finite():
        raise Undefined
    return value
