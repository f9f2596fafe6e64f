"""What a sentence says of things: "the errors are independent, with variance σ²"."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product

from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import (
    QUALITIES,
    ROLES,
    Assumption,
    Declaration,
    Definition,
    Trait,
    Unread,
)
from derive.sheet.declare.models import GREEK, NOISE
from derive.sheet.declare.phrases import (
    NOUNS,
    Phrases,
    Things,
    is_law,
    sides_in,
    symbols_in,
    value_in,
)
from derive.sheet.declare.sentences import COUNTED, IDLE, UNKNOWN, Word
from derive.sheet.writing import (
    ERRORS,
    OBSERVATIONS,
    ONE,
    REGRESSORS,
    TWO,
    ZERO,
    dated,
    is_numeric,
    related,
    signed_terms,
    symbols,
)

RELATIONS = ("independent", "uncorrelated", "correlated")
MEASURES = {
    "mean": "E",
    "variance": "Var",
    "deviation": "sd",
    "covariance": "Cov",
    "correlation": "Corr",
}
LAWS = {
    "bernoulli": Symbol("Bernoulli"),
    "poisson": Symbol("Poisson"),
    "exponential": Symbol("Exponential"),
    "student": Symbol("t"),
    "chi_squared": Symbol("χ", mark="2"),
}
"""Those of one parameter."""
DEPARTURES = {
    "heteroskedastic": ["variance"],
    "serial": ["covariance"],
    "autoregression": ["covariance"],
    "other_law": ["law"],
    "exponential": ["law"],
    "student": ["law"],
    "mismeasured": ["mean", "regressors"],
    "omitted": ["mean", "regressors"],
    "special": ["data"],
    "standardised": ["data"],
    "rescaled": ["data"],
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
}  # fmt: skip
SUBJECT_OF = {
    "mean": "mean", "centred": "mean", "exogenous": "mean", "variance": "variance",
    "deviation": "variance", "identical": "variance", "normal": "law",
}  # fmt: skip
OF_ERRORS = ("homoskedastic", "white_noise")
"""What is said of the errors where the sentence names nothing else."""
_BETWEEN = frozenset({"and", "not", "ordinary", "comma", *QUALITIES, *LAWS})


class Describer(Phrases):
    """`subject` is what the sentence is speaking of, and `earlier` what the last one was.

    In "the errors of the model for y are normal", y is the subject only until the verb.
    """

    def __init__(
        self, words: Sequence[Word], nouns: Mapping[str, Things], earlier: Things, error: str
    ) -> None:
        super().__init__(words, nouns)
        self.earlier, self.error = earlier, error
        self.subject: Things = ()
        self.awaiting_verb: Things = ()
        self.waiting: list[tuple[str, bool]] = []
        self.law: Node | None = None
        self.subject_ends = 0

    def declarations(self) -> Iterator[Declaration]:
        while self.at < len(self.words):
            word, after_of = self.word(), self._is_after_of()
            if sides := sides_in(word):
                self.at += 1
                self.take("instruments", "regressors")
                yield from (Trait("shape", (s,), sides) for s in self.things() or self.subject)
            elif self.kind() == "errors" and self.kind(1) in MEASURES:  # "error variance σ²"
                self.at += 1
                self.subject = self.nouns["errors"]
            elif word.symbol and word.symbol.name in "nNTGkKqmr" and self.kind(1) in (*COUNTED, *IDLE):
                self.at += 1  # "n observations"
                self.subject = () if self.kind() in IDLE else self.subject
            elif word.node == Symbol("n"):
                self.at += 1
            elif things := self.things(after_of):
                yield from self._turn_to(things, after_of)
            else:
                self.at += 1
                yield from self._predicate(word)
        yield from self._turn_to(self.subject or self.nouns["observations"], False)

    def _is_after_of(self) -> bool:
        before = (word.kind for word in reversed(self.words[: self.at]))
        return next((k for k in before if k not in (*IDLE, *QUALITIES)), "") in ("of", "on")

    def _turn_to(self, things: Things, after_of: bool) -> Iterator[Declaration]:
        self.subject, self.subject_ends = things, self.at
        self.awaiting_verb = self.awaiting_verb if after_of else things
        waiting, self.waiting = self.waiting, []
        for quality, denied in waiting:
            yield from self._quality(quality, denied)
        if self.law:
            yield from (Assumption(related(thing, "∼", self.law)) for thing in things)
            self.law = None

    def _predicate(self, word: Word) -> Iterator[Declaration]:
        kind, denied = word.kind, self.denied()
        if kind == "is" or word.text in ("follows", "follow"):
            self.subject, self.awaiting_verb = self.awaiting_verb or self.subject, ()
            yield from self._valued()
        elif kind == "they":
            self.subject = self.subject or self.earlier
        elif kind == "formula":
            self._note_formula(word)
        elif kind in MEASURES:
            yield from self._measure(kind)
        elif kind in RELATIONS and self.kind() in ("of", "on"):
            yield from self._relation(OPPOSITES[kind] if denied else kind)
        elif kind == "endogenous" and not denied:
            yield from self._endogenous()
        elif kind in ("unbiased", "consistent") and not denied:
            yield from self._estimating("E" if kind == "unbiased" else "plim")
        elif kind in ("total", "average") and self._said_to_be():
            yield from self._summary(kind)
        elif kind == "name":
            yield from self._naming()
        elif kind == "chance":
            yield from self._chance()
        elif kind in LAWS or kind == "autoregression":
            yield from self._law(kind, denied)
        elif kind in ("heteroskedastic", "serial") and (denied or self._is_of_errors()):
            quality = OPPOSITES[kind] if denied else kind.replace("serial", "correlated")
            yield Trait(quality, self.nouns["errors"])
        elif kind in DEPARTURES:
            yield from map(Unread, DEPARTURES[kind] * (not denied))
        elif kind in QUALITIES | ROLES:
            if self._leads_to_things(kind):
                self.waiting.append((kind, denied))
            elif self._said_to_be() or self._follows_subject() or kind in OF_ERRORS:
                yield from self._quality(kind, denied)
            elif kind == "iid":
                yield Trait(kind, self.nouns["observations"])
        elif word.node and is_law(word.node):
            self.law = word.node
            if not self._leads_to_things(kind):
                yield from self._turn_to(self.subject, False)

    def _note_formula(self, word: Word) -> None:
        """After v = a + u, "it" is v, and its components are a and u."""
        match word.node:
            case t.Chain((Symbol() as head, body), (t.Relation("="),)) if not is_numeric(body):
                parts = tuple(term for _, term in signed_terms(body) if isinstance(term, Symbol))
                self.nouns = {**self.nouns, "components": parts}
                if not self.subject and not head.accents and head.name not in "yY":
                    self.subject = (head,)

    def _quality(self, quality: str, denied: bool) -> Iterator[Declaration]:
        things = self.subject
        if quality == "white_noise" and not (things and things[0].name in NOISE - {self.error}):
            self.subject = things = self.nouns.get("innovations") or self.nouns["errors"]
        elif quality == "homoskedastic" and (not things or things[0].name in NOUNS):
            things = self.nouns["errors"]
        elif not things and quality in ("iid", "normal", "independent", *LAWS):
            self.subject = things = self.nouns["observations"]
        if not things:
            return
        if not denied:
            yield Trait(quality, things)
        elif quality in OPPOSITES:
            yield Trait(OPPOSITES[quality], things)
        elif quality == "centred":
            yield from (Assumption(related(t.Call("E", (each,)), "≠", ZERO)) for each in things)
        elif self._are_errors(things):
            yield Unread(SUBJECT_OF.get(quality, "covariance"))
        elif quality not in ROLES:
            yield Trait("arbitrary", things)

    def _relation(self, kind: str) -> Iterator[Declaration]:
        self.take("of", "on")
        self.take("random", "fixed", "binary")
        others = self.things(objects=True)
        if others == (REGRESSORS,):
            others = self.nouns.get("each regressor") or others
        if not others:
            yield from self._unread(self.subject, "mean" if kind == "correlated" else "")
        for one, other in product(self.subject, others):
            if kind == "independent":
                yield Assumption(related(one, "⊥", other))
            else:
                sign = "=" if kind == "uncorrelated" else "≠"
                yield Assumption(related(t.Call("Cov", (one, other)), sign, ZERO))

    def _endogenous(self) -> Iterator[Declaration]:
        things = self.things() or self.subject
        for thing in things if things and not self._are_errors(things) else (REGRESSORS,):
            yield Assumption(related(t.Call("Cov", (thing, ERRORS)), "≠", ZERO))

    def _estimating(self, operator: str) -> Iterator[Declaration]:
        """Of a least-squares estimate it is a result, and no assumption."""
        for thing in self.subject if self._said_to_be() else ():
            if thing.accents == ("hat",) and thing.name not in "αβσyY":
                target = Symbol(thing.name, bold=thing.bold)
                yield Assumption(t.equation(t.Call(operator, (thing,)), target))

    def _summary(self, kind: str) -> Iterator[Declaration]:
        """ "T is their total"."""
        if len(self.subject) != 1 or "bar" in (named := self.subject[0]).accents:
            return
        data = self.things() if self.take("of") else self.nouns["observations"]
        if len(data) == 1 and data[0].subscript[-1:] == ("i",) and self.kind() not in IDLE:
            total = t.Sum(data[0], "i", ONE, Symbol("n"))
            yield Definition(named, total if kind == "total" else t.Ratio(total, Symbol("n")))
        elif named.name not in NOUNS:
            yield Unread(named.name)

    def _naming(self) -> Iterator[Declaration]:
        """ "q denotes the ratio a/b"."""
        if self.word(-2).symbol and len(self.subject) == 1:
            ahead = next(n for n in range(3) if n == 2 or self.kind(n) != "plain")
            body = self.word(ahead).node if self.kind(ahead) == "math" else None
            if isinstance(body, t.Ratio | t.Add | t.Sum) and self.kind(ahead + 1) != UNKNOWN:
                yield Definition(self.subject[0], body)

    def _chance(self) -> Iterator[Declaration]:
        """ "D equals one with probability p"."""
        if len(self.subject) == 1 and (values := self.values()):
            yield Assumption(t.equation(t.Call("P", (t.equation(*self.subject, ONE),)), *values))

    def _valued(self) -> Iterator[Declaration]:
        """ "The true value of β₂ is zero"."""
        value = value_in(self.word()) if self.kind() in ("zero", "one", "number") else None
        parameter = self.word(-2).symbol
        if value and parameter and parameter.name in GREEK and self.kind(1) in ("", "comma", "and"):
            yield from [Assumption(t.equation(parameter, value))] * (not parameter.accents)

    def _law(self, kind: str, denied: bool) -> Iterator[Declaration]:
        """ "Poisson with parameter λ", "Student's with m degrees of freedom", "AR(1) with ρ"."""
        start, parameter = self.at, None
        self.take(*IDLE, "random", "stationary", "student")
        things = self.things(objects=True) if self.are_things() else ()
        self.take(*IDLE, "is", "of", "comma")
        marked = self.take("parameter", *["mean"] * (kind == "poisson")) or self.kind(1) == "freedom"
        if marked or (self.word().symbol and self.kind(-1) == "of" and kind in ("poisson", "bernoulli")):
            parameter = next(iter(self.values()), None)
        things = things or self.subject or self.nouns["observations"]
        if denied or not parameter or things[1:] or things[0].name in NOUNS:
            self.at = start
            yield from map(Unread, DEPARTURES.get(kind, []) * (not denied))
            if kind in QUALITIES:
                self.subject = things
                yield from self._quality(kind, denied)
            return
        self.subject = (thing,) = things
        if kind != "autoregression":
            yield Assumption(related(thing, "∼", t.Product((LAWS[kind], t.Bracket(parameter)))))
            return
        shock = dated(Symbol("e" if thing.name == "ε" else "ε"))
        self.nouns = {**self.nouns, "innovations": (shock,)}
        following = t.Add((t.Product((parameter, dated(thing, lag=1))), shock))
        yield Assumption(t.equation(dated(thing), following))

    def _measure(self, kind: str) -> Iterator[Declaration]:
        """ "with mean μ", "of zero mean", "the variance of y is 4", "v is the variance of y"."""
        before = self.kind(-2)
        named = self.subject if self._said_to_be() and before != "of" else ()
        subject = self.subject
        variables = [s for s in symbols_in(self.word(1)) if s.name not in "σμτ"]
        if self.kind() == "of" and (variables or self.kind(1) in NOUNS):
            self.at += 1
            subject = self.things()
        else:
            named = ()
        pairs = kind in ("covariance", "correlation")
        prefixed = before in ("zero", "one") and not symbols_in(self.word())
        values = [ZERO if before == "zero" else ONE] * prefixed
        values = values or self.values(len(subject))
        free = before in ("nonzero", "arbitrary") or (pairs and before == "positive")
        free = free or (not values and self._is_next("nonzero", "arbitrary"))
        if before in IDLE and self.kind(-3) in ("comma", "of", "and") and not named:
            subject = ()  # "the level variance" is something else's
        elif free:
            subject = subject or self.earlier
        groups = list(combinations(subject, 2)) if pairs else [(thing,) for thing in subject]
        moments = [t.Call(MEASURES[kind], group) for group in groups]
        if named and not values and len(named) == len(moments) == 1:
            yield Definition(named[0], moments[0])
        elif moments and len(values) in (1, len(moments)):
            for moment, value in zip(moments, values * len(moments), strict=False):
                if moment.name == "sd":
                    moment, value = replace(moment, name="Var"), t.Power(t.Bracket(value), TWO)
                yield Assumption(t.equation(moment, value))
        elif moments and free and kind != "variance":
            yield from (Assumption(related(moment, "≠", ZERO)) for moment in moments)
        elif kind == "variance" and subject and self._is_next("varying", "correlated"):
            yield Trait("heteroskedastic", subject)
        elif values and (not subject or kind not in ("covariance", "correlation")):
            yield from self._unread(subject or (OBSERVATIONS,), kind)
        elif before != "positive" and self.kind() != "positive" and (values or self._are_errors(subject)):
            yield from self._unread(subject, kind)

    def _is_next(self, *kinds: str) -> bool:
        start = self.at
        self.take("is")
        if not (found := self.take(*kinds)):
            self.at = start
        return found

    def _are_errors(self, things: Things) -> bool:
        return any(thing.name in (ERRORS.name, self.error) for thing in things)

    def _is_of_errors(self) -> bool:
        """Whether the last word is stated of the errors, and not merely mentioned."""
        stated = self._are_errors(self.subject) and self._said_to_be()
        return (stated or self.kind() == "errors") and all(w.kind != UNKNOWN for w in self.words)

    def _unread(self, things: Things, about: str) -> Iterator[Unread]:
        for thing in things:
            if self._are_errors((thing,)):
                yield from [Unread(SUBJECT_OF.get(about, "covariance"))] * bool(about)
            elif thing.name not in NOUNS or thing == OBSERVATIONS:
                yield Unread(thing.name)

    def _said_to_be(self) -> bool:
        """Whether the last word follows "is" or "denotes", with only other qualities between."""
        for word in reversed(self.words[: self.at - 1]):
            counts = word.node and {s.name for s in symbols(word.node)} == {"n"}
            if word.kind not in _BETWEEN and word.kind != "plain" and not counts:
                return word.kind in ("is", "name") or word.text == "for"
        return False

    def _follows_subject(self) -> bool:
        """As in "with X fixed", and unlike "y on x in a random sample"."""
        between = self.words[self.subject_ends : self.at - 1]
        sampled = self.kind(-1) == "iid" and " s" in self.word(-1).text
        return bool(self.subject) and not sampled and all(w.kind in _BETWEEN for w in between)

    def _leads_to_things(self, kind: str) -> bool:
        """As in "independent normal errors", and unlike "X is fixed and Y"."""
        ahead = 0
        while self.kind(ahead) in QUALITIES or is_law(self.word(ahead).node):
            ahead += 1
        if kind in ROLES and self.word(ahead).kind == "math":
            return self.are_things(ahead) and self.word(ahead).node != Symbol("n")
        if self.subject and self._said_to_be():  # "x is a fixed regressor" is about x
            return self.kind(ahead) in ("errors", "components")
        ahead += self.kind(ahead) == "plain" and bool(symbols_in(self.word(ahead + 1)))
        return self.are_things(ahead)
