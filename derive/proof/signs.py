"""Signs that hold on every data set, and the square roots that they allow to be split.

Sums of squares and products form a Gram matrix, so S = L D L' with D ≥ 0. In L and D every Gram
determinant, and so Cauchy–Schwarz, is plainly a sum of squares.
"""

from collections.abc import Callable
from math import prod

from flint import fmpz, fmpz_mpoly_ctx

from derive.calculus.decision import OutOfReach
from derive.model.quantity import Applied, Quantity
from derive.proof.field import Atom, Polynomial, Rational, used
from derive.proof.sums import Sums

LARGEST_GRAM = 5


class Signs:
    """`fewest` is the least n on which the claim is defined, as a polynomial in k."""

    def __init__(self, sums: Sums, fewest: Polynomial) -> None:
        self.field, self.variables, self.fewest = sums.field, sums.variables, fewest
        self._known: dict[str, int] = {}

    def of(self, value: Rational) -> int:
        """1 if it is never negative, −1 if it is never positive, and 0 if that is not known."""
        return self._of_polynomial(value.numerator) * self._of_polynomial(value.denominator)

    def strictly_positive(self, value: Rational) -> bool:
        """Whether it is built, with plus signs alone, of n, k and positive parameters."""
        atoms = [self.field.atoms[index] for index in used(*value.parts())]
        return (
            bool(value)
            and all(atom.positive and atom.key[0] in ("n", "k", "parameter") for atom in atoms)
            and all(c > 0 for part in value.parts() for c in part.coeffs())
        )

    def root(self, square: Rational, meaning: Callable[[Polynomial], Quantity]) -> Rational:
        """Split off only factors whose sign is known: √(ab) is not √a √b when both are negative."""
        field = self.field

        def root_of(polynomial: Polynomial) -> Rational:
            if polynomial.is_one():
                return field.one
            return field.root(polynomial, lambda: Applied("sqrt", meaning(polynomial)))

        if not square:
            return square
        result, rest = field.one, field.unit
        for part, direction in zip(square.parts(), (1, -1), strict=True):
            field.spend(300 * len(part))
            content, factors = part.factor()
            rest *= 1 if content > 0 else -1
            for factor, power in [*self._primes(abs(content)), *factors]:
                if sign := self._of_factor(factor):
                    rest *= sign**power
                    size = field.whole(sign * factor)
                    odd = root_of(sign * factor) if power % 2 else field.one
                    result *= (size ** (power // 2) * odd) ** direction
                else:
                    # 1/√f is √f/|f|, so that every doubtful factor goes under one root.
                    halves = power // 2 if direction == 1 else -((power + 1) // 2)
                    result *= root_of(factor * factor) ** halves if halves else field.one
                    rest *= factor ** (power % 2)
        return result * root_of(rest)

    def _primes(self, number: fmpz) -> list[tuple[Polynomial, int]]:
        factors = number.factor() if number.bit_length() < 60 else [(number, 1)]
        return [(self.field.ring.constant(prime), power) for prime, power in factors]

    def _of_polynomial(self, polynomial: Polynomial) -> int:
        if not polynomial:
            return 1
        self.field.spend(300 * len(polynomial))
        content, factors = polynomial.factor()
        signs = (self._of_factor(factor) for factor, power in factors if power % 2)
        return prod(signs, start=1 if content > 0 else -1)

    def _of_factor(self, factor: Polynomial) -> int:
        key = str(factor)
        if key not in self._known:
            roots = [index for index in used(factor) if index in self.field.squares]
            self._known[key] = self._with_root(factor, roots[-1]) if roots else self._gram(factor)
        return self._known[key]

    def _with_root(self, polynomial: Polynomial, index: int) -> int:
        """a + bw has the sign of the larger of its two terms."""
        times = self.field.times
        a, b = self.field.by_power(polynomial, index)
        first, second = self._of_polynomial(a), self._of_polynomial(b)
        if not a or first == second != 0:
            return second
        larger = self._of_polynomial(times(a, a) - times(times(b, b), self.field.squares[index]))
        return {1: first, -1: second, 0: 0}[larger]

    def _gram(self, polynomial: Polynomial) -> int:
        atoms, present = self.field.atoms, used(polynomial, self.fewest)
        pairs = {i: pair for i in present if (pair := _pair(atoms[i]))}
        groups = _linked(list(pairs.values()))
        if any(len(group) > LARGEST_GRAM for group in groups):
            return 0
        lower = [(a, b) for group in groups for i, a in enumerate(group) for b in group[: i + 1]]
        ring = fmpz_mpoly_ctx.get(("g", len(present) + len(lower) + 1), "lex")
        entry = {pair: ring.gen(len(present) + place) for place, pair in enumerate(lower)}
        positive = {place for place, index in enumerate(present) if atoms[index].positive}
        positive |= {len(present) + place for place, (a, b) in enumerate(lower) if a == b}

        def loading(variable: str, pivot: str) -> Polynomial:
            return ring.constant(1) if variable == pivot else entry[variable, pivot]

        values = [ring.constant(0)] * self.field.ring.nvars()
        for place, index in enumerate(present):
            values[index] = ring.gen(place) + int(atoms[index].key == ("k",))
        for index, (a, b) in pairs.items():
            pivots = [c for first, c in lower if first == a and (b, c) in entry]
            terms = (loading(a, c) * entry[c, c] * loading(b, c) for c in pivots)
            values[index] = sum(terms, ring.constant(0))
        values[0] += self.fewest.compose(*values, ctx=ring)  # n is the first indeterminate
        # One row's deviations d account for n/(n − 1) dd' of S, and what is left is a Gram matrix.
        cells = {atoms[i].key[1:]: i for i in present if atoms[i].key[0] == "cell"}
        row = {str(name): values[i] for (_, name), i in cells.items()}
        names = {*row, *(name for pair in pairs.values() for name in pair)}
        if len({r for r, _ in cells}) == 1 and {self.variables[v].kind for v in names} == {
            "centred"
        }:
            n = values[0]
            for index, (a, b) in pairs.items():
                values[index] += n * (n - 1) * row[a] * row[b] if {a, b} <= row.keys() else 0
            for index in cells.values():
                values[index] *= n - 1
        if len(polynomial) * polynomial.total_degree() > 2000:
            raise OutOfReach("its sign needs more than the fixed budget of work")
        return _plain_sign(polynomial.compose(*values, ctx=ring), positive)


def _pair(atom: Atom) -> tuple[str, str] | None:
    """The two variables of a sum of squares or of products."""
    match atom.powers:
        case ((name, 2),):
            return name, name
        case ((first, 1), (second, 1)):
            return first, second
    return None


def _linked(pairs: list[tuple[str, str]]) -> list[list[str]]:
    groups: list[set[str]] = []
    for pair in pairs:
        joined = set(pair).union(*(group for group in groups if group & set(pair)))
        groups = [group for group in groups if not group & joined] + [joined]
    return [sorted(group) for group in groups]


def _plain_sign(polynomial: Polynomial, positive: set[int]) -> int:
    """The sign of a product of sums of squares, each times indeterminates that are positive."""
    content, factors = polynomial.factor_squarefree()
    sign = 1 if content > 0 else -1
    for factor in (factor for factor, power in factors if power % 2):
        groups: dict[tuple[int, ...], dict[tuple[int, ...], fmpz]] = {}
        for powers, coefficient in factor.to_dict().items():
            rest = tuple(0 if place in positive else p for place, p in enumerate(powers))
            groups.setdefault(tuple(powers[place] for place in positive), {})[rest] = coefficient
        if len(groups) > 1:
            ring = factor.context()
            signs = {_plain_sign(ring.from_dict(group), positive) for group in groups.values()}
        else:
            (terms,) = groups.values()
            signs = {0 if any(p % 2 for p in ps) else 1 if c > 0 else -1 for ps, c in terms.items()}
        sign *= signs.pop() if len(signs) == 1 else 0
    return sign
