"""A file as it is stored, so that a few characters can be changed and no other byte."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from derive.sheet.documents.sources import decode

Span = tuple[int, int]

_CODECS = ("utf_8", "utf_16_le", "utf_16_be", "cp1252")
_LINE_END = re.compile(r"\r\n|\r|\n")
_JSON_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"(\s*:)?')
_JSON_CHARACTER = re.compile(r"(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.")


@dataclass(frozen=True, order=True)
class Splice:
    """Put `new` in the place of the characters from `start` up to `end`."""

    start: int
    end: int
    new: str = field(compare=False)  # so that two at one place keep their order


def spliced(text: str, splices: Iterable[Splice]) -> str:
    for splice in sorted(splices)[::-1]:
        text = text[: splice.start] + splice.new + text[splice.end :]
    return text


@dataclass(frozen=True)
class Passage:
    """Some lines as they are read, with the span of each character in the stored text."""

    text: str
    spans: list[Span]


@dataclass(frozen=True)
class Stored:
    """`text` keeps its byte order mark and its line ends, and in `codec` it is the file."""

    text: str
    codec: str = "utf_8"

    @staticmethod
    def at(path: Path) -> "Stored | None":
        """None if its text would not give its bytes back."""
        content = path.read_bytes()
        text = decode(content, path).removeprefix("\ufeff")
        ways = (Stored(mark + text, codec) for codec in _CODECS for mark in ("", "\ufeff"))
        return next((way for way in ways if way.text.encode(way.codec, "ignore") == content), None)

    @property
    def content(self) -> bytes:
        return self.text.encode(self.codec)

    @cached_property
    def line_starts(self) -> list[int]:
        return _line_starts(self.text)

    def passage(self, cell: int | None, first: int, last: int) -> Passage:
        if cell is None:
            start, end = _lines(self.line_starts, len(self.text), first, last)
            return Passage(self.text[start:end], [(at, at + 1) for at in range(start, end)])
        source = self._cells[cell - 1]["source"]
        characters = [
            character
            for string in ([source] if isinstance(source, int) else source)
            for found in [_JSON_STRING.match(self.text, string)]
            if found
            for character in _JSON_CHARACTER.finditer(self.text, *found.span(1))
        ]
        text = "".join(json.loads(f'"{character[0]}"') for character in characters)
        start, end = _lines(_line_starts(text), len(text), first, last)
        return Passage(text[start:end], [character.span() for character in characters[start:end]])

    def spelled(self, cell: int | None, new: str) -> str:
        """New text as this file would hold it."""
        return new if cell is None else json.dumps(new, ensure_ascii=self.text.isascii())[1:-1]

    @cached_property
    def _cells(self) -> list[dict[str, int | list[int]]]:
        """A notebook's cells, with each string's offset in the place of the string."""
        offsets = _JSON_STRING.sub(lambda s: s[0] if s[2] else str(s.start()), self.text)
        return list(json.loads(offsets.removeprefix("\ufeff"))["cells"])


def _line_starts(text: str) -> list[int]:
    return [0, *(found.end() for found in _LINE_END.finditer(text))]


def _lines(starts: list[int], length: int, first: int, last: int) -> Span:
    start, end = (starts[line] if line < len(starts) else length for line in (first - 1, last))
    return start, end
