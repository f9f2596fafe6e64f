"""Limits in probability. Everything is a power of n times something that converges."""

from fractions import Fraction

from derive.calculus.decision import OutOfReach
from derive.calculus.prover import functions, inverses
from derive.calculus.prover.algebra import Algebra
from derive.calculus.prover.expectations import expectation
from derive.calculus.prover.grids import Grid
from derive.calculus.prover.independence import samples
from derive.calculus.prover.networks import Factor, Network, connected
from derive.calculus.prover.ring import Rational
from derive.calculus.prover.symbols import Atom, Kind
from derive.calculus.term import Axis

Growth = tuple[int, Rational]
"""(d, c) says that a value over (√n)^d tends to c, which may be zero."""

UNKNOWN = "nothing says what a part of it tends to"


class Limits:
    def __init__(self, a: Algebra, axis: Axis) -> None:
        self.a, self.axis = a, axis._replace(extra=0)
        n = a.sole(a.length(self.axis))
        if not (n and n.symbol and n.symbol.label == self.axis):
            raise OutOfReach("it takes a limit in a length that is fixed")
        self.n = n
        self.known: dict[Atom, Growth] = {}

    def of(self, value: Rational) -> Rational:
        """A limit that is written down exists, so that of one sum or variable is a symbol."""
        a = self.a
        match [atom for atom in a.within(value) if atom is not self.n]:
            case [atom] if (value / atom.value * (1 if atom.symbol else self.n.value)).constant:
                a.convergent.add(self._symbol(atom.value).symbol)
        return self._finite(value)

    def _finite(self, value: Rational) -> Rational:
        degree, lead = self._growth(value)
        if degree > 0:
            raise OutOfReach("it may grow without bound")
        return lead if degree == 0 else self.a.zero

    def _symbol(self, value: Rational) -> Factor:
        a, axis = self.a, self.axis

        def build(operands: list[Rational], *_: object) -> Rational:
            return Limits(a, axis).of(operands[0] / (self.n.value if summed else 1))

        summed = any(not atom.symbol for atom in a.within(value))
        return a.call(Kind.LIMIT, (axis, summed), [value], build)

    def _declared(self, value: Rational) -> Rational:
        if (factor := self._symbol(value)).symbol not in self.a.convergent:
            raise OutOfReach(UNKNOWN)
        return self.a.summed([factor])

    def _grows(self, axis: Axis) -> bool:
        return axis.name == self.axis.name

    def _varies(self, factor: Factor) -> bool:
        """Whether it changes with n, for given positions."""
        a, symbol = self.a, self.a.symbols[factor.symbol]
        if symbol.kind is Kind.LIMIT:
            return False
        return (
            symbol is self.n.symbol
            or symbol.kind is Kind.SOLVED
            or any(a.quantities.get(name) == self.n.value for name in factor.names)
            or any(self._grows(a.axes[name]) for name in symbol.own)
            or any(
                any(map(self._grows, atom.network.axes))
                or any(map(self._varies, atom.network.factors))
                for atom in a.within(*symbol.operands)
            )
        )

    def _growth(self, value: Rational) -> Growth:
        a = self.a
        value = a.mapped(a.tidy(value), self._of_logarithm)
        growths = {atom: self.known.get(atom) or self._of_atom(atom) for atom in a.within(value)}
        leads = {atom.number: lead for atom, (_, lead) in growths.items()}
        parts = []
        for part in (value.numerator, value.denominator):
            terms = a.split(part.top, [atom.number for atom in growths])
            degrees = [sum(growths[a.atoms[k]][0] for k in monomial) for monomial, _ in terms]
            top = max(degrees, default=0)
            lead = a.sum(
                a.product([a.whole(rest), *(leads[k] for k in monomial)])
                for (monomial, rest), degree in zip(terms, degrees, strict=True)
                if degree == top
            )
            parts.append((top, a.tidy(lead)))
        return parts[0][0] - parts[1][0], parts[0][1] / parts[1][1]

    def _of_logarithm(self, atom: Atom) -> Rational:
        """log Σx is log n and something that converges, so that log n may cancel."""
        a = self.a
        if not (atom.symbol and atom.symbol.label == functions.LOG and self._varies(atom.factor)):
            return atom.value
        with a.operands(atom.factor) as ((operand,), _):
            degree, lead = self._growth(operand)
        if not degree or operand == self.n.value:
            return atom.value
        rest = a.atom(Network((Factor(a.opaque(("log", atom), frozenset())),)))
        self.known[rest] = 0, functions.log(a, lead)
        return rest.value + functions.log(a, self.n.value) * Fraction(degree, 2)

    def _of_atom(self, atom: Atom) -> Growth:
        a = self.a
        try:
            return self._of_network(atom)
        except OutOfReach:
            a.spend(0)
            if atom.symbol:
                raise
            return 2, self._declared(atom.value)

    def _of_network(self, atom: Atom) -> Growth:
        a = self.a
        with a.opened(atom.network) as (factors, bound):
            growing = [name for name in bound if self._grows(a.axes[name])]
            parts = [
                self._of_sum(members, sorted(names)) if names else self._of_factor(members[0])
                for members, names in connected(factors, growing)
            ]
            others = [name for name in bound if name not in growing]
            return sum(d for d, _ in parts), a.total(a.product(c for _, c in parts), others)

    def _of_sum(self, factors: list[Factor], names: list[int]) -> Growth:
        """By the law of large numbers, or because its variance vanishes."""
        a = self.a
        body = a.product(map(a.applied, factors))
        random = {variable for variable in a.variables(body) if variable.random}
        if len(names) == 1 and not any(map(self._varies, factors)):
            for sample in samples(a.premises, random):
                places = {leaf[1][leaf[0].axes.index(sample.axis)] for leaf in a.leaves_in([body])}
                own = sample.identical and places == {((names[0], 1),)}
                steady = not any(
                    names[0] in atom.indices and not self._drawn(atom) for atom in a.within(body)
                )
                if own and steady and a.axes[names[0]] == sample.axis:
                    a.frame.used.add(sample)
                    if names[0] not in a.indices(mean := expectation(a, body)):
                        return 2, mean
        whole = a.total(body, names)
        if a.leaves_in([body]):
            try:
                mean = expectation(a, whole)
                degree, spread = self._growth(expectation(a, whole * whole) - mean * mean)
                if degree < 4 or (degree == 4 and not spread):
                    return 2, self._finite(mean / self.n.value)
            except OutOfReach:
                a.spend(0)
        if not a.sole(whole):
            raise OutOfReach(UNKNOWN)
        return 2, self._declared(whole)

    def _drawn(self, atom: Atom) -> bool:
        """Whether only its random variables change from one draw to the next."""
        symbols = self.a.nested(atom.network.factors)
        return (
            all(
                s.kind is not Kind.INDEX
                and (
                    s.kind is not Kind.VARIABLE
                    or s.label.random
                    or not any(map(self._grows, s.label.axes))
                )
                for s in symbols
            )
            and atom.random
        )

    def _of_factor(self, factor: Factor) -> Growth:
        a, symbol = self.a, self.a.symbols[factor.symbol]
        if symbol is self.n.symbol:
            return 2, a.one
        if not self._varies(factor) and not a.leaves(factor):
            if any(self._grows(a.axes[name]) for name in factor.names if name in a.axes):
                raise OutOfReach(UNKNOWN)
            return 0, a.applied(factor)
        if symbol.kind is Kind.VARIABLE:
            return 0, self._declared(a.applied(factor))
        with a.operands(factor) as (operands, own):
            if symbol.kind in (Kind.INVERSE, Kind.RECIPROCAL, Kind.ROOT):
                degree, lead = self._growth(operands[0])
                if symbol.kind is Kind.RECIPROCAL:
                    return -degree, lead**-1
                if symbol.kind is Kind.ROOT and degree % 2 == 0:
                    return degree // 2, functions.root(a, lead)
                if own and not self._grows(a.axes[own[0]]):
                    inverse = inverses.inverse(Grid.block(a, lead, *own))
                    return -degree, inverse.entry(*factor.positions[:2])
        if symbol.kind in (Kind.FUNCTION, Kind.POWER):
            return 0, a.rebuilt(factor, self._finite)
        raise OutOfReach(UNKNOWN)
