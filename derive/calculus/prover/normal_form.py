"""From terms to normal forms.

No relation among the premises is used here, except where a term `waits`. They are applied to the
result, so that x = 0 cannot reach inside a derivative with respect to x.
"""

from functools import reduce
from operator import add, mul

from derive.calculus import term as t
from derive.calculus.claims import Stationary
from derive.calculus.decision import OutOfReach
from derive.calculus.prover import derivatives, determinants, functions, inverses, sums
from derive.calculus.prover.algebra import Algebra
from derive.calculus.prover.expectations import expectation
from derive.calculus.prover.grids import Grid
from derive.calculus.prover.independence import every
from derive.calculus.prover.limits import Limits
from derive.calculus.prover.networks import Position, at, plus
from derive.calculus.prover.ring import LARGEST_DEGREE, Rational
from derive.calculus.prover.rules import Frame, Recursion
from derive.calculus.prover.symbols import INTEGERS, Kind
from derive.calculus.walking import descend, placed
from derive.calculus.work import TooMuch


def waits(term: t.Term) -> bool:
    """Whether it cannot be worked out before the premises are applied to its body."""
    match term:
        case t.Derivative(_, unknowns) | t.At(_, unknowns, _):
            return unknowns.random
    return isinstance(term, t.Limit | t.Rank)


class NormalForms:
    """A solution for more than `most_solved` blocks is known only by its `conditions`."""

    def __init__(self, a: Algebra, most_solved: float) -> None:
        self.a, self.most_solved, self.plain = a, most_solved, a.frame
        self.assumed = a.frame
        self.conditions: list[Rational] = []
        self.lasting: dict[t.Term, Grid] = {}
        self.waiting: dict[t.Term, Grid] = {}
        for premise in a.premises:
            match premise:
                case Stationary(t.Value(variable, (t.Index() as date,)), equation):
                    found = Recursion(premise, variable, self.name(date), self.value(equation))
                    a.recursions.append(found)

    def assume(self, frame: Frame) -> None:
        self.assumed = frame
        self.waiting.clear()

    def __call__(self, term: t.Term) -> Grid:
        if (known := self.lasting.get(term, self.waiting.get(term))) is not None:
            return known
        with self.a.under(self.plain):
            found = self._of(term)
        late = waits(term) or any(part in self.waiting for part in term.parts)
        late = late or (isinstance(term, t.Total) and bool(self.waiting))
        (self.waiting if late else self.lasting)[term] = grid = (
            found if isinstance(found, Grid) else Grid(self.a, t.SCALAR, [[found]])
        )
        return grid

    def value(self, term: t.Term) -> Rational:
        return self(term).value

    def name(self, index: t.Index) -> int:
        return self.a.index(index.name, index.axis)

    def position(self, term: t.Term | None) -> Position:
        if isinstance(term, t.Index):
            return at(self.name(term))
        if (found := () if term is None else self.a.position(self.value(term))) is None:
            raise OutOfReach("a subscript is no sum of indices and whole numbers")
        return found

    def _of(self, term: t.Term) -> Grid | Rational:
        a = self.a
        match term:
            case t.Number(value):
                return a.number(value)
            case t.Count(axis):
                return a.length(axis)
            case t.Index():
                return a.counted(self.position(term))
            case t.Value(variable, positions):
                return a.entry(variable, map(self.position, positions))
            case t.Plus(terms):
                return reduce(add, map(self, terms))
            case t.Times(left, right):
                return self(left) * self(right)
            case t.Power(base, exponent):
                return self._power(self(base), self.value(exponent))
            case t.Function(name, operands):
                return functions.function(a, name, [self.value(operand) for operand in operands])
            case t.Indicator(left, sign, right):
                return functions.indicator(a, self.value(left) - self.value(right), sign)
            case t.Total(index, body, None, None):
                return self(body).map(lambda cell: a.tidy(a.total(cell, [self.name(index)])))
            case t.Total():
                return self._between(term)
            case t.Product(index, body):
                return functions.product(a, self.value(body), self.name(index))
            case t.Table(body, down, across):
                grid = Grid(a, term.shape, [[self.value(body)]])
                pairs = zip((down, across), grid.names, strict=True)
                names = {self.name(index): name for index, name in pairs if index}
                return grid.map(lambda cell: a.renamed(cell, names))
            case t.Blocks(rows):
                lines = (zip(*(self(block).cells for block in row), strict=True) for row in rows)
                cells = [[c for part in parts for c in part] for line in lines for parts in line]
                return Grid(a, term.shape, cells)
            case t.Entry(body, (down, across), row, column):
                cell = self(body).part([down], [across])
                return cell.entry(self.position(row), self.position(column))
            case t.Transposed(body):
                return self(body).T
            case t.Determinant(body):
                return determinants.determinant(self(body))
            case t.Rank(body):
                with a.under(self.assumed):
                    return determinants.rank(self(body).map(a.refreshed))
            case t.Derivative(body, entry):
                unknown = self.value(entry)
                return self._body(body, entry).map(lambda c: derivatives.derivative(a, c, unknown))
            case t.At(body, unknowns, point):
                old, new = self(unknowns), self(point)
                return self._body(body, unknowns).map(
                    lambda cell: derivatives.at_point(a, cell, old, new)
                )
            case t.Solution(unknowns, conditions):
                return self._solution(self(unknowns), self._body(conditions, unknowns))
            case t.Expectation():
                return self._expectation(term)
            case t.Limit(body, axis):
                with a.under(self.assumed):
                    return self(body).map(a.refreshed).map(Limits(a, axis).of)
        raise OutOfReach(f"the prover knows no {type(term).__name__}")

    def _power(self, base: Grid, exponent: Rational) -> Grid | Rational:
        if base.shape == t.SCALAR:
            return functions.power(self.a, base.value, exponent)
        number = exponent.constant
        if number is None or number.denominator > 2 or abs(number) > LARGEST_DEGREE:
            raise TooMuch
        base = determinants.matrix_root(base) if number.denominator == 2 else base
        if number < 0:
            inverses.note_rows(base)
            base = inverses.inverse(base)
        factors = [base] * abs(number.numerator)
        return reduce(mul, factors) if factors else base.identity(base.shape[0])

    def _between(self, total: t.Total) -> Grid:
        a, index, body = self.a, total.index, total.body
        axis = index.axis
        lower = self.value(total.lower or t.ONE)
        upper = self.value(total.upper or t.Count(axis))
        first, final = a.position(lower), a.position(upper)
        if (
            first is None
            or final is None
            or not (a.at_least(first, 1) and a.at_least(plus(a.last(axis), final, -1), 0))
        ):
            # What is true on the axis, such as t > 0, need not be true between these limits.
            index = t.Index(f"{index.name} of {axis}", INTEGERS)
            body = placed(body, {total.index: index})
        name = self.name(index)
        return self(body).map(lambda cell: sums.between(a, cell, name, axis, lower, upper))

    def _body(self, body: t.Term, unknowns: t.Term) -> Grid:
        """E(y | x) is worked out before x varies, by the premises that do not restrict x."""
        a, grid = self.a, self(body)
        if any(map(waits, descend(body))) and any(
            unknowns.variables & a.variables(r.pattern.value, r.value) for r in self.assumed.rules
        ):
            raise OutOfReach("a premise restricts what is varied outside a limit")
        if not unknowns.random:
            return grid
        rules = tuple(
            rule
            for rule in self.assumed.rules
            if rule.pattern.symbol and rule.pattern.symbol.kind is Kind.MOMENT
        )
        for rule in self.assumed.rules:
            if rule not in rules and unknowns.variables & a.variables(
                rule.pattern.value, rule.value
            ):
                rules = tuple(other for other in rules if not rule.rests_on <= other.rests_on)
        with a.under(Frame(rules, used=self.assumed.used)):
            return grid.map(a.refreshed)

    def _solution(self, unknowns: Grid, conditions: Grid) -> Grid:
        if unknowns.shape[1] != t.SINGLE:
            raise OutOfReach("its unknowns are a matrix")
        found = (
            None
            if len(unknowns.cells) > self.most_solved
            else derivatives.solve(unknowns, conditions)
        )
        if found is None:
            found, equations = derivatives.implicit(unknowns, conditions)
            self.conditions += equations
        return found

    def _expectation(self, term: t.Expectation) -> Grid:
        a, given = self.a, []
        for grid in map(self, term.given):
            for row, cells in zip(grid.shape[0], grid.cells, strict=True):
                for column, cell in zip(grid.shape[1], cells, strict=True):
                    names = {
                        grid.down(row): every(a, row),
                        grid.across(column): every(a, column, int(row == column)),
                    }
                    given.append(a.renamed(cell, names))
        if term.event is None:
            return self(term.body).map(lambda cell: expectation(a, cell, given))
        event = self.value(term.event)
        chance = expectation(a, event, given)
        return self(term.body).map(lambda cell: expectation(a, cell * event, given) / chance)
