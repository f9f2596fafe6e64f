"""The premises that bear on a claim: those that the sheet states, then the defaults."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from derive.calculus import matrices as m
from derive.calculus import moments
from derive.calculus.claims import (
    Distributed,
    Independent,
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
    Misfit,
    Table,
    Term,
    Value,
    Variable,
)
from derive.calculus.walking import descend, placed
from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.tree import Chain, Node, Symbol
from derive.sheet.declarations import Assumption, Declared, Trait, letters_of
from derive.sheet.declare.models import is_recurrence
from derive.sheet.meaning import likelihoods
from derive.sheet.meaning.reading import (
    FAIR,
    ROW,
    ROWS,
    Frame,
    Ground,
    Layer,
    Option,
    Reading,
    Typical,
    Unknown,
    ground,
)
from derive.sheet.writing import (
    MOMENTS,
    Name,
    has_moments,
    is_counter,
    is_of_one_row,
    listed,
    name_of,
    names,
    shows_matrices,
)

MOST_STATED = 14
ACROSS = {"iid": True, "identical": True, "independent": False}


def relation(reading: Reading, left: Node, sign: str, right: Node, frame: Frame) -> Relation:
    one, other = reading.term(left, frame), reading.term(right, frame)
    one = m.filled(other.shape, 0) if one is ZERO else one
    other = m.filled(one.shape, 0) if other is ZERO else other
    if sign in ">≥":
        one, other = other, one
    return Relation(one, {">": "<", "≥": "≤", "≡": "=", ":=": "="}.get(sign, sign), other)


@dataclass
class Premises:
    """`said` has each topic that is settled, such as ("variance", u)."""

    reading: Reading
    found: dict[Premise, Ground] = field(default_factory=dict)
    said: set[tuple[str, frozenset[Variable]]] = field(default_factory=set)
    related: set[Variable] = field(default_factory=set)

    def gather(self, *terms: Term) -> dict[Premise, Ground]:
        reading = self.reading
        if reading.layer is Layer.FORMAL:
            return {}
        stated = self._stated()
        for _ in range(2):
            for declared in [d for d in stated if self._is_relevant(d)][:MOST_STATED]:
                stated.remove(declared)
                self._adopt(declared)
        if reading.learned.random and not (reading.general and reading.picks.get("general")):
            self._defaults(terms)
        return self.found

    def _stated(self) -> list[Declared]:
        reading, scope = self.reading, self.reading.scope
        kinds = Assumption | Trait if reading.learned.random else Assumption
        found = [
            d
            for d in scope.declared
            if isinstance(d.what, kinds)
            or getattr(d.what, "quality", "") in ("idempotent", "centred")
        ]
        if not reading.learned.random:
            found = [
                d
                for d in found
                if not (isinstance(d.what, Assumption) and _is_random(d.what.relation))
            ]
        faded = [d for d in found if d.end <= scope.at and self._is_relevant(d)]
        found = [d for d in found if d.end > scope.at]
        options: list[tuple[list[Declared], Option]] = [(found, FAIR)]
        if faded:
            line = faded[0].place and faded[0].place.line
            options.append(
                (
                    [*faded[:4], *found],
                    Option(f"it holds under the condition of line {line} (derive: assume ...)"),
                )
            )
        # What an earlier section assumed, or this one at first, may be meant again.
        moments = [
            d
            for d in found
            if self._is_relevant(d)
            and isinstance(d.what, Assumption)
            and _is_random(d.what.relation)
        ]
        if earlier := [d for d in moments if d.start < scope.paragraph.start]:
            kept = [d for d in found if d not in earlier]
            near = any(scope.is_near(d) for d in earlier) or scope.section.start == 0
            rival = Option(
                "it holds under the usual assumptions, and not under those stated above (derive: assume ...)"
            )
            options.append((kept, rival if near else FAIR))
        conditions = [
            d
            for d in found
            if isinstance(d.what, Assumption)
            and not _is_random(d.what.relation)
            and self._is_relevant(d)
        ]
        if conditions:
            options.append(([d for d in found if d not in conditions], FAIR))
        return reading.choose("assumptions", *options)

    def _is_relevant(self, declared: Declared) -> bool:
        assert isinstance(declared.what, Assumption | Trait)
        own = {name.letter for name in self.reading.link.names} | self.reading.letters
        own |= {name.letter for name in self.reading.modelled if self.reading.errors}
        return bool(letters_of(declared.what) & (own | {"observations"}) - set("ijσI"))

    def _adopt(self, declared: Declared) -> None:
        reading, what = self.reading, declared.what
        strangers, sureness = reading.strangers, dict(reading.sureness)
        reading.strangers = {}
        try:
            if isinstance(what, Trait):
                text = (
                    f"{' and '.join(map(to_plain, what.things))}: {what.quality.replace('_', ' ')}"
                )
                premises = list(self._of_trait(what))
            else:
                assert isinstance(what, Assumption)
                text, premises = to_plain(what.relation), list(self._of_relation(what.relation))
        except (Unknown, Typical, Misfit) as fault:
            reading.learned.retry_if_open(fault)
            reading.unused.append(declared)
            return
        finally:
            reading.explained |= reading.strangers.keys()
            reading.strangers, reading.sureness = strangers, sureness
        self.found |= {
            premise: ground(text, declared) for premise in premises if premise not in self.found
        }

    def _of_relation(self, chain: Chain) -> Iterator[Premise]:
        reading = self.reading
        (left, right), (sign,) = chain.members, chain.relations
        stacked = shows_matrices(chain) or any(name == Name("I") for name in names(right))
        rowless = not any(map(is_counter, (tag for name in names(left) for tag in name.tags)))
        frame = Frame(stacked and rowless and not is_of_one_row(chain), averaged=True)
        with reading.among_matrices(stacked):
            if sign.sign == "⊥":
                given = right.given if isinstance(right, t.Given) else None
                groups = (left, right.body if isinstance(right, t.Given) else right)
                sets = tuple(self._plain(*listed(group)) for group in groups)
                self.related |= sets[0] | sets[1]
                yield Independent(sets, self._plain(*listed(given)) if given else frozenset())
            elif sign.sign in "∼→":
                yield from self._of_law(left, sign, right, frame)
            elif is_recurrence(left, right):
                value = reading.term(left, frame)
                if not isinstance(value, Value):
                    raise Unknown("this series is not plain")
                equation = reading.term(right, frame)
                if reading.learned.random:
                    self.said |= {
                        (topic, value.variables) for topic in ("mean", "variance", "covariance")
                    }
                    reading.series[value.variable] = equation
                    yield Stationary(value, equation)
                else:
                    yield Relation(value, "=", equation)
            elif sign.sign in ("=", "≡", ":=", "≠", "<", ">", "≤", "≥"):
                stated = relation(reading, left, sign.sign, right, frame)
                yield from self._of_moment(left, stated) if has_moments(left) else [stated]
            else:
                raise Unknown("this relation is not read")

    def _of_moment(self, left: Node, stated: Relation) -> Iterator[Premise]:
        """The latest statement on a topic replaces those before it."""
        if isinstance(left, t.Call) and left.name in MOMENTS:
            about = frozenset(v for v in _inside(stated.left).variables if v.random)
            degree = (
                len(left.arguments)
                + (left.name in ("Var", "sd"))
                + sum(isinstance(part, t.Power | t.Product) for part in t.walk(left.arguments[0]))
            )
            rows = sorted((i for i in stated.left.indices if i.axis == ROWS), key=lambda i: i.name)
            lagged = len({name.tags[-1:] for name in names(*left.arguments)}) > 1
            topics = ["mean"] if degree == 1 else ["variance"]
            if len(about) > 1 or (left.given and degree == 1):
                self.related |= about | (stated.left.variables if left.given else set())
            if len(about) == 1 and degree > 1 and (lagged or not stated.left.scalar):
                topics = ["covariance", *["variance"] * (not stated.left.scalar)]
                if len(rows) == 2 and rows[0].axis == rows[1].axis and not stated.right.indices:
                    stated = replace(stated, where=1 - Indicator(rows[0], "=", rows[1]))
            key = to_plain(left) if t.holds(t.Chain, left) or degree > 2 else ""
            fresh = {(topic + key, about) for topic in topics}
            if fresh & self.said and not (
                left.given and topics == ["mean"] and ("given", about) not in self.said
            ):
                return
            self.said |= fresh | ({("given", about)} if left.given else set())
        if stated.sign != "≠" or not stated.left.random:
            yield stated

    def _of_law(self, left: Node, sign: t.Relation, right: Node, frame: Frame) -> Iterator[Premise]:
        reading = self.reading
        given = left.given if isinstance(left, t.Given) else None
        left = left.body if isinstance(left, t.Given) else left
        value = reading.term(left, frame)
        if sign.sign == "→":
            if not likelihoods.law_written(right):
                yield relation(reading, t.Call("plim", (left,)), "=", right, frame)
            else:
                yield Distributed(value, likelihoods.law(reading, right, value, frame), (), ROWS)
            return
        moments_only = isinstance(right, t.Bracket) or getattr(right, "factors", [right])[0] in (
            Symbol("IID"),
            Symbol("iid"),
            Symbol("WN"),
        )
        law = likelihoods.law(
            reading,
            t.Product((Symbol("N"), getattr(right, "factors", [right])[-1]))
            if moments_only
            else right,
            value,
            frame,
        )
        about = frozenset(v for v in value.variables if v.random)
        if law.name not in ("normal", "bernoulli", "poisson"):
            yield Distributed(value, law)
            return
        mean = law.parameters[0]
        variance = law.parameters[-1] if law.name != "bernoulli" else mean * (1 - mean)
        errors = frozenset(v for column in reading.errors.values() for v in column.variables)
        about = about & errors or about
        known = tuple(reading.term(part, frame) for part in listed(given)) if given else ()
        known = known or tuple(
            v(ROW) for v in sorted(mean.variables, key=str) if v.random and v.axes == (ROWS,)
        )
        if len(about) != 1 and not _is_plain(value):
            raise Unknown("only a plain variable is given a law")
        if law.name == "normal" and not moments_only and ("law", about) not in self.said:
            self.said.add(("law", about))
            yield Normal(about, frozenset(v for term in known for v in term.variables if v.random))
        if ("mean", about) not in self.said:
            yield Relation(Expectation(value, known), "=", mean)
        if ("variance", about) not in self.said:
            yield Relation(moments.variance(value, known), "=", variance)
            self.said |= {("covariance", about)} if not value.scalar else set()
        self.said |= {("mean", about), ("variance", about)}
        if (sign.mark in ("iid", "ind") or moments_only) and value.indices:
            self.said.add(("covariance", about))
            yield Sampled(ROWS, about, identical=sign.mark != "ind" and not mean.indices)

    def _plain(self, *nodes: Node) -> frozenset[Variable]:
        """The random variables that are named. Independence of a sum says nothing of its parts."""
        terms = [self.reading.term(node, Frame()) for node in nodes]
        errors = frozenset(v for column in self.reading.errors.values() for v in column.variables)
        found = [frozenset(v for v in term.variables if v.random) for term in terms]
        if not all(
            _is_plain(term) or (len(own) == 1 and own <= errors)
            for term, own in zip(terms, found, strict=True)
        ):
            raise Unknown("only plain variables are declared independent")
        return frozenset().union(*found)

    def _of_trait(self, trait: Trait) -> Iterator[Premise]:
        reading, quality = self.reading, trait.quality
        if trait.things[0].name == "observations":
            reading.sampled = reading.sampled or quality in ("iid", "independent")
            return
        if quality in ("idempotent", "centred"):
            for thing in trait.things:
                with reading.among_matrices(quality == "idempotent"):
                    value = (
                        reading.term(thing, Frame(stacked=True))
                        if quality == "idempotent"
                        else reading.term(
                            t.Call("E" if reading.learned.random else "mean", (thing,)), Frame()
                        )
                    )
                if value.random or quality == "centred":
                    self.said.add(("mean", frozenset(v for v in value.variables if v.random)))
                yield (
                    Relation(value * value, "=", value)
                    if quality == "idempotent"
                    else Relation(value, "=", ZERO)
                )
            return
        if quality not in (
            *ACROSS,
            "uncorrelated",
            "pairwise",
            "white_noise",
            "normal",
            "standard_normal",
            "correlated",
            "arbitrary",
            "homoskedastic",
            "exogenous",
        ):
            return
        values = [reading.term(thing, Frame()) for thing in trait.things]
        groups = [self._plain(thing) for thing in trait.things]
        several = len(groups) > 1
        if quality in ("correlated", "arbitrary", "identical") or (several and quality != "normal"):
            self.related |= frozenset().union(*groups)
        if several and quality in ("independent", "iid"):
            yield Independent(tuple(groups))
        for at, (value, group) in enumerate(zip(values, groups, strict=True)):
            for other, others in zip(values[:at], groups, strict=False):
                if quality == "uncorrelated":
                    yield Relation(moments.covariance(other, value), "=", ZERO)
                elif quality == "pairwise":
                    yield Independent((others, group))
            if group:
                yield from self._across(quality, value, group, several, trait.things[at])

    def _across(
        self, quality: str, value: Term, group: frozenset[Variable], several: bool, thing: Symbol
    ) -> Iterator[Premise]:
        if quality in ("normal", "standard_normal") and ("law", group) not in self.said:
            self.said.add(("law", group))
            yield Normal(group)
        if quality == "standard_normal":
            self.said |= {("mean", group), ("variance", group)}
            yield from (
                Relation(Expectation(value), "=", ZERO),
                Relation(Expectation(value**2), "=", ONE),
            )
        if quality == "white_noise":
            self.reading.errors.setdefault(
                name_of(thing).family, Table(value, ROW) if ROW in value.indices else value
            )
        if not value.indices or ("covariance", group) in self.said:
            return
        if quality in ("iid", "independent") and (
            not several or thing.subscript or quality == "iid"
        ):
            self.said.add(("covariance", group))
            yield from (Sampled(axis, group, ACROSS[quality]) for axis in next(iter(group)).axes)
        elif quality in ("uncorrelated", "white_noise") and not several:
            self.said.add(("covariance", group))
            yield _uncorrelated(value, ())
        elif quality in ("correlated", "arbitrary") and not several:
            self.said.add(("covariance", group))

    # Defaults

    def _defaults(self, terms: tuple[Term, ...]) -> None:
        reading = self.reading
        present = [
            part
            for part in descend(*terms, *reading.series.values())
            if isinstance(part, Value) and part.random
        ]
        values = {value.variable: value for value in reversed(present)}
        errors = {v: column for column in reading.errors.values() for v in column.variables}
        for variable, equation in reading.series.items():
            errors.pop(variable, None)
            errors |= {
                v: equation for v in equation.variables if v.random and v not in reading.series
            }
        others = sorted((v for v in values if v not in errors and v not in reading.series), key=str)
        given = tuple(
            v(ROW, *[]) if len(v.axes) == 1 else _row_of(v) for v in others if v.axes[:1] == (ROWS,)
        )
        for variable in sorted(errors, key=str):
            self._of_errors(variable, () if reading.series else given, frozenset(others))
        self._named_moments(values)
        rows = frozenset(v for v in values if v.axes[:1] == (ROWS,) and v not in reading.series)
        unsettled = [
            v for v in rows if v not in errors and ("covariance", frozenset([v])) not in self.said
        ]
        if (unsettled or (rows and reading.sampled)) and not reading.series:
            vague = reading.scope.unread("observations", *(v.name[0] for v in unsettled))
            if reading.sampled or (not (vague and not errors) and reading.default("covariance")):
                if not any(
                    isinstance(p, Relation) and p.right.indices and not p.right.random
                    for p in self.found
                ):
                    self.found[Sampled(ROWS, rows)] = Ground("the rows are a random sample")
        loose = [frozenset([v]) for v in sorted(values, key=str) if v not in self.related]
        joint = any(
            getattr(part, "given", None) or getattr(part, "name", "") == "Cov"
            for part in t.walk(reading.link.right)
        )
        if not errors and len(loose) > 1 and not joint:
            rival = Option(
                "it holds if the variables are independent (derive: let X, Y be independent)"
            )
            if reading.choose("independent", (False, FAIR), (True, rival)):
                self.found[Independent(tuple(loose))] = Ground("the variables are independent")

    def _of_errors(
        self, variable: Variable, given: tuple[Term, ...], others: frozenset[Variable]
    ) -> None:
        reading, own = self.reading, frozenset([variable])
        error = variable(*(Index("it"[at], axis) for at, axis in enumerate(variable.axes)))
        general = self._left_open(variable)

        def default(topic: str, text: str, premise: Premise) -> None:
            if (topic, own) not in self.said and reading.default(topic):
                self.found.setdefault(premise, Ground(text))

        exogenous = not general and variable not in self.related
        default(
            "mean",
            "the errors have mean zero",
            Relation(Expectation(error, given if exogenous else ()), "=", ZERO),
        )
        spread = self._sigma(variable) ** 2
        conditioned = given if exogenous or ("given", own) in self.said else ()
        default(
            "variance",
            "the errors have one variance",
            Relation(moments.variance(error, conditioned), "=", spread),
        )
        if not given:
            default("covariance", "the errors are uncorrelated", _uncorrelated(error, ()))
        if others and exogenous and reading.default("mean") and reading.default("regressors"):
            self.found[Independent((own, others))] = Ground(
                "the errors are independent of the regressors"
            )
        if reading.link.sign == "∼" or reading.link.names and _is_of_squares(reading):
            default("law", "the errors are normal", Normal(own, others))

    def _left_open(self, variable: Variable) -> bool:
        """Whether the right side keeps a moment of the errors with the regressors, as Cov(x, u)."""
        link = self.reading.link

        def mixed(side: Node) -> bool:
            calls = (
                c for c in t.walk(side) if isinstance(c, t.Call) and c.name in ("Cov", "Corr", "E")
            )
            spoken = ([str(name.family) for name in names(*call.arguments)] for call in calls)
            return any(own.count(variable.name) == 1 and len(set(own)) == 2 for own in spoken)

        return mixed(link.right) and not mixed(link.left)

    def _sigma(self, variable: Variable) -> Term:
        """σ, or the σ_u of the link."""
        written = (
            name for name in self.reading.link.names if name.letter == "σ" and not name.accents
        )
        own = next((name for name in written if name.label in (variable.name, "e", "ε")), Name("σ"))
        return self.reading.term(Symbol("σ", own.tags), Frame())

    def _named_moments(self, values: dict[Variable, Value]) -> None:
        """μ_X, σ_X and σ_XY; and μ and σ where there is one variable."""
        reading = self.reading
        by_name = {
            variable.name.lower(): value
            for variable, value in values.items()
            if len(variable.axes) < 2
        }
        for name in (
            name for name in reading.link.names if name.letter in "μσρ" and not name.accents
        ):
            tags = [tag.lower() for tag in name.tags] or [*by_name] * (
                len(by_name) == 1 and not reading.errors
            )
            if not tags or tags[2:] or not set(tags) <= by_name.keys():
                continue
            first, last = (_typical(by_name[tag].variable) for tag in (tags[0], tags[-1]))
            topic = ("mean" if name.letter == "μ" else "variance", first.variables | last.variables)
            if (
                topic in self.said
                or reading.layer < Layer.USUAL
                or (name.letter == "ρ") > (first is not last)
            ):
                continue
            symbol = reading.term(Symbol(name.letter, name.tags), Frame())
            moment = Expectation(first) if name.letter == "μ" else moments.covariance(first, last)
            moment = moments.correlation(first, last) if name.letter == "ρ" else moment
            value = symbol**2 if name.letter == "σ" and first is last else symbol
            if moment.shape == value.shape:
                self.found[Relation(moment, "=", value)] = Ground(
                    f"{name} is that moment of {' and '.join(tags)}"
                )
                reading.explained.add(name.family)


def _typical(variable: Variable) -> Value:
    return variable(*(Index("i", axis) for axis in variable.axes))


def _row_of(variable: Variable) -> Term:
    across = Index("·j", variable.axes[1])
    return Table(variable(ROW, across), across)


def _uncorrelated(value: Term, given: tuple[Term, ...]) -> Relation:
    others = {
        index: Index(f"{index.name}′", index.axis)
        for index in sorted(value.indices, key=lambda i: i.name)
    }
    same: Term = ONE
    for index, other in others.items():
        same = Indicator(index, "=", other) if same is ONE else same * Indicator(index, "=", other)
    return Relation(moments.covariance(value, placed(value, others), given), "=", ZERO, 1 - same)


def _is_of_squares(reading: Reading) -> bool:
    """The variance of s², which needs fourth moments."""
    calls = (
        part for side in reading.link.sides for part in t.walk(side) if isinstance(part, t.Call)
    )
    return any(
        call.name == "Var" and (t.holds(t.Power, call) or len(names(call)[0].letter) > 2)
        for call in calls
        if names(call)
    )


def _is_random(chain: Chain) -> bool:
    return has_moments(chain) or chain.relations[0].sign in "∼⊥→"


def _inside(moment: Term) -> Term:
    """What a moment is taken of, without what is given."""
    bodies = [part.body for part in descend(moment) if isinstance(part, Expectation)]
    return bodies[0] if bodies else moment


def _is_plain(term: Term) -> bool:
    return all(
        isinstance(part, Value | Table | Blocks | Index | Count) or not part.variables
        for part in descend(term)
    )
