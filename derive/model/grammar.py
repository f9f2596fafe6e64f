"""The syntax of `y ~ x1 + x2`, of lists of instruments and of restrictions.

    sum          product (("+" | "-") product)*
    product      interaction (("*" | "/") interaction)*
    interaction  power (":" power)*
    power        ("+" | "-") power  |  atom ("^" power)?
    atom         number | name | `any name` | call | "(" sum ")" | "..."
    call         name "(" argument ("," argument)* ")"
    argument     (name "=")? ("text" | sum)

Unlike the reader of formula sheets, it takes `xy` for one name and knows no constants.
"""

import re
import unicodedata
from typing import NamedTuple

from derive.formula.tree import (
    Add,
    Bracket,
    Call,
    Dots,
    Minus,
    Node,
    Number,
    Power,
    Product,
    Ratio,
    Span,
    Symbol,
)
from derive.model.model import ModelError

DEEPEST = 100
_RAISED = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
_SIGNS = {"**": "^", "−": "-", "–": "-", "×": "*", "·": "*", "∼": "~", "==": "=", ";": ","}
_LETTER = rf"[^\s\x00-@\[-^`{{-\x7f−–×·∼…“”‘’{_RAISED}]"
_TOKEN = re.compile(
    rf"""(?P<dots>\.\.\.|…|\\[lc]?dots)
    | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{{1,3}}(?![0-9]))?)
    | (?P<name>{_LETTER}(?:{_LETTER}|[0-9]|\.(?!\.))*)
    | (?P<quoted>`[^`\n]+`)
    | (?P<text>(?<=[(,= ])(?:"[^"\n]*"|'[^'\n]*'|“[^”\n]*”|‘[^’\n]*’))
    | (?P<raised>⁻?[{_RAISED[1:]}]+)
    | (?P<sign>\*\*|==|\S)""",
    re.VERBOSE,
)


class ModelToken(NamedTuple):
    """A sign's `kind` is the sign itself."""

    kind: str
    text: str
    span: Span


class ModelParser:
    """A cursor over one text, which can point at any part of it."""

    def __init__(self, text: str) -> None:
        self.text = re.sub(r"\s", " ", unicodedata.normalize("NFC", text)).strip()
        end = len(self.text)
        self.tokens = [
            *map(_token, _TOKEN.finditer(self.text)),
            ModelToken("end", "", (end, end + 1)),
        ]
        self.place = 0
        self.depth = 0

    def refusal(self, cause: str, span: Span) -> ModelError:
        """The cause, above the text near the span, with carets beneath it."""
        start, end = span
        shown = slice(max(0, start - 60), start + 80)
        carets = " " * start + "^" * (end - start)
        return ModelError(f"{cause}\n    {self.text[shown]}\n    {carets[shown]}")

    def source(self, node: Node) -> str:
        return self.text[slice(*node.span)]

    @property
    def next(self) -> ModelToken:
        return self.tokens[self.place]

    def take(self, *kinds: str) -> ModelToken | None:
        if self.next.kind not in kinds:
            return None
        self.place += 1
        return self.tokens[self.place - 1]

    def expect(self, kind: str, wanted: str) -> None:
        if not self.take(kind):
            raise self._unexpected(wanted)

    def sum(self) -> Node:
        start = self.next.span[0]
        terms = [self._product()]
        while sign := self.take("+", "-"):
            term = self._product()
            terms.append(term if sign.kind == "+" else Minus(term, span=self._since(sign.span[0])))
        return terms[0] if len(terms) == 1 else Add(tuple(terms), span=self._since(start))

    def _product(self) -> Node:
        start, depth = self.next.span[0], self.depth
        node = self._interaction()
        while (sign := self.take("*", "/")) or (
            isinstance(node, Number) and self.next.kind in ("name", "quoted", "(")
        ):
            self._descend()
            other = self._interaction()
            if sign and sign.kind == "/":
                node = Ratio(node, other, span=self._since(start))
            else:
                earlier = node.factors if isinstance(node, Product) and node.sign == "*" else [node]
                node = Product((*earlier, other), "*", span=self._since(start))
        self.depth = depth
        return node

    def _interaction(self) -> Node:
        start = self.next.span[0]
        factors = [self._power()]
        while self.take(":"):
            factors.append(self._power())
        return Product(tuple(factors), ":", span=self._since(start)) if factors[1:] else factors[0]

    def _power(self) -> Node:
        start = self.next.span[0]
        self._descend()
        if sign := self.take("+", "-"):
            node = self._power()
            if sign.kind == "-":
                node = Minus(node, span=self._since(start))
        else:
            node = self._atom()
            if self.take("^"):
                node = Power(node, self._power(), span=self._since(start))
            elif raised := self.take("raised"):
                digits = Number(unicodedata.normalize("NFKC", raised.text.lstrip("⁻")))
                exponent = Minus(digits) if raised.text[0] == "⁻" else digits
                node = Power(node, exponent, span=self._since(start))
        self.depth -= 1
        return node

    def _atom(self) -> Node:
        token = self.take("number", "name", "quoted", "dots", "(")
        if token is None:
            raise self._unexpected("a variable")
        match token.kind:
            case "number":
                return Number(token.text, span=token.span)
            case "dots":
                return Dots(span=token.span)
            case "(":
                return Bracket(self._inside(token)[0], span=self._since(token.span[0]))
            case "name" if opening := self.take("("):
                arguments = self._inside(opening, several=True)
                return Call(token.text, arguments, span=self._since(token.span[0]))
        return Symbol(token.text.strip("`").strip(), span=token.span)

    def _inside(self, opening: ModelToken, several: bool = False) -> tuple[Node, ...]:
        found = [self._argument() if several else self.sum()]
        while several and self.take(","):
            found.append(self._argument())
        if self.next.kind == "end":
            raise self.refusal("this bracket is never closed", opening.span)
        self.expect(")", "a closing bracket")
        return tuple(found)

    def _argument(self) -> Node:
        """Text is a call of `"` on a symbol, and `base=x` is a call of `base=` on x."""
        start = self.next.span[0]
        if text := self.take("text"):
            return Call('"', (Symbol(text.text[1:-1]),), span=text.span)
        if self.next.kind == "name" and self.tokens[self.place + 1].kind == "=":
            keyword, self.place = self.next.text, self.place + 2
            self._descend()
            value, self.depth = self._argument(), self.depth - 1
            return Call(f"{keyword}=", (value,), span=self._since(start))
        return self.sum()

    def _descend(self) -> None:
        self.depth += 1
        if self.depth > DEEPEST:
            raise self.refusal(f"the limit on nesting is {DEEPEST} deep", self.next.span)

    def _since(self, start: int) -> Span:
        return start, self.tokens[self.place - 1].span[1]

    def _unexpected(self, wanted: str) -> ModelError:
        kind, text, span = self.next
        if kind == "end":
            return self.refusal(f"{wanted} is missing at the end", span)
        advice = "; a name with spaces or signs in it goes between backticks, as in `net wage`"
        if kind == ".":
            advice = "; list the regressors, since a dot does not stand for the other columns"
        elif text == "[" and wanted == "=":
            advice = "; to restrict one category, give it a dummy column of its own"
        elif kind in "+-*/:^~=,()|":
            advice = ""
        return self.refusal(f"expected {wanted}, but found {text}{advice}", span)


def _token(found: re.Match[str]) -> ModelToken:
    text = found.group()
    kind = _SIGNS.get(text, text) if found.lastgroup == "sign" else str(found.lastgroup)
    return ModelToken(kind, text, found.span())
