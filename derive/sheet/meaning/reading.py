"""One way of reading a link: the answers that it takes to each doubt, and what it rests on."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from functools import cached_property
from itertools import count
from typing import NamedTuple, Protocol, TypeVar

from derive.calculus.claims import Law, Premise
from derive.calculus.matrices import Place
from derive.calculus.term import SINGLE, Axis, Index, Misfit, Size, Table, Term, Tier, Variable
from derive.formula.tree import Node, Symbol
from derive.sheet.claim import Ground
from derive.sheet.declarations import SUBJECTS, Cue, Declared, Model, Unread
from derive.sheet.meaning.scope import Scope
from derive.sheet.writing import Name, has_moments, names, shows_matrices

V = TypeVar("V")

ROWS = Axis("n", Tier.ROWS)
PERIODS = Axis("T")
ROW = Index("i", ROWS)
MOST_UNFOLDED = 600


class Unknown(Exception):
    """Under this reading the node has no meaning."""

    def __init__(self, reason: str, node: Node | None = None) -> None:
        super().__init__(reason)
        self.node = node


class Typical(Exception):
    """A free letter stands for each of some listed regressors in turn."""

    def __init__(self, letter: str, labels: Sequence[str]) -> None:
        self.letter, self.labels = letter, labels


class Restart(Exception):
    """Something has been learned that changes what was already read."""


class Layer(IntEnum):
    """How much a reading may use."""

    FORMAL = auto()  # every symbol is opaque
    STATED = auto()  # definitions, models, standard names and stated assumptions
    USUAL = auto()  # and the defaults that have not lapsed


class Option(NamedTuple):
    """One answer to a doubt. A line that needs a `rival` is neither proved nor refuted.

    A `spare` is tried only where the answers before it give the line no meaning.
    """

    rival: str = ""
    spare: bool = False


FAIR, SPARE = Option(), Option(spare=True)


class Sureness(IntEnum):
    """How sure it is that a symbol has its standard meaning."""

    GUESSED = 0  # t, F, r: a letter with many uses
    USUAL = 1  # RSS, R², an estimate in a model that was assumed
    FIRM = 2  # a mean, an estimate in a stated model, the sheet's own definition


@dataclass(frozen=True)
class Link:
    """`above` has the members of its chain before it."""

    left: Node
    sign: str
    right: Node
    mark: str = ""
    above: tuple[Node, ...] = ()
    cues: Cue = Cue.NONE

    @property
    def sides(self) -> tuple[Node, Node]:
        return self.left, self.right

    @cached_property
    def names(self) -> list[Name]:
        return names(*self.sides)

    @cached_property
    def matrices(self) -> bool:
        return shows_matrices(*self.sides)

    @cached_property
    def random(self) -> bool:
        return has_moments(*self.sides) or self.sign in "∼→"


class Position(NamedTuple):
    size: Size
    place: Place


class Variant(NamedTuple):
    """One way of writing a model's coefficients, such as β, b, β̂ or β̂_IV."""

    latin: bool = False
    accents: tuple[str, ...] = ()
    word: str = ""


HAT = Variant(accents=("hat",))


@dataclass(frozen=True)
class Frame:
    """Where in a formula a node stands.

    stacked   whether a bare y is the whole column, rather than its value in `row`
    letters   the indices that are bound, each to a position or to a label
    values    a function's parameters
    free      the coefficients that are not solved for, as in a criterion or its derivative
    assumed   whether it is in an assumption, which is about errors and never about residuals
    squared   the base of the power that is being read, since R² is not the square of any R
    """

    stacked: bool = False
    row: Term = ROW
    letters: Mapping[str, Position | str] = field(default_factory=dict)
    values: Mapping[Name, Term] = field(default_factory=dict)
    free: Variant | None = None
    averaged: bool = False
    summed: bool = False
    assumed: bool = False
    squared: Node | None = None

    @cached_property
    def key(self) -> tuple[object, ...]:
        bound = tuple(self.letters.items()), tuple(self.values.items())
        return (
            self.stacked,
            self.row,
            *bound,
            self.free,
            self.averaged,
            self.summed,
            self.assumed,
            self.squared,
        )

    def binding(self, letter: str, position: Position | str) -> Frame:
        return replace(self, letters={**self.letters, letter: position})


@dataclass
class Learned:
    """What one attempt at a reading leaves to the next: the sizes that had to be equal."""

    sizes: dict[Axis, Size] = field(default_factory=dict)
    random: bool = False

    def turn_random(self) -> None:
        """At the first moment, all that was read as data must be read again."""
        if not self.random:
            self.random = True
            raise Restart

    def retry_if_open(self, fault: Exception) -> None:
        if isinstance(fault, Misfit) and self.equate(*fault.sizes):
            raise Restart

    def size(self, name: str) -> Size:
        return self.resolved((Axis(f"?{name}"),))

    def resolved(self, size: Size) -> Size:
        return tuple(
            part
            for axis in size
            for part in (self.resolved(self.sizes[axis]) if axis in self.sizes else [axis])
        )

    def equate(self, first: Size, second: Size) -> bool:
        """Whether an open size could be chosen so that the two agree."""
        pairs = [(first, second)]
        if len(first) == len(second):
            pairs = [((a,), (b,)) for a, b in zip(first, second, strict=True) if a != b]
        for one, other in (order for pair in pairs[:1] for order in (pair, pair[::-1])):
            if (
                len(one) == 1
                and one[0].name.startswith("?")
                and one[0] not in (*other, *self.sizes)
            ):
                columns = "[XYZUWeuε]" if self.random else "[YUeuε]"
                if other == SINGLE and not re.match(rf"\?(size|columns of {columns})", one[0].name):
                    continue
                self.sizes[one[0]] = other
                return True
        return False


class Truth(Protocol):
    """The model by which a response arises."""

    model: Model

    @property
    def design(self) -> Term: ...

    @property
    def true_parameters(self) -> Term: ...


class Reading(ABC):
    """`picks` answers some doubts, and each other doubt takes its first answer.

    conventions  the answers taken to doubts that a whole sheet must answer alike
    rivals       why this reading may not be the one that was meant
    strangers    the symbols that nothing explains
    letters      those of the variables that it has met
    criterion    a doubt about a criterion that only words have named, those words, and whether
                 the estimate has a plain hat
    doubted      the definitions in doubt that bear on it
    drawn        the data whose likelihood it has taken, with their law
    points       the values that unknowns take once the derivatives are taken
    optima       the gradients that have no linear solution, numbered, and their `optimality`
    caveats      why it may fail and yet be true
    """

    def __init__(
        self, link: Link, scope: Scope, picks: Mapping[str, int], layer: Layer, learned: Learned
    ) -> None:
        self.link, self.scope, self.picks, self.layer = link, scope, picks, layer
        self.learned = learned
        self.doubts: dict[str, Sequence[Option]] = {}
        self.conventions: dict[str, int] = {}
        self.answers: set[str] = set()
        self.rivals: list[str] = []
        self.grounds: dict[Ground, None] = {}
        self.strangers: dict[Name, Symbol] = {}
        self.sureness: dict[Name, Sureness] = {}
        self.letters: set[str] = set()
        self.matrices = link.matrices or shows_matrices(*link.above)
        self.modelled: list[Name] = []
        self.errors: dict[Name, Term] = {}
        self.stacked = self.solving = self.solved = self.sampled = self.general = False
        self.unfolding: set[object] = set()
        self._unfolded = count(1)
        self.models: set[Model] = set()
        self.functions: list[Name] = []
        self.defaults: set[str] = set()
        self.lengths: set[Name] = set()
        self.explained: set[Name] = set()
        self.unused: list[Declared] = []
        self.series: dict[Variable, Term] = {}
        self.drawn: dict[Term, Law] = {}
        self.criterion: tuple[str, Declared, bool] | None = None
        self.doubted: list[Declared] = []
        self.points: dict[Term, Term] = {}
        self.optima: dict[Term, int] = {}
        self.optimality: dict[Premise, Ground] = {}
        self.caveats: list[str] = []

    @property
    def free(self) -> list[Name]:
        """The strangers that a sheet may still put conditions on, as on the C of β̃ = Cy."""
        return [name for name in self.strangers if name.letter not in "σπxyXY" and not self.solved]

    @abstractmethod
    def term(self, node: Node, frame: Frame) -> Term: ...

    @abstractmethod
    def varies(self, name: Name, frame: Frame) -> bool:
        """Whether a plain variable is random."""

    @abstractmethod
    def truth(self, response: Name) -> Truth | None: ...

    @abstractmethod
    def columns_counted(self, side: Node) -> Size | None:
        """The design's columns, if this may be their number."""

    @contextmanager
    def among_matrices(self, matrices: bool) -> Iterator[None]:
        """While a definition or an assumption is read, its own notation says what letters are."""
        outer, self.matrices = self.matrices, matrices or self.matrices
        try:
            yield
        finally:
            self.matrices = outer

    @contextmanager
    def unfolds(self, what: object) -> Iterator[None]:
        """Nothing may be defined through itself."""
        if what in self.unfolding:
            raise Unknown("its definitions go round in a circle")
        if next(self._unfolded) > MOST_UNFOLDED:
            raise Unknown("its definitions take too long to unfold")
        self.unfolding.add(what)
        try:
            yield
        finally:
            self.unfolding.remove(what)

    def column(self, node: Node, frame: Frame) -> Term:
        """Its value in each row."""
        row = Index("·row", ROWS)
        return Table(self.term(node, replace(frame, stacked=False, row=row, summed=True)), row)

    def choose(self, doubt: str, *options: tuple[V, Option]) -> V:
        """The answer that this reading takes."""
        value, option = options[min(self.picks.get(doubt, 0), len(options) - 1)]
        if options[1:]:
            self.doubts.setdefault(doubt, [option for _, option in options])
        if option.rival:
            self.rivals.append(option.rival)
        return value

    def either(self, doubt: str, *values: V) -> V:
        return self.choose(doubt, *((value, FAIR) for value in values))

    def convention(self, doubt: str, *values: tuple[V, str]) -> V:
        """Where books differ. A sheet must keep to one answer, and the report says which."""
        if (answer := self.scope.settled.get(doubt)) is None:
            answer = self.conventions[doubt] = self.either(doubt, *range(len(values)))
        value, text = values[answer]
        self.rest(text)
        self.answers.add(text)
        return value

    def rest(self, text: str, declared: Declared | None = None) -> None:
        """On a meaning, which a formal reading uses only for its shape."""
        if self.layer > Layer.FORMAL:
            self.assume(text, declared)

    def assume(self, text: str, declared: Declared | None = None) -> None:
        self.grounds[ground(text, declared)] = None

    def default(self, subject: str) -> bool:
        """Whether the default on a subject may be used. A lapsed one is only a rival."""
        if self.layer < Layer.USUAL:
            return False
        self.defaults.add(subject)
        if lapse := self.scope.unread(subject):
            return self.choose(f"lapsed {subject}", (False, FAIR), (True, Option(lapsed(lapse))))
        return True

    def mean_by(self, name: Name, sureness: Sureness) -> None:
        self.sureness[name.family] = min(sureness, self.sureness.get(name.family, sureness))


def ground(text: str, declared: Declared | None) -> Ground:
    return Ground(text, declared.place.line if declared and declared.place else None)


def lapsed(declared: Declared) -> str:
    """Why a line is not decided, and the comment that would settle it."""
    assert isinstance(declared.what, Unread)
    letter = declared.what.subject
    subject, comment = SUBJECTS.get(letter, (letter, f"define {letter} = ..."))
    where = f"near line {declared.place.line}" if declared.place else "above"
    return f"what is said of {subject} {where} was not understood (derive: {comment})"
