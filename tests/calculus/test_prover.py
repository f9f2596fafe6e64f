"""The prover proves true lines from their premises, and no slip."""

import course
import more_lines
import pytest
from course import E, N, U, V, W, a, apart, equal, iid, log, mean, mu, n, r, sigma, variance, x

from derive.calculus.claims import Relation
from derive.calculus.prover import prove, simplified
from derive.calculus.term import HALF, ZERO, At, Derivative, Limit, lift

LINES = course.LINES | more_lines.LINES
RELATIONS = {name: line for name, line in LINES.items() if isinstance(line.true, Relation)}
UNPROVED = {"limits: fixed"}
"""It is true only if the regressor's sample moments converge, which nothing says."""


@pytest.mark.parametrize("name", RELATIONS)
def test_true_line_is_proved_from_the_premises_that_it_names(name):
    true, _, premises = RELATIONS[name]
    used = prove(true, premises)
    assert (used is None) == (name in UNPROVED)
    if used is not None and len(used) < len(premises):
        assert prove(true, tuple(p for p in premises if p in used)) is not None


@pytest.mark.parametrize("name", RELATIONS)
def test_slip_is_not_proved(name):
    _, false, premises = RELATIONS[name]
    assert prove(false, premises) is None


def test_only_the_premises_that_matter_are_named():
    needed, idle = equal(E(V, (U,)), 0), (equal(mean(x), 0), apart(U, W))
    assert prove(equal(E(U * V), 0), (*idle, needed)) == {needed}


def test_a_condition_does_not_reach_inside_a_derivative():
    assert prove(equal(Derivative(a**2, a), 0), (equal(a, 3),)) is None
    assert prove(equal(Derivative(a**2, a), 6), (equal(a, 3),))
    assert prove(equal(At(a**2, a, lift(1)), 9), (equal(a, 3),)) is None


def test_a_scaled_error_has_no_limit_in_probability():
    assert prove(Relation(Limit(n**HALF * (mean(r) - mu), N), "=", ZERO), iid) is None


def test_the_logarithm_of_a_sum_has_no_limit():
    assert prove(equal(Limit(log(n * mean(r**2)), N), log(mu**2 + sigma**2)), iid) is None


def test_simplified_works_out_a_variance():
    found = simplified(variance(mean(r)), iid)
    assert found.variables == sigma.variables
    assert prove(equal(found, sigma**2 / n)) == frozenset()


def test_twenty_regressors_leave_n_less_21_degrees_of_freedom():
    misses = course.listed(20)[-1]
    assert prove(equal(E(misses.T * misses), (n - 21) * sigma**2), course.classical)
