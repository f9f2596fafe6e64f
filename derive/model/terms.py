"""What the parts of a `~` formula mean.

Outside a function, `+`, `-`, `*` and `:` list, remove and cross terms. Inside one, and around `^`
and `/`, they are arithmetic.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product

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
    Symbol,
    walk,
)
from derive.model.grammar import ModelParser
from derive.model.model import Term
from derive.model.quantity import (
    Applied,
    Observed,
    Plus,
    Quantity,
    Times,
    descend,
    lift,
    substituted,
)

MOST_TERMS = 1000
HIGHEST_POWER = 100
CATEGORICAL = ("C", "factor", "as.factor", "relevel")
NAMING_A_BASE = ("base=", "ref=", "reference=", "Treatment", "contr.treatment")
"""As in C(g, base="a"), R's relevel(g, ref="a") and patsy's C(g, Treatment(reference="a"))."""
FUNCTIONS: dict[str, Callable[[Quantity], Quantity]] = {
    "I": lambda x: x,
    "abs": lambda x: Applied("abs", x),
    "exp": lambda x: Applied("exp", x),
    "ln": lambda x: Applied("log", x),
    "log": lambda x: Applied("log", x),
    "log10": lambda x: Applied("log", x) / Applied("log", lift(10)),
    "log2": lambda x: Applied("log", x) / Applied("log", lift(2)),
    "sqrt": lambda x: Applied("sqrt", x),
}

Crossing = tuple[Term, ...]
"""The factors of an interaction; a main effect has one."""


def identity(term: Term) -> Hashable:
    """Equal for one term however it is spelled: `a:b`, `b:a` and `I(a*b)`."""
    factors = term.column.factors if isinstance(term.column, Times) else [term.column]
    return frozenset(Counter(factors).items())


def summands(node: Node) -> tuple[Node, ...]:
    return node.terms if isinstance(node, Add) else (node,)


def number(node: Node) -> Fraction | None:
    """The value of `2`, `-0.5` or `(1/3)`."""
    match node:
        case Number():
            return node.value
        case Bracket(body):
            return number(body)
        case Minus(body) if (value := number(body)) is not None:
            return -value
        case Ratio(top, bottom) if (value := number(top)) is not None and (by := number(bottom)):
            return value / by
    return None


def spelled(node: Node) -> str:
    """One spelling for each term, whatever its spacing: `I(x ** 2)` is `x^2`."""
    match node:
        case Call("I", (Power() | Ratio() | Call() as body,)):
            return spelled(body)
    return _written(node)


def _written(node: Node) -> str:
    match node:
        case Symbol(text) | Number(text):
            return text
        case Add(terms):
            rest = (
                f" - {_written(t.body)}" if isinstance(t, Minus) else f" + {_written(t)}"
                for t in terms[1:]
            )
            return _written(terms[0]) + "".join(rest)
        case Minus(body):
            return f"-{_written(body)}"
        case Product(factors, sign):
            return sign.join(map(_written, factors))
        case Ratio(top, bottom):
            return f"{_written(top)}/{_written(bottom)}"
        case Power(base, exponent):
            return f"{_written(base)}^{_written(exponent)}"
        case Bracket(body):
            return f"({_written(body)})"
        case Call("lag" | "diff" as name, (body, Number("1"))):
            return f"{name}({_written(body)})"
        case Call(name, arguments):
            return f"{name.removeprefix('np.')}({', '.join(map(_written, arguments))})"
    return "..."


@dataclass(frozen=True)
class Terms:
    """Reads terms from the trees of one parser, which points at what is wrong with them."""

    parser: ModelParser
    lags: dict[str, tuple[str, int]] = field(default_factory=dict)

    def single(self, node: Node) -> Term:
        """A response, a column of weights, or one factor of a regressor."""
        if isinstance(node, Call) and node.name in CATEGORICAL:
            return self._category(node)
        term = Term(spelled(node), self.column(node))
        if not term.variables:
            raise self.parser.refusal(f"{term.name} has no variable in it", node.span)
        return replace(
            term, lags=frozenset((v, *self.lags[v]) for v in self.lags.keys() & term.variables)
        )

    def _category(self, node: Call) -> Term:
        first, *options = node.arguments
        term = self.single(first)
        if not isinstance(term.column, Observed) or options[1:]:
            cause = f'{node.name}(...) takes one column\'s name, and perhaps a base="level"'
            raise self.parser.refusal(cause, node.span)
        name = term.column.name
        bases = term.bases | {(name, self._base(option)) for option in options}
        return Term(f"C({name})", term.column, frozenset({name}), bases, term.lags)

    def _base(self, node: Node) -> str:
        match node:
            case Call(name, (inner,)) if name in NAMING_A_BASE:
                # A shell may have taken the quotes off.
                return inner.name if isinstance(inner, Symbol) else self._base(inner)
            case Call('"', (Symbol(level),)):
                return level
            case Number() | Minus(Number()):
                return _written(node)
        raise self.parser.refusal('expected a base level, as in C(g, base="north")', node.span)

    def effects(self, node: Node) -> tuple[Term, ...]:
        """Those of `| firm + year`. A level of `a:b`, or of fixest's `a^b`, is a pair of theirs."""

        def crossing(part: Node) -> Iterator[str]:
            match part:
                case Symbol(name):
                    yield name
                case Call(name, (Symbol() as inner,)) if name in CATEGORICAL:
                    yield inner.name
                case Product(factors, ":"):
                    yield from (name for factor in factors for name in crossing(factor))
                case Power(base, exponent):
                    yield from (*crossing(base), *crossing(exponent))
                case _:
                    cause = (
                        "an effect is a column's name, or a:b for each pair of two columns' levels"
                    )
                    raise self.parser.refusal(cause, part.span)

        found: dict[frozenset[str], Term] = {}
        for part in summands(node):
            names = dict.fromkeys(crossing(part))
            if frozenset(names) in found:
                raise self.parser.refusal("this effect is repeated", part.span)
            found[frozenset(names)] = _interaction(tuple(Term(n, Observed(n)) for n in names))
        return tuple(found.values())

    def listed(self, nodes: Sequence[Node]) -> list[tuple[Term, Node]]:
        """The terms of a sum, in order, each with the node that brought it in."""
        return [(_interaction(crossing), node) for crossing, node in self._sum(nodes)]

    def family(self, nodes: Sequence[Node]) -> Term | None:
        """The one term that stands for `x1 + ... + xk`, if the sum ends in a letter."""
        for place, node in enumerate(nodes[1:-1], 1):
            first = re.fullmatch(r"(.+?)(_?)[0-9]+", spelled(nodes[place - 1]))
            if not (isinstance(node, Dots) and first and isinstance(nodes[place + 1], Symbol)):
                continue
            stem, joint = first.groups()
            if re.fullmatch(re.escape(stem + joint) + "[a-zA-Z]", spelled(nodes[place + 1])):
                opening = [Symbol(f"{stem}{joint}{j + 1}") for j in range(place)]
                if list(nodes[:-2]) != opening:
                    cause = f"a symbolic list starts at {stem}1, and has no other regressor in it"
                    raise self.parser.refusal(cause, node.span)
                return Term(stem, Observed(stem))
        return None

    def _sum(self, nodes: Sequence[Node]) -> list[tuple[Crossing, Node]]:
        found: dict[Hashable, tuple[Crossing, Node]] = {}
        spelled_out: set[Hashable] = set()
        for place, node in enumerate(nodes):
            if isinstance(node, Dots):
                crossings = list(self._between(nodes, place))
            else:
                crossings = self._expanded(node.body if isinstance(node, Minus) else node)
            for crossing in crossings:
                term = _interaction(crossing)
                key = identity(term)
                if isinstance(node, Minus):
                    if not found.pop(key, None):
                        cause = f"{term.name} is not among the terms before it, so it cannot be "
                        raise self.parser.refusal(
                            cause + "removed; for a difference, write I(a - b)", node.span
                        )
                    spelled_out.discard(key)
                    continue
                # a*b + a*c brings in a twice, and that is no slip.
                if not (isinstance(node, Product) and node.sign == "*"):
                    if key in spelled_out:
                        raise self.parser.refusal(f"the term {term.name} is repeated", node.span)
                    spelled_out.add(key)
                found.setdefault(key, (crossing, node))
            self._limit(len(found), node)
        return list(found.values())

    def _expanded(self, node: Node) -> list[Crossing]:
        match node:
            case Bracket(body):
                return [crossing for crossing, _ in self._sum(summands(body))]
            case Product(factors, sign):
                if any(number(factor) is not None for factor in factors):
                    cause = f"to multiply by a number, write I({self.parser.source(node)})"
                    raise self.parser.refusal(cause, node.span)
                crossings = self._expanded(factors[0])
                for others in map(self._expanded, factors[1:]):
                    self._limit(len(crossings) * len(others), node)
                    both = [self._crossed(*pair, node) for pair in product(crossings, others)]
                    crossings = both if sign == ":" else sorted(crossings + others + both, key=len)
                return crossings
            case Power(Bracket(Add(terms))) if all(isinstance(term, Symbol) for term in terms):
                cause = "this may mean a power or interactions; write "
                raise self.parser.refusal(
                    cause + f"I({self.parser.source(node)}) for the one, or a*b for the other",
                    node.span,
                )
            case Number():
                cause = "a number is no regressor; 1 and 0 only keep and drop the intercept"
                raise self.parser.refusal(cause + ", and arithmetic goes inside I(...)", node.span)
        return [(self.single(node),)]

    def _crossed(self, first: Crossing, second: Crossing, node: Node) -> Crossing:
        for term in set(first) & set(second):
            cause = f"{term.name} is crossed with itself; for its square, write {term.name}^2"
            raise self.parser.refusal(cause, node.span)
        return first + second

    def _between(self, nodes: Sequence[Node], place: int) -> Iterator[Crossing]:
        """The terms that dots leave out, where those beside them differ in one rising number."""
        dots = nodes[place]
        unclear = self.parser.refusal(
            "cannot tell what the dots stand for; write them as in x1 + ... + x6, "
            "x^2 + ... + x^5 or x1 + ... + xk",
            dots.span,
        )
        if not 0 < place < len(nodes) - 1:
            raise unclear
        *earlier, before, _, after = (
            re.split("([0-9]+)", self.parser.source(node).replace("**", "^"))
            for node in nodes[max(0, place - 2) : place + 2]
        )
        if after[:1] == [before[0] + "^"]:
            before = [after[0], "1", ""]
        changes = [j for j, (a, b) in enumerate(zip(before, after, strict=False)) if a != b]
        if len(before) != len(after) or len(changes) != 1 or changes[0] % 2 == 0:
            raise unclear
        start, digits, end = before[: changes[0]], before[changes[0]], before[changes[0] + 1 :]
        first, last = int(digits), int(after[changes[0]])
        strides = {
            first - int(pieces[len(start)])
            for pieces in earlier
            if pieces[: len(start)] + pieces[len(start) + 1 :] == start + end
        }
        if last < first or strides - {1}:
            raise unclear
        self._limit(last - first + 1, dots)
        for count in range(first + 1, last):
            parser = ModelParser("".join([*start, str(count).zfill(len(digits)), *end]))
            yield from Terms(parser)._expanded(parser.sum())

    def _limit(self, count: int, node: Node) -> None:
        if count > MOST_TERMS:
            raise self.parser.refusal(f"the limit is {MOST_TERMS:,} regressors", node.span)

    def column(self, node: Node) -> Quantity:
        if (value := number(node)) is not None:
            return lift(value)
        match node:
            case Symbol(name):
                return Observed(name)
            case Bracket(body):
                return self.column(body)
            case Minus(body):
                return -self.column(body)
            case Add(terms):
                return Plus(tuple(map(self.column, terms)))
            case Product(factors):
                return Times(tuple(map(self.column, factors)))
            case Ratio(top, bottom):
                if number(bottom) == 0:
                    raise self.parser.refusal("this divides by zero", bottom.span)
                below = self.column(bottom)
                return below**-1 if number(top) == 1 else self.column(top) / below
            case Power():
                return self._power(node)
            case Call("lag" | "diff"):
                return self._lagged(node)
            case Call(name, arguments):
                function = FUNCTIONS.get(name.removeprefix("np."))
                if function and len(arguments) == 1:
                    return function(self.column(arguments[0]))
                known = ", ".join(["C", *FUNCTIONS, "lag", "diff"])
                cause = f"{name} is not a known function; those are {known}"
                if name in CATEGORICAL:
                    cause = f"{name}(...) takes one column's name, and is not used in arithmetic"
                elif not name[-1].isalnum():
                    cause = "text and keywords are for C(...); a name goes between backticks"
                elif function:
                    cause = f"{name} takes one argument"
                raise self.parser.refusal(cause, node.span)
        raise self.parser.refusal("dots stand only between two terms of a sum", node.span)

    def _lagged(self, node: Call) -> Quantity:
        """The lag of a function is that function of lags, so only the data's columns have them."""
        body, *rest = node.arguments
        periods = number(rest[0]) if rest else 1
        if rest[1:] or periods is None or periods.denominator > 1 or not 0 < periods <= 10**6:
            cause = f"write {node.name}(x), or {node.name}(x, 2) with a positive whole number"
            raise self.parser.refusal(cause, node.span)
        column, earlier = self.column(body), dict[Quantity, Quantity]()
        for part in descend(column):
            if isinstance(part, Observed):
                source, already = self.lags.get(part.name, (part.name, 0))
                total = already + int(periods)
                name = f"lag({source}, {total})" if total > 1 else f"lag({source})"
                self.lags[name], earlier[part] = (source, total), Observed(name)
        lagged = substituted(column, earlier)
        return lagged if node.name == "lag" else column - lagged

    def _power(self, node: Power) -> Quantity:
        base, exponent = self.column(node.base), number(node.exponent)
        if exponent is None or exponent.denominator > 2:
            return Applied("exp", self.column(node.exponent) * Applied("log", base))
        degree = abs(exponent)
        for inner in walk(node.base):
            if isinstance(inner, Power):
                degree = max(degree, degree * abs(number(inner.exponent) or Fraction(1)))
        if not 0 < degree <= HIGHEST_POWER:
            cause = f"a power must not be 0, and its limit is {HIGHEST_POWER}"
            raise self.parser.refusal(cause, node.span)
        if exponent.denominator == 2:
            base = Applied("sqrt", base)
        return base if exponent.numerator == 1 else base**exponent.numerator


def _interaction(crossing: Crossing) -> Term:
    if len(crossing) == 1:
        return crossing[0]
    return Term(
        ":".join(term.name for term in crossing),
        Times(tuple(term.column for term in crossing)),
        frozenset().union(*(term.factors for term in crossing)),
        frozenset().union(*(term.bases for term in crossing)),
        frozenset().union(*(term.lags for term in crossing)),
    )
