"""The derived equations as matrices: for any criterion, and any number of regressors."""

from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from numeric.kernel.decimals import inverse, times
from numeric.kernel.design import Design
from numeric.kernel.double import Array


class Solution(NamedTuple):
    """What the formulas give. Each number is a float, a Decimal, or an array over a stack.

    variances  of the coefficients, as multiples of σ²; like them, a list or an array's first axis
    level      the intercept, with each column measured from its origin
    inflation  by how much the system magnifies errors in the sums: about the largest VIF
    size       of the terms that cancel in the residual sum of squares
    influences if asked for, how far each of the response's sums moves each coefficient
    """

    coefficients: Any
    variances: Any
    level: Any
    rss: Any
    tss: Any
    inflation: Any
    size: Any
    influences: Any = None


def like(sums: Array, value: Fraction | int) -> Any:
    return Decimal(value.numerator) / value.denominator if sums.dtype == object else float(value)


@lru_cache(maxsize=16)
def _identity(size: int) -> Array:
    return np.eye(size, dtype=int)


class MomentBlocks:
    """The moments and the criterion's numbers under the derivation's names, each a matrix.

    The estimates are linear in the response's sums. So with `influences`, imaginary responses
    stand beside y, one for each of those sums: their estimates say how far it moves the real ones.
    """

    def __init__(self, design: Design, sums: Array, influences: bool) -> None:
        self.n = self.W = sums[..., :1, :1]
        own, height = sums[..., :-1, :], sums.shape[-1] - 1
        sums = np.empty((*own.shape[:-1], 2 * height + 1), own.dtype) if influences else own
        if influences:
            sums[..., : height + 1], sums[..., height + 1 :] = own, _identity(height)
        self.means = sums[..., :1, :] / self.W
        self.centred = sums - sums[..., :1] * self.means if design.intercept else sums
        self.sizes = {"x": len(design.regressors), "y": sums.shape[-1] - height}
        self.places: dict[str, Any] = {"x": slice(1, self.sizes["x"] + 1), "y": slice(height, None)}

        if design.instruments:
            self.sizes["z"], self.places["z"] = len(design.instruments), design.places["z"]
        self.penalty = like(sums, design.penalty)
        if "rr" in design.derived.families:
            # With no restrictions, the same formulas give the free fit.
            rows = [[like(sums, value) for value in row] for row in design.restrictions]
            table = np.array(rows, sums.dtype).reshape(-1, len(design.names) + 1)
            self.R0, self.R = table[:, : design.intercept], table[:, design.intercept : -1]
            self.q = table[:, -1:] * np.eye(1, self.sizes["y"], dtype=int)
            self.sizes["r"] = len(table)

    def S(self, first: str, second: str) -> Array:
        return self.centred[..., self.places[first], :][..., self.places[second]]

    def mean(self, family: str) -> Array:
        return self.means[..., self.places[family]].mT

    def identity(self, family: str) -> Array:
        return _identity(self.sizes[family])


class SolvedSystem:
    """The derived system. `estimates` has a column for each of the blocks' responses."""

    def __init__(self, design: Design, sums: Array, origin: Array, influences: bool) -> None:
        self.design, self.sums = design, sums
        self.blocks = blocks = MomentBlocks(design, sums, influences)
        self.squares = sums.diagonal(0, -2, -1)
        matrix, right, spans = self._assembled()

        # On the columns' own scales, the inverse shows how much the system magnifies errors.
        down, across = self._scales()
        scales = down * across.mT
        scaled = inverse(matrix / scales)
        if design.ordinary:
            growth = np.abs(np.vecdot(scaled, scaled) / scaled.diagonal(0, -2, -1))
        else:
            growth = np.abs(scaled).sum(-1)
        self.inflation = np.maximum.reduce(growth, -1, initial=0)
        self.inverse = scaled / scales.mT
        unknowns = times(self.inverse, right, self.inflation)
        # One step of refinement makes up for having used the inverse.
        unknowns[..., :1] += self.inverse @ (right[..., :1] - matrix @ unknowns[..., :1])
        self.unknowns = {letter: unknowns[..., span, :] for letter, span in spans.items()}

        self.estimates = slopes = self.unknowns["x"]
        self.origin = origin[..., None, blocks.places["x"]]
        if design.derived.intercept:
            level = design.derived.intercept(blocks, slopes, self.unknowns.get("r"))
            self.level = level[..., 0, 0][()]
            intercept = level - self.origin @ slopes
            intercept[..., 0, 0] += origin[..., -1]
            self.estimates = np.concatenate([intercept, slopes], axis=-2)
        else:
            self.level = 0 * sums[..., 0, 0]
        for j, value in design.fixed.items():
            self.estimates[..., j, :] *= 0
            self.estimates[..., j, 0] += like(sums, value)

    def _assembled(self) -> tuple[Array, Array, dict[str, slice]]:
        """The matrix, the right side, and the rows that hold each family of unknowns."""
        entries, known = self.design.derived.equations(self.blocks)
        spans, size = {}, 0
        for _, letter in self.design.derived.families:  # type: ignore[str-unpack]
            spans[letter] = slice(size, size := size + self.blocks.sizes[letter])
        if len(spans) == 1:
            return entries[0][0], known[0], spans
        matrix = np.empty((*self.sums.shape[:-2], size, size), self.sums.dtype)
        right = np.empty((*matrix.shape[:-1], self.blocks.sizes["y"]), matrix.dtype)
        for rows, row, side in zip(spans.values(), entries, known, strict=True):
            right[..., rows, :] = side
            for columns, entry in zip(spans.values(), row, strict=True):
                matrix[..., rows, columns] = entry
        return matrix, right, spans

    def _scales(self) -> tuple[Array, Array]:
        """The length of the column behind each equation, and behind each unknown."""
        design, blocks, squares = self.design, self.blocks, self.squares[..., None]
        lengths = np.sqrt(squares + blocks.penalty if design.penalty else squares)
        if design.ordinary:
            return (lengths[..., blocks.places["x"], :],) * 2
        lengths[lengths == 0] = like(squares, Fraction(1))
        found = {letter: lengths[..., place, :] for letter, place in blocks.places.items()}
        if "r" in blocks.sizes:
            involved = lengths[..., 1 - design.intercept : blocks.sizes["x"] + 1, :]
            shares = np.abs(np.hstack([blocks.R0, blocks.R])) / involved.mT
            found["r"] = shares.max(-1, keepdims=True)
        down, across = (
            np.concatenate([found[letter] for letter in letters], axis=-2)
            for letters in zip(*design.derived.families, strict=True)
        )
        return down, across

    def solution(self) -> Solution:
        design, sums, blocks = self.design, self.sums, self.blocks
        influences = self.estimates[..., 1:]
        if design.ordinary:
            variances = self.inverse.diagonal(0, -2, -1)
            if design.intercept:
                means = blocks.mean("x") + self.origin.mT
                first = 1 / blocks.W + means.mT @ self.inverse @ means
                variances = np.concatenate([first[..., 0], variances], axis=-1)
        else:
            variances = (times(influences, sums[..., :-1, :-1], self.inflation) * influences).sum(
                -1
            )
        # Python's floats are faster than numpy's, one at a time.
        listed: Any = np.ndarray.tolist if sums.ndim == 2 and sums.dtype == float else np.transpose
        coefficients, level = listed(self.estimates[..., 0]), self.level
        line = residual_line(design, coefficients, level)
        rss = np.vecdot(line, (sums @ line[..., None])[..., 0])
        total, response = sums.T[0, 0], sums.T[-1]
        tss = response[-1] - design.intercept * response[0] * (response[0] / total)
        size = np.vecdot(line * line, self.squares)
        totals = listed(np.array([level, rss, tss, self.inflation, size]).T)
        return Solution._make([coefficients, listed(variances), *totals, influences])


def solve(design: Design, sums: Array, origin: Array, influences: bool = False) -> Solution:
    """By the straight-line formulas, if the design is small enough to have them."""
    written_out = design.derived.written_out
    if not written_out:
        return SolvedSystem(design, sums, origin, influences or not design.ordinary).solution()
    if sums.ndim == 2:
        try:
            return Solution._make(written_out(sums.tolist(), origin.tolist(), influences))
        except ZeroDivisionError:
            pass  # Python's floats are the fastest, but only numpy's give infinity.
    # The sums are symmetric, so transposing only moves a stack's axis to the end.
    *parts, table = written_out(sums.T, origin.T, influences)
    return Solution._make([*parts, table and np.array(table).T.mT])


def covariance_of(influences: Array, spread: Array, inflation: Any) -> Array:
    """Of some estimates, given the covariance of the response's sums."""
    return times(times(influences, spread, inflation), influences.mT, inflation)


def terms_of(influences: Array, spread: Array) -> Array:
    """For each of those estimates, the size of the terms that add up to its variance."""
    squares = np.abs(spread.diagonal(0, -2, -1))[..., None]
    return (influences * influences @ squares)[..., 0]  # type: ignore[no-any-return]


def residual_line(design: Design, coefficients: Any, level: Any) -> Array:
    """The multipliers that combine the constant and the shifted columns into the residual."""
    k, outside = len(design.regressors), len(design.columns) - len(design.regressors) - 1
    zero = 0 * level
    slopes = [-b for b in coefficients[len(coefficients) - k :]]
    return np.array([-level, *slopes, *[zero] * outside, zero + 1]).T
