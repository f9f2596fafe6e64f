"""The exact value of a matrix expression, entry by entry, just as it is written.

Nothing here is shared with the normal form: derivatives are differences, and an expectation is an
average over a few values of the errors. Both are exact up to the second degree.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from flint import fmpq, fmpq_mat

from derive.calculus.decision import OutOfReach
from derive.proof.matrix import expression as m
from derive.proof.matrix.expression import Expression, Matrix, Size


@dataclass(frozen=True)
class Sample:
    """A number for each dimension's name, and entries for each matrix."""

    counts: Mapping[str, int]
    matrices: Mapping[Matrix, fmpq_mat]

    def count(self, size: Size) -> int:
        return sum(self.counts.get(part.name, 0) + part.extra for part in size)


def evaluator(sample: Sample) -> Callable[[Expression], fmpq_mat]:
    """It raises ZeroDivisionError where an inverse does not exist."""
    return _Scope(sample, dict(sample.matrices.items())).value


def identity(count: int) -> fmpq_mat:
    return fmpq_mat([[int(i == j) for j in range(count)] for i in range(count)])


def unit(count: int, place: int) -> fmpq_mat:
    return fmpq_mat(count, 1, [int(i == place) for i in range(count)])


@dataclass
class _Scope:
    sample: Sample
    values: dict[Expression, fmpq_mat]
    variable: Matrix | None = None
    outer: "_Scope | None" = None

    def value(self, expression: Expression) -> fmpq_mat:
        if self.outer and self.variable not in expression.free:
            return self.outer.value(expression)
        if (found := self.values.get(expression)) is None:
            found = self.values[expression] = self._value(expression)
        return found

    def _value(self, expression: Expression) -> fmpq_mat:
        value, count = self.value, self.sample.count
        match expression:
            case m.Times(left, right) if left.scalar:
                return value(right) * value(left)[0, 0]
            case m.Times(left, right):
                return value(left) * (value(right)[0, 0] if right.scalar else value(right))
            case m.Plus(left, right):
                return value(left) + value(right)
            case m.Transposed(body):
                return value(body).transpose()
            case m.Inverse(body):
                return value(body).inv()
            case Matrix(kind=m.Kind.ONES):
                return fmpq_mat([[1]] * count(expression.rows))
            case m.Constant(number):
                return fmpq_mat([[fmpq(number.numerator, number.denominator)]])
            case m.Count(size):
                return fmpq_mat([[count(size)]])
            case m.Identity(size):
                return identity(count(size))
            case m.Zero((rows, columns)):
                return fmpq_mat(count(rows), count(columns))
            case m.Trace(body):
                return fmpq_mat([[sum(value(body)[i, i] for i in range(count(body.rows)))]])
            case m.Rank(body):
                return fmpq_mat([[value(body).rank()]])
            case m.Blocks(grid):
                strips = (zip(*(value(x).tolist() for x in row), strict=True) for row in grid)
                return fmpq_mat([[x for part in line for x in part] for s in strips for line in s])
            case m.At(point=point):
                return self._at(expression, value(point))
            case m.Total(variable=variable):
                many = count(variable.rows)
                first, *rest = (self._at(expression, unit(many, i)) for i in range(many))
                return sum(rest, first)
            case m.Slope(body, variable, point, direction) if m.degree(body, variable) <= 2:
                here, step = value(point), value(direction)
                return (self._at(expression, here + step) - self._at(expression, here - step)) / 2
            case m.Expectation(body, variable) if m.degree(body, variable) <= 2:
                return self._average(expression)
        raise OutOfReach("it goes beyond the second degree in the errors or the coefficients")

    def _at(self, binder: m.Binder, point: fmpq_mat) -> fmpq_mat:
        inner = _Scope(self.sample, {binder.variable: point}, binder.variable, self)
        return inner.value(binder.body)

    def _average(self, expectation: m.Expectation) -> fmpq_mat:
        """With Ω = Σ dᵢlᵢlᵢ', E f = f(μ) + Σ dᵢ [f(μ + lᵢ) + f(μ − lᵢ) − 2 f(μ)] / 2."""
        mean, rest = self.value(expectation.mean), self.value(expectation.covariance)
        average = centre = self._at(expectation, mean)
        for i in range(rest.nrows()):
            if spread := rest[i, i]:
                step = rest * unit(rest.nrows(), i) / spread
                rest = rest - step * step.transpose() * spread
                ends = self._at(expectation, mean + step) + self._at(expectation, mean - step)
                average = average + (ends - centre * 2) * spread / 2
        return average
