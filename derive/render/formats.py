"""The output formats, and the one way to write a document in any of them."""

from __future__ import annotations

import shutil
from base64 import b64encode
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from derive.files import write_output
from derive.render import converters
from derive.render.displays import equations
from derive.render.document import Document, Figure
from derive.render.languages import HTML, LATEX, MARKDOWN, TYPST, WORD, Language, aside
from derive.render.layout import fitted
from derive.render.measure import Page, Type
from derive.render.terminal import to_text
from derive.render.tex_characters import with_characters
from numeric.errors import Error

if TYPE_CHECKING:
    from derive.render.plotting import Plot

COLOURS = {
    "points": "1F4E79",
    "rings": "C26A00",
    "line": "B3261E",
    "second": "2E7D32",
    "area": "A9C1DB",
    "dashed": "555555",
    "faint": "A9C1DB",
    "bars": "A9C1DB",
}
LAYOUTS = ("article", "fragment", "slides")
TEX = Type(foreign=4.2)  # pdflatex shows the code of a character that it has no glyph for
A4, SLIDE, SCREEN, PHONE = Page(41.5, 55), Page(36, 17), Page(40), Page(20)


class FormatError(Error):
    """The output cannot be written as it was asked for."""


@dataclass(frozen=True)
class Format:
    """A template, and what turns the filled template into the file."""

    template: str
    language: Language
    page: Page
    convert: Callable[[str], str | bytes] = str


FORMATS = {
    (".tex", "article"): Format("article.tex", LATEX, Page(41.5, 55, TEX), with_characters),
    (".tex", "fragment"): Format("fragment.tex", LATEX, Page(32.5, 42, TEX), with_characters),
    (".tex", "slides"): Format("slides.tex", LATEX, Page(35.5, 17, TEX), with_characters),
    (".pdf", "article"): Format("article.typ", TYPST, A4, converters.pdf),
    (".pdf", "slides"): Format("slides.typ", TYPST, SLIDE, converters.pdf),
    (".html", "article"): Format("page.html", HTML, SCREEN),
    (".md", "article"): Format("page.md", MARKDOWN, SCREEN),
    (".docx", "article"): Format("word.md", WORD, Page(36, wraps=True), converters.word),
    (".svg", "article"): Format("picture.typ", TYPST, A4, converters.svg),
    (".png", "article"): Format("picture.typ", TYPST, A4, converters.png),
}


def save(
    document: Document,
    path: Path,
    *,
    layout: str = "article",
    template: Path | None = None,
    inputs: Iterable[Path] = (),
) -> None:
    content = render(document, path.suffix, layout=layout, template=template)
    write_output(path, content, [*inputs, *filter(None, [template])])


def check_output(path: Path | None, layout: str = "article", template: Path | None = None) -> None:
    """Refuse a choice before any work is done for it. Without a path the terminal is meant."""
    _format(".txt" if path is None else path.suffix, layout, template)


def render(
    document: Document, suffix: str, *, layout: str = "article", template: Path | None = None
) -> str | bytes:
    chosen = _format(suffix, layout, template)
    if chosen is None:
        return to_text(document, 100)
    values = _values(document, chosen.page, slides=layout == "slides")
    source = _filled(template or chosen.template, chosen, values)
    try:
        return chosen.convert(source)
    except converters.TypesettingError as error:
        raise FormatError(f"{template or chosen.template}: {error}") from None


def to_terminal(document: Document) -> str:
    return to_text(document, max(40, min(shutil.get_terminal_size((100, 0)).columns, 120)))


def notebook_view(document: Document) -> dict[str, Any]:
    """What Jupyter asks of `_repr_mimebundle_`."""
    return {"text/markdown": render(document, ".md"), "text/plain": to_text(document, 100)}


def _format(suffix: str, layout: str, template: Path | None) -> Format | None:
    """Plain text has no template, and so no entry."""
    suffix = suffix.lower()
    suffixes = [*dict.fromkeys(known for known, _ in FORMATS), ".txt"]
    if suffix not in suffixes:
        named = f"there is no format {suffix}" if suffix else "the output's name has no suffix"
        raise FormatError(f"{named}; end it in one of {', '.join(suffixes)}")
    if layout not in LAYOUTS:
        raise FormatError(f"there is no layout {layout!r}; choose from {', '.join(LAYOUTS)}")
    if layout != "article" and (suffix, layout) not in FORMATS:
        able = " or ".join(known for known, kind in FORMATS if kind == layout)
        raise FormatError(f"the {layout} layout needs an output file that ends in {able}")
    if template and suffix == ".txt":
        raise FormatError("plain text has no template; name an output file in another format")
    return FORMATS.get((suffix, layout))


def _values(document: Document, page: Page, slides: bool) -> dict[str, Any]:
    """All that a template receives. In a deck each slide is a section, and is already fitted."""
    if slides:
        from derive.render.slides import deck
    return {
        "title": document.title,
        "course": document.course,
        "author": document.author,
        "footer": document.footer,
        "numbered": document.numbered,
        "sections": deck(document, page) if slides else document.sections,
        "blocks": lambda section: list(section.blocks if slides else fitted(section, page)),
        "on_phone": lambda block: list(equations(block.lines, PHONE)),
        "aside": aside,
        "has_figures": any(isinstance(block, Figure) for block in document.blocks(slides)),
        "colours": COLOURS,
        "image": _image,
    }


def _image(plot: Plot, kind: str) -> str:
    """A figure without its caption, as the address of an "svg" or a "png" that holds itself."""
    picture = FORMATS[f".{kind}", "article"]
    drawn = picture.convert(_filled("figure.typ", picture, {"plot": plot, "colours": COLOURS}))
    assert isinstance(drawn, bytes)
    return f"data:image/{kind.replace('svg', 'svg+xml')};base64,{b64encode(drawn).decode()}"


def _filled(template: str | Path, chosen: Format, values: dict[str, Any]) -> str:
    from derive.render.templating import filled  # the terminal need not wait for Jinja

    return filled(template, chosen.language, chosen.page, values)
