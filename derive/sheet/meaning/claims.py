"""A link under one reading: the claim that it makes, and the premises that bear on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from derive.calculus import matrices as m
from derive.calculus.claims import Claim, Distributed, Law, Premise, Relation
from derive.calculus.term import HALF, SCALAR, At, Count, Limit, Misfit, require_alike
from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.tree import Node, Symbol
from derive.sheet.claim import Ground
from derive.sheet.declarations import Declared, Model
from derive.sheet.declare.criteria import is_sum_of_squares
from derive.sheet.declare.models import models_within
from derive.sheet.meaning import laws, optima
from derive.sheet.meaning.assumptions import premises_of, restricted
from derive.sheet.meaning.reading import (
    FAIR,
    HAT,
    ROWS,
    Frame,
    Layer,
    Learned,
    Link,
    Option,
    Restart,
    Typical,
    Unknown,
    Variant,
    ground,
)
from derive.sheet.meaning.scope import Scope
from derive.sheet.meaning.stated import relation
from derive.sheet.meaning.translation import Translation
from derive.sheet.writing import (
    ZERO,
    Name,
    head_of,
    is_counter,
    is_of_one_row,
    listed,
    name_of,
    names,
    symbols,
)
from numeric.errors import Error

MOST_RESTARTS = 40


@dataclass(frozen=True)
class Meaning:
    """With no claim, `fault` says why it has none."""

    reading: Translation
    claim: Claim | None = None
    premises: Mapping[Premise, Ground] = field(default_factory=dict)
    fault: Unknown | Misfit | None = None


def meaning_of(
    link: Link,
    scope: Scope,
    picks: Mapping[str, int],
    layer: Layer,
    earlier: Sequence[tuple[Link, Declared]] = (),
) -> Meaning:
    """`earlier` are equations to be taken as premises."""
    learned = Learned(random=link.sign in "∼→")
    for _ in range(MOST_RESTARTS):
        reading = Translation(link, scope, picks, layer, learned)
        try:
            frame = _frame(reading)
            claim = restricted(reading, _claim(reading, frame))
            terms = (
                (claim.left, claim.right)
                if isinstance(claim, Relation)
                else (claim.term, *claim.law.parameters)
            )
            premises = premises_of(reading, *terms)
            for other, declared in earlier:
                stated = relation(reading, other.left, "=", other.right, frame)
                premises[stated] = ground(to_plain(t.equation(*other.sides)), declared)
            premises |= reading.optimality if layer > Layer.FORMAL else {}
            return Meaning(reading, claim, premises)
        except Restart:
            continue
        except Misfit as misfit:
            if not learned.equate(*misfit.sizes):
                return Meaning(reading, fault=misfit)
        except Unknown as unknown:
            return Meaning(reading, fault=unknown)
        except Typical as typical:
            return Meaning(
                reading, fault=Unknown(f"it is not clear what {typical.letter} runs over")
            )
        except Error as refusal:
            return Meaning(reading, fault=Unknown(str(refusal)))
    return Meaning(reading, fault=Unknown("the shapes of its matrices could not be worked out"))


def claim_like(reading: Translation, link: Link) -> Claim:
    """Of a link much like the reading's own, whose symbols keep their meanings. The reading is
    of no other use afterwards."""
    frame = _frame(reading)
    own, reading.link = reading.link, link
    try:
        return restricted(reading, _claim(reading, frame))
    finally:
        reading.link = own


def _frame(reading: Translation) -> Frame:
    """Is a bare y the whole column, or its value in one row?"""
    link, model = reading.link, reading.fit.model
    rowless = [name for name in link.names if not any(map(is_counter, name.tags))]
    said = (reading.scope.trait(name, "vector", "matrix") for name in rowless)
    if len(rowless) == len(link.names) and not any("bar" in name.accents for name in rowless):
        reading.matrices |= any(
            each and each[1].start >= reading.scope.paragraph.start for each in said
        )
    if not reading.matrices and model.in_matrices and reading.fit.declared:
        reading.matrices = reading.either(
            "matrices", *[True, False][:: 1 if len(rowless) == len(link.names) else -1]
        )
    elif not reading.matrices and any(name.letter in "HPMIA" for name in rowless):
        joined = t.holds((t.Product, t.Power), *link.sides) or any(n.letter == "I" for n in rowless)
        numbers = link.random or len(rowless) < len(link.names)
        reading.matrices = joined and reading.either("matrices", not numbers, numbers)
    reading.stacked = reading.matrices and (
        not (link.random or Name("x") in link.names)
        or _has_cross_product(link)
        or reading.either(
            "whole columns", *[True, False][:: -1 if is_of_one_row(*link.sides) else 1]
        )
    )
    return Frame(reading.stacked, free=_free(reading))


def _has_cross_product(link: Link) -> bool:
    """X′X is never about one row."""
    products = (
        part.factors for side in link.sides for part in t.walk(side) if isinstance(part, t.Product)
    )
    pairs = (pair for factors in products for pair in pairwise(factors))
    return any(
        isinstance(x, Symbol) and name_of(x) == Name("X") and one == t.Transpose(x)
        for one, x in pairs
    )


def _free(reading: Translation) -> Variant | None:
    """A criterion or its derivative must hold for all coefficients, until it is set to zero."""
    link, fit = reading.link, reading.fit
    members = [*link.above, link.left, link.right]
    last_zero = max((at for at, member in enumerate(members[:-2]) if member == ZERO), default=-1)
    if link.right == ZERO or link.left == ZERO:
        members = [link.left, link.right]
    else:
        members = members[last_zero + 1 :]
    if ZERO not in link.sides and (variant := _of_objective(reading, members[0])):
        return variant
    for part in (part for member in members for part in t.walk(member)):
        written: Sequence[Node] = ()
        match part:
            case t.Derivative(body, variables):
                written = variables or [s for s in symbols(body, link.right) if not s.subscript]
            case t.Minimum(body, variables):
                written = variables or [body]
            case t.Product((Symbol(name), t.Bracket(inside))) if head_of(part) and (
                name.isupper() or name == "l"
            ):
                written = listed(inside)
        for symbol in symbols(*written):
            if optima.is_unknown(reading, symbol):
                return None
            if isinstance(part, t.Derivative) and (own := fit.criteria.lagrangian_of(symbol)):
                symbol = own.model.effects[-1].coefficient
            if found := fit.coefficient(name_of(symbol), Frame(True)):
                if isinstance(part, t.Product) and _is_solved(reading, symbol, found[0]):
                    break
                reading.solving = ZERO in link.sides and isinstance(part, t.Derivative)
                return found[0]
    return None


def _of_objective(reading: Translation, node: Node) -> Variant | None:
    """The coefficients of a sum of squared misses that this section minimises."""
    model = next(models_within(node), None) if is_sum_of_squares(node) else None
    scope = reading.scope
    if not model or not any(each == model and scope.is_near(at) for each, at in scope.each(Model)):
        return None
    symbol = model.effects[-1].coefficient
    found = reading.fit.coefficient(name_of(symbol), Frame(True))
    return found[0] if found and not _is_solved(reading, symbol, found[0]) else None


def _is_solved(reading: Translation, symbol: Symbol, variant: Variant) -> bool:
    """S(β̂) is the least value, and so may S(b) be once b has been solved for."""
    solved = name_of(symbol).family._replace(tags=()) in reading.scope.solved
    if variant == HAT or solved:
        return reading.either("the criterion is at its least", False, True)
    if reading.link.above or not variant.latin:
        return False
    rival = Option(f"it holds where {symbol.name} is the estimate")
    return reading.choose("the criterion is at its least", (False, FAIR), (True, rival))


def _claim(reading: Translation, frame: Frame) -> Claim:
    link = reading.link
    try:
        claim = _stated(reading, link, frame)
    except Typical as typical:
        if typical.letter in frame.letters:  # it stands inside a definition
            raise
        if not typical.labels:
            raise Unknown(f"the model has no slope for {typical.letter} to number") from None
        cases = [_claim(reading, frame.binding(typical.letter, label)) for label in typical.labels]
        if not all(isinstance(case, Relation) and case.sign == "=" for case in cases):
            return cases[-1]
        relations = [case for case in cases if isinstance(case, Relation)]
        return Relation(
            m.stacked(r.left for r in relations), "=", m.stacked(r.right for r in relations)
        )
    points = dict(reading.points)
    if frame.free is not None and _is_at_solution(reading, frame.free):
        fit = reading.fit
        points[fit.unknowns(frame.free)] = fit.solved(
            HAT if frame.free == Variant() else frame.free, frame
        )
    if isinstance(claim, Relation):
        for unknowns, point in points.items():
            if unknowns is not point:
                claim = replace(
                    claim,
                    left=At(claim.left, unknowns, point),
                    right=At(claim.right, unknowns, point),
                )
    return claim


def _is_at_solution(reading: Translation, free: Variant) -> bool:
    """A derivative that is set to zero is, and one in β that comes out in β̂ may be."""
    if reading.solving:
        return reading.either("at the solution", True, False)
    link = reading.link
    found = (reading.fit.coefficient(name, Frame(True)) for name in names(link.right))
    if free == HAT or {each[0] for each in found if each} != {HAT}:
        return False
    if not t.holds(t.Derivative, link.left):
        return False
    rival = Option("it holds at the solution, and not for all coefficients")
    return reading.choose("at the solution", (False, FAIR), (True, rival))


def _limiting_variance(reading: Translation, estimate: Node, variance: Node, frame: Frame) -> Claim:
    """Books write AVar for the variance of the limiting law, or for that over n."""
    reading.learned.turn_random()
    value, n = reading.term(estimate, replace(frame, averaged=True)), Count(ROWS)
    spread = reading.term(variance, frame)
    spread = reading.convention("AVar", (n * spread, "AVar is over n"), (spread, "AVar has no n"))
    require_alike(spread.shape, (value.rows, value.rows), "the variance is {}, not {}")
    law = Law("normal", (m.filled(value.shape, 0), spread))
    return Distributed(n**HALF * (value - Limit(value, ROWS)), law, (), ROWS)


def _stated(reading: Translation, link: Link, frame: Frame) -> Claim:
    if isinstance(link.left, t.Call) and link.left.name == "AVar" and link.sign in "=≈":
        return _limiting_variance(reading, link.left.arguments[0], link.right, frame)
    if link.sign not in "∼→":
        return relation(reading, link.left, link.sign, link.right, frame)
    left, given = (
        (link.left.body, listed(link.left.given))
        if isinstance(link.left, t.Given)
        else (link.left, ())
    )
    if link.sign == "→" and not laws.law_written(link.right):
        return relation(reading, t.Call("plim", (left,)), "=", link.right, frame)
    value = reading.term(left, replace(frame, averaged=True))
    law = laws.law(reading, link.right, value, frame)
    if law.name not in ("normal", "chi-squared", "t", "F"):
        raise Unknown(f"a {law.name} law can be assumed, but not judged", link.right)
    if law.name == "normal":
        require_alike(law.parameters[0].shape, value.shape, "a {} mean is not that of a {} matrix")
        require_alike(
            law.parameters[1].shape, (value.rows, value.rows), "the variance is {}, not {}"
        )
    else:
        require_alike(value.shape, SCALAR, "a {} matrix has no such law")
    growing = ROWS if link.sign == "→" or link.mark == "a" else None
    if not growing:
        rival = Option("it holds in the limit, and not exactly")
        growing = reading.choose("in the limit", (None, FAIR), (ROWS, rival))
    return Distributed(value, law, tuple(reading.term(part, frame) for part in given), growing)
