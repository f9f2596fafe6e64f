"""Rebuild the gallery: `python output/build.py`, or into another folder that is named."""

import runpy
import subprocess
import sys
from pathlib import Path

from derive.cli import main

HERE = Path(__file__).parent
WAGES = str(HERE.parent / "docs" / "examples" / "wages.csv")

SIMPLE = [r"Y_i = \beta_1 + \beta_2 X_i + \mu_i", "--notation", "gujarati"]
GALLERY = {
    "gujarati-one-regressor.tex": SIMPLE,
    "gujarati-one-regressor.pdf": SIMPLE,
    "maddala-two-regressors.tex": ["y ~ x1 + x2"],
    "maddala-two-regressors.pdf": ["y ~ x1 + x2"],
    "maddala-three-regressors.md": ["y ~ x1 + x2 + x3", "--method", "moments"],
    "any-number-of-regressors.md": ["y ~ x1 + ... + xk", "--notation", "wooldridge"],
    "sampling-theory.md": ["y ~ x", "--notation", "kutner", "--sections", "solution,sampling"],
    "instruments.md": ["wage ~ educ", "--instruments", "distance"],
    "wages-worked.pdf": ["wage ~ educ + exper", "--notation", "wooldridge", "--data", WAGES],
    "slides.pdf": ["y ~ x", "--notation", "stock-watson", "--layout", "slides"],
}
SAMPLE_WEEK = 10
PICTURED, PAGE = "maddala-two-regressors.pdf", "3"


def build(folder: Path, names: list[str]) -> None:
    for name in names:
        if main(["handout", *GALLERY[name], "-o", str(folder / name)]):
            raise SystemExit(f"{name} was not built")


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else HERE
    build(folder, list(GALLERY))
    runpy.run_path(str(HERE / "course.py"))["build"](folder / "course", [SAMPLE_WEEK])
    page = ["-png", "-r", "90", "-f", PAGE, "-l", PAGE, "-singlefile"]
    subprocess.run(["pdftoppm", *page, folder / PICTURED, folder / "page"], check=True)
