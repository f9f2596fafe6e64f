"""Replace a design's categories by dummies, once the data has shown their levels."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import chain, compress, product
from typing import Any

from numeric.categories import number_in
from numeric.kernel.cells import DataError
from numeric.kernel.design import Design, Dummy, Factor, Product, name_of, variables_of
from numeric.tables.names import not_a_category

MOST_REGRESSORS = 1000


def with_dummies(
    design: Design,
    levels: Mapping[str, Sequence[Any]],
    text: frozenset[str],
    absorbed: Sequence[set[str]] = (),
) -> Design:
    """With each category replaced by dummies. The `text` columns need no `C(...)`.

    `absorbed` has, for each effect, the variables of interactions that do not vary within it.
    """
    levels = {name: _base_first(design, name, found) for name, found in levels.items()}
    coding, constant = _Coding(levels, text, absorbed), design.intercept or bool(design.effects)
    for term in filter(None, (design.response, design.weights)):
        for name in text.intersection(variables_of(term)):
            raise DataError(f'column "{name}" must hold numbers, but all its cells are text')
    for name in sorted(text):
        if cause := not_a_category(levels[name]):
            raise DataError(f'column "{name}": "{levels[name][0]}" {cause}')
    groups = coding.expanded(design.regressors, constant)
    regressors = tuple(chain(*groups))
    instruments = tuple(chain(*coding.expanded(design.instruments, constant)))
    if 0 < len(instruments) < len(regressors):
        raise DataError(
            f"the model is under-identified: with a dummy for each category it has "
            f"{len(regressors)} regressors, and only {len(instruments)} instruments"
        )

    def widened(row: tuple[Fraction, ...]) -> Iterator[Fraction]:
        yield from row[: design.intercept]
        slopes = zip(design.regressors, groups, row[design.intercept : -1], strict=True)
        for term, group, multiplier in slopes:
            if multiplier and group != [term]:
                raise DataError(
                    f"{name_of(term)} has a coefficient for each category; "
                    "restrict dummies of your own instead"
                )
            yield from [multiplier] * len(group)
        yield row[-1]

    return replace(
        design,
        regressors=regressors,
        instruments=instruments,
        restrictions=tuple(tuple(widened(row)) for row in design.restrictions),
        levels=levels,
    )


def _base_first(design: Design, name: str, levels: Sequence[Any]) -> Sequence[Any]:
    factors = (f for term in design.terms for f in term if f.variables == (name,))
    bases = {factor.base for factor in factors if factor.base is not None}
    if len(bases) > 1:
        raise DataError(f"the model gives {name} two bases: {' and '.join(sorted(bases))}")
    for base in bases:
        number = number_in(base)
        same = [level for level in levels if str(level) == base]
        same += [level for level in levels if number is not None and number_in(level) == number]
        if not same:
            shown = ", ".join(map(str, levels[:12])) + ", ..." * (len(levels) > 12)
            raise DataError(
                f'"{base}" cannot be the base of {name}, whose complete rows have {shown}'
            )
        return [same[0], *(level for level in levels if level is not same[0])]
    return levels


def codes_key(name: str) -> str:
    """A column may be used both as numbers and as categories, so its codes have their own key."""
    return f"\0{name}"


@dataclass(frozen=True)
class _Coding:
    """Treatment coding: the first level is left out wherever a simpler term stands in for it.

    An absorbed effect may be that term, as in an event study: `C(year):treated | firm + year`.
    """

    levels: Mapping[str, Sequence[Any]]
    text: frozenset[str]
    absorbed: Sequence[set[str]]

    def expanded(self, terms: Sequence[Product], intercept: bool) -> list[list[Product]]:
        # A term, once coded, also spans each term that drops some of its categories.
        spanned: set[frozenset[str]] = {frozenset()} if intercept else set()
        groups: dict[Product, list[Product]] = {}
        count = 0
        for term in sorted(terms, key=len):
            groups[term] = []
            for choices in self._unspanned(term, spanned):
                count += math.prod(map(len, choices))
                if count > MOST_REGRESSORS:
                    raise DataError(
                        f"with a dummy for each category of {name_of(term)}, "
                        f"the model passes the limit of {MOST_REGRESSORS:,} regressors"
                    )
                groups[term] += [dummies[::-1] for dummies in product(*choices[::-1])]
        return [groups[term] for term in terms]

    def _unspanned(
        self, term: Product, spanned: set[frozenset[str]]
    ) -> Iterator[list[list[Factor]]]:
        """For each part of the term that is new, the columns that each factor contributes."""
        categories = [factor for factor in term if self._is_category(factor)]
        numbers = frozenset(factor.name for factor in term if factor not in categories)
        # In each part a category is absent (0), lacks its first level (1), or has them all (2).
        parts = []
        for part in product((0, 1), repeat=len(categories)):
            used = tuple(compress(categories, part))
            key = numbers | {codes_key(factor.variables[0]) for factor in used}
            variables = variables_of(used, tuple(f for f in term if f not in categories))
            absorbed = not all(part) and any(own.issuperset(variables) for own in self.absorbed)
            if key not in spanned and not absorbed:
                spanned.add(key)
                parts.append(part)
        for j in reversed(range(len(categories))):
            for part in [part for part in parts if part[j] == 1]:
                if (without := (*part[:j], 0, *part[j + 1 :])) in parts:
                    parts.remove(without)
                    parts[parts.index(part)] = (*part[:j], 2, *part[j + 1 :])
        for part in parts:
            uses = dict(zip(categories, part, strict=True))
            yield [
                self._dummies(factor)[2 - uses[factor] :] if factor in uses else [factor]
                for factor in term
                if uses.get(factor, 1)
            ]

    def _is_category(self, factor: Factor) -> bool:
        words = self.text.intersection(factor.variables)
        if words and factor.arithmetic:
            raise DataError(f'{factor.name} needs numbers, but all of "{min(words)}" is text')
        return factor.categorical or bool(words)

    def _dummies(self, factor: Factor) -> list[Factor]:
        (name,) = factor.variables
        levels = self.levels[name]
        if len(levels) < 2:
            found = f"only the category {levels[0]!r}" if levels else "no category"
            raise DataError(f'column "{name}" has {found} in the complete rows; drop it')
        dummy = partial(Factor, variables=(codes_key(name),), lags=factor.lags)
        return [dummy(f"{name}[{level}]", compute=Dummy(j)) for j, level in enumerate(levels)]
