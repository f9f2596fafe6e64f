"""Find a column that others make up to within the rounding of the inputs, and say how."""

from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from functools import partial, reduce
from typing import Any

import numpy as np

from numeric.kernel.attempt import Attempt
from numeric.kernel.decimals import LARGE
from numeric.kernel.design import Design, name_of
from numeric.kernel.double import Array, as_decimals
from numeric.kernel.moments import Moments, merged
from numeric.kernel.precision import SLICED, Precision, quietly
from numeric.kernel.sample import Sample, graininess

SUSPECT, SINGULAR = 1e11, 1e30
"""The least inflation that collinearity leaves: to within single precision, and when exact."""
NOISE = Decimal("1e-38")
"""Below this share of a sum of squares, the most precise sums cannot tell it from zero."""
REFINEMENTS = 3


def failures(attempt: Attempt, resolved: bool) -> Any:
    """Why members of an attempt in Decimals cannot be fitted; "" for those that can.

    Unless its sums are `resolved` in full, only data in single precision shows as collinear.
    """
    design, solution, sums = attempt.design, attempt.solution, attempt.moments.sums
    inflation = np.atleast_1d(np.abs(np.asarray(solution.inflation, float)))
    offset = np.asarray(solution.variances[0] * sums.T[0, 0], float) if design.shiftable else 1
    suspect = ~(inflation * np.maximum(np.abs(offset), 1) < SUSPECT)
    singular = ~(inflation < SINGULAR)
    if design.penalty or design.restrictions:
        # These can make up for collinearity.
        suspect = singular

    reasons = np.full(inflation.shape, "", object)
    if suspect.any():
        grains = _grains(attempt)
        if resolved or grains.max() >= np.finfo(np.float32).eps:
            if design.weights and not design.effects:
                sums = _plain_sums(attempt, attempt.precision, attempt.origin)
            width = sums.shape[-1]
            tables = sums.reshape(-1, width, width), attempt.start.reshape(-1, width), grains
            chosen = (table[suspect] for table in tables)
            reasons[suspect] = _collinearities(design, _orthogonalised, *chosen)
    if design.instruments:
        reasons[singular & (reasons == "")] = (
            "the model is not identified: the instruments explain nothing of some regressor, "
            "or explain two of them in just the same way"
        )
    elif design.weights and len(design.columns) >= LARGE:
        reasons[singular & (reasons == "")] = (
            f"the weights are too unequal for a model of {LARGE} columns or more: "
            "the rows that carry nearly all of the weight do not determine the coefficients"
        )
    return reasons.reshape(sums.shape[:-2])[()]


def evident_collinearity(attempt: Attempt) -> str:
    """Of one wide sample that was tried in floats. Eliminating in Decimals would take minutes."""
    design, origin = attempt.design, attempt.origin
    if origin.ndim > 1 or len(design.columns) < LARGE or design.effects:
        return ""
    origin = attempt.source.origin(exact=True)
    with quietly():
        tables = _plain_sums(attempt, SLICED[-1], origin)[None], as_decimals(origin)[None]
        return _collinearities(design, _first_relation, *tables, _grains(attempt))[0]


def _grains(attempt: Attempt) -> Array:
    grains = attempt.absorbed.grains
    if grains is None:
        grains = reduce(np.maximum, attempt.source.each(graininess))
    return grains.reshape(-1, attempt.origin.shape[-1])  # type: ignore[no-any-return]


def _plain_sums(attempt: Attempt, precision: Precision, origin: Array) -> Array:
    job = precision.moments
    job = partial(_unweighted, moments=job) if attempt.design.weights else job
    return merged(attempt.source.each(job, origin=origin)).sums


def _unweighted(sample: Sample, origin: Array, moments: Callable[..., Moments]) -> Moments:
    """A relation must hold in the light rows too. Those of no weight stay out."""
    weights = sample.design.weights or ()
    signs = tuple(replace(f, compute=partial(_sign, f.compute)) for f in weights)
    return moments(replace(sample, design=replace(sample.design, weights=signs)), origin)


def _sign(compute: Any, *operands: Any) -> Any:
    return np.sign(compute(*operands) if compute else operands[0])


def _collinearities(
    design: Design,
    relate: Callable[[Array], tuple[Array, Array]],
    sums: Array,
    origin: Array,
    grains: Array,
) -> list[str]:
    """For each member of a stack of precise sums, why it cannot be fitted, or ""."""
    squares = np.diagonal(sums, 0, -2, -1)
    sizes = squares + origin * (2 * sums[:, 0] + origin * sums[:, 0, :1])
    rounding = sizes * as_decimals(grains) ** 2 + NOISE * squares
    rounding[:, 0] = 0
    names = ["", *map(name_of, design.columns)]
    reasons = [""] * len(sums)
    for family, advice in _ADVICE.items():
        if design.effects:
            effects = " and ".join(map(name_of, design.effects))
            advice = f"apart from the effects of {effects}, {advice}"
        places = [0] * design.intercept + design.places[family]
        residuals, relations = relate(sums[:, places][:, :, places])
        relations[:, :, :1] -= relations @ origin[:, places, None]
        noise = (relations**2 * rounding[:, None, places]).sum(-1)
        dependent = ~(residuals > noise)
        for member in np.flatnonzero(dependent.any(-1)):
            j = dependent[member].argmax()
            # A share of the relation that is no larger than its noise is not worth naming.
            shares = relations[member, j, :j] ** 2 * sizes[member, places[:j]]
            named = np.flatnonzero(shares > 100 * noise[member, j])
            digits = int(np.clip(-np.log10(grains[member].max()) - 2, 5, 12))
            terms = {
                names[places[m]]: float(f"{-relations[member, j, m]:.{digits}g}") for m in named
            }
            reasons[member] = reasons[member] or _relation(names[places[j]], terms, advice)
    return reasons


_ADVICE = {
    "x": "so their effects cannot be told apart; drop one",
    "z": "so it adds nothing to the other instruments; drop it",
}


def _orthogonalised(sums: Array) -> tuple[Array, Array]:
    """What is left of each column after a regression on those before it: the sum of its squares,
    and the multipliers that make it from the columns.
    """
    size = sums.shape[-1]
    left = sums.copy()
    relations = np.tile(np.eye(size, dtype=int).astype(sums.dtype), (len(sums), 1, 1))
    for j in range(size):
        done, later = slice(j + 1), slice(j + 1, None)
        factors = left[:, later, j, None] / left[:, j, j, None, None]
        left[:, later, later] -= factors * left[:, j, None, later]
        relations[:, later, done] -= factors * relations[:, j, None, done]
    return np.diagonal(left, 0, -2, -1), relations


def _first_relation(sums: Array) -> tuple[Array, Array]:
    """The same, for only the first column of which floats leave next to nothing.

    Its multipliers are refined against the precise sums. Whatever they are, what they leave is no
    less than the least that can be left, so they never show a relation that is not there.
    """
    floats = sums.astype(float)
    rough, multipliers = (part[0] for part in _orthogonalised(floats))
    left, relations = np.full(sums.shape[:2], Decimal("Infinity")), np.zeros_like(sums)
    for j in np.flatnonzero(~(rough > 1e-9 * floats[0].diagonal()))[:1]:
        before, own = multipliers[:j, :j], sums[0, : j + 1, : j + 1]
        relation = as_decimals(multipliers[j, : j + 1])
        for _ in range(REFINEMENTS):
            misses = (own[:j] @ relation).astype(float)
            relation[:j] -= as_decimals(before.T @ (before @ misses / rough[:j]))
        if (least := relation @ own @ relation).is_finite():
            left[0, j], relations[0, j, : j + 1] = least, relation
    return left, relations


def _relation(name: str, terms: dict[str, float], advice: str) -> str:
    def shown(other: str, multiplier: float) -> str:
        size = f"{abs(multiplier):.12g}"
        product = other if size == "1" else f"{size}*{other}"
        return f" {'-' if multiplier < 0 else '+'} {product if other else size}"

    parts = [shown(*term) for term in terms.items()]
    total = "".join(parts if len(parts) <= 12 else [*parts[:8], " + ...", parts[-1]])
    total = "-" + total[3:] if total.startswith(" -") else total[3:] or "0"
    if not terms:
        advice = "so it can have no effect; drop it"
    elif list(terms) == [""]:
        advice = "so it cannot be told apart from the intercept; drop it"
    return f"{name} is {total} in every row, {advice}"
