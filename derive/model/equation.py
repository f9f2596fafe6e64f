"""A model given as an equation, whose own letters then set the notation."""

import re
from dataclasses import replace
from fractions import Fraction

from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.reader import ReadError, read
from derive.formula.series import labelled
from derive.formula.tree import Node, Symbol
from derive.model.indices import check_indices, split_subscript
from derive.model.linear import NotLinear, linear_form, opened, signed_terms
from derive.model.model import Letters, Model, ModelError, Term
from derive.model.quantity import Applied, Observed, Plus, Quantity, Times, lift
from derive.model.terms import identity


def model_from_equation(text: str) -> Model:
    left, right = _sides(text)
    terms = list(signed_terms(right))
    if any(sign < 0 for sign, _ in terms):
        raise ModelError("write the model with plus signs; a coefficient may itself be negative")
    try:
        form = linear_form([term for _, term in terms])
    except NotLinear as fault:
        if fault.parameter is None:
            raise ModelError(f"the equation is not a linear model: {fault}") from None
        name = to_plain(fault.parameter)
        raise ModelError(f"the model is not linear in its parameter {name}: {fault}") from None

    row = check_indices(left, form)
    slopes = form.slopes
    if family := form.family:
        ((coefficient, regressor),), first = slopes, str(family.first)
        slopes = (
            (labelled(coefficient, first, family.index), labelled(regressor, first, family.index)),
        )
    response, *regressors = (_term(node) for node in (left, *(node for _, node in slopes)))
    for place, term in enumerate(regressors):
        if identity(term) == identity(response):
            raise ModelError(f"{term.name} is the response, so it cannot also be a regressor")
        if identity(term) in map(identity, regressors[:place]):
            raise ModelError(f"{term.name} appears twice, so its two effects cannot be told apart")
    variables = tuple(
        _letter(node, term) for (_, node), term in zip(slopes, regressors, strict=True)
    )
    if family:
        name = variables[0].name
        regressors = [Term(name, Observed(name))]
    coefficients = [form.intercept] * bool(form.intercept) + [symbol for symbol, _ in slopes]
    letters = Letters(
        _letter(left, response),
        variables,
        tuple(replace(symbol, accents=()) for symbol in coefficients if symbol),
        form.error and _unindexed(form.error),
        row,
    )
    return Model(response, tuple(regressors), bool(form.intercept), bool(family), letters=letters)


def _sides(text: str) -> tuple[Node, Node]:
    # A run of three letters or more is a variable's name, unless it spells a command or a letter.
    runs = re.findall(r"(?<![\\A-Za-z])[A-Za-z]{3,}", text)
    try:
        chain = read(text, frozenset(filter(_is_name, runs)))
    except ReadError as error:
        raise ModelError(f"{error}\n    {text}\n    {' ' * error.span[0]}^") from None
    if [relation.sign for relation in chain.relations] != ["="]:
        raise ModelError("a model's equation has exactly one =")
    left, right = chain.members
    if isinstance(left, t.Call) and left.name == "E":
        if isinstance(left.given, t.Chain) and not _at_any_point(left.given):
            raise ModelError("a model is for all the rows; choose some of them in the data")
        left = left.arguments[0]
    if isinstance(left, Symbol) and left.accents == ("hat",):  # the fitted line
        left = replace(left, accents=())
    return left, right


def _at_any_point(given: t.Chain) -> bool:
    """As X = x is."""
    return given.relations[0].sign == "=" and not t.holds(t.Number, given)


def _is_name(run: str) -> bool:
    try:
        return isinstance(read(run).members[0], t.Product) and run not in ("log", "exp", "sqrt")
    except ReadError:
        return False


def _unindexed(symbol: Symbol) -> Symbol:
    return Symbol(symbol.name, split_subscript(symbol)[0])


def _name(symbol: Symbol) -> str:
    """x₁ᵢ is x1. What makes it another variable stays in its name: x[t-1], x*, hat(x)."""
    labels, row = split_subscript(symbol)
    name = symbol.name + "".join(tag if isinstance(tag, str) else _name(tag) for tag in labels)
    name += symbol.mark * (symbol.mark != "(i)") + f"[{row}]" * (len(row) > 1)
    for accent in symbol.accents:
        name = f"{accent}({name})"
    return name


def _letter(node: Node, term: Term) -> Symbol:
    if isinstance(symbol := opened(node), Symbol) and _name(_unindexed(symbol)) == term.name:
        return _unindexed(symbol)
    return Symbol(term.name)


def _term(node: Node) -> Term:
    return Term(*_column(opened(node)))


def _column(node: Node) -> tuple[str, Quantity]:
    """Its name as a `~` formula would have it, and its value."""
    match node:
        case Symbol():
            return _name(node), Observed(_name(node))
        case t.Product((Symbol("Δ", ()), changing)):
            name = f"Δ({_column(opened(changing))[0]})"
            return name, Observed(name)
        case t.Number(text):
            return text, lift(Fraction(text))
        case t.Bracket(body, "(" | "[" | "{"):
            name, column = _column(body)
            return f"({name})", column
        case t.Minus(body):
            name, column = _column(body)
            return f"-{name}", -column
        case t.Power(base, exponent) if re.fullmatch(r"-?\d\d?", power := _column(exponent)[0]):
            name, column = _column(base)
            return f"{name}^{power}", column ** int(power)
        case t.Ratio(above, below):
            (top, numerator), (bottom, denominator) = _column(above), _column(below)
            return f"{top}/{bottom}", numerator / denominator
        case t.Product(parts) | t.Add(parts):
            names, columns = zip(*map(_column, parts), strict=True)
            if isinstance(node, t.Product):
                return ":".join(names), Times(columns)
            return " + ".join(names).replace("+ -", "- "), Plus(columns)
        case t.Root(body) | t.Call("log" | "exp", (body,)):
            function = node.name if isinstance(node, t.Call) else "sqrt"
            name, column = _column(opened(body))
            return f"{function}({name})", Applied(function, column)
    raise ModelError(f"{to_plain(node)} is not a variable, nor a power, root or logarithm of one")
