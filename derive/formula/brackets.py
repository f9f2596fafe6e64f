"""The brackets without which a printed tree would be read as another."""

from dataclasses import replace

from derive.formula.tree import (
    Accent,
    Add,
    Bracket,
    Call,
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
    Root,
    Sum,
    Symbol,
    Transpose,
    children,
)


def bracketed(node: Node) -> Node:
    """The node with brackets round those of its own children that need them.

    A sum inside a sum, or a product inside a product, is spliced in instead.
    """
    match node:
        case Add(terms):
            return Add(tuple(_enclosed(term, isinstance(term, Items)) for term in _terms(terms)))
        case Minus(body):
            return Minus(_enclosed(body, _loose(body)))
        case Product(factors, sign):
            shown: list[Node] = []
            for factor in reversed(_factors(factors, sign)):
                shown.append(_enclosed(factor, _spills(factor, shown[-1] if shown else None)))
            return Product(tuple(reversed(shown)), sign)
        case Ratio(top, bottom, slash=True):
            top = _enclosed(top, _loose(top) or _slashed(top) or _open_ended(top))
            whole = _solid(bottom) or isinstance(bottom, Power | Root | Call | Transpose)
            whole &= not _loose(bottom)
            return Ratio(top, _enclosed(bottom, not whole), slash=True)
        case Power(base, exponent):
            return Power(_enclosed(base, not _takes_superscript(base)), exponent)
        case Transpose(body):
            return Transpose(_enclosed(body, not _takes_superscript(body)))
        case Entry(body, subscript):
            return Entry(_enclosed(body, not isinstance(body, Bracket | Grid)), subscript)
        case Call("kron", (left, right)):
            left = _enclosed(left, _loose(left) or _open_ended(left))
            return Call("kron", (left, _enclosed(right, _loose(right))))
        case Call("factorial", (body,)):
            return Call("factorial", (_enclosed(body, not _solid(body)),))
        case Sum(body, index) | Prod(body, index):
            # The next sum over the same index would end this one.
            ended = isinstance(body, Product) and any(
                isinstance(factor, Sum | Prod) and factor.index == index for factor in body.factors
            )
            return replace(node, body=_enclosed(body, _loose(body) or _slashed(body) or ended))
        case Minimum(body):
            return replace(node, body=_enclosed(body, _loose(body)))
        case Derivative(body):
            return replace(node, body=_enclosed(body, not isinstance(body, Symbol | Bracket | Sum)))
    return node


def signed(term: Node) -> tuple[str, Node]:
    """A term after the first, as the sign between it and the last and what follows that sign."""
    if isinstance(term, Minus):
        return "−", _enclosed(term.body, _loose(term.body))
    return "+", term


def needs_sign(left: Node, right: Node) -> bool:
    """Whether two factors side by side would run together: 2·3, x·2, or 2·½ as two and a half."""
    match right:
        case Power(base) | Transpose(base) | Call("factorial", (base,)):
            return isinstance(base, Number)
        case Call("indicator"):
            return True
        case Ratio(numerator):
            return isinstance(left, Number) and isinstance(numerator, Number)
    return isinstance(right, Number)


def is_tall(node: Node) -> bool:
    """Whether it stands higher than an ordinary bracket."""
    match node:
        case Sum() | Prod() | Grid() | Ratio(slash=False) | Derivative(variables=(_, *_)):
            return True
        case Power(base):
            return is_tall(base)
    return any(map(is_tall, children(node)))


def _enclosed(node: Node, needed: bool) -> Node:
    return Bracket(node) if needed else node


def _terms(terms: tuple[Node, ...]) -> list[Node]:
    return [t for term in terms for t in (_terms(term.terms) if isinstance(term, Add) else [term])]


def _factors(factors: tuple[Node, ...], sign: str) -> list[Node]:
    flat: list[Node] = []
    for factor in factors:
        if isinstance(factor, Product) and factor.sign == sign:
            flat += _factors(factor.factors, sign)
        else:
            flat.append(factor)
    return flat


def _loose(node: Node) -> bool:
    infix = isinstance(node, Call) and node.name == "kron"
    return infix or isinstance(node, Add | Minus | Items | Given)


def _slashed(node: Node) -> bool:
    return isinstance(node, Ratio) and node.slash


def _solid(node: Node) -> bool:
    return isinstance(node, Symbol | Number | Dots | Bracket | Grid | Accent | Entry)


def _takes_superscript(node: Node) -> bool:
    return not node.mark if isinstance(node, Symbol) else _solid(node)


def _open_ended(node: Node) -> bool:
    """Whether it ends in an operator that would take in whatever is written next."""
    match node:
        case Product(factors):
            return _open_ended(factors[-1])
        case Derivative(body, variables):
            return not (variables and isinstance(body, Symbol))
    return isinstance(node, Sum | Prod | Minimum)


def _spills(factor: Node, after: Node | None) -> bool:
    """Whether a factor would take in, or be taken in by, its neighbours."""
    if _loose(factor) or _slashed(factor):
        return True
    if isinstance(factor, Product):
        return bool(factor.sign) or _open_ended(factor)
    if isinstance(factor, Sum) and isinstance(after, Sum) and factor.index == after.index:
        return _open_ended(factor.body)
    return after is not None and _open_ended(factor)
