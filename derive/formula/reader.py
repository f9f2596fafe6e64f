"""Read one chain of relations, written in LaTeX, Unicode or ASCII, into a tree."""

from derive.formula.commands import tokenize
from derive.formula.cursor import ReadError, partners, relation
from derive.formula.grammar import Parser
from derive.formula.spellings import MISSING
from derive.formula.tokens import Token, is_latex
from derive.formula.tree import Chain, Node, Relation, Span, Unreadable

__all__ = ["ReadError", "read", "read_members", "read_tokens"]

LAYOUT = frozenset({"gap", "&", "\\\\"})
PUNCTUATION = frozenset(".,;:")


def read(text: str, words: frozenset[str] = frozenset(), latex: bool | None = None) -> Chain:
    """The whole text as a tree, or a ReadError. `words` are names of several letters."""
    chain = read_members(text, words, latex)
    for member in chain.members:
        if isinstance(member, Unreadable):
            raise ReadError(member.reason, member.span)
    return chain


def read_members(
    text: str, words: frozenset[str] = frozenset(), latex: bool | None = None
) -> Chain:
    """Like `read`, but a member that cannot be read is Unreadable, and costs no other."""
    latex = is_latex(text) if latex is None else latex
    return read_tokens(text, tokenize(text, words, latex), latex)


def read_tokens(text: str, tokens: list[Token], latex: bool) -> Chain:
    tokens = [token for token in tokens if token.kind not in LAYOUT]
    while tokens and tokens[-1].kind in PUNCTUATION:
        tokens.pop()
    closers = partners(tokens)
    parser = Parser(text, tokens, closers, latex)
    members: list[Node] = []
    relations: list[Relation] = []
    first = 0
    for index in _links(tokens, closers):
        relations.append(relation(tokens[index]))
        members.append(_member(parser, first, index, relations[-1].span))
        first = index + 1
    members.append(_member(parser, first, len(tokens), relations[-1].span if relations else (0, 0)))
    span = (tokens[0].start, tokens[-1].end) if tokens else (0, 0)
    return Chain(tuple(members), tuple(relations), span=span)


def _links(tokens: list[Token], closers: dict[int, int]) -> list[int]:
    """Where the chain's relations are. The = of `y | x = 1 ∼ N` or `y ⊥ d | x = 1` is not one."""
    links: list[int] = []
    barred: list[bool] = []  # for each, whether a lone bar stands in the member before it
    index = bars = 0
    while index < len(tokens):
        bars += tokens[index].kind == "|"
        if tokens[index].kind == "relation":
            links.append(index)
            barred.append(bars == 1)
            bars = 0
        index = closers.get(index, index) + 1
    match [tokens[link].text for link in links]:
        case ["=", "∼", *_] if barred[0]:
            return links[1:]
        case ["⊥", "="] if barred[1]:
            return links[:1]
    return links


def _member(parser: Parser, first: int, last: int, beside: Span) -> Node:
    if first == last:
        return Unreadable(MISSING, span=beside)
    try:
        return parser.member(first, last)
    except ReadError as error:
        return Unreadable(str(error), span=error.span)
