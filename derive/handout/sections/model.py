"""The population and sample regression functions."""

from derive.derivation import criterion
from derive.derivation.symbols import e, i, u, x, y
from derive.formula import tree
from derive.formula.tree import (
    Add,
    Bracket,
    Call,
    Items,
    Minus,
    Number,
)
from derive.handout.draft import ZERO, Blocks, Draft, display, once
from derive.handout.scribe import Scribe
from derive.handout.sections.sketches import sketch
from derive.render.document import Line, Paragraph, Table


def model(draft: Draft) -> Blocks:
    yield from population(draft)
    lettering = draft.lettering
    if draft.width and draft.criterion != "instrumental":
        yield draft.say("model.regression_function", u=lettering.value(("u", None)))
        yield display(
            draft.given(
                Call("E", (draft.write(y[i]),), regressors_in_row(draft)),
                criterion.systematic(draft.derivation.regression),
            )
        )
    yield from sketch(draft, "errors")
    yield from sample(draft)
    yield draft.say("model.estimators", u=draft.write(u[i]), e=draft.write(e[i]))
    yield from sketch(draft, "residuals")


def regressors_in_row(draft: Draft) -> tree.Node:
    """What a moment is conditional on."""
    if draft.write.dotted:
        return Items((draft.write(x[1, i]), tree.Dots(), draft.write(x[draft.write.last, i])))
    row = tuple(draft.write(x[place, i]) for place in draft.places)
    return Items(row) if row[1:] else row[0]


def model_line(draft: Draft) -> Line:
    return draft.given(y[i], criterion.systematic(draft.derivation.regression) + u[i])


def binary_lines(draft: Draft) -> list[Line]:
    if not draft.dummy:
        return []
    values = Bracket(Items((ZERO, Number("1"))), "{")
    binary = tree.Chain((draft.write(x[1, i]), values), (tree.Relation("∈"),))
    draft.givens.add(binary)
    return [Line(binary)]


def residual_line(draft: Draft) -> Line:
    return draft.given(e[i], y[i] - criterion.line(draft.derivation.regression))


@once
def population(draft: Draft) -> Blocks:
    yield draft.say("model.population", u=draft.write(u[i]))
    yield display(model_line(draft), binary_lines(draft))
    yield from legend(draft)


def legend(draft: Draft, compact: bool = False) -> Blocks:
    if (pairs := draft.stated.legend) and compact:
        meanings = [piece for symbol, name in pairs for piece in ("; ", symbol, ": ", name)]
        yield Paragraph((*draft.text("model.legend"), " ", *meanings[1:], "."))
    elif pairs:
        yield draft.say("model.legend")
        header = draft.text("model.symbol"), draft.text("model.variable")
        yield Table(header, tuple(((symbol,), (name,)) for symbol, name in pairs), "ll")
    categorical = dict.fromkeys(f for term in draft.model.regressors for f in sorted(term.factors))
    if categorical and draft.example:
        bases = ", ".join(draft.example.bases)
        base = (" ", *draft.text("model.base", names=bases)) if bases else ()
        yield Paragraph((*draft.text("model.dummies"), *base))
    elif categorical and not draft.dummy:
        yield draft.say("model.categories", names=", ".join(categorical))


@once
def sample(draft: Draft) -> Blocks:
    yield from population(draft)
    yield draft.say("model.sample")
    fitted = draft.lettering.fitted
    yield display(
        draft.given(fitted, criterion.line(draft.derivation.regression)),
        draft.given(e[i], Add((draft.write(y[i]), Minus(fitted)))),
    )


def in_full(draft: Draft) -> Scribe:
    """Writes the residual out, as the response less the fitted line."""
    miss = draft.write(y[i] - criterion.line(draft.derivation.regression))
    return draft.write.spelling({e[i]: Bracket(miss)})
