"""What the words around a formula hint at, in several languages.

Words only ever choose between readings, or hold back a verdict. Each reading is decided by algebra.
"""

import re
from functools import lru_cache


def _any(patterns: str) -> str:
    """Any of the patterns, which have a comma and a space or a line's end between them."""
    return "(?:" + "|".join(re.split(r",\s+", patterns.strip())) + ")"


_IF = _any(r"""
    if, iff, when(ever)?, suppos\w+, assum\w+, provided, given that, unless, subject to, s\.t\.,
    impos\w+, constraints?, restrictions?, hypothes\w+, null, si, lorsque, quand, cuando, supon\w+,
    sujet[oa] a, se, quando, wenn, falls, angenommen, indien, om, jeśli, если, при, пусть,
    по условию
""")
_SUPPOSE = _any(rf"""
    {_IF}, in (the )?case, under, such that, satisf\w+, requir\w+, sous, bajo, caso, sob, unter, als
""")
_CONSEQUENCE = _any(r"then, get, gives?, have, obtain")
_DEFINE = _any(r"""
    let, defin\w+, denot\w+, call(ed)?, write, put, set, where, with, introduc\w+, consider, note,
    sea, donde, llam\w+, soit, posons, pose, où, sei, wobei, setze\w*, seja, onde, sia, dove,
    poniamo, где, обознач\w+, положим, пусть
""")
_DENY = _any(r"""
    wrong(ly)?, mistakes?, incorrect(ly)?, false, tempting, whether, no longer, need not,
    not (true|the case|hold|imply|mean|necessarily|generally|always|valid|equal|write|have),
    cannot(?!( be| directly)* (observ|know|comput|calculat|see|measur)),
    fails?, stops? holding, naive\w*, falso, faux, falsch, erróne\w+, неверно
""")
_DATA = _any(r"""
    data, variables?, regressors?, predictors?, covariates?, features?, columns?, inputs?, design,
    données, datos, dados, daten, dati, [xy]'?s?
""")
_CENTRED = _any(r"""
    (mean.)?cent(e?red|r[ée]e?s?|rad[ao]s?|rat[ie]), de-?meaned, zentriert\w*, центрирован\w*
""")
_INTERCEPT = _any(r"""
    \b(with|has|includes?|including|contains?)\W(an?|the)\W(intercept|constant)\b,
    \b(not|no|não|pas|nicht)\W+(\w+\W+)?(through|por|pela|par|durch)\b, with.(and|or).without
""")
_PREMISE = _any(r"""
    \b(suppos|assum|supon|let\b|consider|given that|known that|soit\b|sea\b|seja\b),
    angenommen, пусть, известно, предполож, 假设, 已知
""")
_EXACT = _any(r"""
    (perfect|exact)\W+(linear\W+)?(fit|relation|correlation), fits?\W+(\w+\W+){0,2}?perfectly,
    (lie|fall)s?\W+(exactly\W+)?on\W+(a|the|one)\W+(\w+\W+)?line, perfectly.correlated,
    ajuste.perfecto, ajustement.parfait
""")
_NEGATIONS = "no not non without zero sin sem sans keine ohne absence.of ausencia.de pas.d free.of"
_UNDENIED = "".join(rf"(?<!\b{word}\W)" for word in _NEGATIONS.split())
_PATTERNS = {
    # Just before a formula: it is supposed, not asserted.
    "supposed": _any(rf"""
        \b{_SUPPOSE}\b(\W+(?!{_CONSEQUENCE}\b)\w+){{0,4}}?\s*$, (如果|假设|若|当)\s*$,
        \bH_?\{{?[0₀]\}}?\W*$, \b(putting|setting)\s*$
    """),
    # And with no clause in between, so that it can be nothing else.
    "firmly": _any(rf"""
        \b{_IF}(\W+(that|que|dass|что|also|now|further|instead|is|the))*\W*$, (如果|假设|若|当)\s*$,
        \bH_?\{{?[0₀]\}}?\W*$, \b(putting|setting)\s*$
    """),
    # Just after one: it is the ground for something else.
    "entailing": r"^\s*(means|implies|would|significa|implica|implique|bedeutet)\b",
    # Anywhere in its sentence: it may rest on a condition that is only in the words.
    "conditional": _any(rf"""
        \b({_SUPPOSE}|special case|only (for|with|at|in|holds)|reject\w*|for example|e\.g\.)\b,
        如果, 假设, 若
    """),
    # It sets the scene for what follows, as the opening of an exercise does.
    "premise": _PREMISE,
    "leading": r"(\b(then|to|that|means|implies|que|alors|entonces|dann|то)|:)\W*$",
    "restricting": _any(r"""
        subject to, s\.t\., restric, constrain, sous (la )?contrainte, sujet[oa] a, nebenbedingung
    """),
    "null": _any(r"\bnull\b, nul[al]e?\b, \bH_?\{?[0₀]"),
    "defining": _any(rf"\b{_DEFINE}\b[^.;]*$, 其中, 令, 定义, 记"),
    "denied": _any(rf"\b{_DENY}\b, \bnot\W*$"),
    "contrast": _any(r"""
        \b(contrast|non-?linear|not linear|no lineal|non linéaire|nichtlinear)\b, \bnot\W*$
    """),
    "minimising": _any(r"""
        minim[iu], minimer, least.squares, moindres, m[ií]nimos, kleinsten?\W*quadrat, минимиз, 最小
    """),
    "solving": _any(r"\b(solves?|solving|solutions?|resuelv\w+|résou\w+|löst)\b"),
    "deviations": _any(r"""
        lower.?case, small letters, deviations? form, in deviations, de-?mean, minúscula, minuscule,
        kleinbuchstab, desviaciones, desvios, cent(e?red|r[ée]e?s?|rad[ao]s?)\b, zentriert
    """),
    "goes on": _any(r"""
        solution, soluci, solu[çz], answer, proof, hence, thus, therefore, \bso\b, then, \bwe\b,
        \bthis\b, deriv, result, step, hint, remark, note, check, lösung, beweis, preuve, réponse,
        demostra, решение, доказательство
    """),
    # Special cases
    "centred": _any(rf"""
        \b(is|are|been|were|sont|están|estão|sono|sind)(\W+\w+){{0,2}}?\W+{_CENTRED}\b,
        \b{_CENTRED}\W+{_DATA}\b, \b{_DATA}\W+{_CENTRED}\b,
        \bcent(er|re|e?ring)(\W+\w+){{0,2}}?\W+{_DATA}\b,
        \b{_DATA}\W+(\w+\W+)?ha(ve|s)\W(mean.zero|zero.means?)
    """),
    "standardised": _any(r"""
        standardi[sz](?!ed.(resid|weight|coef)), estandariz, padroniz, réduite?s?\b, z.scores?,
        стандартиз, unit.(length|variance|norm), orthonormal
    """),
    "uncorrelated": _any(r"uncorrelated, orth?ogonal, not correlated, unkorreliert, incorrelad"),
    "orthogonal design": _any(rf"""
        \b{_DATA}\W+(is|are)\W+(\w+\W+)?(uncorrelated|orthogonal)(?!\W+(with|to)\W+(?!each|one)),
        (uncorrelated|orthogonal)\W+{_DATA}\b
    """),
    "exact": _EXACT,
    "exact data": rf"{_PREMISE}[^.]{{0,80}}{_EXACT}",
    "general": _any(r"\b(in|en|em|im) (the )?(general|général|geral|allgemeinen), otherwise"),
    "collinear": _any(r"""
        (?<!no\W)(perfect|exact)(ly)?\W(multi.?)?col+inear, linearly.dependent
    """),
    "simple": _any(r"""
        simple, bivariate, two.variable, (one|single) (regressor|predictor|explanatory), einfach,
        semplice, парн
    """),
    "dummy": _any(r"dumm(y|ies), binar[yi], indicator, ficticia, dicotóm, indicatrice"),
    # Criteria
    "intercept": _INTERCEPT,
    "ordinary": _any(rf"""
        \b(OLS|MCO|MQO|ordinary|usual|unweighted|unrestricted|unpenali[sz]ed|unlike)\b, {_INTERCEPT}
    """),
    "weights": _any(r"""
        weighted (least|regress|LS), \bWLS\b, \bMCP\b, ponderad, pondér, gewichtete, взвешен
    """),
    "ridge": _any(r"\bridge\b, tikhonov, гребнев, 岭回归"),
    "instruments": _any(r"instrument, (?-i:\bIV\b(?![.:])), 2SLS, TSLS, two.stage, 工具变量"),
    "origin": _any(r"""
        through (the origin|zero), (no|zero|without( an?| the)?).(intercept|constant)\b(?!.var),
        (dropp?|omitt?|suppress|leav\w+ out)(s|ing)? the (intercept|constant),
        por el origen, pela origem,
        s(in|em) (intercepto|constante), sans constante, par l.origine, ursprung(?!l),
        ohne (konstante|achsenabschnitt|absolutglied), senza intercetta, без (константы|свободного),
        过原点
    """),
    "reverse": _any(r"reverse regression, regress\w*\W+(of\W+)?x(_i)?\W+on(to)?\W+y"),
    "linear": _any(
        r"(?<!non)(?<!non.)(?<!ed.)linear.(regression|model), ^\W*least.squares, \bOLS\b"
    ),
    "dependent": _any(rf"""
        autoregress, time.series, {_UNDENIED}(autocorrel|serial(ly)?.correl), cluster
    """),
    "correlated": _any(rf"""
        {_UNDENIED}(autocorrelated|serially.correlated), \b(AR|MA|ARMA)\W*\(\d
    """),
    "unequal": rf"{_UNDENIED}heteros[ck]edastic\b",
    "random variables": _any(r"""
        \b(any|arbitrary|two)\W+(\w+\W+)?random.variables, \b(be|are)\W+random.variables,
        jointly.distributed
    """),
    "endogenous": r"(regressor|\bx)\W+is\W+(endogenous|correlated.with.the.(error|disturbance))",
    "random regressor": r"(regressors?|\bx)\W+(is|are)\W+(random|stochastic)\b",
    "given": r"\b(given|condition(al|ally|ing)|fixed)\b",
    "sample correlation": r"(sample|pearson\S*)\W+correlation|correlation.coefficient",
    "asking": _any(r"\bdisprove\b, \btrue.or.false\b, \bwhen (is|are|does|do)\W*$"),
    "other": _any(r"""
        lasso, elastic.net, logi(t|stic), probit, poisson, quantile, bayes, posterior, \bF?GLS\b,
        generali[sz]ed (least|linear|method), \bGMM\b, panel.(data|model|regr|est),
        (fixed|random).effects, absolute dev,
        total least, orthogonal regr, deming, kernel, spline,
        measurement.error, errors.in.variables, simultaneous.equations?.(model|bias), simultaneity,
        regulari[sz], penali[sz]ed,
        robust regr, (only|just) on an? (constant|intercept), (intercept|constant).only
    """),
}
_GRANTED = re.compile(
    r"(?i)\b(under|given|with|without|no|bajo|sous|sob|unter)\b[^.:,]{0,40}?"
    r"\b(assumptions|supuestos|hypothèses|hipóteses|annahmen)\b"
)
CRITERIA = ("weights", "ridge", "instruments", "origin")


@lru_cache(maxsize=1024)
def says(cue: str, prose: str) -> bool:
    return bool(prose) and bool(re.search(_PATTERNS[cue], prose, re.IGNORECASE))


def criterion_in(prose: str) -> str | None:
    """The one other than ordinary least squares with an intercept that the words name."""
    return next((criterion for criterion in CRITERIA if says(criterion, prose)), None)


def counts_some(letter: str, prose: str) -> bool:
    """Whether the words give the letter as the number of only some of the rows."""
    some = r"(?i:first|last|sub-?(?:sample|set|group)(?: of(?: size)?)?)"
    return bool(re.search(rf"\b{some}\W+{letter}\b|\b{letter}\W*[<≤]\W*[nNT]\b", prose))


def without_usual_assumptions(prose: str) -> str:
    """Those go without saying, and put no condition on the formula that follows."""
    return _GRANTED.sub("", prose)


def is_denied(lead: str, rest: str) -> bool:
    """Whether a sentence shows its formula as what is not so. "So" and "but" start afresh."""
    clause = re.split(r"(?i), (?:so|but|hence|therefore|instead|and so)\b", lead)[-1]
    return says("denied", clause) or says("denied", rest) or rest.rstrip().endswith("?")


def last_sentence(prose: str) -> str:
    return re.split(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bs\.t)[.!?。]\s", prose[-400:])[-1]


def first_sentence(prose: str) -> str:
    """With its closing mark."""
    return re.split(r"(?<=[.!?。])\s|^\s*(?=[A-Z][a-z])", prose[:400], maxsplit=1)[0]
