"""The user's criterion solved in closed form: normal equations, means, S-notation and roots."""

from dataclasses import replace

import sympy
from sympy import Expr, S

from derive.derivation.closed_form import Linear, Moment, Quadratic, Square
from derive.derivation.criterion import degree
from derive.derivation.system import WRITTEN_OUT, determinant
from derive.formula import tree as t
from derive.formula.tree import Node, Number, Symbol
from derive.handout.criteria.draft import CriterionDraft
from derive.handout.criteria.scribe import added, times
from derive.handout.criteria.sections import hessian_lines, listed, named, upright
from derive.handout.draft import ZERO, Blocks, compact, display
from derive.model.model import ModelError
from derive.render.document import Line


def normal_equations(draft: CriterionDraft) -> Blocks:
    form, write = draft.form, draft.write
    if draft.stated.objective:
        yield draft.say("first_order")
        yield display(draft.claim(upright(c), ZERO, hatted=True) for c in form.cleared)
    linear = [
        equation for equation in form.normal_equations if degree(equation, [*draft.free]) == 1
    ]
    if linear and not draft.brief:
        yield draft.say("distribute" if linear == form.normal_equations else "distribute_some")
        if any(map(form.is_deviation, form.structure.columns)):
            yield draft.say("deviations")
        yield display(_balanced(draft, equation) for equation in linear)
    if not form.levels:
        return
    shown = sympy.Tuple(
        *(level.value for level in form.levels), *(sympy.Tuple(*step) for step in form.steps)
    )
    moments = {symbol: moment for symbol, moment in form.moments.items() if shown.has(symbol)}
    columns = dict.fromkeys(column for moment in moments.values() for column in moment.columns)
    weights = dict.fromkeys(moment.weight for moment in moments.values() if moment.weight != 1)
    unnamed = [part for part in (*weights, *columns) if not write.plain(part)]
    if unnamed:
        yield draft.say("letters")
        yield display(named(draft, part, "wv" if part in weights else "uvpqrs") for part in unnamed)

    def total(weight: Expr, *factors: Node) -> Node:
        return write.total(times(*[write(weight)] * (weight != 1), *factors))

    def mean(weight: Expr, column: Expr) -> Symbol:
        return write.moment(Moment(weight, (column,)))

    means = dict.fromkeys((m.weight, column) for m in moments.values() for column in m.columns)
    yield draft.say("weighted_means" if weights else "means")
    yield compact(
        draft.define(
            mean(w, c),
            t.Ratio(total(w, write(c)), total(w) if w != 1 else write(form.structure.total(w))),
        )
        for w, c in means
    )
    if form.steps:
        yield from _levels(draft)
    if spreads := {symbol: moment for symbol, moment in moments.items() if moment.columns[1:]}:
        yield draft.say("spreads")
        lines = []
        for symbol, (weight, pair) in spreads.items():
            first, second = sorted(pair, key=write.column_order)
            one, other = (
                t.Bracket(t.Add((write(c), t.Minus(mean(weight, c))))) for c in (first, second)
            )
            factors = [t.Power(one, Number("2"))] if first == second else [one, other]
            lines.append(draft.define(symbol, total(weight, *factors)))
        yield compact(lines)


def solution(draft: CriterionDraft) -> Blocks:
    form = draft.form
    for place, step in enumerate(form.steps):
        lead = "then" if place else "substitute" if form.levels else ""
        match step:
            case Linear():
                yield from _linear(draft, step, lead)
            case Quadratic():
                yield from _quadratic(draft, step)
            case Square(unknown, square):
                letter = draft.write.letter(unknown)
                yield draft.say("square", unknown=letter)
                yield display(_solved(draft, unknown, sympy.sqrt(square, evaluate=False)))
    if not form.steps:
        yield from _levels(draft)
    if draft.tied:
        yield draft.say("untied")
        yield display(draft.define(u, value, hatted=True) for u, value in draft.tied.items())
    reasoned = draft.brief or any(isinstance(step, Quadratic) for step in form.steps)
    if draft.stated.objective and len(draft.free) <= WRITTEN_OUT and not reasoned:
        yield draft.say("second_order")
        yield display(hessian_lines(draft))
        yield draft.say("constant_hessian" if draft.linear else "varying_hessian")


def _levels(draft: CriterionDraft) -> Blocks:
    levels = draft.form.levels
    unknowns = listed([draft.write.letter(level.unknown) for level in levels])
    yield draft.say("levels" if levels[1:] else "level", unknowns=unknowns)
    yield display(_solved(draft, level.unknown, level.value) for level in levels)


def _balanced(draft: CriterionDraft, zero: Expr) -> Line:
    """With what is known on the left, and the unknowns in their order on the right."""
    rates = {unknown: zero.diff(unknown) for unknown in draft.free if zero.has(unknown)}
    sign = -1 if next(iter(rates.values())).could_extract_minus_sign() else 1
    known = -sign * zero.xreplace(dict.fromkeys(rates, S.Zero))
    right = added(draft.at_estimates(u * (sign * rate)) for u, rate in rates.items())
    return draft.claim(known, right, hatted=True)


def _solved(draft: CriterionDraft, unknown: Expr, *values: Expr | Node) -> Line:
    """Unless the prover has solved for it, this defines the estimate, which the rest then test."""
    return (draft.claim if draft.linear else draft.define)(unknown, *values, hatted=True)


def _linear(draft: CriterionDraft, step: Linear, lead: str) -> Blocks:
    write, size = draft.at_estimates, len(step.unknowns)
    if lead:
        yield draft.say(lead, unknowns=listed([draft.write.letter(u) for u in step.unknowns]))
        yield display(
            draft.claim(
                known,
                added(write(m * u) for m, u in zip(row, step.unknowns, strict=True) if m),
                hatted=True,
            )
            for row, known in zip(step.matrix, step.right, strict=True)
        )
    if size > WRITTEN_OUT:
        yield draft.say("eliminate", count=size)
        return
    if not sympy.expand(below := determinant(step.matrix)):
        raise ModelError("the criterion has a flat direction: no data could identify its unknowns")
    if size == 1:
        yield draft.say("divide")
        above = write(*step.right)
        value = above if below == 1 else t.Ratio(above, write(below))
        yield display(_solved(draft, *step.unknowns, value))
        if not below.xreplace({draft.form.structure.total(S.One): S.One}).is_number:
            yield draft.say("identified", divisor=write(below))
        return
    delta = draft.write.name(below, "ΔD")
    grids = [
        t.Grid(tuple(tuple(map(write, row)) for row in rows), "|")
        for rows in (step.matrix, *map(step.replaced, range(size)))
    ]
    yield draft.say("cramer")
    if size == 2:
        tops = [write(determinant(step.replaced(column))) for column in range(size)]
        yield display(draft.define(delta, grids[0], write.spelled_out(below)))
    else:
        tops = [*grids[1:]]
        yield display(draft.define(delta, grids[0]))
    yield display(
        _solved(draft, u, t.Ratio(top, delta)) for u, top in zip(step.unknowns, tops, strict=True)
    )
    yield draft.say("identified", divisor=delta)


def _quadratic(draft: CriterionDraft, step: Quadratic) -> Blocks:
    unknown, letter = step.unknown, draft.write.letter(step.unknown)
    terms = [step.A * unknown**2, step.B * unknown, step.C]
    form, write = draft.form, draft.write
    levels = {level.unknown: t.Bracket(write(level.value)) for level in form.levels}
    slope = replace(write, names=write.names | levels)(draft.sign * form.conditions[step.place])
    bracket = t.Bracket(added(write(term) for term in terms if term))
    yield draft.say("quadratic" if levels else "quadratic_alone", unknown=letter)
    yield display(draft.claim(slope, times(write(draft.sign * step.rate), bracket)))
    yield draft.say("root", unknown=letter)
    half = S.One if step.B else S.Half
    above = added(draft.at_estimates(term * half) for term in (-step.B, step.root) if term)
    yield display(_solved(draft, unknown, t.Ratio(above, draft.at_estimates(2 * half * step.A))))
    yield draft.say("rising")
    rise = added(draft.at_estimates(term) for term in (2 * step.A * unknown, step.B) if term)
    yield display(draft.claim(rise, step.root, hatted=True))
    yield draft.say("other_root", divisor=draft.at_estimates(step.A))
