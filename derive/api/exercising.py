"""Problems with round answers, and their worked solutions."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from derive.files import write_output
from derive.handout.compose import Handout, Plan, unambiguously
from derive.handout.worked.exercises import problem_set
from derive.model.notation import DEFAULT, load_notation
from derive.model.specification import read_model
from derive.render.formats import check_output
from derive.render.quiz.canvas import canvas
from derive.render.quiz.moodle import moodle
from derive.render.quiz.problem import Quiz
from numeric.errors import Error

PLATFORMS = {".xml": moodle, ".zip": canvas}


@dataclass(frozen=True)
class Exercises:
    """Each half prints, and shows as mathematics in Jupyter. The set itself shows its problems."""

    problems: Handout
    solutions: Handout
    quiz: Quiz

    def save(
        self,
        path: str | Path,
        solutions: str | Path | None = None,
        *,
        layout: str = "article",
        template: str | Path | None = None,
    ) -> Path:
        """Write both files and return the second, which is NAME-solutions unless it is given.

        A quiz, which is `.xml` for Moodle or `.zip` for Canvas, holds its own solutions.
        """
        path, template = Path(path), Path(template) if template else None
        export = PLATFORMS.get(path.suffix.lower())
        if export and not solutions:
            if layout != "article" or template:
                raise Error(f"a {path.suffix} quiz has no layout or template")
            write_output(path, export(self.quiz), self.problems.inputs)
            return path
        if not export:
            check_output(path, layout, template)
        answers = Path(solutions or path.with_stem(f"{path.stem}-solutions"))
        check_output(answers, layout, template)
        if answers.resolve() == path.resolve():
            raise Error(f"{path} cannot hold both the problems and the solutions")
        self.solutions.save(answers, layout, template)
        if export:
            self.save(path)
        else:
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
    kinds: str | Iterable[str] = "fit",
    real_names: bool = True,
    prose: str | Path | None = None,
    title: str | None = None,
    course: str = "",
    author: str = "",
) -> Exercises:
    """`count` variants, each with one problem of each kind. The same seed gives the same set."""
    kinds = kinds if isinstance(kinds, str) else list(kinds)
    plan = Plan(
        read_model(model),
        load_notation(notation),
        real_names=real_names,
        prose=prose,
        title=title,
        course=course,
        author=author,
    )
    return Exercises(
        *unambiguously(partial(problem_set, count=count, seed=seed, kinds=kinds), plan)
    )
