"""What a bar stands for."""

from dataclasses import replace

from derive.calculus import matrices as m
from derive.calculus.term import (
    Index,
    Term,
    Total,
)
from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Trait
from derive.sheet.meaning import glossary, strangers
from derive.sheet.meaning.fits import Fit, unindexed
from derive.sheet.meaning.indices import (
    counted_axis,
    is_index,
    panel_letters,
)
from derive.sheet.meaning.reading import (
    ROWS,
    Frame,
    Position,
    Reading,
    Sureness,
    Unknown,
)
from derive.sheet.writing import (
    Name,
)


def averaged(reading: Reading, fit: Fit, symbol: Symbol, name: Name, frame: Frame) -> Term:
    """A bar: the mean over the rows, over one index of a panel, or in one of a dummy's groups."""
    reading.mean_by(name, Sureness.FIRM)
    accents = tuple(accent for accent in name.accents if accent != "bar")
    tags = tuple(
        tag for tag in name.tags if tag.strip(".") and not counted_axis(reading, Name(name.label))
    )
    inner = Symbol(name.letter, tags, accents, name.mark, symbol.bold, span=symbol.span)
    if letters := panel_letters(reading):
        kept = [tag for tag in tags if tag in letters or is_index(tag, frame, reading)]
        labels = tuple(tag for tag in tags if tag not in kept)
        own = reading.scope.indexed.get(Name(name.letter, labels), letters)
        above: Node = replace(inner, subscript=(*labels, *own))
        below: Node = t.Number("1")
        for letter in reversed([letter for letter in own if letter not in kept]):
            upper = reading.scope.uppers.get(letter)
            above, below = t.Sum(above, letter, None, upper), t.Sum(below, letter, None, upper)
        return reading.term(t.Ratio(above, below), frame)
    weights = glossary.ONES
    label, known = name.label + name.mark, Name(name.letter, tags) in fit.model.data
    if label.strip("()").lower() == "w":
        inner, weights = Symbol(name.letter, (), accents), reading.column(Symbol("w"), frame)
        reading.mean_by(name, Sureness.USUAL)
    elif label in ("0", "1") and not known and (dummy := _dummy(reading, fit, frame)):
        inner, weights = replace(inner, subscript=()), dummy if label == "1" else weights - dummy
        reading.mean_by(name, Sureness.GUESSED)
    elif (
        tags
        and not known
        and Name(name.letter, tags) not in reading.scope.indexed
        and name.letter not in "xX"
    ):
        reading.strangers[name] = symbol
        return strangers.stranger(reading, symbol, name, frame)
    if any(tag in "it" for tag in tags):
        raise Unknown("a mean with a row's index is not read", symbol)
    row = Index("·mean", ROWS)
    others = {letter: at for letter, at in frame.letters.items() if letter != name.letter}
    value = reading.term(inner, replace(frame, stacked=False, row=row, summed=True, letters=others))
    if row not in value.indices:
        value = strangers.stranger(
            reading,
            symbol,
            Name(name.letter, (*tags, "i"), accents, name.mark),
            frame.binding("i", Position((ROWS,), (0, row))),
        )
    weight = m.entry(weights, (0, row))
    return Total(row, weight * value) / Total(row, weight)


def _dummy(reading: Reading, fit: Fit, frame: Frame) -> Term | None:
    for trait, _ in reading.scope.each(Trait):
        if trait.quality == "binary" and len(trait.things[0].name) == 1:
            return reading.column(unindexed(trait.things[0]), frame)
    return None
