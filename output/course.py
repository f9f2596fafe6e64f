"""Build a twelve-week course: `python output/course.py FOLDER [WEEK ...]`.

Each week gets a handout, slides and a problem set with its solutions. The data are made up.
"""

import sys
from pathlib import Path
from typing import NamedTuple

from derive.cli import main

DATA = Path(__file__).parents[1] / "docs" / "examples"
COURSE = ["--notation", "wooldridge", "--course", "Introductory econometrics"]


class Week(NamedTuple):
    title: str
    sections: str
    model: list[str]
    data: str
    problems: list[str]


SIMPLE, MULTIPLE = ["wage ~ educ"], ["wage ~ educ + exper"]
ONE, TWO = ["y ~ x"], ["y ~ x1 + x2"]
LINE = "model,conditions,normal-equations,s-notation,solution,fit,example"
WEEKS = [
    Week("The least squares line", LINE, SIMPLE, "wages", ONE),
    Week("Multiple regression", f"{LINE},effects", MULTIPLE, "wages", TWO),
    Week("Repeated samples and prediction", "sampling,prediction", SIMPLE, "workers", ONE),
    Week("Inference", "inference", MULTIPLE, "workers", TWO),
    Week("Units and influential points", "units,influence", MULTIPLE, "workers", ONE),
    Week("Holding other things fixed", "partialling,omitted", MULTIPLE, "workers", TWO),
    Week("Groups", "groups", ["wage ~ union + city + educ"], "workers", ONE),
    Week("Large samples and likelihood", "asymptotics,likelihood", MULTIPLE, "workers", ONE),
    Week("Unequal variances", "heteroskedasticity", MULTIPLE, "workers", ONE),
    Week(
        "Endogenous regressors",
        "measurement-error,endogeneity",
        [*SIMPLE, "--instruments", "distance"],
        "workers",
        ONE,
    ),
    Week("Panels", "panel", ["output ~ training | firm"], "firms", ONE),
    Week("Time series", "autocorrelation", ["spending ~ income"], "quarters", ONE),
]


def commands(number: int) -> dict[str, list[str]]:
    """The arguments of `derive` for each of a week's files."""
    week = WEEKS[number - 1]
    heading = [*COURSE, "--title", f"Week {number}: {week.title}"]
    data = str(DATA / f"{week.data}.csv")
    handout = ["handout", *week.model, "--sections", week.sections, "--data", data, *heading]
    return {
        "handout": handout,
        "slides": [*handout, "--layout", "slides"],
        "problems": ["exercise", *week.problems, "--seed", str(number), *heading],
    }


def build(folder: Path, numbers: list[int], suffix: str = ".pdf") -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        for name, words in commands(number).items():
            if main([*words, "-o", str(folder / f"week{number:02}-{name}{suffix}")]):
                raise SystemExit(f"the {name} of week {number} could not be built")


if __name__ == "__main__":
    if not sys.argv[1:]:
        raise SystemExit(__doc__)
    build(Path(sys.argv[1]), [*map(int, sys.argv[2:])] or [*range(1, len(WEEKS) + 1)])
