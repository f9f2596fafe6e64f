"""Objectives and moment conditions that the user writes, against other ways to their answers."""

import json
import pickle
import runpy
from fractions import Fraction

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, special, stats

import derive
from derive.cli import main
from derive.model.criterion import OPTIONS, CriterionOption
from derive.model.loss import with_loss
from numeric.exact import solve

LOGIT = "max sum(k*(a + b*x) - log(1 + exp(a + b*x)))"
N = 120


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(0)
    x, (u, v) = random.uniform(1, 5, N), random.normal(size=(2, N))
    return {
        "x": x,
        "z": x + v,
        "y": 1 + 2 * x + u,
        "d": np.arange(N) % 3 == 0,
        "firm": np.arange(N) // 6,
        "k": 1.0 * (random.logistic(size=N) < x - 3),
        "count": random.poisson(np.exp(0.2 + 0.3 * x)),
        "wait": random.gamma(3, 2, N),
        "u": u,
    }


def line_of(data):
    return sm.add_constant(data["x"])


def exactly(columns, response, **options):
    def fractions(column):
        return [Fraction(value) for value in np.broadcast_to(column, len(response)).tolist()]

    listed = {key: [*map(fractions, given)] for key, given in options.items() if key[0] == "i"}
    found = solve([*map(fractions, columns)], fractions(response), **options | listed)
    return pytest.approx([float(value) for value in found], rel=1e-14)


# Linear conditions


def test_a_weight_that_is_a_formula(data):
    fit = derive.fit(r"\sum (y_i - a - b x_i)^2 / x_i^2", data, unknowns="a,b")
    weights = [1 / Fraction(x) ** 2 for x in data["x"]]
    assert list(fit.coefficients) == exactly([1, data["x"]], data["y"], weights=weights)
    peer = sm.WLS(data["y"], line_of(data), data["x"] ** -2).fit(cov_type="HC0")
    assert fit.covariance == pytest.approx(peer.cov_params(), rel=1e-11)
    assert fit.p_values == pytest.approx(peer.pvalues, rel=1e-8)
    assert fit.confidence_intervals() == pytest.approx(peer.conf_int(), rel=1e-11)


def test_a_given_intercept(data):
    x, y = data["x"], data["y"]
    fit = derive.fit("sum((y - 2 - b*x)^2)", data, unknowns="b")
    assert fit.coefficients == pytest.approx([x @ (y - 2) / (x @ x)], rel=1e-14)


def test_moment_conditions_with_an_instrument(data):
    fit = derive.fit("sum(y - a - b*x) = 0, sum(z*(y - a - b*x)) = 0", data, unknowns=["a", "b"])
    assert list(fit.coefficients) == exactly([1, data["x"]], data["y"], instruments=[1, data["z"]])
    built_in = derive.fit("y ~ x", data, instruments="z", se="hc0")
    assert fit.covariance == pytest.approx(built_in.covariance, rel=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        "E[y - a - b*x] = 0, E[z*(y - a - b*x)] = 0",
        "mean(e) = 0, cov(z, e) = 0 where e = y - a - b*x",
        "sum(y - a - b*x), sum(z*(y - a - b*x))",
    ],
)
def test_moment_conditions_as_books_state_them(data, text):
    fit, peer = (
        derive.fit(text, data, unknowns="a,b"),
        derive.fit("y ~ x", data, instruments="z", se="hc0"),
    )
    assert fit.coefficients == pytest.approx(peer.coefficients, rel=1e-12)
    assert fit.covariance == pytest.approx(peer.covariance, rel=1e-10)


def test_a_distributed_lag_under_one_sign(data):
    text = r"\operatorname*{argmin}_{b_0,b_1} \sum_t (y_t - \sum_{j=0}^1 b_j x_{t-j}/(j + 1))^2"
    x, y = data["x"], data["y"]
    assert list(derive.fit(text, data).coefficients) == exactly([x[1:], x[:-1] / 2], y[1:])


def test_the_within_estimator(data):
    text = "sum((y - mean(y | firm) - b*(x - mean(x | firm)))^2)"
    labels = [None, *(f"firm {code}" for code in data["firm"][1:])]
    data = data | {"firm": labels, "x": np.where(np.arange(N) == 9, np.nan, data["x"] + 1e9)}
    fit, peer = derive.fit(text, data, unknowns="b"), derive.fit("y ~ x | firm", data, se="hc0")
    assert fit.n == peer.n == N - 2
    assert fit.coefficients == pytest.approx(peer.coefficients, rel=1e-13)
    assert fit.standard_errors == pytest.approx(peer.standard_errors, rel=1e-11)


@pytest.mark.parametrize(
    "text",
    [
        "sum(d*(y - a - b*x)^2) + sum((1 - d)*(y - c - b*x)^2)",
        r"\sum_{i: d_i = 1} (y_i - a - b x_i)^2 + \sum_{i: d_i = 0} (y_i - c - b x_i)^2",
    ],
)
def test_a_common_slope_for_two_groups(data, text):
    fit, d = derive.fit(text, data, unknowns="b,a,c"), data["d"] * 1
    assert fit.names == ("b", "a", "c")
    assert list(fit.coefficients) == exactly([data["x"], d, 1 - d], data["y"])


def test_shrinkage_towards_a_value(data):
    text = "sum((y - a - b*x)^2) + lambda*(b - 1)^2 where lambda = 50"
    (sxx, sxy), _ = np.cov(data["x"], data["y"]) * (N - 1)
    slope = derive.fit(text, data, unknowns="a,b").coefficients[1]
    assert slope == pytest.approx((sxy + 50) / (sxx + 50), rel=1e-13)


@pytest.mark.parametrize(
    "text",
    [r"\sum_{t=2}^T (y_t - y_{t-1} - b (x_t - x_{t-1}))^2", "sum((diff(y) - b*(x - lag(x)))^2)"],
)
def test_differences_leave_out_the_rows_beside_a_gap(data, text):
    x = np.where(np.arange(N) == 7, np.nan, data["x"])
    dx, dy = (np.delete(np.diff(column), [6, 7]) for column in (x, data["y"]))
    fit = derive.fit(text, data | {"x": x}, unknowns="b")
    assert (fit.n, fit.dropped) == (N - 3, 3)
    assert fit.coefficients == pytest.approx([dx @ dy / (dx @ dx)], rel=1e-14)


def test_gmm_with_a_spare_condition(data):
    text = "mean(e)^2 + mean(z*e)^2 + mean(d*e)^2 where e = y - a - b*x"
    Z, X = np.column_stack([np.ones(N), data["z"], data["d"]]), line_of(data)
    expected = np.linalg.lstsq(Z.T @ X, Z.T @ data["y"])[0]
    assert derive.fit(text, data, unknowns="a,b").coefficients == pytest.approx(expected, rel=1e-10)


def test_weights_and_restrictions_apply_to_an_objective(data):
    options = {"weights": "wait", "se": "hc1"}
    text = "sum((y - a - b*x - c*z)^2)"
    fit = derive.fit(text, data, unknowns="a,b,c", subject_to="b + c = 2", **options)
    built_in = derive.fit("y ~ x + z", data, subject_to="x + z = 2", **options)
    assert fit.coefficients == pytest.approx(built_in.coefficients, rel=1e-13)
    assert fit.standard_errors == pytest.approx(built_in.standard_errors, rel=1e-12)


def test_a_polynomial_far_from_zero_keeps_its_digits():
    x = 1000.0 + np.arange(30)
    y = 1 + x + x**2 + x**3 + np.resize([4e5, -4e5, 0, 1e5], 30)
    fit = derive.fit("sum((y - a - b*x - c*x^2 - d*x^3)^2)", {"x": x, "y": y}, unknowns="a,b,c,d")
    assert list(fit.coefficients) == exactly([1, x, x**2, x**3], y)


def test_many_rows_start_from_a_few_that_may_lack_a_rare_dummy():
    x, u = np.random.default_rng(1).normal(size=(2, 20_000))
    data = {"x": 1e9 + x, "d": 1.0 * (np.arange(20_000) == 77), "y": x + u}
    fit = derive.fit("sum((y - a - b*x - c*d)^2)", data, unknowns="a,b,c")
    assert fit.coefficients == pytest.approx(derive.fit("y ~ x + d", data).coefficients, rel=1e-12)


# Quadratics


@pytest.mark.parametrize(("sign", "ratio"), [(1, 1), (-1, 1), (1, 4)])
def test_the_root_that_is_the_minimum(data, sign, ratio):
    x, y = data["x"], sign * data["y"]
    text = f"sum((y - a - b*x)^2) / (delta + b^2), delta = {ratio}"
    fit = derive.fit(text, {"x": x, "y": y}, unknowns="a,b")
    across, up = np.linalg.eigh(np.cov(x, y / ratio**0.5)).eigenvectors[:, -1]
    slope = ratio**0.5 * up / across
    assert fit.coefficients == pytest.approx([y.mean() - slope * x.mean(), slope], rel=1e-11)


def test_a_normal_likelihood_takes_the_positive_root(data):
    text = r"\max_{\mu,\sigma} -\frac{n}{2}\log(2\pi\sigma^2) - \frac{1}{2\sigma^2}\sum (y_i-\mu)^2"
    fit, y = derive.fit(text, data), data["y"]
    assert fit.coefficients == pytest.approx([y.mean(), y.std()], rel=1e-14)
    assert fit.objective == pytest.approx(stats.norm(y.mean(), y.std()).logpdf(y).sum())
    errors = [y.std(), ((y - y.mean()) ** 2).std() / (2 * y.std())]
    assert fit.standard_errors == pytest.approx(np.divide(errors, N**0.5), rel=1e-12)


# Newton's method


@pytest.mark.parametrize(
    ("text", "peer", "response"),
    [
        (LOGIT, sm.Logit, "k"),
        ("max sum(k*log(p) + (1 - k)*log(1 - p)), p = 1/(1 + exp(-a - b*x))", sm.Logit, "k"),
        ("sum(k - p) = sum(x*(k - p)) = 0 where p = logistic(a + b*x)", sm.Logit, "k"),
        (r"\max \prod \Phi(a + b x_i)^{k_i} (1 - \Phi(a + b x_i))^{1 - k_i}", sm.Probit, "k"),
        ("max sum(count*(a + b*x) - exp(a + b*x) - log(count!))", sm.Poisson, "count"),
    ],
)
def test_a_likelihood_agrees_with_statsmodels(data, text, peer, response):
    fit = derive.fit(text, data, unknowns="a,b")
    expected = peer(data[response], line_of(data)).fit(disp=0, cov_type="HC0", tol=1e-13)
    assert fit.coefficients == pytest.approx(expected.params, rel=1e-10)
    assert fit.standard_errors == pytest.approx(expected.bse, rel=1e-9)


@pytest.mark.parametrize(
    ("curve", "truth", "function"),
    [
        ("a*x/(b + x)", (200, 0.7), lambda x, a, b: a * x / (b + x)),
        ("a*(1 - exp(-1000*b*x))", (5e3, 4e-4), lambda x, a, b: a * (1 - np.exp(-1000 * b * x))),
        ("a*x^b", (30, -1.5), lambda x, a, b: a * x**b),
        ("a/(1 + b*exp(-c*x))", (50, 30, 1.2), lambda x, a, b, c: a / (1 + b * np.exp(-c * x))),
    ],
)
def test_a_curve_is_found_with_no_starting_values(data, curve, truth, function):
    x, y = data["x"], function(data["x"], *truth) + data["u"] / 4
    fit = derive.fit(f"sum((y - {curve})^2)", {"x": x, "y": y}, unknowns=[*"abc"[: len(truth)]])
    expected = optimize.curve_fit(function, x, y, truth, xtol=1e-14, ftol=1e-14)[0]
    assert fit.coefficients == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("text", ["max -sum((y - m)^2)", r"\max -\frac{1}{2} \sum (y_i - m)^2"])
def test_what_is_maximised_may_start_with_a_minus(data, text):
    assert derive.fit(text, data, unknowns="m").coefficients == pytest.approx([data["y"].mean()])


def test_a_loss_keeps_the_model_s_names_and_its_other_options(data):
    data = data | {"b1": data["z"], "e": data["wait"], "net pay": data["y"]}
    model = "log(`net pay` + 9) ~ x^2 + I(1/x - 2*b1) + e:lag(x)"
    options = {"weights": "1/x", "ridge": 2.5, "subject_to": "intercept - 3*x^2 = 1/2", "se": "hc0"}
    own, peer = derive.fit(model, data, loss="e^2", **options), derive.fit(model, data, **options)
    assert own.names == peer.names
    assert own.coefficients == pytest.approx(peer.coefficients)
    assert own.standard_errors == pytest.approx(peer.standard_errors)
    assert own.test("x^2 = 0").statistic == pytest.approx(peer.test("x^2 = 0").statistic)
    logit = derive.fit("k ~ x", data, loss="log(1 + exp(f)) - k*f + 1e-3")
    assert logit.coefficients == pytest.approx(
        sm.Logit(data["k"], line_of(data)).fit(disp=0).params
    )


@pytest.mark.parametrize(
    ("model", "loss", "cause"),
    [
        ("y ~ x", "u^2", "residual e"),
        ("count ~ x", "e^f - count*f", "write exp"),
        ("y ~ x", "abs(e)", "no derivative"),
        ("y ~ x | firm", "e^4", "no effects"),
        ("y ~ C(firm)", "e^4", "dummy columns"),
    ],
)
def test_a_loss_is_refused_with_its_cause(data, model, loss, cause):
    with pytest.raises(derive.Error, match=cause):
        derive.fit(model, data, loss=loss)


def test_a_new_option_is_one_function(data, monkeypatch, command):
    """As docs/criteria.md has it."""

    def with_cauchy(model, scale):
        return with_loss(model, f"log(1 + (e/{scale})^2)")

    monkeypatch.setitem(OPTIONS, "cauchy", CriterionOption("SCALE", "", with_cauchy))
    for name in ("handout", "compile", "simulate"):
        few = ["--replications", "20"] * (name == "simulate")
        assert command(name, "y ~ x", "--cauchy", "2", *few)[0] == 0
    x, y = data["x"], data["y"]
    peer = optimize.least_squares(
        lambda b: y - b[0] - b[1] * x, [1, 2], loss="cauchy", f_scale=2, ftol=1e-14, xtol=1e-14
    )
    assert derive.fit("y ~ x", data, cauchy=2).coefficients == pytest.approx(peer.x, rel=1e-6)


def test_a_negative_binomial_regression(data):
    counts = data["count"] * (1 + 2 * data["d"])
    text = (
        "max sum(lgamma(y + r) - lgamma(r) + r*log(r/(r + m)) + y*log(m/(r + m))), m = exp(a + b*x)"
    )
    a, b, r = derive.fit(text, {"x": data["x"], "y": counts}, unknowns="a,b,r").coefficients
    peer = sm.NegativeBinomial(counts, line_of(data)).fit(disp=0, gtol=1e-6)
    assert [a, b, 1 / r] == pytest.approx(peer.params, rel=1e-5)


def test_a_multinomial_logit(data):
    choice = data["k"] + (data["u"] > 0)
    text = "max sum(I(y = 1)*p + I(y = 2)*q - log(1 + exp(p) + exp(q))), p = a + b*x, q = c + d*x"
    fit = derive.fit(text, {"x": data["x"], "y": choice}, unknowns="a,b,c,d")
    peer = sm.MNLogit(choice, line_of(data)).fit(disp=0, tol=1e-13)
    assert fit.coefficients == pytest.approx(peer.params.T.ravel(), rel=1e-10)


def test_the_gamma_law_by_likelihood_and_by_moments(data):
    wait = data["wait"]
    likelihood = "max sum((a - 1)*log(wait) - wait/s - a*log(s) - lgamma(a))"
    shape, scale = derive.fit(likelihood, data, unknowns="a,s").coefficients
    assert [shape, scale] == pytest.approx(stats.gamma.fit(wait, floc=0)[::2], rel=1e-9)
    assert special.digamma(shape) + np.log(scale) == pytest.approx(np.log(wait).mean(), rel=1e-13)
    moments = derive.fit("mean(wait) = a*s, mean(wait^2) = a*(a + 1)*s^2", data, unknowns="a,s")
    expected = [wait.mean() ** 2 / wait.var(), wait.var() / wait.mean()]
    assert moments.coefficients == pytest.approx(expected, rel=1e-12)


def test_a_logit_survives_a_far_outlier_and_a_large_offset(data):
    text = "max sum(k*log(p) + (1 - k)*log(1 - p)), p = exp(a + b*x)/(1 + exp(a + b*x))"
    x = np.round(data["x"] * 64) / 64
    slope = sm.Logit(data["k"], sm.add_constant(x)).fit(disp=0, tol=1e-13).params[1]
    far = {"x": np.append(x, 5000) + 1e8, "k": np.append(data["k"], 1)}
    assert derive.fit(text, far, unknowns="a,b").coefficients[1] == pytest.approx(slope, rel=1e-10)


def test_a_logit_on_many_rows():
    x, u = np.random.default_rng(2).logistic(size=(2, 20_000))
    fit = derive.fit(LOGIT, {"x": x, "k": u < x}, unknowns="a,b")
    expected = sm.Logit(u < x, sm.add_constant(x)).fit(disp=0, cov_type="HC0", tol=1e-13)
    assert fit.coefficients == pytest.approx(expected.params, rel=1e-9)
    assert fit.standard_errors == pytest.approx(expected.bse, rel=1e-9)


def test_clustered_and_serially_correlated_errors_and_a_test(data):
    peer = sm.Logit(data["k"], line_of(data))
    for asked, kind, keywords in [
        ({"cluster": "firm"}, "cluster", {"groups": data["firm"]}),
        ({"hac": 3}, "HAC", {"maxlags": 3, "use_correction": True}),
    ]:
        fit = derive.fit(LOGIT, data, unknowns="a,b", **asked)
        expected = peer.fit(disp=0, cov_type=kind, cov_kwds=keywords, tol=1e-13)
        assert fit.covariance == pytest.approx(expected.cov_params(), rel=1e-8)
    test, wald = fit.test("a = -3, b = 1"), expected.wald_test((np.eye(2), [-3, 1]), scalar=True)
    assert (2 * test.statistic, test.p_value) == pytest.approx((wald.statistic, wald.pvalue))


@pytest.mark.parametrize("se", ["hc2", "hc3"])
def test_leverages_are_those_of_a_regression_and_of_a_logit(data, se):
    line = derive.fit("y ~ x", data, weights="1/x", se=se).standard_errors
    for text in ["sum((y-a-b*x)^2/x)", "sum((y-a-b*x)/x) = 0, sum(y-a-b*x) = 0"]:
        assert derive.fit(text, data, unknowns="a,b", se=se).standard_errors == pytest.approx(line)
    X, peer = line_of(data), sm.Logit(data["k"], line_of(data)).fit(disp=0)
    bread, p = peer.cov_params(), peer.predict()
    slack = 1 - p * (1 - p) * (X @ bread * X).sum(1)
    moves = bread @ X.T * (data["k"] - p) / slack ** {"hc2": 0.5, "hc3": 1}[se]
    stack = derive.fit(LOGIT, data | {"k": [data["k"]] * 2}, unknowns="a,b", se=se)
    assert stack.covariance[1] == pytest.approx(moves @ moves.T)
    with pytest.raises(derive.Error, match="row 8 has a leverage of one"):
        derive.fit("sum((y-a-b*x)^2)", data | {"x": np.arange(N) == 7}, unknowns="a,b", se=se)


@pytest.mark.parametrize("options", [{"cluster": "firm"}, {"hac": 2}])
def test_lags_go_by_time_within_a_unit(data, options):
    rows = np.random.default_rng(1).permutation(N)[:100]
    data = {name: column[rows] for name, column in (data | {"year": np.arange(N) % 6}).items()}
    options = options | {"panel": "firm,year"}
    peer = derive.fit("diff(y) ~ diff(x) + year", data, **options)
    text = r"\sum (y_t - y_{t-1} - a - b (x_t - x_{t-1}) - c (t - 1))^2"
    own = derive.fit(text, data, unknowns="a,b,c", **options)
    assert own.n == peer.n
    assert own.coefficients == pytest.approx(peer.coefficients)
    assert own.standard_errors == pytest.approx(peer.standard_errors)
    ahead = derive.fit(r"\sum (y_{t+1} - b y_t)^2", data, unknowns="b", **options)
    assert ahead.coefficients == pytest.approx(
        derive.fit("y ~ 0 + lag(y)", data, **options).coefficients
    )


def test_stacks_and_groups_agree_with_single_fits(data):
    outcomes = np.stack([data["k"], data["x"] > 3, data["k"][::-1]])
    stack = derive.fit(LOGIT, {"x": data["x"], "k": outcomes}, unknowns="a,b")
    assert stack.failed.tolist() == [False, True, False]
    alone = derive.fit(LOGIT, {"x": data["x"], "k": outcomes[2]}, unknowns="a,b")
    assert stack.covariance[2] == pytest.approx(alone.covariance, rel=1e-9)

    long = {"x": np.tile(data["x"], 3), "k": outcomes.ravel(), "g": np.repeat([*"pqr"], N)}
    groups = derive.fit(LOGIT, long, unknowns="a,b", by="g")
    assert groups["r"].coefficients == pytest.approx(alone.coefficients, rel=1e-12)
    assert list(groups) == ["p", "r"] and "separation" in groups.failures["q"]
    assert pickle.loads(pickle.dumps(alone)).test("b").statistic == alone.test("b").statistic


def test_a_start_chooses_among_roots(data):
    text, y = "mean((y - a)^2) = 9*a", data["y"]
    roots = np.sort(np.roots([1, -2 * y.mean() - 9, (y**2).mean()]))
    with pytest.raises(derive.Error, match="more than one solution"):
        derive.fit(text, data, unknowns="a")
    found = [derive.fit(text, data, unknowns=f"a={start}").coefficients[0] for start in (0, 30)]
    assert found == pytest.approx(roots, rel=1e-12)


def test_a_local_minimum_is_offered_and_not_taken(data):
    """Pearson's chi-squared falls without limit where the line is just below zero."""
    text, x, y = "sum((y - a - b*x)^2/(a + b*x))", data["x"], data["y"]
    with pytest.raises(derive.Error, match="local minimum") as refusal:
        derive.fit(text, data, unknowns="a,b")
    fit = derive.fit(text, data, unknowns=str(refusal.value).rpartition("--for ")[2])
    peer = optimize.least_squares(
        lambda b: (y - b[0] - b[1] * x) / (b[0] + b[1] * x) ** 0.5, [1, 2]
    )
    assert fit.coefficients == pytest.approx(peer.x, rel=1e-4)


def test_a_wave_s_frequency_is_found_among_many_minima():
    random = np.random.default_rng(0)
    x = random.uniform(0, 20, 40)
    data = {"x": x, "y": 3 * np.sin(2.5 * x + 0.5) + random.normal(size=40) / 4}
    fit = derive.fit("sum((y - a*sin(b*x + c))^2)", data, unknowns="a,b,c")
    assert fit.coefficients == pytest.approx([3, 2.5, 0.5], rel=0.2)


def test_a_power_of_a_zero_dose_has_a_derivative(data):
    x = np.where(data["d"], 0, data["x"])
    y = 3 * x**1.5 + data["u"]
    expected = optimize.curve_fit(lambda x, a, b: a * x**b, x, y, [3, 1.5], xtol=1e-14)[0]
    fit = derive.fit("sum((y - a*x^b)^2)", {"x": x, "y": y}, unknowns="a,b")
    assert fit.coefficients == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("z", ["z", "x"])
def test_linear_conditions_are_solved_or_refused_as_exact_arithmetic_says(z):
    """Small whole numbers often make a regressor constant, or an instrument irrelevant."""
    cells = np.random.default_rng(0).integers(0, 3, (3, 300, 4))
    data = dict(zip("xyz", cells, strict=True))
    fits = derive.fit(f"sum(e) = 0, sum({z}*e) = 0, e = y - a - b*x", data, unknowns="a,b")
    below, above = (4 * (data[z] * data[v]).sum(1) - data[z].sum(1) * data[v].sum(1) for v in "xy")
    assert fits.failed.tolist() == (below == 0).tolist() and fits.failed.any()
    assert fits.coefficients[below != 0, 1] == pytest.approx(above[below != 0] / below[below != 0])


@pytest.mark.parametrize(
    ("text", "x", "z"),
    [
        ("sum(e) = 0, sum(z*e) = 0, e = y - exp(a + b*x)", [0, 0, 2, 2, 0, 0], [1, 2, 2, 0, 2, 1]),
        ("mean(e) = 0, cov(z, e) = 0, e = y - a - b*x", [0, 0.3, 0, 0, 0, 0.1], [1] * 6),
        ("mean(y) = a, mean(z*y) = b*mean(z*x)", [0.1, 0.2, 0, 0, -0.3, 0], [1] * 6),
    ],
)
def test_conditions_that_only_rounding_solves_are_refused(text, x, z):
    with pytest.raises(derive.Error, match=r"no finite|flat direction|no convergence"):
        derive.fit(text, {"x": x, "z": z, "y": [0, 0, 0, 0, 1, 1]}, unknowns="a,b")


def test_of_angles_that_fit_alike_the_smallest_is_taken(data):
    fit = derive.fit("sum((x*cos(h) + y*sin(h) - r)^2)", data, unknowns="h,r")
    across, up = np.linalg.eigh(np.cov(data["x"], data["y"])).eigenvectors[:, 0]
    assert abs(fit.coefficients[0]) < np.pi
    assert np.tan(fit.coefficients[0]) == pytest.approx(up / across)


# Refusals


@pytest.mark.parametrize(
    ("text", "unknowns", "cause"),
    [
        (LOGIT.replace("k*", "I(x > 3)*"), "a,b", "in a and b. That is separation"),
        ("max sum(max(k, d)*e - log(1 + exp(e))), e = a + b*x + c*d", "a,b,c", "in c. That is sep"),
        ("max sum((1 - d)*count*e - exp(e)), e = a + c*d", "a,c", "in c. That is separation"),
        ("sum((y - a - b*x - c*x/10)^2)", "a,b,c", "flat direction, in b and c"),
        ("max sum(k*e - log(1 + exp(e))), e = a + b*d + c*(1 - d)", "a,b,c", "flat direction"),
        ("sum((y - a*b*x)^2)", "a,b", "flat direction, in a and b"),
        ("sum((y - a + b - b)^2)", "a,b", "flat in b"),
        ("sum((y - a)^2) = 0", "a", "no convergence"),
        (LOGIT.removeprefix("max"), "a,b", "no minimum.*put max before it"),
        ("max sum(I(x > 0)*log(a) + I(x < 0)*log(1 - a))", "a", "its formula gives a = 1"),
        ("max sum((y - a)^2)", "a", "no maximum"),
        ("sum(abs(y - a - b*x))", "a,b", "absolute value, which has no derivative"),
        ("sum(sqrt((y - a)^2))", "a", "no derivative"),
        ("sum(max(0, 1 - y*b*x))", "b", "maximum, which has no derivative"),
        ("sum(y - a)", "a", "linear, so it has no optimum"),
        ("sum(y - a - b*x) = 0", "a,b", "a condition for each unknown"),
        ("sum((y - a)^2)", "a,b", "b does not appear"),
        ("sum((y - a)^2)", None, "name the unknowns"),
        ("sum((y - a)^2) + c*a^2", "a", "c is no unknown, and has no value"),
        ("sum((y - a)^2), c = 2", "a", "no use for it"),
        ("sum((y - a - c)^2), c = d, d = c", "a", "in terms of itself"),
        (r"\sum y_i a - \exp(a x_i)", "a", "outside any sum"),
        (r"\sum_{i=1}^{10} (y_i - a)^2", "a", "must end at n"),
        (r"\sum_{i=2}^n (y_i - a)^2 + \sum_{i=1}^n (x_i - a)^2", "a", "the same rows"),
        (r"\sum (y_i - a)^2/2 x_i", "a", "how much this divides by"),
        ("sum((y - a*erf(x))^2)", "a", "erf is not a known function"),
        ("sum((y - a*wage)^2)", "a", 'no column "wage"'),
        ("sum((log(u) - a)^2)", "a", r"row \d+: u is -.*no value"),
        ("sum((y - a - b*x)^2) subject to a*b = 1", "a,b", "must be linear"),
        ("sum((y - a*9^9999)^2)", "a", "at most 100"),
        (r"\sum (y_i - \bar y_i - a x_i)^2", "a", "may be a group's mean"),
        (r"\sum_i \sum_t (y_{it} - a x_{it})^2", "a", "one index"),
        ("sum((y - mean(y | d = 1) - a)^2)", "a", "not read here"),
        ("sum(mean(y - a | firm)^2)", "a", "outside the mean"),
        ("y ~ x", "a", "no unknowns to name"),
    ],
)
def test_a_refusal_names_its_cause(data, text, unknowns, cause):
    with pytest.raises(derive.Error, match=cause):
        derive.fit(text, data, unknowns=unknowns)


# The commands


def test_fit_and_an_exported_module_agree(data, tmp_path, capsys):
    path, module = tmp_path / "votes.csv", tmp_path / "logit.py"
    odd = "dose '''\\ mg"
    path.write_text(f"{odd},k\n" + "".join(map("{},{}\n".format, data["x"], data["k"])))
    text = LOGIT.replace("*x", f"*`{odd}`")
    assert main(["fit", text, str(path), "--for", "a,b", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert main(["compile", text, "--for", "a,b", "-o", str(module)]) == 0
    assert "derive" not in {line.split()[1] for line in module.open() if line.startswith("from ")}
    found = runpy.run_path(str(module))["fit"]({odd: data["x"], "k": data["k"]})
    expected = sm.Logit(data["k"], line_of(data)).fit(disp=0, tol=1e-13).params
    for result in (printed, found):
        assert list(result["coefficients"].values()) == pytest.approx(expected, rel=1e-10)
