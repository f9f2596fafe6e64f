"""The law of a term, reduced to relations that the prover and the evaluator can decide.

Write Γ(S, T) = ∇S' Σ ∇T, where Σ is the covariance of the normal variables. An affine form in
them is normal. A quadratic one is c times a χ² if Γ(S, S) = 4cS and its gradient has mean zero.
Forms with Γ = 0 are independent, and t and F are ratios of independent forms. A variable that is
assumed to be χ² counts as a quadratic form.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache, reduce
from math import inf
from operator import mul

from derive.calculus import term as t
from derive.calculus.asymptotics import limiting
from derive.calculus.claims import (
    Claim,
    Distributed,
    Independent,
    Law,
    Normal,
    Premise,
    Relation,
    Sampled,
    changed,
)
from derive.calculus.decision import OutOfReach
from derive.calculus.degree import degree
from derive.calculus.evaluator.outline import (
    in_order,
    is_plain,
    outline,
    outline_of,
    random_in,
    variables_of,
)
from derive.calculus.matrices import added, filled, matrix, stacked, trace
from derive.calculus.moments import covariance, variance
from derive.calculus.prover import simplified
from derive.calculus.term import HALF, ONE, ZERO, Axis, Expectation, Term, Value, Variable
from derive.calculus.walking import fresh_index, rewritten
from derive.calculus.work import remembered

PARAMETERS = {"normal": ("mean", "variance")}
Factors = dict[Term, Fraction]


@dataclass(frozen=True)
class Reduction:
    """Where `form` holds, the term has the `law` just if `fit` does, and none of another kind.

    Each relation of `fit` comes with what it is about. All are decided under `premises`. `grounds`
    are the premises that the reduction rests on, or None if it takes more than they say.
    """

    law: Law
    form: tuple[Relation, ...]
    fit: tuple[tuple[str, Relation], ...]
    premises: tuple[Premise, ...]
    grounds: frozenset[Premise] | None


@remembered
def reduced(
    term: Term, premises: tuple[Premise, ...], given: tuple[Term, ...], growing: Axis | None
) -> Reduction:
    if not all(map(is_plain, given)):
        raise OutOfReach("its law is conditional on more than plain variables")
    if growing:
        if given:
            raise OutOfReach("its limiting law is conditional")
        if found := _by_continuity(term, premises, growing):
            return found
        if random_in(term) and any(growing in v.axes for v in term.variables - random_in(term)):
            return _with_fixed_design(term, premises, growing)
        return Reduction(*limiting(term, premises, growing))
    for premise in premises:
        match premise:
            case Distributed(Value(_, ()) as value, Law("t" | "F") as law, on, None) if (
                on == given and random_in(value) == random_in(term)
            ):
                ratio, assumed = _as_ratio(law)
                spelled = rewritten(term, dict[Term, Term]({value: ratio}).get)
                found = reduced(
                    spelled, (*assumed, *(p for p in premises if p != premise)), (), None
                )
                return replace(found, grounds=found.grounds and frozenset([premise]))
    return _Forms(term, premises, given).reduction()


def _by_continuity(term: Term, premises: tuple[Premise, ...], growing: Axis) -> Reduction | None:
    """A continuous function of one thing whose limiting law is assumed, and others with limits."""
    limits: dict[Term, tuple[Term, Premise]] = {}
    for premise in premises:
        match premise:
            case Relation(t.Limit(body, axis), "=", target, None) if axis == growing:
                limits[body] = target, premise
            case Distributed(body, _, (), axis) if axis == growing and body.random:
                limits[body] = matrix("limit", body.shape, random=True), premise
    used: dict[Premise, None] = {}

    def in_the_limit(part: Term) -> Term | None:
        if part in limits and part.random:
            used[limits[part][1]] = None
            return limits[part][0]
        return part if isinstance(part, Expectation | t.Limit) else None

    limit = rewritten(term, in_the_limit)
    laws = [premise for premise in used if isinstance(premise, Distributed)]
    if len(laws) != 1 or random_in(limit) != (stand_in := limits[laws[0].term][0]).variables:
        return None
    found = outline(limit)
    if growing in found.axes or found.notes & {"Indicator", "sign", "Rank"} or found.functions:
        return None
    if not is_settled(laws[0]):
        return None
    constants = (p for p in premises if not any(v.random for v in variables_of(p)))
    exact = reduced(limit, (Distributed(stand_in, laws[0].law), *constants), (), None)
    return replace(exact, grounds=exact.grounds and frozenset(used))


def _with_fixed_design(term: Term, premises: tuple[Premise, ...], growing: Axis) -> Reduction:
    """A weighted sum of independent errors. That no weight dominates is not among the premises."""
    random = random_in(term)
    drawn = any(
        isinstance(p, Sampled) and p.axis == growing and random <= p.variables for p in premises
    )
    if not drawn or term.indices or degree(term, dict.fromkeys(random, 1)) > 1:
        raise OutOfReach("it is not known to come from a random sample")
    exact = Expectation(term), variance(term)
    worked = [simplified(moment, premises) for moment in exact]
    law = Law("normal", tuple(t.Limit(moment, growing) for moment in worked))
    return Reduction(law, tuple(map(_equal, exact, worked)), (), premises, None)


@lru_cache(maxsize=4096)
def unconditional(claim: Claim, premises: tuple[Premise, ...]) -> tuple[Claim, frozenset[Premise]]:
    """Without conditions on what is jointly normal, and with the premises that say that it is.

    T less its regression on S is uncorrelated with S, and so independent of it.
    """
    grounds: set[Premise] = set()

    def rule(part: Term) -> Term | None:
        if not (isinstance(part, Expectation) and part.random) or part.event:
            return None
        body, given = part.body, [each for each in part.given if each.random]
        factors = body.parts if isinstance(body, t.Times) else (body,)
        if body.scalar and isinstance(body, t.Power) and body.exponent is t.lift(2):
            factors = (body.base, body.base)
        known = stacked(given) if all(each.columns == t.SINGLE for each in given) else None
        if not known or any(outline(each).averages for each in (body, known)):
            return None
        try:
            forms = _Forms(added(trace(each * each.T) for each in (body, known)), premises, ())
        except OutOfReach:
            return None
        affine = all(degree(each, forms.sources) <= 1 for each in (*factors, known))
        if forms.known or not affine or 2 in forms.sources.values():
            return None
        if any(each.columns != t.SINGLE for each in (factors[0], factors[-1].T)[: len(factors)]):
            return None
        if (jointly := forms.grounds()) is None:
            return None
        grounds.update(jointly)
        weights = variance(known) ** -1

        def fitted(column: Term) -> Term:
            return Expectation(column) + covariance(column, known) * weights * (
                known - Expectation(known)
            )

        if not factors[1:]:
            return fitted(body)
        first, second = factors[0], factors[1].T
        explained = covariance(first, known) * weights * covariance(known, second)
        return fitted(first) * fitted(second).T + covariance(first, second) - explained

    normal = any(isinstance(premise, Normal | Distributed) for premise in premises)
    if not (normal and isinstance(claim, Relation) and outline_of(claim).given):
        return claim, frozenset()
    return changed(claim, lambda term: rewritten(term, rule)), frozenset(grounds)


def is_settled(claim: Distributed) -> bool:
    """t(n − k) or N(0, s²) as a limit is a way of speaking, which is neither true nor false."""

    def moves(term: Term) -> bool:
        own = term.random or (isinstance(term, t.Count) and term.axis == claim.growing)
        return own or (not isinstance(term, t.Limit | Expectation) and any(map(moves, term.parts)))

    return not (claim.growing and any(map(moves, claim.law.parameters)))


def differences(claim: Distributed, found: Reduction) -> Iterator[tuple[str, Relation]]:
    """What must hold if a law of the same kind is the one that was found."""
    yield from found.fit
    names = PARAMETERS.get(claim.law.name, ("degrees of freedom",) * 2)
    for name, actual, stated in zip(
        names, found.law.parameters, claim.law.parameters, strict=False
    ):
        yield name, _equal(actual, stated)
        if not random_in(stated) <= {v for p in claim.given if not p.indices for v in p.variables}:
            yield name, _equal(stated, Expectation(stated, claim.given))


def moments(claim: Distributed) -> Iterator[tuple[str, Relation]]:
    """Some that a term with this exact law must have, whatever it is made of."""
    term, given, (first, *others) = claim.term, claim.given, claim.law.parameters
    if claim.growing or claim.law.name in "tF":
        return
    spread, skew = (others[0], ZERO) if claim.law.name == "normal" else (2 * first, 8 * first)
    yield "mean", _equal(Expectation(term, given), first)
    yield "variance", _equal(variance(term, given), spread)
    if term.scalar:
        yield "third central moment", _equal(Expectation((term - first) ** 3, given), skew)


def consequences(premise: Premise) -> tuple[Relation, ...]:
    """The mean and variance of a variable that is assumed to be χ², t or F."""
    if not isinstance(premise, Distributed) or premise.growing or premise.law.name == "normal":
        return ()
    d, m = premise.law.parameters[0], premise.law.parameters[-1]
    mean, spread = {
        "chi-squared": (d, 2 * d),
        "t": (ZERO, d / (d - 2)),
        "F": (m / (m - 2), 2 * m**2 * (d + m - 2) / (d * (m - 2) ** 2 * (m - 4))),
    }[premise.law.name]
    term, given = premise.term, premise.given
    return _equal(Expectation(term, given), mean), _equal(variance(term, given), spread)


def _equal(left: Term, right: Term) -> Relation:
    return Relation(left, "=", filled(left.shape, 0) if right is ZERO else right)


def _as_ratio(law: Law) -> tuple[Term, tuple[Premise, ...]]:
    """t(m) is Z/√(W/m), and F(d, m) is (V/d)/(W/m)."""
    top, bottom = (Variable(name, random=True)() for name in ("numerator", "denominator"))
    d, m = law.parameters[0], law.parameters[-1]
    above = Law("normal", (ZERO, ONE)) if law.name == "t" else Law("chi-squared", (d,))
    assumed = (
        Distributed(top, above),
        Distributed(bottom, Law("chi-squared", (m,))),
        Independent((top.variables, bottom.variables)),
    )
    return top / (bottom / m) ** HALF if law.name == "t" else top / d / (bottom / m), assumed


@dataclass
class _Forms:
    """Linear and quadratic forms in the normal and χ² variables of a term, given all its others."""

    term: Term
    premises: tuple[Premise, ...]
    given: tuple[Term, ...]
    sources: dict[Variable, float] = field(default_factory=dict)
    covariances: dict[Term, Term] = field(default_factory=dict)
    within_reach: bool = True

    def __post_init__(self) -> None:
        self.laws: dict[Normal | Distributed, frozenset[Variable]] = {}
        known = {v for part in self.given for v in random_in(part)}
        for premise in self.premises:
            if isinstance(premise, Normal):
                held, order, on = premise.variables, 1, premise.given
            elif (
                isinstance(premise, Distributed)
                and not premise.growing
                and premise.law.name not in "tF"
            ):
                on = frozenset(v for part in premise.given for v in random_in(part))
                held, order = random_in(premise.term) - on, 1 if premise.law.name == "normal" else 2
            else:
                continue
            if held := held & random_in(self.term) - self.sources.keys():
                self.laws[premise] = held
                self.sources |= dict.fromkeys(in_order(held), order)
                known |= on
        if not self.sources or not known.isdisjoint(self.sources):
            raise OutOfReach("it is not made of variables that are assumed to be normal")
        self.known = known | random_in(self.term) - self.sources.keys()
        stated = (law.given for law in self.laws if isinstance(law, Distributed))
        covering = (
            g
            for g in (self.given, *stated)
            if self.known == {v for p in g for v in random_in(p) if not p.indices}
        )
        self.given = next(covering, ()) or tuple(map(_whole, in_order(self.known)))

    def grounds(self) -> frozenset[Premise] | None:
        """What makes the sources jointly normal, and independent of each χ², given the rest."""
        grounds: list[Premise | None] = [*self.laws]

        def apart(
            one: frozenset[Variable], other: frozenset[Variable], given: frozenset[Variable]
        ) -> Premise | None:
            for p in self.premises:
                if isinstance(p, Independent) and p.given == given:
                    near = frozenset[Variable]().union(*(g for g in p.groups if g & one))
                    if one <= near and other <= frozenset[Variable]().union(*p.groups) - near:
                        return p
            return None

        for law, held in self.laws.items():
            on = (
                law.given
                if isinstance(law, Normal)
                else frozenset(v for part in law.given for v in random_in(part))
            )
            if others := frozenset(self.known | self.sources.keys()) - held - on:
                grounds.append(apart(held, others, on))
            if isinstance(law, Distributed):
                for index in law.term.indices:
                    rows = (
                        p for p in self.premises if isinstance(p, Sampled) and p.axis == index.axis
                    )
                    grounds.append(next((p for p in rows if held | on <= p.variables), None))
                grounds += [] if all(map(is_plain, (law.term, *law.given))) else [None]
        return None if None in grounds else frozenset(p for p in grounds if p)

    def mean(self, body: Term) -> Term:
        return Expectation(body, self.given)

    def _worked_out(self, term: Term) -> Term:
        """Once one is out of reach, so are those that are made of it."""
        if self.within_reach:
            known = self.premises + tuple(r for p in self.premises for r in consequences(p))
            with suppress(OutOfReach):
                return simplified(term, known)
        self.within_reach = False
        return term

    def _leaf(self, variable: Variable, *avoided: Term) -> Value:
        indices: list[Term] = []
        for axis in variable.axes:
            indices.append(fresh_index(axis, *avoided, *indices))
        return variable(*indices)

    def _covariance(self, one: Value, other: Value) -> Term:
        """As σ²δ, a double sum is a single one from the start."""
        stated = covariance(one, other, self.given)
        self.covariances[stated] = found = self._worked_out(stated)
        if outline(found).averages and not outline(self.term).averages:
            raise OutOfReach("the covariances of its normal variables are not known")
        return found

    def gamma(self, first: Term, second: Term) -> Term:
        parts = []
        for v in (v for v in self.sources if v in first.variables):
            for w in (w for w in self.sources if w in second.variables):
                one = self._leaf(v, first, second)
                other = (
                    one if self.sources[v] == 2 and v == w else self._leaf(w, first, second, one)
                )
                if self.sources[v] == self.sources[w] == 1 or one is other:
                    between = 4 * one if self.sources[v] == 2 else self._covariance(one, other)
                    inner = between * t.Derivative(second, other)
                    inner = inner if other is one else _summed(inner, other)
                    parts.append(_summed(t.Derivative(first, one) * inner, one))
        return added(parts)

    def chi_squared(self, form: Term) -> tuple[Term, Term, list[Relation], list[Relation]]:
        """Its scale c and freedom, that it is a χ² of some kind, and that it is a central one."""
        gamma = self.gamma(form, form)
        mean = self._worked_out(self.mean(form))
        scale = self._worked_out(self.mean(gamma) / (4 * mean))
        leaves = (
            self._leaf(v, form)
            for v in self.sources
            if self.sources[v] == 1 and v in form.variables
        )
        central = [_equal(self.mean(self.gamma(form, leaf)), ZERO) for leaf in leaves]
        freedom = self._worked_out(mean / scale)
        shape = [
            _equal(gamma, 4 * scale * form),
            _equal(self.mean(form), scale * freedom),
        ]
        return scale, freedom, shape, central

    def reduction(self) -> Reduction:
        def found(
            law: Law, form: list[Relation], central: list[Relation], scale: Term | None
        ) -> Reduction:
            fit = [("centre", relation) for relation in central]
            fit += [("scale", _equal(scale, ONE))] if scale else []
            form += (_equal(*pair) for pair in self.covariances.items())
            return Reduction(law, tuple(form), tuple(fit), self.premises, self.grounds())

        term, order = self.term, degree(self.term, self.sources)
        if order <= 1:
            return found(Law("normal", (self.mean(term), variance(term, self.given))), [], [], None)
        if not term.scalar:
            raise OutOfReach("it is not linear in the normal variables")
        if order == 2:
            scale, freedom, form, central = self.chi_squared(term)
            return found(Law("chi-squared", (freedom,)), form, central, scale)
        factors = self._factors(term)[1]
        forms = sorted((b for b in factors if degree(b, self.sources)), key=factors.__getitem__)
        constant = {base: power for base, power in factors.items() if base not in forms}
        match [(degree(base, self.sources), 2 * factors[base]) for base in forms]:
            case [(2, -1), (1, 2)]:
                below, above = forms
                _, freedom, form, central = self.chi_squared(below)
                square = _multiplied({base: 2 * power for base, power in constant.items()})
                needed = [*form, *central, _equal(self.gamma(above, below), ZERO)]
                scale = square * variance(above, self.given) / self.mean(below)
                return found(Law("t", (freedom,)), needed, [_equal(self.mean(above), ZERO)], scale)
            case [(2, -2), (2, 2) | (1, 4)]:
                below, above = forms[0], _multiplied({forms[1]: factors[forms[1]]})
                (_, d, first, top), (_, m, second, bottom) = map(self.chi_squared, (above, below))
                needed = [*first, *second, *bottom, _equal(self.gamma(above, below), ZERO)]
                scale = _multiplied(constant) * self.mean(above) / self.mean(below)
                return found(Law("F", (d, m)), needed, top, scale)
        raise OutOfReach(
            "it is no linear or quadratic form in normal variables, nor a ratio of two"
        )

    def _factors(self, term: Term) -> tuple[Term, Factors]:
        """A matrix or 1, and the powers of the scalars that multiply it."""
        core, factors = term, Counter[Term]()
        match term:
            case _ if not degree(term, self.sources):
                pass
            case t.Times(left, right):
                (one, first), (other, second) = self._factors(left), self._factors(right)
                core = other if one is ONE else one if other is ONE else one * other
                factors.update(first)
                factors.update(second)
            case t.Transposed(body):
                core, inner = self._factors(body)
                return core.T, inner
            case t.Entry(body, block, row, column):
                core, inner = self._factors(body)
                core = t.Entry(core, block, row, column)
                factors.update(inner)
            case t.Power(base, t.Number(exponent)):
                core, inner = self._factors(base)
                if exponent.denominator > 1 and any(degree(b, self.sources) == 1 for b in inner):
                    return ONE, {term: Fraction(1)}  # √(Z²) is not Z
                core = core if core is ONE else core**exponent
                factors.update({b: power * exponent for b, power in inner.items()})
            case t.Plus(parts) if term.scalar and degree(term, self.sources) == inf:
                # Over a common denominator, as in 1 − SSR/SST.
                split = [self._factors(part)[1] for part in parts]
                common = {
                    b: min(f.get(b, 0) for f in split)
                    for f in split
                    for b in f
                    if degree(b, self.sources)
                }
                core = added(
                    _multiplied({b: f.get(b, 0) - common.get(b, 0) for b in {**f, **common}})
                    for f in split
                )
                factors.update(common)
        if core.scalar and core is not ONE:
            factors[core], core = factors[core] + 1, ONE
        return core, {base: Fraction(power) for base, power in factors.items() if power}


def _summed(body: Term, leaf: Value) -> Term:
    for index in leaf.positions:
        assert isinstance(index, t.Index)
        body = t.Total(index, body)
    return body


def _multiplied(factors: Mapping[Term, Fraction | int]) -> Term:
    powers = [base if power == 1 else base**power for base, power in factors.items() if power]
    return reduce(mul, powers) if powers else ONE


def _whole(variable: Variable) -> Term:
    if variable.axes[2:]:
        raise OutOfReach(f"it depends on {variable.name}, which is not normal")
    indices = [t.Index(f"·{place}", axis) for place, axis in enumerate(variable.axes)]
    return t.Table(variable(*indices), *indices) if indices else variable()
