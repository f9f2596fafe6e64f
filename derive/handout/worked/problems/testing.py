"""From reported estimates and standard errors to a t test and a confidence interval."""

import math
from collections.abc import Iterator
from fractions import Fraction

from derive.formula.tree import (
    Add,
    Call,
    Minus,
    Node,
    Number,
    Product,
    Ratio,
    Root,
    Symbol,
    equation,
)
from derive.handout.worked.arithmetic import aligned, column, numeral, value
from derive.handout.worked.problems.setting import (
    DIGITS,
    LOOSE,
    Setting,
    across,
    numeric,
    shown,
    worked,
)
from derive.handout.worked.sample import CONSTANT, Sample
from derive.model.lettering import RESPONSE, N
from derive.render.document import Paragraph, Table
from derive.render.quiz.problem import Choice, Numeric, Problem, Question
from numeric import exact
from numeric.kernel.distributions import t_quantile

LEVEL = 0.05
FREEDOMS = range(10, 18)
CLEARLY = {False: (0.3, 0.75), True: (1.3, 2.7)}
"""|t| over its critical value, where the null is kept or rejected. No rounding turns that.

Each range spans more than a factor of two, and so holds a number of one digit.
"""


def test(setting: Setting) -> list[Problem]:
    critical = {df: Fraction(f"{t_quantile(LEVEL, df):.3f}") for df in FREEDOMS}
    drawn = setting.samples()
    problems = [_problem(setting, sample, critical) for sample in drawn]
    setting.prove_arithmetic(problems)
    return problems


def _problem(setting: Setting, sample: Sample, critical: dict[int, Fraction]) -> Problem:
    draft = setting.draft
    positions = draft.derivation.regression.positions
    estimates, variances = _fitted(sample, draft.model.intercept)
    # They are reported as from a larger sample, in which a sensible null can be rejected.
    df = setting.random.choice(FREEDOMS)
    n, shrunk = df + len(positions), Fraction(sample.n - len(positions), df)
    errors = column((value(Root(N), {N: shrunk * variance}) for variance in variances), digits=3)
    cells = zip(positions, aligned(estimates, DIGITS), errors, strict=True)
    header = ((), draft.text("example.estimate"), draft.text("example.error"))
    rows = tuple(((draft.lettering.parameter(j),), (b,), error) for j, b, error in cells)
    statement = (
        *setting.model("exercise.reported", count=n),
        Table(header, rows, "lrr"),
        draft.say("exercise.critical"),
        across({draft.prose.plain("example.freedom"): FREEDOMS, Symbol("c"): [*critical.values()]}),
    )
    # The student has only the printed standard error to work from.
    reported = estimates[-1], value(errors[-1][0], {})
    return setting.problem(statement, _questions(setting, n, *reported, critical))


def _fitted(sample: Sample, intercept: bool) -> tuple[list[Fraction], list[Fraction]]:
    """The estimates, and their estimated variances."""
    names = [CONSTANT] * intercept + [name for name in sample.columns if name != RESPONSE]
    fitted = sample.regression(RESPONSE, names)
    explained = sum(slope * sample.total((name, RESPONSE)) for name, slope in fitted.items())
    variance = (sample.total((RESPONSE, RESPONSE)) - explained) / (sample.n - len(names))
    gram = [[sample.total((one, other)) for one in names] for other in names]
    inverse = (exact.solve(gram, [Fraction(other == name) for other in names]) for name in names)
    return [*fitted.values()], [variance * row[place] for place, row in enumerate(inverse)]


def _questions(
    setting: Setting, n: int, estimate: Fraction, error: Fraction, critical: dict[int, Fraction]
) -> Iterator[Question]:
    draft, lettering = setting.draft, setting.draft.lettering
    *_, last = positions = draft.derivation.regression.positions
    beta, b, df = lettering.parameter(last), lettering.estimate(last), n - len(positions)
    rejected = setting.random.random() < 0.5
    null = _null(setting, estimate, critical[df] * error, rejected)
    se, c, t = Call("se", (b,)), Symbol("c"), lettering.free("tT")
    ends = Symbol(draft.prose.plain("exercise.lower")), Symbol(draft.prose.plain("exercise.upper"))
    margin = Product((c, se))
    formulas: dict[Node, Node] = {
        t: Ratio(Add((b, Minus(beta))), se),
        ends[0]: Add((b, Minus(margin))),
        ends[1]: Add((b, margin)),
    }
    calculation, lines = worked({b: estimate, beta: null, se: error, c: critical[df]}, formulas)
    found, hypothesis = calculation.values, equation(beta, numeral(null, DIGITS))

    spare = Add((Number(str(n)), Minus(Number(str(len(positions))))))
    yield Question(
        draft.text("exercise.freedom"),
        (Numeric(draft.text("example.freedom"), Fraction(df), Fraction(0)),),
        (shown(equation(lettering.degrees_of_freedom(), spare, Number(str(df)))),),
    )
    yield Question(
        draft.text("exercise.statistic", null=hypothesis),
        (numeric(t, found[t], LOOSE, marks=2),),
        (shown(lines[0]),),
    )
    verdicts = draft.prose.parts("exercise.verdicts")
    why = draft.prose.parts("exercise.verdicts_because", t=t, c=calculation.number(c))[rejected]
    yield Question(
        draft.text("exercise.decide"),
        (Choice(tuple(verdicts), int(rejected), marks=1, open=True),),
        (Paragraph(why),),
    )
    # An end near zero has few digits of its own, so the tolerance goes by the interval's width.
    tolerance = LOOSE * critical[df] * error + abs(estimate) / 1000
    yield Question(
        draft.text("exercise.interval", parameter=beta),
        tuple(Numeric((end,), found[end], tolerance) for end in ends),
        (shown(*lines[1:]), Paragraph(draft.prose.parts("exercise.covers")[rejected])),
    )


def _null(setting: Setting, estimate: Fraction, margin: Fraction, rejected: bool) -> Fraction:
    """One that gives the verdict clearly: zero, or else a number of one digit from the estimate."""
    low, high = (margin * share for share in CLEARLY[rejected])
    if abs(estimate) >= low if rejected else abs(estimate) <= high:
        return Fraction(0)
    scales = {Fraction(10) ** math.floor(math.log10(end)) for end in (low, high)}
    gaps = [digit * scale for scale in sorted(scales) for digit in range(1, 10)]
    gap = setting.random.choice([gap for gap in gaps if low <= gap <= high])
    return estimate - gap if estimate > 0 else estimate + gap
