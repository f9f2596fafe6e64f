"""Take a model's effects out of its columns. The slopes are then those of the same criterion on
what is left, with no intercept (Frisch, Waugh and Lovell).
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from numeric.kernel.cells import DataError
from numeric.kernel.design import Design, Product, as_given, name_of, variables_of
from numeric.kernel.double import Array, Double
from numeric.kernel.dummies import codes_key
from numeric.kernel.effects import Effects, dot
from numeric.kernel.labels import EFFECTS_LEVERAGE, TIME, crossed_codes, label_key
from numeric.kernel.sample import EVERY, Sample, Source, graininess

SWEEP_LOSS = 300
"""A column that its effects shorten by more is swept again in double-double."""
MOST_SWEEPS = 6
MANY_LEVELS = 20
SWEEP_NOISE = 1e-27


class Absorbed(NamedTuple):
    """A source without its effects. All but `source` have a value for each member of a stack.

    count      of the effects' independent dummies
    unnested   how many of them the correction for clusters counts
    remaining  the share of the response's sum of squares about its mean that they leave
    grains     for each column, by what share of what is left rounding may have moved it
    failures   names a regressor of which nothing is left
    """

    source: Source
    count: Any = 0
    unnested: Any = 0
    remaining: Any = 1
    grains: Any = None
    failures: Any = ""

    @staticmethod
    def of(source: Source, exact: bool) -> "Absorbed":
        if not source.design.effects:
            return Absorbed(source)
        assert isinstance(source, Sample)
        if len(source.shape) == 1:
            variables, *numbers = _absorbed(source, exact)
        else:
            found = [_absorbed(source.member(m), exact) for m in range(source.shape[0])]
            members, *listed = zip(*found, strict=True)
            variables = {key: _stacked([own[key] for own in members]) for key in members[0]}
            numbers = [*map(np.array, listed[:-1]), np.array(listed[-1], object)]
        labels = {*map(label_key, source.design.variance.clusters), TIME}
        variables |= {key: source.variables[key] for key in labels & source.variables.keys()}
        within = replace(source, design=_within(source.design), variables=variables, matrix=None)
        return Absorbed(within, *numbers)


def absorbed_by_dummies(source: Source) -> str:
    """Names a regressor that a category of many levels absorbs, rather than its last dummy."""
    if not isinstance(source, Sample) or len(source.shape) > 1:
        return ""
    design = source.design
    families = {
        name: own
        for name, levels in design.levels.items()
        for own in [[t for t in design.regressors if variables_of(t) == (codes_key(name),)]]
        if len(own) + design.intercept == len(levels)
    }
    labels = {
        label_key(name): np.nan_to_num(source.variables[codes_key(name)], nan=-1).astype(int)
        for name in families
    }
    large = [[name] for name, own in families.items() if len(own) >= MANY_LEVELS]
    for chosen in large + [list(families)] * bool(large and len(families) > 1):
        dummies = {term for name in chosen for term in families[name]}
        others = tuple(term for term in design.regressors if term not in dummies)
        plain = Design(design.response, others, design.formulas, False, design.weights)
        sample = source.under(replace(plain, effects=tuple(map(as_given, chosen))))
        sample.variables = {**source.variables, **labels}
        if failure := Absorbed.of(sample, exact=False).failures:
            return str(failure)
    return ""


def _within(design: Design) -> Design:
    def given(terms: tuple[Product, ...]) -> tuple[Product, ...]:
        return tuple(as_given(name_of(term)) for term in terms)

    return replace(
        design,
        response=as_given(name_of(design.response)),
        regressors=given(design.regressors),
        instruments=given(design.instruments),
        weights=design.weights and as_given("\0weights"),
        effects=(),
    )


def _stacked(columns: list[Any]) -> Any:
    if not any(isinstance(column, Double) for column in columns):
        return np.stack(columns)
    doubles = list(map(Double.of, columns))
    return Double(np.stack([d.high for d in doubles]), np.stack([d.low for d in doubles]))


def effect_codes(sample: Sample) -> list[Array]:
    return [
        crossed_codes(*(sample.variables[label_key(name)] for name in variables_of(term)))
        if term[1:]
        else sample.variables[label_key(term[0].variables[0])]
        for term in sample.design.effects
    ]


def loaded_effects(sample: Sample) -> tuple[Array, list[Array], Array | None, Array | None]:
    """Of one sample: its columns, its effects' codes, its weights, and the rows that are dropped.

    Those have zeros in all three.
    """
    design, codes = sample.design, effect_codes(sample)
    block = np.empty((len(design.columns), *sample.shape))
    sample.fill(block, EVERY)
    weights = np.array(sample.column(design.weights), float) if design.weights else None
    dropped = np.any([own < 0 for own in codes], axis=0)
    if sample.present is not None:
        dropped |= ~sample.present
    block[:, dropped] = 0
    if not math.isfinite(block.sum()):
        dropped |= sample.missing(block, slice(0, None))
    if weights is not None:
        roots = np.where(dropped, 0, np.sqrt(weights))
        dropped |= sample.missing(roots[None], slice(0, None)) | (roots == 0)
    if not dropped.any():
        return block, codes, weights, None
    block[:, dropped] = 0
    weights = np.where(dropped, 0.0, 1.0 if weights is None else weights)
    return block, [np.where(dropped, 0, own) for own in codes], weights, dropped


def _absorbed(sample: Sample, exact: bool) -> tuple[Any, ...]:
    """One sample's variables without their effects, and the rest of its `Absorbed`."""
    design = sample.design
    block, codes, weights, dropped = loaded_effects(sample)
    variables: dict[str, Any] = dict(zip(map(name_of, design.columns), block, strict=True))
    if design.weights:
        variables["\0weights"] = sample.column(design.weights, exact=exact)
    if design.variance.leverage_power:
        variables[EFFECTS_LEVERAGE] = np.zeros(sample.shape)
    grains, failure, count, unnested, remaining = graininess(sample), "", 0, 0, math.nan
    if sample.shape[0] and not (dropped is not None and dropped.all()):
        # Only the weights' ratios matter, and a power of two leaves those exact.
        weights = None if weights is None else np.ldexp(weights, -np.frexp(weights.max())[1])
        effects = Effects(codes, weights)
        for j, (term, values) in enumerate(zip(design.columns, block, strict=True), 1):
            column = _Column(sample, term, dropped, grains[j])
            found = None if exact else column.swept_floats(values, effects, j in design.formed)
            variables[name_of(term)], size, spread, left = found or column.swept(effects)
            grains[j] = (grains[j] + SWEEP_NOISE) * size / (left or math.inf)
            if not left and j < len(design.columns):
                failure = failure or _absorbing_effect(column, codes, weights)
        count, remaining = effects.rank, np.divide(left, spread) ** 2
        if clusters := [sample.variables[label_key(name)] for name in design.variance.clusters]:
            unnested = effects.unnested(clusters)
        if design.variance.leverage_power:
            variables[EFFECTS_LEVERAGE] = effects.leverages()
    if dropped is not None:
        np.asarray(getattr(y := variables[name_of(design.response)], "high", y))[dropped] = np.nan
    return variables, count, unnested, remaining, grains, failure


def effect_values(sample: Sample, gaps: Double, codes: list[Array]) -> Array:
    """The effects that fit the sample's `gaps`, added up in new rows. `codes` have those last."""
    _, _, weights, dropped = loaded_effects(sample)
    (n,), names = sample.shape, list(map(name_of, sample.design.effects))
    old = [own[:n] if dropped is None else np.where(dropped, 0, own[:n]) for own in codes]
    effects, new = Effects(old, weights), [own[n:] for own in codes]
    known = np.all([own >= 0 for own in new], axis=0)
    for name, fitted, own in zip(names, old, new, strict=True):
        seen = np.bincount(fitted, weights, minlength=own.max(initial=0) + 1) > 0
        for row in np.flatnonzero(known & ~seen[own])[:1]:
            raise DataError(f"row {row + 1} has a level of {name} that was not fitted")

    def in_new_rows(column: Any) -> Array:
        _, values = effects.sweep(column, _length(np.asarray(column), effects))
        return sum(v.take(own, mode="clip") for v, own in zip(values, new, strict=True))  # type: ignore[return-value]

    # A sum of effects is determined only if it can be told from the sums in the fitted rows.
    trial = [np.cos(np.arange(own.max() + 1.0) ** 2 + e) for e, own in enumerate(codes)]
    sums = sum(values[own] for values, own in zip(trial, codes, strict=True))
    misses = in_new_rows(np.array(sums)[:n]) - np.array(sums)[n:]
    for row in np.flatnonzero(known & (np.abs(misses) > 1e-6))[:1]:
        raise DataError(f"no fitted rows link the levels of {' and '.join(names)} in row {row + 1}")
    gaps = gaps if dropped is None else gaps.each(lambda part: np.where(dropped, 0, part))
    return np.where(known, in_new_rows(gaps), np.nan)


class _Column(NamedTuple):
    """A sweep gives what is left, and three lengths: about zero, about the mean, and its own."""

    sample: Sample
    term: Product
    dropped: Array | None
    grain: float

    def swept_floats(self, values: Array, effects: Effects, formed: bool) -> tuple[Any, ...] | None:
        """None where floats would lose digits."""
        size, spread = _length(values, effects), _length(_centred(values, effects), effects)
        left = _length(effects.sweep(values, spread)[0], effects)
        sound = 1e-100 < left < 1e100 and max(self.grain, SWEEP_NOISE) * size < left
        # What floats have rounded in the making is only as accurate as it is large.
        rounded = formed or any(isinstance(v, Double) for v in self._variables())
        sound &= (size if rounded else spread) < SWEEP_LOSS * left
        return (values, size, spread, left) if sound else None

    def _variables(self) -> Iterator[Any]:
        return (self.sample.variables[name] for name in variables_of(self.term))

    def swept(self, effects: Effects) -> tuple[Double, float, float, float]:
        """Each sweep takes out what the rounding of the last one left in."""
        values = self.sample.column(self.term, exact=True)
        if self.dropped is not None:
            values = values.each(lambda part: np.where(self.dropped, 0, part))
        _, exponent = np.frexp(np.abs(values.high).max())
        values = values.each(lambda part: np.ldexp(part, -exponent))
        size = left = _length(values.high, effects)
        centred = np.asarray(values - np.average(values.high, weights=effects.weights))
        spread = _length(_centred(centred, effects), effects)
        for _ in range(MOST_SWEEPS):
            values, _ = effects.sweep(values, before := left)
            left = _length(values.high, effects)
            if left <= max(self.grain, SWEEP_NOISE) * size:
                return values * 0.0, size, spread, 0.0
            if left > before * (1 - 1e-9):
                break
        return values.each(lambda part: np.ldexp(part, exponent)), size, spread, left


def _centred(values: Array, effects: Effects) -> Array:
    """In place."""
    weighted = values if effects.weights is None else values * effects.weights
    values -= weighted.sum() / effects.sizes[0].sum()
    return values


def _length(values: Array, effects: Effects) -> float:
    weighted = values if effects.weights is None else values * effects.weights
    return math.sqrt(dot(weighted, values))


def _absorbing_effect(column: _Column, codes: list[Array], weights: Array | None) -> str:
    name, effects = name_of(column.term), list(map(name_of, column.sample.design.effects))
    for effect, own in zip(effects, codes, strict=True):
        if len(effects) == 1 or not column.swept(Effects([own], weights))[-1]:
            return f"{name} does not vary within any {effect}, so that effect absorbs it; drop one"
    return f"{name} is a sum of effects of {' and '.join(effects)}, so they absorb it; drop it"
