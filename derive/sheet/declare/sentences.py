"""A sheet's prose as sentences of concepts, with its formulas standing among them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from derive.formula import tree as t
from derive.formula.reader import read_members
from derive.formula.tree import Node
from derive.sheet.declare.lexicon import UNKNOWN, concepts_in
from derive.sheet.statement import Statement
from derive.sheet.writing import tidied

_END = re.compile(
    r"(?<=[.!?])(?<!\b[a-zA-Z]\.[a-zA-Z]\.)[*_)]*\s+(?=[^a-z])|(?<=[。？！])|(?<=⟧)\s+(?=[A-ZА-Я][a-zа-я]+ )"
)
_TYPED = re.compile(r"(?<![\w'’⟦#])([b-zA-HJ-Zα-ω][\d₀-₉ᵢ]?|beta\d)(?![\w'’.]\w|\w)")
_DROPPED = ("filler", "neutral", "granted")


class Word(NamedTuple):
    """A concept; or "math", "number" or "formula" with its tree. `index` is a statement's."""

    kind: str
    node: Node | None = None
    index: int | None = None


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
        text = re.sub(r"⟦[^⟧#]*⟧-(?=\w)", "", text)  # an n-vector
        if not statements[own[0]].latex:
            text = _TYPED.sub(r"⟦\1⟧", text)
        upcoming = own[0]
        for part in _END.split(text):
            words = tuple(words_of(part, language, statements))
            sentence = Sentence(
                words, upcoming, part.rstrip().endswith(("?", "？")), upcoming > own[-1]
            )
            upcoming += len(sentence.statements)
            if words:
                yield sentence


def words_of(text: str, language: str, statements: Sequence[Statement] = ()) -> Iterator[Word]:
    for kind, spelled in concepts_in(text, language):
        if kind == "number":
            yield Word(kind, t.Number(spelled))
        elif kind != "math":
            yield from [Word(kind)] * (kind not in _DROPPED)
        elif (
            spelled[1] == "#" and spelled[2:-1].isdecimal() and int(spelled[2:-1]) < len(statements)
        ):
            chain = statements[index := int(spelled[2:-1])].chain
            yield (
                Word("formula", chain, index)
                if chain.relations
                else Word(kind, chain.members[0], index)
            )
        elif spelled[1:-1].isalpha() and _lone(spelled[1:-1]).kind == UNKNOWN:
            yield from words_of(spelled[1:-1], language)
        else:
            yield _lone(spelled[1:-1])


def _lone(text: str) -> Word:
    node = tidied(read_members(text).members[0])
    if node in (t.Symbol("H", ("0",)), t.Symbol("H", ("o",))):
        return Word("if")
    if isinstance(node, t.Unreadable):
        return Word(UNKNOWN)
    return Word("number" if isinstance(node, t.Number) else "math", node)
