"""One clause of a criterion as a tree, with each name in it kept whole.

In notes, `age_sq` is a square and `sin` is s_i n. In a criterion they are a column and a function.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.reader import ReadError, read
from derive.formula.spellings import EXTREMA, GREEK, OPERATORS
from derive.formula.tokens import LATIN, is_latex
from derive.formula.tree import Chain, Node, Symbol
from derive.model.indices import split_subscript
from derive.model.model import ModelError

FUNCTIONS = {
    **{name: name for name in ("sin", "cos", "tan", "tanh", "sinh", "cosh", "lag", "diff")},
    **dict.fromkeys(("atan", "arctan"), "arctan"),
    **dict.fromkeys(("Phi", "Φ", "pnorm"), "Φ"),
    **dict.fromkeys(("phi", "varphi", "φ", "ϕ", "dnorm"), "φ"),
    **dict.fromkeys(("Lambda", "Λ", "logistic", "expit", "plogis"), "Λ"),
    **dict.fromkeys(("Gamma", "Γ"), "Γ"),
    **dict.fromkeys(("lgamma", "gammaln"), "lgamma"),
}
"""By spelling, the functions that the formula reader does not know."""
_READ = {"sum", "sqrt", "abs", "log", "ln", "exp", "mean", "sign", "max", "prod", "I", "cov", "Cov"}
_READ |= set(EXTREMA)
_CARRIER = "Cov"
"""An operator of two arguments, whose first takes another function's number through the reader."""
_CARRIED = {f"00{place}": name for place, name in enumerate(FUNCTIONS.values())}

_PIECE = re.compile(
    rf"""`[^`]*`|\\(?:text\w*|mathrm|mathit|mbox)\{{[^}}]*\}}|_\{{[^}}]*\}}
    |(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)
    |\\?(?P<function>{"|".join(FUNCTIONS)})\s*(?P<bracket>(?:\\left|\\[bB]igl?)?\s*[(\[])
    |\\[A-Za-z]+|(?P<name>[{LATIN}][{LATIN}\d]*(?:[_.][{LATIN}\d]+)*)(?P<call>\()?""",
    re.VERBOSE,
)
_OPERAND = re.compile(r"\s*(?:[(\[A-Za-z]|\\(?:left|frac|exp|log|ln))")
_ROW = re.compile(r"(?<=.)_[it]$|(?<=\d)[it]$")


def same_name(text: str) -> str:
    """What beta_0, \\beta_{0} and β0 have in common."""
    plain = re.sub(r"[\\{}$`_^\s]", "", re.sub(r"^\\hat\b|_hat$", "", text.replace("²", "2")))
    word, number = re.fullmatch(r"(.*?)(\d*)", plain).groups()  # type: ignore[union-attr]
    return GREEK.get(word, word) + number


def name_of(symbol: Symbol) -> str:
    """Without its row: x_{1i} is the column x1, and ŷ_i is hat(y)."""
    labels, row = split_subscript(symbol)
    name = symbol.name + "".join(tag if isinstance(tag, str) else name_of(tag) for tag in labels)
    name += symbol.mark
    for accent in symbol.accents if row else ():
        name = f"{accent}({name})"
    return name


def letter_of(name: str, greek: bool = False) -> Symbol:
    """A name as it is printed: x1 with a subscript, and `beta1` as β₁ if it may be Greek."""
    word, number = re.fullmatch(r"(.*?)(\d*)", same_name(name) if greek else name).groups()  # type: ignore[union-attr]
    return Symbol(word, (number,) * bool(number)) if len(word) == 1 else Symbol(name)


def read_clause(text: str, own: Iterable[str], whole: str) -> Chain:
    """`own` are the names of the unknowns and the constants, and `whole` is the criterion."""
    latex, own = is_latex(whole), list(own)
    keys = set(map(same_name, own))
    present = {same_name(found["name"] or "") for found in _PIECE.finditer(whole)}
    # In a - bx, the b is a factor if it stands nowhere alone.
    unseen = [name for name in own if name and same_name(name) not in present]

    def quoted(name: str) -> str:
        return rf"\text{{{name}}}" if latex else f"`{name}`"

    def respelled(found: re.Match[str]) -> str:
        if found["function"] and same_name(found["function"]) not in keys:
            return f" {_CARRIER}{found['bracket']}00{list(FUNCTIONS).index(found['function'])} ,"
        if found["number"]:  # In notes 5e2 may be five times the second residual.
            return re.sub(r"\.?[eE](?=\d)", "e+", found[0])
        if not (name := found["name"]):
            return quoted(found[0][1:-1]) if found[0][0] == "`" else found[0]
        stem, call = _ROW.sub("", name), found["call"] or ""
        if (
            latex
            and name in OPERATORS
            and name in keys
            and _OPERAND.match(found.string, found.end("name"))
        ):
            return rf"{name} \cdot {call}"  # and not an expectation or a variance
        if latex:
            word = re.match(f"[{LATIN}]*", name)[0]  # type: ignore[index]
            kept = word not in _READ and (len(word) > 2 or (word[1:] and same_name(word) in keys))
            return quoted(word) + name.removeprefix(word) + call if kept else found[0]
        if same_name(stem) not in keys:
            if (stem if stem == "sum" else name) in _READ - {"I"}:
                return found[0]
            if len(stem) == 1 or re.fullmatch("[A-Za-z]_?bar", name):
                return found[0]
            for factor in (factor for factor in unseen if stem.startswith(factor)):
                return _PIECE.sub(respelled, f"{factor}*{name.removeprefix(factor)}") + call
            if call:
                raise ModelError(
                    f"{name} is not a known function; write it out, or {name}*( for a product"
                )
        return f"`{stem}`{'_' + name[-1] if stem != name else ''}{call}"

    spelled = _PIECE.sub(respelled, re.sub(r"(?<=\w)\[([it](?: ?[-+] ?\d+)?)\]", r"_{\1}", text))
    try:
        chain = read(spelled, latex=latex)
    except ReadError as error:
        raise ModelError(f"{error}, in {text}") from None
    for part in t.walk(chain):
        if cause := _doubt(part, spelled):
            raise ModelError(f"{cause}: {to_plain(with_calls(part))}")
    return Chain(tuple(map(with_calls, chain.members)), chain.relations)


def _doubt(node: Node, text: str) -> str:
    """What people read in more than one way."""
    match node:
        case t.Power(t.Power()):
            return "brackets must show which power comes first"
        case t.Call("log", (t.Product() as body,)) if body.span[1] == node.span[1]:
            return "brackets must show how much is inside the log"
        case t.Product(factors):
            for first, second in pairwise(factors):
                signed = re.search(r"[*·×⋅]|\\cdot|\\times", text[first.span[1] : second.span[0]])
                slashed = isinstance(first, t.Ratio) and first.slash
                if slashed and not (signed or isinstance(second, t.Sum)):
                    return "brackets must show how much this divides by"
    return ""


def with_calls(node: Node) -> Node:
    """And with powers, where notes might mean a label by x^b."""
    match node:
        case t.Call(name, (t.Number(place), *rest)) if name == _CARRIER and place in _CARRIED:
            return t.Call(_CARRIED[place], tuple(map(with_calls, rest)))
        case Symbol(mark=mark) if mark not in ("", "*", "(i)"):
            exponent = read(mark).members[0] if len(mark) < 3 or "(" in mark else Symbol(mark)
            return t.Power(replace(node, mark=""), exponent)
    return t.map_children(node, with_calls)
