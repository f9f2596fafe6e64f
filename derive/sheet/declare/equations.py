"""How the data arise: a model, a recurrence, or an equation for a random variable."""

from collections.abc import Iterable
from dataclasses import replace

from derive.formula import tree as t
from derive.formula.series import labelled
from derive.formula.tree import Chain, Node, Symbol
from derive.sheet.declarations import (
    Assumption,
    Cue,
    Definition,
    Model,
    Trait,
    Unread,
)
from derive.sheet.declare.lexicon import PLAIN
from derive.sheet.declare.models import (
    MATRIX_MODEL,
    NOISE,
    U,
    Y,
    model_in,
    partition,
    solved_for_latest,
)
from derive.sheet.declare.panels import is_panel, within_estimates
from derive.sheet.declare.placing import Formula
from derive.sheet.writing import (
    ONE,
    ZERO,
    dated,
    has_moments,
    head_of,
    is_counter,
    is_numeric,
    name_of,
    names,
    shows_matrices,
    signed_terms,
    symbols,
    with_sums,
)

ON_ERRORS = (Unread("mean"), Unread("variance"), Unread("covariance"))


def equation_in(formula: Formula, stated: Chain, first: bool) -> str | None:
    """A recurrence, a model, or an equation for a random variable."""
    ledger, (left, right) = formula.ledger, stated.members
    if recurrence := solved_for_latest(left, right):
        return _recurrence(formula, recurrence)
    if not first:
        return None
    model = ledger.model
    written = ledger.written(formula.section) if is_panel(left) else []
    for estimate in within_estimates(left, right, written, formula.sentence.has("within")):
        ledger.declare(estimate, formula.index, formula.section.stop)
    if miss := _error_of_mean(left, right):
        if not any(ledger.since(formula.section.start, Model)):
            ledger.declare(miss, formula.start, formula.section.stop)
        return "a definition"
    if is_panel(left) and _are_components(left, right):
        ledger.declare(Definition(left, right), formula.index, ledger.last)
        return "a definition"
    if isinstance(left, Symbol) and (outcome := _observed_outcome(left, right)):
        ledger.declare(Definition(left, outcome), formula.start, formula.section.stop)
        return "a definition"
    if isinstance(left, Symbol) and model and _generates_part_of(formula, model, left, right):
        error = bool(model.error and left.name == model.error.name)
        formula.innovations = _innovations(right) if error else ()
        for lapse in ON_ERRORS if error else (Unread("mean"), Unread("regressors")):
            ledger.declare(lapse, formula.index, formula.section.stop, ledger.last)
        ledger.declare(Definition(left, right), formula.index, ledger.last)
        return "a definition"
    if _is_own_estimate(formula, left) or _is_own_statistic(formula, left, right):
        ledger.declare(Definition(left, right), formula.index, formula.section.stop)
        return "a definition"
    found = model_in(left, right)
    if isinstance(left, Symbol) and _is_of_random_variable(formula, left, right, found):
        ledger.declare(Definition(left, right), formula.index, formula.section.stop)
        formula.innovations = _innovations(right)
        return "a definition"
    if not found and formula.sentence.has("least_squares", "ordinary") and left == Y:
        line = model_in(left, t.Add((right, U)))
        found = line and replace(line, formula=stated, error=None)
    if not found and isinstance(left, Symbol):
        found = partition(left, right, model if model and model.in_matrices else MATRIX_MODEL)
    if not found or _in_deviations(found, model):
        return None
    if has_moments(left) and formula.statement.display and _has_law(formula, found.response):
        return None
    return declare_model(formula, found, stated)


def _recurrence(formula: Formula, recurrence: Chain) -> str:
    """One that follows from the equations above it is a claim."""
    letter = names(recurrence)[0].letter
    above = (formula.ledger.statements[at] for at in range(formula.paragraph.start, formula.index))
    own = (s.chain for s in above if s.chain.relations and s.chain.relations[0].sign == "=")
    if formula.statement.display and any(
        isinstance(left := chain.members[0], Symbol) and left.name == letter for chain in own
    ):
        return ""
    error = formula.ledger.model and formula.ledger.model.error
    end = formula.ledger.last if error and error.name == letter else formula.section.stop
    walk = _random_walk(
        recurrence, (formula.ledger.statements[at].chain for at in formula.paragraph)
    )
    formula.ledger.declare(walk or Assumption(recurrence), formula.index, end)
    formula.innovations = tuple(s for s in _innovations(recurrence.members[1]) if s.name != letter)
    for shock in formula.innovations:
        formula.ledger.declare(Trait("random", (shock,)), formula.index, end)
    return "a recurrence"


def _generates_part_of(formula: Formula, model: Model, left: Symbol, right: Node) -> bool:
    """u = c + v, or x = γu + v. Neither is u = y − α − βx."""
    own, response = names(right), names(model.response)[0].letter
    if not model.error or model.fitted or left.accents or formula.cue & Cue.DENIED:
        return False
    if any(n.accents or n.letter in (response, left.name, "M", "I") for n in own):
        return False
    if left.name == model.error.name:
        noisy = any(n.letter in NOISE for n in own)
        return noisy and not t.holds((t.Dots, t.Grid, t.Unreadable), right)
    regressor = name_of(left).family in model.data and left.name != response
    return regressor and any(n.letter == model.error.name for n in own)


def _is_own_estimate(formula: Formula, left: Node) -> bool:
    """ "… but we compute b₁ = …", in the paragraph of a model with several slopes."""
    lead = formula.before[-1].kind if formula.before else ""
    if (
        formula.statement.display
        or formula.cue & Cue.INFERRED
        or lead not in ("let", "slope", PLAIN)
    ):
        return False
    several = any(
        sum(bool(e.regressor) for e in m.effects) > 1
        for m in formula.true_models(formula.paragraph)
    )
    if not several or not isinstance(left, Symbol):
        return False
    return left.name == "b" or (left.name in "αβ" and bool(left.accents))


def _is_own_statistic(formula: Formula, left: Node, right: Node) -> bool:
    """Of one sample, in running text, where the paragraph goes on to its moments."""
    head, data = head_of(left), {s.name for s in symbols(right)} - {"n", "N"}
    if formula.statement.display or not head or head[1] or "bar" in head[0].accents:
        return False
    sampled = len(data) == 1 and data <= set("xyXY") and t.holds(t.Sum, right)
    return sampled and not formula.ledger.model and head[0].name in formula.averaged_later()


def _is_of_random_variable(
    formula: Formula, left: Symbol, right: Node, model: Model | None
) -> bool:
    """Y = aX + b or Y = m(X) + s(X)e, where the paragraph goes on to the moments of Y."""
    own = names(right)
    if left.name in NOISE - {"v"}:  # a miss, and no residual
        usual = not formula.statement.display and not any(name.letter in "bHMPI" for name in own)
    else:
        shocked = any(map(is_counter, name_of(left).tags[-1:])) and bool(_innovations(right))
        spoken = left.name in "ACDLMSTUVWcmpq" and not (
            formula.statement.display or shows_matrices(right)
        )
        usual = left.name in "yYxXzZv" or shocked or spoken
    above = formula.ledger.written(range(formula.paragraph.start, formula.index))
    follows = Cue.INFERRED in formula.cue and (
        formula.statement.display or left.name in "yY" or left in above
    )
    if left.accents or not usual or follows or Cue.DENIED in formula.cue:
        return False
    if model and model.error and not _has_random_slope(formula, model):
        return False
    if any(n.accents or (n.letter, n.mark) == (left.name, left.mark) for n in own) or is_numeric(
        right
    ):
        return False
    if t.holds((t.Dots, t.Grid, t.Unreadable), with_sums(right)) or formula.true_models(
        formula.section
    ):
        return False
    if (
        not model
        and left.subscript == ("t",)
        and dated(next(iter(_innovations(right)), left), 1) in symbols(right)
    ):
        return True  # a moving average
    if model and any(name.accents == ("hat",) for name in names(*formula.later())):
        return False
    return bool({left.name, *"βb" * bool(_innovations(right))} & formula.averaged_later())


def _has_random_slope(formula: Formula, model: Model) -> bool:
    chains = (formula.ledger.statements[at].chain for at in formula.paragraph[:12])
    spreads = (c for chain in chains for c in t.walk(chain) if isinstance(c, t.Call))
    varied = {c.arguments[0] for c in spreads if c.name == "Var"}
    return any(e.coefficient in varied for e in model.effects if not e.coefficient.accents)


def _has_law(formula: Formula, response: Node) -> bool:
    """Whether this paragraph has already said how it arises."""
    stated = (
        each.relation for each, _ in formula.ledger.since(formula.paragraph.start, Assumption)
    )
    means = (chain.members[0] for chain in stated if t.calls("E", chain.members[0]))
    return bool(formula.true_models(formula.paragraph)) or names(response)[0] in names(*means)


def declare_model(formula: Formula, model: Model, stated: Chain) -> str:
    ledger, (left, right) = formula.ledger, stated.members
    formula.innovations = ()
    if model.error and _is_only_estimated(formula, model):
        misses = (t.Minus(term) for _, term in signed_terms(right) if term != model.error)
        error = Definition(model.error, t.Add((left, *misses)))
        if all(true.error != model.error for true in formula.true_models(formula.section)):
            ledger.declare(error, formula.index, formula.section.stop)
        model = replace(model, error=None)
    ledger.declare(model, formula.index, ledger.last)
    if isinstance(right, t.Grid | t.Bracket) and ledger.model is model:
        stop = formula.section.stop
        ledger.declared[-1] = replace(ledger.declared[-1], end=stop, fades=stop)
    if (head := head_of(left)) and head[1]:
        ledger.declare(Definition(left, right), formula.index, ledger.last)
    observed = isinstance(left, Symbol) and left.subscript and not left.accents
    if model.fitted and observed and not model.error:
        return ""
    return "a fitted model" if model.fitted else "a model"


def _is_only_estimated(formula: Formula, model: Model) -> bool:
    """ "… but we estimate y = α + βx + v", after a model with more regressors in it."""
    kinds = {word.kind for word in formula.before}
    if not kinds & {"instead", "omitted", "fitting"}:
        return False
    true = formula.true_models(formula.paragraph if "fitting" in kinds else formula.section)[:1]
    return any(each.response == model.response and model.data < each.data for each in true)


def _innovations(right: Node) -> tuple[Symbol, ...]:
    noise: Iterable[Symbol] = (s for _, s in signed_terms(right) if isinstance(s, Symbol))
    return tuple(s for s in noise if s.name in NOISE or s.subscript[-1:] == ("t",))[-1:]


def _error_of_mean(left: Node, right: Node) -> Definition | None:
    """Y = E(Y | X) + ε says what ε is."""
    match right:
        case t.Add((t.Call("E", (inner,)) as mean, Symbol(name, accents=()) as error)):
            if inner == left and name in NOISE:
                return Definition(error, t.Add((left, t.Minus(mean))))
    return None


def _are_components(left: Node, right: Node) -> bool:
    """v_it = a_i + u_it."""
    parts = [term for sign, term in signed_terms(right) if sign > 0 and isinstance(term, Symbol)]
    whole = isinstance(right, t.Add) and len(parts) == len(right.terms) and is_panel(parts[-1])
    return whole and names(left)[0].letter in NOISE - {part.name for part in parts}


def _observed_outcome(left: Symbol, right: Node) -> Node | None:
    """Y = Y(D) is D Y(1) + (1 − D) Y(0)."""
    match right:
        case t.Product((outcome, t.Bracket(Symbol("D" | "T" | "W") as treated))) if outcome == left:
            one, zero = (t.Product((left, t.Bracket(state))) for state in (ONE, ZERO))
            untreated = t.Bracket(t.Add((ONE, t.Minus(treated))))
            return t.Add((t.Product((treated, one)), t.Product((untreated, zero))))
    return None


def _random_walk(recurrence: Chain, written: Iterable[Chain]) -> Definition | None:
    """y_t = y_{t−1} + e_t has no stationary solution. From a start that is stated, it is a sum."""
    latest, right = recurrence.members
    assert isinstance(latest, Symbol)
    first = replace(latest, subscript=("0",))
    starts = [
        chain.members[-1] for chain in written if chain.relations and chain.members[0] == first
    ]
    steps = (term if sign > 0 else t.Minus(term) for sign, term in signed_terms(right))
    step = t.Add(tuple(term for term in steps if term != dated(latest, 1)))
    if latest.subscript != ("t",) or not starts or latest.name in (s.name for s in symbols(step)):
        return None
    total = t.Sum(labelled(step, "j", "t"), "j", ONE, Symbol("t"))
    return Definition(latest, t.Add((starts[0], total)))


def _in_deviations(model: Model, earlier: Model | None) -> bool:
    """The same line again, in small letters and so with no intercept."""
    if not earlier or not earlier.intercept or model.intercept:
        return False
    capitals = {name._replace(letter=name.letter.upper()) for name in model.data}
    return capitals == earlier.data != model.data
