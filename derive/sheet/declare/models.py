"""Recognise a model in an equation, a law or a sum of squares."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.reader import read
from derive.formula.series import INDEX, labelled
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Effect, Model, Trait
from derive.sheet.writing import (
    factors,
    head_of,
    is_counter,
    is_numeric,
    listed,
    multiplied,
    name_of,
    names,
    opened,
    signed_terms,
    symbols,
    with_sums,
)

GREEK = frozenset("αβγδθπφρτλμψκ")
LATIN = frozenset("abcdgkmwABCW")
NOISE = frozenset("uεevνηξζυU")
RESPONSES = frozenset("yY")
Y, U = Symbol("y"), Symbol("u")
LETTERINGS = (
    (Symbol("β", ("0",)), Symbol("β"), 1),
    (Symbol("α"), Symbol("β"), 1),
    (Symbol("β", ("1",)), Symbol("β"), 2),
)
"""The intercept, the slopes' letter and the first slope's number."""
USUAL = (
    "y = β_0 + β_1 x + u",
    "y = α + β x + u",
    "y = β_1 + β_2 x + u",
    "y = β_1 + β_2 x_2 + u",
    "y = X β + u",
    "y = β_0 + β_1 x_1 + β_2 x_2 + u",
    "y = α + β_1 x_1 + β_2 x_2 + u",
    "y = β_1 + β_2 x_2 + β_3 x_3 + u",
    "y = β_0 + β_1 x_1 + … + β_k x_k + u",
    "y = X_1 β_1 + X_2 β_2 + u",
    "y = θ_0 + θ_1 x + u",
    "y = X θ + u",
    "y = X w + u",
    "y = b + m x + u",
)


MATRIX_MODEL = Model(
    t.equation(Y, t.Add((t.Product((Symbol("X"), Symbol("β"))), U))),
    Y,
    (Effect(Symbol("β"), Symbol("X"), vector=True),),
    U,
)
LINEAR_SYSTEM = Model(
    t.equation(Symbol("b"), t.Product((Symbol("A"), Symbol("x")))),
    Symbol("b"),
    (Effect(Symbol("x"), Symbol("A"), vector=True),),
)
"""Least squares as linear algebra writes it."""


def model_in(left: Node, right: Node) -> Model | None:
    """y = Xβ + u, a fitted line, a conditional mean or a hypothesis function."""
    if side := _side_regression(left, right):
        return side
    response, kind = _response(opened(left))
    terms = list(signed_terms(with_sums(right)))
    if response is None or any(sign < 0 and term != t.Dots() for sign, term in terms):
        return None
    parts = [term for _, term in terms]
    error = _error_among(parts, response) if kind == "plain" else None
    effects = [_effect(part) for part in parts if part is not error]
    model = _assembled(t.equation(left, right), response, effects, error)
    if not model or model is LINEAR_SYSTEM:
        return model
    usual = isinstance(response, Symbol) and response.name in RESPONSES
    if len(effects) == 1 and model.intercept:
        plausible = bool(error) and usual
    elif any(
        name.letter in "Ssrb" and name.tags[:1] not in (("i",), ("t",)) for name in model.data
    ):
        plausible = bool(error)
    elif error or kind in ("hat", "mean"):
        plausible = bool(error) or usual or len(effects) > 1
    else:
        typical = all(effect.coefficient.name in "βθw" for effect in model.effects)
        plausible = (usual or kind == "function" or typical) and (model.intercept or typical)
        plausible &= usual or kind == "function" or len(effects) > 1
    return replace(model, fitted=model.fitted or kind == "hat") if plausible else None


def _side_regression(left: Node, right: Node) -> Model | None:
    """v̂ = x₁ − π̂₀ − π̂₁x₂."""
    if not (isinstance(left, Symbol) and left.accents == ("hat",) and left.name in NOISE | {"r"}):
        return None
    model = model_of_misses(right)
    if model and model.fitted and names(model.response)[0].letter not in RESPONSES:
        return replace(model, error=left, formula=t.equation(left, right))
    return None


def model_of_law(left: Node, law: Node) -> Model | None:
    """y ∼ N(Xβ, σ²I)."""
    left = left.body if isinstance(left, t.Given) else left
    match left, law:
        case Symbol("y" | "Y", accents=()), t.Product((Symbol("N"), t.Bracket(inside))):
            model = model_in(left, t.Add((listed(inside)[0], Symbol("ε"))))
            return model if model and model.effects[-1].regressor else None
        case Symbol("y" | "Y", accents=()), t.Add((*_, Symbol("ε" | "u" | "e"))):
            return model_in(left, law)
    return None


def model_of_misses(node: Node) -> Model | None:
    """y − a − bx, or the same the other way round."""
    terms = list(signed_terms(with_sums(node)))
    for sign, response in terms:
        rest = [term for other, term in terms if other != sign]
        if rest and len(rest) == len(terms) - 1 and _response(response)[1] == "plain":
            formula = t.equation(response, t.Add(tuple(rest)) if rest[1:] else rest[0])
            effects = [_effect(term) for term in rest]
            if (
                not effects[1:]
                and effects[0]
                and name_of(effects[0].coefficient).accents[-1:] == ("bar",)
            ):
                return None
            model = _assembled(formula, response, effects, None)
            if model and (not model.intercept or effects[1:] or _is_observed(response)):
                return model
    return None


def _is_observed(node: Node) -> bool:
    return any(name.letter in "xyXY" or name.tags for name in names(node))


def models_within(node: Node) -> Iterator[Model]:
    """Those whose misses stand in a bracket."""
    for part in t.walk(node):
        if isinstance(part, t.Bracket) and (model := model_of_misses(part.body)):
            yield model


def partition(design: Symbol, grid: Node, model: Model) -> Model | None:
    """X = [X₁ X₂] or [ι X₂] splits the coefficients too."""
    match grid, model.effects:
        case t.Grid(((t.Number("1"), *first), *_) as rows), (Effect(slope, Symbol(name), True),):
            if name != design.name or design.subscript or t.Dots() in first or not first:
                return None
            regressors = [
                _column_of(top, end) for top, end in zip(first, rows[-1][1:], strict=False)
            ]
            if len(regressors) < len(first) or not all(regressors):
                return None
            labelled = (replace(slope, subscript=(str(at),)) for at in range(1, len(first) + 1))
            slopes = list(zip(labelled, filter(None, regressors), strict=True))
            constant = replace(slope, subscript=("0",))
            return regression(model.response, constant, slopes, model.error or U)
        case (
            t.Grid((row,)) | t.Bracket(t.Items(row) | t.Product(row), "[" | "("),
            (Effect(slope, Symbol(name), True),),
        ):
            blocks = [block for block in row if isinstance(block, Symbol)]
            if blocks and blocks[-1].name != name and blocks[0].name not in (name, "ι", "1"):
                return None
            if name != design.name or design.subscript or not 1 < len(blocks) == len(row):
                return None
            constant = replace(slope, subscript=("1" if blocks[-1].subscript == ("2",) else "0",))
            effects = (
                Effect(replace(slope, subscript=block.subscript), block, vector=True)
                if block.name not in "ι1li"
                else Effect(constant)
                for block in blocks
            )
            return replace(model, effects=tuple(effects), formula=t.equation(design, grid))
    return None


def _column_of(top: Node, end: Node) -> Node | None:
    """x_i, for a column that runs from x_1 to x_n."""
    if not (isinstance(top, Symbol) and isinstance(end, Symbol) and top.name == end.name):
        return None
    tags = tuple("i" if tag in ("n", "N") else tag for tag in end.subscript)
    return replace(end, subscript=tags) if "i" in tags else None


def factorisation(product: Node) -> Iterator[Trait]:
    """What the usual letters say of the factors in QR and in UDV′."""
    match factors(product):
        case [Symbol("Q") as columns, Symbol("R") as triangle]:
            yield from (Trait("orthonormal", (columns,)), Trait("square", (triangle,)))
        case [
            Symbol("U") as left,
            Symbol("D" | "Σ" | "S") as values,
            t.Transpose(Symbol("V") as right),
        ]:
            yield from (Trait("orthonormal", (left, right)), Trait("square", (right,)))
            yield Trait("diagonal", (values,))


def lettered(response: Node, regressors: tuple[Node, ...], intercept: bool) -> Iterator[Model]:
    """One regression, in each of the usual ways of naming its coefficients."""
    for constant, slope, first in LETTERINGS:
        labels = [(str(first + place),) for place in range(len(regressors))]
        if len(regressors) == 1 and not constant.subscript:
            yield regression(response, constant if intercept else None, [(slope, regressors[0])])
        slopes = [replace(slope, subscript=label) for label in labels]
        pairs = list(zip(slopes, regressors, strict=True))
        yield regression(response, constant if intercept else None, pairs)


def regression(
    response: Node, constant: Symbol | None, slopes: list[tuple[Symbol, Node]], error: Symbol = U
) -> Model:
    effects = [Effect(constant)] if constant else []
    effects += (Effect(*slope) for slope in slopes)
    terms = (multiplied([*filter(None, (e.coefficient, e.regressor))]) for e in effects)
    return Model(t.equation(response, t.Add((*terms, error))), response, tuple(effects), error)


@cache
def usual_models(slope: str = "β") -> tuple[Model, ...]:
    """What a formula is taken to be about where no model fits its letters."""
    capitals = (
        text.replace("y", "Y").replace("x", "X_i").replace("X_i_", "X_")
        for text in USUAL
        if "x" in text
    )
    letters = str.maketrans("βα", slope + ("α" if slope == "β" else "a"))
    texts = (text.translate(letters) for text in (*USUAL, *capitals))
    found = (model_in(*read(text, latex=True).members) for text in texts)
    return (*filter(None, found), LINEAR_SYSTEM)


def is_recurrence(left: Node, right: Node) -> bool:
    """y_t = ρ y_{t−1} + e_t."""
    if not isinstance(left, Symbol) or not (own := name_of(left)).tags:
        return False
    alike = (name for name in names(right) if name.family == own.family and name.tags)
    return any(name.tags[-1].startswith(own.tags[-1] + "-") for name in alike)


def solved_for_latest(left: Node, right: Node) -> t.Chain | None:
    """A recurrence, which may be written as u_t − ρ u_{t−1} = e_t."""
    match left:
        case t.Add((Symbol() as latest, t.Minus(earlier))) if isinstance(right, Symbol):
            left, right = latest, t.Add((earlier, right))
    return t.equation(left, right) if is_recurrence(left, right) else None


def _assembled(
    formula: t.Chain, response: Node, found: list[Effect | None], error: Symbol | None
) -> Model | None:
    if {*names(formula)} == {*names(LINEAR_SYSTEM.formula)}:
        return LINEAR_SYSTEM
    effects = tuple(effect for effect in found if effect)
    coefficients = {name_of(effect.coefficient) for effect in effects}
    data = names(response, *(effect.regressor for effect in effects if effect.regressor))
    if not effects or len(coefficients) < len(found) or coefficients & set(data):
        return None
    if sum(effect.regressor is None for effect in effects) > 1:
        return None
    own = {name.family for name in names(response)}
    if any(name.family in own for name in data[len(own) :]):
        return None
    if any(sum(tag in "it" for tag in name.tags) > 1 for name in data):  # a panel
        return None
    if all(name.tags == ("h",) for name in data):  # one point, and not the sample
        return None
    fitted = all(effect.coefficient.accents for effect in effects)
    return Model(formula, response, effects, error, fitted)


def _response(node: Node) -> tuple[Node | None, str]:
    match node:
        case Symbol(name, accents=("hat",)) if name not in GREEK | NOISE:
            return replace(node, accents=()), "hat"
        case Symbol("y" | "Y", accents=("tilde",)) if is_counter(name_of(node).label or "i"):
            return node, "plain"
        case Symbol(name, accents=()) if name not in GREEK | NOISE and name not in "σΣΩ":
            return node, "plain"
        case t.Call("log", (inner,)) if isinstance(opened(inner), Symbol):
            return replace(node, arguments=(opened(inner),)), "plain"
        case t.Accent(body, "hat") if _response(body)[1] == "plain":
            return _response(body)[0], "hat"
        case t.Call("E", (Symbol("y" | "Y") as inner,), given) if not inner.accents:
            if not (given and t.holds(t.Number, given)):
                return inner, "mean"
        case t.Product((Symbol("h" | "f" | "y"), t.Bracket(Symbol("x") | t.Items()))):
            return Y, "function"
    return None, ""


def _error_among(terms: list[Node], response: Node) -> Symbol | None:
    """The last term, if it is a usual letter for noise or has the response's own index."""
    last = terms[-1]
    if not isinstance(last, Symbol) or not terms[1:] or "bar" in last.accents:
        return None
    own = [name.tags[-1:] for name in names(response)]
    indexed = bool(last.subscript) and [name_of(last).tags[-1:]] == own
    return last if last.name in NOISE or (indexed and not own[0][0].isdigit()) else None


def _effect(term: Node) -> Effect | None:
    match term:
        case t.Sum(body, str(index), t.Number(first), upper) if upper and first.isdigit():
            effect = _effect(labelled(opened(body), INDEX, index))
            if not effect or not effect.regressor or INDEX not in effect.coefficient.subscript:
                return None
            return replace(
                effect, run=(int(first), to_plain(upper).replace(" ", "").replace("−", "-"))
            )
    parts = [opened(part) if head_of(part) else part for part in factors(term)]
    candidates = [part for part in parts if _weight(_untransposed(part), len(parts) == 1)]
    if not candidates:
        return None
    written = max(candidates, key=lambda part: _weight(_untransposed(part), len(parts) == 1))
    coefficient, rest = _untransposed(written), [part for part in parts if part is not written]
    assert isinstance(coefficient, Symbol)
    if not rest:
        return Effect(coefficient) if written is coefficient else None
    if any(s.name in GREEK or "bar" in s.accents for s in symbols(*rest)):
        return None
    regressor = _untransposed(rest[0]) if len(rest) == 1 else multiplied(rest)
    if t.holds((t.Transpose, t.Sum, t.Grid, t.Unreadable, t.Derivative), regressor):
        return None
    if is_numeric(regressor) or any(isinstance(part, t.Number) for part in rest):
        return None
    if not isinstance(regressor, Symbol):
        return Effect(coefficient, regressor)
    transposed = t.holds(t.Transpose, term)
    rowless = not any(map(is_counter, name_of(regressor).tags))
    leads = parts[0] is not written and (rowless and regressor.name.isupper())
    leads |= parts[0] is not written and not coefficient.subscript and regressor.name in "xX"
    bold = regressor.bold and regressor.name.isupper() and rowless
    return Effect(coefficient, regressor, vector=transposed or leads or bold)


def _untransposed(node: Node) -> Node:
    return opened(node.body) if isinstance(node, t.Transpose) else node


def _weight(node: Node, alone: bool) -> int:
    """How much it looks like a coefficient."""
    if not isinstance(node, Symbol) or "bar" in node.accents or len(node.name) > 1:
        return 0
    if any(tag in "it" or (alone and is_counter(tag)) for tag in name_of(node).tags):
        return 0
    if node.name in GREEK or (node.accents and node.name not in NOISE | RESPONSES | {"X"}):
        return 3
    return (2 if node.name.islower() or node.name == "B" else 1) * (node.name in LATIN)
