"""The lengths and numbers of one world: as they were drawn, or as the premises have moved them."""

from collections.abc import Hashable
from typing import NamedTuple

from flint import fmpq

from derive.calculus.decision import OutOfReach
from derive.calculus.evaluator import arithmetic as a
from derive.calculus.evaluator.arithmetic import NIL, UNITY, Amount, Undefined
from derive.calculus.evaluator.draws import SYMMETRIC, Cell, Draws, Lengths, length
from derive.calculus.evaluator.equations import Equations, Freedom
from derive.calculus.evaluator.network import Network
from derive.calculus.evaluator.setting import Setting
from derive.calculus.term import Axis, Domain, Variable
from derive.calculus.work import spend

LONGEST = 1000
"""The most terms that a sum may have."""
FREE_ROWS = 8


class OffAxis(Undefined):
    """A position so far off its axis that the premises were not applied to it."""


class Preset(NamedTuple):
    """Numbers to take in place of those drawn, in one attempt at the premises."""

    attempt: int
    numbers: tuple[tuple[Cell, int], ...]


class Numbers:
    def __init__(
        self,
        setting: Setting,
        lengths: Lengths,
        draws: Draws,
        manner: str = "",
        preset: Preset | None = None,
    ) -> None:
        self.setting, self.lengths, self.draws, self.manner = setting, dict(lengths), draws, manner
        self.preset, self.bland = dict(preset.numbers if preset else ()), "bland" in manner
        self.on_grid = draws.seed % 2 == 0
        self.numbers: dict[Hashable, Amount] = {}
        self.constants: dict[Cell, Amount] = {}
        self.derived: dict[Hashable, Amount] = {}
        self.equations: Equations | None = None
        self._margins: dict[str, int] = {}
        for axis, shift in setting.outline.shifts if setting.premises else ():
            self._margins[axis.name] = max(self._margins.get(axis.name, 0), min(shift, 3))
        self._guarded: set[Variable] = set()
        if setting.random:
            self.network = Network(
                setting, self.span, draws.seed % 2 == 1 and not self.bland, self.bland
            )
            spend(len(self.network.nodes) ** 2)

    def length(self, axis: Axis) -> int:
        return length(self.lengths, axis)

    def span(self, axis: Axis) -> range:
        """Its positions, and as many beyond as lags reach: what is assumed of e_t holds of e_0."""
        margin = self._margins.get(
            axis.name, 0 if self.setting.premises else 3 * bool(self.setting.outline.shifts)
        )
        return range(1 - margin, self.short_length(axis) + 1 + bool(margin))

    def short_length(self, axis: Axis) -> int:
        """Of an axis that is to be run through."""
        if (length := self.length(axis)) > LONGEST:
            raise OutOfReach(f"{axis} is too large for a trial")
        return length

    def number(self, key: Hashable, drawn: Amount, freedom: Freedom, turn: int = 0) -> Amount:
        if self.equations:
            return self.equations.unknown(key, drawn, freedom, turn)
        return self.numbers.get(key, drawn)

    def constant(self, cell: Cell, drawn: Amount = None, freedom: Freedom | None = None) -> Amount:
        variable, positions = cell
        if variable in self._guarded and not all(
            at in self.span(x) for x, at in zip(variable.axes, positions, strict=False)
        ):
            raise OffAxis
        if cell not in self.constants:
            found = fmpq(self.preset[cell]) if cell in self.preset else drawn or self._drawn(cell)
            if variable in self.setting.summarised and positions[0] > FREE_ROWS:
                # Only its sums are given, so the later rows need only a location and a scale.
                moves = (("location", NIL), ("scale", UNITY))
                location, scale = (
                    self.number((key, variable), x, Freedom.MEAN) for key, x in moves
                )
                found = a.total([location, a.times(scale, found)])
            elif variable.domain not in (Domain.BINARY, Domain.ORTHONORMAL) and not self._pattern(
                variable
            ):
                free = (
                    variable.domain in (Domain.REAL, *SYMMETRIC)
                    and variable not in self.setting.series
                )
                usual = Freedom.REAL if free else Freedom.RESTRICTED
                found = self.number(
                    cell,
                    found,
                    freedom or usual,
                    self.draws.pick(99, variable.name) if self.equations else 0,
                )
            self.constants[cell] = found
        return self.constants[cell]

    def _pattern(self, variable: Variable) -> str | None:
        return None if "numerical" in self.manner else self.setting.patterns.get(variable)

    def _drawn(self, cell: Cell) -> Amount:
        variable, positions = cell
        sides = [self.length(axis) for axis in variable.axes]
        if variable.domain is Domain.ORTHONORMAL and not (variable.orthonormal and sides[1:]):
            raise OutOfReach(f"{variable.name} is one part of a matrix with orthonormal columns")
        if variable.domain is Domain.ORTHONORMAL and sides[0] < sides[1]:
            raise Undefined
        pattern = self._pattern(variable)
        if pattern == "projection" and all(1 <= at <= sides[0] for at in positions):
            symmetric = (
                variable.domain is not Domain.REAL or self.manner != "" or self.draws.seed % 2 == 0
            )
            return self.draws.projection(variable.name, sides[0], symmetric)[
                positions[0] - 1, positions[1] - 1
            ]
        if pattern == "orthonormal":
            variable = variable._replace(domain=Domain.ORTHONORMAL)
        return self.draws.number((variable, positions), sides)
