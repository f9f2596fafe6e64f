"""Exact and limiting laws: what is found, what is refused, and that simulation agrees."""

from fractions import Fraction

import numpy as np
import pytest
from course import (
    LINES,
    A,
    N,
    Q,
    Qxx,
    S,
    U,
    V,
    X,
    apart,
    assumed,
    classical,
    consistent,
    deviation,
    equal,
    errors,
    estimate,
    gaussian,
    i,
    iid,
    k,
    log,
    mean,
    mu,
    n,
    normals,
    ols,
    r,
    root,
    sample,
    sigma,
    slope,
    spread,
    standard,
    theta,
    u,
)
from scipy import stats

from derive.calculus.claims import Distributed, Law, Normal
from derive.calculus.decide import decide, first_trial, holds_in_trials
from derive.calculus.decision import OutOfReach, Verdict
from derive.calculus.evaluator import entries_of
from derive.calculus.laws import reduced
from derive.calculus.matrices import trace
from derive.calculus.moments import covariance, variance
from derive.calculus.prover import prove, simplified
from derive.calculus.term import HALF, ONE, ZERO, Count, Function, Limit, Table, lift
from derive.calculus.term import Expectation as E

STANDARD = Law("normal", (ZERO, ONE))
LAWS = [name for name, line in LINES.items() if isinstance(line.true, Distributed)]


@pytest.mark.parametrize("name", LAWS)
def test_true_law_is_proved(name):
    true, _, premises = LINES[name]
    decision = decide(true, premises)
    assert decision.verdict is Verdict.PROVED
    assert decision.used and decision.used <= set(premises)


def law_of(term, premises, growing=None):
    found = reduced(term, premises, (), growing)
    needed = (*found.form, *(relation for _, relation in found.fit))
    if found.grounds is None or not all(prove(each, found.premises) is not None for each in needed):
        raise OutOfReach("no law is proved")
    return Law(found.law.name, tuple(simplified(p, found.premises) for p in found.law.parameters))


def test_law_is_computed():
    found = law_of(root * (mean(r) - mu) / deviation, normals)
    assert found.name == "t"
    assert decide(equal(found.parameters[0], n - 1)).verdict is Verdict.PROVED


def test_no_law_is_computed_for_a_form_that_is_not_idempotent():
    premises = Distributed(U, STANDARD), Distributed(V, STANDARD), apart(U, V)
    with pytest.raises(OutOfReach):
        law_of(U**2 + 2 * V**2, premises)


def chi_squared(freedom):
    return Law("chi-squared", (lift(freedom),))


pair = Distributed(U, STANDARD), Distributed(V, STANDARD), apart(U, V)
biased = (S((r - mean(r)) ** 2) / n) ** HALF
FALSE = {
    "wrong scale": (Distributed(root * (mean(r) - mu) / biased, Law("t", (n - 1,))), normals),
    "not centred": (Distributed(root * mean(r) / deviation, Law("t", (n - 1,))), normals),
    "not central": (Distributed((U + 1) ** 2, chi_squared(2)), pair),
    "not idempotent": (Distributed(U**2 + 2 * V**2, chi_squared(3)), pair),
    "not normal": (Distributed(mean(u), Law("normal", (ZERO, sigma**2 / n))), classical),
    "only in the limit": (Distributed(root * (mean(r) - mu) / deviation, STANDARD), normals),
    "a scaled limit": (Distributed(n * (mean(r) - mu) ** 2, chi_squared(1), (), N), iid),
}


@pytest.mark.parametrize("name", FALSE)
def test_false_law_is_refuted(name):
    assert decide(*FALSE[name]).verdict is Verdict.REFUTED


def limiting(term, law=STANDARD):
    return Distributed(term, law, (), N)


away = mean(r) - mu
UNPROVED = {
    "a normal sum": (
        Distributed(mean(r), Law("normal", (E(mean(r)), variance(mean(r))))),
        (Distributed(errors + Table(r, i), standard.law),),
    ),
    "a mixture": (
        Distributed(U, Law("normal", (ZERO, variance(U, (V**2,)))), (V**2,)),
        (Distributed(U, Law("normal", (ZERO, 1 + (V - 1) ** 2)), (V,)),),
    ),
    "normal only one by one": (
        Distributed(U + V, Law("normal", (ZERO, lift(2)))),
        (*pair[:2], equal(covariance(U, V), 0)),
    ),
    "a dependent denominator": (
        Distributed(U / ((U**2 + V**2) / 2) ** HALF, Law("t", (lift(2),))),
        pair,
    ),
    "a root of a square": (Distributed((U**2 / V**2) ** HALF, Law("t", (ONE,))), pair),
    "a folded limit": (limiting(root * (away**2) ** HALF / sigma), iid),
    "an absolute limit": (limiting(root * Function("abs", (away,)) / sigma), iid),
    "a shifted limit": (limiting(root * away / sigma + 1), iid),
    "no random sample": (limiting(root * mean(u) / sigma), gaussian),
    "two limits, and no joint one": (
        limiting(U + V, Law("normal", (ZERO, lift(2)))),
        (limiting(U), limiting(V)),
    ),
    "only consistent": (
        limiting(root * (estimate - theta + spread - consistent.right), assumed.law),
        (assumed, consistent),
    ),
}


@pytest.mark.parametrize("name", UNPROVED)
def test_law_outside_the_rules_is_not_proved(name):
    assert decide(*UNPROVED[name]).verdict is not Verdict.PROVED


def test_exact_law_agrees_with_simulation():
    found = law_of(root * (mean(r) - mu) / deviation, normals)
    assert holds_in_trials(equal(found.parameters[0], 3), (equal(n, 4),))
    draws = np.random.default_rng(1).normal(5, 3, (20_000, 4))
    ratios = 2 * (draws.mean(1) - 5) / draws.std(1, ddof=1)
    assert stats.kstest(ratios, getattr(stats, found.name)(3).cdf).pvalue > 0.01
    assert stats.kstest(ratios, stats.t(4).cdf).pvalue < 0.01


def test_quadratic_forms_agree_with_simulation():
    """With 7 rows, 3 columns and 2 restrictions, RSS/σ² is χ²(4) and Wald's statistic F(2, 4)."""
    sizes = equal(n, 7), equal(k, 3), equal(Count(Q), 2)
    random = np.random.default_rng(2)
    design, rows = random.normal(size=(7, 3)), random.normal(size=(2, 3))
    noise, inverse = random.normal(0, 2, (7, 20_000)), np.linalg.inv(design.T @ design)
    miss = inverse @ design.T @ noise
    squares = ((noise - design @ miss) ** 2).sum(0)
    wald = (rows @ miss * np.linalg.solve(rows @ inverse @ rows.T, rows @ miss)).sum(0)
    for name, draws, family in (
        ("laws: residuals", squares / 2**2, stats.chi2),
        ("laws: Wald", wald / 2 / (squares / 4), stats.f),
    ):
        found = law_of(LINES[name].true.term, gaussian)
        freedom = [int(entries_of(simplified(each, sizes))[0]) for each in found.parameters]
        assert stats.kstest(draws, family(*freedom).cdf).pvalue > 0.01
        assert stats.kstest(draws, family(*(d + 1 for d in freedom)).cdf).pvalue < 0.01


def test_delta_method_agrees_with_simulation():
    """Uniform draws on (1, 4) have mean 5/2 and variance 3/4."""
    found = law_of(root * (log(mean(r)) - log(mu)), iid, growing=N)
    known = equal(mu, Fraction(5, 2)), equal(sigma**2, Fraction(3, 4))
    assert decide(equal(found.parameters[1], Fraction(3, 25)), known).verdict is Verdict.PROVED
    means = np.random.default_rng(3).uniform(1, 4, (4000, 900)).mean(1)
    errors = 30 * np.log(means / 2.5)
    assert stats.kstest(errors, stats.norm(0, 0.12**0.5).cdf).pvalue > 0.01
    assert stats.kstest(errors, stats.norm(0, 0.3**0.5).cdf).pvalue < 0.01


def test_limits_agree_with_simulation():
    """A slope whose error is r·u has the kurtosis of r as its variance: 9/5 if r is uniform."""
    standardised = [
        equal(moment, value) for v in (r, u) for moment, value in ((E(v), 0), (variance(v), 1))
    ]
    premises = sample(r, u), apart(r, u), *standardised, equal(E(r**4), theta)
    statistic = slope(r * (2 + u), r)
    assert decide(equal(Limit(statistic, N), 2), premises).verdict is Verdict.PROVED
    claim = limiting(root * (statistic - 2), Law("normal", (ZERO, theta)))
    assert decide(claim, premises).verdict is Verdict.PROVED

    random = np.random.default_rng(1)
    xs = random.uniform(-(3**0.5), 3**0.5, (4000, 400))
    ys, centred = xs * (2 + random.normal(size=xs.shape)), xs - xs.mean(1, keepdims=True)
    errors = 20 * ((centred * ys).sum(1) / (centred**2).sum(1) - 2)
    assert stats.kstest(errors, stats.norm(0, 1.8**0.5).cdf).pvalue > 0.01
    assert stats.kstest(errors, stats.norm.cdf).pvalue < 0.01


def test_limit_with_a_fixed_design_is_tested_or_refuted():
    premises = sample(u), *classical, equal(Limit(X.T * X / n, N), Qxx)
    true, false = (
        limiting(root * ols(X, errors), Law("normal", (ZERO, sigma**2 * V))) for V in (Qxx**-1, Qxx)
    )
    assert decide(true, premises).verdict is Verdict.TESTED
    assert decide(false, premises).verdict is Verdict.REFUTED


def test_form_in_a_symmetric_idempotent_matrix_has_its_trace_as_freedom():
    premises = standard, equal(A * A, A), equal(A.T, A)
    form = errors.T * A * errors
    assert holds_in_trials(Distributed(form, Law("chi-squared", (trace(A),))), premises)
    assert holds_in_trials(Distributed(form, Law("chi-squared", (n,))), premises) is False


def test_limit_that_depends_on_the_sample_is_skipped():
    claim = limiting(root * away / deviation, Law("t", (n - 1,)))
    assert decide(claim, iid).verdict is Verdict.SKIPPED


def test_log_of_a_mean_has_the_variance_of_the_delta_method():
    term = root * (log(mean(r)) - log(mu))
    assert holds_in_trials(limiting(term, Law("normal", (ZERO, sigma**2 / mu**2))), iid, 4)
    assert holds_in_trials(limiting(term, Law("normal", (ZERO, sigma**2 / mu))), iid, 4) is False


jointly = (Normal(U.variables | V.variables),)
explained = covariance(U, V) / variance(V)
GIVEN_A_NORMAL = {
    "regression": (E(U, (V,)), E(U) + explained * (V - E(V)), E(U) + explained * V, jointly),
    "what is left": (
        variance(U, (V,)),
        variance(U) - explained * covariance(U, V),
        variance(U),
        jointly,
    ),
    "half of a sum": (E(U, (U + V,)), (U + V) / 2, U + V, pair),
    "parts of a sum": (covariance(U, V, (U + V,)), -HALF, ZERO, pair),
}


@pytest.mark.parametrize("name", GIVEN_A_NORMAL)
def test_moment_given_what_is_jointly_normal(name):
    left, true, false, premises = GIVEN_A_NORMAL[name]
    decision = decide(equal(left, true), premises)
    assert (decision.verdict, decision.used) == (Verdict.PROVED, {*premises})
    assert decide(equal(left, false), premises).verdict is Verdict.REFUTED


def test_regression_need_not_be_linear_where_each_is_normal_only_by_itself():
    left, true, *_ = GIVEN_A_NORMAL["regression"]
    assert decide(equal(left, true), pair[:2]).verdict is not Verdict.PROVED


def test_a_matrix_is_no_number_of_degrees_of_freedom():
    claim = Distributed(U**2, Law("chi-squared", (A,)))
    assert not first_trial(claim, pair)
    assert decide(claim, pair).verdict is Verdict.SKIPPED
