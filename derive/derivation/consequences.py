"""What follows from the normal equations, besides the estimates."""

from sympy import Add, Eq, Expr, KroneckerDelta, Matrix, Sum, Symbol, factor, symbols

from derive.derivation import criterion
from derive.derivation.moments import mean_definition, s_definition
from derive.derivation.pipeline import Derivation
from derive.derivation.sums import distribute_sums
from derive.derivation.symbols import J, Mean, S, X, Y, a, b, e, i, j, k, m, mu, n, q, r, x, y


def gathered(derivation: Derivation) -> tuple[Expr, ...]:
    """The typical equation with its terms gathered, just before each S gets its name."""
    equation = derivation.s_equations[b[j]]
    sums = {s: s_definition(derivation.regression, *s.args)[1] for s in equation.atoms(S)}
    return tuple(side.xreplace(sums) for side in equation.args)


def eliminated(derivation: Derivation) -> tuple[Expr, tuple[Expr, Expr]]:
    """The first slope from the first equation, and the typical equation once that is put in."""
    entry, right = derivation.system.blocks[0][0], derivation.system.rights[0]
    cross = entry.xreplace({KroneckerDelta(j, m): 0})
    own = (entry - cross).xreplace({m: j}) * b[j]
    pivot, top, known = entry.xreplace({j: 1, m: 1}), cross.xreplace({j: 1}), right.xreplace({j: 1})
    ratio = cross.xreplace({m: 1}) / pivot
    first = (known - Sum(b[m] * top, (m, 2, k))) / pivot
    return first, (right - ratio * known, Sum(b[m] * (cross - ratio * top), (m, 2, k)) + own)


def simple_slope(derivation: Derivation) -> tuple[Expr, Expr]:
    """The first equation over its first entry: the slope on x₁ alone, and what it is made of."""
    entry = derivation.system.blocks[0][0].xreplace({j: 1})
    pivot = entry.xreplace({m: 1})
    known = derivation.system.rights[0].xreplace({j: 1})
    return known / pivot, b[1] + Sum(b[m] * entry / pivot, (m, 2, k))


def shifted(derivation: Derivation) -> tuple[Expr, list[Expr]]:
    """Q at the solution, and what it gains when each coefficient moves by the amount a or b[m].

    Q is quadratic. Its linear part vanishes at the solution, but for the pull of restrictions.
    """
    regression = derivation.regression
    least = criterion.in_residuals(derivation.objective, regression)
    gains = [least.xreplace({e[i]: criterion.line(regression)}), -pull(derivation, 0)]
    return least, [gain for gain in gains if gain != 0]


def pull(derivation: Derivation, value: Expr = q[r]) -> Expr:
    """The multipliers' part of the Lagrangian."""
    stated = criterion.criterion_of(derivation.regression)
    return (criterion.lagrangian(stated) - stated.objective).xreplace({q[r]: value})


def multipliers(derivation: Derivation) -> tuple[dict[Expr, Expr], list[Eq]]:
    """Each Lagrange multiplier from the first conditions that hold it, and the other conditions."""
    typical, slopes = derivation.conditions, range(1, derivation.sizes[k] + 1)
    conditions = [derivation.listed(typical[a])] if a in typical else []
    conditions += (derivation.listed(typical[b[j]], place) for place in slopes)
    unknowns = [mu[row + 1] for row in range(derivation.sizes[J])]
    sums = [condition.xreplace(dict.fromkeys(unknowns, 0)) for condition in conditions]
    rates = Matrix(
        [[-condition.coeff(unknown) for unknown in unknowns] for condition in conditions]
    )
    used = list(rates.T.rref()[1])
    values = rates[used, :].inv() * Matrix([sums[row] for row in used])
    others = [
        Eq(total, total - condition, evaluate=False)
        for row, (total, condition) in enumerate(zip(sums, conditions, strict=True))
        if row not in used
    ]
    return dict(zip(unknowns, values, strict=True)), others


def centred_cross_term(derivation: Derivation) -> Expr:
    """Σ(y − ȳ)² less Σ(ŷ − ȳ)² and Σû², where the residuals are orthogonal to the regressors."""
    regression = derivation.regression
    explained = criterion.line(regression) - Mean(Y)
    squares = (explained + e[i]) ** 2 - explained**2 - e[i] ** 2
    orthogonal = derivation.conditions[b[j]].xreplace({j: m})
    cross = distribute_sums(criterion.total(regression, squares))
    return Add(*(term for term in Add.make_args(cross) if not term.has(orthogonal)))


COUNT_OUT, COUNT_IN, MEAN_IN, MEAN_OUT = symbols("count_0 count_1 mean_in mean_out")
"""Of the observations where a dummy is 0, and where it is 1."""


def by_groups(derivation: Derivation) -> dict[Expr, Expr]:
    """The moments and estimates of a regression on one dummy, in the two groups' terms."""
    regression, dummy = derivation.regression, x[1, i]
    totals = {
        dummy: COUNT_IN,
        dummy**2: COUNT_IN,
        dummy * y[i]: COUNT_IN * MEAN_IN,
        y[i]: COUNT_IN * MEAN_IN + COUNT_OUT * MEAN_OUT,
    }
    values: dict[Expr | Symbol, Expr] = {Sum(term, (i, 1, n)): v for term, v in totals.items()}
    values[n] = COUNT_OUT + COUNT_IN
    steps = {
        **{Mean(column): mean_definition(regression, column) for column in (X(1), Y)},
        **{S(X(1), column): s_definition(regression, X(1), column)[1] for column in (X(1), Y)},
        b[1]: derivation.solution[b[1]],
        a: derivation.solution[a],
    }
    for name, formula in steps.items():
        values[name] = factor(formula.xreplace(values))
    return {name: values[name].xreplace({values[n]: n}) for name in steps}
