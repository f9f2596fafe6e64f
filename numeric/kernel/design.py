"""A model as the kernel needs it: how each column is made, and which formulas apply to them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from numeric.kernel.cells import DataError
from numeric.kernel.variance import Variance, panel_columns


@dataclass(frozen=True)
class Factor:
    """One of the data's columns, or a function of some.

    compute      takes the variables in order; None for a column as it stands
    rounded      whether `compute` takes a logarithm or an exponential, which keep only 16 digits
    categorical  whether `C(...)` marks it
    base         the level that it chooses to leave out
    lags         those of the variables that are lags: each with its column, and its periods
    """

    name: str
    variables: tuple[str, ...]
    compute: Callable[..., Any] | None = None
    rounded: bool = False
    categorical: bool = False
    base: str | None = None
    lags: tuple[tuple[str, str, int], ...] = ()

    @property
    def arithmetic(self) -> bool:
        """Whether it asks for numbers, whatever its columns hold."""
        return bool(self.compute) or self.name == f"I({self.variables[0]})"


@dataclass(frozen=True)
class Dummy:
    """Computes the factor for one level, from the codes of a column of categories."""

    code: int

    def __call__(self, codes: Any) -> Any:
        # A missing code is NaN, and stays so.
        return np.equal(codes, self.code) + 0 * np.asarray(codes)


Product = tuple[Factor, ...]
"""A term of the model. Only an interaction has more than one factor."""


def as_given(name: str) -> Product:
    return (Factor(name, (name,)),)


def is_given(term: Product) -> bool:
    """Whether it is one of the data's columns as it stands."""
    return len(term) == 1 and not term[0].compute


def evaluated(term: Product, operand: Callable[[str], Any]) -> Any:
    """`operand` gives each variable's values."""
    product = None
    for factor in term:
        names, compute = factor.variables, factor.compute
        values = compute(*map(operand, names)) if compute else operand(names[0])
        product = values if product is None else product * values
    return product


def name_of(term: Product) -> str:
    return ":".join(factor.name for factor in term)


def variables_of(*terms: Product) -> tuple[str, ...]:
    return tuple(dict.fromkeys(v for term in terms for factor in term for v in factor.variables))


def lags_of(*terms: Product) -> dict[str, tuple[str, int]]:
    factors = (factor for term in terms for factor in term)
    return {name: (column, periods) for f in factors for name, column, periods in f.lags}


def sources_of(*terms: Product) -> tuple[str, ...]:
    """The data's columns behind their variables."""
    lags = lags_of(*terms)
    return tuple(dict.fromkeys(lags[v][0] if v in lags else v for v in variables_of(*terms)))


@dataclass(frozen=True)
class Formulas:
    """Generated from the derivation.

    families     for each family of unknowns, the letter of its equations and its own: "xx" for
                 slopes, "zx" for slopes found through instruments, "zz", or "rr" for multipliers
    equations    the blocks of the linear system and of its right side, for any k
    intercept    from the unknowns
    written_out  the same system solved by straight-line code, if it is small
    """

    families: tuple[str, ...]
    equations: Callable[..., Any]
    intercept: Callable[..., Any] | None
    written_out: Callable[..., Any] | None = None


@dataclass(frozen=True)
class Design:
    """`formulas` gives those for a number of regressors and of instruments.

    Each restriction lists a multiplier for every coefficient, then the value; they are in reduced
    row echelon form. `levels` are those of the categories, once they have become dummies.

    effects     are absorbed; there is then no intercept. The data shows their `effect_levels`
    panel       the columns of units and of times
    bystanders  columns that are no part of the model, though a row that lacks one is dropped
    hypotheses  reads their text, given the coefficients' names
    """

    response: Product
    regressors: tuple[Product, ...]
    formulas: Callable[[int, int], Formulas]
    intercept: bool = True
    weights: Product | None = None
    penalty: Fraction = Fraction(0)
    instruments: tuple[Product, ...] = ()
    restrictions: tuple[tuple[Fraction, ...], ...] = ()
    levels: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    effects: tuple[Product, ...] = ()
    effect_levels: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    variance: Variance = field(default_factory=Variance)
    panel: tuple[str, ...] = ()
    bystanders: tuple[Product, ...] = ()
    hypotheses: Callable[[str, Sequence[str]], Any] | None = None

    def under(
        self, se: Any = None, cluster: Any = None, hac: Any = None, panel: Any = None
    ) -> "Design":
        """With the options of a fit."""
        if se is cluster is hac is panel is None:
            return self
        # Reading the options would take a fifth of a short fit's time.
        key: Any = se if cluster is hac is panel is None and type(se) is str else None
        if key in self._variants:
            return self._variants[key]
        variance, order = Variance.of(se, cluster, hac), panel_columns(panel)
        if (key := key or (variance, order)) not in self._variants:
            self._variants[key] = replace(self, variance=variance, panel=order)
        return self._variants[key]

    @cached_property
    def _variants(self) -> dict[Any, "Design"]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def names(self) -> tuple[str, ...]:
        return ("intercept",) * self.intercept + tuple(map(name_of, self.regressors))

    @cached_property
    def columns(self) -> tuple[Product, ...]:
        """Those whose sums of products are taken, after the constant. The response is last."""
        outside = (term for term in self.instruments if term not in self.regressors)
        return (*self.regressors, *outside, *self.bystanders, self.response)

    @cached_property
    def terms(self) -> tuple[Product, ...]:
        return (*self.columns, self.weights) if self.weights else self.columns

    @cached_property
    def lags(self) -> dict[str, tuple[str, int]]:
        return lags_of(*self.terms)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The columns that name the effects' levels, the clusters and the units."""
        named = (*variables_of(*self.effects), *self.variance.clusters, *self.panel[:1])
        return tuple(dict.fromkeys(named))

    @cached_property
    def mere_labels(self) -> frozenset[str]:
        return frozenset(self.labels).difference(sources_of(*self.terms), self.panel[1:])

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The data's columns that it reads."""
        return tuple(dict.fromkeys((*sources_of(*self.terms), *self.labels, *self.panel)))

    @cached_property
    def rowwise(self) -> bool:
        """Whether each row's terms and scores are made from that row alone."""
        return not (self.labels or self.lags or self.variance.lags)

    @cached_property
    def categorical(self) -> frozenset[str]:
        return frozenset(f.variables[0] for term in self.terms for f in term if f.categorical)

    @cached_property
    def numerical(self) -> tuple[str, ...]:
        """The variables that are used outside `C(...)`."""
        return variables_of(tuple(f for term in self.terms for f in term if not f.categorical))

    def with_categories(self, names: Collection[str]) -> "Design":
        """As if `C(...)` marked these columns wherever they stand bare on the right side."""

        def marked(term: Product) -> Product:
            return tuple(
                replace(f, categorical=True) if f.variables[0] in names and not f.arithmetic else f
                for f in term
            )

        if not names:
            return self
        regressors, instruments = map(marked, self.regressors), map(marked, self.instruments)
        return replace(self, regressors=tuple(regressors), instruments=tuple(instruments))

    @cached_property
    def precomputed(self) -> "Design":
        """The same model, for columns that already hold the terms' values."""
        if self.categorical or self.labels:
            needy = "C(...)" if self.categorical else "effects, clusters or a panel"
            raise DataError(f"a model with {needy} needs named columns, not the arrays X and y")

        def given(term: Product, role: str = "") -> Product:
            return as_given(role + name_of(term))

        return replace(
            self,
            response=given(self.response),
            regressors=tuple(map(given, self.regressors)),
            weights=self.weights and given(self.weights, "weights "),
            instruments=tuple(given(term, "instrument ") for term in self.instruments),
        )

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """Of the regressors and of the instruments, counting the constant as column 0."""
        instruments = [self.columns.index(term) + 1 for term in self.instruments]
        return {"x": list(range(1, len(self.regressors) + 1)), "z": instruments}

    @cached_property
    def formed(self) -> list[int]:
        """The places of the columns that floats would round, though they could be had exactly."""

        def is_formed(term: Product) -> bool:
            factors = [f for f in term if not isinstance(f.compute, Dummy)]
            return len(factors) > 1 or any(f.compute and not f.rounded for f in factors)

        return [j for j, term in enumerate(self.columns, 1) if is_formed(term)]

    @cached_property
    def derived(self) -> Formulas:
        return self.formulas(len(self.regressors), len(self.instruments))

    @cached_property
    def ordinary(self) -> bool:
        """Whether the coefficients simply minimise a sum of squares, weighted or not."""
        return not (self.penalty or self.instruments or self.restrictions)

    @cached_property
    def bare(self) -> bool:
        """Whether its terms are distinct columns as they stand."""
        return all(map(is_given, self.terms)) and len(self.variables) == len(self.terms)

    @cached_property
    def shiftable(self) -> bool:
        """Whether adding a constant to a column changes nothing but the intercept."""
        return self.intercept and not any(row[0] for row in self.restrictions)

    @cached_property
    def fixed(self) -> dict[int, Fraction]:
        """The coefficients that the restrictions alone determine."""
        involved = ([j for j, m in enumerate(row[:-1]) if m] for row in self.restrictions)
        pairs = zip(involved, self.restrictions, strict=True)
        return {places[0]: row[-1] for places, row in pairs if len(places) == 1}

    @cached_property
    def instrumented(self) -> tuple[Product, ...]:
        """The regressors that are not their own instruments."""
        own = set(map(_unordered_name, self.instruments))
        return tuple(t for t in self.regressors if own and _unordered_name(t) not in own)

    def freed(self) -> "Design":
        return replace(self, restrictions=())

    def first_stage(self, place: int) -> "Design":
        """Of one regressor on the instruments, which are their own, so that it is least squares."""
        response = self.regressors[place]
        others = tuple(t for t in self.columns if t != response and t not in self.instruments)
        plain = replace(self, penalty=Fraction(0), restrictions=(), bystanders=others)
        return replace(plain, response=response, regressors=self.instruments)

    @cached_property
    def excluded(self) -> list[int]:
        """The places of the outside instruments among a first stage's coefficients."""
        own = set(map(_unordered_name, self.regressors))
        instruments = enumerate(self.instruments, self.intercept)
        return [j for j, term in instruments if _unordered_name(term) not in own]

    @cached_property
    def free(self) -> int:
        """How many coefficients the data must determine."""
        return len(self.names) - len(self.restrictions)


def _unordered_name(term: Product) -> frozenset[str]:
    return frozenset(name_of(term).removeprefix("instrument ").split(":"))
