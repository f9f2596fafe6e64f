"""Tables whose columns are declared as mathematics: `>{$}l<{$}`."""

import re
from collections.abc import Iterator

from derive.sheet.documents.definitions import COLUMN
from derive.sheet.documents.lexing import Lexeme, spelled
from derive.sheet.documents.meanings import Meanings
from derive.sheet.documents.stack import Stack

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_REPEATED = re.compile(rf"\* *\{{? *(\d{{1,2}}) *\}}? *({_GROUP})")
_PART = re.compile(rf"(?P<mark>[<>@!A-Za-z]) *(?:\[[^]]*\])?(?P<group>{_GROUP})?")
_RULES = re.compile(r"\\(?:hline|(?:top|mid|bottom)rule)|\s*")


def math_cells(
    lexemes: list[Lexeme], at: int, meanings: Meanings
) -> tuple[int, list[Lexeme]] | None:
    """Where the table that opens before `at` ends, and its rows with the dollars written out."""
    opening, ahead = lexemes[at - 1][0], lexemes[at : at + 300]
    stack = Stack(reversed(ahead))
    if opening.endswith(("*}", "x}")):
        stack.argument()  # its width
    stack.option()
    columns = list(_columns(spelled(stack.argument()), meanings))
    if not any(columns):
        return None
    start = at + len(ahead) - len(stack)
    closing = opening.replace("begin", "end")
    end = next((i for i in range(start, len(lexemes)) if lexemes[i][0] == closing), len(lexemes))
    return end, [lexeme for row in _rows(lexemes[start:end]) for lexeme in _written(row, columns)]


def _columns(preamble: str, meanings: Meanings) -> Iterator[bool]:
    """For each column, whether it holds mathematics."""
    opened = False
    for part in _PART.finditer(_REPEATED.sub(lambda n: n[2][1:-1] * int(n[1]), preamble)):
        if part["mark"] == ">":
            opened |= bool(re.search(r"\$|\\\(", part["group"] or ""))
        elif part["mark"].isalpha():
            own = meanings.known.get(COLUMN + part["mark"])
            yield opened or bool(own and {"$", "\\("} & set(own.body))
            opened = False


def _rows(lexemes: list[Lexeme]) -> list[list[list[Lexeme]]]:
    rows: list[list[list[Lexeme]]] = [[[]]]
    depth = 0
    for text, place in lexemes:
        depth += text.startswith(("{", "\\begin{")) - text.startswith(("}", "\\end{"))
        if text == "\\\\" and not depth:
            rows.append([[]])
            continue
        for number, run in enumerate([text] if depth or text[0] in "\\%" else text.split("&")):
            rows[-1] += [[]] * bool(number)
            if run and (rows[-1][-1] or not _RULES.fullmatch(run)):
                rows[-1][-1].append((run, place))
    return rows


def _written(row: list[list[Lexeme]], columns: list[bool]) -> Iterator[Lexeme]:
    """Neighbouring cells of mathematics make one display, since a sign may have its own column."""
    cells = [
        (cell, is_math)
        for cell, is_math in zip(row, columns + [False] * len(row), strict=False)
        if cell
    ]
    inside = False
    for cell, is_math in cells:
        place = cell[0][1]
        is_math &= cell[0][0] != "\\multicolumn"
        yield ("&" if inside else "\\[") if is_math else ("\\]" if inside else " "), place
        yield from cell
        inside = is_math
    if cells:
        yield "\\]" if inside else " ", cells[-1][0][-1][1]
