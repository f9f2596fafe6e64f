"""What a fence with braces holds: MyST's directives, and the chunks of knitr and Quarto."""

import re
from collections.abc import Iterator

# Any other directive holds text, so that one that is not known here loses no formula.
_CODE = frozenset(
    """
    code code-block code-cell sourcecode literalinclude doctest testcode testoutput ipython3
    jupyter-execute mermaid graphviz dot tikz toctree bibliography eval-rst
    r rscript python julia ojs stata sas sql bash sh zsh c cc cpp rcpp js css sass scss stan octave
    matlab perl ruby node go haskell scala fortran fortran95 awk sed gawk mysql psql asy cat comment
    verbatim embed exec eviews webr webr-r pyodide shinylive-r shinylive-python d3 glue =typst
    """.split()  # noqa: SIM905
)
_OPTIONS = re.compile(r"\A\n(?:(?:[ \t]*:[\w-]+:(?!`).*\n)+|---\n(?:.*\n)*?---\n)")
_CAPTION = re.compile(r"""\b(?:fig|tbl|tab)[.-](?:sub)?cap *[=:] *(?:(["'])(.*?)\1|(.*))""")


def is_code(info: str) -> bool:
    """By the text that follows the opening fence."""
    name = re.match(r"\{([\w:=-]+)", info)
    return name[1].lower() in _CODE or "engine" in info if name else not re.match(r"math\b", info)


def without_options(content: str) -> str:
    """A directive's content on its own lines, with those of its options left empty."""
    return _OPTIONS.sub(lambda options: "\n" * options[0].count("\n"), content)


def captions(chunk: str) -> Iterator[tuple[int, str]]:
    """Those that hold mathematics, with their offsets."""
    for found in _CAPTION.finditer(chunk):
        if "$" in (caption := found[2] or found[3] or ""):
            yield found.start(), caption


def excerpt(text: str, options: str) -> str:
    """The part of a file that an include's options select, on the lines that it has there."""
    given = {
        key: value.strip().strip("\"'") for key, value in re.findall(r"([\w-]+): +(.*)", options)
    }
    lines = text.splitlines(keepends=True)
    first, last = (
        int(given[key]) if re.fullmatch(r"-?\d{1,9}", given.get(key, "")) else None
        for key in ("start-line", "end-line")
    )
    start, end = len("".join(lines[: first or 0])), len("".join(lines[:last]))
    for key in ("start-at", "start-after", "end-at", "end-before"):
        if key in given and (at := text.find(given[key], start, end)) >= 0:
            at += len(given[key]) * (key in ("start-after", "end-at"))
            start, end = (at, end) if key.startswith("start") else (start, at)
    return "\n" * text.count("\n", 0, start) + text[start:end]
