"""A handout is written only once each of its lines has come back proved or given."""

import pytest

CRITERIA = {
    "(𝐗′ 𝐖 𝐗)⁻¹ 𝐗′ 𝐖 𝐲": ["--weights", "w"],
    "(𝐗′ 𝐗 + λ 𝐃)⁻¹ 𝐗′ 𝐲": ["--ridge", "2"],
    "(𝐙′ 𝐗)⁻¹ 𝐙′ 𝐲": ["--instruments", "z1,x2"],
    "[𝐗′ 𝐙 (𝐙′ 𝐙)⁻¹ 𝐙′ 𝐗]⁻¹": ["--instruments", "z1,z2,x2"],
    "[𝐑 (𝐗′ 𝐗)⁻¹ 𝐑′]⁻¹ (𝐑 𝛃̂ − 𝐫)": ["--subject-to", "x1 + x2 = 1"],
    "(𝐙′ 𝐖 𝐗)⁻¹ 𝐙′ 𝐖 𝐲": ["--instruments", "z1,x2", "--weights", "w"],
    "[𝐑 (𝐗′ 𝐗 + λ 𝐃)⁻¹ 𝐑′]⁻¹": ["--subject-to", "x1 + x2 = 1", "--ridge", "2"],
}


@pytest.mark.parametrize("notation", ["gujarati", "kutner", "stock-watson"])
def test_other_notations_reach_the_variance_of_the_estimates(command, notation):
    status, text, _ = command("handout", "y ~ x1 + x2", "--form", "matrix", "--notation", notation)
    assert status == 0
    assert "= σ² (𝐗′ 𝐗)⁻¹" in text


@pytest.mark.parametrize("solution", CRITERIA)
def test_each_criterion_leads_to_its_own_solution(command, solution):
    status, text, _ = command("handout", "y ~ x1 + x2", "--form", "matrix", *CRITERIA[solution])
    assert status == 0
    assert solution in text


def test_the_matrices_reduce_to_the_scalar_formulas_and_have_their_own_sheet(command):
    _, text, _ = command(
        "handout", "y ~ x", "--form", "matrix", "--sections", "s-notation,formulas"
    )
    reduction, sheet = text.split("Formula sheet")
    assert "β̂ = S_xy / S_xx" in reduction and "(𝐗′ 𝐗)⁻¹ 𝐗′ 𝐲" in sheet


def test_without_an_intercept_no_degree_of_freedom_goes_to_one(command):
    status, text, _ = command("handout", "y ~ 0 + x1 + x2", "--form", "matrix")
    assert status == 0
    assert "tr(𝐌) = n − k\n" in text


@pytest.mark.parametrize(
    ("criterion", "condition"),
    [
        ([], "𝐗′ 𝐮̂ = 0"),
        (["--weights", "w"], "𝐗′ 𝐖 𝐮̂_{WLS} = 0"),
        (["--instruments", "z"], "𝐙′ 𝐮̂_{IV} = 0"),
        (["--instruments", "z1,z2"], "𝐗′ 𝐙 (𝐙′ 𝐙)⁻¹ 𝐙′ 𝐮̂_{`2SLS`} = 0"),
    ],
)
def test_the_method_of_moments_reaches_the_solution_without_calculus(command, criterion, condition):
    options = ["--form", "matrix", "--method", "moments", "--sections", "solution"]
    status, text, _ = command("handout", "y ~ x", *options, *criterion)
    assert status == 0
    assert text.index(condition) < text.index("has an inverse") and "minimise" not in text


def test_the_multipliers_give_way_to_a_courses_letter_for_the_error(command, tmp_path):
    (course := tmp_path / "course.toml").write_text("format = 1\nerror = '\\mu'\n")
    options = ["--form", "matrix", "--notation", str(course), "--subject-to", "x1 + x2 = 1"]
    status, text, _ = command("handout", "y ~ x1 + x2", *options, "--sections", "solution")
    assert status == 0
    assert "𝐲 = 𝐗 𝛃 + 𝛍" in text and "𝐑′ 𝛍" not in text
