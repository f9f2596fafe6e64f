"""Named operators, accents over formulas, and derivatives."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import mul

from derive.calculus import matrices as m
from derive.calculus import moments
from derive.calculus.term import (
    HALF,
    SCALAR,
    SINGLE,
    At,
    Count,
    Determinant,
    Expectation,
    Function,
    Indicator,
    Limit,
    Misfit,
    Rank,
    Term,
    require_alike,
)
from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Assumption
from derive.sheet.meaning import glossary
from derive.sheet.meaning.fits import Fit
from derive.sheet.meaning.grids import grid
from derive.sheet.meaning.optima import least
from derive.sheet.meaning.randomness import fixes_regressors
from derive.sheet.meaning.reading import (
    FAIR,
    HAT,
    ROW,
    ROWS,
    Frame,
    Option,
    Reading,
    Sureness,
    Unknown,
)
from derive.sheet.writing import (
    MOMENTS,
    Name,
    is_counter,
    listed,
    name_of,
    names,
    opened,
    outside_moments,
    shows_matrices,
    signed_terms,
    symbols,
)

FUNCTIONS = ("log", "exp", "sign", "factorial", "max", "min")
SPREADS = ("Var", "Cov", "Corr", "sd")


def applied(reading: Reading, fit: Fit, node: t.Call | t.Accent, frame: Frame) -> Term:
    match node:
        case t.Accent(body, "bar") | t.Call("mean", (body,), None):
            return glossary.mean(reading.column(body, frame))
        case t.Accent(t.Call(name) as call, "hat") if name in (*SPREADS, "se"):
            return _estimated(reading, fit, call, frame)
        case t.Accent(t.Call("E", (Symbol("y" | "Y") as response,), given), "hat") if given:
            rows = (tag for name in names(given) for tag in name.tags if tag == "i")
            return reading.term(Symbol(response.name, tuple(rows)[:1], ("hat",)), frame)
        case t.Call("se"):
            if reading.either("se is", "estimated", "true") == "estimated":
                return _estimated(reading, fit, node, frame)
            return _moment(reading, replace(node, name="sd"), frame)
        case t.Call(name, arguments) if name in SPREADS and not node.given:
            if _is_of_sample(reading, fit, arguments, frame):
                return _estimated(reading, fit, node, frame)
            return _moment(reading, node, frame)
        case t.Call(_, _, given) if (
            given and _is_own(reading, node) and fixes_regressors(reading, fit)
        ):
            return _at_values(reading, replace(node, given=None), listed(given), frame)
        case t.Call(name) if name in MOMENTS:
            return _moment(reading, node, frame)
        case t.Call(name, arguments, None) if name in FUNCTIONS:
            return Function(name, tuple(reading.term(part, frame) for part in arguments))
        case t.Call("indicator", (relation,)):
            return event(reading, relation, frame)
        case t.Call("tr" | "det" | "rank" as name, (body,)):
            matrix = reading.term(body, replace(frame, stacked=True))
            return {"tr": m.trace, "det": Determinant, "rank": Rank}[name](matrix)
        case t.Call("diag", arguments):
            return _diagonal(reading, arguments, frame)
    raise Unknown("this operator is not read here", node)


def _diagonal(reading: Reading, arguments: tuple[Node, ...], frame: Frame) -> Term:
    """The matrix with these entries, or the entries of this matrix."""
    first = arguments[0]
    body = grid(reading, (arguments,), frame).T if arguments[1:] else reading.term(first, frame)
    if body.columns == SINGLE and not body.scalar:
        return m.diagonal(body)
    if body.rows == body.columns and not body.scalar:
        return m.tabulated((body.rows, SINGLE), lambda at, _: m.entry(body, at, at), body)
    return m.diagonal(reading.column(_bare(first), frame))


def optimum(reading: Reading, node: t.Minimum, frame: Frame) -> Term:
    """An argmin over one number, perhaps of a min over others: where the gradient is zero."""
    body, variables = node.body, node.variables
    if isinstance(inner := node.body, t.Minimum) and not inner.argument:
        body, variables = inner.body, (*variables, *inner.variables)
    letters = [name_of(each) for each in variables if isinstance(each, Symbol)]
    if len(node.variables) != 1 or len(letters) < len(variables) or shows_matrices(body):
        raise Unknown("this optimum is not read", node)
    values = {name: m.matrix(f"·{name}", SCALAR) for name in sorted(letters)}
    objective = reading.term(body, replace(frame, values={**frame.values, **values}))
    unknowns = m.stacked(values.values())
    solution = least(reading, -objective if node.maximum else objective, unknowns)
    return m.entry(solution, (sorted(letters).index(letters[0]), None))


def _bare(node: Node) -> Node:
    if isinstance(node, Symbol):
        return replace(node, subscript=name_of(node).family.tags)
    return t.map_children(node, _bare)


def _is_of_sample(reading: Reading, fit: Fit, arguments: tuple[Node, ...], frame: Frame) -> bool:
    """Var(x) may be the variance of a column of data."""
    own = names(*arguments)
    if any(reading.scope.trait(name, "random") for name in own) or _has_law(reading, own):
        return False
    if reading.matrices or any(
        fit.coefficient(name, frame) or "bar" in name.accents or name.letter in "θμλp"
        for name in own
    ):
        return False
    if len({tag for name in own for tag in name.tags if is_counter(tag)}) > 1 or t.holds(
        t.Sum, *arguments
    ):
        return False
    outside = outside_moments(reading.link.left) + outside_moments(reading.link.right)
    estimates = any(name.accents or name.letter in ("b", "r", "R", "S", "s") for name in outside)
    estimates &= Name("σ") not in outside
    summed = t.holds(t.Sum, *reading.link.sides) and not frame.summed
    if (
        not (estimates or summed or any(name.accents or name.letter == "e" for name in own))
        or frame.averaged
    ):
        return False
    if t.calls("plim", *reading.link.sides) or reading.link.sign == "→":
        return False
    options = [True, False] if estimates else [False, True]
    return reading.either("moments are the sample's", *options)


def _has_law(reading: Reading, own: list[Name]) -> bool:
    stated = (
        each.relation for each, at in reading.scope.each(Assumption) if reading.scope.is_near(at)
    )
    drawn = (chain.members[0] for chain in stated if chain.relations[0].sign == "∼")
    return any(name in own and not name.tags for name in names(*drawn))


def _estimated(reading: Reading, fit: Fit, call: t.Call, frame: Frame) -> Term:
    """The sample moment of columns, or the usual estimate of a moment of the coefficients."""
    first, last = call.arguments[0], call.arguments[-1]
    statistics = glossary.Statistics(fit, Symbol(call.name), Name(call.name), frame)
    variants = [found[0] for name in names(first) if (found := fit.coefficient(name, frame))]
    reading.mean_by(Name(call.name), Sureness.USUAL)
    if variants or call.name == "se":
        free = replace(frame, free=next((v for v in variants if v.accents or v.latin), HAT))
        one, other = (m.gradient(reading.term(part, free), fit.trial) for part in (first, last))
        if not fit.trial.variables & reading.term(first, free).variables:
            raise Unknown("only the estimates have a standard error", call)
        one, other = (
            slope.T if reading.term(first, free).scalar else slope for slope in (one, other)
        )
        value = statistics.variance * At(
            one * statistics.inverse * other.T, fit.trial, fit.solved(HAT, frame)
        )
    else:
        try:
            one, other = (reading.column(_bare(part), frame) for part in (first, last))
        except Misfit:  # V̂(A) may be a product
            raise Unknown("only a column of data has a sample moment", call) from None
        if not all(m.entry(column, (0, ROW)).indices for column in (one, other)):
            raise Unknown("only a column of data has a sample moment", call)
        reading.explained |= {name.family for name in names(first, last) if name.letter in "xy"}
        if call.name == "Corr":
            return glossary.correlation(one, other)
        n = Count(ROWS)
        divisor = reading.convention(
            "Var", (n - 1, "Var divides by n − 1"), (n, "Var divides by n")
        )
        value = glossary.products(one, other) / divisor
    return value**HALF if call.name in ("se", "sd") else value


def _moment(reading: Reading, call: t.Call, frame: Frame) -> Term:
    reading.learned.turn_random()
    inner = replace(frame, averaged=True)
    conditions = [_at_own_value(reading, part) for part in listed(call.given)] if call.given else []
    events = [event(reading, part, frame) for part in conditions if isinstance(part, t.Chain)]
    happening = reduce(mul, events) if events else None
    given = tuple(
        _known(reading, part, frame)
        for part in conditions
        if not isinstance(part, t.Chain | t.Dots)
    )
    if call.name == "P":
        return Expectation(event(reading, call.arguments[0], inner), given, happening)
    terms = [reading.term(part, inner) for part in call.arguments]
    if len(terms) > 1 + (call.name in ("Cov", "Corr", "Bias")):
        raise Unknown(f"{call.name} takes fewer arguments", call)
    first, last = terms[0], terms[-1]
    match call.name:
        case "E":
            return Expectation(first, given, happening)
        case "plim":
            return Limit(first, ROWS)
        case "Bias":
            bare = call.arguments[1] if terms[1:] else unhatted(call.arguments[0])
            return Expectation(first, given, happening) - reading.term(bare, frame)
    for term in terms:
        require_alike((SINGLE, term.columns), (SINGLE, SINGLE), "only a column has a variance")
    match call.name:
        case "Corr":
            return moments.correlation(first, last, given, happening)
        case "sd":
            return moments.variance(first, given, happening) ** HALF
        case "AVar":
            raise Unknown("an asymptotic variance is read only in a limiting law", call)
    return moments.covariance(first, last, given, happening)


def _is_own(reading: Reading, node: Node) -> bool:
    """Whether it is the link's, and not a definition's or an assumption's."""
    return any(part is node for side in reading.link.sides for part in t.walk(side))


def _at_values(reading: Reading, call: t.Call, conditions: Sequence[Node], frame: Frame) -> Term:
    """The moment, with the regressors held at some numbers."""
    value = _moment(reading, call, frame)
    for condition in conditions:
        assert isinstance(condition, t.Chain)
        column = reading.column(_bare(condition.members[0]), frame)
        level = m.ones((ROWS,)) * reading.term(condition.members[1], frame)
        value = At(value, column, level)
    return value


def _at_own_value(reading: Reading, condition: Node) -> Node:
    """Beside a model in x_i, "given X = x_i" is given x_i."""
    match condition:
        case t.Chain((Symbol("X"), Symbol("x" | "X") as value), (t.Relation("="),)):
            return value if reading.modelled or value.subscript == ("i",) else condition
    return condition


def _known(reading: Reading, node: Node, frame: Frame) -> Term:
    """A capital X beside rows is the whole design."""
    whole = (
        isinstance(node, Symbol)
        and not node.subscript
        and any(map(is_counter, (t for n in reading.link.names for t in n.tags)))
    )
    if (
        isinstance(node, Symbol)
        and node.name == "X"
        and (node.bold or (whole and Name("X") not in reading.scope.indexed))
    ):
        with reading.among_matrices(True):
            return reading.term(node, replace(frame, stacked=True))
    return reading.term(node, frame)


def unhatted(node: Node) -> Node:
    if isinstance(node, Symbol):
        return replace(
            node,
            accents=(),
            mark="",
            subscript=tuple(t for t in node.subscript if len(str(t)) == 1),
        )
    return t.map_children(node, unhatted)


def event(reading: Reading, node: Node, frame: Frame) -> Term:
    """1 where every relation holds, and otherwise 0."""
    indicators = []
    for chain in listed(node):
        if not isinstance(chain, t.Chain):
            raise Unknown("an event needs a relation sign", chain)
        members = [reading.term(member, frame) for member in chain.members]
        for at, relation in enumerate(chain.relations):
            left, right = members[at : at + 2]
            if relation.sign in ">≥":
                left, right = right, left
            if relation.sign not in ("=", "≠", "<", ">", "≤", "≥"):
                raise Unknown("this event is not read", relation)
            sign = {">": "<", "≥": "≤", "≠": "="}.get(relation.sign, relation.sign)
            holds = Indicator(left, sign, right)
            indicators.append(1 - holds if relation.sign == "≠" else holds)
    return reduce(mul, indicators)


def derivative(reading: Reading, fit: Fit, node: t.Derivative, frame: Frame) -> Term:
    value = reading.term(_systematic(fit, node) or node.body, frame)
    variables = list(node.variables) or [_sole_argument(reading, node)]
    for variable in variables:
        squared = isinstance(inner := opened(variable), t.Power) and inner.exponent == t.Number("2")
        plain = inner.base if isinstance(inner, t.Power) and squared else inner
        unknowns = reading.term(plain.body if isinstance(plain, t.Transpose) else plain, frame)
        if not unknowns.variables & value.variables and len([*symbols(node.body)]) < 2:
            raise Unknown("it is not known how this depends on the variable", node.body)
        if value.rows == SINGLE and not value.scalar:
            value = value.T
        value = m.gradient(value, unknowns)
        value = value / (2 * unknowns) if squared else value
    if len(variables) == 1 and not value.scalar:
        layout = FAIR if SINGLE in unknowns.shape else Option("it holds in the other layout")
        return reading.choose("a gradient is", (value, FAIR), (value.T, layout))
    return value


def _systematic(fit: Fit, node: t.Derivative) -> Node | None:
    """A marginal effect is a derivative of the model's right side."""
    body, model = opened(node.body), fit.model
    body = body.arguments[0] if isinstance(body, t.Call) and body.name == "E" else body
    wanted = {name.family for name in names(*node.variables)}
    if _bare(body) != _bare(model.response) or not (
        fit.declared and wanted and wanted <= model.data
    ):
        return None
    fit.use()
    terms = signed_terms(model.formula.members[1])
    return t.Add(tuple(term for _, term in terms if term != model.error))


def _sole_argument(reading: Reading, node: t.Derivative) -> Node:
    """That of ∇J(θ)."""
    for part in t.walk(node.body):
        if isinstance(part, t.Bracket) and isinstance(part.body, Symbol):
            return part.body
    coefficients = (s for s in symbols(*reading.link.sides) if s.name in "βθwb" and not s.subscript)
    if found := next(coefficients, None):
        return found
    raise Unknown("it is not clear what the gradient is with respect to", node)
