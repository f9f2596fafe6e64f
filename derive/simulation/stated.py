"""Samples from a world that is stated in equations: everything is drawn anew in each."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import sympy
from numpy.random import Generator
from sympy import Expr

from derive.calculus.decision import OutOfReach
from derive.calculus.term import Term
from derive.derivation.meaning import CriterionMeaning
from derive.model.model import Model
from derive.model.stated import Stated
from derive.simulation.limits import criterion_limits, is_unbiased_for, probability_limits, targets
from derive.simulation.long_run import LongRun
from derive.simulation.residual import residual_of
from derive.simulation.truth import Truth
from derive.simulation.world import BLOCK, Arrays, Coefficients, Derived, SimulationError, in_order
from numeric.kernel.design import Design, name_of
from numeric.kernel.double import Array

USUAL_WARM_UP, LONGEST_WARM_UP = 200, 10_000


class Process:
    """Draws the values of some expressions in n consecutive periods."""

    def __init__(self, population: LongRun, wanted: Mapping[str, Expr], n: int) -> None:
        self.population, self.truth, self.n = population, population.truth, n
        self.truth.refuse_misnamed(wanted.values())
        self.wanted = {name: self._compiled(each) for name, each in wanted.items()}
        steps = self.truth.steps().items()
        self.steps = {self.truth.dated[v][0]: self._compiled(step) for v, step in steps}
        self.reach = max((lag for _, lag in self.truth.dated.values()), default=0)

    def _compiled(self, expression: Expr) -> Callable[[Mapping[str, Array], int, int], Any]:
        """As a function of the variables, with time along their first axis, and of some periods."""
        letters = sorted(expression.free_symbols, key=str)
        function = sympy.lambdify(letters, expression.evalf(17), "numpy")
        dates = [self.truth.dated[letter] for letter in letters]
        return lambda values, start, stop: function(
            *(values[name][start - lag : stop - lag] for name, lag in dates)
        )

    @cached_property
    def warm_up(self) -> int:
        """The periods in which a start from zero is forgotten. With a unit root it never is."""
        share = self.population.persistence if self.reach else 0
        if share is None:
            return USUAL_WARM_UP
        fading = math.ceil(math.log(1e-6) / math.log(share)) if 0 < share < 1 - 1e-9 else 0
        return min(LONGEST_WARM_UP, fading + len(self.truth.states) * (share < 1 - 1e-9))

    @property
    def description(self) -> str:
        shocks = [self.truth.dated[shock][0] for shock in self.truth.shocks]
        text = f"are drawn from {'; '.join(self.truth.texts)}."
        text += f" Independent and standard normal: {', '.join(shocks)}." * bool(shocks)
        early = f"{self.warm_up:,} periods before" if self.warm_up else "just before"
        return text + f" Each series starts from zero, {early} its sample." * bool(self.reach)

    def samples(self, replications: int, random: Generator) -> Iterator[dict[str, Array]]:
        """Each column has the shape (samples, n)."""
        periods = self.n + self.warm_up + self.reach
        # A recursion takes a step for each period, so it is worth taking for more samples at once.
        step = max(1, BLOCK * (8 if self.reach else 1) // periods)
        for start in range(0, replications, step):
            shape = periods, min(step, replications - start)
            values = {
                self.truth.dated[s][0]: random.standard_normal(shape) for s in self.truth.shocks
            }
            values |= {name: np.zeros(shape) for name in self.steps}
            length, columns = 1 if self.reach else periods, {}
            with np.errstate(all="ignore"):
                for t in range(self.reach, periods, length):
                    for name, function in self.steps.items():
                        values[name][t : t + length] = function(values, t, t + length)
                for name, function in self.wanted.items():
                    column = columns[name] = np.empty((shape[1], self.n))
                    column.T[...] = function(values, periods - self.n, periods)
                    if not np.isfinite(column).all():
                        raise SimulationError(
                            f"{name} has no value in some samples: it explodes, or takes a root or "
                            "a logarithm of a negative number; exp(...) makes a variable positive"
                        )
            yield columns


class StatedWorld:
    """A model in a stated world. `coefficients` are its intervals' targets, NaN where unknown."""

    def __init__(
        self, truth: Truth, model: Model, design: Design, n: int, given: Coefficients | None
    ) -> None:
        self.model, self.design, self.names, self.n = model, design, model.names, n
        self.terms = {term.name: truth.expression(term) for term in model.terms()}
        self.process = Process(LongRun(truth), self.terms, n)
        self.regressors = [self.terms[term.name] for term in model.regressors]
        self.regressors[:0] = [sympy.S.One] * model.intercept
        found = [math.nan] * len(self.names)
        with suppress(OutOfReach):
            found = targets(LongRun(truth), self.terms[model.response.name], self.regressors)
        self.coefficients = in_order(given, self.names, found)
        self.description = self.process.description

    def samples(self, replications: int, random: Generator) -> Iterator[Arrays]:
        model = self.model
        for columns in self.process.samples(replications, random):
            y = columns[model.response.name]
            X, Z = (
                np.moveaxis(
                    np.reshape([columns[t.name] for t in terms], (len(terms), *y.shape)), 0, -1
                )
                for terms in (model.regressors, model.instruments or ())
            )
            others = {"instruments": Z} if model.instruments else {}
            yield (
                (X, y),
                others | ({"weights": columns[model.weights.name]} if model.weights else {}),
            )

    def derived(self, rivals: Mapping[str, Term]) -> dict[str, Derived]:
        found = dict.fromkeys((*self.names, *rivals), Derived())
        model, population = self.model, LongRun(self.process.truth)
        columns = [self.terms[name_of(term)] for term in self.design.columns]
        weights = self.terms[model.weights.name] if model.weights else sympy.S.One
        with suppress(OutOfReach):
            if limits := probability_limits(population, self.design, columns, weights):
                found |= {
                    name: Derived(limit=b) for name, b in zip(self.names, limits, strict=True)
                }
                error = columns[-1] - sum(
                    map(sympy.Mul, map(sympy.Rational, limits), self.regressors)
                )
                if self._has_a_mean() and is_unbiased_for(
                    population, error, self.regressors, weights
                ):
                    found |= {
                        name: Derived(b, limit=b)
                        for name, b in zip(self.names, limits, strict=True)
                    }
        return found

    def _has_a_mean(self) -> bool:
        """With few rows to spare, regressors come close to collinear too often for that."""
        powers = (power.exp for term in self.regressors for power in term.atoms(sympy.Pow))
        return self.design.ordinary and self.n > 2 * len(self.names) + max(powers, default=0)


class CriterionWorld:
    """A criterion of the user's own in a stated world. Its residual, if any, has the targets."""

    def __init__(
        self,
        truth: Truth,
        stated: Stated,
        variables: Iterable[str],
        n: int,
        given: Coefficients | None,
    ) -> None:
        self.names, self.n = stated.names, n
        self.process = Process(LongRun(truth), {v: truth.symbol(v) for v in variables}, n)
        self.criterion = CriterionMeaning(stated).criterion
        found = dict.fromkeys(self.criterion.unknowns, math.nan)
        with suppress(OutOfReach):
            if gap := residual_of(self.criterion):
                response, *terms = map(truth.in_variables, (gap.response, *gap.terms.values()))
                found |= zip(gap.terms, targets(LongRun(truth), response, terms), strict=True)
        self.coefficients = in_order(given, self.names, list(found.values()))
        self.description = self.process.description

    def samples(self, replications: int, random: Generator) -> Iterator[Arrays]:
        return (((columns,), {}) for columns in self.process.samples(replications, random))

    def derived(self, rivals: Mapping[str, Term]) -> dict[str, Derived]:
        found = dict.fromkeys(self.names, Derived())
        with suppress(OutOfReach):
            population = LongRun(self.process.truth)
            if limits := criterion_limits(population, self.criterion):
                found |= {
                    name: Derived(limit=b) for name, b in zip(self.names, limits, strict=True)
                }
        return found
