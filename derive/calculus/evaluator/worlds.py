"""A world that meets the premises: a length for each axis, numbers, and a joint law.

However it was found, it is used only after every premise has been checked in it by evaluation.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import product

from flint import fmpq

from derive.calculus.claims import Relation, terms_of
from derive.calculus.decision import OutOfReach
from derive.calculus.evaluator import arithmetic as a
from derive.calculus.evaluator.arithmetic import UNITY, Amount, NotPolynomial, Undefined
from derive.calculus.evaluator.draws import Draws, Lengths
from derive.calculus.evaluator.equations import FIRST, Equations, Freedom
from derive.calculus.evaluator.joint import Outcome, is_law, outcomes
from derive.calculus.evaluator.limits import OneRow, limit
from derive.calculus.evaluator.numbers import Numbers, OffAxis, Preset
from derive.calculus.evaluator.outline import outline_of, random_in, variables_of
from derive.calculus.evaluator.setting import Setting, cleared
from derive.calculus.evaluator.values import Positions, Scene, within
from derive.calculus.term import Axis, Domain, Expectation, Index, Limit, Variable
from derive.calculus.work import STRETCH, TooMuch, budget, current_budget, remembered, spend

MOST_WORK = 40_000
"""In finding one world."""
SEEDS = 1000
"""From the seed of one attempt to that of the next."""
ATTEMPTS = (
    (UNITY, ""),
    (fmpq(1, 10), "positive"),
    (UNITY, ""),
    (fmpq(1, 30), "positive"),
    (fmpq(1, 10), "numerical"),
    (fmpq(10), "positive"),
    (fmpq(1, 100), ""),
    (UNITY, "bland"),
    (fmpq(1, 1000), "positive"),
    (fmpq(1, 100), "bland positive"),
)
"""The scale and the manner of each attempt at the premises. A bland one has as little dependence as
it can, and normal noise."""


class Nonlinear(Exception):
    """These variables must be discrete."""

    def __init__(self, world: "World", error: NotPolynomial) -> None:
        self.variables = frozenset(
            world.network.noisy[s].group[0] for s in error.symbols if s < FIRST
        )


class World(Numbers):
    @cached_property
    def scene(self) -> Scene:
        return Scene(self, Outcome(self, {}, draw=0) if self.setting.random else None, self.limit)

    def _fresh(self) -> Scene:
        self.derived, self.constants = {}, {}
        self.__dict__.pop("scene", None)
        return self.scene

    def limit(self, term: Limit, at: Positions, scene: Scene) -> Amount:
        if self.equations and random_in(term.body):  # right for an average, and checked afterwards
            alike = any(term.axis.name in node.alike for node in self.network.nodes.values())
            return (OneRow(scene, term.axis) if alike else scene).value(Expectation(term.body), at)
        return limit(term, at, scene)

    # Meeting the premises

    def _gaps(self, relation: Relation, scene: Scene) -> Iterator[Amount]:
        """Right less left, at every position and outcome."""

        def gap(at: Positions, scene: Scene) -> Amount:
            if relation.where and a.sign(scene.value(relation.where, at)) == 0:
                return None
            return a.minus(scene.value(relation.right, at), scene.value(relation.left, at))

        indices = free_indices(relation)
        random = scene.outcome and any(side.random for side in terms_of(relation))
        for positions in product(*(self._typical(index.axis, relation) for index in indices)):
            at = dict(zip(indices, positions, strict=True))
            try:
                found = list(outcomes(scene, partial(gap, at))) if random else [gap(at, scene)]
            except Undefined as error:
                inside = all(1 <= p <= self.length(index.axis) for index, p in at.items())
                if inside and not isinstance(error, OffAxis):
                    raise
            else:
                yield from (gap for gap in found if gap is not None)

    def _typical(self, axis: Axis, relation: Relation) -> range:
        """Where every row has one law, a row for each index stands for all."""
        found, variables = outline_of(relation), variables_of(relation)
        named = any(along.name == axis.name for along, _ in found.reached | found.shifts)
        if self.setting.random and not named and "trend" not in found.notes:
            rows = {v for v in variables if axis.name in (along.name for along in v.axes)}
            alike = {
                cell[0] for cell, node in self.network.nodes.items() if axis.name in node.alike
            }
            if (
                rows == alike & rows == {v for v in variables if v.random}
                and "Entry" not in found.notes
            ):
                return range(1, min(len(free_indices(relation)), self.length(axis)) + 1)
        return self.span(axis)

    @property
    def contradicted(self) -> bool:
        return bool(self.equations and not self.equations.guessed)

    def solve(self) -> None:
        self.equations = equations = Equations("numerical" in self.manner, self.draws.positive)
        pending = [cleared(r) for r in self.setting.relations if r.sign != "≠"]
        slacks = 0
        while pending:
            scene, stuck = self._fresh(), []
            for relation in pending:
                try:
                    gaps = list(self._gaps(relation, scene))
                except NotPolynomial as error:
                    if min(error.symbols) < FIRST:
                        raise
                    stuck.append((relation, error.symbols))
                    continue
                for gap in gaps:
                    for i, row in enumerate(a.entries(gap)):
                        for j, entry in enumerate(row):
                            if relation.sign != "=" and i == j and a.symbols(entry):
                                drawn = (
                                    1 + self.draws.pick(self.draws.reach, slacks := slacks + 1)
                                ) * self.draws.scale
                                equations.require(
                                    a.minus(
                                        entry,
                                        equations.unknown(
                                            slacks, drawn * len(row) ** 2, Freedom.SLACK
                                        ),
                                    )
                                )
                            elif relation.sign == "=":
                                equations.require(entry)
            pending = [relation for relation, _ in stuck]
            if stuck:
                equations.settle(stuck[0][1])
        self.numbers, self.equations = equations.solution(), None
        self._fresh()

    def meets_premises(self) -> bool:
        cells = [
            key for key in self.numbers if isinstance(key, tuple) and isinstance(key[0], Variable)
        ]
        if not all(within(cell[0].domain, self.numbers[cell]) for cell in cells):
            return False
        for variable in {cell[0] for cell in cells if cell[0].domain is Domain.DEFINITE}:
            side = range(1, self.length(variable.axes[0]) + 1)
            rows = [[self.constant((variable, (min(i, j), max(i, j)))) for j in side] for i in side]
            if a.definiteness(a.assembled(rows)) != 1:
                return False
        if self.setting.random and not is_law(self.scene):
            return False
        if not all(
            met(r.sign, gap) for r in self.setting.relations for gap in self._gaps(r, self.scene)
        ):
            return False
        self._guarded = {
            v for r in self.setting.relations if free_indices(r) for v in variables_of(r)
        }
        return True


def free_indices(relation: Relation) -> list[Index]:
    found = {index for side in terms_of(relation) for index in side.indices}
    return sorted(found, key=lambda index: (index.name, index.axis))


def met(sign: str, gap: Amount) -> bool:
    if sign in "=≠":
        return a.nonzero(gap) == (sign == "≠")
    return a.definiteness(gap) in ((1,) if sign == "<" else (0, 1))


def _fitted(setting: Setting, lengths: Lengths, draws: Draws) -> Lengths:
    """Lengths that meet the premises which are about nothing else: n = 30, n = NT, k < 4."""
    about = [r for r in setting.relations if not variables_of(r) and not free_indices(r)]
    bare = replace(setting, random=frozenset())

    def gaps(chosen: dict[str, int], relation: Relation) -> Amount:
        return World(bare, tuple(chosen.items()), draws).scene.value(
            relation.right - relation.left, {}
        )

    chosen, fixed = dict(lengths), set[str]()
    for relation in sorted(about, key=lambda r: (r.sign != "=", len(outline_of(r).axes))):
        axes = sorted(outline_of(relation).axes, key=lambda x: (x.name in fixed, -x.tier, x.name))
        for axis in axes:
            now = chosen[axis.name]
            with suppress(Undefined):
                miss = abs(a.flat(gaps(chosen, relation))[0])
                guesses = (
                    [now + way * (int(miss.floor()) + more) for more in (0, 1) for way in (1, -1)]
                    if type(miss) is fmpq
                    else []
                )
                for tried in (now, *guesses, *range(1, 60)):
                    if min(tried, tried + axis.extra) > 0 and met(
                        relation.sign, gaps(chosen | {axis.name: tried}, relation)
                    ):
                        chosen[axis.name] = tried
                        break
                else:
                    continue
                fixed.add(axis.name)
                break
    # Rows make way for columns that a premise has added.
    grown = max((chosen[name] - dict(lengths)[name] for name in fixed), default=0)
    tiers = {axis.name: axis.tier for axis in setting.outline.axes}
    top = max((tiers[name] for name in fixed), default=0)
    return tuple(
        (name, n + max(grown, 0) * (tiers.get(name, 0) > top)) for name, n in chosen.items()
    )


def world_for(
    setting: Setting, lengths: Lengths, draws: Draws, preset: Preset | None = None
) -> World | Exception:
    """A world, or what stood in the way of one. It costs the same when it is remembered."""
    outer = current_budget()
    found, work = _remembered(setting, lengths, draws, preset, 1)
    if isinstance(found, TooMuch) and outer.most - outer.spent > 3 * MOST_WORK:
        found, work = _remembered(setting, lengths, draws, preset, 2 * STRETCH)
    outer.most -= work
    spend(0)
    return found


@remembered
def _remembered(
    setting: Setting, lengths: Lengths, draws: Draws, preset: Preset | None, stretch: int
) -> tuple[World | Exception, int]:
    with budget(MOST_WORK, stretch) as used:
        return _found(setting, lengths, draws, preset), min(used.spent, used.most)


def _found(
    setting: Setting, lengths: Lengths, draws: Draws, preset: Preset | None
) -> World | Exception:
    try:
        lengths = _fitted(setting, lengths, draws) if setting.relations else lengths
        for number, (scale, manner) in enumerate(ATTEMPTS):
            if ("bland" in manner and not setting.random) or (preset and preset.attempt != number):
                continue
            seed, scale = draws.seed + SEEDS * number, draws.scale * scale
            tried = replace(
                draws, seed=seed, scale=scale, positive=draws.positive or "positive" in manner
            )
            world = World(setting, lengths, tried, manner, preset)
            try:
                world.solve()
                if world.meets_premises():
                    return world
            except Undefined:
                # A contradiction among linear equations in the moments is one at any scale.
                if world.contradicted and not setting.patterns and number:
                    break
            except NotPolynomial as error:
                return Nonlinear(world, error)
    except TooMuch:
        return TooMuch("no data set that meets the premises was found within the budget of work")
    except OutOfReach as error:
        return error.with_traceback(None)
    return Undefined()
