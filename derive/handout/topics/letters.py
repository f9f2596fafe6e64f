"""A topic is written and proved in Wooldridge's letters, with TSS, ESS and RSS, and printed in any.

No two symbols get one spelling, so what was proved stays true.
"""

import re
from dataclasses import dataclass, field, replace

from derive.formula import tree as t
from derive.formula.latex import greek_command
from derive.formula.tree import Node, Symbol
from derive.handout.topics.markup import LessonError
from derive.model.lettering import LAST, ONE, TWO, Lettering
from derive.model.naming import letter
from derive.model.notation import Notation
from derive.model.specification import read_model

SPARE = "ζηξφψωκλντ"
K = Symbol("k")
VARIANCE = t.Power(Symbol("σ", accents=("hat",)), TWO)


def notation_of(stated: Lettering, own_letters: bool) -> Notation:
    """That of a model's own equation, as far as its letters can be extended to other models."""
    notation = replace(stated.notation, error=stated.error, residual=stated.residual)
    if not (own_letters and stated.regressors):
        return notation
    label = "".join(map(str, stated.parameters[1].subscript))
    response, regressor = (Symbol(s.name) for s in (stated.response, stated.regressors[0]))
    return replace(
        notation,
        response=response if response.name in ("y", "Y") else notation.response,
        regressor=regressor if regressor.name in ("x", "X") else notation.regressor,
        intercept=stated.parameters[0],
        intercept_estimate=stated.estimates[0],
        slope=replace(stated.parameters[1], subscript=()),
        slope_estimate=replace(stated.estimates[1], subscript=()),
        first_slope=int(label) if label.isdecimal() else 1,
        number_lone_slope=bool(label),
    )


@dataclass
class Letters:
    notation: Notation
    source: str
    meanings: dict[Node, Node] = field(default_factory=dict)
    spares: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._lettering = letter(read_model("y ~ x1 + ... + xk"), self.notation, real_names=False)
        several = re.search(r"\\beta_\{?[2-9jk]", self.source)
        self._numbered = bool(several) or self.notation.number_lone_slope
        nodes = (value for value in vars(self.notation).values() if isinstance(value, Node))
        self._taken = {s.name for node in nodes for s in t.walk(node) if isinstance(s, Symbol)}

    def __call__(self, node: Node) -> Node:
        fewer = self.notation.count_includes_intercept
        match node:
            case _ if node == VARIANCE:
                return self.notation.variance_estimate
            case t.Add((*first, t.Minus(count), t.Minus(one))) if fewer and (count, one) == (
                K,
                ONE,
            ):
                return t.Add((*map(self, first), t.Minus(self.notation.count)))
            case _ if node == K:
                return self._lettering.slopes_and(0)
            case Symbol():
                spelled = self._symbol(node)
                if self.meanings.setdefault(spelled, node) != node:
                    raise LessonError(f"these letters would give {spelled.name} two meanings")
                return spelled
        return t.map_children(node, self)

    def _symbol(self, symbol: Symbol) -> Symbol:
        notation, tags, hat = self.notation, symbol.subscript, symbol.accents == ("hat",)
        usual: Symbol | None = None
        match symbol.name:
            case "β" if tags == ("0",):
                usual, tags = notation.intercept_estimate if hat else notation.intercept, ()
            case "β":
                usual = notation.slope_estimate if hat else notation.slope
                tags = self._labelled(tags) if self._numbered else ()
            case "u":
                usual = notation.residual if hat else notation.error
            case "y":
                usual, hat = notation.response, False
            case "x":
                usual, hat = notation.regressor, False
                if tags[:1] == ("i",) and tags[1:] and not {"t", "s", ","} & {*tags}:
                    labelled = Symbol("", self._labelled(tags[1:]))
                    tags = self._lettering.in_row(labelled).subscript
                else:
                    tags = self._labelled(tags)
            case "TSS" | "ESS" | "RSS":
                sums = {"TSS": notation.total_sum, "ESS": notation.explained_sum}
                usual = sums.get(symbol.name, notation.residual_sum) or Symbol(symbol.name)
                tags = (",", *tags) if tags and usual.subscript else tags
            case "S" | "R":
                tags = self._labelled(tags)
        if usual is None:
            return replace(symbol, name=self._spare(symbol.name), subscript=self._named(tags))
        accents = usual.accents if hat else (*usual.accents, *symbol.accents)
        return replace(symbol, name=usual.name, subscript=usual.subscript + tags, accents=accents)

    def _labelled(self, tags: tuple[str | Symbol, ...]) -> tuple[str | Symbol, ...]:
        """With the regressors numbered from the notation's first."""
        if tags == ("k",):
            return self._lettering.label(LAST)
        shift = self.notation.first_slope - 1
        return tuple(
            re.sub("[1-8]", lambda digit: str(int(digit[0]) + shift), tag)
            if isinstance(tag, str)
            else tag
            for tag in tags
        )

    def _named(self, tags: tuple[str | Symbol, ...]) -> tuple[str | Symbol, ...]:
        """The x of S_xx, and the v of σ_v, follow their variables."""
        return tuple(
            self._symbol(Symbol(tag)).name if tag in ("x", "y", "u", "v", "w") else tag
            for tag in tags
        )

    def _spare(self, name: str) -> str:
        """A topic's own letter gives way where the notation has a use for it."""
        if name in self._taken - {"σ"} and name not in self.spares:
            used = self._taken | {*self.spares.values()}
            free = (c for c in SPARE if c not in used and greek_command(c) not in self.source)
            self.spares[name] = next(free, name)
        return self.spares.get(name, name)
