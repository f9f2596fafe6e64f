"""From a stated relation, law or trait to its premises."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from derive.calculus import matrices as m
from derive.calculus import moments
from derive.calculus.claims import (
    Distributed,
    Independent,
    Law,
    Normal,
    Premise,
    Relation,
    Sampled,
    Stationary,
)
from derive.calculus.term import (
    ONE,
    ZERO,
    Blocks,
    Count,
    Expectation,
    Index,
    Indicator,
    Table,
    Term,
    Value,
    Variable,
)
from derive.calculus.walking import descend, placed
from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.tree import Chain, Node, Symbol
from derive.sheet.claim import Ground
from derive.sheet.declarations import Trait
from derive.sheet.declare.models import is_recurrence
from derive.sheet.meaning import laws
from derive.sheet.meaning.glossary import products
from derive.sheet.meaning.reading import PERIODS, ROW, ROWS, Frame, Reading, Unknown
from derive.sheet.writing import (
    MOMENTS,
    factors,
    is_counter,
    is_of_one_row,
    listed,
    name_of,
    names,
    shows_matrices,
)

Group = frozenset[Variable]
MOMENTS_ONLY = ("IID", "iid", "WN")
"""u ∼ IID(0, σ²) gives two moments, and no law."""
ACROSS_ROWS = ("iid", "independent", "uncorrelated", "white_noise", "identical", "correlated")
JOINTLY = (*ACROSS_ROWS, "pairwise", "arbitrary", "jointly_normal")
SINGLY = ("normal", "standard_normal", "heteroskedastic", "homoskedastic", "exogenous")


def relation(reading: Reading, left: Node, sign: str, right: Node, frame: Frame) -> Relation:
    one, other = reading.term(left, frame), reading.term(right, frame)
    one = m.filled(other.shape, 0) if one is ZERO else one
    other = m.filled(one.shape, 0) if other is ZERO else other
    if sign in ">≥":
        one, other = other, one
    return Relation(one, {">": "<", "≥": "≤", "≡": "=", ":=": "="}.get(sign, sign), other)


def random_in(*terms: Term) -> Group:
    return frozenset(variable for term in terms for variable in term.variables if variable.random)


def uncorrelated(value: Term) -> Relation:
    """With itself at any other position."""
    others = _other_indices(value)
    same: Term = ONE
    for index, other in others.items():
        same = Indicator(index, "=", other) if same is ONE else same * Indicator(index, "=", other)
    return Relation(moments.covariance(value, placed(value, others)), "=", ZERO, 1 - same)


def unrelated(first: Term, second: Term) -> Relation:
    """At any two positions."""
    return Relation(moments.covariance(first, placed(second, _other_indices(second))), "=", ZERO)


@dataclass
class Stated:
    """The latest statement on a topic replaces those before it.

    said      each topic that is settled, such as ("variance", {u})
    related   the variables whose dependence on others has been spoken of
    """

    reading: Reading
    found: dict[Premise, Ground] = field(default_factory=dict)
    said: set[tuple[str, Group]] = field(default_factory=set)
    related: set[Variable] = field(default_factory=set)

    def settles(self, topic: str, about: Group) -> bool:
        """Whether this is the latest word on it."""
        fresh = (topic, about) not in self.said
        self.said.add((topic, about))
        return fresh

    def of_relation(self, chain: Chain) -> Iterator[Premise]:
        reading = self.reading
        (left, right), (sign,) = chain.members, chain.relations
        stacked = shows_matrices(chain) or any(name.letter == "I" for name in names(right))
        rowless = not any(is_counter(tag) for name in names(left) for tag in name.tags)
        frame = Frame(stacked and rowless and not is_of_one_row(chain), averaged=True, assumed=True)
        with reading.among_matrices(stacked):
            if sign.sign == "⊥":
                yield self._independence(left, right)
            elif sign.sign == "→":
                yield self._limit(left, right, frame)
            elif sign.sign == "∼":
                yield from self._law(left, sign.mark, right, frame)
            elif is_recurrence(left, right):
                yield self._recurrence(reading.term(left, frame), reading.term(right, frame))
            elif sign.sign in ("=", "≡", ":=", "≠", "<", ">", "≤", "≥"):
                stated = relation(reading, left, sign.sign, right, frame)
                moment = isinstance(left, t.Call) and left.name in MOMENTS
                yield from self._moment(left, stated) if moment else [stated]
            else:
                raise Unknown("this relation is not read")

    def _independence(self, left: Node, right: Node) -> Premise:
        given = listed(right.given) if isinstance(right, t.Given) else ()
        sides = (left, right.body if isinstance(right, t.Given) else right)
        groups = tuple(self._plain(*listed(side)) for side in sides)
        self.related |= groups[0] | groups[1] | self._plain(*given)
        self.said |= {("independent", group) for group in groups}
        return Independent(groups, self._plain(*given))

    def _limit(self, left: Node, right: Node, frame: Frame) -> Premise:
        if not laws.law_written(right):
            return relation(self.reading, t.Call("plim", (left,)), "=", right, frame)
        value = self.reading.term(left, frame)
        return Distributed(value, laws.law(self.reading, right, value, frame), (), ROWS)

    def _recurrence(self, value: Term, equation: Term) -> Premise:
        if not self.reading.learned.random:
            return Relation(value, "=", equation)
        if not isinstance(value, Value):
            raise Unknown("this series is not plain")
        self.said |= {(topic, value.variables) for topic in ("mean", "variance", "covariance")}
        self.reading.series[value.variable] = equation
        return Stationary(value, equation)

    def _moment(self, left: Node, stated: Relation) -> Iterator[Premise]:
        assert isinstance(left, t.Call)
        about = random_in(_inside(stated.left))
        powers = sum(isinstance(part, t.Power | t.Product) for part in t.walk(left.arguments[0]))
        degree = len(left.arguments) + (left.name in ("Var", "sd")) + powers
        rows = sorted((i for i in stated.left.indices if i.axis == ROWS), key=lambda i: i.name)
        lagged = len({name.tags[-1:] for name in names(*left.arguments)}) > 1
        topics = ["mean"] if degree == 1 else ["variance"]
        if len(about) > 1 or (left.given and degree == 1):
            self.related |= about | (stated.left.variables if left.given else set())
        if len(about) == 1 and degree > 1 and (lagged or not stated.left.scalar):
            topics = ["covariance", *["variance"] * (not stated.left.scalar)]
            if len(stated.left.indices) == 2 and len(rows) != 1 and not stated.right.indices:
                first, second = sorted(stated.left.indices, key=lambda i: i.name)
                stated = replace(stated, where=1 - Indicator(first, "=", second))
            elif (len(stated.left.indices), len(rows)) == (3, 1) and not stated.right.indices:
                within = sorted(stated.left.indices - {*rows}, key=lambda i: i.name)
                stated = replace(stated, where=1 - Indicator(within[0], "=", within[-1]))
        apart = degree > 2 or len(about) > 1 or t.holds(t.Chain, left) or left.name == "plim"
        fresh = {(topic + to_plain(left) * apart, about) for topic in topics}
        stronger = left.given and ("given", about) not in self.said and degree == 1
        if fresh & self.said and not stronger:
            return
        self.said |= fresh | ({("given", about)} if left.given else set())
        if stated.sign != "≠" or not stated.left.random:
            yield stated

    def _law(self, left: Node, mark: str, right: Node, frame: Frame) -> Iterator[Premise]:
        reading = self.reading
        given = listed(left.given) if isinstance(left, t.Given) else ()
        value = reading.term(left.body if isinstance(left, t.Given) else left, frame)
        head, *_, spread = [*factors(right), *factors(right)]
        lawless = isinstance(right, t.Bracket) or getattr(head, "name", "") in MOMENTS_ONLY
        written = t.Product((Symbol("N"), spread)) if lawless else right
        law = laws.law(reading, written, value, frame)
        if law.name not in laws.BY_MOMENTS:
            yield Distributed(value, law)
            return
        about = random_in(value) & random_in(*reading.errors.values()) or random_in(value)
        if len(about) != 1 and not _is_plain(value):
            raise Unknown("only a plain variable is given a law")
        regressors = (v for v in sorted(random_in(*law.parameters), key=str) if v.axes == (ROWS,))
        known = [reading.term(part, frame) for part in given] or [v(ROW) for v in regressors]
        yield from self.of_law(value, law, about, known, lawless)
        if not (known or lawless or any(each.indices for each in law.parameters)):
            self.said.add(("one law", about))
        if (mark in ("iid", "ind") or lawless) and value.indices:
            self.said.add(("covariance", about))
            identical = mark != "ind" and not any(each.indices for each in law.parameters)
            yield from _sampled(about, identical)

    def of_law(
        self, value: Term, law: Law, about: Group, known: Sequence[Term] = (), lawless: bool = False
    ) -> Iterator[Premise]:
        mean, variance = laws.mean_and_variance(law)
        if law.name == "normal" and not lawless and self.settles("law", about):
            yield Normal(about, random_in(*known))
        if self.settles("mean", about):
            yield Relation(Expectation(value, tuple(known)), "=", mean)
        if self.settles("variance", about):
            yield Relation(moments.variance(value, tuple(known)), "=", variance)
            self.said |= set() if value.scalar else {("covariance", about)}

    def _plain(self, *nodes: Node) -> Group:
        """The random variables that are named. Independence of a sum says nothing of its parts."""
        terms = [self.reading.term(node, Frame()) for node in nodes]
        errors = random_in(*self.reading.errors.values())
        for term in terms:
            if not (_is_plain(term) or (len(own := random_in(term)) == 1 and own <= errors)):
                raise Unknown("only plain variables are declared independent")
        return random_in(*terms)

    def of_trait(self, trait: Trait) -> Iterator[Premise]:
        reading, quality = self.reading, trait.quality
        if trait.things[0].name == "observations":
            reading.sampled = reading.sampled or quality in ("iid", "independent")
            if "observations" not in reading.letters:
                return
        if quality == "idempotent":
            with reading.among_matrices(True):
                matrices = [reading.term(thing, Frame(stacked=True)) for thing in trait.things]
            yield from (Relation(matrix * matrix, "=", matrix) for matrix in matrices)
        elif quality == "centred":
            for thing in trait.things:
                mean = t.Call("E" if reading.term(thing, Frame()).random else "mean", (thing,))
                yield from self.of_relation(t.equation(mean, t.Number("0")))
        elif quality in (*JOINTLY, *SINGLY):
            values = [reading.term(thing, Frame()) for thing in trait.things]
            groups = [self._plain(thing) for thing in trait.things]
            if groups[1:] and quality in JOINTLY:
                yield from self._jointly(quality, values, groups)
            if quality == "jointly_normal":
                self.said |= {("law", group) for group in groups}
                yield Normal(frozenset().union(*groups))
            for thing, value, group in zip(trait.things, values, groups, strict=True):
                if group:
                    yield from self._singly(quality, thing, value, group)
                if (
                    group
                    and value.indices
                    and (thing.subscript or not groups[1:] or quality == "iid")
                ):
                    yield from self._across(quality, value, group)

    def _jointly(self, quality: str, values: list[Term], groups: list[Group]) -> Iterator[Premise]:
        self.related |= frozenset().union(*groups)
        if quality in ("independent", "iid"):
            self.said |= {("independent", group) for group in groups}
            yield Independent(tuple(groups))
        for (one, ones), (other, others) in combinations(zip(values, groups, strict=True), 2):
            if quality == "pairwise":
                yield Independent((ones, others))
            elif quality == "uncorrelated":
                panel = len(one.indices | other.indices) > 1
                if not (ones or others) and one.indices == other.indices == {ROW}:  # fixed data
                    yield Relation(products(Table(one, ROW), Table(other, ROW)), "=", ZERO)
                covariance = Relation(moments.covariance(one, other), "=", ZERO)
                yield unrelated(one, other) if panel else covariance
            elif quality in ("iid", "identical") and one is values[0] and not one.indices:
                yield from (
                    Relation(Expectation(other**n), "=", Expectation(one**n)) for n in (1, 2)
                )

    def _singly(self, quality: str, thing: Symbol, value: Term, group: Group) -> Iterator[Premise]:
        if quality == "normal" and self.settles("law", group):
            yield Normal(group)
        elif quality == "standard_normal":
            yield from self.of_law(value, Law("normal", (ZERO, ONE)), group)
        elif quality == "white_noise":
            column = Table(value, ROW) if value.indices == {ROW} else value
            self.reading.errors.setdefault(name_of(thing).family, column)
        elif quality == "heteroskedastic" and self.settles("variance", group):
            self.said.add(("identical", group))
        elif quality in ("correlated", "arbitrary", "identical"):
            self.related |= group

    def _across(self, quality: str, value: Term, group: Group) -> Iterator[Premise]:
        """From one row, or period, to another."""
        if quality not in ACROSS_ROWS or not self.settles("covariance", group):
            return
        if quality in ("iid", "independent"):
            yield from _sampled(group, quality == "iid")
        elif quality in ("uncorrelated", "white_noise"):
            yield uncorrelated(value)
        varied = any(name.tags for name in self.reading.link.names if name.letter in "μσ")
        apart = quality in ("uncorrelated", "independent")
        if (quality == "identical" or (apart and not varied)) and not self.reading.errors:
            self.said.add(("alike", group))


def _sampled(group: Group, identical: bool) -> Iterator[Sampled]:
    """Along the rows and the periods, and not from one regressor to the next."""
    axes = dict.fromkeys(axis for variable in group for axis in variable.axes)
    return (Sampled(axis, group, identical) for axis in axes if axis in (ROWS, PERIODS))


def _other_indices(value: Term) -> dict[Index, Term]:
    ordered = sorted(value.indices, key=lambda index: index.name)
    return {index: Index(f"{index.name}′", index.axis) for index in ordered}


def _inside(moment: Term) -> Term:
    """What a moment is taken of, without what is given."""
    return next((part.body for part in descend(moment) if isinstance(part, Expectation)), moment)


def _is_plain(term: Term) -> bool:
    return all(
        isinstance(part, Value | Table | Blocks | Index | Count) or not part.variables
        for part in descend(term)
    )
