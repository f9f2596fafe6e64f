from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import derive
from numeric.kernel.meat import sandwich
from numeric.kernel.variance import Variance

KINDS = [{"se": kind} for kind in ("hc0", "hc1", "hc2", "hc3")]
KINDS += [{"cluster": "g"}, {"cluster": "g, h"}, {"hac": 0}, {"hac": 3}]
N = 24


def rows(rng, *shape):
    data = dict(zip("abyz", rng.normal(size=(4, *shape)), strict=True))
    steps = np.arange(shape[-1])
    return data | {"w": rng.uniform(1, 2, shape), "g": rng.permutation(steps % 7), "h": steps % 9}


def textbook(exact_sandwich, data, weights, se="hc1", cluster=None, hac=None):
    n, power, kernel, factor = N, {"hc2": 1, "hc3": 2}.get(se, 0), None, Fraction(1)
    if cluster:
        kernel = sum(np.equal.outer(data[c], data[c]) for c in cluster.split(", ")) > 0
        factor = Fraction(7, 6) * Fraction(n - 1, n - 3)
    elif se == "hc1":
        factor = Fraction(n, n - 3)
    if hac:
        kernel = [[max(0, 1 - Fraction(abs(i - j), hac + 1)) for j in range(n)] for i in range(n)]
    columns = [np.ones(n), data["a"], data["b"]]
    b, covariance = exact_sandwich(columns, data["y"], data.get(weights), power, kernel)
    return b, covariance * factor


@pytest.mark.parametrize("kind", KINDS, ids=str)
@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("hardship", ["none", "offset", "collinear", "close", "tiny", "outlier"])
def test_each_kind_is_its_textbook_sum_in_exact_arithmetic(
    rng, exact_sandwich, kind, weights, hardship
):
    data = rows(rng, N)
    data |= {
        "none": {},
        "offset": {"a": data["a"] + 1e10, "y": data["y"] - 1e8},
        "collinear": {"b": data["a"] + 1e-8 * data["b"]},
        "close": {"y": data["a"] + 1e-12 * data["y"]},
        "tiny": {"a": data["a"] * 1e-120, "y": data["y"] * 1e-130},
        "outlier": {"a": np.r_[1e6, data["a"][1:]]},
    }[hardship]
    fit = derive.fit("y ~ a + b", data, weights=weights, **kind)
    b, V = textbook(exact_sandwich, data, weights, **kind)
    with np.errstate(invalid="ignore"):
        errors = np.sqrt(V.diagonal().astype(float))
    assert fit.standard_errors == pytest.approx(errors, rel=1e-11, abs=0, nan_ok=True)
    determinant = V[1, 1] * V[2, 2] - V[1, 2] ** 2
    form = (b[1] ** 2 * V[2, 2] - 2 * b[1] * b[2] * V[1, 2] + b[2] ** 2 * V[1, 1]) / determinant
    wanted = float(form / 2) if determinant > 0 < V[1, 1] else np.nan
    assert fit.f_statistic == pytest.approx(wanted, rel=1e-9, nan_ok=True)
    assert fit.degrees_of_freedom == (6 if "cluster" in kind else N - 3)


@pytest.mark.parametrize(
    ("kind", "theirs", "options"),
    [
        ({"se": "hc3"}, "HC3", {}),
        ({"cluster": "g"}, "cluster", {"groups": np.arange(150_000) % 997}),
        ({"hac": 5}, "HAC", {"maxlags": 5, "use_correction": True}),
    ],
)
def test_many_blocks_and_threads_agree_with_statsmodels(rng, kind, theirs, options):
    frame = pd.DataFrame(rows(rng, 150_000) | {"g": np.arange(150_000) % 997})
    fit = derive.fit("y ~ a + b + z", frame, **kind)
    peer = smf.ols("y ~ a + b + z", frame).fit(cov_type=theirs, cov_kwds=options, use_t=True)
    assert fit.standard_errors == pytest.approx(peer.bse.to_numpy(), rel=1e-11)
    assert fit.p_values == pytest.approx(peer.pvalues.to_numpy(), rel=1e-9)


@pytest.mark.parametrize("kind", KINDS[2:], ids=str)
@pytest.mark.parametrize("criterion", [{}, {"instruments": "z, w, b"}, {"subject_to": "a = b"}])
def test_members_of_a_stack_and_groups_are_their_own_fits(rng, kind, criterion):
    data = rows(rng, 3, 40)
    data["a"][0, 5] = np.nan
    data["y"][1] *= 1e120
    data["a"][2] += 1e12
    stack = derive.fit("y ~ a + b", data, **kind, **criterion)
    long = {name: np.broadcast_to(column, (3, 40)).T.ravel() for name, column in data.items()}
    long = pd.DataFrame(long | {"k": np.arange(120) % 3})
    groups = derive.fit("y ~ a + b", long, by="k", **kind, **criterion)
    for member in range(3):
        alone = derive.fit("y ~ a + b", long[long.k == member], **kind, **criterion)
        for key in ("standard_errors", "p_values", "f_statistic", "degrees_of_freedom"):
            wanted = pytest.approx(getattr(alone, key), rel=1e-9, nan_ok=True)
            assert getattr(stack, key)[member] == wanted
            assert getattr(groups[member], key) == wanted


@pytest.mark.parametrize("criterion", [{"instruments": "z, w, b"}, {"ridge": 3}])
def test_leverage_under_other_criteria(rng, criterion):
    data = rows(rng, N)
    X, Z = (np.c_[np.ones(N), np.transpose([data[c] for c in names])] for names in ("ab", "zwb"))
    fitted = X if "ridge" in criterion else Z @ np.linalg.lstsq(Z, X)[0]
    pulls = np.linalg.solve(fitted.T @ X + criterion.get("ridge", 0) * np.diag([0, 1, 1]), fitted.T)
    moves = pulls * (data["y"] - X @ pulls @ data["y"]) / (1 - np.diag(fitted @ pulls))
    fit = derive.fit("y ~ a + b", data, se="hc3", **criterion)
    assert fit.covariance == pytest.approx(moves @ moves.T, rel=1e-10)


def test_a_dropped_row_leaves_a_gap_in_time(rng, exact_sandwich):
    data = rows(rng, N)
    times = np.delete(np.arange(N), 9)
    kernel = np.maximum(0, 1 - np.abs(times[:, None] - times) / 2)
    _, V = exact_sandwich([np.ones(N - 1), data["a"][times]], data["y"][times], kernel=kernel)
    data["y"][9] = np.nan
    assert derive.fit("y ~ a", data, hac=1).covariance == pytest.approx(V.astype(float) * 23 / 21)


def test_newey_west_keeps_within_the_units_of_a_panel(rng):
    frame = pd.DataFrame(rows(rng, 60)).assign(i=np.arange(60) // 10, t=np.arange(60) % 10)
    options = {"groups": frame.i.to_numpy(), "maxlags": 2, "use_correction": "hac"}
    peer = smf.ols("y ~ a", frame).fit(cov_type="hac-panel", cov_kwds=options)
    fit = derive.fit("y ~ a", frame.sample(frac=1, random_state=1), hac=2, panel="i,t")
    assert fit.standard_errors == pytest.approx(peer.bse.to_numpy(), rel=1e-11)


def test_the_sandwich_takes_any_scores():
    scores, labels = np.array([[1.0, 2, -4, 1]]), [np.array([0, 0, 1, 2])]
    assert sandwich(Variance.of("hc0"), np.array([[0.5]]), scores)[0] == 22 / 4
    assert sandwich(Variance.of(cluster="g"), np.array([[0.5]]), scores, labels) == (26 / 4, 3)


D = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 3, 6, 5], "one": [7] * 5, "d": [0, 0, 0, 1, 0]}


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("y ~ x", {"cluster": "one"}, "all the rows are in one cluster of one"),
        ("y ~ x", {"cluster": "g"}, 'row 3, column "g": its cluster is missing'),
        ("y ~ x + d", {"se": "hc2"}, "row 4 has a leverage of one"),
        ("y ~ x | d", {"se": "hc3"}, "row 4 has a leverage of one"),
        ("y ~ x", {"cluster": "d", "hac": 1}, "choose one"),
        ("y ~ x", {"cluster": "d", "se": "hc3"}, "cannot go with hc3"),
        ("y ~ x", {"cluster": "d,x,one"}, "one or two different columns"),
        ("y ~ x", {"hac": -1}, "a number of lags"),
        ("y ~ x", {"hac": 5}, "reaches past all 5 periods"),
    ],
)
def test_refusals_name_their_cause(model, options, message):
    with pytest.raises(derive.Error, match=message):
        derive.fit(model, D | {"g": ["a", "b", None, "a", "b"]}, **options)


def test_a_row_that_is_dropped_needs_no_cluster_and_makes_none():
    data = D | {"x": [1, 2, 3, None, None], "g": ["a", "b", "a", None, "c"]}
    assert derive.fit("y ~ x", data, cluster="g").degrees_of_freedom == 1


def test_a_group_with_one_cluster_or_a_leverage_of_one_leaves_the_others():
    data = {name: column * 2 for name, column in D.items()} | {"k": [1] * 5 + [2] * 5}
    data["d"] = [0, 1, 0, 1, 0, 0, 0, 0, 1, 0]
    assert "row 9 has a leverage" in derive.fit("y ~ d", data, by="k", se="hc3").stacked.failure[1]
    data["d"] = [0, 1, 0, 1, 0] + [0] * 5
    groups = derive.fit("y ~ x", data, by="k", cluster="d")
    assert groups.stacked.failed.tolist() == [False, True]
    assert "k = 2\nnot fitted: all the rows are in one cluster" in str(groups)


def test_a_negative_two_way_variance_is_no_standard_error():
    data = {"y": [1, -1, -1, 1.5], "g": [0, 0, 1, 1], "h": [0, 1, 0, 1]}
    fit = derive.fit("y ~ 1", data, cluster=["g", "h"])
    assert np.isnan(fit.standard_errors[0])
    assert "negative variance" in str(fit)
