"""The prose around each statement, as far as it bears on the statement."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derive.sheet.cues import (
    first_sentence,
    is_denied,
    last_sentence,
    says,
    without_usual_assumptions,
)
from derive.sheet.statement import Statement

FORMULA = " ▫ "
"""Stands in the prose where a formula was."""

_REMARK = re.compile(r"^\([^()]*[^\W\d]{4}[^()]*\)")
"""Words in brackets belong to the formula before them."""

CONJUNCTIONS = ("", "and", "et", "y", "und", "e")


@dataclass(frozen=True)
class Words:
    """
    before     since the last formula
    sentence   on both sides of the statement
    paragraph  up to the statement
    lead       the sentence up to the statement
    scene      the paragraph, after the section's title and its paragraphs with no formula
    supposed   they make it a condition, as "if" does; `firmly` if they can mean nothing else
    denied     they show it as what is not so, or ask whether it is
    """

    before: str = ""
    sentence: str = ""
    paragraph: str = ""
    supposed: bool = False
    lead: str = ""
    scene: str = ""
    firmly: bool = False
    denied: bool = False


def words_around(statements: Sequence[Statement]) -> Iterator[Words]:
    last, place, scene = Words(), (-1, -1), ""
    for statement in statements:
        if statement.section != place[0]:
            scene = statement.heading.rpartition("\n")[2]
        if statement.paragraph != place[1]:
            last, scene = Words(), f"{scene[-1000:]}. {statement.preface}".rstrip(". ")
        place = statement.section, statement.paragraph
        before = without_usual_assumptions(_REMARK.sub("", statement.before)[-1500:])
        lead = last_sentence(before if opens_sentence(before) else last.lead + FORMULA + before)
        rest = first_sentence(statement.after)
        joined = before.strip(" ,") in CONJUNCTIONS and statement.joint in ("", ",")
        carried = last.supposed and joined and not statement.display
        supposed = carried or says("supposed", before[-200:]) or says("entailing", rest)
        asked = says("asking", before[-200:]) and rest.rstrip().endswith("?")
        paragraph = f"{last.paragraph[-1500:]} {before}"
        last = Words(
            before,
            lead + FORMULA + rest,
            paragraph,
            supposed and not asked,
            lead,
            f"{scene}. {paragraph}",
            firmly=(carried and last.firmly) or (says("firmly", before[-200:]) and not asked),
            denied=is_denied(lead, rest),
        )
        yield last


def opens_sentence(prose: str) -> bool:
    return prose.lstrip()[:1].isupper()
