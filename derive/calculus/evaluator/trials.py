"""A claim, tried in one world after another."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice, product

from flint import fmpq

from derive.calculus.claims import Premise, Relation, Sampled, Stationary, terms_of
from derive.calculus.decision import OutOfReach
from derive.calculus.evaluator import arithmetic as a
from derive.calculus.evaluator.arithmetic import UNITY, Amount, NotPolynomial, Undefined
from derive.calculus.evaluator.draws import LOOSE_TIERS, Draws, lengths
from derive.calculus.evaluator.joint import Outcome, TooManyPoints
from derive.calculus.evaluator.numbers import Preset
from derive.calculus.evaluator.outline import outline, outline_of, united, variables_of
from derive.calculus.evaluator.setting import (
    Setting,
    by_entries,
    implied,
    spelled_out,
    with_tendencies,
)
from derive.calculus.evaluator.values import Positions, Scene
from derive.calculus.evaluator.worlds import Nonlinear, World, free_indices, world_for
from derive.calculus.regrouping import regrouped
from derive.calculus.term import Tier
from derive.calculus.work import TooMuch

MOST_POSITIONS = 40
MOST_MISSES = 3
"""Trials for which no world is found."""
OUTCOMES = 4
"""At which a claim about random variables is tried in each world."""
NEVER_DEFINED = "no data set was found on which both sides are defined"
NEVER_MET = "no data set was found on which the premises hold"


class NoWorld(OutOfReach):
    """The premises may contradict each other, or the claim may never be defined."""


@dataclass(frozen=True)
class Trial:
    scene: Scene
    at: Positions
    left: Amount
    right: Amount
    fails: bool
    tied: bool = False


@lru_cache(maxsize=1024)
def setting_of(claim: Relation, premises: tuple[Premise, ...], loose: int = Tier.ANY) -> Setting:
    for said in (claim, *premises):
        if isinstance(said, Relation) and said.sign in "≤<" and said.left.rows != said.left.columns:
            raise OutOfReach("only square matrices are ordered")
    stated = [part for premise in premises for part in spelled_out(premise)]
    found = united([outline_of(statement) for statement in (claim, *stated)])
    stated += implied([claim, *stated], found)
    if found.shifts or any(isinstance(premise, Sampled) for premise in stated):
        stated = [part for premise in stated for part in by_entries(premise)]
    lawful = found.averages or not all(isinstance(premise, Relation) for premise in stated)
    variables = (v for statement in (claim, *stated) for v in variables_of(statement))
    series = (v for p in premises if isinstance(p, Stationary) for v in variables_of(p))
    # Claims that differ in nothing that a world depends on share their worlds.
    kept = found.notes & {"Rank", "exp", "factorial", "counted"}
    return Setting(
        tuple(dict.fromkeys(stated)),
        found._replace(notes=kept),
        frozenset(v for v in variables if v.random and lawful),
        frozenset(series),
        loose=loose,
    )


def prepared(
    claim: Relation, premises: tuple[Premise, ...]
) -> tuple[Relation, tuple[Premise, ...]]:
    return with_tendencies(regrouped(claim), tuple(map(regrouped, premises)))


def _draws(setting: Setting, number: int, ordered: bool, small: bool) -> Draws:
    notes = setting.outline.notes
    reach = 10**4 if "Rank" in notes else 3 + number // 4 if small else 30
    draws = Draws(number, reach, 3 if "counted" in notes else reach, positive=number % 4 == 2)
    if "factorial" in notes:
        return replace(draws, positive=True)
    if "exp" in notes or setting.series:
        return replace(draws, scale=fmpq(1, reach + 1))
    return replace(draws, varied=number % 4 == 3 or (ordered and number % 2 == 1), scale=UNITY)


def trial(
    claim: Relation,
    setting: Setting,
    number: int,
    small: bool = False,
    preset: Preset | None = None,
) -> Trial | None:
    """None if the claim is undefined in this world. Raises `Undefined` if there is no world."""
    sizes = lengths(setting.outline, number, small, setting.loose)
    draws = _draws(setting, number, claim.sign != "=", small)
    while True:
        world = world_for(setting, sizes, draws, preset)
        if isinstance(world, World):
            try:
                return _tried(claim, world)
            except NotPolynomial as error:
                world = Nonlinear(world, error)
        if not isinstance(world, Nonlinear):
            raise type(world)(*world.args)
        if world.variables <= setting.nonlinear:
            raise OutOfReach("no finite law was found for it")
        setting = replace(setting, nonlinear=setting.nonlinear | world.variables)


def _scenes(claim: Relation, world: World) -> Iterator[Scene]:
    yield world.scene
    if world.setting.random and any(side.random for side in terms_of(claim)):
        for draw in range(1, 3 * OUTCOMES):
            if ("scene", draw) not in world.derived:
                world.derived["scene", draw] = world.scene.on(Outcome(world, {}, draw=draw))
            yield world.derived["scene", draw]


def _tried(claim: Relation, world: World) -> Trial | None:
    """At the first outcome and positions where it fails, or else at the last that define it."""
    indices, found, defined = free_indices(claim), None, 0
    ends = [world.length(index.axis) for index in indices]
    choices = [sorted({*range(1, min(end, 3) + 1), end}) for end in ends]
    every = list(islice(product(*choices), 1000))
    for scene in _scenes(claim, world):
        before = found
        for positions in every[:: 1 + len(every) // MOST_POSITIONS * 2]:
            at = dict(zip(indices, positions, strict=True))
            try:
                if claim.where and scene.value(claim.where, at) == 0:
                    continue
                if outline(claim.left).averages:  # the cheaper side may be undefined
                    scene.value(claim.right, at)
                left, right = scene.value(claim.left, at), scene.value(claim.right, at)
            except Undefined:
                continue
            gap = right - left
            order = -a.nonzero(gap) if claim.sign == "=" else a.definiteness(gap)
            found = Trial(scene, at, left, right, order == -1, claim.sign == "<" and order == 0)
            if found.fails:
                return found
        if (defined := defined + (found is not before)) == OUTCOMES:
            break
    return found


def run(
    claim: Relation, premises: tuple[Premise, ...], wanted: int, small: bool = False
) -> Iterator[Trial]:
    """Up to `wanted` trials. Raises `OutOfReach` if there is none."""
    claim, premises = prepared(claim, premises)
    axes = setting_of(claim, premises).outline.axes
    # Z'Z and X'Z(Z'Z)⁻¹Z'X both have inverses only if Z is wider than X, and narrower than long.
    mixed = len({axis.tier for axis in axes}) > 1 and any(axis.tier is Tier.ANY for axis in axes)
    for loose in LOOSE_TIERS if mixed else LOOSE_TIERS[:1]:
        try:
            yield from _run(claim, premises, wanted, small, loose)
        except NoWorld as error:
            problem = error
        else:
            return
    raise problem


def _run(
    claim: Relation, premises: tuple[Premise, ...], wanted: int, small: bool, loose: int
) -> Iterator[Trial]:
    # A claim with no expectation that holds whatever the law need not be tried under one.
    sure = tuple(p for p in premises if isinstance(p, Relation) and not outline_of(p).averages)
    setting, lawless = setting_of(claim, premises, loose), None
    if sure != premises and not outline_of(claim).averages:
        lawless = setting_of(claim, sure, loose)
    count = worlds = misses = 0
    obstacle: OutOfReach | None = None
    for number in range(wanted + 7):
        try:
            found = trial(claim, lawless, number, small) if lawless else None
            if not found or found.fails:
                found = trial(claim, setting, number, small)
            worlds += 1
        except Undefined:
            found, misses = None, misses + 1
        except TooMuch:
            if count:
                return
            raise
        except OutOfReach as error:
            obstacle, found, misses = obstacle or error, None, misses + 1
            small |= isinstance(error, TooManyPoints)
        if found:
            yield found
            if (count := count + 1) == wanted:
                return
        elif misses == MOST_MISSES:
            break
        elif worlds and not number and outline_of(claim).averages:
            # That a side without expectations is never defined is seen without building laws.
            for side in (s for s in (claim.left, claim.right) if not outline(s).averages):
                next(_run(Relation(side, "=", side, claim.where), sure, 1, small, loose))
    if not count:
        raise obstacle or NoWorld(NEVER_DEFINED if worlds else NEVER_MET)
