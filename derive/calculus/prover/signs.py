"""Signs that hold for all values.

Sums of squares and products, and second moments, form a Gram matrix, so S = L D L' with D ≥ 0. In L
and D every variance and Gram determinant, and so Cauchy–Schwarz, is plainly a sum of squares.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, count
from math import prod

from derive.calculus.prover.algebra import Algebra
from derive.calculus.prover.networks import Factor, at, connected, plain
from derive.calculus.prover.ring import Rational
from derive.calculus.prover.symbols import INTEGERS, Atom, Kind, Symbol
from derive.calculus.term import Domain, Variable

LARGEST_GRAM = 5
LARGEST_POLYNOMIAL = 400

Inner = Callable[[Rational, Rational], Rational]


def positive(a: Algebra, value: Rational) -> bool:
    """Whether it is above zero wherever it is defined."""
    for atom in a.within(value):
        if atom.symbol and atom.symbol.binary:
            both = value.numerator * value.denominator
            return all(positive(a, a.substituted(both, {atom.number: v})) for v in (a.zero, a.one))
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
            ratio = factor * direction / fact.gap if fact.gap else spare
            scaled = _plain(a, ratio) == 1 and (
                fact.sign == "<"
                or (
                    all(_strict(a, atom) for atom in a.within(ratio.denominator))
                    and len(ratio.bottom) == 1
                )
            )
            if scaled or _plain(a, _bounded(a, spare)) == 1:
                a.frame.used |= fact.rests_on
                yield direction
    for atom in a.within(factor):
        if atom.symbol and atom.symbol.kind is Kind.ROOT and factor.above[atom.number] == 1:
            # x + yw has the sign of the larger of its two terms.
            x, y = factor.by_power(atom.number)
            if x and (first := sign(a, x)) == (second := sign(a, y)) != 0:
                yield first
            elif x and (first or second):
                excess = a.tidy(x * x - (y * atom.value) ** 2)
                yield {1: first, -1: second, 0: 0}[sign(a, excess)] if excess else first or second
            return
    for start in chain([factor], _off_designs(a, factor)):
        for changed in chain([start] * (start is not factor), _in_squares(a, start)):
            yield _plain(a, _bounded(a, changed))


def _scratch(a: Algebra, label: object, domain: Domain) -> Rational:
    return a.bare(Factor(a.variable(Variable(f"·{label}", (), domain))))


def _bounded(a: Algebra, value: Rational, strictly: bool = False) -> Rational:
    """With everything that has bounds written in something that is merely positive."""
    changes, lengths = {}, {}
    for place, atom in enumerate(a.within(value)):
        if symbol := atom.symbol:
            domain = symbol.label.domain if symbol.kind is Kind.VARIABLE else None
            chance = symbol.binary or (symbol.kind is Kind.MOMENT and _event(a, symbol.operands[0]))
            if domain in (Domain.FRACTION, Domain.CORRELATION) or (chance and not strictly):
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


def _event(a: Algebra, value: Rational) -> bool:
    return a.discrete(value) and a.tidy(value * value) == value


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
    factors = Counter(atom.network.factors).items()
    squares = all(times % 2 == 0 or _weak_factor(a, factor) for factor, times in factors)
    return squares or bool(halves(a, atom))


def _weak_factor(a: Algebra, factor: Factor) -> bool:
    symbol = a.symbols[factor.symbol]
    if symbol.kind is Kind.MOMENT:
        return sign(a, symbol.operands[0]) == 1
    if symbol.kind is Kind.INVERSE:
        return factor.positions[0] == factor.positions[1] and _semidefinite(a, symbol)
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


def _off_designs(a: Algebra, value: Rational) -> Iterator[Rational]:
    """For each (X'X)⁻¹ in it, p'q = p'X(X'X)⁻¹X'q + p'Mq, and the p'Mq form a Gram matrix."""
    atoms = a.within(value)
    for number in sorted({f.symbol for atom in atoms for f in atom.network.factors}):
        symbol = a.symbols[number]
        gram = (
            a.sole(symbol.operands[0]) if symbol.kind is Kind.INVERSE and not symbol.slots else None
        )
        if (
            not gram
            or not symbol.symmetries
            or (len(gram.network.factors), len(gram.network.axes)) != (2, 1)
        ):
            continue
        index, (first, second) = a.index("gram", gram.network.axes[0]), gram.network.factors
        if (
            index in a.indices(value)
            or first.placed({symbol.own[0]: at(symbol.own[1]), symbol.own[1]: at(symbol.own[0])})
            != second
            or len(first.names.intersection(symbol.own)) != 1
        ):
            continue
        column = a.index("gram column", a.axes[symbol.own[0]])
        design = a.applied(first.placed({-1: at(index), **dict.fromkeys(symbol.own, at(column))}))

        def fitted(
            p: Rational,
            q: Rational,
            x: Rational = design,
            i: int = index,
            c: int = column,
            g: int = number,
        ) -> Rational:
            return _through(a, c, g, a.total(p * x, [i]), a.total(q * x, [i]))

        spaces = (space for atom in atoms for space in _squares(a, atom))
        vectors = [v for space, _, some in spaces if space == (index, a.one) for v in some]
        if len(basis := list(dict.fromkeys([a.one, *vectors]))) <= LARGEST_GRAM:
            inner = _weighted(a, index, a.one)
            yield a.substituted(value, _decomposed(a, inner, basis, count(-1, -1), fitted))


def _decomposed(
    a: Algebra,
    inner: Inner,
    basis: list[Rational],
    numbers: Iterator[int],
    fitted: Inner | None = None,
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
            rest += fitted(vector, other) if fitted else 0
            atom = a.sole(entry)
            if atom and (fitted or not a.counts(atom)) and atom.number not in {*changes, *kept}:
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
    for index, half, middle in halves(a, atom):
        if middle is not None:
            yield (index, middle), partial(_through, a, index, middle), [half]


def _through(a: Algebra, index: int, middle: int, first: Rational, second: Rational) -> Rational:
    with a.fresh([a.axes[index]]) as (other,):
        ends = first * a.renamed(second, {index: other})
        return a.sum_of([Factor(middle, (at(index), at(other)))], ends, [index, other])


def halves(a: Algebra, atom: Atom) -> list[tuple[int, Rational, int | None]]:
    """Each way to write it as p'p or as p'Ωp: the index of p, p, and the symbol of a definite Ω."""
    found: list[tuple[int, Rational, int | None]] = []
    with a.opened(atom.network) as (factors, bound):
        cuts: list[tuple[Factor | None, set[int]]] = [(None, {joint}) for joint in bound]
        cuts += [(f, f.names) for f in factors if f.names <= set(bound) and _metric(a, f)]
        for middle, joints in cuts:
            rest = list(factors)
            if middle:
                rest.remove(middle)
            index = a.index("gram", a.axes[min(joints)])
            groups = connected(rest, set(bound) - joints)
            ends = [{name for f in members for name in f.names} & joints for members, _ in groups]
            if index in atom.indices or len(groups) != 2 or [len(end) for end in ends] != [1, 1]:
                continue
            placing = dict.fromkeys(joints, at(index))
            first, second = (
                a.sum_of((f.placed(placing) for f in members), a.one, names)
                for members, names in groups
            )
            if first == second and ends[0] | ends[1] == joints:
                found.append((index, first, middle.symbol if middle else None))
    return found


def _metric(a: Algebra, factor: Factor) -> bool:
    """Whether it is an entry of a definite matrix, of X'X's inverse, or of their like."""
    symbol = a.symbols[factor.symbol]
    if len(factor.positions) != 2 or not all(map(plain, factor.positions)) or len(factor.names) < 2:
        return False
    if symbol.kind is Kind.VARIABLE:
        return symbol.label.domain is Domain.DEFINITE
    return symbol.kind is Kind.INVERSE and _semidefinite(a, symbol)


def _semidefinite(a: Algebra, symbol: Symbol) -> bool:
    """Whether z'Az ≥ 0 for the matrix A that is its operand."""
    (operand,), own = symbol.operands, symbol.own
    down, across = (a.entry(Variable("·z", (a.axes[name],)), [at(name)]) for name in own)
    symmetric = operand == a.renamed(operand, dict(zip(own, own[::-1], strict=True)))
    return symmetric and sign(a, a.total(down * operand * across, own)) == 1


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
