"""The estimates of a criterion of the user's own: in one sample, in a stack, or in each group."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from numeric.kernel.cells import DataError
from numeric.kernel.distributions import t_quantile
from numeric.kernel.double import Array
from numeric.kernel.table import html_table, text_table
from numeric.kernel.variance import Variance
from numeric.kernel.wald import FTest
from numeric.newton.equations import Equations
from numeric.newton.special import normal_cdf


class WaldTest(FTest):
    """With infinite freedom below, F times the freedom above is chi-squared."""

    @property
    def p_value(self) -> Any:
        count, below = self.df
        if np.isfinite(below).all():
            return super().p_value
        half = np.maximum(self.statistic * count / 2, 1e-300)
        steps = np.arange(count % 2 / 2, count / 2)
        terms = (np.exp(s * np.log(half) - half - math.lgamma(s + 1)) for s in steps)
        return sum(terms, count % 2 * 2 * normal_cdf(-np.sqrt(2 * half)))[()]


@dataclass(frozen=True, repr=False, eq=False)
class Estimates:
    """In a stack, every attribute but `names` has its leading axes, and a failed member is NaN.

    objective           its value at the estimates; NaN for moment conditions
    degrees_of_freedom  infinite, for the normal law, unless errors are clustered
    hypotheses          reads those that `test` is given
    """

    title: str
    names: tuple[str, ...]
    variance: Variance
    coefficients: Array
    covariance: Array
    objective: Any
    n: Any
    dropped: Any
    degrees_of_freedom: Any
    hypotheses: Callable[[str, Sequence[str]], Any] | None = None

    @property
    def failed(self) -> Any:
        return np.isnan(self.coefficients[..., 0])

    @property
    def standard_errors(self) -> Array:
        with np.errstate(invalid="ignore"):
            return np.sqrt(self.covariance.diagonal(0, -2, -1))

    @property
    def t_statistics(self) -> Array:
        errors = self.standard_errors
        return self.coefficients / np.where(errors > 0, errors, np.nan)

    @property
    def p_values(self) -> Array:
        df = np.expand_dims(self.degrees_of_freedom, -1)
        return np.asarray(WaldTest("", self.t_statistics**2, (1, df)).p_value)

    def confidence_intervals(self, level: float = 0.95) -> Array:
        """Shape (..., unknowns, 2)."""
        if not 0 < level < 1:
            raise DataError(f"the level must be between 0 and 1, such as 0.95, not {level}")
        quantile: Any = -NormalDist().inv_cdf((1 - level) / 2)
        if self.variance.clusters:
            quantile = t_quantile(1 - level, self.degrees_of_freedom)[..., None]
        reach = quantile * self.standard_errors
        return np.stack([self.coefficients - reach, self.coefficients + reach], axis=-1)

    def test(self, hypothesis: str) -> FTest:
        """Such as "a = b = 0" or "a + b = 1"."""
        if not self.hypotheses:
            raise DataError("an exported module cannot read hypotheses; use derive.fit")
        table = np.array(self.hypotheses(hypothesis, self.names), float)
        R = table[:, :-1]
        with np.errstate(all="ignore"):
            spread, terms = R @ self.covariance @ R.T, self.standard_errors @ np.abs(R.T)
            scaled = np.nan_to_num(spread / terms[..., None] / terms[..., None, :])
            values, vectors = np.linalg.eigh(scaled)
            gaps = (self.coefficients @ R.T - table[:, -1]) / terms
            form = ((gaps[..., None, :] @ vectors)[..., 0, :] ** 2 / values).sum(-1)
        statistic = np.where(values[..., 0] > 1e-10, form / len(R), np.nan)[()]
        found = WaldTest(hypothesis, statistic, (len(R), self.degrees_of_freedom))
        if not np.ndim(statistic) and math.isnan(statistic):
            raise DataError(str(found))
        return found

    def as_dict(self, tests: bool = True, hypotheses: Iterable[str] = ()) -> dict[str, Any]:
        def named(values: Array) -> dict[str, Any]:
            listed = values.tolist() if values.ndim == 1 else np.moveaxis(values, -1, 0)
            return dict(zip(self.names, listed, strict=True))

        found = {"n": self.n, "dropped": self.dropped, "coefficients": named(self.coefficients)}
        found |= {"standard_errors": named(self.standard_errors), "objective": self.objective}
        if tests:
            lower, upper = np.moveaxis(self.confidence_intervals(), -1, 0)
            found |= {"t_statistics": named(self.t_statistics), "p_values": named(self.p_values)}
            found |= {"lower_95": named(lower), "upper_95": named(upper)}
            found["tests"] = [self.test(hypothesis).as_dict() for hypothesis in hypotheses]
        return found

    def summary(self, hypotheses: Iterable[str] = ()) -> str:
        tests = (str(self.test(hypothesis)) for hypothesis in hypotheses)
        return text_table(self.title, self.as_dict(), [*self._notes(), *tests])

    def _notes(self) -> list[str]:
        dropped = f", after dropping {self.dropped:,}" * bool(self.dropped)
        notes = [f"n = {self.n:,} rows{dropped}"]
        notes += [f"objective = {self.objective:.10g}"] * (not math.isnan(self.objective))
        kind = self.variance if self.variance != Variance("hc0") else "sandwich standard errors"
        df = self.degrees_of_freedom
        law = f"t with {df:,} degrees of freedom" if self.variance.clusters else "the normal law"
        return [*notes, f"{kind}; p and the intervals are from {law}"]

    def __repr__(self) -> str:
        if self.coefficients.ndim == 1:
            return self.summary()
        shape, failed = self.coefficients.shape[:-1], self.failed.sum()
        return f"<fits of {', '.join(self.names)} in a stack of shape {shape}; {failed} failed>"

    def _repr_html_(self) -> str | None:
        single = self.coefficients.ndim == 1
        return html_table(self.title, self.as_dict(), self._notes()) if single else None


def title_of(equations: Equations) -> str:
    return f"{equations.goal.capitalize()} in {', '.join(equations.names)}: {equations.text}"


class EstimatesByGroup(dict[Any, Estimates]):
    """From each group's label to its estimates. `failures` says why others have none."""

    def __init__(self, column: str, unlabelled: int) -> None:
        self.column, self.unlabelled = column, unlabelled
        self.failures: dict[Any, str] = {}

    def as_dict(self, hypotheses: Iterable[str] = ()) -> dict[Any, dict[str, Any]]:
        found = {k: fit.as_dict(True, hypotheses) | {"failure": None} for k, fit in self.items()}
        return found | {label: {"failure": cause} for label, cause in self.failures.items()}

    def summary(self, hypotheses: Iterable[str] = ()) -> str:
        bodies = {label: fit.summary(hypotheses) for label, fit in self.items()}
        bodies |= {label: f"not fitted: {cause}" for label, cause in self.failures.items()}
        return "\n\n".join(f"{self.column} = {label}\n{body}" for label, body in bodies.items())

    def __str__(self) -> str:
        return self.summary()
