"""Sheets in several textbooks' styles, and short ones that each turn on one point of reading.

A line ends in its model-labelled truth: true (it must be proved), false (refuted), unproved (false,
and at least not proved), other (not refuted) or neither (not proved and not refuted).
After ", undecided" it is a known gap: it gets no verdict, and the mark must go when it does.
"""

import re
from collections import defaultdict
from pathlib import Path

import pytest

import derive

FOLDER = Path(__file__).parent / "sheets"
LABEL = re.compile(r" % (true|false|unproved|other|neither)(, undecided)?$", re.MULTILINE)
ALLOWED = {"other": {"true", "neither"}, "unproved": {"false", "neither"}}

SHEETS = {path.name: path.read_text("utf-8") for path in sorted(FOLDER.glob("*.tex"))}
for path in sorted(FOLDER.glob("*.txt")):
    SHEETS |= (short.split("\n", 1) for short in path.read_text("utf-8").split("=== ")[1:])


def outcome(claims):
    verdicts = {claim.verdict for claim in claims}
    if "refuted" in verdicts:
        return "false"
    return "true" if verdicts - {"given"} == {"proved"} else "neither"


@pytest.mark.parametrize("title", SHEETS)
def test_true_lines_are_proved_and_slips_are_caught(title, tmp_path):
    sheet = LABEL.sub("", SHEETS[title])
    if title.endswith(".tex"):
        (tmp_path / title).write_text(sheet, "utf-8")
        sheet = tmp_path / title
    claims = defaultdict(list)
    for claim in derive.verify(sheet).claims:
        claims[claim.line].append(claim)
    wrong = [
        f"{line}: {written} {[claim.reason for claim in claims[line]]}"
        for line, written in enumerate(SHEETS[title].splitlines(), 1)
        if (label := LABEL.search(written))
        if outcome(claims[line])
        not in ({"neither"} if label[2] else ALLOWED.get(label[1], {label[1]}))
    ]
    assert not wrong, "\n".join(wrong)
