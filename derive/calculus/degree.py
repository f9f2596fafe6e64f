"""The degree of a term, as a polynomial in some of its variables."""

from collections.abc import Mapping
from functools import cache
from math import inf

from derive.calculus import term as t
from derive.calculus.term import Expectation, Term, Value, Variable


def degree(term: Term, of: Mapping[Variable, float]) -> float:
    """At most, where each of these variables has its own. Infinite if it may be no polynomial."""

    @cache
    def found(term: Term) -> float:
        if of.keys().isdisjoint(term.variables):
            return 0
        match term:
            case Value(variable) if variable in of:
                return of[variable]
            case t.Times(left, right):
                return found(left) + found(right)
            case t.Power(base, t.Number(exponent)) if exponent.denominator == 1 and exponent > 0:
                return found(base) * int(exponent)
            case t.Power() | t.Function() if not any(map(found, term.parts)):
                return 0
            case t.Plus() | t.Total() | t.Table() | t.Blocks() | t.Entry() | t.Transposed():
                return max(map(found, term.parts))
            case t.Derivative(body, Value(variable)):
                return max(found(body) - of.get(variable, 0), 0)
            case t.At(body, unknowns, point):
                return degree(body, {**of, **dict.fromkeys(unknowns.variables, found(point))})
            case t.Solution(unknowns, conditions):
                return (
                    1
                    if degree(conditions, {**of, **dict.fromkeys(unknowns.variables, 1)}) <= 1
                    else inf
                )
            case Expectation(_, given) if not any(map(found, given)):
                return inf if any(not v.random for v in term.variables & of.keys()) else 0
        return inf

    return found(term)
