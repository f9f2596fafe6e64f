"""The child documents that a knitr chunk names. No R is run, so a computed name is not known."""

import re

_STRING = r"""(?:"[^"\n]*"|'[^'\n]*')"""
_STRINGS = rf"(?:{_STRING}|c\(\s*(?:{_STRING}[\s,]*)+\))"
_AS_R = re.compile(
    rf"(?<![\w.-])child\s*(?:=|: *!expr)\s*(?:({_STRINGS}|NULL)(?=\s*(?:[,}}]|$)))?", re.M
)
_AS_YAML = re.compile(r"^ *child:(?! *!expr)((?:.*)(?:\n *- .*)*)", re.MULTILINE)
_CALL = re.compile(rf"^[^#\n]*?\bknit_child\(\s*(?:input *= *)?(?:({_STRING})\s*[,)])?", re.M)
_NOT_RUN = re.compile(r"(?<![\w.])eval\s*[=:]\s*(?:F|FALSE|false)\b")
COMPUTED = "a child document was not read: its name is computed by R"


def children(header: str, code: str) -> list[str | None]:
    """Their names in order, with None for one that is computed."""
    options = "\n".join([header, *re.findall(r"(?m)^[ \t]*#\| ?(.*)", code)])
    if _NOT_RUN.search(options):
        return []
    names: list[str | None] = []
    for found in (*_AS_R.finditer(options), *_CALL.finditer(code)):
        names += [name[1:-1] for name in re.findall(_STRING, found[1])] if found[1] else [None]
    for listed in _AS_YAML.findall(options):
        items = re.split(r"[][,]|\n *- ", listed.partition(" #")[0])
        names += filter(None, (item.strip(" \"'") for item in items))
    return names
