"""A report as HTML, with its formulas, repairs and counterexamples typeset."""

import re
from collections.abc import Sequence

import jinja2
from markupsafe import Markup, escape
from math_core import LatexError

from derive.formula import tree as t
from derive.formula.reader import ReadError, read
from derive.render.mathml import to_mathml
from derive.sheet import report
from derive.sheet.claim import Claim, Findings
from derive.sheet.locating import as_read

_WORD = re.compile(r"[^\W\d_]{4}")
_MATRIX = re.compile(r"\(\(([^()]*(?:\), \([^()]*)*)\)\)")


def as_html(
    sheets: Sequence[Findings], failures: Sequence[str], explain: bool, whole_page: bool
) -> str:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("derive"),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    return pages.get_template("report.html").render(
        sheets=sheets,
        failures=failures,
        explain=explain,
        whole_page=whole_page,
        claims=[claim for sheet in sheets for claim in sheet.claims],
        report=report,
        typeset=_typeset,
        repair=_repair,
        value=_value,
    )


def _typeset(formula: t.Chain | None, display: bool = True) -> Markup | None:
    """None where its source must be shown instead."""
    if not formula or any(isinstance(member, t.Unreadable) for member in formula.members):
        return None
    try:
        return Markup(to_mathml(formula, display))
    except (LatexError, RecursionError):
        return None


def _repair(claim: Claim) -> Markup | None:
    return _typeset(as_read(claim.suggestion or "", claim))


def _value(text: str) -> Markup:
    """A name, number, column or matrix of a counterexample. Words ("undefined") stay words."""
    indexed = re.sub(r"_(\d+(?:,\d+)*)", r"_{\1}", text)
    indexed = re.sub(r"(?<![\w.])(\d+)/(\d+)(?![\w.])", r"\\frac{\1}{\2}", indexed)
    if rows := _MATRIX.fullmatch(indexed):
        cells = rows[1].replace("), (", r" \\ ").replace(",", " &")
        indexed = rf"\begin{{pmatrix}} {cells} \end{{pmatrix}}"
    try:
        return _typeset(None if _WORD.search(text) else read(indexed), False) or escape(text)
    except ReadError:
        return escape(text)
