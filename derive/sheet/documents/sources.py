"""The files of one sheet: its own, and those that it includes."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from derive.sheet.statement import Directive, Place
from numeric.errors import Error
from numeric.text import decoded

LARGEST = 10_000_000
LARGEST_FILE = 500_000_000  # with its pictures and outputs, which are not read
MOST_FILES = 2000
DEEPEST = 30
_PICTURE = re.compile(r";base64,[A-Za-z0-9+/=]+")


class SheetError(Error):
    """A document that cannot be read at all."""


def check_size(size: int, name: object) -> None:
    if size > LARGEST:
        raise SheetError(f"{name} is larger than the limit of 10 MB for a sheet; split it")


def decode(content: bytes, name: object) -> str:
    if len(content) > LARGEST_FILE:
        raise SheetError(f"{name} is larger than the limit of 500 MB for a file; split it")
    text = decoded(content)
    if text is None or "\0" in text:
        raise SheetError(f"{name} is not a text file: it holds binary data, such as a NUL byte")
    return text


class Sources:
    """Reads files within the limits, and keeps account of them.

    files     all that were read for the sheet, resolved
    included  those whose formulas became part of it
    project   the settings file at the top of its Quarto, bookdown or MyST project
    notes     what the reader of the report should know
    missed    what should have been checked and was not, by the place that calls for it
    drafts    text to read in the place of some files, by their resolved paths
    """

    def __init__(self, drafts: Mapping[Path, str] | None = None) -> None:
        self.drafts = drafts or {}
        self.files: list[Path] = []
        self.included: set[Path] = set()
        self.project: Path | None = None
        self.notes: list[str] = []
        self.missed: dict[Place, dict[str, None]] = {}
        self._open: list[Path] = []
        self._size = 0

    @property
    def home(self) -> Path | None:
        """The folder of the sheet's own file. Text that came from no file includes none."""
        return self._open[0].parent if self._open else None

    @property
    def beside(self) -> tuple[Path, ...]:
        """The folder of the file that is being read."""
        return tuple(path.parent for path in self._open[-1:])

    @property
    def unchecked(self) -> tuple[str, ...]:
        return tuple(_at(place, what) for place, whats in self.missed.items() for what in whats)

    def read(self, path: Path) -> str:
        self.files.append(path.resolve())
        if len(self.files) > MOST_FILES:
            raise SheetError(f"{path}: a sheet may include at most {MOST_FILES:,} files")
        if (text := self.drafts.get(self.files[-1])) is None:
            with path.open("rb") as file:
                text = decode(file.read(LARGEST_FILE + 1), path)
        # The sheet's own file is counted by its reader, which knows what is text in its format.
        return self.counted(text, path) if self.files[1:] else text

    def counted(self, text: str, name: object) -> str:
        """The text as it is read, without embedded pictures, once it is known to fit the sheet."""
        text = _PICTURE.sub(";base64,", with_plain_newlines(text))
        self._size += len(text)
        check_size(self._size, f"{self.files[0].name} with {name}" if self.files[1:] else name)
        return text

    def is_open(self, path: Path) -> bool:
        return any(path.resolve() == holder.resolve() for holder in self._open)

    @contextmanager
    def inside(self, path: Path) -> Iterator[str]:
        """The text of a file, which may not be included again while it is being read."""
        if self.is_open(path):
            raise SheetError(f"{path} includes itself, directly or through other files")
        if len(self._open) > DEEPEST:
            raise SheetError(f"{path}: files may include each other at most {DEEPEST} deep")
        self._open.append(path)
        yield self.read(path)
        self._open.pop()

    @staticmethod
    def find(name: str, suffixes: tuple[str, ...], folders: Iterable[Path]) -> Path | None:
        """A file of one of these kinds, in the first of the folders that has one."""
        for folder in folders:
            for spelled in (name + suffixes[0], name):
                path = folder / spelled
                if os.path.isfile(path) and path.resolve().suffix.lower() in suffixes:
                    short = Path(os.path.normpath(path))  # the same file, but for a link before ..
                    return short if short.resolve() == path.resolve() else path
        return None

    def note(self, place: Place, note: str) -> None:
        self.notes.append(_at(place, note))

    def waives(self, comment: Directive) -> bool:
        """`derive: ignore` accepts what was missed on its line, and then covers nothing else."""
        return comment.kind == "ignore" and bool(self.missed.pop(comment.place, None))

    def miss(self, place: Place, what: str) -> None:
        self.missed.setdefault(place, {})[what] = None


def _at(place: Place, what: str) -> str:
    parts = (place.file, place.cell and f"cell {place.cell}", place.line)
    return f"{':'.join(str(part) for part in parts if part)}: {what}" if place.file else what


def with_plain_newlines(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
