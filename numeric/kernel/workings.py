"""What a fit keeps of its working, from which its further results are taken on request."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from numeric.kernel.attempt import EDITED, Attempt
from numeric.kernel.cells import DataError
from numeric.kernel.double import Array
from numeric.kernel.precision import quietly
from numeric.kernel.sample import Sample, Source
from numeric.kernel.solving import attempts
from numeric.kernel.threads import in_threads


def glimpse_of(source: Source) -> bytes:
    columns = source.variables.values() if isinstance(source, Sample) else ()
    arrays = (column for column in columns if isinstance(column, np.ndarray))
    return b"".join(array.flat[:: array.size // 61 + 1].tobytes() for array in arrays)


class Workings(NamedTuple):
    """The attempts that a fit came from, each with its members, and the stack's shape.

    Each of the `parts` lists those on some members of its own. `glimpse` has a few of the cells.
    """

    source: Source
    parts: Sequence[Sequence[tuple[Any, Attempt]]]
    stack: tuple[int, ...] = ()
    glimpse: bytes = b""

    @staticmethod
    def of(source: Source) -> "Workings":
        with quietly():
            return Workings(source, [attempts(source)], (), glimpse_of(source))

    def refuse_edits(self) -> None:
        """An edit moves the sums, and rows in another order show in the glimpse."""
        if glimpse_of(self.source) != self.glimpse:
            raise DataError(EDITED)
        for (_, first), *_ in self.parts:
            first.refuse_edits()

    @property
    def last(self) -> Attempt:
        return self.parts[-1][-1][1]

    def gather(self, measure: Callable[[Attempt], Any], dtype: type = float) -> Any:
        """Each member's value, from the last attempt on it. NaN for one that failed."""

        def measured(attempt: Attempt) -> Array:
            with quietly(attempt.precision.digits):
                values: Array = np.asarray(measure(attempt), dtype)
            if dtype is float and attempt.failed is not None:
                return np.where(attempt.failed, np.nan, values.T).T
            return values

        def place(part: Sequence[tuple[Any, Attempt]]) -> None:
            for members, attempt in part:
                found[members] = last if attempt is self.last else measured(attempt)

        last = measured(self.last)
        if not self.stack:
            return last if last.ndim else last.item()
        # With the members' axis last in memory, as it is in the parts.
        found: Array = np.empty((math.prod(self.stack), *last.shape[1:]), dtype, order="F")
        in_threads(place, self.parts)
        return found.reshape(*self.stack, *found.shape[1:])
