"""Blocks as the HTML of a question. Both platforms set LaTeX between \\( and \\) with MathJax."""

import html
import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from derive.formula.latex import to_web_latex
from derive.render.breaking import Run
from derive.render.document import Block, Section, Text
from derive.render.languages import Language, aside
from derive.render.layout import fitted
from derive.render.measure import Page
from derive.render.templating import filled

PAGE = Page(36)
NOT_IN_XML = "[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"


def _words(text: str) -> str:
    """MathJax finds no delimiter that an element divides."""
    return re.sub(r"[\\$]", r"<span>\g<0></span>", html.escape(text))


def _latex(run: Run) -> str:
    return html.escape(run.printed(to_web_latex), quote=False)


QUESTION = Language(_words, "<em>%s</em>", _latex, lambda runs: rf"\({_latex(sum(runs, Run()))}\)")


def blocks_html(blocks: Iterable[Block]) -> str:
    pieces = list(fitted(Section("", tuple(blocks)), PAGE))
    values = {"blocks": pieces, "aside": lambda row: html.escape(aside(row.reason, row.label))}
    return filled("question.html", QUESTION, PAGE, values)


def text_html(text: Text) -> str:
    return QUESTION.spelled(text, PAGE)


def nested(parent: Element, path: str, text: str | None = None, /, **attributes: str) -> Element:
    """New elements, each inside the last. The innermost gets the text and the attributes."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = text
    parent.attrib |= attributes
    return parent


def to_xml(root: Element) -> bytes:
    indent(root)
    text = re.sub(NOT_IN_XML, " ", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()
