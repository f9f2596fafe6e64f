"""A handout's lines are proved from its declarations and its own given lines, and nothing else."""

import pytest

import derive
from derive.formula.reader import read
from derive.handout.compose import Plan
from derive.handout.proof.declarations import declarations_of
from derive.handout.prose import load_prose
from derive.handout.proving import UnprovedError, counterexample, prove
from derive.model.notation import load_notation
from derive.model.specification import read_model
from derive.render.document import Display, Line, Section

MEANS = r"\bar x = \sum x_i / n", r"\bar y = \sum y_i / n"
SUMS = r"S_{xx} = \sum (x_i - \bar x)^2", r"S_{xy} = \sum (x_i - \bar x)(y_i - \bar y)"
ERRORS = "E(u_i) = 0", r"Var(u_i) = \sigma^2", "Cov(u_i, u_j) = 0"


def page(givens, *claims, model="y ~ x", **criterion):
    draft = Plan(read_model(model, **criterion), load_notation()).draft(load_prose())
    chains = [read(text, latex=True) for text in (*givens, *claims)]
    section = Section("", (Display(tuple(map(Line, chains))),))
    return [section], set(chains[: len(givens)]), list(declarations_of(draft))


@pytest.mark.parametrize(
    ("givens", "claim"),
    [
        ((*MEANS, *SUMS), r"\hat\beta = S_{xy} / S_{xx}"),
        ((*MEANS, *SUMS, *ERRORS), r"Var(\hat\beta) = \sigma^2 / S_{xx}"),
        (ERRORS[:1], r"E(\hat\beta) = \beta"),
    ],
)
def test_a_line_needs_each_line_that_it_rests_on(givens, claim):
    prove(*page(givens, claim))
    for left_out in givens[-1], givens[0] if givens[1:] == () else givens[-2]:
        with pytest.raises(UnprovedError):
            prove(*page([given for given in givens if given != left_out], claim))


@pytest.mark.parametrize(
    "claim",
    [
        r"\sum \hat u_i = 1",
        r"\sum y_i \hat u_i = 0",
        r"\hat\beta = \beta",
        r"\hat\beta = S_{xx} / S_{xy}",
        r"\hat\beta = \det\begin{pmatrix} S_{xy} & 1 \\ 1 & 1 \end{pmatrix} / S_{xx}",
        r"\partial Q / \partial \hat\beta = 0",
        "2 + 2 = 5",
    ],
)
def test_one_false_line_among_true_ones_is_named(claim):
    givens = *MEANS, *SUMS, r"Q = \sum (y_i - \hat\alpha - \hat\beta x_i)^2"
    with pytest.raises(UnprovedError) as fault:
        prove(*page(givens, r"S_{xy} = \hat\beta S_{xx}", claim, r"\sum x_i \hat u_i = 0"))
    assert fault.value.line == read(claim, latex=True)


def test_the_estimates_are_those_of_the_declared_criterion():
    prove(*page((), r"\sum w_i \hat u_i = 0", weights="w"))
    with pytest.raises(UnprovedError):
        prove(*page((), r"\sum \hat u_i = 0", weights="w"))


def test_a_line_about_the_estimates_is_not_taken_on_trust():
    with pytest.raises(UnprovedError):
        prove(*page([r"\hat\beta = 0"]))


def test_a_false_line_has_a_counterexample_and_a_true_one_has_none():
    above = page((*MEANS, *SUMS))
    found = counterexample(read(r"\hat\beta = S_{xx} / S_{xy}"), *above)
    assert set(found.data) == {"x", "y"} and found.left != found.right
    assert counterexample(read(r"\hat\beta = S_{xy} / S_{xx}"), *above) is None


@pytest.mark.parametrize("section", ["effects", "sampling", "formulas"])
def test_a_weighted_section_is_proved_on_its_own(section):
    assert "wᵢ" in str(derive.least_squares("y ~ x1 + x2", weights="w").handout(sections=section))
