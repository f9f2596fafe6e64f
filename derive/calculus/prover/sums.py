"""Sums that can be worked out or shifted, and sums between limits."""

from collections.abc import Iterable, Iterator
from math import comb

from derive.calculus.decision import OutOfReach
from derive.calculus.prover.algebra import Algebra
from derive.calculus.prover.networks import Factor, Position, at, fixed, offset, plain, plus
from derive.calculus.prover.ring import Rational
from derive.calculus.prover.symbols import INTEGERS, Kind
from derive.calculus.term import Axis
from derive.calculus.work import TooMuch

MOST_WRITTEN_OUT = 60


def up_to(a: Algebra, position: Rational, limit: Rational) -> Rational:
    """1 where 1 ≤ position ≤ limit."""
    where, spare = a.position(position), a.position(limit - position)
    if where is not None:
        if a.at_least(plus((), where, -1), 0):
            return a.zero
        if spare is not None and a.at_least(plus((), spare, -1), 1):
            return a.zero
        if spare is not None and a.at_least(where, 1):
            if a.at_least(spare, 0):
                return a.one
            if a.at_least(plus((), spare, -1), 0):
                return a.delta(spare, ())
    return a.bare(a.call(Kind.UP_TO, None, [position, limit], lambda both, *_: up_to(a, *both)))


def between(
    a: Algebra, body: Rational, index: int, axis: Axis, lower: Rational, upper: Rational
) -> Rational:
    """Σ between limits: whole sums, or sums from 1, with end terms added or taken away."""
    count = a.position(upper - lower + 1)
    if count is not None and not any(name for name, _ in count):
        return _terms(a, body, index, lower - 1, max(offset(count), 0))
    if a.indices(lower, upper) and not (
        a.at_least(count, 0) if count is not None else lower == a.one
    ):
        raise OutOfReach("the limits of a sum may cross")
    return _from_one(a, body, index, axis, upper) - _from_one(a, body, index, axis, lower - 1)


def _terms(a: Algebra, body: Rational, index: int, after: Rational, count: int) -> Rational:
    """The next few terms, or minus the last few."""
    if not count:
        return a.zero
    if (start := a.position(after)) is None or abs(count) > MOST_WRITTEN_OUT:
        raise TooMuch
    steps = range(min(count, 0) + 1, max(count, 0) + 1)
    found = a.sum(a.placed(body, {index: plus(start, fixed(step))}) for step in steps)
    return found if count > 0 else -found


def _from_one(a: Algebra, body: Rational, index: int, axis: Axis, limit: Rational) -> Rational:
    end = a.position(limit)
    if (extra := (limit - a.length(axis)).constant) is not None and limit.constant is None:
        with a.fresh([axis]) as (name,):
            whole = a.total(a.placed(body, {index: at(name)}), [name])
        return whole + _terms(a, body, index, a.length(axis), int(extra))
    if end is None:
        sole = a.sole(limit)
        if not (sole and a.counts(sole)):
            raise OutOfReach("the limit of a sum is no whole number")
    elif not a.at_least(plus(end, fixed(offset(end)), -1), 0):
        raise OutOfReach("the limits of a sum may cross")
    extra_terms = offset(end or ())
    limit -= extra_terms
    found = _terms(a, body, index, limit, extra_terms)
    if limit:
        inside = a.axes.get(plain(a.position(limit) or ())) == axis
        with a.fresh([axis if inside else INTEGERS]) as (name,):
            kept = up_to(a, a.counted(at(name)), limit)
            found += a.total(kept * a.placed(body, {index: at(name)}), [name])
    return found


def _without(items: Iterable[int], name: int) -> list[int]:
    return [item for item in items if item != name]


def contracted(a: Algebra, factors: list[Factor], bound: list[int]) -> Rational | None:
    """Σ_j δ_ij f_j = f_i."""
    for place, factor in enumerate(factors):
        if a.kind(factor) is Kind.DELTA:
            choices = list(a.solved_delta(factor, bound))
            choices.sort(key=lambda choice: not a.on_axis(choice[1], a.axes[choice[0]]))
            for name, position in choices:
                if (inside := _inside(a, position, a.axes[name])) is not None:
                    rest = factors[:place] + factors[place + 1 :]
                    placed = (other.placed({name: position}) for other in rest)
                    return a.sum_of(placed, inside, _without(bound, name)) if inside else inside
    return None


def _inside(a: Algebra, position: Position, axis: Axis) -> Rational | None:
    """1 where the position is on the axis."""
    if a.on_axis(position, axis):
        return a.one
    step = offset(position)
    base = plus(position, fixed(step), -1)
    if a.axes.get(plain(base)) == axis and abs(step) <= MOST_WRITTEN_OUT:
        beyond = (plus(a.last(axis), fixed(s)) for s in range(1, step + 1))
        ends = [*beyond, *map(fixed, range(step + 1, 1))]
        return a.one - a.sum(a.delta(position, end) for end in ends)
    return up_to(a, a.counted(position), a.length(axis))


def orthonormal(a: Algebra, factors: list[Factor], bound: list[int]) -> Rational | None:
    """Σ_i q_ij q_ik = δ_jk, and along the rows too if Q is square."""
    for name in bound:
        holders = [factor for factor in factors if name in factor.names]
        if len(holders) != 2 or holders[0].symbol != holders[1].symbol:
            continue
        symbol = a.symbols[holders[0].symbol]
        if symbol.kind is not Kind.VARIABLE or not symbol.label.orthonormal:
            continue
        axes = symbol.label.axes
        for side in (0, 1)[: 1 + (len({*axes}) == 1)] if len(axes) == 2 else ():
            ends = [factor.positions[1 - side] for factor in holders]
            summed = all(factor.positions[side] == at(name) for factor in holders)
            inside = all(name not in dict(end) and a.on_axis(end, axes[1 - side]) for end in ends)
            if summed and inside and a.axes[name] == axes[side]:
                rest = (factor for factor in factors if factor not in holders)
                return a.sum_of(rest, a.delta(*ends), _without(bound, name))
    return None


def closed(a: Algebra, factors: list[Factor], bound: list[int]) -> Rational | None:
    """Σ j^p and Σ ρ^j."""
    for name in bound:
        holders = [factor for factor in factors if name in factor.names]
        kinds = [a.kind(factor) for factor in holders]
        if not {Kind.INDEX, Kind.UP_TO, Kind.POWER, Kind.RECIPROCAL}.issuperset(kinds):
            continue
        limits = [factor for factor in holders if a.kind(factor) is Kind.UP_TO]
        if len(limits) > 1 or (not limits and a.axes[name] == INTEGERS):
            continue
        if limits:
            with a.operands(limits[0]) as ((position, limit), _):
                if position != a.counted(at(name)):
                    continue
            end = a.position(limit)
            fits = a.axes[name] == INTEGERS or a.axes.get(plain(end or ())) == a.axes[name]
            if name in a.indices(limit) or not fits or (end is not None and not a.at_least(end, 0)):
                continue
        else:
            limit = a.length(a.axes[name])
        body = a.product(a.applied(factor) for factor in holders if factor not in limits)
        if {Kind.INDEX, Kind.UP_TO}.issuperset(kinds):
            found = _powers(a, kinds.count(Kind.INDEX), limit)
        else:
            ratio, end = a.tidy(a.shifted(body, name, 1) / body), a.position(limit)
            if name in a.indices(ratio) or ratio == a.one or end is None:
                continue
            first, final = (a.placed(body, {name: position}) for position in (fixed(1), end))
            found = (first - final * ratio) / (a.one - ratio)
        return a.sum_of((f for f in factors if f not in holders), found, _without(bound, name))
    return None


def _powers(a: Algebra, power: int, limit: Rational) -> Rational:
    """Σ (j + 1)^(p + 1) − j^(p + 1) telescopes."""
    sums: list[Rational] = []
    for p in range(1, power + 2):
        lower = a.sum(known * comb(p, q) for q, known in enumerate(sums))
        sums.append(((limit + 1) ** p - 1 - lower) / p)
    return sums[-1]


def aligned(a: Algebra, factors: list[Factor], bound: list[int]) -> Rational | None:
    """Σ x_{t−1} = Σ x_t + x_0 − x_T: the latest date in a sum is t."""
    if any(a.kind(factor) in (Kind.UP_TO, Kind.DELTA) for factor in factors):
        return None
    for name in bound:
        if lead := max((step for f in factors for step in _offsets(a, f, name)), default=0):
            body = a.product(
                a.applied(f.placed({name: plus(at(name), fixed(-lead))})) for f in factors
            )
            ends = _terms(a, body, name, a.length(a.axes[name]), lead)
            ends -= _terms(a, body, name, a.zero, lead)
            return a.total(body, bound) + a.total(ends, _without(bound, name))
    return None


def _offsets(a: Algebra, factor: Factor, name: int) -> Iterator[int]:
    symbol = a.symbols[factor.symbol]
    if symbol.kind is Kind.VARIABLE:
        for position in factor.positions:
            if position and position[-1] == (name, 1) and not any(n for n, _ in position[:-1]):
                yield offset(position)
    for slot, position in a.slotted(factor).items():
        if plain(position) == name:
            for atom in a.within(*symbol.operands):
                for inner in atom.network.factors if slot in atom.indices else ():
                    yield from _offsets(a, inner, slot)


def mirrored(a: Algebra, factors: list[Factor], bound: list[int]) -> Rational | None:
    """The sums over j ≤ i and over i ≤ j make up the whole sum and its diagonal."""
    limits = [factor for factor in factors if a.kind(factor) is Kind.UP_TO]
    if len(limits) != 1:
        return None
    with a.operands(limits[0]) as (operands, _):
        first, second = (plain(a.position(operand) or ()) for operand in operands)
    if not (second in bound and INTEGERS != a.axes.get(first) == a.axes[second]):
        return None
    rest = [factor for factor in factors if factor != limits[0]]
    twin = [*rest, limits[0].placed({first: at(second), second: at(first)})]
    mine, theirs = a.network(factors, bound), a.network(twin, bound)
    # Where only numbers depend on the limit, the twin can be worked out.
    easy = [
        all(a.kind(f) is Kind.INDEX for f in rest if name in f.names) for name in (first, second)
    ]
    if not (easy[1] and not easy[0]) and (first not in bound or mine < theirs or easy[0]):
        return None
    both = a.sum_of(rest, a.delta(at(first), at(second)) + 1, bound)
    return both / 2 if mine == theirs else both - a.summed(twin, bound)


def written_out(a: Algebra, value: Rational) -> Rational:
    """With each sum over an axis of known length as its terms."""

    def change(factors: list[Factor], bound: list[int]) -> Rational:
        body = a.product(a.rebuilt(factor, lambda v: written_out(a, v)) for factor in factors)
        for name in bound:
            count = None if a.axes[name] == INTEGERS else a.length(a.axes[name]).constant
            if count is not None:
                body, bound = _terms(a, body, name, a.zero, int(count)), _without(bound, name)
        return a.total(body, bound)

    changes = {}
    for atom in a.within(value):
        with a.opened(atom.network) as (factors, bound):
            changes[atom.number] = change(factors, bound)
    return a.substituted(value, changes)


SIMPLIFICATIONS = (contracted, orthonormal, closed, aligned, mirrored)
