"""How far the rest of a sheet bears out the reading of each of its failing lines.

Slips are rare and scattered. A misreading fails, or leaves unread, many lines together.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from derive.calculus.decision import Verdict

FEW = 3
MANY = 10
BRIEF = 15
"""So many statements may go by before a sheet must show that it is about least squares."""


class Confidence(IntEnum):
    """How sure it is that a line which fails was meant as it was read."""

    NONE = 0
    IF_NEAR = 1  # only if one small edit makes it true
    FULL = 2


class Outcome(NamedTuple):
    """`subject` is the regression that a link is about, and `confidence` is the link's own."""

    verdict: Verdict
    subject: Hashable
    confidence: Confidence


def trust_in(outcomes: Sequence[Outcome]) -> Iterator[Confidence]:
    """For each link in turn. Where it is less than full, only a mended line is refuted."""
    verdicts = Counter(link.verdict for link in outcomes)
    proved = verdicts[Verdict.PROVED]
    unread = verdicts[Verdict.SKIPPED] > FEW + proved / MANY
    about = Counter((link.subject, link.verdict) for link in outcomes)
    for _, group in groupby(outcomes, key=lambda link: link.verdict is Verdict.PROVED):
        run = list(group)
        together = proved >= MANY and sum(x.verdict is Verdict.REFUTED for x in run) >= FEW
        for _, on, confidence in run:
            misfit = on and about[on, Verdict.REFUTED] > max(FEW + 1, about[on, Verdict.PROVED])
            if together and confidence < Confidence.FULL:
                yield Confidence.NONE
            else:
                yield Confidence.IF_NEAR if unread or together or misfit else Confidence.FULL
