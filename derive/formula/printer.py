"""The walk that every printer shares. A printer supplies only its language's spellings."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from typing import ClassVar

from derive.formula.brackets import bracketed, is_tall, needs_sign, signed
from derive.formula.tree import (
    Accent,
    Add,
    Bracket,
    Call,
    Chain,
    Derivative,
    Dots,
    Entry,
    Given,
    Grid,
    Items,
    Minimum,
    Minus,
    Node,
    Number,
    Power,
    Prod,
    Product,
    Ratio,
    Relation,
    Root,
    Sum,
    Symbol,
    Transpose,
    children,
    map_children,
)

CLOSING = {"(": ")", "[": "]", "{": "}", "⟨": "⟩", "|": "|", "‖": "‖", "[)": ")", "(]": "]"}
GREEK = frozenset("αβγδεϵζηθϑικλμνξπρστυφϕχψωΓΔΘΛΞΠΣΥΦΨΩℓ")
SCRIPT_SIGNS = frozenset(".,-+*()|·/:;='×⊥∥")


def is_letter(name: str) -> bool:
    """Whether a name is set as a letter of mathematics, and not as text."""
    return len(name) == 1 and name.isalpha() and (name.isascii() or name in GREEK)


def is_word(node: Node) -> bool:
    """Whether it is set as text, and so needs a space between it and the next factor."""
    match node:
        case Symbol(name):
            return not is_letter(name)
        case Power(body) | Transpose(body):
            return is_word(body)
    return isinstance(node, Call)


class Printer(ABC):
    signs: ClassVar[Mapping[str, str]]
    """The language's spelling of each sign that it does not write in Unicode."""

    def __call__(self, node: Node) -> str:
        if isinstance(node, Symbol):
            return self.symbol(node)
        match bracketed(self.adapted(node)):
            case Number(text):
                return text
            case Dots():
                return self.sign("…")
            case Add((first, *rest)):
                return self(first) + "".join(map(self._term, rest))
            case Minus(body):
                return self.sign("−") + self(body)
            case Product(factors, sign):
                joints = ("", *(self._joint(*pair, sign) for pair in pairwise(factors)))
                return "".join(j + self(factor) for j, factor in zip(joints, factors, strict=True))
            case Ratio(top, bottom, slash=True):
                return f"{self(top)} {self.sign('/')} {self(bottom)}"
            case Ratio(top, bottom):
                return self.fraction(self(top), self(bottom))
            case Power(base, exponent):
                return self(base) + self.superscript(self(exponent))
            case Root(body):
                return self.root(body)
            case Bracket(body, kind):
                return self.bracket(self(body), kind, is_tall(body))
            case Items(items):
                return self.listed(items)
            case Given(body, given):
                return f"{self(body)} {self.sign('∣')} {self(given)}"
            case Accent(body, kind):
                return self.accent(self(body), kind, wide=True)
            case Entry(body, subscript):
                return self(body) + self.subscript(self.script(subscript))
            case Sum() | Prod() as total:
                return self.applied(self.sum_sign(total), total.body)
            case Call("kron", (left, right)):
                return f"{self(left)} {self.sign('⊗')} {self(right)}"
            case Call("factorial", (body,)):
                return self(body) + "!"
            case Call(name, arguments, given):
                inside = self(Items(arguments) if given is None else Given(Items(arguments), given))
                return self.operator(name) + self.bracket(inside, "(", is_tall(node))
            case Derivative(body, variables):
                return self.derivative(body, variables)
            case Minimum(body, variables, argument, maximum):
                head = self.operator("arg" * argument + ("max" if maximum else "min"))
                under = self.subscript(self.listed(variables)) if variables else ""
                return self.applied(head + under, body)
            case Transpose(body):
                return self(body) + self.sign("′")
            case Grid(rows, kind):
                return self.grid([[self(cell) for cell in row] for row in rows], kind)
            case Relation(sign, mark):
                return self.marked(self.sign(sign), self(Symbol(mark))) if mark else self.sign(sign)
            case Chain((first, *rest), relations):
                links = (f" {self(r)} {self(m)}" for r, m in zip(relations, rest, strict=True))
                return self(first) + "".join(links)
        return self.word("?")

    def adapted(self, node: Node) -> Node:
        """What the language writes in the node's place."""
        return node

    def sign(self, sign: str) -> str:
        return self.signs.get(sign, sign)

    def fence(self, sign: str, tall: bool) -> str:
        """One bracket of a pair that stands on two lines."""
        return self.sign(sign)

    def marked(self, sign: str, mark: str) -> str:
        return sign + self.superscript(mark)

    def listed(self, nodes: Iterable[Node]) -> str:
        return f"{self.sign(',')} ".join(map(self, nodes))

    def applied(self, head: str, body: Node) -> str:
        return f"{head} {self(body)}"

    def symbol(self, symbol: Symbol) -> str:
        if symbol == Symbol("∞"):
            return self.sign("∞")
        letter = is_letter(symbol.name)
        text = self.letter(symbol.name, symbol.bold) if letter else self.word(symbol.name)
        for kind in symbol.accents:
            text = self.accent(text, kind, wide=not letter)
        if symbol.subscript:
            text += self.subscript(self.script(symbol.subscript))
        if symbol.mark:
            mark = symbol.mark
            text += self.superscript(self.script([mark] if mark.isalpha() else mark))
        return text

    def script(self, parts: Iterable[str | Symbol]) -> str:
        def spelled(part: str | Symbol) -> str:
            if isinstance(part, Symbol):
                return self.symbol(part)
            if part in SCRIPT_SIGNS:
                return self.sign(part)
            return part if part.isascii() and part.isdigit() else self.symbol(Symbol(part))

        return self.run([spelled(part) for part in parts])

    def sum_sign(self, total: Sum | Prod) -> str:
        index = self(Symbol(total.index)) if total.index else ""
        under = [index] if index else []
        if total.lower is not None:
            under += [*["="] * bool(index), self(total.lower)]
        if total.skipping:
            under += [self.sign(","), index] * (total.lower is not None)
            under += [self.sign("≠"), self(Symbol(total.skipping))]
        lower = self.subscript(self.run(under)) if under else ""
        upper = "" if total.upper is None else self.superscript(self(total.upper))
        return self.sign("∑" if isinstance(total, Sum) else "∏") + lower + upper

    def derivative(self, body: Node, variables: tuple[Node, ...]) -> str:
        if not variables:
            return self.applied(self.sign("∇"), body)
        partial = self.sign("∂")
        top = partial + (self.superscript(str(len(variables))) if variables[1:] else "")
        if variables[1:] == variables[:1]:
            variables = (Power(variables[0], Number("2")),)
        bottom = " ".join(self.applied(partial, variable) for variable in variables)
        if isinstance(body, Symbol):
            return self.fraction(self.applied(top, body), bottom)
        return f"{self.fraction(top, bottom)} {self(body)}"

    def _term(self, term: Node) -> str:
        sign, body = signed(term)
        return f" {self.sign(sign)} {self.sign('⋯') if isinstance(body, Dots) else self(body)}"

    def _joint(self, left: Node, right: Node, sign: str) -> str:
        if sign or needs_sign(left, right):
            return f" {self.sign(sign or '·')} "
        return self.space(left, right)

    @abstractmethod
    def space(self, left: Node, right: Node) -> str:
        """What stands between two factors side by side."""

    @abstractmethod
    def run(self, parts: list[str]) -> str:
        """The parts of a subscript, side by side."""

    @abstractmethod
    def letter(self, letter: str, bold: bool) -> str: ...

    @abstractmethod
    def word(self, text: str) -> str:
        """Any text at all, shown as typed."""

    @abstractmethod
    def operator(self, name: str) -> str: ...

    @abstractmethod
    def accent(self, body: str, kind: str, wide: bool) -> str: ...

    @abstractmethod
    def subscript(self, text: str) -> str: ...

    @abstractmethod
    def superscript(self, text: str) -> str: ...

    @abstractmethod
    def fraction(self, top: str, bottom: str) -> str: ...

    @abstractmethod
    def root(self, body: Node) -> str: ...

    @abstractmethod
    def bracket(self, body: str, kind: str, tall: bool) -> str: ...

    @abstractmethod
    def grid(self, rows: list[list[str]], kind: str) -> str: ...


def with_powers_of_ten(node: Node) -> Node:
    """The node with each `1.2e-3` that it is, or directly holds, written as 1.2 × 10⁻³."""
    return changed_near(node, _power_of_ten)


def changed_near(node: Node, change: Callable[[Node], Node]) -> Node:
    """The change applied to a node's children and then to itself. Most nodes need no copy."""
    if any(change(child) is not child for child in children(node)):
        node = map_children(node, change)
    return change(node)


def _power_of_ten(node: Node) -> Node:
    if not isinstance(node, Number) or "e" not in node.text.lower():
        return node
    digits, exponent = node.text.lower().split("e")
    size = Number(str(abs(int(exponent))))
    power = Power(Number("10"), Minus(size) if int(exponent) < 0 else size)
    return Product((Number(digits), power), "×")
