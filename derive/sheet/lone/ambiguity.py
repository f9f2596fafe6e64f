"""Text that a sheet may read in its likeliest way, but from which no number may be computed."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.writing import symbols

Doubt = tuple[str, int]
"""Its cause, and its offset in the text."""

SPELLINGS = {
    r"@|%\*%": "write a matrix product as in X'y, or as a sum, as in sum(x*y)",
    r"(?<![\w.])0[xXbo]\d": "write this number in decimals",
    r"(?<![\w{])\d+_\d": "write this number without an underscore",
    r"(?<=\w)\[\s*-?\d+\s*\]": "programs differ on which row this is; the first is x_1",
}
# TeX takes one digit, so that x^10 shows as x¹0.
_UNBRACED = re.compile(r"(?:[\^_]|\\sqrt)\s*\d\.?\d")
_APART = re.compile(r"\\q?quad|\\\\|&|\\hspace")
_APART_IN_PLAIN_TEXT = re.compile(r"[\n\t&]|  +(?=\()|   ")


def doubts_in(text: str, node: Node, columns: Collection[str], matrices: bool) -> Iterator[Doubt]:
    bare = re.sub("`[^`]*`", lambda name: "`" * len(name[0]), text)
    for pattern, cause in SPELLINGS.items():
        yield from ((cause, found.start()) for found in re.finditer(pattern, bare))
    if "\\" in bare and (found := _UNBRACED.search(bare)):
        yield "LaTeX takes only the first digit here; put the number in braces", found.start()
    totals = (p for p in t.walk(node) if isinstance(p, t.Sum | t.Call | t.Accent | t.Minimum))
    summed = {symbol.span for symbol in symbols(*totals)}
    powers = (part for part in t.walk(node) if isinstance(part, t.Power))
    summed |= {power.base.span for power in powers if t.children(power.exponent)}
    for part in t.walk(node):
        if cause := _doubt(part, bare, columns, matrices or part.span in summed):
            yield cause, part.span[0]
        for first, second in pairwise(part.factors if isinstance(part, t.Product) else ()):
            if cause := _doubt_between(first, second, bare, columns):
                yield cause, second.span[0]


def _doubt(node: Node, text: str, columns: Collection[str], summed: bool) -> str:
    match node:
        case Symbol(_, subscript, accents) if "(" in subscript and "bar" not in accents:
            return "ranked values and fits that leave out a row are not read"
        case Symbol("e", (), ()) if not summed and "e" not in columns:
            return "write exp(1) for the number e, or e_i for the residual"
        case Symbol(name, ("2",), ()) if summed and name in columns:
            if text[slice(*node.span)] == f"{name}2":
                return f"write {name}^2 for the square, or {name}_2 for the second row"
        case t.Power(Symbol("e", (), ()), Symbol(name, (), ())) if name not in columns:
            return f"write exp({name}), or e_i^{name} for a power of the residual"
        case t.Power(t.Power()):
            return "brackets must show which power comes first"
        case t.Call("log", (t.Product() as body,)) if body.span[1] == node.span[1]:
            return "brackets must show how much is inside the log"
    return ""


def _doubt_between(first: Node, second: Node, text: str, columns: Collection[str]) -> str:
    """Of two factors that stand side by side."""
    between = text[first.span[1] : second.span[0]]
    if re.search(r"[*·×⋅]|\\cdot|\\times|\\ast", between):
        return ""
    around = text[first.span[1] : second.span[0] + 1]
    if (_APART if "\\" in text else _APART_IN_PLAIN_TEXT).search(around):
        return "this stands apart from the formula; write * if it is a factor"
    match first, second:
        case t.Ratio(t.Number()), t.Sum():
            pass  # 1/n Σx is never one over the sum.
        case t.Ratio(slash=True), _:
            return "brackets must show whether this divides"
        case t.Number(), t.Ratio(t.Number(), t.Number(), False):
            return "this may be a mixed number; write + or * before the fraction"
        case t.Call("log" | "exp"), Symbol() | t.Power() if text[first.span[1] - 1] not in ")]":
            return f"brackets must show whether this is inside the {first.name}"
        case Symbol(name, (), accents), t.Bracket(inside) | t.Power(t.Bracket(inside)):
            column = (name in columns or name in "xyXYue") and "bar" not in accents
            if column and all(s.name in "nNit" and not s.subscript for s in symbols(inside)):
                return f"write a row as a subscript, as in {name}_n, or * for a product"
    return ""
