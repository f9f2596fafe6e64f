"""A world that is stated in equations. Any letter that none defines is a standard normal shock."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import sympy
from sympy import Expr, Indexed, Symbol
from sympy.solvers.solveset import NonlinearError
from sympy.utilities.iterables import strongly_connected_components

from derive.calculus.decision import OutOfReach
from derive.derivation.symbols import ROW, i
from derive.formula import tree
from derive.model import quantity
from derive.model.grammar import ModelParser
from derive.model.model import Term
from derive.model.terms import Terms
from derive.simulation.world import SimulationError

MOST_EQUATIONS = 200
LONGEST_LAG = 100
_FUNCTIONS = {"abs": sympy.Abs, "exp": sympy.exp, "log": sympy.log, "sqrt": sympy.sqrt}
_FUNCTIONS[">"] = lambda gap: sympy.Heaviside(gap, 0)


class _Comparing(ModelParser):
    """A sum may be compared with another. `a > b` is a call of `>` on a − b."""

    def sum(self) -> tree.Node:
        left = super().sum()
        if not (sign := self.take("<", ">")):
            return left
        weak, right = self.take("="), super().sum()
        span = left.span[0], right.span[1]
        more, less = (left, right) if (sign.kind == ">") != bool(weak) else (right, left)
        strict = tree.Call(">", (tree.Add((more, tree.Minus(less))),), span=span)
        return tree.Add((tree.Number("1"), tree.Minus(strict)), span=span) if weak else strict


class _Sides(Terms):
    def column(self, node: tree.Node) -> quantity.Quantity:
        if isinstance(node, tree.Call) and node.name == ">":
            return quantity.Applied(">", self.column(*node.arguments))
        return super().column(node)


@dataclass
class Truth:
    """texts      the equations as they were typed
    equations  each defined variable's right side, as it was stated
    dated      for each symbol, the variable that it is and how many periods earlier
    """

    texts: list[str] = field(default_factory=list)
    equations: dict[Symbol, Expr] = field(default_factory=dict)
    dated: dict[Symbol, tuple[str, int]] = field(default_factory=dict)
    _symbols: dict[tuple[str, int], Symbol] = field(default_factory=dict)

    @staticmethod
    def of(given: Any) -> "Truth":
        texts = list(given) if isinstance(given, Iterable) and type(given) is not str else [given]
        if not (0 < len(texts) <= MOST_EQUATIONS and all(isinstance(t, str) for t in texts)):
            limit = f"from 1 to {MOST_EQUATIONS} equations"
            raise SimulationError(f'the truth is {limit}, each as text such as "y = 1 + 2*x + u"')
        truth = Truth()
        for text in texts:
            truth._read(_Comparing(text))
        return truth

    def _read(self, parser: ModelParser) -> None:
        left = parser.sum()
        if not isinstance(left, tree.Symbol):
            cause = "an equation defines one variable; for log(y) = ..., write y = exp(...)"
            raise parser.refusal(cause, left.span)
        parser.expect("=", "=")
        right, terms = parser.sum(), _Sides(parser)
        parser.expect("end", "+ between terms, or * in a product")
        if (defined := self.symbol(left.name)) in self.equations:
            cause = f"{left.name} is defined twice; put another variable on the left of one"
            raise parser.refusal(cause, left.span)
        self.equations[defined] = self._converted(terms.column(right), terms.lags)
        self.texts.append(parser.text)

    def symbol(self, name: str, lag: int = 0) -> Symbol:
        """Its own name is made up, so that the user's never reaches generated code."""
        if lag > LONGEST_LAG:
            raise SimulationError(f"the limit on a lag is {LONGEST_LAG}, and {name} has {lag}")
        if re.search(r"[\[(]", name):
            raise SimulationError(f"{name} is no plain name; write lags as in y ~ lag(y) + diff(x)")
        if (name, lag) not in self._symbols:
            made = self._symbols[name, lag] = Symbol(f"v{len(self._symbols)}", real=True)
            self.dated[made] = name, lag
            self.symbol(name, max(lag - 1, 0))
        return self._symbols[name, lag]

    def expression(self, term: Term) -> Expr:
        for name in term.factors:
            raise SimulationError(f"the truth draws numbers, so {name} has no categories")
        return self._converted(term.column, {name: (v, lag) for name, v, lag in term.lags})

    def in_variables(self, expression: Expr) -> Expr:
        """Of a criterion's columns."""

        def variable(entry: Indexed) -> Expr:
            if (lag := -entry.indices[0].subs({i: 0, ROW: 0})) < 0:
                raise OutOfReach("a lead is not among the earlier values")
            return self.symbol(str(entry.base.label), int(lag))

        return expression.xreplace({e: variable(e) for e in expression.atoms(Indexed)})

    def _converted(self, column: quantity.Quantity, lags: dict[str, tuple[str, int]]) -> Expr:
        parts = [self._converted(p, lags) for p in column.parts]
        match column:
            case quantity.Observed(name):
                return self.symbol(*lags.get(name, (name, 0)))
            case quantity.Constant(value):
                return sympy.Rational(value.numerator, value.denominator)
            case quantity.Plus():
                return sympy.Add(*parts)
            case quantity.Times():
                return sympy.Mul(*parts)
            case quantity.Raised(_, exponent):
                found = parts[0] ** exponent
            case quantity.Applied(function):
                found = _FUNCTIONS[function](parts[0])
        if found.has(sympy.I, sympy.zoo, sympy.nan):
            raise SimulationError("an equation divides by 0, or takes a root or log of a negative")
        return found

    @property
    def shocks(self) -> list[Symbol]:
        return [s for s, (_, lag) in self.dated.items() if not lag and s not in self.equations]

    @property
    def states(self) -> list[Symbol]:
        """What earlier periods have settled."""
        return [symbol for symbol, (_, lag) in self.dated.items() if lag]

    def steps(self) -> dict[Symbol, Expr]:
        """Each variable from those before it. Simultaneous equations are solved together."""
        needs = [(v, w) for v, e in self.equations.items() for w in self.equations if e.has(w)]
        steps: dict[Symbol, Expr] = {}
        for unknowns in strongly_connected_components((list(self.equations), needs)):
            sides = [self.equations[unknown] for unknown in unknowns]
            if unknowns[1:] or sides[0].has(unknowns[0]):
                sides = self._solved(unknowns)
            steps |= dict(zip(unknowns, sides, strict=True))
        return steps

    def _solved(self, unknowns: list[Symbol]) -> list[Expr]:
        names = " and ".join(sorted(self.dated[unknown][0] for unknown in unknowns))
        try:
            gaps = [unknown - self.equations[unknown] for unknown in unknowns]
            matrix, right = sympy.linear_eq_to_matrix(gaps, unknowns)
            if not all(entry.is_Rational for entry in matrix):
                raise NonlinearError
        except NonlinearError:
            cause = "must be linear in them, with numbers for coefficients"
            raise SimulationError(f"the simultaneous equations for {names} {cause}") from None
        if matrix.rank() < len(unknowns):
            raise SimulationError(f"the equations for {names} have no single solution")
        return list(matrix.inv() * right)

    def refuse_misnamed(self, wanted: Iterable[Expr]) -> None:
        """A slip in a name would make noise of a variable, and leave its equation idle."""
        used = set[Symbol]().union(*map(self._sources, wanted))
        shocks = sorted(self.dated[shock][0] for shock in used - self.equations.keys())
        for name in (self.dated[idle][0] for idle in self.equations if idle not in used):
            if len(shocks) == len(used) or name.casefold() in map(str.casefold, shocks):
                raise SimulationError(
                    f"the truth defines {name}, which the model never uses; "
                    f"it leaves {', '.join(shocks)} undefined"
                )

    def ancestors(self, expression: Expr) -> set[Symbol]:
        """The shocks that reach it, at any date."""
        return self._sources(expression) - self.equations.keys()

    def _sources(self, expression: Expr) -> set[Symbol]:
        found: set[Symbol] = set()
        pending = set(expression.free_symbols)
        while pending:
            found.add(now := self.symbol(self.dated[pending.pop()][0]))
            if now in self.equations:
                parents = self.equations[now].free_symbols
                pending |= {s for s in parents if self.symbol(self.dated[s][0]) not in found}
        return found
