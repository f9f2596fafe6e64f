"""The estimates in repeated samples, and the formula sheet, in matrices."""

from derive.derivation import matrix as md
from derive.derivation.matrix import ERROR, ROWS, SIGMA, Y
from derive.derivation.matrix_algebra import Matrix, squared
from derive.formula import tree as t
from derive.formula.tree import Symbol
from derive.handout.draft import ZERO, Blocks, Draft, display
from derive.handout.matrix.draft import MatrixDraft
from derive.handout.matrix.sections import fit, projections
from derive.handout.sections import summaries
from derive.model.notation import hatted
from derive.render.document import Line


def sampling(draft: Draft) -> Blocks:
    yield from fit(draft)
    page = MatrixDraft(draft)
    d = page.derivation
    yield draft.say("matrix.sampling_error")
    yield display(page.claim(d.b, d.in_errors(d.b)))
    if draft.criterion == "instrumental":
        yield draft.say("matrix.consistent", Z=page.write(d.z), X=page.write(d.x))
        return
    yield draft.say("matrix.assumptions")
    yield display(_assumptions(page))
    yield draft.say("matrix.moments")
    yield display(_moments(page))
    if draft.criterion == "ordinary":
        yield from _classical(page)


def _assumptions(page: MatrixDraft) -> list[Line]:
    return [
        page.given(page.moment("E", ERROR), ZERO),
        page.given(page.moment("Var", ERROR), page.derivation.error_covariance),
    ]


def _moments(page: MatrixDraft) -> list[Line]:
    d = page.derivation
    return [
        page.claim(page.moment("E", d.b), d.mean(d.b)),
        page.claim(page.moment("Var", d.b), d.variance(d.b)),
    ]


def _variance_estimate(page: MatrixDraft) -> Line:
    squares, write = squared(page.derivation.miss), page.briefly
    name = page.draft.lettering.notation.variance_estimate
    return page.given(name, t.Ratio(write(squares), write(page.derivation.freedom)))


def _classical(page: MatrixDraft) -> Blocks:
    draft, d, moment, write = page.draft, page.derivation, page.moment, page.briefly
    squares, estimate = squared(d.miss), draft.lettering.notation.variance_estimate
    yield draft.say("matrix.variance_estimate")
    yield display(
        page.claim(moment("Var", d.miss), d.variance(d.miss), write=write),
        page.claim(moment("E", squares), d.mean(squares)),
        _variance_estimate(page),
        page.claim(moment("E", estimate), d.mean(squares / d.freedom)),
    )
    # Every C with CX = 0 is some matrix times M.
    extra = Matrix("C", (d.columns, ROWS)) * d.maker
    rival, symbol = d.b + extra * Y, hatted(page.letters["β"], "tilde")
    named = page.write.naming({extra: Symbol("C", bold=True), d.variance(d.b): moment("Var", d.b)})
    yield draft.say("matrix.gauss_markov", C=named(extra))
    yield display(page.given(symbol, named(rival)), page.given(named(extra * d.x), ZERO))
    excess = d.variance(d.b) + SIGMA * SIGMA * extra * extra.T
    yield display(
        page.claim(moment("E", symbol), d.mean(rival)),
        page.claim(moment("Var", symbol), excess, write=named),
    )
    yield draft.say("matrix.best")
    general = SIGMA * SIGMA * md.OMEGA
    yield draft.say("matrix.sandwich")
    yield display(
        page.given(moment("Var", ERROR), general),
        page.claim(moment("Var", d.b), d.variance(d.b, general)),
    )


def formulas(draft: Draft) -> Blocks:
    """The results alone. Those of other criteria need more words than a formula sheet has."""
    if draft.criterion != "ordinary":
        yield from summaries.formulas(draft)
        return
    page = MatrixDraft(draft)
    d = page.derivation
    yield draft.say("formulas.model")
    yield display(page.given(Y, d.x * d.beta + ERROR), page.given(page.marked("e"), d.miss))
    yield draft.say("formulas.criterion")
    yield display(page.given(draft.objective, d.objective))
    yield draft.say("formulas.estimates")
    matrix, right = d.normal_equations
    yield display(page.claim(matrix * d.b, right), page.claim(d.b, d.solution))
    yield draft.say("formulas.fit")
    yield display(projections(page))
    if not draft.model.fixed:
        return
    yield draft.say("formulas.precision")
    yield display(
        _assumptions(page),
        _moments(page),
        _variance_estimate(page),
    )
