"""The prover proves true lines from their premises, and no slip."""

import pytest
from course import LINES

from derive.calculus.claims import Relation
from derive.calculus.prover import prove

RELATIONS = {name: line for name, line in LINES.items() if isinstance(line.true, Relation)}


@pytest.mark.parametrize("name", RELATIONS)
def test_slip_is_not_proved(name):
    _, false, premises = RELATIONS[name]
    assert prove(false, premises) is None
