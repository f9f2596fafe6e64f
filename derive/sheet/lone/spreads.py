"""Var, Cov, se and their kin: of columns in the sample, and of statistics in repeated samples."""

from functools import partial

from derive.calculus import matrices as m
from derive.calculus import moments
from derive.calculus.decision import OutOfReach
from derive.calculus.term import HALF, Expectation, Table, Term
from derive.calculus.walking import rewritten
from derive.compiler.columns import N
from derive.formula import tree as t
from derive.formula.tree import Symbol
from derive.sheet.lone.fit import LoneStatistics
from derive.sheet.lone.rows import RowReading
from derive.sheet.meaning import glossary
from derive.sheet.meaning.reading import Frame, Unknown
from derive.sheet.writing import Name


def moment(reading: RowReading, call: t.Call, estimated: bool, frame: Frame) -> Term:
    if call.arguments[1 + (call.name in ("Cov", "Corr")) :]:
        raise Unknown(f"{call.name} takes fewer arguments")
    index, inner = reading.at_row(frame, *reading.running_letters(call, frame))
    first, last = (reading.term(call.arguments[at], inner) for at in (0, -1))
    if index in first.indices & last.indices and call.name not in ("E", "se"):
        columns = Table(first, index), Table(last, index)
        if call.name == "Corr":
            return glossary.correlation(*columns)
        value = glossary.products(*columns) / reading.either("the divisor", N - 1, N)
    elif index in first.indices | last.indices:
        raise Unknown("of columns there are only the sample's mean(...), var(...) and their kin")
    elif estimated:
        value = _by_delta_method(reading, first, last, frame)
    else:
        spread = moments.correlation if call.name == "Corr" else moments.covariance
        value = Expectation(first) if call.name == "E" else spread(first, last)
        value = rewritten(value, partial(_expected, reading, frame))
    return value**HALF if call.name in ("se", "sd") else value


def _by_delta_method(reading: RowReading, first: Term, last: Term, frame: Frame) -> Term:
    estimates = reading.own.estimates
    for side in (first, last):
        if not side.variables or not side.variables <= estimates.variables:
            raise Unknown("only a function of the estimates alone has a standard error")
    one, other = (
        m.gradient(side, estimates).T if side.scalar else m.gradient(side, estimates)
        for side in (first, last)
    )
    of = LoneStatistics(reading.fit, Symbol("se"), Name("se"), frame)
    return of.variance * (one * of.inverse * other.T)


def _expected(reading: RowReading, frame: Frame, part: Term) -> Term | None:
    if not isinstance(part, Expectation):
        return None
    if not (reading.own.ordinary and reading.own.model.fixed):
        raise Unknown("moments are worked out only for least squares on fixed regressors")
    given = (reading.term(Symbol(s.name, s.subscript), frame) for s in reading.fit.spelled)
    true = m.stacked(
        value if reading.own.estimates.variables.isdisjoint(value.variables) else parameter
        for value, parameter in zip(given, reading.fit.true_coefficients, strict=True)
    )
    try:
        return reading.own.expected(part.body, true, reading.term(Symbol("σ"), frame) ** 2)
    except OutOfReach:
        raise Unknown("its expectation cannot be worked out") from None
