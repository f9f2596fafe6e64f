"""Counts in words: "30 observations", "k slopes and an intercept", "m rows and n columns"."""

from collections.abc import Iterator
from itertools import pairwise

from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Assumption, Declaration, Trait
from derive.sheet.declare.lexicon import PLAIN, UNKNOWN
from derive.sheet.declare.models import MATRIX_MODEL
from derive.sheet.declare.sentences import COUNTED, Sentence
from derive.sheet.writing import ONE, opened

N, K = Symbol("n"), Symbol("k")
COLUMNS = (K, Symbol("K"), Symbol("p"))


def counts_in(sentence: Sentence, modelled: bool) -> Iterator[Declaration]:
    """Unless it is `modelled` by a formula, a regression has the columns that the words count."""
    words = [word for word in sentence.words if word.kind not in (PLAIN, "independent", "fixed")]
    counts: dict[str, Node] = {}
    for at, (word, noun) in enumerate(pairwise(words)):
        count = ONE if word.kind == "one" else word.node if word.kind != "formula" else None
        if count and noun.kind == "columns" and (more := _beyond(count)):
            yield Trait("slopes", (more,))
        elif count and noun.kind in COUNTED and isinstance(count, Symbol | t.Number):
            counts.setdefault(noun.kind, count)
        elif word.kind == "number_of" and noun.kind in COUNTED:
            named = [each.symbol for each in words[max(at - 2, 0) : at] if each.symbol]
            counts |= {noun.kind: named[-1]} if named else {}
        elif word.kind == "part" and (
            part := next(filter(None, (w.symbol for w in words[at:][:3])), None)
        ):
            yield Trait("part", (part,))
    yield from _groups(counts)
    if "rows" in counts and "columns" in counts:
        matrix = next((w.symbol for w in words if w.symbol and w.node not in counts.values()), None)
        if matrix:
            yield Trait("shape", (matrix,), (counts["rows"], counts["columns"]))
        return
    included = sentence.has("included") and not sentence.has("besides")
    for kind, count in counts.items():
        if count not in COLUMNS or not isinstance(count, Symbol):
            continue
        if kind == "columns" and words[0].kind == "observations" and not included:
            continue  # those of the data, to which a constant may be added
        if kind in ("count", "columns") or (kind == "regressors" and included):
            yield Trait("slopes" if sentence.has("besides") else "coefficients", (count,))
        elif kind == "slope" or (kind == "regressors" and sentence.has("intercept", "besides")):
            yield Trait("slopes", (count,))
    if not sentence.has(UNKNOWN):
        yield from _numbers(sentence, counts, included, modelled)


def _beyond(count: Node) -> Symbol | None:
    """The p of p + 1."""
    match opened(count):
        case t.Add((Symbol() as slopes, t.Number("1"))) if slopes in COLUMNS:
            return slopes
    return None


def _groups(counts: dict[str, Node]) -> Iterator[Trait]:
    """ "N firms and T years", "k groups of m observations"."""
    groups = counts.get("groups") or counts.get("levels")
    size = counts.get("group_size")
    if isinstance(groups, Symbol) and isinstance(size, Symbol):
        yield from (Trait("groups", (groups,)), Trait("group_size", (size,)))


def _numbers(
    sentence: Sentence, counts: dict[str, Node], included: bool, modelled: bool
) -> Iterator[Declaration]:
    known = {
        noun: int(count.text)
        for noun, count in counts.items()
        if isinstance(count, t.Number) and count.text.isdigit()
    }
    if (rows := known.pop("observations", 0)) > 2:
        yield Assumption(t.equation(N, t.Number(str(rows))))
    whole = known.pop("count", 0) or known.pop("columns", 0)
    if whole and not sentence.has("besides"):
        columns = whole
    elif (whole or known) and sentence.has("intercept", "besides", "origin"):
        constant = not (sentence.has("origin") or (included and "slope" not in known))
        columns = (whole or sum(known.values()) - ("levels" in known)) + constant
    else:
        return
    regression = rows or sentence.has(
        "intercept", "regress", "ordinary", "normal_model", "classical"
    )
    if (
        regression
        and not modelled
        and counts.keys() <= {*known, "observations", "count", "columns"}
    ):
        yield from (MATRIX_MODEL, Trait("coefficients", (K,)))
        yield Assumption(t.equation(K, t.Number(str(columns))))
