import io
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import derive
from derive.api.verifying import Judge, verify_sheets
from derive.sheet.documents.folders import read_paths
from derive.sheet.report import advice

ROOT = Path(__file__).parents[2]
HALF = r"\bar{X} = \frac{1}{2} \sum X_i"
TRUE = r"\sum (x_i - \bar x) = 0"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("main.tex").write_text("\\def\\half{\\frac12}\n\\input{part}")
    Path("part.tex").write_text("\n$\\bar X = \\half \\sum X_i$")
    Path("true.md").write_text(f"${TRUE}$")
    return tmp_path


def test_a_refutation_shows_place_caret_evidence_and_repair(command):
    status, out, _ = command("verify", "-e", HALF)
    lines = out[out.index("<formula>:1: refuted") :].splitlines()
    assert status == 1
    assert lines[1] == f"    {HALF}" and lines[1][lines[2].index("^")] == "2"
    assert "the left side is" in out and r"this is true: \bar{X} = \frac{1}{n} \sum X_i" in out
    assert lines[-1] == "1 claim: 1 refuted"


def test_an_open_bracket_is_skipped_with_a_caret_and_fails_only_if_strict(command):
    status, out, _ = command("verify", "-e", r"\sum 1 = n(n-1")
    verdict, source, caret = out[out.index("<formula>:1: sk") :].splitlines()[:3]
    assert status == 0 and "skipped" in verdict and source[caret.index("^")] == "("
    assert command("verify", "--strict", "-e", r"\sum 1 = n(n-1")[0] == 1


def test_proved_claims_are_listed_on_request(command, folder):
    assert "true.md:1: proved" not in command("verify", "true.md")[1]
    assert "true.md:1: proved" in command("verify", "true.md", "--all")[1]


def test_many_skips_for_one_reason_take_one_line(command, folder):
    Path("many.md").write_text("$a = \\foo$\n" * 20)
    assert command("verify", "many.md")[1].count("skipped: ") == 1
    assert command("verify", "many.md", "--all")[1].count("skipped: ") == 20


def test_json_has_the_place_and_the_counterexample(command, folder):
    (claim,) = json.loads(command("verify", "main.tex", "--json")[1])["claims"]
    assert (claim["file"], claim["cell"], claim["line"]) == ("part.tex", None, 2)
    assert claim["counterexample"]["left"] != claim["counterexample"]["right"]


def test_a_folder_reports_an_included_file_once_and_survives_a_bad_one(command, folder):
    Path("bad.ipynb").write_text("{")
    status, out, err = command("verify", ".", "--json")
    verdicts = [(claim["file"], claim["verdict"]) for claim in json.loads(out)["claims"]]
    assert verdicts == [("part.tex", "refuted"), ("true.md", "proved")]
    assert status == 2 and "bad.ipynb" in err


def test_what_else_lies_in_a_folder_does_not_fail_the_check(command, tmp_path):
    (tmp_path / "build").mkdir()
    for name in ("build/old.md", "LICENSE.txt"):
        (tmp_path / name).write_text(f"${HALF}$")
    (tmp_path / "data.txt").write_bytes(b"1\0" + bytes(range(256)))
    (tmp_path / "true.md").write_text(f"${TRUE}$")
    status, out, _ = command("verify", str(tmp_path))
    assert status == 0 and "not read" in out and out.endswith("1 claim: 1 proved, 0 refuted\n")


@pytest.mark.parametrize("depth", [49, 74, 99, 1000])
@pytest.mark.parametrize("around", ["( )", "E(1+ )", "( )'", "(1-2 )^2"])
def test_deep_nesting_never_costs_the_rest_of_the_sheet(around, depth):
    before, after = around.split()
    report = derive.verify(f"$\\bar z = {before * depth} z_i {after * depth}$\n\n${TRUE}$")
    _, last = report.claims
    assert last.verdict == "proved" and "<math" in report._repr_html_()


def test_standard_input_is_a_sheet(command, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("So X̄ = ½ ΣXᵢ.".encode())))
    status, out, _ = command("verify")
    assert status == 1 and "<stdin>:1: refuted" in out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["missing.tex"], "missing.tex: No such file"),
        (["a = b"], "a formula goes after -e"),
        (["notes.pdf"], "supply the source"),
        (["true.md", "--report", "true.md"], "should end in .html"),
    ],
)
def test_bad_input_gets_a_message(command, folder, words, message):
    status, out, err = command("verify", *words)
    assert (status, out) == (2, "") and message in err


def test_the_page_typesets_formulas_and_keeps_the_sheets_text_as_text(command, folder):
    command("verify", "-e", HALF, "-e", r"a = \text{<script>} \foo", "--report", "r.html")
    page = Path("r.html").read_text(encoding="utf-8")
    assert page.count("<math") > 1 and 'class="claim refuted"' in page
    assert "<script>" not in page and "&lt;script&gt;" in page


def test_a_formula_may_start_with_a_minus_sign(command):
    status, out, _ = command("verify", "-e", r"-2\sum\hat{u}_i=0", "--strict")
    assert status == 0 and "proved" in out


def test_python_takes_text_or_a_path(folder):
    assert [claim.verdict for claim in derive.verify(HALF).claims] == ["refuted"]
    report = derive.verify(Path("true.md"))
    assert report.counts == {"proved": 1} and "<math" in report._repr_html_()
    with pytest.raises(ValueError, match="pass Path"):
        derive.verify("true.md")


def test_a_missing_input_is_in_every_report_and_in_the_status(command, folder):
    Path("gap.tex").write_text(f"${TRUE}$\n\\input{{absent}}")
    gap = "gap.tex:2: absent was not read: no such .tex file"
    status, out, _ = command("verify", "gap.tex", "--report", "r.html")
    assert status == 2 and gap in out and out.endswith("; 1 part not checked\n")
    assert gap in Path("r.html").read_text(encoding="utf-8")
    assert json.loads(command("verify", "gap.tex", "--json")[1])["unchecked"] == [gap]
    assert derive.verify(Path("gap.tex")).unchecked == [gap]
    assert command("verify", "gap.tex", "--strict")[0] == 2
    assert command("verify", "gap.tex", "main.tex")[0] == 1


def test_a_sheet_out_of_budget_does_not_pass(command, folder, monkeypatch):
    monkeypatch.setattr("derive.sheet.deciding.MOST_READINGS", -1)
    status, out, _ = command("verify", "true.md")
    assert status == 2 and "not checked: true.md" in out


def test_a_claim_that_derive_fails_on_does_not_pass(command, folder, monkeypatch):
    monkeypatch.setattr("derive.sheet.search.Searcher.search", lambda *_, **__: {}["key"])
    status, out, _ = command("verify", "true.md")
    assert status == 2 and "not checked: true.md:1: an internal error" in out


CONDITIONAL = "Let $y_i = a + b x_i + u_i$.\n\nIf $\\bar x = 0$, then $\\sum x_i = 0$.\n"


def test_explain_prints_comments_that_stand_for_the_prose(command, folder):
    Path("if.md").write_text(CONDITIONAL)
    assert "derive: assume" not in command("verify", "if.md")[1]
    declared = json.loads(command("verify", "if.md", "--explain", "--json")[1])["declarations"]
    assert r"if.md:3: derive: assume \bar{x} = 0" in declared
    assert "\n".join(declared) in command("verify", "if.md", "--explain")[1]
    report = derive.verify(Path("if.md"), explain=True)
    assert declared[-1] in repr(report) and declared[-1] in report._repr_html_()
    comments = "".join(f"<!-- {line.split(': ', 1)[1]} -->\n" for line in declared)
    assert derive.verify(comments + r"$\sum x_i = 0$").counts == {"proved": 1}


def test_only_a_line_with_no_premise_is_said_to_hold_on_every_data_set(command, folder):
    Path("if.md").write_text(f"${TRUE}$\n\n{CONDITIONAL}")
    report = derive.verify(Path("if.md"))
    identity, *_, limited = report.to_json()["claims"]
    assert identity["premises"] == [] and "every data set" in identity["reason"]
    assert limited["verdict"] == "proved" and "every data set" not in limited["reason"]
    (premise,) = report.claims[-1].premises
    assert limited["premises"] == [{"text": premise.text, "line": 5}]
    assert f"{premise.text} (line 5)" in command("verify", "if.md", "--all")[1]
    assert premise.text in report._repr_html_()


def test_the_report_opens_with_slips_then_the_share_then_what_to_declare(command, folder):
    unread = "The errors wobble oddly, so $\\operatorname{Var}(\\bar u) = \\sigma^2/n$."
    model = "$y_i = \\beta_0 + \\beta_1 x_i + u_i$"
    Path("a.md").write_text(f"${TRUE}$\n\n{model}\n\n{unread}\n\n# Means\n\n$${HALF}$$")
    out = command("verify", "a.md", "--report", "r.html")[1]
    slip, summary = out.split("\n\n")[:2]
    assert slip.startswith("a.md:9: refuted")
    share, _, comment, *_ = summary.splitlines()
    assert share == "decided 2 of the 3 claims that are not given (66%)"
    place, _, declared = comment.strip().partition(": ")
    assert place == "a.md:5" and declared.startswith("derive: ")
    page = Path("r.html").read_text(encoding="utf-8")
    assert page.index("Slips in") < page.index("(66%)") < page.index(f"<code>{declared[:12]}")


def test_advice_counts_the_claims_that_one_comment_would_settle():
    (claim,) = derive.verify(HALF).claims
    reasons = [
        "it holds if A is symmetric (derive: let A be symmetric)",
        *["it fails as it was read, but nothing says what w is (derive: define w = ...)"] * 2,
        "w may mean something else here (derive: define w = ...)",
        "it holds under the condition of line 1 (derive: assume ...)",
        "it holds under the condition of line 2 (derive: assume ...)",
        "it has an integral",
    ]
    found = advice([replace(claim, verdict="skipped", reason=reason) for reason in reasons])
    assert [(each.comment, each.count) for each in found] == [
        ("define w = ...", 3), ("let A be symmetric", 1), ("assume ...", 1), ("assume ...", 1),
    ]  # fmt: skip
    assert found[0].why == "nothing says what w is"


def test_the_page_typesets_the_repair_and_the_counterexample():
    page = derive.verify(HALF)._repr_html_()
    repair = page.partition('class="formula repair"')[2].partition("</div>")[0]
    assert "<mfrac><mn>1</mn><mi>n</mi></mfrac>" in repair
    assert "<mfrac>" in page.partition('class="witness"')[2].partition("</p>")[0]


def test_a_counterexample_s_matrices_are_typeset_as_matrices():
    page = derive.verify(r"$y = X\beta + u$, and $\hat\beta = (X'X) X'y$")._repr_html_()
    assert "<mtable" in page.partition('class="witness"')[2].partition("</p>")[0]


def test_github_gets_one_line_for_each_slip_and_each_gap(command, folder):
    Path("a,b%.tex").write_text(f"\\input{{absent}}\n${HALF}$ $a = \\foo$")
    cells = [{"cell_type": "markdown", "source": f"\n${HALF}$"}]
    Path("n.ipynb").write_text(json.dumps({"cells": cells}))
    words = ("verify", "a,b%.tex", "n.ipynb", "--output-format", "github")
    status, out, _ = command(*words)
    slip, in_cell, gap, _ = out.splitlines()
    assert status == 1 and "%0Athis is true: " in slip
    assert slip.startswith(f"::error file=a%2Cb%25.tex,line=2,title=derive%3A refuted::{HALF}%0A")
    assert in_cell.startswith("::error file=n.ipynb,title=derive%3A refuted in cell 1%2C line 2::")
    assert gap.startswith("::error file=a%2Cb%25.tex,line=1,title=derive%3A not checked::")
    assert "title=derive%3A skipped" in command(*words, "--strict")[1]
    assert repr(derive.verify(Path("n.ipynb"), output_format="github")).startswith(in_cell)


def test_a_folder_gets_the_same_report_on_two_cores(folder, monkeypatch):
    sheets, heard = read_paths([folder])[0], []
    alone = verify_sheets(sheets, [], Judge())
    monkeypatch.setattr("derive.api.verifying.WORTH_SHARING", 0)
    monkeypatch.setattr("derive.api.verifying.judge", None)  # so only another process can judge
    shared = verify_sheets(sheets, [], Judge(), cores=2, tell=heard.append)
    assert shared.to_json() == alone.to_json() and alone.counts == {"refuted": 1, "proved": 1}
    assert heard == ["1 of 2 sheets checked", "2 of 2 sheets checked"]


def test_a_refusal_in_another_process_is_still_a_refusal(folder, monkeypatch):
    monkeypatch.setattr("derive.api.verifying.WORTH_SHARING", 0)
    with pytest.raises(derive.Error):
        verify_sheets(read_paths([folder])[0], [], Judge(model="y ~ ("), cores=2)


def test_a_large_text_is_passed_over_only_if_it_has_no_formula(command, folder):
    rows = "# n = 100\n" + "1.5\t2.5\t<NA>\n" * 900_000
    Path("data.txt").write_text(rows)
    assert command("verify", "data.txt", "true.md")[0] == 0
    Path("data.txt").write_text(rows + "xbar = sum(x)/2")
    assert command("verify", ".")[0] == 2


def test_notes_in_a_linked_folder_or_under_a_tools_name_are_read(command, folder):
    Path("book").mkdir()
    Path("book/loop").symlink_to(folder / "book")
    Path("book/linked").symlink_to(folder / "other")
    Path("other").mkdir()
    Path("other/requirements-of-ols.md").write_text(f"${HALF}$")
    assert command("verify", "book")[1].endswith("1 claim: 1 refuted\n")


def test_a_closed_pipe_hides_no_refutation():
    reader, writer = os.pipe()
    os.close(reader)
    words = [sys.executable, "-m", "derive", "verify", "-e", HALF]
    run = subprocess.run(words, stdout=writer, stderr=subprocess.PIPE, cwd=ROOT, check=False)
    os.close(writer)
    assert (run.returncode, run.stderr) == (1, b"")


@pytest.mark.parametrize(
    ("part", "status"),
    [
        ("derive.sheet.documents.folders.read_file", 2),
        ("derive.api.verifying.judge", 2),
        ("derive.sheet.report.as_text", 70),
    ],
)
def test_a_fault_never_looks_like_a_refutation(command, folder, monkeypatch, part, status):
    monkeypatch.setattr(part, lambda *_, **__: {}["key"])
    found, out, err = command("verify", "true.md")
    assert found == status and "fault in derive" in out + err


def test_an_option_is_not_taken_for_a_longer_one(command, capsys):
    with pytest.raises(SystemExit, match="2"):
        command("verify", "--str", "-e", TRUE)
    assert "unrecognized arguments: --str" in capsys.readouterr().err


def test_a_private_report_stays_private(command, folder):
    Path("r.html").touch(mode=0o600)
    command("verify", "true.md", "--report", "r.html")
    written = Path("r.html").stat()
    assert written.st_size and written.st_mode & 0o777 == 0o600


def test_a_pipe_is_written_to_and_not_replaced(command, folder):
    os.mkfifo("r.html")
    reader = os.open("r.html", os.O_RDONLY | os.O_NONBLOCK)
    command("verify", "true.md", "--report", "r.html")
    assert os.read(reader, 15) == b"<!DOCTYPE html>"
    os.close(reader)
