"""Σ and Π: over the rows, over the regressors, or over any other range."""

from functools import reduce
from operator import mul

from derive.calculus import matrices as m
from derive.calculus.term import (
    UNIT,
    Axis,
    Count,
    Indicator,
    Product,
    Size,
    Term,
    Total,
    lift,
)
from derive.formula import tree as t
from derive.formula.reader import read
from derive.formula.series import INDEX
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Assumption
from derive.sheet.meaning.fits import Fit
from derive.sheet.meaning.indices import axis_of, counted_axis, position_of, summing_letter, within
from derive.sheet.meaning.reading import Frame, Reading, Unknown
from derive.sheet.writing import name_of, names, symbols

MOST_LISTED = 24


def total(reading: Reading, fit: Fit, node: t.Sum | t.Prod, frame: Frame) -> Term:
    letter = summing_letter(node, frame, lambda tag: tag in reading.scope.uppers)
    upper = node.upper
    if letter == INDEX and isinstance(upper, Symbol):
        upper = read(upper.name).members[0]
    upper = Symbol("n") if upper and _is_sample_size(reading, upper) else upper
    lower = (
        int(node.lower.text)
        if isinstance(node.lower, t.Number) and node.lower.text.isdigit()
        else None
    )
    labels = _labels(reading, fit, node, letter, lower, upper, frame)
    if labels is not None:
        terms = [reading.term(node.body, frame.binding(letter, label)) for label in labels]
        return m.added(terms) if isinstance(node, t.Sum) else reduce(mul, terms, lift(1))
    if _is_across(reading, fit, node, letter, upper, frame):
        return _across(reading, fit, node, letter, lower, upper, frame)
    axis = _axis(reading, letter, upper)
    ((index, inner),) = within((axis,), letter, frame, range(1))
    assert index
    body = reading.term(node.body, inner)
    if node.skipping:
        skipped = position_of(reading, node.skipping, frame, axis).place[1]
        body = (1 - Indicator(index, "=", skipped or index)) * body
    first = reading.term(node.lower, frame) if node.lower and lower != 1 else None
    last = _last(reading, upper, axis, frame)
    if first is lift(0) and last is None:
        first = reading.either("sums start at", None, first)
    if isinstance(node, t.Sum):
        return Total(index, body, first, last)
    if first or last:
        raise Unknown("a product is read only over a whole range", node)
    return Product(index, body)


def _is_sample_size(reading: Reading, upper: Node) -> bool:
    """The 10 of "there are n = 10 rows"."""
    stated = (each.relation for each, _ in reading.scope.each(Assumption))
    return isinstance(upper, t.Number) and t.equation(Symbol("n"), upper) in stated


def _labels(
    reading: Reading,
    fit: Fit,
    node: t.Sum | t.Prod,
    letter: str,
    lower: int | None,
    upper: Node | None,
    frame: Frame,
) -> list[str] | None:
    """Those of a sum that is short enough to be written out."""
    if node.lower and lower is None:
        return None
    if isinstance(upper, t.Number) and upper.text.isdigit():
        labels = range(1 if lower is None else lower, int(upper.text) + 1)
        if letter in "it" and lower in (None, 1) and len(labels) > 2:
            raise Unknown("it sums the rows of one data set", upper)
        if len(labels) > MOST_LISTED:
            raise Unknown("this sum is too long to write out", upper)
        return [str(label) for label in labels]
    if set(fit.size) == {UNIT} and _is_across(reading, fit, node, letter, upper, frame):
        return [
            str(n)
            for n in range(fit.first, fit.first + len(fit.size))
            if n >= (1 if lower is None else lower)
        ]
    return None


def _is_across(
    reading: Reading, fit: Fit, node: t.Sum | t.Prod, letter: str, upper: Node | None, frame: Frame
) -> bool:
    """Whether it runs over the regressors."""
    indexed = [name for name in names(node.body) if letter in name.tags]
    if any(fit.coefficient(name, frame) for name in indexed):
        return True
    counts = upper is not None and any(s.name in "kKp" and not s.subscript for s in symbols(upper))
    return counts and letter not in "it" and (bool(fit.declared) or reading.matrices)


def _across(
    reading: Reading,
    fit: Fit,
    node: t.Sum | t.Prod,
    letter: str,
    lower: int | None,
    upper: Node | None,
    frame: Frame,
) -> Term:
    if node.skipping or isinstance(node, t.Prod) or (node.lower and lower is None):
        raise Unknown("the range of this sum is not read", node)
    size: Size = fit.design.columns
    skipped = max((fit.first if lower is None else lower) - fit.first, 0)
    terms: list[Term] = []
    for block, (index, inner) in enumerate(within(size, letter, frame, range(len(size)))):
        if index:
            start = skipped - block + 1
            terms.append(
                Total(index, reading.term(node.body, inner), lift(start) if start > 1 else None)
            )
        elif block >= skipped:
            terms.append(reading.term(node.body, inner))
    return m.added(terms)


def _axis(reading: Reading, letter: str, upper: Node | None) -> Axis:
    counted = (counted_axis(reading, name_of(symbol)) for symbol in symbols(upper or t.Dots()))
    return next(filter(None, counted), None) or axis_of(reading, letter)


def _last(reading: Reading, upper: Node | None, axis: Axis, frame: Frame) -> Term | None:
    """None for the whole axis. Any other letter is the length of a part, or of a group."""
    if upper is None:
        return None
    if isinstance(upper, Symbol) and upper.name == "∞":
        raise Unknown("infinite sums are not read", upper)
    reading.lengths |= {
        name_of(s).family
        for s in symbols(upper)
        if s.name not in frame.letters and s.name not in "it"
    }
    last = reading.term(upper, frame)
    return None if last is Count(axis) else last
