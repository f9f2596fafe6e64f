"""Whole commands: many short samples beside a handout, and a wide model beside one BLAS thread."""

import os
import subprocess
import sys
import time

import numpy as np

WIDE = ["simulate", "y ~ x1 + ... + x100", "--n", "200", "--replications", "2000"]
COMMANDS = {
    "100,000 samples": (["simulate", "y ~ x", "--n", "30", "--replications", "100000"], {}),
    "a handout": (["handout", "y ~ x"], {}),
    "100 regressors": (WIDE, {}),
    "the same on one BLAS thread": (WIDE, {"OPENBLAS_NUM_THREADS": "1"}),
}


def seconds(words, settings):
    start, command = (time.perf_counter(), sum(os.times()[2:4])), [sys.executable, "-m", "derive"]
    subprocess.run([*command, *words], check=True, capture_output=True, env=os.environ | settings)
    return time.perf_counter() - start[0], sum(os.times()[2:4]) - start[1]


rounds = [[seconds(*command) for command in COMMANDS.values()] for _ in range(3)]
for name, (clock, processor) in zip(COMMANDS, np.min(rounds, axis=0), strict=True):
    print(f"{name}: {clock:.2f} s, and {processor:.2f} s of processor time")
