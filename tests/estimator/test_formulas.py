import math
import pickle
import runpy
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import derive
from derive import compile_formula

D = {"x": np.array([1.0, 2, 3, 4]), "y": np.array([2.0, 4, 3, 6])}
FAR = D | {"x": D["x"] + 1e9}


def test_a_sum_takes_all_four_rows():
    assert compile_formula(r"\sum_{i=1}^n x_i y_i", model="y ~ x")(D) == 43


def test_a_formula_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(compile_formula("S_{xy}")))(D) == 5.5


def test_a_sum_of_integers_is_exact_though_the_means_are_not():
    assert compile_formula(r"\sum x_i y_i")({"x": [1, 2, 4], "y": [2, 1, -1]}) == 0


@pytest.mark.parametrize("data", [D, FAR])
@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("S_{xy} / S_{xx}", 1.1),
        (r"\sum x_i^2 - n \bar x^2", 5),
        (r"\frac{n\sum x_i y_i - \sum x_i \sum y_i}{n\sum x_i^2 - (\sum x_i)^2}", 1.1),
        ("(y_n - y_1)/(x_n - x_1)", 4 / 3),
        (r"\frac1n \sum (y_i - \bar y)^3", 45 / 32),
        (r"\sum x_i^3 - 3\bar x \sum x_i^2 + 2 n \bar x^3", 0),
        (r"\sqrt{S_{xx}/(n-1)}", math.sqrt(5 / 3)),
        (r"\sum \log y_i", math.log(144)),
        (r"\sum_i \sum_j |x_i - x_j|", 20),
        (r"\sum_i \sum_j (x_i - x_j)(y_i - y_j)", 44),
        (r"\hat\beta", 1.1),
        (r"\sum \hat u_i^2", 2.7),
        (r"\sum |\hat u_i|", 2.8),
        (r"\sum x_i \hat u_i", 0),
        (r"\sum y_i^2 - \hat\alpha \sum y_i - \hat\beta \sum x_i y_i", 2.7),
        ("R^2", 121 / 175),
        (r"se(\hat\beta)", math.sqrt(0.27)),
        (r"\hat u_i", [-0.1, 0.8, -1.3, 0.6]),
        (r"h_{ii}", [0.7, 0.3, 0.3, 0.7]),
        ("n - 2", 2),
        ("cov(x, y) / var(x)", 1.1),
        ("s_{xy} / s_x^2", 1.1),
        ("y_4 - y_3", 3),
        (r"$\hat u_n - \hat u_1$", 0.7),
    ],
)
def test_a_formula_has_its_value_at_any_offset(formula, value, data):
    assert compile_formula(formula)(data) == pytest.approx(value, rel=1e-13, abs=0)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_a_result_within_range_neither_overflows_nor_underflows(scale):
    length = compile_formula(r"\sqrt{\sum x_i^2}")({"x": np.array([3, 4]) * scale})
    assert length == pytest.approx(5 * scale, rel=1e-14, abs=0)


def test_large_integers_keep_their_last_digits():
    assert compile_formula("S_{xx}")({"x": 2**60 + np.arange(4)}) == 5


NUMBERS = st.lists(st.floats(-10, 10), min_size=3, max_size=8)


@settings(max_examples=60)
@given(NUMBERS, st.sampled_from([0, 1e2, 1e5, 1e9, -1e14]))
def test_a_textbook_shortcut_agrees_with_exact_arithmetic(values, offset):
    x = np.round(values, 6) + offset
    exact = list(map(Fraction, x))
    third = sum((value - sum(exact) / len(x)) ** 3 for value in exact)
    shortcut = compile_formula(r"\sum x_i^3 - 3\bar x \sum x_i^2 + 2 n \bar x^3")
    assert shortcut({"x": x}) == pytest.approx(float(third), rel=1e-13, abs=0)


def test_each_member_of_a_batch_is_a_sample_of_its_own():
    X = np.stack([D["x"], FAR["x"], [1, 2, np.nan, 4], [7, 7, 7, 7]]).reshape(2, 2, 4, 1)
    for formula in ("S_{xy} / S_{xx}", r"\hat\beta"):
        slopes = compile_formula(formula)(X, D["y"])
        np.testing.assert_allclose(slopes, [[1.1, 1.1], [9 / 7, np.nan]], rtol=1e-13)


def test_a_member_with_no_root_leaves_the_others_theirs():
    roots = compile_formula(r"\sqrt{\bar x} + \log(x_1)")({"x": [[1, 7], [-1, 9], [1, -9], [0, 8]]})
    np.testing.assert_array_equal(roots, [2, np.nan, np.nan, np.nan])


def test_a_row_that_the_model_drops_is_dropped():
    frame = pd.DataFrame({"x": [1, 2, 6], "y": [1, None, 2]})
    np.testing.assert_array_equal(compile_formula(r"x_i - \bar x")(frame), [-2.5, np.nan, 2.5])


def test_letters_follow_the_model(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform(1, 9, (12, 3)), columns=["net wage", "age", "w"])
    frame.to_csv(tmp_path / "d.csv")
    model = "log(`net wage`) ~ age + age^2"
    slope = derive.fit(model, frame).coefficients[2]
    solved = compile_formula("(S_{11} S_{2y} - S_{12} S_{1y}) / (S_{11} S_{22} - S_{12}^2)", model)
    X = np.column_stack([frame.age, frame.age**2])
    found = [solved(frame), solved(tmp_path / "d.csv"), solved(X, np.log(frame["net wage"]))]
    assert found == pytest.approx([slope] * 3, rel=1e-11)


@pytest.mark.parametrize(
    ("formula", "model", "places"),
    [
        (r"\hat\beta_2", "y ~ x1 + x2", [2]),
        (r"\hat\beta_1 + \hat\beta_2", "y ~ x1 + x2", [1, 2]),
        ("b_0 + b_2", "y ~ x1 + x2", [0, 2]),
        (r"\hat\beta_2", "y ~ 0 + x1 + x2", [1]),
        (r"\hat\beta_1", "y = β1 + β2*x1 + β3*x2 + u", [0]),
        ("b_2", "y = β1 + β2*x1 + β3*x2 + u", [1]),
    ],
)
def test_coefficients_are_numbered_by_the_model(formula, model, places):
    data = dict(zip(["x1", "x2", "y"], np.random.default_rng(0).normal(size=(3, 9)), strict=True))
    expected = derive.fit(model, data).coefficients[places].sum()
    assert compile_formula(formula, model)(data) == pytest.approx(expected)


def test_a_number_that_is_both_a_name_and_another_place_is_refused():
    with pytest.raises(ValueError, match="two meanings"):
        compile_formula(r"\hat\beta_2", "y ~ x2 + x3")


def test_another_regression_s_estimates():
    x1, x2, y = np.random.default_rng(0).normal(size=(3, 9))
    (_, r12, r1y), (_, _, r2y), _ = np.corrcoef([x1, x2, y])
    partial = compile_formula("r_{y1.2}", "y ~ x1 + x2")({"x1": x1, "x2": x2, "y": y})
    assert partial == pytest.approx((r1y - r12 * r2y) / np.sqrt((1 - r12**2) * (1 - r2y**2)))


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("b = Sxy/(Sxx + c), c = 5", 0.55),
        ("Sxy/(Sxx + c) where c = 5", 0.55),
        ("b = Sxy/(Sxx + k); k = 5", 0.55),
        ("b = Sxy/(Sxx + lam)\nlam = 5", 0.55),
        ("b = Sxy/(Sxx + my_penalty), with my_penalty = 5.0", 0.55),
        ("b = Sxy/(Sxx + c1 + c2), where c1 = 2 and c2 = 3", 0.55),
        ("b = Sxy/(Sxx + c), c = d + 1, d = n", 0.55),
        ("b = top/bottom, top = Sxy, bottom = 2*Sxx", 0.55),
        (r"\hat\beta = \frac{S_{xy}}{S_{xx} + \lambda}, \quad \lambda = 5", 0.55),
        (r"\frac{S_{xy}}{S_{xx} + \lambda} \text{ where } \lambda = 5", 0.55),
        (r"$b = S_{xy}/(S_{xx} + c)$, where $c = 5$", 0.55),
        (r"\sigma^2/S_{xx}, \sigma = 2", 0.8),
        (r"\sum (x_i - c)^2, c = \bar x", 5),
        ("c^2, c = -3", 9),
        ("c(n - 1), c = 1 + 1", 6),
        ("5e2*xbar", 1250),
        ("5E2*xbar", 1250),
        (".5e3*xbar", 1250),
        ("5.e2*xbar", 1250),
        (r"5e2 \bar x", 1250),
        ("c*xbar, c = 5e2", 1250),
        ("sum(e^2)", 2.7),
        ("(y2 - y1)/(x2 - x1)", 2),
        ("n*(n - 1)", 12),
        ("xbar\n + ybar", 6.25),
    ],
)
def test_all_of_a_formula_is_used(formula, value):
    assert compile_formula(formula)(D) == pytest.approx(value, rel=1e-13)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("b = Sxy/Sxx, c = 5", "no use"),
        ("c = 5; b = Sxy/(Sxx + c)", "no use"),
        ("b = c, c = 1, c = 2", "two values"),
        ("b = c, c = d, d = c", "itself"),
        ("Sxx/n, n = 5", "from the data"),
        ("b = Sxy/Sxx = 5", "relation"),
        ("xbar + 1 = 5", "relation"),
        ("b = xbar, n > 2", "relation"),
        (r"\bar x \qquad (2)", "apart"),
        (r"\bar x \\ \bar y", "apart"),
        ("xbar\nybar", "apart"),
        (r"\bar x^10", "braces"),
        (r"2\frac12 \bar x", "mixed number"),
        (r"\log \bar x \bar y", "brackets"),
        ("1/2 xbar * 3", "brackets"),
        ("y[2] - y[1]", "programs differ"),
        ("x[-1]", "programs differ"),
        ("y[n]", "subscript"),
        ("y(2)", "subscript"),
        ("x @ y", "matrix product"),
        ("x %*% y", "matrix product"),
        ("1_000*xbar", "underscore"),
        ("tr(I_0)", "not in the model"),
        ("0x10", "decimals"),
        ("e^2 * xbar", "exp"),
        ("sum(x2)", "square"),
        (r"\hat E(y | x = 2)", "condition"),
        (r"\beta \bar x", "β₁, which data cannot give"),
        (r"\sum u_i^2", "data cannot give"),
        (r"\sigma^2 / S_{xx}", "σ, which data cannot give"),
        (r"\sum (x_i", "bracket"),
        ("x_i x_t", "pair of rows"),
        (r"\sum_{i \neq j} x_i x_j", "no sum runs over j"),
        ("n / 0", "divides by zero"),
        ("var(x)", "books differ"),
        (r"\sum_{i=1}^m x_i / n", "m is not in the model"),
        ("S_{xx} / 2n", "brackets"),
        ("n^3^2", "brackets"),
        (r"\sum \ln 2 x_i", "brackets"),
        (r"\prod x_i", "sum of logs"),
        (r"\max_b \sum (y_i - b x_i)^2", "only over the rows"),
        ("x_{(n)} - x_{(1)}", "ranked"),
        ("\bar x", "escape"),
        (["n"], "must be text"),
    ],
)
def test_a_formula_that_data_cannot_give_is_refused(formula, cause):
    with pytest.raises(derive.Error, match=cause):
        compile_formula(formula)


@pytest.mark.parametrize(
    ("formula", "x", "cause"),
    [
        ("S_{xy} / S_{xx}", [0.1] * 4, "no value"),
        (r"\sum \log x_i", [1, -1, 1, 1], "no value"),
        (r"\hat\beta", [0.1] * 4, "x"),
        (r"\bar x", [1, 2, "two", 3], "row 3"),
        (r"\bar x", [1, 2, np.inf, 3], "row 3"),
        (r"\bar x", list("abab"), "must hold numbers"),
        (r"\bar x", [np.nan] * 4, "no row"),
    ],
)
def test_data_that_gives_no_value_is_refused(formula, x, cause):
    with pytest.raises(ValueError, match=cause):
        compile_formula(formula)(D | {"x": x})


def test_a_module_holds_each_formula(command, tmp_path):
    formulas = ["-e", r"spread = \sum x_i^2 - n \bar x^2", "-e", r"my_fit=\sum \hat u_i^2"]
    assert command("compile", "y ~ x", *formulas, "-o", tmp_path / "m.py")[0] == 0
    assert "numeric." not in "".join(
        line for line in (tmp_path / "m.py").read_text().splitlines() if "import" in line
    )
    module = runpy.run_path(tmp_path / "m.py")
    assert (module["spread"](FAR), module["my_fit"](FAR)) == pytest.approx((5, 2.7), rel=1e-13)


@pytest.mark.parametrize(
    "criterion",
    [("--ridge", "2"), ("--weights", "w"), ("--instruments", "w"), ("--subject-to", "x = 2")],
)
def test_estimates_in_a_module_follow_its_criterion(command, tmp_path, criterion):
    command("compile", "y ~ x", *criterion, "-e", r"rss = \sum \hat u_i^2", "-o", tmp_path / "m.py")
    module, data = runpy.run_path(tmp_path / "m.py"), D | {"w": [1, 3, 2, 5]}
    a, b = module["fit"](data)["coefficients"].values()
    expected = np.sum((D["y"] - a - b * D["x"]) ** 2)
    assert [module["rss"](data), module["rss"](data | FAR)] == pytest.approx([expected] * 2)


@pytest.mark.parametrize("formula", ["S_{xx}", "fit = n", "lambda = n", "sum = n"])
def test_a_module_s_function_needs_a_free_name(command, formula):
    status, _, message = command("compile", "y ~ x", "-e", formula)
    assert status == 2
    assert "name" in message


ZEROS = [
    r"\sum x_i^2 - n \bar x^2 - S_{xx}",
    r"S_{xy} - \hat\beta S_{xx}",
    r"\sum h_{ii} - 2",
    r"\sum x_i \hat u_i",
    r"\sqrt{S_{xx}}^2 - S_{xx}",
    "y_1 - 2 x_1",
    r"\hat\alpha",
]
FRAMES = {
    r"\bar y / (%s)^2": lambda x: None,
    "(%s) + S_{yy}": lambda x: 4 * sum((value - sum(x) / 4) ** 2 for value in x),
    r"(%s) / (y_n - 2 x_n)": lambda x: None,
    r"\exp(%s)": lambda x: 1,
    r"\log(%s)": lambda x: None,
}


@pytest.mark.parametrize("frame", FRAMES)
def test_a_formula_around_an_exact_zero_is_exact_or_refused(frame):
    random = np.random.default_rng(0)
    for text in (frame % zero for zero in ZEROS):
        for offset, scale in [(0, 1), (1e9, 1), (1e14, 1e-150), (1e3, 1e40)]:
            x = (random.normal(size=4) + offset) * scale
            data = {"x": x.tolist(), "y": (2 * x).tolist()}
            if (exact := FRAMES[frame]([*map(Fraction, x)])) is None:
                with pytest.raises(ValueError, match="no value"):
                    compile_formula(text)(data)
            else:
                found = compile_formula(text)(data)
                assert found == pytest.approx(float(exact), rel=1e-13, abs=0), text


def test_a_power_of_ten_is_never_a_residual():
    with suppress(ValueError):
        assert compile_formula("n + 2e3")(D) == 2004


def test_leverages_do_not_depend_on_the_response_s_scale():
    data = {"x": FAR["x"] * 1e40, "y": D["y"] * 1e-150}
    assert compile_formula(r"\sum h_{ii}")(data) == pytest.approx(2)


@pytest.mark.parametrize(
    ("formula", "model"),
    [("mean(a)", "y ~ a"), (r"\sum b_i x_i", "b ~ x"), (r"\sum (b_i - \bar b)^2", "b ~ a")],
)
def test_a_column_is_not_taken_for_the_estimate_of_the_same_letter(formula, model):
    with pytest.raises(ValueError, match="both a column and an estimate"):
        compile_formula(formula, model)


def test_a_column_called_b_leaves_the_slope_its_greek_name():
    assert compile_formula(r"\hat\beta", "y ~ b")({"b": D["x"], "y": D["y"]}) == pytest.approx(1.1)


def test_a_column_keeps_its_own_name_beside_the_usual_letters():
    data = {"y": [1, 2, 4], "z": [0, 1, 0], "x": [2, 3, 9], "X": [1, 1, 5]}
    assert derive.compile_formula("x_n - x_1", "y ~ z + x")(data) == 7
    assert derive.compile_formula("sum(X * x)", "X ~ x")(data) == 50
    with pytest.raises(ValueError, match="may be a row or a column"):
        derive.compile_formula("x_n - x_1", "y ~ x + x1")
