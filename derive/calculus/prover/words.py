"""One block of a matrix as a sum of products of matrices, and the symbols made from a block."""

from collections.abc import Callable
from typing import NamedTuple

from derive.calculus.prover import signs
from derive.calculus.prover.grids import Grid
from derive.calculus.prover.networks import Factor, Network, Position, at, connected
from derive.calculus.prover.ring import Rational
from derive.calculus.prover.rules import Rule
from derive.calculus.prover.symbols import Kind, Symbol


class Word(NamedTuple):
    """One term of a block: a product of matrices, times a number."""

    networks: list[Network]
    coefficient: Rational
    matrix: Grid

    @property
    def factors(self) -> list[Factor]:
        return [factor for network in self.networks for factor in network.factors]

    @property
    def rank_one(self) -> bool:
        atoms = map(self.matrix.algebra.atom, self.networks)
        return not any(atom.indices.issuperset(self.matrix.names) for atom in atoms)

    @property
    def rank(self) -> tuple[bool, int, list[int]]:
        symbols = sorted((factor.symbol for factor in self.factors), reverse=True)
        return not self.rank_one, len(symbols), symbols


def words(block: Grid) -> list[Word]:
    a, names = block.algebra, block.names
    pieces = a.pieces(a.tidy(block.value), lambda atom: not atom.indices.isdisjoint(names))
    found = [
        Word(networks, c, block.like(a.product(map(a.valued, networks)))) for networks, c in pieces
    ]
    return sorted(found, key=lambda word: word.rank, reverse=True)


def cuts_of(word: Word) -> list[tuple[Grid, Grid]]:
    """Each way to write it as a product of two matrices."""
    grid, found = word.matrix, []
    a, (down, across) = grid.algebra, grid.names
    with a.opened(*word.networks) as (factors, bound):
        for joint in bound:
            groups = connected(factors, {down, across, *bound} - {joint})
            first = [group for group in groups if across not in group[1]]
            if any(down in names for _, names in first):
                axis, halves = a.axes[joint], []
                sides = (first, [group for group in groups if group not in first])
                for side, name in zip(sides, (grid.across(axis), grid.down(axis)), strict=True):
                    inside = [n for _, names in side for n in names if n in bound]
                    half = a.sum_of((f for members, _ in side for f in members), a.one, inside)
                    halves.append(a.renamed(half, {joint: name}))
                rows, columns = grid.shape
                left, right = halves
                found.append(
                    (grid.like(left, (rows, (axis,))), grid.like(right, ((axis,), columns)))
                )
    return found


def diagonal_of(block: Grid) -> Rational | None:
    down = at(block.names[0])
    a, delta = block.algebra, block.identity(block.shape[0]).value
    if not (atom := a.sole(delta)) or atom.number not in block.value.above:
        return None
    if a.substituted(block.value, {atom.number: a.zero}):
        return None
    return block.entry(down, down)


def lone_symbol(block: Grid) -> tuple[Symbol, Grid] | None:
    """The symbol whose matrix the block is, and the operand of that symbol."""
    a = block.algebra
    if not (atom := a.sole(block.value)) or not (symbol := atom.symbol):
        return None
    entry, names = atom.factor.positions[:2], tuple(map(at, block.names))
    if entry not in (names, names[::-1]) or set(atom.factor.positions[2:]) & set(names):
        return None
    if symbol.kind is Kind.VARIABLE:
        return symbol, block
    if symbol.kind not in (Kind.INVERSE, Kind.MATRIX_ROOT):
        return None
    with a.operands(atom.factor) as ((operand,), own):
        placing = dict(zip(own, entry, strict=True))
        return symbol, block.like(a.placed(operand, placing))


def symbol_for(
    block: Grid, kind: Kind, make: Callable[[Grid], Grid | Rational]
) -> tuple[Factor, Rational, bool]:
    """One symbol serves a matrix, its multiples and its transpose. Also the multiple, and which."""
    a = block.algebra
    scale = words(block)[0].coefficient
    if a.discrete(scale) or (kind is Kind.MATRIX_ROOT and signs.sign(a, scale) != 1):
        scale = a.one

    def build(operands: list[Rational], own: list[int], entry: tuple[Position, ...]) -> Rational:
        found = make(Grid.block(a, operands[0], *own))
        return found.entry(*entry) if isinstance(found, Grid) else found

    monic = a.tidy(block.value / scale)
    straight = a.call(kind, None, [monic], build, block.names)
    flipped = a.call(kind, None, [a.tidy(block.like(monic).T.value)], build, block.names)
    if straight == flipped and kind is not Kind.DETERMINANT:
        a.symbols[straight.symbol].symmetries = [(1, 0, *range(2, 2 + len(straight.positions)))]
    return min(straight, flipped), scale, flipped < straight


def matrix_of(block: Grid, factor: Factor, flipped: bool = False) -> Grid:
    entry = tuple(map(at, block.names[:: -1 if flipped else 1]))
    return block.like(block.algebra.summed([Factor(factor.symbol, entry + factor.positions)]))


def teach_product(chain: list[Grid], value: Grid) -> None:
    """From now on this product of single terms is rewritten."""
    a, (down, across) = value.algebra, value.names
    with a.fresh(value.shape[0] * (len(chain) - 1)) as joints:
        ends = [down, *joints, across]
        product = a.product(
            a.renamed(link.value, {down: ends[place], across: ends[place + 1]})
            for place, link in enumerate(chain)
        )
        ((networks, coefficient),) = a.pieces(product, lambda atom: True)
        with a.opened(*networks) as (factors, bound):
            pattern = a.atom(a.network(factors, [*joints, *bound]))
    a.identities.append(Rule(pattern, value.value / coefficient, a.one))
