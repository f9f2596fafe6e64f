"""A change to the data, in words: "every y is multiplied by 100" defines y* = 100 y."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Declaration, Definition, Model, Unread
from derive.sheet.declare.lexicon import UNKNOWN
from derive.sheet.declare.phrases import symbols_in
from derive.sheet.declare.sentences import Sentence, Word
from derive.sheet.writing import TWO, deviation, is_marked_new, name_of, symbols

Change = Callable[[Symbol, Node], Node]
BY_AMOUNT: dict[str, Change] = {
    "multiplied": lambda x, amount: t.Product((amount, x)),
    "divided": lambda x, amount: t.Ratio(x, amount),
    "raised": lambda x, amount: t.Add((x, amount)),
    "lowered": lambda x, amount: t.Add((x, t.Minus(amount))),
}
CHANGES: dict[str, Change] = BY_AMOUNT | {
    "doubled": lambda x, _: t.Product((TWO, x)),
    "halved": lambda x, _: t.Ratio(x, TWO),
    "centred": lambda x, _: deviation(x),
    "standardised": lambda x, _: t.Ratio(deviation(x), Symbol("s", (x.name,))),
    "rescaled": lambda x, _: t.Product((Symbol("κ", (x.name,)), x)),
    "replaced": lambda _, formula: formula,
}


def changes_in(
    sentence: Sentence, model: Model | None, written: Sequence[Symbol]
) -> list[Declaration]:
    """Only where some of the symbols `written` nearby are marked as new."""
    words = [word for word in sentence.words if word.kind != "plain"]
    places = [at for at, word in enumerate(words) if word.kind in CHANGES]
    places = [at for at in places if "errors" not in [word.kind for word in words[at : at + 2]]]
    if not places or not any(is_marked_new(name_of(symbol)) for symbol in written):
        return []
    data = _data(model, written)
    found: dict[Symbol, Node] = {}
    targets: list[Symbol] = []
    for start, at, end in zip([-1, *places], places, [*places[1:], len(words)], strict=False):
        kind, clause = words[at].kind, _clause(words, start + 1, at, end)
        if not (targets and [word.kind for word in words[start + 1 : at]] == ["and"]):
            targets = _targets(clause, at - clause.start, words, data) or targets
        amounts = [
            amount for word in words[clause] if (amount := _amount(word, kind, data["both"]))
        ]
        if not targets or (kind in (*BY_AMOUNT, "replaced") and len(amounts) != 1):
            return [Unread("data")] if kind in (*BY_AMOUNT, "replaced") else []
        for target in targets:
            if target in found and kind != "standardised":
                return [Unread("data")]
            found[target] = CHANGES[kind](target, next(iter(amounts), TWO))
    declared: list[Declaration] = [Definition(_new(x, written), found[x]) for x in found]
    return declared + [Unread("data")] * sentence.has("not", UNKNOWN)


def _data(model: Model | None, written: Sequence[Symbol]) -> dict[str, list[Symbol]]:
    """The response and the sole regressor, by their nouns."""
    capitals = any(symbol.name in "XY" for symbol in written)
    y, x = (Symbol(letter) for letter in ("YX" if capitals else "yx"))
    if model and not model.in_matrices:
        regressors = [s for e in model.effects if e.regressor for s in symbols(e.regressor)]
        y, xs = next(symbols(model.response)), regressors
    else:
        xs = [x]
    y, *xs = (Symbol(s.name, (*name_of(s).family.tags, "i")) for s in (y, *xs))
    return {"response": [y], "regressors": xs, "both": [y, *xs]}


def _clause(words: Sequence[Word], start: int, at: int, end: int) -> slice:
    stops = [n for n in range(start, end) if words[n].kind in ("comma", "then", "regress")]
    stops += [n for n in range(at, end) if words[n].kind == "and" and end < len(words)]
    first = max((n + 1 for n in stops if n < at), default=start)
    return slice(first, min((n for n in stops if n > at), default=end))


def _targets(
    clause: slice, at: int, words: Sequence[Word], data: dict[str, list[Symbol]]
) -> list[Symbol]:
    """Those just before the verb, or else those after it."""

    def named(word: Word) -> list[Symbol]:
        own = {name_of(symbol).family for symbol in symbols_in(word)}
        return data.get(word.kind) or [x for x in data["both"] if name_of(x).family in own]

    own = list(words[clause])
    for side in (own[:at][::-1], own[at + 1 :]):
        if (first := next((n for n, word in enumerate(side[:6]) if named(word)), None)) is not None:
            both = [word.kind for word in side[first + 1 : first + 2]] == ["and"]
            return [x for word in side[first : first + 1 + 2 * both] for x in named(word)]
    return []


def _amount(word: Word, kind: str, data: Sequence[Symbol]) -> Node | None:
    """A number or a constant; or the formula that takes a variable's place, row by row."""
    rows = {name_of(x).family: x for x in data}

    def in_row(node: Node) -> Node:
        if isinstance(node, Symbol):
            return rows.get(name_of(node).family, node)
        return t.map_children(node, in_row)

    if kind == "replaced":
        return in_row(word.node) if word.kind == "math" and word.node and not word.symbol else None
    node = word.node.members[0] if isinstance(word.node, t.Chain) else word.node
    letter = isinstance(node, Symbol) and not node.accents and node.name in "acdkλ"
    return node if word.kind == "number" or letter else None


def _new(x: Symbol, written: Sequence[Symbol]) -> Symbol:
    """As the sheet marks it, or else with a star."""
    own = next((s for s in written if s.name == x.name and is_marked_new(name_of(s))), None)
    return replace(x, accents=own.accents, mark=own.mark) if own else replace(x, mark="*")
