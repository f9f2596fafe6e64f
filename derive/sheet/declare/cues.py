"""What its sentence makes of a formula: a condition, a definition, a mention or a conclusion."""

from collections.abc import Sequence

from derive.formula import tree as t
from derive.sheet.declarations import Cue
from derive.sheet.declare.sentences import Sentence, Word
from derive.sheet.writing import compares_indices, has_moments, head_of, is_numeric, symbols

SUPPOSING = ("if", "suppose", "subject_to")
DEFINING = ("let", "where", "name")
FURTHEST = 4
"""The most words between "if" and the formula that it governs."""
LONGEST_ASIDE = 6
"""The most symbols in a condition that only "with" or "where" marks as one."""


def cues_of(sentence: Sentence, displayed: Sequence[bool]) -> dict[int, Cue]:
    """By statement."""
    cues: dict[int, Cue] = {}
    words = _with_conditions(sentence.words)
    open_conditions = {at for at, word in enumerate(words) if word.kind in SUPPOSING}
    for at, word in enumerate(words):
        if word.index is None:
            continue
        before = words[:at]
        cue = Cue.SOLVING if sentence.has("solve") else Cue.NONE
        if word.kind == "formula" and (governor := _supposer(before, displayed[word.index])) >= 0:
            cue |= Cue.SUPPOSED
            earlier = (n for n in range(governor + 1) if n in open_conditions)
            open_conditions -= {n for n in earlier if governor - n <= FURTHEST}
        elif _compares_indices(word) or (not displayed[word.index] and _is_aside(before, word)):
            cue |= Cue.SUPPOSED
        nearest = next((w.kind for w in reversed(before) if w.kind in (*DEFINING, "then")), "")
        cue |= Cue.INFERRED if nearest == "then" else Cue.DEFINING if nearest else Cue.NONE
        if (sentence.question and len(sentence.statements) < 4) or _is_denied(words, at):
            cue |= Cue.DENIED
        cues[word.index] = cue
    hedged = Cue.HEDGED if open_conditions or sentence.has("example") else Cue.NONE
    return {index: cue | hedged for index, cue in cues.items()}


def _with_conditions(words: Sequence[Word]) -> list[Word]:
    """ "Let c satisfy …" states a condition, and "the residuals satisfy …" a result."""
    chosen = False
    found = []
    for word in words:
        chosen = word.kind in (*SUPPOSING, "let") or (chosen and word.kind != "then")
        found.append(Word("if") if word.kind == "satisfy" and chosen else word)
    return found


def _is_denied(words: Sequence[Word], at: int) -> bool:
    """In "if A fails, B" only A is."""
    start = max((n for n in range(at) if words[n].kind == "then"), default=0)
    for n in range(start, min(at + 5, len(words))):
        spent = 0 < n < at and words[n - 1].kind == "formula" and words[n + 1].kind == "comma"
        if words[n].kind == "deny" and not spent:
            return True
    return at > 0 and words[at - 1].kind == "not"


def _compares_indices(word: Word) -> bool:
    return isinstance(word.node, t.Chain) and compares_indices(word.node)


def _is_aside(before: Sequence[Word], word: Word) -> bool:
    """ "with m < n", "where a = 3 and P′P = Ω⁻¹"."""
    if not isinstance(chain := word.node, t.Chain):
        return False
    own = list(symbols(chain))
    if len(own) > LONGEST_ASIDE or not before or any(symbol.accents for symbol in own):
        return False
    joined = ("formula", "and", "comma")
    lead = next((each for each in reversed(before) if each.kind not in joined), before[0])
    if lead.kind != "where" and lead.text != "with":
        return False
    left, *_, right = chain.members
    if chain.relations[0].sign in "<>≤≥≠":
        return True
    if head_of(left):
        return len(chain.members) == 2 and isinstance(right, t.Number) and len(right.text) < 3
    plain = not t.holds((t.Sum, t.Derivative, t.Grid), chain) and not is_numeric(left)
    return plain and not has_moments(chain) and not {s.name for s in own} & set("XyY")


def _supposer(before: Sequence[Word], display: bool) -> int:
    """Where the word stands that makes a condition of what follows, or −1, as in "if A, B"."""
    kinds = [word.kind for word in before]
    if (
        kinds[:1] == ["suppose"]
        and kinds[-2:] == ["comma", "and"]
        and "then" not in kinds
        and not display
    ):
        return 0
    between: list[str] = []
    for at in reversed(range(len(before))):
        kind = before[at].kind
        joined = before[at - 1].kind in ("formula", *SUPPOSING * (not between))
        ends_clause = kind == "comma" and not joined
        if kind in SUPPOSING:
            return at if not display or ("comma" not in between[:-1] and len(between) < 3) else -1
        if kind == "formula":
            listing = not display and (not between or before[0].kind == "suppose")
            if not (listing or "and" in between) or len(between) > 2:
                return -1
            between.clear()
        elif kind in ("then", "where") or len(between) == FURTHEST or ends_clause:
            return -1
        else:
            between.append(kind)
    return -1
