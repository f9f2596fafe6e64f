"""The numbers that a topic may ask for: the user's columns, and derive's own fits of them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from derive.estimator.compiled import design_of
from derive.handout.draft import Draft
from derive.handout.worked.example import Example
from derive.handout.worked.figures import Array
from derive.handout.worked.interpretation import Interpretation, short
from derive.model.lettering import RESPONSE
from derive.model.specification import read_model
from derive.render.document import Text
from numeric.kernel.cells import DataError
from numeric.kernel.estimator import Estimator
from numeric.kernel.labels import label_key
from numeric.kernel.result import Fit
from numeric.kernel.variance import Variance

MOST_STEPS, SETTLED = 12, 1e-6
"""Newton's method has settled when a step moves no log of the odds by this much."""


@cache
def _estimator(formula: str, instruments: str | None, weights: str | None) -> Estimator:
    model = read_model(formula, absorbing=True, instruments=instruments, weights=weights)
    return Estimator(design_of(model))


class Regression:
    """One fit. `b`, `se` and `p` start with the intercept's, which is NaN where there is none."""

    def __init__(
        self,
        y: Array,
        x: Sequence[Array],
        instruments: Sequence[Array] = (),
        absorb: Array | None = None,
        cluster: Sequence[Array] = (),
        se: str | None = None,
        hac: int | None = None,
        weights: Array | None = None,
        intercept: bool = True,
    ) -> None:
        self._x = {f"x{j}": column for j, column in enumerate(x)}
        own = {id(column): name for name, column in self._x.items()}
        z = {own.get(id(column), f"z{j}"): column for j, column in enumerate(instruments)}
        clusters = {f"cluster{j}": column for j, column in enumerate(cluster)}
        columns = {"y": y, **self._x, **z, "unit": absorb, "w": weights, **clusters}
        terms = " + ".join(["0"] * (not intercept) + [*self._x]) + " | unit" * (absorb is not None)
        estimator = _estimator(
            f"y ~ {terms}", ", ".join(z) or None, None if weights is None else "w"
        )
        self._fit: Fit = estimator(
            {name: column for name, column in columns.items() if column is not None},
            se=se,
            hac=hac,
            cluster=list(clusters) or None,
        )
        absorbed = [np.nan] * (absorb is not None or not intercept)
        self.b = [*absorbed, *self._fit.coefficients]
        self.se = [*absorbed, *self._fit.standard_errors]
        self.p = [*absorbed, *self._fit.p_values]
        self.df, self.r2 = int(self._fit.degrees_of_freedom), self._fit.r_squared
        self.residuals = self._fit.residuals
        self.fitted = y - self.residuals
        self.rss, self.tss = np.sum(self.residuals**2), np.sum((y - y.mean()) ** 2)

    @property
    def f(self) -> Any:
        return self._fit.f_statistic

    def interval(self, point: Sequence[ArrayLike], kind: str) -> Array:
        """The prediction and its two 95% limits, at a value or a column for each regressor."""
        columns = np.broadcast_arrays(*map(np.atleast_1d, point))
        rows = self._fit.predict(dict(zip(self._x, columns, strict=True)), interval=kind)
        return np.squeeze(rows.T)

    @property
    def leverages(self) -> Array:
        """The variance of a fitted value is σ² times its leverage."""
        centre, _, upper = self.interval(list(self._x.values()), "confidence")
        _, _, widest = self.interval(list(self._x.values()), "prediction")
        inner, outer = (upper - centre) ** 2, (widest - centre) ** 2
        return np.asarray(inner / (outer - inner))


class Trial(NamedTuple):
    """The logit at some coefficients: its log-likelihood, standard errors and probabilities."""

    b: Sequence[float]
    likelihood: float
    se: Sequence[float]
    fitted: Array


def logit_steps(y: Array, x: Sequence[Array]) -> list[Trial]:
    """Newton's method from zero, in which each step is a weighted regression. It ends with the
    first trial that a further step leaves as it is. If there is no such trial, the list is empty.
    """
    b, index, trials = np.zeros(len(x) + 1), np.zeros(len(y)), []
    for _ in range(MOST_STEPS):
        chance = 1 / (1 + np.exp(-index))
        if not (weights := chance * (1 - chance)).all():
            break
        step = Regression((y - chance) / weights, x, weights=weights)
        spread = math.sqrt(np.sum(weights * step.residuals**2) / step.df)
        likelihood = np.sum(y * index - np.logaddexp(0, index))
        trials.append(Trial(list(b), likelihood, [se / spread for se in step.se], chance))
        if np.abs(step.fitted).max() < SETTLED:
            return trials
        b, index = b + step.b, index + step.fitted
    return []


@dataclass(frozen=True)
class Study:
    """The rows of the worked example. Regressors are counted from 0, in the model's order."""

    _example: Example
    _draft: Draft

    @cached_property
    def y(self) -> Array:
        return np.asarray(self._example.columns[RESPONSE].high)

    @cached_property
    def x(self) -> list[Array]:
        return [self._example.columns["x", j + 1].high for j in range(self.k)]

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def k(self) -> int:
        return len(self.names)

    @property
    def response(self) -> str:
        return self._example.model.response.name

    @property
    def names(self) -> list[str]:
        return [term.name for term in self._example.model.regressors]

    @cached_property
    def rows(self) -> list[int]:
        """Each one's number in the data, in which some may have been left out."""
        return [int(at) + 1 for at in np.flatnonzero(self._example.used)]

    @property
    def left_out(self) -> int:
        return len(self._example.used) - self.n

    @property
    def consecutive(self) -> bool:
        return self.rows[-1] - self.rows[0] + 1 == self.n

    @property
    def fixed(self) -> bool:
        """Whether no regressor is made from the response."""
        return self._example.model.fixed

    @cached_property
    def _meaning(self) -> Interpretation:
        binary = frozenset(self.names[j] for j in self.dummies)
        return Interpretation(self._draft, self._example.design, binary)

    def alone(self, regressor: int = 0) -> bool:
        """Whether it can move while the others stay, as x cannot beside x²."""
        term = self._example.design.regressors[regressor]
        return not (term[1:] or self._meaning.partners(term))

    def reading(self, slope: float, regressor: int = 0) -> Text:
        """A sentence that puts a slope in the data's units."""
        if not self.alone(regressor):
            return self._draft.text("reading.bound", name=self.names[regressor])
        (factor,) = self._example.design.regressors[regressor]
        others = self._draft.text("reading.others") * (self.k > 1)
        return self._meaning.sentence(self._meaning.change(factor), Fraction(slope), others)

    def one(self, name: str) -> str:
        """The word for one of a variable's units."""
        return self._meaning.unit(name)

    def amount(self, number: float) -> Text:
        """So many of the response's units."""
        units = self._meaning.unit(self.response, plural=True)
        return self._draft.text("reading.units", amount=short(Fraction(number)), units=units)

    def unlogged(self, name: str) -> str:
        """The wage of log(wage), or else nothing."""
        return found[1] if (found := re.fullmatch(r"log\(([^()]*)\)", name)) else ""

    @cached_property
    def fit(self) -> Regression:
        """By ordinary least squares, whatever instruments or effects the model has."""
        return Regression(self.y, self.x)

    @property
    def variance(self) -> Variance:
        """The standard errors that the user asked for."""
        return self._example.design.variance

    @cached_property
    def reported(self) -> Regression:
        """`fit`, with those standard errors."""
        variance = self.variance
        if variance.lags and not self.consecutive:
            raise DataError("Newey-West standard errors need rows with no gap")
        clusters = [self._codes(name) for name in variance.clusters]
        return Regression(self.y, self.x, cluster=clusters, se=variance.kind, hac=variance.lags)

    def _codes(self, label: str) -> Array:
        return np.asarray(self._example.sample.variables[label_key(label)])[self._example.used]

    def without(self, row: int) -> Regression:
        return Regression(np.delete(self.y, row), [np.delete(x, row) for x in self.x])

    @property
    def dummies(self) -> list[int]:
        return [j for j, x in enumerate(self.x) if set(x) == {0, 1}]

    def crossed(self, first: Array, second: Array) -> bool:
        """Whether two dummies take all four pairs of values."""
        return len(set(first + 2 * second)) == 4

    # Instruments

    @property
    def _instruments(self) -> list[str]:
        return [term.name for term in self._example.model.instruments or ()]

    @cached_property
    def z(self) -> list[Array]:
        own = dict(zip(self.names, self.x, strict=True))
        columns = enumerate(self._instruments, 1)
        return [own.get(name, self._example.columns["z", j].high) for j, name in columns]

    @property
    def outside(self) -> list[str]:
        return [name for name in self._instruments if name not in self.names]

    @property
    def instrumented(self) -> list[int]:
        lacking = (j for j, name in enumerate(self.names) if name not in self._instruments)
        return list(lacking) if self._instruments and not self._example.model.effects else []

    def first_stage(self, regressor: int) -> Any:
        """The F statistic of the outside instruments."""
        return self._example.fit.first_stage[self.names[regressor]].statistic

    # Panels

    @property
    def unit(self) -> str:
        """The column that tells the units apart, if the model absorbs just one."""
        columns = [name for effect in self._example.model.effects for name in effect.variables]
        return columns[0] if len(columns) == 1 else ""

    @cached_property
    def units(self) -> Array:
        return self._codes(self.unit)

    def differences(self) -> tuple[Array, list[Array], Array]:
        """The changes in y and in each x from one row of a unit to its next, with the unit."""
        order = np.argsort(self.units, kind="stable")
        same = np.diff(self.units[order]) == 0
        y, *x = (np.diff(column[order])[same] for column in (self.y, *self.x))
        return y, x, self.units[order][1:][same]

    def groups(self, most: int) -> list[Array]:
        """The rows of each of the first few units."""
        return [self.units == code for code in np.unique(self.units)[:most]]
