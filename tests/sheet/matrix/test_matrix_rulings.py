import pytest

from derive.model.notation import load_notation
from derive.sheet.documents import read_text
from derive.sheet.scalar.whole import judge
from derive.sheet.matrix.judge import rule_on_matrices
from derive.sheet.matrix.signs import has_matrices

MODEL = r"The model is $y = X\beta + u$, with $X$ of size $n \times k$."


def last_claim(text):
    return judge(read_text(f"{MODEL}\n\n{text}", "markdown")).claims[-1]


@pytest.mark.parametrize(
    ("slip", "mended"),
    [
        (r"\hat\beta = (X'X)^{-1} X y", r"\hat\beta = (X'X)^{-1} X' y"),
        (r"\hat\beta = (X'X) X'y", r"\hat\beta = (X'X)^{-1} X'y"),
        (r"\hat y = \hat\beta X", r"\hat y = X \hat\beta"),
        (r"s^2 = \hat u'\hat u/(n-k-1)", r"s^2 = \hat u'\hat u/(n - k)"),
    ],
)
def test_a_slip_comes_with_its_repair(slip, mended):
    claim = last_claim(f"${slip}$")
    assert claim.verdict == "refuted"
    assert (
        read_text(claim.suggestion, "formulas")[0].chain == read_text(mended, "formulas")[0].chain
    )


def test_shapes_that_do_not_fit_are_named():
    assert (
        "a k×k matrix cannot multiply a n×k matrix"
        in last_claim(r"$\hat\beta = (X'X)^{-1} X y$").reason
    )


@pytest.mark.parametrize(
    "text",
    [
        r"$\frac{\partial x'Ax}{\partial x} = 2Ax$",
        r"An idempotent matrix has $A'A = A$",
        r"$(y - X\beta) \cdot (y - X\beta) = \|y - X\beta\|^2$",
        r"It is tempting to write $(X'X)^{-1} = X^{-1} X'^{-1}$",
        r"If $X'X = nI$, then $\hat\beta = X'y/n$",
        r"Here $E(u \mid X) \ne 0$, so $E(\hat\beta) - \beta = E[(X'X)^{-1}X'y] + \beta$",
        r"$(((((((X'X+I)^8)^8)^8)^8)^8)^8)^8 X'y = X'y$",
    ],
)
def test_what_may_be_true_or_is_out_of_reach_is_not_refuted(text):
    assert last_claim(text).verdict != "refuted"


def test_an_omitted_variable_biases_the_short_regression():
    text = r"""## Omitted variables

The truth is $y = X\beta + Z\gamma + u$, but we regress $y$ on $X$ alone.
$$E(\hat\beta) = \beta + (X'X)^{-1}X'Z\gamma$$
"""
    assert last_claim(text).verdict == "proved"
    assert last_claim(text + r"$$E(\hat\beta) = \beta$$").verdict not in ("proved", "given")


def test_a_prime_on_a_function_is_no_sign_of_matrices():
    assert not has_matrices(read_text(r"$Q'(b) = -2\sum x_i (y_i - b x_i)$", "markdown"))


@pytest.mark.parametrize(
    "text",
    [
        r"Let $\hat\beta = (X'X + \lambda I)^{-1}X'y$. Then $X'\hat u = 0$",
        r"Let $\hat\beta = (X'X + \lambda I)^{-1}X'y$. Then $\sum x_{i1}\hat u_i = 0$",
        r"Let $\hat\beta = (Z'X)^{-1}Z'y$. Then $\hat\beta_1 = S_{xy}/S_{xx}$",
        r"Without that row, $RSS' = RSS$",
        "<!-- derive: model y ~ 0 + x -->\n\n$\\iota'\\hat u = 0$",
        "<!-- derive: assume Var(u) = \\sigma^2\\Omega -->\n\n$\\hat y = X\\hat\\beta$\n\n"
        "# Later\n\n$Var(\\hat\\beta) = \\sigma^2(X'X)^{-1}$",
    ],
)
def test_ordinary_least_squares_is_not_assumed_against_the_sheet(text):
    assert last_claim(text).verdict != "proved"


@pytest.mark.parametrize(
    "text",
    [
        "<!-- derive: assume X'X = I -->\n\n$\\hat y = X\\hat\\beta$\n\n$\\hat\\beta = X'y$",
        "<!-- derive: model y ~ x1 + x2 -->\n\n$tr(I - X(X'X)^{-1}X') = n - 3$",
        r"For ridge, let $G = X'X + \lambda I$. Then $G^{-1}X'XG^{-1} = G^{-1} - \lambda G^{-2}$",
    ],
)
def test_what_the_author_lays_down_is_used(text):
    assert last_claim(text).verdict == "proved"


def test_a_list_with_dots_is_not_taken_for_a_row():
    assert last_claim(r"$X\hat\beta = (\hat y_1, \dots, \hat y_n)$").verdict != "refuted"
    assert last_claim(r"$X\hat\beta = (\hat y_1, \dots, \hat y_n)'$").verdict == "proved"


def test_a_notation_says_what_k_counts():
    sheet = read_text(r"$tr(X(X'X)^{-1}X') = k + 1$", "markdown")
    for name, verdict in (("wooldridge", "proved"), ("gujarati", "refuted")):
        rulings, _ = rule_on_matrices(sheet, notation=load_notation(name))
        assert rulings[0, 0].decision.verdict == verdict
