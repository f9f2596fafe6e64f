"""Unbiasedness and the Gauss–Markov theorem need regressors that can be held fixed."""

import pytest

import derive

LAGGED = r"y_t = \alpha + \rho y_{t-1} + u_t"
NOT_FIXED = [
    (LAGGED, {}),
    (LAGGED, {"form": "matrix"}),
    (LAGGED, {"ridge": "lambda"}),
    (r"y_{t+1} = \alpha + \rho y_t + u_{t+1}", {}),
    (r"\Delta y_t = \alpha + \rho y_{t-1} + u_t", {}),
    (r"Y_t = a + b X_t + c Y_{t-2} + u_t", {}),
    ("y ~ x + x:y", {}),
    ("log(y) ~ y", {}),
    ("gdp ~ gdp_lag1", {}),
    ("y ~ x", {"weights": "1/y"}),
]


@pytest.mark.parametrize(("model", "options"), NOT_FIXED)
def test_no_expectation_is_claimed_where_a_regressor_moves_with_the_response(model, options):
    derivation = derive.least_squares(model, **options)
    text = " ".join(str(derivation.handout(sections="all")).split())
    assert not [words for words in ("unbiased", "repeated samples", "Var(") if words in text]
    with pytest.raises(derive.Error, match="held fixed"):
        derivation.handout(sections="sampling")


@pytest.mark.parametrize("model", [r"y_t = \alpha + \beta x_{t-1} + u_t", "I(y/x) ~ I(1/x)"])
def test_other_lags_and_shared_variables_can_be_held_fixed(model):
    assert "unbiased" in str(derive.least_squares(model).handout(sections="sampling"))


def test_a_lag_gets_a_letter_and_a_row_that_says_what_it_is():
    text = str(derive.least_squares(LAGGED).handout(sections="model"))
    assert "y[t-1]" in text
    assert "y-1" not in text


def test_a_lagged_response_is_neither_simulated_nor_drawn_for_an_exercise():
    with pytest.raises(derive.Error, match="held fixed"):
        derive.simulate(LAGGED)
    with pytest.raises(derive.Error, match="one series"):
        derive.exercises(LAGGED)


def test_the_f_statistic_has_no_exact_law_beside_a_lagged_response():
    text = str(derive.least_squares("y ~ x + y_lag", subject_to="x = 1"))
    assert "at best an approximation" in " ".join(text.split())
