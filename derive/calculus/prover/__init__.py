"""Proof by normal form.

A term is taken entry by entry to a rational function. Its indeterminates are networks, such as
Σ_j a_ij x_j, of variables, functions, inverses and moments. A claim is proved when the difference
of its sides is zero, or plainly has the right sign, after the premises have rewritten it.

Start at `normal_form`, which has one case for each kind of term. `algebra` sums and substitutes,
`premises` makes the rules, and `inverses`, `expectations`, `limits` and `signs` hold the subjects.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from math import inf
from typing import TypeVar

from derive.calculus.claims import Premise, Relation, changed, terms_of
from derive.calculus.decision import OutOfReach
from derive.calculus.prover import order, sums
from derive.calculus.prover.algebra import Algebra
from derive.calculus.prover.expectations import by_cells, gathered
from derive.calculus.prover.grids import Grid
from derive.calculus.prover.inverses import MOST_EXPANDED
from derive.calculus.prover.networks import offset
from derive.calculus.prover.normal_form import NormalForms, waits
from derive.calculus.prover.premises import CHOICES, Assumptions, relations
from derive.calculus.prover.reading_back import read_back, with_stated_domains
from derive.calculus.prover.ring import BUDGET
from derive.calculus.prover.rules import Frame
from derive.calculus.prover.stacking import Stacking, Unstackable
from derive.calculus.prover.symbols import NoRoom
from derive.calculus.regrouping import regrouped, regrouped_term
from derive.calculus.term import UNIT, Expectation, Limit, Power, Solution, Term
from derive.calculus.walking import descend
from derive.calculus.work import STRETCH, TooMuch, budget, remembered

ROOMS = (64, 256, 1024, 4096)
ATTEMPTS = 8
"""How many other ways of turning the premises into rules are tried."""

Result = TypeVar("Result")
Sources = dict[Premise, Premise]
"""Each premise as the prover has it, and as it was given."""


def prove(
    claim: Relation, premises: tuple[Premise, ...] = (), effort: int = 1, stretch: int = STRETCH
) -> frozenset[Premise] | None:
    """The premises that a proof used, or None if none was found."""
    claim, sources = regrouped(claim), {regrouped(premise): premise for premise in premises}
    with budget(BUDGET * effort, stretch):
        for wider, assumed, most_solved, attempts in _ways(claim, sources, effort):
            try:
                work = partial(_proof, claim=wider, attempts=attempts)
                if (used := _with_room(work, tuple(assumed), most_solved)) is not None:
                    return frozenset(assumed[premise] for premise in used)
            except (OutOfReach, RecursionError):
                continue
    return None


def _ways(
    claim: Relation, sources: Sources, effort: int
) -> Iterator[tuple[Relation, Sources, float, int]]:
    """A claim that implies it, its premises, the most unknowns to solve for, and the attempts."""
    parts = list(descend(claim.left, claim.right))
    many = any(isinstance(part, Solution) and len(part.rows) > MOST_EXPANDED for part in parts)
    moments = _has_moments(claim.left, claim.right)
    sizes = (part.rows for part in parts if isinstance(part, Solution))
    partitioned = any(len(size) - size.count(UNIT) > 1 for size in sizes)
    inverses = any(isinstance(part, Power) and not part.scalar for part in parts)
    if partitioned and not (moments or inverses):
        yield (
            claim,
            sources,
            0,
            0,
        )  # what follows from the normal equations needs no blocks' inverses
    if many and not moments:
        yield claim, sources, MOST_EXPANDED, ATTEMPTS * effort
    with suppress(Unstackable):
        if moments or many or partitioned:
            stacking = Stacking.of(terms_of(claim))
            stacked = {new: sources[old] for new, old in stacking.premises([*sources]).items()}
            yield changed(claim, stacking.term), stacked, inf, 0
    yield claim, sources, inf, ATTEMPTS * effort


def _has_moments(*terms: Term) -> bool:
    return any(isinstance(part, Expectation) for part in descend(*terms))


@remembered
def simplified(term: Term, premises: tuple[Premise, ...] = ()) -> Term:
    """Its normal form, with expectations, limits, derivatives and solutions worked out."""

    def work(term: Term, forms: NormalForms) -> Term:
        a = forms.a
        with a.under(next(_frames(forms, [term], 0))):
            return read_back(forms(term).map(lambda cell: gathered(a, a.refreshed(cell))))

    term, premises = regrouped_term(term), tuple(map(regrouped, premises))
    with suppress(Unstackable, OutOfReach), budget(BUDGET, 1):
        stacking = Stacking.of([term])
        stacked = tuple(stacking.premises(premises))
        found = _with_room(partial(work, stacking.term(term)), stacked, inf)
        complete = len(stacked) == len(premises) or (not _has_moments(found) and _has_moments(term))
        if complete and found.shape == term.shape and stacking.spares(found):
            return with_stated_domains(found, term, premises)
    with budget(BUDGET):
        found = _with_room(partial(work, term), premises, inf)
    return with_stated_domains(found, term, premises)


def _with_room(
    work: Callable[[NormalForms], Result],
    premises: tuple[Premise, ...],
    most_solved: float,
) -> Result:
    for room in ROOMS[1:] if most_solved == MOST_EXPANDED else ROOMS:
        a = Algebra(room, premises, sums.SIMPLIFICATIONS)
        try:
            return work(NormalForms(a, most_solved))
        except NoRoom:
            continue
    raise TooMuch


def _proof(forms: NormalForms, claim: Relation, attempts: int) -> frozenset[Premise] | None:
    a = forms.a

    def gap() -> Grid:
        found = forms(claim.right) - forms(claim.left)
        return found * forms(claim.where) if claim.where else found

    def holds(difference: Grid) -> bool:
        if claim.sign == "=":
            return not difference or not _at_last(difference, attempts > 0)
        return order.holds(
            difference,
            claim.sign,
            [forms(m) for m in descend(*sides) if not m.scalar and not m.indices],
        )

    sides = [claim.left, claim.right]
    late = any(map(waits, descend(*sides)))
    if not late and forms.most_solved == inf:
        # A smaller regression may be read off the inverse of a larger one.
        inverted = (part for part in descend(*sides) if isinstance(part, Solution | Power))
        for part in sorted(inverted, key=lambda part: -len(part.rows)):
            if len(part.rows) > MOST_EXPANDED and not part.indices:
                forms(part)
    if not late and claim.sign == "=" and not gap().map(a.tidy):
        return frozenset(a.frame.used)
    for frame in _frames(forms, sides, attempts, claim.where is None):
        try:
            difference = gap()
            with a.under(frame):
                if holds(difference.map(a.refreshed)):
                    return frozenset(frame.used | forms.plain.used)
        except OutOfReach:
            a.spend(0)
    return None


def _at_last(gap: Grid, thorough: bool) -> Grid:
    a = gap.algebra
    gap = gap.map(lambda cell: by_cells(a, gathered(a, a.refreshed(cell.numerator))))
    return gap.map(lambda cell: a.refreshed(sums.written_out(a, cell))) if thorough else gap


def _frames(
    forms: NormalForms, sides: list[Term], attempts: int, everywhere: bool = True
) -> Iterator[Frame]:
    """The premises as rules: in the likeliest way first, and then with one choice changed."""
    a, stated = forms.a, relations(forms.a.premises)
    parts = list(descend(*sides))
    early = [] if any(map(waits, parts)) else [forms(side) for side in sides]
    dates = (p for atom in a.atoms for factor in atom.network.factors for p in factor.positions)
    a.earliest = min(map(offset, dates), default=0)
    pending: list[dict[int, int]] = [{}]
    for choices in pending:
        assumptions = Assumptions(forms, choices)
        forms.assume(assumptions.frame)
        for cell in (cell for grid in early for row in grid.cells for cell in row):
            assumptions.divide_by(cell.denominator)
        for side in sides if early and everywhere else ():
            assumptions.define(side)
        for relation, premise in stated:
            assumptions.assume(relation, premise)
        for limit in (part for part in parts if isinstance(part, Limit)):
            try:
                forms(limit)
            except OutOfReach:
                a.spend(0)
        assumptions.meet_conditions()
        yield assumptions.frame
        if not choices:
            options = list(enumerate(assumptions.options))
            changed = [{at: c} for c in range(1, CHOICES) for at, count in options if c < count]
            pending += changed[:attempts]
