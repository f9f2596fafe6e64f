"""Draw the samples, estimate in each, and set what happened beside what was derived."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any

import numpy as np
from numpy.random import Generator

from derive.calculus.term import Term
from derive.simulation.tally import Tally
from derive.simulation.world import Derived, SimulationError, World
from numeric.kernel.double import Array

SHOWN = 40
"""So many samples' coefficients and intervals are kept, to be drawn."""
LARGEST = 1e70

Rival = tuple[Term, Callable[..., Array]]
"""Its meaning, and its function of the samples."""


@dataclass(frozen=True)
class Comparison:
    tally: Tally
    derived: Derived


@dataclass(frozen=True)
class Experiment:
    """outcomes   by name: the coefficients, then the rivals
    coverage   the share of each coefficient's 95% intervals that hold its target, if it has one
    errors     names the intervals' standard errors
    estimates  of the first few samples, with their `intervals`
    """

    world: World
    replications: int
    outcomes: Mapping[str, Comparison]
    coverage: Mapping[str, float | None]
    errors: str
    estimates: Array
    intervals: Array


def run_experiment(
    world: World,
    estimator: Callable[..., Any],
    errors: str,
    rivals: Mapping[str, Rival],
    replications: int,
    random: Generator,
    progress: Callable[[int], object],
) -> Experiment:
    names, done = (*world.names, *rivals), 0

    def blocks() -> Iterator[tuple[Array, Array]]:
        """Each statistic's values in some samples, and the samples' intervals."""
        for arguments, keywords in world.samples(replications, random):
            fits = estimator(*arguments, **keywords)
            if not done and np.all(fits.failed):
                # Alone, a sample is refused with its cause.
                estimator(*map(_first, arguments), **_first(keywords))
            others = (function(*arguments, **keywords) for _, function in rivals.values())
            block = np.vstack([fits.coefficients.T, *others])
            for name in compress(names, (np.abs(block) > LARGEST).any(1)):
                raise SimulationError(f"{name} passes {LARGEST:g}, too large to take moments of")
            yield block, fits.confidence_intervals()

    # The first samples give each tally its scale, however few fit into one block.
    drawing, opening = blocks(), []
    for found in drawing:
        opening.append(found)
        progress(done := done + len(found[1]))
        if done >= 200:
            break
    first, shown = np.hstack([b for b, _ in opening]), np.vstack([own for _, own in opening])
    tallies = [_tally(name, values) for name, values in zip(names, first, strict=True)]

    (covered, judged), done = np.zeros((2, len(world.names)), int), 0
    for block, intervals in chain([(first, shown)], drawing):
        for tally, values in zip(tallies, block, strict=True):
            tally.add(values)
        lower, upper = (
            intervals[..., 0] - world.coefficients,
            intervals[..., 1] - world.coefficients,
        )
        covered += np.count_nonzero((lower <= 0) & (upper >= 0), axis=0)
        judged += np.count_nonzero(lower <= upper, axis=0)
        progress(done := done + len(intervals))

    derived = world.derived({name: term for name, (term, _) in rivals.items()})
    outcomes = {
        name: Comparison(own, derived[name]) for name, own in zip(names, tallies, strict=True)
    }
    shares = (int(hits) / int(n) if n else None for hits, n in zip(covered, judged, strict=True))
    coverage = dict(zip(world.names, shares, strict=True))
    estimates = first[: len(world.names), :SHOWN].T
    return Experiment(world, replications, outcomes, coverage, errors, estimates, shown[:SHOWN])


def _first(stacks: Any) -> Any:
    if isinstance(stacks, dict):
        return {name: _first(stack) for name, stack in stacks.items()}
    return stacks[0] if stacks.ndim > 1 else stacks


def _tally(name: str, values: Array) -> Tally:
    known = values[np.isfinite(values)]
    if len(known) < 2:
        raise SimulationError(
            f"{name} has no value in the samples: "
            "it divides by zero, or takes a root or a logarithm of a negative number"
        )
    # A ratio's few wild values should not squeeze the rest into one bar of the histogram.
    low, middle, high = np.sort(known)[[len(known) // 6, len(known) // 2, -1 - len(known) // 6]]
    if 1e-30 * known.std() < high - low < known.std():
        return Tally(float(middle), float(high - low) * 0.75)
    return Tally(float(known.mean()), float(known.std()))
