"""Words that were not understood, and what they may have been about."""

from collections.abc import Collection, Iterator
from itertools import takewhile

from derive.sheet.declarations import Unread
from derive.sheet.declare.phrases import Things
from derive.sheet.declare.sentences import UNKNOWN, Sentence
from derive.sheet.writing import head_of, symbols

VAGUE = 2
"""So many unknown words about a thing may have said something that matters."""
REACH = 7
SQUARED = ("least_squares", "residual_squares", "ordinary", "loss")


def unread_in(
    sentence: Sentence, subject: Things, error: str, described: Collection[str]
) -> Iterator[tuple[Unread, bool]]:
    """Each with whether it makes a default lapse, and does not merely stand against a refutation."""
    for at, word in enumerate(sentence.words):
        following = sentence.words[at + 1 : at + 1 + REACH]
        clause = takewhile(lambda word: word.kind not in ("comma", "formula"), following)
        unknown = sum(word.kind == UNKNOWN for word in clause)
        things = [*symbols(word.node)] if word.kind == "math" and word.node else []
        things = list(subject) if word.kind == "they" else things
        things = [thing for thing in things if thing.name != "n"]
        if word.kind == "errors" or any(thing.name in (error, "errors") for thing in things):
            object_ = at and sentence.words[at - 1].kind == "of" and following[:1] and following[0].kind == "and"
            if unknown and not (object_ or sentence.has("classical")):
                yield from ((Unread(topic), True) for topic in ("mean", "variance", "covariance"))
        elif word.kind == "regressors" and unknown >= VAGUE:
            yield Unread("regressors"), False
        for thing in things:
            named = sentence.has("name") and thing.name not in described and sentence.has(UNKNOWN)
            if named or (word.kind == "they" and unknown):
                yield Unread(thing.name), True
            elif unknown >= VAGUE:
                yield Unread(thing.name), False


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
