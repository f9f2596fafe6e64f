"""Means and variances in repeated samples: each estimate is linear in the errors."""

from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Add, Expr, Indexed, Integer, Sum, factor

from derive.derivation import criterion
from derive.derivation.moments import in_s_notation, s_definition
from derive.derivation.pipeline import Derivation
from derive.derivation.regression import Regression
from derive.derivation.sums import distribute_sums
from derive.derivation.symbols import ROW, Mean, S, W, X, beta, i, n, sigma, u, w
from derive.derivation.system import cofactor

U = u[ROW]


def error_variance(regression: Regression) -> Expr:
    """Of the error in row i. A weight says how much more precise its observation is."""
    return sigma**2 / w[i] if regression.weights else sigma**2


def noise(regression: Regression, column: Indexed) -> Sum:
    """A column's S with the errors, which need no centring since the column has had it."""
    return s_definition(regression, column, U)[0].xreplace({Mean(U): 0})


def noise_covariance(regression: Regression, first: Sum, second: Sum) -> Expr:
    """Of two sums of the errors. Uncorrelated errors leave only each one's product with itself."""
    product = first.function * second.function / u[i] ** 2
    return distribute_sums(Sum(product * error_variance(regression), (i, 1, n)))


def in_errors(derivation: Derivation) -> Expr:
    """The known side of the typical equation, with the model in the place of the response."""
    regression = derivation.regression
    total = noise(regression, derivation.system.rights[0].args[0])
    total = total.xreplace({u[i]: criterion.systematic(regression) + u[i]})
    return in_s_notation(distribute_sums(total), regression)


@dataclass(frozen=True)
class Sampling:
    """For a few listed regressors, held fixed, and uncorrelated errors of variance σ².

    Under weights, with variances σ²/w, each result is the same in the weighted moments.
    """

    weighted: Regression

    @cached_property
    def _derivation(self) -> Derivation:
        return Derivation(replace(self.weighted, weights=False))

    @cached_property
    def _slopes(self) -> range:
        return range(1, self.weighted.regressors + 1)

    def _response(self, position: int) -> dict[int, Expr]:
        """How an estimate moves with each S_jy, times the determinant."""
        if position:
            matrix = self._derivation.system.matrix
            return {j: cofactor(matrix, j - 1, position - 1) for j in self._slopes}
        slopes = {p: self._response(p) for p in self._slopes}
        return {j: -Add(*(Mean(X(p)) * slopes[p][j] for p in slopes)) for j in self._slopes}

    def covariance(self, first: int, second: int) -> Expr:
        """S_jy and S_my have the covariance σ²S_jm, and none with the mean response."""
        one, other = self._response(first), self._response(second)
        spread = Add(*(one[j] * S(X(j), X(m)) * other[m] for j in one for m in other))
        of_mean = 0 if first or second else 1 / (W if self.weighted.weights else n)
        return factor(sigma**2 * (of_mean + factor(spread) / self._determinant**2))

    def bias(self, position: int) -> Expr:
        """Of a slope. The mean of S_jy is Σ β_m S_jm."""
        moves = self._response(position)
        mean = Add(*(moves[j] * S(X(j), X(m)) * beta[m] for j in moves for m in moves))
        return factor(mean / self._determinant - beta[position])

    @property
    def _determinant(self) -> Expr:
        return factor(self._derivation.system.determinant) if self._slopes else Integer(1)
