"""Symbols that a sentence describes: "let d be the slope from regressing z on x"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from derive.formula.reader import ReadError, read
from derive.formula.tree import Symbol
from derive.model import glossary
from derive.model.quantity import ROW, Estimate, Observed, Quantity, Regression
from derive.sheet.cues import criterion_in, says
from derive.sheet.scalar.context import Context, Described
from derive.sheet.scalar.meaning.translation import Translation
from derive.sheet.scalar.meaning.variables import indexed
from derive.sheet.scalar.premises.assumptions import with_dummy
from derive.sheet.scalar.premises.variants import UNREAD
from derive.sheet.scalar.reading import Scope, Site
from derive.sheet.scalar.usage import name_of, tidied

LONGEST = 1500
"""Characters of the prose before a statement that are searched."""

_SYMBOL = r"(?<!\S)(?![A-Za-z]{2,}\b)[^\s,;:.()](?:\S*[^\s,;:.()])?"
_KIND = (
    r"(?:(?:OLS|least.squares|estimated|simple|sample|regression) )*(slope|intercept|residual)s?"
)
_IS_CALLED = re.compile(rf"({_SYMBOL}),? (?:(?:be|is|are|denotes?|for) )?the {_KIND}\b")
_CALLED = re.compile(rf"\b{_KIND}(?: estimates?| coefficient)?(?: is| be| by)? ({_SYMBOL})")
_TERM = rf"(?:(?:an?|the) (?:constant|intercept)(?: term)?|{_SYMBOL})"
_REGRESSED = re.compile(
    rf"({_SYMBOL}) (?:(?:is )?regressed )?on(?:to)? ({_TERM}(?:(?:,? and|,) {_TERM})*)"
    r"(?P<more>(?:,? and|,) (?:the|all|every|other)\b)?"
)
_FROM = re.compile(r"( estimates?| coefficient)?( obtained)? (from|of|in|when|by)\b")
_DUMMY = re.compile(rf"({_SYMBOL}) (?:is|be) (?:an? )?(?:0.1 )?(?:dummy|binary|indicator)\b")


def with_descriptions(site: Site) -> Context:
    """After the words that lead up to a statement."""
    context, statement = site.context, site.statement
    prose = f"{statement.preface}. {statement.before}"[-LONGEST:]
    for found in _DUMMY.finditer(prose) if says("dummy", prose) else ():
        if dummy := _symbol(found[1]):
            context = with_dummy(context, dummy)
    if " on" not in prose or not context.fit.criterion.ordinary:
        return context
    for sentence in filter(_REGRESSED.search, re.split(r"[.;]\s", prose)):
        if criterion_in(sentence) in (None, "origin") and not says("other", sentence):
            for new in _described(site, sentence):
                context = replace(context, described=(new, *context.described[:20]))
    return context


def _described(site: Site, sentence: str) -> Iterator[Described]:
    """A symbol goes with the regression that it is said to come from, or with the one before it."""
    phrases = list(_REGRESSED.finditer(sentence))
    named = [(found.end(), found[1], found[2]) for found in _IS_CALLED.finditer(sentence)]
    named += [(found.end(), found[2], found[1]) for found in _CALLED.finditer(sentence)]
    for end, text, kind in named:
        later = [phrase for phrase in phrases if phrase.start() >= end]
        meant = later if _FROM.match(sentence, end) else [x for x in phrases if x not in later][-1:]
        if not (phrase := next(iter(meant), None)):
            continue
        terms = re.split(r",? and |, ", phrase[2])
        terms = [x for x in terms if " " not in x and x not in (name for _, name, _ in named)]
        columns = [_column(site, written) for written in (phrase[1], *terms)]
        response, *regressors = dict.fromkeys(filter(None, columns)) or [Observed("")]
        if (symbol := _symbol(text)) and regressors and len(regressors) == len(terms):
            regression = Regression(response, tuple(regressors), not says("origin", sentence))
            if (value := _part(kind, regression)) and not phrase["more"]:
                label = indexed(Translation(site), symbol, Scope(ROW))[0]
                yield Described(name_of(symbol), label, value, site.context.fits[0])


def _part(kind: str, regression: Regression) -> Quantity | None:
    if kind == "residual":
        return glossary.residual(regression)
    if kind == "intercept":
        return Estimate(regression, 0) if regression.intercept else None
    return None if regression.regressors[1:] else Estimate(regression, 1)


def _symbol(text: str) -> Symbol | None:
    with suppress(ReadError):
        match tidied(read(text.replace("\u2060", " "))).members:
            case [Symbol(bold=False) as symbol]:
                return symbol
    return None


def _column(site: Site, text: str) -> Quantity | None:
    """A variable that the sheet has explained."""
    if symbol := _symbol(text):
        with suppress(*UNREAD):
            reading = Translation(replace(site, members=(symbol,)))
            column = reading.column(symbol)
            unknown = any(stranger.name == symbol.name for stranger in reading.strangers)
            return column if column.rows == {ROW} and not (unknown or reading.misfit) else None
    return None
