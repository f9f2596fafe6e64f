import math
from fractions import Fraction

import numpy as np
import pytest

from numeric.exact import inverse_gram, solve


@pytest.fixture(scope="session")
def exact_fit():
    """Coefficients and classical standard errors of ordinary or weighted least squares."""

    def fit(columns, y, weights=None):
        columns = [[Fraction(v) for v in np.asarray(c).tolist()] for c in columns]
        y = [Fraction(v) for v in np.asarray(y).tolist()]
        weights = [1] * len(y) if weights is None else [Fraction(w) for w in weights]
        b = solve(columns, y, weights=weights)
        lines = (sum(map(Fraction.__mul__, b, row)) for row in zip(*columns, strict=True))
        rss = sum(w * (v - line) ** 2 for w, v, line in zip(weights, y, lines, strict=True))
        inverse = inverse_gram(columns, weights)
        variances = [rss / (len(y) - len(b)) * inverse[j][j] for j in range(len(b))]
        roots = [Fraction(math.isqrt(int(v * 4**1200)), 2**1200) for v in variances]
        return np.array(b, float), np.array(roots, float)

    return fit


@pytest.fixture(scope="session")
def exact_sandwich():
    """Coefficients and their covariance, as Σ k(i, j) sᵢ sⱼ' over all pairs of rows, in fractions.

    `power` is that of 1 − h, and `kernel` gives k; by default it is the identity.
    """

    def fit(columns, y, weights=None, power=0, kernel=None):
        exact = np.frompyfunc(Fraction, 1, 1)
        X, y = (exact(np.asarray(v).astype(object)) for v in (columns, y))
        w = exact(np.ones(len(y)) if weights is None else weights)
        b = np.array(solve(X.tolist(), y.tolist(), weights=w))
        pulls = np.array(inverse_gram(X.tolist(), w)) @ (X * w)
        moves, slack = pulls * (y - b @ X), 1 - (X * pulls).sum(0)
        if kernel is None:
            return b, moves / slack**power @ moves.T
        return b, moves @ exact(np.asarray(kernel).astype(object)) @ moves.T

    return fit


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def survey(rng):
    """Two hundred invented rows, with an endogenous x1 and errors that spread with x2."""
    z1, z2, x2, x3, shock, noise = rng.normal(size=(6, 200))
    x1 = 5 + z1 + z2 / 2 + shock
    y = 2 + x1 / 2 - x2 + shock + noise * (1 + abs(x2))
    columns = {"y": y, "x1": x1, "x2": x2, "x3": x3, "z1": z1, "z2": z2}
    labels = {"g": rng.choice(["b", "a", "c"], 200), "h": rng.integers(1, 3, 200)}
    return columns | labels | {"w": rng.uniform(0.2, 3, 200)}
