from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from derive.model.model import Constraint, ModelError
from derive.model.quantity import Applied, Observed, Plus, Times
from derive.model.specification import read_model

X, Z = Observed("x"), Observed("z")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("y ~ x1 + x2", "intercept, x1, x2"),
        ("y~0+x", "x"),
        ("y ~ x - 1", "x"),
        ("y ~ -1 + x", "x"),
        ("y ~ 1", "intercept"),
        ("y ~ x + x^2", "intercept, x, x^2"),
        ("y ~ x ** 2 + I(x ^ 3) + x⁴", "intercept, x^2, x^3, x^4"),
        ("log(y) ~ 1/z + np.sqrt(x) + I(a+b)", "intercept, 1/z, sqrt(x), I(a + b)"),
        ("y ~ 0 + a*b + c:d + factor(region)", "a, b, a:b, c:d, C(region)"),
        ("y ~ 0 + a*b*c - a:b:c", "a, b, c, a:b, a:c, b:c"),
        ("y ~ 0 + a*b + a*c", "a, b, a:b, c, a:c"),
        ("y ~ 0 + (a + b):c + (x - 3)^2", "a:c, b:c, (x - 3)^2"),
        ("`net wage` ~ 0 + `R&D %` + año + Sepal.Width + आय", "R&D %, año, Sepal.Width, आय"),
        ("y ~ 0 + E + I + N + S + lambda + gamma + n + C", "E, I, N, S, lambda, gamma, n, C"),
        ("y ~ 0 + x1 + ... + x4 + z", "x1, x2, x3, x4, z"),
        ("y ~ 0 + q08 + q09 + … + q11", "q08, q09, q10, q11"),
        ("y ~ 0 + x + x^2 + ... + x^4", "x, x^2, x^3, x^4"),
        ("y ~ 0 + x + ... + x**3", "x, x^2, x^3"),
        ("y ~ 0 + `a = b`", "a = b"),
    ],
)
def test_a_formula_names_its_coefficients(text, names):
    assert ", ".join(read_model(text).names) == names


@pytest.mark.parametrize(
    ("term", "column"),
    [
        ("x^2", X**2),
        ("1/z", Z**-1),
        ("x^-2", X**-2),
        ("x^0.5", Applied("sqrt", X)),
        ("ln(x)", Applied("log", X)),
        ("x:z", Times((X, Z))),
        ("I(x - z)", Plus((X, -Z))),
        ("I(-x^2)", -(X**2)),
        ("x/z", X / Z),
    ],
)
def test_a_term_is_a_column(term, column):
    assert read_model(f"y ~ {term}").regressors[0].column == column


def test_categories_are_marked_inside_interactions():
    assert read_model("y ~ C(g):x").regressors[0].factors == {"g"}


@pytest.mark.parametrize("text", ["y ~ x1 + ... + xk", "y ~ x_1 + x_2 + ... + x_p"])
def test_a_symbolic_number_of_regressors(text):
    model = read_model(text)
    assert model.symbolic
    assert [term.column for term in model.regressors] == [Observed("x")]


@pytest.mark.parametrize(
    ("text", "cause", "marked"),
    [
        ("y ~ x + z + x", "x is repeated", "x"),
        ("y ~ x^2 + I(x**2)", "repeated", "I(x**2)"),
        ("y ~ a:b + b:a", "repeated", "b:a"),
        ("y ~ x + y", "is the response", "y"),
        ("y ~ intercept + x", "name of the constant", "intercept"),
        ("y ~ log(x", "never closed", "("),
        ("y ~ net wage", "backticks", "wage"),
        ("y ~ x - z", "I(a - b)", "- z"),
        ("y ~ 2*x", "I(2*x)", "2*x"),
        ("y ~ x*x", "x^2", "x*x"),
        ("y ~ (a + b)^2", "power or interactions", "(a + b)^2"),
        ("y ~ .", "list the regressors", "."),
        ("y ~ 0", "no regressor", "0"),
        ("y ~ open(x)", "not a known function", "open(x)"),
        ("y ~ x2 + x4 + ... + x8", "dots", "..."),
        ("y ~ z + x1 + ... + xk", "symbolic list", "..."),
        ("y ~ x1 + ... + x999999999", "1,000", "..."),
        ("y ~ (x^99)^99", "limit is 100", "(x^99)^99"),
        ("C(y) ~ x", "category", "C(y)"),
    ],
)
def test_a_refusal_points_at_its_cause(text, cause, marked):
    with pytest.raises(ModelError) as refusal:
        read_model(text)
    message, shown, carets = str(refusal.value).splitlines()
    assert cause in message
    assert shown[carets.index("^") : len(carets)] == marked


@pytest.mark.parametrize(
    "right", ["(" * 5000 + "x", "-" * 5000 + "x", "x/" * 5000 + "x", "*".join("abcdefghijklmnopq")]
)
def test_limits_are_named(right):
    with pytest.raises(ModelError, match="limit"):
        read_model(f"y ~ {right}")


PIECES = [*"+-*/:^(),`01²", "x", "x1", "x3", "xk", "...", "log(", "C(", "I(", "0.5", " "]


@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_text_gives_distinct_names_or_a_refusal(right):
    try:
        names = read_model(f"y ~ {right}").names
    except ModelError:
        return
    assert 0 < len(names) == len(set(names))


@pytest.mark.parametrize(
    ("given_as", "penalty"),
    [("50", 50), (0.1, Fraction(1, 10)), (np.float64(2), 2), ("1/3", Fraction(1, 3)), (0, None)],
)
def test_a_penalty_is_exact(given_as, penalty):
    assert read_model("y ~ x", ridge=given_as).ridge == penalty


def test_a_penalty_may_stay_symbolic():
    assert read_model("y ~ x", ridge="lambda").ridge == "λ"


def test_weights_are_a_column_or_a_formula():
    assert read_model("y ~ x", weights="sample weight").variables == ("y", "x", "sample weight")
    assert read_model("y ~ x", weights="1/x^2").weights.column == (X**2) ** -1


@pytest.mark.parametrize("instruments", ["z,log(w)", "z + log(w)", ["1", "z", "log(w)"]])
def test_instruments_are_a_list_of_terms(instruments):
    model = read_model("y ~ x + log(w)", instruments=instruments)
    assert [term.name for term in model.instruments] == ["z", "log(w)"]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a + b = 1", [(0, 1, 1, 0, 0, 1)]),
        ("2a - b/2 + 3 = intercept", [(-1, 2, Fraction(-1, 2), 0, 0, -3)]),
        ("a = b = 0", [(0, 1, -1, 0, 0, 0), (0, 0, 1, 0, 0, 0)]),
        (["b:a = 0", "3*(1/z + a) == 1"], [(0, 0, 0, 1, 0, 0), (0, 3, 0, 0, 3, 1)]),
    ],
)
def test_a_term_stands_for_its_coefficient_in_a_restriction(text, rows):
    model = read_model("y ~ a*b + 1/z", subject_to=text)
    assert model.constraints == tuple(Constraint(row[:-1], row[-1]) for row in rows)


@pytest.mark.parametrize(
    ("criterion", "cause"),
    [
        ({"ridge": -1}, "cannot be negative"),
        ({"ridge": "1e999999999"}, "finite number"),
        ({"ridge": "much"}, "finite number"),
        ({"weights": [1, 2]}, "name a column"),
        ({"instruments": "z, a", "ridge": 1}, "ridge and instruments cannot be combined"),
        ({"instruments": "z"}, "under-identified.*each of a, b"),
        ({"instruments": "z, z"}, "repeated"),
        ({"instruments": "z, y"}, "is the response"),
        ({"subject_to": ["a + b = 1", "2*a + 2*b = 3"]}, "contradicts"),
        ({"subject_to": "a = 1, b = 2, a + b = 3"}, "follows from"),
        ({"subject_to": "a - a = 1"}, "never hold"),
        ({"subject_to": "a + c = 1"}, "c is not a term"),
        ({"subject_to": "a*b = 1"}, "linear"),
        ({"subject_to": "a > 1"}, "expected ="),
    ],
)
def test_a_bad_criterion_names_its_cause(criterion, cause):
    with pytest.raises(ModelError, match=cause):
        read_model("y ~ a + b", **criterion)


def test_an_equation_s_own_letters_may_be_restricted():
    model = read_model("Y = b1 + b2*X + b3*Z + u", subject_to="b2 + b3 = 1")
    assert model.constraints == (Constraint((0, 1, 1), 1),)
