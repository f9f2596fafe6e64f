"""Whether a link that fails under every reading is a slip, or may yet be true."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from derive.calculus.decision import Decision, Verdict
from derive.formula import tree as t
from derive.proof.matrix.decide import explain
from derive.proof.matrix.expression import Kind
from derive.sheet.cues import first_sentence, says
from derive.sheet.matrix.repair import repair
from derive.sheet.matrix.signs import COEFFICIENTS, ZERO
from derive.sheet.matrix.symbols import Name, letters, lone, names, parts
from derive.sheet.matrix.trials import Trial
from derive.sheet.matrix.walk import Link
from derive.sheet.ruling import Ruling
from derive.sheet.trust import BRIEF, FEW, Confidence, Outcome, trust_in

_RESTRICTIONS = frozenset(map(Name, "Rrq"))  # Rβ = r leaves R itself free
_COEFFICIENTS = frozenset(map(Name, COEFFICIENTS))
_MEAN = Name("X", accent="bar")


def failures(claims: Sequence[tuple[Link, Trial]]) -> Iterator[tuple[Link, Trial, Confidence]]:
    """The links that fail, each with how sure it is that it was meant as it was read."""
    proved = [x.reading.written for _, x in claims if x.proves and _is_of_data(x)]
    known = frozenset[Name]().union(*proved)
    outcomes = [
        Outcome(x.verdict, None, _confidence(link, x, len(proved), known)) for link, x in claims
    ]
    for (link, trial), own, trust in zip(claims, outcomes, trust_in(outcomes), strict=True):
        if trial.verdict is Verdict.REFUTED:
            # A misfit needs no more support than proved lines that use its symbols.
            plain = _is_malformed(trial) and trial.reading.written <= known
            yield link, trial, own.confidence if plain else min(own.confidence, trust)


def _is_of_data(trial: Trial) -> bool:
    """A general rule of algebra shows nothing of how the sheet writes its regression."""
    data = {str(trial.reading.setting.design), str(trial.reading.setting.response)}
    return any(x.name in data for side in trial.sides for x in side.free)


def _confidence(link: Link, trial: Trial, proofs: int, known: frozenset[Name]) -> Confidence:
    context, written = link.context, trial.reading.written
    special = "special" in context.nearby or (_has_means(trial) and "centred" in context.nearby)
    untried = proofs < FEW and not context.usage.brief
    if untried and link.key[0] >= BRIEF and context.setting.design not in written:
        return Confidence.NONE  # the sheet may be about something else altogether
    unknown = any(name.accent == "tilde" for name in written - known)
    unsure = link.finding.tentative or trial.reading.guessed or special or untried or unknown
    return Confidence.IF_NEAR if unsure else Confidence.FULL


def _is_malformed(trial: Trial) -> bool:
    """Whether shapes fail to fit within one side, of a line that is plainly about matrices."""
    inner = not trial.sides and trial.reading.place is not None
    return inner and t.holds(t.Transpose, *trial.reading.members)


def refutation(
    link: Link, failed: Sequence[Trial], links: Sequence[Link], sure: Confidence
) -> Ruling:
    """With no repair to show that it is a slip, the rest of the sheet must have been understood."""
    trial, edit, sign = failed[0], None, link.context.statement.chain.relations[link.key[1]].sign
    doubt = _doubt(link, trial, links)
    equation = sign in ("=", "≡", ":=") and len(trial.reading.members) > 1
    if sure and not doubt and equation and (mended := repair(failed)):
        trial, edit = mended
    elif doubt or sure < Confidence.FULL:
        reason = f"it fails as read, but {doubt or 'its symbols may mean something else'}"
        return Ruling(Decision(Verdict.SKIPPED, reason))
    sides, shown = trial.sides, trial.reading.shown
    decision = explain(sides[0], sides[1], shown) if sides else trial.decision
    if trial.reading.squared and (found := decision.counterexample):
        roots = replace(found, left=f"√({found.left})", right=f"√({found.right})")
        decision = replace(decision, counterexample=roots)
    return Ruling(decision, edit.old.span[0] if edit else trial.caret, edit)


def _doubt(link: Link, trial: Trial, links: Sequence[Link]) -> str:
    """Why a link that fails under every reading may yet be true."""
    context, reading = link.context, trial.reading
    statement, setting = context.statement, context.setting
    later = (x for x in links if x.key > link.key and statement.covers(x.context.statement))
    constrained = setting.bound.union(*(x.finding.constrains for x in later))
    qualified = says("conditional", " ".join(first_sentence(statement.after).split()[:3]))
    start, end = link.members[0].span
    carried = link.key[1] and not trial.sides and start <= (trial.caret or -1) < end
    matrices = {x.name: x for side in trial.sides for x in side.free if not x.scalar}
    shaped = any(x.kind in (Kind.POSITIVE, Kind.DIAGONAL) for x in matrices.values())
    numerals = any(isinstance(x, t.Number) and x.value > 2 for x in parts(*link.members))
    bare = any(letters(side) <= {"σ"} and side != ZERO for side in link.members)
    # Only a condition on the sizes, such as k = 1, can make shapes fit.
    sized = statement.section in context.usage.sized
    binding = sized or not _is_malformed(trial) or "no inverse" in trial.decision.reason
    primed = isinstance(link.members[0], t.Transpose) and lone(link.members[0].body)
    ranked = any(x.label == "i" for x in reading.written) and t.calls("rank", *link.members)
    squared = t.holds(t.Transpose, link.members[0]) and not t.holds(t.Add, *link.members)
    doubts = {
        "its prime may mark another estimator": primed and setting.is_coefficient(primed),
        "X may be one random vector here": not trial.sides and _is_population(link),
        "X may be one column here": not trial.sides and _MEAN in names(*link.members),
        "the data may be centred": _has_means(trial) and says("centred", context.words.scene),
        "it may be about one data set": context.usage.figures and (numerals or bare),
        "it may be a condition on the covariance": (
            shaped and ZERO in link.members and str(setting.response) not in matrices
        ),
        "it may give the sizes of matrices": letters(*link.members) <= {*"nNkKpdm"} or ranked,
        "P may be an orthogonal matrix here": letters(*link.members) == {"P", "I"} and squared,
        reading.doubt: True,
        setting.foreign: True,
        "its model is not understood": setting.unread is not None,
        "it may rest on a condition nearby": (
            (link.supposed and binding) or qualified or setting.assumed
        ),
        "it may be shown as what is not so": context.words.denied,
        "the text speaks of another kind of model": "foreign" in context.nearby,
        "its symbols are under a condition": (reading.arbitrary & constrained) - _RESTRICTIONS,
        "its left side is at fault, and the link before it is the one to mend": carried,
    }
    return next((doubt for doubt, applies in doubts.items() if doubt and applies), "")


def _has_means(trial: Trial) -> bool:
    return any(x.kind is Kind.ONES for side in trial.sides for x in side.free)


def _is_population(link: Link) -> bool:
    """An expectation beside X'β, with no sign that Y is a vector."""
    written = list(parts(link.context.statement.chain))
    if any(
        isinstance(x, t.Symbol) and x.name in "yY" and (x.bold or x.name == "y") for x in written
    ):
        return False
    pairs = (
        pair
        for x in parts(*link.members)
        if isinstance(x, t.Product)
        for pair in pairwise(x.factors)
    )
    inner = any(isinstance(x, t.Transpose) and lone(b) in _COEFFICIENTS for x, b in pairs)
    return inner and t.calls("E", link.context.statement.chain)
