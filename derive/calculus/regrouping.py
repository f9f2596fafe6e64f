"""A matrix that was taken apart into entries and put together again, as the matrix itself."""

from functools import lru_cache

from derive.calculus.claims import Statement, changed
from derive.calculus.term import Blocks, Entry, Table, Term
from derive.calculus.walking import rebuilt


@lru_cache(maxsize=4096)
def regrouped(statement: Statement) -> Statement:
    return changed(statement, regrouped_term)


@lru_cache(maxsize=1 << 16)
def regrouped_term(term: Term) -> Term:
    if any(regrouped_term(part) is not part for part in term.parts):
        term = rebuilt(term, regrouped_term)
    if not isinstance(term, Table | Blocks):
        return term
    grid = term.grid if isinstance(term, Blocks) else ((term,),)
    sources = {_source(cell, (r, c)) for r, row in enumerate(grid) for c, cell in enumerate(row)}
    whole = sources.pop()
    return whole if whole and not sources and whole.shape == term.shape else term


def _source(cell: Term, block: tuple[int, int]) -> Term | None:
    """The matrix of which it is this block."""
    body, down, across = cell.arguments if isinstance(cell, Table) else (cell, None, None)
    if isinstance(body, Entry) and body.arguments[1:] == (block, down, across):
        return body.body if body.body.indices.isdisjoint(cell.bound) else None
    return None
