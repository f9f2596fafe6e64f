"""The small edits after which a link that fails is proved."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from derive.calculus.decide import first_trial, holds_in_trials, proof_of
from derive.calculus.evaluator.outline import variables_of
from derive.calculus.term import Misfit, Variable
from derive.calculus.work import current_account
from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Model
from derive.sheet.meaning.claims import Meaning, claim_like
from derive.sheet.meaning.reading import Link, Restart, Typical, Unknown
from derive.sheet.ruling import Edit, edited
from derive.sheet.search import Searcher
from derive.sheet.slips import edits_of
from derive.sheet.writing import ZERO, is_numeric, signed_terms
from numeric.errors import Error

MOST_EDITS = 240
MOST_NODES = 12_000
"""Edits times the size of the link."""
MOST_WORK = 600_000

REVERSED = {"≤": "≥", "<": "≥", "≥": "≤", ">": "≤"}


def repairs(
    failed: Meaning, relation: t.Relation, written: Sequence[Symbol], searcher: Searcher
) -> Iterator[Edit]:
    """Each edit after which the link is proved, under the reading in which it failed."""
    link, mender = failed.reading.link, _Mender(failed, searcher)
    if link.sign in REVERSED and mender.is_mended(replace(link, sign=REVERSED[link.sign])):
        yield Edit(relation, t.Relation(REVERSED[link.sign]))
        return
    size = sum(1 for side in link.sides for _ in t.walk(side))
    account, idle = current_account(), _idle_parts(link)
    allowed = account.spent + MOST_WORK * searcher.effort
    for edit in islice(edits_of(failed, written), min(MOST_EDITS, MOST_NODES // size)):
        if account.spent > allowed:
            return
        other = replace(link, left=edited(link.left, edit), right=edited(link.right, edit))
        if not mender.may_be_mended(other) or _is_vacuous(other, link) or _idle_parts(other) > idle:
            continue
        if mender.is_mended(other):
            yield edit


class _Mender:
    def __init__(self, failed: Meaning, searcher: Searcher) -> None:
        self.failed, self.searcher, reading = failed, searcher, failed.reading
        self.scratch = searcher.meaning(reading.link, reading.scope, reading.picks).reading
        said = (failed.claim, *failed.premises) if failed.claim else ()
        self.variables = frozenset[Variable]().union(*map(variables_of, said))

    def may_be_mended(self, link: Link) -> bool:
        """Most edits are ruled out without reading the symbols and the premises again."""
        failed, scratch = self.failed, self.scratch
        scratch.strangers = dict(failed.reading.strangers)
        try:
            claim = claim_like(scratch, link)
        except Misfit as misfit:
            return misfit.open or bool(scratch.learned.sizes)
        except (Unknown, Typical, Error):
            return False
        except Restart:
            return True
        if failed.claim and scratch.strangers.keys() != failed.reading.strangers.keys():
            return False
        alike = variables_of(claim) <= self.variables
        return not alike or first_trial(claim, tuple(failed.premises)) is not False

    def is_mended(self, link: Link) -> bool:
        old = self.failed.reading
        if any(link.sides == model.formula.members for model, _ in old.scope.each(Model)):
            return False  # it would say nothing new
        meaning = self.searcher.meaning(link, old.scope, old.picks)
        new, claim, premises = meaning.reading, meaning.claim, tuple(meaning.premises)
        known = new.strangers.keys() == old.strangers.keys() or not self.failed.claim
        if not (claim and known) or new.rivals or len(new.doubted) > len(old.doubted):
            return False
        held = first_trial(claim, premises)
        if not (holds_in_trials(claim, premises) if held is None else held):
            return False
        return bool(proof_of(claim, premises, self.searcher.effort))


def _is_vacuous(link: Link, written: Link) -> bool:
    """a = a, a − a = 0, or what has lost all its symbols but one."""
    kept = [name for name in link.names if name.letter not in "nNT"]
    if (
        len(kept) < 2
        and len(link.names) < len(written.names)
        and not any(map(is_numeric, link.sides))
    ):
        return True
    terms = [*signed_terms(link.left), *signed_terms(link.right, -1)]
    return all((-sign, term) in terms or term == ZERO for sign, term in terms)


def _idle_parts(link: Link) -> int:
    """Nobody meant to write (a − a), a/a, n(a/n), or the expectation of a parameter."""
    return sum(_is_idle(part) for side in link.sides for part in t.walk(side))


def _is_idle(node: Node) -> bool:
    match node:
        case t.Add((first, t.Minus(second))) | t.Ratio(first, second):
            return first == second
        case t.Product((factor, t.Ratio(_, below) | t.Bracket(t.Ratio(_, below)))):
            return factor == below
        case t.Call("E" | "Var", (Symbol(name, _, ()),)):
            return name in "βαθp"
    return False
