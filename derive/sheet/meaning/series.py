"""The usual names for the moments of a time series: γ_k and ρ_k, or γ(k) and ρ(k)."""

from derive.calculus.term import Term
from derive.formula import tree as t
from derive.formula.tree import Symbol
from derive.sheet.declarations import Assumption, Definition
from derive.sheet.declare.models import is_recurrence
from derive.sheet.meaning.reading import Frame, Reading, Sureness
from derive.sheet.writing import Name, dated, name_of, names

OPERATORS = {"γ": "Cov", "ρ": "Corr"}


def autocovariance(reading: Reading, name: Name, frame: Frame) -> Term | None:
    """Of the series that was given an equation last, unless that has this name in it."""
    if name.letter not in OPERATORS or name.accents or not name.label.isdecimal():
        return None
    for declared in reading.scope.declared:
        match declared.what:
            case Assumption(t.Chain((Symbol() as series, body))) if is_recurrence(series, body):
                pass
            case Definition(Symbol() as series, body) if _is_moving_average(series, body):
                pass
            case _:
                continue
        if name in names(body) or not reading.scope.is_near(declared):
            return None
        reading.mean_by(name, Sureness.USUAL)
        reading.rest(f"{name} is a moment of {name_of(series)} at lag {name.label}")
        pair = dated(series), dated(series, int(name.label))
        return reading.term(t.Call(OPERATORS[name.letter], pair), frame)
    return None


def _is_moving_average(series: Symbol, body: t.Node) -> bool:
    lagged = any(tag.startswith("t-") for name in names(body) for tag in name.tags)
    return lagged and series.subscript == ("t",) and not series.accents
