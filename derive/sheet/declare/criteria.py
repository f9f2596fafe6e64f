"""Recognise what the estimates minimise, or the conditions that they solve."""

from dataclasses import replace

from derive.formula import tree as t
from derive.formula.tree import Chain, Node, Symbol
from derive.sheet.declarations import (
    Criterion,
    Declaration,
    Declared,
    Method,
    Model,
    Objective,
    Unread,
)
from derive.sheet.declare.ledger import Ledger
from derive.sheet.declare.models import models_within
from derive.sheet.writing import (
    TWO,
    ZERO,
    factors,
    has_moments,
    head_of,
    is_counter,
    is_numeric,
    name_of,
    names,
    opened,
    signed_terms,
    symbols,
)

OBJECTIVES = frozenset("QJLSECχ") | {"SS", "Loss", "Cost", "loss", "cost"}
"""What is called so is minimised, even where no word says it."""
RESIDUALS = frozenset("euεr")


def objective_in(chain: Chain, minimising: bool) -> Node | None:
    """What stands under min, or after Q =, or after the word "minimise"."""
    for member in chain.members:
        if isinstance(member, t.Minimum) and not member.maximum and not head_of(member.body):
            return member.body
    first = chain.members[0]
    first = first.body if isinstance(first, t.Minimum) else first
    head = head_of(first)
    if not head:
        return first if minimising and not chain.relations else None
    if chain.relations[:1] not in ((t.Relation("="),), (t.Relation(":="),), (t.Relation("≡"),)):
        return None
    named = head[0].name in OBJECTIVES and not head[0].subscript[1:]
    if t.holds(t.Grid, *chain.members[1:2]) or not (
        named or head[1] or (minimising and head[0].name.isupper())
    ):
        return None
    written = (member for member in chain.members[1:] if next(models_within(member), None))
    return next(written, chain.members[1] if named and _multipliers(chain.members[1]) else None)


def criterion_of(objective: Node, current: Model | None) -> list[Declaration]:
    """With the model whose misses it holds."""
    model = next(models_within(objective), None)
    if has_moments(objective) or t.calls("log", objective) or t.calls("exp", objective):
        return [Unread("objective")] if model and is_sum_of_squares(objective) else []
    powers = (part for part in t.walk(objective) if isinstance(part, t.Power))
    if any(power.base == Symbol("e") and power.exponent != TWO for power in powers):
        return [model] if model else []  # a density is not minimised
    if is_sum_of_squares(objective):
        ratios = (part for part in t.walk(objective) if isinstance(part, t.Ratio))
        if any(any(models_within(r.numerator)) and not _is_constant(r.denominator) for r in ratios):
            return [Unread("objective")]
        residuals = all(name.letter in RESIDUALS for name in names(objective))
        return [model, Method.ORDINARY] if model else [Method.ORDINARY] * residuals
    about = model or current
    if not about or t.holds(t.Unreadable, objective) or has_corners(objective):
        return [model, Unread("objective")] if model else [Unread("objective")]
    if not (model or _multipliers(objective) or t.holds(t.Sum, objective)):
        return []
    criterion = Criterion(about, objective, multipliers=_multipliers(objective))
    return [model, criterion] if model else [criterion]


def carried_into(ledger: Ledger, start: int) -> list[Declared]:
    """A sheet's one criterion goes on into a new section, if the sheet has no other estimates."""
    stated = [
        d for d in ledger.declared if isinstance(d.what, Criterion | Objective) and not d.carried
    ]
    if not stated or stated[-1].end > start or stated[0].end != stated[-1].end:
        return []
    last, kinds = stated[-1], [(d.what, d.start >= stated[-1].end) for d in ledger.declared]
    methods = {what for what, later in kinds if isinstance(what, Method) and not later}
    for what, later in kinds:
        another = isinstance(what, Method) and what not in (*methods, Method.ORIGIN)
        if what is Method.ORDINARY or (later and (another or isinstance(what, Model))):
            return []
    lefts = (each.chain.members[0] for each in ledger.statements[: stated[0].start])
    if any(isinstance(s, Symbol) and s.name in "βb" and s != Symbol("β") for s in lefts):
        return []
    end = ledger.sections[start].stop
    return [replace(last, start=start, end=end, fades=end, carried=True)]


def is_instrumented(chain: Chain, model: Model) -> bool:
    """Σ z û = 0, where z is no regressor."""
    match chain:
        case Chain((t.Sum(body), right), (t.Relation("="),)) if right == ZERO:
            parts = factors(opened(body))
            last = parts[-1]
            residual = isinstance(last, Symbol) and last.name in RESIDUALS
            own = {name.family for name in names(*parts[:-1])}
            others = {name for name in own - model.data if not name.accents or name.letter != "y"}
            return bool(others) and (residual or bool(next(models_within(last), None)))
    return False


def is_second_condition(before: Chain, chain: Chain) -> bool:
    """Σ z û = 0 just after Σ û = 0."""
    match before, chain.members[0]:
        case Chain((t.Sum(Symbol() as residual), right)), t.Sum(body) if right == ZERO:
            return factors(opened(body))[1:] == [residual] and names(body)[0].letter in "zZ"
    return False


def is_sum_of_squares(node: Node) -> bool:
    """Σ(…)², ‖…‖² or (…)′(…), times any constant."""
    match opened(node):
        case t.Ratio(above, below) if _is_constant(below):
            return is_sum_of_squares(above)
        case t.Sum(body):
            return is_sum_of_squares(body)
        case t.Power(t.Bracket(body, kind), t.Number("2")):
            return isinstance(opened(body), t.Add | Symbol) and kind != "⟨"
        case t.Power(Symbol(name), t.Number("2")):
            return name in RESIDUALS
        case t.Product():
            match [part for part in factors(opened(node)) if not _is_constant(part)]:
                case [t.Transpose(one), other]:
                    return opened(one) == opened(other)
                case [single] if single is not opened(node):
                    return is_sum_of_squares(single)
    return False


def _is_constant(node: Node) -> bool:
    return is_numeric(node) or all(s.name in "nNmTσλ" and not s.subscript for s in symbols(node))


def has_corners(node: Node) -> bool:
    squared = {id(part.base) for part in t.walk(node) if isinstance(part, t.Power)}
    bars = (part for part in t.walk(node) if isinstance(part, t.Bracket) and part.kind in "|‖")
    return any(id(part) not in squared for part in bars)


def _multipliers(objective: Node) -> tuple[Symbol, ...]:
    """Each Greek letter that multiplies something linear, in a term after the first."""
    found = []
    for _, term in list(signed_terms(objective))[1:]:
        match [part for part in factors(term) if not is_numeric(part)]:
            case [Symbol() as letter, rest] | [t.Transpose(Symbol() as letter), rest]:
                greek = letter.name in "λμνκγ" and not any(map(is_counter, name_of(letter).tags))
                if greek and not t.holds((t.Power, t.Sum), rest) and not has_corners(rest):
                    found.append(letter)
    return tuple(found)
