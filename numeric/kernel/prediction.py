"""A fitted line on old or new rows: in double-double from the origin, as its terms cancel."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np

from numeric.kernel.absorbing import Absorbed, effect_values
from numeric.kernel.attempt import Attempt
from numeric.kernel.cells import DataError, as_categories, columns_of
from numeric.kernel.design import Product, name_of, variables_of
from numeric.kernel.double import Array, Double, as_decimals
from numeric.kernel.labels import crossed_codes, label_key
from numeric.kernel.reading import coded, is_matrix, read_terms
from numeric.kernel.sample import Sample
from numeric.kernel.scores import combined, sum_of_rows
from numeric.kernel.system import covariance_of
from numeric.kernel.workings import Workings


class Predictor:
    def __init__(self, workings: Workings) -> None:
        self.workings, self.design = workings, workings.source.design
        self.origin = workings.gather(lambda attempt: attempt.origin)[..., None]
        self.multipliers = self._gathered(lambda attempt: attempt.line)[..., None]

    def _gathered(self, measure: Callable[[Attempt], Any]) -> Double:
        gather = self.workings.gather
        return Double(gather(measure), gather(lambda attempt: Double.of(measure(attempt)).low))

    def _line(self, regressors: Iterable[Any]) -> Any:
        total = self.origin[..., -1, :] - self.multipliers[..., 0, :]
        for j, column in enumerate(regressors, 1):
            total = total - self.multipliers[..., j, :] * (column - self.origin[..., j, :])
        return total

    def _gaps(self, sample: Sample) -> Any:
        """The response less the line."""

        def column(term: Product) -> Any:
            exact = sample.column(term, exact=True)
            return exact.each(lambda part: part.reshape(*self.workings.stack, -1))

        return column(sample.design.response) - self._line(map(column, sample.design.regressors))

    def residuals(self) -> Array:
        source = self.workings.source
        if self.workings.stack and len(getattr(source, "shape", ())) < 2:
            raise DataError("groups differ in their rows; take each group's own residuals")
        self.workings.refuse_edits()
        within = Absorbed.of(source, exact=self.workings.last.precision.gain > 1).source
        return np.concatenate([*map(np.asarray, within.each(self._gaps))], axis=-1)

    def values(self, data: Any) -> Array:
        design = self.design
        values = self._line(read_terms(design, design.regressors, data))
        if design.effects:
            values = values + self._effects(data)
        if design.regressors:
            return np.asarray(values)
        rows = len(next(iter(data.values())) if isinstance(data, dict) else data)
        return np.asarray(values).repeat(rows, -1)

    def _effects(self, data: Any) -> Array:
        """The sum of the absorbed effects in each new row."""
        sample, design = self.workings.source, self.design
        if self.workings.stack or is_matrix(data):
            raise DataError("with absorbed effects, predict from one fit and from named columns")
        assert isinstance(sample, Sample)
        self.workings.refuse_edits()
        names = variables_of(*design.effects)
        given = {name: as_categories(cells) for name, cells in columns_of(data, names).items()}
        # A level that was not fitted gets a code of its own.
        levels = {n: [*dict.fromkeys((*design.effect_levels[n], *given[n].levels))] for n in names}
        new = dict(zip(names, coded(given, levels).values(), strict=True))
        both = {
            name: np.r_[sample.variables[label_key(name)], np.nan_to_num(codes, nan=-1).astype(int)]
            for name, codes in new.items()
        }
        crossings = [crossed_codes(*map(both.__getitem__, variables_of(e))) for e in design.effects]
        return effect_values(sample, self._gaps(sample), crossings)

    def errors(self, data: Any) -> Array:
        """The standard error of each of the `values`."""
        design = self.design
        if design.effects:
            raise DataError(
                "absorbed effects have no standard errors, so there is no interval; "
                f"write them as regressors, as in C({variables_of(*design.effects)[0]})"
            )
        columns = read_terms(design, design.regressors, data)
        columns = [column - self.origin[..., j, :] for j, column in enumerate(columns, 1)]
        columns = [Double.of(np.ones_like(self.origin[..., 0, :]))] * design.intercept + columns
        scales, correlations = self._correlations
        columns = [column * scales[..., j, None] for j, column in enumerate(columns)]
        parts = zip(*((column.high, column.low) for column in columns), strict=True)
        block = Double(*(np.stack(np.broadcast_arrays(*part), -2) for part in parts))
        # One axis for all the members, and no square that overflows.
        shape, largest = block.shape, np.ldexp(1.0, np.frexp(np.abs(block.high).max(-2))[1])
        table = correlations.each(lambda t: np.broadcast_to(t, (*shape[:-1], shape[-2])))
        table = table.each(lambda t: t.reshape(-1, shape[-2], shape[-2]))
        block = block.each(
            lambda p: (p / largest[..., None, :]).reshape(-1, *shape[-2:]).swapaxes(0, 1)
        )
        squares = np.asarray(sum_of_rows(combined(table, block) * block))
        return np.sqrt(squares).reshape(largest.shape) * largest  # type: ignore[no-any-return]

    @cached_property
    def _correlations(self) -> tuple[Array, Double]:
        """The covariance of the level at the origin and the slopes, with its scales taken out."""

        def covariance(attempt: Attempt) -> Array:
            return covariance_of(attempt.shifted_bread, attempt.spread, attempt.solution.inflation)

        def scales(table: Array) -> Array:
            sizes = np.asarray(np.sqrt(np.abs(table.diagonal(0, -2, -1))), float)
            return np.where(sizes > 0, np.ldexp(1.0, np.frexp(sizes)[1]), 0)

        def scaled(attempt: Attempt) -> Array:
            sizes = scales(table := covariance(attempt))[..., None]
            sizes = sizes + (sizes == 0)
            sizes = as_decimals(sizes) if table.dtype == object else sizes
            return table / sizes / sizes.mT  # type: ignore[no-any-return]

        return self.workings.gather(lambda a: scales(covariance(a))), self._gathered(scaled)

    def weights(self, data: Any) -> Any:
        """Of new rows, whose errors have the variance σ²/w."""
        if not self.design.weights:
            return 1.0
        if is_matrix(data):
            raise DataError("a prediction interval needs the new rows' weights; give named columns")
        [weights] = map(np.asarray, read_terms(self.design, [self.design.weights], data))
        if (weights < 0).any():
            raise DataError(f"a weight cannot be negative, but {name_of(self.design.weights)} is")
        return weights
