"""Products of named matrices: multiplied out, differentiated and averaged, as a person writes them.

Nothing here is trusted. Each line that it leads to is proved by the calculus before it is printed.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache, reduce

import sympy
from sympy import Expr

from derive.calculus import term as t
from derive.calculus.term import SCALAR, Shape, Size, Term
from derive.calculus.walking import rewritten

Word = tuple[Term, ...]
"""A product of matrices, their transposes and inverses."""
Words = dict[Word, Expr]
"""A sum of them, each with the number that multiplies it."""


class Matrix(Term):
    name: str
    size: Shape = SCALAR
    symmetric: bool = False

    def _shape(self) -> Shape:
        return self.size


class Identity(Term):
    size: Size

    def _shape(self) -> Shape:
        return self.size, self.size


class Zero(Term):
    size: Shape

    def _shape(self) -> Shape:
        return self.size


class Trace(Term):
    body: Term


def squared(vector: Term) -> Term:
    return vector.T * vector


@lru_cache(maxsize=256)
def expanded(term: Term) -> Term:
    return _written(_words(term), term.shape)


def at(term: Term, vector: Matrix, point: Term) -> Term:
    return expanded(rewritten(term, {vector: point}.get))  # type: ignore[arg-type]


def gradient(term: Term, vector: Matrix) -> Term:
    """Of a scalar, as a column. Of a column, with a row for each of its entries."""

    def slopes() -> Iterator[tuple[Word, Expr]]:
        for word, number in _words(term).items():
            if word[-1:] == (vector,):
                yield _flipped(word[:-1]) if term.scalar else word[:-1], number
            if word[:1] == (vector.T,):
                yield word[1:], number

    shape = vector.shape if term.scalar else (term.rows, vector.rows)
    return _written(_collected(slopes()), shape)


def expectation(term: Term, error: Matrix, covariance: Term) -> Term:
    """Of what is at most quadratic in an error whose mean is zero."""
    total: Term = Zero(term.shape)
    for word, number in _words(term).items():
        places = [place for place, letter in enumerate(word) if letter in (error, error.T)]
        if len(places) == 2:
            first, last = places
            between = _product((*word[first + 1 : last], covariance))
            word = (
                *word[:first],
                between if word[first] is error else Trace(between),
                *word[last + 1 :],
            )
        if len(places) != 1:
            total += _number(number) * _product(word, term.shape)
    return expanded(total)


def _words(term: Term) -> Words:
    match term:
        case t.Number(value):
            return _collected([((), sympy.Rational(value))])
        case t.Count(axis):
            return {(): sympy.Symbol(axis.name, integer=True) + axis.extra}
        case Matrix(name) if term.scalar:
            return {(): sympy.Symbol(name)}
        case Matrix():
            return {(term,): sympy.S.One}
        case Identity():
            return {(): sympy.S.One}
        case t.Plus(terms):
            return _collected(item for part in terms for item in _words(part).items())
        case t.Times(left, right):
            pairs = (
                (*one, *other) for one in _words(left).items() for other in _words(right).items()
            )
            return _collected((first + second, a * b) for first, a, second, b in pairs)
        case t.Transposed(body):
            return _collected((_flipped(word), number) for word, number in _words(body).items())
        case t.Power(base):
            return _inverse(_words(base), base.shape)
        case Trace(body):
            return _collected(((), n * _trace(word, body.rows)) for word, n in _words(body).items())
    assert isinstance(term, Zero)
    return {}


def _inverse(words: Words, shape: Shape) -> Words:
    """That of a product of square matrices is the product of theirs, in the other order."""
    if len(words) > 1:
        return {(_written(words, shape) ** -1,): sympy.S.One}
    ((word, number),) = words.items()
    ends = [place for place, letter in enumerate(word, 1) if letter.columns == shape[1]]
    inverse: Word = ()
    for start, end in zip([0, *ends], ends, strict=False):
        square = _product(word[start:end])
        inverse = (
            *(_letters(square.base) if isinstance(square, t.Power) else [square**-1]),
            *inverse,
        )
    return {inverse: 1 / number}


def _letters(product: Term) -> Word:
    return next(iter(_words(product)))


def _flipped(word: Word) -> Word:
    def flip(letter: Term) -> Term:
        if isinstance(letter, t.Power):
            return expanded(letter.base.T) ** -1
        return letter if isinstance(letter, Matrix) and letter.symmetric else letter.T

    return tuple(map(flip, reversed(word)))


def _collected(items: Iterable[tuple[Word, Expr]]) -> Words:
    """A number is its own transpose, so of y′Xb and b′X′y only the first is kept."""
    sums: Words = defaultdict(int)
    for long, number in items:
        for word, multiple in _cancelled(long):
            if word and (word[0].rows, word[-1].columns) == SCALAR and _flipped(word) in sums:
                word = _flipped(word)
            sums[word] += number * multiple
    return {word: kept for word, number in sums.items() if (kept := sympy.cancel(number)) != 0}


def _cancelled(word: Word) -> Iterator[tuple[Word, Expr]]:
    """(A + B)⁻¹A is I − (A + B)⁻¹B, and so is a matrix beside its own inverse, with no B."""
    for place, letter in enumerate(word):
        if not isinstance(letter, t.Power):
            continue
        (first, number), *others = _words(letter.base).items()
        for start in (place, place - len(first)):
            before, after = word[: max(start, 0)], word[start + len(first) + 1 :]
            leads = start == place
            if word == (*before, *((letter, *first) if leads else (*first, letter)), *after):
                rest = [((letter, *w) if leads else (*w, letter), -n / number) for w, n in others]
                for middle, multiple in [((), 1 / number), *rest]:
                    shorter = _cancelled((*before, *middle, *after))
                    yield from ((each, multiple * further) for each, further in shorter)
                return
    yield word, sympy.S.One


def _trace(word: Word, size: Size) -> Expr:
    """It is turned round until all its matrices cancel."""
    for turn in range(len(word) + 1):
        turned = word[turn:] + word[:turn]
        if [*_cancelled(turned)] == [((), 1)]:
            return _words(t.Count((turned[0].rows if word else size)[0]))[()]
    raise NotImplementedError("the trace of a matrix that is no projection")


def _product(factors: Word, shape: Shape = SCALAR) -> Term:
    kept = [factor for factor in factors if factor is not t.ONE]
    return reduce(t.Times, kept) if kept else t.ONE if shape == SCALAR else Identity(shape[0])


def _written(words: Words, shape: Shape) -> Term:
    """Short and positive terms come first, and a factor of them all is taken out."""
    if not words:
        return Zero(shape)
    common, *others = {-n if n.could_extract_minus_sign() else n for n in words.values()}
    if len(words) > 1 and not others and common.free_symbols:
        return _number(common) * _written({w: n / common for w, n in words.items()}, shape)

    def place(word: Word) -> tuple[bool, bool, int]:
        negative = shape != SCALAR and words[word].could_extract_minus_sign()
        return negative, bool(words[word].free_symbols), len(word)

    products = (_product((_number(words[w]), _product(w, shape))) for w in sorted(words, key=place))
    return reduce(lambda total, term: total + term, products)


def _number(number: Expr) -> Term:
    """A product of powers, with σ² before n − k − 1."""
    content, rest = sympy.factor_terms(number).as_coeff_Mul()
    factors: list[Term] = [t.lift(Fraction(content.p, content.q))]
    powers = {} if rest == 1 else rest.as_powers_dict()
    for base in sorted(powers, key=lambda base: (base.is_Add, str(base))):
        if base.is_Add:
            terms = sorted(base.args, key=lambda a: (a.could_extract_minus_sign(), a.is_number))
            factor: Term = t.Plus(tuple(map(_number, terms)))
        else:
            factor = t.Count(t.Axis(base.name)) if base.is_integer else Matrix(base.name)
        factors += [factor if powers[base] > 0 else factor**-1] * abs(powers[base])
    return _product(tuple(factors))
