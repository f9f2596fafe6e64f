"""Whether a line defines its left side, defines it anew, or is a slip."""

from dataclasses import replace

from derive.calculus.decision import Verdict
from derive.formula import tree as t
from derive.formula.tree import Node
from derive.model.linear import ERRORS, opened
from derive.proof.decide import Decider
from derive.sheet.cues import says
from derive.sheet.scalar.arithmetic import is_arithmetic
from derive.sheet.scalar.context import Context
from derive.sheet.scalar.fit import Typical, dress_of
from derive.sheet.scalar.meaning.functions import CRITERIA, FUNCTIONS
from derive.sheet.scalar.meaning.symbols import meaning
from derive.sheet.scalar.meaning.translation import Translation
from derive.sheet.scalar.premises.variants import with_rescaling
from derive.sheet.scalar.reading import Scope, Site, Standing, Unknown
from derive.sheet.scalar.repair import repair
from derive.sheet.scalar.trials import Trial, conclusion
from derive.sheet.scalar.usage import Definition, definition, name_of, symbols

REUSED = frozenset("tFTsσeuhλ")
"""Letters that books give to one thing after another, with no warning."""

Head = tuple[Definition, Standing]
"""A link as the definition of one of its sides, and how firmly that already has a meaning."""


def head_of(site: Site) -> Head | None:
    """The left side, unless only the right one is new."""
    left, right = site.members
    head = _head(site, left, right)
    if head and head[1] is Standing.FREE:
        return head
    other = _head(site, right, left)
    return other if other and other[1] is Standing.FREE else head


def _head(site: Site, left: Node, right: Node) -> Head | None:
    own, context = definition(left, right), site.context
    if own is None or (own.head in t.walk(right) and not own.arguments):
        return None
    head = own.head
    if own.arguments and any(d.arguments for d in context.definitions.get(name_of(head), ())):
        return own, Standing.OWN
    scope = Scope(context.usage.row, squared=isinstance(opened(left), t.Power))
    try:
        standing = meaning(Translation(replace(site, head=head)), head, scope)[1]
    except Unknown:
        standing = Standing.FREE
    except Typical:
        estimate = head.name in "βαb" and head.accents == ("hat",)
        standing = Standing.FIXED if estimate else Standing.USUAL
    if own.arguments and standing is not Standing.FREE:
        function = head.name in CRITERIA | FUNCTIONS | {"R", "MSE"} - {context.fit.function}
        return (own, Standing.FREE) if function and head.name != context.fit.function else None
    return replace(own, overrides=standing >= Standing.USUAL), standing


def with_definition(site: Site, own: Definition) -> Context:
    return with_rescaling(replace(site, context=site.context.defining(own)), own)


def redefines(head: Head, trials: list[Trial], decider: Decider) -> bool:
    """Whether a line that gives a known name another value means to.

    It does not if the name is in use and no word says so, or if one small edit mends the line.
    """
    (own, standing), outcome = head, conclusion(trials)
    site, symbol = trials[0].reading.site, own.head
    sides = outcome.sides
    marked = any(dress_of(s)[1] for s in symbols(site.members[1]) if s.accents)
    if marked and symbol.name in ERRORS and symbol.accents and not symbol.mark:
        return True  # û = y − β̂ᴵⱽx
    # A letter for a column, such as e, is free for a number.
    data = symbol.name.lower() in "xy" and not symbol.accents and standing is Standing.FIXED
    another_kind = sides and sides.left.rows and not (sides.right.rows or data)
    if (standing is Standing.FIXED and not another_kind) or outcome.verdict is Verdict.TESTED:
        return False
    if own.arguments and any(argument.name in "yY" for argument in own.arguments):
        return True  # one loss function after another
    if standing is Standing.OWN and symbol.name in "yY" and symbol.subscript[1:]:
        return True  # a panel's response, for one group after another
    if symbol.name in "rρ" and says("sample correlation", site.words.lead) and not another_kind:
        return False
    told = says("defining", site.words.before) or bool(another_kind)
    kin = (other for other in symbols(site.members[1]) if name_of(other) == name_of(symbol))
    if standing is Standing.USUAL and not told and any(kin):
        return False  # S_xy² = S_xx S_yy relates three of a kind
    if standing is Standing.OWN and ((sides and not sides.left.variables) or _is_one_case(site)):
        return True
    last_used, fit = site.context.used.get(symbol, -1), site.context.fit
    model_since = 0 if fit.section > site.statement.section else fit.section  # one stated below
    if standing is Standing.OWN:
        since = model_since if symbol.subscript else site.statement.section
        in_use = last_used >= since and not (own.arguments or (sides and sides.left.rows))
    elif symbol.name in REUSED and len(symbol.subscript) < 2 - (symbol.name in "sσ"):
        another_test = t.holds(t.Call, site.members[1])
        in_use = last_used == site.statement.section and not another_test
    else:
        in_use = last_used >= model_since
    if outcome.verdict is not Verdict.REFUTED:
        abbreviation = len(symbol.name) > 1 and standing is Standing.USUAL
        return (told or not in_use) and not abbreviation
    rival = symbol.name in "βαb" and bool(symbol.mark or symbol.accents != ("hat",))
    column = sides and sides.left.rows and last_used != site.statement.section
    free_again = standing is Standing.OWN and (told or column or last_used < model_since)
    if symbol in map(t.Symbol, "kKpm") or free_again or (told and rival):
        return True
    if in_use and not told and not says("premise", site.words.lead):
        return False
    starred = rival and symbol.mark == "*" and fit.criterion.ordinary
    return starred or not repair(trials, decider, right_only=True)


def _is_one_case(site: Site) -> bool:
    """Each row of a table of predictions gives the same name a formula and then a number."""
    members, name = site.statement.chain.members, next(symbols(site.members[0]))
    return len(name.name) > 1 and bool(name.accents) and is_arithmetic(members[-1])


def with_settled(trials: list[Trial]) -> tuple[Context, bool]:
    """After a proved line that opens with a contested name; and whether that was unusual."""
    proofs = [trial for trial in trials if trial.proves]
    context, unusual = proofs[0].reading.context, False
    for name, usual in proofs[0].reading.defined.items():
        offered = proofs[0].reading.doubts[name].options
        fitting = [option for option in offered if any(p.agrees({name: option}) for p in proofs)]
        if len(fitting) < len(offered):
            option = fitting[0]
            earlier = context.settled.get(name)
            unusual |= option >= usual if earlier is None else earlier != option
            context = replace(context, settled={**context.settled, name: option})
    return context, unusual
