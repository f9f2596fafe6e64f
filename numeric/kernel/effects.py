"""The regression of a column on the dummies of some effects, without making the dummies.

The effect with the most levels is eliminated, as an intercept is: by taking means. What remains is
a system in the other effects' levels. It is inverted if it is small, and otherwise iterated.
"""

from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import accumulate, pairwise
from operator import iadd
from typing import Any

import numpy as np

from numeric.kernel.cells import DataError
from numeric.kernel.double import Array, Double
from numeric.kernel.meat import totals_by
from numeric.kernel.products import gram

MOST_DIRECT = 500
"""So many levels of the smaller effects may be solved for directly."""
CONVERGED = 1e-13
MOST_VISITS = 3 * 10**9
"""To a row, while iterating on one column."""
ROWS = 2**14
"""So many rows' values stay in the cache."""


class Effects:
    """`codes` number each effect's levels from 0. A row that is dropped has no weight."""

    def __init__(self, codes: Sequence[Array], weights: Array | None) -> None:
        sizes = [np.bincount(own, weights).astype(float) for own in codes]
        self.order = sorted(range(len(codes)), key=lambda e: -len(sizes[e]))
        self.codes, self.sizes = [codes[e] for e in self.order], [sizes[e] for e in self.order]
        self.shares = [
            np.divide(1, size, np.zeros_like(size), where=size > 0) for size in self.sizes
        ]
        self.weights = weights
        ends = list(accumulate(map(len, self.sizes[1:]), initial=0))
        self.spans, self.others = [slice(*span) for span in pairwise(ends)], ends[-1]
        cells = len(self.sizes[0]) * self.others
        self.small = self.others <= MOST_DIRECT and cells <= max(2 * len(codes[0]), 10**6)

    def sweep(self, column: Any, length: float) -> tuple[Any, list[Array]]:
        """The column, from which its fitted effects are taken in place, and those.

        `length` is that of the column as a vector, which bounds the rounding in its totals.
        """
        weighted, effects = self._weighted(column), range(len(self.codes))
        first, *rest = (
            np.asarray(totals_by(self.codes[e], len(self.sizes[e]), weighted[None]))[0]
            for e in effects
        )
        del weighted
        values = {0: first * self.shares[0]}
        if rest:
            totals = np.hstack(rest)
            right = totals - self._totals(values, effects[1:])
            if self._inverse is None:
                start = (dot(first, values[0]) + dot(totals**2, np.hstack(self.shares[1:]))) ** 0.5
                rounding = length * (1e-28 if isinstance(column, Double) else 1e-14)
                found = self._iterated(right, CONVERGED * start + rounding)
            else:
                found = self._inverse @ right
            within = self._within(found)
            values = within | {0: values[0] + within[0]}
        for e, own in values.items():
            for rows in self._blocks:
                column[rows] = column[rows] - own.take(self.codes[e][rows])
        return column, [values[self.order.index(e)] for e in effects]

    def _weighted(self, rows: Array) -> Array:
        return rows if self.weights is None else rows * self.weights

    @cached_property
    def _blocks(self) -> list[slice]:
        return [slice(start, start + ROWS) for start in range(0, len(self.codes[0]), ROWS)]

    def _totals(self, values: dict[int, Array], effects: Sequence[int]) -> Array:
        """Of the sum of some effects' `values` in each row: over the levels of the `effects`."""
        found = [np.zeros(len(self.sizes[e])) for e in effects]
        for rows in self._blocks:
            cells = reduce(iadd, (own.take(self.codes[e][rows]) for e, own in values.items()))
            if self.weights is not None:
                cells *= self.weights[rows]
            for e, totals in zip(effects, found, strict=True):
                np.add.at(totals, self.codes[e][rows], cells)
        return np.hstack(found)

    def _within(self, others: Array) -> dict[int, Array]:
        """The other effects' values, with those of the first that take their means out."""
        values = {e: others[span] for e, span in enumerate(self.spans, 1)}
        return values | {0: -self._totals(values, [0]) * self.shares[0]}

    def _iterated(self, right: Array, tolerance: float) -> Array:
        """By conjugate gradients."""
        shares, found = np.hstack(self.shares[1:]), np.zeros(self.others)
        direction = right * shares
        miss = dot(right, direction)
        for _ in range(min(20 * self.others + 100, max(1000, MOST_VISITS // len(self.codes[0])))):
            if not miss > tolerance**2:
                return found
            change = self._totals(self._within(direction), range(1, len(self.codes)))
            step = miss / dot(direction, change)
            found, right = found + step * direction, right - step * change
            miss, last = dot(right**2, shares), miss
            direction = right * shares + miss / last * direction
        raise DataError(
            "the effects' levels are linked by so few rows that absorbing them does not converge; "
            "absorb fewer effects, or coarser ones"
        )

    def _table(self, e: int, weights: Array | None) -> Array:
        """The weight that each level of one effect shares with each level of the other effects."""
        table = np.zeros(len(self.sizes[e]) * self.others)
        for rows in self._blocks:
            starts, own = (
                self.codes[e][rows] * self.others,
                1.0 if weights is None else weights[rows],
            )
            for span, codes in zip(self.spans, self.codes[1:], strict=True):
                np.add.at(table[span.start :], starts + codes[rows], own)
        return table.reshape(-1, self.others)

    def _spectrum(self, weights: Array | None) -> tuple[Array, Array]:
        """The eigenvalues and vectors of the system, with each dummy scaled to length 1."""
        table = self._table(0, weights)
        table /= np.sqrt(np.maximum(table[:, self.spans[0]].sum(1, keepdims=True), 1e-300))
        among = np.vstack([self._table(e, weights) for e in range(1, len(self.codes))])
        lengths = np.sqrt(among.diagonal() + (among.diagonal() == 0))
        values, vectors = np.linalg.eigh((among - gram(table.T)) / lengths / lengths[:, None])
        return values, vectors / lengths[:, None]

    @cached_property
    def _weighted_spectrum(self) -> tuple[Array, Array]:
        return self._spectrum(self.weights)

    @cached_property
    def _inverse(self) -> Array | None:
        """A generalised one, since the effects share a constant. None if it would lose digits."""
        if not self.small:
            return None
        values, vectors = self._weighted_spectrum
        kept = values > 1e-7
        if self.levels[0] + kept.sum() != self.rank:
            return None
        return vectors[:, kept] / values[kept] @ vectors[:, kept].T

    @cached_property
    def levels(self) -> list[int]:
        return [int(np.count_nonzero(size)) for size in self.sizes]

    @cached_property
    def used_codes(self) -> list[Array]:
        weights = self.weights
        return self.codes if weights is None else [codes[weights > 0] for codes in self.codes]

    @cached_property
    def rank(self) -> int:
        """How many of the dummies are independent. For three large effects it is an upper bound."""
        if self.others and self.small:
            plain = self.weights is None
            values, _ = self._weighted_spectrum if plain else self._spectrum(np.sign(self.weights))  # type: ignore[arg-type]
            return self.levels[0] + int((values > 1e-11).sum())
        codes = self.used_codes
        shared = (max(_linked_sets(a, codes[e]) for a in codes[:e]) for e in range(1, len(codes)))
        return sum(self.levels) - sum(shared)

    def unnested(self, clusters: Sequence[Array]) -> int:
        """One constant, and the further levels of each effect that is not nested in clusters."""
        if self.weights is not None:
            clusters = [labels[self.weights > 0] for labels in clusters]
        return 1 + sum(
            levels - 1
            for codes, levels in zip(self.used_codes, self.levels, strict=True)
            if not any(is_constant_within(codes, labels) for labels in clusters)
        )

    def leverages(self) -> Array:
        """The diagonal of the dummies' hat matrix."""
        first = self.codes[0]
        own: Array = np.nan_to_num(self._weighted(np.ones(len(first))) / self.sizes[0][first])
        if not self.others:
            return own
        if self._inverse is None:
            raise DataError(
                "hc2 and hc3 need leverages, which two large effects do not give; use hc1"
            )
        means = self._table(0, self.weights) * self.shares[0][:, None]
        pulls = means @ self._inverse
        places = [
            codes + span.start for span, codes in zip(self.spans, self.codes[1:], strict=True)
        ]
        spread = np.vecdot(pulls, means)[first] - 2 * sum(pulls[first, a] for a in places)
        spread += sum(self._inverse[a, b] for a in places for b in places)
        return own + self._weighted(spread)


def is_constant_within(codes: Array, values: Array) -> bool:
    """Whether the rows of each level share one value."""
    if codes is values:
        return True
    shared = np.zeros(codes.max(initial=0) + 1, values.dtype)
    shared[codes] = values
    return bool((shared.take(codes) == values).all())


def dot(first: Array, second: Array) -> Any:
    """BLAS would wake its threads for long vectors, and they stall on a busy machine."""
    return np.einsum("i,i", first, second)


def _linked_sets(first: Array, second: Array) -> int:
    """Into how many sets two effects' levels fall, with no row between any two sets."""
    offset = first.max() + 1
    roots = np.arange(offset + second.max() + 1)
    # In blocks, since the first few rows often link most of the levels.
    for start in range(0, len(first), step := max(len(roots), 2**16)):
        a, b = first[start : start + step], second[start : start + step] + offset
        while (apart := (a := roots[a]) != (b := roots[b])).any():
            a, b = a[apart], b[apart]
            np.minimum.at(roots, np.maximum(a, b), np.minimum(a, b))
            while not np.array_equal(roots, above := roots[roots]):
                roots = above
    return len(np.unique(roots[np.flatnonzero(np.bincount(first))]))
