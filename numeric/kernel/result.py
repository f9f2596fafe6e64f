"""A fit: of one sample, or of a stack of them. Whatever is not always wanted waits to be asked."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np

from numeric.kernel.attempt import Attempt, quietly
from numeric.kernel.cells import DataError
from numeric.kernel.design import Design, name_of
from numeric.kernel.distributions import f_tail, t_quantile, t_tails
from numeric.kernel.double import Array
from numeric.kernel.reading import by_column, read_regressors
from numeric.kernel.sample import Sample
from numeric.kernel.system import Solution
from numeric.kernel.table import as_html, as_text
from numeric.kernel.wald import wald_form
from numeric.kernel.workings import FittedLine, Workings


@dataclass(repr=False, eq=False)
class Fit:
    """In a stack, every attribute but `names` has the stack's leading axes.

    unexplained  RSS over the total sum of squares
    robust       whether the standard errors are HC1's
    """

    design: Design
    coefficients: Array
    standard_errors: Array
    residual_sd: Any
    unexplained: Any
    n: Any
    dropped: Any
    robust: bool
    rework: Callable[[], Workings]

    @staticmethod
    def of_floats(
        design: Design,
        solution: Solution,
        rss: float,
        sandwich: Any,
        n: int,
        dropped: int,
        rework: Callable[[], Workings],
    ) -> "Fit":
        """The common case, with no array to gather: one trusted sample."""
        sd, robust = math.sqrt(rss / (n - design.free)), sandwich is not None
        errors = np.sqrt(sandwich) if robust else np.sqrt(solution.variances) * sd
        coefficients = np.asarray(solution.coefficients)
        return Fit(design, coefficients, errors, sd, rss / solution.tss, n, dropped, robust, rework)

    @staticmethod
    def of(workings: Workings) -> "Fit":
        design = workings.source.design
        width = len(design.names)

        def summary(attempt: Attempt) -> Array:
            solution = attempt.solution
            sizes = [*attempt.variances, attempt.per_df(solution.rss)]
            table = np.array(
                [*solution.coefficients, *sizes, np.divide(solution.rss, solution.tss)]
            )
            roots = table[width:-1]
            np.sqrt(np.abs(roots, out=roots), out=roots)
            return table.T

        table = workings.gather(summary)
        n, rows = (workings.gather(attrgetter(f"moments.{key}"), int) for key in ("n", "rows"))
        coefficients, errors, rest = table[..., :width], table[..., width:-2], table[..., -2:]
        (sd, unexplained), robust = _listed(rest), workings.last.robust
        return Fit(
            design, coefficients, errors, sd, unexplained, n, rows - n, robust, lambda: workings
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"workings": self.workings, "rework": None}

    @cached_property
    def workings(self) -> Workings:
        return self.rework()

    @property
    def names(self) -> tuple[str, ...]:
        return self.design.names

    @property
    def failed(self) -> Any:
        """Which members of a stack could not be fitted."""
        return np.isnan(self.coefficients[..., 0])

    @cached_property
    def failure(self) -> Any:
        """Why not; empty for the others."""
        return self.workings.gather(
            lambda attempt: np.broadcast_to(attempt.failures, attempt.origin.shape[:-1]), object
        )

    # The fit as a whole

    @property
    def degrees_of_freedom(self) -> Any:
        return self.n - self.design.free

    @property
    def r_squared(self) -> Any:
        """Uncentred, if there is no intercept."""
        return 1 - self.unexplained

    @property
    def adjusted_r_squared(self) -> Any:
        return 1 - self.unexplained * (self.n - self.design.intercept) / self._df

    @property
    def _df(self) -> Any:
        return np.where(self.degrees_of_freedom > 0, self.degrees_of_freedom, np.nan)[()]

    @property
    def f_degrees_of_freedom(self) -> tuple[int, Any]:
        restrictions = len(self.design.restrictions)
        return restrictions or len(self.design.regressors), self.degrees_of_freedom - restrictions

    @cached_property
    def f_statistic(self) -> Any:
        """For the hypothesis that all slopes are zero, or under restrictions that they hold.

        NaN for ridge, and for restrictions with robust standard errors.
        """
        tested, _ = self.f_degrees_of_freedom
        plain = not (self.robust or self.design.instruments)
        if not tested or self.design.penalty or (self.design.restrictions and not plain):
            return self.residual_sd * np.nan
        with np.errstate(all="ignore"):
            if self.design.ordinary and not self.robust:
                return np.divide(self.r_squared, self.unexplained) * self._df / tested
            return self.workings.gather(wald_form) / tested

    @cached_property
    def f_p_value(self) -> Any:
        return f_tail(np.maximum(self.f_statistic, 0), *self.f_degrees_of_freedom)

    # Each coefficient

    @cached_property
    def t_statistics(self) -> Array:
        with np.errstate(all="ignore"):
            ratios = self.coefficients / self.standard_errors
        ratios[..., list(self.design.fixed)] = np.nan
        return ratios

    @cached_property
    def p_values(self) -> Array:
        return np.asarray(t_tails(self.t_statistics, np.expand_dims(self.degrees_of_freedom, -1)))

    def confidence_intervals(self, level: float = 0.95) -> Array:
        """Shape (..., coefficients, 2)."""
        if not 0 < level < 1:
            raise DataError(f"the level must be between 0 and 1, such as 0.95, not {level}")
        reach = t_quantile(1 - level, self.degrees_of_freedom)[..., None] * self.standard_errors
        return np.stack([self.coefficients - reach, self.coefficients + reach], axis=-1)

    @cached_property
    def covariance(self) -> Any:
        return self.workings.gather(lambda attempt: attempt.covariance)

    # The data

    @cached_property
    def means(self) -> dict[str, Any]:
        """Of each term and of the response, under the weights."""

        def measure(attempt: Attempt) -> Any:
            sums = attempt.moments.sums
            return attempt.start + sums[..., 0] / sums[..., :1, 0]

        means = _listed(self.workings.gather(measure))
        return dict(zip(map(name_of, self.design.columns), means[1:], strict=True))

    @cached_property
    def S(self) -> dict[tuple[str, str], Any]:
        """Sums of products of deviations, as `S["x", "y"]`; about zero if there is no intercept."""

        def measure(attempt: Attempt) -> Any:
            sums = attempt.moments.sums
            means = sums[..., :1, :] / sums[..., :1, :1]
            return sums - sums[..., :1] * means if self.design.intercept else sums

        table, names = self.workings.gather(measure), list(enumerate(self.means, 1))
        return {(a, b): table[..., i, j][()] for i, a in names for j, b in names}

    def predict(self, data: Any) -> Array:
        """From named columns, or from an array like X. NaN in a row that lacks a cell."""
        with quietly():
            values = np.asarray(self._line(read_regressors(self.design, data)))
        if self.design.regressors:
            return values
        return values.repeat(len(next(iter(data.values())) if isinstance(data, dict) else data), -1)

    @cached_property
    def residuals(self) -> Array:
        """One for each row of the data, with NaN where a cell is missing."""

        def of_rows(sample: Sample) -> Array:
            def column(term: Any) -> Any:
                exact = sample.column(term, exact=True)
                return exact.each(lambda part: part.reshape(*self.workings.stack, -1))

            design = sample.design
            return np.asarray(column(design.response) - line(map(column, design.regressors)))

        source, line = self.workings.source, self._line
        if self.workings.stack and len(getattr(source, "shape", ())) < 2:
            raise DataError("groups differ in their rows; take each group's own residuals")
        self.workings.refuse_edits()
        with quietly():
            return np.concatenate([*source.each(of_rows)], axis=-1)

    @cached_property
    def _line(self) -> FittedLine:
        return self.workings.line()

    # Showing it

    def as_dict(self, tests: bool = True) -> dict[str, Any]:
        def named(values: Array) -> dict[str, Any]:
            return dict(zip(self.names, _listed(values), strict=True))

        found = {
            "n": self.n,
            "dropped": self.dropped,
            "coefficients": named(self.coefficients),
            "standard_errors": named(self.standard_errors),
            "residual_sd": self.residual_sd,
            "r_squared": self.r_squared,
        }
        if tests:
            lower, upper = np.moveaxis(self.confidence_intervals(), -1, 0)
            found |= {key: getattr(self, key) for key in _WHOLE_TESTS}
            found |= {"t_statistics": named(self.t_statistics), "p_values": named(self.p_values)}
            found |= {"lower_95": named(lower), "upper_95": named(upper)}
        return found

    def __repr__(self) -> str:
        if self.coefficients.ndim == 1:
            return as_text(self.design, self.robust, self.as_dict())
        shape, failed = self.coefficients.shape[:-1], self.failed.sum()
        return f"<fits of {', '.join(self.names)} in a stack of shape {shape}; {failed} failed>"

    def _repr_html_(self) -> str | None:
        single = self.coefficients.ndim == 1
        return as_html(self.design, self.robust, self.as_dict()) if single else None


_WHOLE_TESTS = ("degrees_of_freedom", "adjusted_r_squared", "f_statistic", "f_p_value")


def _listed(table: Array) -> list[Any]:
    """Plain numbers for one sample, and arrays for a stack."""
    return table.tolist() if table.ndim == 1 else list(by_column(table))
