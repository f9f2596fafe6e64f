"""Moments and laws in words: "with mean μ and variance 4", "Poisson with parameter λ"."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Assumption, Declaration, Definition, Trait, Unread
from derive.sheet.declare.phrases import MEASURES, NOUNS, Phrases, Things, symbols_in
from derive.sheet.declare.sentences import IDLE
from derive.sheet.writing import OBSERVATIONS, ONE, TWO, ZERO, dated, related, symbols

LAWS = {
    "bernoulli": Symbol("Bernoulli"),
    "poisson": Symbol("Poisson"),
    "exponential": Symbol("Exponential"),
    "uniform": Symbol("Uniform"),
    "student": Symbol("t"),
    "chi_squared": Symbol("χ", mark="2"),
}
PAIRED = ("covariance", "correlation")


def measure(phrases: Phrases, kind: str) -> Iterator[Declaration]:
    """After its noun: "with mean μ", "the variance of y is 4", "v is the variance of y"."""
    before = phrases.kind(-2)
    named, subject = _named_and_measured(phrases, kind)
    prefixed = before == "zero" or (before == "one" and kind != "mean")
    values: list[Node] = [ZERO if before == "zero" else ONE] * (
        prefixed and not symbols_in(phrases.word())
    )
    values = values or phrases.values(len(subject))
    free = before in ("nonzero", "arbitrary") or (kind in PAIRED and before == "positive")
    free = free or (not values and phrases.take_said("nonzero", "arbitrary"))
    if before in IDLE and phrases.kind(-3) in ("comma", "of", "and") and not named:
        subject = ()  # "the level variance" is something else's
    elif free or len(values) > 1:
        subject = subject or phrases.earlier
    groups = list(combinations(subject, 2)) if kind in PAIRED else [(thing,) for thing in subject]
    moments = [t.Call(MEASURES[kind], group, phrases.condition(*group)) for group in groups]
    if named and not values and len(named) == len(moments):
        pairs = zip(named, moments, strict=True)
        yield from (
            Definition(*pair)
            for pair in pairs
            if not (pair[0].accents or pair[0] in symbols(pair[1]))
        )
    elif moments and len(values) in (1, len(moments)):
        yield from map(_valued, moments, values * len(moments))
    elif moments and free and kind != "variance":
        yield from (Assumption(related(moment, "≠", ZERO)) for moment in moments)
    elif kind == "variance" and subject and phrases.take_said("varying", "correlated"):
        yield Trait("heteroskedastic", subject)
    elif values:
        yield from phrases.unread(subject or (OBSERVATIONS,), kind)
    elif phrases.are_errors(subject) and "positive" not in (before, phrases.kind()):
        yield from phrases.unread(subject, kind)


def _named_and_measured(phrases: Phrases, kind: str) -> tuple[Things, Things]:
    """The symbols that are said to be this moment, and the things whose moment it is."""
    if (phrases.kind(-3), phrases.kind(-2)) in (("is", "they"), ("name", "they")):
        return phrases.subject, phrases.earlier
    variables = [s for s in symbols_in(phrases.word(1)) if s.name not in "σμτn"]
    if phrases.kind() != "of" or not (variables or phrases.kind(1) in NOUNS):
        return (), phrases.subject
    named = phrases.subject if phrases.said_to_be() else ()
    phrases.at += 1
    measured = phrases.things(objects=bool(named))
    if kind in PAIRED and len(measured) == 1 and phrases.kind() == "of":
        phrases.at += 1
        measured += phrases.things(objects=True)
    phrases.subject = measured if named else phrases.subject
    return named, measured


def _valued(moment: t.Call, value: Node) -> Declaration:
    if moment.name == "sd":
        base = value if isinstance(value, Symbol | t.Number) else t.Bracket(value)
        moment, value = replace(moment, name="Var"), t.Power(base, TWO)
    return Assumption(t.equation(moment, value))


def chance(phrases: Phrases) -> Iterator[Declaration]:
    """ "D equals one with probability p"."""
    if len(phrases.subject) == 1 and (values := phrases.values()):
        event = t.equation(*phrases.subject, ONE)
        yield Assumption(t.equation(t.Call("P", (event,)), *values))


def law(phrases: Phrases, kind: str) -> list[Declaration]:
    """ "Student's with m degrees of freedom", "uniform on [a, b]", "AR(1) with coefficient ρ".

    With no parameter to be found it declares nothing, and stays where it was.
    """
    start = phrases.at
    phrases.take(*IDLE, "random", "stationary", "student", *["comma"] * (kind == "autoregression"))
    things = () if isinstance(phrases.word().node, t.Bracket) else phrases.things(objects=True)
    things = things or phrases.subject or phrases.nouns["observations"]
    things = things if things[0].name != OBSERVATIONS.name else (Symbol("y", ("i",)),)
    if not (parameter := _parameter(phrases, kind)):
        phrases.at = start
        return []
    phrases.subject = things
    if kind != "autoregression":
        written = t.Product((LAWS[kind], t.Bracket(parameter)))
        given = phrases.condition(*things)
        laws = (
            Assumption(related(t.Given(x, given) if given else x, "∼", written)) for x in things
        )
        if kind != "bernoulli":
            return [*laws]
        chances = (parameter,) if isinstance(parameter, Symbol) else ()
        return [*laws, Trait("binary", things), *[Trait("fraction", chances)] * len(chances)]
    series = Symbol(phrases.error) if things[0].name in NOUNS else things[0]
    if things[1:] or not series.name:
        return [Unread("covariance")]
    shock = dated(Symbol("e" if series.name == "ε" else "ε"))
    phrases.nouns = {**phrases.nouns, "innovations": (shock,)}
    following = t.Add((t.Product((parameter, dated(series, lag=1))), shock))
    return [Assumption(t.equation(dated(series), following)), Trait("stationary", (dated(series),))]


def _parameter(phrases: Phrases, kind: str) -> Node | None:
    phrases.take(*IDLE, "is", "of", "on", "comma")
    if kind == "uniform":
        match phrases.word().node:
            case t.Bracket(t.Items((_, _)) as ends, "(" | "[" | "[)" | "(]"):
                phrases.at += 1
                return ends
        return None
    if kind == "exponential" and phrases.take("mean"):
        return next((t.Ratio(ONE, mean) for mean in phrases.values()), None)
    marked = phrases.take("parameter", *["mean"] * (kind in ("poisson", "bernoulli")))
    bare = phrases.word().symbol and phrases.kind(-1) == "of" and kind in ("poisson", "bernoulli")
    if marked or bare or phrases.kind(1) == "freedom":
        return next(iter(phrases.values()), None)
    return None
