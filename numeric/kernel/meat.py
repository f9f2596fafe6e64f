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

MOST_CELLS = 8 * 10**6

Products = Callable[[Any], Array]
"""Σ s s' along the last axis, such as `gram`."""


def sandwich(
    variance: Variance, bread: Array, scores: Array, labels: Sequence[Array] = ()
) -> tuple[Array, Any]:
    """For one sample in floats: the covariance, with no correction, and the number of clusters."""
    parts = summed_scores(variance, bread.dot(scores), labels, gram)
    return meat_of(variance, parts, gram)


@dataclass(frozen=True)
class ClusterTotals:
    """`sums` has a column for each of the `keys`, which are cluster × members + member.

    A key may repeat until they have been `gathered`.
    """

    keys: Array
    sums: Any

    @staticmethod
    def of(keys: Array, scores: Any) -> "ClusterTotals":
        """Gathered now only if that is sure to shorten them, or if they take much room."""
        found = ClusterTotals(keys, scores)
        crowded = len(keys) and 3 * np.ptp(keys) < len(keys)
        return found.gathered() if crowded or math.prod(scores.shape) > MOST_CELLS else found

    def gathered(self) -> "ClusterTotals":
        distinct, codes = distinct_codes(self.keys)
        return ClusterTotals(distinct, totals_by(codes, len(distinct), self.sums))

    def __add__(self, other: "ClusterTotals") -> "ClusterTotals":
        """A cluster may have rows in any block, thread or partition."""
        a, b = self.sums, other.sums
        if isinstance(a, Double):
            both: Any = Double(np.hstack([a.high, b.high]), np.hstack([a.low, b.low]))
        else:
            both = np.hstack([a, b])
        return ClusterTotals.of(np.hstack([self.keys, other.keys]), both)

    def by_member(self, members: int) -> tuple[Any, Array]:
        """As a stack that is padded with zeros, and how many clusters each member has."""
        owners = self.keys % members
        counts, order = np.bincount(owners, minlength=members), owners.argsort(kind="stable")
        places = np.arange(len(order)) - (counts.cumsum() - counts).repeat(counts)

        def stacked(sums: Array) -> Array:
            stack = np.zeros((len(sums), members, counts.max(initial=1)), sums.dtype)
            stack[:, owners[order], places] = sums[:, order]
            return stack

        sums = self.sums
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
    for sign, part in zip(variance.signs, map(ClusterTotals.gathered, parts), strict=True):
        sums, count = (part.sums, len(part.keys)) if members is None else part.by_member(members)
        meat += sign * products(sums)
        counts.append(count)
    return np.divide(meat, sum(variance.signs)), np.min(counts, 0) * bool(variance.clusters)


def totals_by(codes: Array, count: int, rows: Any) -> Any:
    """The sum of each of the `rows` over each code; shape (len(rows), count)."""
    if isinstance(rows, Double):
        return sum((totals_by(codes, count, piece) for piece in cut(rows, 4)), Double(0.0, 0.0))
    found = np.zeros((len(rows), count), rows.dtype)
    for total, row in zip(found, rows, strict=True):
        np.add.at(total, codes, row)
    return found
