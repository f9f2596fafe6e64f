"""Break a formula into runs that fit a given width.

Each run after the first starts with an operator, which is how a reader knows that it goes on.
"""

from dataclasses import dataclass, replace

from derive.formula.brackets import bracketed, is_tall, signed
from derive.formula.printer import CLOSING, Printer, with_powers_of_ten
from derive.formula.tree import (
    Add,
    Bracket,
    Call,
    Derivative,
    Grid,
    Items,
    Minimum,
    Minus,
    Node,
    Number,
    Power,
    Product,
    Ratio,
    Relation,
    Root,
    Sum,
    Symbol,
    Transpose,
    map_children,
    walk,
)
from derive.render.measure import Cells, Type

NOTHING = Number("")
"""Stands where the rest of a node goes on in other tokens: Σ before its terms, ² after them."""


@dataclass(frozen=True)
class Fence:
    sign: str
    tall: bool = False


@dataclass(frozen=True)
class Run:
    """Formulas, signs and lone brackets, side by side."""

    tokens: tuple[Node | Fence | str, ...] = ()
    width: float = 0

    def __add__(self, other: "Run") -> "Run":
        return Run(self.tokens + other.tokens, self.width + other.width)

    @property
    def follows(self) -> bool:
        """Whether it starts with a sign, which is spaced as if something stood before it."""
        return bool(self.tokens) and isinstance(self.tokens[0], str | Relation)

    def printed(self, printer: Printer) -> str:
        text, tight = "", True
        for token in self.tokens:
            match token:
                case Fence(sign, tall):
                    text += " " * (sign in CLOSING and not tight) + printer.fence(sign, tall)
                case Power(base) | Transpose(base) if base is NOTHING:
                    text += printer(token)
                case _:
                    spelled = printer(token) if isinstance(token, Node) else printer.sign(token)
                    text += " " * (not tight and token not in (",", ";")) + spelled.rstrip(" ")
            tight = isinstance(token, Fence) and token.sign in CLOSING
        return text


@dataclass(frozen=True)
class Breaker:
    face: Type
    room: float

    def run(self, *tokens: Node | Fence | str) -> Run:
        return Run(tokens, sum(map(self._width, tokens)))

    def pieces(self, node: Node, before: Run = Run(), after: Run = Run()) -> list[Run]:
        """The node between its neighbours, cut no finer than it must be."""
        whole = before + self.run(node) + after
        if whole.width <= self.room and not self._stacked(node):
            return [whole]
        room = self.room - min(before.width + after.width, self.room / 4)
        match node := bracketed(map_children(self._linear(node, room), self._linear)):
            case Add((first, *rest)):
                terms = [(self.run(sign), term) for sign, term in map(signed, rest)]
                return self._series([(before, first), *terms], after)
            case Minus(body):
                return self.pieces(body, before + self.run("−"), after)
            case Product(factors, sign):
                return self._product(factors, sign, before, after)
            case Ratio(top, bottom, slash=True):
                if isinstance(bottom, Number) and with_powers_of_ten(bottom) != bottom:
                    bottom = Bracket(bottom)  # a / 2 × 10³ would divide by 2 alone
                return self._series([(before, top), (self.run("/"), bottom)], after)
            case Bracket(body, kind):
                opening, closing = (
                    self.run(Fence(s, is_tall(body))) for s in (kind[0], CLOSING[kind])
                )
                return self.pieces(body, before + opening, closing + after)
            case Power(Bracket() as base):
                return self.pieces(base, before, self.run(replace(node, base=NOTHING)) + after)
            case Transpose(Bracket() as body):
                return self.pieces(body, before, self.run(Transpose(NOTHING)) + after)
            case Sum(body) | Minimum(body):
                return self.pieces(body, before + self.run(replace(node, body=NOTHING)), after)
            case Derivative(Bracket() | Sum() as body):
                return self.pieces(body, before + self.run(replace(node, body=NOTHING)), after)
            case Call(name, arguments, None):
                return self.pieces(
                    Bracket(Items(arguments)), before + self.run(Symbol(name)), after
                )
            case Items(items):
                return self._listed(items, ",", before, after)
            case Grid(rows, "|") if isinstance(self.face, Cells):
                return self.pieces(Call("det", (Grid(rows),)), before, after)
            case Grid(rows) if isinstance(self.face, Cells):
                closing = self.run(Fence("]")) + after
                *upper, last = self._listed(tuple(map(Items, rows)), ";", Run(), closing)
                alone = (replace(row, width=self.room) for row in upper)
                return [before + self.run(Fence("[")), *alone, last]
        return [whole]

    def packed(self, pieces: list[Run], indent: Run) -> list[Run]:
        """As few rows as the pieces fit in, about equally full."""

        def rows_within(room: float) -> list[Run]:
            rows = pieces[:1]
            for piece in pieces[1:]:
                if rows[-1].width + piece.width <= room:
                    rows[-1] += piece
                else:
                    rows.append(indent + piece)
            return rows

        full = rows_within(self.room)
        even = rows_within(0.75 * self.room)
        return even if len(even) == len(full) else full

    def _stacked(self, node: Node) -> bool:
        """In the terminal, a large matrix is easier to read with a line for each of its rows."""
        grids = (part for part in walk(node) if isinstance(part, Grid))
        return isinstance(self.face, Cells) and any(grid.rows[2:] for grid in grids)

    def _width(self, token: Node | Fence | str) -> float:
        if isinstance(token, Fence):
            return 1
        return self.face.sign(token) if isinstance(token, str) else self.face.formula(token)

    def _linear(self, node: Node, room: float | None = None) -> Node:
        """A fraction or a root that is too wide, in a form that can be cut."""
        if isinstance(node, Ratio) and isinstance(self.face, Cells):
            return replace(node, slash=True)
        room = room or 0.9 * self.room
        if not isinstance(node, Ratio | Root) or self.face.formula(node) <= room:
            return node
        match node:
            case Root(body):
                return Power(Bracket(body, "["), Ratio(Number("1"), Number("2"), slash=True))
            case Ratio(top, bottom, slash=False) if self.face.formula(bottom) < self.room / 4:
                return Product((Ratio(Number("1"), bottom), Bracket(top, "[")))
        return replace(node, slash=True)

    def _series(self, parts: list[tuple[Run, Node]], after: Run) -> list[Run]:
        *earlier, (sign, last) = parts
        pieces = [piece for before, part in earlier for piece in self.pieces(part, before)]
        return pieces + self.pieces(last, sign, after)

    def _listed(self, items: tuple[Node, ...], comma: str, before: Run, after: Run) -> list[Run]:
        starts = [before] + [Run()] * (len(items) - 1)
        ends = [self.run(comma)] * (len(items) - 1) + [after]
        return [
            piece for part in zip(items, starts, ends, strict=True) for piece in self.pieces(*part)
        ]

    def _product(self, factors: tuple[Node, ...], sign: str, before: Run, after: Run) -> list[Run]:
        *leading, last = factors
        if not leading:
            return self.pieces(last, before, after)
        front = Product(tuple(leading), sign)
        lead = before + self.run(front)
        if isinstance(last, Bracket | Sum) and lead.width <= self.room / 2:
            pieces = self.pieces(last, lead + self.run(*sign), after)
            if pieces[0].width <= self.room:
                return pieces
        # Each cut needs a sign, so the front takes all the factors that it has room for.
        cuts = range(len(leading), 0, -1)
        fit = (
            c for c in cuts if (before + self.run(Product(factors[:c], sign))).width <= self.room
        )
        cut = next(fit, 1)
        front, rest = Product(factors[:cut], sign), Product(factors[cut:], sign)
        return self._series([(before, front), (self.run("×"), rest)], after)
