from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest

from derive.calculus.decision import OutOfReach
from derive.model import glossary as g
from derive.model.quantity import (
    EACH,
    ONE,
    TRIAL,
    ZERO,
    AtSolution,
    Constant,
    Estimate,
    Expectation,
    FreshError,
    K,
    N,
    Observed,
    Parameter,
    Plus,
    Population,
    Precision,
    Quantity,
    Raised,
    Regression,
    Restriction,
    SameRow,
    Slope,
    Total,
    at,
    descend,
    lift,
    substituted,
)
from derive.proof.decide import Decider, decide
from derive.proof.evaluate import evaluate, sample_of
from derive.proof.normal_form import normal_form
from derive.proof.witness import Assertion, Trials

x, z, v, y = map(Observed, "xzvy")
w, d = Observed("w", domain="positive"), Observed("d", domain="binary")
total, mean, s, sqrt = g.total, g.mean, g.s, g.sqrt
SIGMA2, PENALTY = g.SIGMA**2, Parameter("λ", positive=True)
D = {"x": [1, 2, 3, 4], "y": [2, 4, 3, 6]}

one, two = Regression(y, (x,)), Regression(y, (x, z))
origin, dummy = replace(one, intercept=False), Regression(y, (d,))
weighted, ridge = replace(one, weights=w), replace(one, penalty=PENALTY)
iv, two_stage = replace(one, instruments=(z,)), replace(one, instruments=(z, v))
restricted = replace(two, restrictions=(Restriction((ZERO, ONE, ONE), ONE),))
many = Regression(y, (Observed("x", position=EACH),))
eight = Regression(y, tuple(Observed(f"x{j}") for j in range(1, 9)))
xj = many.regressor("j")


def beta(j):
    return Parameter("β", j)


def trial(j):
    return Parameter(TRIAL, j)


def truth(regression, variance=SIGMA2):
    return Population(y, g.line(regression, beta), variance)


def b(regression, j):
    return Estimate(regression, j)


def var(statistic, regression=one, variance=SIGMA2):
    return g.variance(statistic, truth(regression, variance))


e, rss, r2 = g.residual, g.residual_sum_of_squares, g.r_squared
h = g.influence(one, "i", "i")
x0 = Parameter("x0")
r = g.correlation

IDENTITIES = {
    "shortcut": (s(x, y), total(x * y) - N * mean(x) * mean(y)),
    "double sum": (Total("i", Total("j", (at(x, "i") - at(x, "j")) ** 2)), 2 * N * s(x, x)),
    "slope": (b(one, 1), s(x, y) / s(x, x)),
    "slope from r": (b(one, 1), r(x, y) * sqrt(s(y, y) / s(x, x))),
    "cramer": (
        b(two, 1),
        (s(z, z) * s(x, y) - s(x, z) * s(z, y)) / (s(x, x) * s(z, z) - s(x, z) ** 2),
    ),
    "short and long": (b(one, 1), b(two, 1) + b(two, 2) * b(Regression(z, (x,)), 1)),
    "partial correlation": (
        g.partial_correlation(y, x, (z,)),
        (r(y, x) - r(y, z) * r(x, z)) / sqrt((1 - r(y, z) ** 2) * (1 - r(x, z) ** 2)),
    ),
    "t squared": (g.t_statistic(one, 1) ** 2, g.f_statistic(one)),
    "t from r": (g.t_statistic(one, 1), r(x, y) * sqrt(N - 2) / sqrt(1 - r(x, y) ** 2)),
    "leverage": (h, 1 / N + at(g.deviation(x), "i") ** 2 / s(x, x)),
    "trace": (Total("i", h), lift(2)),
    "gradient": (Slope(g.objective(one, trial), trial(0)), -2 * total(y - g.line(one, trial))),
    "anova for any k": (s(y, y), g.explained_sum_of_squares(many) + rss(many)),
    "typical equation": (
        s(xj, y),
        g.over_slopes(many, lambda m: b(many, m) * s(xj, many.regressor(m))),
    ),
    "typical gradient": (
        Slope(g.objective(many, trial), trial("j")),
        -2 * total(xj * (y - g.line(many, trial))),
    ),
    "typical condition": (AtSolution(Slope(g.objective(many, trial), trial("j")), many), ZERO),
    "f for any k": (g.f_statistic(many), r2(many) / K / ((1 - r2(many)) / (N - K - 1))),
    "origin": (b(origin, 1), total(x * y) / total(x * x)),
    "weights": (b(weighted, 1), s(x, y, w) / s(x, x, w)),
    "ridge": (b(ridge, 1), s(x, y) / (s(x, x) + PENALTY)),
    "ridge for any k": (
        total(xj * e(replace(many, penalty=PENALTY))),
        PENALTY * b(replace(many, penalty=PENALTY), "j"),
    ),
    "instrument": (b(iv, 1), s(z, y) / s(z, x)),
    "two stages": (b(two_stage, 1), b(Regression(y, (g.fitted(Regression(x, (z, v))),)), 1)),
    "restriction": (b(restricted, 1), s(x - z, y - z) / s(x - z, x - z)),
    "dummy": (b(dummy, 1), mean(y, d) - mean(y, 1 - d)),
    "unbiased": (Expectation(b(two, 0), truth(two)), beta(0)),
    "variance": (var(b(one, 0)), SIGMA2 * total(x**2) / (N * s(x, x))),
    "inflation": (var(b(two, 1), two), SIGMA2 / (s(x, x) * (1 - r(x, z) ** 2))),
    "residual variance": (var(at(e(one), "i")), SIGMA2 * (1 - h)),
    "residual covariance": (
        g.covariance(at(e(one), "i"), at(e(one), "j"), truth(one)),
        SIGMA2 * (SameRow("i", "j") - g.influence(one, "i", "j")),
    ),
    "expected rss": (Expectation(rss(two), truth(two)), (N - 3) * SIGMA2),
    "prediction": (
        var(beta(0) + beta(1) * x0 + FreshError("u", SIGMA2) - b(one, 0) - b(one, 1) * x0),
        SIGMA2 * (1 + 1 / N + (x0 - mean(x)) ** 2 / s(x, x)),
    ),
    "heteroskedastic": (var(b(one, 1), variance=w), total(g.deviation(x) ** 2 * w) / s(x, x) ** 2),
    "efficient weights": (var(b(weighted, 1), variance=SIGMA2 / w), SIGMA2 / s(x, x, w)),
    "omitted variable": (Expectation(b(one, 1), truth(two)), beta(1) + beta(2) * s(x, z) / s(x, x)),
    "s squared for any k": (Expectation(g.residual_variance(many), truth(many)), SIGMA2),
    "variance for any k": (var(b(many, "j"), many), SIGMA2 * Precision(many, "j", "j")),
}
LARGE = {
    "eight slopes": (
        rss(eight),
        s(y, y) - g.over_slopes(eight, lambda j: b(eight, j) * s(eight.regressor(j), y)),
    ),
    "variance of one of eight": (var(b(eight, 2), eight), SIGMA2 / rss(g.auxiliary(eight, 2))),
}


@pytest.mark.parametrize("name", IDENTITIES | LARGE)
def test_identity_is_proved(name):
    left, right = (IDENTITIES | LARGE)[name]
    assert decide(left, "=", right).verdict == "proved"


@pytest.mark.parametrize(
    ("larger", "smaller"),
    [
        (ONE, r(x, y)),
        (r(x, y), -ONE),
        (r2(two), r(x, y) ** 2),
        (r2(many), g.adjusted_r_squared(many)),
        (h, 1 / N),
        (rss(restricted), rss(two)),
    ],
)
def test_inequality_is_proved_and_its_reverse_refuted(larger, smaller):
    assert decide(larger, "≥", smaller).verdict == "proved"
    assert decide(larger, "≤", smaller).verdict == "refuted"


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (mean(x), total(x) / 2),
        (r(x, y), sqrt(r2(one))),
        (total(e(origin)), ZERO),
        (b(many, "j"), s(xj, y) / s(xj, xj)),
        (Expectation(b(ridge, 1), truth(one)), beta(1)),
        (sqrt(mean(x) ** 2), mean(x)),
    ],
)
def test_slip_is_refuted(left, right):
    assert decide(left, "=", right).verdict == "refuted"


def test_witness_is_small_and_really_fails():
    witness = decide(mean(x), "=", total(x) / 2).counterexample
    column = [Fraction(value) for value in witness.data["x"]]
    assert len(column) == 3
    assert Fraction(witness.left) == sum(column) / 3 != sum(column) / 2 == Fraction(witness.right)


def test_condition_is_used_by_proof_and_by_witness():
    centred = (mean(x),)
    assert decide(b(one, 0), "=", mean(y), centred).verdict == "proved"
    witness = decide(b(one, 0), "=", mean(y) + b(one, 1), centred).counterexample
    assert sum(map(Fraction, witness.data["x"])) == 0


def test_condition_with_two_branches_is_not_solved():
    assert decide(mean(x), "=", ZERO, (mean(x) * mean(z),)).verdict != "proved"


def test_strict_inequality_is_not_proved_where_equality_can_hold():
    assert decide(s(x, x), ">", ZERO).verdict == "tested"
    assert decide(2 * N, ">", ZERO).verdict == "proved"


def test_what_is_never_defined_is_not_proved():
    never = 1 / total(g.deviation(x))
    assert decide(never, "=", never).verdict == "skipped"


def test_variance_of_a_quadratic_is_skipped():
    assert decide(var(rss(one)), "=", 2 * (N - 2) * SIGMA2**2).verdict == "skipped"


def test_huge_power_is_skipped():
    assert decide((mean(x) + mean(y)) ** 9999, "=", ONE).verdict == "skipped"


def test_normal_form_keeps_the_value():
    quantity = var(b(one, 0)) + total(x**3)
    assert not any(isinstance(part, Expectation) for part in descend(normal_form(quantity)))
    assert (
        evaluate(normal_form(quantity), sample_of(D, {g.SIGMA: 2})) == 4 * Fraction(30, 4 * 5) + 100
    )


def mutant(quantity, random):
    variables = {p.parameter for p in descend(quantity) if isinstance(p, Slope)}
    part = random.choice(
        [p for p in descend(quantity) if isinstance(p, Quantity) and p not in variables]
    )
    changes = [-part, 2 * part, part + 1, part * (N - 1) / N, (part + part) / 2]
    match part:
        case Observed(position=None):
            changes = [at(other, part.row) for other in (x, y, z, g.deviation(x), g.fitted(one))]
        case Raised(base, exponent):
            changes += [base, base ** (exponent + 1), base**-exponent]
        case Plus(terms):
            changes += [terms[0], Plus(terms[::-1])]
        case Estimate(_, position):
            changes += [beta(position)] * 3
        case Constant(value):
            changes += [lift(value - 1)]
    change = random.choice(changes)
    if part is y and any(isinstance(p, Expectation) for p in descend(quantity)):
        return quantity  # a population's response stays a variable
    return substituted(quantity, {part: change}) if change.rows == part.rows else quantity


@pytest.mark.parametrize("name", IDENTITIES)
def test_prover_and_evaluator_agree_on_mutants(name):
    """Whatever the algebra proves survives the trials, and nearly all else fails one."""
    left, right = IDENTITIES[name]
    random, decider, trials, undecided = Random(name), Decider(), Trials(), 0
    for _ in range(60):
        sides = [left, right]
        side = random.randrange(2)
        sides[side] = mutant(sides[side], random)
        claim = Assertion(*sides)
        try:
            fails = any(trial.fails for _, trial in zip(range(6), trials.run(claim)))  # noqa: B905
        except OutOfReach:
            continue
        proved = decider.proves(claim)
        assert not (proved and fails)
        undecided += not (proved or fails)
    assert undecided <= 12
