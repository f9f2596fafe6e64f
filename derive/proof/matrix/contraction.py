"""Removing a vector v from a sum of words, given the totals of 1, v and vv'.

This is both an expectation, with E v = 0 and E vv' = Ω, and a sum over the rows that v picks,
with Σ v = ι and Σ vv' = I.
"""

from dataclasses import dataclass, field

from derive.calculus.decision import OutOfReach
from derive.proof.field import Atom, Rational
from derive.proof.matrix.words import Terms, Word, Words, combined, word_in


@dataclass(frozen=True)
class Contraction:
    """`diagonals` is given for a sum over rows, and names each diag(w) that the sum has needed."""

    words: Words
    vector: int
    zeroth: Rational
    first: Terms
    second: Terms
    diagonals: dict[tuple[Word, ...], int] | None = field(default=None)

    def of(self, terms: Terms) -> Terms:
        def varies(scalar: Atom) -> bool:
            return self.vector in self.words.held(word_in(scalar))

        return combined(
            (self._term(word, list(map(word_in, factors))), rest)
            for word, coefficient in terms.items()
            for factors, rest in coefficient.by_products(varies)
        )

    def _term(self, word: Word, scalars: list[Word]) -> Terms:
        words, column = self.words, self.vector
        row, size = words.letters[column].flipped, words.letters[column].rows
        others = (x for part in (word, *scalars) for x in part if x not in (row, column))
        if column in words.held(others):
            raise OutOfReach("it sums or averages an inverse")
        # From here on each scalar ends in v.
        scalars = [part if part[-1] == column else words.flip(part) for part in scalars]
        weight, scalars = self._weight(scalars, (row in word) + (column in word))
        second = words.multiply(self.second, weight)

        def joined(left: Word, middle: Terms, right: Word) -> Terms:
            return words.multiply(words.single(*left), middle, words.single(*right))

        if row in word or column in word:
            cut = word.index(row) if row in word else word.index(column) + 1
            head, tail = word[:cut], word[cut:]
            match scalars:
                case [] if row in word and column in word:
                    return joined(head[:-1], second, tail[1:])
                case [] if column in word:
                    return joined(head[:-1], words.multiply(weight, self.first), tail)
                case []:
                    first = words.transpose(words.multiply(weight, self.first))
                    return joined(head, first, tail[1:])
                case [part] if part[0] != row and (row in word) != (column in word):
                    spliced = head + (part if row in word else words.flip(part)) + tail
                    cut = spliced.index(row)
                    return joined(spliced[: cut - 1], second, spliced[cut + 1 :])
        else:
            match scalars:
                case []:
                    total: Terms = {(): self.zeroth} if () in weight else words.trace(weight, size)
                    return joined(word, total, ())
                case [part] if part[0] == row:
                    return joined(word, words.trace(joined(part[1:-1], second, ()), size), ())
                case [part]:
                    total = words.multiply(words.single(*part[:-1]), weight, self.first)
                    return joined(word, total, ())
                case [one, other] if row not in (one[0], other[0]):
                    return joined(word, joined(one[:-1], second, words.flip(other[:-1])), ())
        raise OutOfReach("it needs moments above the second")

    def _weight(self, scalars: list[Word], in_word: int) -> tuple[Terms, list[Word]]:
        """Σ wᵢ aᵢbᵢ' = A' diag(w) B: the diagonal matrix, and the scalars that are not in it."""
        if self.diagonals is None:
            return self.words.single(), scalars
        words, row = self.words, self.words.letters[self.vector].flipped
        entries = [x for x in scalars if x[0] == row and x[2:] and words.are_diagonal(x[1:-1])]
        weight = tuple(sorted(letter for part in entries for letter in part[1:-1]))
        rest = [part for part in scalars if part not in entries]
        if in_word + sum(1 + (part[0] == row) for part in rest) > 2:
            # With the row's letter left out, sums over i and over j name the same matrix.
            name = tuple(sorted(tuple(-1 if x == row else x for x in part[:-1]) for part in rest))
            if name not in self.diagonals:
                size = words.letters[row].columns
                held = (letter for part in name for letter in part if letter >= 0)
                self.diagonals[name] = words.letter(size, size, True, True, held)
            weight, rest = (*weight, self.diagonals[name]), []
        return words.reduce(weight), rest
