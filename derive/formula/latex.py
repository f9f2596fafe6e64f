"""Formulas as LaTeX that needs only amsmath."""

import re
import unicodedata
from collections.abc import Mapping
from itertools import pairwise
from typing import ClassVar

from derive.formula.printer import CLOSING, GREEK, Printer, is_word, with_powers_of_ten
from derive.formula.tree import Bracket, Node

ESCAPES = str.maketrans(
    {
        **{special: "\\" + special for special in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        **dict.fromkeys(map(chr, [*range(32), 127]), " "),
    }
)
WEB_ESCAPES = ESCAPES | {ord(plain): plain for plain in "<>|`"}  # pandoc knows fewer commands
VARIANTS = {
    "ε": "varepsilon",
    "ϵ": "epsilon",
    "ϑ": "vartheta",
    "φ": "varphi",
    "ϕ": "phi",
    "ℓ": "ell",
}
WIDE_ACCENTS = {"hat": "widehat", "bar": "overline", "tilde": "widetilde"}
GRIDS = {"[": "bmatrix", "(": "pmatrix", "|": "vmatrix"}
OPERATORS = {
    **{name: "\\" + name for name in ("log", "exp", "det", "lim", "min", "max")},
    "E": "E",
    "P": "P",
    "indicator": r"\mathbf{1}",
    "argmin": r"\arg\min",
    "argmax": r"\arg\max",
}


def greek_command(letter: str) -> str:
    name = VARIANTS.get(letter) or unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    return "\\" + (name.capitalize() if letter.isupper() else name.lower())


def escape(text: str, escapes: Mapping[int, str] = ESCAPES) -> str:
    """Text that LaTeX sets as it was typed."""
    escaped = unicodedata.normalize("NFC", text).translate(escapes)
    # TeX would join -- into a dash, and Markdown would take <b> for a tag.
    return re.sub(r"([-',])(?=\1)|<(?=[A-Za-z/!?])", r"\g<0>{}", escaped)


class Latex(Printer):
    signs: ClassVar = {
        "−": "-",
        "·": r"\cdot",
        "×": r"\times",
        "…": r"\dots",
        "⋯": r"\cdots",
        "∑": r"\sum",
        "∏": r"\prod",
        "⊗": r"\otimes",
        "∞": r"\infty",
        "⊥": r"\perp",
        "∥": r"\parallel",
        "∂": r"\partial",
        "∇": r"\nabla",
        "∣": r"\mid",
        "′": "'",
        "≡": r"\equiv",
        "←": r"\leftarrow",
        "≤": r"\le",
        "≥": r"\ge",
        "≠": r"\ne",
        "≈": r"\approx",
        "∼": r"\sim",
        "∝": r"\propto",
        "→": r"\to",
        "∈": r"\in",
        "{": r"\{",
        "}": r"\}",
        "⟨": r"\langle ",
        "⟩": r"\rangle",
        "‖": r"\|",
        "□": r"\underline{\hspace{8em}}",
        "⇥": r"\quad",
    }

    def __init__(self, escapes: Mapping[int, str]) -> None:
        self.escapes = escapes

    def fence(self, sign: str, tall: bool) -> str:
        side = "r" if sign in ")]}⟩" else "l"
        return ("\\bigg" if tall else "\\big") + side + self.sign(sign)

    def adapted(self, node: Node) -> Node:
        return with_powers_of_ten(node)

    def marked(self, sign: str, mark: str) -> str:
        return rf"\overset{{{mark}}}{{{sign}}}"

    def space(self, left: Node, right: Node) -> str:
        spaced = (is_word(left) and not isinstance(right, Bracket)) or is_word(right)
        return r" \, " if spaced else " "

    def run(self, parts: list[str]) -> str:
        text = parts[0]
        for before, part in pairwise(parts):
            if before.startswith((r"\text", r"\mathrm")) and part[0] not in ",.":
                text += r"\,"
            elif re.search(r"(\\[A-Za-z]+|_\w)$", before) or (before + part).isdigit():
                text += " "
            text += part
        return text

    def letter(self, letter: str, bold: bool) -> str:
        if letter in GREEK:
            return rf"\boldsymbol{{{greek_command(letter)}}}" if bold else greek_command(letter)
        return rf"\mathbf{{{letter}}}" if bold else letter

    def word(self, text: str) -> str:
        if re.fullmatch("[A-Z]+", text):
            return rf"\mathrm{{{text}}}"
        return rf"\text{{{escape(text, self.escapes)}}}"

    def operator(self, name: str) -> str:
        return OPERATORS.get(name) or rf"\operatorname{{{name}}}"

    def accent(self, body: str, kind: str, wide: bool) -> str:
        return rf"\{WIDE_ACCENTS.get(kind, kind) if wide else kind}{{{body}}}"

    def subscript(self, text: str) -> str:
        return f"_{text}" if len(text) == 1 else f"_{{{text}}}"

    def superscript(self, text: str) -> str:
        return f"^{text}" if len(text) == 1 else f"^{{{text}}}"

    def fraction(self, top: str, bottom: str) -> str:
        return rf"\frac{{{top}}}{{{bottom}}}"

    def root(self, body: Node) -> str:
        return rf"\sqrt{{{self(body)}}}"

    def bracket(self, body: str, kind: str, tall: bool) -> str:
        opening, closing = self.sign(kind[0]), self.sign(CLOSING[kind])
        return rf"\left{opening} {body} \right{closing}" if tall else opening + body + closing

    def grid(self, rows: list[list[str]], kind: str) -> str:
        # After \\ a square bracket would be taken for a length.
        lines = (re.sub(r"^\[", "{}[", " & ".join(row)) for row in rows)
        return rf"\begin{{{GRIDS[kind]}}} " + r" \\ ".join(lines) + rf" \end{{{GRIDS[kind]}}}"


to_latex = Latex(ESCAPES)
to_web_latex = Latex(WEB_ESCAPES)
"""For KaTeX, MathJax, math-core and pandoc."""
