"""Numbers as people and spreadsheets write them: `1,234.5`, `1 234,5`, `(12)`, `$3`, `4%`."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass

_MONEY = r"(?:[$€£¥₹] ?)?"
_NUMERAL = re.compile(
    rf"(\()?{_MONEY}([-+])? ?{_MONEY}([0-9.,](?:[0-9.,' ]*[0-9.,])?)(?:[eE]([-+]?[0-9]{{1,4}}))?"
    rf"(-)? ?(%)?{_MONEY}(?(1)\))"
)
_DIGITS = {
    mark: re.compile(
        rf"(?=.*\d)(\d*|[1-9]\d{{0,2}}(?P<group>[{other}' ])(?:\d{{3}}(?P=group))*\d{{3}}"
        rf"|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:[{mark}](?P<fraction>\d*))?"
    )
    for mark, other in (".,", ",.")
}
_PLAINER = str.maketrans("−–’\u00a0\u202f\u2009", "--'   ")


def readings(text: str) -> dict[str, str]:
    """The number in Python's spelling, under each decimal mark with which it is one."""
    if not text.isascii():
        # Only full-width forms are folded, since NFKC would also turn 10² into 102.
        text = re.sub("[！-～]", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    numeral = _NUMERAL.fullmatch(text.translate(_PLAINER).strip())
    if not numeral:
        return {}
    bracket, sign, digits, exponent, after, percent = numeral.groups()
    if [bracket, sign, after].count(None) < 2:
        return {}
    minus = "-" if bracket or after or sign == "-" else ""
    power = f"e{int(exponent or 0) - 2 * bool(percent)}" if exponent or percent else ""
    found = {}
    for mark, pattern in _DIGITS.items():
        if (parts := pattern.fullmatch(digits)) and mark not in parts[1]:
            fraction = "" if parts["fraction"] is None else "." + parts["fraction"]
            found[mark] = minus + re.sub(r"\D", "", parts[1]) + fraction + power
    return found


def unit_of(numeral: str) -> str:
    """Its sign of a currency or of a percentage, if it has one."""
    return "".join(re.findall("[$€£¥₹%]", numeral.replace("％", "%").replace("＄", "$")))


def is_number(cell: object) -> bool:
    return bool(readings(cell)) if isinstance(cell, str) else isinstance(cell, int | float)


def decimal_marks(cells: Iterable[object]) -> frozenset[str]:
    """Those that some cell leaves no doubt about: `0.125` does, and `1.125` does not."""
    each = (readings(cell) for cell in cells if isinstance(cell, str))
    return frozenset(mark for found in each if len(found) == 1 for mark in found)


@dataclass(frozen=True)
class Custom:
    """How a file writes numbers, as far as its separator and a sample of the used columns show.

    grouped  whether some column looks like whole numbers with points between the thousands
    typed    whether the file has missing values of its own, so that its text is as it stands
    """

    separator: str = ""
    marks: frozenset[str] = frozenset()
    grouped: bool = False
    typed: bool = False

    @staticmethod
    def of(separator: str, columns: Iterable[Collection[str]]) -> "Custom":
        sampled = list(columns)
        marks = decimal_marks(cell for cells in sampled for cell in cells)
        return Custom(separator, marks, separator != "," and any(map(_looks_grouped, sampled)))

    def decimal_mark(self, written: str) -> str | None:
        """For a column in which `written` always stands before three digits; None if in doubt."""
        if len(self.marks) == 1 and (self.separator, written, *self.marks) != (",", ".", ","):
            return min(self.marks)
        # Semicolons come from countries where 1.234 is more than a thousand.
        return "." if written == "." and self.separator != ";" and not self.grouped else None


def _looks_grouped(cells: Collection[str]) -> bool:
    """As 987 beside 1.234 does, or 12 beside 1.200, which keeps zeros that 12 lacks."""
    whole = [cell for cell in map(str.strip, cells) if cell.lstrip("-").isdecimal()]
    pointed = [cell.strip() for cell in cells if "." in cell and len(readings(cell)) == 2]
    return bool(whole and pointed) and (
        any(len(cell.lstrip("-")) == 3 for cell in whole)
        or (any(cell.endswith("0") for cell in pointed) and set(whole) != {"0"})
    )
