"""A regression in words: "δ is the slope from regressing x₂ on x₁"."""

from dataclasses import replace

from derive.formula.tree import Symbol
from derive.sheet.declarations import Declaration, Unread
from derive.sheet.declare.models import GREEK, lettered, regression
from derive.sheet.declare.sentences import Sentence, Word

OTHERWISE = ("weights", "generalised", "ridge", "instruments", "restricted", "other_objective")


def regressions_in(sentence: Sentence) -> list[Declaration]:
    words = sentence.words
    places = (at for at in range(1, len(words)) if words[at].kind in ("on", "intercept"))
    on = next((at for at in places if _symbol(words[at - 1])), None)
    if on is None or not sentence.has("regress", "slope"):
        return []
    response, regressors, whole = _symbol(words[on - 1]), list[Symbol](), True
    for at in range(on + 1, len(words)):
        if regressor := _symbol(words[at]):
            regressors.append(regressor)
        elif words[at].kind not in ("and", "comma", "intercept", "fixed"):
            whole = words[at - 1].kind not in ("and", "on") or words[at].kind == "then"
            break
    spoken = [symbol for word in words if (symbol := _symbol(word))]
    others = [symbol for symbol in spoken if symbol != response and symbol not in regressors]
    slopes = [s for s in others if s.name in GREEK | {"b", "d"}] if sentence.has("slope") else []
    residuals = [s for s in others if s not in slopes] if sentence.has("residual") else []
    if not (response and regressors and whole) or sentence.has(*OTHERWISE) or slopes[1:]:
        return [Unread(symbol.name) for symbol in (*slopes, *residuals)]
    if (
        any(symbol.name == "X" and not symbol.subscript for symbol in regressors)
        and response.name == "y"
    ):
        return []
    intercept = not sentence.has("origin")
    if not (slopes or residuals) or (slopes and regressors[1:]):
        models = lettered(response, tuple(regressors), intercept)
        return [replace(model, error=None) for model in reversed(list(models))]
    letters = slopes or [Symbol(f"slope{place}") for place in range(len(regressors))]
    constant = Symbol("constant") if intercept else None
    model = regression(response, constant, list(zip(letters, regressors, strict=True)))
    return [replace(model, error=residuals[0] if residuals else None, fitted=True)]


def _symbol(word: Word) -> Symbol | None:
    return word.node if word.kind == "math" and isinstance(word.node, Symbol) else None
