"""Facts of matrix algebra, and mutants of them on which the prover and evaluator must agree."""

import random
from collections import Counter
from dataclasses import replace

import pytest
from flint import fmpq, fmpq_mat

from derive.calculus.decision import OutOfReach
from derive.proof.matrix import expression as m
from derive.proof.matrix import glossary as g
from derive.proof.matrix import witness
from derive.proof.matrix.decide import decide, explain
from derive.proof.matrix.evaluate import Sample, evaluator
from derive.proof.matrix.expansion import expanded
from derive.proof.matrix.expression import ONE, Count, Identity, Inverse, Kind, Matrix, Tier, lift
from derive.proof.matrix.normal_form import vanishes
from derive.proof.matrix.order import decide_order

n = (m.Dimension(Tier.OBSERVATIONS, "n"),)
k, k2 = ((m.Dimension(Tier.COEFFICIENTS, name),) for name in ("k", "k2"))
q = (m.Dimension(Tier.OPEN, "q"),)
X, X2 = Matrix("X", (n, k), Kind.DESIGN), Matrix("X2", (n, k2))
Z = Matrix("Z", (n, (m.Dimension(Tier.INSTRUMENTS, "l"),)))
y, beta = Matrix("y", (n, ONE)), Matrix("β", (k, ONE))
R, r = Matrix("R", (q, k)), Matrix("r", (q, ONE))
A, B = Matrix("A", (k, k)), Matrix("B", (k, k))
sigma, penalty = (Matrix(name, m.SCALAR, Kind.POSITIVE) for name in "σλ")
OMEGA, W = Matrix("Ω", (n, n), Kind.POSITIVE), Matrix("W", (n, n), Kind.DIAGONAL)

fit = g.Fit(X, y, b := g.least_squares(X, y))
e, C, P, M = fit.residual, Inverse(X.T * X), g.projection(X), g.annihilator(X)
both, M2, ones = m.Blocks(((X, X2),)), g.annihilator(X2), m.ones(n)
i, j = m.pick("i", n), m.pick("j", n)
row, h = X.T * i, i.T * P * i
G, gap = Inverse(X.T * X + penalty * Identity(k)), R * b - r
gls = g.instrumented(X, y, Inverse(OMEGA) * X)
SPHERICAL = sigma * sigma * Identity(n)


def mean(statistic, covariance=SPHERICAL):
    return m.Expectation(statistic, y, X * beta, covariance)


def variance(statistic, covariance=SPHERICAL):
    deviation = statistic - mean(statistic, covariance)
    return mean(deviation * deviation.T, covariance)


FACTS = {
    "normal equations": (X.T * X * b, X.T * y),
    "pythagoras": (g.squared(y), g.squared(P * y) + g.squared(e)),
    "analysis of variance": (fit.total_squares, fit.explained_squares + fit.residual_squares),
    "centring": (y.T * g.centring(n) * y, y.T * y - Count(n) * g.mean(y) * g.mean(y)),
    "the hat matrix keeps the constant": (P * ones, ones),
    "degrees of freedom": (m.Trace(M), Count(n) - Count(k)),
    "rank": (m.Rank(P), Count(k)),
    "inverse of a product": (Inverse(A * B.T), Inverse(B).T * Inverse(A)),
    "cyclic trace": (m.Trace(A * B * A.T), m.Trace(A.T * A * B)),
    "gradient": (m.gradient(g.squared(y - X * beta), beta), -X.T * (y - X * beta) * 2),
    "gradient of a form": (m.gradient(beta.T * A * beta, beta), (A + A.T) * beta),
    "gradient in a matrix": (m.gradient(m.Trace(A * B * A.T), A), A * B + A * B.T),
    "variance": (variance(b), sigma * sigma * C),
    "sandwich": (variance(b, OMEGA), C * X.T * OMEGA * X * C),
    "aitken": (variance(gls, OMEGA), Inverse(X.T * Inverse(OMEGA) * X)),
    "quadratic form": (mean(y.T * W * y), sigma * sigma * m.Trace(W) + (X * beta).T * W * X * beta),
    "one residual": (variance(i.T * e), sigma * sigma * (lift(1) - h)),
    "two residuals": (mean(i.T * e * (j.T * e)), -sigma * sigma * (i.T * P * j)),
    "outer products": (m.Total(i.T * W * i * row * row.T, i), X.T * W * X),
    "sum of leverages": (m.Total(h, i), Count(k)),
    "sum of products": (m.Total(row * (i.T * y), i), X.T * y),
    "one row left out": (
        Inverse(X.T * X - row * row.T) * (X.T * y - row * (i.T * y)),
        b - C * row * (i.T * e) / (lift(1) - h),
    ),
    "frisch, waugh and lovell": (
        g.least_squares(both, y),
        m.Blocks(((g.least_squares(M2 * X, y),), (g.least_squares(M * X2, y),))),
    ),
    "two projections": (g.annihilator(both), M2 - g.projection(M2 * X)),
    "ridge": (g.minimiser(g.squared(y - X * beta) + penalty * g.squared(beta), beta), G * X.T * y),
    "ridge in the dual": (G * X.T, X.T * Inverse(X * X.T + penalty * Identity(n))),
    "ridge shrinks": (G * X.T * y, Inverse(Identity(k) + penalty * C) * b),
    "ridge's gain": (C - G, penalty * G * C),
    "cost of a restriction": (
        g.squared(y - X * g.restricted(X, y, R, r)) - g.squared(e),
        gap.T * Inverse(R * C * R.T) * gap,
    ),
    "two stages": (
        g.least_squares(g.projection(Z) * X, y),
        g.instrumented(X, y, g.projection(Z) * X),
    ),
}


@pytest.mark.parametrize("name", FACTS)
def test_facts_are_proved(name):
    assert decide(*FACTS[name]).verdict == "proved"


def test_the_inverse_of_a_gram_matrix_never_splits():
    with pytest.raises(m.Misfit, match="n×k matrix has no inverse"):
        Inverse(X) * Inverse(X.T)


def test_a_singular_inverse_proves_nothing():
    assert decide(X * X.T * Inverse(X * X.T), Identity(n)).verdict == "skipped"


def test_a_fourth_moment_is_not_guessed():
    assert decide(variance(g.squared(e)), lift(0)).verdict == "skipped"


def test_the_evaluator_finds_a_known_line():
    data = {X: fmpq_mat([[1, 1], [1, 2], [1, 3], [1, 4]]), y: fmpq_mat([[2], [4], [3], [6]])}
    value = evaluator(Sample({"n": 4, "k": 2}, data))
    assert value(b).entries() == [1, fmpq(11, 10)]
    assert value(fit.r_squared).entries() == [fmpq(121, 175)]


def test_a_witness_is_small_and_its_design_is_not_square():
    found = explain(m.Trace(M), Count(n) - Count(k) - 1, {}).counterexample
    assert (found.data["X"], found.left, found.right) == (["1", "1", "1"], "2", "1")


@pytest.mark.parametrize(
    ("smaller", "larger"),
    [
        (lift(0), h),
        (h, lift(1)),
        (g.squared(P * y), y.T * y),
        (variance(gls, OMEGA), variance(b, OMEGA)),
    ],
)
def test_inequalities_hold_one_way(smaller, larger):
    assert decide_order(smaller, larger).verdict == "proved"
    assert decide_order(larger, smaller).verdict == "skipped"


def test_a_variance_is_multiplied_out_to_its_usual_form():
    assert expanded(variance(b)) == sigma * sigma * C


def mutated(expression, chance):
    """One random slip somewhere in the expression."""
    fields = [f for f in expression.__match_args__ if f != "variable"]
    fields = [f for f in fields if isinstance(getattr(expression, f), m.Expression)]
    fields = [f for f in fields if f not in ("covariance", "point", "direction")]
    if fields and chance.random() < 0.72:
        field = chance.choice(fields)
        return replace(expression, **{field: mutated(getattr(expression, field), chance)})
    alike = (P, M, M2, W, OMEGA, C, G, A, b, beta, e, y, ones, h, sigma, Count(k))
    slips = [
        lambda: expression.T,
        lambda: -expression,
        lambda: Inverse(expression),
        lambda: expression * expression,
        lambda: expression + Identity(expression.rows),
        lambda: chance.choice(expression.children),
        lambda: m.Times(*reversed(expression.children[:2])),
        lambda: chance.choice([x for x in alike if x.shape == expression.shape]),
        lambda: chance.choice([x for x in alike if x.columns == expression.rows]) * expression,
    ]
    return chance.choice(slips)()


def test_the_prover_and_the_evaluator_never_disagree():
    chance, tally, facts = random.Random(1), Counter(), list(FACTS.values())
    while tally.total() < 2000:
        left, right = chance.sample(chance.choice(facts), 2)
        try:
            difference = (left := mutated(left, chance)) - right
            found = {witness.differs(x, left, right) for x in witness.samples(difference, (2, 3))}
            proved = found != {None} and vanishes(difference)
        except (m.Misfit, OutOfReach, IndexError, TypeError):
            continue
        assert not (proved and True in found), (left, right)
        tally["proved" if proved else "refuted" if True in found else "open"] += 1
    assert tally["proved"] > 200 and tally["refuted"] > 1000 and tally["open"] < 100, tally
