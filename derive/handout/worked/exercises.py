"""A set of problems, and their worked solutions."""

from itertools import islice

from derive.formula.tree import Items, Number, Symbol
from derive.handout.compose import Handout, Plan
from derive.handout.draft import Blocks, Draft, display
from derive.handout.proof.declarations import declarations_of
from derive.handout.prose import load_prose
from derive.handout.proving import prove
from derive.handout.sections import model, summaries
from derive.handout.worked.arithmetic import aligned
from derive.handout.worked.exercise_data import samples
from derive.handout.worked.sample import Sample
from derive.handout.worked.working import Working
from derive.render.document import Display, Document, Section, Steps, Table
from numeric.errors import Error

MOST_PROBLEMS = 500
DIGITS = 4
LINES_AT_ONCE = 400
"""So many stay well within the limits that a sheet has on its length and its time."""


def problems_and_solutions(plan: Plan, count: int, seed: int) -> tuple[Handout, Handout]:
    if not 1 <= count <= MOST_PROBLEMS:
        raise Error(f"the count of problems must be from 1 to {MOST_PROBLEMS}, not {count}")
    drawn = list(islice(samples(plan.model, seed), count))
    if len(drawn) < count:
        raise Error(f"this model gives only {len(drawn)} problems with small whole numbers")
    draft = plan.draft(load_prose(plan.prose))
    workings = [Working(draft, sample, DIGITS) for sample in drawn]
    formulas = Section(draft.title("exercise.formulas"), tuple(summaries.formulas(draft)))
    standard = plan.draft(load_prose())
    claims = tuple(dict.fromkeys(line for working in workings for line in working.claims()))
    stated = Section("", tuple(summaries.formulas(standard)))
    for start in range(0, len(claims), LINES_AT_ONCE):
        lines = Display(claims[start : start + LINES_AT_ONCE])
        prove(
            [stated, Section("", (lines,))], draft.givens | standard.givens, declarations_of(draft)
        )

    titles = [draft.prose.plain("exercise.problem", number=place + 1) for place in range(count)]
    problems = (Section(t, (_data(draft, s),)) for t, s in zip(titles, drawn, strict=True))
    solved = (Section(t, tuple(w.blocks())) for t, w in zip(titles, workings, strict=True))
    task = Section(draft.title("exercise.task"), tuple(_task(draft, workings[0])))

    def handout(kind: str, parts: tuple[Section, ...]) -> Handout:
        named = draft.prose.plain(f"exercise.{kind}", title=plan.title_of(draft))
        footer = draft.prose.plain(f"exercise.{kind}_footer", seed=seed)
        document = Document(named, parts, plan.course, plan.author, footer, numbered=False)
        return Handout(document, plan.inputs, checked=True)

    return handout("problems", (task, *problems)), handout("solutions", (formulas, *solved))


def _task(draft: Draft, working: Working) -> Blocks:
    yield draft.say("exercise.model")
    yield display(model.model_line(draft))
    yield from model.legend(draft)
    yield draft.say("exercise.lead")
    asked = {stage: [name for name, _ in formulas] for stage, formulas in working.stages.items()}
    asked = {
        "moments": [*asked.get("means", ()), *asked.get("spreads", ())],
        "estimates": working.coefficients,
        **{stage: asked.get(stage, []) for stage in ("fit", "errors")},
    }
    yield Steps(
        tuple(
            draft.text(f"exercise.{step}", names=Items(tuple(names)))
            for step, names in asked.items()
            if names
        )
    )


def _data(draft: Draft, sample: Sample) -> Table:
    lettering, rows = draft.lettering, range(sample.n)
    header = (Symbol(lettering.row), *(Number(str(row + 1)) for row in rows))
    body = (
        (lettering.value(name), *aligned([column[row] for row in rows], DIGITS))
        for name, column in sample.columns.items()
    )
    first, *rest = (tuple((cell,) for cell in row) for row in (header, *body))
    return Table(first, tuple(rest), "l" + "r" * sample.n)
