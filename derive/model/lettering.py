"""The symbols that one model wears in one notation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from derive.formula.printer import is_letter
from derive.formula.tree import Add, Minus, Node, Number, Power, Product, Sum, Symbol
from derive.model.notation import Notation, hatted

Position = int | str
"""A coefficient's place: 0 is the intercept and 1 to k the slopes. A letter is a typical slope."""
LAST = "k"
"""The position of the last of a symbolic number of regressors."""
Column = tuple[str, Position | None]
"""A family and a place in it: ("x", 2). The families are the response y, the regressors x, the
instruments z, the weight w, the residual e, the error u and arbitrary constants c."""

Run = tuple[str | Symbol, ...]

RESPONSE: Column = ("y", None)
ONE, TWO = Number("1"), Number("2")
N = Symbol("n")


@dataclass(frozen=True)
class Lettering:
    """`parameters` and `estimates` have the intercept's symbol first, then each listed slope's.

    `legend` pairs the variables' symbols with the model's names for them, where any differs.
    """

    notation: Notation
    response: Symbol
    regressors: tuple[Symbol, ...]
    parameters: tuple[Symbol, ...]
    estimates: tuple[Symbol, ...]
    error: Symbol
    residual: Symbol
    intercept: bool = True
    symbolic: bool = False
    instruments: tuple[Symbol, ...] = ()
    weight: Symbol | None = None
    row: str = "i"
    legend: tuple[tuple[Symbol, str], ...] = ()

    # Variables

    def variable(self, column: Column) -> Symbol:
        family, position = column
        if position is not None:
            return self._member(self.regressors if family == "x" else self.instruments, position)
        single = {"y": self.response, "w": self.weight, "e": self.residual, "u": self.error}
        return single.get(family) or self.free("cg")

    def value(self, column: Column, row: str | None = None) -> Symbol:
        return self.in_row(self.variable(column), row)

    def in_row(self, symbol: Symbol, row: str | None = None) -> Symbol:
        index = (row or self.row,)
        parts = (index, symbol.subscript) if self.notation.row_first else (symbol.subscript, index)
        return replace(symbol, subscript=_joined(*parts))

    def mean(self, column: Column) -> Symbol:
        return replace(self.variable(column), accents=("bar",), mark="(w)" if self.weight else "")

    def deviation(self, column: Column) -> Symbol:
        """Only for a lettering with `deviations`."""
        value = self.value(column)
        return replace(value, name=value.name.lower())

    @cached_property
    def deviations(self) -> bool:
        """Whether lower case stands for deviations from the mean."""
        names = [symbol.name for symbol in (self.response, *self.regressors, *self.instruments)]
        others = {symbol.name for symbol in (*self.parameters, self.error, self.residual, N)}
        capitals = all(len(name) == 1 and name.isupper() for name in names)
        clear = not (others | {self.row, "j", "k"}) & {name.lower() for name in names}
        return self.notation.deviations and self.intercept and capitals and clear

    @property
    def names_sums(self) -> bool:
        """Whether there is S-notation. Written out in sums, three slopes would fill a page."""
        return self.intercept and (not self.deviations or len(self.regressors) == 3)

    @property
    def fitted(self) -> Symbol:
        return self.in_row(hatted(self.response))

    # Moments

    def total(self, body: Node, limits: bool = False) -> Sum:
        return Sum(body, self.row, ONE, N) if limits else Sum(body)

    def weighted(self, *factors: Node) -> Node:
        factors = (self.value(("w", None)), *factors) if self.weight else factors
        return Product(factors) if factors[1:] else factors[0]

    def s(self, first: Column, second: Column) -> Node:
        """The sum of products about the means, or about zero where there is no intercept."""
        if self.names_sums:
            tags = _joined(self._tag(first), self._tag(second), apart=len(self.regressors) > 8)
            name = "SS" if "S" in self._taken else "S"
            return Symbol(name, tags, mark="(w)" if self.weight else "")
        return self.products(first, second)

    def products(self, first: Column, second: Column) -> Sum:
        """The same as a sum of deviations, where there is an intercept."""
        one, other = (
            self.deviation(column) if self.intercept and column[0] != "u" else self.value(column)
            for column in (first, second)
        )
        return self.total(self.weighted(*((Power(one, TWO),) if one == other else (one, other))))

    def _tag(self, column: Column) -> Run:
        family, position = column
        symbol = self.variable(column)
        if not self.instruments:
            if family == "y" and not is_letter(symbol.name):
                return (self.free("yv").name,)
            if position is not None and not self.symbolic and len(self.regressors) == 1:
                return (symbol.name if is_letter(symbol.name) else self.free("xv").name,)
            if position is not None and (self.numbered or not self._all_letters):
                return self.label(position)
        return (symbol if symbol.subscript or symbol.accents else symbol.name,)

    # Coefficients

    def parameter(self, position: Position) -> Symbol:
        return self.parameters[0] if position == 0 else self._member(self.parameters[1:], position)

    def estimate(self, position: Position) -> Symbol:
        return self.estimates[0] if position == 0 else self._member(self.estimates[1:], position)

    def rival(self, position: Position) -> Symbol:
        """The estimate from a second regression."""
        return hatted(self.parameter(position), "tilde")

    def label(self, position: Position) -> tuple[str, ...]:
        """The subscript of a slope: its number, a letter for a typical one, or that of the last."""
        if isinstance(position, int):
            return (str(position - 1 + self._first_label),)
        if position != LAST:
            return (position,)
        shift = self._first_label - 1 - self.notation.count_includes_intercept
        count = self.notation.count.name
        return (count, "-" if shift < 0 else "+", str(abs(shift))) if shift else (count,)

    @cached_property
    def _first_label(self) -> int:
        match [slope.subscript for slope in self.parameters[1:2]]:
            case [(str(digits),)] if digits.isdigit():
                return int(digits)
        return 1

    @cached_property
    def numbered(self) -> bool:
        """Whether regressors, and slopes, differ only in a number that a letter can stand for."""
        labels = [self.label(place + 1) for place in range(len(self.regressors))]
        return all(
            len({symbol.name for symbol in family}) == 1 and [s.subscript for s in family] == labels
            for family in (self.regressors, self.parameters[1:])
        )

    @property
    def _all_letters(self) -> bool:
        return all(is_letter(symbol.name) for symbol in self.regressors)

    def _member(self, family: Sequence[Symbol], position: Position) -> Symbol:
        if isinstance(position, int) and not self.symbolic:
            return family[position - 1]
        return replace(family[0], subscript=self.label(position))

    def slopes_and(self, more: int) -> Node:
        """The number of slopes, plus some more."""
        if not self.symbolic:
            return Number(str(len(self.regressors) + more))
        return _plus(self.notation.count, more - self.notation.count_includes_intercept)

    def degrees_of_freedom(self) -> Node:
        spent = int(self.intercept)
        if not self.symbolic:
            return _plus(N, -len(self.regressors) - spent)
        rest = Add((N, Minus(self.notation.count)))
        return _plus(rest, self.notation.count_includes_intercept - spent)

    # Sums of squares

    @property
    def total_sum(self) -> Node:
        return self.notation.total_sum or self.s(RESPONSE, RESPONSE)

    @property
    def explained_sum(self) -> Node:
        unnamed = Add((self.total_sum, Minus(self.notation.residual_sum)))
        return self.notation.explained_sum or unnamed

    @property
    def correlation(self) -> Symbol:
        """The multiple correlation coefficient, R."""
        letter, count = self.free("Rrρ"), len(self.regressors)
        if not (self.notation.label_r_squared and self.numbered and 1 < count <= 3):
            return letter
        places = "".join(self.label(place + 1)[0] for place in range(count))
        return replace(letter, subscript=(*self._tag(RESPONSE), ".", places))

    # Letters for everything else

    def free(self, candidates: str) -> Symbol:
        """The first of some letters that the model does not use."""
        return first_free(candidates, self._taken)

    @cached_property
    def _taken(self) -> set[str]:
        variables = (self.response, *self.regressors, *self.instruments, self.weight or N)
        taken = {s.name for s in (*variables, *self.parameters, *self.estimates, self.error)}
        # X and x are often one variable, even where lower case does not stand for deviations.
        lower = {s.name.lower() for s in variables if self.deviations or s.name in set("XYZ")}
        return taken | lower | {self.residual.name, self.row, self.notation.count.name}


def first_free(candidates: str, taken: set[str]) -> Symbol:
    return Symbol(next(c for c in candidates + "ghqrvABCGHTUVζηξφψω" if c not in taken))


def _joined(first: Run, second: Run, apart: bool = False) -> Run:
    """Runs of a subscript side by side, with a comma between them if they could run together."""
    if not (first and second):
        return first + second
    parts = first + second
    if apart or len(parts) > 2 or any(len(p if isinstance(p, str) else p.name) > 1 for p in parts):
        return (*first, ",", *second)
    if isinstance(parts[0], str) and isinstance(parts[1], str) and (parts[0] + parts[1]).isdigit():
        return (parts[0] + parts[1],)
    return parts


def _plus(node: Node, number: int) -> Node:
    if not number:
        return node
    size = Number(str(abs(number)))
    terms = node.terms if isinstance(node, Add) else (node,)
    return Add((*terms, size if number > 0 else Minus(size)))
