"""Repeated samples, beside the moments that were derived for them."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from derive.api.estimating import compile_criterion, compile_model
from derive.api.formulas import Formula, read_formula
from derive.calculus.term import Term as Statistic
from derive.compiler.columns import GROUPING, ROWS
from derive.compiler.regression import OwnRegression
from derive.compiler.source import compiled as compiled_term
from derive.model.model import Model, Term
from derive.model.quantity import Observed
from derive.model.specification import read_criterion, read_model
from derive.render import formats
from derive.render.document import Document
from derive.simulation.experiment import Experiment, run_experiment
from derive.simulation.fixed import (
    Errors,
    FixedCriterionWorld,
    FixedWorld,
    drawn_regressors,
    fixed_criterion_world,
    fixed_world,
)
from derive.simulation.report import as_data, as_document
from derive.simulation.stated import CriterionWorld, StatedWorld
from derive.simulation.truth import Truth
from derive.simulation.world import Coefficients, SimulationError, finite_number
from numeric.kernel.cells import columns_of, places_in
from numeric.kernel.estimator import fit_source
from numeric.kernel.reading import common_shape, read_columns
from numeric.kernel.sample import Sample
from numeric.kernel.variance import Variance
from numeric.newton.estimator import variance_asked

MOST_ROWS = 10**6

Rival = str | Formula
Rivals = Rival | Iterable[Rival] | Mapping[str, Rival]


@dataclass(frozen=True, repr=False)
class Simulation:
    """`simulated`, `derived` and `monte_carlo_error` each hold "mean" and "variance" by name.

    Under a stated truth, `derived` holds the probability "limit" too.
    """

    title: str
    experiment: Experiment
    inputs: tuple[Path, ...] = ()
    ladders: bool = False

    def as_dict(self) -> dict[str, Any]:
        return as_data(self.experiment)

    @property
    def simulated(self) -> Any:
        return self.as_dict()["simulated"]

    @property
    def derived(self) -> Any:
        return self.as_dict()["derived"]

    @property
    def monte_carlo_error(self) -> Any:
        return self.as_dict()["monte_carlo_error"]

    @property
    def coverage(self) -> Any:
        return self.as_dict()["coverage"]

    def _document(self, figures: bool = True) -> Document:
        return as_document(self.experiment, self.title, figures, self.ladders)

    def save(self, path: str | Path) -> None:
        formats.save(self._document(), Path(path), inputs=self.inputs)

    def __repr__(self) -> str:
        return formats.to_terminal(self._document(figures=False))

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        return formats.notebook_view(self._document()) | {"text/plain": repr(self)}


def simulate(
    model: str,
    n: int | None = None,
    replications: int = 10_000,
    seed: int = 1,
    *,
    data: Any = None,
    coefficients: Coefficients | None = None,
    sigma: float | None = None,
    errors: str | None = None,
    rivals: Rivals = (),
    truth: str | Iterable[str] | None = None,
    se: str | None = None,
    hac: int | None = None,
    progress: Callable[[str], object] = lambda step: None,
    **criterion: Any,
) -> Simulation:
    """The regressors are those of `data`, or else `n` rows (30) that are drawn once. With the
    equations of a `truth`, all is drawn anew in each sample. The `criterion` is as for `fit`.

    Each rival is another estimator, as `name = formula` or compiled; a mapping may name them.
    """
    if n is not None and data is not None:
        raise SimulationError("the data decides the number of rows; leave out n, or the data")
    n = _whole("n", 30 if n is None else n, 1, MOST_ROWS)
    replications = _whole("replications", replications, 2, 10**10)
    random = np.random.Generator(np.random.SFC64(_whole("the seed", seed, 0, 2**128)))

    stated, compiled = read_criterion(model, **criterion), dict[str, Any]()
    world: FixedWorld | FixedCriterionWorld | StatedWorld | CriterionWorld
    given = {"data": data, "sigma": sigma, "errors": errors}
    for name in (name for name, value in given.items() if value is not None and truth is not None):
        raise SimulationError(f"the truth's equations say how all is drawn; leave out {name}")
    law = Errors(
        "normal" if errors is None else errors,
        finite_number(1 if sigma is None else sigma, "sigma"),
    )
    if isinstance(stated, Model):
        if truth is None:
            world = _fixed_world(stated, n, random, data, coefficients, law)
        else:
            world = StatedWorld(
                Truth.of(truth), stated, compile_model(stated).design, n, coefficients
            )
        estimator: Any = compile_model(world.model)
        variance, compiled = Variance.of(se, hac=hac), _compiled_rivals(rivals, stated, world.model)
    elif rivals:
        raise SimulationError("a rival needs a model such as y ~ x, to say what its letters mean")
    else:
        estimator, variance = compile_criterion(stated), variance_asked(se, hac=hac)
        if truth is None:
            held = partial(_held_columns, data, n, random)
            world = fixed_criterion_world(stated, estimator, held, coefficients, law)
        else:
            variables = estimator.equations.variables
            world = CriterionWorld(Truth.of(truth), stated, variables, n, coefficients)

    def count(done: int) -> None:
        progress(f"fitted {done:,} of {replications:,} samples")

    # The kernel's own threads fill the cores. BLAS's would only spin between small products.
    with threadpool_limits(1, "blas"):
        fit = partial(estimator, se=se, hac=hac)
        found = run_experiment(world, fit, str(variance), compiled, replications, random, count)
    inputs = (Path(data),) if isinstance(data, str | os.PathLike) else ()
    ladders = truth is not None or variance.robust
    return Simulation(f"Repeated samples of {model}", found, inputs, ladders)


def _fixed_world(
    stated: Model,
    n: int,
    random: np.random.Generator,
    data: Any,
    coefficients: Coefficients | None,
    errors: Errors,
) -> FixedWorld:
    if stated.instruments:
        raise SimulationError(
            "instruments need a world that relates them to the regressors; state the --truth, "
            'as in "x = z + u + v" and "y = 1 + 2*x + u"'
        )
    if data is not None and not stated.regressors:
        raise SimulationError("the model has no regressor to take from the data; give n instead")
    if not stated.fixed:
        raise SimulationError(
            "regressors that are made from the response cannot be held fixed; state the --truth"
        )
    # The response is drawn as it stands in the model: log(y), not y.
    response = Term(stated.response.name, Observed(stated.response.name))
    drawn = replace(stated, response=response)
    sample = _sample(drawn, drawn_regressors(drawn, n, random) if data is None else data, n)
    return fixed_world(drawn, sample, coefficients, errors)


def _held_columns(
    data: Any, n: int, random: np.random.Generator, names: list[str]
) -> dict[str, Any]:
    """The data's complete rows, or else draws."""
    if data is None:
        return {name: random.uniform(1, 10, n) for name in names}
    if names == [""]:
        raise SimulationError(
            "the criterion has no regressor to take from the data; give n instead"
        )
    terms = tuple(Term(name, Observed(name)) for name in names)
    sample = compile_model(Model(terms[0], terms[1:])).sample(data)
    if len(sample.shape) > 1 or sample.design.levels:
        raise SimulationError("the data must be one sample, with numbers in its columns")
    columns = np.array([np.asarray(sample.variables[name], float) for name in names])
    return dict(zip(names, columns[:, ~np.isnan(columns).any(0)], strict=True))


def _compiled_rivals(given: Rivals, stated: Model, fitted: Model) -> dict[str, Any]:
    terms, own = _rivals(given, stated), OwnRegression(fitted)
    if terms and fitted.names != stated.names:
        raise SimulationError("a rival needs a model without categories; use dummy columns")
    return {
        name: (term, compiled_term(name, term, own, compile_model(fitted).design))
        for name, term in terms.items()
    }


def _rivals(given: Rivals, model: Model) -> dict[str, Statistic]:
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    titled = given.items() if isinstance(given, Mapping) else ((None, r) for r in several)
    found: dict[str, Statistic] = {}
    for title, rival in titled:
        text, own = rival.text if isinstance(rival, Formula) else rival, _model_of(rival, model)
        name, term = read_formula(text, own)
        name = str(title or name or text)
        if name in found or name in model.names:
            raise SimulationError(f"{name} is the name of another estimator; choose a new one")
        if term.indices or not term.scalar:
            values = (
                "a value in each row" if term.indices or ROWS in term.rows else "several entries"
            )
            raise SimulationError(f"{name} has {values}, but a rival is one number")
        found[name] = term = term if own == model else OwnRegression(own).solved(term)
        terms = [part.name for part in model.terms()]
        for column in {v.name.removeprefix(GROUPING) for v in term.variables if v.axes} - {*terms}:
            raise SimulationError(f"{name} uses {column}, but a sample has {', '.join(terms)}")
        if any(GROUPING in variable.name for variable in term.variables):
            raise SimulationError(f"{name} has groups; write their means as mean(y | d = 1)")
    return found


def _model_of(rival: Rival, simulated: Model) -> Model:
    """A compiled formula keeps its own model's meaning. Only y and x stand for other names."""
    if not isinstance(rival, Formula):
        return simulated
    own = rival.stated
    plain = all(isinstance(term.column, Observed) for term in simulated.terms())
    simple = plain and simulated.intercept and len(simulated.regressors) == 1
    return simulated if simple and own == read_model("y ~ x") else own


def _sample(model: Model, data: Any, n: int) -> Sample:
    """With a response of zeros. It is fitted once, so that bad regressors are refused by name."""
    design = compile_model(model).design
    names = [name for name in design.variables if name != model.response.name]
    if isinstance(data, str | os.PathLike):
        from numeric.tables import read_table

        data = read_table(data, names, design.categorical)
    columns = columns_of(data, names) if names else {}
    shape = common_shape(columns) if names else (n,)
    if len(shape) > 1:
        raise SimulationError("the data must be one sample, not a stack of them")
    sample = read_columns(design, columns | {model.response.name: np.zeros(shape)}, places_in(data))
    fit_source(sample)
    return sample


def _whole(name: str, value: Any, least: int, most: int) -> int:
    if not (
        isinstance(value, int | float | np.integer) and least <= value <= most and value % 1 == 0
    ):
        raise SimulationError(
            f"{name} must be a whole number from {least} to {most:.3g}, not {value!r}"
        )
    return int(value)
