"""A model's terms and its design, as Python source."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from derive.model.model import Model, ModelError, Term
from derive.model.quantity import (
    Applied,
    Constant,
    Observed,
    Plus,
    Quantity,
    Raised,
    Times,
    descend,
)
from numeric.kernel.double import EXACT_INTEGERS

COMPUTE = "compute_"
"""Begins the name of each function that makes a column from the data's."""


def design_source(model: Model) -> str:
    """`design(formulas)`, which returns the kernel's `Design`. Names appear only as strings."""
    if model.symbolic:
        raise ModelError("to be fitted, the regressors must be listed, as in y ~ x1 + x2 + x3")
    if isinstance(model.ridge, str):
        raise ModelError("to be fitted, the ridge penalty must be a number, such as 50")
    factors: dict[Term, str] = {}

    def product(term: Term) -> str:
        found = [factors.setdefault(f, f"f{len(factors)}") for f in _factors(term)]
        return _tuple(found)

    fields = {
        "response": product(model.response),
        "regressors": _tuple([product(term) for term in model.regressors]),
        "formulas": "formulas",
        "intercept": str(model.intercept),
        "weights": model.weights and product(model.weights),
        "penalty": model.ridge and repr(model.ridge),
        "instruments": model.instruments and _tuple([product(t) for t in model.instruments]),
        "effects": model.effects and _tuple([product(term) for term in model.effects]),
        "restrictions": model.constraints and repr(_reduced(model)),
    }
    lines = [
        *(_function(f, name) for f, name in factors.items() if not isinstance(f.column, Observed)),
        "def design(formulas):",
        *(f"    {name} = {_factor(factor, name)}" for factor, name in factors.items()),
        "    return Design(",
        *(f"        {name}={value}," for name, value in fields.items() if value),
        "    )",
    ]
    return "\n".join(lines) + "\n"


def _tuple(items: Sequence[str]) -> str:
    return f"({', '.join(items)}{',' * (len(items) == 1)})"


def _factors(term: Term) -> Iterator[Term]:
    """An interaction's parts, any of which may turn out to be a category."""
    whole = sorted((v for v in term.variables if ":" in v), key=len, reverse=True)
    names = re.findall(f"(?:{'|'.join([*map(re.escape, whole), '[^:]'])})+", term.name)
    parts = term.column.factors if isinstance(term.column, Times) else ()
    if len(names) != len(parts):
        names, parts = [term.name], (term.column,)
    for name, part in zip(names, parts, strict=True):
        marked = frozenset(v for v in term.factors if name == f"C({v})")
        bases = frozenset(base for base in term.bases if base[0] in marked)
        lags = frozenset(lag for lag in term.lags if Observed(lag[0]) in descend(part))
        yield Term(name, part, marked, bases, lags)


def _function(factor: Term, name: str) -> str:
    letters = {variable: f"v{place}" for place, variable in enumerate(factor.variables, 1)}
    exact = any(map(_adds_rounded_values, descend(factor.column)))
    operands = {name: f"Double.of({v})" if exact else v for name, v in letters.items()}
    body = _code(factor.column, operands)
    return f"def {COMPUTE}{name}({', '.join(letters.values())}):\n    return {body}\n\n"


def _adds_rounded_values(part: object) -> bool:
    """As x/z - 1 does, where the subtraction would magnify the rounding of the quotient."""
    match part:
        case Plus((Observed() | Constant(), Observed() | Constant())):
            return False
        case Plus((Observed() | Constant(), Times((Constant(-1), Observed())))):
            return False
    return isinstance(part, Plus)


def _factor(factor: Term, name: str) -> str:
    arguments = [repr(factor.name), repr(factor.variables)]
    arguments += [COMPUTE + name] * (not isinstance(factor.column, Observed))
    functions = {part.function for part in descend(factor.column) if isinstance(part, Applied)}
    arguments += ["rounded=True"] * bool(functions & {"log", "exp"})
    arguments += ["categorical=True"] * bool(factor.factors)
    arguments += (f"base={base!r}" for _, base in sorted(factor.bases)[:1])
    arguments += [f"lags={tuple(sorted(factor.lags))!r}"] * bool(factor.lags)
    return f"Factor({', '.join(arguments)})"


def _code(column: Quantity, letters: dict[str, str]) -> str:
    def inner(part: Quantity) -> str:
        code = _code(part, letters)
        return code if isinstance(part, Observed | Applied | Constant) else f"({code})"

    match column:
        case Observed(name):
            return letters[name]
        case Constant(value) if abs(value) >= 2**1023:
            raise ModelError("a number in the model is too large to compute with")
        case Constant(value) if value.denominator == 1 and abs(value) > EXACT_INTEGERS:
            return f"Double.of({value})"
        case Constant(value):
            return f"np.float64({float(value)!r})"
        case Plus(terms):
            return " + ".join(map(inner, terms))
        case Times(factors):
            return " * ".join(map(inner, factors))
        case Raised(base, -1):
            return f"1 / {inner(base)}"
        case Raised(base, exponent):
            return f"{inner(base)}**{exponent}"
        case Applied(function, argument):
            return f"np.{function}({_code(argument, letters)})"
    raise TypeError(f"a term cannot hold {column}")


def _reduced(model: Model) -> tuple[tuple[Fraction, ...], ...]:
    """The restrictions in reduced row echelon form, which shows the coefficients that they fix."""
    rows = [(*c.multipliers[not model.intercept :], c.value) for c in model.constraints]
    for i in range(len(rows)):
        place = next(j for j, multiplier in enumerate(rows[i]) if multiplier)
        pivot = tuple(number / rows[i][place] for number in rows[i])
        rows = [tuple(a - row[place] * b for a, b in zip(row, pivot, strict=True)) for row in rows]
        rows[i] = pivot
    return tuple(rows)
