"""Mathematics as written.

The tree keeps the author's order and brackets, and gives no symbol a meaning. So `f(x)` and
`n(n-1)` are both products with a bracket, and `S^{-1}` is a power whatever `S` is.
Two trees are equal when they say the same, wherever they were read.
"""

from __future__ import annotations

import fractions
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Node:
    span: Span = field(default=(0, 0), compare=False, repr=False, kw_only=True)
    _inside: tuple[Node, ...] | None = field(default=None, compare=False, repr=False, init=False)


@dataclass(frozen=True, slots=True)
class Number(Node):
    """Unsigned digits as typed: `2`, `0.50`, `1.2e-3`."""

    text: str

    @property
    def value(self) -> fractions.Fraction:
        return fractions.Fraction(self.text)


@dataclass(frozen=True, slots=True)
class Symbol(Node):
    """One named thing, however it is dressed.

    name       a letter in Unicode (`x`, `β`) or a word (`RSS`, `wage`, `R&D %`)
    subscript  runs of digits, single letters, words, punctuation and dressed symbols:
               x_{1i} has ("1", "i"), R_{y.12} has ("y", ".", "12"), SS_{Res} has ("Res",),
               b_{k-1} has ("k", "-", "1"), and S_{x_1 y} has (Symbol("x", ("1",)), "y")
    accents    "hat", "bar", "tilde", "dot", "ddot", "check"; innermost first
    mark       a superscript that is not a power: "*", "IV", "(i)", "(-i)"
    bold       set in bold, or under a vector's arrow
    """

    name: str
    subscript: tuple[str | Symbol, ...] = ()
    accents: tuple[str, ...] = ()
    mark: str = ""
    bold: bool = False


@dataclass(frozen=True, slots=True)
class Dots(Node):
    """An ellipsis, standing as a term, a factor, an item or a cell."""


@dataclass(frozen=True, slots=True)
class Add(Node):
    """`a - b + c` is Add((a, Minus(b), c))."""

    terms: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Minus(Node):
    body: Node


@dataclass(frozen=True, slots=True)
class Product(Node):
    """`sign` is only how to print it: "" side by side, "·" or "×"."""

    factors: tuple[Node, ...]
    sign: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Ratio(Node):
    """Stacked, or on one line with a slash."""

    numerator: Node
    denominator: Node
    slash: bool = False


@dataclass(frozen=True, slots=True)
class Power(Node):
    """`x_i^2`, `R^2_{y.12}` and `\\hat\\sigma^2` are all powers of a symbol."""

    base: Node
    exponent: Node


@dataclass(frozen=True, slots=True)
class Root(Node):
    """A square root."""

    body: Node


@dataclass(frozen=True, slots=True)
class Bracket(Node):
    """`kind` is "(", "[", "{", "⟨", "|" for an absolute value or "‖" for a Euclidean norm.

    A half-open interval has the kind "[)" or "(]".
    """

    body: Node
    kind: str = "("


@dataclass(frozen=True, slots=True)
class Items(Node):
    """Expressions with commas between them."""

    items: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Given(Node):
    """The `y | x` of `f(y | x)`, of `y | x ∼ N(0, 1)` and of `z ⊥ y | x`.

    The bar binds more loosely than a comma, and a semicolon is a comma.
    """

    body: Node
    given: Node


@dataclass(frozen=True, slots=True)
class Accent(Node):
    """An accent over more than a symbol: the bar of `\\overline{x^2}`, the hat on `Var(b)`."""

    body: Node
    kind: str


@dataclass(frozen=True, slots=True)
class Entry(Node):
    """A subscript on more than a symbol: `[(X'X)^{-1}]_{jj}`."""

    body: Node
    subscript: tuple[str | Symbol, ...]


@dataclass(frozen=True, slots=True)
class Sum(Node):
    """Σ, with whichever of its limits are written. `skipping` is the i of `j \\ne i`."""

    body: Node
    index: str | None = None
    lower: Node | None = None
    upper: Node | None = None
    skipping: str | None = None


@dataclass(frozen=True, slots=True)
class Prod(Node):
    """∏, with the limits of a sum."""

    body: Node
    index: str | None = None
    lower: Node | None = None
    upper: Node | None = None
    skipping: str | None = None


@dataclass(frozen=True, slots=True)
class Call(Node):
    """A known operator under its one standard name, however it was spelled.

    The names are E, Var, AVar, Cov, Corr, sd, se, Bias, mean, log, exp, sign, tr, det, rank,
    diag, plim, lim, factorial, kron, and max and min of listed arguments. The one argument of P
    and of indicator is a Chain, or Items of them. `given` is what follows the bar in
    `E(u | X)`; in `E(y | x = 1, z)` it is Items of a Chain and a Symbol.
    """

    name: str
    arguments: tuple[Node, ...]
    given: Node | None = None


@dataclass(frozen=True, slots=True)
class Derivative(Node):
    """∂, d or ∇. A second derivative has two variables; a bare ∇ has none."""

    body: Node
    variables: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Minimum(Node):
    """`min`, or `argmin` when `argument` is set, over the variables written beneath it.

    With `maximum` it is `max` or `argmax`.
    """

    body: Node
    variables: tuple[Node, ...] = ()
    argument: bool = False
    maximum: bool = False


@dataclass(frozen=True, slots=True)
class Transpose(Node):
    """A prime, or a superscript T in any of its spellings."""

    body: Node


@dataclass(frozen=True, slots=True)
class Grid(Node):
    """A matrix written out. `kind` is "[", "(" or "|" for a determinant."""

    rows: tuple[tuple[Node, ...], ...]
    kind: str = "["


@dataclass(frozen=True, slots=True)
class Unreadable(Node):
    """A member of a chain that the reader gave up on. Its span is where it did."""

    reason: str


@dataclass(frozen=True, slots=True)
class Relation(Node):
    """One of = ≡ := ← < ≤ > ≥ ≠ ≈ ∼ ∝ → ∈ ⊥.

    `mark` is what is written on the sign: "p" in probability or almost surely, "d" in
    distribution, "a" asymptotically, "iid", "ind", "def", "!" set to, "?", or else its own text.
    """

    sign: str
    mark: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Chain(Node):
    """`a = b ≤ c`: one relation fewer than members. A lone expression has none."""

    members: tuple[Node, ...]
    relations: tuple[Relation, ...] = ()


_LEAVES = (Symbol, Number, Relation)


def equation(*members: Node) -> Chain:
    return Chain(members, (Relation("="),) * (len(members) - 1))


def children(node: Node) -> list[Node]:
    """The expressions directly inside. A symbol is a leaf, whatever its subscript holds."""
    found: list[Node] = []
    for name in _parts(node):
        _collect(getattr(node, name), found)
    return found


def walk(node: Node) -> Iterator[Node]:
    """The node and all that it holds, in reading order. A sheet's rules each ask, so it is kept."""
    if (inside := node._inside) is None:
        found, pending = [], children(node)[::-1]
        while pending:
            found.append(part := pending.pop())
            if not isinstance(part, _LEAVES):
                pending += reversed(children(part))
        object.__setattr__(node, "_inside", inside := tuple(found))
    return chain((node,), inside)


def holds(kinds: type | tuple[type, ...], *nodes: Node) -> bool:
    return any(isinstance(part, kinds) for node in nodes for part in walk(node))


def calls(operator: str, *nodes: Node) -> bool:
    parts = (part for node in nodes for part in walk(node))
    return any(isinstance(part, Call) and part.name == operator for part in parts)


def map_children(node: Node, change: Callable[[Node], Node]) -> Node:
    """The same node around changed children. It takes one frame, so that deep trees fit."""
    parts: dict[str, Any] = {}
    for name in _parts(node):
        part = getattr(node, name)
        if isinstance(part, Node):
            parts[name] = change(part)
        elif name == "rows":
            parts[name] = tuple(tuple(map(change, row)) for row in part)
        elif isinstance(part, tuple):
            parts[name] = tuple(map(change, part))
    return replace(node, **parts) if parts else node


def height(node: Node) -> int:
    levels, level = 0, [node]
    while level:
        levels, level = levels + 1, [child for parent in level for child in children(parent)]
    return levels


def _parts(node: Node) -> tuple[str, ...]:
    if isinstance(node, _LEAVES):
        return ()
    return ("body",) if isinstance(node, Entry) else node.__match_args__


def _collect(part: object, found: list[Node]) -> None:
    if isinstance(part, Node):
        found.append(part)
    elif isinstance(part, tuple):
        for item in part:
            _collect(item, found)
