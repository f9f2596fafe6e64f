"""The sections of a handout in matrix form. Each right side is worked out by the matrix algebra."""

import math
from dataclasses import replace

from derive.calculus.term import Axis, Count, Tier
from derive.derivation import matrix as md
from derive.derivation import matrix_algebra as m
from derive.derivation.matrix import ERROR, ROWS, Y
from derive.derivation.matrix_algebra import expanded, squared
from derive.formula import tree as t
from derive.formula.tree import Symbol
from derive.handout.draft import ZERO, Blocks, Draft, display, once
from derive.handout.matrix.draft import CENTRING, HAT, IOTA, MAKER, ONES, ROW, MatrixDraft
from derive.handout.sections import normal, solving
from derive.handout.sections.conditions import multipliers
from derive.model.lettering import N
from derive.model.notation import hatted
from derive.render.document import Line


@once
def model(draft: Draft) -> Blocks:
    page = MatrixDraft(draft)
    d, write = page.derivation, page.write
    width = write(expanded(Count(*d.columns)))
    shape = t.Product((N, width if isinstance(width, Symbol) else t.Bracket(width)), "×")
    yield draft.say("matrix.model", y=write(Y), X=write(d.x), shape=shape, u=write(ERROR))
    yield display(page.given(Y, d.x * d.beta + ERROR))
    yield draft.say("matrix.constant", X=write(d.x))
    if 0 < draft.width < math.inf:
        names = ", ".join(term.name for term in draft.model.regressors)
        response, count = draft.model.response.name, len(draft.model.regressors) + d.intercept
        yield draft.say("matrix.columns", response=response, names=names, count=count, X=write(d.x))
    yield draft.say("matrix.residuals", b=write(d.b))
    yield display(page.given(page.marked("e"), d.miss))


def _weights(page: MatrixDraft) -> Blocks:
    if "weighted" in page.draft.options[1:] and _weights not in page.draft.written:
        page.draft.written.add(_weights)
        yield page.draft.say("matrix.weights", W=page.write(md.WEIGHTS))


@once
def objective(draft: Draft) -> Blocks:
    yield from model(draft)
    page = MatrixDraft(draft)
    d, write = page.derivation, page.write
    companions = {
        "W": md.WEIGHTS,
        "Z": d.z,
        "R": d.restrictions,
        "r": md.VALUES,
        "penalty": md.PENALTY,
    }
    yield from _weights(page)
    yield draft.say("matrix.objective", **{key: write(x) for key, x in companions.items()})
    if draft.model.ridge and d.intercept:
        one = t.Number("1")
        yield display(page.given(d.penalised, t.Call("diag", (ZERO, one, t.Dots(), one))))
    yield display(page.given(draft.objective, d.objective, expanded(d.objective)))


@once
def moments(draft: Draft) -> Blocks:
    yield from model(draft) if draft.by_moments else objective(draft)
    page = MatrixDraft(draft)
    d, write = page.derivation, page.by_row
    matrices = {"X": d.x, "x": d.x.T * ROW, "Z": d.z, "z": d.z.T * ROW, "W": md.WEIGHTS}
    yield from _weights(page)
    yield draft.say("matrix.population_moments", **{k: write(x) for k, x in matrices.items()})
    error = ROW.T * ERROR
    assumed = t.Call("E", (write(page.in_row(error)),))
    if draft.criterion == "weighted":
        assumed = t.Call("E", (write(error),), write(d.x))
    yield display(page.given(assumed, ZERO))
    yield draft.say("matrix.sample_moments", n=N)
    yield display(page.given(d.in_residuals(d.moments), ZERO))


def conditions(draft: Draft) -> Blocks:
    if draft.by_moments:
        yield from moments(draft)
        yield draft.say("conditions.after_moments")
    yield from objective(draft)
    page = MatrixDraft(draft)
    d, b = page.derivation, page.write(page.derivation.b)
    target, slope = draft.objective, d.gradient
    if draft.criterion == "restricted":
        target, slope = Symbol("L"), m.gradient(d.lagrangian, d.b)
        yield draft.say("matrix.lagrangian", mu=page.write(md.MULTIPLIERS))
        yield display(
            page.given(target, page.write.naming({d.objective: draft.objective})(d.lagrangian))
        )
    yield draft.say("matrix.gradient", b=b)
    yield display(
        page.claim(t.Derivative(target, (b,)), slope),
        page.claim(t.Derivative(target, (b, t.Transpose(b))), d.hessian),
    )
    yield draft.say("matrix.convex", X=page.write(d.x))


@once
def solution(draft: Draft) -> Blocks:
    yield from moments(draft) if draft.by_moments else objective(draft)
    page = MatrixDraft(draft)
    d = page.derivation
    matrix, right = d.normal_equations
    if draft.criterion == "restricted":
        rows, free = d.restrictions, page.letters["b"]
        write = page.write.naming({d.unrestricted: free})
        yield draft.say("matrix.multipliers", b=free, mu=write(md.MULTIPLIERS))
        yield display(
            page.claim(free, d.unrestricted), page.given(md.MULTIPLIERS, write(d.multipliers))
        )
        yield draft.say("matrix.bordered")
        yield display(
            page.claim(matrix * d.b + rows.T * md.MULTIPLIERS, right),
            page.claim(rows * d.b, md.VALUES),
            page.claim(d.b, d.solution, write=write),
        )
        return
    yield draft.say("matrix.from_moments" if draft.by_moments else "matrix.normal_equations")
    yield display(page.claim(matrix * d.b, right))
    yield draft.say("matrix.solution")
    # With as many instruments as regressors, Z'X is square and most of the formula cancels.
    exact = draft.criterion == "instrumental" and not (draft.two_stage or draft.by_moments)
    yield display(page.claim(d.b, d.solution, *[expanded(d.solution)] * exact))


@once
def fit(draft: Draft) -> Blocks:
    yield from solution(draft)
    page = MatrixDraft(draft)
    d, write = page.derivation, page.briefly
    if draft.criterion != "ordinary":
        pull = d.restrictions.T * md.MULTIPLIERS if draft.criterion == "restricted" else ZERO
        yield draft.say("matrix.orthogonal")
        yield display(page.claim(d.in_residuals(d.conditions), pull))
        return
    hat, maker, fitted = d.hat, d.maker, hatted(page.letters["y"])
    yield draft.say("matrix.projections", H=HAT, M=MAKER)
    yield display(projections(page))
    yield draft.say("matrix.idempotent", X=write(d.x))
    facts = (hat.T, hat * hat, maker * maker, hat * d.x, maker * d.x, d.x.T * d.miss)
    yield display(page.claim(fact, d.solved(fact), write=write) for fact in facts)
    yield draft.say("matrix.traces")
    yield display(page.claim(x, expanded(x), write=write) for x in map(m.Trace, (hat, maker)))
    yield draft.say("matrix.pythagoras")
    squares = squared(d.x * d.b) + squared(d.miss)
    yield display(page.claim(squared(Y), squares, write=write.naming({d.x * d.b: fitted})))


def projections(page: MatrixDraft) -> list[Line]:
    d, write = page.derivation, page.briefly
    return [
        page.given(HAT, d.hat),
        page.given(MAKER, page.write.naming({d.hat: HAT})(d.maker)),
        page.given(hatted(page.letters["y"]), d.x * d.b, write(d.hat * Y)),
        page.claim(d.miss, d.maker * Y, write=write),
    ]


def reduction(draft: Draft) -> Blocks:
    """From the matrices back to sums, and on to the S-formulas."""
    yield from solution(draft)
    page = MatrixDraft(draft)
    d, write = page.derivation, page.by_row
    yield draft.say("matrix.rows", x=write(d.x.T * ROW), X=write(d.x))
    yield display(
        page.claim(
            d.product(d.instruments, right),
            draft.lettering.total(write(page.in_row(own)), limits=True),
        )
        for right, own in ((d.x, (d.x.T * ROW).T), (Y, ROW.T * Y))
    )
    if draft.criterion == "ordinary" and d.intercept and draft.width:
        yield from _centred(page)
    yield draft.say("matrix.scalars")
    yield from normal.s_symbols(draft)
    yield from multipliers(draft)
    draft.written.add(normal.system)
    if draft.width:
        yield draft.say("matrix.system")
        yield display(normal.system_lines(draft))
    if draft.width and not solving.too_long(draft):
        yield from solving.determinant(draft)
        yield draft.say("matrix.estimates")
        yield display(solving.slope_lines(draft))
    if d.intercept:
        yield draft.say("solution.intercept")
        yield display(normal.intercept_line(draft))


def _centred(page: MatrixDraft) -> Blocks:
    """Frisch, Waugh and Lovell: partialling out the constant centres everything else."""
    d, centring = page.derivation, m.Identity(ROWS) - Count(*ROWS) ** -1 * IOTA * IOTA.T
    slopes = replace(d, columns=(Axis("slopes", Tier.REGRESSORS),))
    x, b = (
        replace(symbol, subscript=("S",)) for symbol in (Symbol("X", bold=True), page.letters["b"])
    )
    write = page.write.naming({slopes.x: x, slopes.b: b, centring: CENTRING})
    yield page.draft.say("matrix.partition", ones=ONES, M=CENTRING, b=b)
    yield display(
        page.given(d.x, t.Grid(((ONES, x),))),
        page.given(CENTRING, centring),
        page.claim(
            slopes.x.T * centring * slopes.x * slopes.b, slopes.x.T * centring * Y, write=write
        ),
    )
    yield page.draft.say("matrix.entries")
