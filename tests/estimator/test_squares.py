"""A criterion that is a regression goes to the kernel, and gets what Newton's method would give."""

import numpy as np
import pytest

import derive
from numeric.newton.estimator import CriterionEstimator

REGRESSIONS = [
    ("sum((y - 2 - b*x)^2)", "b"),
    ("sum((y - b*x - a)^2 / w^2)", "b,a"),
    ("max -mean((3*y + 2*a - b*log(w)/5 - c*(x/w - 1))^2)", "a,b,c"),
    ("sum((y - a - b*x - c*w)^2) subject to b + 2*c = 1", "a,b,c"),
    ("sum((y - a - b*1(x > 1))^2)", "a,b"),
    ("sum(y - a - b*x) = 0, sum(z*(y - a - b*x)) = 0", "a,b"),
    ("sum(w*z*(y - b*x)) = 0", "b"),
]
OTHERS = [
    ("sum((y - a - b*x)^2) + 5*b^2", "a,b"),
    ("sum((y - sqrt(2)*a - b*x)^2)", "a,b"),
    ("sum((y - mean(y) - b*x)^2)", "b"),
    ("sum((y - b*lag(x))^2)", "b"),
    ("sum((y - a)^2)", "a"),
    ("sum(w*(y - a - b*x)) = 0, sum(z*(y - a - b*x)) = 0", "a,b"),
    ("sum((y - a - b*x)^2 * (w - 1.1))", "a,b"),
    ("sum((y - a - b*x)^2 * 1(w > 1.5))", "a,b"),
    ("sum((y - b*x + z - z)^2)", "b"),
]
OPTIONS = [{}, {"se": "hc1"}, {"se": "hc3"}, {"cluster": "firm"}, {"hac": 2}]


def sample(*shape, gaps=False):
    x, u, v = np.random.default_rng(0).normal(size=(3, *shape))
    data = {"x": 1 + x, "y": 2 * x + u, "z": x + v, "w": 1.5 + np.sin(9 * v) / 2}
    if gaps:
        data["x"][3] = data["z"][7] = np.nan
    return data | {"firm": np.arange(shape[-1]) // 6}


@pytest.mark.parametrize(("text", "unknowns"), REGRESSIONS + OTHERS)
def test_both_ways_agree(text, unknowns):
    estimator = derive.least_squares(text, unknowns=unknowns).compile()
    for data in (sample(60), sample(60, gaps=True), sample(3, 60)):
        for options in OPTIONS:
            found = estimator(data, **options)
            newton = CriterionEstimator.__call__(estimator, data, **options)
            for name in ("coefficients", "covariance", "objective", "n", "dropped"):
                expected = pytest.approx(getattr(newton, name), rel=1e-10, nan_ok=True)
                assert getattr(found, name) == expected
            assert np.all(found.degrees_of_freedom == newton.degrees_of_freedom)


@pytest.mark.parametrize(("text", "unknowns"), REGRESSIONS)
def test_a_regression_needs_no_step_of_newtons_method(text, unknowns, monkeypatch):
    monkeypatch.delattr(CriterionEstimator, "_solved")
    assert derive.fit(text, sample(60), unknowns=unknowns).n == 60
