"""The built-in criteria, two and three at a time."""

from unicodedata import normalize

import numpy as np
import pytest
from linearmodels.iv import IV2SLS

import derive
from numeric.check import check


@pytest.fixture(scope="module")
def data():
    z1, z2, z3, u, v, noise = np.random.default_rng(0).normal(size=(6, 40))
    x1, x2 = 50 + z1 + u, z2 + z3 + v
    w = np.linspace(1, 3, 40)
    return {"z1": z1, "z2": z2, "z3": z3, "x1": x1, "x2": x2, "w": w, "y": x1 + x2 + u + noise}


@pytest.mark.parametrize(
    "options",
    [
        {"weights": "w", "ridge": 3},
        {"weights": "w", "instruments": "z1, z2"},
        {"weights": "w", "subject_to": "x1 + x2 = 1"},
        {"ridge": 3, "subject_to": "intercept + x1 = 2"},
        {"instruments": "z1, x2", "subject_to": "x1 + x2 = 1"},
        {"weights": "w", "instruments": "z1, z2, z3", "subject_to": "intercept + x1 = 2"},
    ],
)
def test_combined_options_agree_with_the_exact_solver(data, options):
    assert [c.name for c in check(derive.fit("y ~ x1 + x2", data, **options)) if not c.passed] == []


def test_weighted_two_stage_least_squares_agrees_with_linearmodels(data):
    fit = derive.fit("y ~ x1 + x2", data, weights="w", instruments="z1, z2, z3", se="hc1")
    x, z = (np.column_stack([data[k] for k in keys]) for keys in (("x1", "x2"), ("z1", "z2", "z3")))
    peer = IV2SLS(data["y"], np.ones(40), x, z, weights=data["w"]).fit(debiased=True)
    assert fit.coefficients == pytest.approx(peer.params.to_numpy(), rel=1e-9)
    assert fit.standard_errors == pytest.approx(peer.std_errors.to_numpy(), rel=1e-8)


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ({"weights": "w", "instruments": "z1, z2, x2"}, "∑ wᵢ z₁ᵢ (x₁ᵢ − x̂₁ᵢ) = 0"),
        ({"ridge": 3, "subject_to": "x1 + x2 = 1"}, "= β̂₁ (S₁₁ + λ) + β̂₂ S₁₂ + μ"),
        ({"weights": "w", "ridge": 3}, "∑ wᵢ x₁ᵢ ûᵢ − λ β̂₁ = 0"),
        ({"weights": "w", "subject_to": "x1 + x2 = 1"}, "μ = ∑ wᵢ x₁ᵢ ûᵢ"),
    ],
)
def test_combined_options_have_a_handout(data, options, line):
    handout = derive.least_squares("y ~ x1 + x2", **options).handout(data=data, sections="all")
    assert handout.checked and normalize("NFD", line) in normalize("NFD", str(handout))
