"""Say what a fitted equation means, and use it."""

from collections.abc import Iterator
from fractions import Fraction

from derive.derivation import criterion
from derive.estimator.compiled import design_of
from derive.formula.tree import Add, Items, Minus, Node, Number, Power, Product, equation
from derive.handout.worked.arithmetic import fixed, numeral, value
from derive.handout.worked.interpretation import Change, Interpretation, logged
from derive.handout.worked.problems.setting import (
    DIGITS,
    LOOSE,
    TIGHT,
    Setting,
    numeric,
    shown,
    worked,
)
from derive.handout.worked.sample import Exact, Sample
from derive.handout.worked.working import Working
from derive.model.lettering import ONE, RESPONSE, TWO
from derive.render.document import Paragraph
from derive.render.quiz.problem import Problem, Question


def interpret(setting: Setting) -> list[Problem]:
    draft, model = setting.draft, setting.plan.model
    dummies = frozenset(t.name for t in model.regressors if t.factors and not t.variables[1:])
    terms = (model.response, *model.regressors)
    symbols = (draft.lettering.response, *draft.lettering.regressors)
    letters = {term.name: symbol for term, symbol in zip(terms, symbols, strict=True)}
    interpretation = Interpretation(draft, design_of(model), dummies, letters)
    in_logs = bool(logged(interpretation.design.response))
    problems = []
    for sample in setting.samples():
        # Nothing is summed here, so the coefficients may have a second digit, and differ more.
        tenths, parts = setting.random.randint(11, 24), 10 * setting.parts_of_a_unit
        lift = parts * (in_logs and model.intercept)
        response = Exact([tenths * y + lift for y in sample.columns[RESPONSE].numerators], parts)
        working = Working(draft, Sample({**sample.columns, RESPONSE: response}), DIGITS)
        statement = (
            *setting.model("exercise.equation"),
            draft.say("working.fitted"),
            shown(working.fitted_equation()),
        )
        questions = [*_meaning(setting, interpretation, working), _prediction(setting, working)]
        if model.intercept:
            questions += _rescaled(working, in_logs), _unexplained(working)
        problems.append(setting.problem(statement, questions))
    setting.prove_arithmetic(problems)
    return problems


def _meaning(setting: Setting, reading: Interpretation, working: Working) -> Iterator[Question]:
    """Of the first slope that can be read alone. The options differ in units or direction."""
    draft = setting.draft
    for place, term in enumerate(reading.design.regressors, 1):
        if term[1:] or reading.partners(term):
            continue
        slope, change = draft.lettering.estimate(place), reading.change(term[0])
        if change.kind == "switch":
            change = Change("switch", term[0].variables[0])  # g, rather than C(g)
        amount, percent = reading.effect(change, working.values[slope])
        other = Change("unit" if change.kind == "percent" else "percent", change.name), amount
        right, *wrong = (
            reading.worded(*step, in_percent, of=logged(reading.design.response))
            for step in ((change, amount), (change, -amount) if change.kind == "switch" else other)
            for in_percent in (percent, not percent)
        )
        rule = f"{'log' if change.kind == 'percent' else 'level'}_{'log' if percent else 'level'}"
        yield Question(
            draft.text("exercise.meaning", slope=slope),
            (setting.choice(right, wrong, marks=2),),
            (draft.say(f"exercise.{rule}", slope=slope),),
        )
        return


def _prediction(setting: Setting, working: Working) -> Question:
    draft, lettering, sample = setting.draft, setting.draft.lettering, working.sample
    row = setting.random.randrange(sample.n)
    observed: dict[Node, Fraction] = {lettering.value(c): v[row] for c, v in sample.columns.items()}
    fitted, residual = lettering.fitted, lettering.value(("e", None))
    formulas: dict[Node, Node] = {
        fitted: working.write(criterion.line(draft.derivation.regression)),
        residual: Add((lettering.value(RESPONSE), Minus(fitted))),
    }
    known = observed | {c: working.values[c] for c in working.coefficients}
    calculation, lines = worked(known, formulas)
    values = (p for name, v in observed.items() for p in (", ", equation(name, numeral(v, DIGITS))))
    return Question(
        draft.text("exercise.predict", values=tuple(values)[1:], names=Items(tuple(formulas))),
        tuple(numeric(name, calculation.values[name], TIGHT) for name in formulas),
        (shown(*lines),),
    )


def _rescaled(working: Working, in_logs: bool) -> Question:
    draft = working.draft
    slope, new = draft.lettering.estimate(1), draft.lettering.rival(1)
    formula = slope if in_logs else Product((Number("100"), slope))
    calculation, lines = worked({slope: working.values[slope]}, {new: formula})
    response = draft.model.response
    name = response.variables[0] if in_logs else draft.lettering.response
    return Question(
        draft.text("exercise.rescale", name=name, slope=slope, new=new),
        (numeric(new, calculation.values[new], TIGHT),),
        (Paragraph(draft.prose.parts("exercise.rescaled")[in_logs]), shown(*lines)),
    )


def _unexplained(working: Working) -> Question:
    draft = working.draft
    share, left = Power(draft.lettering.correlation, TWO), draft.lettering.free("UL")
    printed = fixed(working.values[share], DIGITS)
    formula = Product((Number("100"), Add((ONE, Minus(share)))))
    calculation, lines = worked({share: value(printed, {})}, {left: formula})
    return Question(
        draft.text("exercise.unexplained", fit=equation(share, printed), share=left),
        (numeric(left, calculation.values[left], LOOSE),),
        (shown(*lines),),
    )
