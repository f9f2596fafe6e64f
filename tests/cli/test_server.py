"""`derive server` is started as an editor would start it, and driven by pygls's client."""

import asyncio
import sys
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

ROOT = Path(__file__).parents[2]
HALF, MEAN = r"\bar X = \frac{1}{2}\sum X_i", r"\bar X = \frac{1}{n}\sum X_i"


class Editor:
    def __init__(self):
        self.loop, self.client = asyncio.new_event_loop(), LanguageClient("test", "1")
        self.published, self.version = asyncio.Queue(), 0

        @self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def hear(params):
            self.published.put_nowait(params)

        self.wait(self.client.start_io(sys.executable, "-m", "derive", "server", cwd=ROOT))
        self.wait(self.client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities())))
        self.send("initialized", lsp.InitializedParams())

    def quit(self):
        self.wait(self.client.shutdown_async(None))
        self.send("exit", None)
        self.wait(self.client.stop())
        self.loop.close()

    def wait(self, answer):
        return self.loop.run_until_complete(asyncio.wait_for(answer, 60))

    def send(self, method, params):
        async def notify():
            getattr(self.client, method)(params)

        self.wait(notify())

    def underlines(self, uri):
        while (heard := self.wait(self.published.get())).uri != uri:
            pass
        self.answered = heard.version
        return list(heard.diagnostics)

    def open(self, uri, text, language="latex"):
        item = lsp.TextDocumentItem(uri, language, self.version, text)
        self.send("text_document_did_open", lsp.DidOpenTextDocumentParams(item))
        return self.underlines(uri)

    def type(self, uri, text):
        self.version += 1
        named = lsp.VersionedTextDocumentIdentifier(self.version, uri)
        whole = lsp.TextDocumentContentChangeWholeDocument(text)
        self.send("text_document_did_change", lsp.DidChangeTextDocumentParams(named, [whole]))

    def hover(self, uri, line, character):
        asked = lsp.HoverParams(lsp.TextDocumentIdentifier(uri), lsp.Position(line, character))
        answer = self.wait(self.client.text_document_hover_async(asked))
        return answer and answer.contents.value

    def quick_fixes(self, uri, underline):
        context = lsp.CodeActionContext([underline])
        asked = lsp.CodeActionParams(lsp.TextDocumentIdentifier(uri), underline.range, context)
        return list(self.wait(self.client.text_document_code_action_async(asked)))


@pytest.fixture(scope="module")
def editor():
    editor = Editor()
    yield editor
    editor.quit()


def units(text):
    return len(text.encode("utf-16-le")) // 2


def test_a_slip_is_underlined_explained_and_mended(editor, tmp_path):
    uri, lead = (tmp_path / "not saved é.tex").as_uri(), "😀 So $"
    (underline,) = editor.open(uri, f"Means.\f\r\n\r\n{lead}{HALF}$.")
    start, end = lsp.Position(2, units(lead)), lsp.Position(2, units(lead + HALF))
    assert underline.range == lsp.Range(start, end) and "the left side is" in underline.message
    assert "the left side is" in editor.hover(uri, 2, 10) and editor.hover(uri, 2, 1) is None
    (fix,) = editor.quick_fixes(uri, underline)
    (edit,) = fix.edit.changes[uri]
    assert fix.is_preferred and edit.new_text == "n"
    assert edit.range.start == lsp.Position(2, units(lead) + HALF.index("2"))
    assert edit.range.end == lsp.Position(2, edit.range.start.character + 1)
    editor.type(uri, f"{lead}{MEAN}$.")
    assert editor.underlines(uri) == []


def test_hovering_over_a_proved_line_gives_its_premises(editor):
    uri = "untitled:1"
    assert editor.open(uri, "If $\\bar x = 0$, then\n$\\sum x_i = 0$.", "markdown") == []
    assert editor.hover(uri, 1, 5).startswith("proved") and "(line 1)" in editor.hover(uri, 1, 5)


def test_the_last_of_many_keystrokes_is_answered(editor):
    uri, text = "untitled:2", f"${HALF}$"
    editor.open(uri, "")
    for length in range(1, len(text) + 1):
        editor.type(uri, text[:length])
    underlines = editor.underlines(uri)
    while editor.answered != editor.version:
        underlines = editor.underlines(uri)
    assert [underline.code for underline in underlines] == ["refuted"]
    closed = lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(uri))
    editor.send("text_document_did_close", closed)
    assert editor.underlines(uri) == [] and editor.hover(uri, 0, 3) is None


def test_macros_follow_their_file_and_are_not_rewritten(editor, tmp_path):
    macros, uri = tmp_path / "macros.tex", (tmp_path / "a.tex").as_uri()
    macros.write_text(r"\def\share{\frac12}")
    (underline,) = editor.open(uri, "\\input{macros}\n$\\bar X = \\share \\sum X_i$")
    assert editor.quick_fixes(uri, underline) == []
    editor.open(macros.as_uri(), r"\def\share{\frac1n}")
    saved = lsp.DidSaveTextDocumentParams(lsp.TextDocumentIdentifier(macros.as_uri()))
    editor.send("text_document_did_save", saved)
    assert editor.underlines(uri) == []


def test_what_was_not_checked_is_a_warning(editor, tmp_path):
    (gap,) = editor.open((tmp_path / "a.tex").as_uri(), "\n\\input{absent}")
    assert (gap.range.start.line, gap.severity) == (1, lsp.DiagnosticSeverity.Warning)
    (refusal,) = editor.open((tmp_path / "a.ipynb").as_uri(), "{")
    assert "not a Jupyter notebook" in refusal.message
