"""Inequalities. A gap is positive semidefinite if it is FF' for some F, perhaps times σ²."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, combinations

from derive.calculus.decision import Decision, OutOfReach, Verdict
from derive.proof.matrix import expression as m
from derive.proof.matrix import glossary, witness
from derive.proof.matrix.decide import decide
from derive.proof.matrix.evaluate import evaluator
from derive.proof.matrix.expression import Expression, Kind

NO_SQUARE = Decision(Verdict.SKIPPED, "the difference was not found to be a sum of squares")


def decide_order(smaller: Expression, larger: Expression) -> Decision:
    gap = larger - smaller
    # A ratio such as R² is first cleared of the sum of squares that divides it.
    inverted = (x.body for x in m.descend(gap) if isinstance(x, m.Inverse) and x.scalar)
    cleared = (gap * x for x in inverted if _is_gram(x) and x.free <= gap.free)
    if gap.rows == gap.columns and any(map(_is_square, chain([gap], cleared))):
        return Decision(Verdict.PROVED, "the difference is a sum of squares")
    return NO_SQUARE


def _is_square(gap: Expression) -> bool:
    value = evaluator(next(witness.samples(gap, (3,))))
    try:
        alike = (square for square in _squares(gap) if value(square) == value(gap))
        return any(decide(square, gap).verdict is Verdict.PROVED for square in alike)
    except (OutOfReach, ZeroDivisionError):
        return False


def _is_gram(body: Expression) -> bool:
    """F'F or FF'."""
    return isinstance(body, m.Times) and (body.left == body.right.T or body.right == body.left.T)


def _squares(gap: Expression) -> Iterator[Expression]:
    """F is sought among the gap's own parts, each whole or projected on or off the design."""
    parts = [part for part in m.descend(gap) if part.free <= gap.free]
    designs: list[Expression] = [x for x in gap.free if x.rows > x.columns > m.ONE]
    designs += [x for x in parts if isinstance(x, m.Blocks) and x.children[0] in designs]
    projections = [f(x) for x in designs for f in (glossary.projection, glossary.annihilator)]
    projections += [glossary.projection(x) - glossary.projection(m.ones(x.rows)) for x in designs]
    scales = [x * x for x in gap.free if x.scalar and x.kind is Kind.POSITIVE]
    # The variance of a difference is positive semidefinite too.
    variances = [x for x in parts if isinstance(x, m.Expectation) and _is_gram(x.body)]
    for one, other in combinations(variances, 2):
        if one.shape == other.shape == gap.shape:
            root = one.body.children[0] - other.body.children[0]
            yield replace(one, body=root * root.T)
    for factor in (x for part in parts for x in (part, part.T) if x.rows == gap.rows):
        projected = (factor * x for x in projections if x.rows == factor.columns)
        for root in (factor, *projected):
            yield root * root.T
            yield from (scale * root * root.T for scale in scales)
