"""Budgets of work. A unit is about one product of two small numbers, with its bookkeeping.

Work is counted and never timed, so that a verdict is the same on every machine.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from derive.proof.decision import OutOfReach


class TooMuch(OutOfReach):
    def __init__(self, reason: str = "it needs more than the fixed budget of work") -> None:
        super().__init__(reason)


@dataclass(slots=True)
class Budget:
    most: int
    spent: int = 0


_CURRENT: ContextVar[Budget] = ContextVar("budget")


@contextmanager
def budget(most: int) -> Iterator[Budget]:
    """What is spent inside is not charged to any budget around it."""
    token = _CURRENT.set(own := Budget(most))
    try:
        yield own
    finally:
        _CURRENT.reset(token)


def spend(work: int) -> None:
    current = _CURRENT.get()
    current.spent += work
    if current.spent > current.most:
        raise TooMuch
