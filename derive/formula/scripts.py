"""What is written below and above: subscripts, powers, transposes and marks."""

import re
from dataclasses import replace
from itertools import count

from derive.formula.cursor import Cursor
from derive.formula.sizes import Parts, without_size
from derive.formula.spellings import MOMENTS, SQUARED, VARIABLES
from derive.formula.tokens import Token
from derive.formula.tree import (
    Accent,
    Bracket,
    Call,
    Entry,
    Minus,
    Node,
    Number,
    Power,
    Span,
    Symbol,
    Transpose,
)

_TRANSPOSES = frozenset({"T", "t", "'"})
_INVERSE = Minus(Number("1"))
_LABEL = re.compile(r"\((?:-?[a-z](?:[-+]1)?|\d+)\)|\[-?[a-z]\]|2?[A-Z]{2,}|\+")
_CODED_INDEX = re.compile(r"\[[ijt\d](, ?[ijk\d])?\]|\(i\)")
_AFTER_A_STAR = frozenset({"relation", "stop", ")", "}", ",", "+", "*", "/", "^", "_", "'", "|"})


def accented(node: Node, accent: str, span: Span) -> Node:
    if isinstance(node, Symbol):
        accents = (*node.accents, accent)
        return Symbol(node.name, node.subscript, accents, node.mark, node.bold, span=span)
    if isinstance(node, Transpose):
        return Transpose(accented(node.body, accent, span), span=span)
    return Accent(node, accent, span=span)


class Scripts(Cursor):
    def dressed(self, node: Node, start: int) -> Node:
        """The node with its scripts. A symbol takes its subscript first, whatever the order."""
        raised: list[Node | None] = []  # exponents, and None for a transpose
        entry: Parts = ()
        for scripts in count(1):
            kind = self.token.kind
            if kind == "^":
                self.take()
                mark = self.superscript(node, raised)
                if mark and isinstance(node, Symbol):
                    node = replace(node, mark=node.mark + mark, span=self.since(start))
            elif kind == "'":
                self.take()
                raised.append(None)
            elif kind == "over":
                node = accented(node, self.take().text, self.since(start))
            elif kind == "_" and not isinstance(node, Symbol):
                self.take()
                entry += without_size(node, self.subscript())
            elif not isinstance(node, Symbol):
                break
            elif parts := self.subscript() if self.accept("_") else self.flat(node, raised):
                span = (start, node.span[1]) if raised else self.since(start)
                parts = node.subscript + without_size(node, parts)
                node = Symbol(node.name, parts, node.accents, node.mark, node.bold, span=span)
            elif self.token.text == "*" and self.touches() and self.ends_operand(self.peek()):
                self.take()
                node = replace(node, mark=node.mark + "*", span=self.since(start))
            elif kind == "number" and self.is_flat_square(node, raised):
                raised.append(self.argument())
            else:
                break
            if scripts > 2:
                self.descend()
        if entry == ("2",) and isinstance(node, Bracket) and node.kind == "‖":
            entry = ()
        if entry and _INVERSE not in raised:  # (X'X)^{-1}_{jj} is an entry of the inverse
            node, entry = Entry(node, entry, span=self.since(start)), ()
        for exponent in raised:
            span = self.since(start)
            node = Power(node, exponent, span=span) if exponent else Transpose(node, span=span)
        node = Entry(node, entry, span=self.since(start)) if entry else node
        return Call("factorial", (node,), span=self.since(start)) if self.accept("!") else node

    def ends_operand(self, token: Token) -> bool:
        """Whether a star before this token is a mark, since it has nothing to multiply."""
        spaced = token.start > self.token.end and not self.latex
        return token.kind in _AFTER_A_STAR or (spaced and token.kind == "-")

    def is_flat_square(self, symbol: Symbol, raised: list[Node | None]) -> bool:
        plain = symbol.name in SQUARED and not symbol.subscript and not raised
        return plain and self.token.text == "2" and self.touches()

    def flat(self, symbol: Symbol, raised: list[Node | None]) -> Parts:
        """A subscript that was typed on the line: b1, Xi, Sxy, x[i]."""
        token = self.token
        if raised and token.text == "adj":
            return (self.take().text,)
        if raised or token.kind not in ("number", "name", "(") or not self.touches():
            return ()
        before = self.text[token.start - 1]
        if token.kind == "(":
            if self.latex or not _CODED_INDEX.match(self.text, token.start):
                return ()
            return self.parts(self.at + 1, self.past(self.at) - 1, self.past(self.at))
        if before == "}" or (symbol.subscript and (self.latex or not before.isalnum())):
            return ()
        if token.kind == "number" and symbol.name != "1":
            return () if self.is_flat_square(symbol, raised) else _digits(self.take().text)
        if self.peek().kind in ("_", "over") and token.text not in "ij":
            return ()
        counts = token.text in ("k", "p") and symbol.name in ("b", "β", "θ", "x", "X")
        if (counts or token.text in ("i", "j")) and not self.latex:
            return (self.take().text,)
        if symbol.name in MOMENTS and token.text in VARIABLES:
            pair = self.peek().text in VARIABLES and self.touches(1)
            if pair and not symbol.subscript and (symbol.name[0] == "S" or not self.latex):
                return self.take().text, self.take().text
            if len(symbol.subscript) < 2 and (len(symbol.name) > 1 or not self.latex):
                return (self.take().text,)
        return ()

    def script(self) -> tuple[int, int, int]:
        """The bounds of the tokens in the script here, and the index after it."""
        after = self.past(self.at)
        kind = self.token.kind
        if after > self.at + 1 and (kind == "{" or (kind == "(" and not self.latex)):
            return self.at + 1, after - 1, after
        if kind in ("stop", "relation", "{", "}", ")", "error"):
            raise self.error()
        if kind == "accent":
            after = self.past(after)
        for _ in range(2 * (kind == "÷" and after + 2 < len(self.tokens) - 4)):
            after = self.past(after)
        return self.at, after, after

    def subscript(self) -> Parts:
        return self.parts(*self.script())

    def parts(self, first: int, last: int, after: int) -> Parts:
        parts: list[str | Symbol] = []
        self.go(first)
        while self.at < last:
            token = self.token
            dressed = self.at + 1 < last and self.peek().kind in ("_", "over")
            if token.kind == "accent" or (token.kind in ("name", "word") and dressed):
                parts.append(self.dressed_part(last))
            elif token.kind == "÷":
                self.take()
                self.descend()
                parts += *self.subscript(), "/", *self.subscript()
            elif token.kind == "error":
                raise self.error()
            elif token.kind == "…" and self.at + 1 == last:  # the mean over two indices: y_{i..}
                parts += "." * (
                    len(re.findall(r"[.·]|cdot\b", self.text[token.start : token.end])) or 3
                )
                self.take()
            elif token.kind == "number":
                parts += _digits(self.take().text)
            elif self.take().kind not in ("{", "}"):
                closing = {"(": ")", "[": "]", "{": "}"} if token.kind == ")" else {"·": "."}
                parts.append(closing.get(token.text, token.text))
        self.go(after)
        return tuple(parts)

    def dressed_part(self, last: int) -> Symbol:
        self.descend()
        token = self.token
        node = self.argument()
        while self.at < last and self.token.kind in ("_", "over") and isinstance(node, Symbol):
            if self.accept("_"):
                node = replace(node, subscript=node.subscript + self.subscript())
            else:
                node = accented(node, self.take().text, node.span)
        if not isinstance(node, Symbol):
            raise self.error("this subscript is not read", token)
        self.depth -= 1
        return replace(node, bold=False, span=self.since(token.start))

    def superscript(self, base: Node, raised: list[Node | None]) -> str:
        """Add a superscript's transposes and power to `raised`, and give back its mark."""
        if self.token.kind == "-" and self.peek().kind == "number":
            start = self.take().start
            raised.append(Minus(self.argument(), span=self.since(start)))
            return ""
        first, last, after = self.script()
        if self.token.kind == "(" and self.label(self.at, after) and not self.peek().text.isdigit():
            first, last = self.at, after
        grouped = first > self.at
        self.go(first)
        mark = self.mark(base, last) if isinstance(base, Symbol) else ""
        for token in self.tokens[first:last]:
            token.bold &= token.kind != "number"
        while self.at < last and self.token.text in _TRANSPOSES and not self.is_time(base):
            if self.token.kind != "'" and self.at + 1 < last:
                break
            self.take()
            raised.append(None)
        if self.at + 2 == last and self.token.kind == "-" and self.peek().text in ("T", "'"):
            raised += None, _INVERSE
        elif self.at < last:
            raised.append(self.expression() if grouped else self.argument())
            if self.at != last:
                raise self.error()
        self.go(after)
        return mark

    def is_time(self, base: Node) -> bool:
        """Whether the t here is a power, as in the ρᵗ of an autoregression."""
        decays = base in (Symbol("ρ"), Symbol("φ")) or (
            isinstance(base, Number) and base.text != "1"
        )
        return decays and self.token.text == "t"

    def label(self, first: int, last: int) -> str:
        if last - first > 6:
            return ""
        closing = {"(": ")", "[": "]"}
        tokens = self.tokens[first:last]
        text = "".join(closing.get(t.text, "") if t.kind == ")" else t.text for t in tokens)
        return text if _LABEL.fullmatch(text) else ""

    def mark(self, base: Symbol, last: int) -> str:
        """The start of a superscript, where it labels the symbol rather than raising it."""
        token = self.token
        for end in (last, min(self.past(self.at), last)):
            if label := self.label(self.at, end):
                self.go(end)
                return label
        named = token.kind == "word" or (token.kind == "name" and len(token.text) > 1)
        capital = token.kind == "name" and token.text.isupper() and bool(base.accents)
        if (named or capital) and token.text not in _TRANSPOSES and self.at + 1 == last:
            return self.take().text
        mark = ""
        while self.at < last and (self.token.text == "*" or self.token.kind == "†"):
            mark += self.take().text
        return mark

    def squares(self) -> Node | None:
        """Step over a superscript 2, if that is what comes next."""
        if self.token.kind != "^":
            return None
        resume = self.at
        self.take()
        first, last, after = self.script()
        two = self.tokens[first]
        squared = last == first + 1 and two.text == "2"
        self.go(after if squared else resume)
        return Number("2", span=(two.start, two.end)) if squared else None

    def transposed_in_front(self) -> bool:
        """Step over the French transpose, ᵗX."""
        empty = 2 * (self.token.kind == "{" and self.peek().kind == "}")
        if self.peek(empty).kind != "^":
            return False
        self.go(self.at + empty + 1)
        first, last, after = self.script()
        if last != first + 1 or self.tokens[first].text not in _TRANSPOSES:
            raise self.error("this superscript has nothing to stand on")
        self.go(after)
        return True


def _digits(number: str) -> Parts:
    """In a subscript a point only separates: r_{12.3}."""
    return tuple(re.findall(r"\d+|.", number))
