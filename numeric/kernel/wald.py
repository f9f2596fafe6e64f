"""The F statistic where it is no ratio of sums of squares: from Wald's quadratic form."""

from typing import Any

import numpy as np

from numeric.kernel.attempt import SLICED, Attempt
from numeric.kernel.decimals import inverse
from numeric.kernel.system import System, covariance_of, terms_of


def wald_form(attempt: Attempt) -> Any:
    """F times the number of hypotheses: that the restrictions hold, or else that no slope counts.

    NaN if their covariance is singular, as when a robust one rests on too few residuals.
    """
    design, system = (
        attempt.design,
        System(attempt.design, attempt.moments.sums, attempt.start, True),
    )
    tested = system.unknowns["r" if design.restrictions else "x"]
    covariance = covariance_of(tested[..., 1:], attempt.spread, system.inflation)
    variances = np.abs(covariance.diagonal(0, -2, -1))
    scales = np.sqrt(variances)[..., None]
    ratios, weights = tested[..., :1] / scales, inverse(covariance / scales / scales.mT)
    form = (ratios.mT @ weights @ ratios)[..., 0, 0]
    growth = np.abs(weights).max(-1) * terms_of(tested[..., 1:], attempt.spread) / variances
    loss = np.asarray(growth, float).max(-1)
    if design.restrictions:
        # The rise in RSS is the form times s², and the free fit's own s² should measure it.
        share = np.asarray(1 - attempt.per_df(form), float)
        df = attempt.df - len(design.restrictions)
        form = np.asarray(form, float) / share * np.where(df > 0, df / attempt.df, np.nan)
        loss = loss * np.asarray(attempt.solution.size / attempt.solution.rss, float) / abs(share)

    lost = ~(loss < 1e6 * attempt.precision.gain)
    found = np.where(lost, np.nan, np.asarray(form, float))
    again = lost & (attempt.df > len(design.restrictions)) & (attempt.failures == "")
    if attempt.precision.gain < SLICED[-1].gain and again.any():
        attempt.refuse_edits()
        found[again] = wald_form(Attempt.of(attempt.source.take(again), SLICED[-1], attempt.robust))
    return found
