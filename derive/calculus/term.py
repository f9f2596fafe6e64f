"""What a formula means, in no notation.

A term has a shape, free indices over named axes, and is random or not. Every leaf is a scalar,
such as x_ij; a vector or a matrix is a `Table` of them. Building a term checks its shapes, so every
one that exists is well formed. Equal terms are one object, and compare and hash in constant time.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, dataclass_transform
from weakref import WeakValueDictionary

from derive.calculus.work import cached_property


class Tier(IntEnum):
    """What an axis counts. In a counterexample each tier is longer than the one before."""

    ONE = auto()
    ANY = auto()  # restrictions, groups, periods, the sides of any matrix
    REGRESSORS = auto()
    INSTRUMENTS = auto()
    ROWS = auto()


class Axis(NamedTuple):
    """The positions 1 to `name` + `extra`. Axes of one name have lengths that move together."""

    name: str
    tier: Tier = Tier.ANY
    extra: int = 0

    def __str__(self) -> str:
        return f"{self.name}{self.extra:+}" if self.name and self.extra else self.name or "1"


Size = tuple[Axis, ...]
"""The blocks that a side is split into: [ι X] has (UNIT, k) columns, and 2 is (UNIT, UNIT)."""
Shape = tuple[Size, Size]

UNIT = Axis("", Tier.ONE, 1)
SINGLE: Size = (UNIT,)
SCALAR: Shape = (SINGLE, SINGLE)


class Misfit(Exception):
    """Shapes that do not fit. `sizes` are the two that would have to be equal."""

    def __init__(self, problem: str, first: Size, second: Size) -> None:
        super().__init__(problem)
        self.sizes = first, second

    @property
    def open(self) -> bool:
        """Whether one of the sizes is still to be chosen, as a name that starts with ? says."""
        return any(axis.name.startswith("?") for size in self.sizes for axis in size)


def describe(shape: Shape) -> str:
    def spelled(size: Size) -> str:
        units = size.count(UNIT)
        named = [str(axis) for axis in size if axis != UNIT]
        text = "+".join([*named, str(units)] if units else named)
        return text if text.isalnum() else f"({text})"

    return "×".join(map(spelled, shape))


def require_alike(first: Shape, second: Shape, problem: str) -> None:
    if first != second:
        side = int(first[0] == second[0])
        raise Misfit(problem.format(describe(first), describe(second)), first[side], second[side])


class Domain(Enum):
    """The values that a variable may take. The last three are for a variable of two like axes."""

    REAL = auto()
    POSITIVE = auto()
    FRACTION = auto()  # strictly between 0 and 1
    CORRELATION = auto()  # strictly between -1 and 1
    BINARY = auto()
    COUNT = auto()  # 1, 2, 3, ...
    SYMMETRIC = auto()
    DEFINITE = auto()  # symmetric and positive definite
    ORTHONORMAL = auto()  # Q'Q = I; its two axes may differ, the first being the longer

    __hash__ = object.__hash__  # Enum's own is written in Python, and every variable needs it.


class Variable(NamedTuple):
    """A number, or one at each position on some axes. `name` is how a counterexample shows it."""

    name: str
    axes: tuple[Axis, ...] = ()
    domain: Domain = Domain.REAL
    random: bool = False

    @property
    def orthonormal(self) -> bool:
        """One block of such a matrix, as Q[12], need not be."""
        return self.domain is Domain.ORTHONORMAL and not self.name.endswith("]")

    def __call__(self, *positions: Term | int) -> Value:
        return Value(self, tuple(map(lift, positions)))


_ALIVE: WeakValueDictionary[tuple[object, ...], Any] = WeakValueDictionary()


class _Shared(type):
    def __call__(cls, *arguments: Any) -> Any:
        if (known := _ALIVE.get((cls, *arguments))) is None:
            made = super().__call__(*arguments)
            known = _ALIVE.setdefault((cls, *made.arguments), made)
        return known


@dataclass_transform(eq_default=False, frozen_default=True)
class Term(metaclass=_Shared):
    """Its arguments are given by position. `*` is the matrix product, or scales by a scalar."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False)(cls)

    def __post_init__(self) -> None:
        known = self.__dict__
        known["arguments"] = tuple(known.values())
        known["shape"] = self._shape()

    def _shape(self) -> Shape:
        return SCALAR

    @cached_property
    def arguments(self) -> tuple[Any, ...]:
        return ()

    @cached_property
    def shape(self) -> Shape:
        return SCALAR

    @cached_property
    def parts(self) -> tuple[Term, ...]:
        """The terms directly inside, with the indices that it binds."""
        found, pending = [], list(self.arguments)
        for argument in pending:
            if isinstance(argument, Term):
                found.append(argument)
            elif type(argument) is tuple:
                pending += argument
        return tuple(found)

    @cached_property
    def bound(self) -> tuple[Index, ...]:
        return ()

    @cached_property
    def indices(self) -> frozenset[Index]:
        """Those that nothing binds."""
        return frozenset().union(*(part.indices for part in self.parts)) - set(self.bound)

    @cached_property
    def variables(self) -> frozenset[Variable]:
        """Those that it is written in, apart from the unknowns that are solved for inside it."""
        return frozenset().union(*(part.variables for part in self.parts))

    @cached_property
    def random(self) -> bool:
        return any(part.random for part in self.parts)

    @cached_property
    def rows(self) -> Size:
        return self.shape[0]

    @cached_property
    def columns(self) -> Size:
        return self.shape[1]

    @cached_property
    def scalar(self) -> bool:
        return self.shape == SCALAR

    @property
    def T(self) -> Term:
        if self.scalar:
            return self
        return self.body if isinstance(self, Transposed) else Transposed(self)

    def __add__(self, other: Operand) -> Term:
        return Plus((self, lift(other)))

    def __radd__(self, other: Operand) -> Term:
        return lift(other) + self

    def __neg__(self) -> Term:
        return Times(lift(-1), self)

    def __sub__(self, other: Operand) -> Term:
        return self + -lift(other)

    def __rsub__(self, other: Operand) -> Term:
        return lift(other) - self

    def __mul__(self, other: Operand) -> Term:
        return Times(self, lift(other))

    def __rmul__(self, other: Operand) -> Term:
        return lift(other) * self

    def __truediv__(self, other: Operand) -> Term:
        return self * lift(other) ** -1

    def __rtruediv__(self, other: Operand) -> Term:
        return lift(other) / self

    def __pow__(self, exponent: Operand) -> Term:
        match exponent:
            case Times(Number(sign), Number(size)):  # −½ is one number
                return Power(self, lift(sign * size))
        return Power(self, lift(exponent))


Operand = Term | int | Fraction


def lift(value: Operand) -> Term:
    return value if isinstance(value, Term) else _number(value)


@lru_cache(maxsize=1024)
def _number(value: int | Fraction) -> Term:
    return Number(Fraction(value))


def _require_square(body: Term, lacks: str) -> None:
    if body.rows != body.columns:
        raise Misfit(f"a {describe(body.shape)} matrix has no {lacks}", *body.shape)


def _require_scalars(problem: str, *terms: Term) -> None:
    for term in terms:
        require_alike(term.shape, SCALAR, problem)


# Leaves


class Number(Term):
    value: Fraction


class Count(Term):
    """The length of an axis: n, k, T."""

    axis: Axis


class Index(Term):
    """Any position on an axis. Two free indices may be the same position. It is a number too."""

    name: str
    axis: Axis

    @cached_property
    def indices(self) -> frozenset[Index]:
        return frozenset([self])


class Value(Term):
    """A variable at one position on each of its axes.

    A position is a whole number made of indices, counts and numbers: i, 1, n, t − 1, t − j. One
    that falls off its axis, as in y_0, is one more value, which no sum over the axis includes.
    """

    variable: Variable
    positions: tuple[Term, ...] = ()

    @cached_property
    def variables(self) -> frozenset[Variable]:
        return frozenset([self.variable]).union(*(part.variables for part in self.parts))

    @cached_property
    def random(self) -> bool:
        return self.variable.random


# Arithmetic


class Plus(Term):
    terms: tuple[Term, ...]

    def _shape(self) -> Shape:
        first, *others = self.terms
        for term in others:
            require_alike(first.shape, term.shape, "a {} and a {} matrix cannot be added")
        return first.shape


class Times(Term):
    left: Term
    right: Term

    def _shape(self) -> Shape:
        left, right = self.left, self.right
        if left.scalar or right.scalar:
            return right.shape if left.scalar else left.shape
        if left.columns != right.rows:
            problem = f"a {describe(left.shape)} matrix cannot multiply a {describe(right.shape)}"
            raise Misfit(f"{problem} matrix", left.columns, right.rows)
        return left.rows, right.columns


class Power(Term):
    """Of a scalar, any power. Of a matrix, a whole one, or half of one for the symmetric root."""

    base: Term
    exponent: Term

    def _shape(self) -> Shape:
        _require_square(self.base, "inverse" if self.exponent is lift(-1) else "power")
        _require_scalars("a {} matrix is no exponent", self.exponent)
        return self.base.shape


class Function(Term):
    """One of `FUNCTIONS`, or by any other name an arbitrary smooth function of scalars."""

    name: str
    operands: tuple[Term, ...]

    def _shape(self) -> Shape:
        _require_scalars("this function takes a number, and not a {} matrix", *self.operands)
        return SCALAR


FUNCTIONS = frozenset({"log", "exp", "abs", "sign", "factorial", "max", "min"})


class Indicator(Term):
    """1 where the relation holds, and otherwise 0. `sign` is "=", "<" or "≤"."""

    left: Term
    sign: str
    right: Term

    def _shape(self) -> Shape:
        _require_scalars("a {} matrix cannot be compared", self.left, self.right)
        return SCALAR


class Total(Term):
    """Σ, from 1 to the axis's length unless limits are given. They do not hold its own index."""

    index: Index
    body: Term
    lower: Term | None = None
    upper: Term | None = None

    def _shape(self) -> Shape:
        return self.body.shape

    @cached_property
    def bound(self) -> tuple[Index, ...]:
        return (self.index,)


class Product(Term):
    """Π of a scalar, over a whole axis."""

    index: Index
    body: Term

    def _shape(self) -> Shape:
        _require_scalars("a product over an index takes numbers, and not a {} matrix", self.body)
        return SCALAR

    @cached_property
    def bound(self) -> tuple[Index, ...]:
        return (self.index,)


# Matrices


class Table(Term):
    """The matrix of a scalar's values, with one index running down and one across."""

    body: Term
    down: Index | None
    across: Index | None = None

    def _shape(self) -> Shape:
        _require_scalars("a {} matrix is no entry of a matrix", self.body)
        down, across = self.down, self.across
        return (down.axis if down else UNIT,), (across.axis if across else UNIT,)

    @cached_property
    def bound(self) -> tuple[Index, ...]:
        return tuple(index for index in (self.down, self.across) if index)


class Blocks(Term):
    grid: tuple[tuple[Term, ...], ...]

    def _shape(self) -> Shape:
        for row in self.grid:
            for block, top in zip(row, self.grid[0], strict=True):
                place = row[0].rows, top.columns
                require_alike(block.shape, place, "a {} block stands in a {} place")
        rows = tuple(axis for row in self.grid for axis in row[0].rows)
        return rows, tuple(axis for block in self.grid[0] for axis in block.columns)


class Entry(Term):
    """`block` counts from 0 among the axes of each side. The position on a `UNIT` is None."""

    body: Term
    block: tuple[int, int]
    row: Term | None
    column: Term | None


class Transposed(Term):
    body: Term

    def _shape(self) -> Shape:
        return self.body.columns, self.body.rows


class Determinant(Term):
    body: Term

    def _shape(self) -> Shape:
        _require_square(self.body, "determinant")
        return SCALAR


class Rank(Term):
    """The rank that the matrix has for almost all values of its variables."""

    body: Term


# Calculus


class Derivative(Term):
    """The partial derivative with respect to one entry of a variable, at the values it has."""

    body: Term
    entry: Value

    def _shape(self) -> Shape:
        return self.body.shape


class At(Term):
    """`body`, where the variables of `unknowns` take the values of `point`, all at once.

    `unknowns` is a plain scalar, vector or matrix of variables, such as `matrices.matrix` makes.
    """

    body: Term
    unknowns: Term
    point: Term

    def _shape(self) -> Shape:
        require_alike(self.unknowns.shape, self.point.shape, "it takes a {} matrix, not a {} one")
        return self.body.shape

    @cached_property
    def variables(self) -> frozenset[Variable]:
        return self.body.variables - self.unknowns.variables | self.point.variables


class Solution(Term):
    """The one value of a plain vector of `unknowns` at which a vector of `conditions` is zero.

    Every estimate is one: the conditions are a criterion's gradient, or moment conditions.
    """

    unknowns: Term
    conditions: Term

    def _shape(self) -> Shape:
        problem = "{} unknowns need as many conditions, and not {}"
        require_alike(self.unknowns.shape, self.conditions.shape, problem)
        return self.unknowns.shape

    @cached_property
    def variables(self) -> frozenset[Variable]:
        return self.conditions.variables - self.unknowns.variables


# Probability


class Expectation(Term):
    """E(body | given, event). Anything of any shape may be given. `event` is a 0/1 scalar."""

    body: Term
    given: tuple[Term, ...] = ()
    event: Term | None = None

    def _shape(self) -> Shape:
        return self.body.shape

    @cached_property
    def random(self) -> bool:
        return self.body.random and any(term.random for term in self.given)


class Limit(Term):
    """The limit in probability, as an axis grows."""

    body: Term
    axis: Axis

    def _shape(self) -> Shape:
        return self.body.shape

    @cached_property
    def random(self) -> bool:
        return False


ZERO, ONE, HALF = lift(0), lift(1), lift(Fraction(1, 2))
