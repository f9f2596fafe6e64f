"""Fit mathematics to a page: displays broken into rows, and formulas in running text."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from derive.formula.tree import Chain, Grid, Node, walk
from derive.render.breaking import Breaker, Run
from derive.render.document import (
    Line,
    Text,
)
from derive.render.measure import Page

MOST_TIED = 4
"""More rows than this may not fit on one slide."""


@dataclass(frozen=True)
class Row:
    """`left` is set flush right against `right`. Only a line's last row has a label or reason.

    No page ends after a row that is `tied` to the next.
    """

    left: Run
    right: Run
    label: str = ""
    reason: Text = ()
    tied: bool = False


@dataclass(frozen=True)
class Equations:
    """`note` is a reason too long to stand beside its line."""

    lines: tuple[Line, ...]
    rows: tuple[Row, ...]
    note: Text = ()
    scale: float = 1


def equations(lines: Sequence[Line], page: Page) -> Iterator[Equations]:
    """Lines meet at their first relation or, if one's left side is too long, start at the left."""
    labels = max(page.face.text(f"  ({line.label})  ") * bool(line.label) for line in lines)
    breaker = Breaker(page.face, page.width - labels - page.face.sign(","))
    lefts = [_left(line, breaker) for line in lines]
    if not all(left.tokens for left in lefts):
        lefts = [Run()] * len(lines)
    return _aligned(list(zip(lines, lefts, strict=True)), breaker, page)


def abreast(lines: Sequence[Line], page: Page) -> tuple[Row, ...]:
    """Several lines to a row, or no rows where that would save no paper."""
    breaker = Breaker(page.face, page.width)
    runs = [sum(chain.from_iterable(_links(line, breaker)), Run()) for line in lines]
    if len(runs) < 2 or page.height == math.inf or max(run.width for run in runs) > page.width - 1:
        return ()
    comma, gap = breaker.run(","), breaker.run("⇥")
    runs = [run + comma for run in runs[:-1]] + runs[-1:]
    rows = runs[:1]
    for run in runs[1:]:
        longer = rows[-1] + gap + run
        rows[-1:] = [longer] if longer.width <= page.width else [rows[-1], run]
    return tuple(Row(Run(), row) for row in rows) if len(rows) < len(runs) else ()


def _left(line: Line, breaker: Breaker) -> Run:
    formula = line.formula
    left = breaker.run(formula.members[0])
    short = left.width < breaker.room / 3 or breaker.run(formula).width <= breaker.room
    return left if short and formula.relations else Run()


def _aligned(group: list[tuple[Line, Run]], breaker: Breaker, page: Page) -> Iterator[Equations]:
    lines = tuple(line for line, _ in group)
    lead = max(left.width for _, left in group)
    beside = replace(breaker, room=breaker.room - lead)
    laid = [_rows(line, left, beside, page) for line, left in group]
    needed = lead + max(row.right.width for rows in laid for row in rows)
    cramped = lead > breaker.room / 3 and any(rows[1:] for rows in laid)
    if group[1:] and (needed > breaker.room or cramped):
        for pair in group:
            yield from _aligned([pair], breaker, page)
        return
    if not lead:  # nothing else shows where a line ends
        for rows in laid[:-1]:
            rows[-1] = replace(rows[-1], right=rows[-1].right + breaker.run(","))
    scale = shrinking(needed, breaker.room)
    spare = breaker.room - needed - 2 * page.face.gap
    start = 0
    for stop, line in enumerate(lines, 1):
        below = bool(line.reason) and text_width(line.reason, page) > spare
        if below or stop == len(lines):
            *earlier, last = (row for rows in laid[start:stop] for row in rows)
            last, note = (replace(last, reason=()), line.reason) if below else (last, ())
            tall = any(isinstance(part, Grid) for part in walk(line.formula))
            if len(earlier) < MOST_TIED and not tall:
                earlier = [replace(row, tied=True) for row in earlier]
            yield Equations(lines[start:stop], (*earlier, last), note, scale)
            start = stop


def _rows(line: Line, left: Run, breaker: Breaker, page: Page) -> list[Row]:
    """One row if it fits. Otherwise each relation starts a row, unless what follows is short."""
    indent = breaker.run("⇥")
    # With no left side to stand beside, a line hangs, so that the next line's start can be seen.
    hang = Run() if left.tokens else indent
    room = math.inf if page.wraps else breaker.room - indent.width - hang.width
    links = _links(line, replace(breaker, room=room), skip=bool(left.tokens))
    fits = sum(piece.width for link in links for piece in link) <= breaker.room
    if hang.tokens and links[1:] and not page.wraps:
        links[:2] = [links[0] + links[1]]
    runs = breaker.packed(links[0], indent)
    for first, *rest in links[1:]:
        whole = sum(rest, first)
        short = fits or (hang.tokens and whole.width < breaker.room / 2)
        if short and runs[-1].width + whole.width <= breaker.room:
            runs[-1] += whole
        else:
            runs += breaker.packed([hang + first, *rest], hang + indent)
    *rows, last = (Row(Run() if place else left, run) for place, run in enumerate(runs))
    rows = [replace(row, tied=len(runs) <= MOST_TIED) for row in rows]
    return [*rows, replace(last, label=line.label, reason=line.reason)]


def _links(line: Line, breaker: Breaker, skip: bool = False) -> list[list[Run]]:
    """The pieces of each member, with the relation before it. `skip` leaves out the first."""
    signs = [Run(), *(breaker.run(r if r.mark else r.sign) for r in line.formula.relations)]
    members = list(zip(line.formula.members, signs, strict=True))[skip:]
    links = [breaker.pieces(member, sign) for member, sign in members]
    return [*links[:-1], [signs[-1] + breaker.run("□")]] if line.blank else links


def inline(formula: Node, page: Page) -> list[Run]:
    """A formula in running text, cut where a line may end."""
    line = Line(formula if isinstance(formula, Chain) else Chain((formula,)))
    breaker = Breaker(page.face, page.width * 0.6)
    whole = breaker.run(line.formula)
    if whole.width <= breaker.room:
        return [whole]
    return [piece for link in _links(line, breaker) for piece in link]


def widest_word(text: Text, page: Page) -> float:
    widths = [0.0]
    for part in text:
        if isinstance(part, Node):
            widths += (run.width for run in inline(part, page))
        else:
            widths += map(page.face.text, str(part).split())
    return max(widths)


def text_width(text: Text, page: Page) -> float:
    face = page.face
    return sum(face.formula(p) if isinstance(p, Node) else face.text(str(p)) for p in text)


def shrinking(needed: float, room: float) -> float:
    return int(100 * room / needed) / 100 if needed > room else 1
