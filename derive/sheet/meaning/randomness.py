"""Which letters are random, and by which model a response arises."""

from collections.abc import Iterator

from derive.calculus import matrices as m
from derive.calculus.term import Term
from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Assumption, Criterion
from derive.sheet.meaning.fits import Fit
from derive.sheet.meaning.indices import panel_letters
from derive.sheet.meaning.reading import FAIR, Frame, Option, Reading, lapsed
from derive.sheet.meaning.subjects import spoken_of
from derive.sheet.writing import (
    ERRORS,
    MOMENTS,
    REGRESSORS,
    Name,
    has_moments,
    name_of,
    names,
    opened,
    outside_moments,
)

CONSTANTS = frozenset("abcdhklmnpqrswABCHIJKLMNPQRTαβγδθκλμπρστφψωΓΛΣΩΨΦΠ")
"""The letters that are taken for constants, unless the sheet shows otherwise."""
RANDOM = (
    "random", "independent", "iid", "identical", "normal", "standard_normal", "uncorrelated",
    "correlated", "white_noise", "stationary", "pairwise", "bernoulli", "poisson", "arbitrary",
)  # fmt: skip


def varies(reading: Reading, fit: Fit, name: Name, frame: Frame) -> bool:
    if not reading.learned.random:
        return False
    scope = reading.scope
    moments = list(_moments(*reading.link.sides))
    conditioned = any(name in names(call.given) for call in moments if call.given)
    if (said := scope.trait(name, "fixed")) and not (conditioned and moments[1:]):
        reading.assume(f"{name} is not random", said[1])
        return False
    response = names(fit.model.response)[0].family
    regressor = name.letter.lower() in {data.letter.lower() for data in fit.model.data - {response}}
    if (regressor or name.letter in "zZ") and _is_about_model(reading, fit):
        return regressors_vary(reading, fit, name)
    if name.letter in "ρφθσ" and not name.accents:
        return False
    if scope.trait(name, *RANDOM[:-1]) or name in _shown_random(reading):
        return True
    if (
        name.letter.isupper()
        and name.letter.isascii()
        and not reading.matrices
    ):
        return (
            name
            not in (other.family for side in reading.link.sides for other in outside_moments(side))
            or name.letter in "XYZ"
        )
    if (
        (name.letter in CONSTANTS or (reading.matrices and name.letter in "DFGSVW"))
        and not name.accents
        and not (
            name.letter in "abcd" and scope.indexed.get(name) == ("i",) and _is_effect(reading)
        )
    ):
        if frame.averaged and name.letter.isascii():
            reading.assume(f"{name} is not random")
        return False
    return True


def _is_effect(reading: Reading) -> bool:
    return any(len(letters) == 2 for letters in reading.scope.indexed.values())


def _is_about_model(reading: Reading, fit: Fit) -> bool:
    """General random variables are not a regression's."""
    if fit.declared:
        return True
    own = spoken_of(reading.link, reading.scope)
    designed = reading.matrices and Name("X") in own

    def shows(name: Name) -> bool:
        if name.letter in "αβ" or len(name.letter) == 3 and name.letter.isupper():
            return True
        if name.letter in "bθw":
            return designed or (name.letter == "b" and (bool(name.tags) or Name("σ") in own))
        return (
            name.letter in "yYuεe"
            and (name.accents == ("hat",) or designed)
            or name.letter in "hH"
            and Name("σ") in own
        )

    spoken = (
        reading.scope.trait(name_of(ERRORS), *RANDOM, "homoskedastic")
        or any(name == Name("s") for name in own)
        and Name("k") in own
    )
    return any(map(shows, own)) or (bool(spoken) and any(name.letter in "se" for name in own))


def _moments(*nodes: Node) -> Iterator[t.Call]:
    parts = (part for node in nodes for part in t.walk(node))
    return (part for part in parts if isinstance(part, t.Call) and part.name in MOMENTS)


def _shown_random(reading: Reading) -> set[Name]:
    """What has a variance or a law of its own, or is conditioned on."""
    assumed = [assumption.relation for assumption, _ in reading.scope.each(Assumption)][:20]
    found: list[Node] = []
    for call in _moments(*reading.link.sides, *assumed):
        found += call.arguments if call.name in ("Var", "Cov", "Corr", "sd") else ()
        found += (
            call.arguments
            if call.name == "E" and getattr(call.arguments[0], "name", "β").isascii()
            else ()
        )
        found += [call.given] * bool(call.given)  # type: ignore[list-item]
    for chain in assumed:
        found += chain.members[: {"∼": 1, "⊥": 2}.get(chain.relations[0].sign, 0)]
    return {name_of(inner).family for node in found if isinstance(inner := opened(node), Symbol)}


def regressors_vary(reading: Reading, fit: Fit, name: Name) -> bool:
    link, scope = reading.link, reading.scope
    data = fit.model.data - {names(fit.model.response)[0].family}
    spoken = (
        scope.trait(each, "fixed", "random", "independent", "normal", "standard_normal")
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
        and said[0].quality == "fixed"
        and not limit
        and not (alone and not scope.is_near(said[1]))
    ):
        reading.assume("the regressors are fixed", said[1])
        return False
    if limit and fit.model.error and (lapse := scope.unread("regressors")):
        reading.rivals.append(lapsed(lapse))
    if limit or alone:
        return True
    if calls and all(call.given for call in calls):
        return False
    endogenous = any(
        {each.letter.lower() for each in names(assumption.relation)} & {*letters, "regressors"}
        and has_moments(assumption.relation)
        and assumption.relation.relations[0].sign == "≠"
        for assumption, _ in scope.each(Assumption)
    )
    endogenous |= any(
        declared.start >= scope.paragraph.start and all(each.letter.lower() in letters for each in names(*call.arguments))
        for assumption, declared in scope.each(Assumption) for call in _moments(assumption.relation.members[0])
    )  # fmt: skip
    if endogenous or said:
        rival = Option(
            "it holds given the regressors, which are said to be random (derive: let regressors be fixed)"
        )
        near = endogenous or (said and said[1].start >= scope.paragraph.start)
        return reading.choose("regressors", (True, FAIR), *[(False, rival)] * (not near))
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
        key=lambda fit: (-shown(fit), not fit.model.formula.members[0] == fit.model.response),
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
    if panel_letters(reading) or (link.random and not _is_about_model(reading, fit)):
        return [(True, FAIR)]
    estimates = any(name.accents or len(name.letter) > 1 for name in link.names)
    foreign = any(name.letter not in "XxYyβbeuεσIHPMnkKp" for name in link.names) or not link.random
    squared = any(
        isinstance(part, t.Transpose) and isinstance(part.body, Symbol) and part.body.name == "X"
        for side in link.sides for part in t.walk(side)
    ) and not link.random  # fmt: skip
    return [(False, FAIR), *[(True, FAIR)] * (not estimates and not squared and foreign)]


def multiplier(fit: Fit, symbol: Symbol, frame: Frame) -> Term | None:
    """A Lagrangian's, at the solution."""
    for criterion, _ in fit.reading.scope.each(Criterion):
        if symbol in criterion.multipliers and criterion.model.regression == fit.model.regression:
            if frame.free is not None:
                fit.reading.points[fit.multiplier(symbol)] = (
                    multiplier(fit, symbol, Frame())
                    if fit.reading.solving
                    else fit.multiplier(symbol)
                )  # type: ignore[assignment]
                return fit.multiplier(symbol)
            before = criterion.multipliers[: criterion.multipliers.index(symbol)]
            start = len(fit.trial.rows) + sum(len(fit.multiplier(other).rows) for other in before)
            blocks = range(start, start + len(fit.multiplier(symbol).rows))
            return m.blocks_of(fit.solution(criterion), blocks, range(1))
    return None
