"""Formulas as Typst mathematics, without the surrounding dollars."""

import re
from typing import ClassVar

from derive.formula.printer import CLOSING, Printer, is_word, with_powers_of_ten
from derive.formula.tree import Bracket, Node

ACCENTS = {"bar": "macron", "ddot": "dot.double", "check": "caron"}
OPERATORS = {
    "E": "E ",
    "P": "P ",
    "indicator": "bold(1)",
    **{name: name for name in ("min", "max")},
    **{f"arg{name}": f'op("arg {name}", limits: #true)' for name in ("min", "max")},
}


def quote(text: str) -> str:
    """A string literal. Typst shows its content without reading any markup in it."""
    return '"' + re.sub(r'["\\]', r"\\\g<0>", re.sub(r"[\x00-\x1f\x7f]", " ", text)) + '"'


class Typst(Printer):
    # An escaped sign neither pairs up as a bracket nor separates arguments.
    signs: ClassVar = {
        **{sign: "\\" + sign for sign in "()[]{},;:|⟨⟩"},
        "/": r"#h(0pt, weak: true) \/ #h(0pt, weak: true)",  # a space beside a word would be kept
        "-": "−",
        "·": "⋅",
        "*": "∗",
        "′": "^(prime)",  # a typed one would go into the subscript before it
        "□": "#box(width: 8em, height: 1.6em, stroke: (bottom: 0.4pt))",
        "⇥": 'quad ""',
    }

    def fence(self, sign: str, tall: bool) -> str:
        return f"stretch({self.sign(sign)}, size: #2.4em)" if tall else self.sign(sign)

    def adapted(self, node: Node) -> Node:
        return with_powers_of_ten(node)

    def space(self, left: Node, right: Node) -> str:
        spaced = (is_word(left) and not isinstance(right, Bracket)) or is_word(right)
        return " thin " if spaced else " "

    def run(self, parts: list[str]) -> str:
        return " ".join(parts)

    def letter(self, letter: str, bold: bool) -> str:
        if not bold:
            return letter
        return f"bold(upright({letter}))" if letter.isascii() else f"bold({letter})"

    def word(self, text: str) -> str:
        # Outside a box, a character that no font has would leave no trace.
        if not text.isascii():
            return f'class("normal", #box(text(font: "New Computer Modern", {quote(text)})))'
        return f'class("normal", upright({quote(text)}))'

    def operator(self, name: str) -> str:
        return OPERATORS.get(name, f'op("{name}")')

    def accent(self, body: str, kind: str, wide: bool) -> str:
        return f"{'overline' if wide and kind == 'bar' else ACCENTS.get(kind, kind)}({body})"

    def subscript(self, text: str) -> str:
        return f"_({text})"

    def superscript(self, text: str) -> str:
        return f"^({text})"

    def fraction(self, top: str, bottom: str) -> str:
        return f"frac({top}, {bottom})"

    def root(self, body: Node) -> str:
        return f"sqrt({self(body)})"

    def bracket(self, body: str, kind: str, tall: bool) -> str:
        if tall or kind in "|‖":
            return f" lr({kind[0]}{body}{CLOSING[kind]})"
        return f" {self.sign(kind[0])}{body}{self.sign(CLOSING[kind])}"

    def grid(self, rows: list[list[str]], kind: str) -> str:
        return f'mat(delim: "{kind}", {"; ".join(", ".join(row) for row in rows)})'


to_typst = Typst()
