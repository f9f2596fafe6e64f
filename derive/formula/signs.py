"""Tokens from signs: operators, brackets, relations and accents."""

import re
import unicodedata
from functools import cached_property

from derive.formula import spellings
from derive.formula.characters import SPACE, UPRIGHT, Characters
from derive.formula.remarks import marked
from derive.formula.spellings import ACCENTS, GREEK, OPERATORS

FIXED = (
    {spelling: (sign[0], sign[1:] or sign[0]) for spelling, sign in spellings.SIGNS.items()}
    | {spelling: ("relation", sign) for spelling, sign in spellings.RELATIONS.items()}
    | {spelling: ("name", letter) for spelling, letter in spellings.LETTERS.items()}
    | {spelling: ("error", reason) for spelling, reason in spellings.BEYOND.items()}
    | {f"\\{name}": ("name", letter) for name, letter in GREEK.items()}
    | {f"\\{name}": ("name", name) for name in (*OPERATORS, "max") if name != "V"}
    | {f"\\{name}": ("accent", accent) for name, accent in ACCENTS.items()}
    | {f"\\{name}": ("min", name) for name in ("min", "arg", "argmin", "argmax")}
    | dict.fromkeys(("\\quad", "\\qquad", "\\eqno", "\\leqno"), ("gap", ""))
    | {"**": ("^", "^"), ".T": ("'", "'")}
)
_IID = re.compile(
    rf"{SPACE}{UPRIGHT}(?:(?i:i\.?i\.?d)|(?P<normal>NII?D))\b\.?(?(1)\s*\}}){SPACE}(?=[^\s.,])"
)
_BESIDE_ITSELF = re.compile(rf"(?:{SPACE}|\\mkern *-[\d.]+ *mu\s*)(?:⊥|\\perp\b|\\bot\b)")
_FACTORIAL = re.compile(r"(?<!\\)!")


class Signs(Characters):
    @cached_property
    def has_lone_double_bar(self) -> bool:
        return self.text.count("||") == 1

    def sign(self, sign: str, start: int) -> None:
        if sign == "||" and self.has_lone_double_bar:  # |A||B|
            sign, self.at = "|", start + 1
        if sign in ("!", "!=") and self.is_factorial(sign, start):
            self.at = start + 1
            self.emit("!", "!", start)
        elif sign in FIXED:
            kind, text = FIXED[sign]
            if kind == "⌿" and self.groups:
                self.groups[-1].needed = True
            if (text == "⊥" or sign in ("∥", "\\parallel")) and self.opens_script():
                self.emit("†", "⊥" if text == "⊥" else "∥", start)
            elif kind == "⇒" and marked("→", self.remark)[1] in ("p", "d"):
                self.relation("→", start)
            elif kind == "relation":
                self.relation(text, start)
            else:
                self.emit(kind, text, start)
        elif sign == "&":
            self.emit("cell" if self.grids else "&", "", start)
        elif sign == "~":
            if not self.latex:
                self.relation("∼", start)
        elif sign in ACCENTS:
            self.accent(sign, start)
        elif sign == "\u20d7" and self.tokens:
            self.tokens[-1].bold, self.tokens[-1].end = True, self.at
        elif "⁄" in (parts := unicodedata.normalize("NFKC", sign)).rstrip("⁄"):  # ½
            self.emit("÷", "÷", start)
            for digits in parts.split("⁄"):
                self.emit("number", digits, start)
        elif sign.isalpha() or sign.isdecimal():
            self.letter(sign, start)
        else:
            self.emit("error", f"{sign} has no meaning here", start)

    @cached_property
    def has_factorials(self) -> bool:
        return len(_FACTORIAL.findall(self.text.replace(" !=", ""))) > 1

    def is_factorial(self, sign: str, start: int) -> bool:
        """A lone ! that ends the formula may exclaim, and != is mostly ≠."""
        if sign == "!=":
            return (
                self.has_factorials
                and self.last().end == start
                and "!=" not in self.text[self.at :]
            )
        return self.has_factorials or not re.match(
            r"\s*(?:$|\\\\|\\end)", self.text[self.at : self.at + 20]
        )

    def relation(self, sign: str, start: int) -> None:
        if sign == "⊥" and (second := _BESIDE_ITSELF.match(self.text, self.at)):
            self.at = second.end()
        dotted = 1 + (self.last().kind == "{")
        if sign == "∼" and (self.last(dotted).kind, self.last(dotted).text) == ("accent", "dot"):
            self.last(dotted).kind, self.remark, self.lead = "", "a", self.last(dotted).start
            if dotted == 2:
                self.groups[-1].needed = False
        self.emit("relation", "→" if sign == "⇝" else sign, start)
        if sign == "⇝":
            self.annotate(sign)
        elif sign == "∼" and (law := _IID.match(self.text, self.at)):
            self.annotate("iid")
            self.at = law.end()
            if law["normal"]:
                self.emit("name", "N", law.start())

    def accent(self, sign: str, start: int) -> None:
        """A combining accent follows its letter. Text from a PDF puts a spacing one either side."""
        follows = start > 0 and not self.text[start - 1].isspace()
        if not unicodedata.combining(sign):
            follows = follows and self.text[start - 1].isalpha()
            if follows != self.text[self.at : self.at + 1].isalpha():
                return self.emit("over" if follows else "accent", ACCENTS[sign], start)
        elif follows:
            return self.emit("over", ACCENTS[sign], start)
        return self.emit("error", "this accent has come apart from its letter", start)
