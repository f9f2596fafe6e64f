"""What a lone formula stands for under a model, when it is to be computed rather than judged.

A verdict may rest on the likeliest reading. A number may not: every doubt here is refused.
"""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.reader import read
from derive.model.model import Model
from derive.model.quantity import Quantity, descend
from derive.proof.decide import decide
from derive.proof.decision import Verdict
from derive.sheet.scalar.context import Context
from derive.sheet.scalar.fit import LATIN, Typical
from derive.sheet.scalar.meaning.translation import Translation
from derive.sheet.scalar.premises.assumed import Letters
from derive.sheet.scalar.premises.opening import model_fit, opening
from derive.sheet.scalar.reading import Scope, Site, Unknown
from derive.sheet.scalar.usage import Usage, symbols, tags, tidied
from derive.sheet.statement import Place, Statement
from numeric.errors import Error

ESTIMATES = frozenset("abβ")


class FormulaError(Error):
    """A formula has no meaning under the model, or more than one."""


def meaning_of(formula: str, model: Model) -> tuple[str | None, Quantity]:
    """The name in `name = formula`, if there is one, and the formula's value."""
    whole = read(formula, frozenset(model.variables))
    if [relation.sign for relation in whole.relations] not in ([], ["="]):
        raise FormulaError(f"{formula} is a relation; give one expression, or name = expression")
    name = formula[: whole.relations[0].span[0]].strip() if whole.relations else None
    try:
        return name, _value(tidied(whole.members[-1]), model)
    except Unknown as unknown:
        raise FormulaError(f"{unknown}\n    {formula}\n    {' ' * unknown.node.span[0]}^") from None
    except Typical as typical:
        raise FormulaError(f"{typical.letter} must be one of {', '.join(typical.labels)}") from None


def _value(node: t.Node, model: Model) -> Quantity:
    usage = Usage([Statement(t.Chain((node,)), "", ((0, Place("", None, 1)),))])
    usage.deviations = False
    _refuse_homonyms(node, model.variables)
    site = Site(_context(node, model, usage), 0, (node,))
    scope = Scope(usage.row, _numbered_rows(node, model))
    parameters = {"bare": 1}  # a bare β is the parameter, which no data give

    reading = Translation(site, picks=parameters)
    value = reading.quantity(node, scope)
    for symbol in reading.strangers:
        raise Unknown(f"{to_plain(symbol)} is not in the model", symbol)
    if any(getattr(part, "domain", "") == "index" for part in descend(value)):
        raise FormulaError("a row's number is not a column; put it in the data, under another name")
    _refuse_doubtful(node, usage)
    for row in filter(str.isalpha, value.rows - usage.rows - {"n"}):
        raise FormulaError(f"no sum runs over {row}; add \\sum_{row}, or call each row i")
    # Where books differ, the choice may cancel, as the divisor does in cov(x, y) / var(x).
    doubts = {name: d.options for name, d in reading.doubts.items() if d.wide or name == "divisor"}
    for picks in zip(*doubts.values(), strict=False):
        other = Translation(site, picks=parameters | dict(zip(doubts, picks, strict=True)))
        rival = other.quantity(node, scope)
        if rival is not value and decide(value, "=", rival).verdict is not Verdict.PROVED:
            raise FormulaError(f"books differ on {min(doubts)}; write it out as a sum")
    return value


def _context(node: t.Node, model: Model, usage: Usage) -> Context:
    context, first = opening(usage), _first_slope(node, model)
    if context.fit.first_label != first:
        context = replace(context, fits=(Letters(f"β_{first - 1}", first=first).fit(usage, 1),))
    fit = model_fit(model, context, exact=True)
    # Where a column is called x, x₁ is its first row, and not the first regressor.
    named = {*model.variables, *map(usage.cased, model.variables)}
    kept = {k: c for k, c in fit.columns.items() if k[0] not in named or "".join(k) in named}
    fit = replace(fit, columns=kept)
    if model.letters:  # b₂ estimates the equation's own β₂
        own = {(LATIN[g], label): j for (g, label), j in fit.parameters.items() if g in LATIN}
        fit = replace(fit, estimates=own)
    return replace(context, fits=(fit,))


def _first_slope(node: t.Node, model: Model) -> int:
    """Its number is the model's to give, and is never guessed from the formula."""
    if model.letters:
        return 2 if model.intercept and tags(model.letters.coefficients[0]) == ["1"] else 1
    numbered = [s for s in symbols(node) if s.name in "βb" and "".join(tags(s)).isdecimal()]
    for place, term in enumerate(model.regressors, 1):
        if numbered and re.fullmatch(r"[xX]\d+", term.name) and int(term.name[1:]) != place:
            cause = f"{term.name} is term {place} of the model, so this number has two meanings"
            raise Unknown(cause, numbered[0])
    return 1


def _numbered_rows(node: t.Node, model: Model) -> dict[str, str]:
    """x₅ is a row, unless the model has so many regressors."""
    columns = (symbol for symbol in symbols(node) if symbol.name in (*model.variables, *"xyXYue"))
    numbers = (found[0] for found in map(tags, columns) if len(found) == 1 and found[0].isdecimal())
    return {number: number for number in numbers if int(number) > len(model.regressors) + 2}


def _refuse_homonyms(node: t.Node, columns: Collection[str]) -> None:
    for symbol in (symbol for symbol in symbols(node) if symbol.name in columns):
        if symbol.name in ESTIMATES:
            raise Unknown(f"{symbol.name} is both a column and an estimate; rename it", symbol)
        numbered = (name for name in columns if name.removeprefix(symbol.name).isdecimal())
        if "".join(tags(symbol)).isdecimal() and (other := next(numbered, None)):
            raise Unknown(f"beside the column {other}, this may be a row or a column", symbol)


def _refuse_doubtful(node: t.Node, usage: Usage) -> None:
    for part in t.walk(node):
        match part:
            case t.Sum(index=index, upper=limit) if limit and (index or usage.row) in usage.rows:
                if not any(symbol.name in ("n", "N", "T") for symbol in symbols(limit)):
                    raise Unknown("a sum runs over all the rows, so it must end at n", limit)
            case t.Symbol(subscript=subscript) if "(" in subscript:
                raise Unknown("ranked values and fits that leave out a row are not read", part)
            case t.Power(t.Power()):
                raise Unknown("brackets must show which power comes first", part)
            case t.Product(factors, ""):
                for pair in pairwise(factors):
                    _refuse_doubtful_pair(*pair)


def _refuse_doubtful_pair(first: t.Node, second: t.Node) -> None:
    match first, second:
        case t.Ratio(t.Number()), t.Sum():
            pass  # 1/n Σx is never one over the sum.
        case t.Ratio(slash=True), _:
            raise Unknown("brackets must show whether this divides", second)
        case t.Number(), t.Symbol("e" | "E", (str(digits),)) if digits.isdecimal():
            raise Unknown("write a power of ten with its sign, as in 2e+3", second)
