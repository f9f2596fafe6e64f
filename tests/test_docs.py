"""Every Python block and every `$ derive` line of the manual runs, page by page."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def sessions(block):
    """Each command's words, with the output that the page shows under it."""
    for session in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        line, _, shown = session.partition("\n")
        if line.startswith("derive "):
            yield shlex.split(line, comments=True)[1:], shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_print_what_is_shown(page, tmp_path, monkeypatch, command):
    for folder in (tmp_path, tmp_path / "docs" / "examples"):
        shutil.copytree(ROOT / "docs" / "examples", folder, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    names = {}
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(block, names)
            continue
        for words, shown in sessions(block):
            if any(word.endswith(".docx") for word in words) and not shutil.which("pandoc"):
                continue
            status, out, err = command(*words)
            assert status == 0 or (status == 1 and "refuted" in out + err) or "derive: " in shown, (
                err
            )
            printed = " ".join((out + err).split())
            for line in shown.splitlines():
                assert all(" ".join(piece.split()) in printed for piece in line.split("...")), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
