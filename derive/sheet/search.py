"""Try a link under each of its readings, the likeliest first, with the fewest premises."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count, islice
from typing import NamedTuple

from derive.calculus.decide import decide, first_trial, proof_of, seems_true
from derive.calculus.decision import Decision, Verdict
from derive.calculus.evaluator.trials import NEVER_DEFINED
from derive.calculus.work import Account, current_account
from derive.sheet.claim import Ground
from derive.sheet.declarations import Declared
from derive.sheet.meaning.claims import Meaning, meaning_of
from derive.sheet.meaning.reading import Layer, Link, Unknown
from derive.sheet.meaning.scope import Scope

MOST_READINGS = 28
MOST_UNSETTLED = 3
"""Readings that hold in trials and are not proved. More of them would hardly bring a proof."""
MOST_WORK = 250_000
"""Once a reading is unsettled, no other is begun after so much work."""
EARNED = 4_000
"""What each link adds to the sheet's reserve of work."""
PLENTY, MANY_READINGS = 25_000_000, 8_000
"""With each such amount of work or of readings, a sheet's later links get less of it."""

Proof = tuple[Meaning, Decision]
Earlier = Sequence[tuple[Link, Declared]]


@dataclass
class Findings:
    """What became of a link's readings. Only those that need no rival count as failed."""

    proof: Proof | None = None
    unsettled: list[tuple[Meaning, Decision]] = field(default_factory=list)
    rival: Meaning | None = None
    failed: list[Meaning] = field(default_factory=list)
    unread: list[Meaning] = field(default_factory=list)


class _Pending(NamedTuple):
    """A reading that changes one more answer than the one `before`."""

    cost: float
    order: int
    rival: bool
    picks: dict[str, int]
    before: Meaning | None


@dataclass
class Searcher:
    """`effort` multiplies the prover's budget of work. `readings` counts the work of a sheet."""

    effort: int = 1
    readings: int = 0
    _sides: object = None

    def meaning(
        self,
        link: Link,
        scope: Scope,
        picks: Mapping[str, int],
        layer: Layer = Layer.USUAL,
        earlier: Earlier = (),
    ) -> Meaning:
        self.readings += 1
        return meaning_of(link, scope, picks, layer, earlier)

    def search(
        self, link: Link, scope: Scope, most: int = MOST_READINGS, briefly: bool = False
    ) -> Findings:
        """`briefly` leaves out the far-fetched readings, which seldom do more than clear a line."""
        found, account = Findings(), self._account_for(link)
        allowed = account.spent + MOST_WORK * self.effort
        meanings = _meanings(
            lambda picks: self.meaning(link, scope, picks),
            lambda: not (found.rival or found.unsettled),
            briefly,
        )
        for meaning in _distinct(islice(meanings, self._share(most) if briefly else most)):
            claim, premises = meaning.claim, tuple(meaning.premises)
            if meaning.reading.rivals:
                if claim and not found.rival and seems_true(claim, premises, 3):
                    found.rival, found.proof = meaning, self._formal_proof(meaning)
            elif claim is None:
                unread = isinstance(meaning.fault, Unknown)
                (found.unread if unread else found.failed).append(meaning)
            elif proof := self._plainest_proof(meaning):
                found.proof = proof
            elif found.failed and _is_far_fetched(meaning) and first_trial(claim, premises) is None:
                continue
            elif (decision := decide(claim, premises, self.effort)).verdict is Verdict.REFUTED:
                found.failed.append(meaning)
            elif decision.reason != NEVER_DEFINED or not found.failed:
                found.unsettled.append((meaning, decision))
            spent = found.unsettled and account.spent > allowed
            if found.proof or spent or len(found.unsettled) == MOST_UNSETTLED:
                break
        return found

    def proof(
        self,
        link: Link,
        scope: Scope,
        layer: Layer = Layer.USUAL,
        earlier: Earlier = (),
        most: int = MOST_READINGS,
    ) -> Proof | None:
        """As `search`, where nothing else is of use."""
        account = self._account_for(link)
        allowed = account.spent + MOST_WORK * self.effort
        meanings = _meanings(
            lambda picks: self.meaning(link, scope, picks, layer, earlier), lambda: False, False
        )
        for meaning in _distinct(islice(meanings, self._share(most))):
            if not meaning.reading.rivals and (proof := self._plainest_proof(meaning)):
                return proof
            if account.spent > allowed:
                break
        return None

    def _share(self, most: int) -> int:
        return max(most // (1 + self.readings // (MANY_READINGS * self.effort)) ** 2, 1)

    def _account_for(self, link: Link) -> Account:
        account = current_account()
        if link.sides != self._sides:
            self._sides, account.setbacks = link.sides, account.spent // (PLENTY * self.effort)
            account.reserve += EARNED
        return account

    def _formal_proof(self, meaning: Meaning) -> Proof | None:
        """What holds with every symbol opaque needed another model only for its shapes."""
        reading = meaning.reading
        if "model" not in reading.picks:
            return None
        if {*reading.rivals} != {reading.doubts["model"][reading.picks["model"]].rival}:
            return None
        plain = self.meaning(reading.link, reading.scope, reading.picks, Layer.FORMAL)
        if not plain.claim or not {*plain.reading.rivals} <= {*reading.rivals}:
            return None
        decision = proof_of(plain.claim, (), self.effort)
        return (plain, decision) if decision else None

    def _plainest_proof(self, meaning: Meaning) -> Proof | None:
        """Its own reading is tried last, after those that use less."""
        reading, premises = meaning.reading, tuple(meaning.premises)
        if not meaning.claim or first_trial(meaning.claim, premises) is False:
            return None
        for layer in Layer:
            if layer < reading.layer and _uses_more(meaning, layer):
                plain = self.meaning(reading.link, reading.scope, reading.picks, layer)
                claim, fewer = plain.claim, tuple(plain.premises)
                if not claim or plain.reading.rivals or not first_trial(claim, fewer):
                    continue
                if decision := proof_of(claim, fewer, self.effort):
                    return plain, decision
        decision = proof_of(meaning.claim, premises, self.effort)
        return (meaning, decision) if decision else None


def _meanings(
    read: Callable[[dict[str, int]], Meaning], wants_rivals: Callable[[], bool], briefly: bool
) -> Iterator[Meaning]:
    """Those that change the fewest first answers come first, and rivals after the others."""
    order, seen = count(), {frozenset[tuple[str, int]]()}
    pending = [_Pending(0, next(order), False, {}, None)]
    while pending:
        cost, _, rival, picks, before = heappop(pending)
        if rival and not wants_rivals():
            continue
        yield (meaning := read(picks))
        spent = {*picks}
        if briefly and before and not _is_clearer(meaning, before):
            spent.update(before.reading.doubts)
        for doubt, options in meaning.reading.doubts.items():
            for answer, option in enumerate(options[1:] if doubt not in spent else (), 1):
                other = picks | {doubt: answer}
                if (meaning.fault or not option.spare) and frozenset(other.items()) not in seen:
                    seen.add(frozenset(other.items()))
                    further = cost + 1 + answer / 10 + 0.5 * bool(option.rival)
                    contested = rival or bool(option.rival)
                    heappush(pending, _Pending(further, next(order), contested, other, meaning))


def _distinct(meanings: Iterator[Meaning]) -> Iterator[Meaning]:
    seen = set()
    for meaning in meanings:
        said = meaning.claim, bool(meaning.reading.rivals), *meaning.premises
        if not meaning.claim or said not in seen:
            seen.add(said)
            yield meaning


def _is_clearer(meaning: Meaning, before: Meaning) -> bool:
    """Whether a changed answer has made more sense of the link, so that a second may help."""
    fewer = len(meaning.reading.strangers) < len(before.reading.strangers)
    return bool(meaning.claim) and (fewer or not before.claim)


def _is_far_fetched(meaning: Meaning) -> bool:
    """Such a reading counts only if there is some evidence for it."""
    return len(meaning.reading.picks) > 1


def _uses_more(meaning: Meaning, layer: Layer) -> bool:
    if layer is Layer.FORMAL:
        return bool(meaning.reading.grounds or meaning.premises)
    return any(ground.line is None for ground in meaning.premises.values())


def grounds_of(meaning: Meaning, decision: Decision) -> tuple[Ground, ...]:
    """A proof rests on the premises that it used, and a refutation on all that were met."""
    used = decision.used if decision.verdict is Verdict.PROVED else meaning.premises
    stated = (ground for premise, ground in meaning.premises.items() if premise in used)
    return tuple(dict.fromkeys((*meaning.reading.grounds, *stated)))
