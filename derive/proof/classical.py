"""Expectations where there are too many regressors, or a symbolic number, to solve for.

The classical model's own moments are used: b has mean β and covariance σ²(X'X)⁻¹, the residuals
have mean zero and are uncorrelated with b, and RSS has mean (n − p)σ². The evaluator knows none
of these, so each use of them is checked on a data set.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from derive.calculus.decision import OutOfReach
from derive.model import glossary
from derive.model.quantity import (
    ONE,
    Parameter,
    Population,
    Position,
    Precision,
    Quantity,
    Regression,
    descend,
)
from derive.proof.field import Atom, Rational

if TYPE_CHECKING:
    from derive.proof.algebra import Algebra

NOT_KNOWN = "with this many regressors only the classical moments of the estimates are known"


def classical_mean(
    algebra: Algebra, body: Quantity, population: Population, regression: Regression
) -> Rational:
    names = {part.name for part in descend(population.systematic) if isinstance(part, Parameter)}
    name = min(names, default="")
    true_line = glossary.line(regression, lambda j: Parameter(name, j))
    spread = algebra.expand(population.variance * (regression.weights or ONE))
    other = regression.penalty or regression.instruments or regression.restrictions
    classical = regression in algebra.estimates.adopted and set(spread) == {()} and not other
    if not classical or body.rows or algebra.value(true_line - population.systematic):
        raise OutOfReach(NOT_KNOWN)
    sigma_squared, residual = spread[()], algebra.estimates.adopted[regression]
    rss = algebra.value(glossary.residual_sum_of_squares(regression))
    ((_, e, _),) = next(iter(algebra.expand(residual)))

    def of_fitted_values(atom: Atom) -> bool:
        weights = (algebra.sums.variables[variable].weights for variable, _ in atom.powers)
        return any(key[0] == "estimate" for keys in weights for key in keys)

    def random(atom: Atom) -> bool:
        if atom.key[0] in ("mean", "moment"):
            return e in dict(atom.powers) or of_fitted_values(atom)
        own_estimate = atom.key[:2] == ("estimate", residual.name)
        return own_estimate or atom.key[0] not in ("n", "k", "parameter", "precision", "estimate")

    def mean(atoms: list[Atom]) -> Rational:
        places = [cast(Position, atom.key[2]) for atom in atoms if atom.key[0] == "estimate"]
        match places, [atom for atom in atoms if atom.key[0] != "estimate"]:
            case [], []:
                return algebra.field.one
            case [j], []:
                return algebra.value(Parameter(name, j))
            case [j, m], []:
                product = algebra.value(Parameter(name, j) * Parameter(name, m))
                return product + sigma_squared * algebra.value(Precision(regression, j, m))
            case [], [atom] if not algebra.field.atom(atom) - rss:
                return sigma_squared * algebra.value(glossary.degrees_of_freedom(regression))
            case [] | [_], [atom] if (e, 1) in atom.powers and not of_fitted_values(atom):
                return algebra.field.zero
        raise OutOfReach(NOT_KNOWN)

    terms = algebra.value(body).by_products(random)
    return sum((fixed * mean(atoms) for atoms, fixed in terms), algebra.field.zero)
