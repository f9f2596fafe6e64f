"""The derivation's system and its elimination, printed as Python."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from sympy import Expr, Indexed, KroneckerDelta, Sum, Symbol
from sympy.printing.str import StrPrinter

from derive.derivation.pipeline import Derivation, derive_estimates
from derive.derivation.symbols import S, W, Y, b, family_of, gamma, j, mu, n, penalty, q
from derive.derivation.system import Step
from derive.model.model import Model

WRITTEN_OUT = 10
"""Past this many regressors, straight-line code is long and gains little on LAPACK."""

LETTERS = {b: "x", gamma: "z", mu: "r"}


def formulas_source(model: Model, k: int, instruments: int) -> str:
    """For these numbers of columns, which categories may make more than the model's terms."""
    derivation = derive_estimates(
        replace(
            model,
            regressors=model.regressors[:1] * k,
            instruments=model.instruments and model.instruments[:1] * instruments,
        )
    )
    return f"{_general_source(derivation)}\n\n{_written_out_source(derivation, k)}"


def _general_source(derivation: Derivation) -> str:
    """`FAMILIES`, `equations` and `intercept_from`, as the kernel's `Formulas` takes them."""
    system = derivation.system
    own = [LETTERS[unknown] for unknown, _ in system.families]
    # A slope's equation belongs to an instrument, if that is what its right side is about.
    rows = [
        next((family_of(moment.args[0])[0] for moment in right.atoms(S)), letter)
        for right, letter in zip(system.rights, own, strict=True)
    ]
    show = _BlockPrinter().doprint
    matrix = "".join(f"        [{', '.join(map(show, row))}],\n" for row in system.blocks)
    source = f'''FAMILIES = {tuple(map(str.__add__, rows, own))!r}
"""For each block of equations: the letter of its rows, and of its unknowns."""


def equations(m):
    """The normal equations for any k, as blocks of a matrix and of its right side."""
    matrix = [
{matrix}    ]
    return matrix, [{", ".join(map(show, system.rights))}]
'''
    if derivation.intercept is None:
        return source + "\n\nintercept_from = None\n"
    return source + f"\n\ndef intercept_from(m, b, mu):\n    return {show(derivation.intercept)}\n"


class _Printer(StrPrinter):  # type: ignore[misc]
    printmethod = None  # Otherwise SymPy's indexed symbols would print themselves.


class _BlockPrinter(_Printer):
    """A typical entry as the whole block: the index `down` runs down, and any other across."""

    def __init__(self, down: Symbol = j) -> None:
        super().__init__()
        self.down = down

    def _turned(self, text: str, index: Expr | None) -> str:
        return text if index == self.down else f"{text}.mT"

    def _print_S(self, moment: Expr) -> str:
        (first, index), (second, _) = map(family_of, moment.args)
        return self._turned(f'm.S("{first}", "{second}")', index)

    def _print_Mean(self, moment: Expr) -> str:
        letter, index = family_of(moment.args[0])
        return self._turned(f'm.mean("{letter}")', index)

    def _print_Indexed(self, entry: Indexed) -> str:
        name = {b: "b", mu: "mu", q: "m.q"}.get(entry.base)
        return self._turned(name or ("m.R0" if entry.indices[1] == 0 else "m.R"), entry.indices[0])

    def _print_Symbol(self, symbol: Symbol) -> str:
        return {penalty: "m.penalty", n: "m.n", W: "m.W"}[symbol]

    def _print_KroneckerDelta(self, _: KroneckerDelta) -> str:
        return 'm.identity("x")'

    def _print_Sum(self, total: Sum) -> str:
        return (
            f"({_BlockPrinter(total.variables[0]).doprint(total.function)}).sum(-2, keepdims=True)"
        )


def _written_out_source(derivation: Derivation, k: int) -> str:
    """`written_out`, the kernel's `Solution` for k regressors; None where it would not pay."""
    regression = derivation.regression
    # Other systems need their pivots searched for, or a sandwich for their variances.
    if k > WRITTEN_OUT or not regression.projection:
        return "written_out = None\n"
    lines = "\n".join(f"    {line}".rstrip() for line in _steps(derivation, k))
    return f'''def written_out(sums, origin, influences=False):
    """The same equations for k = {k}, solved by elimination; floats, fractions or arrays alike.

    Each column is measured from its `origin`, and `sums` are those of the columns' products.
    """
{lines}
'''


def _steps(derivation: Derivation, k: int) -> Iterator[str]:
    system, show, centred = derivation.system, _Scalars().doprint, derivation.regression.intercept
    slopes = [str(place) for place in range(1, k + 1)]
    columns = [*slopes, "y"]

    yield "("
    yield f"    (W, {', '.join(f'sum_{c}' for c in columns)}),"
    for row, first in enumerate(columns, 1):
        yield f"    ({'_, ' * row}{', '.join(f'sum_{first}_{c}' for c in columns[row - 1 :])}),"
    yield ") = sums"
    if centred:
        yield f"_, {', '.join(f'origin_{c}' for c in columns)} = origin"
        yield from ("", "# The means, and the sums of squares and products about them")
        yield from (f"mean_{c} = sum_{c} / W" for c in columns)
    for row, first in enumerate(columns):
        for second in columns[row:]:
            correction = f" - mean_{first}*sum_{second}" * centred
            yield f"S_{first}_{second} = sum_{first}_{second}{correction}"

    yield from ("", "# The slopes, by elimination in place and back substitution")
    yield from (f"{show(name)} = {show(value)}" for name, value in system.elimination)
    yield f"rss = {show(derivation.listed(derivation.rss))}"
    yield from ("", "# The inverse of S, which times σ² is the slopes' covariance")
    yield from (
        f"{show(name)} = {show(value)}"
        for name, value in _needed(system.inverse_steps, chain(*system.inverse))
    )
    inverse = [list(map(show, row)) for row in system.inverse]
    estimates, variances = [f"b_{c}" for c in slopes], [inverse[c][c] for c in range(k)]
    vifs = [f"{variance}*sum_{c}_{c}" for c, variance in zip(slopes, variances, strict=True)]

    if centred:
        intercept = show(derivation.listed(derivation.intercept))
        yield from ("", "# The intercept: first from the origin, then from zero")
        yield f"level = {intercept}"
        yield from (f"bar_{c} = mean_{c} + origin_{c}" for c in columns)
        yield f"a = {intercept.replace('mean_', 'bar_')}"
        yield "c_a = 1/W"
        for row, c in enumerate(slopes):
            earlier = " + ".join(f"{inverse[row][m]}*bar_{m + 1}" for m in range(row))
            doubled = f" + 2*({earlier})" * bool(row)
            yield f"c_a = c_a + bar_{c}*({inverse[row][row]}*bar_{c}{doubled})"
        estimates, variances = ["a", *estimates], ["c_a", *variances]
    else:
        yield "level = 0*W"

    yield from (
        "",
        "# How far rounding errors are magnified, and how large the terms that cancel are",
    )
    yield f"inflation = {' + '.join(['W/W', *(f'({vif} - 1)' for vif in vifs)])}"
    yield f"size = {' + '.join(['sum_y_y', *(f'b_{c}*b_{c}*sum_{c}_{c}' for c in slopes)])}"
    yield from ("", "# How far each of the response's sums moves each coefficient", "table = None")
    yield "if influences:"
    yield from (f"    {line}" for line in _influences(inverse, centred))
    listed = f"[{', '.join(estimates)}], [{', '.join(variances)}]"
    yield f"return {listed}, level, rss, {show(S(Y, Y))}, inflation, size, table"


def _influences(inverse: list[list[str]], centred: bool) -> Iterator[str]:
    """The slopes are the inverse times S_xy, in which Σy enters through the means."""

    def less(first: str, letter: str, entries: Iterable[str]) -> str:
        return first + "".join(f" - {letter}_{m}*{entry}" for m, entry in enumerate(entries, 1))

    rows = [[f"d_{c}", *row] for c, row in enumerate(inverse, 1)]
    yield from (f"{d} = {less('0', 'mean', row) if centred else '0*W'}" for d, *row in rows)
    if centred:
        firsts = ["1/W", *["0"] * len(rows)]
        rows.insert(0, [less(f, "bar", (row[m] for row in rows)) for m, f in enumerate(firsts)])
    yield from ("table = [", *(f"    [{', '.join(row)}]," for row in rows), "]")


def _needed(steps: Sequence[Step], results: Iterable[Expr]) -> list[Step]:
    wanted, kept = set(results), []
    for name, value in reversed(steps):
        if name in wanted:
            wanted |= value.free_symbols
            kept.append((name, value))
    return kept[::-1]


class _Scalars(_Printer):
    def _as_ordered_terms(self, total: Expr, order: Any = None) -> list[Expr]:
        """What is added comes before what is taken away."""
        return sorted(total.as_ordered_terms(), key=lambda term: term.could_extract_minus_sign())

    def _print_Symbol(self, symbol: Symbol) -> str:
        """S is made triangular in place, so that a stack's earlier values leave the cache."""
        return re.sub(r"^s(_\d+_\d+)_\d+$", r"S\1", symbol.name)

    def _column(self, column: Any) -> str:
        letter, position = family_of(column)
        return str(position or letter)

    def _print_S(self, moment: Expr) -> str:
        return "_".join(["S", *map(self._column, moment.args)])

    def _print_Mean(self, moment: Expr) -> str:
        return f"mean_{self._column(moment.args[0])}"

    def _print_Indexed(self, slope: Indexed) -> str:
        return f"{slope.base}_{slope.indices[0]}"
