"""A table from the rows of a sheet, taken one at a time."""

from collections import deque
from collections.abc import Iterable
from operator import itemgetter

from numeric.tables.columns import Cells, filled
from numeric.tables.foot import FOOT, Foot
from numeric.tables.layout import Layout, Row, is_blank
from numeric.tables.names import TableError
from numeric.tables.numerals import is_number
from numeric.tables.summaries import Suspect, refuse_summaries, suspects_in
from numeric.tables.table import Request, Table


def read_rows(
    layout: Layout, rows: Iterable[Row], request: Request, suspected: bool = True
) -> Table:
    """`rows` are all those below the header. Unless `suspected`, none has a word such as Total."""
    places = layout.places(request)
    pick = itemgetter(*places.values(), 0)
    check = _Widths(layout, max(places.values()), request.source)
    numbers: list[int] = []
    body: list[Row] = []
    last: deque[tuple[int, Row]] = deque()
    suspects: list[Suspect] = []
    previous: Row = ()

    def keep(number: int, row: Row) -> None:
        nonlocal previous
        if len(row) == check.usual or check.accepts(number, row):
            if suspected:
                suspects.extend(suspects_in(row, len(body), previous))
            previous = row
            numbers.append(number)
            body.append(pick(row))

    for number, row in enumerate(rows, layout.top + 2):
        if (row and str(row[0])[:1].isalnum()) or not is_blank(row):
            last.append((number, row))
            if len(last) > FOOT:
                keep(*last.popleft())

    foot = Foot(layout, last)
    for number, row in foot.data:
        keep(number, row)

    columns: dict[str, Cells] = {name: [row[j] for row in body] for j, name in enumerate(places)}
    table = filled(Table(request.source, numbers), columns, request, layout.custom(request))
    refuse_summaries(foot.checked(table, places), suspects)
    return table


class _Widths:
    """A row with too many or too few cells has its values under the wrong names."""

    def __init__(self, layout: Layout, last_wanted: int, source: str) -> None:
        self.layout, self.source = layout, source
        self.usual = len(layout.header)
        # Rows may stop short of trailing columns that hold only remarks.
        self.least = 1 + next(
            place
            for place in reversed(range(self.usual))
            if place == last_wanted
            or any(is_number(row[place]) for row in layout.sample if place < len(row))
        )

    def accepts(self, number: int, row: Row) -> bool:
        """False for a comment."""
        padded = len(row) == len(self.layout.sample[0]) and is_blank(row[self.usual :])
        # Two ditto marks side by side quote the separator between them.
        joined = self.layout.separator in row
        if self.least <= len(row) and ((len(row) < self.usual and not joined) or padded):
            return True
        if str(row[0]).startswith(("# ", "//")):
            return False
        cause = f"{self.source}, row {number} has {len(row)} cells, but the header has {self.usual}"
        if len(row) > self.usual:
            cause += f'; name each column, and quote any value with "{self.layout.separator}" in it'
        raise TableError(cause)
