"""Numbers that meet polynomial equations, as near as may be to those that were drawn.

Linear equations are eliminated. When none is left, one unknown takes its drawn value, which makes
others linear. Nothing here is trusted: the premises are checked in the world that results.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from enum import IntEnum, auto

from flint import arb, arb_mat, fmpq

from derive.calculus.evaluator import arithmetic as a
from derive.calculus.evaluator.arithmetic import NIL, Amount, Undefined
from derive.calculus.work import spend

FIRST = 10**6
"""The symbols from here up are for unknowns of the premises."""


class Freedom(IntEnum):
    """The freer a number is, the sooner it is solved for, and the later it is fixed."""

    SLACK = auto()
    PROBABILITY = auto()
    SUPPORT = auto()
    RESTRICTED = auto()
    MEAN = auto()
    COVARIANCE = auto()
    REAL = auto()


@dataclass(eq=False, slots=True)
class Equation:
    gap: Amount
    unknowns: set[int]
    tangled: tuple[float, ...] | None
    """The turn of the first to be fixed among its unknowns that stand in a product."""


class Equations:
    def __init__(self, numerical: bool, lesser_roots: bool) -> None:
        self._numerical, self._lesser_roots = numerical, lesser_roots
        self._symbols: dict[Hashable, int] = {}
        self._drawn: dict[int, Amount] = {}
        self._order: dict[int, tuple[int, ...]] = {}
        self._turns: dict[int, tuple[float, ...]] = {}
        self._solved: dict[int, Amount] = {}
        # Dictionaries serve as sets that keep their order.
        self._open: dict[Equation, None] = {}
        self._linear: dict[Equation, None] = {}
        self._holding: dict[int, list[Equation]] = defaultdict(list)
        self.guessed = False
        """Whether a number has been chosen. Until then, a contradiction is in the equations."""

    def unknown(self, key: Hashable, drawn: Amount, freedom: Freedom, turn: int = 0) -> Amount:
        if (number := self._symbols.get(key)) is None:
            number = self._symbols[key] = FIRST + len(self._symbols)
        self._drawn[number], self._order[number] = drawn, (freedom, turn, number)
        # Coefficients are fixed before the moments that they multiply.
        early = freedom in (Freedom.SLACK, Freedom.REAL)
        self._turns[number] = Freedom.RESTRICTED + 0.5 if early else freedom, turn, number
        return self._value(number)

    def require(self, gap: Amount) -> None:
        gap = self._current(gap)
        if arb in map(type, a.terms(gap).values()):
            gap = a.collected((m, c if a.nonzero(c) else NIL) for m, c in a.terms(gap).items())
        if not (unknowns := a.symbols(gap)):
            if gap != 0:
                raise Undefined
            return
        spend(10 + len(gap.terms))
        tangled = {s for monomial in gap.terms if len(monomial) > 1 for s in monomial}
        equation = Equation(gap, unknowns, min(map(self._turns.__getitem__, tangled), default=None))
        self._open[equation] = None
        if not tangled:
            self._linear[equation] = None
        for number in unknowns:
            self._holding[number].append(equation)

    def _value(self, number: int) -> Amount:
        if number not in self._solved:
            return a.symbol(number)
        self._solved[number] = found = self._current(self._solved[number])
        return found

    def _current(self, amount: Amount) -> Amount:
        solved = [number for number in a.symbols(amount) if number in self._solved]
        return a.substituted(amount, {s: self._value(s) for s in solved}) if solved else amount

    def _assign(self, values: dict[int, Amount]) -> None:
        self._solved |= values
        for number in values:
            for equation in self._holding.pop(number, ()):
                if equation in self._open:
                    self._close(equation)
                    self.require(equation.gap)

    def _close(self, equation: Equation) -> None:
        del self._open[equation]
        self._linear.pop(equation, None)

    def settle(self, wanted: Iterable[int] | None = None) -> None:
        """Until these unknowns are numbers, or else until no equation is left."""
        free = set(wanted or ())
        while True:
            self._eliminate()
            self.guessed = True
            if self._numerical and self._open:
                self._assign(self._nearest())
            spend(len(self._open) // 2 + len(free))
            free = {s for number in free for s in a.symbols(self._value(number))}
            touching = [e for e in self._open if wanted is None or not free.isdisjoint(e.unknowns)]
            if not touching:
                return self._assign({number: self._drawn[number] for number in sorted(free)})
            if not any(self._take_root(e.gap) for e in touching if len(e.unknowns) == 1):
                number = int(min(e.tangled for e in touching if e.tangled)[-1])
                self._assign({number: self._drawn[number]})

    def solution(self) -> dict[Hashable, Amount]:
        self.settle()
        self._solved = self._drawn | self._solved
        return {key: self._value(number) for key, number in self._symbols.items()}

    def _eliminate(self) -> None:
        while self._linear:
            self._close(linear := next(iter(self._linear)))
            gap, number = linear.gap, max(linear.unknowns, key=self._order.__getitem__)
            self._assign({number: a.times(-1 / gap.terms[number,], a.without(gap, [number]))})

    def _take_root(self, gap: Amount) -> bool:
        """Of a quadratic in one unknown: a positive one, if there is any."""
        if max(map(len, gap.terms)) > 2:
            return False
        (x,) = a.symbols(gap)
        middle = -gap.terms.get((x,), NIL) / (2 * gap.terms[x, x])
        spread = a.power(middle * middle - gap.terms[()] / gap.terms[x, x], fmpq(1, 2))
        lesser = self._lesser_roots and middle - spread > 0
        self._assign({x: middle - spread if lesser else middle + spread})
        return True

    def _nearest(self) -> dict[int, Amount]:
        """By Newton's method with the shortest steps, damped a little for equations that repeat."""
        numbers = sorted({number for equation in self._open for number in equation.unknowns})
        if len(numbers) * len(self._open) > 3000:
            raise Undefined
        gaps = [equation.gap for equation in self._open]
        slopes = [[a.slope(gap, number) for number in numbers] for gap in gaps]
        point = {number: arb(self._drawn[number]).mid() for number in numbers}
        for _ in range(40):
            spend(len(slopes) ** 2 * len(numbers) // 8)
            misses = arb_mat([[a.substituted(gap, point)] for gap in gaps]).mid()
            jacobian = arb_mat([[a.substituted(s, point) for s in row] for row in slopes]).mid()
            square = jacobian * jacobian.transpose() + a.unit_matrix(len(slopes)) / 2**100
            step = jacobian.transpose() * a.inverse(square.mid()).mid() * misses
            if a.magnitude(step) < a.NEGLIGIBLE:
                return {number: a.blurred(x) for number, x in point.items()}
            point = {
                s: (x - move).mid()
                for (s, x), move in zip(point.items(), a.flat(step), strict=True)
            }
        raise Undefined
