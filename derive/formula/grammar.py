"""The grammar of an expression, by recursive descent.

items       expression {"," expression}
expression  ["-"] term {("+" | "-") term}
term        factor {["·" | "/"] factor} ["⊗" term]
factor      primary {subscript | superscript | prime}, a sum, a call or a minimum

Each layer adds to the one before: cursor, scripts, quotients, enclosures, calls, sums, and this.
"""

import re

from derive.formula.cursor import DEEPEST, OPERANDS, TOO_DEEP, ReadError, bare, product
from derive.formula.quotients import UNCLEAR
from derive.formula.scripts import accented
from derive.formula.sums import Sums
from derive.formula.tree import (
    Add,
    Bracket,
    Call,
    Derivative,
    Dots,
    Given,
    Items,
    Minimum,
    Minus,
    Node,
    Number,
    Root,
    Symbol,
    Transpose,
    height,
    walk,
)

_EVERY_ROW = re.compile("1≤[ijst]≤[nNT]")


class Parser(Sums):
    def member(self, first: int, last: int) -> Node:
        self.go(first)
        self.depth, self.open_sums, self.enclosure = 0, 0, ""
        conditional = self.tokens[last].text in ("∼", "→") or self.tokens[first - 1].text == "⊥"
        try:
            node = self.items()
            if conditional and self.token.text == "|":
                node = self.given(node)
        except RecursionError:
            raise self.error(TOO_DEEP) from None
        if self.at != last:
            raise self.error()
        # Each bracket may hold several levels of the tree, which others walk by recursion.
        if last - first > DEEPEST and height(node) > 1.5 * DEEPEST:
            raise self.error(TOO_DEEP, self.tokens[first])
        if any(token.text == "∂" for token in self.tokens[first:last]):
            for part in walk(node):
                if isinstance(part, Symbol) and part.name == "∂":
                    raise ReadError(UNCLEAR, part.span)
        return bare(node) if conditional and isinstance(bare(node), Given) else node

    def expression(self) -> Node:
        start = self.token.start
        terms: list[Node] = []
        while not terms or self.token.kind in ("+", "-"):
            sign = self.take() if self.token.kind in ("+", "-") else None
            term = self.term()
            negative = sign and sign.kind == "-"
            terms.append(Minus(term, span=self.since(sign.start)) if sign and negative else term)
        return Add(tuple(terms), span=self.since(start)) if len(terms) > 1 else terms[0]

    def term(self, summing: bool = False, index: str | None = None) -> Node:
        """A product. As the body of a sum it ends where another sum over the same index starts."""
        start, depth = self.token.start, self.depth
        if self.accept("-"):
            self.descend()
            negated = self.term(summing, index)
            self.depth = depth
            return Minus(negated, span=self.since(start))
        factors, sign = [self.factor()], ""
        while True:
            kind = self.token.kind
            if summing and self.ends_sum(index):
                break
            if kind == "/":
                self.descend()
                self.take()
                factors, sign = [self.quotient(product(factors, sign), start)], ""
                continue
            if kind == "⊗":
                self.descend()
                self.take()
                pair = product(factors, sign), self.term(summing, index)
                factors = [Call("kron", pair, span=self.since(start))]
                break
            if kind == "*":
                sign = "×" if self.take().text == "×" else "·"
            elif kind == "number" and self.is_stray_number(factors[-1]):
                raise self.error("a sign, a subscript or a power is lost before this number")
            elif kind not in OPERANDS and not (kind == "|" and self.opens_bars()):
                break
            factors.append(self.factor())
        self.depth = depth
        return product(factors, sign)

    def is_stray_number(self, before: Node) -> bool:
        return isinstance(before, Number) or not (self.latex or self.token.bold)

    def factor(self) -> Node:
        token, depth = self.token, self.depth
        self.descend()
        if token.kind == "∑" or (token.text in ("Σ", "Π") and self.is_sum(self.at)):
            node = self.sum()
        elif token.kind == "min" or (token.text == "max" and self.is_maximum()):
            node = self.minimum()
        elif token.kind == "∇" or (token.text == "∂" and self.peek().kind == "_"):
            node = self.gradient()
        elif self.accept("-"):
            node = Minus(self.factor(), span=self.since(token.start))
        elif self.transposed_in_front():
            node = Transpose(self.factor(), span=self.since(token.start))
        else:
            node = self.primary()
            if event := self.event(node):
                node = event
            elif isinstance(node, Symbol) and not node.subscript and token.kind != "number":
                node = self.call(node) or node
            node = self.dressed(node, token.start)
        self.depth = depth
        return node

    def primary(self) -> Node:
        token = self.token
        kind, start = token.kind, token.start
        if kind in ("name", "word") or (token.bold and token.text == "1"):
            self.take()
            return Symbol(token.text, bold=token.bold, span=(start, token.end))
        if kind == "number":
            return self.number()
        if token.text == "·" and self.peek(-1).kind == "(" and self.peek().kind == ")":  # f(·)
            return Dots(span=self.since(self.take().start))
        if kind in ("(", "{", "|"):
            return self.enclosed()
        if kind not in ("accent", "÷", "√", "…", "begin"):
            raise self.error()
        if kind == "begin":
            return self.grid()
        self.take()
        if kind == "accent":
            body = self.argument()
            return accented(body if self.latex else bare(body), token.text, self.since(start))
        if kind == "÷":
            above = self.argument()
            return self.ratio(above, self.argument(), start)
        if kind == "…":
            return Dots(span=self.since(start))
        if self.latex and self.token.text == "[":
            raise self.error("only square roots are read")
        body = self.argument() if self.token.kind in ("{", "(") else self.factor()
        return Root(body if self.peek(-1).kind == "}" else bare(body), span=self.since(start))

    def argument(self) -> Node:
        """What a command or a script takes: a group, or one token."""
        if self.token.kind == "number":
            token = self.take()
            return Number(token.text, span=(token.start, token.end))
        if self.token.kind in ("accent", "÷", "√"):
            self.descend()
        return self.primary()

    def number(self) -> Node:
        """A number, which outside brackets may have a decimal comma or commas in its thousands."""
        first = self.at
        groups = [self.take().text]
        while (
            len(groups) < 8 and not self.enclosure and self.token.kind == ","
            and self.peek().kind == "number" and self.touches() and self.touches(1)
        ):  # fmt: skip
            self.take()
            groups.append(self.take().text)
        text, span = ",".join(groups), self.since(self.tokens[first].start)
        if len(groups) == 1:
            return Number(text, span=span)
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            raise ReadError("this comma may mark decimals or thousands", span)
        if re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d+)?", text) and not text.startswith("0"):
            return Number(text.replace(",", ""), span=span)
        counting = self.tokens[first - 2].text in set("ijkl") or self.peek().kind == "…"
        if re.fullmatch(r"\d+,\d+", text) and not counting:
            return Number(text.replace(",", "."), span=span)
        self.go(first + 1)
        return Number(groups[0], span=self.since(span[0]))

    def gradient(self) -> Node:
        sign = self.take()
        second = self.squares()
        variables = self.variables()
        if second or self.squares():
            if variables[1:]:
                raise self.error(UNCLEAR, sign)
            if not variables:  # a Hessian is the gradient of a gradient
                return Derivative(Derivative(self.term(), ()), (), span=self.since(sign.start))
            variables *= 2
        return Derivative(self.term(), variables, span=self.since(sign.start))

    def is_maximum(self) -> bool:
        """With nothing after it, max is a name."""
        if self.peek().kind != "_":
            return self.peek().kind in OPERANDS or self.peek().kind == "|"
        return self.tokens[self.past(self.at + 2)].kind in (*OPERANDS, "|", "-")

    def minimum(self) -> Node:
        start, spelled = self.token.start, ""
        while self.token.kind == "min" or self.token.text == "max":
            spelled += self.take().text
        if spelled not in ("min", "max", "argmin", "argmax"):
            raise self.error("only a minimum or a maximum is read")
        variables, argument = self.variables(), "arg" in spelled
        listed = any(token.kind == "," for token in self.directly_inside(self.at))
        if listed and self.token.kind == "(" and not (variables or argument):
            return self.dressed(self.applied(spelled, Symbol(spelled, span=(start, start))), start)
        body = self.expression()
        return Minimum(body, variables, argument, "max" in spelled, span=self.since(start))

    def variables(self) -> tuple[Node, ...]:
        """What is written under `min` or ∇, without the set that it ranges over."""
        if not self.accept("_"):
            return ()
        first, _, after = self.script()
        if first == self.at:
            return (self.argument(),)
        if _EVERY_ROW.fullmatch("".join(token.text for token in self.tokens[first : after - 1])):
            self.go(first + 2)
            index = self.primary()
            self.go(after)
            return (index,)
        self.go(first)
        node = self.items()
        if self.at != after - 1 and self.token.text != "∈":
            raise self.error("a constraint written here is not read")
        self.go(after)
        node = node.body if isinstance(node, Bracket) else node
        return node.items if isinstance(node, Items) else (node,)
