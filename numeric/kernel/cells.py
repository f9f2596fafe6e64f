"""From the columns of a mapping or a frame to numbers and categories, with NaN where missing."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from numeric.categories import Categories, declared_categories, level_order, number_in
from numeric.errors import Error
from numeric.kernel.double import EXACT_INTEGERS, Array, Double
from numeric.tables.names import MISSING, find_column

Numbers = Any
"""An array or a `Double`, with the rows along its last axis."""

Column = Array | Categories
"""Cells as they were given, or the categories that their source declares."""

Place = Callable[[tuple[int, ...], str], str]
"""Where a cell is, in the user's terms, from its index and its column's name."""

WHOLE = np.float64(1e15)
"""Whole floats up to this are labelled as integers. Its type keeps half precision from overflow."""
ABSENT = ("", "nan", "<NA>", "NaT")
"""What a missing value becomes when a column is turned into text."""


class DataError(Error):
    """The model cannot be fitted to these data."""


def columns_of(data: Any, names: Sequence[str], labels: Collection[str] = ()) -> dict[str, Column]:
    """The `labels` are wanted only to tell rows apart."""
    if type(data) is dict:
        plain: dict[str, Any] = {name: data.get(name) for name in names}
        if all(type(column) is np.ndarray and column.ndim == 1 for column in plain.values()):
            return plain
        available: Any = data
    else:
        available = column_names(data)
        if len(set(available)) < len(available):
            available = list(map(str, available))
            for name in names:
                find_column(name, available)
    columns = {
        name: data[name if name in available else [*available][find_column(name, [*available])]]
        for name in names
    }
    if isinstance(data, dict):
        refuse_misaligned(columns.values())
    return {
        name: declared_categories(column, data)
        or (_hashed(column) if name in labels else None)
        or _upright(as_array(column))
        for name, column in columns.items()
    }


def _hashed(column: Any) -> Categories | None:
    """pandas finds the distinct cells of a column of text many times faster than Python does."""
    if getattr(getattr(column, "dtype", None), "kind", None) != "O" or not hasattr(
        column, "factorize"
    ):
        return None
    try:
        codes, distinct = column.factorize()
    except TypeError:
        return None
    found = as_categories(as_array(distinct), in_order=False)
    return Categories(np.append(found.codes, -1)[codes], found.levels)


def refuse_misaligned(columns: Iterable[Any]) -> None:
    """Rows are matched by position, which is not what pandas' users expect of unequal indexes."""
    indexes = [column.index for column in columns if hasattr(type(column), "iloc")]
    if indexes and not all(index.equals(indexes[0]) for index in indexes[1:]):
        raise DataError("the pandas columns have different indexes; put them in one frame first")


def _upright(column: Array) -> Array:
    """An array of shape (n, 1) is one column, not n samples of one row."""
    return column[:, 0] if column.ndim == 2 and column.shape[1] == 1 else column


def column_names(data: Any) -> list[Any]:
    if isinstance(data, np.ndarray) and data.dtype.names:
        return list(data.dtype.names)
    for method in ("collect", "compute"):
        if hasattr(type(data), method):
            raise DataError(f"the frame is lazy; call .{method}() on it first")
    # An Arrow table's `columns` are its arrays, so its `column_names` come first.
    for attribute in ("column_names", "columns", "keys"):
        if hasattr(type(data), attribute):
            names = getattr(data, attribute)
            names = names() if callable(names) else names
            return list(names.tolist() if hasattr(names, "tolist") else names)
    raise DataError(
        "the data must be a mapping of columns, a data frame, or the two arrays X and y, "
        f"not one {type(data).__name__}"
    )


def as_array(values: Any) -> Array:
    if type(values) is np.ndarray:
        return values
    array = _converted(values)
    # Beside a missing value or a fraction, long integers have just been rounded to floats.
    first = array.flat[: array.shape[-1] if array.ndim > 1 else 1] if array.dtype == float else ()
    if math.hypot(*first) < EXACT_INTEGERS or "float" in str(getattr(values, "dtype", "")).lower():
        return array
    if not (np.abs(array) >= EXACT_INTEGERS).any():
        return array
    if hasattr(type(values), "columns"):
        return np.stack(
            [as_array(values[name]).astype(object) for name in column_names(values)], -1
        )
    listed = (getattr(values, way, None) for way in ("to_pylist", "to_list"))
    return np.array(next(filter(None, listed), lambda: values)(), object)


def _converted(values: Any) -> Array:
    kind = type(values)
    if kind.__name__ == "Series":
        return np.asarray(values.to_numpy())
    if hasattr(kind, "filled"):
        return np.where(np.ma.getmaskarray(values), np.nan, np.asarray(values))
    if categories := declared_categories(values):
        return categories.operands()
    try:
        return np.asarray(values)
    except ValueError:
        raise DataError("the data is ragged: its rows are not all of one length") from None


def places_in(data: Any) -> Place:
    """A table that was read from a file knows the file's own numbers for its rows."""
    if hasattr(type(data), "place"):
        return lambda index, name: str(data.place(index[-1], name))
    return plain_place


def plain_place(index: tuple[int, ...], name: str) -> str:
    member = f"sample {list(map(int, index[:-1]))}, " if index[:-1] else ""
    return f'{member}row {index[-1] + 1}, column "{name}"'


def read_cells(cells: Column, name: str, place: Place) -> Numbers | Categories:
    """Numbers, unless none of the cells is one. Among numbers, a word such as NA is missing."""
    cells = cells.operands() if isinstance(cells, Categories) else cells
    kind = cells.dtype.kind
    if kind in "fb":
        return Double.of(cells) if cells.itemsize > 8 else cells
    if kind in "iu":
        long = cells.size and max(-int(cells.min()), int(cells.max())) > EXACT_INTEGERS
        return Double.of(cells) if long else cells
    if kind not in "OUST":
        advice = f"write C({name}) for categories, or turn it into numbers"
        raise DataError(f'column "{name}" holds {cells.dtype.name} values; {advice}')

    categories = as_categories(cells)
    absent = [str(level).casefold() in MISSING for level in categories.levels]
    numbers = [
        math.nan if is_so else number_in(level)
        for level, is_so in zip(categories.levels, absent, strict=True)
    ]
    words = [code for code, number in enumerate(numbers) if number is None]
    if words and len(words) + sum(absent) == len(numbers):
        return categories
    if words:
        index = tuple(np.argwhere(np.isin(categories.codes, words))[0])
        raise DataError(
            f"{place(index, name)}: {str(categories.levels[categories.codes[index]])!r} is not a "
            f"number, though other cells are; correct it, or write C({name}) for categories"
        )
    exact = not all(isinstance(number, float) for number in numbers)
    table = np.array([*numbers, math.nan], object if exact else float)
    return (Double.of(table) if exact else table)[categories.codes]


def as_categories(cells: Column, in_order: bool = True) -> Categories:
    """With the levels in their declared order, or else sorted if they must be `in_order`."""
    if isinstance(cells, Categories):
        return cells
    if cells.dtype.kind == "f" and (cells.round().clip(-WHOLE, WHOLE) == cells).all():
        cells = cells.astype(int)
    if cells.dtype.kind in "iub":
        values, codes = distinct_codes(cells)
        return Categories(codes.reshape(cells.shape), tuple(values.tolist()))
    if cells.dtype.kind in "fMm":
        values, codes = distinct_codes(cells)
        dates = cells.dtype.kind == "M"
        distinct = list(np.datetime_as_string(values, "auto") if dates else values)
    else:
        listed = cells.ravel().tolist()
        try:
            places = {cell: code for code, cell in enumerate(dict.fromkeys(listed))}
        except TypeError:
            raise DataError("a cell holds several values, where one is expected") from None
        distinct, codes = list(places), np.fromiter(map(places.__getitem__, listed), int)
    labels = [_label(cell) for cell in distinct]
    levels = [label for label in dict.fromkeys(labels) if label is not None]
    if in_order:
        levels.sort(key=level_order)
    ranks = {level: rank for rank, level in enumerate(levels)}
    ranked = np.array([ranks.get(label, -1) for label in labels], np.int32)
    return Categories(ranked[codes].reshape(cells.shape), tuple(levels))


def distinct_codes(cells: Array) -> tuple[Array, Array]:
    """As `np.unique` with its inverse, but with no sorting for integers in a narrow range."""
    if cells.dtype.kind == "i" and cells.size:
        lowest = int(cells.min())
        if int(cells.max()) - lowest < 2 * cells.size:
            steps = np.subtract(cells.ravel(), lowest, dtype=int)
            taken = np.bincount(steps) > 0
            codes = steps if taken.all() else (np.cumsum(taken) - 1)[steps]
            return np.flatnonzero(taken) + lowest, codes
    return np.unique(cells, return_inverse=True)


def _label(cell: Any) -> Any:
    """The cell as a plain number or tidy text, and None if it is missing."""
    if type(cell) is str:
        return None if (text := cell.strip()) in ABSENT else text
    if isinstance(cell, np.float32) and not cell.is_integer():
        cell = float(str(cell))  # 0.1, where its value is 0.10000000149
    if isinstance(cell, np.number | np.bool_):
        cell = str(cell) if cell.dtype.kind == "m" else cell.item()
    if isinstance(cell, float):
        whole = cell.is_integer() and abs(cell) < EXACT_INTEGERS
        return None if math.isnan(cell) else int(cell) if whole else cell
    if cell is None or isinstance(cell, int):
        return cell
    if hasattr(cell, "denominator"):
        cell = Decimal(cell.numerator) / cell.denominator
    text = (cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)).strip()
    return None if text in ABSENT or (text == "NaN" and not isinstance(cell, str)) else text
