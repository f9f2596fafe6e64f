"""Which links are about matrices, and which may be left to the scalar reading."""

from derive.calculus.decision import Verdict
from derive.sheet.matrix.signs import COEFFICIENTS, ERRORS, is_matrix
from derive.sheet.matrix.symbols import Name, names
from derive.sheet.matrix.topics import CRITERIA
from derive.sheet.matrix.trials import Trial
from derive.sheet.matrix.walk import Link


def is_ours(link: Link, trial: Trial | None) -> bool:
    """A link with no sign of matrices is ours if it stands among them, and is not about scalars."""
    setting, chain = link.finding.setting, link.context.statement.chain
    if any(map(is_matrix, link.members)):
        return True
    written = names(*link.members)
    if not setting.current and not is_matrix(chain):
        return setting.has_projection(written)
    data = setting.design, setting.response, setting.coefficient
    whole = {*(name.letter for name in data), *COEFFICIENTS, *ERRORS, *"HPMI"}
    vectors = any(x.letter in whole and not x.label and x.accent != "bar" for x in written)
    entries = any(x.label.isdigit() or x.label in ("i", "t") for x in written)
    if is_matrix(chain) or (vectors and not (entries and setting.scalar_model)):
        return True
    if trial is None or trial.reading.arbitrary:
        return not setting.scalar_model and setting.stated
    known = {*setting.definitions, *setting.introduced}
    own = any(x.letter == "h" or x in known for x in written if x.accent != "bar")
    if setting.scalar_model or Name("x", accent="bar") in written:
        return trial.proves or (trial.verdict is Verdict.REFUTED and own)
    return bool(trial.sides) or setting.stated


def is_ordinary(link: Link) -> bool:
    """Whether its symbols are still those of least squares under the classical assumptions."""
    setting, context = link.context.setting, link.context
    written = {name.unlabelled for name in names(*link.members)}
    departures = (
        {name.letter for name in setting.in_covariances} - {"σ", "I"},
        any(x in written or setting.is_plain_estimate(x) for x in setting.definitions),
        setting.criteria or context.topics & {*CRITERIA, "omitted"},
        setting.endogenous or context.nearby & {"endogenous", "unread"},
        setting.origin or not setting.intercept,
        setting.foreign or setting.unread is not None,
    )
    return not any(departures)
