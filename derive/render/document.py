"""A document as data: what every format's template walks.

Strings are plain text, and each format escapes them. Mathematics is a formula tree.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from derive.formula.tree import Chain, Node


@dataclass(frozen=True)
class Emphasis:
    text: str

    def __str__(self) -> str:
        return self.text


Text = tuple[str | Emphasis | Node, ...]


@dataclass(frozen=True)
class Paragraph:
    """`slide` is what a deck shows in its place. One without text is for slides alone."""

    text: Text
    slide: "tuple[Block, ...] | None" = None


@dataclass(frozen=True)
class Heading:
    """Starts one idea within a section: a subheading on a page, and a new slide in a deck."""

    title: Text


@dataclass(frozen=True)
class Line:
    """One displayed chain. A renderer breaks it to fit the page.

    label   the number that the prose refers to it by
    reason  a few words beside it, such as the assumption that it uses
    blank   its last member is left for the student to fill in
    """

    formula: Chain
    label: str = ""
    reason: Text = ()
    blank: bool = False


@dataclass(frozen=True)
class Display:
    """The lines of one that is `compact` go several abreast, where that saves paper."""

    lines: tuple[Line, ...]
    compact: bool = False


@dataclass(frozen=True)
class Steps:
    """A numbered list."""

    items: tuple[Text, ...]


@dataclass(frozen=True)
class Table:
    """`align` has an l or an r for each column. `footer` rows stand under a rule.

    `slide` is what a deck shows in its place.
    """

    header: tuple[Text, ...]
    rows: tuple[tuple[Text, ...], ...]
    align: str
    footer: tuple[tuple[Text, ...], ...] = ()
    slide: "tuple[Block, ...] | None" = None


@dataclass(frozen=True)
class Series:
    """`style` is "points", "rings" (a second group), "line", "second" (another line), "dashed",
    "faint" (one of many lines), "bars" or "area" (shaded down to zero).
    """

    style: str
    points: tuple[tuple[float, float], ...]
    label: str = ""


@dataclass(frozen=True)
class Figure:
    """A sketch, whose numbers mean nothing, has no `ticks`."""

    caption: Text
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    ticks: bool = True


Block = Heading | Paragraph | Display | Steps | Table | Figure


@dataclass(frozen=True)
class Section:
    """One that has its `own_page` is shrunk, if need be, to fit on it. Another may only
    start on a `new_page`.
    """

    title: str
    blocks: tuple[Block, ...]
    own_page: bool = False
    new_page: bool = False


@dataclass(frozen=True)
class Document:
    """Sections are `numbered` unless their titles already are, or there is only one."""

    title: str
    sections: tuple[Section, ...]
    course: str = ""
    author: str = ""
    footer: str = ""
    numbered: bool = True

    def blocks(self, slides: bool = False) -> Iterator[Block]:
        for section in self.sections:
            yield from on_slides(section.blocks) if slides else section.blocks


def on_slides(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        replaced = block.slide if isinstance(block, Paragraph | Table) else None
        yield from (block,) if replaced is None else replaced
