"""How wide things are set, so that a document can be fitted to its page before it is typeset.

Widths are in ems of Computer Modern, the face of both the .tex and the .pdf, and err on the wide
side. In the terminal they are counted in character cells.
"""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from derive.formula.brackets import bracketed, is_tall, needs_sign, signed
from derive.formula.plain import to_plain
from derive.formula.printer import GREEK, is_letter, is_word, with_powers_of_ten
from derive.formula.tree import (
    Add,
    Bracket,
    Call,
    Chain,
    Derivative,
    Dots,
    Entry,
    Grid,
    Items,
    Minimum,
    Minus,
    Node,
    Number,
    Power,
    Product,
    Ratio,
    Relation,
    Root,
    Sum,
    Symbol,
    Transpose,
    children,
)

UPRIGHT = {
    character: width
    for characters, width in {
        " .,:;!|'`[]ilfj-": 0.31,
        "()Irst": 0.39,
        "cez": 0.45,
        '0123456789agovxyk/*\\{}^~$"?': 0.51,
        "bdhnpquJS": 0.56,
        "m%#M": 0.9,
        "W": 1.03,
    }.items()
    for character in characters
}
ITALIC = dict.fromkeys("MWm", 1.09) | dict.fromkeys("ijlt", 0.36)
SIGNS = {
    "□": 8.0,
    "⇥": 1.0,
    ",": 0.45,
    ";": 0.45,
    "/": 0.5,
    "+": 1.23,
    "−": 1.23,
    "×": 1.23,
}
NATIVE = re.compile(f"[\0-ſЁ-џ–-…{''.join(GREEK)}]")
RELATION = 1.34
THIN = 0.17
SCRIPT = 0.8  # smaller type is cut wider


@dataclass(frozen=True)
class Type:
    """`foreign` is the width of a character outside the Latin, Greek and Cyrillic alphabets."""

    foreign: float = 1.0
    gap: float = 1.2
    """Between the columns of a table."""

    def text(self, text: str) -> float:
        return sum(UPRIGHT.get(c) or (0.78 if NATIVE.match(c) else self.foreign) for c in text)

    def sign(self, sign: str) -> float:
        return SIGNS.get(sign, RELATION)

    def formula(self, node: Node) -> float:
        width = self.formula
        if isinstance(node, Symbol):
            return self._symbol(node)
        match node := bracketed(with_powers_of_ten(node)):
            case Number(text):
                return 0.5 * len(text) - 0.22 * ("." in text)
            case Dots():
                return 1.34
            case Add((first, *rest)):
                return width(first) + sum(SIGNS[s] + width(term) for s, term in map(signed, rest))
            case Minus(body):
                return 0.78 + width(body)
            case Product(factors, sign):
                joints = (
                    (SIGNS["×"] if sign == "×" else 0.73)
                    if sign or needs_sign(left, right)
                    else THIN * (is_word(left) or is_word(right))
                    for left, right in pairwise(factors)
                )
                return sum(map(width, factors)) + sum(joints)
            case Ratio(top, bottom, slash=True):
                return width(top) + SIGNS["/"] + width(bottom)
            case Ratio(top, bottom):
                return max(width(top), width(bottom)) + 0.24
            case Power(base, exponent):
                return width(base) + SCRIPT * width(exponent) + 0.05
            case Root(body):
                return 1.06 + width(body)
            case Bracket(body, kind):
                return width(body) + (1.9 if is_tall(body) else 0.78 if kind in "([|" else 1)
            case Items(items):
                return sum(width(item) + SIGNS[","] for item in items)
            case Entry(body, subscript):
                return width(body) + self._script(subscript)
            case Sum(body, _, lower):
                return 1.45 + 2 * THIN + (lower is not None) * 0.3 + width(body)
            case Call(name):
                return self.text(name) + THIN + width(Bracket(Items(tuple(children(node)))))
            case Derivative(body, variables):
                return 0.9 + sum(width(variable) + 0.6 for variable in variables) + width(body)
            case Minimum(body, variables, argument):
                under = SCRIPT * width(Items(variables))
                return max(1.7 + 1.6 * argument, under) + 2 * THIN + width(body)
            case Transpose(body):
                return width(body) + 0.3
            case Grid(rows):
                return 1.2 + sum(max(map(width, cells)) + 1 for cells in zip(*rows, strict=False))
            case Relation(mark=mark):
                return max(RELATION + 0.3, SCRIPT * self.text(mark) + 0.6)
            case Chain(members, relations):
                return sum(map(width, members)) + RELATION * len(relations)
        return sum(map(width, children(node)))

    def _symbol(self, symbol: Symbol) -> float:
        name = symbol.name
        width = ITALIC.get(name, 0.6 + 0.3 * name.isupper()) if is_letter(name) else self.text(name)
        return width + max(self._script(symbol.subscript), self._script(symbol.mark))

    def _script(self, parts: Iterable[str | Symbol]) -> float:
        widths = [
            self._symbol(part)
            if isinstance(part, Symbol)
            else self.text(part) + 0.05 + 0.4 * (part in "+-")
            for part in parts
        ]
        return SCRIPT * sum(widths) + 0.05 * len(widths)


@dataclass(frozen=True)
class Cells(Type):
    gap: float = 3

    def text(self, text: str) -> float:
        wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
        return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))

    def sign(self, sign: str) -> float:
        return len(to_plain.sign(sign)) + 2

    def formula(self, node: Node) -> float:
        return self.text(to_plain(node))


@dataclass(frozen=True)
class Page:
    """The room that a format has. A table or a figure must fit within `height`.

    Where the reader's program `wraps` long formulas itself, they are cut only at relations.
    """

    width: float
    height: float = math.inf
    face: Type = Type()
    wraps: bool = False
