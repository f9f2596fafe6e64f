"""What a failing line may be, if no claim: a definition, a remark, an assumption, a condition."""

from collections.abc import Iterator

from derive.formula import tree as t
from derive.formula.tree import Node
from derive.sheet.declarations import Assumption, Cue, Definition, Trait
from derive.sheet.declare.criteria import is_sum_of_squares
from derive.sheet.declare.models import GREEK
from derive.sheet.meaning.claims import Meaning
from derive.sheet.meaning.reading import Link, Sureness
from derive.sheet.weighing.costs import (
    CERTAIN,
    COMPELLING,
    EVEN,
    LIKELY,
    PLAUSIBLE,
    POSSIBLE,
    SHORT,
    UNLIKELY,
    Explanation,
    Neighbours,
    Role,
    is_new,
    length_of,
    rests_on_paragraph,
)
from derive.sheet.writing import (
    EQUALS,
    ZERO,
    Name,
    has_moments,
    head_of,
    is_numeric,
    name_of,
    names,
    symbols,
)

OF_REDEFINING = {Sureness.GUESSED: PLAUSIBLE, Sureness.USUAL: POSSIBLE, Sureness.FIRM: UNLIKELY}
SAID_TO_DEFINE, IN_USE = -0.5, 1.4
"""What "let" takes off the cost of a new meaning, and what proofs under the old one add."""
STATISTICS = "Ftz"
"""Each hypothesis has its own."""
LAWS = "NtFχ"


def definitions(meaning: Meaning, neighbours: Neighbours) -> Iterator[Explanation]:
    reading, link = meaning.reading, meaning.reading.link
    if link.sign not in EQUALS or (link.above and any(map(is_numeric, link.sides))):
        return
    for side, other in (link.sides, link.sides[::-1]):
        if not (head := head_of(side)):
            continue
        name = name_of(head[0])
        cost, strange = (
            _of_naming(meaning, name, other, neighbours),
            name.family in reading.strangers,
        )
        if side is link.left:
            possible = strange or not link.above
        else:
            fresh = strange and name.family not in reading.explained
            possible = cost == CERTAIN and fresh and not has_moments(other)
        sure = cost <= LIKELY or (link.cues & Cue.DEFINING and cost < PLAUSIBLE)
        if possible:
            yield Explanation(cost, "a definition", Role.DEFINITION if sure else Role.REDEFINITION)


def _of_naming(meaning: Meaning, name: Name, body: Node, neighbours: Neighbours) -> float:
    """The cost of taking the line to give this name a meaning."""
    reading, link, inside = meaning.reading, meaning.reading.link, names(body)
    if name.family not in reading.sureness:
        return PLAUSIBLE if name.family in (other.family for other in inside) else CERTAIN
    if name in inside:
        return UNLIKELY
    if name.letter == "H" and name.label in ("0", "1", "a", "A") and not reading.matrices:
        return LIKELY  # another hypothesis
    another = reading.criterion or (reading.fit.has_own_criterion and len(name.letter) > 1)
    if name == Name("X") or (another and (name.letter in "sσR" or len(name.letter) > 1)):
        return LIKELY  # the data are factored afresh, or another criterion has its own s²
    if is_sum_of_squares(body) and (head := head_of(link.left)) and head[1]:
        return CERTAIN  # an objective may be scaled afresh
    marked = any(other.letter in GREEK and (other.mark or other.label[1:]) for other in inside)
    if (name.letter in "yYuεe" and marked) or (
        isinstance(link.left, t.Transpose) and meaning.fault
    ):
        return LIKELY  # the residuals of another estimator, or a prime that marks another one
    if (cost := _of_defining_again(meaning, name, neighbours)) is not None:
        return cost
    loose = name.letter in STATISTICS or link.sign == ":="
    cost = EVEN if loose else OF_REDEFINING[reading.sureness[name.family]]
    if link.cues & Cue.DEFINING or link.sign != "=":
        return cost + SAID_TO_DEFINE
    return cost + IN_USE * (name.family in neighbours.familiar)


def _of_defining_again(meaning: Meaning, name: Name, neighbours: Neighbours) -> float | None:
    link, scope = meaning.reading.link, meaning.reading.scope
    for definition, declared in scope.definitions.get(name.letter, ()):
        head = head_of(definition.left)
        if not head or name_of(head[0]).family != name.family:
            continue
        far = declared.start < scope.section.start and name.family not in neighbours.vouched
        another = any(each.name in "xyXY" for each in head[1]) if head[1] else far
        expanded = head[1] and definition.left == link.left and declared.start in scope.paragraph
        if another or name.letter in STATISTICS or (link.cues & Cue.DEFINING and not expanded):
            return LIKELY
        return UNLIKELY if expanded else PLAUSIBLE
    return None


def remarks(meaning: Meaning) -> Iterator[Explanation]:
    link = meaning.reading.link
    if link.cues & Cue.DENIED:
        yield Explanation(CERTAIN, "shown as what need not be so", Role.REMARK)
    if {*link.sides} == {*meaning.reading.fit.model.formula.members}:
        yield Explanation(CERTAIN, "a model", Role.REMARK)
    if _is_of_one_data_set(meaning):
        yield Explanation(COMPELLING, "one data set's number", Role.REMARK)


def _is_of_one_data_set(meaning: Meaning) -> bool:
    link = meaning.reading.link
    numbers = [side for side in link.sides if is_numeric(side)]
    worked = (_is_worked(side) for side in link.sides if side not in numbers)
    if _is_fitted_in_numbers(link) or (not link.random and any(worked)):
        return True
    if not numbers:
        return _has_decimals(*link.sides) and not _repeats_numbers(meaning)
    if _is_derived(meaning):
        return ZERO not in numbers and _lacks_values(meaning)
    named = any(head_of(side) for side in (*link.sides, *link.above[:1]))
    long = _has_decimals(*numbers) or t.holds((t.Add, t.Grid), *numbers)
    return named or long or any(map(is_numeric, link.above))


def _lacks_values(meaning: Meaning) -> bool:
    """No assumption says anything of one of its symbols, so words may have given it a number."""
    reading = meaning.reading
    stated = (each.relation for each, _ in reading.scope.each(Assumption))
    described = (thing for each, _ in reading.scope.each(Trait) for thing in each.things)
    moments = (each.body for each, _ in reading.scope.each(Definition) if has_moments(each.body))
    spoken = {name.family for name in names(*stated, *described, *moments)}
    return any(name not in spoken and name.letter != "σ" for name in reading.strangers)


def _is_fitted_in_numbers(link: Link) -> bool:
    """ŷ = 2 + 3x."""
    data = all(name.letter in "xyzXYZ" and not name.accents for name in names(link.right))
    constant = isinstance(link.right, t.Add) and any(map(is_numeric, link.right.terms))
    return isinstance(link.left, t.Symbol) and data and constant


def _is_worked(side: Node) -> bool:
    """Numbers stand in place of the data."""
    numbers = [part for part in t.walk(side) if isinstance(part, t.Number)]
    large = len(numbers) > 1 and any(number.value > 2 for number in numbers)
    return large and all(name.letter in GREEK | set("ab") for name in names(side))


def _has_decimals(*nodes: Node) -> bool:
    numbers = (part for node in nodes for part in t.walk(node) if isinstance(part, t.Number))
    return any(not number.text.isdigit() or len(number.text) > 2 for number in numbers)


def _repeats_numbers(meaning: Meaning) -> bool:
    """They are all from its paragraph's definitions, as the 100 of y* = 100 y is."""
    scope = meaning.reading.scope
    bodies = (each.body for each, at in scope.each(Definition) if at.start >= scope.paragraph.start)
    defined = {part for body in bodies for part in t.walk(body) if isinstance(part, t.Number)}
    own = (part for side in meaning.reading.link.sides for part in t.walk(side))
    return all(
        each in defined for each in own if isinstance(each, t.Number) and _has_decimals(each)
    )


def assumptions(meaning: Meaning) -> Iterator[Explanation]:
    reading, link = meaning.reading, meaning.reading.link
    left = {name.family for name in names(link.left)}
    if _is_derived(meaning):
        return
    if _is_moment_of_variables(meaning):
        yield Explanation(LIKELY, "an assumption", Role.ASSUMPTION)
    elif link.sign in "∼→" and left & reading.strangers.keys():
        parameters = (n for n in names(link.right) if n.letter not in LAWS and n.family not in left)
        fresh = any(is_new(meaning, name) for name in parameters)
        plain = isinstance(link.left, t.Symbol | t.Given)
        yield Explanation(LIKELY if plain or fresh else PLAUSIBLE, "an assumption", Role.ASSUMPTION)


def _is_derived(meaning: Meaning) -> bool:
    """Whether this paragraph says all about the left side, so that its moments follow."""
    reading, link, side = meaning.reading, meaning.reading.link, meaning.reading.link.left
    if not link.random or link.cues & Cue.DEFINING or not rests_on_paragraph(meaning):
        return False
    if any(is_new(meaning, name) for name in link.names if name.letter not in LAWS):
        return False
    own = [name.family for name in names(*side.arguments if isinstance(side, t.Call) else [side])]
    if (own[1:] and t.holds((t.Add, t.Sum), side)) or (
        link.sign in "∼→" and t.holds(t.Power, side)
    ):
        return True
    generated = any(name not in reading.strangers or name in reading.sureness for name in own)
    return generated and any(name.letter not in "uεe" or name.accents for name in own)


def _is_moment_of_variables(meaning: Meaning) -> bool:
    """E(X) = μ, or Var(y) = Ω."""
    reading, link = meaning.reading, meaning.reading.link
    if not isinstance(link.left, t.Call) or not has_moments(link.left) or has_moments(link.right):
        return False
    derived = any(
        name.accents
        or name.letter in reading.scope.definitions
        or (name.family in reading.sureness and name.letter not in "yYuεe")
        for name in names(*link.left.arguments)
    )
    combined = t.holds((t.Add, t.Sum), *link.left.arguments)
    if derived or combined or reading.series or not reading.learned.random:
        return False
    return any(is_new(meaning, name) for name in link.names if name != Name("σ"))


def conditions(meaning: Meaning, neighbours: Neighbours) -> Iterator[Explanation]:
    reading, link, derived = meaning.reading, meaning.reading.link, _is_derived(meaning)
    numbers = [side for side in link.sides if is_numeric(side)]
    lone = [name_of(side) for side in link.sides if isinstance(side, t.Symbol)]
    estimates = any(
        n.accents not in ((), ("bar",)) or not (n.accents or n.letter in GREEK)
        for n in reading.sureness
    )
    ordered, first = link.sign in "<>≤≥", not link.above
    plain = not any(name.accents for name in link.names)
    short = length_of(link) < SHORT
    counts = all(
        name.letter in "nNkKpml" or name.family in reading.strangers for name in link.names
    )
    constant = bool(numbers) or getattr(link.right, "name", "") == "I"
    alike = isinstance(link.left, t.Call) and getattr(link.right, "name", "") == link.left.name
    passing = link.cues & Cue.HEDGED or neighbours.leave_doubt(link) or len(link.names) < 3
    simple = (short or ZERO in link.sides) and not (link.random or t.holds(t.Sum, *link.sides))
    strange = any(name.family in reading.strangers for name in lone)
    signs = (
        (CERTAIN, ordered and counts),  # n > k
        (
            COMPELLING,
            alike and first and plain and length_of(link) == 2 and link.left != link.right,
        ),
        (LIKELY, link.sign in "<>" and first and (numbers or not estimates)),  # σ² > 0
        (LIKELY, reading.free and constant and not link.random),  # CX = I
        (LIKELY, short and first and plain and (alike or {*link.names} <= {*reading.free})),
        (LIKELY, len(lone) == 2 and link.sign == "=" and plain),  # β = β₀
        (EVEN, link.cues & Cue.WORDY and passing and first and simple),  # X₁′X₂ = 0, among words
        (PLAUSIBLE, ordered or (numbers and not derived and not (estimates and ZERO in numbers))),
        (PLAUSIBLE, strange and first and not link.random),  # Rβ̂ = r
    )
    if _is_like_a_model(link) and (not derived or link.cues & Cue.WORDY):
        yield Explanation(LIKELY, "another model", Role.EQUATION)
    yield from (Explanation(cost, "a condition", Role.EQUATION) for cost, seen in signs if seen)
    if link.cues & Cue.SOLVING and not estimates:
        yield Explanation(PLAUSIBLE, "an equation to be solved", Role.EQUATION)


def _is_like_a_model(link: Link) -> bool:
    """The response or its mean, set to something in parameters and regressors."""
    left = link.right if link.right in (t.Symbol("y"), t.Symbol("Y")) else link.left
    if isinstance(left, t.Call) and left.name == "E" and left.given:
        if t.holds(t.Number, left.given):
            return False
        left = left.arguments[0]
    elif isinstance(left, t.Call) and left.name != "log":
        return False
    response = [symbol.name.lower() for symbol in symbols(left)] == ["y"]
    plain = not (link.above or has_moments(link.right) or t.holds(t.Sum, left))
    return response and plain and not any(name.accents for name in link.names)
