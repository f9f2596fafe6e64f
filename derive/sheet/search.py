"""Try a link under each of its readings, the likeliest first, with the fewest premises."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count

from derive.calculus.claims import Claim, Premise
from derive.calculus.decide import decide, fails_at_once, holds_in_trials
from derive.calculus.decision import Decision, Verdict
from derive.calculus.work import current_account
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
EARNED = 500
"""What each search adds to the sheet's reserve of work."""


@dataclass
class Findings:
    """What became of a link's readings. Only those that need no rival count as failed."""

    proof: tuple[Meaning, Decision] | None = None
    unsettled: list[tuple[Meaning, Decision]] = field(default_factory=list)
    rival: Meaning | None = None
    failed: list[Meaning] = field(default_factory=list)
    unread: list[Meaning] = field(default_factory=list)


@dataclass
class Searcher:
    """`effort` multiplies the prover's budget of work. `readings` counts the work of a sheet."""

    effort: int = 1
    readings: int = 0

    def meaning(
        self, link: Link, scope: Scope, picks: Mapping[str, int], layer: Layer = Layer.USUAL,
        earlier: Sequence[tuple[Link, Declared]] = (),
    ) -> Meaning:  # fmt: skip
        self.readings += 1
        return meaning_of(link, scope, picks, layer, earlier)

    def search(
        self, link: Link, scope: Scope, layer: Layer = Layer.USUAL,
        earlier: Sequence[tuple[Link, Declared]] = (), most: int = MOST_READINGS,
        briefly: bool = False,
    ) -> Findings:  # fmt: skip
        """`briefly` leaves out the far-fetched readings, which seldom do more than clear a line."""
        found, tried = Findings(), set[tuple[Claim, tuple[Premise, ...]]]()
        account = current_account()
        allowed = account.spent + MOST_WORK * self.effort
        account.reserve += EARNED
        for meaning in self._meanings(link, scope, layer, earlier, most, briefly, found):
            if found.unsettled and account.spent > allowed:
                break
            claim, premises, rivals = meaning.claim, tuple(meaning.premises), meaning.reading.rivals
            if claim is None:
                if not rivals:
                    (found.unread if isinstance(meaning.fault, Unknown) else found.failed).append(
                        meaning
                    )
                continue
            if (claim, premises) in tried:
                continue
            tried.add((claim, premises))
            if rivals:
                if not found.rival and self._holds(claim, premises):
                    found.rival = meaning
                    if self._is_formal(meaning, found):
                        break
            elif fails_at_once(claim, premises):
                found.failed.append(meaning)
            elif self._decide(meaning, found) or len(found.unsettled) == MOST_UNSETTLED:
                break
        return found

    def _meanings(
        self, link: Link, scope: Scope, layer: Layer, earlier: Sequence[tuple[Link, Declared]],
        most: int, briefly: bool, found: Findings,
    ) -> Iterator[Meaning]:  # fmt: skip
        """Those that change the fewest first answers come first, and rivals after the others."""
        order, seen = count(), {frozenset[tuple[str, int]]()}
        pending: list[tuple[float, int, bool, dict[str, int], Meaning | None]]
        pending = [(0, next(order), False, {}, None)]
        while pending and most:
            cost, _, rival, picks, before = heappop(pending)
            if rival and (found.rival or found.unsettled):
                continue
            most -= 1
            yield (meaning := self.meaning(link, scope, picks, layer, earlier))
            for doubt, options in meaning.reading.doubts.items():
                if briefly and before and doubt in before.reading.doubts and not _is_clearer(meaning, before):
                    continue
                for answer, option in enumerate(options):
                    other = picks | {doubt: answer}
                    useless = option.spare and not meaning.fault
                    if (
                        answer
                        and doubt not in picks
                        and not useless
                        and frozenset(other.items()) not in seen
                    ):
                        seen.add(frozenset(other.items()))
                        step = 1 + answer / 10 + 0.5 * bool(option.rival)
                        heappush(
                            pending, (cost + step, next(order), rival or bool(option.rival), other, meaning)
                        )

    def _holds(self, claim: Claim, premises: tuple[Premise, ...]) -> bool:
        """In trials, or by a proof where none can be made."""
        if fails_at_once(claim, premises):
            return False
        if (held := holds_in_trials(claim, premises, 2)) is None:
            return decide(claim, premises, self.effort).verdict is Verdict.PROVED
        return held

    def _is_formal(self, meaning: Meaning, found: Findings) -> bool:
        """What holds with every symbol opaque needed another model only for its shapes."""
        reading = meaning.reading
        if "model" not in reading.picks or reading.rivals[1:]:
            return False
        plain = self.meaning(reading.link, reading.scope, reading.picks, Layer.FORMAL)
        if (
            plain.claim
            and (decision := decide(plain.claim, (), self.effort)).verdict is Verdict.PROVED
        ):
            found.proof = plain, decision
        return bool(found.proof)

    def _decide(self, meaning: Meaning, found: Findings) -> bool:
        """Whether it is proved. Its own reading is tried last, after those that use less."""
        reading = meaning.reading
        for layer in Layer:
            plainer = meaning
            if layer < reading.layer:
                if not _uses_more(meaning, layer):
                    continue
                plainer = self.meaning(reading.link, reading.scope, reading.picks, layer)
                if not plainer.claim or not _may_hold(plainer.claim, tuple(plainer.premises)):
                    continue
            assert plainer.claim
            decision = decide(plainer.claim, tuple(plainer.premises), self.effort)
            if decision.verdict is Verdict.PROVED and not plainer.reading.rivals:
                found.proof = plainer, decision
                return True
            if plainer is meaning:
                break
        if decision.verdict is Verdict.REFUTED:
            found.failed.append(meaning)
        else:
            found.unsettled.append((meaning, decision))
        return False


def _is_clearer(meaning: Meaning, before: Meaning) -> bool:
    """Whether a changed answer has made more sense of the link, so that a second may help."""
    return bool(meaning.claim) and (
        not before.claim or len(meaning.reading.strangers) < len(before.reading.strangers)
    )


def _may_hold(claim: Claim, premises: tuple[Premise, ...]) -> bool:
    return not fails_at_once(claim, premises) and bool(holds_in_trials(claim, premises))


def _uses_more(meaning: Meaning, layer: Layer) -> bool:
    if layer is Layer.FORMAL:
        return bool(meaning.reading.grounds or meaning.premises)
    return any(ground.line is None for ground in meaning.premises.values())


def grounds_of(meaning: Meaning, decision: Decision) -> tuple[Ground, ...]:
    """A proof rests on the premises that it used, and a refutation on all that were met."""
    used = decision.used if decision.verdict is Verdict.PROVED else meaning.premises
    stated = (ground for premise, ground in meaning.premises.items() if premise in used)
    return tuple(dict.fromkeys((*meaning.reading.grounds, *stated)))
