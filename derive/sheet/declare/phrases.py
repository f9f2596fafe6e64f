"""Read a sentence from left to right, a list of things or of values at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import QUALITIES, ROLES, Unread
from derive.sheet.declare.lexicon import PLAIN
from derive.sheet.declare.sentences import IDLE, Word
from derive.sheet.writing import (
    ERRORS,
    OBSERVATIONS,
    ONE,
    REGRESSORS,
    RESPONSE,
    ZERO,
    factors,
    is_numeric,
    listed,
    name_of,
    opened,
    symbols,
)

NOUNS = {noun.name: noun for noun in (ERRORS, REGRESSORS, RESPONSE, OBSERVATIONS)}
MEASURES = {
    "mean": "E",
    "variance": "Var",
    "deviation": "sd",
    "covariance": "Cov",
    "correlation": "Corr",
}
ADJECTIVES = QUALITIES | {"unbiased", "consistent", "autoregression"}
SUBJECT_OF = {
    "mean": "mean", "centred": "mean", "exogenous": "mean", "variance": "variance",
    "deviation": "variance", "identical": "variance", "normal": "law",
}  # fmt: skip
_BETWEEN = ADJECTIVES | {"and", "not", "ordinary", "comma", "student", "chi_squared"}
PLURAL = ("are", "have", "be")
Things = tuple[Symbol, ...]


class Phrases:
    """`subject` is what the sentence is speaking of, and `earlier` what it spoke of before.

    nouns   what "the errors" or "its components" are at this point of the sheet
    error   the letter of the model's error
    given   what the sentence conditions on, as in "given Z, X and Y are independent"
    """

    def __init__(
        self, words: Sequence[Word], nouns: Mapping[str, Things], earlier: Things, error: str
    ) -> None:
        self.words, self.nouns, self.earlier, self.error = words, nouns, earlier, error
        self.subject: Things = ()
        self.given: Things = ()
        self.at = self.subject_ends = 0
        for self.at in (at + 1 for at, word in enumerate(words) if word.kind in ("given", "held")):
            self.take(*ADJECTIVES)
            self.given += self.things(objects=True)
        self.at = 0

    def word(self, ahead: int = 0) -> Word:
        at = self.at + ahead
        return self.words[at] if 0 <= at < len(self.words) else Word("")

    def kind(self, ahead: int = 0) -> str:
        return self.word(ahead).kind

    def take(self, *kinds: str) -> bool:
        """Pass over any run of these."""
        start = self.at
        while self.kind() in kinds:
            self.at += 1
        return self.at > start

    def take_said(self, *kinds: str) -> bool:
        """The same, after an "is"."""
        start = self.at
        self.take("is")
        if not (found := self.take(*kinds)):
            self.at = start
        return found

    def are_things(self, ahead: int = 0) -> bool:
        return bool(self.nouns.get(self.kind(ahead)) or symbols_in(self.word(ahead)))

    def things(self, objects: bool = False) -> Things:
        """With "and" or commas between them. A list of `objects` ends where a clause starts."""
        found: list[Symbol] = []
        while self.are_things():
            if self.kind() in self.nouns and symbols_in(self.word(1)):
                self.at += 1  # a noun gives way to the symbols after it
            word = self.word()
            found += self.nouns.get(word.kind) or symbols_in(word)
            self.at += 1
            gap = next(n for n in range(3) if n == 2 or self.kind(n) not in ("and", "comma"))
            if not gap or not self.are_things(gap) or self._ends_list(gap, len(found), objects):
                break
            self.at += gap
        return tuple(dict.fromkeys(found))

    def _ends_list(self, gap: int, length: int, objects: bool) -> bool:
        last, following = self.kind(-1), self.kind(gap)
        lone = self.kind() == "comma" and length == 1
        if "formula" in (last, following):
            return last != following or objects
        if self.kind(gap + 1) in MEASURES:  # "fixed X and error variance σ²"
            return True
        verb = self.word(gap + 1)
        if verb.kind in ("is", "name") and (objects or (lone and verb.text not in PLURAL)):
            return True
        if lone and objects and (verb.kind, self.kind(gap + 3)) == ("and", "is"):
            return True
        clause = "is" in (verb.kind, self.kind(gap + 2))
        return (last in self.nouns or following in self.nouns) and (lone or not (objects or clause))

    def values(self, most: int = 1) -> list[Node]:
        start, found = self.at, list[Node]()
        self.take("is", "of", "name")
        while value := value_in(self.word()):
            found += listed(value)
            more = self.kind(1) in ("and", "comma") and len(found) < most
            if not (more and value_in(self.word(2))):
                self.at += 1
                return found
            self.at += 2
        self.at = start
        return found

    def condition(self, *things: Symbol) -> Node | None:
        """What is given, in a statement on these."""
        if not self.given or set(things) & set(self.given):
            return None
        return t.Items(self.given) if self.given[1:] else self.given[0]

    def denied(self) -> bool:
        """Whether a "not" stands just before the last word."""
        for word in reversed(self.words[max(self.at - 5, 0) : self.at - 1]):
            if word.kind not in ("is", "of", "they", "positive", *IDLE):
                return word.kind == "not"
        return False

    def said_to_be(self) -> bool:
        """Whether the last word follows "is" or "denotes", with only other qualities between."""
        for word in reversed(self.words[: self.at - 1]):
            counts = word.node and {s.name for s in symbols(word.node)} == {"n"}
            if word.kind not in _BETWEEN and word.kind != PLAIN and not counts:
                return word.kind in ("is", "name") or (word.kind == "let" and bool(self.subject))
        return False

    def follows_subject(self) -> bool:
        """As in "with X fixed", and unlike "y on x in a random sample"."""
        between = self.words[self.subject_ends : self.at - 1]
        if self.kind(-1) in ROLES and any(word.kind == "and" for word in between):
            return False  # "… leave RSS, and the fitted values explain …" has a new subject
        sampled = self.kind(-1) == "iid" and " s" in self.word(-1).text
        listed = self.kind(-2) in ("and", "comma") and self.kind() in ("", "and", "comma")
        listed |= self.kind(-1) == "arbitrary" and [word.kind for word in between] == ["of"]
        return (
            bool(self.subject) and not sampled and (listed or {w.kind for w in between} <= _BETWEEN)
        )

    def leads_to_things(self) -> bool:
        """As in "independent normal errors", and unlike "X is fixed and Y"."""
        ahead = 0
        while self.kind(ahead) in ADJECTIVES or is_law(self.word(ahead).node):
            ahead += 1
        if self.subject and self.said_to_be() and not symbols_in(self.word(ahead)):
            noun = self.kind(ahead)  # "x is a fixed regressor" is about x
            return noun in ("errors", "components", "innovations") and self.are_things(ahead)
        return self.are_things(ahead)

    def are_errors(self, things: Things) -> bool:
        return any(thing.name in (ERRORS.name, self.error) for thing in things)

    def unread(self, things: Things, about: str) -> Iterator[Unread]:
        for thing in things:
            if self.are_errors((thing,)):
                yield from [Unread(SUBJECT_OF.get(about, "covariance"))] * bool(about)
            elif thing.name not in NOUNS or thing.name == OBSERVATIONS.name:
                yield Unread(thing.name)


def symbols_in(word: Word) -> list[Symbol]:
    """X, or (X, Y). X₁, …, Xₙ is X_i, and a formula stands for what it says something of."""
    match word:
        case Word("formula", t.Chain((Symbol(accents=()) as head, right, *_), (relation, *_))):
            bounded = relation.sign in "<>≥" and is_numeric(right) and bool(head.subscript)
            return [head] if relation.sign in "∼∈" or (bounded and head.name.isascii()) else []
        case Word("math", t.Product((Symbol("l" | "L") as likelihood, t.Bracket()))):
            return [likelihood]
        case Word("math", t.Product((Symbol("Y" | "y") as outcome, t.Bracket(t.Number(state))))):
            return [replace(outcome, mark=f"[{state}]")]
        case Word("math", node) if node:
            items = listed(node)
        case _:
            return []
    if items[1:] and all(isinstance(item, t.Product) for item in items):
        return [symbol for item in items for symbol in symbols_in(Word("math", item))]
    found = [item for item in items if isinstance(item, Symbol)]
    if any(isinstance(item, t.Dots) for item in items) and found and found[-1].subscript:
        if name_of(found[-1]).tags[-1] in ("n", "N", "T", "m"):
            index = "t" if found[-1].subscript[-1] == "T" else "i"
            return [replace(found[-1], subscript=(*found[-1].subscript[:-1], index))]
        return []
    return found if len(found) == len(items) else []


def value_in(word: Word) -> Node | None:
    """The σ² of "σ² > 0" is one too."""
    match word:
        case Word("zero" | "one"):
            return ZERO if word.kind == "zero" else ONE
        case Word("number", node):
            return node
        case Word("math", node) if node and not is_law(node) and node != Symbol("n"):
            data = all(s.name in "xyzXYZ" or s.accents for s in symbols(node))
            return None if data and not is_numeric(node) else node
        case Word("formula", t.Chain((value, t.Number()), (t.Relation(">" | "≥" | "≠"),))):
            return value
        case Word("formula", t.Chain((value, _), (t.Relation("∈"),))):
            return value
        case Word("formula", t.Chain((Symbol(_, ("i",), ()) as value, _), (t.Relation("="),))):
            return value if value.name in "λμpπ" else None
    return None


def is_law(node: Node | None) -> bool:
    return isinstance(node, t.Product) and node.factors[0] in (Symbol("N"), Symbol("N", bold=True))


def sides_in(word: Word) -> tuple[Node, ...]:
    """n × k."""
    node = word.node and opened(word.node)
    if isinstance(node, t.Product) and node.sign == "×" and len(factors(node)) == 2:
        return node.factors * all(symbol.name.isascii() for symbol in symbols(node))
    return ()
