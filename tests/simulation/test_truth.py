import json
import math

import pytest

import derive
from derive import simulate

WORLDS = {
    "omitted variable": ("y ~ x", ["x = z + v", "y = 1 + 2*x + 3*z + u"], {}, [1, 3.5], True),
    "measurement error": ("y ~ x", ["x = w + v", "y = 1 + 2*w + u"], {}, [1, 1], True),
    "simultaneity": ("q ~ p", ["q = 4 - p + u", "p = 0.5*q + z + v"], {}, [32 / 9, -2 / 3], True),
    "instrument": (
        "q ~ p",
        ["q = 4 - p + u", "p = 0.5*q + z + v"],
        {"instruments": "z"},
        [4, -1],
        False,
    ),
    "heteroskedasticity": ("y ~ x", ["x = v + w", "y = 1 + 2*x + abs(x)*u"], {}, [1, 2], True),
    "weights": ("y ~ x", ["y = x^2 + u"], {"weights": "exp(x/2)"}, [0.75, 1], False),
    "curvature": ("y ~ x", ["x = 1 + v", "y = x^2 + u"], {}, [0, 2], False),
    "fold": ("y ~ abs(x)", ["y = x^2"], {}, None, False),
    "logarithms": ("log(y) ~ log(x)", ["x = exp(v)", "y = x^2*exp(1 + u)"], {}, [1, 2], True),
    "serial errors": (
        "y ~ x",
        ["x = 0.8*lag(x) + v", "u = 0.8*lag(u) + e", "y = x + u"],
        {},
        [0, 1],
        True,
    ),
    "autoregression": ("diff(y) ~ lag(y)", ["y = 1 + 0.5*lag(y) + e"], {}, [1, -0.5], False),
    # (β + ρ)/(1 + βρ)
    "both": ("y ~ lag(y)", ["y = 0.5*lag(y) + u", "u = 0.5*lag(u) + e"], {}, [0, 0.8], False),
    "moving average": ("y ~ lag(y)", ["y = e + 0.5*lag(e)"], {}, [0, 0.4], False),
    "ARCH": ("y^2 ~ 1", ["y = e*sqrt(1 + 0.2*lag(y)^2)"], {}, [1.25], True),
    "restriction": ("y ~ a + b", ["y = a + 3*b + u"], {"subject_to": "a = b"}, [0, 2, 2], False),
    "ridge": ("y ~ x", ["y = 2*x + u"], {"ridge": 1}, [0, 2], False),
}
SLOPE = math.sqrt(2 / math.pi) / (1 - 2 / math.pi)
"""Cov(|z|, z²)/Var |z|."""


@pytest.mark.parametrize("name", WORLDS)
def test_the_plim_is_the_textbook_s_and_long_samples_come_near_it(name):
    model, truth, options, limits, unbiased = WORLDS[name]
    limits = limits or [1 - SLOPE * math.sqrt(2 / math.pi), SLOPE]
    result = simulate(model, 3000, 60, truth=truth, **options)
    assert list(result.derived["limit"].values()) == pytest.approx(limits, rel=1e-13)
    assert list(result.simulated["mean"].values()) == pytest.approx(limits, abs=0.05)
    if unbiased:
        assert result.derived["mean"] == result.derived["limit"]
        short = simulate(model, 8, 20_000, truth=truth)
        for term, mean in short.derived["mean"].items():
            assert (
                abs(short.simulated["mean"][term] - mean)
                < 4 * short.monte_carlo_error["mean"][term]
            )
    else:
        assert set(result.derived["mean"].values()) == {None}


@pytest.mark.parametrize(
    ("model", "truth", "options"),
    [
        ("y ~ x", ["y = lag(y) + u", "x = lag(x) + v"], {}),
        ("y ~ x", ["y = x + u/v"], {}),
        ("y ~ x", ["y = x + u"], {"instruments": "z"}),
        ("y ~ lag(y)", ["y = 0.5*abs(lag(y)) + u"], {}),
    ],
)
def test_a_limit_that_does_not_exist_or_is_out_of_reach_is_not_given(model, truth, options):
    result = simulate(model, 20, 50, truth=truth, **options)
    assert {*result.derived["limit"].values(), *result.derived["mean"].values()} == {None}


def test_coverage_shows_which_standard_errors_are_right():
    spread, serial = WORLDS["heteroskedasticity"][1], WORLDS["serial errors"][1]

    def coverage(truth, **options):
        return simulate("y ~ x", 400, 1500, truth=truth, **options).coverage["x"]

    # The classical variance is a third of the true one, so the interval is 1.96/√3 wide.
    assert coverage(spread) == pytest.approx(math.erf(1.96 / math.sqrt(6)), abs=0.04)
    assert coverage(spread, se="hc3") == pytest.approx(0.95, abs=0.02)
    assert coverage(serial, se="hc1") < 0.7 < 0.88 < coverage(serial, hac=15)
    assert simulate("y ~ x", 5).coverage["x"] == pytest.approx(0.95, abs=0.01)


def test_the_target_is_the_coefficient_in_the_response_s_equation_unless_one_is_named():
    def targets(model, truth, **options):
        return list(
            simulate(model, 20, 5, truth=truth, **options).as_dict()["coefficients"].values()
        )

    assert targets("y ~ x + x^2 + z + lag(x, 2)", "y = 3 + x*(2 - x) + x*u + lag(x, 2)/4") == [
        3,
        2,
        -1,
        0,
        0.25,
    ]
    assert targets("diff(y) ~ lag(y) + diff(x)", "y = 0.75*lag(y) + 2*diff(x) + u") == [0, -0.25, 2]
    assert targets("y ~ lag(x, 2)", "y = 1 + u", coefficients="lag(x, 2)=2") == [1, 2]
    assert targets("log(y) ~ x", "y = 99 + x + u") == [None, None]


def test_a_persistent_series_is_stationary_from_its_first_row():
    result = simulate("y^2 ~ 1", 1, 4000, truth="y = 0.98*lag(y) + e")
    assert result.simulated["mean"]["intercept"] == pytest.approx(1 / (1 - 0.98**2), rel=0.1)


@pytest.mark.parametrize(
    ("criterion", "limits"),
    [
        ("sum((y - a - b*x)^2) + 5*b^2", [1, 1]),
        ("sum(y - a - b*x) = 0, sum(z*(y - a - b*x)) = 0", [1, 2]),
        ("sum((y - a - b*x)^2) + n*b^2", [1, 2 / 3]),
        ("sum((y - a - b*x)^2)/(1 + b^2)", [1, 2]),
        ("sum(sqrt(1 + (y - a - b*x)^2))", [None, None]),
    ],
)
def test_a_criterion_of_one_s_own_has_a_limit_if_it_has_a_closed_form(criterion, limits):
    truth = ["x = w + v", "z = w + e", "y = 1 + 2*w + u"]
    result = simulate(criterion, 2000, 100, truth=truth, unknowns="a,b", coefficients="b=2")
    assert list(result.derived["limit"].values()) == limits
    assert result.simulated["mean"]["b"] == pytest.approx(limits[1] or 1, abs=0.03)
    assert result.coverage["a"] > 0.88 and (result.coverage["b"] > 0.88) == (limits[1] == 2)


@pytest.mark.parametrize(
    ("criterion", "unknowns", "targets"),
    [
        ("n*log(s) + sum((y - a - b*x)^2)/(2*s^2)", "b,s,a", [2, None, 1]),
        ("sum(y - 1 - b*x) = 0", "b", [2]),
        ("sum((y - r*lag(y) - a - 2*(x - r*lag(x))*b)^2)", "a,b,r", [None] * 3),
    ],
)
def test_a_criterion_s_residual_has_its_targets(criterion, unknowns, targets):
    result = simulate(criterion, 50, 20, truth="y = 1 + 2*x + u", unknowns=unknowns)
    assert list(result.as_dict()["coefficients"].values()) == targets


def test_a_comparison_makes_a_dummy():
    selected = simulate("y ~ d", 400, 200, truth=["d = w > 0", "y = 2*d + w + u"])
    assert selected.derived["limit"]["d"] == pytest.approx(2 + 2 * math.sqrt(2 / math.pi))
    assert selected.simulated["mean"]["d"] == pytest.approx(3.596, abs=0.03)
    share = simulate("y ~ 1", 400, 200, truth="y = I(1 >= u)")
    assert share.simulated["mean"]["intercept"] == pytest.approx(0.8413, abs=0.005)
    assert share.coverage == {"intercept": None}


@pytest.mark.parametrize(
    ("model", "options", "biased"),
    [
        ("y ~ x", {"ridge": 50}, True),
        ("y ~ x", {"weights": "1/x^2"}, False),
        ("y ~ x + z", {"subject_to": "x + z = 1"}, True),
        ("sum((y - 2 - b*log(x))^2 / x)", {"unknowns": "b"}, False),
        ("sum((y - a - b*x)^2) + 40*(b - 3)^2", {"unknowns": "a,b"}, True),
    ],
)
def test_with_no_truth_a_linear_estimator_has_its_exact_moments(model, options, biased):
    result = simulate(model, 20, 4000, sigma=2, **options)
    for moment, derived in result.derived.items():
        for name, value in derived.items():
            error = result.monte_carlo_error[moment][name]
            assert abs(result.simulated[moment][name] - value) < 4 * error
    assert biased != (list(result.derived["mean"].values())[-1] == pytest.approx(1))


def test_a_rival_is_simulated_too():
    result = simulate("y ~ x", 500, 200, truth="y = x + u", rivals="reverse = S_yy / S_xy")
    assert result.simulated["mean"]["reverse"] == pytest.approx(2, abs=0.03)


def test_the_command_prints_the_limit_and_draws_the_intervals(command, tmp_path):
    words = [
        "simulate",
        "y ~ x",
        "--truth",
        "x = w + v",
        "--truth",
        "y = 1 + 2*w + u",
        "--se",
        "hc1",
    ]
    status, out, _ = command(*words, "--coefficients", "x=1", "--json", "-o", tmp_path / "s.tex")
    found = json.loads(out)
    assert (status, found["derived"]["limit"]["x"]) == (0, 1)
    assert found["coverage"]["x"] == pytest.approx(0.93, abs=0.02)
    assert "The first 40 intervals for x" in (tmp_path / "s.tex").read_text()
    assert "standard normal: w, v, u" in " ".join(command(*words)[1].split())


def test_progress_counts_the_samples():
    steps = []
    simulate("y ~ x", 1000, 600, progress=steps.append)
    assert len(set(steps)) > 1 and steps[-1] == "fitted 600 of 600 samples"


@pytest.mark.parametrize(
    ("model", "truth", "options", "cause"),
    [
        ("y ~ x", ["y = u", "y = v"], {}, "y is defined twice"),
        ("y ~ x", ["x = w + v", "Y = w + u"], {}, "defines Y, which the model never uses"),
        ("wage ~ educ", "y = 1 + x + u", {}, "leaves educ, wage undefined"),
        ("y ~ x", "log(y) = x", {}, r"write y = exp"),
        ("y ~ x", "y = 2 x u", {}, r"\* in a product"),
        ("y ~ x", "y = sin(x)", {}, "not a known function"),
        ("y ~ x", ["y = x + u", "x = y + v"], {}, "x and y have no single solution"),
        ("y ~ x", ["y = x^2 + u", "x = y + v"], {}, "must be linear"),
        ("y ~ log(x)", "y = x + u", {}, r"log\(x\) has no value in some samples"),
        ("y ~ x", "y = lag(y)^2 + u", {}, "explodes"),
        ("y ~ x", "y = 1e999*x", {}, "explodes"),
        ("y ~ x + w", ["w = 2*x", "y = u"], {}, r"w is 2\*x in every row"),
        ("y ~ C(x)", "y = u", {}, "no categories"),
        ("y ~ x", "y = x + u", {"sigma": 2}, "leave out sigma"),
        ("y ~ x", None, {"instruments": "z"}, "state the --truth"),
        ("y ~ x", [], {}, "each as text"),
    ],
)
def test_a_bad_world_is_refused_with_its_cause(model, truth, options, cause):
    with pytest.raises(derive.Error, match=cause):
        simulate(model, replications=50, truth=truth, **options)
