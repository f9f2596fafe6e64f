"""Where a table starts among a sheet's rows: below any title, at the row with its names."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from numeric.tables.names import MISSING, TableError, folded, tidied
from numeric.tables.numerals import Custom, is_number
from numeric.tables.table import Request

HEAD = 100
"""How many rows are searched for the header, and sampled for the style of the numbers."""
SEPARATORS = "\t;,| "

Row = Sequence[Any]


@dataclass(frozen=True)
class Layout:
    """A guess that `head[top]` is the header. With `row_names`, it skips the first column."""

    head: Sequence[Row]
    top: int
    separator: str = ""
    row_names: bool = False

    @property
    def header(self) -> Row:
        row = self.head[self.top]
        if self.row_names:
            return ["", *row]
        # Where spaces separate cells, the # before a header would pass for a column's name.
        marked = row[0] == "#" and all(len(below) == len(row) - 1 for below in self.sample[:5])
        return row[1:] if marked and self.separator == " " else row

    @cached_property
    def sample(self) -> list[Row]:
        return [row for row in self.head[self.top + 1 :] if not is_blank(row)]

    @cached_property
    def numerical(self) -> list[int]:
        """The places of the columns that mostly hold numbers."""
        known = ([c for c in self.cells(p) if not is_missing(c)] for p in range(len(self.header)))
        return [p for p, cells in enumerate(known) if 2 * sum(map(is_number, cells)) > len(cells)]

    def cells(self, place: int) -> list[Any]:
        return [row[place] for row in self.sample if place < len(row)]

    def custom(self, request: Request) -> Custom:
        """No column has a say in it but those that are read as numbers."""
        places = request.places(self.header)
        columns = (self.cells(places[name]) for name in places if name not in request.labels)
        return Custom.of(self.separator, ({c for c in own if type(c) is str} for own in columns))

    def is_record(self, row: Row) -> bool:
        """Whether it is shaped like a row of the data, as it is or under another separator."""
        line = (self.separator or "\t").join(map(str, row))
        splits = [line.split(None if s == " " else s) for s in SEPARATORS]
        if len(splits[-1]) > len(self.header) and len(self.numerical) > 1:
            splits.append(line.rsplit(None, len(self.header) - 1))  # As in: New York 5 7
        return any(
            len(cells) == len(self.header)
            and any(is_number(cells[p]) for p in self.numerical)
            and all(is_number(cells[p]) or is_missing(cells[p]) for p in self.numerical)
            for cells in (row, *splits)
        )

    def found(self, names: Iterable[str]) -> int:
        return len(set(map(folded, names)) & set(map(folded, self.header)))

    def places(self, request: Request) -> dict[str, int]:
        if not self.found(request.names) and all(map(is_number, entries(self.header))):
            raise TableError(f"{request.source} starts with numbers; add a row of column names")
        places = request.places(self.header)
        for number, row in enumerate(self.head[: self.top], 1):
            full = len(entries(row)) == len(row)
            if full and self.is_record(row) and len(self.numerical) > 1:
                raise TableError(
                    f"{request.source}, row {number} looks like data, but the header is in row "
                    f"{self.top + 1}; keep one table in the file, below one header"
                )
        return places


def find_layout(heads: dict[str, Sequence[Row]], request: Request) -> Layout:
    """The row with the most of the wanted names, given the first rows under each separator."""

    def merit(layout: Layout) -> tuple[bool, bool, int]:
        below = (row for row in layout.head[layout.top + 1 :] if not is_blank(row))
        numbers_follow = any(is_number(cell) for row in islice(below, 1) for cell in row)
        return numbers_follow, layout.separator != " ", len(entries(layout.header))

    guesses = [
        Layout(head, top, separator)
        for separator, head in heads.items()
        for top, row in enumerate(head)
        if not is_blank(row)
    ]
    if not guesses:
        raise TableError(f"{request.source} is empty")
    wanted = set(map(folded, request.names))
    # A cell that starts with a digit needs folding only if some wanted name does too.
    digits = tuple(set("-0123456789") - {name[:1] for name in wanted})
    counts = [
        len(wanted & {folded(c) for c in guess.header if not str(c).startswith(digits)})
        for guess in guesses
    ]
    most = max(counts)
    return max((g for g, count in zip(guesses, counts, strict=True) if count == most), key=merit)


def entries(row: Row) -> list[Any]:
    return [cell for cell in row if str(cell).strip()]


def is_missing(cell: object) -> bool:
    return tidied(cell).lower() in MISSING


def is_blank(row: Row) -> bool:
    """Empty, or a rule such as `-----`."""
    return not any(re.sub(r"[-=:]{3,}", "", str(cell)).strip(" \t\0\x1a\xa0") for cell in row)
