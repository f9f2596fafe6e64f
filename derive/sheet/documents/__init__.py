"""From a document to its statements.

    a format's scanner -> pieces -> cutting -> joining -> assembly -> statements

A new format needs only a scanner, and a row in `_SCANNERS`.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from derive.sheet.documents.assembly import assemble
from derive.sheet.documents.lexing import formula, lex
from derive.sheet.documents.macros import Macros
from derive.sheet.documents.pieces import Break, Math, Piece
from derive.sheet.documents.projects import learn_settings
from derive.sheet.documents.sources import SheetError, Sources, with_plain_newlines
from derive.sheet.documents.tex import tex_pieces
from derive.sheet.statement import Place, Statement

__all__ = ["KINDS", "SheetError", "Sources", "read_file", "read_text"]

MOST_LINES = 1_000_000
KINDS = {
    ".tex": "latex", ".ltx": "latex", ".latex": "latex", ".rnw": "latex", ".md": "markdown",
    ".markdown": "markdown", ".rmd": "markdown", ".qmd": "markdown", ".ipynb": "notebook",
    ".txt": None, ".docx": "mixed",
}  # fmt: skip
_PICTURE = (
    "holds only the look of its formulas; supply the source that it was made from "
    "(.tex, .md, .docx), or type the formulas into a .txt file"
)
_REFUSED = {
    **dict.fromkeys(".pdf .png .jpg .jpeg .gif .webp .heic .tif .tiff .bmp .svg".split(), _PICTURE),  # noqa: SIM905
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages", ".pptx"), "is not read; save it as .docx"),
    **dict.fromkeys((".html", ".htm", ".lyx"), "is not read; supply it as .tex or .md"),
}
_DELIMITED = re.compile(
    r"\$\$|\$(?![\d.,]+\s+[^\W\d_])[^$\n\\_^=]*+[\\_^=][^$\n]*+\$(?!\d)|(?<!\\)\\[(\[]|\\begin\{(?:equa|align|gath|eqn)"
)


def read_file(path: Path, sources: Sources | None = None) -> list[Statement]:
    """`sources`, if given, is left knowing which files were read and which were missing."""
    sources, suffix = sources or Sources(), path.suffix.lower()
    if suffix in _REFUSED:
        raise SheetError(f"{path} {_REFUSED[suffix]}")
    if suffix == ".docx":
        from derive.sheet.documents.word import as_markdown

        return read_text(as_markdown(path, sources), "mixed", str(path), sources)
    with sources.inside(path) as text:
        return read_text(text, KINDS.get(suffix), str(path), sources)


def read_text(
    text: str, kind: str | None = None, name: str = "<text>", sources: Sources | None = None
) -> list[Statement]:
    """`kind` is latex, markdown, notebook, plain or formulas (one to a line); None guesses it."""
    sources = sources or Sources()
    if text.startswith("%PDF-"):
        raise SheetError(f"{name} {_PICTURE}")
    text, macros = with_plain_newlines(text), Macros(sources)
    if kind is None and re.match(r'\s*\{\s*"', text) and '"cells"' in text:
        kind = "notebook"
    if kind != "notebook":
        text = sources.counted(text, name)
        if text.count("\n") > MOST_LINES:
            raise SheetError(f"{name} is longer than the limit of {MOST_LINES:,} lines; split it")
    kind = kind or _guess_kind(text)
    if kind in ("markdown", "notebook"):
        learn_settings(macros)
    return assemble(_SCANNERS[kind](text, Place(name, None, 1), macros), sources)


def _guess_kind(text: str) -> str:
    if re.search(r"\\(?:documentclass|begin\{document\}|(?:sub)?section\*?\{)", text):
        return "latex"
    return "mixed" if _DELIMITED.search(text) else "plain"


def _formula_pieces(text: str, place: Place, macros: Macros) -> Iterator[Piece]:
    for number, line in enumerate(text.split("\n")):
        here = replace(place, line=place.line + number)
        if _DELIMITED.search(line):
            yield from _SCANNERS["markdown"](line, here, macros)
        elif "\\" in line:
            yield from formula(macros.expand(lex(line, here)), display=True)
        else:
            yield Math(line, ((0, here),), display=True, latex=False)


def _notebook_pieces(text: str, place: Place, macros: Macros) -> Iterator[Piece]:
    try:
        cells = [(_cell_type(cell), "".join(cell["source"])) for cell in json.loads(text)["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise SheetError(f"{place.file} is not a Jupyter notebook of version 4: {error}") from None
    for number, (kind, source) in enumerate(cells, 1):
        if magic := re.match(r"%%(?:latex|markdown)\b", source):
            kind, source = "markdown", source[magic.end() :]
        if kind == "markdown":
            source = macros.sources.counted(source, place.file)
            yield from _SCANNERS["markdown"](source, replace(place, cell=number), macros)
        yield Break(blank_line=kind == "markdown")


def _cell_type(cell: dict[str, Any]) -> str:
    """A raw cell is printed if it holds Quarto's header, or is marked as LaTeX or Markdown."""
    if cell["cell_type"] != "raw":
        return str(cell["cell_type"])
    settings = cell.get("metadata", {})
    marked = settings.get("raw_mimetype") or settings.get("format") or ""
    header = "".join(cell["source"]).startswith("---")
    return "markdown" if header or marked.endswith(("latex", "markdown")) else "raw"


def _on_use(module: str, *source: object, **options: bool) -> Iterator[Piece]:
    """Reading LaTeX, as every handout does, need not wait for the other scanners to load."""
    scanner = getattr(import_module(f"{__name__}.{module}"), f"{module}_pieces")
    yield from scanner(*source, **options)


_SCANNERS: dict[str, Callable[[str, Place, Macros], Iterable[Piece]]] = {
    "latex": tex_pieces,
    "markdown": partial(_on_use, "markdown"),
    "mixed": partial(_on_use, "markdown", mixed=True),
    "notebook": _notebook_pieces,
    "plain": partial(_on_use, "plain"),
    "formulas": _formula_pieces,
}
