"""A figure's data as positions on the page, so that TikZ and Typst draw the same picture."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from derive.formula.tree import Minus, Node, Number
from derive.render.displays import text_width
from derive.render.document import Figure, Series
from derive.render.measure import Page, Type

SIZES = {True: (24.0, 11.0), False: (14.5, 10.0)}
"""Of the axes in ems, for a figure alone and for one of a pair."""


@dataclass(frozen=True)
class Tick:
    at: float
    label: Node


@dataclass(frozen=True)
class Plot:
    """In ems from the lower left corner. A bar is a pair of opposite corners in `series`."""

    figure: Figure
    alone: bool
    width: float
    height: float
    x_ticks: tuple[Tick, ...]
    y_ticks: tuple[Tick, ...]
    series: tuple[Series, ...]

    @property
    def legend(self) -> list[Series]:
        return list({series.label: series for series in self.series if series.label}.values())


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    length: float

    @classmethod
    def around(cls, values: list[float], length: float) -> "Axis":
        low, high = min(values, default=0), max(values, default=0)
        margin = (high - low) * 0.05 or abs(high) * 0.1 or 1
        return cls(low - margin, high + margin, length)

    def place(self, value: float) -> float:
        return round((value - self.low) / (self.high - self.low) * self.length, 2)

    def ticks(self, needed: Callable[[Node], float]) -> tuple[Tick, ...]:
        """At the finest of 1, 2 and 5 times a power of ten that leaves each label its room."""
        span = self.high - self.low
        unit = Decimal(10) ** math.floor(math.log10(span) - 1)
        ticks: tuple[Tick, ...] = ()
        for step in ((multiple * unit).normalize() for multiple in (50, 20, 10, 5, 2, 1)):
            first, last = math.ceil(Decimal(self.low) / step), math.floor(Decimal(self.high) / step)
            values = [multiple * step for multiple in range(first, last + 1)]
            finer = tuple(Tick(self.place(float(value)), _label(value)) for value in values)
            if ticks[1:] and any(needed(t.label) > float(step) / span * self.length for t in finer):
                break
            ticks = finer
        return ticks


def plotted(figure: Figure, alone: bool, room: float) -> Plot:
    width, height = SIZES[alone]
    height = min(height, room - around(figure, alone))
    drawn = [(series, _outline(series)) for series in figure.series]
    points = [point for _, outline in drawn for point in outline]
    x = Axis.around([point[0] for point in points], width)
    y = Axis.around([point[1] for point in points], height)
    if y.low < 0 and any(series.style in ("bars", "area") for series in figure.series):
        y = Axis(min(point[1] for point in points), y.high, height)
    placed = (
        Series(series.style, tuple((x.place(a), y.place(b)) for a, b in outline), series.label)
        for series, outline in drawn
    )
    x_ticks = x.ticks(lambda label: 0.8 * Type().formula(label) + 1.2)
    ticks = (x_ticks, y.ticks(lambda _: 1.4)) if figure.ticks else ((), ())
    return Plot(figure, alone, width, height, *ticks, tuple(placed))


def around(figure: Figure, alone: bool) -> float:
    """The height that the labels, a legend and the caption take."""
    caption = math.ceil(text_width(figure.caption, Page(0)) / (38 if alone else 19))
    legend = any(series.label for series in figure.series)
    return 4.2 + 1.2 * (figure.ticks + legend + min(caption, 3))


def _outline(series: Series) -> list[tuple[float, float]]:
    points = [(float(x), float(y)) for x, y in series.points if math.isfinite(x + y)]
    if series.style == "area" and points:
        return [(points[0][0], 0), *points, (points[-1][0], 0)]
    if series.style != "bars":
        return points
    half = min((b[0] - a[0] for a, b in pairwise(points)), default=1) / 2
    return [corner for x, y in points for corner in ((x - half, 0), (x + half, y))]


def _label(value: Decimal) -> Node:
    plain = not value or -4 <= value.adjusted() <= 6
    number = Number(format(abs(value), "f") if plain else format(abs(value).normalize(), "e"))
    return Minus(number) if value < 0 else number if value else Number("0")
