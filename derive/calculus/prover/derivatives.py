"""Derivatives, values at a point, and the solutions of conditions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from derive.calculus.decision import OutOfReach
from derive.calculus.prover import expectations, functions, inverses, signs
from derive.calculus.prover.algebra import Algebra
from derive.calculus.prover.grids import Grid
from derive.calculus.prover.networks import Factor, at, plain
from derive.calculus.prover.ring import Rational
from derive.calculus.prover.symbols import Atom, Kind
from derive.calculus.term import UNIT, Domain, Variable

SMOOTH = (Domain.REAL, Domain.POSITIVE, Domain.FRACTION, Domain.CORRELATION)


def _leaf(a: Algebra, unknown: Rational) -> Atom:
    atom = a.sole(unknown)
    if not (atom and atom.symbol and atom.symbol.kind is Kind.VARIABLE):
        raise OutOfReach("an unknown is no plain variable")
    return atom


def derivative(a: Algebra, value: Rational, unknown: Rational) -> Rational:
    target = _leaf(a, unknown).factor
    variable: Variable = a.symbols[target.symbol].label
    if variable.domain not in SMOOTH:
        raise OutOfReach(f"{variable.name} cannot vary freely, so nothing has a derivative in it")

    def of_value(value: Rational) -> Rational:
        atoms = (atom for atom in a.within(value) if variable in atom.variables)
        slopes = ((atom, a.remembered((atom, target), partial(of_atom, atom))) for atom in atoms)
        return a.sum(value.slope(atom.number) * slope for atom, slope in slopes if slope)

    def of_atom(atom: Atom) -> Rational:
        with a.opened(atom.network) as (factors, bound):
            return a.sum(
                a.sum_of(factors[:place] + factors[place + 1 :], of_factor(factor), bound)
                for place, factor in enumerate(factors)
                if variable in a.symbols[factor.symbol].variables
            )

    def of_factor(factor: Factor) -> Rational:
        symbol = a.symbols[factor.symbol]
        if symbol.kind is Kind.VARIABLE:
            return a.product(map(a.delta, factor.positions, target.positions))
        with a.operands(factor) as (operands, own):
            first, *others = operands or [a.zero]
            match symbol.kind:
                case Kind.RECIPROCAL:
                    return -of_value(first) / first**2
                case Kind.ROOT:
                    return of_value(first) / a.applied(factor) / 2
                case Kind.POWER if symbol.label:
                    return of_value(first) * a.applied(factor)
                case Kind.POWER:
                    return of_value(functions.log(a, first) * others[0]) * a.applied(factor)
                case Kind.FUNCTION if symbol.label[0] == "log":
                    return of_value(first) / first
                case Kind.FUNCTION if symbol.label[0] != "factorial":
                    name, orders = symbol.label
                    return a.sum(
                        functions.function(a, name, operands, _raised(orders, place)) * slope
                        for place, operand in enumerate(operands)
                        if (slope := of_value(operand))
                    )
                case Kind.INVERSE | Kind.DETERMINANT:
                    matrix = Grid.block(a, first, *own)
                    inverse = inverses.inverse(matrix)
                    change = inverse * matrix.map(of_value)
                    if symbol.kind is Kind.DETERMINANT:
                        return a.applied(factor) * change.trace()
                    return -(change * inverse).entry(*factor.positions[:2])
                case Kind.MOMENT if not variable.random and variable not in a.variables(*others):
                    return expectations.rebuilt(a, [of_value(first), *others], own)
        raise OutOfReach(f"the derivative with respect to {variable.name} is not known")

    return of_value(a.tidy(value))


def _raised(orders: tuple[int, ...], place: int) -> tuple[int, ...]:
    return tuple(order + (which == place) for which, order in enumerate(orders))


def at_point(a: Algebra, value: Rational, unknowns: Grid, point: Grid) -> Rational:
    """Each unknown is a variable at the grid's own indices, or at fixed positions."""
    rows, columns = unknowns.shape
    running = {*map(unknowns.down, rows), *map(unknowns.across, columns)}
    pairs = [
        (_leaf(a, unknown).factor, new)
        for olds, news in zip(unknowns.cells, point.cells, strict=True)
        for unknown, new in zip(olds, news, strict=True)
    ]
    variables = {a.symbols[factor.symbol].label for factor, _ in pairs}
    random = any(atom.random for atom in a.within(*(new for _, new in pairs)))
    random = random or any(variable.random for variable in variables)

    def change(factor: Factor) -> Rational | None:
        if a.kind(factor) is Kind.MOMENT and random:
            raise OutOfReach("it puts one random variable for another inside an expectation")
        if a.kind(factor) is not Kind.VARIABLE:
            return None
        result = a.applied(factor)
        for old, new in dict(pairs).items():
            if old.symbol == factor.symbol:
                placing, hit = {}, a.one
                for mine, theirs in zip(old.positions, factor.positions, strict=True):
                    if (name := plain(mine)) in running and name not in placing:
                        if not a.on_axis(theirs, a.axes[name]):
                            raise OutOfReach("an unknown is used beyond the ends of its axis")
                        placing[name] = theirs
                    else:
                        hit *= a.delta(mine, theirs)
                result += hit * (a.placed(new, placing) - result)
        return result

    return a.replaced(a.tidy(value), variables, change)


def solve(unknowns: Grid, conditions: Grid) -> Grid | None:
    """By Newton's step where the conditions are linear, and otherwise some unknowns at a time."""
    a, blocks = unknowns.algebra, range(len(unknowns.cells))
    conditions = conditions.map(a.tidy)
    if (found := _linear(unknowns, conditions)) is not None:
        return found
    cleared = conditions.map(lambda cell: _essential(a, cell))
    owners = [_leaf(a, row[0]).variables for row in unknowns.cells]
    held = [{c for c in blocks if owners[c] & a.variables(row[0])} for row in cleared.cells]
    for some in sorted(held, key=len):
        first = sorted(some)
        rest = [block for block in blocks if block not in some]
        if not first or not all(held[block] <= some for block in first):
            continue
        part = unknowns.part(first, [0])
        found = _linear(part, cleared.part(first, [0])) or _single(part, cleared.part(first, [0]))
        if found is None:
            continue
        cells = dict(zip(first, found.cells, strict=True))
        if rest:
            remaining = [[at_point(a, conditions.cells[r][0], part, found)] for r in rest]
            others = unknowns.part(rest, [0])
            if (more := solve(others, replace(others, cells=remaining))) is None:
                return None
            cells |= dict(zip(rest, more.cells, strict=True))
        return replace(unknowns, cells=[cells[block] for block in blocks])
    return None


def _essential(a: Algebra, condition: Rational) -> Rational:
    """Without the factors that cannot be zero."""
    return a.product(f for f, p in a.factors(condition.numerator)[1] if not signs.nonzero(a, f))


def _linear(unknowns: Grid, conditions: Grid) -> Grid | None:
    a, size = unknowns.algebra, unknowns.shape[0]
    variables = a.variables(*(row[0] for row in unknowns.cells))
    slopes: list[Sequence[Rational]] = []
    for (condition,) in conditions.cells:
        slopes.append([derivative(a, condition, unknown) for unknown in unknowns.T.cells[0]])
        if a.variables(*slopes[-1]) & variables:
            return None
    if any(
        symbol.kind is Kind.ROOT and symbol.variables & variables
        for atom in a.within(*(row[0] for row in conditions.cells))
        for symbol in a.nested(atom.network.factors)
    ):
        return None
    jacobian = replace(unknowns, shape=(size, size), cells=slopes)
    start = (conditions - jacobian * unknowns).map(a.tidy)
    if a.variables(*(row[0] for row in start.cells)) & variables:
        return None
    inverses.note_rows(jacobian)
    return inverses.auxiliary(jacobian, start) or -(inverses.inverse(jacobian) * start).map(a.tidy)


def _single(unknowns: Grid, conditions: Grid) -> Grid | None:
    """One condition that is linear in σ², in exp(α) or in log(α)."""
    a = unknowns.algebra
    if unknowns.shape[0] != (UNIT,):
        return None
    unknown = _leaf(a, unknowns.value)
    atoms = [atom for atom in a.within(conditions.value) if atom.variables & unknown.variables]
    if len(atoms) != 1 or not (symbol := atoms[0].symbol):
        return None
    constant, *between, slope = conditions.value.by_power(atoms[0].number)
    if any(between):
        return None
    value = -constant / slope
    if atoms[0] is unknown and len(between) == 1 and signs.positive(a, unknown.value):
        return unknowns.like(functions.root(a, value))
    if symbol.label == "exp" and symbol.operands == (unknown.value,) and not between:
        return unknowns.like(functions.log(a, value))
    return None


def implicit(unknowns: Grid, conditions: Grid) -> tuple[Grid, list[Rational]]:
    """New symbols for the unknowns, and the conditions in them."""
    a, cells = unknowns.algebra, []
    variables = a.variables(*(row[0] for row in unknowns.cells))
    values = [row[0] for row in conditions.cells]
    running = {unknowns.down(axis) for axis in unknowns.shape[0]}
    free = sorted(a.indices(*values) - running)
    key = (*values, *(row[0] for row in unknowns.cells))
    for block, axis in enumerate(unknowns.shape[0]):
        symbol = a.opaque((block, *key), a.variables(*values) - variables)
        names = [*([] if axis == UNIT else [unknowns.down(axis)]), *free]
        cells.append([a.bare(Factor(symbol, tuple(map(at, names))))])
    point = replace(unknowns, cells=cells)
    return point, [at_point(a, value, unknowns, point) for value in values]
