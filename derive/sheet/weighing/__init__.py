"""A line fails as it was read. Is a slip the best explanation?

Each innocent explanation has a cost, and so has a slip. The cheapest wins. Either the line is no
claim at all (`no_claims.py`), or it is one that has been misread (`misreadings.py`).
"""

from derive.calculus.term import Misfit
from derive.sheet.meaning.claims import Meaning
from derive.sheet.weighing import misreadings, no_claims
from derive.sheet.weighing.costs import (
    COMPELLING,
    PLAUSIBLE,
    UNLIKELY,
    Explanation,
    Neighbours,
    Role,
    is_concluded,
    is_surely_misshapen,
)


def best_explanation(meaning: Meaning, neighbours: Neighbours) -> Explanation:
    link = meaning.reading.link
    concluded = is_concluded(meaning)
    misshapen = is_surely_misshapen(meaning)  # no condition on the data makes shapes fit
    found = [
        *no_claims.definitions(meaning, neighbours),
        *no_claims.remarks(meaning),
        *no_claims.assumptions(meaning),
    ]
    if not misshapen:
        dearest = COMPELLING if concluded and link.sign == "=" else UNLIKELY
        found += (e for e in no_claims.conditions(meaning, neighbours) if e.cost <= dearest)
    found += misreadings.of_symbols(meaning, neighbours)
    found += misreadings.of_setting(meaning, neighbours)
    if isinstance(meaning.fault, Misfit):
        found += misreadings.of_shapes(meaning, meaning.fault, neighbours)
    if not (misshapen or concluded):
        found += misreadings.of_conditions(meaning, neighbours)
    return min(found, key=lambda each: each.cost, default=Explanation(UNLIKELY, ""))


def may_define(meaning: Meaning, neighbours: Neighbours) -> Role | None:
    found = no_claims.definitions(meaning, neighbours)
    return next((each.role for each in found if each.cost <= PLAUSIBLE), None)
