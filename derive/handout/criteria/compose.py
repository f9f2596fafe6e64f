"""A whole handout for the user's criterion: its sections chosen, written and proved."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from derive.handout.compose import Handout
from derive.handout.criteria import sections, solving
from derive.handout.criteria.draft import CriterionDraft
from derive.handout.draft import STEPS, Blocks
from derive.handout.prose import load_prose
from derive.handout.sections.table import listed_sections
from derive.model.model import ModelError
from derive.model.settings import unknown
from derive.model.stated import Stated
from derive.render.document import Document, Section
from numeric.kernel.cells import columns_of, places_in, read_cells
from numeric.newton.estimator import variance_asked
from numeric.tables import read_table

MOST_UNKNOWNS = 10


@dataclass(frozen=True)
class Choices:
    """As for any handout. The letters are always the user's own."""

    data: Any = None
    se: str | None = None
    cluster: str | Iterable[str] | None = None
    hac: int | None = None
    sections: str | Iterable[str] | None = None
    steps: str = "standard"
    blanks: bool = False
    real_names: bool = True
    prose: str | Path | None = None
    title: str | None = None
    course: str = ""
    author: str = ""


def compose_criterion(stated: Stated, choices: Choices, compiled: Callable[[], Any]) -> Handout:
    """`compiled` gives the estimator, if there are data for it."""
    if len(stated.names) > MOST_UNKNOWNS:
        raise ModelError(f"the handout for a criterion has at most {MOST_UNKNOWNS} unknowns")
    if choices.steps not in STEPS:
        raise ModelError(unknown("steps", str(choices.steps), STEPS))
    brief, is_dummy = choices.steps == "brief", partial(_may_be_dummy, choices.data)
    draft = CriterionDraft(stated, load_prose(choices.prose), brief, choices.blanks, is_dummy)

    parts: dict[str, tuple[str, Callable[[CriterionDraft], Blocks]]] = {
        "model": ("model", sections.model)
    }
    if stated.objective or not draft.solvable:
        parts["conditions"] = "conditions", sections.conditions
    if draft.solvable:
        parts["normal-equations"] = "equations", solving.normal_equations
        parts["solution"] = "solution", solving.solution
    else:
        parts["solution"] = "newton", sections.newton
    asked = {"se": choices.se, "cluster": choices.cluster, "hac": choices.hac}
    parts["sampling"] = "sampling", partial(sections.sampling, variance=variance_asked(**asked))
    if choices.data is not None:
        fit = compiled()(choices.data, **asked)
        parts["example"] = "example", partial(sections.example, fit=fit)

    # Each section uses the letters of those before it, so they stay.
    chosen = parts if choices.sections is None else listed_sections(choices.sections, parts)
    last = max(place for place, name in enumerate(parts) if name in chosen or "all" in chosen)
    shown = tuple(
        Section(draft.title(f"{key}_title"), tuple(write(draft)))
        for name, (key, write) in list(parts.items())[: last + 1]
        if name != "sampling" or {name, "all"} & {*chosen}
    )
    for line in dict.fromkeys(draft.claims):
        draft.glossary.prove(line)

    title = draft.title("title") if choices.title is None else choices.title
    footer = draft.title("footer")
    document = Document(title, shown, choices.course, choices.author, footer, len(shown) > 1)
    files = (file for file in (choices.data, choices.prose) if isinstance(file, str | Path))
    return Handout(document, tuple(map(Path, files)), checked=True)


def _may_be_dummy(data: Any, name: str) -> bool:
    """Unless the data says otherwise. Standard input cannot be read a second time to see."""
    if data is None or (isinstance(data, str) and data == "-"):
        return data is None
    data = read_table(data, [name]) if isinstance(data, str | Path) else data
    cells = np.asarray(read_cells(columns_of(data, [name])[name], name, places_in(data)))
    return cells.dtype != object and bool((np.isin(cells, (0, 1)) | np.isnan(cells)).all())
