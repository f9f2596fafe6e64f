"""A set of problems in several variants: on paper, with worked solutions, and as a quiz."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from derive.derivation.system import WRITTEN_OUT
from derive.handout.compose import Handout, Plan
from derive.handout.draft import Blocks, Draft
from derive.handout.prose import load_prose
from derive.handout.sections import summaries
from derive.handout.worked.problems import (
    applying,
    derivations,
    fitting,
    interpreting,
    panel,
    testing,
)
from derive.handout.worked.problems.setting import Setting, quantitative
from derive.model.model import Model
from derive.model.settings import TEMPLATES, unknown
from derive.render.document import Block, Document, Heading, Paragraph, Section, Text
from derive.render.quiz.problem import Problem, Question, Quiz
from numeric.errors import Error

MOST_VARIANTS = 500
INDENT = "\u00a0" * 6


@dataclass(frozen=True)
class Kind:
    """`needs` says which models it `suits`."""

    write: Callable[[Setting], list[Problem]]
    suits: Callable[[Model], object] = lambda model: True
    needs: str = ""


def _short(model: Model) -> bool:
    return not model.symbolic and len(model.regressors) <= WRITTEN_OUT


SHORT = f"at most {WRITTEN_OUT} listed regressors"
QUANTITY = "a regressor that is not a category"
KINDS = {
    "fit": Kind(fitting.fit),
    "test": Kind(testing.test, lambda model: not model.symbolic, "its regressors listed"),
    "interpret": Kind(interpreting.interpret, lambda model: model.regressors, "a regressor"),
    "complete": Kind(derivations.complete, _short, SHORT),
    "slip": Kind(
        derivations.slip, lambda m: _short(m) and m.regressors, f"a regressor, and {SHORT}"
    ),
    "iv": Kind(fitting.instrumented, quantitative, QUANTITY),
    "panel": Kind(panel.panel, quantitative, QUANTITY),
}
ON_TOPICS = tuple(sorted(path.stem for path in (TEMPLATES / "problems").glob("*.md")))
"""Kinds that take only their letters from the model, and that `all` leaves out."""


def problem_set(
    plan: Plan, count: int, seed: int, kinds: str | Iterable[str]
) -> tuple[Handout, Handout, Quiz]:
    """The problems, their solutions, and both as a quiz."""
    if not 1 <= count <= MOST_VARIANTS:
        raise Error(f"the count of problems must be from 1 to {MOST_VARIANTS}, not {count}")
    prose, chosen = load_prose(plan.prose), _chosen(kinds, plan.model)
    writers = {kind: KINDS[kind].write if kind in KINDS else applying.applied for kind in chosen}
    by_kind = [write(Setting(plan, prose, count, seed, kind)) for kind, write in writers.items()]
    draft, several = plan.draft(prose), len(chosen) > 1
    label = "exercise.variant" if several else "exercise.problem"
    names = (draft.prose.plain(label, number=place + 1) for place in range(count))
    variants = dict(zip(names, zip(*by_kind, strict=True), strict=True))

    def handout(half: str, sections: Iterable[Section]) -> Handout:
        title = draft.prose.plain(f"exercise.{half}", title=plan.title_of(draft))
        footer = draft.prose.plain(f"exercise.{half}_footer", seed=seed)
        document = Document(title, tuple(sections), plan.course, plan.author, footer, False)
        return Handout(document, plan.inputs, checked=True)

    def written(blocks_of: Callable[[Draft, Problem], Blocks]) -> Iterator[Section]:
        for name, problems in variants.items():
            marks = _marks(draft, sum(problem.marks for problem in problems))
            blocks: list[Block] = []
            for number, problem in enumerate(problems, 1):
                title = f"{number}. {problem.title} {_marks(draft, problem.marks)}"
                blocks += *[Heading((title,))] * several, *blocks_of(draft, problem)
            yield Section(f"{name} {marks}", tuple(blocks), new_page=several)

    asked = written(_asked) if chosen != ["fit"] else _with_one_task(draft, variants)
    solved = list(written(_solved))
    if "fit" in chosen:
        solved.insert(
            0, Section(draft.title("exercise.formulas"), tuple(summaries.formulas(draft)))
        )
    quiz = Quiz(plan.title_of(draft), variants, draft.text("exercise.precision"))
    return handout("problems", asked), handout("solutions", solved), quiz


def _chosen(kinds: str | Iterable[str], model: Model) -> list[str]:
    """The named kinds in the order given, or `all` that suit the model."""
    names = kinds.replace(",", " ").split() if isinstance(kinds, str) else list(kinds)
    known = ["all", *KINDS, *ON_TOPICS]
    if not names:
        raise Error(f"no kind of problem is named; choose from {', '.join(known)}")
    for name in names:
        if name not in known:
            raise Error(unknown("kind", str(name), known))
        if name in KINDS and not KINDS[name].suits(model):
            raise Error(f"the kind {name} needs {KINDS[name].needs}")
    suitable = [name for name, kind in KINDS.items() if kind.suits(model)]
    return list(dict.fromkeys(kind for n in names for kind in (suitable if n == "all" else [n])))


def _with_one_task(draft: Draft, variants: dict[str, tuple[Problem, ...]]) -> Iterator[Section]:
    """Where the problems differ only in the data that end their statements."""
    (first,), *_ = variants.values()
    task = (*first.statement[:-1], draft.say("exercise.lead"), *_questions(draft, first))
    yield Section(f"{draft.title('exercise.task')} {_marks(draft, first.marks)}", task)
    yield from (Section(name, problem.statement[-1:]) for name, (problem,) in variants.items())


def _asked(draft: Draft, problem: Problem) -> Blocks:
    yield from problem.statement
    yield from _questions(draft, problem)


def _questions(draft: Draft, problem: Problem) -> Blocks:
    for prompt, question in problem.asked():
        yield _prompt(draft, prompt, question)
        for choice in question.printed_choices:
            yield from (Paragraph((INDENT, *option.text)) for option in choice.listed())


def _solved(draft: Draft, problem: Problem) -> Blocks:
    for prompt, question in problem.asked():
        yield _prompt(draft, prompt, question)
        yield from question.solution


def _prompt(draft: Draft, prompt: Text, question: Question) -> Paragraph:
    return Paragraph((*prompt, *question.on_paper, " ", _marks(draft, question.marks)))


def _marks(draft: Draft, count: int) -> str:
    return draft.prose.plain("exercise.marks" if count > 1 else "exercise.mark", count=count)
