"""What a sentence says of things: "the errors are independent, with variance σ²"."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product

from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import QUALITIES, ROLES, Assumption, Declaration, Trait, Unread
from derive.sheet.declare.lexicon import UNKNOWN
from derive.sheet.declare.measures import LAWS, chance, law, measure
from derive.sheet.declare.models import GREEK, NOISE
from derive.sheet.declare.namings import BEARERS
from derive.sheet.declare.phrases import (
    MEASURES,
    NOUNS,
    SUBJECT_OF,
    Phrases,
    Things,
    is_law,
    sides_in,
    symbols_in,
    value_in,
)
from derive.sheet.declare.sentences import COUNTED, IDLE, Word
from derive.sheet.writing import (
    ERRORS,
    OBSERVATIONS,
    REGRESSORS,
    ZERO,
    deviation,
    is_numeric,
    mean_of,
    related,
    signed_terms,
)

RELATIONS = ("independent", "uncorrelated", "correlated", "orthogonal")
DEPARTURES = {
    "heteroskedastic": ["variance"],
    "serial": ["covariance"],
    "autoregression": ["covariance"],
    "unreplaced": ["covariance"],
    "other_law": ["law"],
    "student": ["law"],
    "uniform": ["law", "mean"],
    "exponential": ["law", "mean"],
    "mismeasured": ["mean", "regressors", "truth"],
    "omitted": ["mean", "regressors"],
    "special": ["data"],
    "divisor": ["data"],
    "standardised": ["data"],
    "rescaled": ["data"],
    "deficient": ["rank"],
    "other_objective": ["objective"],
    "other_topic": ["topic"],
    "panel": ["objective"],
    "logistic": ["objective"],
}
"""Words after which the defaults on these subjects cannot be trusted."""
OPPOSITES = {
    "random": "fixed", "fixed": "random", "correlated": "uncorrelated",
    "uncorrelated": "correlated", "independent": "correlated", "serial": "uncorrelated",
    "homoskedastic": "heteroskedastic", "heteroskedastic": "homoskedastic",
    "orthogonal": "correlated",
}  # fmt: skip
OF_ERRORS = ("homoskedastic", "white_noise")
"""What is said of the errors where the sentence names nothing else."""
OF_DATA = frozenset({"deviations", "raw", "new"})
"""The only roles that the data themselves may have."""
OF_SAMPLES = ("iid", "normal", "independent", *LAWS)
"""What is said of the observations where the sentence names nothing else."""


class Describer(Phrases):
    """In "the errors of the model for y are normal", y is the subject only until the verb.

    It is not `understood` if a quality was met that belongs to nothing.
    """

    def __init__(
        self, words: Sequence[Word], nouns: Mapping[str, Things], earlier: Things, error: str
    ) -> None:
        super().__init__(words, nouns, earlier, error)
        self.awaiting_verb: Things = ()
        self.spoken: list[Symbol] = []
        self.waiting: list[tuple[str, bool]] = []
        self.law: Node | None = None
        self.objects: Things = ()
        self.understood = True

    def declarations(self) -> Iterator[Declaration]:
        while self.at < len(self.words):
            word, after_of = self.word(), self._is_after_of()
            counts = word.symbol and word.symbol.name in "nNTGkKqmrdp" and not word.symbol.subscript
            if sides := sides_in(word):
                said = self.kind(-1) == "is" and self.subject
                self.at += 1
                self.take("instruments", "regressors")
                shaped = said or self.things(objects=True) or self.subject
                yield from (Trait("shape", (thing,), sides) for thing in shaped)
            elif self.nouns.get(word.kind) and self.kind(1) in MEASURES:  # "error variance σ²"
                self.at += 1
                self.subject = self.nouns[word.kind]
            elif word.node == Symbol("n") or (counts and self._is_count()):
                self.at += 1
                self.subject = () if self.kind() in IDLE and self.kind(-2) != "is" else self.subject
            elif things := self.things(after_of or self.kind(-1) in ("given", "held")):
                yield from self._turn_to(things, after_of)
            else:
                self.at += 1
                yield from self._predicate(word)
        yield from self._turn_to(self.subject or self.nouns["observations"], False)

    def _is_count(self) -> bool:
        """The m of "m observations" or "G independent clusters"."""
        ahead = 1 + (self.kind(1) in ("independent", "iid") and self.kind(2) not in ("", "of"))
        return self.kind(ahead) in (*COUNTED, *IDLE) and self.kind(-1) != "and"

    def _is_after_of(self) -> bool:
        before = (word.kind for word in reversed(self.words[: self.at]))
        return next((k for k in before if k not in (*IDLE, *QUALITIES)), "") in ("of", "on")

    def _turn_to(self, things: Things, after_of: bool) -> Iterator[Declaration]:
        self.earlier = self.subject if self.subject not in ((), things) else self.earlier
        self.subject, self.subject_ends, self.objects = things, self.at, ()
        self.awaiting_verb = self.awaiting_verb if after_of else things
        self.spoken += (thing for thing in things if thing not in self.spoken)
        waiting, self.waiting = self.waiting, []
        for quality, denied in waiting:
            yield from self._quality(quality, denied)
        if self.law:
            given = self.condition(*things)
            for thing in things:
                yield Assumption(related(t.Given(thing, given) if given else thing, "∼", self.law))
            self.law = None

    def _predicate(self, word: Word) -> Iterator[Declaration]:
        kind, denied = word.kind, self.denied()
        if kind == "is" or word.text in ("follows", "follow"):
            self.subject, self.awaiting_verb = self.awaiting_verb or self.subject, ()
            yield from self._valued()
        elif kind == "they":
            self.subject = self.subject or self.earlier
        elif kind == "which":
            self.subject, self.awaiting_verb = self.objects or self.subject, ()
        elif kind == "both":
            two = self.spoken if len(self.spoken) == 2 else self.nouns["components"]
            self.subject = self.awaiting_verb = tuple(two) if len(two) == 2 else ()
        elif kind == "formula":
            self._note_formula(word)
        elif kind in MEASURES:
            yield from self._measure(kind)
        elif kind in RELATIONS and self.kind() in ("of", "on"):
            yield from self._relation(OPPOSITES[kind] if denied else kind)
        elif kind == "endogenous" and not denied:
            yield from self._endogenous()
        elif kind in ("unbiased", "biased", "consistent"):
            yield from self._estimating(kind, denied)
        elif kind in ("sums_to", "average"):
            yield from self._summed(kind, denied)
        elif kind == "chance":
            yield from chance(self)
        elif kind == "full_rank":
            yield from [Unread("rank")] * denied
        elif kind in (*LAWS, "autoregression") and not denied and (found := law(self, kind)):
            yield from self._turn_to(self.subject, False)
            yield from found
        elif kind in ("heteroskedastic", "serial") and (denied or self._is_of_errors()):
            quality = OPPOSITES[kind] if denied else kind.replace("serial", "correlated")
            yield Trait(quality, self.nouns["errors"])
        elif word.node and is_law(word.node):
            self.law = word.node
            if not self.leads_to_things():
                yield from self._turn_to(self.subject or self.nouns["observations"], False)
        else:
            yield from self._adjective(kind, denied)

    def _adjective(self, kind: str, denied: bool) -> Iterator[Declaration]:
        if not denied and not (kind == "serial" and self.nouns["innovations"]):
            yield from map(Unread, DEPARTURES.get(kind, ()))
        if kind in BEARERS:
            return
        if kind == "orthogonal":
            yield from self._orthogonal(denied)
        elif kind in ROLES and symbols_in(self.word(named := int(self.kind() == "is"))):
            self.waiting += [(kind, denied)] * (self.word(named).node != Symbol("n"))
        elif kind in ROLES and self.kind() == "is":  # "the residuals are …" is about no symbol
            self.take("is", "not", *QUALITIES)
        elif kind not in QUALITIES | ROLES or kind == "logistic":
            return
        elif self.leads_to_things():
            self.waiting.append((kind, denied))
        elif self.said_to_be() or self.follows_subject() or kind in OF_ERRORS:
            yield from self._quality(kind, denied)
        elif kind == "iid" or kind in LAWS:  # "the mean of n i.i.d. variables with mean μ"
            self.subject, self.subject_ends = self.nouns["observations"], self.at
            yield from self._quality(kind, denied)
        else:
            self.understood &= kind not in (*RELATIONS, "normal", "centred")

    def _note_formula(self, word: Word) -> None:
        """After v = a + u, "it" is v, and its components are a and u."""
        match word.node:
            case t.Chain((Symbol() as head, body), (t.Relation("="),)) if not is_numeric(body):
                parts = tuple(term for _, term in signed_terms(body) if isinstance(term, Symbol))
                self.nouns = {**self.nouns, "components": parts}
                if not self.subject and not head.accents and head.name not in "yY":
                    self.subject = (head,)

    def _measure(self, kind: str) -> Iterator[Declaration]:
        """ "Mean-zero errors" has its subject after it."""
        start = self.at
        if kind == "mean" and (self.kind(-2) == "zero" or self.take("zero")):
            subject, self.subject = self.subject, ()
            attributive, self.subject = self.leads_to_things(), subject
            if attributive:
                self.waiting.append(("centred", False))
                return
        self.at = start
        if all(word.kind != "divisor" for word in self.words):
            yield from measure(self, kind)

    def _quality(self, quality: str, denied: bool) -> Iterator[Declaration]:
        things = self.subject
        if quality == "white_noise" and not (things and self._may_be_noise(things[0])):
            self.subject = things = self.nouns["innovations"] or self.nouns["errors"]
        elif quality == "homoskedastic" and (not things or things[0].name in NOUNS):
            things = self.nouns["errors"]
        elif not things and quality in OF_SAMPLES:
            self.subject = things = self.nouns["observations"]
        elif quality == "centred" and things == (REGRESSORS,):
            things = self.nouns["each regressor"]
        elif quality == "centred" and any("bar" in s.accents or s.name[:2] == "SS" for s in things):
            return  # it is said of a sum of squares
        elif quality in ROLES - OF_DATA:
            things = tuple(s for s in things if s.name not in (*"xyXYij", *NOUNS))
        elif quality in ("definite", "symmetric", "square"):
            things = tuple(s for s in things if s.name[0].isupper())
        if not things or (quality == "centred" and things[0].name == OBSERVATIONS.name):
            yield from [Unread("data")] * (quality == "centred")
        elif not denied:
            yield from self._affirmed(quality, things)
        elif quality in OPPOSITES:
            yield Trait(OPPOSITES[quality], things)
        elif quality == "centred":
            yield from (Assumption(related(t.Call("E", (each,)), "≠", ZERO)) for each in things)
        elif self.are_errors(things):
            yield Unread(SUBJECT_OF.get(quality, "covariance"))
        elif quality not in ROLES:
            yield Trait("arbitrary", things)

    def _may_be_noise(self, thing: Symbol) -> bool:
        return thing in self.nouns["innovations"] or thing.name in NOISE - {self.error}

    def _affirmed(self, quality: str, things: Things) -> Iterator[Declaration]:
        given = self.condition(*things)
        conditional = given or any(word.kind == "conditionally" for word in self.words)
        sampled = any(word.kind == "in_sample" for word in self.words)
        if quality in ("independent", "iid", "uncorrelated") and things[1:] and conditional:
            yield Trait("correlated", things)
            for at, thing in enumerate(things[:-1] if given else ()):
                yield from _related(quality, (thing,), things[at + 1 :], given)
        elif quality == "uncorrelated" and things[1:] and sampled:
            yield from map(_uncorrelated_in_sample, combinations(things, 2))
        elif quality == "positive" and self.are_errors(things):
            yield Unread("mean")
        elif quality == "square" and Symbol("X") in things:
            yield from (Trait(quality, things), Unread("data"))
        elif quality != "held" or not any(word.kind in RELATIONS for word in self.words):
            yield Trait(quality, things)

    def _relation(self, kind: str) -> Iterator[Declaration]:
        self.take("of", "on")
        self.take("random", "fixed", "binary", "columns", "of", "plain")
        others = self.objects = self.things(objects=True)
        if others == (REGRESSORS,):
            others = self.nouns["stated regressors"] or others
        if not others:
            yield from self.unread(self.subject, "mean" if kind == "correlated" else "")
        elif kind == "uncorrelated" and any(word.kind == "in_sample" for word in self.words):
            yield from map(_uncorrelated_in_sample, product(self.subject, others))
        else:
            yield from _related(kind, self.subject, others, self.condition(*self.subject, *others))

    def _orthogonal(self, denied: bool) -> Iterator[Declaration]:
        """Of one matrix, or of two to each other."""
        if denied or not self.said_to_be() or any(s.name in NOUNS for s in self.subject):
            return
        if len(self.subject) == 1 and self.kind(-3) == "math" and self.kind(-4) != "of":
            yield from (Trait(quality, self.subject) for quality in ("square", "orthonormal"))
        else:
            yield Unread("data")

    def _endogenous(self) -> Iterator[Declaration]:
        things = self.things() or self.subject
        for thing in things if things and not self.are_errors(things) else (REGRESSORS,):
            yield Assumption(related(t.Call("Cov", (thing, ERRORS)), "≠", ZERO))

    def _estimating(self, kind: str, denied: bool) -> Iterator[Declaration]:
        """Of a least-squares estimate it is a result, and no assumption."""
        before = self.said_to_be() and bool(self.subject)
        ahead = int(self.kind() == "of") if before else 1 + (self.kind(1) == "of")
        target = self.word(ahead).symbol
        for thing in self.subject if before else symbols_in(self.word()):
            bare = Symbol(thing.name, bold=thing.bold) if thing.accents == ("hat",) else None
            aim = target if target and target.name in GREEK and not target.accents else bare
            if aim and not {thing.name, aim.name} & {*"αβσyYbsw", *NOUNS}:
                moment = t.Call("plim" if kind == "consistent" else "E", (thing,))
                yield Assumption(related(moment, "≠" if denied != (kind == "biased") else "=", aim))

    def _summed(self, kind: str, denied: bool) -> Iterator[Declaration]:
        """ "The weights sum to one", "its sample mean is zero"."""
        things = self.nouns["each regressor"] if self.subject == (REGRESSORS,) else self.subject
        if kind == "average" and self.kind() != "is":
            return
        if (values := self.values()) and is_numeric(values[0]) and not denied:
            for thing in (thing for thing in things if thing.name not in NOUNS):
                if kind == "average":
                    yield Assumption(t.equation(mean_of(thing), values[0]))
                elif thing.subscript[-1:] == ("i",):
                    yield Assumption(t.equation(t.Sum(thing, "i"), values[0]))
                else:
                    yield Unread("data")

    def _valued(self) -> Iterator[Declaration]:
        """ "The true value of β₂ is zero"."""
        value = value_in(self.word()) if self.kind() in ("zero", "one", "number") else None
        parameter = self.word(-2).symbol
        if value and parameter and parameter.name in GREEK and self.kind(1) in ("", "comma", "and"):
            yield from [Assumption(t.equation(parameter, value))] * (not parameter.accents)

    def _is_of_errors(self) -> bool:
        """Whether the last word is stated of the errors, and not merely mentioned."""
        stated = self.are_errors(self.subject) and self.said_to_be()
        return (stated or self.kind() == "errors") and all(w.kind != UNKNOWN for w in self.words)


def _related(kind: str, ones: Things, others: Things, given: Node | None) -> Iterator[Assumption]:
    for one in ones:
        if kind in ("independent", "iid"):
            rest = t.Items(others) if others[1:] else others[0]
            yield Assumption(related(one, "⊥", t.Given(rest, given) if given else rest))
        elif kind == "orthogonal":
            inner = (t.Product((t.Transpose(one), other)) for other in others)
            matrices = all(thing.name in ("X", "Z", "W") for thing in (one, *others))
            yield from (Assumption(t.equation(each, ZERO)) for each in inner if matrices)
        else:
            sign = "=" if kind == "uncorrelated" else "≠"
            moments = (t.Call("Cov", (one, other), given) for other in others)
            yield from (Assumption(related(moment, sign, ZERO)) for moment in moments)


def _uncorrelated_in_sample(pair: tuple[Symbol, Symbol]) -> Assumption:
    products = t.Product(tuple(t.Bracket(deviation(thing)) for thing in pair))
    return Assumption(t.equation(t.Sum(products, "i"), ZERO))
