"""The estimator of an objective, or of moment conditions, that the user wrote."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from derive.estimator.equations import equations_source
from derive.model.hypotheses import read_hypotheses
from derive.model.model import Model, ModelError, Term
from derive.model.quantity import Observed
from derive.model.stated import Stated
from numeric.kernel.variance import panel_columns
from numeric.newton.estimator import CriterionEstimator, variance_asked


class CompiledCriterion(CriterionEstimator):
    """The solver's estimator, which here also takes paths."""

    def __init__(self, stated: Stated) -> None:
        made: dict[str, Any] = {}
        # Whatever the user wrote is in this source only as string literals and numbers.
        exec(compile(equations_source(stated), "<derived equations>", "exec"), made)
        super().__init__(made["criterion"](), _hypotheses)
        self.stated = stated

    def __call__(self, data: Any, *, by: str | None = None, panel: Any = None, **asked: Any) -> Any:
        return super().__call__(self.load(data, by, panel, **asked), by=by, panel=panel, **asked)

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
