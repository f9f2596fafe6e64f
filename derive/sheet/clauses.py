"""A lone formula in its parts: `name = expression, c = 5`. No part of the text is left over."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from derive.formula import tree as t
from derive.formula.reader import ReadError, read
from derive.formula.tree import Node, Symbol
from derive.sheet.scalar.usage import tidied
from numeric.errors import Error

_JOINING = r"(?:where|with|and)"
_CLAUSE = re.compile(
    rf"""(?:(?:[,;\n]|\\q?quad\b|\\[\\ ,;]|\b{_JOINING}\b
        |\\(?:text\w*|mbox|mathrm)\{{[ ,]*{_JOINING}\ *\}})[\s$]*+)++
    (?=\\?[^\W\d]\w*(?:\{{\w+\}})?\s*:?=)""",
    re.VERBOSE,
)
# A name such as my_slope is for Python, and need not read as mathematics.
_NAMED = re.compile(r"([^\W\d][\w ]*?)\s*:?=(.*)", re.DOTALL)
_UNSIGNED_EXPONENT = re.compile(r"(`[^`]*`)|(?<![\w^.])(\d+\.?\d*|\.\d+)[eE](\d+)\b")


class FormulaError(Error):
    """A formula has no meaning under the model, or more than one."""


@dataclass(frozen=True)
class Clause:
    """The spans of `body` index `text`."""

    name: str | None
    text: str
    body: Node


def clauses_of(formula: str, columns: frozenset[str]) -> tuple[Clause, dict[Symbol, Clause]]:
    """The formula itself, and the constants that it goes on to name."""
    first, *others = (_named(piece, columns) for piece in _pieces(formula))
    heads = [_constant(str(name), columns) for name, _ in others]
    words = columns | {head.name for head in heads if len(head.name) > 1}
    constants: dict[Symbol, Clause] = {}
    for head, (name, text) in zip(heads, others, strict=True):
        if head in constants:
            raise FormulaError(f"{name} is given two values")
        constants[head] = _clause(name, text, words)
    return _clause(*first, words), constants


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
    if not isinstance(head, Symbol):
        return Symbol(name)
    if head.name in (*columns, *"nNi") or name in columns:
        raise FormulaError(f"{name} comes from the data, so it cannot be given a value")
    return head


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
    return Clause(name, text, tidied(chain.members[0]))
