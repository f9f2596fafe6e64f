"""Words as concepts. Each language is one file in `lexicons/`, and English is always read too.

`en.toml` explains the spellings, and has every concept. Another language's file has:

common      words that tell the language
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
UNKNOWN = "unknown"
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
    for written, english in _lexicon(language).get("order", {}).items():
        prose = re.sub(written, english, prose)
    half_word = -1
    for found in _pattern(language).finditer(prose.translate(_UNACCENTED)):
        if found.lastgroup == UNKNOWN and _UNSPACED.match(found[0]):
            if found.start() == half_word:  # where no spaces tell, a word is two characters
                continue
            half_word = found.end()
        if found.lastgroup:
            yield found.lastgroup.removeprefix(_OWN), prose[found.start() : found.end()]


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
