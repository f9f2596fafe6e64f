"""What a compiled formula is given: complete samples, and the model's fit to them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from operator import mul
from typing import Any

import numpy as np

from numeric.kernel.bounded import Bounded, inverted
from numeric.kernel.cells import DataError, Numbers, places_in
from numeric.kernel.decimals import LARGE, inverse
from numeric.kernel.design import Design, name_of
from numeric.kernel.double import Array
from numeric.kernel.estimator import fit_sample
from numeric.kernel.moments import BLOCK_CELLS
from numeric.kernel.reading import flattened
from numeric.kernel.result import Fit
from numeric.kernel.sample import Sample
from numeric.kernel.system import SolvedSystem


@dataclass(frozen=True)
class Batch:
    """Each column has the shape (samples, rows).

    alone    whether it is all that the user gave, so that a failure is refused rather than NaN
    kind     of its numbers: float, np.longdouble or Decimal
    """

    design: Design
    columns: Mapping[str, Numbers]
    alone: bool
    kind: type = float

    @property
    def precise(self) -> bool:
        return self.kind is Decimal

    @property
    def shape(self) -> tuple[int, ...]:
        return next(iter(self.columns.values())).shape  # type: ignore[no-any-return]

    def part(self, *index: Any) -> "Batch":
        return replace(self, columns={name: c[index] for name, c in self.columns.items()})

    def column(self, name: str) -> Bounded:
        return Bounded.of(self.columns[name], self.kind)

    @property
    def n(self) -> Bounded:
        return Bounded.of([[self.last]], self.kind)

    @property
    def last(self) -> int:
        """The number of the last row."""
        return self.shape[1]

    @cached_property
    def row_numbers(self) -> Bounded:
        return Bounded.of(np.broadcast_to(np.arange(self.last) + 1, self.shape), self.kind)

    inverse = staticmethod(inverted)

    def number(self, value: Bounded | int | Fraction) -> Bounded:
        return self.n.like(value)

    def coefficient(self, place: int) -> Bounded:
        if self.precise:
            squares = self._sums.diagonal(0, -2, -1)
            own = squares[:, [place + 1 - self.design.intercept]]
            scale = np.sqrt(squares[:, -1:] / (own + (own == 0)))
            return self._solved(self._system.estimates[:, place, :1], scale)
        if self.kind is not float and self.design.ordinary:
            return self._refitted[0][place]
        fit = self._fit
        spread = np.nan_to_num(fit.standard_errors[..., place]).reshape(-1, 1)
        return Bounded(fit.coefficients[..., place].reshape(-1, 1), 4e-15, 4e-15 * spread + 1e-300)

    def precision(self, first: int, second: int) -> Bounded:
        """An entry of (X'WX)⁻¹, for a model whose criterion is a plain sum of squares."""
        if self.kind is np.longdouble:
            return self._refitted[1][first][second]
        table = self._precision
        scale = np.sqrt(table[:, first, [first]]) * np.sqrt(table[:, second, [second]])
        if self.precise:
            return self._solved(table[:, first, [second]], scale)
        return Bounded(table[:, first, [second]], 0, 4e-15 * scale + 1e-300)

    def _solved(self, values: Array, scale: Array) -> Bounded:
        """Up to 60 digits may have gone in solving. A sample that the fit refuses is NaN."""
        failed = Bounded.of(np.where(self._fit.failed, np.nan, 0).reshape(-1, 1), Decimal)
        loss = failed.unit * 10**60 if len(self.design.columns) < LARGE else Decimal("1e-24")
        return Bounded(values + failed.value, loss, loss * scale)

    @cached_property
    def _refitted(self) -> tuple[list[Bounded], list[list[Bounded]]]:
        """The estimates and (X'WX)⁻¹ in long floats, by way of deviations from the means."""
        design, zero = self.design, self.number(0)
        *xs, y = (self.column(name_of(term)) for term in (*design.regressors, design.response))
        means, level = [x.mean() for x in xs], y.mean()
        if design.intercept:
            xs, y = [0 * y + 1, *(x.deviation() for x in xs)], y.deviation()
        weighted = [x * self.column(name_of(design.weights)) for x in xs] if design.weights else xs
        inverse, sums = (
            inverted([[w.dot(x) for x in xs] for w in weighted]),
            [*map(y.dot, weighted)],
        )

        def uncentred(own: Sequence[Bounded]) -> list[Bounded]:
            shift = sum(map(mul, means, own[1:]), zero)
            return [own[0] - shift if design.intercept else own[0], *own[1:]]

        estimates = uncentred([sum(map(mul, row, sums), zero) for row in inverse])
        estimates[0] += level if design.intercept else zero
        return estimates, [*map(uncentred, zip(*map(uncentred, inverse), strict=True))]

    @cached_property
    def _fit(self) -> Fit:
        design, member = self.design.precomputed, 0 if self.alone else slice(None)
        columns = {role: self.columns[name][member] for role, name in roles_of(self.design).items()}
        return fit_sample(Sample(design, columns, self.shape[self.alone :], places_in(None)))

    @cached_property
    def _sums(self) -> Array:
        columns = [self.column(name_of(term)).value for term in self.design.columns]
        block = np.stack([columns[0] * 0 + 1, *columns], axis=1)
        weights = self.design.weights
        weighted = block * self.column(name_of(weights)).value[:, None] if weights else block
        return weighted @ block.mT  # type: ignore[no-any-return]

    @cached_property
    def _system(self) -> SolvedSystem:
        return SolvedSystem(self.design, self._sums, 0 * self._sums[:, 0], influences=False)

    @cached_property
    def _precision(self) -> Array:
        width = len(self.design.names)
        if self.precise:
            terms = slice(1 - self.design.intercept, len(self.design.regressors) + 1)
            return inverse(self._sums[:, terms, terms])
        variance = np.reshape(self._fit.residual_sd, (-1, 1, 1)) ** 2
        covariance = self._fit.covariance.reshape(-1, width, width)
        least = np.minimum(variance, covariance.diagonal(0, 1, 2)[:, None])
        return np.where(least > 1e-250, covariance / variance, np.nan)


def roles_of(design: Design) -> dict[str, str]:
    """Each term's name, by the one that it has among the arrays X, y, weights and instruments."""
    listed = [
        map(name_of, filter(None, (d.response, *d.regressors, *d.instruments, d.weights)))
        for d in (design.precomputed, design)
    ]
    return dict(zip(*listed, strict=True))


def complete_batches(sample: Sample, roles: dict[str, str]) -> Iterator[tuple[slice, Any, Batch]]:
    """Runs of samples that fit the cache, with the rows that they use. One with gaps goes alone."""
    stack, alone = flattened(sample), len(sample.shape) == 1
    count, n = stack.shape
    step, every = max(1, BLOCK_CELLS // max(n, 1)), slice(0, n)
    for start in range(0, count, step):
        run = stack.take(slice(start, start + step))
        terms = run.design.terms
        columns = {name_of(t): run.column(t, exact=bool(t[1:] or t[0].compute)) for t in terms}
        batch = Batch(run.design, {roles.get(k, k): c for k, c in columns.items()}, alone)
        weighted = run.design.weights and not np.min(columns[name_of(terms[-1])], initial=1) > 0
        if n and not weighted and all(np.isfinite(np.asarray(c).sum()) for c in columns.values()):
            yield slice(start, start + step), every, batch
            continue
        block = np.ones((len(run.design.columns) + 1, *run.shape))
        run.load(block, every)
        for member, gaps in enumerate(run.missing(block, every)):
            if not gaps.all():
                rows = np.flatnonzero(~gaps)
                own = slice(start + member, start + member + 1)
                yield own, rows, batch.part(slice(member, member + 1), rows)
            elif alone:
                raise DataError("the data has no row without a missing value")
