"""Stata and Parquet: files whose columns have types."""

import struct
from base64 import b64decode
from typing import Any, BinaryIO

import numpy as np

from numeric.categories import Categories, declared_categories, is_category_type
from numeric.tables.columns import Cells, arrow_cells, filled
from numeric.tables.names import TableError
from numeric.tables.numerals import Custom
from numeric.tables.table import Request, Table

TYPED = Custom(typed=True)


def read_stata(stream: BinaryIO, request: Request) -> Table:
    import pandas as pd

    def read(labelled: bool) -> pd.DataFrame:
        stream.seek(0)
        return pd.read_stata(
            stream, columns=[*stored.values()], convert_dates=False, convert_categoricals=labelled
        )

    try:
        with pd.read_stata(stream, iterator=True) as reader:
            header = list(reader.variable_labels())
            stored = {name: header[place] for name, place in request.places(header).items()}
            has_labels = bool(reader.value_labels())
        codes = read(labelled=False)
        worded = read(labelled=True) if has_labels else codes
    except TableError:
        raise
    except (ValueError, LookupError, StopIteration, struct.error) as error:
        cause = str(error).strip().partition(". ")[0]  # The rest is advice on calling pandas.
        raise TableError(f"{request.source} cannot be read as a Stata file: {cause}") from None

    columns: dict[str, Cells | Categories] = {}
    for name, column in stored.items():
        # Codes are numbers if they are a dummy's, or if only some of them have labels.
        labelled = is_category_type(worded[column].dtype) and all(
            isinstance(level, str) for level in worded[column].dropna().unique()
        )
        dummy = codes[column].dropna().isin((0, 1)).all() and name not in request.labels
        cells = codes[column].to_numpy()
        columns[name] = _labelled(cells, worded[column]) if labelled and not dummy else cells
    return filled(Table(request.source, range(1, len(codes) + 1)), columns, request, TYPED)


def _labelled(codes: Any, labels: Any) -> Categories:
    """In the order of the codes."""
    numbers, firsts, places = np.unique(codes, return_index=True, return_inverse=True)
    known = ~np.isnan(numbers)
    levels = tuple(labels.iloc[firsts[known]])
    return Categories(np.where(known[places], places, -1), levels, tuple(numbers[known].tolist()))


def read_parquet(stream: BinaryIO, request: Request) -> Table:
    from pyarrow import ArrowException, BufferReader, ipc, parquet, types

    try:
        file = parquet.ParquetFile(stream)
        header = file.schema_arrow.names
        stored = {name: header[place] for name, place in request.places(header).items()}
        arrow = file.read(list(stored.values()))
        # Arrow restores only categories of text, but keeps a record of the types that it wrote.
        record = (file.metadata.metadata or {}).get(b"ARROW:schema")
        written = ipc.read_schema(BufferReader(b64decode(record))) if record else arrow.schema
    except ArrowException as error:
        raise TableError(f"{request.source} cannot be read as Parquet: {error}") from None

    columns: dict[str, Cells | Categories] = {}
    for name, column in stored.items():
        kind = arrow[column].type
        if types.is_nested(getattr(kind, "storage_type", kind)):
            raise TableError(f'{request.source}, column "{name}" holds lists or records')
        if any(field.name == column and is_category_type(field.type) for field in written):
            # Numbers have lost their order, and are sorted.
            maker = arrow if is_category_type(kind) else None
            if categories := declared_categories(arrow[column].dictionary_encode(), maker):
                columns[name] = categories
                continue
        columns[name] = arrow_cells(arrow[column])
    return filled(Table(request.source, range(1, len(arrow) + 1)), columns, request, TYPED)
