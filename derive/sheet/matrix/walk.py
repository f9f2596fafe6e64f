"""Down the sheet, one link at a time, keeping the setting up to date."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

from derive.calculus.decision import Decision, Verdict
from derive.formula import tree as t
from derive.formula.reader import read
from derive.formula.tree import Node
from derive.model.model import Model
from derive.model.notation import Notation
from derive.model.specification import read_model
from derive.sheet.cues import says
from derive.sheet.matrix import arguments, assumptions, models
from derive.sheet.matrix.claims import Finding, claim, given, inequality, is_fresh
from derive.sheet.matrix.departures import departed
from derive.sheet.matrix.naming import heading_name, naming
from derive.sheet.matrix.setting import Context, Setting, Stated
from derive.sheet.matrix.signs import is_matrix
from derive.sheet.matrix.symbols import Name, lone, names
from derive.sheet.matrix.topics import COVARIANCES, mentions, subject_of
from derive.sheet.matrix.usage import Usage
from derive.sheet.ruling import Key, internal_error
from derive.sheet.statement import Statement
from derive.sheet.words import Words, words_around

_LOOK_AHEAD = 5


@dataclass(frozen=True)
class Link:
    """`supposed` is whether an earlier line nearby supposed something that could not be imposed."""

    key: Key
    context: Context
    finding: Finding
    supposed: bool
    members: tuple[Node, ...]


def walk(
    statements: Sequence[Statement], model: Model | None = None, notation: Notation | None = None
) -> Iterator[Link]:
    usage, first = Usage(statements, notation), models.opening([x.chain for x in statements])
    setting = models.imposed(first, model) if model else first
    signed = {x.section for x in statements if is_matrix(x.chain)}
    supposed: dict[str, int] = {}
    extent: dict[str, int] = {}
    for index, words in enumerate(words_around(statements)):
        statement, chain = statements[index], statements[index].chain
        if statement.section != extent.get("section"):
            setting = _in_section(Context(statement, setting, usage, words), first)
            extent["section"] = statement.section
        if not index or _opens_passage(statements[index - 1], statement):
            setting, extent["paragraph"] = _outside_paragraph(setting), index
        if extent["paragraph"] == index or statement.directives:
            setting = _directed(Context(statement, setting, usage, words))
        if setting.current and setting.scalar_model and statement.section not in signed:
            setting = replace(setting, current=False)
        if statement.ignored:
            continue
        last = statements[index - 1] if index else None
        setting = departed(Context(statement, setting, usage, words), last)
        context = Context(statement, setting, usage, words)
        setting = _before_links(context)
        upcoming = _upcoming(context, statements[index + 1 : index + 1 + _LOOK_AHEAD])
        for place, members in enumerate(pairwise(chain.members)):
            if t.holds(t.Unreadable, *members):
                continue
            context = arguments.at_link(Context(statement, setting, usage, words, upcoming), place)
            try:
                finding = _examine(context, place)
            except RecursionError:
                finding = Finding(setting, Decision(Verdict.SKIPPED, "it nests too deeply"))
            except Exception as fault:
                finding = Finding(setting, internal_error(fault))
            doubtful = bool(supposed.items() & extent.items())
            yield Link((index, place), context, finding, doubtful, members)
            setting = finding.setting
            if finding.supposed:
                supposed[finding.supposed] = extent[finding.supposed]
        setting = arguments.solved(replace(context, setting=setting))


def _in_section(context: Context, first: Setting) -> Setting:
    """What a new section no longer writes, or no longer speaks of, has lapsed."""
    setting, used = context.setting, context.used
    if subject_of(context.statement.heading) - {"ordinary", "instruments"}:
        setting = replace(setting, endogenous=False)
    if setting.stated and not used & (setting.unread or set()):
        setting = replace(setting, unread=None)
    if not any(stated.argument and name in used for name, stated in setting.definitions.items()):
        setting = replace(setting, variable=None)
    for design in (first.design, Name("Φ")):
        if design in used and setting.design.letter not in {name.letter for name in used}:
            return replace(setting, design=design, coefficient=first.coefficient, blocks=())
    return setting


def _opens_passage(last: Statement, statement: Statement) -> bool:
    """A paragraph that starts "Then" or "In that case" goes on from the one before."""
    apart = statement.preface or statement.section != last.section
    goes_on = not apart and mentions("consequence", statement.before[:30])
    return statement.paragraph != last.paragraph and not goes_on


def _directed(context: Context) -> Setting:
    """Under the author's comments. What they assume is supposed afresh in every paragraph."""
    setting = context.setting
    for directive in context.statement.directives:
        with suppress(ValueError):  # the scalar reading reports it, with its place
            if directive.kind == "model":
                setting = models.imposed(setting, read_model(directive.text))
            elif (chain := read(directive.text)).relations:
                setting = replace(setting, assumed=(*setting.assumed, chain))
    for chain in setting.assumed:
        statement = replace(context.statement, chain=chain, before="", after="")
        supposing = Context(statement, setting, context.usage, Words(supposed=True))
        setting = _examine(supposing, 0).setting
    return setting


def _examine(context: Context, place: int) -> Finding:
    chain, setting = context.statement.chain, context.setting
    (left, right), sign = chain.members[place : place + 2], chain.relations[place].sign
    if sign == "∼":
        left = left.body if isinstance(left, t.Given) else left
        return given(assumptions.distribution(context, left, right), "a distribution")
    if assumed := assumptions.assumption(context, left, sign, right):
        return given(assumed, "an assumption")
    if sign in ("∈", "←") or (sign == ":=" and lone(left) in names(right)):
        return given(setting, "a declaration" if sign == "∈" else "an update")
    if sign in ("<", "≤", ">", "≥"):
        smaller, larger = (left, right) if sign in "<≤" else (right, left)
        return inequality(context, smaller, larger, sign in "<>")
    if sign not in ("=", "≡", ":="):
        limit = sign == "→" and left == t.Symbol("λ")
        skip = Decision(Verdict.SKIPPED, f"{sign} is not checked")
        return Finding(setting, skip, supposed="paragraph" * limit)
    if modelled := models.model(context, left, right):
        return given(modelled, "a model")
    if shown := models.display(context, left, right):
        return given(shown, "a matrix written out")
    if place == 0 and (head := heading_name(setting, left)):
        return naming(context, *head)
    among = setting.current or is_matrix(chain) or setting.has_projection(names(left, right))
    if among or context.words.supposed:
        return claim(context, left, right)
    return Finding(setting, Decision(Verdict.SKIPPED, "it is about scalars"))


def _before_links(context: Context) -> Setting:
    """What a statement shows by itself: a criterion, the design, or a name beyond our reading."""
    statement, setting, chain = context.statement, context.setting, context.statement.chain
    minimised = [x.body for x in t.walk(chain) if isinstance(x, t.Minimum) and not x.maximum]
    if not chain.relations and "minimi" in statement.before.lower():
        minimised = minimised or [chain.members[0]]
    for formula in minimised:
        setting = assumptions.criterion(context, formula)
    setting = models.shown_in_grids(arguments.varied(setting, chain), chain)
    if is_matrix(chain) and setting.design in names(chain):
        setting = replace(setting, current=True)
    left, *rest = chain.members
    name = lone(left) if rest and isinstance(rest[0], t.Unreadable) else None
    if name and (name.letter in "HPM" or is_fresh(context, left)):
        return replace(context, setting=setting).defining(name, rest[0])
    return setting


def _outside_paragraph(setting: Setting) -> Setting:
    """Conditions on the data, such as X₁'X₂ = 0 or "if Ω = I", last for their paragraph."""
    data = {*COVARIANCES, *"WXZ", *(name.letter for name in setting.in_covariances)}

    def lasts(name: Name, stated: Stated) -> bool:
        supposed = stated.supposed or (
            name.letter == "Z" and lone(stated.formula) == setting.design
        )
        passing = supposed and name.plain and name.letter in data
        return not passing or any(x in setting.kinds for x in names(stated.formula))

    return replace(
        setting,
        definitions={x: y for x, y in setting.definitions.items() if lasts(x, y)},
        conditions={x: y for x, y in setting.conditions.items() if x.letter not in data},
        kinds={x: y for x, y in setting.kinds.items() if x != setting.design},
    )


def _upcoming(context: Context, following: Sequence[Statement]) -> dict[Name, Stated]:
    """Definitions that come after their use, as in "… where A = …"."""
    found: dict[Name, Stated] = {}
    if not following or not says("defining", following[0].before):
        return found
    chain = context.statement.chain
    written = {*names(chain)} - {lone(chain.members[0])}
    for later in following:
        if later.paragraph != context.statement.paragraph or "." in later.before:
            break
        readable = later.chain.relations and not t.holds(t.Unreadable, later.chain)
        if readable and (name := lone(later.chain.members[0])) and name in written:
            after = _examine(replace(context, statement=later), 0).setting
            if after.definitions.get(name) is not context.setting.definitions.get(name):
                found[name] = after.definitions[name]
    return found
