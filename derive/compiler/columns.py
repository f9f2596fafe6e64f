"""Terms over the rows of a table, and which rows they reach."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from derive.calculus import term as t
from derive.calculus.term import Axis, Count, Index, Term, Tier, Variable
from derive.calculus.walking import descend
from derive.calculus.work import cached_property
from numeric.errors import Error

ROWS = Axis("n", Tier.ROWS)
N, ROW = Count(ROWS), Index("·", ROWS)
GROUPING = "·groups of "
"""Before a column's name: a code for each of its labels."""


class FormulaError(Error):
    """A formula has no meaning under the model, or more than one, or no data could give it."""


class Greatest(Term):
    """The largest of a scalar's values over all the rows."""

    index: Index
    body: Term

    @cached_property
    def bound(self) -> tuple[Index, ...]:
        return (self.index,)


def column(name: str) -> Term:
    return t.Table(Variable(name, (ROWS,))(ROW), ROW)


def same_group(name: str, first: Term, second: Term) -> Term:
    codes = Variable(GROUPING + name, (ROWS,))
    return t.Indicator(codes(first), "=", codes(second))


def constant(term: Term) -> Fraction | None:
    """Its value, if it is plain arithmetic on numbers."""
    if isinstance(term, t.Number):
        return term.value
    if term.variables or term.indices or not isinstance(term, t.Plus | t.Times | t.Power):
        return None
    values = [value for part in term.parts if (value := constant(part)) is not None]
    if len(values) < len(term.parts):
        return None
    if not isinstance(term, t.Power):
        return sum(values, Fraction(0)) if isinstance(term, t.Plus) else values[0] * values[1]
    base, exponent = values
    if exponent < 0 and not base:
        raise FormulaError("the formula divides by zero")
    return base ** int(exponent) if exponent in range(-2, 3) else None


class Row(NamedTuple):
    """So many rows after an index, after the last row, or with no `start` after row 0."""

    start: Term | None
    offset: int

    def later(self, rows: int) -> "Row":
        return Row(self.start, self.offset + rows)

    @property
    def term(self) -> Term:
        if self.start is None:
            return t.lift(self.offset)
        return self.start + self.offset if self.offset else self.start


class Window(NamedTuple):
    """The rows that an index runs over."""

    first: Row
    last: Row


EVERY = Window(Row(None, 1), Row(N, 0))


def row_at(position: Term) -> Row:
    if position is N or isinstance(position, Index):
        return Row(position, 0)
    if (number := constant(position)) is not None and number.denominator == 1:
        return Row(None, int(number))
    if isinstance(position, t.Plus):
        rows = [row_at(part) for part in position.terms]
        if len(starts := [row.start for row in rows if row.start]) == 1:
            return Row(starts[0], sum(row.offset for row in rows))
    raise FormulaError("a row must be a whole number, or an index or n with a whole number added")


def limits_of(total: t.Total) -> Window:
    return Window(row_at(total.lower or t.ONE), row_at(total.upper or N))


def window_for(index: Index, *terms: Term) -> Window:
    """The rows in which all their lags and leads are within the data."""
    rows = (row_at(position) for part in descend(*terms) for position in _positions(part))
    offsets = [0, *(row.offset for row in rows if row.start is index)]
    return Window(Row(None, 1 - min(offsets)), Row(N, -max(offsets)))


def _positions(term: Term) -> Iterator[Term]:
    match term:
        case t.Value(_, positions):
            yield from positions
        case t.Entry(_, _, row, across):
            yield from filter(None, (row, across))
