"""A line fails as it was read. Is a slip the best explanation?

Each innocent explanation has a cost, and so has a slip. The cheapest wins.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from derive.calculus.term import SINGLE, Misfit
from derive.formula import tree as t
from derive.formula.tree import Node
from derive.sheet.declarations import Assumption, Cue, Definition, Line, Trait, letters_of
from derive.sheet.declare.criteria import is_sum_of_squares
from derive.sheet.declare.models import GREEK
from derive.sheet.meaning.claims import Meaning
from derive.sheet.meaning.reading import ROWS, Link, Sureness, lapsed
from derive.sheet.meaning.scope import Standing
from derive.sheet.writing import (
    ZERO,
    Name,
    has_moments,
    head_of,
    is_counter,
    is_numeric,
    name_of,
    names,
    symbols,
)

CERTAIN, LIKELY, PLAUSIBLE, POSSIBLE, UNLIKELY = 0.0, 1.5, 2.9, 3.9, 6.0
"""The costs of explanations. A slip that one edit mends beats the plausible, and no other does."""
IN_A_CHAIN, DISPLAYED, INLINE = 1.0, 2.0, 2.5
UNMENDED = 2.0
MISSHAPEN = 0.3
FAR = 20
"""So many statements back, in another section, a model may no longer be the one in mind."""
SHORT, LONG = 4, 6
"""Numbers of symbols. The shorter a formula, the more often it is one edit from a truth by chance."""


class Role(Enum):
    """What the line is instead of a claim."""

    DEFINITION = auto()
    REDEFINITION = auto()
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
    """`vouched` are the names in lines nearby that were proved, and `failures` the latest run.

    `familiar` are those of them that its own section has vouched for. `supposing` says that a line
    of its paragraph was taken for a condition, or needed one, and `after_proof` that it is
    displayed just below a line that was proved.
    """

    vouched: Collection[Name]
    familiar: Collection[Name]
    failures: int = 0
    supposing: bool = False
    after_proof: bool = False

    def know(self, link: Link) -> bool:
        return all(name.family in self.familiar for name in link.names if name != Name("I"))

    def leave_doubt(self, link: Link) -> bool:
        """Whether words that were not understood may matter. Proofs nearby suggest they do not."""
        known = [name.family in self.vouched for name in link.names if name != Name("I")]
        trusted = all(known) or (self.after_proof and any(known))
        return bool(link.cues & Cue.WORDY) and (self.supposing or self.failures > 0 or not trusted)


def cost_of_slip(line: Line, meaning: Meaning, mended: bool) -> float:
    """`mended` is by one edit."""
    link = meaning.reading.link
    layout = INLINE if not line.display else IN_A_CHAIN if link.above else DISPLAYED
    if not mended:
        if _is_surely_misshapen(meaning):
            return layout + UNMENDED / 2
        return layout + UNMENDED * (3 if meaning.fault and link.cues & Cue.WORDY else 1)
    length = len([*symbols(*link.sides)])
    return layout + MISSHAPEN * bool(meaning.fault) + 0.35 * (length < SHORT) - 0.3 * (length >= LONG)


def _is_surely_misshapen(meaning: Meaning) -> bool:
    """Its shapes come from a model in matrices that the sheet has stated."""
    fault, reading = meaning.fault, meaning.reading
    if not isinstance(fault, Misfit) or fault.open or reading.free:
        return False
    link = reading.link
    rows = any(is_counter(tag) for name in link.names for tag in name.tags)
    if rows or all(isinstance(side, t.Symbol) for side in link.sides):
        return False
    return bool(reading.fit.declared) and reading.fit.model.in_matrices and reading.matrices


def best_explanation(meaning: Meaning, neighbours: Neighbours) -> Explanation:
    link = meaning.reading.link
    concluded = Cue.CONCLUDING in link.cues and _rests_on_paragraph(meaning)
    found = [*_no_claim(meaning, neighbours), *_misread(meaning, neighbours)]
    if isinstance(meaning.fault, Misfit):
        found += _of_shapes(meaning, meaning.fault, neighbours)
    if _is_surely_misshapen(meaning):  # no condition on the data makes shapes fit
        found = [each for each in found if each.reason != "a condition"]
    elif not concluded:
        found += _unread_condition(meaning, neighbours)
    if concluded and link.sign == "=":
        found = [each for each in found if each.role is not Role.EQUATION]
    return min(found, key=lambda each: each.cost, default=Explanation(UNLIKELY, ""))


def _rests_on_paragraph(meaning: Meaning) -> bool:
    reading, scope = meaning.reading, meaning.reading.scope
    stated = {ground.line for ground in (*meaning.premises.values(), *reading.grounds)}
    return any(d.place and d.place.line in stated and d.start >= scope.paragraph.start for d in scope.declared)


def may_define(meaning: Meaning, neighbours: Neighbours) -> Role | None:
    found = (each.role for each in _no_claim(meaning, neighbours) if each.cost <= PLAUSIBLE)
    return next((role for role in found if role in (Role.DEFINITION, Role.REDEFINITION)), None)


def _no_claim(meaning: Meaning, neighbours: Neighbours) -> Iterator[Explanation]:
    reading, link = meaning.reading, meaning.reading.link
    numbers = [side for side in link.sides if is_numeric(side)]
    if link.cues & Cue.DENIED:
        yield Explanation(CERTAIN, "shown as what need not be so", Role.REMARK)
    if link.sign in ("=", "≡", ":=") and not (numbers and link.above):
        for side, other in (link.sides, link.sides[::-1]):
            head = head_of(side)
            if head and (side is link.right or not link.above or name_of(head[0]).family in reading.strangers):
                cost = _of_naming(meaning, name_of(head[0]), other, neighbours)
                fresh = name_of(head[0]).family in reading.strangers.keys() - reading.explained
                if side is link.left or (cost == CERTAIN and fresh and not has_moments(other)):
                    sure = cost <= LIKELY or (link.cues & Cue.DEFINING and cost < PLAUSIBLE)
                    role = Role.DEFINITION if sure else Role.REDEFINITION
                    yield Explanation(cost, "a definition", role)
    if {*link.sides} == {*reading.fit.model.formula.members}:
        yield Explanation(CERTAIN, "a model", Role.REMARK)
    if _is_like_a_model(link) and not _is_derived(link.left, meaning):
        yield Explanation(LIKELY, "another model", Role.EQUATION)
    derived = link.random and _is_derived(link.left, meaning)
    if numbers and derived:
        pass
    elif numbers and not any(map(is_numeric, link.above)):
        lone = any(head_of(side) for side in (*link.sides, *link.above[:1]))
        if (
            lone
            or _has_decimals(*numbers)
            or any(t.holds(t.Add | t.Grid, side) for side in numbers)
        ):
            yield Explanation(CERTAIN, "one data set's number", Role.REMARK)
    elif (_has_decimals(*link.sides) and not _repeats_numbers(meaning)) or numbers and link.above:
        yield Explanation(LIKELY - 1, "one data set's number", Role.REMARK)
    if _is_moment_of_variables(link, meaning) and not derived:
        yield Explanation(LIKELY, "an assumption", Role.ASSUMPTION)
    elif link.sign in "∼→" and not derived and any(name.family in reading.strangers for name in names(link.left)):
        fresh = any(
            _is_new(meaning, name)
            for name in names(link.right)
            if name.letter not in "NtFχ" and name.family not in (n.family for n in names(link.left))
        )
        plain = isinstance(link.left, t.Symbol | t.Given)
        yield Explanation(LIKELY if plain or fresh else PLAUSIBLE, "an assumption", Role.ASSUMPTION)
    estimates = any(
        name.accents != ("bar",) and (name.accents or name.letter not in GREEK)
        for name in reading.sureness
    )
    if any(_is_worked(side) for side in link.sides if not is_numeric(side)) and not link.random:
        yield Explanation(LIKELY - 1, "one data set's number", Role.REMARK)
    if link.sign in "<>≤≥" and all(
        name.letter in "nNkKpml" or name.family in reading.strangers for name in link.names
    ):
        yield Explanation(CERTAIN, "a condition", Role.EQUATION)
    if link.sign in "<>" and not link.above and (numbers or not estimates):
        yield Explanation(LIKELY, "a condition", Role.EQUATION)
    if link.sign in "<>≤≥" or (numbers and not derived and not (estimates and ZERO in numbers)):
        yield Explanation(PLAUSIBLE, "a condition", Role.EQUATION)
    passing = link.cues & Cue.HEDGED or neighbours.leave_doubt(link) or len(link.names) < 3
    if link.cues & Cue.WORDY and passing and not link.above and _is_like_a_condition(link):
        yield Explanation(LIKELY + 0.9, "a condition", Role.EQUATION)
    if reading.free and not link.random and (numbers or getattr(link.right, "name", "") == "I"):
        yield Explanation(LIKELY, "a condition", Role.EQUATION)
    if _is_fitted_in_numbers(link):
        yield Explanation(LIKELY - 1, "one data set's number", Role.REMARK)
    short = len([*symbols(*link.sides)]) < SHORT and not link.above
    alike = isinstance(link.left, t.Call) and getattr(link.right, "name", "") == link.left.name
    if short and (alike or {*link.names} <= {*reading.free}) and not any(n.accents for n in link.names):
        yield Explanation(LIKELY, "a condition", Role.EQUATION)
    lone = [name_of(side) for side in link.sides if isinstance(side, t.Symbol)]
    if any(name.family in reading.strangers for name in lone) and not (link.above or link.random):
        yield Explanation(PLAUSIBLE, "a condition", Role.EQUATION)
    if len(lone) == 2 and link.sign == "=" and not any(name.accents for name in lone):
        yield Explanation(LIKELY, "a condition", Role.EQUATION)
    if link.cues & Cue.SOLVING and not estimates:
        yield Explanation(PLAUSIBLE, "an equation to be solved", Role.EQUATION)


def _is_derived(side: Node, meaning: Meaning) -> bool:
    """Whether this paragraph has said all about it, so that its moments or its law follow."""
    reading, link = meaning.reading, meaning.reading.link
    if not link.random or link.cues & Cue.DEFINING or not _rests_on_paragraph(meaning):
        return False
    known = not any(_is_new(meaning, name) for name in link.names if name.letter not in "NtFχ")
    own = [name.family for name in names(*getattr(side, "arguments", [side]))]
    combined = len(own) > 1 and t.holds(t.Add | t.Sum, side) or link.sign in "∼→" and t.holds(t.Power, side)
    generated = any(name not in reading.strangers or name in reading.sureness for name in own)
    return known and (combined or generated and any(name.letter not in "uεe" or name.accents for name in own))


def _is_like_a_condition(link: Link) -> bool:
    """Short, or set to zero."""
    short = len([*symbols(*link.sides)]) < 4 or ZERO in link.sides
    return short and not (link.random or t.holds(t.Sum, *link.sides))


def _is_fitted_in_numbers(link: Link) -> bool:
    """ŷ = 2 + 3x."""
    data = all(name.letter in "xyzXYZ" and not name.accents for name in names(link.right))
    constant = isinstance(link.right, t.Add) and any(map(is_numeric, link.right.terms))
    return isinstance(link.left, t.Symbol) and data and constant


def _is_worked(side: Node) -> bool:
    """Numbers stand in place of the data."""
    numbers = [part for part in t.walk(side) if isinstance(part, t.Number)]
    large = any(number.value > 2 for number in numbers) and len(numbers) > 1
    return large and all(name.letter in GREEK | set("ab") and name.letter != "σ" for name in names(side))


def _is_new(meaning: Meaning, name: Name) -> bool:
    """Nothing that the sheet has declared has this symbol in it."""
    reading = meaning.reading
    known = name.family in reading.explained or _is_described(meaning, name)
    if name.label.isdecimal() or name.label in ("n", "T"):  # one of a sample
        known |= name._replace(tags=()) in reading.explained
    known |= name.letter in GREEK and not name.accents and name._replace(accents=("hat",)) in reading.link.names
    return name.family in reading.strangers and not (known or name.family in reading.scope.mentioned)


def _of_naming(meaning: Meaning, name: Name, body: Node, neighbours: Neighbours) -> float:
    """The cost of taking the line to give this name a meaning."""
    reading = meaning.reading
    circular = name.family in (other.family for other in names(body))
    if name.family not in reading.sureness:
        return PLAUSIBLE if circular else CERTAIN
    if circular and name in names(body):
        return UNLIKELY
    if name == Name("X") or (reading.criterion and (name.letter in "sσR" or len(name.letter) > 1)):
        return LIKELY  # the data are factored afresh, or another criterion has its own s²
    if is_sum_of_squares(body) and (head := head_of(reading.link.left)) and head[1]:
        return CERTAIN  # an objective may be scaled afresh
    own = reading.scope.definitions.get(name.letter, ())
    if any(names(definition.left)[0].family == name.family for definition, _ in own):
        parameters = (head_of(own[0][0].left) or (None, ()))[1]
        far = own[0][1].start < reading.scope.section.start and name.family not in neighbours.vouched
        general = any(parameter.name in "xyXY" for parameter in parameters)
        again = name.letter in "Ftz" or reading.link.cues & Cue.DEFINING or general or (far and not parameters)
        restated = parameters and own[0][0].left == reading.link.left and own[0][1].start >= reading.scope.paragraph.start
        return LIKELY if again else UNLIKELY if restated else PLAUSIBLE  # each hypothesis has its own statistic
    cost = {Sureness.GUESSED: PLAUSIBLE, Sureness.USUAL: POSSIBLE, Sureness.FIRM: UNLIKELY}[
        reading.sureness[name.family]
    ]
    if name.letter in "Ft" or reading.link.sign == ":=":
        cost = LIKELY + 1
    marked = any(other.letter in GREEK and (other.mark or other.label[1:]) for other in names(body))
    if name.letter in "yYuεe" and marked:  # the residuals of another estimator
        return LIKELY
    if isinstance(reading.link.left, t.Transpose) and meaning.fault:  # the prime marks another one
        return LIKELY
    defining = reading.link.cues & Cue.DEFINING or reading.link.sign != "="
    return cost - 0.5 if defining else cost + 1.4 * (name.family in neighbours.familiar)


def _is_like_a_model(link: Link) -> bool:
    """The response or its mean, set to something in parameters and regressors."""
    left = link.left
    if isinstance(left, t.Call) and left.name == "E" and left.given:
        if t.holds(t.Number, left.given):
            return False
        left = left.arguments[0]
    elif isinstance(left, t.Call) and left.name != "log":
        return False
    response = [symbol.name.lower() for symbol in symbols(left)] == ["y"]
    plain = not (link.above or has_moments(link.right) or t.holds(t.Sum, left))
    return response and plain and not any(name.accents for name in link.names)


def _is_moment_of_variables(link: Link, meaning: Meaning) -> bool:
    """E(X) = μ, or Var(y) = Ω."""
    if not isinstance(link.left, t.Call) or not has_moments(link.left) or has_moments(link.right):
        return False
    reading, inside = meaning.reading, names(*link.left.arguments)
    if not reading.learned.random:
        return False
    derived = any(
        name.accents or name.letter in reading.scope.definitions or name.family in reading.sureness
        for name in inside
        if name.letter not in "yYuεe" or name.accents or name.letter in reading.scope.definitions
    )
    if derived or reading.series or t.holds(t.Add | t.Sum, *link.left.arguments):
        return False
    return any(_is_new(meaning, name) for name in link.names if name != Name("σ"))


def _misread(meaning: Meaning, neighbours: Neighbours) -> Iterator[Explanation]:
    reading, link, scope = meaning.reading, meaning.reading.link, meaning.reading.scope
    left, right = ({name.family for name in names(side)} for side in link.sides)
    for name in reading.strangers:
        if not _is_new(meaning, name) or (name.letter == "σ" and (reading.errors or reading.solved) and name.label not in ("x", "y", "X", "Y")):
            continue
        both = name in left & right
        if link.random and has_moments(link.right) and (both or name in _conditions(link)):
            continue  # a rule for any random variables
        data = name.letter in "xyXY" and not reading.matrices and (both or not (link.random or name.tags))
        cost = POSSIBLE + 1 if data else PLAUSIBLE if both else LIKELY + 0.1
        cost = 0.6 if cost < PLAUSIBLE and link.above and not link.random and meaning.claim else cost
        yield Explanation(cost, f"nothing says what {name} is (derive: define {name} = ...)")
    for name in (left ^ right) & reading.strangers.keys() if reading.solved else ():
        if name in scope.indexed and name.letter not in "wzZxX" and not reading.fit.has_own_criterion:
            yield Explanation(LIKELY, f"the line may say what {name} is")
    for name, sureness in reading.sureness.items():
        if sureness < Sureness.FIRM and name not in neighbours.familiar:
            in_sight = reading.fit.declared or any(n.letter in "xyXY" for n in neighbours.vouched)
            guessed = PLAUSIBLE if in_sight or len(link.names) > 2 else LIKELY + 0.4
            cost = guessed if sureness is Sureness.GUESSED else POSSIBLE + 0.5
            yield Explanation(
                cost, f"{name} may mean something else here (derive: define {name} = ...)"
            )
    yield from (Explanation(0.9, caveat) for caveat in reading.caveats)
    for name in reading.functions:
        yield Explanation(LIKELY, f"nothing says what the function {name} is")
    for declared in reading.doubted:
        line = declared.place and declared.place.line
        cost = LIKELY + 0.9 if scope.standing[declared] is Standing.SUSPECT else 0.9
        yield Explanation(cost, f"line {line} may define a symbol of it anew (derive: given)")
    if reading.solved and not neighbours.know(link):
        model, declared = reading.fit.model, reading.fit.declared
        general = model.in_matrices and not model.effects[1:]
        far = declared and not general and not scope.is_near(declared) and declared.start < scope.at - FAR
        if far if declared else len(model.effects) > 2 and not any(e.run for e in model.effects):
            yield Explanation(PLAUSIBLE, "it may be about another regression (derive: model ...)")
    if len({model.regression for model in reading.models}) > 1 and not neighbours.know(link):
        yield Explanation(PLAUSIBLE, "it mixes the symbols of two models (derive: model ...)")
    if link.random and "E" in scope.definitions:
        yield Explanation(LIKELY, "E may be the sheet's own symbol")
    if any(map(_has_several_indices, link.sides)):
        yield Explanation(0.9, "it is not clear what its sum runs over")
    subjects = ["topic"]
    if not _is_surely_misshapen(meaning):
        fitted = bool(reading.sureness and not reading.general)
        subjects += ["data", *["objective", "constant"] * fitted, *reading.defaults]
    letters = [
        name.letter
        for name in link.names
        if reading.sureness.get(name.family) != Sureness.FIRM
        and name.family not in neighbours.vouched
    ]
    for faded, about, cost in (
        (False, subjects, LIKELY),
        (True, subjects, PLAUSIBLE),
        (False, letters, LIKELY + 0.4),
        (True, letters, POSSIBLE + 0.5),
    ):
        if lapse := scope.unread(*about, faded=faded):
            yield Explanation(cost, lapsed(lapse))
    for declared in reading.unused:
        line = declared.place and declared.place.line
        cost = LIKELY if isinstance(declared.what, Definition) else PLAUSIBLE
        yield Explanation(cost, f"what line {line} states could not be used")
    if neighbours.failures >= 2:
        yield Explanation(PLAUSIBLE, "the lines above it fail too, so they may all be misread")


def _unread_condition(meaning: Meaning, neighbours: Neighbours) -> Iterator[Explanation]:
    reading, link = meaning.reading, meaning.reading.link
    special = "the words above may describe a special case (derive: assume ...)"
    if neighbours.leave_doubt(link) or neighbours.supposing:
        yield Explanation(PLAUSIBLE, special)
    if neighbours.supposing and ZERO in link.sides:
        yield Explanation(LIKELY + 0.4, special)
    if reading.free and reading.matrices and meaning.claim:
        yield Explanation(PLAUSIBLE, f"more may be known of {reading.free[0]} (derive: assume ...)")
    if link.cues & Cue.HEDGED:
        yield Explanation(PLAUSIBLE, "its sentence speaks of a condition (derive: assume ...)")
    for declared, standing in reading.scope.standing.items():
        what, line = declared.what, declared.place and declared.place.line
        if standing is Standing.DOUBTED and isinstance(what, Assumption | Trait):
            if declared.end > reading.scope.at and letters_of(what) & reading.letters:
                cost = LIKELY if isinstance(what, Trait) else PLAUSIBLE
                yield Explanation(cost, f"what line {line} supposes may be misread")


def _of_shapes(meaning: Meaning, misfit: Misfit, neighbours: Neighbours) -> Iterator[Explanation]:
    """Why shapes that do not fit may be meant."""
    reading, link = meaning.reading, meaning.reading.link
    stated = (each.relation.members[0] for each, _ in reading.scope.each(Assumption))
    if any(side in (t.Symbol("k"), t.Symbol("K"), t.Symbol("p")) for side in stated):
        yield Explanation(LIKELY, "there may be only one regressor")
    blocks = sum(effect.vector for effect in reading.fit.model.effects) > 1
    if blocks and (SINGLE in misfit.sizes or (ROWS,) not in misfit.sizes):
        yield Explanation(LIKELY, "a block may be one column")
    if Name("x") in link.names and (reading.solved or Name("X") in link.names):
        yield Explanation(LIKELY, "x may be one column or one row")
    if link.random and (reading.general or (misfit.open and not reading.fit.declared)):
        yield Explanation(LIKELY, "its shapes were guessed")
    if link.cues & Cue.WORDY and not neighbours.know(link):
        yield Explanation(LIKELY + 0.4, "no proof nearby has confirmed the shapes of its symbols")
    if t.holds(t.Grid, *link.sides):
        yield Explanation(LIKELY, "its blocks may be meant otherwise")
    if SINGLE in misfit.sizes and t.holds(t.Add, *link.sides):
        yield Explanation(PLAUSIBLE, "a number may stand for a whole column")


def _has_several_indices(side: Node) -> bool:
    """As Σ(y_j − x_i) has."""
    bare = (part.body for part in t.walk(side) if isinstance(part, t.Sum) and not part.index)
    rows = ([n.tags for n in names(body) if n.letter in "xyXY" and not n.accents] for body in bare if not t.holds(t.Sum, body))
    return any({("i",), ("j",)} <= {*tags} for tags in rows)


def _conditions(link: Link) -> list[Name]:
    calls = (part for side in link.sides for part in t.walk(side) if isinstance(part, t.Call))
    return [name.family for call in calls if call.given for name in names(call.given)]


def _is_described(meaning: Meaning, name: Name) -> bool:
    scope = meaning.reading.scope
    traits = (
        trait for trait, declared in scope.each(Trait) if declared.start >= scope.paragraph.start
    )
    return any(name.family == name_of(thing).family for trait in traits for thing in trait.things)


def _repeats_numbers(meaning: Meaning) -> bool:
    """They are all from its paragraph's definitions, as the 100 of y* = 100 y is."""
    scope = meaning.reading.scope
    bodies = (each.body for each, at in scope.each(Definition) if at.start >= scope.paragraph.start)
    defined = {part for body in bodies for part in t.walk(body) if isinstance(part, t.Number)}
    own = (part for side in meaning.reading.link.sides for part in t.walk(side))
    return all(part in defined for part in own if isinstance(part, t.Number) and _has_decimals(part))


def _has_decimals(*nodes: Node) -> bool:
    numbers = (part for node in nodes for part in t.walk(node) if isinstance(part, t.Number))
    return any(not number.text.isdigit() or len(number.text) > 2 for number in numbers)
