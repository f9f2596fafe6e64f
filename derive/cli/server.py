"""`derive server`: a language server on standard input and output."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", help='the model, such as "y ~ x1 + x2", if the sheets leave it unclear')
    add("--notation", metavar="NAME|FILE.toml", help="a textbook's notation, such as kutner")
    add("--stdio", action="store_true", help="what it always does; some editors pass this")


def run(arguments: argparse.Namespace) -> int:
    from derive.api.serving import Server
    from derive.api.verifying import Judge

    Server(Judge.given(arguments.model, arguments.notation, None)).start_io()
    return 0
