"""A criterion that is a regression in other words, as a design for the least-squares kernel.

Σ w e² is weighted least squares, and Σ w z e = 0 is instrumental variables, for any e that is
linear in the unknowns.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sympy import Expr, Function, Indexed, Pow, S, preorder_traversal

from derive.derivation.functions import Indicator
from derive.derivation.structure import LinearIndex, Structure
from derive.derivation.symbols import GroupMean, Mean, i, n
from derive.estimator.compiled import formulas_for
from derive.estimator.equations import adds_rounded_values, column_function
from derive.model.model import Model, Term
from derive.model.quantity import Observed
from numeric.kernel.design import Design, Factor, Product
from numeric.kernel.double import Array, Double
from numeric.newton.columns import Readings


@dataclass(frozen=True)
class Squares:
    """`unknowns` times the design's coefficients gives the free unknowns.

    The objective is `scale` times the residual sum of squares, over n if it is `averaged`.
    """

    design: Design
    unknowns: Array
    scale: float
    averaged: bool


def as_squares(structure: Structure, outer: Expr, count: int) -> Squares | None:
    """Of a linear criterion, whose first `count` unknowns are its own and not `paired` ones."""
    rows = [total for total, body in structure.totals.items() if body == 1]
    totals = [total for total in structure.totals if total not in rows]
    if len(totals) != 1 or not all(map(_is_rowwise, structure.columns.values())):
        return None
    averaged = outer.has(*rows)
    weight, core = structure.totals[totals[0]].as_independent(*structure.indices, as_Add=False)
    number, weight = weight.as_coeff_Mul()
    scale = number * outer / totals[0] * (rows[0] if averaged else 1)
    own, duals = structure.unknowns[:count], structure.unknowns[count:]
    indices = {tuple(index.multipliers): (e, index) for e, index in structure.indices.items()}
    if not (scale.is_number and (duals or scale > 0) and {*indices} == {own, duals or own}):
        return None
    (e, miss), (z, paired) = indices[own], indices[duals or own]
    size, response = miss.offset.as_coeff_Mul()
    numbers, regressors = _apart(miss)
    instruments = _apart(paired)[1]
    if duals and count == 1:  # a sole instrument has been taken out as a factor
        weight, instruments = S.One, (weight * instruments[0],)
    distinct = len({*regressors, response}) == count + 1 and len({*instruments}) == count
    alike = (S.One in regressors) == (S.One in instruments) and not (duals and paired.offset)
    constants = {c for c in (weight, *regressors, *instruments) if c.is_number}
    if core != e * z or response.is_number or constants - {S.One} or not (distinct and alike):
        return None
    if regressors == (S.One,):
        return None

    def terms(columns: Iterable[Expr]) -> tuple[Product, ...]:
        return tuple((_factor(c.xreplace(structure.columns)),) for c in columns if c != 1)

    order = sorted(range(count), key=lambda place: regressors[place] != 1)
    unknowns = np.diag([float(-size / number) for number in numbers])[:, order]
    slopes, outside = terms(regressors), terms(instruments if duals else ())
    intercept, weights = S.One in regressors, next(iter(terms([weight])), None)
    formulas = partial(formulas_for, _kind_of_model(len(slopes), intercept, weights, outside))
    design = Design(terms([response])[0], slopes, formulas, intercept, weights, instruments=outside)
    return Squares(design, unknowns, float(scale * size**2), averaged)


def _is_rowwise(column: Expr) -> bool:
    """Whether each row's value is made from that row's cells alone."""
    cells = column.atoms(Indexed)
    alone = not column.xreplace(dict.fromkeys(cells, S.Pi)).free_symbols
    return alone and {c.indices for c in cells} == {(i,)} and not column.has(Mean, GroupMean, n)


def _apart(index: LinearIndex) -> tuple[tuple[Expr, ...], ...]:
    """The number in each multiplier, and its column."""
    return tuple(zip(*(each.as_coeff_Mul() for each in index.multipliers.values()), strict=True))


def _factor(column: Expr) -> Factor:
    names = tuple(sorted({cell.base.name for cell in column.atoms(Indexed)}))
    if isinstance(column, Indexed):
        return Factor(f"I({names[0]})", names)
    function, delicate = column_function(column), adds_rounded_values(column)
    compares = column.has(Indicator)

    def compute(*cells: Any) -> Any:
        exact = delicate or any(isinstance(values, Double) for values in cells)
        found = function(Readings(dict(zip(names, cells, strict=True)), 0, exact, None, {}))
        # A comparison would turn a missing cell into a zero.
        return sum((0 * values for values in cells if compares), found)

    return Factor(str(column), names, compute, any(map(_rounds, preorder_traversal(column))))


def _rounds(part: Any) -> bool:
    if isinstance(part, Pow):
        return not part.exp.is_Integer
    return isinstance(part, Function) and not isinstance(part, Indicator)


def _kind_of_model(k: int, intercept: bool, weights: object, instruments: object) -> Model:
    """Its formulas depend on nothing else."""

    def terms(letter: str) -> tuple[Term, ...]:
        return tuple(Term(f"{letter}{j}", Observed(f"{letter}{j}")) for j in range(1, k + 1))

    weighted, outside = terms("w")[0] if weights else None, terms("z") if instruments else None
    return Model(terms("y")[0], terms("x"), intercept, weights=weighted, instruments=outside)
