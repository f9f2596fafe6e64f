"""Fit a model to data with the formulas that were derived for it."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import TYPE_CHECKING, Any, overload

from derive.estimator.compiled import design_of
from derive.estimator.partitions import Partitions, fit_partitioned_groups, is_partitioned
from derive.model.criterion import Texts
from derive.model.model import Model
from derive.model.specification import read_criterion
from numeric.kernel.cells import DataError, columns_of, places_in
from numeric.kernel.design import sources_of
from numeric.kernel.estimator import Estimator, fit_source
from numeric.kernel.groups import Groups, fit_groups
from numeric.kernel.reading import read_columns
from numeric.kernel.result import Fit
from numeric.kernel.sample import Sample

if TYPE_CHECKING:
    from derive.api.criteria import CompiledCriterion
    from derive.model.stated import Stated


class CompiledEstimator(Estimator):
    """The kernel's estimator, which here also takes paths, Dask frames and groups."""

    def __init__(self, model: Model) -> None:
        super().__init__(design_of(model))
        self.model = model

    def __call__(self, data: Any, y: Any = None, *, by: str | None = None, **options: Any) -> Any:
        """The `options` are `se`, `cluster`, `hac` and `panel`, and the arrays that go with y."""
        if y is not None and by is None:
            return Estimator.__call__(self, data, y, **options)
        if y is not None or not isinstance(by, str | None):
            raise DataError("by= names one column, of data that has named columns")
        if by is None and not is_partitioned(data):
            return Estimator.__call__(self, self.load(data, **options), **options)
        design = self.design.under(**options)
        if by is None:
            return fit_source(Partitions.of(design, data))
        if is_partitioned(data):
            return fit_partitioned_groups(design, data, by)
        return fit_groups(design, self.load(data, by, **options), by)

    def load(self, data: Any, by: str | None = None, **options: Any) -> Any:
        """The columns of a file that the fit uses. Any other data is returned as it is."""
        if not isinstance(data, str | os.PathLike):
            return data
        from numeric.tables import read_table

        design, groups = self.design.under(**options), [] if by is None else [by]
        with ThreadPoolExecutor(1) as other_core:
            # Loading SymPy and deriving take as long as reading a million rows.
            other_core.submit(lambda: design.derived)
            times = set(design.panel[1:]).difference(sources_of(*design.terms))
            labels = [*design.categorical, *design.labels, *times, *groups]
            return read_table(data, [*design.variables, *groups], labels)

    def sample(self, data: Any) -> Sample:
        data = self.load(data)
        return read_columns(self.design, columns_of(data, self.design.variables), places_in(data))

    def source(self, formulas: Iterable[str] = ()) -> str:
        """As a module that needs only numpy, with a function for each `name = formula`."""
        from derive.api.formulas import function_sources
        from derive.estimator.export import module_source

        return module_source(self.model, function_sources(formulas, self.model))

    def __repr__(self) -> str:
        return f"<estimator of {', '.join(self.design.names)}>"


@lru_cache(maxsize=256)
def compile_model(model: Model) -> CompiledEstimator:
    return CompiledEstimator(model)


def compile_criterion(stated: "Model | Stated") -> "CompiledEstimator | CompiledCriterion":
    if isinstance(stated, Model):
        return compile_model(stated)
    from derive.api.criteria import CompiledCriterion

    return CompiledCriterion(stated)


@lru_cache(maxsize=256, typed=True)
def _compile_text(text: str, **criterion: Any) -> "CompiledEstimator | CompiledCriterion":
    return compile_criterion(read_criterion(text, **criterion, absorbing=True))


@overload
def fit(model: str, data: Any, *, by: str, **options: Any) -> Groups: ...
@overload
def fit(model: str, data: Any, *, by: None = None, **options: Any) -> Fit: ...
def fit(
    model: str,
    data: Any,
    *,
    by: str | None = None,
    se: str | None = None,
    cluster: Texts | None = None,
    hac: int | None = None,
    panel: Texts | None = None,
    **criterion: Any,
) -> Any:
    """Derive the model's estimator, once, and apply it.

    `data` is a path, a mapping of columns, or a pandas, polars, Arrow or Dask frame. With `by`,
    the result maps each value of that column to the fit of its rows. Standard errors are classical
    unless `se`, `cluster` or `hac` says otherwise.

    The `criterion` is any of `weights`, `ridge`, `instruments`, `subject_to` and `loss`. With
    `unknowns`, the model is an objective or moment conditions, and errors are the sandwich.
    """
    stated = {name: _frozen(value) for name, value in criterion.items()}
    try:
        estimator = _compile_text(model, **stated)
    except TypeError:
        # What cannot be a key of the cache is no model either, and the reader says why.
        estimator = _compile_text.__wrapped__(model, **stated)
    return estimator(data, by=by, se=se, cluster=cluster, hac=hac, panel=panel)


def _frozen(texts: Any) -> Any:
    return (
        texts
        if texts is None or isinstance(texts, str) or not isinstance(texts, Iterable)
        else tuple(texts)
    )
