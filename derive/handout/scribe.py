"""SymPy's results as formula trees, in a model's letters and in the order a teacher writes them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import sympy
from sympy import Expr, Indexed, Integer

from derive.derivation import symbols as sy
from derive.derivation.pipeline import Derivation
from derive.derivation.sums import summand
from derive.formula.tree import (
    Add,
    Bracket,
    Dots,
    Grid,
    Minus,
    Node,
    Number,
    Power,
    Product,
    Ratio,
    Sum,
    Symbol,
)
from derive.model.lettering import Column, Lettering, N, Position

COEFFICIENTS = (sy.a, sy.alpha, sy.b, sy.beta)
COEFFICIENT = 3
"""Where a coefficient stands among the factors of a product."""


@dataclass(frozen=True)
class Scribe:
    """With `dotted`, a sum over the regressors shows its first and last terms. Otherwise all.

    `spellings` go before the lettering's: numbers in a worked example, or a residual in full.
    """

    lettering: Lettering
    derivation: Derivation
    dotted: bool = False
    spellings: Mapping[Expr, Node] = field(default_factory=dict)

    def __call__(self, expression: Expr, j: Expr | int = sy.j) -> Node:
        return self._tree(self.instance(expression, j))

    def spelling(self, more: Mapping[Expr, Node]) -> Scribe:
        return replace(self, spellings={**self.spellings, **more})

    def instance(self, expression: Expr, j: Expr | int = sy.j) -> Expr:
        """A typical expression for regressor j of this model."""
        if self.dotted:
            return expression.xreplace({sy.j: Integer(j) if isinstance(j, int) else j})
        return self.derivation.listed(expression, j).xreplace(self._aliases)

    @cached_property
    def last(self) -> Expr:
        return sy.k if self.lettering.symbolic else Integer(len(self.lettering.regressors))

    @cached_property
    def shown(self) -> list[Expr]:
        """The regressors that a sum over them shows."""
        if self.dotted:
            return [Integer(1), self.last]
        return [Integer(place + 1) for place in range(len(self.lettering.regressors))]

    @cached_property
    def _aliases(self) -> dict[Expr, Expr]:
        """An instrument may be a regressor, or a regressor's fitted value, which has its mean."""
        regressors = self.lettering.regressors
        aliases: dict[Expr, Expr] = {}
        for place, symbol in enumerate(self.lettering.instruments, 1):
            if symbol in regressors:
                own = regressors.index(symbol) + 1
                aliases |= {sy.z[place, row]: sy.x[own, row] for row in (sy.i, sy.ROW)}
            elif symbol.accents:
                aliases[sy.Mean(sy.Z(place))] = sy.Mean(sy.X(place))
        return aliases

    def _tree(self, part: Expr) -> Node:
        if part in self.spellings:
            return self.spellings[part]
        if part.is_Add or _over_slopes(part) or (part.is_Mul and _over_slopes(-part)):
            terms = sorted(sympy.Add.make_args(part), key=_term_order)
            return Add(tuple(node for term in terms for node in self._terms(term)))
        if part.is_Mul or part.is_Pow or part.is_Rational:
            return self._product(part)
        return self._single(part)

    def _terms(self, term: Expr) -> Iterator[Node]:
        number, rest = term.as_coeff_Mul()
        if not _over_slopes(rest):
            yield self._tree(term)
            return
        counter, first, _ = rest.limits[-1]
        opening, closing = (
            self._tree(number * summand(rest).xreplace({counter: place}))
            for place in (first, self.last)
        )
        yield from (opening, Minus(Dots()) if number < 0 else Dots(), closing)

    def _product(self, product: Expr) -> Node:
        number, rest = product.as_coeff_Mul()
        above: list[Node] = [Number(str(abs(number.p)))] * (abs(number.p) != 1)
        below: list[Node] = [Number(str(number.q))] * (number.q != 1)
        factors = sorted(set(sympy.Mul.make_args(rest)) - {1}, key=_factor_order)
        for factor in factors:
            base, exponent = factor.as_base_exp()
            node = self._tree(base)
            side = below if exponent < 0 else above
            side.append(node if abs(exponent) == 1 else Power(node, Number(str(abs(exponent)))))
        # A coefficient stands before a fraction, not in it.
        ahead = int(
            bool(below and above[1:] and abs(number) == 1 and _family(factors[0]) in COEFFICIENTS)
        )
        fraction = [Ratio(times(*above[ahead:]), times(*below))] if below else above
        whole = times(*above[:ahead], *fraction)
        return Minus(whole) if number < 0 else whole

    def _single(self, part: Expr) -> Node:
        lettering = self.lettering
        match part:
            case sy.Mean(args=(of,)):
                return lettering.mean(column(of))
            case sy.S(args=(first, second)):
                return lettering.s(column(first), column(second))
            case sympy.Sum():
                return lettering.total(self._tree(part.function))
            case sympy.Determinant(args=(matrix,)):
                return Grid(tuple(tuple(map(self._tree, row)) for row in matrix.tolist()), "|")
            case Indexed(base=sy.b):
                return lettering.estimate(_position(part.indices[0]))
            case Indexed(base=sy.beta):
                return lettering.parameter(_position(part.indices[0]))
            case Indexed(base=sy.mu):
                several = self.derivation.sizes[sy.J] > 1
                return replace(lettering.free("μνκ"), subscript=(str(part.indices[0]),) * several)
            case Indexed():
                return lettering.value(column(part))
            case sy.W:
                return lettering.total(lettering.value(("w", None)))
        return self._letters[part]

    @cached_property
    def _letters(self) -> dict[Expr, Node]:
        lettering = self.lettering
        return {
            sy.n: N,
            sy.k: lettering.slopes_and(0),
            sy.a: lettering.estimate(0),
            sy.alpha: lettering.parameter(0),
            sy.sigma: Symbol("σ"),
            sy.penalty: lettering.free("λκ"),
        }


def column(value: Indexed) -> Column:
    family, position = sy.family_of(value)
    return family, None if position is None else _position(position)


def times(*factors: Node) -> Node:
    """A product, with brackets round each sum that another sum or a bracket stands beside."""
    if len(factors) < 2:
        return factors[0] if factors else Number("1")
    crowded = sum(isinstance(_base(factor), Sum | Add) for factor in factors) > 1
    return Product(tuple(Bracket(f) if crowded and isinstance(f, Sum) else f for f in factors))


def _base(node: Node) -> Node:
    return node.base if isinstance(node, Power) else node


def _position(index: Expr) -> Position:
    return int(index) if index.is_Integer else str(index.name)


def _over_slopes(part: Expr) -> bool:
    return isinstance(part, sympy.Sum) and part.variables[-1] != sy.i


def _family(factor: Expr) -> Expr:
    base = factor.as_base_exp()[0]
    return base.base if isinstance(base, Indexed) else base


def _factor_order(factor: Expr) -> tuple[Any, ...]:
    """Constants, coefficients, means, data, sums, brackets, and last the residual or error."""
    base, family = factor.as_base_exp()[0], _family(factor)
    if family in COEFFICIENTS:
        position = base.indices[0] if base != family else Integer(0)
        return COEFFICIENT, int(position) if position.is_Integer else sy.BEYOND, family.name
    match base:
        case sy.Mean(args=(of,)):
            return 4, sy.column_order(of)
        case Indexed(base=sy.mu):
            return 2, str(base.indices[0])
        case Indexed():
            return 9 if family in (sy.e, sy.u) else 5, sy.column_order(base)
        case sy.S(args=columns):
            return 6, columns[1].rank == 1, *map(sy.column_order, columns)
        case sympy.Sum():
            return 7, _term_order(base.function)
        case sympy.Add(args=terms):
            return 8, sorted(map(_term_order, terms))
    return 1, "" if base.is_Number else getattr(base, "name", "~")


def _term_order(term: Expr) -> tuple[Any, ...]:
    """What is known, the coefficients in their order, then the error, then any penalty."""
    number, rest = term.as_coeff_Mul()
    factors = sympy.Mul.make_args(rest.function if _over_slopes(rest) else rest)
    orders = sorted(map(_factor_order, factors))
    penalised = any(_family(factor) in (sy.penalty, sy.mu) for factor in factors)
    coefficients = [order for order in orders if order[0] == COEFFICIENT]
    last = penalised or (rest == 1 and bool(number < 0))
    return last, rest.has(sy.e, sy.u), coefficients, bool(number < 0), orders
