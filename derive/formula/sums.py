"""Σ and ∏: whether it is a sum, what it runs over, and where its body ends."""

import re
from dataclasses import replace
from functools import cached_property

from derive.formula.calls import Calls
from derive.formula.cursor import OPERANDS, bare
from derive.formula.tree import (
    Add,
    Bracket,
    Dots,
    Node,
    Number,
    Prod,
    Product,
    Sum,
    Symbol,
)

_MATRIX_ALGEBRA = re.compile(
    r"['′ᵀ]|⁻¹|\^\{?(?:(?:\\[a-z]+[ {])?T|-1|\\top|\\prime|\\intercal)|\\mathbf|\\bo?[lm]"
)
_NOT_READ = "the range of this sum is not read"


class Sums(Calls):
    open_sums = 0

    def sum(self) -> Node:
        sign = self.take()
        called = sign.text == "sum" and self.token.kind == "(" and self.touches()
        ranges = self.ranges()
        self.open_sums += 1
        body = bare(self.enclosed()) if called else self.term(summing=True, index=ranges[0].index)
        self.open_sums -= 1
        for limits in reversed(ranges):
            span, grouped = self.since(sign.start), not isinstance(limits.body, Dots)
            if sign.text in ("∏", "Π"):
                if grouped:
                    raise self.error("the range of this product is not read", sign)
                body = Prod(
                    body, limits.index, limits.lower, limits.upper, limits.skipping, span=span
                )
                continue
            if grouped:
                body = Product((limits.body, body), span=body.span)
            body = replace(limits, body=body, span=span)
        return self.dressed(body, sign.start) if called else body

    def ends_sum(self, index: str | None) -> bool:
        kind = self.token.kind
        ahead = self.at + (kind in ("*", "/"))
        if kind == "/":
            ahead += self.tokens[ahead].kind == "√"
            denominator = range(ahead, self.past(ahead))
            return any(map(self.is_sum, denominator))
        return self.is_sum(ahead) and (not index or self.index_of_sum(ahead) in (None, index))

    def is_sum(self, at: int) -> bool:
        """A capital sigma is a sum too, unless it stands alone or among matrices."""
        token, following = self.tokens[at : at + 2]
        if token.text == "Π" and following.kind == "_":  # a capital pi must count: Π_{i=1}
            return any(each.text == "=" for each in self.directly_inside(at + 2))
        if token.text != "Σ" or token.kind != "name":
            return token.kind == "∑"
        if following.kind == "_":
            alone = self.tokens[self.past(at + 2)].kind in ("relation", "stop")
            return not alone and self.index_of_sum(at) in ("i", "j", "t", "k")
        indexed = any(near.text in ("i", "t") for near in self.tokens[at + 2 : at + 9])
        return (
            following.kind in OPERANDS and not token.bold and (indexed or not self.among_matrices)
        )

    @cached_property
    def among_matrices(self) -> bool:
        return bool(_MATRIX_ALGEBRA.search(self.text))

    def index_of_sum(self, at: int) -> str | None:
        at += 1
        if self.tokens[at].kind == "^":
            at = self.past(at + 1)
        if self.tokens[at].kind != "_":
            return None
        index = self.tokens[at + 1 + (at + 1 in self.closers)]
        return index.text if index.kind in ("name", "word") else None

    def ranges(self) -> list[Sum]:
        """The limits after a Σ, as one sum without a body for each index."""
        ranges, upper = [Sum(Dots())], None
        while self.token.kind in ("_", "^"):
            below = self.take().kind == "_"
            first, last, after = self.script()
            self.go(first)
            if first < last and below:
                ranges = self.lower_limits(last)
            elif first < last:
                if self.token.text == ranges[0].index and self.peek().text == "=":  # i = n
                    self.go(first + 2 * (first + 2 < last))
                upper = self.limit(last)
            if self.at != last:
                raise self.error(_NOT_READ)
            self.go(after)
        return [replace(each, upper=upper) for each in ranges] if upper else ranges

    def limit(self, last: int) -> Node:
        return self.argument() if self.at + 1 == last else self.expression()

    def skips(self, last: int, *texts: str) -> bool:
        """Step over a token with one of these texts, unless the limits have ended."""
        return self.at < last and self.token.text in texts and bool(self.take())

    def lower_limits(self, last: int) -> list[Sum]:
        lower = upper = skipping = None
        if group := self.group(last):
            return [group]
        if self.token.kind == "number":
            lower = self.argument()
            if not self.skips(last, "≤"):
                return [Sum(Dots(), lower=lower)]
        self.skips(last, "∀", "all")
        indices = [self.index()]
        while self.skips(last, ",") or (self.at < last and self.token.text in ("j", "k", "t")):
            indices.append(self.index())
        if len(indices) == 1 and self.at + 1 < last and self.token.text in ("<", ">"):
            return self.ordered_pairs(indices[0], lower, last)
        if not lower and self.skips(last, "=", "∈"):
            lower, upper = self.counting(last, listed=self.peek(-1).text == "∈")
            self.skips(last, ",", ";")
            self.skips(last, indices[-1])
        if self.skips(last, "≤"):
            upper = self.limit(last)
        elif len(indices) == 1 and self.skips(last, "≠"):
            skipping = self.index()
        return [Sum(Dots(), index, lower, upper, skipping) for index in indices]

    def group(self, last: int) -> Sum | None:
        """Under `i: D_i = 1` the terms are multiplied by Iverson's bracket, [D_i = 1]."""
        named = self.peek().text in (":", "|") and self.at + 2 < last
        first = self.at + 2 * named
        rest = [token.text for token in self.tokens[first + 1 : last] if token.kind not in "{}"]
        if len(rest) != 4 or rest[::2] != ["_", "="] or rest[3] not in ("0", "1"):
            return None
        self.go(first)
        condition = self.condition()
        return Sum(Bracket(condition, "[", span=condition.span), rest[1])

    def counting(self, last: int, listed: bool) -> tuple[Node, Node | None]:
        """The first value of an index, and its last if they are listed: 1, 2, …, n or {1, …, n}."""
        if listed and not self.accept("("):
            raise self.error(_NOT_READ)
        end = last - listed - 1
        first = self.argument() if self.token.kind == "number" else self.limit(last)
        between = [token.text for token in self.tokens[self.at : end]]
        if "…" in between and {",", "…", "2"}.issuperset(between):
            self.go(end)
            final = self.argument()
            self.go(last)
            return first, final
        if listed:
            raise self.error(_NOT_READ)
        return first, None

    def ordered_pairs(self, index: str, lower: Node | None, last: int) -> list[Sum]:
        """Under i < j both indices run, and under j > i only j. Either way j starts at i + 1."""
        sign = self.take()
        other, span = self.index(), (sign.start, sign.end)
        upper = self.limit(last) if self.skips(last, "≤") else None
        small, large = (index, other) if sign.text == "<" else (other, index)
        held = sign.text == "<" and self.open_sums  # an outer sum may hold j still
        if held or small + large not in ("ij", "jk", "st"):
            raise self.error(_NOT_READ, sign)
        following = Add((Symbol(small, span=span), Number("1", span=span)), span=span)
        inner = Sum(Dots(), large, following, upper)
        return [Sum(Dots(), small, lower, upper), inner] if sign.text == "<" else [inner]

    def index(self) -> str:
        if self.token.kind not in ("name", "word") or len(self.token.text) > 1:
            raise self.error(_NOT_READ)
        index = self.take().text
        while self.accept("'"):
            index += "'"
        return index
