"""Recognise an objective that is no linear model's, with its unknowns and their estimates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from derive.formula import tree as t
from derive.formula.tree import Chain, Node, Symbol
from derive.sheet.declarations import Objective
from derive.sheet.declare.criteria import OBJECTIVES, has_corners, is_sum_of_squares
from derive.sheet.declare.models import models_within
from derive.sheet.declare.sentences import Sentence
from derive.sheet.writing import (
    EQUALS,
    has_moments,
    head_of,
    is_counter,
    name_of,
    opened,
    shows_matrices,
    symbols,
)

NO_UNKNOWNS = frozenset("nNTeuεπ")
CURVED = (t.Sum, t.Prod, t.Power, t.Call, t.Transpose, t.Ratio)
BREAKS = ("then", "solve", "comma", "if")
"""What follows one of these is no longer the object of "minimise"."""


def objective_of(
    sentence: Sentence, above: Sequence[Chain], below: Sequence[Chain], modelled: bool
) -> Objective | None:
    """`above` and `below` are its section's formulas. A `modelled` sentence has a criterion."""
    if sentence.has("subject_to", "not", "deny") or not (aim := _aim(sentence, above)):
        return None
    chain, maximum = aim
    optima = [member for member in chain.members if isinstance(member, t.Minimum)]
    members = [m.body if isinstance(m, t.Minimum) else m for m in chain.members]
    formula = max(members, key=lambda member: 0 if head_of(member) else len(_constants(member)))
    if head_of(formula) or not is_smooth(formula) or has_moments(formula):
        return None
    constants = _constants(formula)
    applied = any((head := head_of(part)) and head[1] for part in t.walk(formula))
    if applied or isinstance(opened(formula), t.Items) or not t.holds(CURVED, formula):
        return None
    if model := next(models_within(formula), None):
        own = {effect.coefficient for effect in model.effects}
        linear = model.in_matrices or not any(name_of(c).family in model.data for c in constants)
        if linear and (
            modelled or is_sum_of_squares(formula) or not own >= {*constants}
        ):  # or else a normal likelihood
            return None
    spoken = [word.node for word in sentence.words if word.node and word.node is not chain]
    named = [*symbols(*(m for m in chain.members if optima and m not in optima), *spoken, *below)]
    ranges = [variable for optimum in optima for variable in optimum.variables]
    said = [c for c in constants if any(_estimates(c, symbols(*spoken)))]
    unknowns = _listed(ranges, members, constants) or _evident(constants, named, below)
    unknowns = unknowns or (() if t.holds(t.Sum, formula) else tuple(said))
    bounds = (c for node in (*spoken, *ranges) for c in t.walk(node) if isinstance(c, Chain))
    if not unknowns or any({*unknowns} & {*bound.members} for bound in bounds if _is_bound(bound)):
        return None
    estimates = (next(_estimates(each, named), _hatted(each)) for each in unknowns)
    return Objective(formula, unknowns, tuple(estimates), maximum)


def objective_over(formula: Node, named: Sequence[Node], maximum: bool) -> Objective | None:
    """Each of `named` is an unknown, or the symbol of its estimate."""
    own = [each for each in named if isinstance(each, Symbol)]
    unknowns = [c for each in own for c in _constants(formula) if _bare(c) == _bare(each)]
    if len(unknowns) != len(named) or not is_smooth(formula):
        return None
    estimates = (each if each != _bare(each) else _hatted(each) for each in own)
    return Objective(formula, tuple(unknowns), tuple(estimates), maximum)


def is_smooth(formula: Node) -> bool:
    kinked = any(t.calls(name, formula) for name in ("max", "min", "sign", "indicator"))
    return not (kinked or has_corners(formula) or t.holds((t.Unreadable, t.Dots, Chain), formula))


def _aim(sentence: Sentence, above: Sequence[Chain]) -> tuple[Chain, bool] | None:
    """The formula that is made least or, with True, greatest."""
    words = sentence.words
    for at, word in enumerate(words):
        above = [*above, word.node] if isinstance(word.node, Chain) else above
        if word.node and (chain := _as_chain(word.node)):
            optimum = next((m for m in chain.members if isinstance(m, t.Minimum)), None)
            if optimum and (written := _written_out(chain, above)):
                return written, optimum.maximum
        if word.kind in ("minimise", "maximise"):
            breaks = (*BREAKS, *["is"] * word.text.endswith(("mum", "est")))
            for aim in takewhile(lambda word: word.kind not in breaks, words[at + 1 : at + 8]):  # noqa: B023
                chain = _as_chain(aim.node) if aim.node else None
                if chain and (written := _written_out(chain, above)):
                    signs = (m.maximum for m in written.members if isinstance(m, t.Minimum))
                    return written, next(signs, word.kind == "maximise")
    for chain in (word.node for word in words if isinstance(word.node, Chain)):
        head = head_of(chain.members[0])
        named = head and head[1] and head[0].name in OBJECTIVES and _as_chain(chain)
        if named and is_sum_of_squares(chain.members[-1]):
            return chain, False
    return None


def _as_chain(node: Node) -> Chain | None:
    """A formula alone, an optimum, or a formula after its name."""
    chain = node if isinstance(node, Chain) else Chain((node,), ())
    head = head_of(chain.members[0])
    named = bool(head and (head[1] or head[0].name.isupper() or head[0].name == "l"))
    equal = all(relation.sign in EQUALS for relation in chain.relations)
    optimum = any(isinstance(member, t.Minimum) for member in chain.members)
    return chain if equal and (named or optimum or not chain.relations) else None


def _written_out(chain: Chain, above: Sequence[Chain]) -> Chain | None:
    """With the formula that an objective's name was given above."""
    heads = [head_of(m.body if isinstance(m, t.Minimum) else m) for m in chain.members]
    if not all(heads):
        return chain
    for earlier in reversed(above):
        head = head_of(earlier.members[0])
        same = head and heads[-1] and head[0] == heads[-1][0]
        if same and earlier.relations and _as_chain(earlier):
            return replace(chain, members=(*chain.members, *earlier.members))
    return None


def _constants(formula: Node) -> list[Symbol]:
    """The letters that do not change from row to row, and count nothing."""
    sums = [part for part in t.walk(formula) if isinstance(part, t.Sum | t.Prod)]
    counts = {s.name for part in sums if part.upper for s in symbols(part.upper)}
    indices = {part.index for part in sums}
    data = set() if not sums and not shows_matrices(formula) else set("xyzXYZ")
    return [
        symbol
        for symbol in dict.fromkeys(symbols(formula))
        if symbol.name not in NO_UNKNOWNS | data | indices | counts and len(symbol.name) == 1
        if not any(is_counter(tag) or tag in indices for tag in name_of(symbol).tags)
        if "bar" not in symbol.accents and not (symbol.name == "S" and symbol.subscript)
    ]


def _listed(
    ranges: Sequence[Node], members: Sequence[Node], constants: Sequence[Symbol]
) -> tuple[Symbol, ...]:
    """Those under min, or else the parameters of Q(a, b). A λ among them may be a penalty."""
    heads = (head[1] for member in members if (head := head_of(member)) and head[1])
    given = [part.given for each in members for part in t.walk(each) if isinstance(part, t.Given)]
    listed = [*symbols(*ranges)] or [s for s in next(heads, ()) if s not in symbols(*given)]
    own = tuple(symbol for symbol in listed if symbol in constants or symbol.name not in "xyzXYZn")
    penalised = not ranges and len(own) > 1 and Symbol("λ") in own
    return own if {*own} <= {*constants} and not penalised else ()


def _evident(
    constants: Sequence[Symbol], named: Sequence[Symbol], below: Sequence[Chain]
) -> tuple[Symbol, ...]:
    """Each letter must get an estimate or a derivative, or else stand as it is beside estimates."""
    slopes = (part for chain in below for part in t.walk(chain) if isinstance(part, t.Derivative))
    varied = {symbol for slope in slopes for symbol in symbols(*slope.variables)}
    unknowns = [c for c in constants if c in varied or c.accents or any(_estimates(c, named))]
    solved = (chain for chain in below if any(any(_estimates(u, symbols(chain))) for u in unknowns))
    known = {*symbols(*solved)}
    if len(constants) == 1:
        return tuple(constants)
    return tuple(unknowns) if {*constants} <= {*unknowns, *known} else ()


def _estimates(unknown: Symbol, written: Iterator[Symbol] | Sequence[Symbol]) -> Iterator[Symbol]:
    marked = (s for s in written if s != _bare(s) and "bar" not in s.accents)
    return (symbol for symbol in marked if _bare(symbol) == _bare(unknown))


def _is_bound(chain: Chain) -> bool:
    return any(relation.sign in "<>≤≥" for relation in chain.relations)


def _bare(symbol: Symbol) -> Symbol:
    return replace(symbol, accents=(), mark="")


def _hatted(symbol: Symbol) -> Symbol:
    return symbol if symbol.accents else replace(symbol, accents=("hat",))
