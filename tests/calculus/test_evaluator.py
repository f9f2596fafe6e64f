"""The evaluator passes true lines, fails slips, and refuses what its worlds cannot stand for."""

import pytest
from course import LINES

from derive.calculus import evaluator
from derive.calculus.claims import Relation

RELATIONS = {name: line for name, line in LINES.items() if isinstance(line.true, Relation)}


@pytest.mark.parametrize("name", RELATIONS)
def test_true_line_passes_and_its_slip_fails(name):
    true, false, premises = RELATIONS[name]
    assert evaluator.test(true, premises, 4) == (False, 4)
    assert evaluator.test(false, premises, 24).failed
