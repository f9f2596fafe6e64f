"""Formulas as one line of Unicode, for the terminal."""

import re
import unicodedata
from dataclasses import replace
from typing import ClassVar

from derive.formula.printer import CLOSING, Printer, changed_near
from derive.formula.tree import Bracket, Derivative, Node, Number, Product, Ratio, Symbol, Transpose

# Unicode has no subscript y, so x is left out too: S_xx then matches S_xy.
LOWERED = dict(zip("0123456789+-=ijklmnpt", "₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₗₘₙₚₜ", strict=True))
RAISED = dict(zip("0123456789−n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿ", strict=True))
ACCENTS = {
    "hat": "\u0302",
    "tilde": "\u0303",
    "bar": "\u0304",
    "dot": "\u0307",
    "ddot": "\u0308",
    "check": "\u030c",
}
_FUNCTIONS = tuple(map(Symbol, "ΦφΓ"))


class Plain(Printer):
    signs: ClassVar = {"∣": "|", "□": "_" * 16, "⇥": "\u00a0" * 2}

    def adapted(self, node: Node) -> Node:
        if isinstance(node, Product):  # the slash of x ∂Q/∂b would divide x too
            factors = (Bracket(f) if isinstance(f, Derivative) else f for f in node.factors)
            node = replace(node, factors=tuple(factors))
        return changed_near(node, _with_slash)

    def applied(self, head: str, body: Node) -> str:
        return head + self(body) if head in ("∂", "∂²", "∇") else super().applied(head, body)

    def symbol(self, symbol: Symbol) -> str:
        return re.sub(r"^S_\{(\w[a-z])\}$", r"S_\1", super().symbol(symbol))

    def marked(self, sign: str, mark: str) -> str:
        return f"{sign}^{mark}" if len(mark) == 1 else f"{sign}^{{{mark}}}"

    def space(self, left: Node, right: Node) -> str:
        if isinstance(left, Transpose) and left.body in _FUNCTIONS:
            left = left.body
        touches = isinstance(left, Bracket | Number) or left in _FUNCTIONS
        return "" if touches and isinstance(right, Bracket) else " "

    def run(self, parts: list[str]) -> str:
        text = "".join(parts)
        simple = sum(len(part) > 1 and not part.isdigit() for part in parts) == 0
        return text if simple else " ".join(parts)

    def letter(self, letter: str, bold: bool) -> str:
        if not bold:
            return letter
        name = re.sub("^(LATIN|GREEK)(.*) LETTER", r"MATHEMATICAL BOLD\2", unicodedata.name(letter))
        return unicodedata.lookup(name) if name.startswith("MATH") else letter

    def word(self, text: str) -> str:
        return text if text.isalpha() and max(text) < "ɐ" else f"`{text}`"

    def operator(self, name: str) -> str:
        return "1" if name == "indicator" else name

    def accent(self, body: str, kind: str, wide: bool) -> str:
        return f"{kind}({body})" if wide else body + ACCENTS[kind]

    def subscript(self, text: str) -> str:
        return _script(text, LOWERED, "_")

    def superscript(self, text: str) -> str:
        return _script(text, RAISED, "^")

    def fraction(self, top: str, bottom: str) -> str:
        return f"{top}/({bottom})" if bottom.count("∂") > 1 else f"{top}/{bottom}"

    def root(self, body: Node) -> str:
        return f"√{self(body)}" if isinstance(body, Symbol | Number) else f"√({self(body)})"

    def bracket(self, body: str, kind: str, tall: bool) -> str:
        return kind[0] + body + CLOSING[kind]

    def grid(self, rows: list[list[str]], kind: str) -> str:
        cells = "[" + "; ".join(", ".join(row) for row in rows) + "]"
        return f"det({cells})" if kind == "|" else cells


def _with_slash(node: Node) -> Node:
    return replace(node, slash=True) if isinstance(node, Ratio) else node


def _script(text: str, small: dict[str, str], sign: str) -> str:
    if all(character in small for character in text):
        return "".join(map(small.__getitem__, text))
    return sign + text if len(text) == 1 else f"{sign}{{{text}}}"


to_plain = Plain()
