"""Partial derivatives of quantities, by the rules of the calculus."""

from derive.calculus.decision import OutOfReach
from derive.model.quantity import (
    ONE,
    TRIAL,
    ZERO,
    Across,
    Applied,
    Estimate,
    Expectation,
    Parameter,
    Plus,
    Quantity,
    Raised,
    Regression,
    Slope,
    Times,
    Total,
    descend,
    placed,
    substituted,
)


def differentiate(
    body: Quantity, by: Parameter, apart: frozenset[object] = frozenset()
) -> Quantity:
    """`apart` has the positions whose coincidence with that of `by` is counted elsewhere."""
    if not any(isinstance(part, Parameter) and part.name == by.name for part in descend(body)):
        return ZERO

    def inner(part: Quantity) -> Quantity:
        return differentiate(part, by, apart)

    match body:
        case Parameter(_, position):
            typical = isinstance(position, str) or isinstance(by.position, str)
            if body is not by and typical and not {position, by.position} & {0, *apart}:
                raise OutOfReach("two typical coefficients may or may not be the same one")
            return ONE if body is by else ZERO
        case Plus(terms):
            return Plus(tuple(map(inner, terms)))
        case Times(factors):
            slopes = enumerate(map(inner, factors))
            products = (
                Times((*factors[:i], d, *factors[i + 1 :])) for i, d in slopes if d is not ZERO
            )
            return Plus((ZERO, *products))
        case Raised(base, exponent):
            return exponent * base ** (exponent - 1) * inner(base)
        case Total(row, summand):
            return Total(row, inner(summand))
        case Across(letter, term):
            rest = Across(letter, differentiate(term, by, apart | {letter}))
            if by.position is None or by.position == 0:
                return rest
            own = differentiate(term, Parameter(by.name, letter), apart | {letter})
            return rest + placed(own, {letter: by.position})
        case Slope(function, first):
            return inner(differentiate(function, first))
        case Applied(function, argument) if function != "abs":
            outer = {"sqrt": 1 / (2 * body), "log": 1 / argument, "exp": body}[function]
            return outer * inner(argument)
        case Expectation(statistic, population) if by not in descend(population.systematic):
            return Expectation(inner(statistic), population)
    raise OutOfReach("this derivative is beyond the rules that are known")


def at_solution(body: Quantity, regression: Regression) -> Quantity:
    """Take the derivatives, then put the estimates for the trial coefficients."""
    slopes = [part for part in descend(body) if isinstance(part, Slope)]
    body = substituted(body, {s: differentiate(s.body, s.parameter) for s in slopes})
    trials = [p for p in descend(body) if isinstance(p, Parameter) and p.name == TRIAL]
    return substituted(body, {p: Estimate(regression, p.position or 0) for p in trials})
