"""Conditions: equations that are supposed for a paragraph, rather than claimed."""

from dataclasses import replace

from derive.calculus.decision import Verdict
from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.model.linear import factors, opened
from derive.model.quantity import Observed
from derive.sheet.cues import says
from derive.sheet.scalar.arithmetic import is_arithmetic
from derive.sheet.scalar.context import Condition, Context
from derive.sheet.scalar.reading import Met, Site
from derive.sheet.scalar.trials import Trial
from derive.sheet.scalar.usage import symbols
from derive.sheet.words import opens_sentence

MOST_JOINT = 4


def looks_supposed(trial: Trial) -> bool:
    """Of a line that fails, with no "if" before it: x̄ = 0, xᵢ = x̄, Σc = 1, or y = f(x)."""
    reading, sides = trial.reading, trial.sides
    left, right = map(opened, reading.site.members)
    if sides is None or trial.verdict is not Verdict.REFUTED:
        response = isinstance(left, Symbol) and left.name in "yY" and not left.accents
        return response and not reading.site.place and not isinstance(right, t.Unreadable)
    lone = isinstance(left.base if isinstance(left, t.Power) else left, Symbol)
    of_data = not reading.met & (Met.ESTIMATE | Met.ERROR | Met.OWN)
    moment = _is_plain_total(left) or Met.SAMPLE_MOMENT in reading.met
    centred = isinstance(left, t.Call) and left.name == "E" and of_data
    if right == t.Number("0") and (lone or centred or (moment and of_data)):
        return True
    if reading.strangers and is_arithmetic(right) and Met.EXPECTATION not in reading.met:
        return True
    valued = isinstance(right, Symbol | t.Number) or left in [*map(Symbol, "xyXY")]
    if lone and sides.left.rows and not sides.right.rows and valued:
        return True
    capitals = reading.usage.capitals & {symbol.name for symbol in symbols(right)}
    variable = isinstance(sides.left, Observed) and (
        reading.usage.deviations is False or not capitals
    )
    return variable and Met.ESTIMATE not in reading.met


def with_condition(trial: Trial) -> Context:
    """One that cannot be put to use leaves its paragraph in doubt."""
    reading, sides = trial.reading, trial.sides
    context, (left, right) = reading.context, reading.site.members
    leads_on = says("leading", reading.site.statement.after)
    context = replace(context, lingers=leads_on or says("premise", reading.site.words.lead))
    if not _is_usable(trial):
        fit = context.fit
        one_of_several = sides and sides.left.variables < fit.regression.variables
        if one_of_several and fit.regression.regressors[1:] and right == t.Number("1"):
            context = context.with_fit(replace(fit, guessed=True), fit)  # a column of ones
        return replace(context, murky=True)
    if reading.strangers and isinstance(factors(left)[-1], t.Sum):
        return replace(context, constraints=(*context.constraints, (left, right))[-MOST_JOINT:])
    before = reading.site.words.before
    joint = bool(context.conditions) and len(before.split()) < 3 and not says("supposed", before)
    group = (*(context.conditions[0] if joint else ()), (left, right))[-MOST_JOINT:]
    return replace(context, conditions=(group, *context.conditions[joint:][:2]))


def _is_usable(trial: Trial) -> bool:
    """As an equation between statistics, or as a value for the weights, the instrument or σᵢ."""
    reading, sides = trial.reading, trial.sides
    left = opened(reading.site.members[0])
    if sides is None or reading.met & (Met.EXPECTATION | Met.COUNT) or left == Symbol("n"):
        return False
    if not sides.left.rows | sides.right.rows:
        return True
    name = left.base if isinstance(left, t.Power) and left.exponent == t.Number("2") else left
    column = isinstance(name, Symbol) and (name.name in "wzσ" or name in reading.strangers)
    return column and bool(sides.left.rows) and not reading.met & (Met.ESTIMATE | Met.OWN)


def _is_plain_total(node: Node) -> bool:
    total = factors(node)[-1]
    return isinstance(total, t.Sum) and not t.holds(t.Add, total.body)


def afterthought(site: Site) -> tuple[Condition, ...]:
    """The condition in "b₀ = ȳ if x̄ = 0" comes after the claim."""
    for following in site.context.usage.statements[site.index + 1 : site.index + 2]:
        words, chain = following.before, following.chain
        close = len(words) < 40 and "." not in words and not opens_sentence(words)
        close &= following.paragraph == site.statement.paragraph
        if close and chain.relations == (t.Relation("="),) and says("supposed", words):
            return ((chain.members[0], chain.members[1]),)
    return ()
