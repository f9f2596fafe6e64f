"""Build a twelve-week course: `python output/course.py FOLDER [WEEK ...]`.

Each week gets a handout, slides, a problem set with its solutions, and the same problems as a quiz
for Moodle and for Canvas. The data are made up.
"""

import sys
from pathlib import Path
from shlex import split
from typing import NamedTuple

from derive.cli import main

DATA = Path(__file__).parents[1] / "docs" / "examples"
COURSE = ["--notation", "wooldridge", "--course", "Introductory econometrics"]


class Week(NamedTuple):
    """`lecture` and `problems` are arguments of `derive handout` and `derive exercise`."""

    title: str
    data: str
    lecture: str
    problems: str


LINE = "model,conditions,normal-equations,s-notation,solution,fit,example"
WEEKS = [
    Week(
        "The least squares line",
        "wages",
        f"'wage ~ educ' --sections {LINE}",
        "'y ~ x' --kinds fit,complete",
    ),
    Week(
        "Multiple regression",
        "wages",
        f"'wage ~ educ + exper' --sections {LINE},effects",
        "'y ~ x1 + x2' --kinds fit,interpret",
    ),
    Week(
        "Repeated samples and prediction",
        "workers",
        "'wage ~ educ' --sections sampling,prediction --steps full --letters",
        "'y ~ x' --kinds slip,prediction",
    ),
    Week(
        "Inference",
        "workers",
        "'wage ~ educ + exper' --sections inference",
        "'y ~ x1 + x2' --kinds test",
    ),
    Week(
        "Units and influential points",
        "workers",
        "'wage ~ educ + exper' --sections units,influence",
        "'log(wage) ~ educ' --kinds interpret,influence",
    ),
    Week(
        "Holding other things fixed",
        "workers",
        "'wage ~ educ + exper' --sections partialling,omitted",
        "'y ~ x1 + x2' --kinds partialling,omitted",
    ),
    Week(
        "Groups",
        "workers",
        "'wage ~ union + city + educ' --sections groups",
        "'wage ~ C(union)' --kinds interpret,groups",
    ),
    Week(
        "Large samples and likelihood",
        "workers",
        "'wage ~ educ + exper' --sections asymptotics,likelihood",
        "'y ~ x' --kinds asymptotics,likelihood",
    ),
    Week(
        "Unequal variances",
        "workers",
        "'wage ~ educ + exper' --sections heteroskedasticity",
        "'y ~ x' --kinds heteroskedasticity",
    ),
    Week(
        "Endogenous explanatory variables",
        "workers",
        "'wage ~ educ' --instruments distance --sections measurement-error,endogeneity",
        "'y ~ x' --kinds measurement-error,iv",
    ),
    Week("Panels", "firms", "'output ~ training | firm' --sections panel", "'y ~ x' --kinds panel"),
    Week(
        "Time series",
        "quarters",
        "'spending ~ income' --sections autocorrelation",
        "'log(spending) ~ log(income)' --kinds test,autocorrelation",
    ),
]


def commands(number: int) -> dict[str, list[str]]:
    """The arguments of `derive` for each of a week's files."""
    week = WEEKS[number - 1]
    look = [*COURSE, "--prose", str(DATA / "units.toml"), "--title", f"Week {number}: {week.title}"]
    handout = ["handout", *split(week.lecture), "--data", str(DATA / f"{week.data}.csv"), *look]
    problems = ["exercise", *split(week.problems), "--count", "3", "--seed", str(number), *look]
    return {
        "handout.pdf": handout,
        "slides.pdf": [*handout, "--layout", "slides"],
        "problems.pdf": problems,
        "quiz.xml": problems,
        "quiz.zip": problems,
    }


def build(folder: Path, numbers: list[int], pages: str = ".pdf") -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        for name, words in commands(number).items():
            path = folder / f"week{number:02}-{name.replace('.pdf', pages)}"
            if main([*words, "-o", str(path)]):
                raise SystemExit(f"{path} was not built")


if __name__ == "__main__":
    known = [str(number) for number in range(1, len(WEEKS) + 1)]
    if not sys.argv[1:] or not {*sys.argv[2:]} <= {*known}:
        raise SystemExit(__doc__)
    build(Path(sys.argv[1]), [*map(int, sys.argv[2:] or known)])
