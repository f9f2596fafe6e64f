"""`derive simulate MODEL`"""

import argparse
import json
from pathlib import Path

from derive.cli import options
from derive.cli.progress import progress

SETTINGS: tuple[str, ...] = (
    "n",
    "replications",
    "seed",
    "data",
    "coefficients",
    "sigma",
    "errors",
    "rivals",
)
SETTINGS += ("truth", "se", "hac")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    add = parser.add_argument
    add("--n", type=float, metavar="N", help="rows in each sample (default 30)")
    add("--replications", type=float, metavar="N", help="samples to draw (default 10000)")
    add("--seed", type=int, metavar="N", help="the same seed gives the same samples")
    add("--data", metavar="FILE", help="take the regressors from here, instead of drawing them")
    add("--coefficients", metavar="LIST", help='the true ones: "2,0.5" or "x=-1" (default 1 each)')
    add("--sigma", type=float, metavar="SD", help="of the errors (default 1)")
    add("--errors", metavar="LAW", help="normal (default), uniform, laplace, t or skewed")
    add(
        "--truth",
        metavar="EQUATION",
        action="append",
        help='how one variable is made, as "y = 1 + 2*x + x*u"; may be repeated',
    )
    add(
        "-e",
        dest="rivals",
        metavar="FORMULA",
        action="append",
        help='a rival estimator, as "name = formula"; may be repeated',
    )
    add(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="with figures: .pdf, .html, .png, .svg, .tex, .md or .docx",
    )
    add("--json", action="store_true", help="print the numbers as JSON")
    options.add_variance(parser, clusters=False)
    options.add_criterion(parser)


def run(arguments: argparse.Namespace) -> int:
    from derive.api.simulating import simulate
    from derive.render.formats import check_output

    check_output(arguments.output)
    given = {name: value for name in SETTINGS if (value := getattr(arguments, name)) is not None}
    with progress("deriving the estimator") as doing:
        simulation = simulate(
            arguments.model, progress=doing, **given, **options.criterion(arguments)
        )
    if arguments.output:
        simulation.save(arguments.output)
    print(
        json.dumps(simulation.as_dict(), indent=2) if arguments.json else str(simulation).rstrip()
    )
    return 0
