"""What is asked of a data file, and what it gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.categories import Categories
from numeric.tables.names import TableError, find_column


@dataclass(frozen=True)
class Request:
    """`source` is the file's name in messages. `labels` are the columns meant as categories."""

    source: str
    names: tuple[str, ...]
    labels: frozenset[str] = frozenset()

    def places(self, header: Sequence[object]) -> dict[str, int]:
        named: dict[int, str] = {}
        for name in self.names:
            place = find_column(name, header, self.source)
            if named.setdefault(place, name) != name:
                raise TableError(f'"{named[place]}" and "{name}" are one column of {self.source}')
        return {name: place for place, name in named.items()}


class Table(dict[str, NDArray[Any] | Categories]):
    """Columns by name: floats with NaN for a missing value, or integers where floats would round.

    A column with text in it is an array of objects, with None for a missing value. One that
    the file declares to hold categories is `Categories`.
    `rows` holds the file's own number for each row, and `notes` says what was left out.
    """

    def __init__(self, source: str, rows: Sequence[int]) -> None:
        self.source, self.rows = source, rows
        self.notes: tuple[str, ...] = ()

    def floats(self) -> dict[str, NDArray[Any]]:
        return {n: c for n, c in self.items() if isinstance(c, np.ndarray) and c.dtype.kind == "f"}

    def place(self, row: int, name: str) -> str:
        return f'{self.source}, row {self.rows[row]}, column "{name}"'
