"""Named laws: how they are written, their moments and their densities."""

from derive.calculus import matrices as m
from derive.calculus.claims import Law
from derive.calculus.term import HALF, Determinant, Function, Term
from derive.formula import tree as t
from derive.formula.reader import read_members
from derive.formula.tree import Node, Symbol
from derive.sheet.meaning.reading import FAIR, Frame, Option, Reading, Unknown
from derive.sheet.writing import ONE, ZERO, factors, listed, symbols

SPELLINGS = {
    "normal": "N Normal",
    "chi-squared": "χ",
    "t": "t",
    "F": "F",
    "bernoulli": "Bernoulli Ber Bern",
    "poisson": "Poisson Po Pois Poi",
    "exponential": "Exponential Exp",
    "uniform": "Uniform Unif U",
    "density": "Density",
}
PAIRED = ("normal", "F", "uniform", "density")
"""Those of two parameters. The last is no name, but a letter and its density."""
LAWS = {spelling: name for name, row in SPELLINGS.items() for spelling in row.split()}
DENSITIES = ("normal", "bernoulli", "poisson", "exponential")
BY_MOMENTS = (*DENSITIES, "uniform")
"""The laws whose premises are their mean and their variance."""


def law_written(node: Node) -> tuple[str, tuple[Node, ...]] | None:
    """N(0, σ²), χ²_q, t(n − 2) or F_{q, n−k}: its name, and its parameters."""
    head, *rest = factors(node)
    if not isinstance(head, Symbol) or head.accents or rest[1:] or head.name not in LAWS:
        return None
    parameters: tuple[Node, ...] = ()
    if rest and isinstance(rest[0], t.Bracket):
        parameters = listed(rest[0])
    elif not rest and head.subscript and all(isinstance(tag, str) for tag in head.subscript):
        parameters = listed(read_members(" ".join(map(str, head.subscript))).members[0])
    name = LAWS[head.name]
    return (name, parameters) if len(parameters) == 1 + (name in PAIRED) else None


def law(reading: Reading, node: Node, like: Term, frame: Frame) -> Law:
    if not (written := law_written(node)) or written[0] == "density":
        raise Unknown("this law is not read", node)
    name, nodes = written
    parameters = tuple(reading.term(part, frame) for part in nodes)
    if name != "normal":
        return Law(name, parameters)
    mean, variance = parameters
    if variance.scalar and _may_be_deviation(nodes[1]):
        rival = Option("it holds if N takes a standard deviation (derive: assume ...)")
        variance = reading.choose("N takes", (variance, FAIR), (variance**2, rival))
    if variance.scalar and not like.scalar:
        variance *= m.identity(like.rows)
    return Law(name, (m.filled(like.shape, 0) if nodes[0] == ZERO else mean, variance))


def _may_be_deviation(spread: Node) -> bool:
    """A square is a variance, and so is a V."""
    squared = t.holds(t.Power, spread) or t.calls("Var", spread)
    return not (squared or spread == ONE or any(s.name in "VΩΣ" for s in symbols(spread)))


def mean_and_variance(law: Law) -> tuple[Term, Term]:
    """Of one of `BY_MOMENTS`. The exponential's parameter is its rate."""
    first = law.parameters[0]
    match law.name:
        case "bernoulli":
            return first, first * (1 - first)
        case "exponential":
            return 1 / first, 1 / first**2
        case "uniform":
            return (first + law.parameters[1]) / 2, (law.parameters[1] - first) ** 2 / 12
    return first, law.parameters[-1]


def log_density(reading: Reading, law: Law, value: Term) -> Term:
    def log(term: Term) -> Term:
        return Function("log", (term,))

    first, variance = law.parameters[0], law.parameters[-1]
    match law.name:
        case "bernoulli":
            return value * log(first) + (1 - value) * log(1 - first)
        case "poisson":
            return value * log(first) - first - log(Function("factorial", (value,)))
        case "exponential":
            return log(first) - first * value
    miss = value if first.scalar and not value.scalar else value - first
    if variance.scalar and not value.scalar:
        variance *= m.identity(value.rows)
    spread = log(variance if variance.scalar else Determinant(variance))
    circle = log(2 * reading.term(Symbol("π"), Frame()))
    return -HALF * (m.length(value.rows) * circle + spread + miss.T * variance**-1 * miss)
