"""Speed and memory of the public estimator, beside its peers in the same run.

    python tests/benchmarks/estimators.py [large short everyday formulas stacks criteria memory]

derive's time includes its input checks, standard errors and R²; the libraries in `large` give
coefficients alone. Each time is the least of several repeats, in milliseconds.
"""

import subprocess
import sys
import time
import tracemalloc
from pathlib import Path
from timeit import repeat

import numpy as np
import pandas as pd
import polars as pl
import polars_ols  # noqa: F401 (adds pl.col().least_squares)
import scipy.linalg
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression

import derive

RNG = np.random.default_rng(1)


def clock_and_processor(work, seconds=0.15, repeats=3):
    # BLAS's threads spin for a while after a call, which would slow down whatever is timed next.
    time.sleep(0.12)
    times = []
    while len(times) < repeats or sum(clock for clock, _ in times) < seconds:
        start = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    return 1000 * np.min(times, axis=0)


def milliseconds(work):
    return clock_and_processor(work)[0]


def in_turns(*works):
    """For short calls: a busy moment on the machine then slows all of them, or none."""
    rounds = [[min(repeat(work, number=1, repeat=8)) for work in works] for _ in range(15)]
    return 1000 * np.min(rounds, axis=0)


def problem(shape, k, **criterion):
    X = RNG.normal(3, 2, size=(*shape, k))
    y = 1 + X @ RNG.normal(size=k) + RNG.normal(size=shape)
    model = "y ~ " + " + ".join(f"x{j}" for j in range(k))
    return derive.least_squares(model, **criterion).compile(), X, y


def with_constant(X):
    return np.concatenate([np.ones_like(X[..., :1]), X], axis=-1)


def named(X, y):
    return {f"x{j}": np.ascontiguousarray(x) for j, x in enumerate(X.T)} | {"y": y}


def polars_fit(k):
    regressors = [pl.col(f"x{j}") for j in range(k)]
    return pl.col("y").least_squares.ols(*regressors, add_intercept=True, mode="coefficients")


def show(*cells):
    print("".join(f"{c:>12.3g}" if isinstance(c, float) else f"{c:>12}" for c in cells), flush=True)


def large_shape(n, k):
    estimator, X, y = problem((n,), k)
    frame = pl.DataFrame(named(X, y))
    polars = clock_and_processor(lambda: frame.select(polars_fit(k)))
    for order in "CF":
        A, C = np.asarray(X, order=order), np.asarray(with_constant(X), order=order)
        works = {
            "derive": lambda A=A: estimator(A, y),
            "solve": lambda C=C: np.linalg.solve(C.T @ C, C.T @ y),
            "lstsq": lambda C=C: np.linalg.lstsq(C, y),
            "gelsy": lambda C=C: scipy.linalg.lstsq(C, y, lapack_driver="gelsy"),
            "sklearn": lambda A=A: LinearRegression().fit(A, y),
        }
        rounds = [[clock_and_processor(work, 0.03, 2) for work in works.values()] for _ in range(2)]
        times = dict(zip(works, np.min(rounds, axis=0), strict=True))
        times["polars-ols"], ours, unsafe = polars, times.pop("derive"), times.pop("solve")
        best, least = min(times, key=lambda name: times[name][0]), np.min([*times.values()], axis=0)
        show(n, k, order, ours[0], best, *(least / ours), unsafe[0] / ours[0])


def large():
    show("n", "k", "order", "derive ms", "fastest", "× fastest", "× its CPU", "× solve")
    for n, k in [
        (10**5, 1),
        (10**5, 2),
        (10**5, 5),
        (10**5, 10),
        (10**5, 20),
        (10**5, 50),
        (150_000, 40),
        (300_000, 4),
        (10**6, 1),
        (10**6, 10),
        (5 * 10**6, 2),
    ]:
        large_shape(n, k)


def short_shape(n, k):
    estimator, X, y = problem((n,), k)
    C, F, columns = with_constant(X), np.asfortranarray(X), named(X, y)

    def peer(**options):
        fit = sm.OLS(y, C).fit(**options)
        return fit.params, fit.bse, fit.rsquared

    works = [peer, lambda: estimator(X, y), lambda: estimator(F, y), lambda: estimator(columns)]
    works += [lambda: peer(cov_type="HC1"), lambda: estimator(X, y, se="hc1")]
    theirs, *ours, robust_peer, robust = in_turns(*works)
    show(n, k, ours[0], *(theirs / each for each in ours), robust_peer / robust)


def short():
    show("n", "k", "derive ms", "× sm, C", "× sm, F", "× sm, dict", "× sm, hc1")
    for n, k in [
        (30, 1),
        (30, 2),
        (100, 5),
        (1000, 3),
        (100, 10),
        (1000, 10),
        (100, 20),
        (1000, 20),
        (1000, 50),
    ]:
        short_shape(n, k)


def everyday_fit(name, model, data, **criterion):
    """statsmodels is given the terms' values, ready made."""
    estimator = derive.least_squares(model, **criterion).compile()
    sample = estimator.sample(data)
    *columns, y = map(sample.column, sample.design.columns)
    C = with_constant(np.column_stack(columns))

    def peer():
        fit = (sm.WLS(y, C, data["w"]) if "weights" in criterion else sm.OLS(y, C)).fit()
        return fit.params, fit.bse, fit.rsquared

    ours, theirs = in_turns(lambda: estimator(data), peer)
    show(len(y), name, ours, theirs / ours)


def everyday():
    show("n", "", "derive ms", "× sm")
    for n in (50, 1000):
        x, year, g = (RNG.integers(*span, n) for span in ((0, 40), (1990, 2021), (0, 4)))
        u, w = RNG.normal(size=n), RNG.uniform(1, 2, n)
        data = {"x": x, "year": year, "g": g, "w": w, "y": 99 + x + u, "close": x + u / 100}
        everyday_fit("years", "y ~ x + year", data)
        everyday_fit("high R²", "close ~ x + year", data)
        everyday_fit("weights", "y ~ x + year", data, weights="w")
        everyday_fit("ridge", "y ~ x + year", data, ridge=2)
        everyday_fit("log, square", "log(y) ~ x + x^2", data)
        everyday_fit("dummies", "y ~ x + C(g)", data)
        everyday_fit("years²", "y ~ year + year^2", data)


def formulas():
    """From a model's text: warm on a pandas frame, and as a cold command on its file."""
    model, path = "wage ~ educ + exper", Path(__file__).parents[2] / "docs/examples/wages.csv"
    frame = pd.read_csv(path)
    script = (
        "import sys, pandas, statsmodels.formula.api as smf;"
        "print(smf.ols(sys.argv[1], pandas.read_csv(sys.argv[2])).fit().summary())"
    )

    def command(*words):
        return lambda: subprocess.run([*words, model, path], check=True, capture_output=True)

    warm = lambda: derive.fit(model, frame), lambda: smf.ols(model, frame).fit().bse
    program = Path(sys.executable).with_name("derive")
    cold = command(program, "fit"), command(sys.executable, "-c", script)
    show("", "derive ms", "× sm")
    for name, (ours, theirs) in (("warm", in_turns(*warm)), ("cold", map(milliseconds, cold))):
        show(name, ours, theirs / ours)


def stack_shape(n, k):
    estimator, X, y = problem((10**5, n), k)
    C = with_constant(X)
    ours = milliseconds(lambda: estimator(X, y))
    theirs = milliseconds(lambda: np.linalg.solve(C.mT @ C, C.mT @ y[..., None]))
    show("stack", n, k, ours, "numpy", theirs / ours)


def stacks():
    show("", "n", "k", "derive ms", "peer", "× peer")
    for n, k in [(10, 1), (30, 2), (50, 3), (30, 5)]:
        stack_shape(n, k)
    estimator, X, y = problem((10**5, 30), 5)
    C = with_constant(X[0])
    ours = milliseconds(lambda: estimator(X[0], y))
    show("one X", 30, 5, ours, "lstsq", milliseconds(lambda: np.linalg.lstsq(C, y.T)) / ours)
    estimator, X, y = problem((10**6,), 2)
    columns = named(X, y) | {"g": RNG.integers(10**4, size=10**6)}
    frame = pl.DataFrame(columns)
    ours = milliseconds(lambda: estimator(columns, by="g"))
    theirs = milliseconds(lambda: frame.group_by("g").agg(polars_fit(2)))
    show("10⁴ groups", 100, 2, ours, "polars-ols", theirs / ours)


def criteria_shape(k):
    _, X, y = problem((10**6,), k)
    z, v = X[:, 0] + RNG.normal(size=(2, len(y)))
    data = named(X, y) | {"z": z, "v": v, "w": RNG.uniform(1, 2, len(y))}
    others = [f"x{j}" for j in range(1, k)]
    options = [{}, {"weights": "w"}, {"ridge": 50}, {"subject_to": "x0 = 1"}]
    options += [{"instruments": ["z", *others]}, {"instruments": ["z", "v", *others]}]
    model = "y ~ " + " + ".join(["x0", *others])
    plain, *times = (
        milliseconds(lambda o=o: derive.fit(model, data, **o)) for o in [*options, {"se": "hc1"}]
    )
    show(k, *(each / plain for each in times))


def criteria():
    """Each time as a multiple of the plain fit's, at a million rows."""
    show("k", "weights", "ridge", "subject_to", "IV", "2SLS", "hc1")
    for k in (1, 3, 10):
        criteria_shape(k)


def memory():
    show("n", "data MB", "extra MB")
    for n in (10**5, 10**6, 10**7):
        estimator, X, y = problem((n,), 3)
        estimator(X[:99], y[:99])
        tracemalloc.start()
        estimator(X, y)
        show(n, (X.nbytes + y.nbytes) / 1e6, tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()


if __name__ == "__main__":
    for part in (large, short, everyday, formulas, stacks, criteria, memory):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(f"\n{part.__name__}")
            part()
