"""From a filled template to the finished file."""

import re
import tempfile
import warnings
from pathlib import Path
from typing import Literal

from numeric.errors import Error

IN_PROPORTION = "--columns=1"  # pandoc then takes the widths of a table's columns from its rules
BEYOND_BUNDLED_FONTS = "[^\0-\u04ff\u1e00-\u2bff]"


class TypesettingError(Error):
    """The typesetter refused what a template made."""


def pdf(source: str) -> bytes:
    return _typeset(source, "pdf")


def svg(source: str) -> bytes:
    return _typeset(source, "svg")


def png(source: str) -> bytes:
    return _typeset(source, "png")


def word(source: str) -> bytes:
    try:
        import pypandoc

        pypandoc.get_pandoc_version()
    except ImportError:
        raise Error("Word output needs pypandoc: install derive-ols[word]") from None
    except OSError:
        raise Error("Word output needs the program pandoc, which is not on PATH") from None
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "handout.docx")
        pypandoc.convert_text(
            source, "docx", "markdown-smart", outputfile=output, extra_args=[IN_PROPORTION]
        )
        return output.read_bytes()


def _typeset(source: str, kind: Literal["pdf", "svg", "png"]) -> bytes:
    import typst

    # Looking through the machine's fonts is slow, and makes the output depend on the machine.
    foreign = bool(re.search(BEYOND_BUNDLED_FONTS, source))
    fonts = typst.Fonts(include_system_fonts=foreign)
    with tempfile.TemporaryDirectory() as nowhere:  # so that a template reads no files
        compiler = typst.Compiler(root=nowhere, font_paths=fonts)
        try:
            result = compiler.compile(source.encode(), format=kind, ppi=160)
        except typst.TypstError as error:
            raise TypesettingError(
                f"Typst refused the filled template: {error.diagnostic or error.message}"
            ) from None
        try:
            if foreign:  # only for an archival PDF does Typst say that it has drawn an empty box
                compiler.compile(source.encode(), pdf_standards=["a-2b"])
        except typst.TypstError as error:
            if lacking := re.search('`"(.+?)"` could not be displayed', error.message):
                warnings.warn(
                    f"no font on this machine has {lacking[1]}, so it is an empty box", stacklevel=2
                )
    if not isinstance(result, bytes):
        raise TypesettingError(f"a .{kind} holds one page, and the template made more")
    return result
