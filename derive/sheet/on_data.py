"""Both sides of each claim on the user's own data."""

from collections.abc import Mapping
from contextlib import suppress
from math import isfinite
from pathlib import Path

from derive.calculus.decision import OutOfReach
from derive.model.model import Model
from derive.proof.evaluate import Sample, Undefined, evaluate, sample_of
from derive.proof.witness import Assertion
from derive.sheet.ruling import Key
from derive.sheet.scalar.trials import Trial
from numeric.categories import Categories
from numeric.kernel.cells import DataError, places_in, read_cells
from numeric.tables import TableError, read_table


def on_data(
    claims: Mapping[Key, Trial], path: Path, model: Model | None
) -> tuple[dict[Key, tuple[float, float]], tuple[str, ...]]:
    """The values, and notes. A claim with a parameter or a condition in it has none."""
    samples: dict[tuple[str, ...], Sample | None] = {}
    values, notes, refusals = {}, [], []
    for key, trial in claims.items():
        sides, fit = trial.sides, trial.reading.fit
        if not sides or sides.conditions or Assertion(sides.left, sides.right).symbolic:
            continue
        variables = model.variables if model else tuple(sorted(fit.regression.variables))
        if variables not in samples:
            try:
                samples[variables] = sample = _sample(path, variables, model)
                notes.append(f"data: {sample.n} rows of {', '.join(variables)} from {path.name}")
            except TableError as refusal:
                samples[variables] = None
                refusals.append(refusal)
        if found := samples[variables]:
            with suppress(OutOfReach, Undefined):
                values[key] = (
                    float(evaluate(sides.left, found)),
                    float(evaluate(sides.right, found)),
                )
    if refusals and not notes:
        advice = '\nsay which columns the sheet means: --model "wage ~ educ"'
        raise TableError(f"{refusals[0]}{advice if path.is_file() and not model else ''}")
    return values, tuple(notes)


def _sample(path: Path, variables: tuple[str, ...], model: Model | None) -> Sample:
    table, columns = read_table(path, variables), []
    for name, cells in table.items():
        cells = cells.operands() if isinstance(cells, Categories) else cells
        if isinstance(read_cells(cells, name, places_in(table)), Categories):
            raise DataError(f'column "{name}" holds categories, and a formula needs numbers')
        columns.append([float("nan") if cell is None else cell for cell in cells.tolist()])
    rows = [row for row in zip(*columns, strict=True) if all(map(isfinite, row))]
    if not rows:
        raise DataError(f"{path} has no row with a number in each of {', '.join(variables)}")
    data = dict(zip(table, zip(*rows, strict=True), strict=True))
    # A term such as log(x) is a variable of its own to the reading.
    raw = sample_of(data)
    for term in model.terms() if model else ():
        try:
            data[term.name] = tuple(evaluate(term.column, raw, row) for row in range(raw.n))
        except Undefined:
            raise DataError(f"{term.name} is not defined in every row of {path}") from None
    return sample_of(data)
