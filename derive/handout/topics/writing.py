"""A topic or a lesson, from its file to sections: filled, worked out, judged and set."""

from __future__ import annotations

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from derive.calculus.decision import Verdict
from derive.formula.plain import to_plain
from derive.formula.tree import Chain, Unreadable, equation, holds
from derive.handout.draft import Draft
from derive.handout.proving import UnprovedError
from derive.handout.topics import RefutedError
from derive.handout.topics.judging import (
    lesson_claims,
    lesson_settings,
    links,
    topic_claims,
    unjudged,
)
from derive.handout.topics.letters import Letters, notation_of
from derive.handout.topics.markup import RESERVED, Held, LessonError, Markup
from derive.handout.topics.results import with_results
from derive.model.settings import TEMPLATES
from derive.render.document import Line, Section
from derive.sheet.claim import Claim, Findings
from derive.sheet.documents import Sources
from derive.sheet.report import as_text, place
from derive.sheet.writing import symbols

if TYPE_CHECKING:
    from derive.handout.worked.example import Example

_TEMPLATE = re.compile(r"<!--\s*derive:\s*template\s*-->")


@dataclass(frozen=True)
class Written:
    """`unproved` has each line that is neither proved nor given, in plain text."""

    sections: Sequence[Section]
    unproved: Sequence[str] = ()


def shipped(path: str, draft: Draft, example: Example | None) -> Written:
    """A topic, or a problem on one, by its path among the templates."""
    source = (TEMPLATES / f"{path}.md").read_text(encoding="utf-8")
    sections, doubts = _from_template(source, Path(path).name, draft, example)
    for claim in doubts:
        raise UnprovedError(claim.formula, f"{claim.verdict}: {claim.reason}")
    return Written(sections)


def lesson(path: Path, draft: Draft, example: Example | None) -> Written:
    with Sources().inside(path) as source:
        file = str(path)
    if RESERVED & {*source}:
        raise LessonError(f"{file} holds the private characters U+E000 or U+E001; remove them")
    if _TEMPLATE.search(source):
        sections, doubts = _from_template(source, file, draft, example)
    else:
        source = with_results(source, file, partial(lesson_settings, draft=draft))
        claims = list(lesson_claims(source, file, draft))
        sections, doubts = _set(source, Markup(file, Held()), claims, draft)
    if refuted := tuple(claim for claim in doubts if claim.verdict is Verdict.REFUTED):
        report = as_text([Findings(file, (), refuted)]).rpartition("\n\n")[0]
        raise RefutedError(
            f"no handout was written, because the lesson has a false line:\n{report}"
        )
    if not sections:
        raise LessonError(f"{file} is empty")
    for claim in doubts:
        warnings.warn(f"{place(claim)}: not proved: {claim.reason}", stacklevel=2)
    return Written(sections, list(dict.fromkeys(map(_quoted, doubts))))


def _from_template(
    source: str, file: str, draft: Draft, example: Example | None
) -> tuple[list[Section], list[Claim]]:
    from derive.handout.topics.filling import filled

    held = Held()
    source = with_results(filled(source, file, draft, example, held), file)
    letters = Letters(notation_of(draft.stated, bool(draft.model.letters)), source)
    markup = Markup(file, held, letters, draft.in_terms)
    return _set(source, markup, topic_claims(source, file), draft)


def _set(
    source: str, markup: Markup, claims: Sequence[Claim], draft: Draft
) -> tuple[list[Section], list[Claim]]:
    """The sections, and the claims on which they may not be trusted."""
    proved = {claim.formula for claim in claims if claim.verdict is Verdict.PROVED}

    def shown(chain: Chain) -> Line:
        """Blanks hide a proved result. Brief steps go straight from a line's start to that."""
        steps = [link in proved for link in links(chain)]
        start = steps[:1] == [False]  # a definition stays
        equal = all(steps[start:]) and {relation.sign for relation in chain.relations} == {"="}
        if equal and steps[start + 1 :] and not draft.shows("standard"):
            chain = equation(*chain.members[: start + 1], chain.members[-1])
        return Line(chain, blank=draft.blanks and steps[-1:] == [True])

    names = {symbol.name for claim in claims for symbol in symbols(claim.formula)}
    markup = replace(markup, shown=shown, names=frozenset(name for name in names if name[1:]))
    sections = markup.sections(source, Path(markup.file).stem)
    claims = [*claims, *unjudged(markup.formulas, claims)]
    return sections, [c for c in claims if c.verdict not in (Verdict.PROVED, Verdict.GIVEN)]


def _quoted(claim: Claim) -> str:
    return (
        " ".join(claim.source.split())
        if holds(Unreadable, claim.formula)
        else to_plain(claim.formula)
    )
