"""Where a subscript points, and what a sum runs over."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from derive.calculus import matrices as m
from derive.calculus.matrices import Place
from derive.calculus.term import (
    SINGLE,
    UNIT,
    Axis,
    Count,
    Index,
    Misfit,
    Size,
    Term,
    lift,
)
from derive.formula import tree as t
from derive.formula.tree import Symbol
from derive.sheet.meaning.reading import (
    PERIODS,
    ROWS,
    Frame,
    Link,
    Position,
    Reading,
    Typical,
    Unknown,
)
from derive.sheet.meaning.scope import Scope
from derive.sheet.writing import Name, is_counter, name_of, names

_PARTS = re.compile(r"([-+]?)([^-+]+)")
ENTRIES = frozenset("hδHPMΩωσρAaSs")
"""With two indices these are entries of a square matrix, and no panel."""


def panel_letters(reading: Reading) -> tuple[str, ...]:
    """The two indices of the link's y_it or y_ij, if it has such a variable."""
    return reading.scope.recalled(_panel_letters, reading.link)


def _panel_letters(link: Link, scope: Scope) -> tuple[str, ...]:
    own = (each for name in link.names for each, _ in scope.definitions.get(name.letter, ())[:1])
    for name in (*link.names, *names(*(definition.body for definition in own))):
        letters = scope.indexed.get(Name(name.letter, mark=name.mark), ())
        design = name.letter in "xXzZ" and "t" not in letters
        if len(set(letters)) == 2 and name.letter not in ENTRIES and not design:
            return letters
    return ()


def axis_of(reading: Reading, letter: str) -> Axis:
    """What an index runs over, where nothing else says."""
    letters = panel_letters(reading)
    return PERIODS if letters and letter in (letters[1], "s", "t") else ROWS


def counted_axis(reading: Reading, name: Name) -> Axis | None:
    """The rows or the periods, if this symbol is their number."""
    if name.tags or name.accents or name.mark:
        return None
    if name.letter not in reading.scope.counts:
        return None
    uppers = {
        letter: upper.name
        for letter, upper in reading.scope.uppers.items()
        if isinstance(upper, Symbol) and not upper.subscript
    }
    if letters := panel_letters(reading):
        if said := reading.scope.trait(name, "groups", "group_size"):
            return ROWS if said[0].quality == "groups" else PERIODS
        rows = uppers.get(letters[0])
        if name.letter == uppers.get(letters[1], "T") != rows:
            return PERIODS
        return ROWS if name.letter == rows or (not rows and name.letter in "nN") else None
    rowless = not (reading.scope.indexed or reading.matrices)
    estimates = any(other.accents for other in reading.link.names)
    if name.letter == "N" and reading.link.random and rowless and not estimates:
        return None  # a random count
    present = [other.letter for other in reading.link.names if other == Name(other.letter)]
    own = (
        uppers.get("i") or uppers.get("t") or next((c for c in uppers.values() if c.isupper()), "")
    )
    if reading.scope.trait(name, "part"):
        return None
    ordered = (
        [own] * (own not in "kKpsijt")
        + ["n", "N"]
        + ["T"] * (("t",) in reading.scope.indexed.values())
    )
    return (
        ROWS
        if name.letter == next((c for c in ordered if c in present), "")
        or (name.letter in ordered and name.letter not in present)
        else None
    )


def is_index(tag: str, frame: Frame, reading: Reading) -> bool:
    base = _PARTS.match(tag)
    letter = base[2] if base else ""
    spare = letter == "s" and any("t" in letters for letters in reading.scope.indexed.values())
    return is_counter(tag) or isinstance(frame.letters.get(letter), Position) or spare


def resolved(symbol: Symbol, frame: Frame) -> Name:
    """With the labels that its letters are bound to."""
    name = name_of(symbol)
    if not frame.letters:
        return name
    bound = (frame.letters.get(tag, tag) for tag in name.tags)
    return name._replace(
        tags=tuple(
            b if isinstance(b, str) else tag for b, tag in zip(bound, name.tags, strict=True)
        )
    )


def is_position(reading: Reading, tag: str, frame: Frame) -> bool:
    """i, 3, n or t − 1."""
    base = _PARTS.match(tag)
    counts = bool(base and counted_axis(reading, Name(base[2])))
    return tag.isdecimal() or counts or is_index(tag, frame, reading)


def position_of(reading: Reading, tag: str, frame: Frame, axis: Axis | None = None) -> Position:
    """Of an index, on its own axis unless it is free."""
    (_, letter), *shifts = _PARTS.findall(tag) or [("", tag)]
    bound = frame.letters.get(letter)
    if isinstance(bound, Position):
        if not shifts:
            return bound
        size, (block, start) = bound
        if start is None:
            raise Unknown(f"the subscript {tag} is not read")
    else:
        counted = counted_axis(reading, Name(letter))
        axis = counted or axis or axis_of(reading, letter)
        size, block = (axis,), 0
        start = (
            lift(int(letter))
            if letter.isdecimal()
            else Count(axis)
            if counted
            else Index(letter, axis)
        )
    for sign, part in shifts:
        reading.lengths |= {Name(part)} if part in "hks" and part not in frame.letters else set()
        step = lift(int(part)) if part.isdecimal() else reading.term(Symbol(part), frame)
        start = start - step if sign == "-" else start + step
    return Position(size, (block, start))


def place_in(reading: Reading, size: Size, tag: str, frame: Frame, first: int = 1) -> Place:
    """Along one side of a matrix, whose places are numbered from `first`."""
    if tag.isdecimal():
        number = int(tag) - first
        for block, axis in enumerate(size):
            if axis != UNIT and (number >= 0 or axis == ROWS):
                return block, lift(number + 1)
            if number == 0:
                return block, None
            number -= 1
        raise Unknown(f"there is no entry {tag}")
    long = [block for block, axis in enumerate(size) if axis != UNIT]
    letter = (_PARTS.findall(tag) or [("", tag)])[0][1]
    if not long:
        if letter in frame.letters or not tag.isalpha():
            raise Unknown(f"the subscript {tag} is not read")
        raise Typical(
            tag, [str(number) for number in range(1 + (first == 1), first + len(size))] or ["1"]
        )
    if size != (ROWS,) and letter in "kKp" and letter not in frame.letters:
        return long[-1], Count(size[long[-1]])
    own, (block, position) = position_of(reading, tag, frame, size[long[-1]])
    if own == size:
        return block, position
    if own[block] not in size or own[block] == UNIT:
        raise Misfit(f"the index {letter} runs over something else", own, size)
    return size.index(own[block]), position


def subscripted(
    reading: Reading, whole: Term, tags: tuple[str, ...], frame: Frame, first: int = 1
) -> Term:
    """The entry or the row that the tags pick. With none, that of the frame's row, if any."""

    def along(size: Size, tag: str) -> Place:
        return place_in(reading, size, tag, frame, 1 if size == (ROWS,) else first)

    data = whole.rows == (ROWS,) and whole.columns != (ROWS,)
    if len(tags) == 1 and len(tags[0]) == 2 and tags[0].isdecimal() and whole.columns != SINGLE:
        tags = tuple(tags[0])
    if tags and not all(is_position(reading, tag, frame) or tag[0] in "kKplm" for tag in tags):
        raise Unknown(f"the subscript {''.join(tags)} is not read")
    match tags:
        case () if frame.stacked or not data:
            return whole
        case ():
            return _row(reading, whole, (0, frame.row))
        case (tag,) if whole.columns == SINGLE and not whole.scalar:
            return m.entry(whole, along(whole.rows, tag))
        case (tag,) if data and _is_row(reading, tag, frame):
            return _row(reading, whole, along(whole.rows, tag))
        case (tag,) if data:
            return subscripted(reading, m.row_of(whole.T, along(whole.columns, tag)), (), frame)
        case (down, across) if whole.columns != SINGLE:
            if data and _is_row(reading, across, frame) > _is_row(reading, down, frame):
                down, across = across, down
            return m.entry(whole, along(whole.rows, down), along(whole.columns, across))
    raise Unknown(f"the subscript {''.join(tags)} is not read")


def _row(reading: Reading, whole: Term, place: Place) -> Term:
    if whole.columns == SINGLE:
        return m.entry(whole, place)
    row = m.row_of(whole, place)
    if reading.scope.rows_are_columns:
        return row
    return row.T if reading.either("a row is", "a column", "a row") == "a row" else row


def _is_row(reading: Reading, tag: str, frame: Frame) -> bool:
    if isinstance(bound := frame.letters.get(tag), Position):
        return bound.size == (ROWS,)
    observed = any(name.letter in "yYuεe" and tag in name.tags for name in reading.link.names)
    return tag[0] in "it" or observed or counted_axis(reading, Name(tag)) == ROWS


def within(
    size: Size, letter: str, frame: Frame, blocks: range
) -> Iterator[tuple[Index | None, Frame]]:
    """The frame for a typical place in each of some blocks."""
    taken = {p.place[1] for p in frame.letters.values() if isinstance(p, Position)} | {frame.row}
    for block in blocks:
        index = None
        if size[block] != UNIT:
            spellings = (Index(f"{letter}{'′' * primes}", size[block]) for primes in range(1, 99))
            index = next(index for index in spellings if index not in taken)
        inner = replace(frame.binding(letter, Position(size, (block, index))), summed=True)
        yield (
            index,
            replace(inner, row=index, stacked=False) if index and size == (ROWS,) else inner,
        )


def summing_letter(node: t.Sum | t.Prod, frame: Frame, others: Callable[[str], bool]) -> str:
    """The index that a bare Σ runs over."""
    if node.index:
        return node.index
    parts = (part for part in t.walk(node.body) if isinstance(part, Symbol))
    letters = [
        tag[0] for part in parts for tag in name_of(part).tags if is_counter(tag) or others(tag)
    ]
    return min(
        letters, key=lambda letter: (letter not in "it", letter in frame.letters), default="i"
    )
