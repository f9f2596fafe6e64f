"""What is particular to each criterion, once its estimates are found."""

from dataclasses import replace

from sympy import Expr, Sum

from derive.derivation import consequences, criterion
from derive.derivation.consequences import COUNT_IN, COUNT_OUT, MEAN_IN, MEAN_OUT
from derive.derivation.moments import mean_definition
from derive.derivation.sums import distribute_sums
from derive.derivation.symbols import J, Mean, S, X, Y, a, b, e, i, n, x, y
from derive.formula.tree import Add, Bracket, Minus, Node, Number, Ratio, Symbol
from derive.handout.draft import Blocks, Draft, display
from derive.handout.sections.goodness import first_regressor, residual_sum
from derive.handout.sections.moments import estimation
from derive.handout.sections.normal import system


def origin(draft: Draft) -> Blocks:
    yield from estimation(draft)
    regression = draft.derivation.regression
    total = criterion.total(regression, e[i])
    in_data = distribute_sums(total.xreplace({e[i]: y[i] - criterion.line(regression)}))
    yield draft.say("origin.residuals")
    yield display(draft.claim(total, in_data))
    if not draft.projection:
        return

    def squares(deviation: Expr) -> Expr:
        return criterion.total(regression, deviation**2)

    spread = squares(y[i] - Mean(Y))
    explained = draft.write.spelling({y[i]: draft.lettering.fitted})(spread)
    rest = map(draft.write, (squares(e[i]), consequences.centred_cross_term(draft.derivation)))
    yield draft.say("origin.split")
    yield display(
        draft.given(Mean(Y), mean_definition(regression, Y)),
        draft.claim(spread, Add((explained, *rest))),
    )
    yield draft.say("origin.r_squared")


def restrictions(draft: Draft) -> Blocks:
    yield from residual_sum(draft)
    lettering, regression = draft.lettering, draft.derivation.regression
    tildes = {a: lettering.rival(0)} | {
        b[place]: lettering.rival(int(place)) for place in draft.places
    }
    free = draft.write.spelling(tildes)
    fitted = replace(lettering.fitted, accents=("tilde",))
    restricted, unrestricted = lettering.notation.residual_sum, unrestricted_sum(draft)
    misses = Add((draft.write(y[i]), Minus(fitted)))
    squares = Sum(e[i] ** 2, (i, 1, n))
    yield draft.say("restrictions.free")
    yield display(
        draft.given(fitted, free(criterion.line(regression))),
        draft.given(unrestricted, draft.write.spelling({e[i]: Bracket(misses)})(squares)),
    )

    rise = Add((restricted, Minus(unrestricted)))
    distance = draft.write.spelling({e[i]: Bracket(Add((fitted, Minus(lettering.fitted))))})(
        squares
    )
    yield draft.say("restrictions.rise")
    # In this order no link holds both long sums of squares, which are slow to prove.
    yield display(draft.claim(rise, free(consequences.pull(draft.derivation) / 2), distance))

    count, spare = draft.derivation.sizes[J], lettering.degrees_of_freedom()
    yield draft.say("restrictions.test", count=count, spare=spare)
    yield display(draft.given(*f_statistic(draft)))


def unrestricted_sum(draft: Draft) -> Symbol:
    rss = draft.lettering.notation.residual_sum
    return replace(rss, subscript=(*rss.subscript, *[","] * bool(rss.subscript), "U"))


def f_statistic(draft: Draft) -> tuple[Node, Node]:
    lettering, free, count = draft.lettering, unrestricted_sum(draft), draft.derivation.sizes[J]
    rise = Add((lettering.notation.residual_sum, Minus(free)))
    each = Ratio(rise, Number(str(count)), slash=True) if count > 1 else rise
    variance = Ratio(free, lettering.degrees_of_freedom(), slash=True)
    return lettering.free("Ff"), Ratio(each, variance)


def dummy(draft: Draft) -> Blocks:
    yield from system(draft)
    mean, value = draft.lettering.mean(("y", None)), x[1, i]
    write = draft.write.spelling(
        {
            COUNT_OUT: Symbol("n", ("0",)),
            COUNT_IN: Symbol("n", ("1",)),
            MEAN_OUT: replace(mean, subscript=(*mean.subscript, "0")),
            MEAN_IN: replace(mean, subscript=(*mean.subscript, "1")),
        }
    )

    def total(term: Expr) -> Expr:
        return Sum(term, (i, 1, n))

    groups = {
        COUNT_IN: total(value),
        COUNT_OUT: n - COUNT_IN,
        MEAN_IN: total(value * y[i]) / COUNT_IN,
        MEAN_OUT: total((1 - value) * y[i]) / COUNT_OUT,
    }
    yield draft.say("dummy.groups", x=first_regressor(draft))
    yield display(draft.given(write(name), write(v)) for name, v in groups.items())

    found = consequences.by_groups(draft.derivation)
    yield draft.say("dummy.square")
    yield display(
        draft.claim(total(value**2), total(value), write(COUNT_IN)),
        (draft.claim(moment, write(found[moment])) for moment in (S(X(1), X(1)), S(X(1), Y))),
    )
    yield draft.say("dummy.estimates")
    yield display(draft.claim(unknown, write(found[unknown])) for unknown in (b[1], a))
