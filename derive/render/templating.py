"""Fill a template in Jinja's sandbox. Whatever it prints is spelled in the template's language."""

import traceback
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from derive.render.languages import Language
from derive.render.measure import Page
from numeric.errors import Error

TEMPLATES = Path(__file__).parents[1] / "templates"
DIALECT: dict[str, Any] = {
    "undefined": jinja2.StrictUndefined,
    "autoescape": True,
    "trim_blocks": True,
    "optimized": False,
    # {# is everyday LaTeX and Typst.
    "comment_start_string": "{##",
    "comment_end_string": "##}",
}


class TemplateError(Error):
    """A user's template cannot be filled."""


def filled(template: str | Path, language: Language, page: Page, values: Mapping[str, Any]) -> str:
    """`template` names one of ours, or is the path of a user's."""
    environment = _environment(language, page)
    if isinstance(template, str):
        return environment.get_template(template).render(values)
    source = template.read_text(encoding="utf-8-sig")
    try:
        return environment.from_string(source).render(values)
    except Exception as error:  # a template's expressions can raise anything
        raise TemplateError(located(error, template)) from None


def located(error: Exception, file: str | Path) -> str:
    """What went wrong in filling a template, after its file and line."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f":{f.lineno}" for f in frames if f.filename in ("<template>", "<unknown>")]
    missing = "there is no template " * isinstance(error, jinja2.TemplateNotFound)
    return f"{file}{''.join(lines[-1:])}: {missing}{getattr(error, 'message', None) or error}"


@cache
def _environment(language: Language, page: Page) -> jinja2.Environment:
    def spelled(value: object) -> Markup:
        return value if isinstance(value, Markup) else Markup(language.spelled(value, page))

    environment = ImmutableSandboxedEnvironment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        finalize=spelled,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **DIALECT,
    )
    environment.filters["kind"] = lambda block: type(block).__name__.lower()
    return environment
