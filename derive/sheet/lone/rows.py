"""Which rows the subscripts of a lone formula name, and what its sums run over."""

import re
from dataclasses import replace
from fractions import Fraction
from itertools import count

from derive.calculus import matrices as m
from derive.calculus.term import Index, Indicator, Table, Term, Total, lift
from derive.calculus.walking import placed, rewritten
from derive.compiler.columns import (
    EVERY,
    ROWS,
    Greatest,
    N,
    Window,
    constant,
    row_at,
    same_group,
    window_for,
)
from derive.compiler.regression import OwnRegression
from derive.formula import tree as t
from derive.formula.series import INDEX
from derive.formula.tree import Node, Symbol
from derive.sheet.lone.clauses import Clauses
from derive.sheet.lone.fit import LoneFit
from derive.sheet.meaning.reading import Frame, Layer, Learned, Link, Position, Unknown
from derive.sheet.meaning.scope import Scope
from derive.sheet.meaning.translation import Translation
from derive.sheet.writing import ZERO, Name, names, symbols

COUNTS = ("n", "N", "T")
INDICES = (*"ijts", INDEX)
ENDS = tuple(map(Symbol, "kKp"))
"""As the upper limit of a sum over the coefficients, each is the number of the last."""
MOST_LISTED = 400
_PARTS = re.compile(r"([-+]?)([^-+]+)")


class RowReading(Translation):
    """`groups` has each letter that stands for a group, with the column of its labels.

    Such a letter is bound to any one row of its group.

    across   whether x_i is a row of X as it lies, and not turned into a column
    vectors  whether it has met such a row
    """

    fit: LoneFit
    across = vectors = False

    def __init__(self, clauses: Clauses, own: OwnRegression, learned: Learned) -> None:
        bodies = t.Items(tuple(clause.body for clause in (clauses.whole, *clauses.given.values())))
        super().__init__(Link(bodies, "=", ZERO), Scope(), {}, Layer.STATED, learned)
        self.clauses, self.own, self.groups = clauses, own, clauses.groups
        self.matrices = clauses.matrices
        self.columns = {*own.model.variables, *(term.name for term in own.model.terms())}
        self.fit, self._fresh = LoneFit(self, own), count()

    def is_given(self, letter: str) -> bool:
        return Name(letter) in self.clauses.given

    def is_index(self, name: Name) -> bool:
        """A bare t is a row's number if a subscript or a sum's limit has it."""
        sums = (part for part in t.walk(self.link.left) if isinstance(part, t.Sum))
        limits = names(*(end for total in sums for end in (total.lower, total.upper) if end))
        tags = (Name(tag[0]) for each in self.link.names for tag in each.tags)
        return name.letter in INDICES and name in (*limits, *tags)

    def is_row(self, tag: str, frame: Frame) -> bool:
        """i, 3, n or t − 1."""
        start = _PARTS.findall(tag)[0][1] if tag.strip("+-") else ""
        known = start in (*COUNTS, *INDICES) or start in frame.letters or self.is_given(start)
        return known or start.isdecimal()

    def row(self, tag: str, frame: Frame) -> Term:
        terms = []
        for sign, part in _PARTS.findall(tag):
            value = lift(int(part)) if part.isdecimal() else self.counting(Symbol(part), frame)
            terms.append(-value if sign == "-" else value)
        return row_at(m.added(terms)).term

    def counting(self, node: Node, frame: Frame) -> Term:
        """A subscript or a limit, where n and t count rows even if columns have those names."""
        values = dict.fromkeys(map(Name, COUNTS), N) | {
            name: self.bound(name.letter, frame) or Index(name.letter, ROWS)
            for name in names(node)
            if name.letter in (*INDICES, *frame.letters)
            and (name.letter in frame.letters or not self.is_given(name.letter))
        }
        return self.term(node, replace(frame, values={**frame.values, **values}, stacked=False))

    def bound(self, letter: str, frame: Frame) -> Term | None:
        found = frame.letters.get(letter)
        return lift(int(found)) if isinstance(found, str) else found and found.place[1]

    def at_row(self, frame: Frame, *letters: str) -> tuple[Index, Frame]:
        """A new index, and the frame in which these letters and bare columns are at it."""
        index = Index(f"·row {next(self._fresh)}", ROWS)
        bound = dict.fromkeys(letters, Position((ROWS,), (0, index)))
        inner = replace(frame, stacked=False, summed=True, row=index)
        return index, replace(inner, letters={**frame.letters, **bound})

    def running_letters(self, node: Node, frame: Frame) -> list[str]:
        """Those that run over the rows, where no index is written."""
        used = [tag[0] for name in names(node) for tag in name.tags if tag[0] in INDICES]
        used = used or [name.letter for name in names(node) if self.is_index(name)]
        used = [letter for letter in used if letter not in self.groups]
        first = min(
            used, key=lambda letter: (letter in frame.letters, letter not in "it"), default="i"
        )
        return [first, *(letter for letter in self.groups if letter not in frame.letters)]

    def column(self, node: Node, frame: Frame) -> Term:
        index, inner = self.at_row(frame, *self.running_letters(node, frame))
        return Table(self.term(node, inner), index)

    def in_time(self, function: str, inside: Node, frame: Frame) -> Term:
        """lag(x), lag(x, 2), diff(x) and cumsum(x)."""
        body, *periods = inside.items if isinstance(inside, t.Items) else [inside]
        if self.groups or any(term.lags for term in self.own.model.terms()):
            raise Unknown(f"{function} is not read beside groups, or under a model that has lags")
        value = self.term(body, frame)
        if periods[function == "lag" :] or len(value.indices) != 1:
            raise Unknown(f"{function} takes a number in each row, as in {function}(y_t)")
        (row,), index = value.indices, self.at_row(frame)[0]
        if function == "cumsum":
            return Total(index, placed(value, {row: index}), lift(1), row)
        steps = self.counting(periods[0], frame) if periods else lift(1)
        earlier = placed(value, {row: row_at(row - steps).term})
        return earlier if function == "lag" else value - earlier

    def greatest(self, node: t.Minimum, frame: Frame) -> Term:
        written = [symbol.name for symbol in symbols(*node.variables)]
        indices = all(letter in (*INDICES, *self.groups) for letter in written)
        if node.argument or written[1:] or not indices:
            raise Unknown("a minimum or a maximum is computed only over the rows", node)
        index, inner = self.at_row(frame, *written or self.running_letters(node.body, frame))
        body = self.term(node.body, inner)
        if not body.scalar or index not in body.indices:
            raise Unknown("a minimum or a maximum is of a number in each row", node)
        return Greatest(index, body) if node.maximum else -Greatest(index, -body)

    def group_mean(self, node: Node, labels: str, row: Term, frame: Frame) -> Term:
        index, inner = self.at_row(frame, *self.running_letters(node, frame))
        together = same_group(labels, index, row)
        return Total(index, together * self.term(node, inner)) / self.group_size(labels, row)

    def group_size(self, labels: str, row: Term) -> Term:
        index = self.at_row(Frame())[0]
        return Total(index, same_group(labels, index, row))

    def total(self, node: t.Sum, frame: Frame) -> Term:
        letters = [node.index] if node.index else self.running_letters(node.body, frame)
        if node.index and (unit := self._unit_of(node)):
            return self._within_group(node, unit, frame)
        if node.index in self.groups:
            return self._over_groups(node, frame)
        if (labels := self._labels(node, frame)) is not None:
            bodies = (self.term(node.body, frame.binding(letters[0], str(j))) for j in labels)
            return m.added(bodies)
        index, inner = self.at_row(frame, *letters)
        body = self.term(node.body, inner)
        if node.skipping:
            body = (1 - Indicator(index, "=", self.row(node.skipping, frame))) * body
        # With no limits it runs over the rows that have all its lags.
        widest = window_for(index, body)
        first, last = (
            row_at(self.counting(limit, frame)) if limit else end
            for limit, end in zip((node.lower, node.upper), widest, strict=True)
        )
        return Total(index, body, *[first.term, last.term] * (Window(first, last) != EVERY))

    def _labels(self, node: t.Sum, frame: Frame) -> range | None:
        """Those of a sum over the coefficients or over some lags, which is written out."""
        across = self._labels_across(node)
        if across is None and (not node.upper or node.index in (None, "i", "t", INDEX)):
            return None
        lower: Fraction | int | None = across.start if across else 1
        if node.lower:
            lower = constant(self.counting(node.lower, frame))
        upper: Fraction | int | None = across[-1] if across else None
        if node.upper and not (
            across and node.upper in ENDS and not self.is_given(node.upper.name)
        ):
            upper = constant(self.counting(node.upper, frame))
        if lower is None or upper is None:
            return None
        if node.skipping or lower % 1 or upper % 1 or upper - lower > MOST_LISTED:
            raise Unknown(f"this sum may have up to {MOST_LISTED} terms, and skip none", node)
        return range(int(lower), int(upper) + 1)

    def _labels_across(self, node: t.Sum) -> range | None:
        """The numbers of the coefficients, if it is those that the sum runs over."""
        tagged = (name for name in names(node.body) if node.index in name.tags)
        letters = {"β", "b", *(symbol.name for symbol in self.fit.spelled)}
        if any(name.letter in letters for name in tagged):
            return range(self.fit.first, self.fit.first + len(self.fit.spelled))
        return None

    def groups_counted(self, letter: str) -> Term | None:
        """The G of a sum over the groups from 1 to G."""
        for total in (part for part in t.walk(self.link.left) if isinstance(part, t.Sum)):
            if total.upper == Symbol(letter) and (unit := self._unit_of(total)):
                raise Unknown(f"groups may differ in size; write {letter}_{unit}")
            if total.upper == Symbol(letter) and total.index in self.groups:
                index = self.at_row(Frame())[0]
                return Total(index, 1 / self.group_size(self.groups[total.index], index))
        return None

    def _unit_of(self, node: t.Sum) -> str | None:
        """The i of Σ_t x_it: the other index of its columns, if no sum inside runs over that."""
        inside = {part.index for part in t.walk(node.body) if isinstance(part, t.Sum)}
        for name in names(node.body):
            if node.index in name.tags and "bar" not in name.accents:
                for tag in name.tags:
                    if tag != node.index and tag in self.groups and tag not in inside:
                        return tag
        return None

    def _within_group(self, node: t.Sum, unit: str, frame: Frame) -> Term:
        self._require_whole(node)
        assert node.index
        index, inner = self.at_row(frame, node.index, unit)
        together = same_group(self.groups[unit], index, self.bound(unit, frame) or frame.row)
        return Total(index, together * self.term(node.body, inner))

    def _over_groups(self, node: t.Sum, frame: Frame) -> Term:
        """Each row takes an equal share of its group's term."""
        self._require_whole(node)
        assert node.index
        labels = self.groups[node.index]
        index, inner = self.at_row(frame, node.index)
        body = self.term(node.body, inner)
        label = same_group(labels, index, index).parts[0]
        if index in rewritten(body, {label: lift(0)}.get).indices:
            raise Unknown(f"this is not one number for each {labels}", node.body)
        return Total(index, body / self.group_size(labels, index))

    def _require_whole(self, node: t.Sum) -> None:
        last = node.upper
        counted = last is None or (isinstance(last, Symbol) and not self.is_given(last.name))
        if node.skipping or node.lower not in (None, t.Number("1")) or not counted:
            raise Unknown("a sum over groups, or within one, runs over them all", node)
