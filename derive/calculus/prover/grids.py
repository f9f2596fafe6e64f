"""Matrices as a typical entry of each block."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from derive.calculus.prover.algebra import Algebra
from derive.calculus.prover.networks import Position, at
from derive.calculus.prover.ring import Rational
from derive.calculus.term import SCALAR, UNIT, Axis, Shape, Size


@dataclass(slots=True)
class Grid:
    """Each cell is written in an index `down` and one `across`, which the `tag` keeps apart."""

    algebra: Algebra
    shape: Shape
    cells: Sequence[Sequence[Rational]]
    tag: Hashable = None

    @staticmethod
    def block(a: Algebra, value: Rational, down: int, across: int) -> Grid:
        """The square matrix with this entry at these fresh indices."""
        axis = a.axes[down]
        grid = Grid(a, ((axis,), (axis,)), [[value]], down)
        names = {down: grid.down(axis), across: grid.across(axis)}
        return grid.map(lambda cell: a.renamed(cell, names))

    def down(self, axis: Axis) -> int:
        return self.algebra.index(("down", self.tag), axis)

    def across(self, axis: Axis) -> int:
        return self.algebra.index(("across", self.tag), axis)

    @property
    def value(self) -> Rational:
        return self.cells[0][0]

    @property
    def names(self) -> tuple[int, int]:
        """The indices of its first block."""
        return self.down(self.shape[0][0]), self.across(self.shape[1][0])

    def __bool__(self) -> bool:
        return any(map(any, self.cells))

    def entry(self, row: Position, column: Position) -> Rational:
        return self.algebra.placed(self.value, dict(zip(self.names, (row, column), strict=True)))

    def _with(self, cells: Sequence[Sequence[Rational]], shape: Shape | None = None) -> Grid:
        return Grid(self.algebra, shape or self.shape, cells, self.tag)

    def like(self, value: Rational, shape: Shape | None = None) -> Grid:
        return self._with([[value]], shape)

    def map(self, change: Callable[[Rational], Rational]) -> Grid:
        return self._with([[change(cell) for cell in row] for row in self.cells])

    def part(self, rows: Sequence[int], columns: Sequence[int]) -> Grid:
        shape = tuple(self.shape[0][r] for r in rows), tuple(self.shape[1][c] for c in columns)
        return self._with([[self.cells[r][c] for c in columns] for r in rows], shape)

    def identity(self, size: Size) -> Grid:
        a = self.algebra

        def one(axis: Axis) -> Rational:
            return a.one if axis == UNIT else a.delta(at(self.down(axis)), at(self.across(axis)))

        blocks = range(len(size))
        cells = [[one(size[r]) if r == c else a.zero for c in blocks] for r in blocks]
        return self._with(cells, (size, size))

    @property
    def T(self) -> Grid:
        rows, columns = self.shape
        cells = [
            [
                self.algebra.renamed(
                    self.cells[r][c],
                    {self.down(row): self.across(row), self.across(column): self.down(column)},
                )
                for r, row in enumerate(rows)
            ]
            for c, column in enumerate(columns)
        ]
        return self._with(cells, (columns, rows))

    def __add__(self, other: Grid) -> Grid:
        pairs = zip(self.cells, other.cells, strict=True)
        return self._with([[x + y for x, y in zip(*p, strict=True)] for p in pairs])

    def __neg__(self) -> Grid:
        return self.map(Rational.__neg__)

    def __sub__(self, other: Grid) -> Grid:
        return self + -other

    def __mul__(self, other: Grid) -> Grid:
        a, inner = self.algebra, self.shape[1]
        if SCALAR in (self.shape, other.shape):
            scale, matrix = (self, other) if self.shape == SCALAR else (other, self)
            return matrix.map(lambda cell: cell * scale.value)
        with a.fresh(inner) as names:
            ends = list(zip(inner, names, strict=True))
            rows = [
                [a.renamed(x, {self.across(s): n}) for x, (s, n) in zip(row, ends, strict=True)]
                for row in self.cells
            ]
            columns = [
                [a.renamed(y, {self.down(s): n}) for y, (s, n) in zip(column, ends, strict=True)]
                for column in zip(*other.cells, strict=True)
            ]
            cells = [
                [
                    a.sum(
                        a.total(x * y, [] if axis == UNIT else [name])
                        for x, y, (axis, name) in zip(row, column, ends, strict=True)
                    )
                    for column in columns
                ]
                for row in rows
            ]
        return self._with(cells, (self.shape[0], other.shape[1]))

    def equals(self, other: Grid) -> bool:
        return not (self - other).map(self.algebra.tidy)

    def trace(self) -> Rational:
        a, terms = self.algebra, []
        for block, axis in enumerate(self.shape[0]):
            name = self.down(axis)
            cell = self.part([block], [block]).entry(at(name), at(name))
            terms.append(a.total(cell, [] if axis == UNIT else [name]))
        return a.sum(terms)
