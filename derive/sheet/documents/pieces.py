"""What every format is taken apart into: mathematics, prose (a `str`), and the breaks between."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from derive.sheet.documents.sources import SheetError
from derive.sheet.statement import Directive, Place

# The time to verify a sheet goes with its mathematics, and hardly with its prose.
LIMITS = {"claims": 10_000, "formulas": 50_000, "characters of mathematics": 1_000_000}
DIRECTIVE = re.compile(
    r"derive:\s*(ignore|model|assume|define|let|m(?:in|ax)imi[sz]e|solve|method|unknown|given)"
    r"\b[ \t]*(.*)"
)


@dataclass(frozen=True, slots=True, eq=False)
class Math:
    """One display or inline formula, with the offsets at which its source lines start.

    `damage` says why it cannot be trusted; `names` are phrases in it that stand as symbols.
    """

    text: str
    lines: tuple[tuple[int, Place], ...]
    display: bool
    latex: bool = True
    damage: str = ""
    names: frozenset[str] = frozenset()

    def lines_between(self, start: int, end: int) -> tuple[tuple[int, Place], ...]:
        first = bisect_right(self.lines, start, key=lambda line: line[0]) - 1
        return self.lines[first : bisect_right(self.lines, end - 1, key=lambda line: line[0])]


@dataclass(frozen=True, slots=True)
class Break:
    """The end of a paragraph. A display that follows a mere blank line stays in it."""

    blank_line: bool = True


@dataclass(frozen=True, slots=True)
class Heading:
    level: int
    title: str


Piece = str | Math | Break | Heading | Directive


def check_limit(count: int, what: str, latest: Math) -> None:
    if count > LIMITS[what]:
        raise SheetError(
            f"{latest.lines[0][1].file}: the sheet is past the limit of {LIMITS[what]:,} {what}; "
            "split it, or verify its chapters by name"
        )


def directives_in(comment: str, place: Place) -> list[Directive]:
    return [Directive(found[1], found[2].strip(), place) for found in DIRECTIVE.finditer(comment)]
