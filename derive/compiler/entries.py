"""Each entry of a term as a scalar, in which no matrix is left but the inverses of small ones.

A sum over pairs of rows would take n² steps, so each is taken apart wherever it can be. That is
why y′(I − H)y and X′ diag(e²) X cost no more than the sums that a person would write for them.
"""

from collections.abc import Iterator
from functools import cache, reduce
from itertools import product

from derive.calculus import matrices as m
from derive.calculus import term as t
from derive.calculus.decision import OutOfReach
from derive.calculus.matrices import FIRST, Place
from derive.calculus.prover import simplified
from derive.calculus.term import ONE, UNIT, ZERO, Index, Term
from derive.calculus.walking import fresh_index, placed, rebuilt
from derive.compiler.columns import (
    EVERY,
    ROWS,
    FormulaError,
    Greatest,
    N,
    Window,
    constant,
    limits_of,
    row_at,
)

MOST_PRODUCTS = 2000
"""In a sum that is multiplied out, or a moving window that is written out."""
LARGEST_DETERMINANT = 10
LARGEST_MATRIX_POWER = 64


class Entries:
    def __init__(self) -> None:
        self.at = cache(self._at)

    def _at(self, term: Term, row: Place = FIRST, across: Place = FIRST) -> Term:
        at = self.at
        if any(axis not in (UNIT, ROWS) for size in term.shape for axis in size):
            raise FormulaError("to compile a formula, list the regressors, as in y ~ x1 + x2 + x3")
        match term:
            case t.Plus(terms):
                return plus(*(at(part, row, across) for part in terms))
            case t.Times(left, right) if left.scalar:
                return times(at(left), at(right, row, across))
            case t.Times(left, right) if right.scalar:
                return times(at(left, row, across), at(right))
            case t.Times(left, right):
                return plus(*self._products(left, right, row, across))
            case t.Transposed(body):
                return at(body, across, row)
            case t.Table() | t.Blocks():
                return at(found) if (found := m.entry(term, row, across)) is not term else term
            case t.Entry(body, (down, along), first, second):
                return at(body, (down, first), (along, second))
            case t.Total(index, body):
                own = fresh_index(ROWS, term, row[1] or ZERO, across[1] or ZERO)
                return self.total(own, at(placed(body, {index: own}), row, across), limits_of(term))
            case Greatest(index, body):
                own = fresh_index(ROWS, term)
                return Greatest(own, at(placed(body, {index: own})))
            case t.Power(base, exponent) if not base.scalar:
                return self._power(base, constant(exponent), row, across)
            case t.Determinant(body):
                return _determinant(self._grid(body, "determinant"))
            case t.Value(variable, positions):
                return variable(*(row_at(position).term for position in positions))
            case t.Indicator(left, sign, right) if left is right and isinstance(left, Index):
                return t.lift(sign != "<")
            case t.Solution(
                unknowns, t.Times(left, t.Plus((known, t.Times(_, t.Times(x, b)))))
            ) if (
                b is unknowns
                and term.conditions is left * (known - x * b)
                and b.variables.isdisjoint(left.variables | known.variables | x.variables)
            ):
                return at((left * x) ** -1 * (left * known), row, across)
            case t.Solution() | t.Derivative() | t.At():
                return at(_worked_out(term), row, across)
            case t.Number() | t.Count() | Index() | t.Power() | t.Function() | t.Indicator():
                return rebuilt(term, at)
        raise FormulaError(_REFUSALS.get(type(term), "its mean or its limit cannot be worked out"))

    def _products(self, left: Term, right: Term, row: Place, across: Place) -> Iterator[Term]:
        taken = left, right, row[1] or ZERO, across[1] or ZERO
        for block, index in m.places(left.columns, *taken):
            inner = block, index
            pair = self.at(left, row, inner), self.at(right, inner, across)
            if ZERO not in pair:
                yield self.total(index, times(*pair)) if index else times(*pair)

    def _grid(self, matrix: Term, wanted: str) -> tuple[tuple[Term, ...], ...]:
        if ROWS in matrix.rows:
            raise FormulaError(
                f"the {wanted} of a matrix with n rows and n columns is not computed"
            )
        places = list(m.places(matrix.rows))
        return tuple(tuple(self.at(matrix, row, across) for across in places) for row in places)

    def _power(self, base: Term, exponent: object, row: Place, across: Place) -> Term:
        powers = range(-LARGEST_MATRIX_POWER, LARGEST_MATRIX_POWER + 1)
        if exponent not in powers:
            raise FormulaError(f"a matrix has only whole powers, up to {LARGEST_MATRIX_POWER}")
        if (power := powers[powers.index(exponent)]) != -1:  # type: ignore[arg-type]
            factors = [base if power > 0 else base**-1] * abs(power)
            return self.at(reduce(t.Times, factors or [m.identity(base.rows)]), row, across)
        if base.rows == (ROWS,) and row[1] and across[1]:
            own = fresh_index(ROWS, base, row[1])
            delta = factors_of(self.at(base, row, (0, own)))[0]
            if delta is t.Indicator(row[1], "=", own):
                return times(m.same(row, across), self.at(base, row, row) ** -1)
        return t.Entry(t.Blocks(self._grid(base, "inverse")) ** -1, (row[0], across[0]), None, None)

    def total(self, index: Index, body: Term, limits: Window = EVERY) -> Term:
        first, last = limits
        if isinstance(first.start, Index) and first.start is last.start:
            offsets = range(first.offset, last.offset + 1)
            if len(offsets) > MOST_PRODUCTS:
                raise FormulaError(f"a moving sum may have up to {MOST_PRODUCTS} rows")
            rows = (first._replace(offset=offset).term for offset in offsets)
            return plus(*(self.at(placed(body, {index: row})) for row in rows))
        if body.indices <= {index}:
            return _summed(index, body, limits)
        separated = [self._separated(index, factors, limits) for factors in _expanded(body, index)]
        if all(separated):
            return plus(*filter(None, separated))
        inside = [t.Indicator(first.term, "≤", index)] * (first != EVERY.first)
        inside += [t.Indicator(index, "≤", last.term)] * (last != EVERY.last)
        return _summed(index, times(*inside, body), EVERY)

    def _separated(self, index: Index, factors: list[Term], limits: Window) -> Term | None:
        """The sum of a product, if its factors keep this row apart from the others."""
        outside = [factor for factor in factors if index not in factor.indices]
        inside = [factor for factor in factors if factor.indices == {index}]
        mixed = [factor for factor in factors if factor.indices > {index}]
        for factor in mixed if limits == EVERY else ():
            match factor:
                case t.Indicator(Index() as one, "=", Index() as other):
                    kept = times(*(each for each in factors if each is not factor))
                    return self.at(placed(kept, {index: other if one is index else one}))
                case t.Indicator(t.Value(name, (Index(),)), "=", t.Value(same, (Index(),))) if (
                    name == same and len(set(mixed)) == 1
                ):
                    return times(*outside, _summed(index, t.Times(factor, times(*inside)), EVERY))
        return None if mixed else times(*outside, _summed(index, times(*inside), limits))


_REFUSALS = {
    t.Product: "a product over the rows is not computed; write exp of a sum of logarithms",
    t.Rank: "a rank is not computed",
}


def plus(*terms: Term) -> Term:
    return m.added(term for term in terms if term is not ZERO)


def times(*factors: Term) -> Term:
    return reduce(t.Times, [factor for factor in factors if factor is not ONE] or [ONE])


def factors_of(term: Term) -> list[Term]:
    if isinstance(term, t.Times):
        return [*factors_of(term.left), *factors_of(term.right)]
    return [term]


def _summed(index: Index, body: Term, limits: Window) -> Term:
    """Equal sums get the same index, and so are computed once."""
    ends = [end.term for end in limits]
    if index not in body.indices and limits == EVERY:
        return times(N, body)
    own = fresh_index(ROWS, t.Total(index, body), *ends)
    return t.Total(own, placed(body, {index: own}), *ends * (limits != EVERY))


def _expanded(term: Term, index: Index) -> list[list[Term]]:
    """As a sum of products. Only what holds both this row and another is multiplied out."""
    match term:
        case _ if not term.indices > {index}:
            return [[term]]
        case t.Plus(terms):
            return [factors for part in terms for factors in _expanded(part, index)]
        case t.Times(left, right):
            parts = [_expanded(left, index), _expanded(right, index)]
        case t.Power(base, t.Number(power)) if power in range(1, 9):
            parts = [_expanded(base, index)] * int(power)
        case _:
            return [[term]]
    if reduce(lambda count, part: count * len(part), parts, 1) > MOST_PRODUCTS:
        return [[term]]
    return [[factor for part in chosen for factor in part] for chosen in product(*parts)]


def _determinant(grid: tuple[tuple[Term, ...], ...]) -> Term:
    if len(grid) > LARGEST_DETERMINANT:
        raise FormulaError(f"a determinant may have up to {LARGEST_DETERMINANT} rows")

    @cache
    def minor(columns: tuple[int, ...]) -> Term:
        row = grid[-len(columns)]
        cofactors = (
            times(t.lift((-1) ** at), row[j], minor(columns[:at] + columns[at + 1 :]))
            for at, j in enumerate(columns)
        )
        return plus(*cofactors) if columns else ONE

    return minor(tuple(range(len(grid))))


def _worked_out(term: Term) -> Term:
    try:
        return simplified(term)
    except OutOfReach as cause:
        raise FormulaError(
            f"its derivative or its solution cannot be worked out: {cause}"
        ) from None
