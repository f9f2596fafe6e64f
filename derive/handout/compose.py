"""A whole handout: its sections chosen, written and proved."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from derive.formula.plain import to_plain
from derive.handout.draft import STEPS, Draft
from derive.handout.prose import Prose, load_prose
from derive.handout.proving import UnprovedError, prove
from derive.handout.sections import conditions, goodness, normal
from derive.handout.sections.table import Part, choose, listed_sections, sections_of, write_sections
from derive.handout.topics import TOPICS
from derive.model.model import Model, ModelError
from derive.model.naming import letter
from derive.model.notation import Notation
from derive.model.settings import unknown
from derive.model.specification import refuse_effects
from derive.render import formats
from derive.render.document import Document, Section
from numeric.errors import Error

if TYPE_CHECKING:
    from derive.handout.worked.example import Example

MOST_REGRESSORS = 20
METHODS = ("least-squares", "moments")
FORMS = ("scalar", "matrix")
ROBUST = ("example", "inference", "heteroskedasticity", "autocorrelation")
"""The sections that follow a choice of standard errors."""

Written = TypeVar("Written")


@dataclass(frozen=True)
class Plan:
    """Every choice that shapes a handout, before a format is chosen for it."""

    model: Model
    notation: Notation
    method: str = METHODS[0]
    form: str = FORMS[0]
    data: Any = None
    se: str | None = None
    cluster: str | Iterable[str] | None = None
    hac: int | None = None
    sections: str | Iterable[str] | None = None
    lesson: str | Path | Iterable[str | Path] | None = None
    steps: str = "standard"
    blanks: bool = False
    real_names: bool = True
    prose: str | Path | None = None
    title: str | None = None
    course: str = ""
    author: str = ""

    def __post_init__(self) -> None:
        for option, choices in {"method": METHODS, "form": FORMS, "steps": STEPS}.items():
            if (chosen := getattr(self, option)) not in choices:
                raise Error(unknown(option, str(chosen), choices))

    def draft(self, prose: Prose, example: Example | None = None) -> Draft:
        refuse_effects(self.model)
        return self.pooled_draft(prose, example)

    def pooled_draft(self, prose: Prose, example: Example | None) -> Draft:
        """With an intercept in the place of any absorbed effects."""
        model = example.model if example else self.model
        model = replace(model, effects=(), intercept=True) if model.effects else model
        lettering = letter(model, self.notation, self.real_names)
        by_moments = self.method == "moments"
        return Draft(model, lettering, prose, by_moments, example, self.steps, self.blanks)

    def title_of(self, draft: Draft) -> str:
        return draft.title("handout.title") if self.title is None else self.title

    @property
    def variance(self) -> dict[str, Any]:
        chosen = {"se": self.se, "cluster": self.cluster, "hac": self.hac}
        return {name: value for name, value in chosen.items() if value is not None}

    @property
    def lessons(self) -> list[Path]:
        files = [self.lesson] if isinstance(self.lesson, str | Path) else self.lesson or ()
        return [Path(file) for file in files]

    @property
    def inputs(self) -> tuple[Path, ...]:
        """The files that an output must not replace."""
        files = (self.notation.source, self.data, self.prose, *self.lessons)
        return tuple(Path(file) for file in files if isinstance(file, str | Path))


@dataclass(frozen=True)
class Handout:
    """`checked` is false when the estimator failed its check against the worked example's data."""

    document: Document
    inputs: tuple[Path, ...]
    checked: bool

    def save(self, path: Path, layout: str = "article", template: Path | None = None) -> None:
        formats.save(self.document, path, layout=layout, template=template, inputs=self.inputs)

    def __str__(self) -> str:
        return formats.to_terminal(self.document)

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        return formats.notebook_view(self.document)


def unambiguously(write: Callable[[Plan], Written], plan: Plan) -> Written:
    """In the user's own names or, if they do not read back as meant, in the notation's letters."""
    try:
        return write(plan)
    except UnprovedError as fault:
        model = replace(plan.model, letters=None)
        own = letter(plan.model, plan.notation, plan.real_names)
        if own == letter(model, plan.notation, real_names=False):
            raise
        written = write(replace(plan, model=model, real_names=False))
        warnings.warn(
            "the notation's letters have been used in place of yours, in which this line could "
            f"be read in another way, and so was not proved:\n    {to_plain(fault.line)}",
            stacklevel=3,
        )
        return written


def compose(plan: Plan) -> Handout:
    prose, example = load_prose(plan.prose), None
    _check_size(plan.model)
    if plan.data is not None:
        from derive.handout.worked.example import Example

        example = Example(plan.model, plan.data, **plan.variance)
        _check_size(example.model)

    table = sections_of(plan.form)
    own, topics = _named(plan, table)
    draft = plan.pooled_draft(prose, example) if own == [] else plan.draft(prose, example)
    parts = {} if own == [] else choose(draft, table, own)
    if plan.variance and not (example and (plan.lessons or {*parts, *topics} & {*ROBUST})):
        raise Error(f"{next(iter(plan.variance))} needs data, and one of {', '.join(ROBUST)}")
    derived = _derived(plan, draft, parts) if parts else ()
    taught, unproved = _taught(plan, draft, topics, example)
    # The formula sheet stays on the last page.
    shown = tuple(sorted((*derived, *taught), key=lambda section: section.own_page))

    notes = {
        "footer": not unproved,
        "unproved": unproved,
        "dots": parts and draft.write.dotted,
        "numbers": "example" in parts,
        "fitted": topics and example,
        "usual": topics and plan.variance,
    }
    keys = (f"handout.{key}" for key, applies in notes.items() if applies)
    footer = " ".join(prose.plain(key, lines="; ".join(unproved)) for key in keys)
    title = plan.title_of(draft) if parts or plan.title else prose.plain("handout.title_topics")
    document = Document(title, shown, plan.course, plan.author, footer, len(shown) > 1)
    return Handout(document, plan.inputs, example.checked if example else True)


def _named(plan: Plan, table: dict[str, Part]) -> tuple[list[str] | None, list[str]]:
    """The sections of the model's own derivation, or None for the usual ones; and the topics."""
    if plan.sections is None:
        return None, []
    names = listed_sections(plan.sections, [*table, *TOPICS, "topics", "lesson"])
    if "lesson" in names and not plan.lessons:
        raise Error("the section lesson needs a file: --lesson FILE.md")
    topics = [name for name in TOPICS if name in names or "topics" in names]
    return [name for name in names if name in (*table, "all")], topics


def _derived(plan: Plan, draft: Draft, parts: dict[str, Part]) -> tuple[Section, ...]:
    from derive.handout.proof.declarations import declarations_of

    shown, claimed = zip(*write_sections(draft, parts), strict=True)
    if draft.write.dotted and not draft.model.symbolic:
        _prove_typical(draft, parts, plan.form)
        if "example" in parts:
            alone = replace(draft)
            alone.written |= {conditions.first_order, normal.system}  # proved for a typical j
            *_, arithmetic = draft.stand_ins["example"].blocks
            worked = Section("", (*goodness.groundwork(alone), arithmetic))
            prove([worked], alone.givens | draft.givens, declarations_of(alone, plan.form))
    else:
        prove(claimed, draft.givens, declarations_of(draft, plan.form))
    return shown


def _taught(
    plan: Plan, draft: Draft, topics: list[str], example: Example | None
) -> tuple[list[Section], list[str]]:
    """The topics and then the lessons, with any lines of the lessons that were not proved."""
    if not (topics or plan.lessons):
        return [], []
    from derive.handout.topics import writing

    written = [writing.shipped(f"topics/{name}", draft, example) for name in topics]
    written += (writing.lesson(path, draft, example) for path in plan.lessons)
    sections = [section for each in written for section in each.sections]
    return sections, [line for each in written for line in each.unproved]


def _prove_typical(draft: Draft, parts: dict[str, Part], form: str) -> None:
    """A line with dots stands for the typical equation, which is proved for every k at once."""
    from derive.handout.proof.declarations import declarations_of

    model = replace(draft.model, regressors=draft.model.regressors[:1], symbolic=True)
    own = draft.stated
    stated = replace(
        own, regressors=own.regressors[:1], parameters=own.parameters[:2], symbolic=True
    )
    typical = replace(draft, model=model, stated=stated, example=None)
    general = {n: Part(goodness.groundwork) if n == "example" else p for n, p in parts.items()}
    claimed = [claims for _, claims in write_sections(typical, general)]
    prove(claimed, typical.givens, declarations_of(typical, form))


def _check_size(model: Model) -> None:
    if model.instruments and model.constraints:
        raise ModelError(
            "a handout does not take instruments with restrictions; substitute those into the model"
        )
    if len(model.regressors) > MOST_REGRESSORS:
        raise ModelError(
            f"a handout lists at most {MOST_REGRESSORS} regressors, and this model has "
            f"{len(model.regressors)}; write y ~ x1 + ... + xk for any number"
        )
