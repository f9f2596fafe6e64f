"""What can be said of one claim."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    TESTED = "tested"
    GIVEN = "given"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Counterexample:
    """Values at which the two sides differ, as exact text.

    `data` has each variable's column, and one value for each parameter or row index.
    """

    data: Mapping[str, list[str]]
    left: str
    right: str


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    reason: str
    counterexample: Counterexample | None = None
    used: frozenset[Hashable] = frozenset()  # the premises that a proof rests on


class OutOfReach(Exception):
    """The claim is beyond this method, or beyond its budget of work. The text says why."""
