"""Symbols with a subscript that picks an entry, a row or a column: e_i, x_i, h_ii, x_ij, S_12."""

from collections.abc import Callable
from functools import reduce

from derive.calculus.decision import OutOfReach, Verdict
from derive.formula import tree as t
from derive.formula.tree import Symbol
from derive.proof.matrix import expression as m
from derive.proof.matrix import glossary
from derive.proof.matrix.decide import decide
from derive.proof.matrix.expression import ONE, Expression, Kind, Matrix, Size
from derive.sheet.matrix.criteria import covariance
from derive.sheet.matrix.design import blocks, design, height, is_listed, part_of, response
from derive.sheet.matrix.reading import Reading, Unsuited
from derive.sheet.matrix.signs import INDICES, UNITY
from derive.sheet.matrix.symbols import Name, names

Lookup = Callable[[Reading, Name], Expression | None]


def pick(reading: Reading, index: str, size: Size) -> Matrix:
    """An index runs over one size throughout a link."""
    if (runs := reading.size(f"{index} runs")) != size:
        reading.settle(m.Misfit("", runs, size))
        raise Unsuited(f"the index {index} runs over two different things")
    return m.pick(index, size)


def entry(reading: Reading, whole: Expression, label: str) -> Expression:
    """One index picks a vector's entry, a square matrix's diagonal entry, or else a row."""
    if label.isdigit() and reading.setting.listed and not whole.scalar:
        return _numbered(reading, whole, label)
    if whole.scalar or not 0 < len(label) < 3 or not set(label) <= INDICES | {"k"}:
        raise OutOfReach(f"the subscript {label} is not understood")
    first = pick(reading, label[0], whole.rows)
    if whole.columns == ONE and len(label) == 1:
        return first.T * whole
    if whole.columns == whole.rows or len(label) == 2:
        return first.T * whole * pick(reading, label[-1], whole.columns)
    return whole.T * first


def _numbered(reading: Reading, whole: Expression, label: str) -> Expression:
    """In a matrix as small as the listed model. Some count from 0, as the coefficients do."""
    starts = (1, 0)[: 2 - reading.setting.first]
    first = reading.choose("the number of the first row", starts, sheetwide=True)
    places = [int(digit) - first for digit in label]
    sizes = [size for size in whole.shape if size != ONE]
    fits = (set(x) == {m.UNIT} and 0 <= at < len(x) for x, at in zip(sizes, places, strict=True))
    if len(places) != len(sizes) or not all(fits):
        raise Unsuited(f"the subscript {label} is not understood")
    whole = whole.T if whole.rows == ONE else whole
    return reduce(lambda part, place: part_of(part, place).T, places, whole)


def total(reading: Reading, node: t.Sum) -> Expression:
    """Over all the observations, or all the coefficients."""
    labels = [name.label[:1] for name in names(node.body) if name.label[:1] in INDICES]
    index = node.index or min(labels, default="i")
    down = node.upper in [Symbol(letter) for letter in reading.usage.row_counts]
    if down or (index == "i" and not node.upper):
        pick(reading, index, height(reading))
    body = reading.translate(node.body)
    variable = m.pick(index, reading.size(f"{index} runs"))
    if variable not in body.free and variable.rows != height(reading):
        raise OutOfReach("the sum's index is not in its terms")
    if node.upper and not down:
        terms = reading.translate(node.upper) - reading.translate(node.lower or UNITY) + 1
        whole = decide(terms, m.Count(variable.rows)).verdict is Verdict.PROVED
    else:
        whole = node.lower in (None, UNITY)
    if not whole or (node.skipping and node.skipping not in INDICES):
        raise Unsuited("the sum does not run over all the observations")
    if node.skipping:
        skipped = pick(reading, node.skipping, variable.rows)
        return m.Total(body, variable) - m.At(body, variable, skipped)
    return m.Total(body, variable)


def reciprocal(scalar: Expression) -> Expression:
    """1/wᵢ is an entry of W⁻¹, which lets a sum over i be worked out."""
    match scalar:
        case m.Times(m.Times(m.Transposed(row), whole), Matrix(kind=Kind.PICK) as column):
            if row == column and all(x.scalar or x.kind is Kind.DIAGONAL for x in whole.free):
                return row.T * m.Inverse(whole) * row
    return m.Inverse(scalar)


def subscripted(reading: Reading, name: Name, lookup: Lookup) -> Expression | None:
    setting, label = reading.setting, name.label
    if found := _listed(reading, name):
        return found
    whole, capital = name.unlabelled, name.unlabelled._replace(letter=name.letter.upper())
    if capital == setting.design:
        return _of_design(reading, name)
    if capital == setting.design._replace(accent="bar") and label in ("", "j", "l"):
        if label:
            return entry(reading, glossary.mean(_regressors(reading)), label)
        if _is_row(reading, name):
            means = glossary.mean(_regressors(reading))
            return means.T if reading.perhaps(f"whether {name} is a row") else means
        return None
    if not label or not set(label) <= INDICES | ({"k"} if setting.is_estimate(name) else set()):
        return None
    if whole == Name("σ²"):
        if all(x.scalar for x in covariance(reading).free):
            raise Unsuited(f"the sheet does not say what {name} is")
        return entry(reading, covariance(reading), label)
    if name.letter == "h" and Name("P") in setting.introduced and capital not in setting.introduced:
        capital = Name("P")
    of_matrix = len(label) > 1 or (name.letter in "hpw" and not setting.is_coefficient(name))
    for candidate in (capital, whole) if of_matrix else (whole, capital):
        if (found := lookup(reading, candidate)) and not found.scalar:
            return entry(reading, found, label)
    return None


def _is_row(reading: Reading, name: Name) -> bool:
    """Whether x_i is a whole row of X, rather than the one regressor of a scalar model."""
    setting = reading.setting
    shown = any(map(setting.is_coefficient, reading.wording.vectors))
    likely = setting.column is not None or not setting.scalar_model or bool(reading.expanding)
    return name in reading.wording.vectors or ((shown or likely) and not setting.listed)


def _regressors(reading: Reading) -> Expression:
    """X, which in y = αι + Xβ + ε is only one block of the design."""
    named = dict(zip(reading.setting.block_names, blocks(reading), strict=False))
    return named.get(reading.setting.design) or design(reading)


def _of_design(reading: Reading, name: Name) -> Expression | None:
    x, label = _regressors(reading), name.label
    if len(label) == 2 and "i" in label and label.replace("i", "") in ("j", "l", "k"):
        return entry(reading, x, "i" + label.replace("i", ""))
    if label[1:] in ("j", "l") and label[0] == "0":
        return entry(reading, Matrix("x_0", (x.columns, ONE)), label[1])
    if label in ("j", "l") and reading.choose(f"whether {name} is a column of X", (True, False)):
        return x * pick(reading, label, x.columns)
    if label not in INDICES or not _is_row(reading, name):
        return None
    column = reading.setting.column
    if column is None:
        column = not reading.perhaps("whether x_i is a row")
    return entry(reading, x, label) if column else entry(reading, x, label).T


def _listed(reading: Reading, name: Name) -> Expression | None:
    """A regressor of the scalar model: its column, an entry, its mean, or a sum S of products."""
    listed = reading.setting.listed
    if not listed or reading.partitioned or name.mark:
        return None
    spelled = {x.letter + x.label: x for x in listed}

    def column(regressor: Name | None) -> Expression | None:
        if regressor and not is_listed(reading):
            if name.plain:
                return None
            raise Unsuited(f"X may have other columns than {regressor}")
        return regressor and blocks(reading)[1 + listed.index(regressor)]

    if name.letter in ("S", "SS") and len(name.label) == 2 and not name.accent:
        tags = {x.label or x.letter.lower(): x for x in listed}
        pair = name.label.lower()
        first, second = (response(reading) if x == "y" else column(tags.get(x)) for x in pair)
        return first and second and first.T * glossary.centring(height(reading)) * second
    if name.label in ("", "i") and name.accent + name.label and _is_row(reading, name):
        return None
    word = name.letter + name.label.replace("i", "")
    found = column(spelled.get(word) or (spelled.get(word.upper()) if name.plain else None))
    if found and "i" in name.label:
        return None if name.accent else entry(reading, found, "i")
    if found and name.accent:
        return glossary.mean(found) if name.accent == "bar" else None
    return found
