"""Why a claim that fails may be true after all: its symbols, setting or shapes were misread."""

from collections.abc import Iterator

from derive.calculus.term import SINGLE, Misfit
from derive.formula import tree as t
from derive.formula.tree import Node
from derive.sheet.declarations import Assumption, Cue, Declared, Definition, Trait, letters_of
from derive.sheet.meaning.claims import Meaning
from derive.sheet.meaning.reading import ROWS, Link, Sureness, lapsed
from derive.sheet.meaning.scope import Standing
from derive.sheet.weighing.costs import (
    COMPELLING,
    EVEN,
    LIKELY,
    PLAUSIBLE,
    PROBABLE,
    REMOTE,
    Explanation,
    Neighbours,
    is_concluded,
    is_new,
    is_surely_misshapen,
)
from derive.sheet.writing import ZERO, Name, has_moments, names

FAR = 20
"""So many statements back, in another section, a model may no longer be the one in mind."""


def of_symbols(meaning: Meaning, neighbours: Neighbours) -> Iterator[Explanation]:
    reading, link, scope = meaning.reading, meaning.reading.link, meaning.reading.scope
    left, right = ({name.family for name in names(side)} for side in link.sides)
    for name in reading.strangers:
        if is_new(meaning, name) and (cost := _of_stranger(meaning, name, name in left & right)):
            yield Explanation(cost, f"nothing says what {name} is (derive: define {name} = ...)")
        weights = name in scope.indexed and name.letter not in "wzZxX" and name in left ^ right
        if weights and reading.solved and not reading.fit.has_own_criterion:
            yield Explanation(LIKELY, f"the line may say what {name} is")
    in_sight = reading.fit.declared or any(name.letter in "xyXY" for name in neighbours.vouched)
    guessed = PLAUSIBLE if in_sight or len(link.names) > 2 else PROBABLE
    for name, sureness in reading.sureness.items():
        if sureness < Sureness.FIRM and name not in neighbours.familiar:
            reason = f"{name} may mean something else here (derive: define {name} = ...)"
            yield Explanation(guessed if sureness is Sureness.GUESSED else REMOTE, reason)
    yield from (Explanation(COMPELLING, caveat) for caveat in reading.caveats)
    for name in reading.functions:
        yield Explanation(LIKELY, f"nothing says what the function {name} is")
    for declared in reading.doubted:
        reason = f"{_line(declared)} may define a symbol of it anew (derive: given)"
        yield Explanation(
            EVEN if scope.standing[declared] is Standing.SUSPECT else COMPELLING, reason
        )
    for letter, moment in (("E", "E"), ("V", "Var")):
        if letter in scope.definitions and t.calls(moment, *link.sides):
            yield Explanation(LIKELY, f"{letter} may be the sheet's own symbol")
    if any(map(_is_taken_at_estimate, link.sides)):
        yield Explanation(COMPELLING, "it may be the derivative at the estimate")
    if any(map(_has_several_indices, link.sides)):
        yield Explanation(COMPELLING, "it is not clear what its sum runs over")


def _of_stranger(meaning: Meaning, name: Name, on_both_sides: bool) -> float | None:
    """None where it needs no introduction: σ in a regression, or the x of a rule for any x."""
    reading, link = meaning.reading, meaning.reading.link
    regression = reading.errors or reading.solved
    if name.letter == "σ" and regression and name.label not in ("x", "y", "X", "Y"):
        return None
    if link.random and has_moments(link.right) and (on_both_sides or name in _given(link)):
        return None
    data = name.letter in "xyXY" and not reading.matrices
    if data and (on_both_sides or not (link.random or name.tags)):
        return None
    if on_both_sides:
        return PLAUSIBLE
    return COMPELLING if link.above and meaning.claim and not link.random else LIKELY


def _given(link: Link) -> list[Name]:
    calls = (part for side in link.sides for part in t.walk(side) if isinstance(part, t.Call))
    return [name.family for call in calls if call.given for name in names(call.given)]


def _is_taken_at_estimate(side: Node) -> bool:
    """As ∂S(β̂)/∂β is."""
    for part in t.walk(side):
        if isinstance(part, t.Derivative):
            inside = names(part.body)
            for name in names(*part.variables):
                if name not in inside and name._replace(accents=("hat",)) in inside:
                    return True
    return False


def _has_several_indices(side: Node) -> bool:
    """As Σ(y_j − x_i) has."""
    for part in t.walk(side):
        if isinstance(part, t.Sum) and not part.index and not t.holds(t.Sum, part.body):
            data = (name for name in names(part.body) if name.letter in "xyXY" and not name.accents)
            if {("i",), ("j",)} <= {name.tags for name in data}:
                return True
    return False


def of_setting(meaning: Meaning, neighbours: Neighbours) -> Iterator[Explanation]:
    """Another model, or something said that was not understood."""
    reading, link, scope = meaning.reading, meaning.reading.link, meaning.reading.scope
    if not neighbours.know(link):
        if reading.solved and _is_model_in_doubt(meaning):
            yield Explanation(PLAUSIBLE, "it may be about another regression (derive: model ...)")
        if len({model.regression for model in reading.models}) > 1 and not is_concluded(meaning):
            yield Explanation(PLAUSIBLE, "it mixes the symbols of two models (derive: model ...)")
    subjects = ["topic"]
    if not is_surely_misshapen(meaning):
        fitted = bool(reading.sureness and not reading.general)
        subjects += ["data", *["objective", "constant"] * fitted, *reading.defaults]
    unsure = (name for name in link.names if reading.sureness.get(name.family) != Sureness.FIRM)
    letters = [name.letter for name in unsure if name.family not in neighbours.vouched]
    for about, fresh, faded in ((subjects, LIKELY, PLAUSIBLE), (letters, PROBABLE, REMOTE)):
        if lapse := scope.unread(*about):
            yield Explanation(fresh, lapsed(lapse))
        elif lapse := scope.unread(*about, faded=True):
            yield Explanation(faded, lapsed(lapse))
    for declared in reading.unused:
        cost = LIKELY if isinstance(declared.what, Definition) else PLAUSIBLE
        yield Explanation(cost, f"what {_line(declared)} states could not be used")
    if neighbours.failures >= 2:
        yield Explanation(PLAUSIBLE, "the lines above it fail too, so they may all be misread")


def _is_model_in_doubt(meaning: Meaning) -> bool:
    """It was stated long ago, or its several regressors were guessed from the line's letters."""
    fit, scope = meaning.reading.fit, meaning.reading.scope
    model, declared = fit.model, fit.declared
    if not declared:
        return len(model.effects) > 2 and not any(effect.run for effect in model.effects)
    general = model.in_matrices and not model.effects[1:]
    return not (general or scope.is_near(declared)) and declared.start < scope.at - FAR


def of_conditions(meaning: Meaning, neighbours: Neighbours) -> Iterator[Explanation]:
    reading, link = meaning.reading, meaning.reading.link
    if neighbours.leave_doubt(link) or neighbours.supposing:
        cost = PROBABLE if neighbours.supposing and ZERO in link.sides else PLAUSIBLE
        yield Explanation(cost, "the words above may describe a special case (derive: assume ...)")
    if reading.free and reading.matrices and meaning.claim:
        yield Explanation(PLAUSIBLE, f"more may be known of {reading.free[0]} (derive: assume ...)")
    if link.cues & Cue.HEDGED:
        yield Explanation(PLAUSIBLE, "its sentence speaks of a condition (derive: assume ...)")
    letters = {name.letter for name in link.names}
    for each, declared in reading.scope.each(Assumption):
        if (
            each.relation.relations[0].sign == "⊥"
            and letters_of(each) <= letters
            and not link.random
        ):
            yield Explanation(LIKELY, f"{_line(declared)} may say that they are orthogonal")
    for declared, standing in reading.scope.standing.items():
        what, live = declared.what, standing is Standing.DOUBTED and declared.end > reading.scope.at
        if live and isinstance(what, Assumption | Trait) and letters_of(what) & reading.letters:
            cost = LIKELY if isinstance(what, Trait) else PLAUSIBLE
            yield Explanation(cost, f"what {_line(declared)} supposes may be misread")


def of_shapes(meaning: Meaning, misfit: Misfit, neighbours: Neighbours) -> Iterator[Explanation]:
    """Why shapes that do not fit may be meant."""
    reading, link = meaning.reading, meaning.reading.link
    stated = (each.relation.members[0] for each, _ in reading.scope.each(Assumption))
    counted = any(side in (t.Symbol("k"), t.Symbol("K"), t.Symbol("p")) for side in stated)
    blocks = sum(effect.vector for effect in reading.fit.model.effects) > 1
    narrow = SINGLE in misfit.sizes or (ROWS,) not in misfit.sizes
    mixed = Name("x") in link.names and (reading.solved or Name("X") in link.names)
    guessed = reading.general or (misfit.open and not reading.fit.declared)
    unconfirmed = link.cues & Cue.WORDY and not neighbours.know(link)
    spread = SINGLE in misfit.sizes and t.holds(t.Add, *link.sides)
    signs = (
        (counted, LIKELY, "there may be only one regressor"),
        (blocks and narrow, LIKELY, "a block may be one column"),
        (mixed, LIKELY, "x may be one column or one row"),
        (link.random and guessed, LIKELY, "its shapes were guessed"),
        (t.holds(t.Grid, *link.sides), LIKELY, "its blocks may be meant otherwise"),
        (
            unconfirmed,
            PROBABLE if link.random else EVEN,
            "no proof nearby has confirmed the shapes of its symbols",
        ),
        (spread, PLAUSIBLE, "a number may stand for a whole column"),
    )
    yield from (Explanation(cost, reason) for seen, cost, reason in signs if seen)


def _line(declared: Declared) -> str:
    return f"line {declared.place.line}" if declared.place else "an option"
