"""The evaluator passes true lines, fails slips, and refuses what its worlds cannot stand for."""

from fractions import Fraction
from operator import mul

import pytest
from course import (
    LINES,
    In,
    M,
    N,
    Omega,
    S,
    Sxx,
    U,
    V,
    W,
    a,
    apart,
    ar,
    b,
    constants,
    equal,
    errors,
    exp,
    i,
    j,
    k,
    level,
    log,
    mean,
    minimum,
    mu,
    n,
    r,
    sample,
    sigma,
    t,
    u,
    w,
    x,
    y,
)

from derive.calculus import evaluator
from derive.calculus.claims import Distributed, Law, Relation
from derive.calculus.decision import Counterexample, OutOfReach
from derive.calculus.matrices import added, gradient, matrix, trace
from derive.calculus.moments import covariance, variance
from derive.calculus.term import (
    HALF,
    ONE,
    UNIT,
    ZERO,
    At,
    Derivative,
    Determinant,
    Domain,
    Function,
    Indicator,
    Limit,
    Product,
    Total,
    Variable,
    lift,
)
from derive.calculus.term import Expectation as E

RELATIONS = {name: line for name, line in LINES.items() if isinstance(line.true, Relation)}


@pytest.mark.parametrize("name", RELATIONS)
def test_true_line_passes_and_its_slip_fails(name):
    true, false, premises = RELATIONS[name]
    assert evaluator.test(true, premises, 4) in ((False, 3), (False, 4))
    assert evaluator.test(false, premises, 24).failed


def test_counterexample_is_as_small_as_can_be():
    found = evaluator.counterexample(equal(mean(x), S(x) / 2))
    assert found == Counterexample({"x": ["0", "0", "1"]}, "1/3", "1/2")


def test_joint_distribution_can_be_checked_by_hand():
    found = evaluator.counterexample(equal(E(U * V), E(U) * E(V)), (equal(E(U), 1),))
    chances, us, vs = ([*map(Fraction, found.data[name])] for name in ("probability", "U", "V"))
    assert sum(chances) == sum(map(mul, chances, us)) == 1
    assert sum(map(mul, chances, map(mul, us, vs))) == Fraction(found.left)
    assert sum(map(mul, chances, vs)) == Fraction(found.right) != Fraction(found.left)


def test_large_distribution_is_shown_by_its_moments():
    _, false, premises = LINES["moments: residuals"]
    spread = equal(E(u * u.variable(j)), w**2 * Indicator(i, "=", j))
    data = evaluator.counterexample(false, (premises[0], spread)).data
    assert data["E(u)"] == ["0"] * 4
    assert [*map(Fraction, data["Var(u)"])] == [Fraction(each) ** 2 for each in data["w"]]


def test_strict_inequality_fails_when_the_sides_are_always_equal():
    assert evaluator.test(Relation(S(x - mean(x)), "<", ZERO), (), 1).failed
    assert not evaluator.test(Relation(ZERO, "<", Sxx)).failed


def test_twenty_listed_unknowns_get_enough_rows():
    columns = [Variable(f"x{place}", (N,))(i) for place in range(20)]
    unknowns = constants(" ".join(f"b{place}" for place in range(20)))
    estimates = minimum(S((y - added(map(mul, unknowns, columns))) ** 2), *unknowns)
    residual = y - added(map(mul, estimates, columns))
    assert not evaluator.test(equal(S(residual * columns[7]), 0), (), 1).failed
    assert evaluator.test(equal(S(residual), 0), (), 1).failed


standard = Distributed(U, Law("normal", (ZERO, ONE)))
blocked = matrix("B", ((UNIT, UNIT), (UNIT, UNIT)), Domain.DEFINITE)
chi = Variable("W", (N,), random=True)
TRAPS = {
    "the limit of one row": (equal(Limit(r, N), r), sample(r)),
    "the limit of the first row": (equal(Limit(r.variable(1), N), E(r)), sample(r)),
    "the limit of a trend": (equal(Limit(S(i) / n**2, N), HALF),),
    "the limit of part of a sum": (equal(Limit(Total(i, r, lift(2), n) / n, N), E(r)), sample(r)),
    "the limit of a product": (equal(Limit(Product(i, 1 + r / n), N), exp(E(r))), sample(r)),
    "the limit of a variance": (equal(Limit(variance(mean(r)), N), 0), sample(r)),
    "the limit of a trace": (equal(Limit(trace(M) / n, N), 1),),
    "the limit of an unknown estimate": (equal(Limit(U, N), E(U)),),
    "an expectation at a random point": (equal(At(E((U - a) ** 2), a, V), 1),),
    "a variable that is averaged over": (equal(Derivative(E(U**2), U), 0),),
    "the third moment of a series": (equal(E(level(t) ** 3), E(level(t - 1) ** 3)), *ar),
    "least absolute deviations": (equal(minimum(S(Function("abs", (y - a,))), a)[0], mean(y)),),
    "a normal is on no few points": (equal(E(exp(U)), exp(HALF)), standard),
    "a normal has a sixth moment": (
        equal(Limit(mean(r**6), N), 15),
        sample(r),
        Distributed(r, standard.law),
    ),
    "a log-normal is not normal": (equal(E(U), exp(HALF)), Distributed(log(U), standard.law)),
    "a normal product has no normal factors": (
        equal(E(U**4 * V**4), 3),
        Distributed(U * V, standard.law),
    ),
    "a mean moves with its parameter": (equal(Derivative(E(U), mu), 1), equal(E(U), mu)),
    "a regression function has a slope": (
        equal(Derivative(E(V, (U,)), U), b),
        equal(E(V, (U,)), b * U),
    ),
    "a trend is no population": (equal(Limit(mean(x) / n, N), HALF), equal(x, i)),
    "weights shrink as they multiply": (equal(Limit(S(x), N), 1), equal(S(x), 1)),
    "sampling error has no limit": (
        equal(Limit(n * (mean(r) - E(r.variable(1))) ** 2, N), 1),
        sample(r),
    ),
    "entries of a symmetric matrix": (equal(gradient(log(Determinant(Omega)), Omega), Omega**-1),),
    "two laws in one variable": (
        equal(E(chi(1)), 1),
        *(Distributed(chi(d), Law("chi-squared", (lift(d),))) for d in (1, 2)),
    ),
    "premises that contradict each other": (equal(a, 1), equal(a, 2), equal(a, 3)),
    "a negative variance": (equal(E(U), 1), equal(variance(U), -1)),
}


@pytest.mark.parametrize("name", TRAPS)
def test_what_no_world_can_stand_for_is_out_of_reach(name):
    claim, *premises = TRAPS[name]
    with pytest.raises(OutOfReach):
        evaluator.test(claim, tuple(premises))


given_row = Distributed(u, Law("normal", (ZERO, sigma**2)), (r,))
TRUTHS = {
    "before the first row": (
        equal(variance(u - u.variable(i - 1)), 2 * sigma**2),
        equal(variance(errors), sigma**2 * In),
    ),
    "definite blocks": (Relation(ZERO, "<", Determinant(blocked)),),
    "normal given its row": (equal(E(u**4), 3 * sigma**4), given_row),
    "no variance": (equal(U, E(U)), equal(variance(U), 0)),
    "tied at each outcome": (equal(variance(V), b**2 * variance(U)), equal(V, a + b * U)),
    "independent functions": (equal(E(exp(U) * V**3), E(exp(U)) * E(V**3)), apart(U, V)),
    "independent through a third": (
        equal(E(U**2 * W**2), E(U**2) * E(W**2)),
        apart(U, W),
        equal(covariance(U, V), 1),
        equal(covariance(V, W), 1),
    ),
    "independent given a third": (equal(E(V, (U, W)), E(V, (W,))), apart(U, V, given=[W])),
    "Bayes": (equal(E(U * E(W, (V,))), E(W * E(U, (V,)))), equal(E(V, (U,)), U)),
    "one law for all rows": (
        equal(E(r**3 * u), E(r.variable(1) ** 3 * u.variable(1))),
        sample(r, u),
    ),
    "no skew": (equal(E((U + 1) ** 3), 3 * variance(U) + 1), equal(E(U), 0), equal(E(U**3), 0)),
    "moments of t": (equal(E(U**4), Fraction(27, 2)), Distributed(U, Law("t", (lift(6),)))),
    "rows and columns by number": (equal(trace(M), 17), equal(n, 25), equal(k, 8)),
    "standardised and conditioned on": (
        equal(E(E(U**2, (U,))), 1),
        equal(E(U), 0),
        equal(variance(U), 1),
    ),
}


@pytest.mark.parametrize("name", TRUTHS)
def test_premises_are_met_in_every_world(name):
    claim, *premises = TRUTHS[name]
    assert evaluator.test(claim, tuple(premises)) == (False, evaluator.TRIALS)
