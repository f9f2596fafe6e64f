"""The size of a matrix, written under it: X_{n×k} is X."""

import re

from derive.formula.tree import Node, Symbol

Parts = tuple[str | Symbol, ...]

_COUNT = r"(?:\d+|\d*[nNkKpmMTqrJlLGd]{1,2})"
_SIDE = rf"(?:{_COUNT}|\(?{_COUNT}(?:[-+]{_COUNT})+\)?)"
_SIZE = re.compile(rf"(?!\d+\*)[(\[]?{_SIDE}[×*x]{_SIDE}[)\]]?")  # x_{2*n} is a row


def without_size(base: Node, subscript: Parts) -> Parts:
    """The identity and a vector of ones keep their length, and a matrix of ones its size."""
    spelled = [part if isinstance(part, str) else part.name for part in subscript]
    name = base.name if isinstance(base, Symbol) else getattr(base, "text", "")
    if len(name) > 1 or not _SIZE.fullmatch("".join(spelled)):  # SS_{M×T} is an interaction
        return subscript
    times = next((at for at, part in enumerate(spelled) if part in "×*x"), None)
    if name not in ("I", "1") or times is None:
        return ()
    if name == "1" and spelled[times + 1 :] != ["1"]:
        return subscript
    return tuple(part for part in subscript[:times] if part not in ("(", ")", "["))
