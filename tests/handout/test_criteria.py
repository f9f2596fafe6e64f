"""Handouts for criteria that the user writes."""

from unicodedata import normalize

import pytest
import sympy

import derive
from derive.cli import main
from derive.derivation.structure import Structure
from derive.handout.proving import UnprovedError

LOGIT = "max sum(y*log(p) + (1 - y)*log(1 - p)) where p = 1/(1 + exp(-a - b*x))"


def lines_of(text, unknowns, **options):
    handout = derive.least_squares(text, unknowns=unknowns).handout(**options)
    return [line.strip() for line in normalize("NFD", str(handout)).splitlines()]


@pytest.mark.parametrize(
    ("text", "unknowns", "line"),
    [
        ("sum((y - 2 - b*x)^2)", "b", "b̂ = (∑ xᵢ (yᵢ − 2)) / (∑ xᵢ²)"),
        (r"\sum (y_i - a - b x_i)^2 / x_i^2", "a,b", "S_xy = ∑ wᵢ (xᵢ − x̄_w)(yᵢ − ȳ_w)"),
        ("sum(y - a - b*x) = 0, sum(z*(y - a - b*x)) = 0", "a,b", "b̂ = S_zy / S_zx"),
        (r"\sum (y_i - a - b x_i)^2 + \lambda (b - 1)^2", "a,b", "b̂ = (S_xy + λ) / (S_xx + λ)"),
        (
            "sum(d*(y - a - b*x)^2) + sum((1 - d)*(y - c - b*x)^2)",
            "a,c,b",
            "b̂ = (S_{xy,1} + S_{xy,2}) / (S_{xx,1} + S_{xx,2})",
        ),
        (
            "sum((diff(y) - b*diff(x))^2)",
            "b",
            "b̂ = (∑ᵢ₌₂ⁿ (xᵢ − xᵢ₋₁)(yᵢ − yᵢ₋₁)) / (∑ᵢ₌₂ⁿ (xᵢ − xᵢ₋₁)²)",
        ),
        ("sum((y - a - b*x - c*z)^2) subject to b + c = 1", "a,b,c", "ĉ = 1 − b̂"),
        (
            "sum((y - a - b*x)^2) / (1 + b^2)",
            "a,b",
            "b̂ = (S_yy − S_xx + √((S_xx − S_yy)² + 4 S_xy²)) / (2 S_xy)",
        ),
        ("max sum(y*log(p) + (1 - y)*log(1 - p))", "p", "p̂ = ȳ"),
        ("max n*log(lambda) - lambda*sum(x)", "lambda", "λ̂ = n / (∑ xᵢ)"),
        ("n*log(s) + sum((y - m)^2)/(2*s^2)", "m,s", "ŝ = √((1 / n) ∑ (yᵢ − m̂)²)"),
        (LOGIT, "a,b", "∂ℓ/∂b = ∑ xᵢ (yᵢ − pᵢ)"),
        (LOGIT, "a,b", "∂²ℓ/∂b² = −∑ xᵢ² pᵢ (1 − pᵢ)"),
        ("max sum(y*(a + b*x) - exp(a + b*x))", "a,b", "∂²ℓ/(∂a ∂b) = −∑ xᵢ exp(ηᵢ)"),
        ("max sum(log(Phi(y*(a + b*x))))", "a,b", "ηᵢ = a + b xᵢ"),
        ("sum((y - a*x^b)^2)", "a,b", "∂Q/∂a = −2 ∑ xᵢ^b eᵢ"),
        ("sum((v - V*x/(K + x))^2)", "V,K", "∂Q/∂K = 2 · V · ∑ (xᵢ eᵢ / (xᵢ + K)²)"),
        (r"\sum (y_i - E (1 - \exp(-k x_i)))^2", "E,k", "∂Q/∂E = 2 ∑ (exp(−k xᵢ) − 1) eᵢ"),
        ("max sum(k*log(s/l) + log(k) - (s/l)^k)", "k,l", "∂Q/∂l = (k / l) ∑ ((sᵢ / l)^k − 1)"),
        (
            "sum((y - a*d - c*(1 - d) - b*x)^2)",
            "a,c,b",
            "b̂ = (S_{xy,1} + S_{xy,2}) / (S_{xx,1} + S_{xx,2})",
        ),
        (r"\sum (y_i - a - b (x_i - \bar x))^2", "a,b", "â = ȳ"),
        ("sum(z*(y - a - b*x)) = 0, sum(y - a - b*x) = 0", "b,a", "b̂ = S_zy / S_zx"),
        ("sum(d*e) = 0, sum((1 - d)*e) = 0, e = y - a - b*x", "a,b", "b̂ = (ȳ₁ − ȳ₂) / (x̄₁ − x̄₂)"),
        ("mean(y) = m, mean(y^2) = m^2 + s^2", "m,s", "m̂ = ȳ"),
        ("sum((y - a - b*x)^2) subject to a + 3*b = 7", "a,b", "â = 7 − 3 b̂"),
        ("sum((y - m)^2)/s + sum((x - m)^2)/v", "m", "m̂ = (v ∑ yᵢ + s ∑ xᵢ) / (n s + n v)"),
        ("sum((y - a - b*x)^2/x^2)", "b,a", "â = ȳ_w − b̂ x̄_w"),
        ("sum((y/x - b)^2)", "b", "b̂ = (∑ (yᵢ / xᵢ)) / n"),
        ("sum((y - m)^2) + 10*(m - 3)^2", "m", "∂Q/∂m = 20(m − 3) − 2 ∑ (yᵢ − m)"),
        ("E(y - a - b*x) = 0, cov(z, y - a - b*x) = 0", "a,b", "b̂ = S_zy / S_zx"),
        ("sum((y - b*mean(x | g))^2)", "b", "b̂ = (∑ yᵢ mean(xᵢ | g)) / (∑ (mean(xᵢ | g))²)"),
        ("sum((y - a - b*x^c)^2)", "a,b,c", "∂Q/∂a = −2 ∑ eᵢ"),
        ("sum(log(1 + (y - m)^2))", "m", "m ← m − H⁻¹ (∂Q/∂m)"),
        ("max sum(log(p*phi(y - m) + (1 - p)*phi(y)))", "p,m", "θ ← θ − H⁻¹ g"),
        ("sum((y - a - b*x)^2)/b", "a,b", "b̂ = √(S_xx S_yy) / S_xx"),
        ("sum(y - exp(a + b*x)) = 0, sum(z*(y - exp(a + b*x))) = 0", "a,b", "θ ← θ − A⁻¹ g"),
    ],
)
def test_a_handout_ends_where_a_textbook_does(text, unknowns, line):
    assert normalize("NFD", line) in lines_of(text, unknowns)


@pytest.mark.parametrize("text", ["sum((y - a - b*x)^2)", "sum((y - a - b*x)^2)/(1 + b^2)", LOGIT])
def test_a_slip_in_the_derivation_stops_the_handout(monkeypatch, text):
    summed = Structure.summed
    monkeypatch.setattr(Structure, "summed", lambda self, body: 3 * summed(self, body))
    with pytest.raises(UnprovedError, match="refuted"):
        lines_of(text, "a,b")


@pytest.mark.parametrize(("d", "dummy"), [([0, 1, 1, None, 0], True), ([0, 1, 2, 1, 0], False)])
def test_the_data_says_whether_a_column_is_a_dummy(d, dummy):
    data = {"y": [1, 4, 2, 8, 5], "d": d}
    lines = lines_of("sum((y - a*d - c*(1 - d))^2)", "a,c", data=data)
    assert (normalize("NFD", "â = ȳ₁") in lines) == dummy


def test_the_example_has_the_standard_errors_that_are_asked_for():
    data = {"x": [1, 2, 3, 5, 6, 9], "y": [2, 4, 3, 7, 9, 8], "g": [*"aabbcc"]}
    lines = lines_of("sum((y - b*x)^2)", "b", data=data, cluster="g")
    (error,) = derive.fit("y ~ 0 + x", data, cluster="g").standard_errors
    assert "Clustered" in " ".join(lines) and any(line.endswith(f"{error:.4g}") for line in lines)


def test_the_solution_as_sympy_gives_the_fit():
    data = {"x": [1, 2, 3, 5], "y": [2, 4, 3, 7]}
    derivation = derive.least_squares("sum((y - a - b*x)^2)/(4 + b^2)", unknowns="a,b")
    values = {}
    for unknown, formula in derivation.solution.items():
        sums = formula.subs(sympy.Symbol("n", integer=True), 4).doit().xreplace(values)
        cells = {c: data[c.base.name][c.indices[0] - 1] for c in sums.atoms(sympy.Indexed)}
        values[unknown] = sums.xreplace(cells)
    found = {str(unknown): float(value) for unknown, value in values.items()}
    assert found == pytest.approx(derivation.compile()(data).as_dict()["coefficients"])


def test_sections_keep_what_they_rest_on_and_data_adds_the_estimates():
    text = "sum((y - 2 - b*x)^2)"
    short = lines_of(text, "b", sections="solution")
    assert "The criterion" in short and "Standard errors" not in short
    worked = lines_of(text, "b", data={"x": [1, 2, 3], "y": [3, 6, 7]})
    assert any(line.split()[:2] == ["b̂", f"{24 / 14:.5f}"] for line in worked)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sum((y - a*x - b*x/2)^2)", "flat direction"),
        ("sum((y - a*sin(b*x))^2)", "trigonometry"),
        ("sum((y - a - b*x)^2) + x*b^2", "x also stands outside"),
    ],
)
def test_a_criterion_with_no_handout_is_refused(text, cause):
    with pytest.raises(derive.Error, match=cause):
        lines_of(text, "a,b")


def test_the_command_writes_a_page(tmp_path):
    path = tmp_path / "own.pdf"
    assert main(["handout", r"\min_{a,b} \sum (y_i - a - b x_i)^2 / x_i^2", "-o", str(path)]) == 0
    assert path.read_bytes().startswith(b"%PDF")
