from fractions import Fraction
from itertools import islice

import numpy as np
import pytest

import derive
from derive.handout.worked.exercise_data import samples
from derive.handout.worked.problems import fitting
from derive.model.specification import read_model

MODELS = [
    "y ~ 1",
    "y ~ x",
    "y ~ 0 + x",
    "y ~ a + b + c",
    "y ~ x + x^2",
    "y ~ x * C(g)",
    "log(y) ~ 1/x",
]


@pytest.mark.parametrize("text", MODELS)
def test_problems_differ_and_have_round_answers(text):
    model = read_model(text)
    drawn = [[c.numerators for c in s.columns.values()] for s in islice(samples(model, 7), 30)]
    assert len({str(columns) for columns in drawn}) == 30
    for *regressors, y in drawn:
        design = np.transpose([[1] * len(y)] * model.intercept + regressors)
        coefficients, (rss,), *_ = np.linalg.lstsq(design, y)
        assert coefficients == pytest.approx(np.rint(coefficients))
        assert rss > 0.5 and max(y) < 100
        assert all((10 * Fraction(sum(c), len(c))).denominator == 1 for c in (*regressors, y))


def test_a_square_is_the_square_of_its_variable():
    x, square, _ = next(samples(read_model("y ~ x + x^2"), 1)).columns.values()
    assert [value**2 for value in x.numerators] == square.numerators


def test_the_seed_decides_the_set():
    first, again, other = (str(derive.exercises("y ~ x", count=2, seed=s)) for s in (3, 3, -3))
    assert first == again and first.split("Problem")[1] != other.split("Problem")[1]


def test_the_solutions_verify(command, tmp_path):
    model = "Y = b1 + b2*X + u"
    assert command("exercise", model, "--count", 2, "-o", tmp_path / "set.md")[0] == 0
    assert "Problem 2" in (tmp_path / "set.md").read_text()
    verdicts = {claim.verdict for claim in derive.verify(tmp_path / "set-solutions.md").claims}
    assert verdicts == {"proved", "given"}


@pytest.mark.parametrize(
    ("model", "notation"),
    [
        ("y ~ 1", "islr"),
        ("y ~ 0 + x", "kutner"),
        ("y ~ x * C(g)", "gujarati"),
        ("log(y) ~ 1/x", "stock-watson"),
    ],
)
def test_every_kind_that_suits_is_proved(model, notation):
    assert "Variant 1" in str(derive.exercises(model, 1, notation=notation, kinds="all").solutions)


def test_the_terminal_gets_the_problems_when_the_solutions_get_a_file(command, tmp_path):
    status, printed, _ = command("exercise", "y ~ x", "--solutions", tmp_path / "answers.html")
    assert status == 0 and "Problem 5" in printed and "Solutions" not in printed
    assert "Solutions" in (tmp_path / "answers.html").read_text()


def test_a_slip_in_the_arithmetic_stops_the_run(monkeypatch):
    class Careless(fitting.Working):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.values[self.coefficients[0]] += 1

    monkeypatch.setattr(fitting, "Working", Careless)
    with pytest.raises(ValueError, match="could not be proved"):
        derive.exercises("y ~ x", count=1)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["y ~ x1 + ... + xk"], "needs its regressors listed"),
        (["y ~ a + b + c + d + e + f + g"], "at most 6 regressors"),
        (["y ~ x + log(x)"], "x and log(x) share a variable"),
        (["y ~ x", "--count", "0"], "from 1 to 500"),
        (["y ~ x", "-o", "a.tex", "--solutions", "a.tex"], "cannot hold both"),
        (["y ~ x", "-o", "a.tex", "--solutions", "b.rtf"], "no format .rtf"),
    ],
)
def test_what_cannot_be_set_is_refused(words, message, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, _, error = command("exercise", *words)
    assert status == 2 and message in error and not list(tmp_path.iterdir())


def test_there_are_data_for_the_largest_set():
    assert len(list(islice(samples(read_model("y ~ x"), 1), 500))) == 500
