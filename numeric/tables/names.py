"""The words of a table: its columns' names, however padded or cased, and its categories."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from numeric.errors import Error

MISSING = frozenset({"", ".", "..", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null"})
"""How an absent value is written, in lower case. `None` is left out: it is a common category."""

_DATE = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d{1,4}([ T].*)?|(-?\d+ days?,? )?\d\d?:\d\d.*")
_MEASURE = re.compile(r"[-+−$€£¥₹]*\d[\d.,']* ?(?!(?:st|nd|rd|th)$)([^\d\s]*)")
_CLASS = re.compile(r"\d+[A-Za-z+]?")


class TableError(Error):
    """The data cannot be read, or can be read in more than one way."""


def tidied(text: object) -> str:
    # A spreadsheet keeps the number 2019 as a float.
    text = int(text) if isinstance(text, float) and text.is_integer() else text
    return unicodedata.normalize("NFC", str(text)).strip().strip("\0\ufeff\u200b")


def folded(text: object) -> str:
    """Without the # that numpy and gnuplot put before a header."""
    plain = unicodedata.normalize("NFKC", tidied(text))
    return re.sub(r"^#\s*(?=\S)", "", re.sub(r"[\s_]+", " ", plain)).casefold()


def not_a_category(texts: Collection[str]) -> str | None:
    """What each of the texts is instead, if dummies for them would be a mistake."""
    advice = "or put the column in C(...) to make categories of it"
    if texts and all(map(_DATE.fullmatch, texts)):
        return f"is a date or a time; give it as a number, {advice}"
    units = {(found := _MEASURE.fullmatch(text)) and found[1] for text in texts}
    # Classes such as 1a and 1b have no units.
    if not units or None in units or (len(units) > 1 and all(map(_CLASS.fullmatch, texts))):
        return None
    if units == {""}:
        return f"is not a plain number; convert it, {advice}"
    return f"is a number with a unit; remove the unit, {advice}"


def find_column(name: str, available: Sequence[object], source: str = "the data") -> int:
    """Its place among the available names. An exact match wins over one in another case."""
    for spelling in (tidied, folded):
        wanted = spelling(name)
        places = [place for place, other in enumerate(available) if spelling(other) == wanted]
        if len(places) == 1:
            return places[0]
        if places:
            numbers = " and ".join(str(place + 1) for place in places)
            raise TableError(f'columns {numbers} of {source} are each "{name}"; rename all but one')

    from difflib import get_close_matches

    shown = {folded(other): tidied(other)[:40] for other in available if tidied(other)}
    listed = ", ".join(list(shown.values())[:20]) + (", ..." if len(shown) > 20 else "")
    near = get_close_matches(folded(name), shown, 1) or [
        s for s in shown if folded(name) + " " in s
    ]
    hint = f'; did you mean "{shown[near[0]]}"? It has' if near else "; it has"
    raise TableError(f'{source} has no column "{name}"{hint} {listed or "none"}')
