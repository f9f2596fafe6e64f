"""The subscripts of a model's equation: one index counts the rows, and nothing else varies."""

from itertools import pairwise

from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.tree import Node, Symbol
from derive.model.linear import ROWS, LinearForm, has_row, opened
from derive.model.model import ModelError

INDICES = frozenset("ijt")
Labels = tuple[str | Symbol, ...]


def split_subscript(symbol: Symbol) -> tuple[Labels, str]:
    """Its labels and its row: x_{1,t-2} has ("1",) and "t-2". The row of y_{-1} is t-1."""
    tags = [tag for tag in symbol.subscript if tag != ","]
    if tags[:1] in (["-"], ["+"]):
        tags.insert(0, "t")
    for place, tag in enumerate(tags):
        if tag in ROWS:
            end = place + (3 if tags[place + 1 : place + 2] in (["-"], ["+"]) else 1)
            return (*tags[:place], *tags[end:]), "".join(map(str, tags[place:end]))
    return tuple(tags), ""


def check_indices(left: Node, form: LinearForm) -> str:
    """The letter that counts the rows."""
    regressors = [node for _, node in form.slopes]
    responses, explaining = _symbols(left), _symbols(*regressors)
    variables = [*responses, *explaining, *filter(None, [form.error])]
    rows = [row for symbol in variables if (row := split_subscript(symbol)[1])]
    # A letter that the response shares with a regressor is an index, as the s of y_is and x_is is.
    shared = _letters(responses) & (INDICES | _letters(explaining))
    indices = {row[0] for row in rows} | (shared if rows else set())
    indices |= _letters(variables) & (set(ROWS) | (INDICES if rows and not form.family else set()))
    if len(indices) > 1:
        raise ModelError(
            f"the equation has the indices {' and '.join(sorted(indices))}, but a model has one, "
            "for its rows; to pool the data, write one index for all the observations"
        )
    for symbol in form.coefficients:
        if _letters([symbol]) & shared & INDICES:
            raise ModelError(f"{to_plain(symbol)} differs from row to row, so it has no estimate")
    if error := form.error:
        _check_error(error, responses, explaining)
    for node in (left, *regressors):
        _check_variables(node)
    if form.family:
        _check_family(*form.slopes[0], form.family.index)
    return rows[0][0] if rows else ROWS[0]


def _check_error(error: Symbol, responses: list[Symbol], explaining: list[Symbol]) -> None:
    labels, row = split_subscript(error)
    own = {split_subscript(symbol)[1] for symbol in responses}
    if len(row) > 1 and row not in own:
        raise ModelError(f"the error {to_plain(error)} must be in the same row as the response")
    for symbol in explaining:
        if (symbol.name, split_subscript(symbol)[0]) == (error.name, labels):
            raise ModelError(f"{error.name} is the error, so it cannot also be in a regressor")


def _check_variables(node: Node) -> None:
    for part in t.walk(node):
        if isinstance(part, Symbol) and part.bold:
            raise ModelError(f"{part.name} in bold is a vector; list the regressors one by one")
        if isinstance(part, Symbol) and "bar" in part.accents and not has_row(part):
            raise ModelError(
                f"{to_plain(part)} is a mean; give the deviations a letter of their own"
            )
        for first, second in pairwise(part.factors if isinstance(part, t.Product) else ()):
            indexing = isinstance(first, Symbol) and isinstance(second, t.Bracket | t.Number)
            if indexing and all(symbol.name in ROWS for symbol in _symbols(second)):
                raise ModelError(
                    f"{to_plain(part)} may be a product; a row goes in a subscript: x_{{t-1}}"
                )


def _check_family(coefficient: Symbol, regressor: Node, index: str) -> None:
    variable = opened(regressor)
    numbered = isinstance(variable, Symbol) and index in split_subscript(variable)[0]
    if not numbered or index not in coefficient.subscript:
        raise ModelError(
            "with a symbolic number of terms, each must be a numbered coefficient times a numbered "
            r"variable, as in \sum_{j=1}^k \beta_j x_{ji}; otherwise list them"
        )


def _symbols(*nodes: Node) -> list[Symbol]:
    return [part for node in nodes for part in t.walk(node) if isinstance(part, Symbol)]


def _letters(symbols: list[Symbol]) -> set[str]:
    tags = (tag for symbol in symbols for tag in symbol.subscript if isinstance(tag, str))
    return {tag for tag in tags if len(tag) == 1 and tag.islower()}
