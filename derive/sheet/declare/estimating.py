"""A formula that says what the estimates minimise or solve."""

from dataclasses import replace

from derive.formula import tree as t
from derive.formula.tree import Chain, Node, Symbol
from derive.sheet.declarations import (
    Assumption,
    Criterion,
    Cue,
    Model,
    Unread,
)
from derive.sheet.declare.criteria import (
    criterion_of,
    is_instrumented,
    is_second_condition,
)
from derive.sheet.declare.models import (
    models_within,
)
from derive.sheet.declare.placing import Formula
from derive.sheet.declare.sentences import Sentence
from derive.sheet.writing import (
    ZERO,
    symbols,
)


def declare_criterion(formula: Formula, objective: Node) -> None:
    ledger, stop = formula.ledger, formula.section.stop
    for what in criterion_of(objective, ledger.model):
        if isinstance(what, Criterion):
            what = replace(what, estimates=_estimates(formula.sentence, formula.chain))
            if renamed := _renamed(what.model, what.estimates):
                ledger.declare(renamed, formula.start, stop)
        ledger.declare(what, formula.start, stop)


def declares_conditions(formula: Formula) -> bool:
    """Constraints on the criterion, or the moment conditions of an instrument."""
    ledger, chain, sentence = formula.ledger, formula.chain, formula.sentence
    model = next(models_within(chain), None) or ledger.model
    if not model or not chain.relations or t.holds(t.Derivative, chain):
        return False
    letters = {effect.coefficient.name for effect in model.effects} | {"b"}
    bound = any(word.kind == "subject_to" for word in formula.before)
    if bound and letters & {symbol.name for symbol in symbols(chain)}:
        criterion = Criterion(model, ZERO)
    elif is_instrumented(chain, model) and (
        sentence.has("solve", "let", "instruments")
        or formula.cue & Cue.GIVEN
        or is_second_condition(ledger.statements[max(formula.index - 1, 0)].chain, chain)
    ):
        criterion = Criterion(model, None)
        if not any(ledger.since(formula.section.start, Assumption)):
            ledger.declare(Unread("mean"), formula.index, formula.section.stop)
    elif sentence.has("solve") and _is_sole_condition(chain):
        criterion = Criterion(model, None)
    else:
        return False
    criterion = next((each for each, _ in ledger.since(sentence.start - 1, Criterion)), criterion)
    ledger.declare(model, sentence.start, ledger.last)
    conditioned = replace(criterion, conditions=(*criterion.conditions, chain))
    ledger.declare(conditioned, sentence.start, formula.section.stop)
    formula.roles[0] = "a condition on the estimates"
    return True


def _is_sole_condition(chain: Chain) -> bool:
    """Σ x(y − βx) = 0."""
    model = next(models_within(chain), None)
    summed = isinstance(chain.members[0], t.Sum) and chain.members[1:] == (ZERO,)
    return summed and model is not None and len(model.effects) == 1 and not model.in_matrices


def names_an_optimum(left: Node, right: Node) -> bool:
    """b = β̃."""
    return isinstance(left, Symbol) and isinstance(right, Symbol) and right.accents > left.accents


def _estimates(sentence: Sentence, chain: Chain) -> tuple[Symbol, ...]:
    """The marked symbols that are said to minimise, or are set to an argmin."""
    if isinstance(chain.members[-1], t.Minimum) and chain.relations:
        return tuple(symbols(chain.members[0]))
    points = (w.node.members[-1] for w in sentence.words if isinstance(w.node, Chain))
    lone = [word.symbol for word in sentence.words if word.symbol]
    lone += (point for point in points if isinstance(point, Symbol))
    return tuple(dict.fromkeys(s for s in lone if s.mark or s.accents not in ((), ("bar",))))


def _renamed(model: Model, estimates: tuple[Symbol, ...]) -> Model | None:
    """In the letters of its estimates, where those are not its own under hats."""
    own = {effect.coefficient.name for effect in model.effects} | set("αβ")
    if len(estimates) != len(model.effects) or own & {symbol.name for symbol in estimates}:
        return None
    pairs = zip(model.effects, estimates, strict=True)
    return replace(model, effects=tuple(replace(e, coefficient=s) for e, s in pairs), fitted=True)
