"""Scalars as straight-line Python, for the kernel's `Bounded` numbers.

The user's names enter the source only as string literals, or as identifiers if they are plain.
"""

import keyword
import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from derive.calculus import term as t
from derive.calculus.term import Index, Term
from derive.calculus.walking import descend, placed
from derive.compiler.centring import averaged, deviating
from derive.compiler.columns import (
    EVERY,
    ROW,
    FormulaError,
    Greatest,
    N,
    Row,
    Window,
    constant,
    limits_of,
    row_at,
    window_for,
)
from derive.compiler.entries import factors_of

SUM, PRODUCT, SIGN, POWER, ATOM = range(5)
"""How tightly a piece of code binds."""
LONGEST = 60
"""A longer piece gets a line of its own."""
_RESERVED = {"n", "sample", "abs", "sum", "range", "Fraction"}
_SIGNS = {"=": "0", "<": "1", "≤": "0, 1"}

Piece = tuple[str, int]


class Where(NamedTuple):
    """Python loops over some indices. Any other runs along the `window` of a column at once."""

    window: Window = EVERY
    loops: tuple[Index | None, ...] = ()


class Code:
    """`body` computes the scalars from `sample`, and reads the `columns`.

    fits     whether it asks for the model's fit
    ordered  whether a row's neighbours or its number matter
    loops    whether it takes n² steps
    """

    def __init__(self, scalars: Sequence[Term], window: Window) -> None:
        self.columns: list[str] = []
        self.fits = self.ordered = self.loops = False
        self._names: dict[str, str] = {}
        self._pieces: dict[tuple[Term, Window], Piece] = {}
        self._uses = Counter(inner for part in descend(*scalars) for inner in part.parts)
        results = ", ".join([self._code(scalar, Where(window))[0] for scalar in scalars])
        lines = [f"{name} = {code}\n" for code, name in self._names.items()]
        self.body = "".join(lines) + f"return [{results}]\n"

    def _code(self, term: Term, where: Where) -> Piece:
        if len(term.indices) > 1:
            return self._expression(term, where)
        loop = next((where.loops.index(i) for i in term.indices if i in where.loops), None)
        own = placed(term, dict.fromkeys(term.indices, ROW))
        key = own, where.window if term.indices and loop is None else EVERY
        if key not in self._pieces:
            code, binding = self._known(*key) or self._expression(own, Where(key[1]))
            shared = self._uses[term] > 1 and constant(own) is None and code[0] != "-"
            self._pieces[key] = (
                self._named(code) if shared or len(code) > LONGEST else (code, binding)
            )
        if loop is not None:
            return f"{self._named(self._pieces[key][0])[0]}.row(row_{loop})", ATOM
        return self._pieces[key]

    def _operand(self, term: Term, binding: int, where: Where) -> str:
        code, own = self._code(term, where)
        return code if own >= binding else f"({code})"

    def _number(self, term: Term, where: Where) -> str:
        """Code that a method can be called on."""
        if constant(term) is None:
            return self._operand(term, ATOM, where)
        return f"sample.number({self._code(term, where)[0]})"

    def _named(self, code: str, name: str = "") -> Piece:
        if code.isidentifier():
            return code, ATOM
        if not name.isidentifier() or name in self._names.values():
            name = f"t_{len(self._names)}"
        return self._names.setdefault(code, name), ATOM

    def _known(self, term: Term, window: Window) -> Piece | None:
        """Means and deviations have more accurate ways than their definitions."""
        for method, column in (("mean", averaged(term)), ("deviation", deviating(term))):
            if column:
                code = self._operand(column, ATOM, Where())
                return self._within(
                    self._named(f"{code}.{method}()", f"{method}_{code}")[0], window
                )
        return None

    def _within(self, column: str, window: Window) -> Piece:
        if window == EVERY:
            return column, ATOM
        return f"{column}.rows({self._row(window.first)}, {self._row(window.last)})", ATOM

    def _row(self, row: Row) -> str:
        if row.offset > 0 if row.start else row.offset < 1:
            side = "after the last" if row.start else "before the first"
            raise FormulaError(f"it reaches a row {side}; give the sum limits that leave that out")
        if row.start is None:
            return str(row.offset)
        return f"sample.last - {-row.offset}" if row.offset else "sample.last"

    def _expression(self, term: Term, where: Where) -> Piece:
        if (value := constant(term)) is not None:
            if value.denominator == 1:
                return str(value), SIGN
            return f"Fraction({value.numerator}, {value.denominator})", ATOM
        match term:
            case t.Count() if term is N:
                return self._named("sample.n", "n")
            case Index():
                self.ordered = True
                return self._within("sample.row_numbers", where.window)
            case t.Value():
                return self._value(term, where.window)
            case t.Plus(terms):
                return self._sum([self._operand(part, PRODUCT, where) for part in terms], term)
            case t.Times():
                return self._product(term, where)
            case t.Power():
                return self._power(term, where)
            case t.Function(name, operands):
                return self._function(name, [self._number(part, where) for part in operands]), ATOM
            case t.Indicator(left, sign, right):
                gap = _as_stored(right, left) - _as_stored(left, right)
                return f"{self._number(gap, where)}.has_sign({_SIGNS[sign]})", ATOM
            case t.Total():
                return self._total(term, where)
            case Greatest(index, body) if not term.indices:
                return f"{self._number(body, Where(window_for(index, body)))}.greatest()", ATOM
            case t.Entry(t.Power(t.Blocks(grid)), (row, across)) if len(term.indices) < 2:
                rows = (", ".join([self._number(cell, where) for cell in line]) for line in grid)
                inverse = self._named(f"sample.inverse([[{'], ['.join(rows)}]])")[0]
                return f"{inverse}[{row}][{across}]", ATOM
        raise FormulaError("only a sum over one row may depend on another")

    def _value(self, value: t.Value, window: Window) -> Piece:
        name = value.variable.name
        match name.split(), value.positions:
            case ["·estimate", j], ():
                self.fits = True
                return self._named(f"sample.coefficient({j})", f"b_{j}")
            case ["·precision", j, k], ():
                self.fits = True
                return self._named(f"sample.precision({j}, {k})", f"C_{j}_{k}")
            case _, (position,) if not value.random:
                row = row_at(position)
            case _:
                raise FormulaError(
                    f"it depends on {name}, which data cannot give; in place of parameters and "
                    "errors, use their estimates and the residuals"
                )
        self.columns.append(name)
        plain = re.fullmatch("[A-Za-z][A-Za-z0-9]*", name) and not keyword.iskeyword(name)
        title = name if plain and name not in _RESERVED else ""
        column = self._named(f"sample.column({name!r})", title)[0]
        if not isinstance(row.start, Index):
            return self._within(column, Window(row, row))
        self.ordered |= bool(row.offset)
        return self._within(column, Window(*(end.later(row.offset) for end in window)))

    def _sum(self, terms: list[str], term: Term) -> Piece:
        code = terms[0]
        for other in terms[1:]:
            if len(code) > LONGEST and len(term.indices) < 2:
                code = self._named(code)[0]
            code += f" - {other[1:]}" if other.startswith("-") else f" + {other}"
        return code, SUM

    def _product(self, term: Term, where: Where) -> Piece:
        above: list[str] = []
        below, scale = [], Fraction(1)
        for factor in term.parts if isinstance(term, t.Times) else [term]:
            if (value := constant(factor)) is not None:
                scale *= value
            elif isinstance(factor, t.Power) and (power := constant(factor.exponent) or 0) < 0:
                divisor = factor.base if power == -1 else factor.base**-power
                below.append(self._operand(divisor, POWER, where))
            else:
                above.append(self._operand(factor, POWER if above else PRODUCT, where))
        if abs(scale.numerator) != 1 or not above:
            above.insert(0, str(abs(scale.numerator)))
        below += [str(scale.denominator)] * (scale.denominator != 1)
        return "-" * (scale < 0) + " / ".join([" * ".join(above), *below]), PRODUCT

    def _power(self, term: t.Power, where: Where) -> Piece:
        power = constant(term.exponent)
        if power is None or power.denominator > 2:
            logarithm = t.Function("log", (term.base,))
            return self._code(t.Function("exp", (term.exponent * logarithm,)), where)
        if power < 0:
            return self._product(term, where)
        base = self._number(term.base, where) + ".sqrt()" * (power.denominator == 2)
        return (base, ATOM) if power.numerator == 1 else (f"{base}**{power.numerator}", POWER)

    def _function(self, name: str, operands: list[str]) -> str:
        match name, operands:
            case "abs", [operand]:
                return f"abs({operand})"
            case (("log" | "exp" | "sign"), [operand]):
                return f"{operand}.{name}()"
            case "max", [first, *others]:
                return first + "".join(f".or_greater({other})" for other in others)
            case "min", _:
                return f"(-{self._function('max', [f'(-{operand})' for operand in operands])})"
        raise FormulaError(f"the function {name} is not computed")

    def _total(self, total: t.Total, where: Where) -> Piece:
        index, body, limits = total.index, total.body, limits_of(total)
        if any(isinstance(end.start, Index) for end in limits):
            return self._running(body, limits, where.window), ATOM
        match body:
            case t.Times(t.Indicator(t.Value(name), "=", t.Value(same)) as group, rest) if (
                name == same
                and len(total.indices) == 1
                and set(group.left.parts + group.right.parts) == {index, *total.indices}
                and rest.indices <= {index}
            ):
                values, labels = (self._number(part, Where()) for part in (rest, name(ROW)))
                return self._within(self._named(f"{values}.by_group({labels})")[0], where.window)
        if total.indices.difference(where.loops):
            self.loops = True
            code = self._code(body, where._replace(loops=(*where.loops, index)))[0]
            return f"sum({code} for row_{len(where.loops)} in range(sample.last))", ATOM
        # An outer loop's index is hidden by a sum over the same letter.
        inner = Where(limits, tuple(None if outer is index else outer for outer in where.loops))
        return self._along(body, index, inner)

    def _along(self, body: Term, index: Index, where: Where) -> Piece:
        factors = factors_of(body)
        match body:
            case t.Power(base, t.Number(2)):
                factors = [base, base]
            case _ if index not in body.indices:
                return f"{self._operand(body + 0 * index, ATOM, where)}.total()", ATOM
        if len(factors) != 2 or not all(index in factor.indices for factor in factors):
            return f"{self._operand(body, ATOM, where)}.total()", ATOM
        left, right = (self._operand(factor, ATOM, where) for factor in factors)
        if len(body.indices) > 1:
            return f"{left}.dot({right})", ATOM
        left, right = sorted(self._named(code)[0] for code in (left, right))
        centred = [name.removeprefix("deviation_") for name in (left, right)]
        title = (
            ["S", *centred] if centred[0] != left and centred[1] != right else ["sum", left, right]
        )
        return self._named(f"{left}.dot({right})", "_".join(title))

    def _running(self, body: Term, limits: Window, window: Window) -> str:
        """A sum up to each row, or from each row on."""
        first, last = limits
        if isinstance(first.start, Index) and isinstance(last.start, Index):
            raise FormulaError("only one limit of a sum may depend on another row")
        self.ordered, backward = True, isinstance(first.start, Index)
        if backward:
            reach = Window(window.first.later(first.offset), last)
        else:
            reach = Window(first, window.last.later(last.offset))
        values = self._operand(body if body.indices else body + 0 * ROW, ATOM, Where(reach))
        rows = f"{self._row(window.last)} - ({self._row(window.first)}) + 1"
        return f"{values}.running({rows}{', backward=True' * backward})"


def _as_stored(side: Term, other: Term) -> Term:
    """The 0.1 of x > 0.1 is the float that a column would hold for it."""
    value = constant(side)
    if value is None or not isinstance(other, t.Value) or not 1e-300 < abs(value) < 2**53:
        return side
    return t.lift(Fraction(float(value)))
