"""The body of a long text file, read by Arrow."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import numpy as np

from numeric.tables.columns import Cells, arrow_cells, is_large
from numeric.tables.layout import Layout, is_blank
from numeric.tables.names import MISSING
from numeric.tables.numerals import is_number
from numeric.tables.summaries import mentions_summary
from numeric.tables.table import Request

FILLER = ' \t"-=:\0\x1a\xa0'
"""A line with anything else in it, but separators, is not blank."""
GAPS = b"\t", b"  ", b" \n", b" \r", b"\n ", b"\r "
"""Where spaces separate the cells, Arrow would take each of these for an empty one."""
FEW = 8
"""It is faster to read so many columns again one by one, than to take all of them as text."""


class IrregularError(Exception):
    """The rows need to be read one at a time."""


def read_blocks(
    content: bytes, start: int, end: int, layout: Layout, request: Request, mark: str | None
) -> tuple[Any, dict[str, Cells]]:
    """The file's number for each row that is not blank, and the columns that are asked for."""
    aligned = layout.separator == " " and any(gap in content for gap in GAPS)
    places = layout.places(request)
    if aligned or mark in (None, layout.separator):
        raise IrregularError
    body = memoryview(content)[start:end]
    numerical = {
        place: name not in request.labels and any(map(is_number, layout.cells(place)))
        for name, place in places.items()
    }
    with ThreadPoolExecutor(1) as other_core:
        summarised = other_core.submit(mentions_summary, content, start, end)
        columns = _columns(body, layout, mark, numerical)
    if summarised.result():
        raise IrregularError
    rows: Any = range(layout.top + 2, layout.top + 2 + len(columns[0]))
    # A stray quotation mark joins lines.
    if content.find(b'"', start) >= 0 and len(rows) != content.count(b"\n", start, end - 1) + 1:
        raise IrregularError

    # Only a row with no number in these columns can be blank, and its whole line tells.
    blank = np.ones(len(rows), bool)
    for cells in columns:
        blank &= np.isnan(cells) if cells.dtype == float else True
    if blank.any():
        lines, filler = body.tobytes().splitlines(), f"{layout.separator}{FILLER}".encode()
        for row in np.flatnonzero(blank).tolist():
            blank[row] = not lines[row].strip(filler) and is_blank(
                lines[row].decode().replace('"', "").split(layout.separator)
            )
        rows, columns = np.flatnonzero(~blank) + rows[0], [cells[~blank] for cells in columns]
    return rows, dict(zip(places, columns, strict=True))


def _columns(
    body: memoryview, layout: Layout, mark: str | None, numerical: dict[int, bool]
) -> list[Any]:
    """Floats where every cell is a plain number or is missing, and otherwise the cells' text."""
    import pyarrow as pa
    from pyarrow import csv

    text = pa.dictionary(pa.int32(), pa.string())
    types = {str(place): pa.float64() if is_so else text for place, is_so in numerical.items()}
    with suppress(pa.ArrowInvalid):
        table = csv.read_csv(
            pa.py_buffer(body),
            csv.ReadOptions(column_names=[*map(str, range(len(layout.header)))]),
            csv.ParseOptions(delimiter=layout.separator, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=types,
                include_columns=[*types],
                decimal_point=mark,
                null_values=[*MISSING, *map(str.upper, MISSING)],
            ),
        )
        columns = [arrow_cells(column) for column in table.columns]
        if all(map(_is_faithful, columns)):
            return columns
    if 1 < len(numerical) <= FEW:
        return [_columns(body, layout, mark, {place: numerical[place]})[0] for place in numerical]
    if any(numerical.values()):
        return _columns(body, layout, mark, dict.fromkeys(numerical, False))
    raise IrregularError


def _is_faithful(cells: Any) -> bool:
    """Floats round long integers, and Arrow keeps the quotation marks that follow a space."""
    if cells.dtype == float:
        return not is_large(cells)
    return not any(cell.lstrip().startswith('"') for cell in set(cells))
