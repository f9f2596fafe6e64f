"""Exact amounts: rationals, balls once a root or a log appears, and matrices of either.

An amount may be a polynomial in numbered symbols. A symbol is an unknown that is being solved for,
the noise in a random variable or, with a negative number, an infinitesimal whose square is zero.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from operator import neg
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from derive.calculus.decision import OutOfReach
from derive.calculus.work import spend

Amount = Any
Monomial = tuple[int, ...]
MATRICES = (fmpq_mat, arb_mat)
NIL, UNITY = fmpq(0), fmpq(1)

PRECISION = 384
"""Bits in a ball's midpoint."""
NEGLIGIBLE = fmpq(1, 2**200)
"""The step at which an iteration has converged."""
MOST_BITS = 50_000


class Undefined(Exception):
    """A term has no value here."""


class NotPolynomial(Exception):
    """These symbols would have to be numbers."""

    def __init__(self, *amounts: Amount) -> None:
        self.symbols = {symbol for amount in amounts for symbol in symbols(amount) if symbol >= 0}


class Polynomial:
    """Its coefficients are all numbers or all matrices. It has a constant term, and some other."""

    __slots__ = ("terms",)

    def __init__(self, terms: dict[Monomial, Amount]) -> None:
        self.terms = terms


def symbol(number: int) -> Polynomial:
    return Polynomial({(): NIL, (number,): UNITY})


def terms(amount: Amount) -> dict[Monomial, Amount]:
    return amount.terms if type(amount) is Polynomial else {(): amount}


def symbols(amount: Amount) -> set[int]:
    return set().union(*amount.terms) if type(amount) is Polynomial else set()


def _vanishes(coefficient: Amount) -> bool:
    kind = type(coefficient)
    return coefficient.is_zero() if kind is arb else kind is not arb_mat and not coefficient


def weight(amount: Amount) -> int:
    """The work of a product with it, judged by its last coefficient."""
    if (kind := type(amount)) is fmpq:
        bits: int = amount.height_bits()
        return 1 + (bits >> 9) ** 2
    if kind is Polynomial:
        return weight(next(reversed(amount.terms.values())))
    return 1 if kind is arb else (1 + amount.nrows() * amount.ncols() // 8) * weight(amount[0, 0])


def collected(pairs: Iterable[tuple[Monomial, Amount]]) -> Amount:
    """The sum of some terms, of which one is constant."""
    found: dict[Monomial, Amount] = {}
    for monomial, coefficient in pairs:
        found[monomial] = found[monomial] + coefficient if monomial in found else coefficient
    return _pruned(found)


def _pruned(found: dict[Monomial, Amount]) -> Amount:
    if len(found) > 1:
        spend(2 + len(found))
        kept = {
            m: c for m, c in found.items() if (c if type(c) is fmpq else not _vanishes(c)) or not m
        }
        if len(kept) > 1:
            return Polynomial(kept)
    return found[()]


def each(change: Callable[[Amount], Amount], amount: Amount) -> Amount:
    """A linear map, applied to every coefficient."""
    if type(amount) is not Polynomial:
        return change(amount)
    return _pruned({monomial: change(c) for monomial, c in amount.terms.items()})


def total(amounts: list[Amount]) -> Amount:
    if Polynomial not in map(type, amounts):
        return sum(amounts[1:], amounts[0])
    found = dict(terms(amounts[0]))
    for amount in amounts[1:]:
        for monomial, coefficient in terms(amount).items():
            found[monomial] = found[monomial] + coefficient if monomial in found else coefficient
    return _pruned(found)


def minus(left: Amount, right: Amount) -> Amount:
    return total([left, each(neg, right)])


def _times(left: Amount, right: Amount) -> Amount:
    if type(left) is arb and type(right) is fmpq_mat:
        return left * arb_mat(right)
    if type(right) is arb and type(left) is fmpq_mat:
        return arb_mat(left) * right
    return left * right


def times(left: Amount, right: Amount) -> Amount:
    each_pair = weight(left) + weight(right)
    if type(left) is not Polynomial:
        if type(right) is not Polynomial:
            spend(each_pair)
            return _times(left, right)
        spend(each_pair * len(right.terms))
        return _pruned({m: _times(left, c) for m, c in right.terms.items()})
    if type(right) is not Polynomial:
        spend(each_pair * len(left.terms))
        return _pruned({m: _times(c, right) for m, c in left.terms.items()})
    first, second = (
        [(m, c) for m, c in side.terms.items() if m or not _vanishes(c)] for side in (left, right)
    )
    spend(len(first) * len(second) * each_pair)
    found: dict[Monomial, Amount] = {(): _times(left.terms[()], right.terms[()])}
    for one, a in first:
        small = [s for s in one if s < 0]
        for other, b in second:
            if (one or other) and not (small and any(s in other for s in small)):
                monomial, c = tuple(sorted(one + other)), _times(a, b)
                found[monomial] = found[monomial] + c if monomial in found else c
    return _pruned(found)


def product(amounts: Iterable[Amount]) -> Amount:
    return reduce(times, amounts, UNITY)


def slope(amount: Amount, along: int) -> Amount:
    """The derivative with respect to a symbol."""
    pairs: list[tuple[Monomial, Amount]] = [((), terms(amount)[()] * 0)]
    for monomial, coefficient in terms(amount).items():
        if along in monomial:
            place = monomial.index(along)
            pairs.append(
                (monomial[:place] + monomial[place + 1 :], coefficient * monomial.count(along))
            )
    return collected(pairs)


def without(amount: Amount, dropped: Iterable[int]) -> Amount:
    """With these symbols at zero."""
    zeros = set(dropped)
    return collected(pair for pair in terms(amount).items() if zeros.isdisjoint(pair[0]))


def substituted(amount: Amount, values: Mapping[int, Amount]) -> Amount:
    found: dict[Monomial, Amount] = {(): NIL}
    spend(len(terms(amount)) * (1 + weight(amount)))
    for monomial, coefficient in terms(amount).items():
        kept: Monomial = ()
        for s in monomial:
            if s in values:
                coefficient = times(coefficient, values[s])
            else:
                kept += (s,)
        for more, c in terms(coefficient).items():
            m = tuple(sorted(kept + more)) if more else kept
            found[m] = found[m] + c if m in found else c
    return _pruned(found)


# Matrices


def assembled(rows: list[list[Amount]]) -> Amount:
    flat = [entry for row in rows for entry in row]
    kinds = set(map(type, flat))
    if Polynomial not in kinds:
        return (arb_mat if arb in kinds else fmpq_mat)(rows)
    width, layers = len(rows[0]), dict[Monomial, list[list[Amount]]]()
    for place, entry in enumerate(flat):
        for monomial, coefficient in terms(entry).items():
            if monomial not in layers:
                layers[monomial] = [[NIL] * width for _ in rows]
            layers[monomial][place // width][place % width] = coefficient
    spend(len(layers) * (2 + len(flat) // 4))
    return Polynomial({monomial: assembled(layer) for monomial, layer in layers.items()})


def entries(amount: Amount) -> list[list[Amount]]:
    """A number is a matrix of one entry."""
    constant = terms(amount)[()]
    if not isinstance(constant, MATRICES):
        return [[amount]]
    if constant is amount:
        return list(amount.tolist())
    spend(len(amount.terms) * weight(amount) * 3)
    layers = [(monomial, layer.tolist()) for monomial, layer in amount.terms.items()]
    return [
        [
            collected((m, rows[i][j]) for m, rows in layers if not m or not rows[i][j].is_zero())
            for j in range(constant.ncols())
        ]
        for i in range(constant.nrows())
    ]


def flat(amount: Amount) -> list[Amount]:
    return [entry for row in entries(amount) for entry in row]


def unit_matrix(size: int) -> Amount:
    return fmpq_mat(size, size, [int(i == j) for i in range(size) for j in range(size)])


def definiteness(amount: Amount) -> int | None:
    """1 if x'Ax is surely positive, -1 if it is surely negative for some x, 0 if it is exactly
    semidefinite, and None if balls leave it open."""
    rows, least = entries(plain(amount)), 1
    rows = [[(a + rows[j][i]) / 2 for j, a in enumerate(row)] for i, row in enumerate(rows)]
    while rows:
        spend(len(rows) ** 2 * weight(rows[0][0]))
        if any(row[i] < 0 for i, row in enumerate(rows)):
            return -1
        if (k := next((i for i, row in enumerate(rows) if row[i] > 0), None)) is None:
            return None if arb in (type(a) for row in rows for a in row) else -any(map(any, rows))
        top, rest = rows[k], [i for i in range(len(rows)) if i != k]
        rows = [[rows[i][j] - top[i] * top[j] / top[k] for j in rest] for i in rest]
    return least


# What is not polynomial


def plain(amount: Amount) -> Amount:
    if type(amount) is not Polynomial:
        return amount
    if max(symbols(amount)) < 0:
        raise OutOfReach("it has no derivative that can be worked out")
    raise NotPolynomial(amount)


def nonzero(amount: Amount) -> bool:
    """Surely so, in some entry."""
    if type(amount) in (fmpq, fmpq_mat):
        return bool(amount)
    return any(entry > 0 or entry < 0 for entry in flat(plain(amount)))


def whole(amount: Amount) -> int:
    if type(plain(amount)) is not fmpq or amount.q != 1:
        raise Undefined
    return int(amount.p)


def _smooth(
    function: Callable[[Amount], Amount], differential: Callable[[Amount, Amount], Amount]
) -> Callable[[Amount], Amount]:
    """f(a + bε) = f(a) + f'(a) b ε"""

    def extended(amount: Amount) -> Amount:
        if type(amount) is Polynomial and (small := min(symbols(amount))) < 0:
            at = without(amount, [small])
            return total(
                [extended(at), times(symbol(small), differential(at, slope(amount, small)))]
            )
        spend(4 * weight(amount))
        try:
            found = function(plain(amount))
        except ZeroDivisionError:
            raise Undefined from None
        if type(found) is arb and not found.is_finite():
            raise Undefined
        return found

    return extended


def _sign(number: Amount) -> Amount:
    if not (nonzero(number) or number == 0):
        raise OutOfReach("two numbers are too close to be compared")
    return fmpq((number > 0) - (number < 0))


def _trace(amount: Amount) -> Amount:
    return total([row[i] for i, row in enumerate(entries(amount))])


def _flat_unless_zero(at: Amount, _: Amount) -> Amount:
    if sign(at) == 0:
        raise Undefined
    return NIL


inverse: Callable[[Amount], Amount] = _smooth(
    lambda a: a.inv() if isinstance(a, MATRICES) else 1 / a,
    lambda a, b: product([-UNITY, inverse(a), b, inverse(a)]),
)
determinant: Callable[[Amount], Amount] = _smooth(
    lambda a: a.det(), lambda a, b: times(determinant(a), _trace(times(inverse(a), b)))
)
exp: Callable[[Amount], Amount] = _smooth(
    lambda a: UNITY if a == 0 else arb(a).exp(), lambda a, b: times(exp(a), b)
)
log = _smooth(lambda a: NIL if a == 1 else arb(a).log(), lambda a, b: times(inverse(a), b))
sign: Callable[[Amount], Amount] = _smooth(_sign, _flat_unless_zero)


def power(base: Amount, exponent: Amount) -> Amount:
    constant = terms(base)[()]
    square = isinstance(constant, MATRICES)
    if type(exponent) is fmpq and exponent.q == 1 and abs(exponent) <= 400:
        if exponent == 0:
            return unit_matrix(constant.nrows()) if square else UNITY
        if type(constant) is fmpq and constant.height_bits() * abs(exponent) > MOST_BITS:
            raise OutOfReach("its numbers are too large")
        return reduce(times, [base if exponent > 0 else inverse(base)] * abs(int(exponent.p)))
    if square:
        return power(_matrix_root(plain(base)), fmpq(whole(times(fmpq(2), exponent))))
    if type(base) is type(exponent) is fmpq and exponent.q < 9 and abs(exponent) < 400:
        if base < 0:
            raise Undefined
        root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
        if root ** int(exponent.q) == base:
            return power(root, fmpq(exponent.p))
    return exp(times(exponent, log(base)))


def _matrix_root(square: Amount) -> Amount:
    """By the iteration of Denman and Beavers."""
    if nonzero(square - square.transpose()) or definiteness(square) != 1:
        raise Undefined
    root, other = arb_mat(square), arb_mat(unit_matrix(square.nrows()))
    for _ in range(60):
        spend(30 * weight(root))
        last, root, other = root, (root + other.inv()).mid() / 2, (other + root.inv()).mid() / 2
        if magnitude(root - last) < NEGLIGIBLE:
            return assembled([[blurred(entry) for entry in row] for row in root.tolist()])
    raise OutOfReach("the root of a matrix was not found")


def magnitude(amount: Amount) -> Amount:
    return max(abs(arb(a).mid()) for layer in terms(amount).values() for a in flat(layer))


def blurred(number: Amount, error: Amount = NEGLIGIBLE * 2**60) -> Amount:
    """The ball around a number that an iteration has reached."""
    return number + arb(0, 1) * error * (1 + abs(number))
