"""A special case of a claim's premises, whose worlds are cheap. What fails in it is false.

Regressors that are only conditioned on may be independent of all else, and then any one value of
theirs is a fixed design. Errors that are uncorrelated may be a random sample.
"""

from collections.abc import Iterator
from functools import lru_cache

from derive.calculus.claims import (
    Distributed,
    Independent,
    Normal,
    Premise,
    Relation,
    Sampled,
    Stationary,
    changed,
    terms_of,
)
from derive.calculus.evaluator.outline import (
    in_order,
    is_plain,
    outline_of,
    random_in,
    united,
    variables_of,
)
from derive.calculus.term import ZERO, Expectation, Indicator, Term, Tier, Value, Variable
from derive.calculus.walking import descend, rewritten

Case = tuple[Relation, tuple[Premise, ...]]


@lru_cache(maxsize=1024)
def plainer(claim: Relation, premises: tuple[Premise, ...]) -> Case | None:
    found = united([outline_of(statement) for statement in (claim, *premises)])
    dated = found.shifts or any(isinstance(premise, Stationary) for premise in premises)
    if claim.sign != "=" or dated or found.notes & {"Rank", "Limit"} or not found.averages:
        return None
    design = frozenset(v for v in found.given if any(axis.tier is Tier.ROWS for axis in v.axes))
    fixed, stated = claim, premises
    if design and _is_given(claim, design) and all(_spares(p, design) for p in premises):
        fixed, stated = _with_fixed(claim, premises, design)
    stated = (*stated, *_samples(stated))
    return (fixed, stated) if (fixed, stated) != (claim, premises) else None


def _is_given(claim: Relation, design: frozenset[Variable]) -> bool:
    """Whether no expectation averages over it."""
    for part in descend(*terms_of(claim)):
        if isinstance(part, Expectation):
            whole = (g.variables for g in part.given if not g.indices and is_plain(g))
            if (part.variables & design) - frozenset[Variable]().union(*whole):
                return False
    return True


def _spares(premise: Premise, design: frozenset[Variable]) -> bool:
    """Whether it holds whatever the law of a design that is independent of the rest."""

    def only_given(term: Term) -> bool:
        if isinstance(term, Expectation):
            inside = (term.body, term.event or ZERO, *(g for g in term.given if not is_plain(g)))
            return all(map(only_given, inside))
        if design.isdisjoint(term.variables):
            return True
        return not isinstance(term, Value) and all(map(only_given, term.parts))

    match premise:
        case Normal(variables):
            return design.isdisjoint(variables)
        case Distributed(term, law, given):
            return all(map(only_given, (term, *law.parameters))) and all(map(is_plain, given))
    return all(map(only_given, terms_of(premise)))


def _with_fixed(
    claim: Relation, premises: tuple[Premise, ...], design: frozenset[Variable]
) -> Case:
    def constant(part: Term) -> Term | None:
        if design.isdisjoint(part.variables):
            return part
        if isinstance(part, Value) and part.variable in design:
            return Value(part.variable._replace(random=False), part.positions)
        return None

    def fixed(term: Term) -> Term:
        return rewritten(term, constant)

    def restated(premise: Premise) -> Premise | None:
        match premise:
            case Independent(groups, given):
                rest = tuple(group - design for group in groups if group - design)
                return Independent(rest, given - design) if rest[1:] else None
            case Normal(variables, given):
                return Normal(variables, given - design)
            case Sampled(axis, variables, identical):
                return Sampled(axis, variables - design, identical) if variables - design else None
            case Distributed(term, law, given, growing):
                return Distributed(
                    term, law, tuple(g for g in map(fixed, given) if g.random), growing
                )
        return changed(premise, fixed)

    return changed(claim, fixed), tuple(filter(None, map(restated, premises)))


def _samples(premises: tuple[Premise, ...]) -> Iterator[Sampled]:
    moments = [p for p in premises if isinstance(p, Relation) and outline_of(p).averages]
    stated = descend(*(premise.right for premise in moments))
    if any(isinstance(part, Value) and part.indices for part in stated):
        return  # the rows may differ
    unrelated = [random_in(premise.left) for premise in moments if _is_diagonal(premise)]
    drawn = {v for p in premises if isinstance(p, Sampled) for v in variables_of(p)}
    for variable in in_order({v for group in unrelated if len(group) == 1 for v in group} - drawn):
        if [axis.tier for axis in variable.axes] == [Tier.ROWS]:
            yield Sampled(variable.axes[0], frozenset([variable]))


def _is_diagonal(moment: Relation) -> bool:
    """Zero where i ≠ j, σ²δ_ij or σ²I."""
    kronecker = any(isinstance(part, Indicator) for part in descend(moment.right))
    return kronecker or (moment.where is not None and moment.right is ZERO)
