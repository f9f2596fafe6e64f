"""The regression within a criterion of the user's own, if it has one."""

from typing import NamedTuple

from sympy import Add, Dummy, Expr, Indexed, S, Sum, Tuple

from derive.derivation.criterion import Criterion, degree
from derive.derivation.symbols import Mean, i, n


class Residual(NamedTuple):
    """response − Σ unknown × terms[unknown]"""

    response: Expr
    terms: dict[Expr, Expr]


def residual_of(criterion: Criterion) -> Residual | None:
    """What is linear in some unknowns, and is the only way by which those enter the sums."""
    unknowns = criterion.unknowns
    sums = Tuple(*Tuple(criterion.objective, *criterion.moments).atoms(Sum))
    for gap in sorted(sums.atoms(Add), key=str):
        if degree(gap, unknowns) != 1 or gap.has(Mean, n):
            continue
        response = gap.xreplace(dict.fromkeys(unknowns, S.Zero))
        scale, response = response.as_coeff_Mul()
        terms = {unknown: -gap.diff(unknown) / scale for unknown in unknowns if gap.has(unknown)}
        rest = sums.xreplace({gap: Dummy(), -gap: Dummy()})
        parts = Tuple(response, *terms.values())
        trend = parts.xreplace({entry: Dummy() for entry in parts.atoms(Indexed)}).has(i)
        if response.has(Indexed) and not (rest.has(*terms) or trend):
            return Residual(response, terms)
    return None
