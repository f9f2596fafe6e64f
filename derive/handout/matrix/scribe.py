"""Matrix expressions as formulas, in the order in which they were built."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby

from derive.calculus import term as c
from derive.calculus.term import Term
from derive.derivation import matrix_algebra as m
from derive.formula import tree as t
from derive.formula.tree import Node, Number, Symbol


@dataclass(frozen=True)
class MatrixScribe:
    """`names` has a symbol for each matrix, and for any larger expression that has been named."""

    names: Mapping[Term, Node]

    def naming(self, more: Mapping[Term, Node]) -> "MatrixScribe":
        return MatrixScribe({**self.names, **more})

    def __call__(self, expression: Term) -> Node:
        if expression in self.names:
            return self.names[expression]
        match expression:
            case c.Plus():
                return t.Add(tuple(map(self, self._operands(expression, c.Plus))))
            case c.Times() | c.Number():
                return self._product(self._operands(expression, c.Times))
            case c.Transposed(body):
                return t.Transpose(self._factor(body))
            case c.Power(body):
                return t.Power(self._factor(body), t.Minus(Number("1")))
            case m.Trace(body):
                return t.Call("tr", (self(body),))
            case m.Identity():
                return Symbol("I", bold=True)
            case m.Zero():
                return Number("0")
            case c.Count(axis):
                return Symbol(axis.name)
        raise NotImplementedError(f"no formula for {type(expression).__name__}")

    def _operands(self, expression: Term, kind: type) -> list[Term]:
        if not isinstance(expression, kind) or expression in self.names:
            return [expression]
        return [x for child in expression.parts for x in self._operands(child, kind)]

    def _factor(self, expression: Term) -> Node:
        node = self(expression)
        if isinstance(node, Symbol):
            return node
        nested = any(isinstance(part, t.Bracket) for part in t.walk(node))
        return t.Bracket(node, "[" if nested else "(")

    def _product(self, factors: list[Term]) -> Node:
        number, above, below = Fraction(1), list[Node](), list[Node]()
        for factor, repeats in groupby(factors):
            count = len(list(repeats))
            if isinstance(factor, c.Number):
                number *= factor.value**count
            elif isinstance(factor, c.Power) and factor.scalar:
                below += [self(factor.base)] * count
            elif factor.scalar and count > 1:
                above.append(t.Power(self._factor(factor), Number(str(count))))
            else:
                compound = isinstance(node := self(factor), t.Add | t.Minus)
                above += [self._factor(factor) if compound else node] * count
        top = [Number(str(abs(number.numerator)))] * (abs(number.numerator) != 1)
        below = [Number(str(number.denominator))] * (number.denominator != 1) + below
        front: list[Node] = [t.Ratio(_joined(top), _joined(below))] if below else [*top]
        product = _joined(front + above)
        return t.Minus(product) if number < 0 else product


def _joined(factors: list[Node] | list[Number]) -> Node:
    return t.Product(tuple(factors)) if factors[1:] else factors[0] if factors else Number("1")
