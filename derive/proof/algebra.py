"""The normal form of a quantity: a rational function of n, means, moments and parameters.

Every variable is its mean plus a deviation, so S_jk is a single indeterminate. A claim holds
for every n and every data set when its two sides have the same normal form.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from operator import add, mul

from derive.calculus.decision import OutOfReach
from derive.model import glossary
from derive.model.quantity import (
    FRESH,
    ONE,
    ROW,
    Across,
    Applied,
    AtSolution,
    Constant,
    Estimate,
    Expectation,
    FreshError,
    K,
    Observed,
    Parameter,
    Plus,
    Precision,
    Quantity,
    Raised,
    Regression,
    SameRow,
    Size,
    Slope,
    Times,
    Total,
    Width,
    at,
    descend,
    lift,
)
from derive.proof.across import sum_across
from derive.proof.differentiate import at_solution, differentiate
from derive.proof.estimates import Estimates
from derive.proof.expectation import Expectations
from derive.proof.field import (
    BEYOND,
    LARGEST_POWER,
    TOO_MUCH,
    Atom,
    Field,
    Polynomial,
    Rational,
    used,
)
from derive.proof.signs import Signs
from derive.proof.sums import Summand, Sums, collected, constant


@dataclass(frozen=True)
class Setting:
    """What has to be known of a claim before its first quantity is expanded.

    divisors, radicands  variables that are divided by, or put under a root, row by row;
                         they are not centred, so that x/x is 1 and √x √x is x
    divides              whether anything at all is divided by, row by row
    drawn                responses over which an expectation is taken
    """

    regressions: tuple[Regression, ...]
    divisors: frozenset[str]
    radicands: frozenset[str]
    drawn: frozenset[str]
    divides: bool
    conditions: tuple[Quantity, ...] = ()

    @staticmethod
    def of(quantities: tuple[Quantity, ...], conditions: tuple[Quantity, ...] = ()) -> Setting:
        parts = list(descend(*quantities, *conditions, through_regressions=True))
        regressions = [part for part in parts if isinstance(part, Regression)]
        regressions.sort(key=lambda r: (not r.symbolic, -len(r.regressors), r.ordinary))
        below = [p.base for p in parts if isinstance(p, Raised) and p.exponent < 0 and p.base.rows]
        under = [p.argument for p in parts if isinstance(p, Applied) and p.function == "sqrt"]
        return Setting(
            tuple(regressions),
            frozenset().union(*map(_bare, below)),
            frozenset(part.name for part in under if isinstance(part, Observed)),
            frozenset(p.population.response.name for p in parts if isinstance(p, Expectation)),
            bool(below),
            conditions,
        )


class Algebra:
    """With a `parent`, it redefines the variables in `own` and leaves the rest to that."""

    def __init__(self, setting: Setting, sums: Sums, parent: Algebra | None = None) -> None:
        self.setting, self.sums, self.field, self.parent = setting, sums, sums.field, parent
        self.own: dict[str, Quantity] = {}
        self.estimates = Estimates(self)
        self.expectations: Expectations = parent.expectations if parent else Expectations(self)
        self._expanded: dict[Quantity, Summand] = {}

    @staticmethod
    def start(setting: Setting, room: int) -> Algebra:
        algebra = Algebra(setting, Sums(Field(room)))
        algebra.estimates.adopt(setting.regressions)
        for condition in setting.conditions:
            algebra.assume(condition)
        return algebra

    def redefining(self, name: str, column: Quantity) -> Algebra:
        child = Algebra(self.setting, self.sums, self)
        child.own[name] = column
        return child

    @cached_property
    def signs(self) -> Signs:
        largest = self.setting.regressions[:1]
        fewest = glossary.coefficient_count(largest[0]) if largest else lift(1)
        return Signs(self.sums, self.value(fewest).numerator)

    def value(self, quantity: Quantity) -> Rational:
        """The normal form. Rows that no sum binds are taken to be different rows."""
        if quantity.rows:
            match quantity:
                case Plus(terms):
                    return reduce(add, map(self.value, terms))
                case Times(factors):
                    return reduce(mul, map(self.value, factors))
                case Raised(base, exponent):
                    return self.value(base) ** exponent
                case Applied(function, argument):
                    return self._applied(function, self.value(argument), quantity)
        return self.sums.flat(self.expand(quantity))

    def assume(self, zero: Quantity) -> None:
        """Solve a condition for an indeterminate, where that divides by nothing that may vanish."""
        polynomial = self.value(zero).numerator
        content, factors = polynomial.factor()
        open_factors = [
            f for f, _ in factors if not self.signs.strictly_positive(self.field.whole(f))
        ]
        if len(open_factors) > 1:  # a sum of squares is not what a condition sets to zero
            open_factors = [f for f in open_factors if not self.signs.of(self.field.whole(f))]
        if content and len(open_factors) == 1:
            for index in reversed(used(open_factors[0])):
                _, *slopes = self.field.by_power(open_factors[0], index)
                if len(slopes) == 1 and index not in self.field.squares:
                    slope = self.field.whole(slopes[0])
                    if self.signs.strictly_positive(slope) or self.signs.strictly_positive(-slope):
                        self.field.solve(open_factors[0], index)
                        break
        self.forget()

    def forget(self) -> None:
        """Drop what was expanded before an indeterminate was solved for."""
        self._expanded.clear()
        self.estimates.forget()
        self.expectations.forget()

    def expand(self, quantity: Quantity) -> Summand:
        if (summand := self._expanded.get(quantity)) is None:
            if self.parent and quantity.variables.isdisjoint(self.own):
                return self.parent.expand(quantity)
            summand = self._expanded[quantity] = self._expand(quantity)
        return summand

    def _expand(self, quantity: Quantity) -> Summand:
        sums = self.sums
        match quantity:
            case Plus(terms):
                return collected(item for term in terms for item in self.expand(term).items())
            case Times(factors):
                divides = quantity.rows and self.setting.divides
                return reduce(
                    sums.product, map(self.expand, _cancelled(factors) if divides else factors)
                )
            case Observed(name, row) if name in self.own:
                return self.expand(at(self.own[name], row))
            case Observed():
                return self._observed(quantity)
            case Total(row, body):
                return sums.total(self.expand(body), row)
            case Raised(base, exponent) if base.rows and (exponent > 0 or not _named(base.rows)):
                return self._power(base, exponent)
            case Applied(function, argument) if argument.rows:
                return self._row_function(function, argument, quantity)
            case SameRow(first, second):
                return sums.same_row(first, second)
            case Across(letter, body):
                return sum_across(self.expand(body), letter, sums, self.value(K))
            case Expectation(body, population):
                return self.expectations.of(body, population)
            case Slope(body, parameter):
                return self.expand(differentiate(body, parameter))
            case AtSolution(body, regression):
                return self.expand(at_solution(body, regression))
        return constant(self._scalar(quantity))

    def _scalar(self, quantity: Quantity) -> Rational:
        field = self.field
        match quantity:
            case Constant(value):
                return field.number(value)
            case Size():
                return self.sums.n
            case Width():
                return field.atom(Atom(("k",), lambda: K, positive=True))
            case Parameter(name, position, positive):
                return field.atom(Atom(("parameter", name, position), lambda: quantity, positive))
            case FreshError():
                return field.atom(Atom(("fresh", quantity), lambda: quantity, random=True))
            case Raised(base, exponent):
                return self.value(base) ** exponent
            case Applied(function, argument):
                return self._applied(function, self.value(argument), quantity)
            case Estimate(regression, position):
                return self.estimates.coefficient(regression, position)
            case Precision(regression, first, second):
                return self.estimates.precision(regression, first, second)
        raise TypeError(quantity)

    def _observed(self, observed: Observed) -> Summand:
        sums, name, row = self.sums, observed.name, observed.row
        column = at(observed, ROW, row)
        key = (name, observed.position, observed.domain)
        family = None if observed.position is None else name
        if observed.domain in ("binary", "error", "residual"):
            kind = "plain" if observed.domain == "residual" else observed.domain
            return sums.value(sums.variable(key, self.estimates.meaning(column), kind), row)
        if observed.domain == "index":
            if row == "n" or row.isdigit():
                return constant(sums.n if row == "n" else self.field.number(int(row)))
            return sums.value(sums.variable(key, column, "index"), row)
        if observed.domain == "positive" or name in self.setting.radicands:
            return sums.value(sums.variable(key, column, "root", family, observed.position), row, 2)
        if name in self.setting.divisors or name in self.estimates.uncentred:
            return sums.value(sums.variable(key, column, "plain", family, observed.position), row)
        variable = sums.variable(key, glossary.deviation(column), "centred", family, key[1])
        mean = self.field.atom(Atom(("mean", variable.name), lambda: glossary.mean(column)))
        return constant(mean) | sums.value(variable, row)

    def _power(self, base: Quantity, exponent: int) -> Summand:
        summand = self.expand(base)
        if abs(exponent) > LARGEST_POWER:
            raise OutOfReach(TOO_MUCH)
        if exponent < 0:
            factors = next(iter(summand), ())
            kinds = {name[0] == "=" or self.sums.variables[name].kind for _, name, _ in factors}
            if len(summand) == 1 and kinds <= {"plain", "root", "centred", "index"}:
                inverse = tuple((row, name, -power) for row, name, power in factors)
                summand = {inverse: summand[factors] ** -1}
            else:
                summand = self._opaque("inverse", base, base**-1)
        return reduce(self.sums.product, [summand] * abs(exponent), constant(self.field.one))

    def _row_function(self, function: str, argument: Quantity, meaning: Quantity) -> Summand:
        summand = self.expand(argument)
        if function == "sqrt" and len(summand) == 1:
            ((factors, coefficient),) = summand.items()
            variables = self.sums.variables
            if all(
                n in variables and variables[n].kind == "root" and p % 2 == 0 for _, n, p in factors
            ):
                halved = tuple((row, name, power // 2) for row, name, power in factors)
                return {halved: self.signs.root(coefficient, self.quantity)}
        return self._opaque(function, argument, meaning)

    def _opaque(self, function: str, argument: Quantity, meaning: Quantity) -> Summand:
        """log x, or 1/(1 − h), is one more variable."""
        self._refuse_unknown(argument)
        if len(argument.rows) > 1:
            raise OutOfReach("it takes a function of two rows at once")
        (row,) = argument.rows
        if any(isinstance(getattr(part, "position", 0), str) for part in descend(argument)):
            raise OutOfReach("it takes a function of a typical regressor")
        form = frozenset((m, str(v)) for m, v in self.expand(at(argument, ROW, row)).items())
        return self.sums.value(self.sums.variable((function, form), at(meaning, ROW, row)), row)

    def _applied(self, function: str, argument: Rational, meaning: Quantity) -> Rational:
        self._refuse_unknown(meaning)
        if function in ("sqrt", "abs"):
            return self.signs.root(argument if function == "sqrt" else argument**2, self.quantity)
        return self.field.atom(Atom((function, str(argument)), lambda: meaning, function == "exp"))

    def _refuse_unknown(self, argument: Quantity) -> None:
        """A new indeterminate would hide that it is random."""
        drawn = self.parent and argument.variables & self.own.keys()
        if drawn or FRESH in argument.variables:
            raise OutOfReach(BEYOND)

    def quantity(self, polynomial: Polynomial) -> Quantity:
        """A polynomial as a quantity again."""
        terms = []
        for powers, coefficient in polynomial.to_dict().items():
            meanings = ((self.field.atoms[i].meaning(), int(p)) for i, p in enumerate(powers) if p)
            factors = [meaning if power == 1 else meaning**power for meaning, power in meanings]
            if coefficient != 1 or not factors:
                factors.insert(0, lift(Fraction(int(coefficient))))
            terms.append(factors[0] if len(factors) == 1 else Times(tuple(factors)))
        return terms[0] if len(terms) == 1 else Plus(tuple(terms))


def _named(rows: frozenset[str]) -> bool:
    """Whether they are all particular rows, over which no sum can run."""
    return all(row == "n" or row.isdigit() for row in rows)


def _bare(divisor: Quantity) -> set[str]:
    """The variables of a divisor that is a plain product of them."""
    match divisor:
        case Observed(name):
            return {name}
        case Times() | Raised():
            return set().union(*(_bare(p) for p in divisor.parts if isinstance(p, Quantity)))
    return set()


def _cancelled(factors: tuple[Quantity, ...]) -> list[Quantity]:
    """(1 − h) times the square of e/√(1 − h) is e²."""
    powers: dict[Quantity, int] = defaultdict(int)

    def gather(factor: Quantity, power: int) -> None:
        match factor:
            case Times(parts):
                for part in parts:
                    gather(part, power)
            case Raised(base, exponent) if abs(power * exponent) <= LARGEST_POWER:
                gather(base, power * exponent)
            case Applied("sqrt", square) if power % 2 == 0:
                gather(square, power // 2)
            case _:
                powers[factor] += power

    gather(Times(factors), 1)
    return [ONE, *(base if p == 1 else base**p for base, p in powers.items() if p)]
