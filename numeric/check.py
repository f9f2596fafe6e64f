"""Check a fit against its data with the exact solver, which shares no formula with it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import zip_longest
from operator import add, mul
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from numeric.exact import conditions, rational, solve_products
from numeric.kernel.absorbing import Absorbed, effect_codes
from numeric.kernel.double import Array, Double
from numeric.kernel.meat import totals_by
from numeric.kernel.result import Fit
from numeric.kernel.sample import Sample

TOLERANCE = 1e-10
BLOCK = 20_000


@dataclass(frozen=True)
class Check:
    """`kind` is a fixed key and `name` says it in words. `error` is relative to the terms."""

    kind: str
    name: str
    error: float

    @property
    def passed(self) -> bool:
        return self.error <= TOLERANCE


def check(fit: Fit) -> tuple[Check, ...]:
    """Of one sample's fit, on the data that it came from."""
    if not np.isfinite(fit.coefficients).all():
        return (Check("finite", "the coefficients are finite", np.inf),)
    source = fit.workings.source
    within = Absorbed.of(source, exact=True).source
    found = tuple(_checks(fit, reduce(add, within.each(exact_products)).tolist()))
    return (_effects_are_out(source, within), *found) if fit.design.effects else found


def _effects_are_out(sample: Any, within: Any) -> Check:
    """The columns differ from the data's by effects, so this makes them the dummies' residuals."""
    terms = [within.column(term, exact=True) for term in within.design.terms]
    complete = np.isfinite([term.high for term in terms]).all(0)
    columns = [_integers(term[complete])[0] for term in terms]
    weights, errors = columns.pop() if sample.design.weights else 0 * columns[0] + 1, [0.0]
    for codes in effect_codes(sample):
        sizes, *totals = totals_by(
            codes[complete], codes.max() + 1, np.array([weights, *(weights * c for c in columns)])
        )
        for column, total in zip(columns, totals, strict=True):
            explained = (total[sizes > 0] ** 2 * 2**200 // sizes[sizes > 0]).sum()
            errors.append(_ratio(explained, (weights * column).dot(column) * 2**200) ** 0.5)
    return Check("effects", "each column sums to zero in each level of each effect", max(errors))


def _checks(fit: Fit, table: list[list[fmpq]]) -> Iterator[Check]:
    design = fit.design
    width, constant, y = len(design.names), [0] * design.intercept, len(table) - 1
    columns = [*constant, *design.places["x"], y]
    order = columns + (constant + design.places["z"] if design.instruments else [])
    criterion = (
        fmpq_mat([[table[i][j] for j in order] for i in order]),
        width,
        [design.penalty * (j > 0) for j in columns[:-1]],
        bool(design.instruments),
        [(row[:-1], row[-1]) for row in design.restrictions],
    )
    exact = solve_products(*criterion)
    found = [rational(value) for value in fit.coefficients.tolist()]

    def product(first: Sequence[Any], second: Sequence[Any]) -> list[fmpq]:
        """The terms of Σ w a b, for two combinations of the columns."""
        pairs = [(i, a) for i, a in zip(columns, first, strict=True) if a]
        return [a * b * table[i][j] for i, a in pairs for j, b in zip(columns, second, strict=True)]

    def spread(j: int) -> fmpq:
        return table[j][j] - (table[0][j] ** 2 / table[0][0] if design.intercept and j else 0)

    residual = [-b for b in exact[:width]] + [1]
    rss = sum(product(residual, residual), fmpq(0))
    # A coefficient near zero is measured against the least that its standard error can be.
    floors = [rss / fit.n / (spread(j) + rational(design.penalty) or 1) for j in columns[:-1]]
    errors = [
        _ratio((a - b) ** 2, max(b * b, f)) for a, b, f in zip(found, exact, floors, strict=False)
    ]
    yield Check("coefficients", "the coefficients agree with exact arithmetic", max(errors) ** 0.5)

    left, right = conditions(*criterion)
    unknowns = found + exact[width:]
    sizes = [abs(u) + _root(floor) for u, floor in zip_longest(unknowns, floors, fillvalue=fmpq(0))]
    misses = [
        _ratio(abs(sum(map(mul, row, unknowns)) - known), sum(map(mul, map(abs, row), sizes)))
        for row, known in zip(left.tolist(), right.entries(), strict=True)
    ]
    names = _conditions(fit)
    for name in dict.fromkeys(names):
        yield Check(
            *name, max(miss for miss, own in zip(misses, names, strict=True) if own == name)
        )

    if np.isfinite(fit.residual_sd) and spread(y):
        reported = rational(fit.residual_sd) ** 2 * fit.residual_degrees_of_freedom
        error = max(
            _imbalance([reported, -rss]),
            abs(_ratio(rss, spread(y)) - fit.unexplained) / max(1, fit.unexplained),
        )
        yield Check("fit", "RSS and R² agree with exact arithmetic", error)
        if design.ordinary:
            fitted = [*found, 0]
            correction = table[y][y] - spread(y)
            parts = [*product(fitted, fitted), -correction, reported, -spread(y)]
            yield Check("squares", "the sums of squares add up", _imbalance(parts))


def _conditions(fit: Fit) -> list[tuple[str, str]]:
    """What each row of the criterion's equations says."""
    design = fit.design
    w, x = "w" * bool(design.weights), "x̂" if design.instruments else "x"
    level = f"Σ{w}û = R'μ" if not design.shiftable else f"Σ{w}û = 0"
    pulls = ["λβ̂"] * bool(design.penalty) + ["R'μ"] * bool(design.restrictions)
    slope = f"Σ{w}{x}û = " + (" + ".join(pulls) or "0")
    held = [("restrictions", "the restrictions hold")] * len(design.restrictions)
    return (
        [("level", level)] * design.intercept + [("slopes", slope)] * len(design.regressors) + held
    )


def _imbalance(terms: Sequence[fmpq]) -> float:
    return _ratio(abs(sum(terms)), sum(map(abs, terms)))


def _root(square: Any) -> Any:
    return fmpq((square.p * square.q).isqrt(), square.q)


def _ratio(top: Any, bottom: Any) -> float:
    return float(top / bottom) if top < bottom * 2**1000 else np.inf if top else 0.0


def exact_products(sample: Sample) -> fmpq_mat:
    """Σ w a b over the complete rows, for each pair among the constant and the design's columns."""
    design, width = sample.design, len(sample.design.columns) + 1
    total = fmpq_mat(width, width)
    for rows in sample.spans(BLOCK):
        with np.errstate(all="ignore"):
            terms = [sample.column(term, rows, exact=True) for term in design.terms]
        complete = np.isfinite([term.high for term in terms]).all(0)
        if not complete.any():
            continue
        ones = np.ones(complete.sum(), object), fmpq(1)
        columns = [ones, *(_integers(term[complete]) for term in terms)]
        weights, weight_unit = columns.pop() if design.weights else ones
        for i, (first, unit) in enumerate(columns):
            weighted = first * weights if design.weights else first
            for j, (second, other_unit) in enumerate(columns[: i + 1]):
                total[i, j] += weighted.dot(second) * weight_unit * unit * other_unit
                total[j, i] = total[i, j]
    return total


def _integers(column: Double) -> tuple[Array, fmpq]:
    """Python integers, and the power of two that they count."""
    fractions, exponents = np.frexp([column.high, column.low][: 1 + bool(column.low.any())])
    lowest = int(exponents.min())
    integers = np.ldexp(fractions, 53).astype(np.int64).astype(object) << (exponents - lowest)
    return integers.sum(0), fmpq(2) ** (lowest - 53)
