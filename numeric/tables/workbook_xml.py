"""What calamine does not tell of a workbook: formulas with no value, and merged cells in .ods."""

import re
from collections.abc import Iterator
from functools import reduce
from typing import BinaryIO
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile, is_zipfile

Cell = tuple[int, int]
"""Its row and its column, from 0."""
Area = tuple[Cell, Cell]

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


def uncalculated(stream: BinaryIO) -> dict[str, dict[Cell, str]]:
    """In each sheet, the formulas that a program wrote and no spreadsheet has worked out."""
    if _part(stream, "xl/workbook.xml"):
        return dict(_uncalculated_in_xlsx(stream))
    return {
        name: {
            place: cell.attrib[f"{_TABLE}formula"].partition("=")[2]
            for place, cell in cells
            if f"{_TABLE}formula" in cell.attrib
            and f"{_OFFICE}value-type" not in cell.attrib
            and not len(cell)
        }
        for name, cells in _ods_sheets(_part(stream, "content.xml"), b":formula=")
    }


def merged_in_ods(stream: BinaryIO) -> dict[str, list[Area]] | None:
    """None for a workbook of another format."""
    if not (content := _part(stream, "content.xml")):
        return None
    return {
        name: [
            ((row, column), (row + height - 1, column + width - 1))
            for (row, column), cell in cells
            for height, width in [(_count(cell, "rows-spanned"), _count(cell, "columns-spanned"))]
            if height * width > 1
        ]
        for name, cells in _ods_sheets(content, b"-spanned=")
    }


def _part(stream: BinaryIO, name: str) -> bytes:
    """Empty if the file has no such part."""
    if not is_zipfile(stream):
        return b""
    with ZipFile(stream) as archive:
        return archive.read(name) if name in archive.namelist() else b""


def _uncalculated_in_xlsx(stream: BinaryIO) -> Iterator[tuple[str, dict[Cell, str]]]:
    book = fromstring(_part(stream, "xl/workbook.xml"))
    links = fromstring(_part(stream, "xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    stale = any(c.get("fullCalcOnLoad") in ("1", "true") for c in book.iterfind("{*}calcPr"))
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        target = next((targets.get(v, "") for k, v in sheet.items() if k.endswith("}id")), "")
        content = _part(stream, target[1:] if target.startswith("/") else f"xl/{target}")
        if not re.search(rb"</(\w+:)?f>", content):
            continue
        formulas = dict(_formulas(fromstring(content)))
        # XlsxWriter stores 0 for every result, and asks for the workbook to be calculated.
        zeros = stale and all(c.findtext("{*}v") in (None, "", "0") for c in formulas.values())
        found = {
            place: cell.findtext("{*}f") or "..."
            for place, cell in formulas.items()
            if zeros or not (cell.findtext("{*}v") or cell.get("t") in ("str", "inlineStr"))
        }
        yield sheet.get("name", ""), found


def _formulas(sheet: Element) -> Iterator[tuple[Cell, Element]]:
    """A row or a cell with no address follows the one before it."""
    row = 0
    for cells in sheet.iterfind("{*}sheetData/{*}row"):
        row, column = int(cells.get("r", row + 1)), 0
        for cell in cells:
            letters = cell.get("r", "").rstrip("0123456789").upper()
            column = reduce(lambda n, letter: 26 * n + ord(letter) - 64, letters, 0) or column + 1
            if any(part.tag.endswith("}f") for part in cell):
                yield (row - 1, column - 1), cell


def _ods_sheets(content: bytes, sign: bytes) -> Iterator[tuple[str, list[tuple[Cell, Element]]]]:
    """They are parsed only if there is a `sign` of what is sought."""
    for sheet in fromstring(content).iter(f"{_TABLE}table") if sign in content else ():
        found, row = [], 0
        for cells in sheet.iter(f"{_TABLE}table-row"):
            column = 0
            for cell in cells:
                found.append(((row, column), cell))
                column += _count(cell, "columns-repeated")
            row += _count(cells, "rows-repeated")
        yield sheet.get(f"{_TABLE}name", ""), found


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
