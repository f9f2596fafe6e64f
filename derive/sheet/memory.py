"""What the lines so far leave to those below: definitions, conditions, equations and trust."""

from collections.abc import Iterator
from dataclasses import replace

from derive.calculus.decide import holds_in_trials
from derive.calculus.decision import Verdict
from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import (
    Assumption,
    Cue,
    Declaration,
    Declared,
    Definition,
    Line,
    Trait,
    letters_of,
)
from derive.sheet.declare.models import factorisation, is_recurrence
from derive.sheet.meaning.assumptions import FRESH
from derive.sheet.meaning.claims import Meaning
from derive.sheet.meaning.reading import Link, Reading, Sureness
from derive.sheet.meaning.scope import Scope, Standing
from derive.sheet.search import Findings, Searcher
from derive.sheet.weighing.costs import Neighbours, Role
from derive.sheet.writing import (
    EQUALS,
    Name,
    has_moments,
    head_of,
    is_numeric,
    name_of,
    names,
    related,
)

RECENT = 30
"""So many statements back, a proof still vouches for its names, and an equation may be built on."""


class Memory:
    """`admitted` has what the second pass has itself taken for a definition or an assumption."""

    def __init__(self, scope: Scope, last: int, searcher: Searcher) -> None:
        self.scope, self.last, self.searcher = scope, last, searcher
        self.admitted: list[Declared] = []
        self._equations: list[tuple[Link, Declared]] = []
        self._of_estimates: dict[Link, int] = {}
        self._vouched: dict[Name, int] = {}
        self._failures = 0
        self._supposed = -1

    def reach(self, at: int, line: Line, fresh: list[Declared]) -> None:
        self.scope, self.line = self.scope.reaching(at, line, fresh), line
        if at == line.section.start:
            self._failures = 0

    def neighbours(self) -> Neighbours:
        scope = self.scope
        vouched = {name for name, at in self._vouched.items() if at >= scope.at - RECENT}
        own = {name for name in vouched if self._vouched[name] >= scope.section.start}
        latest = max(self._vouched.values(), default=-1)
        fresh = latest >= max(scope.at - 1, scope.paragraph.start) and self.line.display
        return Neighbours(vouched, own, self._failures, self._supposed in scope.paragraph, fresh)

    def plainer_scopes(self, letters: set[str]) -> Iterator[Scope]:
        """With fewer of the declarations about these letters: what holds there holds here.

        One line that was misread would otherwise spoil all those below it.
        """
        scope, dropped = self.scope, set[Declared]()
        spare = [d for d in scope.declared if self._is_spare(d) and _letters(d) & letters]
        for start in (scope.paragraph.start, scope.at + 1):
            if (more := {d for d in spare if d.start < start}) != dropped:
                yield scope.without(dropped := more)

    def _is_spare(self, declared: Declared) -> bool:
        """An assumption about the errors is not, as long as it stands in the way of a default."""
        what, scope = declared.what, self.scope
        old = not scope.is_near(declared) and declared.start < scope.at - FRESH
        if isinstance(what, Assumption):
            random = has_moments(what.relation) or what.relation.relations[0].sign in "∼⊥→"
            return old or not (random or is_recurrence(*what.relation.members[:2]))
        if isinstance(what, Trait):
            return what.quality == "shape" and old and "X" not in letters_of(what)
        if isinstance(what, Definition) and scope.is_near(
            declared
        ):  # else a default takes its place
            own = declared.start >= scope.paragraph.start or names(what.left)[0].letter in "yY"
            if own and (has_moments(self.line.chain) or self.line.chain.relations[0].sign in "∼→"):
                return False
        return isinstance(what, Definition) and scope.standing.get(declared) is not Standing.SUSPECT

    def formulas_for(self, side: Node) -> list[Node]:
        return [each.right for each, _ in reversed(self._equations) if each.left == side][:3]

    def steps_to(self, link: Link, fails: bool) -> Iterator[list[tuple[Link, Declared]]]:
        """The sets of equations above that it may follow from. To repeat one is no proof.

        If it `fails` for the estimates, what was proved of them in another section, or with their
        hats left off, has other meanings for its symbols.
        """
        own = _families(*link.sides)
        recent = [e for e in self._equations[-12:] if e[1].start >= self.scope.at - RECENT][::-1]
        if any({*link.sides} == {*earlier.sides} for earlier, _ in recent):
            return
        yield []
        usable = [e for e in recent if link.random or not e[0].random]
        if fails:
            usable = [e for e in usable if self._of_estimates.get(e[0], self.last) > self.scope.at]
        alike = [e for e in usable if len(own & _families(*e[0].sides)) >= min(2, len(own))][:3]
        covered = _families(*(side for earlier, _ in alike for side in earlier.sides))
        if not (_families(link.left) ^ _families(link.right)) - covered - {Name("n"), Name("I")}:
            yield from ([each] for each in alike[:2])
            yield from [alike] * (len(alike) > 1)

    def repeats_condition(self, link: Link) -> bool:
        stated = (each.relation for each, at in self.scope.each(Assumption) if at in self.admitted)
        return t.equation(*link.sides) in stated

    def suppose(self) -> None:
        self._supposed = self.scope.at

    def record(self, link: Link) -> None:
        if link.sign in EQUALS and not t.holds(t.Derivative, *link.sides):
            equation, at = Assumption(t.equation(*link.sides)), self.scope.at
            self._equations.append((link, Declared(equation, self.line.place, at, at)))

    def accept(self, link: Link) -> None:
        """What a comment says is given."""
        if head_of(link.left) and link.sign in EQUALS:
            self._admit(Definition(*link.sides), self.last)
        else:
            self._admit(
                Assumption(related(link.left, link.sign, link.right)), self.line.section.stop
            )

    def learn(self, link: Link, verdict: Verdict, role: Role | None, found: Findings) -> None:
        """A refuted line is no premise for those below it, and one in doubt refutes none."""
        if found.proof:
            self._trust(found.proof[0])
            self.record(link)
            return
        self._failures += bool(found.failed) and not role
        if found.rival and verdict is Verdict.SKIPPED:
            self.suppose()
        tried = (*found.failed, *found.unread, *(meaning for meaning, _ in found.unsettled))
        reading = next((meaning.reading for meaning in tried), None)
        if verdict is Verdict.REFUTED and (head := head_of(link.left)):  # either may be the slip
            own = self.scope.definitions.get(head[0].name, ())
            self._doubt(*(at for each, at in own if each.left == link.left and not head[1]))
        if (
            found.failed
            and verdict is not Verdict.REFUTED
            and (latest := self._defined_above(link))
        ):
            self._doubt(latest)  # its chain says more
        if verdict is Verdict.REFUTED or link.cues & Cue.DENIED or not reading:
            return
        if role is Role.ASSUMPTION:
            sign = t.Relation("=" if link.sign in EQUALS else link.sign, link.mark)
            self._admit(Assumption(t.Chain(link.sides, (sign,))), self.line.section.stop)
            self.record(link)
        elif link.sign not in EQUALS or role is Role.REMARK:
            return
        elif self._continues_definition(link, reading):
            self._define(link.above[0], link.right, reading, doubted=False)
        elif role in (Role.DEFINITION, Role.REDEFINITION):
            side, body = _named_side_first(link, reading)
            self._define(side, body, reading, doubted=role is Role.REDEFINITION)
            if role is Role.DEFINITION and not isinstance(body, Symbol):
                self.record(link)
        elif head_of(link.left) and not link.above and not is_numeric(link.right):
            if found.failed and not found.rival:
                self._define(link.left, link.right, reading, doubted=True)
        elif role is Role.EQUATION:
            self._condition(link, reading)

    def _doubt(self, *declared: Declared) -> None:
        doubted = dict.fromkeys(declared, Standing.DOUBTED)
        self.scope = replace(self.scope, standing={**self.scope.standing, **doubted})

    def _trust(self, proof: Meaning) -> None:
        reading, link, scope = proof.reading, proof.reading.link, self.scope
        self._failures = 0
        if reading.solved:
            bare = reading.picks.get("bare")
            self._of_estimates[link] = scope.at if bare else scope.section.stop
        self._vouched |= dict.fromkeys(_families(*link.sides), scope.at)
        if reading.solved and (head := head_of(link.left)):
            scope = replace(scope, solved=scope.solved | {name_of(head[0])._replace(tags=())})
        # A criterion that words have named is in no doubt once a line holds only under it.
        if reading.criterion and reading.criterion[1] not in scope.confirmed:
            doubt, declared, plain = reading.criterion
            other = self.searcher.meaning(link, reading.scope, {**reading.picks, doubt: 1})
            if not plain or (
                other.claim and holds_in_trials(other.claim, tuple(other.premises)) is False
            ):
                scope = replace(scope, confirmed={**scope.confirmed, declared: plain})
        self.scope = scope

    def _continues_definition(self, link: Link, reading: Reading) -> bool:
        """In S = e′e = (y − Xb)′(y − Xb), where nothing says what e is, S is the last of them."""
        dropped = (_families(link.left) - _families(link.right)) & reading.strangers.keys()
        return bool(self._defined_above(link) and dropped) and not is_numeric(link.right)

    def _defined_above(self, link: Link) -> Declared | None:
        """What the chain has so far been taken to define."""
        latest = self.admitted[-1] if self.admitted and link.above else None
        same = latest and latest.what == Definition(link.above[0], link.left)
        return latest if latest and same and latest.start == self.scope.at else None

    def _condition(self, link: Link, reading: Reading) -> None:
        """One on letters that are still free binds them. Any other only excuses later failures."""
        self.suppose()
        condition, at, end = (
            Assumption(t.equation(*link.sides)),
            self.scope.at,
            self.line.section.stop,
        )
        if reading.free and not link.random and (is_numeric(link.right) or head_of(link.right)):
            self._admit(condition, end, Standing.DOUBTED)
        else:
            self.scope = self.scope.admitting(Declared(condition, self.line.place, at, at, end))
        if link.cues & Cue.SOLVING or reading.free or not reading.solved:
            self.record(link)

    def _define(self, side: Node, body: Node, reading: Reading, doubted: bool) -> None:
        head = head_of(side)
        assert head
        family, line = name_of(head[0]).family, self.line
        sureness, data = reading.sureness.get(family), family in reading.modelled
        written_out = t.holds(t.Dots, body) and not t.holds((t.Add, t.Call), body)
        estimated = data and not family.accents and any("hat" in n.accents for n in names(body))
        if written_out and (sureness is not None or data or family.letter in "XYyβεue"):
            return
        if estimated or (isinstance(body, Symbol) and sureness is not None):
            return  # data are not made from their estimates, and b = β holds only for the moment
        if isinstance(body, Symbol) or (is_numeric(body) and not t.holds(t.Dots, body)):
            end = line.paragraph.stop
        else:
            fresh = sureness is None and family.letter not in "xyzXYZβ"
            end = self.last if fresh else line.section.stop
        standing = Standing.SPECIAL if data else None
        if doubted:
            standard = sureness in (Sureness.USUAL, Sureness.FIRM)
            garbled = standard and not _families(body) & reading.strangers.keys()
            standing = Standing.SUSPECT if garbled else Standing.DOUBTED
        elif sureness is not None and not data:
            standing = Standing.OVERRIDING
        self._admit(Definition(side, body), end, standing)
        for trait in factorisation(body):
            self._admit(trait, end, Standing.DOUBTED)

    def _admit(self, what: Declaration, end: int, standing: Standing | None = None) -> None:
        self.admitted.append(declared := Declared(what, self.line.place, self.scope.at, end, end))
        self.scope = self.scope.admitting(declared, standing)


def _letters(declared: Declared) -> frozenset[str]:
    match declared.what:
        case Definition(left):
            return frozenset(name.letter for name in names(left)[:1])
        case Assumption() | Trait() as what:
            return letters_of(what)
    return frozenset()


def _families(*nodes: Node) -> set[Name]:
    return {name.family for name in names(*nodes)}


def _named_side_first(link: Link, reading: Reading) -> tuple[Node, Node]:
    """A new name may stand on the right."""
    left, right = (head_of(side) for side in link.sides)
    if not left:
        return link.right, link.left
    old = name_of(left[0]).family not in reading.strangers
    turned = right and old and (link.above or name_of(right[0]).family in reading.strangers)
    return (link.right, link.left) if turned else link.sides
