"""What all the samples share: the regressors, the coefficients and the errors' law."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from derive.model.model import Model, Term
from derive.model.quantity import Observed
from numeric.errors import Error
from numeric.kernel.design import name_of
from numeric.kernel.double import Array
from numeric.kernel.sample import Sample

BLOCK = 1 << 18
"""So many responses are drawn at a time."""

ERRORS: dict[str, Callable[[Generator, tuple[int, int]], Array]] = {
    "normal": lambda random, shape: random.standard_normal(shape),
    "uniform": lambda random, shape: random.uniform(-(3**0.5), 3**0.5, shape),
    "laplace": lambda random, shape: random.laplace(0, 0.5**0.5, shape),
    "t": lambda random, shape: random.standard_t(5, shape) * 0.6**0.5,
    "skewed": lambda random, shape: random.standard_exponential(shape) - 1,
}
"""Each has mean 0 and variance 1."""

Coefficients = str | Mapping[str, float] | Sequence[float]


class SimulationError(Error):
    """The simulation cannot be run as it was asked for."""


@dataclass(frozen=True, eq=False)
class World:
    """The model's terms are the columns of `X` as they stand, with a dummy for each category."""

    model: Model
    X: Array
    coefficients: Array
    sigma: float
    errors: str

    def line(self, coefficients: Array, X: Array) -> Array:
        """For one set of coefficients, or for each of a stack."""
        constant = coefficients[..., : self.model.intercept].sum(-1, keepdims=True)
        return constant + coefficients[..., self.model.intercept :] @ X.T  # type: ignore[no-any-return]

    def responses(self, replications: int, random: Generator) -> Iterator[Array]:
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
            yield y


def drawn_regressors(model: Model, n: int, random: Generator) -> dict[str, Array]:
    """Uniform from 1 to 10, so that logarithms and reciprocals have values."""
    for name in (name for term in model.regressors for name in term.factors):
        raise SimulationError(f"the categories of {name} cannot be drawn; give them with --data")
    return {name: random.uniform(1, 10, n) for name in model.variables}


def world_of(
    model: Model, sample: Sample, coefficients: Coefficients | None, sigma: float, errors: str
) -> World:
    """The regressors are those of the sample's complete rows."""
    if errors not in ERRORS:
        raise SimulationError(f"the errors must be one of {', '.join(ERRORS)}, not {errors!r}")
    if not 1e-50 < _number(sigma, "sigma") < 1e50:
        raise SimulationError(f"sigma must be positive, and between 1e-50 and 1e50, not {sigma}")
    design = sample.design
    columns = np.array([np.asarray(sample.column(term)) for term in design.columns])
    X = np.ascontiguousarray(columns[:-1, np.isfinite(columns).all(0)].T)
    terms = tuple(Term(name, Observed(name)) for name in map(name_of, design.regressors))
    model = replace(model, regressors=terms)
    return World(model, X, _in_order(coefficients, model.names), float(sigma), errors)


def _in_order(given: Any, names: Sequence[str]) -> Array:
    """From `2, 0.5` or `x=0.5`, or the same as a list or a mapping. Any not named is 1."""
    if isinstance(given, str):
        pairs = [item.rpartition("=") for item in given.split(",")]
        named = {name.strip(): value for name, _, value in pairs}
        if "=" in given and len(named) < len(pairs):
            raise SimulationError(f"name each coefficient once, or none of them: {given}")
        given = [value for _, _, value in pairs] if "=" not in given else named
    if given is not None and not isinstance(given, Mapping):
        if np.shape(given) != (len(names),):
            raise SimulationError(f"give one coefficient for each of {', '.join(names)}")
        given = dict(zip(names, given, strict=True))
    for name in set(given or ()).difference(names):
        raise SimulationError(f"there is no coefficient {name!r}; there are {', '.join(names)}")
    return np.array(
        [_number((given or {}).get(name, 1), f"the coefficient of {name}") for name in names]
    )


def _number(value: Any, what: str) -> float:
    try:
        if math.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError):
        pass
    raise SimulationError(f"{what} must be a finite number, not {value!r}")
