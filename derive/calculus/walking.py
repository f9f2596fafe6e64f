"""Looking inside terms, and putting one thing in the place of another."""

from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import Any

from derive.calculus.term import Axis, Index, Term


def descend(*terms: Term) -> Iterator[Term]:
    """Each distinct part, once, in reading order."""
    pending, seen = list(reversed(terms)), set()
    while pending:
        if (part := pending.pop()) not in seen:
            seen.add(part)
            yield part
            pending += reversed(part.parts)


def rebuilt(term: Term, change: Callable[[Term], Term]) -> Term:
    """The same kind of term, around changed parts."""

    def changed(argument: Any) -> Any:
        if type(argument) is tuple:
            return tuple(map(changed, argument))
        return change(argument) if isinstance(argument, Term) else argument

    return type(term)(*map(changed, term.arguments)) if term.parts else term


def rewritten(term: Term, rule: Callable[[Term], Term | None]) -> Term:
    """Each outermost part for which the rule has an answer, replaced by that answer."""
    done: dict[Term, Term] = {}

    def change(part: Term) -> Term:
        if part not in done:
            done[part] = rule(part) or rebuilt(part, change)
        return done[part]

    return change(term)


def fresh_index(axis: Axis, *terms: Term) -> Index:
    """One that is free in none of the terms."""
    taken = {index.name for term in terms for index in term.indices}
    return Index(next(name for number in count() if (name := f"·{number}") not in taken), axis)


def placed(term: Term, positions: Mapping[Index, Term]) -> Term:
    """With free indices put at other positions. A bound index gives way where it would clash."""
    wanted = {i: p for i, p in positions.items() if i in term.indices and p is not i}
    if not wanted:
        return term

    def rule(part: Term) -> Term | None:
        if part.indices.isdisjoint(wanted):
            return part
        if isinstance(part, Index):
            return wanted[part]
        if not part.bound:
            return None
        inner: dict[Index, Term] = {i: p for i, p in wanted.items() if i not in part.bound}
        for index in part.bound:
            if any(index in position.indices for position in inner.values()):
                inner[index] = fresh_index(index.axis, *part.parts, *inner.values())
        return rebuilt(part, lambda piece: placed(piece, inner))

    return rewritten(term, rule)
