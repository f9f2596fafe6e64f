"""Probability limits: a term's value in a huge sample from a finite population.

The population has a row for each outcome of each row of the world. The sample has np + δ√n copies
of a row of probability p, where δ stands for sampling error. A limit is taken to exist only if two
such samples agree, so that √n (x̄ − μ) has none.
"""

from __future__ import annotations

from math import prod

from flint import arb, fmpq

from derive.calculus import term as t
from derive.calculus.claims import terms_of
from derive.calculus.decision import OutOfReach
from derive.calculus.evaluator import arithmetic as a
from derive.calculus.evaluator.arithmetic import UNITY, Amount
from derive.calculus.evaluator.draws import Cell
from derive.calculus.evaluator.joint import TooManyPoints, points
from derive.calculus.evaluator.outline import outline, outline_of
from derive.calculus.evaluator.values import Positions, Scene
from derive.calculus.term import Axis, Index, Term
from derive.calculus.walking import descend

ROOTS = (10**24, 3**61)
"""Of the two sample sizes."""
MOST_ROWS = 400
AGREEMENT = fmpq(1, 10**15)
NORMAL_DEGREE = 5
"""The highest moment in which the five points of a source match a normal."""


def limit(term: t.Limit, at: Positions, scene: Scene) -> Amount:
    axis, setting = term.axis, scene.world.setting
    if isinstance(scene, Sample) or any(index.axis.name == axis.name for index in term.indices):
        raise OutOfReach("its limit is not one of sample means")
    if any(other.name == axis.name and other != axis for other in outline(term).axes):
        raise OutOfReach(f"it has two lengths that grow with {axis}")
    if any(_counts(side, axis) for relation in setting.relations for side in terms_of(relation)):
        raise OutOfReach(f"a premise may not hold as {axis} grows")
    for found in map(outline_of, setting.relations):
        if axis in found.axes and ("trend" in found.notes or found.shifts or found.reached):
            raise OutOfReach("a premise ties its rows to their order")
    rows = _population(term, scene)
    first, second = (Sample(scene, axis, rows, root).value(term.body, at) for root in ROOTS)
    if not a.magnitude(a.minus(first, second)) * 1000 < AGREEMENT * (1 + a.magnitude(first)):
        raise OutOfReach("it does not settle on a limit")
    if a.magnitude(second) > 1 / AGREEMENT:
        raise OutOfReach("its limit is too large to be trusted")
    blurred = [
        [a.each(lambda c: a.blurred(arb(c), AGREEMENT), x) for x in row]
        for row in a.entries(second)
    ]
    return blurred[0][0] if term.scalar else a.assembled(blurred)


def _counts(term: Term, axis: Axis) -> bool:
    """Whether, outside any limit, it adds up the axis."""
    match term:
        case t.Limit():
            return False
        case t.Count(along) | t.Total(Index(_, along)) | t.Product(Index(_, along)) if (
            along == axis
        ):
            return True
        case t.Times() if _contracts(term, axis):
            return True
    return any(_counts(part, axis) for part in term.parts)


def _contracts(term: t.Times, axis: Axis) -> bool:
    return axis in term.left.columns and not term.right.scalar


def _population(term: t.Limit, scene: Scene) -> list[tuple[int, Amount, Scene]]:
    """For each of its rows: the row of the world, the probability, and the outcome."""
    world, axis = scene.world, term.axis
    if any(v.random and axis not in v.axes for v in term.variables):
        raise OutOfReach("it holds a random variable whose limit is not known")
    if not any(axis in variable.axes for variable in term.variables):
        return [(1, UNITY, scene)]
    nodes = [*world.network.discrete, *world.network.noisy] if world.setting.random else []
    nodes = [node for node in nodes if axis.name in dict(node.unit)]
    wanted = {node for node in nodes if not term.variables.isdisjoint(node.group)}
    wanted = wanted.union(*(node.parents + node.siblings for node in wanted))
    if any(
        node.law or (node.normal and _degree(term.body, axis) > NORMAL_DEGREE) for node in wanted
    ):
        raise OutOfReach("no law on a few points can stand for the one that is assumed")
    alike = all(axis.name in node.alike for node in wanted)
    alike &= all(v.random for v in term.variables if axis in v.axes)
    found, every = [], range(1, 2 if alike else world.length(axis) + 1)
    for row in every:
        own = [node for node in nodes if node in wanted and (axis.name, row) in node.unit]
        if len(every) * prod(node.states or (5 if node.normal else 2) for node in own) > MOST_ROWS:
            raise TooManyPoints("its population has too many points")
        discrete, noisy = [n for n in own if n.states], [n for n in own if not n.states]
        found += [
            (row, p / len(every), scene.on(outcome))
            for p, outcome in points(world, discrete, noisy)
        ]
    return found


def _degree(term: Term, axis: Axis) -> int:
    """The highest in the random variables of one row, or a large number if it is no polynomial."""

    def within_row(part: Term) -> int:
        if not part.random or not (
            any(i.axis == axis for i in part.indices) or axis in part.rows + part.columns
        ):
            return 0
        degrees = [within_row(piece) for piece in part.parts]
        match part:
            case t.Value():
                return 1
            case t.Times():
                return sum(degrees)
            case t.Power(_, t.Number(exponent)) if exponent.denominator == 1 and exponent >= 0:
                return degrees[0] * int(exponent)
            case t.Power() | t.Function() | t.Indicator() | t.Product() | t.Derivative():
                return 100 * any(degrees)
        return max(degrees)

    return max(
        sum(map(within_row, part.parts)) if isinstance(part, t.Times) else within_row(part)
        for part in descend(term)
    )


class OneRow(Scene):
    """A sample of one, in which the mean of an average is its limit."""

    def __init__(self, scene: Scene, axis: Axis) -> None:
        super().__init__(scene.world, scene.outcome, scene.limit)
        self.axis = axis

    def length(self, axis: Axis) -> int:
        return 1 if axis == self.axis else super().length(axis)

    def _count(self, term: t.Count, at: Positions) -> Amount:
        return UNITY if term.axis == self.axis else super()._count(term, at)


class Sample(Scene):
    """Its axis runs over the rows of the population, and sums over it are weighted."""

    def __init__(
        self, scene: Scene, axis: Axis, rows: list[tuple[int, Amount, Scene]], root: int
    ) -> None:
        super().__init__(scene.world, scene.outcome, scene.limit)
        self.depth, self.changed = scene.depth + 1, scene.changed
        self.axis, self.rows, self.n = axis, rows, fmpq(root) ** 2
        errors = [
            fmpq(self.world.draws.signed(10**9, root, place), 10**8) for place in range(len(rows))
        ]
        total = sum(errors)
        self.weights = [
            p * self.n + root * (e - p * total) for e, (_, p, _) in zip(errors, rows, strict=True)
        ]
        self.outside = frozenset(scene.changed)

    def length(self, axis: Axis) -> int:
        return len(self.rows) if axis == self.axis else super().length(axis)

    def _refusal(self) -> OutOfReach:
        return OutOfReach("its limit is not one of sample means")

    def cell(self, term: t.Value, at: Positions) -> Cell:
        places = [
            p
            for axis, p in zip(term.variable.axes, term.positions, strict=True)
            if axis == self.axis
        ]
        if places[1:] or not all(isinstance(place, Index) for place in places):
            raise self._refusal()
        return super().cell(term, at)

    def read(self, cell: Cell) -> Amount:
        variable, positions = cell
        if self.axis not in variable.axes:
            return super().read(cell)
        if any(moved == variable for moved, _ in self.outside):
            raise self._refusal()
        if cell in self.changed:
            return self.changed[cell]
        slot = variable.axes.index(self.axis)
        row, _, scene = self.rows[positions[slot] - 1]
        return scene.read((variable, (*positions[:slot], row, *positions[slot + 1 :])))

    def _count(self, term: t.Count, at: Positions) -> Amount:
        return self.n if term.axis == self.axis else super()._count(term, at)

    def _index(self, term: Index, at: Positions) -> Amount:
        if term.axis == self.axis:
            raise self._refusal()
        return super()._index(term, at)

    def _total(self, term: t.Total, at: Positions) -> Amount:
        if term.index.axis != self.axis:
            return super()._total(term, at)
        if term.lower not in (None, t.ONE) or term.upper not in (None, t.Count(self.axis)):
            raise self._refusal()
        rows = enumerate(self.weights, 1)
        return a.total([a.times(w, self.value(term.body, {**at, term.index: r})) for r, w in rows])

    def multiplied(self, term: t.Times, left: Amount, right: Amount) -> Amount:
        if _contracts(term, self.axis):
            weights = [
                w
                for x in term.left.columns
                for w in (self.weights if x == self.axis else [UNITY] * self.length(x))
            ]
            left = a.assembled([list(map(a.times, row, weights)) for row in a.entries(left)])
        return super().multiplied(term, left, right)

    def _table(self, term: t.Table, at: Positions) -> Amount:
        """A diagonal matrix acts on one copy of a row, and not on all."""
        body, down, across = term.body, term.down, term.across
        same, rest = (body.left, body.right) if isinstance(body, t.Times) else (body, t.ONE)
        if not (
            down and across and down.axis == self.axis and same is t.Indicator(down, "=", across)
        ):
            return super()._table(term, at)
        rows = [[a.NIL] * len(self.rows) for _ in self.rows]
        for r, weight in enumerate(self.weights):
            rows[r][r] = a.times(1 / weight, self.value(rest, {**at, down: r + 1, across: r + 1}))
        return a.assembled(rows)

    def _entry(self, term: t.Entry, at: Positions) -> Amount:
        sides = zip(term.body.shape, term.block, (term.row, term.column), strict=True)
        places = [place for size, block, place in sides if size[block] == self.axis]
        diagonal = places[1:] and "Indicator" in outline(term).notes
        if diagonal or not all(isinstance(place, Index) for place in places):
            raise self._refusal()
        return super()._entry(term, at)

    def _derivative(self, term: t.Derivative, at: Positions) -> Amount:
        if self.axis in term.entry.variable.axes:
            raise self._refusal()
        return super()._derivative(term, at)

    def _expectation(self, term: t.Expectation, at: Positions) -> Amount:
        """Of one row, as in the world."""
        rows = [index for index in term.indices if index.axis == self.axis]
        moved = not term.variables.isdisjoint(v for v, _ in self.changed.keys() - self.outside)
        if rows[1:] or moved or self.axis in term.rows + term.columns or _counts(term, self.axis):
            raise self._refusal()
        row, _, scene = self.rows[at[rows[0]] - 1 if rows else 0]
        return scene.value(term, {**at, **dict.fromkeys(rows, row)})

    def value(self, term: Term, at: Positions) -> Amount:
        match term:
            case t.Product(Index(_, axis)) if axis == self.axis:
                raise self._refusal()
            case (
                t.Power(body)
                | t.Determinant(body)
                | t.Rank(body)
                | t.Solution(body)
                | t.At(_, body)
            ):
                if self.axis in body.rows + body.columns:
                    raise self._refusal()
        return super().value(term, at)
