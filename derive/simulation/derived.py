"""A statistic's mean and variance in repeated samples, by the calculus of expectations."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from derive.calculus.decision import OutOfReach
from derive.model import glossary
from derive.model.quantity import (
    EACH,
    Applied,
    Estimate,
    Expectation,
    Observed,
    Parameter,
    Part,
    Population,
    Position,
    Quantity,
    Raised,
    Regression,
    at,
    descend,
    lift,
    placed,
    substituted,
)
from derive.proof.normal_form import normal_form


def derived_moments(
    statistic: Quantity, regression: Regression, n: int, coefficients: Iterable[float], sigma: float
) -> list[Quantity | None]:
    """In terms of the regressors alone; None for one that is beyond the calculus."""
    truth: dict[Part, Part] = {glossary.SIGMA: lift(Fraction(sigma))}
    for j, coefficient in zip(regression.positions, coefficients, strict=True):
        truth[_true(j)] = lift(Fraction(coefficient))
    match statistic:
        case Estimate(fitted, position) if fitted is regression:
            # One derivation, for a typical slope among any k, serves for all of them.
            general = Regression(Observed("y"), (Observed("x", position=EACH),), fitted.intercept)
            typical = _moments(Estimate(general, position and "j"), general)
            moments = [moment and placed(moment, {"j": position}) for moment in typical]
            truth[general] = regression
        case _:
            # The calculus takes rows with different names to be different rows.
            statistic = at(statistic, str(n), "n")
            held = _held(statistic, regression)
            moments = _moments(substituted(statistic, held), regression)
            truth |= {parameter: part for part, parameter in held.items()}
    return [moment and substituted(moment, truth) for moment in moments]


def _held(statistic: Quantity, regression: Regression) -> dict[Part, Part]:
    """A function of the regressors in given rows, such as 1/(xₙ − x₁), is just a constant."""
    return {
        part: Parameter("held", number)
        for number, part in enumerate(descend(statistic))
        if isinstance(part, Raised | Applied)
        and part.rows
        and all(map(str.isdecimal, part.rows))
        and part.variables.isdisjoint(regression.response.variables)
    }


def _true(position: Position) -> Quantity:
    return Parameter("β", position)


@lru_cache(maxsize=16)
def _moments(statistic: Quantity, regression: Regression) -> list[Quantity | None]:
    assert isinstance(regression.response, Observed)
    classical = Population(regression.response, glossary.line(regression, _true), glossary.SIGMA**2)
    return [
        _worked_out(Expectation(statistic, classical)),
        _worked_out(glossary.variance(statistic, classical)),
    ]


def _worked_out(moment: Quantity) -> Quantity | None:
    try:
        return normal_form(moment)
    except OutOfReach:
        return None
