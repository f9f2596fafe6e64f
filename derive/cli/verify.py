"""`derive verify`: prove or refute each formula in a set of notes."""

import argparse
import json
import os
import sys
from dataclasses import replace
from pathlib import Path

from derive.cli import BAD_INPUT
from derive.cli.progress import progress
from numeric.errors import Error

REFUTED = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        metavar="FILE",
        nargs="*",
        help="a .tex, .md, .Rmd, .qmd, .ipynb, .txt or .docx file, a folder, or - for stdin",
    )
    add(
        "-e",
        metavar="FORMULA",
        dest="formulas",
        action="append",
        help="a formula; several are read in order, as one sheet",
    )
    add("--model", help='the model, such as "y ~ x1 + x2", if the sheet leaves it unclear')
    add("--notation", metavar="NAME|FILE.toml", help="a textbook's notation, such as kutner")
    add("--data", metavar="FILE", help="also evaluate both sides of each claim on this table")
    add("--all", action="store_true", help="show every claim, whatever its verdict")
    add("--explain", action="store_true", help="show what was inferred, as derive: comments")
    repairs = parser.add_mutually_exclusive_group().add_argument
    repairs("--fix", action="store_true", help="make the safe repairs in the files")
    repairs("--diff", action="store_true", help="show those repairs as a diff, and write nothing")
    formats = parser.add_mutually_exclusive_group().add_argument
    formats("--json", action="store_true", help="print every claim as JSON")
    formats(
        "--output-format",
        choices=("text", "github"),
        default="text",
        help="github annotates a pull request",
    )
    add("--report", metavar="FILE.html", type=Path, help="write the formulas coloured by verdict")
    add("--strict", action="store_true", help="also fail if a claim is only tested, or skipped")


def run(arguments: argparse.Namespace) -> int:
    from derive.api import verifying
    from derive.calculus.decision import Verdict
    from derive.sheet.documents.folders import read_paths, sheet_of_text
    from derive.sheet.documents.sources import LARGEST_FILE, decode
    from derive.sheet.report import printable

    names = arguments.files or ([] if arguments.formulas else ["-"])
    if not arguments.files and not arguments.formulas and sys.stdin.isatty():
        raise Error("name a file or a folder to verify, or give a formula with -e")
    if arguments.report:
        verifying.check_report_path(arguments.report)
    sheets, failures = read_paths(Path(name) for name in names if name != "-")
    if "-" in names:
        text = decode(sys.stdin.buffer.read(LARGEST_FILE + 1), "standard input")
        sheets.append(sheet_of_text(text, None, "<stdin>"))
    if arguments.formulas:
        lines = "\n".join(formula.replace("\n", " ") for formula in arguments.formulas)
        sheets.append(sheet_of_text(lines, "formulas", "<formula>"))
    for failure in failures:
        print(f"derive: {failure}", file=sys.stderr)
    if not sheets:
        return BAD_INPUT

    judge = verifying.Judge.given(arguments.model, arguments.notation, arguments.data)
    with progress(f"0 of {len(sheets)} sheets checked") as tell:
        report = verifying.verify_sheets(
            sheets, failures, judge, arguments.fix, arguments.diff, _cores(), tell
        )
    report = replace(report, explain=arguments.explain, output_format=arguments.output_format)
    if arguments.report:
        report.save(arguments.report)
    if arguments.json:
        print(json.dumps(report.to_json(), indent=1))
    else:
        # Beside a diff the report goes to standard error, so that the diff can be piped to patch.
        diff = report.diff or ""
        print(printable(diff.replace("\r", "")) if sys.stdout.isatty() else diff, end="")
        text = report.to_text(arguments.all or not names, arguments.strict)
        print(text, file=sys.stderr if arguments.diff else sys.stdout)
    if report.counts[Verdict.REFUTED] and not failures:
        return REFUTED
    if report.unchecked:
        return BAD_INPUT
    unsettled = report.counts[Verdict.TESTED] + report.counts[Verdict.SKIPPED]
    return REFUTED if arguments.strict and unsettled else 0


def _cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
