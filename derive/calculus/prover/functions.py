"""Roots, powers, logarithms, indicators and other functions of numbers."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import factorial, gcd

from flint import fmpz

from derive.calculus.decision import OutOfReach
from derive.calculus.prover import signs, sums
from derive.calculus.prover.algebra import Algebra
from derive.calculus.prover.networks import plain
from derive.calculus.prover.ring import LARGEST_DEGREE, Rational
from derive.calculus.prover.symbols import INTEGERS, Kind

LOG = "log", (0,)


def _symbol(
    a: Algebra,
    kind: Kind,
    label: object,
    operands: Sequence[Rational],
    make: Callable[..., Rational],
) -> Rational:
    """For a dummy D, f(D) = D f(1) + (1 − D) f(0)."""
    operands = [a.tidy(operand) for operand in operands]
    for atom in a.within(*operands):
        if atom.symbol and atom.symbol.binary and atom.symbol.kind is Kind.VARIABLE:
            on, off = (
                make(*(a.substituted(operand, {atom.number: value}) for operand in operands))
                for value in (a.one, a.zero)
            )
            return off + atom.value * (on - off)
    return a.summed([a.call(kind, label, operands, lambda changed, *_: make(*changed))])


def _irreducible(a: Algebra, value: Rational) -> tuple[int, list[tuple[Rational, int]]]:
    """Its sign, and its primes and irreducible factors with their powers."""
    content, factors = a.factors(value)
    for part, direction in ((abs(content.numerator), 1), (content.denominator, -1)):
        primes = fmpz(part).factor() if part.bit_length() < 60 else [(fmpz(part), 1)]
        factors += [(a.number(int(prime)), int(times) * direction) for prime, times in primes]
    return 1 if content > 0 else -1, factors


def root(a: Algebra, square: Rational) -> Rational:
    """Only factors of known sign are split off: √(ab) is not √a √b when both are negative."""

    def of(value: Rational) -> Rational:
        return value if value == a.one else _symbol(a, Kind.ROOT, None, [value], again)

    def again(value: Rational) -> Rational:
        return root(a, value)

    if not (square := a.tidy(square)):
        return square
    direction, factors = _irreducible(a, square)
    result, doubtful = a.one, a.number(direction)
    for factor, times in factors:
        atom = a.sole(factor)
        if atom and atom.symbol and atom.symbol.kind is Kind.POWER and atom.symbol.label:
            with a.operands(atom.factor) as ((exponent,), _):
                result *= exp(a, exponent * Fraction(times, 2))
        elif sign := signs.sign(a, factor):
            doubtful *= sign ** (times % 2)
            result *= (factor * sign) ** (times // 2) * (of(factor * sign) if times % 2 else 1)
        else:
            result *= of(factor * factor) ** (times // 2) if times // 2 else 1
            doubtful *= factor ** (times % 2)
    if doubtful == -a.one:
        raise OutOfReach("it takes the root of a negative number")
    return result * of(doubtful)


def absolute(a: Algebra, value: Rational) -> Rational:
    return root(a, value * value)


def log(a: Algebra, value: Rational) -> Rational:
    """Of the absolute value, which is the same wherever a logarithm is defined."""
    if not (value := a.tidy(value)):
        raise OutOfReach("it takes the logarithm of zero")
    return a.sum(_log(a, factor) * times for factor, times in _irreducible(a, value)[1])


def _log(a: Algebra, factor: Rational) -> Rational:
    atom = a.sole(factor)
    if atom and atom.symbol and atom.symbol.kind in (Kind.ROOT, Kind.POWER):
        with a.operands(atom.factor) as (operands, _):
            if atom.symbol.kind is Kind.ROOT:
                return log(a, operands[0]) / 2
            return operands[0] if atom.symbol.label else log(a, operands[0]) * operands[1]
    factor = factor * a.oriented(factor)[1] if factor.constant is None else factor
    return _symbol(a, Kind.FUNCTION, LOG, [factor], lambda value: log(a, value))


def _by_terms(a: Algebra, exponent: Rational) -> list[tuple[Rational, Fraction]]:
    content = gcd(*map(int, exponent.bottom.coeffs()))
    rest = exponent.denominator / content
    sign = a.oriented(rest)[1] if len(rest.top) > 1 else 1
    return [
        (
            a.product(a.atoms[number].value for number in monomial) / rest * sign,
            Fraction(int(count.leading_coefficient()) * sign, content),
        )
        for monomial, count in a.split(exponent.top, list(exponent.above))
    ]


def exp(a: Algebra, exponent: Rational) -> Rational:
    """A product over the exponent's terms."""
    result = a.one
    for term, times in _by_terms(a, a.tidy(exponent)):
        atom = a.sole(term)
        if atom and atom.symbol and atom.symbol.label == LOG and times.denominator < 3:
            with a.operands(atom.factor) as ((operand,), _):
                result *= power(a, absolute(a, operand), a.number(times))
        else:
            whole, part = divmod(times, 1)
            for piece, count in ((term, int(whole)), (term * part, 1 if part else 0)):
                if count:
                    result *= _exponential(a, piece) ** count
    return result


def _exponential(a: Algebra, term: Rational) -> Rational:
    if [times for _, times in _by_terms(a, term)] == [Fraction(1, 2)]:
        whole = _exponential(a, term * 2)
        if a.sole(whole):
            return _symbol(a, Kind.ROOT, None, [whole], lambda value: root(a, value))
    return _symbol(a, Kind.POWER, "exp", [term], lambda value: exp(a, value))


def power(a: Algebra, base: Rational, exponent: Rational) -> Rational:
    number = exponent.constant
    if number is not None and number.denominator < 3:
        return (base if number.denominator == 1 else root(a, base)) ** number.numerator
    if signs.positive(a, base):
        return exp(a, exponent * log(a, base))
    if not _whole(a, exponent):
        return _symbol(a, Kind.POWER, None, [base, exponent], lambda *both: power(a, *both))
    if not base:
        raise OutOfReach("it raises zero to a power that may be zero")
    direction, factors = _irreducible(a, base)
    result = a.one
    for factor, times in [*factors, *([(-a.one, 1)] if direction < 0 else [])]:
        for term, count in _by_terms(a, exponent):
            if term == a.one or signs.positive(a, factor):
                part = power(a, factor, term)
            else:
                part = _symbol(a, Kind.POWER, None, [factor, term], lambda *both: power(a, *both))
            result *= part ** (times * int(count))
    return result


def _whole(a: Algebra, value: Rational) -> bool:
    return value.bottom.is_one() and all(
        a.counts(atom) or (atom.symbol and (atom.symbol.binary or atom.symbol.kind is Kind.INDEX))
        for atom in a.within(value)
    )


def product(a: Algebra, body: Rational, index: int) -> Rational:
    """Π over the whole axis."""
    if index not in a.indices(body):
        return power(a, body, a.length(a.axes[index]))
    if signs.positive(a, body):
        return exp(a, a.total(log(a, body), [index]))
    raise OutOfReach("it multiplies over an index something that may not be positive")


def indicator(a: Algebra, gap: Rational, sign: str) -> Rational:
    """1 where the gap is = 0, < 0 or ≤ 0."""
    gap = a.tidy(gap)
    if (number := gap.constant) is not None:
        return a.number(int({"=": number == 0, "<": number < 0, "≤": number <= 0}[sign]))
    if (position := a.position(gap)) is not None:
        if sign == "=":
            return a.delta(position, ())
        above, below = ([(n, 1) for n, count in position if count == s] for s in (1, -1))
        first, second = plain(tuple(above)), plain(tuple(below))
        if len(position) == 2 and INTEGERS != a.axes.get(first, INTEGERS) == a.axes.get(second):
            weak = sums.up_to(a, a.counted(tuple(above)), a.counted(tuple(below)))
            return weak if sign == "≤" else weak - a.delta(position, ())
    if sign == "≤":
        return a.one - indicator(a, -gap, "<")
    if signs.positive(a, gap):
        return a.zero
    if signs.positive(a, -gap):
        return a.number(int(sign == "<"))
    if sign == "=":
        gap = gap * a.oriented(gap)[1]
    return _symbol(a, Kind.INDICATOR, sign, [gap], lambda value: indicator(a, value, sign))


def function(
    a: Algebra, name: str, operands: Sequence[Rational], orders: tuple[int, ...] = ()
) -> Rational:
    """`orders` say how often it is differentiated with respect to each operand."""
    match name, operands:
        case "log", [value]:
            return log(a, value)
        case "exp", [value]:
            return exp(a, value)
        case "abs", [value]:
            return absolute(a, value)
        case "sign", [value]:
            return indicator(a, -value, "<") - indicator(a, value, "<")
        case (("max" | "min"), [first, *others]):
            if not others:
                return first
            second = function(a, name, others)
            spread = absolute(a, first - second)
            return (first + second + (spread if name == "max" else -spread)) / 2
        case "factorial", [value] if (number := value.constant) is not None:
            if number.denominator > 1 or not 0 <= number <= LARGEST_DEGREE:
                raise OutOfReach("it takes the factorial of a fraction or of a large number")
            return a.number(factorial(number.numerator))
    label = name, orders or (0,) * len(operands)
    return _symbol(a, Kind.FUNCTION, label, operands, lambda *new: function(a, name, new, orders))
