"""Linear restrictions such as `x1 + x2 = 1`, in which a term's name stands for its coefficient."""

from fractions import Fraction
from itertools import pairwise

from derive.formula.tree import Add, Bracket, Call, Minus, Node, Product, Ratio, Symbol
from derive.model.grammar import ModelParser
from derive.model.model import Constraint, Model
from derive.model.terms import number, spelled

Linear = list[Fraction]
"""A multiplier for the intercept and for each slope, then a constant."""


def read_restrictions(text: str, model: Model) -> tuple[Constraint, ...]:
    """Commas part the equations, and `x1 = x2 = 0` is two of them."""
    parser = ModelParser(text)
    reader = _Combinations(parser, model)
    constraints: list[Constraint] = []
    pivots: dict[int, Linear] = {}
    while not constraints or parser.take(","):
        members = [parser.sum()]
        while parser.take("="):
            members.append(parser.sum())
        if len(members) == 1:
            parser.expect("=", "=")
        for left, right in pairwise(members):
            row = _less(reader.linear(left), reader.linear(right))
            if fault := _eliminate(row, pivots):
                raise parser.refusal(f"this restriction {fault}", (left.span[0], right.span[1]))
            constraints.append(Constraint(tuple(row[:-1]), -row[-1]))
    parser.expect("end", "a comma between restrictions")
    return tuple(constraints)


def _eliminate(row: Linear, pivots: dict[int, Linear]) -> str | None:
    """One step of Gaussian elimination: keep the row as a pivot, or say why it is none."""
    if not any(row[:-1]):
        return "can never hold" if row[-1] else "always holds, so it restricts nothing"
    for place, pivot in pivots.items():
        if row[place]:
            row = _less(row, pivot, row[place] / pivot[place])
    if not any(row[:-1]):
        return "contradicts those before it" if row[-1] else "follows from those before it; drop it"
    pivots[next(place for place, multiplier in enumerate(row) if multiplier)] = row
    return None


def _less(first: Linear, second: Linear, times: Fraction = Fraction(1)) -> Linear:
    return [a - times * b if b else a for a, b in zip(first, second, strict=True)]


class _Combinations:
    def __init__(self, parser: ModelParser, model: Model) -> None:
        self.parser, self.model = parser, model
        start = 0 if model.intercept else 1
        self.places: dict[str, int] = {}
        if model.intercept:
            self.places = dict.fromkeys(("Intercept", "const"), 0)
        for place, letter in enumerate(model.letters.coefficients if model.letters else (), start):
            index = "".join(map(str, letter.subscript))
            self.places |= dict.fromkeys((letter.name + index, f"{letter.name}_{index}"), place)
        self.places |= {_unordered(name): place for place, name in enumerate(model.names, start)}

    def linear(self, node: Node) -> Linear:
        zero = [Fraction(0)] * (len(self.model.regressors) + 2)
        if (value := number(node)) is not None:
            return [*zero[1:], value]
        if (place := self.places.get(_unordered(spelled(node)))) is not None:
            if place and self.model.regressors[place - 1].factors:
                cause = f"{spelled(node)} has a coefficient for each category; restrict dummies"
                raise self.parser.refusal(cause + " of your own instead", node.span)
            return [Fraction(j == place) for j in range(len(zero))]
        match node:
            case Bracket(body):
                return self.linear(body)
            case Minus(body):
                return _less(zero, self.linear(body))
            case Add(terms):
                rows = map(self.linear, terms)
                return [sum(column, Fraction(0)) for column in zip(*rows, strict=True)]
            case Ratio(top, bottom) if divisor := number(bottom):
                return _less(zero, self.linear(top), -1 / divisor)
            case Product(factors, "*") if [number(f) for f in factors].count(None) <= 1:
                *numbers, last = sorted(factors, key=lambda factor: number(factor) is None)
                row = self.linear(last)
                for factor in numbers:
                    row = _less(zero, row, -self.linear(factor)[-1])
                return row
            case Symbol() | Call() | Product(sign=":"):
                cause = f"{spelled(node)} is not a term of the model"
            case _:
                cause = "a restriction must be linear in the coefficients"
        raise self.parser.refusal(
            f"{cause}; the terms are {', '.join(self.model.names)}", node.span
        )


def _unordered(name: str) -> str:
    """`a:b` and `b:a` name one coefficient."""
    return ":".join(sorted(name.split(":")))
