"""The prose keeps to the notation's book, and speaks only of what the reader has been shown."""

import unicodedata

import pytest

import derive
from derive.handout.prose import Prose, load_prose
from derive.model.notation import load_notation


def text(model, notation="maddala", criterion=(), **options):
    handout = derive.least_squares(model, notation, **dict(criterion)).handout(**options)
    return unicodedata.normalize("NFC", " ".join(str(handout).split()))


@pytest.mark.parametrize(
    ("notation", "own", "foreign"),
    [
        ("wooldridge", "explained sum of squares", "regression sum of squares"),
        ("wooldridge", "one explanatory variable", "regressor"),
        ("stock-watson", "sum of squared residuals", "residual sum of squares"),
        ("kutner", "error sum of squares", "residual sum of squares"),
        ("maddala", "regression sum of squares", "explained sum of squares"),
    ],
)
def test_a_notation_brings_its_books_terms(notation, own, foreign):
    found = text("y ~ x", notation, sections="fit")
    assert own in found and foreign not in found


def test_articles_capitals_and_plurals_follow_a_term():
    terms = {"regressor": "explanatory variable", "response": "outcome"}
    passages = {"key": "A regressor, a *response*, Regressors and {response}; correspond"}
    assert Prose(passages, terms=terms).plain("key", response="response") == (
        "An explanatory variable, an outcome, Explanatory variables and response; correspond"
    )


def test_a_users_own_words_are_left_alone(tmp_path):
    (prose := tmp_path / "prose.toml").write_text('[fit]\nsplit = "My regression sum of squares."')
    assert "My regression sum of squares." in text(
        "y ~ x", "wooldridge", sections="fit", prose=prose
    )


def test_a_notation_file_changes_one_term_and_keeps_the_rest(tmp_path):
    (path := tmp_path / "a.toml").write_text('extends = "wooldridge"\n[terms]\nregressor = "input"')
    terms = load_notation(path).terms
    assert (terms["regressor"], terms["response"]) == ("input", "dependent variable")
    path.write_text('[terms]\nregresor = "input"')
    with pytest.raises(ValueError, match="did you mean 'regressor'"):
        load_notation(path)


SYSTEM, CONDITIONS = "S_1y = β̂₁ S₁₁ + β̂₂ S₁₂", "∑ x₁ᵢ ûᵢ = 0"


@pytest.mark.parametrize(
    ("section", "mention", "equation"),
    [
        ("solution", "determinant of the system", SYSTEM),
        ("solution", "by the first-order conditions", CONDITIONS),
        ("effects", "Dividing the equation for", SYSTEM),
        ("procedure", "Solve the normal equations", SYSTEM),
        ("fit", "residuals are orthogonal", CONDITIONS),
        ("normal-equations", "Write the residual out", CONDITIONS),
        ("sampling", "of a normal equation", SYSTEM),
    ],
)
def test_a_section_alone_shows_the_equations_that_it_speaks_of(section, mention, equation):
    before, found, _ = text("y ~ x1 + x2", sections=section).partition(mention)
    assert found and before.count(equation) == 1


def test_a_whole_handout_recalls_nothing():
    found = text("y ~ x1 + x2")
    assert found.count(SYSTEM) == 1 and "The estimates meet" not in found


def test_random_sampling_is_stated_conditionally():
    found = text("y ~ x", "wooldridge", sections="sampling")
    assert "E(uᵢ | xᵢ) = 0 (SLR.4)" in found and "random sample (SLR.2)" in found


def test_each_slide_stands_for_a_passage():
    passages = load_prose().passages
    variants = "_one", "_single"  # a slide may have these where the page has not
    for key in (key.removeprefix("slides.") for key in passages if key.startswith("slides.")):
        assert any(key.removesuffix(ending) in passages for ending in ("", *variants)), key
