"""The estimates that a criterion gives: the solution of its first-order conditions."""

from __future__ import annotations

from dataclasses import replace
from typing import Protocol

from derive.calculus import matrices as m
from derive.calculus.term import SINGLE, UNIT, Index, Size, Solution, Term
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Criterion, Effect, Method, Model
from derive.sheet.meaning.optima import least
from derive.sheet.meaning.reading import (
    HAT,
    ROWS,
    Frame,
    Position,
    Reading,
    Sureness,
    Unknown,
    Variant,
)
from derive.sheet.writing import ZERO, Name, is_counter, name_of, shows_matrices, symbols

Rule = Method | Criterion


class Regression(Protocol):
    """What a criterion needs of a fit."""

    reading: Reading
    model: Model
    frame: Frame

    @property
    def effects(self) -> tuple[Effect, ...]: ...
    @property
    def size(self) -> Size: ...
    @property
    def intercept(self) -> bool: ...
    @property
    def design(self) -> Term: ...
    @property
    def trial(self) -> Term: ...
    @property
    def misses(self) -> Term: ...
    def beside(self, model: Model) -> Regression: ...
    def coefficient(self, name: Name, frame: Frame) -> tuple[Variant, int | None, str] | None: ...
    def part(self, vector: Term, number: int | None, label: str, frame: Frame) -> Term: ...


class Criteria:
    def __init__(self, fit: Regression) -> None:
        self.fit, self.reading = fit, fit.reading
        self._solutions: dict[Rule, Term] = {}

    def solution(self, rule: Rule) -> Term:
        """With any multipliers below the coefficients."""
        self.reading.solved = True
        if rule not in self._solutions:
            with self.reading.unfolds(rule):
                self._solutions[rule] = (
                    self._stated(rule)
                    if isinstance(rule, Criterion)
                    else Solution(*self._named(rule))
                )
        return self._solutions[rule]

    def _named(self, method: Method) -> tuple[Term, Term]:
        x, b, misses = self.fit.design, self.fit.trial, self.fit.misses

        def letter(*spellings: str) -> Term:
            present = {name.letter for name in (*self.reading.link.names,)}
            known = {name.letter for name in self.reading.scope.written}
            chosen = max(spellings, key=lambda c: (c in present, c in known))
            with self.reading.among_matrices(True):
                return self.reading.term(Symbol(chosen), self.fit.frame)

        listed = not self.fit.model.in_matrices and not self.reading.link.matrices
        match method:
            case Method.WEIGHTS if listed:
                return b, x.T * m.diagonal(
                    self.reading.column(
                        Symbol("w", ("i",)),
                        self.fit.frame.binding("i", Position((ROWS,), (0, Index("·row", ROWS)))),
                    )
                ) * misses
            case Method.WEIGHTS:
                return b, x.T * letter("W") * misses
            case Method.GENERALISED:
                return b, x.T * letter("Ω", "Σ", "V") ** -1 * misses
            case Method.RIDGE:
                spared = [
                    m.filled((SINGLE, SINGLE), 0)
                    if listed and not e.regressor
                    else self.fit.part(b, n, "", self.fit.frame)
                    for n, e in enumerate(self.fit.effects)
                ]
                return b, x.T * misses - letter("λ") * m.stacked(spared)
            case Method.INSTRUMENTS if listed and self.fit.size in (SINGLE, (UNIT, UNIT)):
                z = self.reading.column(
                    Symbol(
                        "z"
                        if self.fit.model.data & {Name("x")}
                        or Name("z") in self.reading.scope.written
                        else "Z"
                    ),
                    self.fit.frame,
                )
                return b, m.joined([[m.ones((ROWS,))] * self.fit.intercept + [z]]).T * misses
            case Method.INSTRUMENTS:
                z = letter("Z", "W")
                return b, (
                    z.T if z.columns == x.columns else x.T * z * (z.T * z) ** -1 * z.T
                ) * misses
            case Method.RESTRICTED:
                rows = letter("R")
                multipliers = m.matrix("·λ", (rows.rows, SINGLE))
                conditions = [x.T * misses - rows.T * multipliers, rows * b - letter("r", "q")]
                return m.stacked([b, multipliers]), m.stacked(conditions)
        return b, x.T * misses

    def _stated(self, criterion: Criterion) -> Term:
        """The criterion is read with each of its own coefficients standing for a trial value."""
        reading = self.reading
        values = {name_of(s): self._free(s) for s in criterion.multipliers}
        nodes = [criterion.objective or ZERO, *criterion.conditions, criterion.model.formula]
        for name in (name_of(symbol) for symbol in symbols(*nodes)):
            found = self.fit.coefficient(name, self.fit.frame) or self.fit.beside(
                criterion.model
            ).coefficient(name, self.fit.frame)
            if (
                found
                and not any(map(is_counter, name.tags))
                and (not found[2] or found[2].isdecimal())
            ):
                values[name] = self.fit.part(self.fit.trial, found[1], found[2], self.fit.frame)
        own = self.fit.coefficient(name_of(criterion.model.effects[-1].coefficient), self.fit.frame)
        free = own[0] if own and own[0] != Variant() else HAT

        def read(node: Node) -> Term:
            stacked = shows_matrices(node) and self.fit.model.in_matrices
            return reading.term(node, Frame(stacked, values=values, free=free))

        gaps = [
            read(c.members[0]) if c.members[1] == ZERO else read(c.members[0]) - read(c.members[1])
            for c in criterion.conditions
        ]
        if criterion.objective is None:
            short = len(gaps) < len(self.fit.trial.rows) and self.fit.intercept
            total = m.ones((ROWS,)).T * self.fit.misses
            return Solution(self.fit.trial, m.stacked([total] * short + gaps))
        objective = (
            self.fit.misses.T * self.fit.misses
            if criterion.objective == ZERO
            else read(criterion.objective)
        )
        if objective.indices:
            raise Unknown("its objective has an index outside the sum")
        multipliers = [values[name_of(s)] for s in criterion.multipliers]
        for number, gap in enumerate(gaps * (not multipliers)):
            multipliers.append(m.matrix(f"·λ{number}", gap.shape))
            objective += multipliers[-1].T * gap
        unknowns = m.stacked([self.fit.trial, *multipliers])
        return least(reading, objective, unknowns, saddle=bool(multipliers))

    def lagrangian_of(self, symbol: Symbol) -> Criterion | None:
        """The criterion that has it for a multiplier."""
        for criterion, _ in self.reading.scope.each(Criterion):
            alike = criterion.model.regression == self.fit.model.regression
            if alike and symbol in criterion.multipliers:
                return criterion
        return None

    def has_multiplier(self) -> bool:
        """Whether the link has one."""
        own = symbols(*self.reading.link.sides)
        return any(self.lagrangian_of(replace(symbol, accents=())) for symbol in own)

    def multiplier(self, symbol: Symbol, frame: Frame) -> Term | None:
        """At the solution, unless it has no hat and stands in a derivative or a Lagrangian."""
        bare = replace(symbol, accents=()) if symbol.accents in (("hat",), ("tilde",)) else symbol
        if not (criterion := self.lagrangian_of(bare)):
            return None
        own = self._free(bare)
        if frame.free is not None and bare == symbol:
            solved = self.reading.solving and self.multiplier(symbol, Frame())
            self.reading.points[own] = solved or own
            return own
        self.reading.mean_by(name_of(symbol), Sureness.FIRM)
        before = criterion.multipliers[: criterion.multipliers.index(bare)]
        start = len(self.fit.trial.rows) + sum(len(self._free(other).rows) for other in before)
        return m.blocks_of(self.solution(criterion), range(start, start + len(own.rows)), range(1))

    def _free(self, symbol: Symbol) -> Term:
        size = (
            self.reading.learned.size(f"rows of {symbol.name}")
            if self.fit.model.in_matrices
            else SINGLE
        )
        return m.matrix(str(name_of(symbol)), (size, SINGLE))
