"""A sheet's prose as sentences of concepts, with its formulas standing among them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from derive.formula import tree as t
from derive.formula.reader import read_members
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import QUALITIES
from derive.sheet.declare.lexicon import NUMERAL, PLAIN, UNKNOWN, concepts_in, value_of
from derive.sheet.statement import Statement
from derive.sheet.writing import symbols, tidied

_END = re.compile(
    r"(?<=[.!?])(?<!\b[a-zA-Z]\.[a-zA-Z]\.)[*_)]*\s+(?=[^a-z])|(?<=[。？！])"
    r"|(?<=⟧)\s+(?=[A-ZА-Я][a-zа-я]+ (?!⟦))"
)
_TYPED = re.compile(r"⟦[^⟧]*⟧|(?<![\w'’])([b-zA-HJ-Zα-ω][\d₀-₉ᵢ]?|beta\d)(?![\w'’.]\w|\w)")
_DROPPED = ("filler", "neutral", "granted")
COUNTED = (
    "count", "columns", "rows", "levels", "slope", "regressors", "observations", "binary",
    "groups", "group_size",
)  # fmt: skip
WITH_PARAMETER = ("bernoulli", "poisson", "exponential", "autoregression")
IDLE = (UNKNOWN, PLAIN)
"""No rule reads either. A plain word is known to say nothing of the setting."""
_ASIDE = ("neutral", "independent", "iid", "regress")
_BEFORE_LABEL = ("of", "and", "comma", "is", "let", "where", "on", "given", *QUALITIES)


@dataclass(frozen=True, slots=True)
class Word:
    """A concept; or "math", "number" or "formula" with its tree. `index` is a statement's."""

    kind: str
    node: Node | None = None
    index: int | None = None
    text: str = ""

    @property
    def symbol(self) -> Symbol | None:
        return self.node if self.kind == "math" and isinstance(self.node, Symbol) else None


@dataclass(frozen=True)
class Sentence:
    """`start` is its first statement, or else the next. A `trailing` one ends a paragraph."""

    words: tuple[Word, ...]
    start: int
    question: bool = False
    trailing: bool = False

    def has(self, *kinds: str) -> bool:
        return any(word.kind in kinds for word in self.words)

    @property
    def statements(self) -> list[int]:
        return [word.index for word in self.words if word.index is not None]


def sentences_of(statements: Sequence[Statement], language: str) -> Iterator[Sentence]:
    for _, group in groupby(range(len(statements)), key=lambda at: statements[at].paragraph):
        own = list(group)
        text = " ".join(f"{statements[at].before} ⟦#{at}⟧" for at in own)
        text = f"{statements[own[0]].preface}. {text} {statements[own[-1]].after}"
        text = re.sub(r"⟦([kpqm])⟧-(?=vector)", r"⟦\1\\times 1⟧ ", text)
        text = re.sub(r"⟦[^⟧#]*⟧-(?=\w)", "", text)  # an n-vector
        text = _with_typed_symbols(text, [statements[at] for at in own], language)
        upcoming, labels = own[0], dict[str, Symbol | None]()
        for part in _END.split(text):
            words = tuple(_labelled(list(words_of(part, language, statements)), labels))
            question = part.rstrip().endswith(("?", "？"))
            sentence = Sentence(words, upcoming, question, upcoming > own[-1])
            upcoming += len(sentence.statements)
            if words:
                yield sentence


def _with_typed_symbols(text: str, statements: Sequence[Statement], language: str) -> str:
    """Where no symbol is set in dollars, a lone letter is one, unless it is a word as well."""
    if re.search("⟦(?!#)", text):  # and the "y" between two of them is no symbol
        return re.sub(r"(?<=⟧ )⟦([ye])⟧(?= ⟦)", r"\1", text)
    letters = {symbol.name for statement in statements for symbol in symbols(statement.chain)}

    def marked(found: re.Match[str]) -> str:
        letter = found[1]
        if not letter or (
            letter not in letters and next(concepts_in(letter, language))[0] != UNKNOWN
        ):
            return found[0]
        typed = not statements[0].latex or letter in letters or letter in "XYZ"
        return f"⟦{letter}⟧" if typed else letter

    return _TYPED.sub(marked, text)


def words_of(text: str, language: str, statements: Sequence[Statement] = ()) -> Iterator[Word]:
    words = list(_all_words(text, language, statements))
    for at, word in enumerate(words):
        before = words[at - 1].kind if at else "filler"
        ahead = [each.kind for each in words[at + 1 : at + 5] if each.kind not in _DROPPED]
        if word.kind == NUMERAL:  # "five coefficients", but not "any two variables"
            if set(ahead[:2]) & set(COUNTED) or before in ("is", "mean", "variance", "deviation"):
                yield replace(word, kind="number")
        elif word.kind in ("count", "columns", "rows", "levels", "groups", "group_size"):
            counted = [each.kind for each in words[max(at - 3, 0) : at] if each.kind not in _ASIDE]
            yield from [word] * bool({*counted[-1:]} & {"math", "number", NUMERAL, "number_of"})
        elif word.kind == "parameter":
            yield from [word] * any(each.kind in WITH_PARAMETER for each in words[:at])
        elif word.kind in ("vector", "matrix"):  # "the residual vector e" has said more already
            yield from [word] * (
                before in (*_DROPPED, *IDLE, "random", "fixed", "of", "and", "let")
            )
        elif word.kind == "whose":  # "the least among those whose sum is one"
            yield from [Word("subject_to")] * any(each.kind == "minimise" for each in words)
        elif word.kind == "included":
            yield from (Word("intercept"), word)
        elif word.kind in IDLE and _is_label(words, at):
            yield replace(word, kind="label")
        elif word.kind not in _DROPPED:
            yield word


def _is_label(words: Sequence[Word], at: int) -> bool:
    """As in "the test score Y" or "demand is q = …", unlike "x exceeds y" or "the sorted y"."""
    text, after = words[at].text, list(words[at + 1 : at + 4])
    if len(text) < 4 or text.endswith(("ed", "est", "ly")) or not after:
        return False
    kinds = [word.kind for word in after]
    if "formula" in kinds and not any(word.kind not in (*IDLE, *_DROPPED) for word in words[:at]):
        return {*kinds[: kinds.index("formula")]} <= {"is", "then", "satisfy", *IDLE}
    named = after[words[at].kind == UNKNOWN and kinds[:2] == [UNKNOWN, "math"]]
    if named.kind != "math" or not isinstance(named.node, Symbol | t.Items):
        return False
    before = next((word for word in reversed(words[:at]) if word.kind not in IDLE), None)
    return before is None or before.kind in (*_BEFORE_LABEL, "filler")


def _labelled(words: list[Word], labels: dict[str, Symbol | None]) -> Iterator[Word]:
    """After "ability a", the word stands for the symbol."""
    for at, word in enumerate(words):
        if word.kind == "label":
            symbol = words[at + 1].symbol
            labels[word.text] = symbol if labels.get(word.text, symbol) == symbol else None
        elif word.kind in IDLE and (symbol := labels.get(word.text)):
            subject = [each.kind for each in words[at + 1 : at + 2]] == ["is"]
            yield Word("math", symbol) if subject or (at and words[at - 1].kind == "of") else word
        else:
            yield word


def _all_words(text: str, language: str, statements: Sequence[Statement]) -> Iterator[Word]:
    for kind, spelled in concepts_in(text, language):
        inside = spelled[1:-1]
        if kind in ("number", NUMERAL):
            yield Word(kind, t.Number(str(value_of(spelled, language) or spelled)))
        elif kind != "math":
            yield Word(kind, text=spelled.lower())
        elif inside[:1] == "#" and inside[1:].isdecimal() and int(inside[1:]) < len(statements):
            chain = statements[index := int(inside[1:])].chain
            node = chain if chain.relations else chain.members[0]
            yield Word("formula" if chain.relations else kind, node, index)
        elif inside.isalpha() and _lone(inside).kind == UNKNOWN:
            yield from _all_words(inside, language, ())
        else:
            yield _lone(inside)


def _lone(text: str) -> Word:
    node = tidied(read_members(text).members[0])
    if node in (t.Symbol("H", ("0",)), t.Symbol("H", ("o",))):
        return Word("if")
    if isinstance(node, t.Unreadable):
        return Word(UNKNOWN)
    return Word("number" if isinstance(node, t.Number) else "math", node)
