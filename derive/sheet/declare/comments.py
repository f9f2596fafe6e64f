"""Declarations that are given directly: in `derive:` comments, or by an option."""

import re
from collections.abc import Iterator
from dataclasses import replace

from derive.formula import tree as t
from derive.formula.reader import read
from derive.formula.tree import Chain, Node, Symbol
from derive.model.model import Model as Specified
from derive.model.specification import read_model
from derive.sheet.declarations import (
    QUALITIES,
    ROLES,
    Assumption,
    Criterion,
    Declaration,
    Definition,
    Method,
    Model,
    Trait,
    Unread,
)
from derive.sheet.declare.criteria import criterion_of
from derive.sheet.declare.models import (
    lettered,
    model_in,
    models_within,
    partition,
    usual_models,
)
from derive.sheet.declare.objectives import objective_over
from derive.sheet.declare.phrases import NOUNS
from derive.sheet.writing import head_of, listed, tidied
from numeric.errors import Error

_BETWEEN = re.compile(r",(?![^(){}]*[)}])")


class CommentError(Error):
    """A `derive:` comment cannot be read."""


def declared_by(kind: str, text: str, current: Model | None) -> list[Declaration]:
    current = current or usual_models()[0]
    match kind:
        case "model":
            return list(models_given(text, current))
        case "assume":
            return [Assumption(link) for chain in _relations(text) for link in _links(chain)]
        case "define":
            left, *others = _formula(text).members
            if len(others) != 1 or not head_of(left):
                raise CommentError("write one symbol, =, and what it stands for")
            return [Definition(left, others[0])]
        case "minimise" | "minimize" | "maximise" | "maximize" if " over " in text:
            written, _, over = text.rpartition(" over ")
            named = listed(_formula(over).members[0])
            if aim := objective_over(_formula(written).members[-1], named, kind.startswith("max")):
                return [aim]
            raise CommentError(f"it is no smooth function of {over.strip()}")
        case "maximise" | "maximize":
            raise CommentError('name its unknowns, as in "maximise ... over a, b"')
        case "minimise" | "minimize":
            written, _, constraints = text.partition("subject to")
            objective = _formula(written).members[-1]
            found = criterion_of(objective, current)
            if constraints:
                model = next(models_within(objective), current)
                return [model, Criterion(model, objective, _relations(constraints))]
            if not any(isinstance(what, Criterion | Method) for what in found):
                raise CommentError(
                    'it is no smooth function of a line\'s misses; name its unknowns with "over"'
                )
            return found
        case "solve":
            conditions = _relations(text)
            model = next((m for chain in conditions for m in models_within(chain)), current)
            return [model, Criterion(model, None, conditions)]
        case "method" if text in set(Method):
            return [Method(text)]
        case "method":
            raise CommentError(f"the methods are {', '.join(method.value for method in Method)}")
        case "let":
            return [_trait(text)]
    return [Unread(text)]


def models_given(text: str, current: Model | None = None) -> Iterator[Declaration]:
    """An equation keeps its letters. A `~` formula gets each usual lettering."""
    if "=" in text and len(members := _formula(text).members) == 2:
        split = (
            current
            and isinstance(members[0], Symbol)
            and partition(members[0], members[1], current)
        )
        if model := split or model_in(*members):
            yield model
            return
    specified = read_model(text)
    if specified.symbolic:
        model = next(model for model in usual_models() if model.effects[-1].run)
        yield model if specified.intercept else replace(model, effects=model.effects[1:])
    else:
        yield from _in_usual_letters(specified)


def _in_usual_letters(specified: Specified) -> Iterator[Declaration]:
    """y and x_j stand for its terms, unless the terms have those names themselves."""
    words = frozenset(specified.variables)
    terms = (specified.response, *specified.regressors)
    response, *regressors = trees = [_term(term.name, words) for term in terms]
    yield from reversed(list(lettered(response, tuple(regressors), specified.intercept)))
    taken = {
        part.name.lower() for tree in trees for part in t.walk(tree) if isinstance(part, Symbol)
    }
    if "y" not in taken:
        yield from (Definition(Symbol(letter), response) for letter in "yY")
    for place, regressor in enumerate(regressors, 1):
        label = (str(place),) * (len(regressors) > 1)
        if "x" not in taken:
            yield from (Definition(Symbol(letter, label), regressor) for letter in "xX")


def _term(name: str, words: frozenset[str]) -> Node:
    if numbered := re.fullmatch(r"([^\W\d_])_?(\d+)", name):
        return Symbol(numbered[1], (numbered[2],))
    if name in words:
        return Symbol(name)
    return read(name.replace(":", "*").removeprefix("I"), words).members[0]


def _trait(text: str) -> Trait:
    written, _, quality = text.rpartition(" be ")
    things = listed(_formula(written).members[0]) if written else ()
    if not things or not all(isinstance(thing, Symbol) for thing in things):
        raise CommentError('write it as "let X, Y be independent"')
    named = tuple(thing for thing in things if isinstance(thing, Symbol))
    if " by " in quality:
        return Trait(
            "shape", named, tuple(_formula(side).members[0] for side in quality.split(" by "))
        )
    if (quality := quality.strip().replace(" ", "_")) not in QUALITIES | ROLES:
        known = ", ".join(sorted(QUALITIES | ROLES)).replace("_", " ")
        raise CommentError(f"a symbol may be n by k, or one of: {known}")
    return Trait(quality, named)


def _formula(text: str) -> Chain:
    return tidied(read(text, frozenset(NOUNS)))


def _relations(text: str) -> tuple[Chain, ...]:
    chains = tuple(map(_formula, _BETWEEN.split(text)))
    if not all(chain.relations for chain in chains):
        raise CommentError("it needs a relation sign")
    return chains


def _links(chain: Chain) -> Iterator[Chain]:
    for at, relation in enumerate(chain.relations):
        yield Chain(chain.members[at : at + 2], (relation,))
