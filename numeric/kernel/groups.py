"""One fit for each group of rows. Groups of like size are padded to one length, and stacked."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from itertools import compress
from typing import Any

import numpy as np

from numeric.categories import Categories
from numeric.errors import Error
from numeric.kernel.cells import DataError, as_categories, columns_of, places_in
from numeric.kernel.design import Design
from numeric.kernel.double import Array
from numeric.kernel.estimator import fit_source, member_runs, worked_in_parts
from numeric.kernel.reading import common_shape, read_columns
from numeric.kernel.result import Fit
from numeric.kernel.sample import Sample, Source
from numeric.kernel.table import as_html, as_text
from numeric.kernel.workings import Workings

PADDING = 1.3
"""The longest group in a stack is at most this many times the shortest."""
SHOWN = 20


@dataclass(frozen=True, repr=False, eq=False)
class Groups(Mapping[Any, Fit]):
    """From each group's label to its fit. `stacked` has them all as arrays, in the same order.

    unlabelled  counts the rows that are in no group
    apart       the fits of groups that lack a category, and so cannot share the stack's dummies
    """

    column: str
    places: dict[Any, int]
    stacked: Fit
    unlabelled: int
    apart: dict[Any, Fit]
    source_of: Callable[[int], Source]

    @staticmethod
    def of(
        column: str,
        labels: Sequence[Any],
        workings: Workings,
        unlabelled: int,
        source_of: Callable[[int], Source],
        alone: Callable[[int], Source],
    ) -> "Groups":
        """`source_of` gives a group's rows with the stack's dummies, and `alone` with its own."""
        stacked, apart = Fit.of(workings), {}
        for group in np.flatnonzero(stacked.failed).tolist() if stacked.design.levels else ():
            with suppress(DataError):
                apart[labels[group]] = fit_source(alone(group))
        places = dict(zip(labels, range(len(labels)), strict=True))
        return Groups(column, places, stacked, unlabelled, apart, source_of)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, label: Any) -> Fit:
        if label in self.apart:
            return self.apart[label]
        place, stacked = self.places[label], self.stacked
        arrays = ("coefficients", "standard_errors")
        numbers = Fit.NUMBERS
        own = {name: getattr(stacked, name)[place] for name in arrays}
        own |= {
            name: np.broadcast_to(getattr(stacked, name), len(self))[place].item()
            for name in numbers
        }
        rows = partial(self.source_of, place)
        return replace(stacked, **own, rework=lambda: Workings.of(rows()))

    def as_dict(self, hypotheses: Sequence[str] = ()) -> dict[Any, dict[str, Any]]:
        def split(values: Any) -> list[Any]:
            if isinstance(values, dict):
                members = zip(*map(split, values.values()), strict=True)
                return [dict(zip(values, member, strict=True)) for member in members]
            if isinstance(values, list):
                return list(map(list, zip(*map(split, values), strict=True)))
            return np.broadcast_to(values, len(self)).tolist()  # type: ignore[no-any-return]

        failures = np.where(self.stacked.failed, self.stacked.failure, None)
        numbers = self.stacked.as_dict(hypotheses=hypotheses) | {"failure": failures}
        found = dict(zip(self, split(numbers), strict=True))
        for label, fit in self.apart.items():
            try:
                found[label] = fit.as_dict(hypotheses=hypotheses) | {"failure": None}
            except Error as fault:
                # A hypothesis may name a category that this group lacks.
                found[label]["failure"] = str(fault).partition("\n")[0]
        return found

    def summary(self, hypotheses: Sequence[str] = ()) -> str:
        return "\n\n".join(self._sections(None, "{}\n{}", str, as_text, hypotheses))

    def __str__(self) -> str:
        return self.summary()

    def __repr__(self) -> str:
        return "\n\n".join(self._sections(SHOWN, "{}\n{}", str, as_text))

    def _repr_html_(self) -> str:
        return "".join(self._sections(SHOWN, "<h4>{}</h4>{}", escape, as_html))

    def _sections(
        self, most: int | None, form: str, text: Any, table: Any, hypotheses: Sequence[str] = ()
    ) -> Iterator[str]:
        for label, numbers in list(self.as_dict(hypotheses).items())[:most]:
            if numbers["failure"]:
                body = text(f"not fitted: {numbers['failure']}")
            else:
                body = table(self.apart.get(label, self.stacked).design, numbers)
            yield form.format(text(f"{self.column} = {label}"), body)
        if most and len(self) > most:
            yield text(f"... and {len(self) - most:,} more groups")


@dataclass(frozen=True)
class GroupedRows:
    """Group g has the sample's rows `order[starts[g]:][:sizes[g]]`."""

    sample: Sample
    order: Array
    starts: Array
    sizes: Array

    @staticmethod
    def by(codes: Array, count: int, sample: Sample) -> "GroupedRows":
        """Rows with the code -1 are in no group."""
        codes = (codes + 1).astype(np.min_scalar_type(count))
        sizes = np.bincount(codes, minlength=count + 1)
        return GroupedRows(sample, codes.argsort(kind="stable"), sizes.cumsum()[:-1], sizes[1:])

    def stacks(self) -> Iterator[Array]:
        """The groups that have rows, in runs of like size."""
        found = np.flatnonzero(self.sizes)
        classes = (np.log(self.sizes[found]) / np.log(PADDING)).astype(int)
        for size_class in np.unique(classes):
            groups = found[classes == size_class]
            for run in member_runs(len(groups), self.sizes[groups].max(), self.sample.design):
                yield groups[run]

    def of(self, groups: Any) -> Sample:
        steps, sizes = np.arange(self.sizes[groups].max()), self.sizes[groups, None]
        rows = self.order.take(self.starts[groups, None] + np.minimum(steps, sizes - 1))
        return Sample(
            self.sample.design,
            {name: values[rows] for name, values in self.sample.variables.items()},
            rows.shape,
            lambda index, name: self.sample.place((rows[index],), name),
            present=steps < sizes if sizes.min() < len(steps) else None,
        )


def fit_groups(design: Design, data: Any, column: str) -> Groups:
    columns, place = columns_of(data, design.variables), places_in(data)
    labels = group_labels(data, column)
    if len(labels.shape) > 1 or labels.shape != common_shape(columns):
        raise DataError(f'to fit by "{column}", it and each other column must have one value a row')
    count = count_groups(labels.levels, column)
    sample = read_columns(design, columns, place, labels.codes)
    # A group's further results are worked out on request, when the data may have been edited.
    sample = replace(sample, variables=deepcopy(sample.variables))
    rows = GroupedRows.by(labels.codes, count, sample)
    parts = [(groups, partial(rows.of, groups)) for groups in rows.stacks()]
    workings = worked_in_parts(sample, parts, (count,))

    def alone(group: int) -> Sample:
        own = rows.order[rows.starts[group] :][: rows.sizes[group]]
        return read_columns(design, {name: c[own] for name, c in columns.items()}, place)

    return Groups.of(column, labels.levels, workings, int(rows.starts[0]), rows.of, alone)


def group_labels(data: Any, column: str) -> Categories:
    """Without any level that is declared, but that no row has."""
    found = as_categories(columns_of(data, [column])[column])
    used = np.bincount(found.codes.ravel() + 1, minlength=len(found.levels) + 1)[1:] > 0
    if used.all():
        return found
    places = np.append(used.cumsum() - 1, -1)
    return Categories(places[found.codes], tuple(compress(found.levels, used)))


def count_groups(labels: Sequence[Any], column: str) -> int:
    if not labels:
        raise DataError(f'column "{column}" is empty, so there are no groups')
    return len(labels)
