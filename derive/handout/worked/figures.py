"""The worked example's figures."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from derive.handout.draft import Blocks, Draft
from derive.render.document import Figure, Heading, Paragraph, Series

Array = NDArray[np.float64]

MOST_POINTS = 1000


@dataclass(frozen=True)
class Fitted:
    """`regressors` has a column for each slope, and `weights` are ones where there are none."""

    regressors: Array
    response: Array
    weights: Array
    residuals: Array
    slopes: Array


def figures(draft: Draft, data: Fitted) -> Blocks:
    model, words = draft.model, draft.prose.plain
    name, terms = model.response.name, model.regressors
    fitted, residuals = data.response - data.residuals, data.residuals
    if not terms:
        rows = np.arange(1.0, len(fitted) + 1)
        series = points(rows, data.response), line(rows, fitted)
        yield from _slide(draft, "mean")
        yield Figure(draft.text("figures.mean"), words("figures.row"), name, series)
        return
    variables = {variable for term in terms for variable in term.variables}
    plain = [place for place, term in enumerate(terms) if {term.name} == variables]
    if len(terms) == 1 or plain:
        place = plain[0] if plain else 0
        x = data.regressors[:, place]
        series = points(x, data.response), line(x, fitted)
        yield from _slide(draft, "data")
        yield Figure(draft.text("figures.data"), terms[place].name, name, series)
    elif draft.projection:
        yield from _slide(draft, "added")
        for place, term in enumerate(terms):
            x = _net_of_the_others(data, place, model.intercept)
            explained = data.slopes[place] * x
            slope = draft.lettering.estimate(place + 1)
            yield Figure(
                draft.text("figures.added", name=term.name, slope=slope),
                words("figures.net", name=term.name),
                words("figures.net", name=name),
                (points(x, explained + residuals), line(x, explained)),
            )
    else:
        series = points(fitted, data.response), line(fitted, fitted)
        yield from _slide(draft, "observed")
        yield Figure(
            draft.text("figures.observed"), words("figures.fitted", name=name), name, series
        )
    series = points(fitted, residuals), line(fitted, 0 * fitted, "dashed")
    labels = words("figures.fitted", name=name), words("figures.residual")
    yield from _slide(draft, "residuals")
    yield Figure(draft.text("figures.residuals"), *labels, series)


def _slide(draft: Draft, figure: str) -> Blocks:
    key = f"slides.figures.{figure}"
    if key in draft.prose.own or not draft.prose.translated:
        yield Paragraph((), (Heading(draft.text(key)),))


def _net_of_the_others(data: Fitted, place: int, intercept: bool) -> Array:
    """One regressor's residuals on all the others."""
    columns = data.regressors
    if intercept:
        columns = columns - np.average(columns, axis=0, weights=data.weights)
    own, others = columns[:, place], np.delete(columns, place, axis=1)
    others = others / np.abs(others).max(axis=0)
    roots = np.sqrt(data.weights)
    slopes = np.linalg.lstsq(others * roots[:, None], own * roots, rcond=0)[0]
    return np.asarray(own - others @ slopes)


def points(x: Array, y: Array, style: str = "points", label: str = "") -> Series:
    """Of points that would be drawn over one another, one is kept. So no outlier is lost."""
    shares = [(axis - axis.min()) / (np.ptp(axis) or 1) for axis in (x, y)]
    cells = 128
    while len(x) > MOST_POINTS:
        across, up = (np.rint(share * cells) for share in shares)
        kept = np.unique(across * (cells + 1) + up, return_index=True)[1]
        x, y, shares, cells = x[kept], y[kept], [share[kept] for share in shares], cells * 3 // 4
    return Series(style, tuple(zip(x.tolist(), y.tolist(), strict=True)), label)


def line(x: Array, y: Array, style: str = "line", label: str = "") -> Series:
    kept = np.unique(np.rint(100 * (x - x.min()) / (np.ptp(x) or 1)), return_index=True)[1]
    return Series(style, tuple(zip(x[kept].tolist(), y[kept].tolist(), strict=True)), label)
