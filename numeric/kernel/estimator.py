"""What users call: a design's formulas, applied to a sample or to a stack of samples."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from numeric.kernel.cells import DataError, columns_of, places_in
from numeric.kernel.design import Design
from numeric.kernel.moments import LONG_BLOCK_CELLS
from numeric.kernel.precision import quietly
from numeric.kernel.reading import flattened, read_arrays, read_columns
from numeric.kernel.result import Fit
from numeric.kernel.sample import RUN_CELLS, Sample, Source
from numeric.kernel.short import short_arrays, short_columns
from numeric.kernel.threads import in_threads
from numeric.kernel.workings import Workings, glimpse_of


class Estimator:
    """`estimator(data)` takes named columns, and `estimator(X, y)` the terms' values as arrays.

    Axes before the rows make a stack of samples. One that cannot be fitted is NaN and `failed`;
    a single sample that cannot be fitted is refused.
    """

    def __init__(self, design: Design) -> None:
        self.design = design

    def __call__(
        self,
        data: Any,
        y: Any = None,
        *,
        weights: Any = None,
        instruments: Any = None,
        **options: Any,
    ) -> Fit:
        """The `options` are `se`, `cluster`, `hac` and `panel`."""
        design = self.design.under(**options) if options else self.design
        if y is not None:
            if instruments is None and (fit := short_arrays(design, data, y, weights)):
                return fit
            return fit_sample(read_arrays(design, data, y, weights, instruments))
        if weights is not None or instruments is not None:
            raise DataError("weights= and instruments= go with X and y; a model names its columns")
        columns = columns_of(data, design.variables, design.mere_labels)
        if fit := short_columns(design, list(columns.values())):
            return fit
        return fit_sample(read_columns(design, columns, places_in(data)))


def fit_sample(sample: Sample) -> Fit:
    if len(sample.shape) == 1:
        return fit_source(sample)
    stack = flattened(sample)
    with quietly():
        (count, n), unshifted = stack.shape, stack.is_near_zero()

    def part(run: slice) -> Sample:
        return replace(stack.take(run), unshifted=unshifted)

    parts = [(run, partial(part, run)) for run in member_runs(count, n, stack.design)]
    return Fit.of(worked_in_parts(stack, parts, sample.shape[:-1]))


def fit_source(source: Source) -> Fit:
    workings = Workings.of(source)
    last = workings.last
    if last.failures:
        raise DataError(last.failures)
    if last.precision.gain > 1 or last.df < 1 or source.design.labels:
        return Fit.of(workings)
    n, rows, solution = int(last.moments.n), last.moments.rows, last.solution
    sandwich = last.variances if last.robust else None
    return Fit.of_floats(
        source.design, solution, solution.rss, sandwich, n, int(rows - n), lambda: workings
    )


def member_runs(count: int, n: int, design: Design) -> list[slice]:
    """A stack is solved in runs: short enough for the formulas' arrays to stay in the cache, long
    enough to be worth a thread, and an even number if there is work for two.
    """
    width = len(design.columns) + 1
    most = max(1, min(16 * RUN_CELLS // (max(n, 1) * width), LONG_BLOCK_CELLS // width**2))
    runs = 2 * math.ceil(count / (2 * most)) if count * max(n, width) * width > RUN_CELLS else 1
    length = max(1, math.ceil(count / runs))
    return [slice(start, start + length) for start in range(0, max(count, 1), length)]


def worked_in_parts(
    whole: Sample,
    parts: Sequence[tuple[Any, Callable[[], Sample]]],
    stack: tuple[int, ...],
) -> Workings:
    """Each part gives some members' places in the stack, and makes the smaller stack of them."""
    places = np.arange(math.prod(stack))

    def work(part: tuple[Any, Callable[[], Sample]]) -> list[tuple[Any, Any]]:
        run, make = part
        return [
            (run if members is ... else places[run][members], attempt)
            for members, attempt in Workings.of(make()).parts[0]
        ]

    return Workings(whole, in_threads(work, parts), stack, glimpse_of(whole))
