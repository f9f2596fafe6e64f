"""Prove a page's claims together, so that what they share is worked out once.

Each shortcut proves something more general than the claims. If it fails, they are taken singly.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from derive.calculus import matrices as m
from derive.calculus.claims import Premise, Relation
from derive.calculus.prover import prove
from derive.calculus.term import (
    UNIT,
    ZERO,
    At,
    Determinant,
    Entry,
    Solution,
    Term,
    Total,
    Value,
    Variable,
)
from derive.calculus.walking import descend, placed, rewritten
from derive.handout.proof.reading import Premised

EFFORT = 30
"""The widest restricted model needs ten times the budget of work that a sheet's line has."""


def unproved(claims: Iterable[Premised], line: Relation) -> Iterator[Premised]:
    """`line` has the response in a typical row on its left, and the fitted value on its right."""
    groups = defaultdict(list)
    for claim, premises in claims:
        groups[premises].append(claim)
    for premises, group in groups.items():
        gaps = [gap for claim in group for gap in _entries(claim.left - claim.right)]
        if any(claim.sign != "=" for claim in group) or not _together(gaps, premises, line):
            yield from ((c, premises) for c in group if prove(c, premises, EFFORT) is None)


def _together(gaps: list[Term], premises: tuple[Premise, ...], line: Relation) -> bool:
    if premises:
        return _vanish(gaps, premises)
    cramers = [gap for gap in gaps if any(isinstance(part, Determinant) for part in descend(gap))]
    others = [gap for gap in gaps if gap not in cramers]
    return _from_conditions(others, line) and (
        _from_lines(cramers, others) or _from_conditions(cramers, line)
    )


def _from_conditions(gaps: Sequence[Term], line: Relation) -> bool:
    """For any numbers that meet the estimates' conditions, which then need not be solved.

    The response is written as the fitted value plus anything, and a second fit's coefficients as
    the first's plus anything. So the conditions are short, and most of each line cancels at once.
    """
    solutions = [p for p in descend(line.right, *gaps) if isinstance(p, Solution) and _listed(p)]
    points: dict[Term, list[Term]] = {}
    known: dict[Term, Term] = {}
    for solution in solutions:
        points[solution] = []
        for block in range(len(solution.rows)):
            unknown = m.entry(solution.unknowns, (block, None))
            step = Variable(f"·solved {len(points)} {block}")()
            points[solution].append(known[unknown] + step if unknown in known else step)
            known.setdefault(unknown, step)
    (response,), (row,) = line.left.variables, line.left.indices

    def unsolved(part: Term) -> Term | None:
        if isinstance(part, Entry) and part.body in points:
            return points[part.body][part.block[0]]
        return m.stacked(points[part]) if part in points else None

    fitted = rewritten(line.right, unsolved)

    def general(part: Term) -> Term | None:
        if (
            isinstance(part, Value)
            and part.variable == response
            and response not in fitted.variables
        ):
            rest = response._replace(name="·rest")(*part.positions)
            return placed(fitted, {row: part.positions[0]}) + rest
        return unsolved(part)

    conditions = (
        _zero(At(rewritten(s.conditions, general), s.unknowns, m.stacked(points[s])))
        for s in solutions
    )
    return _vanish([rewritten(gap, general) for gap in gaps], tuple(conditions))


def _from_lines(gaps: Sequence[Term], proved: Sequence[Term]) -> bool:
    """From the lines in the same sums and estimates, with a plain letter for each of those."""
    letters: dict[Term, Term] = {}

    def lettered(part: Term) -> Term | None:
        if isinstance(part, Total | Entry) and part.scalar and not part.indices:
            return letters.setdefault(part, Variable(f"·{len(letters)}")())
        return None

    general = [rewritten(gap, lettered) for gap in gaps]
    own = frozenset().union(*(gap.variables for gap in general))
    lines = (rewritten(gap, lettered) for gap in proved if gaps)
    return _vanish(general, tuple(_zero(line) for line in lines if line.variables <= own))


def _vanish(gaps: Sequence[Term], premises: tuple[Premise, ...]) -> bool:
    return not gaps or prove(_zero(m.stacked(gaps)), premises, EFFORT) is not None


def _zero(term: Term) -> Relation:
    return Relation(term, "=", m.filled(term.shape, 0))


def _entries(matrix: Term) -> Iterator[Term]:
    for row in m.places(matrix.rows, matrix):
        for column in m.places(matrix.columns, matrix, row[1] or ZERO):
            yield m.entry(matrix, row, column)


def _listed(solution: Solution) -> bool:
    return set(solution.rows) == {UNIT}
