"""One run of the derived formulas on a sample's sums, at one precision."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from numeric.kernel.cells import DataError
from numeric.kernel.design import Design
from numeric.kernel.double import Array, as_decimals
from numeric.kernel.moments import Moments, fast_moments, merged
from numeric.kernel.sample import Source
from numeric.kernel.slices import FULL_DIGITS, decimal_moments, sliced_moments
from numeric.kernel.system import Solution, covariance_of, residual_line, solve


class Precision(NamedTuple):
    """moments  takes the sums, as floats or as Decimals
    gain     they are at least so many times more accurate than in floats
    noise    the share of a sum that cannot be told from zero
    digits   of the Decimals
    """

    moments: Callable[..., Moments]
    gain: float
    noise: Decimal = Decimal("1e-49")
    digits: int = 76


FLOATS = Precision(fast_moments, 1)
SHORT_STRIPS = Precision(partial(fast_moments, strip=32), 1)
"""Floats still, but with less room for the errors of repeated values to pile up."""
SLICED = [Precision(partial(sliced_moments, slices=s), 2.0 ** (16 * s - 16)) for s in (2, 3, 7)]
FULL = Precision(decimal_moments, 1e150, Decimal("1e-1400"), FULL_DIGITS)

EDITED = "the data has changed since it was fitted; fit it again, or fit a copy"


@contextmanager
def quietly(digits: int = FLOATS.digits) -> Iterator[None]:
    """Infinity and NaN are looked for in the results, so no operation need raise or warn."""
    with np.errstate(all="ignore"), localcontext(Context(prec=digits, traps=[])):
        yield


@dataclass
class Attempt:
    """A solution for one sample or a stack. `failures` says why members cannot be fitted."""

    source: Source
    precision: Precision
    robust: bool
    origin: Array
    moments: Moments
    solution: Solution
    failures: Any = ""

    @staticmethod
    def of(source: Source, precision: Precision, robust: bool) -> "Attempt":
        origin = source.origin(exact=precision.gain > 1)
        moments = merged(source.each(precision.moments, origin=origin))
        solution = solve(source.design, moments.sums, _like(moments, origin), robust)
        return Attempt(source, precision, robust, origin, moments, solution)

    def refuse_edits(self) -> None:
        """The data is not copied, so before it is read again it must give the same sums again."""
        with quietly(self.precision.digits):
            again = merged(self.source.each(self.precision.moments, origin=self.origin))
            then, now = np.asarray(self.moments.sums, float), np.asarray(again.sums, float)
            sizes = np.sqrt(np.abs(then.diagonal(0, -2, -1)))
            moved = np.abs(now - then) > 1e-12 * sizes[..., None] * sizes[..., None, :]
        if moved.any() or np.any(again.n != self.moments.n):
            raise DataError(EDITED)

    @property
    def design(self) -> Design:
        return self.source.design

    @property
    def start(self) -> Array:
        """The origin, in the solution's kind of number."""
        return np.asarray(_like(self.moments, self.origin))

    @property
    def failed(self) -> Array | None:
        failed = self.failures != ""
        return np.asarray(failed) if np.count_nonzero(failed) else None

    @property
    def df(self) -> Any:
        return self.moments.n - self.design.free

    @property
    def line(self) -> Array:
        return residual_line(self.design, self.solution.coefficients, self.solution.level)

    def per_df(self, total: Any) -> Any:
        """NaN where no degree of freedom is left."""
        df = self.df
        if np.count_nonzero(df <= 0):
            df = np.where(df > 0, df, math.nan)
        return total / _like(self.moments, df)

    @cached_property
    def influences(self) -> Array:
        solution = (
            self.solution
            if self.robust
            else solve(self.design, self.moments.sums, self.start, True)
        )
        return np.asarray(solution.influences)

    @cached_property
    def spread(self) -> Array:
        """The estimated covariance of the response's sums: HC1's, or the classical one."""
        if not self.robust:
            return (self.moments.sums.T * self.per_df(self.solution.rss)).T  # type: ignore[no-any-return]
        parts = self.source.each(self.precision.moments, origin=self.origin, line=self.line)
        return self.per_df(merged(parts).sums.T * self.moments.n).T  # type: ignore[no-any-return]

    @cached_property
    def covariance(self) -> Array:
        return covariance_of(self.influences, self.spread, self.solution.inflation)

    @property
    def variances(self) -> Array:
        """The squared standard errors, with the coefficients along the first axis."""
        if self.robust:
            return self.covariance.diagonal(0, -2, -1).T
        return np.multiply(self.solution.variances, self.per_df(self.solution.rss))  # type: ignore[no-any-return]


def _like(moments: Moments, values: Any) -> Any:
    return as_decimals(values) if moments.sums.dtype == object else values
