"""Find a claim, and its repair, in the text that its author typed.

A claim knows its lines, and its source with the macros expanded. So the two texts are aligned
token by token. That is only a guess, which `fixing.reads_back` then checks.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property, partial
from itertools import combinations, groupby, islice, pairwise

from derive.formula import tree as t
from derive.formula.reader import ReadError, read
from derive.sheet.claim import Claim
from derive.sheet.documents.stored import Passage, Span, Splice, Stored, spliced
from derive.sheet.statement import Statement
from derive.sheet.writing import tidied

MOST_TRIES = 1000
_TOKEN = re.compile(r"\\[A-Za-z]+|\\\S|\S")
_DELIMITERS = frozenset(r"$ \( \) \[ \]".split())  # noqa: SIM905
_HABITS = {"−": "-", "²": "^2", "_": "", " / ": "/"}
"""How a repair is printed, and how it is typed by an author whose formula never has that."""
_COMMAND_END = re.compile(r"\\[A-Za-z]+$")


@dataclass(frozen=True)
class _Change:
    """`new` replaces the source's tokens from `first` up to `stop`, and may want spaces."""

    first: int
    stop: int
    new: str = ""
    space_before: bool = False
    space_after: bool = False


@dataclass(frozen=True, eq=False)
class Located:
    """A claim whose source is at `start` in statement `index`, after `twins` that look the same."""

    claim: Claim
    statement: Statement
    index: int
    start: int
    twins: int

    @property
    def lines(self) -> tuple[int, int]:
        ends = (self.start, self.start + len(self.claim.source) - 1)
        here = (self.claim.file, self.claim.cell)
        lines = [p.line for p in map(self.statement.place, ends) if (p.file, p.cell) == here]
        return min([self.claim.line, *lines]), max([self.claim.line, *lines])

    def span(self, stored: Stored) -> Span | None:
        passage, spans = self._aligned(stored)
        if not spans:
            return None
        return passage.spans[spans[min(spans)][0]][0], passage.spans[spans[max(spans)][1] - 1][1]

    def repair_in(self, stored: Stored) -> list[Splice] | None:
        """None if what must change is not there to be changed, as when a macro prints it."""
        passage, spans = self._aligned(stored)
        found = []
        for change in self._changes:
            if not (splice := _splice(change, passage.text, spans)):
                return None
            if splice.end > splice.start:
                start, end = passage.spans[splice.start][0], passage.spans[splice.end - 1][1]
            elif splice.start:
                start = end = passage.spans[splice.start - 1][1]
            else:
                start = end = passage.spans[0][0]
            found.append(Splice(start, end, stored.spelled(self.claim.cell, splice.new)))
        return found or None

    @property
    def repair_in_statement(self) -> list[Splice]:
        own = self._in_source(self._changes)
        return [Splice(self.start + s.start, self.start + s.end, s.new) for s in own]

    @cached_property
    def _changes(self) -> Sequence[_Change]:
        """The fewest that make the repair: the suggestion may also respell what was right."""
        source, suggestion = self.claim.source, self.claim.suggestion or self.claim.source
        reading = partial(as_read, claim=self.claim, latex=self.statement.latex)
        meant = reading(suggestion)
        for printed, typed in _HABITS.items():
            respelled = re.sub(printed, typed, suggestion)
            if meant and not re.search(printed, source) and reading(respelled) == meant:
                suggestion = respelled
        changes = list(_differences(source, suggestion))
        fewest = (some for count in range(len(changes)) for some in combinations(changes, count))
        for some in (*islice(fewest, MOST_TRIES), changes) if meant else ():
            mended = spliced(source, self._in_source(some))
            sound = not self.statement.latex or _tex_faults(mended) == _tex_faults(source)
            if sound and reading(mended) == meant:
                return some
        return ()

    def _in_source(self, changes: Sequence[_Change]) -> list[Splice]:
        source = self.claim.source
        spans = dict(enumerate(token.span() for token in _TOKEN.finditer(source)))
        return [splice for change in changes if (splice := _splice(change, source, spans))]

    def _aligned(self, stored: Stored) -> tuple[Passage, dict[int, Span]]:
        """The claim's lines, and where the tokens of its source are in the likeliest formula."""
        passage = stored.passage(self.claim.cell, *self.lines)
        source, sign = self.claim.source, self.claim.formula.relations[0].span[0] - self.start
        wanted, fits = _TOKEN.findall(source), defaultdict(list)
        relation = len(_TOKEN.findall(source[:sign]))
        for _, run in groupby(_TOKEN.finditer(passage.text), lambda t: t[0] in _DELIMITERS):
            typed = list(run)
            matcher = SequenceMatcher(None, wanted, [token[0] for token in typed], autojunk=False)
            blocks = matcher.get_matching_blocks()
            fit = {a + n: typed[b + n].span() for a, b, size in blocks for n in range(size)}
            in_tex = "\\" in source and any(token[0][0] == "\\" for token in typed)
            fits[relation in fit, in_tex, len(fit)].append(fit)
        best = fits[max(fits)] if fits else [{}]
        return passage, best[min(self.twins, len(best) - 1)]


def located(statements: Sequence[Statement], claims: Sequence[Claim]) -> list[Located]:
    """The claims are those of the statements: one for each relation, in order."""
    links = (
        (index, statement, place)
        for index, written in enumerate(statements)
        for statement in [replace(written, chain=tidied(written.chain))]
        for place in range(len(statement.chain.relations))
    )
    seen, found = Counter[object](), []
    for claim, (index, statement, place) in zip(claims, links, strict=False):
        look = claim.file, claim.cell, claim.line, claim.source
        found.append(Located(claim, statement, index, statement.extent(place)[0], seen[look]))
        seen[look] += 1
    return found


def as_read(text: str, claim: Claim, latex: bool | None = None) -> t.Chain | None:
    """With the names that the claim has."""
    words = frozenset(part.name for part in t.walk(claim.formula) if isinstance(part, t.Symbol))
    try:
        return tidied(read(text, words, latex))
    except ReadError:
        return None


def _tex_faults(text: str) -> tuple[int, int, int]:
    """What the reader forgives, and TeX does not: an open brace or \\left, and x^-1 or x_10."""
    tokens = Counter(_TOKEN.findall(text))
    bare = len(re.findall(r"[_^]\s*(?:[-+(]|\d\d)", text))
    return tokens["{"] - tokens["}"], tokens[r"\left"] - tokens[r"\right"], bare


def _differences(source: str, suggestion: str) -> Iterator[_Change]:
    """Braces at the edge of one are a difference of their own, since they may be mere spelling."""
    found = list(_TOKEN.finditer(suggestion))
    old, new = _TOKEN.findall(source), [token[0] for token in found]
    for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        parts = zip(_peeled(old, a, b), _peeled(new, c, d), strict=True)
        for (first, stop), (begin, finish) in parts if kind != "equal" else ():
            if finish > begin:
                start, end = found[begin].start(), found[finish - 1].end()
                spaced = suggestion[:start].endswith(" "), suggestion[end:].startswith(" ")
                yield _Change(first, stop, suggestion[start:end], *spaced)
            elif stop > first:
                yield _Change(first, stop)


def _peeled(tokens: Sequence[str], start: int, end: int) -> Iterator[Span]:
    """The leading braces, what is between, and the trailing braces."""
    inner = [at for at in range(start, end) if tokens[at] not in "{}"]
    return pairwise((start, inner[0], inner[-1] + 1, end) if inner else (start, end, end, end))


def _splice(change: _Change, text: str, spans: Mapping[int, Span]) -> Splice | None:
    """The change in a text that has the source's tokens at `spans`."""
    new, old = change.new, [spans.get(at) for at in range(change.first, change.stop)]
    before, after = spans.get(change.first - 1), spans.get(change.stop)
    if old:
        if not (old[0] and old[-1] and all(old)):
            return None
        start, end = old[0][0], old[-1][1]
        if len(_TOKEN.findall(text, start, end)) > len(old) or re.search("[\r\n]", text[start:end]):
            return None
        if not new and text[start - 1 : start] == text[end : end + 1] == " ":
            end += 1
    elif before and not (after and (change.space_before or not change.first)):
        start = end = before[1]
        new = " " * change.space_before + new
    elif after:
        start = end = after[0]
        tight = re.sub(r"^([-+]) ", r"\1", new)  # n-k-1, and not n-k- 1
        new = (new if text[:start].endswith(" ") else tight) + " " * change.space_after
    else:
        return None
    # A letter must not run on from a command.
    if _COMMAND_END.search(text[:start]) and (new + text[end:])[:1].isalpha():
        new = " " + new
    if _COMMAND_END.search(new) and text[end : end + 1].isalpha():
        new += " "
    return Splice(start, end, new)
