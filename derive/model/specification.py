"""From what the user types to a model: a `~` formula or an equation, and its criterion."""

from derive.formula.tree import Node
from derive.model.criterion import Penalty, Texts, with_criterion
from derive.model.grammar import Parser
from derive.model.model import Model, ModelError
from derive.model.terms import Terms, identity, number, summands

EXAMPLES = 'a formula such as "y ~ x1 + x2", or an equation such as "Y = a + b*X + u"'


def read_model(
    text: str,
    *,
    weights: str | None = None,
    ridge: Penalty | None = None,
    instruments: Texts | None = None,
    subject_to: Texts | None = None,
    absorbing: bool = False,
) -> Model:
    """Only a caller that is `absorbing` is given a model with effects."""
    if not isinstance(text, str):
        raise ModelError(f"the model must be text, not {type(text).__name__}: {EXAMPLES}")
    parser = Parser(text)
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
    return with_criterion(
        model, weights=weights, ridge=ridge, instruments=instruments, subject_to=subject_to
    )


def refuse_effects(model: Model) -> None:
    for effect in model.effects:
        dummies = ":".join(f"C({name})" for name in effect.variables)
        raise ModelError(f"only fit and compile absorb effects; here, write + {dummies} instead")


def _formula(parser: Parser) -> Model:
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


def _has_intercept(parser: Parser, right: Node) -> bool:
    kept = {value == 1 for value in map(number, summands(right)) if value in (-1, 0, 1)}
    if len(kept) == 2:
        raise parser.refusal("this both keeps the intercept and drops it", right.span)
    return all(kept)
