"""A link that may be a claim. One that fails may yet be a condition, a definition or a number."""

from dataclasses import dataclass, replace

from derive.calculus.decision import Decision, Verdict
from derive.formula import tree as t
from derive.formula.tree import Node
from derive.model.linear import opened
from derive.proof.matrix.decide import decide
from derive.proof.matrix.order import NO_SQUARE
from derive.sheet.cues import says
from derive.sheet.matrix import assumptions, models
from derive.sheet.matrix.setting import Context, Setting
from derive.sheet.matrix.signs import ERRORS, INDICES, UNITY, ZERO
from derive.sheet.matrix.symbols import Name, letters, lone, name_of, names, substituted
from derive.sheet.matrix.topics import criteria_marked
from derive.sheet.matrix.trials import Trial, conclusion, read, trials


@dataclass(frozen=True)
class Finding:
    """The setting after a link; and its decision, or its trials, to be weighed with the sheet's.

    tentative   it stands refuted only if one small edit mends it
    supposed    the "paragraph" or "section", if any, that rests on it in some unknown way
    constrains  the symbols that it puts under a condition
    """

    setting: Setting
    decision: Decision | None = None
    trials: tuple[Trial, ...] = ()
    tentative: bool = False
    supposed: str = ""
    constrains: frozenset[Name] = frozenset()


def given(setting: Setting, reason: str) -> Finding:
    return Finding(setting, Decision(Verdict.GIVEN, reason))


def is_fresh(context: Context, node: Node) -> bool:
    """Whether a lone name has no meaning yet, or only that of some matrix."""
    name, setting = lone(node), context.setting
    if not name or name in setting.definitions or name in (setting.design, setting.response):
        return False
    alone = read(context, node)
    if setting.lagrangian and Name(name.letter) == setting.lagrangian.argument and alone.sides:
        return False
    if name == setting.coefficient or (not alone.sides and is_data(setting, name)):
        return False
    atoms = {x.name for side in alone.sides for x in side.free}
    return not alone.sides or name in alone.reading.arbitrary or str(name) in atoms


def is_data(setting: Setting, name: Name) -> bool:
    """Whether it is an entry of the data or of the coefficients, or the usual fit."""
    entry = name.label in INDICES or (name.label.isdigit() and name.letter not in "XZ")
    usual = not (name.label or name.mark) and name.accent != "tilde"
    known = name.letter.lower() in {"x", "y", *ERRORS} or setting.is_coefficient(name)
    known &= not name.mark and name.accent in ("", "hat")
    return (known and (entry or usual)) or (usual and setting.is_estimate(name))


def inequality(context: Context, smaller: Node, larger: Node, strict: bool) -> Finding:
    if not strict and conclusion(found := trials(context, [smaller, larger], "≤")).proves:
        return Finding(context.setting, trials=found)
    if context.words.supposed or letters(smaller, larger) <= {*"nNmkKpλσ"}:
        return given(context.setting, "a condition")
    asserted = context.statement.display or (names(smaller) and names(larger))
    if asserted and (failed := _reversed(context, smaller, larger)):
        return Finding(context.setting, trials=(failed,))
    return Finding(context.setting, NO_SQUARE)


def _reversed(context: Context, smaller: Node, larger: Node) -> Trial | None:
    """Where the opposite inequality is proved, data on which the sides differ refute this."""
    reverse = conclusion(trials(context, [larger, smaller], "≤"))
    if not reverse.proves or reverse.reading.sheetwide:
        return None
    sides = reverse.sides[::-1]
    decision = decide(*sides)
    return Trial(reverse.reading, decision, sides) if decision.verdict is Verdict.REFUTED else None


def claim(context: Context, left: Node, right: Node, found: tuple[Trial, ...] = ()) -> Finding:
    stated = context.setting.definitions.get(lone(right) or Name(""))
    if context.words.firmly and stated and stated.formula == left:  # "if Rβ = r", once again
        return given(context.setting, "a condition")
    found = found or trials(context, [left, right])
    best = conclusion(found)
    if best.verdict in (Verdict.PROVED, Verdict.TESTED):
        return Finding(context.setting, trials=found)
    unknowns = frozenset(best.reading.arbitrary)
    if premise := _premise(context, left, right, best) or _supposition(context, left, right):
        if premise.supposed:
            bound = premise.setting.bound | unknowns
            premise = replace(premise, setting=replace(premise.setting, bound=bound))
        return replace(premise, constrains=unknowns)
    if best.verdict is Verdict.REFUTED and not _is_universal(context, left, right, unknowns):
        listed = ", ".join(sorted(map(str, unknowns)))
        skip = Decision(Verdict.SKIPPED, f"it does not hold for every {listed}: is it a condition?")
        setting = replace(context.setting, bound=context.setting.bound | unknowns)
        return Finding(setting, skip, constrains=unknowns)
    return Finding(context.setting, trials=found, tentative=bool(unknowns))


def _premise(context: Context, left: Node, right: Node, failed: Trial) -> Finding | None:
    setting, unknowns = context.setting, failed.reading.arbitrary
    if assumed := assumptions.covariance_of_response(context, left, right):
        return given(assumed, "an assumption")
    for first, second in ((left, right), (right, left)):
        if solved := assumptions.condition(*_set_free(context, first, second, unknowns)):
            return given(solved, "a condition")
    name = lone(right)
    named = name not in names(left) and not isinstance(left, t.Derivative)
    if name and named and is_fresh(context, right):
        if says("restricting", context.words.lead):  # Rb = q binds the argument, not the estimate
            for argument in filter(setting.is_estimate, names(left)):
                left = substituted(left, argument, t.Symbol(setting.coefficient.letter))
        return given(context.defining(name, left), "a definition")
    turned = lone(left.body) if isinstance(left, t.Transpose) else None
    if turned and turned in unknowns - {*names(right)} and setting.design in names(right):
        return given(context.defining(turned, t.Transpose(t.Bracket(right))), "a definition")
    if name == setting.response and models.model(context, right, left):
        return given(setting, "a model")
    if isinstance(right, t.Add) and lone(right.terms[-1]) in [*map(Name, ERRORS)]:
        if lone(left) == setting.response and (unknowns or failed.verdict is Verdict.SKIPPED):
            return given(replace(setting, unread=frozenset(unknowns)), "a model")
        transformed = isinstance(left, t.Product) and setting.response in names(left)
        if transformed and "ε" in letters(right):
            return given(setting, "a model for the transformed data")
    match left, right:
        case t.Derivative(), t.Number("0"):
            return given(setting, "a first-order condition")
        case t.Call("rank", (matrix,)), _ if lone(matrix) in (setting.design, *unknowns):
            return given(setting, "an assumption")
        case (t.Sum() | t.Derivative() | t.Call(), t.Number()) if right in (ZERO, UNITY):
            return None
    if any(not names(side) and opened(side) != ZERO for side in (left, right)):
        return given(setting, "one data set's numbers")
    return None


def _set_free(
    context: Context, left: Node, right: Node, unknowns: set[Name]
) -> tuple[Context, Node, Node, set[Name]]:
    """After D = C − A, a condition such as DX = 0 makes D the unknown, and C = D + A."""
    for symbol in (x for x in t.walk(left) if isinstance(x, t.Symbol)):
        stated = context.setting.definitions.get(name_of(symbol))
        if stated and isinstance(stated.formula, t.Add):
            terms = stated.formula.terms
            for term in terms:
                if (free := lone(term)) and free in unknowns:
                    rest = (t.Minus(x) for x in terms if x is not term)
                    setting = context.defining(free, t.Add((symbol, *rest)))
                    return replace(context, setting=setting), left, right, {name_of(symbol)}
    return context, left, right, unknowns


def _supposition(context: Context, left: Node, right: Node) -> Finding | None:
    condition = given(context.setting, "a condition")
    # What a restricted estimate satisfies says nothing of the data.
    estimates = any("restricted" in criteria_marked(name) for name in names(left, right))
    alone = not context.statement.chain.relations[1:]
    if context.words.supposed and alone and not estimates and not _is_rule(left, right):
        return replace(condition, supposed="paragraph")
    # X'X = nI says that the regressors are orthogonal, whatever words come with it.
    gram = [x for x in names(left) if x.letter not in "nN"] == [context.setting.design] * 2
    if gram and "I" in letters(right) and context.setting.design not in names(right):
        return replace(condition, supposed="section")
    return None


def _is_universal(context: Context, left: Node, right: Node, unknowns: frozenset[Name]) -> bool:
    """Whether it is put forward for all values of its unknown symbols, and not to pin them down."""
    lagrangian, written = context.setting.lagrangian, names(left, right)
    restricted = any("restricted" in criteria_marked(name) for name in written)
    restricted |= "restricted" in context.topics and any(x.accent == "tilde" for x in written)
    restricted |= bool(lagrangian and lagrangian.argument in written)
    if restricted and {x.letter for x in unknowns} <= {*"RCArqc"}:
        return True
    if _is_rule(left, right) and unknowns & {*names(right)}:
        return isinstance(left, t.Call | t.Derivative) or {*names(left)} == {*names(right)}
    return not unknowns


def _is_rule(left: Node, right: Node) -> bool:
    """Whether it works out an operation on something compound, as (AB)' and ∂(a'x)/∂x do."""
    match left:
        case t.Derivative() | t.Call("E" | "Var" | "Cov"):
            return bool(names(right))
        case t.Transpose(t.Bracket(inside)) | t.Power(t.Bracket(inside), t.Minus()):
            return opened(right) != inside
    return False
