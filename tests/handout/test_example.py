import json
import re
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import derive
from derive.formula.plain import to_plain
from derive.formula.tree import Number, Symbol, walk
from derive.handout.worked import example
from derive.handout.worked.arithmetic import rounded, value
from derive.render.document import Display, Figure, Table
from derive.render.formats import render

D = {"x": [1, 2, 3, 4], "y": [2, 4, 3, 6]}
WAGES = "docs/examples/wages.csv"
MODELS = [
    ("wage ~ 1", {}),
    ("wage ~ 0 + educ", {}),
    ("log(wage) ~ educ + exper + exper^2", {}),
    ("wage ~ educ * C(region)", {}),
    ("wage ~ educ + exper", {"weights": "hours"}),
    ("wage ~ educ + exper", {"ridge": 50}),
    ("wage ~ educ + exper", {"instruments": "distance, exper"}),
    ("wage ~ educ + exper", {"instruments": "distance, tenure, exper"}),
    ("wage ~ educ + exper", {"subject_to": "educ + exper = 1"}),
]


def worked(model, data, **criterion):
    handout = derive.least_squares(model, **criterion).handout(data=data, sections="example")
    assert handout.checked
    return handout.document


def of_kind(document, kind):
    return [block for block in document.blocks() if isinstance(block, kind)]


def results(document):
    """The number that ends each line, by the line's first member."""
    chains = (line.formula for block in of_kind(document, Display) for line in block.lines)
    return {
        to_plain(c.members[0]): value(c.members[-1], {}) for c in chains if numeric(c.members[-1])
    }


def numeric(node):
    return not any(isinstance(part, Symbol) for part in walk(node))


@pytest.fixture
def exactly(monkeypatch):
    """The coefficients of the last example, as it worked them in fractions."""
    found = []

    class Kept(example.Working):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            found[:] = [self.values[c] for c in self.coefficients]

    monkeypatch.setattr(example, "Working", Kept)
    return found


def test_the_f_statistic_of_a_restriction_is_worked():
    """On D a slope of 1 leaves RSS = 2.75, against 2.7 on 2 degrees of freedom."""
    assert results(worked("y ~ x", D, subject_to="x = 1"))["F"] == pytest.approx(1 / 27, rel=1e-4)


def test_everyday_data_needs_no_more_digits_than_a_calculator_shows():
    random = np.random.default_rng(3)
    data = {"area": random.integers(45, 220, 27), "age": random.integers(1, 80, 27)}
    data["price"] = 2100 * data["area"] - 600 * data["age"] + random.integers(0, 90_000, 27)
    working = render(worked("price ~ area + age", data), ".txt").split("A check")[0]
    assert max(len(number) - 1 for number in re.findall(r"\d+\.\d+", working)) <= 10


def assert_a_calculator_agrees(document):
    chains = [line.formula for block in of_kind(document, Display) for line in block.lines]
    sums = [c.members[-2:] for c in chains if len(c.members) > 2 and numeric(c.members[-2])]
    assert len(sums) >= 3
    for operands, result in sums:
        digits = next(part for part in walk(result) if isinstance(part, Number)).text
        unit = Fraction(10) ** Decimal(digits).as_tuple().exponent
        assert abs(value(operands, {}) - value(result, {})) <= unit, to_plain(operands)


def test_four_points_are_worked_as_by_hand():
    document = worked("y ~ x", D)
    found = results(document)
    assert [found[name] for name in ("x̄", "S_xx", "S_xy", "β̂", "α̂", "RSS")] == [
        Fraction(text) for text in ("2.5", "5", "5.5", "1.1", "1", "2.7")
    ]
    sums, _, anova, *_ = of_kind(document, Table)
    assert [to_plain(cell[0]) for cell in sums.footer[0][1:]] == ["10", "15", "30", "43", "65"]
    assert [to_plain(cell[0]) for cell in anova.rows[0][1:]] == ["6.05", "1", "6.05", "4.4815"]


@pytest.mark.parametrize(("model", "criterion"), MODELS)
def test_the_working_reaches_the_estimator_s_coefficients(model, criterion, pytestconfig, exactly):
    data = pytestconfig.rootpath / WAGES
    document = worked(model, data, **criterion)
    fit = derive.fit(model, data, **criterion)
    assert list(map(float, exactly)) == pytest.approx(fit.coefficients, rel=1e-11)
    assert_a_calculator_agrees(document)


@pytest.mark.parametrize(("offset", "scale"), [(1e9, 1), (0, 1e-12 / 3), (0, 1e60 / 7)])
def test_digits_survive_any_scale(offset, scale):
    document = worked("y ~ x", {"x": offset + scale * np.array(D["x"]), "y": D["y"]})
    assert float(results(document)["β̂"]) == pytest.approx(1.1 / scale, rel=1e-4, abs=0)
    assert_a_calculator_agrees(document)


@pytest.mark.parametrize("name", ["longley", "filip", "pontius", "noint1", "wampler1"])
def test_the_certified_coefficients_are_shown(name, shared, exactly):
    certified = json.loads((shared / "nist/certified.json").read_text())[name]
    document = worked(certified["model"], shared / f"nist/{name}.csv")
    assert [rounded(c, 15) for c in exactly] == [Decimal(str(c)) for c in certified["coefficients"]]
    assert_a_calculator_agrees(document)


def test_a_model_with_dots_is_worked(exactly):
    columns = np.random.default_rng(1).integers(1, 20, (8, 12))
    data = dict(zip(["y", *(f"x{j}" for j in range(1, 8))], columns, strict=True))
    worked("y ~ x1 + ... + x7", data)
    expected = np.linalg.lstsq(np.c_[np.ones(12), columns[1:].T], columns[0])[0]
    assert list(map(float, exactly)) == pytest.approx(expected)


def test_a_long_table_is_shortened_and_every_row_is_summed():
    x = np.arange(1, 5001)
    y = np.where(x == 2500, 1e3, np.sin(x))
    document = worked("y ~ x", {"x": x, "y": y})
    sums = of_kind(document, Table)[0]
    assert len(sums.rows) == 11 and to_plain(sums.footer[0][1][0]) == str(5000 * 5001 // 2)
    points = of_kind(document, Figure)[0].series[0].points
    assert len(points) <= 1000 and (2500, 1e3) in points


def test_an_added_variable_plot_has_the_partial_slope(pytestconfig):
    model, data = "wage ~ educ + exper + tenure", pytestconfig.rootpath / WAGES
    plots = of_kind(worked(model, data), Figure)[:3]
    slopes = [np.polyfit(*np.transpose(plot.series[0].points), 1)[0] for plot in plots]
    assert slopes == pytest.approx(derive.fit(model, data).coefficients[1:])


def test_sums_that_the_table_has_no_room_for_are_listed():
    data = {**D, "g": ["a", "b", "c", "a"]}
    document = worked("y ~ x + g", {name: column + column[::-1] for name, column in data.items()})
    assert results(document)["∑ x₁ᵢ yᵢ"] == 2 * 43
    assert "one category has no dummy" in " ".join(render(document, ".txt").split())


def test_rows_with_a_gap_are_left_out_and_counted():
    handout = derive.least_squares("y ~ x").handout(
        data={"x": [*D["x"], 5], "y": [*D["y"], np.nan]}
    )
    assert "left out: 1 of the 5" in str(handout)
    assert results(handout.document)["β̂"] == Fraction(11, 10)


def test_a_wrong_estimator_fails_the_check(command, monkeypatch, pytestconfig):
    right = example.fit_sample

    def wrong(sample):
        return replace(fit := right(sample), coefficients=fit.coefficients * 1.0001)

    monkeypatch.setattr(example, "fit_sample", wrong)
    status, printed, _ = command("handout", "wage ~ educ", "--data", pytestconfig.rootpath / WAGES)
    assert status == 1 and re.search("The coefficients agree .* NO", printed)


def words(model, data, **criterion):
    handout = derive.least_squares(model, **criterion).handout(data=data, sections="model,example")
    return " ".join(str(handout).split())


def test_the_category_without_a_dummy_is_named():
    data = {"y": [1, 3, 2, 5, 4, 8, 6], "g": [*"bacabca"], "h": [*"ppqqpqq"]}
    assert "has no dummy, is g[a], h[p]." in words("y ~ g + h", data)
    assert "has no dummy, is h[p]." in words("y ~ 0 + g + h", data)
    assert "The base" not in words("y ~ 0 + g", data)


def test_a_shortened_table_says_so():
    assert "holds the 4 observations" in words("y ~ x", D)
    long = {"x": [*range(17)], "y": [row % 3 for row in range(17)]}
    assert "the first and last 5 of the 17 observations" in words("y ~ x", long)


def test_restrictions_get_the_chance_of_their_f_statistic():
    # A slope of zero has F = t² = 121/27, and on 2 degrees of freedom p = 1 − √(F/(2 + F)).
    p = 1 - (121 / 175) ** 0.5
    found = words("y ~ x", D, subject_to="x = 0")
    assert f"on 1 and 2 degrees of freedom, would be {p:.4f}." in found


def test_large_numbers_may_cancel_exactly():
    columns = {
        "y": [15, 6, 6, 7, 7, 17, 2, 6, 15, 6, 8, 3],
        "x1": [14, 3, 17, 11, 5, 19, 11, 8, 18, 10, 3, 16],
        "x2": [11, 12, 17, 12, 11, 2, 20, 20, 15, 5, 8, 7],
    }
    data = {name: [value * 1e9 for value in column] for name, column in columns.items()}
    assert derive.least_squares("y ~ x1 + x2").handout(data=data, sections="example").checked


@pytest.mark.parametrize("model", ["log(wage) ~ educ + exper + exper^2", "log(wage) ~ log(hours)"])
def test_a_column_has_one_number_of_decimals(model, pytestconfig):
    tables = of_kind(worked(model, pytestconfig.rootpath / WAGES), Table)
    columns = [c for table in tables for c in zip(*table.rows, *table.footer, strict=True)]
    for cells in columns:
        shown = (to_plain(cell[0]) for cell in cells if cell and not isinstance(cell[0], str))
        numbers = [text for text in shown if re.fullmatch(r"−?[\d.]+", text)]
        assert len({len(text.partition(".")[2]) for text in numbers}) <= 1, numbers
    assert len(columns) > 15


def test_a_check_that_passes_is_one_sentence():
    found = words("y ~ x", D)
    assert "agree on these data with an exact solver" in found and "Relative error" not in found


X, Z = np.array([1, 2, 3, 4, 5, 6, 7, 8]), np.array([0, 1, 1, 0, 1, 0, 0, 1])
GROUPS = np.where(Z, "b", "a")


@pytest.mark.parametrize(
    ("model", "y", "sentence"),
    [
        ("y ~ x", 9 - 2 * X, "For each extra unit of x, predicted y is 2 units lower."),
        ("log(y) ~ x", 1.25**X, "For each extra unit of x, predicted y is 25.0% higher."),
        ("y ~ log(x)", 300 * np.log(X), "x is 1% higher, predicted y is about 3.00 units higher."),
        ("log(y) ~ log(x)", X**-0.7, "Where x is 1% higher, predicted y is about 0.700% lower."),
        ("log(y) ~ z", np.exp(9 * Z), "is 1 rather than 0, predicted log(y) is 9.00 units higher"),
        ("y ~ x + g", X + 4 * Z, "In g[b] as against g[a], predicted y is 4 units higher."),
        ('y ~ C(g, base="b")', 4 * Z, "In g[a] as against g[b], predicted y is 4 units lower."),
        ("y ~ 0 + g", 3 + 4 * Z, "In g[b], with any other regressor at 0, predicted y is 7."),
        ("y ~ x + x^2", 6 * X - X**2, "peaks where x is 3. At the mean of x, 4.5, its slope is −3"),
        ("y ~ x + x^2", 2 * X + X**2, "is lowest where x is −1, beyond these data."),
        ("y ~ x * z", 2 * X + 3 * X * Z, "unit of x, with z at 0, predicted y is 2 units higher."),
        ("y ~ x * z", 2 * X + 3 * X * Z, "Where z is 1, the coefficient on x changes by 3."),
        ("y ~ x + log(x)", X, "The coefficient of x has no simple reading"),
        ("y ~ x", X % 2 + X, "accounts for 95.2% of the variation in y."),  # 40² / (42 × 40)
    ],
)
def test_an_estimate_is_read_as_the_data_were_made(model, y, sentence):
    # Logarithms are rounded, so whether a slope is printed as exact is a matter of luck.
    def without_zeros(text):
        return re.sub(r"(\.\d*[1-9])0+\b|\.0+\b", r"\1", text)

    found = words(model, {"y": y, "x": X, "z": Z, "g": GROUPS})
    assert without_zeros(sentence) in without_zeros(found)


def test_a_file_of_wording_gives_the_units(tmp_path):
    (prose := tmp_path / "units.toml").write_text('[units]\nx = "year|years"\ny = "euro|euros"')
    handout = derive.least_squares("y ~ x").handout(data=D, sections="example", prose=prose)
    assert "each extra year of x, predicted y is 1.1 euros higher" in " ".join(str(handout).split())
