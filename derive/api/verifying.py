"""Verify formula sheets."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from derive.files import write_output
from derive.formula.tree import Unreadable
from derive.proof.decision import Verdict
from derive.sheet import report
from derive.sheet.claim import Claim, Findings
from derive.sheet.documents import KINDS, SheetError
from derive.sheet.documents.folders import Sheet, read_paths, sheet_of_text
from derive.sheet.judge import judge
from numeric.errors import Error


@dataclass(frozen=True, repr=False)
class Report:
    """The verdict on every claim. `failures` say why any file of a folder could not be read."""

    sheets: tuple[Findings, ...]
    failures: tuple[str, ...] = ()
    inputs: tuple[Path, ...] = ()
    explain: bool = False

    @cached_property
    def claims(self) -> list[Claim]:
        return [claim for sheet in self.sheets for claim in sheet.claims]

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(claim.verdict for claim in self.claims)

    @property
    def unchecked(self) -> list[str]:
        """All that was left out, and why. The check is complete only if this is empty."""
        return [*self.failures, *(gap for sheet in self.sheets for gap in sheet.unchecked)]

    @property
    def declarations(self) -> list[str]:
        """All that was inferred from the sheets, each as a `derive:` comment after its place."""
        return [declared for sheet in self.sheets for declared in sheet.declarations]

    def to_json(self) -> dict[str, Any]:
        explained = {"declarations": self.declarations} if self.explain else {}
        return report.as_json(self.sheets) | {"failures": list(self.failures)} | explained

    def save(self, path: str | Path) -> None:
        """Write one HTML page that needs no other file."""
        write_output(check_report_path(Path(path)), self._html(whole_page=True), self.inputs)

    def __repr__(self) -> str:
        return report.as_text(self.sheets, False, self.failures, self.explain)

    def _repr_html_(self) -> str:
        return self._html(whole_page=False)

    def _html(self, whole_page: bool) -> str:
        import jinja2

        pages = jinja2.Environment(
            loader=jinja2.PackageLoader("derive"),
            autoescape=True,
            trim_blocks=True,
            undefined=jinja2.StrictUndefined,
        )
        return pages.get_template("report.html").render(
            report=self,
            whole_page=whole_page,
            tally=report.tally(self.sheets, self.failures),
            remarks=report.remarks,
            typeset=_typeset,
        )


def _typeset(claim: Claim) -> str | None:
    from math_core import LatexError

    from derive.render.mathml import to_mathml

    if any(isinstance(member, Unreadable) for member in claim.formula.members):
        return None
    try:
        return to_mathml(claim.formula, display=True)
    except (LatexError, RecursionError):  # its source is shown instead
        return None


def check_report_path(path: Path) -> Path:
    if path.suffix.lower() not in (".html", ".htm"):
        raise Error(f"a report is an HTML page, so {path} should end in .html")
    return path


def verify(
    source: str | os.PathLike[str],
    *,
    model: str | None = None,
    notation: str | Path | None = None,
    data: str | Path | None = None,
    explain: bool = False,
) -> Report:
    """Prove or refute each claim in a formula or a sheet (a str), or in a file or folder (a Path).

    `model` and `notation` replace what would be inferred from the sheet. With `data`, a path, both
    sides of each claim are also evaluated on that table. With `explain` the report also prints
    what was inferred, as the comments that would declare it.
    """
    if not isinstance(source, str):
        sheets, failures = read_paths([Path(source)])
        if failures and not sheets:
            raise SheetError("\n".join(failures))
    elif len(source) < 300 and "=" not in source and Path(source).suffix.lower() in KINDS:
        raise SheetError(f"a str is the text to verify; for a file, pass Path({source!r})")
    else:
        sheets, failures = [sheet_of_text(source, None, "<text>")], []
    return replace(verify_sheets(sheets, failures, model, notation, data), explain=explain)


def _faults(findings: Findings) -> Iterator[str]:
    """A claim that derive failed on may be a slip, so the sheet has not passed."""
    for claim in findings.claims:
        if claim.reason.startswith("an internal error"):
            yield f"{report.place(claim)}: {claim.reason}"


def verify_sheets(
    sheets: Iterable[Sheet],
    failures: Iterable[str],
    model: str | None,
    notation: str | Path | None,
    data: str | Path | None,
) -> Report:
    preset = None
    if notation:
        from derive.model.notation import load_notation

        preset = load_notation(notation)
    table = Path(data) if data else None
    found, inputs = [], [table] if table else []
    for sheet in sheets:
        try:
            findings = judge(sheet.statements, model=model, notation=preset, data=table)
        except (Error, OSError):
            raise
        except Exception as fault:  # it costs this sheet, and not the others
            gap = f"{sheet.name} was not judged, through a fault in derive: {fault!r}"
            findings = Findings(sheet.name, (), (), (gap,))
        notes = (*sheet.sources.notes, *findings.notes) if findings.claims else sheet.sources.notes
        unchecked = (*sheet.sources.unchecked, *findings.unchecked, *_faults(findings))
        found.append(replace(findings, file=sheet.name, notes=tuple(notes), unchecked=unchecked))
        inputs += sheet.sources.files
    return Report(tuple(found), tuple(failures), tuple(inputs))
