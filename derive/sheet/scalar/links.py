"""What one link is: a claim, a definition, a condition, or one data set's number."""

from dataclasses import dataclass, replace

from derive.calculus.decision import Decision, Verdict
from derive.formula import tree as t
from derive.formula.spellings import FROM_CODE
from derive.formula.tree import Symbol
from derive.proof.decide import SIGNS, Decider
from derive.sheet.cues import criterion_in, says
from derive.sheet.ruling import Ruling
from derive.sheet.scalar.arithmetic import is_arithmetic, rule_on_arithmetic
from derive.sheet.scalar.context import Context
from derive.sheet.scalar.premises.assumptions import premise
from derive.sheet.scalar.premises.conditions import looks_supposed, with_condition
from derive.sheet.scalar.premises.definitions import (
    Head,
    head_of,
    redefines,
    with_definition,
    with_settled,
)
from derive.sheet.scalar.premises.figures import has_figures, reports_data
from derive.sheet.scalar.premises.restrictions import with_restriction
from derive.sheet.scalar.reading import Met, Reading, Site, Standing
from derive.sheet.scalar.repair import REVERSED, repair
from derive.sheet.scalar.trials import OUT_OF_TIME, Trial, conclusion, examine
from derive.sheet.scalar.usage import Definition, name_of, symbols
from derive.sheet.trust import Confidence

MODEL, CRITERION = "a model", "the criterion"
DEFINITION, CONDITION, FIGURE = "a definition", "a condition", "one data set's number"
ASKED = "it is only asked or denied, and one side has no meaning yet"
NOT_CLAIMS = {
    "≠": "a remark or an assumption that two things differ",
    "≈": "an approximation",
    "∼": "a distribution",
    "←": "an update",
    ":=": "an update",
    "→": "a limit",
}


@dataclass(frozen=True)
class Finding:
    """A ruling, or the trials that will give one once the contested names are settled."""

    context: Context
    ruling: Ruling | None = None
    trials: tuple[Trial, ...] = ()


def given(kind: str, context: Context) -> Finding:
    return Finding(context, Ruling(Decision(Verdict.GIVEN, kind)))


def find(site: Site, decider: Decider, stating: str = "") -> Finding:
    """A link that is `stating` a model or the criterion is given, unless it can be proved."""
    context, (left, right), words = site.context, site.members, site.words
    if decider.exhausted:
        return Finding(context, Ruling(Decision(Verdict.SKIPPED, OUT_OF_TIME)))
    if site.sign == "=" and says("restricting", f"{words.sentence} {site.statement.after[:100]}"):
        restricted = with_restriction(site)
        if restricted and not conclusion(examine(site, decider)).proves:
            return given("a restriction", restricted)
    if not stating and (found := premise(site)):
        return given(*found)
    if site.sign == "≡" or (site.sign == ":=" and left not in t.walk(right)):
        site = replace(site, sign="=", words=replace(words, before="define"))
    if t.Unreadable(FROM_CODE) in site.members:
        return given(FIGURE, context)
    if site.sign not in SIGNS:
        return given(NOT_CLAIMS.get(site.sign, "not an equation or an inequality"), context)
    if is_arithmetic(left) and is_arithmetic(right):
        return Finding(context, rule_on_arithmetic(site))
    return _equation(site, decider, stating) if site.sign == "=" else _inequality(site, decider)


def _equation(site: Site, decider: Decider, stating: str) -> Finding:
    context, head = site.context, head_of(site)
    if head and _is_asked(site):
        if head[1] is Standing.FREE:
            return Finding(context, Ruling(Decision(Verdict.SKIPPED, ASKED)))
        head = None
    if head and head[1] is Standing.FREE:
        if head[0].body is None or not is_arithmetic(head[0].body):
            return given(stating or DEFINITION, with_definition(site, head[0]))
        if not site.words.supposed:
            return given(FIGURE, context)
    head = (
        None if site.place or site.borrowed else head
    )  # further along a chain, a known name is only used
    trials = examine(replace(site, head=head[0].head if head else None), decider)
    outcome = conclusion(trials)
    if outcome.proves:
        return _proved(trials, head, stating)
    if stating == CRITERION and head and not isinstance(site.members[1], t.Minimum):
        return given(stating, with_definition(site, head[0]))
    if stating:
        return given(stating, context)
    supposed = site.words.supposed and not site.free and outcome.verdict is not Verdict.TESTED
    if supposed and not site.words.firmly and _is_near_a_theorem(trials, decider):
        return _claim(trials)
    if supposed or looks_supposed(trials[0]):
        return given(CONDITION, with_condition(trials[0]))
    if reports_data(trials[0], decider):
        match site.members:
            case Symbol("n", ()), t.Number(digits) if digits.isdigit():
                context = replace(context, rows=int(digits))
        return given(FIGURE, context)
    if head and redefines(head, trials, decider):
        return given(DEFINITION, with_definition(site, head[0]))
    if head and head[1] is Standing.OWN and outcome.sides and outcome.sides.left.rows:
        context = replace(context, disputed=context.disputed | {name_of(head[0].head)})
    return replace(_claim(trials), context=context)


def _is_asked(site: Site) -> bool:
    """Whether the line is only put as a question, or shown as false, and so defines nothing."""
    words = site.words
    brought_in = says("defining", words.before) or words.firmly
    doubted = words.denied and not brought_in and t.holds(Symbol, site.members[1])
    named = all(isinstance(member, Symbol) for member in site.members)
    return (doubted and named) or (says("asking", words.lead) and not brought_in)


def _is_near_a_theorem(trials: list[Trial], decider: Decider) -> bool:
    """After "the estimates satisfy", a line that one edit makes true is a slip and no condition."""
    reading = trials[0].reading
    of_estimates = reading.met & (Met.ESTIMATE | Met.EXPECTATION) and not reading.strangers
    worked = any(
        isinstance(p, t.Sum | t.Add | t.Ratio) for m in reading.site.members for p in t.walk(m)
    )
    refuted = conclusion(trials).verdict is Verdict.REFUTED
    return bool(of_estimates and worked and refuted and repair(trials, decider))


def _proved(trials: list[Trial], head: Head | None, stating: str) -> Finding:
    proof, (context, unusual) = conclusion(trials), with_settled(trials)
    if unusual or (head and _repeats(head[0], context)):
        return given(DEFINITION, context)
    if stating and not proof.reading.met & (Met.ESTIMATE | Met.EXPECTATION):
        return given(stating, context)
    if stating == CRITERION and head and head[0].arguments:
        context = context.defining(head[0])
    elif head and _singles_out(head[0].head, proof, trials[0]):
        context = context.defining(replace(head[0], overrides=False))
    settling = context is not proof.reading.context
    return Finding(context, Ruling(proof.decision) if settling else None, tuple(trials))


def _repeats(own: Definition, context: Context) -> bool:
    """Whether it only says again how the sheet has redefined a name."""
    earlier = context.definitions.get(name_of(own.head), ())
    return any(other.overrides and replace(own, overrides=True) == other for other in earlier)


def _singles_out(head: Symbol, proof: Trial, usual: Trial) -> bool:
    """Whether the line has said which residual, or whose fitted value, its head stands for."""
    other = proof.reading.fit is not usual.reading.fit or proof.reading.picks.get(
        f"error {head.name}"
    )
    return bool(other) and head.name not in "βαθb" and (head.name not in "yY" or bool(head.accents))


def _inequality(site: Site, decider: Decider) -> Finding:
    """Most that fail are conditions: β > 0, n > k, |t| > 2.

    One is a slip if it compares two statistics, if it is half of a pair of bounds, or if it
    holds the other way round.
    """
    trials, members = examine(site, decider), site.statement.chain.members
    verdict, sides = conclusion(trials).verdict, trials[0].sides
    of_counts = sides is not None and not (sides.left.variables or sides.right.variables)
    strict_bound = site.sign in "<>" and any(map(is_arithmetic, site.members))
    asserted = not (of_counts or strict_bound or site.words.supposed)
    if verdict is Verdict.REFUTED and asserted:
        bounds = len(members) == 3 and is_arithmetic(members[0]) and is_arithmetic(members[2])
        sure = trials[0].reading.confidence is Confidence.FULL and not has_figures(site)
        asserted = sure and not says("conditional", site.words.sentence)
        turned = replace(site, sign=REVERSED[site.sign])
        sizes = (
            isinstance(p, t.Call) or getattr(p, "kind", "") == "|"
            for m in site.members
            for p in t.walk(m)
        )
        statistics = sides and sides.left.variables and sides.right.variables
        bound = site.statement.display and not any(
            s.name in "βαθab" for s in symbols(*site.members)
        )
        compares = site.sign in "≤≥" and (
            statistics or (bound and any(map(is_arithmetic, site.members)))
        )
        slip = (
            bounds or (compares and not any(sizes)) or conclusion(examine(turned, decider)).proves
        )
        asserted = asserted and slip
    elif verdict is Verdict.SKIPPED:
        asserted = asserted and sides is None
    if verdict is Verdict.PROVED or asserted:
        return _claim(trials)
    return given(CONDITION, replace(site.context, murky=site.context.murky or site.words.supposed))


def _claim(trials: list[Trial]) -> Finding:
    """With the confidence in a failure lowered by what the words around it say."""
    site = trials[0].reading.site
    context, words, left = site.context, site.words, site.members[0]
    unasserted = (
        words.denied or site.borrowed or _glosses(site) or any(map(_hides_a_name, site.members))
    )
    named = criterion_in(words.paragraph) not in (None, "origin")
    # se(b), and the estimate of Var(b), may be robust ones.
    robust = not site.place and (isinstance(left, t.Accent) or getattr(left, "name", "") == "se")
    murky = context.murky or site.afterthought or robust or says("conditional", words.sentence)
    for reading in (trial.reading for trial in trials):
        fit, modelled = reading.fit, reading.met & Met.MODEL
        unconfirmed = (fit.guessed or fit.passing) and fit.regression not in context.confirmed
        unconfirmed |= context.wary and fit.criterion.ordinary
        foreign = fit.criterion.ordinary and (named or says("other", words.paragraph))
        dependent = Met.EXPECTATION in reading.met and says("dependent", words.scene)
        if unasserted or dependent or (modelled and (context.foreign or foreign)):
            reading.lower(Confidence.NONE)
        elif murky or (modelled and unconfirmed) or _may_be_remark(reading):
            reading.lower(Confidence.IF_NEAR)
    return Finding(context, trials=tuple(trials))


def _glosses(site: Site) -> bool:
    """SSR_r = SSR "of the restricted model" explains a name by its stem, and ŷ = y is a wish."""
    left, right = site.members
    if not (isinstance(left, Symbol) and isinstance(right, Symbol) and left.name == right.name):
        return False
    return left.name in "yY" or (not left.accents and right == Symbol(left.name))


def _hides_a_name(member: t.Node) -> bool:
    """Nobody brackets a lone symbol to multiply it: the letters of dp(b) are a function's name."""
    for factors in (part.factors for part in t.walk(member) if isinstance(part, t.Product)):
        for first, second, third in zip(factors, factors[1:], factors[2:], strict=False):
            bare = all(isinstance(f, Symbol) and f == Symbol(f.name) for f in (first, second))
            if bare and isinstance(third, t.Bracket) and isinstance(third.body, Symbol):
                return True
    return False


def _may_be_remark(reading: Reading) -> bool:
    """Var(x) = Var(y), a = b, or R²_j = R² "from another regression": nothing is worked out."""
    parts = [part for member in reading.site.members for part in t.walk(member)]
    if any(isinstance(part, t.Sum | t.Add | t.Ratio) for part in parts):
        return False
    names = [part.name for part in parts if isinstance(part, Symbol)]
    alike = len(names) == 2 and (names[0] == names[1] or set(names) <= set("ab"))
    return alike or (Met.SAMPLE_MOMENT in reading.met and not reading.met & Met.MODEL)
