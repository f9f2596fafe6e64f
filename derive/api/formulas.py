"""Turn a formula, as the verifier reads it, into a function of the data."""

import keyword
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from derive.calculus.term import Term
from derive.compiler.columns import GROUPING
from derive.compiler.regression import OwnRegression
from derive.compiler.source import compiled, function_source
from derive.estimator.compiled import design_of
from derive.model.model import Model, ModelError
from derive.model.specification import read_model, refuse_effects

_ESCAPED = re.compile("[\a\b\f\v\t\r](?=[a-z])")
"""What Python makes of \\alpha, \\bar, \\frac and the like in a string that is not raw."""


@dataclass(frozen=True, repr=False)
class Formula:
    """Called as an estimator is: with named columns or a path, or with the arrays X and y."""

    text: str
    model: str
    stated: Model
    function: Callable[..., Any]
    groups: tuple[str, ...] = ()

    def __call__(self, data: Any, y: Any = None) -> Any:
        if isinstance(data, str | os.PathLike):
            from numeric.tables import read_table

            design = design_of(self.stated)
            data = read_table(data, [*dict.fromkeys([*design.variables, *self.groups])])
        return self.function(data, y)

    def __repr__(self) -> str:
        return f"<formula {self.text}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _compiled, (self.text, self.model, self.stated)


def compile_formula(formula: str, model: str = "y ~ x", **criterion: Any) -> Formula:
    """The model says what the letters mean. The `criterion` is as for `fit`."""
    stated = read_model(model, **criterion, absorbing=False)
    # What is not text may be no key of the cache either, and the reader says why.
    return (_compiled if isinstance(formula, str) else _compiled.__wrapped__)(
        formula, model, stated
    )


@lru_cache(maxsize=256)
def _compiled(formula: str, model: str, stated: Model) -> Formula:
    term = read_formula(formula, stated)[1]
    function = compiled(formula, term, OwnRegression(stated), design_of(stated))
    groups = (each.name.partition(GROUPING)[2] for each in term.variables)
    return Formula(formula, model, stated, function, tuple(filter(None, groups)))


def function_sources(formulas: Iterable[str], model: Model) -> list[str]:
    """A function for each `name = formula`, to go into the model's exported module."""
    sources = []
    for text in formulas:
        name, term = read_formula(text, model)
        if not (name and name.isidentifier()) or keyword.iskeyword(name):
            raise ModelError(f'{text} needs a name for its function, as in "slope = S_xy / S_xx"')
        sources.append(function_source(name, text, term, OwnRegression(model)))
    return sources


def read_formula(text: str, model: Model) -> tuple[str | None, Term]:
    """Its name, if it has one, and its meaning with each term of the model as one variable."""
    from derive.sheet.lone.meaning import meaning_of

    if not isinstance(text, str):
        raise ModelError(f"a formula must be text, not {type(text).__name__}")
    if escaped := _ESCAPED.search(text):
        raise ModelError(
            f'Python has taken a backslash for the escape {escaped[0]!r}; write r"..." for LaTeX'
        )
    if any(term.factors for term in model.terms()):
        raise ModelError("a formula needs a model without categories; use dummy columns")
    refuse_effects(model)
    name, term = meaning_of(text, own := OwnRegression(model))
    return name, own.in_terms(term)
