"""A Dask frame as a source: each partition is a sample, and their moments merge as blocks' do."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, chain, compress, starmap
from typing import Any, TypeVar

import numpy as np

from numeric.categories import is_category_type, joined_levels
from numeric.kernel.cells import DataError, Place, as_categories, columns_of
from numeric.kernel.design import Design
from numeric.kernel.double import Array
from numeric.kernel.dummies import codes_key, with_dummies
from numeric.kernel.groups import GroupedRows, Groups, count_groups
from numeric.kernel.labels import TIME, label_key, refuse_long_lag
from numeric.kernel.moments import Moments
from numeric.kernel.precision import quietly
from numeric.kernel.reading import coded, levels_in_use, read_variables
from numeric.kernel.sample import Sample
from numeric.kernel.scores import ScoreSums
from numeric.kernel.workings import Workings
from numeric.tables.names import find_column

T = TypeVar("T")


def is_partitioned(data: Any) -> bool:
    return hasattr(type(data), "npartitions")


@dataclass(frozen=True)
class Partitions:
    """`stated` is the design before its categories are known. Each of the `parts` is delayed.

    clusters  the labels in each column of clusters
    starts    the number of rows before each part, where their order matters
    """

    stated: Design
    design: Design
    parts: Sequence[Any]
    clusters: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    starts: Sequence[int] = ()
    unshifted = False

    @staticmethod
    def of(design: Design, frame: Any, *others: str) -> "Partitions":
        """With only the columns that the design uses, and the `others`."""
        if design.effects or design.lags or design.panel or (others and design.variance.lags):
            raise DataError(
                "effects, lags, panels and Newey-West errors by group relate rows of different "
                "partitions; call .compute() on the frame's columns first"
            )
        available = list(frame.columns)
        used = [available[find_column(name, available)] for name in (*design.variables, *others)]
        types = zip(design.variables, frame.dtypes[used], strict=False)
        design = design.with_categories([name for name, kind in types if is_category_type(kind)])
        whole = Partitions(design, design, list(frame[[*dict.fromkeys(used)]].to_delayed()))
        kinds = (frame.dtypes[name].kind for name in used[: len(design.variables)])
        plain = design.rowwise and not design.categorical and all(kind in "fiub" for kind in kinds)
        return whole if plain else whole.surveyed()

    def map(self, job: Callable[[Any, int], T], numbers: Any = None) -> list[T]:
        from dask.base import compute

        numbers = range(len(self.parts)) if numbers is None else numbers
        return list(compute(*(_delayed(job, self.parts[n], n) for n in numbers)))  # type: ignore[no-untyped-call]

    def surveyed(self) -> "Partitions":
        """With dummies for the categories that these parts hold."""
        design = self.stated
        found = self.map(partial(_survey, design))
        surveys = [survey for survey, _, _ in found]
        clusters = {
            n: joined_levels(own[n] for _, own, _ in found) for n in design.variance.clusters
        }
        starts = list(accumulate((rows for *_, rows in found), initial=0))
        refuse_long_lag(design.variance.lags or -1, starts[-1])
        text = frozenset(design.numerical).intersection(
            name for _, words, _ in surveys for name in words
        )
        for name in text.intersection(name for numbers, _, _ in surveys for name in numbers):
            raise DataError(
                f'column "{name}" has numbers in some partitions and only text in others; '
                f"correct it, or write C({name}) for categories"
            )
        levels = {
            name: _in_use([own[name] for *_, own in surveys if name in own])
            for name in text | design.categorical
        }
        design = with_dummies(design, levels, text) if levels else design
        return replace(self, design=design, clusters=clusters, starts=starts)

    def each(self, job: Callable[..., T], **own: Array) -> list[T]:
        return self.map(self.on_sample(partial(job, **own)))

    def on_sample(self, job: Callable[[Sample], T]) -> Callable[[Any, int], T]:
        return partial(_on_sample, job, replace(self, parts=()))

    def origin(self, exact: bool) -> Array:
        """That of the first partition that has rows."""
        job = self.on_sample(lambda sample: (sample.shape[0], sample.origin(exact)))
        for number in range(len(self.parts)):
            [(rows, origin)] = self.map(job, [number])
            if rows:
                break
        return origin

    def take(self, members: Any) -> "Partitions":
        return self

    def under(self, design: Design) -> "Partitions":
        return replace(self, design=design)


@dataclass(frozen=True)
class GroupedPartitions:
    """A stack with a member for each of the `labels`, whose rows may lie in any partitions."""

    whole: Partitions
    column: str
    labels: Sequence[Any]
    unshifted = False

    @property
    def design(self) -> Design:
        return self.whole.design

    def _pieces(self, job: Callable[..., T], own: dict[str, Array]) -> Iterable[tuple[Array, T]]:
        """The job's result on each stack of groups in each partition, with those groups."""
        column, labels, whole = self.column, self.labels, replace(self.whole, parts=())

        def on_partition(frame: Any, number: int) -> list[tuple[Array, T]]:
            def on_stacks(sample: Sample) -> list[tuple[Array, T]]:
                rows = GroupedRows.by(_codes(frame, column, labels), len(labels), sample)
                return [
                    (groups, job(rows.of(groups), **{key: own[key][groups] for key in own}))
                    for groups in rows.stacks()
                ]

            return whole.on_sample(on_stacks)(frame, number)

        return chain(*self.whole.map(on_partition))

    def each(self, job: Callable[..., T], **own: Array) -> Iterable[T]:
        def widened(groups: Array, found: Any) -> Any:
            """With zeros for the other members."""
            if isinstance(found, Moments):
                return Moments(*(widened(groups, v) for v in (found.sums, found.n, found.rows)))
            if isinstance(found, ScoreSums):
                # Clusters' totals already say whose they are.
                parts = (widened(groups, p) if type(p) is np.ndarray else p for p in found.parts)
                named = widened(groups, found.stretch), widened(groups, found.place)
                return ScoreSums(tuple(parts), *named)
            found = np.asarray(found)
            table = np.zeros_like(found, shape=(len(self.labels), *found.shape[1:]))
            table[groups] = found
            return table

        return starmap(widened, self._pieces(job, own))

    def origin(self, exact: bool) -> Array:
        origin = np.zeros((len(self.labels), len(self.design.columns) + 1))
        for groups, found in self._pieces(lambda sample: sample.origin(exact), {}):
            origin[groups] = found
        return origin

    def take(self, members: Any) -> "GroupedPartitions":
        return replace(self, labels=list(compress(self.labels, members)))

    def under(self, design: Design) -> "GroupedPartitions":
        return replace(self, whole=self.whole.under(design))

    def member(self, place: int) -> Partitions:
        column, labels = self.column, [self.labels[place]]

        def own_rows(frame: Any) -> Any:
            return frame[_codes(frame, column, labels) == 0]

        return replace(self.whole, parts=[_delayed(own_rows, part) for part in self.whole.parts])


def fit_partitioned_groups(design: Design, frame: Any, column: str) -> Groups:
    def survey(frame: Any, number: int) -> tuple[Any, int]:
        found = as_categories(columns_of(frame, [column])[column])
        return (found.levels, levels_in_use({}, {column: found}, found.shape)[column]), int(
            (found.codes < 0).sum()
        )

    whole = Partitions.of(design, frame, column)
    levels, unlabelled = zip(*whole.map(survey), strict=True)
    source = GroupedPartitions(whole, column, _in_use(levels))
    stack = (count_groups(source.labels, column),)
    workings = Workings.of(source)._replace(stack=stack)
    member = source.member
    return Groups.of(
        column, source.labels, workings, sum(unlabelled), member, lambda g: member(g).surveyed()
    )


def _in_use(parts: Sequence[tuple[Sequence[Any], Sequence[Any]]]) -> list[Any]:
    """From each partition's levels, and those of them that it uses."""
    used = {level for _, own in parts for level in own}
    return [level for level in joined_levels(levels for levels, _ in parts) if level in used]


def _delayed(job: Callable[..., Any], *arguments: Any) -> Any:
    from dask.delayed import delayed

    return delayed(job)(*arguments)


def _codes(frame: Any, column: str, labels: Sequence[Any]) -> Array:
    """Each row's place among the labels, or -1."""
    found = as_categories(columns_of(frame, [column])[column])
    [places] = coded({column: found}, {column: labels}).values()
    return np.nan_to_num(places, nan=-1).astype(int)  # type: ignore[no-any-return]


def _place(number: int) -> Place:
    return lambda index, name: f'partition {number}, row {index[0] + 1}, column "{name}"'


def _survey(design: Design, frame: Any, number: int) -> tuple[Any, Any, Any]:
    """The columns with a number in them, those with only text, and the levels: all, and in use.

    Then the clusters' labels, and the number of rows.
    """
    columns = columns_of(frame, design.variables)
    numbers, categories = read_variables(design, columns, _place(number))
    counted = [name for name, values in numbers.items() if (values == values).any()]
    words = [name for name in categories if name not in numbers]
    used = levels_in_use(numbers, categories, (len(frame),))
    levels = {name: (categories[name].levels, used[name]) for name in used}
    clusters = {name: as_categories(columns[name]).levels for name in design.variance.clusters}
    return (counted, words, levels), clusters, len(frame)


def _on_sample(job: Callable[[Sample], T], whole: Partitions, frame: Any, number: int) -> T:
    stated, design, place = whole.stated, whole.design, _place(number)
    numbers, categories = read_variables(stated, columns_of(frame, stated.variables), place)
    variables = numbers | coded(categories, design.levels)
    # Where a column of text is wholly empty, it has been read as missing numbers.
    variables |= {codes_key(name): numbers[name] for name in design.levels.keys() - categories}
    variables |= {label_key(n): _codes(frame, n, labels) for n, labels in whole.clusters.items()}
    if design.variance.lags:
        variables[TIME] = whole.starts[number] + np.arange(len(frame))
    with quietly():
        return job(Sample(design, variables, (len(frame),), place))
