"""Numbers that meet polynomial equations, as near as may be to those that were drawn.

Linear equations are eliminated. When none is left, one unknown takes its drawn value, which makes
others linear. Nothing here is trusted: the premises are checked in the world that results.
"""

from collections.abc import Hashable, Iterable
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


class Equations:
    def __init__(self, numerical: bool, lesser_roots: bool) -> None:
        self._numerical, self._lesser_roots = numerical, lesser_roots
        self._symbols: dict[Hashable, int] = {}
        self._drawn: dict[int, Amount] = {}
        self._order: dict[int, tuple[int, ...]] = {}
        self._solved: dict[int, Amount] = {}
        self._open: list[tuple[Amount, set[int]]] = []

    def unknown(self, key: Hashable, drawn: Amount, freedom: Freedom, turn: int = 0) -> Amount:
        number = self._symbols.setdefault(key, FIRST + len(self._symbols))
        self._drawn[number], self._order[number] = drawn, (freedom, turn, number)
        return self._current(a.symbol(number))

    def require(self, gap: Amount) -> None:
        gap = self._current(gap)
        gap = a.collected((m, c if a.nonzero(c) else NIL) for m, c in a.terms(gap).items())
        if unknowns := a.symbols(gap):
            self._open.append((gap, unknowns))
        elif gap != 0:
            raise Undefined

    def _current(self, amount: Amount) -> Amount:
        while solved := a.symbols(amount) & self._solved.keys():
            for number in solved:
                self._solved[number] = self._current(self._solved[number])
            amount = a.substituted(amount, self._solved)
        return amount

    def _assign(self, values: dict[int, Amount]) -> None:
        self._solved |= values
        spend(len(self._open) // 2)
        before, self._open = self._open, []
        for gap, unknowns in before:
            if unknowns.isdisjoint(values):
                self._open.append((gap, unknowns))
            else:
                self.require(gap)

    def settle(self, wanted: Iterable[int]) -> None:
        """Until these unknowns are numbers."""
        free = set(wanted)
        while True:
            self._eliminate()
            if self._numerical and self._open:
                self._assign(self._nearest())
            free = {s for number in free for s in a.symbols(self._current(a.symbol(number)))}
            touching = [gap for gap, unknowns in self._open if unknowns & free]
            if not touching:
                return self._assign({number: self._drawn[number] for number in free})
            if not any(map(self._take_root, touching)):
                tangled = (s for gap in touching for m in a.terms(gap) if m[1:] for s in m)
                number = min(tangled, key=self._turn_to_be_fixed)
                self._assign({number: self._drawn[number]})

    def _turn_to_be_fixed(self, number: int) -> tuple[float, ...]:
        """Coefficients are fixed before the moments that they multiply."""
        freedom, *rest = self._order[number]
        return Freedom.RESTRICTED + 0.5 if freedom in (
            Freedom.SLACK,
            Freedom.REAL,
        ) else freedom, *rest

    def solution(self) -> dict[Hashable, Amount]:
        self.settle(self._drawn)
        return {key: self._current(a.symbol(number)) for key, number in self._symbols.items()}

    def _eliminate(self) -> None:
        while linear := next((e for e in self._open if max(map(len, e[0].terms)) == 1), None):
            self._open.remove(linear)
            gap, number = linear[0], max(linear[1], key=self._order.__getitem__)
            self._assign({number: a.times(-1 / gap.terms[number,], a.without(gap, [number]))})

    def _take_root(self, gap: Amount) -> bool:
        """Of a quadratic in one unknown: a positive one, if there is any."""
        if len(unknowns := a.symbols(gap)) > 1 or max(map(len, gap.terms)) > 2:
            return False
        (x,) = unknowns
        middle = -gap.terms.get((x,), NIL) / (2 * gap.terms[x, x])
        spread = a.power(middle * middle - gap.terms[()] / gap.terms[x, x], fmpq(1, 2))
        lesser = self._lesser_roots and middle - spread > 0
        self._assign({x: middle - spread if lesser else middle + spread})
        return True

    def _nearest(self) -> dict[int, Amount]:
        """By Newton's method with the shortest steps, damped a little for equations that repeat."""
        numbers = sorted({number for _, unknowns in self._open for number in unknowns})
        if len(numbers) * len(self._open) > 3000:
            raise Undefined
        slopes = [[a.slope(gap, number) for number in numbers] for gap, _ in self._open]
        point = {number: arb(self._drawn[number]).mid() for number in numbers}
        for _ in range(40):
            spend(len(slopes) ** 2 * len(numbers) // 8)
            misses = arb_mat([[a.substituted(gap, point)] for gap, _ in self._open]).mid()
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
