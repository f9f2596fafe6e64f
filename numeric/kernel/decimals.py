"""Inverses and products of matrices of Decimals.

Entry by entry they take minutes at a thousand regressors. So a large matrix that is not close to
singular goes through BLAS instead, in slices, which keeps about 30 digits.
"""

import numpy as np

from numeric.kernel.double import Array, Double, as_decimals
from numeric.kernel.slices import cut

LARGE = 40
WORST_CONDITION = 1e13
PRODUCT_SLICES = 4


def inverse(matrix: Array) -> Array:
    """Of each matrix in a stack, in floats or Decimals; not finite for one that is singular."""
    try:
        if matrix.ndim == 3 and len(matrix) > 1 and (matrix[1:] == matrix[0]).all():
            # One X serves many responses.
            return np.broadcast_to(inverse(matrix[0]), matrix.shape)
        if matrix.dtype == float:
            return np.linalg.inv(matrix)
        if matrix.dtype == object and matrix.shape[-1] > LARGE:
            return _refined_inverse(Double.of(matrix))
    except np.linalg.LinAlgError:
        pass
    return _gauss_jordan(matrix)


def _gauss_jordan(matrix: Array) -> Array:
    """In place: column j, once it has been cleared, stores a column of the inverse."""
    *stack, size, _ = matrix.shape
    rows = matrix.reshape(int(np.prod(stack)), size, size).copy()
    each, order = np.arange(len(rows)), np.tile(np.arange(size), (len(rows), 1))
    for j in range(size):
        best = j + np.abs(rows[:, j:, j]).argmax(-1)
        for table in (rows, order):
            table[each, j], table[each, best] = table[each, best], table[each, j]
        factors = rows[:, :, j, None].copy()
        rows[:, :, j] = np.arange(size) == j
        pivot_row = rows[:, j, None] / factors[:, j, None]
        rows -= factors * pivot_row
        rows[:, j, None] = pivot_row
    return np.take_along_axis(rows, order.argsort()[:, None], axis=-1).reshape(matrix.shape)


def _refined_inverse(matrix: Double) -> Array:
    """Newton's method, X + X(I − AX), doubles the digits of LAPACK's inverse at each step."""
    found, identity = Double.of(np.linalg.inv(matrix.high)), np.eye(matrix.shape[-1])
    if not np.abs(found.high).max() < WORST_CONDITION:
        raise np.linalg.LinAlgError
    for _ in range(5):
        miss = np.asarray(identity - sliced_product(matrix, found))
        found = found + found.high @ miss
        if np.abs(miss).max() < 1e-14:
            break
    return as_decimals(found.high) + as_decimals(found.low)  # type: ignore[no-any-return]


def times(left: Array, right: Array, inflation: Array) -> Array:
    """`left @ right`, for a result that may be `inflation` squared times smaller than its terms."""
    small = left.dtype == float or min(*left.shape[-2:], right.shape[-1]) <= LARGE
    if small or np.asarray(inflation, float).max(initial=0) > 1e8:
        return left @ right

    def largest(matrix: Array, axis: int) -> Array:
        sizes = np.abs(matrix).max(axis, keepdims=True)
        return sizes + (sizes == 0)  # type: ignore[no-any-return]

    # Scaled so that no row or column is lost beside a larger one, and none overflows.
    inner = np.sqrt(largest(right, -1) / largest(left, -2).mT)
    left, right = left * inner.mT, right / inner
    rows, columns = largest(left, -1), largest(right, -2)
    found = sliced_product(Double.of(left / rows), Double.of(right / columns))
    return (as_decimals(found.high) + as_decimals(found.low)) * rows * columns  # type: ignore[no-any-return]


def sliced_product(left: Double, right: Double) -> Double:
    firsts, seconds = (
        cut(left, PRODUCT_SLICES),
        cut(right.each(np.matrix_transpose), PRODUCT_SLICES),
    )
    return sum((a @ b.mT for a in firsts for b in seconds), Double(0.0, 0.0))
