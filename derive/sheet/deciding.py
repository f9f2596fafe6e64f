"""The second pass: rule on each link in turn, under what has been declared. It sees no prose."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice

from derive.calculus.decide import witness
from derive.calculus.decision import Decision, OutOfReach, Verdict
from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.scopes import rescopings
from derive.formula.spellings import MISSING
from derive.sheet.arithmetic import rule_on_arithmetic
from derive.sheet.conventions import Votes
from derive.sheet.declarations import Assumption, Cue, Definition, Line, Model, Outline, Unread
from derive.sheet.meaning.assumptions import excluded_case
from derive.sheet.meaning.claims import Meaning
from derive.sheet.meaning.reading import Layer, Link, Unknown
from derive.sheet.meaning.scope import Scope
from derive.sheet.memory import RECENT, Memory
from derive.sheet.repair import repairs
from derive.sheet.ruling import Edit, Key, Ruling, edited, internal_error
from derive.sheet.search import Findings, Proof, Searcher, grounds_of
from derive.sheet.weighing import best_explanation, may_define
from derive.sheet.weighing.costs import COMPELLING, PROBABLE, Neighbours, Role, cost_of_slip
from derive.sheet.worked import Numbers
from derive.sheet.writing import EQUALS, is_numeric, name_of, names, related, symbols

MOST_READINGS = 60_000
MOST_RESCOPINGS = 4
OUT_OF_BUDGET = "the sheet has used up its budget of work"
NO_CLAIM = {
    "≠": "it says that two things differ",
    "∈": "it says what set a thing is in",
    "←": "an assignment",
    "≈": "an approximation",
    "∝": "a proportion",
    "⊥": "a condition",
}


class Decider:
    """`meanings` has the reading behind each proof and refutation."""

    def __init__(self, outline: Outline, settled: Mapping[str, int], effort: int) -> None:
        self.outline, self.settled = outline, settled
        self.searcher = Searcher(effort)
        self.memory = Memory(Scope(settled=settled), len(outline.lines), self.searcher)
        self.numbers, self.votes = Numbers(), Votes(self.searcher)
        self.meanings: dict[Key, Meaning] = {}
        self.voters: dict[Key, tuple[Neighbours, dict[str, int]]] = {}
        self.conventions: dict[str, None] = {}

    @property
    def scope(self) -> Scope:
        return self.memory.scope

    def rulings(self) -> dict[Key, Ruling]:
        starting = defaultdict(list)
        for declared in self.outline.declared:
            starting[declared.start].append(declared)
        found: dict[Key, Ruling] = {}
        for at, line in enumerate(self.outline.lines):
            self.memory.reach(at, line, starting[at])
            for place in range(len(line.chain.relations)):
                try:
                    found[at, place] = self._rule(line, (at, place), found.get((at, place - 1)))
                except Exception as fault:  # one bad claim costs one claim
                    found[at, place] = Ruling(internal_error(fault))
        return found | dict(self._after_vote())

    def notes(self) -> tuple[str, ...]:
        """The models and the conventions that the verdicts used."""
        grounds = (g for meaning in self.meanings.values() for g in meaning.reading.grounds)
        models = dict.fromkeys(g for g in grounds if g.text.startswith("the model is"))
        lines = [f"{g.text} ({f'line {g.line}' if g.line else 'assumed'})" for g in models]
        return (*lines[:8], *self.conventions)

    def _rule(self, line: Line, key: Key, previous: Ruling | None) -> Ruling:
        at, place = key
        members, relation = line.chain.members, line.chain.relations[place]
        left, right = members[place : place + 2]
        link = Link(left, relation.sign, right, relation.mark, members[:place], line.cues)
        arithmetic = is_numeric(left) and is_numeric(right) and link.sign in "=≈<>≤≥"
        if (role := line.roles.get(place)) and not (arithmetic and role == "a condition"):
            return self._restated(link, role)
        if left == t.Unreadable(MISSING) and (proof := self._continued(link, at)):
            return _proved(*proof)
        for side in link.sides:
            if isinstance(side, t.Unreadable):
                return Ruling(Decision(Verdict.SKIPPED, side.reason), side.span[0])
        if self.searcher.readings > MOST_READINGS:
            return _skipped(OUT_OF_BUDGET)
        worked = self.numbers.rule(link, self.memory.formulas_for(left), at - RECENT)
        if arithmetic and not t.holds((t.Dots, t.Items, t.Sum), left, right):
            worked = rule_on_arithmetic(link)
        if not arithmetic or (worked and worked.decision.verdict is Verdict.PROVED):
            self.numbers.note(link, at, line.place.line)
        if worked:
            return worked
        if reason := _why_no_claim(link):
            return _given(reason)
        if line.cues & Cue.GIVEN and not place:
            if not self.searcher.proof(link, self.scope, most=6):  # else it means just that
                self.memory.accept(link)
            return _given("marked derive: given")
        if self.memory.repeats_condition(link):
            return _given("a condition")
        neighbours, found = (
            self.memory.neighbours(),
            self.searcher.search(link, self.scope, briefly=True),
        )
        if found.failed and not (found.proof or found.unsettled or found.rival):
            first = _likeliest_first(found.failed)[0]
            if cost_of_slip(line, first, mended=True) < best_explanation(first, neighbours).cost:
                found = self.searcher.search(link, self.scope)
        if found.proof:
            self.voters[key] = neighbours, self.votes.cast(found.proof[0])
        else:
            again = self._with_less(link, found) or self._by_steps(link, found)
            found = again or self._rescoped(link) or found
        ruling, other = self._conclude(link, self.scope, key, found, neighbours, previous)
        self.memory.learn(link, ruling.decision.verdict, other, found)
        return ruling

    def _restated(self, link: Link, role: str) -> Ruling:
        """A line that declares something. It may yet follow from what was stated before it."""
        scope, layer = self.scope, Layer.STATED
        earlier = tuple(d for d in scope.declared if d.start < scope.at)
        models = [d.what for d in earlier if isinstance(d.what, Model)]
        others = None
        if role == "a model" and (link.sign == "∼" or not isinstance(link.left, t.Symbol)):
            others, layer = earlier if any(model.error for model in models) else None, Layer.USUAL
        elif link.sign in EQUALS and role == "a fitted model":
            others = scope.declared if models or scope.solved else None
        elif link.sign in EQUALS and role in ("an assumption", "a condition"):
            recent = scope.paragraph.start if role == "a condition" else scope.at + 1
            others = tuple(
                d
                for d in scope.declared
                if not isinstance(d.what, Assumption)
                or (d.start < recent and d.what.relation.members != link.sides)
            )
        stated = None if others is None else replace(scope, declared=others)
        if stated and (proof := self.searcher.proof(link, stated, layer, most=4)):
            return _proved(*proof)
        if role == "a condition":
            self.memory.suppose()
        elif role == "a model":
            self.memory.record(link)
        return _given(role)

    def _continued(self, link: Link, at: int) -> Proof | None:
        """A chain that words have interrupted."""
        if at == self.scope.section.start or isinstance(link.right, t.Unreadable):
            return None
        before = self.outline.lines[at - 1]
        *above, last = before.chain.members
        proof = self.searcher.proof(
            replace(link, left=last, above=tuple(above)), self.scope, most=6
        )
        if proof:
            proof[0].reading.assume(f"it goes on from {to_plain(last)}")
        return proof

    def _with_less(self, link: Link, found: Findings) -> Findings | None:
        tried = (*found.failed, *found.unread, *(meaning for meaning, _ in found.unsettled))
        letters = {name.letter for name in link.names}
        for reading in (meaning.reading for meaning in tried[:3]):
            letters |= reading.letters | {name.letter for name in reading.sureness}
        for scope in self.memory.plainer_scopes(letters):
            if proof := self.searcher.proof(link, scope, most=5):
                return Findings(proof)
        return None

    def _rescoped(self, link: Link) -> Findings | None:
        """Where no bracket says how far a sum, a slash or a root reaches, as in RSS/n − 2."""
        for other in islice(rescopings(t.Items(link.sides)), MOST_RESCOPINGS):
            left, right = t.children(other)
            rescoped = replace(link, left=left, right=right)
            if proof := self.searcher.proof(rescoped, self.scope, most=4):
                proof[0].reading.assume(
                    f"it is read as {to_plain(related(left, link.sign, right))}"
                )
                return Findings(proof)
        return None

    def _by_steps(self, link: Link, found: Findings) -> Findings | None:
        """With every symbol opaque, from the equations above it that are most like it."""
        if link.sign not in EQUALS or link.left == link.right or t.holds(t.Derivative, *link.sides):
            return None
        fails = any(meaning.claim and meaning.reading.solved for meaning in found.failed[:1])
        for earlier in self.memory.steps_to(link, fails):
            if proof := self.searcher.proof(link, self.scope, Layer.FORMAL, earlier, most=3):
                return Findings(proof)
        return None

    def _conclude(
        self, link: Link, scope: Scope, key: Key, found: Findings, neighbours: Neighbours,
        previous: Ruling | None = None,
    ) -> tuple[Ruling, Role | None]:  # fmt: skip
        """With what the line is, if it is no claim."""
        if found.proof:
            self.meanings[key] = found.proof[0]
            return _proved(*found.proof), None
        found.failed = _likeliest_first(found.failed)
        tried = (*found.failed, *(meaning for meaning, _ in found.unsettled), *found.unread)
        meaning = tried[0] if tried else self.searcher.meaning(link, scope, {})
        best = best_explanation(meaning, neighbours)
        no_claim = (_given(best.reason), best.role) if best.role else None
        likely = no_claim if best.cost <= PROBABLE else None
        if likely and best.cost <= COMPELLING:
            return self._misshapen_definition(link, meaning, best.role, neighbours) or likely
        if found.unsettled:
            meaning, decision = min(found.unsettled, key=lambda e: e[1].verdict is Verdict.SKIPPED)
            ruling = Ruling(decision, premises=grounds_of(meaning, decision))
            return likely if likely and decision.verdict is Verdict.SKIPPED else (ruling, None)
        if found.rival or not found.failed:
            if likely and (best.role is Role.DEFINITION or not found.rival):
                return likely
            if rivals := (found.rival or meaning).reading.rivals:
                return _skipped(rivals[0]), None
            node = meaning.fault.node if isinstance(meaning.fault, Unknown) else None
            return Ruling(
                Decision(Verdict.SKIPPED, str(meaning.fault)), node.span[0] if node else None
            ), None
        line = self.outline.lines[key[0]]
        if previous and previous.decision.verdict is Verdict.REFUTED and link.sign == "=":
            across = replace(link, left=link.above[-1], above=link.above[:-1])
            if meaning.claim and self.searcher.proof(across, scope):
                ruling = _refuted(found.failed)
                undone = replace(ruling.decision, reason="it undoes the slip in the link before it")
                return replace(ruling, decision=undone), None
        if link.above and meaning.fault and self._misfit(link.left, link, scope):
            return _skipped(
                "the shapes of its left side do not fit, as in the link before it"
            ), None
        unreadable = next((each for each in found.unread if not each.reading.picks), None)
        if unreadable and not no_claim:  # only a less likely reading has failed
            return _skipped(str(unreadable.fault)), None
        if not unreadable and cost_of_slip(line, meaning, mended=True) < best.cost:
            if mended := self._mended(link, key, found.failed):
                self.meanings[key] = meaning
                return mended, None
            plain = cost_of_slip(line, meaning, mended=False) < best.cost
            if plain or (line.display and self._is_out_of_its_setting(meaning)):
                self.meanings[key] = meaning
                return _refuted(found.failed), None
        if no_claim:
            return no_claim
        if role := may_define(meaning, neighbours):
            return _given("a definition"), role
        doubt = best.reason or (
            "its shapes were guessed" if meaning.fault else "no small edit mends it"
        )
        return _skipped(f"it fails as it was read, but {doubt}"), None

    def _misshapen_definition(
        self, link: Link, meaning: Meaning, role: Role | None, neighbours: Neighbours
    ) -> tuple[Ruling, None] | None:
        """Nothing is defined by a formula whose shapes do not fit."""
        if role is not Role.DEFINITION or not meaning.fault or isinstance(meaning.fault, Unknown):
            return None
        if not (misfit := self._misfit(link.right, link, meaning.reading.scope)):
            return None
        slip = cost_of_slip(self.memory.line, misfit, mended=False)
        return (
            (_refuted([misfit]), None) if slip < best_explanation(misfit, neighbours).cost else None
        )

    def _misfit(self, side: t.Node, link: Link, scope: Scope) -> Meaning | None:
        """If no reading makes the shapes within one side fit."""
        found = self.searcher.search(Link(side, "=", side, cues=link.cues), scope, most=8)
        fits = found.proof or found.unsettled or found.rival
        return None if fits else next(iter(found.failed), None)

    def _mended(self, link: Link, key: Key, failed: list[Meaning]) -> Ruling | None:
        """The refutation, if one small edit makes the link true."""
        lines = self.outline.lines[max(key[0] - 12, 0) : key[0] + 1]
        near = [symbol for line in lines for symbol in symbols(line.chain)]
        solved = (each for each in failed[2:] if each.reading.solved > failed[0].reading.solved)
        for meaning in (*failed[:2], *islice(solved, 1)):
            found = repairs(meaning, lines[-1].chain.relations[key[1]], near, self.searcher)
            edits = (edit for edit in found if not _is_idle(edit, meaning))
            if edit := next(edits, None):
                sole = all(self._are_alike(link, edit, other) for other in edits)
                ruling = _refuted([meaning, *failed])
                return replace(ruling, caret=edit.old.span[0], repair=edit, sole_repair=sole)
        return None

    def _are_alike(self, link: Link, first: Edit, second: Edit) -> bool:
        """As −a/b and (−a)/b are."""
        pairs = (Link(edited(side, first), "=", edited(side, second)) for side in link.sides)
        return all(
            pair.left == pair.right or self.searcher.proof(pair, self.scope, Layer.FORMAL, most=2)
            for pair in pairs
        )

    def _is_out_of_its_setting(self, meaning: Meaning) -> bool:
        """A textbook's formula, which what this paragraph declares has made false."""
        scope, link = meaning.reading.scope, meaning.reading.link
        others = tuple(
            d
            for d in scope.declared
            if d.start < scope.paragraph.start or isinstance(d.what, Unread | Definition)
        )
        if not meaning.claim or len(others) == len(scope.declared):
            return False
        if (excluded := excluded_case(scope)) and self.searcher.proof(link, excluded, most=4):
            return True
        usual = self.searcher.search(link, replace(scope, declared=others), most=8)
        return bool(usual.proof or usual.rival)

    def _after_vote(self) -> Iterator[tuple[Key, Ruling]]:
        """The lines that need an answer which has lost, or which the sheet leaves tied."""
        won = self.votes.winners()
        for key, (neighbours, needed) in self.voters.items():
            reading = self.meanings[key].reading
            if needed.items() <= won.items():
                used = (g.text for g in reading.grounds if needed and g.text in reading.answers)
                self.conventions |= dict.fromkeys(used)
            elif tied := needed.keys() - won.keys():
                reason = f"the sheet uses {min(tied)} in two ways, as often in one as in the other"
                yield key, _skipped(reason)
            else:
                scope = replace(reading.scope, settled={**won, **self.settled})
                found = self.searcher.search(reading.link, scope)
                yield key, self._conclude(reading.link, scope, key, found, neighbours)[0]


def _likeliest_first(failed: list[Meaning]) -> list[Meaning]:
    """Another stated model, in which the shapes fit, is likelier than one in which they do not."""

    def is_unlikely(meaning: Meaning) -> bool:
        picks, stated = meaning.reading.picks, meaning.reading.fit.declared
        return not (meaning.claim and (not picks or (picks.keys() == {"model"} and stated)))

    return sorted(failed, key=is_unlikely)


def _why_no_claim(link: Link) -> str | None:
    crossed = any(getattr(part, "sign", "") == "×" for part in t.walk(link.left))
    if (
        crossed
        and not isinstance(link.left, t.Add)
        and link.names
        and all(name.letter in "nNkKpm" for name in link.names)
    ):
        return "the sizes of matrices"
    if link.sign == ":=" and link.left in t.walk(link.right):
        return NO_CLAIM["←"]
    if link.sign in NO_CLAIM:
        return NO_CLAIM[link.sign]
    if isinstance(link.right, t.Items) or t.Dots() in link.sides:
        return "a list of values"
    if any(isinstance(side, t.Minimum) and side.argument for side in link.sides):
        return "a criterion"
    return None


def _is_idle(edit: Edit, meaning: Meaning) -> bool:
    """It repeats what stands above, drops its own weights or function, or relabels a stranger."""
    link, old, new = meaning.reading.link, edit.old, edit.new
    left, right = (edited(side, edit) for side in link.sides)
    stated = (each.relation.members for each, _ in meaning.reading.scope.each(Assumption))
    if right in link.above or (link.sign == "=" and not link.random and (left, right) in stated):
        return True
    if ({*names(old)} - {*names(new)}) & {*meaning.reading.functions}:
        return True
    own = meaning.reading.scope.definitions
    if any(name.letter in own and name.tags for name in {*link.names} - {*names(left, right)}):
        return True
    if not (isinstance(old, t.Symbol) and isinstance(new, t.Symbol) and old.name == new.name):
        return False
    return name_of(old).family in meaning.reading.strangers and old.name not in "xyXYσ"


def _given(reason: str) -> Ruling:
    return Ruling(Decision(Verdict.GIVEN, reason))


def _skipped(reason: str) -> Ruling:
    return Ruling(Decision(Verdict.SKIPPED, reason))


def _proved(meaning: Meaning, decision: Decision) -> Ruling:
    premises = grounds_of(meaning, decision)
    reason = "follows from its premises" if premises else "true for every n and every data set"
    return Ruling(replace(decision, reason=reason), premises=premises)


def _refuted(failed: list[Meaning]) -> Ruling:
    """The counterexample is for a reading with a constant, if the line may assume one."""
    meaning = failed[0]
    if meaning.claim is None:
        grounds = tuple(meaning.reading.grounds)
        return Ruling(Decision(Verdict.REFUTED, str(meaning.fault)), premises=grounds)
    meaning = next((m for m in failed if m.claim and m.reading.picks == {"constant": 1}), meaning)
    assert meaning.claim
    try:
        example = witness(meaning.claim, tuple(meaning.premises))
    except OutOfReach:
        example = None
    decision = Decision(Verdict.REFUTED, "" if example else "false on a small data set", example)
    return Ruling(decision, premises=grounds_of(meaning, decision))
