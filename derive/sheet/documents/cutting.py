"""Cut a display wherever one formula might end and another begin."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from derive.formula.commands import tokenize
from derive.formula.cursor import partners
from derive.formula.spellings import CONNECTIVES, EVENTS, OPERATORS, WORDS
from derive.formula.tokens import IDEOGRAPHS, Token
from derive.sheet.documents.pieces import Math

ROW, COLUMN, WORDS_BETWEEN = "\\\\", "&", "∀"
SIGNS = frozenset({"relation", "+", "-", "*", "/"})
_CUTS = frozenset({ROW, COLUMN, WORDS_BETWEEN, "gap", "⇒", ",", ";", ":", "."})
_UNWRAPPED = {"begin": ROW, "end": ROW, "row": ROW, "cell": COLUMN}


@dataclass(slots=True)
class Segment:
    """The tokens between two cuts.

    cuts    the tokens that set it off from the part before
    column  how many `&` stand before it in its row
    heads   it has a relation, or is the left side of one
    listed  a comma or words follow it
    """

    math: Math
    cuts: list[Token] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)
    column: int = 0
    relations: int = 0
    heads: bool = False
    listed: bool = False

    @property
    def has_relation(self) -> bool:
        return self.relations > 0

    def after(self, *kinds: str) -> bool:
        return any(cut.kind in kinds for cut in self.cuts)

    @property
    def words(self) -> str:
        said = (cut for cut in self.cuts if cut.kind in (WORDS_BETWEEN, ":"))
        return "".join(": " if cut.kind == ":" else f" {cut.text} " for cut in said)


def cut(math: Math, words: frozenset[str]) -> list[Segment]:
    """The parts in order. The last may have cuts and no tokens."""
    tokens = tokenize(math.text, words | math.names if math.names else words, math.latex)
    closers = partners(tokens)
    parts = [Segment(math)]
    at = column = 0
    while at < len(tokens):
        token, part = tokens[at], parts[-1]
        if token.kind in ("(", "begin") and _unwrap(tokens, at, closers, part):
            closers.pop(at, None)
        elif _is_circled_label(tokens, at):
            _drop_leader(part)
            token.kind, token.text = WORDS_BETWEEN, ""
        elif token.kind in ("word", "name", ")", "relation"):
            _reconsider(tokens, at, part)
        if token.kind in _CUTS:
            column = 0 if token.kind == ROW else column + (token.kind == COLUMN)
            if part.tokens:
                parts.append(Segment(math))
            parts[-1].cuts.append(token)
            parts[-1].column = column
            at += 1
        else:
            end = closers.get(at, at) + 1
            part.tokens += tokens[at:end]
            part.relations += token.kind == "relation"
            at = end
    for part, following in reversed([*pairwise([*parts, Segment(math)])]):
        opener = following.tokens[0].kind if following.tokens else ""
        aligned_term = opener in ("+", "-") and following.heads and not following.after(ROW, "gap")
        related = opener == "relation" or (aligned_term and following.after(COLUMN))
        ends_long_row = following.after(ROW) and part.after(COLUMN)
        part.heads = part.has_relation or (related and not ends_long_row)
        part.listed = following.after(",", ":", WORDS_BETWEEN)
    return parts


def _kind(tokens: list[Token], at: int) -> str:
    return tokens[at].kind if 0 <= at < len(tokens) else ROW


def _neighbour(tokens: list[Token], at: int, step: int) -> str:
    """The kind of the next token either way, looking past the `&` that aligns a relation."""
    near, far = _kind(tokens, at + step), _kind(tokens, at + 2 * step)
    return far if near in (COLUMN, "gap") and far == "relation" else near


def _directly_inside(tokens: list[Token], at: int, closers: dict[int, int]) -> list[Token]:
    inside, end = [], closers.get(at, at)
    at += 1
    while at < end:
        inside.append(tokens[at])
        at = closers.get(at, at) + 1
    return inside


def _unwrap(tokens: list[Token], at: int, closers: dict[int, int], part: Segment) -> bool:
    """Turn into layout an array or a brace that holds equations, or brackets around a remark."""
    opener = tokens[at]
    if part.tokens and part.tokens[-1].kind in SIGNS:  # a piecewise definition is one member
        return False
    inside = _directly_inside(tokens, at, closers)
    kinds = {token.kind for token in inside}
    if opener.kind == "begin":
        if at in closers and "relation" not in kinds:
            return False
        for token in (opener, *inside, tokens[closers.get(at, at)]):
            token.kind = _UNWRAPPED.get(token.kind, token.kind)
        return True
    if opener.text == "{" and _kind(tokens, at + 1) in (ROW, "begin") and not part.tokens:
        becomes = ROW
    elif not inside or _kind(tokens, closers[at] + 1) not in _CUTS or "|" in kinds:
        return False
    elif "relation" in kinds or WORDS_BETWEEN in kinds or _is_label(tokens, at, inside, part):
        last = part.tokens[-1] if part.tokens else None
        arguments = last and last.kind == "name" and last.end == opener.start and "," in kinds
        event = last and last.text in EVENTS and not _opens_reason(inside[0])
        if arguments or event or (last and last.text in ("∑", *OPERATORS)):
            return False
        _drop_leader(part)
        becomes = WORDS_BETWEEN
    else:
        return False
    for token in (opener, tokens[closers.get(at, at)]):
        token.kind, token.text = becomes, ""
    return True


def _drop_leader(part: Segment) -> None:
    """The dots of ..... (3)."""
    while part.tokens and part.tokens[-1].kind in ("…", "-"):
        part.tokens.pop()


def _is_circled_label(tokens: list[Token], at: int) -> bool:
    circled = "①" <= tokens[at].text <= "⑳"
    return circled and _kind(tokens, at - 1) in ("…", "gap") and _kind(tokens, at + 1) in _CUTS


def _opens_reason(token: Token) -> bool:
    return token.kind == "word" and token.text.lower().split(" ")[0] in (*CONNECTIVES, "by", "from")


def _is_label(tokens: list[Token], at: int, inside: list[Token], part: Segment) -> bool:
    """Whether a bracket holds some words, or an equation's number rather than a factor."""
    if inside[0].kind == "word" and _kind(tokens, at + 2) not in ("_", "^", *SIGNS):
        return _opens_reason(inside[0]) or (" " in inside[0].text and not part.tokens)
    if not re.fullmatch(
        r"(?:[A-Z]\.)?[\d.]+[a-c]?|[*†]+|[ivx]{2,4}", "".join(token.text for token in inside)
    ):
        return False
    last = part.tokens[-1] if part.has_relation else None
    spaced = (
        last and tokens[at].start > last.end and (last.kind in ("name", "}") or last.text == "0")
    )
    law = at > 1 and tokens[at - 2].text == "∼"
    if spaced and (law or inside[0].text == "0"):  # t (2), and the potential outcome Y (0)
        return False
    if not (spaced or _kind(tokens, at - 1) in ("gap", "…", COLUMN, ".")):
        return False
    for token in inside:
        token.kind, token.text = WORDS_BETWEEN, ""
    return True


def _reconsider(tokens: list[Token], at: int, part: Segment) -> None:
    """Make a cut of a word that is prose, an arrow that implies, or the brace after a system."""
    token = tokens[at]
    if token.kind == ")":
        if token.text == "{" and _kind(tokens, at - 1) == ROW:
            token.kind = ROW
    elif token.kind == "relation":
        bare_arrow = token.text == "→" and token.mark not in ("p", "d", "a")
        if bare_arrow and (part.has_relation or not part.tokens) and _implies(tokens, at):
            token.kind = "⇒"
    elif (len(token.text) > 1 or token.kind == "word") and _is_prose(tokens, at, part.math):
        token.kind = WORDS_BETWEEN


def _implies(tokens: list[Token], at: int) -> bool:
    """An arrow implies if it starts or ends a row, or leads to an equation. Else it is a limit."""
    if _kind(tokens, at - 1) in (ROW, WORDS_BETWEEN) or _kind(tokens, at + 1) == ROW:
        return True
    for later in tokens[at + 1 : at + 300]:
        if later.text == "=" or later.kind in (ROW, WORDS_BETWEEN):
            return later.text == "="
    return False


def _is_prose(tokens: list[Token], at: int, math: Math) -> bool:
    token, before, after = tokens[at], _neighbour(tokens, at, -1), _neighbour(tokens, at, 1)
    if before in SIGNS or before in ("accent", "_", "^", "÷", "√") or after in ("_", "^", "over"):
        return False
    if token.text in OPERATORS or token.text in WORDS or token.text in math.names:
        return False
    if token.text.lower() in CONNECTIVES or token.text[-1] in ":,":
        return True
    source = math.text[max(token.start - 2, 0) : token.end + 2]
    padded = re.search(r"\{\s|\s\}", source) or (" " in token.text and after not in SIGNS)
    if after in SIGNS:
        return bool(padded) and after == "-"
    if before in _CUTS and re.search(f"[{IDEOGRAPHS}]", token.text):  # written without spaces
        return True
    alone = before in _CUTS and (after in _CUTS or (after != "(" and len(token.text) > 1))
    return alone or (token.kind == "word" and bool(padded or token.text[0] == "("))
