"""The declarations so far, and how far a paragraph or a section reaches."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from typing import TypeVar

from derive.formula.tree import Symbol
from derive.sheet.declarations import Criterion, Declaration, Declared, Model
from derive.sheet.declare.lexicon import concepts_in, language_of
from derive.sheet.statement import Statement
from derive.sheet.writing import symbols

D = TypeVar("D")

RECENT = 80
"""So many declarations back, nothing is still in the same paragraph."""


class Ledger:
    """What is `given` comes from options. A model among it replaces the sheet's own.

    `paragraphs` and `sections` have, for each statement, the statements that share its own.
    """

    def __init__(self, statements: Sequence[Statement], given: Sequence[Declaration]) -> None:
        self.statements, self.last = statements, len(statements)
        prose = (f"{each.preface} {each.before}" for each in statements[:200])
        self.language = language_of(" ".join(prose))
        self.paragraphs = _paragraphs(statements)
        self.sections = _sections(statements, self.language)
        self.declared = [Declared(what, None, 0, self.last) for what in given]
        self.forced = next((what for what in given if isinstance(what, Model)), None)
        self.model = self.forced

    def declare(self, what: Declaration, start: int, end: int, fades: int = 0) -> None:
        """A model lasts, whatever its `end`: a later line may come back to it."""
        if isinstance(what, Model):
            if self.forced and (what.in_matrices or _outline(what) != _outline(self.forced)):
                return
            self.model, end = what, self.last
        fades = self.last if isinstance(what, Criterion) else fades
        place = self.statements[min(start, self.last - 1)].place(0)
        self.declared.append(Declared(what, place, start, end, max(end, fades)))

    def since(self, start: int, kind: type[D]) -> Iterator[tuple[D, Declared]]:
        """The latest first."""
        for declared in reversed(self.declared[-RECENT:]):
            if declared.start >= start and isinstance(declared.what, kind):
                yield declared.what, declared

    def written(self, within: range) -> list[Symbol]:
        return list(dict.fromkeys(symbols(*(self.statements[at].chain for at in within[:RECENT]))))


def _outline(model: Model) -> tuple[int, bool]:
    return len(model.effects), model.intercept


def _runs(keys: Iterable[int]) -> list[range]:
    """For each item, the run of equal ones that it is in."""
    found: list[range] = []
    for _, group in groupby(keys):
        length = len(list(group))
        found += [range(len(found), len(found) + length)] * length
    return found


def _paragraphs(statements: Sequence[Statement]) -> list[range]:
    """A display that stands alone belongs to the words above it."""
    fresh = (
        this.paragraph != last.paragraph
        and (this.section != last.section or last.display or not this.display or bool(this.before))
        for last, this in pairwise((*statements[:1], *statements))
    )
    return _runs(accumulate(map(int, fresh)))


def _sections(statements: Sequence[Statement], language: str) -> list[range]:
    """Each with the sections within it, and with a "Solution" or a "Proof" after it."""

    def goes_on(statement: Statement) -> bool:
        kinds = {kind for kind, _ in concepts_in(statement.heading.rpartition("\n")[2], language)}
        return bool(kinds & {"working", "solve"}) and kinds <= {"working", "solve", "filler"}

    runs = _runs(statement.section for statement in statements)
    found: dict[range, range] = {}
    for run in dict.fromkeys(runs):
        stop = run.stop
        while stop < len(statements) and (
            statements[run.start].covers(statements[stop]) or goes_on(statements[stop])
        ):
            stop = runs[stop].stop
        found[run] = range(run.start, stop)
    return [found[run] for run in runs]
