"""Markdown, with the dialects of R Markdown, Quarto, MyST and Jupyter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from derive.formula.spellings import ALIGNMENTS, DISPLAYS
from derive.sheet.documents.directives import captions, excerpt, is_code, without_options
from derive.sheet.documents.knitr import COMPUTED, children
from derive.sheet.documents.lexing import lex
from derive.sheet.documents.macros import Macros
from derive.sheet.documents.pieces import Break, Heading, Math, Piece, directives_in
from derive.sheet.documents.plain import plain_pieces
from derive.sheet.documents.projects import learn_header, learn_named
from derive.sheet.documents.sources import DEEPEST, SheetError
from derive.sheet.documents.tex import UNCLOSED, scan, with_prose
from derive.sheet.documents.typed import is_prose
from derive.sheet.statement import Place

SUFFIXES = (".md", ".qmd", ".rmd", ".markdown", ".tex", ".txt")

# Within a paragraph, and no further than a formula could reasonably run.
_IN_LINE = r"(?:`\{?(?:r|python)\}?\ [^`\n]{1,300}`|[^$\\\n]|\\.|\n(?![ \t>]*\n))"
_FENCE = r"^[ \t>]*(?:```|~~~)"
_DIRECTIVE = r":::+[ \t]*\{[a-z][\w:-]*\}"
_LIST = r"(?:[-*+]|\d+[.)])[ \t]+"
_MARKUP = re.compile(
    rf"""^[ \t>]*+(?:{_LIST})?
        (?P<fence>(?P<ticks>```+|~~~+|(?={_DIRECTIVE}):::+)[ \t]*+(?P<info>[^`\n]*+)$)
    | (?P<comment><!--.*?(?:-->|\Z) | ^\[(?://|comment)\]:[^\n]* | ^%[^\n]*)
    | (?P<code><(?P<tag>pre|code|script|style)\b.*?(?:</(?P=tag)>|\Z) | \\[$`]
        | </?[a-z]+\b[^<>$\n]{{0,300}}> | \]\([^()\s$]{{0,300}}\) | \{{[\#.][^{{}}$\n]{{0,200}}\}})
    | (?:\{{math\}}|:math:|\$)`(?P<role>[^`]{{1,50000}})`\$?
    | (?P<span>(?<!`)(?P<quotes>`{{1,2}})[^\n]{{1,500}}?(?P=quotes))
    | \$\$(?P<display>(?:(?!\$\$|{_FENCE}|^\#{{1,6}}\ ).)*+)(?P<closed>\$\$)?
    | \$(?P<inline>(?:\\(?:text|mbox)\{{[^{{}}\n]{{0,200}}\}}|{_IN_LINE}){{1,50000}}+)\$(?!\d)
    | \\(?P<twice>\\)?(?:\((?P<round>(?:(?!\\[()]|\n\n).)++)\\\)
                       |\[(?P<square>(?:(?!(?<!\\)\\\[(?!\d)|\\\]|{_FENCE}).)++)\\\])
    | (?P<environment>\\begin\{{(?P<name>(?:{"|".join(sorted(DISPLAYS | ALIGNMENTS))})\*?)\}}
        (?:(?:(?!\\(?:begin|end)\{{(?P=name)\}}).)*+\\end\{{(?P=name)\}}
          |(?P<unended>(?:(?!\n\n).)*+)))
    | ^[ \t]*+(?P<definition>\\(?:(?:re)?newcommand|providecommand|def|let|Declare\w+|input
        |include|(?:sub)?import|InputIfFileExists|NewDocumentCommand)\b
        [^\n]*(?:\n[ \t\\}}][^\n]*)*)
    | (?<!\{{)\{{\{{<\s*include\s+(?P<include>"[^"\n]+"|'[^'\n]+'|[^\s>]+)\s*>\}}\}}
    | (?:\{{\{{\#include|\{{%-?\ *include_relative|^[ \t]*+-+8<-+)\ +"?(?P<pasted>[^\s"]+\.md)\b
        [^\n}}]*\}}*
    | ^(?P<heading>\#{{1,6}})[ \t]+(?=(?P<title>[^\n]*))
    | ^(?=(?P<underlined>\w[^\n]*+)\n(?P<rule>===+|---+)[ \t]*$)
    | (?P<blank>\n(?:[ \t>]*+(?:===+|---+|(?!{_DIRECTIVE}):::+[^\n$]*)?[ \t]*+(?:\n|\Z))+)
    | (?P<item>^[ \t>]*+(?:[-*+:]|\d+[.)]|!!!|\?\?\?\+?|\[\^\w+\]:)[ \t])""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
# A rule may open a page too, but no key follows it.
_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=(?:#.*\n)*+[\w\"'-]+[ \t]*:)((?s:.*?)\n)(?:---|\.\.\.)[ \t]*$", re.MULTILINE
)
_PRINTED_KEY = re.compile(r"(?m)^(?:title|subtitle|abstract|description):(.*(?:\n[ \t].*|\n$)*)")
_MATHEMATICAL = re.compile(
    r"[Σ∑\u0302\u0304\u0305ȳŷû]|\\(?:d?frac|sum|hat|bar)\b|\bsum\("
    r"|β|\b(?:[xyXYue]|beta\d?)_?(?:bar|hat)\b|\b(?:SS?_?[xy]{2}|SS[TER]|[RET]SS)\b"
)
_OPENS_PART = re.compile(r"\$(?![$\d])|\\\(|<su[bp]>|`\{?(?:r|python)\b")
_CLOSES_PART = re.compile(r"(?:(?<!\$)\$|\\\)|</su[bp]>)\Z")
IN_PARTS = "this formula seems to be partly typed and partly in markup"
_INDENTED_CODE = re.compile(r"(?:(?:    |\t)[^\n]*\n)+")
_HTML = {"&lt;": "<", "&gt;": ">", "&amp;": "&", "&nbsp;": " ", "<br>": "\\\\", "<br/>": "\\\\"}


def markdown_pieces(
    text: str, place: Place, macros: Macros, mixed: bool = False, depth: int = 0
) -> Iterator[Piece]:
    """All prose is searched for formulas if the text is `mixed`, or has no TeX at all."""
    text = re.sub(r"\{\$\$\}|\{/\$\$\}", "$$", text)  # Leanpub's delimiters
    dollars = (found[1] for found in re.finditer(r"\$([^$]*)(?=\$)", text))
    tex = re.search(r"\\[(\[]|\\begin|(?:```|:::)\{?math", text)
    typed = mixed or not (tex or any(not inside or not _is_money(inside) for inside in dollars))
    return _Scanner(text, place, macros, mixed, typed, depth).pieces()


@dataclass
class _Scanner:
    text: str
    place: Place  # of the offset `counted`
    macros: Macros
    mixed: bool
    typed: bool
    depth: int
    at: int = 0
    counted: int = 0
    in_list: bool = False

    def place_of(self, offset: int) -> Place:
        if lines := self.text.count("\n", self.counted, offset):
            self.place = replace(self.place, line=self.place.line + lines)
        self.counted = max(offset, self.counted)
        return self.place

    @property
    def from_page(self) -> tuple[Path, ...]:
        """The page's folder, and then the top of its project."""
        home, project = self.macros.sources.home, self.macros.sources.project
        return tuple(filter(None, (home, project and project.parent)))

    def nested(self, text: str, start: int) -> Iterator[Piece]:
        if self.depth > DEEPEST:
            raise SheetError(f"{self.place.file}: directives may be nested at most {DEEPEST} deep")
        yield from markdown_pieces(text, self.place_of(start), self.macros, depth=self.depth + 1)
        yield Break()

    def pieces(self) -> Iterator[Piece]:
        if front := _FRONT_MATTER.match(self.text):
            learn_header(front[1], self.macros, self.from_page)
            for printed in _PRINTED_KEY.finditer(self.text, *front.span(1)):
                if "$" in printed[1]:
                    yield from self.nested(re.sub(r"(?m)^[ \t]+", "", printed[1]), printed.start())
            self.at = front.end()
        resume = self.at
        while found := _MARKUP.search(self.text, resume):
            if found["inline"] and _is_money(found["inline"]):
                resume = found.start() + 1
                continue
            yield from self.prose(found.start())
            self.at = found.end()
            yield from self.markup(found)
            resume = max(self.at, found.start() + 1)
        yield from self.prose(len(self.text))

    def prose(self, end: int) -> Iterator[Piece]:
        words = self.text[self.at : end]
        if self.typed:
            yield from self.searched(words, self.at)
        elif "=" in words:
            start = self.at
            for line in words.splitlines(keepends=True):
                yield from self.searched(line, start) if self.is_typed(line, start) else [line]
                start += len(line)
        elif words:
            yield words

    def is_typed(self, line: str, start: int) -> bool:
        """Whether prose among TeX has a formula: one with a standard name, or a line of it."""
        if "=" not in line:
            return False
        end = start + len(line)
        ends = line.endswith("\n") or self.text[end : end + 1] in "\n"
        whole = ends and self.text[start - 1 : start] in "\n" and line.lstrip()[0].isalnum()
        worded = any(is_prose(chunk) for chunk in line.split() if chunk[1:])
        return bool(_MATHEMATICAL.search(line)) or (whole and not worded)

    def searched(self, words: str, start: int) -> Iterator[Piece]:
        unmarked = re.sub(r"(?<![\w)\\])(\*{1,3})(?=\S)([^*\n]{1,200})(?<=[^\s\\])\1", r"\2", words)
        unescaped = re.sub(r"\\(?=\W|_)", "", unmarked)
        pieces = list(plain_pieces(unescaped, self.place_of(start), self.macros))
        shown = [at for at, piece in enumerate(pieces) if str(piece).strip()]
        end = start + len(words)
        touched = (
            _CLOSES_PART.search(self.text, max(start - 6, 0), start)
            and re.match(r" *[\w(]", words),
            _OPENS_PART.match(self.text, end) and re.search(r"[\w)] *\Z", words[-20:]),
        )
        for at, touches in zip(shown[:1] + shown[-1:], touched, strict=False):
            if touches and isinstance(piece := pieces[at], Math):
                pieces[at] = replace(piece, damage=IN_PARTS)
        yield from pieces

    def check_closed(self, closed: object, start: int, what: str) -> None:
        if not closed and re.search(r"[=$]", self.text[start : self.at]):
            missed = f"the rest of the text was not read: this {what} is never closed"
            self.macros.sources.miss(self.place_of(start), missed)

    def markup(self, found: re.Match[str]) -> Iterator[Piece]:
        if found["fence"]:
            yield from self.fenced(found)
        elif found[0].startswith("%") and self.place.file.lower().endswith((".rmd", ".qmd")):
            self.at = found.start() + 1  # only MyST takes it for a comment
            yield from directives_in(found[0], self.place_of(found.start()))
        elif found["comment"]:
            closed = found[0].endswith("-->") or not found[0].startswith("<!--")
            self.check_closed(closed, found.start(), "comment")
            comment = found[0].removesuffix("-->").removesuffix(")" * found[0].startswith("["))
            yield from directives_in(comment, self.place_of(found.start()))
        elif found["definition"]:
            lexemes = lex(found[0], self.place_of(found.start()))
            yield from scan(self.macros.expand(lexemes), self.macros)
        elif found["include"]:
            self.place_of(found.start())
            # Quarto pastes the text in, so every name is relative to the page. A partial that is
            # checked alone does not know its page.
            partial = self.macros.sources.files[:1] and self.macros.sources.files[0].name[0] == "_"
            yield from self.included(found["include"], self.from_page[: 2 if partial else 1])
        elif found["pasted"]:  # by mdBook, Jekyll, or MkDocs, which starts above its pages
            self.place_of(found.start())
            above = (folder.resolve().parent for folder in self.from_page[:1])
            yield from self.included(found["pasted"], (*self.macros.sources.beside, *above))
        elif found["span"] and re.match(r"`\{?r\}? ", found[0]):
            yield from self.children("", found[0], found.start())
        elif found["heading"] or found["rule"]:
            level = len(found["heading"]) if found["heading"] else 1 + ("-" in found["rule"])
            title = found["title"] or found["underlined"] or ""
            yield Heading(level, re.sub(r"\{[#.-].*", "", title).strip("# "))
            if not re.search("[$=]", title):
                self.at += len(title)
        elif found["item"]:
            self.in_list = True
            yield Break(blank_line=False)
        elif found["blank"]:
            code = _INDENTED_CODE.match(self.text, self.at)
            self.in_list &= self.text[self.at : self.at + 1].isspace()
            if (
                code
                and not (self.in_list or self.mixed)
                and not re.search(r"\$\$|\\[A-Za-z(\[]", code[0])
            ):
                self.at = code.end() - 1
            yield Break()
        elif found["tag"]:
            self.check_closed(found[0].endswith(f"</{found['tag']}>"), found.start(), "tag")
            opening, _, inside = found[0].removesuffix("</script>").partition(">")
            if "math/tex" in opening:
                yield from self.math(inside, found.start() + len(opening), "display" in opening)
            elif found["tag"] == "script":
                learn_named(found[0], self.macros)
        for kind in ("role", "inline", "round", "display", "square", "environment"):
            if found[kind]:
                display = kind not in ("role", "inline", "round")
                unclosed = found["unended"] or (found["display"] and not found["closed"])
                damage = UNCLOSED if unclosed else ""
                source = found[kind].removesuffix(found["twice"] or "")
                yield from self.math(source, found.start(kind), display, damage)

    def math(self, source: str, start: int, display: bool, damage: str = "") -> Iterator[Piece]:
        line_start = self.text.rfind("\n", max(start - 200, 0), start) + 1
        if self.text[line_start : line_start + 8].lstrip().startswith(">"):
            source = re.sub(r"\n(?:[ \t]*>)+", "\n", source)
        lexemes = lex(_as_tex(source) + " ", self.place_of(start))
        yield from with_prose(self.macros.expand(lexemes), display, damage, self.macros)

    def fenced(self, found: re.Match[str]) -> Iterator[Piece]:
        """A fence holds code, mathematics, another file, or (in MyST) more Markdown."""
        info = found["info"].strip()
        closer = re.compile(rf"^[ \t>]*+{found['ticks']}+[ \t]*$", re.MULTILINE)
        closing = closer.search(self.text, self.at)
        end, after = closing.span() if closing else (len(self.text),) * 2
        content, start = self.text[self.at : end], self.at
        self.at = after
        self.check_closed(closing or not is_code(info), found.start(), "block of code")
        name, argument = re.findall(r"^\{?\.?([\w:=-]*)\}? *(.*)", info)[0]
        if name == "math":
            rows = f"{argument if info[0] == '{' else ''}{without_options(content)}"
            yield from self.math(rows.replace("\n\n", "\\\\\n\n"), start, True)
        elif name == "include" and info[0] == "{":
            self.place_of(start)
            beside, project = self.macros.sources.beside, self.macros.sources.project
            page = () if project and project.name == "myst.yml" else self.from_page[:1]
            yield from self.included(argument, (*page, *beside), content)
        elif name == "csv-table" and ":file:" in content:
            self.macros.sources.miss(self.place_of(start), "a table in a CSV file is not read")
        elif name == "eval-rst" and re.search(r"math::|:math:|include::", content):
            self.macros.sources.miss(self.place_of(start), "reStructuredText is not read")
        elif not is_code(info):
            yield from self.nested(argument * ("$" in argument) + without_options(content), start)
        elif info.startswith("{"):
            for offset, caption in captions(self.text[found.start() : end]):
                yield from self.nested(caption, found.start() + offset)
            yield from self.children(info, content, start)

    def children(self, header: str, code: str, start: int) -> Iterator[Piece]:
        """knitr looks for a child beside the document that names it."""
        for name in children(header, code):
            place = self.place_of(start)
            if name:
                yield from self.included(name, self.macros.sources.beside)
            else:
                self.macros.sources.miss(place, COMPUTED)

    def included(self, name: str, folders: tuple[Path, ...], options: str = "") -> Iterator[Piece]:
        sources, name = self.macros.sources, name.strip("\"'")
        if re.search(r"(?m)^\s*:?(?:literal|code|lang|language):", options):
            return
        path = sources.find(
            name.lstrip("/"), SUFFIXES, self.from_page[-1:] if name[:1] == "/" else folders
        )
        if not path:
            sources.miss(self.place, f"{name} was not read: no such Markdown file")
            return
        with sources.inside(path) as whole:
            text = excerpt(whole, options)
            if text == whole:
                sources.included.add(path.resolve())
            yield from markdown_pieces(text, Place(str(path), None, 1), self.macros)


def _as_tex(source: str) -> str:
    """Undo the escapes that carry a formula through a Markdown processor."""
    source = re.sub("|".join(_HTML), lambda markup: _HTML[markup[0]], source)
    if re.search(r"\\\\[a-z]{3}", source) and not re.search(r"(?<!\\)\\[a-z]", source):
        source = source.replace("\\\\", "\\")
    escaped = ",;!|{}" if "\\\\}" in source else ",;!|"
    source = re.sub(rf"(?<!\\)\\(?=\\[{escaped}]|\^)", "", source)
    return re.sub(r"(?<=\d)%", r"\\%", source)  # a percentage, and no comment


def _is_money(inside: str) -> bool:
    """Pandoc's rule, that no space lies just inside a dollar, unless it is plainly a formula."""
    if not (inside[0].isspace() or inside[-1].isspace()):
        return False
    words = re.search(r"(?<![\\{\w])[^\W\d_]{3,} +[^\W\d_]{2,}", inside)
    if "\\" in inside:
        return inside[0].isdigit() and bool(words)
    amount = inside[0].isdigit() or re.match(r" \d.* [^\W\d_]+ $", inside)
    return bool(words or (amount and "=" not in inside))
