"""The sections that a handout can have, and the document that a choice of them makes.

To add one, write a function from a `Draft` to blocks, give it a row in `SECTIONS`, and put its
title and wording in `templates/prose.toml`.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from derive.handout.draft import Blocks, Draft
from derive.handout.sections import (
    conditions,
    goodness,
    model,
    moments,
    normal,
    solving,
    summaries,
    variations,
)
from derive.model.settings import unknown
from derive.render.document import Section
from numeric.errors import Error

FIXED = (
    "regressors and weights that can be held fixed; these are made from the response or its lags"
)


@dataclass(frozen=True)
class Part:
    """`needs` says which models it `suits`. One that is not `usual` appears only on request."""

    write: Callable[[Draft], Blocks]
    suits: Callable[[Draft], object] = lambda draft: True
    needs: str = ""
    usual: bool = True
    title: str = ""
    """Its key in the prose, if that is not NAME.title."""


def _example(draft: Draft) -> Blocks:
    assert draft.example
    section, draft.stand_ins["example"] = draft.example.write(draft)
    yield from section.blocks


# Most handouts need neither of these, and so do not wait for their module to load.


def _sampling(draft: Draft) -> Blocks:
    from derive.handout.sections.sampling import sampling

    return sampling(draft)


def _ridge(draft: Draft) -> Blocks:
    from derive.handout.sections.sampling import ridge

    return ridge(draft)


SECTIONS = {
    "model": Part(model.model),
    "conditions": Part(
        conditions.conditions,
        lambda d: d.criterion != "instrumental",
        "a sum of squares to minimise",
    ),
    "moments": Part(
        moments.moments,
        lambda d: d.projection or d.criterion == "instrumental",
        "a model without a penalty or restrictions",
    ),
    "normal-equations": Part(normal.normal_equations),
    "s-notation": Part(
        normal.s_notation, lambda d: d.model.intercept and d.width, "an intercept and a regressor"
    ),
    "solution": Part(solving.solution),
    "fit": Part(goodness.fit),
    "effects": Part(
        goodness.effects,
        lambda d: d.projection and d.width > 1,
        "two regressors, and ordinary or weighted least squares",
    ),
    "origin": Part(
        variations.origin, lambda d: not d.model.intercept, "a model without an intercept"
    ),
    "dummy": Part(
        variations.dummy, lambda d: d.dummy, "an intercept and one dummy, as in y ~ C(d)"
    ),
    "ridge": Part(
        _ridge, lambda d: d.criterion == "ridge" and d.model.fixed, f"a ridge penalty, and {FIXED}"
    ),
    "restrictions": Part(
        variations.restrictions,
        lambda d: d.options == ("restricted",),
        "a restriction, and no weights or penalty",
    ),
    "procedure": Part(summaries.procedure),
    "example": Part(_example, lambda d: d.example, "data"),
    "sampling": Part(
        _sampling,
        lambda d: d.criterion == "instrumental" or (d.projection and d.model.fixed),
        f"a model without a penalty or restrictions, and {FIXED}",
        usual=False,
    ),
    "formulas": Part(summaries.formulas, usual=False),
}


def sections_of(form: str) -> dict[str, Part]:
    if form == "scalar":
        return SECTIONS
    from derive.handout.matrix import sampling, sections

    return {
        "model": Part(sections.model, title="matrix.model_title"),
        "conditions": Part(sections.conditions, title="matrix.conditions_title"),
        "moments": replace(SECTIONS["moments"], write=sections.moments),
        "solution": Part(sections.solution, title="matrix.solution_title"),
        "fit": Part(sections.fit, title="matrix.fit_title"),
        "sampling": Part(
            sampling.sampling,
            lambda d: (
                d.criterion == "instrumental"
                or (d.model.fixed and not (d.model.ridge and d.model.constraints))
            ),
            f"at most one of a penalty and restrictions, and {FIXED}",
            title="matrix.sampling_title",
        ),
        "s-notation": Part(sections.reduction, title="matrix.s-notation_title"),
        "example": SECTIONS["example"],
        "formulas": Part(sampling.formulas, usual=False),
    }


def choose(
    draft: Draft, table: dict[str, Part], names: str | Iterable[str] | None
) -> dict[str, Part]:
    """The named sections, or `all` that suit the model, or the usual ones; in the table's order."""
    suitable = {name: part for name, part in table.items() if part.suits(draft)}
    if draft.by_moments:
        if "moments" not in suitable:
            raise Error(f"the method of moments needs {table['moments'].needs}")
        suitable = {name: suitable[name] for name in ("model", "moments")} | suitable
    if names is None:
        return {name: part for name, part in suitable.items() if part.usual}
    listed = listed_sections(names, table)
    for name in listed:
        if name not in (*suitable, "all"):
            raise Error(f"the section {name} needs {table[name].needs}")
    return {name: part for name, part in suitable.items() if name in listed or "all" in listed}


def listed_sections(names: str | Iterable[str], known: Collection[str]) -> list[str]:
    listed = names.replace(",", " ").split() if isinstance(names, str) else list(names)
    if not listed:
        raise Error(f"no section is named; choose from all, {', '.join(known)}")
    for name in (name for name in listed if name not in (*known, "all")):
        raise Error(unknown("section", name, ["all", *known]))
    return listed


def write_sections(draft: Draft, parts: dict[str, Part]) -> Iterator[tuple[Section, Section]]:
    """Each section as it is shown, and what must be proved of it."""
    for name, part in parts.items():
        title = draft.title(part.title or f"{name}.title")
        section = Section(title, tuple(part.write(draft)), own_page=name == "formulas")
        yield section, draft.stand_ins.get(name, section)
