"""Problems with round answers, and their worked solutions."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from derive.handout.compose import Handout, Plan, unambiguously
from derive.handout.worked.exercises import problems_and_solutions
from derive.model.notation import DEFAULT, load_notation
from derive.model.specification import read_model
from derive.render.formats import check_output
from numeric.errors import Error


@dataclass(frozen=True)
class Exercises:
    """Each half prints, and shows as mathematics in Jupyter. The set itself shows its problems."""

    problems: Handout
    solutions: Handout

    def save(
        self,
        path: str | Path,
        solutions: str | Path | None = None,
        *,
        layout: str = "article",
        template: str | Path | None = None,
    ) -> Path:
        """Write both files and return the second, which is NAME-solutions unless it is given."""
        path, template = Path(path), Path(template) if template else None
        check_output(path, layout, template)
        answers = Path(solutions or path.with_stem(f"{path.stem}-solutions"))
        check_output(answers, layout, template)
        if answers.resolve() == path.resolve():
            raise Error(f"{path} cannot hold both the problems and the solutions")
        self.solutions.save(answers, layout, template)
        self.problems.save(path, layout, template)
        return answers

    def __str__(self) -> str:
        return str(self.problems)

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        return self.problems._repr_mimebundle_()


def exercises(
    model: str,
    count: int = 5,
    seed: int = 1,
    notation: str | Path = DEFAULT,
    *,
    real_names: bool = True,
    prose: str | Path | None = None,
    title: str | None = None,
    course: str = "",
    author: str = "",
) -> Exercises:
    """Different problems on one model. The same seed gives the same problems."""
    plan = Plan(
        read_model(model),
        load_notation(notation),
        real_names=real_names,
        prose=prose,
        title=title,
        course=course,
        author=author,
    )
    return Exercises(*unambiguously(partial(problems_and_solutions, count=count, seed=seed), plan))
