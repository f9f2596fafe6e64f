"""What an explanation of a failure costs, and the evidence that all explanations share."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto

from derive.calculus.term import Misfit
from derive.formula import tree as t
from derive.sheet.declarations import Cue, Line, Trait
from derive.sheet.declare.models import GREEK
from derive.sheet.meaning.claims import Meaning
from derive.sheet.meaning.reading import Link
from derive.sheet.writing import Name, is_counter, name_of, symbols

# An innocent explanation, and the slips that still beat it.
CERTAIN = 0.0
COMPELLING = 0.6  # none
LIKELY = 1.5  # one in a chain, that one edit mends
PROBABLE = 1.9  # and a long one in a display
EVEN = 2.4  # and any in a display
PLAUSIBLE = 2.9  # any that one edit mends
POSSIBLE = 3.9  # and any in a chain
REMOTE = 4.4  # and any in a display
UNLIKELY = 6.0

# A slip.
IN_A_CHAIN, DISPLAYED, INLINE = 1.0, 2.0, 2.5
UNMENDED = 2.0
MISSHAPEN = CHANCE = 0.3
SHORT, LONG = 4, 6
"""Numbers of symbols. A short formula is often one edit from a truth by chance."""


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
    """What the lines above say for this one's reading.

    vouched      the names in those that were proved
    familiar     those of them in its own section
    failures     the length of the latest run
    supposing    whether one in its paragraph was taken for a condition, or needed one
    after_proof  whether it is displayed just below one that was proved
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
    if mended:
        chance = (length_of(link) < SHORT) - (length_of(link) >= LONG)
        return layout + MISSHAPEN * bool(meaning.fault) + CHANCE * chance
    if is_surely_misshapen(meaning):
        return layout + UNMENDED / 2
    doubtful = link.cues & Cue.WORDY and (meaning.fault or not line.display)
    return layout + UNMENDED * (3 if doubtful else 1)


def length_of(link: Link) -> int:
    return len([*symbols(*link.sides)])


def is_surely_misshapen(meaning: Meaning) -> bool:
    """Its shapes come from a model in matrices that the sheet has stated."""
    fault, reading, link = meaning.fault, meaning.reading, meaning.reading.link
    if not isinstance(fault, Misfit) or fault.open or reading.free:
        return False
    rows = any(is_counter(tag) for name in link.names for tag in name.tags)
    if rows or all(isinstance(side, t.Symbol) for side in link.sides):
        return False
    return bool(reading.fit.declared) and reading.fit.model.in_matrices and reading.matrices


def rests_on_paragraph(meaning: Meaning) -> bool:
    scope = meaning.reading.scope
    stated = {ground.line for ground in (*meaning.premises.values(), *meaning.reading.grounds)}
    own = (d.place for d in scope.declared if d.start >= scope.paragraph.start)
    return any(place and place.line in stated for place in own)


def is_concluded(meaning: Meaning) -> bool:
    return Cue.CONCLUDING in meaning.reading.link.cues and rests_on_paragraph(meaning)


def is_new(meaning: Meaning, name: Name) -> bool:
    """Nothing that the sheet has declared has this symbol in it."""
    reading, scope, family = meaning.reading, meaning.reading.scope, name.family
    if family not in reading.strangers or family in reading.explained or family in scope.mentioned:
        return False
    sampled = name.label.isdecimal() or name.label in ("n", "T")
    if sampled and name._replace(tags=()) in reading.explained:
        return False
    estimate = name._replace(accents=("hat",))
    if name.letter in GREEK and not name.accents and estimate in reading.link.names:
        return False
    traits = (trait for trait, at in scope.each(Trait) if at.start >= scope.paragraph.start)
    return all(name_of(thing).family != family for trait in traits for thing in trait.things)
