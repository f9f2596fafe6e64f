"""How well the line fits, and what a slope measures."""

from itertools import combinations

from sympy import Expr

from derive.derivation import consequences, criterion
from derive.derivation.sampling import Sampling
from derive.derivation.symbols import Mean, S, Y, a, b, e, i, sigma, y
from derive.derivation.system import WRITTEN_OUT, cofactor
from derive.formula.tree import Add, Call, Minus, Node, Number, Power, Ratio, Root
from derive.handout.draft import Blocks, Draft, display, once
from derive.handout.sections.conditions import first_order
from derive.handout.sections.normal import s_symbols, system
from derive.handout.sections.sketches import sketch
from derive.handout.sections.solving import determinant, over_determinant
from derive.model.lettering import TWO
from derive.render.document import Line


def fit(draft: Draft) -> Blocks:
    yield from residual_sum(draft)
    if not (draft.projection and draft.width):
        yield draft.say("fit.no_split")
        return
    lettering = draft.lettering
    yield draft.say("fit.split", rss=lettering.notation.residual_sum)
    yield display(split_lines(draft))
    yield draft.say("fit.r_squared")
    yield display(r_squared_line(draft))
    if lettering.correlation.subscript:
        yield draft.say("fit.subscripts")
    if draft.model.intercept:
        yield draft.say("fit.correlation")
        if draft.width > 1:
            yield display(
                draft.given(lettering.correlation, Root(Power(lettering.correlation, TWO)))
            )
    yield from sketch(draft, "shares")


@once
def residual_sum(draft: Draft) -> Blocks:
    yield from s_symbols(draft)
    yield from first_order(draft)
    if draft.criterion in ("ridge", "restricted"):
        yield from system(draft)
    yield draft.say("fit.residual_sum")
    yield display(rss_line(draft))


def groundwork(draft: Draft) -> Blocks:
    """The formulas that a worked example puts its numbers into."""
    yield from determinant(draft)
    yield from residual_sum(draft)


def rss_line(draft: Draft) -> Line:
    derivation, name = draft.derivation, draft.lettering.notation.residual_sum
    squares = criterion.total(derivation.regression, e[i] ** 2)
    if draft.criterion == "instrumental":
        return draft.given(name, squares)
    with_response = criterion.total(derivation.regression, e[i] * y[i])
    steps = draft.between(with_response) if draft.projection else ()
    return draft.given(name, squares, *steps, derivation.rss)


def split_lines(draft: Draft) -> list[Line]:
    lettering = draft.lettering
    total, name = lettering.notation.total_sum, lettering.notation.explained_sum
    lines = [draft.given(total, _spread(draft), S(Y, Y))] if total else []
    if not name:
        return [*lines, draft.claim(lettering.explained_sum, *explained(draft))]
    return [
        *lines,
        draft.given(name, *explained(draft)),
        draft.claim(lettering.total_sum, Add((name, lettering.notation.residual_sum))),
    ]


def explained(draft: Draft) -> tuple[Node, Expr]:
    """The spread of the fitted values, and what it comes to."""
    fitted = draft.write.spelling({y[i]: draft.lettering.fitted})
    return fitted(_spread(draft)), _explained(draft)


def _spread(draft: Draft) -> Expr:
    centre = Mean(Y) if draft.model.intercept else 0
    return criterion.total(draft.derivation.regression, (y[i] - centre) ** 2)


def _explained(draft: Draft) -> Expr:
    return S(Y, Y) - draft.derivation.rss


def r_squared_line(draft: Draft) -> Line:
    lettering = draft.lettering
    unexplained = Ratio(lettering.notation.residual_sum, lettering.total_sum)
    return draft.given(
        Power(lettering.correlation, TWO),
        Add((Number("1"), Minus(unexplained))),
        *draft.between(Ratio(lettering.explained_sum, lettering.total_sum)),
        Ratio(draft.write(_explained(draft)), draft.write(S(Y, Y))),
    )


def summary_lines(draft: Draft) -> list[Line]:
    """The results alone, for the formula sheet."""
    rss, r_squared = rss_line(draft).formula.members, r_squared_line(draft).formula.members
    return [draft.given(*members[:2], members[-1]) for members in (rss, r_squared)]


def precision(draft: Draft) -> list[tuple[Node, Node]]:
    """The estimate of the error variance, then each standard error that has a short formula."""

    lettering, derivation = draft.lettering, draft.derivation
    estimate = lettering.notation.variance_estimate
    write = draft.write.spelling({sigma: estimate})
    variances = {}
    for row in range(int(draft.width) if draft.width <= WRITTEN_OUT else 0):
        entry = cofactor(derivation.system.matrix, row, row)
        variances[b[row + 1]] = over_determinant(write, sigma * entry)
    if draft.model.intercept and draft.width <= 1:
        factor = Sampling(derivation.regression).covariance(0, 0) / sigma**2
        variances[a] = write(sigma * factor.expand())
    errors = ((Call("se", (write(c),)), Root(variance)) for c, variance in variances.items())
    mean_square = Ratio(lettering.notation.residual_sum, lettering.degrees_of_freedom())
    return [(estimate, mean_square), *errors]


def effects(draft: Draft) -> Blocks:
    yield from system(draft)
    alone, parts = consequences.simple_slope(draft.derivation)
    simple, x = draft.lettering.rival(1), first_regressor(draft)
    yield draft.say("effects.simple", x=x)
    yield display(draft.given(simple, alone))
    yield draft.say("effects.divide", x=x)
    yield display(draft.claim(simple, parts))
    yield draft.say("effects.meaning", x=x, slope=draft.write(b[1]))
    if any({*p.variables} & {*q.variables} for p, q in combinations(draft.model.regressors, 2)):
        yield draft.say("effects.bound")


def first_regressor(draft: Draft) -> Node:
    return draft.lettering.variable(("x", 1))
