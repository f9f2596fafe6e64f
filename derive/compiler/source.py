"""Any term that data can give, as the source of a Python function of the data."""

from collections.abc import Callable
from contextlib import suppress
from textwrap import indent
from typing import Any

from derive.calculus import matrices as m
from derive.calculus.term import SINGLE, UNIT, Term
from derive.calculus.walking import placed
from derive.compiler.centring import Centring
from derive.compiler.code import Code
from derive.compiler.columns import GROUPING, ROW, ROWS, FormulaError, window_for
from derive.compiler.entries import Entries
from derive.compiler.regression import OwnRegression
from numeric.kernel.design import Design

_FUNCTION = """from fractions import Fraction
from numeric.kernel.statistic import CompiledForms

def {name}(data, y=None, **arrays):
    {description!r}

{forms}
    forms = CompiledForms({design}, {columns!r}, [{listed}]{options})
    return forms(data, y, **arrays)
"""


def function_source(
    name: str,
    description: str,
    term: Term,
    own: OwnRegression | None,
    design: str = "estimator().design",
) -> str:
    """`design` is the code that gives the kernel's design of the model."""
    entries = Entries()
    scalars, shape = _scalars(entries, own.in_deviations(term) if own else term)
    window = window_for(ROW, *scalars)
    codes = {"as_written": Code(scalars, window)}
    known = own.through_slopes if own else {}
    centring = Centring({part: entries.at(form) for part, form in known.items()})
    with suppress(FormulaError):  # it may divide by what has cancelled
        centred = Code([entries.at(centring.of(scalar)) for scalar in scalars], window)
        codes |= {"centred": centred} if centred.body != codes["as_written"].body else {}

    columns = [column for code in codes.values() for column in code.columns]
    if own and codes["as_written"].fits:
        columns += (part.name for part in own.model.terms())
    by_row = any(scalar.indices for scalar in scalars) or ROWS in term.rows
    options = {
        "shape": shape,
        "margins": by_row and (window.first.offset - 1, -window.last.offset),
        "groups": {name: name.removeprefix(GROUPING) for name in columns if GROUPING in name},
        "ordered": codes["as_written"].ordered,
    }
    forms = (f"def {title}(sample):\n{indent(code.body, '    ')}" for title, code in codes.items())
    return _FUNCTION.format(
        name=name,
        description=description,
        forms=indent("\n".join(forms), "    "),
        design=design,
        columns=tuple(dict.fromkeys(columns)),
        listed=", ".join(codes),
        options="".join(f", {option}={value!r}" for option, value in options.items() if value),
    )


def compiled(
    description: str, term: Term, own: OwnRegression | None, design: Design
) -> Callable[..., Any]:
    source = function_source("formula", description, term, own, "design")
    made: dict[str, Any] = {"design": design}
    # Whatever the user wrote is in this source only as string literals and plain names.
    exec(compile(source, "<compiled formula>", "exec"), made)
    return made["formula"]  # type: ignore[no-any-return]


def _scalars(entries: Entries, term: Term) -> tuple[list[Term], tuple[int, ...]]:
    """Its entries in a typical row of the data, and their shape."""
    if len(term.indices) + (term.rows + term.columns).count(ROWS) > 1:
        raise FormulaError("the formula has a value for each pair of rows; sum over one of them")
    if ROWS in term.columns or (ROWS in term.rows and UNIT in term.rows):
        raise FormulaError("a result may have a row for each row of the data, but no column")
    term = placed(term, dict.fromkeys(term.indices, ROW))
    rows = [(0, ROW)] if ROWS in term.rows else m.places(term.rows)
    scalars = [entries.at(term, row, across) for row in rows for across in m.places(term.columns)]
    return scalars, tuple(len(size) for size in term.shape if size not in (SINGLE, (ROWS,)))
