"""The point at which an objective is least, and the symbols that stand for it."""

import re
from collections.abc import Callable, Iterator

from derive.calculus import matrices as m
from derive.calculus.claims import Relation
from derive.calculus.degree import degree
from derive.calculus.term import SCALAR, At, Expectation, Solution, Term, Value, Variable
from derive.calculus.walking import descend, rewritten
from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Criterion, Declared, Method, Model, Objective
from derive.sheet.meaning.reading import (
    FAIR,
    Frame,
    Link,
    Option,
    Reading,
    Sureness,
    Unknown,
    Variant,
    ground,
)
from derive.sheet.meaning.scope import Scope
from derive.sheet.writing import (
    ZERO,
    Name,
    head_of,
    name_of,
    names,
    shows_matrices,
    signed_terms,
    symbols,
)

DATA = frozenset("xyzwtdhsnkcσω")
"""Any other letter with an index, such as e_i or p_i, may depend on the unknowns."""
UNSOLVED = Variant(word="·")
SEVERAL = "its first-order conditions may have several solutions"


def least(reading: Reading, objective: Term, unknowns: Term, saddle: bool = False) -> Term:
    """Where its gradient is zero. A Lagrangian has a `saddle` there.

    Linear conditions have one solution. Others may have several, so the point is a new variable,
    of which the first-order and the second-order conditions are premises.
    """
    slope, link = m.gradient(objective, unknowns), reading.link
    if degree(_unaveraged(objective), dict.fromkeys(unknowns.variables, 1)) <= 2:
        return Solution(unknowns, slope)
    varies = reading.learned.random or objective.indices or t.holds(t.Derivative, *link.sides)
    if varies or saddle or link.sign in "<>≤≥" or any(map(_is_unsigned, link.sides)):
        reading.caveats.append(SEVERAL)
    if varies:
        return Solution(unknowns, slope)
    primes = "′" * reading.optima.setdefault(slope, len(reading.optima))

    def renamed(part: Term) -> Term | None:
        if not isinstance(part, Value):
            return None
        return part.variable._replace(name=f"optimal {part.variable.name}{primes}")(*part.positions)

    point, bend = rewritten(unknowns, renamed), m.gradient(slope, unknowns)
    first = Relation(At(slope, unknowns, point), "=", m.filled(slope.shape, 0))
    reading.optimality[first] = ground("the first-order conditions", None)
    if not saddle:
        second = Relation(m.filled(bend.shape, 0), "≤", At(bend, unknowns, point))
        reading.optimality[second] = ground("the second-order conditions", None)
    return point


def _unaveraged(term: Term) -> Term:
    return rewritten(term, lambda p: _unaveraged(p.body) if isinstance(p, Expectation) else None)


def in_force(scope: Scope) -> tuple[Objective, Declared] | None:
    """The latest objective, until a formula states another criterion."""
    found = next(scope.each(Objective), None)
    if not found:
        return None
    models = {at.start for _, at in scope.each(Model) if at.start > found[1].start}
    later = (d for d in scope.criteria if d.start in models)
    replaced = any(isinstance(d.what, Criterion | Method) for d in later)
    remodelled = found[1].carried and any(at.start >= found[1].start for _, at in scope.each(Model))
    return None if replaced or remodelled else found


def _governing(reading: Reading) -> tuple[Objective, Declared] | None:
    """A likelihood that is the standard one is in its model's coefficients instead."""
    likelihoods = {name.letter for name in reading.link.names if not name.tags} & {"l", "L"}
    return None if likelihoods - reading.scope.definitions.keys() else in_force(reading.scope)


def is_unknown(reading: Reading, symbol: Symbol) -> bool:
    found = _governing(reading)
    return found is not None and symbol in found[0].unknowns


def doubt_of_fit(scope: Scope, variant: Variant) -> list[str]:
    """Why a regression's own estimates may not be meant. Beside a β̃ they keep the plain hat."""
    found = in_force(scope)
    if not found or not {symbol.name for symbol in symbols(found[0].formula)} & set("yYbβθ"):
        return []
    own = {(each.accents, each.mark) for each in found[0].estimates}
    hatted = (variant.accents, variant.word) == (("hat",), "")
    line = found[1].place and found[1].place.line
    doubt = f"line {line} has another criterion (derive: method ordinary)"
    return [] if hatted and (("hat",), "") not in own else [doubt]


def named(reading: Reading, name: Name, coefficients: Callable[[], Term]) -> Term | None:
    """An unknown or its estimate. An objective in matrices is in a design's `coefficients`."""
    if stated := in_force(reading.scope):
        reading.caveats += _caveats(reading.link, stated[0], name)
    if not (found := _governing(reading)) or found[0] in reading.unfolding:
        return None
    objective, declared = found
    unknowns, estimates = ([*map(name_of, s)] for s in (objective.unknowns, objective.estimates))
    if name not in (*unknowns, *estimates) or (name not in estimates and reading.learned.random):
        return None
    if not _is_meant(reading, objective):
        return None
    at = estimates.index(name) if name in estimates else unknowns.index(name)
    free = [m.matrix(str(each), SCALAR) for each in unknowns]
    if shows_matrices(objective.formula):
        if free[1:]:
            raise Unknown("an objective in these matrices is not read")
        free = [coefficients()]
    reading.mean_by(name, Sureness.FIRM)
    if name in unknowns and not _is_solved(reading, objective):
        return free[at]
    point = _point(reading, objective, declared, free)
    value = m.entry(point, (at, None)) if free[1:] else point
    if name in unknowns and t.holds(t.Derivative, *reading.link.sides):
        reading.points[m.stacked(free)] = point
        return free[at]
    return value


def _is_meant(reading: Reading, objective: Objective) -> bool:
    """The sheet may have a regression in the same letters, or have left unsaid how y arises."""
    scope, link = reading.scope, reading.link
    letters = {each.name for each in objective.unknowns}
    true = [model for model, _ in scope.each(Model) if model.error and not model.fitted]
    noisy = reading.learned.random or any(name.letter in "uε" for name in link.names)
    responses = {symbol.name for symbol in symbols(objective.formula)} & set("yY")
    modelled = any(letters == {e.coefficient.name for e in model.effects} for model in true)
    if noisy and responses - scope.definitions.keys() and not modelled:
        reading.rivals.append("it is not clear how the data arise (derive: define y_i = ...)")
    rival = Option("it holds for ordinary least squares (derive: method ordinary)")
    return reading.choose("objective", (True, FAIR), (False, rival))


def _caveats(link: Link, objective: Objective, name: Name) -> Iterator[str]:
    """What a line may rest on, though the objective's formula does not say it."""
    if name not in names(*objective.unknowns, *objective.estimates):
        return
    parts = [part for side in link.sides for part in t.walk(side)]
    if any(t.calls(name, *link.sides) for name in ("max", "min")):
        yield "its unknowns may be bounded"
    inner = (s.name for part in parts if isinstance(part, t.Power | t.Call) for s in symbols(part))
    if t.calls("log", objective.formula) and {*inner} & set("yY"):
        yield "y may be 0 or 1"


def _is_unsigned(side: Node) -> bool:
    """√(c/a) may be the solution only for the signs that go without saying."""
    fractional = isinstance(side, t.Power) and t.holds(t.Ratio, side.exponent)
    inside = () if isinstance(side, t.Add) else t.children(side)
    return isinstance(side, t.Root) or fractional or any(map(_is_unsigned, inside))


def _is_solved(reading: Reading, objective: Objective) -> bool:
    """As the objective writes it, an unknown is free in a derivative that is not set to zero."""
    link, others = reading.link, {*objective.estimates} - {*objective.unknowns}
    rival = Option("it holds at the optimum, and not for all coefficients")
    stepped = any(term == link.left for _, term in signed_terms(link.right))
    if stepped or others & {*symbols(*link.sides)}:
        return reading.choose("the unknowns are", (False, FAIR), (True, rival))
    if t.holds(t.Derivative, *link.sides, *link.above) and ZERO not in (*link.sides, *link.above):
        return False
    first = (*link.above, link.left)[0]
    head = head_of(first)
    if first == objective.formula or (head and head[0] not in objective.unknowns):
        hatted = all(each.accents for each in objective.unknowns)
        return reading.choose("the unknowns are", (False, FAIR), (True, FAIR if hatted else rival))
    return reading.either("the unknowns are", True, False)


def _point(reading: Reading, objective: Objective, declared: Declared, free: list[Term]) -> Term:
    values = dict(zip(map(name_of, objective.unknowns), free, strict=True))
    matrices, unknowns = shows_matrices(objective.formula), m.stacked(free)
    strangers = dict(reading.strangers)
    with reading.unfolds(objective), reading.among_matrices(matrices):
        value = reading.term(objective.formula, Frame(matrices, values=values, free=UNSOLVED))
    reading.explained |= reading.strangers.keys() - strangers.keys()
    written = {str(name) for name in names(objective.formula) if not name.letter.isupper()}
    hidden = any(_may_hide(each, written) for each in value.variables - unknowns.variables)
    fitted = any(isinstance(part, Solution) for part in descend(value))
    if hidden or fitted or not value.scalar or not unknowns.variables <= value.variables:
        raise Unknown("it is not clear how the objective depends on its unknowns")
    reading.rest(objective.text, declared)
    return least(reading, -value if objective.maximum else value, unknowns)


def _may_hide(variable: Variable, written: set[str]) -> bool:
    """Whether it may be a function of the unknowns that the sheet has not defined."""
    if not variable.axes:
        return variable.name not in written and variable.name[0].isupper()
    return variable.name[0].lower() not in DATA and not re.match("[a-zA-Z]{3}", variable.name)
