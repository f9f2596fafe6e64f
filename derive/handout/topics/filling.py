"""Fill a topic's template, in Jinja's sandbox. Whatever it prints stays a value, never markup."""

import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import jinja2
import numpy as np
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup
from numpy.typing import ArrayLike

from derive.formula.latex import to_latex
from derive.formula.reader import read
from derive.formula.tree import Node, Symbol, equation
from derive.handout.draft import Draft
from derive.handout.topics.markup import Held, LessonError
from derive.handout.topics.study import Regression, Study, logit_steps
from derive.handout.worked import figures
from derive.handout.worked.arithmetic import Calculation, fixed
from derive.handout.worked.example import Example
from derive.model.model import Model
from derive.model.settings import TEMPLATES
from derive.render.document import Figure, Series
from derive.render.templating import DIALECT, located
from numeric.kernel.cells import DataError
from numeric.kernel.distributions import f_tail, t_quantile

FOLDER = TEMPLATES / "topics"
ORDINARY = "an intercept and a regressor, and no weights, penalty or restrictions"
DIGITS = 4
MOST_POINTS = 1000
SMALLEST_CHANCE = 0.001


class _Sandbox(ImmutableSandboxedEnvironment):
    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """numpy's methods can write files."""
        numerical = isinstance(obj, np.ndarray | np.generic)
        return not numerical and super().is_safe_attribute(obj, attr, value)


def filled(source: str, file: str, draft: Draft, example: Example | None, held: Held) -> str:
    """Where the data do not allow its worked numbers, a warning says why they are left out."""

    def omit(cause: object) -> None:
        warnings.warn(f"{file} has no worked numbers: {cause}", stacklevel=2)

    def needs(present: object, what: str) -> bool:
        if not present:
            omit(f"they need {what}")
        return bool(present)

    data = (
        Study(example, draft) if example and needs(_is_ordinary(example.model), ORDINARY) else None
    )

    def printed(value: object) -> object:
        if isinstance(value, Markup | int | jinja2.Undefined):
            return value
        if isinstance(value, float) and not math.isfinite(value):
            raise DataError("one of them is not defined on these data")
        return Markup(held(value))

    environment = _Sandbox(loader=jinja2.FileSystemLoader(FOLDER), finalize=printed, **DIALECT)
    environment.filters |= FILTERS | {"term": draft.in_terms}
    values = {"assumption": draft.assumption, "random_sampling": draft.random_sampling}
    values["full"] = draft.shows("full")
    values |= FUNCTIONS | {"needs": needs}
    try:
        template = environment.from_string(source)
        with np.errstate(all="ignore"):
            try:
                return template.render(values, data=data)
            except (DataError, ZeroDivisionError) as refusal:
                omit(refusal)
                return template.render(values, data=None)
    except Exception as error:  # a template's expressions can raise anything
        raise LessonError(located(error, file)) from None


def _is_ordinary(model: Model) -> bool:
    varied = model.weights or model.ridge or model.constraints
    return bool(model.regressors and (model.intercept or model.effects) and not varied)


def _work(formula: str, **operands: float) -> Markup:
    """The formula in numbers, with digits enough to give its result. The judge checks that."""
    if not all(map(math.isfinite, operands.values())):
        raise DataError("one of them is not defined on these data")
    exact: dict[Node, Fraction] = {Symbol(n): Fraction(f"{v:.15g}") for n, v in operands.items()}
    calculation, tree, result = Calculation(DIGITS, exact), read(formula).members[0], Symbol("")
    calculation.compute(result, tree)
    calculation.settle()
    line = equation(calculation.substituted(tree), calculation.number(result))
    return Markup(f"${to_latex(line)}$")


def _series(draw: Callable[..., Series], x: ArrayLike, y: ArrayLike, *style: str) -> Series:
    return draw(np.asarray(x, float), np.asarray(y, float), *style)


def _figure(x_label: str, y_label: str, *series: Series) -> Figure:
    """The words that follow it in its paragraph become its caption."""
    return Figure((), x_label, y_label, series)


def _t_density(t: figures.Array, df: int) -> figures.Array:
    scale = math.lgamma((df + 1) / 2) - math.lgamma(df / 2) - math.log(df * math.pi) / 2
    return np.exp(scale - (df + 1) / 2 * np.log1p(t**2 / df))


FUNCTIONS: dict[str, Any] = {
    "regress": Regression,
    "logit_steps": logit_steps,
    "work": _work,
    "chance": lambda p: f"<{SMALLEST_CHANCE}" if p < SMALLEST_CHANCE else fixed(Fraction(p), 3),
    "critical": lambda df: float(t_quantile(0.05, df)),
    "f_tail": f_tail,
    "chi_tail": lambda statistic, df: f_tail(statistic / df, df, 1e8),
    "t_density": _t_density,
    "normal_density": lambda z: np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi),
    "exp": lambda x: np.exp(x),
    "log": lambda x: np.log(x),
    "pi": math.pi,
    "array": lambda numbers: np.array(numbers, float),
    "grid": lambda low, high, count=81: np.linspace(low, high, min(count, MOST_POINTS)),
    "points": partial(_series, figures.points),
    "line": partial(_series, figures.line),
    "figure": _figure,
    "sketch": lambda *parts: replace(_figure(*parts), ticks=False),
}
FILTERS: dict[str, Any] = {
    "total": lambda column: np.sum(column),
    "mean": lambda column: np.mean(column),
    "abs": lambda column: np.abs(column),
    "median": lambda column: np.median(column),
    "sd": lambda column: np.std(column, ddof=1),
    "least": lambda column: np.min(column),
    "greatest": lambda column: np.max(column),
    "descending": lambda column: np.argsort(-column, kind="stable").tolist(),
}
