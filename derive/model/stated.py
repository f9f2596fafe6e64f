"""A criterion of the user's own, as written: its objective or conditions, and its other clauses."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeVar, cast

from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.series import labelled
from derive.formula.tree import Chain, Node, Number, Symbol
from derive.model.linear import ROWS, opened
from derive.model.model import ModelError
from derive.model.roles import Context, Roles, columns_in, lag_of
from derive.model.spelling import name_of, read_clause, same_name

MOST_UNKNOWNS = 60
ZERO = Number("0")

N = TypeVar("N", bound=Node)

_JOINT = re.compile(
    r"""`[^`]*`|(?P<open>[(\[{])|(?P<close>[)\]}])
    |(?:\\(?:text\w*|mbox|mathrm)\{[\ ,]*|\b)(?P<word>where|with|and|subject\ to|s\.t\.)
        (?:\ *\}|(?!\w))
    |(?P<mark>[,;]|\\\\|\n(?=[^=\n]*=))|\\.""",
    re.VERBOSE,
)
_SPACING = re.compile(r"^(?:[\s$&]|\\q?quad|\\[ ,;])+|(?:[\s$&]|\\q?quad|\\[ ,;])+$")
_SIGNED = re.compile(r"^[\s$]*(\\?)[Mm]ax(?:imi[sz]e)?(?:\s|\\[ ,;]|\\q?quad)*(?=[-−+])")
"""In notes, max − min is a difference. Here max opens an objective, whatever its sign."""
_HEAD = re.compile(r"\s*([\w\\{}]+)\s*:?=")


@dataclass(frozen=True)
class Stated:
    """names      of the unknowns, as results show them
    objective  None where there are `conditions`
    values     of the named constants
    starts     where to begin the search for each unknown, if the user says
    row        the letter that counts the rows
    margins    how many rows the sums leave out at the start, and at the end
    """

    text: str
    names: tuple[str, ...]
    unknowns: tuple[Symbol, ...]
    objective: t.Minimum | None
    conditions: tuple[Chain, ...]
    constraints: tuple[Chain, ...]
    values: tuple[tuple[Symbol, Node], ...]
    starts: tuple[float | None, ...]
    row: str
    margins: tuple[int, int]


def read_stated(text: str, unknowns: object, constraints: str = "", weights: str = "") -> Stated:
    """`weights` multiply the terms of every sum."""
    listed = _listed(unknowns)
    clauses = [*_clauses(_SIGNED.sub(r"\1arg\1max ", text)), *_clauses(constraints, "subject")]
    if not clauses or clauses[0][0]:
        raise ModelError("the criterion has no objective and no conditions")
    own = [*listed, *(found[1] for _, clause in clauses[1:] if (found := _HEAD.match(clause)))]
    chains = [(kind, _listing(read_clause(clause, own, text))) for kind, clause in clauses]
    several = len(chains) > 1 and not any(kind or c.relations for kind, c in chains[:2])
    if several and not isinstance(chains[0][1].members[0], t.Minimum):
        chains = [(k, c if c.relations else t.equation(*c.members, ZERO)) for k, c in chains]
    if objective := _objective(chains[0][1]):
        del chains[0]
        listed = _with_those_beneath(objective, listed)
    if not listed:
        raise ModelError("name the unknowns, as in --for a,b or \\min_{a,b}")

    definitions, conditions, restrictions = [], list[Chain](), list[Chain]()
    for kind, chain in chains:
        if not chain.relations or any(r.sign not in ("=", ":=", "≡") for r in chain.relations):
            raise ModelError(f"{to_plain(chain)} must be an equation")
        if kind != "subject" and _defines(chain, listed):
            definitions.append(chain)
        else:
            equations = restrictions if kind or objective else conditions
            equations += (_in_means(*pair) for pair in pairwise(chain.members))

    weight = read_clause(weights, own, weights).members[0] if weights else None
    roles = Roles(listed, definitions, [objective] if objective else [*conditions], weight)

    def resolved(equations: list[Chain]) -> tuple[Chain, ...]:
        return tuple(
            t.equation(*(roles.resolved(side, Context()) for side in c.members)) for c in equations
        )

    body = objective and roles.resolved(_logged(objective), Context())
    moments, held = resolved(conditions), resolved(restrictions)
    for name in (name for key, name in roles.names.items() if key not in roles.unknowns):
        raise ModelError(f"the unknown {name} does not appear in the criterion")
    for name in roles.unused:
        raise ModelError(f"{name} is given a value, but the criterion has no use for it")
    letters = tuple(roles.unknowns[key] for key in roles.names)
    return Stated(
        " ".join(text.split())
        + f", weighted by {weights}" * bool(weights)
        + f", subject to {constraints}" * bool(constraints),
        tuple(listed),
        letters,
        t.Minimum(body, letters, maximum=objective.maximum) if objective and body else None,
        moments,
        held,
        tuple(roles.values.items()),
        tuple(listed.values()),
        roles.row,
        _margins([body] if body else moments),
    )


def _listed(unknowns: object) -> dict[str, float | None]:
    """Each unknown's name, and its starting value if it is written b=0.5."""
    items = [unknowns] if isinstance(unknowns, str) else () if unknowns is None else unknowns
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        raise ModelError('the unknowns must be text, as in "a, b", or a list of names')
    listed: dict[str, float | None] = {}
    for item in re.findall(r"(?:\{[^}]*\}|\s*=\s*|\\hat\s+|[^,\s])+", ",".join(items)):
        name, given, start = (part.strip() for part in item.partition("="))
        if same_name(name) in map(same_name, listed):
            raise ModelError(f"the unknown {name} is named twice")
        listed[name] = _start(name, start) if given else None
    if len(listed) > MOST_UNKNOWNS:
        raise ModelError(f"a criterion has at most {MOST_UNKNOWNS} unknowns")
    return listed


def _start(name: str, text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(start := float(text)):
            return start
    raise ModelError(f"the start for {name} must be a number, not {text!r}")


def _clauses(text: str, kind: str = "") -> Iterator[tuple[str, str]]:
    """Each with its kind: "" for the criterion itself, "where" or "subject"."""
    depth = start = 0
    for joint in _JOINT.finditer(text):
        depth += bool(joint["open"]) - bool(joint["close"])
        if not depth and (joint["word"] or joint["mark"]):
            if clause := _SPACING.sub("", text[start : joint.start()]):
                yield kind, clause
            start = joint.end()
            if joint["word"] not in (None, "and"):
                kind = "where" if joint["word"][0] == "w" else "subject"
    if clause := _SPACING.sub("", text[start:]):
        yield kind, clause


def _listing(node: N, room: int = MOST_UNKNOWNS) -> N:
    """With the terms of each short sum such as Σ_{j=1}^3 β_j x_{ij} listed."""
    match node:
        case t.Sum(body, str(index), Number(first), Number(last), None) if index not in ROWS:
            labels = range(int(first), int(last) + 1) if (first + last).isdecimal() else range(0)
            if labels and not labels[room:]:
                inside = _listing(body, room // len(labels))
                terms = tuple(_numbered(labelled(inside, str(j), index), index, j) for j in labels)
                return cast(N, t.Bracket(t.Add(terms)) if terms[1:] else terms[0])
    return cast(N, t.map_children(node, lambda part: _listing(part, room)))


def _numbered(node: Node, index: str, value: int) -> Node:
    if node == Symbol(index):
        return Number(str(value))
    return t.map_children(node, lambda part: _numbered(part, index, value))


def _in_means(left: Node, right: Node) -> Chain:
    """That a covariance is zero is the same whatever its divisor."""
    match left, right:
        case t.Call("Cov", (first, second), None), Number("0"):
            pair = tuple(t.Bracket(c) if t.children(c) else c for c in (first, second))
            means = tuple(t.Call("mean", (column,)) for column in (first, second))
            return t.equation(t.Call("mean", (t.Product(pair),)), t.Product(means))
    return t.equation(left, right)


def _objective(chain: Chain) -> t.Minimum | None:
    """It may be given a name, as in Q(a, b) = Σ…, or b̂ = argmin Σ…."""
    *names, body = chain.members
    match names:
        case [t.Minimum(name) as head] if not t.holds((t.Sum, t.Prod), name):
            return replace(head, body=body)
        case [] | [_] if isinstance(body, t.Minimum):
            return body
        case [] | [t.Product((Symbol(), t.Bracket(Symbol() | t.Items())))]:
            return t.Minimum(body)
        case [Symbol("Q" | "S" | "J" | "RSS" | "SSR" | "SSE")]:
            return t.Minimum(body)
    return None


def _logged(objective: t.Minimum) -> Node:
    """A likelihood has its logarithm's optimum."""
    product = isinstance(opened(objective.body), t.Prod)
    return t.Call("log", (objective.body,)) if product else objective.body


def _with_those_beneath(
    objective: t.Minimum, listed: dict[str, float | None]
) -> dict[str, float | None]:
    beneath = []
    for node in objective.variables:
        match node:
            case Symbol():
                beneath.append(name_of(node))
            case t.Power(Symbol() as letter, Number("2")):
                beneath.append(f"{name_of(letter)}^2")
            case _:
                raise ModelError(f"{to_plain(node)} cannot be an unknown; list each by its name")
    if beneath and listed and set(map(same_name, listed)) != set(map(same_name, beneath)):
        raise ModelError(f"the objective is over {', '.join(beneath)}, but --for names others")
    return listed or _listed(beneath)


def _defines(chain: Chain, unknowns: Iterable[str]) -> bool:
    head = chain.members[0]
    if len(chain.members) != 2 or not isinstance(head, Symbol) or "bar" in head.accents:
        return False
    return same_name(name_of(head)) not in map(same_name, unknowns)


def _margins(bodies: Iterable[Node]) -> tuple[int, int]:
    """A sum runs over the rows that its limits name and its lags can reach."""
    sums = [part for body in bodies for part in t.walk(body) if isinstance(part, t.Sum)]
    lags = [lag_of(column) or 0 for column in columns_in(*bodies)]
    if not lags:
        raise ModelError("the criterion has no sum over a column, as sum((y - a - b*x)^2) has")
    back, ahead = max(0, *lags), -min(0, *lags)
    found = {(max(back, _skipped(s.lower)), max(ahead, _spared(s.upper))) for s in sums}
    limited = any(_skipped(s.lower) or _spared(s.upper) for s in sums)
    if len(found) > 1 or (limited and not all(s.lower for s in sums)):
        raise ModelError("all the sums of a criterion must run over the same rows")
    return min(found, default=(back, ahead))


def _skipped(lower: Node | None) -> int:
    match lower:
        case None:
            return 0
        case Number(first) if first.isdecimal() and int(first):
            return int(first) - 1
    raise ModelError(f"a sum must start at a row's number, from 1, and not at {to_plain(lower)}")


def _spared(upper: Node | None) -> int:
    match upper:
        case None | Symbol("n" | "N" | "T" | "m", ()):
            return 0
        case t.Add((Symbol("n" | "N" | "T", ()), t.Minus(Number(short)))) if short.isdecimal():
            return int(short)
    raise ModelError(
        f"a sum must end at n, and not at {to_plain(upper)}; to choose rows, multiply by a dummy"
    )
