"""Fractions, and the derivatives that are written like them."""

from derive.formula.cursor import OPERANDS, ReadError, bare, factors_of, product
from derive.formula.scripts import Scripts, accented
from derive.formula.spellings import DENSITIES
from derive.formula.tree import (
    Bracket,
    Call,
    Derivative,
    Items,
    Node,
    Number,
    Power,
    Ratio,
    Symbol,
    children,
)

_DIFFERENTIALS = (Symbol("∂"), Symbol("d"), Symbol("δ"))
UNCLEAR = "the variables of this derivative are not clear"


class Quotients(Scripts):
    def quotient(self, numerator: Node, start: int) -> Node:
        below = [self.factor()]
        if self.peek(-1).kind == ")" and factors_of(bare(below[0]))[0] == Symbol("∂"):
            below = [bare(below[0])]
        head = factors_of(numerator)[-2:][0]
        applied = isinstance(factors_of(numerator)[-1], Bracket) and self.token.text == "("
        if applied and all(getattr(f, "name", "") in DENSITIES for f in (head, below[0])):
            below.append(self.factor())  # f(x, y)/f(x)
        elif below[0] in _DIFFERENTIALS and self.token.kind in OPERANDS:
            below.append(self.factor())
            while self.token.text == "∂":
                below += self.factor(), self.factor()
        return self.ratio(numerator, product(below), start, slash=True)

    def ratio(self, above: Node, below: Node, start: int, slash: bool = False) -> Node:
        """A fraction, or the derivative that it spells."""
        sign, *variables = factors_of(below)
        if sign == Power(Symbol("∂"), Number("2")) and len(variables) == 1:  # ∂²Q/∂²b
            sign, variables = Symbol("∂"), variables * 2
        if not variables or sign not in _DIFFERENTIALS:
            return Ratio(above, below, slash, span=self.since(start))
        head, *body = factors_of(above)
        second = head == Power(sign, Number("2"))
        if head != sign and not second:
            return Ratio(above, below, slash, span=self.since(start))
        variables = [variable for variable in variables if variable != sign]
        match variables:
            case [Power(variable, Number("2"))] if second:
                variables = [variable, variable]
        variables = [each if isinstance(bare(each), Items) else bare(each) for each in variables]
        if len(variables) != 1 + second:
            raise ReadError(UNCLEAR, below.span)
        differentiated = product(body) if body else self.term()
        logged = isinstance(differentiated, Call) and differentiated.name == "log"
        function = children(differentiated)[0] if logged else differentiated
        if self.at_the_estimates(function):
            name = factors_of(function)[0]
            differentiated = Call("log", (name,), span=differentiated.span) if logged else name
            variables = [accented(variable, "hat", variable.span) for variable in variables]
        return Derivative(differentiated, tuple(variables), span=self.since(start))

    def at_the_estimates(self, function: Node) -> bool:
        """Step over the bar in ∂S/∂β|_β̂, which for a named function says the same as ∂S/∂β̂."""
        name, *arguments = factors_of(function)
        named = isinstance(name, Symbol) and all(isinstance(each, Bracket) for each in arguments)
        if not named or self.token.kind != "|" or self.peek().kind != "_":
            return False
        end = self.closers.get(self.at + 2, self.at + 3) + 1
        hatted = any(token.text == "hat" for token in self.tokens[self.at : end])
        self.go(end if hatted else self.at)
        return hatted
