"""Sums over a symbolic number of regressors.

Σ_l b_l x_l is one more variable g, and whatever is linear in x_l sums to the same thing of g:
Σ_l b_l x̄_l is the mean of g, and Σ_l b_l S_jl is the S of x_j and g.
"""

from typing import NoReturn

from derive.calculus.decision import OutOfReach
from derive.proof.field import Atom, Rational, used
from derive.proof.sums import Monomial, Summand, Sums, Variable, Weights, collected

COEFFICIENTS = ("parameter", "estimate")


def sum_across(summand: Summand, letter: str, sums: Sums, count: Rational) -> Summand:
    field = sums.field
    terms = []
    for monomial, value in summand.items():
        varying = [i for i in used(*value.parts()) if _varies(field.atoms[i], letter, sums)]
        if set(varying) & set(used(value.denominator)):
            _beyond()
        for indices, coefficient in field.split(value.numerator, varying):
            atoms = [field.atoms[index] for index in indices]
            summed, factor = _sum_term(monomial, atoms, letter, sums, count)
            terms.append(
                (summed, factor * field.whole(coefficient) / field.whole(value.denominator))
            )
    return collected(terms)


def weighted_across(weights: Weights, sums: Sums) -> Rational:
    """Σ_l of a product of coefficients, such as b_l²."""
    return sums.field.atom(Atom(("across", tuple(sorted(weights, key=repr))), _beyond))


def _sum_term(
    monomial: Monomial, atoms: list[Atom], letter: str, sums: Sums, count: Rational
) -> tuple[Monomial, Rational]:
    field = sums.field
    weights = tuple(sorted((a.key[:-1] for a in atoms if a.key[0] in COEFFICIENTS), key=repr))
    statistics = [atom for atom in atoms if atom.key[0] not in COEFFICIENTS]
    powers = [(name, power) for _, name, power in monomial if name[0] != "="]
    powers += [factor for atom in statistics for factor in atom.powers]
    members = [(name, power) for name, power in powers if sums.variables[name].position == letter]
    if not members:
        return monomial, weighted_across(weights, sums) if weights else count
    if len(members) > 1 or members[0][1] != 1:
        _beyond()
    member = sums.variables[members[0][0]]
    summed = _combination(member, weights, sums).name
    if not statistics:
        factors = ((row, summed if name == member.name else name, p) for row, name, p in monomial)
        return sums.monomial(factors), field.one
    if statistics[0].key[0] == "mean":
        return monomial, field.atom(Atom(("mean", summed), _beyond))
    renamed = ((summed if name == member.name else name, p) for name, p in statistics[0].powers)
    factors = (("", name, power) for name, power in renamed)
    return monomial, sums.moment(tuple((name, p) for _, name, p in sums.monomial(factors)))


def _combination(member: Variable, weights: Weights, sums: Sums) -> Variable:
    if member.kind not in ("centred", "plain"):
        _beyond()
    key = ("across", member.family, weights)
    return sums.variable(key, member.meaning, member.kind, member.family, weights=weights)


def _varies(atom: Atom, letter: str, sums: Sums) -> bool:
    kind = atom.key[0]
    if kind in COEFFICIENTS:
        return atom.key[-1] == letter
    if kind in ("mean", "moment"):
        return any(sums.variables[name].position == letter for name, _ in atom.powers)
    if kind not in ("n", "k", "across", "fresh"):
        _beyond()
    return False


def _beyond() -> NoReturn:
    raise OutOfReach("its sum over a symbolic number of regressors is not linear in them")
