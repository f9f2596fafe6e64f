import pytest

from derive.formula.tree import Symbol
from derive.model.specification import read_model


@pytest.mark.parametrize(
    ("equation", "response", "names"),
    [
        ("Y = b1 + b2*X + u", "Y", ("intercept", "X")),
        (r"Y_i = \beta_1 + \beta_2 X_i^2 + \mu_i", "Y", ("intercept", "X^2")),
        ("Yᵢ = α + βXᵢ + εᵢ", "Y", ("intercept", "X")),
        ("log(wage) = beta0 + beta1*educ + u", "log(wage)", ("intercept", "educ")),
        ("y = a + b/x + u", "y", ("intercept", "1/x")),
        (r"y_t = \alpha + \rho y_{t-1} + u_t", "y", ("intercept", "y[t-1]")),
        (r"y_t = a + b x_{1,t} + c x_{1,t-2} + u_t", "y", ("intercept", "x1", "x1[t-2]")),
        (r"\Delta y_t = \alpha + \rho y_{-1} + u_t", "Δ(y)", ("intercept", "y[t-1]")),
        (r"y_i = a + b x_i^* + c \hat x_i + u_i", "y", ("intercept", "x*", "hat(x)")),
        (r"r_{pt} = \alpha + \beta R_{mt} + u_t", "rp", ("intercept", "Rm")),
        ("y = β x + u", "y", ("x",)),
        ("y = mu + e", "y", ("intercept",)),
        ("y = b0 + b1 x1 + ... + b3 x3 + u", "y", ("intercept", "x1", "x2", "x3")),
    ],
)
def test_terms(equation, response, names):
    model = read_model(equation)
    assert (model.response.name, model.names, model.symbolic) == (response, names, False)


def test_letters_are_the_equations_own():
    letters = read_model(r"Y_t = a + b X_t + \mu_t").letters
    assert (letters.coefficients, letters.error) == ((Symbol("a"), Symbol("b")), Symbol("μ"))
    assert letters.row == "t"


def test_dots_up_to_a_letter_make_the_number_of_regressors_symbolic():
    assert read_model(r"y_i = \beta_0 + \beta_1 x_{i1} + \dots + \beta_k x_{ik} + u_i").symbolic


@pytest.mark.parametrize(
    ("equation", "cause"),
    [
        (r"Y = \beta_1 + \sqrt{\beta_2} X + u", "not linear in its parameter β₂"),
        ("y = a + x^b + u", "not linear in its parameter b"),
        ("y = a + a b x + u", "not linear in its parameter a"),
        ("y = a + b*x + c*x + u", "x appears twice"),
        ("y = a + b*y + u", "y is the response"),
        (r"y_{it} = \alpha + \beta x_{it} + u_{it}", "indices i and t"),
        (r"y_{ij} = \alpha + \beta x_{ij} + u_{ij}", "indices i and j"),
        (r"y_{ig} = \alpha + \beta x_{ig} + u_{ig}", "indices g and i"),
        (r"y_i = \alpha + \beta x_t + u_i", "indices i and t"),
        (r"y_j = \alpha_j + \beta x_j + u_j", "differs from row to row"),
        (r"y_t = \alpha + \beta x_t + u_{t-1}", "same row"),
        (r"y_i = \alpha + \beta (x_i - \bar x) + u_i", "is a mean"),
        (r"y_i = \alpha + \beta x_i u_i + u_i", "is the error"),
        (r"y_i = \alpha + \beta \mathbf{x}_i + u_i", "vector"),
        (r"y_i = \alpha + \sum_{j=1}^k \beta_j \log x_{ji} + u_i", "numbered variable"),
        (r"y_t = \alpha + \sum_{j=1}^p \phi_j y_{t-j} + u_t", "numbered variable"),
        (r"E(y | x > 0) = \alpha + \beta x", "all the rows"),
        ("y = a + b*y(-1) + u", "subscript"),
        (r"y_i = \alpha + \beta x_i \quad (2)", "may be a product"),
        ("y = a + b*(x + u", "bracket"),
    ],
)
def test_refusal_names_the_cause(equation, cause):
    with pytest.raises(ValueError, match=cause):
        read_model(equation)
