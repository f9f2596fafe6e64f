"""The walk over a formula tree that gives the quantity which it stands for."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from derive.formula import tree as t
from derive.formula.series import folded
from derive.formula.tree import Node, Symbol
from derive.model import glossary
from derive.model.linear import opened
from derive.model.quantity import ONE, Applied, AtSolution, Plus, Quantity, Times, lift
from derive.sheet.scalar.meaning.functions import application, derivative
from derive.sheet.scalar.meaning.operators import call, moment, row_given
from derive.sheet.scalar.meaning.summation import summed
from derive.sheet.scalar.meaning.symbols import meaning
from derive.sheet.scalar.reading import Reading, Scope, Unknown
from derive.sheet.scalar.usage import symbols
from derive.sheet.trust import Confidence

MOST_STEPS = 20_000
LONGEST_NUMBER = 80
LARGEST_DETERMINANT = 7


class Translation(Reading):
    _steps = 0

    def quantity(self, node: Node, scope: Scope | None = None) -> Quantity:
        self._steps += 1
        if self._steps > MOST_STEPS:
            raise Unknown("it needs more than the fixed budget of work", node)
        here = scope or Scope(self.usage.row)

        def of(part: Node) -> Quantity:
            return self.quantity(part, here)

        match node:
            case Symbol():
                return meaning(self, node, here)[0]
            case t.Number(text):
                if (
                    len(text) > LONGEST_NUMBER
                    or abs(int(text.lower().partition("e")[2] or 0)) > 400
                ):
                    raise Unknown("this number is too long", node)
                return lift(node.value)
            case t.Add():
                terms = folded(node)
                return Plus(tuple(map(of, terms.terms))) if isinstance(terms, t.Add) else of(terms)
            case t.Minus(body):
                return -of(body)
            case t.Product(factors):
                return Times(tuple(self._factors(list(factors), here)))
            case t.Ratio(above, below):
                return of(above) / of(below)
            case t.Power(Symbol() as base, exponent):
                return _raised(self.quantity(base, replace(here, squared=True)), exponent)
            case t.Power(base, exponent):
                return _raised(of(base), exponent)
            case t.Root(body):
                return glossary.sqrt(of(body))
            case t.Bracket(t.Chain((dummy, t.Number("0" | "1" as value)))):
                if self.column(dummy) not in self.context.dummies:
                    raise Unknown("a sum over a group is read only where a dummy marks it", dummy)
                return of(dummy) if value == "1" else 1 - of(dummy)
            case t.Bracket(body, "(" | "[" | "{"):
                return of(body)
            case t.Bracket(body, "|"):
                return Applied("abs", of(body))
            case t.Sum():
                return summed(self, node, here)
            case t.Accent(body, "bar") | t.Call("mean", (body,)) | t.Bracket(body, "⟨"):
                return glossary.mean(self.column(body, here))
            case t.Accent(t.Call("Var" | "Cov" | "se" | "sd" | "Corr") as spread, "hat"):
                return moment(self, spread, here, hat=True)
            case t.Accent(t.Call("E", (Symbol() as response,), given), "hat"):
                return of(replace(row_given(response, given), accents=("hat",)))
            case t.Call():
                return call(self, node, here)
            case t.Derivative(body, variables) if variables:
                return derivative(self, body, variables, here)
            case t.Entry(t.Derivative() | t.Bracket(t.Derivative()) as evaluated, _):
                return AtSolution(of(evaluated), self.fit.regression)
            case t.Minimum(body, _, False, False):
                self.lower(Confidence.NONE)
                return AtSolution(self.trial(of(body)), self.fit.regression)
            case t.Grid(rows, "|") | t.Call("det", (t.Grid(rows),)):
                if {len(row) for row in rows} == {len(rows)} and len(rows) <= LARGEST_DETERMINANT:
                    return _determinant([[of(cell) for cell in row] for row in rows])
            case t.Unreadable(reason):
                raise Unknown(reason, node)
            case t.Dots():
                raise Unknown("the terms around these dots show no pattern", node)
        raise Unknown("this is not a scalar formula of least squares", node)

    def _factors(self, factors: list[Node], scope: Scope) -> Iterator[Quantity]:
        """A symbol and the bracket after it may be a function and its arguments."""
        while factors:
            first, applied = factors.pop(0), None
            match first, *factors[:1]:
                case Symbol() as name, t.Bracket(inside, "(" | "["):
                    applied = application(self, name, inside, scope)
                case Symbol() as name, t.Power(t.Bracket(inside, "(" | "["), exponent):
                    applied = application(self, name, inside, scope)
                    applied = applied and _raised(applied, exponent)
                case t.Derivative(), t.Bracket(t.Items() | Symbol() as point, "("):
                    applied = self.quantity(first, scope) if self._are_coefficients(point) else None
            if applied:
                factors.pop(0)
            yield applied or self.quantity(first, scope)

    def _are_coefficients(self, point: Node) -> bool:
        """∂Q/∂b (a, b) only says where the derivative is taken."""
        return all(symbol.name in self.context.coefficient_letters for symbol in symbols(point))


def _raised(base: Quantity, exponent: Node) -> Quantity:
    power = _exponent(exponent)
    if power.denominator > 2:
        raise Unknown("only whole and half powers are read", exponent)
    if power.denominator == 2:
        return glossary.sqrt(base) ** power.numerator
    if isinstance(base, Applied) and base.function == "sqrt" and power % 2 == 0:
        return base.argument if power == 2 else base.argument ** (power.numerator // 2)
    return base**power.numerator


def _exponent(node: Node) -> Fraction:
    match opened(node):
        case t.Number(text) if len(text) < 6 and text.replace(".", "").isdigit():
            return Fraction(text)
        case t.Minus(body):
            return -_exponent(body)
        case t.Ratio(above, t.Number("2")):
            return _exponent(above) / 2
    raise Unknown("only whole and half powers are read", node)


def _determinant(cells: list[list[Quantity]]) -> Quantity:
    """By minors, each of which is made once."""
    minors: dict[tuple[int, ...], Quantity] = {(): ONE}

    def minor(columns: tuple[int, ...]) -> Quantity:
        if columns not in minors:
            row = cells[-len(columns)]
            terms = (
                (-1) ** place * row[column] * minor(columns[:place] + columns[place + 1 :])
                for place, column in enumerate(columns)
            )
            minors[columns] = Plus(tuple(terms))
        return minors[columns]

    return minor(tuple(range(len(cells))))
