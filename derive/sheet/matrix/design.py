"""The response, the design and the parameters, as one reading takes them."""

from dataclasses import replace
from functools import reduce

from derive.calculus.decision import OutOfReach
from derive.proof.matrix import expression as m
from derive.proof.matrix import glossary
from derive.proof.matrix.expression import ONE, Expression, Kind, Matrix, Size, Tier
from derive.sheet.matrix.reading import Reading, Restart, Unsuited
from derive.sheet.matrix.symbols import Name
from derive.sheet.matrix.topics import mentions

# The factors of X = QR and X = UDV'. The first is as tall as X, and the others are square.
FACTORS = dict.fromkeys("QUV", Kind.ORTHONORMAL) | dict.fromkeys("DΣS", Kind.DIAGONAL)
FACTORS["R"] = Kind.ANY


def height(reading: Reading) -> Size:
    return reading.size(reading.usage.row_counts[0], Tier.OBSERVATIONS)


def width(reading: Reading) -> Size:
    """Named as the sheet names it, for the sake of messages."""
    usage = reading.usage
    letter = next((x for x in "kKpdD" if Name(x) in usage.names), "k")
    return (m.Dimension(Tier.COEFFICIENTS, letter, max(usage.extras.get(letter, {0}))),)


def response(reading: Reading) -> Matrix:
    columns = ONE
    if "multivariate" in reading.setting.departures:
        columns, reading.guessed = reading.size("responses", Tier.COEFFICIENTS), True
    return Matrix(str(reading.setting.response), (height(reading), columns))


def design(reading: Reading) -> Expression:
    if "design" not in reading.known:
        columns = blocks(reading)
        reading.known["design"] = m.Blocks((tuple(columns),)) if columns[1:] else columns[0]
    return reading.known["design"]


def parameter(reading: Reading) -> Matrix:
    shape = design(reading).columns, response(reading).columns
    return Matrix(str(reading.setting.coefficient), shape)


def argument(reading: Reading, name: Name) -> Matrix:
    """Any value of the coefficients."""
    return parameter(reading) if reading.free else replace(parameter(reading), name=str(name))


def is_listed(reading: Reading) -> bool:
    """Whether X is taken to be the few columns that the latest scalar model names."""
    listed, topics = reading.setting.listed, reading.topics
    outgrown = len(listed) == 1 and "multiple" in topics and "simple" not in reading.nearby
    return bool(listed) and reading.perhaps("the size of X", not outgrown, True)


def is_factored(reading: Reading) -> bool:
    return any(Name(letter) in reading.written for letter in reading.setting.factors)


def factor(reading: Reading, letter: str) -> Matrix:
    rows = height(reading) if letter == reading.setting.factors[0] else width(reading)
    reading.doubt = "the factors of X may have other shapes"
    return Matrix(letter, (rows, width(reading)), FACTORS[letter])


def blocks(reading: Reading) -> list[Expression]:
    """The design's blocks of columns. It is left whole unless the link has need of them."""
    setting, rows, nearby = reading.setting, height(reading), reading.nearby
    constant = setting.intercept and ("origin" not in nearby or "intercept" in nearby)
    if constant and (setting.origin or mentions("origin", reading.context.words.scene)):
        constant = reading.perhaps("whether X has a constant", "intercept" in nearby, True)
    kind = Kind.DESIGN if constant else Kind.ANY
    if reading.partitioned or setting.design in setting.block_names:
        return _partition(reading, kind)
    if is_factored(reading):
        factors = [factor(reading, letter) for letter in setting.factors]
        return [reduce(m.Times, (x.T if x.name == "V" else x for x in factors))]
    if is_listed(reading):
        return [m.ones(rows), *(Matrix(str(name), (rows, ONE)) for name in setting.listed)]
    if reading.if_said("orthonormal"):
        kind = Kind.ORTHONORMAL
    kind = setting.kinds.get(setting.design, kind)
    return [Matrix(str(setting.design), (rows, width(reading)), kind)]


def _partition(reading: Reading, kind: Kind) -> list[Expression]:
    """The constant is in the first block, unless it is a block of its own."""
    setting, rows = reading.setting, height(reading)
    names = setting.block_names
    if any(name.letter in "1ιi" for name in names):
        kind = Kind.ANY
    columns: list[Expression] = []
    for place, name in enumerate(names, 1):
        if name.letter in "1ιi":
            columns.append(m.ones(rows))
        elif name.letter.islower() or _is_scaled(reading, name):
            columns.append(Matrix(str(name), (rows, ONE)))
        else:
            shape = rows, reading.size(f"k{place}", Tier.COEFFICIENTS)
            columns.append(Matrix(str(name), shape, kind))
            kind = Kind.ANY
    if names[1] in setting.conditions or reading.if_said("orthogonal"):
        columns[1] = reading.shown[str(names[1])] = glossary.annihilator(columns[0]) * columns[1]
    return columns


def _is_scaled(reading: Reading, name: Name) -> bool:
    """In β₁X₁ the block may be one column, as the words may have said."""
    pairs = reading.wording.neighbours
    scaled = any(x == name and reading.setting.is_coefficient(b) for b, x in pairs)
    said = "one column" in reading.topics
    return scaled and reading.perhaps(f"whether {name} is one column", said, True)


def block(reading: Reading, place: int) -> Expression:
    if not (reading.setting.blocks or reading.usage.split):
        raise OutOfReach("the sheet does not say how X is partitioned")
    if not reading.partitioned:
        reading.partitioned = True
        raise Restart
    if ("block", place) not in reading.known:
        reading.known["block", place] = blocks(reading)[place]
    return reading.known["block", place]


def part_of(vector: Expression, place: int) -> Expression:
    """One block of a partitioned column."""
    if not (mine := vector.rows[place : place + 1]):
        raise Unsuited("it takes a block of something that is not partitioned")
    row: list[Expression] = [m.Zero((mine, (x,))) for x in vector.rows]
    row[place] = m.Identity(mine)
    return m.Blocks((tuple(row),)) * vector
