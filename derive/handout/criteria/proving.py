"""Each printed line is read back from its LaTeX, and decided under the page's own definitions.

Nothing here is guessed, as it must be in somebody's notes: the page says what each letter is.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise
from operator import mul

from derive.calculus import term as c
from derive.calculus.claims import Relation
from derive.calculus.decide import holds_in_trials
from derive.calculus.matrices import entry, stacked
from derive.calculus.prover import prove
from derive.calculus.term import Term, Variable
from derive.calculus.walking import descend
from derive.formula import tree as t
from derive.formula.latex import to_latex
from derive.formula.plain import to_plain
from derive.formula.reader import read
from derive.formula.tree import Chain, Node, Symbol
from derive.handout.proof.batches import EFFORT
from derive.handout.proving import UnprovedError
from derive.model.linear import opened
from derive.model.model import ModelError
from derive.model.roles import COUNT, lag_of
from derive.model.spelling import FUNCTIONS, name_of, with_calls

ROWS = c.Axis("n", c.Tier.ROWS)
ROW = c.Index("i", ROWS)
SMOOTH = {"Φ": ("Φ", 0), "φ": ("Φ", 1), "Γ": ("Γ", 0)}
"""Each letter as a derivative of a function that the prover takes to be any smooth one."""


def read_back(node: Node) -> Chain:
    chain = read(to_latex(node), latex=True)
    return Chain(tuple(map(with_calls, chain.members)), chain.relations)


@dataclass
class Glossary:
    """A letter is among the `terms` or the `definitions`, or else is a column or a constant."""

    row: str
    definitions: dict[Node, Node] = field(default_factory=dict)
    terms: dict[Node, Term] = field(default_factory=dict)

    def define(self, name: Node, body: Node) -> None:
        self.definitions[read_back(name).members[0]] = read_back(body).members[0]

    def vary(self, unknown: Symbol) -> c.Value:
        value = self.terms[read_back(unknown).members[0]] = Variable(to_plain(unknown))()
        return value

    def solve(self, estimates: Mapping[Symbol, c.Value], conditions: Sequence[Term]) -> None:
        """The estimates are the values of their unknowns at which the conditions are zero."""
        solution = c.Solution(stacked(estimates.values()), stacked(conditions))
        for place, estimate in enumerate(estimates):
            self.terms[read_back(estimate).members[0]] = entry(solution, (place, None))

    def prove(self, line: Chain) -> None:
        printed = read_back(line)
        if len(printed.members) != len(line.members):
            raise UnprovedError(line, "it did not read back as it was written")
        for left, right in pairwise(map(self.of, printed.members)):
            claim = Relation(left, "=", right)
            if holds_in_trials(claim) is False:
                raise UnprovedError(line, "refuted: false on a small data set")
            by_row = Relation(_summand(left), "=", _summand(right))
            if all(prove(each, (), EFFORT) is None for each in (claim, by_row)):
                raise ModelError(
                    "no handout was written, because this line of it is beyond the prover; "
                    f"the criterion can still be fitted:\n    {to_plain(line)}"
                )

    def of(self, node: Node) -> Term:
        of = self.of
        if node in self.terms:
            return self.terms[node]
        if node in self.definitions:
            return of(self.definitions[node])
        match node:
            case t.Number():
                return c.lift(node.value)
            case Symbol(accents=(*others, "bar")):
                return _mean(of(Symbol(node.name, (*node.subscript, self.row), tuple(others))))
            case Symbol() if (lag := lag_of(node)) is not None:
                return Variable(name_of(node), (ROWS,))(ROW - lag if lag else ROW)
            case Symbol():
                known = {COUNT: c.Count(ROWS), Symbol(self.row): ROW}
                return known.get(node) or Variable(to_plain(node), (), c.Domain.POSITIVE)()
            case t.Bracket(body, kind):
                return c.Function("abs", (of(body),)) if kind == "|" else of(body)
            case t.Add(terms):
                return c.Plus(tuple(map(of, terms)))
            case t.Minus(body):
                return -of(body)
            case t.Product(factors):
                return reduce(mul, self._factors(factors))
            case t.Ratio(above, below):
                return of(above) / of(below)
            case t.Power(base, exponent) if t.holds(Symbol, exponent):
                return c.Function("exp", (of(exponent) * c.Function("log", (of(base),)),))
            case t.Power(base, exponent):
                return of(base) ** of(exponent)
            case t.Root(body):
                return of(body) ** c.HALF
            case t.Sum(body, _, lower, upper):
                return c.Total(ROW, of(body), lower and of(lower), upper and of(upper))  # type: ignore[arg-type]
            case t.Derivative(body, variables):
                return reduce(c.Derivative, map(of, variables), of(body))  # type: ignore[arg-type]
            case t.Grid(rows, "|"):
                return c.Determinant(c.Blocks(tuple(tuple(map(of, row)) for row in rows)))
            case t.Call("mean", (body,), Symbol(labels)):  # no line needs to know what it is
                return c.Function(f"mean by {labels}", (of(body),))
            case t.Call("mean", (body,)):
                return _mean(of(body))
            case t.Call("indicator", (Chain((left, right), (t.Relation(sign),)),)):
                if sign == "≠":
                    return 1 - c.Indicator(of(left), "=", of(right))
                sides = (of(right), of(left)) if sign in ">≥" else (of(left), of(right))
                return c.Indicator(sides[0], {">": "<", "≥": "≤"}.get(sign, sign), sides[1])
            case t.Call(name, arguments):
                return _called(name, *map(of, arguments))
        raise UnprovedError(Chain((node,)), "it did not read back as it was written")

    def _factors(self, factors: Sequence[Node]) -> Iterator[Term]:
        """A function's letter, with any primes, takes the bracket after it."""
        pending = iter(factors)
        for factor in pending:
            head, primes = factor, 0
            while isinstance(head, t.Transpose):
                head, primes = opened(head.body), primes + 1
            if (
                isinstance(head, Symbol)
                and head.name[1:]
                and head == Symbol(FUNCTIONS.get(head.name, ""))
            ):
                yield _called(head.name, self.of(next(pending)))
                continue
            if not (isinstance(head, Symbol) and head.name in SMOOTH) or head in self.terms:
                yield self.of(factor)
                continue
            (name, order), place = SMOOTH[head.name], Variable("·argument")()
            body: Term = c.Function(name, (place,))
            for _ in range(order + primes):
                body = c.Derivative(body, place)
            match next(pending):
                case t.Power(argument, exponent):
                    yield c.At(body, place, self.of(argument)) ** self.of(exponent)
                case argument:
                    yield c.At(body, place, self.of(argument))


def _summand(term: Term) -> Term:
    """What it is the sum of. Fractions come to one form in a row, as under a Σ they may not."""
    match term:
        case c.Total(index, body, None, None) if index is ROW:
            return body
        case c.Plus(terms):
            return c.Plus(tuple(map(_summand, terms)))
        case c.Times(left, right) if any(isinstance(part, c.Total) for part in descend(right)):
            return left * _summand(right)
        case c.Times(left, right):
            return _summand(left) * right
        case c.Derivative(body, unknown):
            return c.Derivative(_summand(body), unknown)
    return term / c.Count(ROWS)


def _mean(column: Term) -> Term:
    return c.Total(ROW, column) / c.Count(ROWS)


def _called(name: str, *operands: Term) -> Term:
    if name not in ("sinh", "cosh", "tanh"):
        return c.Function(name, operands)
    up = c.Function("exp", operands)
    odd, even = (up - 1 / up) / 2, (up + 1 / up) / 2
    return {"sinh": odd, "cosh": even, "tanh": odd / even}[name]
