"""Tokens from LaTeX's commands."""

import re

from derive.formula import spellings
from derive.formula.signs import FIXED, Signs
from derive.formula.spellings import EXTREMA, GREEK, LAYOUT, OPERATORS
from derive.formula.tokens import Token, upright

_STACKED_ACCENTS = {"\\wedge": "hat", "\\land": "hat", "-": "bar", "\\_": "bar", "\\sim": "tilde"}
_ESCAPE = re.compile(r"\\(?:([A-Za-z]+)(?:\{\}| )?|([~^])\{\}|(.))|[{}~]", re.DOTALL)
_BLANK = re.compile(
    r"\\(?:underline\{\s*\\(?:hspace|phantom|q?quad)[^{}]*(?:\{[^{}]*\})?\}|rule\b|_(?:\\_)+)"
)
_ALTERNATIVE = re.compile(r"\\only<.*\}\s*$")
_WIDE = re.compile(r"[\d.]+ *(?:cm|in|em|\\\w+)|\d\d[\d.]* *(?:pt|mm)|[3-9] *mm")
_NO_PART = ("label", "tag", "number", "space", "phantom", "pause")  # of the span that follows
_SLIDES = re.compile(r"<[-+.,\d|@a-z ]{1,20}>|\[[\w\s,:;#.]{1,80}\](?=\s*\{)")
_BENEATH = re.compile(r"\s*\[([^\]\n]{0,40})\]")
_KERN = re.compile(r"\s*[-+]?[\d.]+ *(?:mu|pt|e[mx]|[cm]m|in)")
_ROW_SPACING = re.compile(r"\*?(?:\[ *-?[\d.]+ *(?:[a-z]{2}|\\\w+)\])?")
_POSITION = re.compile(r"\[[tbclr]\]")


def tokenize(text: str, words: frozenset[str], latex: bool) -> list[Token]:
    return _Scanner(upright(text), words, latex).scan()


class _Scanner(Signs):
    def spaces(self, spelled: str, start: int) -> None:
        if self.latex:
            self.emit("gap", "narrow", start)
        else:
            self.sign(spelled[0], start)

    def command(self, spelled: str, start: int) -> None:
        name = spelled[1:]
        if name == "lim" and (self.last().kind, self.last().text) == ("name", "p"):
            self.last().text, self.last().end = "plim", self.at
        elif spelled in FIXED:
            self.sign(spelled, start)
        elif blank := _BLANK.match(self.text, start):
            self.at = blank.end()
            self.emit("error", "this is a blank to be filled in", start)
        elif name == "only" and _ALTERNATIVE.search(self.text, max(start - 200, 0), start):
            self.layout(name, start)
            self.emit("error", "this part differs from slide to slide", start)
        elif name in LAYOUT or name in spellings.BOLD:
            self.layout(name, start)
        elif name in spellings.TEXT:
            self.words_in_text(name, start)
        elif name in ("begin", "end"):
            self.environment(name, start)
        elif name in ("overset", "stackrel", "underset"):
            self.stacked(name, start)
        elif name in ("xrightarrow", "xlongrightarrow", "xRightarrow"):
            beneath = _BENEATH.match(self.text, self.at)
            self.remark = self.argument_text() or (beneath[1] if beneath else "")
            self.sign("⇒" if name == "xRightarrow" else "→", start)
        elif name in ("\\", "cr", "newline"):
            if spacing := _ROW_SPACING.match(self.text, self.at):
                self.at = spacing.end()
            self.emit("row" if self.grids else "\\\\", "", start)
        elif name == "_":  # as Markdown editors escape it
            self.script(name, start)
        elif name.endswith(("kern", "skip")) and (width := _KERN.match(self.text, self.at)):
            self.at = width.end()
        elif name == "not":
            negated = self.argument_text()
            self.sign("≠" if negated in ("=", "\\equiv") else "∤", start)
        elif not name.isspace():
            self.emit("error", f"{spelled} is not a command that I know", start)

    def layout(self, name: str, start: int) -> None:
        if name in ("alert", "only", "onslide", "uncover", "visible", "color", "textcolor", "bbox"):
            slides = _SLIDES.match(self.text, self.at)
            self.at = slides.end() if slides else self.at
        arguments = [self.argument_text() for _ in range(LAYOUT.get(name, 0))]
        if name in ("left", "right") and self.text.startswith(".", self.at):
            self.at += 1
        elif name == "hspace" and _WIDE.fullmatch(arguments[0]):
            self.emit("gap", "", start)
        elif name == "bf":
            self.bold = True
        elif name.isalpha() and self.lead is None and not name.endswith(_NO_PART):
            self.lead = start
        self.bold_next |= name in spellings.BOLD and name != "bf"
        self.captioned = name.startswith(("underbra", "overbra"))

    def words_in_text(self, name: str, start: int) -> None:
        resume = self.at + self.text.startswith("*", self.at)
        raw = self.argument_text()
        self.bold_next |= name == "textbf"
        if "inter" in name:
            self.emit("\\\\", "", start, start)
            self.emit("∀", raw, start)
            return
        if _is_formula(raw, prose=not name.startswith(("math", "operator"))):
            self.at, self.lead = resume, start if self.lead is None else self.lead
            return
        word = " ".join(_ESCAPE.sub(_unescape, raw).split())
        squeezed = re.sub(r"[. ]", "", word)
        if squeezed in OPERATORS:
            self.emit("word", squeezed, start)
        elif squeezed.removeprefix("Est") in ("Var", "Cov", "AsyVar"):
            self.emit("accent", "hat", start, start)
            self.emit("word", squeezed.removeprefix("Est"), start)
        elif extremum := EXTREMA.get(squeezed) or EXTREMA.get(squeezed.lower()):
            self.emit("min", extremum, start)
        elif "it" not in name and re.fullmatch("SS?[xyXY]{2}|SS(?i:res|reg|tot|err)[a-z]*", word):
            stem = "SS" if word.startswith("SS") else "S"
            self.emit("name", stem, start)
            self.subscript(word[len(stem) :], start)
        elif word:
            self.emit("word", word, start)
        else:
            self.bold_next = False

    def environment(self, side: str, start: int) -> None:
        name = self.argument_text().rstrip("*")
        if side == "begin" and (name.endswith("at") or name in ("array", "IEEEeqnarray", "empheq")):
            self.argument()
        elif side == "begin" and (position := _POSITION.match(self.text, self.at)):
            self.at = position.end()
        if name in spellings.ALIGNMENTS:
            self.emit("\\\\", "", start)
        else:
            self.grids = max(0, self.grids + (1 if side == "begin" else -1))
            self.emit(side, name, start)

    def stacked(self, name: str, start: int) -> None:
        """What is stacked on a sign is a remark, but for an accent or the variables of a `min`."""
        first, last = self.argument()
        remark, resume = self.text[first:last].strip(), self.at
        base = self.argument_text()
        extremum = re.search("min|max", base)
        if name == "underset" and extremum and "underset" not in remark:
            self.emit("min", "arg" * ("arg" in base) + extremum[0], start)
            self.emit("_", "_", start)
            self.insert(remark, first)
        else:
            self.at, self.lead = resume, start if self.lead is None else self.lead
            if name != "underset" and base != "=" and (accent := _STACKED_ACCENTS.get(remark)):
                self.emit("accent", accent, start)
            elif name != "underset" or not self.remark:
                self.remark = remark


def _is_formula(raw: str, prose: bool) -> bool:
    """Whether `\\mathrm` or `\\text` only sets a formula upright: `\\mathrm{SS_E}`."""
    if raw in FIXED:
        return True
    if prose and re.search(r"^[(\[]|[$:&%#]|[^\W\d_]{2},? ", raw):
        return False
    commands = {found[1] for found in _ESCAPE.finditer(raw) if found[1]} - spellings.ESCAPES.keys()
    return bool(commands or re.search(r"[_^'=+(]|^[\d.]+$", _ESCAPE.sub("", raw)))


def _unescape(found: re.Match[str]) -> str:
    name, accent, character = found.groups()
    if name:
        return spellings.ESCAPES.get(name) or GREEK.get(name) or " "
    if character:
        return " " if character in ",;:!\n" else "" if character in "'`\"" else character
    return accent or (" " if found[0] == "~" else "")
