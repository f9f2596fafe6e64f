"""Which estimator a symbol stands for, and what the errors' covariance is taken to be."""

from collections.abc import Callable
from contextlib import suppress

from derive.calculus.decision import OutOfReach, Verdict
from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.proof.matrix import expression as m
from derive.proof.matrix import glossary
from derive.proof.matrix.decide import decide
from derive.proof.matrix.expansion import expanded
from derive.proof.matrix.expression import SCALAR, Expression, Kind, Matrix
from derive.proof.matrix.glossary import Fit
from derive.sheet.matrix.design import design, height, parameter, response
from derive.sheet.matrix.reading import Reading, Unsuited
from derive.sheet.matrix.setting import Stated
from derive.sheet.matrix.signs import TWO, inverted
from derive.sheet.matrix.symbols import Name, letters, lone
from derive.sheet.matrix.topics import (
    COVARIANCES,
    CRITERIA,
    CRITERION_LETTERS,
    SIGNS,
    criteria_marked,
    mentions,
    subject_of,
    topics_of,
)

SIGMA = Matrix("σ", SCALAR, Kind.POSITIVE)
VARIANCE = t.Power(Symbol("σ"), TWO)
UNEQUAL_VARIANCES = Symbol("Ω", mark="(diagonal)")
PENALTIES = ("λ", "α", "κ", "δ", "γ", "τ")

Criterion = str | Stated
"""One of `_ESTIMATES`, or the sheet's own formula for the estimate or for what it minimises."""


def fit(reading: Reading, name: Name | None = None) -> Fit:
    """The regression that a symbol belongs to, going by its mark and by the section's subject."""
    x, y, setting = design(reading), response(reading), reading.setting
    if reading.free:
        return Fit(x, y, parameter(reading))
    options, excuses = _candidates(reading, name or Name(""))
    if not options:
        raise Unsuited(f"the sheet does not say which estimator {name} is")
    criterion = reading.choose(("the criterion", *options, None, *excuses), options, excuses)
    if isinstance(criterion, Stated) and criterion not in setting.criteria:
        estimate = reading.recall(behind := _estimate_behind(reading, name), criterion.formula)
        if name != behind and estimate.shape != parameter(reading).shape:
            raise Unsuited(f"the sheet's own {behind} is of another regression")
        return Fit(x, y, estimate)
    with reading.expansion("the criterion"):
        for stated in reversed(setting.criteria):
            signs = SIGNS.get(criterion, set()) if isinstance(criterion, str) else set()
            if stated is criterion or signs & letters(stated.formula):
                return Fit(x, y, minimiser(reading, stated.formula))
        return Fit(x, y, _ESTIMATES[str(criterion)](reading, x, y))


def _estimate_behind(reading: Reading, name: Name | None) -> Name:
    """Where a sheet has both, e goes with b, and û with β̂."""
    setting, used = reading.setting, reading.usage.names
    if name and setting.is_estimate(name):
        return name
    if not any(map(setting.is_estimate, used)):
        return setting.coefficient
    hatted = setting.coefficient._replace(accent=(name and name.accent) or "hat")
    paired = name == Name("e") and Name("b") in setting.introduced
    latin = paired or (hatted.accent == "hat" and all(x.unlabelled != hatted for x in used))
    return Name("b") if latin and setting.is_estimate(Name("b")) else hatted


def _candidates(reading: Reading, name: Name) -> tuple[list[Criterion], list[Criterion]]:
    """The criteria that may prove a link, and those that may only excuse it."""
    context, setting, estimate = reading.context, reading.setting, _estimate_behind(reading, name)
    written = {name.letter for name in reading.written - {*setting.block_names}}
    live = [x for x in CRITERIA if x in reading.topics or SIGNS[x] & written]
    own = None if estimate in reading.expanding else setting.definitions.get(estimate)
    used = {*filter(setting.is_estimate, context.used)}
    present = {x for symbol in used for x in criteria_marked(symbol) or ["ordinary"]}
    if named := criteria_marked(name):  # a star may mean anything, but not what β̂ already does
        spare = ["ordinary"] * all(map(criteria_marked, used))
        return [x for x in named if x in (*live, *spare)] or [*named], []
    if name.accent == "tilde":
        return [own] if own and name != estimate else [*live], []
    # A criterion whose estimate has a symbol of its own leaves the plain one to least squares.
    others = used - {setting.variable, estimate}
    dressed = any(x.accent == "tilde" or "*" in x.label + x.mark for x in others)
    if dressed or (others & setting.definitions.keys() and not own):
        live = []
    elif present <= {"ordinary"}:
        stated = filter(None, [own, *setting.criteria[-1:]])
        own = max(stated, key=lambda x: x.place.paragraph, default=None)
    opens = name == lone(reading.members[0])
    taken = reading.usage.marked | ({"restricted"} if not opens else set())  # mostly only tested
    title = topics_of(context.statement.heading.rpartition("\n")[2]) - {"restricted"}
    if name != estimate:  # but it may share the plain residuals
        taken -= present & title if "ordinary" in present else present
    every = ["ordinary", *(x for x in live if x not in taken)]
    if own and context.keeps(own):
        return _under_own(reading, own, every, estimate in (name, setting.coefficient))
    fair = {*every} if "ordinary" in present else {*every} & present or {*every}
    if title & {*every, "unread"} and (name == estimate or name not in setting.introduced):
        fair = {*title, *every[1:] * opens, *["ordinary"] * bool(setting.variable)}
        fair |= {x for x in every if mentions(x, context.words.paragraph + context.words.sentence)}
    excuses = [
        x
        for x in (*every, own, *{"restricted"} & {*live} - reading.usage.marked)
        if x and x not in fair
    ]
    return [x for x in every if x in fair], excuses


def _under_own(
    reading: Reading, own: Stated, every: list[str], itself: bool
) -> tuple[list[Criterion], list[Criterion]]:
    """The sheet has said what its estimate is, and only the link's own words or letters differ."""
    statement, subject = reading.context.statement, subject_of(reading.context.statement.heading)
    new = {name.letter for name in reading.written} - letters(own.formula)
    fair = [x for x in every[1:] if SIGNS[x] & new]
    other = reading.setting.criteria or letters(own.formula) & CRITERION_LETTERS
    plain = not itself and not other
    if plain or "ordinary" in subject or mentions("ordinary", reading.context.words.sentence):
        fair.append("ordinary")
    near = itself and own.place.paragraph == statement.paragraph
    firm = near or (
        statement.latex and subject - {"restricted"} and "ordinary" not in reading.nearby
    )
    recalled = mentions("earlier", reading.context.words.lead) or (
        itself and lone(reading.members[0])
    )
    return [own, *fair], [x for x in every if x not in fair and (recalled or not firm)]


def minimiser(reading: Reading, criterion: Node) -> Expression:
    with reading.freed():
        body = reading.translate(criterion)
    variable = parameter(reading)
    if not body.scalar or m.degree(body, variable) != 2:
        raise OutOfReach("its criterion is not a quadratic in the coefficients")
    best = glossary.minimiser(body, variable)
    with suppress(OutOfReach):  # the short form is far quicker to evaluate in repeated samples
        if decide(short := expanded(best), best).verdict is Verdict.PROVED:
            return short
    return best


def _ridge(reading: Reading, x: Expression, y: Expression) -> Expression:
    unused = [letter for letter in PENALTIES if Name(letter) not in reading.setting.definitions]
    penalty, n = reading.one_of(unused or PENALTIES), m.Count(x.rows)
    scaled = (penalty * n, penalty * penalty, penalty / 2, penalty * 2, penalty * n * 2)
    return glossary.ridge(x, y, reading.choose("the penalty's scale", (penalty,), scaled))


def _weighted(reading: Reading, x: Expression, y: Expression) -> Expression:
    weights = reading.one_of(["W"])
    others = (m.Inverse(weights), weights * weights)
    return glossary.instrumented(x, y, reading.choose("the weights", (weights,), others) * x)


def _generalised(reading: Reading, x: Expression, y: Expression) -> Expression:
    return glossary.instrumented(x, y, m.Inverse(reading.one_of(COVARIANCES)) * x)


def _two_stage(reading: Reading, x: Expression, y: Expression) -> Expression:
    instruments = reading.one_of("W" if Name("P", "W") in reading.usage.names else "ZW")
    return glossary.instrumented(x, y, glossary.projection(instruments) * x)


def _restrictions(reading: Reading) -> Expression:
    return reading.one_of("R" if Name("R") in reading.context.used else "RCAL")


def _restricted(reading: Reading, x: Expression, y: Expression) -> Expression:
    return glossary.restricted(x, y, _restrictions(reading), reading.one_of("rqcd"))


_ESTIMATES: dict[str, Callable[[Reading, Expression, Expression], Expression]] = {
    "ordinary": lambda _, x, y: glossary.least_squares(x, y),
    "ridge": _ridge,
    "weighted": _weighted,
    "generalised": _generalised,
    "instruments": _two_stage,
    "restricted": _restricted,
}


def covariance(reading: Reading) -> Expression:
    """An assumption in this section, or in one around it, comes before any that are older."""
    context, statement = reading.context, reading.context.statement
    stated = reading.setting.covariances[::-1]
    start = next((x.place.section for x in stated if x.place.covers(statement)), -1)
    near = bool(stated) and stated[0].place.paragraph == statement.paragraph
    recent = stated[:1] if near else stated
    last = next((i for i, x in enumerate(recent, 1) if mentions("instead", x.place.before)), None)
    options = [x.formula for x in recent[:last] if x.place.section >= start] or [VARIANCE]
    # A covariance or weights that no assumption mentions speak for themselves.
    unstated = reading.written - reading.setting.in_covariances
    shapes: list[Node] = [Symbol(x) for x in COVARIANCES if Name(x) in unstated]
    shapes += [inverted(Symbol("W"))] * (Name("W") in unstated)
    guesses = [x for shape in shapes[:1] for x in (t.Product((VARIANCE, shape)), shape)]
    excuses = [*(x.formula for x in recent), *guesses, *[VARIANCE] * (start < 0)]
    if start != statement.section:
        options += [] if mentions("spherical", context.words.paragraph) else guesses
        if "nonspherical" in context.nearby and letters(*options) <= {"σ", "I"}:
            reading.doubt = "the errors' covariance is not stated here"
        if mentions("nonspherical", f"{statement.heading} {context.words.paragraph}"):
            options = [x for x in options if letters(x) - {"σ", "I"}] or [UNEQUAL_VARIANCES]
    options = list(dict.fromkeys(options + [VARIANCE] * ("spherical" in context.nearby)))
    excuses = [x for x in dict.fromkeys(excuses) if x not in options]
    chosen = reading.choose("the errors' covariance", options, excuses)
    if chosen is UNEQUAL_VARIANCES:
        return Matrix("Ω", (height(reading), height(reading)), Kind.DIAGONAL)
    with reading.expansion("the errors' covariance"):
        return reading.translate(chosen) * m.Identity(height(reading))


def multiplier(reading: Reading, name: Name) -> Expression | None:
    """Lagrange's λ, at which the sheet's own Lagrangian is flat in the restricted estimates."""
    lagrangian = reading.setting.lagrangian
    if not lagrangian or Name(name.letter) != lagrangian.argument or name.label.isdigit():
        return None
    unknown = Matrix(name.letter, (_restrictions(reading).rows, m.ONE))
    if reading.free:
        return unknown
    with reading.freed():
        body = reading.recall("the Lagrangian", lagrangian.formula)
    slope = m.gradient(body, coefficients := parameter(reading))
    pull = expanded(m.gradient(slope, unknown))
    best = _restricted(reading, design(reading), response(reading))
    rest = m.At(expanded(m.At(slope, unknown, m.Zero(unknown.shape))), coefficients, best)
    return -glossary.least_squares(pull, rest)
