"""Which model a link is about: the latest of those that explain most of its symbols."""

from collections.abc import Mapping
from functools import lru_cache

from derive.formula import tree as t
from derive.sheet.declarations import Criterion, Declared, Model
from derive.sheet.declare.models import usual_models
from derive.sheet.meaning.fits import LATIN
from derive.sheet.meaning.reading import FAIR, SPARE, Link, Option
from derive.sheet.meaning.scope import Scope
from derive.sheet.writing import ZERO, Name, is_counter, name_of, names, shows_matrices

Candidate = tuple[Model, Declared | None]

MOST_RECALLED = 12
MOST_MODELS = 5
MOMENT_LETTERS = ("S", "s", "r", "SS", "SP", "R", "SST", "ρ")


def stated_models(scope: Scope) -> list[Candidate]:
    latest: dict[Model, Declared] = {}
    for model, declared in scope.each(Model):
        latest.setdefault(model, declared)
    return list[Candidate](latest.items())[:MOST_RECALLED]


def subjects_of(link: Link, scope: Scope) -> list[tuple[Candidate, Option]]:
    spoken = spoken_of(link, scope)
    listed = {(name.letter, len(name.tags)) for name in spoken if name.tags in (("n",), ("N",))}
    rowless = (n._replace(tags=()) if (n.letter, len(n.tags)) in listed else n for n in spoken)
    written = frozenset(map(_plain, rowless))  # x₁ is a row where it stands beside x_n
    matrices = link.matrices or (t.holds(t.Node, *link.above) and _above_shows(link))
    own = (each for name in link.names for each, _ in scope.definitions.get(name.letter, ())[:1])
    matrices |= t.holds(t.Derivative, *link.sides) and shows_matrices(*(each.body for each in own))
    stated = stated_models(scope)
    scores = dict(_usual(written - _weights(scope), matrices, _slope_letter(link, scope)))
    usual: list[Candidate] = [(model, None) for model in scores]
    whole = not t.holds(t.Sum, *link.sides) and not any(map(_is_of_rows, link.names))
    for model, _ in stated:
        scores[model] = 1.06 * _explained(model, written, matrices or (whole and model.in_matrices))
    if short := _misspecified(stated, link, scope):
        return [(short, FAIR)]
    # A fitted line gives way to the model that it is fitted to.
    latest = {model.regression: at for at, (model, _) in reversed(list(enumerate(stated)))}
    stated.sort(key=lambda each: (latest[each[0].regression], each[0].fitted or not each[0].error))
    ranked = sorted([*stated, *usual], key=lambda candidate: -scores[candidate[0]])
    first = ranked[0]
    options, seen = [(first, FAIR)], {first[0].regression}
    for model, declared in sorted(
        ranked[1:], key=lambda each: not (each[1] and scope.is_near(each[1]))
    ):
        usual_ones = [other.in_matrices for (other, at), _ in options[1:] if at is None]
        if model.regression in seen or len(options) == MOST_MODELS:
            continue
        if declared:
            option = _instead(first, (model, declared), scores, scope)
        elif model.in_matrices in usual_ones or not (model.intercept or matrices):
            continue
        else:
            option = _usual_instead(first, model, written, matrices, scope)
        if option:
            seen.add(model.regression)
            options.append(((model, declared), option))
    return options


def _weights(scope: Scope) -> set[Name]:
    """The w of a stated Σw(y − a − bx)² is no vector of coefficients."""
    stated = (each for each, _ in scope.each(Criterion) if each.objective)
    return {
        _plain(name)
        for each in stated
        for name in {*names(each.objective or ZERO)} - {*names(each.model.formula)}
    }


def _misspecified(stated: list[Candidate], link: Link, scope: Scope) -> Candidate | None:
    """The latest model, if it is fitted to the response of a longer one just above it."""
    if not stated[1:] or (link.matrices and not stated[0][0].in_matrices):
        return None
    near = [each for each in stated[:4] if each[1] and each[1].start >= scope.paragraph.start]
    for short, declared in near:
        estimates = {name_of(e.coefficient)._replace(accents=()) for e in short.effects}
        marks = {e.coefficient.accents for e in short.effects} - {()} or {("hat",)}
        letters = {name.letter for name in estimates}
        own = [name for name in link.names if name.accents and name.letter in letters]
        if short.error or any(
            n.accents not in marks or n._replace(accents=()) not in estimates for n in own
        ):
            continue
        longer = (m for m, _ in near if m.error and not m.fitted and m.response == short.response)
        if any(
            len(m.effects) >= len(short.effects) and m.regression != short.regression
            for m in longer
        ):
            return short, declared
    return None


def _instead(
    first: Candidate, other: tuple[Model, Declared], scores: Mapping[Model, float], scope: Scope
) -> Option | None:
    """How another of the sheet's models may stand in for the likeliest."""
    (best, stated), (model, declared) = first, other
    if not (stated and scope.is_near(stated)):
        return FAIR
    line = declared.place and declared.place.line
    rival = Option(f"it holds for the model of line {line} (derive: model ...)")
    if model.in_matrices != best.in_matrices:
        return FAIR if scope.is_near(declared) else SPARE if model.in_matrices else rival
    replaced = scope.paragraph.start <= stated.start > declared.start
    if not scope.is_near(declared):
        return SPARE
    alike = scores[model] == scores[best]
    return FAIR if alike and not (replaced and model.response == best.response) else rival


def _usual_instead(
    first: Candidate, model: Model, written: frozenset[Name], matrices: bool, scope: Scope
) -> Option:
    best, stated = first
    if model.in_matrices and model.effects[1:] and any(map(_is_of_block, written)):
        return FAIR
    if matrices and model.in_matrices and best.effects[1:] and (best.intercept or best.in_matrices):
        return FAIR  # X and β stand for all the columns
    if matrices or (stated and (scope.is_near(stated) or len(best.effects) == 2)):
        return SPARE
    return Option("it holds for another regression (derive: model ...)")


def _is_of_block(name: Name) -> bool:
    """X₁, or M₁."""
    return name.letter in "XMPH" and name.label in ("1", "2")


def _slope_letter(link: Link, scope: Scope) -> str:
    """Where b wears the hats, it is no estimate but the parameter."""
    hatted = {name.letter for name in scope.written if name.accents == ("hat",)}
    hatted |= {name.letter for name in link.names} & {"β"}
    return next((letter for letter in "βbB" if letter in hatted), "β")


@lru_cache(maxsize=1024)
def _usual(written: frozenset[Name], matrices: bool, letter: str) -> dict[Model, float]:
    """One in rarer letters must explain several symbols."""
    scores = {model: _explained(model, written, matrices) for model in usual_models(letter)}
    return {
        model: score
        for model, score in scores.items()
        if (own := model.effects[-1].coefficient.name) == letter
        or (score > 2.5 and any(name.letter == own for name in written))
    }


def spoken_of(link: Link, scope: Scope) -> list[Name]:
    """Its symbols, with those of their definitions."""
    return scope.recalled(_spoken_of, link)


def _spoken_of(link: Link, scope: Scope) -> list[Name]:
    found = dict.fromkeys(link.names)
    for _ in range(2):
        for name in list(found):
            for definition, _ in scope.definitions.get(name.letter, ())[:2]:
                if names(definition.left)[0].accents == name.accents:
                    found |= dict.fromkeys(names(definition.body))
    return list(found)


def _is_of_rows(name: Name) -> bool:
    return "bar" in name.accents or name.letter in "Ssr" or any(map(is_counter, name.tags))


def _above_shows(link: Link) -> bool:
    return Link(link.above[-1], "=", link.above[0]).matrices


@lru_cache(maxsize=4096)
def _explained(model: Model, written: frozenset[Name], matrices: bool) -> float:
    blocks = sum(effect.vector for effect in model.effects) > 1
    awry = blocks / 10 + (matrices and not model.in_matrices) / 2
    awry += any(name.mark for name in model.data) / 20
    return round(sum(_explains(model, name, matrices) for name in written) - awry, 6)


@lru_cache(maxsize=4096)
def _plain(name: Name) -> Name:
    return name._replace(
        tags=tuple("j" if tag[0] == "j" else tag for tag in name.tags if tag[0] not in "it"),
        mark="",
    )


@lru_cache(maxsize=16384)
def _explains(model: Model, name: Name, matrices: bool) -> float:
    run = next((effect for effect in model.effects if effect.run), None)
    if name.letter in MOMENT_LETTERS and name.tags and name.family not in model.data:
        digits = {digit for digit in name.label if digit.isdecimal()}
        labels = {data.label for data in model.data} | {"1"}
        letters = {data.letter.lower() for data in model.data if not data.tags}
        if digits or "j" in name.tags:
            return float(
                (bool(run) or (digits <= labels and len(model.effects) > 2)) and not matrices
            )
        return float(set(name.label.lower()) <= letters and not model.in_matrices)
    if model.error and name.letter == model.error.name:
        return 0.25
    if name.letter != "X" and _is_of_block(name):
        return 0.5 * (matrices and model.in_matrices and len(model.effects) > 1)
    return max(_as_data(model, name, matrices), _as_coefficient(model, name, matrices))


def _as_data(model: Model, name: Name, matrices: bool) -> float:
    best = 0.0
    vectors = {
        name_of(e.regressor).family
        for e in model.effects
        if e.vector and isinstance(e.regressor, t.Symbol)
    }
    run = any(effect.run for effect in model.effects)
    for data in model.data:
        if data.letter.lower() != name.letter.lower():
            continue
        case = 1.0 if data.letter == name.letter else 0.95
        if data in vectors:
            fits = 1.0 if matrices or (name.letter.isupper() and "bar" not in name.accents) else 0.4
            best = max(best, fits * (1 if data.tags == name.family.tags else 0.5))
        elif data.letter in "yY":
            best = max(best, case if data.tags == name.family.tags else 0.5)
        elif matrices and not name.tags and name.letter == "X":
            best = max(best, 0.5)
        elif data.tags == name.tags or (name.tags and (run or ("j" in name.tags and data.tags))):
            best = max(best, case if run <= bool(name.tags) else 0.3)
        elif not data.tags and not run:
            best = max(best, 0.6 * case)
    return best


def _as_coefficient(model: Model, name: Name, matrices: bool) -> float:
    best = 0.0
    labels = tuple(tag for tag in name.tags if tag.isdecimal() or tag in "jk" or is_counter(tag))
    for effect in model.effects:
        own = name_of(effect.coefficient).family
        if name.letter not in (own.letter, LATIN.get(own.letter)) or "bar" in name.accents:
            continue
        letter = 1.0 if name.letter == own.letter else 0.9
        if (own.tags[:1] == labels and not effect.run) or (labels and effect.run):
            best = max(best, letter if effect.vector <= matrices else 0.8 * letter)
        elif effect.vector or labels == ("j",) or (matrices and not labels):
            best = max(best, 0.6 * letter)
    return best
