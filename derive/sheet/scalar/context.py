"""What the sheet has said so far."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from derive.formula.tree import Node, Symbol
from derive.model.quantity import Quantity, Regression
from derive.sheet.scalar.fit import Fit, Source
from derive.sheet.scalar.usage import Definition, Name, Usage, name_of, tags

Condition = tuple[Node, Node]

REMEMBERED = 8
"""Regressions that stay candidates."""

MOST_EARLIER = 2


class Described(NamedTuple):
    """What words have said that a symbol is. It lasts while the data of `fit` are the latest."""

    name: Name
    label: str
    value: Quantity
    fit: Fit


@dataclass(frozen=True)
class Context:
    """Models, definitions and assumptions persist. The latest of each kind comes first.

    forced       the user has given the model, and the sheet cannot change it
    settled      the reading that the sheet's own definition gave to each contested name
    variances    of the errors, as written
    null         the latest hypothesis about the parameters
    rows         the number of rows, where the sheet has given one data set's
    dummies      the variables that are 0 or 1
    lasting      the conditions of `derive: assume`
    used         the last section in which each symbol was used
    disputed     the sheet's own columns to which it has given two values
    confirmed    the names and regressions whose reading a proved line has borne out

    Until the next model:
    unread_criterion  what the estimates minimise was not read
    unread_errors     nor was what has been said of the errors

    For the section:
    random       the regressors cannot be held fixed, or the errors are correlated
    minimising   bare coefficients have been minimised over here, or just before
    constraints  on constants of the sheet's own, such as Σc = 0
    foreign      the criterion is not one that is known
    wary         the words have named such a criterion
    titled       the known criterion that its headings name
    earlier      conditions that set the scene in an earlier paragraph, and may hold still

    For the paragraph:
    conditions   a group for each sentence that supposes something
    murky        something was supposed that could not be read
    lingers      the latest of these sets the scene, and no claim has followed it
    aside        the criterion that a sentence has turned to
    """

    usage: Usage
    fits: tuple[Fit, ...]
    forced: bool = False
    definitions: Mapping[Name, tuple[Definition, ...]] = field(default_factory=dict)
    described: tuple[Described, ...] = ()
    settled: Mapping[str, int] = field(default_factory=dict)
    variances: tuple[Node, ...] = ()
    null: tuple[Condition, ...] = ()
    rows: int = 0
    dummies: frozenset[Quantity] = frozenset()
    lasting: tuple[Condition, ...] = ()
    used: dict[Node, int] = field(default_factory=dict)
    confirmed: set[Name | Regression] = field(default_factory=set)
    disputed: frozenset[Name] = frozenset()
    unread_criterion: bool = False
    unread_errors: bool = False
    random: bool = False
    minimising: int = 0
    constraints: tuple[Condition, ...] = ()
    foreign: bool = False
    wary: bool = False
    titled: str | None = None
    earlier: tuple[tuple[Condition, ...], ...] = ()
    conditions: tuple[tuple[Condition, ...], ...] = ()
    murky: bool = False
    lingers: bool = False
    aside: str | None = None

    @cached_property
    def coefficient_letters(self) -> set[str]:
        return {letter for fit in self.fits for letter, _ in (*fit.parameters, *fit.estimates)}

    @cached_property
    def fit(self) -> Fit:
        return next(fit for fit in self.fits if not fit.side and not fit.dress)

    def with_fit(self, fit: Fit, instead: Fit | None = None) -> "Context":
        others = [other for other in self.fits if other is not instead]
        assumed = [other for other in others if other.source is Source.ASSUMED]
        stated = [other for other in others if other.source is not Source.ASSUMED][:REMEMBERED]
        return replace(self, fits=(fit, *stated, *assumed))

    def defining(self, definition: Definition) -> "Context":
        name = name_of(definition.head)
        earlier = self.definitions.get(name, ())
        kept = tuple(
            other
            for other in earlier[:400]
            if (tags(other.head), bool(other.arguments))
            != (tags(definition.head), bool(definition.arguments))
        )
        return replace(self, definitions={**self.definitions, name: (definition, *kept)})

    def new_paragraph(self) -> "Context":
        if not (self.conditions or self.murky or self.aside):
            return self
        earlier = (*self.conditions[: self.lingers], *self.earlier)[:MOST_EARLIER]
        murky = self.murky and self.lingers
        return replace(self, earlier=earlier, conditions=(), murky=murky, lingers=False, aside=None)

    def new_section(self) -> "Context":
        minimising = max(self.minimising - 1, 0)
        # After y = f(x) in passing, the next section's y is a variable again.
        kept = {name: own for name, own in self.definitions.items() if not _is_curve(own[0])}
        return replace(
            self,
            definitions=kept,
            random=False,
            wary=False,
            minimising=minimising,
            constraints=(),
            earlier=(),
            murky=False,
            foreign=self.foreign and self.fit.source is Source.ASSUMED,
        )


def _is_curve(own: Definition) -> bool:
    return own.head == Symbol("y") and not own.arguments
