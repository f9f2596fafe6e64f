"""Derive a model's estimates: as SymPy, as a handout, or as an estimator."""

from __future__ import annotations

import warnings
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from derive.handout.compose import FORMS, METHODS, Handout, Plan, compose, unambiguously
from derive.handout.prose import load_prose
from derive.model.model import Model, ModelError
from derive.model.notation import DEFAULT, load_notation
from derive.model.specification import read_criterion
from derive.render import formats

if TYPE_CHECKING:
    from sympy import Eq, Expr

    from derive.model.stated import Stated


def least_squares(
    model: str,
    notation: str | Path = DEFAULT,
    *,
    method: str = "least-squares",
    form: str = "scalar",
    **criterion: Any,
) -> LeastSquares:
    """The derivation for a formula, `y ~ x1 + x2`, or an equation, `Y = a + b*X + u`.

    `notation` is a preset's name or a TOML file. The `criterion` is as for `fit`.
    """
    stated = read_criterion(model, **criterion, absorbing=True)
    if isinstance(stated, Model):
        return LeastSquares(Plan(stated, load_notation(notation), method, form))
    if (method, form) != (METHODS[0], FORMS[0]):
        raise ModelError("a criterion of your own is derived in sums, and is its own method")
    return OwnCriterion(stated)


class LeastSquares:
    """A derivation. It prints as a handout, and shows as mathematics in Jupyter."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    @cached_property
    def objective(self) -> Expr:
        """What the estimates minimise, as a sum over a symbolic number of observations."""
        return self._results.objective

    @cached_property
    def normal_equations(self) -> tuple[Eq, ...]:
        """One for each coefficient, the intercept's first."""
        return tuple(self._results.normal_equations)

    @cached_property
    def solution(self) -> dict[Expr, Expr]:
        """Each estimate's formula: the slopes in S-notation, and the intercept from them."""
        return dict(self._results.solution)

    def save(
        self,
        path: str | Path,
        *,
        layout: str = "article",
        template: str | Path | None = None,
        **options: Any,
    ) -> None:
        """Write the handout, in the format that the suffix names.

        The options are `data`, `se`, `cluster`, `hac`, `sections`, `lesson`, `steps`, `blanks`,
        `real_names`, `prose`, `title`, `course` and `author`, as for the command.
        """
        path, template = Path(path), Path(template) if template else None
        formats.check_output(path, layout, template)
        handout = self.handout(**options)
        handout.save(path, layout, template)
        if not handout.checked:
            warnings.warn(f"the estimator failed its check on the data; see {path}", stacklevel=2)

    def handout(self, **options: Any) -> Handout:
        """The proved handout, with the options of `save`, to print or to show in Jupyter."""
        return unambiguously(compose, replace(self._plan, **options))

    def compile(self) -> Any:
        """The estimator that these formulas generate."""
        from derive.api.estimating import compile_model

        return compile_model(self._plan.model)

    def __str__(self) -> str:
        return str(self._usual)

    def __repr__(self) -> str:
        model = self._plan.model
        return f"<least squares for {model.response.name} on {', '.join(model.names)}>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        return self._usual._repr_mimebundle_()

    @cached_property
    def _results(self) -> Any:
        from derive.handout.export import Results

        return Results(self._plan.draft(load_prose()))

    @cached_property
    def _usual(self) -> Handout:
        return self.handout()


class OwnCriterion(LeastSquares):
    """The derivation for an objective or for moment conditions."""

    def __init__(self, stated: Stated) -> None:
        self._stated = stated

    def handout(self, **options: Any) -> Handout:
        from derive.handout.criteria.compose import Choices, compose_criterion

        if options.pop("lesson", None) is not None:
            raise ModelError("a lesson goes with a model, such as y ~ x, not with a criterion")
        return compose_criterion(self._stated, Choices(**options), self.compile)

    def compile(self) -> Any:
        from derive.api.estimating import compile_criterion

        return compile_criterion(self._stated)

    def __repr__(self) -> str:
        return f"<derivation of {', '.join(self._stated.names)} from {self._stated.text}>"

    @cached_property
    def _results(self) -> Any:
        from derive.handout.criteria.export import CriterionResults

        return CriterionResults(self._stated)
