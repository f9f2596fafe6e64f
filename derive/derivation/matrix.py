"""Least squares in matrices, from the criterion on. Only the criterion is written down here."""

from dataclasses import dataclass
from functools import cache, cached_property

from derive.calculus.term import SINGLE, Axis, Size, Term, Tier
from derive.derivation import matrix_algebra as m
from derive.derivation.matrix_algebra import Matrix, expanded

ROWS = (Axis("n", Tier.ROWS),)
Y = Matrix("y", (ROWS, SINGLE))
ERROR = Matrix("u", (ROWS, SINGLE))
RESIDUAL = Matrix("e", (ROWS, SINGLE))
WEIGHTS = Matrix("W", (ROWS, ROWS), True)
OMEGA = Matrix("Ω", (ROWS, ROWS), True)
SIGMA = Matrix("σ")
PENALTY = Matrix("λ")
_RESTRICTIONS = (Axis("q"),)
VALUES = Matrix("r", (_RESTRICTIONS, SINGLE))
MULTIPLIERS = Matrix("μ", (_RESTRICTIONS, SINGLE))


@dataclass(frozen=True)
class MatrixDerivation:
    """The `options` are any of weighted, ridge, restricted and instrumental."""

    options: tuple[str, ...]
    columns: Size
    intercept: bool
    overidentified: bool = False
    by_moments: bool = False

    @property
    def x(self) -> Matrix:
        return Matrix("X", (ROWS, self.columns))

    @property
    def beta(self) -> Matrix:
        return Matrix("β", (self.columns, SINGLE))

    @property
    def b(self) -> Matrix:
        return Matrix("b", (self.columns, SINGLE))

    @property
    def z(self) -> Matrix:
        more = (Axis("l", Tier.INSTRUMENTS),)
        return Matrix("Z", (ROWS, more if self.overidentified else self.columns))

    @property
    def penalised(self) -> Term:
        """It picks out the slopes: an intercept is never penalised."""
        square = self.columns, self.columns
        return Matrix("D", square, True) if self.intercept else m.Identity(self.columns)

    @property
    def restrictions(self) -> Matrix:
        return Matrix("R", (_RESTRICTIONS, self.columns))

    @property
    def miss(self) -> Term:
        return Y - self.x * self.b

    @property
    def instruments(self) -> Matrix:
        """Unless there are others, a regressor is its own."""
        return self.z if "instrumental" in self.options else self.x

    def product(self, left: Term, right: Term) -> Term:
        return left.T * WEIGHTS * right if "weighted" in self.options else left.T * right

    def _explained(self, left: Term, right: Term) -> Term:
        """The product of the parts of two columns that the instruments explain."""
        z = self.z
        if "instrumental" not in self.options:
            return self.product(left, right)
        return self.product(left, z) * self.product(z, z) ** -1 * self.product(z, right)

    @cached_property
    def objective(self) -> Term:
        squares, b = self._explained(self.miss, self.miss), self.b
        if "ridge" in self.options:
            return squares + PENALTY * expanded(b.T * self.penalised * b)
        return squares

    @property
    def lagrangian(self) -> Term:
        return self.objective + 2 * MULTIPLIERS.T * (self.restrictions * self.b - VALUES)

    @cached_property
    def gradient(self) -> Term:
        return m.gradient(self.objective, self.b)

    @cached_property
    def hessian(self) -> Term:
        return m.gradient(self.gradient, self.b)

    @property
    def moments(self) -> Term:
        """The residuals' products with each instrument, or with blends of too many."""
        if self.overidentified:
            return self._explained(self.x, self.miss)
        return self.product(self.instruments, self.miss)

    @property
    def conditions(self) -> Term:
        """What the estimates bring to zero."""
        return self.moments if self.by_moments else -self.gradient / 2

    def in_residuals(self, expression: Term) -> Term:
        return m.at(expression, Y, self.x * self.b + RESIDUAL)

    @cached_property
    def normal_equations(self) -> tuple[Term, Term]:
        """The conditions are c − Ab. These are A and c."""
        at_zero = m.at(self.conditions, self.b, m.Zero(self.b.shape))
        return expanded(-m.gradient(self.conditions, self.b)), at_zero

    @cached_property
    def unrestricted(self) -> Term:
        matrix, right = self.normal_equations
        return matrix**-1 * right

    @cached_property
    def pull(self) -> Term:
        """How the estimates move with the multipliers, which add R'μ to the left of Ab = c."""
        return self.normal_equations[0] ** -1 * self.restrictions.T

    @cached_property
    def multipliers(self) -> Term:
        rows = self.restrictions
        return (rows * self.pull) ** -1 * (rows * self.unrestricted - VALUES)

    @cached_property
    def solution(self) -> Term:
        if "restricted" in self.options:
            return self.unrestricted - self.pull * self.multipliers
        return self.unrestricted

    @cached_property
    def hat(self) -> Term:
        """How the fitted values move with the response."""
        return m.gradient(self.solved(self.x * self.b), Y)

    @property
    def maker(self) -> Term:
        return m.Identity(ROWS) - self.hat

    @property
    def freedom(self) -> Term:
        return expanded(m.Trace(self.maker))

    def solved(self, expression: Term) -> Term:
        return m.at(expression, self.b, self.solution)

    def in_errors(self, expression: Term) -> Term:
        """At the solution, with the model in the place of the response."""
        return m.at(self.solved(expression), Y, self.x * self.beta + ERROR)

    @property
    def error_covariance(self) -> Term:
        shape = WEIGHTS**-1 if "weighted" in self.options else m.Identity(ROWS)
        return SIGMA * SIGMA * shape

    def mean(self, statistic: Term, covariance: Term | None = None) -> Term:
        return m.expectation(self.in_errors(statistic), ERROR, covariance or self.error_covariance)

    def variance(self, statistic: Term, covariance: Term | None = None) -> Term:
        deviation = statistic - self.mean(statistic, covariance)
        return self.mean(deviation * deviation.T, covariance)


derive_in_matrices = cache(MatrixDerivation)
"""Every section of a handout draws on the same derivation."""
