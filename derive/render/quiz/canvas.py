"""A QTI 1.2 package, with the fields that Canvas adds to that standard.

A numerical question there has one answer, and a random group draws each question by itself. So
that all of a student's questions are on the same data, each variant is a quiz.
"""

from hashlib import sha256
from io import BytesIO
from xml.etree.ElementTree import Element
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from derive.render.document import Paragraph, Text
from derive.render.quiz.markup import blocks_html, nested, text_html, to_xml
from derive.render.quiz.problem import Choice, Numeric, Problem, Question, Quiz

QTI = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
PACKAGING = "http://www.imsglobal.org/xsd/imscp_v1p1"
RESPONSE, FEEDBACK = "response1", "general_fb"


def canvas(quiz: Quiz) -> bytes:
    files = {}
    manifest = Element("manifest", xmlns=PACKAGING)
    nested(manifest, "organizations")
    resources = nested(manifest, "resources")
    for name, problems in quiz.variants.items():
        # Canvas replaces a quiz that has the same identifier, so different ones must not share it.
        title = f"{quiz.title}: {name}"
        ident = _ident(title + "".join(blocks_html(problem.statement) for problem in problems))
        path = f"{ident}/{ident}.xml"
        files[path] = to_xml(_assessment(title, ident, problems, quiz.precision))
        resource = nested(resources, "resource", identifier=ident, type="imsqti_xmlv1p2", href=path)
        nested(resource, "file", href=path)
    manifest.set("identifier", _ident("".join(files)))
    with ZipFile(package := BytesIO(), "w") as archive:
        for path, content in {"imsmanifest.xml": to_xml(manifest), **files}.items():
            archive.writestr(ZipInfo(path), content, ZIP_DEFLATED)
    return package.getvalue()


def _ident(text: str) -> str:
    return "g" + sha256(text.encode(errors="replace")).hexdigest()[:32]


def _assessment(title: str, ident: str, problems: tuple[Problem, ...], precision: Text) -> Element:
    root = Element("questestinterop", xmlns=QTI)
    assessment = nested(root, "assessment", ident=ident, title=title)
    section = nested(assessment, "section", ident="root_section")

    def item(name: str, kind: str, marks: int, text: str) -> tuple[Element, Element]:
        made = nested(section, "item", ident=f"{ident}_{len(section)}", title=name)
        metadata = nested(made, "itemmetadata/qtimetadata")
        for label, entry in {"question_type": kind, "points_possible": str(marks)}.items():
            field = nested(metadata, "qtimetadatafield")
            nested(field, "fieldlabel", label)
            nested(field, "fieldentry", entry)
        _material(presentation := nested(made, "presentation"), text)
        return made, presentation

    for problem in problems:
        item(problem.title, "text_only_question", 0, blocks_html(problem.statement))
        for prompt, question in problem.asked():
            for answer in question.answers:
                asked, kind = [Paragraph(prompt)], "multiple_choice_question"
                if isinstance(answer, Numeric):
                    asked += Paragraph((*answer.name, " = ?")), Paragraph(precision)
                    kind = "numerical_question"
                _marked(
                    *item(problem.title, kind, answer.marks, blocks_html(asked)), answer, question
                )
    return root


def _marked(item: Element, shown: Element, answer: Numeric | Choice, question: Question) -> None:
    processing = nested(item, "resprocessing")
    score = {"varname": "SCORE", "vartype": "Decimal", "minvalue": "0", "maxvalue": "100"}
    nested(processing, "outcomes/decvar", **score)
    always = nested(processing, "respcondition", **{"continue": "Yes"})
    nested(always, "conditionvar/other")
    nested(always, "displayfeedback", feedbacktype="Response", linkrefid=FEEDBACK)
    right = nested(processing, "respcondition", **{"continue": "No"})
    condition = nested(right, "conditionvar")
    nested(right, "setvar", "100", action="Set", varname="SCORE")
    if isinstance(answer, Numeric):
        _number(shown, condition, answer)
    else:
        _options(shown, condition, answer)
    feedback = nested(nested(item, "itemfeedback", ident=FEEDBACK), "flow_mat")
    _material(feedback, blocks_html(question.working))


def _number(shown: Element, condition: Element, answer: Numeric) -> None:
    response = nested(shown, "response_str", ident=RESPONSE, rcardinality="Single")
    nested(nested(response, "render_fib", fibtype="Decimal"), "response_label", ident="answer1")
    value, tolerance = answer.decimals
    either = nested(condition, "or")
    nested(either, "varequal", f"{value:f}", respident=RESPONSE)
    both = nested(either, "and")
    nested(both, "vargte", f"{value - tolerance:f}", respident=RESPONSE)
    nested(both, "varlte", f"{value + tolerance:f}", respident=RESPONSE)


def _options(shown: Element, condition: Element, answer: Choice) -> None:
    response = nested(shown, "response_lid", ident=RESPONSE, rcardinality="Single")
    choices = nested(response, "render_choice")
    for number, option in enumerate(answer.options, 1):
        _material(
            nested(choices, "response_label", ident=str(number)), f"<p>{text_html(option)}</p>"
        )
    nested(condition, "varequal", str(answer.right + 1), respident=RESPONSE)


def _material(parent: Element, markup: str) -> None:
    nested(parent, "material/mattext", markup, texttype="text/html")
