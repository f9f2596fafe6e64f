"""The standard names. A new one is a function here and a row of `NAMES`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from derive.calculus import matrices as m
from derive.calculus.term import HALF, SCALAR, SINGLE, Count, Domain, Solution, Term
from derive.formula.tree import Symbol
from derive.sheet.declarations import Criterion
from derive.sheet.meaning.fits import Fit
from derive.sheet.meaning.indices import is_index, position_of, subscripted
from derive.sheet.meaning.reading import HAT, ROWS, Frame, Sureness, Unknown
from derive.sheet.writing import Name, name_of, names

N = Count(ROWS)
ONES = m.ones((ROWS,))

RESIDUAL, EXPLAINED, TOTAL = "residual_squares", "explained_squares", "total_squares"
SQUARES = {
    RESIDUAL: "ssres ssresid ssresidual ssresiduals sserr sserror sqres src scres",
    EXPLAINED: "ssreg ssregression ssm ssmodel mss regss regressionss scm sqreg sec ssexp",
    TOTAL: "tss sst ssto sstot sstotal sct stc sqt sqtot",
}
PARTS = {spelling: part for part, row in SQUARES.items() for spelling in row.split()}
CONTESTED = (("SSE", "SSR"), ("RSS", "ESS"), ("SCR", "SCE"), ("SQR", "SQE"))
"""Books differ on which of each pair is the residual sum of squares. The first is the commoner."""
MEAN_SQUARES = {"ms": "ss", "cm": "sc", "qm": "sq"}
RESTRICTED, UNRESTRICTED = ("r", "restricted", "reduced"), ("ur", "u", "unrestricted", "full")
OBSERVED = ("", "0", "obs", "stat", "calc", "cal", "act")
"""Subscripts that make t or F the statistic, and not a distribution or a critical value."""


def mean(column: Term) -> Term:
    return ONES.T * column / N


def centred(column: Term) -> Term:
    return column - ONES * mean(column)


def products(first: Term, second: Term) -> Term:
    """S-notation: the sum of products of deviations."""
    return centred(first).T * centred(second)


def correlation(first: Term, second: Term) -> Term:
    return products(first, second) * (products(first, first) * products(second, second)) ** -HALF


def projection(columns: Term) -> Term:
    return columns * (columns.T * columns) ** -1 * columns.T


def regressed(response: Term, regressors: list[Term]) -> tuple[Term, Term]:
    """The coefficients and the residuals, with a constant."""
    design = m.joined([[ONES, *regressors]])
    unknowns = m.matrix("·c", (design.columns, SINGLE))
    coefficients = Solution(unknowns, design.T * (response - design * unknowns))
    return coefficients, response - design * coefficients


@dataclass
class Statistics:
    """Of one fit, for one symbol."""

    fit: Fit
    symbol: Symbol
    name: Name
    frame: Frame

    @property
    def squared(self) -> bool:
        return self.frame.squared is self.symbol

    @cached_property
    def residual(self) -> Term:
        return self.fit.response - self.fit.design * self.fit.estimate(self.frame)

    @property
    def freedom(self) -> Term:
        rule = self.fit.rule(HAT)
        imposed = (
            len(rule.multipliers or rule.conditions)
            if isinstance(rule, Criterion) and rule.objective
            else 0
        )
        return N - m.length(self.fit.design.columns) + imposed

    @property
    def slopes(self) -> Term:
        fit = self.fit
        constant = fit.intercept or fit.effects[0].vector
        return m.length(fit.design.columns) - int(constant)

    @property
    def variance(self) -> Term:
        return self.squares(RESIDUAL) / self.freedom

    @property
    def inverse(self) -> Term:
        return (self.fit.design.T * self.fit.design) ** -1

    def squares(self, part: str) -> Term:
        response = self.fit.response
        if part == RESIDUAL:
            return self.residual.T * self.residual
        baseline = ONES * mean(response)
        if not (self.fit.intercept or self.fit.model.in_matrices):
            baseline = self.fit.reading.either("variation is about", baseline, 0 * ONES)
        spread = response - baseline if part == TOTAL else response - self.residual - baseline
        return spread.T * spread

    def columns(self, tags: tuple[str | Symbol, ...]) -> list[Term]:
        """The variables that a subscript names, by letter or by number."""
        fit, found = self.fit, []
        if len(tags) == 1 and isinstance(digits := tags[0], str) and digits.isdecimal():
            tags = tuple(digits)
        for tag in tags:
            if isinstance(tag, Symbol):
                found.append(fit.reading.column(tag, self.frame))
            elif tag.isdecimal() or (
                tag in ("j", "k", "m", "l", "K", "•") and Name(tag) not in fit.model.data
            ):
                label = self.frame.letters.get(tag, tag)
                label = label if isinstance(label, str) else tag
                yule = label == "1" and fit.first == 1 and fit.intercept
                found.append(fit.response if yule else fit.regressor(label, self.frame))
            elif tag.isalpha() and (len(tag) == 1 or Name(tag) in fit.model.data):
                found.append(fit.reading.column(Symbol(tag), self.frame))
                runs = (e.regressor for e in fit.effects if e.run and e.regressor)
                if any(name.letter == tag for name in names(*runs)):
                    fit.reading.caveats.append(f"{self.name} does not say which {tag} it is about")
            elif tag != ",":
                raise Unknown(f"the subscript of {self.name} is not read", self.symbol)
        return found

    def named_and_held(self) -> tuple[list[Term], list[Term]]:
        """Those before the point of r_{y1.2}, and those after it."""
        tags = self.symbol.subscript
        cut = next((at for at, tag in enumerate(tags) if tag in (".", "|", "·")), len(tags))
        return self.columns(tags[:cut]), self.columns(tags[cut + 1 :])


Meaning = tuple[Term, Sureness] | None


def standard(statistics: Statistics) -> Meaning:
    name = statistics.name
    rule = NAMES.get(name.letter, _sum_of_squares if len(name.letter) > 1 else None)
    return rule(statistics) if rule else None


def part_of(of: Statistics, spelled: str) -> str | None:
    reading = of.fit.reading
    for pair in (pair for pair in CONTESTED if spelled.upper() in pair):
        for at, letter in enumerate(pair):
            if said := reading.scope.trait(Name(letter), RESIDUAL, EXPLAINED):
                reading.rest(f"{letter} is the {said[0].quality.replace('_', ' sum of ')}", said[1])
                residual = pair[at ^ (said[0].quality == EXPLAINED)]
                break
        else:
            answers = ((letter, f"{letter} is the residual sum of squares") for letter in pair)
            residual = reading.convention("/".join(pair), *answers)
        return RESIDUAL if spelled.upper() == residual else EXPLAINED
    return PARTS.get(spelled)


def _sum_of_squares(of: Statistics) -> Meaning:
    name = of.name
    spelled = (name.letter + name.label).lower().replace(" ", "")
    if name.accents or name.mark:
        return None
    if (
        len(name.letter) < 4
        and name.letter.upper() in ("SS", "SP", "SST")
        and name.tags
        and spelled not in PARTS
    ) and (name.label.lower() not in ("r", "e", "t") or name.letter == "SST"):
        return _spread(of)
    if (whole := MEAN_SQUARES.get(spelled[:2])) and spelled != "mss":
        part = RESIDUAL if spelled == "mse" else part_of(of, whole + spelled[2:])
        if part is None:
            return None
        degrees = _degrees(of, part)
        if spelled == "mse":
            degrees = of.fit.reading.either("MSE divides by", degrees, N)
        return of.squares(part) / degrees, Sureness.GUESSED if spelled == "mse" else Sureness.USUAL
    if part := part_of(of, spelled):
        return of.squares(part), Sureness.USUAL
    if name.tags and (part := part_of(of, name.letter.lower())) and part != TOTAL:
        return _of_other_fit(of, part)
    return None


def _of_other_fit(of: Statistics, part: str) -> Meaning:
    """SSR(x₂ | x₁) is an extra sum of squares, and SSR_r that of some restricted fit."""
    response = of.fit.response
    if residual := _residual_squares(of):
        return residual if part == RESIDUAL else of.squares(TOTAL) - residual, Sureness.GUESSED
    if not all(
        tag in ",|" if isinstance(tag, str) else tag.name in "xX" for tag in of.symbol.subscript
    ):
        return None
    named, held = of.named_and_held()
    shorter, longer = (regressed(response, columns)[1] for columns in (held, [*held, *named]))
    left = longer.T * longer
    return left if part == RESIDUAL else shorter.T * shorter - left, Sureness.USUAL


def _residual_squares(of: Statistics) -> Term | None:
    """Of the fit that a subscript calls restricted or unrestricted."""
    label = of.name.label.lower()
    if label not in RESTRICTED + UNRESTRICTED:
        return None
    kind = "restricted" if label in RESTRICTED else "unrestricted"
    of.fit.reading.rest(f"{of.name} is of the {kind} fit")
    if label in UNRESTRICTED:
        return of.squares(RESIDUAL)
    return of.squares(RESIDUAL) + m.matrix(
        "the rise in RSS", SCALAR, Domain.POSITIVE, of.residual.random
    )


def _degrees(of: Statistics, part: str) -> Term:
    return of.freedom if part == RESIDUAL else of.slopes if part == EXPLAINED else N - 1


def _degrees_of_freedom(of: Statistics) -> Meaning:
    label = of.name.label.lower()
    part = part_of(of, label if label.startswith("ss") else f"ss{label or 'res'}")
    return (_degrees(of, part), Sureness.GUESSED) if part else None


def _spread(of: Statistics) -> Meaning:
    """S_xy, s_xy, s_x, and with no variable the standard error of the regression."""
    name, reading = of.name, of.fit.reading
    error = of.fit.model.error.name if of.fit.model.error else "u"
    if name.mark or (name.letter == "σ") != bool(name.accents) or of.symbol.bold:
        return None
    if name.label in ("", "e", "ε", error, "y|x", "y.x") or name.label.lower() in (
        "ml",
        "mle",
        "ols",
    ):
        if name.letter == "S" and not of.squared:
            return None
        options = [of.variance, of.squares(RESIDUAL) / N]
        options = options[:: -1 if "ml" in name.label.lower() else 1][: 1 + (name.letter == "σ")]
        if not name.tags and (only := _only_variable(of)):
            options.append(products(only, only) / (N - 1))
            options.append(products(only, only) / N)
        return reading.either(f"{name} is", *options) ** HALF, Sureness.GUESSED
    columns = of.columns(of.symbol.subscript)
    if len(columns) not in (1, 2):
        return None
    total = products(columns[0], columns[-1])
    if name.letter not in ("S", "s", "σ", "SD"):
        return total, Sureness.USUAL
    texts = {N - 1: "divides by n − 1", N: "divides by n", N**0: "is a sum of squares"}
    divisors = [*texts][:: 1 if name.letter != "S" or len(columns) == 1 else -1]
    kind = f"{name.letter}_{'xy'[: len(columns)]}"
    divisor = reading.convention(kind, *((each, f"{kind} {texts[each]}") for each in divisors))
    total = total if divisor is N**0 else total / divisor
    return total if columns[1:] else total**HALF, Sureness.USUAL


def _only_variable(of: Statistics) -> Term | None:
    """That of which s² is the sample variance, where the link has one variable and no estimate."""
    link = of.fit.reading.link
    if of.fit.model.in_matrices:
        return None
    data = {name.letter for name in link.names if name.letter in "xyXY"}
    if (
        link.matrices
        or len(data) > 1
        or any(name.accents == ("hat",) and name.letter != "σ" for name in link.names)
    ):
        return None
    return of.fit.reading.column(Symbol(data.pop() if data else "x"), of.frame)


def _correlation(of: Statistics) -> Meaning:
    fit = of.fit
    if of.name.mark or (
        of.name.letter == "ρ"
        and not (of.name.tags and (of.name.accents or not fit.reading.link.random))
    ):
        return None
    if any(tag[0] in "it" for tag in of.name.tags):
        return _partialled(of)
    if (fit.reading.matrices or of.frame.stacked) and not (of.name.tags or of.squared):
        return None
    named, held = of.named_and_held()
    if not of.name.tags:
        if fit.size != SINGLE * 2:
            raise Unknown("r is the correlation of a simple regression", of.symbol)
        named = [fit.regressor(fit.labels[0], of.frame), fit.response]
    if len(named) != 2:
        return None
    named = [regressed(column, held)[1] for column in named] if held else named
    return correlation(*named), Sureness.USUAL if of.name.tags else Sureness.GUESSED


def _partialled(of: Statistics) -> Meaning:
    """r_i is a residual, and r̂_i1 that of the first regressor on the others."""
    name, fit = of.name, of.fit
    rows = tuple(tag for tag in name.tags if tag[0] in "it")
    if name.letter != "r" or len(name.tags) > 2:
        return None
    column = of.residual
    if name.accents:
        label = next((tag for tag in name.tags if tag not in rows), "1")
        place = fit.place(fit.design.columns, label, of.frame)
        column = fit.design * m.row_of(of.inverse, place) / m.entry(of.inverse, place, place)
    return subscripted(fit.reading, column, rows, of.frame), Sureness.GUESSED


def _determination(of: Statistics) -> Meaning:
    """R², the adjusted R², R²_{y.12}, and the R²_j of one regressor on the others."""
    name, fit = of.name, of.fit
    if not of.squared and (name.tags or fit.reading.matrices or of.frame.stacked):
        return None
    label = (name.label + name.mark).lower()
    if name.accents in (("bar",), ()) and (name.accents or label in ("adj", "a", "adjusted")):
        return (1 - of.variance * (N - 1) / of.squares(TOTAL)) ** HALF, Sureness.USUAL
    if name.accents or name.mark:
        return None
    if not label:
        return (1 - of.squares(RESIDUAL) / of.squares(TOTAL)) ** HALF, Sureness.USUAL
    if residual := _residual_squares(of):
        return (1 - residual / of.squares(TOTAL)) ** HALF, Sureness.GUESSED
    if len(name.tags) == 1 and (label in "jk" or (len(label) == 1 and label.isdecimal())):
        return (1 - 1 / _inflation(of)) ** HALF, Sureness.GUESSED
    if "." not in label and "|" not in label:
        return None
    named, held = of.named_and_held()
    if len(named) == 2:
        return correlation(*(regressed(column, held)[1] for column in named)), Sureness.USUAL
    residual = regressed(named[0], held)[1]
    return (1 - residual.T * residual / products(named[0], named[0])) ** HALF, Sureness.USUAL


def _inflation(of: Statistics) -> Term:
    fit, label = of.fit, of.name.label or "j"
    place, column = fit.place(fit.design.columns, label, of.frame), fit.regressor(label, of.frame)
    return products(column, column) * m.entry(of.inverse, place, place)


def standard_error(of: Statistics, place: m.Place) -> Term:
    return (of.variance * m.entry(of.inverse, place, place)) ** HALF


def _f_statistic(of: Statistics) -> Meaning:
    if of.name.accents or of.name.label.lower() not in OBSERVED:
        return None
    return of.squares(EXPLAINED) / of.slopes / of.variance, Sureness.GUESSED


def _t_statistic(of: Statistics) -> Meaning:
    """Of a slope, against zero or against its parameter."""
    fit, label = of.fit, of.name.label
    if of.name.accents or not (label.lower() in OBSERVED or label in ("1", "2", "3", "j", "k")):
        return None
    if of.name.mark not in ("", "*") or {Name("t"), Name("t", mark="*")} <= {
        *fit.reading.link.names
    }:
        return None
    if label.lower() in OBSERVED:
        label = fit.labels[0] if set(fit.size) == set(SINGLE) and fit.labels else "j"
    place = fit.place(fit.design.columns, label, of.frame)
    estimate = fit.estimate(of.frame)
    miss = fit.reading.either("t is against", estimate, estimate - fit.parameters)
    return m.entry(miss, place) / standard_error(of, place), Sureness.GUESSED


def _leverage(of: Statistics) -> Meaning:
    """h_ii, h_ij, and Kronecker's δ_ij."""
    reading, tags = of.fit.reading, of.name.tags
    if (
        of.name.accents
        or len(tags) not in (1, 2)
        or not all(is_index(t, of.frame, reading) for t in tags)
    ):
        return None
    first, last = (position_of(reading, tag, of.frame).place for tag in (tags[0], tags[-1]))
    if of.name.letter == "δ":
        return (m.same(first, last), Sureness.GUESSED) if tags[1:] else None
    return m.entry(projection(of.fit.design), first, last), Sureness.USUAL


def _projection(of: Statistics) -> Meaning:
    """H, P and M; P_Z and M₁ for other columns."""
    name, reading = of.name, of.fit.reading
    if name.accents or not reading.matrices or (name.mark and name.mark != "0"):
        return None
    rows = tuple(tag for tag in name.tags if is_index(tag, of.frame, reading))
    label, whole = name.family.label + name.mark, replace(of.frame, stacked=True)
    if not label:
        columns = of.fit.design
    elif label in ("ι", "0", "l"):
        columns = ONES
    elif label.isdecimal():
        columns = reading.term(Symbol("X", (label,)), whole)
    elif len(of.symbol.subscript) == 1 and label[0].isupper():
        (tag,) = of.symbol.subscript
        columns = reading.term(tag if isinstance(tag, Symbol) else Symbol(tag), whole)
    else:
        return None
    onto = projection(columns)
    value = m.identity(onto.rows) - onto if name.letter == "M" else onto
    return subscripted(reading, value, rows, whole), Sureness.GUESSED


def _weights(of: Statistics) -> Meaning:
    """W has the w_i on its diagonal."""
    reading = of.fit.reading
    if of.name != Name("W") or not reading.matrices or Name("w") not in reading.scope.indexed:
        return None
    reading.rest("W has the weights on its diagonal")
    return m.diagonal(reading.column(Symbol("w"), of.frame)), Sureness.GUESSED


def _count(of: Statistics) -> Meaning:
    fit, name = of.fit, of.name
    if name.accents or name.mark:
        return None
    if name.tags:
        blocks = (e for e in fit.effects if e.vector and name_of(e.coefficient).tags == name.tags)
        block = next(blocks, None)
        return (m.length(fit.sizes[fit.effects.index(block)]), Sureness.GUESSED) if block else None
    columns = m.length(fit.design.columns)
    if (fewer := fit.counted(name.letter)) is not None:
        return columns - fewer, Sureness.FIRM
    counts = (columns, "counts"), (columns - 1, "does not count")
    answers = [(count, f"{name} {text} the intercept") for count, text in counts]
    if not (fit.intercept or fit.model.in_matrices):
        return columns, Sureness.GUESSED
    return fit.reading.convention(name.letter, *answers), Sureness.GUESSED


def _slope_of(of: Statistics) -> Meaning:
    """Yule's b_yx and b_{12.3}: the first variable's slope on the second, beside the others."""
    if len(of.name.label) < 2 or not set(of.name.label) <= set("xyzXYZ123456789."):
        return None
    named, held = of.named_and_held()
    if len(named) != 2:
        return None
    return m.entry(regressed(named[0], [named[1], *held])[0], (1, None)), Sureness.GUESSED


def _in_words(of: Statistics) -> Meaning:
    if of.name.tags or of.fit.size != SINGLE * 2:
        return None
    place = int(of.name.letter.lower() == "slope"), None
    return m.entry(of.fit.estimate(of.frame), place), Sureness.GUESSED


NAMES: dict[str, Callable[[Statistics], Meaning]] = {
    **dict.fromkeys(("S", "s", "σ", "SD"), _spread),
    **dict.fromkeys("rρ", _correlation),
    "R": _determination,
    "VIF": lambda of: (_inflation(of), Sureness.USUAL),
    **dict.fromkeys(("SER", "RSE", "SEE"), lambda of: (of.variance**HALF, Sureness.USUAL)),
    "F": _f_statistic,
    "t": _t_statistic,
    **dict.fromkeys("hδ", _leverage),
    **dict.fromkeys("HPM", _projection),
    **dict.fromkeys("kKp", _count),
    **dict.fromkeys(("df", "DF"), _degrees_of_freedom),
    "b": _slope_of,
    "W": _weights,
    **dict.fromkeys(("slope", "Slope", "intercept", "Intercept"), _in_words),
}
