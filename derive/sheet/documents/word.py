"""Word documents, through pandoc. What it leaves out is counted against the file itself."""

import json
import re
import zipfile
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.dom import minidom
from xml.parsers.expat import ExpatError

from derive.sheet.documents.sources import LARGEST_FILE, SheetError, Sources
from derive.sheet.statement import Place

_MARKDOWN = "commonmark+tex_math_dollars-raw_html"
_PRINTED = re.compile(r"word/(?:document\d*|footnotes|endnotes|header\d*|footer\d*)\.xml")
_SUPERSEDED = ("mc:Fallback", "w:del", "w:moveFrom")
_OLD_EQUATION = re.compile(rb'ProgID="Equation\.|<w:altChunk\b')


def as_markdown(path: Path, sources: Sources) -> str:
    try:
        import pypandoc
    except ImportError:
        raise SheetError(f"reading {path} needs: pip install 'derive-ols[word]'") from None
    sources.files.append(path.resolve())
    package, signs, objects = _opened(path)
    try:
        tree = json.loads(pypandoc.convert_text(package, "json", "docx", encoding=None))
        tree["blocks"] = _flattened([*_titles(tree["meta"]), *tree["blocks"]])
        text = str(pypandoc.convert_text(json.dumps(tree), _MARKDOWN, "json", ["--wrap=none"]))
    except (RuntimeError, OSError) as error:
        raise SheetError(f"pandoc could not read {path}: {error}") from None
    whole = Place(str(path), None, 0)
    if objects:
        sources.miss(
            whole,
            f"{objects} embedded objects were not read, such as MathType's equations; "
            "convert them to Word's own",
        )
    if (lost := signs - text.count("=")) > 0:
        sources.miss(
            whole,
            f"{lost} of its equals signs stand where pandoc does not read, such as a page's header",
        )
    return text


def _opened(path: Path) -> tuple[bytes, int, int]:
    """The file with its text boxes in the text, its equals signs, and its embedded equations."""
    copy, signs, objects = BytesIO(), 0, 0
    try:
        with zipfile.ZipFile(path) as package, zipfile.ZipFile(copy, "w") as rewritten:
            if sum(part.file_size for part in package.infolist()) > LARGEST_FILE:
                raise SheetError(f"{path} unpacks to more than the limit of 500 MB; split it")
            for name in package.namelist():
                content = package.read(name)
                if _PRINTED.fullmatch(name):
                    objects += len(_OLD_EQUATION.findall(content))
                    part = _as_printed(minidom.parseString(content))
                    runs = (*part.getElementsByTagName("w:t"), *part.getElementsByTagName("m:t"))
                    signs += sum(t.toxml().count("=") for run in runs for t in run.childNodes)
                    content = part.toxml("utf-8")
                rewritten.writestr(name, content)
    except (zipfile.BadZipFile, ExpatError):
        raise SheetError(f"{path} is not a Word document") from None
    return copy.getvalue(), signs, objects


def _as_printed(part: Any) -> Any:
    """Without what is deleted, and with each text box's paragraphs after the one that holds it."""
    for tag in _SUPERSEDED:
        for node in part.getElementsByTagName(tag):
            if node.hasChildNodes():
                node.parentNode.removeChild(node)
    for box in reversed(part.getElementsByTagName("w:txbxContent")):
        holder = box
        while holder.parentNode and holder.nodeName != "w:p":
            holder = holder.parentNode
        for block in reversed(box.childNodes[:] if holder.parentNode else []):
            holder.parentNode.insertBefore(block, holder.nextSibling)
    return part


def _titles(meta: dict[str, Any]) -> Iterator[Any]:
    """Pandoc takes paragraphs in the styles Title, Abstract and the like out of the text."""
    for value in meta.values():
        for each in value["c"] if value["t"] == "MetaList" else [value]:
            if each["t"] == "MetaInlines":
                yield {"t": "Para", "c": each["c"]}
            elif each["t"] == "MetaBlocks":
                yield from each["c"]


def _flattened(node: Any) -> Any:
    """With tables as paragraphs, since Markdown cannot write most of them."""
    match node:
        case {"t": "Table", "c": [_, [_, caption], _, [_, head], bodies, [_, foot]]}:
            rows = [*head, *(row for *_, top, rest in bodies for row in top + rest), *foot]
            blocks = [*caption, *(block for _, cells in rows for block in _row(cells))]
            return {"t": "Div", "c": [["", [], []], _flattened(blocks)]}
        case {"t": "Image", "c": [attributes, _, _]}:
            return {"t": "Image", "c": [attributes, [], ["", ""]]}
        case dict():
            return {key: _flattened(value) for key, value in node.items()}
        case list():
            return [_flattened(each) for each in node]
    return node


def _row(cells: list[Any]) -> list[Any]:
    """One paragraph if no cell has more, so that a label stays beside its formula."""
    contents = [cell[-1] for cell in cells if cell[-1]]
    if any(len(blocks) > 1 or blocks[0]["t"] not in ("Plain", "Para") for blocks in contents):
        return [block for blocks in contents for block in blocks]
    line: list[Any] = []
    equals = [{"t": "Str", "c": "="}]
    for (block,) in contents:
        joined = not line or equals in (block["c"], line[-1:])
        line += [{"t": "Space"} if joined else {"t": "Str", "c": " | "}, *block["c"]]
    return [{"t": "Para", "c": line[1:]}]
