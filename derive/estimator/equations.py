"""A criterion of the user's own, with its derivatives, as the source of the solver's `Equations`.

The user's text enters the source only as string literals and numbers.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

from sympy import (
    Abs,
    Add,
    Basic,
    Dict,
    Expr,
    Function,
    Indexed,
    Pow,
    S,
    Symbol,
    Tuple,
    cse,
    log,
    numbered_symbols,
)
from sympy.printing.str import StrPrinter

from derive.derivation.closed_form import ClosedForm, NoClosedFormError
from derive.derivation.criterion import Criterion
from derive.derivation.functions import Equal, Indicator, LogPhi, Mills
from derive.derivation.meaning import CriterionMeaning
from derive.derivation.structure import Structure, paired, unconstrained
from derive.derivation.symbols import ROW, GroupMean, i, n
from derive.model.roles import columns_in, lag_of
from derive.model.spelling import name_of
from derive.model.stated import Stated

MOST_SOLVED = 8
"""With more unknowns, a closed form is not looked for."""

_IMPORTS = """import numpy as np
from numeric.newton.equations import Equations
from numeric.newton.special import log_gamma, log_normal_cdf, logistic, mills, normal_cdf
from numeric.newton.special import polygamma, softplus
"""
_FUNCTIONS = {
    **{name: f"np.{name}" for name in ("exp", "log", "sign", "sin", "cos", "tan")},
    **{name: f"np.{name}" for name in ("sinh", "cosh", "tanh")},
    "atan": "np.arctan",
    "Abs": "np.abs",
    "Logistic": "logistic",
    "Softplus": "softplus",
    "Phi": "normal_cdf",
    "LogPhi": "log_normal_cdf",
    "Mills": "mills",
    "loggamma": "log_gamma",
    "polygamma": "polygamma",
    "Mean": "data.mean",
    "Equal": "np.equal",
    "Less": "np.less",
    "AtMost": "np.less_equal",
}


class Parts(NamedTuple):
    """The `whole` criterion, the same in its `free` unknowns, and that taken apart."""

    whole: Criterion
    free: Criterion
    tied: dict[Expr, Expr]
    structure: Structure
    outer: Expr


def parts_of(stated: Stated) -> Parts:
    whole = CriterionMeaning(stated).criterion
    free, tied = unconstrained(whole)
    stationary = paired(free) if free.moments else free
    structure = Structure(stationary.unknowns, sum(stated.margins), every_index=True)
    return Parts(whole, free, tied, structure, structure.outer(stationary.objective))


def equations_source(stated: Stated, parts: Parts | None = None) -> str:
    """It defines `criterion()`, which returns them."""
    whole, criterion, tied, structure, outer = parts or parts_of(stated)
    free, linear = criterion.unknowns, criterion.linear
    solved = None if linear or len(free) > MOST_SOLVED else _closed_form(criterion, structure)

    columns = columns_in(*filter(None, [stated.objective]), *stated.conditions)
    means = Tuple(*structure.columns.values()).atoms(GroupMean)
    places = [whole.unknowns.index(unknown) for unknown in free]
    values = [tied.get(unknown, unknown) for unknown in whole.unknowns]
    zeros = dict.fromkeys(free, S.Zero)
    goal = stated.objective and ("maximum" if stated.objective.maximum else "minimum")
    fields = {
        "text": stated.text,
        "names": stated.names,
        "variables": tuple(dict.fromkeys(map(name_of, columns))),
        "groups": tuple(sorted({mean.args[1].name for mean in means})),
        "goal": goal or "solution",
        "linear": linear,
        "delicate": any(map(adds_rounded_values, structure.columns.values())),
        "margins": stated.margins,
        "lags": tuple(sorted({lag_of(column) or 0 for column in columns})),
        "free": tuple(places),
        "starts": tuple(stated.starts[place] for place in places),
        "tied": tuple(
            (float(v.xreplace(zeros)), *(float(v.diff(u)) for u in free)) for v in values
        ),
    }
    functions = dict(_functions(structure, outer)) | ({"closed_form": solved} if solved else {})
    arguments = [f"{name}={value!r}" for name, value in fields.items()]
    arguments += (f"{name}=criterion_{name}" for name in functions)
    arguments += ["closed_form=None"] * (not solved)
    listed = "".join(f"        {argument},\n" for argument in arguments)
    made = f"def criterion():\n    return Equations(\n{listed}    )\n"
    return "\n\n".join([_IMPORTS, *(f"def criterion_{k}{v}" for k, v in functions.items()), made])


def column_function(column: Expr) -> Callable[[Any], Any]:
    """From the solver's `Readings` to the values of an expression in the data."""
    made: dict[str, Any] = {}
    exec(f"{_IMPORTS}def column{_function(['data'], column, {})}", made)
    return made["column"]  # type: ignore[no-any-return]


def _functions(structure: Structure, outer: Expr) -> Iterator[tuple[str, str]]:
    unknowns, indices = structure.unknowns, list(structure.indices)
    names, inputs = _names(structure), [*structure.columns, *indices]

    def derivatives(of: Expr, variables: Sequence[Expr]) -> Tuple:
        firsts = {p: of.diff(v) for p, v in enumerate(variables) if of.has(v)}
        pairs = combinations_with_replacement(firsts, 2)
        seconds = {(p, q): firsts[p].diff(variables[q]) for p, q in pairs}
        # Where x is 0, so is the derivative x^b log x of x^b.
        bases = {power.base for power in of.atoms(Pow) if not power.exp.is_number}
        logs = {log(x): log(x + Equal(x, 0)) for x in bases if not (x.is_number or of.has(log(x)))}
        found = ({k: v.xreplace(logs) for k, v in d.items() if v} for d in (firsts, seconds))
        return Tuple(of, *map(Dict, found))

    terms = [derivatives(body, indices) for body in structure.totals.values()]
    lines = (
        Tuple(index.offset, Dict({unknowns.index(u): m for u, m in index.multipliers.items()}))
        for index in structure.indices.values()
    )
    sizes = (Dict({p: _size(first) for p, first in firsts.items()}) for _, firsts, _ in terms)
    yield "columns", _function(["data"], Tuple(*structure.columns.values()), names)
    yield "indices", _function(structure.columns, Tuple(*lines), names)
    yield "terms", _function(inputs, Tuple(*terms), names)
    yield "sizes", _function(inputs, Tuple(*sizes), names)
    arguments = [*unknowns, *structure.totals]
    yield "outer", _function(arguments, derivatives(outer, arguments), names)


def _names(structure: Structure) -> dict[Any, str]:
    named = (*structure.columns, *structure.indices, *structure.totals)
    unknowns = {unknown: f"b{place}" for place, unknown in enumerate(structure.unknowns)}
    return unknowns | {symbol: symbol.name for symbol in named}


def _function(arguments: Iterable[Any], result: Basic, names: Mapping[Any, str]) -> str:
    """After its name. What recurs is worked out once."""
    show = _Numpy(names).doprint
    # The i of x[i − 1] is no value to share.
    shared, result = ([], result) if result.has(Indexed) else _sharing(result)
    lines = [f"{show(name)} = {show(value)}" for name, value in shared] + [f"return {show(result)}"]
    listed = ", ".join(names.get(argument, argument) for argument in arguments)
    return f"({listed}):\n" + "".join(f"    {line}\n" for line in lines)


def _sharing(result: Basic) -> tuple[list[tuple[Symbol, Expr]], Basic]:
    """SymPy finds what recurs in a list of expressions, but does not look into a table."""

    def leaves(part: Basic) -> Iterator[Expr]:
        if isinstance(part, Expr):
            yield part
        else:
            inside = part.values() if isinstance(part, Dict) else part
            yield from (leaf for each in inside for leaf in leaves(each))

    found = [leaf for leaf in dict.fromkeys(leaves(result)) if leaf.args]
    tailed = [leaf.replace(lambda e: isinstance(e, LogPhi | Mills), _with_tail) for leaf in found]
    shared, short = cse(tailed, numbered_symbols("t"))
    return shared, result.xreplace(dict(zip(found, short, strict=True)))


def _with_tail(call: Expr) -> Expr:
    """The normal tail is slow, and is the same for u and −u."""
    (u,) = call.args
    return Function(type(call).__name__)(u, Function("Phi")(-Abs(u)))


def _closed_form(criterion: Criterion, shared: Structure) -> str | None:
    """Its columns are added to those that are `shared`."""
    structure = Structure(criterion.unknowns, shared.skipped, columns=shared.columns)
    form = ClosedForm(criterion, structure)
    with suppress(NoClosedFormError):
        solution, names = form.solution, _names(structure)
        show, lines = _Numpy(names).doprint, []

        def total(body: Expr) -> str:
            return f"rows*np.mean(np.atleast_2d({show(structure.in_unknowns(body))}), -1)[:, None]"

        def define(symbol: Symbol) -> None:
            if symbol in structure.totals:
                lines.append(f"{symbol.name} = {total(structure.totals[symbol])}")
            elif symbol in form.moments:
                weight, columns = form.moments[symbol]
                means = [f"{total(weight * c)}/({total(weight)})" for c in columns]
                centred = [f"({show(c)} - {m})" for c, m in zip(columns, means, strict=True)]
                spread = f"np.sum({show(weight)}*{'*'.join(centred)}, -1)[:, None]"
                lines.append(f"{symbol.name} = {spread if columns[1:] else means[0]}")

        for unknown, value in solution.items():
            for symbol in sorted(value.free_symbols, key=str):
                define(symbol)
            lines.append(f"{names[unknown]} = {show(value)}")
        lines = [*dict.fromkeys(lines), f"return {show(Tuple(*criterion.unknowns))}"]
        listed = ", ".join(["rows", *map(show, structure.columns)])
        return f"({listed}):\n" + "".join(f"    {line}\n" for line in lines)
    return None


def _size(expression: Expr) -> Expr:
    """What it would be if none of its terms cancelled."""
    if expression.is_Add or expression.is_Mul:
        return expression.func(*map(_size, expression.args))
    return Abs(expression)


def adds_rounded_values(column: Expr) -> bool:
    """As x/z − 1 and x − x̄ do, where the subtraction would magnify an earlier rounding."""
    totals = (total for total in column.atoms(Add) if total.has(Indexed))

    def is_exact(term: Expr) -> bool:
        return bool(term.is_Integer or isinstance(term, Indexed) or isinstance(-term, Indexed))

    return any(total.args[2:] or not all(map(is_exact, total.args)) for total in totals)


class _Numpy(StrPrinter):  # type: ignore[misc]
    printmethod = None

    def __init__(self, names: Mapping[Any, str]) -> None:
        super().__init__()
        self.names = {**names, n: "data.n", i: "data.row_numbers", ROW: "data.row_numbers"}

    def _print_Symbol(self, symbol: Symbol) -> str:
        return self.names.get(symbol, symbol.name)

    _print_Dummy = _print_Symbol

    def _print_Indexed(self, value: Indexed) -> str:
        lag = -value.indices[0].xreplace({i: S.Zero, ROW: S.Zero})
        return f"data.column({value.base.name!r}{f', {lag}' if lag else ''})"

    def _print_Function(self, call: Expr) -> str:
        name, arguments = type(call).__name__, self.stringify(call.args, ", ")
        if name == "gamma":
            return f"np.exp(log_gamma({arguments}))"
        if isinstance(call, Indicator):
            return f"np.where({_FUNCTIONS[name]}({arguments}), 1.0, 0.0)"
        return f"{_FUNCTIONS[name]}({arguments})"

    def _print_GroupMean(self, mean: Expr) -> str:
        return f"data.group_mean({self._print(mean.args[0])}, {mean.args[1].name!r})"

    def _print_MinMaxBase(self, call: Expr) -> str:
        first, *others = call.args
        name = f"np.{type(call).__name__.lower()}imum"
        return f"{name}({self._print(first)}, {self._print(call.func(*others))})"

    _print_Max = _print_Min = _print_MinMaxBase

    def _print_Pow(self, power: Expr, rational: bool = False) -> str:
        base, exponent = power.args
        if exponent.is_Integer and not base.is_number:
            return super()._print_Pow(power)  # type: ignore[no-any-return]
        if exponent == S.Half:
            return f"np.sqrt({self._print(base)})"
        return f"np.float_power({self._print(base)}, {self._print(exponent)})"

    def _print_Integer(self, number: Expr) -> str:
        return str(number) if abs(number) < 2**53 else repr(float(number))

    def _print_Exp1(self, _: Expr) -> str:
        return "np.e"

    def _print_Pi(self, _: Expr) -> str:
        return "np.pi"

    def _print_EulerGamma(self, _: Expr) -> str:
        return "np.euler_gamma"
