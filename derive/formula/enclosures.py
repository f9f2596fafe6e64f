"""What brackets hold: lists, conditions, absolute values and matrices."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from derive.formula.cursor import ReadError, relation
from derive.formula.quotients import Quotients
from derive.formula.spellings import CONNECTIVES, GRIDS
from derive.formula.tree import (
    Bracket,
    Chain,
    Dots,
    Given,
    Grid,
    Items,
    Node,
    Number,
    Product,
    Symbol,
)

_WIDE = re.compile(r"\\q?quad|\\[;: ]|\\[hm]space|~|  ")


class Enclosures(Quotients):
    def items(self, item: Callable[[], Node] | None = None) -> Node:
        """A list, or within square brackets the rows of a matrix: [a, b; c, d]."""
        start = self.token.start
        stacks, item = self.enclosure == "[" and not item, item or self.expression
        rows = [[item()]]
        while self.token.kind in (",", ";") or (self.token.kind == "…" and len(rows[0]) > 1):
            if self.token.kind != "…" and self.take().kind == ";" and stacks:
                rows.append([])
            rows[-1].append(item())
        if len(rows) > 1:
            return self.rectangle(rows, "[", start)
        return Items(tuple(rows[0]), span=self.since(start)) if rows[0][1:] else rows[0][0]

    def enclosed(self, conditional: bool = False, event: bool = False) -> Node:
        """A bracket or a group. A conditional one comes back as its body and its condition.

        Only in an event may a relation stand before the bar.
        """
        if self.token.kind != "|" and self.at not in self.closers:
            raise self.error("this bracket is never closed")
        opener, outer = self.take(), self.enclosure
        if opener.kind != "{":
            self.enclosure = opener.text
        body = self.condition() if event else self.items()
        if opener.kind == "{":
            self.accept(".")  # the sentence's full stop, caught under a root or a bar
        if self.accept("⌿"):
            body = self.ratio(body, self.expression(), opener.start)
        if opener.text == "[" and not conditional and self.token.text in ("|", ":"):
            blocks = [body]
            while self.token.text in ("|", ":") and self.take():
                blocks.append(self.expression())
            body = Grid((tuple(blocks),), span=self.since(opener.end))
        if conditional:
            body = Items((body, self.condition()) if self.accept("|") else (body,))
        elif opener.text == "(" and self.token.text == "|":
            body = self.given(body)
        self.enclosure = outer
        if self.token.kind != {"(": ")", "{": "}", "|": "|"}[opener.kind]:
            inside = self.token.kind == "relation"
            raise self.error("a relation inside brackets is not read" if inside else "")
        kind = opener.text
        if opener.kind != "{" and self.token.text != kind:
            pair = isinstance(body, Items) and len(body.items) == 2 and not conditional
            if not (pair and kind + self.token.text in ("[(", "([")):
                raise self.error("this bracket does not match the one that it closes")
            kind = "[)" if kind == "[" else "(]"
        self.take()
        span = self.since(opener.start)
        if conditional or opener.kind == "{" or opener.text == "〖":
            return body if isinstance(body, Number) else replace(body, span=span)
        return self.bracket(body, kind, span)

    def opens_bars(self) -> bool:
        """Whether the bar here opens an absolute value, and is no condition and no closing bar."""
        if self.token.text == self.enclosure:
            return False
        at = self.at + 1
        while self.tokens[at].kind not in ("|", ")", "}", "relation", "stop"):
            at = self.past(at)
        return self.tokens[at].kind == "|"

    def bracket(self, body: Node, kind: str, span: tuple[int, int]) -> Node:
        if isinstance(body, Grid) and kind in "[(|":
            drawn = re.match(r"\\begin\{[pbBv]matrix", self.text[body.span[0] : body.span[0] + 15])
            if not drawn and self.text[body.span[0]] != "[":
                return Grid(body.rows, kind, span=span)
        if isinstance(body, Product) and kind in "[(" and self.latex:  # blocks side by side
            pairs = pairwise(body.factors)
            blocks = kind == "[" or body.factors[0] in (Number("1"), Symbol("1", bold=True))
            if blocks and all(_WIDE.search(self.text, a.span[1], b.span[0]) for a, b in pairs):
                return Grid((body.factors,), span=span)
        return Bracket(body, kind, span=span)

    def given(self, body: Node) -> Given:
        self.take()
        return Given(body, self.condition(), span=self.since(body.span[0]))

    def condition(self) -> Node:
        """A list of variables and of what is said about them: x, d = 1."""
        first, node = self.at, self.items(self.clause)
        for token in self.tokens[first : self.at]:
            if token.text in CONNECTIVES:
                raise self.error("words in a condition are not read", token)
        return node

    def clause(self) -> Node:
        start = self.token.start
        members, relations = [self.expression()], []
        while self.token.kind == "relation" and (self.enclosure or self.token.text != "∼"):
            relations.append(relation(self.take()))
            members.append(self.expression())
        return (
            Chain(tuple(members), tuple(relations), span=self.since(start))
            if relations
            else members[0]
        )

    def grid(self) -> Node:
        if self.at not in self.closers:
            raise self.error("this matrix is never closed")
        if self.token.text not in GRIDS:
            raise self.error(f"{self.token.text} is not read")
        opener = self.take()
        rows = []
        while self.token.kind != "end":
            cells = [self.cell()]
            while self.accept("cell"):
                cells.append(self.cell())
            rows.append(cells)
            if not self.accept("row") and self.token.kind != "end":
                raise self.error()
        self.take()
        return self.rectangle(rows, GRIDS[opener.text], opener.start)

    def cell(self) -> Node:
        """A cell that is left empty, or holds a point, stands for entries not shown."""
        if self.token.kind in (".", "*") and self.peek().kind in ("cell", "row", "end"):
            return Dots(span=self.since(self.take().start))
        if self.token.kind in ("cell", "row", "end"):
            return Dots(span=(self.token.start, self.token.start))
        node = self.expression()
        self.accept(",")
        return node

    def rectangle(self, rows: list[list[Node]], kind: str, start: int) -> Grid:
        if len({len(row) for row in rows}) != 1:
            raise ReadError("the rows of this matrix differ in length", self.since(start))
        return Grid(tuple(map(tuple, rows)), kind, span=self.since(start))
