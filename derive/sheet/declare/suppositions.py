"""A formula that is supposed, and not claimed: a condition, a moment or a law."""

from derive.formula import tree as t
from derive.formula.tree import Chain, Node, Symbol
from derive.sheet.declarations import (
    Assumption,
    Cue,
    Model,
    Trait,
)
from derive.sheet.declare.models import (
    NOISE,
)
from derive.sheet.declare.placing import Formula
from derive.sheet.writing import (
    MOMENTS,
    has_moments,
    head_of,
    is_numeric,
    names,
    related,
    symbols,
)

SETTING = ("where", "let", "suppose")


def is_about_errors(formula: Formula, stated: Chain) -> bool:
    """A moment or the law of the errors, or of the errors with the regressors."""
    model, (left, right) = formula.ledger.model, stated.members
    errors = {model.error.name} if model and model.error and not model.fitted else {"ε", "u"}
    errors -= formula.generated()
    if stated.relations[0].sign == "∼":
        about: tuple[Node, ...] = (left.body if isinstance(left, t.Given) else left,)
        if not isinstance(about[0], Symbol):
            return False
    elif isinstance(left, t.Call) and left.name in ("E", "Var", "Cov", "Corr"):
        about = () if has_moments(right) or _is_drawn_from_words(formula, left) else left.arguments
    else:
        return False
    plain = (Symbol, t.Product, t.Power, t.Transpose, t.Number)
    if not all(isinstance(part, plain) for node in about for part in t.walk(node)):
        return False
    own = names(*about)
    data = {name.letter for name in model.data} if model else set()
    others = (errors | data | set("xXzZ") | (NOISE - {"e"})) - set("yY")
    return any(name.letter in errors for name in own) and all(
        name.letter in others and not (name.accents or name.mark) for name in own
    )


def _is_drawn_from_words(formula: Formula, moment: t.Call) -> bool:
    """A lone display, after prose that has given the variance, is drawn from that prose."""
    lone = formula.statement.display and not formula.statement.joint
    if (
        not lone
        or formula.cue & (Cue.SUPPOSED | Cue.DEFINING)
        or formula.index + 1 < formula.paragraph.stop
    ):
        return False
    own = {"errors", *(name.letter for name in names(*moment.arguments))}
    stated = (
        each.relation for each, _ in formula.ledger.since(formula.paragraph.start, Assumption)
    )
    spreads = (r.members[0] for r in stated if r.relations[0].sign == "∼" or t.calls("Var", r))
    given = any(name.letter in own for name in names(*spreads))
    linear = moment.name == "E" and isinstance(moment.arguments[0], Symbol)
    return given and not (moment.given or linear) and len(names(*moment.arguments)) == 1


def names_a_moment(formula: Formula, left: Node, right: Node) -> bool:
    """In running text, Q = E(xx′) or p(X) = P(D = 1 | X)."""
    if formula.statement.display or formula.cue & Cue.INFERRED or not (head := head_of(left)):
        return False
    plain = len(head[0].name) == 1 and head[0].name not in "αβbσρyY" and not head[0].accents
    fresh = head[0].name not in (symbol.name for symbol in symbols(right))
    return plain and fresh and isinstance(right, t.Call) and right.name in ("E", "P")


def sets_the_scene(formula: Formula, stated: Chain) -> bool:
    """In running text, a law or a moment of variables that nothing above determines."""
    (left, right), sign = stated.members, stated.relations[0].sign
    if formula.statement.display or formula.cue & (Cue.INFERRED | Cue.SUPPOSED):
        return False
    if sign == "∼":
        about = [left.body if isinstance(left, t.Given) else left]
        if not isinstance(about[0], Symbol) or about[0].name in "tFχ" or about[0].accents:
            return False
    elif isinstance(left, t.Call) and left.name in MOMENTS - {"AVar", "Bias"} and sign == "=":
        about = list(left.arguments)
        led = any(w.kind in SETTING or w.text in ("with", "has", "had") for w in formula.before)
        if has_moments(right) or not (
            is_numeric(right) or (led and not formula.chain.relations[1:])
        ):
            return False
    else:
        return False
    model = next((model for model, _ in formula.ledger.since(formula.section.start, Model)), None)
    determined = formula.generated() | {"b", "s", "S"} | set("yY" if model else "")
    determined |= (
        {"e"} if model and (model.in_matrices or any(s.subscript for s in symbols(left))) else set()
    )
    return not any(
        name.letter in determined or len(name.letter) > 1 or (name.accents and name.letter != "θ")
        for name in names(*about)
    )


def declare_condition(formula: Formula, stated: Chain) -> str:
    chain, (left, _), (relation,) = formula.chain, stated.members, stated.relations
    if all(each.sign == "=" for each in chain.relations) and is_numeric(chain.members[-1]):
        stated = Chain((left, chain.members[-1]), (relation,))
    scene = formula.sentence.has("suppose") or relation.sign == "⊥"
    lasting = scene and (has_moments(left) or relation.sign in "∼⊥→")
    alone = formula.sentence.has("suppose") and formula.sentence.statements[-1:] == [
        formula.paragraph[-1]
    ]
    end = formula.section.stop if lasting or alone else formula.paragraph.stop
    formula.ledger.declare(Assumption(stated), formula.start, end, formula.section.stop)
    return "a condition"


def declare_denied(formula: Formula, stated: Chain) -> str:
    """A question supposes nothing, and "if a = b fails" the opposite."""
    if not formula.cue & Cue.SUPPOSED:
        return ""
    if not formula.sentence.question and stated.relations[0].sign == "=":
        opposite = Assumption(related(stated.members[0], "≠", stated.members[1]))
        formula.ledger.declare(opposite, formula.start, formula.paragraph.stop)
    return "a condition"


def membership(symbol: Symbol, among: Node) -> Trait | None:
    """D ∈ {0, 1}, p ∈ (0, 1) or X ∈ R^{n×k}."""
    match among:
        case t.Bracket(t.Items((t.Number("0"), t.Number("1"))), "{" | "(" as kind):
            return Trait("binary" if kind == "{" else "fraction", (symbol,))
        case t.Power(Symbol("R"), t.Product((rows, columns), "×")):
            return Trait("shape", (symbol,), (rows, columns))
    return None


def part_of_rows(stated: Chain) -> Symbol | None:
    """The m of m < n."""
    sign = stated.relations[0].sign
    match stated.members[:: 1 if sign in "<≤" else -1]:
        case Symbol(name, (), ()) as part, Symbol("n" | "N" | "T", ()) if sign in "<≤>≥":
            return part if name not in "ijtnkKp" else None
    return None


def has_more_columns(stated: Chain) -> bool:
    """p > n, or rank(X) < k."""
    sign = stated.relations[0].sign
    match stated.members[:: 1 if sign == "<" else -1]:
        case Symbol("n" | "N", ()), Symbol("k" | "K" | "p" | "d" | "m", ()):
            return sign in "<>"
        case t.Call("rank", (Symbol("X"),)) | Symbol("r", ()), Symbol("k" | "K" | "p", ()):
            return sign in "<>"
    return False
