"""The derivation itself as a problem: with lines left unfinished, or with one slip planted.

Every line that is offered as right is proved, and every one that is wrong has been refuted.
"""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, count, cycle, islice, product, zip_longest
from typing import TypeVar

from derive.calculus.decision import Counterexample
from derive.derivation import criterion
from derive.derivation.moments import s_definition
from derive.derivation.symbols import S, Y
from derive.formula.tree import Chain, Symbol, equation, walk
from derive.handout.draft import Blocks, Draft, display
from derive.handout.proof.declarations import declarations_of
from derive.handout.proving import counterexample, prove
from derive.handout.sections import conditions, goodness, model, normal, solving
from derive.handout.worked.problems.setting import Setting
from derive.handout.worked.problems.slips import slips
from derive.render.document import Display, Line, Section
from derive.render.quiz.problem import Choice, Problem, Question

WRONG_OPTIONS = 3

Variant = TypeVar("Variant")


@dataclass
class Derived:
    """Definitions, and then numbered lines in steps that each have a lead."""

    setting: Setting
    definitions: Display
    steps: dict[str, list[Line]]

    def __post_init__(self) -> None:
        numbers = map(str, count(1))
        self.steps = {
            step: [Line(line.formula, next(numbers)) for line in lines]
            for step, lines in self.steps.items()
            if lines
        }
        self.lines = list(chain.from_iterable(self.steps.values()))
        self.refuted: dict[Chain, Counterexample | None] = {}
        self.declarations = list(declarations_of(self.setting.draft))
        prove(self._sections(self.lines), self.setting.draft.givens, self.declarations)

    def statement(self, lead: str, changed: Iterable[Line]) -> Blocks:
        draft, by_label = self.setting.draft, {line.label: line for line in changed}
        yield from self.setting.model(lead)
        yield draft.say("exercise.definitions")
        yield replace(self.definitions, compact=True)
        for step, lines in self.steps.items():
            yield draft.say(f"exercise.step_{step}")
            yield Display(tuple(by_label.get(line.label, line) for line in lines))

    def false_versions(self, line: Line) -> Iterator[tuple[Line, Counterexample]]:
        """In a random order, and each refuted only when it is asked for."""
        left, right = line.formula.members
        parts = (part for each in self.lines for part in walk(each.formula))
        lettering = self.setting.draft.lettering
        variance = {*walk(lettering.notation.variance_estimate)}  # nobody takes σ̂ for a slope
        symbols = dict.fromkeys(p for p in parts if isinstance(p, Symbol) and p not in variance)
        slipped = slips(right, symbols, lettering.row)
        wrong = list(dict.fromkeys(equation(left, slip) for slip in slipped))
        self.setting.random.shuffle(wrong)
        for formula in wrong:
            if formula not in self.refuted:
                givens = self.setting.draft.givens
                found = counterexample(formula, self._sections([]), givens, self.declarations)
                self.refuted[formula] = found
            if found := self.refuted[formula]:
                yield replace(line, formula=formula), found

    def _sections(self, lines: list[Line]) -> list[Section]:
        stated = display(model.model_line(self.setting.draft))
        return [Section("", (stated, self.definitions, Display(tuple(lines))))]


def _to_the_estimates(setting: Setting) -> Derived:
    draft = setting.draft
    definitions = display(conditions.objective_lines(draft), _sums(draft))
    steps = {
        "derivatives": conditions.derivative_lines(draft),
        "normal": normal.normal_lines(draft),
        "intercept": [normal.intercept_line(draft)] if draft.model.intercept else [],
        "system": normal.system_lines(draft) if draft.model.intercept and draft.width else [],
        "slopes": solving.slope_lines(draft) if draft.width else [],
    }
    return Derived(setting, definitions, steps)


def _to_the_fit(setting: Setting) -> Derived:
    """It shares no line with the other derivation, so that both can be set together."""
    draft, regression = setting.draft, setting.draft.derivation.regression
    variance, *errors = goodness.precision(draft)
    name, squares, *forms = goodness.rss_line(draft).formula.members
    share, unexplained, *_, in_sums = goodness.r_squared_line(draft).formula.members
    total = draft.lettering.notation.total_sum
    definitions = display(
        draft.given(draft.lettering.fitted, criterion.line(regression)),
        model.residual_line(draft),
        _sums(draft),
        draft.given(name, squares),
        [draft.given(total, S(Y, Y))] if total else [],
        draft.given(share, unexplained),
        draft.given(*variance),
    )
    moments = normal.named_moments(draft) if draft.model.intercept else []
    steps = {
        "shortcuts": [draft.claim(s, s_definition(regression, *s.args)[1]) for s in moments],
        "residuals": [draft.claim(name, form) for form in forms],
        "explained": [draft.claim(*goodness.explained(draft)), draft.claim(share, in_sums)],
        "errors": [draft.claim(*error) for error in errors],
    }
    return Derived(setting, definitions, steps)


def _sums(draft: Draft) -> list[Line]:
    spreads = normal.s_lines(draft, expanded=False) if draft.width else []
    return [*normal.mean_lines(draft), *spreads, *solving.determinant_lines(draft, grid=False)]


def complete(setting: Setting) -> list[Problem]:
    """Each variant lacks one derivative, one normal equation and one result."""
    derived, draft = _to_the_estimates(setting), setting.draft
    derivatives, equations, *results = derived.steps.values()
    gaps = list(product(derivatives, equations, chain(*results)))
    setting.random.shuffle(gaps)

    def question(line: Line) -> Question:
        wrong = islice(derived.false_versions(line), WRONG_OPTIONS)
        options = [(each.formula,) for each, _ in wrong]
        answer = setting.choice((line.formula,), options, marks=2, open=True)
        return Question(draft.text("exercise.gap", line=line.label), (answer,), (Display((line,)),))

    return [
        setting.problem(
            derived.statement("exercise.gaps", (replace(line, blank=True) for line in lines)),
            map(question, lines),
        )
        for lines in _enough(setting, gaps)
    ]


def slip(setting: Setting) -> list[Problem]:
    """The variants take the lines in turn, so that neighbours' answers differ."""
    derived, draft = _to_the_fit(setting), setting.draft
    lines = setting.random.sample(derived.lines, len(derived.lines))
    rounds = zip_longest(*map(derived.false_versions, lines))
    options = tuple(draft.text("exercise.line", line=line.label) for line in derived.lines)
    problems = []
    for wrong, witness in _enough(setting, filter(None, chain.from_iterable(rounds))):
        place = int(wrong.label) - 1
        data = "; ".join(
            f"{name} = {_listed(values)}" for name, values in sorted(witness.data.items())
        )
        sides = {"left": _listed([witness.left]), "right": _listed([witness.right])}
        working = (
            draft.say("exercise.refuted", line=wrong.label, data=data, **sides),
            Display((derived.lines[place],)),
        )
        answer = Choice(options, place, marks=4, open=True)
        question = Question(
            draft.text("exercise.which"), (answer,), working, (" ", *draft.text("exercise.correct"))
        )
        problems.append(setting.problem(derived.statement("exercise.slip", [wrong]), [question]))
    return problems


def _listed(values: list[str]) -> str:
    return (f"({', '.join(values)})" if values[1:] else values[0]).replace("-", "−")


def _enough(setting: Setting, variants: Iterable[Variant]) -> list[Variant]:
    distinct = list(islice(variants, setting.count))
    if len(distinct) < setting.count:
        warnings.warn(
            f"this model has {len(distinct)} different problems of the kind {setting.kind}, "
            "so later variants repeat them",
            stacklevel=2,
        )
    return list(islice(cycle(distinct), setting.count))
