"""Sums of words in matrix letters, kept reduced by rules such as X'X (X'X)⁻¹ → I.

Letters do not commute. A stretch of a word that is 1 by 1 does, and equals its transpose, so it
leaves the word and joins the coefficient. Every rule is an identity, whatever the sizes are.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import product, starmap
from typing import cast

from derive.calculus.decision import OutOfReach
from derive.proof.field import Atom, Field, NoRoom, Rational, used
from derive.proof.matrix.expression import UNIT, Dimension

Word = tuple[int, ...]
Terms = dict[Word, Rational]  # the empty word is the identity

_MOST_SCALARS = 96
_WORK_OF_A_WORD = 15


@dataclass(frozen=True, slots=True)
class Letter:
    """`flipped` is the letter of its transpose, and `holds` those that it is a function of."""

    rows: Dimension
    columns: Dimension
    flipped: int
    diagonal: bool
    holds: frozenset[int]


def add(*sums: Terms) -> Terms:
    total: Terms = {}
    for terms in sums:
        for word, coefficient in terms.items():
            total[word] = total[word] + coefficient if word in total else coefficient
    return {word: coefficient for word, coefficient in total.items() if coefficient}


def scale(terms: Terms, factor: Rational) -> Terms:
    return {word: coefficient * factor for word, coefficient in terms.items()} if factor else {}


def combined(pieces: Iterable[tuple[Terms, Rational]]) -> Terms:
    return add(*starmap(scale, pieces))


def subtract(first: Terms, second: Terms) -> Terms:
    return add(first, {word: -coefficient for word, coefficient in second.items()})


def word_in(scalar: Atom) -> Word:
    """The letters that a scalar is a function of."""
    return cast(Word, scalar.key[1]) if scalar.key[0] in ("product", "trace") else ()


class Words:
    """The letters, scalars and rules that one proof has met so far."""

    def __init__(self) -> None:
        self.letters: list[Letter] = []
        self.field = Field(_MOST_SCALARS)
        self._rules: dict[int, dict[Word, Terms]] = defaultdict(dict)
        self._reduced: dict[Word, Terms] = {}

    def single(self, *word: int) -> Terms:
        return {word: self.field.one}

    def letter(
        self,
        rows: Dimension,
        columns: Dimension,
        symmetric: bool = False,
        diagonal: bool = False,
        holds: Iterable[int] = (),
    ) -> int:
        number = len(self.letters)
        flipped = number if symmetric else number + 1
        held = frozenset([number, flipped, *self.held(holds)])
        self.letters.append(Letter(rows, columns, flipped, diagonal, held))
        if not symmetric:
            self.letters.append(Letter(columns, rows, number, diagonal, held))
        return number

    def held(self, word: Iterable[int]) -> set[int]:
        return {inner for letter in word for inner in self.letters[letter].holds}

    def are_diagonal(self, word: Iterable[int]) -> bool:
        return all(self.letters[letter].diagonal for letter in word)

    def letters_in(self, terms: Terms) -> set[int]:
        scalars = [self.field.atoms[i] for x in terms.values() for i in used(*x.parts())]
        return self.held(letter for word in (*terms, *map(word_in, scalars)) for letter in word)

    def unknown(self, *key: Hashable) -> Rational:
        try:
            return self.field.atom(Atom(key))
        except NoRoom:
            raise OutOfReach("it holds too many different scalars") from None

    def count(self, dimension: Dimension) -> Rational:
        extra = self.field.number(dimension.extra)
        return self.unknown("count", *dimension[:2]) + extra if dimension.name else extra

    def rule(self, word: Word, value: Terms) -> None:
        """Rewrite `word` to `value` from now on, and its transpose likewise."""
        mirrored = {self.flip(part): coefficient for part, coefficient in value.items()}
        for pattern, result in ((self.flip(word), mirrored), (word, value)):
            self._rules[pattern[0]][pattern] = result
        self._reduced.clear()

    def flip(self, word: Word) -> Word:
        return tuple(self.letters[letter].flipped for letter in reversed(word))

    def joints(self, word: Word) -> list[Dimension]:
        """The dimension between each letter and the next."""
        return [self.letters[letter].columns for letter in word[:-1]]

    def transpose(self, terms: Terms) -> Terms:
        return combined((self.reduce(self.flip(word)), c) for word, c in terms.items())

    def multiply(self, terms: Terms, *factors: Terms) -> Terms:
        for factor in factors:
            self.field.spend(_WORK_OF_A_WORD * len(terms) * len(factor))
            pairs = product(terms.items(), factor.items())
            terms = combined((self.reduce(left + right), a * b) for (left, a), (right, b) in pairs)
        return terms

    def reduce(self, word: Word) -> Terms:
        if word not in self._reduced:
            self.field.spend(_WORK_OF_A_WORD)
            try:
                self._reduced[word] = self._rewritten(word)
            except RecursionError:
                raise OutOfReach("its rewriting does not come to an end") from None
        return self._reduced[word]

    def trace(self, terms: Terms, dimension: Dimension) -> Terms:
        return combined((self._cycled(word, dimension), c) for word, c in terms.items())

    def _rewritten(self, word: Word) -> Terms:
        for start, letter in enumerate(word):
            for pattern, value in self._rules[letter].items():
                if word[start : (end := start + len(pattern))] == pattern:
                    head, tail = word[:start], word[end:]
                    return combined((self.reduce(head + x + tail), c) for x, c in value.items())
        opened = None
        for end, letter in enumerate(word, 1):
            if self.letters[letter].rows == UNIT:
                opened = end - 1
            if self.letters[letter].columns == UNIT and opened is not None:
                closed = min(word[opened:end], self.flip(word[opened:end]))
                rest = self.reduce(word[:opened] + word[end:])
                return scale(rest, self.unknown("product", closed))
        return self.single(*word)

    def _cycled(self, word: Word, dimension: Dimension) -> Terms:
        """tr(AB) = tr(BA) = tr(A'B')."""
        if not word:
            return {(): self.count(dimension)}
        turns = [word[start:] + word[:start] for start in range(len(word))]
        for turn in turns:
            if turn not in (reduced := self.reduce(turn)):
                return self.trace(reduced, self.letters[turn[0]].rows)
        least = min(*turns, *map(self.flip, turns))
        return {(): self.unknown("trace", least)}
