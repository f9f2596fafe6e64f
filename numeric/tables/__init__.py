"""Read named columns from a data file: what the clean file gives, or the reason why not."""

import os
import sys
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path

from numeric.tables.delimited import read_delimited
from numeric.tables.names import TableError
from numeric.tables.stored import read_parquet, read_stata
from numeric.tables.table import Request, Table
from numeric.tables.workbook import read_workbook

__all__ = ["Table", "TableError", "read_table"]

READERS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
    ".dta": read_stata,
}


def read_table(
    path: str | os.PathLike[str], names: Iterable[str], labels: Iterable[str] = ()
) -> Table:
    """`labels` are the columns that name categories or groups. The path `-` is standard input."""
    file, piped = Path(path), str(path) == "-"
    source = "standard input" if piped else str(path)
    request = Request(source, tuple(dict.fromkeys(names)), frozenset(labels))
    try:
        with BytesIO(sys.stdin.buffer.read()) if piped else file.open("rb") as stream:
            reader = READERS.get(file.suffix.lower(), read_delimited)
            return reader(stream if stream.seekable() else BytesIO(stream.read()), request)
    except OSError as error:
        raise TableError(f"cannot read {source}: {error.strerror or error}") from None
