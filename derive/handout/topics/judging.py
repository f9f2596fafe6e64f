"""The verdicts on a lesson's lines."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from derive.calculus.decision import Verdict
from derive.formula.latex import to_latex
from derive.formula.tree import Chain, Unreadable, holds
from derive.handout.draft import Draft
from derive.handout.proof.declarations import declarations_of
from derive.handout.topics.markup import LessonError, without_prose
from derive.model.notation import load_notation
from derive.sheet.claim import Claim, Findings
from derive.sheet.declarations import Criterion, Trait
from derive.sheet.documents import read_text
from derive.sheet.judge import judge
from derive.sheet.statement import Directive, Place, Statement
from derive.sheet.writing import tidied

EFFORT = 10
_ANEW = re.compile(r"<!--\s*derive:\s*anew\s*-->")


def topic_settings(source: str, file: str) -> Iterator[list[Statement]]:
    """A topic's formulas without its prose. `derive: anew` ends all that has been declared."""
    starts = [source.count("\n", 0, found.start()) + 1 for found in _ANEW.finditer(source)]
    statements = [
        each
        for each in read_text(without_prose(source), "markdown", file)
        if each.chain.relations or each.directives
    ]
    for start, end in pairwise([0, *starts, source.count("\n") + 2]):
        yield [each for each in statements if start <= each.place(0).line < end]


def is_marked_given(statement: Statement) -> bool:
    return any(comment.kind == "given" for comment in statement.directives)


@lru_cache(maxsize=32)
def topic_claims(source: str, file: str) -> tuple[Claim, ...]:
    """Remembered, since a week's page and its slides have the same lines."""
    return tuple(_topic_claims(source, file))


def _topic_claims(source: str, file: str) -> Iterator[Claim]:
    """Nothing is taken on trust: no link that is not marked, and no default about the errors."""
    for statements in topic_settings(source, file):
        stated = {
            link
            for each in statements
            if each.ignored or is_marked_given(each)
            for link in list(links(each.chain))[:1]
        }
        for claim in _checked(judge(statements, notation=load_notation(), effort=EFFORT)):
            doubt = _doubt(claim, stated)
            yield replace(claim, verdict=Verdict.SKIPPED, reason=doubt) if doubt else claim


def _doubt(claim: Claim, stated: Collection[Chain]) -> str:
    if claim.verdict is Verdict.GIVEN and claim.formula not in stated:
        return f"it was taken for {claim.reason}, and is not marked derive: given"
    defaults = (
        g.text for g in claim.premises if g.line is None and g.text.startswith("the errors")
    )
    unstated = next(defaults, "") if claim.verdict is Verdict.PROVED else ""
    return unstated and f"it holds if {unstated}, which is not declared"


def lesson_settings(source: str, file: str, draft: Draft) -> Iterator[list[Statement]]:
    """A lesson as `derive verify` reads it, under the handout's model and criterion."""
    if statements := read_text(source, "markdown", file):
        model, *others = declarations_of(draft)
        criteria = [each for each in others if isinstance(each, Criterion)]
        residual = Trait("residual_squares", (draft.stated.notation.residual_sum,))
        comments = (str(each).partition(" ") for each in (model, *criteria, residual))
        given = (Directive(kind, text, Place(file, None, 1)) for kind, _, text in comments)
        first = replace(statements[0], directives=(*given, *statements[0].directives))
        yield [first, *statements[1:]]


def lesson_claims(source: str, file: str, draft: Draft) -> Iterator[Claim]:
    for statements in lesson_settings(source, file, draft):
        yield from _checked(judge(statements, notation=draft.stated.notation, effort=EFFORT))


def _checked(findings: Findings) -> tuple[Claim, ...]:
    for fault in findings.unchecked:
        raise LessonError(fault)
    return findings.claims


def unjudged(formulas: Iterable[tuple[Chain, Place]], claims: Sequence[Claim]) -> Iterator[Claim]:
    """The links that are printed, and that the judge did not meet in that form."""
    met = {claim.formula for claim in claims}
    unread = {c.line for c in claims if holds(Unreadable, c.formula)}
    for chain, at in formulas:
        for link in links(chain):
            if link not in met and at.line not in unread:
                reason = "it was not read as it is printed"
                yield Claim(at.file, None, at.line, to_latex(link), Verdict.SKIPPED, reason, link)


def links(chain: Chain) -> Iterator[Chain]:
    chain = tidied(chain)
    for at, relation in enumerate(chain.relations):
        yield Chain(chain.members[at : at + 2], (relation,))
