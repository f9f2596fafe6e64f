"""LaTeX documents and Sweave files."""

import re
from collections.abc import Iterator

from derive.formula.spellings import DISPLAYS, TEXT
from derive.sheet.documents.lexing import PARAGRAPH, Lexeme, formula, lex, spelled
from derive.sheet.documents.macros import BEGIN, Macros
from derive.sheet.documents.pieces import Break, Heading, Piece, directives_in
from derive.sheet.documents.projects import learn_main_file
from derive.sheet.documents.tables import math_cells
from derive.sheet.statement import Place

UNCLOSED = "this formula is never closed"
STRAY = "a formula stands outside any mathematics that is known here, and was not read"
CLOSERS = {"$": "$", "\\(": "\\)", "\\[": "\\]"} | {
    f"\\begin{{{name}{star}}}": f"\\end{{{name}{star}}}" for name in DISPLAYS for star in ("", "*")
}
_LEVELS = {
    "\\part": 0, "\\chapter": 1, "\\section": 2, "\\subsection": 3, "\\subsubsection": 4,
    "\\paragraph": 5, "\\frametitle": 6, "\\begin{frame}": 6,
}  # fmt: skip
_ITEMS = frozenset({"\\item", "\\par", "\\end{frame}", "\\end{itemize}", "\\end{enumerate}"})
_TABLES = frozenset(
    f"\\begin{{{name}}}" for name in ("tabular", "tabular*", "tabularx", "longtable")
)
_ONLY_IN_MATH = frozenset(r"\frac \dfrac \tfrac \sum \hat \widehat \bar \overline \sqrt".split())  # noqa: SIM905
_EQUALS = re.compile(r"(?<![A-Za-z]{4})=|=\s|=$")  # and not an option, such as width=3cm
_MARKUP = r"""\\(?:[A-Za-z]+|['`^"~])|[{}$]"""
_RELATION = re.compile(r"[=<>≤≥]|\\(?:[lg]eq?|equiv)\b")
_ENDED = re.compile(r"(?:,|\\q?quad|\\\\)[ &]*$")
_NOT_PROSE = re.compile(
    r"\\(?:label|(?!hyper)[a-zC]*ref|cite[a-z]*|includegraphics|[hv]space|color|index)"
)


def tex_pieces(text: str, place: Place, macros: Macros) -> Iterator[Piece]:
    macros.scoped = True
    learn_main_file(text, macros)
    return scan(macros.expand(lex(text, place)), macros)


def scan(lexemes: list[Lexeme], macros: Macros) -> Iterator[Piece]:
    body = next((at for at, (text, _) in enumerate(lexemes) if text == BEGIN), 0)
    at = 0
    stray: dict[str, Place] = {}  # signs of mathematics in this paragraph's prose
    while at < len(lexemes):
        text, place = lexemes[at]
        at += 1
        if text == PARAGRAPH or text in _ITEMS or at <= body:
            stray.clear()
        elif text in _ONLY_IN_MATH or (text[0] not in "\\%" and _EQUALS.search(text)):
            stray.setdefault("command" if text in _ONLY_IN_MATH else "sign", place)
            if len(stray) == 2:
                macros.sources.miss(stray["sign"], STRAY)
        if text == "\\ensuremath":
            inside, at = _argument(lexemes, at)
            yield from formula(inside, display=False)
        elif text in _TABLES and (cells := math_cells(lexemes, at, macros.meanings)):
            at, rewritten = cells
            yield from scan(rewritten, macros)
        elif text in CLOSERS:
            doubled = text == "$" and spelled(lexemes[at : at + 1]) == "$"
            display = doubled or text not in ("$", "\\(", "\\begin{math}")
            end, closed = _end_of_formula(lexemes, at + doubled, CLOSERS[text], display)
            inside = lexemes[at - text.startswith("\\begin") + doubled : end]
            closer = [(" ", lexemes[end][1])] if closed else []
            yield from with_prose(inside + closer, display, "" if closed else UNCLOSED, macros)
            at = end + closed + (doubled and spelled(lexemes[end + 1 : end + 2]) == "$")
        elif text in _LEVELS:
            start, (title, at) = at, _argument(lexemes, at)
            yield Heading(_LEVELS[text], re.sub(_MARKUP, "", spelled(title)).strip())
            if _RELATION.search(spelled(title)):
                yield from scan([lexeme for lexeme in title if lexeme[0] not in _LEVELS], macros)
            yield from _in_options(lexemes[start : max(at - len(title) - 2, start)], macros)
        elif text == PARAGRAPH or text in _ITEMS:
            yield Break(blank_line=text == PARAGRAPH)
        elif text[0] == "%":
            yield from directives_in(text, place)
        elif text == "\\end{document}":
            return
        elif _NOT_PROSE.fullmatch(text):
            start, (key, at) = at, _argument(lexemes, at)
            yield from _in_options(lexemes[start : max(at - len(key) - 2, start)], macros)
        elif text[0] != "\\" and text not in ("{", "}"):
            yield text.replace("~", " ")
        elif text in ("\\\\", "\\ ", "\\quad", "\\qquad"):
            yield " "


def with_prose(
    lexemes: list[Lexeme], display: bool, damage: str, macros: Macros
) -> Iterator[Piece]:
    """A formula, then the prose within it that has formulas of its own.

    That is `\\intertext`, or a `\\text{where $...$}` which ends it. Other text is only a remark.
    """
    prose, kept = list[Lexeme](), lexemes
    for at, (text, place) in enumerate(lexemes):
        if text[1:] in TEXT and text[0] == "\\":
            words, end = _argument(lexemes, at + 1)
            if not any(map(_RELATION.search, spelled(words).split("$")[1::2])):
                continue
            if "inter" in text:
                prose += [*words, (" ", place)]
            elif not spelled(lexemes[end:]).strip(" .,;") and _ENDED.search(spelled(lexemes[:at])):
                prose, kept = prose + words, lexemes[:at]
    yield from formula(kept, display, damage)
    yield from scan(prose, macros)


def _in_options(options: list[Lexeme], macros: Macros) -> Iterator[Piece]:
    """A short title or a citation's note may hold a formula."""
    if _RELATION.search(spelled(options).partition("$")[2]):
        yield from scan([lexeme for lexeme in options if lexeme[0] not in _LEVELS], macros)


def _end_of_formula(lexemes: list[Lexeme], at: int, closer: str, display: bool) -> tuple[int, bool]:
    """Where a formula ends, and whether it was closed there. Dollars in its text do not count."""
    in_text = 0
    blank_line = None
    for end in range(at, len(lexemes)):
        text = lexemes[end][0]
        if text == closer and not (in_text and text == "$"):
            return end, True
        if text == PARAGRAPH:
            blank_line = blank_line or end
        reopened = CLOSERS.get(text) == closer and not in_text
        if (
            reopened
            or text in _LEVELS
            or (blank_line and (not display or text in CLOSERS or closer == "$"))
        ):
            return blank_line or end, False
        if text == "{" and (in_text or lexemes[end - 1][0][1:] in (*TEXT, "tag")):
            in_text += 1
        elif text == "}" and in_text:
            in_text -= 1
    return blank_line or len(lexemes), False


def _argument(lexemes: list[Lexeme], at: int) -> tuple[list[Lexeme], int]:
    """The group that follows a command on its line, past a star and options, and what is next."""
    depth, start = 0, at
    for end in range(at, min(at + 200, len(lexemes))):
        text, place = lexemes[end]
        if text in ("{", "["):
            depth, start = depth + 1, start if depth else end + 1
        elif depth and text in ("}", "]"):
            depth -= 1
            if text == "}" and not depth:
                return lexemes[start:end], end + 1
        elif not depth and (text.strip("* ") or place is not lexemes[at - 1][1]):
            break
    return [], at
