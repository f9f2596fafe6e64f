"""Estimates in the algebra.

The expanded solution has 1.4 million terms at ten regressors, so it is not substituted. Instead
the estimates and the residual are the indeterminates: the response is fitted value plus
residual, and each normal equation removes one moment of the residual. Only a second regression
of the same response is solved, by elimination.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from derive.calculus.decision import OutOfReach
from derive.model import glossary
from derive.model.quantity import (
    ONE,
    ZERO,
    Estimate,
    Observed,
    Parameter,
    Plus,
    Position,
    Precision,
    Quantity,
    Regression,
)
from derive.proof.across import weighted_across
from derive.proof.field import Atom, Polynomial, Powers, Rational, used

if TYPE_CHECKING:
    from derive.proof.algebra import Algebra

MOST_SOLVED = 4
MOST_INVERTED = 3
"""Regressors up to which (X'X)⁻¹ is written out. Beyond, its entries are indeterminates."""


class Estimates:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra, self.field = algebra, algebra.field
        self.adopted: dict[Regression, Observed] = {}
        self.uncentred: set[str] = set()
        self._solved: dict[tuple[Regression, int | None], list[Rational]] = {}

        self._relations: dict[Regression, list[tuple[Polynomial, int]]] = {}

    def forget(self) -> None:
        self._relations.clear()
        self._solved.clear()

    def adopt(self, regressions: tuple[Regression, ...]) -> None:
        """Write each response, where that is possible, as its fitted value plus its residual."""
        pending = list(regressions)
        for regression in pending:
            pending += _first_stages(regression).values()
            if isinstance(response := regression.response, Observed) and self._free(regression):
                residual = Observed(f"·residual {len(self.adopted)}", domain="residual")
                self.adopted[regression] = residual
                self.algebra.own[response.name] = glossary.fitted(regression) + residual
                if regression.symbolic and not regression.intercept:
                    self.uncentred |= regression.regressors[0].variables
        for regression in self.adopted:
            self._restrict(regression)
        for regression, residual in reversed(self.adopted.items()):
            self._impose(regression, residual)

    def _free(self, regression: Regression) -> bool:
        """Whether its response can be redefined without going round in a circle."""
        response, setting = cast(Observed, regression.response), self.algebra.setting
        needed = set(replace(regression, response=ZERO).variables)
        for _ in self.algebra.own:
            needed = needed.union(
                *(c.variables for n, c in self.algebra.own.items() if n in needed)
            )
        taken = self.algebra.own.keys() | needed | setting.divisors | setting.radicands
        plain = response.domain == "real" and response.position is None
        return plain and response.name not in taken and not needed & setting.drawn

    def _restrict(self, regression: Regression) -> None:
        for restriction in regression.restrictions:
            terms = (
                restriction.multipliers[j] * Estimate(regression, j) for j in regression.positions
            )
            polynomial = self.algebra.value(Plus(tuple(terms)) - restriction.value).numerator
            self._eliminate(polynomial, lambda atom: atom.key[0] == "estimate")

    def _impose(self, regression: Regression, residual: Observed) -> None:
        algebra = self.algebra
        ((_, name, _),) = next(iter(algebra.expand(residual)))

        def of_residual(atom: Atom) -> bool:
            return atom.key[0] == "moment" and (name, 1) in atom.powers

        if regression.symbolic:
            self._impose_on_family(regression, name)
        listed = range(int(regression.intercept)) if regression.symbolic else regression.positions
        for j in listed:
            moment = glossary.total(_instrument(regression, j) * residual, regression.weights)
            pull = _penalty(regression, j) * Estimate(regression, j)
            for number, restriction in enumerate(regression.restrictions):
                pull += restriction.multipliers[j] * Parameter(
                    f"{residual.name} multiplier {number}"
                )
            self._eliminate(algebra.value(moment - pull).numerator, of_residual)

    def _impose_on_family(self, regression: Regression, residual: str) -> None:
        """The typical normal equation, for each regressor and each combination of them."""
        algebra, sums = self.algebra, self.algebra.sums
        weights = algebra.expand(regression.weights or ONE)
        member = regression.regressors[0]
        if regression.instruments or regression.restrictions or len(weights) > 1:
            raise OutOfReach("this criterion needs its regressors listed")
        fixed = {(residual, 1), *((name, power) for _, name, power in next(iter(weights)))}
        (scale,) = weights.values()
        own = self._key(regression)

        def known(powers: Powers) -> Rational | None:
            rest = set(powers) - fixed
            if len(rest) != 1 or len(powers) != len(fixed) + 1:
                return None
            name, power = rest.pop()
            variable = sums.variables[name]
            if power != 1 or not isinstance(member, Observed) or variable.family != member.name:
                return None
            if regression.penalty is None:
                return self.field.zero
            if variable.position is None:
                slope = weighted_across((*variable.weights, own), sums)
            else:
                slope = self.coefficient(regression, variable.position)
            return algebra.value(regression.penalty) * slope / scale

        sums.known.append(known)

    def _eliminate(self, polynomial: Polynomial, wanted: Callable[[Atom], bool]) -> None:
        candidates = [index for index in used(polynomial) if wanted(self.field.atoms[index])]
        if not candidates:
            raise OutOfReach("its normal equations have no single solution")
        simplest = min(reversed(candidates), key=lambda i: polynomial.derivative(i).total_degree())
        self.field.solve(polynomial, simplest)
        self.algebra.forget()

    def meaning(self, column: Quantity) -> Quantity:
        """What one of the algebra's own columns stands for."""
        residuals = {own: regression for regression, own in self.adopted.items()}
        return glossary.residual(residuals[column]) if column in residuals else column

    def _key(self, regression: Regression) -> tuple[str, str]:
        return "estimate", self.adopted[regression].name

    def coefficient(self, regression: Regression, position: Position) -> Rational:
        if regression in self.adopted:
            key = (*self._key(regression), position)
            return self.field.atom(Atom(key, lambda: Estimate(regression, position)))
        if regression.symbolic:
            raise OutOfReach("it needs the solution for a symbolic number of regressors")
        # Without an intercept the means do not drop out, and weigh as much as one more regressor.
        large = len(regression.regressors) + (not regression.intercept) > MOST_SOLVED
        if large and not (regression.instruments or regression.restrictions):
            return self._unsolved(regression, int(position))
        return self._solution(regression, None)[regression.positions.index(int(position))]

    def _unsolved(self, regression: Regression, position: int) -> Rational:
        """An indeterminate, with the normal equations kept as relations to reduce by."""
        weights = regression.weights
        own = {j: Parameter(f"·estimate {id(regression)}", j) for j in regression.positions if j}
        miss = regression.response - glossary.over_slopes(
            regression, lambda j: own[int(j)] * regression.regressor(j)
        )
        if regression not in self._relations:
            self._relations[regression] = []
            for j, slope in own.items():
                x = regression.regressor(j)
                x = glossary.deviation(x, weights) if regression.intercept else x
                zero = glossary.total(x * miss, weights) - _penalty(regression, j) * slope
                square = self.algebra.value(glossary.total(x * x, weights)).numerator
                pivot = next((i for i in used(square) if self._is_square(i)), 0)
                self._relations[regression].append((self.algebra.value(zero).numerator, pivot))
        return self.algebra.value(own[position] if position else glossary.mean(miss, weights))

    def _is_square(self, index: int) -> bool:
        powers, variables = self.field.atoms[index].powers, self.algebra.sums.variables
        return any(power == 2 and variables[name].kind != "root" for name, power in powers)

    def reduced(self, polynomial: Polynomial) -> Polynomial:
        """Less whatever multiples of the unsolved normal equations it is seen to hold."""
        for relation, pivot in (found for group in self._relations.values() for found in group):
            if slope := relation.derivative(pivot):
                multiple, rest = divmod(polynomial.derivative(pivot), slope)
                polynomial -= 0 if rest else self.field.times(multiple, relation)
        return polynomial

    def precision(self, regression: Regression, first: Position, second: Position) -> Rational:
        design = Regression(ZERO, regression.regressors, regression.intercept, regression.weights)
        if not design.symbolic and len(design.regressors) <= MOST_INVERTED:
            return self._solution(design, int(first))[design.positions.index(int(second))]
        if not design.symbolic and first == second != 0:
            auxiliary = glossary.auxiliary(design, int(first))
            if auxiliary in self.adopted:
                return self.algebra.value(1 / glossary.residual_sum_of_squares(auxiliary))
        if not design.symbolic and 0 in (first, second):
            # The first normal equation: Σ_l x̄_l C_lj is 1/n when j is 0, and otherwise 0.
            other, weights = first or second, design.weights
            rest = glossary.over_slopes(
                design,
                lambda j: glossary.mean(design.regressor(j), weights) * Precision(design, j, other),
            )
            return self.algebra.value((ZERO if other else 1 / glossary.total(ONE, weights)) - rest)
        key = ("precision", design, frozenset((first, second)))
        return self.field.atom(
            Atom(key, lambda: Precision(regression, first, second), first == second)
        )

    def _solution(self, regression: Regression, unit: int | None) -> list[Rational]:
        """The estimates or, for a `unit` vector on the right, one column of the inverse."""
        if (regression, unit) not in self._solved:
            positions, restrictions = regression.positions, regression.restrictions
            rows: list[list[Quantity]] = []
            for j in positions:
                instrument, weights = _instrument(regression, j), regression.weights
                row = [
                    glossary.total(instrument * regression.regressor(m), weights) for m in positions
                ]
                row[positions.index(j)] += _penalty(regression, j)
                right = glossary.total(instrument * regression.response, weights)
                rows.append(
                    [*row, *(r.multipliers[j] for r in restrictions), ONE if j == unit else right]
                )
            for r in restrictions:
                rows.append(
                    [*(r.multipliers[j] for j in positions), *[ZERO] * len(restrictions), r.value]
                )
            system = [[self.algebra.value(entry) for entry in row] for row in rows]
            self._solved[regression, unit] = _eliminated(system)
        return self._solved[regression, unit]


def _first_stages(regression: Regression) -> dict[Quantity, Regression]:
    """Of the regressors that are not instruments, when there are more instruments than needed."""
    instruments = regression.instruments or ()
    if len(instruments) <= len(regression.regressors):
        return {}
    endogenous = (x for x in regression.regressors if x not in instruments)
    return {x: Regression(x, instruments, regression.intercept) for x in endogenous}


def _instrument(regression: Regression, position: int) -> Quantity:
    """The column to which normal equation `position` makes the residual orthogonal."""
    regressor = regression.regressor(position)
    if (
        position
        and regression.instruments
        and len(regression.instruments) == len(regression.regressors)
    ):
        return regression.instruments[position - 1]
    stage = _first_stages(regression).get(regressor)
    return glossary.fitted(stage) if stage else regressor


def _penalty(regression: Regression, position: int) -> Quantity:
    return (position and regression.penalty) or ZERO


def _eliminated(rows: list[list[Rational]]) -> list[Rational]:
    """Gauss–Jordan on an augmented matrix."""
    for step in range(len(rows)):
        chosen = next((place for place in range(step, len(rows)) if rows[place][step]), None)
        if chosen is None:
            raise OutOfReach("its normal equations have no single solution")
        rows[step], rows[chosen] = rows[chosen], rows[step]
        pivot = [entry / rows[step][step] for entry in rows[step]]
        rows = [
            pivot if place == step else [a - row[step] * b for a, b in zip(row, pivot, strict=True)]
            for place, row in enumerate(rows)
        ]
    return [row[-1] for row in rows]
