"""The usual vectors and matrices, and what is done to them, as terms."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from derive.calculus.term import (
    ONE,
    SINGLE,
    UNIT,
    ZERO,
    Axis,
    Blocks,
    Count,
    Derivative,
    Domain,
    Entry,
    Index,
    Indicator,
    Misfit,
    Plus,
    Shape,
    Size,
    Table,
    Term,
    Total,
    Transposed,
    Value,
    Variable,
    describe,
    lift,
)
from derive.calculus.walking import fresh_index, placed

Place = tuple[int, Term | None]
"""Along one side of a matrix: which block, and the position within it."""

FIRST: Place = (0, None)


def added(terms: Iterable[Term]) -> Term:
    listed = tuple(terms)
    return Plus(listed) if listed[1:] else listed[0] if listed else ZERO


def length(size: Size) -> Term:
    return added(ONE if axis == UNIT else Count(axis) for axis in size)


def joined(grid: Sequence[Sequence[Term]]) -> Term:
    return Blocks(tuple(map(tuple, grid))) if len(grid) * len(grid[0]) > 1 else grid[0][0]


def stacked(terms: Iterable[Term]) -> Term:
    return joined([[term] for term in terms])


def places(size: Size, *avoided: Term) -> Iterator[tuple[int, Index | None]]:
    """A typical place in each block."""
    for block, axis in enumerate(size):
        yield block, None if axis == UNIT else fresh_index(axis, *avoided)


def tabulated(shape: Shape, cell: Callable[[Place, Place], Term], *avoided: Term) -> Term:
    """The matrix with these entries. `avoided` are the terms whose free indices they hold."""

    def block(row: tuple[int, Index | None], column: tuple[int, Index | None]) -> Term:
        body = cell(row, column)
        return Table(body, row[1], column[1]) if row[1] or column[1] else body

    return joined([
        [block(row, column) for column in places(shape[1], *avoided, row[1] or ZERO)]
        for row in places(shape[0], *avoided)
    ])  # fmt: skip


def entry(body: Term, row: Place, column: Place = FIRST) -> Term:
    """Taken out of tables and blocks, so that x_i is one term however it is reached."""
    match body:
        case _ if body.scalar:
            return body
        case Table(cell, down, across):
            pairs = ((down, row[1]), (across, column[1]))
            return placed(cell, {index: at for index, at in pairs if index and at})
        case Transposed(inner):
            return entry(inner, column, row)
        case Blocks(grid):
            down_to, row = _within([line[0].rows for line in grid], row)
            across_to, column = _within([block.columns for block in grid[0]], column)
            return entry(grid[down_to][across_to], row, column)
    return Entry(body, (row[0], column[0]), row[1], column[1])


def _within(sizes: list[Size], place: Place) -> tuple[int, Place]:
    which, block = 0, place[0]
    while block >= len(sizes[which]):
        which, block = which + 1, block - len(sizes[which])
    return which, (block, place[1])


def row_of(body: Term, row: Place) -> Term:
    """As a column, like the x_i of x_i'β."""
    shape = body.columns, SINGLE
    return tabulated(shape, lambda at, _: entry(body, row, at), body, row[1] or ZERO)


def blocks_of(body: Term, rows: range, columns: range) -> Term:
    """The part of a matrix that lies in some of its blocks."""
    shape = body.rows[rows.start : rows.stop], body.columns[columns.start : columns.stop]

    def cell(row: Place, column: Place) -> Term:
        return entry(body, (row[0] + rows.start, row[1]), (column[0] + columns.start, column[1]))

    return tabulated(shape, cell, body)


@lru_cache(maxsize=4096)
def matrix(name: str, shape: Shape, domain: Domain = Domain.REAL, random: bool = False) -> Term:
    """Any matrix of this shape, as plain variables: one for each of its blocks."""
    symmetric = domain in (Domain.SYMMETRIC, Domain.DEFINITE)

    def cell(row: Place, column: Place) -> Term:
        if symmetric and row[0] > column[0]:
            return cell(column, row)
        split = (at for at, size in zip((row, column), shape, strict=True) if size[1:])
        label = "".join(str(block + 1) for block, _ in split)
        positions = [position for _, position in (row, column) if isinstance(position, Index)]
        kind = domain
        if symmetric and (row[0] != column[0] or not positions):
            diagonal = row[0] == column[0] and domain is Domain.DEFINITE
            kind = Domain.POSITIVE if diagonal else Domain.REAL
        axes = tuple(position.axis for position in positions)
        return Variable(f"{name}[{label}]" if label else name, axes, kind, random)(*positions)

    return tabulated(shape, cell)


@lru_cache(maxsize=1024)
def filled(shape: Shape, value: int) -> Term:
    return tabulated(shape, lambda *_: lift(value))


def ones(size: Size) -> Term:
    return filled((size, SINGLE), 1)


def same(row: Place, column: Place) -> Term:
    """Kronecker's delta."""
    if row[0] != column[0]:
        return ZERO
    return Indicator(row[1], "=", column[1]) if row[1] and column[1] else ONE


@lru_cache(maxsize=256)
def identity(size: Size) -> Term:
    return tabulated((size, size), same)


def diagonal(column: Term) -> Term:
    shape = column.rows, column.rows
    return tabulated(shape, lambda row, other: same(row, other) * entry(column, row), column)


def summed(size: Size, term: Callable[[Place], Term], *avoided: Term) -> Term:
    """Σ over every place along one side."""
    typical = ((place[1], term(place)) for place in places(size, *avoided))
    return added(Total(index, body) if index else body for index, body in typical)


def trace(body: Term) -> Term:
    if body.rows != body.columns:
        raise Misfit(f"a {describe(body.shape)} matrix has no trace", *body.shape)
    return summed(body.rows, lambda place: entry(body, place, place), body)


def gradient(body: Term, unknowns: Term) -> Term:
    """Of a scalar, in the unknowns' shape. Of a column, with a row for each of its entries."""

    def slope(of: Term, row: Place, column: Place) -> Term:
        leaf = entry(unknowns, row, column)
        if not isinstance(leaf, Value):
            raise Misfit("a derivative is taken with respect to a plain variable", SINGLE, SINGLE)
        return Derivative(of, leaf)

    if unknowns.scalar:
        return slope(body, FIRST, FIRST)
    if body.scalar:
        return tabulated(unknowns.shape, lambda *at: slope(body, *at), body, unknowns)
    if body.columns != SINGLE or unknowns.columns != SINGLE:
        raise Misfit("a matrix has no derivative with respect to a vector", body.columns, SINGLE)
    shape = body.rows, unknowns.rows
    return tabulated(shape, lambda row, at: slope(entry(body, row), at, FIRST), body, unknowns)


def axis_of(size: Size) -> Axis | None:
    """The one axis along a side that is not split into blocks."""
    return size[0] if len(size) == 1 and size != SINGLE else None
