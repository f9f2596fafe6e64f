"""Cut TeX source into lexemes that remember their line, leaving out comments and verbatim text."""

import re
from collections.abc import Iterable, Iterator

from derive.sheet.documents.knitr import children
from derive.sheet.documents.pieces import DIRECTIVE, Math, directives_in
from derive.sheet.statement import Directive, Place

Lexeme = tuple[str, Place]
PARAGRAPH = "\n\n"
UNENDED = "\\unended@"
"""Stands for verbatim text or a chunk that runs to the end of the file."""
NOWHERE = Place("", None, 1)

_VERBATIM = (
    r"[vV]erbatim\*?|lstlisting|minted|comment|Sinput|Soutput|alltt|filecontents\*?|knitrout"
    r"|Highlighting"
)
_LEXEME = re.compile(
    rf"""(?P<code>\\begin\{{(?P<name>{_VERBATIM})\}}.*?(?:\\end\{{(?P=name)\}}|(?P<open>\Z))
      | \\(?:[vV]erb\*?|lstinline(?:\[[^]\n]*\])?|mintinline\{{\w+\}})
        (?:(?P<fence>[^\w\s{{\[])[^\n]*?(?:(?P=fence)|$) | \{{[^}}\n]*\}}?)
      | \\(?:url|href)\{{[^}}\n]*\}}?
      | \\Sexpr\{{(?P<call>(?:knitr::)?knit_child\([^}}\n]*)\}}
      | ^[ \t]*+<<(?P<header>[^\n]*)>>=(?P<chunk>.*?)
        (?:^[ \t]*+@(?!\w) | (?=^[ \t]*+<<[^\n]*>>=) | (?P<running>\Z)))
    | (?P<comment>%[^\n]*)
    | (?P<newline>\n(?:[ \t]*\n)*)
    | \\(?:begin|end)\ *\{{[\w*]+\}} | \\@*[A-Za-z][A-Za-z@]* | \\[^\n] | \#{{1,4}}[1-9]
    | [^\\$%\#{{}}\[\]\n]+ | .""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def lex(text: str, place: Place) -> list[Lexeme]:
    """`\\begin{align}` is one lexeme, and so is a blank line or a comment with a directive."""
    lexemes = []
    for found in _LEXEME.finditer(text):
        lexeme, kind = found[0], found.lastgroup
        if kind is None:
            lexemes.append((lexeme.replace(" ", "") if lexeme[-1] == "}" else lexeme, place))
        elif kind == "comment":
            if DIRECTIVE.search(lexeme):
                lexemes.append((lexeme, place))
        else:
            if kind == "code":
                lexemes += ((text, place) for text in _beyond(found))
            lines = lexeme.count("\n")
            lexemes.append((PARAGRAPH if lines > 1 else " ", place))
            place = Place(place.file, place.cell, place.line + lines)
    return lexemes


def _beyond(code: re.Match[str]) -> Iterator[str]:
    """What code means for the text: the documents that it includes, or that it never ends."""
    for child in children(code["header"] or "", code["chunk"] or code["call"] or ""):
        yield from filter(None, ("\\child@", "{", child, "}"))
    if code["open"] is not None or code["running"] is not None:
        yield UNENDED


def spelled(lexemes: Iterable[Lexeme]) -> str:
    return "".join(text for text, _ in lexemes)


def formula(lexemes: list[Lexeme], display: bool, damage: str = "") -> list[Math | Directive]:
    """The lexemes as one piece of mathematics, after any directives that were among them."""
    pieces: list[Math | Directive] = []
    texts: list[str] = []
    lines: list[tuple[int, Place]] = []
    length = 0
    for text, place in lexemes:
        if text[0] == "%":
            pieces += directives_in(text, place)
            continue
        if not lines or lines[-1][1] is not place:
            lines.append((length, place))
        if text[0].isalpha() and texts and texts[-1][0] == "\\" and texts[-1][-1].isalpha():
            text = " " + text  # a macro ended in a command, which must not run on
        texts.append(text)
        length += len(text)
    if texts:
        pieces.append(Math("".join(texts), tuple(lines), display, damage=damage))
    return pieces
