"""Double-double arrays: about 32 digits, as the sum of two floats that do not overlap."""

from collections.abc import Callable
from decimal import Context, Decimal, localcontext
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

Array = NDArray[Any]

EXACT_INTEGERS = 2**53
"""A float holds every whole number up to this one."""

as_decimals: Any = np.frompyfunc(Decimal, 1, 1)


class Double(NDArrayOperatorsMixin):
    """numpy's operators and a few of its functions work on it, so one formula serves both types."""

    def __init__(self, high: Any, low: Any) -> None:
        self.high, self.low = high, low

    @staticmethod
    def of(values: Any) -> "Double":
        """Floats, integers of any size and Decimals."""
        if isinstance(values, Double):
            return values
        array = np.asarray(values)
        high = array.astype(float, copy=False)
        if array.dtype.kind in "iu" and array.itemsize == 8:
            last_bits = array & 2047
            return Double(*two_sum((array - last_bits).astype(float), last_bits.astype(float)))
        if array.dtype.kind == "O":
            with localcontext(Context(traps=[])):
                return Double(high, np.asarray(as_decimals(array) - as_decimals(high), float))
        return Double(high, (array - high).astype(float) if array.itemsize > 8 else high * 0)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.high.shape)

    def each(self, change: Callable[[Array], Any]) -> "Double":
        return Double(change(self.high), change(self.low))

    def __getitem__(self, index: Any) -> "Double":
        return Double(self.high[index], self.low[index])

    def __setitem__(self, index: Any, values: "Double") -> None:
        self.high[index], self.low[index] = values.high, values.low

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.high, dtype, copy=copy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if ufunc is np.power:
            return _power(*inputs)
        if ufunc in _OPERATIONS and method == "__call__" and not options:
            return _OPERATIONS[ufunc](*map(Double.of, inputs))
        return getattr(ufunc, method)(*map(np.asarray, inputs), **options)


def two_sum(a: Any, b: Any) -> tuple[Any, Any]:
    """The rounded sum, and exactly what the rounding lost (Knuth)."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def _halves(a: Any) -> tuple[Any, Any]:
    # Rounding the bits, unlike the usual multiplication by 2²⁷ + 1, works for the largest floats.
    top = ((np.asarray(a).view(np.int64) + 2**26) & -(2**27)).view(float)
    return top, a - top


def _sum(a: Double, b: Double) -> Double:
    high, lost = two_sum(a.high, b.high)
    return Double(*two_sum(high, lost + (a.low + b.low)))


def _product(a: Double, b: Double) -> Double:
    (a1, a2), (b1, b2), high = _halves(a.high), _halves(b.high), a.high * b.high
    lost = ((a1 * b1 - high) + a1 * b2 + a2 * b1) + a2 * b2
    return Double(*two_sum(high, lost + (a.high * b.low + a.low * b.high)))


def _quotient(a: Double, b: Double) -> Double:
    rough = a.high / b.high
    return Double(*two_sum(rough, (a - b * rough).high / b.high))


def _root(a: Double) -> Double:
    rough = np.sqrt(a.high)
    return Double(*two_sum(rough, (a - Double.of(rough) * rough).high / (2 * rough + (rough == 0))))


def _power(base: Double, exponent: int) -> Any:
    if exponent < 0:
        return _power(1 / base, -exponent)
    if exponent == 1:
        return base
    return (
        _power(base * base, exponent // 2) if exponent % 2 == 0 else base * base ** (exponent - 1)
    )


_OPERATIONS: dict[np.ufunc, Callable[..., Any]] = {
    np.add: _sum,
    np.subtract: lambda a, b: _sum(a, -b),
    np.negative: lambda a: a.each(np.negative),
    np.multiply: _product,
    np.divide: _quotient,
    np.sqrt: _root,
    np.absolute: lambda a: a.each(lambda part: part * np.sign(a.high)),
}
