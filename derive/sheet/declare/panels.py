"""The within estimator of a panel with one regressor, as definitions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Definition
from derive.sheet.writing import TWO, factors, name_of, signed_terms

MARKS = ("fe", "w", "within", "lsdv")
PANEL = ("i", "t")


def within_estimates(
    response: Node, right: Node, written: Sequence[Symbol], named: bool
) -> Iterator[Definition]:
    """For y_it = α_i + βx_it + u_it. A plain β̂ is one only where words have `named` it."""
    terms = [factors(term) for _, term in signed_terms(right)]
    match response, [parts for parts in terms if parts[1:]]:
        case Symbol() as y, [[Symbol(_, ()) as slope, Symbol() as x]] if is_panel(y) and is_panel(
            x
        ):
            lone = [
                name_of(part) for (part, *rest) in terms if not rest and isinstance(part, Symbol)
            ]
        case _:
            return
    if any(name.tags == ("t",) for name in lone):  # it has effects of the periods too
        return
    trial = Symbol("κ")
    miss = t.Add((_within(y), t.Minus(t.Product((trial, _within(x))))))
    least = t.Minimum(t.Sum(t.Sum(t.Power(t.Bracket(miss), TWO), "t"), "i"), (trial,), True)
    for symbol in written:
        name = name_of(symbol)
        mark = (name.label + name.mark).lower()
        if (name.letter, name.accents) == (slope.name, ("hat",)) and (
            mark in MARKS or (named and not mark)
        ):
            yield Definition(symbol, least)
        elif (
            named
            and name.accents == ("hat",)
            and name.tags == ("i",)
            and name._replace(accents=()) in lone
        ):
            yield Definition(
                symbol, t.Add((_unit_mean(y), t.Minus(t.Product((least, _unit_mean(x))))))
            )


def is_panel(node: Node) -> bool:
    return (
        isinstance(node, Symbol) and name_of(node).tags == PANEL and not (node.accents or node.bold)
    )


def _unit_mean(symbol: Symbol) -> Symbol:
    return replace(symbol, subscript=("i",), accents=("bar",))


def _within(symbol: Symbol) -> Node:
    return t.Bracket(t.Add((symbol, t.Minus(_unit_mean(symbol)))))
