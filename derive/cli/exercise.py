"""`derive exercise`."""

import argparse
from pathlib import Path

from derive.cli.options import add_appearance, add_model, appearance


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--count", type=int, default=5, metavar="N", help="of variants (default 5)")
    parser.add_argument(
        "--kinds",
        default="fit",
        metavar="LIST",
        help="all, or some of fit (the default), test, interpret, complete, slip, iv, panel",
    )
    parser.add_argument(
        "--seed", type=int, default=1, metavar="N", help="the same seed gives the same problems"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="for the problems: .tex, .pdf, .html, .md or .docx, or a quiz for Moodle (.xml) or "
        "Canvas (.zip); without it, the terminal",
    )
    parser.add_argument(
        "--solutions",
        type=Path,
        metavar="FILE",
        help="for the solutions; without it, NAME-solutions beside the problems, or the terminal",
    )
    add_appearance(parser)


def run(arguments: argparse.Namespace) -> int:
    from derive.api.exercising import exercises
    from derive.render.formats import check_output

    model, notation = arguments.model, arguments.notation
    made = exercises(
        model,
        arguments.count,
        arguments.seed,
        notation,
        kinds=arguments.kinds,
        **appearance(arguments),
    )
    look = {"layout": arguments.layout, "template": arguments.template}
    if arguments.output:
        answers = made.save(arguments.output, arguments.solutions, **look)
        where = "are its feedback" if answers == arguments.output else f"in {answers}"
        print(f"The problems are in {arguments.output}, and their solutions {where}.")
    elif arguments.solutions:
        made.solutions.save(arguments.solutions, **look)
        print(made.problems, end="")
    else:
        check_output(None, **look)
        print(made.problems, made.solutions, sep="\n", end="")
    return 0
