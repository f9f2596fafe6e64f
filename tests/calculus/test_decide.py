"""Verdicts: what is proved, refuted, only tested or skipped, and what a proof rests on."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from course import LINES, S, Sxx, U, X, a, b, equal, exp, iid, mean, mu, n, r, sigma, x, y

from derive.calculus.claims import Distributed, Law, Relation
from derive.calculus.decide import UNDEFINED, decide, holds_in_trials, witness
from derive.calculus.decision import Verdict
from derive.calculus.term import HALF, ONE, ZERO, Expectation, Function


@pytest.mark.parametrize("name", LINES)
def test_slip_is_refuted_with_a_witness(name):
    _, false, premises = LINES[name]
    assert decide(false, premises).verdict is Verdict.REFUTED
    found = witness(false, premises)
    assert found.left != found.right


def test_proof_names_the_premises_that_it_used():
    centred, unrelated = equal(mean(x), 0), equal(S(y), 1)
    decision = decide(equal(Sxx, S(x**2)), (unrelated, centred))
    assert (decision.verdict, decision.used) == (Verdict.PROVED, {centred})


def test_premises_about_other_things_do_not_stand_in_the_way():
    assert decide(equal(mean(x), S(x) / 2), (equal(a, 1), equal(a, 2))).verdict is Verdict.REFUTED


def test_nothing_is_proved_from_a_contradiction():
    assert decide(equal(a, b), (equal(a, 1), equal(a, 2))).verdict is Verdict.SKIPPED


def test_lost_square_is_refuted():
    claim = equal(S(x * y) / Sxx, S(x * y) / S(x - mean(x)))
    assert decide(claim).reason == UNDEFINED
    assert witness(claim).right == "undefined" != witness(claim).left


def test_inverse_of_the_wrong_product_is_refuted():
    assert decide(equal(X.T * (X * X.T) ** -1, (X.T * X) ** -1 * X.T)).reason == UNDEFINED


def test_claim_that_is_seldom_defined_is_not_refuted():
    far = Function("max", (a - 10**6, ZERO))
    assert decide(equal(far / far, 1)).verdict is not Verdict.REFUTED


def test_true_claim_without_a_proof_is_tested():
    assert (
        decide(Relation(1 + a**4 + a**3, "≤", exp(a**4 + a**3) + exp(a))).verdict is Verdict.TESTED
    )


def test_proof_stands_where_no_finite_law_does():
    claim = equal(Expectation(2 * exp(U)), 2 * Expectation(exp(U)))
    premises = (Distributed(U, Law("normal", (ZERO, ONE))),)
    assert decide(claim, premises).verdict is Verdict.PROVED


def test_screen_has_three_answers():
    normal = Distributed(U, Law("normal", (ZERO, ONE)))
    assert holds_in_trials(equal(Expectation(mean(r)), mu), iid) is True
    assert holds_in_trials(equal(Expectation(S(r**2)), n * sigma**2), iid) is False
    assert holds_in_trials(equal(Expectation(exp(U)), exp(HALF)), (normal,)) is None


def test_witnesses_depend_on_neither_hashes_nor_earlier_calls():
    script = """
import sys
from course import LINES
from derive.calculus.decide import witness
names = [name for name in LINES if name.startswith(("conditioning", "panel"))]
found = {name: witness(*LINES[name][1:]) for name in names[:: int(sys.argv[1])]}
print([found[name] for name in names])
"""
    here = Path(__file__).parent

    def printed(seed, order):
        settings = os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": str(here.parents[1])}
        command = [sys.executable, "-c", script, order]
        return subprocess.check_output(command, cwd=here, env=settings)

    assert printed("1", "1") == printed("2", "-1")
