"""The derivation in brief: as a procedure to follow, and as a formula sheet."""

from collections.abc import Iterable
from dataclasses import replace

from sympy import Expr

from derive.derivation.moments import s_definition
from derive.derivation.sums import distribute_sums
from derive.derivation.symbols import Mean, a, b
from derive.formula import tree
from derive.formula.tree import Node
from derive.handout.draft import Blocks, Draft, compact, display
from derive.handout.sections import conditions, goodness, model, moments, normal, solving
from derive.render.document import Steps


def procedure(draft: Draft) -> Blocks:
    yield from normal.system(draft)
    write, regression = draft.write, draft.derivation.regression

    def some(nodes: Iterable[Expr]) -> Node:
        written = tuple(dict.fromkeys(map(write, nodes)))
        return tree.Items(
            written if len(written) <= 6 else (*written[:2], tree.Dots(), written[-1])
        )

    used = normal.named_moments(draft)
    sums = [
        distribute_sums(s_definition(replace(regression, intercept=False), *s.args)[0])
        for s in used
    ]
    slopes = some(b[place] for place in draft.places)
    intercept, sloped = draft.model.intercept, bool(draft.width)
    steps = (
        (draft.two_stage, draft.text("procedure.first_stage")),
        (
            intercept,
            draft.text(
                "procedure.means", means=some(map(Mean, normal.columns(draft))) if intercept else ""
            ),
        ),
        (sloped, draft.text("procedure.sums", sums=some(sums))),
        (intercept and sloped, draft.text("procedure.centre", moments=some(used))),
        (sloped, draft.text("procedure.slopes", slopes=slopes)),
        (intercept, draft.text("procedure.intercept", intercept=write(a))),
        (True, draft.text("procedure.fit", rss=draft.lettering.notation.residual_sum)),
    )
    yield draft.say("procedure.lead")
    yield Steps(tuple(text for needed, text in steps if needed))


def formulas(draft: Draft) -> Blocks:
    """The model, the definitions and the results, with nothing between them."""
    instrumental = draft.criterion == "instrumental"
    yield draft.say("formulas.model")
    yield compact(model.model_line(draft), model.residual_line(draft))
    if model.population not in draft.written:
        yield from model.legend(draft, compact=True)
    yield draft.say("formulas.criterion")
    if instrumental:
        yield display(
            moments.first_stage(draft) if draft.two_stage else (), moments.moment_lines(draft)
        )
    else:
        yield display(conditions.objective_lines(draft))
    if restrictions := conditions.restriction_lines(draft):
        yield draft.say("conditions.subject_to")
        yield display(restrictions)
    means, sums = normal.mean_lines(draft), normal.s_lines(draft, expanded=False)
    if definitions := [*filter(None, (means, sums, conditions.multiplier_lines(draft)))]:
        yield draft.say("formulas.definitions")
        yield from map(compact, definitions)
    yield draft.say("formulas.estimates")
    if draft.criterion == "restricted" or solving.too_long(draft):
        yield display(normal.system_lines(draft))
    elif draft.width:
        yield display(solving.determinant_lines(draft, grid=False), solving.slope_lines(draft))
    if draft.model.intercept:
        yield display(normal.intercept_line(draft))
    if draft.projection and draft.width:
        yield draft.say("formulas.fit")
        total = goodness.split_lines(draft)[: bool(draft.lettering.notation.total_sum)]
        yield display(total, goodness.summary_lines(draft))
    elif draft.projection:
        yield draft.say("formulas.fit")
        yield display(goodness.rss_line(draft))
    if draft.projection:
        variance, *errors = goodness.precision(draft)
        yield draft.say("formulas.precision")
        yield compact(draft.given(*variance), (draft.claim(*error) for error in errors))
