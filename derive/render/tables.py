"""Fit a table to a page: split by columns and by rows, or with its text wrapped."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from derive.render.displays import shrinking, text_width, widest_word
from derive.render.document import (
    Table,
    Text,
)
from derive.render.measure import Page


@dataclass(frozen=True)
class Columns:
    """A table that fits. `widths` are the columns' shares of it; its cells may have to wrap."""

    table: Table
    widths: tuple[float, ...]
    wraps: bool = False
    scale: float = 1


def split(table: Table, page: Page) -> Iterator[Columns]:
    """Columns of figures go on in another table, after the first column again. Text wraps."""
    natural = [max(text_width(cell, page) for cell in c) + page.face.gap for c in _columns(table)]

    def within(room: float) -> list[list[int]]:
        groups = [[0]]
        for place, width in enumerate(natural[1:], 1):
            taken = sum(natural[column] for column in groups[-1])
            if taken + width > room and groups[-1][1:] and "r" in table.align:
                groups.append([0])
            groups[-1].append(place)
        return groups

    # As few tables as will do, and about equally wide, so that the last is not a lone column.
    for group in min((within(page.width * share) for share in (0.6, 0.7, 0.85, 1)), key=len):
        header, *rows = (tuple(row[c] for c in group if row) for row in (table.header, *table.rows))
        footer = tuple(tuple(row[c] for c in group) for row in table.footer)
        narrow = Table(header, tuple(rows), "".join(table.align[c] for c in group), footer)
        yield from _paged(_shared(narrow, [natural[c] for c in group], page), page)


def table_height(block: Columns, page: Page) -> float:
    rows = filter(None, (block.table.header, *block.table.rows, *block.table.footer))
    return 1.5 + sum(_row_height(block, page, row) for row in rows)


def _row_height(block: Columns, page: Page, row: tuple[Text, ...]) -> float:
    # Wrapped lines are seldom full.
    cells = zip(row, block.widths if block.wraps else (), strict=False)
    lines = [text_width(cell, page) / (share * page.width) for cell, share in cells]
    return 1.6 * max([1, *(1.6 * count + 0.5 for count in lines if count > 0.9)])


def _paged(block: Columns, page: Page) -> Iterator[Columns]:
    """Rows that do not fit on one page go on under the header again."""
    table, height = block.table, partial(_row_height, block, page)
    room = page.height - 3.5 - sum(map(height, (table.header, *table.footer)))
    heights = list(map(height, table.rows))
    if sum(heights) > room > 0:  # even parts, so that the last is not a lone row
        room = min(room, sum(heights) / math.ceil(sum(heights) / room) + max(heights))
    parts: list[list[tuple[Text, ...]]] = [[]]
    for row in table.rows:
        if parts[-1] and sum(map(height, (*parts[-1], row))) > room:
            parts.append([])
        parts[-1].append(row)
    for rows in parts:
        part = replace(table, rows=tuple(rows), footer=table.footer if rows is parts[-1] else ())
        yield replace(block, table=part)


def _shared(table: Table, natural: list[float], page: Page) -> Columns:
    """Each column gets room for its longest word, and a share of what is left."""
    if sum(natural) <= page.width:
        return Columns(table, tuple(width / sum(natural) for width in natural))
    least = [max(widest_word(cell, page) for cell in c) + page.face.gap for c in _columns(table)]
    line = max(page.width, sum(least))
    give = (line - sum(least)) / ((sum(natural) - sum(least)) or 1)
    widths = (low + give * (high - low) for low, high in zip(least, natural, strict=True))
    shares = tuple(int(1000 * width / line) / 1000 for width in widths)
    return Columns(table, shares, wraps=True, scale=shrinking(line, page.width))


def _columns(table: Table) -> list[tuple[Text, ...]]:
    return list(zip(*filter(None, (table.header, *table.rows, *table.footer)), strict=True))
