"""Numbers that carry an estimate of their own rounding error, so that cancellation is noticed."""

from decimal import Decimal, getcontext, localcontext
from fractions import Fraction
from functools import cached_property
from math import isqrt
from typing import Any

import numpy as np

from numeric.kernel.cells import DataError, distinct_codes
from numeric.kernel.decimals import inverse
from numeric.kernel.double import Array, Double, as_decimals

ROUGH = 9
"""So many digits are plenty for an error."""
NEGLIGIBLE = Decimal("1e-312")
"""In Decimals, an error that is too small for a float is of no account."""
_UNITS = {kind: float(np.finfo(kind).eps) / 2 for kind in (np.float64, np.longdouble)}


class NoValueError(Exception):
    """In these samples a root or a logarithm is of a negative number, whatever the rounding."""

    def __init__(self, samples: Array) -> None:
        self.samples = samples


class Bounded:
    """Floats, long floats or Decimals, within `relative` × their size + `absolute` of the truth.

    The shape is (samples, rows) for a column, and (samples, 1) for a statistic. Errors have the
    type of the values. One that is not finite means that more digits might give a value.
    """

    def __init__(self, value: Array, relative: Any = 0, absolute: Any = 0) -> None:
        self.value, self.relative, self.absolute = value, relative, absolute
        self.precise = value.dtype == object
        self.unit: Any = (
            Decimal(10) ** (1 - getcontext().prec) if self.precise else _UNITS[value.dtype.type]
        )
        # What a product may lose by underflow.
        self.tiny = 0 if self.precise else 1e-300

    @staticmethod
    def of(numbers: Any, kind: type) -> "Bounded":
        if isinstance(numbers, Double):
            if kind is not float:
                return Bounded.of(numbers.high, kind) + Bounded.of(numbers.low, kind)
            return Bounded(numbers.high, 0, np.abs(numbers.low))
        floats = np.asarray(numbers, float)
        return Bounded(as_decimals(floats) if kind is Decimal else np.asarray(floats, kind))

    def like(self, number: "Bounded | int | Fraction") -> "Bounded":
        if isinstance(number, Bounded):
            return number
        decimal = Decimal(number.numerator) / number.denominator
        value: Any = decimal if self.precise else self.value.dtype.type(str(decimal))
        if (self.precise or np.isfinite(value)) and Fraction(*value.as_integer_ratio()) == number:
            return Bounded(np.array([[value]]))
        return Bounded(np.array([[value]]), self.unit, self.tiny)

    @cached_property
    def size(self) -> Any:
        return np.abs(self.value)

    @cached_property
    def error(self) -> Any:
        return self.relative * self.size + self.absolute if self.relative else self.absolute

    def _off_zero(self) -> "Bounded":
        """For dividing by: a number that its error might make zero could give any result."""
        if not _uncertain(self.absolute):
            return self
        near, one = self.size < 2 * self.absolute, self.like(1).value
        absolute = np.where(near, one / 0, self.absolute)
        return Bounded(np.where(near, one, self.value), self.relative, absolute)

    def _check_sign(self) -> None:
        if (self.value < 0).any() and (negative := self.value < -1000 * self.error).any():
            raise NoValueError(negative.any(1))

    # Arithmetic

    def __neg__(self) -> "Bounded":
        return Bounded(-self.value, self.relative, self.absolute)

    def __abs__(self) -> "Bounded":
        return Bounded(self.size, self.relative, self.absolute)

    def __add__(self, other: Any) -> "Bounded":
        other = self.like(other)
        return Bounded(self.value + other.value, self.unit, self.error + other.error)

    def __sub__(self, other: Any) -> "Bounded":
        return self + -self.like(other)

    def __mul__(self, other: Any) -> "Bounded":
        other = self.like(other)
        return self._scaled(other, self.value * other.value)

    def __truediv__(self, other: Any) -> "Bounded":
        other = self.like(other)._off_zero()
        inverse = 1 / other.size
        doubt = other.absolute * inverse * inverse if _uncertain(other.absolute) else 0
        # A divisor that has overflowed must not give a quotient of zero.
        quotient = self.value / (other.value + 0 * other.value)
        return self._scaled(Bounded(inverse, other.relative, doubt), quotient)

    def _scaled(self, other: "Bounded", product: Array) -> "Bounded":
        absolute: Any = 0
        if product.shape[-1] == 1 and not self.precise:
            absolute = self.tiny * ((self.value != 0) & (other.value != 0))
        if _uncertain(other.absolute):
            absolute = absolute + (self.size + self.absolute) * other.absolute
        if _uncertain(self.absolute):
            absolute = absolute + other.size * self.absolute
        return Bounded(product, self.relative + other.relative + self.unit, absolute)

    def __pow__(self, exponent: int) -> "Bounded":
        if exponent < 0:
            return self.like(1) / self**-exponent
        if exponent < 2:
            return self if exponent else self * 0 + 1
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: Any) -> "Bounded":
        return self.like(other) - self

    def __rtruediv__(self, other: Any) -> "Bounded":
        return self.like(other) / self

    def sqrt(self) -> "Bounded":
        """What only its error makes negative has the root of its size."""
        self._check_sign()
        if not _uncertain(self.absolute):
            return Bounded(np.sqrt(self.value), self.relative + self.unit)
        root = np.sqrt(np.where(self.size <= self.absolute, self.size, self.value))
        with localcontext(prec=ROUGH):
            reach = np.sqrt(self.size + self.absolute)
            absolute = self.absolute / (reach + (reach == 0))
        return Bounded(root, self.relative + self.unit, absolute)

    def log(self) -> "Bounded":
        self._check_sign()
        argument = self._off_zero()
        value, unit = argument._function(np.log, Decimal.ln)
        return Bounded(value, unit, argument.error / argument.size)

    def exp(self) -> "Bounded":
        value, unit = self._function(np.exp, Decimal.exp)
        with localcontext(prec=ROUGH):
            reach = self.error * np.exp(self.value + self.error)
        return Bounded(value, unit, reach + self.tiny)

    def _function(self, of_floats: Any, of_decimal: Any) -> tuple[Array, Any]:
        """Logarithms and exponentials are slow to take, so they get half the digits."""
        if not self.precise:
            return of_floats(self.value), 2 * self.unit
        with localcontext(prec=getcontext().prec // 2):
            return np.frompyfunc(of_decimal, 1, 1)(self.value), Bounded(self.value).unit

    # Comparisons

    def has_sign(self, *signs: int) -> "Bounded":
        """1 or 0. What no float could tell from zero, nor its error from it, is zero."""
        one, error = self.like(1).value, self._errors
        unsure = ~(self.size > 4 * error) & (error != 0)
        found = np.where(unsure, 0, (self.value > 0).astype(int) - (self.value < 0))
        if self.precise:
            unsure &= ~(error < NEGLIGIBLE)
        absolute = np.where(unsure, one / 0, 0 * one) if unsure.any() else 0
        return Bounded(np.where(np.isin(found, signs), one, 0 * one) + 0 * self.value, 0, absolute)

    def sign(self) -> "Bounded":
        return self.has_sign(1) - self.has_sign(-1)

    def or_greater(self, other: "Bounded") -> "Bounded":
        value = np.where(self.value > other.value, self.value, other.value)
        return Bounded(value + 0 * self.value + 0 * other.value, 0, self.error + other.error)

    def greatest(self) -> "Bounded":
        # Decimals compare as though a NaN were not there.
        value, error = (
            numbers.max(1, keepdims=True) + _row_totals(0 * numbers)
            for numbers in (self.value, self._errors)
        )
        return Bounded(value, 0, error)

    # Columns

    def row(self, index: int) -> "Bounded":
        return self.rows(index + 1, index + 1)

    def rows(self, first: int, last: int) -> "Bounded":
        """They are counted from 1."""
        n = self.value.shape[1]
        if not 1 <= first <= last <= n:
            raise DataError(f"the formula reaches more rows than the {n} of the data")
        kept, absolute = slice(first - 1, last), self.absolute
        if _uncertain(absolute):
            absolute = np.broadcast_to(absolute, self.value.shape)[:, kept]
        return Bounded(self.value[:, kept], self.relative, absolute)

    def running(self, count: int, backward: bool = False) -> "Bounded":
        """The last so many partial sums, or the first so many of those that run to the end."""
        order = slice(None, None, -1 if backward else 1)
        zeros = np.repeat(self.like(0).value, len(self.value), 0)
        zeros = np.repeat(zeros, max(count - self.value.shape[1], 1), 1)
        terms, errors = (np.hstack([zeros, part[:, order]]) for part in (self.value, self._errors))
        sums = terms.cumsum(1)
        # Knuth's two-sum gives what each addition has lost.
        added = sums[:, 1:] - sums[:, :-1]
        lost = (sums[:, :-1] - (sums[:, 1:] - added)) + (terms[:, 1:] - added)
        sums[:, 1:] += lost.cumsum(1)
        errors[:, 1:] += self.unit * terms.shape[1] * np.abs(lost)
        value, error = (part[:, -count:][:, order] for part in (sums, errors.cumsum(1)))
        return Bounded(value, self.unit, error)

    def by_group(self, labels: "Bounded") -> "Bounded":
        """In each row, the total of the rows that have its label."""
        order, starts, group = labels._groups
        rounding = self.unit * (len(order) if self.precise else 4)
        value, error = (
            np.add.reduceat(np.broadcast_to(part, group.shape).ravel()[order], starts)[group]
            for part in (self.value, self.error + rounding * self.size)
        )
        return Bounded(value, self.unit, error)

    @cached_property
    def _groups(self) -> tuple[Array, Array, Array]:
        """The cells in order of their groups, where each group starts, and each cell's group."""
        codes = distinct_codes(np.asarray(self.value, float))[1].reshape(self.value.shape)
        group = distinct_codes(codes + codes.size * np.arange(len(codes))[:, None])[1].ravel()
        sizes = np.bincount(group)
        return group.argsort(kind="stable"), sizes.cumsum() - sizes, group.reshape(codes.shape)

    @property
    def _errors(self) -> Array:
        return np.broadcast_to(self.error + 0 * self.unit, self.value.shape)

    @property
    def _absolutes(self) -> Array:
        return np.atleast_2d(np.asarray(self.absolute + 0 * self.unit))

    @property
    def _root_n(self) -> int:
        return isqrt(self.value.shape[1])

    @cached_property
    def _lengths(self) -> tuple[Array, Array]:
        """Of the column and of its errors, as vectors."""
        length, absolute = self._length(self.value), self._length(self._absolutes)
        return length, self.relative * length + absolute

    def _length(self, numbers: Array) -> Array:
        with localcontext(prec=ROUGH):
            squares = _row_products(numbers, numbers) * (self.value.shape[1] // numbers.shape[1])
            return np.sqrt(squares + self.tiny)  # type: ignore[no-any-return]

    def dot(self, other: "Bounded") -> "Bounded":
        """Σ a b, whose error Cauchy and Schwarz bound by the lengths of a and b."""
        return self._summed(_row_products(self.value, other.value), *other._lengths)

    def total(self) -> "Bounded":
        return self._summed(_row_totals(self.value), self._root_n, 0)

    def _summed(self, sums: Array, b: Any, b_error: Any) -> "Bounded":
        a, a_error = self._lengths
        # With digits to spare, the worst case stands in for the usual drift of a long sum.
        rounding = self.unit * (self.value.shape[1] if self.precise else 2)
        absolute = a * b_error + (b + b_error) * a_error + rounding * a * b + self.tiny
        return Bounded(sums, self.unit * self._root_n / 4, absolute)

    def mean(self) -> "Bounded":
        return self.total() / len(self.value.T)

    def deviation(self) -> "Bounded":
        """The mean is taken off twice, the second time to remove what rounding left of it."""
        n = self.value.shape[1]
        centred = self.value - _row_totals(self.value) / n
        left = _row_totals(centred) / n
        centred -= left
        absolute = 3 * self.unit * (self._length(centred) / self._root_n + np.abs(left))
        if _uncertain(self.error):
            absolute = absolute + self.error + self._lengths[1] / self._root_n
        return Bounded(centred, 2 * self.unit, absolute)


def inverted(grid: list[list[Bounded]]) -> list[list[Bounded]]:
    """If CA is within E of I, then C is within 2EC of A's inverse, so long as E is small."""
    cells, size = [cell for row in grid for cell in row], len(grid)
    matrix, errors = (
        np.stack(np.broadcast_arrays(*parts), -1).reshape(-1, size, size)
        for parts in ([cell.value for cell in cells], [cell._errors for cell in cells])
    )
    found, one = inverse(matrix), cells[0].like(1).value
    sizes = np.abs(found)
    miss = np.abs(found @ matrix - np.eye(size, dtype=int))
    miss += sizes @ (errors + size * cells[0].unit * np.abs(matrix))
    # The diagonal, unlike a norm, does not depend on the units of the rows and columns.
    small = miss.diagonal(0, 1, 2).sum(1) + (miss @ miss).diagonal(0, 1, 2).sum(1) < one / 1000
    absolute = np.where(small.reshape(-1, 1, 1), 2 * miss @ sizes, one / 0)
    shape = np.broadcast_shapes(*(cell.value.shape for cell in cells))
    return [
        [Bounded(found[:, j, k].reshape(shape), 0, absolute[:, j, k].reshape(shape)) for k in every]
        for every in [range(size)]
        for j in every
    ]


def _uncertain(absolute: Any) -> bool:
    return isinstance(absolute, np.ndarray) or absolute != 0


def _row_products(first: Array, second: Array) -> Array:
    return np.vecdot(first, second)[:, None]  # type: ignore[no-any-return]


def _row_totals(column: Array) -> Array:
    """numpy's own sum is the more accurate along a long row, and slow along a short one."""
    n = column.shape[1]
    return column.sum(1, keepdims=True) if n > 1000 else column @ np.ones((n, 1), column.dtype)
