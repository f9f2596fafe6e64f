"""The other things that an author may have meant where no bracket says how far a sign reaches."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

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
    Transpose,
    children,
    map_children,
    walk,
)

MOST = 24


def rescopings(node: Node) -> Iterator[Node]:
    """Every doubt taken the other way at once, then each alone."""
    seen = {node}
    for other in islice(_candidates(node), MOST):
        if other not in seen:
            seen.add(other)
            yield other


def _candidates(node: Node) -> Iterator[Node]:
    yield _everywhere(node)
    yield from _somewhere(node)


def _everywhere(node: Node) -> Node:
    node = map_children(node, _everywhere)
    return next(_here(node), node)


def _somewhere(node: Node) -> Iterator[Node]:
    yield from _here(node)
    for child in children(node):
        for other in _somewhere(child):
            yield map_children(node, lambda part: other if part is child else part)  # noqa: B023


def _here(node: Node) -> Iterator[Node]:
    span = node.span
    match node:
        case Power(Sum(body) as total, exponent) if _has_terms(body):  # sum(x - xbar)^2
            yield replace(total, body=Power(_bracketed(body), exponent, span=span), span=span)
        case Power(Call("E", (Add() as body,)) as call, exponent):  # E(b - β)^2, not E[(b - β)]^2
            inside = Power(_bracketed(body), exponent, span=span)
            yield replace(call, arguments=(inside,), span=span)
        case Sum(body, str(), skipping=str(other)) if _has_index(body, other):  # both of i ≠ j run
            yield Sum(node, other, span=span)
        case Product(factors):
            for at in range(len(factors) - 1):
                for joined in _reaching(factors[at], factors[at + 1 :], node.sign):
                    yield _product(*factors[:at], joined)
        case Ratio(Product((*before, Sum() as total)), below, True) if not _has_sum(below):
            yield _product(*before, replace(total, body=Ratio(total.body, below, True, span=span)))
        case Add(terms):
            for at, term in enumerate(terms[:-1]):
                for count in _overhangs(term, terms[at + 1 :]):
                    taken = terms[at + 1 : at + 1 + count]
                    kept = (*terms[:at], _extended(term, taken), *terms[at + 1 + count :])
                    yield Add(kept, span=span) if len(kept) > 1 else kept[0]


def _reaching(first: Node, rest: tuple[Node, ...], sign: str) -> Iterator[Node]:
    """A factor that takes in those after it."""
    span = first.span[0], rest[-1].span[1]
    match first:
        case Ratio(above, below, True) if not sign or first.span[1] == rest[0].span[0]:  # a/bc
            for count in range(1, min(len(rest), 3) + 1):
                wider = Ratio(above, _product(below, *rest[:count]), True, span=span)
                yield _product(wider, *rest[count:])
        case Sum(Ratio(above, below, True)) if isinstance(rest[0], Sum):  # Σx²/nΣy²
            yield Ratio(replace(first, body=above), _product(below, *rest), True, span=span)
        case Sum(body):  # Σx Σxy, and sum(x)(y)
            yield replace(first, body=_product(_bracketed(body), *rest), span=span)
        case Call("E" | "log" | "tr", (body,)) if _continues(first, rest[0]):  # E(a)(b), log x y
            yield replace(first, arguments=(_product(_bracketed(body), *rest),), span=span)
        case Root(body) if first.span[1] == body.span[1]:  # √ab
            yield Root(_product(body, *rest), span=span)


def _continues(call: Call, following: Node) -> bool:
    while isinstance(following, Power | Transpose):
        following = children(following)[0]
    return isinstance(following, Bracket) or call.span[1] == call.arguments[0].span[1]


def _overhangs(term: Node, rest: tuple[Node, ...]) -> list[int]:
    """How many of the following terms may lie under the sum or the slash that ends this one."""
    match _last_factor(term):
        case Sum(body):  # Σx - x̄, but not Σx² - n x̄², whose n shows that the sum has ended
            if not isinstance(body, Symbol) and not _has_index(rest[0], "i", "t"):
                return []  # nor Σx² - x̄², which has far more likely lost its n
            ended = (at for at, later in enumerate(rest) if _has_sum(later) or _counts(later))
            reach = next(ended, len(rest))
            return [reach] if reach else []
        case Ratio(_, Symbol("n" | "N" | "T"), True):  # RSS/n-k-1
            small = (at for at, later in enumerate(rest) if not _is_count(later))
            reach = next(small, len(rest))
            return [reach] if reach else []
    return []


def _last_factor(term: Node) -> Node:
    while isinstance(term, Minus | Product):
        term = children(term)[-1]
    return term


def _extended(term: Node, taken: tuple[Node, ...]) -> Node:
    span = term.span[0], taken[-1].span[1]
    last = children(term)[-1] if isinstance(term, Minus | Product | Ratio) else children(term)[0]
    if isinstance(term, Minus | Product):
        wider = _extended(last, taken)
    else:
        wider = _bracketed(Add((last, *taken), span=(last.span[0], span[1])))
    return replace(map_children(term, lambda part: wider if part is last else part), span=span)


def _has_sum(node: Node) -> bool:
    return any(isinstance(part, Sum) for part in walk(node))


def _has_terms(node: Node) -> bool:
    """Nobody writes sum(x)² for Σx²."""
    return _has_terms(node.body) if isinstance(node, Bracket) else isinstance(node, Add)


def _has_index(node: Node, *indices: str) -> bool:
    own = (part for part in walk(node) if isinstance(part, Symbol))
    return any({*indices} & {*symbol.subscript} for symbol in own)


def _counts(node: Node) -> bool:
    return any(part in (Symbol("n"), Symbol("N")) for part in walk(node))


def _is_count(term: Node) -> bool:
    match term:
        case Minus(Number() | Symbol("k" | "K" | "p", ())):
            return True
    return False


def _bracketed(node: Node) -> Node:
    return Bracket(node, span=node.span) if isinstance(node, Add | Minus | Product) else node


def _product(*factors: Node) -> Node:
    if len(factors) == 1:
        return factors[0]
    return Product(factors, span=(factors[0].span[0], factors[-1].span[1]))
