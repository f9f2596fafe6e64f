"""Join the parts of displays into chains: a line that starts with a sign continues another."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from derive.formula.tokens import Token
from derive.sheet.documents.cutting import COLUMN, ROW, SIGNS, WORDS_BETWEEN, Segment, cut
from derive.sheet.documents.pieces import Break, Heading, Math, Piece, check_limit
from derive.sheet.statement import Directive

STRAY = "it is not clear whether what follows the gap belongs to this formula"


@dataclass(slots=True, eq=False)
class OpenStatement:
    """A statement's parts so far.

    aside    it follows words in its row, so it is likely a reason
    column   where its aligned relation stands
    doubt    why its last member cannot be trusted
    """

    parts: list[Segment]
    joint: str
    has_relation: bool
    aside: bool = False
    column: int | None = None
    doubt: str = ""

    def extend(self, part: Segment) -> None:
        """Some authors repeat a sign on both sides of a line break. It counts once."""
        first, ours = part.tokens[0], self.parts[-1].tokens
        if self.is_unfinished and (self.last.kind, self.last.text) == (first.kind, first.text):
            ours.pop()
        self.parts[-1:] = [self.parts[-1], part] if ours else [part]
        self.has_relation |= part.has_relation

    @property
    def last(self) -> Token:
        return self.parts[-1].tokens[-1]

    @property
    def is_unfinished(self) -> bool:
        """Whether it ends in a sign that awaits an operand, and not in a mark: y^*, F*."""
        before = self.parts[-1].tokens[-2:][0]
        starred = self.last.text == "*" and before.end == self.last.start
        return self.last.kind in SIGNS and before.kind not in ("^", "_") and not starred


Item = str | OpenStatement | Break | Heading | Directive


@dataclass
class _Joiner:
    items: list[Item] = field(default_factory=list)
    row: list[OpenStatement] = field(default_factory=list)  # the chains that this row has touched
    above: list[OpenStatement] = field(default_factory=list)  # and the row above
    stopped: bool = False  # the row above ended in punctuation
    formulas: int = 0
    claims: int = 0

    def math(self, parts: list[Segment]) -> None:
        for at, part in enumerate(parts):
            self.stopped |= part.after(",", ";", ".")
            if part.words.strip():
                self.items.append(part.words)
            if not part.tokens:
                continue
            if at == 0 or part.after(ROW):
                self.above, self.row = self.row or self.above, []
            if part.after("⇒") and part.tokens[0].kind != "relation":
                self.above, self.row = [], []
            if self.row or any(token.kind != "…" for token in part.tokens):
                self.add(part, opening=at == 0)
            self.stopped = False

    def add(self, part: Segment, opening: bool) -> None:
        self.claims += part.relations
        check_limit(self.claims, "claims", part.math)
        draft = self.continued_in_row(part) if self.row else self.continued(part, opening)
        if draft:
            draft.extend(part)
        else:
            draft = self.start(part, opening)
        if part.tokens[0].kind == "relation" and part.after(COLUMN) and draft.column is None:
            draft.column = part.column
        if self.row[-1:] != [draft]:
            self.row = [*self.row[-7:], draft]

    def start(self, part: Segment, opening: bool) -> OpenStatement:
        joint = "⇒" if part.after("⇒") else "" if opening else "\n" if part.after(ROW) else ","
        if part.after(":") and self.row and not self.row[-1].has_relation:  # H_0: is a label
            joint = self.row[-1].joint
        if joint and _is_stray(part) and (previous := self.row or self.above):
            previous[-1].doubt = STRAY
        aside = part.after(WORDS_BETWEEN) and any(chain.has_relation for chain in self.row)
        self.formulas += 1
        check_limit(self.formulas, "formulas", part.math)
        self.items.append(draft := OpenStatement([part], joint, part.has_relation, aside))
        return draft

    def continued(self, part: Segment, opening: bool) -> OpenStatement | None:
        """The chain in the row above that the first part of a row carries on, if it is clear."""
        chains = [draft for draft in self.above if not draft.aside]
        chains = [draft for draft in chains if draft.has_relation] or chains
        aligned = [draft for draft in chains if draft.column == part.column]
        if len(aligned or chains) != 1:
            return None
        draft, first = (aligned or chains)[0], part.tokens[0].kind
        if first == "relation":
            return draft
        if draft.is_unfinished:  # unless its right side was left for the student
            afresh = part.math.latex if opening else draft.column and not part.after(COLUMN)
            return None if draft.last.kind == "relation" and part.heads and afresh else draft
        if part.after("⇒", WORDS_BETWEEN) or (opening and not part.math.display and first != "+"):
            return None
        named = not draft.has_relation and not draft.parts[0].math.display  # "solve for $b$"
        if self.stopped or (opening and (first not in SIGNS or named)):
            return None
        broken = not opening and part.math.text.startswith("\\begin{multline")
        indented = broken or (part.after(COLUMN) and draft.column is not None)
        if first == "-":
            return draft if indented or not (part.heads and draft.has_relation) else None
        return draft if first in SIGNS or (indented and not part.heads) else None

    def continued_in_row(self, part: Segment) -> OpenStatement | None:
        draft, first = self.row[-1], part.tokens[0].kind
        if part.after(WORDS_BETWEEN, ":", "⇒", ";"):
            return draft if first == "relation" and not draft.has_relation else None
        if part.after(",", "."):
            return draft if _is_listed(draft, part) else None
        if (
            first == "relation"
            and draft.column is not None
            and part.column > draft.parts[-1].column + 1
        ):
            return next((chain for chain in self.above if chain.column == part.column), None)
        if draft.is_unfinished or first in SIGNS - {"-"}:
            return draft
        if draft.has_relation and part.heads:
            return None
        return draft if first == "-" or all(map(_is_narrow, part.cuts)) else None


def _is_stray(part: Segment) -> bool:
    """Whether a lone part that little sets off may be one more factor of what is before it."""
    slight = ("gap", ROW, ".") if part.math.latex else ("gap",)
    apart = len(part.cuts) != 1 or not part.after(*slight)
    return not (part.heads or part.listed or apart or any(t.text == "×" for t in part.tokens))


def _is_narrow(token: Token) -> bool:
    return token.text == "narrow"


def _is_listed(draft: OpenStatement, part: Segment) -> bool:
    """Whether a comma lies within one formula: `i = 1, 2, ..., n`, `a, b = argmin` or `0,5`."""
    first, last = part.tokens[0], draft.last
    if first.kind == last.kind == "number" and first.start == last.end + 1:
        return True
    if part.after("."):  # a point midway between two factors multiplies them
        point = part.cuts[0]
        return len(part.cuts) == 1 and (point.start == last.end) == (point.end == first.start)
    if not draft.has_relation:
        return not part.after("gap", COLUMN)
    if {"⊥", "|"} <= {token.text for each in draft.parts for token in each.tokens}:  # y ⊥ d | x, z
        return not (part.has_relation or part.after("gap", COLUMN))
    previous = draft.parts[-1]
    short = len(previous.tokens) < 4 or not previous.has_relation
    counting = "…" in (first.kind, last.kind) or (short and last.kind == first.kind == "number")
    return counting and not part.has_relation


def join(pieces: Iterable[Piece], words: frozenset[str]) -> list[Item]:
    joiner = _Joiner()
    for piece in _with_signs_in_prose(pieces):
        if isinstance(piece, Math):
            joiner.math(cut(piece, words))
            continue
        joiner.items.append(piece)
        if isinstance(piece, Heading) or (
            isinstance(piece, str) and _interrupts(piece, joiner.row)
        ):
            joiner.above, joiner.row = [], []
    return joiner.items


def _interrupts(prose: str, row: list[OpenStatement]) -> bool:
    """Words end a chain, unless they only finish its line in plain text."""
    typed = row and not row[-1].parts[-1].math.latex
    remark = typed and prose.count("\n") == 1 and prose[0] in " \t"
    return not remark and re.search(r"[^\W\d_]", prose) is not None


def _with_signs_in_prose(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Make one formula of `$a$ = $b$ + $c$`."""
    held: list[Math | str] = []
    for piece in pieces:
        inline = isinstance(piece, Math) and piece.latex and not piece.display
        sign = isinstance(piece, str) and re.fullmatch(r" *[-+=−×*/] *", piece)
        if not (sign if len(held) % 2 else inline):
            yield from _merged(held)
            held = []
        if isinstance(piece, Math | str) and (held or inline):
            held.append(piece)
        else:
            yield piece
    yield from _merged(held)


def _merged(held: list[Math | str]) -> Iterator[Piece]:
    tail = [held.pop()] if held and isinstance(held[-1], str) else []
    if len(held) > 1 and isinstance(held[0], Math):
        texts, lines, length = [], [], 0
        for piece in held:
            texts.append(piece if isinstance(piece, str) else piece.text)
            if isinstance(piece, Math):
                lines += [(length + offset, place) for offset, place in piece.lines]
            length += len(texts[-1])
        held = [replace(held[0], text="".join(texts), lines=tuple(lines))]
    yield from held + tail
