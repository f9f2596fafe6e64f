"""CSV, TSV and other text with a separator between cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from io import StringIO
from itertools import islice
from typing import BinaryIO

from numeric.tables.blocks import IrregularError, read_blocks
from numeric.tables.columns import filled
from numeric.tables.foot import FOOT, Foot
from numeric.tables.layout import HEAD, SEPARATORS, Layout, find_layout
from numeric.tables.names import TableError
from numeric.tables.rows import read_rows
from numeric.tables.summaries import mentions_summary, refuse_summaries
from numeric.tables.table import Request, Table
from numeric.text import decoded

LARGE = 1_000_000
"""The length from which Arrow repays the time that it takes to import."""
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)|.+")


def read_delimited(stream: BinaryIO, request: Request) -> Table:
    content = _in_utf8(stream.read())
    if content is None or content[:100].count(0) > 2:
        raise TableError(f"{request.source} is not text; save it as CSV in UTF-8, or as .xlsx")
    head = [line[0].decode() for line in islice(_LINE.finditer(content), HEAD)]
    used = [s for s in SEPARATORS if s == "\t" or any(s in line for line in head)]
    try:
        layout = find_layout({s: list(_rows(head, s)) for s in used}, request)
    except csv.Error as error:
        raise TableError(f"{request.source} is not a table: {error}") from None
    if _has_row_names(layout, head):
        layout = replace(layout, row_names=True)

    if len(content) >= LARGE and len(layout.head) == len(head):
        # Whatever is irregular is read again below, where it is understood or explained.
        with suppress(IrregularError, TableError, csv.Error):
            return _read_large(content, "".join(head[: layout.top + 1]).encode(), layout, request)
    rows = _below_header(content.decode(), layout, request)
    return read_rows(layout, rows, request, mentions_summary(content, 0, len(content)))


def _in_utf8(content: bytes) -> bytes | None:
    if content.isascii():
        return content
    text = decoded(content)
    return None if text is None else text.encode()


def _has_row_names(layout: Layout, head: list[str]) -> bool:
    """R starts each row with its name in quotation marks, and gives that column no header."""
    lines = [line for line in head[layout.top :] if line.strip()]
    names = [row[0] for row in layout.sample]
    return (
        {len(row) for row in layout.sample} == {len(layout.header) + 1}
        and all(line.startswith('"') for line in lines)
        and len(set(names)) == len(names)
        and any(row[-1].strip() for row in layout.sample)
    )


def _rows(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.expandtabs().strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _below_header(text: str, layout: Layout, request: Request) -> Iterator[list[str]]:
    lines = StringIO(text, newline=None)
    number = len(list(islice(_rows(lines, layout.separator), layout.top + 1)))
    spanned: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            spanned.append(line)
            yield line

    try:
        for row in _rows(remembered(), layout.separator, strict=True):
            number += 1
            if len(spanned) > 1 and _are_rows(spanned, layout):
                raise TableError(
                    f"{request.source}, row {number}: a quotation mark opens a cell that takes in "
                    "the next row; if it is a ditto mark, write the value out"
                )
            spanned.clear()
            yield row
    except csv.Error:
        raise TableError(
            f"{request.source}, row {number + 1}: a quotation mark opens a cell, "
            "but none closes it at its end"
        ) from None


def _are_rows(lines: list[str], layout: Layout) -> bool:
    """Whether lines that quotation marks have joined are rather rows of their own."""
    separator = None if layout.separator == " " else layout.separator
    rows = [[cell.strip() for cell in line.split(separator)] for line in lines]
    dittos = '"' in rows[0] and '"' in rows[-1] and len(rows[0]) == len(rows[-1]) > 1
    # After a name that spans lines comes the rest of its row, but the first line has no numbers.
    whole = len(rows[0]) > max(layout.numerical, default=0)
    return dittos or (whole and any(map(layout.is_record, rows[1:])))


def _read_large(content: bytes, top: bytes, layout: Layout, request: Request) -> Table:
    """Only the last rows, which may be totals or notes, are read one at a time."""
    tail = _LINE.findall(content, max(len(top), len(content) - LARGE // 4 - 1000))[1:][-FOOT:]
    last = list(_rows(map(bytes.decode, tail), layout.separator))
    body = Foot(layout, enumerate(last, 1)).data
    if not body or len(last) != len(tail):
        raise IrregularError
    below, places = slice(body[-1][0], None), layout.places(request)
    end = len(content) - sum(map(len, tail[below]))
    custom = layout.custom(request)
    rows, columns = read_blocks(content, len(top), end, layout, request, custom.decimal_mark("."))
    table = filled(Table(request.source, rows), columns, request, custom)
    foot = Foot(layout, enumerate(last[below.start - 1 :], rows[-1]))
    refuse_summaries(foot.checked(table, places), ())
    return table
