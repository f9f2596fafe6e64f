"""The calculus of E, and so of Var and Cov, with the regressors held fixed.

The response is written through the true model. What is then of degree two or less in the errors
has its expectation from E u_i = 0 and E u_i u_j = σ_i² δ_ij.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from derive.calculus.decision import OutOfReach
from derive.model.quantity import (
    Estimate,
    FreshError,
    Observed,
    Population,
    Quantity,
    Regression,
    at,
    descend,
    substituted,
)
from derive.proof.classical import classical_mean
from derive.proof.estimates import MOST_INVERTED
from derive.proof.evaluate import degree
from derive.proof.field import BEYOND, Atom, Rational
from derive.proof.sums import Factor, Monomial, Summand, collected, constant

if TYPE_CHECKING:
    from derive.proof.algebra import Algebra

ERROR = Observed("·error", domain="error")
SUMMED = ("·a", "·b")


class Expectations:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra, self.sums, self.field = algebra, algebra.sums, algebra.field
        self._drawn: dict[Population, Algebra] = {}

    def forget(self) -> None:
        self._drawn.clear()

    def of(self, body: Quantity, population: Population) -> Summand:
        for part in descend(body):
            if isinstance(part, Estimate) and _large(part.regression) and population.reaches(part):
                return self._of_many(body, population, part.regression)
        if population not in self._drawn:
            response = population.systematic + ERROR
            self._drawn[population] = self.algebra.redefining(population.response.name, response)
        terms: list[tuple[Monomial, Rational]] = []
        for monomial, value in self._drawn[population].expand(body).items():
            for atoms, fixed in value.by_products(lambda atom: atom.random):
                expected = self._of_product(monomial, atoms, population)
                terms += self.sums.product(expected, constant(fixed)).items()
        return collected(terms)

    def _of_many(self, body: Quantity, population: Population, regression: Regression) -> Summand:
        """With many regressors the solution is not written out."""
        if regression.penalty and degree(body, population.reaches) == 1:
            # What is linear in y has its mean where y has.
            mean = substituted(body, {population.response: population.systematic})
            if not population.reaches(mean):
                return self.algebra.expand(mean)
        return constant(classical_mean(self.algebra, body, population, regression))

    def _of_product(self, monomial: Monomial, atoms: list[Atom], population: Population) -> Summand:
        sums, variables = self.sums, self.sums.variables
        fresh = [cast(FreshError, atom.key[1]) for atom in atoms if atom.key[0] == "fresh"]
        moments = [atom.powers for atom in atoms if atom.key[0] == "moment"]
        if len(atoms) > 2 or len(fresh) + len(moments) < len(atoms):
            raise OutOfReach(BEYOND)
        # A moment is a sum again, over a row of its own.
        opened = list(zip(SUMMED, moments, strict=False))
        factors = [*monomial, *((row, *factor) for row, powers in opened for factor in powers)]
        fixed: list[Factor] = []
        errors: list[str] = []
        for row, name, power in factors:
            if name in variables and variables[name].kind == "error":
                errors += [row] * power
            else:
                fixed.append((row, name, power))
        summand = {sums.monomial(fixed): self.field.one}
        match errors, fresh:
            case [], []:
                return summand
            case [], [first, second] if first is second:
                return sums.product(summand, self.algebra.expand(first.variance))
            case [row, other], []:
                spread = self.algebra.expand(at(population.variance, row))
                summand = sums.product(sums.product(summand, spread), sums.same_row(row, other))
                for bound, _ in reversed(opened):
                    summand = sums.total(summand, bound)
                return summand
        if len(errors) + len(fresh) > 2:
            raise OutOfReach(BEYOND)
        return {}


def _large(regression: Regression) -> bool:
    """Weighted sums about zero have as many terms as one more regressor would bring."""
    unwieldy = bool(regression.weights) and not regression.intercept
    return regression.symbolic or len(regression.regressors) + unwieldy > MOST_INVERTED
