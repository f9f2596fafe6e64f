"""Fit a small sample by hand: by least squares, or with an instrument."""

from collections.abc import Iterator
from dataclasses import replace

from derive.formula.tree import Items, Ratio
from derive.handout.worked.problems.setting import (
    DIGITS,
    LOOSE,
    TIGHT,
    Setting,
    data,
    numeric,
    shown,
    worked,
)
from derive.handout.worked.working import Working
from derive.model.lettering import RESPONSE
from derive.model.model import Term
from derive.model.quantity import Observed
from derive.render.quiz.problem import Problem, Question

X, Z = ("x", 1), ("z", 1)


def fit(setting: Setting) -> list[Problem]:
    return [
        setting.problem(
            (*setting.model("exercise.model"), data(setting.draft, working.sample)),
            _questions(working, "moments", "estimates", "fit", "errors"),
        )
        for working in _workings(setting, "errors")
    ]


def instrumented(setting: Setting) -> list[Problem]:
    name = next(letter for letter in ("z", "q", "zz") if letter not in setting.plan.model.variables)
    setting = setting.on_one_regressor(Term(name, Observed(name)))
    draft = setting.draft
    x, z, u = map(draft.lettering.variable, (X, Z, ("u", None)))
    problems = []
    for working in _workings(setting, "estimates"):
        right, *wrong = draft.prose.parts("exercise.valid_options", x=x, z=z, u=u)
        why = draft.say("exercise.valid_because", x=x, z=z, u=u)
        valid = Question(
            draft.text("exercise.valid", z=z), (setting.choice(right, wrong, 2),), (why,)
        )
        statement = *setting.model("exercise.instrument", x=x, z=z), data(draft, working.sample)
        questions = *_questions(working, "moments", "estimates"), _least_squares(working), valid
        problems.append(setting.problem(statement, questions))
    setting.prove_arithmetic(problems)
    return problems


def _workings(setting: Setting, last: str) -> list[Working]:
    drawn = setting.samples()
    workings = [Working(setting.draft, sample, DIGITS, last) for sample in drawn]
    setting.prove(line for working in workings for line in working.claims())
    return workings


def _questions(working: Working, *steps: str) -> Iterator[Question]:
    found = {stage: [name for name, _ in formulas] for stage, formulas in working.stages.items()}
    found["moments"] = [*found.get("means", ()), *found.get("spreads", ())]
    found["estimates"] = working.coefficients
    parts = working.parts()
    for step in steps:
        if names := found.get(step):
            share = LOOSE if step in ("fit", "errors") else TIGHT
            yield Question(
                working.draft.text(f"exercise.{step}", names=Items(tuple(names))),
                tuple(numeric(name, working.values[name], share) for name in names),
                tuple(parts[step]),
            )


def _least_squares(working: Working) -> Question:
    draft = working.draft
    slope = replace(draft.lettering.estimate(1), mark="OLS")
    sums = [draft.lettering.s(X, column) for column in (RESPONSE, X)]
    calculation, lines = worked(
        {s: working.values[s] for s in sums}, {slope: Ratio(sums[0], sums[1])}
    )
    return Question(
        draft.text("exercise.ignoring", slope=slope),
        (numeric(slope, calculation.values[slope], TIGHT, marks=2),),
        (shown(*lines), draft.say("exercise.ignored")),
    )
