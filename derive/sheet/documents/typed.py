"""Tell the formulas in a typed line from its words, in any language."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from derive.formula.names import split_run
from derive.formula.spellings import CONNECTIVES, OPERATORS, SUFFIXES, WORDS
from derive.formula.tokens import LATIN
from derive.sheet.documents.pieces import Math, Piece
from derive.sheet.statement import Place

RELATION = re.compile(r"[=≡≈≠≤≥<>∼~∝∈≔]")
_SIGNS = r"=≡≈≠≤≥<>∼~∝∈≔+\-−–*·⋅×/^÷@"
OPENS = re.compile(rf"[{_SIGNS}]|[:!]=")
AWAITS = re.compile(rf"[{_SIGNS}(\[∑Σ√](?<![\w^][*^])$")
LABEL = re.compile(
    r"[(\[](?:(?:[A-Z]\.|[ACDE]|[Ee]q\.?)?\d+(?:\.\d+)*[a-z]?|\*+)[)\]][.,]?|#.*|//|.*:|[—→←✓✔]+|--+|<-+"
)
_CLOSED = re.compile(rf"[{_SIGNS}] ([^\s:]+):(?!\S)")  # a last term before a colon is no label
_WORD = re.compile(r"""[(\["“‘¿¡]*([^\W\d_]+(?:['’.-][^\W\d_]+)*)[)\]"”’.,;!?]*""")
_UNSPACED = r"\u2e80-\u3015\u3018-\ud7af，：；（）"  # scripts that put no space between words
_CHUNK = re.compile(rf"#.*|[{_UNSPACED}]+|(?:(?<=\d) to (?=[nNmT][)\]}}])|[^\s{_UNSPACED}])++")
_FOREIGN = re.compile(rf"[\u0400-\u04ff\u0590-\u06ff\u0900-\u0e7f{_UNSPACED}]|://|^[#—]")
_LETTERS = re.compile(
    r"[A-Znsrb]?[xyzXYZ]{2}|[A-Z][a-z]{2}[SM]S|[Ssr][xyzXYZ]|(?:[b-hk-zA-Zŷû][ij]+)+|X[be]|[bxX][kp]|[A-Z]{2,3}|.?"
    r"|.(?:bar|tilde)|[^cCtTwW]hat|S[SP][xyzXYZ]{1,2}|(?:ln|log)[xyXY]"
)
_VECTOR = r"[A-Z]{0,3}(?:[A-Zbeuvxyz]|beta|eps)(?:-?(?:hat|tilde))?"
_TRANSPOSED = re.compile(rf"{_VECTOR}(?:(?:['’]{_VECTOR})+|\.T)")  # u'Mu or X.T, and no word
_SHORT_WORDS = frozenset("aeoyiuwzAIàáéè")


@lru_cache(maxsize=8192)
def is_prose(chunk: str) -> bool:
    word = _WORD.fullmatch(chunk)
    if not word or len(word[1]) == 1:
        return bool(_FOREIGN.search(chunk))
    return not is_mathematical(word[1])


def is_mathematical(word: str) -> bool:
    """Whether letters are more likely a formula (`Sxy`, `nxbar`, `ΣXᵢ`) than a word."""
    if not re.fullmatch(f"[{LATIN}'’.-]+", word):
        return not _FOREIGN.search(word) and not re.search("[ά-ίό-ώς]|[α-ω]{4}|και|[a-z]{6}", word)
    if _TRANSPOSED.fullmatch(word):
        return True
    if word.lower() in CONNECTIVES or re.search(r"[a-z]{2}['’]|['’][a-z]{2}|\.", word):
        return word.lower() in ("s.e", "s.d")
    first, *rest = re.split("['’-]", word)
    return _is_algebra(first) and all(run in SUFFIXES or _is_algebra(run) for run in rest)


def _is_algebra(run: str) -> bool:
    pieces = split_run(run, frozenset())
    if _LETTERS.fullmatch(run) or run in ("df", "sum", "min"):
        return True
    if pieces[0][0] == "accent" or "new" in run or "max" in run:
        return False
    if len(pieces) == 1:
        return pieces[0][1] != run or run in WORDS or (run in OPERATORS and len(run) < 5)
    loose = {text for _, text, length in pieces if length == 1}
    return loose <= set("nxyXYbeuijSsrdkp") and any(length > 2 for *_, length in pieces)


def formulas_in(line: str, place: Place) -> Iterator[Piece]:
    """A line as prose and formulas. Words beside a sign are names in the formula."""
    if line.lstrip().startswith("|") and line.count("|") > 2:
        line = re.sub(r"(?:^|\s)\|(?=\s|$)", " ; ", line)
    line = _CLOSED.sub(lambda end: end[0] if is_prose(end[1]) else f"{end[0][:-1]} :", line)
    found = list(_CHUNK.finditer(line))
    chunks = [chunk[0] for chunk in found]
    prose = [is_prose(chunk) or bool(LABEL.fullmatch(chunk)) for chunk in chunks]
    _mark_short_words(chunks, prose)
    names = _take_operands(chunks, prose)
    done = 0
    for spoken, group in groupby(range(len(chunks)), prose.__getitem__):
        run = list(group)
        start, end = _trimmed(line, found[run[0]].start(), found[run[-1]].end())
        text = line[start:end]
        in_words = (
            all(is_prose(chunks[at]) or RELATION.match(chunks[at]) for at in run) and len(run) > 3
        )
        if not spoken and not in_words:
            own = frozenset(name for name in names if name in text)
            yield line[done:start]
            yield Math(text, ((0, place),), not any(prose[: run[0]]), latex=False, names=own)
            done = end
    yield line[done:] + "\n"


def _mark_short_words(chunks: list[str], prose: list[bool]) -> None:
    """Spanish `y`, Portuguese `e` and English `a` are words, unless a sign or letter holds them."""
    padded = ["", *chunks, "", ""]
    for at, chunk in enumerate(chunks):
        before, _, after, later = padded[at : at + 4]
        if (
            chunk == "→"
            and RELATION.search(before + after) is None
            and prose[at + 1 : at + 2] == [False]
        ):
            prose[at] = at == 0 or prose[at - 1]
        if chunk in ("SS", "MS") and before.isalpha() and prose[at - 1]:  # regression SS
            prose[at] = True
        if chunk in ("Se", "se") and not after and (before in ".,;" or prose[at - 1]):
            prose[at] = True  # "if", before a formula between dollars, and no standard error
        if chunk not in _SHORT_WORDS or AWAITS.search(before) or OPENS.match(after):
            continue
        held = before.isalpha() and not prose[at - 1] and len(before) < 3
        between = chunk in "yei" and before and RELATION.match(later)
        beside = (before and prose[at - 1]) or (after and prose[at + 1])
        prose[at] = bool(beside or between) and not held


def _take_operands(chunks: list[str], prose: list[bool]) -> set[str]:
    """Turn the words that a sign works on into names: `RSS = residual sum of squares`."""
    names = set()
    signs = [not spoken and chunk not in "-–" for chunk, spoken in zip(chunks, prose, strict=True)]
    for spoken, group in groupby(range(len(chunks)), list(prose).__getitem__):
        run = list(group)
        if not spoken:
            continue
        first, last = run[0], run[-1]
        taken: list[list[int]] = []
        if first and (signs[first - 1] or len(run) == 1) and AWAITS.search(chunks[first - 1]):
            taken.append(_phrase(chunks, run[:6]))
        if last + 1 < len(chunks) and signs[last + 1] and OPENS.match(chunks[last + 1]):
            taken.append(_phrase(chunks, run[:-7:-1])[::-1])
        for phrase in taken:
            names.add(" ".join(chunks[at] for at in phrase).strip("().,;"))
            for at in phrase:
                prose[at] = False
    return {name for name in names if len(name) > 2}


def _phrase(chunks: list[str], run: list[int]) -> list[int]:
    """The first words of a run, as far as punctuation or a connective."""
    forwards = run[0] <= run[-1]
    for count, at in enumerate(run):
        chunk = chunks[at]
        if chunk[-1] == ":" or chunk[0] == "#":
            return run[:count]
        if count and (chunk.lower() in CONNECTIVES or not chunk[0 if forwards else -1].isalpha()):
            return run[:count]
        if not chunk.isalpha():
            return run[: count + 1]
    return run


def _trimmed(line: str, start: int, end: int) -> tuple[int, int]:
    """Without the brackets and the punctuation that belong to the sentence around it."""
    end = start + len(line[start:end].rstrip('.,;!?"”'))
    surplus = line.count("(", start, end) - line.count(")", start, end)
    if surplus > 0 and line[start] == "(" and ")" in line[end:]:
        start += 1
    elif surplus < 0 and line[end - 1] == ")" and "(" in line[:start]:
        end -= 1
    return start, end
