"""Tell which letters of a run belong together: `nMSE` is n times MSE, and `wage` is one name."""

import re
from functools import lru_cache

from derive.formula.spellings import CONNECTIVES, EXTREMA, GREEK, OPERATORS, SUMS_OF_SQUARES, WORDS

# Each piece is a kind of token and its text.
_SPELLED = (
    {name: ("name", letter) for name, letter in GREEK.items() if name.lower() != "xi"}
    | {name.title(): ("name", GREEK[name]) for name in ("alpha", "beta")}
    | {name: ("name", name) for name in WORDS}
    | {name: ("accent", name) for name in ("hat", "bar", "tilde")}
)
_FUNCTIONS = (
    {name: ("name", name) for name in OPERATORS if name not in ("E", "V", "Ex", "ee", "ep")}
    | dict.fromkeys(("sum", "Sum", "SUM"), ("∑", "sum"))
    | dict.fromkeys(("sqrt", "Sqrt", "SQRT"), ("√", ""))
    | {name: ("min", text) for name, text in EXTREMA.items()}
)
_LONGEST = 24
_QUALIFIED = re.compile(
    f"({'|'.join(SUMS_OF_SQUARES)})((?i:res|reg|tot|err|exp|mod)[a-z]*)|(SS[RE]|RSS)(u?r|u|U?R|[UF])"
)
_ALGEBRA = re.compile(r"(.[ij])+|.?[xyzuewbhijkn]*|.?[ij]+[klt]|n?[abc]?[xyz]+[ij]?")


def is_wordlike(run: str) -> bool:
    """Whether letters spell something to pronounce, rather than a product or a list of indices."""
    return (
        len(run) > 2
        and run[1:].islower()
        and re.search("(?i)[aeiouà-æè-ïò-öù-ü]", run) is not None
        and not _ALGEBRA.fullmatch(run)
    )


@lru_cache(maxsize=4096)
def split_run(run: str, words: frozenset[str]) -> tuple[tuple[str, str, int], ...]:
    """The kind, text and length of each piece of a run of Latin letters."""
    if run in words or run in CONNECTIVES:
        return (("name", run, len(run)),)
    if qualified := _QUALIFIED.fullmatch(run):
        stem, qualifier = filter(None, qualified.groups())
        return ("name", stem, len(stem)), ("_", "_", 0), ("word", qualifier, len(qualifier))
    pieces = []
    start = 0
    while start < len(run):
        pieces.append(_longest_piece(run, start, words))
        start += pieces[-1][2]
    loose = "".join(text for _, text, length in pieces if length == 1)
    accidental = len(pieces) > 1 and all(length < 3 for *_, length in pieces)
    if is_wordlike(run if accidental else loose):
        return (("name", run, len(run)),)
    return tuple(pieces)


def _longest_piece(run: str, start: int, words: frozenset[str]) -> tuple[str, str, int]:
    for end in range(min(len(run), start + _LONGEST), start + 1, -1):
        piece = run[start:end]
        if piece in words:
            return "name", piece, end - start
        applied = end == len(run) or piece in ("ln", "log")
        if known := _SPELLED.get(piece) or (applied and _FUNCTIONS.get(piece)):
            return known[0], known[1], end - start
    return "name", run[start], 1
