"""A criterion, its score and its Hessian, in coordinates that keep their digits.

Newton's method is the same in any linear coordinates, and rounding is not. So the unknowns are
measured from the last estimates, along the Hessian's own axes. The columns are combined to match,
in double-double wherever that cancels: the regressors then are orthogonal, and the response is the
residual. Every array has an axis for the samples of a stack first.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np

from numeric.kernel.double import Array, Double
from numeric.newton.columns import Columns
from numeric.newton.equations import Equations

SPAN = 8192
"""So many rows stay in the cache."""
NARROW = 12
"""Up to so many columns, dot products are faster than BLAS's product of matrices."""
CANCELLING = 30, 1000
"""How much a combination of columns may cancel in floats: in one span of rows, and in many."""
VANISHING = 1e14
"""What cancels by more is only the rounding of the data."""


class Point(NamedTuple):
    """position   in a basis's coordinates, as are the score and the Hessian
    direct     the part of the score that comes through no total
    rates      how the criterion moves with each total
    responses  how the score does, through the function that is taken of the totals
    bulk       the size of what adds up to the score, apart from the rows' own parts
    spread     the same for the Hessian
    """

    position: Array
    value: Array
    score: Array
    hessian: Array
    direct: Array
    rates: Array
    responses: Array
    bulk: Array
    spread: Array

    def take(self, members: Any) -> "Point":
        return Point(*(part[members] for part in self))

    @property
    def finite(self) -> Any:
        return np.isfinite(self.value + self.score.sum(1) + self.hessian.sum((1, 2)))


class Span(NamedTuple):
    """Some rows. For each index, `lines` has its value at the origin and its rate on each axis."""

    start: int
    rows: int
    columns: list[Array]
    lines: list[Array]

    def indices(self, position: Array) -> list[Array]:
        return [line[:, 0] + (position[:, None] @ line[:, 1:])[:, 0] for line in self.lines]


@dataclass(frozen=True)
class Basis:
    """The unknowns are `origin` + `axes` × position, and `inverse` undoes the axes."""

    equations: Equations
    columns: Columns
    origin: Array
    axes: Array
    inverse: Array
    spans: list[Span]

    @staticmethod
    def of(equations: Equations, columns: Columns, *coordinates: Array) -> "Basis":
        """Unless `coordinates` are given, the position is the unknowns themselves."""
        unit = np.eye(equations.width)[None]
        origin, axes, inverse = coordinates or (0 * unit[:, 0], unit, unit)
        n, combinations = columns.shape[1], _combinations(origin, axes)
        # The system hands out one large block far faster than many small ones.
        first = columns.part(rows=slice(SPAN)) if n > SPAN else columns
        blocks = [
            np.empty((-(-n // SPAN), max(samples, len(axes)), equations.width + 1, rows))
            for samples, rows in map(_shape, equations.indices(*first.floats))
        ]

        def span(start: int) -> Span:
            part = columns.part(rows=slice(start, start + SPAN)) if n > SPAN else columns
            lines = [block[start // SPAN, ..., : part.shape[1]] for block in blocks]
            _fill(lines, equations, part, combinations, CANCELLING[n > SPAN])
            return Span(start, part.shape[1], part.floats, lines)

        return Basis(equations, columns, origin, axes, inverse, [*map(span, range(0, n, SPAN))])

    def unknowns(self, position: Array) -> Array:
        return self.origin + applied(self.axes, position)  # type: ignore[no-any-return]

    def take(self, members: Array) -> "Basis":
        def cut(array: Array) -> Array:
            return array[members] if len(array) > 1 else array

        spans = [Span(*s[:2], [*map(cut, s.columns)], [*map(cut, s.lines)]) for s in self.spans]
        columns = self.columns.part(members) if self.columns.shape[0] > 1 else self.columns
        origin, axes, inverse = map(cut, (self.origin, self.axes, self.inverse))
        return replace(
            self, columns=columns, origin=origin, axes=axes, inverse=inverse, spans=spans
        )

    def centred_on(self, point: Point) -> tuple[Array, Array, Array]:
        """Coordinates from there, along the Hessian's axes. The flattest of those is the first."""
        scales, scaled = equilibrated(point.hessian, self.equations.paired)
        if self.equations.paired:
            half, turn = scaled.shape[-1] // 2, np.zeros_like(scaled)
            left, _, right = np.linalg.svd(scaled[:, half:, :half])
            turn[:, :half, :half], turn[:, half:, half:] = right.mT[..., ::-1], left
        else:
            turn = np.linalg.svd(scaled, hermitian=True).U[..., ::-1]
        axes, inverse = self.axes / scales[:, None] @ turn, turn.mT * scales[:, None] @ self.inverse
        return self.unknowns(point.position), axes, inverse

    def at(self, position: Array) -> Point:
        """By the chain rule: from the indices to the totals, and from those to the criterion."""
        members, width = position.shape
        totals, scores, hessians = self._totals(position)
        inputs = np.concatenate([self.unknowns(position), totals], axis=1)
        value, firsts, seconds = self.equations.outer(*inputs.T)
        gradient, curvature = np.zeros(inputs.shape), np.zeros((*inputs.shape, inputs.shape[1]))
        for place, first in firsts.items():
            gradient[:, place] = first
        for (row, column), second in seconds.items():
            curvature[:, row, column] = curvature[:, column, row] = second

        moves = np.concatenate([np.broadcast_to(self.axes, (members, width, width)), scores], 1)
        rates, bent = gradient[:, width:], moves.mT @ curvature
        hessian = bent @ moves + np.einsum("mt,mtjk->mjk", rates, hessians)
        bulk = applied(np.abs(moves.mT), np.abs(gradient)) + applied(np.abs(bent), np.abs(inputs))
        score, direct = applied(moves.mT, gradient), applied(self.axes.mT, gradient[:, :width])
        value = value + 0 * score[:, 0]
        spread = np.abs(hessian) + np.abs(moves.mT) @ np.abs(curvature) @ np.abs(moves)
        responses = bent[..., width:]
        return Point(position, value, score, hessian, direct, rates, responses, bulk, spread)

    def exact_score(self, point: Point) -> Array:
        """Of one sample, summed in double-double. It gains only where the terms are polynomials."""
        columns, combinations = self.columns.exact(), _combinations(self.origin, self.axes)
        lines = [_exact_line(index, combinations) for index in self.equations.indices(*columns)]
        position = [1.0, *point.position[0]]
        indices = [sum(line[:, j] * at for j, at in enumerate(position)) for line in lines]
        pieces = [point.direct.T]
        terms = self.equations.terms(*columns, *indices)
        for rate, (_, firsts, _) in zip(point.rates[0], terms, strict=True):
            for p, first in firsts.items():
                rows = lines[p][0, 1:] * first * np.full(self.columns.shape[1], rate)
                pieces += [rows.high, rows.low]
        return np.array([list(map(math.fsum, np.hstack(pieces).tolist()))])

    def _totals(self, position: Array) -> list[Array]:
        """Each total, with its gradient and its Hessian."""

        def within(span: Span) -> list[Array]:
            terms = self.equations.terms(*span.columns, *span.indices(position))
            shape, width = (len(position), len(terms)), position.shape[1]
            totals, scores, hessians = (np.zeros((*shape, *[width] * order)) for order in range(3))
            rates = [line[:, 1:] for line in span.lines]
            for t, (term, firsts, seconds) in enumerate(terms):
                totals[:, t] += _row_sum(term, span.rows)
                for p, first in firsts.items():
                    scores[:, t] += summed(rates[p], first, span.rows)
                for (p, q), second in seconds.items():
                    part = _products(rates[p], second, rates[q], span.rows)
                    hessians[:, t] += part if p == q else part + part.mT
            return [totals, scores, hessians]

        return [part * self.columns.weight for part in self.added(within)]

    def added(self, work: Callable[[Span], list[Array]]) -> list[Array]:
        """The sums of what the spans give. Threads would gain nothing on so few rows."""
        return [reduce(add, parts) for parts in zip(*map(work, self.spans), strict=True)]


def applied(matrices: Array, vectors: Array) -> Any:
    return (matrices @ vectors[..., None])[..., 0]


def equilibrated(hessian: Array, paired: bool) -> tuple[Array, Array]:
    """A scale for each unknown, and the Hessian on those scales; zeros if it is not finite."""

    def usable(scales: Array) -> Array:
        return np.where(scales > 1e-150, scales, 1)

    hessian = np.where(np.isfinite(hessian).all((1, 2), keepdims=True), hessian, 0)
    if paired:
        half = hessian.shape[-1] // 2
        jacobian = np.abs(hessian[:, half:, :half])
        across = usable(jacobian.max(1))
        scales = np.hstack([across, usable((jacobian / across[:, None]).max(2))])
    else:
        scales = usable(np.sqrt(np.abs(hessian.diagonal(0, 1, 2))))
    return scales, (hessian / scales[:, None] / scales[..., None]).clip(-1e100, 1e100)


def _row_sum(term: Any, rows: int) -> Any:
    term = np.atleast_2d(term)
    return term.sum(1) * (rows // term.shape[1])


def summed(columns: Array, weight: Any, rows: int) -> Any:
    """Σ w x, for each of the columns."""
    if columns.shape[-1] == 1:
        return columns[..., 0] * _row_sum(weight, rows)[:, None]
    if np.shape(weight)[-1:] != (rows,):
        return columns.sum(-1) * weight
    return applied(columns, weight)


def _products(left: Array, weight: Any, right: Array, rows: int) -> Any:
    """Σ w x z′"""
    if left.shape[-1] == 1:
        return left * summed(right, weight, rows)[:, None]
    if right.shape[-1] == 1:
        return summed(left, weight, rows)[..., None] * right.mT
    weighted = left * np.atleast_2d(weight)[:, None]
    if rows < SPAN or left.shape[1] > NARROW:
        return weighted @ right.mT
    return np.vecdot(weighted[:, :, None], right[:, None])


def _combinations(origin: Array, axes: Array) -> Array:
    """Of an index's multipliers and, last, its offset: one for the origin and one for each axis."""
    table = np.zeros((len(axes), axes.shape[1] + 1, axes.shape[1] + 1))
    table[:, 0, :-1], table[:, 0, -1], table[:, 1:, :-1] = origin, 1, axes.mT
    return table


def _shape(index: Any) -> tuple[int, ...]:
    offset, multipliers = index
    return np.broadcast_shapes((1, 1), np.shape(offset), *map(np.shape, multipliers.values()))


def _fill(
    lines: list[Array], equations: Equations, columns: Columns, combinations: Array, limit: float
) -> None:
    for p, (offset, multipliers) in enumerate(equations.indices(*columns.floats)):
        own, line = (*multipliers.values(), offset), lines[p]
        samples, rows = _shape((offset, multipliers))
        parts, weights = np.empty((samples, len(own), rows)), combinations[..., [*multipliers, -1]]
        for j, column in enumerate(own):
            parts[:, j] = column
        np.matmul(weights, parts, out=line)
        reach = applied(np.abs(weights), _norms(parts))
        if (reach > limit * _norms(line)).any():
            line[...] = _exact_line(equations.indices(*columns.exact())[p], combinations).high
            line[:, 1:][(reach > VANISHING * _norms(line))[:, 1:]] = 0


def _exact_line(index: Any, combinations: Array) -> Any:
    offset, multipliers = index
    return sum(
        Double.of(column).each(np.atleast_2d)[:, None] * combinations[..., [j]]
        for j, column in (*multipliers.items(), (-1, offset))
    )


def _norms(columns: Array) -> Any:
    return np.sqrt(np.vecdot(columns, columns))
