"""The estimates in repeated samples. Each step names the assumptions that it uses."""

from collections.abc import Generator
from itertools import combinations, combinations_with_replacement

from sympy import Expr, Integer, Sum, factor

from derive.derivation import consequences, criterion, symbols
from derive.derivation.moments import in_s_notation
from derive.derivation.sampling import (
    Sampling,
    U,
    error_variance,
    in_errors,
    noise,
    noise_covariance,
)
from derive.derivation.sums import distribute_sums
from derive.derivation.symbols import Mean, S, W, X, Y, a, b, beta, c, i, j, n, sigma, u, y
from derive.derivation.system import WRITTEN_OUT
from derive.formula.tree import Add, Bracket, Call, Minus, Node, Power, Product, Ratio, Symbol
from derive.handout.draft import ZERO, Blocks, Draft, Member, display
from derive.handout.scribe import Scribe, times
from derive.handout.sections.goodness import first_regressor, residual_sum
from derive.handout.sections.model import regressors_in_row
from derive.handout.sections.normal import s_symbols
from derive.handout.sections.sketches import sketch
from derive.handout.sections.solving import DELTA, determinant, over_determinant
from derive.model.lettering import ONE, TWO
from derive.render.document import Block, Line, Text

LINEAR, FIXED, MEAN_ZERO = "linear", "design", "mean_zero"
SAME_VARIANCE, UNCORRELATED = "same_variance", "uncorrelated"
FOR_MEANS = LINEAR, FIXED, MEAN_ZERO
OF_ERRORS = FIXED, SAME_VARIANCE, UNCORRELATED
"""Enough for the variance of a weighted sum of the errors. An estimate's needs the model too."""
EVERY = *FOR_MEANS, SAME_VARIANCE, UNCORRELATED


def sampling(draft: Draft) -> Blocks:
    if draft.criterion == "instrumental":
        yield from determinant(draft)
        yield from _sampling_error(draft)
        yield draft.say("sampling.consistent")
        return
    yield from s_symbols(draft)
    yield from _assumptions(draft)
    yield from determinant(draft)
    if draft.width:
        yield from _sampling_error(draft)
    if draft.model.intercept and draft.shows("full"):
        yield from _intercept_error(draft)
    yield draft.say("sampling.unbiased")
    yield display(_unbiased(draft))
    yield from sketch(draft, "samples")
    yield from _variances(draft)
    yield from _error_variance(draft)
    if draft.width:
        yield from _gauss_markov(draft)
        yield from _omitted_variables(draft) if draft.width > 1 else _left_out(draft)


def _of(draft: Draft, operator: str, *members: Member) -> Call:
    return Call(operator, tuple(m if isinstance(m, Node) else draft.write(m) for m in members))


def _mean(draft: Draft, of: Member, *values: Member, by: tuple[str, ...] = FOR_MEANS) -> Line:
    return draft.claim(_of(draft, "E", of), *_shown(draft, values), reason=_by(draft, *by))


def _covariance(
    draft: Draft, first: Member, second: Member, *values: Member, by: tuple[str, ...] = EVERY
) -> Line:
    moment = _moment(draft, first, second)
    return draft.claim(moment, *_shown(draft, values), reason=_by(draft, *by))


def _moment(draft: Draft, first: Member, second: Member) -> Call:
    return _of(draft, "Var", first) if first == second else _of(draft, "Cov", first, second)


def _shown(draft: Draft, values: tuple[Member, ...]) -> tuple[Member, ...]:
    """All but the last are steps towards it."""
    return values if draft.shows("full") else values[-1:]


def _term_by_term(draft: Draft, operator: str, total: Sum) -> Node:
    """A sum of the errors, with a moment of each in its place."""
    return draft.write.spelling({u[i]: _of(draft, operator, u[i])})(total)


def _by(draft: Draft, *assumptions: str) -> Text:
    # It takes random sampling to go from one row's regressors to those of every row.
    sampled = [UNCORRELATED] * (draft.random_sampling and MEAN_ZERO in assumptions)
    labels = sorted({draft.assumption(name) for name in (*assumptions, *sampled)})
    every = sorted({*map(draft.assumption, EVERY)})
    run = every[every.index(labels[0]) :][: len(labels)] == labels
    numbered = len({label.rstrip("0123456789") for label in labels}) == 1
    cited = f"{labels[0]}–{labels[-1]}" if labels[2:] and run and numbered else ", ".join(labels)
    return draft.text("sampling.by", assumptions=cited)


def _assumptions(draft: Draft) -> Blocks:
    cited = {"linear": LINEAR, "fixed": FIXED, "sample": UNCORRELATED}
    yield draft.say("sampling.assumptions", **{k: draft.assumption(v) for k, v in cited.items()})
    other = draft.lettering.value(("u", None), "j")
    spread = error_variance(draft.derivation.regression)
    distinct = draft.text("sampling.distinct", i=Symbol(draft.lettering.row), j=Symbol("j"))
    row = regressors_in_row(draft) if draft.random_sampling else None
    mean, variance = (Call(moment, (draft.write(u[i]),), row) for moment in ("E", "Var"))
    yield display(
        draft.given(mean, ZERO, label=draft.assumption(MEAN_ZERO)),
        draft.given(variance, spread, label=draft.assumption(SAME_VARIANCE)),
        draft.given(
            _of(draft, "Cov", u[i], other),
            ZERO,
            label=draft.assumption(UNCORRELATED),
            reason=distinct,
        ),
    )


def _sampling_error(draft: Draft) -> Blocks:
    """The normal equations with the model put in, and what they then say of each slope."""
    derivation, system = draft.derivation, draft.derivation.system
    known = system.rights[0]
    errors_part = known.xreplace({Y: U})
    summed = noise(derivation.regression, errors_part.args[0])
    reason = () if draft.criterion == "instrumental" else _by(draft, LINEAR)
    yield draft.say("sampling.substitute")
    if draft.lettering.names_sums:
        yield display(draft.given(errors_part, summed, j=place) for place in draft.places)
    yield display(
        draft.claim(known, in_errors(derivation), j=place, reason=reason) for place in draft.places
    )
    if draft.width <= WRITTEN_OUT and draft.criterion != "ridge":
        yield draft.say("sampling.error")
        errors = (_errors_in(draft, place) for place in draft.places)
        yield display(
            draft.claim(
                b[place], Add((draft.write(beta[place]), over_determinant(draft.write, error)))
            )
            for place, error in zip(draft.places, errors, strict=True)
        )


def _gaps(draft: Draft) -> dict[Expr, Node]:
    """Each slope's estimate, less its parameter."""
    write = draft.write
    places = {*write.shown, *draft.places}
    return {b[p]: Add((write(b[p]), Minus(write(beta[p])))) for p in places}


def _in_gaps(draft: Draft) -> Scribe:
    return draft.write.spelling({slope: Bracket(gap) for slope, gap in _gaps(draft).items()})


def _size(draft: Draft) -> Expr:
    return W if draft.model.weights else n


def _mean_error(draft: Draft) -> Node:
    errors = criterion.total(draft.derivation.regression, u[i])
    return Ratio(draft.write(errors), draft.write(_size(draft)))


def _taken_off(part: Node) -> list[Node]:
    return [Minus(term) for term in (part.terms if isinstance(part, Add) else (part,))]


def _intercept_error(draft: Draft) -> Blocks:
    """The intercept is the mean response less the slopes' part, and so misses in the same way."""
    slopes = Sum(b[j] * Mean(X(j)), (j, 1, symbols.k))
    swings = _taken_off(_in_gaps(draft)(slopes)) if draft.width else []
    yield draft.say("sampling.intercept_error")
    yield display(draft.claim(a, Add((draft.write(symbols.alpha), _mean_error(draft), *swings))))


def _errors_in(draft: Draft, place: Expr) -> Expr:
    """What stands over the determinant in a slope's sampling error."""
    return draft.derivation.system.numerator(int(place)).xreplace({Y: U})


def _unbiased(draft: Draft) -> list[Line]:
    regression, sums = draft.derivation.regression, [S(X(place), U) for place in draft.places]
    lines = [
        _mean(
            draft,
            s,
            _term_by_term(draft, "E", noise(regression, s.args[0])),
            ZERO,
            by=(FIXED, MEAN_ZERO),
        )
        for s in sums
    ]
    expected = draft.write.spelling({s: _of(draft, "E", s) for s in sums})
    for place in draft.places:
        misses = (
            [over_determinant(expected, _errors_in(draft, place))]
            if draft.width < WRITTEN_OUT
            else []
        )
        steps = (Add((draft.write(beta[place]), miss)) for miss in misses)
        lines.append(_mean(draft, b[place], *steps, beta[place]))
    return [*lines, _mean(draft, a, symbols.alpha)] if draft.model.intercept else lines


def _variances(draft: Draft) -> Blocks:
    regression = draft.derivation.regression
    if draft.width:
        yield draft.say("sampling.noise")
        lines = []
        # Two regressors are few enough for each sum that the steps below use.
        last = [(2, 2)] * (draft.width == 2 and draft.shows("full"))
        for pair in ((1, 1), (1, 2 if draft.width > 1 else 1), *last):
            one, other = (noise(regression, X(place)) for place in pair)
            paired = Sum(one.function * other.function / u[i], (i, 1, n))
            value = in_s_notation(noise_covariance(regression, one, other), regression)
            first, second = (S(X(place), U) for place in pair)
            termwise = _term_by_term(draft, "Var", paired)
            lines.append(_covariance(draft, first, second, termwise, value, by=OF_ERRORS))
        yield display(lines)
    if draft.width > WRITTEN_OUT:
        yield from _inflated(draft)
        return
    sampled = Sampling(regression)
    estimates = {int(place): b[place] for place in draft.places}
    # With three regressors the intercept's moments fill half a page, and teach nothing new.
    if draft.model.intercept and draft.width < WRITTEN_OUT:
        estimates[0] = a
    if 0 in estimates and draft.width and draft.shows("full"):
        yield draft.say("sampling.mean_error")
        yield display(_covariance(draft, _mean_error(draft), b[p], ZERO) for p in draft.places)
    yield draft.say("sampling.variances")
    lines = []
    for p, q in (*((p, p) for p in estimates), *combinations(estimates, 2)):
        steps = [_expanded(draft, p, q)] if draft.width < WRITTEN_OUT else []
        value = _in_parts(draft, sampled.covariance(p, q))
        lines.append(_covariance(draft, estimates[p], estimates[q], *steps, value))
    yield display(lines)


def _expanded(draft: Draft, first: int, second: int) -> Node:
    """A moment of two estimates, through the moments of what their sampling errors are made of."""
    write, places = draft.write, draft.places
    if first and second:
        parts = [S(X(place), U) for place in places]
        one, other = (
            [_errors_in(draft, Integer(p)).expand().coeff(s) for s in parts]
            for p in (first, second)
        )
    else:
        parts = [b[place] for place in places]
        one, other = (
            [Integer(int(place == p)) if p else -Mean(X(place)) for place in places]
            for p in (first, second)
        )
    terms: list[Node] = [_of(draft, "Var", _mean_error(draft))] * (first == second == 0)
    for r, s in combinations_with_replacement(range(len(parts)), 2):
        if multiplier := one[r] * other[s] + int(r != s) * one[s] * other[r]:
            negative = multiplier.could_extract_minus_sign()
            size = -multiplier if negative else multiplier
            term = times(*[write(size)] * (size != 1), _moment(draft, parts[r], parts[s]))
            terms.append(Minus(term) if negative else term)
    total = Add(tuple(terms)) if terms[1:] else terms[0]
    determinant = write(draft.derivation.system.determinant) if draft.width == 1 else DELTA
    return Ratio(total, Power(determinant, TWO)) if first and second else total


def _in_parts(draft: Draft, moment: Expr) -> Node:
    """Over the determinant, with the variance of the mean response set apart where it is a part."""
    size = _size(draft)
    of_mean = sigma**2 / size if moment.has(size) else Integer(0)
    rest = factor((moment - of_mean) * draft.derivation.system.determinant)
    parts = [draft.write(of_mean)] * (of_mean != 0)
    parts += [over_determinant(draft.write, rest)] if rest != 0 else []
    return Add(tuple(parts)) if parts[1:] else parts[0]


def _inflated(draft: Draft) -> Blocks:
    """Each slope's variance through the fit of its regressor on the others."""
    lines, name = [], draft.lettering.correlation.name
    for place in draft.places:
        label = draft.lettering.label(int(place) if place.is_Integer else place.name)
        unexplained = Add((ONE, Minus(Power(Symbol(name, label), TWO))))
        spread = Product((unexplained, draft.write(S(X(place), X(place)))))
        lines.append(_covariance(draft, b[place], b[place], Ratio(draft.write(sigma**2), spread)))
    yield draft.say("sampling.inflated", R=Power(Symbol(name, ("j",)), TWO), j=Symbol("j"))
    yield display(lines)


def _error_variance(draft: Draft) -> Blocks:
    yield from residual_sum(draft)
    notation = draft.lettering.notation
    spare = draft.lettering.degrees_of_freedom()
    variance = draft.write(sigma**2)
    steps = yield from _absorbed(draft)
    yield draft.say("sampling.error_variance", variance=variance)
    mean_square = Ratio(_of(draft, "E", notation.residual_sum), spare)
    yield display(
        _mean(draft, notation.residual_sum, *steps, Product((spare, variance)), by=EVERY),
        draft.given(notation.variance_estimate, Ratio(notation.residual_sum, spare)),
        _mean(draft, notation.variance_estimate, mean_square, variance, by=EVERY),
    )


def _absorbed(draft: Draft) -> Generator[Block, None, list[Node]]:
    """RSS is the errors' own sum of squares, less a part of mean σ² for each coefficient.

    It returns E(RSS) in those parts.
    """
    if not draft.shows("full"):
        return []
    write, regression = draft.write, draft.derivation.regression
    squares, variance = criterion.total(regression, u[i] ** 2), write(sigma**2)
    errors = write(criterion.total(regression, u[i]))
    level = [Ratio(Power(Bracket(errors), TWO), write(_size(draft)))] * draft.model.intercept
    explained = (S(Y, Y) - draft.derivation.rss).xreplace({Y: U})
    slopes = _taken_off(_in_gaps(draft)(explained)) if draft.width else []
    yield draft.say("sampling.residuals")
    rss = draft.lettering.notation.residual_sum
    yield display(
        draft.claim(
            rss, Add((write(squares), *map(Minus, level), *slopes)), reason=_by(draft, LINEAR)
        )
    )

    own = _term_by_term(draft, "Var", criterion.total(regression, u[i]))
    lines = [_mean(draft, squares, own, n * sigma**2, by=EVERY)]
    for part in level:
        spread = Ratio(_of(draft, "Var", errors), write(_size(draft)))
        lines.append(_mean(draft, part, spread, variance, by=EVERY))
    for place in draft.places:
        known = write(S(X(place), U))
        taken = times(Bracket(_gaps(draft)[b[place]]), known)
        lines.append(_mean(draft, taken, _moment(draft, b[place], known), variance, by=EVERY))
    yield draft.say("sampling.absorbed", variance=variance)
    yield display(lines)
    count = draft.lettering.slopes_and(draft.model.intercept)
    return [Add((write(n * sigma**2), Minus(times(*[count] * (count != ONE), variance))))]


def _gauss_markov(draft: Draft) -> Blocks:
    """A rival is the slope plus Σcy. To be unbiased it must leave c orthogonal to the design."""
    regression, write = draft.derivation.regression, draft.write
    extra, column = Sum(c[i] * y[i], (i, 1, n)), X(draft.places[0])
    bias = distribute_sums(extra.xreplace({y[i]: criterion.systematic(regression)}))
    yield draft.say("sampling.rival", c=write(c[i]), slope=write(b[1]))
    yield display(_mean(draft, extra, bias))

    chance = extra.xreplace({y[i]: u[i]})
    together = noise_covariance(regression, noise(regression, column), chance)
    added = noise_covariance(regression, chance, chance)
    yield draft.say("sampling.rival_variance")
    yield display(
        _covariance(draft, S(column, U), extra, together),
        _covariance(draft, extra, extra, added),
    )
    if draft.width == 1:
        rival, cross = Add((write(b[1]), write(extra))), over_determinant(write, together)
        parts = Add((_of(draft, "Var", b[1]), write(added), Product((TWO, cross))))
        yield draft.say("sampling.rival_total")
        yield display(_covariance(draft, rival, rival, parts))
    yield draft.say("sampling.gauss_markov", slope=write(b[1]), c=write(c[i]))
    yield from sketch(draft, "rivals")


def _omitted_variables(draft: Draft) -> Blocks:
    alone, parts = consequences.simple_slope(draft.derivation)
    yield draft.say("sampling.omitted", x=first_regressor(draft))
    yield display(_mean(draft, alone, parts.xreplace({b: beta})))


def _left_out(draft: Draft) -> Blocks:
    """The only slope, had the response also held a multiple of some other variable."""
    lettering, regression = draft.lettering, draft.derivation.regression
    effect, omitted = lettering.free("γδη"), lettering.in_row(lettering.free("zwh"))
    moment = noise(regression, X(1))

    def slope_of(response: Node) -> Node:
        return draft.write.spelling({u[i]: response})(moment / draft.derivation.system.determinant)

    larger = Bracket(Add((draft.write(y[i]), Product((effect, omitted)))))
    mean = Add((draft.write(beta[1]), Product((effect, slope_of(omitted)))))
    yield draft.say("sampling.left_out", effect=effect, omitted=omitted)
    yield display(_mean(draft, slope_of(larger), mean))


def ridge(draft: Draft) -> Blocks:
    yield from determinant(draft)
    yield from _assumptions(draft)
    yield from _sampling_error(draft)
    derivation = draft.derivation
    write, equation = draft.write, derivation.s_equations[b[j]]
    gaps, errors = _gaps(draft), _in_gaps(draft)
    # Take from both sides what the unknown side would be at the true slopes.
    known = in_errors(derivation) - equation.rhs.xreplace({b: beta})
    yield draft.say("ridge.errors")
    yield display(
        draft.claim(known, errors(equation.rhs, place), j=place) for place in draft.places
    )
    yield draft.say("ridge.expectation")
    mean = known.xreplace({S(X(j), U): 0})
    yield display(_mean(draft, write(known, place), write(mean, place)) for place in draft.places)
    sampled = Sampling(derivation.regression)
    if draft.width < WRITTEN_OUT:
        yield draft.say("ridge.bias")
        yield display(
            _mean(draft, gaps[b[place]], _in_parts(draft, sampled.bias(int(place))))
            for place in draft.places
        )
    if draft.width == 1:
        yield draft.say("ridge.variance")
        yield display(_covariance(draft, b[1], b[1], sampled.covariance(1, 1)))
    yield draft.say("ridge.trade")
