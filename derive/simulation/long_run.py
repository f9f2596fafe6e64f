"""Expectations in a stated world, once it has run for long enough to be stationary.

A variable is a function of this period's shocks and of earlier values, which are independent of
them. A moment of earlier values is the same moment a period later, and that closes the system.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import sympy
from sympy import Add, Expr, Mul, Symbol

from derive.calculus.decision import OutOfReach
from derive.simulation.truth import Truth

MOST_TERMS = 200_000
"""In all the expansions together."""
MOST_MOMENTS = 150


class LongRun:
    def __init__(self, truth: Truth) -> None:
        self.truth, self.spent = truth, 0
        self.unknowns: dict[Expr, Symbol] = {}

    @property
    def states(self) -> frozenset[Symbol]:
        return frozenset(self.truth.states)

    def expanded(self, expression: Expr) -> Expr:
        self.spent += _size(expression)
        if self.spent > MOST_TERMS:
            raise OutOfReach("the expansion is too long")
        return sympy.expand(expression)

    @cached_property
    def _reduced_form(self) -> dict[Symbol, Expr]:
        found: dict[Symbol, Expr] = {}
        for variable, step in self.truth.steps().items():
            found[variable] = self.expanded(step.xreplace(found))
        return found

    def reduced(self, expression: Expr) -> Expr:
        """In shocks and earlier values alone."""
        return self.expanded(expression.xreplace(self._reduced_form))

    def _later(self, expression: Expr) -> Expr:
        """Of earlier values: the same a period on."""
        dates = ((state, *self.truth.dated[state]) for state in expression.free_symbols)
        return expression.xreplace({s: self.truth.symbol(name, lag - 1) for s, name, lag in dates})

    def expectations(self, expressions: Sequence[Expr]) -> list[Expr]:
        found = list(map(self._expected, expressions))
        equations: list[Expr] = []
        while len(equations) < len(self.unknowns):
            if len(self.unknowns) > MOST_MOMENTS:
                raise OutOfReach("the moments do not close")
            equations.append(self._expected(self._later(list(self.unknowns)[len(equations)])))
        if not equations:
            return found
        unknowns = list(self.unknowns.values())
        transition, constants = sympy.linear_eq_to_matrix(equations, unknowns)
        if not _largest_root(transition) < 1 - 1e-9:
            raise OutOfReach("the world is not stationary")
        system = (sympy.eye(len(unknowns)) - transition).applyfunc(_as_rational).to_DM().to_field()
        right = (-constants).applyfunc(_as_rational).to_DM().to_field()
        values = dict(zip(unknowns, system.lu_solve(right).to_Matrix(), strict=True))
        return [moment.xreplace(values) for moment in found]

    def _expected(self, expression: Expr) -> Expr:
        """With an unknown for each moment of earlier values."""
        return Add(*map(self._of_product, Add.make_args(self.reduced(expression))))

    def _of_product(self, term: Expr) -> Expr:
        parts: dict[frozenset[Symbol], Expr] = {}
        states = self.states
        for factor in Mul.make_args(term):
            letters = factor.free_symbols
            key = states if letters and letters <= states else frozenset(letters)
            parts[key] = parts.get(key, 1) * factor
        constant = parts.pop(frozenset(), 1)
        earlier = parts.pop(states, None) if states else None
        tangled = frozenset().union(*(letters for letters in parts if len(letters) > 1))
        moments = [
            None if letters & tangled else _normal_moment(part, *letters)
            for letters, part in parts.items()
        ]
        if 0 in moments and _has_moments(term):
            return sympy.S.Zero
        if None in moments:
            raise OutOfReach("a function of the shocks has no known mean")
        if earlier is not None:
            moments.append(self.unknowns.setdefault(earlier, Symbol(f"m{len(self.unknowns)}")))
        return Mul(constant, *moments)

    @cached_property
    def persistence(self) -> float | None:
        """The share of a disturbance that lasts another period, if the dynamics are linear."""
        states = self.truth.states
        try:
            slopes = sympy.Matrix([self.reduced(self._later(s)) for s in states]).jacobian(states)
        except OutOfReach:
            return None
        return None if slopes.free_symbols else _largest_root(slopes)


def _normal_moment(function: Expr, shock: Symbol) -> Expr | None:
    """E of zᵏ eᵃᶻ or of zᵏ |z|ᵖ, for a standard normal z; the latter also times 1(z > 0)."""
    k = p = a = sympy.S.Zero
    positive = function.has(sympy.Heaviside(shock, 0))
    for factor in Mul.make_args(function):
        base, exponent = factor.as_base_exp()
        if base == shock and exponent.is_Integer and exponent > 0:
            k += exponent
        elif base == abs(shock) and exponent.is_Rational and exponent > 0:
            p += exponent
        elif base == sympy.E and (exponent / shock).is_number:
            a += exponent / shock
        elif base != sympy.Heaviside(shock, 0) or not exponent.is_positive:
            return None

    def plain(k: int, p: Expr = sympy.S.Zero) -> Expr:
        half = (k + p) / 2
        return 0 if k % 2 else 2**half * sympy.gamma(half + sympy.S.Half) / sympy.sqrt(sympy.pi)

    if positive:
        return None if a else plain(0, k + p) / 2
    if not a:
        return plain(k, p)
    # Tilting by eᵃᶻ moves the mean to a.
    shifted = sum(math.comb(k, j) * a ** (k - j) * plain(j) for j in range(k + 1))
    return None if p else sympy.exp(a * a / 2) * shifted


def _has_moments(term: Expr) -> bool:
    """Whether it surely has a mean. That of u/x is not zero, since there is none."""
    powers = all(p.exp.is_positive or p.base.is_number for p in term.atoms(sympy.Pow))
    tame = all(
        isinstance(f, sympy.Abs | sympy.exp | sympy.Heaviside) for f in term.atoms(sympy.Function)
    )
    return powers and tame and all(is_linear(e.args[0]) for e in term.atoms(sympy.exp))


def is_linear(expanded: Expr) -> bool:
    rests = (
        term.as_independent(*term.free_symbols, as_Add=False)[1]
        for term in Add.make_args(expanded)
        if term.free_symbols
    )
    return all(rest.is_Symbol for rest in rests)


def _size(expression: Expr) -> int:
    """At least the number of terms in its expansion."""
    sizes = [min(_size(part), MOST_TERMS) for part in expression.args]
    if expression.is_Pow and expression.exp.is_Rational:
        power = math.ceil(abs(expression.exp))
        return (
            math.comb(sizes[0] + power - 1, power) + power // 100 if power < 10**4 else MOST_TERMS
        )
    return math.prod(sizes) if expression.is_Mul else sum(sizes) or 1


def _largest_root(matrix: sympy.Matrix) -> float:
    numbers = np.array(matrix.evalf().tolist(), float)
    return float(np.abs(np.linalg.eigvals(numbers)).max()) if np.isfinite(numbers).all() else np.inf


def _as_rational(number: Expr) -> Expr:
    """To 70 digits, if it has a root or an exponential in it."""
    return number if number.is_Rational else sympy.Rational(number.evalf(70))
