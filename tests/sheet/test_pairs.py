"""Two short sheets that differ in a few words or one slip: the last line of only one is true.

The pairs are model-labelled. Those of `pairs.json` are held to rates, and the others one by one.
"""

import json
import re
from pathlib import Path

import pytest

import derive

FOLDER = Path(__file__).parent / "pairs"
PAIRS = json.loads((FOLDER / "pairs.json").read_text(encoding="utf-8"))
SETTINGS = [
    line.split(" ", 2)
    for line in (FOLDER / "settings.txt").read_text(encoding="utf-8").splitlines()
    if line and not line.startswith("#")
]
# Of 28 pairs in each of the first three rows, and of 20 in each other: the least proved and caught.
FLOORS = {
    ("objective", "errors", "regressors", "omitted"): (24, 17),
    ("condition", "conditioning", "independence", "letters"): (23, 17),
    ("intercept", "counting", "where", "transform"): (23, 17),
    ("probability", "conditional"): (18, 17),
    ("asymptotics", "likelihood"): (16, 15),
    ("inference", "robust"): (15, 14),
    ("panel", "series"): (11, 9),
}


def verdict(sheet):
    """On its last line, and "open" for any but a proof or a refutation. None above is refuted."""
    last = sheet.rstrip().count("\n") + 1
    claims = derive.verify(sheet).claims
    assert not [
        claim.source for claim in claims if claim.verdict == "refuted" and claim.line < last
    ]
    assert not [claim.reason for claim in claims if "internal error" in claim.reason]
    verdicts = {str(claim.verdict) for claim in claims if claim.line == last}
    return "refuted" if "refuted" in verdicts else "proved" if verdicts == {"proved"} else "open"


def test_the_floors_cover_every_kind_and_meet_the_targets():
    assert sorted(kind for kinds in FLOORS for kind in kinds) == sorted({p["kind"] for p in PAIRS})
    context = [pair for pair in PAIRS if pair["sort"] == "context"]
    floors = [floor for kinds, floor in FLOORS.items() if any(p["kind"] in kinds for p in context)]
    assert sum(proved for proved, _ in floors) >= 0.75 * len(context)
    assert sum(caught for _, caught in floors) >= 0.60 * len(context)


@pytest.mark.parametrize("kinds", FLOORS, ids="-".join)
def test_no_pair_has_a_fault_and_most_are_decided(kinds):
    pairs = [pair for pair in PAIRS if pair["kind"] in kinds]
    true, false = (
        {pair[side]: verdict(pair[side]) for pair in pairs} for side in ("true", "false")
    )
    assert [sheet for sheet, found in true.items() if found == "refuted"] == []
    assert [sheet for sheet, found in false.items() if found == "proved"] == []
    proved, caught = FLOORS[kinds]
    assert [*true.values()].count("proved") >= proved
    assert [*false.values()].count("refuted") >= caught


@pytest.mark.parametrize(("if_true", "if_false", "text"), SETTINGS, ids=range(len(SETTINGS)))
def test_the_words_above_a_line_decide_it(if_true, if_false, text):
    words, formula = text.split(" @@ ")
    sheets = (re.sub("«(.*?)¦(.*?)»", side, f"{words}\n\n$${formula}$$") for side in (r"\1", r"\2"))
    true, false = map(verdict, sheets)
    assert true in (if_true, "proved") and false in (if_false, "refuted")
