"""The symbols for what a fit leaves: fitted values, residuals and sums of squares."""

from derive.calculus.decision import OutOfReach
from derive.proof.matrix import glossary
from derive.proof.matrix.expression import Expression
from derive.proof.matrix.glossary import Fit
from derive.sheet.matrix import design as d
from derive.sheet.matrix.criteria import fit
from derive.sheet.matrix.reading import Reading
from derive.sheet.matrix.signs import ERRORS, INDICES
from derive.sheet.matrix.symbols import Name
from derive.sheet.matrix.topics import criteria_marked, mentions

# The spellings of a statistic; the properties of a Fit that books mean by them; and what a few do.
_STATISTICS = {
    "TSS SST SSTO SSTot SStot SSTotal SStotal SCT STC SQT Syy": ("total_squares", ""),
    "SSE SSR ESS SCE SCR SQE SQR": ("residual_squares explained_squares", ""),
    "RSS SSRes SSres SSerror SSErr SRC SQRes": ("residual_squares", "explained_squares"),
    "SSReg SSreg RegSS MSS SSM SEC SQReg": ("explained_squares", ""),
    "s² S² s²e": ("residual_variance", ""),
    "MSE MSRes MSres σ̂² σ̃² σ̂²u σ̂²ε σ̂²e": ("residual_variance mean_squared_residual", ""),
    "σ̂²ML σ̂²MLE s²ML s²MLE": ("mean_squared_residual", ""),
    "MSR MSReg MSreg": ("explained_mean_square", "residual_variance"),
    "R²": ("r_squared", "uncentred_r_squared"),
    "R̄² R²adj R²a R²Adj": ("adjusted_r_squared", ""),
}
_UNCENTRED = {"total_squares": "response_squares", "explained_squares": "fitted_squares"}
STATISTICS = {
    word: (usual.split(), rare.split())
    for words, (usual, rare) in _STATISTICS.items()
    for word in words.split()
}


def spelling(name: Name) -> str:
    return str(name).replace("_", "")


def statistic(reading: Reading, name: Name) -> Expression | None:
    """RSS, or with the mark of a criterion, as in RSS_r."""
    word, owner = spelling(name), None
    if word not in STATISTICS and criteria_marked(name):
        word, owner = name.letter, name
    if word not in STATISTICS:
        return None
    if "multivariate" in reading.setting.departures:
        raise OutOfReach(f"{name} is not worked out for several responses")
    usual, rare = STATISTICS[word]
    if word == reading.usage.residual_sum and "residual_squares" in usual:
        usual, rare = ["residual_squares"], []
    if usual[1:] == ["mean_squared_residual"] and mentions("unbiased", reading.context.words.lead):
        usual, rare = usual[:1], usual[1:]
    chosen = reading.choose(f"the meaning of {word}", usual, rare, "explained_squares" in usual[1:])
    several = sum(spelling(x) in STATISTICS for x in reading.written) > 1
    if chosen in _UNCENTRED and reading.perhaps("whether sums are centred", False, several):
        chosen = _UNCENTRED[chosen]
    found: Expression = getattr(_trial_or_fit(reading, owner), chosen)
    return found


def residual_names(error: Name) -> set[Name]:
    return {Name("e"), *(Name(x, accent="hat") for x in {*ERRORS, error.letter})} - {error}


def fitted_or_residual(reading: Reading, name: Name) -> Expression | None:
    setting, context = reading.setting, reading.context
    fitted = name.letter.lower() == setting.response.letter.lower() and name.accent == "hat"
    errors = ERRORS | {setting.error.letter} if setting.error else ERRORS
    residual = name.letter == "e" or (name.letter in errors and name.accent in ("hat", "tilde"))
    restricting = Name("R") in context.usage.names or "the criterion" in reading.expanding
    residual |= name.letter == "r" and not restricting
    if not (fitted or residual) or name.accent == "bar" or name.label in INDICES:
        return None
    if (name.label or name.mark) and not criteria_marked(name):
        return None
    short = name.accent == "tilde" or "short" in context.topics
    unsaid = name.plain and not setting.error and name not in setting.introduced
    if setting.blocks and not reading.free and reading.perhaps("the regression", short):
        x, y = d.block(reading, 0), d.response(reading)
        found = Fit(x, y, glossary.least_squares(x, y))
    elif not reading.free and reading.perhaps(f"whether {name} is the error", unsaid):
        found = Fit(d.design(reading), d.response(reading), d.parameter(reading))
    else:
        found = _trial_or_fit(reading, name)
    return found.fitted if fitted else found.residual


def _trial_or_fit(reading: Reading, name: Name | None) -> Fit:
    """In S(b) = e'e, the residuals are those at the argument."""
    variable = reading.context.variable
    alone = variable and not any(map(reading.setting.is_estimate, reading.written - {variable}))
    if variable and alone and reading.perhaps("the residuals' argument"):
        return Fit(d.design(reading), d.response(reading), d.argument(reading, variable))
    return fit(reading, name)
