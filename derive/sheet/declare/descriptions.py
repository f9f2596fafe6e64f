"""What a sentence says of things: "the errors are independent, with variance σ²"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product

from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Assumption, Declaration, Definition, Trait, Unread
from derive.sheet.declare.lexicon import UNKNOWN
from derive.sheet.declare.sentences import Word
from derive.sheet.writing import (
    ERRORS,
    OBSERVATIONS,
    ONE,
    REGRESSORS,
    RESPONSE,
    TWO,
    ZERO,
    factors,
    listed,
    name_of,
    symbols,
)

NOUNS = {noun.name: noun for noun in (ERRORS, REGRESSORS, RESPONSE, OBSERVATIONS)}
ROLES = frozenset(
    "residual_squares explained_squares total_squares hat_matrix ones all_ones identity residual "
    "log_likelihood likelihood deviations raw new slopes coefficients".split()
)
QUALITIES = frozenset(
    "iid white_noise pairwise independent identical uncorrelated correlated exogenous "
    "homoskedastic standard_normal normal bernoulli poisson fixed random arbitrary stationary "
    "square symmetric idempotent diagonal orthonormal definite positive fraction binary centred".split()
)
COUNTS = (Symbol("k"), Symbol("K"), Symbol("p"))
RELATIONS = ("independent", "uncorrelated", "correlated")
MEASURES = {
    "mean": "E",
    "variance": "Var",
    "deviation": "sd",
    "covariance": "Cov",
    "correlation": "Corr",
}
OF_ERRORS = ("homoskedastic", "white_noise")
"""What is said of the errors where the sentence names nothing else."""
DEPARTURES = {
    "heteroskedastic": ["variance"],
    "serial": ["covariance"],
    "other_law": ["law"],
    "mismeasured": ["mean", "regressors"],
    "special": ["data"],
    "other_objective": ["objective"],
    "other_topic": ["topic"],
}
"""Words after which the defaults on these subjects cannot be trusted."""
OPPOSITES = {"random": "fixed", "correlated": "uncorrelated", "fixed": "random"}
SUBJECT_OF = {
    "mean": "mean", "centred": "mean", "exogenous": "mean", "variance": "variance",
    "deviation": "variance", "homoskedastic": "variance", "normal": "law",
}  # fmt: skip


class Describer:
    """Reads one sentence from left to right. `subject` is what it is speaking of."""

    def __init__(self, words: Sequence[Word], earlier: Sequence[Symbol], error: str) -> None:
        self.words, self.at, self.error = words, 0, error
        self.earlier, self.subject = tuple(earlier), tuple[Symbol, ...]()
        self.waiting: list[tuple[str, bool]] = []

    def declarations(self) -> Iterator[Declaration]:
        while self.at < len(self.words):
            word = self.words[self.at]
            if sides := _sides(word.node):
                self.at += 1
                yield from (Trait("shape", (s,), sides) for s in self._things() or self.subject)
            elif word.kind in NOUNS and self._word(-1).kind == "of" and self.subject and self.at:
                self.at += 1  # "the errors of the model"
            elif things := self._things():
                self.subject = things
                for quality, denied in self.waiting:
                    yield from self._quality(quality, denied)
                self.waiting.clear()
            else:
                self.at += 1
                yield from self._predicate(word)

    def _predicate(self, word: Word) -> Iterator[Declaration]:
        kind, denied = word.kind, self._denied()
        if kind == "they" and not self.subject:
            self.subject = self.earlier
        elif kind in DEPARTURES and not denied:
            yield from map(Unread, DEPARTURES[kind])
        elif (
            kind in ("slope", "count")
            and (counted := self._word(-2).node) in COUNTS
            and self.at > 1
        ):
            yield Trait("slopes" if kind == "slope" else "coefficients", (counted,))  # type: ignore[arg-type]
        elif (
            kind == "and"
            and self._next() in ("random", "arbitrary")
            and self._word(-2).kind == "math"
        ):
            self.subject = ()  # "constants a, b and any random variables"
        elif kind == "serial":
            yield Trait("uncorrelated", (ERRORS,))
        elif kind in MEASURES:
            yield from self._measure(kind)
        elif kind in RELATIONS and self._next() == "of":
            self.at += 1
            yield from self._relation(OPPOSITES.get(kind, "correlated") if denied else kind)
        elif kind in QUALITIES | ROLES:
            if self._leads_to_things(kind):
                self.waiting.append((kind, denied))
            else:
                yield from self._quality(kind, denied)
        elif kind in ("total", "average") and len(self.subject) == 1 and self._said_to_be():
            yield Unread(self.subject[0].name)
        elif word.node and _is_law(word.node):
            yield from (Assumption(_related(thing, "∼", word.node)) for thing in self.subject)

    def _things(self) -> tuple[Symbol, ...]:
        """Symbols with "and" or commas between them. A noun gives way to the symbols after it."""
        found: list[Symbol] = []
        while self.at < len(self.words):
            word, following = self.words[self.at], self._next(1)
            if word.kind in NOUNS and not found:
                self.at += 1
                if self._next() != "math" or not _symbols_in(self.words[self.at]):
                    return (NOUNS[word.kind],)
            elif named := _symbols_in(word):
                found += named
                self.at += 1
            elif word.kind in ("and", "comma") and found and following in ("math", "and"):
                if self._next(2) == "is" and word.kind == "comma" and len(found) == 1:
                    break
                self.at += 1
            else:
                break
        return tuple(found)

    def _quality(self, quality: str, denied: bool) -> Iterator[Declaration]:
        things = self.subject
        if quality in OF_ERRORS and (not things or things[0].name in NOUNS):
            things = (ERRORS,)
        things = things or ((OBSERVATIONS,) if quality in ("iid", "bernoulli", "poisson") else ())
        if denied and quality not in OPPOSITES:
            yield from self._unread(things, quality)
            yield from [Trait("arbitrary", things)] * bool(things)
        elif things:
            yield Trait(OPPOSITES[quality] if denied else quality, things)

    def _relation(self, kind: str) -> Iterator[Declaration]:
        others = self._things()
        if not others:
            yield from self._unread(self.subject, "mean" if kind == "correlated" else "")
        for one, other in product(self.subject, others):
            if kind == "independent":
                yield Assumption(_related(one, "⊥", other))
            else:
                sign = "=" if kind == "uncorrelated" else "≠"
                yield Assumption(_related(t.Call("Cov", (one, other)), sign, ZERO))

    def _measure(self, kind: str) -> Iterator[Declaration]:
        """ "with mean μ", "of zero mean", "the variance of y is 4", "v is the variance of y"."""
        before = self.words[self.at - 2].kind if self.at > 1 else ""
        named = self.subject if self._said_to_be() and before != "of" else ()
        subject = self.subject
        if self._next() == "of" and any(map(_is_variable, _symbols_in(self._word(1)))):
            self.at += 1
            subject = self._things()
        else:
            named = ()
        values = (
            [ZERO if before == "zero" else ONE] if before in ("zero", "one") else self._values()
        )
        pairs = kind in ("covariance", "correlation")
        groups = list(combinations(subject, 2)) if pairs else [(thing,) for thing in subject]
        moments = [t.Call(MEASURES[kind], group) for group in groups]
        if named and not values and len(named) == len(moments) == 1:
            yield Definition(named[0], moments[0])
        elif moments and len(values) in (1, len(moments)):
            for moment, value in zip(moments, values * len(moments), strict=False):
                if moment.name == "sd":
                    moment, value = replace(moment, name="Var"), t.Power(t.Bracket(value), TWO)
                yield Assumption(t.equation(moment, value))
        elif before != "positive":
            yield from self._unread(subject, kind)

    def _values(self) -> list[Node]:
        start, found = self.at, list[Node]()
        while self._next() in ("is", "of"):
            self.at += 1
        while value := _value(self._word()):
            found += listed(value)
            more = self._next(1) in ("and", "comma") and len(found) < len(self.subject)
            if not (more and _value(self._word(2))):
                self.at += 1
                return found
            self.at += 2
        self.at = start
        return found

    def _unread(self, things: Sequence[Symbol], about: str) -> Iterator[Unread]:
        for thing in things:
            if thing.name in (ERRORS.name, self.error):
                yield from [Unread(SUBJECT_OF.get(about, "covariance"))] * bool(about)
            elif thing.name not in NOUNS:
                yield Unread(thing.name)

    def _word(self, ahead: int = 0) -> Word:
        return self.words[self.at + ahead] if self.at + ahead < len(self.words) else Word("")

    def _next(self, ahead: int = 0) -> str:
        return self._word(ahead).kind

    def _denied(self) -> bool:
        """Whether a "not" stands just before the last word."""
        for word in reversed(self.words[max(self.at - 5, 0) : self.at - 1]):
            if word.kind not in ("is", "of", "they", "positive", UNKNOWN):
                return word.kind == "not"
        return False

    def _said_to_be(self) -> bool:
        """Whether the last word follows "is" or "denotes", with only other qualities between."""
        for word in reversed(self.words[: self.at - 1]):
            if word.kind not in QUALITIES | {"and", "not", "ordinary"}:
                return word.kind in ("is", "name")
        return False

    def _leads_to_things(self, kind: str) -> bool:
        """As in "independent normal errors", and unlike "X is fixed and Y"."""
        if self.subject and self._said_to_be() and kind not in ("iid", "independent"):
            return False
        ahead = 0
        while self._next(ahead) in QUALITIES or _is_law(self._word(ahead).node):
            ahead += 1
        word = self._word(ahead)
        return word.kind in NOUNS or bool(_symbols_in(word))


def _symbols_in(word: Word) -> list[Symbol]:
    """X, or (X, Y). X₁, …, Xₙ is X_i."""
    if word.kind != "math" or word.node is None:
        return []
    items = listed(word.node)
    found = [item for item in items if isinstance(item, Symbol)]
    if any(isinstance(item, t.Dots) for item in items) and found and found[-1].subscript:
        if name_of(found[-1]).tags[-1] in ("n", "N", "T", "m"):
            index = "t" if found[-1].subscript[-1] == "T" else "i"
            return [replace(found[-1], subscript=(*found[-1].subscript[:-1], index))]
        return []
    return found if len(found) == len(items) else []


def _is_variable(symbol: Symbol) -> bool:
    return symbol.name not in "σμτ"


def _value(word: Word) -> Node | None:
    match word:
        case Word("zero" | "one"):
            return ZERO if word.kind == "zero" else ONE
        case Word("number" | "math", node) if node and not _is_law(node):
            return (
                None
                if all(s.name in "xyzXYZ" for s in symbols(node)) and word.kind == "math"
                else node
            )
        case Word("formula", t.Chain((value, t.Number("0")), (t.Relation(">" | "≠"),))):
            return value
    return None


def _is_law(node: Node | None) -> bool:
    return isinstance(node, t.Product) and node.factors[0] in (Symbol("N"), Symbol("N", bold=True))


def _sides(node: Node | None) -> tuple[Node, ...]:
    """n × k."""
    match node:
        case t.Bracket(body, "("):
            return _sides(body)
        case t.Product(sides, "×") if len(sides) == 2 and len(factors(node)) == 2:
            return sides
    return ()


def _related(left: Node, sign: str, right: Node) -> t.Chain:
    return t.Chain((left, right), (t.Relation(sign),))
