"""Try a claim on numbers, exactly. A failure counts only where every premise has been checked."""

from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from flint import arb, ctx

from derive.calculus.claims import Premise, Relation
from derive.calculus.decision import Counterexample, OutOfReach
from derive.calculus.evaluator.arithmetic import PRECISION, flat
from derive.calculus.evaluator.counterexamples import shown, smallest
from derive.calculus.evaluator.plainer import plainer
from derive.calculus.evaluator.trials import prepared, run
from derive.calculus.term import Term
from derive.calculus.work import STRETCH, budget, current_account, remembered

TRIALS = 12
WORK = 60_000
"""For a first trial, with its world. Further ones add twice as much again."""
TIES = 6
"""A strict inequality fails by equality only if it does so in this many trials."""


class Result(NamedTuple):
    failed: bool
    trials: int


@remembered
def test(
    claim: Relation,
    premises: tuple[Premise, ...] = (),
    trials: int = TRIALS,
    stretch: int = STRETCH,
) -> Result:
    """Raises `OutOfReach` if no world was found that meets the premises and defines the claim."""
    first = None
    if case := plainer(claim, premises):
        with suppress(OutOfReach):
            first = _tested(*case, min(trials, 2), stretch)
        if first and (first.failed or trials == 1):
            return first
    try:
        return _tested(claim, premises, trials, stretch)
    except OutOfReach:
        if first:
            return first
        raise


def _tested(claim: Relation, premises: tuple[Premise, ...], trials: int, stretch: int) -> Result:
    count = ties = 0
    with ctx.workprec(PRECISION), budget(WORK * min(trials, 3), stretch):
        for count, trial in enumerate(
            run(claim, premises, max(trials, TIES) if claim.sign == "<" else trials), 1
        ):
            ties += trial.tied
            if trial.fails or ties == count == TIES:
                return Result(True, count)
            if count >= trials and ties < count:
                break
    return Result(False, count)


def counterexample(claim: Relation, premises: tuple[Premise, ...] = ()) -> Counterexample:
    """For a claim that has failed: values that are small enough to check by hand."""
    account = current_account()
    account.setbacks = account.setbacks and 0  # the line has earned its counterexample
    with suppress(OutOfReach):
        if (case := plainer(claim, premises)) and test(*case, 2).failed:
            claim, premises = case
    with ctx.workprec(PRECISION):
        claim, premises = prepared(claim, premises)
        found = smallest(claim, premises)
        with budget(WORK):
            return shown(claim, found)


def entries_of(term: Term) -> list[Fraction]:
    """Of a term in numbers alone. Roots and logarithms are right to hundreds of digits."""
    with ctx.workprec(PRECISION), budget(WORK):
        amounts = flat(next(run(Relation(term, "=", term), (), 1)).left)
        exact = (each.mid().fmpq() if isinstance(each, arb) else each for each in amounts)
        return [Fraction(int(each.p), int(each.q)) for each in exact]
