"""What a formula declares: a model, a criterion, an assumption, a condition or a definition."""

from derive.formula import tree as t
from derive.formula.tree import Chain, Node, Symbol
from derive.sheet.declarations import (
    Assumption,
    Cue,
    Definition,
    Model,
    Trait,
    Unread,
)
from derive.sheet.declare.criteria import (
    objective_in,
)
from derive.sheet.declare.equations import declare_model, equation_in
from derive.sheet.declare.estimating import declare_criterion, declares_conditions, names_an_optimum
from derive.sheet.declare.models import (
    model_of_law,
)
from derive.sheet.declare.placing import Formula
from derive.sheet.declare.suppositions import (
    declare_condition,
    declare_denied,
    has_more_columns,
    is_about_errors,
    membership,
    names_a_moment,
    part_of_rows,
    sets_the_scene,
)
from derive.sheet.writing import (
    EQUALS,
    head_of,
    names,
)


def read_formula(formula: Formula) -> None:
    chain = formula.chain
    if formula.statement.ignored:
        formula.roles = dict.fromkeys(range(len(chain.relations)), "marked derive: ignore")
        return
    objective = objective_in(chain, formula.sentence.has("minimise"))
    if objective:
        declare_criterion(formula, objective)
    elif declares_conditions(formula):
        return
    for link, relation in enumerate(chain.relations):
        stated = Chain(chain.members[link : link + 2], (relation,))
        if role := _link(formula, stated, link == 0 and not objective):
            formula.roles[link] = role


def _link(formula: Formula, stated: Chain, first: bool) -> str:
    ledger, cue, start = formula.ledger, formula.cue, formula.start
    (left, right), sign = stated.members, stated.relations[0].sign
    if t.holds(t.Unreadable, stated) and not head_of(left):
        if cue & Cue.SUPPOSED:
            ledger.declare(Unread("data"), start, start, formula.section.stop)
        return ""
    _note_lapses(formula, stated)
    if sign == "∈" and isinstance(left, Symbol) and (trait := membership(left, right)):
        ledger.declare(trait, start, ledger.last if trait.sides else formula.section.stop)
        return ""
    if sign in EQUALS and (role := equation_in(formula, stated, first)) is not None:
        return role
    if first and sign == "∼" and (model := model_of_law(left, right)):
        ledger.declare(Assumption(stated), formula.index, ledger.last)
        return declare_model(formula, model, stated)
    if cue & Cue.DENIED:
        return declare_denied(formula, stated)
    if is_about_errors(formula, stated):
        passing = formula.sentence.has("if") and Cue.SUPPOSED in cue
        end = formula.paragraph.stop if passing else ledger.last
        ledger.declare(Assumption(stated), start, end, ledger.last)
        return "an assumption"
    if first and sign in EQUALS and names_a_moment(formula, left, right):
        ledger.declare(Definition(left, right), formula.index, formula.section.stop)
        return "a definition"
    if sign == "=" and formula.sentence.has("minimise") and names_an_optimum(left, right):
        return "the point at which it is least"
    if sets_the_scene(formula, stated) or (sign == "∼" and _is_coefficient(left, ledger.model)):
        ledger.declare(Assumption(stated), start, formula.section.stop)
        return "an assumption"
    if sign == "∼" and ledger.model and any(n.accents or n.letter == "b" for n in names(left)):
        return ""  # the model determines it
    counted = left == Symbol("n") and sign == "=" and isinstance(right, t.Number)
    if cue & Cue.SUPPOSED or sign == "⊥" or counted:
        return declare_condition(formula, stated)
    defining = first and cue & Cue.DEFINING and head_of(left) and sign in EQUALS
    if defining and formula.sentence.has("where") and not names(left)[0].accents:
        ledger.declare(Definition(left, right), start, formula.index)
    return ""


def _note_lapses(formula: Formula, stated: Chain) -> None:
    """What an inequality takes away: some of the rows, the random sample or the full rank."""
    ledger, start, sentence = formula.ledger, formula.start, formula.sentence
    if part := part_of_rows(stated):
        ledger.declare(Trait("part", (part,)), start, formula.section.stop)
    response = getattr(stated.members[0], "name", "") in ("y", "Y")
    if response and stated.relations[0].sign in "<>≤≥" and sentence.has("only"):
        ledger.declare(Unread("truth"), start, formula.paragraph.stop)
    if has_more_columns(stated):
        end = ledger.last if any(ledger.since(start, Model)) else formula.section.stop
        ledger.declare(Unread("rank"), start, formula.paragraph.stop if sentence.has("if") else end)


def _is_coefficient(node: Node, model: Model | None) -> bool:
    if not model or model.fitted or not model.error:
        return False
    return any(effect.coefficient == node for effect in model.effects)
