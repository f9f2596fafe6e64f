"""A language server: slips are underlined, hovering gives the evidence, a repair is a quick fix."""

import asyncio
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.workspace import PositionCodec, TextDocument

from derive.api.verifying import Judge
from derive.calculus.decision import Verdict
from derive.calculus.work import recalling
from derive.sheet.documents.folders import Sheet, sheet_of_file, sheet_of_text
from derive.sheet.documents.stored import Span, Stored, spliced
from derive.sheet.fixing import reads_back
from derive.sheet.locating import Located, located
from derive.sheet.report import place_of_gap, remarks
from numeric.errors import Error

PAUSE = 0.1
"""Seconds without a keystroke before a check starts."""
_KINDS = {"latex": "latex", "tex": "latex", "markdown": "markdown", "quarto": "markdown"}


@dataclass(frozen=True)
class Checked:
    """One version of a document, with the claims that stand in it.

    `read` gives the sheet that another text would be.
    """

    stored: Stored
    codec: PositionCodec
    read: Callable[[str], Sheet]
    sheet: Sheet | None
    links: tuple[Located, ...]
    gaps: tuple[str, ...]

    def diagnostics(self) -> Iterator[lsp.Diagnostic]:
        for link in self.links:
            if link.claim.verdict is Verdict.REFUTED:
                yield self._underlined(link)
        for gap in self.gaps:
            file, line = place_of_gap(gap)
            line = line if line and self.sheet and file == self.sheet.name else 1
            where, warning = self._range(self._lines(line, line)), lsp.DiagnosticSeverity.Warning
            yield lsp.Diagnostic(where, f"not checked: {gap}", warning, source="derive")

    def hover(self, position: lsp.Position) -> lsp.Hover | None:
        """Of two links that share a side, a slip comes first."""
        under = self._within(lsp.Range(position, position))
        link = min(under, key=lambda link: link.claim.verdict is not Verdict.REFUTED, default=None)
        if not link:
            return None
        text = "\n".join([link.claim.verdict, *remarks(link.claim)])
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, text), self._where(link))

    def quick_fixes(self, uri: str, selected: lsp.Range) -> Iterator[lsp.CodeAction]:
        """The author chooses, so a repair need not be the only one. It must read back, though."""
        for link in self._within(selected):
            if not (self.sheet and (splices := link.repair_in(self.stored))):
                continue
            mended = self.read(spliced(self.stored.text, splices))
            if reads_back(self.sheet.statements, mended.statements, [link]):
                edits = [lsp.TextEdit(self._range((s.start, s.end)), s.new) for s in splices]
                yield lsp.CodeAction(
                    f"Change to {link.claim.suggestion}",
                    lsp.CodeActionKind.QuickFix,
                    [self._underlined(link)],
                    is_preferred=link.claim.sole_repair,
                    edit=lsp.WorkspaceEdit({uri: edits}),
                )

    def _underlined(self, link: Located) -> lsp.Diagnostic:
        message, error = "\n".join(remarks(link.claim)), lsp.DiagnosticSeverity.Error
        return lsp.Diagnostic(self._where(link), message, error, "refuted", source="derive")

    def _within(self, selected: lsp.Range) -> Iterator[Located]:
        for link in self.links:
            first, last = link.lines
            if link.claim.cell or (first - 1 <= selected.end.line and selected.start.line < last):
                where = self._where(link)
                if where.start <= selected.end and selected.start <= where.end:
                    yield link

    def _where(self, link: Located) -> lsp.Range:
        return self._range(link.span(self.stored) or self._lines(*link.lines))

    def _lines(self, first: int, last: int) -> Span:
        passage = self.stored.passage(None, first, last)
        start = passage.spans[0][0] if passage.spans else 0
        return start, start + len(passage.text.rstrip("\r\n"))

    def _range(self, span: Span) -> lsp.Range:
        def position(offset: int) -> lsp.Position:
            line = bisect_right(self.stored.line_starts, offset) - 1
            before = self.stored.text[self.stored.line_starts[line] : offset]
            return lsp.Position(line, self.codec.client_num_units(before))

        return lsp.Range(*map(position, span))


class Server(LanguageServer):
    def __init__(self, judge: Judge) -> None:
        # Whole texts, because pygls ends lines where editors do not, as at a form feed.
        super().__init__("derive", version("derive-ols"), lsp.TextDocumentSyncKind.Full)
        self.judge = judge
        self.checks: dict[str, asyncio.Task[Checked]] = {}
        self.memories: dict[str, dict[Hashable, Any]] = {}  # what each open document has needed
        self.worker = ThreadPoolExecutor(1)  # the prover is not made for threads
        quick_fixes = lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix])
        self.feature(lsp.TEXT_DOCUMENT_DID_OPEN)(_opened)
        self.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)(_changed)
        self.feature(lsp.TEXT_DOCUMENT_DID_SAVE)(_saved)
        self.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)(_closed)
        self.feature(lsp.TEXT_DOCUMENT_HOVER)(_hover)
        self.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, quick_fixes)(_quick_fixes)

    def check(self, uri: str, pause: float = 0) -> None:
        """Check a document as it now is, and drop any check of it that is waiting."""
        self.forget(uri)
        self.checks[uri] = asyncio.create_task(self._publish(uri, pause))

    def forget(self, uri: str) -> None:
        if earlier := self.checks.pop(uri, None):
            earlier.cancel()

    async def checked(self, uri: str) -> Checked | None:
        """None if the document is changed or closed meanwhile."""
        if not (task := self.checks.get(uri)):
            return None
        await asyncio.wait([task])
        return task.result() if self.checks.get(uri) is task else None

    async def _publish(self, uri: str, pause: float) -> Checked:
        await asyncio.sleep(pause)
        document = self.workspace.get_text_document(uri)
        opened = self.workspace.text_documents.values()
        drafts = {path.resolve(): each.source for each in opened if (path := _path(each))}
        job = self.worker.submit(self._checked, document, document.source, drafts)
        checked, underlines = await asyncio.wrap_future(job)
        published = lsp.PublishDiagnosticsParams(uri, underlines, document.version)
        self.text_document_publish_diagnostics(published)
        return checked

    def _checked(
        self, document: TextDocument, text: str, drafts: Mapping[Path, str]
    ) -> tuple[Checked, list[lsp.Diagnostic]]:
        def read(text: str) -> Sheet:
            if path := _path(document):
                return sheet_of_file(path, {**drafts, path.resolve(): text})
            return sheet_of_text(text, _KINDS.get(document.language_id or ""), "<editor>")

        sheet, links = None, list[Located]()
        try:
            with recalling(self.memories.setdefault(document.uri, {})):
                findings = self.judge(sheet := read(text))
            everywhere = located(sheet.statements, findings.claims)
            links, gaps = (
                [link for link in everywhere if link.claim.file == sheet.name],
                findings.unchecked,
            )
        except (Error, OSError) as refusal:
            gaps = (str(refusal),)
        except Exception as fault:  # the next keystroke may mend it
            gaps = (f"a fault in derive: {fault!r}",)
        checked = Checked(Stored(text), document.position_codec, read, sheet, tuple(links), gaps)
        return checked, list(checked.diagnostics())


def _path(document: TextDocument) -> Path | None:
    """A new buffer has none, and nor has a notebook's cell."""
    return Path(document.path) if document.uri.startswith("file:") else None


def _opened(ls: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    ls.check(params.text_document.uri)


def _changed(ls: Server, params: lsp.DidChangeTextDocumentParams) -> None:
    ls.check(params.text_document.uri, PAUSE)


def _saved(ls: Server, params: lsp.DidSaveTextDocumentParams) -> None:
    """The documents that take macros or text from this one are checked again."""
    saved = _path(ls.workspace.get_text_document(params.text_document.uri))
    for uri, task in list(ls.checks.items()):
        sheet = task.result().sheet if task.done() else None
        unsure = not sheet or sheet.sources.missed
        uses = sheet and saved and saved.resolve() in sheet.sources.files
        if uri != params.text_document.uri and (unsure or uses):
            ls.check(uri)


def _closed(ls: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    ls.forget(params.text_document.uri)
    ls.memories.pop(params.text_document.uri, None)
    ls.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(params.text_document.uri, []))


async def _hover(ls: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    checked = await ls.checked(params.text_document.uri)
    return checked.hover(params.position) if checked else None


async def _quick_fixes(ls: Server, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    checked = await ls.checked(uri := params.text_document.uri)
    return list(checked.quick_fixes(uri, params.range)) if checked else []
