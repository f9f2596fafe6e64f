"""Rational functions in indeterminates that are made as they are met, on a budget of work."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import NoReturn, cast

from flint import fmpz_mpoly, fmpz_mpoly_ctx

from derive.calculus.decision import OutOfReach
from derive.model.quantity import Quantity

Polynomial = fmpz_mpoly
Powers = tuple[tuple[str, int], ...]

BUDGET = 1_500_000
"""Products of two terms that one claim may take."""

LARGEST_POWER = 40
LARGEST_DEGREE = 200
LONGEST_NUMBER = 10_000  # bits
TOO_MUCH = "it needs more than the fixed budget of work"
BEYOND = "only expectations of degree two or less in the errors are known"


class NoRoom(Exception):
    """Every indeterminate is in use: start again with a larger field."""


def _unnamed() -> NoReturn:
    raise OutOfReach("it holds something that is no quantity of the data")


@dataclass(frozen=True, slots=True)
class Atom:
    """What an indeterminate stands for. The first item of `key` is its kind."""

    key: tuple[Hashable, ...]
    meaning: Callable[[], Quantity] = _unnamed
    positive: bool = False
    random: bool = False

    @property
    def powers(self) -> Powers:
        """The variables of a mean or a moment, each with its power."""
        match self.key:
            case ("mean", str(name)):
                return ((name, 1),)
            case ("moment", powers):
                return cast(Powers, powers)
        return ()


class Field:
    def __init__(self, room: int) -> None:
        self.ring = fmpz_mpoly_ctx.get(("a", room), "lex")
        self.atoms: list[Atom] = []
        self.values: dict[Hashable, Rational] = {}
        self.squares: dict[int, Polynomial] = {}
        self.spent, self.effort = 0, 1
        self.unit = self.ring.constant(1)
        self.zero, self.one = self.number(0), self.number(1)

    def number(self, value: Fraction | int) -> Rational:
        numerator, denominator = map(self.ring.constant, value.as_integer_ratio())
        return Rational(self, numerator, denominator)

    def whole(self, polynomial: Polynomial) -> Rational:
        return Rational(self, polynomial, self.unit)

    def atom(self, atom: Atom) -> Rational:
        """The indeterminate with this key, or the value that it was solved for."""
        if atom.key not in self.values:
            if len(self.atoms) == self.ring.nvars():
                raise NoRoom
            self.values[atom.key] = self.whole(self.ring.gen(len(self.atoms)))
            self.atoms.append(atom)
        return self.values[atom.key]

    def root(self, square: Polynomial, meaning: Callable[[], Quantity]) -> Rational:
        """A new indeterminate w ≥ 0 with w² = square."""
        key = ("root", str(square))
        if key not in self.values:
            random = any(self.atoms[index].random for index in used(square))
            self.atom(Atom(key, meaning, positive=True, random=random))
            self.squares[len(self.atoms) - 1] = square
        return self.values[key]

    def solve(self, polynomial: Polynomial, index: int) -> None:
        """From now on the polynomial, which is linear in that indeterminate, is zero."""
        constant, slope = self.by_power(polynomial, index)
        value = -self.whole(constant) / self.whole(slope)
        for key, known in self.values.items():
            if known.numerator.derivative(index) or known.denominator.derivative(index):
                top, bottom = (self._put(part, index, value) for part in known.parts())
                self.values[key] = top / bottom

    def by_power(self, polynomial: Polynomial, index: int) -> list[Polynomial]:
        """The coefficients of 1, a, a², ... for one indeterminate a."""
        coefficients = []
        while polynomial:
            polynomial, remainder = divmod(polynomial, self.ring.gen(index))
            coefficients.append(remainder)
        return coefficients

    def split(
        self, polynomial: Polynomial, indices: Iterable[int]
    ) -> list[tuple[tuple[int, ...], Polynomial]]:
        """Each monomial in these indeterminates, as indices with repeats, and its coefficient."""
        pieces: list[tuple[tuple[int, ...], Polynomial]] = [((), polynomial)]
        for index in indices:
            pieces = [
                (monomial + (index,) * power, coefficient)
                for monomial, piece in pieces
                for power, coefficient in enumerate(self.by_power(piece, index))
                if coefficient
            ]
            self.spend(len(pieces))
        return pieces

    def times(self, first: Polynomial, second: Polynomial) -> Polynomial:
        self.spend(len(first) * len(second))
        product = first * second
        if self.squares:
            degrees = product.degrees()
            for index in reversed(self.squares):
                if degrees[index] > 1:
                    product = self._without_squares(product, index)
                    degrees = product.degrees()
        return product

    def spend(self, work: int) -> None:
        self.spent += work + 4
        if self.spent > BUDGET * self.effort:
            raise OutOfReach(TOO_MUCH)

    def _without_squares(self, polynomial: Polynomial, index: int) -> Polynomial:
        high, low = divmod(polynomial, self.ring.gen(index) ** 2)
        return low + self.times(high, self.squares[index])

    def _put(self, polynomial: Polynomial, index: int, value: Rational) -> Rational:
        result = self.zero
        for coefficient in reversed(self.by_power(polynomial, index)):
            result = result * value + self.whole(coefficient)
        return result


class Rational:
    """A ratio of polynomials in lowest terms. It is zero exactly when its numerator is."""

    __slots__ = ("denominator", "field", "numerator")

    def __init__(self, field: Field, numerator: Polynomial, denominator: Polynomial) -> None:
        self.field, self.numerator, self.denominator = field, numerator, denominator

    def parts(self) -> tuple[Polynomial, Polynomial]:
        return self.numerator, self.denominator

    def by_products(self, random: Callable[[Atom], bool]) -> list[tuple[list[Atom], Rational]]:
        """Each product of random indeterminates, with the fixed quantity that multiplies it."""
        field = self.field
        if any(random(field.atoms[index]) for index in used(self.denominator)):
            raise OutOfReach(BEYOND)
        indices = [index for index in used(self.numerator) if random(field.atoms[index])]
        return [
            ([field.atoms[index] for index in monomial], self._lowest(fixed, self.denominator))
            for monomial, fixed in field.split(self.numerator, indices)
        ]

    def __bool__(self) -> bool:
        return bool(self.numerator)

    def __str__(self) -> str:
        return f"({self.numerator})/({self.denominator})"

    def __neg__(self) -> Rational:
        return Rational(self.field, -self.numerator, self.denominator)

    def __add__(self, other: Rational) -> Rational:
        if self.denominator == other.denominator:
            return self._lowest(self.numerator + other.numerator, self.denominator)
        times, common = self.field.times, self.denominator.gcd(other.denominator)
        mine, theirs = self.denominator / common, other.denominator / common
        numerator = times(self.numerator, theirs) + times(other.numerator, mine)
        return self._lowest(numerator, times(self.denominator, theirs))

    def __sub__(self, other: Rational) -> Rational:
        return self + -other

    def __mul__(self, other: Rational) -> Rational:
        times = self.field.times
        numerator = times(self.numerator, other.numerator)
        if self.denominator.is_one() and other.denominator.is_one():
            return Rational(self.field, numerator, self.denominator)
        return self._lowest(numerator, times(self.denominator, other.denominator))

    def __truediv__(self, other: Rational) -> Rational:
        return self * other**-1

    def __pow__(self, exponent: int) -> Rational:
        if exponent < 0:
            return self._lowest(self.denominator, self.numerator) ** -exponent
        if exponent > 1 and any(_too_large(part, exponent) for part in self.parts()):
            raise OutOfReach(TOO_MUCH)
        result = self if exponent else self.field.one
        for _ in range(exponent - 1):
            result *= self
        return result

    def _lowest(self, numerator: Polynomial, denominator: Polynomial) -> Rational:
        if denominator.is_one():
            return Rational(self.field, numerator, denominator)
        if not denominator:
            raise OutOfReach("it divides by something that is always zero")
        self.field.spend(20 * (len(numerator) + len(denominator)))
        common = numerator.gcd(denominator)
        if denominator.leading_coefficient() < 0:
            common = -common
        return Rational(self.field, numerator / common, denominator / common)


def used(*polynomials: Polynomial) -> list[int]:
    """The indeterminates that occur."""
    degrees = (polynomial.degrees() for polynomial in polynomials)
    return sorted({index for row in degrees for index, degree in enumerate(row) if degree > 0})


def _too_large(polynomial: Polynomial, exponent: int) -> bool:
    return bool(polynomial) and (
        exponent > LARGEST_POWER
        or polynomial.total_degree() * exponent > LARGEST_DEGREE
        or polynomial.leading_coefficient().bit_length() * exponent > LONGEST_NUMBER
    )
