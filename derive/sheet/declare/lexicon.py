"""Words as concepts. Each language is one file in `lexicons/`, and English is always read too.

`en.toml` explains the spellings, and has every concept. Another language's file has:

common      words that tell the language
numerals    the words for two, three and so on, in turn
plain       the stems of words that say nothing of a setting, unlike a word that is not known
[order]     rewritings of a sentence into English word order, made in turn; the rules that read
            concepts expect "if" before its formula and "not" before its quality
[concepts]  its own spellings, which are tried before the English ones, and with no regard to
            accents, which are lost where TeX commands set them
"""

import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent / "lexicons"
ENGLISH = "en"
UNKNOWN, PLAIN, NUMERAL = "unknown", "plain", "numeral"
BORROWED = 3
"""Notes in any language quote English, so a word of another counts as so many of English."""

_CJK = r"\u3040-\u9fff"
_UNSPACED = re.compile(f"[{_CJK}]")
_LETTER = rf"[^\W\d_{_CJK}]"
_MATH = "⟦[^⟧]*⟧"
_OTHERS = (
    r"(?P<number>\d+(?:\.\d+)?)|(?P<comma>[,;:，；：、()（）])|\\[a-zA-Z]+"
    rf"|(?P<{UNKNOWN}>{_LETTER}+|[{_CJK}])"
)
_OWN = "own_"
_LONGEST_ENDING = 4
_SHORTEST_STEM = 5
_UNACCENTED = {
    code: unicodedata.normalize("NFD", chr(code))[0]
    for code in (*range(0xC0, 0x180), *map(ord, "ёЁ"))
} | {ord("’"): "'"}


def language_of(prose: str) -> str:
    """The one whose commonest words the prose has most of."""
    words = Counter(re.findall(rf"{_LETTER}+|[{_CJK}]", re.sub(_MATH, " ", prose).lower()))

    def weight(language: str) -> int:
        hits = sum(words[word] for word in _common()[language])
        return hits if language == ENGLISH else hits * BORROWED

    return max([ENGLISH, *_common()], key=weight)


def concepts_in(prose: str, language: str = ENGLISH) -> Iterator[tuple[str, str]]:
    """Each word or phrase, after its concept."""
    if not prose.strip(" ."):
        return
    for written, english in _lexicon(language).get("order", {}).items():
        prose = re.sub(written, english, prose)
    half_word = -1
    for found in _pattern(language).finditer(prose.translate(_UNACCENTED)):
        if found.lastgroup == UNKNOWN and _UNSPACED.match(found[0]):
            if found.start() == half_word:  # where no spaces tell, a word is two characters
                continue
            half_word = found.end()
        if kind := found.lastgroup:
            kind = _of_lone_word(found[0].lower(), language, kind.removeprefix(_OWN))
            yield kind, prose[found.start() : found.end()]


def value_of(numeral: str, language: str) -> int | None:
    return _numerals(language).get(numeral.lower().translate(_UNACCENTED))


def _of_lone_word(word: str, language: str, kind: str) -> str:
    """A short stem must be the whole word, and a longer one may take an ending."""
    if word in _numerals(language):
        return NUMERAL
    if kind != UNKNOWN:
        return kind
    stems = (
        word[:end] for end in range(max(len(word) - _LONGEST_ENDING, _SHORTEST_STEM), len(word))
    )
    return UNKNOWN if _plain(language).isdisjoint((word, *stems)) else PLAIN


@cache
def _numerals(language: str) -> dict[str, int]:
    rows = (
        _lexicon(each).get("numerals", "").translate(_UNACCENTED) for each in (ENGLISH, language)
    )
    return {word: value for row in rows for value, word in enumerate(row.split(), 2)}


@cache
def _plain(language: str) -> frozenset[str]:
    rows = (_lexicon(each).get(PLAIN, "") for each in (ENGLISH, language))
    return frozenset(" ".join(rows).translate(_UNACCENTED).split())


@cache
def _common() -> dict[str, list[str]]:
    """From the head of each file: parsing them whole would slow every run."""
    heads = {
        path.stem: tomllib.loads(path.read_text(encoding="utf-8").partition("\n[")[0])
        for path in sorted(FOLDER.glob("*.toml"))
    }
    return {language: _spellings(head["common"]) for language, head in heads.items()}


@cache
def _lexicon(language: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{language}.toml").read_text(encoding="utf-8"))


def _spellings(row: str) -> list[str]:
    return re.split(r",\s+", row.strip())


@cache
def _pattern(language: str) -> re.Pattern[str]:
    groups = "|".join(
        f"(?P<{prefix}{concept}>{'|'.join(_spellings(row))})"
        for each, prefix in {language: _OWN, ENGLISH: ""}.items()
        for concept, row in _lexicon(each)["concepts"].items()
    )
    phrases = groups.translate(_UNACCENTED).replace(" ", "[- –]")
    word_ends = f"(?:(?!{_LETTER})|(?<=[{_CJK}]))"
    return re.compile(rf"(?P<math>{_MATH})|(?=\w)(?i:{phrases}){word_ends}|{_OTHERS}")
