"""Read again until the sizes of the matrices are settled."""

from collections.abc import Callable
from typing import TypeVar

from derive.calculus.term import Misfit
from derive.sheet.meaning.reading import Learned, Restart, Unknown

MOST_ATTEMPTS = 40

Found = TypeVar("Found")


def settled(attempt: Callable[[Learned], Found]) -> Found:
    learned = Learned()
    for _ in range(MOST_ATTEMPTS):
        try:
            return attempt(learned)
        except Restart:
            continue
        except Misfit as misfit:
            if not learned.equate(*misfit.sizes):
                raise
    raise Unknown("the shapes of its matrices could not be worked out")
