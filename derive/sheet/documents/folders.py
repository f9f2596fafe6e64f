"""The sheets in a set of files and folders."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from derive.sheet.documents import KINDS, SheetError, Sources, read_file, read_text
from derive.sheet.statement import Statement

# In a folder, what tools have made or installed is nobody's notes.
_GENERATED = re.compile(
    r"\..*|node_modules|renv|venv|site-packages|_?build|_(?:book|site|freeze|extensions)|.*_cache"
)
_NOT_NOTES = re.compile(
    r"\.|~\$|(?i:(?:requirements.*|cmake.*)\.txt$|(?:licen[cs]e|copying)(?:[-.]|$))"
)
# An equals sign, but for one of a setting or an address: n = 100, ?id=7.
_SETTING = re.compile(r"(?a)(?<![^\s,;?&#\"])\w++(?:=[\w.%-]*+| = [\d.]++)(?![^\s,;&\"])")
_EQUATION = re.compile(r"[=≡≤≥]|\\(?:[lg]eq?|equiv)\b")


@dataclass(frozen=True)
class Sheet:
    name: str
    statements: list[Statement]
    sources: Sources


def sheet_of_text(text: str, kind: str | None, name: str) -> Sheet:
    sources = Sources()
    return Sheet(name, read_text(text, kind, name, sources), sources)


def sheet_of_file(path: Path, drafts: Mapping[Path, str]) -> Sheet:
    """As it would be if these texts were saved."""
    sources = Sources(drafts)
    return Sheet(str(path), read_file(path, sources), sources)


def read_paths(paths: Iterable[Path]) -> tuple[list[Sheet], list[str]]:
    """The sheets in files and folders, and why any failed. An included file is not read twice."""
    sheets: dict[Path, Sheet] = {}
    included: set[Path] = set()
    failures: list[str] = []
    for path in paths:
        files = list(_sheets_in(path, failures)) if path.is_dir() else [path]
        if not files:
            failures.append(f"{path} holds no file of these kinds: {' '.join(KINDS)}")
        for file in (file for file in files if file.resolve() not in included):
            sources = Sources()
            try:
                sheets[file.resolve()] = Sheet(str(file), read_file(file, sources), sources)
                included |= sources.included
            except OSError as error:
                hint = "; a formula goes after -e" * ("=" in file.name)
                failures.append(f"{error.filename or file}: {error.strerror}{hint}")
            except SheetError as error:
                if _is_data(file, named=file == path):
                    sources.notes.append("not read: it holds data, and no formula")
                    sheets[file.resolve()] = Sheet(str(file), [], sources)
                else:
                    failures.append(str(error))
            except Exception as fault:  # it costs this sheet, and not the others
                failures.append(f"{file} was not read, through a fault in derive: {fault!r}")
    return [sheet for file, sheet in sheets.items() if file not in included], failures


def _is_data(file: Path, named: bool) -> bool:
    """Whether a .txt file that was refused has nothing to check. One named as binary is a slip."""
    if file.suffix.lower() != ".txt":
        return False
    try:
        text = Sources().read(file)
    except SheetError:
        return not named
    lines = (line for line in text.splitlines() if _EQUATION.search(line))
    return not text.startswith("%PDF-") and not any(
        _EQUATION.search(_SETTING.sub("", line)) for line in lines
    )


def _sheets_in(folder: Path, failures: list[str]) -> Iterator[Path]:
    def failed(error: OSError) -> None:
        failures.append(f"{error.filename}: {error.strerror}")

    seen = set()
    for parent, folders, names in os.walk(folder, onerror=failed, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not _GENERATED.fullmatch(name))
        paths = (Path(parent, name) for name in sorted(names) if not _NOT_NOTES.match(name))
        sheets = (path for path in paths if path.suffix.lower() in KINDS)
        yield from (path for path in sheets if path.is_file() or not path.exists())
