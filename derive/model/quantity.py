"""How a term of a model is made from the data's columns, in any one row."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction


class Quantity:
    @property
    def parts(self) -> tuple[Quantity, ...]:
        match self:
            case Plus(parts) | Times(parts):
                return parts
            case Raised(part) | Applied(_, part):
                return (part,)
        return ()

    def __add__(self, other: Quantity) -> Quantity:
        return Plus((self, other))

    def __neg__(self) -> Quantity:
        return Times((lift(-1), self))

    def __sub__(self, other: Quantity) -> Quantity:
        return self + -other

    def __mul__(self, other: Quantity) -> Quantity:
        return Times((self, other))

    def __truediv__(self, other: Quantity) -> Quantity:
        return self * other**-1

    def __pow__(self, exponent: int) -> Quantity:
        return Raised(self, exponent)


@dataclass(frozen=True)
class Constant(Quantity):
    value: Fraction


@dataclass(frozen=True)
class Observed(Quantity):
    """A column of the data."""

    name: str


@dataclass(frozen=True)
class Plus(Quantity):
    terms: tuple[Quantity, ...]


@dataclass(frozen=True)
class Times(Quantity):
    factors: tuple[Quantity, ...]


@dataclass(frozen=True)
class Raised(Quantity):
    base: Quantity
    exponent: int


@dataclass(frozen=True)
class Applied(Quantity):
    """`function` is "sqrt", "abs", "log" or "exp"."""

    function: str
    argument: Quantity


def lift(value: int | Fraction) -> Quantity:
    return Constant(Fraction(value))


def descend(root: Quantity) -> tuple[Quantity, ...]:
    """Each distinct part once, in reading order."""
    return tuple(dict.fromkeys((root, *(each for part in root.parts for each in descend(part)))))


def substituted(root: Quantity, values: Mapping[Quantity, Quantity]) -> Quantity:
    if root in values:
        return values[root]
    parts = tuple(substituted(part, values) for part in root.parts)
    match root:
        case Plus() | Times():
            return type(root)(parts)
        case Raised():
            return replace(root, base=parts[0])
        case Applied():
            return replace(root, argument=parts[0])
    return root
