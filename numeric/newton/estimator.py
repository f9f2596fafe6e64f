"""What users call: a criterion's equations, solved on named columns."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from numeric.categories import Categories
from numeric.kernel.cells import (
    DataError,
    Numbers,
    Place,
    as_categories,
    columns_of,
    places_in,
    read_cells,
)
from numeric.kernel.double import Array, Double
from numeric.kernel.labels import Timeline, refuse_long_lag
from numeric.kernel.meat import sandwich
from numeric.kernel.precision import quietly
from numeric.kernel.products import gram
from numeric.kernel.reading import common_shape
from numeric.kernel.variance import Variance, panel_columns
from numeric.newton.columns import GROUP, columns_from
from numeric.newton.equations import Equations
from numeric.newton.estimates import Estimates, EstimatesByGroup, title_of
from numeric.newton.inspection import Inspection
from numeric.newton.solving import optima, optimum

STACKED_CELLS = 1 << 16
"""So many rows of a stack's samples are solved together."""


@dataclass(frozen=True)
class Cases:
    """The data's numbers, each of shape (samples, rows) or (1, rows), and its clusters' codes."""

    cells: Mapping[str, Numbers]
    clusters: Mapping[str, Array]
    shape: tuple[int, int]
    place: Place
    timeline: Timeline | None

    def of_members(self, members: slice) -> "Cases":
        cells = {name: c[members] if c.shape[0] > 1 else c for name, c in self.cells.items()}
        shape = len(range(self.shape[0])[members]), self.shape[1]
        return replace(self, cells=cells, shape=shape)

    def of_rows(self, rows: Array) -> "Cases":
        return Cases(
            {name: values[:, rows] for name, values in self.cells.items()},
            {name: codes[rows] for name, codes in self.clusters.items()},
            (1, len(rows)),
            lambda index, name: self.place((0, rows[index[1]]), name),
            self.timeline and replace(self.timeline, times=self.timeline.times[rows]),
        )


class CriterionEstimator:
    """`estimator(data)` takes named columns. Axes before the rows make a stack of samples."""

    def __init__(self, equations: Equations, hypotheses: Callable[..., Any] | None = None) -> None:
        self.equations, self.hypotheses = equations, hypotheses

    def __call__(self, data: Any, *, by: str | None = None, panel: Any = None, **asked: Any) -> Any:
        """`se`, `cluster` and `hac` choose the sandwich."""
        variance = variance_asked(**asked)
        cases, stack = self._read(data, variance, panel_columns(panel))
        with quietly():
            if by is not None:
                return self._by_group(cases, variance, data, by)
            parts = self._stacked(cases, variance) if stack else self._solved(cases, variance)
        return self._estimates(parts, variance, stack)

    def _read(
        self, data: Any, variance: Variance, panel: tuple[str, ...]
    ) -> tuple[Cases, Sequence[int]]:
        names, place = self.equations.variables, places_in(data)
        columns = columns_of(data, [*names, *self.equations.groups, *variance.clusters, *panel])
        *stack, n = common_shape(columns)

        def flat(values: Array) -> Array:
            whole = values if values.ndim == 1 else np.broadcast_to(values, (*stack, n))
            return whole.reshape(math.prod(whole.shape[:-1]), n)

        cells = {}
        for name in names:
            if isinstance(values := read_cells(columns[name], name, place), Categories):
                raise DataError(f'column "{name}" must hold numbers, but all its cells are text')
            cells[name] = values.each(flat) if isinstance(values, Double) else flat(values)
        for name in self.equations.groups:
            codes = as_categories(columns[name]).codes
            cells[GROUP + name] = flat(np.where(codes < 0, np.nan, codes))
        clusters = {name: as_categories(columns[name]).codes for name in variance.clusters}
        if any(codes.ndim > 1 for codes in clusters.values()):
            raise DataError("the samples of a stack must share their clusters")
        lags = variance.lags, *self.equations.lags, *self.equations.margins
        timeline = Timeline.of(panel, lags, columns, place, np.zeros(n)) if panel else None
        shape = math.prod(stack), n
        return Cases(cells, clusters, shape, lambda at, name: place(at[1:], name), timeline), stack

    def _solved(self, cases: Cases, variance: Variance, solve: Any = optimum) -> list[Array]:
        """For each sample: the estimates, their covariance, the objective, n, the rest, and G."""
        equations = self.equations
        columns, rows = columns_from(
            equations, cases.cells, cases.shape, cases.place, cases.timeline
        )
        (members, n), count = columns.shape, len(equations.free)
        if not n:
            raise DataError("the data has no row with all that the criterion needs")
        refuse_long_lag(variance.lags or -1, cases.shape[1])
        found = solve(equations, columns, bool(variance.leverage_power))
        if variance.leverage_power:
            used = np.arange(cases.shape[1])[rows]
            found = found._replace(influences=_stretched(found, variance, cases, used))
        if variance.signs:
            labels = _labels(cases, np.arange(cases.shape[1])[rows])
            made = map(partial(sandwich, variance, np.eye(count), labels=labels), found.influences)
            covariance, clusters = map(np.array, zip(*made, strict=True))
        else:
            covariance, clusters = gram(found.influences.swapaxes(0, 1)), np.zeros(members, int)
        if variance.clusters and clusters.min() < 2:
            raise DataError("the rows are all in one cluster, and clustered errors need several")
        # With no row to spare, the scores are zero and say nothing of the variance.
        spare = np.float64(n - count if n > count else math.nan)
        covariance *= np.reshape(variance.correction(n, spare, clusters), (-1, 1, 1))

        tied, void = np.array(equations.tied), np.where(found.sound, 0, math.nan)
        return [
            tied[:, 0] + found.estimates @ tied[:, 1:].T + void[:, None],
            tied[:, 1:] @ covariance @ tied[:, 1:].T + void[:, None, None],
            equations.sign * found.value + void,
            np.full(members, n),
            np.full(members, cases.shape[1] - n),
            clusters,
        ]

    def _stacked(self, cases: Cases, variance: Variance) -> list[Array]:
        """Where cells are missing, the samples differ in their rows, and go one at a time."""
        (members, n), k = cases.shape, len(self.equations.names)
        whole = [np.full((members, *[k] * order), math.nan) for order in (1, 2, 0)]
        whole += [np.zeros(members, int) for _ in range(3)]
        gaps = not all(np.isfinite(np.asarray(values)).all() for values in cases.cells.values())
        step = 1 if gaps else max(1, STACKED_CELLS // max(n, 1))
        for run in (slice(start, start + step) for start in range(0, members, step)):
            with suppress(*[DataError] * (step == 1)):
                parts = self._solved(cases.of_members(run), variance, optima)
                for results, part in zip(whole, parts, strict=True):
                    results[run] = part
        return whole

    def _by_group(self, cases: Cases, variance: Variance, data: Any, by: str) -> EstimatesByGroup:
        labels = as_categories(columns_of(data, [by])[by])
        if cases.shape != (1, *labels.codes.shape):
            raise DataError(f'to fit by "{by}", it and each other column must have one value a row')
        ends = np.bincount(labels.codes + 1, minlength=len(labels.levels) + 1).cumsum()[:-1]
        unlabelled, *parts = np.split(labels.codes.argsort(kind="stable"), ends)
        groups = EstimatesByGroup(by, len(unlabelled))
        for label, rows in (
            pair for pair in zip(labels.levels, parts, strict=True) if len(pair[1])
        ):
            try:
                groups[label] = self._estimates(
                    self._solved(cases.of_rows(rows), variance), variance
                )
            except DataError as refusal:
                groups.failures[label] = str(refusal)
        if not groups:
            cause = next(iter(groups.failures.values()), f'column "{by}" is empty')
            raise DataError(f"no group can be fitted; in the first, {cause}")
        return groups

    def _estimates(
        self, parts: list[Array], variance: Variance, stack: Sequence[int] = ()
    ) -> Estimates:
        def shaped(part: Array) -> Any:
            whole = part.reshape((*stack, *part.shape[1:]))
            return whole if whole.ndim else whole.item()

        *numbers, clusters = map(shaped, parts)
        df = clusters - 1 if variance.clusters else math.inf
        head = title_of(self.equations), self.equations.names, variance
        return Estimates(*head, *numbers, df, self.hypotheses)  # type: ignore[call-arg]


def variance_asked(se: Any = None, cluster: Any = None, hac: Any = None) -> Variance:
    variance = Variance.of("hc0" if se is cluster is hac is None else se, cluster, hac)
    if not variance.robust:
        raise DataError(
            f"{se} errors are those of a regression; a criterion of your own has the sandwich: "
            "hc0 to hc3, cluster or hac"
        )
    return variance


def _stretched(found: Inspection, variance: Variance, cases: Cases, rows: Array) -> Array:
    """The influences, each divided by the variance's power of √(1 − h)."""
    slack = np.where(found.leverages < 1 - 1e-8, 1 - found.leverages, math.nan)
    for row in rows[np.isnan(slack[0])][:1] if len(slack) == 1 else ():
        raise DataError(
            f"{cases.place((0, row), '').rpartition(', column')[0]} has a leverage of one or more: "
            f"it alone settles an estimate, so {variance.kind} has no value; remove it, or use hc1"
        )
    return found.influences / slack[:, None] ** (variance.leverage_power / 2)


def _labels(cases: Cases, rows: Array) -> list[Array]:
    """Each used row's clusters or, if there are none, its time."""
    for name, codes in cases.clusters.items():
        for row in rows[codes[rows] < 0][:1]:
            place = cases.place((0, row), name)
            raise DataError(f"{place}: its cluster is missing; fill it in, or remove the row")
    return [codes[rows] for codes in cases.clusters.values()] or [
        cases.timeline.times[rows] if cases.timeline else rows
    ]
