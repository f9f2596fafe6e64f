import json
import subprocess
from pathlib import Path

import pytest

import derive
from derive.api import verifying

HALF, MEAN = r"\bar X = \frac{1}{2}\sum X_i", r"\bar X = \frac{1}{n}\sum X_i"
MODEL = "$y_i = \\beta_0 + \\beta_1 x_i + u_i$\n\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fixed(name, text):
    Path(name).write_text(text, encoding="utf-8")
    report = derive.verify(Path(name), fix=True)
    return Path(name).read_text(encoding="utf-8"), [why for _, why in report.unfixed]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "codec"),
    [
        ("", "utf_8"),
        ("\ufeff", "utf_8"),
        ("\ufeff", "utf_16_le"),
        ("\ufeff", "utf_16_be"),
        ("", "cp1252"),
    ],
)
def test_no_other_byte_changes(command, mark, codec, end):
    text = f"{mark}Caf\xe9 \u2013 1/2 \t{end}% {HALF}\f{end}{end}So $$ {{}} $$. % 2{end}no end"
    before, after = (text.replace("{}", formula).encode(codec) for formula in (HALF, MEAN))
    Path("a.tex").write_bytes(before)
    Path("a.tex").chmod(0o640)
    status, out, _ = command("verify", "--fix", "a.tex")
    assert Path("a.tex").read_bytes() == after and Path("a.tex").stat().st_mode & 0o777 == 0o640
    assert status == 0 and out.startswith("a.tex:4: fixed") and "1 proved, 0 refuted" in out


@pytest.mark.parametrize(
    ("name", "template", "slip", "repair"),
    [
        ("a.tex", r"$\bar X=\frac1@\sum X_i$", "2", "n"),
        ("a.md", "> $$\n> \\bar X\n>   = \\frac{1}{@}\n> \\sum X_i\n> $$\n", "2", "n"),
        ("a.txt", "The mean, by 2 ways:\nXbar = sum(Xi)/@\n", "2", "n"),
        ("a.txt", "So X̄ = (1/@) ΣXᵢ.\n", "2", "n"),
        ("a.md", MODEL + r"$$\hat\beta_0=\overline y@\hat\beta_1\overline x$$", "+", "-"),
        ("a.txt", "y = b0 + b1*x + u\nb0hat = ybar @ b1hat*xbar\n", "+", "-"),
        ("a.md", r"$$\sum(x_i-\bar x)^2 = \sum x_i^2 - n\bar x@$$", "", "^2"),
        ("a.md", r"$$\sum(x_i-\bar x)^2 = \sum x_i^2 - @\bar x^2$$", "", "n "),
        ("a.md", MODEL + r"$$E(\sum\hat u_i^2) = (n-@)\sigma^2$$", "1", "2"),
        ("a.md", r"$$\frac{(n-k)^2 - 1}{n-k@} = n - k + 1$$", "", "-1"),
        ("a.txt", "y = b0 + b1*x + u\nb1hat = @\n", "Sxx/Sxy", "Sxy/Sxx"),
        ("a.txt", "y = b0 + b1*x + u\nR^2 = 1 - @\n", "TSS/RSS", "RSS/TSS"),
        ("a.md", r"Both $\bar X = \frac1@\sum X_i$ and $\bar X = \frac1@\sum X_i$.", "2", "n"),
        ("a.tex", r"\def\m#1{\frac{1}{#1}\sum X_i} $\bar X = \m{@}$", "2", "n"),
        (
            "a.tex",
            "\\def\\a{\\hat\\beta_0}\\def\\b{\\hat\\beta_1}\\def\\my{\\bar y}\\def\\mx{\\bar x}\n"
            f"{MODEL}With y + 1 and x = 0 aside, \\[\\a = \\my @ \\b\\mx\\]",
            "+",
            "-",
        ),
    ],
)
def test_the_authors_spelling_is_kept(name, template, slip, repair):
    assert fixed(name, template.replace("@", slip)) == (template.replace("@", repair), [])


@pytest.mark.parametrize("options", [{"indent": 1, "ensure_ascii": False}, {"separators": ",:"}])
@pytest.mark.parametrize("split", [list, "".join])
def test_a_notebook_keeps_its_layout_and_outputs(options, split):
    def notebook(formula):
        cells = [
            {"cell_type": "code", "source": [f"# ${HALF}$"], "outputs": [{"text": HALF}]},
            {"source": split(['É 😀 "a":\n', "\n", f"${formula}$"]), "cell_type": "markdown"},
        ]
        return json.dumps({"metadata": {"cells": 1.50}, "cells": cells}, **options)

    assert fixed("a.ipynb", notebook(HALF)) == (notebook(MEAN), [])


def test_an_included_file_is_fixed_where_it_lies_even_through_a_link():
    Path("real.tex").write_text(f"${HALF}$".replace(r"\sum", r"\total"))
    Path("part.tex").symlink_to("real.tex")
    main = "\\def\\total{\\sum}\n\\input{part}"
    assert fixed("main.tex", main) == (main, []) and Path("part.tex").is_symlink()
    assert Path("real.tex").read_text() == f"${MEAN}$".replace(r"\sum", r"\total")


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("\\def\\half{\\frac12}\n$\\bar X = \\half \\sum X_i$ % 2", "macro"),
        ("\\def\\twice#1{$\\bar X = \\frac1#1\\sum X_i$ $#1+1=3$}\n\\twice2", "macro"),
        (r"\[\sum x_i = \bar x\]", "not be the only"),
        (rf"\[{HALF} = \sum \frac{{X_i}}{{2}}\]", "would not all be proved"),
    ],
)
def test_an_unsafe_repair_is_left_with_its_reason(text, why):
    after, (reason,) = fixed("a.tex", text)
    assert after == text and why in reason


@pytest.mark.parametrize(
    ("slip", "repair"),
    [
        (r"\hat\beta = (X'X) X'y", r"\hat\beta = (X'X)^{-1} X'y"),
        (r"\hat\beta = \left(X'X\right) X'y", r"\hat\beta = \left(X'X\right)^{-1} X'y"),
    ],
)
def test_a_repair_has_the_braces_that_tex_needs(slip, repair):
    model = "$y = X\\beta + u$\n\n"
    assert fixed("a.md", f"{model}$${slip}$$") == (f"{model}$${repair}$$", [])


def test_a_slip_between_two_links_is_fixed_if_both_come_true():
    chain = r"\[\bar X = \frac{1}{@}\sum X_i = \sum \frac{X_i}{n}\]"
    assert fixed("a.tex", chain.replace("@", "2")) == (chain.replace("@", "n"), [])


def test_one_unsafe_repair_does_not_hold_up_the_others():
    carried = rf"\[{HALF} = \sum \frac{{X_i}}{{2}}\]"
    after, reasons = fixed("a.tex", f"{carried}\n\n\\[{HALF}\\]")
    assert after == f"{carried}\n\n\\[{MEAN}\\]" and len(reasons) == 1


def test_a_repair_that_costs_a_proof_elsewhere_is_left(monkeypatch):
    judge = verifying.judge

    def stingy(statements, **options):
        mended = "{n}" in statements[0].text
        last = derive.sheet.documents.read_text(r"$a = \foo$") if mended else statements[1:]
        return judge([statements[0], *last], **options)

    monkeypatch.setattr(verifying, "judge", stingy)
    text = f"${HALF}$\n\n$a + a = 2a$"
    assert fixed("a.md", text) == (text, ["line 3 would no longer be proved"])


def test_a_file_that_two_sheets_include_is_left(command):
    Path("part.tex").write_text(f"${HALF}$")
    for name in ("notes.tex", "slides.tex"):
        Path(name).write_text(r"\input{part}")
    status, out, _ = command("verify", "--fix", ".")
    assert status == 1 and "fix one of them alone" in out and HALF in Path("part.tex").read_text()


def test_a_file_saved_during_the_check_is_not_overwritten(monkeypatch):
    judge = verifying.judge

    def slow(statements, **options):
        if "{n}" in statements[0].text:
            Path("a.md").write_text("new work")
        return judge(statements, **options)

    monkeypatch.setattr(verifying, "judge", slow)
    with pytest.raises(derive.Error, match="changed during the check"):
        fixed("a.md", f"${HALF}$")
    assert Path("a.md").read_text() == "new work"


@pytest.mark.parametrize("text", ["a\n\n${}$\n", "\ufeff${}$\r\n\r\nb\r\n", "a\n\n${}$"])
def test_the_diff_writes_nothing_and_patches_as_fix_would(command, program, text):
    Path("a.md").write_bytes(text.format(HALF).encode())
    status, out, err = command("verify", "--diff", "a.md")
    assert status == 1 and "would be fixed" in err and "1 refuted" in err
    assert Path("a.md").read_bytes() == text.format(HALF).encode()
    assert derive.verify(Path("a.md"), diff=True).diff == out
    subprocess.run([program("git"), "apply", "-p0"], input=out.encode(), check=True)
    assert Path("a.md").read_bytes() == text.format(MEAN).encode()


def test_patch_finds_a_file_with_a_space_in_its_name(command, program):
    Path("week 1.md").write_text(f"${HALF}$\n")
    diff = command("verify", "--diff", "week 1.md")[1]
    subprocess.run([program("patch"), "-p0", "--batch"], input=diff.encode(), check=True)
    assert Path("week 1.md").read_text() == f"${MEAN}$\n"


def test_json_lists_what_was_fixed(command):
    Path("a.md").write_text(f"${HALF}$")
    found = json.loads(command("verify", "--fix", "--json", "a.md")[1])
    assert [claim["source"] for claim in found["fixed"] + found["claims"]] == [HALF, MEAN]


def test_a_word_file_is_not_rewritten(command, program):
    pytest.importorskip("pypandoc")
    subprocess.run([program("pandoc"), "-o", "a.docx"], input=f"${HALF}$".encode(), check=True)
    before = Path("a.docx").read_bytes()
    assert "only text files" in command("verify", "--fix", "a.docx")[1]
    assert Path("a.docx").read_bytes() == before


def test_only_files_are_fixed(command):
    status, _, err = command("verify", "--fix", "-e", HALF)
    assert status == 2 and "only files" in err
