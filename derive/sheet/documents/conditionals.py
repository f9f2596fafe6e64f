"""Take the branch that TeX takes. Where that cannot be told, both are read."""

import operator
import re

from derive.sheet.documents.lexing import Lexeme, spelled
from derive.sheet.documents.meanings import NO_VALUE, TRUE, Macro, Meanings
from derive.sheet.documents.stack import Stack

UNDECIDED = "\\ifcase"
CHOOSERS = frozenset(
    {f"\\If{test}{arms}" for test in ("NoValue", "Value", "Boolean") for arms in ("TF", "T", "F")}
    | {"\\ifthenelse", "\\iftoggle", "\\ifbool", "\\@ifundefined"}
    | {"\\@ifpackageloaded", "\\@ifclassloaded"}
)
"""Conditionals whose branches are arguments."""
_VALUES = {"\\iftrue": True, "\\iffalse": False, UNDECIDED: None}
_SWITCHES = {Macro((command,)): value for command, value in _VALUES.items()}
_ORDER = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


def is_conditional(command: str, stack: Stack) -> bool:
    """Whether a command that is no macro awaits a `\\fi`. Those of etoolbox take braces instead."""
    named = command.startswith("\\if") and command != "\\iff" and command not in CHOOSERS
    return named and (command in _VALUES or not stack or stack[-1][0] != "{")


def branch(meanings: Meanings, stack: Stack, lexeme: Lexeme) -> list[Lexeme] | None:
    """Act on an `\\if`, `\\else` or `\\fi`. It stays in the text if undecided; None if unclosed."""
    command, branches = lexeme[0], meanings.branches
    if command == "\\fi":
        return [] if branches and branches.pop() else [lexeme]
    if command == "\\else":
        if not (branches and branches[-1]):
            return [lexeme]
        branches.pop()
        return [] if _skip(meanings, stack, ("\\fi",)) else None
    holds = _holds(meanings, stack, command)
    if holds is not False:
        branches.append(bool(holds))
        return [] if holds else [lexeme]
    if (end := _skip(meanings, stack, ("\\else", "\\fi"))) == "\\else":
        branches.append(True)
    return [] if end else None


def _holds(meanings: Meanings, stack: Stack, command: str) -> bool | None:
    if command in _VALUES:
        return _VALUES[command]
    if command == "\\ifmmode":
        return meanings.in_math or None
    # What the sheet does not define may yet come from a package, or from the command line.
    if command == "\\ifdefined":
        return meanings.is_own(stack.name()) or None
    if command == "\\ifx":
        one, other = sorted((stack.name(), stack.name()), key=lambda name: "undefined" in name)
        if "undefined" in other:
            return False if meanings.is_own(one) else None
        both = meanings.is_own(one) and meanings.is_own(other)
        return meanings.known[one] == meanings.known[other] if both else None
    if command in ("\\ifnum", "\\if") and stack.next_is(""):
        text, place = stack[-1]
        if (macro := meanings.known.get(text)) and (digits := "".join(macro.body)).isdigit():
            stack.pop()
            stack.append((digits + (stack.pop()[0] if stack.next_is("") else ""), place))
        if command == "\\if":  # `\if0` is the usual way to comment out a passage
            pair = stack.matched(r" *(\d)(.?)")
            return pair and pair[1] == pair[2]
        if found := stack.matched(r" *(\d{1,9}) *([<=>]) *(\d{1,9})"):
            return bool(_ORDER[found[2]](int(found[1]), int(found[3])))
    return None


def _skip(meanings: Meanings, stack: Stack, ends: tuple[str, ...]) -> str | None:
    """Pass over a branch with the conditionals nested in it, and tell what ended it."""
    depth = 0
    while stack:
        text = stack.pop()[0]
        if text in ends and not depth:
            return text
        if text == "\\newif":
            stack.name()
        macro = meanings.known.get(text)
        opens = macro in _SWITCHES if macro else is_conditional(text, stack)
        depth += opens - (text == "\\fi")
    return None


def choose(meanings: Meanings, stack: Stack, lexeme: Lexeme) -> None:
    """Leave on the stack the argument that one of `CHOOSERS` picks."""
    command, place = lexeme
    test = spelled(stack.argument()).strip()
    arms = found[0] if (found := re.search("[TF]+$", command)) else "TF"
    given = {arm: stack.argument() for arm in arms}
    yes, no = given.get("T", []), given.get("F", [])
    holds: bool | None
    if "Value" in command:
        holds = (test == NO_VALUE) == ("NoValue" in command)
    elif "Boolean" in command:
        holds = test == TRUE
    elif command == "\\@ifundefined":
        holds = False if meanings.is_own(f"\\{test}") else None
    else:
        name = re.sub(r"\\boolean\{(\w+)\}", r"\1", test)
        holds = _SWITCHES.get(meanings.known.get(f"\\if{name}", Macro(())))
    if holds is None:
        stack.push([(UNDECIDED, place), *yes, ("\\else", place), *no, ("\\fi", place)])
    else:
        stack.push(yes if holds else no)
