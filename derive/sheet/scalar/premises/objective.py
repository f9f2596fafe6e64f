"""The sum of squares that a sheet minimises, with its weights, its penalty and its multipliers."""

from dataclasses import dataclass, replace

from derive.calculus.decision import Verdict
from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.model import glossary
from derive.model.linear import NotLinear, factors, linear_form, opened, signed_terms
from derive.model.quantity import ONE, TRIAL, Observed, Parameter, Quantity, Restriction, Times
from derive.proof.decide import Decider
from derive.sheet.cues import says
from derive.sheet.scalar.context import Context
from derive.sheet.scalar.fit import BARE, HAT, Fit, NotAModel, Source, build_fit, dress_of, written
from derive.sheet.scalar.meaning.functions import CRITERIA, FUNCTIONS
from derive.sheet.scalar.meaning.translation import Translation
from derive.sheet.scalar.premises.restrictions import multiplier, restriction_of
from derive.sheet.scalar.premises.variants import UNREAD, varied
from derive.sheet.scalar.reading import Site
from derive.sheet.scalar.trials import conclusion, examine
from derive.sheet.scalar.usage import definition, symbols

NAMES = CRITERIA | FUNCTIONS | {"C", "D", "W", "MSE"}
MULTIPLIERS = "λμνγ"
ONE_NODE, TWO = t.Number("1"), t.Number("2")

LINGERING = 2
"""Sections for which bare coefficients may be the minimisers: this one and the next."""


class Foreign(Exception):
    """What is minimised is not a criterion that is known."""


@dataclass(frozen=True)
class Squares:
    """scale × Σ weights × miss². With no `miss`, it is a criterion that the sheet has named."""

    scale: tuple[Node, ...] = ()
    weights: tuple[Node, ...] = ()
    miss: Node | None = None


def with_objective(site: Site, decider: Decider) -> tuple[Context, bool]:
    """The context after a statement, and whether that states a criterion."""
    members = site.statement.chain.members
    minimum = next(
        (
            part
            for m in members
            for part in t.walk(m)
            if isinstance(part, t.Minimum) and not part.maximum
        ),
        None,
    )
    head = definition(members[0], None) if members[1:] else None
    named = head and (
        head.arguments or (head.head.name in NAMES and "hat" not in head.head.accents)
    )
    written_out = head and any(symbol.name in "βαθab" for symbol in symbols(*members[1:]))
    told = says("minimising", site.words.sentence) and (len(members) == 1 or written_out)
    unread = site.statement.text.lstrip("$ ").startswith(r"\min")
    if not (minimum or named or told):
        return replace(site.context, unread_criterion=True) if unread else site.context, False
    for body in [minimum.body] if minimum else reversed(members[bool(head) :]):
        try:
            if after := _criterion(site, body, decider, bool(minimum), bool(minimum or told)):
                return replace(after, unread_criterion=False), True
        except (Foreign, *UNREAD):
            return replace(site.context, foreign=True, unread_criterion=True), True
    unread = site.context.unread_criterion or _is_loss(site, decider, bool(minimum or told))
    after = replace(site.context, unread_criterion=unread)
    return replace(after, minimising=LINGERING) if minimum else after, bool(minimum)


def _is_loss(site: Site, decider: Decider, minimised: bool) -> bool:
    """Whether it adds up misses in some way, and does not only rewrite a known criterion."""
    members, fit = site.statement.chain.members, site.context.fit
    totals = (p for m in members for p in t.walk(m) if isinstance(p, t.Sum | t.Minimum))
    misses = any(
        any(s.name in "βαθab" and (minimised or not s.accents) for s in symbols(total))
        and any(_is_response(symbol, fit) for symbol in symbols(total))
        for total in totals
    )
    if not misses or t.holds(t.Derivative, *members):
        return False
    return (
        len(members) == 1
        or not conclusion(examine(replace(site, members=members[:2]), decider)).proves
    )


def _criterion(
    site: Site, body: Node, decider: Decider, minimised: bool, certain: bool
) -> Context | None:
    context, ((_, first), *extras) = site.context, signed_terms(body)
    named = isinstance(first, Symbol) and first.name in CRITERIA and extras  # L = Q + …
    squares = Squares() if named else _squares(first)
    fit = squares and (_fit_of(site, squares.miss, minimised) if squares.miss else context.fit)
    if not squares or not fit:
        return None
    if fit is not context.fit:
        context = context.with_fit(fit, context.fit if fit.same_data(context.fit) else None)
    if fit.function or any(s.name in "βαθ" and not s.accents for s in symbols(body)):
        context = replace(context, minimising=LINGERING)
    reading = Translation(replace(site, context=context, members=(body,), free=True), fit)

    def value(*nodes: Node) -> Quantity:
        return Times((ONE, *(reading.trial(reading.quantity(node)) for node in nodes)))

    regression = plain = fit.ordinary().regression
    if squares.weights:
        columns = tuple(map(reading.column, squares.weights))
        weights = Times(columns) if columns[1:] else columns[0]
        if not weights.rows or weights.variables & plain.response.variables:
            return None
        regression = replace(plain, weights=weights)

    letters = {letter for letter, _ in (*fit.parameters, *fit.estimates)}
    if any(symbol.name in letters for symbol in symbols(*squares.scale)):
        raise Foreign
    slopes = glossary.over_slopes(plain, lambda j: Parameter(TRIAL, j) ** 2)
    pulls: dict[Symbol, tuple[Restriction, Quantity]] = {}
    for sign, term in extras:
        inner = [part for part in factors(term) if any(s.name in letters for s in symbols(part))]
        outer = [part for part in factors(term) if part not in inner]
        free = [part for part in outer if isinstance(part, Symbol) and part.name in MULTIPLIERS]
        numbers = [part for part in outer if part not in free]
        if not inner or value(*numbers).variables:
            return None
        if value(*outer).rows:
            raise Foreign
        if decider.decide(sign * value(*inner), "=", slopes).verdict is Verdict.PROVED:
            regression = replace(regression, penalty=value(*outer) / value(*squares.scale))
        elif len(free) == 1 and (restriction := restriction_of(value(*inner), plain)):
            factor = value(*numbers) / value(*squares.scale)
            pulls[free[0]] = restriction, sign * factor
            regression = replace(regression, restrictions=(*regression.restrictions, restriction))
        elif free or certain:
            raise Foreign
        else:
            return None

    if regression.ordinary:
        afresh = minimised and fit.section != site.statement.section and not fit.regression.ordinary
        return context.with_fit(fit.ordinary(), fit) if afresh else context
    if pulls and len(fit.criterion.restrictions) == len(pulls):
        regression = fit.criterion
    solved = {symbol: multiplier(regression, symbol, pulls) for symbol in pulls}
    return varied(context.with_fit(replace(fit, multipliers=solved), fit), regression, site, body)


def _squares(term: Node) -> Squares | None:
    term, scale = _over(term)
    *before, total = factors(term)
    if not isinstance(total, t.Sum) or t.holds(t.Sum, *before):
        return None
    body, divisors = _over(opened(total.body))
    parts = [*factors(body), *divisors]
    squares = [part for part in parts if isinstance(part, t.Power) and part.exponent == TWO]
    if not squares:
        return None
    square = max(squares, key=lambda part: isinstance(part.base, t.Bracket))
    miss, inside = _over(opened(square.base))
    rest = [part for part in parts if part is not square] + inside * 2
    weights = tuple(part for part in rest if any(symbols(part)))
    return Squares((*scale, *before, *(p for p in rest if p not in weights)), weights, opened(miss))


def _over(node: Node) -> tuple[Node, list[Node]]:
    """A ratio as its numerator and a factor."""
    if isinstance(node, t.Ratio):
        return node.numerator, [t.Ratio(ONE_NODE, node.denominator)]
    return node, []


def _fit_of(site: Site, miss: Node, minimised: bool) -> Fit | None:
    """The regression whose residual this is: the current one, or one that it states itself."""
    context, current, terms = site.context, site.context.fit, list(signed_terms(miss))
    if isinstance(miss, Symbol):
        return current if miss.name in (current.error, *"uεe") else None
    responses = [(sign, term) for sign, term in terms if _is_response(term, current)]
    targets = {symbol.name for symbol in symbols(*(term for _, term in responses))}
    stated = current.source is not Source.ASSUMED and not current.error
    target = "t" in targets and Observed("t") not in current.regression.regressors
    if target and stated and current.regression.response is Observed("y"):
        return _with_target(current)
    line = [term for sign, term in terms if responses and sign != responses[0][0]]
    if len(line) != len(terms) - 1 or not line:
        return None
    hatted = (s for s in symbols(*line) if s.name in "yYf" and s.accents not in ((), ("bar",)))
    if len(line) == 1 and (any(hatted) or any(s.name == current.function for s in symbols(*line))):
        return current
    try:
        form, response = linear_form(line, context.usage.rows), responses[0][1]
        fit = build_fit(response, form, context.usage, written(response, t.Add((*line,))), False)
    except (NotLinear, NotAModel):
        return None
    statement = site.statement
    if current.source is not Source.ASSUMED:
        if fit.same_data(current):
            return current.with_estimates(fit.parameters)
        origin = current.passing and not current.regression.intercept  # by its heading
        if context.usage.deviations is not False and not (fit.regression.intercept or origin):
            return current
        dressed = any(dress_of(coefficient) not in (HAT, BARE) for coefficient in form.coefficients)
        afresh = minimised or origin or current.guessed or statement.section != current.section
        if context.forced or dressed or not afresh:
            return None
    return replace(fit, source=Source.FITTED, heading=statement.heading, section=statement.section)


def _with_target(fit: Fit) -> Fit:
    """After y = wx + b and Σ(y − t)², the response is t, and y is the fitted value."""
    regression = replace(fit.regression, response=Observed("t"))
    own = {("t", ""): regression.response, ("y", ""): glossary.fitted(regression)}
    return replace(fit, regression=regression, columns={**fit.columns, **own})


def _is_response(term: Node, fit: Fit) -> bool:
    if not isinstance(term, Symbol) or term.accents:
        return False
    return term.name in "yYt" or fit.columns.get((term.name, "")) is fit.regression.response
