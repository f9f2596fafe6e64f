"""A criterion and its derivatives, as the derivation generates them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Equations:
    """A function of the unknowns and of some totals over the rows, which is made stationary.

    A total's terms depend on the unknowns through indices, which are linear in them. Conditions g
    are the function t′g, with a further unknown in t for each. A maximum has its sign changed.

    groups       the columns of labels by which it takes means
    goal         "minimum", "maximum" or "solution"
    linear       whether the conditions are, so that one step of Newton's method solves them
    margins      how many rows the totals leave out, at the start and at the end
    lags         at which it reads the data
    free         the places, among `names`, of the unknowns that restrictions leave free
    starts       for each of those, the user's own starting value or None
    tied         from those to all the unknowns: a constant and multipliers for each
    columns      from the data; they need double-double if they are `delicate`
    indices      from the columns: each one's offset, and its multipliers by unknown
    terms        from the columns and indices: each total's term, with its derivatives by index
    sizes        from the same: the size of what adds up to each first derivative
    outer        from the unknowns and the totals: the value, the gradient and the Hessian
    closed_form  from the columns: the unknowns, if the conditions are not linear and yet have one
    """

    text: str
    names: tuple[str, ...]
    variables: tuple[str, ...]
    groups: tuple[str, ...]
    goal: str
    linear: bool
    delicate: bool
    margins: tuple[int, int]
    lags: tuple[int, ...]
    free: tuple[int, ...]
    starts: tuple[float | None, ...]
    tied: tuple[tuple[float, ...], ...]
    columns: Callable[..., Any]
    indices: Callable[..., Any]
    terms: Callable[..., Any]
    sizes: Callable[..., Any]
    outer: Callable[..., Any]
    closed_form: Callable[..., Any] | None

    @property
    def paired(self) -> bool:
        return self.goal == "solution"

    @property
    def sign(self) -> float:
        """From the value that is made stationary to the objective's own. Conditions have none."""
        return {"minimum": 1, "maximum": -1, "solution": math.nan}[self.goal]

    @property
    def width(self) -> int:
        return len(self.free) * (1 + self.paired)

    @property
    def free_names(self) -> list[str]:
        return [self.names[place] for place in self.free]
