"""Moodle XML. A problem is one question with embedded answers, and each kind is a category, from
which a quiz can draw a random variant.
"""

from collections.abc import Iterator
from string import ascii_uppercase
from xml.etree.ElementTree import Element

from derive.render.document import Block, Paragraph
from derive.render.quiz.markup import blocks_html, nested, text_html, to_xml
from derive.render.quiz.problem import Choice, Numeric, Problem, Quiz


def moodle(quiz: Quiz) -> bytes:
    root = Element("quiz")
    for variants in zip(*quiz.variants.values(), strict=True):
        # A slash divides a category's path, unless it is doubled.
        names = (name.replace("/", "//").strip("/ ") for name in (quiz.title, variants[0].title))
        path = "/".join(("$course$", "top", *names))
        nested(nested(root, "question", type="category"), "category/text", path)
        for name, problem in zip(quiz.variants, variants, strict=True):
            question = nested(root, "question", type="cloze")
            nested(question, "name/text", f"{problem.title}: {name}")
            text = "".join(_text(problem, quiz))
            nested(nested(question, "questiontext", format="html"), "text", text)
            feedback = blocks_html(_feedback(problem))
            nested(nested(question, "generalfeedback", format="html"), "text", feedback)
    return to_xml(root)


def _text(problem: Problem, quiz: Quiz) -> Iterator[str]:
    yield _inert(blocks_html(problem.statement))
    for prompt, question in problem.asked():
        yield _inert(blocks_html([Paragraph(prompt)]))
        for answer in question.answers:
            if isinstance(answer, Numeric):
                value, tolerance = answer.decimals
                field = f"{{{answer.marks}:NUMERICAL:={value:f}:{tolerance:f}}}"
                yield f"<p>{_inert(text_html(answer.name))} = {field}</p>\n"
            else:
                yield f"{_inert(blocks_html(answer.listed()))}<p>{_menu(answer)}</p>\n"
    if any(isinstance(answer, Numeric) for q in problem.questions for answer in q.answers):
        yield _inert(blocks_html([Paragraph(quiz.precision)]))


def _menu(choice: Choice) -> str:
    """Of letters alone, since a menu cannot show mathematics."""
    letters = enumerate(ascii_uppercase[: len(choice.options)])
    options = "~".join("=" * (place == choice.right) + letter for place, letter in letters)
    return f"{{{choice.marks}:MULTICHOICE:{options}}}"


def _feedback(problem: Problem) -> Iterator[Block]:
    for prompt, question in problem.asked():
        yield from (Paragraph(prompt), *question.solution)


def _inert(markup: str) -> str:
    """Braces mark an embedded answer. As entities they are still braces to the browser."""
    return markup.replace("{", "&#123;").replace("}", "&#125;")
