"""A scalar with each polynomial in it written in means, and in deviations from them.

Σx² − n x̄² becomes Σ(x − x̄)², in which nothing cancels. Quotients, roots and logarithms stay where
they are, so the new form has a value exactly where the old one has.
"""

from collections.abc import Mapping
from functools import cache
from math import prod

from derive.calculus import term as t
from derive.calculus.claims import Relation
from derive.calculus.decision import OutOfReach
from derive.calculus.prover import simplified
from derive.calculus.term import Index, Term, Variable
from derive.calculus.walking import placed, rebuilt, rewritten
from derive.compiler.columns import ROW, ROWS, N

MOST_MONOMIALS = 3000


def averaged(term: Term) -> Term | None:
    """The column of which it is the mean."""
    match term:
        case t.Times(t.Total(index, body, None, None), share) if share is N**-1:
            return placed(body, {index: ROW}) if body.indices == {index} else None
    return None


def deviating(term: Term) -> Term | None:
    """The column of which it is the deviation from the mean."""
    match term:
        case t.Plus((first, t.Times(sign, mean))) if sign is t.lift(-1) and len(first.indices) == 1:
            own = placed(first, dict.fromkeys(first.indices, ROW))
            return own if averaged(mean) is own else None
    return None


class Centring:
    """`known` has other forms for some variables, such as the intercept's by the means."""

    def __init__(self, known: Mapping[Term, Term]) -> None:
        self.known, self.of = known, cache(self._of)

    def _of(self, term: Term) -> Term:
        if deviating(term) or isinstance(term, t.Value):
            return term
        if isinstance(term, t.Plus) and _has_sums(term):
            try:
                return _Polynomial(self).centred(term)
            except OutOfReach:
                pass
        return rebuilt(term, self.of)


class _Polynomial:
    """Whatever else it holds stands in it as a variable."""

    def __init__(self, centring: Centring) -> None:
        self.centring = centring
        self.variables: dict[Term, Variable] = {}
        self.plain = cache(self._plain)

    def centred(self, term: Term) -> Term:
        plain = self.plain(term)
        if _monomials(plain) > MOST_MONOMIALS:
            raise OutOfReach
        columns = [variable for variable in self.variables.values() if variable.axes]
        found = simplified(
            plain, tuple(Relation(t.Total(ROW, d(ROW)), "=", t.ZERO) for d in columns)
        )
        meanings: dict[Variable, Term] = {}
        for part, variable in self.variables.items():
            if variable not in found.variables and not _is_data(part):
                raise OutOfReach  # it has cancelled, but may have no value
            meanings[variable] = own = self.centring.of(part)
            if variable.axes:
                meanings[_mean_of(variable)] = mean = t.Total(ROW, own) / N
                meanings[variable] = own - mean

        def restored(part: Term) -> Term | None:
            if isinstance(part, t.Value):
                return placed(
                    meanings[part.variable], dict(zip([ROW], part.positions, strict=False))
                )
            return None

        return rewritten(found, restored)

    def _plain(self, term: Term) -> Term:
        match term:
            case _ if term in self.centring.known:
                return self.plain(self.centring.known[term])
            case t.Number() | t.Count() | t.Plus() | t.Times():
                return rebuilt(term, self.plain)
            case t.Total(index, body, None, None) if body.indices <= {index}:
                return t.Total(index, self.plain(body))
            case t.Power(base, t.Number(power)) if base is N or power in range(1, 9):
                return self.plain(base) ** power
        if len(term.indices) > 1:
            raise OutOfReach
        own = placed(term, dict.fromkeys(term.indices, ROW))
        fresh = Variable(f"v{len(self.variables)}", (ROWS,) * len(term.indices))
        variable = self.variables.setdefault(own, fresh)
        return _mean_of(variable)() + variable(*term.indices) if term.indices else variable()


def _mean_of(deviation: Variable) -> Variable:
    return Variable(f"mean of {deviation.name}")


def _is_data(term: Term) -> bool:
    """A column in a typical row always has a value."""
    return (isinstance(term, t.Value) and term.positions == (ROW,)) or isinstance(term, Index)


def _has_sums(term: Term) -> bool:
    """Apart from those in deviations, and inside other functions."""
    if isinstance(term, t.Total):
        return True
    polynomial = isinstance(term, t.Plus | t.Times | t.Power) and not deviating(term)
    return polynomial and any(map(_has_sums, term.parts))


def _monomials(term: Term) -> int:
    """At most so many, once it is multiplied out."""
    counts: dict[Term, int] = {}

    def count(part: Term) -> int:
        if part not in counts:
            match part:
                case t.Plus(terms):
                    counts[part] = sum(map(count, terms))
                case t.Power(base, t.Number(power)):
                    counts[part] = count(base) ** max(int(power), 1)
                case _:
                    counts[part] = prod(map(count, part.parts))
        return counts[part]

    return count(term)
