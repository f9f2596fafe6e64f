"""The data in a lone formula: columns by their own names or as y and x_j, matrices, and means."""

import re
from dataclasses import replace

from derive.calculus import matrices as m
from derive.calculus.term import SINGLE, Size, Table, Term
from derive.compiler.columns import ROWS, N, column, same_group
from derive.compiler.regression import ONES
from derive.formula.tree import Symbol
from derive.sheet.lone.rows import COUNTS, RowReading
from derive.sheet.meaning import glossary
from derive.sheet.meaning.reading import Frame, Unknown
from derive.sheet.meaning.strangers import is_marked
from derive.sheet.writing import Name


def data(reading: RowReading, symbol: Symbol, name: Name, frame: Frame) -> Term | None:
    if name.accents or name.mark:
        return None
    if reading.matrices and (whole := _matrix(reading, symbol, name)):
        value = picked(reading, whole, name.tags, frame)
        if name.tags and value.shape == (whole.columns, SINGLE) != (SINGLE, SINGLE):
            reading.vectors = True
            return value.T if reading.across else value
        return value
    found = _numbered(reading, name) or _lettered(reading, name, frame)
    return found and picked(reading, column(found[0]), found[1], frame)


def named_by(reading: RowReading, letter: str) -> str | None:
    """The column of that name, or for x and y in the other case."""
    spellings = [letter, *[letter.swapcase()] * (letter.lower() in ("x", "y"))]
    return next((spelled for spelled in spellings if spelled in reading.columns), None)


def _numbered(reading: RowReading, name: Name) -> tuple[str, tuple[str, ...]] | None:
    """The column x2, or else the second regressor; and the tags that are left."""
    letter, labels, regressors = name.letter, reading.fit.labels, reading.own.model.regressors
    own = named_by(reading, letter)
    for at, tag in enumerate(name.tags):
        rest = name.tags[:at] + name.tags[at + 1 :]
        for spelled in {letter + tag, f"{letter}_{tag}"} & reading.columns:
            if own:
                raise Unknown(f"beside the column {spelled}, this may be a row or a column")
            return spelled, rest
        if letter in ("x", "X") and tag in labels and (rest or (regressors[1:] and not own)):
            return regressors[labels.index(tag)].name, rest
    return None


def _lettered(reading: RowReading, name: Name, frame: Frame) -> tuple[str, tuple[str, ...]] | None:
    letter, stated = name.letter, reading.own.model
    usual = {"y": stated.response} | (
        {"x": stated.regressors[0]} if len(stated.regressors) == 1 else {}
    )
    part = usual.get(letter.lower())
    if not (found := named_by(reading, letter) or (part and part.name)):
        return None
    if letter in ("a", "b", "β"):
        raise Unknown(f"{letter} is both a column and an estimate; rename it")
    for other in reading.columns if name.label.isdecimal() else ():
        if letter in reading.columns and re.fullmatch(rf"{re.escape(letter)}\d+", other):
            raise Unknown(f"beside the column {other}, this may be a row or a column")
    if frame.stacked and not name.tags and part is stated.response and found != part.name:
        raise Unknown(f"among matrices this may be {found} or {part.name}; write that out")
    return found, name.tags


def _matrix(reading: RowReading, symbol: Symbol, name: Name) -> Term | None:
    """X, Z and W; and x_i or z_i as their rows."""
    own, letter = reading.own, name.letter
    rowwise = bool(name.tags) and not any(map(str.isdecimal, name.tags))
    marked = rowwise and (symbol.bold or _is_vector(reading, letter))
    if not marked and (name.tags or letter.islower()):
        return None
    instruments = [column(term.name) for term in own.model.instruments or ()]
    match letter.upper():
        case "X" if "X" in reading.columns and not marked and own.design is not column("X"):
            raise Unknown("X is both a column and the matrix of regressors; rename the column")
        case "X":
            return own.design
        case "Z" if instruments:
            return m.joined([[ONES] * own.model.intercept + instruments])
        case "W" if own.model.weights and not marked and "W" not in reading.columns:
            return m.diagonal(column(own.model.weights.name))
    return None


def _is_vector(reading: RowReading, letter: str) -> bool:
    """Whether the formula transposes it somewhere, or has its capital as a matrix."""
    families = (Name(letter, tags) for tags in [(), *((group,) for group in reading.groups)])
    capital = Name(letter.upper()) in reading.link.names and letter.upper() not in (
        "W",
        *reading.columns,
    )
    return capital or any(is_marked(reading, family) for family in families)


def picked(reading: RowReading, whole: Term, tags: tuple[str, ...], frame: Frame) -> Term:
    """The row or the entry that the tags name. With none, a column is in the frame's row."""
    if not tags and (frame.stacked or whole.shape != ((ROWS,), SINGLE)):
        return whole
    if reading.matrices and len(tags) == 1 and tags[0] in reading.groups:
        return _of_group(reading, whole, tags[0], frame)
    if len(tags) == 2 and not reading.groups.keys().isdisjoint(tags) and whole.rows == (ROWS,):
        if not all(map(str.isalpha, tags)):
            raise Unknown("a lag or a single row within a group is not read")
        tags = ()
    sides = [size for size in whole.shape if size != SINGLE]
    if tags[len(sides) :] or not all(reading.is_row(tag, frame) for tag in tags):
        raise Unknown(f"the subscript {''.join(tags)} is not read")
    places = [_place(reading, *pair, frame) for pair in zip(sides, tags, strict=False)]
    first, *others = places or [(0, frame.row)]
    whole = whole.T if whole.rows == SINGLE else whole
    return m.entry(whole, first, *others) if others or not sides[1:] else m.row_of(whole, first)


def _of_group(reading: RowReading, whole: Term, letter: str, frame: Frame) -> Term:
    """X_g, with zeros in the rows of the other groups."""
    index, row = reading.at_row(frame)[0], reading.bound(letter, frame) or frame.row
    return m.diagonal(Table(same_group(reading.groups[letter], index, row), index)) * whole


def _place(reading: RowReading, size: Size, tag: str, frame: Frame) -> m.Place:
    if size == (ROWS,):
        return 0, reading.row(tag, frame)
    if len(size) == len(reading.own.coefficients) and not reading.fit.first:
        raise Unknown("books differ on whether the intercept's entry is number 0 or 1")
    if not tag.isdecimal() or not 1 <= int(tag) <= len(size):
        raise Unknown(f"there is no entry {tag}")
    return int(tag) - 1, None


def barred(reading: RowReading, symbol: Symbol, frame: Frame) -> Term | None:
    """The mean of all the rows, of a group, or by the model's weights."""
    if "bar" not in symbol.accents or symbol.name == "R":
        return None
    bound = (
        frame.letters.get(tag, tag) if isinstance(tag, str) else tag for tag in symbol.subscript
    )
    written = zip(bound, symbol.subscript, strict=True)
    tags = [label if isinstance(label, str) else tag for label, tag in written]
    tags = [tag for tag in tags if tag not in (".", "·", "•", ",", *COUNTS)]

    def each(*labels: str | Symbol) -> Symbol:
        accents = tuple(accent for accent in symbol.accents if accent != "bar")
        return replace(symbol, subscript=(*labels, "i") if labels else (), accents=accents)

    by_rows = any(name.letter == "x" and name.tags for name in reading.link.names)
    match tags:
        case [] if symbol.name == "x" and (
            symbol.bold or (by_rows and reading.matrices and _is_vector(reading, "x"))
        ):
            means = reading.own.design.T * ONES / N
            return means.T if reading.across else means
        case ["w"] if reading.own.model.weights:
            weights = column(reading.own.model.weights.name)
            return weights.T * reading.column(each(), frame) / (weights.T * ONES)
        case [*labels, str(group), "(", str(member), ")"] | [
            *labels,
            Symbol(group, (str(member),)),
        ]:
            row = reading.row(member, frame)
        case [*labels, str(group)] if not group.isdecimal():
            row = reading.bound(group, frame) or frame.row
        case _:
            return glossary.mean(reading.column(each(*tags), frame))
    if group not in reading.groups and len(group) == 1:
        raise Unknown(f"say which column has the groups, as in: where {group} = firm")
    return reading.group_mean(each(*labels), reading.groups.get(group, group), row, frame)
