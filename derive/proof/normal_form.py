"""A quantity in its simplest terms, for those who derive or compile rather than verify."""

from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

from derive.calculus.decision import OutOfReach
from derive.model.quantity import ZERO, Quantity, Times, lift
from derive.proof.algebra import Algebra, Setting
from derive.proof.field import TOO_MUCH, NoRoom

ROOMS = (40, 160, 640)
"""Numbers of indeterminates to try in turn: arithmetic is quicker with fewer."""

T = TypeVar("T")


def in_algebra(
    setting: Setting, work: Callable[[Algebra], T], started: dict[Setting, Algebra], effort: int = 1
) -> T:
    """Do the work in an algebra that has room for it. Those in `started` are used again."""
    algebra = started.pop(setting, None)
    if algebra and algebra.field.ring.nvars() - len(algebra.field.atoms) < 8:
        algebra = None
    for room in (room for room in ROOMS if not algebra or room >= algebra.field.ring.nvars()):
        try:
            algebra = algebra or Algebra.start(setting, room)
            algebra.field.spent, algebra.field.effort = 0, effort
            result = work(algebra)
        except NoRoom:
            algebra = None
        else:
            started[setting] = algebra
            return result
    raise OutOfReach(TOO_MUCH)


def normal_form(quantity: Quantity) -> Quantity:
    """The same value as a product of powers of polynomials, with no expectation left.

    They are polynomials in n, means, sums of products of deviations or residuals, parameters,
    estimates and, beyond three regressors, entries of (X'X)⁻¹.
    """

    def factored(algebra: Algebra) -> Quantity:
        value = algebra.value(quantity)
        if not value:
            return ZERO
        algebra.field.spend(300 * sum(map(len, value.parts())))
        (top, above), (bottom, below) = (part.factor() for part in value.parts())
        powers = [*above, *((factor, -power) for factor, power in below)]
        factors = [algebra.quantity(f) if p == 1 else algebra.quantity(f) ** p for f, p in powers]
        if top != bottom or not factors:
            factors.insert(0, lift(Fraction(int(top), int(bottom))))
        return factors[0] if len(factors) == 1 else Times(tuple(factors))

    return in_algebra(Setting.of((quantity,)), factored, {})
