"""Matrix expressions whose shapes are symbols. A scalar is a 1-by-1 matrix.

Building an expression checks its shapes, so every one that exists is well formed.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from fractions import Fraction
from functools import cache
from math import inf
from typing import NamedTuple, dataclass_transform

from derive.calculus.decision import OutOfReach

_MOST_BULK = 40_000


class Tier(IntEnum):
    """What a dimension counts. In a regression each tier is larger than the one before."""

    ONE = auto()
    OPEN = auto()  # not yet known; the restrictions in Rβ = r end up here
    COEFFICIENTS = auto()
    INSTRUMENTS = auto()
    OBSERVATIONS = auto()


class Dimension(NamedTuple):
    tier: Tier
    name: str
    extra: int = 0

    def __str__(self) -> str:
        return f"({self.name}{self.extra:+})" if self.name and self.extra else self.name or "1"


# A size lists the blocks that it is split into: [X₁ X₂] has (k₁, k₂) columns, and 2 is (1, 1).
Size = tuple[Dimension, ...]
Shape = tuple[Size, Size]

UNIT = Dimension(Tier.ONE, "", 1)
ONE: Size = (UNIT,)
SCALAR: Shape = (ONE, ONE)


class Misfit(Exception):
    """Shapes that do not fit. `sizes` are the two that would have to be equal."""

    def __init__(self, problem: str, first: Size, second: Size) -> None:
        super().__init__(problem)
        self.sizes = first, second


def describe(shape: Shape) -> str:
    def spelled(size: Size) -> str:
        if set(size) == {UNIT}:
            return str(len(size))
        return str(size[0]) if len(size) == 1 else f"({'+'.join(map(str, size))})"

    return "×".join(map(spelled, shape))


def require_alike(first: Shape, second: Shape, problem: str) -> None:
    for one, other in zip(first, second, strict=True):
        if one != other:
            raise Misfit(problem.format(describe(first), describe(second)), one, other)


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
@dataclass(frozen=True, eq=False)
class Expression:
    """`free` has the matrices on which its value depends, and `bulk` is its length written out.

    Definitions are shared many times over, so what is known of each part is worked out only once.
    """

    shape: Shape = field(init=False, repr=False)
    free: frozenset[Matrix] = field(init=False, repr=False)
    children: list[Expression] = field(init=False, repr=False)
    bulk: int = field(init=False, repr=False)
    _key: tuple[object, ...] = field(init=False, repr=False)
    _hash: int = field(init=False, repr=False)

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False)(cls)

    def __post_init__(self) -> None:
        known = self.__dict__
        key = type(self), *known.values()
        known.update(_key=key, _hash=hash(key), shape=self._shape())
        known["children"] = self._children()
        known.update(free=self._free(), bulk=self._bulk())
        if self.bulk > _MOST_BULK:
            raise OutOfReach("it is too large to work out")

    def _bulk(self) -> int:
        return 1 + sum([child.bulk for child in self.children])

    def _shape(self) -> Shape:
        return SCALAR

    def _free(self) -> frozenset[Matrix]:
        return frozenset().union(*[child.free for child in self.children])

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expression) and self._key == other._key

    def _children(self) -> list[Expression]:
        return [part for part in self._key if isinstance(part, Expression)]

    @property
    def rows(self) -> Size:
        return self.shape[0]

    @property
    def columns(self) -> Size:
        return self.shape[1]

    @property
    def scalar(self) -> bool:
        return self.shape == SCALAR

    @property
    def T(self) -> Expression:
        return self if self.scalar else Transposed(self)

    def __add__(self, other: Expression | int) -> Expression:
        return Plus(self, lift(other))

    def __neg__(self) -> Expression:
        return Times(lift(-1), self)

    def __sub__(self, other: Expression | int) -> Expression:
        return self + -lift(other)

    def __mul__(self, other: Expression | int) -> Expression:
        return Times(self, lift(other))

    def __truediv__(self, other: Expression | int) -> Expression:
        return self * Inverse(lift(other))


def lift(value: Expression | Fraction | int) -> Expression:
    return value if isinstance(value, Expression) else Constant(Fraction(value))


class Kind(Enum):
    ANY = auto()
    DESIGN = auto()  # its first column is all ones
    SYMMETRIC = auto()
    POSITIVE = auto()  # symmetric and positive definite
    DIAGONAL = auto()  # with a positive diagonal
    ORTHONORMAL = auto()  # Q'Q = I
    ONES = auto()
    PICK = auto()  # a column of I, which picks one row; two of them pick different rows


class Matrix(Expression):
    name: str
    size: Shape = SCALAR
    kind: Kind = Kind.ANY

    def _shape(self) -> Shape:
        return self.size

    def _free(self) -> frozenset[Matrix]:
        return frozenset([self])


def ones(size: Size) -> Matrix:
    return Matrix("1", (size, ONE), Kind.ONES)


def pick(index: str, size: Size) -> Matrix:
    return Matrix(index, (size, ONE), Kind.PICK)


class Constant(Expression):
    value: Fraction


class Count(Expression):
    """A size, as a number."""

    size: Size


class Identity(Expression):
    size: Size

    def _shape(self) -> Shape:
        return self.size, self.size


class Zero(Expression):
    size: Shape

    def _shape(self) -> Shape:
        return self.size


class Plus(Expression):
    left: Expression
    right: Expression

    def _shape(self) -> Shape:
        require_alike(self.left.shape, self.right.shape, "a {} and a {} matrix cannot be added")
        return self.left.shape


class Times(Expression):
    """A scalar on either side multiplies every entry."""

    left: Expression
    right: Expression

    def _shape(self) -> Shape:
        left, right = self.left, self.right
        if left.scalar or right.scalar:
            return right.shape if left.scalar else left.shape
        if left.columns != right.rows:
            problem = f"a {describe(left.shape)} matrix cannot multiply a {describe(right.shape)}"
            raise Misfit(f"{problem} matrix", left.columns, right.rows)
        return left.rows, right.columns


class Transposed(Expression):
    body: Expression

    def _shape(self) -> Shape:
        return self.body.columns, self.body.rows


def _square(body: Expression, lacks: str) -> Shape:
    if body.rows != body.columns:
        raise Misfit(f"a {describe(body.shape)} matrix has no {lacks}", *body.shape)
    return body.shape


class Inverse(Expression):
    body: Expression

    def _shape(self) -> Shape:
        return _square(self.body, "inverse")


class Trace(Expression):
    body: Expression

    def _shape(self) -> Shape:
        _square(self.body, "trace")
        return SCALAR


class Rank(Expression):
    body: Expression


class Blocks(Expression):
    grid: tuple[tuple[Expression, ...], ...]

    def _children(self) -> list[Expression]:
        return [block for row in self.grid for block in row]

    def _shape(self) -> Shape:
        for row in self.grid:
            for block, top in zip(row, self.grid[0], strict=True):
                place = row[0].rows, top.columns
                require_alike(block.shape, place, "a {} block stands in a {} place")
        rows = tuple(part for row in self.grid for part in row[0].rows)
        return rows, tuple(part for block in self.grid[0] for part in block.columns)


class Binder(Expression):
    """An operation that runs `variable` through values of its own."""

    body: Expression
    variable: Matrix

    def _shape(self) -> Shape:
        return self.body.shape

    def _free(self) -> frozenset[Matrix]:
        outer = (child.free for child in self.children[2:])
        return (self.body.free - {self.variable}).union(*outer)


class Total(Binder):
    """The sum over every row that `variable` can pick."""

    def _bulk(self) -> int:
        return 6 * self.body.bulk  # about the rows in a trial


class At(Binder):
    point: Expression

    def _shape(self) -> Shape:
        require_alike(self.variable.shape, self.point.shape, "it takes a {} matrix, not a {} one")
        return self.body.shape


class Expectation(Binder):
    """Over a random vector, of which only the first two moments are known."""

    mean: Expression
    covariance: Expression

    def _shape(self) -> Shape:
        square = self.variable.rows, self.variable.rows
        require_alike(self.mean.shape, self.variable.shape, "the mean is {}, not {}")
        require_alike(self.covariance.shape, square, "the errors' covariance is {}, not {}")
        return self.body.shape


class Slope(Binder):
    """The derivative at `point`, along `direction`."""

    point: Expression
    direction: Expression


def gradient(body: Expression, variable: Matrix) -> Expression:
    """Of a scalar, in the variable's shape. Of a column, with a row for each of its entries."""
    down = pick(f"∂{_depth(body)}", variable.rows)
    if variable.columns == ONE:
        jacobian = Total(Slope(body, variable, variable, down) * down.T, down)
        return jacobian.T if body.scalar else jacobian
    across = pick(f"{down.name}'", variable.columns)
    entry = down * across.T
    return Total(Total(Slope(body, variable, variable, entry) * entry, down), across)


def _depth(body: Expression) -> int:
    return sum(isinstance(part, Slope) for part in descend(body))


def descend(*expressions: Expression) -> Iterator[Expression]:
    """Each distinct part, once."""
    pending, seen = list(expressions), set(expressions)
    while pending:
        yield (part := pending.pop())
        fresh = [child for child in part.children if child not in seen]
        seen.update(fresh)
        pending += dict.fromkeys(fresh)


def degree(expression: Expression, *variables: Matrix) -> float:
    """An upper bound on its degree as a polynomial in the variables' entries."""

    @cache
    def bound(part: Expression, among: frozenset[Matrix]) -> float:
        if not among & part.free:
            return 0
        match part:
            case Matrix():
                return 1
            case Slope(body, variable, point) if point == variable:
                return max(bound(body, among | {variable}) - 1, 0)
            case Binder(body, variable):
                outer = max((bound(child, among) for child in part.children[2:]), default=0)
                if not outer:
                    return bound(body, among - {variable})
                return outer * bound(body, among | {variable}) if outer < inf else inf
        inner = [bound(child, among) for child in part.children]
        if isinstance(part, Inverse | Rank):
            return inf if any(inner) else 0
        return sum(inner) if isinstance(part, Times) else max(inner)

    return bound(expression, frozenset(variables))
