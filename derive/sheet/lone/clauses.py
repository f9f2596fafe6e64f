"""A lone formula in its parts: `name = expression, c = 5`. No part of the text is left over."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from derive.compiler.columns import FormulaError
from derive.formula import tree as t
from derive.formula.reader import ReadError, read
from derive.formula.tree import Node, Symbol
from derive.sheet.writing import Name, name_of, names, shows_matrices, tidied

_JOINING = r"(?:where|with|and)"
_CLAUSE = re.compile(
    rf"""(?:(?:[,;\n]|\\q?quad\b|\\[\\ ,;]|\b{_JOINING}\b
        |\\(?:text\w*|mbox|mathrm)\{{[ ,]*{_JOINING}\ *\}})[\s$]*+)++
    (?=(?:\\(?:hat|bar|tilde|mathbf)\ ?\{{?)?\\?[^\W\d]\w*\}}?(?:_?\{{[\w,]+\}}|_\w)?\s*:?=)""",
    re.VERBOSE,
)
# A name such as my_slope is for Python, and need not read as mathematics.
_NAMED = re.compile(r"([^\W\d][\w ]*?)\s*:?=(.*)", re.DOTALL)
_COLUMN = re.compile(r"`[^`]+`|[^\W\d]\w*")
_UNSIGNED_EXPONENT = re.compile(r"(`[^`]*`)|(?<![\w^.])(\d+\.?\d*|\.\d+)[eE](\d+)\b")


@dataclass(frozen=True)
class Clause:
    """The spans of `body` index `text`."""

    name: str | None
    text: str
    body: Node

    def running(self, head: Name) -> list[str]:
        """The subscripts of its head that stand for any row or number, as the h of γ_h does."""
        inside = names(self.body)
        used = {part for name in inside for tag in name.tags for part in re.split("[-+]", tag)}
        used |= {"i", "t", *(name.letter for name in inside if name.letter in "jhls")}
        return [tag for tag in head.tags if len(tag) == 1 and tag.isalpha() and tag in used]


@dataclass(frozen=True)
class Clauses:
    """`groups` has each letter that stands for a group, with the column of its labels."""

    whole: Clause
    given: dict[Name, Clause]
    groups: dict[str, str]
    matrices: bool


def clauses_of(formula: str, columns: frozenset[str]) -> Clauses:
    first, *others = (_named(piece, columns) for piece in _pieces(formula))
    heads = [_constant(str(name), columns) for name, _ in others]
    words = columns | {head.name for head in heads if len(head.name) > 1}
    whole, given = _clause(*first, words), dict[Name, Clause]()
    for head, (name, text) in zip(map(name_of, heads), others, strict=True):
        if head in given:
            raise FormulaError(f"{name} is given two values")
        given[head] = _clause(name, text, words)
    grouped = _group_letters(whole.body, *(clause.body for clause in given.values()))
    groups = {
        head.letter: clause.text.strip("`")
        for head, clause in given.items()
        if head == Name(head.letter) and head.letter in grouped and _COLUMN.fullmatch(clause.text)
    }
    given = {head: clause for head, clause in given.items() if head.letter not in groups}
    barred = {tag for name in names(whole.body) if "bar" in name.accents for tag in name.tags}
    groups = {letter: letter for letter in barred & {"g", *columns} - {"w"}} | groups
    for head, clause in given.items():
        another = head.accents or head.mark or head.tags == ("0",)
        if head.letter in (*columns, *"nNi") and not another:
            raise FormulaError(f"{clause.name} comes from the data, so it cannot be given a value")
    bodies = [clause.body for clause in (whole, *given.values())]
    taken = {*columns, *(head.letter for head in given)}
    return Clauses(
        whole, given, groups, shows_matrices(*bodies) or _has_usual_matrix(bodies, taken)
    )


def _has_usual_matrix(nodes: list[Node], taken: set[str]) -> bool:
    """Xβ̂, or the H of Hy."""
    products = (part for node in nodes for part in t.walk(node) if isinstance(part, t.Product))
    for pair in (pair for product in products for pair in pairwise(product.factors)):
        match pair:
            case (Symbol("X", (), ()), Symbol("β" | "b", ())) | (
                Symbol("H" | "P" | "M", (), ()),
                _,
            ):
                if names(pair[0])[0].letter not in taken:
                    return True
    return False


def _group_letters(*nodes: Node) -> set[str]:
    """The subscripts of means and of counts, and what a sum runs over or a mean is given."""
    letters = {
        tag[0] for name in names(*nodes) for tag in name.tags
        if "bar" in name.accents or name.letter in ("n", "N", "T")
    }  # fmt: skip
    for part in (part for node in nodes for part in t.walk(node)):
        match part:
            case t.Sum(index=str(letter)) | t.Call("mean", _, Symbol(letter)):
                letters.add(letter)
    return letters


def _pieces(formula: str) -> Iterator[str]:
    start = 0
    for joint in _CLAUSE.finditer(formula):
        piece = formula[start : joint.start()]
        if sum(map(piece.count, "([{")) == sum(map(piece.count, ")]}")) and piece.strip(" \n$"):
            yield piece.strip(" \n$")
            start = joint.end()
    yield formula[start:].strip(" \n$")


def _named(piece: str, columns: frozenset[str]) -> tuple[str | None, str]:
    if named := _NAMED.fullmatch(piece):
        return named[1], named[2]
    left, sign, right = piece.partition("=")
    if not sign or sum(map(left.count, "([{")) != sum(map(left.count, ")]}")):
        return None, piece
    name = left.removesuffix(":").strip()
    chain = read(name, columns)
    if chain.relations or not _is_name(chain.members[0]):
        raise FormulaError(f"{piece} is a relation; give one expression, or name = expression")
    return name, right


def _is_name(node: Node) -> bool:
    """As β̂, s², se(b) and b(λ) are."""
    match node:
        case t.Power(body, t.Number("2")) | t.Accent(body):
            return _is_name(body)
        case Symbol() | t.Call("Var" | "Cov" | "Corr" | "sd" | "se" | "E" | "Bias"):
            return True
        case t.Product((Symbol(), t.Bracket(Symbol() | t.Items()))):
            return True
    return False


def _constant(name: str, columns: frozenset[str]) -> Symbol:
    """One symbol, such as λ or c₁, or else a word."""
    try:
        head = tidied(read(name, columns).members[0])
    except ReadError:
        return Symbol(name)
    return head if isinstance(head, Symbol) and name not in columns else Symbol(name)


def _clause(name: str | None, text: str, words: frozenset[str]) -> Clause:
    # In a sheet 5e2 may be five times the second residual. In a program it never is.
    text = _UNSIGNED_EXPONENT.sub(
        lambda found: found[1] or f"{found[2].rstrip('.')}e+{found[3]}", text.strip(" \n$")
    )
    chain = read(text, words)
    if chain.relations:
        raise FormulaError(
            f"{text} is a relation; give one expression, or name = expression, "
            "and any constants after it, as in: b = S_xy/(S_xx + c), c = 5"
        )
    for part in t.walk(chain):
        if isinstance(part, t.Minimum) and (operand := _operand(part)) is not part.body:
            start, end = part.span[0], operand.span[1]
            return _clause(name, f"{text[:start]}({text[start:end]}){text[end:]}", words)
    return Clause(name, text, _with_changes(tidied(chain.members[0])))


def _with_changes(node: Node) -> Node:
    """With a bracket round what each Δ applies to: Δx² is the square of the change."""

    def enclosed(operand: Node) -> Node:
        if isinstance(operand, t.Power):
            return replace(operand, base=enclosed(operand.base))
        return operand if isinstance(operand, t.Bracket) else t.Bracket(operand, span=operand.span)

    if isinstance(node := t.map_children(node, _with_changes), t.Product):
        pairs = pairwise((node, *node.factors))
        return replace(
            node, factors=tuple(enclosed(f) if d == Symbol("Δ") else f for d, f in pairs)
        )
    return node


def _operand(extreme: t.Minimum) -> Node:
    """In a sheet a minimum takes all that follows. Here it takes its bracket, or else one term."""
    first = operand = extreme.body
    while isinstance(first, t.Add | t.Product | t.Power) or getattr(first, "slash", False):
        first = t.children(first)[0]
    if isinstance(first, t.Bracket) and first.kind == "(" and not extreme.variables:
        return first
    operand = operand.terms[0] if isinstance(operand, t.Add) else operand
    if isinstance(operand, t.Ratio) and operand.slash and t.holds(t.Minimum, operand.denominator):
        return operand.numerator
    return operand
