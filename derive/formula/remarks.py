"""What is written on a relation: the p of a limit in probability, the def of a definition."""

import re

from derive.formula.spellings import MARKS

_FONTS = re.compile(r"\\(?:text[a-z]*|math[a-z]+|operatorname|mbox|rm|cal|tiny|script[a-z]+)\b")
_SPACES = re.compile(r"\\[ ,;:!]|\\q?quad|[~`${}]")
_SUPPOSED = re.compile(r"H_? ?0|\?")


def marked(sign: str, remark: str) -> tuple[str, str]:
    """The sign that is meant, and its mark. An equality in law, or under H₀, is not an equality."""
    text = " ".join(_SPACES.sub(" ", _FONTS.sub(" ", remark)).split())
    if re.fullmatch(r"\w ?(?:\\to|\\rightarrow|→) ?\+?(?:\\infty|∞)", text):  # as every limit is
        return sign, ""
    mark = MARKS.get(re.sub(r"(?<=\w)[. ]+", "", text).lower(), text.replace("_ ", "_"))
    if sign != "=":
        return sign, mark
    if re.search(r"(?i)d[eé]f", mark):
        return "≡", "def"
    return "≈" if mark in ("a", "d", "p") or _SUPPOSED.search(mark) else "=", mark
