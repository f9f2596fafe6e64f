"""Seeded changes to true lines, on which the prover and the evaluator must not disagree."""

from collections import Counter
from dataclasses import replace
from random import Random

from course import LINES

from derive.calculus import evaluator
from derive.calculus import term as t
from derive.calculus.claims import Distributed, Relation
from derive.calculus.decide import connected
from derive.calculus.decision import OutOfReach
from derive.calculus.laws import differences, reduced
from derive.calculus.prover import prove
from derive.calculus.walking import descend, rewritten
from derive.calculus.work import own_account

RESERVE = 50_000
SUBJECTS = list(dict.fromkeys(name.partition(":")[0] for name in LINES))


def relations(subject):
    """A law stands for the relations that it is reduced to."""
    for name, (claim, _, premises) in LINES.items():
        if name.startswith(f"{subject}:") and isinstance(claim, Distributed):
            found = reduced(claim.term, premises, claim.given, claim.growing)
            needed = (*found.form, *(relation for _, relation in differences(claim, found)))
            yield from ((relation, found.premises) for relation in needed)
        elif name.startswith(f"{subject}:"):
            yield claim, premises


def variants(part, others):
    match part:
        case t.Number(value):
            yield from (t.lift(value + 1), t.lift(-value))
        case t.Plus(terms) | t.Times(parts=terms):
            yield from terms
            yield terms[-1] * terms[0]
        case t.Expectation(body, given, event):
            yield from (
                body,
                t.Expectation(body, given[1:]),
                t.Expectation(body * body, given, event),
            )
        case t.Power(base) | t.Transposed(base) | t.Limit(base):
            yield base
    yield from (part + part, part * part, part.T)
    yield from (other for other in others if other.indices <= part.indices)
    yield from (part + other for other in others if other.indices <= part.indices)


def mutant(claim, premises, random):
    """One part changed on one side or on both, a weaker premise, or another sign."""
    kind = random.choice(["left", "right", "both", "both", "premise", "sign"])
    if kind == "sign":
        sides = random.sample([claim.left, claim.right], 2)
        return Relation(sides[0], random.choice("=≤<"), sides[1]), premises
    if kind == "premise" and premises:
        dropped = random.choice(premises)
        return claim, tuple(premise for premise in premises if premise != dropped)
    parts = list(descend(claim.left, claim.right))
    named = {p for q in parts if isinstance(q, t.At | t.Solution) for p in descend(q.unknowns)}
    named |= {q.entry for q in parts if isinstance(q, t.Derivative)}
    parts = [part for part in parts if not isinstance(part, t.Index) and part not in named]
    part = random.choice(parts)
    others = random.sample([p for p in parts if p.shape == part.shape], 1)
    found = []
    try:
        found.extend(variants(part, others))
    except t.Misfit:
        found.append(2 * part)
    change = {part: random.choice([other for other in found if other.shape == part.shape])}
    sides = [kind] if kind in ("left", "right") else ["left", "right"]
    changed = {side: rewritten(getattr(claim, side), change.get) for side in sides}
    return replace(claim, **changed), premises


def well_formed(claim):
    """No position is random."""
    parts = descend(claim.left, claim.right)
    values = (part for part in parts if isinstance(part, t.Value))
    return not any(position.variables for value in values for position in value.positions)


def tally(subject, count, seed=0):
    """How the mutants fared, and those that were both proved and failed.

    One counts as proved only if it was tried as well.
    """
    random, originals = Random(f"{subject} {seed}"), list(relations(subject))
    outcomes, disagreements = Counter(), []
    while outcomes.total() < count:
        claim, premises = mutant(*random.choice(originals), random)
        if not well_formed(claim):
            continue
        premises = connected(claim, premises)
        with own_account(RESERVE):
            proved = prove(claim, premises) is not None
            try:
                failed = evaluator.test(claim, premises, 3 if proved else 1).failed
            except OutOfReach:
                failed = None
        if proved and failed:
            disagreements.append((claim, premises))
        outcomes[
            "refuted" if failed else "neither" if failed is None or not proved else "proved"
        ] += 1
    return outcomes, disagreements
