"""Arguments that several subcommands share."""

import argparse
from pathlib import Path
from typing import Any

from derive.model.criterion import OPTIONS


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help='a formula, "y ~ x1 + x2", or an equation, "Y = a + b*X + u"'
    )


def add_unknowns(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--for",
        dest="unknowns",
        metavar="a,b",
        help="the unknowns, where MODEL is an objective or moment conditions of your own",
    )


def add_criterion(parser: argparse.ArgumentParser) -> None:
    add_unknowns(parser)
    group = parser.add_argument_group("criterion (ordinary least squares unless some are given)")
    for name, option in OPTIONS.items():
        action = "append" if option.repeated else "store"
        flag = f"--{name.replace('_', '-')}"
        group.add_argument(flag, metavar=option.metavar, help=option.help, action=action)


def criterion(arguments: argparse.Namespace) -> dict[str, Any]:
    """The criterion's options, as the Python functions take them."""
    return {name: getattr(arguments, name) for name in ("unknowns", *OPTIONS)}


def add_variance(parser: argparse.ArgumentParser, clusters: bool = True) -> None:
    add = parser.add_argument_group("standard errors (classical unless one is given)").add_argument
    add(
        "--se",
        choices=("classical", "hc0", "hc1", "hc2", "hc3"),
        help="hc0 to hc3 are robust to heteroskedasticity",
    )
    if clusters:
        add(
            "--cluster", metavar="COLUMN[,COLUMN]", help="robust to any correlation within clusters"
        )
    add("--hac", type=int, metavar="LAGS", help="Newey and West's, robust to serial correlation")


def variance(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in ("se", "cluster", "hac")}


def add_appearance(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("appearance").add_argument
    add(
        "--notation",
        default="maddala",
        metavar="NAME|FILE.toml",
        help="maddala (the default), gujarati, wooldridge, stock-watson, "
        "kutner, montgomery or islr",
    )
    add(
        "--letters",
        dest="real_names",
        action="store_false",
        help="write the variables as the notation's letters, not by name",
    )
    add(
        "--layout",
        choices=("article", "fragment", "slides"),
        default="article",
        help="a fragment is for \\input; slides are .tex or .pdf",
    )
    add("--template", type=Path, metavar="FILE", help="a Jinja template of your own")
    add("--prose", type=Path, metavar="FILE.toml", help="your own wording or translation")
    add("--title", metavar="TEXT", help="in place of the standard title")
    add("--course", default="", metavar="TEXT", help="shown under the title")
    add("--author", default="", metavar="TEXT", help="shown under the course")


def appearance(arguments: argparse.Namespace) -> dict[str, Any]:
    """The options for names and wording, as the Python functions take them."""
    names = ("real_names", "prose", "title", "course", "author")
    return {name: getattr(arguments, name) for name in names}
