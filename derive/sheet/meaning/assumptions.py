"""The premises that bear on a claim: those that the sheet states, then the defaults."""

from dataclasses import replace

from derive.calculus.claims import Claim, Premise, Relation
from derive.calculus.term import Indicator, Misfit, Power, Rank, Solution, Term, lift
from derive.calculus.walking import descend
from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.sheet.claim import Ground
from derive.sheet.declarations import Assumption, Declared, Model, Trait, letters_of
from derive.sheet.declare.models import is_recurrence
from derive.sheet.meaning.defaults import add_defaults
from derive.sheet.meaning.reading import (
    FAIR,
    Layer,
    Option,
    Reading,
    Typical,
    Unknown,
    ground,
    lapsed,
)
from derive.sheet.meaning.scope import Scope
from derive.sheet.meaning.stated import Stated
from derive.sheet.writing import Name, compares_indices, has_moments, names

MOST_STATED = 14
FRESH = 8
"""So few statements back, an assumption is still meant under a new heading."""
OF_DATA = ("idempotent", "centred")
"""The traits that are premises where nothing is random."""


def restricted(reading: Reading, claim: Claim) -> Claim:
    """To the pairs of indices that "for i ≠ j" allows. A covariance may leave that unsaid."""
    if not isinstance(claim, Relation):
        return claim
    free = {index.name: index for index in claim.left.indices}
    pair = next((pair for pair in ("ij", "st") if set(pair) <= free.keys()), "")
    if not pair or free[pair[0]].axis != free[pair[1]].axis:
        return claim
    first, second = (free[letter] for letter in pair)
    distinct = replace(claim, where=1 - Indicator(first, "=", second))
    for assumption, declared in reading.scope.each(Assumption):
        chain = assumption.relation
        if compares_indices(chain) and {name.letter for name in names(chain)} == set(pair):
            reading.assume(assumption.text, declared)
            if (sign := chain.relations[0].sign) == "≠":
                return distinct
            lower, upper = (free[name.letter] for name in names(chain)[:: 1 if sign == "<" else -1])
            return replace(claim, where=Indicator(lower, "<", upper))
    rival = Option(
        f"it holds where {pair[0]} ≠ {pair[1]} (derive: assume {pair[0]} \\ne {pair[1]})"
    )
    return reading.choose("indices", (claim, FAIR), *[(distinct, rival)] * reading.link.random)


def excluded_case(scope: Scope) -> Scope | None:
    """With x̄ = 0 where this paragraph supposes x̄ ≠ 0. A β ≠ 0 only bars a trivial case."""
    for assumption, declared in scope.each(Assumption):
        (left, right), (relation,) = assumption.relation.members, assumption.relation.relations
        trivial = isinstance(left, t.Symbol) and not left.accents
        if relation.sign == "≠" and declared.start >= scope.paragraph.start and not trivial:
            equal = replace(declared, what=Assumption(t.equation(left, right)))
            return scope.without({declared}).admitting(equal)
    return None


def premises_of(reading: Reading, *terms: Term) -> dict[Premise, Ground]:
    if (lapse := reading.scope.unread("rank")) and _needs_full_rank(reading, terms):
        reading.rivals.append(lapsed(lapse))
    if (lapse := reading.scope.unread("bar")) and any(
        "bar" in n.accents for n in reading.link.names
    ):
        reading.rivals.append(lapsed(lapse))
    if reading.errors and (lapse := reading.scope.unread("truth")):
        reading.rivals.append(lapsed(lapse))
    if has_wide_response(reading) and not reading.general:
        raise Unknown("a regression of several responses is not read")
    if prior := reading.link.random and _prior(reading):
        reading.rivals.append(f"it takes for a constant what is random: {prior.text}")
    if reading.layer is Layer.FORMAL:
        return {}
    stated, pending = Stated(reading), _in_force(reading)
    for _ in range(2):  # what one assumption mentions makes others relevant
        for declared in [each for each in pending if _is_relevant(reading, each)][:MOST_STATED]:
            pending.remove(declared)
            _adopt(stated, declared)
    if reading.learned.random and not (reading.general and reading.picks.get("general")):
        add_defaults(stated, terms)
    return stated.found


def _needs_full_rank(reading: Reading, terms: tuple[Term, ...]) -> bool:
    """An inverse that the link writes out is taken to exist."""
    parts = list(descend(*terms))
    inverted = any(
        isinstance(part, Power) and not part.scalar and part.exponent is lift(-1) for part in parts
    )
    hidden = inverted and not any(
        isinstance(p, t.Power) and isinstance(p.exponent, t.Minus)
        for side in reading.link.sides
        for p in t.walk(side)
    )
    return hidden or any(isinstance(part, Rank | Solution) for part in parts)


def has_wide_response(reading: Reading) -> bool:
    """Y has several columns. Estimates are left alone: they are made column by column."""
    said, own = reading.scope.trait(Name("Y"), "shape"), reading.link.names
    wide = said is not None and said[0].sides[1] != t.Number("1")
    return wide and Name("Y") in own and not any(name.accents for name in own)


def _in_force(reading: Reading) -> list[Declared]:
    scope, random = reading.scope, reading.learned.random
    found = [d for d in scope.declared if _bears(d, random)]
    faded = [d for d in found if d.end <= scope.at and _is_relevant(reading, d)]
    found = [d for d in found if d.end > scope.at]
    options: list[tuple[list[Declared], Option]] = [(found, FAIR)]
    if faded:
        line = faded[0].place and faded[0].place.line
        rival = Option(f"it holds under the condition of line {line} (derive: assume ...)")
        options.append(([*faded[:4], *found], rival))
    own = [d for d in found if isinstance(d.what, Assumption) and _is_relevant(reading, d)]
    moments = [d for d in own if _is_random(d, random)]
    # What an earlier section assumed, or this one at first, may be meant again.
    if earlier := [d for d in moments if d.start < scope.paragraph.start]:
        modelled = max((at.start for _, at in scope.each(Model)), default=0)
        fresh = any(d.start >= max(scope.at - FRESH, modelled) for d in earlier)
        near = fresh or any(map(scope.is_near, earlier)) or scope.section.start == 0
        rival = Option(
            "it holds under the usual assumptions, and not under those stated above"
            " (derive: assume ...)"
        )
        options.append(([d for d in found if d not in earlier], rival if near else FAIR))
    if conditions := [d for d in own if d not in moments]:
        options.append(([d for d in found if d not in conditions], FAIR))
    return reading.choose("assumptions", *options)


def _bears(declared: Declared, random: bool) -> bool:
    if isinstance(declared.what, Trait):
        return random or declared.what.quality in OF_DATA
    if not isinstance(declared.what, Assumption) or compares_indices(declared.what.relation):
        return False
    return random or not _is_random(declared, random)


def _is_random(declared: Declared, series: bool) -> bool:
    """With `series`, a recurrence gives a law, and is no mere equation."""
    assert isinstance(declared.what, Assumption)
    chain = declared.what.relation
    recurrent = series and is_recurrence(*chain.members[:2])
    return recurrent or has_moments(chain) or chain.relations[0].sign in "∼⊥→"


def _is_relevant(reading: Reading, declared: Declared) -> bool:
    assert isinstance(declared.what, Assumption | Trait)
    link = reading.link
    own = {name.letter for name in link.names} | reading.letters
    own |= {"observations"} if isinstance(declared.what, Trait) else set()
    own |= {name.letter for name in reading.modelled if reading.errors}
    if reading.errors:
        own |= {"k", *["n"] * _has_counts(*link.sides)}
    return bool(letters_of(declared.what) & own - set("ijσI"))


def _has_counts(*nodes: t.Node) -> bool:
    """Whether a number may stand for n − k."""
    parts = (part for node in nodes for part in t.walk(node))
    written = [part.text for part in parts if isinstance(part, t.Number)]
    written += (tag for name in names(*nodes) if name.letter in "tFχ" for tag in name.tags)
    return any(text.isdecimal() and int(text[:9]) > 2 for text in written)


def _adopt(stated: Stated, declared: Declared) -> None:
    """What an assumption mentions is no stranger to the sheet."""
    reading, what = stated.reading, declared.what
    strangers, sureness = reading.strangers, dict(reading.sureness)
    reading.strangers = {}
    try:
        if isinstance(what, Trait):
            text = f"{' and '.join(map(to_plain, what.things))}: {what.quality.replace('_', ' ')}"
            premises = list(stated.of_trait(what))
        else:
            assert isinstance(what, Assumption)
            text, premises = what.text, list(stated.of_relation(what.relation))
    except (Unknown, Typical, Misfit) as fault:
        reading.learned.retry_if_open(fault)
        reading.unused.append(declared)
        return
    finally:
        reading.explained |= reading.strangers.keys()
        reading.strangers, reading.sureness = strangers, sureness
    for premise in premises:
        stated.found.setdefault(premise, ground(text, declared))


def _prior(reading: Reading) -> Assumption | None:
    """β ∼ N(0, τ²I), of a coefficient in a model whose errors the link has met."""
    scope = reading.scope
    laws = [each for each, _ in scope.each(Assumption) if each.relation.relations[0].sign == "∼"]
    models = (model for model, _ in scope.each(Model) if model.error and not model.fitted)
    coefficients = (
        {effect.coefficient for model in models for effect in model.effects} if laws else ()
    )
    met = reading.errors or any(name.letter in "yY" for name in reading.link.names)
    return next((law for law in laws if met and law.relation.members[0] in coefficients), None)
