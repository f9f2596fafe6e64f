"""A chain that opens with a name: a definition, or a claim about what the name already means.

A standard symbol cannot be redefined by a wrong formula. So a formula that misses the standard
meaning is a slip if one small edit mends it, and otherwise the sheet's own use of the letter.
"""

from dataclasses import replace

from derive.calculus.decision import Verdict
from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.model.linear import opened
from derive.proof.matrix import expression as m
from derive.proof.matrix.decide import decide
from derive.sheet.cues import says
from derive.sheet.matrix import assumptions
from derive.sheet.matrix.claims import Finding, claim, given, is_data, is_fresh
from derive.sheet.matrix.fits import STATISTICS, residual_names, spelling
from derive.sheet.matrix.repair import repair
from derive.sheet.matrix.setting import Context, Setting
from derive.sheet.matrix.signs import COEFFICIENTS, ERRORS, RANKS, UNITY, ZERO, as_cost, is_matrix
from derive.sheet.matrix.symbols import Name, letters, lone, name_of, names, substituted
from derive.sheet.matrix.topics import CRITERION_LETTERS, criteria_marked
from derive.sheet.matrix.trials import Trial, conclusion, meant, proves, read, trials

# These estimators have one formula each. Ridge has several, which scale the penalty differently.
_FIRM_MARKS = (("ordinary",), ("weighted",), ("generalised",), ("instruments",))


def heading_name(setting: Setting, left: Node) -> tuple[Name, Name | None] | None:
    """The name, and its argument if it is a function such as S(b)."""
    match as_cost(left) or opened(left):
        case t.Product((Symbol() as head, t.Bracket(Symbol() | t.Items() as inside, "(" | "["))):
            name, arguments = name_of(head), names(inside)
            known = setting.definitions.get(name)
            constant = known and not known.argument and name.letter not in STATISTICS
            matrix = name.letter in "XHMPI" or constant
            matrix = matrix or (name.letter in RANKS and arguments == [setting.design])
            if arguments and not matrix and arguments[0].letter in COEFFICIENTS | {*"xXλBcd"}:
                return name, arguments[0]
            return None
    found = lone(left)
    power = found == Name("S²") and Name("S") in setting.definitions
    return (found, None) if found and found.letter != "I" and not power else None


def naming(context: Context, name: Name, argument: Name | None) -> Finding:
    setting, (left, right, *_) = context.setting, context.statement.chain.members
    if name in names(right) and not argument:
        # In 𝐱ᵢ = (1, xᵢ)' the two differ only in their type.
        row = name.label and name.letter in "xX"
        return given(setting, "a definition") if row else claim(context, left, right)
    if not names(right):
        return _value(context, name)
    if name in setting.block_names and {*setting.block_names} & {*names(right)}:
        return claim(context, left, right)  # one block regressed on another stays what it was
    if name in setting.conditions and (solved := _solved_for_new(context, right)):
        return given(solved, "a definition")
    if name not in setting.definitions and (argument or is_fresh(context, left)):
        return _definition(context, name, argument)
    found = trials(context, [left, right])
    if conclusion(found).proves:
        if _has_rivals(context, name, right, conclusion(found)):
            setting = _defined(context, name, argument)
        return Finding(_introducing(setting, name), trials=found)
    if name in (setting.design, setting.response, setting.coefficient, Name("R²")):
        finding = claim(context, left, right, found)
        if name == setting.design and not finding.decision:
            return replace(given(setting, "a condition"), supposed="section")
        return replace(finding, tentative=True)
    if name == setting.error and _is_residual(context, name, right):
        return given(_defined(context, name, argument), "a definition")
    if standing := _contested(context, name, found):
        return standing
    rival = not name.label and read(context, right).sides and "I" not in letters(right)
    if is_data(setting, name) and not rival and not letters(right) & CRITERION_LETTERS:
        return Finding(setting, conclusion(found).skipped("it may be a definition").decision)
    # A function that changes with no new symbol and no reason given may have been miswritten.
    earlier, failed = setting.definitions.get(name), conclusion(found)
    defined = _definition(context, name, argument)
    if argument and earlier and earlier.place.section == context.statement.section and failed.sides:
        alike = letters(right) <= letters(earlier.formula) | {"I"}
        odd = alike and not _is_restated(context, name, failed)
        return replace(defined, supposed="section" * odd)
    return defined


def _definition(context: Context, name: Name, argument: Name | None) -> Finding:
    """Unless the formula's own shapes do not fit, in which case it defines nothing."""
    formula = context.statement.chain.members[1]
    if t.holds(t.Transpose, formula) and context.setting.design in names(formula):
        alone = read(context, formula)
        spread = "added" in alone.decision.reason  # X − x̄' takes the means from every row
        if alone.verdict is Verdict.REFUTED and not (alone.reading.arbitrary or spread):
            return Finding(context.setting, trials=(alone,))
    return given(_defined(context, name, argument), "a definition")


def _has_rivals(context: Context, name: Name, formula: Node, proof: Trial) -> bool:
    """Whether the name may mean several things, of which the formula now picks one."""
    setting, used = context.setting, letters(formula)
    earlier = setting.definitions.get(name)
    closed = (
        setting.is_plain_estimate(name) or name == setting.coefficient
    ) and name.letter not in used
    if closed and (
        earlier or setting.criteria or used & CRITERION_LETTERS or proof.reading.arbitrary
    ):
        return True
    if earlier or name == setting.response:
        return bool(earlier and not context.keeps(earlier))
    if name.accent == "tilde" or len(STATISTICS.get(spelling(name), [""])[0]) > 1:
        return True
    if setting.is_estimate(name):
        return bool(setting.blocks and "short" in context.nearby)
    return name.letter in ERRORS | {*"yY"} and any(map(criteria_marked, names(formula)))


def _introducing(setting: Setting, name: Name) -> Setting:
    return replace(setting, introduced=setting.introduced | {name, name.unlabelled})


def _defined(context: Context, name: Name, argument: Name | None) -> Setting:
    """By the first member of the chain that can be read."""
    first, *others = members = context.statement.chain.members[1:]
    candidates = sorted(members, key=lambda x: argument not in names(x))
    readable = (x for x in candidates if names(x) and read(context, x).sides)
    formula = next(readable, first) if others else first
    if not argument and not is_matrix(context.statement.chain):
        # A line about scalars keeps its letters to itself, unless we can read it all.
        alone = read(context, formula)
        if not alone.sides or (alone.reading.arbitrary and not context.setting.current):
            return context.setting
    defined = context.defining(name, formula, argument)
    coefficient = defined.coefficient
    if name.letter in "SQJL" and not argument:
        argument = next((x for x in (coefficient, Name("b")) if x in names(formula)), None)
    fitting = defined.response in names(formula)
    if fitting and argument and argument.letter in ("b", coefficient.letter):
        evaluated = argument.accent or not defined.definitions[name].argument
        if not (evaluated and argument in defined.introduced):
            defined = replace(defined, variable=argument)
        formula = substituted(formula, argument, Symbol(coefficient.letter))
    if argument or name.letter in (*"SQJL", "RSS", "SSE", "PRSS"):
        return assumptions.criterion(replace(context, setting=defined), formula)
    return defined


def _contested(context: Context, name: Name, found: tuple[Trial, ...]) -> Finding | None:
    """The claim, unless the formula is better taken to give the name a new meaning."""
    setting, statement, best = context.setting, context.statement, conclusion(found)
    left, right = statement.chain.members[:2]
    earlier = setting.definitions.get(name)
    fresh = letters(right) - letters(*[earlier.formula] if earlier else [])
    marked = setting.is_estimate(name) and criteria_marked(name) in _FIRM_MARKS
    own = bool(best.reading.arbitrary or (fresh & CRITERION_LETTERS and not marked))
    own |= name.letter in "HPM" and not letters(right) & {setting.design.letter, *"HPM"}
    cued = bool(says("defining", statement.before)) or statement.chain.relations[0].sign != "="
    estimate = (setting.is_estimate(name) or name.letter in "yY") and name.accent != "tilde"
    established = marked or (estimate and not name.mark) or name in setting.introduced
    if earlier:
        established = not cued and earlier.place.section == statement.section
    if estimate and setting.coefficient in names(right) and not (name.mark or name.label or own):
        return Finding(setting, trials=found, tentative=bool(earlier))  # no estimator rests on β
    if earlier and not best.sides and not read(context, left).sides:
        return None  # the earlier definition was beyond us
    if best.verdict is not Verdict.REFUTED:
        stands = best.verdict is Verdict.TESTED or (established and not own)
        return Finding(setting, trials=found) if stands else None
    if earlier and (not established or _is_restated(context, name, best)):
        return None
    at_minimum = replace(context, variable=None, minimising=True)
    if context.variable and proves(at_minimum, left, right):
        return Finding(setting, trials=found)
    if established and not own and not cued and not earlier:
        return Finding(setting, trials=found)
    negated = name.letter in ERRORS | {"r"} and name != setting.error
    if negated and proves(context, t.Minus(left), right):
        return None
    # An edit keeps the symbols that are new to the name, so it cannot mend a formula with any.
    new = best.reading.arbitrary - read(context, left).reading.arbitrary
    if not (new and best.sides) and repair(meant(found), right_only=True):
        return Finding(_introducing(setting, name), trials=found, tentative=True)
    return None


def _is_residual(context: Context, error: Name, formula: Node) -> bool:
    """A sheet with no symbol for the residuals may give them the letter of the errors."""
    hatted = Symbol(error.letter, (), ("hat",))
    unnamed = not residual_names(error) & context.usage.names
    return unnamed and proves(context, hatted, formula)


def _is_restated(context: Context, name: Name, failed: Trial) -> bool:
    """σ̂² is e'e/(n − k) in one place and e'e/n in another, and a cost gains or loses its 1/2n."""
    setting = context.setting
    if setting.definitions[name].argument and failed.sides:
        left, right = failed.sides
        factors = [m.lift(2), *(m.Count(x.rows) * c for x in left.free for c in (1, 2))]
        pairs = (pair for c in factors for pair in ((left * c, right), (left, right * c)))
        apart = setting.definitions[name].place.paragraph != context.statement.paragraph
        return apart and any(decide(*pair).verdict is Verdict.PROVED for pair in pairs)
    others = {x: y for x, y in setting.definitions.items() if x != name}
    afresh = replace(context, setting=replace(setting, definitions=others))
    sum_of_squares = "SS" in name.letter
    return not sum_of_squares and proves(afresh, *failed.reading.members)


def _value(context: Context, name: Name) -> Finding:
    """One data set's number, or a special case such as λ = 0."""
    left, right = context.statement.chain.members[:2]
    if name.letter not in "kKp" and conclusion(found := trials(context, [left, right])).proves:
        return Finding(context.setting, trials=found)
    special = right in (ZERO, UNITY) and name.letter not in "ij" and not name.label.isalpha()
    return replace(given(context.setting, "a value"), supposed="paragraph" * special)


def _solved_for_new(context: Context, right: Node) -> Setting | None:
    """C = A + D, where C is under a condition already, defines D."""
    if isinstance(right, t.Add) and len(right.terms) == 2:
        for known, new in (right.terms, right.terms[::-1]):
            if (name := lone(new)) and name in read(context, new).reading.arbitrary:
                whole = context.statement.chain.members[0]
                return context.defining(name, t.Add((whole, t.Minus(known))))
    return None
