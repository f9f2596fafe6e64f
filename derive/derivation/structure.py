"""A criterion taken apart, so that the chain rule can be applied to it a level at a time.

    columns  what the data alone give in each row: y − 2, 1/x²
    indices  linear in the unknowns, with columns for multipliers: y − a − bx
    totals   sums over the rows, of functions of columns and indices
    outer    the criterion, as a function of the totals and the unknowns

However many regressors an index has, SymPy differentiates with respect to it once.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sympy import Add, Dummy, Expr, Matrix, Mul, S, Sum, Symbol, count_ops, expand_mul, factor_terms

from derive.derivation.criterion import Criterion, degree
from derive.derivation.functions import Logistic
from derive.derivation.stable import stable
from derive.derivation.symbols import Mean, i, n
from derive.model.model import ModelError


@dataclass(frozen=True)
class LinearIndex:
    """offset + Σ multipliers[unknown] × unknown, each a number times at most one column."""

    offset: Expr
    multipliers: dict[Expr, Expr]

    def __neg__(self) -> "LinearIndex":
        return LinearIndex(-self.offset, {unknown: -m for unknown, m in self.multipliers.items()})

    @property
    def value(self) -> Expr:
        return self.offset + Add(*(unknown * m for unknown, m in self.multipliers.items()))


@dataclass
class Structure:
    """Each table is from a symbol to what it stands for. They fill as expressions are taken apart.

    `skipped` rows are in n but in no sum. Unless `every_index` is asked for, what is linear in the
    unknowns and holds no column stays as it is. If `undivided`, the derivative of a sum is one sum.
    """

    unknowns: tuple[Expr, ...]
    skipped: int = 0
    every_index: bool = False
    undivided: bool = False
    columns: dict[Symbol, Expr] = field(default_factory=dict)
    indices: dict[Symbol, LinearIndex] = field(default_factory=dict)
    totals: dict[Symbol, Expr] = field(default_factory=dict)

    def outer(self, expression: Expr) -> Expr:
        """With a symbol for each sum."""
        if isinstance(expression, Sum):
            return self.total(stable(self._summand(expression.function)))
        if expression == n:
            return self.total(S.One) + self.skipped
        if not expression.has(Sum, n):
            return expression
        return expression.func(*map(self.outer, expression.args))

    def total(self, body: Expr) -> Symbol:
        return symbol_for(self.totals, body, "total")

    def varies(self, part: Expr) -> bool:
        """From row to row."""
        return any(s in self.indices or self.columns.get(s, n).has(i) for s in part.free_symbols)

    def summed(self, body: Expr) -> Expr:
        """Its total, with what is the same in every row taken outside."""
        by_unknowns: dict[Expr, Expr] = defaultdict(int)
        for term in Add.make_args(body):
            fixed = Mul(*(f for f in Mul.make_args(term) if not self.varies(f)))
            unknown = fixed.as_independent(*self.unknowns, as_Add=False)[1]
            by_unknowns[S.One if self.undivided else unknown] += term
        sums = []
        for terms in by_unknowns.values():
            whole = factor_terms(terms).replace(lambda e: e.is_Add, self._shortest)
            signed = (
                (S.NegativeOne, -f) if self._is_squared(-f) else (f,) for f in Mul.make_args(whole)
            )
            factors = [factor for pair in signed for factor in pair]
            outside = Mul(*(factor for factor in factors if not self.varies(factor)))
            sums.append(outside and outside * self.total(Mul(*filter(self.varies, factors))))
        return Add(*sums)

    def opened(self, body: Expr) -> Expr:
        """With each column that is made of other columns, as 1 − y may be, written in those."""
        plain = {value: symbol for symbol, value in self.columns.items() if not value.is_Add}
        sums = {symbol: v.xreplace(plain) for symbol, v in self.columns.items() if v.is_Add}
        return body.xreplace({symbol: v for symbol, v in sums.items() if not v.has(i)})

    def _is_squared(self, part: Expr) -> bool:
        """As a residual is."""
        return part.is_Add and any(body.has(part**2) for body in self.totals.values())

    def _shortest(self, total: Expr) -> Expr:
        """y(1 − p) − (1 − y)p is y − p. A residual stays as it was written."""
        if self._is_squared(total) or self._is_squared(-total):
            return total
        shares = (
            share for share in total.atoms(Logistic) if share.args[0].could_extract_minus_sign()
        )
        opened = self.opened(total).xreplace({s: 1 - Logistic(-s.args[0]) for s in shares})
        return min(total, expand_mul(opened), key=count_ops)

    def derivative(self, expression: Expr, unknown: Expr) -> Expr:
        """Of a function of totals, by the chain rule."""

        def slope(body: Expr) -> Expr:
            rates = ((e, index.multipliers.get(unknown)) for e, index in self.indices.items())
            return body.diff(unknown) + Add(*(body.diff(e) * rate for e, rate in rates if rate))

        held = [total for total in self.totals if expression.has(total)]
        moves = (expression.diff(total) * self.summed(slope(self.totals[total])) for total in held)
        direct = expression.diff(unknown)
        parts = Add.make_args(direct) if direct.has(*self.totals) else [direct]
        return Add(*map(factor_terms, parts), *moves)

    def column(self, known: Expr) -> Expr:
        """A number, times a symbol for what varies from row to row, times one for what does not."""
        varying = [factor for factor in Mul.make_args(known) if factor.has(i)]
        fixed = [f for f in Mul.make_args(known) if f.has(Mean, n) and f not in varying]
        named = (symbol_for(self.columns, Mul(*group), "c") for group in (varying, fixed) if group)
        return Mul(*(f for f in Mul.make_args(known) if f not in varying + fixed), *named)

    def _summand(self, part: Expr) -> Expr:
        unknowns = self.unknowns
        if not part.has(*unknowns):
            return self.column(part)
        if not (self.every_index or part.has(i, n, Mean)):
            return part
        if part.is_Mul:
            known, rest = part.as_independent(*unknowns, as_Add=False)
            return self.column(known) * Mul(*map(self._summand, Mul.make_args(rest)))
        if degree(part, unknowns) == 1:
            return self._index(part)
        if not part.is_Add:
            return part.func(*map(self._summand, part.args))
        # In y(a + bx) − log(1 + exp(a + bx)), the first term has the index of the second.
        cores = {term: term.as_independent(*unknowns, as_Add=False)[1] for term in part.args}
        simple = [term for term, core in cores.items() if core in (1, *unknowns)]
        others = (self._summand(term) for term in part.args if term not in simple)
        return Add(self._summand(Add(*simple)), *others)

    def _index(self, linear: Expr) -> Expr:
        known, linear = factor_terms(linear, clear=False).as_independent(
            *self.unknowns, as_Add=False
        )
        offset = linear.xreplace(dict.fromkeys(self.unknowns, S.Zero))
        rates = {unknown: linear.diff(unknown) for unknown in self.unknowns if linear.has(unknown)}
        # SymPy has multiplied out the minus sign of y − b(x − z).
        taken = offset and all(r.is_Add or r.could_extract_minus_sign() for r in rates.values())
        signs = {u: -1 if taken and rate.is_Add else 1 for u, rate in rates.items()}
        multipliers = {u: sign * self.column(sign * rates[u]) for u, sign in signs.items()}
        index = LinearIndex(self.column(offset), multipliers)
        if -index in self.indices.values():
            known, index = -known, -index
        return self.column(known) * symbol_for(self.indices, index, "e")

    def in_unknowns(self, body: Expr) -> Expr:
        """With each index written out."""
        return body.xreplace({symbol: index.value for symbol, index in self.indices.items()})


def symbol_for(table: dict[Symbol, Any], value: object, letter: str) -> Symbol:
    for symbol, known in table.items():
        if known == value:
            return symbol
    sign = "positive" if getattr(value, "is_positive", False) else "real"
    table[symbol := Dummy(f"{letter}{len(table)}", **{sign: True})] = value
    return symbol


def unconstrained(criterion: Criterion) -> tuple[Criterion, dict[Expr, Expr]]:
    """The criterion in the unknowns that are left free, and the others in terms of those."""
    unknowns, constraints = [*criterion.unknowns[::-1]], criterion.constraints
    if not constraints:
        return criterion, {}
    if any(degree(gap, unknowns) != 1 or gap.has(Sum, n) for gap in constraints):
        raise ModelError("a restriction must be linear in the unknowns, and hold no data")
    # Solve a + 3b = 7 for a, which brings in no fraction.
    unknowns.sort(key=lambda u: any(gap.diff(u) not in (-1, 0, 1) for gap in constraints))
    zeros = dict.fromkeys(unknowns, S.Zero)
    table = Matrix([[*map(gap.diff, unknowns), -gap.xreplace(zeros)] for gap in constraints])
    reduced, pivots = table.rref()
    if len(unknowns) in pivots:
        raise ModelError("the restrictions contradict each other")
    if len(pivots) == len(unknowns):
        raise ModelError("the restrictions fix every unknown, so nothing is left to estimate")
    gaps = reduced * Matrix([*unknowns, -1])
    tied = {unknowns[p]: unknowns[p] - gaps[row] for row, p in enumerate(pivots)}
    free = tuple(unknown for unknown in criterion.unknowns if unknown not in tied)
    return Criterion(free, criterion.objective.xreplace(tied)), tied


def paired(criterion: Criterion) -> Criterion:
    """Moment conditions g as the function t′g, which is stationary where g and t are zero.

    Its Hessian holds their Jacobian, so one method solves both kinds of criterion. Conditions that
    share a residual become one sum, in which t′z is an index.
    """
    unknowns = criterion.unknowns
    duals = [Dummy(real=True) for _ in unknowns]
    instruments: dict[tuple[Expr, Sequence[Expr]], Expr] = defaultdict(int)
    rest = S.Zero
    for dual, moment in zip(duals, criterion.moments, strict=True):
        for term in Add.make_args(moment.as_independent(Sum, *unknowns, as_Add=False)[1]):
            number, total = term.as_coeff_Mul()
            if isinstance(total, Sum):
                known, shared = total.function.as_independent(*unknowns, as_Add=False)
                instruments[shared, total.limits] += dual * number * known
            else:
                rest += dual * term
    sums = (Sum(z * shared, *limits) for (shared, limits), z in instruments.items())
    return replace(criterion, unknowns=(*unknowns, *duals), objective=Add(rest, *sums), moments=())
