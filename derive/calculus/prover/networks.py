"""Products of indexed symbols, summed over some of their indices: Σ_j a_ij x_j.

Indices and lengths go by number, their "names". Those that a network sums over are negative.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from derive.calculus.term import Axis

Position = tuple[tuple[int, int], ...]
"""A sum of names, each times a whole number. The name 0 is the number 1."""

Placing = Mapping[int, Position]


class Factor(NamedTuple):
    symbol: int
    positions: tuple[Position, ...] = ()

    @property
    def names(self) -> set[int]:
        return {name for position in self.positions for name, _ in position if name}

    def placed(self, placing: Placing) -> Factor:
        return Factor(self.symbol, tuple([moved(p, placing) for p in self.positions]))


class Network(NamedTuple):
    """The name −1 runs over the first of the axes, −2 over the second, and so on."""

    factors: tuple[Factor, ...]
    axes: tuple[Axis, ...] = ()


Variants = Callable[[Factor], list[Factor]]
"""The ways to write one factor, such as a_ij and a_ji when a is symmetric."""


def at(name: int) -> Position:
    return ((name, 1),)


def fixed(number: int) -> Position:
    return ((0, number),) if number else ()


def plain(position: Position) -> int:
    """The name that the position is, or 0."""
    return position[0][0] if len(position) == 1 and position[0][1] == 1 else 0


def offset(position: Position) -> int:
    return dict(position).get(0, 0)


def plus(first: Position, second: Position, times: int = 1) -> Position:
    total = dict(first)
    for name, count in second:
        total[name] = total.get(name, 0) + times * count
    return tuple(sorted(pair for pair in total.items() if pair[1]))


def moved(position: Position, placing: Placing) -> Position:
    if len(position) == 1 and position[0][1] == 1:
        return placing.get(position[0][0], position)
    result: Position = ()
    for name, count in position:
        result = plus(result, placing.get(name, at(name)), count)
    return result


def connected(
    factors: Iterable[Factor], bound: Collection[int]
) -> list[tuple[list[Factor], set[int]]]:
    """The groups of factors that summed indices tie together, each with those indices."""
    groups: list[tuple[list[Factor], set[int]]] = []
    for factor in factors:
        members, names = [factor], factor.names.intersection(bound)
        for group in [group for group in groups if group[1] & names]:
            groups.remove(group)
            members, names = group[0] + members, group[1] | names
        groups.append((members, names))
    return groups


def canonical(factors: Sequence[Factor], bound: Mapping[int, Axis], variants: Variants) -> Network:
    """Summed indices are told apart by their neighbours, until each has a number of its own."""

    def ranked(marks: Mapping[int, Any]) -> dict[int, Position]:
        order = sorted(set(marks.values()))
        return {name: at(-1 - order.index(mark)) for name, mark in marks.items()}

    def written(some: Iterable[Factor], labels: Placing) -> tuple[Factor, ...]:
        return tuple(sorted([min(variants(factor.placed(labels))) for factor in some]))

    labels, own = ranked(bound), at(-1 - len(bound))
    if len(set(labels.values())) < len(bound):
        holders = {name: [f for f in factors if name in f.names] for name in bound}
    while len(set(values := list(labels.values()))) < len(bound):
        tied = [name for name in bound if values.count(labels[name]) > 1]
        seen = {name: written(holders[name], {**labels, name: own}) for name in tied}
        finer = ranked({name: (labels[name], seen.get(name, ())) for name in bound})
        if len(set(finer.values())) == len(set(values)):
            chosen = min(tied, key=labels.__getitem__)
            finer = ranked({name: (labels[name], name == chosen) for name in bound})
        labels = finer
    order = sorted(bound, key=labels.__getitem__, reverse=True)
    return Network(written(factors, labels), tuple(bound[name] for name in order))


def matches(
    pattern: Sequence[Factor],
    factors: Sequence[Factor],
    wild: Collection[int],
    variants: Variants,
    placing: Placing,
) -> Iterator[tuple[Placing, list[Factor]]]:
    """Each way to place the wild names so that the pattern is among the factors, and the rest."""
    if not pattern:
        yield placing, list(factors)
        return
    first = max(pattern, key=lambda factor: len(factor.names.intersection(placing)))
    others = list(pattern)
    others.remove(first)
    for place, factor in enumerate(factors):
        if factor.symbol == first.symbol and factor not in factors[:place]:
            for variant in variants(factor):
                if (found := _aligned(first, variant, wild, dict(placing))) is not None:
                    rest = [*factors[:place], *factors[place + 1 :]]
                    yield from matches(others, rest, wild, variants, found)


def _aligned(
    pattern: Factor, factor: Factor, wild: Collection[int], placing: dict[int, Position]
) -> Placing | None:
    for wanted, found in zip(pattern.positions, factor.positions, strict=True):
        match [(name, count) for name, count in wanted if name in wild and name not in placing]:
            case [(name, 1)]:
                placing[name] = plus(found, moved(wanted, {**placing, name: ()}), -1)
            case [] if moved(wanted, placing) == found:
                pass
            case _:
                return None
    return placing
