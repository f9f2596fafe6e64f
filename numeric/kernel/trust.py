"""Whether a solution is accurate enough, judged by how many digits cancelled on the way to it."""

from functools import partial, reduce
from typing import Any

import numpy as np

from numeric.kernel.attempt import Attempt
from numeric.kernel.collinearity import SINGULAR
from numeric.kernel.design import Design
from numeric.kernel.double import Array
from numeric.kernel.precision import FLOATS, SHORT_STRIPS, Precision
from numeric.kernel.sample import Sample
from numeric.kernel.system import Solution, like, terms_of

RESIDUAL_PASS = 1e10
"""Up to this much cancellation in RSS, it is enough to add up the squared residuals themselves."""
SMALLEST, LARGEST = 1e-100, 1e100
"""Between these, no step of the formulas overflows."""
STRIDE = 2_654_435_761
"""A prime, whose multiples fall in step with no pattern in the rows."""
MANY = 256
"""For so many samples the precise way is not cheap, however short they are."""
VARIETY_PROBES = 128, 512, 4096
"""So many rows are searched for repeats, and more only if these settle nothing."""


def is_trusted(attempt: Attempt, precision: Precision, loss: Any = None) -> Any:
    """Whether it would be accurate enough, had it been worked out at that precision."""
    design, solution, sums = attempt.design, attempt.solution, attempt.moments.sums
    if attempt.precision.gain > 1:
        solution, sums = (
            Solution(*(np.asarray(p, float) for p in solution[:-1])),
            sums.astype(float),
        )
    limit = (_allowed_loss(attempt) if loss is None else loss) * precision.gain
    numbers = np.maximum(attempt.df, 1), limit
    # Python's floats are faster than numpy's, one at a time.
    df, limit = numbers if sums.ndim > 2 else map(float, numbers)
    sound = np.bool_(trusted(design, solution, sums, df, limit))
    if precision.gain > 1:
        sound &= np.logical_not(is_close(solution, limit))
    if attempt.robust and np.count_nonzero(sound):
        parts = np.abs(attempt.variances), terms_of(attempt.bread, attempt.spread).T
        sandwich, terms = (np.asarray(part, float) for part in parts)
        sound &= trusted_sandwich(solution, sandwich, limit)
        # Each robust variance is a sum of terms that may cancel, and so is 1 − h.
        sound &= (terms <= 10 * limit * sandwich).all(0)
        sound &= solution.inflation * attempt.meat.stretch < 10 * np.minimum(limit, 1e14)
    return sound


def magnification(design: Design, solution: Solution, sums: Array) -> Any:
    """The inflation as a float. Under a penalty, collinearity shows in the variances instead."""
    inflation = np.abs(np.asarray(solution.inflation, float))
    if not design.penalty or not design.regressors:
        return inflation
    squares = sums.diagonal(0, -2, -1).T[1:-1]
    apart = squares / (squares + like(sums, design.penalty)) ** 2
    shrinkage = np.asarray(apart / solution.variances[design.intercept :], float)
    return np.maximum(inflation, np.fmax.reduce(np.abs(shrinkage), initial=0))


def _allowed_loss(attempt: Attempt) -> Any:
    many = attempt.origin.ndim > 1 and len(attempt.origin) >= MANY
    return np.maximum(allowed_loss(attempt.moments.n), 1e4 * many)


def is_trusted_in_floats(attempt: Attempt) -> Any:
    """The rows are searched for repeated values only where the answer depends on them."""
    # Equal terms were seen to pile up 127 rounding errors in long strips, and 13 in short ones.
    relief = 10 if attempt.precision is SHORT_STRIPS else 1

    def is_sound(variety: Any) -> Any:
        safe = relief * safe_loss(attempt.moments.n, variety)
        return is_trusted(attempt, FLOATS, np.minimum(_allowed_loss(attempt), safe))

    sound = is_sound(1)
    for probes in VARIETY_PROBES:
        if sound.all() or not np.any(open_ := is_trusted(attempt, FLOATS) & ~sound):
            break
        members, varieties = open_ if sound.ndim else ..., np.ones(sound.shape)
        job = partial(_probed_sameness, probes=probes)
        parts = attempt.absorbed.source.take(members).each(job, origin=attempt.origin[members])
        varieties[members] = 1 / reduce(np.maximum, parts)
        sound |= is_sound(varieties)
        if varieties.max() < probes / 2:
            break
    return sound


def is_resolved(attempt: Attempt) -> Any:
    """Whether each sum of squares and each variance has 13 digits above the noise."""
    design, solution, sums = attempt.design, attempt.solution, attempt.moments.sums
    _, variances, _, rss, tss, inflation, size, _ = solution
    least = attempt.precision.noise * size * 10**13
    sound = (rss > least) & (tss > least) & (magnification(design, solution, sums) < SINGULAR)
    if attempt.robust:
        sound &= (np.abs(attempt.variances) >= np.multiply(variances, least * inflation)).all(0)
    return sound & _untied(design, variances, sums, 10**18)


def allowed_loss(n: Any) -> Any:
    """The factor by which cancellation may magnify a float's rounding error, 1e-16.

    It is least for short samples, where the precise way is cheap. In long ones, the errors of
    many strips average out.
    """
    return 1e3 + 2.5e4 / (1 + 250 / (n + 1) ** 0.5)


def safe_loss(n: Any, variety: Any = 1) -> Any:
    """The same where values repeat: equal terms are rounded alike, so their errors add up."""
    return 2e5 / (n + 1) + 500 * variety**0.5


def scattered(n: int, probes: int) -> Array:
    return np.arange(min(n, probes)) * STRIDE % max(n, 1)


def _probed_sameness(sample: Sample, origin: Array, probes: int) -> Array:
    *stack, n = sample.shape
    block = np.ones((origin.shape[-1], *stack, min(n, probes)))
    sample.load(block, scattered(n, probes), origin.T[..., None])
    return 1 / variety(block)


def variety(block: Array) -> Array:
    """In effect, how many different values the block's most repetitive column has. It is sorted.

    Small whole numbers add up exactly, so they may repeat.
    """
    _, *stack, rows = block.shape
    block.sort()
    steps, values = np.arange(1, rows), block[..., 1:]
    repeated = values == block[..., :-1]
    ties = values[repeated]
    repeated[repeated] = (ties.round() != ties) | (np.abs(ties) > 1e6)
    if not repeated.any():
        return np.full(stack, rows)
    equal_before = steps - np.maximum.accumulate(steps * ~repeated, axis=-1)
    pairs = rows + 2 * equal_before.sum(-1).max(0)
    return (rows**2 + 1) / (pairs + 1)  # type: ignore[no-any-return]


def trusted(
    design: Design, solution: Solution, sums: Array, df: Any, limit: Any, sandwich: Any = None
) -> Any:
    """Whether each coefficient is accurate, beside the larger of it and its standard error.

    Errors of ε in the sums move one by about ε √(inflation × size × variance).
    """
    coefficients, variances, _, rss, tss, inflation, size, _ = solution
    if design.penalty:
        inflation = magnification(design, solution, sums)
    sound = (inflation < limit) & (size > SMALLEST) & (size < LARGEST)
    sound &= (size < RESIDUAL_PASS * rss) & (size < 10 * limit * tss)
    excess, fixed = inflation * size / (limit * limit) - rss / df, design.fixed
    for j, variance in enumerate(variances):
        if j not in fixed:
            b = coefficients[j]
            sound &= (excess * variance <= b * b) & (variance > SMALLEST) & (variance < LARGEST)
    if design.intercept:
        # This is 1 + (mean / spread)²: a column that is nearly constant needs a closer look.
        sound &= variances[0] * (sums.T[0, 0] if sums.ndim > 2 else sums.item(0)) < 1e20
    if design.restrictions:
        sound &= _untied(design, variances, sums, limit)
    return sound if sandwich is None else sound & trusted_sandwich(solution, sandwich, limit)


def trusted_sandwich(solution: Solution, sandwich: Any, limit: Any) -> Any:
    """The same for robust variances, which are tiny where they rest on a few small residuals."""
    sound: Any = True
    share = solution.inflation * solution.size / (limit * limit)
    for b, classical, robust in zip(*solution[:2], sandwich, strict=True):
        error = share * classical
        sound &= (error <= b * b + robust) & (error <= 1000 * robust)
    return sound


def _untied(design: Design, variances: Any, sums: Array, limit: Any) -> Any:
    """Restrictions can tie a coefficient to one so much smaller that its own rounding swamps it."""
    sound: Any = True
    places = range(not design.intercept, len(design.regressors) + 1) if design.restrictions else ()
    for j, place in enumerate(places):
        if j not in design.fixed:
            sound &= variances[j] * sums.T[place, place] * limit ** (2 if place else 1) > 1
    return sound


def is_close(solution: Solution, limit: Any) -> Any:
    """In a close fit RSS is a small difference of large sums, and must be taken from the rows."""
    return solution.size > limit * solution.rss
