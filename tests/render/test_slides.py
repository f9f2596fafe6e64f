"""A deck has one idea to a slide, under a title of its own."""

import re
import subprocess

import pytest

import derive
from derive.formula.reader import read
from derive.formula.tree import Symbol
from derive.render.document import (
    Display,
    Document,
    Figure,
    Heading,
    Line,
    Paragraph,
    Section,
    Series,
)
from derive.render.formats import COLOURS, SLIDE, render, save
from derive.render.layout import Plots, Prose
from derive.render.slides import deck

LINES = tuple(Line(read(rf"x_{{{j}}} = \frac{{{j}}}{{2}}")) for j in range(12))


def document(*blocks):
    return Document("A deck", (Section("A section", blocks),))


def titles(*blocks):
    return [slide.title for slide in deck(document(*blocks), SLIDE)]


def words(slide):
    items = (item for block in slide.blocks if isinstance(block, Prose) for item in block.items)
    return " ".join(str(part) for item in items for part in item if isinstance(part, str)).split()


@pytest.fixture(scope="module")
def lecture(pytestconfig):
    data = pytestconfig.rootpath / "docs/examples/wages.csv"
    return derive.least_squares("wage ~ educ + exper", "wooldridge").handout(data=data).document


def test_a_lecture_has_distinct_titles_few_words_and_figures(lecture):
    slides = deck(lecture, SLIDE)
    assert len({slide.title for slide in slides}) == len(slides)
    assert not any(slide.title == slide.part for slide in slides)
    counts = sorted(len(words(slide)) for slide in slides)
    assert counts[-1] <= 65 and counts[len(counts) * 9 // 10] <= 30
    assert sum(isinstance(slide.blocks[0], Plots) for slide in slides) >= 7


def test_each_slide_is_one_page_in_both_typesetters(lecture, tmp_path, program, pdflatex):
    save(lecture, tmp_path / "a.tex", layout="slides")
    save(lecture, tmp_path / "b.pdf", layout="slides")
    assert pdflatex(tmp_path / "a.tex") == []
    frames = (tmp_path / "a.tex").read_text().count(r"\begin{frame}")
    for name, expected in ("a.pdf", frames), ("b.pdf", 1 + len(deck(lecture, SLIDE))):
        facts = subprocess.check_output([program("pdfinfo"), tmp_path / name], text=True)
        assert int(re.search(r"Pages: +(\d+)", facts)[1]) == expected


@pytest.mark.parametrize("steps", ["standard", "full"])
def test_sampling_theory_has_a_title_for_each_idea(steps):
    handout = derive.least_squares("y ~ x").handout(sections="sampling", steps=steps)
    found = [str(slide.title) for slide in deck(handout.document, SLIDE)]
    assert "Least squares is unbiased" in found and not any("(3/" in title for title in found)


def test_what_one_slide_cannot_hold_is_counted_and_none_is_lost():
    slides = deck(document(Heading(("Many",)), Display(LINES)), SLIDE)
    assert [slide.title for slide in slides] == [f"Many ({k}/4)" for k in (1, 2, 3, 4)]
    assert sum(len(block.rows) for slide in slides for block in slide.blocks) == len(LINES)


def test_a_lead_in_shares_the_next_slide_if_it_fits():
    first, second = Heading(("First:",)), Heading(("Second",))
    assert titles(first, Display(LINES[:1]), second, Display(LINES[:1])) == ["Second"]
    assert titles(first, Display(LINES[:3]), second, Display(LINES[:3])) == ["First", "Second"]


def test_a_paragraph_says_less_on_a_slide():
    both = document(Paragraph(("At length",), (Heading(("Idea",)), Paragraph(("Briefly",)))))
    page, slides = render(both, ".tex"), render(both, ".tex", layout="slides")
    assert "At length" in page and "Briefly" not in page and "Idea" not in page
    assert "At length" not in slides and "Briefly" in slides and "{Idea}" in slides


@pytest.mark.parametrize("layout", ["article", "slides"])
def test_headings_and_every_style_of_figure_compile(layout, tmp_path, pdflatex):
    series = tuple(Series(s, ((0, j), (1, j + 2), (2, j)), s) for j, s in enumerate(COLOURS))
    heading = Heading(("R&D and ", Symbol("β", accents=("hat",))))
    drawn = document(heading, Figure(("A sketch",), "x", "y", series, ticks=False))
    save(drawn, tmp_path / "a.tex", layout=layout)
    assert pdflatex(tmp_path / "a.tex") == []
    assert render(drawn, ".pdf", layout=layout).startswith(b"%PDF")
    assert r"### R\&D and $\hat{\beta}$" in render(drawn, ".md")


def reworded(tmp_path, wording):
    (prose := tmp_path / "prose.toml").write_text(wording, encoding="utf-8")
    handout = derive.least_squares("y ~ x").handout(sections="model", prose=prose)
    return deck(handout.document, SLIDE)


def test_a_reworded_passage_is_not_replaced_by_the_standard_few_words(tmp_path):
    first, *_ = reworded(tmp_path, '[model]\npopulation_one = "Mine."')
    assert words(first)[0] == "Mine." and first.title[0] == "A linear model for "


def test_a_translation_gets_no_english_titles_or_sketches(tmp_path):
    keys = "population_one", "regression_function_one", "sample", "estimators"
    wording = '[model]\ntitle = "El modelo"\n' + "".join(f'{key} = "Texto."\n' for key in keys)
    slides = reworded(tmp_path, wording)
    assert all(slide.title.startswith("El modelo") for slide in slides)
    assert {word for slide in slides for word in words(slide)} == {"Texto."}
