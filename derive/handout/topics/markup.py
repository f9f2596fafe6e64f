"""From Markdown to sections.

Mathematics, comments and a template's values are set aside first, each behind a placeholder, so
that no star, bar or underscore in them is taken for markup.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from derive.formula.plain import to_plain
from derive.formula.tree import Chain, Node
from derive.handout.topics.typesetting import Typesetter
from derive.render.document import (
    Block,
    Display,
    Emphasis,
    Figure,
    Heading,
    Line,
    Paragraph,
    Section,
    Steps,
    Table,
    Text,
)
from derive.sheet.statement import Place
from numeric.errors import Error

RESERVED = frozenset("\ue000\ue001")
_HELD = re.compile("\ue000(\\d+)\ue001")
_ASIDE = re.compile(
    r"""(?P<code>^(?P<fence>```+|~~~+).*?^(?P=fence) | `[^`\n]+` | \\\$)
    | (?P<front>\A---\n(?=\w+:).*?\n---$)
    | <!--(?P<comment>.*?)-->
    | ^(?P<macro>\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b[^\n]*)
    | \$\$(?P<display>.*?)\$\$ | \\\[(?P<square>.*?)\\\]
    | (?P<environment>\\begin\{(?P<name>(?:equation|align|gather|multline|eqnarray)\*?)\}
        .*?\\end\{(?P=name)\})
    | \$(?P<inline>(?:[^$\\\n]|\\.|\n(?!\n))+)\$(?!\d) | \\\((?P<round>.*?)\\\)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
PAGE_ONLY = object()
"""Stands for `<!-- more -->`: a slide leaves out the rest of the paragraph."""
SLIDE_ONLY = object()
"""Starts the words of `<!-- slide: ... -->`, which a slide has in place of the paragraph."""
_REFERENCE = re.compile(r"\\(eq)?ref\{([^{}]*)\}")


class LessonError(Error):
    """A lesson or a topic cannot be set as it is written."""


def without_prose(source: str) -> str:
    """Its mathematics and its comments, each on the line where it was."""
    kept: list[str] = []
    end = 0
    for found in _ASIDE.finditer(source):
        kept += re.sub(r".*\S.*", ";", source[end : found.start()]), found[0]
        end = found.end()
    return "".join(kept)


@dataclass
class Held:
    """Values behind placeholders: text, blocks, or a float whose column chooses its decimals."""

    values: list[object] = field(default_factory=list)

    def __call__(self, value: object) -> str:
        self.values.append(value)
        return f"\ue000{len(self.values) - 1}\ue001"

    def split(self, text: str) -> Iterator[str | tuple[object]]:
        for at, part in enumerate(_HELD.split(text)):
            yield (self.values[int(part)],) if at % 2 else part


@dataclass
class Markup:
    """`lettered` and `worded` put each formula and each run of words into the handout's terms.

    `shown` decides how much of a displayed chain the reader gets.
    """

    file: str
    held: Held
    lettered: Callable[[Node], Node] = lambda node: node
    worded: Callable[[str], str] = str
    shown: Callable[[Chain], Line] = Line
    names: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        self._typesetter = Typesetter(
            self.lettered, lambda words: _text(self._pieces(words)), self.shown, self.names
        )

    @property
    def formulas(self) -> list[tuple[Chain, Place]]:
        """All that have been set, as they were written."""
        return self._typesetter.read

    def sections(self, source: str, untitled: str) -> list[Section]:
        """The highest headings start sections, and any lower ones their parts."""
        source = _ASIDE.sub(self._set_aside, source)
        source = _REFERENCE.sub(self._referred, source)
        parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("code")
        nodes = SyntaxTreeNode(parser.parse(source)).children
        top = min((node.tag for node in nodes if node.type == "heading"), default="")
        titled: list[tuple[str, list[Block]]] = [(untitled, [])]
        for node in nodes:
            if node.type == "heading" and node.tag == top:
                titled.append((_plain(_text(self._inline(node))), []))
            else:
                titled[-1][1].extend(self._blocks(node))
        return [Section(title, tuple(_gathered(blocks))) for title, blocks in titled if blocks]

    def _set_aside(self, found: re.Match[str]) -> str:
        place = Place(self.file, None, found.string.count("\n", 0, found.start()) + 1)
        if found["code"]:
            return found[0]
        if latex := found["inline"] or found["round"]:
            return self.held(self._typesetter.inline(latex, place))
        if latex := found["display"] or found["square"] or found["environment"] or found["macro"]:
            return "".join(map(self.held, self._typesetter.displayed(latex, place)))
        kind, _, words = (found["comment"] or "").strip().partition(":")
        if kind == "slide":
            return self.held(SLIDE_ONLY) + _ASIDE.sub(self._set_aside, words)
        return self.held(PAGE_ONLY if kind == "more" else ())

    def _referred(self, found: re.Match[str]) -> str:
        if (number := self._typesetter.numbers.get(found[2])) is None:
            raise LessonError(f"{self.file}: no displayed line has the label {found[2]}")
        return self.held(f"({number})" if found[1] else number)

    def _blocks(self, node: SyntaxTreeNode) -> Iterator[Block]:
        match node.type:
            case "heading":
                yield Heading(_text(self._inline(node)))
            case "paragraph":
                pieces = list(self._inline(node))
                match pieces:
                    case [Figure() as figure, *caption]:
                        yield replace(figure, caption=_text(caption))
                    case _:
                        yield from _paragraphs(pieces)
            case "table":
                yield self._table(node)
            case "fence":
                yield from (Paragraph((line,)) for line in node.content.splitlines() if line)
            case "ordered_list" | "bullet_list":
                yield from self._list(node)
            case _:
                yield from (block for child in node.children for block in self._blocks(child))

    def _list(self, node: SyntaxTreeNode) -> Iterator[Block]:
        items = [list(self._blocks(item)) for item in node.children]
        texts = [b.text for item in items for b in item if isinstance(b, Paragraph)]
        numbered, start = node.type == "ordered_list", int(node.attrs.get("start", 1))
        if (
            numbered
            and start == 1
            and {len(item) for item in items} == {1}
            and texts[len(items) - 1 :]
        ):
            yield Steps(tuple(texts))
            return
        for number, item in enumerate(items, start):
            mark = f"{number}. " if numbered else "• "
            opening = item.pop(0) if item and isinstance(item[0], Paragraph) else None
            yield Paragraph((mark, *(opening.text if isinstance(opening, Paragraph) else ())))
            yield from item

    def _table(self, node: SyntaxTreeNode) -> Table:
        header, *rows = (row.children for part in node.children for row in part.children)
        columns = [
            _column([list(self._inline(c)) for c in cells]) for cells in zip(*rows, strict=True)
        ]
        align = "".join("r" if "right" in str(cell.attrs) else "l" for cell in header)
        titles = tuple(_text(self._inline(cell)) for cell in header)
        return Table(titles, tuple(zip(*columns, strict=True)), align)

    def _inline(self, node: SyntaxTreeNode, stressed: bool = False) -> Iterator[object]:
        match node.type:
            case "text" | "code_inline":
                for piece in self._pieces(node.content):
                    yield Emphasis(piece) if stressed and isinstance(piece, str) else piece
            case "softbreak" | "hardbreak":
                yield " "
            case "image":
                raise LessonError(
                    f"{self.file}: a lesson cannot hold a picture: {node.attrs['src']}"
                )
            case _:
                for child in node.children:
                    yield from self._inline(child, stressed or node.type in ("em", "strong"))
                if node.type == "link" and node.markup != "autolink":
                    yield f" ({node.attrs['href']})"

    def _pieces(self, words: str) -> Iterator[object]:
        for part in self.held.split(words):
            if isinstance(part, str):
                yield from filter(None, [self.worded(_typeset(part))])
            else:
                yield from part[0] if isinstance(part[0], tuple) else part


def _typeset(words: str) -> str:
    """Apostrophes, and TeX's dashes between two words or numbers."""
    dashed = re.sub(r"(?<=\w)(---?)(?=\w)", lambda found: "–—"[len(found[1]) - 2], words)
    return re.sub(r"(?<=\w)'", "’", dashed)


def _paragraphs(pieces: Iterable[object]) -> Iterator[Block]:
    for apart, run in groupby(pieces, lambda p: isinstance(p, Display | Paragraph)):
        own = list(run)
        if apart:
            yield from (block for block in own if isinstance(block, Display | Paragraph))
        elif SLIDE_ONLY in own:
            at = own.index(SLIDE_ONLY)
            yield _shortened(_text(own[:at]), _text(own[at:]))
        elif PAGE_ONLY in own:
            yield _shortened(_text(own), _text(own[: own.index(PAGE_ONLY)]))
        elif text := _text(own):
            yield Paragraph(text)


def _shortened(whole: Text, brief: Text) -> Paragraph:
    return Paragraph(whole, (Paragraph(brief),) * bool(brief))


def _text(pieces: Iterable[object]) -> Text:
    """With neighbouring words joined, and floats rounded."""
    text: list[str | Emphasis | Node] = []
    for piece in pieces:
        if isinstance(piece, str) and text and isinstance(text[-1], str):
            text[-1] = re.sub("  +", " ", text[-1] + piece)
        elif isinstance(piece, str | Emphasis | Node):
            text.append(piece)
        elif isinstance(piece, float):
            from derive.handout.worked.arithmetic import float_cell

            text += float_cell(piece, 3)
    if text and isinstance(text[0], str):
        text[0] = text[0].lstrip()
    if text and isinstance(text[-1], str):
        text[-1] = text[-1].rstrip()
    return tuple(piece for piece in text if piece != "")


def _column(cells: Sequence[list[object]]) -> list[Text]:
    numbers = [cell[0] for cell in cells if cell and isinstance(cell[0], float)]
    if not numbers:
        return [_text(cell) for cell in cells]
    from derive.handout.worked.arithmetic import column

    aligned = iter(column(numbers))
    return [next(aligned) if c and isinstance(c[0], float) else _text(c) for c in cells]


def _plain(text: Text) -> str:
    return "".join(to_plain(piece) if isinstance(piece, Node) else str(piece) for piece in text)


def _gathered(blocks: Iterable[Block]) -> Iterator[Block]:
    """Displays that follow one another are set as one."""
    for together, run in groupby(blocks, lambda block: isinstance(block, Display)):
        if together:
            displays = [block for block in run if isinstance(block, Display)]
            yield replace(displays[0], lines=tuple(line for d in displays for line in d.lines))
        else:
            yield from run
