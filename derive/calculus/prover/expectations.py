"""Expectations. They are linear, and the moment of each product is an indeterminate.

A moment is first offered to each of `STEPS`, which may write it through simpler ones.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

from derive.calculus.claims import Distributed, Normal
from derive.calculus.decision import OutOfReach
from derive.calculus.prover import functions, series, signs
from derive.calculus.prover.algebra import Algebra
from derive.calculus.prover.independence import (
    Apart,
    Given,
    Leaves,
    every,
    independent,
    moved_to,
    place,
    running,
    samples,
    wholly_known,
)
from derive.calculus.prover.networks import Factor, Position, at, fixed, matches, plain
from derive.calculus.prover.ring import Rational
from derive.calculus.prover.rules import Rule
from derive.calculus.prover.symbols import Atom, Kind, Symbol
from derive.calculus.term import Axis, Blocks, Index, Number, Table, Value, Variable
from derive.calculus.walking import descend


def expectation(
    a: Algebra, value: Rational, given: Iterable[Rational] = (), apart: Apart = frozenset()
) -> Rational:
    known, terms = Given.of(a, given), []
    if running(a, [value]):
        raise OutOfReach("it conditions on a vector of conditional expectations")
    for networks, coefficient in a.pieces(
        a.tidy(value), lambda atom: atom.random and not known.fixes(a, atom)
    ):
        with a.opened(*networks) as (factors, bound):
            limits = [f for f in factors if a.kind(f) is Kind.UP_TO and not known.knows(a, f)]
            if counts := [a.entry(v, ()) for f in limits for v, at in a.leaves(f) if not at]:
                # A sum of a random number of terms is taken given that number first.
                inner = expectation(a, a.sum_of(factors, a.one, bound), [*known.values, *counts])
                if not any(map(a.leaves, _limits(a, inner))):
                    terms.append(coefficient * expectation(a, inner, known.values))
                    continue
            terms.append(coefficient * a.total(Moment(a, factors, known, apart).value(), bound))
    return a.sum(terms)


def gathered(a: Algebra, value: Rational) -> Rational:
    """With sums taken back inside the moments that hold an inverse, where they may cancel."""

    def hard(factor: Factor) -> bool:
        symbol = a.symbols[factor.symbol]
        return symbol.kind is Kind.MOMENT and (
            bool(symbol.operands[0].below)
            or any(s.kind is Kind.INVERSE for s in a.nested([factor]))
        )

    def moves(atom: Atom) -> bool:
        return any(map(hard, atom.network.factors))

    if not any(map(moves, a.within(value))) or any(map(moves, a.within(value.denominator))):
        return value
    bodies: dict[tuple[Rational, ...], list[Rational]] = {}
    terms = []
    for networks, coefficient in a.pieces(value, moves):
        with a.opened(*networks) as (factors, bound):
            for moment in [factor for factor in factors if hard(factor)][:1]:
                body, given = _parts(a, moment)
                factors.remove(moment)
                free = a.indices(*given.values).isdisjoint(bound)
                if (
                    free
                    and given.covers(a, coefficient)
                    and all(given.knows(a, f) for f in factors)
                ):
                    inside = coefficient * a.sum_of(factors, body, bound)
                    bodies.setdefault(given.values, []).append(inside)
                    break
            else:
                terms.append(coefficient * a.product(map(a.valued, networks)))
    return a.sum([*terms, *(expectation(a, a.sum(some), given) for given, some in bodies.items())])


def by_cells(a: Algebra, value: Rational) -> Rational:
    """E(y | D) = D E(y | D = 1) + (1 − D) E(y | D = 0)."""

    def change(atom: Atom) -> Rational:
        if atom.symbol and atom.symbol.kind is Kind.MOMENT and not atom.symbol.own:
            body, given = _parts(a, atom.factor)
            for dummy in given.values:
                if a.sole(dummy) and a.discrete(dummy):
                    rest = [other for other in given.values if other != dummy]
                    cells = (
                        cell * expectation(a, body * cell, rest) / expectation(a, cell, rest)
                        for cell in (dummy, a.one - dummy)
                    )
                    return by_cells(a, a.sum(cells))
        return atom.value

    return a.mapped(value, change)


def _limits(a: Algebra, value: Rational) -> list[Factor]:
    return [f for atom in a.within(value) for f in atom.network.factors if a.kind(f) is Kind.UP_TO]


def rebuilt(a: Algebra, operands: Sequence[Rational], own: Sequence[int]) -> Rational:
    return expectation(a, operands[0], _given(a, operands[1:], own))


def _given(a: Algebra, values: Sequence[Rational], own: Sequence[int]) -> list[Rational]:
    axes = [a.axes[name] for name in own]
    names = {own[p]: every(a, axis, axes[:p].count(axis)) for p, axis in enumerate(axes)}
    return [a.renamed(value, names) for value in values]


def _parts(a: Algebra, factor: Factor) -> tuple[Rational, Given]:
    """What a moment is the expectation of, and given what."""
    with a.operands(factor) as ((body, *given), own):
        return body, Given.of(a, _given(a, given, own))


@dataclass(frozen=True)
class Moment:
    a: Algebra
    factors: list[Factor]
    given: Given
    apart: Apart

    def value(self) -> Rational:
        a = self.a
        known = [factor for factor in self.factors if self.given.knows(a, factor)]
        rest = replace(self, factors=sorted(f for f in self.factors if f not in known))
        key = ("moment", tuple(rest.factors), self.given.values, self.apart)
        found = a.remembered(key, rest.worked_out) if rest.factors else a.one
        return a.product([found, *map(a.applied, known)])

    def worked_out(self, steps: Sequence["Step"] | None = None) -> Rational:
        a = self.a
        with a.fresh([]):
            for step in STEPS if steps is None else steps:
                if (found := step(self)) is not None:
                    return found
        operands = [self.body, *self.given.values]
        own = running(a, self.given.values)
        return a.bare(a.call(Kind.MOMENT, None, operands, lambda *p: rebuilt(a, *p[:2]), own))

    @property
    def body(self) -> Rational:
        return self.a.product(map(self.a.applied, self.factors))

    @property
    def leaves(self) -> Leaves:
        return self.leaves_of(self.factors)

    def leaves_of(self, factors: Iterable[Factor]) -> Leaves:
        return frozenset().union(*map(self.a.leaves, factors))

    def of(self, factors: Iterable[Factor], times: Rational | None = None) -> Rational:
        """Another expectation under the same condition."""
        a = self.a
        if times is None:
            return replace(self, factors=list(factors)).value()
        value = a.product([times, *map(a.applied, factors)])
        return expectation(a, value, self.given.values, self.apart)

    def settled_by(self, inner: list[Factor], rest: list[Factor], given: Given) -> bool:
        """Whether the other factors and the condition say no more about `inner` than `given`."""
        a = self.a
        extra = [value for value in self.given.values if not given.covers(a, value)]
        others = self.leaves_of(factor for factor in rest if not given.knows(a, factor))
        others |= a.leaves_in(extra, running(a, extra))
        return not others or (
            not given.opaque
            and independent(a, self.leaves_of(inner), others, given.known, self.apart)
        )


Step = Callable[[Moment], Rational | None]


def _by_cases(moment: Moment) -> Rational | None:
    """Two draws from a sample are the same draw, or independent."""
    a, leaves = moment.a, moment.leaves | moment.given.leaves(moment.a)
    for premise in a.premises:
        drawn = [leaf for leaf in leaves if any(samples([premise], [leaf[0]]))]
        for sample in samples([premise], []):
            places = sorted({p for leaf in drawn if (p := place(leaf, sample.axis)) is not None})
            for pair in combinations(places, 2):
                if frozenset(pair) in moment.apart or not (same := a.sole(a.delta(*pair))):
                    continue
                for name, position in a.solved_delta(same.factor, sorted(same.indices)[::-1]):
                    values = (moment.body, *moment.given.values)
                    body, *given = (a.placed(value, {name: position}) for value in values)
                    different = replace(moment, apart=moment.apart | {frozenset(pair)}).value()
                    return different + same.value * (expectation(a, body, given) - different)
    return None


def _less_given(moment: Moment) -> Rational | None:
    """What is independent need not be given."""
    a, given, leaves = moment.a, moment.given, moment.leaves
    for dropped in given.values:
        rest = Given.of(a, (value for value in given.values if value != dropped))
        gone = Given.of(a, [dropped]).leaves(a)
        if independent(a, leaves | rest.leaves(a), gone, apart=moment.apart) or (
            moment.settled_by(moment.factors, [], rest)
        ):
            return replace(moment, given=rest).value()
    for sample in samples(a.premises, (leaf[0] for leaf in leaves | given.known)):
        places = {place(leaf, sample.axis) for leaf in leaves}
        name = every(a, sample.axis)
        if None not in places and not given.opaque and name in a.indices(*given.values):
            rows = sorted(position or () for position in places)
            own = Given.of(a, (a.placed(v, {name: row}) for v in given.values for row in rows))
            if moment.settled_by(moment.factors, [], own):
                return replace(moment, given=own).value()
    return None


def _split(moment: Moment) -> Rational | None:
    """E(xy) = E(x) E(y) for independent x and y."""
    a, given = moment.a, moment.given
    known, extra = (frozenset(), given.leaves(a)) if given.opaque else (given.known, frozenset())

    def apart(some: list[Factor], others: list[Factor], more: Leaves = frozenset()) -> bool:
        first, second = moment.leaves_of(some), moment.leaves_of(others) | more
        return independent(a, first, second, known, moment.apart)

    for seed in dict.fromkeys(moment.factors):
        some = [factor for factor in moment.factors if factor == seed]
        while tied := [f for f in moment.factors if f not in some and not apart(some, [f])]:
            some += tied
        others = [factor for factor in moment.factors if factor not in some]
        if others and apart(some, others, extra):
            return moment.of(some) * moment.of(others)
    return None


def _identical(moment: Moment) -> Rational | None:
    """Every draw has the moments of the first."""
    a, leaves = moment.a, moment.leaves
    symbols = [a.symbols[factor.symbol] for factor in moment.factors]
    random = {variable for symbol in symbols for variable in symbol.variables if variable.random}
    for sample in samples(a.premises, random) if not moment.given.values else ():
        places = {place(leaf, sample.axis) for leaf in leaves}
        if sample.identical and len(places) == 1 and places.isdisjoint([None, fixed(1)]):
            seen: set[Position | None] = set()
            body = a.replaced(moment.body, random, partial(_first_draw, a, sample.axis, seen))
            if seen == places:
                a.frame.used.add(sample)
                return expectation(a, body)
    return None


def _first_draw(
    a: Algebra, axis: Axis, seen: set[Position | None], factor: Factor
) -> Rational | None:
    if not (leaves := a.leaves(factor)):
        return a.applied(factor)
    if a.kind(factor) is not Kind.VARIABLE:
        return None
    (leaf,) = leaves
    seen.add(place(leaf, axis))
    return a.entry(leaf[0], (p or () for p in moved_to(leaf, axis, fixed(1))[1]))


def _by_premise(moment: Moment, rules: Sequence[Rule] | None = None) -> Rational | None:
    """E(u | x) = m gives E(u g(x)) = E(m g(x))."""
    a = moment.a
    rules = a.frame.rules if rules is None else rules
    for number, rule in enumerate(rules):
        symbol = rule.pattern.symbol
        if not symbol or symbol.kind is not Kind.MOMENT:
            continue
        pattern = _pattern(a, symbol)
        for placing, rest in matches(pattern, moment.factors, symbol.slots, a.variants, {}):
            if len(placing) < len(symbol.slots) or not all(
                _may_stand(a, slot, placing[slot]) for slot in symbol.slots
            ):
                continue
            names = (plain(position) for position in rule.pattern.factor.positions)
            outer = dict(zip(names, (placing[slot] for slot in symbol.slots), strict=True))
            where = a.tidy(a.placed(rule.where, outer))
            given = _given(a, symbol.operands[1:], symbol.own)
            known = Given.of(a, (a.placed(value, placing) for value in given))
            inner = [factor.placed(placing) for factor in pattern]
            if where and moment.settled_by(inner, rest, known):
                found = moment.of(rest, a.outcome(rule, outer))
                if where == a.one:
                    return found
                otherwise = moment.worked_out([partial(_by_premise, rules=rules[number + 1 :])])
                return otherwise + where * (found - otherwise)
    return None


def _may_stand(a: Algebra, slot: int, position: Position) -> bool:
    """A moment holds at dates beyond the ends of its axis too, but not along another axis."""
    axes = {a.axes[name] for name, _ in position if name in a.axes}
    return not axes or any(axis == a.axes[slot] or axis.name == "ℤ" for axis in axes)


def _pattern(a: Algebra, symbol: Symbol) -> list[Factor]:
    key = ("pattern", symbol)
    if key not in a.frame.known:
        match a.pieces(symbol.operands[0], lambda atom: atom.random):
            case [(networks, coefficient)] if coefficient == a.one:
                a.frame.known[key] = [factor for n in networks for factor in n.factors]
            case _:
                raise OutOfReach("a premise is about a moment that is no plain product")
    found: list[Factor] = a.frame.known[key]
    return found


def _iterated(moment: Moment) -> Rational | None:
    """E(E(y | x) g(x)) = E(y g(x)), read so as to leave no lone inner expectation."""
    a, factors = moment.a, moment.factors
    inner = [(factor, given) for factor in factors for given in _conditions(a, factor)]
    for factor, given in inner:
        rest = list(factors)
        rest.remove(factor)
        if not all(given.covers(a, value) for value in moment.given.values):
            continue
        if unknown := [other for other in factors if not given.knows(a, other)]:
            finer = (g for _, g in inner if g != given)
            if not any(all(g.covers(a, value) for value in given.values) for g in finer):
                known = [other for other in factors if other not in unknown]
                return moment.of(known, Moment(a, unknown, given, moment.apart).value())
        elif a.kind(factor) is Kind.MOMENT and [g for _, g in inner].count(given) == 1:
            body, own = _parts(a, factor)
            if own == given:
                return moment.of(rest, body)
    return None


def _conditions(a: Algebra, factor: Factor) -> Iterator[Given]:
    """What each conditional expectation in it is given."""
    symbol = a.symbols[factor.symbol]
    if symbol.kind is Kind.MOMENT and symbol.leaves:
        yield _parts(a, factor)[1]
    elif not symbol.own and any(s.kind is Kind.MOMENT and s.leaves for s in a.nested([factor])):
        with a.operands(factor) as (operands, _):
            inner = [atom.factor for atom in a.within(*operands) if atom.symbol]
        for part in inner:
            yield from _conditions(a, part)


def _through_given(moment: Moment) -> Rational | None:
    """Given s = x + z, E(z f) = s E(f) − E(x f)."""
    a = moment.a
    for known in moment.given.opaque if len(moment.given.opaque) == 1 else ():
        if not running(a, [known]) and len(known.top) == 1 and not known.below:
            quotient = moment.body / known
            if quotient.bottom.is_constant():
                return known * moment.of([], quotient)
        last = max((atom for atom in a.within(known) if atom.random), key=lambda atom: atom.rank)
        if last.symbol and last.factor in moment.factors and not running(a, [known]):
            rest, *slopes = known.by_power(last.number)
            if (
                len(slopes) == 1
                and slopes[0].constant
                and last.variables.isdisjoint(a.variables(rest))
            ):
                others = list(moment.factors)
                others.remove(last.factor)
                return (known * moment.of(others) - moment.of(others, rest)) / slopes[0]
    return None


def _stationary(moment: Moment) -> Rational | None:
    a = moment.a
    return (
        None if moment.given.values else series.moment(a, moment.factors, partial(expectation, a))
    )


def _normal(moment: Moment) -> Rational | None:
    """E(z f) = E(z) E(f) + Σ Cov(z, z_k) E(∂f/∂z_k), which gives Isserlis's theorem."""
    a = moment.a
    for premise in a.premises:
        if isinstance(premise, Normal):
            variables, given = premise.variables, premise.given
        elif isinstance(premise, Distributed) and (variables := _normal_variable(premise)):
            given = frozenset().union(*(term.variables for term in premise.given))
            # A law at each position says nothing of several positions together.
            several = len(moment.leaves) > 1 or any(None in leaf[1] for leaf in moment.leaves)
            if premise.term.indices and several:
                continue
        else:
            continue
        plain_normal = [f for f in moment.factors if a.symbols[f.symbol].label in variables]
        rest = [factor for factor in moment.factors if factor not in plain_normal]
        if not given and not moment.given.values and (found := _lognormal(moment, variables)):
            a.frame.used.add(premise)
            return found
        if len(plain_normal) < 3:
            continue
        whole = Given.of(a, (_whole(a, variable) for variable in sorted(given, key=str)))
        if not all(whole.covers(a, value) for value in moment.given.values):
            continue
        if all(whole.knows(a, factor) for factor in rest):
            if not wholly_known(a, given, whole.known, moment.leaves):
                continue
            a.frame.used.add(premise)
            inner, (z, *others) = replace(moment, given=whole), plain_normal
            return moment.of(rest, _isserlis(inner, z, others))
    return None


def _normal_variable(premise: Distributed) -> frozenset[Variable]:
    """The variable whose exact normal law this is, as a whole or at a free index."""
    term = premise.term.body if isinstance(premise.term, Table) else premise.term
    if premise.law.name == "normal" and not premise.growing and isinstance(term, Value):
        indices = {position for position in term.positions if isinstance(position, Index)}
        plain_given = all(
            isinstance(g, Value | Table | Blocks)
            and not g.indices
            and all(
                isinstance(part, Value | Table | Blocks | Index | Number) for part in descend(g)
            )
            and all(
                isinstance(p, Index)
                for part in descend(g)
                if isinstance(part, Value)
                for p in part.positions
            )
            for g in premise.given
        )
        if len(indices) == len(term.positions) and plain_given:
            return term.variables
    return frozenset()


def _lognormal(moment: Moment, variables: frozenset[Variable]) -> Rational | None:
    """E exp(z) = exp(E z + Var z / 2)."""
    a = moment.a
    if not any(symbol.label == "exp" for symbol in a.nested(moment.factors)):
        return None
    if not signs.positive(a, moment.body):
        return None
    z = functions.log(a, moment.body)
    for networks, _ in a.pieces(z, lambda atom: atom.random):
        symbols = [
            a.symbols[factor.symbol] for n in networks for factor in n.factors if a.leaves(factor)
        ]
        if len(symbols) > 1 or any(symbol.label not in variables for symbol in symbols):
            return None
    mean = expectation(a, z)
    return functions.exp(a, mean + (expectation(a, z * z) - mean * mean) / 2)


def _isserlis(moment: Moment, z: Factor, others: list[Factor]) -> Rational:
    def of(factors: list[Factor]) -> Rational:
        return (
            moment.of(factors) if len(factors) < 3 else _isserlis(moment, factors[0], factors[1:])
        )

    terms = [of([z]) * of(others)]
    for k, other in enumerate(others):
        terms.append((of([z, other]) - of([z]) * of([other])) * of(others[:k] + others[k + 1 :]))
    return moment.a.sum(terms)


def _whole(a: Algebra, variable: Variable) -> Rational:
    axes = variable.axes
    return a.entry(variable, (at(every(a, x, axes[:p].count(x))) for p, x in enumerate(axes)))


STEPS: list[Step] = [
    _by_cases,
    _less_given,
    _split,
    _identical,
    _stationary,
    _by_premise,
    _iterated,
    _through_given,
    _normal,
]
