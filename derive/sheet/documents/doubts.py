"""What reads as a formula, and yet may not be the one that its author meant, is made Unreadable."""

import re
from bisect import bisect_left
from dataclasses import replace

from derive.formula.tree import (
    Add,
    Call,
    Minus,
    Node,
    Power,
    Product,
    Sum,
    Symbol,
    Unreadable,
    children,
)
from derive.sheet.documents.pieces import Math
from derive.sheet.statement import Place, Statement

IN_WORDS = "this side seems to be partly in the words around it"
RUN_ON = "two formulas seem to run together here; put \\\\ between them"
GARBLED = "so many formulas in this text are garbled that none is trusted"

# Prose that works on the formula beside it: "the mean of y = ...", "... = SST minus SSR".
_ARITHMETIC = (
    r"times|minus|plus|divided by|fois|moins|divisé par|menos|más|mais|vezes|dividido|mal|"
    r"geteilt durch|meno|più|diviso"
)
_SPOKEN_BEFORE = re.compile(
    rf"""(?:\b(?:sum|mean|average|varian[cz]|covarian[cz]|expect|square|root|deriv|error|deviation
    |som|moyenne|espérance|suma|m[eé]dia|promedio|esperan|variân|mittelwert|erwartungswert)\w*
    (?:\ value)?\ (?:of|de|des|du|del|dos|das|von|der|di|dei)(?:\ (?:the|all|los|las))?
    |\b(?:{_ARITHMETIC})|[\w)⟧]\ ?[+×/^])$""",
    re.VERBOSE | re.IGNORECASE,
)
_SPOKEN_AFTER = re.compile(
    rf"(?:{_ARITHMETIC}|squared|au carré|al cuadrado|over(?! \w{{3,}}\b)) [\w⟦]"
    r"|squared|[+×/^] ?[\w(⟦]"
)


def doubting(statement: Statement, at: int, reason: str) -> Statement:
    members = list(statement.chain.members)
    if not reason or isinstance(members[at], Unreadable):
        return statement
    members[at] = Unreadable(reason, span=members[at].span)
    return replace(statement, chain=replace(statement.chain, members=tuple(members)))


def spoiled(statement: Statement, reason: str) -> Statement:
    members = tuple(Unreadable(reason, span=member.span) for member in statement.chain.members)
    return replace(statement, chain=replace(statement.chain, members=members))


def in_context(statement: Statement, following: str) -> Statement:
    """Without the sides that the words around it, or the next formula, seem to reach into."""
    if not statement.display and _SPOKEN_BEFORE.search(statement.before[-60:]):
        statement = doubting(statement, 0, IN_WORDS)
    for at, member in enumerate(statement.chain.members[1:-1], 1):
        if _runs_on(member, statement.lines):
            statement = doubting(statement, at, RUN_ON)
    set_apart = statement.display and statement.latex
    ranging = not statement.chain.relations and following.lstrip().startswith("over ")  # minimised
    if not (set_apart or ranging) and _SPOKEN_AFTER.match(following.lstrip(" ")):
        statement = doubting(statement, -1, IN_WORDS)
    return statement


def _runs_on(member: Node, lines: tuple[tuple[int, Place], ...]) -> bool:
    """Whether a member's last factor starts a source line, so that it may be a new left side."""
    while isinstance(member, Add | Minus | Sum):
        member = children(member)[0 if isinstance(member, Sum) else -1]
    if len(lines) == 1 or not isinstance(member, Product) or member.sign:
        return False
    before, last = member.factors[-2:]
    following = bisect_left(lines, before.span[1], key=lambda line: line[0])
    broken = any(offset <= last.span[0] for offset, _ in lines[following : following + 1])
    return broken and isinstance(last, Symbol | Power | Call | Sum)


def distrusting(statements: list[Statement], maths: list[Math]) -> list[Statement]:
    """In text that is garbled throughout, a line that happens to read is likely garbled too."""
    typed = [at for at, each in enumerate(statements) if not each.latex and each.chain.relations]
    damaged = sum(bool(maths[at].damage) for at in typed)
    failed = sum(
        any(isinstance(member, Unreadable) for member in statements[at].chain.members)
        for at in typed
    )
    if damaged < max(4, 0.2 * len(typed)) and failed < max(6, 0.5 * len(typed)):
        return statements
    return [s if s.latex else spoiled(s, GARBLED) for s in statements]
