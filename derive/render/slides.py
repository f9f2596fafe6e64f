"""A document as a deck: a slide for each heading, and more only where one would not hold it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, pairwise, zip_longest

from derive.formula.tree import Derivative, Grid, Node, Ratio, Root, Sum, holds, walk
from derive.render.displays import Equations, Row, text_width
from derive.render.document import Block, Document, Heading, Paragraph, Section, Text, on_slides
from derive.render.layout import Fitted, Plots, Prose, fitted
from derive.render.measure import Page
from derive.render.plotting import around
from derive.render.tables import Columns, table_height

LINE, GAP = 1.25, 0.7
"""In ems: a line of words, and the space between two blocks."""
ZOOM = 1.18
"""A slide with little on it is set in larger type."""

Idea = tuple[Text, tuple[Block, ...]]


@dataclass(frozen=True)
class Slide:
    """A template takes it for a section. `part` is the title of the section that it is in."""

    title: str | Text
    part: str
    blocks: tuple[Fitted, ...]
    zoom: float = 1
    own_page: bool = False
    new_page: bool = False


def deck(document: Document, page: Page) -> list[Slide]:
    slides = []
    for section in document.sections:
        for title, blocks in _with_lead_ins_joined(_ideas(section), page):
            pieces = _with_room_for_figures(blocks, page)
            parts = _cut(pieces, page)
            zoom = ZOOM if _is_sparse(blocks, pieces, page) else 1
            for number, part in enumerate(parts, 1):
                counted = (*title, f" ({number}/{len(parts)})") if parts[1:] else title
                slides.append(Slide(_plain_if_possible(counted), section.title, part, zoom))
    return slides


def _is_sparse(blocks: tuple[Block, ...], pieces: list[Fitted], page: Page) -> bool:
    """Whether it would break in the same places in larger type, and still leave room."""
    if any(isinstance(piece, Plots) for piece in pieces):
        return False
    smaller = Page(page.width / ZOOM, page.height / ZOOM, page.face)
    roomy = sum(_height(piece, smaller) for piece in pieces) < 0.9 * smaller.height
    larger = fitted(Section("", blocks), smaller)
    return roomy and all(
        (isinstance(a, Prose) and a.scale == 1) or a == b for a, b in zip_longest(larger, pieces)
    )


def _with_lead_ins_joined(ideas: list[Idea], page: Page) -> list[Idea]:
    """A title that ends in a colon leads in to the next idea, and shares its slide if both fit."""
    joined: list[Idea] = []
    for title, blocks in reversed(ideas):
        if isinstance(title[-1], str) and title[-1].endswith(":"):
            both = (Paragraph(title), *blocks, *(joined[0][1] if joined else ()))
            if joined and len(_cut(list(fitted(Section("", both), page)), page)) == 1:
                joined[0] = joined[0][0], both
                continue
            title = (*title[:-1], title[-1][:-1])
        joined.insert(0, (title, blocks))
    return joined


def _plain_if_possible(title: Text) -> str | Text:
    return title if any(isinstance(p, Node) for p in title) else "".join(map(str, title))


def _ideas(section: Section) -> list[Idea]:
    """What stands before the first heading goes under the section's own title."""
    ideas: list[Idea] = [((section.title,), ())]
    for block in on_slides(section.blocks):
        if isinstance(block, Heading):
            ideas.append((block.title or ("",), ()))
        else:
            ideas[-1] = ideas[-1][0], (*ideas[-1][1], block)
    return ideas


def _with_room_for_figures(blocks: tuple[Block, ...], page: Page) -> list[Fitted]:
    """A figure is drawn lower, if that lets a line or two stay on its slide."""
    pieces = list(fitted(Section("", blocks), page))
    rest = sum(_height(piece, page) for piece in pieces if not isinstance(piece, Plots))
    if 0 < rest < page.height / 4:
        return list(fitted(Section("", blocks), replace(page, height=page.height - rest)))
    return pieces


def _cut(pieces: list[Fitted], page: Page) -> list[tuple[Fitted, ...]]:
    """As few slides as will do, about equally full. Words stay with what they lead to."""
    atoms = [atom for piece in pieces for atom in _atoms(piece, page)]
    heights = [_height(atom, page) for atom in atoms]
    leads = [isinstance(a, Prose) and not isinstance(b, Prose) for a, b in pairwise(atoms)]
    best: dict[int, tuple[float, tuple[int, ...]]] = {0: (0, (0,))}
    for start, stop in combinations(range(len(atoms) + 1), 2):
        share = sum(heights[start:stop]) / page.height
        if share <= 1.001 or stop == start + 1:
            cost = best[start][0] + 2 + share**2 + 3 * (stop < len(atoms) and leads[stop - 1])
            best[stop] = min(best.get(stop, (math.inf, ())), (cost, (*best[start][1], stop)))
    return [tuple(atoms[start:stop]) for start, stop in pairwise(best[len(atoms)][1])]


def _atoms(piece: Fitted, page: Page) -> Iterator[Fitted]:
    """A display that leaves no room for its words is cut, between its lines if possible."""
    fits = _height(piece, page) <= page.height - LINE - GAP
    if fits or not isinstance(piece, Equations) or len(rows := piece.rows) < 2:
        yield piece
        return
    middle = min(
        range(1, len(rows)),
        key=lambda at: (
            rows[at - 1].tied,
            abs(at / len(rows) - 0.5) + 0.3 * (not rows[at].left.tokens),
        ),
    )
    first = (*rows[: middle - 1], replace(rows[middle - 1], tied=False))
    yield from _atoms(replace(piece, rows=first, note=()), page)
    yield from _atoms(replace(piece, rows=rows[middle:]), page)


def _height(piece: Fitted, page: Page) -> float:
    match piece:
        case Prose(items):
            return sum(_words_height(item, page) + GAP for item in items)
        case Equations(_, rows, note, scale):
            return scale * sum(map(_row_height, rows)) + LINE * bool(note) + GAP
        case Columns():
            return table_height(piece, page)
        case Plots(plots):
            return max(plot.height + around(plot.figure, plot.alone) for plot in plots)


def _words_height(text: Text, page: Page) -> float:
    return LINE * math.ceil(text_width(text, page) / page.width)


def _row_height(row: Row) -> float:
    nodes = [token for token in (row.left + row.right).tokens if isinstance(token, Node)]
    parts = [part for node in nodes for part in walk(node)]
    grid = max((len(part.rows) for part in parts if isinstance(part, Grid)), default=0)
    limits = any(isinstance(part, Sum) and part.lower is not None for part in parts)
    stacked = any(
        isinstance(p, Derivative) or (isinstance(p, Ratio) and not p.slash) for p in parts
    )
    rooted = 0.6 * (stacked and holds(Root, *nodes))
    return (
        0.55 + rooted + max(1.3 * grid, 3 * limits, 2.3 * stacked, 1.7 * holds(Sum, *nodes), LINE)
    )
