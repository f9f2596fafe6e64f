"""Symmetric roots, determinants and ranks."""

from collections.abc import Iterator
from functools import cache

from derive.calculus.decision import OutOfReach
from derive.calculus.prover import functions, signs
from derive.calculus.prover.algebra import Algebra
from derive.calculus.prover.grids import Grid
from derive.calculus.prover.inverses import inverse, of_block, regular
from derive.calculus.prover.ring import Rational
from derive.calculus.prover.rules import Frame
from derive.calculus.prover.symbols import Kind
from derive.calculus.prover.words import (
    Word,
    cuts_of,
    diagonal_of,
    lone_symbol,
    matrix_of,
    symbol_for,
    teach_product,
    words,
)
from derive.calculus.term import SCALAR, SINGLE, UNIT, Axis, Tier


def matrix_root(matrix: Grid) -> Grid:
    """The symmetric S with SS = A. It commutes with A and with A⁻¹."""
    a = matrix.algebra
    if len(matrix.shape[0]) > 1 or not matrix.equals(matrix.T):
        raise OutOfReach("it takes the root of a partitioned or asymmetric matrix")
    if (diagonal := diagonal_of(matrix)) is not None:
        return matrix.like(matrix.identity(matrix.shape[0]).value * functions.root(a, diagonal))
    if (lone := lone_symbol(matrix)) and lone[0].kind is Kind.INVERSE:
        return inverse(matrix_root(lone[1]))
    factor, scale, _ = symbol_for(matrix, Kind.MATRIX_ROOT, matrix_root)
    root, monic = matrix_of(matrix, factor), matrix.like(matrix.value / scale)
    if not any(factor.symbol == rule.pattern.factor.symbol for rule in a.identities):
        with a.under(Frame(used=a.frame.used)):
            teach_product([root, root], monic)
            commuting = [monic, of_block(monic)] if regular(monic) else [monic]
            # S A S = A A says the same as A S = S A, and has a direction.
            for first in commuting:
                if a.sole(first.value):
                    teach_product([root, first, root], monic * first)
            if len(commuting) == 2 and all(a.sole(other.value) for other in commuting):
                teach_product([monic, root, commuting[1]], root)
    return root.map(lambda cell: cell * functions.root(a, scale))


def determinant(matrix: Grid) -> Rational:
    a, size = matrix.algebra, matrix.shape[0]
    if len(size) > 1:
        rest = range(1, len(size))
        if set(size) == {UNIT}:
            return _listed(matrix)
        corner = matrix.part([0], [0])
        if not (corner.shape == SCALAR or regular(corner)):
            raise OutOfReach("it takes the determinant of blocks that may be singular")
        through = matrix.part(rest, [0]) * of_block(corner) * matrix.part([0], rest)
        return determinant(corner) * determinant(matrix.part(rest, rest) - through)
    if size == SINGLE or not matrix:
        return matrix.value
    if (diagonal := diagonal_of(matrix)) is not None:
        return functions.product(a, diagonal, matrix.names[0])
    factor, scale, _ = symbol_for(matrix, Kind.DETERMINANT, determinant)
    scaling = functions.power(a, scale, a.length(size[0]))
    match words(matrix.like(matrix.value / scale)):
        case [word] if word.coefficient == a.one:
            if (lone := lone_symbol(word.matrix)) and lone[0].kind is Kind.INVERSE:
                return scaling / determinant(lone[1])
            for left, right in cuts_of(word):
                if left.shape == matrix.shape:
                    return scaling * determinant(left) * determinant(right)
    return scaling * a.summed([factor])


def _listed(matrix: Grid) -> Rational:
    """By Laplace's expansion, with each minor of the last rows worked out once."""
    a = matrix.algebra

    @cache
    def minor(columns: tuple[int, ...]) -> Rational:
        if not columns:
            return a.one
        row = matrix.cells[-len(columns)]
        return a.sum(
            row[c] * minor(columns[:j] + columns[j + 1 :]) * (-1) ** j
            for j, c in enumerate(columns)
            if row[c]
        )

    return minor(tuple(range(len(matrix.cells))))


def rank(matrix: Grid) -> Rational:
    """That of a projection is its trace. That of a product of free matrices is its least side."""
    a = matrix.algebra
    if not matrix:
        return a.zero
    if matrix.shape[0] == matrix.shape[1] and (matrix * matrix).equals(matrix):
        return matrix.trace()
    constrained = {v for rule in a.frame.rules for v in rule.pattern.variables}
    if len(matrix.shape[0]) * len(matrix.shape[1]) == 1 and a.variables(matrix.value).isdisjoint(
        constrained
    ):
        match words(matrix):
            case [word] if not a.discrete(word.coefficient) and (sides := set(_sides(word))):
                for side in sorted(sides):
                    if all(_is_within(a, side, other) for other in sides):
                        return a.length(side)
    raise OutOfReach("only the ranks of projections and of plain products are known")


def _is_within(a: Algebra, side: Axis, other: Axis) -> bool:
    """A design has more rows than columns, unless a premise says otherwise."""
    sign = signs.sign(a, a.length(other) - a.length(side))
    return sign == 1 or (not sign and Tier.ANY < side.tier < other.tier)


def _sides(word: Word) -> Iterator[Axis]:
    a, cuts = word.matrix.algebra, cuts_of(word)
    symbols = [a.symbols[factor.symbol] for factor in word.factors]
    free = all(s.kind is Kind.VARIABLE and len(s.label.axes) == 2 and not s.binary for s in symbols)
    if free and len(cuts) == len(symbols) - 1 and not word.rank_one:
        yield from (*word.matrix.shape[0], *word.matrix.shape[1], *(u.shape[1][0] for u, _ in cuts))
