"""The normal form: putting indices at positions, summing over them, and rewriting by rules."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from derive.calculus.claims import Premise
from derive.calculus.decision import OutOfReach
from derive.calculus.prover.networks import (
    Factor,
    Network,
    Placing,
    Position,
    at,
    connected,
    fixed,
    matches,
    offset,
    plain,
    plus,
)
from derive.calculus.prover.ring import Polynomial, Rational
from derive.calculus.prover.rules import Frame, Recursion, Rule
from derive.calculus.prover.symbols import INTEGERS, Atom, Kind, Symbols
from derive.calculus.term import Axis, Domain, Variable

Simplification = Callable[["Algebra", list[Factor], list[int]], Rational | None]
"""Another way to write the sum of a product over some indices, if it knows one."""


class Algebra(Symbols):
    def __init__(
        self,
        room: int,
        premises: Sequence[Premise],
        simplifications: Sequence[Simplification],
    ) -> None:
        super().__init__(room)
        self.premises, self.simplifications = premises, simplifications
        self.frame = Frame()
        self.identities: list[Rule] = []
        self.recursions: list[Recursion] = []
        self.products: list[tuple[int, Polynomial, Rational]] = []
        """An indeterminate, a product that holds it, and what that product equals."""
        self.unexpanded: list[tuple[Sequence[Sequence[Rational]], ...]] = []
        """Each large matrix of listed entries, and its inverse."""
        self.earliest = 0
        self.inverted: list[int] = []
        self.convergent: set[int] = set()
        self.fewest: dict[Axis, Rational] = {}
        delta, _ = self.symbol(Kind.DELTA)
        delta.symmetries, delta.binary = [(1, 0)], True
        self._delta, self._index = delta.number, self.symbol(Kind.INDEX)[0].number

    @contextmanager
    def under(self, frame: Frame) -> Iterator[None]:
        before, self.frame = self.frame, frame
        try:
            yield
        finally:
            self.frame = before

    def remembered(self, key: Hashable, work: Callable[[], Rational]) -> Rational:
        known = self.frame.known
        if key not in known:
            known[key] = work()
        found: Rational = known[key]
        return found

    # Positions

    def length(self, axis: Axis) -> Rational:
        if axis == INTEGERS:
            raise OutOfReach("it has a sum without end")
        if not axis.name:
            return self.number(axis.extra)
        symbol, _ = self.symbol(Kind.LENGTH, axis._replace(extra=0))
        return self.summed([Factor(symbol.number)]) + axis.extra

    def counted(self, position: Position) -> Rational:
        """A position as a number."""

        def number(name: int) -> Rational:
            if name in self.axes:
                return self.bare(Factor(self._index, (at(name),)))
            return self.quantities[name]

        return self.sum(number(name) * count for name, count in position)

    def position(self, value: Rational) -> Position | None:
        """A number as a position, if it is a sum of whole multiples of indices and counts."""
        if not value.bottom.is_one() or value.top.total_degree() > 1:
            return None
        found = []
        for monomial, count in self.split(value.top, list(value.above)):
            name = 0
            for atom in (self.atoms[number] for number in monomial):
                if atom.symbol and atom.symbol.kind is Kind.INDEX:
                    name = plain(atom.factor.positions[0])
                elif self.counts(atom) and not atom.indices and not atom.random:
                    name = self.quantity(atom)
                else:
                    return None
            found.append((name, int(count.leading_coefficient())))
        return tuple(sorted(found))

    def counts(self, atom: Atom) -> bool:
        """Whether it is one of 1, 2, 3, ..."""
        if atom.symbol and atom.symbol.kind is Kind.VARIABLE:
            return atom.symbol.label.domain is Domain.COUNT
        return bool(atom.symbol and atom.symbol.kind is Kind.LENGTH)

    def last(self, axis: Axis) -> Position:
        if (found := self.position(self.length(axis))) is None:
            raise OutOfReach("the length of an axis is no whole number")
        return found

    def at_least(self, position: Position, bound: int) -> bool:
        """Whether it is so wherever its indices are on their axes."""
        for name, count in position:
            if self.axes.get(name) == INTEGERS:
                return False
            if name in self.axes and count < 0:
                position = plus(position, plus(self.last(self.axes[name]), at(name), -1), count)
        rising = all(count > 0 for name, count in position if name)
        return rising and sum(count for _, count in position) >= bound

    def on_axis(self, position: Position, axis: Axis) -> bool:
        """An axis is taken to be long enough for the 3 of x_3 and for the n − 1 of x_{n−1}."""
        if axis == INTEGERS or self.axes.get(plain(position)) == axis:
            return True
        spare = plus(self.last(axis), position, -1)
        if not any(name for name, _ in position) and any(name for name, _ in spare):
            return offset(position) > 0
        if not any(name for name, _ in spare) and any(name for name, _ in position):
            return offset(spare) >= 0
        return self.at_least(position, 1) and self.at_least(spare, 0)

    def delta(self, first: Position, second: Position) -> Rational:
        gap = plus(first, second, -1)
        if not gap:
            return self.one
        if self.at_least(gap, 1) or self.at_least(plus((), gap, -1), 1):
            return self.zero
        above = tuple((name, count) for name, count in gap if count > 0)
        return self.bare(Factor(self._delta, (above, plus(above, gap, -1))))

    def solved_delta(self, factor: Factor, names: Iterable[int]) -> Iterator[tuple[int, Position]]:
        """Each of the names that δ fixes, with the position where it does."""
        gap = plus(factor.positions[0], factor.positions[1], -1)
        for name in names:
            if (count := dict(gap).get(name)) in (1, -1):
                yield name, plus(at(name), gap, -count)

    # Substitution

    def entry(self, variable: Variable, positions: Iterable[Position]) -> Rational:
        return self.summed([Factor(self.variable(variable), tuple(positions))])

    def applied(self, factor: Factor) -> Rational:
        """The value of a symbol at any positions."""
        symbol = self.symbols[factor.symbol]
        if symbol.kind is Kind.DELTA:
            return self.delta(*factor.positions)
        if symbol.kind is Kind.INDEX:
            return self.counted(*factor.positions)
        if symbol.build and not (
            symbol.kind is not Kind.RECIPROCAL and self.renames(self.slotted(factor), symbol.slots)
        ):
            return self.remembered(factor, lambda: self.rebuilt(factor, lambda operand: operand))
        return self.summed([factor])

    def valued(self, network: Network) -> Rational:
        return self.atom(network).value if network.axes else self.applied(network.factors[0])

    def discrete(self, value: Rational) -> bool:
        """Whether it may be zero more often than by coincidence."""
        return any(atom.symbol and atom.symbol.binary for atom in self.within(value))

    @contextmanager
    def operands(self, factor: Factor) -> Iterator[tuple[list[Rational], list[int]]]:
        """Those of its symbol, at its positions, and the indices that the symbol binds."""
        symbol = self.symbols[factor.symbol]
        with self.fresh(self.axes[name] for name in symbol.own) as own:
            placing = self.slotted(factor) | dict(zip(symbol.own, map(at, own), strict=True))
            yield [self.placed(operand, placing) for operand in symbol.operands], own

    def rebuilt(self, factor: Factor, change: Callable[[Rational], Rational]) -> Rational:
        symbol = self.symbols[factor.symbol]
        if not symbol.build:
            return self.applied(factor)
        entry = factor.positions[: len(factor.positions) - len(symbol.slots)]
        with self.operands(factor) as (operands, own):
            return symbol.build([self.tidy(change(operand)) for operand in operands], own, entry)

    def changed(self, atom: Atom, change: Callable[[Factor], Rational]) -> Rational:
        with self.opened(atom.network) as (factors, bound):
            return self.total(self.product(map(change, factors)), bound)

    def mapped(self, value: Rational, change: Callable[[Atom], Rational]) -> Rational:
        changes = ((atom, change(atom)) for atom in self.within(value))
        return self.substituted(value, {a.number: new for a, new in changes if new != a.value})

    def placed(self, value: Rational, placing: Placing) -> Rational:
        def change(atom: Atom) -> Rational:
            if atom.indices.isdisjoint(placing):
                return atom.value
            if self.renames(placing, atom.indices):
                return self.renamed_atom(atom, placing)
            key = (atom, *(placing.get(name) for name in atom.indices))
            return self.remembered(
                key, lambda: self.changed(atom, lambda f: self.applied(f.placed(placing)))
            )

        return self.mapped(value, change)

    def replaced(
        self,
        value: Rational,
        variables: Collection[Variable],
        change: Callable[[Factor], Rational | None],
    ) -> Rational:
        """With other values for the entries of some variables, however deep they lie."""

        def of_factor(factor: Factor) -> Rational:
            symbol = self.symbols[factor.symbol]
            if symbol.variables.isdisjoint(variables):
                return self.applied(factor)
            if (found := change(factor)) is not None:
                return found
            if symbol.kind in (Kind.SOLVED, Kind.LIMIT):
                raise OutOfReach("it changes what an estimate or a limit depends on")
            return self.rebuilt(factor, of_value)

        def of_value(value: Rational) -> Rational:
            return self.mapped(
                value,
                lambda a: a.value if a.variables.isdisjoint(variables) else of_atom(a),
            )

        def of_atom(atom: Atom) -> Rational:
            return self.changed(atom, of_factor)

        return of_value(value)

    def refreshed(self, value: Rational) -> Rational:
        """Worked out again from its variables up, under the rules now in force."""

        def position(old: Position) -> Position:
            if all(name in self.axes or not name for name, _ in old):
                return old
            new = self.position(self.refreshed(self.counted(old)))
            return old if new is None else new

        def of_factor(factor: Factor) -> Rational:
            factor = Factor(factor.symbol, tuple(map(position, factor.positions)))
            if not self.symbols[factor.symbol].build:
                return self.applied(factor)
            return self.remembered(("anew", factor), lambda: self.rebuilt(factor, self.refreshed))

        patterns = [{f.symbol for f in rule.pattern.network.factors} for rule in self.frame.rules]

        def of_atom(atom: Atom) -> Rational:
            factors = atom.network.factors
            if all(
                self.kind(f) in (Kind.VARIABLE, Kind.SOLVED)
                and self.quantities.keys().isdisjoint(f.names)
                for f in factors
            ) and not any(map({f.symbol for f in factors}.issuperset, patterns)):
                return atom.value
            return self.remembered(atom, lambda: self.changed(atom, of_factor))

        return self._without_products(self.tidy(self.mapped(value, of_atom)))

    def _without_products(self, value: Rational) -> Rational:
        """A rule such as ab → c applies to several indeterminates at once."""
        symbols = {f.symbol for r in self.frame.rules if r.loose for f in r.pattern.network.factors}

        def rewritten(part: Rational) -> Rational:
            terms = []
            for networks, coefficient in self.pieces(
                part, lambda atom: any(f.symbol in symbols for f in atom.network.factors)
            ):
                with self.opened(*networks) as (factors, bound):
                    if (found := self._rewritten(factors, bound)) is None:
                        terms.append(coefficient * self.product(map(self.valued, networks)))
                    else:
                        terms.append(self._without_products(coefficient * found))
            return self.sum(terms)

        return rewritten(value.numerator) / rewritten(value.denominator) if symbols else value

    # Relations between indeterminates

    def tidy(self, value: Rational) -> Rational:
        """With D² = D, (√a)² = a and δ_ij x_j = δ_ij x_i."""
        while True:
            if self.products:
                value = self._without_leads(value)
            for atom in reversed(self.within(value)):
                if atom.symbol and (found := self._tidied(value, atom)) is not None:
                    value = found
                    break
            else:
                return value

    def _without_leads(self, value: Rational) -> Rational:
        while True:
            before, present = value, value.above
            for number, lead, equal in self.products:
                if number in present:
                    self.spend(len(value.top) // 16)
                    quotient, rest = divmod(value.top, lead)
                    if quotient:
                        top = rest * equal.bottom + self.times(quotient, equal.top)
                        value = self.lowest(top, value.bottom * equal.bottom)
            if value is before:
                return value

    def _tidied(self, value: Rational, atom: Atom) -> Rational | None:
        symbol, number = self.symbols[atom.factor.symbol], atom.number
        if symbol.kind is Kind.ROOT:
            alone = number in value.below and not value.denominator.by_power(number)[0]
            if alone or max(value.above.get(number, 0), value.below.get(number, 0)) > 1:
                square = self.placed(symbol.operands[0], self.slotted(atom.factor))
                top, bottom = (
                    self.sum(
                        part * square ** (power // 2) * atom.value ** (power % 2)
                        for power, part in enumerate(side.by_power(number), alone)
                    )
                    for side in (value.numerator, value.denominator)
                )
                return top / bottom
        elif symbol.binary:
            self.spend(100)
            known = self._event(atom) if symbol.label == "=" else None
            if symbol.kind is not Kind.DELTA and value.above.get(number, 0) < 2 and not known:
                return None
            try:
                on, off = (self.substituted(value, {number: v}) for v in (self.one, self.zero))
                if symbol.kind is Kind.DELTA:
                    # An index of no axis gives way first, since less is known about it.
                    names = sorted(atom.indices, key=lambda n: (self.axes[n] != INTEGERS, -n))
                    for name, position in self.solved_delta(atom.factor, names[:1]):
                        return self._by_cases(value, atom, on - off, off, {name: position})
                if known:
                    on = off + self._at_event(on - off, *known)
            except OutOfReach:
                self.spend(0)
                return None
            found = off + atom.value * (on - off)
            return None if found == value else found
        return None

    def _event(self, indicator: Atom) -> tuple[Atom, Rational] | None:
        """The x and c of the indicator that a random variable x equals a constant c."""
        with self.operands(indicator.factor) as ((gap,), _):
            match [atom for atom in self.within(gap) if atom.random]:
                case [atom] if atom.symbol and atom.symbol.kind is Kind.VARIABLE:
                    constant, *slopes = gap.by_power(atom.number)
                    if len(slopes) == 1 and slopes[0].constant:
                        return atom, -constant / slopes[0]
        return None

    def _at_event(self, value: Rational, variable: Atom, known: Rational) -> Rational:
        def change(factor: Factor) -> Rational | None:
            if factor == variable.factor:
                return known
            inside = self.kind(factor) in (Kind.FUNCTION, Kind.POWER, Kind.ROOT, Kind.INDICATOR)
            return None if inside else self.applied(factor)

        return self.replaced(value, variable.variables, change)

    def _by_cases(
        self, value: Rational, delta: Atom, step: Rational, off: Rational, placing: Placing
    ) -> Rational | None:
        if self.indices(step).isdisjoint(placing) and value.above.get(delta.number) == 1:
            return None
        found = off + delta.value * self.placed(step, placing)
        return None if found == value else found

    # Sums

    def pieces(
        self, value: Rational, moves: Callable[[Atom], bool]
    ) -> list[tuple[list[Network], Rational]]:
        """As a sum of products of what moves, each with a coefficient that does not."""
        moving = [atom.number for atom in self.within(value) if moves(atom)]
        top, bottom, reciprocals = value.top, value.bottom, []
        if not value.below.keys().isdisjoint(moving):
            factors = self.factors(value.denominator)[1]
            factors = [(f, power) for f, power in factors if not f.above.keys().isdisjoint(moving)]
            factors.sort(key=lambda pair: sorted(atom.rank for atom in self.within(pair[0])))
            if parts := self._partial_fractions(value, [f for f, _ in factors], moves):
                return [piece for part in parts for piece in self.pieces(part, moves)]
            for factor, power in factors:
                reciprocal, sign = self.oriented(factor)
                bottom = bottom / (factor.top * sign) ** power
                reciprocals += [Network((reciprocal,))] * power
        return [
            ([*(self.atoms[n].network for n in monomial), *reciprocals], self.lowest(rest, bottom))
            for monomial, rest in self.split(top, moving)
        ]

    def oriented(self, value: Rational) -> tuple[Factor, int]:
        """The reciprocal of the value or of its negative, whatever its indices are called."""

        def of(sign: int) -> Factor:
            return self.call(Kind.RECIPROCAL, None, [value * sign], lambda new, *_: new[0] ** -1)

        return min((of(sign), sign) for sign in ((1,) if self.sole(value) else (1, -1)))

    def _partial_fractions(
        self, value: Rational, divisors: list[Rational], moves: Callable[[Atom], bool]
    ) -> list[Rational]:
        def still(part: Rational) -> bool:
            return not any(map(moves, self.within(part)))

        def remainder(dividend: Rational, divisor: Rational) -> Rational:
            for atom in sorted(filter(moves, self.within(divisor)), key=lambda a: a.rank)[::-1]:
                if still((lower := divisor.by_power(atom.number))[-1]):
                    while len(upper := dividend.by_power(atom.number)) >= len(lower):
                        step = atom.value ** (len(upper) - len(lower)) * upper[-1] / lower[-1]
                        dividend -= step * divisor
                    break
            return dividend

        for divisor in divisors:
            for other in divisors:
                if other is not divisor and still(rest := remainder(other, divisor)) and rest:
                    return [value * other / rest, value * (rest - other) / rest]
        for divisor in divisors[-1:]:
            if len(divisor.top) > 1:
                rest = remainder(value.numerator, divisor) / value.denominator
                if rest != value:
                    return [rest, value - rest]
        return []

    def total(self, value: Rational, indices: Collection[int]) -> Rational:
        """Σ over the whole axis of each index."""
        if not indices:
            return value
        terms = []
        for networks, coefficient in self.pieces(
            self.tidy(value), lambda atom: not atom.indices.isdisjoint(indices)
        ):
            with self.opened(*networks) as (factors, bound):
                terms.append(coefficient * self.summed(factors, [*indices, *bound]))
        return self.sum(terms)

    def summed(self, factors: Sequence[Factor], bound: Collection[int] = ()) -> Rational:
        """The sum of a product that is tidy already."""
        groups = connected(factors, bound)
        idle = [name for name in bound if not any(name in names for _, names in groups)]
        values = [self.length(self.axes[name]) for name in idle]
        values += [self._reduced(self.network(*group)) for group in groups]
        return values[0] if len(values) == 1 else self.product(values)

    def sum_of(self, factors: Iterable[Factor], value: Rational, bound: Iterable[int]) -> Rational:
        """Σ of the value times the factors."""
        return self.total(self.product([value, *map(self.applied, factors)]), list(bound))

    def _reduced(self, network: Network) -> Rational:
        def reduce() -> Rational:
            with self.opened(network) as (factors, bound):
                for simplify in (*(self.simplifications if bound else ()), Algebra._rewritten):
                    if (found := simplify(self, factors, bound)) is not None:
                        return found
            return self.atom(network).value

        return self.remembered(network, reduce)

    # Rules

    def _rewritten(self, factors: list[Factor], bound: list[int]) -> Rational | None:
        present = {factor.symbol for factor in factors}
        for rule in (*self.identities, *self.frame.rules):
            pattern, axes = rule.pattern.network
            if any(factor.symbol not in present for factor in pattern):
                continue
            self.spend(20 * len(factors))
            inner = [-1 - place for place in range(len(axes))]
            free = rule.pattern.indices
            for placing, rest in matches(pattern, factors, {*inner, *free}, self.variants, {}):
                gone = {plain(placing[name]) for name in inner}
                outer = {name: placing[name] for name in free}
                kept = {name for position in outer.values() for name, _ in position}
                if (
                    len(gone.intersection(bound)) == len(inner)
                    and gone.isdisjoint(kept.union(*(factor.names for factor in rest)))
                    and tuple(self.axes[plain(placing[name])] for name in inner) == axes
                    and all(self._reaches(rule, outer[name], self.axes[name]) for name in free)
                    and self.placed(rule.where, outer) == self.one
                ):
                    remaining = (name for name in bound if name not in gone)
                    return self.sum_of(rest, self.outcome(rule, outer), remaining)
        return None

    def _reaches(self, rule: Rule, position: Position, axis: Axis) -> bool:
        if rule.dated and self.axes.get(plain(plus(position, fixed(offset(position)), -1))) == axis:
            return offset(position) > min(self.earliest, -1)
        return self.on_axis(position, axis)

    def outcome(self, rule: Rule, placing: Placing) -> Rational:
        self.frame.used |= rule.rests_on
        if rule not in self.frame.rules:
            return self.placed(rule.value, placing)
        if rule.dated:
            return self.refreshed(self.placed(rule.value, placing))

        def current() -> Rational:
            others = tuple(other for other in self.frame.rules if other is not rule)
            with self.under(replace(self.frame, rules=others, known={})):
                return self.refreshed(rule.value)

        return self.placed(self.remembered(rule, current), placing)

    def shifted(self, value: Rational, index: int, by: int) -> Rational:
        return self.placed(value, {index: plus(at(index), fixed(by))})
