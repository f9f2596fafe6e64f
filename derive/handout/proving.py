"""What is printed is what is proved: each equation is read back from its LaTeX and judged."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from derive.formula.latex import escape, to_latex
from derive.formula.tree import Chain, Node
from derive.proof.decision import Verdict
from derive.render.document import Display, Emphasis, Paragraph, Section, Steps, Table, Text
from numeric.errors import Error

EFFORT = 30
"""The widest restricted model needs ten times the budget of work that a sheet's line has."""


class UnprovedError(Error):
    """A line of a handout did not come back proved. That is a fault in this program."""

    def __init__(self, line: Chain, verdict: str) -> None:
        super().__init__(
            "no handout was written, because this line of it could not be proved:\n"
            f"    {to_latex(line)}\n    {verdict}\nThis is a fault in derive; please report it."
        )
        self.line = line


def prove(sections: Iterable[Section], givens: Collection[Chain]) -> None:
    """Only the first link of a chain among the `givens` may be a statement rather than a claim."""
    # A derivation that is only compiled, or read as SymPy, need not wait for the judge.
    from derive.sheet.documents import read_text
    from derive.sheet.scalar.whole import judge

    lines = [line for section in sections for line in _source(section)]
    source = "\n".join(text for text, _ in lines)
    claims = defaultdict(list)
    for claim in judge(read_text(source, "latex", "handout"), effort=EFFORT).claims:
        claims[claim.line].append(claim)

    for number, (_, chain) in enumerate(lines, 1):
        if not chain:
            continue
        faults = [
            f"{claim.verdict}: {claim.reason}"
            for link, claim in enumerate(claims[number])
            if claim.verdict != Verdict.PROVED
            and not (claim.verdict == Verdict.GIVEN and link == 0 and chain in givens)
        ]
        if len(claims[number]) != len(chain.relations):
            faults.append("it did not read back as it was written")
        if faults:
            raise UnprovedError(chain, faults[0])


def _source(section: Section) -> Iterator[tuple[str, Chain | None]]:
    """The section as a LaTeX sheet, in lines that hold at most one chain each."""
    yield rf"\section{{{escape(section.title)}}}", None
    for block in section.blocks:
        match block:
            case Display(lines):
                yield r"\begin{gather*}", None
                for line in lines:
                    yield to_latex(line.formula) + r" \\" * (line is not lines[-1]), line.formula
                yield r"\end{gather*}", None
            case Paragraph(text):
                yield from _running(text)
            case Steps(items):
                yield from (line for item in items for line in _running(item))
            case Table(header, rows, _, footer):
                cells = (cell for row in (header, *rows, *footer) for cell in row)
                yield from (line for cell in cells for line in _running(cell))


def _running(text: Text) -> Iterator[tuple[str, Chain | None]]:
    yield "", None
    for piece in text:
        if isinstance(piece, Node):
            related = isinstance(piece, Chain) and piece.relations
            yield f"${to_latex(piece)}$", piece if isinstance(piece, Chain) and related else None
        elif words := escape(piece.text if isinstance(piece, Emphasis) else piece).strip():
            yield words, None
