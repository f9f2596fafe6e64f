"""What a symbol of a lone formula is: a clause's, a column, part of the fit, or a usual name."""

import re
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

from derive.calculus import matrices as m
from derive.calculus.term import (
    HALF,
    ONE,
    SINGLE,
    Domain,
    Index,
    Table,
    Term,
    Total,
    Variable,
    lift,
)
from derive.compiler.columns import ROWS, N
from derive.compiler.regression import ONES, OwnRegression
from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.series import folded
from derive.formula.tree import Node, Symbol
from derive.sheet.lone import columns, spreads
from derive.sheet.lone.clauses import Clause, Clauses
from derive.sheet.lone.columns import picked
from derive.sheet.lone.fit import LoneStatistics
from derive.sheet.lone.rows import COUNTS, RowReading
from derive.sheet.meaning import operators
from derive.sheet.meaning.indices import resolved
from derive.sheet.meaning.names import structural
from derive.sheet.meaning.reading import Frame, Learned, Option, Position, Unknown
from derive.sheet.writing import Name, names, shows_matrices

V = TypeVar("V")

SETTLED = frozenset({"S_xy", "t is against", "ones are"})
"""Where a sheet may be read in several ways, but a lone formula always takes the first."""
PI = Fraction("3.14159265358979323846264338327950288419716939937510")
RESIDUALS = (Name("e"), *(Name(letter, (), ("hat",)) for letter in "euε"))
_WITH_INTERCEPT = re.compile(r"[nNT] - #|# - 1")
_WITHOUT_INTERCEPT = re.compile(r"[nNT] - # - 1|[nNT] - 1 - #|# \+ 1")


class LoneReading(RowReading):
    """`pick` is the answer that it takes to every doubt.

    clause  the one that is being read
    used    the heads of those that it has needed
    """

    def __init__(self, clauses: Clauses, own: OwnRegression, pick: int, learned: Learned) -> None:
        super().__init__(clauses, own, learned)
        self.pick, self.clause, self.used = pick, clauses.whole, set[Name]()

    def choose(self, doubt: str, *options: tuple[V, Option]) -> V:
        if doubt in SETTLED or not options[1:]:
            return options[0][0]
        self.doubts[doubt] = [option for _, option in options]
        return options[self.pick][0]

    def term(self, node: Node, frame: Frame) -> Term:
        try:
            return self._unlike_a_sheet(node, frame) or super().term(node, frame)
        except Unknown as unknown:
            unknown.node = unknown.node or node
            raise

    def _unlike_a_sheet(self, node: Node, frame: Frame) -> Term | None:
        match node:
            case t.Sum():
                return self.total(node, frame)
            case t.Minimum():
                return self.greatest(node, frame)
            case t.Prod():
                raise Unknown("a product over the rows is not computed; write exp of a sum of logs")
            case t.Derivative() | t.Call("plim" | "lim" | "P" | "AVar" | "Bias" | "rank"):
                raise Unknown("this is not computed; work it out first")
            case t.Entry(body, ("+",)):
                return self.term(t.Call("max", (t.Number("0"), body)), frame)
            case t.Bracket(t.Items(items), "(" | "[") if self.matrices or node is self.clause.body:
                cells = [self.term(item, frame) for item in items]
                tall = any(cell.rows == (ROWS,) for cell in cells)
                return m.joined([[ONES if tall and cell is ONE else cell for cell in cells]])
            case t.Root(body) if self.matrices:
                if (vector := self.term(body, frame)).shape.count(SINGLE) == 1:
                    return m.tabulated(
                        vector.shape, lambda *at: m.entry(vector, *at) ** HALF, vector
                    )
            case t.Call("diag", items) if t.Dots() in items:
                match folded(t.Add(items)):
                    case t.Sum(body, str(letter), t.Number("1"), Symbol(last)) if last in COUNTS:
                        index, inner = self.at_row(frame, letter)
                        return m.diagonal(Table(self.term(body, inner), index))
            case t.Entry(body, subscript):
                tags = resolved(Symbol("", subscript), frame).tags
                return picked(self, self.term(body, replace(frame, stacked=True)), tags, frame)
            case t.Bracket(t.Chain() as relation, "["):
                return operators.event(self, relation, frame)
            case t.Call("mean", (body,), Symbol(letter, ())):
                return self.group_mean(body, self.groups.get(letter, letter), frame.row, frame)
            case t.Call("mean", (body,), given) if given:
                index, inner = self.at_row(frame, *self.running_letters(node, frame))
                chosen = operators.event(self, given, inner)
                return Total(index, chosen * self.term(body, inner)) / Total(index, chosen)
            case t.Call(_, _, given) | t.Accent(t.Call(_, _, given)) if given:
                raise Unknown("only mean(...) takes a condition")
            case t.Call("se" | "E" | "Var" | "Cov" | "sd" | "Corr"):
                return spreads.moment(self, node, node.name == "se", frame)
            case t.Accent(t.Call("se" | "Var" | "Cov" | "sd" | "Corr") as call, "hat"):
                return spreads.moment(self, call, True, frame)
            case t.Call("diag", (body,)) if not shows_matrices(body):
                index, inner = self.at_row(frame, *self.running_letters(body, frame))
                if index in (value := self.term(body, inner)).indices:
                    return m.diagonal(Table(value, index))
            case t.Call("log" | "exp" | "indicator" | "sign") if (
                frame.stacked and not shows_matrices(node)
            ):
                index, inner = self.at_row(frame)
                return (
                    Table(value, index)
                    if index in (value := self.term(node, inner)).indices
                    else value
                )
            case t.Product(factors) if not frame.stacked and any(
                map(_is_whole_transposed, factors)
            ):
                return self.term(node, replace(frame, stacked=True))
            case t.Power(base, t.Number()) if self.matrices:
                if self.term(base, frame).shape.count(SINGLE) == 1:
                    raise Unknown("a vector has no power; write e'e, or diag(e^2)")
        return None

    def _function(self, head: Symbol, inside: Node, frame: Frame) -> Term | None:
        """Any other letter before a bracket multiplies it."""
        own = head.name in self.columns or self.is_given(head.name)
        if head in map(Symbol, ("lag", "diff", "Δ", "cumsum")) and not own:
            return self.in_time(head.name, inside, frame)
        return None

    def _symbol(self, symbol: Symbol, frame: Frame) -> Term:
        name = resolved(symbol, frame)
        value = (
            frame.values.get(name)
            or self._given(name, frame)
            or columns.barred(self, symbol, frame)
            or columns.data(self, symbol, name, frame)
            or self._of_fit(name, frame)
            or self._counted(name, frame)
            or self._usual(symbol, name, frame)
        )
        if value is None:
            raise Unknown(f"{to_plain(symbol)} is not in the model", symbol)
        return value

    def _given(self, name: Name, frame: Frame) -> Term | None:
        """The w of w_i = 1/x_i, or the γ of γ_h = Σ e_t e_{t−h}, is read afresh at each use."""
        for head, clause in self.clauses.given.items():
            letters = clause.running(head)
            labels = tuple(tag for tag in head.tags if tag not in letters)
            tags = name.tags[len(labels) :]
            alike = head._replace(tags=labels) == name._replace(tags=name.tags[: len(labels)])
            if alike and all(self.is_row(tag, frame) or tag in self.groups for tag in tags):
                self.used.add(head)
                if letters and len(tags) == len(letters):
                    return self._read(clause, self._frame_at(letters, tags, frame))
                return picked(self, self._whole(clause, letters, frame), tags, frame)
        return None

    def _frame_at(self, letters: list[str], tags: tuple[str, ...], frame: Frame) -> Frame:
        bound: dict[str, Position | str] = {}
        for letter, tag in zip(letters, tags, strict=True):
            grouped = tag in self.groups
            row = self.bound(tag, frame) or frame.row if grouped else self.row(tag, frame)
            bound[letter] = tag if tag.isdecimal() else Position((ROWS,), (0, row))
        return Frame(row=row, letters=bound)

    def _whole(self, clause: Clause, letters: list[str], frame: Frame) -> Term:
        """A column, if it has a value in each row."""
        index, inner = self.at_row(Frame(), *letters or self.running_letters(clause.body, Frame()))
        stacked = not letters and (frame.stacked or shows_matrices(clause.body))
        value = self._read(clause, replace(inner, stacked=stacked))
        return Table(value, index) if index in value.indices else value

    def _read(self, clause: Clause, frame: Frame) -> Term:
        if clause in self.unfolding:
            raise Unknown(f"{clause.name} is given in terms of itself")
        outer, self.clause = self.clause, clause
        with self.unfolds(clause):
            value = self.term(clause.body, frame)
        self.clause = outer
        return value

    def _of_fit(self, name: Name, frame: Frame) -> Term | None:
        own, plain, response = self.own, name._replace(tags=()), self.own.model.response.name
        if value := self.fit.coefficient_named(name, self.matrices):
            return value
        if plain in RESIDUALS or name in (Name("r", ("i",)), Name("r", ("t",))):
            return picked(self, own.residual, name.tags, frame)
        hatted = plain in (Name(letter, (), ("hat",)) for letter in (response, "y", "Y"))
        if hatted and columns.named_by(self, name.letter) in (None, response):
            return picked(self, own.fitted, name.tags, frame)
        if plain in (Name("u"), Name("ε")):
            return picked(self, own.response - own.design * self.fit.parameters, name.tags, frame)
        return Variable("σ", domain=Domain.POSITIVE)() if name == Name("σ") else None

    def _counted(self, name: Name, frame: Frame) -> Term | None:
        """An index as a number, or how many rows, groups or coefficients there are."""
        letter, group = name.letter, name.label.strip(".")
        if letter in COUNTS and group in self.groups and not name.accents:
            return self.group_size(self.groups[group], self.bound(group, frame) or frame.row)
        if name != Name(letter) or letter in self.groups:
            return None
        if value := self.bound(letter, frame) or self.groups_counted(letter):
            return value
        if letter in COUNTS:
            if self.groups and letter != "n":
                raise Unknown(f"among groups {letter} may count several things; the rows are n")
            return N
        if self.is_index(name):
            return Index(letter, ROWS)
        if letter == "t" and frame.summed:
            raise Unknown("to sum over the rows' numbers, write \\sum_t")
        return self._coefficients_counted(letter) if letter in ("k", "K", "p") else None

    def _coefficients_counted(self, letter: str) -> Term:
        """n − k and k − 1 show that it counts the intercept, and n − k − 1 that it does not."""
        count = len(self.own.coefficients)
        if not self.own.model.intercept:
            return lift(count)
        text = to_plain(self.link.left).replace("−", "-").replace(letter, "#")
        rest, without = _WITHOUT_INTERCEPT.subn("", text)
        if bool(without) == bool(_WITH_INTERCEPT.search(rest)):
            advice = f"add: where {letter} = {count}"
            raise Unknown(f"books differ on whether {letter} counts the intercept; {advice}")
        return lift(count - bool(without))

    def _usual(self, symbol: Symbol, name: Name, frame: Frame) -> Term | None:
        of = LoneStatistics(self.fit, symbol, name, frame)
        if name.letter in ("I", "1", "ι", "J") or (symbol.bold and name.letter == "i"):
            return None if name.label[:1] == "0" else structural(self, symbol, name, frame)
        if name == Name("π"):
            return lift(PI)
        if name == Name("s"):
            self._refuse_scaling_by_s()
            return of.variance**HALF
        value = of.standard()
        if value and name.letter == "h":
            return picked(self, value, name.tags * (3 - len(name.tags)), frame)
        return value

    def _refuse_scaling_by_s(self) -> None:
        """In (x_i − x̄)/s it is not the standard error of the regression."""
        for ratio in (part for part in t.walk(self.link.left) if isinstance(part, t.Ratio)):
            if Name("s") in names(ratio.denominator):
                above = names(ratio.numerator)
                fitted = any("hat" in each.accents or each.letter in "abe" for each in above)
                if not fitted and any(each.letter in (*self.columns, *"xyXY") for each in above):
                    raise Unknown("books differ on s; write SER, or a column's spread as a sum")


def _is_whole_transposed(factor: Node) -> bool:
    """As the first factor of e'e is, even inside a sum over the rows."""
    return isinstance(factor, t.Transpose) and not any(name.tags for name in names(factor))
