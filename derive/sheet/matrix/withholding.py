"""Links that hold as they were read, but may rest on what the reading has passed over."""

from collections.abc import Iterator, Sequence

from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.cues import counts_some, says
from derive.sheet.matrix.walk import Link
from derive.sheet.ruling import Key
from derive.sheet.statement import Statement


def withheld(links: Sequence[Link], statements: Sequence[Statement]) -> Iterator[tuple[Key, str]]:
    for link in links:
        context, left = link.context, link.members[0]
        section = context.statement.section
        above = [s for s in statements[: link.key[0]] if s.section == section]
        plain = (
            isinstance(left, Symbol) and left.name in "βθb" and not (left.subscript or left.mark)
        )
        solves = plain and not says("ordinary", context.words.sentence)
        if solves and any(map(_is_unread_criterion, above)):
            yield link.key, "the estimates may minimise a criterion that was not read"
        for part in (part for member in link.members for part in t.walk(member)):
            if isinstance(part, t.Sum) and isinstance(end := part.upper, Symbol):
                words = " ".join(f"{s.before} {s.text}" for s in (*above, context.statement))
                if end.name not in "nNkKp" and counts_some(end.name, words):
                    yield link.key, "this sum may run over only some of the observations"


def _is_unread_criterion(statement: Statement) -> bool:
    """A function of the response with a norm other than Euclid's, or divided by its argument."""
    members = statement.chain.members
    named = bool(members[1:]) and not _has(members[0], "yYX") and not _has(members[0], "βθb", "hat")
    if not (named or t.holds(t.Minimum, *members)) or not _has(members[-1], "yY"):
        return False
    for part in t.walk(members[-1]):
        match part:
            case t.Entry(t.Bracket(body, "‖"), norm) if norm != ("2",) and _has(body, "βθ"):
                return True
            case t.Ratio(_, body) | t.Sum(t.Bracket(body, "|")) if _has(body, "βθ"):
                return True
    return False


def _has(node: Node, letters: str, *accents: str) -> bool:
    symbols = (part for part in t.walk(node) if isinstance(part, Symbol))
    return any(symbol.name in letters and symbol.accents == accents for symbol in symbols)
