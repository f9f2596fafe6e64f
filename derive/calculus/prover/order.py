"""Inequalities between numbers, and between matrices."""

from derive.calculus.prover import signs
from derive.calculus.prover.grids import Grid
from derive.calculus.term import SCALAR


def holds(gap: Grid, sign: str) -> bool:
    a = gap.algebra
    if gap.shape != SCALAR:
        return sign == "≤" and not gap
    return {
        "≤": lambda: signs.sign(a, gap.value) == 1,
        "<": lambda: signs.positive(a, gap.value),
    }.get(sign, bool)()
