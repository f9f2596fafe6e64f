"""The normal equations: in sums, without the intercept, and in S-notation."""

from dataclasses import replace

from sympy import Expr, Indexed

from derive.derivation import consequences, moments
from derive.derivation.symbols import ROW, Mean, S, X, Y, a, b, column_order, i, j, m, mu
from derive.derivation.system import WRITTEN_OUT
from derive.handout.draft import Blocks, Draft, display, once
from derive.handout.scribe import Scribe, column
from derive.handout.sections.conditions import first_order, multipliers
from derive.handout.sections.moments import estimation
from derive.handout.sections.sketches import sketch
from derive.render.document import Line


def normal_equations(draft: Draft) -> Blocks:
    draft.written.add(normal_equations)
    yield from estimation(draft)
    yield from first_order(draft)
    derivation = draft.derivation
    yield draft.say("normal-equations.distribute")
    lines = [replace(line, label=draft.label()) for line in normal_lines(draft)]
    yield display(lines)
    if not (draft.model.intercept and draft.width):
        draft.written.add(system)  # nothing is left to centre
    if not draft.model.intercept:
        return
    yield from means(draft)
    yield draft.say("normal-equations.intercept", first=lines[0].label)
    if draft.shows("full"):
        first = derivation.normal_equations[a]
        yield display(
            draft.claim(*(moments.in_means(side, derivation.regression) for side in first.args))
        )
    label = draft.label()
    yield display(replace(intercept_line(draft), label=label))
    yield from sketch(draft, "means")
    if draft.width and draft.shows("standard"):
        yield draft.say("normal-equations.substitute", intercept=label)
        sides = derivation.without_intercept[b[j]].args
        yield display(draft.claim(*sides, j=place) for place in draft.places)


def normal_lines(draft: Draft) -> list[Line]:
    equations = draft.derivation.normal_equations
    return [draft.claim(*equations[c].args, j=place) for c, place in draft.unknowns(equations)]


def columns(draft: Draft) -> list[Indexed]:
    """Those that the system is made of, and the response."""
    sides = draft.derivation.s_equations[b[j]].lhs
    found = {c for place in draft.places for c in draft.write.instance(sides, place).atoms(Indexed)}
    found = {c for c in found if c.indices[-1] == ROW} | {Y, *map(X, draft.places)}
    return sorted(found, key=column_order)


def mean_lines(draft: Draft) -> list[Line]:
    if not draft.model.intercept:
        return []
    # A fitted value has the mean of what it fits, which is defined with the regressors.
    own = [c for c in columns(draft) if not draft.lettering.variable(column(c)).accents]
    regression = draft.derivation.regression
    return [draft.given(Mean(c), moments.mean_definition(regression, c)) for c in own]


@once
def means(draft: Draft) -> Blocks:
    yield from estimation(draft)
    if lines := mean_lines(draft):
        yield draft.say("normal-equations.means")
        yield display(lines)


def intercept_line(draft: Draft) -> Line:
    return draft.claim(a, draft.derivation.intercept)


# S-notation


def s_notation(draft: Draft) -> Blocks:
    yield from s_symbols(draft)
    yield from multipliers(draft)
    draft.written.add(system)
    if draft.shows("full") and normal_equations in draft.written:
        yield draft.say("s-notation.gather")
        sides = consequences.gathered(draft.derivation)
        yield display(draft.claim(*sides, j=place) for place in draft.places)
    yield draft.say(
        "s-notation.system" if normal_equations in draft.written else "s-notation.recall"
    )
    yield display(replace(line, label=draft.label()) for line in system_lines(draft))


def s_lines(draft: Draft, expanded: bool = True) -> list[Line]:
    if not draft.model.intercept:
        return []
    lettering, regression = draft.lettering, draft.derivation.regression
    lines = []
    if lettering.deviations:
        for c in columns(draft):
            lines.append(
                draft.given(lettering.deviation(column(c)), c.xreplace({ROW: i}) - Mean(c))
            )
    for moment in named_moments(draft):
        spread, multiplied_out = moments.s_definition(regression, *moment.args)
        if not lettering.deviations:
            lines.append(draft.given(moment, spread, *[multiplied_out] * expanded))
        elif lettering.names_sums:
            products = lettering.products(*map(column, moment.args))
            lines.append(draft.given(moment, products, *[multiplied_out] * expanded))
        elif expanded:
            lines.append(draft.claim(moment, multiplied_out))
    return lines


def named_moments(draft: Draft) -> list[Expr]:
    """The S that need defining. Past a few numbered regressors, the typical ones stand for all."""
    typical = draft.lettering.numbered and not (
        draft.lettering.instruments or draft.lettering.deviations
    )
    if draft.write.dotted or (typical and draft.width > WRITTEN_OUT):
        return [S(X(j), X(m)), S(X(j), Y), S(Y, Y)]
    return moments_in(draft.write, S(Y, Y))


def moments_in(write: Scribe, also: Expr) -> list[Expr]:
    """Each S of the listed system and of one more expression, those with the response last."""
    linear = write.derivation.system
    parts = (*linear.combinations, *linear.right, also)
    found = {moment for part in parts for moment in write.instance(part).atoms(S)}
    return sorted(found, key=lambda s: (s.args[1] == Y, *map(column_order, s.args)))


@once
def s_symbols(draft: Draft) -> Blocks:
    yield from means(draft)
    if lines := s_lines(draft):
        yield draft.say("s-notation.definitions")
        yield display(lines)


@once
def system(draft: Draft) -> Blocks:
    """Groundwork for whatever is argued from the normal equations."""
    yield from s_symbols(draft)
    yield from multipliers(draft)
    if draft.width:
        yield draft.say("s-notation.recall")
        yield display(system_lines(draft))


def system_lines(draft: Draft) -> list[Line]:
    linear = draft.derivation.system
    if draft.write.dotted:
        return [draft.claim(*linear.equations[0].args)]
    rows = zip(linear.unknowns, linear.combinations, linear.right, strict=True)
    return [
        draft.given(combined, right) if unknown.base == mu else draft.claim(right, combined)
        for unknown, combined, right in rows
    ]
