"""What a reading of the sheet concludes about one link of a chain."""

from dataclasses import dataclass

from derive.calculus.decision import Decision, Verdict
from derive.formula.tree import Node, map_children
from derive.sheet.claim import Ground

Key = tuple[int, int]
"""A link: the place of its statement in the sheet, and its own in the chain."""


@dataclass(frozen=True)
class Edit:
    """Put `new` in the place of `old`, which is a node of the statement and so knows its span."""

    old: Node
    new: Node


@dataclass(frozen=True)
class Ruling:
    """`caret` is an offset in the statement's text. A `repair` has itself been proved."""

    decision: Decision
    caret: int | None = None
    repair: Edit | None = None
    premises: tuple[Ground, ...] = ()
    sole_repair: bool = False


def internal_error(fault: Exception) -> Decision:
    """One bad claim costs one claim."""
    cause = f"{type(fault).__name__}: {fault}"
    return Decision(Verdict.SKIPPED, f"an internal error, which is a fault in derive ({cause})")


def edited(node: Node, edit: Edit) -> Node:
    if node is edit.old:
        return edit.new
    (start, end), (first, last) = node.span, edit.old.span
    apart = end > start and last > first and (end < first or last < start)
    return node if apart else map_children(node, lambda part: edited(part, edit))
