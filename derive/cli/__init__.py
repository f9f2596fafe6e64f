"""The `derive` command.

Each subcommand is a module with `add_arguments(parser)` and `run(arguments) -> exit status`.
It imports anything heavy inside `run`, so that `--help` answers at once.
"""

import argparse
import atexit
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from typing import Any, TextIO, cast

COMMANDS = {
    "handout": "derive a model's estimates, with every line proved",
    "exercise": "make problems with round answers, and their solutions",
    "verify": "prove or refute each formula in a set of notes",
    "server": "underline slips in an editor, as a language server",
    "fit": "fit a model to data",
    "compile": "write an estimator as a module that needs only numpy",
    "simulate": "draw repeated samples, and compare them with the derived moments",
}
SIGNED = ("-e", "--subject-to", "--ridge", "--coefficients")
"""Options whose value may start with a minus sign."""
BAD_INPUT = 2
INTERNAL_FAULT = 70
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # A command builds many small trees and few cycles. Looking for garbage among them, as it runs
    # or as it exits, would cost a fifth of its time.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    out, err = (cast(TextIO, _Outlet(stream)) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(out), redirect_stderr(err):
        return _status(list(sys.argv[1:] if argv is None else argv))


def _status(words: list[str]) -> int:
    try:
        arguments = _parser(words).parse_args(_with_signs_attached(words))
        with warnings.catch_warnings(action="default", category=UserWarning):
            warnings.showwarning = lambda message, *_: _tell(message)
            return int(arguments.run(arguments))
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _tell(f"{place}{error.strerror or error}")
    except ValueError as refusal:
        _tell(refusal)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as fault:  # Python would exit with 1, which means refuted
        _tell(f"{fault!r}\nThis is a fault in derive; please report it.")
        return INTERNAL_FAULT
    return BAD_INPUT


def _parser(words: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="derive", description="Least squares, derived.", allow_abbrev=False
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(
            name, help=summary, description=summary, allow_abbrev=False
        )
        if name in words[:1]:
            command = import_module(f"derive.cli.{name}")
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    return parser


class _Outlet:
    """A stream whose reader may leave, as `head` does, while the command goes on to its status."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
        return len(text)


def _tell(message: object) -> None:
    print(f"derive: {message}", file=sys.stderr)


def _with_signs_attached(words: list[str]) -> list[str]:
    """argparse takes -2x=0 for an option, unless it is written -e=-2x=0."""
    joined: list[str] = []
    for word in words:
        if joined and joined[-1] in SIGNED and word.startswith("-") and word[1:2] != "-":
            word = f"{joined.pop()}={word}"
        joined.append(word)
    return joined
