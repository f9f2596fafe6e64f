"""The user's criterion, its derivatives, Newton's method for it, and its standard errors."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations_with_replacement, product
from typing import Any

import sympy
from sympy import Expr

from derive.derivation.functions import Logistic, smooth
from derive.formula import tree as t
from derive.formula.tree import Node, Number, Symbol
from derive.handout.criteria.page import Page
from derive.handout.draft import ZERO, Blocks, display
from derive.handout.worked.arithmetic import float_cell
from derive.model.linear import opened
from derive.render.document import Display, Line, Table, Text
from numeric.kernel.variance import Variance


def model(page: Page) -> Blocks:
    stated, write = page.stated, page.write
    unknowns = listed([write.letter(unknown) for unknown in write.unknowns])
    yield page.say("lead", n=Symbol("n"), unknowns=unknowns)
    if stated.objective:
        yield display(page.define(page.objective, opened(write.as_written(stated.objective.body))))
    else:
        equations = (*stated.conditions, *stated.constraints)
        sides = (map(write.as_written, equation.members) for equation in equations)
        yield display(page.state(*map(opened, pair)) for pair in sides)
    if page.criterion.objective.has(smooth("Φ")) or any(
        m.has(smooth("Φ")) for m in page.criterion.moments
    ):
        yield page.say("density", Phi=Symbol("Φ"), phi=Symbol("φ"))
    if page.dummy:
        yield page.say("dummy", letter=page.dummy)
        parts = page.write(page.sign * page.form.objective)
        yield display(page.claim(page.objective, parts))
    for letter, value in stated.values:
        yield page.say("constant", letter=letter, value=write.as_written(value))
    if page.tied:
        yield page.say("subject_to")
        yield display(page.claim(*map(write.as_written, c.members)) for c in stated.constraints)
        yield page.say("tied")
        yield display(page.define(unknown, value) for unknown, value in page.tied.items())
    if page.linear:
        page.bind_estimates()


def conditions(page: Page) -> Blocks:
    form = page.form
    slopes = [page.sign * condition for condition in form.conditions]
    yield from _abbreviations(page)
    if page.stated.objective:
        yield page.say("derivatives")
        yield display(
            page.claim(_partial(page, page.objective, unknown), slope)
            for unknown, slope in zip(page.free, slopes, strict=True)
        )
    else:
        yield page.say("name_conditions")
        written = (*page.stated.conditions, *page.stated.constraints)
        for name, (left, right) in zip(
            _moment_names(page), (c.members for c in written), strict=True
        ):
            gap = left if right == ZERO else t.Add((left, t.Minus(right)))
            yield display(page.define(name, page.write.as_written(gap)))
    if not page.solvable:
        yield page.say("no_formula")


def newton(page: Page) -> Blocks:
    yield page.say("hessian")
    yield display(hessian_lines(page))
    gradient: Node
    theta, gradient, hessian = _vectors(page)
    letters = [page.write.letter(unknown) for unknown in page.free]
    if page.stated.objective:
        entries: list[Node] = [_partial(page, page.objective, unknown) for unknown in page.free]
    else:
        entries = [*_moment_names(page)]
    yield page.say("vectors", H=hessian)
    if letters[1:]:
        yield abreast(page.state(theta, _column(letters)), page.state(gradient, _column(entries)))
    else:
        theta, gradient = letters[0], entries[0]
    step = t.Add((theta, t.Minus(t.Product((_inverse(hessian), gradient)))))
    yield page.say("step", g=gradient)
    yield display(Line(t.Chain((theta, step), (t.Relation("←"),))))
    yield page.say("checks", H=hessian)


def sampling(page: Page, variance: Variance) -> Blocks:
    """A row's score is how the conditions move with its weight in every sum."""
    form, write = page.form, page.write
    structure, (_, _, hessian) = form.structure, _vectors(page)
    letter, meat, covariance = write.free("sψm"), write.free("BM"), write.free("VΩ")
    lines = []
    for place, condition in enumerate(form.conditions):
        totals = [total for total in structure.totals if condition.has(total)]
        score = page.sign * sympy.Add(*(condition.diff(T) * structure.totals[T] for T in totals))
        name = Symbol(letter.name, (str(place + 1), page.stated.row))
        lines.append(page.define(name, score))
    yield page.say("scores")
    yield display(lines)
    row = Symbol(letter.name, (page.stated.row,), bold=True)
    bread = _inverse(hessian)
    yield page.say("sandwich", s=row, H=hessian, V=covariance)
    yield abreast(
        page.state(meat, write.total(t.Product((row, t.Transpose(row))))),
        page.state(
            covariance,
            t.Product(
                (bread, meat, bread if page.stated.objective else t.Transpose(t.Bracket(bread)))
            ),
        ),
    )
    yield page.say("errors", V=covariance)
    if variance.clusters:
        yield page.say("clustered", B=meat, columns=" and ".join(variance.clusters))
    elif variance.lags is not None:
        yield page.say("serial", B=meat, count=variance.lags)
    elif variance.kind != "hc0":
        yield page.say(variance.kind, B=meat, H=hessian)


def example(page: Page, fit: Any) -> Blocks:
    yield page.say("example", count=fit.n)
    header = ((), *(page.prose.text(f"example.{key}") for key in ("estimate", "error")))
    rows = zip(page.write.unknowns, fit.coefficients, fit.standard_errors, strict=True)
    cells = (
        ((page.at_estimates(u),), float_cell(b, 6), float_cell(error, 4)) for u, b, error in rows
    )
    yield Table(header, tuple(cells), "lrr")


def abreast(*lines: Line | Iterable[Line]) -> Display:
    return replace(display(*lines), compact=True)


def listed(letters: list[Symbol]) -> Text:
    return (t.Items(tuple(letters)) if letters[1:] else letters[0],)


def _abbreviations(page: Page) -> Blocks:
    """Where there is no formula, what recurs in the derivatives gets a letter."""
    structure = page.form.structure
    if page.solvable:
        return
    lines = []
    for symbol, index in structure.indices.items():
        first, *others = index.multipliers.values()
        if others:
            residual = index.offset and first.could_extract_minus_sign()
            lines.append(named(page, symbol, "eru" if residual else "ηζv"))
    bodies = sympy.Tuple(*structure.totals.values())
    for share in sorted(bodies.atoms(Logistic), key=str):
        chance = Logistic(upright(share.args[0]))
        if chance not in page.write.names and structure.varies(chance):
            lines.append(named(page, chance, "pqπ"))
    for square in sorted(bodies.atoms(sympy.Pow), key=str):
        gap = square.base
        curved = gap.is_Add and page.form.holds(gap, *page.free) and structure.varies(gap)
        if square.exp == 2 and curved and gap not in page.write.names:
            lines.append(named(page, gap, "eru"))
    if lines:
        yield page.say("letters")
        yield display(lines)


def named(page: Page, part: Expr, letters: str) -> Line:
    meaning = page.write(part)
    return page.define(page.write.name(part, letters, page.stated.row), meaning)


def _moment_names(page: Page) -> list[Symbol]:
    letter = page.write.name("conditions", "gmh")
    return [Symbol(letter.name, (str(place + 1),)) for place in range(len(page.free))]


def _vectors(page: Page) -> tuple[Symbol, Symbol, Symbol]:
    write = page.write
    theta, gradient = write.name("unknowns", "θϑψ"), write.name("conditions", "gmh")
    return theta, gradient, write.name("Hessian", "HA" if page.stated.objective else "AJ")


def _column(entries: list[Node] | list[Symbol]) -> Node:
    return t.Grid(tuple((entry,) for entry in entries), "(")


def _inverse(matrix: Node) -> Node:
    return t.Power(matrix, t.Minus(Number("1")))


def _partial(page: Page, of: Node, *unknowns: Expr) -> Node:
    letters = sorted(map(page.write.letter, unknowns), key=lambda letter: letter.name == "E")
    return t.Derivative(of, tuple(letters))  # In ∂E ∂k the E would be an expectation.


def hessian_lines(page: Page) -> Iterator[Line]:
    form, unknowns = page.form, list(page.free)
    if page.stated.objective:
        for j, m in combinations_with_replacement(range(len(unknowns)), 2):
            second = page.sign * form.structure.derivative(form.conditions[j], unknowns[m])
            yield page.claim(_partial(page, page.objective, unknowns[j], unknowns[m]), second)
        return
    for (j, name), unknown in product(enumerate(_moment_names(page)), unknowns):
        slope = form.structure.derivative(form.conditions[j], unknown)
        yield page.claim(_partial(page, name, unknown), slope)


def upright(expression: Expr) -> Expr:
    return -expression if expression.could_extract_minus_sign() else expression
