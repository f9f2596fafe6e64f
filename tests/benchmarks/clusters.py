"""Clustered errors and absorbed effects at a million rows, beside pyfixest in the same run.

Both take a formula and one pandas frame. Each time is the least of several, in milliseconds:
first on the clock, then of all the processors together. Memory is the peak beyond the data, as a
multiple of the columns used, with a column for each dummy.
"""

import time
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pyfixest

import derive

ROWS = 10**6
CASES = [
    ("", 900, 20),
    ("| firm", 50, 20),
    ("| firm", 900, 20),
    ("| firm", 50_000, 20),
    ("+ C(year) | firm", 50_000, 20),
    ("| firm + year", 50_000, 20),
    ("| firm + year", 50_000, 5_000),
]


def panel(firms, years):
    rng = np.random.default_rng(1)
    firm, year = rng.integers(firms, size=ROWS), rng.integers(years, size=ROWS)
    a, b, u = rng.normal(size=(3, ROWS)) + np.sin(firm) + np.cos(year)
    return pd.DataFrame({"y": a - b + u, "a": a, "b": b, "firm": firm, "year": year})


def timed(work):
    time.sleep(0.12)
    start = np.array([time.perf_counter(), time.process_time()])
    work()
    return 1000 * ([time.perf_counter(), time.process_time()] - start)


print(f"{'model':24}{'levels':>14}{'derive':>12}{'pyfixest':>12}{'times as fast':>15}", end="")
print(f"{'memory':>8}{'errors differ':>15}")
for effects, firms, years in CASES:
    model, frame = f"y ~ a + b {effects}", panel(firms, years)
    ours = partial(derive.fit, model, frame, cluster="firm")
    theirs = partial(pyfixest.feols, model, frame, vcov={"CRV1": "firm"})
    miss = np.abs(ours().standard_errors / theirs().se().to_numpy() - 1).max()
    own, peer = np.min([[timed(ours), timed(theirs)] for _ in range(5)], axis=0)
    tracemalloc.start()
    slopes = len(ours().design.regressors)
    share = tracemalloc.get_traced_memory()[1] / (8 * ROWS * (slopes + 2 + ("+ year" in model)))
    tracemalloc.stop()
    levels = f"{firms}" + f" × {years}" * ("year" in model)
    print(f"{model:24}{levels:>14}", *(f"{a:6.0f}{b:5.0f}" for a, b in (own, peer)), end="")
    print("{:9.1f}{:6.1f}".format(*peer / own), f"{share:7.2f}{miss:15.0e}", flush=True)
