"""Both sides of each claim on the user's own data."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from unicodedata import normalize

from derive.calculus import matrices as m
from derive.calculus.claims import Relation
from derive.calculus.term import Term, Value, Variable
from derive.calculus.walking import rewritten
from derive.compiler.columns import ROWS, FormulaError
from derive.compiler.source import compiled
from derive.sheet.meaning.claims import Meaning, meaning_of
from derive.sheet.meaning.reading import Layer
from derive.sheet.ruling import Key
from numeric.kernel.batch import complete_batches
from numeric.kernel.cells import DataError
from numeric.kernel.statistic import plain_design, read_numbers
from numeric.tables import TableError, read_table


def on_data(
    meanings: Mapping[Key, Meaning], path: Path, modelled: bool
) -> tuple[dict[Key, tuple[float, float]], tuple[str, ...]]:
    """The values, and notes. A claim with a parameter or a condition in it has none."""
    claims = dict(_in_data_alone(meanings))
    table, columns, refusals = dict[str, Any](), dict[Variable, str](), list[TableError]()
    for variable in sorted({v for sides in claims.values() for v in sides.variables}, key=str):
        spelled = normalize("NFKC", variable.name).strip("`")
        numbered = spelled[:1] + "_" + spelled[1:]
        for name in dict.fromkeys([spelled, variable.name, spelled.swapcase(), numbered]):
            try:
                table |= read_table(path, [name])
                columns[variable] = name
                break
            except TableError as refusal:
                refusals.append(refusal)
    claims = {key: sides for key, sides in claims.items() if sides.variables <= columns.keys()}
    if refusals and not claims:
        advice = '\nsay which columns the sheet means: --model "wage ~ educ"'
        raise TableError(f"{refusals[0]}{advice if path.is_file() and not modelled else ''}")
    if not table:
        return {}, ()

    def in_columns(part: Term) -> Term | None:
        if isinstance(part, Value) and part.variable in columns:
            return Variable(columns[part.variable], (ROWS,))(*part.positions)
        return None

    design, values = plain_design(list(table)), {}
    ((*_, complete),) = complete_batches(read_numbers(design, table), {})
    for key, sides in claims.items():
        with suppress(FormulaError, DataError):
            left, right = compiled("a claim", rewritten(sides, in_columns), None, design)(table)
            values[key] = float(left), float(right)
    return values, (f"data: {complete.last} rows of {', '.join(table)} from {path.name}",)


def _in_data_alone(meanings: Mapping[Key, Meaning]) -> Iterator[tuple[Key, Term]]:
    """The two sides of each claim that is about numbers which the columns give."""
    for key, meaning in meanings.items():
        if (reading := meaning.reading).layer is Layer.FORMAL:
            meaning = meaning_of(reading.link, reading.scope, reading.picks, Layer.USUAL)
        if isinstance(claim := meaning.claim, Relation) and claim.left.scalar:
            sides = m.stacked([claim.left, claim.right])
            observed = all(v.axes == (ROWS,) and not v.random for v in sides.variables)
            if observed and sides.variables and not (sides.indices or meaning.premises):
                yield key, sides
