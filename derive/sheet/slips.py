"""The slips that people make, each undone by one small edit. A new kind is a new method."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.meaning.claims import Meaning
from derive.sheet.ruling import Edit
from derive.sheet.writing import ONE, TWO, multiplied, opened, symbols

INVERSE = t.Minus(ONE)
MOST_LETTERS = 8
MISTAKEN = (
    ("x", "y", "z"),
    ("X", "Y", "Z"),
    ("SSR", "SSE", "SST", "SSTO"),
    ("RSS", "ESS", "TSS"),
    ("MSR", "MSE"),
    ("H", "P", "M", "I"),
)


def edits_of(failed: Meaning, written: Sequence[Symbol]) -> Iterator[Edit]:
    """The commonest kinds first. `written` are the symbols of the lines nearby."""
    reading, link = failed.reading, failed.reading.link
    variables = [name.letter for name in reading.modelled if name.letter.isascii()]
    own = [*dict.fromkeys(symbols(*link.sides))]
    editor = _Editor(own, [*dict.fromkeys(written)], variables, link.random)
    kinds = [editor.signs, editor.counts, editor.sums, editor.squares, editor.accents]
    kinds += [editor.labels, editor.deviations, editor.factors, editor.terms, editor.exchanges]
    kinds += [editor.complements, editor.moments, editor.divisors, editor.letters]
    if reading.matrices:
        kinds = [editor.matrices, *([editor.labels] if failed.fault else kinds)]
    places = [place for side in link.sides[::-1] for place in _with_parents(side, None)]
    for kind in kinds:
        for node, parent in places:
            yield from (Edit(node, new) for new in kind(node, parent))


def _with_parents(node: Node, parent: Node | None) -> Iterator[tuple[Node, Node | None]]:
    """All that may be edited: no limit of a sum, exponent, derivative or condition."""
    yield node, parent
    match node:
        case t.Sum(body) | t.Power(body):
            inner = [body]
        case t.Call(_, arguments):
            inner = list(arguments)
        case t.Derivative():
            inner = []
        case _:
            inner = t.children(node)
    for child in inner:
        yield from _with_parents(child, node)


class _Editor:
    def __init__(
        self, own: list[Symbol], written: list[Symbol], variables: Sequence[str], random: bool
    ) -> None:
        self.random = random
        self.own, self.written, self.variables = own, written, variables
        self.n = Symbol(next((s.name for s in own if s.name in "nNmT" and not s.subscript), "n"))

    def signs(self, node: Node, parent: Node | None) -> Iterator[Node]:
        if isinstance(node, t.Minus):
            yield node.body
        elif isinstance(parent, t.Add) or (parent is None and not isinstance(node, t.Add)):
            yield t.Minus(node)

    def matrices(self, node: Node, parent: Node | None) -> Iterator[Node]:
        """A transpose or an inverse that is lost or added, or two factors out of order."""
        match node:
            case t.Power(base, t.Minus(t.Number("2"))):
                yield t.Power(base, INVERSE)
            case t.Transpose(body) | t.Power(body, t.Minus(t.Number("1"))):
                yield body
            case Symbol("σ" | "n" | "λ" | "I" | "Q" | "S"):
                pass
            case Symbol() | t.Bracket() if not isinstance(parent, t.Transpose):
                yield t.Transpose(node)
                if not isinstance(parent, t.Power):
                    yield t.Power(node, INVERSE)
            case t.Product(parts):
                for at in range(len(parts) - 1):
                    yield replace(
                        node, factors=(*parts[:at], parts[at + 1], parts[at], *parts[at + 2 :])
                    )
                yield replace(node, factors=parts[::-1])
                for at in range(len(parts) - 1):  # X'X for (X'X)⁻¹, among other factors
                    if isinstance(parts[at], t.Transpose) and len(parts) > 2:
                        pair = t.Power(t.Bracket(t.Product(parts[at : at + 2])), INVERSE)
                        yield replace(node, factors=(*parts[:at], pair, *parts[at + 2 :]))
                if len(parts) > 2 and parts[0] == t.Power(Symbol("σ"), TWO):
                    yield t.Product((parts[0], t.Power(t.Bracket(t.Product(parts[1:])), INVERSE)))
                if isinstance(parts[0], t.Transpose) != isinstance(parts[-1], t.Transpose):
                    yield replace(
                        node, factors=(_turned(parts[0]), *parts[1:-1], _turned(parts[-1]))
                    )

    def counts(self, node: Node, parent: Node | None) -> Iterator[Node]:
        if isinstance(node, t.Number) and node.text.isdigit():
            if isinstance(parent, t.Ratio):
                yield self.n
            value = int(node.text)
            others = (value + 1, value - 1, value + 2, *[value // 2] * (value % 2 == 0), value**2)
            wanted = (other for other in dict.fromkeys(others) if value and 0 < other != value)
            yield from (t.Number(str(other)) for other in wanted)
        elif isinstance(node, t.Sum) and node.lower == TWO:
            yield replace(node, lower=ONE)
        elif node == self.n and not isinstance(parent, t.Add):
            for other in (t.Minus(ONE), t.Minus(TWO), ONE):
                alone = not isinstance(parent, t.Product | t.Power)
                yield t.Add((node, other)) if alone else t.Bracket(t.Add((node, other)))
        elif isinstance(node, t.Add) and node.terms[0] == self.n:
            yield t.Add(node.terms[:-1]) if node.terms[2:] else self.n
            if not isinstance(getattr(node.terms[-1], "body", None), t.Number):
                yield t.Add((*node.terms, t.Minus(ONE)))

    def sums(self, node: Node, parent: Node | None) -> Iterator[Node]:
        """Σx² for (Σx)², and the other way round."""
        match opened(node):
            case t.Sum(t.Power(Symbol() as base, t.Number("2"))) as total:
                yield t.Power(t.Bracket(replace(total, body=base)), TWO)
            case t.Power(t.Bracket(t.Sum(Symbol() as base) as total), t.Number("2")):
                yield replace(total, body=t.Power(base, TWO))

    def squares(self, node: Node, parent: Node | None) -> Iterator[Node]:
        match node:
            case t.Power(base, t.Minus(t.Number("2"))):
                yield t.Power(base, INVERSE)
            case t.Power(base, t.Number("3" | "4")):
                yield t.Power(base, TWO)
            case t.Power(base, t.Number("2")) | t.Root(base):
                yield base
                yield from [t.Power(base, t.Number("4"))] * isinstance(node, t.Power)
            case t.Bracket(t.Add((first, t.Minus(t.Power(base, t.Number("2")))))):  # (1 − w)²
                yield t.Power(t.Bracket(t.Add((first, t.Minus(base)))), TWO)
                yield t.Power(node, TWO)
            case Symbol() | t.Bracket() if not isinstance(parent, t.Power):
                yield t.Power(node, TWO)
            case t.Add() | t.Sum() | t.Call() if isinstance(parent, t.Ratio):
                yield t.Power(t.Bracket(node), TWO)
        if isinstance(node, t.Ratio):
            yield replace(node, numerator=node.denominator, denominator=node.numerator)
        whole = (
            isinstance(node, t.Ratio | t.Product | t.Sum | t.Add | t.Call)
            or getattr(node, "name", "") == "S"
        )
        if whole and isinstance(parent, t.Ratio | None):
            yield t.Root(node)

    def accents(self, node: Node, parent: Node | None) -> Iterator[Node]:
        if isinstance(node, Symbol) and len(node.name) == 1 and node.name not in "nNk":
            for accents in ((), ("hat",), ("bar",)):
                rowless = tuple(tag for tag in node.subscript if tag not in ("i", ","))
                subscript = rowless if accents == ("bar",) else node.subscript
                other = replace(node, accents=accents, subscript=subscript)
                a_mean = node.name in "xyXY" and not (
                    isinstance(parent, t.Product) and rowless != node.subscript
                )
                usual = (
                    (node.name in "βαθyYuε" or accents != ("hat",)) and node.name in "βαθxyXYuεσ"
                ) or any((s.name, s.accents) == (node.name, accents) for s in self.written)
                if usual and accents != node.accents and (accents != ("bar",) or a_mean):
                    yield other
        elif parent is None:  # all the hats at once
            hatted = _hatted(node)
            yield from [hatted] * (hatted != node)

    def labels(self, node: Node, parent: Node | None) -> Iterator[Node]:
        if not isinstance(node, Symbol):
            return
        known = {symbol.name for symbol in self.written} - {node.name}
        groups = (group for group in (*MISTAKEN, self.variables) if node.name in group)
        names = dict.fromkeys(name for group in groups for name in group if name in known)
        for name in names if node.name != "I" else ():
            yield from [replace(node, name=name)] * (name != "I" or not node.subscript)
        siblings = (s for s in self.written if (s.name, s.accents) == (node.name, node.accents))
        others = {s.subscript for s in siblings if len(s.subscript) >= len(node.subscript)}
        if len(node.subscript) == 2 and set(node.subscript) <= {"x", "y"}:
            others |= {("x", "x"), ("x", "y"), ("y", "y")}
        for subscript in sorted(others - {node.subscript}, key=str)[:12]:
            yield replace(node, subscript=subscript)

    def deviations(self, node: Node, parent: Node | None) -> Iterator[Node]:
        """(x₁ − x̄₁) for (x₂ − x̄₂), or for (y − ȳ)."""
        match node:
            case t.Add((Symbol(name, own, ()), t.Minus(Symbol(same, label, ("bar",))))) if (
                name == same
            ):
                rows = {tag for tag in own if tag not in label}
                plain = (s for s in self.written if not s.accents and {*s.subscript} >= rows)
                for other in sorted(plain, key=str):
                    rest = tuple(tag for tag in other.subscript if tag not in rows)
                    mean = Symbol(other.name, rest, ("bar",))
                    if mean in self.written and other != node.terms[0]:
                        yield t.Add((other, t.Minus(mean)))

    def exchanges(self, node: Node, parent: Node | None) -> Iterator[Node]:
        """One of the formula's letters for another, or two of them the wrong way round."""
        if isinstance(node, t.Items) and len(node.items) == 2:
            yield t.Items(node.items[::-1])
        elif isinstance(node, Symbol) and not isinstance(parent, t.Call):
            yield from (other for other in self.own if other != node and _is_akin(node, other))
        elif parent is None:
            for one, other in combinations(dict.fromkeys(symbols(node)), 2):
                yield from [_exchanged(node, {one: other, other: one})] * _is_akin(one, other)

    def complements(self, node: Node, parent: Node | None) -> Iterator[Node]:
        """1 − p for p, n − 1 for n + 1, or a leading 1 that is lost."""
        match node:
            case t.Bracket(t.Add((t.Number("1"), t.Minus(share)))):
                yield share
            case t.Add((t.Number("1"), t.Minus(share))) if not isinstance(parent, t.Bracket):
                yield share
            case Symbol("p" | "ρ" | "β" | "h" | "θ" | "λ" | "φ") if not isinstance(parent, t.Minus):
                yield t.Bracket(t.Add((ONE, t.Minus(node))))
            case t.Add(terms) if isinstance(parent, t.Bracket) and ONE not in terms:
                yield t.Add((ONE, *terms))
            case t.Add((first, _)):
                yield first

    def moments(self, node: Node, parent: Node | None) -> Iterator[Node]:
        """Var(x) for E(x²) or for Cov(x, z) and the other way round, or x for E(x)."""
        match node:
            case t.Call("Var", (Symbol() as x,)):
                yield replace(node, name="E", arguments=(t.Power(x, TWO),))
                others = (s for s in dict.fromkeys(self.written) if s != x and _is_variable(s))
                yield from (replace(node, name="Cov", arguments=(x, other)) for other in others)
            case t.Call("E", (t.Power(x, t.Number("2")),)):
                yield replace(node, name="Var", arguments=(x,))
                yield t.Power(t.Bracket(replace(node, arguments=(x,))), TWO)
            case Symbol() if _is_variable(node) and self.random and not isinstance(parent, t.Call):
                yield from (t.Call(name, (node,)) for name in ("E", "Var"))
            case t.Call("Cov", pair):
                yield from (replace(node, name="Var", arguments=(x,)) for x in pair)
            case t.Power(t.Bracket(t.Call("E", (Symbol() as x,)) as mean), t.Number("2")):
                yield replace(mean, arguments=(t.Power(x, TWO),))

    def divisors(self, node: Node, parent: Node | None) -> Iterator[Node]:
        """A product for a quotient or the other way round, or a factor too many."""
        match node:
            case t.Ratio(above, below) if above != ONE:
                yield multiplied([_bracketed(above), _bracketed(below)])
                yield above
            case t.Product(parts):
                for at, factor in enumerate(parts):
                    rest = multiplied([*parts[:at], *parts[at + 1 :]])
                    if isinstance(factor, Symbol) and factor != self.n:
                        yield rest
                    if at:
                        yield t.Ratio(multiplied([*parts[:at]]), opened(multiplied([*parts[at:]])))

    def letters(self, node: Node, parent: Node | None) -> Iterator[Node]:
        """As `exchanges`, between any two constants or any two variables."""

        def alike(one: Symbol, other: Symbol) -> bool:
            return (
                one != other
                and not _is_akin(one, other)
                and _is_variable(one) == _is_variable(other)
            )

        if isinstance(node, Symbol) and parent is not None and len(self.own) <= MOST_LETTERS:
            yield from (other for other in self.own if alike(node, other))
        elif parent is None:
            for one, other in combinations(dict.fromkeys(symbols(node)), 2):
                yield from [_exchanged(node, {one: other, other: one})] * alike(one, other)

    def terms(self, node: Node, parent: Node | None) -> Iterator[Node]:
        """One too many."""
        if isinstance(node, t.Add) and node.terms[2:]:
            for at in range(len(node.terms)):
                yield t.Add(node.terms[:at] + node.terms[at + 1 :])

    def factors(self, node: Node, parent: Node | None) -> Iterator[Node]:
        if isinstance(node, t.Product):
            for at, factor in enumerate(node.factors):
                if factor == self.n or isinstance(factor, t.Number):
                    rest = node.factors[:at] + node.factors[at + 1 :]
                    yield replace(node, factors=rest) if rest[1:] else rest[0]
        whole = isinstance(parent, t.Add | t.Minus | t.Ratio | None)
        if whole and not isinstance(node, t.Minus | t.Number):
            parts = node.factors if isinstance(node, t.Product) else (node,)
            yield from (t.Product((factor, *parts)) for factor in (self.n, TWO))
            if parent is None or isinstance(node, t.Sum | t.Power | t.Product):
                yield from (t.Product((t.Ratio(ONE, below), *parts)) for below in (self.n, TWO))


def _is_variable(symbol: Symbol) -> bool:
    return symbol.name in "xyzwuvεeXYZWUV"


def _bracketed(node: Node) -> Node:
    return t.Bracket(node) if isinstance(node, t.Add) else node


def _is_akin(one: Symbol, other: Symbol) -> bool:
    counts = {one.name, other.name} <= set("nNTGmkKqrg") and not (one.subscript or other.subscript)
    return counts or (one.name, one.accents) == (other.name, other.accents)


def _exchanged(node: Node, others: dict[Symbol, Symbol]) -> Node:
    if isinstance(node, Symbol):
        return others.get(node, node)
    return t.map_children(node, lambda part: _exchanged(part, others))


def _turned(node: Node) -> Node:
    return node.body if isinstance(node, t.Transpose) else t.Transpose(node)


def _hatted(node: Node) -> Node:
    if isinstance(node, Symbol) and node.name in "βα" and not node.accents:
        return replace(node, accents=("hat",))
    return t.map_children(node, _hatted)
