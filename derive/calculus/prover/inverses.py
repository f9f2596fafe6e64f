"""Inverses.

An inverse is written through simpler ones where an identity allows it. Otherwise it is a new symbol
G, with the rules G A → I and A G → I. So (X'X)⁻¹ never splits: X is not square.
"""

from dataclasses import replace
from itertools import product

from derive.calculus.decision import OutOfReach
from derive.calculus.prover import signs
from derive.calculus.prover.grids import Grid
from derive.calculus.prover.networks import Factor, at, fixed
from derive.calculus.prover.ring import Rational
from derive.calculus.prover.rules import Frame
from derive.calculus.prover.symbols import INTEGERS, Kind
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
from derive.calculus.term import SCALAR, SINGLE, UNIT, Axis, Domain

MOST_EXPANDED = 4
SINGULAR = "it inverts a matrix that is always singular"


def _width(axis: Axis) -> tuple[int, str, int]:
    return axis.tier, axis.name, axis.extra


def inverse(matrix: Grid) -> Grid:
    """By Gauss–Jordan elimination on its blocks."""
    a, size = matrix.algebra, matrix.shape[0]
    if len(size) == 1:
        return of_block(matrix)
    if len(size) > MOST_EXPANDED and (found := unexpanded(matrix)):
        return found
    blocks, unit = range(len(size)), matrix.identity(size)
    rows = [[side.part([r], [c]) for side in (matrix, unit) for c in blocks] for r in blocks]
    done: dict[int, int] = {}
    while len(done) < len(size):
        row, column = _pivot(matrix, rows, done)
        scale = of_block(rows[row][column])
        rows[row] = [scale * cell for cell in rows[row]]
        for other in blocks:
            if other != row and (multiple := rows[other][column]):
                pairs = zip(rows[other], rows[row], strict=True)
                rows[other] = [x - multiple * y if y else x for x, y in pairs]
        done[column] = row
    cells = [[a.tidy(cell.value) for cell in rows[done[r]][len(size) :]] for r in blocks]
    return replace(matrix, cells=cells)


def unexpanded(matrix: Grid) -> Grid | None:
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
    a.unexpanded += [(monic.cells, found.cells)] * new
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


def auxiliary(matrix: Grid, start: Grid) -> Grid | None:
    """The δ with Aδ + start = 0, if those are the rows but the j-th of an unexpanded matrix.

    It is column j of that matrix's inverse, over −G_jj: one regressor's regression on the others.
    """
    for whole, found in matrix.algebra.unexpanded:
        for j in range(len(whole)) if len(whole) == len(matrix.cells) + 1 else ():
            others = [k for k in range(len(whole)) if k != j]
            if not (scale := (matrix.value / whole[others[0]][others[0]]).constant):
                continue
            rows = [[whole[k][m] * scale for m in others] + [whole[k][j] * -scale] for k in others]
            pairs = zip(matrix.cells, start.cells, strict=True)
            if set(matrix.shape[0]) == {UNIT} and rows == [[*row, *end] for row, end in pairs]:
                return replace(start, cells=[[-found[k][j] / found[j][j]] for k in others])
    return None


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
    if symbol_for(block, Kind.INVERSE, inverse)[0].symbol in a.inverted:
        return True
    full = [word for word in found if not word.rank_one]
    if len(found) > 1 and any(a.kind(f) is Kind.INVERSE for word in full for f in word.factors):
        return False
    if (diagonal := diagonal_of(block)) is not None:
        return not a.discrete(diagonal)
    if len(found) == 1 and (lone := lone_symbol(found[0].matrix)):
        return lone[0].kind is not Kind.VARIABLE or lone[0].label.domain is Domain.DEFINITE
    tier = block.shape[0][0].tier
    return any(
        (cuts := cuts_of(word))
        and all(left.shape[1][0].tier > tier for left, _ in cuts)
        and not any(a.kind(factor) is Kind.DELTA for factor in word.factors)
        for word in full
    )


def of_block(block: Grid) -> Grid:
    a = block.algebra
    if block.shape == SCALAR:
        return block.like(a.tidy(block.value) ** -1)

    def work() -> Rational:
        found = words(block)
        if all(word.rank_one for word in found):
            raise OutOfReach(SINGULAR)
        tidy = block.like(a.tidy(block.value))
        if (diagonal := diagonal_of(tidy)) is not None:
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
            inner = of_block(block.like(block.value / side))
            return inner.like(inner.value / a.renamed(side, {down: across, across: down}))
    if lone := lone_symbol(word.matrix):
        symbol, operand = lone
        if symbol.kind is Kind.INVERSE:
            return scale * operand
        if symbol.kind is Kind.MATRIX_ROOT:
            return scale * word.matrix * of_block(operand)
        if symbol.label.orthonormal:
            return scale * word.matrix.T
    for left, right in cuts_of(word):
        if left.shape == block.shape:
            return scale * of_block(right) * of_block(left)
    return None


def _sherman_morrison(block: Grid, found: list[Word]) -> Grid | None:
    """(A + uv')⁻¹ = A⁻¹ − A⁻¹uv'A⁻¹ / (1 + v'A⁻¹u)."""
    a, size, (down, across) = block.algebra, block.shape[0], block.names
    update = a.sum(word.matrix.value * word.coefficient for word in found if word.rank_one)
    if not update or not regular(base := block.like(block.value - update)):
        return None
    if any({down, across} & atom.indices for atom in a.within(update.denominator)):
        return None
    result = of_block(base)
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
        for left, right in [*cuts_of(word), (word.matrix, word.matrix)]:
            for end in (left, right):
                if (
                    (lone := lone_symbol(end))
                    and lone[0].kind is Kind.INVERSE
                    and end.shape == block.shape
                ):
                    first, q = end is left, lone[1]
                    cleared = q * block if first else block * q
                    if burden(words(cleared)) < burden(found):
                        return of_block(cleared) * q if first else q * of_block(cleared)
    return None


def _woodbury(block: Grid, found: list[Word]) -> Grid | None:
    """(A + UV)⁻¹ = A⁻¹ − A⁻¹U (I + VA⁻¹U)⁻¹ VA⁻¹, when that inverts a narrower matrix."""
    for word in found:
        for u, v in sorted(cuts_of(word), key=lambda cut: _width(cut[0].shape[1][0])):
            scale = block.like(word.coefficient, SCALAR)
            if _width(u.shape[1][0]) < _width(block.shape[0][0]) and regular(
                base := block - scale * word.matrix
            ):
                known = of_block(base)
                left, right = known * scale * u, v * known
                return known - left * of_block(block.identity(v.shape[0]) + v * left) * right
    return None


def _new(block: Grid) -> Grid:
    a = block.algebra
    factor, scale, flipped = symbol_for(block, Kind.INVERSE, inverse)
    if factor.symbol not in a.inverted:
        a.inverted.append(factor.symbol)
        monic = block.like(block.value / scale)
        with a.under(Frame(used=a.frame.used)):
            _teach(factor, monic.T if flipped else monic)
    return matrix_of(block, factor, flipped).map(lambda cell: cell / scale)


def _teach(factor: Factor, operand: Grid) -> None:
    a, lead = operand.algebra, words(operand)[0]
    new, unit = matrix_of(operand, factor), operand.identity(operand.shape[0])
    scale = operand.like(lead.coefficient**-1, SCALAR)
    if a.discrete(lead.coefficient) or len(lead.matrix.value.bottom) > 1:
        return
    rest = operand * scale - lead.matrix
    if any(a.kind(f) is Kind.DELTA for f in lead.factors):
        return
    teach_product([new, lead.matrix], unit * scale - new * rest)
    teach_product([lead.matrix, new], unit * scale - rest * new)
    # P⁻¹ (P − Q) Q⁻¹ = Q⁻¹ − P⁻¹ ties (X'X + λI)⁻¹ to (X'X)⁻¹.
    for number in a.inverted[:-1]:
        symbol = a.symbols[number]
        if not symbol.slots and a.axes[symbol.own[0]] == operand.shape[0][0]:
            old, names = matrix_of(operand, Factor(number)), operand.names
            other = a.renamed(symbol.operands[0], dict(zip(symbol.own, names, strict=True)))
            match words(operand.like(operand.value - other)):
                case [gap] if gap.rank < lead.rank and not gap.rank_one:
                    if not a.discrete(gap.coefficient) and gap.matrix.value.bottom.is_one():
                        middle = [] if gap.matrix.equals(unit) else [gap.matrix]
                        value = old.like((old - new).value / gap.coefficient)
                        teach_product([new, *middle, old], value)
                        teach_product([old, *middle, new], value)
