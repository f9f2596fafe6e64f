"""Functions of likelihoods that numpy lacks, accurate far into their tails."""

import math
from typing import Any

import numpy as np

from numeric.kernel.double import Array

FAR = 30.0
"""Beyond this the normal tail nears underflow, and its series has all the digits."""
_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6)
_SHIFT = 12


def logistic(u: Any) -> Any:
    return 1 / (1 + np.exp(-u))


def softplus(u: Any) -> Any:
    return np.maximum(u, 0) + np.log1p(np.exp(-np.abs(u)))


def _each(function: Any, u: Any) -> Array:
    values = np.asarray(u, float)
    return np.fromiter(map(function, values.ravel().data), float, values.size).reshape(values.shape)


def normal_cdf(u: Any) -> Array:
    return _each(math.erfc, -u / math.sqrt(2)) / 2


def _tail_series(u: Any) -> Any:
    """Φ(u) |u| / φ(u) far to the left: 1 − 1/u² + 3/u⁴ − ..."""
    series: Any = 1
    for odd in range(15, 0, -2):
        series = 1 - odd * series / (u * u)
    return series


def log_normal_cdf(u: Any, tail: Any) -> Any:
    """`tail` is Φ(−|u|)."""
    near = np.where(u > 0, np.log1p(-tail), np.log(tail))
    if not np.any(far := u < -FAR):
        return near
    return np.where(far, np.log(_tail_series(u) / (-u * math.sqrt(math.tau))) - u * u / 2, near)


def mills(u: Any, tail: Any) -> Any:
    """φ(u) / Φ(u)"""
    near = np.exp(-u * u / 2) / (math.sqrt(math.tau) * np.where(u > 0, 1 - tail, tail))
    return np.where(far, -u / _tail_series(u), near) if np.any(far := u < -FAR) else near


def log_gamma(u: Any) -> Array:
    """Of positive numbers."""
    values = np.asarray(u, float)
    return _each(math.lgamma, np.where((values > 0) & (values < 1e300), values, np.nan))


def polygamma(order: int, u: Any) -> Any:
    """The first or second derivative of `log_gamma`, by recurrence and then Stirling's series."""
    far = u + _SHIFT
    if order:
        series = sum(b / far ** (2 * j + 1) for j, b in enumerate(_BERNOULLI, 1))
        return 1 / far + 0.5 / far**2 + series + sum(1 / (u + j) ** 2 for j in range(_SHIFT))
    series = sum(b / (2 * j * far ** (2 * j)) for j, b in enumerate(_BERNOULLI, 1))
    return np.log(far) - 0.5 / far - series - sum(1 / (u + j) for j in range(_SHIFT))
