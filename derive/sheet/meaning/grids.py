"""A matrix that is written out, perhaps with dots."""

from collections.abc import Sequence

from derive.calculus import matrices as m
from derive.calculus.term import ZERO, Count, Index, Term, Value, lift
from derive.calculus.walking import descend, placed, rewritten
from derive.formula import tree as t
from derive.formula.tree import Node
from derive.sheet.meaning.reading import ROWS, Frame, Reading, Unknown

NO_PATTERN = "these dots follow no pattern"


def grid(reading: Reading, rows: Sequence[Sequence[Node]], frame: Frame) -> Term:
    lines: list[Term | None] = []
    for row in rows:
        cells = [None if cell == t.Dots() else reading.term(cell, frame) for cell in row]
        lines.append(_side_by_side(cells) if any(cells) else None)
    if not all(lines):
        return _side_by_side([line and line.T for line in lines]).T
    if len({len(row) for row in rows}) > 1:
        raise Unknown("the rows of this matrix have different lengths", rows[0][0])
    if any(cell == t.Dots() for row in rows for cell in row):
        return m.stacked(line for line in lines if line)
    blocks = [[reading.term(cell, frame) for cell in row] for row in rows]
    return m.joined(
        [
            [_sized(block, row, [r[at] for r in blocks]) for at, block in enumerate(row)]
            for row in blocks
        ]
    )


def _sized(block: Term, row: list[Term], column: list[Term]) -> Term:
    """A 0 takes its shape from its neighbours."""
    if block is not ZERO:
        return block
    beside, above = (next((b for b in line if b is not ZERO), block) for line in (row, column))
    return m.filled((beside.rows, above.columns), 0)


def _side_by_side(cells: list[Term | None]) -> Term:
    """The columns before the dots and the one after them are those of one table."""
    known = [cell for cell in cells if cell]
    if len(known) == len(cells):
        return m.joined([[_sized(cell, known, [cell]) for cell in known]])
    if cells[-1] is None or cells[-2] is not None or len(known) < 2 or len(known) != len(cells) - 1:
        raise Unknown(NO_PATTERN)
    last = known[-1]
    counts = [
        p
        for value in descend(last)
        if isinstance(value, Value)
        for p in value.positions
        if isinstance(p, Count)
    ]
    axes = list(dict.fromkeys(count.axis for count in counts))
    if not axes and all(cell is last for cell in known):
        return last * m.ones((ROWS,)).T
    for axis in axes:
        index = Index(f"·dots{len(last.rows)}{axis.name}", axis)
        typical = rewritten(last, lambda part: _with(part, Count(axis), index))  # noqa: B023
        for start in range(len(known) - 1):
            if all(
                _alike(placed(typical, {index: lift(n)}), cell)
                for n, cell in enumerate(known[start:-1], 1)
            ):
                return m.joined([[*known[:start], _run(typical, index)]])
    raise Unknown(NO_PATTERN)


def _run(typical: Term, index: Index) -> Term:
    def cell(row: m.Place, at: m.Place) -> Term:
        return placed(m.entry(typical, row), {index: at[1] or index})

    return m.tabulated((typical.rows, (index.axis,)), cell, typical)


def _with(part: Term, count: Term, index: Index) -> Term | None:
    if isinstance(part, Value) and count in part.positions:
        return Value(part.variable, tuple(index if p is count else p for p in part.positions))
    return None


def _alike(first: Term, second: Term) -> bool:
    if first.shape != second.shape:
        return False
    places = [(block, index and Index("·any", index.axis)) for block, index in m.places(first.rows)]
    return all(m.entry(first, place) is m.entry(second, place) for place in places)
