"""What a handout's letters mean, apart from those that its own lines define."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar, cast

from derive.derivation import matrix as md
from derive.derivation.moments import mean_definition
from derive.derivation.symbols import Mean, X, j
from derive.formula import tree as t
from derive.formula.tree import Chain, Node, Symbol
from derive.handout.draft import Draft
from derive.handout.proof.reading import ORDINARY
from derive.handout.proving import UnprovedError, read_back
from derive.handout.sections import conditions, model, moments
from derive.model.lettering import ONE, TWO, Lettering, N
from derive.render.document import Line
from derive.sheet.declarations import Criterion, Declaration, Definition, Model, Trait
from derive.sheet.declare.models import model_in, regression
from derive.sheet.writing import REGRESSORS

ANY_SYMMETRIC = Symbol("·D")

Written = TypeVar("Written", bound=Node)


def declarations_of(draft: Draft, matrices: bool) -> Iterator[Declaration]:
    lettering, formula = draft.lettering, _printed(model.model_line(draft))
    own = _model(formula) if draft.write.dotted else replace(_listed(lettering), formula=formula)
    yield own
    if draft.dummy:
        yield Trait("binary", lettering.regressors)
    yield from _estimates(draft, own)
    if draft.projection:
        yield from _precision(draft)
    if draft.model.intercept and draft.width > 1 and lettering.numbered:
        typical = replace(draft.write, dotted=True)
        mean = mean_definition(draft.derivation.regression, X(j))
        yield _defined(typical(Mean(X(j))), typical(mean))
    if matrices:
        yield from _in_matrices(draft)


def _estimates(draft: Draft, own: Model) -> Iterator[Declaration]:
    if draft.criterion == "instrumental":
        yield Criterion(own, None, tuple(map(_printed, moments.moment_lines(draft))))
    elif draft.criterion != "ordinary":
        (objective,) = map(_printed, conditions.objective_lines(draft))
        restrictions = tuple(map(_printed, conditions.restriction_lines(draft)))
        yield Criterion(own, objective.members[1], restrictions)
    for write in moments.first_stages(draft) if draft.two_stage else ():
        stage = replace(write.lettering, parameters=write.lettering.estimates)
        yield replace(_listed(stage), error=None, fitted=True)
        yield from (_defined(estimate, _ordinary(estimate)) for estimate in stage.estimates)
    if draft.criterion == "restricted":
        for place in draft.derivation.regression.positions:
            yield _defined(draft.lettering.rival(place), _ordinary(draft.lettering.estimate(place)))


def _precision(draft: Draft) -> Iterator[Declaration]:
    """The standard errors and each regressor's R², from the diagonal of (X'WX)⁻¹."""
    lettering = draft.lettering
    weights = [t.Call("diag", (lettering.weight,))] if lettering.weight else []
    products = t.Product((t.Transpose(REGRESSORS), *weights, REGRESSORS))
    inverse = t.Power(products, t.Minus(ONE))
    slopes = ["j"] if draft.write.dotted else range(1, int(draft.width) + 1)
    for place in (*[0] * lettering.intercept, *slopes):
        label = lettering.label(place)
        alone = draft.width + lettering.intercept == 1
        entry = t.Entry(inverse, () if alone else (*label, ",", *label))
        variance = t.Product((lettering.notation.variance_estimate, entry))
        yield Definition(t.Call("se", (_read(lettering.estimate(place)),)), t.Root(variance))
        if place and draft.width > 1:
            inflation = t.Product((_read(lettering.s(("x", place), ("x", place))), entry))
            share = t.Power(Symbol(lettering.correlation.name, label), TWO)
            yield Definition(share, t.Add((ONE, t.Minus(t.Ratio(ONE, inflation)))))


def _in_matrices(draft: Draft) -> Iterator[Declaration]:
    from derive.handout.matrix.draft import MatrixDraft

    page = MatrixDraft(draft)
    d, count = page.derivation, page.derivation.columns[0]

    def line(*members: md.Expression) -> Chain:
        return read_back(t.equation(*map(page.write, members)))

    def shaped(matrix: md.Expression, *sides: Node) -> Trait:
        return Trait("shape", (Symbol(matrix.name),), sides)

    own, k, q = _model(line(md.Y, d.x * d.beta + md.ERROR)), Symbol(count.name), Symbol("q")
    yield own
    yield Trait("slopes" if count.extra else "coefficients", (k,))
    objective = _read(page.write(d.objective))
    match draft.criterion:
        case "weighted":
            yield Definition(_read(page.write(md.WEIGHTS)), t.Call("diag", (Symbol("w"),)))
        case "ridge" if d.intercept:
            yield Definition(_read(page.write(d.penalised)), ANY_SYMMETRIC)
            yield Trait("shape", (ANY_SYMMETRIC,), (k, k))
            yield Trait("symmetric", (ANY_SYMMETRIC,))
        case "instrumental" if not d.overidentified:
            yield shaped(d.z, N, k)
        case "restricted":
            yield shaped(d.restrictions, q, k)
            yield shaped(md.VALUES, q, ONE)
            yield _defined(page.letters["b"], _ordinary(page.letters["b"]))
    if draft.criterion != "ordinary":
        restricted = [line(d.restrictions * d.b, md.VALUES)] * (draft.criterion == "restricted")
        yield Criterion(own, objective, tuple(restricted))


def _listed(lettering: Lettering) -> Model:
    response, error, *regressors = (
        _read(lettering.in_row(symbol))
        for symbol in (lettering.response, lettering.error, *lettering.regressors)
    )
    constant, *slopes = map(_read, lettering.parameters)
    pairs = list(zip(slopes, regressors, strict=True))
    return regression(response, constant if lettering.intercept else None, pairs, error)


def _model(formula: Chain) -> Model:
    found = model_in(*formula.members)
    if not found:
        raise UnprovedError(formula, "it does not read as a model")
    effects = (replace(e, run=e.run and (e.run[0], e.run[1].strip("`"))) for e in found.effects)
    return replace(found, effects=tuple(effects))


def _ordinary(estimate: Symbol) -> Symbol:
    return replace(estimate, mark=ORDINARY)


def _defined(name: Node, body: Node) -> Definition:
    return Definition(_read(name), _read(body))


def _printed(line: Line) -> Chain:
    return read_back(line.formula)


def _read(node: Written) -> Written:
    return cast(Written, read_back(Chain((node,))).members[0])
