"""One reading of one link: a choice at every doubt that is met while translating it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Flag, IntEnum, auto
from typing import TypeVar

from derive.formula.tree import Node, Symbol
from derive.model.quantity import ROW, TRIAL, Estimate, Parameter, Quantity, descend, substituted
from derive.sheet.scalar.context import Condition, Context
from derive.sheet.scalar.fit import Fit
from derive.sheet.scalar.usage import Definition, name_of
from derive.sheet.statement import Statement
from derive.sheet.trust import Confidence
from derive.sheet.words import Words

T = TypeVar("T")


class Unknown(Exception):
    """The node has no meaning under this reading. The text says why."""

    def __init__(self, reason: str, node: Node) -> None:
        super().__init__(reason)
        self.node = node


class Standing(IntEnum):
    """How firmly a symbol has its meaning."""

    FREE = 0  # not at all: the sheet may define it
    OWN = 1  # by the sheet's own definition
    USUAL = 2  # by convention, unless the sheet defines it otherwise
    FIXED = 3  # a wrong formula cannot redefine it


Meaning = tuple[Quantity, Standing]


class Met(Flag):
    """The kinds of thing that a link was found to speak of."""

    ESTIMATE = auto()
    PARAMETER = auto()
    ERROR = auto()
    EXPECTATION = auto()
    SAMPLE_MOMENT = auto()
    COUNT = auto()
    OWN = auto()
    POPULATION = PARAMETER | ERROR | EXPECTATION
    MODEL = ESTIMATE | POPULATION


@dataclass(frozen=True)
class Doubt:
    """The first `fair` options may each be what was meant. The rest only excuse a failure.

    A `wide` doubt has one answer for the whole sheet.
    """

    options: tuple[int, ...]
    fair: int
    wide: bool


@dataclass(frozen=True)
class Scope:
    """What the indices stand for at one place in a formula.

    row           that of a variable written with no index
    rows, labels  the row, or the label of the regressor, that each bound letter has
    values        of a function's arguments
    within        the definitions that are being written out
    squared       the symbol here is the base of a power, as the R of R² is
    """

    row: str
    rows: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[Symbol, Quantity] = field(default_factory=dict)
    within: tuple[Definition, ...] = ()
    depth: int = 0
    squared: bool = False

    def in_row(self, letters: Collection[str], row: str) -> "Scope":
        rows = {**self.rows, **dict.fromkeys(letters, row)}
        labels = {letter: label for letter, label in self.labels.items() if letter not in letters}
        return replace(self, row=row, rows=rows, labels=labels, depth=self.depth + 1)

    def at_label(self, letter: str, label: str) -> "Scope":
        rows = {other: row for other, row in self.rows.items() if other != letter}
        return replace(self, rows=rows, labels={**self.labels, letter: label}, depth=self.depth + 1)


@dataclass(frozen=True)
class Site:
    """A link in its place: the statement at `index`, and in it the link at `place`.

    head          the symbol that it would define
    free          its coefficients are trial values, as they are on both sides of a derivative
    afterthought  a condition that follows it
    borrowed      its left side is missing, and is taken from the display above
    """

    context: Context
    index: int
    members: tuple[Node, ...]
    words: Words = field(default_factory=Words)
    place: int = 0
    sign: str = "="
    head: Symbol | None = None
    free: bool = False
    afterthought: tuple[Condition, ...] = ()
    borrowed: bool = False

    @property
    def statement(self) -> Statement:
        return self.context.usage.statements[self.index]


class Reading(ABC):
    """`picks` answers the doubts by name; any other has its first option. It records:

    doubts     that it met, and in `defined` those that the head would settle
    misfit     a symbol belongs to another regression than `fit`
    strangers  letters that nothing explains
    true_model what its first expectation is taken under, and so all the others
    sizes      the letters that stood for the number of rows
    partial    a sum was read as over all the rows, and may not be
    """

    def __init__(self, site: Site, fit: Fit | None = None, picks: Mapping[str, int] = {}) -> None:
        self.site, self.context, self.usage = site, site.context, site.context.usage
        self.fit, self.picks = fit or site.context.fit, picks
        self.doubts: dict[str, Doubt] = {}
        self.defined: dict[str, int] = {}
        self.confidence = Confidence.FULL
        self.met = Met(0)
        self.misfit = self.partial = False
        self.true_model: Fit | None = None
        self.strangers: list[Symbol] = []
        self.sizes: set[str] = set()

    @abstractmethod
    def quantity(self, node: Node, scope: Scope | None = None) -> Quantity: ...

    def column(self, node: Node, scope: Scope | None = None) -> Quantity:
        """With a value in every row, whichever row is written."""
        return self.quantity(node, (scope or Scope(ROW)).in_row(self.usage.rows, ROW))

    def trial(self, value: Quantity) -> Quantity:
        """With the estimates set free."""
        own = (self.fit.regression, self.fit.varied)
        estimates = (p for p in descend(value) if isinstance(p, Estimate) and p.regression in own)
        return substituted(value, {b: Parameter(TRIAL, b.position) for b in estimates})

    def choose(self, name: str, options: Sequence[T], fair: int | None = None) -> T:
        if len(options) > 1:
            self.doubts[name] = Doubt(tuple(range(len(options))), fair or len(options), False)
        return options[min(self.picks.get(name, 0), len(options) - 1)]

    def contested(
        self, name: str, options: Sequence[T], usual: int, head: bool = False, once: bool = False
    ) -> T:
        """For a name on which books differ. Options past the `usual` ones need a definition.

        A `head` starts a line that may define the name: again, unless it is defined only `once`.
        """
        settled = self.context.settled.get(name)
        if head and not (once and settled is not None):
            self.defined[name] = usual
            offered = tuple(sorted(range(len(options)), key=lambda option: option != settled))
        else:
            offered = tuple(range(usual)) if settled is None else (settled,)
        if len(offered) > 1:
            self.doubts.setdefault(name, Doubt(offered, len(offered), True))
        return options[min(self.picks.get(name, offered[0]), len(options) - 1)]

    def usually(
        self, name: str, options: Sequence[T], usual: int, head: bool, once: bool = False
    ) -> T:
        """`contested`, where the other meanings excuse a failure until the name is defined."""
        undefined = not head and name not in self.context.settled
        if undefined and (other := self.choose(f"unusual {name}", (None, *options[usual:]), 1)):
            return other
        return self.contested(name, options, usual, head, once)

    def lower(self, confidence: Confidence) -> None:
        self.confidence = min(self.confidence, confidence)

    def hesitate(self, symbol: Symbol, confidence: Confidence = Confidence.IF_NEAR) -> None:
        """Over a meaning that is only one of several, until a proved line bears it out."""
        if name_of(symbol) not in self.context.confirmed:
            self.lower(confidence)

    def is_head(self, symbol: Symbol) -> bool:
        return symbol is self.site.head
