"""Relations among the premises, as rules that rewrite one of their terms."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from derive.calculus.claims import Distributed, Law, Premise, Relation
from derive.calculus.decision import OutOfReach
from derive.calculus.moments import variance
from derive.calculus.prover import signs
from derive.calculus.prover.algebra import Algebra
from derive.calculus.prover.networks import at, matches, offset
from derive.calculus.prover.normal_form import NormalForms
from derive.calculus.prover.ring import Rational
from derive.calculus.prover.rules import Fact, Frame, Rule
from derive.calculus.prover.symbols import Atom, Kind
from derive.calculus.term import (
    HALF,
    ZERO,
    Domain,
    Expectation,
    Function,
    Limit,
    Plus,
    Power,
    Rank,
    Term,
    Times,
    lift,
)
from derive.calculus.walking import descend

CHOICES = 4


def relations(premises: Sequence[Premise]) -> list[tuple[Relation, Premise]]:
    """Each with the premise that says so. Plain conditions come first, then moments by size."""
    found: list[tuple[Relation, Premise]] = []
    for premise in premises:
        if isinstance(premise, Relation):
            found.append((premise, premise))
        elif isinstance(premise, Distributed) and premise.growing is None:
            found += [(Relation(left, "=", right), premise) for left, right in _moments(premise)]

    def order(pair: tuple[Relation, Premise]) -> tuple[bool, bool, int]:
        parts = list(descend(pair[0].left, pair[0].right))
        late = any(isinstance(part, Limit | Rank) for part in parts)
        return pair[0].sign == "=", late, sum(isinstance(part, Expectation) for part in parts)

    return sorted(found, key=order)


def _moments(premise: Distributed) -> Iterator[tuple[Term, Term]]:
    """The first few that its law gives, where they exist."""
    term, given = premise.term, premise.given
    match premise.law:
        case Law("normal", (mean, spread)):
            yield Expectation(term, given), mean
            yield variance(term, given), spread
        case Law("chi-squared", (freedom,)):
            yield Expectation(term, given), freedom
            yield variance(term, given), 2 * freedom
        case Law("t", (freedom,)):
            yield Expectation(term, given), ZERO
            yield variance(term, given), freedom / (freedom - 2)
        case Law("F", (_, freedom)):
            yield Expectation(term, given), freedom / (freedom - 2)


class Assumptions:
    """`choices` say which term of each equation is rewritten, where that is not the first."""

    def __init__(self, forms: NormalForms, choices: Mapping[int, int]) -> None:
        self.a, self.forms, self.choices = forms.a, forms, choices
        self.frame = Frame()
        self.options: list[int] = []
        self.conditions_met = 0
        self.defined: set[Term] = set()

    def divide_by(self, value: Rational) -> None:
        """The claim is not defined where this is zero."""
        if value.constant is None and not self.a.indices(value):
            self._extend(facts=(*self.frame.facts, Fact(value, "≠")))

    def define(self, term: Term) -> None:
        """The claim is defined only where what it takes a root or a logarithm of is positive."""
        match term:
            case Power(base, exponent) if exponent in (HALF, lift(Fraction(-1, 2))):
                self._never_negative(base)
            case Function("log", (base,)):
                self._never_negative(base)
        for part in term.parts if isinstance(term, Plus | Times | Power | Function) else ():
            if part not in self.defined:
                self.defined.add(part)
                self.define(part)

    def _never_negative(self, term: Term) -> None:
        if term.scalar and not term.random and (value := self.forms.value(term)).constant is None:
            self._extend(facts=(*self.frame.facts, Fact(value, "≤")))

    def assume(self, relation: Relation, premise: Premise) -> None:
        a, forms = self.a, self.forms
        try:
            left, right = _turned(relation)
            gap = forms(right) - forms(left)
            where = forms.value(relation.where) if relation.where else a.one
            rests_on, subject = frozenset([premise, *self.frame.used]), a.sole(forms.value(left))
            for cell in (cell for row in gap.cells for cell in row):
                if relation.sign == "=":
                    self._equate(cell, where, rests_on, subject)
                elif relation.left.scalar and where == a.one:
                    fact = Fact(cell, relation.sign, rests_on)
                    self._extend(facts=(*self.frame.facts, fact))
        except OutOfReach:
            a.spend(0)  # A premise that is beyond the prover is not used.

    def meet_conditions(self) -> None:
        """Those of the solutions that stay implicit."""
        for condition in self.forms.conditions[self.conditions_met :]:
            self.conditions_met += 1
            self._equate(condition, self.a.one, frozenset(), None)

    def _extend(self, **changes: tuple[Rule, ...] | tuple[Fact, ...]) -> None:
        self.frame = replace(self.frame, known={}, used=set(), **changes)  # type: ignore[arg-type]
        self.forms.assume(self.frame)

    def _equate(
        self, gap: Rational, where: Rational, rests_on: frozenset[Premise], subject: Atom | None
    ) -> None:
        a, used = self.a, self.frame.used
        with a.under(self.frame):
            gap = a.refreshed(gap)
            rules = list(islice(self._rules(gap, where, subject), CHOICES)) if gap else []
        rests_on |= used
        self._extend()
        if rules:
            rule = rules[min(self.choices.get(len(self.options), 0), len(rules) - 1)]
            self.options.append(len(rules))
            symbol = rule.pattern.symbol
            gone = symbol.variables if symbol and symbol.kind is Kind.VARIABLE else frozenset()
            stale = [
                old
                for old in self.frame.rules
                if old.pattern.variables & gone and old.pattern.symbol is not symbol
            ]
            kept = (old for old in self.frame.rules if old not in stale)
            self._extend(rules=(*kept, replace(rule, rests_on=rests_on)))
            for old in stale:
                with a.opened(old.pattern.network) as (factors, bound):
                    again = a.sum_of(factors, a.one, bound) - old.value
                self._equate(again, old.where, old.rests_on, None)
            return
        for delta in a.within(gap):
            if delta.symbol and delta.symbol.kind is Kind.DELTA:
                for name, position in a.solved_delta(delta.factor, sorted(delta.indices)[-1:]):
                    if a.on_axis(position, a.axes[name]):
                        on = [a.tidy(a.placed(part, {name: position})) for part in (gap, where)]
                        off = a.substituted(gap, {delta.number: a.zero})
                        if on[1]:
                            self._equate(on[0], on[1], rests_on, None)
                        self._equate(off, where * (a.one - delta.value), rests_on, None)
                        return

    def _rules(self, gap: Rational, where: Rational, subject: Atom | None) -> Iterator[Rule]:
        a, divisors = self.a, [f for f, _ in self.a.factors(gap.denominator)[1]]

        def divides(factor: Rational) -> bool:
            """1/√s is written √s/s."""
            if not ((atom := a.sole(factor)) and atom.symbol and atom.symbol.kind is Kind.ROOT):
                return False
            return all(part in divisors for part, _ in a.factors(a.tidy(factor * factor))[1])

        factors = [
            f for f, _ in a.factors(gap.numerator)[1] if not (signs.nonzero(a, f) or divides(f))
        ]
        gap = a.product(factors)
        indices, atoms = a.indices(gap, where), a.within(gap)

        dates = (p for atom in atoms if atom.symbol for p in atom.factor.positions)
        dated = any(len(position) == 2 and offset(position) for position in dates)

        def safe(slope: Rational) -> bool:
            parts = (f for f, _ in a.factors(slope)[1] if f not in divisors)
            return all(signs.nonzero(a, part) for part in parts)

        def preference(atom: Atom) -> tuple[object, ...]:
            others = [f for other in atoms if other is not atom for f in other.network.factors]
            recurs = atom.symbol is not None and atom.symbol in a.nested(others)
            moments = [
                a.symbols[f.symbol] for f in atom.network.factors if a.kind(f) is Kind.MOMENT
            ]
            size = [(bool(s.leaves), s.operands[0].top.total_degree()) for s in moments]
            kinds = {a.kind(factor) for factor in atom.network.factors}
            named = atom is subject and Kind.SOLVED not in kinds
            return not recurs, size, Kind.LIMIT in kinds, Kind.SOLVED not in kinds, named, atom.rank

        for atom in sorted(atoms, key=preference, reverse=True):
            if atom.indices >= indices and gap.above[atom.number] == 1 and _rewritable(a, atom):
                constant, slope = gap.by_power(atom.number)
                value = _settled(a, atom, -constant / slope) if safe(slope) else None
                if value is not None and (dated or not _recurs(a, atom, value)):
                    yield Rule(atom, value, where, dated=dated)
        terms = a.pieces(gap, lambda atom: not a.counts(atom))
        terms.sort(key=lambda term: sum(len(network.factors) for network in term[0]))
        for networks, slope in terms[::-1][:2]:
            if len(networks) > 1 and safe(slope):
                with a.opened(*networks) as (parts, bound):
                    pattern = a.atom(a.network(parts, bound))
                if pattern.indices >= indices and Kind.DELTA not in map(a.kind, parts):
                    value = a.product(map(a.valued, networks)) - gap / slope
                    yield Rule(pattern, value, where, loose=True)


def _settled(a: Algebra, atom: Atom, value: Rational) -> Rational | None:
    """A → A' would never end, so A becomes a symmetric variable."""
    if len(atom.indices) != 2 or len({a.axes[name] for name in atom.indices}) > 1:
        return value
    first, second = atom.indices
    mirror = a.renamed(atom.value, {first: second, second: first})
    if mirror.above.keys().isdisjoint(value.above):
        return value
    if value == mirror and atom.symbol and atom.symbol.kind is Kind.VARIABLE:
        variable = atom.symbol.label
        if (
            variable.domain is Domain.REAL
            and set(atom.factor.positions) == {at(first), at(second)}
            and len(variable.axes) == 2
            and set(variable.axes) == {a.axes[first]}
        ):
            return a.entry(variable._replace(domain=Domain.SYMMETRIC), atom.factor.positions)
    return None


def _recurs(a: Algebra, pattern: Atom, value: Rational) -> bool:
    factors, axes = pattern.network
    wild = {*pattern.indices, *range(-len(axes), 0)}
    larger = (
        atom.network.factors for atom in a.within(value) if len(atom.network.factors) > len(factors)
    )
    return any(any(matches(factors, other, wild, a.variants, {})) for other in larger)


def _rewritable(a: Algebra, atom: Atom) -> bool:
    return not atom.symbol or atom.symbol.kind not in (Kind.DELTA, Kind.INDEX, Kind.UP_TO)


def _turned(relation: Relation) -> tuple[Term, Term]:
    """P'P = Ω⁻¹ is of more use as Ω = (P'P)⁻¹."""
    for side, other in ((relation.left, relation.right), (relation.right, relation.left)):
        inverted = isinstance(side, Power) and side.exponent is lift(-1) and not side.scalar
        if relation.sign == "=" and inverted and len(side.variables) == 1:
            assert isinstance(side, Power)
            return side.base, other**-1
    return relation.left, relation.right
