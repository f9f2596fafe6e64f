"""The classical world: all the samples share their regressors, and only the errors are drawn."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from derive.estimator.compiled import design_of
from derive.estimator.formula import compiled_quantity, regression_in_terms
from derive.model.model import Model, Term
from derive.model.quantity import Estimate, Observed, Quantity
from derive.simulation.derived import derived_moments
from derive.simulation.world import (
    BLOCK,
    Arrays,
    Coefficients,
    Derived,
    SimulationError,
    finite_number,
    in_order,
)
from numeric.kernel.design import name_of
from numeric.kernel.double import Array
from numeric.kernel.estimator import Estimator
from numeric.kernel.sample import Sample

ERRORS: dict[str, Callable[[Generator, tuple[int, int]], Array]] = {
    "normal": lambda random, shape: random.standard_normal(shape),
    "uniform": lambda random, shape: random.uniform(-(3**0.5), 3**0.5, shape),
    "laplace": lambda random, shape: random.laplace(0, 0.5**0.5, shape),
    "t": lambda random, shape: random.standard_t(5, shape) * 0.6**0.5,
    "skewed": lambda random, shape: random.standard_exponential(shape) - 1,
}
"""Each has mean 0 and variance 1."""


@dataclass(frozen=True, eq=False)
class FixedWorld:
    """The model's terms are the columns of `X` as they stand, with a dummy for each category."""

    model: Model
    X: Array
    coefficients: Array
    sigma: float
    errors: str

    @property
    def names(self) -> tuple[str, ...]:
        return self.model.names

    @property
    def n(self) -> int:
        return len(self.X)

    @property
    def description(self) -> str:
        truth = ", ".join(map("{} {:g}".format, self.names, self.coefficients))
        return (
            f"share their regressors. Each has new {self.errors} errors, with standard deviation "
            f"{self.sigma:g}. The true coefficients are: {truth}."
        )

    def line(self, coefficients: Array, X: Array) -> Array:
        """For one set of coefficients, or for each of a stack."""
        constant = coefficients[..., : self.model.intercept].sum(-1, keepdims=True)
        return constant + coefficients[..., self.model.intercept :] @ X.T  # type: ignore[no-any-return]

    def samples(self, replications: int, random: Generator) -> Iterator[Arrays]:
        n, systematic = len(self.X), self.line(self.coefficients, self.X)
        if not np.abs(systematic).max() < 1e12 * self.sigma:
            raise SimulationError(
                "sigma is so small beside the response that rounding would hide it"
            )
        step = max(1, BLOCK // n)
        for start in range(0, replications, step):
            y = ERRORS[self.errors](random, (min(step, replications - start), n))
            y *= self.sigma
            y += systematic
            yield (self.X, y), {}

    def derived(self, rivals: Mapping[str, Quantity]) -> dict[str, Derived]:
        regression, estimator = regression_in_terms(self.model), Estimator(design_of(self.model))
        estimates = (Estimate(regression, j) for j in regression.positions)
        # No moment depends on the response, but a compiled formula is given one.
        y = np.random.default_rng(0).standard_normal(self.n)

        def value(moment: Quantity | None) -> float | None:
            if moment is None:
                return None
            function = compiled_quantity("moment", moment, regression, estimator, centre=False)
            return float(function(self.X, y))

        truth = self.n, self.coefficients, self.sigma
        return {
            name: Derived(*map(value, derived_moments(statistic, regression, *truth)))
            for name, statistic in (*zip(self.names, estimates, strict=True), *rivals.items())
        }


def drawn_regressors(model: Model, n: int, random: Generator) -> dict[str, Array]:
    """Uniform from 1 to 10, so that logarithms and reciprocals have values."""
    for name in (name for term in model.regressors for name in term.factors):
        raise SimulationError(f"the categories of {name} cannot be drawn; give them with --data")
    lags = {name: (column, periods) for t in model.regressors for name, column, periods in t.lags}
    names = dict.fromkeys(lags[name][0] if name in lags else name for name in model.variables)
    reach = max((periods for _, periods in lags.values()), default=0)
    return {name: random.uniform(1, 10, n + reach) for name in names}


def fixed_world(
    model: Model, sample: Sample, coefficients: Coefficients | None, sigma: float, errors: str
) -> FixedWorld:
    """The regressors are those of the sample's complete rows."""
    if errors not in ERRORS:
        raise SimulationError(f"the errors must be one of {', '.join(ERRORS)}, not {errors!r}")
    if not 1e-50 < finite_number(sigma, "sigma") < 1e50:
        raise SimulationError(f"sigma must be positive, and between 1e-50 and 1e50, not {sigma}")
    design = sample.design
    columns = np.array([np.asarray(sample.column(term)) for term in design.columns])
    X = np.ascontiguousarray(columns[:-1, np.isfinite(columns).all(0)].T)
    terms = tuple(Term(name, Observed(name)) for name in map(name_of, design.regressors))
    model = replace(model, regressors=terms)
    return FixedWorld(
        model, X, in_order(coefficients, model.names, [1] * len(model.names)), float(sigma), errors
    )
