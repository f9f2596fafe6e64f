"""From named columns, or from the arrays X and y, to a sample."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from numeric.categories import Categories, is_category_type
from numeric.kernel.cells import (
    Column,
    DataError,
    Numbers,
    Place,
    as_array,
    as_categories,
    column_names,
    columns_of,
    places_in,
    read_cells,
    refuse_misaligned,
)
from numeric.kernel.design import Design, Product, lags_of, name_of, variables_of
from numeric.kernel.double import Array, Double
from numeric.kernel.dummies import codes_key, with_dummies
from numeric.kernel.effects import is_constant_within
from numeric.kernel.labels import TIME, Timeline, crossed_codes, label_key
from numeric.kernel.sample import Sample

Variables = dict[str, Numbers]


def read_columns(
    design: Design, columns: Mapping[str, Column], place: Place, groups: Array | None = None
) -> Sample:
    """The sample's own design has dummies in the place of categories. Lags keep within `groups`."""
    shape, labels = common_shape(columns), {}
    if design.lags or design.variance.lags or design.panel:
        lags = design.variance.lags, *(periods for _, periods in design.lags.values())
        groups = np.zeros(shape[-1]) if groups is None else groups
        timeline = Timeline.of(design.panel, lags, columns, place, groups)
        columns, place = with_lags(design.lags, columns, place, timeline)
        labels[TIME] = timeline.times
    if design.labels:
        absorbed = variables_of(*design.effects)
        found = {
            n: as_categories(columns[n], in_order=False)
            for n in {*absorbed, *design.variance.clusters}
        }
        labels |= {label_key(n): own.codes.astype(int, copy=False) for n, own in found.items()}
        design = replace(design, effect_levels={name: found[name].levels for name in absorbed})
    design = design.with_categories([n for n, c in columns.items() if type(c) is Categories])
    numbers, categories = read_variables(design, columns, place)
    if categories:
        text = frozenset(design.numerical).difference(numbers)
        for name in text:
            if len(levels := categories[name].levels) == math.prod(shape) > 2:
                raise DataError(
                    f'column "{name}" is neither numbers nor categories: each cell is '
                    f"different text, such as {levels[0]!r}"
                )
        effects = (labels[label_key(name)] for name in variables_of(*design.effects))
        in_use = levels_in_use(numbers, categories, shape, *effects)
        design = with_dummies(
            design, in_use, text, _constant_within_effects(design, numbers, categories, labels)
        )
    return Sample(design, numbers | coded(categories, design.levels) | labels, shape, place)


def _constant_within_effects(
    design: Design,
    numbers: Variables,
    categories: Mapping[str, Categories],
    labels: Mapping[str, Array],
) -> list[set[str]]:
    """For each effect, the variables of interactions that do not vary within its levels."""

    def is_absorbed(name: str, effect: Product) -> bool:
        codes = crossed_codes(*(labels[label_key(own)] for own in variables_of(effect)))
        if name in categories:
            values = np.where(categories[name].codes < 0, np.nan, categories[name].codes)
        else:
            values = np.asarray(numbers[name], float)
        codes, values = np.broadcast_arrays(codes, values)
        known = (codes >= 0) & ~np.isnan(values)
        return is_constant_within(codes[known], values[known])

    names = variables_of(*(term for term in design.columns if term[1:]))
    return [{name for name in names if is_absorbed(name, effect)} for effect in design.effects]


def with_lags(
    lags: Mapping[str, tuple[str, int]],
    columns: Mapping[str, Column],
    place: Place,
    timeline: Timeline,
) -> tuple[dict[str, Column], Place]:
    """With a column for each lag, whose cells are placed where they came from."""
    found = dict(columns)
    rows = {periods: timeline.before(periods) for periods in {lag[1] for lag in lags.values()}}
    for name, (source, periods) in lags.items():
        cells, earlier = columns[source], rows[periods]
        if isinstance(cells, Categories):
            found[name] = replace(cells, codes=np.where(earlier < 0, -1, cells.codes[..., earlier]))
            continue
        plain = cells.dtype.kind in "fiub" and read_cells(cells, source, place) is cells
        found[name] = np.where(earlier < 0, np.nan if plain else None, cells[..., earlier])  # type: ignore[arg-type]

    def placed(index: tuple[int, ...], name: str) -> str:
        if name not in lags:
            return place(index, name)
        return place((*index[:-1], rows[lags[name][1]][index[-1]]), lags[name][0])

    return found, placed


def read_variables(
    design: Design, columns: Mapping[str, Column], place: Place
) -> tuple[Variables, dict[str, Categories]]:
    numbers: Variables = {}
    categories = {name: as_categories(columns[name]) for name in design.categorical}
    for name in design.numerical:
        cells = read_cells(columns[name], name, place)
        (categories if isinstance(cells, Categories) else numbers)[name] = cells
    return numbers, categories


def common_shape(columns: Mapping[str, Any]) -> tuple[int, ...]:
    """Leading axes broadcast, but every column has the same number of rows."""
    shapes = {column.shape: name for name, column in columns.items()}
    if len(shapes) == 1 and () not in shapes:
        return next(iter(shapes))  # type: ignore[no-any-return]
    if len({shape[-1:] for shape in shapes}) == 1 and () not in shapes:
        try:
            return np.broadcast_shapes(*shapes)
        except ValueError:
            pass
    if () in shapes:
        raise DataError(f'"{shapes[()]}" is a single value, not a column; give it as a list')
    sizes = (f'"{name}" has {" by ".join(map(str, shape))}' for shape, name in shapes.items())
    raise DataError(f"the columns must all have the same rows, but {' and '.join(sizes)}")


def levels_in_use(
    numbers: Variables, categories: Mapping[str, Categories], shape: tuple[int, ...], *labels: Array
) -> dict[str, list[Any]]:
    """A level that only dropped rows have would make a dummy of zeros."""
    complete = np.ones(shape, bool)
    for values in numbers.values():
        complete &= ~np.isnan(values)
    for codes in (*(found.codes for found in categories.values()), *labels):
        complete &= codes >= 0
    counts = {
        name: np.bincount(np.broadcast_to(found.codes, shape)[complete])
        for name, found in categories.items()
    }
    return {
        name: [categories[name].levels[j] for j in np.flatnonzero(counts[name])] for name in counts
    }


def coded(categories: Mapping[str, Categories], levels: Mapping[str, Sequence[Any]]) -> Variables:
    """Each row's place among the given levels, and NaN if it has none."""
    variables = {}
    for name, found in categories.items():
        places = {level: place for place, level in enumerate(levels[name])}
        table = [places.get(level, math.nan) for level in found.levels]
        variables[codes_key(name)] = np.array([*table, math.nan])[found.codes]
    return variables


def read_arrays(design: Design, X: Any, y: Any, weights: Any, instruments: Any) -> Sample:
    """X and the instruments hold the terms' values, one term to a column."""
    design = design.precomputed
    refuse_misaligned((X, y, weights, instruments))
    X = as_matrix(X, design.names[design.intercept :], "X")
    columns = dict(zip(design.names[design.intercept :], by_column(X), strict=True))
    y = as_array(y)
    one_column = y.shape == (*X.shape[:-1], 1) and X.shape[-2] > 1
    columns[name_of(design.response)] = y[..., 0] if one_column else y
    for argument, given in (("weights", weights), ("instruments", instruments)):
        if bool(getattr(design, argument)) != (given is not None):
            fault = "must be given with X and y" if given is None else "are not part of this model"
            raise DataError(f"{argument}= {fault}")
    if design.weights:
        columns[name_of(design.weights)] = as_array(weights)
    if design.instruments:
        names = list(map(name_of, design.instruments))
        columns |= zip(names, by_column(as_matrix(instruments, names, "instruments")), strict=True)

    sample = read_columns(design, columns, places_in(None))
    if X.dtype.kind != "f" or X.itemsize > 8:
        return sample
    matrix = X if X.shape[:-1] == sample.shape else np.broadcast_to(X, (*sample.shape, X.shape[-1]))
    return Sample(design, sample.variables, sample.shape, sample.place, by_column(matrix))


def by_column(matrix: Array) -> Array:
    return matrix.transpose(-1, *range(matrix.ndim - 1))


def as_matrix(values: Any, names: Sequence[str], label: str) -> Array:
    """A frame that has columns of these names gives them in this order."""
    if hasattr(type(values), "columns"):
        given, arrow = column_names(values), hasattr(values, "column_names")
        kinds = values.schema.types if arrow else getattr(values, "dtypes", ())
        if any(map(is_category_type, kinds)):
            raise DataError(
                f"{label} has a column of categories; give one frame that has all the columns"
            )
        if given != list(names) and set(given) == set(names):
            values = values.select([*names]) if arrow else values[[*names]]
    matrix = as_array(values)
    matrix = matrix[:, None] if matrix.ndim == 1 else matrix
    if matrix.shape[-1:] != (len(names),):
        raise DataError(
            f"{label} has the shape {matrix.shape}, but its last axis must have one column for "
            f"each of {', '.join(names) or 'no terms'}, and none for the constant"
        )
    return matrix


def flattened(sample: Sample) -> Sample:
    """A stack with one leading axis, and every variable of the full shape."""
    *stack, n = sample.shape

    def flat(values: Array) -> Array:
        return np.broadcast_to(values, sample.shape).reshape(math.prod(stack), n)

    def place(index: tuple[int, ...], name: str) -> str:
        return sample.place((*map(int, np.unravel_index(index[0], stack)), index[1]), name)

    shape, matrix = (math.prod(stack), n), sample.matrix
    matrix = None if matrix is None else matrix.reshape(len(matrix), *shape)
    variables = {
        name: values.each(flat) if isinstance(values, Double) else flat(values)
        for name, values in sample.variables.items()
    }
    return Sample(sample.design, variables, shape, place, matrix)


def read_terms(design: Design, terms: Sequence[Product], data: Any) -> list[Numbers]:
    """Their columns in new data, as `Double`s. An array holds them all."""
    place = places_in(data)
    if is_matrix(data):
        names = list(map(name_of, terms))
        matrix = by_column(as_matrix(data, names, "X"))
        return [Double.of(_numbers(*column, place)) for column in zip(matrix, names, strict=True)]

    keys, lags = variables_of(*terms), lags_of(*terms)
    own = [key.lstrip("\0") for key in keys]
    sources = [lags[name][0] if name in lags else name for name in own]
    columns = columns_of(data, [*sources, *(design.panel if lags else ())])
    if lags:
        steps, whole = (
            (periods for _, periods in lags.values()),
            np.zeros(common_shape(columns)[-1]),
        )
        timeline = Timeline.of(design.panel, steps, columns, place, whole)
        columns, place = with_lags(lags, columns, place, timeline)
    categories = {key[1:]: as_categories(columns[key[1:]]) for key in keys if key[0] == "\0"}
    for name, found in categories.items():
        used = (found.levels[code] for code in np.unique(found.codes) if code >= 0)
        for level in set(used).difference(design.levels[name]):
            raise DataError(f'column "{name}" has the category {level!r}, which was not fitted')
    numbers = {key: _numbers(columns[key], key, place) for key in keys if key[0] != "\0"}
    shape = common_shape(columns) if columns else ()
    sample = Sample(design, numbers | coded(categories, design.levels), shape, place)
    return [sample.column(term, exact=True) for term in terms]


def is_matrix(data: Any) -> bool:
    return isinstance(data, list | tuple) or (isinstance(data, np.ndarray) and not data.dtype.names)


def _numbers(cells: Column, name: str, place: Place) -> Numbers:
    numbers = read_cells(cells, name, place)
    if isinstance(numbers, Categories):
        raise DataError(f'column "{name}" must hold numbers, but all its cells are text')
    return numbers
