"""Each kind of problem, answered here from what the student is shown."""

import re
from functools import cache
from itertools import islice

import numpy as np
import pytest
from scipy import stats

import derive
from derive.formula.plain import to_plain
from derive.handout.proving import UnprovedError
from derive.handout.worked.exercise_data import panels, samples, work
from derive.handout.worked.exercises import KINDS, ON_TOPICS
from derive.handout.worked.problems import derivations
from derive.model.specification import read_model
from derive.render.document import Display, Table
from derive.render.quiz.problem import Choice, Numeric


@cache
def problems(kind, model="y ~ x"):
    return [only for (only,) in derive.exercises(model, 4, kinds=kind).quiz.variants.values()]


def plain(text):
    return "".join(piece if isinstance(piece, str) else to_plain(piece) for piece in text)


def numbers(problem, table=0):
    """The rows of a table in its statement, without their names."""
    found = [block for block in problem.statement if isinstance(block, Table)][table]
    return np.array([[plain(c).replace("−", "-") for c in row[1:]] for row in found.rows], float)


def answers(problem, kind=Numeric):
    return [a for question in problem.questions for a in question.answers if isinstance(a, kind)]


def values(problem):
    return {plain(answer.name): float(answer.value) for answer in answers(problem)}


def numbered(problem):
    displays = (block for block in problem.statement if isinstance(block, Display))
    return [line for display in displays for line in display.lines if line.label]


def test_fitting_by_hand():
    for problem in problems("fit"):
        fit, found = stats.linregress(*numbers(problem)), values(problem)
        assert [found[name] for name in ("α̂", "β̂", "R²", "se(β̂)", "se(α̂)")] == pytest.approx(
            [fit.intercept, fit.slope, fit.rvalue**2, fit.stderr, fit.intercept_stderr]
        )


def test_a_test_and_its_interval():
    for problem in problems("test", "y ~ x1 + x2"):
        (estimate, error), found = numbers(problem)[-1], values(problem)
        count = int(re.search(r"to (\d+) observations", plain(problem.statement[0].text))[1])
        null = float(plain(problem.questions[1].prompt).rpartition("=")[2][:-1].replace("−", "-"))
        ratio, law = (estimate - null) / error, stats.t(count - 3)
        assert (found["d.f."], found["t"]) == pytest.approx((count - 3, ratio))
        assert answers(problem, Choice)[0].right == (law.sf(abs(ratio)) < 0.025)
        ends = estimate + error * np.array(law.interval(0.95))
        for answer, end in zip(answers(problem)[-2:], ends, strict=True):
            assert abs(answer.value - end) < answer.tolerance < 0.02 * np.ptp(ends)


@pytest.mark.parametrize(
    ("model", "reading"),
    [
        ("y ~ x", lambda b: f"unit of x, predicted y is {abs(b):g} unit"),
        ("log(y) ~ x", lambda b: f"unit of x, predicted y is {abs(100 * np.expm1(b)):#.3g}%"),
        ("log(y) ~ log(x)", lambda b: f"x is 1% higher, predicted y is about {abs(b):g}%"),
    ],
)
def test_one_option_reads_the_slope(model, reading):
    for problem in problems("interpret", model):
        fitted = to_plain(problem.statement[-1].lines[0].formula)
        sign, size = re.search(r"([+−]) ([\d.]+) ?\D+$", fitted).groups()
        slope, (choice,) = float(size) * (1 if sign == "+" else -1), answers(problem, Choice)
        assert [reading(slope) in plain(option) for option in choice.options] == [
            place == choice.right for place in range(4)
        ]


def test_no_rounding_turns_a_verdict():
    drawn = derive.exercises("y ~ C(g)", 30, kinds="test").quiz.variants.values()
    found = [values(problem) for (problem,) in drawn]
    shares = [abs(each["t"]) / stats.t(each["d.f."]).ppf(0.975) for each in found]
    assert min(shares) < 1 < max(shares) and not any(0.8 < share < 1.2 for share in shares)


def test_a_reading_uses_the_letters_of_the_equation():
    text = str(derive.exercises("y ~ x1 + x2", 1, notation="gujarati", kinds="interpret"))
    assert "unit of X₂, predicted Y is" in " ".join(text.split())


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("omitted", lambda b1, b2, d, v, s: [b1 + b2 * d, v / s + (b2 * d) ** 2]),
        ("partialling", lambda ry, rr, s, v: [ry / rr, v / rr, 1 - rr / s, s / rr]),
        ("measurement-error", lambda b, w, v: [w + v, b * w, b / (1 + v / w)]),
    ],
)
def test_a_topics_results_are_found_from_the_printed_numbers(kind, expected):
    for problem in problems(kind):
        (given,) = problem.statement[-1].rows
        known = (float(plain(cell).replace("−", "-")) for cell in given)
        assert list(values(problem).values()) == pytest.approx(expected(*known))


def test_an_instrument():
    for problem in problems("iv"):
        (x, z, y), found = numbers(problem), values(problem)
        slope = np.cov(z, y)[0, 1] / np.cov(z, x)[0, 1]
        assert (found["β̂"], found["β̂^{OLS}"]) == pytest.approx((slope, np.polyfit(x, y, 1)[0]))
        assert abs(found["β̂^{OLS}"] - slope) > 0.3


def test_a_panel():
    for problem in problems("panel"):
        _, x, y = numbers(problem)
        within = np.linalg.lstsq(np.c_[x, np.repeat(np.eye(3), 3, axis=0)], y)[0][0]
        dx, dy = (np.diff(column.reshape(3, 3)).ravel() for column in (x, y))
        slopes = [float(question.answers[-1].value) for question in problem.questions[:2]]
        assert slopes == pytest.approx([within, dx @ dy / (dx @ dx)])


def test_the_gaps_are_the_lines_that_are_asked_for():
    for problem in problems("complete"):
        gaps = [line.formula for line in numbered(problem) if line.blank]
        choices = answers(problem, Choice)
        assert [choice.options[choice.right] for choice in choices] == [(gap,) for gap in gaps]
        assert len(gaps) == 3 and all(len({*choice.options}) > 2 for choice in choices)


def test_one_line_has_a_slip_and_neighbours_differ():
    versions = [numbered(problem) for problem in problems("slip")]
    usual = [max(lines, key=lines.count) for lines in zip(*versions, strict=True)]
    slips = [answers(problem, Choice)[0].right for problem in problems("slip")]
    for lines, place in zip(versions, slips, strict=True):
        assert [at for at, line in enumerate(lines) if line != usual[at]] == [place]
    assert len({*slips}) == 4


def test_a_change_that_leaves_a_line_true_is_no_slip(monkeypatch):
    real = derivations.slips
    monkeypatch.setattr(derivations, "slips", lambda f, *rest: (f, *islice(real(f, *rest), 1)))
    for (problem,) in derive.exercises("y ~ x", 4, kinds="slip").quiz.variants.values():
        (correct,) = problem.questions[0].working[-1].lines
        assert correct not in numbered(problem)


def test_a_false_line_is_never_offered_as_right(monkeypatch):
    real = derivations.goodness.explained
    monkeypatch.setattr(derivations.goodness, "explained", lambda d: (real(d)[0], 2 * real(d)[1]))
    with pytest.raises(UnprovedError):
        derive.exercises("y ~ x", 1, kinds="slip")


@pytest.mark.parametrize("kind", [*KINDS, *ON_TOPICS])
def test_variants_differ_and_have_the_same_marks(kind):
    assert len({problem.statement for problem in problems(kind)}) == 4
    assert len({tuple(q.marks for q in problem.questions) for problem in problems(kind)}) == 1


@pytest.mark.parametrize("draw", [samples, panels])
def test_variants_take_the_same_arithmetic(draw):
    drawn = islice(draw(read_model("y ~ x"), 5), 20)
    digits = [work([column.numerators for column in sample.columns.values()]) for sample in drawn]
    assert max(digits) <= 1.07 * min(digits)


def test_a_kind_does_not_depend_on_the_others():
    variants = derive.exercises("y ~ x", 2, kinds=["panel", "iv"]).quiz.variants
    assert [second for _, second in variants.values()] == problems("iv")[:2]


@pytest.mark.parametrize(
    ("model", "kinds", "message"),
    [
        ("y ~ x", "pannel", "did you mean 'panel'"),
        ("y ~ x", "", "no kind of problem"),
        ("y ~ 1", "interpret", "needs a regressor"),
        ("y ~ C(g)", "iv", "not a category"),
        ("y ~ a + b + c + d", "slip", "at most 3"),
    ],
)
def test_a_kind_that_does_not_suit_is_refused(model, kinds, message):
    with pytest.raises(derive.Error, match=message):
        derive.exercises(model, kinds=kinds)
