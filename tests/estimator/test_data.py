import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import derive
from derive.estimator import algebra
from numeric.kernel import threads

D = {"x": [1, 2, 3, 4], "y": [2, 4, 3, 6]}
FRAMES = [dict, pd.DataFrame, pl.DataFrame, pa.table]


def estimator(model, **criterion):
    return derive.least_squares(model, **criterion).compile()


@pytest.mark.parametrize("frame", FRAMES)
def test_rows_with_a_missing_cell_are_dropped_and_counted(frame):
    data = {"x": [None, 1, 2, 3, 4, 5], "y": [0.0, 2, 4, 3, 6, None], "note": [None] * 6}
    fit = derive.fit("y ~ x", frame(data))
    assert fit.coefficients == pytest.approx([1, 1.1])
    assert (fit.n, fit.dropped) == (4, 2)
    assert fit.residuals == pytest.approx([np.nan, -0.1, 0.8, -1.3, 0.6, np.nan], nan_ok=True)
    assert "after dropping 2" in str(fit)


@pytest.mark.parametrize(
    "frame", [dict, pl.DataFrame, pa.table, lambda d: pd.DataFrame(d, dtype="Int64")]
)
def test_long_integers_beside_a_missing_one_keep_their_digits(frame):
    data = {"x": [10**18 + x for x in D["x"]] + [None], "y": [*D["y"], 1]}
    assert derive.fit("y ~ x", frame(data)).coefficients[1] == pytest.approx(1.1)


@pytest.mark.parametrize(
    "x",
    [
        ["1", " 2", "3.0", 4, "NA"],
        [Decimal(1), Decimal(2), Decimal(3), Decimal(4), Decimal("nan")],
        np.ma.array([1, 2, 3, 4, 99], mask=[0, 0, 0, 0, 1]),
        np.array([1, 2, 3, 4, np.nan], np.float32),
        np.array([1, 2, 3, 4, np.nan], np.longdouble),
        pd.array([1, 2, 3, 4, pd.NA], "Float64"),
    ],
)
def test_numbers_of_every_kind(x):
    assert derive.fit("y ~ x", {"x": x, "y": [2, 4, 3, 6, 0]}).coefficients == pytest.approx(
        [1, 1.1]
    )


def test_the_s_quantities_and_predictions():
    fit = derive.fit("y ~ x", D)
    assert fit.means == {"x": 2.5, "y": 3.75}
    assert (fit.S["x", "x"], fit.S["x", "y"], fit.S["y", "y"]) == (5, 5.5, 8.75)
    assert fit.predict({"x": [0, 10]}) == pytest.approx([1, 12])
    assert fit.predict([[0], [10]]) == pytest.approx([1, 12])
    assert derive.fit("y ~ 1", D).predict({"x": [0, 10]}).tolist() == [3.75, 3.75]


def test_without_an_intercept_r_squared_is_uncentred_and_says_so():
    fit = derive.fit("y ~ 0 + x", D)
    assert fit.r_squared == pytest.approx(43**2 / (30 * 65))
    assert "uncentred" in str(fit)


@pytest.mark.parametrize("frame", FRAMES)
def test_text_is_a_category_whose_first_level_is_the_base(frame):
    data = {"g": ["b", "a", "b", "a", None, "c"], "y": [5.0, 1, 7, 3, 9, None]}
    fit = derive.fit("y ~ g", frame(data))
    assert dict(zip(fit.names, fit.coefficients, strict=True)) == {"intercept": 2, "g[b]": 4}
    assert derive.fit("y ~ 0 + g", frame(data)).coefficients.tolist() == [2, 6]
    with pytest.raises(ValueError, match="category 'z', which was not fitted"):
        fit.predict({"g": ["a", "z"]})


@pytest.mark.parametrize(
    "frame",
    [
        lambda g, y: pa.table({"g": pa.array(g).dictionary_encode(), "y": y}),
        lambda g, y: pl.DataFrame({"g": pl.Series(g, dtype=pl.Categorical), "y": y}),
        lambda g, y: pd.DataFrame({"g": pd.Categorical(g), "y": y}),
    ],
)
def test_a_missing_cell_of_a_frames_own_categorical_type_is_missing(frame):
    fit = derive.fit("y ~ g", frame(["b", "a", None, "b", "a"], [5, 1, 99, 7, 3]))
    assert (fit.coefficients.tolist(), fit.dropped) == ([2, 4], 1)


def test_two_crossed_categories_alone_fit_the_mean_of_each_cell(survey):
    fit = derive.fit("y ~ g:C(h)", survey)
    means = pd.DataFrame(survey).groupby(["g", "h"])["y"].transform("mean")
    assert fit.predict(survey) == pytest.approx(means.to_numpy())


def test_names_that_mean_something_elsewhere_are_ordinary_variables(rng):
    names = ["E", "I", "N", "S", "lambda", "gamma", "n", "a:b"]
    data = dict(zip(names, rng.normal(size=(8, 20)), strict=True))
    data["y"] = sum(j * data[name] for j, name in enumerate(names))
    fit = derive.fit("y ~ " + " + ".join(f"`{name}`" for name in names), data)
    assert fit.coefficients[1:] == pytest.approx(range(8), abs=1e-12)


def test_names_stay_text_in_a_notebook():
    html = derive.fit("y ~ `<b>x`", {"<b>x": D["x"], "y": D["y"]})._repr_html_()
    assert "&lt;b&gt;x" in html and "<b>" not in html


def test_a_row_of_no_weight_is_dropped():
    data = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 3, 6, 99], "w": [1, 1, 1, 1, 0]}
    fit = derive.fit("y ~ x", data, weights="w")
    assert fit.standard_errors == pytest.approx(derive.fit("y ~ x", D).standard_errors)
    assert (fit.n, fit.dropped) == (4, 1)


def test_as_many_rows_as_coefficients_leave_no_standard_errors():
    fit = derive.fit("y ~ x", {"x": [1, 2], "y": [3, 5]})
    assert fit.coefficients.tolist() == [1, 2]
    assert np.isnan(fit.standard_errors).all()
    assert "0 degrees of freedom" in str(fit)


@pytest.mark.parametrize(
    ("model", "change", "message"),
    [
        ("y ~ x", {"x": [1, 2, "three", 4]}, "row 3, column \"x\": 'three' is not a number"),
        ("y ~ x", {"y": [1, np.inf, 3, 4]}, 'row 2, column "y": inf is not a finite'),
        ("y ~ 1/x", {"x": [1, np.inf, 3, 4]}, 'row 2, column "x": inf is not a finite'),
        ("y ~ log(x)", {"x": [1, 2, 3, -4]}, r'row 4, column "x": x is -4, and log\(x\) has no'),
        ("y ~ 1/x", {"x": [1, 0, 3, 4]}, "x is 0, and 1/x has no value"),
        ("y ~ x^2", {"x": [1, 1e200, 3, 4]}, r"x is 1e\+200, and x\^2 has no value"),
        ("y ~ educ", {"educt": D["x"]}, 'no column "educ"; did you mean "educt"'),
        ("y ~ x", {"x": [1, 2, 3]}, '"x" has 3 and "y" has 4'),
        ("y ~ x", {"x": [1]}, '"x" has 1 and "y" has 4'),
        ("y ~ x", {"x": [1, None, None, None]}, "too few rows.*has 1 once 3"),
        ("y ~ x", {"x": [], "y": []}, "too few rows"),
        ("y ~ x", {"y": list("abab")}, '"y" must hold numbers'),
        ("y ~ x^2", {"x": list("abab")}, 'all of "x" is text'),
        ("y ~ x", {"x": list("aaaa")}, "only the category 'a'"),
        ("y ~ x", {"x": np.arange(4).astype("datetime64[D]")}, "holds datetime64"),
        ("y ~ x + z", {"z": [2, 4, 6, 8]}, r"z is 2\*x in every row, so their effects"),
        ("y ~ 0 + x + z", {"z": [-2, -4, -6, -8]}, r"z is -2\*x in every row"),
        ("y ~ x + z", {"z": [33.8, 35.6, 37.4, 39.2]}, r"z is 32 \+ 1.8\*x in every row"),
        ("y ~ x", {"x": [0.3, 0.1 + 0.2, 0.3, 0.3]}, "x is 0.3 in every row"),
        ("y ~ x", {"x": [0, 0, 0, 0]}, "x is 0 in every row"),
        ("y ~ a + b", {"a": [1, 0, 1, 0], "b": [0, 1, 0, 1]}, "b is 1 - a in every row"),
        ("y ~ x", {"x": ["1,5", "2,5", "3,5", "4,5"]}, "different text, such as '1,5'"),
        ("y ~ x", {"x": pd.Series(D["x"]), "y": pd.Series(D["y"])[::-1]}, "different indexes"),
        ("y ~ I(x)", {"x": list("abab")}, 'all of "x" is text'),
        ("y ~ x", {"x": ["$12", "15€"] * 2}, "is a number with a unit"),
    ],
)
def test_bad_data_is_refused_with_its_cause(model, change, message):
    with pytest.raises(derive.Error, match=message):
        derive.fit(model, D | change)


@pytest.mark.parametrize(
    ("criterion", "message"),
    [
        ({"weights": "w"}, 'row 3, column "w": w is -1, and a weight cannot be negative'),
        ({"instruments": "z"}, "not identified"),
        ({"instruments": "w, v"}, r"v is 2\*w in every row, so it adds nothing"),
        ({"ridge": "lambda"}, "must be a number"),
        ({"se": "hc4"}, "se must be one of classical, hc0"),
    ],
)
def test_a_criterion_that_the_data_cannot_meet_is_refused(criterion, message):
    data = D | {"w": [1, 1, -1, 2], "v": [2, 2, -2, 4], "z": [1, 0, 0, 1]}
    with pytest.raises(ValueError, match=message):
        derive.fit("y ~ x", data, **criterion)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_collinear_to_within_the_rounding_of_the_inputs(rng, kind):
    a, b, c, y = rng.normal(50, 10, (4, 500)).round(2).astype(kind)
    data = {"a": a, "b": b, "c": c, "d": kind(0.1) * a + kind(0.2) * b, "y": y}
    with pytest.raises(ValueError, match=r"d is 0.1\*a \+ 0.2\*b in every row"):
        derive.fit("y ~ a + b + c + d", data)


def test_a_file_of_single_precision_is_collinear_to_within_that(rng, tmp_path):
    frame = pd.DataFrame(rng.normal(size=(50, 2)), columns=["a", "y"]).eval("b = 0.3 * a")
    frame.astype(np.float32).to_stata(tmp_path / "d.dta")
    with pytest.raises(ValueError, match=r"b is 0.3\*a in every row"):
        derive.fit("y ~ a + b", tmp_path / "d.dta")


def test_a_penalty_or_a_restriction_can_make_up_for_collinearity():
    data = D | {"z": D["x"]}
    assert derive.fit("y ~ x + z", data, ridge=1).coefficients[1:] == pytest.approx([0.5, 0.5])
    assert derive.fit("y ~ x + z", data, subject_to="x = z").coefficients[1] == pytest.approx(0.55)
    with pytest.raises(ValueError, match="z is x in every row"):
        derive.fit("y ~ x + z", data, subject_to="x + z = 1")
    with pytest.raises(ValueError, match="c is 7 in every row"):
        derive.fit("y ~ c*x", D | {"c": [7] * 4}, subject_to="c + x = 1")


def test_row_major_and_column_major_arrays_give_one_fit(rng):
    X, y = rng.normal(5, 1, (40_000, 8)), rng.normal(size=40_000)
    X[33, 2] = np.nan
    compiled = estimator("y ~ x1 + ... + x8")
    rows, columns = compiled(X, y), compiled(np.asfortranarray(X), y)
    assert rows.coefficients.tolist() == columns.coefficients.tolist()
    wanted = np.linalg.lstsq(np.delete(np.c_[np.ones(40_000), X], 33, 0), np.delete(y, 33))[0]
    assert rows.coefficients == pytest.approx(wanted, rel=1e-9)


def test_arrays_hold_the_terms_values(survey):
    X, Z = np.c_[survey["x1"], survey["x2"]], np.c_[survey["z1"], survey["x2"]]
    for named, arrays in [
        ({}, {}),
        ({"weights": "w"}, {"weights": survey["w"]}),
        ({"instruments": "z1, x2"}, {"instruments": Z}),
    ]:
        compiled = estimator("y ~ x1 + x2", **named)
        fit = compiled(X, survey["y"], **arrays)
        assert fit.covariance == pytest.approx(compiled(survey).covariance)
        assert fit.coefficients == pytest.approx(compiled(survey).coefficients)
    with pytest.raises(ValueError, match="instruments= must be given"):
        compiled(X, survey["y"])
    with pytest.raises(ValueError, match="one column for each of x1, and none for the constant"):
        estimator("y ~ x1")(X, survey["y"])


@pytest.mark.parametrize("frame", FRAMES[1:])
def test_a_frame_as_x_is_read_by_name(survey, frame):
    data, compiled = survey | {"h": survey["h"] + 10**18}, estimator("y ~ x1 + h")
    fit = compiled(frame({"h": data["h"], "x1": data["x1"]}), data["y"])
    assert fit.coefficients == pytest.approx(compiled(data).coefficients)


def test_fitting_again_does_not_derive_again(monkeypatch):
    derive.fit("y ~ C(x)", {"x": [1, 1, 2, 2], "y": D["y"]})
    monkeypatch.setattr(algebra, "derive_estimates", None)
    assert derive.fit("y ~ C(x)", {"x": [5, 7, 7, 5], "y": D["y"]}).coefficients.tolist() == [
        4,
        -0.5,
    ]


def test_memory_does_not_grow_with_the_rows(rng, monkeypatch):
    # How many threads hold a block at one moment is a matter of chance.
    monkeypatch.setattr(threads, "MOST_THREADS", 1)

    def peak(n):
        data = {"x": rng.integers(1, 99, n), "y": rng.normal(size=n)}
        data["y"][::1000] = np.nan
        tracemalloc.start()
        derive.fit("y ~ x + log(x)", data, se="hc1")
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(100)
    assert peak(4_000_000) < 1.05 * peak(2_000_000)


def test_infinity_beside_a_long_integer_is_named():
    with pytest.raises(ValueError, match='row 2, column "x": inf is not a finite number'):
        derive.fit("y ~ x", {"x": [2**53 + 1, np.inf, 3, 4], "y": [1, 2, 3, 5]})


@pytest.mark.parametrize(
    ("pair", "cause"),
    [
        (["12%", "15%"], '"12%" is a number with a unit'),
        (["$1,200", "-$15"], "is not a plain number"),
        (["1,5", "2,5"], '"1,5" is not a plain number'),
        (["2024-01-02", "2024-03-04"], "is a date"),
        (list(pd.date_range("2024", periods=2).date), "is a date"),
        (list(pd.date_range("2024", periods=2, tz="UTC")), "is a date"),
        (list(pd.to_timedelta([1, 2], unit="D")), "holds timedelta"),
    ],
)
def test_a_frames_amounts_and_dates_are_categories_only_on_request(pair, cause):
    frame = pd.DataFrame({"x": pair * 2, "y": D["y"]})
    with pytest.raises(ValueError, match=cause):
        derive.fit("y ~ x", frame)
    assert abs(derive.fit("y ~ C(x)", frame).coefficients[1]) == pytest.approx(5 - 2.5)


@pytest.mark.parametrize("pair", [["4th", "5th"], ["(0, 5]", "(5, 9]"], ["18-24", "25+"]])
def test_ranks_and_bands_are_categories(pair):
    assert derive.fit("y ~ x", D | {"x": pair * 2}).coefficients[1] == pytest.approx(5 - 2.5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("dtype", "dose"), [("float32", 0.2), ("float16", 0.25)])
def test_a_level_in_low_precision_has_the_name_that_was_typed(dtype, dose):
    fit = derive.fit("y ~ C(x)", D | {"x": np.array([0, dose] * 2, dtype)})
    assert fit.names[1] == f"x[{dose}]"
    assert fit.predict({"x": [dose]}) == pytest.approx([5])


def test_a_single_value_is_not_a_column():
    with pytest.raises(ValueError, match='"x" is a single value'):
        derive.fit("y ~ x", D).predict({"x": 3})


@pytest.mark.parametrize("se", ["classical", "hc1"])
@pytest.mark.parametrize("edit", ["cell", "gap", "order"])
@pytest.mark.parametrize("shape", [(200_000,), (50, 40)])
def test_residuals_are_refused_once_the_data_has_changed(rng, shape, edit, se):
    x, y = rng.normal(size=(2, *shape))
    fit = derive.fit("y ~ x", {"x": x, "y": y}, se=se)
    if edit == "order":
        x[:], y[:] = x[..., ::-1].copy(), y[..., ::-1].copy()
    else:
        y.flat[1] = y.flat[1] + 1e-3 if edit == "cell" else np.nan
    with pytest.raises(derive.Error, match="the data has changed since it was fitted"):
        _ = fit.residuals


def test_a_group_s_results_are_as_fitted(rng):
    data = {"g": np.arange(8) // 4, **{k: np.array(v * 2, float) for k, v in D.items()}}
    groups = derive.fit("y ~ x", data, by="g")
    data["y"][0] = 1e6
    assert groups[0].residuals == pytest.approx([-0.1, 0.8, -1.3, 0.6])
    assert groups[0].means["y"] == 3.75


def test_a_model_with_dots_cannot_be_fitted():
    with pytest.raises(ValueError, match="must be listed"):
        derive.fit("y ~ x1 + ... + xk", D)


def test_a_bad_level_of_confidence_is_a_refusal():
    with pytest.raises(derive.Error, match="between 0 and 1"):
        derive.fit("y ~ x", D).confidence_intervals(95)
