"""One formula as it stands in a document, with the words around it."""

from bisect import bisect_right
from dataclasses import dataclass

from derive.formula.tree import Chain, Unreadable


@dataclass(frozen=True, slots=True)
class Place:
    """Lines count from 1; in a notebook they count within the cell, and cells from 1 too."""

    file: str
    cell: int | None
    line: int


@dataclass(frozen=True, slots=True)
class Directive:
    """An author's comment, such as `derive: model ...`."""

    kind: str
    text: str
    place: Place


@dataclass(frozen=True, slots=True)
class Statement:
    """A chain of relations, with its continuation lines joined on, or a lone expression.

    text        what the chain's spans index: the source, with its macros expanded
    lines       the offsets in `text` at which each source line starts, with its place
    latex       whether `text` is LaTeX rather than plain text
    before      the prose since the previous statement, within the paragraph; a lone symbol or
                number stays in it, between ⟦ and ⟧
    preface     the paragraphs with no formula that lead up to its own, within the section
    after       the prose up to the next statement, within the paragraph
    joint       what ties it to the previous statement: "⇒" (any arrow of implication, "∴"),
                "," (a comma, a gap, a short word, a new column), "\\n" (the next row of the same
                display), or "" when it opens a formula of its own
    display     whether it is set apart from the prose
    paragraph   counts up at blank lines, list items and headings; a display stays in the
                paragraph that leads up to it, even after a blank line
    section     counts up at headings, slide titles and run-in titles that name a criterion
    heading     the titles of the enclosing sections, outermost first, one to a line
    ignored     marked `derive: ignore`
    directives  those met since the previous statement
    """

    chain: Chain
    text: str
    lines: tuple[tuple[int, Place], ...]
    latex: bool = True
    before: str = ""
    after: str = ""
    joint: str = ""
    display: bool = True
    paragraph: int = 0
    section: int = 0
    heading: str = ""
    ignored: bool = False
    directives: tuple[Directive, ...] = ()
    preface: str = ""

    def extent(self, link: int) -> tuple[int, int]:
        """Where a link starts and ends in `text`. An unreadable member fills its gap."""
        members, signs = self.chain.members, self.chain.relations
        start, end = members[link].span[0], members[link + 1].span[1]
        if isinstance(members[link], Unreadable):
            start = signs[link - 1].span[1] if link else 0
        if isinstance(members[link + 1], Unreadable):
            end = signs[link + 1].span[0] if link + 1 < len(signs) else len(self.text)
        return start, end

    def covers(self, later: "Statement") -> bool:
        """Whether that stands in the same section, or in one within it."""
        within = bool(self.heading) and later.heading.startswith(self.heading + "\n")
        return later.section == self.section or within

    def place(self, offset: int) -> Place:
        index = bisect_right(self.lines, offset, key=lambda line: line[0])
        return self.lines[max(index - 1, 0)][1]
