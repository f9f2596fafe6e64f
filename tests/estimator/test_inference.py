import json
import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import derive

KINDS = [
    ({}, {}),
    ({"se": "hc2"}, {"cov_type": "HC2"}),
    ({"cluster": "k"}, {"cov_type": "cluster", "cov_kwds": {"groups": np.arange(200) % 20}}),
]


@pytest.fixture
def frame(survey):
    return pd.DataFrame(survey).assign(k=np.arange(200) % 20)


def assert_same_test(ours, theirs):
    assert ours.df == (theirs.df_num, theirs.df_denom)
    assert [ours.statistic, ours.p_value] == pytest.approx([theirs.fvalue, theirs.pvalue], 1e-9)


@pytest.mark.parametrize(("kind", "theirs"), KINDS)
@pytest.mark.parametrize(
    ("hypothesis", "written_out"),
    [
        ("x1 = x2 = 0", "x1 = 0, x2 = 0"),
        ("x1, x2", "x1 = 0, x2 = 0"),
        ("intercept + 2*x1 = 3", "Intercept + 2*x1 = 3"),
        ("g", "g[T.b] = 0, g[T.c] = 0"),
        ("C(g) = x2 = 0", "g[T.b] = 0, g[T.c] = 0, x2 = 0"),
        ("x2:g", "g[T.b]:x2 = 0, g[T.c]:x2 = 0"),
        ("g[b] = g[c]", "g[T.b] = g[T.c]"),
        ("x2 + x2:g[c] = -1", "x2 + g[T.c]:x2 = -1"),
    ],
)
def test_a_test_is_that_of_statsmodels(frame, kind, theirs, hypothesis, written_out):
    peer = smf.ols("y ~ x1 + g*x2", frame).fit(use_t=True, **theirs)
    ours = derive.fit("y ~ x1 + g*x2", frame, **kind).test(hypothesis)
    assert_same_test(ours, peer.f_test(written_out))


@pytest.mark.parametrize(("kind", "theirs"), KINDS)
@pytest.mark.parametrize("restrictions", ["x1 + x2 = 1, x3 = 0", "Intercept = x1"])
def test_f_under_restrictions_tests_them_in_the_free_fit(frame, kind, theirs, restrictions):
    fit = derive.fit("y ~ x1 + x2 + x3", frame, subject_to=restrictions, **kind)
    peer = smf.ols("y ~ x1 + x2 + x3", frame).fit(use_t=True, **theirs).f_test(restrictions)
    assert fit.f_degrees_of_freedom == (peer.df_num, peer.df_denom)
    assert [fit.f_statistic, fit.f_p_value] == pytest.approx([peer.fvalue, peer.pvalue], 1e-9)


@pytest.mark.parametrize(("kind", "theirs"), KINDS)
@pytest.mark.parametrize("outside", ["z1", "z1, z2"])
def test_the_first_stage_tests_the_outside_instruments(frame, kind, theirs, outside):
    fit = derive.fit("y ~ x2 + x1", frame, instruments=f"{outside}, x2", **kind)
    peer = smf.ols(f"x1 ~ x2 + {outside.replace(',', '+')}", frame).fit(use_t=True, **theirs)
    assert list(fit.first_stage) == ["x1"]
    assert_same_test(fit.first_stage["x1"], peer.f_test(outside))
    assert "instrumented: x1\nF(" in str(fit)


@pytest.mark.parametrize("se", ["classical", "hc1"])
def test_the_first_stage_has_the_rows_of_the_fit(frame, se):
    frame.loc[:9, "y"] = np.nan
    fit = derive.fit("y ~ x1", frame, instruments="z1", se=se)
    wanted = derive.fit("x1 ~ z1", frame[10:], se=se).f_statistic
    assert fit.first_stage["x1"].statistic == pytest.approx(wanted, rel=1e-11)
    arrays = derive.least_squares("y ~ x1 + x2", instruments="z1, x2").compile()
    found = arrays(frame[["x1", "x2"]], frame.y, instruments=frame[["z1", "x2"]])
    assert list(found.first_stage) == ["x1"]


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(("kind", "theirs"), KINDS[:2])
def test_intervals_are_those_of_statsmodels(frame, weights, kind, theirs):
    fit, new = derive.fit("y ~ x1 + g", frame, weights=weights, **kind), frame[:9]
    peer = smf.wls("y ~ x1 + g", frame, weights=frame.get(weights, 1.0)).fit(use_t=True, **theirs)
    own = new.w.to_numpy() if weights else None
    table = peer.get_prediction(peer.model.exog[:9], False, own).summary_frame(0.1)
    for interval, own in (("confidence", "mean"), ("prediction", "obs")):
        wanted = table[["mean", f"{own}_ci_lower", f"{own}_ci_upper"]].to_numpy()
        assert fit.predict(new, interval=interval, level=0.9) == pytest.approx(wanted, rel=1e-10)


@pytest.mark.parametrize("degree", [1, 4, 9])
def test_intervals_and_tests_do_not_depend_on_where_zero_is(rng, degree):
    x, y = np.arange(40), rng.normal(size=40)
    model, far = "y ~ " + " + ".join(f"x^{p}" for p in range(1, degree + 1)), 10 ** (12 // degree)
    near, shifted = (derive.fit(model, {"x": x + offset, "y": y}) for offset in (-20, far))
    wanted = near.predict({"x": x - 20}, interval="confidence")
    assert shifted.predict({"x": x + far}, interval="confidence") == pytest.approx(wanted, 1e-10)
    level = " + ".join(f"{far**p}*x^{p}" for p in range(1, degree + 1))
    ends = shifted.test(f"intercept + {level} = 0")
    estimate, _, upper = wanted[0]
    quantile = (near.confidence_intervals()[0, 1] - near.coefficients[0]) / near.standard_errors[0]
    assert ends.statistic == pytest.approx((estimate * quantile / (upper - estimate)) ** 2, 1e-9)


def test_a_stack_has_tests_and_intervals_for_each_member(rng):
    x, y = rng.normal(size=(2, 2, 3, 20))
    stack, one = (derive.fit("y ~ x", {"x": x[m], "y": y[m]}) for m in (..., (1, 2)))
    assert stack.test("x = 1").p_value[1, 2] == pytest.approx(one.test("x = 1").p_value)
    wanted = one.predict([[1], [2]], interval="prediction")
    assert stack.predict([[1], [2]], interval="prediction")[1, 2] == pytest.approx(wanted)


@pytest.mark.parametrize(
    "spelling",
    [
        'C(g, base="c")',
        "C(g, base=c)",
        "C(g, Treatment('c'))",
        'C(g, Treatment(reference="c"))',
        'relevel(factor(g), ref = "c")',
        'relevel(g, "c")',
        'C(g, contr.treatment(base="c"))',
    ],
)
def test_a_base_level_may_be_chosen(frame, spelling):
    fit, usual = derive.fit(f"y ~ {spelling}", frame), derive.fit("y ~ g", frame).coefficients
    assert fit.names == ("intercept", "g[a]", "g[b]")
    assert fit.coefficients[1:] == pytest.approx([-usual[2], usual[1] - usual[2]])
    assert fit.predict({"g": ["a"]}) == pytest.approx(usual[0])


def test_a_number_may_be_the_base(frame):
    assert derive.fit("y ~ x1*C(h, base=2.0)", frame).names[2:] == ("h[1]", "x1:h[1]")


@pytest.mark.parametrize(
    ("model", "options", "hypothesis", "message"),
    [
        ("y ~ C(g, base='d')", {}, "g", "cannot be the base of g, whose complete rows have a, b"),
        ("y ~ C(g, Sum)", {}, "g", "expected a base level"),
        ("y ~ x1", {}, "x2 = 0", "x2 is not a term"),
        ("y ~ x1", {}, "x1 = 0, x1 = 1", "contradicts"),
        ("y ~ x1 + x2", {"cluster": "h"}, "x1, x2", "singular .there are only 2 clusters"),
        ("y ~ g", {"cluster": "g"}, "g[b]", "singular"),
        ("y ~ x1 + x2", {"subject_to": "x1 = x2"}, "x1 - x2 = 1", "singular"),
    ],
)
def test_refusals_name_their_cause(frame, model, options, hypothesis, message):
    with pytest.raises(derive.Error, match=message):
        derive.fit(model, frame, **options).test(hypothesis)


def test_a_pickled_fit_can_be_tested(frame):
    fit = derive.fit("y ~ x1 + lag(x2) | g", frame, cluster="k")
    assert pickle.loads(pickle.dumps(fit)).test("x1") == fit.test("x1")


def test_the_command_lists_its_tests(command, frame, tmp_path):
    frame.assign(t=np.arange(200) // 20).to_csv(path := tmp_path / "data.csv", index=False)
    words = ["fit", "y ~ lag(x1) + g | k", path, "--panel", "k,t", "--cluster", "k", "--test", "g"]
    wanted = derive.fit("y ~ lag(x1) + g | k", path, panel="k,t", cluster="k").test("g")
    assert json.loads(command(*words, "--json")[1])["tests"] == [wanted.as_dict()]
    assert f"F(2, 19) = {wanted.statistic:.6g}" in command(*words, "--check")[1]
    groups = json.loads(command(*words, "--by", "h", "--json")[1])
    assert groups["2"]["tests"][0]["df"] == [2, groups["2"]["degrees_of_freedom"]]
