import numpy as np
import pandas as pd
import pytest

import derive


@pytest.fixture
def frame(rng):
    full = pd.DataFrame({"i": np.repeat([*"abcde"], 8), "t": np.tile(np.arange(1990, 1998), 5)})
    full = full.assign(x=rng.uniform(1, 2, 40), y=rng.normal(size=40), g=rng.choice([*"pq"], 40))
    full.loc[11, "x"] = np.nan
    return full


def same_fit(ours, theirs):
    assert ours.n == theirs.n
    assert ours.coefficients == pytest.approx(theirs.coefficients, rel=1e-11)


def test_lags_go_by_the_order_of_the_rows(frame):
    fit = derive.fit("diff(y) ~ lag(y, 1) + lag(log(x), 2) + lag(diff(x)):t + lag(g)", frame)
    made = frame.assign(d=frame.y.diff(), a=frame.y.shift(), b=np.log(frame.x).shift(2))
    made = made.assign(c=frame.x.diff().shift() * frame.t, h=frame.g.shift())
    by_hand = derive.fit("d ~ a + b + c + h", made)
    same_fit(fit, by_hand)
    assert fit.names[1:] == ("lag(y)", "lag(log(x), 2)", "lag(diff(x)):t", "lag(g)[q]")
    assert fit.predict(frame) == pytest.approx(by_hand.predict(made), nan_ok=True)


def test_in_a_panel_they_go_by_time_and_a_gap_is_missing(frame):
    frame.loc[20, ["x", "y"]] = np.nan
    made = frame.assign(d=frame.groupby("i").y.diff(), a=frame.groupby("i").x.shift(2))
    shuffled = frame.drop(20).sample(frac=1, random_state=1)
    same_fit(derive.fit("diff(y) ~ lag(x, 2)", shuffled, panel="i,t"), derive.fit("d ~ a", made))


@pytest.mark.parametrize(
    "times",
    [
        pd.date_range("1968", periods=8, freq="YS"),
        pd.date_range("1999-08", periods=8, freq="BQE"),
        pd.date_range("1999-08", periods=8, freq="ME").date,
        pd.date_range("1999-12", periods=8, freq="W"),
        pd.period_range("1999", periods=8, freq="Q"),
        pd.period_range("1999-08", periods=8, freq="M"),
    ],
)
def test_dates_count_as_years_quarters_months_or_weeks(frame, times, tmp_path):
    frame = frame[frame.t != 1993]
    numbered = derive.fit("y ~ lag(x)", frame, panel="i,t")
    dated = frame.assign(t=times[frame.t - 1990])
    dated.to_csv(tmp_path / "dated.csv")
    for data in (dated, tmp_path / "dated.csv"):
        same_fit(derive.fit("y ~ lag(x)", data, panel="i,t"), numbered)


def test_each_group_has_its_own_lags(frame):
    groups = derive.fit("y ~ lag(y)", frame.sort_values("t"), by="i")
    same_fit(groups["c"], derive.fit("y ~ lag(y)", frame[frame.i == "c"]))


def test_a_difference_of_long_integers_is_exact():
    data = {"x": np.array([10**18 + v for v in (0, 1, 3, 6, 10)]), "y": [0, 2, 4, 3, 6]}
    assert derive.fit("y ~ diff(x)", data).coefficients == pytest.approx([1, 1.1], rel=1e-14)


def test_a_column_may_be_named_like_a_lag():
    data = {"lag(x)": [1, 2, 3, 4], "y": [2, 4, 3, 6]}
    assert derive.fit("y ~ `lag(x)`", data).coefficients == pytest.approx([1, 1.1])


@pytest.mark.parametrize(
    ("model", "times", "message"),
    [
        ("y ~ lag(x)", [1, 2, 2, 3], 'row 3, column "t": an earlier row has the same i and t'),
        ("y ~ lag(x)", [1, 2, 2.5, 3], "2.5 is no period"),
        ("y ~ lag(x)", [80, 85, 90, 95], "no i has two rows that are 1 apart in t"),
        ("y ~ lag(x)", [*"abcd"], "'a', which is no period"),
        ("y ~ lag(x)", [f"2020-01-0{day}" for day in (2, 3, 6, 7)], "not years, quarters"),
        ("y ~ lag(x)", [f"0{month}/01/2020" for month in (1, 2, 3, 4)], "write dates as"),
        ("y ~ lag(x, 4)", [1, 2, 3, 4], "reaches past all 4 periods"),
        ("y ~ lag(x, -1)", [1, 2, 3, 4], "a positive whole number"),
        ("y ~ log(lag(x))", [1, 2, 3, 4], 'row 2, column "x": lag'),
    ],
)
def test_refusals_name_their_cause(model, times, message):
    data = {"i": [1] * 4, "t": times, "x": [1, -2, 3, 4], "y": [2, 4, 3, 6]}
    with pytest.raises(derive.Error, match=message):
        derive.fit(model, data, panel=["i", "t"])
