"""The smallest world in which a claim fails, as text."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, product
from math import prod

from flint import arb

from derive.calculus.claims import Premise, Relation, terms_of
from derive.calculus.decision import Counterexample, OutOfReach
from derive.calculus.evaluator import arithmetic as a
from derive.calculus.evaluator.arithmetic import UNITY, Amount, Undefined
from derive.calculus.evaluator.draws import SYMMETRIC, Cell
from derive.calculus.evaluator.joint import points
from derive.calculus.evaluator.network import Node
from derive.calculus.evaluator.numbers import Preset
from derive.calculus.evaluator.outline import in_order, outline_of, variables_of
from derive.calculus.evaluator.trials import Trial, run, setting_of, trial
from derive.calculus.evaluator.values import Scene, within
from derive.calculus.evaluator.worlds import SEEDS
from derive.calculus.term import Domain, Value, Variable
from derive.calculus.walking import descend
from derive.calculus.work import TooMuch, budget

SEARCH_WORK = 100_000
SHRINKING_WORK = 100_000
MOST_SHRUNK = 60
MOST_POINTS = 12
"""In a joint distribution that is shown in full. A larger one is shown by its moments."""


def smallest(claim: Relation, premises: tuple[Premise, ...]) -> Trial:
    tie = None
    for small in (True, False):
        with suppress(OutOfReach), budget(SEARCH_WORK):
            for found in run(claim, premises, 12 if small else 100, small):
                if found.fails:
                    with budget(SHRINKING_WORK, 1):
                        return _shrunk(claim, premises, found, small)
                tie = tie or (found if found.tied else None)
    if not tie:
        raise OutOfReach("no counterexample was found")
    return tie


def _shrunk(claim: Relation, premises: tuple[Premise, ...], found: Trial, small: bool) -> Trial:
    """Move each number to 0, 1 or 2 for as long as the claim still fails."""
    setting, world = setting_of(claim, premises), found.scene.world
    if "Rank" in setting.outline.notes:
        return found
    setting = replace(setting, nonlinear=world.setting.nonlinear, loose=world.setting.loose)
    attempt, number = divmod(world.draws.seed, SEEDS)
    kept = Preset(attempt, ())
    free = (
        v for v in _constants(claim, found) if v.domain not in (Domain.DEFINITE, Domain.ORTHONORMAL)
    )
    cells = [cell for v in free if v not in setting.patterns for cell in _cells(v, found.scene)]
    for cell in cells[: MOST_SHRUNK // (4 if setting.random else 1)]:
        for simpler in (n for n in (0, 1, 2) if within(cell[0].domain, UNITY * n)):
            preset = Preset(attempt, (*kept.numbers, (cell, simpler)))
            try:
                tried = trial(claim, setting, number, small, preset)
            except TooMuch:
                return found
            except (Undefined, OutOfReach):
                continue
            if tried and tried.fails:
                found, kept = tried, preset
                break
    return found


def _constants(claim: Relation, found: Trial) -> list[Variable]:
    """In reading order."""
    setting = found.scene.world.setting
    statements = (claim, *setting.premises)
    free = {variable for statement in statements for variable in variables_of(statement)}
    parts = descend(*(term for statement in statements for term in terms_of(statement)))
    named = dict.fromkeys(part.variable for part in parts if isinstance(part, Value))
    return [variable for variable in named if variable in free - setting.random]


def _cells(variable: Variable, scene: Scene) -> list[Cell]:
    every = product(*(range(1, scene.length(axis) + 1) for axis in variable.axes))
    return [(variable, tuple(sorted(at)) if variable.domain in SYMMETRIC else at) for at in every]


def _listed(variable: Variable, scene: Scene) -> list[str]:
    """Its entries, or the rows of a matrix."""
    texts = [text(scene.read(cell)) for cell in _cells(variable, scene)]
    if len(variable.axes) < 2:
        return texts
    width = len(texts) // scene.length(variable.axes[0])
    return [_bracketed(texts[start : start + width]) for start in range(0, len(texts), width)]


def shown(claim: Relation, found: Trial) -> Counterexample:
    scene, world, data = found.scene, found.scene.world, {}
    variables = _constants(claim, found)
    averages, random = outline_of(claim).averages, in_order(world.setting.random)
    for variable in variables + ([] if averages else random):
        data[variable.name] = _listed(variable, scene)
    for (variable, positions), value in sorted(
        world.constants.items(), key=lambda item: (item[0][0].name, item[0][1])
    ):
        if variable.name.startswith("coefficients of "):
            data.setdefault(variable.name, []).append(text(value))
        elif variable in variables and (variable, positions) not in _cells(variable, scene):
            data[_name((variable, positions))] = [text(value)]
    if averages and random:
        data |= _distribution(scene)
        if any(side.random for side in terms_of(claim)):
            given = [v for v in random if v in world.setting.outline.given] or random
            data |= {f"observed {variable.name}": _listed(variable, scene) for variable in given}
    data |= {index.name.lstrip("·"): [str(at)] for index, at in found.at.items()}
    seen = {axis.name for variable in variables + random * (not averages) for axis in variable.axes}
    for axis in sorted(world.setting.outline.axes - world.setting.outline.growing):
        if axis.name not in seen:
            data.setdefault(axis.name, [str(world.lengths[axis.name])])
    return Counterexample(data, text(found.left), text(found.right))


def _distribution(scene: Scene) -> dict[str, list[str]]:
    """Columns with an entry for each point. Of a random sample, the first draw stands for all."""
    world = scene.world

    def first(nodes: list[Node]) -> list[Node]:
        return [
            node for node in nodes if all(at == 1 for name, at in node.unit if name in node.alike)
        ]

    discrete, noisy = first(world.network.discrete), first(world.network.noisy)
    noisy = [node for node in noisy if node.group[0] not in world.setting.series]
    size = prod(node.states for node in discrete)
    if size > 10 * MOST_POINTS:
        discrete = [node for node in discrete if all(at == 1 for _, at in node.unit)]
        noisy = [node for node in noisy if set(node.parents) <= set(discrete)]
    finite = size * 2 ** len(noisy) <= MOST_POINTS and not any(n.normal or n.law for n in noisy)
    table: dict[str, list[str]] = {}
    for chance, outcome in points(world, discrete, noisy if finite else []):
        row = {"probability": chance} if discrete or (finite and noisy) else {}
        for cell in chain(*(node.cells for node in discrete + noisy * finite)):
            row[_name(cell)] = outcome.read(cell, scene)
        for name, value in row.items():
            table.setdefault(name, []).append(text(value))
        for node in (node for node in noisy if not finite and not node.law):
            name = _name(node.cells[0])
            for moment, value in (
                ("E", outcome.mean(node)),
                ("Var", outcome.covariance(node, node)),
            ):
                column = f"{moment}({name if discrete else node.group[0].name})"
                table.setdefault(column, []).append(text(value))
            for other in node.siblings:
                column = f"Cov({_name(other.cells[0])}, {name})"
                table.setdefault(column, []).append(text(outcome.covariance(node, other)))
    return {
        name: column for name, column in table.items() if name[:4] != "Cov(" or set(column) != {"0"}
    }


def _name(cell: Cell) -> str:
    variable, positions = cell
    return f"{variable.name}_{','.join(map(str, positions))}" if positions else variable.name


def _bracketed(texts: list[str]) -> str:
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"


def text(amount: Amount) -> str:
    if amount is None:
        return "undefined"
    if isinstance(amount, a.MATRICES):
        return _bracketed([_bracketed([*map(text, row)]) for row in amount.tolist()])
    if not isinstance(amount, arb):
        return str(amount)
    if not abs(amount) < 10**15:
        return str(amount.str(6, radius=False))
    near = Fraction(float(amount)).limit_denominator(1000)
    return (
        str(near)
        if amount.overlaps(arb(near.numerator) / near.denominator)
        else f"{float(amount):.6g}"
    )
