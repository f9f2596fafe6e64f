"""Criteria other than ordinary least squares, as the user states them."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from derive.model.grammar import ModelParser
from derive.model.model import Model, ModelError
from derive.model.restrictions import read_restrictions
from derive.model.terms import Terms, identity, number, summands

if TYPE_CHECKING:
    from derive.model.stated import Stated

Texts = str | Iterable[str]


class CriterionOption(NamedTuple):
    """How the command line offers it, and what it makes of a model.

    One that makes an objective of it comes last in `OPTIONS`.
    """

    metavar: str
    help: str
    apply: Callable[[Model, Any], "Model | Stated"]
    repeated: bool = False


def given_options(options: Mapping[str, object]) -> dict[str, Any]:
    for name in options.keys() - OPTIONS.keys():
        raise TypeError(f"unexpected keyword argument {name!r}")
    return {name: options[name] for name in OPTIONS if options.get(name) is not None}


def with_criterion(model: Model, **options: object) -> "Model | Stated":
    for name, value in given_options(options).items():
        if not isinstance(made := OPTIONS[name].apply(model, value), Model):
            return made
        model = made
    if model.ridge and model.instruments:
        raise ModelError(
            "ridge and instruments cannot be combined, since either stage might be penalised; "
            "write the objective that you mean, with --for"
        )
    return model


def _weighted(model: Model, text: object) -> Model:
    if not isinstance(text, str) or not text.strip():
        raise ModelError('weights must name a column of the data, as in "w" or "1/x^2"')
    parser = ModelParser(text)
    if all(token.kind == "name" for token in parser.tokens[:-1]):
        parser = ModelParser(f"`{text}`")
    node = parser.sum()
    parser.expect("end", "one column of weights")
    weights = Terms(parser).single(node)
    if weights.factors:
        raise parser.refusal("weights must be numbers, not categories", node.span)
    return replace(model, weights=weights)


def _penalised(model: Model, penalty: object) -> Model:
    if not model.regressors:
        raise ModelError("ridge penalises the slopes, and this model has none")
    text = str(penalty).strip().replace("−", "-")
    if text.lower() in ("λ", "lambda", "\\lambda"):
        return replace(model, ridge="λ")
    try:
        # A float's range is checked first, because Fraction would write out 1e999999999.
        size = float(Fraction(text) if "/" in text else text)
    except (ValueError, ArithmeticError):
        size = math.nan
    if not math.isfinite(size):
        raise ModelError(f"the ridge penalty must be a finite number, or lambda, not {text!r}")
    if size < 0:
        raise ModelError(f"the ridge penalty is {text}, but it cannot be negative")
    return replace(model, ridge=Fraction(text)) if size else model


def _instrumented(model: Model, texts: Texts) -> Model:
    _need_listed(model, "instruments")
    if not model.regressors:
        raise ModelError("instruments stand in for regressors, and this model has none")
    parser = ModelParser(joined(texts, "instruments"))
    nodes = list(summands(parser.sum()))
    while parser.take(","):
        nodes += summands(parser.sum())
    parser.expect("end", "a comma between instruments")
    listed = Terms(parser).listed([n for n in nodes if not (model.intercept and number(n) == 1)])
    for term, node in listed:
        if identity(term) == identity(model.response):
            cause = f"{term.name} is the response, so it cannot be an instrument"
            raise parser.refusal(cause, node.span)

    instruments = tuple(term for term, _ in listed)
    exogenous = set(map(identity, instruments)) & set(map(identity, model.regressors))
    endogenous = [term.name for term in model.regressors if identity(term) not in exogenous]
    outside = [term for term in instruments if identity(term) not in exogenous]
    # How many instruments a category makes is known only with the data.
    if len(outside) < len(endogenous) and not any(term.factors for term in outside):
        raise ModelError(
            f"the model is under-identified: it needs an outside instrument for each of "
            f"{', '.join(endogenous)}, and has {len(outside)}; "
            "list the exogenous regressors among the instruments too"
        )
    return replace(model, instruments=instruments)


def _restricted(model: Model, texts: Texts) -> Model:
    _need_listed(model, "restrictions")
    text = joined(texts, "restrictions")
    return replace(model, constraints=read_restrictions(text, model))


def _with_loss(model: Model, loss: object) -> "Stated":
    from derive.model.loss import with_loss

    return with_loss(model, loss)


def _need_listed(model: Model, what: str) -> None:
    if model.symbolic:
        raise ModelError(f"{what} need the regressors listed, as in y ~ x1 + x2 + x3")


def joined(texts: Texts, what: str) -> str:
    items = list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]
    if not items or not all(isinstance(item, str) and item.strip() for item in items):
        raise ModelError(f"{what} must be text, or a list of texts, and none may be empty")
    return ", ".join(items)


OPTIONS = {
    "weights": CriterionOption("COLUMN", "minimise the weighted sum of squares", _weighted),
    "ridge": CriterionOption("PENALTY", "add PENALTY times the squared slopes", _penalised),
    "instruments": CriterionOption(
        "LIST", "all the instruments, exogenous regressors included", _instrumented
    ),
    "subject_to": CriterionOption(
        "EQUATION", 'a linear restriction such as "x1 + x2 = 1"; may be repeated', _restricted, True
    ),
    "loss": CriterionOption(
        "FORMULA", 'of the residual e, in place of e^2: "log(1 + e^2)"', _with_loss
    ),
}
