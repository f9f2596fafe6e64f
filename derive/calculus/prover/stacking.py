"""Listed regressors as the columns of one matrix.

What holds for any design X holds for [ι x₁ … x₂₀], and (X'X)⁻¹ is then one symbol, and not 441. The
claim becomes a wider one, since nothing says any more that a column is constant.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from derive.calculus import term as t
from derive.calculus.claims import Independent, Normal, Premise, Sampled, changed, terms_of
from derive.calculus.matrices import filled, identity, matrix
from derive.calculus.term import SINGLE, UNIT, Axis, Domain, Size, Term, Tier, Variable
from derive.calculus.walking import descend, rebuilt


class Unstackable(Exception):
    """Something is said of the blocks that cannot be said of the whole."""


class Stacking:
    """The side that is split into blocks becomes one axis, with its single places first."""

    def __init__(self, size: Size, terms: Sequence[Term]) -> None:
        named = [axis for axis in size if axis != UNIT]
        whole = named[0] if named else Axis("", Tier.REGRESSORS)
        if named[1:]:
            whole = Axis("·blocks", max(axis.tier for axis in named))
        self.size, self.axis = size, whole._replace(extra=whole.extra + size.count(UNIT))
        self.homes: dict[Variable, tuple[Variable, int]] = {}
        self.done: dict[Term, Term] = {}
        self._gather(terms)

    def _gather(self, terms: Sequence[Term]) -> None:
        for part in descend(*terms):
            if isinstance(part, t.Rank | t.Limit):
                raise Unstackable  # these may jump where a column is constant
            if isinstance(part, t.Blocks) and self.size in part.shape and part not in self.done:
                self.done[part] = self._whole(part)

    @staticmethod
    def of(terms: Sequence[Term]) -> Stacking:
        """Along the side of the largest matrix that is inverted, or of the most unknowns."""
        inverted = (part.rows for part in descend(*terms) if isinstance(part, t.Solution | t.Power))
        size = max(inverted, key=len, default=SINGLE)
        if len(size) == 1:
            raise Unstackable  # nothing would be gained
        return Stacking(size, terms)

    def spares(self, term: Term) -> bool:
        """Whether it means the same without the stacking."""
        homes = {home for home, _ in self.homes.values()}
        return homes.isdisjoint(term.variables) and not any(
            (isinstance(part, t.Index) and part.axis == self.axis)
            or (isinstance(part, t.Count) and part.axis.name == "·blocks")
            for part in descend(term)
        )

    def _whole(self, blocks: t.Blocks) -> Term:
        down, across = ((self.axis,) if side == self.size else side for side in blocks.shape)
        if blocks is identity(self.size):
            return identity(down)
        if blocks is filled(blocks.shape, 0):
            return filled((down, across), 0)
        wide = len(blocks.rows) == 1
        if not (wide or blocks.columns == SINGLE) or len(blocks.parts) != len(self.size):
            raise Unstackable
        variables = [_variable(cell) for cell in blocks.parts]
        listed = [variable for variable in variables if variable]
        if not listed or len({*listed} - self.homes.keys()) < len(listed):
            raise Unstackable
        if any(v.domain is not Domain.REAL or v.random != blocks.random for v in listed):
            raise Unstackable
        found = matrix(f"·stack{len(self.done)}", (down, across), random=blocks.random)
        (home,) = found.variables
        self.homes |= {v: (home, block) for block, v in enumerate(variables) if v}
        return found

    def _place(self, block: int) -> Term:
        if self.size[block] != UNIT:
            raise Unstackable
        return t.lift(self.size[: block + 1].count(UNIT))

    def term(self, term: Term) -> Term:
        if term not in self.done:
            self.done[term] = self._new(term)
        return self.done[term]

    def _new(self, term: Term) -> Term:
        match term:
            case t.Value(variable, positions) if variable in self.homes:
                if positions:  # what is said of one regressor mostly needs the constant too
                    raise Unstackable
                home, block = self.homes[variable]
                return home(self._place(block))
            case t.Entry(body, blocks, row, column):
                (down, row), (across, column) = (
                    (0, self._place(block)) if side == self.size else (block, at and self.term(at))
                    for side, block, at in zip(body.shape, blocks, (row, column), strict=True)
                )
                return t.Entry(self.term(body), (down, across), row, column)
            case t.Blocks() if any(self.size in part.shape for part in term.parts):
                raise Unstackable
        return rebuilt(term, self.term)

    def _group(self, variables: frozenset[Variable]) -> frozenset[Variable]:
        homes = {self.homes[v][0] for v in variables if v in self.homes}
        if any(home in homes and v not in variables for v, (home, _) in self.homes.items()):
            raise Unstackable
        return variables.difference(self.homes) | homes

    def premises(self, premises: Sequence[Premise]) -> dict[Premise, Premise]:
        """Those that can be said of the whole, each with the one that it stands for."""
        kept, found = [], {}
        for premise in premises:
            with suppress(Unstackable):
                self._gather(terms_of(premise))
                kept.append(premise)
        for premise in kept:
            with suppress(Unstackable):
                found[self._premise(premise)] = premise
        return found

    def _premise(self, premise: Premise) -> Premise:
        match premise:
            case Independent(groups, given):
                return Independent(tuple(map(self._group, groups)), self._group(given))
            case Normal(variables, given):
                return Normal(self._group(variables), self._group(given))
            case Sampled(_, variables):
                return replace(premise, variables=self._group(variables))
        return changed(premise, self.term)


def _variable(cell: Term) -> Variable | None:
    """That of which the block is all the entries. None for a constant."""
    body = cell.body if isinstance(cell, t.Table) else cell
    if isinstance(body, t.Number):
        return None
    if isinstance(body, t.Value) and body.positions == cell.bound:
        return body.variable
    raise Unstackable
