"""`derive handout`."""

import argparse
import sys
from pathlib import Path

from derive.cli.options import (
    add_appearance,
    add_criterion,
    add_model,
    add_variance,
    appearance,
    criterion,
    variance,
)
from derive.handout.topics import TOPICS, RefutedError

CONTENT = ("data", "sections", "lesson", "steps", "blanks")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help=".tex, .pdf, .html, .md or .docx; without it, the terminal",
    )
    parser.add_argument(
        "--data", type=Path, metavar="FILE", help="add a worked example on these data"
    )

    content = parser.add_argument_group("content")
    content.add_argument(
        "--sections",
        metavar="LIST",
        help="all, or some of model, conditions, moments, normal-equations, s-notation, "
        "solution, fit, effects, procedure, sampling, example, formulas; and, "
        "where they apply, origin, dummy, ridge, restrictions; and the topics "
        f"{', '.join(TOPICS)}, or topics for all of those; lesson for lessons alone",
    )
    content.add_argument(
        "--lesson",
        type=Path,
        action="append",
        metavar="FILE.md",
        help="add sections of your own, in Markdown with LaTeX; their lines are judged too",
    )
    content.add_argument(
        "--method",
        choices=("least-squares", "moments"),
        default="least-squares",
        help="where the derivation starts",
    )
    content.add_argument(
        "--form", choices=("scalar", "matrix"), default="scalar", help="in sums, or in matrices"
    )
    content.add_argument(
        "--steps",
        choices=("brief", "standard", "full"),
        default="standard",
        help="how many intermediate steps to show",
    )
    content.add_argument(
        "--blanks", action="store_true", help="leave results for students to fill in"
    )

    add_appearance(parser)
    add_criterion(parser)
    add_variance(parser)


def run(arguments: argparse.Namespace) -> int:
    from derive.api.deriving import least_squares
    from derive.render.formats import check_output

    derivation = least_squares(
        arguments.model,
        arguments.notation,
        method=arguments.method,
        form=arguments.form,
        **criterion(arguments),
    )
    check_output(arguments.output, arguments.layout, arguments.template)
    content = {name: getattr(arguments, name) for name in CONTENT} | variance(arguments)
    try:
        handout = derivation.handout(**content, **appearance(arguments))
    except RefutedError as refutation:
        print(f"derive: {refutation}", file=sys.stderr)
        return 1
    if arguments.output:
        handout.save(arguments.output, arguments.layout, arguments.template)
    else:
        print(handout, end="")
    if not handout.checked:
        print("derive: the estimator failed its check on the data", file=sys.stderr)
    return int(not handout.checked)
