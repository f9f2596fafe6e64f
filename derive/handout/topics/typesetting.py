"""From a lesson's LaTeX to formula trees, which every format can print."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from derive.formula.reader import ReadError, read
from derive.formula.tree import Chain, Node
from derive.render.document import Display, Line, Paragraph, Text
from derive.sheet.documents.lexing import lex, spelled
from derive.sheet.documents.macros import Macros
from derive.sheet.documents.sources import Sources
from derive.sheet.statement import Place

_LAYOUT = re.compile(
    r"\\(?:begin|end)\{(?:equation|align|aligned|gather|gathered|split|multline|eqnarray)\*?\}"
    r"|\\(?:nonumber|notag)\b"
)
_TAG = re.compile(r"\\tag\*?\{([^{}]*)\}")
_LABEL = re.compile(r"\\label\{([^{}]*)\}")
_NESTING = r"\\begin\{\w+\*?\}|\\end\{\w+\*?\}|\\.|[{}]"
_ROW = r"\\\\(?:\[[\d.]+\w\w\])?"
_GAP = r"&&|\\q?quad\b"
_CONTINUED = re.compile(r"\s*(?:[-+=<>]|\\(?:leq?|geq?|approx|sim|equiv|to|xrightarrow)\b)")
SIGNS = {
    r"\pm": " ± ", r"\mp": " ∓ ", r"\Rightarrow": " ⇒ ", r"\implies": " ⇒ ", r"\iff": " ⇔ ",
    r"\Leftrightarrow": " ⇔ ", r"\%": "%", ":": ": ", r"\quad": " ", r"\qquad": " ", "&&": " ",
}  # fmt: skip
"""What a formula tree cannot hold is set as text between two formulas."""
_WORDS = r"\\(?:text|mbox)\{[^{}]*\}"
_WORDY = re.compile(rf"\\(?:text|mbox)\{{(?: |[^{{}}]* \}})|{_GAP}|:(?!=)")
_SIGN = "|".join(re.escape(sign) + r"(?![a-zA-Z=])" * sign[-1].isalpha() for sign in SIGNS)


@dataclass
class Typesetter:
    """`words` makes text of what \\text holds, and `names` are the symbols of several letters.

    `read` collects each formula as it was written, and `numbers` what each \\label is shown as.
    """

    lettered: Callable[[Node], Node]
    words: Callable[[str], Text]
    shown: Callable[[Chain], Line]
    names: frozenset[str]
    macros: Macros = field(default_factory=lambda: Macros(Sources()))
    read: list[tuple[Chain, Place]] = field(default_factory=list)
    numbers: dict[str, str] = field(default_factory=dict)

    def expanded(self, latex: str, place: Place) -> str:
        return spelled(self.macros.expand(lex(latex, place))).strip()

    def inline(self, latex: str, place: Place) -> Text:
        return self._running(self.expanded(latex, place), place)

    def displayed(self, latex: str, place: Place) -> Iterator[Display | Paragraph]:
        rows = _cut(_LAYOUT.sub("", self.expanded(latex, place)), _ROW)[::2]
        for formula, aside, label in _joined(map(self._numbered, rows)):
            if chain := self._read(formula, place):
                line, reason = self.shown(chain), self._mixed(aside, place)
                yield Display((Line(self._relettered(line.formula), label, reason, line.blank),))
            else:
                yield Paragraph(self._running(f"{formula} \\quad {aside}", place))

    def _numbered(self, row: str) -> tuple[str, str]:
        """A row has its own tag or, if it has a label, the next number."""
        labels, tags = _LABEL.findall(row), _TAG.findall(row)
        number = tags[0] if tags else str(len(self.numbers) + 1) * bool(labels)
        self.numbers |= dict.fromkeys(labels, number)
        return _LABEL.sub("", _TAG.sub("", row)), number

    def _read(self, latex: str, place: Place) -> Chain | None:
        try:
            chain = read(latex, self.names, latex=True)
        except ReadError:
            return None
        self.read.append((chain, place))
        return chain

    def _relettered(self, chain: Chain) -> Chain:
        return replace(chain, members=tuple(map(self.lettered, chain.members)))

    def _chain(self, latex: str, place: Place) -> Chain | None:
        chain = self._read(latex, place)
        return chain and self._relettered(chain)

    def _running(self, latex: str, place: Place) -> Text:
        if not _WORDY.search(latex) and (chain := self._chain(latex, place)):
            return (chain if chain.relations else chain.members[0],)
        return self._mixed(latex, place)

    def _mixed(self, latex: str, place: Place) -> Text:
        """Words, signs and formulas in turn."""
        pieces: list[Text] = []
        for at, part in enumerate(_cut(latex, f"{_WORDS}|{_SIGN}")):
            if at % 2:
                pieces.append((SIGNS[part],) if part in SIGNS else self._spaced(_inside(part)))
            elif not part.strip(" ,.;"):
                pieces.append((part.strip(),))
            elif chain := self._chain(part, place):
                pieces.append((chain if chain.relations else chain.members[0],))
            else:
                where = f"{place.file}:{place.line}"
                warnings.warn(f"{where}: this cannot be typeset: {part.strip()}", stacklevel=2)
                pieces.append((part,))
        text = [piece for part in pieces for piece in part if piece != ""]
        return tuple(text[text[:1] == [" "] : -1 if text[-1:] == [" "] else None])

    def _spaced(self, words: str) -> Text:
        return (" " * words.startswith(" "), *self.words(words), " " * words.endswith(" "))


def _inside(command: str) -> str:
    return command[command.index("{") + 1 : -1]


def _joined(numbered: Iterable[tuple[str, str]]) -> list[tuple[str, str, str]]:
    """Each formula, joined to the rows that continue it, with its remarks and its label."""
    rows: list[tuple[str, str, str]] = []
    for row, label in numbered:
        cells = (" ".join(_cut(cell, "&")[::2]) for cell in _cut(row, _GAP)[::2])
        for at, cell in enumerate(cell.strip() for cell in cells if cell.strip()):
            remark = at and (rows[-1][1] or re.match(rf"\(?{_WORDS}|[^=]*$|.*\\[lc]?dots", cell))
            if remark:
                formula, aside, own = rows.pop()
                rows.append((formula, aside + r"\text{; }" * bool(aside) + cell, own))
            elif rows and not at and _CONTINUED.match(cell):
                formula, aside, own = rows.pop()
                rows.append((f"{formula} {cell}", aside, own or label))
            else:
                rows.append((cell, "", "" if at else label))
    return rows


def _cut(latex: str, separator: str) -> list[str]:
    """Like `re.split` with its separators kept, but not inside braces or an environment."""
    parts, start, depth = [], 0, 0
    for found in re.finditer(f"({separator})|{_NESTING}", latex):
        if found[1] and not depth:
            parts += [latex[start : found.start()], found[1]]
            start = found.end()
        depth += found[0].startswith(("{", r"\begin")) - found[0].startswith(("}", r"\end"))
    return [*parts, latex[start:]]
