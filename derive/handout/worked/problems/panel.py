"""The within and first-difference estimates on a small panel."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from operator import mul
from statistics import mean
from typing import Any

from derive.formula.tree import Add, Items, Node, Power, Product, Ratio, Sum, Symbol, equation
from derive.handout.sections.model import legend
from derive.handout.worked.exercise_data import PERIODS, UNITS, panels
from derive.handout.worked.problems.setting import TIGHT, Setting, across, numeric, shown, worked
from derive.handout.worked.sample import Sample
from derive.model.lettering import RESPONSE, TWO
from derive.render.document import Table
from derive.render.quiz.problem import Problem, Question

UNIT, PERIOD = Symbol("i"), Symbol("t")
ROWS = [(unit + 1, period + 1) for unit in range(UNITS) for period in range(PERIODS)]


def panel(setting: Setting) -> list[Problem]:
    setting = setting.on_one_regressor()
    problems = [_problem(setting, sample) for sample in setting.samples(panels)]
    setting.prove_arithmetic(problems)
    return problems


def _problem(setting: Setting, sample: Sample) -> Problem:
    draft, lettering = setting.draft, setting.draft.lettering
    names = [lettering.variable(column) for column in (("x", 1), RESPONSE)]
    x, y, u = (_at(symbol, "i", "t") for symbol in (*names, lettering.error))
    effect = _at(lettering.free("acη"), "i")
    columns = {
        symbol: [column[row] for row in range(sample.n)]
        for symbol, column in zip((x, y), sample.columns.values(), strict=True)
    }
    statement = (
        draft.say("exercise.panel", units=UNITS, periods=PERIODS, i=UNIT, t=PERIOD, effect=effect),
        shown(equation(y, Add((Product((lettering.parameter(1), x)), effect, u)))),
        *legend(draft),
        _table(ROWS, columns),
    )
    right, *wrong = draft.prose.parts("exercise.removed_options", effect=effect, u=u, x=names[0])
    removed = Question(
        draft.text("exercise.removed"),
        (setting.choice(right, wrong, marks=2),),
        (draft.say("exercise.removed_because", effect=effect),),
    )
    return setting.problem(statement, (*_estimates(setting, names, [*columns.values()]), removed))


def _estimates(
    setting: Setting, names: Sequence[Symbol], columns: Sequence[Sequence[Fraction]]
) -> Iterator[Question]:
    """Each is the slope through the origin of data from which the units' effects have gone."""
    within: dict[Node, Sequence[Fraction]] = {}
    changes: dict[Node, Sequence[Fraction]] = {}
    for name, values in zip(names, columns, strict=True):
        units = [values[start : start + PERIODS] for start in range(0, len(values), PERIODS)]
        symbol = _at(name, "i", "t")
        within[replace(symbol, accents=("ddot",))] = [v - mean(u) for u in units for v in u]
        changes[Product((Symbol("Δ"), symbol))] = [b - a for u in units for a, b in pairwise(u)]
    later = [row for row in ROWS if row[1] > 1]
    yield _slope(setting, "within", "FE", ROWS, within)
    yield _slope(setting, "differences", "FD", later, changes)


def _slope(
    setting: Setting,
    key: str,
    mark: str,
    rows: Sequence[tuple[int, int]],
    columns: dict[Node, Sequence[Fraction]],
) -> Question:
    draft = setting.draft
    (x, xs), (y, ys) = columns.items()
    sums: dict[Node, Fraction] = {
        Sum(Product((x, y))): sum(map(mul, xs, ys)),
        Sum(Power(x, TWO)): sum(map(mul, xs, xs)),
    }
    slope = replace(draft.lettering.estimate(1), mark=mark)
    products, squares = sums
    calculation, lines = worked(sums, {slope: Ratio(products, squares)})
    return Question(
        draft.text(f"exercise.{key}", x_letter=x, y_letter=y, sums=Items(tuple(sums)), slope=slope),
        tuple(numeric(name, calculation.values[name], TIGHT) for name in (*sums, slope)),
        (_table(rows, columns), shown(*lines)),
    )


def _table(rows: Sequence[tuple[int, int]], columns: Mapping[Any, Sequence[Fraction]]) -> Table:
    units, periods = zip(*rows, strict=True)
    return across({UNIT: units, PERIOD: periods, **columns})


def _at(symbol: Symbol, *indices: str) -> Symbol:
    return replace(symbol, subscript=(*symbol.subscript, *indices))
