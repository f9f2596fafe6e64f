"""Where x* or y* is defined from the data, β̂* and RSS* are those of the fit to the new data."""

from dataclasses import replace

from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Definition
from derive.sheet.meaning.fits import Fit, unindexed
from derive.sheet.writing import Name, is_marked_new, name_of, names


def refit(fit: Fit, symbol: Symbol, name: Name) -> tuple[Fit, Symbol] | None:
    """With the name that the symbol has there."""
    model, scope = fit.model, fit.reading.scope
    own = name.family in model.letters or name.letter in {each.letter for each in model.data}
    if not is_marked_new(name) or own:
        return None
    changed: dict[Name, Symbol] = {}
    for definition, declared in scope.each(Definition):
        new = definition.left
        if isinstance(new, Symbol) and is_marked_new(name_of(new)) and scope.is_near(declared):
            old = name_of(_unmarked(new, ())).family
            if old in model.data and _is_change_of(definition.body, model.data):
                changed.setdefault(old, new)
    if not changed:
        return None

    def anew(node: Node) -> Node:
        if isinstance(node, Symbol):
            return unindexed(changed.get(name_of(node).family, node))
        return t.map_children(node, anew)

    effects = (replace(e, regressor=e.regressor and anew(e.regressor)) for e in model.effects)
    other = replace(model, response=anew(model.response), effects=tuple(effects))
    hats = ("hat",) if name.letter in "αβγδθuεσ" else ()
    fit.use()
    fit.reading.rest(
        f"{name} is of the fit to {', '.join(map(str, map(name_of, changed.values())))}"
    )
    return Fit(fit.reading, other, fit.declared), _unmarked(symbol, hats)


def _unmarked(symbol: Symbol, accents: tuple[str, ...]) -> Symbol:
    tags = tuple(tag for tag in name_of(symbol).tags if tag != "new")
    kept = tuple(accent for accent in symbol.accents if accent == "bar")
    return replace(symbol, subscript=tags, accents=(*accents, *kept), mark="")


def _is_change_of(body: Node, data: frozenset[Name]) -> bool:
    """Weights or lags would change the constant, or the rows, as well."""
    own = {name.letter for name in data}
    rows = (name for name in names(body) if any(tag[0] in "it" for tag in name.tags))
    if any(name.letter not in own or len(name.tags[-1]) > 1 for name in rows):
        return False
    plain = (name for name in names(body) if name.letter in own and not name.accents)
    divisors = (part.denominator for part in t.walk(body) if isinstance(part, t.Ratio))
    premultiplied = isinstance(body, t.Product) and names(body)[0].letter in "PWMCTΩΣV"
    return any(plain) and not (premultiplied or any(n.letter in own for n in names(*divisors)))
