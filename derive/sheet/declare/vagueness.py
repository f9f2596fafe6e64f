"""Words that were not understood, and what they may have been about."""

from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from derive.sheet.declarations import Unread
from derive.sheet.declare.phrases import MEASURES, SUBJECT_OF, Things
from derive.sheet.declare.lexicon import UNKNOWN
from derive.sheet.declare.sentences import Sentence, Word
from derive.sheet.writing import head_of, symbols

VAGUE = 2
"""So many unknown words about a thing may have said something that matters."""
REACH = 7
SQUARED = ("least_squares", "residual_squares", "ordinary", "loss")
OPEN_LETTERS = frozenset("ABCDGLNQTUVWZcdgmqvwz")
"""These have no usual meaning which words about them could only be repeating."""


def unread_in(
    sentence: Sentence, subject: Things, error: str, described: Collection[str]
) -> Iterator[tuple[Unread, bool]]:
    """Each with whether it makes a default lapse, and does not merely stand against a refutation."""
    words = sentence.words
    if sentence.has("suppose") and sentence.has(UNKNOWN):
        if not (described or sentence.has("formula", "errors")):
            yield Unread("data"), True
    for at, word in enumerate(words):
        following = words[at + 1 : at + 1 + REACH]
        clause = takewhile(lambda word: word.kind not in ("comma", "formula"), following)
        unknown = sum(word.kind == UNKNOWN for word in clause)
        things = [*symbols(word.node)] if word.kind == "math" and word.node else []
        things = list(subject) if word.kind == "they" else things
        things = [thing for thing in things if thing.name != "n"]
        if word.kind == "errors" or any(thing.name in (error, "errors") for thing in things):
            if unknown and not sentence.has("classical"):
                yield from ((Unread(topic), True) for topic in _on_errors(words, at))
        elif word.kind == "regressors" and unknown >= VAGUE:
            yield Unread("regressors"), False
        said = [each.kind for each in following[:2]] == ["is", UNKNOWN]
        for thing in things:
            named = _is_named(words, at) and thing.name not in described
            if named or (word.kind == "they" and unknown) or (said and thing.name in OPEN_LETTERS):
                yield Unread(thing.name), True
            elif unknown >= VAGUE or [each.kind for each in following[:2]] == ["is", "among"]:
                yield Unread(thing.name), False


def _on_errors(words: Sequence[Word], at: int) -> Sequence[str]:
    """The topics that words after "the errors" may be about."""
    following = words[at + 1].kind
    if following in MEASURES:
        return [SUBJECT_OF.get(following, "covariance")]
    ended = at and words[at - 1].kind == "of" and following == "and"
    return () if ended else ("mean", "variance", "covariance")


def _is_named(words: Sequence[Word], at: int) -> bool:
    """ "H denotes the Hessian", "write H for the Hessian", "call the Hessian H"."""
    before, after = ([word.kind for word in side] for side in (words[:at], words[at + 1 :]))
    clause = [*takewhile(lambda kind: kind not in ("comma", "math", "formula"), after[:5])]
    lead = [*takewhile(lambda kind: kind not in ("comma", "math", "formula"), before[:-5:-1])]
    return "name" in (*clause[:2], *lead) and UNKNOWN in (*clause, *lead)


def minimises_something_else(sentence: Sentence) -> bool:
    """Whether what follows "minimise" is a formula or has an unknown word."""
    kinds = [word.kind for word in sentence.words]
    if "minimise" not in kinds or sentence.has(*SQUARED):
        return False
    at = kinds.index("minimise") + 1
    aim = [*takewhile(lambda word: word.kind not in ("comma", "then"), sentence.words[at : at + 4])]
    written = [word.node for word in aim[:2] if word.kind == "math" and word.node]
    if written:
        return not head_of(written[0])
    return any(word.kind == UNKNOWN for word in aim[:2]) or "of" in kinds[at : at + 1]
