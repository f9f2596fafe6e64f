"""Inequalities between numbers, and between matrices.

Beyond what `signs` knows, a matrix with A² = cA for some c ≥ 0 is positive semidefinite, and so are
its quadratic forms and its diagonal. So is F M F' for the residual maker M of any design.
"""

from collections.abc import Iterator
from dataclasses import replace

from derive.calculus.decision import OutOfReach
from derive.calculus.prover import inverses, signs
from derive.calculus.prover.algebra import Algebra
from derive.calculus.prover.derivatives import derivative
from derive.calculus.prover.grids import Grid
from derive.calculus.prover.networks import Factor, at
from derive.calculus.prover.ring import Rational
from derive.calculus.prover.symbols import Atom, Kind
from derive.calculus.term import SCALAR, SINGLE, UNIT, Axis, Domain, Variable


def holds(gap: Grid, sign: str, parts: list[Grid]) -> bool:
    """Whether 0 ≤ gap, or 0 < gap. `parts` are the matrices that the claim is written in."""
    a = gap.algebra
    if sign != "≤":
        return sign == "<" and gap.shape == SCALAR and signs.positive(a, gap.value)
    if gap.shape == SCALAR:
        return _sign(a, gap.value, parts) == 1
    if gap.shape[0] != gap.shape[1] or not gap.equals(gap.T):
        return False
    return _projects(gap) == 1 or _sign(a, _form(gap), parts) == 1


def _form(matrix: Grid) -> Rational:
    """z'Az for an arbitrary z."""
    a, size = matrix.algebra, matrix.shape[0]
    cells = [
        [a.entry(Variable(f"·z{block}", (axis,) * long), [at(matrix.down(axis))] * long)]
        for block, axis in enumerate(size)
        for long in [axis != UNIT]
    ]
    z = replace(matrix, shape=(size, SINGLE), cells=cells)
    return a.refreshed((z.T * matrix * z).value)


def _sign(a: Algebra, value: Rational, parts: list[Grid]) -> int:
    if found := signs.sign(a, value):
        return found
    content, factors = a.factors(value)
    odd = [factor for factor, times in factors if times % 2]
    result, doubtful = 1 if content > 0 else -1, []
    for factor in odd:
        if found := signs.sign(a, factor):
            result *= found
        else:
            doubtful.append(factor)
    # One part may need the others beside it, as the denominators of a projection do.
    known = a.product(factor**times for factor, times in factors if times < 0)
    for factor in doubtful:
        tries = [(factor, 1)]
        if len(doubtful) == 1:
            tries = [(value, result), (factor, 1)]
        elif rest := signs.sign(a, known):
            tries.append((factor * known, rest))
        found = next((s * by for whole, by in tries if (s := _of_form(a, whole, parts))), 0)
        result *= found
    return result


def _of_form(a: Algebra, value: Rational, parts: list[Grid]) -> int:
    try:
        found = next(filter(None, map(_projects, _diagonals(a, value))), 0)
        return found or _of_quadratic(a, value, parts) or _of_residuals(a, value, parts)
    except OutOfReach:
        a.spend(0)
        return 0


def _projects(matrix: Grid) -> int:
    """The sign of c, if the symmetric matrix has A² = cA."""
    a = matrix.algebra
    square = (matrix * matrix).map(a.refreshed)
    for cells in zip(matrix.cells, square.cells, strict=True):
        for cell, squared in zip(*cells, strict=True):
            if cell:
                ratio = squared / cell
                rows = matrix.shape[0]
                if a.indices(ratio) & {*map(matrix.down, rows), *map(matrix.across, rows)}:
                    return 0
                scaled = matrix.map(ratio.__mul__)
                return signs.sign(a, ratio) if square.equals(scaled) else 0
    return 1


def _blank(a: Algebra, axis: Axis) -> Grid:
    return Grid(a, ((axis,), (axis,)), [[a.zero]], "order")


def _of_quadratic(a: Algebra, value: Rational, parts: list[Grid]) -> int:
    """As y'Ay for some vector y, or by completing the square in it."""
    for variable in sorted(a.variables(value) - a.variables(value.denominator), key=str):
        if len(variable.axes) == 1 and variable.domain is Domain.REAL:
            grid = _blank(a, variable.axes[0])
            down, across = (a.entry(variable, [at(name)]) for name in grid.names)
            slope = derivative(a, value, down) / 2
            matrix = grid.like(a.refreshed(derivative(a, slope, across)))
            if not matrix or variable in a.variables(matrix.value):
                continue
            if not a.refreshed(a.total(down * matrix.value * across, grid.names) - value):
                if found := _projects(matrix):
                    return found
            elif inverses.regular(matrix) and (found := signs.sign(a, _form(matrix))):
                column = grid.like(slope, (grid.shape[0], SINGLE))
                least = a.refreshed(value - (column.T * inverses.inverse(matrix) * column).value)
                if variable not in a.variables(least) and _sign(a, least * found, parts) == 1:
                    return found
    return 0


def _diagonals(a: Algebra, value: Rational) -> Iterator[Grid]:
    """Symmetric matrices whose entry (i, i) it may be, such as H or I − H."""
    for name in sorted(a.indices(value) - a.indices(value.denominator)):
        grid = _blank(a, a.axes[name])
        terms = []
        for networks, coefficient in a.pieces(value, lambda atom, i=name: i in atom.indices):  # type: ignore[misc]
            with a.opened(*networks) as (factors, bound):
                holders = [factor for factor in factors if name in factor.names]
                ends = zip(holders, [*grid.names, *grid.names], strict=False)
                split = [factor.placed({name: at(end)}) for factor, end in ends]
                others = [factor for factor in factors if factor not in holders]
                terms.append(coefficient * a.sum_of([*split, *others], a.one, bound))
        spread = grid.like(a.sum(terms))
        spread = (spread + spread.T).map(lambda cell: cell / 2)
        off_diagonal = grid.like(a.one) - grid.identity(grid.shape[0])
        for matrix in (spread, spread - off_diagonal, spread + off_diagonal):
            if not a.refreshed(matrix.entry(at(name), at(name)) - value):
                yield matrix


def _of_residuals(a: Algebra, value: Rational, parts: list[Grid]) -> int:
    """If it is a multiple of p'Mp, where p'p or p'Ωp is one of its terms (Gauss–Markov)."""
    designs = [part for part in parts if len(part.shape[0]) == 1 and _tall(part)]
    for atom in a.within(value.numerator):
        for axis, vector, metric in _lengths(a, atom):
            for design in (design for design in designs if design.shape[0] == (axis,)):
                if not _full(design):
                    continue
                through = design.T * vector
                gram = design.T * inverses.inverse(metric) * design
                fitted = through.T * inverses.inverse(gram) * through
                left = a.refreshed((vector.T * metric * vector - fitted).value)
                if left and (found := signs.sign(a, value / left)):
                    return found
    return 0


def _tall(part: Grid) -> bool:
    return all(axis.tier < part.shape[0][0].tier for axis in part.shape[1])


def _full(design: Grid) -> bool:
    """Whether its columns are distinct variables, or a constant."""
    a, cells = design.algebra, design.cells[0]
    atoms = [a.sole(cell) for cell in cells if cell != a.one]
    plain_columns = all(
        atom and atom.symbol and atom.symbol.kind is Kind.VARIABLE for atom in atoms
    )
    sides = zip(cells, design.shape[1], strict=True)
    wide = all(len(a.indices(cell)) == 2 for cell, axis in sides if axis != UNIT)
    return plain_columns and wide and len(set(cells)) == len(cells)


def _lengths(a: Algebra, atom: Atom) -> list[tuple[Axis, Grid, Grid]]:
    """Each p and Ω, perhaps I, for which it is p'Ωp."""
    found = []
    for index, half, middle in signs.halves(a, atom):
        axis = a.axes[index]
        grid = Grid(a, ((axis,), (axis,)), [[a.zero]])
        vector = grid.like(a.renamed(half, {index: grid.down(axis)}), ((axis,), SINGLE))
        metric = grid.identity((axis,))
        if middle is not None:
            metric = grid.like(a.applied(Factor(middle, tuple(map(at, grid.names)))))
        found.append((axis, vector, metric))
    return found
