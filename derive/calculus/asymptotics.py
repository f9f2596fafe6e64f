"""Limiting laws, by the delta method.

√n g, where g is a smooth function of sample means that tends to zero, is normal in the limit. Its
variance is that of the influence of one row on g. If g is a function of an estimate whose limiting
law is assumed, the influence is a Jacobian. A quadratic form in such a vector may be χ².
"""

from fractions import Fraction
from functools import cache, reduce
from operator import mul

from derive.calculus import evaluator
from derive.calculus import term as t
from derive.calculus.claims import Distributed, Law, Premise, Relation, Sampled
from derive.calculus.decision import OutOfReach
from derive.calculus.evaluator.outline import outline, random_in
from derive.calculus.evaluator.setting import tendency
from derive.calculus.matrices import added, filled, gradient, row_of, trace
from derive.calculus.term import HALF, ONE, ZERO, Axis, Count, Index, Term
from derive.calculus.walking import descend, placed, rebuilt

NOT_SMOOTH = "it is not a smooth function of sample means"
Named = tuple[str, Relation]


def limiting(
    term: Term, premises: tuple[Premise, ...], axis: Axis
) -> tuple[Law, tuple[Relation, ...], tuple[Named, ...], tuple[Premise, ...], frozenset[Premise]]:
    """The fields of a `laws.Reduction`."""
    sample = _Sample(term, premises, axis)
    if sample.order(term) == Fraction(1, 2):
        centred, spread = sample.normal(term)
        law, fit = Law("normal", (filled(term.shape, 0), spread)), [("centre", centred)]
    elif sample.order(term) == 1 and term.scalar:
        # z'Az, for z ∼ N(0, V), is χ² when AV is idempotent.
        vector, middle = _quadratic(term)
        scaled = Count(axis) ** (Fraction(1, 2) - sample.order(vector))
        centred, spread = sample.normal(scaled * vector)
        weights = sample.limit((middle + middle.T) / (2 * scaled**2)) * spread
        square = weights * weights
        law = Law("chi-squared", (trace(weights),))
        sample.form.append(centred)
        fit = [("scale", Relation(square * weights, "=", square))]
    else:
        raise OutOfReach("it is not √n or n times a smooth function of sample means")
    return law, tuple(sample.form), tuple(fit), sample.rest, sample.grounds


def _quadratic(term: Term) -> tuple[Term, Term]:
    """v and A in v'Av."""

    def chain(part: Term) -> list[Term]:
        match part:
            case t.Times(left, right):
                return chain(left) + chain(right)
            case t.Power(base, t.Number(exponent)) if exponent == 2 and base.scalar:
                return chain(base) * 2
        return [part]

    factors = chain(term)
    scalars, matrices = [f for f in factors if f.scalar], [f for f in factors if not f.scalar]
    if (
        matrices[2:]
        and matrices[0] is matrices[-1].T
        and not any(m.columns == t.SINGLE for m in matrices[:-1])
    ):
        return matrices[-1], reduce(mul, scalars + matrices[1:-1])
    if twice := [f for f in dict.fromkeys(scalars) if scalars.count(f) == 2 and f.random]:
        rest = [f for f in factors if f not in twice]
        return reduce(mul, twice), reduce(mul, rest, ONE)
    raise OutOfReach("it is not a quadratic form")


class _Sample:
    """What a term's random variables are drawn from: a random sample, or one assumed limit."""

    def __init__(self, term: Term, premises: tuple[Premise, ...], axis: Axis) -> None:
        self.axis, self.order = axis, cache(self._order)
        self.form: list[Relation] = []
        random = random_in(term)
        tending = {p: found for p in premises if (found := tendency(p)) and found[0] == axis}
        self.tending = {p: found[1:] for p, found in tending.items() if found[1].variables & random}
        self.rest = tuple(premise for premise in premises if premise not in tending)
        rows = {v for v in term.variables if axis in v.axes}
        samples = [p for p in premises if isinstance(p, Sampled) and p.axis == axis and p.identical]
        drawn = [p for p in samples if rows | random <= p.variables][:1]
        assumed = {v for estimate, _ in self.tending.values() for v in estimate.variables}
        if not (rows == random and drawn) and (rows or not random <= assumed):
            raise OutOfReach("it is not known to come from a random sample")
        if any(index.axis == axis for index in term.indices) or axis in term.rows + term.columns:
            raise OutOfReach(NOT_SMOOTH)
        self.grounds = frozenset[Premise](self.tending or drawn)

    def limit(self, term: Term) -> Term:
        for estimate, target in self.tending.values():
            term = t.At(term, estimate, target) if estimate.variables & term.variables else term
        return t.Limit(term, self.axis) if self.axis in outline(term).axes else term

    def normal(self, term: Term) -> tuple[Relation, Term]:
        """That it is centred, and its variance."""
        n = Count(self.axis)
        small = term / n**HALF
        centre = self.limit(small)
        if not self.tending:
            row = Index("·row", self.axis)
            moved = self._influence(small, row) or filled(term.shape, 0)
            spread = self.limit(n * t.Total(row, moved * moved.T))
        else:
            laws = [p for p in self.tending if isinstance(p, Distributed)]
            if (
                len(laws) != 1
                or laws[0].law.name != "normal"
                or laws[0].law.parameters[0].variables
            ):
                raise OutOfReach("the joint limiting law of its estimates is not known")
            (estimate, target), (mean, assumed) = self.tending[laws[0]], laws[0].law.parameters
            if mean not in (ZERO, filled(target.shape, 0)) or (estimate.scalar and not term.scalar):
                raise OutOfReach("the joint limiting law of its estimates is not known")
            # What is only consistent may be a factor, but no part of what tends to zero.
            if random_in(unsettled := t.At(term, estimate, target)):
                self.form.append(Relation(unsettled, "=", filled(term.shape, 0)))
            slopes = self.limit(gradient(small, estimate))
            slopes = slopes.T if term.scalar else slopes
            spread = slopes * assumed * slopes.T
        return Relation(centre, "=", filled(term.shape, 0)), spread

    def _aggregates(self, term: Term) -> bool:
        """Whether it moves as the sample grows."""
        if isinstance(term, t.Expectation):
            return False
        own = isinstance(term, t.Total) and term.index.axis == self.axis
        own |= isinstance(term, t.Times) and self._contracts(term)
        own |= isinstance(term, t.Value) and term.random and self.axis not in term.variable.axes
        return own or term is Count(self.axis) or any(map(self._aggregates, term.parts))

    def _contracts(self, term: t.Times) -> bool:
        return self.axis in term.left.columns and not term.right.scalar

    def _order(self, term: Term) -> Fraction:
        """The power of n that it grows with, at most. The rest is smaller by whole powers."""
        match term:
            case t.Expectation() if self._aggregates(term.body):
                raise OutOfReach(NOT_SMOOTH)
            case t.Table(_, Index(_, down), Index(_, across)) if down == across == self.axis:
                raise OutOfReach(NOT_SMOOTH)
            case _ if not self._aggregates(term):
                found = outline(term)
                if "trend" in found.notes or any(
                    x == self.axis for x, _ in found.reached | found.shifts
                ):
                    raise OutOfReach(NOT_SMOOTH)
                if any(
                    isinstance(p, t.Table) and p.rows == p.columns == (self.axis,)
                    for p in descend(term)
                ):
                    raise OutOfReach(NOT_SMOOTH)
                return Fraction(0)
            case Count():
                return Fraction(1)
            case t.Value():
                if any(map(self._aggregates, term.positions)):
                    raise OutOfReach(NOT_SMOOTH)
                return Fraction(0)
            case t.Total(index, body, None, None):
                return self.order(body) + (index.axis == self.axis)
            case t.Times(left, right) if left.columns == (self.axis,) or not self._contracts(term):
                return self.order(left) + self.order(right) + self._contracts(term)
            case t.Plus(parts):
                orders = [self.order(part) for part in parts]
                if all((order - orders[0]).denominator == 1 for order in orders):
                    return max(orders)
            case t.Power(base, t.Number(exponent)):
                if exponent < 0 or exponent.denominator > 1:
                    self._require_regular(base)
                return self.order(base) * exponent
            case t.Function(name, operands) if name in ("log", "exp") or name not in t.FUNCTIONS:
                if not any(map(self.order, operands)):
                    if name == "log":
                        self._require_regular(operands[0])
                    return Fraction(0)
            case t.Table(body) | t.Entry(body) | t.Transposed(body) | t.Derivative(body):
                return self.order(body)
            case t.Blocks() if len(orders := [*{*map(self.order, term.parts)}]) == 1:
                return orders[0]
            case t.Solution(unknowns, conditions):
                self._require_regular(t.At(_jacobian(term), unknowns, term), self.order(conditions))
                return Fraction(0)
            case t.At(body, _, point) if not self.order(point):
                return self.order(body)
        raise OutOfReach(NOT_SMOOTH)

    def _require_regular(self, base: Term, order: Fraction | None = None) -> None:
        """A root, a log or an inverse is smooth only away from zero."""
        if base.random:
            if any(index.axis == self.axis for index in base.indices):
                raise OutOfReach(NOT_SMOOTH)
            scaled = self.limit(
                base / Count(self.axis) ** (self.order(base) if order is None else order)
            )
            zero = Relation(scaled if scaled.scalar else t.Determinant(scaled), "=", ZERO)
            if not evaluator.test(zero, self.rest, 2).failed:
                raise OutOfReach("it divides by what tends to zero")

    def _influence(self, term: Term, row: Index) -> Term | None:
        """Its derivative with respect to the weight of one row. None stands for zero."""
        if not self._aggregates(term):
            return None
        moved = {part: self._influence(part, row) for part in term.parts}

        def change(part: Term) -> Term:
            return part if isinstance(part, Index) else moved[part] or filled(part.shape, 0)

        match term:
            case Count():
                return ONE
            case t.Total(index, body):
                own = [placed(body, {index: row})] if index.axis == self.axis else []
                return added(own + [t.Total(index, inner) for inner in [moved[body]] if inner])
            case t.Times(left, right):
                parts = [change(left) * right] if moved[left] else []
                parts += [left * change(right)] if moved[right] else []
                if self._contracts(term):
                    parts.append(row_of(left.T, (0, row)) * row_of(right, (0, row)).T)
                return added(parts)
            case t.Power(base, t.Number(power)) if base.scalar:
                return power * base ** (power - 1) * change(base)
            case t.Power(base, exponent) if exponent is t.lift(-1):
                return -term * change(base) * term
            case t.Function("log", (operand,)):
                return change(operand) / operand
            case t.Function("exp", (operand,)):
                return change(operand) * term
            case t.Entry(body, block, down, across):
                return t.Entry(change(body), block, down, across)
            case t.Derivative(body, unknown):
                return t.Derivative(change(body), unknown)
            case t.Plus() | t.Table() | t.Blocks() | t.Transposed():
                return rebuilt(term, change)
            case t.Solution(unknowns, conditions):
                return -t.At(_jacobian(term) ** -1 * change(conditions), unknowns, term)
            case t.At(body, unknowns, point) if body.scalar:
                along = t.At(gradient(body, unknowns), unknowns, point).T * change(point)
                return t.At(change(body), unknowns, point) + along
        raise OutOfReach(NOT_SMOOTH)


def _jacobian(solution: t.Solution) -> Term:
    return gradient(solution.conditions, solution.unknowns)
