"""What is derived from the user's criterion, as formula trees in the user's letters."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import sympy
from sympy import Expr, Indexed, S

from derive.derivation.closed_form import ClosedForm, Moment
from derive.derivation.functions import Indicator, Logistic, Smooth, Softplus
from derive.derivation.symbols import ROW, GroupMean, Mean, i, n
from derive.formula import tree as t
from derive.formula.spellings import OPERATORS
from derive.formula.tree import Node, Number, Symbol
from derive.handout import scribe
from derive.model.indices import split_subscript
from derive.model.linear import opened
from derive.model.roles import COUNT, PI, columns_in
from derive.model.spelling import letter_of, name_of
from derive.model.stated import Stated

ONE, TWO = Number("1"), Number("2")
FUNCTIONS = {sympy.atan: "arctan"}


@dataclass
class CriterionScribe:
    """`names` are the letters that have been given to columns, indices and other parts."""

    stated: Stated
    form: ClosedForm
    unknowns: tuple[Expr, ...]
    names: dict[Expr | str, Any] = field(default_factory=dict)
    hatted: bool = False

    @cached_property
    def symbols(self) -> list[Symbol]:
        stated = self.stated
        bodies = (*filter(None, [stated.objective]), *stated.conditions, *stated.constraints)
        return [part for body in bodies for part in t.walk(body) if isinstance(part, Symbol)]

    def free(self, letters: str, *subscript: str) -> Symbol:
        """The first of these letters that is not in use."""
        taken = {symbol.name for symbol in (*self.symbols, *self.names.values())}
        taken |= {"ℓ"} if "l" in taken else set()
        spare = [*letters, *"ABCDFGHJKLMPRUVWZ", *(f"{letters[0]}{k}" for k in range(99))]
        return Symbol(next(letter for letter in spare if letter not in taken), subscript)

    def name(self, part: Expr | str, letters: str, *subscript: str) -> Symbol:
        letter: Symbol = self.names.setdefault(part, self.free(letters, *subscript))
        return letter

    def letter(self, unknown: Expr) -> Symbol:
        own = self.stated.unknowns[self.unknowns.index(unknown)]
        return replace(own, accents=("hat",) * self.hatted)

    def total(self, body: Node) -> Node:
        """Its limits are shown if it leaves out any rows."""
        skipped, spared = self.stated.margins
        if not (skipped or spared):
            return t.Sum(body)
        last = t.Add((COUNT, t.Minus(Number(str(spared))))) if spared else COUNT
        return t.Sum(body, self.stated.row, Number(str(skipped + 1)), last)

    def as_written(self, node: Node) -> Node:
        """A part of the user's own criterion."""
        match node:
            case Symbol() if node in self.stated.unknowns:
                return self.letter(self.unknowns[self.stated.unknowns.index(node)])
            case t.Sum(body):
                return self.total(self._within(body))
            case t.Call("mean", (body,)):
                share = t.Ratio(ONE, self(n - sum(self.stated.margins)))
                return t.Bracket(t.Product((share, self.total(self._within(body)))))
        return self._restyled(t.map_children(node, self.as_written))

    def _within(self, node: Node) -> Node:
        match node:
            case Symbol():
                return self.as_written(node)
            case t.Call("mean", (body,), None):
                return self._mean(self._within(body))
        return self._restyled(t.map_children(node, self._within))

    def _restyled(self, node: Node) -> Node:
        """As it would be typeset, however it was typed."""
        match node:
            case t.Product(factors):
                return _dotted(factors)
            case t.Ratio(above, below):
                return t.Ratio(opened(above), opened(below))
            case t.Power(base, t.Bracket(body, "(")):
                return t.Power(base, body)
            case t.Call("lgamma", (body,)):
                return t.Call("log", (_applied("Γ", body),))
            case t.Call("Φ" | "Γ" as name, (body,)):
                return _applied(name, body)
            case t.Call("φ", (body,)):
                exponent = t.Minus(t.Ratio(t.Power(body, TWO), TWO, slash=True))
                return t.Ratio(t.Call("exp", (exponent,)), t.Root(t.Product((TWO, PI))))
            case t.Call("Λ", (body,)):
                return t.Ratio(ONE, t.Add((ONE, t.Call("exp", (t.Minus(body),)))))
        return node

    def _mean(self, body: Node) -> Node:
        """Over all the rows."""
        if isinstance(body, Symbol) and _is_plain(body) and not any(self.stated.margins):
            return replace(body, subscript=split_subscript(body)[0], accents=(*body.accents, "bar"))
        return t.Call("mean", (body,))

    # From SymPy

    def __call__(self, part: Expr) -> Node:
        return self.names.get(part) or self.spelled_out(part)

    def spelled_out(self, part: Expr) -> Node:
        structure = self.form.structure
        if part in structure.totals:
            return self._total(structure.totals[part])
        if part in structure.indices:
            index = structure.indices[part]
            pairs = sorted(index.multipliers.items(), key=lambda pair: not pair[1].is_number)
            terms = [index.offset, *(unknown * multiplier for unknown, multiplier in pairs)]
            return added(self(self._in_data(term)) for term in terms if term)
        if part in structure.columns:
            return self(structure.columns[part])
        if part in self.form.moments:
            return self.moment(self.form.moments[part])
        if part.is_Add:
            return added(map(self, sorted(part.args, key=self._term_order)))
        if part.is_Mul or part.is_Pow or part.is_Rational:
            return self._product(self._in_data(part))
        return self._single(part)

    def _in_data(self, part: Expr) -> Expr:
        """So that x times 1/x² is 1/x."""
        columns = self.form.structure.columns.items()
        plain = {column: value for column, value in columns if not value.is_Add}
        return part.xreplace(plain | {named: named for named in self.names})

    def _total(self, body: Expr) -> Node:
        body = self._in_data(body)
        return self(n - sum(self.stated.margins)) if body == 1 else self.total(self(body))

    def _product(self, product: Expr) -> Node:
        number, rest = product.as_coeff_Mul()
        above: list[Node] = [Number(str(abs(number.p)))] * (abs(number.p) != 1)
        below: list[Node] = [Number(str(number.q))] * (number.q != 1)
        after: list[Node] = []
        for factor in sorted(set(sympy.Mul.make_args(rest)) - {S.One}, key=self._factor_order):
            base, power = factor.args if factor.is_Pow else (factor, S.One)
            inverse = power.is_Rational and power < 0
            node, power = self(base), -power if inverse else power
            if power != 1:
                node = t.Root(node) if power == S.Half else t.Power(node, self._exponent(power))
            (below if inverse else after if isinstance(node, t.Sum) else above).append(node)
        # A coefficient stands before a sum, and a quotient of sums stays one.
        if any(t.holds(t.Sum, node) for node in below) or not below:
            above, after = above + after, []
        whole = times(t.Ratio(times(*above), times(*below)), *after) if below else times(*above)
        return t.Minus(whole) if number < 0 else whole

    def _exponent(self, power: Expr) -> Node:
        node = self(power)
        return replace(node, slash=True) if isinstance(node, t.Ratio) else node

    def _single(self, part: Expr) -> Node:
        if part in self.unknowns:
            return self.letter(part)
        match part:
            case Indexed(indices=(index,)):
                own = next(c for c in columns_in(*self.symbols) if name_of(c) == part.base.name)
                shift = int(index.xreplace({i: S.Zero, ROW: S.Zero}))
                row = (
                    self.stated.row,
                    *(("+" if shift > 0 else "-", str(abs(shift))) * bool(shift)),
                )
                return replace(own, subscript=(*split_subscript(own)[0], *row))
            case Mean(args=(body,)):
                return self._mean(self(body))
            case GroupMean(args=(body, labels)):
                return t.Call("mean", (self(body),), Symbol(labels.name))
            case Logistic(args=(u,)) if Logistic(-u) in self.names:
                return t.Add((ONE, t.Minus(self.names[Logistic(-u)])))
            case Logistic(args=(u,)):
                return t.Ratio(ONE, self(1 + sympy.exp(-u)))
            case Softplus(args=(u,)):
                return t.Call("log", (self(1 + sympy.exp(u)),))
            case Smooth(args=(u,)):
                return _applied(part.letter, self(u), part.order)
            case Indicator(args=sides):
                relation = t.Chain(tuple(map(self, sides)), (t.Relation(part.sign),))
                return t.Call("indicator", (relation,))
            case sympy.Abs(args=(u,)):
                return t.Bracket(self(u), "|")
            case sympy.Symbol(name=name) if part not in (n, i, ROW):
                return next((s for s in self.symbols if name_of(s) == name), letter_of(name))
        number = Symbol(self.stated.row)
        fixed: dict[Expr, Node] = {
            n: COUNT,
            i: number,
            ROW: number,
            sympy.pi: PI,
            sympy.E: t.Call("exp", (ONE,)),
        }
        name = FUNCTIONS.get(type(part), type(part).__name__.lower())
        return fixed.get(part) or t.Call(name, tuple(map(self, part.args)))

    def _factor_order(self, factor: Expr) -> tuple[Any, ...]:
        """Numbers and counts, unknowns, means, data, sums, brackets, and last the residual."""
        structure, base = self.form.structure, factor.args[0] if factor.is_Pow else factor
        if base in self.unknowns:
            return 2, self.unknowns.index(base)
        if base in self.form.moments:
            return 3, sorted(map(self.column_order, self.form.moments[base].columns))
        if base in structure.totals:
            return (1, 0, "n") if self._in_data(structure.totals[base]) == 1 else (7, str(base))
        if isinstance(base, Indexed) or base in structure.columns:
            return 4, *self.column_order(base)
        if base.is_Add or base in structure.indices:
            return 6, base.has(*structure.indices) or base in self.names, str(base)
        return 1 if base.is_Atom and base not in self.names else 5, len(str(base)), str(base)

    def _term_order(self, term: Expr) -> tuple[Any, ...]:
        """What is added before what is taken away, and sums before penalties and numbers."""
        held = [place for place, unknown in enumerate(self.unknowns) if term.has(unknown)]
        summed = term.has(*self.form.structure.totals, *self.form.moments)
        return term.could_extract_minus_sign(), not summed, held, not term.is_number, str(term)

    # Means and S-notation

    def plain(self, column: Expr) -> Symbol | None:
        """Its letter, if it is one of the data's columns or has been given a name."""
        node = self(column)
        return node if isinstance(node, Symbol) and _is_plain(node) else None

    def column_order(self, column: Expr) -> tuple[bool, bool, str]:
        """Weights and instruments, then regressors, then the response."""
        indices, data = self.form.structure.indices.values(), self.form.structure.columns
        offsets = sympy.Tuple(*(index.offset for index in indices)).xreplace(data)
        regressors = sympy.Tuple(*(m for e in indices for m in e.multipliers.values())).xreplace(
            data
        )
        own = column.xreplace(data)
        return offsets.has(own), regressors.has(own), str(own)

    def moment(self, moment: Moment) -> Symbol:
        """Under one weight a mean is x̄_w. Under several, each has its number."""
        weights = list(dict.fromkeys(own.weight for own in self.form.moments.values()))
        group = str(weights.index(moment.weight) + 1) if weights[1:] else "w" * (moment.weight != 1)
        ordered = sorted(moment.columns, key=self.column_order)
        letters = [self.plain(column) for column in ordered]
        first, *others = (replace(s, subscript=split_subscript(s)[0]) for s in letters if s)
        if not others:
            subscript = (*first.subscript, *[","] * bool(first.subscript and group), *group)
            return replace(first, subscript=subscript, accents=(*first.accents, "bar"))
        one, other = (s.name if s == Symbol(s.name) else s for s in (first, *others))
        parted = len(first.name + others[0].name) > 2
        letter = "S" if all(symbol.name != "S" for symbol in self.symbols) else "SP"
        return Symbol(letter, (one, *[","] * parted, other, *(",", group) * bool(weights[1:])))


def times(*factors: Node) -> Node:
    product = scribe.times(*factors)
    return _dotted(product.factors) if factors[1:] and isinstance(product, t.Product) else product


def _dotted(factors: tuple[Node, ...]) -> Node:
    """With no dot, V(a + b) would be a variance and E x an expectation."""
    misread = any(isinstance(f, Symbol) and f.name in OPERATORS for f in factors[:-1])
    return t.Product(factors, "·" * misread)


def added(terms: Iterable[Node]) -> Node:
    listed = tuple(terms)
    return t.Add(listed) if listed[1:] else listed[0] if listed else Number("0")


def _is_plain(symbol: Symbol) -> bool:
    return len(split_subscript(symbol)[1]) == 1


def _applied(letter: str, body: Node, order: int = 0) -> Node:
    """The density φ is the derivative of Φ."""
    head: Node = Symbol("φ" if letter == "Φ" and order else letter)
    for _ in range(order - (letter == "Φ")):
        head = t.Transpose(head)
    return t.Product((head, t.Bracket(body)))
