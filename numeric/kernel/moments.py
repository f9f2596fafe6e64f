"""The sums of squares and products in floats: one pass, in blocks that stay in the cache."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from numeric.kernel.design import variables_of
from numeric.kernel.double import Array
from numeric.kernel.products import gram, mirrored, padded_length, triangle
from numeric.kernel.sample import EVERY, STRIP, TILE, Sample

BLOCK_CELLS = 98_304
LONG_BLOCK_CELLS = 4 * BLOCK_CELLS
"""Where a block is passed over only twice: threads overlap only during long calls to numpy."""
BY_ROW = 18
"""Past this many columns, a row-major matrix is faster to copy as it lies than to transpose."""


@dataclass(slots=True)
class Moments:
    """Of the constant and a design's columns, each measured from an origin that all parts share.

    sums  Σ w a b for each pair of columns, shape (..., p, p), as floats or Decimals
    n     the rows that were used, out of `rows`
    """

    sums: Array
    n: Any
    rows: Any

    def __add__(self, other: "Moments") -> "Moments":
        """The one merge, for blocks, threads and partitions."""
        return Moments(self.sums + other.sums, self.n + other.n, self.rows + other.rows)


def merged(parts: Iterable[Moments]) -> Moments:
    return reduce(Moments.__add__, parts)


def fast_moments(sample: Sample, origin: Array, strip: int = STRIP) -> Moments:
    shared = strip == STRIP and _with_shared_regressors(sample, origin)
    return shared or _moments(sample, origin, None, strip)


def float_block(sample: Sample, rows: slice, origin: Array) -> Array:
    block = np.empty((origin.shape[-1], *sample.shape[:-1], rows.stop - rows.start))
    block[0] = 1
    sample.load(block, rows, origin.T[..., None] if np.count_nonzero(origin) else None)
    if not math.isfinite(block.sum()):
        np.copyto(block, 0, where=sample.missing(block, rows))
    return block


def _with_shared_regressors(sample: Sample, origin: Array) -> Moments | None:
    """Where one X serves a stack of responses, its own products are taken once."""
    design, response = sample.design, sample.design.response
    if len(sample.shape) == 1 or sample.shape[0] < 2 or sample.shape[1] > STRIP or design.weights:
        return None
    others = (sample.variables[name] for name in variables_of(*design.columns[:-1]))
    if sample.present is not None or any(np.asarray(values).strides[0] for values in others):
        return None
    (count, n), width = sample.shape, origin.shape[-1]
    first = np.ones((width, 1, n))
    sample.take(slice(1)).load(first, EVERY, origin[:1].T[..., None])
    responses = np.asarray(sample.column(response) - origin[:, -1:])
    sums = np.empty((width, width, count))
    sums[...] = gram(first[:, 0])[..., None]
    sums[-1, :-1] = sums[:-1, -1] = first[:-1, 0] @ responses.T
    sums[-1, -1] = np.vecdot(responses, responses)
    return Moments(sums.T, n, n) if math.isfinite(sums[-1].sum()) else None


def residual_moments(sample: Sample, origin: Array, line: Array) -> Moments:
    """Of the residual alone, which the `line`'s multipliers make from the columns."""
    return _moments(sample, origin, line, STRIP)


def _moments(sample: Sample, origin: Array, line: Array | None, strip: int) -> Moments:
    """Of all the columns, or of the one residual that a `line` makes."""
    *stack, n = sample.shape
    width = origin.shape[-1]
    length = min(n, STRIP * max(4, LONG_BLOCK_CELLS // (width * STRIP)))
    members = max(1, LONG_BLOCK_CELLS // (width * max(length, 1)))
    space = _space(sample, min([members, *stack]), length)
    if length >= STRIP:
        # numpy would pass rows shorter than its buffer through it, which doubles their cost.
        np.setbufsize(TILE)
    size = width if line is None else 1
    sums = np.zeros((size, size, *stack))
    if not stack:
        used, rows = _add_up(sample, origin, line, space, sums, strip)
        return Moments(mirrored(sums), used, rows)
    used, rows = np.empty((2, *stack), int)
    for start in range(0, stack[0], members):
        run = slice(start, start + members)
        part, own = sample.take(run), line if line is None else line[run]
        room = space[:, : part.shape[0]]
        used[run], rows[run] = _add_up(part, origin[run], own, room, sums[..., run], strip)
    if used.size and used.min() == n:
        used = rows = n
    return Moments(mirrored(sums).T, used, rows)


def _space(sample: Sample, members: int, length: int) -> Array:
    """Room for a block that starts on a cache line, with the constant in place."""
    width, matrix = len(sample.design.columns) + 1, sample.matrix
    stacked = len(sample.shape) > 1
    shape = (width, members, padded_length(width, length)) if stacked else (width, length)
    room = np.empty(math.prod(shape) + 7)
    start = -room.ctypes.data % 64 // 8
    by_row = not stacked and width > BY_ROW and matrix is not None and matrix.T[:1].flags.contiguous
    space = room[start:][: math.prod(shape)].reshape(shape, order="F" if by_row else "C")
    space[0], space[..., length:] = 1, 0
    return space


def _add_up(
    sample: Sample, origin: Array, line: Array | None, space: Array, sums: Array, strip: int
) -> tuple[Any, Any]:
    """Fill a triangle of `sums`, a block at a time. Gives the rows used, and the rows in all."""
    uneven = sample.design.weights is not None or sample.present is not None
    shift = origin.T[..., None] if np.count_nonzero(origin) else None

    def multiply(block: Array, count: int | None, out: Array) -> None:
        if line is not None:
            block, count = np.einsum("...p,p...r->...r", line, block)[None], None
        triangle(block, count, out, strip)

    used = present = 0
    for rows in sample.spans(max(1, space.shape[-1])):
        count = rows.stop - rows.start
        block = space[..., :count]
        sample.load(block, rows, shift)
        # A sample that is shorter than the space has zeros after it.
        padded, part = (block, np.zeros_like(sums)) if rows.start else (space, sums)
        multiply(padded, None if uneven else count, part)
        # Whatever is not finite shows in its product with the last column.
        if math.isfinite(part[-1].sum()):
            used += count_used(block) if uneven else count
        else:
            np.copyto(block, 0, where=sample.missing(block, rows))
            multiply(padded, None, part)
            used += count_used(block)
            block[0] = 1
        present += rows_present(sample, rows)
        if rows.start:
            sums += part
    return used, present


def count_used(block: Array) -> Any:
    """A row that is dropped, or has no weight, is zero even in the constant."""
    used = block[0] != 0
    return np.count_nonzero(used, axis=-1) if used.ndim > 1 else np.count_nonzero(used)


def rows_present(sample: Sample, rows: slice) -> Any:
    return rows.stop - rows.start if sample.present is None else sample.present[..., rows].sum(-1)
