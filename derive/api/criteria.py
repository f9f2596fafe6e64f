"""The estimator of an objective, or of moment conditions, that the user wrote."""

import math
import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from derive.estimator.equations import equations_source, parts_of
from derive.estimator.squares import as_squares
from derive.model.hypotheses import read_hypotheses
from derive.model.model import Model, ModelError, Term
from derive.model.quantity import Observed
from derive.model.stated import Stated
from numeric.kernel.cells import DataError
from numeric.kernel.estimator import Estimator
from numeric.kernel.variance import panel_columns
from numeric.newton.estimates import Estimates, title_of
from numeric.newton.estimator import CriterionEstimator, variance_asked


class CompiledCriterion(CriterionEstimator):
    """The solver's estimator, which here also takes paths."""

    def __init__(self, stated: Stated) -> None:
        made: dict[str, Any] = {}
        parts = parts_of(stated)
        # Whatever the user wrote is in this source only as string literals and numbers.
        exec(compile(equations_source(stated, parts), "<derived equations>", "exec"), made)
        super().__init__(made["criterion"](), _hypotheses)
        self.stated = stated
        plain = self.equations.linear and not any(stated.margins)
        count = len(self.equations.free)
        self.squares = as_squares(parts.structure, parts.outer, count) if plain else None

    def __call__(self, data: Any, *, by: str | None = None, panel: Any = None, **asked: Any) -> Any:
        data = self.load(data, by, panel, **asked)
        found = self._by_least_squares(data, panel, asked) if by is None else None
        return found or super().__call__(data, by=by, panel=panel, **asked)

    def _by_least_squares(self, data: Any, panel: Any, asked: dict[str, Any]) -> Estimates | None:
        """What the kernel declines, such as a negative weight, is left to Newton's method."""
        squares, variance = self.squares, variance_asked(**asked)
        if not squares or (variance.leverage_power and squares.design.instruments):
            return None
        if {*squares.design.variables} != {*self.equations.variables}:
            return None
        try:
            options = asked | {"se": variance.kind, "panel": panel}
            fit = Estimator(squares.design)(data, **options)
        except DataError:
            return None
        # The kernel does not count a row of weight zero.
        uncounted = (squares.design.weights or panel) and np.any(fit.dropped)
        if uncounted or not np.isfinite(fit.standard_errors).all():
            return None
        tied = np.array(self.equations.tied)
        rates = tied[:, 1:] @ squares.unknowns
        rss = fit.residual_sd**2 * fit.residual_degrees_of_freedom
        objective = self.equations.sign * squares.scale * rss / fit.n**squares.averaged
        return Estimates(
            title_of(self.equations),
            self.equations.names,
            variance,
            tied[:, 0] + fit.coefficients @ rates.T,
            rates @ fit.covariance @ rates.T,
            objective,
            fit.n,
            fit.dropped,
            fit.degrees_of_freedom if variance.clusters else math.inf,
            self.hypotheses,
        )

    def load(self, data: Any, by: str | None = None, panel: Any = None, **asked: Any) -> Any:
        """The columns of a file that the fit uses. Any other data is returned as it is."""
        if not isinstance(data, str | os.PathLike):
            return data
        from numeric.tables import read_table

        order, groups = panel_columns(panel), [] if by is None else [by]
        named = {*order[1:], *self.equations.groups}.difference(self.equations.variables)
        labels = [*variance_asked(**asked).clusters, *order[:1], *named, *groups]
        return read_table(data, [*self.equations.variables, *labels, *order], labels)

    def source(self, formulas: Iterable[str] = ()) -> str:
        """As a module that needs only numpy."""
        from derive.estimator.export import criterion_module_source

        for formula in formulas:
            raise ModelError(f"{formula} needs a model such as y ~ x, to say what its letters mean")
        return criterion_module_source(self.stated)

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledCriterion, (self.stated,)

    def __repr__(self) -> str:
        return f"<estimator of {', '.join(self.stated.names)}>"


def _hypotheses(text: str, names: Sequence[str]) -> Any:
    """They are written as those on a regression whose terms have the unknowns' names."""
    terms = tuple(Term(name, Observed(name)) for name in names)
    return read_hypotheses(Model(terms[0], terms, intercept=False), text, names)
