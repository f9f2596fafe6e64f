"""The small mistakes that students make in a formula."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from derive.formula.tree import (
    Add,
    Bracket,
    Minus,
    Node,
    Number,
    Power,
    Product,
    Ratio,
    Sum,
    Symbol,
    children,
    map_children,
)
from derive.model.lettering import TWO, N


def slips(formula: Node, symbols: Collection[Symbol], row: str) -> Iterator[Node]:
    """The formula with one mistake, anywhere in it. Some may leave its value as it was."""
    yield from _here(formula, symbols, row)
    for place, part in enumerate(parts := children(formula)):
        for slipped in slips(part, symbols, row):
            changed = [*parts[:place], slipped, *parts[place + 1 :]]
            yield map_children(formula, lambda _: changed.pop(0))  # noqa: B023


def _here(node: Node, symbols: Collection[Symbol], row: str) -> Iterator[Node]:
    match node:
        case Add(terms):
            for place, term in enumerate(terms[1:], 1):
                turned = term.body if isinstance(term, Minus) else Minus(term)
                yield Add((*terms[:place], turned, *terms[place + 1 :]))
        case Minus(Product((Number(), *_)) as body):
            yield body
        case Product((first, *rest)) if first in (N, TWO):
            yield Product(tuple(rest)) if rest[1:] else rest[0]
        case Sum(Power(base, exponent)):
            yield replace(node, body=base)
            yield Power(Bracket(replace(node, body=base)), exponent)
        case Ratio(top, bottom):
            yield Ratio(bottom, top)
        case Symbol() if node in symbols:
            yield from (s for s in symbols if s != node and _alike(s, node, row))


def _alike(one: Symbol, other: Symbol, row: str) -> bool:
    """Two means, two coefficients, a fitted value and a residual, or two sums in S-notation."""
    in_rows = {row in symbol.subscript for symbol in (one, other)}
    return (
        one.accents == other.accents
        and len(in_rows) == 1
        and (bool(one.accents) or one.name == other.name)
    )
