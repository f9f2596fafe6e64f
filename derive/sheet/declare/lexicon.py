"""Words as concepts. Each language is one file in `lexicons/`, and English is always read too."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent / "lexicons"
ENGLISH = "en"
UNKNOWN = "unknown"

_UNSPACED = re.compile(r"[\u3040-\u9fff]")
_LETTER = r"[^\W\d_\u3040-\u9fff]"
_OTHERS = rf"(?P<math>⟦[^⟧]*⟧)|(?P<number>\d+(?:\.\d+)?)|(?P<comma>[,;:，；：、()（）])|\\[a-zA-Z]+|(?P<{UNKNOWN}>{_LETTER}+|[^\W\d_])"


def language_of(prose: str) -> str:
    """The one whose commonest words the prose has most of."""
    words = re.findall(rf"{_LETTER}+|[^\W\d_]", prose.lower())

    def hits(language: str) -> int:
        common = set(_spellings(_lexicon(language)["common"]))
        return sum(word in common for word in words)

    return max([ENGLISH, *sorted(path.stem for path in FOLDER.glob("*.toml"))], key=hits)


def concepts_in(prose: str, language: str = ENGLISH) -> Iterator[tuple[str, str]]:
    """Each word or phrase, after its concept."""
    for found in _pattern(language).finditer(prose):
        if found.lastgroup:
            yield found.lastgroup, found[0]


@cache
def _lexicon(language: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{language}.toml").read_text(encoding="utf-8"))


def _spellings(row: str) -> list[str]:
    return re.split(r",\s+", row.strip()) if row else []


@cache
def _pattern(language: str) -> re.Pattern[str]:
    own, groups = _lexicon(language)["concepts"], []
    for concept, english in _lexicon(ENGLISH)["concepts"].items():
        borrowed = language == ENGLISH or concept not in _lexicon(language)["own_only"]
        spellings = _spellings(own.get(concept, "")) * (language != ENGLISH)
        spellings += _spellings(english) * borrowed
        spaced = "|".join(s for s in spellings if not _UNSPACED.search(s)).replace(" ", "[- –]")
        bounded = [rf"(?:{spaced})(?!{_LETTER})"] * bool(spaced)
        groups.append(
            f"(?P<{concept}>{'|'.join([*bounded, *filter(_UNSPACED.search, spellings)]) or '(?!)'})"
        )
    return re.compile(
        rf"{_OTHERS.partition('|')[0]}|(?=\w)(?:{'|'.join(groups)})|{_OTHERS.partition('|')[2]}",
        re.IGNORECASE,
    )
