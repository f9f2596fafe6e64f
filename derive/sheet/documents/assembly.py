"""Make statements of a document's pieces: read each chain, and give it the words around it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from derive.formula.reader import read_tokens
from derive.formula.tokens import Token
from derive.formula.tree import (
    Items,
    Node,
    Number,
    Power,
    Symbol,
    Unreadable,
)
from derive.sheet.declarations import Method
from derive.sheet.declare.lexicon import concepts_in, language_of
from derive.sheet.documents.abbreviations import own_words
from derive.sheet.documents.cutting import ROW
from derive.sheet.documents.doubts import distrusting, doubting, in_context, spoiled
from derive.sheet.documents.habits import with_habits
from derive.sheet.documents.ignoring import ignoring
from derive.sheet.documents.joining import OpenStatement, join
from derive.sheet.documents.pieces import Break, Heading, Math, Piece, check_limit
from derive.sheet.documents.sources import Sources
from derive.sheet.statement import Directive, Place, Statement

LONGEST = 200_000
TOO_LONG = f"this display is longer than {LONGEST:,} characters"
_ADJUSTED = re.compile(r"(?i)\b(?:adj(?:usted|\.)?|(?:adjustiert|korrigiert|bereinigt)e[sn]?)\W*$")
_RUN_IN = re.compile(r"\s*(?:(?:\*\*|\[)([^*\]]{1,80})|((?:[\w()-]+ ){0,5}[\w()-]+)(?:[.:]|\s*\Z))")
RUN_IN_LEVEL = 9
_R_SQUARED = Power(Symbol("R"), Number("2"))


def assemble(pieces: Iterable[Piece], sources: Sources) -> list[Statement]:
    merged = list(_within_limits(pieces, sources))
    sheet = _Sheet(language_of(" ".join(p for p in merged[:500] if isinstance(p, str))))
    for item in join(merged, own_words(merged)):
        sheet.add(item)
    sheet.end_paragraph()
    statements = ignoring(sheet.statements, sheet.maths, sheet.ignores)
    return with_habits(distrusting(statements, sheet.maths))


def _within_limits(pieces: Iterable[Piece], sources: Sources) -> Iterator[Piece]:
    """The same pieces with neighbouring prose joined, or a refusal as soon as they are too many."""
    prose: list[str] = []
    count = size = 0
    for piece in pieces:
        if isinstance(piece, str):
            prose.append(piece)
            continue
        if isinstance(piece, Directive) and sources.waives(piece):
            continue
        if isinstance(piece, Math):
            if len(piece.text) > LONGEST:
                sources.miss(piece.lines[0][1], TOO_LONG)
                piece = replace(piece, text=piece.text[:1000] + " …", damage=TOO_LONG)
            check_limit(count := count + 1, "formulas", piece)
            check_limit(size := size + len(piece.text), "characters of mathematics", piece)
        yield from ("".join(prose), piece) if prose else (piece,)
        prose.clear()
    yield "".join(prose)


@dataclass
class _Sheet:
    language: str
    statements: list[Statement] = field(default_factory=list)
    maths: list[Math] = field(default_factory=list)  # where each statement starts
    ignores: list[tuple[Place, int]] = field(default_factory=list)  # with the next statement
    directives: list[Directive] = field(default_factory=list)
    titles: dict[int, str] = field(default_factory=dict)
    prose: list[str] = field(default_factory=list)
    preface: str = ""
    waiting: Statement | None = None  # for the prose after it
    paragraph: int = 0
    section: int = 0
    blank_line: bool = False

    def add(self, item: str | OpenStatement | Break | Heading | Directive) -> None:
        match item:
            case str():
                if self.blank_line and item.strip():
                    self.end_paragraph()
                if not (self.waiting or "".join(self.prose).strip()):
                    self.run_in(item)
                self.prose.append(item)
            case OpenStatement():
                self.draft(item)
            case Break(blank_line=True):
                self.blank_line = True
            case Break():
                self.end_paragraph()
            case Heading(level, title):
                self.end_paragraph()
                self.section, self.preface = self.section + 1, ""
                self.titles = {at: name for at, name in self.titles.items() if at < level}
                self.titles[level] = title
            case Directive(kind="ignore"):
                self.ignores.append((item.place, len(self.maths)))
            case Directive():
                self.directives.append(item)

    def run_in(self, opening: str) -> None:
        """A paragraph's title that names a criterion is a heading, and so is the next title."""
        if found := _RUN_IN.match(opening):
            title, marked = found[1] or found[2], found[1] or found[0].endswith((".", ":"))
            said = {concept for concept, _ in concepts_in(title, self.language)}
            ends = RUN_IN_LEVEL in self.titles and marked and not said & {"then", "working"}
            if ends or (said & set(Method) - {Method.ORDINARY} and "deny" not in said):
                self.add(Heading(RUN_IN_LEVEL, title))

    def end_paragraph(self) -> None:
        after_formula = self.waiting is not None
        prose = self.take_prose()
        self.preface = "" if after_formula else f"{self.preface[-1000:]} {prose}".strip()
        self.paragraph += 1
        self.blank_line = False

    def take_prose(self) -> str:
        """The prose so far, which completes the statement before it."""
        raw = "".join(self.prose)
        prose = " ".join(raw.split())
        self.prose.clear()
        if self.waiting:
            self.statements.append(in_context(replace(self.waiting, after=prose), raw))
        self.waiting = None
        return prose

    def draft(self, draft: OpenStatement) -> None:
        math = draft.parts[0].math
        if self.blank_line and not math.display:
            self.end_paragraph()
        self.blank_line = False
        text, tokens, lines = _written_out(draft)
        chain = read_tokens(text, tokens, math.latex)
        lone_sign = len(tokens) == 1
        if lone_sign or (not chain.relations and _is_trivial(chain.members[0])):
            self.prose.append(f"⟦{text}⟧")
            return
        before = self.take_prose()
        if _ADJUSTED.search(before[-20:]) and chain.members[0] == _R_SQUARED:
            chain = replace(chain, members=(_adjusted(chain.members[0]), *chain.members[1:]))
        damage = next((part.math.damage for part in draft.parts if part.math.damage), "")
        self.maths.append(math)
        statement = Statement(
            chain, text, lines, math.latex, before, joint=draft.joint, display=math.display,
            paragraph=self.paragraph, section=self.section, directives=tuple(self.directives),
            heading="\n".join(filter(None, self.titles.values())), preface=self.preface,
        )  # fmt: skip
        self.waiting = (
            spoiled(statement, damage) if damage else doubting(statement, -1, draft.doubt)
        )
        self.directives.clear()


def _written_out(draft: OpenStatement) -> tuple[str, list[Token], tuple[tuple[int, Place], ...]]:
    """A chain's text without its rows and columns, with its tokens and lines moved to match."""
    texts: list[str] = []
    tokens: list[Token] = []
    lines: list[tuple[int, Place]] = []
    length = 0
    for part in draft.parts:
        marks = [cut for cut in part.cuts if cut.kind in (",", ".")] if texts else []
        own = part.tokens
        if marks and not part.after(ROW):
            own = [replace(marks[0], kind="*" if marks[0].kind == "." else ","), *own]
        elif texts:
            texts.append(" ")
            length += 1
            own[0].opens_row = True
        start, end = own[0].start, own[-1].end
        text = part.math.text[start:end]
        for offset, place in part.math.lines_between(start, end):
            if not lines or lines[-1][1] != place:
                lines.append((length + max(offset - start, 0), place))
        for token in own:
            token.start += length - start
            token.end += length - start
        texts.append(text)
        tokens += own
        length += len(text)
    return "".join(texts), tokens, tuple(lines)


def _adjusted(r_squared: Node) -> Node:
    return Power(
        Symbol("R", accents=("bar",), span=r_squared.span), Number("2"), span=r_squared.span
    )


def _is_trivial(node: Node) -> bool:
    if isinstance(node, Items):
        return all(map(_is_trivial, node.items))
    return isinstance(node, Symbol | Number | Unreadable)
