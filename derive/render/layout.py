"""Fit a document to a page: displays broken into rows, tables split, figures scaled and paired."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TYPE_CHECKING

from derive.render.displays import Equations, abreast, equations, shrinking, text_width, widest_word
from derive.render.document import (
    Block,
    Display,
    Emphasis,
    Figure,
    Heading,
    Paragraph,
    Section,
    Steps,
    Table,
    Text,
)
from derive.render.measure import Page
from derive.render.tables import Columns, split

if TYPE_CHECKING:
    from derive.render.plotting import Plot


@dataclass(frozen=True)
class Prose:
    """A paragraph, or the items of a numbered list. `scale` shrinks what cannot be cut.

    It is `ragged` when it holds pieces too long for lines of equal length. A `heading` is prose
    too, and is emphasised, so that a template which does not ask still shows it. One that is
    `short` stays on the page of any working that it introduces.
    """

    items: tuple[Text, ...]
    numbered: bool
    ragged: bool
    scale: float
    heading: bool = False
    short: bool = False


@dataclass(frozen=True)
class Plots:
    """One figure, or two abreast."""

    plots: tuple[Plot, ...]


Fitted = Prose | Equations | Columns | Plots


def fitted(section: Section, page: Page) -> Iterator[Fitted]:
    shown = (b for b in section.blocks if not isinstance(b, Paragraph) or b.text)
    for are_figures, run in groupby(shown, lambda block: isinstance(block, Figure)):
        blocks = list(run)
        if are_figures:
            from derive.render.plotting import plotted

            plots = tuple(
                plotted(b, len(blocks) == 1, page.height) for b in blocks if isinstance(b, Figure)
            )
            yield from (Plots(plots[start : start + 2]) for start in range(0, len(plots), 2))
        else:
            yield from (piece for block in blocks for piece in _fitted(block, page))


def _fitted(block: Block, page: Page) -> Iterator[Fitted]:
    match block:
        case Display(lines, compact=True) if rows := abreast(lines, page):
            yield Equations(lines, rows)
        case Display(lines) if lines:
            yield from equations(lines, page)
        case Table():
            yield from split(block, page)
        case Heading(title):
            stressed = tuple(Emphasis(part) if isinstance(part, str) else part for part in title)
            yield replace(_prose((stressed,), False, page), heading=True)
        case Paragraph(text):
            yield _prose((text,), False, page)
        case Steps(items) if items:
            yield _prose(items, True, page)


def _prose(items: tuple[Text, ...], numbered: bool, page: Page) -> Prose:
    widest = max(widest_word(item, page) for item in items)
    room = page.width - (4 if numbered else 1)
    short = not numbered and text_width(items[0], page) < room
    return Prose(items, numbered, widest > room / 3, shrinking(widest, room), short=short)
