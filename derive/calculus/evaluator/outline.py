"""What a term holds, as far as that bears on the choice of a world to try it in."""

from functools import lru_cache
from typing import NamedTuple

from derive.calculus import term as t
from derive.calculus.claims import (
    Claim,
    Independent,
    Normal,
    Premise,
    Sampled,
    terms_of,
)
from derive.calculus.term import UNIT, Axis, Size, Term, Variable


class Outline(NamedTuple):
    """Each field is a set, so that the outline of a whole is the union of its parts'."""

    sizes: frozenset[Size] = frozenset()
    reached: frozenset[tuple[Axis, int]] = frozenset()  # positions that are named: x_5
    shifts: frozenset[tuple[Axis, int]] = frozenset()  # how far from its index: y_{t−2}
    given: frozenset[Variable] = frozenset()
    events: frozenset[tuple[Variable, Term]] = frozenset()  # X = x
    growing: frozenset[Axis] = frozenset()
    functions: frozenset[str] = frozenset()  # the arbitrary ones
    notes: frozenset[str] = frozenset()  # the kinds of term, and the known functions

    @property
    def averages(self) -> bool:
        return "Expectation" in self.notes or "Limit" in self.notes

    @property
    def compares(self) -> bool:
        return "comparison" in self.notes

    @property
    def axes(self) -> set[Axis]:
        return {axis for size in self.sizes for axis in size} - {UNIT}


def united(outlines: list[Outline]) -> Outline:
    return Outline(*map(frozenset().union, *outlines)) if outlines else Outline()


@lru_cache(maxsize=1 << 16)
def outline(term: Term) -> Outline:
    own = Outline(frozenset(term.shape), notes=frozenset([type(term).__name__]))
    found = [own, *map(outline, term.parts)]
    same = isinstance(term, t.Indicator) and term.sign == "="
    same = same and all(isinstance(part, t.Index) for part in term.parts)
    positional = same or isinstance(term, t.Value | t.Entry)
    numbers = term.parts[1:] if isinstance(term, t.Total | t.Product) else term.parts
    numbers = (term.body,) if isinstance(term, t.Table) else numbers
    if not positional and any(isinstance(part, t.Index) for part in numbers):
        found.append(Outline(notes=frozenset(["trend"])))
    match term:
        case t.Count(axis) | t.Index(_, axis):
            found.append(Outline(frozenset([(axis,)])))
        case t.Value(variable, positions):
            found += map(_position, variable.axes, positions)
        case t.Total(index, _, lower, upper):
            found += [_position(index.axis, limit) for limit in (lower, upper) if limit]
        case t.Entry(body, blocks, row, column):
            sides = zip(body.shape, blocks, (row, column), strict=True)
            found += [_position(size[block], at) for size, block, at in sides if at]
        case t.Function(name) if name not in t.FUNCTIONS:
            found.append(Outline(functions=frozenset([name])))
        case t.Function(name):
            found.append(Outline(notes=frozenset([name])))
        case t.Indicator(left, sign, right) if term.variables:
            pairs = [(left, right), (right, left)] if sign == "=" else []
            events = [
                (one.variable, other)
                for one, other in pairs
                if isinstance(one, t.Value) and not other.random and not other.indices
            ]
            found.append(Outline(events=frozenset(events), notes=frozenset(["comparison"])))
        case t.Expectation(_, given, event):
            known = [*given, event] if event else given
            found += [Outline(given=random_in(part)) for part in known]
        case t.Limit(_, axis):
            found.append(Outline(frozenset([(axis,)]), growing=frozenset([axis])))
    return united(found)


def _position(axis: Axis, position: Term) -> Outline:
    found = Outline(frozenset([(axis,)]))
    if isinstance(position, t.Index | t.Count):
        return found
    if isinstance(position, t.Number) and position.value > 0:
        return found._replace(reached=frozenset([(axis, int(position.value))]))
    notes = frozenset(["counted"] if position.variables else [])
    shift = max(_offset(position), 3 if position.variables else 1)
    return found._replace(shifts=frozenset([(axis, shift)]), notes=notes)


def _offset(position: Term) -> int:
    if isinstance(position, t.Times) and position.left is t.lift(-1):
        return _offset(position.right)
    own = abs(int(position.value)) if isinstance(position, t.Number) else 0
    return own + sum(map(_offset, position.parts))


def is_plain(term: Term) -> bool:
    """Whether all that is random in it is variables at typical positions, alone or in a matrix."""
    if isinstance(term, t.Value) and term.random:
        return all(isinstance(position, t.Index) for position in term.positions)
    nested = isinstance(term, t.Table | t.Blocks | t.Transposed)
    return not term.random or (nested and all(map(is_plain, term.parts)))


def random_in(term: Term) -> frozenset[Variable]:
    return frozenset(variable for variable in term.variables if variable.random)


@lru_cache(maxsize=4096)
def variables_of(statement: Claim | Premise) -> frozenset[Variable]:
    match statement:
        case Independent(groups, given):
            return given.union(*groups)
        case Sampled(_, variables):
            return variables
        case Normal(variables, given):
            return variables | given
    return frozenset[Variable]().union(*(term.variables for term in terms_of(statement)))


@lru_cache(maxsize=4096)
def outline_of(statement: Claim | Premise) -> Outline:
    axes = frozenset((axis,) for variable in variables_of(statement) for axis in variable.axes)
    given = statement.given if isinstance(statement, Independent | Normal) else frozenset()
    trend = any(isinstance(term, t.Index) for term in terms_of(statement))
    own = Outline(axes, given=given, notes=frozenset(["trend"] if trend else []))
    return united([own, *map(outline, terms_of(statement))])


def in_order(variables: frozenset[Variable] | set[Variable]) -> list[Variable]:
    return sorted(variables, key=lambda v: (v.name, v.axes, v.domain.value, v.random))
