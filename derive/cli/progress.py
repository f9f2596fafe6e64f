"""Show what a long command is doing."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

PATIENCE = 1.5
"""Seconds of work before a terminal shows what is going on."""


@contextmanager
def progress(first: str) -> Iterator[Callable[[str], None]]:
    """Gives a function that names the present step, for a spinner that appears if work is long."""
    steps, done = [first], threading.Event()

    def spin() -> None:
        if done.wait(PATIENCE):
            return
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("") as status:
            while not done.wait(0.1):
                status.update(Text(steps[0]))

    spinner = threading.Thread(target=spin if sys.stderr.isatty() else None)
    spinner.start()
    try:
        yield partial(steps.__setitem__, 0)
    finally:
        done.set()
        spinner.join()
