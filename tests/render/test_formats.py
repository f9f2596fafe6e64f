import html
import math
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from derive.formula.reader import read
from derive.formula.tree import Symbol, equation
from derive.render.document import (
    Display,
    Document,
    Emphasis,
    Figure,
    Line,
    Paragraph,
    Section,
    Series,
    Steps,
    Table,
)
from derive.render.formats import check_output, notebook_view, render, save, to_terminal
from derive.render.mathml import to_mathml
from derive.render.plotting import plotted

NAMES = ["gdp_pc", "R&D%", "$x#1", "a^{b}", "<b>", "c\\d", "año", "[p]--q", "~z|w", "*s*@t"]
MEAN = Line(read(r"\bar{x} = \frac{1}{n} \sum x_i"), "1", ("by ", Emphasis("definition")))
WAVE = tuple((step, math.sin(step)) for step in range(12))


def document(*blocks, title="A title"):
    return Document(title, (Section("A section", blocks),), "A course", "An author", "A footer")


def naming(name):
    """The name in each of the places that a column's name can reach."""
    symbol = Symbol(name, ("i",))
    return (
        Paragraph(("text:", name, " inline ", symbol)),
        Display((Line(equation(symbol, Symbol(name, accents=("bar",)))),)),
        Table(((name,), ("x",)), (((name,), (symbol,)),), "lr"),
    )


def text_of(pdf, program):
    return subprocess.check_output([program("pdftotext"), "-raw", pdf, "-"], text=True)


@pytest.fixture
def named():
    figures = [
        Figure(("caption",), f"x:{name}", f"y:{name}", (Series("points", WAVE),)) for name in NAMES
    ]
    return document(*(block for name in NAMES for block in naming(name)), *figures)


@pytest.mark.parametrize("layout", ["article", "slides"])
def test_names_appear_as_typed_in_a_pdf(named, layout, tmp_path, program):
    save(named, tmp_path / "a.pdf", layout=layout)
    text = text_of(tmp_path / "a.pdf", program)
    for name in NAMES:
        assert all(place + name in text for place in ("text:", "x:", "y:")), name
        assert text.count(name) == 9, name


def test_names_appear_as_typed_through_pdflatex(named, tmp_path, program, pdflatex):
    save(named, tmp_path / "a.tex")
    assert pdflatex(tmp_path / "a.tex") == []
    text = text_of(tmp_path / "a.pdf", program).replace(" ", "")
    assert {name: text.count(name) for name in NAMES} == dict.fromkeys(NAMES, 9)


def test_pdflatex_shows_the_code_of_a_character_that_it_lacks(tmp_path, program, pdflatex):
    with pytest.warns(UserWarning, match="xelatex or lualatex.* 工$"):
        save(document(*naming("工λп"), title="工"), tmp_path / "a.tex")
    assert pdflatex(tmp_path / "a.tex") == []
    text = re.sub(r"\s", "", text_of(tmp_path / "a.pdf", program))
    assert text.count("[U+5DE5]λp") == 7  # the Cyrillic font files п under its transliteration
    assert b"WNCYR10" in subprocess.check_output([program("pdffonts"), tmp_path / "a.pdf"])


def test_xelatex_drops_no_character(tmp_path, program):
    save(document(*naming("Łódź’цена")), tmp_path / "a.tex")
    subprocess.run([program("xelatex"), "-interaction=batchmode", "a"], cwd=tmp_path, check=True)
    assert b"Missing character" not in (tmp_path / "a.log").read_bytes()
    assert text_of(tmp_path / "a.pdf", program).count("Łódź’") == 7


def test_a_pdf_with_an_empty_box_says_so(tmp_path):
    with pytest.warns(UserWarning, match="no font on this machine has"):
        save(document(title="A noncharacter, \ufdd0"), tmp_path / "a.pdf")


@pytest.mark.filterwarnings("ignore:compile with xelatex")
def test_no_character_stops_pdflatex(tmp_path, pdflatex):
    codes = [*range(0x500), *range(0x1E00, 0x2200), *range(0xFB00, 0xFB07), 0x1F600]
    names = (Symbol(f"a{chr(code)}") for code in codes)
    save(document(*(Paragraph((name,)) for name in names)), tmp_path / "a.tex")
    assert pdflatex(tmp_path / "a.tex") == []


def test_a_fragment_compiles_inside_another_document(named, tmp_path, pdflatex):
    save(named, tmp_path / "part.tex", layout="fragment")
    packages = re.search("loads (.*)[.]", (tmp_path / "part.tex").read_text())[1]
    (tmp_path / "a.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{{packages.replace(' and', ',')}}}"
        r"\begin{document}\input{part}\end{document}"
    )
    assert pdflatex(tmp_path / "a.tex") == []


def test_html_holds_names_as_text_and_needs_no_network(named):
    page = render(named, ".html")
    assert "<b>" not in page and "http" not in page and "<script" not in page
    for name in NAMES:
        assert page.count(f"<mtext>{html.escape(name)}</mtext>") == 4
        assert f'alt="y:{html.escape(name)}; x:{html.escape(name)}"' in page


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=2))
def test_mathml_shows_any_name(name):
    shown = re.fullmatch("<math><mtext>([^<]*)</mtext></math>", to_mathml(Symbol(name)), re.S)
    assert html.unescape(shown[1]) == name.replace(" ", "\u00a0")


def test_markdown_shows_names_as_typed(named, program):
    command = [program("pandoc"), "--from=markdown-smart", "--mathml", "--fail-if-warnings"]
    page = subprocess.check_output(command, input=render(named, ".md"), text=True)
    page = re.sub("</mtext><mrow></mrow><mtext[^>]*>|\u200b", "", page)
    for name in NAMES:
        assert f"text:{html.escape(name)}" in page
        assert page.count(f">{html.escape(name)}</mtext>") == 4, name


def test_word_has_native_equations_and_pictures(named, tmp_path, program):
    program("pandoc")
    save(named, tmp_path / "a.docx")
    with zipfile.ZipFile(tmp_path / "a.docx") as archive:
        body = archive.read("word/document.xml").decode()
    assert body.count("<pic:pic>") == len(NAMES)
    mathematics = "".join(re.findall("<m:t>([^<]*)", body)).replace("-\u200b-", "--")
    for name in NAMES:
        assert mathematics.count(html.escape(name)) == 4, name


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypandoc", None)
    with pytest.raises(ValueError, match=r"derive-ols\[word\]"):
        render(document(), ".docx")


def test_the_terminal_aligns_relations_and_columns():
    lines = (MEAN, Line(read("S_{xy} = 0"), blank=True))
    table = Table((("i",), ("wage",)), ((("1",), ("12.5",)),), "lr", ((("Sum",), ("7",)),))
    text = to_terminal(document(Display(lines), Steps((("first",),)), table))
    assert (
        "       x̄ = (1 / n) ∑ xᵢ       by definition   (1)\n    S_xy = ________________\n" in text
    )
    assert " 1. first\n" in text
    assert (
        "    i     wage\n    ──────────\n    1     12.5\n    ──────────\n    Sum      7\n" in text
    )


def test_jupyter_gets_mathematics():
    assert r"\frac{1}{n} \sum x_i" in notebook_view(document(Display((MEAN,))))["text/markdown"]


@pytest.mark.parametrize(("suffix", "start"), [(".svg", b"<svg"), (".PNG", b"\x89PNG")])
def test_a_document_can_be_one_picture(suffix, start):
    series = tuple(Series(style, WAVE, style) for style in ("bars", "faint", "line", "dashed"))
    assert render(document(Figure((), "x", "y", series)), suffix).startswith(start)


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (0, 1e-30), (0, 1e30), (1e9, 1), (5, 0)])
def test_an_axis_has_distinct_ticks_at_any_scale(offset, scale):
    points = tuple((offset + scale * x, offset + scale * y) for x, y in WAVE)
    plot = plotted(Figure((), "x", "y", (Series("points", points),)), False, math.inf)
    assert all(0 <= x <= plot.width and 0 <= y <= plot.height for x, y in plot.series[0].points)
    for ticks in plot.x_ticks, plot.y_ticks:
        assert 2 <= len({tick.label for tick in ticks}) == len(ticks) <= 10


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ("a.rtf", {}, r"no format \.rtf; end it in one of \.tex"),
        ("a", {}, "has no suffix"),
        ("a.html", {"layout": "slides"}, r"ends in \.tex or \.pdf"),
        ("a.tex", {"layout": "poster"}, "no layout 'poster'"),
        (None, {"template": Path("t.txt")}, "plain text has no template"),
    ],
)
def test_an_impossible_output_is_refused(path, options, message):
    with pytest.raises(ValueError, match=message):
        check_output(path and Path(path), **options)


def test_a_template_prints_in_the_language_of_its_format(tmp_path):
    (template := tmp_path / "t").write_text(
        r"\def\a#1{#1} {{ title }} {{ sections[0].blocks[0].text }}"
    )
    mine = document(Paragraph((Symbol("β", accents=("hat",)),)), title="R&D")
    assert render(mine, ".tex", template=template) == r"\def\a#1{#1} R\&D $\hat{\beta}$"
    with pytest.raises(ValueError, match="is an input"):
        save(mine, template.rename(tmp_path / "t.tex"), template=tmp_path / "t.tex")


def test_a_template_can_extend_the_standard_one(tmp_path):
    (template := tmp_path / "t").write_text(
        '{% extends "page.md" %}{% block opening %}Mine{% endblock %}'
    )
    text = render(document(Display((MEAN,))), ".md", template=template)
    assert text.startswith("Mine") and r"\bar{x} &=" in text


@pytest.mark.parametrize(
    ("source", "suffix", "message"),
    [
        ("ok\n{% for %}", ".md", "t:2: Expected an expression"),
        ("\n\n{{ titel }}", ".md", "t:3: 'titel' is undefined"),
        ("\n{{ 1 / 0 }}", ".md", "t:2: division by zero"),
        ("{{ title.__class__ }}", ".md", "t:1: .*unsafe"),
        ("{% include '../pyproject.toml' %}", ".md", "t:1: there is no template"),
        ("#nothing", ".pdf", "(?s)t: Typst .*unknown variable: nothing"),
        ("a #pagebreak() b", ".png", "holds one page"),
    ],
)
def test_a_broken_template_is_located(source, suffix, message, tmp_path):
    (template := tmp_path / "t").write_text(source)
    with pytest.raises(ValueError, match=message):
        render(document(), suffix, template=template)


def test_a_prime_stays_out_of_the_subscript_before_it(tmp_path, program):
    save(document(Display((Line(read("A = x_i x_i'")),))), tmp_path / "prime.pdf")
    text = text_of(tmp_path / "prime.pdf", program)
    assert "′" in text and "(" not in text


def test_a_table_keeps_clear_of_the_title_of_a_slide(tmp_path, program, pdflatex):
    table = Table((("Head",),), ((("cell",),),) * 14, "l")
    save(document(table), tmp_path / "slides.tex", layout="slides")
    pdflatex(tmp_path / "slides.tex")
    arguments = [program("pdftotext"), "-bbox", "-f", "3", "-l", "3", tmp_path / "slides.pdf", "-"]
    boxes = subprocess.check_output(arguments, text=True)
    title = float(re.search(r'yMax="([\d.]+)">section<', boxes)[1])
    head = float(re.search(r'yMin="([\d.]+)"[^>]*>Head<', boxes)[1])
    assert head - title > 14  # points, from the title to the words under the top rule


def test_a_display_keeps_the_mark_on_a_relation():
    limit = document(Display((Line(read(r"z \xrightarrow{d} N(0, 1)")),)))
    row = re.search(r"z &(.*)", render(limit, ".tex"))[1]
    assert [(r.sign, r.mark) for r in read(f"z {row}").relations] == [("→", "d")]
    assert render(limit, ".pdf").startswith(b"%PDF")
