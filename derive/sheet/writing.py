"""How a formula is written: its symbols, and the labels and indices in their subscripts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, TypeVar, cast

from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.series import INDEX, folded
from derive.formula.tree import Node, Symbol
from derive.model.linear import opened as opened

N = TypeVar("N", bound=Node)

COUNTERS = frozenset("ijt" + INDEX)
"""The letters that are indices wherever they stand in a subscript."""
MOMENTS = frozenset({"E", "Var", "Cov", "Corr", "sd", "Bias", "P", "plim", "AVar"})
EQUALS = ("=", "≡", ":=")
ZERO, ONE, TWO = t.Number("0"), t.Number("1"), t.Number("2")

ERRORS, REGRESSORS, RESPONSE = Symbol("errors"), Symbol("regressors"), Symbol("response")
OBSERVATIONS = Symbol("observations")
"""What prose calls by a noun. Each stands for that part of the model at hand."""


class Name(NamedTuple):
    """A symbol without its typeface. x_{1,t−1} has the tags "1" and "t-1", and x^(i) has "i"."""

    letter: str
    tags: tuple[str, ...] = ()
    accents: tuple[str, ...] = ()
    mark: str = ""

    @property
    def label(self) -> str:
        return "".join(self.tags)

    @property
    def family(self) -> "Name":
        """Without its indices."""
        return _family(self) if self.tags else self

    def __str__(self) -> str:
        return _spelled_name(self)


@lru_cache(maxsize=8192)
def _spelled_name(name: Name) -> str:
    return to_plain(Symbol(*name))


@lru_cache(maxsize=8192)
def _family(name: Name) -> Name:
    return name._replace(tags=tuple(tag for tag in name.tags if not is_counter(tag)))


def is_counter(tag: str) -> bool:
    """i, or t − 1."""
    return tag[0] in COUNTERS and tag[1:2] in ("", "+", "-", "'")


@lru_cache(maxsize=8192)
def name_of(symbol: Symbol) -> Name:
    parts = [to_plain(tag) if isinstance(tag, Symbol) else tag for tag in symbol.subscript]
    text = re.sub(r" ?([-+]) ", r"\1", " ".join(part for part in parts if part != ","))
    tags, mark = text.replace("·", ".").replace("•", INDEX).split(), symbol.mark
    if len(tags) > 2 and (word := "".join(tags)).isalpha() and not set(word) <= set("ijklt"):
        tags = tags if set(word) & set("xyzXYZ") else [word]
    if left_out := re.fullmatch(r"(.*?) ?\( ?-?([ij]) \)", text):
        tags, mark = left_out[1].split(), f"(-{left_out[2]})"
    if tags[:1] in (["*"], ["⋆"]) and not mark:
        tags, mark = tags[1:], "*"
    if re.fullmatch(rf"\(([ijm{INDEX}]|\d|n)\)", mark):
        tags, mark = [*tags, mark[1]], ""
    return Name(symbol.name, tuple(tags), symbol.accents, mark)


def symbols(*nodes: Node) -> Iterator[Symbol]:
    return (part for node in nodes for part in t.walk(node) if isinstance(part, Symbol))


def names(*nodes: Node) -> list[Name]:
    return list(dict.fromkeys(map(name_of, symbols(*nodes))))


def listed(node: Node) -> tuple[Node, ...]:
    node = opened(node)
    return node.items if isinstance(node, t.Items) else (node,)


def factors(node: Node) -> list[Node]:
    return (
        [f for part in node.factors for f in factors(part)] if type(node) is t.Product else [node]
    )


def multiplied(parts: list[Node]) -> Node:
    return t.Product(tuple(parts)) if parts[1:] else parts[0]


def related(left: Node, sign: str, right: Node) -> t.Chain:
    return t.Chain((left, right), (t.Relation(sign),))


def dated(symbol: Symbol, lag: int | str = 0) -> Symbol:
    """x_t, or x_{t−lag}."""
    date = ("t", "-", str(lag)) if lag else ("t",)
    return replace(symbol, subscript=(*name_of(symbol).family.tags, *date))


def mean_of(symbol: Symbol) -> Symbol:
    return replace(symbol, subscript=name_of(symbol).family.tags, accents=(*symbol.accents, "bar"))


def deviation(symbol: Symbol) -> Node:
    """x_i − x̄."""
    row = replace(symbol, subscript=(*name_of(symbol).family.tags, "i"))
    return t.Add((row, t.Minus(mean_of(symbol))))


def is_marked_new(name: Name) -> bool:
    """x*, β̃ or R²_new."""
    return name.mark in ("*", "†", "new") or "tilde" in name.accents or name.tags[-1:] == ("new",)


def compares_indices(chain: t.Chain) -> bool:
    """i ≠ j, or s < t."""
    letters = {letter for letter in "ijst" if Symbol(letter) in chain.members}
    return letters in ({"i", "j"}, {"s", "t"}) and chain.relations[-1].sign in "≠<>"


def signed_terms(node: Node, sign: int = 1) -> Iterator[tuple[int, Node]]:
    match opened(node):
        case t.Add(terms):
            for term in terms:
                yield from signed_terms(term, sign)
        case t.Minus(body):
            yield from signed_terms(body, -sign)
        case term:
            yield sign, term


def head_of(node: Node) -> tuple[Symbol, tuple[Symbol, ...]] | None:
    """What a left side would define, and its parameters: x, x², X⁻¹, x′ or f(x)."""
    match opened(node):
        case Symbol() as head:
            return head, ()
        case t.Power(Symbol() as head, t.Number("2") | t.Minus(t.Number("1"))):
            return head, ()
        case t.Transpose(Symbol() as head):
            return head, ()
        case t.Product((Symbol() as head, t.Bracket(inside, "(")), ""):
            parts = [*symbols(inside)]
            plain = (Symbol, t.Items, t.Given, t.Dots, t.Power, t.Number)
            if (
                parts
                and all(isinstance(part, plain) for part in t.walk(inside))
                and not any("bar" in p.accents for p in parts)
            ):
                return head, tuple(parts)
    return None


def has_moments(*nodes: Node) -> bool:
    parts = (part for node in nodes for part in t.walk(node))
    return any(isinstance(part, t.Call) and part.name in MOMENTS for part in parts)


def outside_moments(node: Node) -> list[Name]:
    if isinstance(node, Symbol):
        return [name_of(node)]
    if isinstance(node, t.Call) and node.name in MOMENTS:
        return []
    return [name for child in t.children(node) for name in outside_moments(child)]


def is_numeric(node: Node) -> bool:
    return not t.holds((Symbol, t.Unreadable), node)


def shows_matrices(*nodes: Node) -> bool:
    """The bold X of E(y_i | X) says nothing of the rest."""
    pending = list(nodes)
    for part in pending:
        match part:
            case t.Product(
                (
                    t.Transpose(Symbol("f" | "g" | "l" | "L" | "F" | "Λ" | "Φ", ())),
                    t.Bracket(Symbol(bold=False)),
                )
            ):
                continue  # a derivative
        pending += part.arguments if isinstance(part, t.Call) else t.children(part)
        match part:
            case t.Transpose() | t.Grid() | t.Bracket(kind="‖") | t.Entry():
                return True
            case t.Call("tr" | "det" | "rank" | "diag" | "kron") | Symbol("Ω", ()):
                return True
            case t.Product((*_, Symbol("X", (), ()), Symbol("β" | "θ" | "b", ()))):
                return True
            case Symbol(name, bold=True) if name not in "ERNP":
                return True
            case t.Power(Symbol(name, _, ()), t.Minus(t.Number("1"))) if name.isupper():
                if name not in "NT":
                    return True
    return False


def is_of_one_row(*nodes: Node) -> bool:
    """E(XX′) and E(Xe) are about a typical row, as E(uu′) and E(X′u) are not."""
    calls = (part for node in nodes for part in t.walk(node) if isinstance(part, t.Call))
    for part in (part for call in calls if call.name in MOMENTS for part in t.walk(call)):
        match part:
            case t.Product((Symbol("x" | "X" | "z" | "Z", ()), following, *_)):
                if any(symbol.name in "xXzZyYeuε" for symbol in symbols(following)):
                    return True
    return False


def tidied(node: N) -> N:
    """With one tree for each of several loose spellings: β̂^R and β̂(λ) wear marks, for example."""
    match node:
        case t.Call("E", (Symbol(), Symbol(), *_) as arguments):  # E(m, b) is a sum of squares
            name = Symbol("E", span=node.span)
            return cast(N, t.Product((name, t.Bracket(t.Items(arguments))), span=node.span))
        case t.Product((*before, Symbol("β" | "θ", (), (_,), "") as b, t.Bracket(Symbol("λ")))):
            marked = replace(b, mark="λ", span=(b.span[0], node.span[1]))
            return tidied(cast(N, replace(node, factors=(*before, marked)) if before else marked))
        case Symbol("β" | "b" | "α" | "θ", ("o",)) as lettered:  # a letter o for the zero
            return cast(N, replace(lettered, subscript=("0",)))
        case t.Product((Symbol("r" | "rk", (), (), ""), t.Bracket(inside, "("))) if _is_matrix(
            inside
        ):
            return cast(N, t.Call("rank", (tidied(inside),), span=node.span))
        case t.Product((t.Derivative() as slope, t.Bracket(t.Items(point)))):  # ∂E/∂b (m, b)
            if {*slope.variables} <= {*point}:
                return cast(N, tidied(slope))
        case t.Entry(t.Number("1"), subscript):
            return cast(N, Symbol("1", subscript, bold=True, span=node.span))
        case t.Entry(t.Product((*before, Symbol(subscript=()) as last)), subscript):  # {Xβ}_0
            labelled = replace(last, subscript=subscript)
            return tidied(cast(N, t.Product((*before, labelled), span=node.span)))
        case t.Chain(
            (left, t.Product((Symbol("N", ()), t.Bracket(t.Items((_, _))))) as law), (sign,)
        ):
            if sign.sign in "=∝" and isinstance(left, Symbol):  # β̂ = N(β, σ²)
                drawn = t.Relation("∼", span=sign.span)
                return cast(N, t.Chain((tidied(left), tidied(law)), (drawn,), span=node.span))
        case t.Call("Cov", (t.Product((Symbol(), Symbol()) as pair, ""),)) as call:
            return cast(N, replace(call, arguments=tuple(map(tidied, pair))))
        case t.Accent(t.Power(Symbol() as base, t.Number("2") as two), kind) if (
            kind != "bar" or base.name == "R"
        ):
            accented = replace(base, accents=(*base.accents, kind))
            return cast(N, t.Power(accented, two, span=node.span))
        case t.Power(Symbol("M" | "x" | "y", (), mark="") as base, t.Number("0")):
            return cast(N, replace(base, mark="0", span=node.span))
        case t.Product(
            (Symbol("r" | "ρ", ()) as r, t.Bracket(t.Items((Symbol(), Symbol()) as two)))
        ):
            return cast(N, replace(r, subscript=tuple(map(_as_tag, two)), span=node.span))
        case t.Product((t.Power(Symbol("r" | "ρ", ()) as r, power), t.Bracket(t.Items()) as pair)):
            return cast(N, t.Power(tidied(t.Product((r, pair))), power, span=node.span))
        case t.Ratio(t.Call("plim", (body,)), Symbol("n" | "N" | "T", ()) as count, True):
            return cast(N, t.Call("plim", (t.Ratio(tidied(body), count, True),), span=node.span))
        case t.Product((*before, Symbol("Ω") as spread, t.Bracket(Symbol("X")))):  # a function of X
            return tidied(cast(N, replace(node, factors=(*before, spread)) if before else spread))
        case t.Power(Symbol("χ", mark="") as base, t.Number("2")):
            return cast(N, replace(base, mark="2", span=node.span))
        case t.Power(Symbol(mark="") as base, exponent) if base.name in "βαθb" or base.accents:
            letters = factors(exponent)
            if all(isinstance(letter, Symbol) and letter.name not in "kn" for letter in letters):
                mark = "".join(symbol.name for symbol in symbols(*letters))
                return cast(N, replace(base, mark=mark, span=node.span))
    return cast(N, t.map_children(node, tidied))


def _is_matrix(node: Node) -> bool:
    capitals = all(symbol.name.isupper() for symbol in symbols(node))
    return capitals and not t.holds((t.Items, t.Number), node)


def _as_tag(symbol: Node) -> str | Symbol:
    assert isinstance(symbol, Symbol)
    return symbol.name if symbol == Symbol(symbol.name) else symbol


def with_sums(node: Node) -> Node:
    """`a + b_1 + … + b_k` as `a + Σ b_•`, at any depth."""
    if not t.holds(t.Dots, node):
        return node
    node = t.map_children(node, with_sums)
    return folded(node) if isinstance(node, t.Add) else node
