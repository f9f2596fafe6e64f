"""Inverses in the algebra of words.

An inverse is written through those already met where an identity allows it. Otherwise it is a new
letter G, with the rules G P → I and P G → I. So (X'X)⁻¹ never splits: X is not square.
"""

from itertools import pairwise

from derive.calculus.decision import OutOfReach
from derive.proof.matrix.expression import UNIT, Dimension
from derive.proof.matrix.words import Terms, Word, Words, add, scale, subtract


class Inverses:
    def __init__(self, words: Words) -> None:
        self.words, self.single = words, words.single
        self.inverted: dict[int, Terms] = {}

    def invert(self, terms: Terms, size: Dimension) -> Terms:
        if not terms:
            raise OutOfReach("it inverts zero")
        if len(terms) > 1:
            known = self._cleared(terms, size) or self._woodbury(terms, size)
            return known or self._of(terms, size)
        ((word, coefficient),) = terms.items()
        inverse: Terms = {(): coefficient**-1}
        for factor in self._square_factors(word, size):
            known = self.inverted.get(factor[0]) if len(factor) == 1 else None
            inverse = self.words.multiply(known or self._of(self.single(*factor), size), inverse)
        return inverse

    def _square_factors(self, word: Word, size: Dimension) -> list[Word]:
        cuts = [at for at, joint in enumerate(self.words.joints(word), 1) if joint == size]
        return [word[start:end] for start, end in pairwise([0, *cuts, len(word)]) if word]

    def _cleared(self, terms: Terms, size: Dimension) -> Terms | None:
        """(Q⁻¹A + B)⁻¹ = (A + QB)⁻¹Q, and its mirror image."""

        def burden(terms: Terms) -> tuple[int, int]:
            inverses = sum(letter in self.inverted for word in terms for letter in word)
            return inverses, max(map(len, terms), default=0)

        multiply = self.words.multiply
        for word in filter(None, terms):
            first, last = self.inverted.get(word[0]), self.inverted.get(word[-1])
            if first and burden(cleared := multiply(first, terms)) < burden(terms):
                return multiply(self.invert(cleared, size), first)
            if last and burden(cleared := multiply(terms, last)) < burden(terms):
                return multiply(last, self.invert(cleared, size))
        return None

    def _woodbury(self, terms: Terms, size: Dimension) -> Terms | None:
        """(A + UV)⁻¹ = A⁻¹ − A⁻¹U (I + VA⁻¹U)⁻¹ VA⁻¹, when that inverts a smaller matrix."""
        if len(terms) != 2:
            return None
        for base, update in (tuple(terms), tuple(terms)[::-1]):
            joints = self.words.joints(update)
            narrow = min(joints, default=size)
            if narrow < size and self._invertible(base, size):
                cut, multiply = joints.index(narrow) + 1, self.words.multiply
                a = self.invert({base: terms[base]}, size)
                u, v = {update[:cut]: terms[update]}, self.single(*update[cut:])
                core = self.invert(add(self.single(), multiply(v, a, u)), narrow)
                return subtract(a, multiply(a, u, core, v, a))
        return None

    def _invertible(self, word: Word, size: Dimension) -> bool:
        return all(
            (len(factor) == 1 and factor[0] in self.inverted) or self._known(self.single(*factor))
            for factor in self._square_factors(word, size)
        )

    def _known(self, terms: Terms) -> Terms | None:
        word = next(iter(terms))
        for letter, other in self.inverted.items():
            if other.keys() == terms.keys():
                ratio = other[word] / terms[word]
                if not subtract(scale(terms, ratio), other):
                    return {(letter,): ratio}
        return None

    def _of(self, terms: Terms, size: Dimension) -> Terms:
        if known := self._known(terms):
            return known
        words = self.words
        # A word that passes through a scalar falls apart in products, so it cannot head a rule.
        lead = max(terms, key=lambda word: (UNIT not in words.joints(word), len(word), word))
        lead = lead or max(terms, key=len)
        factor = terms[lead] ** -1
        monic = scale(terms, factor)
        mirrored = words.transpose(monic)
        symmetric, diagonal = not subtract(mirrored, monic), all(map(words.are_diagonal, terms))
        new = words.letter(size, size, symmetric, diagonal, words.letters_in(terms))
        rest = subtract(self.single(*lead), monic)
        words.rule((new, *lead), add(self.single(), {(new, *word): c for word, c in rest.items()}))
        words.rule((*lead, new), add(self.single(), {(*word, new): c for word, c in rest.items()}))
        self._relate(new, monic, lead)
        self.inverted |= {words.letters[new].flipped: mirrored, new: monic}
        return {(new,): factor}

    def _relate(self, new: int, terms: Terms, lead: Word) -> None:
        """P⁻¹ (P − Q) Q⁻¹ = Q⁻¹ − P⁻¹, which ties (X'X + λI)⁻¹ to (X'X)⁻¹."""
        for old, other in self.inverted.items():
            if lead in other and len(gap := subtract(terms, other)) == 1 and lead not in gap:
                ((word, coefficient),) = gap.items()
                value = scale(subtract(self.single(old), self.single(new)), coefficient**-1)
                self.words.rule((new, *word, old), value)
                self.words.rule((old, *word, new), value)
