"""A quiz is read back as its platform reads it, and marked."""

import html
import re
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

import derive
from derive.render.quiz.problem import Numeric

HOSTILE = "<b>R&D</b> {1:NUMERICAL:=0}"
CLOZE = re.compile(r"\{(\d+):(NUMERICAL|MULTICHOICE):([^}]*)\}")


@pytest.fixture(scope="module")
def made():
    model, title = f"y ~ `{HOSTILE}`", "In/out \x01"
    return derive.exercises(model, 2, kinds="test,interpret,complete,panel", title=title)


def answers(problem):
    return [answer for question in problem.questions for answer in question.answers]


def test_moodle_has_a_category_for_each_kind_and_a_field_for_each_answer(made, tmp_path):
    root = ElementTree.parse(made.save(tmp_path / "quiz.xml")).getroot()
    assert [question.get("type") for question in root] == ["category", "cloze", "cloze"] * 4
    assert root[0].findtext("category/text") == "$course$/top/In//out  /A test and an interval"
    problems = [
        problem for kind in zip(*made.quiz.variants.values(), strict=True) for problem in kind
    ]
    for question, problem in zip(root.iterfind("*[@type='cloze']"), problems, strict=True):
        text = question.findtext("questiontext/text")
        assert "<b>" not in text and "{" not in CLOZE.sub("", text)
        assert "</p>" in question.findtext("generalfeedback/text")
        for (marks, kind, key), answer in zip(CLOZE.findall(text), answers(problem), strict=True):
            assert int(marks) == answer.marks
            if kind == "NUMERICAL":
                value, tolerance = map(float, key.removeprefix("=").split(":"))
                assert abs(float(f"{float(answer.value):.4g}") - value) <= tolerance
                assert tolerance == pytest.approx(answer.tolerance, rel=0.05)
            else:
                assert [option[0] == "=" for option in key.split("~")].index(True) == answer.right
    assert HOSTILE in html.unescape("".join(root.itertext()))


def holds(condition, response):
    """QTI's conditions. Several side by side must all hold."""
    match condition.tag.partition("}")[2]:
        case "or":
            return any(holds(part, response) for part in condition)
        case "and" | "conditionvar":
            return all(holds(part, response) for part in condition)
        case "varequal":
            return response == float(condition.text)
        case "vargte":
            return response >= float(condition.text)
        case "varlte":
            return response <= float(condition.text)


def test_canvas_marks_right_answers_right_and_wrong_ones_wrong(made, tmp_path):
    with ZipFile(made.save(tmp_path / "quiz.zip")) as package:
        manifest = ElementTree.fromstring(package.read("imsmanifest.xml"))
        files = [package.read(file.get("href")) for file in manifest.iterfind(".//{*}file")]
    for file, problems in zip(files, made.quiz.variants.values(), strict=True):
        items = ElementTree.fromstring(file).findall(".//{*}item")
        assert len({item.get("ident") for item in items}) == len(items)
        marked = [item for item in items if item.find("{*}resprocessing") is not None]
        expected = [answer for problem in problems for answer in answers(problem)]
        for item, answer in zip(marked, expected, strict=True):
            if isinstance(answer, Numeric):
                right = float(f"{float(answer.value):.4g}")
                wrong = [answer.value + side * (2 * answer.tolerance or 1) for side in (-1, 1)]
            else:
                right, wrong = answer.right + 1, [answer.right, answer.right + 2]
            scoring = item.find(".//{*}respcondition[{*}setvar]/{*}conditionvar")
            assert holds(scoring, right) and not any(holds(scoring, each) for each in wrong)
            assert item.findall(".//{*}fieldentry")[1].text == str(answer.marks)
            feedback = item.find("{*}itemfeedback")
            assert feedback.get("ident") == item.find(".//{*}displayfeedback").get("linkrefid")
            assert "<p" in feedback.findtext(".//{*}mattext")
        assert b"&lt;b&gt;" not in file


def test_a_quiz_may_have_printed_solutions_but_no_layout(made, tmp_path):
    assert made.save(tmp_path / "quiz.xml", tmp_path / "key.md") == tmp_path / "key.md"
    with pytest.raises(derive.Error, match="no layout"):
        made.save(tmp_path / "other.zip", layout="slides")
    assert {path.name for path in tmp_path.iterdir()} == {"quiz.xml", "key.md"}
