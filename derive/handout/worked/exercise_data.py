"""Small whole-number data whose means and coefficients are round, and which take the same work.

The coefficients are chosen first. The response is their line plus whole-number residuals that are
orthogonal to every regressor, or to the instrument, so the fit gives them back exactly.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations, combinations_with_replacement, islice
from math import prod
from operator import mul
from random import Random
from statistics import correlation, linear_regression

from flint import fmpz_mat

from derive.handout.worked.sample import Exact, Sample
from derive.model.lettering import RESPONSE, Column
from derive.model.model import Model, ModelError, Term
from derive.model.quantity import Observed, Quantity, Raised, Times

MOST_REGRESSORS = 6
LARGEST = 99
"""Of a response's value."""
PATIENCE = 20_000
"""Draws in a row that give no new problem, after which there are taken to be no more."""
PILOT, EVENNESS = 15, 0.03
"""Every problem's work is within this share of the median of so many first draws."""
UNITS = PERIODS = 3

Powers = Counter[str]
Columns = list[list[int]]


def samples(model: Model, seed: int | str) -> Iterator[Sample]:
    recipes = _recipes(model)
    names: list[Column] = [("x", place + 1) for place in range(len(recipes))]
    names += [("z", 1)] * bool(model.instruments)
    return _alike(partial(_draw, model, recipes), names, seed)


def panels(_: Model, seed: int | str) -> Iterator[Sample]:
    """With one regressor. The rows go unit by unit, and within each by period."""
    return _alike(_draw_panel, [("x", 1)], seed)


def _alike(
    draw: Callable[[Random], Columns | None], names: list[Column], seed: int | str
) -> Iterator[Sample]:
    """Different samples that take the same work, for as long as new ones can be found."""
    usual = sorted(map(work, islice(_drawn(draw, Random("usual"), lambda _: True), PILOT)))
    middle = usual[len(usual) // 2] if usual else 0
    for columns in _drawn(
        draw, Random(str(seed)), lambda c: abs(work(c) - middle) <= EVENNESS * middle
    ):
        yield Sample(dict(zip([*names, RESPONSE], map(Exact, columns), strict=True)))


def work(columns: Columns) -> int:
    """The digits that a student writes in the table of sums."""
    pairs = combinations_with_replacement([[1] * len(columns[0]), *columns], 2)
    return sum(len(str(abs(a * b))) for pair in pairs for a, b in zip(*pair, strict=True))


def _drawn(
    draw: Callable[[Random], Columns | None], random: Random, wanted: Callable[[Columns], bool]
) -> Iterator[Columns]:
    seen, misses = set(), 0
    while misses < PATIENCE:
        misses += 1
        columns = draw(random)
        if (
            columns
            and wanted(columns)
            and (rows := tuple(sorted(zip(*columns, strict=True)))) not in seen
        ):
            seen.add(rows)
            misses = 0
            yield columns


def _recipes(model: Model) -> list[Powers]:
    """Each regressor as a product of variables to draw. One such as log(x) is drawn as it is."""
    if model.symbolic:
        raise ModelError("an exercise needs its regressors listed, as in y ~ x1 + x2")
    if len(model.regressors) > MOST_REGRESSORS:
        raise ModelError(f"an exercise, worked by hand, has at most {MOST_REGRESSORS} regressors")
    whole = [model.response, *(term for term in model.regressors if not _powers(term.column))]
    for one, other in combinations((model.response, *model.regressors), 2):
        shared = set(one.variables) & set(other.variables)
        if one.series & other.series and not shared:
            raise ModelError(
                f"{one.name} and {other.name} are one series at two times, "
                "and an exercise draws each variable by itself"
            )
        if {one, other} & set(whole) and shared:
            raise ModelError(
                f"{one.name} and {other.name} share a variable, and cannot both be given small "
                "whole numbers; in an exercise only powers and products may share one"
            )
    return [_powers(term.column) or Counter([term.name]) for term in model.regressors]


def _powers(column: Quantity) -> Powers:
    """Empty unless the column is a product of variables."""
    match column:
        case Observed(name):
            return Counter([name])
        case Raised(Observed(name), exponent) if exponent > 0:
            return Counter({name: exponent})
        case Times(factors) if all(map(_powers, factors)):
            return sum(map(_powers, factors), Counter())
    return Counter()


def _draw(model: Model, recipes: Sequence[Powers], random: Random) -> Columns | None:
    """The regressors, any instrument and the response, or None if they make a poor problem."""
    n = next((size for size in (5, 6, 8) if size >= 2 * len(recipes) + 2), 10)
    names = dict.fromkeys(name for recipe in recipes for name in recipe)
    variables = {name: _variable(name, model.regressors, recipes, n, random) for name in names}
    regressors = [_product(recipe, variables, n) for recipe in recipes]
    instruments = [_whole_mean(range(1, 10), n, random)] if model.instruments else []
    design = [[1] * n] * model.intercept + (instruments or regressors)
    if fmpz_mat(design).rank() < len(design):
        return None
    slopes = [_slope(random) * (-1) ** place for place in range(len(regressors))]
    response = _residuals(design, random)
    if not any(response):
        return None
    if instruments and not _strong_and_needed(instruments[0], regressors[0], response):
        return None
    for slope, column in zip(slopes, regressors, strict=True):
        response = [(y + slope * x) for y, x in zip(response, column, strict=True)]
    if model.intercept:
        intercept = max(1 - min(response), 1) + random.randint(0, 9)
        response = [y + intercept for y in response]
    columns = [*regressors, *instruments, response]
    centred = [[n * value - sum(c) * model.intercept for value in c] for c in columns]
    return (
        columns
        if (
            all(0 < y <= LARGEST for y in response)
            and all(10 * sum(column) % n == 0 for column in columns)
            # A sum of products that vanishes would let a wrong formula give the right answer.
            and all(_dot(one, other) for one, other in combinations(centred, 2))
        )
        else None
    )


def _variable(
    name: str, terms: Sequence[Term], recipes: Sequence[Powers], n: int, random: Random
) -> list[int]:
    if any(name in term.factors for term in terms):
        ones = random.randint(2, n - 2)
        return random.sample([1] * ones + [0] * (n - ones), n)
    degree = max(recipe.total() for recipe in recipes if name in recipe)
    values = range(1, 10) if degree == 1 else range(1, 6) if degree == 2 else range(-2, 4)
    return _whole_mean(values, n, random)


def _whole_mean(values: range, n: int, random: Random) -> list[int]:
    while sum(column := [random.choice(values) for _ in range(n)]) % n:
        pass
    return column


def _draw_panel(random: Random) -> Columns | None:
    """The units' effects go with their means of x, so that pooling would mislead."""
    units = [_whole_mean(range(1, 10), PERIODS, random) for _ in range(UNITS)]
    x = [value for unit in units for value in unit]
    dummies = [[int(row // PERIODS == unit) for row in range(len(x))] for unit in range(UNITS)]
    if len({sum(unit) for unit in units}) < UNITS or any(len({*unit}) < 2 for unit in units):
        return None
    slope, residuals = _slope(random), _residuals([*dummies, x], random)
    effects = [2 * sum(unit) // PERIODS + random.randint(0, 3) for unit in units]
    y = [slope * x[row] + effects[row // PERIODS] + residuals[row] for row in range(len(x))]
    lift = max(1 - min(y), 0) + random.randint(0, 5)
    return [x, [value + lift for value in y]] if any(residuals) else None


def _dot(one: Sequence[int], other: Sequence[int]) -> int:
    return sum(map(mul, one, other))


def _strong_and_needed(instrument: list[int], regressor: list[int], errors: list[int]) -> bool:
    """It is needed if least squares would miss the slope by a clear margin."""
    return (
        len({*regressor}) > 1
        and abs(correlation(instrument, regressor)) > 0.6
        and abs(linear_regression(regressor, errors).slope) > 0.3
    )


def _product(recipe: Powers, variables: Mapping[str, Sequence[int]], n: int) -> list[int]:
    return [prod(variables[name][row] for name in recipe.elements()) for row in range(n)]


def _slope(random: Random) -> int:
    """Its size. Never 1, which would save work and hide a confusion of units."""
    return random.randint(2, 4)


def _residuals(design: list[list[int]], random: Random) -> list[int]:
    """A small mix of short whole-number vectors that are orthogonal to the design."""
    n = len(design[0])
    # Lattice reduction shortens the rows, and so clears the heavily weighted columns first.
    rows = [[int(i == j) for j in range(n)] + [10**6 * c[i] for c in design] for i in range(n)]
    short = [row[:n] for row in fmpz_mat(rows).lll().tolist() if not any(row[n:])]
    mix = [random.randint(-2, 2) for _ in short]
    return [int(sum(m * vector[i] for m, vector in zip(mix, short, strict=True))) for i in range(n)]
