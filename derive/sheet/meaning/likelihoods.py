"""The likelihood of a sample from a named law: L, ℓ, a density, the information, an estimate."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from derive.calculus import matrices as m
from derive.calculus.claims import Law
from derive.calculus.term import HALF, ONE, Count, Function, Index, Solution, Term, Total
from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Assumption, Declaration, Declared, Trait
from derive.sheet.meaning.fits import Fit
from derive.sheet.meaning.glossary import centred
from derive.sheet.meaning.indices import position_of, subscripted
from derive.sheet.meaning.laws import DENSITIES, law_written, log_density, mean_and_variance
from derive.sheet.meaning.reading import ROWS, Frame, Layer, Position, Reading, Sureness
from derive.sheet.meaning.scope import Scope
from derive.sheet.meaning.subjects import spoken_of
from derive.sheet.writing import (
    OBSERVATIONS,
    TWO,
    ZERO,
    Name,
    is_counter,
    name_of,
    names,
    opened,
    symbols,
)
from derive.sheet.writing import ONE as UNITY

ERROR_LETTERS = ("errors", "ε", "u", "e")
PARAMETERS = "pλπθμ"
VARIANCE = t.Power(Symbol("σ"), TWO)
LINE = Symbol("line")
EACH = Index("·each", ROWS)


class Sampling(NamedTuple):
    """The law of one observation, or of them all as a vector. `LINE` in it is that of `fit`."""

    variable: Symbol
    name: str
    parameters: tuple[Node, ...]
    declared: Declared | None = None
    fit: Fit | None = None

    @property
    def sureness(self) -> Sureness:
        return Sureness.FIRM if self.declared else Sureness.GUESSED


def named(reading: Reading, fit: Fit, name: Name, frame: Frame) -> Term | None:
    """L, ℓ, their greatest values, and the estimate of a law's one parameter."""
    if name.accents == ("hat",) and name.letter in PARAMETERS and name.label.lower() in ML:
        return _estimate(reading, fit, name, frame)
    if name.letter == "σ" and name.accents and (name.label + name.mark).lower() in ML[1:3]:
        return _spread(reading, fit, name, frame)
    greatest = name.mark == "*" or name.accents == ("hat",) or name.label == "max"
    said = reading.scope.trait(Name(name.letter), "likelihood", "log_likelihood")
    plain = greatest or not (name.family.tags or name.accents or name.mark)
    if not (said or name.letter in ("L", "l")) or not plain:
        return None
    if not (sampled := _sampling(reading, fit)) or (greatest and sampled.name != "normal"):
        return None
    single = (
        not greatest
        and _may_be_single(reading)
        and reading.either(f"{name} is of one", False, True)
    )
    if (name.tags and not greatest) or single:
        value = _of_one(reading, sampled, replace(sampled.variable, subscript=name.tags), frame)
    else:
        value = _log_likelihood(reading, sampled, frame, fit if greatest else None)
    spoken = said or _is_spoken_of(reading)
    reading.mean_by(name, sampled.sureness if spoken else min(sampled.sureness, Sureness.USUAL))
    logs = (c for side in reading.link.sides for c in t.walk(side) if isinstance(c, t.Call))
    if any(c.name == "log" and name.letter in [s.name for s in symbols(c)][:1] for c in logs):
        return Function("exp", (value,))
    logged = said[0].quality == "log_likelihood" if said else name.letter == "l"
    if not said and not t.holds(t.Prod, *reading.link.sides):
        logged = reading.either(f"{name} is", logged, not logged)
    return value if logged else Function("exp", (value,))


ML = ("", "ml", "mle", "n")
"""Subscripts of an estimate by maximum likelihood."""


def _may_be_single(reading: Reading) -> bool:
    """Nothing in the link shows a whole sample."""
    link = reading.link
    whole = any("bar" in name.accents or name.letter in ("n", "N", "T", "X") for name in link.names)
    return not (whole or t.holds((t.Sum, t.Prod, t.Dots), *link.sides, *link.above))


def information(
    reading: Reading, fit: Fit, name: Name, arguments: Sequence[Node], frame: Frame
) -> Term | None:
    """Fisher's I(θ), of the sample or of one observation."""
    if name.letter != "I" or arguments[1:] or name.label not in ("", "n", "1"):
        return None
    if not (sampled := _sampling(reading, fit)) or arguments[0] not in sampled.parameters:
        return None
    if sampled.name == "density":
        return None
    law = _law(reading, sampled, frame)
    if not all(parameter.scalar and not parameter.indices for parameter in law.parameters):
        return None
    reading.mean_by(name, sampled.sureness)
    mean, variance = mean_and_variance(law)
    if sampled.parameters.index(arguments[0]):
        each = 1 / (2 * variance**2)
    else:
        each = m.gradient(mean, law.parameters[0]) ** 2 / variance
    counts: list[Term] = [Count(ROWS)] * (name.label != "1")
    counts += [ONE] * (name.label != "n")
    return reading.either("the information is of", *counts) * each


def density(
    reading: Reading, fit: Fit, name: Name, arguments: Sequence[Node], frame: Frame
) -> Term | None:
    """f(y_i | x_i; θ), or the joint f(y₁, …, yₙ)."""
    first = opened(arguments[0])
    if name.letter not in "fpP" or name.accents or not isinstance(first, Symbol):
        return None
    if first.name not in "xyzXYZεu" or reading.learned.random:
        return None
    if not (sampled := _sampling(reading, fit, Symbol(first.name))):
        return None
    errors = sampled.variable.name in ERROR_LETTERS and first.name in ERROR_LETTERS
    if first.name.lower() != sampled.variable.name.lower() and not errors:
        return None
    reading.mean_by(name, min(sampled.sureness, Sureness.USUAL))
    if first.bold or t.Dots() in arguments or (_is_whole(reading, sampled) and not first.subscript):
        return Function("exp", (_log_likelihood(reading, sampled, frame),))
    return Function("exp", (_of_one(reading, sampled, first, frame),))


def _estimate(reading: Reading, fit: Fit, name: Name, frame: Frame) -> Term | None:
    """It sets the weighted misses from the mean to zero, in each of these laws."""
    bare = Symbol(name.letter)
    sampled = _sampling(reading, fit, assumed=False)
    if (
        not sampled
        or sampled.name == "density"
        or sampled.parameters[0] != bare
        or _is_whole(reading, sampled)
    ):
        return None
    reading.mean_by(name, Sureness.FIRM if _is_spoken_of(reading) else Sureness.GUESSED)
    inner = _in_row(frame, EACH)
    law, value = _law(reading, sampled, inner), reading.term(_in_each_row(sampled.variable), inner)
    parameter = law.parameters[0]
    miss = 1 - parameter * value if law.name == "exponential" else value - parameter
    weighted = miss / law.parameters[1] if law.name == "normal" else miss
    return Solution(parameter, Total(EACH, weighted))


def _spread(reading: Reading, fit: Fit, name: Name, frame: Frame) -> Term | None:
    """σ̂ by maximum likelihood, of a regression or of a sample."""
    data = {other.letter for other in reading.link.names if other.letter in "xyXY"}
    if len(data) == 1 and not (reading.matrices or fit.declared or _has_coefficients(reading, fit)):
        misses = centred(reading.column(Symbol(data.pop()), frame))
    else:
        misses = fit.response - fit.design * fit.estimate(frame)
    reading.mean_by(name, Sureness.FIRM if fit.declared else Sureness.USUAL)
    return (misses.T * misses / Count(ROWS)) ** HALF


def _has_coefficients(reading: Reading, fit: Fit) -> bool:
    own = spoken_of(reading.link, reading.scope)
    return any(
        fit.coefficient(name, Frame(True)) or (name.accents == ("hat",) and name.letter in "yY")
        for name in own
    )


def is_drawn(scope: Scope) -> bool:
    """Whether this section has given its data a law that is not normal, so that p is no count."""
    for declared in takewhile(scope.is_near, scope.declared):
        match declared.what:
            case Trait("bernoulli" | "poisson" | "exponential"):
                return True
            case Assumption(t.Chain((_, law), (t.Relation("∼"),))) if written := law_written(law):
                return written[0] in ("bernoulli", "poisson", "exponential", "density")
    return False


def _in_row(frame: Frame, row: Term) -> Frame:
    bound = frame.binding("i", Position((ROWS,), (0, row)))
    return replace(bound, stacked=False, row=row, summed=True)


def _law(reading: Reading, sampled: Sampling, frame: Frame) -> Law:
    if (fit := sampled.fit) and LINE in symbols(*sampled.parameters):
        coefficients = fit.parameters if frame.free is None else fit.unknowns(frame.free)
        line = subscripted(reading, fit.design * coefficients, (), frame)
        frame = replace(frame, values={**frame.values, name_of(LINE): line})
    return Law(sampled.name, tuple(reading.term(node, frame) for node in sampled.parameters))


def _log_density(reading: Reading, sampled: Sampling, value: Term, frame: Frame) -> Term:
    if sampled.name != "density":
        return log_density(reading, _law(reading, sampled, frame), value)
    point, formula = sampled.parameters
    at_value = replace(frame, values={**frame.values, names(point)[0]: value})
    return Function("log", (reading.term(formula, at_value),))


def _of_one(reading: Reading, sampled: Sampling, variable: Symbol, frame: Frame) -> Term:
    row = next((tag for tag in name_of(variable).tags if is_counter(tag)), None)
    place = position_of(reading, row, frame).place[1] if row else None
    inner = _in_row(frame, place) if place else replace(frame, stacked=False)
    return _log_density(reading, sampled, reading.term(variable, inner), inner)


def _log_likelihood(
    reading: Reading, sampled: Sampling, frame: Frame, at: Fit | None = None
) -> Term:
    """With `at`, that of a normal regression at its estimates."""
    if at:
        residual = at.response - at.design * at.estimate(frame)
        spread = residual.T * residual / Count(ROWS)
        miss = m.entry(residual, (0, EACH))
        return Total(EACH, log_density(reading, Law("normal", (0 * ONE, spread)), miss))
    if _is_whole(reading, sampled):
        whole = replace(frame, stacked=True)
        with reading.among_matrices(True):
            value = reading.term(sampled.variable, whole)
            return log_density(reading, _law(reading, sampled, whole), value)
    inner = _in_row(frame, EACH)
    value = reading.term(_in_each_row(sampled.variable), inner)
    if value.random and not isinstance(sampled.declared and sampled.declared.what, Assumption):
        reading.drawn[value] = _law(reading, sampled, inner)
    return Total(EACH, _log_density(reading, sampled, value, inner))


def _in_each_row(variable: Symbol) -> Symbol:
    return replace(variable, subscript=(*name_of(variable).family.tags, "i"))


def _is_whole(reading: Reading, sampled: Sampling) -> bool:
    rowless = not any(map(is_counter, name_of(sampled.variable).tags))
    spread = {name.letter for name in names(*sampled.parameters[1:])}
    return rowless and bool(spread & set("IΩΣV" if reading.matrices else "ΩΣ"))


def _is_spoken_of(reading: Reading) -> bool:
    return bool(reading.scope.trait(name_of(OBSERVATIONS), "parametric"))


def _sampling(
    reading: Reading, fit: Fit, variable: Symbol | None = None, assumed: bool = True
) -> Sampling | None:
    """The law that the sheet has given last, or else one that is `assumed` from the link."""
    means = (
        each.body for letter in PARAMETERS for each, _ in reading.scope.definitions.get(letter, ())
    )
    regressors = {name.letter for name in names(*means)} | set(
        "xXzZ" * _has_coefficients(reading, fit)
    )
    letters = set("yY") | (set("xXzZ") - regressors)
    data = (Symbol(name.letter) for name in reading.link.names if name.letter in letters)
    variable = variable or min(data, key=lambda s: s.name not in "yY", default=Symbol("y"))
    sampled = None
    for declared in reading.scope.declared:
        if stated := _stated(reading, fit, declared.what, variable):
            if reading.scope.is_near(declared) or reading.either(
                "the law is as above", True, False
            ):
                reading.rest(f"{name_of(stated.variable)} is {stated.name}", declared)
                sampled = stated._replace(declared=declared)
            break
    if not sampled and assumed and (name := _suggested(reading)):
        reading.rest(f"{variable.name} is {name}")
        reading.defaults.add("law")
        sampled = _usual(reading, fit, variable, name)
    if not sampled:
        return None
    if sampled.variable.name in ERROR_LETTERS and variable.name in "yY":
        spread = sampled.parameters[-1]
        sampled = sampled._replace(variable=variable, parameters=(LINE, spread))
    own = {name.letter for name in names(sampled.variable, *sampled.parameters)}
    reading.explained |= {name.family for name in reading.link.names if name.letter in own}
    reading.explained |= {name.family for name in names(sampled.variable, *sampled.parameters)}
    return sampled._replace(fit=fit)


def _suggested(reading: Reading) -> str:
    """An L may be a loss or a Lagrangian, unless words or the signs of a density say otherwise."""
    sides = (*reading.link.above, *reading.link.sides)
    letters = {name.letter for name in names(*sides)}
    counts = t.calls("factorial", *sides)
    signs = counts or {"π", "σ"} <= letters or ("σ" in letters and t.calls("log", *sides))
    if reading.layer < Layer.USUAL or not (signs or _is_spoken_of(reading)):
        return ""
    if "σ" in letters:
        return "normal"
    return "poisson" if counts else "bernoulli" if letters & set("pπ") else ""


def _stated(reading: Reading, fit: Fit, what: Declaration, variable: Symbol) -> Sampling | None:
    match what:
        case Assumption(t.Chain((left, right), (t.Relation("∼"),))):
            about, written = left.body if isinstance(left, t.Given) else left, law_written(right)
            if isinstance(about, Symbol) and written and written[0] in (*DENSITIES, "density"):
                return Sampling(about, *written)
        case Assumption(t.Chain((t.Call("P", (t.Chain((Symbol() as about, one)),)), chance))):
            if one == UNITY and about.name in "yY":
                return Sampling(about, "bernoulli", (chance,))
        case Trait(quality, (about, *_)) if quality in (*DENSITIES, "binary", "logistic"):
            about = variable if about.name in ("observations", "response") else about
            if quality in DENSITIES or about.name in "yY":
                return _usual(reading, fit, about, quality)
    return None


def _usual(reading: Reading, fit: Fit, variable: Symbol, quality: str) -> Sampling:
    """In the letters that the sheet has defined, or in the link's, or in the usual ones."""
    scope = reading.scope
    defined = (d.left for letter in PARAMETERS for d, _ in scope.definitions.get(letter, ()))
    own: list[Node] = [left for left in defined if isinstance(left, Symbol) and left.subscript]
    own += (
        Symbol(n.letter, n.tags[len(n.family.tags) :])
        for n in reading.link.names
        if n.letter in PARAMETERS
    )
    modelled = _has_coefficients(reading, fit)
    stated = [each.relation.members for each, at in scope.each(Assumption) if scope.is_near(at)]
    means = [value for left, value, *_ in stated if _is_mean_of(left, variable)]
    spreads = (value for left, value, *_ in stated if left == t.Call("Var", (variable,)))
    spread = next(spreads, VARIANCE)
    if quality == "normal":
        mean = next(iter(means), Symbol("μ") if Symbol("μ") in own else None)
        if variable.name in ERROR_LETTERS:
            return Sampling(variable, quality, (mean or ZERO, spread))
        line = LINE if (modelled or fit.declared) and variable.name in "yY" else Symbol("μ")
        return Sampling(variable, quality, (mean or line, spread))
    if quality in ("poisson", "exponential"):
        return Sampling(variable, quality, (*means * (quality == "poisson"), *own, Symbol("λ"))[:1])
    if (
        scope.trait(name_of(OBSERVATIONS), "logistic")
        and modelled
        and not scope.definitions.get("p")
    ):
        odds_against = t.Call("exp", (t.Minus(LINE),))
        means.append(t.Ratio(UNITY, t.Add((UNITY, odds_against))))
    return Sampling(variable, "bernoulli", (*means, *own, Symbol("p"))[:1])


def _is_mean_of(node: Node, variable: Symbol) -> bool:
    match node:
        case t.Call("E", (Symbol(name),)) | t.Call("P", (t.Chain((Symbol(name), t.Number("1"))),)):
            return name == variable.name
    return False
