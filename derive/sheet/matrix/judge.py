"""The rulings on every link of a sheet that is about matrices."""

from collections.abc import Sequence

from derive.calculus.decision import Decision, Verdict
from derive.model.model import Model
from derive.model.notation import Notation
from derive.sheet.conventions import fewest_failures
from derive.sheet.matrix.border import is_ordinary, is_ours
from derive.sheet.matrix.reading import Script
from derive.sheet.matrix.refutation import failures, refutation
from derive.sheet.matrix.signs import is_matrix
from derive.sheet.matrix.trials import Trial, conclusion, meant
from derive.sheet.matrix.walk import Link, walk
from derive.sheet.matrix.withholding import withheld
from derive.sheet.ruling import Key, Ruling, internal_error
from derive.sheet.statement import Statement


def rule_on_matrices(
    statements: Sequence[Statement], model: Model | None = None, notation: Notation | None = None
) -> tuple[dict[Key, Ruling], tuple[str, ...]]:
    """Rulings by statement and link, and notes on how the matrices were read."""
    links = list(walk(statements, model, notation))
    votes = (((x.reading.sheetwide, x.proves) for x in link.finding.trials) for link in links)
    readings = fewest_failures(votes)
    agreed = {link.key: _agreed(link, readings) for link in links if link.finding.trials}
    links = [link for link in links if is_ours(link, agreed.get(link.key))]
    rulings = {link.key: _first_ruling(link, agreed.get(link.key)) for link in links}
    claims = [(link, agreed[link.key]) for link in links if link.key in agreed]
    for link, trial, sure in failures(claims):
        failed = [trial, *meant(link.finding.trials, readings[0])]
        try:
            rulings[link.key] = refutation(link, failed, links, sure)
        except Exception as fault:
            rulings[link.key] = Ruling(internal_error(fault))
    for key, reason in withheld(links, statements):
        if rulings[key].decision.verdict in (Verdict.PROVED, Verdict.TESTED):
            rulings[key] = Ruling(Decision(Verdict.SKIPPED, reason))
    return rulings, _notes(links, readings) if links else ()


def _agreed(link: Link, readings: Sequence[Script]) -> Trial:
    found = link.finding.trials
    if not any(trial.reading.sheetwide for trial in found):
        return conclusion(found)
    first, *others = (conclusion(found, reading) for reading in readings)
    if any(other.verdict is not first.verdict for other in others):
        return first.skipped("it depends on a convention that the sheet does not state")
    return first


def _first_ruling(link: Link, trial: Trial | None) -> Ruling:
    if trial is None:
        assert link.finding.decision
        return Ruling(link.finding.decision)
    # A caret invites the scalar reading to try, and that knows nothing of what matrices have said.
    private = not any(map(is_matrix, link.members)) and not is_ordinary(link)
    return Ruling(trial.decision, None if private else trial.caret)


def _notes(links: Sequence[Link], readings: Sequence[Script]) -> tuple[str, ...]:
    setting = links[-1].finding.setting
    model = f"{setting.response} = {setting.design}{setting.coefficient} + {setting.error or 'ε'}"
    notes = [f"in matrices: {model}, with {setting.design} of full column rank"]
    for letter in "kKp":
        if (taken := {reading.get((letter, "counts")) for reading in readings}) in ({0}, {1}):
            count = letter + " + 1" * (1 in taken)
            notes.append(f"{setting.design} is taken to have {count} columns")
    return tuple(notes)
