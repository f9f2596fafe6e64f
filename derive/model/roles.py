"""What each letter of a criterion is: an unknown, a column, a constant, or the number of rows.

In the trees that result a column, and nothing else, has a row in its subscript. Lags are written
in those subscripts, and whatever abbreviates data or unknowns is written out.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.tree import Chain, Node, Number, Symbol
from derive.model.indices import split_subscript
from derive.model.linear import ROWS, opened
from derive.model.model import ModelError
from derive.model.spelling import letter_of, name_of, same_name

MOST_PARTS = 4000
COUNT = Symbol("n")
PI = Symbol("π")
GROUP_MEANS = "within a sum, mean(y | firm) is the mean in each row's firm, and mean(y) that of all"


def lag_of(symbol: Symbol) -> int | None:
    """How many rows back a column's value lies. None for any other symbol."""
    row = split_subscript(symbol)[1]
    if row and not re.fullmatch(r".([-+]\d{1,6})?", row):
        raise ModelError(f"the lag in {to_plain(symbol)} must be a number")
    return -int(row[1:] or 0) if row else None


def columns_in(*nodes: Node) -> list[Symbol]:
    symbols = (part for node in nodes for part in t.walk(node) if isinstance(part, Symbol))
    return [symbol for symbol in symbols if lag_of(symbol) is not None]


@dataclass(frozen=True)
class Context:
    """summed   whether a sum or a mean is open
    lag      what lag() and diff() around it add
    within   the definitions that are being written out
    """

    summed: bool = False
    lag: int = 0
    within: tuple[str, ...] = ()


class Roles:
    """`unknowns` and `values` fill as the clauses are `resolved`."""

    def __init__(
        self,
        names: Iterable[str],
        definitions: list[Chain],
        bodies: list[Node],
        weights: Node | None,
    ) -> None:
        self.names = {same_name(name): name for name in names}
        self.unknowns: dict[str, Symbol] = {}
        self.values: dict[Symbol, Node] = {}
        self.definitions: dict[str, Node] = {}
        for head, body in (chain.members for chain in definitions):
            assert isinstance(head, Symbol)
            if (key := same_name(name_of(head))) in self.definitions:
                raise ModelError(f"{to_plain(head)} is given two values")
            self.definitions[key] = body
        self.unused = dict.fromkeys(self.definitions)
        rows = {split_subscript(symbol)[1][0] for symbol in columns_in(*bodies, *definitions)}
        if len(rows) > 1 or any(set(ROWS) <= set(s.subscript) for s in columns_in(*bodies)):
            raise ModelError(f"the criterion may have one index, i or t; {GROUP_MEANS}")
        self.row, self.size, self.indexed = min(rows, default=ROWS[0]), 0, False
        self.weights = weights and self.resolved(weights, Context(summed=True))
        self.indexed = bool(rows)

    def resolved(self, node: Node, context: Context) -> Node:
        def inner(part: Node, lag: int = 0) -> Node:
            return self.resolved(part, replace(context, lag=context.lag + lag))

        self.size += 1
        if self.size > MOST_PARTS:
            raise ModelError(f"written out, the criterion has more than {MOST_PARTS} parts")
        summed = replace(context, summed=True)
        match node:
            case Symbol(accents=(*others, "bar")):
                if lag_of(node) is not None:
                    raise ModelError(f"{to_plain(node)} may be a group's mean; {GROUP_MEANS}")
                column = self._in_row(replace(node, accents=tuple(others)), 0)
                return inner(t.Accent(column, "bar"))
            case Symbol():
                return self._symbol(node, context)
            case t.Accent(body, "bar") | t.Call("mean", (body,), None):
                if self.weights and not context.summed:
                    return t.Ratio(inner(t.Sum(body)), inner(COUNT))
                return t.Call("mean", (self.resolved(body, summed),))
            case t.Call("mean", (body,), Symbol() as labels) if context.summed:
                return t.Call("mean", (inner(body),), Symbol(name_of(labels)))
            case t.Call("mean"):
                raise ModelError(f"{to_plain(node)} is not read here; {GROUP_MEANS}")
            case t.Call("E", (body,), None) if not context.summed:
                return inner(t.Call("mean", (body,)))
            case t.Entry(body, ("+",)):
                return inner(t.Call("max", (Number("0"), opened(body))))
            case t.Bracket(Chain() as condition, "["):
                return inner(t.Call("indicator", (condition,)))
            case t.Sum(body, index, skipping=None) if index in (None, *ROWS):
                body = self.resolved(body, summed)
                weighed = (
                    t.Product((self.weights, body)) if self.weights and not context.summed else body
                )
                return replace(node, body=weighed, index=self.row)
            case t.Sum() | t.Prod():
                raise ModelError(
                    f"{to_plain(node)} is not a sum over the rows; list its terms one by one"
                )
            case t.Call("log", (body,)) if isinstance(product := opened(body), t.Prod):
                logs = t.Call("log", (product.body,))
                return inner(t.Sum(logs, product.index, product.lower, product.upper))
            case t.Call("lag", (body,)):
                return t.Bracket(inner(body, 1)) if t.children(body) else inner(body, 1)
            case t.Call("lag", (body, Number(steps))) if steps.isdecimal():
                return t.Bracket(inner(body, int(steps)))
            case t.Call("diff", (body,)):
                return t.Bracket(t.Add((inner(body), t.Minus(inner(body, 1)))))
            case t.Product((*before, Symbol("Δ", ()), body)):
                return inner(t.Product((*before, _changed(body))) if before else _changed(body))
            case t.Product((Number("2") as two, Symbol("π" | "pi", ()), *rest)) if self._free("π"):
                return t.Product((two, PI, *map(inner, rest)))
            case t.Power(Symbol("e", (), ()), power) if self._free("e") and _varies(power):
                return t.Call("exp", (inner(opened(power)),))
            case t.Power(Symbol(letter, ()), Number("2")) if self._squared(letter):
                return self.unknowns.setdefault(same_name(letter) + "2", _square(letter))
        return t.map_children(node, inner)

    def _free(self, letter: str) -> bool:
        return letter not in self.names and letter not in self.definitions

    def _squared(self, letter: str) -> bool:
        """Whether its square is an unknown, as σ² may be."""
        return self.names.get(same_name(letter) + "2", "").endswith(("^2", "²", "^{2}"))

    def _symbol(self, symbol: Symbol, context: Context) -> Node:
        name, lag = name_of(symbol), lag_of(symbol)
        key = same_name(name)
        letter = symbol if symbol.subscript or symbol.accents else letter_of(name, greek=True)
        if key in self.names:
            if lag is not None:
                raise ModelError(f"{to_plain(symbol)} differs from row to row, so it is no unknown")
            return self.unknowns.setdefault(key, letter)
        if key in self.definitions:
            return self._defined(letter, key, replace(context, lag=context.lag + (lag or 0)))
        if lag is None and self._squared(name):
            return t.Root(self.unknowns.setdefault(key + "2", _square(name)))
        if lag is None and (self.indexed or not context.summed):
            if name not in ("n", "N", "T"):
                return letter
            return t.Sum(self.weights, self.row) if self.weights and not context.summed else COUNT
        if not context.summed:
            raise ModelError(
                f"{to_plain(symbol)} stands outside any sum; put brackets round all that is summed"
            )
        return self._in_row(symbol, context.lag + (lag or 0))

    def _defined(self, letter: Symbol, key: str, context: Context) -> Node:
        """A constant keeps its name. Anything else is written out."""
        if key in context.within:
            raise ModelError(f"{key} is given in terms of itself")
        self.unused.pop(key, None)
        body = self.resolved(self.definitions[key], replace(context, within=(*context.within, key)))
        if any(isinstance(part, Symbol) and part not in self.values for part in t.walk(body)):
            return t.Bracket(body) if isinstance(body, t.Add | t.Minus) else body
        letter = replace(letter, subscript=split_subscript(letter)[0])
        self.values[letter] = body
        return letter

    def _in_row(self, symbol: Symbol, lag: int) -> Symbol:
        labels = split_subscript(symbol)[0]
        bare = replace(symbol, subscript=labels) if labels else letter_of(symbol.name)
        shift = ("-" if lag > 0 else "+", str(abs(lag))) if lag else ()
        return replace(symbol, name=bare.name, subscript=(*bare.subscript, self.row, *shift))


def _varies(node: Node) -> bool:
    return t.holds(Symbol, node)


def _square(letter: str) -> Symbol:
    return Symbol(same_name(letter), mark="2")


def _changed(node: Node) -> Node:
    """Δx² is the square of the change."""
    if isinstance(node, t.Power):
        return replace(node, base=_changed(node.base))
    return t.Call("diff", (opened(node),))
