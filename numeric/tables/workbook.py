"""A spreadsheet's cells as it shows them."""

from dataclasses import replace
from typing import Any, BinaryIO
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from numeric.tables.columns import Uncalculated
from numeric.tables.layout import HEAD, find_layout
from numeric.tables.names import TableError
from numeric.tables.rows import read_rows
from numeric.tables.summaries import mentions_summary
from numeric.tables.table import Request, Table
from numeric.tables.workbook_xml import Area, merged_in_ods, uncalculated

Grid = list[list[Any]]


def read_workbook(stream: BinaryIO, request: Request) -> Table:
    """From the one sheet that has the columns."""
    from python_calamine import CalamineError, CellError

    try:
        sheets = {name: rows for name, rows in _sheets(stream).items() if rows}
    except (CalamineError, BadZipFile, ParseError) as error:
        raise TableError(f"{request.source} cannot be read as a workbook: {error}") from None
    if not sheets:
        raise TableError(f"{request.source} is empty")

    layouts = {name: find_layout({"": rows[:HEAD]}, request) for name, rows in sheets.items()}
    complete = [name for name in sheets if layouts[name].found(request.names) == len(request.names)]
    if any(sheets[name] != sheets[complete[0]] for name in complete):
        raise TableError(
            f"the sheets {', '.join(complete)} of {request.source} each have these columns; "
            "save the one that you mean by itself"
        )
    name = max(sheets, key=lambda name: layouts[name].found(request.names))
    if len(sheets) > 1:
        request = replace(request, source=f'{request.source}, sheet "{name}"')
    rows = sheets[name][layouts[name].top + 1 :]
    spelled = ([str(cell) if type(cell) is CellError else cell for cell in row] for row in rows)
    words = "\n".join({cell for row in rows for cell in row if type(cell) is str}).encode()
    return read_rows(layouts[name], spelled, request, mentions_summary(words, 0, len(words)))


def _sheets(stream: BinaryIO) -> dict[str, Grid]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    book = CalamineWorkbook.from_filelike(stream)
    formulas, merged = uncalculated(stream), merged_in_ods(stream)
    grids = {}
    for name, about in zip(book.sheet_names, book.sheets_metadata, strict=True):
        if about.typ == SheetTypeEnum.WorkSheet:
            sheet = book.get_sheet_by_name(name, load_merged_cells=merged is None)
            grids[name] = grid = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            _write_in(grid, formulas.get(name, {}))
            for area in sheet.merged_cell_ranges if merged is None else merged.get(name, ()):
                _spread(grid, area)
    return grids


def _write_in(grid: Grid, formulas: dict[tuple[int, int], str]) -> None:
    """They were read as empty cells, so some may lie beyond the grid."""
    if not formulas:
        return
    last_row, last_column = map(max, zip(*formulas, strict=True))
    width = max(last_column + 1, len(grid[0]) if grid else 0)
    grid += ([] for _ in range(len(grid), last_row + 1))
    for cells in grid:
        cells += [""] * (width - len(cells))
    for (row, column), formula in formulas.items():
        grid[row][column] = Uncalculated(f"={formula}")


def _spread(grid: Grid, area: Area) -> None:
    """A merged cell's value is stored once. Words that span columns are a heading or a note."""
    (top, left), (bottom, right) = area
    if top < len(grid) and left < len(grid[top]):
        value = grid[top][left]
        last = right if isinstance(value, int | float) else left
        for cells in grid[top : bottom + 1]:
            cells[left : last + 1] = [value] * len(cells[left : last + 1])
