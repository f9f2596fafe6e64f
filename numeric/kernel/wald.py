"""Wald's F for linear hypotheses, under a fit's own covariance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from numeric.kernel.attempt import Attempt
from numeric.kernel.decimals import inverse, times
from numeric.kernel.design import Design
from numeric.kernel.distributions import f_tail
from numeric.kernel.double import Array
from numeric.kernel.precision import SLICED, quietly
from numeric.kernel.system import covariance_of, like, terms_of

Hypotheses = Sequence[Sequence[Fraction | int]]
"""Each lists a multiplier for every coefficient, then the value."""


@dataclass(frozen=True)
class FTest:
    """`df` holds the degrees of freedom above and below. In a stack, the numbers are arrays."""

    hypothesis: str
    statistic: Any
    df: tuple[int, Any]

    @property
    def p_value(self) -> Any:
        return f_tail(np.maximum(self.statistic, 0), *self.df)

    def as_dict(self) -> dict[str, Any]:
        found = {"hypothesis": self.hypothesis, "statistic": self.statistic, "df": list(self.df)}
        return found | {"p_value": self.p_value}

    def __str__(self) -> str:
        if np.ndim(self.statistic):
            return f"<tests of {self.hypothesis} in a stack of shape {self.statistic.shape}>"
        return in_words(**self.as_dict())


def in_words(hypothesis: str, statistic: float, df: Sequence[int], p_value: float) -> str:
    if np.isnan(statistic):
        return f"no F for {hypothesis}: the covariance of what it tests is singular"
    return f"F({df[0]}, {df[1]}) = {statistic:.6g}, p = {p_value:.3g}, for {hypothesis}"


def all_zero(places: Sequence[int], width: int) -> Hypotheses:
    """That the coefficients in these places are zero."""
    return np.eye(width, width + 1, dtype=int)[list(places)].tolist()  # type: ignore[no-any-return]


def wald_f(
    attempt: Attempt, hypotheses: Hypotheses, change: Callable[[Design], Design] | None = None
) -> Any:
    """(Rb − q)' (R V R')⁻¹ (Rb − q) over their number, in the fit or in a `change` of its model.

    NaN if R V R' is singular, as when a robust one rests on too few residuals or clusters.
    """
    if change and attempt.robust:
        attempt.refuse_edits()
    own = attempt.refitted(change) if change else attempt
    solution, sums = own.solution, own.moments.sums
    table = np.array([[like(sums, number) for number in row] for row in hypotheses])
    R, b = table[:, :-1], np.asarray(solution.coefficients).T[..., None]
    bread = times(R, own.bread, solution.inflation)
    covariance = covariance_of(bread, own.spread, solution.inflation)
    scales = np.sqrt(np.abs(covariance.diagonal(0, -2, -1)))[..., None]
    ratios, correlations = (R @ b - table[:, -1:]) / scales, covariance / scales / scales.mT
    weights = inverse(correlations)
    form = np.asarray((ratios.mT @ weights @ ratios)[..., 0, 0], float)

    terms = np.abs(R) @ np.abs(np.concatenate([b, own.bread], axis=-1)) / scales
    lost = _is_lost(own, bread / scales, weights, terms, form, bool(change))
    if len(own.design.variance.clusters) == 2:
        # A difference of covariances need not be one.
        lost |= np.linalg.eigvalsh(np.nan_to_num(np.asarray(correlations, float)))[..., 0] < -1e-9

    found = np.where(lost, np.nan, form / len(table))
    again = lost & (own.df > 0) & (own.test_df >= len(table) * bool(own.design.variance.clusters))
    again &= attempt.failures == ""
    if own.precision.gain < SLICED[-1].gain and again.any():
        attempt.refuse_edits()
        with quietly():
            precise = Attempt.of(attempt.source.take(again), SLICED[-1])
            found[again] = wald_f(precise, hypotheses, change)
    return found


def _is_lost(
    attempt: Attempt, bread: Array, weights: Array, terms: Array, form: Array, unjudged: bool
) -> Any:
    """Whether too many digits cancel in the form. All is in units of Rb's standard errors.

    `terms` are the sizes of what adds up to Rb and to its `bread`. An `unjudged` solution is one
    whose RSS has not been tested for accuracy.
    """

    def number(values: Any) -> Any:
        return np.abs(np.asarray(values, float))

    solution, gain = attempt.solution, attempt.precision.gain
    inflation, largest = number(solution.inflation), np.abs(weights).max(-1)
    pulls = times(bread.mT, times(weights, bread, inflation), inflation)
    in_sums = number((pulls * attempt.spread).diagonal(0, -2, -1)).sum(-1) + inflation
    in_steps = number(largest * terms_of(terms[..., 1:], attempt.spread)).max(-1)
    in_gaps = inflation * np.sqrt(number(largest * terms[..., 0] ** 2).max(-1) / np.fmax(form, 1))
    loss = in_sums + in_gaps + in_steps * (1 if gain == 1 else 1e-40 * gain)
    if unjudged and not attempt.robust:
        loss = loss + number(np.divide(solution.size, solution.rss))
    # Each residual is a difference of terms of the solution's `size`, in at most a double-double.
    classical = (pulls * attempt.moments.sums[..., :-1, :-1]).sum((-2, -1))
    in_residuals = np.sqrt(number(classical * attempt.per_df(solution.size))) * attempt.robust
    digits = min(gain, 1e16) if attempt.precision.slices else gain
    return ~((loss < 1e6 * gain) & (in_residuals < 1e6 * digits))
