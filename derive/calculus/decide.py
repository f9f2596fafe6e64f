"""The verdict on one claim. The prover proves it, and the evaluator refutes it."""

from functools import lru_cache
from itertools import islice

from derive.calculus import evaluator, laws
from derive.calculus.claims import Claim, Distributed, Premise, Relation
from derive.calculus.decision import Counterexample, Decision, OutOfReach, Verdict
from derive.calculus.evaluator.outline import outline_of, variables_of
from derive.calculus.evaluator.trials import NoWorld
from derive.calculus.laws import Reduction
from derive.calculus.matrices import filled
from derive.calculus.prover import prove
from derive.calculus.term import ZERO, Determinant, Number, Power, Term, Tier
from derive.calculus.walking import descend
from derive.calculus.work import STRETCH, TooMuch, remembered

FOLLOWS = "follows from its premises"
UNDEFINED = "one side is defined on no data set"
UNTRIED, LATER = 2, 2
"""How far a budget stretches: to prove what no trial has reached, and for later trials."""


def holds_in_trials(
    claim: Claim, premises: tuple[Premise, ...] = (), trials: int = 1
) -> bool | None:
    """The cheap screen. None if the claim is out of reach."""
    try:
        claim, premises = _posed(claim, premises)
        if isinstance(claim, Distributed):
            return _screened(claim, premises, trials)[0] is None
        return not evaluator.test(claim, premises, trials).failed
    except OutOfReach:
        return None


def first_trial(claim: Claim, premises: tuple[Premise, ...]) -> bool | None:
    """Whether it holds, if that is cheap to find out. Most false claims fail here."""
    claim, premises = _posed(claim, premises)
    if isinstance(claim, Distributed):
        # The mean of a χ² is known long before its kind.
        squares = claim.law.name == "chi-squared" and claim.law.parameters[0].scalar
        for _, mean in islice(laws.moments(claim), squares and claim.term.scalar):
            if first_trial(mean, premises) is False:
                return False
        return holds_in_trials(claim, premises)
    found = _first_trial(claim, premises)
    return None if isinstance(found, OutOfReach) else found


def proof_of(claim: Claim, premises: tuple[Premise, ...], effort: int = 1) -> Decision | None:
    """As `decide`, for one who has no use for another verdict."""
    posed, premises = _posed(claim, premises)
    if isinstance(posed, Distributed) or posed != claim:
        found = decide(claim, premises, effort)
        return found if found.verdict is Verdict.PROVED else None
    return _proof(posed, premises, effort)


def decide(claim: Claim, premises: tuple[Premise, ...] = (), effort: int = 1) -> Decision:
    """A refutation comes without its witness."""
    premises = connected(claim, premises)
    claim, grounds = laws.unconditional(claim, premises)
    try:
        if isinstance(claim, Distributed):
            return _decided_law(claim, premises, effort)
        found = _decided(claim, premises, effort)
    except OutOfReach as limit:
        return Decision(Verdict.SKIPPED, str(limit))
    if grounds and found.verdict is Verdict.PROVED:
        return Decision(Verdict.PROVED, FOLLOWS, used=found.used | grounds)
    return found


def witness(claim: Claim, premises: tuple[Premise, ...] = ()) -> Counterexample:
    """For a claim that is refuted. The sides of a law are the parameter or moment that differs."""
    claim, premises = _posed(claim, premises)
    if isinstance(claim, Distributed):
        flaw, _, premises = _screened(claim, premises, 1)
        flaw = flaw or _screened(claim, premises, evaluator.TRIALS)[0]
        if not flaw:
            raise OutOfReach("no counterexample was found")
        name, relation = flaw
        if not relation:
            return Counterexample({}, name, claim.law.name)
        found = witness(relation, premises)
        return Counterexample(found.data, f"{name} {found.left}", f"{name} {found.right}")
    if side := _only_defined_side(claim, premises):
        found = evaluator.counterexample(
            Relation(side, "=", side + filled(side.shape, 1)), premises
        )
        sides = (found.left, "undefined") if side is claim.left else ("undefined", found.left)
        return Counterexample(found.data, *sides)
    return evaluator.counterexample(claim, premises)


def _posed(claim: Claim, premises: tuple[Premise, ...]) -> tuple[Claim, tuple[Premise, ...]]:
    premises = connected(claim, premises)
    return laws.unconditional(claim, premises)[0], premises


def _screened(
    claim: Distributed, premises: tuple[Premise, ...], trials: int
) -> tuple[tuple[str, Relation | None] | None, Reduction | None, tuple[Premise, ...]]:
    """What is wrong with a law if anything is, its reduction, and the premises of that."""
    if claim.law.name != "normal" and not all(
        each.scalar for each in (claim.term, *claim.law.parameters)
    ):
        raise OutOfReach("a matrix has no such law, and is no number of degrees of freedom")
    if not laws.is_settled(claim):
        raise OutOfReach("its limiting law depends on the sample")
    try:
        found = laws.reduced(claim.term, premises, claim.given, claim.growing)
        if not all(seems_true(relation, found.premises, trials) for relation in found.form):
            raise OutOfReach("it was not found to have a normal, χ², t or F law")
    except OutOfReach:
        for name, relation in laws.moments(claim):
            if holds_in_trials(relation, premises, trials) is False:
                return (name, relation), None, premises
        raise
    alike = found.law.name == claim.law.name
    for name, relation in laws.differences(claim, found) if alike else found.fit:
        if holds_in_trials(relation, found.premises, trials) is False:
            return (name, relation), found, found.premises
    return None if alike else (found.law.name, None), found, found.premises


def seems_true(claim: Claim, premises: tuple[Premise, ...], trials: int) -> bool:
    """In trials, or by a proof where none can be made."""
    if (held := first_trial(claim, premises)) is None:
        return bool(proof_of(claim, premises) or holds_in_trials(claim, premises))
    return held and holds_in_trials(claim, premises, trials) is not False


def _decided_law(claim: Distributed, premises: tuple[Premise, ...], effort: int) -> Decision:
    if claim in premises:
        return Decision(Verdict.PROVED, FOLLOWS, used=frozenset([claim]))
    flaw, found, _ = _screened(claim, premises, 1)
    if found and not flaw:
        needed = (*found.form, *(relation for _, relation in laws.differences(claim, found)))
        decisions = [decide(relation, found.premises, effort) for relation in needed]
        verdicts = {decision.verdict: decision for decision in decisions}
        if verdicts.keys() == {Verdict.PROVED} and found.grounds is not None:
            used = found.grounds.union(*(decision.used for decision in decisions))
            return Decision(Verdict.PROVED, FOLLOWS, used=used & {*premises})
        if Verdict.REFUTED in verdicts:
            flaw = _screened(claim, premises, evaluator.TRIALS)[0]
        if not flaw:
            tested = Decision(Verdict.TESTED, "no proof, and no failure in exact trials")
            return verdicts.get(Verdict.SKIPPED, tested)
    assert flaw
    name, relation = flaw
    return Decision(
        Verdict.REFUTED, f"the law has the wrong {name}" if relation else f"its law is {name}"
    )


@lru_cache(maxsize=4096)
def connected(claim: Claim, premises: tuple[Premise, ...]) -> tuple[Premise, ...]:
    """The premises that share a variable or a function with the claim or with each other, and
    those that may bear on the length of one of their axes."""
    reached, kept = _subjects(claim) | {axis.name for axis in outline_of(claim).axes}, set()
    while more := [p for p in premises if p not in kept and reached & _subjects(p)]:
        kept.update(more)
        for premise in more:
            reached |= _subjects(premise) | {axis.name for axis in outline_of(premise).axes}
    return tuple(dict.fromkeys(premise for premise in premises if premise in kept))


def _subjects(statement: Claim | Premise) -> set[object]:
    found = outline_of(statement)
    subjects: set[object] = {*variables_of(statement), *found.functions}
    # A premise on the entries of a vector says nothing of its length, unless it counts them.
    counts = not found.notes.isdisjoint({"Count", "Rank"}) or not subjects
    return subjects | {axis.name for axis in found.axes if counts}


def _first_trial(claim: Relation, premises: tuple[Premise, ...]) -> bool | OutOfReach:
    try:
        return not evaluator.test(claim, premises, 1 if claim.sign == "=" else 4, 1).failed
    except OutOfReach as obstacle:
        return obstacle


@remembered
def _proof(claim: Relation, premises: tuple[Premise, ...], effort: int) -> Decision | None:
    """One trial comes first: it is cheap, and a proof needs the claim to be defined somewhere."""
    if (held := _first_trial(claim, premises)) is False:
        return None
    sources: dict[Premise, Premise] = {more: p for p in premises for more in laws.consequences(p)}
    found = prove(claim, (*premises, *sources), effort, STRETCH if held is True else UNTRIED)
    if found is None:
        return None
    used = frozenset(p if p in premises else sources[p] for p in found)
    # Anything follows from premises that contradict each other.
    needed = tuple(premise for premise in premises if premise in used)
    if held is not True and isinstance(_first_trial(claim, needed), NoWorld):
        return None
    reason = FOLLOWS if used else "true for every n and every data set"
    return Decision(Verdict.PROVED, reason, used=used)


@remembered
def _decided(claim: Relation, premises: tuple[Premise, ...], effort: int) -> Decision:
    held = _first_trial(claim, premises)
    if isinstance(held, NoWorld) and _only_defined_side(claim, premises):
        return Decision(Verdict.REFUTED, UNDEFINED)
    if proof := _proof(claim, premises, effort):
        return proof
    if isinstance(held, TooMuch):
        held = not evaluator.test(claim, premises, 1).failed
    if isinstance(held, OutOfReach):
        raise held
    if held:
        failed, count = evaluator.test(claim, premises, _trials(claim, premises), LATER)
        if not failed:
            return Decision(Verdict.TESTED, f"no proof, and no failure in {count} exact trials")
    return Decision(Verdict.REFUTED, "false on a small data set")


def _trials(claim: Relation, premises: tuple[Premise, ...]) -> int:
    """An inequality may fail only seldom, and a joint law that meets premises is slow to build."""
    slow = any(outline_of(premise).averages for premise in premises)
    return evaluator.TRIALS * (1 if claim.sign == "=" else 2) // (2 if slow else 1)


def _only_defined_side(claim: Relation, premises: tuple[Premise, ...]) -> Term | None:
    """If the other divides by what is always zero, as when a lost square leaves Σ(x − x̄)."""
    defined = [
        side for side in (claim.left, claim.right) if not any(map(_divides_by_zero, descend(side)))
    ]
    if len(defined) == 1 and holds_in_trials(Relation(defined[0], "=", defined[0]), premises):
        return defined[0]
    return None


def _divides_by_zero(term: Term) -> bool:
    match term:
        case Power(base, Number(exponent)) if exponent < 0:
            zero = Relation(Determinant(base) if not base.scalar else base, "=", ZERO)
            if not holds_in_trials(zero, (), evaluator.TRIALS):
                return False
            # XX' is singular because there are more rows than columns.
            found = outline_of(zero)
            ranked = all(axis.tier > Tier.ANY for axis in found.axes) and not (
                found.averages or found.compares
            )
            return (
                prove(zero) is not None
                if base.scalar
                else ranked and base.rows[0].tier is Tier.ROWS
            )
    return False
