"""Whole proved handouts, each as a ratio to something else that is timed in the same run.

handout.py [plain [SCRIPT]]   beside a plain SymPy script that gives only the slopes
handout.py course             each week of output/course.py, beside the default handout
handout.py release CHECKOUT   the default handout, beside that of another checkout
"""

import os
import resource
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
DERIVE = [sys.executable, "-m", "derive"]


def handout(size, suffix=".tex", checkout=ROOT):
    model = "y ~ " + " + ".join(f"x{j + 1}" for j in range(size))
    return checkout, *DERIVE, "handout", model, "-o", f"a{suffix}"


# Each of these gives what is timed, what it is set against, and the largest ratio that is aimed at.


def plain(script=ROOT.parent / "shared/plain_sympy.py"):
    script = ROOT, sys.executable, Path(script).resolve()
    yield "k=2, to plain SymPy", handout(2), (*script, "2"), 1.5
    yield "k=4, to plain SymPy", handout(4), (*script, "4"), 0.5
    yield "k=10, to k=2", handout(10), handout(2), 3
    yield "k=20, to k=2", handout(20), handout(2), 6
    yield ".pdf, to .tex", handout(2, ".pdf"), handout(2), 1.5


def course():
    weeks = runpy.run_path(ROOT / "output/course.py")
    data = "--data", ROOT / "docs/examples/workers.csv"
    worked = ROOT, *DERIVE, "handout", "wage ~ educ + exper", *data, "-o", "a.pdf"
    yield "default with data, to default", worked, handout(2, ".pdf"), 2
    for number in range(1, len(weeks["WEEKS"]) + 1):
        week = ROOT, *DERIVE, *weeks["commands"](number)["handout.pdf"], "-o", "a.pdf"
        yield f"week {number}, to default with data", week, worked, 2
        yield f"week {number}, to default", week, handout(2, ".pdf"), 2


def release(checkout):
    for size, suffix in (1, ".tex"), (2, ".tex"), (2, ".pdf"), (4, ".tex"):
        theirs = handout(size, suffix, Path(checkout).resolve())
        yield f"k={size} {suffix}, to the release", handout(size, suffix), theirs, 1


def seconds(command, folder):
    """Processor time, which other work on the machine disturbs less than the clock."""
    checkout, *words = command
    # Both sides run from cached bytecode, as they do once installed.
    cached = {"PYTHONPATH": str(checkout), "PYTHONPYCACHEPREFIX": folder}
    environment = os.environ | cached | {"PYTHONDONTWRITEBYTECODE": ""}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL, cwd=folder, env=environment)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    mode, *arguments = sys.argv[1:] or ["plain"]
    aims_of, repeats = {"plain": (plain, 5), "course": (course, 2), "release": (release, 5)}[mode]
    aims = list(aims_of(*arguments))
    commands = list(dict.fromkeys(command for aim in aims for command in aim[1:3]))
    with tempfile.TemporaryDirectory() as folder:
        for command in commands[0], commands[-1]:  # these write nearly all the bytecode
            seconds(command, folder)
        rounds = [{c: seconds(c, folder) for c in commands} for _ in range(repeats)]
    for name, *pair, aim in aims:
        own, other = (min(times[command] for times in rounds) for command in pair)
        met = "met" if own / other <= aim else "missed"
        print(f"{name:32} {own:5.2f} s / {other:5.2f} s = {own / other:4.2f}   aim {aim}: {met}")
