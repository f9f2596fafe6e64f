"""Expand an author's macros and follow `\\input` as TeX does, within a budget."""

import re
from functools import cache
from itertools import takewhile
from pathlib import Path

from derive.formula.spellings import ACCENTS, RUNAWAY
from derive.sheet.documents import includes
from derive.sheet.documents.conditionals import CHOOSERS, UNDECIDED, branch, choose, is_conditional
from derive.sheet.documents.definitions import DEFINERS, UNEXPANDED, UNPRINTED, texts
from derive.sheet.documents.knitr import COMPUTED
from derive.sheet.documents.lexing import NOWHERE, PARAGRAPH, UNENDED, Lexeme, lex, spelled
from derive.sheet.documents.meanings import FALSE, GROUPING, TRUE, Macro, MacroParameter, Meanings
from derive.sheet.documents.packages import PACKAGES
from derive.sheet.documents.pieces import directives_in
from derive.sheet.documents.sources import Sources
from derive.sheet.documents.stack import SHEET_BUDGET, Stack
from derive.sheet.statement import Place

MOST_EXPANSIONS = 10_000
MOST_LEXEMES = 100_000  # from one use of a macro
BEGIN, END = "\\begin{document}", "\\end{document}"

_TAKES_ONE = {f"\\{name}" for name in (*ACCENTS, "frac", "sqrt")}
_LOADERS = {
    "\\usepackage": ".sty", "\\RequirePackage": ".sty", "\\documentclass": ".cls",
    "\\LoadClass": ".cls",
}  # fmt: skip
_LEFT = "\\left@group"  # follows the code that ends an author's environment


class Macros:
    """The state of TeX as it reads one sheet.

    scoped    definitions end with their group, as in TeX; under MathJax they all last
    learning  only the definitions in this text are wanted
    only      the files that `\\includeonly` names
    """

    def __init__(self, sources: Sources, provided: dict[str, Macro] | None = None) -> None:
        self.sources = sources
        self.meanings = Meanings(_packages() if provided is None else provided)
        self.path = includes.SearchPath(sources.home)
        self.spent = 0
        self.loaded: set[Path] = set()
        self.scoped = False
        self.learning = False
        self.only: set[str] | None = None

    def expand(self, lexemes: list[Lexeme]) -> list[Lexeme]:
        """The lexemes with definitions taken out, macros replaced and files put in."""
        stack = Stack(reversed(lexemes))
        stack.moved = self.spent
        known = self.meanings.known
        out: list[Lexeme] = []
        # One use of a macro lasts until the stack is back at its floor.
        floor, start, expansions, allowance, used = len(stack), 0, 0, 0, ""
        while stack:
            nested = len(stack) > floor
            lexeme = text, place = stack.pop()
            macro = known.get(text)
            if self.scoped and (text in GROUPING or text[0] in "\\\n" or "&" in text):
                self.keep_scope(lexeme, stack, macro)
            if text[0] != "\\":
                out.append(lexeme)
            elif macro:
                if not nested:
                    start, expansions, used = len(out), 0, text
                    allowance = min(stack.moved + MOST_LEXEMES, SHEET_BUDGET)
                expansions += 1
                body = _substituted(macro, stack, place)
                floor = min(floor, len(stack)) if nested else len(stack)
                if expansions > MOST_EXPANSIONS or stack.moved > allowance + len(lexemes):
                    self.sources.miss(place, f"{used} was not expanded: {RUNAWAY[1]}")
                    known[used] = Macro((RUNAWAY[0],))
                    stack[floor:], out[start:] = [], [(RUNAWAY[0], place)]
                elif out and (out[-1][0] in _TAKES_ONE or out[-1][0][-1] in "_^"):
                    stack.push([("{", place), *body, ("}", place)] if body else [])
                else:
                    stack.push(body)
            else:
                before = stack.moved
                out += self.obey(lexeme, stack)
                allowance = min(allowance + stack.moved - before, SHEET_BUDGET)
        self.spent = stack.moved
        return out

    def keep_scope(self, lexeme: Lexeme, stack: Stack, macro: Macro | None) -> None:
        text, place = lexeme
        if text in GROUPING:
            self.meanings.meet(text, doubled=bool(stack) and stack[-1][0] == "$")
        elif text == "\\\\" or (text[0] not in "\\%" and "&" in text):
            self.meanings.end_cell()
        elif text == PARAGRAPH:
            self.meanings.end_paragraph()
        elif text.startswith("\\begin{") and text != BEGIN:
            self.meanings.open(text[6:])
        elif text.startswith("\\end{") and macro:
            stack.push([(_LEFT, place), (text[4:], place)])
        elif text.startswith("\\end{"):
            self.meanings.close(text[4:])

    def obey(self, lexeme: Lexeme, stack: Stack) -> list[Lexeme]:
        """Carry out a command that is no macro, and give what it prints."""
        command, place = lexeme
        if command in DEFINERS:
            DEFINERS[command](self.meanings, stack, command)
            self.meanings.globally = False
        elif command == "\\global":
            self.meanings.globally = bool(stack.next_is("\\")) and (
                stack[-1][0] in DEFINERS or stack[-1][0] in self.meanings.known
            )
        elif is_conditional(command, stack) or command in ("\\else", "\\fi"):
            if (kept := branch(self.meanings, stack, lexeme)) is not None:
                return kept
            self.miss(place, f"the rest of the file was not read: {command} has no \\fi")
        elif command == "\\unless" and stack:
            stack[-1] = UNDECIDED, place
        elif command in CHOOSERS:
            choose(self.meanings, stack, lexeme)
        elif command[1:] in includes.INCLUDERS:
            return self.included(stack, command[1:], place)
        elif command[1:] in includes.UNFOLLOWED:
            self.miss(place, f"what {command} includes was not read")
        elif command in _LOADERS:
            stack.option()
            for name in stack.name().split(","):
                self.load(name.strip(), (_LOADERS[command],))
        elif command == "\\includeonly":
            self.only = {name.strip() for name in stack.name().split(",")}
        elif command == _LEFT:
            self.meanings.close(spelled(stack[-1:]))
            del stack[-1:]
        elif command == UNPRINTED and stack:
            end = stack.pop()[0]
            self.meanings.close(end[4:])
            if not stack.skip_past(end):
                self.miss(place, f"the rest of the file was not read: {end} is missing")
        elif command == UNEXPANDED:
            self.miss(place, "a formula was not read: its macro has delimited parameters")
        elif command == "\\csname" and (name := stack.spelled_command()) != command:
            stack.append((name, place))
        elif command == "\\only":
            return _on_some_slides(lexeme, stack)
        elif command == UNENDED:
            self.miss(place, "the rest of the file was not read: this code is never closed")
        elif command == "\\endinput":  # TeX finishes the line
            line = takewhile(lambda each: each[1] is place, reversed(stack))
            stack[:] = [each for each in line if each[0] != command][::-1]
        elif command == END or (command == BEGIN and self.learning):
            stack.clear()
            return [(END, place)]
        else:
            return [lexeme]
        return []

    def miss(self, place: Place, what: str) -> None:
        if place.file:  # settings and packages are only searched for definitions
            self.sources.miss(place, what)

    def file_name(self, stack: Stack) -> str:
        if not stack.next_is("{") and (bare := stack.matched(r' *("[^"]*"|[^\s\\]+)')):
            return bare[1].strip('"')
        parts = list(texts(stack.argument()))
        for _ in range(5):
            macros = ((part, self.meanings.known.get(part)) for part in parts[:1000])
            parts = [text for part, macro in macros for text in (macro.body if macro else (part,))]
        return re.sub(r'["{}]', "", "".join(parts)).strip()

    def included(self, stack: Stack, command: str, place: Place) -> list[Lexeme]:
        stack.takes("*")
        stack.option()
        in_two = command in includes.FROM_THE_TOP | includes.FROM_HERE
        folder = self.file_name(stack) if in_two else ""
        written = self.file_name(stack)
        inner, name = self.path.entered(command, folder, written)
        folders = inner.within(self.path)
        if command in includes.CHILDREN:
            folders = self.sources.beside
        elif self.path.top and (more := self.meanings.known.get("\\input@path")):
            folders += tuple(self.path.top / each for each in more.body if each not in "{} ")
        path = self.sources.find(name, includes.SUFFIXES, folders)
        if command in includes.OPTIONAL:
            yes, no = stack.argument(), stack.argument()
            if not any((folder / name).is_file() for folder in folders) and not path:
                stack.push(no)
                return []
            if command == "IfFileExists":
                stack.push(yes)
                return []
            if yes:  # it comes before the file
                inputs = [(text, place) for text in ("\\input", "{", name, "}")]
                stack.push(yes + inputs)
                return []
        if command == "include" and self.only is not None and name not in self.only:
            self.sources.note(place, f"{name} is left out by \\includeonly")
        elif path:
            return self.read(path, inner, command in includes.SUBFILES, stack)
        elif command == "child@" and not name:
            self.miss(place, COMPUTED)
        elif name not in includes.INSTALLED:
            whole = f"{folder.rstrip('/')}/{written}" if folder else written
            self.miss(place, f"{whole} was not read: no such .tex file")
        return []

    def read(
        self, path: Path, inner: includes.SearchPath, subfile: bool, stack: Stack
    ) -> list[Lexeme]:
        if not self.learning:
            self.sources.included.add(path.resolve())
        elif self.sources.is_open(path):  # the sheet is itself part of this preamble
            return []
        outer, self.path, self.spent = self.path, inner, stack.moved
        with self.sources.inside(path) as text:
            lexemes = lex(text, Place(str(path), None, 1))
            # A whole document within another is a group, and its end is only its own.
            whole = BEGIN in texts(lexemes)
            if subfile and whole:
                del lexemes[: texts(lexemes).index(BEGIN)]
            if subfile or whole:
                self.meanings.open(BEGIN)
            printed = self.expand(lexemes)
            if subfile or whole:
                self.meanings.close(BEGIN)
        self.path, stack.moved = outer, self.spent
        if texts(printed[-1:]) == (END,):
            if whole and not self.learning:
                return printed[:-1]
            stack.clear()
        return printed

    def load(self, name: str, suffixes: tuple[str, ...], folders: tuple[Path, ...] = ()) -> None:
        """Learn the definitions in a file, if it is here and has not been loaded."""
        path = self.sources.find(name, suffixes, folders or self.path.folders)
        if path and path.resolve() not in self.loaded and not self.sources.is_open(path):
            self.loaded.add(path.resolve())
            with self.sources.inside(path) as text:
                self.learn(text, Place(str(path), None, 1) if ".tex" in suffixes else NOWHERE)

    def learn(self, text: str, place: Place = NOWHERE) -> None:
        before, self.learning = self.learning, True
        depth = len(self.meanings.branches)
        for comment, here in self.expand(lex(text, place)):
            for directive in directives_in(comment, here) if comment[0] == "%" else ():
                self.sources.waives(directive)
        del self.meanings.branches[depth:]
        self.learning = before


def _on_some_slides(only: Lexeme, stack: Stack) -> list[Lexeme]:
    """beamer's `\\only<2>{...}` opens no group, so a definition in it holds on some slides."""
    ahead = texts(stack[-3:])
    if len(ahead) < 3 or ahead[1] != "{" or ahead[0] not in DEFINERS:
        return [only]
    stack.pop()
    stack.push([(UNDECIDED, only[1]), *stack.argument(), ("\\fi", only[1])])
    return []


def _given(parameter: MacroParameter, stack: Stack, place: Place) -> list[Lexeme]:
    given: list[Lexeme] | None
    match parameter.kind:
        case "m":
            given = stack.argument()
        case "o":
            given = stack.option()
        case "g":
            given = stack.argument() if stack.next_is("{") else None
        case "d":
            given = stack.delimited(*parameter.marks)
        case _:
            given = [(TRUE if stack.takes(parameter.marks) else FALSE, place)]
    return [(text, place) for text in parameter.default] if given is None else given


def _substituted(macro: Macro, stack: Stack, place: Place) -> list[Lexeme]:
    """The body around its arguments. They keep their own lines; it takes the line of the use."""
    arguments = {
        f"#{number}": _given(parameter, stack, place)
        for number, parameter in enumerate(macro.parameters, 1)
    }
    body: list[Lexeme] = []
    for text in macro.body:
        if len(body) > SHEET_BUDGET:
            break
        argument = arguments.get(text, [(text[1:] if text[:2] == "##" else text, place)])
        body += argument
        place = argument[-1][1] if argument else place
    stack.moved += len(body) + sum(len(text) for text, _ in body) // 2
    return body


@cache
def _packages() -> dict[str, Macro]:
    macros = Macros(Sources(), {})
    macros.learn(PACKAGES)
    return macros.meanings.known
