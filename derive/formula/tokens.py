"""The tokens that LaTeX, Unicode and ASCII all become. What is only layout leaves none.

Most kinds are the sign itself (see `spellings.SIGNS`). The others:

    name, word, number   a word was set as text
    accent, over         an accent before its letter, or after it
    relation             its `mark` is what is written on it
    min                  min, max or arg
    {, }                 a group that is not drawn
    begin, cell, row, end    a matrix
    gap, &, \\\\           wide space, a new column and a new row, outside a matrix
    error                whatever cannot be read; its text is the reason
"""

import re
import unicodedata
from dataclasses import dataclass, replace

from derive.formula.remarks import marked
from derive.formula.spellings import MARKS, SUFFIXES


@dataclass(slots=True)
class Token:
    kind: str
    text: str
    start: int
    end: int
    bold: bool = False
    opens_row: bool = False
    mark: str = ""


LATIN = "A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ"
IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
LOW, _HIGH = "₀-₎ₐ-ₜᵢ-ᵪⱼ", "⁰ⁱ⁴-ⁿ¹²³ʰʲʳʷʸˡˢˣᴬ-ᴿᵁ-ᵛ"
_TOKEN = re.compile(
    rf"""(?:[\s\u200b-\u200d\u2061-\u2064\ufeff▒]++|\(\\\#[^()]*\)|\bnp\.(?:linalg\.)?(?=[a-z]))*+(?:
      (?P<spaces>(?:\\[ ;:,]|~)(?:(?:\s*(?:\\[ ;:,]|~))++|(?=\s*[ijt]\s*=)))
    | (?P<dots>\.(?:\ ?\.)++|···|(?:\\cdot\ ?){{3,}}+(?![a-z]))
    | (?P<counting>(?:(?<=[Σ∑])|(?<=sum)|(?<=[Σ∑]\ )|(?<=sum\ ))
        _?[(\[{{][ijt]\ ?=\ ?\d\ ?(?:to|:|\.\.+|…)\ ?[nNmT][)\]}}])
    | (?P<command>\\(?:[A-Za-z]+|.))
    | (?P<run>[{LATIN}]+)
    | (?P<foreign>[{IDEOGRAPHS}]+|[Ѐ-ӿ]{{3,}})
    | (?P<number>(?<![\w^])(?:(?:1|[0-9]+\.[0-9]+)[eE][0-9]{{1,3}}|[0-9]+[eE][0-9]{{2,3}})(?!\w)
        | (?:[0-9]+(?:(?:\.|\{{,\}})[0-9]+)?|\.[0-9]+)(?:[eE][-+][0-9]{{1,3}}(?![0-9]))?)
    | (?P<suffix>(?<=[\w\u0300-\u036f])[-_.]?(?:{"|".join(SUFFIXES)})(?![a-z(]))
    | (?P<script>[_^])
    | (?P<brace>[{{}}])
    | (?P<small>[{LOW}]+(?:[.,][{LOW}]+)*|[{_HIGH}]+)
    | (?P<quoted>`[^`\n]+`)
    | (?P<sign><=>|==>|-->|=/=|%\*%|[<>!=:~]=|=[>:\u0338]|->|<>|\*\*|\|\||\.T\b|.)
    )""",
    re.VERBOSE | re.DOTALL,
)
# Letters in mathematical italics are ordinary letters; each stays one character, so spans hold.
_UPRIGHT = {
    code: unicodedata.normalize("NFKC", chr(code))
    for block in (range(0x1D434, 0x1D468), range(0x1D6E2, 0x1D71C), map(ord, "ℎµϵϑϕϱ∆"))
    for code in block
}
_BRACES = re.compile(r"\\.|[{}]", re.DOTALL)
_ARGUMENT = re.compile(r"\*?\s*(?:\[[^\]\n]{0,40}\]\s*)?(\{|\\[A-Za-z]+|\S)")
TAKES_A_GROUP = frozenset({"_", "^", "accent", "√", "÷"})
_SCRIPT_NEXT = re.compile(r"\s*[_^']")
# These braces are not drawn, but no one means exp(a) + b by them.
_EXPONENT = re.compile(r"(?<=\\exp)\{(?!\s*(?:[(\[]|\\(?:left|[bB]ig|\{)))")
_LONGEST_TEXT = 400
_WIDE = re.compile(r"(?:\s\s+|\t)(?![-−–] |\s)")


def is_latex(text: str) -> bool:
    return "\\" in re.sub("`[^`]*`", "", text)


def upright(text: str) -> str:
    return text if text.isascii() else text.translate(_UPRIGHT)


def matching_braces(text: str) -> dict[int, int]:
    """For each opening brace that is closed, the offset just past its partner."""
    ends, opened = {}, []
    for brace in _BRACES.finditer(text):
        if brace[0] == "{":
            opened.append(brace.start())
        elif brace[0] == "}" and opened:
            ends[opened.pop()] = brace.end()
    return ends


@dataclass(slots=True)
class _Group:
    """An open brace: where its token is, and what to do when it closes."""

    index: int
    bold: bool
    needed: bool
    numerator: bool
    captioned: bool


class Tape:
    """Tokens being written. Each group of `_TOKEN` is handled by the method of its name."""

    def __init__(self, text: str, words: frozenset[str], latex: bool) -> None:
        self.text, self.words, self.latex = text, words, latex
        self.tokens: list[Token] = []
        self.groups: list[_Group] = []
        self.ends: dict[int, int] = {}
        self.at = 0
        self.lead: int | None = None  # where the layout before the next token began
        self.bold = self.bold_next = self.captioned = False
        self.denominator = -1  # the index of the token that would open one
        self.grids = 0
        self.remark = ""  # stacked on whatever comes next

    def scan(self) -> list[Token]:
        while found := _TOKEN.match(self.text, self.at):
            kind = found.lastgroup or ""
            if not self.latex and (wide := _WIDE.match(self.text, self.at)):
                self.emit("gap", "narrow" * (wide[0] == "  "), self.at)
            self.at = found.end()
            getattr(self, kind)(found[kind], found.start(kind))
        for group in self.groups:  # a font that is never closed reaches to the end
            if self.latex and not group.needed:
                self.tokens[group.index].kind = ""
        return [token for token in self.tokens if token.kind]

    def emit(self, kind: str, text: str, start: int, end: int | None = None) -> None:
        if self.lead is not None:
            start, self.lead = self.lead, None
        bold = self.bold or self.bold_next
        self.bold_next = self.bold_next and kind == "accent"
        aligned = kind == "relation" and self.last().kind in ("&", "\\\\")
        self.tokens.append(Token(kind, text, start, self.at if end is None else end, bold, aligned))
        if self.remark and kind != "{":
            self.annotate(self.remark)
            self.remark = ""

    def annotate(self, remark: str) -> None:
        """Write on the last token, if it is a relation. Of two remarks a known one is kept."""
        if (last := self.last()).kind == "relation" and last.mark not in MARKS.values():
            last.text, last.mark = marked(last.text, remark)

    def insert(self, latex: str, start: int) -> None:
        """The tokens of another text, as a group."""
        self.emit("{", "{", start, start)
        for token in type(self)(latex, self.words, True).scan():
            self.tokens.append(replace(token, start=start + token.start, end=start + token.end))
        self.emit("}", "}", self.at)

    def last(self, back: int = 1) -> Token:
        return self.tokens[-back] if len(self.tokens) >= back else Token("", "", 0, 0)

    def follows_numerator(self) -> bool:
        return self.last(2).kind == "÷" and self.last().kind in ("name", "number")

    def argument(self) -> tuple[int, int]:
        """Step over a command's next argument, and give the bounds of what it holds."""
        found = _ARGUMENT.match(self.text, self.at)
        if not found:
            return self.at, self.at
        if found[1] != "{":
            self.at = found.end()
            return found.span(1)
        self.ends = self.ends or matching_braces(self.text) or {-1: -1}
        self.at = self.ends.get(found.start(1), found.end())
        return found.end(), self.at - 1

    def argument_text(self) -> str:
        start, end = self.argument()
        return self.text[start : min(end, start + _LONGEST_TEXT)].strip()

    def brace(self, sign: str, start: int) -> None:
        if sign == "{":
            last, here = self.last().kind, len(self.tokens)
            needed = last in TAKES_A_GROUP or here == self.denominator or self.follows_numerator()
            needed |= bool(self.latex and _EXPONENT.match(self.text, start))
            if not (self.latex or needed):
                self.groups.append(_Group(-1, self.bold, False, False, False))
                return self.emit("(", "{", start)
            self.groups.append(_Group(here, self.bold, needed, last == "÷", self.captioned))
            self.bold, self.captioned = self.bold or self.bold_next, False
            return self.emit("{", "{", start)
        if not self.groups or self.groups[-1].index < 0:
            del self.groups[-1:]
            return self.emit(")", "{", start)
        return self.close(self.groups.pop(), start)

    def close(self, group: _Group, start: int) -> None:
        """Braces that group nothing for the eye are dropped: `a {- b}` shows a difference.

        So a script after a font belongs to its last letter: `\\mathbf{LL}^T` shows L Lᵀ.
        """
        font = self.bold and not group.bold
        self.bold, self.lead = group.bold, None
        scripted = _SCRIPT_NEXT.match(self.text, self.at)
        if scripted and group.captioned:
            self.at, scripted = scripted.end(), None
            self.argument()
        opener = self.tokens[group.index]
        inner = self.tokens[group.index + 1 : group.index + 2]
        first_kind = inner[0].kind if inner else ""
        lone_sign = first_kind in ("∑", "relation") and inner[0] is self.last()
        closes = self.last().kind == ")" and first_kind != "∑"
        reaching = first_kind in ("min", "(") or lone_sign or closes or (font and bool(inner))
        if group.needed or (scripted and not reaching):
            self.emit("}", "}", start)
            if group.numerator:
                self.denominator = len(self.tokens)
        elif inner:
            opener.kind = ""
            first = next((t for t in self.tokens[group.index : group.index + 9] if t.kind), opener)
            first.start, self.tokens[-1].end = opener.start, self.at
        else:
            self.tokens.pop()
