"""Lines from a regression course, by subject: a true one, a slip in it, and what both assume."""

from fractions import Fraction
from typing import NamedTuple

from derive.calculus.claims import (
    Distributed,
    Independent,
    Law,
    Normal,
    Relation,
    Sampled,
    Stationary,
)
from derive.calculus.matrices import (
    entry,
    filled,
    gradient,
    identity,
    joined,
    matrix,
    ones,
    row_of,
    stacked,
    trace,
)
from derive.calculus.moments import correlation, covariance, variance
from derive.calculus.term import (
    HALF,
    ONE,
    SINGLE,
    ZERO,
    At,
    Axis,
    Count,
    Derivative,
    Determinant,
    Domain,
    Function,
    Index,
    Indicator,
    Limit,
    Product,
    Rank,
    Solution,
    Table,
    Tier,
    Total,
    Variable,
    lift,
)
from derive.calculus.term import Expectation as E


class Line(NamedTuple):
    true: object
    false: object
    premises: tuple


LINES = {}


def line(name, left, right, slip, *premises, sign="="):
    LINES[name] = Line(
        Relation(left, sign, lift(right)), Relation(left, sign, lift(slip)), premises
    )


def law(name, term, true, slip, *premises, given=(), growing=None):
    laws = (Law(kind, tuple(map(lift, parameters))) for kind, *parameters in (true, slip))
    LINES[name] = Line(*(Distributed(term, one, given, growing) for one in laws), premises)


def equal(left, right, where=None):
    return Relation(left, "=", filled(left.shape, 0) if right == 0 else lift(right), where)


def constants(names, domain=Domain.REAL, random=False):
    return [Variable(name, (), domain, random)() for name in names.split()]


def apart(*groups, given=()):
    sets = (frozenset(v for v in group.variables if v.random) for group in groups)
    return Independent(tuple(sets), frozenset(v for term in given for v in term.variables))


def sample(*terms, axis=None):
    return Sampled(axis or N, frozenset(v for term in terms for v in term.variables if v.random))


def log(term):
    return Function("log", (term,))


def exp(term):
    return Function("exp", (term,))


def S(body):
    return Total(i, body)


def mean(body):
    return S(body) / n


def slope(of, on, by=None):
    by = by or on
    return S((by - mean(by)) * of) / S((by - mean(by)) * on)


def minimum(objective, *unknowns):
    stack = stacked(unknowns)
    found = Solution(stack, gradient(objective, stack))
    return [entry(found, (place, None)) for place in range(len(unknowns))]


def ols(design, response):
    return (design.T * design) ** -1 * design.T * response


N, K, T, Q = Axis("n", Tier.ROWS), Axis("k", Tier.REGRESSORS), Axis("T"), Axis("q")
n, k, i, j, t, s = Count(N), Count(K), Index("i", N), Index("j", N), Index("t", T), Index("s", T)
a, b, c, mu, b0, b1, b2 = constants("a b c μ β0 β1 β2")
sigma, tau = constants("σ τ", Domain.POSITIVE)
x, y, z, w = (Variable(name, (N,))(i) for name in "xyzw")
Sxx = S((x - mean(x)) ** 2)

line("algebra: mean", mean(x), S(x) / n, S(x) / 2)
line("algebra: squares", Sxx, S(x**2) - n * mean(x) ** 2, S(x**2) - mean(x) ** 2)
fit = minimum(S((y - a - b * x) ** 2), a, b)
line("algebra: slope", fit[1], slope(y, x), S(x * y) / S(x**2))
line("algebra: centred", fit[1], S(x * y) / S(x**2), S(x * y) / S(y**2), equal(mean(x), 0))
line("algebra: weights", S(w * (a + b * x)), b, a, equal(S(w), 0), equal(S(w * x), 1))
line("algebra: size", mean(x), S(x) / 30, S(x) / 29, equal(n, 30))
line("algebra: unit length", S((x + 1) ** 2), 1 + 2 * S(x) + n, 1 + n, equal(S(x**2), 1))
line("algebra: Cauchy", S(x * y) ** 2, S(x**2) * S(y**2), S(x**2) * S(y) ** 2, sign="≤")
line("algebra: shrinking", a**2, a, a / 2, Relation(ZERO, "<", a), Relation(a, "<", ONE), sign="<")
line("algebra: root", (a**2 * sigma**2) ** HALF, Function("abs", (a,)) * sigma, a * sigma)

X, Y, beta = matrix("X", ((N,), (K,))), matrix("y", ((N,), SINGLE)), matrix("β", ((K,), SINGLE))
A, P = (matrix(name, ((N,), (N,))) for name in "AP")
Omega, In = matrix("Ω", ((N,), (N,)), Domain.DEFINITE), identity((N,))
G = (X.T * X) ** -1
H, loss = X * G * X.T, (Y - X * beta).T * (Y - X * beta)
M, h, xi = In - H, entry(H, (0, i), (0, i)), row_of(X, (0, i))
line("matrix: estimate", Solution(beta, gradient(loss, beta)), ols(X, Y), X.T * Y)
line("matrix: gradient", gradient(loss, beta), 2 * X.T * (X * beta - Y), X.T * (X * beta - Y))
line("matrix: trace", trace(M), n - k, n - k - 1)
line("matrix: rank", Rank(M), n - k, k)
line("matrix: least", At(loss, beta, ols(X, Y)), Y.T * M * Y, Y.T * H * Y)
line("matrix: outer products", S(xi * xi.T), X.T * X, n * X.T * X)
line("matrix: leaving out", (X.T * X - xi * xi.T) ** -1, G + G * xi * xi.T * G / (1 - h), G)
line("matrix: idempotent", (In - A) * (In - A), In - A, In - A.T, equal(A * A, A))
line("matrix: projection", A.T * A, A, In, equal(A * A, A), equal(A.T, A))
line("matrix: orthonormal", ols(X, Y), X.T * Y, X.T * Y / n, equal(X.T * X, identity((K,))))
line("matrix: whitening", P * Omega * P.T, In, Omega, equal(P.T * P, Omega**-1))
line("matrix: root", Omega**HALF * Omega**HALF, Omega, In)
line("matrix: steps", beta, ols(X, Y), X.T * Y, equal(X.T * X * beta, X.T * Y))
line("matrix: order", H, In, M, sign="≤")
X2 = matrix("Z", ((N,), (Axis("m", Tier.REGRESSORS),)))
both = joined([[X, X2]])
line("matrix: orthogonal", both * ols(both, Y), H * Y + X2 * ols(X2, Y), H * Y, equal(X.T * X2, 0))
wide = joined([[ones((N,)), X]])
line("matrix: constant", ones((N,)).T * wide * ols(wide, Y), S(y), 0)

U, V, W = constants("U V W", random=True)
(D,), (p,) = constants("D", Domain.BINARY, True), constants("p", Domain.FRACTION)
var_u, var_v = variance(U), variance(V)
line(
    "moments: sum",
    variance(a * U - V),
    a**2 * var_u + var_v - 2 * a * covariance(U, V),
    a**2 * var_u + var_v,
)
line("moments: product", E(U * V), E(U) * E(V), 0, apart(U, V))
line(
    "moments: squares",
    E(U**2 * V**2),
    covariance(U**2, V**2) + E(U**2) * E(V**2),
    E(U**2) * E(V**2),
    equal(covariance(U, V), 0),
)
line(
    "moments: third",
    covariance(U + V, W),
    covariance(U, W) + covariance(V, W),
    covariance(U, W),
    apart(U, V),
)
line("moments: skew", E(U**2), sigma**2, sigma**2 + E(U**3), equal(E(U), 0), equal(var_u, sigma**2))
line("moments: Jensen", E(U) ** 2, E(U**2), var_u, sign="≤")
line("moments: ratio", E(U / V), E(U) * E(1 / V), E(U) / E(V), apart(U, V))
line("moments: Bernoulli", variance(D), p * (1 - p), p, equal(E(D), p))
u, r = (Variable(name, (N,), random=True)(i) for name in "ur")
iid = sample(r), equal(E(r), mu), equal(variance(r), sigma**2)
line("moments: sample mean", variance(mean(r)), sigma**2 / n, sigma**2, *iid)
line("moments: correlation", correlation(r, S(r)), n**-HALF, 1 / n, *iid)
line("moments: spread", E(S((r - mean(r)) ** 2)), (n - 1) * sigma**2, n * sigma**2, *iid)
classical = equal(E(u), 0), equal(E(u * u.variable(j)), sigma**2 * Indicator(i, "=", j))
errors, normal = Table(u, i), Normal(u.variables)
line(
    "moments: slope",
    variance(slope(a + b * x + u, x)),
    sigma**2 / Sxx,
    sigma**2 / S(x**2),
    *classical,
)
line("moments: residuals", E(errors.T * M * errors), (n - k) * sigma**2, n * sigma**2, *classical)
line(
    "moments: sandwich",
    variance(ols(X, errors)),
    G * X.T * Omega * X * G,
    G,
    equal(variance(errors), Omega),
)
line(
    "moments: normal",
    variance(errors.T * M * errors),
    2 * (n - k) * sigma**4,
    (n - k) * sigma**4,
    *classical,
    normal,
)
line("moments: kurtosis", E(u**4), variance(u**2) + sigma**4, 3 * sigma**4, *classical)

line("conditioning: iterated", E(E(V, (U, W)), (U,)), E(V, (U,)), E(V, (U, W)))
line(
    "conditioning: total variance",
    var_v,
    E(variance(V, (U,))) + variance(E(V, (U,))),
    E(variance(V, (U,))),
)
line("conditioning: exogeneity", E(U * V), 0, E(U * V**2) - E(U) * E(V**2), equal(E(V, (U,)), 0))
line(
    "conditioning: uncorrelated",
    E(U * E(V, (U,))),
    0,
    E(V, (U,)),
    equal(E(U * V), 0),
    equal(E(V), 0),
)
line("conditioning: sum", E(U, (U + W,)) + E(W, (U + W,)), U + W, 2 * U)
m = Function("m", (U,))
line("conditioning: function", E(V * U), E(m * U), E(m) * E(U), equal(E(V, (U,)), m))
treated, untreated = (E(V, (), Indicator(D, "=", value)) for value in (ONE, ZERO))
line(
    "conditioning: cells",
    covariance(D, V),
    variance(D) * (treated - untreated),
    treated - untreated,
)
line("conditioning: weighting", E(D * V / E(D, (U,))), E(V), treated, apart(D, V, given=[U]))
wage = b0 + b1 * U + b2 * U**2 + V
line(
    "conditioning: margin", Derivative(E(wage, (U,)), U), b1 + 2 * b2 * U, b1, equal(E(V, (U,)), 0)
)
line(
    "conditioning: at a point",
    E(wage, (), Indicator(U, "=", c)),
    b0 + b1 * c + b2 * c**2,
    b0,
    equal(E(V, (U,)), 0),
)
R = matrix("X", ((N,), (K,)), random=True)
exogenous = equal(E(errors, (R,)), 0), equal(variance(errors, (R,)), sigma**2 * In)
precision = (R.T * R) ** -1
line(
    "conditioning: design",
    variance(ols(R, errors)),
    sigma**2 * E(precision),
    sigma**2 * precision,
    *exogenous,
)
drawn, rs = (sample(r, u), equal(E(u, (r,)), 0)), (Table(r, i),)
weight = (r - mean(r)) / S((r - mean(r)) ** 2)
line(
    "conditioning: robust",
    variance(slope(u, r), rs),
    S(weight**2 * variance(u, (r,))),
    variance(u) * S(weight**2),
    *drawn,
)

density = exp(-((y - mu) ** 2) / (2 * tau)) / tau**HALF
likelihood = -n / 2 * log(tau) - S((y - mu) ** 2) / (2 * tau)
line("likelihood: log", log(Product(i, density)), likelihood, likelihood - log(tau))
line("likelihood: variance", minimum(likelihood, mu, tau)[1], mean((y - mean(y)) ** 2), mean(y**2))
chance = 1 / (1 + exp(-b * x))
logit = S(y * log(chance) + (1 - y) * log(1 - chance))
line("likelihood: score", Derivative(logit, b), S((y - chance) * x), S(y - chance))
d = Variable("d", (N,), Domain.BINARY)(i)
line(
    "likelihood: odds",
    minimum(S(d * a - log(1 + exp(a))), a)[0],
    log(mean(d) / (1 - mean(d))),
    mean(d),
)
line("likelihood: share", minimum(S(d * log(p) + (1 - d) * log(1 - p)), p)[0], mean(d), S(d))
score = Derivative(-n / 2 * log(tau) - S((r - mu) ** 2) / (2 * tau), tau)
line(
    "likelihood: information",
    -E(Derivative(score, tau)),
    n / (2 * tau**2),
    n / tau**2,
    Distributed(r, Law("normal", (mu, tau))),
)
line("likelihood: determinant", Derivative(log(Determinant(tau * Omega)), tau), n / tau, 1 / tau)

cell, effect = Variable("e", (N, T), random=True)(i, t), Variable("c", (N,), random=True)(i)
periods = Count(T)
noise = (
    sample(cell, effect),
    sample(cell, axis=T),
    apart(cell, effect),
    equal(variance(cell), sigma**2),
)
line(
    "panel: within",
    variance(cell - Total(t, cell) / periods),
    sigma**2 * (1 - 1 / periods),
    sigma**2,
    *noise,
)
line(
    "panel: between",
    variance(Total(t, effect + cell) / periods),
    variance(effect) + sigma**2 / periods,
    sigma**2 / periods,
    *noise,
)
size, score_ = Variable("m", (N,), Domain.COUNT)(i), Variable("v", (N, T))(i, t)
group = Total(t, score_, ONE, size) / size
line("panel: ragged", S(size * group), S(Total(t, score_, ONE, size)), S(size) * mean(group))

v, e, level = (
    Variable("v", (T,)),
    Variable("e", (T,), random=True),
    Variable("y", (T,), random=True),
)
(rho,) = constants("ρ", Domain.CORRELATION)
white = equal(E(e(t)), 0), equal(E(e(t) * e(s)), sigma**2 * Indicator(t, "=", s))
line(
    "series: telescope",
    Total(t, v(t) - v(t - 1), lift(2), periods),
    v(periods) - v(1),
    v(periods) - v(0),
)
line(
    "series: MA",
    covariance(e(t) - a * e(t - 1), e(t - 1) - a * e(t - 2)),
    -a * sigma**2,
    a * sigma**2,
    *white,
)
line(
    "series: backwards",
    v(t),
    a**2 * v(t - 2) + a * b + b,
    a**2 * v(t - 2) + b,
    equal(v(t), a * v(t - 1) + b),
)
ar = Stationary(level(t), rho * level(t - 1) + e(t)), *white
line("series: AR", variance(level(t)), sigma**2 / (1 - rho**2), sigma**2 / (1 - rho), *ar)
line("series: decay", correlation(level(t), level(t - 2)), rho**2, rho, *ar)
ar2 = Stationary(level(t), a * level(t - 1) + b * level(t - 2) + e(t)), *white
line("series: Yule-Walker", correlation(level(t), level(t - 1)), a / (1 - b), a, *ar2)

q, g = (Variable(name, (N,), random=True)(i) for name in "qg")
outcome = b0 + b1 * r + u
bias = covariance(r, u) / variance(r)
line("limits: mean", Limit(mean(r**2), N), sigma**2 + mu**2, sigma**2, *iid)
line("limits: slope", Limit(slope(outcome, r), N), b1 + bias, b1, sample(r, u))
line(
    "limits: instrument",
    Limit(slope(outcome, r, q), N),
    b1,
    b1 + bias,
    sample(r, u, q),
    equal(covariance(q, u), 0),
)
attenuated = b1 * variance(r) / (variance(r) + variance(g))
line(
    "limits: attenuation",
    Limit(slope(outcome, r + g), N),
    attenuated,
    b1,
    sample(r, u, g),
    apart(r, u, g),
)
line(
    "limits: variance",
    Limit(errors.T * (In - R * precision * R.T) * errors / (n - k), N),
    sigma**2,
    0,
    sample(R, u),
    *exogenous,
)
moments = (
    equal(Limit(R.T * R / n, N), Qxx := matrix("Q", ((K,), (K,)), Domain.DEFINITE)),
    equal(Limit(R.T * errors / n, N), beta),
)
line("limits: given", Limit(ols(R, errors), N), Qxx**-1 * beta, beta, *moments)
line("limits: fixed", Limit(slope(b * x + u, x), N), b, 2 * b, *classical)
line("limits: factor", Limit((n - 1) / n, N), 1, 0)

(theta,), (estimate, spread) = constants("θ", Domain.POSITIVE), constants("θ̂ V̂", random=True)
assumed = Distributed(n**HALF * (estimate - theta), Law("normal", (ZERO, tau)), (), N)
line("limits: continuous", Limit(estimate**2, N), theta**2, theta, assumed)

gaussian = *classical, normal
estimator = ols(X, X * beta + errors)
s2 = errors.T * M * errors / (n - k)
law("laws: estimate", estimator, ("normal", beta, sigma**2 * G), ("normal", beta, G), *gaussian)
law(
    "laws: residuals",
    (n - k) * s2 / sigma**2,
    ("chi-squared", n - k),
    ("chi-squared", n - 1),
    *gaussian,
)
normals = sample(r), Distributed(r, Law("normal", (mu, sigma**2)))
deviation = (S((r - mean(r)) ** 2) / (n - 1)) ** HALF
law("laws: mean", mean(r), ("normal", mu, sigma**2 / n), ("normal", mu, sigma**2), *normals)
law("laws: Student", (mean(r) - mu) / (deviation / n**HALF), ("t", n - 1), ("t", n), *normals)
law(
    "laws: known variance",
    (mean(r) - mu) * n**HALF / sigma,
    ("normal", 0, 1),
    ("t", n - 1),
    *normals,
)
line_fit = minimum(S((b0 + b1 * x + u - a - b * x) ** 2), a, b)
ssr = S((b0 + b1 * x + u - line_fit[0] - line_fit[1] * x) ** 2)
law(
    "laws: slope",
    (line_fit[1] - b1) / (ssr / (n - 2) / Sxx) ** HALF,
    ("t", n - 2),
    ("t", n - 1),
    *gaussian,
)
restrictions = matrix("R", ((Q,), (K,)))
miss = restrictions * (estimator - beta)
wald = miss.T * (s2 * restrictions * G * restrictions.T) ** -1 * miss / Count(Q)
law("laws: Wald", wald, ("F", Count(Q), n - k), ("F", k, n - k), *gaussian)
share = 1 - errors.T * M * errors / (errors.T * errors)
law("laws: fit", share / k / ((1 - share) / (n - k)), ("F", k, n - k), ("F", n - k, k), *gaussian)
residual = errors.T * (In - R * precision * R.T) * errors / sigma**2
law(
    "laws: random design",
    residual,
    ("chi-squared", n - k),
    ("chi-squared", n),
    *exogenous,
    Normal(u.variables, R.variables),
)
d1, d2 = constants("d m", Domain.COUNT)
law("laws: square of t", U**2, ("F", 1, d1), ("F", d1, 1), Distributed(U, Law("t", (d1,))))
squares = (
    Distributed(U, Law("chi-squared", (d1,))),
    Distributed(V, Law("chi-squared", (d2,))),
    apart(U, V),
)
law("laws: sum of squares", U + V, ("chi-squared", d1 + d2), ("chi-squared", d1 * d2), *squares)
law("laws: ratio", U / d1 / (V / d2), ("F", d1, d2), ("F", d2, d1), *squares)
line("laws: moments", E(U**2), d1 * (d1 + 2), d1**2, *squares)


def limit_law(name, term, true, slip, *premises):
    law(f"limiting laws: {name}", term, true, slip, *premises, growing=N)


root = n**HALF
limit_law("mean", root * (mean(r) - mu), ("normal", 0, sigma**2), ("normal", 0, 1), *iid)
limit_law(
    "studentised",
    root * (mean(r) - mu) / deviation,
    ("normal", 0, 1),
    ("normal", 0, sigma**2),
    *iid,
)
limit_law(
    "square",
    root * (mean(r) ** 2 - mu**2),
    ("normal", 0, 4 * mu**2 * sigma**2),
    ("normal", 0, sigma**4),
    *iid,
)
limit_law(
    "score", n * (mean(r) - mu) ** 2 / deviation**2, ("chi-squared", 1), ("chi-squared", 2), *iid
)
robust = variance((r - E(r)) * u) / variance(r) ** 2
projection = sample(r, u), equal(E(u), 0), equal(E(r * u), 0)
limit_law(
    "slope",
    root * (slope(outcome, r) - b1),
    ("normal", 0, robust),
    ("normal", 0, variance(u) / variance(r)),
    *projection,
)
sampled_fit = minimum(S((outcome - a - b * r) ** 2), a, b)
limit_law(
    "minimum",
    root * (sampled_fit[1] - b1),
    ("normal", 0, robust),
    ("normal", 0, variance(u)),
    *projection,
)
ri = row_of(R, (0, i))
bread, meat = E(ri * ri.T) ** -1, E(u**2 * ri * ri.T)
limit_law(
    "sandwich",
    root * ols(R, errors),
    ("normal", 0, bread * meat * bread),
    ("normal", 0, E(u**2) * bread),
    sample(R, u),
    equal(E(ri * u), 0),
)
limit_law(
    "delta",
    root * (log(estimate) - log(theta)),
    ("normal", 0, tau / theta**2),
    ("normal", 0, tau / theta),
    assumed,
)
consistent = equal(Limit(spread, N), tau)
limit_law(
    "Slutsky",
    root * (estimate - theta) / spread**HALF,
    ("normal", 0, 1),
    ("normal", 0, tau),
    assumed,
    consistent,
)
guess, Vhat = matrix("b", beta.shape, random=True), matrix("V̂", Qxx.shape, Domain.DEFINITE, True)
away, value = (
    restrictions * guess - (target := matrix("r", ((Q,), SINGLE))),
    Law("normal", (ZERO, Qxx)),
)
null = (
    Distributed(root * (guess - beta), value, (), N),
    equal(Limit(Vhat, N), Qxx),
    equal(restrictions * beta, target),
)
limit_law(
    "Wald",
    n * away.T * (restrictions * Vhat * restrictions.T) ** -1 * away,
    ("chi-squared", Count(Q)),
    ("chi-squared", k),
    *null,
)
standard = Distributed(errors, Law("normal", (filled(errors.shape, 0), In)))
sums = {ONE: 10, x: 1700, y: 1110, x * y: 205200, x**2: 322000}
line(
    "algebra: worked figures",
    fit[1],
    HALF,
    3,
    equal(n, 10),
    *(equal(S(term), total) for term, total in sums.items()),
)
line("moments: large sample", variance(mean(r)), sigma**2 / 100, sigma**2 / 10, *iid, equal(n, 100))
line("moments: bound", correlation(U, V) ** 2, 1, HALF, sign="≤")
line(
    "moments: fourth",
    variance(r * u),
    tau * E(r**2),
    tau,
    sample(r, u),
    equal(E(r * u), 0),
    equal(E(u**2 * r**2), tau * E(r**2)),
)
line("conditioning: unbiased", E(slope(outcome, r)), b1, b0, *drawn)


line("algebra: extremes", Function("max", (a, b)) + Function("min", (a, b)), a + b, 2 * a)
events = Variable("c", (N,), Domain.COUNT)(i)
poisson = S(events * log(tau) - tau - log(Function("factorial", (events,))))
line("likelihood: Poisson", minimum(poisson, tau)[0], mean(events), S(events))
line(
    "conditioning: unbiased vector",
    E(ols(R, R * beta + errors)),
    beta,
    2 * beta,
    sample(R, u),
    exogenous[0],
)
line(
    "limits: normal",
    Limit(mean(r**4), N),
    3 * sigma**4 + 6 * mu**2 * sigma**2 + mu**4,
    3 * sigma**4,
    *normals,
)
(claims,) = constants("N", Domain.COUNT, True)
compound = sigma**2 * E(claims) + mu**2 * variance(claims)
line(
    "conditioning: compound",
    variance(Total(i, r, ONE, claims)),
    compound,
    sigma**2 * E(claims),
    *iid,
    apart(r, claims),
)
line("laws: mean of F", E(U), Fraction(5, 4), 1, Distributed(U, Law("F", (lift(3), lift(10)))))
one = Index("j", K)
error = entry(estimator - beta, (0, one)) / entry(s2 * G, (0, one), (0, one)) ** HALF
law("laws: coefficient", error, ("t", n - k), ("t", n - k - 1), *gaussian)
change = root * (exp(mean(r)) - exp(mu))
limit_law("exp", change, ("normal", 0, (exp(mu) * sigma) ** 2), ("normal", 0, sigma**2), *iid)
least = At(mean((r - a) ** 2), a, mean(r))
limit_law(
    "variance",
    root * (least - sigma**2),
    ("normal", 0, variance((r - mu) ** 2)),
    ("normal", 0, 2 * sigma**4),
    *iid,
)


def listed(count):
    """A constant and so many regressors, their coefficients, and the fit of the true model."""
    columns = [Table(Variable(f"x{place}", (N,))(i), i) for place in range(count)]
    design = joined([[ones((N,)), *columns]])
    true, trial = (matrix(name, (design.columns, SINGLE)) for name in "βb")
    response = design * true + errors
    found = Solution(trial, design.T * (response - design * trial))
    return design, true, found, response - design * found


three, coefficients, fitted, misses = listed(3)
line("moments: listed", E(misses.T * misses), (n - 4) * sigma**2, (n - 3) * sigma**2, *classical)
last, before = (entry(coefficients, (place, None)) for place in (3, 2))
line("moments: one of several", E(entry(fitted, (3, None))), last, before, *classical)
law(
    "laws: listed",
    misses.T * misses / sigma**2,
    ("chi-squared", n - 4),
    ("chi-squared", n - 3),
    *gaussian,
)
women, married = (Variable(name, (N,), Domain.BINARY, True)(i) for name in "FM")
dummies = joined([[ones((N,)), Table(women, i), Table(married, i), Table(women * married, i)]])
line(
    "conditioning: one row",
    E(entry(dummies * coefficients + errors, (0, i)), (), women * married),
    entry(ones(coefficients.rows).T * coefficients, (0, None)),
    last,
    sample(women, married, u),
    equal(E(u, (women, married)), 0),
)
basis = matrix("Q", ((N,), (K,)), Domain.ORTHONORMAL)
triangle = matrix("T", ((K,), (K,)))
line("matrix: QR", ols(basis * triangle, Y), triangle**-1 * basis.T * Y, triangle * basis.T * Y)
paired = stacked([beta, matrix("γ", (X2.columns, SINGLE))])
left_over = Y - both * Solution(paired, both.T * (Y - both * paired))
line("matrix: two blocks", X.T * left_over, filled(beta.shape, 0), X.T * Y)
line(
    "matrix: variance in two blocks",
    variance(ols(both, errors)),
    sigma**2 * (both.T * both) ** -1,
    sigma**2 * both.T * both,
    *classical,
)
misses_before = entry(Y - X * beta, (0, i - 1)) + entry(X * beta, (0, i - 1))
line("series: before the first row", misses_before, entry(Y, (0, i - 1)), entry(Y, (0, i)))
line(
    "likelihood: a normal's logarithm",
    E(log(exp(-(r**2)))),
    -(mu**2) - sigma**2,
    -(mu**2),
    *normals,
)
limit_law(
    "Slutsky",
    U * V + V,
    ("normal", b, b**2 * tau**2),
    ("normal", b, b * tau**2),
    Distributed(U, Law("normal", (ZERO, tau**2)), (), N),
    equal(Limit(V, N), b),
)
line("limits: a logarithm", Limit(log(mean(r**2)), N), log(mu**2 + sigma**2), log(sigma**2), *iid)
centred_products = S((x - mean(x)) * z)
line(
    "algebra: no correlation",
    S(x * z),
    n * mean(x) * mean(z),
    0,
    equal(centred_products * (Sxx * S((z - mean(z)) ** 2)) ** -HALF, 0),
)
