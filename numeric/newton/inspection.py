"""One more pass at the point that was reached: each row's score, and how much rounding matters."""

from typing import Any, NamedTuple

import numpy as np

from numeric.kernel.double import Array
from numeric.newton.basis import Basis, Point, Span, applied, summed
from numeric.newton.iteration import Curvature

EPSILON = 2.0**-53


class Inspection(NamedTuple):
    """influences  −A⁻¹ times each row's score: shape (samples, unknowns, rows)
    remaining   Newton's next step, as a share of each estimate and its standard error; the most
    doubt       the same for what rounding may have done to the estimates
    noise       the same, as a share of the standard errors alone
    loss        by how much inverting the Hessian magnifies its rounding errors
    definite    whether the Hessian is that of a minimum, where one is sought
    leverages   if they are asked for, each row's share of the Hessian A: the trace of A⁻¹Aᵢ
    """

    estimates: Array
    value: Array
    influences: Array
    remaining: Array
    doubt: Array
    noise: Array
    loss: Array
    definite: Array
    leverages: Array

    @property
    def sound(self) -> Any:
        """Whether it is an optimum, and one that the data determine."""
        return self.definite & (self.remaining + self.doubt < 1e-8) & (self.loss < 1e9)


def inspect(basis: Basis, point: Point, leverages: bool = False) -> Inspection:
    equations, count = basis.equations, len(basis.equations.free)
    curvature = Curvature.of(point, equations.paired)
    inverse = curvature.inverse
    bread = -(basis.axes @ inverse)[:, :count]
    influences, squares, magnitudes, variances = _row_by_row(basis, point, bread)

    reached, score = basis.unknowns(point.position)[:, :count], point.score
    errors = np.sqrt(variances)
    rounding = EPSILON * np.sqrt(applied(bread**2, squares + point.bulk**2))
    # An estimate that is tiny beside its standard error can still have all its digits.
    short = equations.linear and len(reached) == len(basis.spans) == 1
    if short and (rounding > 1e-14 * np.abs(reached)).any() and np.isfinite(rounding.sum()):
        score = basis.exact_score(point)
    step = applied(bread, score)
    estimates = reached + step
    # In an exact fit, an estimate of zero is measured against the terms that stand beside it.
    lengths = _lengths(basis, count)
    beside = np.abs(estimates * lengths).max(1, keepdims=True) / lengths
    # Near a solution at infinity the standard errors are so vast that they would excuse anything.
    largest = max([1.0, *(np.abs(column).max() for column in basis.spans[0].columns)])
    excused = np.minimum(errors, 1e3 * (beside + largest / lengths))
    sizes = np.abs(estimates) + excused + 1e-6 * beside + 1e-300
    # Paired conditions that are singular may have all their inverse where the Hessian is zero.
    loss = (np.abs(inverse) * (magnitudes + point.spread)).sum((1, 2)) / equations.width
    loss = np.maximum(loss, 1 / np.abs(curvature.values).min(1) / equations.width)
    return Inspection(
        estimates,
        point.value,
        influences,
        (np.abs(step) / sizes).max(1),
        (rounding / sizes).max(1),
        (rounding / errors).max(1),
        loss,
        point.finite & (equations.paired | (curvature.values[:, 0] > 0)),
        _leverages(basis, point, inverse) if leverages else np.zeros((len(reached), 0)),
    )


def _leverages(basis: Basis, point: Point, inverse: Array) -> Array:
    parts = []
    for span in basis.spans:
        shares = np.zeros((len(inverse), span.rows))
        terms = basis.equations.terms(*span.columns, *span.indices(point.position))
        for t, (_, _, seconds) in enumerate(terms):
            for (p, q), second in seconds.items():
                form = (inverse @ span.lines[p][:, 1:] * span.lines[q][:, 1:]).sum(1)
                shares += (1 + (p != q)) * point.rates[:, [t]] * second * form
        parts.append(shares)
    # The Hessian of paired conditions holds their Jacobian twice.
    return np.hstack(parts) / (1 + basis.equations.paired)


def _lengths(basis: Basis, count: int) -> Array:
    """The typical size of what each unknown multiplies."""
    lengths = np.full((basis.columns.shape[0], basis.equations.width), 1e-150)
    for _, multipliers in basis.equations.indices(*basis.spans[0].columns):
        for j, column in multipliers.items():
            lengths[:, j] += np.abs(np.atleast_2d(column)).max(1)
    return np.where(lengths > 1e-150, lengths, 1)[:, :count]


def _row_by_row(basis: Basis, point: Point, bread: Array) -> tuple[Array, ...]:
    """The influences; the sizes of the terms in the score (squared) and the Hessian; the variances.

    A row's score is how the conditions move with that row's weight in every total.
    """
    equations, rates = basis.equations, point.rates[..., None]
    influences = np.zeros((*bread.shape[:2], basis.columns.shape[1]))

    def within(span: Span) -> list[Array]:
        squares, magnitudes = np.zeros(point.score.shape), np.zeros(point.hessian.shape)
        indices, rows = span.indices(point.position), span.rows
        own = influences[..., span.start : span.start + rows]
        inputs = (*span.columns, *indices)
        slopes: dict[int, Any] = {}
        sizes: dict[int, Any] = {}
        squared = [line[:, 1:] ** 2 for line in span.lines]
        pairs = zip(equations.terms(*inputs), equations.sizes(*inputs), strict=True)
        for t, ((term, firsts, seconds), bulks) in enumerate(pairs):
            rate, weight = rates[:, t], np.abs(rates[:, t])
            if point.responses[..., t].any():
                terms = np.atleast_2d(term)
                own += bread @ point.responses[..., [t]] * terms[:, None]
                squares += point.responses[..., t] ** 2 * np.vecdot(terms, terms)[:, None]
            for p, first in firsts.items():
                slopes[p] = slopes.get(p, 0) + rate * first
                sizes[p] = sizes.get(p, 0) + weight * bulks[p]
            for (p, q), second in seconds.items():
                bend, sides = weight * np.abs(second), []
                for one, other in {p: q, q: p}.items():
                    reach = np.abs(indices[other]) + np.abs(span.lines[other][:, 0])
                    sizes[one] = sizes.get(one, 0) + bend * reach
                    sides.append(np.sqrt(summed(squared[one], bend, rows)))
                part = sides[0][..., None] * sides[-1][:, None]
                magnitudes += part if p == q else part + part.mT
        for p, slope in slopes.items():
            part = bread @ span.lines[p][:, 1:]
            whole = part.shape == own.shape
            own += np.multiply(part, slope[:, None], out=part if whole else None)
            squares += summed(squared[p], sizes[p] ** 2, rows)
        return [squares, magnitudes, np.vecdot(own, own)]

    return influences, *basis.added(within)
