"""Run the derived formulas on a sample's sums, with as many digits as that sample needs.

Floats are tried first. The solution itself tells how many digits cancelled on the way to it, and
where that is too many, the same formulas run again in Decimals on more precise sums.
"""

from functools import reduce
from typing import Any

import numpy as np

from numeric.kernel.absorbing import absorbed_by_dummies
from numeric.kernel.attempt import Attempt
from numeric.kernel.collinearity import SUSPECT, evident_collinearity, failures
from numeric.kernel.decimals import LARGE
from numeric.kernel.moments import merged, residual_moments
from numeric.kernel.precision import FLOATS, FULL, SHORT_STRIPS, SLICED, Precision, quietly
from numeric.kernel.sample import WIDE, Source
from numeric.kernel.slices import magnitudes
from numeric.kernel.trust import (
    allowed_loss,
    is_close,
    is_resolved,
    is_trusted,
    is_trusted_in_floats,
    magnification,
)


def attempts(source: Source) -> list[tuple[Any, Attempt]]:
    """Each with the members of the stack that it is for; a later one overrules an earlier."""
    attempt, doubtful = _judged(source, FLOATS)
    found: list[tuple[Any, Attempt]] = [(..., attempt)]
    for precision in [FLOATS] * source.unshifted + [SHORT_STRIPS, *SLICED, FULL]:
        if not np.count_nonzero(doubtful):
            break
        if _is_worth_trying(precision, attempt, doubtful):
            members = found[-1][0]
            if doubtful.ndim:
                members = np.flatnonzero(doubtful) if members is ... else members[doubtful]
            attempt, doubtful = _judged(attempt.source.take(doubtful), precision, attempt)
            found.append((members, attempt))
    return found


def _is_worth_trying(precision: Precision, last: Attempt, doubtful: Any) -> bool:
    if precision is SHORT_STRIPS and len(last.design.columns) >= WIDE:
        return False
    if precision in (SHORT_STRIPS, *SLICED[:-1]):
        return bool(np.any(is_trusted(last, precision) & doubtful))
    if precision is not FULL:
        return True
    if len(last.design.columns) >= LARGE:
        return False
    # Among values of like size, what the slices cannot tell from zero is zero: the fit is exact.
    # Near collinearity hides more than that, and a restriction may bring in numbers of any size.
    if last.design.restrictions or np.any(
        (magnification(last.design, last.solution, last.moments.sums) > 1e12) & doubtful
    ):
        return True
    extremes = reduce(np.maximum, last.source.take(doubtful).each(magnitudes))
    return bool(extremes.prod(-1).max() > 1e9)


def _judged(
    source: Source, precision: Precision, last: Attempt | None = None
) -> tuple[Attempt, Any]:
    """An attempt as it is to be reported, and which of its members need a better one."""
    with quietly(precision.digits):
        attempt = Attempt.of(source, precision, last)
        if precision.gain == 1:
            attempt.failures = _plain_failures(attempt)
            if np.all(hopeless := attempt.failures != ""):
                return attempt, np.logical_not(hopeless)
            sound = is_trusted_in_floats(attempt)
            _sum_close_residuals(attempt, sound)
            return attempt, np.logical_not(sound | hopeless)
        if precision in SLICED[:-1]:
            attempt.failures = failures(attempt, resolved=False)
            return attempt, np.logical_not(is_trusted(attempt, precision))
        attempt.failures = _either(failures(attempt, resolved=True), _leverages_of_one(attempt))
        doubtful = np.logical_not(is_resolved(attempt) | (attempt.failures != ""))
        _remove_noise(attempt)
        return attempt, doubtful


def _sum_close_residuals(attempt: Attempt, sound: Any) -> None:
    solution = attempt.solution
    close = sound & is_close(solution, allowed_loss(attempt.moments.n))
    if np.count_nonzero(close):
        close, rss = close if np.ndim(close) else ..., np.array(solution.rss)
        own = {"origin": attempt.origin[close], "line": attempt.line[close]}
        parts = attempt.absorbed.source.take(close).each(residual_moments, **own)
        rss[close] = merged(parts).sums[..., 0, 0]
        attempt.solution = solution._replace(rss=rss[()])


def _plain_failures(attempt: Attempt) -> Any:
    """Those that no more digits could mend."""
    design, moments = attempt.design, attempt.moments

    def too_short(fails: bool, n: int, rows: int, absorbed: int) -> str:
        needed = 1 if design.penalty else max(1, design.free + absorbed)
        dropped = f" once {rows - n} with a missing value or no weight are dropped" * (rows > n)
        return f"too few rows: the model needs {needed} or more, and has {n}{dropped}" * fails

    reasons = attempt.absorbed.failures
    if np.count_nonzero(short := (attempt.df < 0) & (not design.penalty) | (moments.n == 0)):
        counts = moments.n, moments.rows, attempt.absorbed.count
        reasons = _either(reasons, np.frompyfunc(too_short, 4, 1)(short, *counts))
    suspect = not np.all(abs(attempt.solution.inflation) < SUSPECT)
    if suspect and not (design.penalty or design.restrictions or np.all(reasons != "")):
        cause = absorbed_by_dummies(attempt.source) or evident_collinearity(attempt)
        reasons = _either(reasons, cause)
    if design.variance.clusters and np.count_nonzero(lone := attempt.meat.clusters < 2):
        names = " or of ".join(design.variance.clusters)
        cause = f"all the rows are in one cluster of {names}; clustered errors need two or more"
        reasons = _either(reasons, np.where(lone, cause, ""))
    return reasons


def _leverages_of_one(attempt: Attempt) -> Any:
    variance = attempt.design.variance
    if not variance.leverage_power:
        return ""
    # Effects' leverages are floats, and the rest have 32 digits before any cancel.
    least = (
        1e-10 if attempt.design.effects else 1e-22 * np.asarray(attempt.solution.inflation, float)
    )
    cause = (
        " has a leverage of one: the fit passes through it whatever its response, "
        f"so {variance.kind} would divide zero by zero; remove the row, or use hc1"
    )
    ones = attempt.meat.stretch * np.minimum(np.abs(least), 1e-6) > 1
    return np.where(ones, np.where(ones, attempt.meat.place, "").astype(object) + cause, "")


def _either(first: Any, second: Any) -> Any:
    """For each member, the first of two reasons that it has."""
    return np.where(first != "", np.asarray(first, object), np.asarray(second, object))[()]


def _remove_noise(attempt: Attempt) -> None:
    """What is smaller than its own error is zero: the fit is exact, or the coefficient is."""
    solution, share = attempt.solution, attempt.precision.noise
    noise = share * solution.size
    rss, tss = (abs(total) * (total > noise) for total in (solution.rss, solution.tss))
    least = np.multiply(solution.variances, noise)
    floors = least * (share * solution.inflation + (rss == 0) * 1)
    coefficients = [b * (b * b > f) for b, f in zip(solution.coefficients, floors, strict=True)]
    if attempt.robust:
        kept = (np.abs(attempt.variances) > least * solution.inflation).T
        attempt.covariance = attempt.covariance * kept[..., None] * kept[..., None, :]
    attempt.solution = solution._replace(coefficients=coefficients, rss=rss, tss=tss)
