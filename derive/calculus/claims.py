"""What may be claimed, and what may be assumed. Nothing is assumed that is not among the premises.

Each holds at all positions of its free indices. A claim is true when it holds for all lengths of
the axes, and all values and joint laws of the variables, that meet the premises and define it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from derive.calculus.term import Axis, Term, Value, Variable, require_alike


@dataclass(frozen=True)
class Relation:
    """`sign` is "=", "≤", "<" or, in a premise, "≠". Matrices are ordered by definiteness.

    As a premise it is a condition (Σc_i = 1, X'Z = 0, n = 30), a moment (E(u_i | X) = 0) or an
    earlier line. `where` is a 0/1 scalar in its indices, such as that of i ≠ j.
    """

    left: Term
    sign: str
    right: Term
    where: Term | None = None

    def __post_init__(self) -> None:
        require_alike(self.left.shape, self.right.shape, "the left side is {} and the right is {}")


@dataclass(frozen=True)
class Law:
    """The "normal" with its mean and variance; "chi-squared", "t" or "F" with their freedom."""

    name: str
    parameters: tuple[Term, ...]


@dataclass(frozen=True)
class Distributed:
    """The term has this law given some others: exactly, or in the limit as `growing` grows.

    As a premise, its term is a plain random scalar or vector, or in the limit √n (θ̂ − θ) for one.
    """

    term: Term
    law: Law
    given: tuple[Term, ...] = ()
    growing: Axis | None = None


@dataclass(frozen=True)
class Independent:
    """These groups of random variables, each at all its positions, are mutually independent."""

    groups: tuple[frozenset[Variable], ...]
    given: frozenset[Variable] = frozenset()


@dataclass(frozen=True)
class Sampled:
    """From one position on the axis to another these variables, taken together, are independent.

    With `identical` they have one joint law too: a random sample.
    """

    axis: Axis
    variables: frozenset[Variable]
    identical: bool = True


@dataclass(frozen=True)
class Normal:
    """These variables are jointly normal, given some others. Relations give their moments."""

    variables: frozenset[Variable]
    given: frozenset[Variable] = frozenset()


@dataclass(frozen=True)
class Stationary:
    """The series is the stationary, causal solution of y_t = `equation`, such as ρy_{t−1} + e_t."""

    value: Value
    equation: Term


Claim = Relation | Distributed
Premise = Relation | Distributed | Independent | Sampled | Normal | Stationary
Statement = TypeVar("Statement", bound=Premise)


def terms_of(statement: Premise) -> tuple[Term, ...]:
    match statement:
        case Relation(left, _, right, where):
            return (left, right, where) if where else (left, right)
        case Distributed(term, law, given):
            return term, *law.parameters, *given
        case Stationary(value, equation):
            return value, equation
    return ()


def changed(statement: Statement, change: Callable[[Term], Term]) -> Statement:
    """The same statement, about other terms."""

    def part(value: Any) -> Any:
        if isinstance(value, Law):
            return Law(value.name, part(value.parameters))
        if type(value) is tuple:
            return tuple(map(part, value))
        return change(value) if isinstance(value, Term) else value

    return type(statement)(*map(part, vars(statement).values()))
