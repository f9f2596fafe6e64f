"""A criterion's columns, in the rows that its sums run over. Each has the shape (samples, rows).

An axis of length 1 is shared: by all the samples of a stack, or by all the rows.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from numeric.kernel.cells import DataError, Numbers, Place
from numeric.kernel.double import Array, Double
from numeric.kernel.labels import Timeline
from numeric.newton.equations import Equations

GROUP = "the group of "
"""Before a column's name, among the cells: a number for each of its labels."""


@dataclass(frozen=True)
class Readings:
    """What generated code makes columns from. A row that lacks a cell is NaN throughout."""

    cells: Mapping[str, Numbers]
    n: int
    exact: bool
    timeline: Timeline | None
    earlier: Mapping[int, Array]

    def column(self, name: str, lag: int = 0) -> Numbers:
        def shifted(values: Array) -> Array:
            return np.where(self.earlier[lag] < 0, np.nan, values[:, self.earlier[lag]])

        values = self.cells[name]
        if self.exact:
            return Double.of(values).each(shifted) if lag else Double.of(values)
        return shifted(np.asarray(values, float)) if lag else np.asarray(values, float)

    @property
    def row_numbers(self) -> Array:
        """In a panel, the periods."""
        if self.timeline:
            return np.atleast_2d(self.timeline.times % self.timeline.stride + 1.0)
        return np.arange(1.0, next(iter(self.cells.values())).shape[-1] + 1)[None]

    @staticmethod
    def mean(column: Numbers) -> Numbers:
        """Taken twice, the second time of what rounding left."""
        rough = Double.of(np.nanmean(np.asarray(column), -1, keepdims=True))
        return rough + np.nanmean(np.asarray(column - rough), -1, keepdims=True)

    def group_mean(self, column: Numbers, labels: str) -> Numbers:
        """In each row, and taken twice in the same way."""

        def once(values: Array) -> Any:
            values, codes = np.broadcast_arrays(values, np.nan_to_num(self.cells[GROUP + labels]))
            codes = (codes + (codes.max() + 1) * np.arange(len(codes))[:, None]).astype(int)
            parts = np.nan_to_num(values), ~np.isnan(values)
            sums, counts = (np.bincount(codes.ravel(), part.ravel()) for part in parts)
            return np.divide(sums, counts)[codes]

        rough = Double.of(once(np.asarray(column)))
        mean = rough + once(np.asarray(column - rough))
        return mean if self.exact else np.asarray(mean)


@dataclass(frozen=True)
class Columns:
    """`weight` is how many rows each stands for, where they are a selection."""

    floats: list[Array]
    exact: Callable[[], list[Double]]
    shape: tuple[int, int]
    weight: float = 1

    def part(self, members: Any = slice(None), rows: Any = slice(None)) -> "Columns":
        def cut(column: Any) -> Any:
            column = column[members] if column.shape[0] > 1 else column
            return column[:, rows] if column.shape[1] > 1 else column

        def count(chosen: Any, size: int) -> int:
            return len(range(size)[chosen] if isinstance(chosen, slice) else chosen)

        shape = count(members, self.shape[0]), count(rows, self.shape[1])
        weight = self.weight * self.shape[1] / max(1, shape[1])
        exact = cache(lambda: list(map(cut, self.exact())))
        return Columns(list(map(cut, self.floats)), exact, shape, weight)


def columns_from(
    equations: Equations,
    cells: Mapping[str, Numbers],
    shape: tuple[int, int],
    place: Place,
    timeline: Timeline | None,
) -> tuple[Columns, Any]:
    """With the rows that are used: those that have every cell, and every cell that they lag to.

    A row must have them in all the samples. Only a panel has a `timeline`.
    """
    complete = np.ones(shape[1], bool)
    for name, values in cells.items():
        if not math.isfinite((floats := np.asarray(values)).sum()):
            for index in np.argwhere(np.isinf(floats))[:1]:
                raise DataError(f"{place(tuple(index), name)}: it is not a finite number")
            complete &= ~np.isnan(floats).any(0)
    if timeline:
        complete &= timeline.times >= 0
    n, (skipped, spared) = int(np.count_nonzero(complete)), equations.margins
    earlier = {
        lag: _before(lag, shape[1], timeline) for lag in {*equations.lags, skipped, -spared} - {0}
    }
    rows: Any = slice(skipped, max(skipped, shape[1] - spared))
    if n < shape[1] or timeline:
        gaps = np.where(complete, 0, np.nan)
        cells = {name: values + gaps for name, values in cells.items()}
        reached = [own >= 0 for own in earlier.values()]
        reached += (complete[earlier[lag]] if lag else complete for lag in equations.lags)
        rows = np.flatnonzero(np.logical_and.reduce(reached))

    @cache
    def made(exact: bool) -> list[Any]:
        found = equations.columns(Readings(cells, n, exact, timeline, earlier))
        return [Double.of(c).each(np.atleast_2d) if exact else np.atleast_2d(c) for c in found]

    delicate = equations.delicate or any(isinstance(values, Double) for values in cells.values())
    used = Columns(list(map(np.asarray, made(delicate))), lambda: made(True), shape).part(rows=rows)
    if shape[0] == 1:
        _refuse_gaps(used, cells, range(shape[1])[rows] if isinstance(rows, slice) else rows, place)
    return Columns(used.floats, used.exact, used.shape), rows


def _before(lag: int, n: int, timeline: Timeline | None) -> Array:
    """The row that is so many periods before each, or a negative number."""
    if timeline:
        return timeline.before(lag)
    rows = np.arange(n) - lag
    return np.where((rows >= 0) & (rows < n), rows, -1)


def _refuse_gaps(columns: Columns, cells: Mapping[str, Numbers], rows: Any, place: Place) -> None:
    for column in (column for column in columns.floats if not math.isfinite(column.sum())):
        for row in (
            (rows[at] for at in np.flatnonzero(~np.isfinite(column[0]))) if len(rows) else ()
        ):
            where = " and ".join(f"{v} is {np.asarray(c)[0, row]:.15g}" for v, c in cells.items())
            row_alone = place((0, row), "").rpartition(", column")[0]
            raise DataError(f"{row_alone}: {where}, and the criterion has no value there")
