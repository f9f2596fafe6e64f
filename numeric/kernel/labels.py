"""Columns that only say where a row belongs: its clusters, its effects' levels and its time."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from numeric.categories import Categories
from numeric.kernel.cells import Column, DataError, Place, as_categories, distinct_codes, read_cells
from numeric.kernel.double import Array
from numeric.kernel.sample import Sample

TIME, EFFECTS_LEVERAGE = "\0\0time", "\0\0leverage"
"""Keys among a sample's variables."""
LONGEST_SPAN = 10**9
_NUMBER_THEM = "number the periods, as in 2019, 2020 or 1, 2, 3"
_QUARTER = re.compile(r"^(\d{4})[- ]?[Qq]([1-4])$")
_DAY = re.compile(r"(\d{4}(?:-\d\d){0,2})(?:[ T]00:00(?::00)?)?")


def label_key(name: str) -> str:
    """Of a column's codes among a sample's variables: integers, and -1 where one is missing."""
    return f"\0\0label {name}"


def labels_of(sample: Sample, rows: slice, used: Array) -> list[Array]:
    """What the variance's clusterings are made from. Each row that is `used` must have them."""
    design = sample.design
    keys = {label_key(name): (name, "its cluster") for name in design.variance.clusters}
    if design.variance.lags:
        keys[TIME] = design.panel[1] if design.panel else "", "its unit or its time"
    labels = [sample.variables[key][..., rows] for key in keys]
    for codes, (name, what) in zip(labels, keys.values(), strict=True):
        if codes.min(initial=0) < 0 and (lacking := used & (codes < 0)).any():
            *member, row = np.argwhere(lacking)[0]
            place = sample.place((*member, rows.start + row), name)
            raise DataError(f"{place}: {what} is missing; fill it in, or remove the row")
    return labels


def crossed_codes(*columns: Array) -> Array:
    """A code for each combination of theirs, and -1 where any is missing."""
    codes, *others = np.broadcast_arrays(*columns)
    for other in others:
        pairs = codes.astype(int) * (other.max(initial=0) + 1) + other
        known = (codes >= 0) & (other >= 0)
        codes = np.full(known.shape, -1)
        codes[known] = distinct_codes(pairs[known])[1]
    return codes


@dataclass(frozen=True)
class Timeline:
    """Each row's time, or -1. A unit starts every `stride`, further from the last than any lag.

    `panel` names the columns of units and of times. Without it, time is the order of the rows.
    """

    times: Array
    stride: int
    panel: tuple[str, ...]

    @staticmethod
    def of(
        panel: tuple[str, ...],
        lags: Iterable[int | None],
        columns: Mapping[str, Column],
        place: Place,
        groups: Array,
    ) -> "Timeline":
        """Each of the `groups` has its own."""
        reach, units = max((abs(lag or 0) for lag in lags), default=0), groups.astype(int)
        if panel:
            unit, time = (columns[name] for name in panel)
            if len(unit.shape) > 1 or len(time.shape) > 1:
                raise DataError("the samples of a stack must share one column of units and times")
            units = crossed_codes(units, as_categories(unit).codes)
            periods = _periods(time, panel[1], place)
        else:
            periods, order = np.empty_like(units), units.argsort(kind="stable")
            periods[order] = np.arange(len(units)) - np.searchsorted(units[order], units[order])
        refuse_long_lag(reach or -1, periods.max(initial=-1) + 1)
        stride = periods.max(initial=0) + reach + 1
        times = np.where((units < 0) | (periods < 0), -1, units * stride + periods)
        timeline = Timeline(times, stride, panel)
        if panel:
            timeline._refuse_repeats(place)
        return timeline

    @cached_property
    def _order(self) -> Array:
        return self.times.argsort(kind="stable")

    def _refuse_repeats(self, place: Place) -> None:
        ordered, (unit, time) = self.times[self._order], self.panel
        for step in np.flatnonzero((ordered[1:] == ordered[:-1]) & (ordered[1:] >= 0))[:1]:
            raise DataError(
                f"{place((self._order[step + 1],), time)}: an earlier row has the same {unit} and "
                f"{time}, but a panel has one row for each"
            )

    def before(self, periods: int) -> Array:
        """The row that is so many periods before each, or -1."""
        ordered, rows = self.times[self._order], np.empty_like(self._order)
        wanted = ordered - periods
        steps = np.searchsorted(ordered, wanted).clip(max=len(ordered) - 1)
        found = (ordered[steps] == wanted) & (wanted >= 0) & (ordered >= 0)
        if self.panel and not found.any():
            unit, time = self.panel
            raise DataError(
                f"no {unit} has two rows that are {abs(periods)} apart in {time}; "
                "if the periods come in larger steps, number them 1, 2, 3, ..."
            )
        rows[self._order] = np.where(found, self._order[steps], -1)
        return rows


def refuse_long_lag(lag: int, periods: int) -> None:
    if lag >= periods:
        raise DataError(f"a lag of {lag} reaches past all {periods:,} periods of the data")


def _periods(cells: Column, name: str, place: Place) -> Array:
    """Counted from the first, with -1 where one is missing."""
    dated = not isinstance(cells, Categories) and cells.dtype.kind in "Mm"
    times = as_categories(cells) if dated else read_cells(cells, name, place)
    if isinstance(times, Categories):
        times = np.append(_on_calendar(times.levels, name), np.nan)[times.codes]
    times = np.asarray(times, float)
    known = ~np.isnan(times)
    with np.errstate(invalid="ignore"):
        steps = times - times[known].min(initial=np.inf)
    for row in np.flatnonzero(known & ~((times == times.round()) & (steps < LONGEST_SPAN)))[:1]:
        raise DataError(f"{place((row,), name)}: {times[row]:.15g} is no period; {_NUMBER_THEM}")
    return np.where(known, steps, -1).astype(int)


def _on_calendar(levels: Sequence[object], name: str) -> Array:
    """Dates as years, quarters, months or weeks: the longest step that leads to them all."""
    dates = []
    for level in levels:
        text = _QUARTER.sub(lambda q: f"{q[1]}-{3 * int(q[2]):02}", str(level))
        try:
            dates.append(np.datetime64(found[1] if (found := _DAY.fullmatch(text)) else "?", "D"))
        except ValueError:
            raise DataError(
                f'column "{name}" has {level!r}, which is no period; write dates as 2019-03-31 or '
                f"2019Q1, or {_NUMBER_THEM}"
            ) from None
    days = np.array(dates, "M8[D]")
    months = days.astype("M8[M]")
    counts, steps = (months, (12, 3, 1)) if len({*months}) == len({*days}) else (days, (7,))
    for step in steps:
        periods, offsets = np.divmod(counts.astype(int), step)
        if len({*offsets}) <= 1:
            return np.asarray(periods)
    # Whether Friday comes just before Monday is for the user to say.
    raise DataError(
        f'the dates in column "{name}" are not years, quarters, months or weeks; {_NUMBER_THEM}'
    )
