"""A robust covariance is bread × meat × bread', for any estimator that has scores.

The meat is Σ s s' over independent units. A unit is a row, or a cluster with its rows' scores added
up. Scores have the shape (p, rows) or (p, members, rows), as floats, `Double`s or Decimals.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from numeric.kernel.cells import distinct_codes
from numeric.kernel.double import Array, Double
from numeric.kernel.products import gram
from numeric.kernel.slices import cut
from numeric.kernel.variance import Variance

MOST_CELLS = 4 * 10**6

Products = Callable[[Any], Array]
"""Σ s s' along the last axis, such as `gram`."""


def sandwich(
    variance: Variance, bread: Array, scores: Array, labels: Sequence[Array] = ()
) -> tuple[Array, Any]:
    """For one sample in floats: the covariance, with no correction, and the number of clusters."""
    return meat_of(variance, summed_scores(variance, bread.dot(scores), labels, gram), gram)


@dataclass(frozen=True)
class ClusterTotals:
    """In pieces: each of the `sums` has a column for each of its `keys`.

    A key is cluster × members + member, from `lowest` to `highest`. It may repeat until the pieces
    have been `gathered`.
    """

    keys: tuple[Array, ...]
    sums: tuple[Any, ...]
    lowest: float
    highest: float

    @staticmethod
    def of(keys: Array, scores: Any) -> "ClusterTotals":
        ends = (keys.min(), keys.max()) if len(keys) else (math.inf, -math.inf)
        return ClusterTotals((keys,), (scores,), *map(float, ends))._shortened()

    def __add__(self, other: "ClusterTotals") -> "ClusterTotals":
        """A cluster may have rows in any block, thread or partition."""
        ends = min(self.lowest, other.lowest), max(self.highest, other.highest)
        return ClusterTotals(self.keys + other.keys, self.sums + other.sums, *ends)._shortened()

    def _shortened(self) -> "ClusterTotals":
        """Gathered if that is sure to shorten them, or if they take much room and have doubled."""
        room = max(len(self.keys[0]), MOST_CELLS // self.sums[0].shape[0])
        if sum(map(len, self.keys)) <= min(1.25 * (self.highest - self.lowest + 1), 2 * room):
            return self
        keys, sums = self.gathered()
        return ClusterTotals((keys,), (sums,), self.lowest, self.highest)

    def gathered(self) -> tuple[Array, Any]:
        """The distinct keys, and their sums."""
        (distinct, codes), found = distinct_codes(np.hstack(self.keys)), None
        if isinstance(self.sums[0], Double):  # their totals cannot be added to in place
            halves = zip(*((sums.high, sums.low) for sums in self.sums), strict=True)
            return distinct, totals_by(codes, len(distinct), Double(*map(np.hstack, halves)))
        ends = np.cumsum(list(map(len, self.keys)))
        for own, sums in zip(np.split(codes, ends[:-1]), self.sums, strict=True):
            found = totals_by(own, len(distinct), sums, found)
        return distinct, found


def _by_member(keys: Array, sums: Any, members: int) -> tuple[Any, Array]:
    """As a stack that is padded with zeros, and how many clusters each member has."""
    owners = keys % members
    counts, order = np.bincount(owners, minlength=members), owners.argsort(kind="stable")
    places = np.arange(len(order)) - (counts.cumsum() - counts).repeat(counts)

    def stacked(sums: Array) -> Array:
        stack = np.zeros((len(sums), members, counts.max(initial=1)), sums.dtype)
        stack[:, owners[order], places] = sums[:, order]
        return stack

    return sums.each(stacked) if isinstance(sums, Double) else stacked(sums), counts


def summed_scores(
    variance: Variance,
    scores: Any,
    labels: Sequence[Array],
    products: Products,
    used: Array | None = None,
    member: Any = None,
    members: int = 1,
) -> tuple[Any, ...]:
    """What these rows bring to the meat, in parts that add to those of other rows.

    In a stack, `member` numbers the samples that are here, out of `members` in all.
    """
    if not variance.signs:
        return (products(scores),)
    clusterings: Any = variance.clusterings(labels)
    if member is not None:
        clusterings = (codes.astype(int) * members + member[:, None] for codes in clusterings)
    if used is not None and (used.ndim > 1 or not used.all()):
        scores, clusterings = scores[:, used], (keys[used] for keys in clusterings)
    return tuple(ClusterTotals.of(keys, scores) for keys in clusterings)


def meat_of(
    variance: Variance, parts: Sequence[Any], products: Products, members: int | None = None
) -> tuple[Array, Any]:
    """From the `summed_scores` of all the rows: the meat, and the smaller number of clusters."""
    if not variance.signs:
        return parts[0], 0
    meat, counts = 0, list[Any]()
    for sign, (keys, sums) in zip(variance.signs, map(ClusterTotals.gathered, parts), strict=True):
        sums, count = (sums, len(keys)) if members is None else _by_member(keys, sums, members)
        meat += sign * products(sums)
        counts.append(count)
    return np.divide(meat, sum(variance.signs)), np.min(counts, 0) * bool(variance.clusters)


def totals_by(codes: Array, count: int, rows: Any, earlier: Any = None) -> Any:
    """The sum of each of the `rows` over each code; shape (len(rows), count).

    Floats and Decimals may be added, in place, to `earlier` totals.
    """
    if isinstance(rows, Double):
        return sum((totals_by(codes, count, piece) for piece in cut(rows, 4)), Double(0.0, 0.0))
    found = np.zeros((len(rows), count), rows.dtype) if earlier is None else earlier
    for total, row in zip(found, rows, strict=True):
        np.add.at(total, codes, row)
    return found
