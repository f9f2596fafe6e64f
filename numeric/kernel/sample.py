"""A model's columns in one sample, or in a stack of them, made a block of rows at a time."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

import numpy as np

from numeric.kernel.cells import DataError, Numbers, Place, plain_place
from numeric.kernel.design import Design, Product, evaluated, is_given, name_of, variables_of
from numeric.kernel.double import EXACT_INTEGERS, Array, Double
from numeric.kernel.threads import in_threads

STRIP = 1024
"""Rounding errors pile up along a running sum, above all where values repeat, so none is longer."""
RUN_CELLS = 250_000
"""So many numbers are worth handing to a thread."""
MOST_RUNS = 8
WIDE = 120
"""Past this many columns, BLAS does best with whole matrices and its own threads."""
TILE = 256
PROBES = 31
ULPS = 2
"""How far a value may be from what was meant, having been typed, or worked out from others."""
EVERY = slice(None)

_Result = TypeVar("_Result")


class Source(Protocol):
    """A sample, or something larger that is handled as several."""

    @property
    def design(self) -> Design: ...

    @property
    def unshifted(self) -> bool: ...

    def origin(self, exact: bool) -> Array: ...

    def each(self, job: Callable[..., _Result], **own: Array) -> Iterable[_Result]:
        """The job's results on samples that share out the rows. `own` has a row for each member."""

    def take(self, members: Any) -> "Source": ...

    def under(self, design: Design) -> "Source":
        """The same rows, for another model of the same variables."""


@dataclass(slots=True)
class Sample:
    """variables  each of shape (n,), or (members, n) in a stack
    matrix     the regressors as one array (k, ..., n), when they came so
    present    in a stack of groups, False for the rows that only pad one out
    unshifted  whether to try it with no shift, which is faster; its parts are not
    """

    design: Design
    variables: Mapping[str, Numbers]
    shape: tuple[int, ...]
    place: Place
    matrix: Array | None = None
    present: Array | None = None
    unshifted: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        """A file's own numbers for its rows stay behind."""
        return Sample, (self.design, self.variables, self.shape, plain_place, None, self.present)

    def column(self, term: Product, rows: Any = EVERY, exact: bool = False) -> Numbers:
        """If `exact`, powers and products are formed in double-double."""

        def operand(name: str) -> Numbers:
            values = self.variables[name][..., rows]
            if not is_given(term) and name[0] != "\0" and np.isinf(values).any():
                # Otherwise 1/x would turn infinity into a harmless zero.
                values = values + 0 * values
            if exact or isinstance(values, Double):
                return Double.of(values)
            return values.astype(float, copy=False)

        product = evaluated(term, operand)
        return Double.of(product) if exact else product

    def origin(self, exact: bool = False) -> Array:
        """A typical value of each column, to measure it from; shape (..., 1 + columns).

        It is one of the column's own values, so that integers stay integers.
        """
        *stack, n = self.shape
        if self.unshifted or not (self.design.shiftable and n):
            return np.zeros((*stack, len(self.design.columns) + 1), order="F")
        count = min(PROBES, n // PROBES + 1) if stack else PROBES
        probes = self._probed(slice(0, n, math.ceil(n / count)))
        if count > 1:
            probes.sort()
        origin = probes[..., probes.shape[-1] // 2].T.copy()
        if not math.isfinite(origin.sum()):
            origin = np.where(
                np.isfinite(origin), origin, np.nan_to_num(probes[..., 0].T, posinf=0)
            )
        if not exact and self.design.formed:
            # A shift would hide from the error estimate how large a column was when it was rounded.
            origin[..., self.design.formed] = 0
        return origin

    def _probed(self, rows: slice) -> Array:
        *stack, n = self.shape
        probes = np.zeros((len(self.design.columns) + 1, *stack, len(range(n)[rows])))
        self.fill(probes[1:], rows)
        return probes

    def is_near_zero(self) -> bool:
        """Whether a large stack lies so near zero, for its spread, as to need no shift."""
        count, n = self.shape
        if count < 64 or n < 10 or not self.design.shiftable:
            return False
        probes = self.take(slice(0, count, count // 32))._probed(slice(0, 10))
        return bool(np.all(np.abs(probes).sum((1, 2)) <= 10 * np.ptp(probes, axis=-1).sum(1)))

    def spans(self, length: int) -> Iterator[slice]:
        n = self.shape[-1]
        return (slice(start, min(n, start + length)) for start in range(0, max(n, 1), length))

    def load(self, block: Array, rows: Any, shift: Array | None = None) -> None:
        """Fill a block whose row 0 is ones: the shifted columns, and all of it times √weight."""
        self.fill(block[1:], rows, None if shift is None else shift[1:])
        if self.design.weights:
            np.sqrt(np.asarray(self.column(self.design.weights, rows)), out=block[0])
            if self.present is not None:
                block[0] *= self.present[..., rows]
        elif self.present is not None:
            block[0] = self.present[..., rows]
        else:
            return
        block[1:] *= block[0]

    def fill(self, block: Array, rows: slice, shift: Array | None = None) -> None:
        """Put the columns, but not the constant, in the block."""
        done = 0 if self.matrix is None else len(self.matrix)
        if self.matrix is not None:
            _put(block, slice(done), self.matrix[..., rows], shift)
        for j, term in enumerate(self.design.columns[done:], done):
            given = self.variables[term[0].variables[0]] if is_given(term) else None
            _put(block, j, self.column(term, rows) if given is None else given[..., rows], shift)

    def missing(self, block: Array, rows: slice) -> Array:
        """The rows of a block that lack a cell. Any other that is not finite is an error."""
        missing = np.zeros(block.shape[1:], bool)
        for values in self.variables.values():
            missing |= np.isnan(values[..., rows])
        faults = ~(np.isfinite(block).all(0) | missing)
        if faults.any():
            *member, row = np.argwhere(faults)[0]
            self._refuse((*member, rows.start + row))
        return missing

    def _refuse(self, index: tuple[int, ...]) -> None:
        """Returns only if the row is sound, and the arithmetic on it overflowed."""
        for term in self.design.terms:
            value = np.asarray(self.column(term, [index[-1]]))[(*index[:-1], 0)]
            negative = term is self.design.weights and value < 0
            if np.isfinite(value) and not negative:
                continue
            cells = {v: np.asarray(self.variables[v])[index] for v in variables_of(term)}
            name = next((v for v in cells if np.isinf(cells[v])), None)
            if name:
                raise DataError(f"{self.place(index, name)}: {cells[name]} is not a finite number")
            cells = {v: cell for v, cell in cells.items() if v[0] != "\0"}
            where = " and ".join(f"{v} is {cell:.15g}" for v, cell in cells.items())
            cause = "a weight cannot be negative" if negative else f"{name_of(term)} has no value"
            raise DataError(f"{self.place(index, next(iter(cells)))}: {where}, and {cause} there")

    def take(self, members: Any) -> "Sample":
        """Some members of a stack, by a slice or a mask."""
        if len(self.shape) == 1:
            return self
        kept = range(self.shape[0])[members] if type(members) is slice else np.flatnonzero(members)
        return self._part(
            (members, EVERY),
            (len(kept), self.shape[1]),
            lambda index, name: self.place((kept[index[0]], index[1]), name),
        )

    def member(self, place: int) -> "Sample":
        """One sample of a stack."""
        return self._part(
            (place, EVERY), self.shape[1:], lambda index, name: self.place((place, *index), name)
        )

    def under(self, design: Design) -> "Sample":
        return replace(self, design=design, matrix=None)

    def _part(self, index: tuple[Any, ...], shape: tuple[int, ...], place: Place) -> "Sample":
        variables = {name: values[index] for name, values in self.variables.items()}
        matrix = None if self.matrix is None else self.matrix[(EVERY, *index)]
        present = None if self.present is None else self.present[index]
        return Sample(self.design, variables, shape, place, matrix, present)

    def each(self, job: Callable[..., _Result], **own: Array) -> list[_Result]:
        """The job's results on consecutive runs of rows, which threads share out."""
        width, n = len(self.design.columns), self.shape[-1]
        if len(self.shape) > 1 or width > WIDE or n * width < 2 * RUN_CELLS:
            return [job(self, **own)]
        runs = 2 * min(math.ceil(n * width / (16 * RUN_CELLS)), MOST_RUNS // 2)

        def run(rows: slice) -> _Result:
            def place(index: tuple[int, ...], name: str) -> str:
                return self.place((rows.start + index[0],), name)

            return job(self._part((rows,), (rows.stop - rows.start,), place), **own)

        return in_threads(run, list(self.spans(STRIP * math.ceil(n / (runs * STRIP)))))


def graininess(sample: Sample) -> Array:
    """For each column, by what share of its size rounding may have moved it; shape (..., p).

    Whole numbers are taken as exact, and so are their powers and products.
    """
    grains = {}
    for name in variables_of(*sample.design.columns):
        values = sample.variables[name]
        cells = np.asarray(values)
        precision = np.finfo(cells.dtype if cells.dtype.kind == "f" else float)
        limit = math.inf if isinstance(values, Double) else min(EXACT_INTEGERS, 2 / precision.eps)
        inexact: Any = False
        # Integers that a float would round have been read as Doubles.
        for span in sample.spans(16 * STRIP) if cells.dtype.kind == "f" else ():
            part = cells[..., span].astype(float)
            inexact = inexact | ((np.floor(part) < part) | (np.abs(part) > limit)).any(-1)
            if inexact.all():
                break
        grains[name] = inexact * ULPS * float(precision.eps)
    eps = np.finfo(float).eps
    found = np.zeros((*sample.shape[:-1], len(sample.design.columns) + 1))
    for j, term in enumerate(sample.design.columns, 1):
        own = ULPS * eps if any(factor.rounded for factor in term) else eps**2
        found[..., j] = np.max([own + grains[name] for name in variables_of(term)], axis=0)
    return found


def _put(block: Array, place: int | slice, values: Numbers, shift: Array | None) -> None:
    target, origin = block[place], None if shift is None else shift[place]
    if type(values) is Double:
        target[...] = values if origin is None else values - origin
    elif type(place) is slice and _is_worth_tiling(values) and target.flags.c_contiguous:
        tiles = [a.reshape(len(a), -1, TILE).swapaxes(0, 1) for a in (values, target)]
        np.subtract(tiles[0], 0 if origin is None else origin, out=tiles[1])
    elif origin is None:
        target[...] = values
    else:
        np.subtract(values, origin, out=target)


def _is_worth_tiling(matrix: Array) -> bool:
    """Transposed a tile at a time, a wide row-major matrix is read from memory only once."""
    whole_tiles = matrix.ndim == 2 and matrix.size > 0 and matrix.shape[1] % TILE == 0
    return whole_tiles and matrix.strides[1] > 6 * matrix.itemsize
