"""A document as plain text."""

import textwrap
from collections.abc import Iterator
from itertools import zip_longest

from derive.render.displays import Equations
from derive.render.document import Document, Text
from derive.render.languages import PLAIN
from derive.render.layout import Fitted, Plots, Prose, fitted
from derive.render.measure import Cells, Page
from derive.render.tables import Columns

MARGIN = "    "
FACE = Cells()


def to_text(document: Document, width: int) -> str:
    page = Page(width - len(MARGIN), face=FACE)
    credits = [PLAIN.escape(credit) for credit in (document.course, document.author) if credit]
    parts = [[*_heading(document.title, "=", page), *credits]]
    for section in document.sections:
        parts.append(_heading(section.title, "-", page))
        parts += (list(_lines(block, page)) for block in fitted(section, page))
    parts.append(_wrapped((document.footer,), page, width))
    text = "\n\n".join("\n".join(map(str.rstrip, lines)) for lines in parts if lines)
    return text.replace("\u00a0", " ") + "\n"


def _lines(block: Fitted, page: Page) -> Iterator[str]:
    width = page.width + len(MARGIN)
    match block:
        case Prose((text,), heading=True):
            yield from _wrapped(("▸ ", *text), page, width)
        case Prose((text,), numbered=False):
            yield from _wrapped(text, page, width)
        case Prose(items):
            for number, item in enumerate(items, 1):
                first, *rest = _wrapped(item, page, page.width) or [""]
                yield from (f"{number:2}. {first}", *(MARGIN + line for line in rest))
        case Equations(_, rows, note):
            lefts = _padded([PLAIN.run(row.left) for row in rows], "r")
            rights = _padded([PLAIN.run(row.right) for row in rows], "l")
            for row, left, right in zip(rows, lefts, rights, strict=True):
                asides = (PLAIN.spelled(row.reason, page), row.label and f"({row.label})")
                yield MARGIN + "   ".join(
                    [f"{left} {right}" if left else right, *filter(None, asides)]
                )
            yield from (
                MARGIN * 2 + line for line in _wrapped(note, page, page.width - len(MARGIN))
            )
        case Columns():
            yield from (MARGIN + line for line in _table(block, page))
        case Plots(plots):
            for plot in plots:
                caption = ("[Figure, drawn in the other formats] ", *plot.figure.caption)
                yield from _wrapped(caption, page, width)


def _table(block: Columns, page: Page) -> Iterator[str]:
    table = block.table
    rooms = [share * page.width / block.scale - FACE.gap + 1 for share in block.widths]
    rooms = rooms if block.wraps else [page.width] * len(rooms)
    lines: list[tuple[str, ...]] = []
    rules = []
    for part in ((table.header,), table.rows, table.footer):
        if any(part):
            rules.append(len(lines))
            for row in part:
                cells = (_wrapped(cell, page, room) for cell, room in zip(row, rooms, strict=True))
                lines += zip_longest(*cells, fillvalue="")
    columns = [
        _padded(list(c), side)
        for c, side in zip(zip(*lines, strict=True), table.align, strict=True)
    ]
    for place, line in enumerate(map("   ".join, zip(*columns, strict=True))):
        yield from ["─" * int(FACE.text(line))] * (place in rules[1:])
        yield line


def _heading(title: str, rule: str, page: Page) -> list[str]:
    lines = _wrapped((title,), page, page.width)
    return lines and [*lines, rule * int(max(map(FACE.text, lines)))]


def _wrapped(text: Text, page: Page, width: float) -> list[str]:
    spelled = PLAIN.spelled(text, page)
    if FACE.text(spelled) <= width:
        return [spelled] if spelled else []
    return textwrap.wrap(spelled, int(width), break_long_words=False, break_on_hyphens=False)


def _padded(texts: list[str], side: str) -> list[str]:
    width = max(map(FACE.text, texts))
    gaps = [" " * int(width - FACE.text(text)) for text in texts]
    return [
        gap + text if side == "r" else text + gap for text, gap in zip(texts, gaps, strict=True)
    ]
