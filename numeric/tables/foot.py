"""Where a table ends: above its totals and its notes."""

import math
import re
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from numeric.tables.layout import Layout, Row, entries, is_blank, is_missing
from numeric.tables.names import TableError, folded, tidied
from numeric.tables.numerals import is_number, readings
from numeric.tables.summaries import half_unit
from numeric.tables.table import Table

FOOT = 20
"""How many of the last rows may be other than data."""

_SUMMARY = re.compile(
    r"((grand|sub) ?)?(totals?( .*)?|totale|totaal|sum|summe|suma|somme|gesamt|insgesamt"
    r"|итого|合计|合計|means?|averages?|avg|mittelwert|moyenne|promedio|σ)\W*(\(.*\))?"
)
_SPELLED_OUT = re.compile(r"(median|m(in|ax)imum|count|st(andar|an)?d\W*dev\w*|variance)\W*")
_STATISTIC = re.compile(rf"{_SPELLED_OUT.pattern}|(min|max|n|s\.?d|st(an)?d.*|var)\W*")
_BY_NAME: dict[str, Any] = {"min": np.min, "max": np.max, "n": len, "var": partial(np.var, ddof=1)}
_BY_NAME |= dict.fromkeys(("sd", "s.d.", "std", "stdev"), partial(np.std, ddof=1))


class Foot:
    """The last rows, each with its number, sorted into data, summaries and notes."""

    def __init__(self, layout: Layout, rows: Iterable[tuple[int, Row]]) -> None:
        self.layout = layout
        above = [(number, row) for number, row in rows if not is_blank(row)]
        self.notes: list[int] = []
        while above and self._is_note(above[-1][1]):
            self.notes.insert(0, above.pop()[0])
        # Max may be a name, but not where it closes the table together with Min.
        closing = {folded(c) for _, row in above[-2:] for c in row[:1] if isinstance(c, str)}
        several = sum(bool(_STATISTIC.fullmatch(word)) for word in closing) > 1
        self.patterns = _SUMMARY, _STATISTIC if several else _SPELLED_OUT
        end = next((j for j, (_, row) in enumerate(above) if self._label(row)), len(above))
        self.data, self.summaries = above[:end], above[end:]

    def checked(self, table: Table, places: dict[str, int]) -> Table:
        """The table, once its summaries prove to be that, with a note of what was left out."""
        for number, row in self.summaries:
            start, first = self.summaries[0]
            cells = {name: row[place] for name, place in places.items() if place < len(row)}
            statistic = number > start and any(_STATISTIC.fullmatch(folded(c)) for c in row)
            if not (statistic or (self._label(row) and _sums_up(cells, table))):
                raise TableError(
                    f'{table.source}, row {start}: "{self._label(first)}" looks like a summary, '
                    f"but row {number} is not the sum or the mean of the rows above; "
                    "delete the row, or rename it if it is data"
                )
        if self.data and not self.summaries:
            _refuse_statistic(*self.data[-1], table)
        table.notes = (
            *(f"row {number} sums up the others, and was left out" for number, _ in self.summaries),
            *(f"row {number} is a note, and was left out" for number in self.notes),
        )
        return table

    def _is_note(self, row: Row) -> bool:
        """Words in a row that is too short, or too empty, to be one of the data's."""
        first, *others = entries(row)
        text, layout = str(first).strip(), self.layout
        short = len(row) < len(layout.header)
        if len(layout.header) == 1 or is_number(first) or is_missing(first) or text[0] == "=":
            return False
        if (others and not short) or layout.is_record(row):
            return False
        if re.match(r"[#*]|[^\d;|\t]+:", text):
            return True
        # What is left of a row of data has a name at most, where a note has a phrase.
        named = list(row).index(first) not in layout.numerical
        opening, *rest = re.split(r"[;,|\t]", "\t".join(map(str, (text, *others))))
        words = sum(any(map(str.isalpha, word)) for word in opening.split())
        if any(map(is_number, (opening, *rest))):
            return words > (3 if named else 1)
        return words > (named and not short) or not re.search(r"\w", text)

    def _label(self, row: Row) -> str | None:
        """A word such as Total, unless other rows use it as a value."""
        for place, cell in enumerate(row):
            if isinstance(cell, str) and any(
                pattern.fullmatch(folded(cell)) for pattern in self.patterns
            ):
                return None if self.layout.cells(place).count(cell) > 1 else tidied(cell)
        return None


def _refuse_statistic(number: int, row: Row, table: Table) -> None:
    """Max or SD may be a name, but not in a last row that holds just that of the rows above."""
    label = next((tidied(c) for c in row if type(c) is str and folded(c) in _BY_NAME), None)
    columns = [(c[-1], c[:-1][np.isfinite(c[:-1])]) for c in table.floats().values()]
    columns = [(last, above) for last, above in columns if np.isfinite(last) and above.size > 2]
    if not (label and columns):
        return
    statistic = _BY_NAME[folded(label)]
    if all(abs(last - statistic(above)) <= half_unit(last) for last, above in columns):
        raise TableError(
            f'{table.source}, row {number}: "{label}" sums up the rows above, and is not an '
            "observation; delete the row, or rename it if it is data"
        )


def _sums_up(cells: dict[str, Any], table: Table) -> bool:
    """Whether each number is its column's sum or mean, to within the rounding that sheets show."""
    for name, column in table.floats().items():
        if is_number(cell := cells.get(name, "")):
            known = column[np.isfinite(column)]
            shown = readings(cell).values() if isinstance(cell, str) else [cell]
            if not any(
                math.isclose(float(value), summary, rel_tol=1e-3, abs_tol=half_unit(value))
                for value in shown
                for summary in (known.sum(), known.sum() / max(1, known.size))
            ):
                return False
    return True
