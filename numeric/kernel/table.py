"""A fit's numbers as a table, in plain text and in HTML."""

import math
from collections.abc import Mapping
from html import escape
from typing import Any

from numeric.kernel.design import Design, name_of
from numeric.kernel.wald import in_words

_HEADINGS = {
    "coefficients": ("estimate", ".7g"),
    "standard_errors": ("std. error", ".5g"),
    "t_statistics": ("t", ".4g"),
    "p_values": ("p", ".3g"),
    "lower_95": ("lower 95%", ".5g"),
    "upper_95": ("upper 95%", ".5g"),
}


def as_text(design: Design, numbers: Mapping[str, Any]) -> str:
    return text_table(_title(design), numbers, _notes(design, numbers))


def as_html(design: Design, numbers: Mapping[str, Any]) -> str:
    return html_table(_title(design), numbers, _notes(design, numbers))


def text_table(title: str, numbers: Mapping[str, Any], notes: list[str]) -> str:
    rows = _rows(numbers)
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = [
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows
    ]
    return "\n".join([title, "", *lines, "", *notes])


def html_table(title: str, numbers: Mapping[str, Any], notes: list[str]) -> str:
    def row(cells: list[str], tag: str) -> str:
        name, *rest = map(escape, cells)
        return f"<tr><th>{name}</th>{''.join(f'<{tag}>{cell}</{tag}>' for cell in rest)}</tr>"

    head, *body = _rows(numbers)
    return (
        f"<table><caption>{escape(title)}</caption>"
        f"<thead>{row(head, 'th')}</thead>"
        f"<tbody>{''.join(row(cells, 'td') for cells in body)}</tbody></table>"
        f"<p>{'<br>'.join(map(escape, notes))}</p>"
    )


def _shown(number: float, form: str) -> str:
    return "-" if math.isnan(number) else format(number + 0.0, form)


def _rows(numbers: Mapping[str, Any]) -> list[list[str]]:
    rows = [["", *(heading for heading, _ in _HEADINGS.values())]]
    for name in numbers["coefficients"]:
        shown = name if name.isprintable() else repr(name)[1:-1]  # a level is the data's own text
        rows.append([shown, *(_shown(numbers[key][name], f) for key, (_, f) in _HEADINGS.items())])
    return rows


def _title(design: Design) -> str:
    criteria = {
        f", weighted by {name_of(design.weights or ())}": design.weights,
        f", with a ridge penalty of {float(design.penalty):g}": design.penalty,
        f", with the instruments {', '.join(map(name_of, design.instruments))}": design.instruments,
        ", under restrictions": design.restrictions,
        f", absorbing {' and '.join(map(name_of, design.effects))}": design.effects,
        f"; {design.variance}": design.variance.robust,
    }
    stated = "".join(phrase for phrase, applies in criteria.items() if applies)
    return f"Regression of {name_of(design.response)}{stated}"


def _notes(design: Design, numbers: Mapping[str, Any]) -> list[str]:
    df, restrictions = numbers["degrees_of_freedom"], len(design.restrictions)
    residual_df = numbers["residual_degrees_of_freedom"]
    cause = "a missing value or no weight" if design.weights else "a missing value"
    dropped = f", after dropping {numbers['dropped']:,} with {cause}" * bool(numbers["dropped"])
    notes = [
        f"n = {numbers['n']:,} rows{dropped}",
        f"residual standard deviation = {_shown(numbers['residual_sd'], '.6g')}, "
        f"on {max(residual_df, 0):,} degrees of freedom",
        f"R² = {_shown(numbers['r_squared'], '.6f')}, "
        f"adjusted R² = {_shown(numbers['adjusted_r_squared'], '.6f')}"
        + " (uncentred, as there is no intercept)"
        * (not design.intercept and not design.effects),
    ]
    if design.effects:
        count = numbers["n"] - design.free - residual_df
        notes[0] += f"; the effects take {count:,} degrees of freedom"
        notes[-1] += f", within R² = {_shown(numbers['within_r_squared'], '.6f')}"
    if design.variance.clusters:
        fewer = " in the coarser clustering" * len(design.variance.clusters[1:])
        notes.append(f"{df + 1:,} clusters{fewer}, so t and F have {df:,} degrees of freedom")
        if residual_df > 0 and any(map(math.isnan, numbers["standard_errors"].values())):
            notes.append("a dash marks a negative variance, which two-way clusters can give")
    if design.labels and (design.lags or design.variance.lags) and not design.panel:
        notes.append("lags go by the order of the rows; in a panel, give --panel UNIT,TIME")
    if not math.isnan(numbers["f_statistic"]):
        below = df - restrictions * (not design.variance.clusters)
        hypothesis = "the restrictions" if restrictions else "all slopes being zero"
        tested = restrictions or len(design.regressors)
        notes.append(
            in_words(hypothesis, numbers["f_statistic"], (tested, below), numbers["f_p_value"])
        )
    if design.instruments:
        notes.append(f"instrumented: {', '.join(numbers['first_stage']) or 'none'}")
    for test in (*numbers.get("first_stage", {}).values(), *numbers.get("tests", ())):
        notes.append(in_words(**test))
    return notes
