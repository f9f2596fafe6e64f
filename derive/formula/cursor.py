"""What every part of the grammar shares: a place in the tokens, and the errors that name one."""

from abc import ABC, abstractmethod

from derive.formula.tokens import Token
from derive.formula.tree import Bracket, Node, Product, Relation, Span
from numeric.errors import Error

DEEPEST = 100
TOO_DEEP = f"the formula is nested more than {DEEPEST} deep"
OPERANDS = frozenset(
    {"name", "word", "number", "(", "{", "accent", "÷", "√", "∑", "…", "∇", "min", "begin"}
)
_CLOSES = {")": "(", "}": "{", "end": "begin"}


class ReadError(Error):
    """Text that is not a formula. `span` is where the reader gave up."""

    def __init__(self, reason: str, span: Span = (0, 0)) -> None:
        super().__init__(reason)
        self.span = span


def partners(tokens: list[Token]) -> dict[int, int]:
    """The index of the token that closes each bracket, group or matrix that is closed."""
    closers: dict[int, int] = {}
    opened: list[int] = []
    groups = 0
    for index, token in enumerate(tokens):
        kind = token.kind
        if kind in ("(", "{", "begin"):
            opened.append(index)
            groups += kind == "{"
        elif token.opens_row and kind == "relation":  # nor its member of a chain
            while opened and tokens[opened[-1]].kind == "(" and tokens[opened[-1]].text != "{":
                opened.pop()
        elif kind in _CLOSES:
            if kind == "}" and groups:  # a bracket left open does not outlive its group
                groups -= 1
                while tokens[opened[-1]].kind != "{":
                    opened.pop()
            if opened and tokens[opened[-1]].kind == _CLOSES[kind]:
                closers[opened.pop()] = index
    return closers


def product(factors: list[Node], sign: str = "") -> Node:
    if len(factors) == 1:
        return factors[0]
    return Product(tuple(factors), sign, span=(factors[0].span[0], factors[-1].span[1]))


def relation(token: Token) -> Relation:
    return Relation(token.text, token.mark, span=(token.start, token.end))


def factors_of(node: Node) -> tuple[Node, ...]:
    return node.factors if isinstance(node, Product) else (node,)


def bare(node: Node) -> Node:
    """The argument of a function, without the brackets that only delimit it."""
    return node.body if isinstance(node, Bracket) and node.kind in "([{" else node


class Cursor(ABC):
    def __init__(self, text: str, tokens: list[Token], closers: dict[int, int], latex: bool):
        self.text, self.closers, self.latex = text, closers, latex
        self.tokens = [*tokens, *[Token("stop", "", len(text), len(text))] * 4]
        self.at = self.depth = 0
        self.token = self.tokens[0]
        self.enclosure = ""  # the kind of the innermost bracket that is drawn

    @abstractmethod
    def expression(self) -> Node: ...
    @abstractmethod
    def term(self, summing: bool = False, index: str | None = None) -> Node: ...
    @abstractmethod
    def factor(self) -> Node: ...
    @abstractmethod
    def argument(self) -> Node: ...

    def descend(self) -> None:
        self.depth += 1
        if self.depth > DEEPEST + 1:
            raise self.error(TOO_DEEP)

    def go(self, index: int) -> None:
        self.at, self.token = index, self.tokens[index]

    def take(self) -> Token:
        taken = self.token
        self.at += 1
        self.token = self.tokens[self.at]
        return taken

    def accept(self, kind: str) -> bool:
        return self.token.kind == kind and bool(self.take())

    def peek(self, ahead: int = 1) -> Token:
        return self.tokens[self.at + ahead]

    def since(self, start: int) -> Span:
        return start, self.tokens[self.at - 1].end

    def touches(self, ahead: int = 0) -> bool:
        """Whether a token follows the one before it with nothing between them."""
        start = self.peek(ahead).start
        return start == self.peek(ahead - 1).end and "\\" != self.text[start : start + 1] != "{"

    def past(self, at: int) -> int:
        """The index just past a token, with all that it encloses."""
        return self.closers.get(at, at) + 1

    def directly_inside(self, opener: int) -> list[Token]:
        """The tokens in a bracket or group, but for those that others in it enclose."""
        inside, at = [], opener + 1
        while at < self.closers.get(opener, opener):
            inside.append(self.tokens[at])
            at = self.past(at)
        return inside

    def error(self, reason: str = "", token: Token | None = None) -> ReadError:
        token = token or self.token
        if not reason and token.kind in ("stop", "relation"):
            token, reason = self.peek(-1), "the formula breaks off here"
        elif token.kind == "error":
            reason = token.text
        elif not reason and token.kind in _CLOSES:
            reason = "this bracket closes nothing, or something is missing before it"
        shown = self.text[token.start : token.end][:40]
        return ReadError(reason or f"{shown} is not expected here", (token.start, token.end))
