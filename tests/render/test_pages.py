"""Nothing runs off a page or a slide, and a broken line still says what it said."""

import re
import subprocess
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

import derive
from derive.formula.latex import to_latex
from derive.formula.reader import read
from derive.formula.tree import Add, Minus, Number, Power, Product, Ratio, Symbol, equation
from derive.handout.worked.arithmetic import value
from derive.render.displays import equations
from derive.render.document import Display, Document, Line, Section
from derive.render.formats import render, save
from derive.render.measure import Page

POINTS = 72 / 25.4
MARGINS = {"article": (25, 185, 297), "slides": (10, 150, 90)}
"""The left and right margins and the foot of the page, in millimetres."""
WIDEST = [("long_names", "article"), ("long_names", "slides"), ("longley", "article")]


def names(count):
    """As long as they can be and still be kept, for the four regressors that may keep theirs."""
    stem = "Household_income_before_all_tax"[: 32 // count - 1 if count <= 4 else None]
    return [stem + letter for letter in "ABCDEFGHIJKL"[:count]]


@pytest.fixture(scope="module")
def long_names():
    """One document of the handouts for 1 to 7 regressors, the last with data."""
    random, sections = np.random.default_rng(1), []
    for count in (1, 3, 4, 6, 7):  # from 7 on, the derivation has dots
        columns = ["Weekly_spending_on_food", *names(count)]
        data = {name: random.normal(1e4, 1e3, 17) for name in columns}
        derivation = derive.least_squares(f"{columns[0]} ~ {' + '.join(columns[1:])}")
        with patch("derive.handout.compose.prove"):  # only the widths matter here
            sections += derivation.handout(data=data if count == 7 else None).document.sections
    return Document("Long names", tuple(sections))


@pytest.fixture(scope="module")
def longley(shared):
    derivation = derive.least_squares("y ~ x1 + x2 + x3 + x4 + x5 + x6")
    return derivation.handout(data=shared / "nist/longley.csv").document


def beyond_the_margins(pdf, layout, program):
    left, right, foot = (POINTS * edge for edge in MARGINS[layout])
    boxes = subprocess.check_output([program("pdftotext"), "-bbox", pdf, "-"], text=True)
    words = re.findall(r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax=".*?">(.*?)<', boxes)
    assert len(words) > 20
    # Punctuation may hang a little into the margin.
    return [
        w
        for a, top, b, w in words
        if float(a) < left - 3 or float(b) > right + 3 or float(top) > foot
    ]


@pytest.mark.parametrize(("document", "layout"), WIDEST)
def test_tex_has_no_overfull_box(document, layout, request, tmp_path, pdflatex):
    save(request.getfixturevalue(document), tmp_path / "a.tex", layout=layout)
    assert pdflatex(tmp_path / "a.tex", "-draftmode") == []


@pytest.mark.parametrize(("document", "layout"), WIDEST)
def test_a_pdf_keeps_within_its_margins(document, layout, request, tmp_path, program):
    save(request.getfixturevalue(document), tmp_path / "a.pdf", layout=layout)
    assert beyond_the_margins(tmp_path / "a.pdf", layout, program) == []


def test_the_measurements_notice_a_line_that_was_not_broken(
    tmp_path, monkeypatch, program, pdflatex
):
    monkeypatch.setattr("derive.render.measure.Type.formula", lambda *_: 0)
    terms = " + ".join(f"b_{{{j}}} x_{{{j}}}" for j in range(20))
    line = Line(read(rf"y = \frac{{1}}{{{terms}}}"))
    document = Document("", (Section("", (Display((line,)),)),))
    save(document, tmp_path / "a.tex")
    save(document, tmp_path / "b.pdf")
    assert pdflatex(tmp_path / "a.tex")
    assert beyond_the_margins(tmp_path / "b.pdf", "article", program)


def test_the_formula_sheet_is_one_page(tmp_path, program, pdflatex):
    derivation = derive.least_squares("y ~ x1 + x2 + x3", "gujarati")
    for name in "a.tex", "b.pdf":
        derivation.save(tmp_path / name, sections="formulas", course="A course", author="An author")
    assert pdflatex(tmp_path / "a.tex") == []
    for name in "a.pdf", "b.pdf":
        text = subprocess.check_output([program("pdftotext"), tmp_path / name, "-"], text=True)
        assert text.count("\f") == 1 and "RSS" in text
        boxes = subprocess.check_output([program("pdftotext"), "-bbox", tmp_path / name, "-"])
        top, bottom = re.search(rb'yMin="(.*?)".*yMax="(.*?)">Minimise', boxes).groups()
        assert float(bottom) - float(top) > 9  # at full size the word is 9.7 to 11 points high


MANY = " + ".join(rf"{j} \sum x_i y_i" for j in range(1, 15))
TRUE = [
    rf"{MANY} = 105 \sum x_i y_i",
    rf"\frac{{{MANY}}}{{n}} = \frac{{105}}{{n}} \sum x_i y_i",
    rf"1 = \frac{{{MANY}}}{{{MANY}}}",
    rf"\sum x_i ({MANY.replace(chr(92) + 'sum x_i', '')})^2 = 11025 \sum x_i y_i^2",
    rf"-2 ({MANY}) ({MANY}) = -22050 \left( \sum x_i y_i \right)^2",
    rf"\sqrt{{{MANY.replace('y_i', 'x_i')}}} = \sqrt{{105 \sum x_i^2}}",
]


@pytest.mark.parametrize("suffix", [".tex", ".md"])
def test_broken_lines_are_read_as_one_chain(suffix, tmp_path):
    lines = tuple(Line(read(text), str(number)) for number, text in enumerate(TRUE, 1))
    save(Document("", (Section("", (Display(lines),)),)), path := tmp_path / f"a{suffix}")
    assert path.read_text().count(r"\quad") >= len(TRUE)
    assert [claim.verdict for claim in derive.verify(path).claims] == ["proved"] * len(TRUE)


@pytest.mark.parametrize("width", [15, 25, 40])
@pytest.mark.parametrize("text", TRUE)
def test_rows_are_cut_to_the_width_and_not_shrunk(text, width):
    (block,) = equations([Line(read(text))], Page(width))
    assert block.scale == 1 and len(block.rows) > 1


def test_no_slide_ends_within_a_short_display():
    short, long = ([Line(read(f"x_{j} = {j}")) for j in range(count)] for count in (3, 9))
    assert [row.tied for row in next(equations(short, Page(36))).rows] == [True, True, False]
    assert not any(row.tied for row in next(equations(long, Page(36))).rows)


ARITHMETIC = st.recursive(
    st.builds("{}{}".format, st.integers(1, 9999), st.sampled_from(["", "", "e3"])).map(Number),
    lambda inner: st.one_of(
        st.lists(inner | st.builds(Minus, inner), min_size=2, max_size=4).map(tuple).map(Add),
        st.builds(Product, st.lists(inner, min_size=2, max_size=3).map(tuple)),
        st.builds(Ratio, inner, inner, st.booleans()),
        st.builds(Power, inner, st.just(Number("2"))),
    ),
    max_leaves=15,
)


@given(ARITHMETIC, st.integers(8, 20))
def test_cutting_a_formula_keeps_its_value(formula, width):
    try:
        expected = value(formula, {})
    except ZeroDivisionError:
        reject()
    (block,) = equations([Line(equation(Symbol("a"), formula))], Page(width))
    text = " ".join((row.left + row.right).printed(to_latex) for row in block.rows)
    assert value(read(text).members[1], {}) == expected, text


def test_the_terminal_keeps_to_a_hundred_columns(longley):
    lines = render(replace(longley, title=""), ".txt").replace("\u0302", "").replace("\u0304", "")
    assert max(map(len, lines.splitlines())) <= 100


def test_slides_with_broken_lines_and_numbers_verify(tmp_path):
    response, *regressors = ["R&D % spending", "años_de_educación_formal", "size"]
    random = np.random.default_rng(2)
    data = {column: random.normal(50, 10, 12).round(2) for column in (response, *regressors)}
    derivation = derive.least_squares(f"`{response}` ~ {' + '.join(regressors)}")
    derivation.save(tmp_path / "a.tex", layout="slides", data=data, steps="full")
    faults = [
        c for c in derive.verify(tmp_path / "a.tex").claims if c.verdict not in ("proved", "given")
    ]
    assert [(claim.source, claim.reason) for claim in faults] == []
    assert r"\quad" in (tmp_path / "a.tex").read_text(encoding="utf-8")
