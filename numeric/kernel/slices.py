"""The sums of squares and products to as many digits as are asked for, still by BLAS.

Each column is cut into slices of 19 bits, whose products add up in floats with no rounding at all
(Ozaki's scheme). Only the last slice, which holds whatever is left, is rounded.
"""

import math
from decimal import Decimal, localcontext
from typing import Any

import numpy as np

from numeric.kernel.design import Dummy, Product
from numeric.kernel.double import Array, Double, as_decimals, two_sum
from numeric.kernel.moments import BLOCK_CELLS, Moments, count_used, merged, rows_present
from numeric.kernel.products import gram
from numeric.kernel.sample import STRIP, Sample

BITS = 19
LONGEST = 16_384
"""So many products of two slices still fit in a float's 53 bits."""
FULL_DIGITS = 1500
"""Enough for the squares of the largest float and of the smallest in one sum."""


def sliced_moments(sample: Sample, origin: Array, slices: int) -> Moments:
    """In Decimals."""
    sizes, levels = column_sizes(sample, origin), Double(0.0, 0.0)
    used = rows = 0
    for span in sample.spans(_block_length((origin.shape[-1], *sample.shape), slices)):
        block = double_block(sample, span, origin, sizes)
        used, rows = used + count_used(block.high), rows + rows_present(sample, span)
        levels = _with_level_sums(levels, block, slices)
    units = units_of(sizes)
    return Moments(_added(levels) * units[..., None] * units[..., None, :], used, rows)


def sliced_gram(block: Double, slices: int) -> Array:
    levels, length = Double(0.0, 0.0), _block_length(block.shape, slices)
    for start in range(0, max(1, block.shape[-1]), length):
        levels = _with_level_sums(levels, block[..., start : start + length], slices)
    return _added(levels)


def _block_length(shape: tuple[int, ...], slices: int) -> int:
    cached = BLOCK_CELLS // (slices * math.prod(shape[:-1]))
    return min(LONGEST, max(512, 4 * shape[0], cached))


def _added(levels: Double) -> Array:
    high = as_decimals(levels.high).sum(0)
    return high + as_decimals(levels.low).sum(0) if levels.low.any() else high  # type: ignore[no-any-return]


def column_sizes(sample: Sample, origin: Array) -> Array:
    """The largest √w, and the largest size in each column; shape (..., p)."""
    largest = np.abs(origin.T)
    for span in sample.spans(_block_length((origin.shape[-1], *sample.shape), 1)):
        block = np.ones((*largest.shape, span.stop - span.start))
        sample.fill(block[1:], span)
        if sample.design.weights:
            block[0] = np.sqrt(np.asarray(sample.column(sample.design.weights, span)))
        sizes = np.abs(block, out=block).max(-1, initial=0)
        if not np.isfinite(sizes).all():
            sizes = np.where(sample.missing(block, span), 0, block).max(-1)
        largest = np.maximum(largest, sizes)
    return largest.T


def _exponents(sizes: Array) -> tuple[Array, Array]:
    """The powers of two that bring √w, and each column, to about 1."""
    exponents = np.frexp(sizes.T)[1]
    root_exponent, exponents[0] = exponents[0] - 1, 0
    return root_exponent, exponents


def units_of(sizes: Array) -> Array:
    """What 1 stands for in each column of a `double_block`, as Decimals."""
    root_exponent, exponents = _exponents(sizes)
    return Decimal(2) ** (exponents + root_exponent).T.astype(object)  # type: ignore[no-any-return]


def double_block(sample: Sample, rows: slice, origin: Array, sizes: Array) -> Double:
    """Scaled by its columns' `sizes`, so that no value is much above 1."""
    root_exponent, exponents = _exponents(sizes)
    block, root = _exact_block(sample, rows, exponents, np.ldexp(origin.T, -exponents)[..., None])
    if root is not None:
        block = block * root.each(lambda part: np.ldexp(part, -root_exponent[..., None]))
    if math.isfinite(block.high.sum()):
        return block
    missing = sample.missing(block.high, rows)
    return block.each(lambda part: np.where(missing, 0, part))


def _exact_block(
    sample: Sample, rows: slice, exponents: Array, shift: Array
) -> tuple[Double, Double | None]:
    """The scaled and shifted columns, and the roots of the weights."""
    high = np.ones((*exponents.shape, rows.stop - rows.start))
    sample.fill(high[1:], rows)
    rest = {}
    for j, term in enumerate(sample.design.columns, 1):
        plain = len(term) == 1 and isinstance(term[0].compute, Dummy | None)
        if not plain or isinstance(sample.variables[term[0].variables[0]], Double):
            column = sample.column(term, rows, exact=True)
            high[j], rest[j] = column.high, np.ldexp(column.low, -exponents[j, ..., None])
    high, low = two_sum(np.ldexp(high, -exponents[..., None], out=high), -shift)
    for j, part in rest.items():
        high[j], low[j] = two_sum(high[j], low[j] + part)

    root: Any = None if sample.present is None else Double.of(sample.present[..., rows])
    if sample.design.weights:
        weighted = np.sqrt(sample.column(sample.design.weights, rows, exact=True))
        root = weighted if root is None else weighted * root
    return Double(high, low), root


def cut(values: Double, slices: int) -> Array:
    """Arrays that add up to the values. Along the last axis, each but the last has one unit."""
    rest, low = values.high, values.low
    _, top = np.frexp(np.abs(rest).max(-1, keepdims=True, initial=0))
    pieces = np.empty((slices, *values.shape))
    for i in range(slices - 1):
        # Adding a large number and taking it away again rounds to a multiple of its last bit.
        large = np.ldexp(1.5, top + 52 - BITS * (i + 1))
        np.add(rest, large, out=pieces[i])
        pieces[i] -= large
        rest = np.subtract(rest, pieces[i], out=pieces[-1])
        if i % 2 and i < slices - 2:
            rest, low = two_sum(rest, low)
    np.add(rest, low, out=pieces[-1])
    return pieces


def _with_level_sums(earlier: Double, block: Double, slices: int) -> Double:
    """Adds the products of slices i and j, gathered by i + j; shape (slices, ..., p, p)."""
    width, *stack, length = block.shape
    products = gram(cut(block, slices).reshape(slices * width, *stack, length))
    split = products.reshape(*stack, slices, width, slices, width)
    levels = np.zeros((slices, *stack, width, width))
    for i, j in np.ndindex(slices, slices):
        levels[min(i + j, slices - 1)] += split[..., i, :, j, :]
    high, lost = two_sum(earlier.high, levels)
    return Double(high, earlier.low + lost)


def decimal_block(sample: Sample, rows: slice, origin: Array) -> Array:
    def column(term: Product) -> Any:
        exact = sample.column(term, rows, exact=True)
        return np.where(used, as_decimals(exact.high) + as_decimals(exact.low), 0) + Decimal(0)

    floats = np.ones((origin.shape[-1], *sample.shape[:-1], rows.stop - rows.start))
    sample.load(floats, rows)
    used = (floats[0] != 0) & ~sample.missing(floats, rows)
    roots = np.sqrt(column(sample.design.weights)) if sample.design.weights else used
    block = np.stack([used * Decimal(1), *map(column, sample.design.columns)])
    return (block - as_decimals(origin.T)[..., None]) * roots  # type: ignore[no-any-return]


def decimal_gram(block: Array) -> Array:
    members = block.swapaxes(0, -2)
    return members @ members.mT + Decimal(0)  # type: ignore[no-any-return]


def decimal_moments(sample: Sample, origin: Array) -> Moments:
    """The same sums, a product at a time. It is slow, but no value is too small to count."""
    stack = sample.shape[:-1]

    def of_rows(rows: slice) -> Moments:
        block = decimal_block(sample, rows, origin)
        return Moments(decimal_gram(block), count_used(block), rows_present(sample, rows))

    # A worker of a cluster has its own context.
    with localcontext(prec=FULL_DIGITS):
        return merged(map(of_rows, sample.spans(max(1, STRIP // math.prod(stack)))))


def magnitudes(sample: Sample) -> Array:
    """For each member: one over the smallest size that is not zero, and the largest size."""
    found = np.zeros((*sample.shape[:-1], 2))
    for rows in sample.spans(LONGEST):
        for term in sample.design.terms:
            sizes = np.abs(np.asarray(sample.column(term, rows)))
            both = np.stack([1 / sizes, sizes], axis=-2)
            found = np.maximum(found, both.max(-1, initial=0, where=sizes[..., None, :] > 0))
    return found
