import json
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

import derive
from numeric.exact import solve


@pytest.fixture
def exported(command, tmp_path):
    def run(*words):
        assert command("compile", *words, "-o", tmp_path / "made.py") == (0, "", "")
        names = {"__name__": "made"}
        exec((tmp_path / "made.py").read_text(encoding="utf-8"), names)
        return names

    return run


@pytest.mark.parametrize("k", range(1, 16))
def test_a_module_agrees_with_exact_arithmetic(exported, exact_fit, rng, k):
    names = [f"x{j}" for j in range(k)]
    fit = exported("y ~ " + " + ".join(names))["fit"]
    for shared in (0, 1e4):
        *columns, y = 100 + rng.normal(size=(k + 1, 30)) + shared * rng.normal(size=30)
        found = fit(dict(zip(names, columns, strict=True), y=y))
        coefficients, errors = exact_fit([np.ones(30), *columns], y)
        assert list(found["coefficients"].values()) == pytest.approx(coefficients, rel=1e-10)
        assert list(found["standard_errors"].values()) == pytest.approx(errors, rel=1e-11)


def test_the_written_out_formulas_run_unchanged_on_fractions(exported, rng):
    columns = [[Fraction(int(v)) for v in row] for row in [[1] * 9, *rng.integers(20, size=(4, 9))]]
    sums = [[sum(map(Fraction.__mul__, a, b)) for b in columns] for a in columns]
    coefficients, *_ = exported("y ~ a + b + c")["written_out"](sums, [0] * 5)
    assert coefficients == solve(columns[:-1], columns[-1])


@pytest.mark.parametrize(
    ("model", "option", "value"),
    [
        ("y ~ g*x1 + x2^2", "weights", "w"),
        ("y ~ x1 + x2", "ridge", "0.5"),
        ("y ~ x1 + x2", "instruments", "z1, x2"),
        ("y ~ x1 + x2", "instruments", "C(g), x2"),
        ("y ~ x1 + g + x2", "subject_to", "x1 + x2 = 1"),
    ],
)
def test_a_module_fits_each_criterion_as_the_library_does(exported, survey, model, option, value):
    found = exported(model, f"--{option.replace('_', '-')}", value)["fit"](survey)
    for key, wanted in derive.fit(model, survey, **{option: value}).as_dict(tests=False).items():
        assert found[key] == pytest.approx(wanted, rel=1e-11)


def test_a_module_needs_only_numpy(exported, tmp_path):
    exported("y ~ x")
    script = (
        "import sys; before = set(sys.modules); import json, made;"
        "fit = made.fit({'x': [1, 2, 3, 4], 'y': [2, 4, 3, 6]});"
        "new = {name.split('.')[0] for name in set(sys.modules) - before};"
        "print(json.dumps([fit, sorted(new - sys.stdlib_module_names)]))"
    )
    fit, loaded = json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path))
    assert fit["coefficients"] == pytest.approx({"intercept": 1, "x": 1.1})
    assert loaded == ["made", "numpy"]


def test_a_formula_becomes_a_function_of_the_module(exported):
    slope = exported("y ~ x", "-e", "slope = S_{xy} / S_{xx}")["slope"]
    assert slope({"x": [1, 2, 3, 4], "y": [2, 4, 3, 6]}) == pytest.approx(1.1)


@pytest.mark.parametrize("name", ["fit", "range"])
def test_a_formula_cannot_take_a_name_that_the_module_needs(command, name):
    status, out, err = command("compile", "y ~ x", "-e", f"{name} = S_{{xy}}")
    assert (status, out) == (2, "")
    assert name in err


def test_names_stay_text(exported):
    name = 'x\'"""); raise SystemExit # {k} \\'
    found = exported(f"y ~ `{name}` + log(`{name}`)")["fit"](
        {name: [1, 2, 3, 4], "y": [1, 2, 3, 4]}
    )
    assert found["coefficients"][name] == pytest.approx(1)


@pytest.mark.parametrize("options", [{"se": "hc3"}, {"cluster": "g"}, {"hac": 2}], ids=str)
def test_a_module_has_effects_lags_and_each_variance(exported, survey, options):
    model = "y ~ x1 + diff(x2) + C(h, base=2) | g"
    found = exported(model)["fit"](survey, **options)
    assert found == derive.fit(model, survey, **options).as_dict(tests=False)
