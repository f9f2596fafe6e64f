"""What a chapter that is checked alone takes from its book: macros, and where files are found."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from derive.sheet.documents.includes import FROM_HERE, FROM_THE_TOP, INCLUDERS, SUFFIXES, SearchPath
from derive.sheet.documents.macros import Macros
from derive.sheet.documents.sources import SheetError, Sources, with_plain_newlines
from derive.sheet.statement import Place

_ABOVE = ("", "../", "../../", "../../../")
_SETTINGS = ("_quarto.yml", "_output.yml", "_config.yml", "myst.yml")
_ROOT = re.compile(r"% *!TeX root *= *(.+)|\\documentclass\[(.+)\]\{subfiles\}", re.IGNORECASE)
_INPUT = re.compile(
    rf"\\({'|'.join(sorted(INCLUDERS))})\*? *"
    r"\{([^{}\n]*)\}(?: *\{([^{}\n]*)\})?"
)
_COMMENT = re.compile(r"(?<!\\)%.*")
_HEADER_FILE = re.compile(r"[\w./-]{1,200}\.(?:tex|sty|html|js)\b")
_HEADER_PAGE = re.compile(
    r"""(?:in.header|before.body):[\s\[-]{0,40}(?:file: *)?["']?([\w./-]{1,200}\.q?md)\b"""
)
_NAMED_MACRO = re.compile(r"""["']?\\{0,2}(\b[A-Za-z]{1,30})["']? *: *\[?(["'])(.*?\\.*?)\2""")


def learn_main_file(text: str, macros: Macros) -> None:
    """The preamble of the LaTeX file that a chapter names as its root, or else that inputs it."""
    sources, named = macros.sources, _ROOT.search(text, 0, 1000)
    subfile = named and named[2]
    if not sources.home or (not subfile and "\\begin{document}" in _COMMENT.sub("", text)):
        return
    chapter = sources.files[0]
    name = (named[1] or named[2]).strip() if named else ""
    main = sources.find(name, (".tex", ".rnw"), [sources.home]) if named else None
    if not (main := main or next(_mains(chapter), None)):
        if subfile:
            sources.miss(Place(chapter.name, None, 0), f"its main file {name} was not found")
        return
    main = Path(os.path.relpath(main))
    alone = SearchPath(main.parent, (sources.home,) if subfile else ())
    macros.path = SearchPath(main.parent)
    macros.load(main.name, (".tex", ".rnw"))
    macros.path, macros.only = _parts(main).get(chapter, alone), None


def _mains(chapter: Path) -> Iterator[Path]:
    for folder in chapter.parents[: len(_ABOVE)]:
        for main in sorted((*folder.glob("*.tex"), *folder.glob("*.[Rr]nw"))):
            if _outline(main)[0] and chapter in _parts(main):
                yield main


def _parts(main: Path) -> dict[Path, SearchPath]:
    """The files that a main file inputs, at any depth, with where each looks for its own."""
    parts: dict[Path, SearchPath] = {}
    pending = [(main, SearchPath(main.parent))]
    while pending:
        holder, outer = pending.pop()
        for command, first, second in _outline(holder)[1]:
            in_two = command in FROM_THE_TOP | FROM_HERE
            inner, name = outer.entered(command, *((first, second) if in_two else ("", first)))
            path = Sources.find(name.strip(), SUFFIXES, inner.within(outer))
            if path and path.resolve() not in parts:
                parts[path.resolve()] = inner
                pending.append((path, inner))
    return parts


def _outline(path: Path) -> tuple[bool, list[tuple[str, str, str]]]:
    """Whether a file is a whole document, and the commands with which it inputs others."""
    try:
        modified = path.stat().st_mtime_ns
        return _outline_as_of(path.resolve(), modified) if path.is_file() else (False, [])
    except (OSError, SheetError):  # a neighbour that cannot be read is no fault of this sheet
        return False, []


@lru_cache(maxsize=4096)
def _outline_as_of(path: Path, _modified: int) -> tuple[bool, list[tuple[str, str, str]]]:
    source = _COMMENT.sub("", with_plain_newlines(Sources().read(path)))
    return "\\begin{document}" in source, _INPUT.findall(source)


def learn_settings(macros: Macros) -> None:
    """The macros that a Quarto, bookdown or Jupyter Book project gives to all its pages."""
    sources = macros.sources
    home = [sources.home] if sources.home else []
    names = (folder + name for folder in _ABOVE for name in _SETTINGS)
    if path := next(filter(None, (sources.find(name, (".yml",), home) for name in names)), None):
        sources.project = path
        learn_header(sources.read(path), macros, (path.parent,))
        if path.name == "_output.yml":  # bookdown's first page defines for all
            macros.load("index.Rmd", (".rmd",), (path.parent,))


def learn_header(settings: str, macros: Macros, folders: tuple[Path, ...]) -> None:
    """Definitions in YAML, and in the header files that it names, which lie in these folders."""
    learn_named(settings, macros)
    for name in (*_HEADER_FILE.findall(settings), *_HEADER_PAGE.findall(settings)):
        if name.endswith((".tex", ".sty")):
            macros.load(name, (".tex", ".sty"), folders)
        elif path := macros.sources.find(name, (".html", ".js", ".md", ".qmd"), folders):
            learn_named(macros.sources.read(path), macros)


def learn_named(settings: str, macros: Macros) -> None:
    """Definitions in TeX, or as MathJax takes them: `name: "body"`."""
    lines = "\n".join(line for line in settings.splitlines() if len(line) < 1000)
    for name, _, body in _NAMED_MACRO.findall(lines):
        count = max(re.findall(r"#(\d)", body), default="0")
        macros.learn(f"\\newcommand{{\\{name}}}[{count}]{{{body}}}".replace("\\\\", "\\"))
    macros.learn(lines)
