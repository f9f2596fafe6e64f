"""The findings on a sheet, as data."""

from dataclasses import dataclass

from derive.calculus.decision import Counterexample, Verdict
from derive.formula.tree import Chain


@dataclass(frozen=True)
class Ground:
    """A premise as it is reported. A default, which the sheet did not state, has no line."""

    text: str
    line: int | None = None


@dataclass(frozen=True)
class Claim:
    """One link of a chain, on the line of its relation sign.

    caret       the offset in `source` of the slip, or of what could not be read
    suggestion  a repair, itself proved
    premises    all that the verdict rests on; a formal identity has none
    on_data     the two sides on the user's data, when some was supplied
    sole_repair no other small edit than the suggestion's makes it true
    """

    file: str
    cell: int | None
    line: int
    source: str
    verdict: Verdict
    reason: str
    formula: Chain
    caret: int | None = None
    suggestion: str | None = None
    counterexample: Counterexample | None = None
    premises: tuple[Ground, ...] = ()
    on_data: tuple[float, float] | None = None
    sole_repair: bool = False


@dataclass(frozen=True)
class Findings:
    """One document's claims, under the notes on how it was read: its models and its notation.

    `unchecked` names each part that was left out, and why. With any, the check has not passed.
    `declarations` are all that was inferred, each as a comment after its place.
    """

    file: str
    notes: tuple[str, ...]
    claims: tuple[Claim, ...]
    unchecked: tuple[str, ...] = ()
    declarations: tuple[str, ...] = ()
