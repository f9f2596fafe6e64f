"""Named laws, their densities, and the likelihood of a sample from one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.calculus import matrices as m
from derive.calculus.claims import Law
from derive.calculus.term import (
    HALF,
    ONE,
    Count,
    Determinant,
    Function,
    Index,
    Solution,
    Term,
    Total,
)
from derive.formula import tree as t
from derive.formula.reader import read
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Assumption, Declaration, Trait
from derive.sheet.meaning.fits import Fit, unindexed
from derive.sheet.meaning.indices import position_of
from derive.sheet.meaning.reading import (
    FAIR,
    ROWS,
    Frame,
    Layer,
    Option,
    Position,
    Reading,
    Sureness,
    Unknown,
)
from derive.sheet.writing import (
    ERRORS,
    TWO,
    ZERO,
    Name,
    factors,
    is_counter,
    listed,
    name_of,
    names,
    opened,
)

LAWS = {"N": "normal", "χ": "chi-squared", "t": "t", "F": "F", "Normal": "normal"}
COUNTS = {
    "Bernoulli": "bernoulli",
    "Ber": "bernoulli",
    "Bern": "bernoulli",
    "Poisson": "poisson",
    "Po": "poisson",
    "Pois": "poisson",
}
PARAMETERS = {"normal": 2, "chi-squared": 1, "t": 1, "F": 2, "bernoulli": 1, "poisson": 1}
DENSITIES = ("normal", "bernoulli", "poisson")
ERROR_LETTERS = ("errors", "ε", "u", "e")


def law_written(node: Node) -> tuple[str, tuple[Node, ...]] | None:
    """N(0, σ²), χ²_q, t(n − 2) or F_{q, n−k}: its name, and its parameters."""
    head, *rest = factors(node)
    if not isinstance(head, Symbol) or head.accents or rest[1:]:
        return None
    name = LAWS.get(head.name) or COUNTS.get(head.name)
    if rest:
        parameters = listed(rest[0]) if isinstance(rest[0], t.Bracket) else ()
    else:
        spelled = " ".join(tag if isinstance(tag, str) else "?" for tag in head.subscript)
        parameters = (
            listed(read(spelled, latex=True).members[0])
            if spelled and name and "?" not in spelled
            else ()
        )
    return (name, parameters) if name and len(parameters) == PARAMETERS[name] else None


def law(reading: Reading, node: Node, like: Term, frame: Frame) -> Law:
    if not (written := law_written(node)):
        raise Unknown("this law is not read", node)
    name, nodes = written
    parameters = [reading.term(part, frame) for part in nodes]
    if name == "normal":
        mean, variance = parameters
        mean = m.filled(like.shape, 0) if nodes[0] == t.Number("0") else mean
        if variance.scalar and not t.holds(t.Power, nodes[1]) and nodes[1] != t.Number("1"):
            rival = Option("it holds if N takes a standard deviation")
            variance = reading.choose("N takes", (variance, FAIR), (variance**2, rival))
        parameters = [
            mean,
            variance * m.identity(like.rows) if variance.scalar and not like.scalar else variance,
        ]
    return Law(name, tuple(parameters))


class Sampling(NamedTuple):
    """The law of one observation."""

    variable: Symbol
    name: str
    parameters: tuple[Node, ...]


def _sampling(reading: Reading, fit: Fit, variable: Symbol | None = None) -> Sampling | None:
    """The law that the sheet has given last, or else the one that the link's letters suggest."""
    letters = {name.letter for name in names(*reading.link.above, *reading.link.sides)}
    data = (Symbol(n.letter) for n in reading.link.names if n.letter in "yYxXzZ")
    variable = variable or min(data, key=lambda s: s.name not in "yY", default=Symbol("y"))
    for declared in reading.scope.declared:
        match declared.what:
            case Assumption(t.Chain((left, right), (t.Relation("∼"),))) if (
                written := law_written(right)
            ) and written[0] in DENSITIES:
                about = left.body if isinstance(left, t.Given) else left
                stated = Sampling(about, *written) if isinstance(about, Symbol) else None
            case Trait(quality, (about, *_)) if quality in DENSITIES:
                about = variable if about.name in ("observations", "response") else about
                stated = _usual(reading, fit, about, quality)
            case _:
                continue
        if stated and reading.either("the law is the stated one", True, False):
            reading.rest(f"{name_of(stated.variable)} is {stated.name}", declared)
            if stated.variable.name in ERROR_LETTERS and variable.name in "yY":
                return Sampling(variable, "normal", (_line(fit), stated.parameters[-1]))
            return stated
        if stated:
            break
    counts = t.calls("factorial", *reading.link.sides) or "λ" in letters
    name = "normal" if "σ" in letters else "poisson" if counts else "bernoulli"
    if reading.layer < Layer.USUAL or not letters & set("σλpπθμ"):
        return None
    reading.rest(f"{variable.name} is {name}")
    reading.defaults.add("law")
    return _usual(reading, fit, variable, name)


def _usual(reading: Reading, fit: Fit, variable: Symbol, name: str) -> Sampling:
    """In the link's letters, or the usual ones."""
    own = [Symbol(n.letter, n.tags) for n in reading.link.names if n.letter in "pλπθμ"]
    if name != "normal":
        return Sampling(variable, name, (*own, Symbol("p" if name == "bernoulli" else "λ"))[:1])
    modelled = any(fit.coefficient(each, Frame(True)) for each in reading.link.names)
    mean = Symbol("μ") if Symbol("μ") in own else None
    if variable.name in ERROR_LETTERS:
        return Sampling(variable, name, (mean or ZERO, t.Power(Symbol("σ"), TWO)))
    line = _line(fit) if (modelled or fit.declared) and variable.name in "yY" else Symbol("μ")
    return Sampling(variable, name, (mean or line, t.Power(Symbol("σ"), TWO)))


def _line(fit: Fit) -> Node:
    """The response less its error."""
    return t.Add((unindexed(fit.model.response), t.Minus(ERRORS)))


def _log_density(reading: Reading, name: str, value: Term, parameters: list[Term]) -> Term:
    def log(term: Term) -> Term:
        return Function("log", (term,))

    if name == "bernoulli":
        return value * log(parameters[0]) + (1 - value) * log(1 - parameters[0])
    if name == "poisson":
        return value * log(parameters[0]) - parameters[0] - log(Function("factorial", (value,)))
    mean, variance = parameters
    miss = value if mean.scalar and not value.scalar else value - mean
    variance = (
        variance * m.identity(value.rows) if variance.scalar and not value.scalar else variance
    )
    spread = log(variance if variance.scalar else Determinant(variance))
    circle = log(2 * reading.term(Symbol("π"), Frame()))
    return -HALF * (m.length(value.rows) * circle + spread + miss.T * variance**-1 * miss)


def log_likelihood(reading: Reading, fit: Fit, frame: Frame) -> Term | None:
    if not (sampled := _sampling(reading, fit)):
        return None
    variable, name, nodes = sampled
    if (
        reading.matrices
        and not any(map(is_counter, name_of(variable).tags))
        and len(nodes) > 1
        and t.holds(t.Product | Symbol, nodes[1])
        and any(n.letter in "IΩΣV" for n in names(nodes[1]))
    ):
        whole = replace(frame, stacked=True)
        return _log_density(
            reading, name, reading.term(variable, whole), [reading.term(n, whole) for n in nodes]
        )
    row = Index("·each", ROWS)
    inner = replace(
        frame.binding("i", Position((ROWS,), (0, row))), stacked=False, row=row, summed=True
    )
    value = reading.term(unindexed(variable), inner)
    return Total(
        row, _log_density(reading, name, value, [reading.term(node, inner) for node in nodes])
    )


def named(reading: Reading, fit: Fit, name: Name, frame: Frame) -> Term | None:
    """L, ℓ, and the estimate of a law's one parameter."""
    if name.accents == ("hat",) and name.letter in "pλπθμ" and not name.family.tags:
        stated = any(d for d in reading.scope.declared if _states_a_law(d.what))
        sampled = _sampling(reading, fit) if stated else None
        if sampled and (bare := Symbol(name.letter)) in sampled.parameters:
            reading.mean_by(name, Sureness.GUESSED)
            unknown, value = reading.term(bare, frame), log_likelihood(reading, fit, frame)
            return value and Solution(unknown, m.gradient(value, unknown))
    said = reading.scope.trait(name, "likelihood", "log_likelihood")
    if not said and (name.letter not in ("L", "l") or name.tags or name.accents or name.mark):
        return None
    if not (value := log_likelihood(reading, fit, frame)):
        return None
    reading.mean_by(name, Sureness.USUAL if said else Sureness.GUESSED)
    logged = said[0].quality == "log_likelihood" if said else name.letter == "l"
    return value if reading.either(f"{name} is", logged, not logged) else Function("exp", (value,))


def _states_a_law(what: Declaration) -> bool:
    if isinstance(what, Assumption):
        return what.relation.relations[0].sign == "∼"
    return isinstance(what, Trait) and what.quality in DENSITIES


def information(
    reading: Reading, fit: Fit, name: Name, arguments: Sequence[Node], frame: Frame
) -> Term | None:
    """Fisher's I(θ), of the sample or of one observation."""
    if (
        name.letter != "I"
        or arguments[1:]
        or reading.matrices
        or not isinstance(arguments[0], Symbol)
    ):
        return None
    sampled = _sampling(reading, fit)
    if not sampled or arguments[0] != sampled.parameters[0]:
        return None
    reading.mean_by(name, Sureness.GUESSED)
    mean, *spread = (reading.term(node, frame) for node in sampled.parameters)
    variance = spread[0] if spread else mean * (1 - mean) if sampled.name == "bernoulli" else mean
    return reading.either("the information is of", Count(ROWS), ONE) / variance


def density(
    reading: Reading, fit: Fit, name: Name, arguments: Sequence[Node], frame: Frame
) -> Term | None:
    """f(y_i | x_i; θ), or the joint f(y₁, …, yₙ)."""
    first = opened(arguments[0])
    if name.letter not in "fpP" or not isinstance(first, Symbol) or first.name not in "xyzXYZεu":
        return None
    if not (sampled := _sampling(reading, fit, Symbol(first.name))):
        return None
    errors = sampled.variable.name in ERROR_LETTERS and first.name in ERROR_LETTERS
    if first.name.lower() != sampled.variable.name.lower() and not errors:
        return None
    reading.mean_by(name, Sureness.GUESSED)
    if first.bold or t.Dots() in arguments:
        value = log_likelihood(reading, fit, frame)
        return value and Function("exp", (value,))
    row = next((tag for tag in name_of(first).tags if is_counter(tag)), None)
    place = position_of(reading, row, frame).place[1] if row else None
    inner = replace(frame, stacked=False, row=place or frame.row)
    parameters = [reading.term(node, inner) for node in sampled.parameters]
    log = _log_density(reading, sampled.name, reading.term(first, inner), parameters)
    return Function("exp", (log,))
