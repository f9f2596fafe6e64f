"""The models that a sheet states, and how each stands to those before it."""

from collections.abc import Iterable
from dataclasses import replace

from derive.formula import tree as t
from derive.formula.spellings import WORDS
from derive.formula.tree import Node, Symbol
from derive.model.linear import (
    ERRORS,
    LinearForm,
    NotLinear,
    has_row,
    linear_form,
    opened,
    signed_terms,
)
from derive.sheet.cues import says
from derive.sheet.scalar.context import Context
from derive.sheet.scalar.fit import BARE, HAT, Fit, NotAModel, Source, build_fit, dress_of, written
from derive.sheet.scalar.premises.assumptions import CLASSICAL, with_variance
from derive.sheet.scalar.reading import Site
from derive.sheet.scalar.usage import NEW_POINTS, Definition, Usage, name_of, symbols, tags
from derive.sheet.statement import Statement

OTHER_USES = frozenset("SsσnNRrFQk" + ERRORS) | WORDS
"""Names that are variables only where a whole model, error and all, says so."""


def with_model(site: Site) -> tuple[Context, int]:
    """The context after a statement, and how many of its first links only state a model."""
    context, statement = site.context, site.statement
    links = len(statement.chain.relations)
    contrast = says("contrast", site.words.sentence) or says("contrast", statement.after[:80])
    found = stated_fit(statement, context.usage, (name for name, _ in context.fit.columns))
    if found is None and (auxiliary := _residual_of(statement, context)):
        return _adopted(context, auxiliary, statement) or context, 0
    if found and name_of(next(symbols(statement.chain.members[0]))) in context.definitions:
        found = found if found[0].error or found[0].source is Source.FITTED else None
    if found is None:
        if not _is_other_model(statement, context.fit):
            return context, 0
        left, *_, right = (list(symbols(member)) for member in statement.chain.members)
        lettered = any(symbol.name in "βθαγb" for symbol in right)
        at_new_point = left[0].mark == "*" or "".join(tags(left[0])) in NEW_POINTS
        other = lettered and not (contrast or at_new_point)
        return replace(context, foreign=context.foreign or other), links
    fit, place = found
    if contrast:
        return context, links
    after = _adopted(context, fit, statement)
    return (context, 0) if after is None else (_with_own_residual(after, statement), place)


def _with_own_residual(context: Context, statement: Statement) -> Context:
    """In x = â + b̂z + x̃, the tilde marks what is left of x."""
    response, right = statement.chain.members[:2]
    *line, (_, last) = signed_terms(right)
    if not isinstance(response, Symbol) or last != replace(response, accents=("tilde",)):
        return context
    left_over = t.Add((response, *(t.Minus(term) for _, term in line)))
    return context.defining(Definition(replace(response, accents=("tilde",)), left_over))


def stated_fit(
    statement: Statement, usage: Usage, variables: Iterable[str] = ()
) -> tuple[Fit, int] | None:
    """The regression that a statement writes out, and the place of the member that does."""
    first, *rest = statement.chain.members
    match rest:
        case [t.Product((Symbol("N"), t.Bracket(t.Items((mean, _)))))]:  # y | x ∼ N(βx, σ²)
            first = first.body if isinstance(first, t.Given) else first
            conditional = isinstance(first, t.Unreadable) and statement.text.lstrip("( ")[0] in "yY"
            first, rest = Symbol("y") if conditional else first, [mean]
        case _ if not rest or statement.chain.relations[0].sign not in ("=", "≡", ":=", "≈"):
            return None
    if (left := _response(first)) is None:
        return None
    (response, function), known = left, {"y", "Y", *variables}
    for place, member in enumerate(rest, 1):
        signs, terms = zip(*signed_terms(member), strict=True)
        if _is_applied(member):
            continue
        try:
            form = linear_form(list(terms), usage.rows)
            if min(signs) > 0 and _is_model(response, form, known, usage):
                fit = _fit(response, form, member, usage)
                where = replace(fit, heading=statement.heading, section=statement.section)
                return replace(where, function=function), place
        except (NotLinear, NotAModel):
            continue
    return None


def _residual_of(statement: Statement, context: Context) -> Fit | None:
    """The regression that r̂ = x − π̂₀ − π̂₁z brings in, with estimates that are new."""
    left, *rest = statement.chain.members
    if not isinstance(left, Symbol) or len(rest) != 1:
        return None
    (sign, response), *line = signed_terms(rest[0])
    new = [s for s in symbols(rest[0]) if s.accents == ("hat",)]
    if sign < 0 or not new or any(s.name in context.coefficient_letters for s in new):
        return None
    right = t.Add(tuple(term if sign < 0 else t.Minus(term) for sign, term in line))
    found = line and stated_fit(
        replace(statement, chain=t.equation(response, right)), context.usage
    )
    return found[0] if found else None


def _response(node: Node) -> tuple[Node, str | None] | None:
    """What a model's left side says is explained, and the name of the line if it is a function."""
    match opened(node):
        case Symbol("μ", _, () | ("hat",) as accents):
            return Symbol("y", (), accents), None
        case Symbol(name, _, () | ("hat",) | ("tilde",)) as symbol:
            one_row = name in "yY" and any(tag.isdigit() for tag in tags(symbol))
            coefficient = name in "βαθbaγδρπ" and not {"i", "t"} & set(tags(symbol))
            return None if one_row or coefficient or name in WORDS else (symbol, None)
        case t.Call("log", (inner,)) if isinstance(opened(inner), Symbol):
            return node, None
        case t.Call("E", _, t.Chain((_, point))) if not isinstance(point, Symbol):
            return None  # the line at one point
        case t.Call("E", (inner,)) if not any(symbol.accents for symbol in symbols(inner)):
            return _response(inner)
        case t.Accent(t.Call("E", (Symbol() as inner,)), "hat"):
            return replace(inner, accents=("hat",)), None
        case t.Product((Symbol(name) as line, t.Bracket(inside))) if name in "hfmμgyr":
            if all(symbol.name in "xXθβwb" for symbol in symbols(inside)):
                return Symbol("y", (), line.accents), name
    return None


def _is_applied(node: Node) -> bool:
    """A(X) is a function, and no slope times a variable."""
    match node:
        case t.Product((Symbol(), t.Bracket(Symbol()))):
            return True
    return False


def _is_model(response: Node, form: LinearForm, known: set[str], usage: Usage) -> bool:
    """Rather than an identity that happens to be linear, such as ESS = b S_xy or z = a + bx."""
    left = next(symbols(response))
    regressors = list(symbols(*(node for _, node in form.slopes)))
    if any(symbol.accents not in ((), ("bar",)) for symbol in regressors):
        return False
    if form.family and form.family.index in tags(left):
        return False
    if len({dress_of(coefficient) for coefficient in form.coefficients}) > 1:
        return False
    hats = not left.mark and dress_of(form.coefficients[0]) == HAT
    if hats and [symbol.mark for symbol in regressors] == ["*"]:
        return False  # the prediction at x*
    # A row index marks a variable, but uₜ = ρuₜ₋₁ + εₜ and eᵢ = uᵢ − bxᵢ are about errors.
    unmarked = (s for s in (left, *regressors) if s.name in "uεe" or not has_row(s, usage.rows))
    doubtful = any(symbol.name in OTHER_USES - known for symbol in unmarked)
    doubtful |= left.name in set(ERRORS) - known - {"r"}
    if form.error:
        whole = bool(form.intercept and not form.error.accents)
        one_row = any(map(str.isdigit, tags(form.error))) and form.error.name != left.name
        return (whole or not doubtful) and not one_row
    if not form.intercept and any(" " in symbol.name for symbol in regressors):
        return False  # t = "the critical value at the level" α
    greek = not all(coefficient.name.isascii() for coefficient in form.coefficients)
    fitted = left.accents == ("hat",) and has_row(left, usage.rows)
    telling = left.name in known or len(left.name) > 1 or greek or fitted
    return bool(form.slopes) and telling and not doubtful and left.mark != "*"


def _fit(response: Node, form: LinearForm, right: Node, usage: Usage) -> Fit:
    dress = dress_of(form.coefficients[0])
    hatted = next(symbols(response)).accents or (form.error and form.error.accents)
    latin = all(coefficient.name in "ab" for coefficient in form.coefficients) and usage.writes("β")
    plain = replace(response, accents=()) if isinstance(response, Symbol) else response
    fitted = bool(dress != BARE or hatted or latin)
    fit = build_fit(plain, form, usage, written(response, right), fitted)
    return replace(fit, dress=None if dress in (HAT, BARE) else dress)


def _adopted(context: Context, fit: Fit, statement: Statement) -> Context | None:
    """None if the line, being about a regression that is already known, is a claim."""
    current = context.fit
    new, old = fit.regression, current.regression
    stated = current.source is not Source.ASSUMED
    same = fit.same_data(current) and stated
    lower = all(s.name.islower() for s in symbols(statement.chain) if s.name.lower() in "xy")
    if (
        lower
        and context.usage.deviations is not False
        and old is replace(new, intercept=True) is not new
    ):
        return None if fit.source is Source.FITTED else context  # the model in deviations
    alive = (f for f in context.fits if f is current or f.section == statement.section)
    mains = (f.regression for f in alive if f.source is not Source.ASSUMED)
    again = any(other.side and other.same_data(fit) for other in context.fits)
    explains = again or any(new.response in r.regressors for r in mains)
    if new.response is not old.response and explains:
        marked = fit.dress if fit.dress and fit.dress[1] else None
        return context.with_fit(replace(fit, side=True, dress=marked))
    if fit.dress:
        wears_criterion = same and fit.dress[1] and not current.criterion.ordinary
        return context if wears_criterion else context.with_fit(fit)
    if same and fit.source is Source.FITTED:
        return _with_fitted_line(context, fit, statement)
    if same and fit.parameters == current.parameters:
        return _restated(context, fit)
    if context.forced and not fit.same_data(current):
        return context
    # One of several in running text need not be the one that the text goes on with.
    here = stated and current.section == statement.section
    passing = here and new.intercept == old.intercept and not statement.display
    words = f"{statement.heading} {statement.before} {statement.after}"
    ones = (new.symbolic or len(new.regressors) > 1) and not (
        new.intercept or says("origin", words)
    )
    # Any model may have an x, so only a dummy with a letter of its own outlasts its model.
    dummies = {d for d in context.dummies if here or not stated or not d.variables & {"x", "X"}}
    context = replace(context, foreign=False, dummies=frozenset(dummies))
    if context.variances and not here:  # another model may have the classical errors again
        context = with_variance(context, CLASSICAL, first=False)
    return context.with_fit(replace(fit, passing=passing, guessed=ones))


def _with_fitted_line(context: Context, fit: Fit, statement: Statement) -> Context | None:
    """It is a claim, unless it brings new letters for the estimates or is loosely y = b₀ + b₁x."""
    current = context.fit
    if fit.parameters.keys() <= {*current.parameters, *current.estimates}:
        left, *rest = (list(symbols(member)) for member in statement.chain.members)
        hatted = any(symbol.accents for symbol in rest[-1])
        residual = any(s.name == "e" or (hatted and s.name in ERRORS) for s in rest[-1])
        return None if left[0].accents or residual else context
    return context.with_fit(current.with_estimates({**fit.parameters, **fit.estimates}), current)


def _restated(context: Context, fit: Fit) -> Context:
    """In a new section, the model starts afresh with ordinary least squares."""
    current = context.fit
    error, function = fit.error or current.error, fit.function or current.function
    if fit.section == current.section or context.forced:
        same = replace(current, source=Source.MODEL, passing=False, error=error, function=function)
        return context.with_fit(same, current)
    fresh = replace(fit, estimates=current.estimates, error=error, function=function)
    return context.with_fit(fresh, current if current.regression.ordinary else None)


def _is_other_model(statement: Statement, fit: Fit) -> bool:
    """E(y | x) = something, or y = something + error, with no estimate in it."""
    left, right = statement.chain.members[0], statement.chain.members[-1]
    response = _response(left) if statement.chain.relations else None
    if response is None or any(symbol.accents for symbol in symbols(left, right)):
        return False
    name = next(symbols(response[0]))
    if name.name not in "yY" and (name.name, "") not in fit.columns:
        return False
    if isinstance(opened(left), t.Call) and len(statement.chain.members) == 2:
        return not t.calls("E", right)
    *_, (_, last) = signed_terms(right)
    return name.name in "yY" and isinstance(last, Symbol) and last.name in "uεμv"
