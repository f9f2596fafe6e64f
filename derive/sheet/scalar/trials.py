"""One link under each of its readings, and the verdict that they add up to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, tee

from derive.calculus.decision import Decision, Verdict
from derive.formula import tree as t
from derive.formula.scopes import rescopings
from derive.formula.tree import Node
from derive.model.linear import opened
from derive.model.quantity import Observed, Parameter, Regression, descend
from derive.proof.decide import UNDEFINED, Decider
from derive.sheet.cues import CRITERIA, says
from derive.sheet.scalar.assertions import Sides, assertions
from derive.sheet.scalar.fit import BARE, HAT, Fit, Source, dress_of
from derive.sheet.scalar.meaning.coefficients import usual_variant
from derive.sheet.scalar.meaning.translation import Translation
from derive.sheet.scalar.reading import Reading, Site, Unknown
from derive.sheet.scalar.usage import symbols
from derive.sheet.scalar.withholding import withheld
from derive.sheet.trust import Confidence

MOST_READINGS = 48
OUT_OF_TIME = "the sheet has used up its budget of time; check it in parts"
OTHER_CRITERIA = {"weights": "w", "ridge": "λ", "instruments": "z", "origin": None, "reverse": None}
"""With the letter that gives each one away."""

Picks = Mapping[str, int]


@dataclass(frozen=True)
class Trial:
    """`fair` is false for a reading that only excuses a failure. `sides` are those decided last."""

    reading: Reading
    decision: Decision
    sides: Sides | None = None
    fair: bool = True
    caret: int | None = None

    @property
    def verdict(self) -> Verdict:
        return self.decision.verdict

    @property
    def proves(self) -> bool:
        return self.fair and self.verdict is Verdict.PROVED

    @property
    def stands(self) -> bool:
        return self.verdict in (Verdict.PROVED, Verdict.TESTED)

    @property
    def wide(self) -> dict[str, int]:
        """Its answers to the doubts that have one answer for the whole sheet."""
        doubts, picks = self.reading.doubts, self.reading.picks
        return {name: picks.get(name, d.options[0]) for name, d in doubts.items() if d.wide}

    def agrees(self, picks: Picks) -> bool:
        return all(picks.get(name, option) == option for name, option in self.wide.items())


def attempt(site: Site, fit: Fit, picks: Picks, decider: Decider) -> Trial:
    reading = Translation(site, fit, picks)
    if decider.exhausted:
        return Trial(reading, Decision(Verdict.SKIPPED, OUT_OF_TIME))
    try:
        cases = assertions(reading)
    except Unknown as unknown:
        return Trial(reading, Decision(Verdict.SKIPPED, str(unknown)), caret=unknown.node.span[0])
    for sides in cases:
        decision = decider.decide(sides.left, site.sign, sides.right, sides.conditions)
        if decision.verdict is not Verdict.PROVED:
            break
    if decision.reason == UNDEFINED:
        on_purpose = any(t.Number("0") in t.walk(m) for m in site.members if m != t.Number("0"))
        reading.lower(Confidence.NONE if on_purpose else Confidence.IF_NEAR)
    if decision.verdict is not Verdict.SKIPPED and (reason := withheld(reading)):
        reading.lower(Confidence.NONE)
        if decision.verdict is not Verdict.REFUTED:
            decision = Decision(Verdict.SKIPPED, reason)
    fair = all(d.wide or picks.get(name, 0) < d.fair for name, d in reading.doubts.items())
    return Trial(reading, decision, sides, fair)


def readings(site: Site, fit: Fit, decider: Decider) -> list[Trial]:
    """Each way of answering the doubts, until one proves the link for each wide answer."""
    trials: list[Trial] = []
    pending: list[dict[str, int]] = [{}]
    for picks in islice(pending, MOST_READINGS):
        if any(trial.proves and trial.wide.items() <= picks.items() for trial in trials):
            continue
        trials.append(trial := attempt(site, fit, picks, decider))
        usual: dict[str, int] = {}
        for name, doubt in sorted(trial.reading.doubts.items(), key=lambda item: not item[1].wide):
            if name not in picks:
                pending += ({**picks, **usual, name: option} for option in doubt.options[1:])
                usual[name] = doubt.options[0]
    return trials


def examine(site: Site, decider: Decider) -> list[Trial]:
    """The likeliest reading comes first. Others are tried only while the link is not proved."""
    groups: dict[Fit, list[Trial]] = {}
    in_turn, candidates = tee(_regressions(site))
    for fit, _ in in_turn:
        groups[fit] = trials = readings(site, fit, decider)
        if not trials[0].reading.misfit and (trials[0].sides or len(groups) == 1):
            break
    else:
        fit = next(iter(groups))
    trials = groups[fit]
    if len(groups) > 1 or trials[0].reading.misfit:
        for trial in trials:
            trial.reading.lower(Confidence.IF_NEAR)
    if any(trial.proves for trial in trials) or trials[0].verdict is Verdict.TESTED:
        return trials

    for members in _rescoped(site, trials[0]):
        trials += readings(replace(site, members=members), fit, decider)
    for other, fair in candidates if trials[0].sides else ():
        if other is not fit and fair is not None and not any(trial.proves for trial in trials):
            found = groups.get(other) or readings(site, other, decider)
            trials += (replace(x, fair=x.fair and fair) for x in found if not x.reading.misfit)
    return trials


def _regressions(site: Site) -> Iterator[tuple[Fit, bool | None]]:
    """The latest regression, then its rivals: fair ones, excuses, and None for neither."""
    context, sentence = site.context, site.words.sentence
    fit, statement, heading = context.fit, site.statement, site.statement.heading
    plain, usage = fit.regression.ordinary, context.usage
    aside = context.aside and plain and usual_variant(fit.regression, context.aside, usage)
    if aside and aside is not fit.regression:
        yield replace(fit, regression=aside, passing=True), True
        yield fit, _rival(site, aside)
    else:
        yield fit, True
    dresses = {dress_of(s) for s in symbols(*site.members) if s.name in "βαθ"} - {BARE}
    hats = HAT in dresses
    if fit.guessed and not fit.regression.intercept and fit.regression.ordinary:
        yield fit.with_ones(), True
    if fit.varied and not (hats and len(dresses) > 1):
        yield replace(fit, regression=fit.varied), not hats
    moved_on = not fit.covers(statement.section, heading)
    if not fit.regression.ordinary:
        # The criterion has lapsed in a later section that shows none of its letters.
        own = descend(fit.regression, through_regressions=True)
        letters = {part.name for part in own if isinstance(part, Observed | Parameter)}
        letters -= fit.ordinary().regression.variables
        lapsed = moved_on and letters.isdisjoint(usage.names[statement.section])
        rival = _rival(site, fit.regression) if fit.guessed else None
        yield fit.ordinary(), lapsed or says("ordinary", sentence) or rival
    letters = {symbol.name.lower() for symbol in symbols(*site.members)}
    for criterion, letter in OTHER_CRITERIA.items():
        if plain and (letter in letters or says(criterion, site.words.scene)):
            variant = usual_variant(fit.regression, criterion, usage)
            if variant and variant is not fit.regression and variant is not aside:
                meant = says(criterion, sentence) and not hats and criterion in CRITERIA
                yield replace(fit, regression=variant), meant
    yield from _earlier(site, moved_on)


def _rival(site: Site, named: Regression) -> bool | None:
    """The usual fit excuses a line under a criterion that is only named, until one bears it out."""
    sure = named in site.context.confirmed and not says("ordinary", site.words.paragraph)
    return None if sure else False


def _earlier(site: Site, moved_on: bool) -> Iterator[tuple[Fit, bool | None]]:
    """The sheet's other regressions. One that is only assumed takes its section's criterion."""
    context, sentence = site.context, site.words.sentence
    fit, ordinary = context.fit, says("ordinary", sentence)
    own, loose = fit.regression, fit.source is Source.ASSUMED or fit.passing
    for other in context.fits:
        if other is fit or other.side or other.dress:
            continue
        theirs = other.regression
        simple = len(theirs.regressors) == 1 and not theirs.symbolic
        if loose and theirs.intercept and not own.intercept and context.titled == "origin":
            if other.source is Source.ASSUMED:
                yield replace(other, regression=replace(theirs, intercept=False)), True
            yield other, _rival(site, own)
        elif other.passing and own.intercept and not theirs.intercept:
            yield other, False
        elif loose or (simple and says("simple", sentence)):
            yield other, True
        elif other.source is not Source.ASSUMED:
            if other.same_data(fit):
                yield other, None if theirs.ordinary or fit.varied else True
            else:
                near = moved_on or ordinary or other.section == fit.section
                yield other, False if near or says("conditional", sentence) else None
        elif not ordinary and context.titled == "instruments":
            if variant := usual_variant(theirs, "instruments", context.usage):
                yield replace(other, regression=variant), None
        elif moved_on or ordinary or own.ordinary:
            yield other, None
        elif not (own.instruments or own.restrictions):
            heir = replace(theirs, weights=own.weights, penalty=own.penalty)
            yield replace(other, regression=heir), None


def _rescoped(site: Site, first: Trial) -> Iterator[tuple[Node, ...]]:
    """Σx − x̄ may be Σ(x − x̄). But ΣX² − X̄² has lost its n, and sum(x)^2 is a square of a sum."""
    left, right = site.members
    stray = first.sides is None or first.sides.left.rows != first.sides.right.rows
    zero = t.Number("0") in site.members
    for side, member in enumerate(site.members):
        for other in islice(rescopings(member), 8):
            if stray or zero or (_sum_shapes(other) <= _sum_shapes(member)):
                yield (left, other) if side else (other, right)


def _sum_shapes(node: Node) -> set[Node]:
    bodies = (opened(part.body) for part in t.walk(node) if isinstance(part, t.Sum))
    return {
        body
        for body in bodies
        if isinstance(body, t.Add)
        or (isinstance(body, t.Power) and isinstance(body.base, t.Symbol))
    }


def conclusion(trials: Sequence[Trial]) -> Trial:
    """It is proved if a fair reading proves it, and refuted only if no reading lets it stand."""
    first = trials[0]
    standing = [trial for trial in trials if trial.stands]
    best = max(standing, key=lambda trial: (trial.proves, trial.fair), default=None)
    if best and best.fair:
        return best
    if best:
        return doubted(first, "it holds only under another reading of its symbols or its model")
    if unfinished := next((x for x in trials if x.decision.reason == OUT_OF_TIME), None):
        return unfinished
    own = (x for x in trials if x.reading.fit is first.reading.fit and x.sides)
    untried = any(x.verdict is Verdict.SKIPPED and x.reading.picks.get("conditions") for x in own)
    if first.verdict is Verdict.REFUTED and (untried or not first.reading.confidence):
        return doubted(first)
    return first


def doubted(trial: Trial, reason: str = "") -> Trial:
    reason = reason or "it fails as read, but may rest on a meaning or a condition given in words"
    return replace(trial, decision=Decision(Verdict.SKIPPED, reason))
