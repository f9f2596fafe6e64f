"""What has been declared when a statement is reached, and which letters the sheet has used."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any, TypeVar

from derive.formula import tree as t
from derive.formula.tree import Node
from derive.sheet.declarations import (
    Assumption,
    Criterion,
    Declaration,
    Declared,
    Definition,
    Line,
    Method,
    Model,
    Objective,
    Trait,
    Unread,
)
from derive.sheet.writing import Name, head_of, is_counter, name_of, names

D = TypeVar("D")
L = TypeVar("L")

OBJECTIVE = Unread("objective")


class Standing(Enum):
    """How far a line is believed that was taken for a definition or a condition."""

    SPECIAL = auto()  # it gives the data a special form, so what holds without it still holds
    OVERRIDING = auto()  # it replaces a standard meaning
    DOUBTED = auto()  # it may be a slip, so it refutes nothing
    SUSPECT = auto()  # it is most likely a slip, so it proves nothing either


@dataclass(frozen=True)
class Scope:
    """`declared` has the latest first, and those that have ended but not yet faded too.

    indexed   each family of symbols, with the indices that it last had
    uppers    each index, with the upper limit that its sums last had
    written   every family so far
    solved    the letters that have stood alone on the left of a proved line
    settled   the answers to sheet-wide doubts, such as what k counts
    opaque    the names whose definitions have been set aside
    standing  that of each declaration which is not simply believed
    confirmed the criteria that a proved line has needed, and whether its estimate had a plain hat
    """

    at: int = 0
    section: range = range(0)
    paragraph: range = range(0)
    declared: tuple[Declared, ...] = ()
    indexed: Mapping[Name, tuple[str, ...]] = field(default_factory=dict)
    uppers: Mapping[str, Node] = field(default_factory=dict)
    written: frozenset[Name] = frozenset()
    solved: frozenset[Name] = frozenset()
    settled: Mapping[str, int] = field(default_factory=dict)
    opaque: frozenset[Name] = frozenset()
    standing: Mapping[Declared, Standing] = field(default_factory=dict)
    confirmed: Mapping[Declared, bool] = field(default_factory=dict)

    def reaching(self, at: int, line: Line, fresh: list[Declared]) -> Scope:
        kept = [d for d in self.declared if max(d.end, d.fades) > at]
        for declared in fresh:
            settled = [Unread(subject) for subject in _settled_by(declared.what)]
            kept = (
                [declared, *(d for d in kept if d.what not in settled)]
                if settled
                else [declared, *kept]
            )
        own = names(
            line.chain,
            *(thing for d in fresh if isinstance(d.what, Trait) for thing in d.what.things),
        )
        indices = ((name.family, [tag[0] for tag in name.tags if is_counter(tag)]) for name in own)
        indexed = {
            family._replace(accents=()): tuple(letters)
            for family, letters in sorted(indices, key=lambda item: len(item[1]))
            if letters and "bar" not in family.accents
        }
        sums = (part for part in t.walk(line.chain) if isinstance(part, t.Sum | t.Prod))
        uppers = {
            s.index: s.upper for s in sums if s.index and s.upper and not t.holds(t.Number, s.upper)
        }
        return replace(
            self,
            at=at,
            section=line.section,
            paragraph=line.paragraph,
            declared=tuple(kept),
            indexed={**self._indexed_still(at == line.section.start), **indexed},
            uppers={**self.uppers, **uppers},
            written=self.written | {name.family for name in own},
        )

    def _indexed_still(self, afresh: bool) -> Mapping[Name, tuple[str, ...]]:
        """A panel ends with its section."""
        return (
            {n: own for n, own in self.indexed.items() if not own[1:]} if afresh else self.indexed
        )

    def admitting(self, declared: Declared, standing: Standing | None = None) -> Scope:
        known = {**self.standing, declared: standing} if standing else self.standing
        return replace(self, declared=(declared, *self.declared), standing=known)

    def without(self, dropped: Collection[Declared]) -> Scope:
        """A name that loses its definition gets no standard meaning in its place."""
        heads = (head_of(d.what.left) for d in dropped if isinstance(d.what, Definition))
        opaque = frozenset(name_of(head[0]).family for head in heads if head)
        kept = tuple(d for d in self.declared if d not in dropped)
        return replace(self, declared=kept, opaque=self.opaque | opaque)

    @cached_property
    def rows_are_columns(self) -> bool:
        """As in y_i = x_i′β + u_i."""
        for model, _ in self.each(Model):
            own = names(
                *(
                    effect.regressor
                    for effect in model.effects
                    if effect.vector and effect.regressor
                )
            )
            if any(is_counter(tag) for name in own for tag in name.tags):
                return t.holds(t.Transpose, model.formula)
        return False

    @cached_property
    def mentioned(self) -> frozenset[Name]:
        """The symbols of the assumptions and the criteria in force."""
        nodes: list[Node] = [
            each.relation for each, at in self.each(Assumption) if at not in self.standing
        ]
        for criterion, _ in self.each(Criterion):
            nodes += (*criterion.conditions, *filter(None, [criterion.objective]))
        return frozenset(name.family for name in names(*nodes))

    def recalled(self, work: Callable[[L, Scope], D], link: L) -> D:
        """What depends on no answer to a doubt is worked out once for all a link's readings."""
        if (key := (work, id(link))) not in self._worked:
            self._worked[key] = work(link, self), link
        found: D = self._worked[key][0]
        return found

    @cached_property
    def _worked(self) -> dict[object, Any]:
        return {}

    @cached_property
    def _by_kind(self) -> dict[type, list[Declared]]:
        found: dict[type, list[Declared]] = {}
        for declared in self.declared:
            found.setdefault(type(declared.what), []).append(declared)
        return found

    def each(self, kind: type[D], faded: bool = False) -> Iterator[tuple[D, Declared]]:
        """Those in force, or with `faded` those that have ended and may still be meant."""
        for declared in self._by_kind.get(kind, ()):
            if (declared.end <= self.at) == faded and isinstance(declared.what, kind):
                yield declared.what, declared

    @cached_property
    def definitions(self) -> dict[str, list[tuple[Definition, Declared]]]:
        """By the letter that they define."""
        found: dict[str, list[tuple[Definition, Declared]]] = {}
        for definition, declared in self.each(Definition):
            if head := head_of(definition.left):
                found.setdefault(head[0].name, []).append((definition, declared))
        return found

    @cached_property
    def counts(self) -> set[str]:
        """The letters that may count rows or periods."""
        said = (each for each, _ in self.each(Trait) if each.quality in ("groups", "group_size"))
        return {
            *"nNT",
            *(each.things[0].name for each in said),
            *(upper.name for upper in self.uppers.values() if isinstance(upper, t.Symbol)),
        }

    @cached_property
    def criteria(self) -> list[Declared]:
        return [
            d
            for d in self.declared
            if isinstance(d.what, Criterion | Method) or d.what == OBJECTIVE
        ]

    @cached_property
    def _traits(self) -> dict[Name, list[tuple[Trait, Declared]]]:
        found: dict[Name, list[tuple[Trait, Declared]]] = {}
        for trait, declared in self.each(Trait):
            for thing in trait.things:
                found.setdefault(name_of(thing).family, []).append((trait, declared))
        return found

    def trait(self, name: Name, *qualities: str) -> tuple[Trait, Declared] | None:
        """The latest that has one of these qualities."""
        for found in self._traits.get(name.family, ()):
            if found[0].quality in qualities:
                return found
        return None

    def unread(self, *subjects: str, faded: bool = False) -> Declared | None:
        return next(filter(None, (self._unread.get((each, faded)) for each in subjects)), None)

    @cached_property
    def _unread(self) -> dict[tuple[str, bool], Declared]:
        found = ((*each, faded) for faded in (False, True) for each in self.each(Unread, faded))
        return {(what.subject, faded): declared for what, declared, faded in [*found][::-1]}

    def borne_out(self, declared: Declared) -> bool | None:
        """None until a proof has needed this criterion; then whether it used a plain hat."""
        alike = (
            plain
            for d, plain in self.confirmed.items()
            if d.what == declared.what and d.fades > self.at
        )
        return next(alike, None)

    def is_near(self, declared: Declared) -> bool:
        """Whether it is in this section, or was given for the whole sheet."""
        return declared.start >= self.section.start or declared.place is None


def _settled_by(declaration: Declaration) -> tuple[str, ...]:
    """The subjects on which it replaces whatever was not understood."""
    match declaration:
        case Method.ORIGIN | Model():
            return ("constant",)
        case Criterion() | Objective() | Method():
            return ("objective",)
    return ()
