"""Budgets of work. A unit is about one product of two small numbers, with its bookkeeping.

Work is counted and never timed, so that a verdict is the same on every machine.
"""

import gc
import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, cast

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


STRETCH = 7
"""How many times its usual size a budget may be, while the account has a reserve."""
SETBACK = 100_000
MOST_REMEMBERED = 20_000
SELDOM = 10_000
"""New objects between two collections of garbage. Nearly all that is made here is kept."""

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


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


@dataclass
class Account:
    """All the work that has been done for one sheet, and what came of it.

    Work beyond the usual that comes to nothing is taken from the `reserve`. So a few hard lines get
    all that they need, and a chapter of hopeless ones does not take minutes.
    """

    reserve: int
    setbacks: int | None = None
    """Large budgets that have run out on the present line, if lines are told apart."""
    spent: int = 0
    memory: dict[Hashable, Any] = field(default_factory=dict)


_CURRENT: ContextVar[Budget] = ContextVar("budget")
_ACCOUNT: ContextVar[Account] = ContextVar("account")
_KEPT: ContextVar[dict[Hashable, Any]] = ContextVar("memory")
_COMMON = Account(sys.maxsize)
current_budget = _CURRENT.get


def current_account() -> Account:
    return _ACCOUNT.get(_COMMON)


@contextmanager
def own_account(reserve: int) -> Iterator[None]:
    """What is done inside costs the same, whatever was done before."""
    token, thresholds = _ACCOUNT.set(Account(reserve, memory=_KEPT.get({}))), gc.get_threshold()
    gc.set_threshold(SELDOM, 200)
    try:
        yield
    finally:
        _ACCOUNT.reset(token)
        if thresholds[0] != SELDOM:  # or another thread will put them back
            gc.set_threshold(*thresholds)


@contextmanager
def recalling(memory: dict[Hashable, Any]) -> Iterator[None]:
    """The accounts inside share this memory, so a sheet that has hardly changed costs little."""
    token = _KEPT.set(memory)
    try:
        yield
    finally:
        _KEPT.reset(token)


def remembered(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Worked out once in an account, even if it is out of reach."""

    @wraps(function)
    def recalled(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        memory, key = current_account().memory, (function, *arguments, *named.items())
        if (known := memory.get(key)) is None:
            try:
                known = function(*arguments, **named), None
            except OutOfReach as limit:
                known = None, (type(limit), limit.args)
            if len(memory) == MOST_REMEMBERED:
                memory.clear()
            memory[key] = known
        found, obstacle = known
        if obstacle:
            raise obstacle[0](*obstacle[1])
        return cast(Result, found)

    return recalled


@contextmanager
def budget(usual: int, stretch: int = STRETCH) -> Iterator[Budget]:
    """What is spent inside is not charged to any budget around it."""
    account = current_account()
    most = min(usual * stretch, usual + account.reserve)
    most = max(most // (1 + (account.setbacks or 0)) ** 2, usual // 4)
    token = _CURRENT.set(own := Budget(most))
    try:
        yield own
    finally:
        _CURRENT.reset(token)
        account.spent += (spent := min(own.spent, most))
        if own.spent > own.most:
            account.reserve = max(account.reserve - max(spent - usual, 0), 0)
            if account.setbacks is not None and spent >= SETBACK:
                account.setbacks += 1


def spend(work: int) -> None:
    current = _CURRENT.get()  # `Budget.spend` is spelled out, to save a call in the inner loops
    current.spent += work
    if current.spent > current.most:
        raise TooMuch
