"""The estimates, when they are identified, and why they are a minimum."""

from dataclasses import replace

from sympy import Expr

from derive.derivation import consequences
from derive.derivation.symbols import J, a, b, mu
from derive.derivation.system import WRITTEN_OUT
from derive.formula import tree
from derive.formula.tree import Bracket, Minus, Node, Ratio, Symbol
from derive.handout.draft import Blocks, Draft, display, once
from derive.handout.scribe import Scribe
from derive.handout.sections import normal
from derive.handout.sections.conditions import first_order, multipliers, objective
from derive.handout.sections.normal import intercept_line, means, s_symbols, system_lines
from derive.render.document import Line

DELTA = Symbol("Δ")


def solution(draft: Draft) -> Blocks:
    yield from s_symbols(draft) if draft.width else means(draft)
    yield from multipliers(draft)
    if by_elimination(draft):
        yield from _elimination(draft)
    elif draft.width:
        yield from determinant(draft)
        yield draft.say("solution.slopes")
        yield display(slope_lines(draft))
    if draft.model.intercept:
        yield draft.say("solution.intercept")
        yield display(intercept_line(draft))
    if draft.width:
        size = draft.lettering.slopes_and(draft.model.intercept + draft.derivation.sizes[J])
        divisor = draft.write(draft.derivation.system.determinant) if _single(draft) else DELTA
        key = "solution.pivots" if by_elimination(draft) else "solution.identification"
        yield draft.say(key, count=size, divisor=divisor)
    if draft.criterion != "instrumental" and draft.shows("standard"):
        yield from _minimum(draft)


def by_elimination(draft: Draft) -> bool:
    """Whether the system is too large to be shown as determinants."""
    return draft.write.dotted or len(draft.derivation.system.unknowns) > draft.most_listed


def too_long(draft: Draft) -> bool:
    """Whether the system is too large for its solution to be written out."""
    return draft.write.dotted or len(draft.derivation.system.unknowns) > WRITTEN_OUT


def _single(draft: Draft) -> bool:
    return not draft.write.dotted and len(draft.derivation.system.unknowns) == 1


def determinant_lines(draft: Draft, grid: bool = True) -> list[Line]:
    if not draft.width or by_elimination(draft) or _single(draft):
        return []
    system = draft.derivation.system
    entries = tree.Grid(tuple(tuple(map(draft.write, row)) for row in system.matrix), "|")
    steps = (entries,) if system.determinant.is_number else draft.between(entries) * grid
    return [draft.given(DELTA, *steps, system.determinant)]


@once
def determinant(draft: Draft) -> Blocks:
    yield from normal.system(draft)
    if lines := determinant_lines(draft):
        yield draft.say("solution.determinant")
        yield display(lines)


def over_determinant(write: Scribe, numerator: Expr) -> Node:
    system = write.derivation.system
    if len(system.unknowns) == 1:
        return write(numerator / system.determinant)
    above = write(numerator)
    return Minus(Ratio(above.body, DELTA)) if isinstance(above, Minus) else Ratio(above, DELTA)


def slope_lines(draft: Draft) -> list[Line]:
    """Each slope by Cramer's rule."""
    system = draft.derivation.system
    return [
        draft.claim(unknown, over_determinant(draft.write, system.numerator(place)))
        for place, unknown in enumerate(system.unknowns, 1)
        if unknown.base != mu or draft.shows("full")
    ]


def _elimination(draft: Draft) -> Blocks:
    if not draft.write.dotted:
        yield draft.say("solution.eliminate_listed")
        yield display(system_lines(draft))
        draft.written.add(normal.system)
        return
    yield from normal.system(draft)
    first, reduced = consequences.eliminated(draft.derivation)
    yield draft.say("solution.eliminate", slope=draft.write(b[1]))
    yield display(draft.claim(b[1], first))
    yield draft.say("solution.reduced", j=Symbol("j"))
    yield display(draft.claim(*reduced))
    yield draft.say("solution.repeat", last=draft.write(b[draft.write.last]))


def _minimum(draft: Draft) -> Blocks:
    """Q at any other coefficients, as its value at the solution plus a sum of squares."""
    write, letter = draft.write, draft.lettering.free("dth")
    estimates = {unknown: write(unknown) for unknown in (a, *(b[place] for place in write.shown))}
    shifts = dict(zip(estimates, _shifts(letter, list(estimates.values())), strict=True))
    moved = {c: Bracket(tree.Add((estimates[c], shift))) for c, shift in shifts.items()}
    least, rises = consequences.shifted(draft.derivation)
    rest = tree.Add((write(least), *map(write.spelling(shifts), rises)))
    elsewhere = write.spelling(moved)(draft.derivation.objective)
    yield from objective(draft)
    yield from first_order(draft)
    yield draft.say("solution.shift", d=letter)
    yield display(draft.claim(elsewhere, rest))
    yield draft.say("solution.minimum")


def _shifts(letter: Symbol, estimates: list[Node]) -> list[Node]:
    """Each has its estimate's subscript or, if that would not tell them apart, its place."""
    places = [(str(place),) for place in range(len(estimates))]
    own = [getattr(c, "subscript", ()) or place for c, place in zip(estimates, places, strict=True)]
    return [replace(letter, subscript=s) for s in (own if len(set(own)) == len(own) else places)]
