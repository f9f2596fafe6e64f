"""The premises of a claim, in the few forms that a world is built from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from itertools import combinations

from derive.calculus import term as t
from derive.calculus.claims import (
    Distributed,
    Normal,
    Premise,
    Relation,
    Sampled,
    Stationary,
    terms_of,
)
from derive.calculus.decision import OutOfReach
from derive.calculus.degree import degree
from derive.calculus.evaluator.outline import (
    Outline,
    in_order,
    is_plain,
    outline_of,
    random_in,
    variables_of,
)
from derive.calculus.matrices import FIRST, Place, entry, filled, matrix, places, summed
from derive.calculus.moments import covariance, variance
from derive.calculus.term import ONE, SINGLE, ZERO, Axis, Domain, Expectation, Term, Tier, Variable
from derive.calculus.walking import descend, fresh_index, placed, rewritten


@dataclass(frozen=True)
class Setting:
    """With no `random` variables, every variable is taken as a constant."""

    premises: tuple[Premise, ...]
    outline: Outline
    random: frozenset[Variable]
    series: frozenset[Variable]
    nonlinear: frozenset[Variable] = frozenset()
    loose: int = Tier.ANY

    @cached_property
    def relations(self) -> list[Relation]:
        return [premise for premise in self.premises if isinstance(premise, Relation)]

    @cached_property
    def groups(self) -> list[tuple[Variable, ...]]:
        """The discrete variables. Those that a premise ties together share their states."""
        restricted = {v for v in self.random if v.domain is not Domain.REAL}
        named = {v for p in self.premises if isinstance(p, Distributed) for v in random_in(p.term)}
        groups = [{v} for v in in_order(restricted - named | self.outline.given | self.nonlinear)]
        for relation in self.relations:
            if tied := {v for side in terms_of(relation) for v in _outside_averages(side)}:
                joined = tied.union(*(group for group in groups if group & tied))
                groups = [*(group for group in groups if not group & tied), joined]
        return [tuple(in_order(group)) for group in groups if group <= self.random]

    @cached_property
    def discrete(self) -> frozenset[Variable]:
        return frozenset(variable for group in self.groups for variable in group)

    @cached_property
    def in_moments(self) -> set[Variable]:
        """Those that could not move without the premises on moments having to be met again."""
        moments = [r for r in self.relations if outline_of(r).averages]
        found = {v for relation in moments for side in terms_of(relation) for v in _averaged(side)}
        return found | {
            v for x, value in self.outline.events if x in found for v in value.variables
        }

    @cached_property
    def summarised(self) -> set[Variable]:
        """Columns that the premises speak of only in single equations, such as Σx = 1700."""
        single = [
            r for r in self.relations if r.left.scalar and not any(x.indices for x in terms_of(r))
        ]
        each = {v for r in self.relations if r not in single for v in variables_of(r)}
        found = {v for relation in single for v in variables_of(relation)} - each
        return {v for v in found if len(v.axes) == 1 and v.domain is Domain.REAL}

    @cached_property
    def patterns(self) -> dict[Variable, str]:
        """Matrices that are best drawn to meet a premise: A² = A, and Q'Q = I."""
        found = {}
        for relation in self.relations:
            for side, other in ((relation.left, relation.right), (relation.right, relation.left)):
                if isinstance(side, t.Power) and side.exponent is t.lift(2):
                    side = side.base * side.base
                if isinstance(side, t.Times) and side.left in (side.right, side.right.T):
                    for variable in side.variables if len(side.variables) == 1 else ():
                        if len(variable.axes) == 2 and other in (side.left, side.right):
                            found[variable] = "projection"
                        elif len(variable.axes) == 2 and not other.variables:
                            found[variable] = "orthonormal"
        return found


def _outside_averages(term: Term) -> frozenset[Variable]:
    if not term.random or isinstance(term, Expectation):
        return frozenset()
    if isinstance(term, t.Value):
        return frozenset([term.variable])
    return frozenset[Variable]().union(*map(_outside_averages, term.parts))


def _averaged(term: Term) -> frozenset[Variable]:
    """Its variables, apart from those that are only conditioned on."""
    if isinstance(term, t.Value):
        return term.variables
    parts = [term.body] if isinstance(term, Expectation) else term.parts
    return frozenset[Variable]().union(*map(_averaged, parts))


@lru_cache(maxsize=1024)
def spelled_out(premise: Premise) -> tuple[Premise, ...]:
    """A normal law is normality and two moments. Stationarity is equations between moments."""
    match premise:
        case Distributed(term, law, given, None) if law.name == "normal":
            known = frozenset[Variable]().union(*map(random_in, given))
            if degree(term, dict.fromkeys(random_in(term) - known, 1)) > 1 or not all(
                map(is_plain, given)
            ):
                raise OutOfReach("no trial has the normal law that is assumed")
            mean, spread = law.parameters
            mean = filled(term.shape, 0) if mean is ZERO else mean
            rows = sorted({index.axis for part in given for index in part.indices})
            return (
                Normal(random_in(term) - known, known),
                *(Sampled(axis, random_in(term) | known, False) for axis in rows),
                Relation(Expectation(term, given), "=", mean),
                Relation(variance(term, given), "=", spread),
            )
        case Distributed(term, law, _, growing):
            simple = all(not part.indices and not part.random for part in law.parameters)
            if growing or not simple or not isinstance(term, t.Value):
                raise OutOfReach(f"no trial has the {law.name} law that is assumed")
        case Stationary():
            return tuple(_stationary(premise))
    return (premise,)


@lru_cache(maxsize=1024)
def cleared(relation: Relation) -> Relation:
    """A polynomial equation that r = 0.8 or R² = 0.5 implies, which is easier to solve."""
    if relation.sign != "=" or not relation.left.scalar or outline_of(relation).averages:
        return relation
    sides = relation.left, relation.right
    power = 2 if ZERO not in sides and any(map(_has_root, sides)) else 1
    (a, b), (c, d) = (_fraction(side, Fraction(power)) for side in sides)
    if ZERO in sides:
        b = d = ONE
    return replace(relation, left=_times(a, d), right=_times(c, b))


def _has_root(term: Term) -> bool:
    match term:
        case t.Power(base, t.Number(exponent)):
            return base.scalar and exponent.denominator == 2
    return isinstance(term, t.Times) and any(map(_has_root, term.parts))


def _times(left: Term, right: Term) -> Term:
    return right if left is ONE else left if right is ONE else left * right


def _fraction(term: Term, power: Fraction) -> tuple[Term, Term]:
    """The numerator and the denominator of a power of it."""
    top, bottom = term, ONE
    match term:
        case t.Power(base, t.Number(exponent)) if term.variables:
            return _fraction(base, power * exponent)
        case t.Times(left, right) if left.scalar and right.scalar and power.denominator == 1:
            (a, b), (c, d) = _fraction(left, power), _fraction(right, power)
            return _times(a, c), _times(b, d)
        case t.Plus(parts):
            pairs = [_fraction(part, Fraction(1)) for part in parts]
            bottoms = list(dict.fromkeys(b for _, b in pairs))
            tops = (reduce(_times, (d for d in bottoms if d is not b), a) for a, b in pairs)
            top, bottom = t.Plus(tuple(tops)), reduce(_times, bottoms)
    top, bottom = (x if abs(power) == 1 or x is ONE else x ** abs(power) for x in (top, bottom))
    return (top, bottom) if power >= 0 else (bottom, top)


def tendency(premise: Premise) -> tuple[Axis, Term, Term] | None:
    """From plim θ̂ = θ or from the law of √n (θ̂ − θ), for a θ̂ that is not spelled out: n, θ̂, θ."""
    match premise:
        case Relation(t.Limit(estimate, axis), "=", target, None):
            pass
        case Distributed(
            t.Times(root, t.Plus((estimate, t.Times(sign, target)))), _, (), Axis() as axis
        ):
            if root is not t.Count(axis) ** t.HALF or sign is not t.lift(-1):
                return None
        case _:
            return None
    apart = all(v.random and axis not in v.axes for v in estimate.variables)
    plain = apart and estimate.random and is_plain(estimate)
    return (axis, estimate, target) if plain and not target.random else None


def with_tendencies(
    claim: Relation, premises: tuple[Premise, ...]
) -> tuple[Relation, tuple[Premise, ...]]:
    """Inside a limit, such a θ̂ is θ + 1/√n."""
    known = {premise: found for premise in premises if (found := tendency(premise))}
    if not known:
        return claim, premises

    def rule(part: Term) -> Term | None:
        if not isinstance(part, t.Limit):
            return None
        body = part.body
        for axis, estimate, target in known.values():
            if axis == part.axis and estimate.variables & body.variables:
                body = t.At(
                    body, estimate, target + filled(target.shape, 1) / t.Count(axis) ** t.HALF
                )
        return t.Limit(body, part.axis)

    def changed(relation: Relation) -> Relation:
        return replace(
            relation, left=rewritten(relation.left, rule), right=rewritten(relation.right, rule)
        )

    # Two limits of one estimate are equal.
    pairs = combinations(known.values(), 2)
    agreed = [Relation(one[2], "=", other[2]) for one, other in pairs if one[:2] == other[:2]]
    kept = (changed(p) if isinstance(p, Relation) else p for p in premises if p not in known)
    return changed(claim), (*kept, *agreed)


def _stationary(premise: Stationary) -> Iterator[Relation]:
    series, miss = premise.value, premise.value - premise.equation
    now = series.positions[-1]
    if not isinstance(now, t.Index):
        raise OutOfReach("a stationary series needs an index of time")
    other = fresh_index(now.axis, miss)
    earlier: dict[t.Index, Term] = {now: now - 1, other: other - 1}
    yield Relation(Expectation(miss), "=", ZERO)
    yield Relation(Expectation(series), "=", Expectation(placed(series, earlier)))
    for variable in in_order(random_in(miss)):
        if variable.axes != series.variable.axes:
            raise OutOfReach(f"{variable.name} is not a series like {series.variable.name}")
        value = variable(*series.positions[:-1], other)
        moment = covariance(series, value)
        yield Relation(covariance(miss, value), "=", ZERO)
        yield Relation(moment, "=", placed(moment, earlier))
        if variable != series.variable:
            yield Relation(moment, "=", ZERO, t.Indicator(now, "<", other))


def implied(statements: list[Premise], found: Outline) -> Iterator[Premise]:
    """A definite matrix in blocks is definite as a whole. What grows is taken as sampled."""
    for axis in sorted(found.growing):
        rows = frozenset(v for said in statements for v in variables_of(said) if axis in v.axes)
        if drawn := frozenset(variable for variable in rows if variable.random):
            yield Sampled(axis, drawn, drawn == rows)
    for statement in statements:
        yield from _definite(statement)


@lru_cache(maxsize=1024)
def by_entries(premise: Premise) -> tuple[Premise, ...]:
    """An entry of E(uu' | X) depends on the states of two rows, and the whole on those of all."""
    if not isinstance(premise, Relation) or premise.sign != "=" or not outline_of(premise).averages:
        return (premise,)
    left, right, taken = premise.left, premise.right, terms_of(premise)
    return tuple(
        Relation(_entry(left, row, column), "=", _entry(right, row, column), premise.where)
        for row in places(left.rows, *taken)
        for column in places(left.columns, *taken, row[1] or ZERO)
    )


@lru_cache(maxsize=4096)
def by_entry(term: t.Entry) -> Term:
    """Written in the entries of what is added and multiplied."""
    return _entry(term.body, (term.block[0], term.row), (term.block[1], term.column))


def _entry(term: Term, row: Place, column: Place) -> Term:
    match term:
        case _ if term.scalar:
            return term
        case t.Plus(parts):
            return t.Plus(tuple(_entry(part, row, column) for part in parts))
        case t.Times(left, right) if left.scalar or right.scalar or left.columns == SINGLE:
            return _entry(left, row, column if right.scalar else FIRST) * _entry(
                right, row if left.scalar else FIRST, column
            )
        case t.Times(left, right) if isinstance(left, t.Table | t.Blocks):
            return summed(
                left.columns,
                lambda place: _entry(left, row, place) * _entry(right, place, column),
                *(term, row[1] or ZERO, column[1] or ZERO),
            )
        case t.Transposed(body):
            return _entry(body, column, row)
        case Expectation(body, given, event):
            return Expectation(_entry(body, row, column), given, event)
    return entry(term, row, column)


@lru_cache(maxsize=4096)
def _definite(statement: Premise) -> list[Premise]:
    corners = [v for v in in_order(variables_of(statement)) if v.name.endswith("[11]")]
    return [
        Relation(filled(part.shape, 0), "<", part)
        for corner in corners
        for part in descend(*terms_of(statement))
        if isinstance(part, t.Blocks) and part.rows == part.columns
        if part is matrix(corner.name[:-4], part.shape, Domain.DEFINITE, corner.random)
    ]
