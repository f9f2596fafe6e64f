import pytest

import derive


def sampling(model, steps, notation="maddala", **criterion):
    handout = derive.least_squares(model, notation, **criterion).handout(
        sections="sampling", steps=steps
    )
    return " ".join(str(handout).split())


def test_full_steps_work_out_the_moments_and_the_mean_of_rss():
    full, standard = sampling("y ~ x", "full"), sampling("y ~ x", "standard")
    for step in (
        "E(S_xu) = ∑ (xᵢ − x̄) E(uᵢ) = 0",
        "Var(β̂) = Var(S_xu) / S_xx² = σ² / S_xx",
        "RSS = ∑ uᵢ² − (∑ uᵢ)² / n − (β̂ − β) S_xu",
        "E(RSS) = n σ² − 2 σ² = (n − 2) σ²",
    ):
        assert step in full
        assert step not in standard


@pytest.mark.parametrize(
    ("model", "criterion", "taken"),
    [
        ("y ~ 1", {}, "σ²"),
        ("y ~ 0 + x1 + x2", {}, "2 σ²"),
        ("y ~ x1 + x2", {"weights": "w"}, "3 σ²"),
        ("y ~ x1 + ... + xk", {}, "(k + 1) σ²"),
    ],
)
def test_each_coefficient_takes_one_variance_from_rss(model, criterion, taken):
    assert f"E(RSS) = n σ² − {taken} =" in sampling(model, "full", **criterion)


def test_steps_cite_the_books_own_assumptions():
    assert "= β₁ by SLR.1–SLR.4" in sampling("y ~ x", "standard", "wooldridge")
