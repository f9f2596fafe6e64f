"""Verdicts: what is proved, refuted, only tested or skipped, and what a proof rests on."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from course import (
    LINES,
    A,
    N,
    Omega,
    R,
    S,
    Sxx,
    U,
    X,
    a,
    apart,
    b,
    classical,
    equal,
    errors,
    exogenous,
    exp,
    iid,
    k,
    mean,
    mu,
    n,
    ols,
    r,
    sigma,
    u,
    x,
    y,
)

from derive.calculus.claims import Distributed, Law, Relation
from derive.calculus.decide import UNDEFINED, decide, holds_in_trials, witness
from derive.calculus.decision import Verdict
from derive.calculus.matrices import identity, matrix
from derive.calculus.moments import variance
from derive.calculus.term import (
    HALF,
    ONE,
    ZERO,
    At,
    Axis,
    Count,
    Domain,
    Expectation,
    Function,
    Rank,
)
from derive.calculus.work import TooMuch, budget, current_account, own_account, spend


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


def test_a_design_that_is_given_is_held_fixed_in_a_counterexample():
    claim = equal(variance(ols(R, errors), (R,)), sigma**2 * R.T * R)
    assert decide(claim, exogenous).verdict is Verdict.REFUTED
    data = witness(claim, exogenous).data
    assert "X" in data and "observed X" not in data


def test_a_design_that_is_averaged_over_is_not_held_fixed():
    assert (
        decide(equal(Expectation(r * u, (u,)), mu * u), (*iid, apart(r, u))).verdict
        is Verdict.PROVED
    )
    assert decide(equal(Expectation(r), Expectation(r, (r,))), iid).verdict is Verdict.REFUTED


def test_fifty_uncorrelated_errors_are_within_reach():
    misses = errors - X * ols(X, errors)
    claim = equal(Expectation(misses.T * misses), 45 * sigma**2)
    with own_account(10**6):
        assert decide(claim, (*classical, equal(n, 50), equal(k, 6))).verdict is Verdict.REFUTED


def test_rank_takes_no_side_for_the_longer_unless_it_is_a_design():
    rows = Axis("m")
    wide = matrix("B", ((rows,), (N,)))
    claim = equal(Rank(wide * wide.T), Count(rows))
    assert decide(claim).verdict is not Verdict.PROVED
    assert decide(claim, (Relation(n, "<", Count(rows)),)).verdict is Verdict.REFUTED
    assert decide(claim, (Relation(Count(rows), "<", n),)).verdict is Verdict.PROVED


def test_nothing_is_concluded_of_a_block_of_an_orthogonal_matrix():
    halves = Axis("p"), Axis("q")
    corner = matrix("Q", (halves, halves), Domain.ORTHONORMAL).parts[0]
    assert decide(equal(corner.T * corner, identity(corner.rows))).verdict is Verdict.SKIPPED


def test_a_symmetric_matrix_takes_no_value_that_is_not():
    assert holds_in_trials(equal(At(Omega, Omega, A), A)) is None
    assert holds_in_trials(equal(At(Omega, Omega, A + A.T), A + A.T)) is True


def test_a_hard_line_is_proved_only_while_the_account_has_a_reserve():
    claim, _, premises = LINES["matrix: orthogonal"]
    for reserve, verdict in ((10**7, Verdict.PROVED), (0, Verdict.TESTED)):
        with own_account(reserve):
            assert decide(claim, premises).verdict is verdict


def test_a_line_that_has_wasted_work_gets_less():
    with own_account(10**6):
        current_account().setbacks, sizes = 0, []
        for _ in range(3):
            with pytest.raises(TooMuch), budget(200_000) as allowed:
                sizes.append(allowed.most)
                spend(10**7)
    assert sizes == [1_200_000, 50_000, 50_000]


def test_what_is_out_of_reach_is_tried_once():
    with own_account(0):
        claim, _, premises = LINES["series: Yule-Walker"]
        assert holds_in_trials(claim, premises) is None
        spent = current_account().spent
        assert holds_in_trials(claim, premises) is None
        assert current_account().spent == spent > 0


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
