"""Signs that hold for all values.

Sums of squares and products, and second moments, form a Gram matrix, so S = L D L' with D ≥ 0. In L
and D every variance and Gram determinant, and so Cauchy–Schwarz, is plainly a sum of squares.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count
from math import prod

from derive.calculus.prover.algebra import Algebra
from derive.calculus.prover.networks import Factor, at, connected, plain
from derive.calculus.prover.ring import Rational
from derive.calculus.prover.symbols import INTEGERS, Atom, Kind
from derive.calculus.term import Domain, Variable

LARGEST_GRAM = 5
LARGEST_POLYNOMIAL = 400

Inner = Callable[[Rational, Rational], Rational]


def positive(a: Algebra, value: Rational) -> bool:
    """Whether it is above zero wherever it is defined."""
    if not value or sign(a, value) != 1:
        return False
    return all(_nonzero(a, factor) for factor, _ in a.factors(value.numerator)[1])


def nonzero(a: Algebra, value: Rational) -> bool:
    return bool(value) and all(_nonzero(a, f) for f, _ in a.factors(value.numerator)[1])


def _nonzero(a: Algebra, factor: Rational) -> bool:
    for fact in a.frame.facts:
        if fact.sign != "≤" and any(f in (factor, -factor) for f, _ in a.factors(fact.gap)[1]):
            a.frame.used |= fact.rests_on
            return True
    value = _bounded(a, factor, strictly=True).numerator
    terms = a.split(value.top, list(value.above))
    atoms = [[a.atoms[number] for number in monomial] for monomial, _ in terms]
    sure = any(all(_strict(a, atom) for atom in monomial) for monomial in atoms)
    plain_squares = all(
        times % 2 == 0 or _weak(a, atom) for some in atoms for atom, times in Counter(some).items()
    )
    return sure and plain_squares and len({c.leading_coefficient() > 0 for _, c in terms}) == 1


def sign(a: Algebra, value: Rational) -> int:
    """1 if it is never negative, −1 if it is never positive, and 0 if that is not known."""
    if (number := value.constant) is not None:
        return 1 if number >= 0 else -1
    content, factors = a.factors(value)
    odd = (_of_factor(a, factor) for factor, times in factors if times % 2)
    return prod(odd, start=1 if content > 0 else -1)


def _of_factor(a: Algebra, factor: Rational) -> int:
    key = ("sign", factor)
    if key not in a.frame.known:
        a.frame.known[key] = 0
        if len(factor.top) <= LARGEST_POLYNOMIAL:
            a.frame.known[key] = next(filter(None, _arguments(a, factor)), 0)
    found: int = a.frame.known[key]
    return found


def _arguments(a: Algebra, factor: Rational) -> Iterator[int]:
    yield _plain(a, _bounded(a, factor))
    for fact in a.frame.facts:
        for direction in (1, -1) if fact.sign != "≠" else ():
            spare = factor * direction - fact.gap
            if _plain(a, _bounded(a, spare)) == 1 or _plain(a, factor * direction / fact.gap) == 1:
                a.frame.used |= fact.rests_on
                yield direction
    for atom in a.within(factor):
        if atom.symbol and atom.symbol.kind is Kind.ROOT and factor.above[atom.number] == 1:
            # x + yw has the sign of the larger of its two terms.
            x, y = factor.by_power(atom.number)
            if x and (first := sign(a, x)) == (second := sign(a, y)) != 0:
                yield first
            elif x and (first or second):
                larger = sign(a, a.tidy(x * x - (y * atom.value) ** 2))
                yield {1: first, -1: second, 0: 0}[larger]
            return
    for changed in _in_squares(a, factor):
        yield _plain(a, _bounded(a, changed))


def _scratch(a: Algebra, label: object, domain: Domain) -> Rational:
    return a.bare(Factor(a.variable(Variable(f"·{label}", (), domain))))


def _bounded(a: Algebra, value: Rational, strictly: bool = False) -> Rational:
    """With everything that has bounds written in something that is merely positive."""
    changes, lengths = {}, {}
    for place, atom in enumerate(a.within(value)):
        if symbol := atom.symbol:
            domain = symbol.label.domain if symbol.kind is Kind.VARIABLE else None
            if domain in (Domain.FRACTION, Domain.CORRELATION) or (symbol.binary and not strictly):
                odds = _scratch(a, f"odds{place}", Domain.POSITIVE)
                share = odds / (odds + 1)
                changes[atom.number] = share * 2 - 1 if domain is Domain.CORRELATION else share
            elif a.counts(atom) and not strictly:
                changes[atom.number] = atom.value + 1
                if symbol.kind is Kind.LENGTH and symbol.label in a.fewest:
                    lengths[atom.number] = a.fewest[symbol.label] + atom.value - 1
    if lengths:
        value = a.substituted(value, lengths)
        changes |= {b.number: b.value + 1 for b in a.within(value) if a.counts(b)}
    return a.substituted(value, changes)


def _strict(a: Algebra, atom: Atom) -> bool:
    axes = atom.network.axes
    return INTEGERS not in axes and all(_strict_factor(a, f) for f in atom.network.factors)


def _strict_factor(a: Algebra, factor: Factor) -> bool:
    symbol = a.symbols[factor.symbol]
    match symbol.kind:
        case Kind.VARIABLE:
            if symbol.label.domain is Domain.DEFINITE:
                return len(set(factor.positions)) == 1
            return symbol.label.domain in (Domain.POSITIVE, Domain.FRACTION, Domain.COUNT)
        case Kind.LENGTH:
            return True
        case Kind.INDEX:
            return a.axes.get(plain(factor.positions[0]), INTEGERS) != INTEGERS
        case Kind.POWER if symbol.label:
            return True
        case Kind.RECIPROCAL:
            return sign(a, symbol.operands[0]) == 1
        case Kind.ROOT | Kind.MOMENT | Kind.POWER:
            return positive(a, symbol.operands[0])
        case Kind.DETERMINANT:
            return _definite(a, symbol.operands[0])
    return symbol.kind is Kind.FUNCTION and symbol.label == ("factorial", (0,))


def _definite(a: Algebra, operand: Rational) -> bool:
    symbol = (atom := a.sole(operand)) and atom.symbol
    if not (atom and symbol and symbol.kind is Kind.VARIABLE):
        return False
    return symbol.label.domain is Domain.DEFINITE and len(atom.indices) == 2


def _weak(a: Algebra, atom: Atom) -> bool:
    return all(
        times % 2 == 0 or _weak_factor(a, factor)
        for factor, times in Counter(atom.network.factors).items()
    )


def _weak_factor(a: Algebra, factor: Factor) -> bool:
    symbol = a.symbols[factor.symbol]
    if symbol.kind is Kind.MOMENT:
        return sign(a, symbol.operands[0]) == 1
    return symbol.binary or symbol.kind is Kind.ROOT or _strict_factor(a, factor)


def _plain(a: Algebra, value: Rational) -> int:
    """The sign of a product of sums of squares, each times what is never negative."""
    if not value:
        return 1
    content, factors = a.factors(value)
    result = 1 if content > 0 else -1
    for factor in (factor for factor, times in factors if times % 2):
        weak = [atom.number for atom in a.within(factor) if _weak(a, atom)]
        if weak:
            found = {_plain(a, a.whole(rest)) for _, rest in a.split(factor.top, weak)}
        else:
            found = {
                0 if any(t % 2 for t in Counter(monomial).values()) else _plain(a, a.whole(rest))
                for monomial, rest in a.split(factor.top, list(factor.above))
            }
        if len(found) > 1 or 0 in found:
            return 0
        result *= found.pop()
    return result


def _in_squares(a: Algebra, value: Rational) -> Iterator[Rational]:
    """With its Gram matrices in terms of L and D."""
    spaces: dict[object, tuple[Inner, list[Rational]]] = {}
    for atom in a.within(value):
        for space, inner, vectors in _squares(a, atom):
            basis = spaces.setdefault(space, (inner, []))[1]
            basis += [vector for vector in vectors if vector not in basis]
    for reverse in (False, True) if spaces else ():
        changed, numbers = value, count()
        for inner, basis in spaces.values():
            if len(basis) <= LARGEST_GRAM:
                order = sorted(basis, key=lambda v: (v != a.one, basis.index(v) * (-1) ** reverse))
                changed = a.substituted(changed, _decomposed(a, inner, order, numbers))
        yield changed


def _decomposed(
    a: Algebra, inner: Inner, basis: list[Rational], numbers: Iterator[int]
) -> dict[int, Rational]:
    changes: dict[int, Rational] = {}
    pivots: list[Rational] = []
    loadings: list[list[Rational]] = []
    kept: set[int] = set()
    for row, vector in enumerate(basis):
        mine: list[Rational] = []
        loadings.append(mine)
        for column, other in enumerate(basis[: row + 1]):
            entry, theirs = inner(vector, other), loadings[column]
            rest = a.sum(mine[p] * pivots[p] * theirs[p] for p in range(column))
            atom = a.sole(entry)
            if atom and not a.counts(atom) and atom.number not in {*changes, *kept}:
                domain = Domain.POSITIVE if row == column else Domain.REAL
                new = _scratch(a, next(numbers), domain)
                changes[atom.number] = rest + (new if row == column else new * pivots[column])
            else:
                kept |= {*entry.above, *entry.below}
                new = a.substituted(entry, changes) - rest
                new = new / pivots[column] if row != column and pivots[column] else new
            (pivots if row == column else mine).append(new)
    return changes


def _squares(a: Algebra, atom: Atom) -> Iterator[tuple[object, Inner, list[Rational]]]:
    """If it is the squared length of some vector: in what space, and some vectors of that space."""
    symbol = atom.symbol
    if symbol and symbol.kind is Kind.MOMENT and symbol.build:
        with a.operands(atom.factor) as ((body, *given), own):
            half, weight = _halved(a, a.factors(body)[1])
            if half is not None and not own:
                build = symbol.build
                yield (
                    (weight, *given),
                    lambda p, q: build([a.tidy(weight * p * q), *given], [], ()),
                    [a.one, half],
                )
    if symbol:
        return
    found = []
    with a.opened(atom.network) as (factors, bound):
        for joint in bound:
            index = a.index("gram", a.axes[joint])
            if a.axes[joint] == INTEGERS or index in atom.indices:
                continue
            parts = Counter(
                a.sum_of((f.placed({joint: at(index)}) for f in members), a.one, names)
                for members, names in connected(factors, set(bound) - {joint})
            )
            half, weight = _halved(a, list(parts.items()))
            if half is not None:
                found.append((index, weight, half))
    for index, weight, half in found:
        yield (index, weight), _weighted(a, index, weight), [a.one, half]


def _weighted(a: Algebra, index: int, weight: Rational) -> Inner:
    return lambda p, q: a.total(weight * p * q, [index])


def _halved(a: Algebra, parts: list[tuple[Rational, int]]) -> tuple[Rational | None, Rational]:
    """As w p², with a weight w that is never negative."""
    half = weight = a.one
    for part, times in parts:
        symbol = (atom := a.sole(part)) and atom.symbol
        if symbol and symbol.binary and len(parts) == 1:
            return part, weight
        half *= part ** (times // 2)
        if times % 2:
            if sign(a, part) != 1:
                return None, weight
            weight *= part
    return half, weight
