"""What a symbol is, once words have given it a role. A new role is a row of `MEANINGS`."""

from collections.abc import Callable
from dataclasses import replace

from derive.calculus import matrices as m
from derive.calculus.term import HALF, SINGLE, Index, Table, Term, Total, lift
from derive.formula.tree import Symbol
from derive.sheet.meaning.fits import Fit
from derive.sheet.meaning.glossary import (
    N,
    Statistics,
    products,
    projection,
    standard,
    standard_error,
)
from derive.sheet.meaning.indices import is_position, subscripted
from derive.sheet.meaning.reading import FAIR, HAT, ROWS, Frame, Option, Reading, Sureness
from derive.sheet.writing import Name

ROW = Index("·case", ROWS)


def described(fit: Fit, symbol: Symbol, name: Name, frame: Frame) -> Term | None:
    reading = fit.reading
    said = reading.scope.trait(name, *MEANINGS)
    if said and reading.scope.is_near(said[1]):
        role = said[0].quality
        reading.rest(f"{name.family} is the {role.replace('_', ' ')}", said[1])
    elif name.letter == "V" and (name.label + name.mark).upper() in INFLATIONS:
        role, said = "robust_variance", None
    else:
        return None
    if value := MEANINGS[role](Statistics(fit, symbol, name, frame)):
        reading.mean_by(name, Sureness.FIRM if said or fit.declared else Sureness.USUAL)
    return value


def _in_its_row(of: Statistics, column: Term) -> Term | None:
    reading, tags = of.fit.reading, of.name.tags
    if not all(is_position(reading, tag, of.frame) for tag in tags) or len({*tags}) > 1:
        return None
    return subscripted(reading, column, tags[:1], of.frame)


def _leverage(of: Statistics, row: Term) -> Term:
    return m.entry(projection(of.fit.design), (0, row), (0, row))


def _cooks_distance(of: Statistics) -> Term | None:
    """By how far the fitted values move when the case is left out."""
    fit = of.fit
    if of.name.tags not in (("i",), ("j",)):
        return None
    without = fit.solved(HAT._replace(word=f"(-{of.name.label})"), of.frame)
    moved = fit.design * (fit.solved(HAT, of.frame) - without)
    return moved.T * moved / (m.length(fit.design.columns) * of.variance)


def _durbin_watson(of: Statistics) -> Term:
    step = m.entry(of.residual, (0, ROW)) - m.entry(of.residual, (0, ROW - 1))
    return Total(ROW, step**2, lift(2)) / (of.residual.T * of.residual)


def _t_ratio(of: Statistics) -> Term | None:
    if of.fit.size != SINGLE * 2:
        return None
    return m.entry(of.fit.estimate(of.frame), (1, None)) / standard_error(of, (1, None))


INFLATIONS: dict[str, Callable[[Statistics], Term]] = {
    "HC0": lambda _: lift(1),
    "HC1": lambda of: N / of.freedom,
    "HC2": lambda of: 1 / (1 - _leverage(of, ROW)),
    "HC3": lambda of: 1 / (1 - _leverage(of, ROW)) ** 2,
}
"""Of each squared residual, in the sandwich."""


def _robust_variance(of: Statistics) -> Term:
    """The matrix, or among scalars the last coefficient's entry."""
    reading, design = of.fit.reading, of.fit.design
    inflation = INFLATIONS.get((of.name.label + of.name.mark).upper(), INFLATIONS["HC0"])(of)
    weights = m.diagonal(Table(inflation * m.entry(of.residual, (0, ROW)) ** 2, ROW))
    sandwich = of.inverse * design.T * weights * design * of.inverse
    rival = Option(
        f"it holds if {of.name} is n times the variance (derive: define {of.name} = ...)"
    )
    sandwich = reading.choose("the sandwich is", (sandwich, FAIR), (N * sandwich, rival))
    if reading.matrices or set(of.fit.size) != set(SINGLE):
        return sandwich
    last = len(of.fit.size) - 1, None
    return m.entry(sandwich, last, last)


def _residual_maker(of: Statistics) -> Term | None:
    maker = m.identity((ROWS,)) - projection(of.fit.design)
    whole = replace(of.frame, stacked=True)
    return None if of.name.family.tags else subscripted(of.fit.reading, maker, of.name.tags, whole)


MEANINGS: dict[str, Callable[[Statistics], Term | None]] = {
    "leverage": lambda of: _in_its_row(of, Table(_leverage(of, ROW), ROW)),
    "fitted": lambda of: (
        _in_its_row(of, of.fit.response - of.residual) if of.name.accents else None
    ),
    "residual_maker": _residual_maker,
    "residual_variance": lambda of: of.variance**HALF if of.name.letter in "sS" else None,
    "sample_correlation": lambda of: (found := standard(of)) and found[0],
    "cooks_distance": _cooks_distance,
    "durbin_watson": _durbin_watson,
    "t_ratio": _t_ratio,
    "robust_variance": lambda of: _robust_variance(of) if of.name.letter == "V" else None,
}


def of_sample(reading: Reading, name: Name, frame: Frame) -> Term | None:
    """Where one variable is sampled and nothing is fitted, s² is its sample variance."""
    sampled = [family for family, letters in reading.scope.indexed.items() if letters == ("i",)]
    data = {family.letter for family in sampled if family.letter in "xyzXYZ" and not family.tags}
    data -= reading.scope.definitions.keys()
    data = data & {other.letter for other in reading.link.names} or data
    if (
        name.letter not in ("s", "S")
        or name.label not in ("", "n")
        or name.accents
        or len(data) != 1
    ):
        return None
    if reading.scope.unread(name.letter) or reading.scope.trait(name, "random", "independent"):
        return None
    column = reading.column(Symbol(data.pop()), frame)
    divisors = (N - 1, "s² divides by n − 1"), (N, "s² divides by n")
    reading.mean_by(name, Sureness.GUESSED)
    return (products(column, column) / reading.convention("s²", *divisors)) ** HALF
