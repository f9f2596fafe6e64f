"""The first two moments of a stationary series, from its recursion (Yule and Walker)."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

from derive.calculus.prover import functions, inverses
from derive.calculus.prover.algebra import Algebra
from derive.calculus.prover.grids import Grid
from derive.calculus.prover.networks import Factor, Position, at, fixed, offset, plus
from derive.calculus.prover.ring import Rational
from derive.calculus.prover.rules import Recursion
from derive.calculus.term import SINGLE, Variable
from derive.calculus.work import TooMuch

LONGEST_LAG = 12

Mean = Callable[[Rational], Rational]


def moment(a: Algebra, factors: list[Factor], mean: Mean) -> Rational | None:
    """Of a series, or of its product with itself or with an innovation, at any dates."""
    variables = [a.symbols[factor.symbol].label for factor in factors]
    for recursion in a.recursions:
        if recursion.variable in variables and len(factors) < 3:
            series = Series.of(a, recursion, mean)
            if series and all(
                v == recursion.variable or v in series.innovations for v in variables
            ):
                dated = [(v, f.positions[0]) for v, f in zip(variables, factors, strict=True)]
                dated.sort(key=lambda pair: pair[0] != recursion.variable)
                if (found := series.moment(dated)) is not None:
                    a.frame.used.add(recursion.premise)
                    return found
    return None


@dataclass
class Series:
    """y_t = Σ φ_c y_{t−c} + `rest`, where the rest is linear in uncorrelated innovations."""

    a: Algebra
    mean: Mean
    variable: Variable
    date: int
    slopes: dict[int, Rational]
    rest: Rational
    innovations: dict[Variable, int]
    """The longest lag of each."""

    @staticmethod
    def of(a: Algebra, recursion: Recursion, mean: Mean) -> "Series | None":
        _, variable, date, equation = recursion
        series = Series(a, mean, variable, date, {}, equation, {})
        for networks, slope in a.pieces(equation, lambda atom: atom.random):
            atoms = [a.atom(network) for network in networks]
            if date in a.indices(slope) or len(atoms) > 1:
                return None
            for atom in atoms:
                label = atom.symbol and atom.symbol.label
                if not isinstance(label, Variable) or label.axes != variable.axes:
                    return None
                lag = -offset(position := atom.factor.positions[0])
                if plus(position, fixed(lag)) != at(date) or lag < (label == variable):
                    return None
                if label == variable:
                    series.slopes[lag] = slope
                    series.rest -= slope * atom.value
                else:
                    series.innovations[label] = max(lag, series.innovations.get(label, 0))
        with a.fresh(variable.axes * 2) as (s, t):
            for first, second in product(series.innovations, repeat=2):
                spread = series.covariance(a.entry(first, [at(s)]), a.entry(second, [at(t)]))
                if a.tidy(spread * (a.one - a.delta(at(s), at(t)))):
                    return None
        return series

    def covariance(self, first: Rational, second: Rational) -> Rational:
        return self.mean(first * second) - self.mean(first) * self.mean(second)

    def rest_at(self, date: Position) -> Rational:
        return self.a.placed(self.rest, {self.date: date})

    def moment(self, dated: list[tuple[Variable, Position]]) -> Rational | None:
        a, date = self.a, dated[0][1]
        level = self.mean(self.rest_at(date)) / (a.one - a.sum(self.slopes.values()))
        if len(dated) == 1:
            return level
        other, when = dated[1]
        if other == self.variable:
            found = self.autocovariance(date, plus(date, when, -1))
            return None if found is None else found + level * level
        gap, innovation = plus(date, when, -1), a.entry(other, [when])
        if any(name for name, _ in gap) and not a.at_least(plus((), gap, -1), 1):
            return None
        return self.with_innovation(date, other, when) + level * self.mean(innovation)

    def with_innovation(self, date: Position, other: Variable, when: Position) -> Rational:
        """Cov(y_t, e_s), which is zero for s > t."""
        a = self.a
        if a.at_least(plus(when, date, -1), 1):
            return a.zero
        if offset(plus(date, when, -1)) > LONGEST_LAG:
            raise TooMuch
        return self.covariance(self.rest_at(date), a.entry(other, [when])) + a.sum(
            slope * self.with_innovation(plus(date, fixed(-lag)), other, when)
            for lag, slope in self.slopes.items()
        )

    def autocovariance(self, date: Position, gap: Position) -> Rational | None:
        a, order = self.a, max(self.slopes, default=0)
        if any(name for name, _ in gap):
            if order != 1 or any(self.innovations.values()):
                return None
            decay = functions.power(a, self.slopes[1], functions.absolute(a, a.counted(gap)))
            return self._autocovariances(date, 1)[0] * decay
        lag = abs(offset(gap))
        return self._autocovariances(date, max(lag, order))[lag] if lag <= LONGEST_LAG else None

    def _autocovariances(self, date: Position, last: int) -> list[Rational]:
        """γ_h − Σ φ_c γ_|h−c| = Cov(rest_t, y_{t−h}), for h = 0, 1, ..."""
        a, lags = self.a, range(last + 1)
        slopes = self.slopes.items()
        left = [
            [a.number(int(h == g)) - a.sum(s for c, s in slopes if abs(h - c) == g) for g in lags]
            for h in lags
        ]
        pasts = (a.entry(self.variable, [plus(date, fixed(-h))]) for h in lags)
        right = [[self.covariance(self.rest_at(date), past)] for past in pasts]
        size = SINGLE * len(lags)
        found = inverses.inverse(Grid(a, (size, size), left)) * Grid(a, (size, SINGLE), right)
        return [row[0] for row in found.cells]
