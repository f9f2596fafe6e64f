"""What an experiment needs of the world that its samples come from."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.random import Generator

from derive.calculus.term import Term
from numeric.errors import Error
from numeric.kernel.double import Array

BLOCK = 1 << 18
"""So many responses are drawn at a time."""

Coefficients = str | Mapping[str, float] | Sequence[float]
Arrays = tuple[tuple[Any, ...], dict[str, Any]]
"""A stack of samples, as an estimator's arguments and keywords."""


class SimulationError(Error):
    """The simulation cannot be run as it was asked for."""


class Derived(NamedTuple):
    """Of a statistic; None where the calculus does not reach. `limit` is in probability."""

    mean: float | None = None
    variance: float | None = None
    limit: float | None = None


class World(Protocol):
    """`coefficients` are what the intervals should cover. `description` follows "the samples"."""

    @property
    def names(self) -> tuple[str, ...]: ...

    @property
    def n(self) -> int: ...

    @property
    def coefficients(self) -> Array: ...

    @property
    def description(self) -> str: ...

    def samples(self, replications: int, random: Generator) -> Iterator[Arrays]: ...

    def derived(self, rivals: Mapping[str, Term]) -> dict[str, Derived]:
        """For each coefficient, and then each rival."""


def in_order(given: Any, names: Sequence[str], defaults: Sequence[float]) -> Array:
    """From `2, 0.5` or `x=0.5`, or the same as a list or a mapping."""
    if isinstance(given, str):
        pairs = [item.rpartition("=") for item in re.split(r",(?![^(]*\))", given)]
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
    chosen = {n: finite_number(b, f"the coefficient of {n}") for n, b in (given or {}).items()}
    return np.array(list(map(chosen.get, names, defaults)), float)


def finite_number(value: Any, what: str) -> float:
    try:
        if math.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError):
        pass
    raise SimulationError(f"{what} must be a finite number, not {value!r}")
