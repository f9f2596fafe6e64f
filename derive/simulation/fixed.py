"""The classical world: all the samples share their regressors, and only the errors are drawn."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator
from sympy import Add, Indexed, Tuple

from derive.calculus.term import Term as Statistic
from derive.compiler.regression import OwnRegression
from derive.compiler.source import compiled
from derive.derivation.criterion import degree
from derive.derivation.meaning import CriterionMeaning
from derive.estimator.compiled import design_of
from derive.estimator.equations import column_function
from derive.model.model import Model, Term
from derive.model.quantity import Observed
from derive.model.stated import Stated
from derive.simulation.derived import derived_moments
from derive.simulation.residual import residual_of
from derive.simulation.world import (
    BLOCK,
    Arrays,
    Coefficients,
    Derived,
    SimulationError,
    in_order,
)
from numeric.kernel.design import name_of
from numeric.kernel.double import Array
from numeric.kernel.estimator import Estimator
from numeric.kernel.sample import Sample
from numeric.newton.columns import Readings
from numeric.newton.estimator import CriterionEstimator

ERRORS: dict[str, Callable[[Generator, tuple[int, int]], Array]] = {
    "normal": lambda random, shape: random.standard_normal(shape),
    "uniform": lambda random, shape: random.uniform(-(3**0.5), 3**0.5, shape),
    "laplace": lambda random, shape: random.laplace(0, 0.5**0.5, shape),
    "t": lambda random, shape: random.standard_t(5, shape) * 0.6**0.5,
    "skewed": lambda random, shape: random.standard_exponential(shape) - 1,
}
"""Each has mean 0 and variance 1."""


MOST_NUDGED = 3000
"""Up to so many rows, a criterion's variances are found by moving each row's response in turn."""


@dataclass(frozen=True, eq=False)
class Errors:
    """Each row's has the variance σ², over its weight if there are `weights`."""

    law: str
    sigma: float
    weights: Array | None = None

    def __post_init__(self) -> None:
        if self.law not in ERRORS:
            raise SimulationError(
                f"the errors must be one of {', '.join(ERRORS)}, not {self.law!r}"
            )
        if not 1e-50 < self.sigma < 1e50:
            raise SimulationError(
                f"sigma must be positive, and between 1e-50 and 1e50, not {self.sigma:g}"
            )

    def around(self, systematic: Array, replications: int, random: Generator) -> Iterator[Array]:
        """Stacks of responses."""
        spread = self.sigma if self.weights is None else self.sigma / np.sqrt(self.weights)
        if not np.all(np.abs(systematic) < 1e12 * spread):
            raise SimulationError(
                "sigma is so small beside the response that rounding would hide it"
            )
        step = max(1, BLOCK // len(systematic))
        for start in range(0, replications, step):
            y = ERRORS[self.law](random, (min(step, replications - start), len(systematic)))
            y *= spread
            y += systematic
            yield y


@dataclass(frozen=True, eq=False)
class HeldWorld:
    """`systematic` is the mean of the response in each row."""

    names: tuple[str, ...]
    coefficients: Array
    systematic: Array
    errors: Errors

    @property
    def n(self) -> int:
        return len(self.systematic)

    @property
    def description(self) -> str:
        pairs, errors = zip(self.names, self.coefficients, strict=True), self.errors
        truth = ", ".join(f"{name} {b:g}" for name, b in pairs if not np.isnan(b))
        scaled = "" if errors.weights is None else " over the root of the row's weight"
        return (
            f"share their regressors. Each has new {errors.law} errors, with standard deviation "
            f"{errors.sigma:g}{scaled}. The true coefficients are: {truth}."
        )


@dataclass(frozen=True, eq=False)
class FixedWorld(HeldWorld):
    """The model's terms are the columns of `X` as they stand, with a dummy for each category."""

    model: Model
    X: Array

    def samples(self, replications: int, random: Generator) -> Iterator[Arrays]:
        weights = {} if self.errors.weights is None else {"weights": self.errors.weights}
        responses = self.errors.around(self.systematic, replications, random)
        return (((self.X, y), weights) for y in responses)

    def _of_linear_estimates(self) -> dict[str, Derived]:
        """Their means are the estimates with no errors, and the derivation has their variances."""
        estimator, weights = Estimator(design_of(self.model)), self.errors.weights
        noise = self.errors.sigma * np.random.default_rng(0).standard_normal(self.n)
        means = estimator(self.X, self.systematic, weights=weights).coefficients.tolist()
        multiples = estimator(self.X, noise, weights=weights).workings.last.solution.variances
        variances = (self.errors.sigma**2 * float(multiple) for multiple in multiples)
        return dict(zip(self.names, map(Derived, means, variances), strict=True))

    def derived(self, rivals: Mapping[str, Statistic]) -> dict[str, Derived]:
        own, found = OwnRegression(self.model), self._of_linear_estimates()
        if not own.ordinary:
            return found | dict.fromkeys(rivals, Derived())
        # No moment depends on the response, but a compiled formula is given one.
        y = np.random.default_rng(0).standard_normal(self.n)

        def value(moment: Statistic | None) -> float | None:
            if moment is None:
                return None
            return float(compiled("moment", moment, own, design_of(self.model))(self.X, y))

        for name, mean in zip(self.names, self.coefficients, strict=True):
            found[name] = Derived(float(mean), found[name].variance)
        return found | {
            name: Derived(
                *map(value, derived_moments(rival, own, self.coefficients, self.errors.sigma))
            )
            for name, rival in rivals.items()
        }


@dataclass(frozen=True, eq=False)
class FixedCriterionWorld(HeldWorld):
    """`estimator` is given if the estimates are linear in the `response`."""

    columns: Mapping[str, Array]
    response: str
    estimator: Callable[..., Any] | None

    def samples(self, replications: int, random: Generator) -> Iterator[Arrays]:
        responses = self.errors.around(self.systematic, replications, random)
        return ((({**self.columns, self.response: y},), {}) for y in responses)

    def derived(self, rivals: Mapping[str, Statistic]) -> dict[str, Derived]:
        if not self.estimator:
            return dict.fromkeys(self.names, Derived())
        nudged = self.n * (self.n <= MOST_NUDGED)
        responses = self.systematic + self.errors.sigma * np.eye(nudged + 1, self.n, -1)
        means, *moved = self.estimator({**self.columns, self.response: responses}).coefficients
        variances = ((moved - means) ** 2).sum(0).tolist() if moved else [None] * len(means)
        return dict(zip(self.names, map(Derived, means.tolist(), variances), strict=True))


def line_of(model: Model, coefficients: Array, X: Array) -> Array:
    """For one set of coefficients, or for each of a stack."""
    constant = coefficients[..., : model.intercept].sum(-1, keepdims=True)
    return constant + coefficients[..., model.intercept :] @ X.T  # type: ignore[no-any-return]


def drawn_regressors(model: Model, n: int, random: Generator) -> dict[str, Array]:
    """Uniform from 1 to 10, so that logarithms and reciprocals have values."""
    for name in (name for term in model.regressors for name in term.factors):
        raise SimulationError(f"the categories of {name} cannot be drawn; give them with --data")
    lags = {name: (column, periods) for t in model.regressors for name, column, periods in t.lags}
    names = dict.fromkeys(lags[name][0] if name in lags else name for name in model.variables)
    reach = max((periods for _, periods in lags.values()), default=0)
    return {name: random.uniform(1, 10, n + reach) for name in names}


def fixed_world(
    model: Model, sample: Sample, given: Coefficients | None, errors: Errors
) -> FixedWorld:
    """The regressors are those of the sample's complete rows."""
    design = sample.design
    columns = np.array([np.asarray(sample.column(term)) for term in design.terms])
    used = np.isfinite(columns).all(0) & (columns[-1] > 0 if design.weights else True)
    X = np.ascontiguousarray(columns[: len(design.regressors), used].T)
    errors = replace(errors, weights=columns[-1, used]) if design.weights else errors
    terms = tuple(Term(name, Observed(name)) for name in map(name_of, design.regressors))
    if model.constraints and len(terms) != len(model.regressors):
        raise SimulationError("restrictions need a model without categories; use dummy columns")
    model = replace(model, regressors=terms)
    coefficients = in_order(given, model.names, [1] * len(model.names))
    return FixedWorld(model.names, coefficients, line_of(model, coefficients, X), errors, model, X)


def fixed_criterion_world(
    stated: Stated,
    estimator: CriterionEstimator,
    held: Callable[[list[str]], Mapping[str, Array]],
    given: Coefficients | None,
    errors: Errors,
) -> FixedCriterionWorld:
    """The errors are the criterion's residual. `held` gives the other columns, by their names."""
    criterion = CriterionMeaning(stated).criterion
    gap, unknowns = residual_of(criterion), criterion.unknowns
    y = gap and gap.response.as_coeff_Add()[1]
    plain = gap and isinstance(y, Indexed) and not any(stated.margins)
    if not (gap and y and plain) or Tuple(*gap.terms.values()).has(y) or criterion.moments:
        raise SimulationError(
            "only an objective of a residual such as y - a - b*x has a world by default; "
            'state the --truth, as in "y = 1 + 2*x + u"'
        )
    response = str(y.base.label)
    columns = held([name for name in estimator.equations.variables if name != response] or [""])
    coefficients = in_order(
        given, stated.names, [1 if u in gap.terms else np.nan for u in unknowns]
    )
    line = (
        y
        - gap.response
        + Add(
            *(
                b * gap.terms[u]
                for u, b in zip(unknowns, coefficients.tolist(), strict=True)
                if u in gap.terms
            )
        )
    )
    readings = Readings(
        {name: column[None] for name, column in columns.items()}, 0, False, None, {}
    )
    with np.errstate(all="ignore"):
        systematic = np.ravel(column_function(line)(readings) + 0 * next(iter(columns.values())))
    if not np.isfinite(systematic).all():
        raise SimulationError("the line has no value in some rows; check the regressors")
    linear = estimator if degree(criterion.objective, (*unknowns, y)) == 2 else None
    return FixedCriterionWorld(
        stated.names, coefficients, systematic, errors, columns, response, linear
    )
