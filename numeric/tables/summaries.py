"""Rows that sum up other rows, and so are not observations."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from numeric.tables.layout import Row
from numeric.tables.names import TableError, folded, tidied
from numeric.tables.table import Table

TOTALS = (
    *("total", "totals", "totale", "totaal", "subtotal", "subtotals", "subtotale", "subtotaal"),
    *("gesamt", "insgesamt", "summe", "zwischensumme", "gesamtsumme", "ergebnis", "gesamtergebnis"),
    *("subtot", "итого", "всего", "razem", "合计", "合計", "小计", "小計"),
)
"""Words that hardly name anything else."""
DOUBTFUL = (
    *("tot", "sum", "suma", "somme", "σ", "all", "overall"),
    *("mean", "means", "average", "averages", "avg", "mittelwert", "moyenne", "promedio"),
)
"""Words that may as well name a category."""

_TOTAL = re.compile(rf"\W*((grand|sub|sous)\W?)?({'|'.join(TOTALS)})\W*(\(.*\))?")
_WORD = re.compile(rf"(?<![^\W\d_])(?:grand)?(?:{'|'.join(TOTALS + DOUBTFUL)})(?![^\W\d_])")
_ONLY_LETTERS = bytes(code if code > 127 or chr(code).isalpha() else 32 for code in range(256))
_CHUNK = 2**18


def mentions_summary(content: bytes, start: int, end: int) -> bool:
    """From the text's distinct words, in much less time than it takes to look at each cell."""
    while start < end:
        stop = content.find(b"\n", start + _CHUNK, end) + 1 or end
        codes = np.frombuffer(content, np.uint8, stop - start, start)
        start = stop
        if codes.max() < ord("A"):
            continue
        letters = codes >= ord("A")
        letters[1:] |= letters[:-1].copy()  # With the character that ends each word.
        words = set(codes[letters].tobytes().translate(_ONLY_LETTERS).split())
        if _WORD.search(b" ".join(words).decode().lower()):
            return True
    return False


@dataclass(frozen=True)
class Suspect:
    """A row with a word such as Total. `certain` if the label alone shows it to be a summary."""

    index: int
    column: int
    label: str
    certain: bool


def suspects_in(row: Row, index: int, previous: Row) -> Iterator[Suspect]:
    if not _WORD.search(" ".join([cell for cell in row if isinstance(cell, str)]).lower()):
        return
    for column, cell in enumerate(row):
        if isinstance(cell, str) and _WORD.search(label := folded(cell)):
            # A spreadsheet closes the rows of North with "North Total".
            group = _WORD.sub("", label).strip(" :-()")
            closes = bool(group) and group in map(folded, previous[column : column + 1])
            yield Suspect(index, column, tidied(cell), closes or bool(_TOTAL.fullmatch(label)))


def refuse_summaries(table: Table, suspects: Sequence[Suspect]) -> None:
    """Among the rows that were taken for data."""
    columns = list(table.floats().values())
    for place in {suspect.column for suspect in suspects}:
        own = [suspect for suspect in suspects if suspect.column == place]
        certain = [suspect for suspect in own if suspect.certain]
        # Where most rows have the label, it tells them from the rows of some other file.
        if certain and len(certain) <= len(table.rows) / 2:
            raise _refusal(table, certain[0].index, f'"{certain[0].label}" marks a summary')
        if found := _summing(own, columns, len(table.rows)):
            raise _refusal(table, found.index, f'"{found.label}" sums up other rows')
    for end, others, way in ((-1, "above", "up"), (0, "below", "down")):
        if _holds_totals(columns, end):
            raise TableError(
                f"{table.source}, row {table.rows[end]} is the sum of the rows {others} it; "
                f"delete it, or move it {way} if it is data"
            )
    if ends := _unlabelled_subtotals(columns):
        rows = ", ".join(str(table.rows[end]) for end in ends[:5]) + ", ..." * (len(ends) > 5)
        raise TableError(
            f"{table.source}, rows {rows} are each the sum of the rows before; "
            "delete them, or move one if they are data"
        )


def _refusal(table: Table, index: int, cause: str) -> TableError:
    return TableError(
        f"{table.source}, row {table.rows[index]}: {cause}, and is not an observation; "
        "delete such rows, or rename them if they are data"
    )


def _summing(suspects: Sequence[Suspect], columns: Sequence[Any], n: int) -> Suspect | None:
    """The first to sum up the run of rows above it or below it, if most of them do."""
    edges = [-1, *(suspect.index for suspect in suspects), n]
    found = [
        suspect
        for suspect, start, end in zip(suspects, edges, edges[2:], strict=False)
        if _sums_up_run(columns, suspect.index, slice(start + 1, suspect.index))
        or _sums_up_run(columns, suspect.index, slice(suspect.index + 1, end))
    ]
    return found[0] if 2 * len(found) > len(suspects) else None


def _sums_up_run(columns: Sequence[Any], row: int, run: slice) -> bool:
    """Each number is the run's sum or its mean, as rounded; or one is the sum of a long run."""
    if run.stop - run.start < 2:
        return False
    matches = []
    for column in columns:
        value, known = float(column[row]), column[run][np.isfinite(column[run])]
        if math.isfinite(value) and known.size:
            slack = 0 if value.is_integer() else half_unit(value)
            sums, averages = (
                math.isclose(value, summary, rel_tol=1e-6, abs_tol=slack)
                for summary in (known.sum(), known.mean())
            )
            if sums and np.count_nonzero(known > 0) > 2:
                return True
            matches.append(sums or averages)
    return bool(matches) and all(matches)


def half_unit(value: object) -> float:
    """Of the last decimal that it shows."""
    return 0.51 / 10.0 ** min(12, len(str(value).partition(".")[2]))


def _holds_totals(columns: Sequence[Any], end: int) -> bool:
    """The first or the last row may, with no label. In a short or sparse table that is chance."""
    known = [c for c in columns if np.isfinite(c[end])]
    rest = slice(-1) if end else slice(1, None)
    with np.errstate(all="ignore"):
        return bool(known) and all(
            math.isclose(np.nansum(c[rest]), c[end]) and c[end] not in c[rest] and np.sum(c > 0) > 6
            for c in known
        )


def _unlabelled_subtotals(columns: Sequence[Any]) -> list[int]:
    """The rows that close each run with its sums, if such runs make up the whole table."""
    ends: list[int] = []
    start, n = 0, len(columns[0]) if columns else 0
    while start < n - 1:
        rows = np.stack([column[start : start + 10_000] for column in columns])
        with np.errstate(all="ignore"):
            above = np.nancumsum(rows, 1)[:, 1:-1]
            closing = (np.isclose(above, rows[:, 2:], 1e-9, 0) & (above != 0)).all(0)
        if not closing.any():
            return []
        ends.append(start + 2 + int(closing.argmax()))
        start = ends[-1] + 1
    # A few short runs of small numbers add up by chance.
    return ends if len(ends) > 1 and len(columns) * (start - len(ends)) > 9 else []
