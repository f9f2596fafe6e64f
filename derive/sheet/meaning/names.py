"""What needs no introduction: an index, a count, the identity, ones, or a standard name."""

from dataclasses import replace

from derive.calculus import matrices as m
from derive.calculus.term import (
    SINGLE,
    Count,
    Term,
    lift,
)
from derive.formula import tree as t
from derive.formula.reader import read
from derive.formula.tree import Symbol
from derive.sheet.declarations import Model
from derive.sheet.meaning import glossary, strangers
from derive.sheet.meaning.fits import Fit
from derive.sheet.meaning.indices import (
    counted_axis,
    panel_letters,
    position_of,
    subscripted,
)
from derive.sheet.meaning.reading import (
    FAIR,
    ROW,
    ROWS,
    Frame,
    Link,
    Option,
    Reading,
    Sureness,
    lapsed,
)
from derive.sheet.writing import (
    Name,
    is_counter,
    opened,
)

SHAPED = {"I": "identity", "1": "ones", "ι": "ones", "J": "all_ones"}


def structural(reading: Reading, symbol: Symbol, name: Name, frame: Frame) -> Term | None:
    """An index as a number, a count, the identity, or ones."""
    if name == Name(name.letter):
        bound = frame.letters.get(name.letter)
        if isinstance(bound, str):
            return lift(int(bound))
        if bound and bound.place[1]:
            return bound.place[1]
        if name.letter == "t" and _is_date(reading):
            return (
                frame.row
                if not panel_letters(reading) and frame.row is not ROW
                else position_of(reading, "t", frame).place[1]
            )
        if axis := counted_axis(reading, name):
            return Count(axis)
        if strangers.is_side(reading, name.letter):
            return m.length(strangers.side_named(reading, symbol))
    said = reading.scope.trait(name, "ones", "all_ones", "identity")
    letter = "ι" if symbol.bold and name.letter == "i" else name.letter
    letter = "ι" if letter == "l" and strangers.is_marked(reading, name) else letter
    kind = said[0].quality if said else SHAPED.get(letter) if reading.matrices else None
    if not kind or name.accents or (not said and any(map(is_counter, name.tags))):
        return None
    if (
        not said
        and name.letter == "J"
        and not any(other.letter in "nNI" for other in reading.link.names)
    ):
        return None
    if said:
        reading.assume(f"{name} is {kind.replace('_', ' ')}", said[1])
    counted = name.tags and counted_axis(reading, Name(name.label))
    size = (
        (counted,)
        if counted
        else reading.learned.size(f"size at {symbol.span}{len(reading.unfolding)}")
    )
    if name.tags and not counted:
        size = strangers.side_named(reading, read(name.label, latex=True).members[0])
    if kind != "identity" and len(size) == 1 and size[0].name.startswith("?"):
        size = reading.either("ones are", (ROWS,), size)
    elif not name.tags and _is_measured(reading.link, symbol):
        size = reading.either("I is", (ROWS,), reading.columns_counted(Symbol("k")) or size)
    return (
        m.identity(size)
        if kind == "identity"
        else m.filled((size, SINGLE if kind == "ones" else size), 1)
    )


def _is_measured(link: Link, symbol: Symbol) -> bool:
    """In tr(I) nothing else gives the size."""
    calls = (part for side in link.sides for part in t.walk(side) if isinstance(part, t.Call))
    return any(opened(call.arguments[0]) is symbol for call in calls)


def by_name(fit: Fit, symbol: Symbol, name: Name, frame: Frame) -> Term | None:
    """A standard name, or one that the sheet has given to a standard quantity."""
    reading = fit.reading
    statistics = glossary.Statistics(fit, symbol, name, frame)
    if said := reading.scope.trait(name, *glossary.SQUARES, "hat_matrix"):
        reading.rest(f"{name} is the {said[0].quality.replace('_', ' ')}", said[1])
        reading.mean_by(name, Sureness.FIRM)
        if said[0].quality != "hat_matrix":
            return statistics.squares(said[0].quality)
        if not name.family.tags:
            return subscripted(
                reading, glossary.projection(fit.design), name.tags, replace(frame, stacked=True)
            )
    if name.letter in "rsF" and reading.scope.trait(
        name, "fixed", "random", "independent", "binary"
    ):
        return None
    if not (meaning := glossary.standard(statistics)):
        return None
    if (
        lapse := reading.scope.unread(
            name.letter, *["data"] * (meaning[1] is Sureness.GUESSED and name.letter == "s")
        )
    ) and not reading.choose(f"{name} is standard", (False, FAIR), (True, Option(lapsed(lapse)))):
        return None
    reading.mean_by(name, meaning[1])
    return meaning[0]


def _is_date(reading: Reading) -> bool:
    """Whether a bare t is a model's trend, or the index of the link's own symbols."""
    modelled = any(Name("t") in model.data for model, _ in reading.scope.each(Model))
    trend = modelled and ("t",) in reading.scope.indexed.values()
    return trend or any("t" in other.tags for other in reading.link.names)
