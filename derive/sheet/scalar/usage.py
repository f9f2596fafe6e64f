"""How a sheet writes, from one look at all of it: its indices, its capitals and its hats."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeVar, cast

from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.model.linear import COEFFICIENTS, factors, opened
from derive.sheet.cues import says
from derive.sheet.statement import Statement

N = TypeVar("N", bound=Node)

SIZES = frozenset("nNTm")
DATA = frozenset("xyz")
NEW_POINTS = frozenset({"0", "o", "h", "*", "new", "hnew", "0new", "f", "p", "n+1", "N+1", "T+1"})
TYPICAL = frozenset("jlmhkqrs")

Name = tuple[str, tuple[str, ...], str]
"""A symbol without its subscript: its letter, accents and mark."""


def tags(symbol: Symbol) -> list[str]:
    """What is in its subscript. The row of x^{(i)} counts as one of them."""
    found = [spelled(tag) for tag in symbol.subscript if tag not in (",", "(", ")")]
    while "'" in found[1:]:  # i' is an index of its own
        at = found.index("'", 1)
        found[at - 1 : at + 1] = [found[at - 1] + "'"]
    return found + [symbol.mark[1:-1]] * _mark_is_row(symbol)


def spelled(tag: str | Symbol) -> str:
    if isinstance(tag, str):
        return tag
    accents = "".join({"hat": "\u0302", "tilde": "\u0303"}.get(a, "\u0304") for a in tag.accents)
    return tag.name + accents + "".join(tags(tag))


def name_of(symbol: Symbol) -> Name:
    return symbol.name, symbol.accents, "" if _mark_is_row(symbol) else symbol.mark


def _mark_is_row(symbol: Symbol) -> bool:
    return len(symbol.mark) == 3 and symbol.mark[0] == "(" and symbol.mark[1] in "ijkltnmN•12"


def symbols(*nodes: Node) -> Iterator[Symbol]:
    return (part for node in nodes for part in t.walk(node) if isinstance(part, Symbol))


def tidied(node: N) -> N:
    """With one tree for each of several loose spellings: β̂^R and β̂(λ) wear marks, for example."""
    match node:
        case t.Call("E", (Symbol(), Symbol(), *_) as arguments):  # E(m, b) is a sum of squares
            name = Symbol("E", span=node.span)
            return cast(N, t.Product((name, t.Bracket(t.Items(arguments))), span=node.span))
        case t.Product((*before, Symbol("β" | "θ", (), (_,), "") as b, t.Bracket(Symbol("λ")))):
            marked = replace(b, mark="λ", span=(b.span[0], node.span[1]))
            return tidied(cast(N, replace(node, factors=(*before, marked)) if before else marked))
        case t.Product((head, t.Bracket(t.Items((Symbol() as x, Symbol() as y)), "("))) if (
            of_variables := _of_variables(head, x, y)
        ):
            return cast(N, replace(of_variables, span=node.span))
        case Symbol("β" | "b" | "α" | "θ", ("o",)) as lettered:  # a letter o for the zero
            return cast(N, replace(lettered, subscript=("0",)))
        case t.Call("Cov", (t.Product((Symbol(), Symbol()) as pair, ""),)) as call:
            return cast(N, replace(call, arguments=tuple(map(tidied, pair))))
        case t.Power(Symbol("χ", mark="") as base, t.Number("2")):
            return cast(N, replace(base, mark="2", span=node.span))
        case t.Power(Symbol(mark="") as base, exponent) if _may_wear_mark(base):
            letters = factors(exponent)
            if all(isinstance(letter, Symbol) for letter in letters):
                mark = "".join(symbol.name for symbol in symbols(*letters))
                return cast(N, replace(base, mark=mark, span=node.span))
    return cast(N, t.map_children(node, tidied))


def _of_variables(head: Node, *pair: Symbol) -> Node | None:
    """r(x, y) is r_xy, and r²(x, y) its square."""
    match head:
        case t.Power(base, t.Number("2")) if inner := _of_variables(base, *pair):
            return replace(head, base=inner)
        case Symbol("r" | "ρ" | "s" | "S", ()):
            if all(each == Symbol(each.name) and each.name.lower() in DATA for each in pair):
                return replace(head, subscript=tuple(each.name for each in pair))
    return None


def _may_wear_mark(base: Symbol) -> bool:
    return base.name in ("β", "α", "θ", "b") or base.accents == ("hat",)


@dataclass(frozen=True)
class Definition:
    """`head(arguments) = body`. A body of None is one that could not be read.

    It `overrides` when its head already had a meaning.
    """

    head: Symbol
    body: Node | None
    arguments: tuple[Symbol, ...] = ()
    overrides: bool = False


def definition(left: Node, right: Node | None) -> Definition | None:
    """The link as the definition of a symbol, of its square, or of a function."""
    body = None if isinstance(right, t.Unreadable) else right
    match opened(left):
        case Symbol() as head:
            return Definition(head, body)
        case t.Power(Symbol() as head, t.Number("2")):
            return Definition(head, body and t.Root(body, span=body.span))
        case t.Product((Symbol() as head, t.Bracket(inside, "("))) if head.name not in SIZES:
            items = inside.items if isinstance(inside, t.Items) else (inside,)
            if all(isinstance(item, Symbol | t.Dots) for item in items):
                return Definition(head, body, tuple(symbols(inside)))
    return None


class Usage:
    """
    written     every symbol; `names` has each section's, and `coefficients` those that may be one
    dressed     the sections in which an estimate wears more than a hat
    row         the index of the observations; `rows` has the other letters that may be one
    indexed     the names that are written with it
    sizes       the letters that end a sum over them
    limits      those of each section; `lesser` has the letters said to be below such a one
    distinct    the letters whose two cases the user's model has as two variables
    ones        the labels that the column of ones has
    deviations  whether lower case is a deviation, or None where that is possible and not stated
    """

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.statements = statements
        self.written: set[Symbol] = set()
        self.names: dict[int, set[str]] = defaultdict(set)
        self.dressed: set[int] = set()
        self.distinct: set[str] = set()
        self.limits: dict[int, set[str]] = defaultdict(set)
        self.lesser = {letter for statement in statements for letter in _lesser(statement.chain)}
        parts: list[Node] = []
        for statement in statements:
            own = list(t.walk(statement.chain))
            found = {part for part in own if isinstance(part, Symbol)}
            parts += own
            self.limits[statement.section].update(r[1] for r in map(_range_of_rows, own) if r)
            self.written |= found
            self.names[statement.section].update(symbol.name for symbol in found)
            self.dressed.update([statement.section] * any(map(_dressed, found)))
        self._dresses = {(symbol.name, "".join(symbol.accents)) for symbol in self.written}
        self.coefficients = [s for s in self.written if s.name in (*COEFFICIENTS, "k")]
        data = [symbol for symbol in self.written if symbol.name.lower() in DATA]

        sums = [*filter(None, map(_range_of_rows, parts))]
        self.row = _row_letter(parts, data, sums)
        self.indexed = {symbol.name for symbol in self.written if self.row in tags(symbol)}
        self.rows = {"i", self.row, *"t" * ("t" not in self.indexed)}
        own_sizes = {size for row, size in sums if size in SIZES or row == self.row != "i"}
        counter = {self.row.upper()} - self.indexed - {"I", "K"}  # as in h = 1, …, H
        self.sizes = {"n", "N", *own_sizes, *counter} - {self.row, ""}

        self._definitions: dict[Name, list[tuple[int, Definition]]] = defaultdict(list)
        self.ones, stated = {"0"}, False
        for index, statement in enumerate(statements):
            members, signs = statement.chain.members, statement.chain.relations
            if signs and signs[0].sign in ("=", "≡", ":=") and (new := definition(*members[:2])):
                self._definitions[name_of(new.head)].append((index, new))
                stated |= _is_deviation(*members[:2])
                if _is_first_of_ones(new) and not says("dummy", statement.before):
                    self.ones.add("1")

        # Capitals that carry the row index, with no x̄ anywhere, leave lower case open.
        indexed = {symbol.name for symbol in data if self.rows & set(tags(symbol))}
        self.capitals = {symbol.name for symbol in data if symbol.name.isupper()}
        lower = [symbol for symbol in data if symbol.name.islower()]
        possible = bool(lower and indexed & self.capitals) and (
            not any("bar" in symbol.accents for symbol in lower)
            or any(says("deviations", statement.before) for statement in statements)
        )
        self.deviations = stated or (None if possible else False)
        self._lower = indexed - self.capitals if self.deviations is False else set()

    def cased(self, letter: str) -> str:
        """One spelling for a variable that is written both X and x."""
        if letter.lower() not in DATA or letter in self.distinct:
            return letter
        capital = letter.upper() in self.capitals and letter.lower() not in self._lower
        return letter.upper() if capital else letter.lower()

    def writes(self, names: Iterable[str], accent: str = "") -> bool:
        return any((name, accent) in self._dresses for name in names)

    def upcoming(self, symbol: Symbol, index: int) -> Iterator[Definition]:
        """Definitions that follow a statement closely, as they do after "where"."""
        found = self._definitions.get(name_of(symbol), [])
        start = bisect_right(found, index, key=lambda entry: entry[0])
        for place, later in found[start : start + 8]:
            here, there = self.statements[index], self.statements[place]
            if there.paragraph == here.paragraph or (
                place - index < 5 and there.section == here.section
            ):
                yield later


def _dressed(symbol: Symbol) -> bool:
    if symbol.name not in "βαθb":
        return False
    words = (tag == "λ" or tag[0].isupper() or tag[2:].isalpha() for tag in tags(symbol))
    return symbol.accents not in ((), ("hat",)) or bool(symbol.mark) or any(words)


def _lesser(chain: t.Chain) -> Iterator[str]:
    """The m of m < n."""
    for relation, pair in zip(chain.relations, pairwise(chain.members), strict=True):
        match pair[::-1] if relation.sign in ">≥" else pair:
            case Symbol(name, ()), Symbol("n" | "N" | "T", ()) if relation.sign in "<≤>≥":
                yield name


def _range_of_rows(node: Node) -> tuple[str, str] | None:
    """The index and any upper limit of a sum or a list that may run over the observations."""
    match node:
        case t.Chain((Symbol("i" | "t" as index), t.Items((t.Number("1"), *_, Symbol(size, ()))))):
            return (index, size) if size in SIZES else None
        case t.Sum(body, str(index), _, None | Symbol(_, ()) as upper):
            if not any(symbol.name in "βθ" and index in tags(symbol) for symbol in symbols(body)):
                return index.rstrip("'"), upper.name if upper else ""
    return None


def _row_letter(parts: list[Node], data: list[Symbol], sums: list[tuple[str, str]]) -> str:
    """i or t, if x and y wear one. j usually counts regressors, unless y mostly wears that."""
    lone = (part for part in parts if isinstance(part, Symbol) and not part.bold)
    worn = Counter((s.name in "yY", tag) for s in lone if s.name not in "βθb" for tag in tags(s))
    if worn[True, "j"] > worn[True, "i"] + worn[True, "t"]:
        return "j"
    rows = Counter(row for symbol in data for row in tags(symbol) if row in ("i", "t"))
    rows.update(row for row, size in sums if size in SIZES)
    if not (rows or worn[False, "i"]):  # a sheet with no i has a letter of its own
        rows.update(row for row, size in sums if size not in ("k", "K", "p"))
    return max(sorted(rows), key=lambda row: (row != "j", rows[row]), default="i")


def _is_first_of_ones(own: Definition) -> bool:
    """x_{i1} = 1."""
    first = set(tags(own.head)) in ({"1", "i"}, {"1", "t"})
    return own.head.name in "xX" and first and own.body == t.Number("1")


def _is_deviation(left: Node, right: Node) -> bool:
    """x = X − X̄."""
    match left, opened(right):
        case Symbol(small, _, ()), t.Add((Symbol(big, _, ()), t.Minus(mean))):
            return small.islower() and big == _averaged(mean) == small.upper()
    return False


def _averaged(mean: Node) -> str | None:
    match mean:
        case Symbol(name, _, ("bar",)) | t.Call("mean", (Symbol(name, _, ()),)):
            return name
    return None
