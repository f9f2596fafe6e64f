"""Words that were not understood, and what they may have been about."""

from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from derive.formula.tree import Symbol
from derive.sheet.declarations import QUALITIES, Method, Model, Unread
from derive.sheet.declare.lexicon import UNKNOWN
from derive.sheet.declare.phrases import MEASURES, SUBJECT_OF, Things, symbols_in
from derive.sheet.declare.sentences import IDLE, Sentence, Word
from derive.sheet.writing import ERRORS, head_of, names, symbols

VAGUE = 2
"""So many unknown words about a thing may have said something that matters."""
REACH = 7
SQUARED = ("least_squares", "residual_squares", "ordinary", "loss")
LOOSE_LETTERS = frozenset("ABCDFGHLMNPQTUVWZcdgmqrvwz")
"""Notes use these for many things, so that any word about one may give it another meaning."""
UNSURE = (UNKNOWN, "varying")
"""No rule says what these make of the errors."""

Lapse = tuple[Unread, bool]
"""With whether it makes a default lapse, and does not merely stand against a refutation."""


def unread_in(
    sentence: Sentence, subject: Things, model: Model | None, described: Collection[str]
) -> Iterator[Lapse]:
    words = sentence.words
    yield from ((Unread(topic), True) for topic in _of_sentence(sentence, bool(described)))
    errors = {"errors", ((model and model.error) or ERRORS).name}
    response = names(model.response)[0].letter if model else "y"
    regressors = (
        {"regressors", *(name.letter for name in model.data if name.letter != response)}
        if model
        else ()
    )
    for at, word in enumerate(words):
        following = words[at + 1 : at + 1 + REACH]
        clause = list(takewhile(lambda word: word.kind not in ("comma", "formula"), following))
        kinds = [each.kind for each in clause]
        things = list(subject) if word.kind == "they" else _symbols(word)
        letters = {word.kind, *(thing.name for thing in things)}
        if letters & errors:
            if set(kinds) & set(UNSURE) and not sentence.has("classical"):
                yield from ((Unread(topic), True) for topic in _on_errors(words, at))
        elif letters & {*regressors} and kinds[:1] == ["is"] and _ties(clause, {*errors, response}):
            yield from ((Unread(topic), True) for topic in ("regressors", "truth"))
        elif word.kind == "regressors" and kinds.count(UNKNOWN) >= VAGUE:
            yield Unread("regressors"), False
        elif kinds[:2] == ["is", UNKNOWN] and (word.kind == "observations" or _is_sample(word)):
            yield Unread("observations"), True
        for thing in things:
            named = _is_named(words, at) and thing.name not in described
            said = word.symbol and kinds[:2] == ["is", UNKNOWN] and set(kinds[1:]) <= set(IDLE)
            if "bar" in thing.accents and "other_average" in (*kinds[:4], words[at - 1].kind):
                yield Unread("bar"), True
            elif (
                named
                or (word.kind == "they" and UNKNOWN in kinds)
                or (said and thing.name in LOOSE_LETTERS)
            ):
                yield Unread(thing.name), True
            elif kinds.count(UNKNOWN) >= VAGUE or kinds[:2] == ["is", "among"]:
                yield Unread(thing.name), False


def _of_sentence(sentence: Sentence, declares: bool) -> Iterator[str]:
    kinds = [word.kind for word in sentence.words]
    if (
        "suppose" in kinds
        and UNKNOWN in kinds
        and not (declares or sentence.has("formula", "errors"))
    ):
        yield "data"
    if "chosen" in kinds and not sentence.has(*SQUARED, "minimise", "formula", *Method):
        yield from ["objective"] * (UNKNOWN in kinds[kinds.index("chosen") :][:4])
    if "constant_term" in kinds and not sentence.has("origin", "intercept", "formula"):
        at = kinds.index("constant_term")
        denied = "not" in kinds[max(at - 2, 0) : at] or {"not", "zero"} & {*kinds[at : at + 4]}
        yield from ["constant"] * bool(denied)


def _symbols(word: Word) -> list[Symbol]:
    found = symbols(word.node) if word.kind == "math" and word.node else ()
    return [symbol for symbol in found if symbol.name != "n"]


def _is_sample(word: Word) -> bool:
    return word.kind == "math" and any(s.subscript == ("i",) for s in symbols_in(word))


def _ties(clause: Sequence[Word], letters: Collection[str]) -> bool:
    """Whether it speaks of the errors or the response, in words that no rule reads."""
    own = list(takewhile(lambda word: word.kind != "and", clause[1:]))
    met = any(
        {word.kind, *(s.name for s in _symbols(word))} & {*letters, "response"} for word in own
    )
    return (
        met and own[0].kind in (*IDLE, "chosen") and not any(word.kind in QUALITIES for word in own)
    )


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
