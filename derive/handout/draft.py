"""A handout while it is being written: what every section reads, and the means to write a line."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from itertools import combinations, count
from typing import TYPE_CHECKING, Protocol, TypeAlias

from sympy import Expr

from derive.derivation import symbols as sy
from derive.derivation.pipeline import Derivation, derive_estimates
from derive.formula.tree import Chain, Node, Number, Symbol, equation
from derive.handout.prose import Filling, Prose, joined, load_prose
from derive.handout.scribe import Scribe
from derive.model.lettering import Column, Lettering, N
from derive.model.model import Model
from derive.model.notation import hatted
from derive.render.document import Block, Display, Line, Paragraph, Section, Text

if TYPE_CHECKING:
    from numeric.kernel.double import Double

STEPS = ("brief", "standard", "full")
ZERO = Number("0")

Member: TypeAlias = Expr | Node
Blocks = Iterator[Block]


class Worked(Protocol):
    """What the sections may ask of a worked example."""

    bases: list[str]
    columns: dict[Column, Double]

    def write(self, draft: Draft) -> tuple[Section, Section]: ...


@dataclass
class Draft:
    """`stated` is the lettering of the model as it was given. `givens` collects the lines that
    state something rather than claim it. A section of rounded numbers is proved by its stand-in.
    """

    model: Model
    stated: Lettering
    prose: Prose = field(default_factory=load_prose)
    by_moments: bool = False
    example: Worked | None = None
    steps: str = "standard"
    blanks: bool = False
    givens: set[Chain] = field(default_factory=set, init=False)
    stand_ins: dict[str, Section] = field(default_factory=dict, init=False)
    written: set[object] = field(default_factory=set, init=False)
    labels: Iterator[int] = field(default_factory=lambda: count(1), init=False)

    def __post_init__(self) -> None:
        self.prose = replace(self.prose, terms=self.stated.notation.terms)

    @cached_property
    def derivation(self) -> Derivation:
        return derive_estimates(self.model).second_stage

    @property
    def two_stage(self) -> bool:
        return len(self.stated.instruments) > len(self.stated.regressors)

    @cached_property
    def lettering(self) -> Lettering:
        """In a second stage, the instruments are the regressors' fitted values."""
        stated = self.stated
        if not self.two_stage:
            return stated
        fitted = (s if s in stated.instruments else hatted(s) for s in stated.regressors)
        return replace(stated, instruments=tuple(fitted))

    @cached_property
    def write(self) -> Scribe:
        # Restrictions and instruments treat the regressors unalike, so no one of them is typical.
        alike = self.criterion not in ("restricted", "instrumental")
        many = self.width > self.most_listed and self.lettering.numbered
        dotted = self.model.symbolic or (alike and many)
        return Scribe(self.lettering, self.derivation, dotted)

    @property
    def most_listed(self) -> int:
        """The most slopes that get determinants. Weighted ones take more work to prove."""
        return 5 if self.model.weights else 6

    @property
    def options(self) -> tuple[str, ...]:
        """Those of its criterion, from the one that changes the derivation most."""
        model = self.model
        stated = {
            "instrumental": model.instruments,
            "restricted": model.constraints,
            "ridge": model.ridge,
            "weighted": model.weights,
        }
        return tuple(name for name, present in stated.items() if present)

    @property
    def criterion(self) -> str:
        return self.options[0] if self.options else "ordinary"

    @property
    def projection(self) -> bool:
        """Whether the residuals are orthogonal to the regressors."""
        return self.criterion in ("ordinary", "weighted")

    @property
    def dummy(self) -> bool:
        """Whether it is a comparison of two groups: the only regressor is 0 or 1."""
        if self.width != 1 or not self.model.intercept or self.criterion != "ordinary":
            return False
        if self.example:
            return set(self.example.columns["x", 1].high) == {0, 1}
        return (
            bool(self.model.regressors[0].factors) and len(self.model.regressors[0].variables) == 1
        )

    @property
    def width(self) -> float:
        """The number of regressors."""
        return float("inf") if self.model.symbolic else len(self.model.regressors)

    @property
    def places(self) -> list[Expr]:
        """The regressors that get a line each: all of them, or the typical one."""
        return [sy.j] if self.write.dotted else self.write.shown

    def unknowns(self, typical: Iterable[Expr]) -> list[tuple[Expr, Expr]]:
        """The intercept and the slopes among some typical unknowns, each with its j."""
        places = {sy.a: [sy.j], sy.b[sy.j]: self.places}
        return [(unknown, j) for unknown in typical for j in places.get(unknown, ())]

    @property
    def objective(self) -> Symbol:
        return self.lettering.free("QJC")

    def shows(self, steps: str) -> bool:
        return STEPS.index(self.steps) >= STEPS.index(steps)

    # Words

    def text(self, key: str, /, **fillings: Filling) -> Text:
        """The passage for this kind of model, where the wording has one, or else the general."""
        return self.prose.text(self.prose.first(self._variants(key)), **self._usual | fillings)

    def say(self, key: str, /, **fillings: Filling) -> Paragraph:
        return self.prose.paragraph(self._variants(key), **self._usual | fillings)

    def sentences(self, keys: Iterable[str]) -> Paragraph:
        return joined(map(self.say, keys))

    def title(self, key: str) -> str:
        return self.prose.plain(self.prose.first(self._variants(key)))

    def in_terms(self, words: str) -> str:
        return self.prose.in_terms(words)

    @property
    def random_sampling(self) -> bool:
        """A user's own statement of the assumptions, for fixed regressors, goes before a book's."""
        own = self.prose.own
        restated = "sampling.assumptions" in own and "sampling.assumptions_random" not in own
        return self.stated.notation.random_sampling and bool(self.width) and not restated

    def assumption(self, name: str) -> str:
        """What it is cited as: by the book's label, or by its number where the user words that."""
        notation = self.stated.notation
        if (
            "sampling.assumption" in self.prose.own
            or self.random_sampling < notation.random_sampling
        ):
            number = list(notation.assumptions).index(name) + 1
            return self.prose.plain("sampling.assumption", number=number)
        return notation.simple_assumptions[name] * (self.width == 1) or notation.assumptions[name]

    @property
    def _usual(self) -> dict[str, Filling]:
        return {"y": self.lettering.response, "n": N, "Q": self.objective}

    def _variants(self, key: str) -> list[str]:
        """The keys that fit this model, the most particular first."""
        options = ("two_stage",) * self.two_stage + self.options
        traits = {
            "lagged": not self.model.fixed,
            **dict.fromkeys([*map("_".join, combinations(options, 2)), *options], True),
            "single": self.width + self.model.intercept == 1,
            "mean": not self.width,
            "random": self.random_sampling,
            "origin": not self.model.intercept,
            "deviations": self.lettering.deviations,
            "one": self.width == 1,
            "typical": self.write.dotted,
        }
        return [*(f"{key}_{trait}" for trait, holds in traits.items() if holds), key]

    # Mathematics

    def chain(self, *members: Member, j: Expr = sy.j) -> Chain:
        trees = (m if isinstance(m, Node) else self.write(m, j) for m in members)
        return equation(*dict.fromkeys(trees))

    def claim(self, *members: Member, j: Expr = sy.j, reason: Text = (), label: str = "") -> Line:
        """A line that must be proved."""
        chain = self.chain(*members, j=j)
        blank = self.blanks and chain.members[-1] != ZERO
        return Line(chain, label, reason, blank)

    def given(self, *members: Member, j: Expr = sy.j, reason: Text = (), label: str = "") -> Line:
        """A line whose first link is a model, a definition or an assumption."""
        chain = self.chain(*members, j=j)
        self.givens.add(chain)
        return Line(chain, label, reason, self.blanks and len(chain.members) > 2)

    def between(self, *members: Member) -> tuple[Member, ...]:
        """Intermediate members of a chain, which fewer steps leave out."""
        return members if self.shows("standard") else ()

    def label(self) -> str:
        return str(next(self.labels))


def display(*lines: Line | Iterable[Line]) -> Display:
    flat = (line for part in lines for line in ([part] if isinstance(part, Line) else part))
    return Display(tuple(line for line in dict.fromkeys(flat) if line.formula.relations))


def compact(*lines: Line | Iterable[Line]) -> Display:
    return replace(display(*lines), compact=True)


def once(passage: Callable[[Draft], Blocks]) -> Callable[[Draft], Blocks]:
    """For groundwork: it is written where it is first needed, whichever sections are chosen."""

    @wraps(passage)
    def first_time(draft: Draft) -> Blocks:
        if first_time not in draft.written:
            draft.written.add(first_time)
            yield from passage(draft)

    return first_time
