"""Kinds of false proof and of lost sheet. Only `derive.verify` and its verdicts are used."""

import pytest

import derive

SIMPLE = r"The model is $$y_i = \alpha + \beta x_i + u_i$$"
SERIES = r"The model is $$y_t = \alpha + \beta x_t + u_t$$"
LONG_AND_SHORT = r"""The long model is
$$y_i = \beta_1 + \beta_2 x_{2i} + \beta_3 x_{3i} + u_i$$
and the short model is
$$y_i = \alpha_1 + \alpha_2 x_{2i} + v_i$$"""
TRUE, SLIP = r"\sum (x_i - \bar x) = 0", r"\bar x = \frac12 \sum x_i"


def verdicts(*paragraphs):
    return [str(claim.verdict) for claim in derive.verify("\n\n".join(paragraphs)).claims]


def last(*paragraphs):
    """On the last of them, which is a formula."""
    return verdicts(*paragraphs[:-1], f"$${paragraphs[-1]}$$")[-1]


def stands(*paragraphs):
    return last(*paragraphs) in ("proved", "tested")


@pytest.mark.parametrize(
    ("scene", "line"),
    [
        ("", r"RSS = \sum_{i=1}^2 \hat u_i^2"),
        ("", r"\sum_{i=1}^{3} \hat u_i = 0"),
        ("", r"\sum_{i=1}^{10} (x_i - \bar x) = 0"),
        ("", r"\sum_{i=1}^2 x_i = \sum_{i=1}^3 x_i"),
        ("", r"\sum_{i=1}^m x_i = \sum_{i=1}^n x_i"),
        ("", r"\sum_{i=2}^n \hat u_i = 0"),
        ("", r"\sum_{i=1}^{n-1} \hat u_i = 0"),
        ("", r"\sum_{i=1}^{n/2} \hat u_i = 0"),
        ("", r"\sum_{i=1}^{n_1} \hat u_i = 0"),
        ("", r"\sum_{i \in A} \hat u_i = 0"),
        ("There are $n = 10$ rows.", r"\sum_{i=1}^{5} \hat u_i = 0"),
        ("Take the first $m < n$ rows.", r"\sum_{i=1}^m \hat u_i = 0"),
        ("Take the first m < n rows.", r"\sum_{i=1}^m \hat u_i = 0"),
        ("Take the first $m$ of the $n$ rows.", r"\sum_{i=1}^m x_i \hat u_i = 0"),
        ("Let $n > m$.", r"\sum_{i=1}^m (x_i - \bar x) = 0"),
        ("Let $1 \\le m \\le n$.", r"\sum_{i=1}^m \hat u_i = 0"),
        ("Consider a subsample of $m$ rows.", r"\sum_{i=1}^m \hat u_i = 0"),
        (r"$$\bar y = \frac1T \sum_{t=1}^T y_t$$", r"\sum_{t=1}^s \hat u_t = 0"),
    ],
)
def test_a_sum_over_some_rows_is_not_the_sum_over_all(scene, line):
    assert not stands(scene, line)


@pytest.mark.parametrize(
    ("scene", "line"),
    [
        ("There are $m$ training examples.", r"\sum_{i=1}^m \hat u_i = 0"),
        ("There are $n = 10$ rows.", r"\sum_{i=1}^{10} \hat u_i = 0"),
        ("Take the first $m < n$ rows.", r"\sum_{i=1}^n \hat u_i = 0"),
    ],
)
def test_a_sum_over_all_rows_may_end_at_any_name_for_their_number(scene, line):
    assert last(scene, line) == "proved"


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("1/0.1 = 10", "proved"),
        ("2/3 = 0.67", "proved"),
        ("0.67 = 2/3", "proved"),
        (r"1.25 \times 3.1 = 3.88", "proved"),
        (r"\sqrt{2} = 1.414", "proved"),
        ("0.1 + 0.2 = 0.3", "proved"),
        ("1.5/3.0 = 0.5/1.0", "proved"),
        ("1/0.3 < 5", "proved"),
        ("1/0.1 = 19", "tested"),
        ("19 = 1/0.1", "tested"),
        ("1/0.1 = 7.5", "tested"),
        ("38/2 = 1/0.1", "tested"),
        (r"0.1 \times 1000 = 140", "tested"),
        (r"3 \times 0.33 = 1.00", "tested"),
        ("5.2 - 5.1 = 0.19", "tested"),
        ("0.5^{10} = 0.002", "tested"),
        ("1/0.10 = 25", "refuted"),
    ],
)
def test_arithmetic_is_proved_only_with_its_numbers_as_printed(line, verdict):
    assert last(line) == verdict


@pytest.mark.parametrize(
    "scene",
    [
        "",
        "Let X and Y be any two random variables.",
        "Let $X$ and $Y$ be jointly distributed.",
        r"$$Y_i = \alpha + \beta X_i + u_i$$ Now let $X$ and $Y$ be any two random variables.",
    ],
)
@pytest.mark.parametrize(
    "line",
    [
        "E(XY) = E(X)E(Y)",
        "E[XY] - E[X]E[Y] = 0",
        "E(X^2 Y) = E(X)^2 E(Y)",
        "E(XY) = X E(Y)",
        "E(Y/X) = E(Y)/E(X)",
        "E(Y|X) = E(Y)",
        "Var(X + Y) = Var(Y)",
        "Var(XY) = X^2 Var(Y)",
        "Var(Y|X) = Var(Y)",
        "E(X_i Y_i) = E(X_i) E(Y_i)",
        "Cov(X_i, Y_i) = 0",
    ],
)
def test_general_random_variables_are_not_fixed_regressors(scene, line):
    assert not stands(scene, line)


@pytest.mark.parametrize(
    "objective",
    [
        r"$$Q = \sum (y_i - a - b x_i)^2/(1+b^2)$$",
        r"$$Q = \frac{1}{1+b^2} \sum (y_i - a - b x_i)^2$$",
        r"$$Q = \frac{\sum (y_i - a - b x_i)^2}{b^2}$$",
        r"$$Q(a, b) = \sum |y_i - a - b x_i|$$",
        r"$$S = \sum (y_i - a - b x_i)^4$$",
        r"$$Q = \sum (y_i - a - b x_i)^2 + \lambda |b|$$",
        r"$$Q = \sum (y_i - a - b x_i)^2 + (b - 1)^2$$",
        r"$$Q = \sum (y_i - a - b x_i)^2 / y_i^2$$",
        r"$$Q = \sum (\log y_i - a - b x_i)^2$$",
        r"$$Q = \sum \rho(y_i - a - b x_i)$$",
        r"$$\min_{a,b} \sum |y_i - a - b x_i|$$",
        r"$$\min_{a,b} \max_i |y_i - a - b x_i|$$",
        r"We minimise $$\sum (x_i - (y_i - a)/b)^2$$",
        "$$Q = \\sum |y_i - a - b x_i|$$\n\n## Solution",
    ],
)
def test_another_objective_does_not_have_the_least_squares_solution(objective):
    assert not stands(objective, "b = S_{xy}/S_{xx}")


def test_least_squares_may_follow_another_objective():
    absolute, squares = r"$$Q = \sum |y_i - a - b x_i|$$", r"$$S = \sum (y_i - a - b x_i)^2$$"
    assert last(absolute, squares, "b = S_{xy}/S_{xx}") == "proved"
    assert last(absolute, TRUE) == "proved"


@pytest.mark.parametrize(
    "assumption",
    [
        r"$$u_t = \rho u_{t-1} + e_t$$",
        r"$$u_t = e_t + \theta e_{t-1}$$",
        r"$$u_t = u_{t-1} + \varepsilon_t$$",
        r"$$u_t - \rho u_{t-1} = e_t$$",
        r"$$u_t = x_t v_t$$",
        r"$$u_t = c + v_t, \quad c \sim N(0, 1)$$",
        r"$$x_t = \gamma u_t + v_t$$",
        r"$$Cov(u_t, u_{t-1}) = \rho \sigma^2$$",
        r"$$E(u_t u_s) = \rho^{|t-s|} \sigma^2$$",
        r"$$Var(u_t) = \sigma^2 x_t^2$$",
        r"$$u_t \sim AR(1)$$",
        "The errors are autocorrelated.",
        "The errors are heteroskedastic.",
        "The errors follow an AR(1) process.",
        "$$u_t = \\rho u_{t-1} + e_t$$\n\n## The variance",
        "$$Cov(u_t, u_{t-1}) = \\rho \\sigma^2$$\n\n## The variance",
    ],
)
def test_the_classical_variance_needs_the_classical_errors(assumption):
    assert not stands(SERIES, assumption, r"Var(\hat\beta) = \sigma^2/S_{xx}")


def test_algebra_needs_no_assumption_on_the_errors():
    assert last(SERIES, r"$$u_t = \rho u_{t-1} + e_t$$", r"\hat\beta = S_{xy}/S_{xx}") == "proved"


@pytest.mark.parametrize(
    "harmless", ["", r"$$u_t = y_t - \alpha - \beta x_t$$", "There is no autocorrelation."]
)
def test_the_classical_errors_give_the_classical_variance(harmless):
    assert last(SERIES, harmless, r"Var(\hat\beta) = \sigma^2/S_{xx}") == "proved"


@pytest.mark.parametrize(
    "question",
    [
        "## Is $%s$?",
        "## When is $%s$?",
        "## Does $%s$ hold?",
        "Is $%s$?",
        "Is it true that $$%s?$$",
        "We ask whether $%s$.",
        "Prove or disprove: $%s$.",
        "True or false: $%s$.",
        "It is not true that $%s$.",
    ],
)
@pytest.mark.parametrize("line", [r"\hat\alpha_2 = \hat\beta_2", r"\tilde\beta_2 = \hat\beta_2"])
def test_a_question_defines_nothing(question, line):
    assert not stands(LONG_AND_SHORT, question % line, line)


@pytest.mark.parametrize(
    "name", ["r(x,y)", "r(y, x)", "r_{xy}", "r_{x,y}", "r", "corr(x,y)", r"\hat\rho(x,y)"]
)
def test_the_sample_correlation_in_any_spelling(name):
    lead = "The sample correlation is"
    assert verdicts(rf"{lead} $${name} = S_{{xy}}/(S_{{xx}} S_{{yy}})$$") == ["refuted"]
    assert verdicts(rf"{lead} $${name} = S_{{xy}}/\sqrt{{S_{{xx}} S_{{yy}}}}$$") == ["proved"]


@pytest.mark.parametrize(
    "trouble",
    [
        r"""$$y_i = \beta x_i + u_i$$
        $$\min_\beta \sum (y_i - \beta x_i)^2 + \lambda_i \beta^2$$
        $$\hat\beta = \sum x_i y_i/(\sum x_i^2 + 1)$$""",
        r"""$$y_{it} = \beta_0 + \beta_1 x_{1it} + \dots + \beta_k x_{kit} + u_{it}$$
        $$y_{i0} = \gamma_C + \lambda_0 + v_{i0}$$
        $$y_{i1} = \gamma_C + \lambda_1 + v_{i1}$$
        $$y_{i0} = \gamma_T + \lambda_0 + v_{i0}$$
        $$y_{i1} = \gamma_T + \lambda_1 + \delta + v_{i1}$$""",
        r"$$y = \beta_0 + \sum_{i=1}^n \beta_i x_i + u$$ $$\hat y = y - \hat u$$",
        r"$$y = \beta_0 + \sum_{i=1}^n \beta_i x_i + u$$ $$\hat\beta_2 = S_{xy}/S_{xx}$$",
        r"$$y_i = \sum_{i=1}^n \beta_i x_i + u_i$$ $$\sum \hat u_i x_i = 0$$",
        r"$$y = \sum_{i=1}^n \beta_i x_i$$ $$\sum x_2 \hat u = 0$$",
    ],
)
def test_a_line_that_cannot_be_read_costs_no_other(trouble):
    trouble = "\n".join(map(str.strip, trouble.splitlines()))
    found = verdicts(f"$${TRUE}$$", f"$${SLIP}$$", "## Further", trouble, "$$1 + 1 = 2$$")
    assert (found[:2], found[-1]) == (["proved", "refuted"], "proved")
    assert "refuted" not in found[2:]


def test_a_standard_name_may_be_squared_before_its_variables():
    assert last("r^2(x,y) = S_{xy}^2/(S_{xx} S_{yy})") == "proved"
    assert last("r^2(x,y) = S_{xy}/(S_{xx} S_{yy})") == "refuted"


@pytest.mark.parametrize(
    ("scene", "line"),
    [
        (r"$$Q = (y - X\beta)'(y - X\beta)/(1 + \beta'\beta)$$", r"\hat\beta = (X'X)^{-1}X'y"),
        (r"$$\min_\beta \|y - X\beta\|_1$$", r"\hat\beta = (X'X)^{-1}X'y"),
        (r"$$\min_\beta \|y - X\beta\|^2 + \lambda \|\beta\|_1$$", r"\hat\beta = (X'X)^{-1}X'y"),
        (r"$$Q(\beta) = \sum |y_i - x_i'\beta|$$", r"\hat\beta = (X'X)^{-1}X'y"),
        ("Take the first $m < n$ rows.", r"X'X = \sum_{i=1}^m x_i x_i'"),
        ("", r"X'X = \sum_{i=1}^2 x_i x_i'"),
        (r"$$u_t = \rho u_{t-1} + e_t$$", r"Var(\hat\beta) = \sigma^2 (X'X)^{-1}"),
    ],
)
def test_the_same_kinds_in_matrices(scene, line):
    assert not stands(r"$$y = X\beta + u$$", scene, line)


@pytest.mark.parametrize(
    "paragraphs",
    [
        ("Let X and Y be random variables.", r"E(Y^2) = E(Y)^2 + \sigma^2"),
        (SIMPLE, "The regressor $x$ is random.", r"Var(\hat\beta) = \sigma^2/S_{xx}"),
        (SIMPLE, "The regressor is correlated with the error.", r"E(\hat\beta) = \beta"),
        (SIMPLE, "Here $x$ is endogenous.", r"E(\hat\beta) = \beta"),
    ],
)
def test_words_may_withdraw_the_classical_assumptions(paragraphs):
    assert not stands(*paragraphs)


def test_a_random_regressor_may_be_conditioned_on():
    line = r"Var(\hat\beta | x) = \sigma^2/S_{xx}"
    assert last(SIMPLE, "The regressor $x$ is random.", line) == "proved"
