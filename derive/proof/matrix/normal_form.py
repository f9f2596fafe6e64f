"""The normal form of a matrix expression: a grid of blocks, each a reduced sum of words.

A difference whose normal form is zero vanishes for every size, wherever it is defined.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import count
from math import inf

from derive.calculus.decision import OutOfReach
from derive.proof.field import Rational, used
from derive.proof.matrix import expression as m
from derive.proof.matrix.contraction import Contraction
from derive.proof.matrix.expression import UNIT, Dimension, Expression, Kind, Matrix, Size
from derive.proof.matrix.inverses import Inverses
from derive.proof.matrix.words import Terms, Word, Words, add, scale, subtract

Grid = list[list[Terms]]

_SYMMETRIC = (Kind.SYMMETRIC, Kind.POSITIVE, Kind.DIAGONAL)


def vanishes(expression: Expression) -> bool:
    """May raise OutOfReach."""
    prover = Prover(expression)
    if _is_zero(prover.form(expression)):
        return True
    # An inverse met early may be expressible through one met later.
    return len(prover.inverses.inverted) > 1 and _is_zero(prover.form(expression))


@dataclass
class _Scope:
    """The values of bound variables, and the forms worked out under them."""

    forms: dict[Expression, Grid] = field(default_factory=dict)
    variable: Matrix | None = None
    outer: "_Scope | None" = None


def _is_zero(grid: Grid) -> bool:
    return not any(block for row in grid for block in row)


def _each(grid: Grid, change: Callable[[Terms], Terms]) -> Grid:
    return [[change(block) for block in row] for row in grid]


def _plus(*grids: Grid) -> Grid:
    return [list(map(add, *rows)) for rows in zip(*grids, strict=True)]


def _negated(grid: Grid) -> Grid:
    return _each(grid, lambda block: subtract({}, block))


def _slope(value: Rational, step: Rational) -> Rational:
    """The derivative in the step, at zero."""
    (index,) = used(step.numerator)
    above, below = value.parts()
    slope = above.derivative(index) * below - above * below.derivative(index)
    slope_there, below_there = (value.field.whole(x.subs({index: 0})) for x in (slope, below))
    return slope_there / below_there**2


class Prover:
    def __init__(self, claim: Expression) -> None:
        self.words = Words()
        self.single = self.words.single
        self.inverses = Inverses(self.words)
        self.matrices: dict[Matrix, Grid] = {}
        self.diagonals: dict[tuple[Word, ...], int] = {}
        self.picks: list[int] = []
        self.steps = count()
        designs = sorted((x for x in claim.free if x.kind is Kind.DESIGN), key=lambda x: x.name)
        self.designs: Mapping[Size, Matrix] = {design.rows: design for design in designs}

    def form(self, expression: Expression, scope: _Scope | None = None) -> Grid:
        scope = scope or _Scope()
        while scope.outer and scope.variable not in expression.free:
            scope = scope.outer
        if expression not in scope.forms:
            scope.forms[expression] = self._form(expression, scope)
        return scope.forms[expression]

    def _form(self, expression: Expression, scope: _Scope) -> Grid:
        words = self.words

        def form(part: Expression) -> Grid:
            return self.form(part, scope)

        def bound(binder: m.Binder, value: Grid) -> Grid:
            return self.form(binder.body, _Scope({binder.variable: value}, binder.variable, scope))

        match expression:
            case Matrix():
                return self._matrix(expression)
            case m.Constant(value):
                return [[add({(): words.field.number(value)})]]
            case m.Count(size):
                return [[{(): sum(map(words.count, size), words.field.zero)}]]
            case m.Identity(size):
                places = range(len(size))
                return [[self.single() if i == j else {} for j in places] for i in places]
            case m.Zero((rows, columns)):
                return [[{} for _ in columns] for _ in rows]
            case m.Plus(left, right):
                return _plus(form(left), form(right))
            case m.Times(left, right) if left.scalar or right.scalar:
                factor, body = (left, right) if left.scalar else (right, left)
                return _each(form(body), lambda block: words.multiply(form(factor)[0][0], block))
            case m.Times(left, right):
                return self._times(form(left), form(right))
            case m.Transposed(body):
                return self._transposed(form(body))
            case m.Inverse(body):
                return self._inverse(form(body), body.rows)
            case m.Trace(body):
                blocks = (words.trace(form(body)[i][i], part) for i, part in enumerate(body.rows))
                return [[add(*blocks)]]
            case m.Rank(body) if body.rows == body.columns and _is_zero(form(body * body - body)):
                return form(m.Trace(body))
            case m.Blocks(grid):
                strips = (zip(*map(form, row), strict=True) for row in grid)
                return [[x for part in line for x in part] for strip in strips for line in strip]
            case m.At(point=point):
                return bound(expression, form(point))
            case m.Slope(body, variable, point, direction) if m.degree(body, variable) < inf:
                step = words.unknown("step", next(self.steps))
                nudge = _each(form(direction), lambda x: scale(x, step))
                moved = bound(expression, _plus(form(point), nudge))
                return _each(moved, lambda x: add({word: _slope(c, step) for word, c in x.items()}))
            case m.Expectation(_, variable, mean, covariance) if len(variable.rows) == 1:
                error = words.letter(variable.rows[0], UNIT)
                average = Contraction(words, error, words.field.one, {}, form(covariance)[0][0])
                drawn = _plus(form(mean), [[self.single(error)]])
                return _each(bound(expression, drawn), average.of)
            case m.Total(_, variable):
                places = range(len(variable.rows))
                return _plus(*(self._total(expression, place, bound) for place in places))
        raise OutOfReach("the matrix algebra has no rule for it")

    def _total(self, total: m.Total, place: int, bound: Callable[[m.Binder, Grid], Grid]) -> Grid:
        """Over the rows in one block."""
        size = total.variable.rows[place]
        value: Grid = [[{}] for _ in total.variable.rows]
        if size == UNIT:
            value[place] = [self.single()]
            return bound(total, value)
        row = self._pick(size)
        value[place] = [self.single(row)]
        moments = self.words.count(size), self._ones(size), self.single()
        return _each(bound(total, value), Contraction(self.words, row, *moments, self.diagonals).of)

    def _times(self, left: Grid, right: Grid) -> Grid:
        columns = list(zip(*right, strict=True))
        return [[add(*map(self.words.multiply, row, column)) for column in columns] for row in left]

    def _transposed(self, grid: Grid) -> Grid:
        return [list(map(self.words.transpose, column)) for column in zip(*grid, strict=True)]

    def _inverse(self, grid: Grid, size: Size) -> Grid:
        """By eliminating the first block, which leaves its Schur complement to invert."""
        pivot = [[self.inverses.invert(grid[0][0], size[0])]]
        if len(size) == 1:
            return pivot
        times = self._times
        right, below = times(pivot, [grid[0][1:]]), [row[:1] for row in grid[1:]]
        complement = _plus([row[1:] for row in grid[1:]], _negated(times(below, right)))
        corner = self._inverse(complement, size[1:])
        lower = _negated(times(corner, times(below, pivot)))
        first = _plus(pivot, _negated(times(right, lower)))
        top = first[0] + _negated(times(right, corner))[0]
        return [top, *(a + b for a, b in zip(lower, corner, strict=True))]

    def _matrix(self, matrix: Matrix) -> Grid:
        if matrix not in self.matrices:
            grid: Grid = []
            for i, rows in enumerate(matrix.rows):
                grid.append([])
                for j, columns in enumerate(matrix.columns):
                    if matrix.kind in _SYMMETRIC and j < i:
                        grid[i].append(self.words.transpose(grid[j][i]))
                    else:
                        grid[i].append(self._block(matrix, i, j, rows, columns))
            self.matrices[matrix] = grid
        return self.matrices[matrix]

    def _block(self, matrix: Matrix, i: int, j: int, rows: Dimension, columns: Dimension) -> Terms:
        words, kind = self.words, matrix.kind
        whole = len(matrix.rows) == len(matrix.columns) == 1
        if kind is Kind.ONES:
            return self._ones(rows)
        if kind is Kind.DIAGONAL and i != j:
            return {}
        if rows == columns == UNIT:
            return {(): words.unknown("entry", matrix, i, j)}
        if kind is Kind.PICK and whole:
            letter = self._pick(rows)
            for other in self.picks:
                if words.letters[other].rows == rows:
                    words.rule((words.letters[other].flipped, letter), {})
            self.picks.append(letter)
            return self.single(letter)
        letter = words.letter(rows, columns, kind in _SYMMETRIC and i == j, kind is Kind.DIAGONAL)
        if kind is Kind.ORTHONORMAL and whole:
            flipped = words.letters[letter].flipped
            words.rule((flipped, letter), self.single())
            if rows == columns:
                self.inverses.inverted[letter] = self.single(flipped)
                self.inverses.inverted[flipped] = self.single(letter)
                words.rule((letter, flipped), self.single())
        return self.single(letter)

    def _pick(self, size: Dimension) -> int:
        words = self.words
        letter = words.letter(size, UNIT)
        row = words.letters[letter].flipped
        words.rule((row, letter), self.single())
        words.rule((row, *next(iter(self._ones(size)))), self.single())
        return letter

    def _ones(self, size: Dimension) -> Terms:
        """Beside a design X, ι is X times a vector that picks its first column."""
        if size == UNIT:
            return self.single()
        key = m.ones((size,))
        if key not in self.matrices:
            design = self.designs.get((size,))
            word = next(iter(self._matrix(design)[0][0])) if design else ()
            inner = design.columns[0] if design else size
            word += () if inner == UNIT else (self.words.letter(inner, UNIT),)
            self.words.rule(self.words.flip(word) + word, {(): self.words.count(size)})
            self.matrices[key] = [[self.single(*word)]]
        return self.matrices[key][0][0]
