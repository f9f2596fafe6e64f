"""Worked examples: the numbers that formulas have been given are premises for the lines below."""

from collections.abc import Iterable
from dataclasses import replace

from derive.calculus.decision import Decision, Verdict
from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.tree import Node
from derive.sheet.arithmetic import rule_on_arithmetic
from derive.sheet.claim import Ground
from derive.sheet.meaning.reading import Link
from derive.sheet.ruling import Ruling
from derive.sheet.writing import ZERO, is_numeric


class Numbers:
    """Each formula's latest value, with the statement and the line that gave it."""

    def __init__(self) -> None:
        self._values: dict[Node, tuple[Node, int, int]] = {}
        self._worked: dict[tuple[Node, Node], int] = {}

    def note(self, link: Link, at: int, line: int) -> None:
        """The last number of a chain is the value of each formula in it."""
        if _ends_in_number(link) and not t.holds((t.Dots, t.Items), link.right):
            formulas = (member for member in (*link.above, link.left) if not is_numeric(member))
            for formula in formulas:
                self._values[formula] = link.right, at, line
                if is_numeric(link.left):
                    self._worked[formula, link.right] = line

    def rule(self, link: Link, formulas: Iterable[Node], since: int) -> Ruling | None:
        """A proof, if the left side or one of its `formulas` has a number for each part."""
        if not _ends_in_number(link) or link.right == ZERO:
            return None
        if line := self._worked.get(link.sides):
            result = Ground(to_plain(t.equation(*link.sides)), line)
            return Ruling(Decision(Verdict.PROVED, "it was worked out above"), premises=(result,))
        used: list[Ground] = []

        def filled(node: Node) -> Node:
            value, at, line = self._values.get(node, (None, 0, 0))
            if value is None or node == link.left or at < since:
                return t.map_children(node, filled)
            used.append(Ground(to_plain(t.equation(node, value)), line))
            return t.Bracket(value)

        for formula in (link.left, *formulas):
            used.clear()
            left = filled(formula)
            unworked = t.holds((t.Dots, t.Items, t.Sum, t.Call), left, link.right)
            if used and is_numeric(left) and not unworked:
                ruling = rule_on_arithmetic(replace(link, left=left))
                if ruling.decision.verdict is Verdict.PROVED:
                    return replace(ruling, premises=tuple(dict.fromkeys(used)))
        return None


def _ends_in_number(link: Link) -> bool:
    return link.sign in "=≈" and is_numeric(link.right)
