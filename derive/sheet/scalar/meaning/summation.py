"""What a Σ runs over: the observations, or the regressors."""

from derive.formula import tree as t
from derive.formula.tree import Symbol
from derive.model.linear import NotLinear, limit_label, opened
from derive.model.quantity import ROW, ZERO, Across, Plus, Quantity, SameRow, Total, at
from derive.proof.decide import Decider
from derive.proof.witness import Assertion
from derive.sheet.cues import counts_some
from derive.sheet.scalar.meaning.variables import OTHER_ROWS
from derive.sheet.scalar.reading import Reading, Scope, Unknown
from derive.sheet.scalar.usage import symbols, tags
from derive.sheet.trust import Confidence

MOST_LISTED = 50
LIMITS = "the limits of this sum are not read"


def summed(reading: Reading, node: t.Sum, scope: Scope) -> Quantity:
    usage, index = reading.usage, node.index or _implied_index(reading, node, scope)
    match opened(node.body):
        case t.Sum(body, str(other), t.Add((Symbol(name), t.Number("1")))) if name == index:
            return _over_pairs(reading, body, index, other, scope)
    try:
        lower, upper = (limit_label(limit) if limit else "" for limit in (node.lower, node.upper))
    except NotLinear:
        raise Unknown(LIMITS, node) from None
    lower = "" if lower == index else lower
    if lower and not lower.isdigit():
        raise Unknown(LIMITS, node)
    if upper.isdigit():
        over_rows = index in usage.rows
    elif upper:
        over_rows = upper[0] in usage.sizes and upper != reading.fit.last_label
    else:
        over_rows = not any(index in tags(s) and s.name in "βθbγ" for s in symbols(node.body))
    over = _over_rows if over_rows else _over_regressors
    return over(reading, node, index, lower, upper, scope)


def _implied_index(reading: Reading, node: t.Sum, scope: Scope) -> str:
    """For a Σ with nothing beneath it: a letter of its body that no other sum has."""
    inner = [part for part in t.walk(node.body) if isinstance(part, t.Sum)]
    nested = {part.index for part in inner if part is opened(node.body)}
    bound = {*scope.rows, *scope.labels, *(part.index for part in inner), reading.fit.last_label}
    letters = dict.fromkeys(tag for symbol in symbols(node.body) for tag in tags(symbol))
    rows = [tag for tag in letters if tag in reading.usage.rows and tag not in nested]
    unbound = [row for row in rows if row not in scope.rows]
    unbound += [tag for tag in letters if tag in OTHER_ROWS and tag not in bound]
    return reading.choose(f"index at {node.span}", unbound or rows or [reading.usage.row])


def _over_rows(
    reading: Reading, node: t.Sum, index: str, lower: str, upper: str, scope: Scope
) -> Quantity:
    row = f"·{scope.depth}" if ROW in (scope.row, *scope.rows.values()) else ROW
    body = reading.quantity(node.body, scope.in_row([index], row))
    if row not in body.rows and body.rows - set(scope.rows.values()):  # a mistyped index
        reading.lower(Confidence.NONE)
    if node.skipping:
        body = (1 - SameRow(row, scope.rows.get(node.skipping, node.skipping))) * body
    total = Total(ROW, at(body, ROW, row)) if body.rows <= {row} else Total(row, body)
    reading.partial |= _may_stop_short(reading, upper)
    if upper.isdigit():  # one data set's number of rows
        reading.lower(Confidence.NONE)
        upper = ""
    reading.sizes.update(upper[:1])
    if Symbol(index) in symbols(node.body) and (lower == "0" or (node.upper and not upper)):
        raise Unknown("an index is read as a number only where it runs from 1 to n", node)
    match lower, upper[1:]:
        case ("" | "1", "") | ("0", "-1"):
            return total
        case "2", "":
            return total - at(body, "1", row)
        case "" | "1", "-1":
            return total - at(body, "n", row)
    raise Unknown("only a sum over all the observations, or all but an end one, is read", node)


def _may_stop_short(reading: Reading, upper: str) -> bool:
    if upper.isdigit():
        return int(upper) != reading.context.rows
    site, usage = reading.site, reading.usage
    if upper[:1] in ("", "n", "N"):
        return False
    rivals = usage.limits[site.statement.section] & ({"n", "N", "T"} - {upper[0]})
    return bool(rivals) or upper[0] in usage.lesser or counts_some(upper[0], site.words.scene)


def _over_pairs(reading: Reading, body: t.Node, first: str, second: str, scope: Scope) -> Quantity:
    """Over i < j, a symmetric term sums to half of what it does over i ≠ j."""
    i, j = f"·{scope.depth}a", f"·{scope.depth}b"
    term, mirrored = (
        reading.quantity(body, scope.in_row([first], one).in_row([second], other))
        for one, other in ((i, j), (j, i))
    )
    if not Decider().proves(Assertion(term, mirrored)):
        raise Unknown("a sum over i < j is read only where its term is symmetric", body)
    return Total(i, Total(j, (1 - SameRow(i, j)) * term)) / 2


def _over_regressors(
    reading: Reading, node: t.Sum, index: str, lower: str, upper: str, scope: Scope
) -> Quantity:
    fit, first = reading.fit, reading.fit.first_label

    def term(label: object) -> Quantity:
        return reading.quantity(node.body, scope.at_label(index, str(label)))

    if node.skipping:
        raise Unknown(LIMITS, node)
    start = int(lower or first)
    if not lower and fit.regression.intercept:
        start = reading.choose("first term", (first, first - 1))
    if upper.isdigit() and int(upper) - start < MOST_LISTED:
        return Plus((ZERO, *map(term, range(start, int(upper) + 1))))
    if fit.labels and upper in ("", fit.last_label) and abs(start - first) <= 1:
        letter = f"·{scope.depth}j"
        across = Across(letter, term(letter))
        return across if start == first else across + (first - start) * term(min(start, first))
    reading.misfit = True
    if not fit.labels and upper in ("", "k", "K", "p"):
        reading.lower(Confidence.NONE if upper else Confidence.FULL)
        return Plus((ZERO, *map(term, range(start, first + len(fit.regression.regressors)))))
    raise Unknown("this sum runs over neither the observations nor the regressors", node)
