"""A handout in matrix form while it is being written: its derivation, and its letters."""

from dataclasses import dataclass, replace
from functools import cached_property

from derive.calculus.term import SINGLE, Axis, Term, Tier
from derive.derivation import matrix as md
from derive.derivation.matrix import ERROR, ROWS, SIGMA, MatrixDerivation, Y
from derive.derivation.matrix_algebra import Matrix, expanded
from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.handout.draft import Draft
from derive.handout.matrix.scribe import MatrixScribe
from derive.model.notation import hatted
from derive.render.document import Line

MARKS = {"weighted": "WLS", "ridge": "ridge", "restricted": "RLS", "instrumental": "IV"}
HAT, MAKER = Symbol("H", bold=True), Symbol("M", bold=True)
ROW = Matrix("i", (ROWS, SINGLE))
"""It picks out one row."""
IOTA = Matrix("ι", (ROWS, SINGLE))
ONES, CENTRING = Symbol("ι", bold=True), Symbol("M", ("ι",), bold=True)


@dataclass(frozen=True)
class MatrixDraft:
    """A draft, with its model in matrices and the letters for them."""

    draft: Draft

    @cached_property
    def derivation(self) -> MatrixDerivation:
        draft, notation = self.draft, self.draft.lettering.notation
        extra = draft.model.intercept and not notation.count_includes_intercept
        count = notation.count.name if notation.count.name in "kKp" else "k"
        columns = (Axis(count, Tier.REGRESSORS, int(extra)),)
        return md.derive_in_matrices(
            draft.options, columns, draft.model.intercept, draft.two_stage, draft.by_moments
        )

    @cached_property
    def letters(self) -> dict[str, Symbol]:
        """The notation's own, unless they would be taken for the other matrices."""
        notation = self.draft.lettering.notation
        beta = notation.slope.name if notation.slope.name in "βθ" else "β"
        error = notation.error.name if notation.error.name in "uUvεϵeημ" else "ε"
        plain_b = notation.slope_estimate == Symbol("b") and beta == "β"
        plain_e = notation.residual == Symbol("e") and error != "e"
        found = {
            "y": Symbol("Y" if notation.response.name.isupper() else "y"),
            "β": Symbol(beta),
            "u": Symbol(error),
            "b": Symbol("b") if plain_b else hatted(Symbol(beta)),
            "e": Symbol("e") if plain_e else hatted(Symbol(error)),
        }
        return {role: replace(symbol, bold=True) for role, symbol in found.items()}

    def marked(self, role: str) -> Symbol:
        mark = "2SLS" if self.draft.two_stage else MARKS.get(self.draft.criterion)
        return replace(self.letters[role], subscript=(mark,) if mark else ())

    @cached_property
    def write(self) -> MatrixScribe:
        d = self.derivation
        own = (d.x, d.z, d.restrictions, md.WEIGHTS, md.OMEGA, md.VALUES, md.MULTIPLIERS)
        names: dict[Term, Node] = {x: Symbol(x.name, bold=True) for x in own}
        names |= {x: Symbol(x.name) for x in (SIGMA, md.PENALTY)}
        names |= {x: self.letters[x.name] for x in (Y, ERROR, d.beta)}
        names |= {d.b: self.marked("b"), md.RESIDUAL: self.marked("e"), IOTA: ONES}
        names |= {x: Symbol(x.name, bold=True) for x in [d.penalised] if isinstance(x, Matrix)}
        if names[md.MULTIPLIERS] == names[ERROR]:
            names[md.MULTIPLIERS] = Symbol("ν", bold=True)
        return MatrixScribe(names)

    @cached_property
    def briefly(self) -> MatrixScribe:
        """With names for the residuals and for the two projections."""
        d = self.derivation
        named = {d.miss: self.marked("e"), d.hat: HAT, d.maker: MAKER}
        return self.write.naming({**named, expanded(d.maker): MAKER})

    @cached_property
    def by_row(self) -> MatrixScribe:
        """With names for what stands in one observation's row of each matrix."""
        d, row = self.derivation, (self.draft.lettering.row,)
        names: dict[Term, Node] = {
            x.T * ROW: Symbol(x.name.lower(), row, bold=True) for x in (d.x, d.z)
        }
        names |= {ROW.T * x: Symbol(self.letters[x.name].name, row) for x in (Y, ERROR)}
        return self.write.naming(names | {ROW.T * md.WEIGHTS * ROW: Symbol("w", row)})

    def in_row(self, right: Term) -> Term:
        """One observation's term in the product of the instruments with `right`, its own row."""
        d = self.derivation
        term = d.instruments.T * ROW * right
        return ROW.T * md.WEIGHTS * ROW * term if self.draft.model.weights else term

    def claim(self, *members: Term | Node, write: MatrixScribe | None = None) -> Line:
        return self.draft.claim(
            *(x if isinstance(x, Node) else (write or self.write)(x) for x in members)
        )

    def given(self, *members: Term | Node) -> Line:
        return self.draft.given(*(x if isinstance(x, Node) else self.write(x) for x in members))

    def moment(self, name: str, statistic: Term | Node) -> Node:
        body = statistic if isinstance(statistic, Node) else self.briefly(statistic)
        return t.Call(name, (body,), self.write(self.derivation.x))
