"""What its sentence makes of a formula: a condition, a definition, a mention or a conclusion."""

from collections.abc import Sequence

from derive.sheet.declarations import Cue
from derive.sheet.declare.sentences import Sentence, Word

SUPPOSING = ("if", "suppose", "subject_to")
DEFINING = ("let", "where", "name")
FURTHEST = 4
"""The most words between "if" and the formula that it governs."""


def cues_of(sentence: Sentence, displayed: Sequence[bool]) -> dict[int, Cue]:
    """By statement."""
    cues: dict[int, Cue] = {}
    open_conditions = {at for at, word in enumerate(sentence.words) if word.kind in SUPPOSING}
    for at, word in enumerate(sentence.words):
        if word.index is None:
            continue
        before = sentence.words[:at]
        cue = Cue.SOLVING if sentence.has("solve") else Cue.NONE
        if word.kind == "formula" and (governor := _supposer(before, displayed[word.index])) >= 0:
            cue |= Cue.SUPPOSED
            open_conditions.discard(governor)
        nearest = next((w.kind for w in reversed(before) if w.kind in (*DEFINING, "then")), "")
        cue |= Cue.INFERRED if nearest == "then" else Cue.DEFINING if nearest else Cue.NONE
        clause = before[max((n for n, w in enumerate(before) if w.kind == "then"), default=0) :]
        denied = any(w.kind == "deny" for w in (*clause, *sentence.words[at : at + 5]))
        if denied or sentence.question or before[-1:] == (Word("not"),):
            cue |= Cue.DENIED
        cues[word.index] = cue
    hedged = Cue.HEDGED if open_conditions or sentence.has("example") else Cue.NONE
    return {index: cue | hedged for index, cue in cues.items()}


def _supposer(before: Sequence[Word], display: bool) -> int:
    """Where the word stands that makes a condition of what follows, or −1. In "if A, B" none does."""
    between: list[str] = []
    for at in reversed(range(len(before))):
        kind = before[at].kind
        if kind in SUPPOSING:
            return at if not display or ("comma" not in between[:-1] and len(between) < 3) else -1
        if kind == "formula":
            joined = "and" in between or (
                not display and (not between or before[0].kind == "suppose")
            )
            if not joined or len(between) > 2:
                return -1
            between.clear()
        elif kind in ("then", "where") or len(between) == FURTHEST:
            return -1
        elif kind == "comma" and between and before[at - 1].kind != "formula":
            return -1
        elif kind == "comma" and not between and before[at - 1].kind not in ("formula", *SUPPOSING):
            return -1
        else:
            between.append(kind)
    return -1
