"""An expression multiplied out: its normal form, as an expression again."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache, reduce

from derive.calculus.decision import OutOfReach
from derive.proof.field import Polynomial, Rational, used
from derive.proof.matrix import expression as m
from derive.proof.matrix.expression import Dimension, Expression, Matrix
from derive.proof.matrix.normal_form import Prover
from derive.proof.matrix.words import Terms, Word, scale


@lru_cache(maxsize=256)
def expanded(expression: Expression) -> Expression:
    """Sums, derivatives and expectations are worked out. The matrices must not be partitioned."""
    if any(size[1:] for part in m.descend(expression) for size in part.shape):
        raise OutOfReach("it is partitioned")
    prover = Prover(expression)
    ((terms,),) = prover.form(expression)
    return _Writer(prover).sum(terms, expression.shape)


def _product(factors: Iterable[Expression]) -> Expression:
    kept = [factor for factor in factors if factor != m.lift(1)]
    return reduce(m.Times, kept) if kept else m.lift(1)


def _signed_sum(terms: Iterable[tuple[int, Expression]]) -> Expression:
    """Each term comes with a whole number that multiplies it."""
    return reduce(m.Plus, (_product([m.lift(number), term]) for number, term in terms))


class _Writer:
    def __init__(self, prover: Prover) -> None:
        self.words, self.inverted = prover.words, prover.inverses.inverted
        self.matrices: dict[Word, Expression] = {}
        for matrix, ((terms,),) in prover.matrices.items():
            for word in filter(None, terms):
                self.matrices |= {self.words.flip(word): matrix.T, word: matrix}

    def sum(self, terms: Terms, shape: m.Shape) -> Expression:
        if not terms:
            return m.Zero(shape)
        common = next(iter(terms.values()))
        if terms.keys() == {()} and shape == m.SCALAR:
            return self._scalar(common)
        alike = not any(c - common and c + common for c in terms.values())
        if len(terms) > 1 and used(*common.parts()) and alike:
            common = common if common.numerator.leading_coefficient() > 0 else -common
            return self._scalar(common) * self.sum(scale(terms, common**-1), shape)

        def place(word: Word) -> tuple[bool, bool, int]:
            negative = terms[word].numerator.leading_coefficient() < 0
            return negative, bool(used(*terms[word].parts())), len(word)

        ordered = sorted(terms, key=place)
        products = (_product([self._scalar(terms[x]), self._word(x, shape)]) for x in ordered)
        return reduce(m.Plus, products)

    def _word(self, word: Word, shape: m.Shape = m.SCALAR) -> Expression:
        return _product(map(self._letter, word)) if word else m.Identity(shape[0])

    def _letter(self, letter: int) -> Expression:
        if (letter,) in self.matrices:
            return self.matrices[letter,]
        if letter not in self.inverted:
            raise OutOfReach("it cannot be written out")
        size = (self.words.letters[letter].rows,)
        return m.Inverse(self.sum(self.inverted[letter], (size, size)))

    def _scalar(self, coefficient: Rational) -> Expression:
        (number, above), (divisor, below) = map(self._factored, coefficient.parts())
        return _product([m.lift(Fraction(number, divisor)), *map(m.Inverse, below), *above])

    def _factored(self, polynomial: Polynomial) -> tuple[int, list[Expression]]:
        content, factors = polynomial.factor()
        number, written = int(content), []
        for factor, power in sorted(factors, key=lambda found: len(found[0])):
            terms = [(int(c), self._monomial(powers)) for powers, c in factor.terms()]
            terms.sort(key=lambda term: self._place(term[1]))
            sign = 1 if terms[0][0] > 0 else -1
            number *= sign**power
            written += [_signed_sum((sign * c, term) for c, term in terms)] * power
        return number, written

    def _place(self, term: Expression) -> tuple[int, int]:
        """n − k − 1, and y'y − 2y'Xb + b'X'Xb."""
        tier = term.size[0].tier if isinstance(term, m.Count) else bool(term.free)
        return -tier, len(list(m.descend(term)))

    def _monomial(self, powers: tuple[int, ...]) -> Expression:
        pairs = zip(self.words.field.atoms, powers, strict=False)
        factors = [self._unknown(atom.key) for atom, power in pairs for _ in range(power)]
        return _product(sorted(factors, key=lambda factor: not isinstance(factor, Matrix)))

    def _unknown(self, name: object) -> Expression:
        match name:
            case ("entry", Matrix() as matrix, 0, 0):
                return matrix
            case ("count", m.Tier() as tier, str(letter)):
                return m.Count((Dimension(tier, letter),))
            case ("trace", tuple(word)):
                return m.Trace(self._word(word))
            case ("product", tuple(word)):
                return self._word(word)
        raise OutOfReach("it cannot be written out")
