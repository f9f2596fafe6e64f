"""Inverses, symmetric roots, determinants and ranks.

An inverse is written through simpler ones where an identity allows it. Otherwise it is a new symbol
G, with the rules G A → I and A G → I. So (X'X)⁻¹ never splits: X is not square.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from derive.calculus.prover import functions, signs
from derive.calculus.prover.algebra import Frame, Rule
from derive.calculus.prover.grids import Grid
from derive.calculus.prover.networks import Factor, Network, Position, at, connected, fixed
from derive.calculus.prover.ring import Rational
from derive.calculus.prover.symbols import INTEGERS, Kind, Symbol
from derive.calculus.term import SCALAR, SINGLE, UNIT, Axis, Domain
from derive.proof.decision import OutOfReach

MOST_EXPANDED = 4
SINGULAR = "it inverts a matrix that is always singular"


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


def _cuts(word: Word) -> list[tuple[Grid, Grid]]:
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


def _width(axis: Axis) -> tuple[int, str, int]:
    return axis.tier, axis.name, axis.extra


def _diagonal(block: Grid) -> Rational | None:
    down = at(block.names[0])
    a, delta = block.algebra, block.identity(block.shape[0]).value
    if not (atom := a.sole(delta)) or atom.number not in block.value.above:
        return None
    if a.substituted(block.value, {atom.number: a.zero}):
        return None
    return block.entry(down, down)


def _lone(block: Grid) -> tuple[Symbol, Grid] | None:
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


def inverse(matrix: Grid) -> Grid:
    """By Gauss–Jordan elimination on its blocks."""
    a, size = matrix.algebra, matrix.shape[0]
    if len(size) == 1:
        return _of_block(matrix)
    if len(size) > MOST_EXPANDED and (found := _unexpanded(matrix)):
        return found
    blocks, unit = range(len(size)), matrix.identity(size)
    rows = [[side.part([r], [c]) for side in (matrix, unit) for c in blocks] for r in blocks]
    done: dict[int, int] = {}
    while len(done) < len(size):
        row, column = _pivot(matrix, rows, done)
        scale = _of_block(rows[row][column])
        rows[row] = [scale * cell for cell in rows[row]]
        for other in blocks:
            if other != row and (multiple := rows[other][column]):
                pairs = zip(rows[other], rows[row], strict=True)
                rows[other] = [x - multiple * y if y else x for x, y in pairs]
        done[column] = row
    cells = [[a.tidy(cell.value) for cell in rows[done[r]][len(size) :]] for r in blocks]
    return replace(matrix, cells=cells)


def _unexpanded(matrix: Grid) -> Grid | None:
    """A symbol for each entry. In Σ_l A_jl G_lk = δ_jk the term A_jj G_jk is rewritten."""
    a, places = matrix.algebra, range(len(matrix.cells))
    cells = [cell for row in matrix.cells for cell in row]
    corner = matrix.value
    if (
        set(matrix.shape[0]) != {UNIT}
        or a.indices(*cells)
        or not all(matrix.cells[j][j] for j in places)
    ):
        return None
    if all(atom.symbol for atom in a.within(*cells)):
        return None  # without sums in it, elimination stays small
    scale = a.number(a.factors(corner)[0])
    monic = matrix.map(lambda cell: cell / scale)
    symmetric = monic.equals(monic.T)
    key = " ".join(cell.key for row in monic.cells for cell in row)
    new = a.symbol(Kind.SOLVED, key)[1]
    variables = a.variables(*cells)

    def entry(j: int, k: int) -> Rational:
        place = sorted((j, k)) if symmetric else [j, k]
        return a.bare(Factor(a.opaque((key, *place), variables)))

    found = replace(matrix, cells=[[entry(j, k) for k in places] for j in places])
    sides = [(monic, found)] if symmetric else [(monic, found), (monic.T, found.T)]
    for (left, right), k, j in product(sides if new else (), places, places):
        gap = a.sum(left.cells[j][m] * right.cells[m][k] for m in places) - int(j == k)
        lead = max(
            a.pieces(left.cells[j][j].numerator, lambda atom: True),
            key=lambda term: [a.atom(n).rank for n in term[0]],
        )
        monomial = a.product(map(a.valued, lead[0])) * right.cells[j][k]
        slope = a.whole(divmod(gap.top, monomial.top)[0])
        if slope.constant and (left is monic or j != k):
            (number,) = right.cells[j][k].above
            a.products.append((number, monomial.top, monomial - gap.numerator / slope))
    return found.map(lambda cell: cell / scale)


def note_rows(matrix: Grid) -> None:
    """Σ_i u_i v_i' has an inverse only if it has as many terms as it has rows."""
    a, size, first = matrix.algebra, matrix.shape[0], fixed(1)
    atoms = a.within(*(cell for row in matrix.cells for cell in row))
    axes = {axis for atom in atoms for axis in atom.network.axes}
    if len(axes) != 1 or (axis := axes.pop()).extra or axis == INTEGERS:
        return
    n = a.length(axis)

    def summand(cell: Rational) -> Rational:
        terms = a.pieces(cell, lambda atom: atom.value == n or bool(atom.network.axes))
        if len(terms) != 1 or len(terms[0][0]) != 1 or len(terms[0][0][0].axes) > 1:
            return a.zero
        ([network], coefficient) = terms[0]
        factors = network.factors if network.axes else ()
        return a.product([coefficient, *(a.applied(f.placed({-1: at(row)})) for f in factors)])

    with a.fresh([axis]) as (row,):
        term, blocks = matrix.map(summand), range(len(size))
        if not all(map(all, term.cells)):
            return
        for r, c in product(blocks, blocks):
            down, across = map(at, term.part([r], [c]).names)
            sides = term.part([r], [0]).entry(down, first) * term.part([0], [c]).entry(
                first, across
            )
            if sides != term.cells[r][c] * term.part([0], [0]).entry(first, first):
                return
    rows = a.sum(map(a.length, size))
    if axis not in a.fewest or signs.sign(a, rows - a.fewest[axis]) == 1:
        a.fewest[axis] = rows


def _pivot(matrix: Grid, rows: list[list[Grid]], done: dict[int, int]) -> tuple[int, int]:
    """A block of an invertible matrix may be singular, unless it is all that is left."""
    size = matrix.shape[0]
    open_rows = [r for r in range(len(size)) if r not in done.values()]
    places = [(r, c) for r in open_rows for c in range(len(size)) if c not in done]
    places.sort(key=lambda place: (size[place[0]] == UNIT, place[0] != place[1]))
    for row, column in places:
        if size[row] == size[column] and (cell := rows[row][column]):
            alone = not any(rows[other][column] for other in open_rows if other != row)
            if alone or cell.shape == SCALAR or regular(matrix.part([row], [column])):
                return row, column
    raise OutOfReach(SINGULAR)


def regular(block: Grid) -> bool:
    """Whether it is invertible at almost all values, whatever is inverted with it."""
    a, found = block.algebra, words(block)
    if not found or any(a.discrete(word.coefficient) for word in found):
        return False
    if _symbol(block, Kind.INVERSE)[0].symbol in a.inverted:
        return True
    full = [word for word in found if not word.rank_one]
    if len(found) > 1 and any(a.kind(f) is Kind.INVERSE for word in full for f in word.factors):
        return False
    if (diagonal := _diagonal(block)) is not None:
        return not a.discrete(diagonal)
    if len(found) == 1 and (lone := _lone(found[0].matrix)):
        return lone[0].kind is not Kind.VARIABLE or lone[0].label.domain is Domain.DEFINITE
    tier = block.shape[0][0].tier
    return any(
        (cuts := _cuts(word))
        and all(left.shape[1][0].tier > tier for left, _ in cuts)
        and not any(a.kind(factor) is Kind.DELTA for factor in word.factors)
        for word in full
    )


def _of_block(block: Grid) -> Grid:
    a = block.algebra
    if block.shape == SCALAR:
        return block.like(a.tidy(block.value) ** -1)

    def work() -> Rational:
        found = words(block)
        if all(word.rank_one for word in found):
            raise OutOfReach(SINGULAR)
        tidy = block.like(a.tidy(block.value))
        if (diagonal := _diagonal(tidy)) is not None:
            return block.identity(block.shape[0]).value / diagonal
        ways = (_of_product,) if len(found) == 1 else (_sherman_morrison, _cleared, _woodbury)
        with a.fresh([]):
            known = next(filter(None, (way(tidy, found) for way in ways)), None)
        return (known or _new(tidy)).value

    return block.like(a.remembered(("inverse", block.tag, block.value), work))


def _of_product(block: Grid, found: list[Word]) -> Grid | None:
    """(AB)⁻¹ = B⁻¹A⁻¹ when both are square."""
    (word,), a = found, block.algebra
    scale = block.like(word.coefficient**-1, SCALAR)
    for network in word.networks:
        if not a.atom(network).indices.issuperset(block.names):
            down, across = block.names
            side = a.valued(network)
            inner = _of_block(block.like(block.value / side))
            return inner.like(inner.value / a.renamed(side, {down: across, across: down}))
    if lone := _lone(word.matrix):
        symbol, operand = lone
        if symbol.kind is Kind.INVERSE:
            return scale * operand
        if symbol.kind is Kind.MATRIX_ROOT:
            return scale * word.matrix * _of_block(operand)
        if symbol.label.domain is Domain.ORTHONORMAL:
            return scale * word.matrix.T
    for left, right in _cuts(word):
        if left.shape == block.shape:
            return scale * _of_block(right) * _of_block(left)
    return None


def _sherman_morrison(block: Grid, found: list[Word]) -> Grid | None:
    """(A + uv')⁻¹ = A⁻¹ − A⁻¹uv'A⁻¹ / (1 + v'A⁻¹u)."""
    a, size, (down, across) = block.algebra, block.shape[0], block.names
    update = a.sum(word.matrix.value * word.coefficient for word in found if word.rank_one)
    if not update or not regular(base := block.like(block.value - update)):
        return None
    if any({down, across} & atom.indices for atom in a.within(update.denominator)):
        return None
    result = _of_block(base)
    while update:
        v = a.pieces(update, lambda atom: down in atom.indices)[0][1]
        networks, pivot = a.pieces(v, lambda atom: across in atom.indices)[0]
        columns = a.pieces(update, lambda atom: across in atom.indices)
        u = next(column for these, column in columns if these == networks) / pivot
        left, right = result * block.like(u, (size, SINGLE)), block.like(v, (SINGLE, size))
        if a.discrete(pivot) or not (core := (right * left).value + 1):
            return None
        result -= left * (right * result) * block.like(core**-1, SCALAR)
        update -= u * v
    return result


def _cleared(block: Grid, found: list[Word]) -> Grid | None:
    """(Q⁻¹A + B)⁻¹ = (A + QB)⁻¹Q, and its mirror image."""
    a = block.algebra

    def burden(some: list[Word]) -> tuple[int, int]:
        kinds = [a.kind(factor) for word in some for factor in word.factors]
        return kinds.count(Kind.INVERSE), len(kinds)

    for word in found:
        for left, right in [*_cuts(word), (word.matrix, word.matrix)]:
            for end in (left, right):
                if (
                    (lone := _lone(end))
                    and lone[0].kind is Kind.INVERSE
                    and end.shape == block.shape
                ):
                    first, q = end is left, lone[1]
                    cleared = q * block if first else block * q
                    if burden(words(cleared)) < burden(found):
                        return _of_block(cleared) * q if first else q * _of_block(cleared)
    return None


def _woodbury(block: Grid, found: list[Word]) -> Grid | None:
    """(A + UV)⁻¹ = A⁻¹ − A⁻¹U (I + VA⁻¹U)⁻¹ VA⁻¹, when that inverts a narrower matrix."""
    for word in found:
        for u, v in sorted(_cuts(word), key=lambda cut: _width(cut[0].shape[1][0])):
            scale = block.like(word.coefficient, SCALAR)
            if _width(u.shape[1][0]) < _width(block.shape[0][0]) and regular(
                base := block - scale * word.matrix
            ):
                known = _of_block(base)
                left, right = known * scale * u, v * known
                return known - left * _of_block(block.identity(v.shape[0]) + v * left) * right
    return None


def _symbol(block: Grid, kind: Kind) -> tuple[Factor, Rational, bool]:
    """One symbol serves a matrix, its multiples and its transpose. Also the multiple, and which."""
    a = block.algebra
    scale = words(block)[0].coefficient
    if a.discrete(scale) or (kind is Kind.MATRIX_ROOT and signs.sign(a, scale) != 1):
        scale = a.one

    def build(operands: list[Rational], own: list[int], entry: tuple[Position, ...]) -> Rational:
        matrix = Grid.block(a, operands[0], *own)
        if kind is Kind.DETERMINANT:
            return determinant(matrix)
        return (inverse(matrix) if kind is Kind.INVERSE else matrix_root(matrix)).entry(*entry)

    monic = a.tidy(block.value / scale)
    straight = a.call(kind, None, [monic], build, block.names)
    flipped = a.call(kind, None, [a.tidy(block.like(monic).T.value)], build, block.names)
    if straight == flipped and kind is not Kind.DETERMINANT:
        a.symbols[straight.symbol].symmetries = [(1, 0, *range(2, 2 + len(straight.positions)))]
    return min(straight, flipped), scale, flipped < straight


def _new(block: Grid) -> Grid:
    a = block.algebra
    factor, scale, flipped = _symbol(block, Kind.INVERSE)
    if factor.symbol not in a.inverted:
        a.inverted.append(factor.symbol)
        monic = block.like(block.value / scale)
        with a.under(Frame(used=a.frame.used)):
            _teach(factor, monic.T if flipped else monic)
    return _matrix(block, factor, flipped).map(lambda cell: cell / scale)


def _matrix(block: Grid, factor: Factor, flipped: bool = False) -> Grid:
    entry = tuple(map(at, block.names[:: -1 if flipped else 1]))
    return block.like(block.algebra.summed([Factor(factor.symbol, entry + factor.positions)]))


def _identity(chain: list[Grid], value: Grid) -> None:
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


def _teach(factor: Factor, operand: Grid) -> None:
    a, lead = operand.algebra, words(operand)[0]
    new, unit = _matrix(operand, factor), operand.identity(operand.shape[0])
    scale = operand.like(lead.coefficient**-1, SCALAR)
    if a.discrete(lead.coefficient) or len(lead.matrix.value.bottom) > 1:
        return
    rest = operand * scale - lead.matrix
    if any(a.kind(f) is Kind.DELTA for f in lead.factors):
        return
    _identity([new, lead.matrix], unit * scale - new * rest)
    _identity([lead.matrix, new], unit * scale - rest * new)
    # P⁻¹ (P − Q) Q⁻¹ = Q⁻¹ − P⁻¹ ties (X'X + λI)⁻¹ to (X'X)⁻¹.
    for number in a.inverted[:-1]:
        symbol = a.symbols[number]
        if not symbol.slots and a.axes[symbol.own[0]] == operand.shape[0][0]:
            old, names = _matrix(operand, Factor(number)), operand.names
            other = a.renamed(symbol.operands[0], dict(zip(symbol.own, names, strict=True)))
            match words(operand.like(operand.value - other)):
                case [gap] if gap.rank < lead.rank and not gap.rank_one:
                    if not a.discrete(gap.coefficient) and gap.matrix.value.bottom.is_one():
                        middle = [] if gap.matrix.equals(unit) else [gap.matrix]
                        value = old.like((old - new).value / gap.coefficient)
                        _identity([new, *middle, old], value)
                        _identity([old, *middle, new], value)


def matrix_root(matrix: Grid) -> Grid:
    """The symmetric S with SS = A. It commutes with A and with A⁻¹."""
    a = matrix.algebra
    if len(matrix.shape[0]) > 1 or not matrix.equals(matrix.T):
        raise OutOfReach("it takes the root of a partitioned or asymmetric matrix")
    if (diagonal := _diagonal(matrix)) is not None:
        return matrix.like(matrix.identity(matrix.shape[0]).value * functions.root(a, diagonal))
    if (lone := _lone(matrix)) and lone[0].kind is Kind.INVERSE:
        return inverse(matrix_root(lone[1]))
    factor, scale, _ = _symbol(matrix, Kind.MATRIX_ROOT)
    root, monic = _matrix(matrix, factor), matrix.like(matrix.value / scale)
    if not any(factor.symbol == rule.pattern.factor.symbol for rule in a.identities):
        with a.under(Frame(used=a.frame.used)):
            _identity([root, root], monic)
            commuting = [monic, _of_block(monic)] if regular(monic) else [monic]
            # S A S = A A says the same as A S = S A, and has a direction.
            for first in commuting:
                if a.sole(first.value):
                    _identity([root, first, root], monic * first)
            if len(commuting) == 2 and all(a.sole(other.value) for other in commuting):
                _identity([monic, root, commuting[1]], root)
    return root.map(lambda cell: cell * functions.root(a, scale))


def determinant(matrix: Grid) -> Rational:
    a, size = matrix.algebra, matrix.shape[0]
    if len(size) > 1:
        rest = range(1, len(size))
        if set(size) == {UNIT}:
            minors = (
                matrix.part(rest, [c for c in range(len(size)) if c != j]) for j in [0, *rest]
            )
            terms = zip(matrix.cells[0], minors, strict=True)
            return a.sum(x * determinant(m) * (-1) ** j for j, (x, m) in enumerate(terms) if x)
        corner = matrix.part([0], [0])
        if not (corner.shape == SCALAR or regular(corner)):
            raise OutOfReach("it takes the determinant of blocks that may be singular")
        through = matrix.part(rest, [0]) * _of_block(corner) * matrix.part([0], rest)
        return determinant(corner) * determinant(matrix.part(rest, rest) - through)
    if size == SINGLE or not matrix:
        return matrix.value
    if (diagonal := _diagonal(matrix)) is not None:
        return functions.product(a, diagonal, matrix.names[0])
    factor, scale, _ = _symbol(matrix, Kind.DETERMINANT)
    scaling = functions.power(a, scale, a.length(size[0]))
    match words(matrix.like(matrix.value / scale)):
        case [word] if word.coefficient == a.one:
            if (lone := _lone(word.matrix)) and lone[0].kind is Kind.INVERSE:
                return scaling / determinant(lone[1])
            for left, right in _cuts(word):
                if left.shape == matrix.shape:
                    return scaling * determinant(left) * determinant(right)
    return scaling * a.summed([factor])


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
                    gaps = (
                        a.length(other) - a.length(side)
                        for other in sides
                        if other.tier <= side.tier
                    )
                    if all(signs.sign(a, gap) == 1 for gap in gaps):
                        return a.length(side)
    raise OutOfReach("only the ranks of projections and of plain products are known")


def _sides(word: Word) -> Iterator[Axis]:
    a, cuts = word.matrix.algebra, _cuts(word)
    symbols = [a.symbols[factor.symbol] for factor in word.factors]
    free = all(s.kind is Kind.VARIABLE and len(s.label.axes) == 2 and not s.binary for s in symbols)
    if free and len(cuts) == len(symbols) - 1 and not word.rank_one:
        yield from (*word.matrix.shape[0], *word.matrix.shape[1], *(u.shape[1][0] for u, _ in cuts))
