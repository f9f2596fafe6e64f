"""Matrices, lags, groups and comparisons, against numpy, pandas and statsmodels."""

import runpy
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.stattools import durbin_watson

import derive
from derive import compile_formula
from numeric.kernel import statistic

MODEL, n = "y ~ x + z", 24
_random = np.random.default_rng(3)
x, z, y = _random.uniform(1, 9, (3, n))
firm = _random.permutation(np.repeat(list("abcd"), [3, 5, 7, 9]))
DATA = pd.DataFrame({"x": x, "z": z, "y": y, "firm": firm, "year": np.arange(n) % 3})
X = np.column_stack([np.ones(n), x, z])
OLS = sm.OLS(y, X).fit()
e, C, H = OLS.resid, np.linalg.inv(X.T @ X), X @ np.linalg.inv(X.T @ X) @ X.T
MEANS = DATA.groupby("firm")[["x", "y"]].transform("mean")
WITHIN = (x - MEANS.x) @ (y - MEANS.y) / ((x - MEANS.x) ** 2).sum()
BY_FIRM = {"groups": pd.factorize(firm)[0], "use_correction": False}

MATRICES = [
    ("(X'X)^{-1}X'y", OLS.params),
    (r"\hat\beta = (\mathbf{X}^\top \mathbf{X})^{-1} \mathbf{X}^\top \mathbf{y}", OLS.params),
    ("inv(X.T*X)*X.T*y", OLS.params),
    (r"\left(\sum x_i x_i'\right)^{-1} \sum x_i y_i", OLS.params),
    (r"\hat\beta", OLS.params),
    ("X'X", X.T @ X),
    (r"(\sum x_i' x_i)^{-1} \sum x_i' y_i", OLS.params),
    (r"(X'X)^{-1} (\sum \hat u_i^2 \mathbf{x}_i' \mathbf{x}_i) (X'X)^{-1}", OLS.cov_HC0),
    (r"\mathbf{x}_i (X'X)^{-1} \mathbf{x}_i'", H.diagonal()),
    (r"\sum x_i x_i' / n - \bar x \bar x'", np.cov(X.T, ddof=0)),
    (r"(X'X)^{-1} X' diag(e_1^2, \dots, e_n^2) X (X'X)^{-1}", OLS.cov_HC0),
    (r"\sqrt{diag(s^2 (X'X)^{-1})}", OLS.bse),
    (
        "(Z'X)^{-1}Z'y where Z = [1, z], X = [1, x]",
        np.linalg.solve(X.T[::2] @ X[:, :2], y @ X[:, ::2]),
    ),
    (r"x_0'\hat\beta, x_0 = (1, 3, 4)'", OLS.params @ [1, 3, 4]),
    (r"(\bar x, \bar y)", [x.mean(), y.mean()]),
    ("(x'y) / (x'x)", x @ y / (x @ x)),
    ("s^2 (X'X)^{-1}", OLS.cov_params()),
    (r"\frac{e'e}{n - k} (X'X)^{-1}", OLS.cov_params()),
    (r"\widehat{Var}(\hat\beta)", OLS.cov_params()),
    (r"Var(\hat\beta), \sigma = 2", 4 * C),
    ("(X'X)^{-1} X' diag(e^2) X (X'X)^{-1}", OLS.cov_HC0),
    (r"(X'X)^{-1} (\sum \frac{e_i^2}{(1 - h_{ii})^2} x_i x_i') (X'X)^{-1}", OLS.cov_HC3),
    (r"(X'X + \lambda I)^{-1} X'y, \lambda = 3", np.linalg.solve(X.T @ X + 3 * np.eye(3), X.T @ y)),
    (r"(X'\Omega^{-1}X)^{-1}X'\Omega^{-1}y, \Omega = diag(x)", sm.WLS(y, X, 1 / x).fit().params),
    ("y'My where M = I - X(X'X)^{-1}X'", OLS.ssr),
    (r"y - X\hat\beta", e),
    ("Hy", H @ y),
    ("tr(H)", 3),
    ("det(X'X)", np.linalg.det(X.T @ X)),
    (r"\|e\|^2", OLS.ssr),
    (r"\mathbf{1}'y / n", y.mean()),
    (r"X'\log(y)", X.T @ np.log(y)),
    ("(X'X)^{-1} x_i e_i / (1 - h_i)", OLS.get_influence().dfbeta),
    (
        r"\begin{pmatrix} n & \sum x_i \\ \sum x_i & 2 \end{pmatrix}^{-2}",
        np.linalg.matrix_power([[n, x.sum()], [x.sum(), 2]], -2),
    ),
]
LAGS = [
    (r"d = \frac{\sum_{t=2}^T (e_t - e_{t-1})^2}{\sum_{t=1}^T e_t^2}", durbin_watson(e)),
    (r"\sum (\hat u_i - \hat u_{i-1})^2 / RSS", durbin_watson(e)),
    (r"\sum_{t=1}^{n-h} (y_t - \bar y)(y_{t+h} - \bar y) / S_{yy}, h = 2", sm.tsa.acf(y)[2]),
    (
        r"n(n+2) \sum_{h=1}^{3} \frac{r_h^2}{n-h}, r_h = \frac{\sum_{t=h+1}^n e_t e_{t-h}}{e'e}",
        sm.stats.acorr_ljungbox(e, [3]).lb_stat.item(),
    ),
    (
        r"(X'X)^{-1} (G_0 + \sum_{l=1}^{L} (1 - \frac{l}{L+1}) (G_l + G_l')) (X'X)^{-1},"
        r"G_l = \sum_{t=l+1}^n e_t e_{t-l} x_t x_{t-l}', L = 2",
        sm.OLS(y, X).fit(cov_type="HAC", cov_kwds={"maxlags": 2}).cov_params(),
    ),
    ("y_t - y_{t-1}", np.diff(y, prepend=np.nan)),
    (r"\Delta y_t", np.diff(y, prepend=np.nan)),
    (r"\sum \Delta \ln x_i + \sum \Delta y_i^2", np.log(x[-1] / x[0]) + np.diff(y) @ np.diff(y)),
    ("sum(diff(e)^2) / sum(e^2)", durbin_watson(e)),
    ("sum(lag(x, 2) * y)", x[:-2] @ y[2:]),
    ("cumsum(y - ybar)", (y - y.mean()).cumsum()),
    (r"\frac1t \sum_{s=1}^t y_s", DATA.y.expanding().mean()),
    (r"\sum t y_t / \sum t^2", np.arange(1, n + 1) @ y / 4900),
    (r"\log(y_{t+1} / y_t)", np.diff(np.log(y), append=np.nan)),
    (r"\sum_{s=1}^t e_s + 1", e.cumsum() + 1),
    (r"\sum_{j=i+1}^n x_j", x.sum() - x.cumsum()),
    (r"\sum_{j=1}^{t-2} x_j", np.r_[0, 0, x.cumsum()[:-2]]),
    (r"\frac13 \sum_{j=t-2}^t y_j", DATA.y.rolling(3).mean()),
    (r"\frac{1}{T^2} \sum_t (\sum_{s=1}^t e_s)^2", (e.cumsum() ** 2).sum() / n**2),
    (r"\sum_{i=1}^5 x_i + x_{n-1}", x[:5].sum() + x[-2]),
    (r"\sum_{t=3}^n 1", n - 2),
    (r"\sum_{t=1}^n t y_t", np.arange(1, n + 1) @ y),
    (r"\sum_{i<j} |x_i - x_j|", np.abs(x - x[:, None]).sum() / 2),
    (r"\sum_{i<j} x_i y_j", np.triu(np.outer(x, y), 1).sum()),
    (r"\sum_i \sum_{j \ne i} x_i y_j", x.sum() * y.sum() - x @ y),
]
GROUPS = [
    (r"\bar y_{firm}", MEANS.y),
    ("y - mean(y | firm)", y - MEANS.y),
    (r"\sum_i (y_i - \bar y_{g(i)})^2 where g = firm", ((y - MEANS.y) ** 2).sum()),
    (
        r"\sum_{g=1}^G n_g (\bar y_g - \bar y)^2 / (G - 1) where g = firm",
        ((MEANS.y - y.mean()) ** 2).sum() / 3,
    ),
    (
        r"\frac{\sum_i \sum_t (x_{it} - \bar x_i)(y_{it} - \bar y_i)}"
        r"{\sum_{i=1}^N \sum_{t=1}^{T_i} (x_{it} - \bar x_{i\cdot})^2}, i = firm",
        WITHIN,
    ),
    (
        r"y_{it} - \bar y_i - \bar y_t + \bar y, i = firm, t = year",
        y - MEANS.y - DATA.groupby("year").y.transform("mean") + y.mean(),
    ),
    (
        r"(X'X)^{-1} (\sum_g (\sum_i e_{gi} x_{gi}) (\sum_i e_{gi} x_{gi}')) (X'X)^{-1}, g = firm",
        sm.OLS(y, X).fit(cov_type="cluster", cov_kwds=BY_FIRM).cov_params(),
    ),
    (
        r"(X'X)^{-1} (\sum_{g=1}^G X_g' e_g e_g' X_g) (X'X)^{-1}, g = firm",
        sm.OLS(y, X).fit(cov_type="cluster", cov_kwds=BY_FIRM).cov_params(),
    ),
    ("mean(y | x > 5) - mean(y | x <= 5)", y[x > 5].mean() - y[x <= 5].mean()),
]
OTHERS = [
    ("RSS / (n - k)", OLS.mse_resid),
    ("RSS / (n - k - 1)", OLS.mse_resid),
    (r"\frac{R^2 / k}{(1 - R^2)/(n - k - 1)}", OLS.fvalue),
    (r"\frac{R^2 / (k - 1)}{(1 - R^2)/(n - k)}", OLS.fvalue),
    (r"\sum_{j=1}^k \hat\beta_j \bar x_j", OLS.params[1:] @ X[:, 1:].mean(0)),
    (r"se(\hat\beta_1 - \hat\beta_2)", OLS.t_test([0, 1, -1]).sd.item()),
    (r"\max_i |e_i| / s", np.abs(e).max() / OLS.mse_resid**0.5),
    ("max(x) - max(y)", x.max() - y.max()),
    ("-2*min(x - 5)^2 + 1", 1 - 2 * (x.min() - 5) ** 2),
    (r"1 - \max_i x_i + \min_i y_i", 1 - x.max() + y.min()),
    (r"\sum e^{-x_i^2/2} / \sqrt{2\pi}", np.exp(-x * x / 2).sum() / (2 * np.pi) ** 0.5),
    (r"\sum (x_i - 5)_+", np.maximum(x - 5, 0).sum()),
    (r"\max_{1 \le t \le n} |\sum_{s=1}^t e_s|", np.abs(e.cumsum()).max()),
    ("max(0, x - 5, y - 5) + min(x, z)", np.max([0 * x, x - 5, y - 5], 0) + np.minimum(x, z)),
    (r"\frac1n \sum 1(y_i > \bar y)", (y > y.mean()).mean()),
    (r"\sum_j 1(x_j \le x_i)", DATA.x.rank()),
    (r"\sum sign(e_i) x_i", np.sign(e) @ x),
    (r"\sum w_i y_i / \sum w_i, w_i = 1/x_i", np.average(y, weights=1 / x)),
    ("sum(w*y) / sum(w) where w = 1/x", np.average(y, weights=1 / x)),
    (r"\bar x^{1/3} 2^n", x.mean() ** (1 / 3) * 2**n),
]


@pytest.mark.parametrize(("formula", "value"), MATRICES + LAGS + GROUPS + OTHERS)
def test_a_formula_is_computed_as_it_is_printed(formula, value):
    found = compile_formula(formula, MODEL)(DATA)
    assert np.shape(found) == np.shape(value)
    np.testing.assert_allclose(found, value, rtol=1e-10, atol=1e-13)


@pytest.mark.parametrize(
    "formula", ["(X'X)^{-1}X'y", r"(\sum x_i x_i')^{-1} \sum x_i y_i", "(X'X + 0*I)^{-1}X'y"]
)
def test_the_normal_equations_survive_a_large_offset(formula):
    far = {"x": 1e9 + np.array([1, 2, 3, 4]), "y": [2, 4, 3, 6]}
    assert compile_formula(formula)(far) == pytest.approx([1 - 1.1e9, 1.1], rel=1e-13)


@pytest.mark.skipif(np.finfo(np.longdouble).eps > 1e-17, reason="long floats are no longer here")
@pytest.mark.parametrize("options", [{}, {"weights": "w"}])
@pytest.mark.parametrize("model", ["y ~ x + z", "y ~ 0 + x + z"])
def test_long_floats_spare_many_rows_the_decimals(model, options, monkeypatch):
    x, z, y, w = np.random.default_rng(0).normal(size=(4, 1200))
    data = {"x": x + 2, "z": z, "y": y, "w": 1 + w * w}
    inverse = "(X'WX)^{-1}" if options else "(X'X)^{-1}"
    formula = compile_formula(f"(301/3) {inverse} b - 100 {inverse} b", model, **options)
    monkeypatch.setattr(statistic, "FEW_ROWS", 1200)
    expected = formula(data)
    monkeypatch.setattr(statistic, "DIGITS", (2,))
    with pytest.raises(derive.Error, match="loses"):
        formula(data)
    monkeypatch.setattr(statistic, "FEW_ROWS", 0)
    np.testing.assert_allclose(formula(data), expected, rtol=2e-13)


def test_a_singular_matrix_has_no_inverse():
    with pytest.raises(derive.Error, match="no value"):
        compile_formula(r"(\sum x_i x_i')^{-1}", MODEL)(DATA.assign(z=2 * x))


@pytest.mark.parametrize("formula", [MATRICES[0][0], LAGS[0][0], LAGS[8][0], r"\bar y_g", "max(e)"])
def test_each_member_of_a_batch_gets_its_own_result(formula):
    compiled, responses = compile_formula(formula), np.random.default_rng(0).normal(size=(3, n))
    shared = {"x": x, "g": DATA.year.to_numpy()}
    alone = [compiled(shared | {"y": each}) for each in responses]
    np.testing.assert_allclose(compiled(shared | {"y": responses}), alone, rtol=1e-11)


def test_a_condition_under_a_sum_chooses_its_rows():
    assert compile_formula(r"\sum_{i: d_i = 1} y_i", "y ~ d")({"d": [1, 0, 1], "y": [2, 3, 5]}) == 7


def test_a_partial_sum_does_not_drift():
    sums = compile_formula(r"\sum_{s=1}^t x_s")({"x": np.full(100_000, 0.1)})
    assert sums[-1] == pytest.approx(float(100_000 * Fraction(0.1)), rel=1e-15)


def test_a_tie_is_not_decided_by_rounding(tmp_path):
    assert compile_formula(r"\sum 1(x_i > \bar x)")({"x": [0.1, 0.1, 0.1]}) == 0
    assert compile_formula(r"\sum 1(3 x_i = \sum x_j)")({"x": [0.1, 0.1, 0.1]}) == 3
    (file := tmp_path / "d.csv").write_text("x,y\n0.1,1\n0.3,2\n0.7,3\n")
    for data in (file, {"x": [0.1, 0.3, 0.7]}):
        assert compile_formula(r"\sum 1(x_i > 0.1) + \sum 1(x_i \ge 0.3)")(data) == 4


def test_a_lag_does_not_reach_across_a_missing_row():
    steps = compile_formula(r"\sum (x_t - x_{t-1})^2")
    assert steps({"x": [np.nan, 1, 2, 4]}) == 5
    with pytest.raises(derive.Error, match="row 3 has a missing value"):
        steps({"x": [1, 2, np.nan, 4]})
    np.testing.assert_array_equal(steps({"x": [[1, np.nan, 4], [1, 2, 4]]}), [np.nan, 5])
    with pytest.raises(derive.Error, match="more rows than the 1"):
        steps({"x": [1]})


def test_groups_are_read_from_a_file_and_by_a_module(command, tmp_path):
    DATA.to_csv(file := tmp_path / "d.csv")
    assert compile_formula(GROUPS[4][0])(file) == pytest.approx(WITHIN)
    formulas = ["-e", f"within = {GROUPS[4][0]}", "-e", "ols = (X'X)^{-1}X'y"]
    assert command("compile", MODEL, *formulas, "-o", tmp_path / "m.py")[0] == 0
    module = runpy.run_path(tmp_path / "m.py")
    assert [module["within"](DATA), *module["ols"](DATA)] == pytest.approx([WITHIN, *OLS.params])


@pytest.mark.parametrize(
    ("option", "formula"),
    [("--instruments", "(Z'X)^{-1}Z'y"), ("--weights", "(X'WX)^{-1}X'Wy")],
)
def test_z_and_w_are_the_criterion_s(command, tmp_path, option, formula):
    command("compile", "y ~ x", option, "z", "-e", f"own = {formula}", "-o", tmp_path / "m.py")
    module = runpy.run_path(tmp_path / "m.py")
    assert module["own"](DATA) == pytest.approx([*module["fit"](DATA)["coefficients"].values()])


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("X'X y", "cannot multiply"),
        ("X'X + y", "cannot be added"),
        ("X(X'X)^{-1}X'", "each pair of rows"),
        ("(XX')^{-1} y", "n rows and n columns"),
        (r"\sum x_i' x_i", "a number or a matrix"),
        ("y'M_2 y", "which columns"),
        ("sum(t*y)", "rows' numbers"),
        ("mean(e^p), p = 4", "power of the residual"),
        (r"\sum \Delta y_t + \bar y_g", "beside groups"),
        ("X'e^2", "no power"),
        ("[(X'X)^{-1}]_{11}", "number 0 or 1"),
        (r"\sum_{t=1}^n x_{t-1}", "before the first"),
        (r"\sum_{t=1}^{n/2} x_t", "whole number"),
        ("mean(x_t x_{t-1})", "before the first"),
        ("2k/n", "where k = 3"),
        ("(n - k)/(k + 1)", "books differ"),
        (r"\sum (x_i - \bar x)^3 / s^3", "books differ on s"),
        (r"\bar y_i", "where i = firm"),
        (r"\sum_g y \bar y_g, g = firm", "one number for each firm"),
        (r"\sum_i \sum_{t=1}^T y_{it} / T, i = firm", "write T_i"),
        (r"\sum (y_{it} - y_{i,t-1})^2 + \bar y_i, i = firm", "within a group"),
    ],
)
def test_a_doubt_is_refused(formula, cause):
    with pytest.raises(derive.Error, match=cause):
        compile_formula(formula, MODEL)


def test_among_matrices_y_is_not_taken_for_its_logarithm():
    with pytest.raises(derive.Error, match=r"may be y or log\(y\)"):
        compile_formula("(X'X)^{-1}X'y", "log(y) ~ x")
    found = compile_formula(r"(X'X)^{-1}X'\log(y)", "log(y) ~ x")(DATA)
    assert found == pytest.approx(derive.fit("log(y) ~ x", DATA).coefficients)
