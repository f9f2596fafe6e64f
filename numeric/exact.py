"""Least squares in exact rationals, straight from the raw data: the oracle for everything else.

It knows nothing of the derivation, of means or of S-notation. Numbers may be ints, floats,
`Fraction`s or flint's `fmpq`s; results are `fmpq`s if the data are, and otherwise `Fraction`s.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mat, fmpz

from numeric.errors import Error

Column = Sequence[Any]
Restriction = tuple[Sequence[Any], Any]
"""A multiplier for each column, and the value of Σ multiplier × coefficient."""


class SingularError(Error):
    """The data and the criterion do not determine the coefficients."""


def solve(
    columns: Sequence[Column],
    response: Column,
    *,
    weights: Column | None = None,
    penalties: Sequence[Any] | None = None,
    instruments: Sequence[Column] | None = None,
    restrictions: Sequence[Restriction] = (),
) -> list[Any]:
    """A coefficient for each column. The constant, if any, is one of the columns.

    >>> solve([[1, 1, 1, 1], [1, 2, 3, 4]], [2, 4, 3, 6])
    [Fraction(1, 1), Fraction(11, 10)]
    """
    if not columns:
        return []
    products = cross_products([*columns, response, *(instruments or ())], weights)
    found = solve_products(products, len(columns), penalties, instruments is not None, restrictions)
    return _like(response, found[: len(columns)])


def inverse_gram(columns: Sequence[Column], weights: Column | None = None) -> list[list[Any]]:
    """(X'WX)⁻¹, by rows."""
    if not columns:
        return []
    inverse = _solved(cross_products(columns, weights), None)
    return [_like(columns[0], row) for row in inverse.tolist()]


def cross_products(columns: Sequence[Column], weights: Column | None = None) -> fmpq_mat:
    """Σ w a b, for each pair of columns a and b."""
    rows = [[rational(value) for value in column] for column in columns]
    plain = weighted = fmpq_mat(rows)
    if weights is not None:
        factors = [rational(weight) for weight in weights]
        weighted = fmpq_mat([[w * a for w, a in zip(factors, row, strict=True)] for row in rows])
    return weighted * plain.transpose()


def solve_products(products: fmpq_mat, width: int, *criterion: Any) -> list[fmpq]:
    """The coefficients, then any Lagrange multipliers. The arguments are those of `conditions`."""
    return list(_solved(*conditions(products, width, *criterion)).entries())


def conditions(
    products: fmpq_mat,
    width: int,
    penalties: Sequence[Any] | None = None,
    instrumented: bool = False,
    restrictions: Sequence[Restriction] = (),
) -> tuple[fmpq_mat, fmpq_mat]:
    """The criterion as a matrix and a right side.

    `products` are those of `width` columns, the response, and then any instruments.
    """
    table = products.tolist()
    if instrumented:
        # Each column gives way to its projection on the instruments: X'Z (Z'Z)⁻¹ Z'X.
        below = table[width + 1 :]
        if len(below) < width:
            raise SingularError("there are fewer instruments than coefficients")
        across = fmpq_mat([row[: width + 1] for row in below])
        among = fmpq_mat([row[width + 1 :] for row in below])
        table = (across.transpose() * _solved(among, across)).tolist()
    for j, penalty in enumerate(penalties or ()):
        table[j][j] += rational(penalty)
    # Each restriction borders the equations with a Lagrange multiplier's row and column.
    borders = [[rational(m) for m in multipliers] for multipliers, _ in restrictions]
    left = [table[j][:width] + [border[j] for border in borders] for j in range(width)]
    left += [border + [fmpq(0)] * len(borders) for border in borders]
    right = [[table[j][width]] for j in range(width)] + [[rational(v)] for _, v in restrictions]
    return fmpq_mat(left), fmpq_mat(right)


def rational(value: Any) -> fmpq:
    if isinstance(value, fmpq):
        return value
    return fmpq(value) if isinstance(value, fmpz) else fmpq(*value.as_integer_ratio())


def _solved(left: fmpq_mat, right: fmpq_mat | None) -> fmpq_mat:
    try:
        return left.inv() if right is None else left.solve(right)
    except ZeroDivisionError:
        raise SingularError("the normal equations have no single solution") from None


def _like(column: Column, values: Sequence[fmpq]) -> list[Any]:
    if any(isinstance(value, fmpq) for value in column):
        return list(values)
    return [Fraction(int(value.p), int(value.q)) for value in values]
