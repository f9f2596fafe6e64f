"""Functions that a criterion may hold and SymPy lacks, each with its derivative."""

from functools import cache
from typing import Any

from sympy import Expr, Function, exp, pi, sqrt


class _Real(Function):  # type: ignore[misc]
    is_real = True


class Logistic(_Real):
    """1 / (1 + exp(−u))"""

    is_positive = True

    def fdiff(self, argindex: int = 1) -> Expr:
        return self * Logistic(-self.args[0])


class Softplus(_Real):
    """log(1 + exp(u))"""

    def fdiff(self, argindex: int = 1) -> Expr:
        return Logistic(self.args[0])


class Phi(_Real):
    """The standard normal distribution function."""

    is_positive = True

    def fdiff(self, argindex: int = 1) -> Expr:
        return density(self.args[0])


class LogPhi(_Real):
    def fdiff(self, argindex: int = 1) -> Expr:
        return Mills(self.args[0])


class Mills(_Real):
    """φ(u) / Φ(u)"""

    is_positive = True

    def fdiff(self, argindex: int = 1) -> Expr:
        return -self * (self.args[0] + self)


def density(u: Expr) -> Expr:
    return exp(-(u**2) / 2) / sqrt(2 * pi)


class Indicator(_Real):
    """1 where its first argument stands in the relation `sign` to its second, and otherwise 0."""

    is_nonnegative = True
    sign: str

    def _eval_power(self, exponent: Expr) -> Expr | None:
        return self if exponent.is_positive else None


class Equal(Indicator):
    sign = "="


class Less(Indicator):
    sign = "<"


class AtMost(Indicator):
    sign = "≤"


class Smooth(_Real):
    """The derivative of this `order` of a function of which only the `letter` is used."""

    letter: str
    order: int

    def fdiff(self, argindex: int = 1) -> Expr:
        return smooth(self.letter, self.order + 1)(self.args[0])


@cache
def smooth(letter: str, order: int = 0) -> Any:
    return type(letter + "′" * order, (Smooth,), {"letter": letter, "order": order})
