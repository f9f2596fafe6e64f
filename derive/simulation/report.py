"""An experiment as a document, and as plain data."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, starmap
from operator import attrgetter
from typing import Any

import numpy as np

from derive.render.document import Block, Document, Figure, Paragraph, Section, Series, Table
from derive.simulation.experiment import Experiment
from derive.simulation.fixed import FixedWorld, HeldWorld, line_of
from derive.simulation.world import Derived
from numeric.kernel.double import Array

MOST_HISTOGRAMS = 12
MOST_LADDERS = 4
MEASURES = {
    "simulated": {"mean": "tally.mean", "variance": "tally.variance"},
    "derived": {"mean": "derived.mean", "variance": "derived.variance"},
    "monte_carlo_error": {"mean": "tally.error_of_mean", "variance": "tally.error_of_variance"},
}
"""Where each number lies in a `Comparison`."""
TITLES = "simulated", "derived", "Monte Carlo error"


def as_data(experiment: Experiment) -> dict[str, Any]:
    def by_name(path: str) -> dict[str, Any]:
        return {name: attrgetter(path)(outcome) for name, outcome in experiment.outcomes.items()}

    world = experiment.world
    found: dict[str, Any] = {
        "n": world.n,
        "replications": experiment.replications,
        "coefficients": _targets(experiment),
        **(
            {"sigma": world.errors.sigma, "errors": world.errors.law}
            if isinstance(world, HeldWorld)
            else {}
        ),
        **{
            kind: {m: by_name(path) for m, path in paths.items()}
            for kind, paths in MEASURES.items()
        },
        "coverage": dict(experiment.coverage),
        "samples_used": by_name("tally.count"),
    }
    if not isinstance(world, HeldWorld):
        found["derived"]["limit"] = by_name("derived.limit")
    return found


def _targets(experiment: Experiment) -> dict[str, float | None]:
    pairs = zip(experiment.world.names, experiment.world.coefficients.tolist(), strict=True)
    return {name: None if math.isnan(target) else target for name, target in pairs}


def as_document(experiment: Experiment, title: str, figures: bool, ladders: bool) -> Document:
    """With `ladders`, the `figures` include some samples' intervals."""
    world = experiment.world
    sections: dict[str, Iterable[Block]] = {"Simulated and derived moments": _moments(experiment)}
    sections["Coverage"] = chain(
        _coverage(experiment), _ladders(experiment) if figures and ladders else ()
    )
    if figures:
        sections["Sampling distributions"] = _histograms(experiment)
        if type(world) is FixedWorld and world.model.regressors:
            sections["Sample regression lines"] = [_fan(world, experiment.estimates)]
    return Document(
        title, tuple(Section(s, tuple(own)) for s, own in sections.items()), numbered=False
    )


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    head, *body = (tuple((cell,) for cell in row) for row in (header, *rows))
    return Table(head, tuple(body), "l" + "r" * len(header[1:]))


def _moments(experiment: Experiment) -> Iterator[Block]:
    world, outcomes = experiment.world, experiment.outcomes
    yield Paragraph(
        (f"{experiment.replications:,} samples of {world.n:,} rows {world.description}",)
    )
    targets, stated = _targets(experiment), not isinstance(world, HeldWorld)
    for moment in ("mean", "variance"):
        columns = {
            title: paths[moment] for title, paths in zip(TITLES, MEASURES.values(), strict=True)
        }
        if stated and moment == "variance":
            del columns["derived"]
        more = ("plim", "target") if stated and moment == "mean" else ()
        rows = []
        for name, outcome in outcomes.items():
            numbers = attrgetter(*columns.values())(outcome)
            aims = (outcome.derived.limit, targets.get(name))[: len(more)]
            rows.append((name, *_figures([*numbers, *aims], numbers[-1])))
        yield _table((moment.capitalize() + " of", *columns, *more), rows)
    remarks = [
        "Chance puts a simulated moment within two Monte Carlo errors of the derived one "
        "about 19 times in 20."
    ]
    if stated:
        remarks.append("The plim is where the estimate goes as the rows grow in number.")
    if any(
        None in (d.mean, d.limit if stated else d.variance)
        for d in (o.derived for o in outcomes.values())
    ):
        remarks.append("A dash marks what does not exist, or what the calculus does not reach.")
    remarks += (
        f"{name} has a value in only {outcome.tally.count:,} of the samples."
        for name, outcome in outcomes.items()
        if outcome.tally.count < experiment.replications
    )
    yield Paragraph((" ".join(remarks),))


def _coverage(experiment: Experiment) -> Iterator[Block]:
    text = f"How often the 95% interval, with {experiment.errors}, holds its target."
    if None in _targets(experiment).values():
        text += " Where the equations give no target, --coefficients may name one."
    yield Paragraph((text,))

    def cells(name: str, share: float | None) -> tuple[str, ...]:
        if share is None:
            return name, "–", "–"
        error = math.sqrt(share * (1 - share) / experiment.outcomes[name].tally.count)
        return name, f"{share:.1%}", f"{error:.1%}"

    header = "Interval for", "coverage", "Monte Carlo error"
    yield _table(header, starmap(cells, experiment.coverage.items()))


def _ladders(experiment: Experiment) -> Iterator[Figure]:
    """For the last few coefficients, a rung for each of the first samples' intervals."""
    aimed = enumerate(
        zip(experiment.world.names, experiment.world.coefficients.tolist(), strict=True)
    )
    known = [
        (j, name, target) for j, (name, target) in aimed if experiment.coverage[name] is not None
    ]
    for j, name, target in known[-MOST_LADDERS:]:
        rungs = [
            Series("faint", ((low, at), (high, at)), "holds it")
            if low <= target <= high
            else Series("line", ((low, at), (high, at)), "misses it")
            for at, (low, high) in enumerate(experiment.intervals[:, j].tolist(), 1)
            if low <= high
        ]
        aim = Series("dashed", ((target, 0), (target, len(experiment.intervals) + 1)), "target")
        caption = (
            f"The first {len(rungs)} intervals for {name}. "
            f"In all the samples, {experiment.coverage[name]:.1%} hold the target."
        )
        yield Figure((caption,), name, "sample", (aim, *rungs))


def _figures(numbers: Sequence[Any], error: float) -> Iterator[str]:
    """Each to the second digit of the error."""
    last = math.floor(math.log10(error or abs(numbers[0]) * 1e-5 or 1)) - 1
    for number in numbers:
        if number is None:
            yield "–"
        elif -9 <= last <= 6:
            yield f"{number:z.{max(0, -last)}f}"
        else:
            digits = math.floor(math.log10(abs(number))) - last if number else 0
            yield f"{number:.{min(max(digits, 0), 15)}e}"


def _histograms(experiment: Experiment) -> Iterator[Figure]:
    """Of the last few, which are the rivals and the slopes."""
    targets = {} if isinstance(experiment.world, HeldWorld) else _targets(experiment)
    for name, outcome in list(experiment.outcomes.items())[-MOST_HISTOGRAMS:]:
        middles, heights = outcome.tally.density()
        series = [Series("bars", _points(middles, heights)), *_normal_curve(outcome.derived)]
        curve = ", under the normal curve with the derived mean and variance" * len(series[1:])
        marks = ("line", outcome.derived.limit, "plim"), ("dashed", targets.get(name), "target")
        series += (
            Series(style, _points([at, at], [0, 1.1 * heights.max()]), label)
            for style, at, label in marks
            if at is not None
        )
        yield Figure((f"The simulated values of {name}{curve}.",), name, "density", tuple(series))


def _normal_curve(derived: Derived) -> Iterator[Series]:
    if derived.mean is not None and derived.variance:
        z, sd = np.linspace(-4, 4, 81), math.sqrt(derived.variance)
        heights = np.exp(-z * z / 2) / (sd * math.sqrt(math.tau))
        yield Series("line", _points(derived.mean + sd * z, heights))


def _fan(world: FixedWorld, estimates: Array) -> Figure:
    first, *others = world.model.regressors
    X = np.tile(world.X.mean(0), (2, 1))
    X[:, 0] = ends = world.X[:, 0].min(), world.X[:, 0].max()
    lines = [
        Series("faint", _points(ends, y), "samples") for y in line_of(world.model, estimates, X)
    ]
    truth = Series("line", _points(ends, line_of(world.model, world.coefficients, X)), "population")
    held = ", with the other terms at their means" * bool(others)
    caption = (
        f"The lines fitted to the first {len(lines)} samples, around the population line{held}."
    )
    return Figure((caption,), first.name, world.model.response.name, (*lines, truth))


def _points(xs: Iterable[float], ys: Iterable[float]) -> tuple[tuple[float, float], ...]:
    return tuple((float(x), float(y)) for x, y in zip(xs, ys, strict=True))
