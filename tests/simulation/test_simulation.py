import json
import tracemalloc

import numpy as np
import pytest

import derive
from derive import compile_formula, simulate
from derive.simulation.fixed import ERRORS
from derive.simulation.tally import Tally
from numeric.kernel import threads

X = {"x": [1, 2, 3, 4]}


def assert_agreement(result):
    for moment, derived in result.derived.items():
        for name, value in derived.items():
            error = result.monte_carlo_error[moment][name]
            assert value is None or abs(result.simulated[moment][name] - value) < 4 * error


@pytest.mark.parametrize("errors", ERRORS)
def test_the_moments_do_not_depend_on_the_errors_law(errors):
    result = simulate("y ~ x", data=X, coefficients=[2, 0.5], sigma=3, errors=errors)
    assert result.derived["mean"] == {"intercept": 2, "x": 0.5}
    assert result.derived["variance"] == pytest.approx({"intercept": 9 * 1.5, "x": 9 / 5})
    assert_agreement(result)


@pytest.mark.parametrize(
    "model", ["y ~ 1", "y ~ 0 + x", "log(y) ~ x + x^2 + 1/z", "y ~ x1 + ... + x6"]
)
def test_simulated_moments_agree_with_derived_ones(model):
    result = simulate(model, replications=4000)
    assert None not in result.derived["variance"].values()
    assert_agreement(result)


def test_least_squares_beats_an_unbiased_linear_rival():
    rivals = ["ends = (y_n - y_1)/(x_n - x_1)", r"ratio = \bar y / \bar x", "s2 = RSS/(n-2)", "R^2"]
    result = simulate("y ~ x", data=X, coefficients="x=3", sigma=2, rivals=rivals)
    mean, variance = result.derived["mean"], result.derived["variance"]
    assert [mean["ends"], mean["ratio"], mean["s2"]] == pytest.approx([3, 3 + 1 / 2.5, 4])
    assert variance["x"] < variance["ends"] == pytest.approx(2 * 4 / 9)
    assert variance["s2"] is mean["R^2"] is None
    assert_agreement(result)


def test_a_rival_may_be_compiled_and_named():
    rival = compile_formula("(y_4 - y_2) / (x_4 - x_2)")
    for rivals, name in [(rival, rival.text), ({"gap": rival}, "gap")]:
        assert simulate("y ~ x", data=X, rivals=rivals).derived["variance"][name] == 0.5


def test_categories_and_gaps_come_from_the_data():
    data = {"g": ["a", "a", "b", "b", "b", None]}
    variance = simulate("y ~ C(g)", data=data).derived["variance"]
    assert list(variance.values()) == pytest.approx([1 / 2, 1 / 2 + 1 / 3])


def test_the_seed_decides_the_samples():
    first, again, other = (simulate("y ~ x", 5, 50, seed).simulated for seed in (7, 7, 8))
    assert first == again != other


def test_a_tally_matches_the_values_that_it_no_longer_holds():
    values = 1e9 + np.random.default_rng(0).standard_normal(40_000)
    tally = Tally(values[0], 3)
    for block in np.split(values, 8):
        tally.add(block)
    assert (tally.mean, tally.variance) == pytest.approx((values.mean(), values.var(ddof=1)), 1e-9)
    assert tally.error_of_variance == pytest.approx((2 / 40_000) ** 0.5, rel=0.05)
    middles, heights = tally.density()
    assert heights @ (middles - 1e9) * np.diff(middles)[0] == pytest.approx(0, abs=0.02)


def test_memory_does_not_grow_with_the_replications(monkeypatch):
    # With more threads the peak depends on how their scratch arrays chance to overlap.
    monkeypatch.setattr(threads, "MOST_THREADS", 1)

    def peak(replications):
        tracemalloc.start()
        simulate("y ~ x", replications=replications)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(30_000)  # the first run also imports and derives
    assert peak(500_000) < peak(30_000) + 500_000  # under a byte for each replication


def test_the_command_prints_json_and_draws_figures(command, tmp_path):
    status, out, _ = command("simulate", "y ~ x", "--n", 8, "--json", "-o", tmp_path / "s.tex")
    found = json.loads(out)
    assert (status, found["n"]) == (0, 8)
    assert found["simulated"]["variance"] == pytest.approx(found["derived"]["variance"], rel=0.1)
    assert (tmp_path / "s.tex").read_text().count(r"\begin{tikzpicture}") == 3


def test_a_notebook_shows_the_figures():
    assert "data:image" in simulate("y ~ x", 5, 50)._repr_mimebundle_()["text/markdown"]


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        ("y ~ x", {"n": 1}, "too few rows"),
        ("y ~ x", {"n": 9, "data": X}, "leave out n"),
        ("y ~ x", {"replications": 1}, "replications must be"),
        ("y ~ x", {"seed": -1}, "seed must be"),
        ("y ~ x", {"sigma": 0}, "sigma must be positive"),
        ("y ~ x", {"sigma": 1e-20}, "rounding"),
        ("y ~ x", {"errors": "cauchy"}, "one of normal"),
        ("y ~ x", {"coefficients": "1,2,3"}, "each of intercept, x"),
        ("y ~ x", {"coefficients": "z=1"}, "no coefficient 'z'"),
        ("y ~ x", {"coefficients": "1,big"}, "finite number"),
        ("y ~ x", {"rivals": r"x = \bar y"}, "another estimator"),
        ("y ~ x", {"rivals": "each = y_i"}, "each row"),
        ("y ~ x", {"rivals": r"\exp(40 y_1)"}, "too large"),
        ("y ~ log(x)", {"rivals": r"\bar x"}, "uses x, but a sample has y, log"),
        ("y ~ x + I(2*x)", {}, "cannot be told apart"),
        ("y ~ x + x:y", {}, "made from the response"),
        ("y ~ C(g)", {}, "--data"),
        ("y ~ x1 + ... + xk", {}, "must be listed"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cause(model, options, cause):
    with pytest.raises(ValueError, match=cause):
        simulate(model, **options)


def test_a_compiled_rival_keeps_the_meaning_that_its_own_model_gave_it():
    rivals = {"own": derive.compile_formula(r"\hat\beta", "y ~ 0 + x")}
    rivals["sums"] = r"\sum x_i y_i / \sum x_i^2"
    means = derive.simulate("y ~ x", replications=50, rivals=rivals).derived["mean"]
    assert means["own"] == pytest.approx(means["sums"])
    assert means["own"] > 1.05  # the intercept that it leaves out


def test_a_coefficient_is_given_one_value():
    with pytest.raises(derive.Error, match="once"):
        derive.simulate("y ~ x", coefficients="x=1,x=2")
