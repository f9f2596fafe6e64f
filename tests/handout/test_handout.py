"""Handouts as their users meet them. Writing one at all means that each of its lines was proved."""

import subprocess
import sys
import unicodedata
from itertools import cycle

import pytest
import sympy

import derive
from derive.formula.latex import Latex
from derive.handout.proving import UnprovedError
from derive.model.notation import preset_names

MODELS = ["y ~ x", "y ~ x1 + x2", "y ~ x1 + x2 + x3"]
CRITERIA = [
    ("y ~ 1", {}),
    ("y ~ 0 + x", {}),
    ("y ~ C(d)", {}),
    (MODELS[2], {"notation": "gujarati"}),
    ("y ~ x1 + x2", {"weights": "w"}),
    ("y ~ x1 + x2 + x3 + x4", {"weights": "w", "method": "moments"}),
    ("y ~ x1 + x2", {"ridge": 50}),
    ("y ~ x1 + x2", {"subject_to": "x1 + x2 = 1"}),
    ("y ~ x", {"instruments": "z"}),
    ("wage ~ educ + exper", {"instruments": "distance, fees, exper"}),
    (r"Y_i = \beta_1 + \beta_2 X_i^2 + \mu_i", {}),
    ("E ~ I + S + lambda", {}),
]


def text(model, notation="maddala", **options):
    handout = derive.least_squares(model, notation).handout(**options)
    return unicodedata.normalize("NFC", " ".join(str(handout).split()))


@pytest.mark.parametrize(("notation", "model"), list(zip(preset_names(), cycle(MODELS[:2]))))
def test_each_notation_has_every_section(model, notation):
    assert "best linear unbiased" in text(model, notation, sections="all")


@pytest.mark.parametrize(("model", "criterion"), CRITERIA)
def test_each_criterion_has_every_step(model, criterion):
    handout = derive.least_squares(model, **criterion).handout(sections="all", steps="full")
    assert handout.document.sections[-1].title == "Formula sheet"


@pytest.mark.parametrize(
    ("model", "options", "sections", "suffix"),
    [
        ("y ~ x", {}, "all", ".tex"),
        ("y ~ x1 + x2", {"notation": "gujarati"}, "solution,fit", ".md"),
        ("y ~ x", {"notation": "kutner", "weights": "w"}, None, ".tex"),
        ("y ~ x", {"ridge": 50}, None, ".tex"),
        ("y ~ x", {"instruments": "z"}, "all", ".md"),
        ("y ~ x1 + x2", {"subject_to": "x1 + x2 = 1"}, "solution", ".tex"),
        ("y ~ x", {"form": "matrix"}, None, ".tex"),
    ],
)
def test_a_printed_handout_verifies_from_its_words_alone(
    model, options, sections, suffix, tmp_path
):
    derive.least_squares(model, **options).save(path := tmp_path / f"a{suffix}", sections=sections)
    claims = derive.verify(path).claims
    assert [(c.source, c.verdict) for c in claims if c.verdict not in ("proved", "given")] == []


@pytest.mark.parametrize(
    ("method", "fault"),
    [
        ("fraction", lambda self, top, bottom: rf"\frac{{{bottom}}}{{{top}}}"),
        ("superscript", lambda self, text: "^3"),
        ("bracket", lambda self, body, kind, tall: body),
        ("sign", lambda self, sign: "+" if sign == "−" else self.signs.get(sign, sign)),
    ],
)
def test_a_corrupt_printer_stops_the_run(tmp_path, monkeypatch, method, fault):
    monkeypatch.setattr(Latex, method, fault)
    with pytest.raises(UnprovedError, match="could not be proved"):
        derive.least_squares("y ~ x").save(tmp_path / "handout.tex", sections="s-notation")
    assert not list(tmp_path.iterdir())


def test_the_two_regressor_results_are_the_textbooks():
    written = text("y ~ x1 + x2")
    for line in (
        "α̂ = ȳ − β̂₁ x̄₁ − β̂₂ x̄₂",
        "S_1y = β̂₁ S₁₁ + β̂₂ S₁₂",
        "β̂₁ = (S₂₂ S_1y − S₁₂ S_2y) / Δ",
        "S_yy − β̂₁ S_1y − β̂₂ S_2y",
        "was proved",
    ):
        assert line in written


@pytest.mark.parametrize(
    ("model", "options", "line"),
    [
        ("y ~ x", {"notation": "gujarati"}, "β̂₂ = (∑ xᵢ yᵢ) / (∑ xᵢ²)"),
        ("y ~ x", {"sections": "sampling"}, "Var(β̂) = σ² / S_xx by A1–A5"),
        ("y ~ C(d)", {}, "β̂ = ȳ₁ − ȳ₀"),
        ("y ~ 0 + x", {}, "∑ ûᵢ = ∑ yᵢ − β̂ ∑ xᵢ"),
        ("y ~ x1 + ... + xk", {}, "α̂ = ȳ − β̂₁ x̄₁ − ⋯ − β̂ₖ x̄ₖ"),
        ("y ~ x1 + ... + x20", {}, "α̂ = ȳ − β̂₁ x̄₁ − ⋯ − β̂₂₀ x̄₂₀"),
        ("y ~ x1 + ... + x12", {"notation": "kutner", "sections": "all"}, "(n − 13) σ²"),
        ("N ~ gamma + n", {}, "x₁ gamma x₂ n"),
        ("`R&D %` ~ gdp_pc + año", {}, "R&D %"),
        ("Q = a + b*P + u", {}, "J = ∑ᵢ₌₁ⁿ (Qᵢ − â − b̂ Pᵢ)²"),
        (r"S_t = \alpha + \beta R_t + v_t", {}, "r² = 1 − RSS / SS_{SS}"),
        ("y ~ x1 + x2 + x3", {"notation": "gujarati", "sections": "s-notation"}, "S₂₃ = ∑ x₂ᵢ x₃ᵢ"),
        ("y ~ x", {"sections": "sampling"}, "Var(β̂ + ∑ cᵢ yᵢ) = Var(β̂) + σ² ∑ cᵢ²"),
        ("y ~ x + x^2", {"sections": "effects"}, "made from the same variable"),
        ("y ~ x + C(region)", {"sections": "model"}, "two categories, coded 0 and 1: region."),
        ("y ~ 1", {"sections": "formulas"}, "se(α̂) = √(σ̂² / n)"),
        ("y ~ x1 + x2", {"sections": "formulas"}, "se(β̂₁) = √(σ̂² S₂₂ / Δ)"),
    ],
)
def test_a_handout_reaches_its_result(model, options, line):
    assert line in text(model, **options)


def test_a_system_too_large_for_determinants_is_left_to_elimination():
    derivation = derive.least_squares("y ~ x1 + ... + x7", subject_to="x1 + x2 = 1")
    assert "elimination is shorter" in str(derivation.handout(sections="solution"))


def test_six_weighted_slopes_are_left_to_elimination():
    derivation = derive.least_squares("y ~ x1 + ... + x6", weights="w")
    assert "elimination is shorter" in str(derivation.handout(sections="solution"))


def test_a_name_that_does_not_read_back_gives_way_to_a_letter(monkeypatch):
    monkeypatch.setattr(
        Latex, "word", lambda self, text: rf"\text{{{text.replace('educ', 'wage')}}}"
    )
    with pytest.warns(UserWarning, match="letters have been used in place of yours"):
        written = text("wage ~ educ", sections="conditions")
    assert "yᵢ = α + β xᵢ + uᵢ" in written and "y wage x educ" in written


def test_the_command_says_when_it_has_changed_an_equations_letters(monkeypatch, command):
    monkeypatch.setattr(Latex, "letter", lambda self, letter, bold: letter.replace("P", "C"))
    status, output, error = command("handout", "C = a + b*P + u", "--sections", "conditions")
    assert status == 0 and "yᵢ = α + β xᵢ + uᵢ" in output
    assert error.startswith("derive: the notation's letters have been used")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("model", "criterion"),
    [
        ("Y = a + b*X + c*Z + u", {}),
        (r"R_i = \beta M_i + e_i", {}),
        ("Q ~ P", {"instruments": "F, N"}),
        ("y ~ x", {"subject_to": "x = 1"}),
    ],
)
def test_a_users_own_letters_are_kept(model, criterion):
    derivation = derive.least_squares(model, **criterion)
    for steps in "brief", "standard":
        assert f"{model[0]}ᵢ = " in str(derivation.handout(steps=steps))


def test_the_footer_says_what_stood_in_for_a_proof():
    data = {"x": [1, 2, 3, 4], "y": [2, 4, 3, 6]}
    assert text("y ~ x").endswith("on which it is defined.")
    assert "proved in its general form" in text("y ~ x1 + ... + x7", sections="model")
    assert "computed in exact fractions" in text("y ~ x", data=data)


def test_the_method_of_moments_comes_first_on_request():
    written = str(derive.least_squares("y ~ x", method="moments"))
    assert written.index("The method of moments") < written.index("first-order conditions")


def test_steps_and_blanks_change_how_much_is_shown():
    brief, standard, full = (
        text("y ~ x", steps=s).count("=") for s in ("brief", "standard", "full")
    )
    assert brief < standard < full
    assert "β̂ = ___" in text("y ~ x", blanks=True)
    assert "S_xy / S_xx" not in text("y ~ x", blanks=True)
    assert "5.5 / 5 = ___" in text(
        "y ~ x", blanks=True, data={"x": [1, 2, 3, 4], "y": [2, 4, 3, 6]}
    )


def test_wording_can_be_translated_in_part(tmp_path):
    prose = tmp_path / "prose.toml"
    prose.write_text('[conditions]\nwhy_squares = "Se elevan al *cuadrado*."', encoding="utf-8")
    assert "Se elevan al cuadrado." in text("y ~ x", prose=prose)
    prose.write_text('[conditions]\nwhy_squares = "{q}"')
    with pytest.raises(ValueError, match="unknown placeholder 'q'"):
        text("y ~ x", prose=prose)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["y ~ x", "--notation", "gujrati"], "did you mean 'gujarati'"),
        (["y ~ x", "--sections", "soluton"], "did you mean 'solution'"),
        (["y ~ x", "--sections", "effects"], "needs two regressors"),
        (["y ~ x", "--sections", "example"], "needs data"),
        (["y ~ x", "--ridge", "1", "--method", "moments"], "without a penalty"),
        (["y ~ x", "--ridge", "-1e3"], "cannot be negative"),
        (["y ~ x1 + ... + x21"], "at most 20 regressors"),
        (["y ~ x", "--prose", "absent.toml"], "cannot read absent.toml"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(command, words, message):
    status, output, error = command("handout", *words)
    assert (status, output) == (2, "")
    assert message in error


def test_sympy_results_solve_a_small_sample():
    """x = 1, 2, 3, 4 and y = 2, 4, 3, 6 have intercept 1 and slope 1.1."""
    d = derive.least_squares("y ~ x")
    intercept, slope = d.solution
    n, x, y = sympy.Symbol("n", integer=True), sympy.IndexedBase("x"), sympy.IndexedBase("y")
    data = {x[1]: 1, x[2]: 2, x[3]: 3, x[4]: 4, y[1]: 2, y[2]: 4, y[3]: 3, y[4]: 6}
    equations = [(e.lhs - e.rhs).subs(n, 4).doit().subs(data) for e in d.normal_equations]
    assert sympy.solve(equations) == {intercept: 1, slope: sympy.Rational(11, 10)}
    assert d.objective.subs(n, 4).doit().subs(data | {intercept: 1, slope: 1}) == 3
    assert str(d.solution[slope]) == "S_xy/S_xx"


@pytest.mark.parametrize("count", [4, 40])
def test_sympy_results_have_an_entry_for_each_coefficient(count):
    d = derive.least_squares(f"y ~ x1 + ... + x{count}")
    assert len(d.normal_equations) == len(d.solution) == count + 1


def test_jupyter_gets_mathematics():
    assert r"\hat{\beta}" in derive.least_squares("y ~ x")._repr_mimebundle_()["text/markdown"]


def test_a_handout_without_data_loads_no_numerical_library():
    code = "import sys, derive; str(derive.least_squares('y ~ x')); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"numpy", "pandas"} & set(run.stdout.split())


@pytest.mark.parametrize(
    ("restrictions", "form"), [("x2 = x3 = 0", "matrix"), ("x1 + x2 + x3 = 1, x1 = x2", "scalar")]
)
def test_restrictions_may_share_their_coefficients(restrictions, form):
    derivation = derive.least_squares(MODELS[2], subject_to=restrictions, form=form)
    assert "multiplier" in str(derivation.handout(sections="all"))


def test_restrictions_are_worked_as_they_were_given():
    shown = " ".join(
        str(derive.least_squares(MODELS[2], subject_to="x2 = x3 = 0").handout()).split()
    )
    assert "subject to β̂₂ − β̂₃ = 0 β̂₃ = 0 Differentiate" in shown
    assert "+ β̂₃ S₃₃ + μ₂ − μ₁" in shown


@pytest.mark.parametrize(
    ("start", "count", "restrictions"),
    [("1", 4, "x1 = x2 = x3 = x4"), ("0", 9, "x1 + x2 = 1, x3 = 2*x4")],
)
def test_the_cost_of_several_restrictions_is_proved(start, count, restrictions):
    model = f"y ~ {start} + " + " + ".join(f"x{j + 1}" for j in range(count))
    handout = derive.least_squares(model, subject_to=restrictions).handout(sections="restrictions")
    assert "squared distance" in " ".join(str(handout).split())
