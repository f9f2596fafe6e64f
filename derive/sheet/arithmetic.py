"""Worked arithmetic. It is right if it holds as printed, to the last digit of its result."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from derive.calculus.decision import Counterexample, Decision, OutOfReach, Verdict
from derive.calculus.evaluator import entries_of
from derive.calculus.term import Misfit, require_alike
from derive.formula import tree as t
from derive.formula.tree import Node
from derive.sheet.declarations import Cue
from derive.sheet.meaning.reading import Frame, Layer, Learned, Link, Unknown
from derive.sheet.meaning.scope import Scope
from derive.sheet.meaning.translation import Translation
from derive.sheet.ruling import Edit, Ruling

MOST_ROUNDED = 60


def rule_on_arithmetic(link: Link) -> Ruling:
    decision = _decide(link)
    if decision.counterexample is None:
        return Ruling(decision)
    if link.cues & Cue.DENIED:
        return Ruling(Decision(Verdict.GIVEN, "shown as what need not be so"))
    if (digits := _lone(link.right)) and "e" not in digits.text.lower():
        value = float(decision.counterexample.left)
        places = len(digits.text.partition(".")[2]) or 2 * (not value.is_integer())
        number = t.Number(f"{abs(value):.{places}f}")
        mended = t.Minus(number) if value < 0 else number
        if _decide(replace(link, right=mended)).verdict is Verdict.PROVED:
            return Ruling(decision, link.right.span[0], Edit(link.right, mended))
    return Ruling(decision)


def _decide(link: Link) -> Decision:
    if any(_is_mixed_number(part) for side in link.sides for part in t.walk(side)):
        return Decision(Verdict.SKIPPED, "a number before a fraction may be a mixed number")
    try:
        left, right = _values(link, {})
        gaps = [one - other for one, other in zip(left, right, strict=True)]
        if link.sign in "<>≤≥":
            return _compared(link, left[0], right[0])
        printed = [
            max(units) / 2
            for units in zip(*(_units(side, len(gaps)) for side in link.sides), strict=True)
        ]
        exact = Fraction(1, 10**60)
        close = all(abs(gap) <= slack + exact for gap, slack in zip(gaps, printed, strict=True))
        paired = _lone(link.left) and _lone(link.right)
        if close and (not paired or link.sign == "≈" or not any(gaps)):
            return Decision(Verdict.PROVED, "right at the printed precision")
        if paired:
            return Decision(Verdict.GIVEN, "two numbers set side by side")
        slacks = _slacks(link, gaps)
    except (Unknown, OutOfReach, Misfit, OverflowError, StopIteration) as fault:
        return Decision(Verdict.SKIPPED, str(fault) or "it divides by zero")
    at = max(range(len(gaps)), key=lambda at: abs(gaps[at]) - 2 * slacks[at])
    gap = abs(gaps[at])
    if gap <= slacks[at]:
        return Decision(Verdict.TESTED, "it holds only if its numbers were rounded")
    if abs(left[at]) >= 1000 and abs(1000 * right[at] - left[at]) <= 1:
        return Decision(Verdict.SKIPPED, "its point may mark thousands")
    whole = any(_lone(side) for side in link.sides) and gap < 1 and abs(left[at]) >= 10
    if gap <= 2 * slacks[at] or whole or (link.sign == "≈" and gap <= abs(left[at]) / 10):
        return Decision(Verdict.SKIPPED, "it is right only if digits were cut off or rounded away")
    return _refuted(left[at], right[at])


def _refuted(left: Fraction, right: Fraction) -> Decision:
    shown = [f"{float(side):.10g}" for side in (left, right)]
    reason = f"the left side is {shown[0]} and the right side is {shown[1]}"
    return Decision(Verdict.REFUTED, reason, Counterexample({}, *shown))


def _compared(link: Link, left: Fraction, right: Fraction) -> Decision:
    gap = right - left if link.sign in "<≤" else left - right
    if gap > 0 or (gap == 0 and link.sign in "≤≥"):
        return Decision(Verdict.PROVED, "right at the printed precision")
    if _lone(link.left) and _lone(link.right):
        return Decision(Verdict.GIVEN, "two numbers set side by side")
    if -gap <= _slacks(link, [left - right])[0]:
        return Decision(Verdict.SKIPPED, "its two sides are too close to compare")
    return _refuted(left, right)


def _values(link: Link, moved: dict[int, Fraction]) -> tuple[list[Fraction], list[Fraction]]:
    reading = Translation(link, Scope(), {}, Layer.FORMAL, Learned())
    reading.numbers = moved
    left, right = (reading.term(side, Frame()) for side in link.sides)
    require_alike(left.shape, right.shape, "the left side is {} and the right is {}")
    return entries_of(left), entries_of(right)


def _slacks(link: Link, gaps: list[Fraction]) -> list[Fraction]:
    """How far each entry of the gap moves, when each decimal does by half of its last digit."""
    parts = (part for side in link.sides for part in t.walk(side))
    decimals = [part for part in parts if isinstance(part, t.Number) and not part.text.isdigit()]
    if len(decimals) > MOST_ROUNDED:
        raise OutOfReach("it has too many rounded numbers")
    slacks = [Fraction(0)] * len(gaps)
    for number in decimals:
        tries = (
            _values(link, {id(number): number.value + way * _unit(number) / 2}) for way in (1, -1)
        )
        moves = [
            [abs(a - b - gap) for a, b, gap in zip(*sides, gaps, strict=True)] for sides in tries
        ]
        slacks = [slack + max(move) for slack, *move in zip(slacks, *moves, strict=True)]
    return slacks


def _units(node: Node, entries: int) -> Iterator[Fraction]:
    cells = (
        [cell for row in node.rows for cell in row]
        if isinstance(node, t.Grid)
        else [node] * entries
    )
    return map(_unit, cells if len(cells) == entries else [node] * entries)


def _unit(node: Node) -> Fraction:
    """That of a decimal's last digit. A whole number or a calculation has none."""
    match node:
        case t.Minus(body):
            return _unit(body)
        case t.Number(text) if not text.isdigit():
            return Fraction(10) ** int(Decimal(text).as_tuple().exponent)
        case t.Product((digits, t.Power(t.Number("10"), exponent))) if power := _lone(exponent):
            sign = -1 if isinstance(exponent, t.Minus) else 1
            return _unit(digits) * Fraction(10) ** (sign * int(power.value))
    return Fraction(0)


def _is_mixed_number(node: Node) -> bool:
    match node:
        case t.Product((t.Number(), t.Ratio(t.Number(), t.Number(), False), *_), ""):
            return True
    return False


def _lone(node: Node) -> t.Number | None:
    digits = node.body if isinstance(node, t.Minus) else node
    return digits if isinstance(digits, t.Number) else None
