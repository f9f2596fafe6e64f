"""Recognise `β₀ + β₁x + … + u` in a formula tree, for a user's model and for a sheet's."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from derive.formula.series import folded, labelled
from derive.formula.tree import (
    Add,
    Bracket,
    Call,
    Minus,
    Node,
    Number,
    Power,
    Product,
    Ratio,
    Root,
    Sum,
    Symbol,
    walk,
)
from numeric.errors import Error

COEFFICIENTS = "βθΘαγδπφψτρηκζbBaAcdwmμλ"
"""Letters that may be coefficients, the likeliest first."""

ERRORS = "uεeμvνηξωUr"
ROWS = ("i", "t")
MOST_LISTED = 1000


class NotLinear(Error):
    """The text says why; `parameter` is set when a parameter enters in some other way."""

    def __init__(self, cause: str, parameter: Symbol | None = None) -> None:
        super().__init__(cause)
        self.parameter = parameter


@dataclass(frozen=True)
class Family:
    """A symbolic number of terms. The typical one has `index`, from `first` to `last`."""

    index: str
    first: int
    last: str


@dataclass(frozen=True)
class LinearForm:
    """With a `family`, the one term of `slopes` is the typical one."""

    intercept: Symbol | None
    slopes: tuple[tuple[Symbol, Node], ...]
    error: Symbol | None
    family: Family | None = None

    @property
    def coefficients(self) -> tuple[Symbol, ...]:
        own = tuple(coefficient for coefficient, _ in self.slopes)
        return (self.intercept, *own) if self.intercept else own


def opened(node: Node) -> Node:
    """Without the brackets that only group."""
    while isinstance(node, Bracket) and node.kind in "([{":
        node = node.body
    return node


def signed_terms(node: Node, sign: int = 1) -> Iterator[tuple[int, Node]]:
    node = opened(node)
    match folded(node) if isinstance(node, Add) else node:
        case Add(terms):
            for term in terms:
                yield from signed_terms(term, sign)
        case Minus(body):
            yield from signed_terms(body, -sign)
        case term:
            yield sign, term


def factors(node: Node) -> list[Node]:
    if isinstance(inner := opened(node), Product):
        return [factor for part in inner.factors for factor in factors(part)]
    return [node if isinstance(inner, Add | Minus) else inner]


def linear_form(terms: list[Node], rows: Collection[str] = ROWS) -> LinearForm:
    """`rows` are the letters that may count the observations."""
    lone = [term for term in terms if isinstance(term, Symbol)]
    error = _error(terms, lone, rows) if terms[1:] else None
    constants = [symbol for symbol in lone if symbol is not error]
    odd = [symbol for symbol in constants if not _may_be_coefficient(symbol, rows)]
    for symbol in odd or constants[1:][-1:]:
        raise NotLinear(f"{symbol.name} is not a coefficient times a variable")
    slopes: list[tuple[Symbol, Node]] = []
    family = None
    for term in terms:
        match term:
            case Symbol():
                pass
            case Sum(body, str(index), Number(first), upper) if upper and first.isdigit():
                last = limit_label(upper)
                if last.isdigit() and int(last) <= MOST_LISTED:
                    labels = range(int(first), int(last) + 1)
                    slopes += (_slope(labelled(body, str(j), index), rows) for j in labels)
                else:
                    family = Family(index, int(first), last)
                    slopes.append(_slope(body, set(rows) - {index}))
            case _:
                slopes.append(_slope(term, rows))
    form = LinearForm(constants[0] if constants else None, tuple(slopes), error, family)
    if family and len(slopes) > 1:
        raise NotLinear("a symbolic number of terms cannot stand beside listed ones")
    for coefficient in form.coefficients:
        if form.coefficients.count(coefficient) > 1:
            raise NotLinear("it is used twice", coefficient)
        if any(coefficient in walk(regressor) for _, regressor in slopes):
            raise NotLinear("it also stands inside a regressor", coefficient)
    if not form.coefficients:
        raise NotLinear("it has no coefficient")
    return form


def _error(terms: list[Node], lone: list[Symbol], rows: Collection[str]) -> Symbol | None:
    """One of the usual letters. After a whole line, a capital in a row, w or x̃ will do."""
    errors = [s for s in lone if s.name in (*ERRORS, *"w" * has_row(s, rows))]
    if errors and (errors[-1].name != "μ" or lone[1:]):
        return errors[-1]
    if lone[1:] and terms[2:] and (last := lone[-1]) is terms[-1]:
        capital = last.name.isupper() and last.name not in "XY" and has_row(last, rows)
        return last if capital or last.name == "w" or last.accents == ("tilde",) else None
    return next((s for s in errors if s is terms[-1] or has_row(s, rows)), None)


def _slope(term: Node, rows: Collection[str]) -> tuple[Symbol, Node]:
    term, below = (term.numerator, term.denominator) if isinstance(term, Ratio) else (term, None)
    parts = factors(term)
    candidates = [p for p in parts if isinstance(p, Symbol) and _may_be_coefficient(p, rows)]
    coefficient = min(candidates, key=lambda s: COEFFICIENTS.index(s.name), default=None)
    match parts:
        case Symbol("k" | "K", ()) as constant, Symbol() as variable if has_row(variable, rows):
            coefficient = constant  # elsewhere k counts the regressors
    rest = [part for part in parts if part is not coefficient]
    regressor = Product(tuple(rest)) if rest[1:] else rest[0] if rest else Number("1")
    regressor = Ratio(regressor, below) if below else regressor
    symbols = [part for part in walk(regressor) if isinstance(part, Symbol)]
    for symbol in symbols:
        twin = coefficient and symbol.name == coefficient.name and not has_row(symbol, rows)
        lettered = _may_be_coefficient(symbol, rows)
        if twin or (lettered and not (coefficient and symbol.name.isascii())):
            raise NotLinear("it does not stand alone in front of a variable", symbol)
    plain = Symbol | Number | Product | Ratio | Power | Root | Call | Bracket | Add | Minus
    if not coefficient or not symbols or not all(isinstance(p, plain) for p in walk(regressor)):
        raise NotLinear("each term must be a coefficient times a variable")
    return coefficient, regressor


def _may_be_coefficient(symbol: Symbol, rows: Collection[str]) -> bool:
    plain = not symbol.bold and "bar" not in symbol.accents and not has_row(symbol, rows)
    return plain and len(symbol.name) == 1 and symbol.name in COEFFICIENTS


def has_row(symbol: Symbol, rows: Collection[str] = ROWS) -> bool:
    return symbol.mark == "(i)" or any(tag in rows for tag in symbol.subscript)


def limit_label(upper: Node) -> str:
    """A limit as it is written in a subscript: `k`, `p-1`."""
    match upper:
        case Symbol(text, ()) | Number(text):
            return text
        case Add((Symbol(letter), Minus(Number(count)))):
            return f"{letter}-{count}"
        case Add((Symbol(letter), Number(count))):
            return f"{letter}+{count}"
    raise NotLinear("the limit of its sum is not a count")
