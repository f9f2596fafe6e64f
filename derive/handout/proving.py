"""What is printed is what is proved: each equation is read back from its LaTeX and decided.

No word of the prose is read, and nothing is assumed by default. A line rests on the declarations,
and on the lines above it that are given: a model, a definition or an assumption.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.calculus.decision import Counterexample, Verdict
from derive.formula.latex import to_latex
from derive.formula.reader import ReadError, read
from derive.formula.tree import Chain, Minus, Node, Number
from derive.render.document import Display, Line, Paragraph, Section, Steps, Table
from numeric.errors import Error

if TYPE_CHECKING:
    from derive.handout.proof.reading import Page, Premised
    from derive.sheet.declarations import Declaration
    from derive.sheet.meaning.reading import Link


class UnprovedError(Error):
    """A line of a handout did not come back proved. That is a fault in this program."""

    def __init__(self, line: Chain, verdict: str) -> None:
        super().__init__(
            "no handout was written, because this line of it could not be proved:\n"
            f"    {to_latex(line)}\n    {verdict}\nThis is a fault in derive; please report it."
        )
        self.line = line


def prove(
    sections: Iterable[Section], givens: Collection[Chain], declarations: Iterable[Declaration]
) -> None:
    """Only the first link of a chain among the `givens` may be a statement rather than a claim."""
    from derive.handout.proof.batches import unproved
    from derive.handout.proof.reading import Page

    page = Page(declarations)
    lines = dict(_claims(sections, givens, page))
    for claim in unproved(lines, page.fitted_line()):
        raise UnprovedError(lines[claim], "no proof was found")


def counterexample(
    line: Chain,
    sections: Iterable[Section],
    givens: Collection[Chain],
    declarations: Iterable[Declaration],
) -> Counterexample | None:
    """To the first false link of a line, were it to follow these sections."""
    from derive.calculus.decide import decide, witness
    from derive.handout.proof.reading import Page

    page = Page(declarations)
    list(_claims(sections, givens, page))
    for claim, _ in _claims([Section("", (Display((Line(line),)),))], (), page):
        if decide(*claim).verdict is Verdict.REFUTED:
            return witness(*claim)
    return None


def read_back(chain: Chain) -> Chain:
    from derive.sheet.writing import symbols, tidied

    try:
        printed = tidied(read(to_latex(chain), latex=True))
    except ReadError as fault:
        raise UnprovedError(chain, str(fault)) from None
    # Two names that print alike would make a false line true.
    before, after = ({symbol.name for symbol in symbols(each)} for each in (chain, printed))
    if printed.relations != chain.relations or len(before) != len(after):
        raise UnprovedError(chain, "it did not read back as it was written")
    return printed


def _claims(
    sections: Iterable[Section], givens: Collection[Chain], page: Page
) -> Iterator[tuple[Premised, Chain]]:
    """Each with its line. Arithmetic is checked on the way."""
    from derive.calculus.term import Misfit
    from derive.sheet.meaning.reading import Link, Unknown
    from derive.sheet.writing import is_numeric

    seen = set[Chain]()
    for chain in (chain for section in sections for chain in _chains(section)):
        page.reach(printed := read_back(chain))
        for at, relation in enumerate(printed.relations):
            alone = Chain(printed.members[at : at + 2], (relation,))
            if (not at and chain in givens and page.accepts(alone)) or alone in seen:
                continue
            seen.add(alone)
            left, right = alone.members
            link = Link(left, relation.sign, right, relation.mark, printed.members[:at])
            if is_numeric(alone):
                _check_arithmetic(link, chain)
                continue
            try:
                yield page.claim(link), chain
            except (Unknown, Misfit) as fault:
                raise UnprovedError(chain, str(fault)) from None


def _check_arithmetic(link: Link, line: Chain) -> None:
    """A result is right to its last printed digit, which for a whole number is the units."""
    from derive.sheet.arithmetic import rule_on_arithmetic

    def pointed(node: Node) -> Node:
        if isinstance(node, Minus):
            return Minus(pointed(node.body))
        return Number(f"{node.text}.") if isinstance(node, Number) and node.text.isdigit() else node

    decision = rule_on_arithmetic(link).decision
    if decision.verdict is Verdict.TESTED:
        decision = rule_on_arithmetic(replace(link, right=pointed(link.right))).decision
    if decision.verdict is not Verdict.PROVED:
        raise UnprovedError(line, f"{decision.verdict}: {decision.reason}")


def _chains(section: Section) -> Iterator[Chain]:
    """Those with a relation sign, wherever they stand."""
    for block in section.blocks:
        pieces: Iterable[object] = ()
        match block:
            case Display(lines):
                pieces = (line.formula for line in lines)
            case Paragraph(text):
                pieces = text
            case Steps(items):
                pieces = (piece for item in items for piece in item)
            case Table(header, rows, _, footer):
                pieces = (
                    piece for row in (header, *rows, *footer) for cell in row for piece in cell
                )
        yield from (piece for piece in pieces if isinstance(piece, Chain) and piece.relations)
