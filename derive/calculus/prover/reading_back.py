"""From normal forms to terms."""

from functools import reduce
from operator import mul

from derive.calculus import term as t
from derive.calculus.claims import Premise, Relation
from derive.calculus.decision import OutOfReach
from derive.calculus.matrices import Place, added, entry, tabulated
from derive.calculus.prover.algebra import Algebra
from derive.calculus.prover.grids import Grid
from derive.calculus.prover.networks import Factor, Position
from derive.calculus.prover.ring import Polynomial, Rational
from derive.calculus.prover.symbols import INTEGERS, Atom, Kind
from derive.calculus.walking import placed, rewritten


def read_back(grid: Grid) -> t.Term:
    reader = _Reader(grid.algebra)
    cells = [[reader.value(cell) for cell in row] for row in grid.cells]

    def cell(row: Place, column: Place) -> t.Term:
        names = grid.part([row[0]], [column[0]]).names
        pairs = zip(names, (row[1], column[1]), strict=True)
        return placed(cells[row[0]][column[0]], {reader.index(n): at for n, at in pairs if at})

    return tabulated(grid.shape, cell, *(term for row in cells for term in row))


def _product(factors: list[t.Term]) -> t.Term:
    return reduce(mul, factors) if factors else t.ONE


class _Reader:
    def __init__(self, a: Algebra) -> None:
        self.a = a

    def index(self, name: int) -> t.Index:
        label = self.a.labels[name]
        return t.Index(label if isinstance(label, str) else f"·n{name}", self.a.axes[name])

    def value(self, value: Rational) -> t.Term:
        if (number := value.constant) is not None:
            return t.lift(number)
        top = self.polynomial(value.top, list(value.above))
        return (
            top if value.bottom.is_one() else top / self.polynomial(value.bottom, list(value.below))
        )

    def polynomial(self, polynomial: Polynomial, among: list[int]) -> t.Term:
        terms = []
        for monomial, count in self.a.split(polynomial, among):
            number = int(count.leading_coefficient())
            factors = [t.lift(number)] if number != 1 else []
            for k in dict.fromkeys(monomial):
                base, times = self.atom(self.a.atoms[k]), monomial.count(k)
                factors.append(base**times if times > 1 else base)
            terms.append(_product(factors))
        return added(terms)

    def position(self, position: Position) -> t.Term:
        return self.value(self.a.counted(position))

    def atom(self, atom: Atom) -> t.Term:
        if INTEGERS in atom.network.axes:
            raise OutOfReach("a partial sum has no simpler form")
        with self.a.opened(atom.network) as (factors, bound):
            body = _product([self.factor(factor) for factor in factors])
            return reduce(lambda inner, name: t.Total(self.index(name), inner), bound, body)

    def factor(self, factor: Factor) -> t.Term:
        a, symbol = self.a, self.a.symbols[factor.symbol]
        if symbol.kind is Kind.INDEX:
            return self.index(factor.positions[0][0][0])
        at = [self.position(position) for position in factor.positions]
        with a.operands(factor) as (values, own):
            operands, indices = [self.value(v) for v in values], [self.index(name) for name in own]
        match symbol.kind, operands:
            case Kind.VARIABLE, _:
                return t.Value(symbol.label, tuple(at))
            case Kind.LENGTH, _:
                return t.Count(symbol.label)
            case Kind.DELTA, _:
                return t.Indicator(at[0], "=", at[1])
            case Kind.UP_TO, [position, limit]:
                return t.Indicator(t.ONE, "≤", position) * t.Indicator(position, "≤", limit)
            case Kind.INDICATOR, [gap]:
                return t.Indicator(gap, symbol.label, t.ZERO)
            case Kind.RECIPROCAL, [base]:
                return base**-1
            case Kind.ROOT, [square]:
                return square**t.HALF
            case Kind.POWER, [exponent]:
                return t.Function("exp", (exponent,))
            case Kind.POWER, [base, exponent]:
                return base**exponent
            case Kind.FUNCTION, [operand] if symbol.label[0] == "log":
                return t.Function("log", (t.Function("abs", (operand,)),))
            case Kind.FUNCTION, _ if not any(symbol.label[1]):
                return t.Function(symbol.label[0], tuple(operands))
            case Kind.DETERMINANT, [body]:
                return t.Determinant(t.Table(body, *indices))
            case ((Kind.INVERSE | Kind.MATRIX_ROOT), [body]):
                power = t.lift(-1) if symbol.kind is Kind.INVERSE else t.HALF
                return entry(t.Table(body, *indices) ** power, (0, at[0]), (0, at[1]))
            case Kind.MOMENT, [body, *given]:
                return t.Expectation(body, tuple(_whole(term, indices) for term in given))
            case Kind.LIMIT, [body]:
                axis, summed = symbol.label
                return t.Limit(body / t.Count(axis) if summed else body, axis)
        raise OutOfReach("it has no closed form")


def _whole(term: t.Term, indices: list[t.Index]) -> t.Term:
    running = [index for index in indices if index in term.indices]
    return t.Table(term, *running) if running else term


def with_stated_domains(found: t.Term, term: t.Term, premises: tuple[Premise, ...]) -> t.Term:
    """Under A' = A the normal form has a symmetric twin of A, which means nothing outside it."""
    sides = (side for p in premises if isinstance(p, Relation) for side in (p.left, p.right))
    stated = term.variables.union(*(side.variables for side in sides))

    def rule(part: t.Term) -> t.Term | None:
        if isinstance(part, t.Value) and part.variable not in stated:
            original = part.variable._replace(domain=t.Domain.REAL)
            return original(*part.positions) if original in stated else None
        return None

    return rewritten(found, rule)
