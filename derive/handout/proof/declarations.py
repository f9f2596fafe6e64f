"""What a handout's letters mean, apart from those that its own lines define."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar, cast

from derive.calculus.term import Term
from derive.derivation import matrix as md
from derive.derivation.matrix_algebra import Matrix
from derive.derivation.moments import mean_definition, s_definition
from derive.derivation.symbols import Mean, X, j
from derive.formula import tree as t
from derive.formula.series import INDEX
from derive.formula.tree import Chain, Node, Symbol
from derive.handout.draft import Draft
from derive.handout.proof.reading import ORDINARY
from derive.handout.proving import read_back
from derive.handout.sections import conditions, model, moments, normal
from derive.model.lettering import LAST, ONE, TWO, Lettering, N, Position
from derive.render.document import Line
from derive.sheet.declarations import Criterion, Declaration, Definition, Effect, Model, Trait
from derive.sheet.writing import REGRESSORS

ANY_SYMMETRIC = Symbol("·D")

Written = TypeVar("Written", bound=Node)


def declarations_of(draft: Draft, form: str = "scalar") -> Iterator[Declaration]:
    """The model and the criterion, from which a handout's lines are proved."""
    lettering, formula = draft.lettering, _printed(model.model_line(draft))
    own = replace(_model(lettering), formula=formula)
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
    if form == "matrix":
        yield from _in_matrices(draft)


def _estimates(draft: Draft, own: Model) -> Iterator[Declaration]:
    if draft.criterion == "instrumental":
        yield Criterion(own, None, tuple(map(_printed, moments.moment_lines(draft))))
        for moment in normal.moments_in(draft.write, draft.derivation.rss):
            spread, _ = s_definition(draft.derivation.regression, *moment.args)
            if isinstance(name := draft.write(moment), Symbol):
                yield _defined(name, draft.write(spread))
    elif draft.criterion != "ordinary":
        (objective,) = map(_printed, conditions.objective_lines(draft))
        restrictions = tuple(map(_printed, conditions.restriction_lines(draft)))
        yield Criterion(own, objective.members[1], restrictions)
    for write in moments.first_stages(draft) if draft.two_stage else ():
        stage = replace(write.lettering, parameters=write.lettering.estimates)
        yield (first := replace(_model(stage), error=None, fitted=True))
        mark = "WLS" if draft.model.weights else ORDINARY
        marked = replace(stage, estimates=tuple(replace(b, mark=mark) for b in stage.estimates))
        if draft.model.weights:
            squares = replace(write, lettering=marked)(write.derivation.objective)
            yield Criterion(first, _read(squares), ())
        yield from map(_defined, stage.estimates, marked.estimates)
    if draft.criterion == "restricted":
        for place in draft.derivation.regression.positions:
            yield _defined(draft.lettering.rival(place), _ordinary(draft.lettering.estimate(place)))


def _precision(draft: Draft) -> Iterator[Declaration]:
    """R², and from the diagonal of (X'WX)⁻¹ the standard errors and each regressor's R²."""
    lettering = draft.lettering
    unexplained = t.Ratio(lettering.notation.residual_sum, lettering.total_sum)
    yield _defined(t.Power(lettering.correlation, TWO), t.Add((ONE, t.Minus(unexplained))))
    weights = [t.Call("diag", (lettering.weight,))] if lettering.weight else []
    products = t.Product((t.Transpose(REGRESSORS), *weights, REGRESSORS))
    inverse = t.Power(products, t.Minus(ONE))
    slopes = ["j"] if lettering.symbolic else range(1, int(draft.width) + 1)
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

    def line(*members: Term) -> Chain:
        return read_back(t.equation(*map(page.write, members)))

    def shaped(matrix: Matrix, *sides: Node) -> Trait:
        return Trait("shape", (Symbol(matrix.name),), sides)

    k, q = Symbol(count.name), Symbol("q")
    y, x, beta, error = (_read(page.write(each)) for each in (md.Y, d.x, d.beta, md.ERROR))
    assert isinstance(beta, Symbol) and isinstance(error, Symbol)
    own = Model(line(md.Y, d.x * d.beta + md.ERROR), y, (Effect(beta, x, vector=True),), error)
    yield own
    yield Trait("slopes" if count.extra else "coefficients", (k,))
    objective = _read(page.write(d.objective))
    if draft.model.weights:
        yield Definition(_read(page.write(md.WEIGHTS)), t.Call("diag", (Symbol("w"),)))
    if draft.model.ridge and d.intercept:
        yield Definition(_read(page.write(d.penalised)), ANY_SYMMETRIC)
        yield Trait("shape", (ANY_SYMMETRIC,), (k, k))
        yield Trait("symmetric", (ANY_SYMMETRIC,))
    if draft.model.instruments and not d.overidentified:
        yield shaped(d.z, N, k)
    if draft.model.constraints:
        yield shaped(d.restrictions, q, k)
        yield shaped(md.VALUES, q, ONE)
        yield _defined(page.letters["b"], page.write(d.unrestricted))
    if draft.criterion != "ordinary":
        restricted = [line(d.restrictions * d.b, md.VALUES)] * (draft.criterion == "restricted")
        yield Criterion(own, objective, tuple(restricted))


def _model(lettering: Lettering) -> Model:
    def effect(place: Position, run: tuple[int, str] | None = None) -> Effect:
        regressor = _read(lettering.value(("x", place))) if place else None
        return Effect(_read(lettering.parameter(place)), regressor, run=run)

    if lettering.symbolic:
        slopes = [effect(INDEX, (int(*lettering.label(1)), "".join(lettering.label(LAST))))]
    else:
        slopes = [effect(place) for place, _ in enumerate(lettering.regressors, 1)]
    response, error = (_read(lettering.value((family, None))) for family in "yu")
    effects = (*[effect(0)] * lettering.intercept, *slopes)
    return Model(t.equation(response, error), response, effects, error)


def _ordinary(estimate: Symbol) -> Symbol:
    return replace(estimate, mark=ORDINARY)


def _defined(name: Node, body: Node) -> Definition:
    return Definition(_read(name), _read(body))


def _printed(line: Line) -> Chain:
    return read_back(line.formula)


def _read(node: Written) -> Written:
    return cast(Written, read_back(Chain((node,))).members[0])
