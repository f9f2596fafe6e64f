"""The lexemes that remain to be read, and the ways in which TeX takes arguments from them."""

import re

from derive.sheet.documents.lexing import PARAGRAPH, Lexeme, spelled

SHEET_BUDGET = 2_000_000  # lexemes moved, in all


class Stack(list[Lexeme]):
    """Last first."""

    moved = 0

    @property
    def exhausted(self) -> bool:
        return self.moved > SHEET_BUDGET

    def push(self, lexemes: list[Lexeme]) -> None:
        self.extend(reversed(lexemes))

    def next_is(self, text: str) -> bool:
        while self and self[-1][0].isspace() and "\n" not in self[-1][0]:
            self.pop()
        return bool(self) and self[-1][0].lstrip(" ").startswith(text)

    def character(self) -> list[Lexeme]:
        text, place = self.pop()
        text = text.lstrip() or " "
        if text[0] in "\\#%" or len(text) == 1:
            return [(text, place)]
        self.append((text[1:], place))
        return [(text[0], place)]

    def takes(self, token: str) -> bool:
        """Whether this character or command comes next. If so, it is consumed."""
        found = self.next_is(token) and (len(token) == 1 or self[-1][0] == token)
        return found and bool(self.character())

    def matched(self, pattern: str) -> re.Match[str] | None:
        """The start of the next run of text, which is consumed if it matches."""
        if not self.next_is("") or not (found := re.match(pattern, self[-1][0])):
            return None
        text, place = self.pop()
        if rest := text[found.end() :]:
            self.append((rest, place))
        return found

    def enclosed(self, closer: str) -> list[Lexeme]:
        """What the bracket on top holds. One that is never closed holds nothing, and stays."""
        depth = 0
        for at in range(len(self) - 2, -1, -1):
            text = self[at][0]
            if text == closer and not depth:
                inside = self[-2:at:-1]
                del self[at:]
                self.moved += len(inside)
                return inside
            depth += (text == "{") - (text == "}")
            if self.moved + len(self) - at > SHEET_BUDGET:
                break
        self.moved += len(self)
        return []

    def delimited(self, opener: str, closer: str) -> list[Lexeme] | None:
        """What lies between two characters, such as ( and ), if the first comes next."""
        if not self.takes(opener):
            return None
        inside: list[Lexeme] = []
        depth = braces = 0
        while self and self[-1][0] != PARAGRAPH:
            text, place = self.pop()
            braces += (text == "{") - (text == "}")
            for at, character in enumerate("" if braces or text[0] in "\\%" else text):
                if character == closer and not depth:
                    self.extend([(text[at + 1 :], place)] if text[at + 1 :] else [])
                    return inside + ([(text[:at], place)] if at else [])
                depth += (character == opener) - (character == closer)
            inside.append((text, place))
            self.moved += 1
        self.push([(opener, inside[0][1]), *inside] if inside else [])
        return None

    def argument(self) -> list[Lexeme]:
        if self.next_is("{"):
            return self.enclosed("}")
        return self.character() if self and self[-1][0] not in ("}", "$") else []

    def option(self) -> list[Lexeme] | None:
        return self.enclosed("]") if self.next_is("[") else None

    def name(self) -> str:
        return spelled(self.argument()).strip()

    def command(self) -> str:
        """A command's name, which may be spelled out after `\\csname`."""
        name = self.name()
        return self.spelled_command() if name == "\\csname" else name

    def spelled_command(self) -> str:
        if len(self) > 1 and self[-2][0] == "\\endcsname":
            name, _ = self.pop()[0], self.pop()
            return "\\" + name.strip()
        return "\\csname"

    def skip_past(self, text: str) -> bool:
        """Whether it was found before the end."""
        while self:
            if self.pop()[0] == text:
                return True
        return False
