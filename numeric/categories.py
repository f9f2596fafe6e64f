"""A column of categories, and how pandas, polars and Arrow declare one."""

import math
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

CATEGORY_TYPES = ("CategoricalDtype", "Categorical", "Enum", "DictionaryType")
"""By name, so that none of the libraries need be imported."""


@dataclass(frozen=True)
class Categories:
    """`codes` holds the place of each row's label in `levels`, or -1 where it is missing.

    `numbers` are what the levels stand for, where the source says so, as Stata does.
    """

    codes: NDArray[Any]
    levels: tuple[Any, ...]
    numbers: tuple[Any, ...] = ()

    @property
    def shape(self) -> tuple[int, ...]:
        return self.codes.shape

    def __getitem__(self, rows: Any) -> "Categories":
        return replace(self, codes=self.codes[rows])

    def tolist(self) -> list[Any]:
        return self._by_row(self.levels).tolist()  # type: ignore[no-any-return]

    def operands(self) -> NDArray[Any]:
        """The cells as arithmetic takes them."""
        return self._by_row(self.numbers or self.levels)

    def _by_row(self, values: Sequence[Any]) -> NDArray[Any]:
        return np.array([*values, None], object).take(self.codes)


def is_category_type(kind: Any) -> bool:
    return type(getattr(kind, "pyarrow_dtype", kind)).__name__ in CATEGORY_TYPES


def declared_categories(column: Any, table: Any = None) -> Categories | None:
    """None unless the column's type says that it holds categories."""
    if isinstance(column, Categories):
        return column
    kind = column.dtype if hasattr(column, "dtype") else getattr(column, "type", None)
    if not is_category_type(kind):
        return None
    match type(kind).__name__:
        case "CategoricalDtype":
            codes = np.asarray(getattr(column, "cat", column).codes)
            return _from_parts([(codes, column.dtype.categories.tolist())], in_order=True)
        case "Enum":
            codes = column.to_physical().cast(int).fill_null(-1).to_numpy()
            return _from_parts([(codes, column.dtype.categories.to_list())], in_order=True)
        case "Categorical":
            # Polars gives these no order of their own, so they are their text.
            labels = column.drop_nulls().unique().cast(str).sort()
            codes = labels.search_sorted(column.cast(str)).to_numpy().astype(int)
            codes[column.is_null().to_numpy()] = -1
            return _from_parts([(codes, labels.to_list())], in_order=False)
        case "ArrowDtype":
            column = getattr(column, "array", column).__arrow_array__()
    # An unordered dictionary is in order of appearance, unless pandas or R made it of their levels.
    metadata = getattr(getattr(table, "schema", None), "metadata", None) or {}
    in_order = column.type.ordered or b"pandas" in metadata or b"r" in metadata
    return _from_parts([*map(_arrow_part, getattr(column, "chunks", [column]))], in_order)


def _arrow_part(chunk: Any) -> tuple[NDArray[Any], list[Any]]:
    labels = chunk.dictionary
    # The intervals of pd.cut are records to Arrow.
    listed = labels.to_pandas().tolist() if hasattr(labels, "storage") else labels.to_pylist()
    return np.asarray(chunk.indices.cast("int64").fill_null(-1)), listed


def _from_parts(parts: Sequence[tuple[NDArray[Any], list[Any]]], in_order: bool) -> Categories:
    """Each part is a run of rows, with codes for labels of its own."""
    labels = [[*map(_as_level, own), None] for _, own in parts]
    found = dict.fromkeys(label for own in labels for label in own if label is not None)
    levels = tuple(found if in_order else sorted(found, key=level_order))
    places = {level: place for place, level in enumerate(levels)}
    runs = [
        np.array([places.get(label, -1) for label in own], np.int32)[codes]
        for own, (codes, _) in zip(labels, parts, strict=True)
    ]
    return Categories(np.concatenate([np.empty(0, np.int32), *runs]), levels)


def _as_level(label: Any) -> Any:
    if isinstance(label, float):
        return None if math.isnan(label) else int(label) if label.is_integer() else label
    return label if label is None or isinstance(label, int | str) else str(label)


def joined_levels(parts: Iterable[Sequence[Any]]) -> list[Any]:
    """Of all the parts of one column: in their own order if they agree, and otherwise sorted."""
    orders = {tuple(levels) for levels in parts if levels}
    if len(orders) == 1:
        return list(*orders)
    return sorted({level for levels in orders for level in levels}, key=level_order)


def number_in(label: Any) -> float | int | None:
    """A float, or an integer where a float would round it."""
    if isinstance(label, str):
        try:
            # Python alone reads 1_0 as ten.
            text = label.replace("−", "-").replace("_", "?")
            label = int(text) if text.lstrip("+-").isdecimal() else float(text)
        except ValueError:
            return None
    if abs(label) > sys.float_info.max:
        return math.inf
    return label if isinstance(label, int) and abs(label) > 2**53 else float(label)


def level_order(label: Any) -> tuple[float, str, str]:
    """Numbers by size, then text."""
    number = number_in(label)
    size = math.inf if number is None or math.isnan(number) else number
    return size, str(label).casefold(), str(label)
