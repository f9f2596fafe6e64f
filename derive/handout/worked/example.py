"""The worked example: the derived formulas on the user's data, and the estimator's check."""

import math
import os
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from derive.estimator.compiled import design_of
from derive.formula.tree import Number, Power
from derive.handout.draft import Blocks, Draft
from derive.handout.prose import joined
from derive.handout.sections import goodness
from derive.handout.worked.arithmetic import column, fixed, float_cell, numeral, reported
from derive.handout.worked.example_data import base_categories, columns_used, exactly, with_dummies
from derive.handout.worked.figures import Fitted, figures
from derive.handout.worked.interpretation import Interpretation, short
from derive.handout.worked.sample import WEIGHT
from derive.handout.worked.working import Working
from derive.model.lettering import RESPONSE, TWO
from derive.model.model import Model
from derive.render.document import Display, Paragraph, Section, Steps, Table, Text
from numeric.check import check
from numeric.kernel.cells import DataError, columns_of, places_in
from numeric.kernel.distributions import f_tail
from numeric.kernel.estimator import fit_sample
from numeric.kernel.reading import read_columns

DIGITS = 5
CHECKED_DIGITS = 15
"""All that a float can be trusted with."""


class Example:
    """`model` is the one given, with dummies in the place of any categories."""

    def __init__(self, model: Model, data: Any, **variance: Any) -> None:
        design = design_of(model).under(**variance)
        if isinstance(data, str | os.PathLike):
            from numeric.tables import read_table

            data = read_table(data, design.variables, [*design.categorical, *design.labels])
        columns = columns_of(data, design.variables, design.mere_labels)
        sample = read_columns(design, columns, places_in(data))
        if len(sample.shape) > 1:
            raise DataError("a worked example needs one sample, and these columns hold several")
        self.sample, self.fit = sample, fit_sample(sample)
        self.checks = check(self.fit)
        self.checked = all(result.passed for result in self.checks)
        self.model = with_dummies(model, sample.design)
        self.design = sample.design
        self.bases = base_categories(sample.design)
        self.columns, self.used = columns_used(sample)

    def write(self, draft: Draft) -> tuple[Section, Section]:
        """The section, and what must be proved of it."""
        groundwork = tuple(goodness.groundwork(draft))
        last = "fit" if self.design.variance.robust else "errors"
        working = Working(draft, exactly(self.columns), DIGITS, last)
        section = Section(draft.title("example.title"), (*groundwork, *self._blocks(working)))
        return section, Section("", (*groundwork, Display(tuple(working.claims()))))

    def _blocks(self, working: Working) -> Blocks:
        draft = working.draft
        yield draft.say("example.lead")
        if left_out := int((~self.used).sum()):
            yield draft.say("example.left_out", count=left_out, rows=len(self.used))
        yield from working.blocks()
        if "test" in working.stages:
            yield _chance_of_f(working)
        robust = self.design.variance.robust
        yield self._sandwich(draft) if robust else draft.say("example.coefficients")
        yield self._coefficients(working)
        if self.checked:
            yield draft.say("example.passed")
        yield from self._interpretation(working)
        if draft.projection and draft.width and self.fit.degrees_of_freedom and not robust:
            yield draft.say("example.anova")
            yield _analysis_of_variance(working)
        yield from figures(draft, self._fitted())
        if not self.checked:
            yield draft.say("example.compiled")
            yield self._comparison(working)
            yield draft.say("example.failed")
            yield self._checks(draft)

    def _sandwich(self, draft: Draft) -> Paragraph:
        """How the robust standard errors in the table were found."""
        variance, say = self.design.variance, draft.say
        if variance.clusters:
            key = "robust.two_way" if variance.clusters[1:] else "robust.clustered"
            first, last = variance.clusters[0], variance.clusters[-1]
            meat = say(key, first=first, second=last, count=int(self.fit.degrees_of_freedom) + 1)
        elif variance.lags:
            meat = say("robust.serial", lags=variance.lags)
        else:
            meat = say(f"robust.{variance.kind}")
        return joined([say("robust.scores"), meat, say("robust.tests")])

    def _coefficients(self, working: Working) -> Table:
        fit, draft = self.fit, working.draft
        columns: dict[str, Sequence[Text]] = {
            "estimate": column((working.values[c] for c in working.coefficients), DIGITS),
            "error": column(fit.standard_errors),
        }
        if not draft.model.ridge:  # a biased estimate has no t statistic
            columns["t"] = [
                (fixed(Fraction(t), 2),) if abs(t) < 1e9 else () for t in fit.t_statistics
            ]
            columns["p"] = [_probability(p) for p in fit.p_values]
        symbols = [(symbol,) for symbol in working.coefficients]
        rows = zip(self._terms(draft), symbols, *columns.values(), strict=True)
        header = (draft.text("example.term"), (), *_headings(draft, *columns))
        return Table(header, tuple(rows), "ll" + "r" * len(columns))

    def _interpretation(self, working: Working) -> Blocks:
        draft, response = working.draft, self.model.response.name
        estimates = [working.values[c] for c in working.coefficients]
        if not draft.width:
            return
        names = [term.name for term in self.model.regressors]
        columns = [self.columns["x", place + 1].high for place in range(len(names))]
        binary = {name for name, c in zip(names, columns, strict=True) if set(c) == {0, 1}}
        interpretation = Interpretation(draft, self.design, frozenset(binary))
        sentences = tuple(interpretation.sentences(estimates[self.model.intercept :], columns))
        yield draft.say("reading.lead")
        yield Steps(sentences) if sentences[1:] else Paragraph(sentences[0])
        notes = []
        if self.model.intercept:
            height = short(estimates[0])
            notes.append(draft.say("reading.intercept", of=response, value=height, name=names[0]))
            if any(c.min() > 0 or c.max() < 0 for c in columns):
                notes.append(draft.say("reading.outside"))
            if share := working.values.get(Power(draft.lettering.correlation, TWO)):
                notes.append(draft.say("reading.share", of=response, share=fixed(100 * share, 1)))
        yield joined([*notes, draft.say("reading.caution")])

    def _comparison(self, working: Working) -> Table:
        rows = tuple(
            (
                (symbol,),
                (numeral(working.values[symbol], CHECKED_DIGITS),),
                float_cell(found, CHECKED_DIGITS),
            )
            for symbol, found in zip(working.coefficients, self.fit.coefficients, strict=True)
        )
        return Table(((), *_headings(working.draft, "by_hand", "by_estimator")), rows, "lrr")

    def _checks(self, draft: Draft) -> Table:
        rows = tuple(
            (
                draft.text(f"example.check_{result.kind}"),
                float_cell(result.error, 2),
                draft.text("example.yes" if result.passed else "example.no"),
            )
            for result in self.checks
        )
        return Table(_headings(draft, "check", "gap", "holds"), rows, "lll")

    def _terms(self, draft: Draft) -> list[Text]:
        intercept = [draft.text("example.intercept")] * self.model.intercept
        return [*intercept, *((term.name,) for term in self.model.regressors)]

    def _fitted(self) -> Fitted:
        response = self.columns[RESPONSE].high
        regressors = [values.high for name, values in self.columns.items() if name[0] == "x"]
        return Fitted(
            np.reshape(regressors, (-1, len(response))).T,
            response,
            self.columns[WEIGHT].high if self.model.weights else np.ones_like(response),
            self.fit.residuals[self.used],
            self.fit.coefficients[self.model.intercept :],
        )


def _chance_of_f(working: Working) -> Paragraph:
    [(statistic, _)] = working.stages["test"]
    count = len(working.draft.model.constraints)
    spare = working.sample.n - len(working.coefficients)
    p = f_tail(np.float64(working.values[statistic]), count, spare)
    return working.draft.say("example.test", count=count, spare=spare, p=_probability(p))


def _analysis_of_variance(working: Working) -> Table:
    draft, lettering, values = working.draft, working.draft.lettering, working.values
    residual, total = values[lettering.notation.residual_sum], values[lettering.total_sum]
    slopes, left = len(draft.model.regressors), working.sample.n - len(working.coefficients)
    explained = total - residual

    squares = [explained, residual, total]
    means = [explained / slopes, residual / left]
    f = (numeral(means[0] / means[1], DIGITS),) if residual else ()
    columns = (
        _headings(draft, "regression", "residual", "total"),
        reported(squares, DIGITS),
        [(Number(str(count)),) for count in (slopes, left, slopes + left)],
        [*reported(means, DIGITS), ()],
        [f, (), ()],
    )
    *rows, footer = zip(*columns, strict=True)
    header = _headings(draft, "source", "squares", "freedom", "mean_square", "f")
    return Table(header, tuple(rows), "lrrrr", (footer,))


def _headings(draft: Draft, *keys: str) -> tuple[Text, ...]:
    return tuple(draft.text(f"example.{key}") for key in keys)


def _probability(p: float) -> Text:
    return () if math.isnan(p) else ("<0.0001",) if p < 1e-4 else (Number(f"{p:.4f}"),)
