"""False claims that a careless step would prove."""

import pytest
from course import (
    A,
    D,
    E,
    H,
    In,
    N,
    S,
    U,
    V,
    W,
    X,
    a,
    apart,
    b,
    d,
    equal,
    exp,
    i,
    j,
    log,
    mean,
    mu,
    n,
    r,
    sample,
    sigma,
    t,
    u,
    v,
    variance,
    x,
    y,
)

from derive.calculus.claims import Distributed, Law, Normal, Relation, Sampled
from derive.calculus.matrices import identity, joined
from derive.calculus.prover import prove
from derive.calculus.term import (
    HALF,
    ONE,
    ZERO,
    Count,
    Derivative,
    Function,
    Index,
    Indicator,
    Limit,
    Rank,
    Table,
    Total,
    lift,
)

other = u.variable(j)
standard = Distributed(u, Law("normal", (ZERO, ONE)))
unlike = Sampled(N, r.variables, identical=False)
pivoted = joined([[H, In], [In, 0 * In]])
corner = joined([[In, 0 * In]])
lag = Index("lag", t.axis)

TRAPS = {
    "a product is zero but not its factor": (equal(a, 0), equal(a * b, 0)),
    "a square has two roots": (equal(a, 1), equal(a**2, 1)),
    "the root of a square": (equal((a**2) ** HALF, a),),
    "the sign of zero": (equal(Function("sign", (a,)) ** 2, 1),),
    "exp undoes log": (equal(exp(log(a**2) / 2), a),),
    "a sum is zero but not its terms": (equal(x, 0), equal(S(x), 0)),
    "two indices may coincide": (equal(E(u * other), E(u) * E(other)), sample(u)),
    "independent is not identical": (equal(E(mean(r)), E(r)), unlike),
    "uncorrelated is not mean independent": (
        equal(E(U, (V,)), 0),
        equal(E(U * V), 0),
        equal(E(U), 0),
    ),
    "pairwise is not mutual": (
        equal(E(U * V * W), E(U) * E(V) * E(W)),
        apart(U, V),
        apart(U, W),
        apart(V, W),
    ),
    "a condition may create dependence": (equal(E(U, (V, W)), E(U, (W,))), apart(U, V)),
    "each condition is not both": (
        equal(E(U * V * W), 0),
        equal(E(U, (V,)), 0),
        equal(E(U, (W,)), 0),
    ),
    "one row is not all": (equal(E(u, (Table(r, i),)), 0), equal(E(u, (r,)), 0)),
    "a square hides the sign": (equal(E(U, (U**2,)), U),),
    "normal margins": (equal(E(u**2 * other**2), 1 + 2 * E(u * other) ** 2), standard),
    "lognormal margins": (equal(E(exp(S(u))), exp(variance(S(u)) / 2)), standard),
    "normal given something": (
        equal(E(U**4), 3 * E(U**2) ** 2),
        Normal(U.variables, V.variables),
        equal(E(U), 0),
    ),
    "a mean that moves with its parameter": (
        equal(Derivative(E((U - mu) ** 2), mu), -2 * mu),
        equal(E(U), mu),
    ),
    "a limit under a derivative": (equal(Derivative(Limit(a * n / (n + 1), N), a), 0), equal(a, 2)),
    "fixed data may diverge": (equal(Limit(mean(x) / n, N), 0),),
    "a common shock does not average out": (
        equal(Limit(mean(u), N), 0),
        equal(E(u), 0),
        equal(variance(u), sigma**2),
    ),
    "a singular block is no pivot": (equal(corner * pivoted**-1 * corner.T, In),),
    "an idempotent is not the identity": (equal(A, In), equal(A * A, A)),
    "a tall matrix has no inverse": (equal(H, In),),
    "a condition may lower a rank": (equal(Rank(A), n), equal(A * A, A)),
    "an index before its axis": (equal(Total(t, Indicator(t, "=", ZERO), ZERO), 0),),
    "a lag leaves the axis": (equal(Total(lag, Indicator(lag, "=", t - 1) * v(lag)), v(t - 1)),),
    "limits that cross": (equal(Total(lag, ONE, lift(3), t), t - 2),),
    "a dummy may be zero": (Relation(ZERO, "<", S(d)),),
    "a square may be zero": (Relation(ZERO, "<", S((x - y) ** 2)),),
    "a bound that only zero meets": (Relation(1 + b**2, "≤", ZERO), Relation(a**2, "≤", ZERO)),
    "an axis may be short": (Relation(lift(2), "≤", Count(t.axis)),),
    "a dummy is not its mean": (equal(E(D) ** 2, E(D)),),
    "orthonormal rows and columns": (equal(X * X.T, In), equal(X.T * X, identity(X.columns))),
}


@pytest.mark.parametrize("name", TRAPS)
def test_trap(name):
    claim, *premises = TRAPS[name]
    assert prove(claim, tuple(premises)) is None
