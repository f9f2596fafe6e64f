"""Symbols that stand for nothing but themselves: their shapes, their values and their indices."""

from derive.calculus import matrices as m
from derive.calculus.term import (
    SCALAR,
    SINGLE,
    Axis,
    Domain,
    Index,
    Shape,
    Size,
    Term,
    Tier,
    Variable,
)
from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.tree import Node, Symbol
from derive.sheet.meaning.indices import axis_of, is_index, is_position, position_of, subscripted
from derive.sheet.meaning.reading import FAIR, ROWS, SPARE, Frame, Option, Reading
from derive.sheet.writing import Name, name_of

DATA = frozenset("xyzXYZ")
NUMBERS = frozenset("σλκρτπnNkKpTlsqhφχ")
"""Never vectors, unless they are bold or transposed."""
COLUMNS = frozenset("xyzuveεβθbwaYμγηνξδ")
PARAMETERS = frozenset("αβγδθλμρστφπκωnNkK")
"""With no index these do not change from row to row, even if σ_i does."""
DOMAINS = {
    "binary": Domain.BINARY, "bernoulli": Domain.BINARY, "positive": Domain.POSITIVE,
    "symmetric": Domain.SYMMETRIC, "definite": Domain.DEFINITE, "orthonormal": Domain.ORTHONORMAL,
    "fraction": Domain.FRACTION,
}  # fmt: skip
SQUARE = (Domain.SYMMETRIC, Domain.DEFINITE)


def stranger(
    reading: Reading, symbol: Symbol, name: Name, frame: Frame, like: Term | None = None
) -> Term:
    """It has the shape of `like`, and is random if that is."""
    family, tags = _apart(reading, name, frame)
    reading.letters.add(name.letter)
    random = like.random if like else reading.varies(family, frame)
    if (
        not tags
        and _is_data(reading, family, frame)
        and (not like or like.indices or like.rows == (ROWS,))
    ):
        if not frame.stacked:
            return _entry(reading, family, [frame.row], like, frame, random, symbol)
        if not like and not (family.letter.isupper() and family.letter != "Y"):
            return column(reading, family, random)
    if tags and not like and reading.link.matrices and family in reading.link.names:
        return subscripted(
            reading, stranger(reading, symbol, family, Frame(stacked=True)), tags, frame
        )
    positions = [
        position_of(reading, tag, frame, _axis(reading, family, at)) for at, tag in enumerate(tags)
    ]
    if any(position.place[1] is None for position in positions):
        family = family._replace(tags=(*family.tags, "0"))
    places = [place for _, (_, place) in positions if place]
    axes = [size[block] for size, (block, place) in positions if place]
    return _entry(reading, family, places, like, frame, random, symbol, axes)


def column(reading: Reading, family: Name, random: bool) -> Term:
    return m.matrix(str(family), ((ROWS,), SINGLE), _domain(reading, family, SCALAR), random)


def _entry(
    reading: Reading, family: Name, positions: list[Term], like: Term | None, frame: Frame,
    random: bool, symbol: Symbol, axes: list[Axis] | None = None,
) -> Term:  # fmt: skip
    shape = like.shape if like else _shape(reading, family, symbol, bool(positions))
    domain = _domain(reading, family, shape)
    if domain in SQUARE and shape[0] != shape[1]:
        shape = shape[0], shape[0]
    if not positions:
        if not like and reading.scope.trait(family, "diagonal"):
            return m.diagonal(m.matrix(str(family), (shape[0], SINGLE), Domain.POSITIVE, random))
        return m.matrix(str(family), shape, domain, random)
    own = tuple(axes or [ROWS])

    def cell(row: m.Place, across: m.Place) -> Term:
        inner = [place for _, place in (row, across) if isinstance(place, Index)]
        block = f"[{row[0] + 1}]" * (len(shape[0]) > 1)
        label = str(family._replace(letter=family.letter.upper()) if inner else family) + block
        return Variable(label, (*own, *(i.axis for i in inner)), domain, random)(*positions, *inner)

    return m.tabulated(shape, cell, *positions)


def _apart(reading: Reading, name: Name, frame: Frame) -> tuple[Name, tuple[str, ...]]:
    """Its family, and its positions. The 1 of x₁ is one if x has had an index."""
    tags = tuple(tag for tag in name.tags if is_index(tag, frame, reading))
    family = name._replace(tags=tuple(tag for tag in name.tags if tag not in tags))
    indexed = reading.scope.indexed
    panel = len(indexed.get(Name(name.letter), ())) == 2 and "t" in indexed[Name(name.letter)]
    if family.tags and (panel or family._replace(accents=()) not in indexed):
        shorter = family._replace(tags=family.tags[:-1])
        run = {shorter._replace(accents=("bar",)), shorter._replace(tags=(*shorter.tags, "n"))}
        letters = indexed.get(
            shorter._replace(accents=()), ("i",) * bool(run & reading.scope.written)
        )
        if len(tags) < len(letters) and is_position(reading, family.tags[-1], frame):
            return shorter, tuple(tag for tag in name.tags if tag in tags or tag == family.tags[-1])
    return family, tags


def _axis(reading: Reading, family: Name, at: int) -> Axis | None:
    letters = reading.scope.indexed.get(family._replace(accents=()), ())
    return axis_of(reading, letters[at]) if len(letters) == 2 and at < 2 else None


def _is_data(reading: Reading, family: Name, frame: Frame) -> bool:
    """Whether, written with no index, it has a value in each row."""
    if family.letter in PARAMETERS:
        return False
    if (
        frame.summed
        and (family.letter in DATA | {"w", "u", "e"} or len(family.letter) > 1)
        and not frame.stacked
    ):
        return family.letter[0] not in "SMR"
    if family.letter in "zZ" and reading.modelled and not reading.matrices:
        return True
    if (
        reading.modelled
        and not (reading.matrices or family.accents)
        and family.letter.islower()
        and reading.scope.trait(family, "independent", "uncorrelated")
    ):
        return True
    letters = reading.scope.indexed.get(family._replace(accents=()), ())
    mentioned = any(name.family == family and name.tags for name in reading.link.names)
    return letters in (("i",), ("t",)) and (
        family.letter in DATA | set("uεevD") or (mentioned and frame.stacked)
    )


def _domain(reading: Reading, family: Name, shape: Shape) -> Domain:
    if found := reading.scope.trait(family, *DOMAINS):
        domain = DOMAINS[found[0].quality]
        if (domain in (*SQUARE, Domain.ORTHONORMAL)) != (shape == SCALAR):
            reading.assume(f"{family} is {found[0].quality}", found[1])
            return domain
    if family in reading.lengths:
        return Domain.COUNT
    if shape == SCALAR:
        weight = family.letter in "wω" and family in reading.scope.indexed
        positive = family.letter in "σπλ" and (family.letter != "σ" or len(family.label) < 2)
        series = reading.scope.indexed.get(family) == ("t",) and family.letter in "wπ"
        return Domain.POSITIVE if (positive or weight) and not series else Domain.REAL
    if SINGLE in shape:
        return Domain.REAL
    if family.letter in "ΩΣ" or (
        family.letter in "VW" and not family.tags and shape[0] == shape[1]
    ):
        return Domain.DEFINITE
    if (
        shape[0] == shape[1]
        and not reading.scope.trait(family, "arbitrary")
        and not is_marked(reading, family)
    ):
        rival = Option(f"it holds if {family} is symmetric (derive: let {family} be symmetric)")
        return reading.choose(f"{family} is", (Domain.REAL, FAIR), (Domain.SYMMETRIC, rival))
    return Domain.REAL


def _shape(reading: Reading, family: Name, symbol: Symbol, indexed: bool) -> Shape:
    rows, columns = (reading.learned.size(f"{side} of {family}") for side in ("rows", "columns"))
    if not indexed and (found := reading.scope.trait(family, "shape")):
        far = [(False, SPARE)] * (not reading.scope.is_near(found[1]))
        if reading.choose("earlier shapes", (True, FAIR), *far):
            down, across = (side_named(reading, side) for side in found[0].sides)
            return instruments(reading, down, across) if family == Name("Z") else (down, across)
    square = reading.scope.trait(
        family, "symmetric", "definite", "idempotent", "diagonal", "square"
    )
    if square or (family.letter in "ΩΣ" and not indexed):
        return rows, rows
    letter = family.letter
    if not reading.matrices or (len(letter) > 1 and not symbol.bold):
        return SCALAR
    marked = (
        is_marked(reading, family) or symbol.bold or bool(reading.scope.trait(family, "vector"))
    )
    if indexed:
        if not marked and letter in "zZw":
            return reading.either(f"{family} is", SCALAR, (rows, SINGLE))
        return (rows, SINGLE) if marked and letter not in NUMBERS else SCALAR
    restricting = letter in "rq" and Name("R") in (*reading.link.names, *reading.scope.written)
    if restricting and (reading.unfolding or Name("R") in reading.link.names):
        return reading.either(f"{family} is", (rows, SINGLE), SCALAR)
    if letter in NUMBERS and not (marked and letter not in "σnN"):
        return SCALAR
    if letter.isupper() and letter != "Y":
        if letter == "Z" and not family.tags:
            return instruments(reading, rows, columns)
        return rows, columns
    if marked:
        return rows, SINGLE
    options = [(rows, SINGLE), SCALAR]
    return reading.either(f"{family} is", *(options if letter in COLUMNS else options[::-1]))


def instruments(reading: Reading, rows: Size, columns: Size) -> Shape:
    """A tall matrix, so that Z′Z has an inverse and ZZ′ has none."""
    if len(columns) == 1 and columns[0].name.startswith("?"):
        columns = (columns[0]._replace(tier=Tier.INSTRUMENTS),)
    return rows, reading.learned.resolved(columns)


def side_named(reading: Reading, side: Node) -> Size:
    """The n of "n × k"."""
    match side:
        case t.Number(text) if text.isdecimal() and int(text) < 5:
            return SINGLE * int(text)
        case Symbol("n" | "N", ()):
            return (ROWS,)
    if isinstance(side, Symbol):  # "where l = k" is not made to bear on the shapes
        reading.unused += [at for _, at in reading.scope.definitions.get(side.name, ())[:1]]
    if (columns := reading.columns_counted(side)) is not None:
        return columns
    return reading.learned.size(f"length {to_plain(side)}")


def is_side(reading: Reading, letter: str) -> bool:
    """Whether it is the m of "A is m × n" or of I_m."""
    link = reading.link
    shapes = (reading.scope.trait(name, "shape") for name in link.names)
    sides = [side for found in shapes if found for side in found[0].sides]
    named = Symbol(letter) in sides or Name("I", (letter,)) in link.names
    return (named or is_width(reading, Symbol(letter))) and (
        letter not in "kKp" or reading.columns_counted(Symbol(letter)) is None
    )


def is_width(reading: Reading, side: Node) -> bool:
    """The d of "X is n × d", whatever letter the design has."""
    shapes = (
        reading.scope.trait(name, "shape") for name in reading.modelled if name.letter.isupper()
    )
    return any(
        found and found[0].sides[1] == side != Symbol("n")
        for found in shapes
        if found and found[0].things[0].name != "Y"
    )


def is_marked(reading: Reading, family: Name) -> bool:
    """Whether the link transposes it, or takes its norm."""
    own = (
        each
        for name in reading.link.names
        for each, _ in reading.scope.definitions.get(name.letter, ())[:1]
    )
    sides = (
        *reading.link.above,
        *reading.link.sides,
        *(each.body for each in own if family.letter == "z"),
    )
    for part in (part for side in sides for part in t.walk(side)):
        match part:
            case t.Transpose(Symbol() as body) | t.Bracket(Symbol() as body, "‖"):
                if name_of(body).family != family:
                    continue
                return True
    return False
