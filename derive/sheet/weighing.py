"""A line fails as it was read. Is a slip the best explanation?

Each innocent explanation has a cost, and so has a slip. The cheapest wins.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from derive.formula import tree as t
from derive.formula.tree import Node
from derive.sheet.declarations import Cue, Line, Trait
from derive.sheet.meaning.claims import Meaning
from derive.sheet.meaning.reading import Link, Sureness, lapsed
from derive.sheet.writing import ZERO, Name, has_moments, head_of, is_numeric, name_of, names

CERTAIN, LIKELY, PLAUSIBLE, POSSIBLE, UNLIKELY = 0.0, 1.5, 2.9, 3.9, 6.0
"""The costs of explanations. A slip that one edit mends beats the plausible, and no other does."""
IN_A_CHAIN, DISPLAYED, INLINE = 1.0, 2.0, 2.5
UNMENDED = 2.0
MISSHAPEN = 0.3


class Role(Enum):
    """What the line is instead of a claim."""

    DEFINITION = auto()
    ASSUMPTION = auto()
    EQUATION = auto()
    REMARK = auto()


@dataclass(frozen=True)
class Explanation:
    """With no role, the line is a claim that may hold under another reading."""

    cost: float
    reason: str
    role: Role | None = None


@dataclass(frozen=True)
class Neighbours:
    """`vouched` are the names in lines nearby that were proved, and `failures` the latest run."""

    vouched: Collection[Name]
    failures: int = 0


def cost_of_slip(line: Line, meaning: Meaning) -> float:
    """If one edit mends it."""
    chained = len(line.chain.relations) > 1 and bool(meaning.reading.link.above)
    layout = INLINE if not line.display else IN_A_CHAIN if chained else DISPLAYED
    return layout + MISSHAPEN * bool(meaning.fault)


def best_explanation(meaning: Meaning, neighbours: Neighbours) -> Explanation:
    found = (*_no_claim(meaning, neighbours), *_misread(meaning, neighbours))
    return min(found, key=lambda each: each.cost, default=Explanation(UNLIKELY, ""))


def _no_claim(meaning: Meaning, neighbours: Neighbours) -> Iterator[Explanation]:
    reading, link = meaning.reading, meaning.reading.link
    numbers = [side for side in link.sides if is_numeric(side)]
    if link.cues & Cue.DENIED:
        yield Explanation(CERTAIN, "shown as what need not be so", Role.REMARK)
    if link.sign in ("=", "≡", ":=") and not (numbers and link.above):
        for side, other in (link.sides, link.sides[::-1]):
            if (head := head_of(side)) and (side is link.right or not link.above):
                cost = _of_naming(meaning, name_of(head[0]), other, neighbours)
                fresh = name_of(head[0]).family in reading.strangers.keys() - reading.explained
                if side is link.left or (cost == CERTAIN and fresh and not has_moments(other)):
                    yield Explanation(cost, "a definition", Role.DEFINITION)
    if _is_like_a_model(link):
        yield Explanation(LIKELY, "another model", Role.EQUATION)
    if numbers and not any(map(is_numeric, link.above)):
        lone = any(head_of(side) for side in link.sides)
        if (
            lone
            or _has_decimals(*numbers)
            or any(t.holds(t.Add | t.Grid, side) for side in numbers)
        ):
            yield Explanation(CERTAIN, "one data set's number", Role.REMARK)
    elif _has_decimals(*link.sides) or numbers and link.above:
        yield Explanation(LIKELY - 1, "one data set's number", Role.REMARK)
    if _is_moment_of_variables(link, meaning):
        yield Explanation(LIKELY, "an assumption", Role.ASSUMPTION)
    elif link.sign in "∼→" and any(name.family in reading.strangers for name in names(link.left)):
        yield Explanation(PLAUSIBLE, "an assumption", Role.ASSUMPTION)
    estimates = any(
        name.accents != ("bar",) for name in reading.sureness if name.accents or name.letter in "be"
    )
    if link.sign in "<>≤≥" and all(
        name.letter in "nNkKpml" or name.family in reading.strangers for name in link.names
    ):
        yield Explanation(CERTAIN, "a condition", Role.EQUATION)
    if link.sign in "<>≤≥" or (numbers and not (estimates and ZERO in numbers)):
        yield Explanation(PLAUSIBLE, "a condition", Role.EQUATION)
    if link.cues & Cue.SOLVING and not estimates:
        yield Explanation(PLAUSIBLE, "an equation to be solved", Role.EQUATION)


def _of_naming(meaning: Meaning, name: Name, body: Node, neighbours: Neighbours) -> float:
    """The cost of taking the line to give this name a meaning."""
    reading = meaning.reading
    if name.family not in reading.sureness:
        circular = name.family in (other.family for other in names(body))
        return PLAUSIBLE if circular else CERTAIN
    own = reading.scope.definitions.get(name.letter, ())
    if any(names(definition.left)[0].family == name.family for definition, _ in own):
        return PLAUSIBLE if own[0][1].start >= reading.scope.section.start else LIKELY
    cost = {Sureness.GUESSED: PLAUSIBLE, Sureness.USUAL: POSSIBLE, Sureness.FIRM: UNLIKELY}[
        reading.sureness[name.family]
    ]
    defining = reading.link.cues & Cue.DEFINING or reading.link.sign != "="
    return cost + 1.4 * (name.family in neighbours.vouched) - bool(defining) / 2


def _is_like_a_model(link: Link) -> bool:
    """The response or its mean, set to something in parameters and regressors."""
    left = (
        link.left.arguments[0] if isinstance(link.left, t.Call) and link.left.given else link.left
    )
    response = (
        isinstance(left, t.Symbol) and left.name in "yY" and not left.accents and not link.above
    )
    return (
        response
        and not t.holds(t.Number, *t.children(link.left))
        and not any(name.accents for name in link.names)
    )


def _is_moment_of_variables(link: Link, meaning: Meaning) -> bool:
    """E(X) = μ, or Var(y) = Ω."""
    if not isinstance(link.left, t.Call) or not has_moments(link.left) or has_moments(link.right):
        return False
    reading = meaning.reading
    plain = not t.holds(t.Add | t.Sum, *link.left.arguments) and not any(
        n.accents for n in names(link.left)
    )
    unknown = {name.family for name in names(link.right)} & (
        reading.strangers.keys() - reading.explained
        | {
            n
            for n in reading.strangers
            if n.letter == "σ" and n.tags and not any(n.label == e.letter for e in reading.errors)
        }
    )
    undescribed = any(
        name.family in reading.strangers
        and name.family not in reading.explained
        and not _is_described(meaning, name)
        for name in names(*link.left.arguments)
    )
    return plain and bool(unknown - {Name("σ")} or undescribed)


def _misread(meaning: Meaning, neighbours: Neighbours) -> Iterator[Explanation]:
    reading, link, scope = meaning.reading, meaning.reading.link, meaning.reading.scope
    left, right = ({name.family for name in names(side)} for side in link.sides)
    for name in reading.strangers:
        if (
            name in reading.explained
            or _is_described(meaning, name)
            or (name.letter in "σπ" and reading.errors)
        ):
            continue
        data = name.letter in "xyXY" and not reading.matrices and not link.random
        cost = POSSIBLE + 1 if data else PLAUSIBLE if name in left | right else LIKELY
        yield Explanation(cost, f"nothing says what {name} is (derive: define {name} = ...)")
    for name, sureness in reading.sureness.items():
        if sureness < Sureness.FIRM and name not in neighbours.vouched:
            cost = PLAUSIBLE if sureness is Sureness.GUESSED else POSSIBLE + 0.5
            yield Explanation(
                cost, f"{name} may mean something else here (derive: define {name} = ...)"
            )
    for name in reading.functions:
        yield Explanation(LIKELY, f"nothing says what the function {name} is")
    if link.cues & Cue.HEDGED:
        yield Explanation(PLAUSIBLE, "its sentence speaks of a condition (derive: assume ...)")
    subjects = ["data", "topic", *["objective", "constant"] * bool(reading.sureness)]
    subjects += reading.defaults
    letters = [
        name.letter for name in link.names if reading.sureness.get(name.family) != Sureness.FIRM
    ]
    for faded, about, cost in (
        (False, subjects, LIKELY),
        (True, subjects, PLAUSIBLE),
        (False, letters, LIKELY),
        (True, letters, POSSIBLE + 0.5),
    ):
        if lapse := scope.unread(*about, faded=faded):
            yield Explanation(cost, lapsed(lapse))
    for declared in reading.unused:
        line = declared.place and declared.place.line
        yield Explanation(PLAUSIBLE, f"the assumption of line {line} could not be used")
    if neighbours.failures >= 2:
        yield Explanation(PLAUSIBLE, "the lines above it fail too, so they may all be misread")


def _is_described(meaning: Meaning, name: Name) -> bool:
    scope = meaning.reading.scope
    traits = (
        trait for trait, declared in scope.each(Trait) if declared.start >= scope.paragraph.start
    )
    return any(name.family == name_of(thing).family for trait in traits for thing in trait.things)


def _has_decimals(*nodes: Node) -> bool:
    numbers = (part for node in nodes for part in t.walk(node) if isinstance(part, t.Number))
    return any(not number.text.isdigit() or len(number.text) > 2 for number in numbers)
