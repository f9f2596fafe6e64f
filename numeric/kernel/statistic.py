"""Run a compiled formula on data, in whichever of its forms keeps the most digits.

It is tried as it was written, then in deviations from the means. For a sample in which both lose
too much to cancellation, it is run again in long floats, and last in Decimals.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal, localcontext
from math import prod
from typing import Any

import numpy as np

from numeric.categories import Categories
from numeric.kernel.batch import Batch, complete_batches, roles_of
from numeric.kernel.bounded import NEGLIGIBLE, NoValueError
from numeric.kernel.cells import DataError, as_categories, columns_of, places_in
from numeric.kernel.design import Design, as_given, name_of, sources_of
from numeric.kernel.double import Array
from numeric.kernel.precision import quietly
from numeric.kernel.reading import read_arrays, read_columns
from numeric.kernel.sample import Sample
from numeric.tables.names import TableError

DIGITS = 120, 800
"""The second is enough to tell zero from the smallest float."""
FEW_ROWS = 1000
"""For so few, Decimals are quick enough, and long floats are not tried."""

Form = Callable[[Batch], list[Any]]


@dataclass(frozen=True)
class CompiledForms:
    """Equal `forms` of one formula, which take a `Batch` and use the columns in `names`.

    Those are terms of the design, or other columns of the data.

    shape    of the vector or matrix whose entries a form lists
    margins  if there is a value for each row: how many at the start and at the end have none
    groups   the names that stand for the codes of a column's labels, each with that column
    ordered  whether a row's neighbours or its number matter
    """

    design: Design
    names: tuple[str, ...]
    forms: Sequence[Form]
    shape: tuple[int, ...] = ()
    margins: tuple[int, int] | None = None
    groups: Mapping[str, str] = field(default_factory=dict)
    ordered: bool = False

    def __call__(
        self, data: Any, y: Any = None, weights: Any = None, instruments: Any = None
    ) -> Any:
        if y is None:
            sample, roles = self._named_sample(data), {}
        else:
            sample = read_arrays(self.design, data, y, weights, instruments)
            roles = roles_of(self.design)
            for name in set(self.names).difference(roles.values()):
                name = self.groups.get(name, name)
                raise DataError(f"{name} is not among the terms in X and y; give named columns")

        *stack, n = sample.shape
        with quietly():
            results = np.full((prod(stack), n if self.margins else 1, prod(self.shape)), np.nan)
            for members, rows, batch in complete_batches(sample, roles):
                # Decimals are cheap for a little data, so less doubt is borne there.
                tolerance = np.clip(1e-16 * len(results) * n, 1e-13, 1e-10)
                kept = self._rows_with_values(np.arange(n)[rows], not stack)
                if kept is None:
                    continue
                results[members, kept] = values = self._best(batch, len(kept), tolerance)
                if not (stack or np.isfinite(values).all()):
                    raise DataError(
                        "the formula has no value on these data: it divides by zero, overflows, "
                        f"takes a root or a logarithm of a negative, or loses {DIGITS[-1]} digits"
                    )
        results[np.isinf(results)] = np.nan
        shape = (*(sample.shape if self.margins else stack), *self.shape)
        return results.reshape(shape) if shape else results.item()

    def _rows_with_values(self, complete: Array, alone: bool) -> Array | None:
        """None for a sample with a gap, across which a lag would reach the wrong row."""
        if self.ordered and len(gaps := np.flatnonzero(np.diff(complete) > 1)):
            if not alone:
                return None
            raise DataError(
                f"row {complete[gaps[0]] + 2} has a missing value, but the formula depends on the "
                "order of the rows; fill it in, or remove the row"
            )
        if not self.margins:
            return np.zeros(1, int)
        return complete[self.margins[0] : len(complete) - self.margins[1]]

    def _named_sample(self, data: Any) -> Sample:
        """The model's other terms, if the data has them, count towards which rows are complete."""
        own = {name_of(term): term for term in self.design.terms}
        terms = {name: own.get(name) or as_given(name) for name in self.names}
        columns = columns_of(data, [s for s in sources_of(*terms.values()) if s not in self.groups])
        for name, source in self.groups.items():
            codes = as_categories(columns_of(data, [source], [source])[source], False).codes
            columns[name] = np.where(codes < 0, np.nan, codes)
        for name, term in own.items():
            with suppress(TableError):
                columns |= columns_of(data, sources_of(term))
                terms[name] = term
        first, *others = terms.values() or [self.design.response]
        weights = self.design.weights if self.design.weights in terms.values() else None
        design = Design(first, tuple(others), self.design.formulas, weights=weights)
        return read_numbers(design, data, columns)

    def _best(self, batch: Batch, rows: int, tolerance: float) -> Array:
        values = np.full((batch.shape[0], rows, prod(self.shape)), np.nan)
        doubts = np.full(len(values), np.inf)

        def attempt(form: Form, members: Array, kind: type = float) -> None:
            """Keep this form's values wherever they are less in doubt."""
            if not members.size:
                return
            part = batch if members.size == len(values) else batch.part(members)
            try:
                part = replace(part, design=self.design, kind=kind)
                found, doubt = _measured(form, part, rows)
            except NoValueError as fault:
                void = np.broadcast_to(fault.samples, members.shape)
                if form is self.forms[0]:
                    values[members[void]], doubts[members[void]] = np.nan, 0
                attempt(form, members[~void], kind)
                return
            better = doubt < doubts[members]
            values[members[better]] = found[better]
            doubts[members] = np.fmin(doubt, doubts[members])

        for form in self.forms:
            attempt(form, np.flatnonzero(doubts > max(tolerance / 10, 2e-14)))
        for form in self.forms[::-1] if batch.last > FEW_ROWS else ():
            attempt(form, np.flatnonzero(doubts > tolerance), np.longdouble)
        for digits in DIGITS:
            with localcontext(prec=digits):
                attempt(self.forms[0], np.flatnonzero(doubts > tolerance), Decimal)
        values[doubts > tolerance] = np.nan
        return values


def plain_design(names: Sequence[str]) -> Design:
    """Of columns that are only read, and never fitted."""
    first, *others = map(as_given, names)
    return Design(first, tuple(others), formulas=None)  # type: ignore[arg-type]


def read_numbers(design: Design, data: Any, columns: Mapping[str, Any] | None = None) -> Sample:
    operands = {
        name: cells.operands() if isinstance(cells, Categories) else cells
        for name, cells in (columns or columns_of(data, design.variables)).items()
    }
    sample = read_columns(design, operands, places_in(data))
    for name in sample.design.levels:
        raise DataError(f'column "{name}" must hold numbers, but all its cells are text')
    return sample


def _measured(form: Form, batch: Batch, rows: int) -> tuple[Array, Array]:
    """The values, and each sample's largest error as a share of that entry's largest value."""
    entries = [batch.number(entry) for entry in form(batch)]
    values, doubts = np.empty((batch.shape[0], rows, len(entries))), np.zeros(batch.shape[0])
    for place, entry in enumerate(entries):
        values[..., place] = np.asarray(entry.value, float) + 0
        size = entry.size.max(1, keepdims=True) + (NEGLIGIBLE if batch.precise else 5e-324)
        doubts = np.maximum(doubts, np.asarray(entry.error / size, float).max(1))
    return values, np.where(np.isfinite(values).all((1, 2)), doubts, np.inf)
