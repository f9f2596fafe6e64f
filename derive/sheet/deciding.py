"""The second pass: rule on each link in turn, under what has been declared. It sees no prose."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from derive.calculus.decide import holds_in_trials, witness
from derive.calculus.decision import Decision, OutOfReach, Verdict
from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.tree import Chain, Node
from derive.sheet.arithmetic import rule_on_arithmetic
from derive.sheet.declarations import (
    Assumption,
    Cue,
    Declared,
    Definition,
    Line,
    Model,
    Outline,
    Unread,
)
from derive.sheet.meaning.claims import Meaning
from derive.sheet.meaning.reading import Layer, Link, Unknown, ground
from derive.sheet.meaning.scope import Scope
from derive.sheet.repair import repairs
from derive.sheet.ruling import Edit, Key, Ruling, edited, internal_error
from derive.sheet.search import Findings, Searcher, grounds_of
from derive.sheet.weighing import Neighbours, Role, best_explanation, cost_of_slip, may_define
from derive.sheet.writing import ZERO, Name, head_of, is_numeric, name_of, names, symbols

MOST_READINGS = 60_000
OUT_OF_BUDGET = "the sheet has used up its budget of work"
RECENT = 30
"""So many statements back, a proof still vouches for its names, and an equation may be built on."""
EQUALS = ("=", "≡", ":=")
NO_CLAIM = {
    "≠": "it says that two things differ",
    "∈": "it says what set a thing is in",
    "←": "an assignment",
    "≈": "an approximation",
    "∝": "a proportion",
    "⊥": "a condition",
}


class Decider:
    def __init__(self, outline: Outline, settled: Mapping[str, int], effort: int) -> None:
        self.outline, self.settled = outline, settled
        self.searcher = Searcher(effort)
        self.admitted: list[Declared] = []
        self.meanings: dict[Key, Meaning] = {}
        self.votes: dict[str, Counter[int]] = defaultdict(Counter)
        self.voters: dict[Key, tuple[Link, Scope, Neighbours, dict[str, int]]] = {}
        self.vouched: dict[Name, int] = {}
        self.equations: list[tuple[Link, Declared]] = []
        self.numbers: dict[Node, tuple[Node, Declared]] = {}
        self.failures = 0
        self.supposed = -1
        self.scope = Scope(settled=settled)

    def rulings(self) -> dict[Key, Ruling]:
        starting = defaultdict(list)
        for declared in self.outline.declared:
            starting[declared.start].append(declared)
        found: dict[Key, Ruling] = {}
        for index, line in enumerate(self.outline.lines):
            self.scope = self.scope.reaching(index, line, starting[index])
            for place in range(len(line.chain.relations)):
                try:
                    found[index, place] = self._rule(
                        line, (index, place), found.get((index, place - 1))
                    )
                except Exception as fault:  # one bad claim costs one claim
                    found[index, place] = Ruling(internal_error(fault))
        return found | dict(self._after_vote())

    def notes(self) -> tuple[str, ...]:
        """The models and the conventions that the verdicts used."""
        grounds = (g for meaning in self.meanings.values() for g in meaning.reading.grounds)
        models = (g for g in grounds if g.text.startswith("the model is"))
        lines = [
            f"{g.text} ({f'line {g.line}' if g.line else 'assumed'})" for g in dict.fromkeys(models)
        ]
        return (*lines[:8], *self.chosen)

    def _rule(self, line: Line, key: Key, previous: Ruling | None) -> Ruling:
        index, place = key
        members, relation = line.chain.members, line.chain.relations[place]
        link = Link(
            members[place],
            relation.sign,
            members[place + 1],
            relation.mark,
            members[:place],
            line.cues,
        )
        arithmetic = all(map(is_numeric, link.sides)) and link.sign in "=≈<>≤≥"
        if (role := line.roles.get(place)) and not (arithmetic and role == "a condition"):
            return self._restated(link, line, role)
        if unreadable := next(
            (side for side in link.sides if isinstance(side, t.Unreadable)), None
        ):
            return Ruling(Decision(Verdict.SKIPPED, unreadable.reason), unreadable.span[0])
        if self.searcher.readings > MOST_READINGS:
            return Ruling(Decision(Verdict.SKIPPED, OUT_OF_BUDGET))
        if arithmetic and not t.holds(t.Dots | t.Items | t.Sum, *link.sides):
            self._note_number(link, line)
            return rule_on_arithmetic(link)
        if worked := self._worked(link, line):
            return worked
        if any(
            getattr(part, "sign", "") == "×"
            and len(names(part)) > 0
            and all(n.letter in "nNkKpm" for n in link.names)
            for part in t.walk(link.left)
        ):
            return _given("the sizes of matrices")
        if link.sign == ":=" and link.left in symbols(link.right):
            return _given(NO_CLAIM["←"])
        if link.sign in NO_CLAIM:
            return _given(NO_CLAIM[link.sign])
        if isinstance(link.right, t.Items) or t.Dots() in link.sides:
            return _given("a list of values")
        if any(isinstance(side, t.Minimum) and side.argument for side in link.sides):
            return _given("a criterion")
        if line.cues & Cue.GIVEN and not place:
            return self._accepted(link, line)
        vouched = {name for name, at in self.vouched.items() if at >= index - RECENT}
        neighbours = Neighbours(vouched, self.failures, self.supposed in line.paragraph)
        found = self.searcher.search(link, self.scope)
        if found.proof:
            self._count_votes(key, link, neighbours, found.proof[0])
        elif not found.unsettled or found.failed:
            found = self._by_steps(link, line) or found
        ruling, role = self._conclude(link, line, key, found, neighbours, previous)
        self._learn(link, line, ruling, role, found)
        return ruling

    def _restated(self, link: Link, line: Line, role: str) -> Ruling:
        """A line that declares something. It may yet follow from what was stated before it."""
        if role == "a model" and (link.sign == "∼" or not isinstance(link.left, t.Symbol)):
            earlier = tuple(d for d in self.scope.declared if d.start < self.scope.at)
            if any(isinstance(d.what, Model) and d.what.error for d in earlier):
                if (
                    found := self.searcher.search(
                        link, replace(self.scope, declared=earlier), most=4
                    )
                ).proof:
                    return _proved(*found.proof)
        if role in ("an assumption", "a condition", "a fitted model") and link.sign in EQUALS:
            own = (d for d in self.scope.declared if isinstance(d.what, Assumption))
            repeated = {
                d
                for d in own
                if (role == "a condition" and d.start >= line.paragraph.start)
                or d.what.relation.members == link.sides
            }  # type: ignore[union-attr]
            others = tuple(d for d in self.scope.declared if d not in repeated)
            scope = replace(self.scope, declared=others)
            if role != "a fitted model" or any(
                isinstance(d.what, Model) and d.start < self.scope.at for d in others
            ):
                if proof := self.searcher.search(link, scope, Layer.STATED, most=4).proof:
                    return _proved(*proof)
        if role == "a condition":
            self.supposed = self.scope.at
        if link.sign in EQUALS and role == "a model":
            self._record(link, line)
        return _given(role)

    def _accepted(self, link: Link, line: Line) -> Ruling:
        """What a comment says is given. A name that already means just that keeps its meaning."""
        if self.searcher.search(link, self.scope, most=6).proof:
            return _given("marked derive: given")
        if head_of(link.left) and link.sign in EQUALS:
            self._admit(Definition(*link.sides), line, len(self.outline.lines))
        else:
            self._admit(
                Assumption(Chain(link.sides, (t.Relation(link.sign),))), line, line.section.stop
            )
        return _given("marked derive: given")

    def _by_steps(self, link: Link, line: Line) -> Findings | None:
        """With every symbol opaque, from the equations above it that are most like it."""
        if link.sign not in EQUALS or link.left == link.right or t.holds(t.Derivative, *link.sides):
            return None
        own = {name.family for name in link.names}
        recent = [e for e in self.equations[-12:] if e[1].start >= self.scope.at - RECENT][::-1]
        if any({*link.sides} == {*earlier.sides} for earlier, _ in recent):
            return None
        related = [
            e for e in recent if len(own & {name.family for name in e[0].names}) >= min(2, len(own))
        ]
        covered = {name.family for earlier, _ in related[:3] for name in earlier.names}
        lopsided = {n.family for n in names(link.left)} ^ {n.family for n in names(link.right)}
        tries = [[each] for each in related[:2]] + [related[:3]] * (len(related) > 1)
        for earlier in ([], *tries * (not lopsided - covered - {Name("n"), Name("I")})):
            found = self.searcher.search(link, self.scope, Layer.FORMAL, earlier, most=3)
            if found.proof:
                return found
        return None

    def _conclude(
        self,
        link: Link,
        line: Line,
        key: Key,
        found: Findings,
        neighbours: Neighbours,
        previous: Ruling | None,
    ) -> tuple[Ruling, Role | None]:
        if found.proof:
            self.meanings[key] = found.proof[0]
            return _proved(*found.proof), None
        meaning = next(iter(found.failed or [m for m, _ in found.unsettled] or found.unread), None)
        if meaning is None:
            meaning = self.searcher.meaning(link, self.scope, {})
        best = best_explanation(meaning, neighbours)
        if (
            best.role
            and (best.cost < 1 or not (found.unsettled or found.rival or found.failed))
            and best.cost < 2
        ):
            return _given(best.reason), best.role
        if found.unsettled:
            meaning, decision = min(
                found.unsettled, key=lambda each: each[1].verdict is Verdict.SKIPPED
            )
            if decision.verdict is Verdict.SKIPPED and best.role and best.cost < 2:
                return _given(best.reason), best.role
            return Ruling(decision, premises=grounds_of(meaning, decision)), None
        if found.rival or not found.failed:
            if best.role is Role.DEFINITION and best.cost < 2:
                return _given(best.reason), best.role
            if rivals := (found.rival or meaning).reading.rivals:
                return _skipped(rivals[0]), None
            node = meaning.fault.node if isinstance(meaning.fault, Unknown) else None
            return Ruling(
                Decision(Verdict.SKIPPED, str(meaning.fault)), node.span[0] if node else None
            ), None
        slip = cost_of_slip(line, meaning)
        if previous and previous.decision.verdict is Verdict.REFUTED and link.sign == "=":
            across = replace(link, left=link.above[-1], above=link.above[:-1])
            if self.searcher.search(across, self.scope).proof:
                return _skipped("it undoes the slip in the link before it"), None
        if slip < best.cost:
            near = [
                s
                for other in self.outline.lines[max(key[0] - 12, 0) : key[0] + 1]
                for s in symbols(other.chain)
            ]
            for failed in found.failed[:2]:
                edits = repairs(failed, line.chain.relations[key[1]], near, self.searcher)
                if edit := next(edits, None):
                    found.failed.insert(0, failed)
                    break
            unmended = cost_of_slip(line, meaning, mended=False)
            if edit or unmended < best.cost or self._is_out_of_its_setting(meaning):
                self.meanings[key], ruling = meaning, _refuted(found.failed)
                if not edit:
                    return ruling, None
                sole = all(self._are_alike(link, edit, other) for other in edits)
                return replace(ruling, caret=edit.old.span[0], repair=edit, sole_repair=sole), None
        if best.role:
            return _given(best.reason), best.role
        if may_define(meaning, neighbours):
            return _given("a definition"), Role.DEFINITION
        return _skipped(
            f"it fails as it was read, but {best.reason or 'its shapes were guessed'}"
        ), None

    def _are_alike(self, link: Link, first: Edit, second: Edit) -> bool:
        """As −a/b and (−a)/b are."""
        pairs = ((edited(side, first), edited(side, second)) for side in link.sides)
        return all(
            one == other or self.searcher.search(Link(one, "=", other), self.scope, Layer.FORMAL, most=2).proof
            for one, other in pairs
        )

    def _is_out_of_its_setting(self, meaning: Meaning) -> bool:
        """A textbook's formula, which what this paragraph declares has made false."""
        scope, link = self.scope, meaning.reading.link
        others = tuple(
            d
            for d in scope.declared
            if d.start < scope.paragraph.start or isinstance(d.what, Unread | Definition)
        )
        if not meaning.claim or len(others) == len(scope.declared):
            return False
        usual = self.searcher.search(link, replace(scope, declared=others), most=8)
        return bool(usual.proof or usual.rival)

    def _learn(
        self, link: Link, line: Line, ruling: Ruling, role: Role | None, found: Findings
    ) -> None:
        """A line that is refuted or in doubt is no premise for those below it."""
        at, verdict = self.scope.at, ruling.decision.verdict
        self.failures = (
            0
            if found.proof or at == line.section.start
            else self.failures + (bool(found.failed) and not role)
        )
        if found.proof:
            self.vouched |= dict.fromkeys((name.family for name in link.names), at)
            if head := head_of(link.left):
                self.scope = replace(
                    self.scope, solved=self.scope.solved | {name_of(head[0])._replace(tags=())}
                )
            self._confirm(found.proof[0])
        asked = link.cues & Cue.DENIED or link.above or link.sign not in EQUALS
        doubted = verdict is Verdict.SKIPPED and found.failed and head_of(link.left) and not asked
        if role is Role.DEFINITION or doubted:
            self._define(link, line, found)
        elif role is Role.ASSUMPTION:
            stated = Chain(
                link.sides, (t.Relation("=" if link.sign in EQUALS else link.sign, link.mark),)
            )
            self._admit(Assumption(stated), line, line.section.stop)
        elif role is Role.EQUATION and link.sign in EQUALS:  # the lines below may build on it
            self.supposed, end = at, line.section.stop
            condition = Assumption(t.equation(*link.sides))
            self.scope = self.scope.admitting(Declared(condition, line.place, at, at, end))
        unknowns = link.cues & Cue.SOLVING or any(each.reading.strangers for each in found.failed[:1])
        stated = role in (Role.DEFINITION, Role.ASSUMPTION) or (role is Role.EQUATION and (unknowns or not link.matrices))
        if link.sign in EQUALS and (verdict is Verdict.PROVED or stated):
            self._record(link, line)

    def _confirm(self, proof: Meaning) -> None:
        """A criterion that words have named is in no doubt once a line holds only under it."""
        reading = proof.reading
        if reading.criterion and reading.criterion[1] not in self.scope.confirmed:
            doubt, declared = reading.criterion
            other = self.searcher.meaning(reading.link, self.scope, {**reading.picks, doubt: 1})
            if other.claim and holds_in_trials(other.claim, tuple(other.premises)) is False:
                self.scope = replace(self.scope, confirmed=self.scope.confirmed | {declared})

    def _define(self, link: Link, line: Line, found: Findings) -> None:
        reading = next(iter(found.failed or found.unread or [m for m, _ in found.unsettled]), None)
        left, right = link.sides
        strangers = reading.reading.strangers if reading else {}
        heads = [
            (side, head[0])
            for side in link.sides
            if (head := head_of(side)) and (side is right or not link.above)
        ]
        side, head = next(
            (each for each in heads if name_of(each[1]).family in strangers), heads[0]
        )
        body = right if side is left else left
        known = reading and name_of(head).family in (*reading.reading.sureness, *reading.reading.modelled)
        listed = t.holds(t.Dots, body) and not t.holds(t.Add | t.Call, body)
        if (known and isinstance(body, t.Symbol)) or (listed and (known or head.name in "XYyβεue")):
            return  # its entries are written out, or it takes one value for the moment
        if known:
            self.scope = replace(self.scope, overridden=self.scope.overridden | {head.name})
        if is_numeric(body) and not t.holds(t.Dots, body):
            self._admit(Definition(side, body), line, line.paragraph.stop)
        else:
            sureness = reading.reading.sureness.get(name_of(head).family) if reading else None
            fresh = not sureness and name_of(head).letter not in "xyzXYZβ"
            self._admit(
                Definition(side, body),
                line,
                len(self.outline.lines) if fresh else line.section.stop,
            )

    def _admit(self, what: Definition | Assumption, line: Line, end: int) -> None:
        self.admitted.append(declared := Declared(what, line.place, self.scope.at, end, end))
        self.scope = self.scope.admitting(declared)

    def _record(self, link: Link, line: Line) -> None:
        if t.holds(t.Derivative, *link.sides):
            return
        declared = Declared(
            Assumption(t.equation(*link.sides)), line.place, self.scope.at, self.scope.at
        )
        self.equations.append((link, declared))

    # Worked examples

    def _note_number(self, link: Link, line: Line) -> None:
        """The last number of a chain is the value of each formula in it."""
        if (
            link.sign in "=≈"
            and is_numeric(link.right)
            and not t.holds(t.Dots | t.Items, link.right)
        ):
            declared = Declared(
                Assumption(t.equation(*link.sides)), line.place, self.scope.at, self.scope.at
            )
            for member in (*link.above, link.left):
                if not is_numeric(member):
                    self.numbers[member] = link.right, declared

    def _worked(self, link: Link, line: Line) -> Ruling | None:
        """A formula set to numbers, where each of its parts has been given a number above."""
        if link.sign not in "=≈" or not is_numeric(link.right) or link.right == ZERO:
            return None
        used: list[tuple[Node, Node, Declared]] = []

        def filled(node: Node) -> Node:
            value, declared = self.numbers.get(node, (None, None))
            if (
                value
                and declared
                and node != link.left
                and declared.start >= self.scope.at - RECENT
            ):
                used.append((node, value, declared))
                return t.Bracket(value)
            return t.map_children(node, filled)

        formulas = [
            earlier.right for earlier, _ in reversed(self.equations) if earlier.left == link.left
        ]
        for formula in (link.left, *formulas[:3]):
            used.clear()
            left = filled(formula)
            if (
                used
                and is_numeric(left)
                and not t.holds(t.Dots | t.Items | t.Sum | t.Call, left, link.right)
            ):
                ruling = rule_on_arithmetic(replace(link, left=left))
                if ruling.decision.verdict is Verdict.PROVED:
                    given = (
                        ground(to_plain(t.equation(node, value)), at) for node, value, at in used
                    )
                    self._note_number(link, line)
                    return replace(ruling, premises=tuple(given))
        self._note_number(link, line)
        return None

    # Conventions

    def _count_votes(self, key: Key, link: Link, neighbours: Neighbours, proof: Meaning) -> None:
        """A line votes for an answer if it holds under no other."""
        needed = {}
        for doubt, answer in proof.reading.conventions.items():
            others = (a for a in range(len(proof.reading.doubts.get(doubt, ()))) if a != answer)
            scopes = (
                replace(self.scope, settled={**self.settled, doubt: other}) for other in others
            )
            if not any(self.searcher.search(link, scope, most=6).proof for scope in scopes):
                needed[doubt] = answer
                self.votes[doubt][answer] += 1 + _defines(link, doubt) * (
                    1 + (not self.votes[doubt])
                )
        if needed:
            self.voters[key] = link, self.scope, neighbours, needed

    def _after_vote(self) -> Iterator[tuple[Key, Ruling]]:
        """The lines that need an answer which has lost, or which the sheet leaves tied."""
        ranked = {doubt: tally.most_common(2) for doubt, tally in self.votes.items()}
        won = {
            doubt: top[0][0]
            for doubt, top in ranked.items()
            if len(top) == 1 or top[0][1] > top[1][1]
        }
        self.chosen: list[str] = []
        for key, (link, scope, neighbours, needed) in self.voters.items():
            if all(won.get(doubt) == answer for doubt, answer in needed.items()):
                texts = (
                    g.text
                    for g in self.meanings[key].reading.grounds
                    if g.text in self.meanings[key].reading.answers
                )
                self.chosen += [text for text in texts if text not in self.chosen]
            elif tied := needed.keys() - won.keys():
                yield (
                    key,
                    _skipped(
                        f"the sheet uses {min(tied)} in two ways, as often in one as in the other"
                    ),
                )
            else:
                self.scope = replace(scope, settled={**won, **self.settled})
                found = self.searcher.search(link, self.scope)
                yield (
                    key,
                    self._conclude(link, self.outline.lines[key[0]], key, found, neighbours, None)[
                        0
                    ],
                )


def _defines(link: Link, doubt: str) -> bool:
    head = head_of(link.left)
    return bool(head and head[0].name in re.split("[/_]", doubt))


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
        return Ruling(
            Decision(Verdict.REFUTED, str(meaning.fault)), premises=tuple(meaning.reading.grounds)
        )
    meaning = next((m for m in failed if m.claim and m.reading.picks == {"constant": 1}), meaning)
    assert meaning.claim
    try:
        example = witness(meaning.claim, tuple(meaning.premises))
    except OutOfReach:
        example = None
    decision = Decision(Verdict.REFUTED, "" if example else "false on a small data set", example)
    return Ruling(decision, premises=grounds_of(meaning, decision))
