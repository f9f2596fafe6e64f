"""`derive compile MODEL`"""

import argparse
from pathlib import Path

from derive.cli import options
from derive.files import write_output
from numeric.errors import Error


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument(
        "-e",
        dest="formulas",
        metavar="FORMULA",
        action="append",
        default=[],
        help='add a function of the data, as "name = formula"; may be repeated',
    )
    parser.add_argument("-o", dest="output", metavar="FILE.py", type=Path, help="write it here")
    options.add_criterion(parser)


def run(arguments: argparse.Namespace) -> int:
    from derive.api.estimating import compile_criterion
    from derive.model.specification import read_criterion

    if arguments.output and arguments.output.suffix != ".py":
        raise Error(f"{arguments.output} must end in .py, since it will be a Python module")
    estimator = compile_criterion(
        read_criterion(arguments.model, **options.criterion(arguments), absorbing=True)
    )
    source = estimator.source(arguments.formulas)
    if arguments.output:
        write_output(arguments.output, source)
    else:
        print(source, end="")
    return 0
