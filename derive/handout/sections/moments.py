"""The method of moments, and the instruments that it makes room for."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Sum

from derive.derivation import criterion
from derive.derivation.pipeline import derive_estimates
from derive.derivation.symbols import e, i, u, w, y
from derive.formula.tree import (
    Add,
    Bracket,
    Call,
    Items,
    Minus,
    Node,
    Number,
    Product,
    Ratio,
)
from derive.handout.draft import ZERO, Blocks, Draft, display, once
from derive.handout.scribe import Scribe
from derive.handout.sections.conditions import first_order, objective, weights
from derive.handout.sections.model import in_full, sample
from derive.model.lettering import N
from derive.model.notation import hatted
from derive.render.document import Line, Table


def estimation(draft: Draft) -> Blocks:
    """All that a reader must be told before any result."""
    by_moments = draft.criterion == "instrumental" or (draft.by_moments and not draft.model.weights)
    yield from moment_equations(draft) if by_moments else objective(draft)


def moments(draft: Draft) -> Blocks:
    yield from moment_equations(draft) if draft.by_moments else estimation(draft)
    if draft.two_stage:
        error = draft.write(w[i] * u[i] if draft.model.weights else u[i])
        valid = (Call("Cov", (draft.stated.in_row(s), error)) for s in draft.stated.instruments)
        yield draft.say("moments.valid")
        yield display(draft.given(moment, ZERO) for moment in (Call("E", (error,)), *valid))
        return
    yield draft.say(
        "moments.pairs" if moment_equations in draft.written else "moments.after_least_squares"
    )
    conditions = draft.derivation.conditions
    rows = []
    for unknown, place in draft.unknowns(conditions):
        total = draft.write.instance(conditions[unknown], place)
        average = Product((Ratio(Number("1"), N), draft.write(total)))
        counterpart = draft.claim(average, ZERO)
        rows.append(
            ((draft.given(_assumption(draft, total), ZERO).formula,), (counterpart.formula,))
        )
    header = draft.text("moments.assumption"), draft.text("moments.counterpart")
    yield Table(header, tuple(rows), "ll")


def _assumption(draft: Draft, total: Sum) -> Node:
    """The population moment whose sample counterpart is this sum."""
    factor = total.function / e[i]
    if draft.model.intercept and not draft.model.weights and factor != 1:
        return Call("Cov", (draft.write(factor), draft.write(u[i])))
    return Call("E", (draft.write(factor * u[i]),))


def moment_lines(draft: Draft) -> list[Line]:
    conditions = draft.derivation.conditions
    write = in_full(draft)
    return [
        draft.given(write(conditions[c], place), ZERO) for c, place in draft.unknowns(conditions)
    ]


@once
def moment_equations(draft: Draft) -> Blocks:
    yield from sample(draft)
    yield from weights(draft)
    instruments = Items(draft.stated.instruments) if draft.stated.instruments else ""
    yield draft.say("moments.principle", instruments=instruments)
    if draft.two_stage:
        yield display(first_stage(draft))
        if draft.shows("standard"):
            yield draft.say("moments.first_conditions")
            yield display(_first_conditions(draft))
        yield draft.say("moments.second_stage")
    yield display(moment_lines(draft))
    draft.written.add(first_order)  # they are the same equations


def first_stage(draft: Draft) -> list[Line]:
    return [
        draft.given(write.lettering.fitted, write(criterion.line(write.derivation.regression)))
        for write in first_stages(draft)
    ]


def _first_conditions(draft: Draft) -> Iterator[Line]:
    for write in first_stages(draft):
        miss = write.spelling({e[i]: Bracket(Add((write(y[i]), Minus(write.lettering.fitted))))})
        for condition in write.derivation.conditions.values():
            yield from (draft.claim(miss(condition, place), ZERO) for place in write.shown)


def first_stages(draft: Draft) -> Iterator[Scribe]:
    """For each regressor that is not an instrument, its own regression on the instruments."""
    stated, model = draft.stated, draft.model
    derivation = derive_estimates(
        replace(model, regressors=model.instruments or (), instruments=None)
    )
    endogenous = [symbol for symbol in stated.regressors if symbol not in stated.instruments]
    letter = hatted(stated.free("πφψ"))
    for number, symbol in enumerate(endogenous, 1):
        own = (str(number), ",") if endogenous[1:] else ()
        places = range(len(stated.instruments) + 1)
        estimates = tuple(replace(letter, subscript=(*own, str(place))) for place in places)
        stage = replace(stated, response=symbol, regressors=stated.instruments, instruments=())
        yield Scribe(replace(stage, estimates=estimates), derivation)
