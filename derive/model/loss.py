"""`--loss`: a model's line, fitted by the sum of some other function than the square."""

import re
from dataclasses import replace

from derive.model import quantity as of
from derive.model.model import Model, ModelError, Term
from derive.model.spelling import same_name
from derive.model.stated import Stated, read_stated

_PLACE = re.compile(r"`[^`]*`|(?<![A-Za-z_\\])(?<![A-Za-z_]\d)[ef](?![\w(])(?!(?<=[\d.]e)[-+]\d)")
"""The letters e and f where they stand alone, as e does not in 1e-3."""


def with_loss(model: Model, loss: object) -> Stated:
    """In the `loss`, e is the residual and f the fitted value. The other options carry over."""
    if not isinstance(loss, str) or not {"e", "f"} & set(_PLACE.findall(loss)):
        raise ModelError('a loss is a formula in the residual e or the line f, as "log(1 + e^2)"')
    if re.search(r"\be\s*\^[\s({-]*[ef]\b", loss):
        raise ModelError("in a loss e is the residual; for the exponential, write exp(...)")
    if model.instruments or model.effects or model.symbolic:
        raise ModelError("a loss needs its regressors listed, with no instruments and no effects")
    for term in (term for term in model.regressors if term.factors):
        raise ModelError(f"a loss needs numbers; in place of {term.name}, use dummy columns")

    unknowns = _unknowns(model, loss)
    slopes = unknowns[model.intercept :]
    products = (f"{b}*{_written(term)}" for b, term in zip(slopes, model.regressors, strict=True))
    parts = [*unknowns[: model.intercept], *products]
    meanings = {"f": " + ".join(parts), "e": " - ".join([_written(model.response), *parts])}
    body = _PLACE.sub(lambda at: f"({meanings[at[0]]})" if at[0] in meanings else at[0], loss)

    objective = f"sum({body})"
    if model.ridge:
        size = "lambda" if model.ridge == "λ" else f"({model.ridge})"
        objective += f" + {size}*({' + '.join(f'{b}^2' for b in slopes)})"
    restrictions = (
        " + ".join(f"({m})*{b}" for m, b in zip(multipliers, unknowns, strict=True) if m)
        + f" = {constraint.value}"
        for constraint in model.constraints
        for multipliers in [constraint.multipliers[not model.intercept :]]
    )
    weights = _written(model.weights) if model.weights else ""
    stated = read_stated(f"min {objective}", unknowns, ", ".join(restrictions), weights)
    return replace(stated, names=model.names)


def _unknowns(model: Model, loss: str) -> list[str]:
    """Numbered, under a letter that no column has."""
    columns = {same_name(name) for name in (*model.variables, *re.findall(r"\w+", loss))}
    for letter in "bacgh":
        names = [f"{letter}{j + (not model.intercept)}" for j in range(len(model.names))]
        if columns.isdisjoint(names):
            return names
    raise ModelError("the columns' names leave no letter for the coefficients; rename b0, b1, ...")


def _written(term: Term) -> str:
    lags = {name: f"lag(`{column}`, {periods})" for name, column, periods in term.lags}

    def written(part: of.Quantity) -> str:
        match part:
            case of.Observed(name):
                return lags.get(name, f"`{name}`")
            case of.Constant(value):
                return str(value) if value.denominator == 1 and value > 0 else f"({value})"
            case of.Plus(terms):
                return f"({' + '.join(map(written, terms))})"
            case of.Times(factors):
                return "*".join(map(written, factors))
            case of.Raised(base, exponent):
                inner = written(base) if isinstance(base, of.Observed) else f"({written(base)})"
                return f"{inner}^{exponent}" if exponent > 0 else f"{inner}^({exponent})"
            case of.Applied(function, argument):
                return f"{function}({written(argument)})"
        raise TypeError(f"no term of a model holds {part}")

    return written(term.column)
