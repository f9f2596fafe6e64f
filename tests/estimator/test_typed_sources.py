"""A source that has types is believed: its categories, their order and their codes."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import derive

Y = [7.0, 1, 4, 9, 3, 6, 99]
PLACES = [2, 0, 1, 2, 0, 1, -1]
"""The three levels have the means 2, 5 and 8, and the last row has no level."""


def pandas_frame(levels, ordered=False):
    return pd.DataFrame({"g": pd.Categorical.from_codes(PLACES, levels, ordered), "y": Y})


def saved(frame, path):
    frame.write_parquet(path) if isinstance(frame, pl.DataFrame) else frame.to_parquet(path)
    return path


def enum_frame(levels):
    labels = [levels[place] if place >= 0 else None for place in PLACES]
    return pl.DataFrame({"g": pl.Series(labels, dtype=pl.Enum(levels)), "y": Y})


def chunked(levels):
    table = pa.table(pandas_frame(levels, True)).replace_schema_metadata()
    return pa.concat_tables([table[:2], table[2:]])


def partitioned(levels):
    return pytest.importorskip("dask.dataframe").from_pandas(pandas_frame(levels), npartitions=3)


SOURCES = {
    "pandas": lambda levels, _: pandas_frame(levels),
    "mapping": lambda levels, _: {"g": pandas_frame(levels)["g"].array, "y": Y},
    "arrow": lambda levels, _: pa.table(pandas_frame(levels)),
    "chunked": lambda levels, _: chunked(levels),
    "arrow in pandas": lambda levels, _: chunked(levels).to_pandas(types_mapper=pd.ArrowDtype),
    "parquet": lambda levels, folder: saved(pandas_frame(levels), folder / "d.parquet"),
    "dask": lambda levels, _: partitioned(levels),
    "enum": lambda levels, _: enum_frame(levels),
    "enum in parquet": lambda levels, folder: saved(enum_frame(levels), folder / "d.parquet"),
}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("levels", [["low", "mid", "high", "unused"], ["NA", "EU", "."]])
def test_categories_are_as_declared(source, levels, tmp_path):
    data = SOURCES[source](levels, tmp_path)
    for model in ("y ~ g", "y ~ C(g)"):
        fit = derive.fit(model, data)
        assert fit.names[1:] == (f"g[{levels[1]}]", f"g[{levels[2]}]")
        assert (fit.coefficients, fit.dropped) == (pytest.approx([2, 3, 6]), 1)
    assert fit.predict({"g": levels[:3]}) == pytest.approx([2, 5, 8])
    assert fit.predict(pandas_frame(levels))[:3] == pytest.approx([8, 2, 5])
    assert list(derive.fit("y ~ 1", data, by="g")) == levels[:3]


@pytest.mark.parametrize("source", [name for name in SOURCES if "enum" not in name])
def test_a_category_of_integers_is_a_category_except_in_arithmetic(source, tmp_path):
    data = SOURCES[source]([10, 20, 30], tmp_path)
    assert derive.fit("y ~ g", data).names == ("intercept", "g[20]", "g[30]")
    assert derive.fit("y ~ I(g)", data).coefficients == pytest.approx([-1, 0.3])


@pytest.mark.parametrize("frame", [pd.DataFrame, pa.table])
def test_the_bands_of_pd_cut_are_in_their_order(frame):
    bands = pd.cut([50, 1, 7, 60, 2, 8, np.nan], [0, 5, 10, 100])
    fit = derive.fit("y ~ g", frame(pd.DataFrame({"g": bands, "y": Y})))
    assert fit.names[1:] == ("g[(5, 10]]", "g[(10, 100]]")
    assert fit.coefficients == pytest.approx([2, 3, 6])


@pytest.mark.parametrize("kind", ["frame", "parquet", "stata"])
def test_na_is_a_level_in_a_column_of_text(kind, tmp_path):
    data = pd.DataFrame({"g": ["NA", "AF", "EU", "NA", "AF", "EU", None], "y": Y})
    if kind == "stata":
        data.to_stata(tmp_path / "d.dta")
    data = {"frame": data, "parquet": saved(data, tmp_path / "d.pq"), "stata": tmp_path / "d.dta"}
    fit = derive.fit("y ~ g", data[kind])
    assert (fit.names[2], fit.coefficients, fit.dropped) == ("g[NA]", pytest.approx([2, 3, 6]), 1)


@pytest.mark.parametrize("labels", [["poor", "good", "excellent"], ["30", "20", "10"]])
def test_stata_s_labels_are_in_the_order_of_its_codes_which_arithmetic_uses(tmp_path, labels):
    path, codes = tmp_path / "d.dta", [5, 1, 3, 5, 1, 3, np.nan]
    named = {"e": dict(zip([1, 3, 5], labels, strict=True))}
    pd.DataFrame({"e": codes, "y": Y}).to_stata(path, value_labels=named)
    fit = derive.fit("y ~ e", path)
    assert fit.names[1:] == (f"e[{labels[1]}]", f"e[{labels[2]}]")
    assert fit.coefficients == pytest.approx([2, 3, 6])
    assert derive.fit("y ~ I(e)", path).coefficients == pytest.approx([0.5, 1.5])
    assert derive.fit("e ~ y", path).coefficients[1] == pytest.approx(24 / 42)
    assert derive.fit("y ~ 1", path, weights="e").coefficients == pytest.approx([57 / 9])


def test_categories_are_not_the_values_of_x():
    with pytest.raises(derive.Error, match="X has a column of categories"):
        derive.least_squares("y ~ g").compile()(pandas_frame([1, 2, 3])[["g"]], Y)
