"""A short sample of plain numbers costs less to fit than to set up for blocks and threads.

It goes straight to the formulas. The result is None if it must take the long way after all.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from numeric.categories import Categories
from numeric.kernel.cells import Column, as_array, plain_place, refuse_misaligned
from numeric.kernel.design import Design, evaluated
from numeric.kernel.double import EXACT_INTEGERS, Array
from numeric.kernel.meat import sandwich
from numeric.kernel.moments import BLOCK_CELLS
from numeric.kernel.products import gram
from numeric.kernel.reading import as_matrix, read_columns
from numeric.kernel.result import Fit
from numeric.kernel.system import residual_line, solve
from numeric.kernel.trust import allowed_loss, is_close, safe_loss, scattered, trusted, variety
from numeric.kernel.workings import Workings

PLAIN = "dfe?bBhHiIlLqQ"
"""The codes of the types that convert to floats."""
REPEAT_PROBES = 128


def short_arrays(design: Design, X: Any, y: Any, weights: Any) -> Fit | None:
    design, k = design.precomputed, len(design.regressors)
    if type(X) is not np.ndarray or type(y) is not np.ndarray or X.ndim != 2 or weights is not None:
        refuse_misaligned((X, y, weights))
        X, y = as_matrix(X, design.names[design.intercept :], "X"), as_array(y)
    others = (y,) if weights is None else (y, as_array(weights))
    plain = design.bare and not design.instruments and X.dtype.char in PLAIN
    if not plain or X.shape != (*y.shape, k):
        return None
    return short_columns(design, others, X.T)


def short_columns(design: Design, columns: Sequence[Column], matrix: Any = ()) -> Fit | None:
    """The design's variables are the rows of the `matrix`, and then the `columns`."""
    width, shape, first = len(design.variables) + 1, columns[0].shape, len(matrix) + 1
    height = len(design.columns) + 1
    short = len(shape) == 1 and height <= shape[0] <= BLOCK_CELLS // height
    plain = design.rowwise and not (design.categorical or design.variance.leverage_power)
    if not (short and plain) or first + len(columns) != width:
        return None
    # One allocation is reused, where two may not be.
    room = np.empty((width + height, *shape))
    room[0] = 1
    if first > 1:
        room[1:first] = matrix
    for j, column in enumerate(columns, first):
        if (
            isinstance(column, Categories)
            or column.shape != shape
            or column.dtype.char not in PLAIN
        ):
            return None
        room[j] = column
    return _fit_block(design, room[:width], room[width:])


@np.errstate(all="ignore")
def _fit_block(design: Design, given: Array, block: Array) -> Fit | None:
    n, terms, robust = given.shape[1], given, design.variance.robust
    if not design.bare:
        # Long integers have been rounded, and 1/x would hide an infinity.
        if not np.abs(given).max() < EXACT_INTEGERS:
            return None
        variables = dict(zip(design.variables, given[1:], strict=True))
        terms = np.array([given[0], *[evaluated(term, variables.get) for term in design.terms]])
    columns = terms[:-1] if design.weights else terms
    origin = _typical(columns) if design.shiftable else np.zeros(len(block))
    for j in (0, *design.formed):
        origin[j] = 0
    if math.hypot(*origin.tolist()) > EXACT_INTEGERS / 2:
        return None
    np.subtract(columns, origin[:, None], out=block)
    if design.weights:
        if np.count_nonzero(terms[-1]) < n:
            return None
        block *= np.sqrt(terms[-1])

    sums = gram(block, None if design.weights else n)
    solution, df, loss = solve(design, sums, origin, robust), n - design.free, allowed_loss(n)
    rss, errors = solution.rss, None
    if robust or is_close(solution, loss):
        residuals = residual_line(design, solution.coefficients, solution.level).dot(block)
        rss = float(residuals.dot(residuals))
    if robust:
        covariance, _ = sandwich(
            design.variance, np.array(solution.influences), block[:-1] * residuals
        )
        errors = (covariance.diagonal() * design.variance.correction(n, df, 0)).tolist()

    if not trusted(design, solution, sums, df, min(loss, safe_loss(n)), errors):
        if not trusted(design, solution, sums, df, loss, errors):
            return None
        repeats = safe_loss(n, float(variety(block.take(scattered(n, REPEAT_PROBES), axis=1))))
        if repeats < loss and not trusted(design, solution, sums, df, repeats, errors):
            return None
    rework = partial(_workings_of, design, given)
    return Fit.of_floats(design, solution, rss, errors, n, 0, rework)


def _typical(block: Array) -> Array:
    """One of each column's own values. A large block needs one near the middle."""
    if block.size < 600:
        return block[:, 0].copy()
    probes = block[:, :: block.shape[1] // 15 + 1].copy()
    probes.sort()
    return probes[:, probes.shape[1] // 2]


def _workings_of(design: Design, given: Array) -> Workings:
    columns = dict(zip(design.variables, given[1:], strict=True))
    return Workings.of(read_columns(design, columns, plain_place))
