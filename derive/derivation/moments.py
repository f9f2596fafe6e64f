"""Sums over the observations, renamed as means and in S-notation."""

from functools import lru_cache

from sympy import Expr, Indexed, Integer, Mul, Sum

from derive.derivation.criterion import total
from derive.derivation.regression import Regression
from derive.derivation.sums import distribute_sums
from derive.derivation.symbols import ROW, Mean, S, W, i, n, w


def in_means(expression: Expr, regression: Regression) -> Expr:
    """Σx becomes n x̄. Sums of products are left as they are."""
    size = W if regression.weights else n
    names = {}
    for summed, columns in _totals(expression):
        if len(columns) < 2:
            names[summed] = size * Mul(*map(Mean, columns))
    return expression.xreplace(names)


def in_s_notation(expression: Expr, regression: Regression) -> Expr:
    """Σxy becomes S_xy + n x̄ ȳ, or S_xy alone where there is no intercept."""
    names = {}
    for summed, columns in _totals(expression):
        if len(columns) == 2:
            _, expanded = s_definition(regression, *columns)
            names[summed] = S(*columns) - (expanded - summed)
    return distribute_sums(in_means(expression.xreplace(names), regression))


def mean_definition(regression: Regression, column: Indexed) -> Expr:
    size = total(regression, Integer(1)) if regression.weights else n
    return total(regression, column.xreplace({ROW: i})) / size


@lru_cache
def s_definition(regression: Regression, first: Indexed, second: Indexed) -> tuple[Expr, Expr]:
    """The sum that S stands for, and the same sum multiplied out."""
    one, other = (
        c.xreplace({ROW: i}) - int(regression.intercept) * Mean(c) for c in (first, second)
    )
    spread = total(regression, one * other)
    return spread, in_means(distribute_sums(spread), regression)


def _totals(expression: Expr) -> list[tuple[Sum, list[Indexed]]]:
    """Each sum over the observations, with the columns that it multiplies, the weight apart."""
    found = []
    for summed in expression.atoms(Sum):
        if summed.variables == [i]:
            powers = summed.function.as_powers_dict().items()
            values = [base for base, power in powers for _ in range(power) if base != w[i]]
            found.append((summed, [value.xreplace({i: ROW}) for value in values]))
    return found
