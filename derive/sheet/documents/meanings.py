"""What each macro means at one point of a document. A definition ends with its group."""

import re
from dataclasses import dataclass, field

from derive.formula.spellings import ALIGNMENTS

NO_VALUE, TRUE, FALSE = "\\NoValue", "\\BooleanTrue", "\\BooleanFalse"
_OPENERS = {
    "}": "{", "\\egroup": "{", "\\endgroup": "\\begingroup", "\\)": "\\(", "\\]": "\\[",
}  # fmt: skip
GROUPING = frozenset({*_OPENERS, *_OPENERS.values(), "\\bgroup", "$"})
_CELLS = re.compile("tabular|longtable|array|align|gather|matrix|cases")
_NEAREST = 10  # groups that a closer may end, where their own closers are missing


@dataclass(frozen=True, slots=True)
class MacroParameter:
    """`kind` is xparse's: m mandatory, o in brackets, g in braces, d delimited, t a token."""

    kind: str = "m"
    marks: str = ""
    default: tuple[str, ...] = (NO_VALUE,)


@dataclass(frozen=True, slots=True)
class Macro:
    body: tuple[str, ...]
    parameters: tuple[MacroParameter, ...] = ()


@dataclass(slots=True)
class _Group:
    opener: str
    outer: dict[str, Macro | None] = field(default_factory=dict)


@dataclass
class Meanings:
    """The macros in force.

    provided   those of common packages, which an author's own definitions replace
    keepers    for each name, the groups that have kept an outer meaning of it
    branches   for each open conditional, whether it is known which branch TeX takes
    globally   the next definition outlasts its group
    """

    provided: dict[str, Macro]
    known: dict[str, Macro] = field(init=False)
    groups: list[_Group] = field(default_factory=list)
    keepers: dict[str, list[_Group]] = field(default_factory=dict)
    branches: list[bool] = field(default_factory=list)
    globally: bool = False

    def __post_init__(self) -> None:
        self.known = dict(self.provided)

    def is_own(self, name: str) -> bool:
        return name in self.known and self.known[name] is not self.provided.get(name)

    def assign(self, name: str, macro: Macro | None) -> None:
        if not all(self.branches[-_NEAREST:]) and self.is_own(name) and self.known[name] != macro:
            macro = Macro((name + " ",))  # with one of two meanings, it is read with neither
        if self.globally:
            for group in self.keepers.pop(name, ()):
                group.outer.pop(name, None)
        elif self.groups and name not in self.groups[-1].outer:
            self.groups[-1].outer[name] = self.known.get(name)
            self.keepers.setdefault(name, []).append(self.groups[-1])
        self._set(name, macro)

    def _set(self, name: str, macro: Macro | None) -> None:
        if macro:
            self.known[name] = macro
        else:
            self.known.pop(name, None)

    def open(self, opener: str) -> None:
        self.groups.append(_Group(opener))

    def close(self, opener: str) -> None:
        for depth in range(1, min(len(self.groups), _NEAREST) + 1):
            if self.groups[-depth].opener == opener:
                for _ in range(depth):
                    for name, macro in self.groups.pop().outer.items():
                        self._set(name, macro)
                return

    def meet(self, text: str, doubled: bool) -> None:
        """Open or close a group at one of `GROUPING`. A `doubled` dollar has another after it."""
        innermost = self.groups[-1].opener if self.groups else ""
        if text in _OPENERS:
            self.close(_OPENERS[text])
        elif text != "$":
            self.open("{" if text == "\\bgroup" else text)
        elif innermost == "$":
            self.close("$")
        elif innermost == "$$":  # the first of the two that close, or the second that opens
            if doubled:
                self.groups[-1].opener = "$"
        else:
            self.open("$$" if doubled else "$")

    @property
    def in_math(self) -> bool:
        """Whether that is sure. Within braces, a command such as `\\text` may have left it."""
        opener = self.groups[-1].opener if self.groups else ""
        return opener in ("$", "$$", "\\(", "\\[") or opener.strip("{*}") in ALIGNMENTS

    def end_cell(self) -> None:
        """Each cell of a table or an alignment is a group."""
        if (
            self.groups
            and self.groups[-1].outer
            and _CELLS.search(opener := self.groups[-1].opener)
        ):
            self.close(opener)
            self.open(opener)

    def end_paragraph(self) -> None:
        """A stray dollar opened no group."""
        if self.groups and self.groups[-1].opener in ("$", "$$"):
            self.groups.pop()
