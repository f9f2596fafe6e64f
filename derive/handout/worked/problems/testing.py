"""From reported estimates and standard errors to a t test and a confidence interval."""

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
    Symbol,
    equation,
)
from derive.handout.worked.arithmetic import fixed
from derive.handout.worked.problems.setting import (
    LOOSE,
    Setting,
    across,
    numeric,
    shown,
    worked,
)
from derive.render.document import Paragraph, Table
from derive.render.quiz.problem import Choice, Numeric, Problem, Question
from numeric.kernel.distributions import t_quantile

LEVEL = 0.05
FREEDOMS = range(10, 18)
CLEARLY = {False: (30, 75), True: (130, 220)}
"""|t| in per cent of its critical value, where the null is kept or rejected."""


def test(setting: Setting) -> list[Problem]:
    critical = {df: Fraction(f"{t_quantile(LEVEL, df):.3f}") for df in FREEDOMS}
    problems = [_problem(setting, critical) for _ in range(setting.count)]
    setting.prove_arithmetic(problems)
    return problems


def _problem(setting: Setting, critical: dict[int, Fraction]) -> Problem:
    """Every variant tests a round value other than zero, from results of two or three digits."""
    draft, random = setting.draft, setting.random
    *others, last = positions = draft.derivation.regression.positions
    df, rejected = random.choice(FREEDOMS), random.random() < 0.5
    unit = Fraction(1, 100 * setting.parts_of_a_unit)
    null, error = 100 * random.randint(2, 5), random.randint(12, 36)
    gap = round(critical[df] * error * random.randint(*CLEARLY[rejected]) / 100)
    estimates = [random.randint(110, 490) for _ in others] + [null + random.choice((gap, -gap))]
    errors = [error * random.randint(6, 8) // 10 for _ in others] + [error]
    places = len(str(unit.denominator)) - 1
    rows = tuple(
        ((draft.lettering.parameter(j),), *((fixed(unit * cell, places),) for cell in cells))
        for j, *cells in zip(positions, estimates, errors, strict=True)
    )
    header = ((), draft.text("example.estimate"), draft.text("example.error"))
    statement = (
        *setting.model("exercise.reported", count=df + len(positions)),
        Table(header, rows, "lrr"),
        draft.say("exercise.critical"),
        across({draft.prose.plain("example.freedom"): FREEDOMS, Symbol("c"): [*critical.values()]}),
    )
    b = draft.lettering.estimate(last)
    known: dict[Node, Fraction] = {
        b: unit * estimates[-1],
        draft.lettering.parameter(last): unit * null,
        Call("se", (b,)): unit * error,
        Symbol("c"): critical[df],
    }
    return setting.problem(statement, _questions(setting, df, known, places + 1))


def _questions(
    setting: Setting, df: int, known: dict[Node, Fraction], places: int
) -> Iterator[Question]:
    """`known` has the estimate, the null value, the standard error and the critical value."""
    draft, lettering = setting.draft, setting.draft.lettering
    count, t = len(draft.derivation.regression.positions), lettering.free("tT")
    b, beta, se, c = known
    ends = Symbol(draft.prose.plain("exercise.lower")), Symbol(draft.prose.plain("exercise.upper"))
    margin = Product((c, se))
    formulas: dict[Node, Node] = {
        t: Ratio(Add((b, Minus(beta))), se),
        ends[0]: Add((b, Minus(margin))),
        ends[1]: Add((b, margin)),
    }
    calculation, (ratio, *limits) = worked(known, formulas)
    found, hypothesis = calculation.values, equation(beta, calculation.number(beta))
    rejected = abs(found[t]) > found[c]

    spare = Add((Number(str(df + count)), Minus(Number(str(count)))))
    yield Question(
        draft.text("exercise.freedom"),
        (Numeric(draft.text("example.freedom"), Fraction(df), Fraction(0)),),
        (shown(equation(lettering.degrees_of_freedom(), spare, Number(str(df)))),),
    )
    yield Question(
        draft.text("exercise.statistic", null=hypothesis),
        (numeric(t, found[t], LOOSE, marks=2),),
        (shown(ratio),),
    )
    verdicts = draft.prose.parts("exercise.verdicts")
    why = draft.prose.parts("exercise.verdicts_because", t=t, c=calculation.number(c))[rejected]
    yield Question(
        draft.text("exercise.decide"),
        (Choice(tuple(verdicts), int(rejected), marks=1, open=True),),
        (Paragraph(why),),
    )
    # An end near zero has few digits of its own, so the tolerance goes by the interval's width.
    tolerance = LOOSE * found[c] * found[se] + abs(found[b]) / 1000
    short = (equation(*line.members[:-1], fixed(found[line.members[0]], places)) for line in limits)
    yield Question(
        draft.text("exercise.interval", parameter=beta),
        tuple(Numeric((end,), found[end], tolerance) for end in ends),
        (shown(*short), Paragraph(draft.prose.parts("exercise.covers")[rejected])),
    )
