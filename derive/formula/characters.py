"""Tokens from what is typed directly: letters, digits and small type."""

import re
import unicodedata
from functools import cached_property, lru_cache

from derive.formula import spellings
from derive.formula.names import split_run
from derive.formula.spellings import ACCENTS, GREEK, MOMENTS, UNITS
from derive.formula.tokens import LATIN, LOW, TAKES_A_GROUP, Tape

_BARE_INDEX = re.compile(r"[0-9]+(?:[ijt](?![A-Za-z_]))?|[ijt](?:[0-9]+|[ijk](?![A-Za-z_]))?")
_BARE_VARIABLES = re.compile(r"[xyzXYZ][xyzXYZ](?!_)|[0-9][yY](?![A-Za-z_])|[0-9]{2}")
# TeX lowers only the first of these, but nobody means x_i times 1, or x_1 times i.
_UNBRACED = re.compile(r"(?:[0-9ij][ij]|[ij][0-9])(?![\w.])")
_BARE_WORD = re.compile(r"[A-Za-z]{2,}+(?!_)")
_EMPTY_GROUP = re.compile(r"\s*\{\s*\}")
_CARET_AS_HAT = re.compile(r"(?<=\S)\^(?=[)_=,]|$|\s+[^\d\s(])")
_X_AS_TIMES = re.compile(r"(?<= )x \d")
_ADJUSTED = re.compile(r"(?:(?i:adj(?:usted)?)[_.]?R|Radj)(?=[2²^_])")
# TeX ignores spaces, and recognition software leaves them everywhere: R S S, S\!S\!E.
_SPACED_OUT = re.compile(
    r"(?:S~S~T~O|[RET]~S~S|[SM]~S~[ERT]|S~S)(?![A-Za-z])".replace("~", r"(?:\ |\\!)")
)
_ABBREVIATION = re.compile(r"\.[eEdD]\b\.?")
SPACE = r"(?:\s|\\[ ,;:!]|~)*+"
UPRIGHT = r"(?:\\(?:text[a-z]*|mathrm|mbox|operatorname)\s*(\{)\s*)?"
_ASYMPTOTIC = re.compile(rf"Asy\.?{SPACE}[Vv]ar")
_OPENS = re.compile(r"\s*(?:\\left|\\[bB]igg?l?)?(?:[(\[]|\\\{)")
_REMARK = re.compile(r"(?!\s*\{?\s*(?:[tT]\b|t[A-Z]|\\top))\s*[{\\A-Za-z]")
_UNIT = re.compile(
    rf"(?=[\s\\~]){SPACE}{UPRIGHT}(?:{'|'.join(UNITS)})(?:\^\{{?\d\}}?|²)?(?(1)\s*\}})"
    r"(?:\^(?:\d|\{\d\}))?(?=[\s.,]*(?:$|\\\\))"
)
_TRANSPOSED = re.compile(r"\}?\s*(?:'|\^\{?\s*(?:T|\\top|\\prime|\\intercal))")


@lru_cache(maxsize=16)
def _odd_words(words: frozenset[str]) -> re.Pattern[str] | None:
    """Matches the given names that are more than a run of letters, such as `gdp_pc`."""
    odd = sorted((word for word in words if not re.fullmatch(f"[{LATIN}]*", word)), reverse=True)
    return re.compile(rf"(?:{'|'.join(map(re.escape, odd))})(?![^\W_])") if odd else None


class Characters(Tape):
    @cached_property
    def lone_letters(self) -> set[str]:
        return set(re.sub(r"\\[A-Za-z]+|(?i:a?var)|[a-z]{3,}", "", self.text))

    def subscript(self, letters: str, start: int) -> None:
        """A subscript with no braces of its own."""
        self.emit("_", "_", start, start)
        self.emit("{", "{", start, start)
        for piece in re.findall(r"[0-9]+|[A-Za-z]{3,}|.", letters):
            self.emit("number" if piece.isdigit() else "name", piece, start)
        self.emit("}", "}", start)

    def run(self, letters: str, start: int) -> None:
        odd = self.words and _odd_words(self.words)
        if odd and (found := odd.match(self.text, start)):
            self.at = found.end()
            return self.emit("word", found[0], start)
        if letters in ("s", "S") and (found := _ABBREVIATION.match(self.text, self.at)):
            self.at = found.end()
            return self.emit("name", "s" + found[0][1].lower(), start)
        if letters == "Asy" and (found := _ASYMPTOTIC.match(self.text, start)):
            self.at = found.end()
            return self.emit("name", "AVar", start)
        if letters.lower() == "avar" and letters[0] in self.lone_letters:  # Var(Ax) = AVar(x)A'
            self.emit("name", letters[0], start, start + 1)
            return self.emit("name", "Var", start + 1)
        if letters == "Pr" and _OPENS.match(self.text, self.at):
            return self.emit("name", "P", start)
        if self.latex and (found := _SPACED_OUT.match(self.text, start)):
            self.at = found.end()
            return self.emit("name", re.sub(r"\W", "", found[0]), start)
        if found := _ADJUSTED.match(self.text, start):
            self.at = found.end()
            self.emit("accent", "bar", start, start)
            return self.emit("name", "R", start)
        last = self.last()
        if last.kind == "number" and _X_AS_TIMES.match(self.text, start):
            return self.emit("*", "×", start)
        if last.text in ("V", "C") and letters in ("ar", "ov"):  # \mathbb{V}ar
            last.text, last.end = last.text + letters, self.at
            return None
        for kind, text, length in split_run(letters, self.words):
            if kind == "accent" and start and self.text[start - 1].isalnum():
                kind = "over"
            if length == 1 and not text.isascii():
                self.letter(text, start)
            else:
                self.emit(kind, text, start, start + length)
            start += length
        return None

    def foreign(self, word: str, start: int) -> None:
        self.emit("word", word, start)

    def letter(self, character: str, start: int) -> None:
        """One letter, which may be bold or carry its accent: 𝐗, û, Ȳ."""
        self.bold_next |= "BOLD" in unicodedata.name(character, "")
        base, *marks = list(unicodedata.normalize("NFKD", character.replace("ß", "β")))
        if any(mark not in ACCENTS for mark in marks):
            base, marks = character, []
        self.emit("number" if base in "0123456789" else "name", base, start, start + 1)
        for mark in marks:
            self.emit("over", ACCENTS[mark], start + 1, start + 1)

    def number(self, digits: str, start: int) -> None:
        if len(digits) > 200:
            return self.emit("error", "a number may have at most 200 digits", start)
        if self.latex and (self.last().kind in TAKES_A_GROUP or self.follows_numerator()):
            digits, self.at = digits[0], start + 1  # TeX takes one digit: \frac12
        before = self.last(1 + (self.last().kind == "-"))
        if digits == "11" and not self.opens_script() and _TRANSPOSED.match(self.text, self.at):
            for at in (start, start + 1):  # a column of ones times a row of ones
                self.bold_next = True
                self.emit("number", "1", at, at + 1)
            return None
        self.emit("number" if digits != "." else ".", digits.replace("{,}", "."), start)
        if self.bold and self.groups and self.is_arithmetic():
            self.last().bold = False
        if before.kind == "relation" and (unit := _UNIT.match(self.text, self.at)):
            self.at = unit.end()
        return None

    def is_arithmetic(self) -> bool:
        """Whether the digit just read is bold only as all around it is: the 1 of 1 - h or 1/n."""
        group, following = self.groups[-1], self.text[self.at : self.at + 9].lstrip()[:1]
        alone = (group.needed and group.bold) or self.last(2).kind == "relation"
        return following in ("-", "+", "/") or (following == "}" and alone)

    def suffix(self, spelled: str, start: int) -> None:
        meaning = spellings.SUFFIXES[spelled.lstrip("-_.")]
        if meaning in ACCENTS:
            self.emit("over", meaning, start)
        else:
            self.small(meaning, start)

    def script(self, sign: str, start: int) -> None:
        bare = None
        if _EMPTY_GROUP.match(self.text, self.at):
            self.argument()
            return
        if self.last().kind == "relation" and _REMARK.match(self.text, self.at):
            self.annotate(self.argument_text())
            self.last().end, self.lead = self.at, None
            return
        if sign == "^" and not self.latex and _CARET_AS_HAT.match(self.text, start):
            self.emit("over", "hat", start)
            return
        if sign == "_":
            if self.last().text in MOMENTS:
                bare = _BARE_VARIABLES.match(self.text, self.at)
            if self.latex and self.last().kind == "name" and self.last().text != "Σ":
                bare = bare or _UNBRACED.match(self.text, self.at)
            if not self.latex:
                bare = bare or _BARE_INDEX.match(self.text, self.at)
                word = _BARE_WORD.match(self.text, self.at)
                if word and (len(word[0]) > 2 or word[0].isupper() or word[0] == "ur"):
                    bare = None if word[0] in GREEK or word[0].endswith("bar") else word
        if bare:
            self.at = bare.end()
            self.subscript(bare[0], start)
        else:
            self.emit(sign, sign, start)

    def counting(self, spelled: str, start: int) -> None:
        """The limits of a sum, typed on the line: Σ(i=1 to n)."""
        lower = spelled.index("=") - 1 - (" =" in spelled)
        self.emit("_", "_", start, start)
        self.insert(spelled[lower:-2].rstrip(" to:.…"), start + lower)
        self.emit("^", "^", self.at - 2, self.at - 2)
        self.emit("name", spelled[-2], self.at - 2)

    def dots(self, _: str, start: int) -> None:
        self.emit("…", "…", start)

    def small(self, characters: str, start: int) -> None:
        """Unicode subscripts or superscripts."""
        sign = "_" if re.match(f"[{LOW}]", characters) else "^"
        self.emit(sign, sign, start, start)
        self.insert(unicodedata.normalize("NFKC", characters).replace("γ", "y"), start)

    def quoted(self, name: str, start: int) -> None:
        if self.latex:
            self.emit("error", spellings.FROM_CODE, start)
        else:
            self.emit("word", name[1:-1], start)

    def opens_script(self) -> bool:
        return self.last(1 + (self.last().kind == "{")).kind in ("^", "_")
