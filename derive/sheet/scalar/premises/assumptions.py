"""Lines that are not claims by their very form: assumptions, hypotheses and ranges of indices."""

from dataclasses import replace

from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.model.linear import factors, opened
from derive.model.quantity import Observed
from derive.sheet.cues import says
from derive.sheet.scalar.context import Context
from derive.sheet.scalar.fit import coefficient_key, variable_key
from derive.sheet.scalar.reading import Site
from derive.sheet.scalar.usage import TYPICAL, name_of, symbols, tags

ZERO, ONE, TWO = map(t.Number, "012")
CLASSICAL = t.Power(Symbol("σ"), TWO)
MOST_RIVALS = 4
MOST_JOINT = 6
ARITHMETIC = (Symbol, t.Number, t.Add, t.Minus, t.Product, t.Ratio, t.Bracket)


def premise(site: Site) -> tuple[str, Context] | None:
    """What kind of line it is, and the context after it."""
    kinds = {
        "a range or a list": _range,
        "an assumption": _about_errors,
        "an assumption of a dummy": _dummy,
        "a hypothesis": _hypothesis,
    }
    return next(((kind, after) for kind, find in kinds.items() if (after := find(site))), None)


def _range(site: Site) -> Context | None:
    left = site.members[0]
    first = left.items[0] if isinstance(left, t.Items) else left
    index = first in [*map(Symbol, ("i", "j", "l", site.context.usage.row))]
    listed = any(isinstance(opened(member), t.Items | t.Dots) for member in site.members)
    return site.context if index or (listed and site.sign != "∈") else None


def _about_errors(site: Site) -> Context | None:
    """E(u) = 0, Var(uᵢ) = σᵢ², Cov(x, u) ≠ 0, u ∼ N(0, σ²)."""
    context, (left, right) = site.context, map(opened, site.members)
    left = left.body if isinstance(left, t.Given) else left
    match left, right:
        case _, t.Product((Symbol("N"), t.Bracket(t.Items((_, spread))))) if _is_error(left, site):
            return with_variance(context, spread)
        case t.Call("E" | "Var" | "Cov" | "Corr" as name, arguments), _:
            parts = [part for argument in arguments for part in _each_factor(argument)]
            parts *= 2 if name == "Var" else 1
        case _:
            return None
    errors = [part for part in parts if _is_error(part, site)]
    names = {p.name for p in parts if isinstance(p, Symbol)}
    # These letters usually weight the errors in an estimator, unless they are the model's.
    weights = set("kcwd") - context.fit.criterion.variables
    plain = all(isinstance(p, Symbol) and not p.accents for p in parts) and not names & weights
    if not errors or parts[2:] or not plain or t.holds(t.Sum, right):
        return None
    residual = any(isinstance(p, Symbol) and p.name == "e" and p not in errors for p in parts)
    if residual and not isinstance(right, Symbol | t.Number):  # else e may be a second error
        return None
    if isinstance(right, t.Call):
        return context
    if errors[1:] == errors[:1]:
        unequal = t.Power(Symbol("σ", (context.usage.row,)), TWO)
        return with_variance(context, unequal if site.sign == "≠" else right)
    broken = (site.sign == "≠" or right != ZERO) and names.isdisjoint("zZ")
    serial = broken and len(errors) == 2
    return replace(
        context, random=context.random or broken, unread_errors=context.unread_errors or serial
    )


def _each_factor(node: Node) -> list[Node]:
    squares = (
        (p.base,) * 2 if isinstance(p, t.Power) and p.exponent == TWO else (p,)
        for p in factors(node)
    )
    return [factor for repeated in squares for factor in repeated]


def _is_error(node: Node, site: Site) -> bool:
    if not isinstance(node, Symbol) or node.accents or node.mark not in ("", "(i)"):
        return False
    own, usage = site.context.fit.error, site.context.usage
    return node.name in (own, "u", "ε") or (node.name == "e" and not (own or usage.writes("uε")))


def with_variance(context: Context, variance: Node, first: bool = True) -> Context:
    if not any(symbol.name in "στ" or tags(symbol) for symbol in symbols(variance)):
        return context
    rivals = (variance, *context.variances) if first else (*context.variances, variance)
    return replace(context, variances=(*dict.fromkeys(rivals),)[:MOST_RIVALS])


def _dummy(site: Site) -> Context | None:
    """D ∈ {0, 1}, or D² = D."""
    match site.sign, *map(opened, site.members):
        case "∈", Symbol() as dummy, t.Items(values) if set(values) == {ZERO, ONE}:
            pass
        case "=", t.Power(Symbol() as dummy, t.Number("2")), other if other == dummy:
            pass
        case _:
            return None
    return with_dummy(site.context, dummy)


def with_dummy(context: Context, dummy: Symbol) -> Context:
    column = Observed("".join(variable_key(dummy, context.usage)))
    return replace(context, dummies=context.dummies | {column})


def _hypothesis(site: Site) -> Context | None:
    """It relates parameters to each other or to numbers, and holds for its paragraph."""
    context, (left, right) = site.context, site.members
    letters = {letter for fit in context.fits for letter, _ in fit.parameters} | {"β"}
    written = list(symbols(left, right))
    own = [s for s in written if s.name in letters and name_of(s) not in context.definitions]
    others = (
        s.accents or (s not in own and (s.name not in "cr" or s.subscript[1:])) for s in written
    )
    arithmetic = all(isinstance(part, ARITHMETIC) for side in site.members for part in t.walk(side))
    step = site.place and not any(isinstance(opened(m), Symbol | t.Number) for m in site.members)
    if not own or any(others) or not arithmetic or step:
        return None
    known = context.fit.labels or all(coefficient_key(s) in context.fit.parameters for s in own)
    if site.sign != "=" or not known:
        return context
    joint = context.conditions[:1] == (context.null,) and not says("null", site.words.before)
    null = (*(context.null if joint else ()), (left, right))[-MOST_JOINT:]
    each = any(TYPICAL.intersection(tags(s)) for s in own)  # β_j = 0 for one j, or for all
    conditions = (null, *context.conditions[joint:][:2])
    return replace(context, null=null, conditions=conditions, murky=context.murky or each)
