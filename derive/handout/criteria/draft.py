"""The handout while it is being written: what each section reads, and the means to write a line."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

from sympy import Expr, Indexed, Mul, S, Sum, Tuple, atan, cos, sin, tan

from derive.calculus.term import Derivative
from derive.derivation.closed_form import ClosedForm, NoClosedFormError
from derive.derivation.criterion import Criterion
from derive.derivation.meaning import CriterionMeaning
from derive.derivation.structure import Structure, unconstrained
from derive.derivation.symbols import i
from derive.formula.tree import Call, Chain, Node, Number, Symbol, equation
from derive.handout.criteria.proving import Glossary, read_back
from derive.handout.criteria.scribe import CriterionScribe
from derive.handout.draft import ZERO
from derive.handout.prose import Filling, Prose
from derive.model.model import ModelError
from derive.model.stated import Stated
from derive.render.document import Line, Paragraph

Member: TypeAlias = Expr | Node


@dataclass
class CriterionDraft:
    """`claims` collects the lines that must be proved, and `glossary` what their letters mean."""

    stated: Stated
    prose: Prose
    brief: bool = False
    blanks: bool = False
    may_be_dummy: Callable[[str], bool] = lambda column: True
    claims: list[Chain] = field(default_factory=list)

    def __post_init__(self) -> None:
        whole = CriterionMeaning(self.stated, symbolic=True).criterion
        free, self.tied = unconstrained(whole)
        waves = Tuple(free.objective, *free.moments).atoms(sin, cos, tan, atan)
        if any(wave.has(*free.unknowns) for wave in waves):
            raise ModelError(
                "the prover knows no trigonometry, so this criterion has no handout; "
                "it can still be fitted"
            )
        structure = Structure(free.unknowns, sum(self.stated.margins))
        dummy = next((d for d in _complemented(free) if self.may_be_dummy(d.base.name)), None)
        free = free if dummy is None else _by_group(free, dummy)
        self.form = ClosedForm(free, structure)
        if not self.solvable:
            self.form = ClosedForm(
                free, Structure(free.unknowns, structure.skipped, undivided=True)
            )
        self.write = CriterionScribe(self.stated, self.form, whole.unknowns)
        self.glossary = Glossary(self.stated.row)
        self.dummy = None if dummy is None else self.write(dummy)
        if self.dummy:
            group = Symbol("ungrouped", (self.stated.row,))
            self.glossary.define(self.dummy, Call("indicator", (equation(group, Number("1")),)))
        self.free = {u: self.glossary.vary(self.write.letter(u)) for u in free.unknowns}

    @property
    def criterion(self) -> Criterion:
        return self.form.criterion

    @property
    def at_estimates(self) -> CriterionScribe:
        return replace(self.write, hatted=True)

    @property
    def sign(self) -> int:
        """Of the user's objective, in what is minimised."""
        return -1 if self.stated.objective and self.stated.objective.maximum else 1

    @cached_property
    def objective(self) -> Symbol:
        return self.write.name("objective", "ℓQL" if self.sign < 0 else "QJC")

    @cached_property
    def linear(self) -> bool:
        return self.criterion.linear

    @cached_property
    def solvable(self) -> bool:
        """Whether the conditions come to linear equations and quadratics, with formulas to show."""
        try:
            return bool(self.form.steps or self.form.levels) and (
                self.linear or bool(self.form.solution)
            )
        except NoClosedFormError:
            return False

    def bind_estimates(self) -> None:
        """Where the conditions are linear, the prover solves them for itself."""
        glossary, write = self.glossary, self.write

        def meaning(node: Node) -> Any:
            return glossary.of(read_back(write.as_written(node)).members[0])

        if self.stated.objective:
            conditions = [Derivative(meaning(self.objective), u) for u in self.free.values()]
        else:
            equations = (*self.stated.conditions, *self.stated.constraints)
            conditions = [meaning(c.members[0]) - meaning(c.members[1]) for c in equations]
        glossary.solve({self.at_estimates.letter(u): v for u, v in self.free.items()}, conditions)

    # Words

    def _variants(self, key: str) -> list[str]:
        traits = {
            "moments": self.criterion.moments,
            "max": self.sign < 0,
            "one": len(self.free) < 2,
        }
        held = [trait for trait, holds in traits.items() if holds]
        keys = (f"criterion.{key}_{traits}" for traits in ("_".join(held), *held))
        return [*keys, f"criterion.{key}"]

    def title(self, key: str) -> str:
        return self.prose.plain(self.prose.first(self._variants(key)))

    def say(self, key: str, /, **fillings: Filling) -> Paragraph:
        return self.prose.paragraph(self._variants(key), Q=self.objective, **fillings)

    # Mathematics

    def _chain(self, members: tuple[Member, ...], hatted: bool) -> Chain:
        write = self.at_estimates if hatted else self.write
        return equation(*dict.fromkeys(m if isinstance(m, Node) else write(m) for m in members))

    def claim(self, *members: Member, hatted: bool = False) -> Line:
        """A line that must be proved."""
        self.claims.append(chain := self._chain(members, hatted))
        return Line(chain, blank=self.blanks and chain.members[-1] != ZERO)

    def define(self, *members: Member, hatted: bool = False) -> Line:
        """A line whose first link says what a letter means. Any others must be proved."""
        chain = self._chain(members, hatted)
        self.glossary.define(*chain.members[:2])
        self.claims.append(equation(*chain.members[1:]))
        return Line(chain)

    def state(self, *members: Member) -> Line:
        """A condition that the estimates are defined by, or the definition of a matrix."""
        return Line(self._chain(members, False))


def _complemented(criterion: Criterion) -> list[Expr]:
    """The columns d of a·d + c·(1 − d), by which two groups get a coefficient each."""
    products = criterion.objective.atoms(Mul) if criterion.linear else ()
    pairs = (product.as_independent(*criterion.unknowns, as_Add=False) for product in products)
    multipliers = {known.as_coeff_Mul()[1] for known, rest in pairs if rest in criterion.unknowns}
    columns = (m for m in multipliers if isinstance(m, Indexed) and m.indices == (i,))
    return sorted((d for d in columns if {1 - d, d - 1} & multipliers), key=str)


def _by_group(criterion: Criterion, d: Expr) -> Criterion:
    """With each sum in two: over the rows where the dummy is 1, and where it is 0."""

    def parts(body: Expr, rows: Expr) -> Expr:
        ones, zeros = (body.xreplace({d: S(value)}) for value in (1, 0))
        return Sum(d * ones, rows) + Sum((1 - d) * zeros, rows)

    return replace(criterion, objective=criterion.objective.replace(Sum, parts))
