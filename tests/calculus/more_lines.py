"""More lines in the manner of `course`, which reach the prover's less common rules."""

from course import (
    X2,
    D,
    G,
    H,
    In,
    K,
    Line,
    M,
    N,
    Omega,
    Q,
    R,
    S,
    Sxx,
    U,
    V,
    W,
    X,
    Y,
    a,
    apart,
    ar,
    b,
    b1,
    beta,
    both,
    c,
    cell,
    classical,
    constants,
    d,
    drawn,
    e,
    effect,
    equal,
    errors,
    exogenous,
    exp,
    h,
    i,
    iid,
    j,
    k,
    level,
    log,
    loss,
    m,
    mean,
    minimum,
    mu,
    n,
    noise,
    ols,
    outcome,
    p,
    periods,
    precision,
    r,
    rho,
    s,
    sample,
    score_,
    sigma,
    size,
    slope,
    t,
    tau,
    u,
    v,
    var_u,
    var_v,
    w,
    white,
    wide,
    x,
    xi,
    y,
    z,
)

from derive.calculus.claims import Distributed, Law, Normal, Relation
from derive.calculus.matrices import (
    added,
    blocks_of,
    diagonal,
    entry,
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
    Derivative,
    Determinant,
    Domain,
    Function,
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
from derive.calculus.walking import placed

LINES = {}


def line(name, left, right, slip, *premises, sign="=", where=None):
    true, false = (Relation(left, sign, lift(side), where) for side in (right, slip))
    LINES[name] = Line(true, false, premises)


def below(name, left, right, slip, *premises):
    line(name, lift(left), right, slip, *premises, sign="≤")


def fitted(response, *columns, weight=ONE, penalty=None):
    unknowns = constants(" ".join(f"b{place}" for place in range(len(columns))))
    residual = response - added(b * column for b, column in zip(unknowns, columns, strict=True))
    objective = S(weight * residual**2)
    if penalty:
        objective += penalty * added(b**2 for b in unknowns[1:])
    found = minimum(objective, *unknowns)
    return found, response - added(b * c for b, c in zip(found, columns, strict=True))


def cross(first, second):
    return S((first - mean(first)) * (second - mean(second)))


def at_j(term):
    return placed(term, {i: j})


def absolute(term):
    return Function("abs", (term,))


Syy, Sxy = cross(y, y), cross(x, y)
(_, b_x), res = fitted(y, ONE, x)
r2, corr = 1 - S(res**2) / Syy, Sxy / (Sxx * Syy) ** HALF
line("simple: R²", r2, corr**2, corr)
line("simple: slope by r", b_x, corr * (Syy / (n - 1)) ** HALF / (Sxx / (n - 1)) ** HALF, corr)
line("simple: t", (b_x / (S(res**2) / (n - 2) / Sxx) ** HALF) ** 2, (n - 2) * r2 / (1 - r2), r2)
line(
    "simple: t by r",
    b_x / (S(res**2) / (n - 2) / Sxx) ** HALF,
    corr * (n - 2) ** HALF / (1 - r2) ** HALF,
    corr,
)
below("simple: R² at most one", r2, 1, HALF)
below("simple: R² at least zero", 0, r2, r2 - HALF)
below("simple: |r|", absolute(corr), 1, HALF)
below("simple: r", corr, 1, 0)
below("simple: adjusted", 1 - (1 - r2) * (n - 1) / (n - 2), r2, 0)
lever = 1 / n + (x - mean(x)) ** 2 / Sxx
below("simple: leverage", lever, 1, HALF)
line("simple: leverages", S(lever), 2, 1)
below("simple: best weights", 1 / Sxx, S(w**2), S(w**2) / 2, equal(S(w), 0), equal(S(w * x), 1))
line("simple: pairs", Total(i, Total(j, (x - at_j(x)) ** 2, i + 1, n), ONE, n - 1), n * Sxx, Sxx)
line("simple: below", Total(i, Total(j, (x - at_j(x)) ** 2 * Indicator(j, "<", i))), n * Sxx, Sxx)
line("simple: trend", cross(i, i), n * (n**2 - 1) / 12, n**3 / 12)
line("simple: geometric", Total(i, a**i, ZERO, n - 1), (1 - a**n) / (1 - a), 1 / (1 - a))
line("simple: dummy", slope(y, d), S(d * y) / S(d) - S((1 - d) * y) / S(1 - d), S(d * y) / S(d))
kept = 1 - Indicator(i, "=", j)
line(
    "simple: deleted",
    at_j(y)
    - added(b * c for b, c in zip(fitted(y, ONE, x, weight=kept)[0], (ONE, at_j(x)), strict=True)),
    at_j(res / (1 - lever)),
    at_j(res),
)
line("simple: data", mean(x), 2, 3, equal(n, 3), *(equal(x.variable(p), p) for p in (1, 2, 3)))
line("simple: standardised", S(((x - mean(x)) / (Sxx / n) ** HALF) ** 2), n, n - 1)
line("simple: product", a * b * x + c, c, 0, equal(a * b, 0))
line("simple: signs", S(x**2 * y), S(y), 0, equal(x**2, 1))
line("simple: no cancelling", a * b, 0, a, equal(a * b, 0))
wt = Variable("w", (N,), Domain.POSITIVE)(i)
line("weights: mean", fitted(y, ONE, weight=1 / wt**2)[0][0], S(y / wt**2) / S(1 / wt**2), mean(y))
line(
    "weights: scaled",
    fitted(y, ONE, x, weight=wt)[0][1],
    fitted(y * wt**HALF, wt**HALF, x * wt**HALF)[0][1],
    b_x,
)
two, res2 = fitted(y, ONE, x, z)
(_, res_x) = fitted(x, ONE, z)
line("several: partialling", two[1], S(res_x * y) / S(res_x**2), b_x)
line("several: omitted", b_x, two[1] + two[2] * slope(z, x), two[1])
below("several: more fit", S(res2**2), S(res**2), 0)
line(
    "several: variance",
    variance(fitted(u, ONE, x, z)[0][1]),
    sigma**2 / S(res_x**2),
    sigma**2 / Sxx,
    *classical,
)
line(
    "several: s²",
    E(S(fitted(u + a * x, ONE, x, z)[1] ** 2)),
    (n - 3) * sigma**2,
    n * sigma**2,
    *classical,
)
for count in (3, 5):
    xs = [Variable(f"x{place}", (N,))(i) for place in range(count)]
    many, left = fitted(y, ONE, *xs)
    line(f"many {count}: orthogonal", S(left * xs[1]), 0, 1)
    line(f"many {count}: squares", Syy, S((y - left - mean(y)) ** 2) + S(left**2), S(left**2))
    line(
        f"many {count}: intercept",
        many[0],
        mean(y) - added(b * mean(c) for b, c in zip(many[1:], xs, strict=True)),
        mean(y),
    )
    line(
        f"many {count}: centred",
        cross(xs[0], y),
        added(b * cross(xs[0], c) for b, c in zip(many[1:], xs, strict=True)),
        0,
    )

Ik, L = identity((K,)), Axis("l", Tier.INSTRUMENTS)
bh, M2 = ols(X, Y), In - X2 * (X2.T * X2) ** -1 * X2.T
line("blocks: first", blocks_of(ols(both, Y), range(1), range(1)), ols(M2 * X, Y), bh)
line("blocks: second", blocks_of(ols(both, Y), range(1, 2), range(1)), ols(M * X2, Y), ols(X2, Y))
iota = ones((N,))
M0 = In - iota * iota.T / n
line("blocks: centred", blocks_of(ols(wide, Y), range(1, 2), range(1)), ols(M0 * X, Y), bh)
Hw = wide * (wide.T * wide) ** -1 * wide.T
line("blocks: trace", trace(Hw), k + 1, k)
three = joined([[iota, X, X2]])
line("blocks: three", X2.T * three * ols(three, Y), X2.T * Y, X2.T * H * Y)
below("blocks: R²", Y.T * (In - Hw) * Y / (Y.T * M0 * Y), 1, HALF)
below("blocks: R² at least zero", 0, Y.T * (In - Hw) * Y / (Y.T * M0 * Y), -1)
below("blocks: leverage", 1 / n, entry(Hw, (0, i), (0, i)), 0)
below("order: leverage", h, 1, HALF)
below("order: leverage at least zero", 0, h, h - 1)
below("order: least", Y.T * M * Y, loss, Y.T * H * Y)
C = matrix("C", ((K,), (N,)))
below("order: Gauss–Markov", sigma**2 * G, sigma**2 * C * C.T, C * C.T, equal(C * X, Ik))
gls = (X.T * Omega**-1 * X) ** -1
below("order: Aitken", gls, G * X.T * Omega * X * G, G)
ridge = (X.T * X + tau * Ik) ** -1
line(
    "ridge: estimate",
    Solution(beta, gradient(loss + tau * beta.T * beta, beta)),
    ridge * X.T * Y,
    bh,
)
line("ridge: bias", ridge * X.T * X * beta - beta, -tau * ridge * beta, tau * ridge * beta)
line("ridge: shrinks", ridge * X.T * Y, (Ik + tau * G) ** -1 * bh, bh)
line("ridge: commutes", ridge * X.T * X * ridge, ridge - tau * ridge * ridge, ridge)
line("ridge: dual", ridge * X.T, X.T * (X * X.T + tau * In) ** -1, G * X.T)
line("ridge: gap", G - ridge, tau * G * ridge, G * ridge)
white_ = Omega**-HALF
line("gls: whitened", ols(white_ * X, white_ * Y), gls * X.T * Omega**-1 * Y, bh)
line("gls: spherical", white_ * Omega * white_, In, Omega)
line(
    "gls: variance",
    variance(gls * X.T * Omega**-1 * errors),
    gls,
    G,
    equal(variance(errors), Omega),
)
Wd = diagonal(Table(wt, i))
line("gls: weights", (X.T * Wd * X) ** -1 * X.T * Wd * Wd**-1 * Wd * X, Ik, G)
Z = matrix("Z", ((N,), (L,)))
Pz, Zk = Z * (Z.T * Z) ** -1 * Z.T, matrix("W", ((N,), (K,)))
line("iv: two stages", ols(Pz * X, Y), (X.T * Pz * X) ** -1 * X.T * Pz * Y, bh)
line("iv: exact", ols(Zk * ols(Zk, X), Y), (Zk.T * X) ** -1 * Zk.T * Y, bh)
line("iv: transposed", ((Zk.T * X) ** -1).T, (X.T * Zk) ** -1, (Zk.T * X) ** -1)
Rq, rq, lam = matrix("R", ((Q,), (K,))), matrix("r", ((Q,), SINGLE)), matrix("λ", ((Q,), SINGLE))
stack = stacked([beta, lam])
restricted = blocks_of(
    Solution(stack, gradient(loss + 2 * lam.T * (Rq * beta - rq), stack)), range(1), range(1)
)
miss, middle = Rq * bh - rq, (Rq * G * Rq.T) ** -1
line("restricted: estimate", restricted, bh - G * Rq.T * middle * miss, bh)
line(
    "restricted: cost",
    At(loss, beta, restricted) - Y.T * M * Y,
    miss.T * middle * miss,
    miss.T * miss,
)
B = matrix("B", ((K,), (K,)))
line("matrix: units", X * B * ols(X * B, Y), H * Y, Y)
line(
    "matrix: Sherman–Morrison",
    (B - xi * xi.T) ** -1,
    B**-1 + B**-1 * xi * xi.T * B**-1 / (1 - xi.T * B**-1 * xi),
    B**-1,
)
line(
    "matrix: deleted",
    Solution(beta, gradient(S(kept * (y - xi.T * beta) ** 2), beta)),
    bh - at_j(G * xi * (y - xi.T * bh) / (1 - h)),
    bh,
)
line(
    "matrix: symmetric gradient",
    gradient(beta.T * B * beta, beta),
    2 * B * beta,
    B * beta,
    equal(B.T, B),
)
line("matrix: rank of X'X", Rank(X.T * X), k, n)
line("matrix: determinant", Determinant(B * B.T), Determinant(B) ** 2, Determinant(B))
line("matrix: log det", gradient(log(Determinant(B)), B), (B**-1).T, B**-1)
line(
    "matrix: HC2",
    E(entry(M * errors, (0, i)) ** 2 / (1 - h)),
    sigma**2,
    sigma**2 * (1 - h),
    *classical,
)
line(
    "matrix: residual pairs",
    covariance(entry(M * errors, (0, i)), entry(M * errors, (0, j))),
    -(sigma**2) * entry(H, (0, i), (0, j)),
    0,
    *classical,
    where=kept,
)
line(
    "matrix: one entry",
    variance(entry(ols(X, errors), (0, ONE))),
    sigma**2 * entry(G, (0, ONE), (0, ONE)),
    sigma**2,
    *classical,
)
gauss = -n * log(sigma) - loss / (2 * sigma**2)
ml = Solution(stacked([beta, sigma]), gradient(gauss, stacked([beta, sigma])))
line("likelihood: spread", entry(ml, (1, None)) ** 2, Y.T * M * Y / n, Y.T * M * Y / (n - k))
line(
    "likelihood: maximum",
    At(gauss, stacked([beta, sigma]), ml),
    -n / 2 * (1 + log(Y.T * M * Y / n)),
    -n / 2,
)
prob = 1 / (1 + exp(-(xi.T * beta)))
ll = S(d * log(prob) + (1 - d) * log(1 - prob))
line("likelihood: logit score", gradient(ll, beta), S((d - prob) * xi), S(d * xi))
line(
    "likelihood: logit Hessian",
    gradient(gradient(ll, beta), beta),
    -S(prob * (1 - prob) * xi * xi.T),
    -S(prob * xi * xi.T),
)
line(
    "likelihood: logit conditions",
    At(S((d - prob) * xi), beta, Solution(beta, gradient(ll, beta))),
    0 * beta,
    beta,
)
cnt = Variable("y", (N,), Domain.COUNT)(i)
line(
    "likelihood: Poisson",
    Derivative(log(Product(i, exp(-tau) * tau**cnt / Function("factorial", (cnt,)))), tau),
    S(cnt) / tau - n,
    S(cnt) / tau,
)
line(
    "likelihood: Bernoulli",
    Product(i, p**d * (1 - p) ** (1 - d)),
    p ** S(d) * (1 - p) ** (n - S(d)),
    p ** S(d),
)

pieces = equal(E(u), 0), equal(variance(u), sigma**2), equal(covariance(u, at_j(u)), 0, kept)
line("moments: in pieces", variance(mean(u)), sigma**2 / n, sigma**2, *pieces)
line(
    "moments: unequal",
    variance(S(x * u)),
    S(x**2 * wt**2),
    S(x * wt**2),
    equal(variance(u), wt**2),
    pieces[2],
)
line(
    "moments: one deviation",
    variance(r.variable(1) - mean(r)),
    (n - 1) / n * sigma**2,
    sigma**2,
    *iid,
)
line(
    "moments: of a product",
    variance(U * V),
    var_u * var_v + E(U) ** 2 * var_v + E(V) ** 2 * var_u,
    var_u * var_v,
    apart(U, V),
)
line(
    "moments: scale",
    variance(a * U + b) ** HALF,
    absolute(a) * sigma,
    a * sigma,
    equal(var_u, sigma**2),
)
line("moments: sd", variance(a * U + b) ** HALF, absolute(a) * var_u**HALF, a * var_u**HALF)
below("moments: correlation", correlation(U, V), 1, HALF)
below("moments: conditioning helps", E(variance(V, (U,))), var_v, 0)
below("moments: best predictor", E((V - E(V, (U,))) ** 2), E((V - m) ** 2), var_u)
line(
    "moments: s²",
    variance(S((r - mean(r)) ** 2) / (n - 1)),
    2 * sigma**4 / (n - 1),
    sigma**4,
    *iid,
    Normal(r.variables),
)
line("moments: projection", minimum(E((V - a - b * U) ** 2), a, b)[1], covariance(U, V) / var_u, 0)
(claims_,) = constants("N", Domain.COUNT, True)
line(
    "conditioning: compound",
    variance(Total(i, r, ONE, claims_)),
    sigma**2 * E(claims_) + mu**2 * variance(claims_),
    sigma**2 * E(claims_),
    *iid,
    apart(r, claims_),
)
line(
    "conditioning: covariance",
    covariance(U, V),
    E(covariance(U, V, (W,))) + covariance(E(U, (W,)), E(V, (W,))),
    E(covariance(U, V, (W,))),
)
line(
    "conditioning: slopes",
    variance(W * U + V, (U,)),
    var_v + variance(W) * U**2,
    var_v,
    apart(U, V, W),
)
line("conditioning: cube", E(U * V, (U**3,)), U * E(V, (U**3,)), U * E(V))
line("conditioning: square", E(U**2 * V, (U**2,)), U**2 * E(V, (U**2,)), U * E(U * V, (U**2,)))
line(
    "conditioning: given a sum",
    covariance(U, V, (U + W,)),
    0,
    covariance(U, W, (U + W,)),
    apart(U, V, W),
)
lift_ = [E(exp(a + b * D + V), (), Indicator(D, "=", value)) for value in (ONE, ZERO)]
line("conditioning: percent", lift_[0] / lift_[1], exp(b), b, apart(D, V))
line(
    "conditioning: propensity",
    E(D * V / m),
    E(V),
    E(D * V),
    apart(D, V, given=[U]),
    equal(E(D, (U,)), m),
)
line("conditioning: unbiased", E(slope(outcome, r)), b1, 0, *drawn)
line(
    "conditioning: slope variance",
    variance(slope(outcome, r)),
    sigma**2 * E(1 / cross(r, r)),
    sigma**2 / E(cross(r, r)),
    *drawn,
    equal(variance(u, (r,)), sigma**2),
)
line(
    "conditioning: s²",
    E(errors.T * (In - R * precision * R.T) * errors),
    (n - k) * sigma**2,
    n * sigma**2,
    *exogenous,
)
db = Variable("d", (N,), Domain.BINARY, True)(i)


def contrast(term):
    return E(term, (), Indicator(db, "=", ONE)) - E(term, (), Indicator(db, "=", ZERO))


line(
    "limits: Wald",
    Limit(slope(u, r, db), N),
    contrast(u) / contrast(r),
    contrast(u),
    sample(u, r, db),
)
ri = row_of(R, (0, i))
line(
    "limits: matrix",
    Limit(ols(R, errors), N),
    E(ri * ri.T) ** -1 * E(ri * u),
    E(ri * u),
    sample(R, u),
)
line("limits: root n", Limit(mean(r) - mu, N), 0, Limit(n**HALF * (mean(r) - mu), N) + 1, *iid)
line(
    "limits: correlation",
    Limit(cross(r, u) / (cross(r, r) * cross(u, u)) ** HALF, N),
    correlation(r, u),
    0,
    sample(r, u),
)
line("limits: uncorrelated", Limit(mean(u), N), 0, 1, *classical)
line(
    "limits: White",
    Limit(mean(r**2 * fitted(u, r)[1] ** 2), N),
    E(r**2 * u**2),
    E(u**2),
    sample(r, u),
    equal(E(r * u), 0),
)
line(
    "limits: continuous",
    Limit(log(U) * V, N),
    log(tau) * b,
    b,
    equal(Limit(U, N), tau),
    equal(Limit(V, N), b),
)
(lag,) = constants("h", Domain.COUNT)
line("series: any lag", correlation(level(t), level(t + lag)), rho**lag, rho, *ar)
line("series: Prais–Winsten", variance((1 - rho**2) ** HALF * level(1)), sigma**2, 1, *ar)
line(
    "series: Durbin–Watson",
    Total(t, (v(t) - v(t - 1)) ** 2, lift(2)),
    2 * Total(t, v(t) ** 2) - 2 * Total(t, v(t) * v(t - 1), lift(2)) - v(1) ** 2 - v(periods) ** 2,
    2 * Total(t, v(t) ** 2),
)
line("series: walk", variance(Total(s, e(s), ONE, t)), t * sigma**2, sigma**2, *white)
line("series: steps", Total(s, v(s), ONE, t) - Total(s, v(s), ONE, t - 1), v(t), v(t - 1))
line(
    "series: moving average",
    variance(Total(t, e(t) - e(t - 1))),
    2 * sigma**2,
    2 * periods * sigma**2,
    *white,
)
line(
    "panel: two waves",
    Total(t, (score_ - Total(t, score_) / periods) ** 2),
    (score_.variable(i, 2) - score_.variable(i, 1)) ** 2 / 2,
    0,
    equal(periods, 2),
)
same_t = Indicator(t, "=", s)
cluster = (
    equal(covariance(cell, cell.variable(j, s)), 0, kept),
    equal(variance(cell), sigma**2),
    equal(covariance(cell, cell.variable(i, s)), rho * sigma**2, 1 - same_t),
)
line(
    "panel: Moulton",
    variance(S(Total(t, cell)) / (n * periods)),
    sigma**2 / (n * periods) * (1 + (periods - 1) * rho),
    sigma**2 / n,
    *cluster,
)
unit = Total(t, effect + cell) / periods
line(
    "panel: ANOVA",
    E(periods * cross(unit, unit) / (n - 1)),
    sigma**2 + periods * variance(effect),
    sigma**2,
    *noise,
)
theta = 1 - (sigma**2 / (sigma**2 + periods * tau**2)) ** HALF
quasi = effect + cell - theta * unit
line(
    "panel: random effects",
    covariance(quasi, placed(quasi, {t: s})),
    sigma**2 * same_t,
    0,
    *noise,
    equal(variance(effect), tau**2),
)
drawn_cell = Total(t, cell, ONE, size) / size
line(
    "panel: unequal groups",
    E(S(Total(t, (cell - drawn_cell) ** 2, ONE, size))),
    (S(size) - n) * sigma**2,
    S(size) * sigma**2,
    *noise,
)
lognormal = Distributed(U, Law("normal", (mu, sigma**2)))
line("moments: lognormal", E(exp(a - U)), exp(a - mu + sigma**2 / 2), exp(a - mu), lognormal)
xs = [Variable(f"x{place}", (N,))(i) for place in range(5)]
noisy, left = fitted(a + b * xs[0] + u, ONE, *xs)
precisions = joined([[S(row * column) for column in (ONE, *xs)] for row in (ONE, *xs)]) ** -1
line("many: unbiased", E(noisy[1]), b, a, *classical)
line("many: s²", E(S(left**2)), (n - 6) * sigma**2, (n - 5) * sigma**2, *classical)
line(
    "many: variance",
    variance(noisy[1]),
    sigma**2 * entry(precisions, (1, None), (1, None)),
    sigma**2,
    *classical,
)
below("signs: absolute value", a, absolute(a), absolute(b))
below("signs: chance", E(D), 1, HALF)
unexplained = S(fitted(xs[0], ONE, *xs[1:])[1] ** 2)
line(
    "many: inflation",
    variance(noisy[1]),
    sigma**2 / unexplained,
    sigma**2 / S(xs[0] ** 2),
    *classical,
)
line("signs: defined roots", (sigma**2 / a) ** HALF, sigma / a**HALF, sigma / a)
line("signs: defined logarithm", exp(log(a)), a, -a)
in_cell = [E(V, (), Indicator(D, "=", value)) for value in (ZERO, ONE)]
line("conditioning: on a dummy", E(V, (D,)), D * in_cell[1] + (1 - D) * in_cell[0], in_cell[1])
