"""Which letters are random, and by which model a response arises."""

from collections.abc import Iterator

from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Assumption, Declared, Definition
from derive.sheet.declare.models import is_recurrence
from derive.sheet.meaning.assumptions import has_wide_response
from derive.sheet.meaning.fits import Fit
from derive.sheet.meaning.indices import panel_letters
from derive.sheet.meaning.likelihoods import is_drawn
from derive.sheet.meaning.reading import FAIR, Frame, Link, Option, Reading, lapsed
from derive.sheet.meaning.scope import Scope
from derive.sheet.meaning.subjects import spoken_of
from derive.sheet.writing import (
    ERRORS,
    MOMENTS,
    REGRESSORS,
    Name,
    has_moments,
    is_numeric,
    listed,
    name_of,
    names,
    outside_moments,
    signed_terms,
)

CONSTANTS = frozenset("abcdhklmnpqrswABCHIJKLMNPQRTαβγδθκλμπρστφψωΓΛΣΩΨΦΠ")
"""The letters that are taken for constants, unless the sheet shows otherwise."""
RANDOM = (
    "random", "independent", "iid", "identical", "normal", "standard_normal", "jointly_normal",
    "uncorrelated",
    "correlated", "white_noise", "stationary", "pairwise", "bernoulli", "poisson", "arbitrary",
)  # fmt: skip

SPREADS = ("Var", "Cov", "Corr", "sd")
OF_A_FIT = ("residual", "fitted", "leverage", "residual_variance", "t_ratio", "residual_squares")


def varies(reading: Reading, fit: Fit, name: Name, frame: Frame) -> bool:
    if not reading.learned.random:
        return False
    scope = reading.scope
    if said := _said_fixed(reading, name):
        reading.assume(f"{name} is not random", said)
        return False
    response = names(fit.model.response)[0].family
    regressor = name.letter.lower() in {data.letter.lower() for data in fit.model.data - {response}}
    if (regressor or name.letter in "zZ") and _is_about_model(reading, fit):
        return regressors_vary(reading, fit, name)
    if name.letter in "ρφθσ" and not name.accents:
        return False
    if scope.trait(name, *RANDOM[:-1]) or name in scope.recalled(_shown_random, reading.link):
        return True
    if name.letter.isupper() and name.letter.isascii() and not reading.matrices:
        outside = (other.family for side in reading.link.sides for other in outside_moments(side))
        return name not in outside or name.letter in "XYZ"
    constant = name.letter in CONSTANTS or (reading.matrices and name.letter in "DFGSVW")
    if constant and not name.accents and not _is_effect(reading, name):
        if frame.averaged and name.letter.isascii():
            reading.assume(f"{name} is not random")
        return False
    return True


def _said_fixed(reading: Reading, name: Name) -> Declared | None:
    """What is only held for the moment varies again in a link that conditions or averages on it."""
    calls = list(_moments(*reading.link.sides))
    conditioned = any(name in names(call.given) for call in calls if call.given) and calls[1:]
    if said := reading.scope.trait(name, "fixed", "held"):
        averaged = any(names(*call.arguments) == [name] for call in calls)
        return None if conditioned or (averaged and said[0].quality == "held") else said[1]
    return None


def _is_effect(reading: Reading, name: Name) -> bool:
    """The a_i of a panel."""
    indexed = reading.scope.indexed
    panel = any(len(letters) == 2 for letters in indexed.values())
    return panel and name.letter in "abcd" and indexed.get(name) == ("i",)


def _is_about_model(reading: Reading, fit: Fit) -> bool:
    """General random variables are not a regression's."""
    if fit.declared:
        return True
    scope = reading.scope
    limits = (
        each.relation for each, at in scope.each(Assumption) if at.start >= scope.paragraph.start
    )
    if any(
        chain.relations[0].sign == "→" and Name("β", (), ("hat",)) in names(chain)
        for chain in limits
    ):
        return False  # all that is needed of the estimate is assumed
    optima = {
        name
        for each, _ in scope.each(Definition)
        if has_moments(each.body)
        for name in names(each.left)
    }
    own = [
        n for n in spoken_of(reading.link, scope) if n not in optima and not scope.trait(n, "fixed")
    ]
    designed = reading.matrices and Name("X") in spoken_of(reading.link, scope)
    defined = {name for each, _ in scope.each(Definition) for name in names(each.body)}
    fitted = any(name.accents == ("hat",) or name.letter in "yY" for name in own)

    def shows(name: Name) -> bool:
        if name.letter == "S" and name.label in ("xx", "xy", "yx", "yy"):
            return True
        if (len(name.letter) == 3 and name.letter.isupper()) or scope.trait(name, *OF_A_FIT):
            return True
        if name.letter in "αβ":
            return fitted or name not in defined
        if name.letter in "bθw":
            return designed or (name.letter == "b" and (bool(name.tags) or Name("σ") in own))
        if name.letter in "yYuεe":
            return name.accents == ("hat",) or designed
        return name.letter in "hH" and Name("σ") in own

    spoken = scope.trait(name_of(ERRORS), *RANDOM, "homoskedastic") or Name("k") in own
    return any(map(shows, own)) or (bool(spoken) and any(name.letter in "se" for name in own))


def _moments(*nodes: Node) -> Iterator[t.Call]:
    parts = (part for node in nodes for part in t.walk(node))
    return (part for part in parts if isinstance(part, t.Call) and part.name in MOMENTS)


def _shown_random(link: Link, scope: Scope) -> set[Name]:
    """What has a variance or a law of its own, is conditioned on, or is dated in an equation."""
    assumed = [assumption.relation for assumption, _ in scope.each(Assumption)][:20]
    found: list[Node] = []
    for call in _moments(*link.sides, *assumed):
        latin = getattr(call.arguments[0], "name", "β").isascii()
        found += call.arguments if call.name in SPREADS or (call.name == "E" and latin) else ()
        found += [call.given] if call.given else []
    for chain in assumed:
        found += chain.members[: {"∼": 1, "⊥": 2}.get(chain.relations[0].sign, 0)]
    equations = [chain for chain in assumed if is_recurrence(*chain.members[:2])]
    near = (each.body for each, at in scope.each(Definition) if scope.is_near(at))
    for side in (*(side for chain in equations for side in chain.members), *near):
        found += (
            term for _, term in signed_terms(side) if getattr(term, "subscript", ()) == ("t",)
        )
    parts = (part for node in found for part in listed(node))
    return {name_of(part).family for part in parts if isinstance(part, Symbol)}


def fixes_regressors(reading: Reading, fit: Fit) -> bool:
    """As E(y | x = 3) does, where the model is stated and nothing ties its errors to x."""
    scope, model = reading.scope, fit.model
    calls = list(_moments(*reading.link.sides))
    if not (fit.declared and calls) or model.in_matrices or scope.unread("regressors", "mean"):
        return False
    response = names(model.response)[0].family
    for call in calls:
        conditions = listed(call.given) if call.given else ()
        pairs = [
            c.members
            for c in conditions
            if isinstance(c, t.Chain) and c.relations == (t.Relation("="),)
        ]
        fixed = {
            name_of(left).family
            for left, right in pairs
            if isinstance(left, Symbol) and is_numeric(right)
        }
        if not fixed or fixed != model.data - {response} or len(fixed) != len(conditions):
            return False
    stated = (each.relation for each, _ in scope.each(Assumption))
    tied = any(has_moments(chain) and chain.relations[0].sign == "≠" for chain in stated)
    return not tied and not any(
        scope.trait(name, "binary", "random") for name in model.data - {response}
    )


def regressors_vary(reading: Reading, fit: Fit, name: Name) -> bool:
    link, scope = reading.link, reading.scope
    response = names(fit.model.response)[0].family
    data = fit.model.data - {response}
    spoken = (
        scope.trait(
            each, "fixed", "held", "random", "iid", "independent", "normal", "standard_normal"
        )
        for each in (name_of(REGRESSORS), name, *sorted(data))
    )
    said = max(filter(None, spoken), key=lambda found: found[1].start, default=None)
    calls = list(_moments(*link.sides))
    letters = {each.letter.lower() for each in data} | {"z"}
    alone = any(
        all(each.letter.lower() in letters for each in names(part))
        for call in calls
        for part in call.arguments
    ) or any(call.given and t.holds(t.Chain, call.given) for call in calls)
    limit = link.sign == "→" or any(call.name in ("plim", "AVar") for call in calls)
    if (
        said
        and said[0].quality in ("fixed", "held")
        and not limit
        and not (alone and not scope.is_near(said[1]))
    ):
        reading.assume("the regressors are fixed", said[1])
        return False
    if limit and fit.model.error and (lapse := scope.unread("regressors")):
        reading.rivals.append(lapsed(lapse))
    if fixes_regressors(reading, fit):
        return False
    if limit or alone:
        return True
    for definition, _ in scope.definitions.get(name.letter, ()):
        if any(each.letter == response.letter for each in names(definition.body)):
            reading.rivals.append(f"{name} is made from the response, so it cannot be held fixed")
    endogenous = any(
        {each.letter.lower() for each in names(assumption.relation)} & {*letters, "regressors"}
        and has_moments(assumption.relation)
        and assumption.relation.relations[0].sign == "≠"
        for assumption, _ in scope.each(Assumption)
    )
    own = (
        each.relation.members[0]
        for each, at in scope.each(Assumption)
        if at.start >= scope.paragraph.start
    )
    assumed = list(_moments(*own))
    here = said is not None and said[1].start >= scope.paragraph.start
    unconditional = here and bool(assumed) and not any(call.given for call in assumed)
    if calls and all(call.given for call in calls) and not unconditional:
        return False
    endogenous |= any(
        {each.letter.lower() for each in names(*call.arguments)} <= letters for call in assumed
    )
    if endogenous or said:
        rival = Option(
            "it holds given the regressors, which are said to be random"
            " (derive: let regressors be fixed)"
        )
        return reading.choose(
            "regressors", (True, FAIR), *[(False, rival)] * (not (endogenous or here))
        )
    vague = scope.unread(*(each.letter for each in data), faded=True)
    near = vague if vague and vague.start >= scope.paragraph.start else None
    if lapse := scope.unread("regressors") or near:
        return reading.choose("regressors", (True, FAIR), (False, Option(lapsed(lapse))))
    reading.defaults.add("regressors")
    reading.assume("the regressors are held fixed")
    return False


def truth(reading: Reading, fits: list[Fit], response: Name) -> Fit | None:
    """The latest stated one whose parameters the link has, or else the link's own model."""
    own = [fit for fit in fits if names(fit.model.response)[0].family == response]
    if not own or (own[0] is fits[0] and not _is_about_model(reading, fits[0])):
        return None

    def shown(fit: Fit) -> int:
        found = (fit.coefficient(name, Frame(True)) for name in reading.link.names)
        return sum(1 for each in found if each and not (each[0].accents or each[0].latin))

    stated = [fit for fit in own if fit.declared and fit.model.error and not fit.model.fitted]
    if own[0] is not fits[0]:
        return next((fit for fit in stated if shown(fit)), None)
    near = [fit for fit in stated if fit.declared and reading.scope.is_near(fit.declared)]
    alike = [fit for fit in near if fit.model.in_matrices == own[0].model.in_matrices]
    candidates = sorted(
        alike or [own[0]],
        key=lambda fit: (-shown(fit), fit.model.formula.members[0] != fit.model.response),
    )
    distinct = list({fit.model.regression: fit for fit in reversed(candidates)}.values())[::-1]
    best = [
        fit for fit in sorted(distinct, key=candidates.index) if shown(fit) == shown(candidates[0])
    ]
    chosen = reading.either("truth", *best[:2])
    chosen.use()
    return chosen


def generality(reading: Reading, fit: Fit) -> list[tuple[bool, Option]]:
    """Whether the link is a general rule, whose letters only happen to be the model's."""
    link = reading.link
    drawn = link.random or is_drawn(reading.scope)
    if (
        panel_letters(reading)
        or has_wide_response(reading)
        or (drawn and not _is_about_model(reading, fit))
    ):
        return [(True, FAIR)]
    estimates = any(name.accents or len(name.letter) > 1 for name in link.names)
    foreign = any(name.letter not in "XxYyβbeuεσIHPMnkKp" for name in link.names) or not link.random
    squared = any(
        isinstance(part, t.Transpose) and isinstance(part.body, Symbol) and part.body.name == "X"
        for side in link.sides for part in t.walk(side)
    ) and not link.random  # fmt: skip
    return [(False, FAIR), *[(True, FAIR)] * (not estimates and not squared and foreign)]
