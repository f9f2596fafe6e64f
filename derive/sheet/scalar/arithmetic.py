"""Worked arithmetic, in which a rounded decimal stands for its interval."""

from dataclasses import replace
from decimal import Decimal

from flint import arb, fmpq

from derive.calculus.decision import Counterexample, Decision, OutOfReach, Verdict
from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.model.quantity import Parameter, Quantity
from derive.proof.evaluate import Number, Sample, Undefined
from derive.sheet.ruling import Edit, Ruling
from derive.sheet.scalar.meaning.translation import LONGEST_NUMBER, Translation
from derive.sheet.scalar.reading import Scope, Site, Unknown

EXACT, ROUNDED, TRUNCATED = range(3)
"""Half-units of the last digit by which a printed decimal may be out."""

OPPOSITE = {"≤": "≥", "<": "≥", "≥": "≤", ">": "≤"}


def is_arithmetic(node: Node) -> bool:
    others = Symbol | t.Dots | t.Items | t.Unreadable | t.Sum
    return not any(isinstance(part, others) for part in t.walk(node))


def rule_on_arithmetic(site: Site) -> Ruling:
    decision, (left, right) = _decide(site), site.members
    if decision.counterexample is None:
        return Ruling(decision)
    if site.words.denied:
        return Ruling(Decision(Verdict.GIVEN, "shown as a mistake"))
    if (digits := _lone(right)) and "e" not in digits.text.lower():
        value = float(decision.counterexample.left)
        places = len(digits.text.partition(".")[2]) or 2 * (not value.is_integer())
        number = t.Number(f"{abs(value):.{places}f}")
        mended = t.Minus(number) if value < 0 else number
        if _decide(replace(site, members=(left, mended))).verdict is Verdict.PROVED:
            return Ruling(decision, right.span[0], Edit(right, mended))
    return Ruling(decision)


def _decide(site: Site) -> Decision:
    sign, decimals = site.sign, dict[Symbol, Quantity]()

    def widened(node: Node) -> Node:
        if isinstance(node, t.Power):
            return replace(node, base=widened(node.base))
        if (
            isinstance(node, t.Number)
            and not node.text.isdigit()
            and len(node.text) < LONGEST_NUMBER
        ):
            decimals[Symbol(node.text)] = Parameter(node.text)
            return Symbol(node.text)
        return t.map_children(node, widened)

    def values(slack: int) -> list[Number]:
        sample = Sample(1, lambda leaf, _: _interval(leaf.name, slack))
        return [sample.value(side, {}) for side in sides]

    def fails(slack: int, relation: str = sign) -> bool:
        left, right = values(slack)
        return _fails(left - right, relation)

    if any(_is_mixed_number(part) for member in site.members for part in t.walk(member)):
        return Decision(Verdict.SKIPPED, "a number before a fraction may be a mixed number")
    try:
        trees = list(map(widened, site.members))
        sides = [Translation(site).quantity(tree, Scope("", values=decimals)) for tree in trees]
        left, right = values(EXACT)
        if (left == right and sign not in "<>") or not fails(ROUNDED):
            if sign in OPPOSITE and left != right and not fails(ROUNDED, OPPOSITE[sign]):
                return Decision(Verdict.SKIPPED, "its two sides are too close to compare")
            if sign == "=" and abs(left - right) > max(map(_unit, site.members)) / 2:
                return Decision(Verdict.TESTED, "it holds only if its numbers were rounded")
            return Decision(Verdict.PROVED, "right at the printed precision")
        lone = [number for member in site.members if (number := _lone(member))]
        if len(lone) == 2:
            return Decision(Verdict.GIVEN, "two numbers set side by side")
        whole = any(number.text.isdigit() for number in lone) and (decimals or abs(left) >= 10)
        if (whole and abs(left - right) < 1) or not fails(TRUNCATED):
            return Decision(
                Verdict.SKIPPED, "it is right only if digits were cut off or rounded away"
            )
        shown = [f"{float(side):.10g}" for side in (left, right)]
    except (Unknown, OutOfReach, Undefined, OverflowError) as fault:
        return Decision(Verdict.SKIPPED, str(fault) or "it divides by zero, or by what may be zero")
    reason = f"the left side is {shown[0]} and the right side is {shown[1]}"
    return Decision(Verdict.REFUTED, reason, Counterexample({}, *shown))


def _unit(node: Node) -> fmpq:
    """That of a number's last digit. What is still to be worked out has none."""
    match node:
        case t.Minus(body):
            return _unit(body)
        case t.Number(text):
            return fmpq(10) ** int(Decimal(text).as_tuple().exponent)
        case t.Product((digits, t.Power(t.Number("10"), exponent))) if power := _lone(exponent):
            sign = -1 if isinstance(exponent, t.Minus) else 1
            return _unit(digits) * fmpq(10) ** (sign * int(power.value))
    return fmpq(0)


def _is_mixed_number(node: Node) -> bool:
    match node:
        case t.Product((t.Number(), t.Ratio(t.Number(), t.Number(), False), *_), ""):
            return True
    return False


def _lone(node: Node) -> t.Number | None:
    digits = node.body if isinstance(node, t.Minus) else node
    return digits if isinstance(digits, t.Number) else None


def _interval(text: str, slack: int) -> Number:
    decimal = Decimal(text)
    if abs(decimal.adjusted()) > 400:
        raise OutOfReach("this number is too long")
    centre = fmpq(*decimal.as_integer_ratio())
    unit = fmpq(10) ** int(decimal.as_tuple().exponent)
    return arb(centre) + arb(0, 1) * unit * slack / 2 if slack else centre


def _fails(gap: Number, sign: str) -> bool:
    """An interval compares as true only when all of it does."""
    above, below = gap > 0, gap < 0
    return bool({"=": above or below, "≤": above, "≥": below, "<": gap >= 0, ">": gap <= 0}[sign])
