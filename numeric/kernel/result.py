"""A fit: of one sample, or of a stack of them. Whatever is not always wanted waits to be asked."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from operator import attrgetter
from typing import Any, ClassVar

import numpy as np

from numeric.kernel.attempt import Attempt
from numeric.kernel.cells import DataError
from numeric.kernel.design import Design, name_of
from numeric.kernel.distributions import t_quantile, t_tails
from numeric.kernel.double import Array
from numeric.kernel.precision import quietly
from numeric.kernel.prediction import Predictor
from numeric.kernel.reading import by_column
from numeric.kernel.system import Solution
from numeric.kernel.table import as_html, as_text
from numeric.kernel.wald import FTest, Hypotheses, all_zero, wald_f
from numeric.kernel.workings import Workings


@dataclass(repr=False, eq=False)
class Fit:
    """In a stack, every attribute but `names` has the stack's leading axes.

    unexplained  RSS over the total sum of squares, or over what absorbed effects leave of that
    remaining    the share that they leave
    absorbed     the degrees of freedom that they take
    """

    NUMBERS: ClassVar = (
        "residual_sd",
        "unexplained",
        "n",
        "dropped",
        "degrees_of_freedom",
        "remaining",
        "absorbed",
    )

    design: Design
    coefficients: Array
    standard_errors: Array
    residual_sd: Any
    unexplained: Any
    n: Any
    dropped: Any
    degrees_of_freedom: Any
    rework: Callable[[], Workings]
    remaining: Any = 1
    absorbed: Any = 0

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
        sd = math.sqrt(rss / (df := n - design.free))
        errors = np.sqrt(solution.variances) * sd if sandwich is None else np.sqrt(sandwich)
        coefficients = np.asarray(solution.coefficients)
        return Fit(design, coefficients, errors, sd, rss / solution.tss, n, dropped, df, rework)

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
            # Only two-way clusters can make a variance negative by more than its rounding.
            np.sqrt(roots if design.variance.clusters[1:] else np.abs(roots, out=roots), out=roots)
            return table.T

        table = workings.gather(summary)
        n, rows = (workings.gather(attrgetter(f"moments.{key}"), int) for key in ("n", "rows"))
        coefficients, errors, rest = table[..., :width], table[..., width:-2], table[..., -2:]
        (sd, unexplained), df, remaining, absorbed = _listed(rest), n - design.free, 1, 0
        if design.labels:
            df, absorbed = (
                workings.gather(attrgetter(k), int) for k in ("test_df", "absorbed.count")
            )
        if design.effects:
            remaining = workings.gather(attrgetter("absorbed.remaining"))
        numbers = sd, unexplained, n, rows - n, df
        return Fit(design, coefficients, errors, *numbers, lambda: workings, remaining, absorbed)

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
    def residual_degrees_of_freedom(self) -> Any:
        """`degrees_of_freedom`, which t and F have, differs from this only under clusters."""
        return self.n - self.design.free - self.absorbed

    @property
    def r_squared(self) -> Any:
        """Uncentred, if there is no intercept. Absorbed effects count as regressors."""
        return 1 - self.unexplained * self.remaining

    @property
    def within_r_squared(self) -> Any:
        return 1 - self.unexplained

    @property
    def adjusted_r_squared(self) -> Any:
        centred = self.design.intercept or bool(self.design.effects)
        return 1 - self.unexplained * self.remaining * (self.n - centred) / self._df

    @property
    def _df(self) -> Any:
        df = self.residual_degrees_of_freedom
        return np.where(df > 0, df, np.nan)[()]

    # Tests

    def test(self, hypothesis: str) -> FTest:
        """Such as "x1 = x2 = 0" or "x1 + x2 = 1". A category's name stands for all its dummies."""
        if not self.design.hypotheses:
            raise DataError("an exported module cannot read hypotheses; use derive.fit")
        found = self._wald(hypothesis, self.design.hypotheses(hypothesis, self.names))
        if self.coefficients.ndim == 1 and not self.failed and math.isnan(found.statistic):
            causes = "the fit is exact, restrictions fix it, or it rests on too few residuals"
            if self.design.variance.clusters:
                causes = (
                    f"there are only {self.degrees_of_freedom + 1} clusters, or it rests on few"
                )
            raise DataError(f"{found} ({causes})")
        return found

    def _wald(self, title: str, hypotheses: Hypotheses, change: Any = None) -> FTest:
        """In this model, or in a `change` of it."""
        statistic = self.workings.gather(lambda attempt: wald_f(attempt, hypotheses, change))
        df = self.degrees_of_freedom
        if change and not self.design.variance.clusters:
            df = df + self.design.free - change(self.design).free
        return FTest(title, statistic, (len(hypotheses), df))

    @cached_property
    def _overall(self) -> FTest:
        """That all slopes are zero or, in the free fit, that the restrictions hold."""
        design, width = self.design, len(self.names)
        df = len(design.regressors), self.degrees_of_freedom
        if design.penalty or not (design.restrictions or design.regressors):
            return FTest("", self.residual_sd * np.nan, df)
        if design.restrictions:
            return self._wald("", design.restrictions, Design.freed)
        if design.instruments or design.variance.robust:
            return self._wald("", all_zero(range(design.intercept, width), width))
        with np.errstate(all="ignore"):
            return FTest(
                "", np.divide(1 - self.unexplained, self.unexplained) * self._df / df[0], df
            )

    @property
    def f_degrees_of_freedom(self) -> tuple[int, Any]:
        return self._overall.df

    @property
    def f_statistic(self) -> Any:
        """NaN for ridge."""
        return self._overall.statistic

    @cached_property
    def f_p_value(self) -> Any:
        return self._overall.p_value

    @cached_property
    def first_stage(self) -> dict[str, FTest]:
        """For each instrumented regressor, the test that the outside instruments do not move it."""
        design = self.design
        irrelevant = all_zero(design.excluded, design.intercept + len(design.instruments))
        return {
            name_of(term): self._wald(
                f"the outside instruments in the first stage of {name_of(term)}",
                irrelevant,
                partial(Design.first_stage, place=design.regressors.index(term)),
            )
            for term in design.instrumented
        }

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
        reach = self._quantile(level) * self.standard_errors
        return np.stack([self.coefficients - reach, self.coefficients + reach], axis=-1)

    def _quantile(self, level: float) -> Array:
        if not (isinstance(level, int | float) and 0 < level < 1):
            raise DataError(f"the level must be between 0 and 1, such as 0.95, not {level!r}")
        return t_quantile(1 - level, self.degrees_of_freedom)[..., None]

    @cached_property
    def covariance(self) -> Any:
        return self.workings.gather(lambda attempt: attempt.covariance)

    # The data

    @cached_property
    def means(self) -> dict[str, Any]:
        """Of each term and of the response, under the weights; zero within effects."""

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

    def predict(self, data: Any, interval: str | None = None, level: float = 0.95) -> Array:
        """From named columns, or from an array like X. NaN in a row that lacks a cell.

        With an `interval`, each row holds the estimate, the lower limit and the upper. One of
        "confidence" is for the mean response, and one of "prediction" for a new observation.
        """
        if interval not in (None, "confidence", "prediction"):
            raise DataError(f'interval must be "confidence" or "prediction", not {interval!r}')
        with quietly():
            values = self._predictor.values(data)
            if interval is None:
                return values
            errors = self._predictor.errors(data)
            if interval == "prediction":
                scatter = (
                    np.expand_dims(self.residual_sd, -1) / self._predictor.weights(data) ** 0.5
                )
                errors = np.hypot(errors, scatter)
            reach = self._quantile(level) * errors
            return np.stack([values, values - reach, values + reach], axis=-1)

    @cached_property
    def residuals(self) -> Array:
        """One for each row of the data, with NaN where a cell is missing."""
        with quietly():
            return self._predictor.residuals()

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self.workings)

    # Showing it

    def as_dict(self, tests: bool = True, hypotheses: Sequence[str] = ()) -> dict[str, Any]:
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
        if self.design.effects:
            found["within_r_squared"] = self.within_r_squared
        if tests:
            lower, upper = np.moveaxis(self.confidence_intervals(), -1, 0)
            found |= {key: getattr(self, key) for key in _WHOLE_TESTS}
            found |= {"t_statistics": named(self.t_statistics), "p_values": named(self.p_values)}
            found |= {"lower_95": named(lower), "upper_95": named(upper)}
            if self.design.instruments:
                found["first_stage"] = {x: test.as_dict() for x, test in self.first_stage.items()}
        if hypotheses:
            found["tests"] = [self.test(hypothesis).as_dict() for hypothesis in hypotheses]
        return found

    def summary(self, hypotheses: Sequence[str] = ()) -> str:
        """One sample's table, with these tests beneath it."""
        return as_text(self.design, self.as_dict(hypotheses=hypotheses))

    def __repr__(self) -> str:
        if self.coefficients.ndim == 1:
            return self.summary()
        shape, failed = self.coefficients.shape[:-1], self.failed.sum()
        return f"<fits of {', '.join(self.names)} in a stack of shape {shape}; {failed} failed>"

    def _repr_html_(self) -> str | None:
        single = self.coefficients.ndim == 1
        return as_html(self.design, self.as_dict()) if single else None


_WHOLE_TESTS = (
    "degrees_of_freedom",
    "residual_degrees_of_freedom",
    "adjusted_r_squared",
    "f_statistic",
    "f_p_value",
)


def _listed(table: Array) -> list[Any]:
    """Plain numbers for one sample, and arrays for a stack."""
    return table.tolist() if table.ndim == 1 else list(by_column(table))
