"""The evaluator, which shares no algebra with the prover, never fails what the prover concludes."""

from random import Random

import pytest
from test_prover import RELATIONS

from derive.calculus import evaluator
from derive.calculus.claims import Relation
from derive.calculus.decision import OutOfReach
from derive.calculus.prover import prove, simplified
from derive.calculus.term import Index, Misfit, Total, Value
from derive.calculus.walking import descend, rewritten


def mutant(seed):
    """A line with a premise dropped or borrowed, or with one part in the place of another."""
    random = Random(seed)
    name = random.choice(sorted(RELATIONS))
    claim, _, premises = RELATIONS[name]
    sides = [claim.left, claim.right]
    if premises and random.random() < 0.4:
        dropped = random.randrange(len(premises))
        premises = premises[:dropped] + premises[dropped + 1 :]
    elif random.random() < 0.3:
        premises = RELATIONS[random.choice(sorted(RELATIONS))].premises
    else:
        parts = [part for part in descend(*sides) if not isinstance(part, Index)]
        positions = {p for v in parts if isinstance(v, Value) for p in descend(*v.positions)}
        limits = {p for v in parts if isinstance(v, Total) for p in (v.lower, v.upper)}
        old = random.choice([part for part in parts if part not in positions | limits] or parts)
        other = random.choice([part for part in parts if part.shape == old.shape])
        new = random.choice([other, old + other, old - other, -old, *[old * other] * old.scalar])
        for side in random.choice([(0,), (1,), (0, 1)]):
            sides[side] = rewritten(sides[side], lambda part: new if part is old else None)
    return name, Relation(sides[0], claim.sign, sides[1], claim.where), premises


def conclusions(claim, premises):
    if prove(claim, premises) is not None:
        yield claim
    yield Relation(claim.left, "=", simplified(claim.left, premises))


def failed(seed):
    try:
        name, claim, premises = mutant(seed)
        for conclusion in conclusions(claim, premises):
            if evaluator.test(conclusion, premises, 3).failed:
                return name, conclusion is claim
    except (OutOfReach, Misfit):
        pass
    return None


@pytest.mark.parametrize("seed", range(6, 36))
def test_mutant(seed):
    assert failed(seed) is None
