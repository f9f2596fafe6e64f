"""The same data under another criterion or in other units, and which estimates then follow it."""

from dataclasses import replace

from derive.calculus.decision import OutOfReach
from derive.formula.tree import Node, Symbol
from derive.model.quantity import Quantity, Regression, substituted
from derive.proof.evaluate import degree
from derive.sheet.cues import criterion_in, says
from derive.sheet.scalar.context import Context
from derive.sheet.scalar.fit import HAT, Key, Source, Typical, dress_of
from derive.sheet.scalar.meaning.coefficients import criterion_of, usual_variant
from derive.sheet.scalar.meaning.translation import Translation
from derive.sheet.scalar.reading import Site, Unknown
from derive.sheet.scalar.usage import Definition, symbols

UNREAD = (Unknown, Typical, OutOfReach)


def varied(context: Context, regression: Regression, site: Site, stated: Node | None) -> Context:
    """Plain hats follow the new criterion, unless the section has another mark for its estimates.

    `stated` is the formula that states it. With none, it is a guess from a heading.
    """
    fit, statement = context.fit, site.statement
    dresses = {dress_of(s) for s in symbols(stated) if s.name in "βαθ"} if stated else set()
    marked = statement.section in context.usage.dressed and dresses != {HAT}
    changed = replace(
        fit,
        regression=fit.ordinary().regression if marked else regression,
        varied=regression if marked else None,
        source=Source.FITTED if fit.source is Source.ASSUMED else fit.source,
        heading=statement.heading,
        section=statement.section,
        passing=False,
        guessed=stated is None,
    )
    return replace(context.with_fit(changed, fit), foreign=False)


def with_heading(site: Site) -> Context:
    """Under a heading that names a criterion, until the sheet states it."""
    context, fit, statement = site.context, site.context.fit, site.statement
    *outer, named = map(_named, statement.heading.split("\n"))
    titled = named or next(filter(None, reversed(outer)), None)
    if context.titled == "origin" != titled and fit.passing and not fit.regression.intercept:
        # The heading alone took the intercept away, so the next one gives it back.
        earlier = next((f for f in context.fits[1:] if not f.side and not f.dress), fit)
        context = context.with_fit(fit := earlier, earlier)
    if titled != context.titled and any(outer[1:]):  # a section that went straight to its parts
        named = titled
    context = replace(context, titled=titled)
    if _is_foreign(statement.heading):
        return replace(context, foreign=True)
    held, own = criterion_of(fit.criterion), fit.covers(statement.section, statement.heading)
    if held and not (named or own) and says("ordinary", statement.heading.rpartition("\n")[2]):
        return context.with_fit(replace(fit.ordinary(), guessed=False))
    if named is None or (held and (held == named or own)):
        return context
    regression = usual_variant(fit.regression, named, context.usage)
    if regression is None:
        return replace(context, foreign=True)
    if named != "origin":
        return varied(context, regression, site, None)
    plain = replace(fit, regression=regression, varied=None, guessed=False)
    origin = replace(plain, passing=True, section=statement.section)
    return context.with_fit(origin) if fit.regression.intercept else context


def _is_foreign(heading: str) -> bool:
    """By the innermost title that names either least squares or another method."""
    titles = (t for t in reversed(heading.split("\n")) if says("other", t) or says("linear", t))
    return says("other", next(titles, ""))


def _named(title: str) -> str | None:
    """Under "With and without an intercept" there is one."""
    named = criterion_in(title)
    return None if named == "origin" and says("intercept", title) else named


def with_prose(site: Site) -> Context:
    """The words up to a formula may turn its paragraph to another criterion, or back."""
    context, lead = site.context, site.words.lead
    wary = context.wary or says("other", site.words.before)
    returns = says("ordinary", lead) or says("denied", lead)
    marked = site.statement.section in context.usage.dressed
    aside = None if returns or marked else criterion_in(lead) or context.aside
    unchanged = (wary, aside) == (context.wary, context.aside)
    return context if unchanged else replace(context, wary=wary, aside=aside)


def with_rescaling(site: Site, own: Definition) -> Context:
    """After y* = a + cy, starred estimates are those of the starred data."""
    context, fit, head = site.context, site.context.fit, own.head
    variable = head.name.lower() in {"x", "y", *(name.lower() for name, _ in fit.columns)}
    if head.mark != "*" or not variable or head.accents or fit.regression.symbolic:
        return context

    def starred(key: Key, column: Quantity) -> Quantity:
        for name in (key[0], key[0].swapcase()):
            if (name, (), "*") in context.definitions:
                return Translation(site).column(Symbol(name, (*filter(None, key[1:]),), mark="*"))
        return column

    try:
        columns = {column: starred(key, column) for key, column in fit.columns.items()}
    except UNREAD:
        return context
    for old, new in columns.items():
        if degree(new, lambda part: bool(part.rows)) != 1 or new.variables != old.variables:
            return context
    regression = substituted(fit.ordinary().regression, columns)
    rescaled = replace(fit, regression=regression, varied=None, source=Source.RESCALED)
    tilde = "tilde" in site.statement.after  # "… obtaining the slope β̃"
    for dress in (("", "*"), ("hat", "*"), *[("tilde", "")] * tilde):
        context = context.with_fit(replace(rescaled, dress=dress))
    return context
