"""The slips that people make, each undone by one small edit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice

from derive.calculus.decide import decide, holds_in_trials
from derive.calculus.decision import Verdict
from derive.calculus.evaluator.outline import variables_of
from derive.calculus.term import Misfit, Variable
from derive.calculus.work import current_account
from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.meaning.claims import Meaning, claim_like
from derive.sheet.meaning.reading import Link, Restart, Typical, Unknown
from derive.sheet.ruling import Edit, edited
from derive.sheet.search import Searcher
from derive.sheet.writing import ONE, TWO, opened, signed_terms, symbols
from numeric.errors import Error

MOST_EDITS = 160
MOST_WORK = 9_000
"""Edits times the size of the link."""
MOST_TRIAL_WORK = 400_000

REVERSED = {"≤": "≥", "<": "≥", "≥": "≤", ">": "≤"}
INVERSE = t.Minus(ONE)
MISTAKEN = (
    ("x", "y", "z"),
    ("X", "Y", "Z"),
    ("SSR", "SSE", "SST", "SSTO"),
    ("RSS", "ESS", "TSS"),
    ("MSR", "MSE"),
    ("H", "P", "M", "I"),
)


def repairs(
    failed: Meaning, relation: t.Relation, written: Sequence[Symbol], searcher: Searcher
) -> Iterator[Edit]:
    """Each edit after which the link is proved, under the reading in which it failed."""
    reading, link = failed.reading, failed.reading.link

    def mends(mended: Link) -> bool:
        meaning = searcher.meaning(mended, reading.scope, reading.picks)
        claim, premises = meaning.claim, tuple(meaning.premises)
        known = meaning.reading.strangers.keys() == reading.strangers.keys() or not failed.claim
        doubted = meaning.reading.rivals or len(meaning.reading.doubted) > len(reading.doubted)
        if claim and known and not doubted and holds_in_trials(claim, premises):
            return decide(claim, premises, searcher.effort).verdict is Verdict.PROVED
        return False

    scratch = searcher.meaning(link, reading.scope, reading.picks).reading
    premises = tuple(failed.premises)
    said = (failed.claim, *premises) if failed.claim else ()
    variables = frozenset[Variable]().union(*map(variables_of, said))

    def may_mend(mended: Link) -> bool:
        """Most edits are ruled out without reading the symbols and the premises again."""
        scratch.strangers = dict(reading.strangers)
        try:
            claim = claim_like(scratch, mended)
        except Misfit as misfit:
            return misfit.open or bool(scratch.learned.sizes)
        except (Unknown, Typical, Error):
            return False
        except Restart:
            return True
        if failed.claim and scratch.strangers.keys() != reading.strangers.keys():
            return False
        return not variables_of(claim) <= variables or bool(holds_in_trials(claim, premises))

    if link.sign in REVERSED and mends(replace(link, sign=REVERSED[link.sign])):
        yield Edit(relation, t.Relation(REVERSED[link.sign]))
        return
    size = sum(1 for side in link.sides for _ in t.walk(side))
    idle = _idle_parts(link.sides)
    allowed = current_account().spent + MOST_TRIAL_WORK * searcher.effort
    for edit in islice(_edits(failed, written), min(MOST_EDITS, MOST_WORK // size)):
        if current_account().spent > allowed:
            return
        left, right = sides = (edited(link.left, edit), edited(link.right, edit))
        mended = replace(link, left=left, right=right)
        if may_mend(mended) and not _is_vacuous(sides) and _idle_parts(sides) <= idle and mends(mended):
            yield edit


def _edits(failed: Meaning, written: Sequence[Symbol]) -> Iterator[Edit]:
    reading, link = failed.reading, failed.reading.link
    n = next((s for s in symbols(*link.sides) if s.name in "nNmT" and not s.subscript), Symbol("n"))
    editor = _Editor(
        Symbol(n.name),
        list(dict.fromkeys(written)),
        [name.letter for name in reading.modelled if name.letter.isascii()],
    )
    editor.own = list(dict.fromkeys(symbols(*link.sides)))
    kinds = [
        editor.signs,
        editor.counts,
        editor.sums,
        editor.squares,
        editor.accents,
        editor.labels,
    ]
    kinds += [editor.deviations, editor.factors, editor.terms, editor.exchanges, editor.complements]
    if reading.matrices:
        kinds = [editor.matrices, *([editor.labels] if failed.fault else kinds)]
    for kind in kinds:
        for side in link.sides[::-1]:
            for node, parent in _with_parents(side, None):
                yield from (Edit(node, new) for new in kind(node, parent))


def _is_vacuous(members: tuple[Node, ...]) -> bool:
    """a = a, or a − a = 0."""
    terms = [*signed_terms(members[0]), *signed_terms(members[1], -1)]
    return all((-sign, term) in terms or term == t.Number("0") for sign, term in terms)


def _idle_parts(members: tuple[Node, ...]) -> int:
    """Nobody meant to write (a − a), n(a/n), or the expectation of a parameter."""
    return sum(_is_idle(part) for member in members for part in t.walk(member))


def _is_idle(node: Node) -> bool:
    match node:
        case t.Add((first, t.Minus(second))):
            return first == second
        case t.Product((factor, t.Ratio(_, below) | t.Bracket(t.Ratio(_, below)))):
            return factor == below
        case t.Call("E" | "Var", (Symbol(name, _, ()),)):
            return name in "βαθp"
    return False


def _with_parents(node: Node, parent: Node | None) -> Iterator[tuple[Node, Node | None]]:
    """All that may be edited: not the limits of a sum, an exponent or a derivative."""
    yield node, parent
    match node:
        case t.Sum(body) | t.Power(body):
            inner = [body]
        case t.Derivative():
            inner = []
        case _:
            inner = t.children(node)
    for child in inner:
        yield from _with_parents(child, node)


class _Editor:
    def __init__(self, n: Symbol, written: list[Symbol], variables: Sequence[str]) -> None:
        self.n, self.written, self.variables = n, written, variables
        self.own: list[Symbol] = []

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
                if len(parts) > 2 and parts[0] == t.Power(Symbol("σ"), TWO):
                    yield t.Product((parts[0], t.Power(t.Bracket(t.Product(parts[1:])), INVERSE)))
                if isinstance(parts[0], t.Transpose) != isinstance(parts[-1], t.Transpose):
                    yield replace(
                        node, factors=(_turned(parts[0]), *parts[1:-1], _turned(parts[-1]))
                    )

    def counts(self, node: Node, parent: Node | None) -> Iterator[Node]:
        if isinstance(node, t.Number) and node.text.isdigit():
            if isinstance(parent, t.Ratio) and node is parent.denominator:
                yield self.n
            yield from (
                t.Number(str(int(node.text) + step))
                for step in (1, -1, 2)
                if node.text != "0" and int(node.text) + step > 0
            )
        elif isinstance(node, t.Sum) and node.lower == TWO:
            yield replace(node, lower=ONE)
        elif node == self.n and not isinstance(parent, t.Add):
            yield from (t.Add((node, t.Minus(less))) for less in (ONE, TWO))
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
                yield from [t.Power(base, t.Number("4"))] * (base == Symbol("σ"))
            case Symbol() | t.Bracket() if not isinstance(parent, t.Power):
                yield t.Power(node, TWO)
            case t.Add() | t.Sum() if isinstance(parent, t.Ratio):
                yield t.Power(t.Bracket(node), TWO)
        if isinstance(node, t.Ratio):
            yield replace(node, numerator=node.denominator, denominator=node.numerator)
        whole = isinstance(node, t.Ratio | t.Product | t.Sum) or getattr(node, "name", "") == "S"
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
                    (node.name in "βαθyYuε" or accents != ("hat",))
                    and node.name in "βαθxyXYuεσ"
                    or any((s.name, s.accents) == (node.name, accents) for s in self.written)
                )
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
        yield from (replace(node, name=name) for name in names if name != "I" or not node.subscript)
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
