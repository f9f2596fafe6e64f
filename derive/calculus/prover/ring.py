"""Rational functions in numbered indeterminates, on a budget of work."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache, reduce
from itertools import compress

from flint import fmpz_mpoly, fmpz_mpoly_ctx

from derive.calculus.decision import OutOfReach
from derive.calculus.work import TooMuch, cached_property, current_budget

Polynomial = fmpz_mpoly

BUDGET = 200_000
"""For one claim, in all the rings that it is tried in."""

LARGEST_DEGREE = 200
LONGEST_NUMBER = 10_000  # bits
DIVIDES_BY_ZERO = "it divides by something that is always zero"


@cache
def _generators(room: int) -> tuple[Polynomial, ...]:
    return fmpz_mpoly_ctx.get(("a", room), "lex").gens()


class Ring:
    def __init__(self, room: int) -> None:
        self.context = fmpz_mpoly_ctx.get(("a", room), "lex")
        self.room, self._weight, self._budget = room, 1 + room // 1024, current_budget()
        self._factored: dict[str, tuple[int, list[tuple[Rational, int]]]] = {}
        self.unit, self.generator = self.context.constant(1), _generators(room).__getitem__
        self.zero, self.one = self.number(0), self.number(1)

    def spend(self, work: int) -> None:
        self._budget.spend((work + 4) * self._weight)

    def number(self, value: Fraction | int) -> Rational:
        return Rational(self, *map(self.context.constant, value.as_integer_ratio()))

    def whole(self, polynomial: Polynomial) -> Rational:
        return Rational(self, polynomial, self.unit)

    def lowest(self, top: Polynomial, bottom: Polynomial) -> Rational:
        if bottom.is_one():
            return Rational(self, top, bottom)
        if not bottom:
            raise OutOfReach(DIVIDES_BY_ZERO)
        self.spend(5 * (len(top) + len(bottom)) + len(top) * len(bottom) // 4)
        common = top.gcd(bottom)
        if bottom.leading_coefficient() < 0:
            common = -common
        if common.is_one():
            return Rational(self, top, bottom)
        return Rational(self, top / common, bottom / common)

    def times(self, first: Polynomial, second: Polynomial) -> Polynomial:
        self.spend(len(first) * len(second))
        return first * second

    def sum(self, values: Iterable[Rational]) -> Rational:
        first, *others = [value for value in values if value.top] or [self.zero]
        if not others:
            return first
        top, bottom = first.top, first.bottom
        for value in others:
            if value.bottom == bottom:
                top = top + value.top
            else:
                self.spend(5 * (len(bottom) + len(value.bottom)))
                common = bottom.gcd(value.bottom)
                theirs = value.bottom / common
                top = self.times(top, theirs) + self.times(value.top, bottom / common)
                bottom = self.times(bottom, theirs)
        return self.lowest(top, bottom)

    def product(self, values: Iterable[Rational]) -> Rational:
        found = self.one
        for value in values:
            found = self.multiplied(found, value)
        return found

    def multiplied(self, first: Rational, second: Rational) -> Rational:
        """Each is in lowest terms, so a factor cancels only from one to the other."""
        if first.bottom.is_one():
            if first.top.is_one():
                return second
            if second.bottom.is_one():
                if second.top.is_one():
                    return first
                return Rational(self, self.times(first.top, second.top), self.unit)
        one, other = self.lowest(first.top, second.bottom), self.lowest(second.top, first.bottom)
        return Rational(self, self.times(one.top, other.top), self.times(one.bottom, other.bottom))

    def split(
        self, polynomial: Polynomial, among: Sequence[int]
    ) -> list[tuple[tuple[int, ...], Polynomial]]:
        """Each monomial in some indeterminates, as a list with repeats, and its coefficient."""
        found, generators = [], [self.generator(number) for number in among]
        pending: list[tuple[tuple[int, ...], Polynomial, int]] = [((), polynomial, 0)]
        while pending:
            monomial, rest, at = pending.pop()
            self.spend((len(rest) + 8) * (len(among) - at + 8) // 16)
            while at < len(among) and not _is_constant(rest):
                quotient, rest = divmod(rest, generators[at])
                if quotient:
                    pending.append(((*monomial, among[at]), quotient, at))
                at += 1
            if rest:
                found.append((monomial, rest))
        return found

    def substituted(self, value: Rational, changes: Mapping[int, Rational]) -> Rational:
        """With other values for some indeterminates, all at once."""

        def put(polynomial: Polynomial) -> Rational:
            if _is_constant(polynomial):
                return self.whole(polynomial)
            return self.sum(
                self.product([*(changes[number] for number in monomial), self.whole(rest)])
                for monomial, rest in self.split(polynomial, list(changes))
            )

        if not changes:
            return value
        if len(changes) == 1 and value.bottom.is_one():
            ((number, new),) = changes.items()
            if value.top == self.generator(number):
                return new
        return put(value.top) if value.bottom.is_one() else put(value.top) / put(value.bottom)

    def factors(self, value: Rational) -> tuple[Fraction, list[tuple[Rational, int]]]:
        """A number, and irreducible polynomials with their powers."""
        above, top = self._factors(value.top, value.above)
        below, bottom = self._factors(value.bottom, value.below)
        return Fraction(above, below), [*top, *((factor, -power) for factor, power in bottom)]

    def _factors(
        self, polynomial: Polynomial, degrees: dict[int, int]
    ) -> tuple[int, list[tuple[Rational, int]]]:
        if len(polynomial) < 2:
            powers = [(self.whole(self.generator(k)), power) for k, power in degrees.items()]
            return int(polynomial.leading_coefficient()), powers
        key = str(polynomial)
        if key not in self._factored:
            self.spend(100 * len(polynomial))
            # FLINT's time grows with the indeterminates of the ring, even those that do not occur.
            small = fmpz_mpoly_ctx.get(("b", len(degrees)), "lex")
            there: dict[str | int, str | int] = {k: place for place, k in enumerate(degrees)}
            back = {place: k for k, place in there.items()}
            content, found = polynomial.project_to_context(small, there).factor()
            self._factored[key] = (
                int(content),
                [(self.whole(f.project_to_context(self.context, back)), int(p)) for f, p in found],
            )
        return self._factored[key]


class Rational:
    """A ratio of polynomials in lowest terms."""

    def __init__(self, ring: Ring, top: Polynomial, bottom: Polynomial) -> None:
        self.ring, self.top, self.bottom = ring, top, bottom

    @cached_property
    def key(self) -> str:
        self.ring.spend(len(self.top) + len(self.bottom))
        return f"{self.top}/{self.bottom}"

    @cached_property
    def above(self) -> dict[int, int]:
        """The degree of each indeterminate in the numerator."""
        return _degrees(self.top)

    @cached_property
    def below(self) -> dict[int, int]:
        return _degrees(self.bottom)

    @cached_property
    def present(self) -> list[int]:
        return sorted({*self.above, *self.below}) if self.below else list(self.above)

    @property
    def numerator(self) -> Rational:
        return self if self.bottom.is_one() else self.ring.whole(self.top)

    @property
    def denominator(self) -> Rational:
        return self.ring.whole(self.bottom)

    @property
    def constant(self) -> Fraction | None:
        if not (_is_constant(self.top) and _is_constant(self.bottom)):
            return None
        return Fraction(int(self.top.leading_coefficient()), int(self.bottom.leading_coefficient()))

    def by_power(self, number: int) -> list[Rational]:
        """The numerator's coefficients of 1, a, a², ..., each over the denominator."""
        found = {len(monomial): rest for monomial, rest in self.ring.split(self.top, [number])}
        parts = (found.get(power, self.ring.zero.top) for power in range(max(found, default=0) + 1))
        return [self.ring.lowest(part, self.bottom) for part in parts]

    def slope(self, number: int) -> Rational:
        top, bottom, times = self.top, self.bottom, self.ring.times
        if number not in self.below:
            return self.ring.lowest(top.derivative(number), bottom)
        above = times(top.derivative(number), bottom) - times(top, bottom.derivative(number))
        return self.ring.lowest(above, times(bottom, bottom))

    def __bool__(self) -> bool:
        return bool(self.top)

    def __eq__(self, other: object) -> bool:
        return type(other) is Rational and self.top == other.top and self.bottom == other.bottom

    def __hash__(self) -> int:
        return hash(self.key)

    def __neg__(self) -> Rational:
        return Rational(self.ring, -self.top, self.bottom)

    def __add__(self, other: Rational | int) -> Rational:
        return self.ring.sum((self, self._lifted(other)))

    def __sub__(self, other: Rational | int) -> Rational:
        return self + -other

    def __mul__(self, other: Rational | Fraction | int) -> Rational:
        return self.ring.multiplied(self, self._lifted(other))

    def __truediv__(self, other: Rational | int) -> Rational:
        return self * self._lifted(other) ** -1

    def __pow__(self, exponent: int) -> Rational:
        if exponent < 0:
            if not self.top:
                raise OutOfReach(DIVIDES_BY_ZERO)
            turned = Rational(self.ring, self.bottom, self.top)
            if self.top.leading_coefficient() < 0:
                turned = Rational(self.ring, -self.bottom, -self.top)
            return turned**-exponent
        if exponent == 1:
            return self
        for part in (self.top, self.bottom):
            size = part.leading_coefficient().bit_length() + 1
            if part.total_degree() * exponent > LARGEST_DEGREE or size * exponent > LONGEST_NUMBER:
                raise TooMuch
        top, bottom = (
            reduce(self.ring.times, [part] * exponent, self.ring.unit)
            for part in (self.top, self.bottom)
        )
        return Rational(self.ring, top, bottom)

    def _lifted(self, other: Rational | Fraction | int) -> Rational:
        return other if isinstance(other, Rational) else self.ring.number(other)


def _is_constant(polynomial: Polynomial) -> bool:
    """FLINT's own test looks at every term."""
    return len(polynomial) < 2 and polynomial.is_constant()


def _degrees(polynomial: Polynomial) -> dict[int, int]:
    if polynomial.is_one():
        return {}
    if len(polynomial) < 6:
        return _written_degrees(polynomial.str())
    degrees = polynomial.degrees()
    return {number: int(degrees[number]) for number in compress(range(len(degrees)), degrees)}


@lru_cache(maxsize=1 << 14)
def _written_degrees(text: str) -> dict[int, int]:
    """Printing a short polynomial is quicker than listing a degree for every indeterminate."""
    powers = re.findall(r"a(\d+)\^?(\d*)", text)
    return dict(sorted((int(number), int(power or 1)) for number, power in powers))
