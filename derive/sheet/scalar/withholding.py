"""Where a proof would rest on something that the sheet has said is not so."""

from dataclasses import replace

from derive.formula import tree as t
from derive.formula.tree import Symbol
from derive.model.linear import opened
from derive.sheet.cues import says
from derive.sheet.scalar.context import Context
from derive.sheet.scalar.fit import Source
from derive.sheet.scalar.reading import Met, Reading, Site
from derive.sheet.scalar.usage import symbols


def withheld(reading: Reading) -> str | None:
    """Why a link that holds as it was read may not hold as it was meant."""
    context, words, met = reading.context, reading.site.words, reading.met
    if reading.partial:
        return "this sum may run over only some of the observations"
    if context.unread_criterion and Met.ESTIMATE in met and not says("ordinary", words.sentence):
        return "the estimates may minimise a criterion that was not read"
    if Met.EXPECTATION not in met:
        return None
    written = {symbol.name for symbol in symbols(*reading.site.members)}
    general = reading.fit.source is Source.ASSUMED or says("random variables", words.scene)
    if general and not met & (Met.ESTIMATE | Met.PARAMETER | Met.ERROR) and written & {*"xXzZ"}:
        return "these may be any random variables, and no model holds one of them fixed"
    if says("random variables", words.scene) and reading.fit.source is Source.ASSUMED:
        return "these may be any random variables, and the sheet has no model for them"
    if says("endogenous", words.scene):
        return "the regressors cannot be held fixed here"
    spread = any(t.calls(name, *reading.site.members) for name in ("Var", "Cov", "sd", "se"))
    if spread and Met.ESTIMATE in met and says("random regressor", words.scene):
        calls = (p for m in reading.site.members for p in t.walk(m) if isinstance(p, t.Call))
        if not any(call.given for call in calls) and not says("given", words.scene):
            return "with a random regressor this holds only given the regressors"
    unequal = says("unequal", words.scene) and not context.variances
    if context.unread_errors or (spread and (unequal or says("correlated", words.scene))):
        return "it rests on the classical errors, and the sheet has described others"
    return None


def with_errors_described(site: Site) -> Context:
    """After uₜ = ρuₜ₋₁ + eₜ or x = γu + v. The response less its line only names the error."""
    context, chain = site.context, site.statement.chain
    fit, left, right = context.fit, opened(chain.members[0]), chain.members[-1]
    if not (fit.error and chain.relations) or t.holds((t.Sum, t.Call), chain):
        return context
    written = list(symbols(chain))
    if any(s.accents or s.name in fit.regression.response.variables for s in written):
        return context
    errors = [symbol for symbol in written if symbol.name == fit.error]
    regressors = {name for column in fit.regression.regressors for name in column.variables}
    head = left.name if isinstance(left, Symbol) else None
    if chain.relations[0].sign == "∼":
        described = head == fit.error and says("correlated", site.statement.text)
    else:
        built = head in (fit.error, *regressors) and isinstance(right, t.Add | t.Product)
        lagged = any("-" in symbol.subscript for symbol in errors)
        described = chain.relations[0].sign == "=" and bool(errors) and (built or lagged)
    return replace(context, unread_errors=True) if described else context
