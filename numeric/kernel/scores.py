"""The scores of least squares, w û z for each column z, in one more pass over the rows."""

import math
from dataclasses import dataclass
from decimal import localcontext
from functools import partial, reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np

from numeric.kernel.decimals import sliced_product
from numeric.kernel.double import Array, Double, as_decimals
from numeric.kernel.labels import EFFECTS_LEVERAGE, labels_of
from numeric.kernel.meat import meat_of, summed_scores
from numeric.kernel.moments import BLOCK_CELLS
from numeric.kernel.precision import Precision
from numeric.kernel.sample import STRIP, Sample, Source
from numeric.kernel.slices import column_sizes, units_of

NOTABLE = 1e5
"""A row is worth naming if 1/(1 − h) is larger."""


class Meat(NamedTuple):
    """matrix    of the constant and the shifted columns, but for the response
    clusters  their number, or the smaller of two
    stretch   the largest 1/(1 − h), if leverages were used; `place` is its row
    """

    matrix: Array
    clusters: Any
    stretch: Any
    place: Any


@dataclass(frozen=True)
class ScoreSums:
    """What some of the rows bring to a `Meat`."""

    parts: tuple[Any, ...]
    stretch: Any = 0
    place: Any = ""

    def __add__(self, other: "ScoreSums") -> "ScoreSums":
        parts = tuple(map(add, self.parts, other.parts))
        if not np.any(other.stretch):
            return ScoreSums(parts, self.stretch, self.place)
        place = np.where(self.stretch < other.stretch, other.place, self.place)
        return ScoreSums(parts, np.maximum(self.stretch, other.stretch), place)


def least_squares_meat(
    source: Source, precision: Precision, origin: Array, line: Array, hat: Array | None
) -> Meat:
    """The `line` makes a row's residual from its columns z, and its leverage is z' `hat` z."""
    members = len(origin) if origin.ndim > 1 else None
    own = {"origin": origin} | ({} if members is None else {"member": np.arange(members)})
    units = None
    if precision.slices:
        # Double-doubles have only a float's range, so each column is scaled to about 1.
        own["sizes"] = reduce(np.maximum, source.each(column_sizes, origin=origin))
        units = units_of(own["sizes"])
        line, units = line * units / units[..., -1:], units[..., :-1, None] * units[..., -1:, None]
        hat = None if hat is None else hat * _outer(units_of(own["sizes"])[..., :-1, None])
    own |= {"line": line} | ({} if hat is None else {"hat": hat})
    job = partial(_score_sums, precision=precision, members=members or 1)
    found = reduce(add, source.each(job, **own))
    matrix, clusters = meat_of(source.design.variance, found.parts, precision.products, members)
    matrix = matrix if units is None else matrix * _outer(units)
    return Meat(matrix, clusters, found.stretch, found.place)


def _outer(column: Array) -> Array:
    return column * column.mT


def _score_sums(
    sample: Sample,
    precision: Precision,
    origin: Array,
    line: Any,
    members: int,
    member: Array | None = None,
    hat: Any = None,
    **scaling: Array,
) -> ScoreSums:
    variance, width = sample.design.variance, origin.shape[-1]
    length = STRIP * max(2, BLOCK_CELLS // (STRIP * width * math.prod(sample.shape[:-1])))
    if precision.slices:
        line, hat = Double.of(line), None if hat is None else Double.of(hat)

    def of_rows(rows: slice) -> ScoreSums:
        block = precision.block(sample, rows, origin, **scaling)
        used, residuals = np.asarray(block[0]) != 0, combined(line[..., None, :], block)[0]
        block, stretched = block[:-1], ()
        if hat is not None:
            leverages = sum_of_rows(combined(hat, block) * block)
            if EFFECTS_LEVERAGE in sample.variables:
                leverages = leverages + _like_rows(sample, rows, block)
            slack = np.abs(1 - leverages)
            residuals = residuals / (np.sqrt(slack) if variance.leverage_power == 1 else slack)
            stretched = _most_stretched(sample, rows, 1 / np.asarray(slack, float))
        labels = labels_of(sample, rows, used)
        parts = summed_scores(
            variance, block * residuals, labels, precision.products, used, member, members
        )
        return ScoreSums(parts, *stretched)

    # A worker of a cluster has its own context.
    with localcontext(prec=precision.digits):
        return reduce(add, map(of_rows, sample.spans(length)))


def _like_rows(sample: Sample, rows: slice, block: Any) -> Any:
    values = sample.variables[EFFECTS_LEVERAGE][..., rows]
    exact = isinstance(block, np.ndarray) and block.dtype == object
    return as_decimals(values) if exact else values


def _most_stretched(sample: Sample, rows: slice, stretches: Array) -> Any:
    largest = stretches.max(-1, initial=0)
    places = np.full(np.shape(largest), "", object)
    for member in map(tuple, np.argwhere(largest > NOTABLE)):
        place = sample.place((*member, rows.start + stretches[member].argmax()), "")
        places[member] = place.rpartition(", column")[0]
    return largest, places


def combined(matrix: Any, block: Any) -> Any:
    """Combinations of its columns: shape (q, ..., rows), from (..., q, p) and (p, ..., rows)."""

    def turned(rows: Array) -> Array:
        return rows.swapaxes(0, -2)

    if not isinstance(block, Double):
        return turned(matrix @ turned(block))
    if matrix.shape[-2] > 8:
        return sliced_product(matrix, block.each(turned)).each(turned)
    return sum_of_rows(matrix.each(np.transpose)[..., None] * block[:, None])


def sum_of_rows(block: Any) -> Any:
    return reduce(add, (block[j] for j in range(block.shape[0])))
