"""The verdict on one equation between matrices. The prover and the evaluator check each other."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from derive.calculus.decision import Decision, OutOfReach, Verdict
from derive.proof.matrix import witness
from derive.proof.matrix.evaluate import Sample
from derive.proof.matrix.expression import Expression
from derive.proof.matrix.normal_form import vanishes

UNDEFINED = Decision(Verdict.SKIPPED, "it inverts a matrix that was singular in every trial")

_DIFFERENT = Decision(Verdict.REFUTED, "the two sides differ")
_SCALES = (3, 2, 3, 2, 4, 3, 2, 4)


@lru_cache(maxsize=4096)
def decide(left: Expression, right: Expression, proving: bool = True) -> Decision:
    """A refutation comes without its counterexample, which `explain` adds."""
    trials = 0
    try:
        for sample in witness.samples(left - right, _SCALES):
            differs = witness.differs(sample, left, right)
            if differs:
                return _DIFFERENT
            trials += differs is not None
            if trials == 1 and differs is not None and proving and _proves(left, right):
                return Decision(Verdict.PROVED, "holds for matrices of any size")
    except OutOfReach as limit:
        return Decision(Verdict.SKIPPED, str(limit))
    if not trials:
        return UNDEFINED
    reason = f"no proof found, and no counterexample in {trials} exact trials"
    return Decision(Verdict.TESTED, reason)


def try_out(left: Expression, right: Expression) -> Decision:
    """On numbers alone, for where a proof would count for no more than that."""
    return decide(left, right, proving=False)


def explain(left: Expression, right: Expression, shown: Mapping[str, Expression]) -> Decision:
    """The refutation of an equation that `decide` has refuted, on matrices checkable by hand."""
    samples = witness.samples(left - right, _SCALES)
    found: Sample = next(sample for sample in samples if witness.differs(sample, left, right))
    return replace(_DIFFERENT, counterexample=witness.smallest(found, left, right, shown))


def _proves(left: Expression, right: Expression) -> bool:
    try:
        return vanishes(left - right)
    except OutOfReach:
        return False
