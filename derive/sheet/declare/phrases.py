"""Read a sentence from left to right, a list of things or of values at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.declare.sentences import IDLE, Word
from derive.sheet.writing import (
    ERRORS,
    OBSERVATIONS,
    ONE,
    REGRESSORS,
    RESPONSE,
    ZERO,
    factors,
    listed,
    name_of,
    opened,
    symbols,
)

NOUNS = {noun.name: noun for noun in (ERRORS, REGRESSORS, RESPONSE, OBSERVATIONS)}
Things = tuple[Symbol, ...]


class Phrases:
    """`nouns` has what "the errors" or "its components" are at this point of the sheet."""

    def __init__(self, words: Sequence[Word], nouns: Mapping[str, Things]) -> None:
        self.words, self.at, self.nouns = words, 0, nouns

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
            if not gap or "formula" in (word.kind, self.kind(gap)) or not self.are_things(gap):
                break
            lone = self.kind() == "comma" and len(found) == 1
            if self.kind(gap + 1) == "is" and (objects or lone):
                break
            nouns = word.kind in self.nouns or self.kind(gap) in self.nouns
            if nouns and (lone or not (objects or "is" in (self.kind(gap + 1), self.kind(gap + 2)))):
                break
            self.at += gap
        return tuple(dict.fromkeys(found))

    def values(self, most: int = 1) -> list[Node]:
        start, found = self.at, list[Node]()
        self.take("is", "of")
        while value := value_in(self.word()):
            found += listed(value)
            more = self.kind(1) in ("and", "comma") and len(found) < most
            if not (more and value_in(self.word(2))):
                self.at += 1
                return found
            self.at += 2
        self.at = start
        return found

    def denied(self) -> bool:
        """Whether a "not" stands just before the last word."""
        for word in reversed(self.words[max(self.at - 5, 0) : self.at - 1]):
            if word.kind not in ("is", "of", "they", "positive", *IDLE):
                return word.kind == "not"
        return False


def symbols_in(word: Word) -> list[Symbol]:
    """X, or (X, Y). X₁, …, Xₙ is X_i, and a formula stands for what it says something of."""
    match word:
        case Word("formula", t.Chain((Symbol(accents=()) as head, *_), (relation, *_))):
            return [head] if relation.sign in "∼∈" else []
        case Word("math", t.Product((Symbol("l" | "L") as likelihood, t.Bracket()))):
            return [likelihood]
        case Word("math", t.Product((Symbol("Y" | "y") as outcome, t.Bracket(t.Number(state))))):
            return [replace(outcome, mark=f"[{state}]")]
        case Word("math", t.Items(items)) if all(isinstance(item, t.Product) for item in items):
            return [symbol for item in items for symbol in symbols_in(Word("math", item))]
        case Word("math", node) if node:
            items = listed(node)
        case _:
            return []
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
        case Word("math", node) if node and not is_law(node):
            data = all(s.name in "xyzXYZ" or s.accents for s in symbols(node))
            return None if data else node
        case Word("formula", t.Chain((value, t.Number()), (t.Relation(">" | "≥" | "≠"),))):
            return value
        case Word("formula", t.Chain((value, _), (t.Relation("∈"),))):
            return value
    return None


def is_law(node: Node | None) -> bool:
    return isinstance(node, t.Product) and node.factors[0] in (Symbol("N"), Symbol("N", bold=True))


def sides_in(word: Word) -> tuple[Node, ...]:
    """n × k."""
    node = word.node and opened(word.node)
    if isinstance(node, t.Product) and node.sign == "×" and len(factors(node)) == 2:
        return node.factors
    return ()
