"""One link under every reading that the sheet leaves open, and what they agree on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from derive.calculus.decision import Decision, OutOfReach, Verdict
from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.proof.matrix.decide import UNDEFINED, decide, try_out
from derive.proof.matrix.expression import Expression, Inverse, Misfit, Zero, descend, require_alike
from derive.proof.matrix.order import decide_order
from derive.sheet.matrix.design import design
from derive.sheet.matrix.reading import Reading, Restart, Script, Unsuited
from derive.sheet.matrix.setting import Context
from derive.sheet.matrix.signs import TWO, is_matrix
from derive.sheet.matrix.symbols import parts
from derive.sheet.matrix.translation import translate
from derive.sheet.matrix.wording import Wording

_DECIDERS: dict[str, Callable[..., Decision]] = {"=": decide, "≤": decide_order}
_MOST_READINGS = 96
_MOST_RESTARTS = 60
_TOO_MANY = Decision(Verdict.SKIPPED, "it has too many readings")


@dataclass(frozen=True)
class Trial:
    """A refutation without `sides` is one of shapes."""

    reading: Reading
    decision: Decision
    sides: tuple[Expression, ...] = ()
    suited: bool = True

    @property
    def verdict(self) -> Verdict:
        return self.decision.verdict

    @property
    def proves(self) -> bool:
        return self.verdict is Verdict.PROVED and not self.reading.excused

    @property
    def caret(self) -> int | None:
        return self.reading.place.span[0] if self.reading.place else None

    def skipped(self, reason: str) -> "Trial":
        return Trial(self.reading, Decision(Verdict.SKIPPED, reason))


def attempt(reading: Reading, sign: str = "=") -> Trial:
    """Two members are decided. One alone is only read, and is `given` if it can be."""
    try:
        sides = _sides(reading)
        if sides[1:] and "deficient" in reading.setting.departures:
            _require_any_rank(reading, sides)
        decider = try_out if reading.excused and sign == "=" else _DECIDERS[sign]
        decision = decider(*sides) if sides[1:] else Decision(Verdict.GIVEN, "")
    except Misfit as misfit:
        return Trial(reading, Decision(Verdict.REFUTED, f"the shapes do not fit: {misfit}"))
    except RecursionError:
        return Trial(reading, Decision(Verdict.SKIPPED, "its definitions nest too deeply"))
    except OutOfReach as limit:
        suited = not isinstance(limit, Unsuited)
        return Trial(reading, Decision(Verdict.SKIPPED, str(limit)), suited=suited)
    if decision is UNDEFINED and _inverts_zero(sides):
        return Trial(reading, Decision(Verdict.REFUTED, "it inverts a matrix that is always zero"))
    return Trial(reading, decision, sides)


def _require_any_rank(reading: Reading, sides: Sequence[Expression]) -> None:
    """A line that writes (X'X)⁻¹ holds where that exists. Any other must do without it."""
    x, written = design(reading), parts(*reading.members)
    inverts = any(
        isinstance(part, t.Power) and isinstance(part.exponent, t.Minus) for part in written
    )
    if t.calls("rank", *reading.members) or (not inverts and Inverse(x.T * x) in descend(*sides)):
        raise OutOfReach("the text says that X may lack full column rank")


def _inverts_zero(sides: Sequence[Expression]) -> bool:
    inverted = (part.body for part in descend(*sides) if isinstance(part, Inverse))
    return any(decide(x, Zero(x.shape)).verdict is Verdict.PROVED for x in inverted)


def _sides(reading: Reading) -> tuple[Expression, ...]:
    scopings = enumerate(reading.wording.scopings)
    members = [reading.choose(("a scope", side), trees) for side, trees in scopings]
    if len(squares := [x for x in map(_squared, members) if x]) == len(members):
        reading.squared = any(map(_has_root, members))
        members = squares if reading.squared else members
    # Beside ∂S/∂β, the β̂ on the other side is the variable again, or else the estimate.
    free = reading.context.free and not reading.perhaps("the variable", reading.context.variable)
    for _ in range(_MOST_RESTARTS):
        reading.known.clear()
        reading.place, reading.doubt, reading.free = None, "", free
        try:
            return _alike(reading, members)
        except Restart:
            continue
    raise OutOfReach("its shapes could not be worked out")


def _alike(reading: Reading, members: Sequence[Node]) -> tuple[Expression, ...]:
    sides = tuple(map(reading.translate, members))
    try:
        require_alike(sides[0].shape, sides[-1].shape, "the left side is {} and the right side {}")
    except Misfit as misfit:
        reading.settle(misfit)
        if any(x.scalar and not is_matrix(node) for x, node in zip(sides, members, strict=True)):
            raise Unsuited("it sets a matrix equal to a number") from None
        raise
    return sides


def _is_root(node: Node) -> bool:
    spread = isinstance(node, t.Call) and node.name in ("se", "sd")
    return spread or isinstance(node, t.Root) or (isinstance(node, t.Bracket) and node.kind == "‖")


def _has_root(node: Node) -> bool:
    factors = t.children(node) if isinstance(node, t.Product | t.Ratio) else []
    return _is_root(node) or any(map(_has_root, factors))


def _squared(node: Node) -> Node | None:
    """The square of what is plainly not negative. Two such are equal if their squares are."""
    match node:
        case t.Product((t.Transpose(first), second)) if first == second:
            return t.Power(t.Bracket(node), TWO)
        case t.Power(_, t.Number("2")) | t.Sum(t.Power(_, t.Number("2"))):
            return t.Power(t.Bracket(node), TWO)
        case t.Product(factors) if all(squares := list(map(_squared, factors))):
            return t.Product(tuple(filter(None, squares)))
        case t.Ratio(above, below) if (top := _squared(above)) and (bottom := _squared(below)):
            return t.Ratio(top, bottom)
        case _ if _is_root(node) or (isinstance(node, Symbol) and node.name in ("σ", "s")):
            return t.Power(node, TWO)
    return None


def trials(context: Context, members: Sequence[Node], sign: str = "=") -> tuple[Trial, ...]:
    return tuple(_search(context, Wording(tuple(members), context.usage.row_counts[0]), sign))


class _Branch(NamedTuple):
    script: Script
    sheetwide: Script
    excused: bool


def _search(context: Context, wording: Wording, sign: str) -> Iterator[Trial]:
    """Through the tree of choices, leaving the excuses to the last.

    Under its sheet-wide choices a proof ends the search, and a link that is spared needs no excuse.
    """
    pending = [_Branch({}, {}, False)]
    stood: list[Script] = []
    for _ in range(_MOST_READINGS):
        pending.remove(branch := min(pending, key=lambda x: x.excused))
        yield (trial := attempt(Reading(context, wording, branch.script, translate), sign))
        pending += _branches(trial.reading, branch.excused)
        answers = trial.reading.sheetwide
        if trial.proves or trial.verdict is Verdict.GIVEN:
            pending = [x for x in pending if not answers.items() <= x.sheetwide.items()]
        elif _spares(trial):
            stood.append(answers)
        pending = [
            x
            for x in pending
            if not (x.excused and any(y.items() <= x.sheetwide.items() for y in stood))
        ]
        if not pending:
            return
    yield Trial(Reading(context, wording, {}, translate), _TOO_MANY)


def _spares(trial: Trial) -> bool:
    beyond = trial.verdict is Verdict.SKIPPED and trial.suited and not trial.reading.excused
    return beyond or trial.verdict in (Verdict.PROVED, Verdict.TESTED)


def _branches(reading: Reading, excused: bool) -> Iterator[_Branch]:
    """The other answers to each question that the reading met afresh."""
    earlier = dict(reading.script)
    for what, choice in reading.made.items():
        if what not in reading.script:
            for other in range(1, choice.offered):
                script = {**earlier, what: other}
                wide = {x: script[x] for x in reading.sheetwide if x in script}
                yield _Branch(script, wide, excused or other >= choice.fair)
            earlier[what] = choice.taken


def meant(found: Sequence[Trial], sheetwide: Script | None = None) -> list[Trial]:
    """The trials that need no excuse."""
    if sheetwide is not None:
        found = [x for x in found if x.reading.sheetwide.items() <= sheetwide.items()] or found
    plain = [x for x in found if not x.reading.excused]
    return [x for x in plain if x.suited] or plain or list(found)


def conclusion(found: Sequence[Trial], sheetwide: Script | None = None) -> Trial:
    """The trial that speaks for them all: a link is refuted only if it fails under each."""
    candidates = meant(found, sheetwide)
    for verdict in (Verdict.PROVED, Verdict.GIVEN, Verdict.TESTED):
        for trial in candidates:
            if trial.verdict is verdict and not trial.reading.excused:
                return trial
    for trial in found:
        allowed = sheetwide is None or trial.reading.sheetwide.items() <= sheetwide.items()
        if allowed and trial.verdict in (Verdict.PROVED, Verdict.TESTED):
            return trial.skipped(f"whether it holds depends on {trial.reading.excused}")
    return min(candidates, key=_strangeness)


def _strangeness(trial: Trial) -> tuple[int, ...]:
    refuted, reading = trial.verdict is Verdict.REFUTED, trial.reading
    return refuted, len(reading.arbitrary), not reading.doubt, not trial.sides


def proves(context: Context, *members: Node) -> bool:
    return conclusion(trials(context, members)).proves


def read(context: Context, member: Node) -> Trial:
    """One member alone, to see what it means."""
    return conclusion(trials(context, [member]))
