"""What every kind of problem is set from, and the means to write one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice
from random import Random

from derive.estimator.compiled import design_of
from derive.formula.tree import Chain, Node, Symbol, equation, holds
from derive.handout.compose import Plan
from derive.handout.draft import Blocks, Draft, display
from derive.handout.proof.declarations import declarations_of
from derive.handout.prose import Prose
from derive.handout.proving import prove
from derive.handout.sections import model, summaries
from derive.handout.sections.goodness import rss_line
from derive.handout.worked.arithmetic import Calculation, aligned
from derive.handout.worked.exercise_data import samples
from derive.handout.worked.interpretation import logged
from derive.handout.worked.sample import Sample
from derive.model.model import Model, Term
from derive.render.document import Block, Display, Line, Section, Table, Text
from derive.render.quiz.problem import Choice, Numeric, Problem, Question
from numeric.errors import Error

DIGITS = 4
TIGHT, LOOSE = Fraction(1, 1000), Fraction(1, 100)
"""Tolerances: for what follows from whole numbers, and for what follows from rounded ones."""


@dataclass(frozen=True)
class Setting:
    plan: Plan
    prose: Prose
    count: int
    seed: int
    kind: str

    @cached_property
    def draft(self) -> Draft:
        return self.plan.draft(self.prose)

    @cached_property
    def random(self) -> Random:
        """A kind's problems do not depend on which other kinds are set."""
        return Random(f"{self.kind} {self.seed}")

    @cached_property
    def parts_of_a_unit(self) -> int:
        """What slopes are counted in: a whole one in a logarithm would be hundreds of per cent."""
        design = design_of(self.plan.model)
        if not logged(design.response):
            return 1
        return 10 if any(map(logged, design.regressors)) else 100

    def on_one_regressor(self, instrument: Term | None = None) -> "Setting":
        whole = self.plan.model
        instruments = (instrument,) if instrument else None
        simple = Model(whole.response, tuple(quantitative(whole)[:1]), instruments=instruments)
        return replace(self, plan=replace(self.plan, model=simple))

    def samples(self, draw: Callable[[Model, str], Iterator[Sample]] = samples) -> list[Sample]:
        """Each kind has data of its own, so that no problem gives another's answers away."""
        drawn = list(islice(draw(self.plan.model, f"{self.kind} {self.seed}"), self.count))
        if len(drawn) < self.count:
            raise Error(f"this model gives only {len(drawn)} problems with small whole numbers")
        return drawn

    def problem(self, statement: Iterable[Block], questions: Iterable[Question]) -> Problem:
        title = self.draft.title(f"kinds.{self.kind}")
        return Problem(title, tuple(statement), tuple(questions))

    def model(self, lead: str, **fillings: int | Node) -> Blocks:
        yield self.draft.say(lead, **fillings)
        yield display(model.model_line(self.draft))
        yield from model.legend(self.draft)

    def choice(self, right: Text, wrong: Sequence[Text], marks: int, open: bool = False) -> Choice:
        options = self.random.sample([right, *wrong], 1 + len(wrong))
        return Choice(tuple(options), options.index(right), marks, open)

    def prove(self, lines: Iterable[Line]) -> None:
        """After the formulas, which say what their letters mean."""
        draft = self.draft
        stated = Section("", (*summaries.formulas(draft), display(rss_line(draft), lines)))
        prove([stated], draft.givens, declarations_of(draft))

    def prove_arithmetic(self, problems: Iterable[Problem]) -> None:
        """The members of each line of working that hold nothing but numbers."""
        blocks = (block for p in problems for q in p.questions for block in q.working)
        chains = (line.formula for b in blocks if isinstance(b, Display) for line in b.lines)
        numbers = ([m for m in chain.members if not holds(Symbol, m)] for chain in chains)
        self.prove(Line(equation(*members)) for members in numbers if members[1:])


def quantitative(whole: Model) -> list[Term]:
    return [term for term in whole.regressors if not term.factors]


def numeric(name: Node | Text, value: Fraction, share: Fraction, marks: int = 1) -> Numeric:
    tolerance = share * abs(value) or share
    return Numeric((name,) if isinstance(name, Node) else name, value, tolerance, marks)


def worked(
    known: dict[Node, Fraction], formulas: dict[Node, Node]
) -> tuple[Calculation, list[Chain]]:
    """Each result in turn: its formula, that in numbers, and its value."""
    calculation = Calculation(DIGITS, dict(known))
    for name, formula in formulas.items():
        calculation.compute(name, formula)
    calculation.settle()
    return calculation, [calculation.worked(*pair) for pair in formulas.items()]


def shown(*chains: Chain) -> Display:
    return Display(tuple(map(Line, chains)))


def across(rows: dict[Node | str, Sequence[Fraction | int]]) -> Table:
    """A table with a row for each variable. The first is its header."""
    cells = (
        tuple((cell,) for cell in (name, *aligned([*map(Fraction, values)], DIGITS)))
        for name, values in rows.items()
    )
    header, *body = cells
    return Table(header, tuple(body), "l" + "r" * (len(header) - 1))


def data(draft: Draft, sample: Sample) -> Table:
    rows = range(sample.n)
    cells: dict[Node | str, Sequence[Fraction | int]]
    cells = {Symbol(draft.lettering.row): [row + 1 for row in rows]}
    for name, column in sample.columns.items():
        cells[draft.lettering.value(name)] = [column[row] for row in rows]
    return across(cells)
