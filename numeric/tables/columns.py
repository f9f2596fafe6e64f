"""From a column's cells to an array of numbers or of text."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.categories import Categories
from numeric.tables.names import MISSING, TableError, folded, not_a_category, tidied
from numeric.tables.numerals import Custom, decimal_marks, readings, unit_of
from numeric.tables.table import Request, Table

EXACT = 2.0**53
"""Past this a float no longer holds every integer."""

_TRUTH = {"true": 1, "false": 0}
_INTEGER = re.compile(r"[-+]?\d{1,300}")
_ONE_SPELLING = re.compile(r"0|[1-9][0-9]{0,14}")
"""Two such codes are the same number only if they are the same text."""
_DITTO = ('"', "''", "〃", "”", "„", "ditto")
_SHEET_ERROR = re.compile(r"#(DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!)")

Cells = Sequence[Any] | NDArray[Any]
Refusal = Callable[[object, str], TableError]


class Uncalculated(str):
    """A spreadsheet's formula, where its value should be."""


def filled(
    table: Table, columns: Mapping[str, Cells | Categories], request: Request, custom: Custom
) -> Table:
    if not len(table.rows):
        raise TableError(f"{table.source} has column names, but no rows of data")
    for name, cells in columns.items():
        if isinstance(cells, Categories):
            table[name] = cells
            continue

        def refusal(cell: object, cause: str, name: str = name, cells: Cells = cells) -> TableError:
            place = table.place(list(cells).index(cell), name)
            return TableError(f'{place}: "{tidied(cell)}" {cause}')

        if isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf":
            # Single precision shows how far the values were rounded, which collinearity depends on.
            column = cells if cells.dtype.kind == "f" or is_large(cells) else cells.astype(float)
        elif name not in request.labels and (plain := _plain(cells, custom)) is not None:
            column = plain
        else:
            column = _cell_by_cell(cells, custom, name in request.labels, refusal)
        if column.dtype.kind == "f" and np.isnan(column).all():
            raise TableError(f'column "{name}" of {table.source} has no values')
        table[name] = column
    return table


def is_large(values: NDArray[Any]) -> bool:
    return bool((values >= EXACT).any() or (values <= -EXACT).any())


def arrow_cells(column: Any) -> NDArray[Any]:
    """Its `to_numpy` would import pandas, which takes longer than reading a large file."""
    from pyarrow import record_batch, types

    cells = column.combine_chunks()
    if types.is_dictionary(cells.type) and not cells.null_count:
        codes: NDArray[Any] = np.from_dlpack(cells.indices)
        levels = cells.dictionary.to_pylist()
        whole = all(type(level) is str and _ONE_SPELLING.fullmatch(level) for level in levels)
        return np.array(levels, float if whole else object).take(codes)
    if types.is_floating(cells.type) or (types.is_integer(cells.type) and not cells.null_count):
        tensor = record_batch([cells], [""]).to_tensor(null_to_nan=cells.null_count > 0)
        return tensor.to_numpy()[:, 0]  # type: ignore[no-any-return]
    return np.fromiter(cells.to_pylist(), object, len(cells))


def _plain(cells: Cells, custom: Custom) -> NDArray[Any] | None:
    """The usual case, in one step: every cell is a number in the file's own style, or is empty."""
    mark = custom.decimal_mark(".")
    with suppress(TypeError, ValueError, OverflowError):
        if str(cells[0]).isalpha():
            return None
        if set(map(type, cells)) != {float}:
            text = "\n".join(cells)
            # Python would take the code 1_2 for twelve.
            if "_" in text or (mark != "." and "." in text) or text.count("\n") >= len(cells):
                return None
            cells = text.replace(",", ".").split("\n") if mark == "," else cells
            cells = ["nan" if cell in ("", "NA") else cell for cell in cells]
        values = np.array(cells, dtype=float)
        return np.fromiter(map(int, map(str, cells)), np.int64) if is_large(values) else values
    return None


def _cell_by_cell(cells: Cells, custom: Custom, label: bool, refusal: Refusal) -> NDArray[Any]:
    values: dict[Any, Any] = {}
    texts: dict[Any, str] = {}
    for cell in dict.fromkeys(cells):
        if isinstance(cell, int | float):
            values[cell] = cell if cell == cell else None
        elif isinstance(cell, Uncalculated):
            raise refusal(
                cell, "is a formula with no stored value; open the workbook, and save it again"
            )
        elif cell is None or tidied(cell).lower() in MISSING:
            values[cell] = None
        else:
            texts[cell] = tidied(cell)

    if label and texts:
        texts |= {cell: tidied(cell) for cell, value in values.items() if value is not None}
    numbers = _codes(texts, custom) if label else _numbers(texts, custom, refusal)
    if not label:
        _check_units({c: tidied(c) for c, v in (values | numbers).items() if v}, refusal)
    values |= numbers
    texts = {cell: text for cell, text in texts.items() if cell not in numbers}
    if texts and (label or all(value is None for value in values.values())):
        if not label and (cause := not_a_category(texts.values())):
            raise refusal(next(iter(texts)), cause)
        if custom.typed:
            texts |= {cell: cell for cell in values if isinstance(cell, str) and cell.strip()}
        else:
            _check_categories(texts, refusal)
    values |= texts

    column = np.fromiter(map(values.get, cells), object, len(cells))
    known = [value for value in values.values() if value is not None]
    if texts:
        return column
    if all(isinstance(value, float) or abs(value) < EXACT for value in known):
        return column.astype(float)
    if len(known) == len(values) and all(type(v) is int and abs(v) < 2**63 for v in known):
        return column.astype(np.int64)
    return column


def _codes(texts: dict[Any, str], custom: Custom) -> dict[Any, int | float]:
    """Labels as numbers, unless that would make one of two, as of 1.1 and 1.10, or 01 and 1."""
    numbers = _plain([*texts.values()], custom) if texts else None
    spellings = {re.sub(r"[.,]0*$", "", text) for text in texts.values()}
    if numbers is None or len(set(numbers.tolist())) < len(spellings):
        return {}
    return dict(zip(texts, numbers.tolist(), strict=True))


def _check_units(numerals: dict[Any, str], refusal: Refusal) -> None:
    """A sign of currency may be left off, as accounts do; without its % a number is another."""
    units = {unit_of(text): cell for cell, text in reversed(numerals.items())}
    if "%" not in units:
        units.pop("", None)
    if len(units) > 1:
        first, second, *_ = (cell for cell in numerals if cell in units.values())
        raise refusal(second, f'is not in the unit of "{numerals[first]}"; use one for the column')


def _numbers(texts: dict[Any, str], custom: Custom, refusal: Refusal) -> dict[Any, int | float]:
    """Those of the texts that are numbers, all read with one decimal mark."""
    if all(text.lower() in _TRUTH for text in texts.values()):
        return {cell: _TRUTH[text.lower()] for cell, text in texts.items()}
    numerals = {cell: found for cell, text in texts.items() if (found := readings(text))}
    doubtful = [cell for cell, found in numerals.items() if len(set(found.values())) == 2]
    marks = decimal_marks(texts[cell] for cell, found in numerals.items() if len(found) == 1)
    if len(marks) == 2:
        point, comma = (next(c for c in numerals if other not in numerals[c]) for other in ",.")
        raise refusal(comma, f'has a decimal comma, but "{texts[point]}" has a decimal point')
    mark = min(marks, default=".")
    if doubtful and not marks:
        first = doubtful[0]
        if not (usual := custom.decimal_mark("," if "," in texts[first] else ".")):
            meanings = " or ".join(numerals[first].values())
            raise refusal(
                first,
                f"may mean {meanings}; save the column without thousands separators, "
                "or with other than three decimals",
            )
        mark = usual
    spelled = {cell: found[mark] for cell, found in numerals.items()}
    return {cell: int(s) if _INTEGER.fullmatch(s) else float(s) for cell, s in spelled.items()}


def _check_categories(texts: dict[Any, str], refusal: Refusal) -> None:
    """Slips would become categories of their own."""
    seen: dict[str, str] = {}
    for cell, text in texts.items():
        if text.lower() in _DITTO:
            raise refusal(cell, "is a ditto mark; write the category out")
        if _SHEET_ERROR.fullmatch(text):
            raise refusal(cell, "is a spreadsheet's error; correct it, or empty the cell")
        # Short codes, such as the genotypes AA and Aa, may differ in case alone.
        if len(text) > 3 and (other := seen.setdefault(folded(text).rstrip("."), text)) != text:
            raise refusal(cell, f'is also spelled "{other}"; use one spelling for one category')
