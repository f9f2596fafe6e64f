"""Budgets of work. A unit is about one product of two small numbers, with its bookkeeping.

Work is counted and never timed, so that a verdict is the same on every machine.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING

from derive.calculus.decision import OutOfReach

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property:
        """As in functools, without the lock that makes it slow before Python 3.12."""

        def __init__(self, function):
            self.function, self.name = function, function.__name__

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            found = instance.__dict__[self.name] = self.function(instance)
            return found


class TooMuch(OutOfReach):
    def __init__(self, reason: str = "it needs more than the fixed budget of work") -> None:
        super().__init__(reason)


@dataclass(slots=True)
class Budget:
    most: int
    spent: int = 0

    def spend(self, work: int) -> None:
        self.spent += work
        if self.spent > self.most:
            raise TooMuch


_CURRENT: ContextVar[Budget] = ContextVar("budget")
current_budget = _CURRENT.get


@contextmanager
def budget(most: int) -> Iterator[Budget]:
    """What is spent inside is not charged to any budget around it."""
    token = _CURRENT.set(own := Budget(most))
    try:
        yield own
    finally:
        _CURRENT.reset(token)


def spend(work: int) -> None:
    current = _CURRENT.get()  # `Budget.spend` is spelled out, to save a call in the inner loops
    current.spent += work
    if current.spent > current.most:
        raise TooMuch
