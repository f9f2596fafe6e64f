import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import derive


@pytest.fixture(scope="module", autouse=True)
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        LocalCluster(host="127.0.0.1", protocol="tcp", processes=False, **options) as local,
        Client(local),
    ):
        yield


@pytest.mark.parametrize(
    "options", [{}, {"weights": "w", "se": "hc1"}, {"instruments": "z1, z2, g"}]
)
def test_partitions_give_the_fit_of_the_whole(survey, options):
    frame = pd.DataFrame(survey).sort_values("g", ignore_index=True)
    frame["x1"] += 1e9
    frame.loc[:59, "g"] = None
    frame.loc[100, "y"] = np.nan
    fit = derive.fit("y ~ x1 + g", dd.from_pandas(frame, npartitions=4), **options)
    whole = derive.fit("y ~ x1 + g", frame, **options)
    assert (fit.names, fit.n, fit.dropped) == (whole.names, 139, 61)
    assert fit.coefficients == pytest.approx(whole.coefficients, rel=1e-12)
    assert fit.standard_errors == pytest.approx(whole.standard_errors, rel=1e-12)
    assert fit.residuals == pytest.approx(whole.residuals, nan_ok=True)


def test_partitions_keep_the_accuracy_of_a_hard_fit(exact_fit):
    x, y = np.arange(1000, 1040), np.arange(40) % 7
    frame = dd.from_pandas(pd.DataFrame({"x": x, "y": y}), npartitions=5)
    fit = derive.fit("y ~ x + ... + x^6", frame[frame.x >= 1008])
    coefficients, errors = exact_fit([x[8:].astype(object) ** p for p in range(7)], y[8:])
    assert fit.coefficients == pytest.approx(coefficients, rel=1e-13, abs=0)
    assert fit.standard_errors == pytest.approx(errors, rel=1e-13, abs=0)


def test_a_bad_cell_is_named_with_its_partition():
    frame = dd.from_pandas(pd.DataFrame({"x": [1, 2, 3, -4], "y": [2, 4, 3, 6]}), npartitions=2)
    with pytest.raises(ValueError, match='partition 1, row 2, column "x"'):
        derive.fit("y ~ log(x)", frame)


@pytest.mark.parametrize("options", [{}, {"weights": "w", "se": "hc1"}])
def test_groups_may_span_partitions(survey, options):
    frame = pd.DataFrame(survey).assign(k=np.repeat([*"abcdefab", None, "c"], 20))
    frame.loc[frame.k == "a", "y"] = 1e9 + frame.x1 + frame.y / 1000
    frame.loc[frame.k == "b", "y"] *= 1e120
    frame.loc[frame.k == "d", "x1"] = 7
    frame.loc[frame.k == "e", "g"] = list("ab") * 10
    frame.loc[41, "y"] = np.nan
    groups = derive.fit("y ~ x1 + g", dd.from_pandas(frame, npartitions=3), by="k", **options)
    whole = derive.fit("y ~ x1 + g", frame, by="k", **options)
    assert (list(groups), groups.unlabelled, list(groups.apart)) == (list("abcdef"), 20, ["e"])
    assert groups.stacked.failure.tolist() == whole.stacked.failure.tolist()
    for key in ("coefficients", "covariance", "f_statistic", "dropped"):
        for found, wanted in ((groups.stacked, whole.stacked), (groups["c"], whole["c"])):
            assert getattr(found, key) == pytest.approx(getattr(wanted, key), 1e-9, nan_ok=True)
    assert groups["e"].residuals == pytest.approx(whole["e"].residuals)


@pytest.mark.parametrize(
    "options",
    [
        {"se": "hc3"},
        {"cluster": "k, g"},
        {"hac": 3},
        {"cluster": "k", "by": "h"},
        {"se": "hc2", "by": "h"},
    ],
    ids=str,
)
@pytest.mark.parametrize("model", ["y ~ x1 + x2", "y ~ x1 + I(x1 + x2/1e7)"])
def test_clusters_and_lags_may_span_partitions(survey, model, options):
    frame = pd.DataFrame(survey).assign(k=[f"firm {j // 9}" for j in range(200)])
    fits = (derive.fit(model, d, **options) for d in (dd.from_pandas(frame, npartitions=3), frame))
    fit, whole = (getattr(found, "stacked", found) for found in fits)
    assert fit.standard_errors == pytest.approx(whole.standard_errors, rel=1e-11)
    assert np.all(fit.degrees_of_freedom == whole.degrees_of_freedom)


def test_what_relates_rows_of_different_partitions_is_refused(survey):
    with pytest.raises(derive.Error, match=r"call \.compute\(\)"):
        derive.fit("y ~ x1 | g", dd.from_pandas(pd.DataFrame(survey), npartitions=2))
