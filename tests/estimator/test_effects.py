from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import derive
from numeric.check import check
from numeric.kernel import effects


@pytest.fixture
def panel(rng):
    """Unbalanced, with a gap of each kind, and firms that lie within trades."""
    firm, year = rng.integers(12, size=90), rng.integers(2000, 2005, size=90)
    z, v, b, u = rng.normal(size=(4, 90))
    frame = pd.DataFrame({"firm": firm, "year": year, "trade": firm % 3, "z": z, "v": v, "b": b})
    frame = frame.assign(a=z + v + firm + u, y=z + np.sin(firm) + year / 3 + u * (1 + abs(b)))
    frame = frame.assign(w=rng.uniform(0.1, 3, 90), g=rng.choice(list("pqr"), 90))
    frame.loc[3, "y"], frame.loc[4, "firm"], frame.loc[5, "w"] = np.nan, np.nan, 0
    return frame


@pytest.fixture(params=["direct", "iterated"])
def solver(request, monkeypatch):
    if request.param == "iterated":
        monkeypatch.setattr(effects, "MOST_DIRECT", 0)


@pytest.mark.parametrize("absorbed", ["firm", "firm + year", "year + g + firm", "trade:year"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"weights": "w", "se": "hc1"},
        {"instruments": "z + v + b", "weights": "w"},
        {"hac": 2},
        {"subject_to": "a = b"},
    ],
    ids=str,
)
def test_absorbing_gives_the_slopes_of_the_dummies(panel, solver, absorbed, options):
    dummies = " + ".join(f"C({e.replace(':', '):C(')})" for e in absorbed.split(" + "))
    fit = derive.fit(f"y ~ a + b | {absorbed}", panel, **options)
    if "instruments" in options:
        options = options | {"instruments": f"z + v + b + {dummies}"}
    full = derive.fit(f"y ~ a + b + {dummies}", panel, **options)
    assert fit.names == ("a", "b")
    assert fit.coefficients == pytest.approx(full.coefficients[1:3], rel=1e-11)
    assert fit.covariance == pytest.approx(full.covariance[1:3, 1:3], rel=1e-11)
    for key in ("n", "dropped", "degrees_of_freedom", "residual_sd", "adjusted_r_squared"):
        assert getattr(fit, key) == pytest.approx(getattr(full, key), rel=1e-11), key
    kept = panel.index != 5
    assert fit.residuals[kept] == pytest.approx(full.residuals[kept], abs=1e-11, nan_ok=True)
    assert fit.predict(panel) == pytest.approx(full.predict(panel), rel=1e-11, nan_ok=True)
    assert fit.test("a = 1" if "subject_to" in options else "a, b").p_value == pytest.approx(
        full.test("a = 1" if "subject_to" in options else "a, b").p_value, rel=1e-8
    )
    if "instruments" in options:
        assert fit.first_stage["a"].df == full.first_stage["a"].df
        assert fit.first_stage["a"].statistic == pytest.approx(full.first_stage["a"].statistic)
    assert all(found.passed for found in check(fit))


@pytest.mark.parametrize("absorbed", ["firm", "firm + year + g"])
def test_leverage_includes_that_of_the_effects(panel, absorbed):
    dummies = " + ".join(f"C({name})" for name in absorbed.split(" + "))
    fit = derive.fit(f"y ~ a | {absorbed}", panel, se="hc3", weights="w")
    full = derive.fit(f"y ~ a + {dummies}", panel, se="hc3", weights="w")
    assert fit.standard_errors == pytest.approx(full.standard_errors[1], rel=1e-11)


@pytest.mark.parametrize(("cluster", "K"), [("firm", 6), ("trade", 6), ("g", 17), ("firm,year", 2)])
def test_clusters_do_not_count_the_effects_that_are_nested_in_them(panel, cluster, K):
    fit = derive.fit("y ~ a | firm + year", panel, cluster=cluster)
    full = derive.fit("y ~ a + C(firm) + C(year)", panel, cluster=cluster)
    assert fit.covariance[0, 0] * (88 - K) == pytest.approx(full.covariance[1, 1] * (88 - 17))


def test_levels_that_other_effects_determine_take_no_freedom(panel, solver):
    assert derive.fit("y ~ a | firm + trade", panel).degrees_of_freedom == 88 - 1 - 12
    assert derive.fit("y ~ a | trade^year + firm", panel).degrees_of_freedom == 88 - 1 - 15 - 9


@pytest.mark.parametrize("hardship", ["offset", "effects", "powers", "collinear", "tiny", "close"])
def test_hard_data_agrees_with_exact_dummies(rng, solver, exact_fit, hardship):
    firm, year = np.arange(40) % 7, rng.permutation(40) % 3
    a, b, y = rng.normal(size=(3, 40))
    a, b, y = {
        "offset": (a + 1e12, b, y - 1e9),
        "effects": (a + 1e9 * firm, b - 1e7 * year, y + 1e11 * np.sin(firm)),
        "powers": (a + 1e5, None, y),
        "collinear": (a, a + 1e-9 * b + firm, y),
        "tiny": (a * 1e-200, b * 1e90, y * 1e-170),
        "close": (a, b, a + b + firm + 1e-11 * y),
    }[hardship]
    second, square = ("a^2", [Fraction(v) ** 2 for v in a]) if b is None else ("b", b)
    data = {"a": a, "b": b, "y": y, "firm": firm, "year": year}
    fit = derive.fit(f"y ~ a + {second} | firm + year", data)
    dummies = [1 * (firm == j) for j in range(7)] + [1 * (year == j) for j in (1, 2)]
    coefficients, errors = exact_fit([a, square, *dummies], y)
    assert fit.coefficients == pytest.approx(coefficients[:2], rel=1e-11, abs=0)
    assert fit.standard_errors == pytest.approx(errors[:2], rel=1e-11, abs=0)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("y ~ a + trade | year + firm", "trade does not vary within any firm, so that effect"),
        ("y ~ a + log(year) | firm + year", r"log\(year\) does not vary within any year"),
        ("y ~ a + I(year - firm/7) | firm + year", "is a sum of effects of firm and year"),
        ("y ~ a + age | firm + year", "age is a sum of effects of firm and year"),
        ("y ~ a + c | firm", r"c is 3\*a in every row, apart from the effects of firm"),
        ("y ~ 1 | firm", "no regressor beside the effects"),
        ("y ~ a | firm + firm", "repeated"),
        ("y ~ a | log(firm)", "an effect is a column's name"),
        ("y ~ b | firm | a ~ z", "--instruments"),
    ],
)
def test_refusals_name_the_regressor_and_the_effect(panel, solver, model, message):
    frame = panel.assign(c=3 * panel.a + 1e6 * np.sqrt(panel.firm), age=panel.year - panel.firm / 7)
    with pytest.raises(derive.Error, match=message):
        derive.fit(model, frame)


def test_many_dummies_do_not_take_the_blame_for_a_regressor_that_they_absorb(rng):
    person, year = np.arange(1200) // 4, np.arange(1200) % 5
    data = {"person": person, "year": year, "educ": person % 7, "age": year - person % 9}
    data["y"] = rng.normal(size=1200)
    with pytest.raises(derive.Error, match="educ does not vary within any person"):
        derive.fit("y ~ educ + C(person)", data)
    with pytest.raises(derive.Error, match="age is a sum of effects of"):
        derive.fit("y ~ age + C(year) + C(person)", data)


@pytest.mark.parametrize("weights", [None, "x1^2"])
def test_a_wide_model_is_refused_with_no_elimination_in_decimals(rng, monkeypatch, weights):
    monkeypatch.setattr("numeric.kernel.decimals._gauss_jordan", None)
    data = {f"x{j}": rng.normal(size=200) for j in range(1, 51)} | {"y": rng.normal(size=200)}
    near = data["x1"] + 3 * data["x4"] + 100
    with pytest.raises(derive.Error, match=r"x30 is 100 \+ x1 \+ 3\*x4 in every row"):
        derive.fit("y ~ x1 + ... + x50", data | {"x30": near}, weights=weights)
    monkeypatch.undo()
    apart = data | {"x30": near + 1e-6 * data["x30"]}
    assert derive.fit("y ~ x1 + ... + x50", apart, weights=weights).n == 200


def test_what_does_not_converge_is_refused(rng, monkeypatch):
    monkeypatch.setattr(effects, "MOST_VISITS", 0)
    chain = np.arange(12_000) // 2
    data = {"i": chain // 2, "j": (chain + 1) // 2} | dict(
        zip("xy", rng.normal(size=(2, 12_000)), strict=True)
    )
    with pytest.raises(derive.Error, match="does not converge"):
        derive.fit("y ~ x | i + j", data)


def test_a_category_among_the_regressors_keeps_its_base(panel):
    assert derive.fit("y ~ g | firm", panel).names == ("g[q]", "g[r]")


def test_groups_and_stacks_absorb_their_own_effects(panel):
    panel.loc[panel.g == "r", "a"] = panel.year
    groups = derive.fit("y ~ a | trade + year", panel, by="g", cluster="trade")
    assert "a does not vary within any year" in groups["r"].failure
    alone = derive.fit("y ~ a | trade + year", panel[panel.g == "q"], cluster="trade")
    assert str(groups["q"]) == str(alone)
    assert str(alone) in str(groups)
    data = {name: panel[name].to_numpy() for name in panel} | {"y": [panel.y, panel.b * 1e150]}
    stack, second = derive.fit("y ~ a | firm", data), derive.fit("b ~ a | firm", panel)
    assert stack.t_statistics[1] == pytest.approx(second.t_statistics)
    assert stack.residuals[1] == pytest.approx(second.residuals * 1e150, nan_ok=True)


def test_a_prediction_needs_levels_that_were_fitted_and_linked():
    data = {"i": [*"aaaabbbb"], "j": [*"ppqqrrss"], "x": [1, 2, 4, 3, 5, 9, 2, 3], "y": range(8)}
    fit = derive.fit("y ~ x | i + j", data)
    with pytest.raises(derive.Error, match="row 1 has a level of i that was not fitted"):
        fit.predict({"i": ["c"], "j": ["p"], "x": [1]})
    with pytest.raises(derive.Error, match="no fitted rows link the levels of i and j"):
        fit.predict({"i": ["a"], "j": ["s"], "x": [1]})
    with pytest.raises(derive.Error, match="no interval"):
        fit.predict(data, interval="confidence")


@pytest.mark.parametrize(
    "words", [["handout"], ["exercise"], ["simulate"], ["compile", "-e", "s = S_xy"]]
)
def test_what_cannot_absorb_says_so(command, words):
    status, _, err = command(words[0], "y ~ x | firm", *words[1:])
    assert status == 2 and "write + C(firm) instead" in err


@pytest.mark.parametrize("treated", ["treated", "C(treated)"])
def test_an_event_study_leaves_out_its_base_year(panel, treated):
    panel["treated"] = (panel.firm > 5) * 1
    fit = derive.fit(f"y ~ C(year, base=2002):{treated} | firm + year", panel)
    dummies = {
        f"d{year}": panel.treated * (panel.year == year) for year in (2000, 2001, 2003, 2004)
    }
    typed = derive.fit(f"y ~ {' + '.join(dummies)} | firm + year", panel.assign(**dummies))
    assert fit.coefficients == pytest.approx(typed.coefficients, rel=1e-12)


def test_a_regressor_that_varies_within_the_effects_has_a_slope_in_every_year(panel):
    assert len(derive.fit("y ~ C(year):a | firm + year", panel).names) == 5


def test_a_lag_that_may_cross_units_is_pointed_out():
    data = {"firm": list("aaaabbbb"), "t": [1, 2, 3, 4] * 2, "y": [1, 3, 2, 7, 4, 4, 9, 5]}
    assert "--panel" in str(derive.fit("y ~ lag(y) | firm", data))
    assert "--panel" not in str(derive.fit("y ~ lag(y) | firm", data, panel="firm,t"))
