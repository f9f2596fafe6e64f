"""What a model's estimates aim at in a stated world, and where they go instead."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import combinations_with_replacement

import numpy as np
import sympy
from sympy import Add, Expr, Mul, Sum

from derive.calculus.decision import OutOfReach
from derive.derivation.closed_form import ClosedForm, NoClosedFormError
from derive.derivation.criterion import Criterion
from derive.derivation.structure import Structure, unconstrained
from derive.derivation.symbols import Mean, n
from derive.simulation.long_run import LongRun, is_linear
from numeric.kernel.design import Design
from numeric.kernel.precision import quietly
from numeric.kernel.system import solve


def targets(population: LongRun, response: Expr, terms: Sequence[Expr]) -> list[float]:
    """Each term's coefficient in the response's equation; NaN if that does not say."""
    stated = response.xreplace(population.truth.equations)
    side = population.expanded(sympy.expand_log(stated, force=True))
    latent = isinstance(side.as_coeff_Add()[1].as_coeff_Mul()[1], sympy.Heaviside)
    if latent or not (is_linear(response) or side.is_polynomial()):
        return [np.nan] * len(terms)
    wanted, *tables = (_by_monomial(population.expanded(each)) for each in (side, *terms))
    unknowns = sympy.symbols(f"c:{len(terms)}")
    equations = [
        sum(
            c * table[monomial]
            for c, table in zip(unknowns, tables, strict=True)
            if monomial in table
        )
        - wanted.get(monomial, 0)
        for monomial in {monomial for table in tables for monomial in table}
    ]
    [found] = sympy.linsolve(equations, unknowns) or [unknowns]
    return [float(c) if c.is_number else np.nan for c in found]


def _by_monomial(expanded: Expr) -> dict[Expr, Expr]:
    found: dict[Expr, Expr] = {}
    for term in Add.make_args(expanded):
        number, monomial = term.as_independent(*expanded.free_symbols, as_Add=False)
        number, monomial = (term, sympy.S.One) if term.is_number else (number, monomial)
        found[monomial] = found.get(monomial, 0) + number
    return found


def probability_limits(
    population: LongRun, design: Design, columns: Sequence[Expr], weights: Expr
) -> list[float] | None:
    """By Slutsky's theorem, the estimator's own formulas with expectations in place of means.

    `columns` are the design's. A ridge penalty does not grow with n, so it leaves no trace.
    """
    columns = [sympy.S.One, *columns]
    # The response's own square moves no coefficient.
    pairs = list(combinations_with_replacement(range(len(columns)), 2))[:-1]
    moments = population.expectations([weights * columns[a] * columns[b] for a, b in pairs])
    sums = np.full((len(columns),) * 2, Decimal(0))
    for (a, b), moment in zip(pairs, moments, strict=True):
        sums[a, b] = sums[b, a] = Decimal(str(moment.evalf(70)))
    with quietly():
        solution = solve(replace(design, penalty=Fraction(0)), sums, 0 * sums[0])
        if not abs(solution.inflation) < 10**25:
            return None
        largest = max(map(abs, solution.coefficients))
        return [float(b) if abs(b) * 10**25 > largest else 0.0 for b in solution.coefficients]


def is_unbiased_for(
    population: LongRun, error: Expr, regressors: Sequence[Expr], weights: Expr
) -> bool:
    """Whether the `error` around the limiting line is known to have mean 0 given all regressors."""
    truth = population.truth
    inside = set().union(*map(truth.ancestors, (*regressors, weights)))
    kept, averaged = [], []
    for term in Add.make_args(population.reduced(error)):
        reached = {factor: truth.ancestors(factor) for factor in Mul.make_args(term)}
        own = [factor for factor, shocks in reached.items() if shocks & inside]
        if any(reached[factor] - inside for factor in own):
            return False
        kept.append(Mul(*own))
        averaged.append(Mul(*(factor for factor in reached if factor not in own)))
    given = _by_monomial(Add(*map(Mul, population.expectations(averaged), kept)))
    scale = max(abs(number) for number in _by_monomial(population.reduced(error)).values())
    left = [monomial for monomial, number in given.items() if abs(number) > 1e-13 * scale]
    # Among jointly normal variables, what is uncorrelated is independent.
    parts = [*left, *map(population.reduced, regressors)]
    normal = all(is_linear(p) and p.free_symbols.isdisjoint(population.states) for p in parts)
    centred = 1 in regressors or not any(1 in _by_monomial(part) for part in parts)
    return not left or (normal and centred and weights == 1)


def criterion_limits(population: LongRun, stated: Criterion) -> list[float] | None:
    """The same for a criterion of the user's own, if it is linear or has a closed form."""
    criterion, tied = unconstrained(stated)
    unknowns, truth = criterion.unknowns, population.truth

    def expected(body: Expr) -> Expr:
        polynomial = truth.in_variables(body).as_poly(*unknowns)
        if polynomial is None or not all(
            c.free_symbols <= truth.dated.keys() for c in polynomial.coeffs()
        ):
            raise OutOfReach("the conditions are no polynomials, or hold a trend")
        powers = (Mul(*map(pow, unknowns, own)) for own in polynomial.monoms())
        return Add(*map(Mul, population.expectations(polynomial.coeffs()), powers))

    def total(body: Expr, *_: object) -> Expr:
        return n * expected(body.replace(Mean, expected))

    solved: dict[Expr, Expr] = {}
    if criterion.linear:
        slopes = criterion.moments or map(criterion.objective.diff, unknowns)
        conditions = [slope.replace(Sum, total).expand() for slope in slopes]
        [found] = sympy.linsolve(conditions, unknowns) or [unknowns]
        solved = dict(zip(unknowns, found, strict=True))
    else:
        form = ClosedForm(criterion, Structure(unknowns))
        try:
            for unknown, value in form.solution.items():
                solved[unknown] = form.in_sums(value, total).xreplace(solved)
        except NoClosedFormError:
            return None
    values = [sympy.limit(tied.get(u, u).xreplace(solved), n, sympy.oo) for u in stated.unknowns]
    return list(map(float, values)) if all(v.is_number and v.is_real for v in values) else None
