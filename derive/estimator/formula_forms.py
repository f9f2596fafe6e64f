"""The equal forms in which a formula is compiled: as it was written, and in deviations."""

from contextlib import suppress
from functools import reduce

from derive.calculus.decision import OutOfReach
from derive.estimator.formula_code import free_rows
from derive.model.model import ModelError
from derive.model.quantity import (
    Applied,
    AtSolution,
    Estimate,
    Expectation,
    FreshError,
    N,
    Parameter,
    Precision,
    Quantity,
    Raised,
    SameRow,
    Slope,
    Total,
    descend,
)
from derive.proof.normal_form import normal_form

MOST_CENTRED = 6
"""With the estimates of more regressors in it, a normal form is too long to be of use."""


def forms_of(quantity: Quantity, description: str, centre: bool) -> dict[str, Quantity]:
    """By name, those that data can give."""
    forms = {"as_written": quantity}
    solved = (part for part in descend(quantity) if isinstance(part, Estimate | Precision))
    short = all(len(part.regression.regressors) <= MOST_CENTRED for part in solved)
    if centre and (short or _unknown(quantity)):
        with suppress(OutOfReach):
            forms["centred"] = _centred(quantity)
    # The normal form has no expectation left, and no parameter that cancels.
    known = {title: form for title, form in forms.items() if not _unknown(form)}
    if not known:
        raise ModelError(f"{description}: {_unknown([*forms.values()][-1])}")
    return known


def _centred(quantity: Quantity) -> Quantity:
    """The normal form, plus zero times what has cancelled but may have no value, as in x/x."""
    form = normal_form(quantity)
    if _unknown(quantity):
        return form
    for part in _may_fail(quantity):
        guard = normal_form(reduce(lambda body, row: Total(row, body), free_rows(part), part))
        if _may_fail(guard).keys() - _may_fail(form).keys():
            form += 0 * guard
    return form


def _may_fail(quantity: Quantity) -> dict[Quantity, None]:
    """Its reciprocals, roots and logarithms, and one sign of each regression that it solves."""
    found: dict[Quantity, None] = {}
    for part in descend(quantity):
        match part:
            case Estimate(regression):
                found[Estimate(regression, regression.positions[-1])] = None
            case Precision(regression):
                found[Precision(regression, *[regression.positions[-1]] * 2)] = None
            case Raised(base, exponent) if exponent < 0 and base is not N:
                found[base**-1] = None
            case Applied("sqrt" | "log"):
                found[part] = None
    return found


def _unknown(quantity: Quantity) -> str | None:
    for part in descend(quantity, through_regressions=True):
        if isinstance(part, Parameter | FreshError):
            return (
                f"it depends on {part.name.lstrip('·')}, which data cannot give; in place of "
                "parameters and errors, use their estimates and the residuals"
            )
        if isinstance(part, SameRow):
            return "only a polynomial can be summed over pairs of different rows"
        if isinstance(part, Expectation | Slope | AtSolution):
            return "its expectation or derivative cannot be worked out"
    return None
