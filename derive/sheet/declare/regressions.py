"""A regression in words: "δ is the slope from regressing x₂ on x₁", "x₂ is left out"."""

from collections.abc import Sequence
from dataclasses import replace

from derive.formula import tree as t
from derive.formula.tree import Symbol
from derive.sheet.declarations import Declaration, Model, Unread
from derive.sheet.declare.models import GREEK, lettered, regression
from derive.sheet.declare.phrases import symbols_in
from derive.sheet.declare.sentences import IDLE, Sentence, Word
from derive.sheet.writing import name_of, names

OTHERWISE = ("weights", "generalised", "ridge", "instruments", "restricted", "other_objective")
INTERCEPTS = {"β": "α", "b": "a", "δ": "γ"}
"""The letter that goes with a slope's, where they have no numbers."""


def regressions_in(
    sentence: Sentence, truth: Model | None, written: Sequence[Symbol]
) -> list[Declaration]:
    """`truth` is the model that the paragraph has stated, and `written` has its symbols."""
    words: Sequence[Word] = sentence.words
    if truth and (kept := _kept(words, truth)):
        return [_estimated(truth, kept, truth.intercept, written)]
    words = _actively(words)
    places = (at for at in range(1, len(words)) if words[at].kind in ("on", "intercept"))
    on = next(
        (
            at
            for at in places
            if len(symbols_in(words[at - 1])) == 1 and words[at - 1].kind == "math"
        ),
        None,
    )
    if on is None or not sentence.has("regress", "slope", "ordinary", "least_squares"):
        return []
    response, (regressors, whole) = symbols_in(words[on - 1])[0], _regressors(words[on:])
    if [word.kind for word in words[on : on + 2]] == ["intercept", "only"]:
        return [replace(regression(response, Symbol("α"), []), error=None)]
    spoken = [symbol for word in words if (symbol := word.symbol)]
    others = [symbol for symbol in spoken if symbol != response and symbol not in regressors]
    coefficients = [s for s in others if s.name in GREEK - set("σμρ") | set("abd")]
    slopes = [s for s in coefficients if not _is_intercept(s, coefficients)] * sentence.has("slope")
    residuals = [s for s in others if s.name in "euvrε"] * sentence.has("residual")
    if not (regressors and whole) or sentence.has(*OTHERWISE):
        return [Unread(symbol.name) for symbol in (*slopes, *residuals)]
    if response.name == "y" and any(s.name == "X" and not s.subscript for s in regressors):
        return []
    intercept = not sentence.has("origin")
    if truth and (short := _short(truth, response, regressors, slopes, intercept, written)):
        return [short] * (short.regression != truth.regression)
    if not slopes and not regressors[1:]:
        slopes = [s for s in written if s.accents and s.name in "γδπθ" and sentence.has("regress")]
    if len({name_of(s).tags for s in slopes}) > 1:
        return [Unread(symbol.name) for symbol in (*slopes, *residuals)]
    if not (slopes or residuals) or (slopes and regressors[1:]):
        models = lettered(response, tuple(regressors), intercept)
        return [replace(model, error=None) for model in reversed(list(models))]
    letters = slopes[:1] or [Symbol(f"slope{place}") for place in range(len(regressors))]
    constant = _intercept_beside(letters[0]) if intercept else None
    model = regression(response, constant, list(zip(letters, regressors, strict=True)))
    return [replace(model, error=residuals[0] if residuals else None, fitted=True)]


def _actively(words: Sequence[Word]) -> list[Word]:
    """ "y is regressed by least squares on x" as "y on x"."""
    verbs = ("is", "regress", "ordinary", "least_squares")
    found: list[Word] = []
    for word in words:
        start = next((at for at in range(len(found), 0, -1) if found[at - 1].kind not in verbs), 0)
        if word.kind == "on" and {"is", "regress"} <= {each.kind for each in found[start:]}:
            del found[start:]
        found.append(word)
    return found


def _regressors(words: Sequence[Word]) -> tuple[list[Symbol], bool]:
    """Those listed after "on", and whether that is all of them."""
    found: list[Symbol] = []
    for at, word in enumerate(words[1:], 1):
        following = words[at + 1].kind if words[at + 1 :] else ""
        defined = isinstance(word.node, t.Chain) and at == 1 and word.node.members[0]
        if symbol := defined if isinstance(defined, Symbol) else word.symbol:
            if found and (following in ("is", "name") or symbol.name in "rsbR"):
                break
            found.append(symbol)
        elif word.kind not in ("and", "comma", "intercept", "included", "fixed", "origin"):
            ended = words[at - 1].kind not in ("and", "on") or word.kind in ("then", "let", "name")
            return found, ended
    return found, True


def _is_intercept(symbol: Symbol, among: Sequence[Symbol]) -> bool:
    return symbol.name in "αa" or any(symbol == _intercept_beside(other) for other in among)


def _intercept_beside(slope: Symbol) -> Symbol:
    if slope.subscript in (("1",), ("2",)):
        return replace(slope, subscript=("0" if slope.subscript == ("1",) else "1",))
    if not slope.subscript and slope.name in INTERCEPTS:
        return replace(slope, name=INTERCEPTS[slope.name])
    return Symbol("constant")


def _kept(words: Sequence[Word], truth: Model) -> list[Symbol]:
    """The regressors that remain when one is said to be left out."""
    own = [e.regressor for e in truth.effects if e.regressor]
    if truth.in_matrices or not all(isinstance(each, Symbol) for each in own):
        return []
    for at in (at for at, word in enumerate(words) if word.kind == "omitted"):
        near = [w for w in words[max(at - 2, 0) : at + 3] if w.kind not in ("is", *IDLE)]
        out = {name_of(word.symbol).family for word in near if word.symbol}
        kept = [s for s in own if isinstance(s, Symbol) and name_of(s).family not in out]
        if len(kept) == len(own) - 1 and all(word.kind != "on" for word in words):
            return kept
    return []


def _short(
    truth: Model, response: Symbol, regressors: list[Symbol], slopes: list[Symbol],
    intercept: bool, written: Sequence[Symbol],
) -> Model | None:  # fmt: skip
    """The same response on some of the same regressors, and in the same letters."""
    own = {name_of(e.regressor).family for e in truth.effects if isinstance(e.regressor, Symbol)}
    letters = {effect.coefficient.name for effect in truth.effects}
    if truth.in_matrices or names(truth.response)[0].family != name_of(response).family:
        return None
    if {s.name for s in slopes} - letters:
        return None
    if others := [s for s in regressors if name_of(s).family not in own]:
        if len(own) != 1 or regressors[1:]:
            return None
        effects = (replace(e, regressor=e.regressor and others[0]) for e in truth.effects)
        truth = replace(truth, effects=tuple(effects))  # it is seen with an error, say
    return _estimated(truth, regressors, intercept, [*slopes, *written])


def _estimated(
    truth: Model, regressors: list[Symbol], intercept: bool, written: Sequence[Symbol]
) -> Model:
    letters = {effect.coefficient.name for effect in truth.effects}
    marks = [s.accents for s in written if s.name in letters and s.accents]
    accents = ("tilde",) if ("tilde",) in marks else ("hat",)
    wanted = {name_of(symbol).family for symbol in regressors}
    slopes = [
        (replace(e.coefficient, accents=accents), e.regressor)
        for e in truth.effects
        if isinstance(e.regressor, Symbol) and name_of(e.regressor).family in wanted
    ]
    own = (replace(e.coefficient, accents=accents) for e in truth.effects if not e.regressor)
    constant = next(own, _intercept_beside(slopes[0][0])) if intercept else None
    return replace(regression(truth.response, constant, [*slopes]), error=None, fitted=True)
