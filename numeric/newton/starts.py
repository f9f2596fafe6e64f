"""Where Newton's method begins. Unless the criterion seems convex, it is run from many places."""

import numpy as np

from numeric.kernel.cells import DataError
from numeric.kernel.double import Array
from numeric.newton.basis import Basis, Point
from numeric.newton.inspection import inspect
from numeric.newton.iteration import Curvature, iterate

PROBED, TRIED, RUN = 24, 600, 24
"""So many starts show whether it is convex. If not, so many are tried, and the best are run."""
FEW = 2
"""If the runs find more minima than this, a lower one may well have been missed."""


def known_start(basis: Basis) -> Array | None:
    """For each sample, if no search is needed."""
    equations, columns = basis.equations, basis.columns
    start = np.zeros((columns.shape[0], equations.width))
    if equations.closed_form:
        for j, value in enumerate(equations.closed_form(columns.shape[1], *columns.floats)):
            start[:, j] = np.ravel(value)
    elif None not in equations.starts and not equations.linear:
        start[:, : len(equations.free)] = equations.starts
    elif not equations.linear:
        return None
    return start


def searched_start(basis: Basis, widely: bool) -> Array:
    """For one sample. `widely` says whether it is small enough for many runs."""
    candidates = _candidates(basis)
    probed = basis.at(candidates[: PROBED if widely else 2])
    finite = probed.take(probed.finite)
    if len(finite.value) and not (widely and _may_have_rivals(finite, basis.equations.paired)):
        return finite.position[:1]
    if not (widely and (ends := _runs(basis, candidates))):
        return candidates[:1]
    return _only_root(basis, ends) if basis.equations.paired else _lowest(basis, ends)


def local_optimum(basis: Basis) -> str | None:
    """The best that a search finds, as the user would give it for a start."""
    if ends := _runs(basis, _candidates(basis)):
        found = inspect(basis, ends)
        for place in np.flatnonzero(found.sound)[ends.value[found.sound].argsort()][:1]:
            return _as_start(basis, found.estimates[place])
    return None


def _runs(basis: Basis, candidates: Array) -> Point | None:
    """Where the iteration ends from the first and the best, or among many minima from all."""
    tried = basis.at(candidates)
    usable = np.flatnonzero(tried.finite)
    merit = np.abs(tried.score).sum(1) if basis.equations.paired else tried.value
    chosen = np.union1d(usable[:RUN], usable[merit[usable].argsort()[:RUN]])
    if not len(chosen):
        return None
    ends = iterate(basis, candidates[chosen])
    if basis.equations.paired:
        return ends
    minima = np.sort(ends.value[inspect(basis, ends).sound])
    distinct = 1 + (np.diff(minima) > 1e-6 * np.abs(minima[1:])).sum()
    return iterate(basis, candidates[usable]) if distinct > FEW else ends


def _as_start(basis: Basis, estimates: Array) -> str:
    return ",".join(map("{}={:.6g}".format, basis.equations.free_names, estimates))


def _may_have_rivals(probed: Point, paired: bool) -> bool:
    return paired or bool((Curvature.of(probed, False).values[:, 0] < -1e-6).any())


def _candidates(basis: Basis) -> Array:
    """Zeros, ones, and then values of either sign on the scales of the columns."""
    equations, columns = basis.equations, basis.columns.floats
    count, random = len(equations.free), np.random.default_rng(0)
    sizes = [size for column in columns if (size := np.abs(column).mean()) > 0]
    scales = np.array([1, 1, *sizes, *(1 / size for size in sizes)])
    drawn = random.choice(scales, (TRIED, count)) * random.lognormal(-0.3, 1, (TRIED, count))
    drawn *= random.choice([1, 1, -1], drawn.shape)
    lengths = {
        j: np.abs(m).mean() for _, own in equations.indices(*columns) for j, m in own.items()
    }
    drawn[:2] = [[0], [1]]
    drawn[2:] /= [lengths.get(j) or 1 for j in range(count)]
    drawn[2::4, :] *= random.choice([1, 0.01], drawn[2::4].shape)
    for j, start in enumerate(equations.starts):
        drawn[:, j] = drawn[:, j] if start is None else start
    return np.hstack([drawn, np.zeros((TRIED, equations.width - count))])


def _lowest(basis: Basis, ends: Point) -> Array:
    """Of those equally low, as σ and −σ may be, a sound one with few minus signs, near zero."""
    least = ends.value.min()
    equal = ends.take(ends.value <= least + 1e-9 * abs(least) + 1e-24 * np.median(abs(ends.value)))
    faults = (equal.position < 0).mean(1) + 2 * ~inspect(basis, equal).sound
    return equal.position[np.lexsort([np.abs(equal.position).sum(1), faults])[:1]]


def _only_root(basis: Basis, ends: Point) -> Array:
    found = inspect(basis, ends)
    near = (found.remaining + found.doubt < 1e-6) & (found.loss < 1e13)
    if not near.any():
        return ends.position[[np.abs(ends.score).sum(1).argmin()]]
    roots, errors = found.estimates[near], np.linalg.norm(found.influences[near], axis=-1)
    best = (roots < 0).sum(1).argmin()
    apart = np.abs(np.abs(roots) - np.abs(roots[best])) > 1e-4 * (np.abs(roots) + errors + 1e-9)
    for other in roots[apart.any(1)][:1]:
        one, two = _as_start(basis, roots[best]), _as_start(basis, other)
        raise DataError(
            f"the conditions have more than one solution, near {one} and near {two}; "
            f"to choose one, give it as the start: --for {one}"
        )
    return ends.position[near][[best]]
