"""What `--test` is given: restrictions on a fit's coefficients, dummies included."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from derive.formula.tree import Node
from derive.model.grammar import ModelParser
from derive.model.model import Model, ModelError, Term
from derive.model.quantity import Observed
from derive.model.restrictions import read_restrictions
from derive.model.terms import number, spelled

_DUMMY = re.compile(r"(?:`([^`]+)`|([\w.]+))(\[[^\]]*\])|`[^`]*`")


def read_hypotheses(model: Model, text: str, names: Sequence[str]) -> list[tuple[Fraction, ...]]:
    """For each, a multiplier for every one of the fit's `names`, and then the value.

    A term alone says that it is zero, and a category stands for each of its dummies.
    """
    if not isinstance(text, str):
        raise ModelError(f'a hypothesis is text, such as "x1 = x2 = 0", not {type(text).__name__}')
    parser = ModelParser(_DUMMY.sub(lambda m: f"`{m[1] or m[2]}{m[3]}`" if m[3] else m[0], text))

    def meanings(node: Node) -> list[str]:
        name = spelled(node)
        family = _factors(re.sub(r"(?:^|(?<=:))C\((.*?)\)(?=:|$)", r"\1", name))
        dummies = [own for own in names if _factors(re.sub(r"\[.*?\](?=:|$)", "", own)) == family]
        dummies = [f"`{own}`" for own in dummies if _factors(own) != family]
        return dummies if dummies and name not in names else [parser.source(node)]

    equations: list[str] = []
    while not equations or parser.take(","):
        members = [parser.sum()]
        while parser.take("="):
            members.append(parser.sum())
        # Each is set equal to the number, if there is one.
        members.sort(key=lambda node: number(node) is not None)
        *tested, last = [own for node in members for own in meanings(node)] + ["0"] * (
            not members[1:]
        )
        equations += (f"{own} = {last}" for own in tested)
    parser.expect("end", "a comma between hypotheses")

    if tuple(names) != model.names or any(term.factors for term in model.regressors):
        terms = tuple(Term(name, Observed(name)) for name in names[model.intercept :])
        model = replace(model, regressors=terms, letters=None)
    found = read_restrictions(", ".join(equations), model)
    return [(*each.multipliers[not model.intercept :], each.value) for each in found]


def _factors(name: str) -> list[str]:
    return sorted(name.split(":"))
