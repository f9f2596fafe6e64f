import json
import subprocess
from pathlib import Path

import pytest

from derive.formula.reader import read
from derive.sheet.documents import SheetError, Sources, read_file, read_text


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def written(name, content):
        path = Path(name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return written


def found(path, sources=None):
    return [(each.lines[0][1].file, each.chain) for each in read_file(path, sources)]


def test_inputs_and_local_packages_are_followed(write):
    write("course.sty", r"\newcommand{\slope}{b_1}")
    write("parts/one.tex", r"$\slope = a$")
    main = write("main.tex", r"\usepackage{amsmath,course} \input{parts/one} $c = \slope$")
    assert found(main) == [(str(Path("parts/one.tex")), read("b1=a")), ("main.tex", read("c=b1"))]


def test_a_chapter_takes_the_macros_of_its_root(write):
    write("main.tex", r"\def\slope{b_1}\begin{document}\input{one}\end{document}")
    chapter = write("one.tex", "% !TeX root = main.tex\n$\\slope = a$")
    assert found(chapter) == [("one.tex", read("b1=a"))]


def test_input_reads_only_tex_and_says_what_it_left(write):
    write("marks.csv", "$a = b$")
    sources = Sources()
    assert found(write("main.tex", r"\input{marks.csv}"), sources) == []
    assert sources.unchecked == ("main.tex:1: marks.csv was not read: no such .tex file",)


def test_a_cycle_of_inputs_is_refused(write):
    write("b.tex", r"\input{a}")
    with pytest.raises(SheetError, match="includes itself"):
        read_file(write("a.tex", r"\input{b}"))


def test_a_quarto_page_has_its_projects_macros_and_includes(write):
    write("_quarto.yml", "format:\n  pdf:\n    include-in-header: header.tex\n")
    write("header.tex", r"\newcommand{\slope}{b_1}")
    write("_part.qmd", r"$a = \slope$")
    assert found(write("page.qmd", "{{< include _part.qmd >}}")) == [("_part.qmd", read("a=b1"))]


@pytest.mark.parametrize(
    ("header", "name", "macros"),
    [
        ("include-before-body:\n  - file: own.md", "own.md", r"$$\def\slope{b_1}$$"),
        ('include-in-header: <script src="own.js">', "own.js", r'macros: {slope: "{\\beta}"}'),
    ],
)
def test_a_header_names_a_page_or_a_script_of_macros(write, header, name, macros):
    write(name, macros)
    ((_, chain),) = found(write("page.qmd", f"---\n{header}\n---\n$a = \\slope$"))
    assert chain == read("a = b1" if name == "own.md" else "a = β")


def test_a_bookdown_page_has_the_macros_of_the_first(write):
    write("_output.yml", "bookdown::gitbook: default")
    first = write("index.Rmd", "\\newcommand{\\slope}{b_1}\n\n$c = \\slope$")
    assert found(first) == [("index.Rmd", read("c=b1"))]
    assert found(write("two.Rmd", r"$a = \slope$")) == [("two.Rmd", read("a=b1"))]


def test_a_notebook_counts_lines_within_cells(write):
    cells = [("code", ["'$a = b$'"]), ("markdown", ["Text\n", "$c = d$"])]
    notebook = {"cells": [{"cell_type": kind, "source": source} for kind, source in cells]}
    (statement,) = read_file(write("n.ipynb", json.dumps(notebook)))
    assert (statement.place(0).cell, statement.place(0).line) == (2, 2)


def test_word_equations_and_typed_formulas_are_read(write, program):
    pytest.importorskip("pypandoc")
    write(
        "w.md",
        "$$\\hat\\beta_1 = \\frac{\\sum_{i=1}^n x_i}{\\bar{y}}$$\n\nSo *b*~0~ = *a* \\* *c*^2^.",
    )
    subprocess.run([program("pandoc"), "w.md", "-o", "w.docx"], check=True)
    assert [chain for _, chain in found(Path("w.docx"))] == [
        read(r"\hat\beta_1 = \frac{\sum_{i=1}^n x_i}{\bar y}"),
        read("b0 = a c^2"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_may_be_saved_as_windows_does(write, encoding):
    (statement,) = read_file(write("s.txt", "Équation\r\n\r\nR² = a\r\n".encode(encoding)))
    assert (statement.chain, statement.place(0).line) == (read("R^2 = a"), 3)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("s.pdf", "%PDF-1.7", "supply the source"),
        ("s.png", b"\x89PNG", "supply the source"),
        ("s.txt", bytes(range(256)), "not a text file"),
        ("s.ipynb", "{", "not a Jupyter notebook"),
        ("s.md", "x" * 10_000_001, "10 MB"),
    ],
    ids=["pdf", "image", "binary", "notebook", "large"],
)
def test_a_refusal_names_its_cause(write, name, content, message):
    with pytest.raises(SheetError, match=message):
        read_file(write(name, content))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("$a" + " = a" * 10_001 + "$", "10,000 claims"),
        ("$a$, " * 50_001, "50,000 formulas"),
        (("$$" + "a" * 100_001 + "$$") * 10, "1,000,000 characters of mathematics"),
        ("\n" * 1_000_001, "1,000,000 lines"),
    ],
    ids=["claims", "formulas", "characters", "lines"],
)
def test_a_sheet_past_a_limit_is_refused(text, limit):
    with pytest.raises(SheetError, match=f"limit of {limit}"):
        read_text(text, "latex")


def test_an_endless_display_costs_only_itself():
    bad, good = read_text("$$a = " + "b + " * 300_000 + "c$$ $a = b$", "latex")
    assert "longer than" in bad.chain.members[1].reason and good.chain == read("a = b")


def test_a_chapter_alone_has_the_macros_and_the_folder_of_the_file_that_inputs_it(write):
    write("another.tex", r"\def\slope{c} \begin{document} \end{document}")
    write("main.tex", r"\input{macros} \begin{document} \include{parts/one} \end{document}")
    macros = write("macros.tex", r"\def\slope{b}")
    one = write("parts/one.tex", r"\input{parts/two}")
    two = write("parts/two.tex", r"$\slope = a$")
    assert found(one) == found(two) == [(str(two), read("b = a"))]
    assert found(macros) == []


def test_a_quarto_page_includes_files_from_the_top_of_its_project(write):
    write("_quarto.yml", "project: book")
    write("_macros.qmd", r"$$\def\slope{b}$$")
    page = write("parts/one.qmd", "{{< include /_macros.qmd >}}\n\n$\\slope = a$")
    assert found(page) == [(str(page), read("b = a"))]


@pytest.mark.parametrize("body", [r"\a", r"\a\a", r"x\a"])
def test_a_runaway_macro_costs_only_its_own_formula(body):
    bad, good = read_text(rf"\def\a{{{body}}} $y = \a$ and $a = b$", "latex")
    assert "10,000 macro expansions" in bad.chain.members[1].reason
    assert good.chain == read("a = b")


def test_an_include_that_is_not_followed_is_listed():
    read_text(r"\CatchFileDef{\body}{eqs.tex}{} \body", "latex", "a.tex", sources := Sources())
    assert "CatchFileDef" in sources.unchecked[0]
