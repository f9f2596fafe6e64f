"""From what the user types to a model: a `~` formula or an equation, and its criterion."""

import re
from typing import TYPE_CHECKING

from derive.formula.tree import Node
from derive.model.criterion import Texts, given_options, joined, with_criterion
from derive.model.grammar import ModelParser
from derive.model.model import Model, ModelError
from derive.model.terms import Terms, identity, number, summands

if TYPE_CHECKING:
    from derive.model.stated import Stated

_OWN = re.compile(
    r"""\\(?:operatorname\*?\{(?:arg\W*)?|arg)?m(?:in|ax)(?![a-z])
    |^[\s$]*(?:(?:arg\ ?)?m(?:in|ax)_[{(]
    |(?:m(?:ax|in)(?:imi[sz]e)?)?\s*(?:sum\(|\\sum|[Σ∑]))[^~]*$""",
    re.VERBOSE,
)
"""How an objective shows itself, so that it names its unknowns or is asked for them."""
EXAMPLES = 'a formula such as "y ~ x1 + x2", or an equation such as "Y = a + b*X + u"'


def read_criterion(
    text: str, unknowns: Texts | None = None, *, absorbing: bool = False, **options: object
) -> "Model | Stated":
    """A model with its options, or else a criterion of the user's own."""
    if not isinstance(text, str) or (unknowns is None and not _OWN.search(text)):
        return with_criterion(read_model(text, absorbing=absorbing), **options)
    from derive.model.stated import read_stated

    if "~" in text and "\\" not in text:
        raise ModelError("a model with ~ has no unknowns to name; --for goes with an objective")
    given = given_options(options)
    weights, restrictions = (
        joined(given.pop(name), name) if name in given else "" for name in ("weights", "subject_to")
    )
    for name in given:
        raise ModelError(f"{name} goes with a model; in a criterion of your own, write it out")
    return read_stated(text, unknowns, restrictions, weights)


def read_model(text: str, *, absorbing: bool = False, **options: object) -> Model:
    """Only a caller that is `absorbing` is given a model with effects."""
    if not isinstance(text, str):
        raise ModelError(f"the model must be text, not {type(text).__name__}: {EXAMPLES}")
    parser = ModelParser(text)
    signs = {token.kind for token in parser.tokens}
    # In LaTeX a tilde is a space, so a backslash marks an equation too.
    if "=" in signs and ("~" not in signs or "\\" in signs):
        from derive.model.equation import model_from_equation

        model = model_from_equation(text)
    elif "~" in signs:
        model = _formula(parser)
        if not absorbing:
            refuse_effects(model)
    else:
        raise ModelError(f"the model {parser.text[:80]!r} has no ~ and no =; write {EXAMPLES}")
    if not isinstance(made := with_criterion(model, **options), Model):
        raise ModelError("this needs a criterion of least squares, and so takes no loss")
    return made


def refuse_effects(model: Model) -> None:
    for effect in model.effects:
        dummies = ":".join(f"C({name})" for name in effect.variables)
        raise ModelError(f"only fit and compile absorb effects; here, write + {dummies} instead")


def _formula(parser: ModelParser) -> Model:
    terms = Terms(parser)
    left = parser.sum()
    parser.expect("~", "~")
    right = parser.sum()
    effects = terms.effects(parser.sum()) if parser.take("|") else ()
    if effects and (bar := parser.take("|")):
        raise parser.refusal("instruments are listed with --instruments, not after a bar", bar.span)
    parser.expect("end", "+ between terms")

    response = terms.single(left)
    if response.factors:
        raise parser.refusal("the response must be a number, not a category", left.span)
    nodes = [node for node in summands(right) if number(node) not in (-1, 0, 1)]
    intercept = _has_intercept(parser, right) and not effects
    if family := terms.family(nodes):
        if family.name in response.variables:
            raise parser.refusal("the response has the regressors' letter", left.span)
        return Model(response, (family,), intercept, symbolic=True, effects=effects)

    listed = terms.listed(nodes)
    names: set[str] = set()
    for term, node in listed:
        if identity(term) == identity(response):
            cause = f"{term.name} is the response, so it cannot also be a regressor"
        elif term.name == "intercept":
            cause = "intercept is the name of the constant, which is included unless you write 0 +"
        elif term.name in names:
            cause = f"two different terms would both be called {term.name}; rename the column"
        else:
            names.add(term.name)
            continue
        raise parser.refusal(cause, node.span)
    if not (listed or intercept):
        beside = "beside the effects" if effects else "and no intercept"
        raise parser.refusal(f"there is no regressor {beside} to estimate", right.span)
    return Model(response, tuple(term for term, _ in listed), intercept, effects=effects)


def _has_intercept(parser: ModelParser, right: Node) -> bool:
    kept = {value == 1 for value in map(number, summands(right)) if value in (-1, 0, 1)}
    if len(kept) == 2:
        raise parser.refusal("this both keeps the intercept and drops it", right.span)
    return all(kept)
