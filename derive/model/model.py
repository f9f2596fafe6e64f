"""A model as the user states it: named terms over the data's columns, and a criterion."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from derive.formula.tree import Symbol
from derive.model.quantity import Observed, Quantity, descend
from numeric.errors import Error

_LAG = r"(?i:lag(?:ged)?)\d*"
_AT_ANOTHER_TIME = re.compile(
    rf"(?:Δ|hat|bar)\(|\)$|\[[it][-+]\w+\]|^(?:{_LAG}[_.]|L\d*\.)|(?<=.)[_.]?{_LAG}$"
)
"""What y[t-1], Δ(y), lag_y, L.y and y_lag2 add to the name y."""


class ModelError(Error):
    """The model, or its criterion, cannot be used as stated."""


@dataclass(frozen=True)
class Term:
    """The response, a regressor, an instrument or the weights.

    name     as results show it: `x`, `x^2`, `log(wage)`, `a:b`
    column   its value in each row, in terms of the data's columns
    factors  the data's columns that `C(...)` marks as categorical
    bases    for some of those, the level to leave out
    lags     its variables that are lags: each with the data's column, and the periods
    """

    name: str
    column: Quantity
    factors: frozenset[str] = frozenset()
    bases: frozenset[tuple[str, str]] = frozenset()
    lags: frozenset[tuple[str, str, int]] = frozenset()

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(part.name for part in descend(self.column) if isinstance(part, Observed))

    @property
    def series(self) -> frozenset[str]:
        """Its variables, where a lag or a difference counts as the variable that it is of."""
        lagged = {name: column for name, column, _ in self.lags}
        return frozenset(_AT_ANOTHER_TIME.sub("", lagged.get(v, v)) for v in self.variables)


@dataclass(frozen=True)
class Constraint:
    """Σ multipliers[j] × coefficient[j] = value. The intercept's multiplier is always first."""

    multipliers: tuple[Fraction, ...]
    value: Fraction


@dataclass(frozen=True)
class Letters:
    """The symbols of a model that was given as an equation, without the row index."""

    response: Symbol
    variables: tuple[Symbol, ...]
    coefficients: tuple[Symbol, ...]
    error: Symbol | None
    row: str


@dataclass(frozen=True)
class Model:
    """With `symbolic`, the regressors are x1 + ... + xk, and one term `x` stands for them all.

    `ridge` is the penalty, or "λ" for one that is left symbolic. A model that absorbs
    `effects` has no intercept.
    """

    response: Term
    regressors: tuple[Term, ...]
    intercept: bool = True
    symbolic: bool = False
    weights: Term | None = None
    ridge: Fraction | str | None = None
    instruments: tuple[Term, ...] | None = None
    constraints: tuple[Constraint, ...] = ()
    letters: Letters | None = None
    effects: tuple[Term, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """Of the coefficients, in order."""
        slopes = tuple(term.name for term in self.regressors)
        return ("intercept", *slopes) if self.intercept else slopes

    @property
    def variables(self) -> tuple[str, ...]:
        """The data's columns that it uses, each once."""
        return tuple(dict.fromkeys(name for term in self.terms() for name in term.variables))

    @property
    def fixed(self) -> bool:
        """Whether the regressors and weights can be held fixed while the response varies."""
        held = (*self.regressors, *filter(None, [self.weights]))
        return bool(self.response.series.difference(*(term.series for term in held)))

    def terms(self) -> Iterator[Term]:
        yield self.response
        yield from self.regressors
        yield from self.instruments or ()
        if self.weights:
            yield self.weights
