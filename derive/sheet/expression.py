"""What a lone formula stands for under a model, when it is to be computed rather than judged.

A verdict may rest on the likeliest reading. A number may not: every doubt here is refused.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from derive.calculus.decision import Verdict
from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.tree import Symbol
from derive.model.model import Model
from derive.model.quantity import Quantity, descend
from derive.proof.decide import decide
from derive.sheet.ambiguity import doubts_in
from derive.sheet.clauses import Clause, FormulaError, clauses_of
from derive.sheet.scalar.context import Context
from derive.sheet.scalar.fit import LATIN, Typical
from derive.sheet.scalar.meaning.translation import Translation
from derive.sheet.scalar.premises.assumed import Letters
from derive.sheet.scalar.premises.opening import model_fit, opening
from derive.sheet.scalar.reading import Scope, Site, Unknown
from derive.sheet.scalar.usage import Usage, symbols, tags
from derive.sheet.statement import Place, Statement

ESTIMATES = frozenset("abβ")


def meaning_of(formula: str, model: Model) -> tuple[str | None, Quantity]:
    """The name in `name = formula`, if there is one, and the formula's value."""
    whole, constants = clauses_of(formula, frozenset(model.variables))
    values: dict[Symbol, Quantity] = {}

    def value_of(clause: Clause, within: tuple[Symbol, ...]) -> Quantity:
        for symbol in symbols(clause.body):
            if symbol in within:
                raise FormulaError(f"{constants[symbol].name} is given in terms of itself")
            if symbol in constants and symbol not in values:
                values[symbol] = value_of(constants[symbol], (*within, symbol))
                if any(row != "n" and not row.isdecimal() for row in values[symbol].rows):
                    raise FormulaError(f"{constants[symbol].name} must be one number for all rows")
        try:
            return _value(clause, model, values)
        except Unknown as unknown:
            raise _refusal(clause, str(unknown), unknown.node.span[0]) from None
        except Typical as typical:
            labels = ", ".join(typical.labels)
            raise FormulaError(f"{typical.letter} must be one of {labels}") from None

    value = value_of(whole, ())
    for symbol in constants.keys() - values.keys():
        raise FormulaError(
            f"{constants[symbol].name} is given a value, but {whole.text} has no use for it"
        )
    return whole.name, value


def _refusal(clause: Clause, cause: str, offset: int) -> FormulaError:
    return FormulaError(f"{cause}\n    {clause.text}\n    {' ' * offset}^")


def _value(clause: Clause, model: Model, constants: Mapping[Symbol, Quantity]) -> Quantity:
    node = clause.body
    usage = Usage([Statement(t.Chain((node,)), "", ((0, Place("", None, 1)),))])
    usage.deviations = False
    _refuse_homonyms(node, model.variables)
    site = Site(_context(node, model, usage), 0, (node,))
    scope = Scope(usage.row, _numbered_rows(node, model), values=constants)
    parameters = {"bare": 1}  # a bare β is the parameter, which no data give

    reading = Translation(site, picks=parameters)
    value = reading.quantity(node, scope)
    for symbol in reading.strangers:
        raise Unknown(f"{to_plain(symbol)} is not in the model", symbol)
    if any(getattr(part, "domain", "") == "index" for part in descend(value)):
        raise FormulaError("a row's number is not a column; put it in the data, under another name")
    for cause, offset in doubts_in(clause.text, node, model.variables, usage):
        raise _refusal(clause, cause, offset)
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
