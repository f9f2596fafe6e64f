"""Which covariance is asked for: the choice of `se`, `cluster` and `hac`, as one value."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from numeric.kernel.cells import DataError
from numeric.kernel.double import Array

LEVERAGE_POWERS = {"classical": 0, "hc0": 0, "hc1": 0, "hc2": 1, "hc3": 2}
"""Each squared residual is divided by this power of 1 − h."""


@dataclass(frozen=True)
class Variance:
    """`clusters` names one or two columns, and `lags` is Newey and West's L. Both go with hc1."""

    kind: str = "classical"
    clusters: tuple[str, ...] = ()
    lags: int | None = None

    @staticmethod
    def of(se: Any = None, cluster: Any = None, hac: Any = None) -> "Variance":
        if se is not None and (not isinstance(se, str) or se not in LEVERAGE_POWERS):
            raise DataError(f"se must be one of {', '.join(LEVERAGE_POWERS)}, not {se!r}")
        if cluster is None and hac is None:
            return Variance(se or "classical")
        if cluster is not None and hac is not None:
            raise DataError("cluster and hac are two kinds of standard error; choose one")
        if se not in (None, "hc1"):
            other = "cluster" if hac is None else "hac"
            raise DataError(f"{other} has standard errors of its own, so it cannot go with {se}")
        if hac is None:
            return Variance("hc1", listed_columns(cluster, (1, 2), "cluster names one or two"))
        if isinstance(hac, bool) or not isinstance(hac, int | np.integer) or hac < 0:
            raise DataError(f"hac is a number of lags, such as 4, not {hac!r}")
        return Variance("hc1", lags=int(hac))

    @cached_property
    def robust(self) -> bool:
        return self.kind != "classical"

    @cached_property
    def leverage_power(self) -> int:
        return LEVERAGE_POWERS[self.kind]

    @cached_property
    def signs(self) -> tuple[int, ...]:
        """Of each clustering in the meat. Two-way clusters count their intersection twice."""
        return (1,) * (self.lags + 1) if self.lags else (1, 1, -1)[: 2 ** len(self.clusters) - 1]

    def clusterings(self, labels: Sequence[Array]) -> Iterator[Array]:
        """Each row's cluster in each of them, from its clusters' codes or from its time.

        Cut time into runs of L + 1, in each of the L + 1 possible ways. Two rows that are l apart
        share a run in 1 − l/(L + 1) of them, which is Bartlett's weight.
        """
        if self.lags:
            yield from ((labels[0] + start) // (self.lags + 1) for start in range(self.lags + 1))
            return
        yield from labels
        if len(labels) == 2:
            a, b = (codes.astype(int) for codes in labels)
            yield np.where(a < b, b * b + a, a * a + a + b)

    def correction(self, n: Any, df: Any, clusters: Any) -> Any:
        """For a small sample. `df` is n − K, and `clusters` is the smaller G."""
        if self.clusters:
            return clusters / (clusters - 1) * (n - 1) / df
        return n / df if self.kind == "hc1" else df / df

    def __str__(self) -> str:
        if self.clusters:
            return f"standard errors clustered by {' and '.join(self.clusters)}"
        if self.lags is not None:
            return f"Newey-West standard errors, with {self.lags} lag{'s' * (self.lags != 1)}"
        if self.robust:
            return f"heteroskedasticity-robust standard errors ({self.kind.upper()})"
        return "classical standard errors"


def panel_columns(given: Any) -> tuple[str, ...]:
    return () if given is None else listed_columns(given, (2,), "panel names UNIT,TIME: two")


def listed_columns(given: Any, counts: tuple[int, ...], demand: str) -> tuple[str, ...]:
    """From `"firm, year"` or a list."""
    parts = given.split(",") if isinstance(given, str) else given
    names = list(parts) if isinstance(parts, Iterable) else [parts]
    if all(isinstance(name, str) and name.strip() for name in names):
        found = tuple(name.strip() for name in names)
        if len(set(found)) == len(found) in counts:
            return found
    shown = repr(given) if isinstance(given, str) else f"this {type(given).__name__}"
    raise DataError(f"{demand} different columns of the data, not {shown}")
