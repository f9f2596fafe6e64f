"""From a criterion's columns to its checked optimum."""

from contextlib import suppress

import numpy as np

from numeric.kernel.cells import DataError
from numeric.kernel.double import Array
from numeric.kernel.trust import scattered
from numeric.newton.basis import SPAN, Basis, Point
from numeric.newton.columns import Columns
from numeric.newton.diagnosis import failure
from numeric.newton.equations import Equations
from numeric.newton.inspection import Inspection, inspect
from numeric.newton.iteration import iterate
from numeric.newton.starts import known_start, local_optimum, searched_start

ROUNDS = 5
"""How many bases are tried, each centred on the last one's estimates."""
SEARCHED = 2000
"""The most rows on which many starts are run."""
THINNING = 32


def optimum(equations: Equations, columns: Columns, leverages: bool = False) -> Inspection:
    """Of one sample, which is refused if it has none."""
    basis, point, found = _refined(*_beginning(equations, columns), leverages)
    if found.sound[0]:
        return found
    cause = failure(basis, point, found)
    searched = not (equations.linear or equations.paired) and columns.shape[1] <= 10 * SEARCHED
    if searched and (start := local_optimum(Basis.of(equations, columns))):
        cause += f"\nIt has a local {equations.goal}; to take that, start there: --for {start}"
    raise DataError(cause)


def optima(equations: Equations, columns: Columns, leverages: bool = False) -> Inspection:
    """Of a stack. Where a search is needed, the first optimum that it finds starts them all."""
    basis = Basis.of(equations, columns)
    if (start := known_start(basis)) is None:
        start = np.zeros((columns.shape[0], equations.width))
        for member in range(min(columns.shape[0], 20)):
            with suppress(DataError):
                own = optimum(equations, columns.part([member])).estimates
                start[:, : own.shape[1]] = own
                break
    return _refined(basis, start, False, leverages)[2]


def _beginning(equations: Equations, columns: Columns) -> tuple[Basis, Array, bool]:
    """A basis, a start in it, and whether it is centred. Many rows start from a few of them."""
    n = columns.shape[1]
    if n > (SPAN if equations.linear else SEARCHED) and not equations.closed_form:
        few = columns.part(rows=np.sort(scattered(n, max(n // THINNING, SEARCHED))))
        basis, point, found = _refined(*_beginning(equations, few))
        if found.sound[0]:
            return Basis.of(equations, columns, *basis.centred_on(point)), 0 * point.position, True
    basis = Basis.of(equations, columns)
    if (start := known_start(basis)) is None or not np.isfinite(start).all():
        start = searched_start(basis, widely=n <= 10 * SEARCHED)
    return basis, start, False


def _refined(
    basis: Basis, start: Array, centred: bool, leverages: bool = False
) -> tuple[Basis, Point, Inspection]:
    """The inspection is of every sample. The basis and the point are of the last to be refined."""
    members, whole = np.arange(len(start)), None
    for left in reversed(range(ROUNDS)):
        point = iterate(basis, start)
        found = inspect(basis, point, leverages)
        whole = whole or found
        for all_, own in zip(whole, found, strict=True) if whole is not found else ():
            all_[members] = own
        settled = found.sound & (found.loss < 300) & (found.remaining < 1e-9)
        again = np.flatnonzero(~(settled & (centred | (found.noise < 1e-14))) & point.finite)
        if not (left and len(again)):
            break
        members, basis, centred = members[again], basis.take(again), True
        basis = Basis.of(basis.equations, basis.columns, *basis.centred_on(point.take(again)))
        start = np.zeros(basis.origin.shape)
    assert whole
    return basis, point, whole
