"""Small whole-number data whose means and coefficients are round.

The coefficients are chosen first. The response is their line plus whole-number residuals that are
orthogonal to every regressor, so least squares gives those coefficients back exactly.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from math import prod
from operator import mul
from random import Random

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

Powers = Counter[str]


def samples(model: Model, seed: int) -> Iterator[Sample]:
    """Different samples, for as long as new ones can be found."""
    recipes = _recipes(model)
    random, seen, misses = Random(str(seed)), set(), 0
    while misses < PATIENCE:
        misses += 1
        columns = _draw(model, recipes, random)
        if columns and (rows := tuple(sorted(zip(*columns, strict=True)))) not in seen:
            seen.add(rows)
            misses = 0
            names: list[Column] = [("x", place + 1) for place in range(len(recipes))]
            yield Sample(dict(zip([*names, RESPONSE], map(Exact, columns), strict=True)))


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


def _draw(model: Model, recipes: Sequence[Powers], random: Random) -> list[list[int]] | None:
    """The regressors and then the response, or None if they would make a poor problem."""
    n = random.choice([size for size in (5, 6, 8, 10) if size >= 2 * len(recipes) + 2] or [10])
    names = dict.fromkeys(name for recipe in recipes for name in recipe)
    variables = {name: _variable(name, model.regressors, recipes, n, random) for name in names}
    regressors = [_product(recipe, variables, n) for recipe in recipes]
    design = [[1] * n] * model.intercept + regressors
    if fmpz_mat(design).rank() < len(design):
        return None
    slopes = [_slope(column, random) for column in regressors]
    response = _residuals(design, random)
    if not any(response):
        return None
    for slope, column in zip(slopes, regressors, strict=True):
        response = [int(y + slope * x) for y, x in zip(response, column, strict=True)]
    if model.intercept:
        intercept = max(1 - min(response), 1) + random.randint(0, 9)
        response = [y + intercept for y in response]
    columns = [*regressors, response]
    centred = [[n * value - sum(c) * model.intercept for value in c] for c in columns]
    return (
        columns
        if (
            all(0 < y <= LARGEST for y in response)
            and all(10 * sum(column) % n == 0 for column in columns)
            # A sum of products that vanishes would let a wrong formula give the right answer.
            and all(sum(map(mul, one, other)) for one, other in combinations(centred, 2))
        )
        else None
    )


def _variable(
    name: str, terms: Sequence[Term], recipes: Sequence[Powers], n: int, random: Random
) -> list[int]:
    if any(name in term.factors for term in terms):
        return [random.randint(0, 1) for _ in range(n)]
    degree = max(recipe.total() for recipe in recipes if name in recipe)
    values = range(1, 10) if degree == 1 else range(1, 6) if degree == 2 else range(-2, 4)
    step = random.choice((1, 1, 2)) if degree == 1 else 1
    while sum(column := [random.choice(values) for _ in range(n)]) % n:
        pass
    return [step * value for value in column]


def _product(recipe: Powers, variables: Mapping[str, Sequence[int]], n: int) -> list[int]:
    return [prod(variables[name][row] for name in recipe.elements()) for row in range(n)]


def _slope(column: Sequence[int], random: Random) -> Fraction:
    """Halves too where the regressor is even, since the response must stay whole."""
    size = Fraction(random.randint(1, 4), 1 if any(value % 2 for value in column) else 2)
    return size * random.choice((1, 1, -1))


def _residuals(design: list[list[int]], random: Random) -> list[int]:
    """A small mix of short whole-number vectors that are orthogonal to the design."""
    n = len(design[0])
    # Lattice reduction shortens the rows, and so clears the heavily weighted columns first.
    rows = [[int(i == j) for j in range(n)] + [10**6 * c[i] for c in design] for i in range(n)]
    short = [row[:n] for row in fmpz_mat(rows).lll().tolist() if not any(row[n:])]
    mix = [random.randint(-2, 2) for _ in short]
    return [int(sum(m * vector[i] for m, vector in zip(mix, short, strict=True))) for i in range(n)]
