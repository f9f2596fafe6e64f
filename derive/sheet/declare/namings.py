"""Definitions in words: "T is their total", "c* minimises …", "N denotes the matrix I − P"."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Assumption, Declaration, Definition, Trait, Unread
from derive.sheet.declare.lexicon import PLAIN, UNKNOWN
from derive.sheet.declare.models import GREEK
from derive.sheet.declare.phrases import NOUNS, Things, is_law, sides_in, symbols_in
from derive.sheet.declare.sentences import IDLE, Sentence, Word
from derive.sheet.writing import (
    ONE,
    TWO,
    has_moments,
    head_of,
    is_numeric,
    name_of,
    names,
    opened,
    related,
    symbols,
)

N = Symbol("n")
STATISTICS = ("total", "average", "squared_deviations", "sample_variance", "sample_deviation")
SPREADS = {"variance": "sample_variance", "deviation": "sample_deviation"}
"""With a divisor these are of a sample."""
BEARERS = {"robust_variance": "V", "sample_correlation": "rρ", "residual_variance": "sS"}
"""Roles that go to these letters, wherever in the sentence they stand."""
ARGUMENTS = {"α": "a", "β": "b", "γ": "c", "μ": "m"}
"""The letter that stands for each while it is still to be chosen."""


def namings_in(sentence: Sentence, nouns: Mapping[str, Things]) -> Iterator[Declaration]:
    words = sentence.words
    for at, word in enumerate(words):
        if word.kind in STATISTICS or (word.kind in SPREADS and sentence.has("divisor")):
            yield from _statistic(words, at, nouns["observations"][0])
        elif word.kind in BEARERS:
            nodes = (
                w.node.members[0] if isinstance(w.node, t.Chain) else w.node
                for w in words
                if w.node
            )
            heads = [head[0] for node in nodes if node and (head := head_of(node))]
            yield from (
                Trait(word.kind, (head,)) for head in heads if head.name in BEARERS[word.kind]
            )
        elif word.kind in ("is", "name") and word.text not in ("has", "have", "having"):
            yield from _expression(words, at)
        elif word.kind == "residual_squares" and (divisor := _divisor(words[at + 1 : at + 3])):
            ratio = t.Ratio(Symbol("SS", ("res",)), divisor)
            yield from (
                Definition(node, ratio) for node in _named(words, at) if isinstance(node, t.Power)
            )
        elif word.kind == "density":
            yield from _density(words, at, nouns["observations"][0])
        elif word.kind == "projection":
            yield from _projection(words, at, nouns["components"])
        elif word.kind == "best_linear":
            yield from _prediction_error(sentence, at)


def _named(words: Sequence[Word], at: int) -> list[Node]:
    """What stands just after a noun, or is said to be it: "s² and t² are the sample variances"."""

    def run(following: Sequence[Word]) -> list[Node]:
        joined = len(following) > 2 and following[1].kind == "and" and following[2].kind == "math"
        own = [word for word in following[: 3 if joined else 1] if word.kind == "math"]
        return [word.node for word in own if word.node and head_of(word.node) and word.node != N]

    after = [word for word in words[at + 1 : at + 5] if word.kind != "is"]
    before = [w for w in words[:at] if w.kind not in (PLAIN, "unbiased", "ordinary", "they")][::-1]
    said = bool(before) and before[0].kind in ("is", "name")
    if said and before[0].text not in ("has", "have"):
        return run(before[1:])
    return run(after) or run(before) * (words[at].kind != "average")


def _statistic(words: Sequence[Word], at: int, sample: Symbol) -> Iterator[Declaration]:
    kind, following = SPREADS.get(words[at].kind, words[at].kind), words[at + 1 : at + 3]
    spoken = symbols_in(following[-1]) if following[1:] and following[0].kind == "of" else []
    unbiased = any(word.kind == "unbiased" for word in words)
    divisor = _divisor(words[at:]) or (t.Add((N, t.Minus(ONE))) if unbiased else None)
    for named in _named(words, at):
        head = next(symbols(named))
        own = [Symbol(name_of(head).label, ("i",))] * (name_of(head).label in tuple("xyzXYZ"))
        data = next(iter(own or spoken), sample)
        if "bar" in head.accents or (head.name in "σμ" and not head.accents):
            continue
        vague = data.name in NOUNS and not any(word.kind == "iid" for word in words)
        if data.subscript[-1:] != ("i",) or vague or (kind == "total" and _goes_on(following)):
            yield from [Unread(head.name)] * (kind in ("total", "average"))
        else:
            yield Definition(named, _formula_of(kind, data, divisor, named != head))


def _divisor(words: Sequence[Word]) -> Node | None:
    counts = (count.node for word, count in pairwise(words) if word.kind in ("divisor", "divided"))
    return next((count for count in counts if count and N in symbols(count)), None)


def _goes_on(following: Sequence[Word]) -> bool:
    return bool(following) and following[0].kind in IDLE


def _formula_of(kind: str, data: Symbol, divisor: Node | None, squared: bool) -> Node:
    total = t.Sum(data, "i", ONE, N)
    if kind in ("total", "average"):
        return total if kind == "total" else t.Ratio(total, N)
    mean = t.Ratio(t.Sum(replace(data, subscript=(*data.subscript[:-1], "j")), "j", ONE, N), N)
    squares = t.Sum(t.Power(t.Bracket(t.Add((data, t.Minus(mean)))), TWO), "i", ONE, N)
    if kind == "squared_deviations" and not divisor:
        return squares
    variance = t.Ratio(squares, divisor) if divisor else t.Accent(t.Call("Var", (data,)), "hat")
    return t.Root(variance) if kind == "sample_deviation" and not squared else variance


def _expression(words: Sequence[Word], at: int) -> Iterator[Declaration]:
    """ "q denotes the ratio a/b", "the conditional mean of Y is θX"."""
    before = [word for word in words[:at] if word.kind != PLAIN][-3:]
    after = [word for word in words[at + 1 : at + 6] if word.kind not in (PLAIN, "name", *NOUNS)]
    after = after[1:] if after and after[0].kind in ("residual_maker", "hat_matrix") else after
    if not (before and after and (named := before[-1].symbol) and (body := after[0].node)):
        return
    if after[0].kind != "math" or (after[1:] and after[1].kind in (UNKNOWN, "math", "square")):
        return
    if is_law(body) or sides_in(after[0]) or is_numeric(body) or named in symbols(body):
        return
    if [word.kind for word in before[:-1]] == ["conditional_mean", "of"]:
        given = [symbol for symbol in dict.fromkeys(symbols(body)) if symbol.name in "xzXZ"]
        if len(given) == 1:
            yield Assumption(t.equation(t.Call("E", (named,), given[0]), body))
    elif isinstance(body, t.Ratio | t.Add | t.Sum) or t.holds(t.Transpose, body):
        subject = not (before[1:] and before[-2].kind in ("of", "on"))
        yield from [Definition(named, body)] * (subject and not named.accents)


def _density(words: Sequence[Word], at: int, sample: Symbol) -> Iterator[Declaration]:
    """ "With density θ exp(−θt)", in the letter of the observations."""
    body = words[at + 1].node if words[at + 1 :] and words[at + 1].kind == "math" else None
    listed = [s for word in words[:at] for s in symbols_in(word) if s.subscript == ("i",)]
    variable = next(iter(listed), sample)
    if body and not head_of(body) and (point := Symbol(variable.name)) in symbols(body):
        written = t.Product((Symbol("Density"), t.Bracket(t.Items((point, body)))))
        yield Assumption(related(variable, "∼", written))


def _projection(words: Sequence[Word], at: int, earlier: Things) -> Iterator[Declaration]:
    """ "Π projects onto the columns of Φ", or "onto its columns" if Φ was spoken of `earlier`."""
    before = [word for word in words[:at] if word.kind not in ("is", "name", *IDLE)]
    if not before or not (named := before[-1].symbol) or not named.name.isupper():
        return
    onto = [word for word in words[at + 1 : at + 5] if word.kind not in ("on", "of", PLAIN)]
    its = earlier[0] if onto and onto[0].kind == "they" and len(earlier) == 1 else None
    columns = its or (onto[0].symbol if onto else None)
    if columns and columns.name.isupper() and columns != Symbol("X"):
        inner = t.Power(t.Bracket(t.Product((t.Transpose(columns), columns))), t.Minus(ONE))
        yield Definition(named, t.Product((columns, inner, t.Transpose(columns))))
    elif columns or (onto and onto[0].kind == "regressors"):
        yield Trait("hat_matrix", (named,))


def _prediction_error(sentence: Sentence, at: int) -> Iterator[Declaration]:
    """ "The best linear predictor of Y from X leaves the error e"."""
    words = sentence.words
    error = next((word.symbol for noun, word in pairwise(words) if noun.kind == "errors"), None)
    variables = [symbol for word in words[at:] if (symbol := word.symbol) and symbol != error]
    if not error or len(variables) != 2:
        return
    (response, regressor), a, b = variables, Symbol("κ"), Symbol("λ")

    def miss(constant: Node | None, slope: Node) -> Node:
        fitted = (*filter(None, [constant]), t.Product((slope, regressor)))
        return t.Add((response, *map(t.Minus, fitted)))

    unknowns = (b,) if sentence.has("origin") else (a, b)
    risk = t.Call("E", (t.Power(t.Bracket(miss(a if a in unknowns else None, b)), TWO),))
    *constant, slope = _solutions(t.Minimum(risk, unknowns, True))
    yield Definition(error, miss(next(iter(constant), None), slope))


def optima_in(sentence: Sentence) -> list[Declaration]:
    """The symbols that are said to minimise or to maximise a moment, or a curve in x."""
    words = sentence.words
    verb = next((at for at, w in enumerate(words) if w.kind in ("minimise", "maximise")), None)
    formulas = (w.node for w in words if w.kind == "math" and w.node and not head_of(w.node))
    aims = [node for node in formulas if not isinstance(opened(node), t.Items)]
    if verb is None or not aims or sentence.has("subject_to", "not") or t.holds(t.Dots, aims[-1]):
        return []
    aim = aims[-1]
    if any(isinstance(part, t.Bracket) and part.kind in "|‖" for part in t.walk(aim)):
        return []
    inside = {name.letter for name in names(aim)}
    chosen: dict[Symbol, Symbol] = {}
    for symbol in (word.symbol for word in words[:verb] if word.symbol):
        bare = replace(symbol, accents=(), mark="")
        if bare != symbol and bare in symbols(aim):
            chosen[symbol] = bare
        elif symbol.name in GREEK - inside:
            chosen[symbol] = replace(bare, name=ARGUMENTS.get(symbol.name, ""))
    if not chosen or not set(chosen.values()) <= set(symbols(aim)):
        return []
    if not has_moments(aim) and [*chosen.values()] != [Symbol("x")]:
        return []
    optimum = t.Minimum(aim, tuple(chosen.values()), True, words[verb].kind == "maximise")
    return list(map(Definition, chosen, _solutions(optimum)))


def _solutions(optimum: t.Minimum) -> Iterator[Node]:
    """Each is the argmin of the least value over the others."""
    for variable in optimum.variables:
        others = tuple(other for other in optimum.variables if other != variable)
        body = replace(optimum, variables=others, argument=False) if others else optimum.body
        yield replace(optimum, body=body, variables=(variable,))
