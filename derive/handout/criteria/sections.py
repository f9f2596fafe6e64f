"""The user's criterion, its derivatives, Newton's method for it, and its standard errors."""

from collections.abc import Iterator
from itertools import combinations_with_replacement, product
from typing import Any

import sympy
from sympy import Expr

from derive.derivation.functions import Logistic, smooth
from derive.formula import tree as t
from derive.formula.tree import Node, Number, Symbol
from derive.handout.criteria.draft import CriterionDraft
from derive.handout.draft import ZERO, Blocks, compact, display
from derive.handout.worked.arithmetic import float_cell
from derive.model.linear import opened
from derive.render.document import Line, Table, Text
from numeric.kernel.variance import Variance


def model(draft: CriterionDraft) -> Blocks:
    stated, write = draft.stated, draft.write
    unknowns = listed([write.letter(unknown) for unknown in write.unknowns])
    yield draft.say("lead", n=Symbol("n"), unknowns=unknowns)
    if stated.objective:
        yield display(
            draft.define(draft.objective, opened(write.as_written(stated.objective.body)))
        )
    else:
        equations = (*stated.conditions, *stated.constraints)
        sides = (map(write.as_written, equation.members) for equation in equations)
        yield display(draft.state(*map(opened, pair)) for pair in sides)
    if draft.criterion.objective.has(smooth("Φ")) or any(
        m.has(smooth("Φ")) for m in draft.criterion.moments
    ):
        yield draft.say("density", Phi=Symbol("Φ"), phi=Symbol("φ"))
    if draft.dummy:
        yield draft.say("dummy", letter=draft.dummy)
        parts = draft.write(draft.sign * draft.form.objective)
        yield display(draft.claim(draft.objective, parts))
    for letter, value in stated.values:
        yield draft.say("constant", letter=letter, value=write.as_written(value))
    if draft.tied:
        yield draft.say("subject_to")
        yield display(draft.claim(*map(write.as_written, c.members)) for c in stated.constraints)
        yield draft.say("tied")
        yield display(draft.define(unknown, value) for unknown, value in draft.tied.items())
    if draft.linear:
        draft.bind_estimates()


def conditions(draft: CriterionDraft) -> Blocks:
    form = draft.form
    slopes = [draft.sign * condition for condition in form.conditions]
    yield from _abbreviations(draft)
    if draft.stated.objective:
        yield draft.say("derivatives")
        yield display(
            draft.claim(_partial(draft, draft.objective, unknown), slope)
            for unknown, slope in zip(draft.free, slopes, strict=True)
        )
    else:
        yield draft.say("name_conditions")
        written = (*draft.stated.conditions, *draft.stated.constraints)
        for name, (left, right) in zip(
            _moment_names(draft), (c.members for c in written), strict=True
        ):
            gap = left if right == ZERO else t.Add((left, t.Minus(right)))
            yield display(draft.define(name, draft.write.as_written(gap)))
    if not draft.solvable:
        yield draft.say("no_formula")


def newton(draft: CriterionDraft) -> Blocks:
    yield draft.say("hessian")
    yield display(hessian_lines(draft))
    gradient: Node
    theta, gradient, hessian = _vectors(draft)
    letters = [draft.write.letter(unknown) for unknown in draft.free]
    if draft.stated.objective:
        entries: list[Node] = [_partial(draft, draft.objective, unknown) for unknown in draft.free]
    else:
        entries = [*_moment_names(draft)]
    yield draft.say("vectors", H=hessian)
    if letters[1:]:
        yield compact(draft.state(theta, _column(letters)), draft.state(gradient, _column(entries)))
    else:
        theta, gradient = letters[0], entries[0]
    step = t.Add((theta, t.Minus(t.Product((_inverse(hessian), gradient)))))
    yield draft.say("step", g=gradient)
    yield display(Line(t.Chain((theta, step), (t.Relation("←"),))))
    yield draft.say("checks", H=hessian)


def sampling(draft: CriterionDraft, variance: Variance) -> Blocks:
    """A row's score is how the conditions move with its weight in every sum."""
    form, write = draft.form, draft.write
    structure, (_, _, hessian) = form.structure, _vectors(draft)
    letter, meat, covariance = write.free("sψm"), write.free("BM"), write.free("VΩ")
    lines = []
    for place, condition in enumerate(form.conditions):
        totals = [total for total in structure.totals if condition.has(total)]
        score = draft.sign * sympy.Add(*(condition.diff(T) * structure.totals[T] for T in totals))
        name = Symbol(letter.name, (str(place + 1), draft.stated.row))
        lines.append(draft.define(name, score))
    yield draft.say("scores")
    yield display(lines)
    row = Symbol(letter.name, (draft.stated.row,), bold=True)
    bread = _inverse(hessian)
    yield draft.say("sandwich", s=row, H=hessian, V=covariance)
    yield compact(
        draft.state(meat, write.total(t.Product((row, t.Transpose(row))))),
        draft.state(
            covariance,
            t.Product(
                (bread, meat, bread if draft.stated.objective else t.Transpose(t.Bracket(bread)))
            ),
        ),
    )
    yield draft.say("errors", V=covariance)
    if variance.clusters:
        yield draft.say("clustered", B=meat, columns=" and ".join(variance.clusters))
    elif variance.lags is not None:
        yield draft.say("serial", B=meat, count=variance.lags)
    elif variance.kind != "hc0":
        yield draft.say(variance.kind, B=meat, H=hessian)


def example(draft: CriterionDraft, fit: Any) -> Blocks:
    yield draft.say("example", count=fit.n)
    header = ((), *(draft.prose.text(f"example.{key}") for key in ("estimate", "error")))
    rows = zip(draft.write.unknowns, fit.coefficients, fit.standard_errors, strict=True)
    cells = (
        ((draft.at_estimates(u),), float_cell(b, 6), float_cell(error, 4)) for u, b, error in rows
    )
    yield Table(header, tuple(cells), "lrr")


def listed(letters: list[Symbol]) -> Text:
    return (t.Items(tuple(letters)) if letters[1:] else letters[0],)


def _abbreviations(draft: CriterionDraft) -> Blocks:
    """Where there is no formula, what recurs in the derivatives gets a letter."""
    structure = draft.form.structure
    if draft.solvable:
        return
    lines = []
    for symbol, index in structure.indices.items():
        first, *others = index.multipliers.values()
        if others:
            residual = index.offset and first.could_extract_minus_sign()
            lines.append(named(draft, symbol, "eru" if residual else "ηζv"))
    bodies = sympy.Tuple(*structure.totals.values())
    for share in sorted(bodies.atoms(Logistic), key=str):
        chance = Logistic(upright(share.args[0]))
        if chance not in draft.write.names and structure.varies(chance):
            lines.append(named(draft, chance, "pqπ"))
    for square in sorted(bodies.atoms(sympy.Pow), key=str):
        gap = square.base
        curved = gap.is_Add and draft.form.holds(gap, *draft.free) and structure.varies(gap)
        if square.exp == 2 and curved and gap not in draft.write.names:
            lines.append(named(draft, gap, "eru"))
    if lines:
        yield draft.say("letters")
        yield display(lines)


def named(draft: CriterionDraft, part: Expr, letters: str) -> Line:
    meaning = draft.write(part)
    return draft.define(draft.write.name(part, letters, draft.stated.row), meaning)


def _moment_names(draft: CriterionDraft) -> list[Symbol]:
    letter = draft.write.name("conditions", "gmh")
    return [Symbol(letter.name, (str(place + 1),)) for place in range(len(draft.free))]


def _vectors(draft: CriterionDraft) -> tuple[Symbol, Symbol, Symbol]:
    write = draft.write
    theta, gradient = write.name("unknowns", "θϑψ"), write.name("conditions", "gmh")
    return theta, gradient, write.name("Hessian", "HA" if draft.stated.objective else "AJ")


def _column(entries: list[Node] | list[Symbol]) -> Node:
    return t.Grid(tuple((entry,) for entry in entries), "(")


def _inverse(matrix: Node) -> Node:
    return t.Power(matrix, t.Minus(Number("1")))


def _partial(draft: CriterionDraft, of: Node, *unknowns: Expr) -> Node:
    letters = sorted(map(draft.write.letter, unknowns), key=lambda letter: letter.name == "E")
    return t.Derivative(of, tuple(letters))  # In ∂E ∂k the E would be an expectation.


def hessian_lines(draft: CriterionDraft) -> Iterator[Line]:
    form, unknowns = draft.form, list(draft.free)
    if draft.stated.objective:
        for j, m in combinations_with_replacement(range(len(unknowns)), 2):
            second = draft.sign * form.structure.derivative(form.conditions[j], unknowns[m])
            yield draft.claim(_partial(draft, draft.objective, unknowns[j], unknowns[m]), second)
        return
    for (j, name), unknown in product(enumerate(_moment_names(draft)), unknowns):
        slope = form.structure.derivative(form.conditions[j], unknown)
        yield draft.claim(_partial(draft, name, unknown), slope)


def upright(expression: Expr) -> Expr:
    return -expression if expression.could_extract_minus_sign() else expression
