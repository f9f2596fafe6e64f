"""Which file TeX reads for `\\input` and its kin, as the import and subfiles packages have it."""

import posixpath
from dataclasses import dataclass
from pathlib import Path

SUFFIXES = (".tex", ".sty", ".ltx", ".latex", ".rnw", ".tikz", ".pgf", ".pdf_tex", ".bbl", ".def")
FROM_THE_TOP = frozenset({"import", "inputfrom", "includefrom"})
FROM_HERE = frozenset({"subimport", "subinputfrom", "subincludefrom"})
SUBFILES = frozenset({"subfile", "subfileinclude"})
OPTIONAL = frozenset({"InputIfFileExists", "IfFileExists"})
CHILDREN = frozenset({"SweaveInput", "child@"})
INCLUDERS = frozenset({"input", "include", "includestandalone"}).union(
    FROM_THE_TOP, FROM_HERE, SUBFILES, OPTIONAL, CHILDREN
)
UNFOLLOWED = frozenset({"markdownInput", "ExecuteMetaData", "CatchFileBetweenTags", "CatchFileDef"})
"""They print another file, or a part of one, in ways that are not read here."""
INSTALLED = frozenset({"glyphtounicode", "xy", "xypic", "epsf", "amssym", "amssym.def", "pdfcolor"})
"""Files that come with TeX, and hold nobody's formulas."""


@dataclass(frozen=True)
class SearchPath:
    """TeX looks in the imported folders, innermost first, and then in the main file's.

    It never looks beside the file that it is reading.
    """

    top: Path | None = None
    imported: tuple[Path, ...] = ()

    @property
    def folders(self) -> tuple[Path, ...]:
        return (*self.imported, self.top) if self.top else ()

    def entered(self, command: str, folder: str, name: str) -> tuple["SearchPath", str]:
        """The path in force within an included file, and the name to look for along it."""
        if command in SUBFILES:
            folder, name = posixpath.split(name)
        elif command not in FROM_THE_TOP | FROM_HERE:
            return self, name
        if not self.top:
            return self, name
        start = self.top if command in FROM_THE_TOP else self.folders[0]
        return SearchPath(self.top, (start / folder, *self.imported)), name

    def within(self, outer: "SearchPath") -> tuple[Path, ...]:
        """Where to look for the file itself: an imported one is in the folder that was named."""
        return self.folders if self is outer else self.folders[:1]
