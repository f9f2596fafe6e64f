"""What the premises become."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from derive.calculus.claims import Premise
from derive.calculus.prover.ring import Rational
from derive.calculus.prover.symbols import Atom
from derive.calculus.term import Variable


@dataclass(eq=False)
class Rule:
    """Wherever `where` is 1, the pattern equals the value, at all positions of its free indices."""

    pattern: Atom
    value: Rational
    where: Rational
    rests_on: frozenset[Premise] = frozenset()
    loose: bool = False
    """Whether the pattern is a product of several networks."""
    dated: bool = False
    """Whether it has lags. It then holds at all dates, and is used back to the claim's earliest."""


class Recursion(NamedTuple):
    """The variable at this date equals the equation, and is stationary."""

    premise: Premise
    variable: Variable
    date: int
    equation: Rational


class Fact(NamedTuple):
    """0 ≤ gap, 0 < gap or 0 ≠ gap."""

    gap: Rational
    sign: str
    rests_on: frozenset[Premise] = frozenset()


@dataclass
class Frame:
    """The rules that some premises give, and what has been worked out under them."""

    rules: tuple[Rule, ...] = ()
    facts: tuple[Fact, ...] = ()
    known: dict[Hashable, Any] = field(default_factory=dict)
    used: set[Premise] = field(default_factory=set)
