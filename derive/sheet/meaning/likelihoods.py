"""Named laws, their densities, and the likelihood of a sample from one."""

from collections.abc import Sequence
from dataclasses import replace

from derive.calculus import matrices as m
from derive.calculus.claims import Law
from derive.calculus.term import (
    HALF,
    Count,
    Determinant,
    Function,
    Index,
    Product,
    Solution,
    Term,
    Total,
)
from derive.formula import tree as t
from derive.formula.reader import read
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Assumption, Trait
from derive.sheet.meaning.fits import Fit, unindexed
from derive.sheet.meaning.reading import (
    FAIR,
    ROWS,
    Frame,
    Option,
    Position,
    Reading,
    Sureness,
    Unknown,
)
from derive.sheet.writing import Name, factors, is_counter, listed, name_of, names, opened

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


def _sampled_law(reading: Reading, fit: Fit) -> tuple[Symbol, str, tuple[Node, ...]] | None:
    """The variable whose law the sheet has given last, with that law."""
    for declared in reading.scope.declared:
        match declared.what:
            case Assumption(t.Chain((left, right), (t.Relation("∼"),))) if written := law_written(
                right
            ):
                variable = left.body if isinstance(left, t.Given) else left
                if isinstance(variable, Symbol) and written[0] in (
                    "normal",
                    "bernoulli",
                    "poisson",
                ):
                    reading.rest(f"{name_of(variable)} is {written[0]}", declared)
                    return variable, *written
            case Trait("normal" | "bernoulli" | "poisson" | "binary" as quality, (variable, *_)):
                if quality == "binary" and variable.name not in ("response", "y", "Y"):
                    continue
                quality = quality.replace("binary", "bernoulli")
                reading.rest(f"{name_of(variable)} is {quality}", declared)
                data = (Symbol(name.letter) for name in reading.link.names if name.letter in "xyXY")
                variable = (
                    next(data, Symbol("y"))
                    if variable.name in ("observations", "response")
                    else variable
                )
                if quality != "normal":
                    own = [
                        Symbol(n.letter, n.tags)
                        for n in reading.link.names
                        if n.letter in "pλπθμ" and not n.accents
                    ]
                    return (
                        variable,
                        quality,
                        (*own, Symbol("p" if quality == "bernoulli" else "λ"))[:1],
                    )
                mean = (
                    t.Number("0")
                    if variable.name == "errors" or variable == fit.model.error
                    else Symbol("μ")
                )
                return variable, quality, (mean, t.Power(Symbol("σ"), t.Number("2")))
    return None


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
    if not (sampled := _sampled_law(reading, fit)):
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
    """L, ℓ, the information I, and the estimate of a law's one parameter."""
    said = reading.scope.trait(name, "likelihood", "log_likelihood")
    if (
        name.accents == ("hat",)
        and name.letter in "pλπθμ"
        and (sampled := _sampled_law(reading, fit))
    ):
        if (bare := Symbol(name.letter)) in sampled[2] and (
            value := log_likelihood(reading, fit, frame)
        ):
            reading.mean_by(name, Sureness.GUESSED)
            unknown = reading.term(bare, replace(frame, values={}))
            return Solution(unknown, m.gradient(value, unknown))
    if not said and (name.letter not in ("L", "l") or name.tags or name.accents or name.mark):
        return None
    if not (value := log_likelihood(reading, fit, frame)):
        return None
    reading.mean_by(name, Sureness.USUAL if said else Sureness.GUESSED)
    kinds = (
        [said[0].quality]
        if said
        else ["likelihood", "log_likelihood"][:: 1 if name.letter == "L" else -1]
    )
    return (
        Function("exp", (value,)) if reading.either(f"{name} is", *kinds) == "likelihood" else value
    )


def density(
    reading: Reading, fit: Fit, name: Name, arguments: Sequence[Node], frame: Frame
) -> Term | None:
    """f(y | x; θ)."""
    first = opened(arguments[0])
    if (
        name.letter not in "fpP"
        or not isinstance(first, Symbol)
        or not (sampled := _sampled_law(reading, fit))
    ):
        return None
    variable, law_name, nodes = sampled
    errors = variable.name == "errors" or (
        fit.model.error and variable.name == fit.model.error.name
    )
    if first.name.lower() != variable.name.lower() and not (errors and first.name in "yYεu"):
        return None
    reading.mean_by(name, Sureness.GUESSED)
    own = replace(variable, subscript=first.subscript, mark=first.mark) if errors else first
    value = reading.term(first if first.name not in "yY" else own, frame)
    return Function(
        "exp", (_log_density(reading, law_name, value, [reading.term(n, frame) for n in nodes]),)
    )
