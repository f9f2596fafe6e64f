"""The commands that define macros. A new one is a row in `DEFINERS`."""

import re
from collections.abc import Callable

from derive.formula.spellings import ACCENTS
from derive.sheet.documents.lexing import NOWHERE, Lexeme, lex, spelled
from derive.sheet.documents.meanings import NO_VALUE, Macro, MacroParameter, Meanings
from derive.sheet.documents.stack import Stack

COLUMN = "\\column@"
"""Before its letter, the name under which a column type is kept."""
UNEXPANDED = "\\unexpanded@"
"""Stands for a macro that prints a formula, and whose parameters are not understood."""
UNPRINTED = "\\unprinted@"
"""Stands for the start of an environment whose text is not printed, or is printed verbatim."""

# Restyling these does not change what they mean.
_KEPT = re.compile(
    r"\\(?:(?:sub)*section|chapter|paragraph|item|frac|sqrt|left|right|sum|label|tag|input|[][()]"
    r"|(?:begin|end)\{(?:equation|align|eqnarray|document|.?matrix|frame)\*?\})"
)
_TYPESETTING = re.compile(r"@|\\(?:if|mathpalette|mathchoice|[hv]box|savestack|stack(?:on|ins))")
_PARAMETER = re.compile(
    r"[\s+!]*(?:(?P<kind>[mosgOG])|(?P<marked>t(?:\\[A-Za-z]+|\S)|[dDrR]\S\S))"
    r"(?:\{(?P<default>[^{}]*)\})?\s*"
)


def texts(lexemes: list[Lexeme]) -> tuple[str, ...]:
    return tuple(text for text, _ in lexemes)


def _define(
    meanings: Meanings,
    name: str,
    body: list[Lexeme],
    parameters: tuple[MacroParameter, ...] | None = (),
) -> None:
    """With parameters that are not understood, the name is left without a meaning."""
    if parameters is None and "=" in spelled(body) and {"$", "\\[", "\\("} & set(texts(body)):
        body, parameters = [(UNEXPANDED, NOWHERE)], ()
    drawn = name[1:] in ACCENTS and _TYPESETTING.search(spelled(body))
    if not drawn and not _KEPT.fullmatch(name):
        meanings.assign(name, None if parameters is None else Macro(texts(body), parameters))


def _counted(stack: Stack) -> tuple[MacroParameter, ...]:
    """LaTeX's `[2][default]`."""
    count = spelled(stack.option() or []).strip()
    if count not in set("123456789"):
        return ()
    default = stack.option()
    first = MacroParameter() if default is None else MacroParameter("o", default=texts(default))
    return (first, *[MacroParameter()] * (int(count) - 1))


def _signature(signature: str) -> tuple[MacroParameter, ...] | None:
    """xparse's `s O{default} m`."""
    if _PARAMETER.sub("", signature):
        return None
    parameters = []
    for found in _PARAMETER.finditer(signature):
        spelling = found["kind"] or found["marked"]
        kind, marks = ("t", "*") if spelling == "s" else (spelling[0].lower(), spelling[1:])
        default = (NO_VALUE,) if found["default"] is None else texts(lex(found["default"], NOWHERE))
        parameters.append(MacroParameter(kind.replace("r", "d"), marks, default))
    return tuple(parameters)


def _command(meanings: Meanings, stack: Stack, command: str) -> None:
    stack.takes("*")
    name = stack.command()
    parameters = _signature(stack.name()) if "Document" in command else _counted(stack)
    body = stack.argument()
    if command.lower().endswith("environment"):
        if spelled(body).strip() in ("\\comment", "\\verbatim"):
            _unprinted(meanings, name)
            stack.argument()
        else:
            _define(meanings, f"\\begin{{{name}}}", body, parameters)
            _define(meanings, f"\\end{{{name}}}", stack.argument())
    elif "provide" not in command.lower() or not meanings.is_own(name):
        _define(meanings, name, body, parameters)


def _environ(meanings: Meanings, stack: Stack, _: str) -> None:
    name, parameters, body = stack.name(), _counted(stack), stack.argument()
    if "\\BODY" not in texts(body):
        _unprinted(meanings, name)
        return
    at = texts(body).index("\\BODY")
    _define(meanings, f"\\begin{{{name}}}", body[:at], parameters)
    _define(meanings, f"\\end{{{name}}}", body[at + 1 :])


def _unprinted(meanings: Meanings, name: str) -> None:
    meanings.assign(f"\\begin{{{name}}}", Macro((UNPRINTED, f"\\end{{{name}}}")))


def _def(meanings: Meanings, stack: Stack, command: str) -> None:
    name, pattern = "\\" * command.startswith("\\cs") + stack.command(), ""
    while stack and not stack.next_is("{") and len(pattern) < 100:
        pattern += spelled(stack[-1:])
        del stack[-1:]
    body = stack.argument()
    meanings.globally |= command in ("\\gdef", "\\xdef")
    if command in ("\\edef", "\\xdef"):
        body = _as_now(meanings, body, stack)
    plain = re.fullmatch(r"(#\d){0,9}", pattern)
    _define(meanings, name, body, (MacroParameter(),) * pattern.count("#") if plain else None)


def _as_now(meanings: Meanings, body: list[Lexeme], stack: Stack, depth: int = 10) -> list[Lexeme]:
    """With each macro that takes no argument replaced by its present meaning."""
    now = []
    for text, place in body:
        macro = meanings.known.get(text)
        stack.moved += 1
        if macro and not macro.parameters and depth and not stack.exhausted:
            now += _as_now(meanings, [(each, place) for each in macro.body], stack, depth - 1)
        else:
            now.append((text, place))
    return now


def _let(meanings: Meanings, stack: Stack, _: str) -> None:
    name = stack.command()
    stack.takes("=")
    meaning = stack.command()
    if meaning in ("\\relax", "\\undefined", "\\@undefined"):
        meanings.assign(name, meanings.provided.get(name))
    elif not _KEPT.fullmatch(name):
        # With a space after it a command keeps its present meaning, whatever is defined later.
        kept = meaning if meaning in ("\\iftrue", "\\iffalse") else meaning + " "
        meanings.assign(name, meanings.known.get(meaning, Macro((kept,))))


def _operator(meanings: Meanings, stack: Stack, _: str) -> None:
    stack.takes("*")
    name = stack.name()
    meanings.assign(name, Macro(("\\operatorname", "{", *texts(stack.argument()), "}")))


def _delimiters(meanings: Meanings, stack: Stack, _: str) -> None:
    name, left, right = stack.name(), stack.argument(), stack.argument()
    parameters = MacroParameter("t", "*"), MacroParameter("o"), MacroParameter()
    meanings.assign(name, Macro((*texts(left), "#3", *texts(right)), parameters))


def _column(meanings: Meanings, stack: Stack, _: str) -> None:
    name = stack.name()
    stack.option()
    body = stack.argument()
    meanings.assign(COLUMN + name, Macro(texts(body)))


def _newif(meanings: Meanings, stack: Stack, command: str) -> None:
    """A switch, which starts false. Those of ifthen and etoolbox are kept in the same way."""
    name = stack.name().removeprefix("\\if")
    meanings.assign(f"\\if{name}", Macro(("\\iffalse",)))
    for value in ("true", "false"):
        meanings.assign(f"\\{name}{value}", Macro(("\\let", f"\\if{name}", f"\\if{value}")))


def _switch(meanings: Meanings, stack: Stack, command: str) -> None:
    name = stack.name()
    value = stack.name().lower() if command.startswith("\\set") else command
    meanings.assign(f"\\if{name}", Macro(("\\iftrue" if value.endswith("true") else "\\iffalse",)))


DEFINERS: dict[str, Callable[[Meanings, Stack, str], None]] = {
    f"\\{name}": definer
    for names, definer in {
        "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd": _command,
        "NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand": _command,
        "ProvideDocumentCommand NewDocumentEnvironment RenewDocumentEnvironment": _command,
        "newenvironment renewenvironment": _command,
        "NewEnviron RenewEnviron": _environ,
        "def gdef edef xdef csdef": _def,
        "let NewCommandCopy RenewCommandCopy": _let,
        "newcolumntype": _column,
        "DeclareMathOperator": _operator,
        "DeclarePairedDelimiter": _delimiters,
        "newif newboolean newbool newtoggle": _newif,
        "setboolean setbool settoggle booltrue boolfalse toggletrue togglefalse": _switch,
        "excludecomment excludeversion lstnewenvironment DefineVerbatimEnvironment": (
            lambda meanings, stack, _: _unprinted(meanings, stack.name())
        ),
        "includecomment includeversion": (
            lambda meanings, stack, _: meanings.assign(f"\\begin{{{stack.name()}}}", None)
        ),
    }.items()
    for name in names.split()
}
