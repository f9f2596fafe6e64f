"""The verdict on one claim. A proof is a normal form of zero, and a refutation a data set."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice
from math import inf
from time import process_time

from flint import arb

from derive.calculus.decision import Counterexample, Decision, OutOfReach, Verdict
from derive.model.quantity import Expectation, Observed, Quantity, SameRow, at
from derive.proof.algebra import Algebra, Setting
from derive.proof.evaluate import Number
from derive.proof.normal_form import in_algebra
from derive.proof.witness import Assertion, Leaf, Trial, Trials, leaves, shrunk

Naming = Callable[[Leaf], str]

UNDEFINED = "one side is defined on no data set"
SIGNS = ("=", "≤", "<", "≥", ">")


def plain_name(leaf: Leaf) -> str:
    position = getattr(leaf, "position", None)
    return leaf.name.lstrip("·") + ("" if position is None else str(position))


class Decider:
    """Decides the claims of one sheet, keeping the work that they share.

    Each claim has `effort` times a budget of work, and all have `seconds` of the processor.
    """

    def __init__(self, seconds: float = inf, effort: int = 1) -> None:
        self._effort = effort
        self._deadline = process_time() + seconds
        self._trials = Trials()
        self._algebras: dict[Setting, Algebra] = {}
        self._outcomes: dict[tuple[Assertion, bool], tuple[Decision, Trial | None]] = {}

    @property
    def exhausted(self) -> bool:
        return process_time() > self._deadline

    def decide(
        self, left: Quantity, sign: str, right: Quantity, conditions: tuple[Quantity, ...] = ()
    ) -> Decision:
        """Given that each of the conditions is zero. A refutation comes without its witness."""
        return self._outcome(_assertion(left, sign, right, conditions), sign in "<>")[0]

    def refute(
        self,
        left: Quantity,
        sign: str,
        right: Quantity,
        conditions: tuple[Quantity, ...] = (),
        name: Naming = plain_name,
    ) -> Decision:
        """`decide`, and for a refutation a witness that is small enough to check by hand."""
        claim = _assertion(left, sign, right, conditions)
        decision, trial = self._outcome(claim, sign in "<>")
        if trial is None:
            return decision
        with suppress(OutOfReach):
            trial = (
                trial if self.exhausted or decision.reason == UNDEFINED else shrunk(claim, trial)
            )
        data = {}
        for leaf in leaves(claim, trial.sample):
            values = trial.sample.given(leaf)
            data[name(leaf)] = [*map(_text, values if isinstance(leaf, Observed) else [values])]
        data |= {"k": [str(trial.sample.k)]} if claim.symbolic else {}
        data |= {letter: [str(j)] for letter, j in trial.sample.positions.items()}
        data |= {r: [str(i + 1)] for r, i in trial.rows.items() if r.isalpha() and r != "n"}
        if not any(len(values) > 1 for values in data.values()):
            data["n"] = [str(trial.sample.n)]
        sides = (trial.left, trial.right) if claim.left is left else (trial.right, trial.left)
        witness = Counterexample(data, _text(sides[0]), _text(sides[1]))
        return Decision(Verdict.REFUTED, describe(witness), witness)

    def varies(self, quantity: Quantity, conditions: tuple[Quantity, ...] = ()) -> bool:
        """Whether it may take two values on data sets of one size."""
        claim, seen = Assertion(quantity, quantity, True, conditions), dict[int, Number]()
        with suppress(OutOfReach):
            for trial in islice(self._trials.run(claim), 12):
                first = seen.setdefault(0 if claim.symbolic else trial.sample.n, trial.left)
                if trial.left < first or trial.left > first:
                    return True
            return not (seen and quantity.variables)
        return True

    def _outcome(self, claim: Assertion, strict: bool) -> tuple[Decision, Trial | None]:
        if (claim, strict) not in self._outcomes:
            try:
                outcome = self._try(claim, strict)
            except OutOfReach as limit:
                outcome = Decision(Verdict.SKIPPED, str(limit)), None
            self._outcomes[claim, strict] = outcome
        return self._outcomes[claim, strict]

    def _try(self, claim: Assertion, strict: bool) -> tuple[Decision, Trial | None]:
        # One trial comes first: a proof needs a data set on which both sides are defined.
        trials = self._trials.run(claim)
        first = list(islice(trials, 1))
        if not first:
            return self._never_defined(claim)
        if not first[0].fails and self.proves(claim, strict):
            return Decision(Verdict.PROVED, "true for every n and every data set"), None
        count = 0
        for count, trial in enumerate(chain(first, trials), 1):  # noqa: B007
            if trial.fails:
                return Decision(Verdict.REFUTED, "false on a small data set"), trial
        return Decision(Verdict.TESTED, f"no proof, and no failure in {count} exact trials"), None

    def _never_defined(self, claim: Assertion) -> tuple[Decision, Trial]:
        """A lost square leaves Σ(x − x̄), which is always zero, under the line."""
        sides = (Assertion(side, side) for side in (claim.left, claim.right))
        left, right = (None if claim.conditions else next(self._trials.run(s), None) for s in sides)
        defined = left or right
        if not defined or (left and right):
            raise OutOfReach("no data set was found on which both sides are defined")
        on_left, on_right = (side.left if side else None for side in (left, right))
        trial = Trial(defined.sample, defined.rows, on_left, on_right, fails=True)
        return Decision(Verdict.REFUTED, UNDEFINED), trial

    def proves(self, claim: Assertion, strict: bool = False) -> bool:
        """By algebra alone."""

        def holds(algebra: Algebra) -> bool:
            gaps = map(algebra.value, _cases(claim))
            if claim.equal:
                return not any(gap and algebra.estimates.reduced(gap.numerator) for gap in gaps)
            signs = algebra.signs
            return all(signs.strictly_positive(g) if strict else signs.of(g) == 1 for g in gaps)

        try:
            setting = Setting.of((claim.left, claim.right), claim.conditions)
            return in_algebra(setting, holds, self._algebras, self._effort)
        except OutOfReach:
            return False


def decide(
    left: Quantity, sign: str, right: Quantity, conditions: tuple[Quantity, ...] = ()
) -> Decision:
    return Decider().refute(left, sign, right, conditions)


def describe(witness: Counterexample) -> str:
    values = ", ".join(
        f"{name} = {values[0] if len(values) == 1 else '(' + ', '.join(values) + ')'}"
        for name, values in witness.data.items()
    )
    return f"with {values} the left side is {witness.left} and the right side is {witness.right}"


def _assertion(
    left: Quantity, sign: str, right: Quantity, conditions: tuple[Quantity, ...]
) -> Assertion:
    larger, smaller = (right, left) if sign in "≤<" else (left, right)
    return Assertion(larger, smaller, sign == "=", conditions)


def _cases(claim: Assertion) -> Iterator[Quantity]:
    """Left minus right, for each way in which its free rows may coincide."""
    cases = [claim.left - claim.right]
    if any(isinstance(part, SameRow | Expectation) for part in claim.parts):
        for row in (row for row in claim.rows if row.isalpha() and row != "n"):
            cases += [at(case, other, row) for case in cases for other in case.rows - {row}]
    yield from dict.fromkeys(cases)


def _text(value: Number) -> str:
    if value is None:
        return "undefined"
    return f"{float(value):.6g}" if isinstance(value, arb) else str(value)
