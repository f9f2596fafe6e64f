"""A criterion as a value, the built-in ones, and the estimating equations that each implies.

The built-in criteria are stated for a typical regressor j out of k. Each option is a function from
one criterion to another, and so they combine.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from sympy import Expr, S, Sum

from derive.derivation.regression import Regression
from derive.derivation.sums import differentiate, distribute_sums
from derive.derivation.symbols import (
    J,
    L,
    Mean,
    R,
    X,
    Z,
    a,
    alpha,
    b,
    beta,
    e,
    gamma,
    h,
    i,
    j,
    k,
    m,
    mu,
    n,
    penalty,
    q,
    r,
    w,
    x,
    y,
    z,
)

Conditions = dict[Expr, Expr]
"""For an unknown, or a typical one such as b[j], an expression that must be zero."""


@dataclass(frozen=True)
class Criterion:
    """objective    what is minimised; zero where there are moments
    moments      one for each unknown, to be brought to zero
    constraints  each is held at zero
    """

    unknowns: tuple[Expr, ...]
    objective: Expr = S.Zero
    moments: tuple[Expr, ...] = ()
    constraints: tuple[Expr, ...] = ()

    @property
    def linear(self) -> bool:
        """Whether the estimating equations are."""
        degrees = [degree(moment, self.unknowns) for moment in self.moments]
        return max([degree(self.objective, self.unknowns) - 1, *degrees]) <= 1


def least_squares(regression: Regression) -> Criterion:
    unknowns = (a, b[j]) if regression.intercept else (b[j],)
    return Criterion(unknowns, Sum((y[i] - line(regression)) ** 2, (i, 1, n)))


def instrumented(criterion: Criterion, exactly: bool) -> Criterion:
    """In place of the squares: the residual is uncorrelated with each instrument."""
    intercept = int(a in criterion.unknowns)
    level = [Sum(e[i], (i, 1, n))] * intercept
    if exactly:
        return Criterion(criterion.unknowns, moments=(*level, Sum(z[j, i] * e[i], (i, 1, n))))
    # They cannot all be met. Two-stage least squares asks instead that the part of the residual
    # which the instruments explain be uncorrelated with each regressor.
    centred = z[j, i] - intercept * Mean(Z(j))
    explained = Sum(gamma[h] * centred.xreplace({j: h}), (h, 1, L))
    first = Sum(centred * (e[i] - explained), (i, 1, n))
    second = Sum(x[j, i] * explained + intercept * Mean(X(j)) * e[i], (i, 1, n))
    return Criterion((*[a] * intercept, gamma[j], b[j]), moments=(*level, first, second))


def weighted(criterion: Criterion, weight: Expr = w[i]) -> Criterion:
    def weigh(part: Expr) -> Expr:
        if isinstance(part, Sum) and part.variables[-1] == i:
            return Sum(weight * part.function, *part.limits)
        return part.func(*map(weigh, part.args)) if part.has(Sum) else part

    moments = tuple(map(weigh, criterion.moments))
    return replace(criterion, objective=weigh(criterion.objective), moments=moments)


def penalised(criterion: Criterion) -> Criterion:
    return replace(criterion, objective=criterion.objective + penalty * Sum(b[m] ** 2, (m, 1, k)))


def restricted(criterion: Criterion) -> Criterion:
    level = R[r, 0] * a if a in criterion.unknowns else 0
    return replace(criterion, constraints=(level + Sum(R[r, m] * b[m], (m, 1, k)) - q[r],))


@lru_cache
def criterion_of(regression: Regression) -> Criterion:
    criterion = least_squares(regression)
    if regression.instruments:
        spare = regression.instruments - regression.regressors
        criterion = instrumented(criterion, exactly=not (spare or regression.restrictions))
    if regression.weights:
        criterion = weighted(criterion)
    if regression.penalty:
        criterion = penalised(criterion)
    return restricted(criterion) if regression.restrictions else criterion


# The estimating equations


def lagrangian(criterion: Criterion) -> Expr:
    """The objective, and twice a multiplier times the amount by which each restriction fails."""
    pulls = (2 * Sum(mu[r] * gap, (r, 1, J)) for gap in criterion.constraints)
    return sum(pulls, criterion.objective)


@lru_cache
def derivatives(regression: Regression) -> Conditions:
    criterion = criterion_of(regression)
    unknowns = [*criterion.unknowns, *[mu[j]] * bool(criterion.constraints)]
    target = lagrangian(criterion)
    return {c: in_residuals(differentiate(target, c), regression) for c in unknowns}


@lru_cache
def conditions(regression: Regression) -> Conditions:
    """The first-order conditions, less their factor of −2, with any moment conditions."""
    criterion = criterion_of(regression)
    moments = dict(zip(criterion.unknowns, criterion.moments, strict=False))
    return {c: moments.get(c, 0) - slope / 2 for c, slope in derivatives(regression).items()}


def degree(expression: Expr, unknowns: Sequence[Expr]) -> float:
    """As a polynomial in the unknowns, without multiplying out. Infinite if it is none."""
    if not expression.has(*unknowns):
        return 0
    if isinstance(expression, Sum):
        return degree(expression.function, unknowns)
    if expression.is_Add or expression.is_Mul:
        degrees = [degree(part, unknowns) for part in expression.args]
        return max(degrees) if expression.is_Add else sum(degrees)
    base, exponent = expression.as_base_exp()
    if exponent.is_Integer and exponent > 1:
        return degree(base, unknowns) * int(exponent)
    return 1 if expression in unknowns else math.inf


# The line


def line(regression: Regression) -> Expr:
    """The fitted value in row i."""
    return int(regression.intercept) * a + Sum(b[m] * x[m, i], (m, 1, k))


def systematic(regression: Regression) -> Expr:
    """The mean of the response in row i."""
    return line(regression).xreplace({a: alpha, b[m]: beta[m]})


def total(regression: Regression, term: Expr) -> Expr:
    """The sum over the observations, under the criterion's weights."""
    return Sum(w[i] * term if regression.weights else term, (i, 1, n))


def in_residuals(expression: Expr, regression: Regression) -> Expr:
    return distribute_sums(expression.xreplace({y[i]: line(regression) + e[i]}))
