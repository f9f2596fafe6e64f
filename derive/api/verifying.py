"""Verify formula sheets."""

import gc
import os
import signal
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from derive.calculus.decision import Verdict
from derive.calculus.work import recalling
from derive.files import write_output
from derive.model.notation import Notation, load_notation
from derive.sheet import report
from derive.sheet.claim import Claim, Findings
from derive.sheet.documents import KINDS, SheetError
from derive.sheet.documents.folders import Sheet, read_paths, sheet_of_text
from derive.sheet.fixing import Fixes, fixes_of
from derive.sheet.judge import judge
from numeric.errors import Error

FORMATS = ("text", "github")
WORTH_SHARING = 100
"""Fewer claims than this, besides the longest sheet's, are judged before a process would start."""


@dataclass(frozen=True, repr=False)
class Report:
    """The verdict on every claim. `failures` say why any file of a folder could not be read.

    fixed    the slips that `fix` repaired, or that `diff` would
    unfixed  each other slip that has a repair, with the reason why it was left
    diff     the repairs as a unified diff, if that was asked for
    """

    sheets: tuple[Findings, ...]
    failures: tuple[str, ...] = ()
    inputs: tuple[Path, ...] = ()
    explain: bool = False
    output_format: str = "text"
    fixed: tuple[Claim, ...] = ()
    unfixed: tuple[tuple[Claim, str], ...] = ()
    diff: str | None = None

    @cached_property
    def claims(self) -> list[Claim]:
        return [claim for sheet in self.sheets for claim in sheet.claims]

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(claim.verdict for claim in self.claims)

    @property
    def unchecked(self) -> list[str]:
        """All that was left out, and why. The check is complete only if this is empty."""
        return report.gaps(self.sheets, self.failures)

    @property
    def declarations(self) -> list[str]:
        """All that was inferred from the sheets, each as a `derive:` comment after its place."""
        return [declared for sheet in self.sheets for declared in sheet.declarations]

    def to_json(self) -> dict[str, Any]:
        extras = {
            "declarations": self.explain and self.declarations,
            "fixed": [report.claim_as_json(claim) for claim in self.fixed],
            "unfixed": [report.claim_as_json(c) | {"why": why} for c, why in self.unfixed],
            "diff": self.diff,
        }
        asked = {name: value for name, value in extras.items() if value}
        return report.as_json(self.sheets) | {"failures": list(self.failures)} | asked

    def to_text(self, every_claim: bool = False, strict: bool = False) -> str:
        """In its `output_format`. Under `strict`, GitHub is also told of each unsettled claim."""
        if self.output_format == "github":
            return report.as_annotations(self.sheets, self.failures, strict)
        fixes = report.on_fixes(self.fixed, self.unfixed, written=self.diff is None)
        return fixes + report.as_text(self.sheets, every_claim, self.failures, self.explain)

    def save(self, path: str | Path) -> None:
        """Write one HTML page that needs no other file."""
        write_output(check_report_path(Path(path)), self._html(whole_page=True), self.inputs)

    def __repr__(self) -> str:
        return (self.diff or "") + self.to_text()

    def _repr_html_(self) -> str:
        return self._html(whole_page=False)

    def _html(self, whole_page: bool) -> str:
        from derive.api.report_page import as_html

        return as_html(self.sheets, self.failures, self.explain, whole_page)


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
    fix: bool = False,
    diff: bool = False,
    output_format: str = "text",
) -> Report:
    """Prove or refute each claim in a formula or a sheet (a str), or in a file or folder (a Path).

    `model` and `notation` replace what would be inferred from the sheet. With `data`, a path, both
    sides of each claim are also evaluated on that table. With `explain` the report also prints
    what was inferred, as the comments that would declare it. `fix` makes the safe repairs in the
    files and reports on the result; `diff` only shows them.
    """
    if output_format not in FORMATS:
        raise Error(f"the output formats are {' and '.join(FORMATS)}, not {output_format!r}")
    if not isinstance(source, str):
        sheets, failures = read_paths([Path(source)])
        if failures and not sheets:
            raise SheetError("\n".join(failures))
    elif len(source) < 300 and "=" not in source and Path(source).suffix.lower() in KINDS:
        raise SheetError(f"a str is the text to verify; for a file, pass Path({source!r})")
    else:
        sheets, failures = [sheet_of_text(source, None, "<text>")], []
    found = verify_sheets(sheets, failures, Judge.given(model, notation, data), fix, diff)
    return replace(found, explain=explain, output_format=output_format)


@dataclass(frozen=True)
class Judge:
    """Gives a sheet's findings, under the options that bear on verdicts."""

    model: str | None = None
    notation: Notation | None = None
    data: Path | None = None

    @staticmethod
    def given(model: str | None, notation: str | Path | None, data: str | Path | None) -> "Judge":
        return Judge(
            model, load_notation(notation) if notation else None, Path(data) if data else None
        )

    def __call__(self, sheet: Sheet) -> Findings:
        try:
            findings = judge(
                sheet.statements, model=self.model, notation=self.notation, data=self.data
            )
        except (Error, OSError):
            raise
        except Exception as fault:  # it costs this sheet, and not the others
            gap = f"{sheet.name} was not judged, through a fault in derive: {fault!r}"
            findings = Findings(sheet.name, (), (), (gap,))
        notes = (*sheet.sources.notes, *findings.notes) if findings.claims else sheet.sources.notes
        # A claim that derive failed on may be a slip, so the sheet has not passed.
        failed = (
            claim for claim in findings.claims if claim.reason.startswith("an internal error")
        )
        faults = (f"{report.place(claim)}: {claim.reason}" for claim in failed)
        unchecked = (*sheet.sources.unchecked, *findings.unchecked, *faults)
        return replace(findings, file=sheet.name, notes=tuple(notes), unchecked=unchecked)


def verify_sheets(
    sheets: Sequence[Sheet],
    failures: Iterable[str],
    judged: Judge,
    fix: bool = False,
    diff: bool = False,
    cores: int = 1,
    tell: Callable[[str], None] = lambda _: None,
) -> Report:
    """More `cores` start processes, which import the main program again. `tell` hears progress."""
    if fix and diff:
        raise Error("fix writes the repairs, and diff only shows them; choose one")
    if (fix or diff) and not all(sheet.sources.files or not sheet.statements for sheet in sheets):
        raise Error("only files can be repaired; this report gives each repair without fix or diff")
    readers = Counter(file for sheet in sheets for file in sheet.sources.included)
    shared = {file for file, count in readers.items() if count > 1}
    check = partial(_checked, judged, shared if fix or diff else None)
    done: dict[int, Fixes] = {}
    for index, fixes in _each(check, sheets, cores):
        done[index] = fixes
        tell(f"{len(done)} of {len(sheets)} sheets checked")
    results = [done[index] for index in range(len(sheets))]
    rewrites = [rewrite for fixes in results for rewrite in fixes.rewrites]
    if fix:
        if changed := [str(r.path) for r in rewrites if r.path.read_bytes() != r.old.content]:
            raise Error(f"{', '.join(changed)} changed during the check, so nothing was fixed")
        for rewrite in rewrites:
            write_output(rewrite.path, rewrite.new.content)
    inputs = (judged.data, *(file for sheet in sheets for file in sheet.sources.files))
    return Report(
        tuple(fixes.after if fix else fixes.before for fixes in results),
        tuple(failures),
        tuple(filter(None, inputs)),
        fixed=tuple(claim for fixes in results for claim in fixes.made),
        unfixed=tuple(left for fixes in results for left in fixes.left),
        diff="".join(rewrite.diff() for rewrite in rewrites) if diff else None,
    )


def _checked(judged: Judge, shared: Collection[Path] | None, sheet: Sheet) -> Fixes:
    """With `shared` None, no repair is wanted."""
    with recalling({}):
        findings = judged(sheet)
        if shared is None:
            return Fixes(findings, findings)
        return fixes_of(sheet, findings, judged, shared)


def _each(
    check: Callable[[Sheet], Fixes], sheets: Sequence[Sheet], cores: int
) -> Iterator[tuple[int, Fixes]]:
    """Each sheet's index and result, as they are ready."""
    sizes = [sum(len(s.chain.relations) for s in sheet.statements) for sheet in sheets]
    waiting = dict(enumerate(sheets))
    if cores > 1 and sum(sizes) - max(sizes, default=0) >= WORTH_SHARING:
        from concurrent.futures import ProcessPoolExecutor, as_completed
        from multiprocessing import get_context

        longest_first = sorted(waiting, key=lambda index: -sizes[index])
        workers = min(cores, sum(map(bool, sizes)))
        # A machine may allow no processes.
        with suppress(OSError, NotImplementedError):
            pool = ProcessPoolExecutor(workers, get_context("spawn"), _start, gc.get_threshold())
            try:
                jobs = {pool.submit(check, sheets[index]): index for index in longest_first}
                for job in as_completed(jobs):
                    if not job.exception():
                        del waiting[jobs[job]]
                        yield jobs[job], job.result()
            finally:
                pool.shutdown(cancel_futures=True)
    # What failed in another process is done again here, where a refusal keeps its type.
    yield from ((index, check(sheet)) for index, sheet in waiting.items())


def _start(*thresholds: int) -> None:
    gc.set_threshold(*thresholds)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker, with no traceback
