"""One walk down a sheet: each statement adds to the context in which the next is read."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from derive.calculus.decision import Decision, Verdict
from derive.formula import tree as t
from derive.formula.reader import read
from derive.formula.spellings import MISSING
from derive.model.specification import read_model
from derive.proof.decide import Decider
from derive.sheet.cues import says
from derive.sheet.ruling import Key, Ruling, internal_error
from derive.sheet.scalar.context import Context
from derive.sheet.scalar.fit import Source
from derive.sheet.scalar.links import CRITERION, MODEL, Finding, find
from derive.sheet.scalar.premises.conditions import MOST_JOINT, afterthought
from derive.sheet.scalar.premises.descriptions import with_descriptions
from derive.sheet.scalar.premises.instruments import with_instruments
from derive.sheet.scalar.premises.models import with_model
from derive.sheet.scalar.premises.objective import LINGERING, with_objective
from derive.sheet.scalar.premises.opening import model_fit
from derive.sheet.scalar.premises.variants import with_heading, with_prose
from derive.sheet.scalar.reading import Met, Site
from derive.sheet.scalar.usage import name_of, symbols
from derive.sheet.scalar.withholding import with_errors_described
from derive.sheet.statement import Directive
from derive.sheet.words import Words, words_around
from numeric.errors import Error

NEARBY = 10
TOO_DEEP = Ruling(Decision(Verdict.SKIPPED, "it is nested too deep"))


def walk(
    context: Context, decider: Decider, taken: Container[Key]
) -> Iterator[tuple[Key, Finding]]:
    statements, place = context.usage.statements, (-1, -1)
    for index, (statement, words) in enumerate(
        zip(statements, words_around(statements), strict=True)
    ):
        if statement.paragraph != place[1]:
            context = context.new_paragraph()
        site = Site(context, index, statement.chain.members, words)
        if statement.section != place[0]:
            context = with_heading(replace(site, context=context.new_section()))
        place = statement.section, statement.paragraph
        context = with_prose(replace(site, context=context))
        context = with_descriptions(replace(site, context=context))
        for directive in statement.directives:
            context = _with_directive(replace(site, context=context), directive, decider)
        if statement.ignored:
            continue
        stating: Sequence[str] = ()
        if (index, 0) not in taken:
            try:
                context, stating = _stated(replace(site, context=context), decider)
            except Exception as fault:  # it may have been a model, on which later lines rest
                context = replace(context, foreign=True, unread_criterion=True)
                lost = Finding(context, Ruling(internal_error(fault)))
                yield from (((index, link), lost) for link in range(len(site.members) - 1))
                continue
            context = replace(context, aside=None) if stating else context
        for link, unplaced in enumerate(_links(site)):
            if (index, link) not in taken:
                here = replace(unplaced, context=context)
                try:
                    finding = find(here, decider, "".join(stating[link : link + 1]))
                except RecursionError:
                    finding = Finding(here.context, TOO_DEEP)
                except Exception as fault:
                    finding = Finding(here.context, Ruling(internal_error(fault)))
                yield (index, link), finding
                _remember(here, finding)
                context = finding.context
                if finding.trials and context.lingers:
                    context = replace(context, lingers=False)


def _remember(site: Site, finding: Finding) -> None:
    context, written = site.context, list(symbols(*site.members))
    if finding.trials or finding.context is not context:
        context.used.update(dict.fromkeys(written, site.statement.section))
    for proof in (trial for trial in finding.trials if trial.proves):
        context.confirmed.update(map(name_of, written))
        if Met.ESTIMATE in proof.reading.met:
            context.confirmed.add(proof.reading.fit.regression)


def _stated(site: Site, decider: Decider) -> tuple[Context, Sequence[str]]:
    """The context after any model or criterion in a statement, and what its first links state."""
    statement, before = site.statement, site.context.fit
    context, links = with_model(site)
    if links:
        if with_errors_described(site) is not site.context:
            context = replace(context, unread_errors=True)
        elif context.fit.source is Source.MODEL and context.fit is not before:
            context = replace(context, unread_criterion=False, unread_errors=False)
        if context.fit.section != before.section or not context.fit.same_data(before):
            context = with_heading(replace(site, context=context))
        regressors = context.fit.regression.regressors
        words = f"{statement.heading} {site.words.paragraph} {statement.after[:200]}"
        declared = any(
            dummy.variables & context.usage.names[statement.section] for dummy in context.dummies
        )
        if len(regressors) == 1 and says("dummy", words) and not declared:
            context = replace(context, dummies=context.dummies | {*regressors})
        return context, [MODEL] * links
    site = replace(site, context=context)
    slopes = (part for part in t.walk(statement.chain) if isinstance(part, t.Derivative))
    if any(
        not s.accents and s.name in "βαθ" for slope in slopes for s in symbols(*slope.variables)
    ):
        site = replace(site, context=replace(context, minimising=LINGERING))
    elif says("solving", site.words.lead) and t.Number("0") in site.members:
        site = replace(site, context=replace(context, minimising=max(context.minimising, 1)))
    context, is_criterion = with_objective(site, decider)
    if is_criterion:
        return context, [CRITERION]
    site = replace(site, context=with_errors_described(replace(site, context=context)))
    return with_instruments(site) or site.context, ()


def _links(site: Site) -> Iterator[Site]:
    """A link to a derivative is an identity in free coefficients.

    So is the rest of its chain, unless the chain is set to zero or evaluated at the estimates.
    """
    above, site = _resumed(site), replace(site, afterthought=afterthought(site))
    members = (*above, *site.members[bool(above) :])
    slopes = [t.holds(t.Derivative, member) for member in members]
    solved = any(member == t.Number("0") or isinstance(member, t.Entry) for member in members)
    all_free = any(slopes) and not solved
    for place, relation in enumerate(site.statement.chain.relations):
        at = place + max(len(above) - 1, 0)
        pair, free = members[at : at + 2], all_free or any(slopes[at : at + 2])
        link = replace(site, members=pair, place=place, sign=relation.sign, free=free)
        yield replace(link, borrowed=True) if above and not place else link


def _resumed(site: Site) -> tuple[t.Node, ...]:
    """The members of the display that this one, which opens with a sign, takes up after prose."""
    if site.members[0] != t.Unreadable(MISSING):
        return ()
    earlier = site.context.usage.statements[max(site.index - NEARBY, 0) : site.index]
    shown = [s for s in earlier if s.display and s.section == site.statement.section]
    return shown[-1].chain.members if shown else ()


def _with_directive(site: Site, directive: Directive, decider: Decider) -> Context:
    """`derive: model` acts as a stated model, and `derive: assume` lasts for the sheet."""
    context = site.context
    where = f"{directive.place.file}:{directive.place.line}: derive: {directive.kind}"
    try:
        if directive.kind == "model":
            fit = model_fit(read_model(directive.text), context)
            statement = site.statement
            return context.with_fit(
                replace(fit, section=statement.section, heading=statement.heading)
            )
        chain = read(directive.text)
    except ValueError as fault:
        raise Error(f"{where}: {fault}") from None
    if len(chain.relations) != 1:
        raise Error(f"{where} takes one relation, such as \\bar x = 0")
    clear = replace(context, conditions=())
    supposed = Site(
        clear,
        site.index,
        chain.members,
        Words(supposed=True, firmly=True),
        0,
        chain.relations[0].sign,
    )
    after = find(supposed, decider).context
    values = dict(context.lasting) | {
        left: right for group in after.conditions for left, right in group
    }
    lasting = tuple(values.items())[-MOST_JOINT:]
    return replace(after, lasting=lasting, conditions=context.conditions)
