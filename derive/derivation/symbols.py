"""The SymPy symbols that every derivation is written in, whatever the model's own names are.

A derivation is made once, for a typical regressor j out of k. A *column* is a variable in no
particular row, and the moments `Mean` and `S` are functions of columns.
"""

from sympy import Expr, Function, Indexed, IndexedBase, Symbol, symbols

n, i, j, ROW = symbols("n i j ·", integer=True)
k = Symbol("k", integer=True)
"""The number of regressors."""
L = Symbol("L", integer=True)
"""The number of instruments."""
J = Symbol("J", integer=True)
"""The number of restrictions."""

m, p, h, g, r, t = symbols("m p h g r t", integer=True)
COUNTERS = {k: (m, p), L: (h, g), J: (r, t)}
"""What counts up to each number: in a sum, and in a sum within it."""

y, x, z, w = (IndexedBase(name) for name in "yxzw")
e, u = IndexedBase("e"), IndexedBase("u")
"""The residual and the error."""
c = IndexedBase("c")
"""Any fixed numbers, one for each observation."""

a, b = Symbol("a"), IndexedBase("b")
"""The estimates of the intercept and of the slopes."""
alpha, beta, sigma = Symbol("alpha"), IndexedBase("beta"), Symbol("sigma")
"""What they estimate, and the errors' standard deviation."""

penalty = Symbol("lambda")
R, q, mu = IndexedBase("R"), IndexedBase("q"), IndexedBase("mu")
"""Restriction r is R[r, 0] a + Σ R[r, m] b[m] = q[r], and mu[r] is its Lagrange multiplier."""
gamma = IndexedBase("gamma")
"""The slopes of the residual on the instruments."""
W = Symbol("W")
"""The sum of the weights."""

Y = y[ROW]
BEYOND = 10**9
"""Sorts a lettered position after every numbered one."""


def X(position: Expr | int) -> Indexed:
    return x[position, ROW]


def Z(position: Expr | int) -> Indexed:
    return z[position, ROW]


def family_of(column: Indexed) -> tuple[str, Expr | None]:
    """The variable's letter, and which of the regressors or instruments it is."""
    return column.base.name, column.indices[0] if column.rank > 1 else None


class Mean(Function):  # type: ignore[misc]
    """The mean of a column, under the criterion's weights."""


class GroupMean(Function):  # type: ignore[misc]
    """The mean of a column among the rows that share this row's label in the column named."""


class S(Function):  # type: ignore[misc]
    """The weighted sum of products of two columns: about their means, if there is an intercept."""

    @classmethod
    def eval(cls, first: Indexed, second: Indexed) -> Expr | None:
        return cls(second, first) if column_order(second) < column_order(first) else None


def column_order(column: Indexed) -> tuple[int, int, str]:
    """Instruments, then regressors, then the response; j first, then by number, then by letter."""
    family, position = family_of(column)
    place = "wczxyeu".index(family)
    if position is not None and position.is_Integer:
        return place, int(position), ""
    return place, 0 if position == j else BEYOND, str(position)
