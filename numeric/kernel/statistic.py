"""Run a compiled formula on data, in whichever of its forms keeps the most digits.

It is tried as it was written, then in deviations from the means. For a sample in which both lose
too much to cancellation, it is run again in Decimals.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext
from typing import Any

import numpy as np

from numeric.categories import Categories
from numeric.kernel.batch import Batch, complete_batches, roles_of
from numeric.kernel.bounded import NoValueError
from numeric.kernel.cells import DataError, columns_of, places_in
from numeric.kernel.design import Design, as_given, name_of, sources_of
from numeric.kernel.double import Array
from numeric.kernel.precision import quietly
from numeric.kernel.reading import read_arrays, read_columns
from numeric.kernel.sample import Sample
from numeric.tables.names import TableError

DIGITS = 120, 800
"""The second is enough to tell zero from the smallest float."""

Form = Callable[[Batch], Any]


@dataclass(frozen=True)
class CompiledForms:
    """Equal `forms` of one formula, which take a `Batch` and use the columns in `names`.

    Those are terms of the design, or other columns of the data.
    """

    design: Design
    names: tuple[str, ...]
    forms: Sequence[Form]
    by_row: bool = False

    def __call__(
        self, data: Any, y: Any = None, weights: Any = None, instruments: Any = None
    ) -> Any:
        if y is None:
            sample, roles = self._named_sample(data), {}
        else:
            sample = read_arrays(self.design, data, y, weights, instruments)
            roles = roles_of(self.design)
            for name in set(self.names).difference(roles.values()):
                raise DataError(f"{name} is not among the terms in X and y; give named columns")
        for name in sample.design.levels:
            raise DataError(f'column "{name}" must hold numbers, but all its cells are text')

        *stack, n = sample.shape
        with quietly():
            results = np.full((int(np.prod(stack)), n if self.by_row else 1), np.nan)
            for members, rows, batch in complete_batches(sample, roles):
                # Decimals are cheap for a little data, so less doubt is borne there.
                tolerance = np.clip(1e-16 * len(results) * n, 1e-13, 1e-10)
                results[members, rows if self.by_row else ...] = self._best(batch, tolerance)
                if not (stack or np.isfinite(results[0, rows if self.by_row else 0]).all()):
                    raise DataError(
                        "the formula has no value on these data: it divides by zero, overflows, "
                        f"takes a root or a logarithm of a negative, or loses {DIGITS[-1]} digits"
                    )
        results[np.isinf(results)] = np.nan
        if self.by_row:
            return results.reshape(sample.shape)
        return results.reshape(stack) if stack else results.item()

    def _named_sample(self, data: Any) -> Sample:
        """The model's other terms, if the data has them, count towards which rows are complete."""
        own = {name_of(term): term for term in self.design.terms}
        terms = {name: own.get(name) or as_given(name) for name in self.names}
        columns = columns_of(data, sources_of(*terms.values()))
        for name, term in own.items():
            with suppress(TableError):
                columns |= columns_of(data, sources_of(term))
                terms[name] = term
        first, *others = terms.values() or [self.design.response]
        weights = self.design.weights if self.design.weights in terms.values() else None
        design = Design(first, tuple(others), self.design.formulas, weights=weights)
        operands = {
            name: cells.operands() if isinstance(cells, Categories) else cells
            for name, cells in (columns or columns_of(data, design.variables)).items()
        }
        return read_columns(design, operands, places_in(data))

    def _best(self, batch: Batch, tolerance: float) -> Array:
        values = np.full(batch.shape if self.by_row else (batch.shape[0], 1), np.nan)
        doubts = np.full(len(values), np.inf)

        def attempt(form: Form, members: Array, precise: bool = False) -> None:
            """Keep this form's values wherever they are less in doubt."""
            if not members.size:
                return
            part = batch if members.size == len(values) else batch.part(members)
            try:
                found, doubt = _measured(form, replace(part, design=self.design, precise=precise))
            except NoValueError as fault:
                void = np.broadcast_to(fault.samples, members.shape)
                if form is self.forms[0]:
                    values[members[void]], doubts[members[void]] = np.nan, 0
                attempt(form, members[~void], precise)
                return
            better = doubt < doubts[members]
            values[members[better]] = np.broadcast_to(found, values[members].shape)[better]
            doubts[members] = np.fmin(doubt, doubts[members])

        for form in self.forms:
            attempt(form, np.flatnonzero(doubts > max(tolerance / 10, 2e-14)))
        for digits in DIGITS:
            with localcontext(prec=digits):
                attempt(self.forms[0], np.flatnonzero(doubts > tolerance), precise=True)
        values[doubts > tolerance] = np.nan
        return values


def _measured(form: Form, batch: Batch) -> tuple[Array, Array]:
    """The values, and each sample's largest error as a share of its largest value."""
    result = batch.number(form(batch))
    values, size = np.asarray(result.value, float) + 0, result.size.max(1, keepdims=True)
    # In Decimals, an error that is too small for a float is of no account.
    least = Decimal("1e-312") if batch.precise else 5e-324
    doubt = np.asarray(result.error / (size + least), float).max(1)
    return values, np.where(np.isfinite(values).all(1), doubt, np.inf)
