"""Operators such as E and Var, and how much each takes when it has no bracket."""

import re
from dataclasses import replace

from derive.formula import spellings
from derive.formula.cursor import OPERANDS, ReadError, bare, product
from derive.formula.enclosures import Enclosures
from derive.formula.spellings import EVENTS, OPERATORS
from derive.formula.tokens import Token
from derive.formula.tree import (
    Accent,
    Bracket,
    Call,
    Chain,
    Dots,
    Grid,
    Items,
    Minus,
    Node,
    Number,
    Power,
    Root,
    Symbol,
    Transpose,
)

_VARIABLES = re.compile(r"(?:[xX]_?\d+[,|]?)+|[XY](?:,[XY])?")
_LAW = re.compile(r"(?![ijnstNT]$)[^\W\d](?:_\w)?(?:,[^\W\d])*")


class Calls(Enclosures):
    def event(self, head: Node) -> Node | None:
        """P(y = 1 | x) or 1{x > 0}. Only the relation tells them from products."""
        letter = head.name if isinstance(head, Symbol) else getattr(head, "text", "")
        if not (name := EVENTS.get(letter)):
            return None
        opener = self.at
        if self.token.kind == "_" and name == "P":
            opener = self.past(opener + 1)
        elif self.token.kind == "_":  # 1_{x > 0}, with or without a bracket in the subscript
            opener += 1
            opener += self.closers.get(opener + 1) == self.closers.get(opener, 0) - 1
        if not self.holds_event(opener):
            return None
        after = self.past(self.at + 1 if opener > self.at and name != "P" else opener)
        self.go(opener)
        inside = self.enclosed(conditional=True, event=True)
        assert isinstance(inside, Items)
        self.go(after)
        body, *given = inside.items
        if isinstance(body, Items) and not all(isinstance(x, Chain | Dots) for x in body.items):
            raise ReadError("not all of these are events", body.span)
        node: Node = Call(name, (body,), *given, span=self.since(head.span[0]))
        for accent in getattr(head, "accents", ()):
            node = Accent(node, accent, span=node.span)
        return node

    def holds_event(self, opener: int) -> bool:
        """Whether a relation stands in a bracket, and not only in the condition of f(y | x = 1)."""
        kinds = [token.kind for token in self.directly_inside(opener)]
        if self.tokens[opener].kind not in ("(", "{") or "relation" not in kinds:
            return False
        return kinds[: kinds.index("relation")].count("|") % 2 == 0

    def call(self, head: Symbol) -> Node | None:
        """The operator that a name stands for, applied to what follows it, if it is one."""
        name, resume = OPERATORS.get(head.name), self.at
        if head.name in ("s", "σ"):
            return self.spread(head)
        if len(head.name) > 1 and not name and (extra := self.of_variables(head)):
            return extra
        if self.token.kind == "(" and self.touches() and (coded := self.coded(head)):
            return coded
        if not name or head.mark or (head.bold and head.name == "V" and "mathbb" not in self.text):
            return None
        if self.token.kind == "number" and self.touches() and self.peek().kind == "(":  # log10(y)
            return None
        if name in ("lim", "plim") and self.accept("_"):
            self.go(self.past(self.at))
        elif name in ("E", "Var", "Cov", "Bias") and head.name != "V":
            self.skip_law()
        squared = self.squares()
        barred = self.token.kind == "|" and self.opens_bars()
        if self.token.kind == "(":
            node = self.applied(name, head)
        elif self.token.kind == "-" and self.text[slice(*head.span)] == "\\exp":
            node = Call(name, (self.term(),), span=self.since(head.span[0]))
        elif not (self.token.kind in OPERANDS or barred) or squared or head.name == "V":
            self.go(resume)
            return None
        elif name == "log":
            node = Call(name, (self.logged(),), span=self.since(head.span[0]))
        elif name in spellings.TAKE_A_FACTOR:
            node = Call(name, (self.factor(),), span=self.since(head.span[0]))
        elif name in spellings.TAKE_A_PRODUCT:
            factors = [self.factor()]
            while self.token.kind in OPERANDS and self.token.text not in OPERATORS:
                factors.append(self.factor())
            node = Call(name, (product(factors),), span=self.since(head.span[0]))
        else:
            return None
        for accent in head.accents:
            node = Accent(node, accent, span=node.span)
        return Power(node, squared, span=node.span) if squared else node

    def skip_law(self) -> None:
        """Step over the X of E_X[y]. E_t[y] is conditional and E_n[y] a mean, so those stay."""
        if self.token.kind == "_":
            after = self.past(self.at + 1)
            law = "".join(t.text for t in self.tokens[self.at + 1 : after] if t.kind not in "{}")
            if _LAW.fullmatch(law) and self.tokens[after].kind == "(":
                self.go(after)

    def logged(self) -> Node:
        """What follows a log with no bracket: x, the whole of L(β), or the whole of 2πσ²."""
        factors = [self.factor()]
        function = isinstance(factors[0], Symbol) and factors[0].name in spellings.FUNCTIONS
        if function and self.token.kind == "(":
            factors.append(self.factor())
        elif isinstance(factors[0], Number | Root):
            while self.token.kind in ("name", "accent") and self.token.text not in OPERATORS:
                factors.append(self.factor())
        return product(factors)

    def of_variables(self, head: Symbol) -> Symbol | None:
        """SSR(X₂ | X₁) or Dev(X) is one symbol, whose bracket says which variables it is about."""
        first, after = self.at + 1, self.past(self.at)
        if self.token.kind != "(" or head.subscript or head.name in spellings.CODED:
            return None
        spelled = "".join(
            t.text or t.kind for t in self.tokens[first : after - 1] if t.kind not in "{}"
        )
        if not _VARIABLES.fullmatch(spelled):
            return None
        return replace(
            head, subscript=self.parts(first, after - 1, after), span=self.since(head.span[0])
        )

    def coded(self, head: Symbol) -> Node | None:
        """What programs spell as functions: abs(a), inv(A), and R's solve(A) and t(X)."""
        transposes = head.name == "t" and "%*%" in self.text
        if not transposes and head.name not in ("abs", "inv", "solve"):
            return None
        bracket = self.enclosed()
        body, span = bare(bracket), self.since(head.span[0])
        if isinstance(body, Items):
            raise self.error(f"{head.name} is read only with one argument", self.peek(-1))
        if transposes:
            return Transpose(body if isinstance(body, Symbol) else bracket, span=span)
        if head.name == "abs":
            return Bracket(body, "|", span=span)
        return Power(bracket, Minus(Number("1", span=head.span), span=head.span), span=span)

    def applied(self, name: str, head: Symbol) -> Node:
        inside = self.enclosed(conditional=True)
        assert isinstance(inside, Items)
        body, *given = inside.items
        if given and name in spellings.UNCONDITIONAL:
            raise ReadError(f"{name} takes no condition", head.span)
        if name == "det" and isinstance(body, Grid):
            return Grid(body.rows, "|", span=self.since(head.span[0]))
        arguments = body.items if isinstance(body, Items) else (body,)
        return Call(name, arguments, *given, span=self.since(head.span[0]))

    def spread(self, head: Symbol) -> Node | None:
        """Kutner's σ²{b} and s{b}. Around what is not random the braces only multiply."""
        resume = self.at
        squared = self.squares()
        inside = self.tokens[self.at + 1 : self.past(self.at) - 1]
        if self.token.kind != "(" or head.accents or not _is_statistic(inside, self.token.text):
            self.go(resume)
            return None
        node = self.applied("Var", head)
        assert isinstance(node, Call)
        if len(node.arguments) == 2:
            node = replace(node, name="Cov")
        elif not squared:
            return replace(node, name="se" if head.name == "s" else "sd")
        return Accent(node, "hat", span=node.span) if head.name == "s" else node


def _is_statistic(inside: list[Token], bracket: str) -> bool:
    names = [token.text for token in inside if token.kind in ("name", "word", "accent")]
    if bracket == "{":
        return not {"b", "Y", "y", "e", "ε", "u", "hat", "pred"}.isdisjoint(names)
    if "ε" in names and all(token.kind not in ("^", "'", "/", "÷", "∑") for token in inside):
        return True
    simple = all(token.kind not in ("+", "-", "^", "'", "/", "÷") for token in inside)
    return simple and names[:1] in (["b"], ["hat"])
