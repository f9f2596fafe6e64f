import re
from pathlib import Path

import pytest

import derive
from derive.render.document import Display, Emphasis, Heading, Paragraph, Steps, Table

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
TEMPLATE = "<!-- derive: template -->\n"


@pytest.fixture
def lesson(tmp_path):
    def written(text):
        (path := tmp_path / "mine.md").write_text(text, encoding="utf-8")
        return path

    return written


@pytest.fixture
def taught(lesson):
    def handout(text, model="y ~ x", notation="maddala", criterion=(), **options):
        derivation = derive.least_squares(model, notation, **dict(criterion))
        return derivation.handout(lesson=lesson(text), sections="lesson", **options)

    return handout


def words(handout):
    return " ".join(str(handout).split())


def test_a_lesson_follows_the_derivation_and_precedes_the_formula_sheet():
    handout = derive.least_squares("y ~ x").handout(
        lesson=EXAMPLES / "lesson.md", sections="formulas,solution"
    )
    titles = [section.title for section in handout.document.sections]
    assert titles[1:] == ["Two ways to write the slope", "Formula sheet"]
    assert "Var(β̂) = σ² / S_xx" in words(handout)
    assert "not proved" not in handout.document.footer


def test_a_false_line_stops_the_run_with_its_counterexample(lesson, command, tmp_path):
    path, output = (
        lesson("# Means\n\nSo\n\n$$\\bar x = \\frac{1}{2}\\sum x_i$$\n"),
        tmp_path / "a.md",
    )
    status, _, err = command("handout", "y ~ x", "--lesson", path, "-o", output)
    assert (status, output.exists()) == (1, False)
    assert "mine.md:5: refuted" in err
    assert "the left side is" in err


def test_the_footer_lists_what_was_not_proved(taught):
    with pytest.warns(UserWarning, match="mine.md:3: not proved"):
        handout = taught("$$\\sum \\hat u_i = 0$$\n\n$$\\bar y = \\hat\\alpha \\pm 1$$")
    assert handout.document.footer.endswith(r"not proved: \bar y = \hat\alpha \pm 1.")
    assert "ȳ = α̂ ± 1" in words(handout)


@pytest.mark.parametrize(("notation", "true"), [("wooldridge", True), ("kutner", False)])
def test_a_lesson_is_read_in_the_handouts_notation(notation, true, lesson, command):
    path = lesson(r"Hence $R^2 = 1 - SSR/SST$.")
    status, *_ = command("handout", "y ~ x", "--notation", notation, "--lesson", path)
    assert status == (0 if true else 1)


def test_a_lesson_is_about_the_handouts_model_and_criterion(taught):
    assert "not proved" not in words(taught(r"$$\sum x_{3i} \hat u_i = 0$$", "y ~ x1 + x2 + x3"))
    with pytest.raises(derive.Error, match="refuted"):
        taught(r"So $$\sum \hat u_i = 0$$", "y ~ 0 + x")
    weighted = {"weights": "w"}
    assert "not proved" not in words(taught(r"$$\sum w_i \hat u_i = 0$$", criterion=weighted))
    with pytest.raises(derive.Error, match="refuted"):
        taught(r"So $$\sum \hat u_i = 0$$", criterion=weighted)


def test_markdown_becomes_blocks(taught):
    text = r"""---
title: ignored
---
\newcommand{\bh}{\hat\beta}

## First $\bh$

It costs \$5, is *very* good, and `$x$` is code. {{ 1 + 1 }} <b>

### A part

1. one
2. two

- a point

| a | $|x|$ |
| --- | --: |
| 1 | 2 |

\begin{align}
\sum \hat u_i &= 0 \tag{3} \\
\bar y &= \hat\alpha + \bh \bar x && \text{by (3)}
\end{align}

## Second

Text.
"""
    first, second = taught(text).document.sections
    assert (first.title, second.title) == ("First β̂", "Second")
    assert [type(block) for block in first.blocks] == [
        Paragraph, Heading, Steps, Paragraph, Table, Display
    ]  # fmt: skip
    assert first.blocks[0].text == (
        "It costs $5, is ", Emphasis("very"), " good, and $x$ is code. {{ 1 + 1 }} <b>"
    )  # fmt: skip
    assert [(line.label, line.reason) for line in first.blocks[-1].lines] == [
        ("3", ()), ("", ("by (3)",))
    ]  # fmt: skip


def test_a_label_numbers_its_line_for_the_references_to_it(taught):
    text = r"""See \eqref{b}, 1--2.

\begin{align}
\sum \hat u_i &= 0 \label{a} \\
\sum x_i \hat u_i &= 0, \quad \text{as in } \bar x \label{b}
\end{align}"""
    assert re.search(r"See \(2\), 1–2. .* = 0 \(1\) .* as in x̄ \(2\)", words(taught(text)))


def test_a_slide_may_have_words_of_its_own(taught):
    (paragraph,) = taught("At length. <!-- slide: In *brief*. -->").document.blocks()
    assert paragraph == Paragraph(("At length.",), (Paragraph(("In ", Emphasis("brief"), ".")),))
    with pytest.warns(UserWarning, match="not proved"):
        taught(r"Words. <!-- slide: $\bar x = 2 \bar x$ -->")


def test_a_slide_leaves_out_what_follows_more(taught):
    (paragraph,) = taught("Short. <!-- more --> Long.").document.blocks()
    assert paragraph == Paragraph(("Short. Long.",), (Paragraph(("Short.",)),))


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        (r"E(RSS) = \result{\sigma}", "σ² (n − 2)"),
        (
            r"\operatorname{Cov}(\hat\alpha, \hat\beta) = \result{\sigma, \bar x, S_{xx}}",
            "−σ² x̄ / S_xx",
        ),
        (r"\hat\alpha = \result{\bar y, \hat\beta, \bar x}", "ȳ − β̂ x̄"),
    ],
)
def test_the_engine_works_a_result_out(asked, answer, taught):
    assert f"= {answer}" in words(taught(f"$${asked}$$"))


def test_a_template_has_the_data_and_is_relettered(taught):
    text = TEMPLATE + r"The slope $\hat\beta_1$ of {{ data.names[0] }} is {{ data.fit.b[1] }}."
    handout = taught(text, "wage ~ educ", "kutner", data=EXAMPLES / "workers.csv")
    assert "The slope b₁ of educ is 1.30." in words(handout)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (r"See \ref{none}.", "no displayed line has the label none"),
        ("\ue0007\ue001", "private characters"),
        ("![a plot](plot.png)", "cannot hold a picture"),
        (r"$$E(RSS) = \result{\bar x}$$", "in terms of"),
        (r"$$2 \result{\sigma} = 1$$", "must stand alone"),
        ("<!-- derive: let x be purple -->\n$$x = x$$", "was not read"),
        (TEMPLATE + "\n{{ nothing }}", "mine.md:3: 'nothing' is undefined"),
        (TEMPLATE + "{{ grid(0, 1).tolist() }}", "unsafe"),
        (TEMPLATE + "{{ regress.__init__ }}", "unsafe"),
    ],
)
def test_a_faulty_lesson_is_refused(text, message, taught):
    with pytest.raises(derive.Error, match=re.escape(message)):
        taught(text)


def test_a_lesson_is_never_overwritten(lesson, command):
    path = lesson("Words.")
    assert command("handout", "y ~ x", "--lesson", path, "-o", path)[0] == 2
    assert path.read_text(encoding="utf-8") == "Words."


def test_the_section_lesson_needs_one(command):
    assert "--lesson" in command("handout", "y ~ x", "--sections", "lesson")[2]
