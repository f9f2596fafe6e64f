"""A statistic's mean and variance in repeated samples, by the calculus of expectations."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from derive.calculus import matrices as m
from derive.calculus.decision import OutOfReach
from derive.calculus.term import Term, Variable, lift
from derive.calculus.walking import rewritten
from derive.compiler.regression import OwnRegression


def derived_moments(
    statistic: Term, own: OwnRegression, coefficients: Iterable[float], sigma: float
) -> Iterator[Term | None]:
    """In terms of the regressors alone; None for one that is beyond the calculus."""
    truth: dict[Term, Term] = {
        Variable(f"β{j}")(): lift(Fraction(value)) for j, value in enumerate(coefficients)
    }
    true, variance = m.stacked(truth), Variable("σ²")()
    truth[variance] = lift(Fraction(sigma) ** 2)
    mean = None
    try:
        mean = own.expected(statistic, true, variance)
        spread = own.expected((statistic - mean) ** 2, true, variance)
    except OutOfReach:
        spread = None
    return (moment and rewritten(moment, truth.get) for moment in (mean, spread))
