"""One run of the derived formulas on a sample's sums, at one precision."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from numeric.kernel.absorbing import Absorbed
from numeric.kernel.cells import DataError
from numeric.kernel.decimals import inverse
from numeric.kernel.design import Design
from numeric.kernel.double import Array, as_decimals
from numeric.kernel.moments import Moments, merged
from numeric.kernel.precision import Precision, quietly
from numeric.kernel.sample import Source
from numeric.kernel.scores import Meat, least_squares_meat
from numeric.kernel.system import Solution, covariance_of, residual_line, solve

EDITED = "the data has changed since it was fitted; fit it again, or fit a copy"


@dataclass
class Attempt:
    """A solution for one sample or a stack. `failures` says why members cannot be fitted."""

    source: Source
    precision: Precision
    absorbed: Absorbed
    origin: Array
    moments: Moments
    solution: Solution
    failures: Any = ""

    @staticmethod
    def of(source: Source, precision: Precision, last: "Attempt | None" = None) -> "Attempt":
        """The `last` attempt may have taken the effects out already."""
        design, exact = source.design, precision.gain > 1
        if last and last.source is source and (last.precision.gain > 1) == exact:
            absorbed = last.absorbed
        else:
            absorbed = Absorbed.of(source, exact)
        origin = source.origin(exact)
        moments = merged(absorbed.source.each(precision.moments, origin=origin))
        solution = solve(design, moments.sums, _like(moments, origin), design.variance.robust)
        return Attempt(source, precision, absorbed, origin, moments, solution)

    def refitted(self, change: Callable[[Design], Design]) -> "Attempt":
        """Another model of the same columns in the same rows, from the same sums."""
        design, within = change(self.design), self.absorbed.source
        order = [0, *(self.design.columns.index(term) + 1 for term in design.columns)]
        moments = replace(self.moments, sums=self.moments.sums[..., order, :][..., order])
        absorbed = self.absorbed._replace(source=within.under(change(within.design)))
        origin = self.origin[..., order]
        solution = solve(design, moments.sums, _like(moments, origin), design.variance.robust)
        source = self.source.under(design)
        return Attempt(source, self.precision, absorbed, origin, moments, solution, self.failures)

    def refuse_edits(self) -> None:
        """The data is not copied, so before it is read again it must give the same sums again."""
        with quietly(self.precision.digits):
            source = Absorbed.of(self.source, self.precision.gain > 1).source
            again = merged(source.each(self.precision.moments, origin=self.origin))
            then, now = np.asarray(self.moments.sums, float), np.asarray(again.sums, float)
            sizes = np.sqrt(np.abs(then.diagonal(0, -2, -1)))
            moved = np.abs(now - then) > 1e-12 * sizes[..., None] * sizes[..., None, :]
        if moved.any() or np.any(again.n != self.moments.n):
            raise DataError(EDITED)

    @property
    def design(self) -> Design:
        return self.source.design

    @property
    def robust(self) -> bool:
        return self.design.variance.robust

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
        """Of the residuals."""
        return self.moments.n - self.design.free - self.absorbed.count

    @property
    def test_df(self) -> Any:
        return self.meat.clusters - 1 if self.design.variance.clusters else self.df

    @property
    def line(self) -> Array:
        return residual_line(self.design, self.solution.coefficients, self.solution.level)

    def per_df(self, total: Any) -> Any:
        """NaN where no degree of freedom is left."""
        df = self.df
        if np.count_nonzero(df <= 0):
            df = np.where(df > 0, df, math.nan)
        return total / _like(self.moments, df)

    # The covariance is bread × meat × bread'

    @cached_property
    def bread(self) -> Array:
        """How far each of the response's sums moves each coefficient."""
        if self.robust:
            return np.asarray(self.solution.influences)
        return np.asarray(solve(self.design, self.moments.sums, self.start, True).influences)

    @cached_property
    def shifted_bread(self) -> Array:
        """The same, with the line's level at the origin in the intercept's place."""
        return np.asarray(solve(self.design, self.moments.sums, 0 * self.start, True).influences)

    @cached_property
    def meat(self) -> Meat:
        hat = self._hat() if self.design.variance.leverage_power else None
        source = self.absorbed.source
        return least_squares_meat(source, self.precision, self.origin, self.line, hat)

    def _hat(self) -> Array:
        """The H for which a row's leverage is w z'Hz. Under instruments, the second stage's."""
        design, sums = self.design, self.moments.sums
        x, z = ([0] * design.intercept + design.places[family] for family in "xz")
        fitted = self.shifted_bread
        if design.instruments:
            fitted = inverse(sums[..., z, :][..., z]) @ sums[..., z, :][..., x] @ fitted
        hat = np.zeros_like(sums[..., :-1, :-1])
        hat[..., z if design.instruments else x, :] = fitted
        return hat

    @cached_property
    def spread(self) -> Array:
        """The estimated covariance of the response's sums: s² times the sums, or the meat."""
        if not self.robust:
            return (self.moments.sums[..., :-1, :-1].T * self.per_df(self.solution.rss)).T  # type: ignore[no-any-return]
        variance, n = self.design.variance, self.moments.n
        df = n - self.design.free - self.absorbed.unnested if variance.clusters else self.df
        df = np.where((df > 0) & (self.df > 0), df, math.nan)
        factor = variance.correction(n, df, self.meat.clusters)
        return (self.meat.matrix.T * _like(self.moments, factor)).T  # type: ignore[no-any-return]

    @cached_property
    def covariance(self) -> Array:
        return covariance_of(self.bread, self.spread, self.solution.inflation)

    @property
    def variances(self) -> Array:
        """The squared standard errors, with the coefficients along the first axis."""
        if self.robust:
            return self.covariance.diagonal(0, -2, -1).T
        return np.multiply(self.solution.variances, self.per_df(self.solution.rss))  # type: ignore[no-any-return]


def _like(moments: Moments, values: Any) -> Any:
    return as_decimals(values) if moments.sums.dtype == object else values
