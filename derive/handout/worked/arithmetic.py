"""A calculation that a reader can follow on a calculator.

Every value is kept exactly. Each is printed with the fewest digits, from a minimum up, for which
the printed operands give the printed result, to its last digit. So digits are added just
where terms cancel.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Context, Decimal
from fractions import Fraction

from derive.formula.tree import (
    Add,
    Bracket,
    Chain,
    Minus,
    Node,
    Number,
    Power,
    Product,
    Ratio,
    Root,
    children,
    equation,
    map_children,
)
from numeric import exact

Values = Mapping[Node, Fraction]

IN_FULL = 12
"""A decimal that ends within this many digits is not rounded."""
WHOLE_DIGITS = 7
"""A rounded number with more digits than this before its point gets a power of ten."""
MOST_DIGITS = 60
MOST_PLACES = 8
"""A column that needs more decimals than this gets powers of ten."""
HALF = Fraction(1, 2)


@dataclass(frozen=True)
class Step:
    """`work` gives the results from the operands, whether those are exact or rounded."""

    operands: tuple[Node, ...]
    results: tuple[Node, ...]
    work: Callable[[Values], Sequence[Fraction]]


@dataclass
class Calculation:
    """Values are known by the formula that names them. State them all, then `settle` the digits."""

    least_digits: int
    values: dict[Node, Fraction] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    digits: dict[Node, int] = field(default_factory=dict)
    rough: set[Node] = field(default_factory=set)
    """Results of rounded operands. One that happens to be long and exact is rounded even so."""

    def compute(self, name: Node, formula: Node) -> None:
        self._take(Step(self._known_in([formula]), (name,), lambda known: [value(formula, known)]))

    def solve(self, equations: Sequence[Chain], unknowns: Sequence[Node]) -> None:
        """Linear equations, as many as there are unknowns."""
        zeros = [Add((chain.members[0], Minus(chain.members[-1]))) for chain in equations]

        def work(known: Values) -> list[Fraction]:
            def gaps(unit: Node | None) -> list[Fraction]:
                trial = {**known, **{unknown: Fraction(unknown == unit) for unknown in unknowns}}
                return [value(zero, trial) for zero in zeros]

            base = gaps(None)
            columns = [[a - b for a, b in zip(base, gaps(u), strict=True)] for u in unknowns]
            return exact.solve(columns, base)

        self._take(Step(self._known_in(zeros), tuple(unknowns), work))

    def settle(self) -> None:
        """From the last step back, since a result's digits decide those of its operands."""
        before = None
        while before != self.digits:  # an operand's extra digits can undo a lucky cancellation
            before = dict(self.digits)
            for step in reversed(self.steps):
                # No digits in the operands can decide a result that lies half-way between two.
                while self._miss(step, ()) == HALF and self._miss(step, step.operands) > HALF:
                    self.digits |= {name: self.digits_of(name) + 1 for name in step.results}
                while self._miss(step, step.operands) > HALF and (coarse := self._coarsest(step)):
                    self.digits |= {name: self.digits_of(name) + 1 for name in coarse}

    def number(self, name: Node) -> Node:
        return written(shown := self._printed(name), exact=shown == self.values[name])

    def substituted(self, formula: Node, keeping: Collection[Node] = ()) -> Node:
        """The formula with a number for each name, except those that it is `keeping`."""
        if formula in self.values and formula not in keeping:
            return self.number(formula)
        match changed := map_children(formula, lambda part: self.substituted(part, keeping)):
            case Product(factors) if any(factor in keeping for factor in factors):
                return _number_first(factors, keeping)
            case Product(factors):
                return Product(factors, "×")
            case Add(terms) if keeping:
                return Add(tuple(map(_with_one_sign, terms)))
            case Add(terms):
                return Add((terms[0], *map(_as_written, terms[1:], children(formula)[1:])))
            case Bracket(Number() as number):
                return number
        return changed

    def worked(self, name: Node, formula: Node) -> Chain:
        """name = formula = the formula in numbers = the result."""
        in_numbers = [] if formula in self.values else [self.substituted(formula)]
        return equation(*dict.fromkeys((name, formula, *in_numbers, self.number(name))))

    def _take(self, step: Step) -> None:
        self.values |= zip(step.results, step.work(self.values), strict=True)
        self.steps.append(step)
        self.rough.update(step.results if self._rounded_in(step) else ())

    def _known_in(self, formulas: Iterable[Node]) -> tuple[Node, ...]:
        return tuple(
            name
            for formula in formulas
            for name in ([formula] if formula in self.values else self._known_in(children(formula)))
        )

    def digits_of(self, name: Node) -> int:
        return self.digits.get(name, self.least_digits)

    def _coarsest(self, step: Step) -> list[Node]:
        """The operand whose rounding matters most or, in a system, those with the fewest digits."""
        rough = [name for name in self._rounded_in(step) if self.digits_of(name) < MOST_DIGITS]
        if rough and not step.results[1:]:
            return [max(rough, key=lambda name: self._miss(step, [name], exact=True))]
        fewest = min(map(self.digits_of, rough), default=0)
        return [name for name in rough if self.digits_of(name) == fewest]

    def _rounded_in(self, step: Step) -> list[Node]:
        return [name for name in step.operands if self._printed(name) != self.values[name]]

    def _printed(self, name: Node) -> Decimal:
        in_full = WHOLE_DIGITS if name in self.rough else IN_FULL
        return rounded(self.values[name], self.digits_of(name), in_full)

    def _miss(self, step: Step, printed: Iterable[Node], exact: bool = False) -> Fraction | float:
        """How far off the results are, in their last digit, with these operands as printed.

        That is from the results as printed, or from the `exact` ones.
        """
        exactly = {name: self.values[name] for name in step.operands}
        try:
            results = step.work(exactly | {name: Fraction(self._printed(name)) for name in printed})
        except (ZeroDivisionError, ValueError):  # rounding has made the step impossible
            return math.inf
        misses = []
        for name, result in zip(step.results, results, strict=True):
            shown = self._printed(name)
            # An exact result that is short, 0 included, must still come out to so many digits.
            last = min(-_places(shown), shown.adjusted() - self.digits_of(name) + 1)
            target = self.values[name] if exact else Fraction(shown)
            misses.append(abs(result - target) / Fraction(10) ** last)
        return max(misses)


def value(formula: Node, known: Values) -> Fraction:
    if formula in known:
        return known[formula]
    match formula:
        case Number():
            return formula.value
        case Add(terms):
            return sum((value(term, known) for term in terms), Fraction(0))
        case Minus(body):
            return -value(body, known)
        case Product(factors):
            return math.prod((value(factor, known) for factor in factors), start=Fraction(1))
        case Ratio(top, bottom):
            return value(top, known) / value(bottom, known)
        case Power(base, exponent):
            return value(base, known) ** int(value(exponent, known))
        case Bracket(body):
            return value(body, known)
        case Root(body):
            square = value(body, known)
            scale = square.denominator * 10**MOST_DIGITS
            return Fraction(math.isqrt(int(square * scale**2)), scale)
    raise KeyError(formula)


def rounded(number: Fraction, digits: int, in_full: int = IN_FULL) -> Decimal:
    """To so many significant digits, but never to a whole number, which would pass for exact."""
    above, below = Decimal(number.numerator), Decimal(number.denominator)
    full = Context(prec=max(digits, in_full)).divide(above, below)
    whole = number.denominator == 1 and abs(number) < 10**16 and in_full == IN_FULL
    if full == number or whole:
        return above if number.denominator == 1 else full
    if full.adjusted() < WHOLE_DIGITS:
        digits = max(digits, full.adjusted() + 2)
    short = Context(prec=digits).divide(above, below)
    return short.quantize(
        Decimal(1).scaleb(short.adjusted() - digits + 1), context=Context(prec=2 * digits)
    )


def numeral(number: Fraction, digits: int) -> Node:
    shown = rounded(number, digits)
    return written(shown, exact=shown == number)


def aligned(numbers: Sequence[Fraction], digits: int, totalled: bool = False) -> list[Node]:
    """A column of exact numbers, with all the decimals that any has, or else those that its
    largest needs. One that is `totalled` ends in its sum, which keeps its own digits too.
    """
    shown = [rounded(number, digits) for number in numbers]
    largest = max(shown[:-1] if totalled else shown, key=abs)
    deciding = shown if shown == list(numbers) else [largest, *shown[-1:] * totalled]
    places = max(map(_places, deciding))
    if 0 <= places <= IN_FULL and largest.adjusted() <= 15:
        if not any(
            n != s and abs(n) * 10**places < 100 for n, s in zip(numbers, shown, strict=True)
        ):
            return [fixed(number, places) for number in numbers]
        return [cell for (cell,) in column(numbers, digits)]
    return [numeral(number, digits) for number in numbers]


def reported(numbers: Sequence[Fraction], digits: int) -> list[tuple[Node, ...]]:
    """A column of results that nothing is worked from: exact only if all of them are short."""
    if all(rounded(number, digits, digits) == number for number in numbers):
        return [(cell,) for cell in aligned(numbers, digits)]
    return column(numbers, digits)


def column(numbers: Iterable[float | Fraction], digits: int = 4) -> list[tuple[Node, ...]]:
    """Cells with one number of decimals: enough for the largest to have so many digits, and the
    smallest three. If that takes too many, all get powers of ten. What is not finite is left empty.
    """
    cells = [Fraction(number) if math.isfinite(number) else None for number in numbers]
    sizes = [rounded(abs(cell), digits, digits).adjusted() for cell in cells if cell] or [0]
    places = max(digits - 1 - max(sizes), 2 - min(sizes), 1)

    def shown(cell: Fraction) -> Node:
        if places <= MOST_PLACES and max(sizes) < IN_FULL:
            return fixed(cell, places)
        text = f"{rounded(abs(cell), digits, digits):.{digits - 1}e}".replace("+", "")
        return Number("0") if not cell else Minus(Number(text)) if cell < 0 else Number(text)

    return [() if cell is None else (shown(cell),) for cell in cells]


def fixed(number: Fraction, places: int) -> Node:
    """To so many decimals, with a half rounded away from zero, as by hand."""
    size = math.floor(abs(number) * 10**places + HALF)
    text = Number(f"{Decimal(f'{size}e-{places}'):f}")
    return Minus(text) if number < 0 and size else text


def _places(number: Decimal) -> int:
    return -int(number.as_tuple().exponent)


def written(number: Decimal, exact: bool) -> Node:
    size = number.copy_abs()
    text = f"{size:f}"
    if size and not (-5 <= size.adjusted() <= 15 and (exact or "." in text)):
        text = f"{size.normalize(Context(prec=MOST_DIGITS)) if exact else size:e}".replace("+", "")
    return Minus(Number(text)) if number < 0 else Number(text)


def _number_first(factors: tuple[Node, ...], kept: Collection[Node]) -> Node:
    """5 b for b S, −5 b where the number is negative, and b where it is exactly 1."""
    first, *rest = sorted(factors, key=lambda factor: factor in kept)
    if isinstance(first, Minus):
        return Minus(_number_first((first.body, *rest), kept))
    return rest[0] if first == Number("1") and not rest[1:] else Product((first, *rest))


def _as_written(term: Node, original: Node) -> Node:
    """Adding a negative number is shown as such, so that the numbers follow the formula."""
    return Bracket(term) if isinstance(term, Minus) and not isinstance(original, Minus) else term


def _with_one_sign(term: Node) -> Node:
    match term:
        case Minus(Minus(body)):
            return body
    return term


def float_cell(number: float, digits: int) -> tuple[Node, ...]:
    """A float from the estimator. A cell is empty where there is no such number."""
    if not math.isfinite(number):
        return ()
    whole = Decimal(number).adjusted() + 1  # the digits before the point
    digits = max(digits, whole + 1) if whole <= WHOLE_DIGITS else digits
    return (written(Decimal(f"{number:.{digits - 1}e}" if number else 0), exact=not number),)
