"""The lengths and numbers that a trial starts from. They depend only on names and the seed."""

from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b

from flint import fmpq, fmpq_mat

from derive.calculus.evaluator.arithmetic import UNITY, Amount, unit_matrix
from derive.calculus.evaluator.outline import Outline
from derive.calculus.term import Axis, Domain, Tier, Variable

Cell = tuple[Variable, tuple[int, ...]]
"""A variable at one position."""

Lengths = tuple[tuple[str, int], ...]

LOOSE_TIERS = (Tier.ANY, Tier.INSTRUMENTS, Tier.ROWS + 1)
SYMMETRIC = (Domain.SYMMETRIC, Domain.DEFINITE)


@lru_cache(maxsize=4096)
def lengths(found: Outline, trial: int, small: bool, loose: int = Tier.ANY) -> Lengths:
    """Unequal, and each tier longer than any side that is made of the tiers before it.

    An axis that may count anything is put in the `loose` tier.
    """

    def tier_of(axis: Axis) -> int:
        return loose if axis.tier is Tier.ANY else axis.tier

    axes = sorted(found.axes, key=lambda axis: (tier_of(axis), axis.name, axis.extra))
    wide = any(Tier.ANY < axis.tier < Tier.ROWS for axis in axes)
    chosen = {"": 0}
    for tier in sorted(set(map(tier_of, axes))):
        before = [size for size in found.sizes if max(map(tier_of, size)) < tier]
        named = [size for size in before if tier > Tier.REGRESSORS or any(x.name for x in size)]
        widest = max((sum(chosen[x.name] + x.extra for x in size) for size in named), default=1)
        leasts: dict[int, int] = {
            Tier.ANY: 2 if wide else 3,
            Tier.ROWS: widest + 2 + (wide and not small and not found.given),
        }
        least, period = leasts.get(tier, widest + 1), 3 if tier == Tier.REGRESSORS else 2
        names = dict.fromkeys(
            axis.name for axis in axes if tier_of(axis) == tier and axis.name not in chosen
        )
        for place, name in enumerate(names):
            needed = [
                at - axis.extra + 1 for axis, at in found.reached if axis.name == name and at > 2
            ]
            needed += [min(at, 3) + 2 for axis, at in found.shifts if axis.name == name]
            shortest = min(axis.extra for axis in axes if axis.name == name)
            more = (
                (place + trial // period) % 2 + (trial % 8 > 5)
                if not small
                else place % 2 + trial // 8
            )
            chosen[name] = max([least - min(shortest, 0), *needed]) + more
    return tuple(chosen.items())


@dataclass(frozen=True)
class Draws:
    """Numbers up to `reach` times `scale`, and counts up to `most`."""

    seed: int
    reach: int
    most: int
    scale: Amount = UNITY
    positive: bool = False
    varied: bool = False  # each variable has a scale and perhaps a sign of its own

    def pick(self, choices: int, *key: object) -> int:
        return _digest(self.seed, key) % choices

    def signed(self, reach: int, *key: object) -> int:
        """Never zero."""
        number = self.pick(2 * reach, *key) - reach
        return number + (number >= 0)

    def number(self, cell: Cell, sides: list[int]) -> Amount:
        (name, axes, domain, _), positions = cell
        key = name, len(axes), positions
        number, scale, positive = self.signed(self.reach, *key), self.scale, self.positive
        if self.varied:
            scale *= (UNITY, fmpq(1, self.reach), fmpq(1, 8 * self.reach))[self.pick(3, name)]
            positive |= self.pick(3, name, "sign") == 0
        match domain:
            case Domain.POSITIVE:
                return (abs(number) + 1) * scale
            case Domain.FRACTION | Domain.CORRELATION:
                signed = number if domain is Domain.CORRELATION and not positive else abs(number)
                return fmpq(signed, self.reach + 1) * min(self.scale * 4, UNITY)
            case Domain.BINARY:
                # Each pair of rows has a zero and a one, or else both are drawn.
                first = positions[0] if positions else 0
                if 1 <= first <= 2:
                    return fmpq((self.pick(2, name, positions[1:]) + first) % 2)
                return fmpq(int(number > 0))
            case Domain.COUNT:
                return fmpq(1 + self.pick(self.most, *key))
            case Domain.DEFINITE:
                dominant = self.reach * (sides[0] - 1) + abs(number)
                return scale * (dominant if positions[0] == positions[1] else number)
            case Domain.ORTHONORMAL:
                if not all(1 <= at <= max(sides) for at in positions):
                    return fmpq(number)
                return _rotation(self, name, max(sides))[positions[0] - 1, positions[1] - 1]
        return (abs(number) if positive else number) * scale

    def projection(self, name: str, side: int, symmetric: bool) -> Amount:
        """A(B'A)⁻¹B', of some rank between 0 and its side."""
        rank = 1 + self.pick(max(side - 1, 1), name)
        onto, along = (
            fmpq_mat(
                [
                    [self.signed(self.reach, name, i, j, other) for j in range(rank)]
                    for i in range(side)
                ]
            )
            for other in (False, not symmetric)
        )
        core = along.transpose() * onto
        return onto * core.inv() * along.transpose() if core.det() else unit_matrix(side)


@lru_cache(maxsize=1 << 14)
def _digest(seed: int, key: tuple[object, ...]) -> int:
    return int.from_bytes(blake2b(repr((seed, key)).encode(), digest_size=6).digest())


@lru_cache(maxsize=64)
def _rotation(draws: Draws, name: str, side: int) -> Amount:
    """Cayley's transform of a skew matrix is orthogonal, and rational. Some trials reflect it."""
    half = fmpq_mat(side, side, [draws.signed(3, name, place) for place in range(side * side)])
    skew, mirror = half - half.transpose(), unit_matrix(side)
    mirror[0, 0] = draws.signed(1, name)
    return mirror * (unit_matrix(side) - skew) * (unit_matrix(side) + skew).inv()


def length(chosen: dict[str, int], axis: Axis) -> int:
    return chosen[axis.name] + axis.extra
