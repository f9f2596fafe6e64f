"""From a criterion as the user wrote it to the `Criterion` that it means. No text is evaluated."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import sympy
from sympy import Expr, IndexedBase, Rational, Sum
from sympy.core.symbol import Str

from derive.derivation.criterion import Criterion, degree
from derive.derivation.functions import AtMost, Equal, Indicator, Less, Phi, density, smooth
from derive.derivation.symbols import ROW, GroupMean, Mean, i, n
from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.tree import Node, Symbol
from derive.model.model import ModelError
from derive.model.roles import COUNT, PI, columns_in, lag_of
from derive.model.spelling import name_of
from derive.model.stated import Stated

HIGHEST_POWER = 100
LARGEST_BITS = 1000

CALLS: dict[str, Callable[[Expr], Expr]] = {
    "log": sympy.log,
    "exp": sympy.exp,
    "sign": sympy.sign,
    "sin": sympy.sin,
    "cos": sympy.cos,
    "tan": sympy.tan,
    "arctan": sympy.atan,
    "sinh": sympy.sinh,
    "cosh": sympy.cosh,
    "tanh": sympy.tanh,
    "Φ": Phi,
    "φ": density,
    "Λ": lambda u: 1 / (1 + sympy.exp(-u)),
    "Γ": lambda u: sympy.gamma(u, evaluate=False),
    "lgamma": lambda u: sympy.loggamma(u, evaluate=False),
    "factorial": lambda u: sympy.gamma(u + 1, evaluate=False),
}
BY_LETTER: dict[str, Callable[[Expr], Expr]] = {
    "Φ": smooth("Φ"),
    "Γ": smooth("Γ"),
    "lgamma": lambda u: sympy.log(smooth("Γ")(u)),
}
"""On a page, these are differentiated as any smooth function would be."""
RELATIONS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "=": Equal,
    "<": Less,
    "≤": AtMost,
    ">": lambda left, right: Less(right, left),
    "≥": lambda left, right: AtMost(right, left),
    "≠": lambda left, right: 1 - Equal(left, right),
}
KINKS = {
    sympy.Abs: "an absolute value",
    sympy.sign: "a sign",
    sympy.Max: "a maximum",
    sympy.Min: "a minimum",
    Indicator: "an indicator",
}


@dataclass(frozen=True)
class CriterionMeaning:
    """A column x is `x[i]`, and its mean within a sum is `Mean(x[ROW])`.

    If `symbolic`, constants keep their names, and one that has no value is taken to be positive.
    """

    stated: Stated
    symbolic: bool = False

    @cached_property
    def criterion(self) -> Criterion:
        stated, unknowns = self.stated, self.unknowns
        moments, constraints = (
            tuple(self.of(left) - self.of(right) for left, right in (c.members for c in chains))
            for chains in (stated.conditions, stated.constraints)
        )
        if objective := stated.objective:
            minimised = self.of(objective.body) * (-1 if objective.maximum else 1)
            return _checked(Criterion(unknowns, minimised, constraints=constraints))
        return _checked(Criterion(unknowns, moments=(*moments, *constraints)))

    @cached_property
    def unknowns(self) -> tuple[Expr, ...]:
        """By their names or, where a model's coefficients are named as its columns, by letters."""
        own = self.stated.names
        names = own if self.columns.isdisjoint(own) else map(name_of, self.stated.unknowns)
        return tuple(sympy.Symbol(name, real=True) for name in names)

    @cached_property
    def columns(self) -> set[str]:
        bodies = *filter(None, [self.stated.objective]), *self.stated.conditions
        return set(map(name_of, columns_in(*bodies)))

    @property
    def count(self) -> Expr:
        """Of the rows that the sums run over."""
        return n - sum(self.stated.margins)

    def total(self, body: Expr) -> Expr:
        skipped, spared = self.stated.margins
        return Sum(body, (i, 1 + skipped, n - spared))

    def of(self, node: Node, summed: bool = False) -> Expr:
        def of(part: Node) -> Expr:
            return self.of(part, summed)

        match node:
            case t.Number():
                return _bounded(Rational(node.value))
            case Symbol():
                return self._symbol(node, summed)
            case t.Bracket(body, "(" | "[" | "{"):
                return of(body)
            case t.Bracket(body, "|"):
                return sympy.Abs(of(body))
            case t.Add(terms):
                return sympy.Add(*map(of, terms))
            case t.Minus(body):
                return -of(body)
            case t.Product(factors):
                return sympy.Mul(*map(of, factors))
            case t.Ratio(above, below):
                return of(above) / of(below)
            case t.Root(body):
                return sympy.sqrt(of(body))
            case t.Power(base, exponent):
                if (power := of(exponent)).is_number and not abs(power).evalf() <= HIGHEST_POWER:
                    raise ModelError(f"a power may be at most {HIGHEST_POWER}: {to_plain(node)}")
                return _bounded(of(base) ** power)
            case t.Sum(body, _, lower, upper) if summed:
                if lower not in (None, t.Number("1")) or isinstance(upper, t.Add):
                    raise ModelError("a sum within a sum must run over all the rows")
                return n * self._mean(self.of(body, True))
            case t.Sum(body):
                return self.total(self.of(body, True))
            case t.Call("mean", (body,), Symbol(labels)):
                if (column := of(body)).has(*self.unknowns):
                    raise ModelError(f"take the unknowns outside the mean in {to_plain(node)}")
                return GroupMean(column, Str(labels)) if column.has(i) else column
            case t.Call("mean", (body,)):
                inside = self.of(body, True)
                return self._mean(inside) if summed else self.total(inside) / self.count
            case t.Call("max" | "min" as name, arguments):
                return (sympy.Max if name == "max" else sympy.Min)(*map(of, arguments))
            case t.Call("indicator", (t.Chain((left, right), (t.Relation(sign),)),)) if (
                sign in RELATIONS
            ):
                return RELATIONS[sign](of(left), of(right))
            case t.Call(name, (argument,), None) if self.symbolic and name in BY_LETTER:
                return BY_LETTER[name](of(argument))
            case t.Call(name, (argument,), None) if name in CALLS:
                return CALLS[name](of(argument))
        raise ModelError(f"a criterion cannot hold {to_plain(node)}; write it with sums over rows")

    def _symbol(self, symbol: Symbol, summed: bool) -> Expr:
        stated, name = self.stated, name_of(symbol)
        if symbol in stated.unknowns:
            return self.unknowns[stated.unknowns.index(symbol)]
        if (lag := lag_of(symbol)) is not None:
            return IndexedBase(sympy.Symbol(name, real=True))[i - lag]
        if given := dict(stated.values).get(symbol):
            value = CriterionMeaning(stated).of(given)
            if not value.is_real:
                raise ModelError(f"{name} has no value as a real number")
            named = self.symbolic and value > 0
            return sympy.Symbol(name, positive=True) if named else value
        if symbol == Symbol(stated.row) and summed:
            return i
        if symbol in (COUNT, PI):
            return n if symbol == COUNT else sympy.pi
        if name in self.columns:
            raise ModelError(f"the column {name} also stands outside any sum")
        if self.symbolic:
            return sympy.Symbol(name, positive=True)
        raise ModelError(
            f"{name} is no unknown, and has no value; add a clause such as: where {name} = 2. "
            f"A column goes inside a sum, as {name}_{stated.row}"
        )

    def _mean(self, column: Expr) -> Expr:
        """Within a sum, where it is one more number."""
        if degree(column, self.unknowns) > 1:
            raise ModelError("a mean or a sum within a sum must be linear in the unknowns")
        pieces = {u: column.diff(u) for u in self.unknowns}
        pieces[sympy.S.One] = column.xreplace(dict.fromkeys(self.unknowns, sympy.S.Zero))
        means = (
            unknown * number * (Mean(rest.xreplace({i: ROW})) if rest.has(i) else rest)
            for unknown, piece in pieces.items()
            for number, rest in [piece.as_coeff_Mul()]
        )
        return sympy.Add(*means)


def _bounded(value: Expr) -> Expr:
    number = value.as_coeff_Mul()[0]
    if number.is_Rational and max(abs(number.p), number.q).bit_length() > LARGEST_BITS:
        raise ModelError("a number in the criterion is too large to compute with")
    return value


def _checked(criterion: Criterion) -> Criterion:
    unknowns, moments = criterion.unknowns, criterion.moments
    parts = sympy.Tuple(criterion.objective, *moments)
    if parts.has(sympy.nan, sympy.zoo, sympy.I, sympy.oo):
        raise ModelError("the criterion divides by zero, or takes a root or a log of a negative")
    for kink, name in KINKS.items():
        if any(part.has(*unknowns) for part in parts.atoms(kink)):
            raise ModelError(
                f"the criterion is not smooth: an unknown stands in {name}, which has no "
                "derivative where it turns or jumps"
            )
    if moments and len(moments) != len(unknowns):
        advice = "; to weigh spare conditions, minimise a sum of their squares"
        raise ModelError(
            f"there must be a condition for each unknown, but there are {len(moments)} for "
            f"{len(unknowns)}" + advice * (len(moments) > len(unknowns))
        )
    if not moments and degree(criterion.objective, unknowns) == 1:
        raise ModelError("the objective is linear, so it has no optimum; a condition ends in = 0")
    for unknown in (unknown for unknown in unknowns if not parts.has(unknown)):
        raise ModelError(f"the criterion is flat in {unknown}, which cancels out of it")
    return criterion
