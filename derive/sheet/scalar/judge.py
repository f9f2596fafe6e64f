"""The rulings on a sheet's scalar links: one walk down the sheet, then a vote on its names."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from derive.calculus.decision import Verdict
from derive.proof.decide import Decider
from derive.sheet.conventions import fewest_failures
from derive.sheet.ruling import Key, Ruling, internal_error
from derive.sheet.scalar.bearings import Bearings
from derive.sheet.scalar.context import Context
from derive.sheet.scalar.fit import Source
from derive.sheet.scalar.meaning.coefficients import criterion_of
from derive.sheet.scalar.meaning.vocabulary import explained
from derive.sheet.scalar.reading import Met
from derive.sheet.scalar.repair import repair
from derive.sheet.scalar.trials import Picks, Trial, conclusion, doubted
from derive.sheet.scalar.walk import walk
from derive.sheet.trust import Confidence, Outcome, trust_in

SECONDS = 13
MOST_MODELS_SHOWN = 8
METHODS = {
    "weights": ", by weighted least squares",
    "ridge": ", by ridge regression",
    "instruments": ", by instrumental variables",
    "restrictions": ", by restricted least squares",
    None: "",
}


@dataclass(frozen=True)
class Rulings:
    """By statement and link. `decided` has the trial behind the ruling on each claim."""

    links: dict[Key, Ruling]
    decided: dict[Key, Trial]
    notes: tuple[str, ...]


def rule_on_scalars(opening: Context, taken: Container[Key] = (), effort: int = 1) -> Rulings:
    """On every link but those `taken`, which are about matrices."""
    decider = Decider(SECONDS, effort)
    findings = dict(walk(opening, decider, taken))
    settled: dict[str, int] = {}
    for finding in findings.values():
        settled = {**finding.context.settled, **settled}
    claims = {
        key: _under(found.trials, settled) for key, found in findings.items() if not found.ruling
    }
    readings = fewest_failures(((x.wide, x.stands) for x in found) for found in claims.values())
    links = {key: finding.ruling for key, finding in findings.items() if finding.ruling}
    outcomes, decided = [_outcome(conclusion(trials)) for trials in claims.values()], {}
    bearings = Bearings(findings)
    for (key, trials), borne_out in zip(claims.items(), trust_in(outcomes), strict=True):
        trust = min(borne_out, bearings.trust(trials[0].reading))
        try:
            links[key], decided[key] = _ruling(trials, readings, decider, trust)
        except Exception as fault:
            links[key] = Ruling(internal_error(fault))
    notes = _notes(list(decided.values()), settled, readings, opening)
    return Rulings(links, decided, tuple(notes))


def _outcome(trial: Trial) -> Outcome:
    reading = trial.reading
    subject = reading.fit.regression if Met.ESTIMATE in reading.met else None
    return Outcome(trial.verdict, subject, reading.confidence)


def _under(trials: Sequence[Trial], picks: Picks) -> list[Trial]:
    """Those with these answers, except where a definition above the link gives another."""
    picks = {**picks, **trials[0].reading.context.settled}
    return [trial for trial in trials if trial.agrees(picks)] or [doubted(trials[0])]


def _ruling(
    trials: list[Trial], readings: list[dict[str, int]], decider: Decider, trust: Confidence
) -> tuple[Ruling, Trial]:
    """Where the best readings disagree about a link, it is skipped."""
    names = sorted({name for trial in trials for name in trial.wide})
    distinct = {tuple((name, r[name]) for name in names if name in r) for r in readings}
    groups = [_under(trials, dict(picks)) for picks in sorted(distinct)]
    trial, edit = conclusion(groups[0]), None
    if any(conclusion(group).verdict is not trial.verdict for group in groups[1:]):
        trial = doubted(trial, f"it depends on what this sheet means by {' and '.join(names)}")
    if trial.verdict is Verdict.REFUTED:
        edit = repair(groups[0], decider)
        outvoted = any(
            other.proves for other in trials
        ) and not trial.reading.context.settled.keys() >= set(names)
        sure = min(trust, trial.reading.confidence)
        if (
            not sure
            or (edit is None and sure < Confidence.FULL)
            or (outvoted and trust < Confidence.FULL)
        ):
            trial = doubted(trial)
    if trial.verdict is not Verdict.REFUTED or trial.sides is None:
        return Ruling(trial.decision, trial.caret), trial
    sides, reading = trial.sides, trial.reading
    decision = decider.refute(
        sides.left, reading.site.sign, sides.right, sides.conditions, reading.fit.spelling
    )
    return Ruling(decision, edit.old.span[0] if edit else None, edit), trial


def _notes(
    decided: list[Trial], settled: Picks, readings: list[dict[str, int]], opening: Context
) -> Iterator[str]:
    fits = (trial.reading.fit for trial in decided if trial.sides)
    models = {f.text + METHODS[criterion_of(f.criterion)]: f.source is Source.ASSUMED for f in fits}
    for text, assumed in islice(models.items(), MOST_MODELS_SHOWN):
        yield f"model{' assumed' * assumed}: {text}"
    if opening.usage.deviations:
        yield "lower case stands for deviations from the means"
    voted = {n: pick for n, pick in readings[0].items() if all(r[n] == pick for r in readings)}
    for name, option in {**voted, **settled}.items():
        if meaning := explained(name, option):
            yield meaning + ("" if name in settled else ", as that fits the most lines")
