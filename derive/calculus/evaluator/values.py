"""The value of a term, where every variable has one."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import chain, count
from math import factorial, prod
from typing import Any, Protocol, Self

from flint import arb, fmpq, fmpq_mat

from derive.calculus import term as t
from derive.calculus.decision import OutOfReach
from derive.calculus.evaluator import arithmetic as a
from derive.calculus.evaluator.arithmetic import NIL, UNITY, Amount, NotPolynomial, Undefined
from derive.calculus.evaluator.draws import SYMMETRIC, Cell
from derive.calculus.evaluator.numbers import LONGEST, Numbers
from derive.calculus.evaluator.outline import outline
from derive.calculus.evaluator.setting import by_entry
from derive.calculus.term import Axis, Domain, Index, Size, Term, Variable
from derive.calculus.work import spend

Positions = Mapping[Index, int]

MOST_ENTRIES = 40_000
UNKNOWNS = 10**9
"""The symbols from here up are for the unknowns of a `Solution`."""


class Chance(Protocol):
    """What the random variables come to."""

    def read(self, cell: Cell, scene: Scene) -> Amount: ...

    def expectation(self, term: t.Expectation, at: Positions, scene: Scene) -> Amount: ...


class Scene:
    """A world at one outcome, perhaps with some variables moved. It remembers what it works out,
    and leaves to the scene that it came from whatever is the same there."""

    def __init__(
        self,
        world: Numbers,
        outcome: Chance | None,
        limit: Callable[[t.Limit, Positions, Scene], Amount],
    ) -> None:
        self.world, self.outcome, self.limit = world, outcome, limit
        self.changed: dict[Cell, Amount] = {}
        self.moved: frozenset[Variable] | None = None
        self.parent: Scene | None = None
        self.known: dict[object, Amount] = {}
        self.branches: dict[object, Scene] = {}
        self.depth = 1

    def _child(self, moved: frozenset[Variable] | None) -> Self:
        spend(5)
        child = object.__new__(type(self))
        child.__dict__.update(self.__dict__)
        child.parent, child.moved, child.known, child.depth = self, moved, {}, self.depth + 1
        child.branches = {}
        return child

    def where(self, changes: dict[Cell, Amount]) -> Self:
        child = self._child(frozenset(variable for variable, _ in changes))
        child.changed = self.changed | changes
        return child

    def on(self, outcome: Chance) -> Self:
        child = self._child(None)
        child.outcome = outcome
        return child

    def value(self, term: Term, at: Positions) -> Amount:
        key = (term, *[at[index] for index in term.indices]) if term.indices else term
        if (found := self.known.get(key)) is None:
            moved = self.moved
            if self.parent and (moved.isdisjoint(term.variables) if moved else not term.random):
                return self.parent.value(term, at)
            spend(4)
            found = self.known[key] = getattr(self, RULES[type(term)])(term, at)
        return found

    def length(self, axis: Axis) -> int:
        return self.world.short_length(axis)

    def size(self, size: Size) -> int:
        return sum(map(self.length, size))

    def position(self, term: Term, at: Positions) -> int:
        return at[term] if type(term) is Index else a.whole(self.value(term, at))

    def cell(self, term: t.Value, at: Positions) -> Cell:
        positions = [self.position(position, at) for position in term.positions]
        if term.variable.domain in SYMMETRIC:
            positions.sort()
        return term.variable, tuple(positions)

    def read(self, cell: Cell) -> Amount:
        if self.changed and cell in self.changed:
            return self.changed[cell]
        if cell[0].random and self.outcome:
            return self.outcome.read(cell, self)
        return self.world.constant(cell)

    def _along(self, index: Index | None) -> list[dict[Index, int]]:
        return [{index: p} for p in range(1, self.length(index.axis) + 1)] if index else [{}]

    def laid_out(self, term: Term, at: Positions, leaf: Callable[..., Any]) -> list[list[Any]]:
        """The rows of tables and blocks, with `leaf` giving the rows of anything else."""
        match term:
            case t.Table(body, down, across):
                rows, columns = self._along(down), self._along(across)
                if len(rows) * len(columns) > MOST_ENTRIES:
                    raise OutOfReach("a matrix is too large for a trial")
                return [[leaf(body, {**at, **i, **j})[0][0] for j in columns] for i in rows]
            case t.Blocks(grid):
                bands = ([leaf(block, at) for block in band] for band in grid)
                return [list(chain(*rows)) for band in bands for rows in zip(*band, strict=True)]
        return list(leaf(term, at))

    def cells(self, term: Term, at: Positions) -> list[list[Cell | None]]:
        """The entries of a matrix, with None for those that are not plain variables."""
        match term:
            case t.Value():
                return [[self.cell(term, at)]]
            case t.Table() | t.Blocks():
                return self.laid_out(term, at, self.cells)
            case t.Transposed(body):
                return [list(column) for column in zip(*self.cells(body, at), strict=True)]
        return [[None] * self.size(term.columns)] * self.size(term.rows)

    def _unknowns(self, term: Term, at: Positions) -> list[Cell]:
        cells = list(chain(*self.cells(term, at)))
        if None in cells:
            raise OutOfReach("its unknowns are not plain variables")
        return [cell for cell in cells if cell]

    # One rule for each kind of term

    def _number(self, term: t.Number, at: Positions) -> Amount:
        return fmpq(term.value.numerator, term.value.denominator)

    def _count(self, term: t.Count, at: Positions) -> Amount:
        return fmpq(self.world.length(term.axis))

    def _index(self, term: Index, at: Positions) -> Amount:
        return fmpq(at[term])

    def _value(self, term: t.Value, at: Positions) -> Amount:
        return self.read(self.cell(term, at))

    def _plus(self, term: t.Plus, at: Positions) -> Amount:
        return a.total([self.value(part, at) for part in term.terms])

    def _times(self, term: t.Times, at: Positions) -> Amount:
        return self.multiplied(term, self.value(term.left, at), self.value(term.right, at))

    def multiplied(self, term: t.Times, left: Amount, right: Amount) -> Amount:
        found = a.times(left, right)
        return a.flat(found)[0] if term.scalar and not term.left.scalar else found

    def _power(self, term: t.Power, at: Positions) -> Amount:
        return a.power(self.value(term.base, at), self.value(term.exponent, at))

    def _function(self, term: t.Function, at: Positions) -> Amount:
        match term:
            case t.Function("log", (t.Function("exp", (exponent,)),)):  # noise stays a polynomial
                return self.value(exponent, at)
        operands = [self.value(operand, at) for operand in term.operands]
        if term.name in FUNCTIONS:
            return FUNCTIONS[term.name](*operands)
        # Any other function is a cubic in each operand, with their product.
        basis = [a.power(x, fmpq(degree)) for x in operands for degree in (1, 2, 3)]
        basis = [UNITY, *basis, *([a.product(operands)] if operands[1:] else [])]
        coefficients = Variable(f"coefficients of {term.name}")
        weights = (self.world.constant((coefficients, (j,))) for j in range(len(basis)))
        return a.total(list(map(a.times, weights, basis)))

    def _indicator(self, term: t.Indicator, at: Positions) -> Amount:
        sign = a.sign(a.minus(self.value(term.right, at), self.value(term.left, at)))
        return fmpq(int(sign in {"=": [0], "<": [1], "≤": [0, 1]}[term.sign]))

    def _total(self, term: t.Total, at: Positions) -> Amount:
        first = self.position(term.lower, at) if term.lower else 1
        last = self.position(term.upper, at) if term.upper else self.length(term.index.axis)
        repeats = prod(self.length(index.axis) for index in term.indices)
        if last - first > LONGEST or repeats * (last - first) > MOST_ENTRIES:
            raise OutOfReach("a sum is too long for a trial")
        if last < first - 1:
            raise Undefined
        if last < first:
            return NIL if term.scalar else fmpq_mat(self.size(term.rows), self.size(term.columns))
        index, body = term.index, term.body
        return a.total([self.value(body, {**at, index: p}) for p in range(first, last + 1)])

    def _product(self, term: t.Product, at: Positions) -> Amount:
        every = range(1, self.length(term.index.axis) + 1)
        return a.product(self.value(term.body, {**at, term.index: p}) for p in every)

    def _table(self, term: t.Table, at: Positions) -> Amount:
        rows = self.laid_out(term, at, lambda body, at: [[self.value(body, at)]])
        return rows[0][0] if term.scalar else a.assembled(rows)

    def _blocks(self, term: t.Blocks, at: Positions) -> Amount:
        rows = self.laid_out(term, at, lambda block, at: a.entries(self.value(block, at)))
        return rows[0][0] if term.scalar else a.assembled(rows)

    def _entry(self, term: t.Entry, at: Positions) -> Amount:
        place = []
        for size, block, where in zip(
            term.body.shape, term.block, (term.row, term.column), strict=True
        ):
            position = self.position(where, at) if where else 1
            if not 1 <= position <= self.length(size[block]):
                if (alone := by_entry(term)) is term:
                    raise Undefined
                return self.value(alone, at)  # as the u_0 of y − Xβ
            place.append(self.size(size[:block]) + position - 1)
        # One row depends on the states of its own variables, and a whole column on those of all.
        discrete = term.random and self.outcome and self.world.setting.discrete
        if discrete and (alone := by_entry(term)) is not term:
            return self.value(alone, at)
        body = self.value(term.body, at)
        return body if term.body.scalar else a.each(lambda layer: layer[*place], body)

    def _transposed(self, term: t.Transposed, at: Positions) -> Amount:
        body = self.value(term.body, at)
        return body if term.scalar else a.each(lambda layer: layer.transpose(), body)

    def _determinant(self, term: t.Determinant, at: Positions) -> Amount:
        body = self.value(term.body, at)
        return body if term.body.scalar else a.determinant(body)

    def _rank(self, term: t.Rank, at: Positions) -> Amount:
        body = a.assembled(a.entries(a.plain(self.value(term.body, at))))
        # Where variables take few values, a rank may be low by accident.
        few = any(v.domain in (Domain.BINARY, Domain.COUNT) for v in term.variables)
        few |= bool(term.random and self.outcome) or outline(term).compares
        if type(body) is not fmpq_mat or (few and body.rank() < min(body.nrows(), body.ncols())):
            raise OutOfReach("its rank cannot be found exactly")
        return fmpq(body.rank())

    def _derivative(self, term: t.Derivative, at: Positions) -> Amount:
        cell = self.cell(term.entry, at)
        if cell[0].domain in (*SYMMETRIC, Domain.ORTHONORMAL):
            raise OutOfReach(f"the entries of {cell[0].name} cannot move one at a time")
        if outline(term.body).averages and cell[0] in self.world.setting.in_moments:
            raise OutOfReach(f"how the distribution moves with {cell[0].name} is not known")
        now = self.read(cell)
        own = max(a.symbols(now), default=0)
        if own >= UNKNOWNS and self.moved and own // UNKNOWNS == self.depth - 1:
            return a.slope(self.value(term.body, at), own)  # one evaluation serves a whole gradient
        nearby = self.where({cell: a.total([now, a.symbol(-self.depth)])})
        return a.slope(nearby.value(term.body, at), -self.depth)

    def _at(self, term: t.At, at: Positions) -> Amount:
        if outline(term.body).averages and (term.point.random or term.unknowns.random):
            raise OutOfReach("an expectation is taken at a random point")
        values = a.flat(self.value(term.point, at))
        pairs = [*zip(self._unknowns(term.unknowns, at), values, strict=True)]
        changes = dict(pairs)
        gaps = (
            a.minus(value, changes[cell]) for cell, value in pairs if value is not changes[cell]
        )
        if any(a.symbols(gap) or a.nonzero(gap) for gap in gaps):
            raise Undefined  # a symmetric matrix is put at one that is not
        child = self.where(changes)
        child.depth += 1  # its values are not the unknowns of this scene
        return child.value(term.body, at)

    def _solution(self, term: t.Solution, at: Positions) -> Amount:
        cells = self._unknowns(term.unknowns, at)
        own = [*zip(cells, count(self.depth * UNKNOWNS))]
        numbers = {number for _, number in own}
        try:
            conditions = self.where({c: a.symbol(s) for c, s in own}).value(term.conditions, at)
            slopes = [a.slope(conditions, number) for _, number in own]
            if any(numbers & a.symbols(column) for column in slopes):
                raise NotPolynomial(conditions)
            roots = _step(a.without(conditions, numbers), slopes)
        except NotPolynomial as error:
            if numbers.isdisjoint(error.symbols):
                raise
            roots = self._iterated(term, cells, at)
        width = self.size(term.columns)
        rows = [roots[start : start + width] for start in range(0, len(roots), width)]
        return roots[0] if term.scalar else a.assembled(rows)

    def _iterated(self, term: t.Solution, cells: list[Cell], at: Positions) -> list[Amount]:
        """Newton's method, with steps that are halved to stay in the unknowns' domains."""
        small, domains = -self.depth, [variable.domain for variable, _ in cells]
        point: list[Amount] = [arb(domain is not Domain.REAL) / 4 for domain in domains]
        for _ in range(80):
            here, moved = dict(zip(cells, point, strict=True)), []
            try:
                for cell in cells:
                    nearby = self.where(here | {cell: a.total([here[cell], a.symbol(small)])})
                    moved.append(nearby.value(term.conditions, at))
                step = _step(a.without(moved[0], [small]), [a.slope(m, small) for m in moved])
            except Undefined:
                if any(x == 0 for x in point):
                    point = [x + arb(1) / 4 for x in point]
                    continue
                break
            if any(max(a.symbols(move), default=-1) >= 0 for move in step):
                raise NotPolynomial(*step)
            if max(map(a.magnitude, step)) < a.NEGLIGIBLE:
                return [a.each(a.blurred, x) for x in point]
            for halved in range(40):
                tried = [
                    a.total([x, a.times(fmpq(1, 2**halved), move)])
                    for x, move in zip(point, step, strict=True)
                ]
                if all(map(within, domains, (a.terms(x)[()] for x in tried))):
                    point = [a.each(lambda c: arb(c).mid(), x) for x in tried]
                    break
        raise OutOfReach("its conditions could not be solved")

    def _expectation(self, term: t.Expectation, at: Positions) -> Amount:
        if not (term.body.random and self.outcome):
            return self.value(term.body, at)
        return self.outcome.expectation(term, at, self)

    def _limit(self, term: t.Limit, at: Positions) -> Amount:
        return self.limit(term, at, self)


RULES = {kind: f"_{kind.__name__.lower()}" for kind in Term.__subclasses__()}


def within(domain: Domain, number: Amount) -> bool:
    match domain:
        case Domain.POSITIVE:
            return bool(number > 0)
        case Domain.FRACTION:
            return bool(0 < number < 1)
        case Domain.CORRELATION:
            return bool(-1 < number < 1)
        case Domain.BINARY:
            return number in (0, 1)
        case Domain.COUNT:
            return type(number) is fmpq and number.q == 1 and number > 0
    return True


def _step(conditions: Amount, slopes: list[Amount]) -> list[Amount]:
    """−J⁻¹g, given the columns of J."""
    jacobian = a.assembled([list(row) for row in zip(*map(a.flat, slopes), strict=True)])
    misses = a.assembled([[a.times(-UNITY, miss)] for miss in a.flat(conditions)])
    return a.flat(a.times(a.inverse(jacobian), misses))


def _factorial(number: Amount) -> Amount:
    if type(a.plain(number)) is fmpq and number.q == 1 and 0 <= number <= LONGEST:
        return fmpq(factorial(int(number.p)))
    raise Undefined


def _extreme(side: int, *operands: Amount) -> Amount:
    best = operands[0]
    for other in operands[1:]:
        best = other if a.sign(a.minus(other, best)) == side else best
    return best


FUNCTIONS: dict[str, Callable[..., Amount]] = {
    "log": a.log,
    "exp": a.exp,
    "sign": a.sign,
    "abs": lambda x: abs(x) if type(x) is arb else a.times(a.sign(x), x),
    "factorial": _factorial,
    "max": lambda *operands: _extreme(1, *operands),
    "min": lambda *operands: _extreme(-1, *operands),
}
