"""Four of a CSV file's eight columns in a fresh process: read, and then read and fitted."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

NAMES = ["x0", "x1", "x2", "x5"]
PANDAS = "import pandas; frame = pandas.read_csv(path, usecols=names)"
POLARS = "import polars; table = polars.read_csv(path, columns=names).to_numpy()"
PROGRAMS = {
    "read": {
        "derive": "from numeric.tables import read_table; read_table(path, names)",
        "pandas": PANDAS,
        "polars": POLARS,
    },
    "fit": {
        "derive": "from derive.cli import main; main(['fit', model, path])",
        "pandas and statsmodels": f"{PANDAS}; from statsmodels.formula.api import ols;"
        "print(ols(model, frame).fit().summary())",
        "polars and lstsq": f"{POLARS}; import numpy as np; y = table[:, 0];"
        "print(np.linalg.lstsq(np.c_[np.ones_like(y), table[:, 1:]], y)[0])",
    },
}


def seconds(code):
    """On the clock, and of all the processors together."""
    start = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
    return time.perf_counter() - start[0], sum(os.times()[2:4]) - start[1]


with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "data.csv")
    given = f"path, names, model = {str(path)!r}, {NAMES}, 'x0 ~ x1 + x2 + x5'; "
    for rows in (100, 40_000, 1_000_000, 5_000_000):
        values = np.random.default_rng(0).normal(0, 100, (rows, 8))
        pl.DataFrame(values, [f"x{j}" for j in range(8)]).write_csv(path, float_precision=6)
        for task, codes in PROGRAMS.items():
            best = np.min([[seconds(given + c) for c in codes.values()] for _ in range(3)], axis=0)
            cells = (
                f"{who} {t:.2f} ({cpu:.2f}) s" for who, (t, cpu) in zip(codes, best, strict=True)
            )
            print(f"{rows:>9,} rows {task:4}", *cells, sep="  ", flush=True)
