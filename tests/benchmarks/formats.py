"""Whole commands: each format's processor time beside a .tex. A PDF may cost 1.5 times as much."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

SUFFIXES = (".tex", ".pdf", ".html", ".md")
REPEATS = 3


def seconds(model, output):
    start = sum(os.times()[2:4])
    subprocess.run([sys.executable, "-m", "derive", "handout", model, "-o", output], check=True)
    return sum(os.times()[2:4]) - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for k in (2, 12):
            model = "y ~ " + " + ".join(f"x{j + 1}" for j in range(k))
            runs = [
                [seconds(model, Path(folder, f"a{s}")) for s in SUFFIXES] for _ in range(REPEATS)
            ]
            tex, *others = map(min, zip(*runs, strict=True))
            ratios = (f"{s} {t / tex:.2f}x" for s, t in zip(SUFFIXES[1:], others, strict=True))
            print(f"k = {k:2}  .tex {tex:.2f} s ", *ratios)
