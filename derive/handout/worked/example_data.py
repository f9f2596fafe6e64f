"""The rows that an estimator was fitted to, as the exact decimals that the user typed."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from derive.handout.worked.sample import WEIGHT, Exact, Sample
from derive.model.lettering import RESPONSE, Column
from derive.model.model import Constraint, Model, Term
from derive.model.quantity import Observed
from numeric.kernel import sample as kernel
from numeric.kernel.design import Design, Dummy, Product, name_of
from numeric.kernel.double import Array, Double
from numeric.kernel.dummies import codes_key
from numeric.kernel.labels import label_key

TYPED_DIGITS = 15
"""A decimal this short survives being stored as a float."""
KEPT_DIGITS = 26
"""Of the 32 that a term is formed in. Rounding to these restores products of short decimals."""


def with_dummies(model: Model, design: Design) -> Model:
    """The model as it was fitted, with a term for each dummy of a category."""
    stated = {term.name: term for term in model.terms()}

    def terms(products: tuple[Product, ...]) -> tuple[Term, ...]:
        names = map(name_of, products)
        return tuple(
            stated.get(name) or Term(name, Observed(name), frozenset({name})) for name in names
        )

    regressors, instruments = terms(design.regressors), terms(design.instruments) or None
    if (regressors, instruments) == (model.regressors, model.instruments):
        return model
    unused = (Fraction(0),) * (not model.intercept)
    constraints = tuple(Constraint(unused + row[:-1], row[-1]) for row in design.restrictions)
    return replace(
        model, regressors=regressors, instruments=instruments, constraints=constraints, letters=None
    )


def base_categories(design: Design) -> list[str]:
    """Those that the regressors' dummies are measured from, named as a dummy would be."""
    factors = [factor for term in design.regressors for factor in term]
    codes = {
        name: {factor.compute for factor in factors if codes_key(name) in factor.variables}
        for name in design.levels
    }
    return [
        f"{name}[{design.levels[name][0]}]"
        for name, dummies in codes.items()
        if dummies and Dummy(0) not in dummies
    ]


def columns_used(sample: kernel.Sample) -> tuple[dict[Column, Double], Array]:
    """Each term in the rows that count, and which those are: the complete ones with any weight."""
    design = sample.design
    terms: dict[Column, Product] = {("x", j): term for j, term in enumerate(design.regressors, 1)}
    terms |= {("z", j): term for j, term in enumerate(design.instruments, 1)}
    terms |= {RESPONSE: design.response} | ({WEIGHT: design.weights} if design.weights else {})
    with np.errstate(all="ignore"):
        typed = {name: _as_typed(Double.of(values)) for name, values in sample.variables.items()}
        columns = {
            c: replace(sample, variables=typed).column(t, exact=True) for c, t in terms.items()
        }
    used: Array = np.logical_and.reduce([np.isfinite(c.high) for c in columns.values()])
    for name in design.labels:
        used &= np.asarray(sample.variables[label_key(name)]) >= 0
    if design.weights:
        used &= columns[WEIGHT].high > 0
    return {name: column[used] for name, column in columns.items()}, used


def exactly(columns: dict[Column, Double]) -> Sample:
    return Sample({name: _exact(column) for name, column in columns.items()})


def _as_typed(column: Double) -> Double:
    """0.1 for the float nearest to it, where the column is of such decimals."""
    places = _places(column, TYPED_DIGITS)
    decimals = _shifted(Double.of(np.rint(_shifted(column, places).high)), -places)
    typed = (decimals.high == column.high) & (column.low == 0)
    return Double(column.high, np.where(typed, decimals.low, column.low))


def _exact(column: Double) -> Exact:
    places = _places(column, KEPT_DIGITS)
    scaled = _shifted(column, places)
    whole = np.rint(scaled.high)
    rest = np.rint(scaled.high - whole + scaled.low)
    unit = 10 ** max(-places, 0)
    numerators = [
        (int(a) + int(b)) * unit for a, b in zip(whole.tolist(), rest.tolist(), strict=True)
    ]
    return Exact(numerators, 10 ** max(places, 0))


def _places(column: Double, digits: int) -> int:
    """The decimal places that give the largest value so many digits."""
    largest = np.abs(column.high[np.isfinite(column.high)]).max(initial=0) or 1
    return digits - 1 - int(np.floor(np.log10(largest)))


def _shifted(column: Double, places: int) -> Double:
    """Times a power of ten, in steps that floats hold exactly."""
    while places:
        step = min(abs(places), 22)
        column = column * 10.0**step if places > 0 else column / 10.0**step
        places -= step if places > 0 else -step
    return column
