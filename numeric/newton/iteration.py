"""Newton's method, with Levenberg and Marquardt's damping wherever a full step does not help."""

from typing import Any, NamedTuple

import numpy as np

from numeric.kernel.double import Array
from numeric.newton.basis import Basis, Point, applied, equilibrated

STEPS = 200, 30
"""The most in one run: on a span of rows, and on many, where a selection has given the start."""
FLATTEST = 1e-15


class Curvature(NamedTuple):
    """The eigenvalues and eigenvectors of a Hessian, on the unknowns' own scales."""

    scales: Array
    values: Array
    vectors: Array
    paired: bool

    @staticmethod
    def of(point: Point, paired: bool) -> "Curvature":
        scales, scaled = equilibrated(point.hessian, paired)
        return Curvature(scales, *np.linalg.eigh(scaled), paired)

    @property
    def inverse(self) -> Any:
        vectors = self.vectors / self.scales[..., None]
        return vectors / self.values[:, None] @ vectors.mT

    def step(self, score: Array, damping: Any = 0) -> Any:
        """Downhill for an objective, even where it curves the wrong way."""
        sizes = np.abs(self.values) + FLATTEST
        damping = np.reshape(damping, (-1, 1))
        gains = self.values / (sizes**2 + damping**2) if self.paired else 1 / (sizes + damping)
        along = applied(self.vectors.mT, score / self.scales)
        return -applied(self.vectors, gains * along) / self.scales


def iterate(basis: Basis, start: Array) -> Point:
    """The last point that each start reaches. Whether it is an optimum is not for this to say."""
    equations, point = basis.equations, basis.at(start.copy())
    if equations.linear:
        return basis.at(start + Curvature.of(point, equations.paired).step(point.score))
    active = np.flatnonzero(point.finite)
    basis = basis.take(active) if len(active) < len(start) else basis
    damping, growth = np.zeros(len(active)), np.full(len(active), 2.0)
    for count in range(STEPS[len(basis.spans) > 1] * bool(len(active))):
        here = point.take(active)
        curvature = Curvature.of(here, equations.paired)
        scales = curvature.scales
        size = _largest(scales * (applied(basis.inverse, basis.origin) + here.position))
        stride = _largest(scales * curvature.step(here.score))
        if count and (stride <= 1e-12 * size).all():
            break
        trial = basis.at(here.position + curvature.step(here.score, damping))

        before, after = (np.linalg.norm(p.score / scales, axis=1) for p in (here, trial))
        if equations.paired:
            better = after < before
        else:
            # Near the optimum rounding hides the objective's fall, but not the score's.
            level = trial.value - here.value <= 1e-9 * np.abs(here.value)
            better = (trial.value < here.value) | (level & (after < before / 2))
        better &= trial.finite
        for whole, part in zip(point, trial, strict=True):
            whole[active[better]] = part[better]

        least = np.abs(curvature.values).min(1) + FLATTEST
        damping = np.where(better, damping / 10, np.maximum(damping * growth, least))
        growth = np.where(better, 2, growth * 2)
        going = np.flatnonzero((stride > 1e-9 * size) & (damping < 1e30))
        if not len(going):
            break
        if len(going) < len(active):
            basis, active = basis.take(going), active[going]
            damping, growth = damping[going], growth[going]
    return point


def _largest(values: Array) -> Any:
    return np.abs(values).max(1)
