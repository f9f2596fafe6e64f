"""The sum of squares to be minimised, and its first-order conditions."""

from fractions import Fraction

import sympy
from sympy import Expr

from derive.derivation import consequences, criterion
from derive.derivation.symbols import J, i, j, mu, penalty, w
from derive.formula import tree
from derive.formula.tree import (
    Add,
    Derivative,
    Minus,
    Node,
    Number,
    Product,
)
from derive.handout.draft import ZERO, Blocks, Draft, display, once
from derive.handout.sections.model import in_full, sample
from derive.handout.sections.sketches import sketch
from derive.render.document import Line


def conditions(draft: Draft) -> Blocks:
    yield from sample(draft)
    any_line = ["any_line"] * bool(draft.model.intercept and draft.width)
    keys = ["after_moments"] if draft.by_moments else ["plain_sum", *any_line, "why_squares"]
    yield draft.sentences(f"conditions.{key}" for key in keys)
    yield from objective(draft)
    yield from sketch(draft, "bowl")
    yield draft.say("conditions.derivatives", j=tree.Symbol("j"))
    yield display(derivative_lines(draft))
    if draft.criterion == "restricted":
        lagrangian = Add((draft.objective, *_multiplier_terms(draft)))
        yield draft.say("conditions.lagrangian")
        yield display(draft.given(draft.lettering.free("LHG"), lagrangian))
        yield from multipliers(draft, "conditions.first_order")
        return
    yield from first_order(draft, "conditions.first_order")
    yield draft.say("conditions.meaning")


def first_order(draft: Draft, lead: str = "conditions.recall") -> Blocks:
    """Groundwork for whatever is argued from the first-order conditions."""
    if draft.criterion == "restricted":
        yield from multipliers(draft)
    elif draft.criterion != "instrumental" and first_order not in draft.written:
        draft.written.add(first_order)
        found = draft.derivation.conditions
        yield draft.say(lead)
        yield display(draft.claim(found[c], ZERO, j=place) for c, place in draft.unknowns(found))


def derivative_lines(draft: Draft) -> list[Line]:
    derivatives, write = draft.derivation.derivatives, in_full(draft)
    return [
        draft.claim(
            Derivative(draft.objective, (write(c, place),)),
            write(_without_multipliers(derivatives[c]), place),
        )
        for c, place in draft.unknowns(derivatives)
    ]


def _without_multipliers(derivative: Expr) -> Expr:
    return sympy.Add(*(term for term in sympy.Add.make_args(derivative) if not term.has(mu)))


def objective_lines(draft: Draft) -> list[Line]:
    derivation = draft.derivation
    squares = in_full(draft)(criterion.in_residuals(derivation.objective, derivation.regression))
    first, *penalised = squares.terms if isinstance(squares, Add) else (squares,)
    assert isinstance(first, tree.Sum)
    total = draft.lettering.total(first.body, limits=True)
    return [draft.given(draft.objective, Add((total, *penalised)) if penalised else total)]


def restriction_lines(draft: Draft) -> list[Line]:
    if draft.criterion != "restricted":
        return []
    equation = draft.derivation.normal_equations[mu[j]]
    rows = range(1, draft.derivation.sizes[J] + 1)
    return [draft.given(draft.write(equation.rhs, r), draft.write(equation.lhs, r)) for r in rows]


def weights(draft: Draft) -> Blocks:
    """Where they go with another option, whose words do not speak of them."""
    if "weighted" in draft.options[1:]:
        yield draft.say("conditions.weights", w=draft.write(w[i]))


@once
def objective(draft: Draft) -> Blocks:
    yield from sample(draft)
    yield from weights(draft)
    weight = draft.write(w[i]) if draft.model.weights else ""
    yield draft.say("conditions.objective", w=weight, penalty=draft.write(penalty))
    yield display(objective_lines(draft))
    if restrictions := restriction_lines(draft):
        yield draft.say("conditions.subject_to")
        yield display(restrictions)
    if isinstance(draft.model.ridge, Fraction):
        value = f"{float(draft.model.ridge):.15g}"
        yield draft.say("conditions.penalty", penalty=draft.write(penalty), value=value)


def _multiplier_terms(draft: Draft) -> list[Node]:
    terms: list[Node] = []
    for row, line in enumerate(restriction_lines(draft), 1):
        left, right = line.formula.members
        gap = (
            left
            if right == ZERO
            else Add((left, right.body if isinstance(right, Minus) else Minus(right)))
        )
        terms.append(Product((Number("2"), draft.write(mu[row]), gap)))
    return terms


def multipliers(draft: Draft, lead: str = "conditions.multipliers") -> Blocks:
    """As many conditions as there are multipliers define them. The others are then claims."""
    if draft.criterion != "restricted" or multipliers in draft.written:
        return
    draft.written.add(multipliers)
    yield draft.say(lead)
    _, others = consequences.multipliers(draft.derivation)
    yield display(multiplier_lines(draft), (draft.claim(*equation.args) for equation in others))


def multiplier_lines(draft: Draft) -> list[Line]:
    if draft.criterion != "restricted":
        return []
    values, _ = consequences.multipliers(draft.derivation)
    return [draft.given(multiplier, value) for multiplier, value in values.items()]
