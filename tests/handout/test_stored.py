"""A user's copies of the first release's wording, notations and templates keep working."""

from pathlib import Path

import pytest

import derive
from derive.render.formats import save

STORED = Path(__file__).parent / "stored"
WORKERS = Path(__file__).parents[2] / "docs" / "examples" / "workers.csv"


@pytest.fixture(scope="module")
def handout():
    derivation = derive.least_squares("wage ~ educ", STORED / "gujarati.toml")
    sections = "model,fit,example,sampling,influence,formulas"
    return derivation.handout(sections=sections, data=WORKERS, prose=STORED / "prose.toml")


def test_stored_wording_and_letters_are_used(handout):
    text = " ".join(str(handout).split())
    assert "needs no second pass through the data" in text
    assert "fixed in repeated samples" in text and "wageᵢ = β₁ + β₂ educᵢ + uᵢ" in text


def test_stored_wording_sets_exercises():
    made = derive.exercises(
        "y ~ x", 1, notation=STORED / "maddala.toml", prose=STORED / "prose.toml"
    )
    assert "Problem 1" in str(made) and "RSS" in str(made.solutions)


@pytest.mark.parametrize(
    ("template", "suffix", "layout"),
    [
        ("article.tex", ".tex", "article"),
        ("fragment.tex", ".tex", "fragment"),
        ("slides.tex", ".tex", "slides"),
        ("page.html", ".html", "article"),
        ("page.md", ".md", "article"),
        ("word.md", ".md", "article"),
    ],
)
def test_a_stored_template_shows_a_topic(handout, template, suffix, layout, tmp_path):
    save(
        handout.document, path := tmp_path / f"a{suffix}", layout=layout, template=STORED / template
    )
    assert "High leverage hides a residual" in path.read_text(encoding="utf-8")


def test_stored_slides_compile(handout, tmp_path, pdflatex):
    save(handout.document, tmp_path / "a.tex", layout="slides", template=STORED / "slides.tex")
    assert pdflatex(tmp_path / "a.tex", "-draftmode") == []


@pytest.mark.parametrize("layout", ["article", "slides"])
def test_a_stored_typst_template_compiles(handout, layout, tmp_path):
    save(handout.document, tmp_path / "a.pdf", layout=layout, template=STORED / f"{layout}.typ")
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
